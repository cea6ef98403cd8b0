//! Semantic tokens: a standard type for each word of a file and for each cell of its maps, so that
//! any theme colours them.

use std::ops::Range;

use gen_lsp_types::{SemanticToken, SemanticTokens, SemanticTokensLegend};

use super::analysis::Analysis;
use super::builtin::{self, Class};
use super::names::{Kind, Names};
use crate::syntax::keyword::{self, KEYWORDS};
use crate::syntax::role::{Annotated, Construct, Role};
use crate::syntax::token::{MAP_QUOTES, Token, TokenKind};

/// A larger map is coloured as one string, since an editor would choke on a token for each cell.
const MAX_MAP_BYTES: usize = 100_000;

/// In the order of [`TYPES`].
#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    Keyword,
    Comment,
    String,
    Number,
    Operator,
    Type,
    EnumMember,
    Variable,
    Parameter,
    Property,
    Function,
}

#[rustfmt::skip]
const TYPES: [&str; 11] = [
    "keyword", "comment", "string", "number", "operator", "type", "enumMember", "variable",
    "parameter", "property", "function",
];

pub fn legend() -> SemanticTokensLegend {
    SemanticTokensLegend {
        token_types: TYPES.map(String::from).into(),
        token_modifiers: Vec::new(),
    }
}

pub fn tokens(analysis: &Analysis) -> SemanticTokens {
    let tokens = analysis.tokens();
    let mut marks = Vec::new();
    for (index, Annotated { token, .. }) in tokens.iter().enumerate() {
        if token.kind == TokenKind::Map && token.text.len() <= MAX_MAP_BYTES {
            mark_map(&mut marks, &analysis.names, token);
        } else if let Some(style) = style(&analysis.names, &tokens, index) {
            marks.push((token.span.range(), style));
        }
    }
    SemanticTokens { result_id: None, data: encode(analysis, marks) }
}

fn style(names: &Names, tokens: &[Annotated], index: usize) -> Option<Style> {
    let Annotated { token, role, .. } = tokens[index];
    match token.kind {
        TokenKind::Word => word_style(names, tokens, index),
        TokenKind::Number => Some(Style::Number),
        TokenKind::Comment | TokenKind::ForeignComment => Some(Style::Comment),
        TokenKind::Symbol => matches!(role, Role::Operator | Role::Sign).then_some(Style::Operator),
        _ => Some(Style::String),
    }
}

fn word_style(names: &Names, tokens: &[Annotated], index: usize) -> Option<Style> {
    let Annotated { token, role, begins } = tokens[index];
    if !matches!(role, Role::Name | Role::Unknown) || begins == Some(Construct::Declaration) {
        return Some(Style::Keyword);
    }
    if let Some(definition) = names.resolve(tokens, index) {
        return Some(match definition.kind {
            Kind::Tile => Style::Type,
            Kind::Piece | Kind::Symbol => Style::EnumMember,
            Kind::Param | Kind::Var | Kind::Meter => Style::Variable,
            Kind::Let | Kind::Rule | Kind::Move => Style::Function,
            Kind::Field => Style::Property,
            Kind::Local => Style::Parameter,
        });
    }
    if let Some(builtin) = builtin::at(tokens, index) {
        return Some(match builtin.class {
            Class::Value => Style::Variable,
            Class::Function => Style::Function,
            Class::Type => Style::Type,
            Class::Field => Style::Property,
            Class::Board => Style::Keyword,
        });
    }
    let is_keyword =
        keyword::is_reserved(token.text) || KEYWORDS.iter().any(|it| it.word == token.text);
    (role == Role::Unknown && is_keyword).then_some(Style::Keyword)
}

/// Cells take the colour of their names, except that the ground is dim and walls stand out.
fn mark_map(marks: &mut Vec<(Range<usize>, Style)>, names: &Names, map: &Token) {
    let Range { start, end } = map.span.range();
    marks.push((start..start + MAP_QUOTES.len(), Style::String));
    let ground = names.ground().map(|tile| tile.name.span);
    for (cell, drawing) in names.drawn(map) {
        if map.text[cell.start - start..].starts_with(char::is_whitespace) {
            continue;
        }
        let style = match drawing.thing(names) {
            piece if piece.kind == Kind::Piece => Style::EnumMember,
            _ if drawing.always_blocks => Style::Keyword,
            tile if Some(tile.name.span) == ground => Style::Comment,
            _ => Style::Type,
        };
        match marks.last_mut() {
            Some((run, same)) if run.end == cell.start && *same == style => run.end = cell.end,
            _ => marks.push((cell, style)),
        }
    }
    marks.push((end - MAP_QUOTES.len()..end, Style::String));
}

/// Splits marks at line ends, which not every editor lets a token cross, and gives each its place
/// relative to the one before.
fn encode(analysis: &Analysis, marks: Vec<(Range<usize>, Style)>) -> Vec<SemanticToken> {
    let lines = analysis.positions().lines;
    let length = |range: Range<usize>| analysis.encoding.length(&analysis.text()[range]);
    let mut encoded = Vec::new();
    let (mut last_line, mut last_start) = (0, 0);
    for (mark, style) in marks {
        for line in lines.line_of(mark.start)..=lines.line_of(mark.end) {
            let Some(whole) = lines.range(line) else { continue };
            let part = mark.start.max(whole.start)..mark.end.min(whole.end);
            if part.is_empty() {
                continue;
            }
            encoded.push(SemanticToken {
                delta_line: (line - last_line) as u32,
                delta_start: length(last_start.max(whole.start)..part.start),
                length: length(part.clone()),
                token_type: style as u32,
                token_modifiers_bitset: 0,
            });
            (last_line, last_start) = (line, part.start);
        }
    }
    encoded
}
