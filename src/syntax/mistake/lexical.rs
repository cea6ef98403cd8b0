//! Tokens that are wrong wherever they stand.

use super::{foreign, quote};
use crate::diagnostic::Diagnostic;
use crate::syntax::keyword::{self, Place};
use crate::syntax::literal::{self, within};
use crate::syntax::token::{MAP_QUOTES, Token, TokenKind};
use crate::syntax::{MAX_ERRORS, code};

/// Symbols from other languages and from word processors, with what to write instead.
#[rustfmt::skip]
const FOREIGN_SYMBOLS: &[(&str, &str)] = &[
    ("&&", "and"), ("&", "and"), ("||", "or"), ("!", "not"), ("===", "=="), ("!==", "!="),
    ("<>", "!="), (":=", "="), ("...", "..="), ("…", "..="), ("++", "+= 1"), ("--", "-= 1"),
    ("≠", "!="), ("≤", "<="), ("≥", ">="), ("×", "*"), ("−", "-"), ("–", "-"), ("—", "-"),
    ("，", ","), ("；", ";"), ("：", ":"), ("（", "("), ("）", ")"), ("＝", "="),
];

/// Reports comments in another language's style. They still count as comments, so the code around
/// them is checked as usual, except for a `#` that was meant as a glyph, which is marked as one.
pub fn foreign_comments(tokens: &mut [Token]) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    for index in 0..tokens.len() {
        if tokens[index].kind != TokenKind::ForeignComment {
            continue;
        }
        let continues_run = index > 0 && tokens[index - 1].kind == TokenKind::ForeignComment;
        if is_bare_glyph(tokens, index) {
            tokens[index].kind = TokenKind::BareHash;
        } else if !continues_run && errors.len() < MAX_ERRORS {
            errors.push(foreign_comment(&tokens[index]));
        }
    }
    errors
}

/// Whether the token is a `#` in `tile wall #`.
fn is_bare_glyph(tokens: &[Token], index: usize) -> bool {
    let token = &tokens[index];
    let [.., earlier, previous] = &tokens[..index] else { return false };
    let Some(rest) = token.text.strip_prefix('#') else { return false };
    let wants_glyph = matches!(earlier.text, "tile" | "piece")
        || earlier.kind == TokenKind::Character && previous.text == ",";
    let next = rest.split_whitespace().next();
    wants_glyph
        && !token.starts_line()
        && next.is_none_or(|next| next.starts_with([',', '/']) || keyword::is(next, Place::Trait))
}

fn foreign_comment(token: &Token) -> Diagnostic {
    const MESSAGE: &str = "a comment starts with `//`";
    if token.text.starts_with('#') {
        return foreign(MESSAGE, within(token.span, 0..1), "//");
    }
    Diagnostic::error(code::FOREIGN, MESSAGE)
        .label(within(token.span, 0..2), "not part of this language")
        .help("start each line of the comment with `//`, and remove `/*` and `*/`")
}

/// What is wrong with single tokens of one declaration.
pub fn faults(tokens: &[Token]) -> Vec<Diagnostic> {
    (0..tokens.len()).filter_map(|index| fault(tokens, index)).take(MAX_ERRORS).collect()
}

pub fn fault(tokens: &[Token], index: usize) -> Option<Diagnostic> {
    let Token { kind, text, span, .. } = tokens[index];
    match kind {
        TokenKind::Number => literal::number(text, span).err().map(|error| *error),
        TokenKind::Character if is_meant_as_text(tokens, index) => None,
        TokenKind::Character => literal::character(text, span).err().map(|error| *error),
        TokenKind::Text => literal::text(text, span).err().map(|error| *error),
        TokenKind::ForeignQuote => Some(foreign_quote(&tokens[index])),
        TokenKind::UnclosedQuote => Some(unclosed_quote(&tokens[index])),
        TokenKind::UnclosedMap => Some(
            Diagnostic::error(code::UNCLOSED, "this map is never closed")
                .label(within(span, 0..MAP_QUOTES.len()), "opened here")
                .help("add a line with `\"\"\"` after its last row, indented like the rows"),
        ),
        TokenKind::BareHash => Some(bare_glyph(&tokens[index], '#')),
        TokenKind::Symbol => symbol(tokens, index),
        _ => None,
    }
}

