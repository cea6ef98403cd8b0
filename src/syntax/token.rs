//! Cuts any text, however wrong, into tokens. Every character but white space is in exactly one.

use std::collections::VecDeque;

use super::grammar::{self, Rule};
use super::keyword;
use crate::diagnostic::{FileId, Span, line_ends};

pub const MAP_QUOTES: &str = "\"\"\"";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A name or a keyword.
    Word,
    Number,
    Character,
    Text,
    /// `"""…"""`.
    Map,
    Symbol,
    Comment,
    /// `# …` or `/* … */`.
    ForeignComment,
    /// Text in curly quotes or backticks.
    ForeignQuote,
    /// From a `#` that was meant as a glyph to the end of its line.
    BareHash,
    /// From a quote to the end of its line.
    UnclosedQuote,
    /// From `"""` to where the map seems to end.
    UnclosedMap,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub span: Span,
    /// The line ends since the token before. The first token of a file has at least one.
    pub breaks: u32,
    /// The width in characters of the white space that begins this token's line.
    pub indent: u32,
}

impl Token<'_> {
    pub fn starts_line(&self) -> bool {
        self.breaks > 0
    }

    pub fn is_comment(&self) -> bool {
        matches!(self.kind, TokenKind::Comment | TokenKind::ForeignComment)
    }

    pub fn is_name(&self) -> bool {
        self.kind == TokenKind::Word && !keyword::is_reserved(self.text)
    }

    pub fn is_opener(&self) -> bool {
        matches!(self.text, "(" | "[" | "{")
    }

    pub fn is_closer(&self) -> bool {
        matches!(self.text, ")" | "]" | "}")
    }

    /// Whether something must follow this token, so that a line end after it ends nothing.
    pub fn wants_more(&self) -> bool {
        match self.kind {
            TokenKind::Symbol => {
                matches!(self.text, "," | ":" | "(" | "[" | ".." | "|" | "&&" | "||" | "<" | ">")
                    || matches!(self.text, "+" | "-" | "*" | "/" | "%")
                    || self.text.ends_with('=')
            }
            TokenKind::Word => matches!(
                self.text,
                "and" | "or" | "not" | "in" | "on" | "then" | "else" | "where" | "when"
            ),
            _ => false,
        }
    }
}

/// The index of the last bracket that is still open after `tokens`.
pub fn open_bracket<'t, 'a: 't>(
    mut tokens: impl DoubleEndedIterator<Item = &'t Token<'a>> + ExactSizeIterator,
) -> Option<usize> {
    let mut closed = 0;
    tokens.rposition(|token| {
        closed += i32::from(token.is_closer()) - i32::from(token.is_opener());
        closed < 0
    })
}

/// What lies between the quotes of the map at `map`.
pub fn map_rows(map: Span) -> Span {
    let quotes = MAP_QUOTES.len() as u32;
    Span { start: map.start + quotes, end: map.end - quotes, ..map }
}

/// The tokens of `text`, comments included.
pub fn scan(file: FileId, text: &str) -> impl Iterator<Item = Token<'_>> {
    // Each of a batch's tries would pass over trailing white space again.
    let end = text.trim_end_matches([' ', '\t', '\n', '\r']).len();
    Scanner { file, text: &text[..end], batch: VecDeque::new(), end: 0, indent: 0 }
}

/// The offset at which `text` has had more than `limit` bytes outside maps, if it ever does.
///
/// The grammar is too slow for a huge text, so this knows just what can hide a map's quotes.
pub fn past_limit(text: &str, limit: usize) -> Option<usize> {
    let (mut offset, mut in_maps) = (0, 0);
    while text.len() - in_maps > limit {
        if offset - in_maps > limit {
            return Some(in_maps + limit);
        }
        let rest = &text[offset..];
        if rest.starts_with(MAP_QUOTES) {
            let length = map_length(rest);
            (offset, in_maps) = (offset + length, in_maps + length);
        } else {
            offset += code_length(rest);
        }
    }
    None
}