/// Whether single quotes stand where only text can, which `habit` explains better.
fn is_meant_as_text(tokens: &[Token], index: usize) -> bool {
    matches!(tokens[0].text, "puzzle" | "use" | "output")
        || index > 0 && matches!(tokens[index - 1].text, "level" | "until" | "color")
}

fn foreign_quote(token: &Token) -> Diagnostic {
    let mut inside = token.text.chars();
    let opener = inside.next();
    inside.next_back();
    let is_glyph = inside.clone().count() == 1 && matches!(opener, Some('‘' | '’' | '`'));
    let mark = if is_glyph { '\'' } else { '"' };
    let fix = format!("{mark}{}{mark}", inside.as_str());
    foreign(format!("quotes must be the straight `{mark}`"), token.span, &fix)
}

fn unclosed_quote(token: &Token) -> Diagnostic {
    let mark = &token.text[..1];
    let help = if token.text.contains(&format!("\\{mark}")) {
        format!("`\\{mark}` does not close it; write `\\\\` for a backslash")
    } else {
        format!("add the closing `{mark}` on the same line")
    };
    Diagnostic::error(code::UNCLOSED, format!("this `{mark}` is never closed"))
        .label(within(token.span, 0..1), "opened here")
        .help(help)
}

fn symbol(tokens: &[Token], index: usize) -> Option<Diagnostic> {
    let token = &tokens[index];
    let first = token.text.chars().next()?;
    if index == 2 && matches!(tokens[0].text, "tile" | "piece") && !matches!(first, '-' | '{') {
        let followed_by_quote = tokens.get(3).is_some_and(|next| next.text.starts_with('\''));
        return (!followed_by_quote).then(|| bare_glyph(token, first));
    }
    if token.text == "--" && token.starts_line() {
        return Some(foreign("a comment starts with `//`", token.span, "//"));
    }
    if let Some((_, fix)) = FOREIGN_SYMBOLS.iter().find(|(symbol, _)| *symbol == token.text) {
        let message = format!("this language has no `{}`", token.text);
        let error = foreign(message, token.span, fix).replacement(spaced(tokens, index, fix));
        return Some(match token.text {
            "&" => error.help("write `and`, or `(c in A where c in B)` for what two sets share"),
            _ => error,
        });
    }
    let help = match token.text {
        "*=" | "/=" | "%=" => format!("write it out, as in `x = x {first} 2`"),
        "?" => "write `if CONDITION then A else B`".to_string(),
        "**" | "^" => "for a power, multiply; for one or the other, use `!=`".to_string(),
        "=>" => "write `>=` to compare, or a block in `{ }`".to_string(),
        _ if "()[]{}.,:;=<>!+-*/%|".contains(first) => return None,
        _ => return Some(stray(token, first)),
    };
    let message = format!("this language has no `{}`", token.text);
    let error = Diagnostic::error(code::FOREIGN, message);
    Some(error.label(token.span, "not part of this language").help(help))
}

/// `fix`, with the spaces that keep it from running into the tokens on either side.
fn spaced(tokens: &[Token], index: usize, fix: &str) -> String {
    let span = tokens[index].span;
    let is_word = fix.ends_with(char::is_alphanumeric);
    let space = |touches: bool| if is_word && touches { " " } else { "" };
    let before = tokens[..index].last().is_some_and(|t| t.span.end == span.start && !t.is_opener());
    let after = tokens.get(index + 1).is_some_and(|t| t.span.start == span.end && t.text != ";");
    format!("{}{fix}{}", space(before), space(after))
}

fn bare_glyph(token: &Token, glyph: char) -> Diagnostic {
    let fix = if glyph == '\\' { r"'\\'".to_string() } else { format!("'{glyph}'") };
    Diagnostic::error(code::BAD_GLYPH, "a glyph stands in single quotes")
        .label(within(token.span, 0..glyph.len_utf8()), "not quoted")
        .help(format!("write `{fix}`"))
        .replacement(fix)
}

fn stray(token: &Token, character: char) -> Diagnostic {
    let (shown, help) = if character.escape_debug().len() > 2 {
        (format!("the invisible character U+{:04X}", u32::from(character)), "delete it")
    } else {
        (quote(token.text), "remove it, or put it in single quotes if it is a glyph")
    };
    Diagnostic::error(code::STRAY_CHARACTER, format!("{shown} has no meaning here"))
        .label(token.span, "stray character")
        .help(help)
}