/// The length of the map, closed or not, that `rest` begins with.
fn map_length(rest: &str) -> usize {
    let quotes = MAP_QUOTES.len();
    let closed = rest[quotes..].find(MAP_QUOTES).map(|rows| rows + 2 * quotes);
    closed
        .filter(|&length| !runs_into_next_map(&rest[..length]))
        .unwrap_or_else(|| unclosed_map_length(rest))
}

/// The length of the comment, the quoted text or else the character that `rest` begins with.
fn code_length(rest: &str) -> usize {
    match rest.as_bytes() {
        [b'/', b'/', ..] | [b'#', ..] => rest.find(['\n', '\r']).unwrap_or(rest.len()),
        [b'/', b'*', ..] => rest[2..].find("*/").map_or(rest.len(), |body| body + 4),
        [b'\'', b'\\', b'\'', b'\'', ..] => 4,
        [b'\'', b'\'' | b'\\', b'\'', ..] => 3,
        [quote @ (b'"' | b'\''), after @ ..] => {
            let mut is_escaped = false;
            let end = after.iter().position(|byte| {
                let ends = matches!(byte, b'\n' | b'\r') || byte == quote && !is_escaped;
                is_escaped = *byte == b'\\' && !is_escaped;
                ends
            });
            end.map_or(rest.len(), |inside| inside + 2)
        }
        _ => rest.ceil_char_boundary(1),
    }
}

struct Scanner<'a> {
    file: FileId,
    text: &'a str,
    batch: VecDeque<(TokenKind, Span)>,
    /// Where the last token ended.
    end: usize,
    indent: u32,
}

impl<'a> Iterator for Scanner<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        if self.batch.is_empty() {
            self.refill();
        }
        let (mut kind, mut span) = self.batch.pop_front()?;
        if kind == TokenKind::UnclosedMap
            || kind == TokenKind::Map && runs_into_next_map(&self.text[span.range()])
        {
            kind = TokenKind::UnclosedMap;
            span.end = span.start + unclosed_map_length(&self.text[span.start as usize..]) as u32;
            self.batch.clear();
        }
        let gap = &self.text[self.end..span.start as usize];
        let breaks = line_ends(gap).count() as u32 + u32::from(self.end == 0);
        if breaks > 0 {
            self.indent =
                gap.chars().rev().take_while(|c| !matches!(c, '\n' | '\r')).count() as u32;
        }
        self.end = span.end as usize;
        Some(Token { kind, text: &self.text[span.range()], span, breaks, indent: self.indent })
    }
}

impl Scanner<'_> {
    fn refill(&mut self) {
        let rest = Span::new(self.file, self.end..self.text.len());
        if let Ok(batch) = grammar::parse(Rule::tokens, &self.text[self.end..], rest) {
            self.batch.extend(batch.children().map(|node| (kind_of(node.rule()), node.span())));
        }
    }
}

fn kind_of(rule: Rule) -> TokenKind {
    match rule {
        Rule::word => TokenKind::Word,
        Rule::number => TokenKind::Number,
        Rule::character => TokenKind::Character,
        Rule::text => TokenKind::Text,
        Rule::map_text => TokenKind::Map,
        Rule::comment => TokenKind::Comment,
        Rule::foreign_comment => TokenKind::ForeignComment,
        Rule::foreign_quote => TokenKind::ForeignQuote,
        Rule::unclosed_quote => TokenKind::UnclosedQuote,
        Rule::unclosed_map => TokenKind::UnclosedMap,
        _ => TokenKind::Symbol,
    }
}

/// Whether the quotes that close this map were meant to open the next level's.
fn runs_into_next_map(map: &str) -> bool {
    let before = map[..map.len() - MAP_QUOTES.len()].trim_end_matches([' ', '\t']);
    before.strip_suffix("map").is_some_and(|rows| rows.contains("level") && rows.contains('{'))
}

/// An unclosed map is taken to end with its block, or else before the next level.
fn unclosed_map_length(rest: &str) -> usize {
    let ends_map = |line: &&str| line.trim() == "}" || line.trim_start().starts_with("level ");
    let lines = rest.split_inclusive(['\n', '\r']).take_while(|line| !ends_map(line));
    rest[..lines.map(str::len).sum()].trim_end().len()
}
