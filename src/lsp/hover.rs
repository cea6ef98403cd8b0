//! What is said of the thing under the cursor: a map's cell, a name or a keyword.

use gen_lsp_types::{Hover, MarkupContent, MarkupKind};

use super::analysis::{Analysis, token_at};
use super::builtin;
use super::names::{Definition, Kind};
use crate::diagnostic::Span;
use crate::level::Spot;
use crate::rules::Point;
use crate::syntax::keyword::{self, KEYWORDS, Place};
use crate::syntax::role::{Annotated, Construct, Role};
use crate::syntax::token::{Token, TokenKind, map_rows};

/// How much of a line of the file is quoted.
const MAX_CHARACTERS: usize = 200;

pub fn hover(analysis: &Analysis, offset: usize) -> Option<Hover> {
    let tokens = analysis.tokens();
    let index = token_at(&tokens, offset)?;
    let token = &tokens[index].token;
    let (span, value) = match token.kind {
        TokenKind::Map => cell(analysis, token, offset)?,
        TokenKind::Word => (token.span, word(analysis, &tokens, index)?),
        _ => return None,
    };
    let contents = MarkupContent { kind: MarkupKind::Markdown, value }.into();
    Some(Hover { contents, range: Some(analysis.positions().range(span)) })
}

fn word(analysis: &Analysis, tokens: &[Annotated], index: usize) -> Option<String> {
    if let Some(definition) = analysis.names.resolve(tokens, index) {
        return Some(declaration(analysis, definition));
    }
    let it = &tokens[index];
    if matches!(it.role, Role::Name | Role::Unknown)
        && let Some(builtin) = builtin::at(tokens, index)
    {
        return Some(format!("{}\n{}", code(builtin.form), builtin.meaning));
    }
    let place = match it.begins {
        _ if it.role == Role::Name => return None,
        Some(Construct::Declaration) => Place::Declaration,
        Some(Construct::Trait) => Place::Trait,
        Some(Construct::Statement) => Place::Statement,
        None => Place::Expression,
    };
    let anywhere = || KEYWORDS.iter().rev().find(|keyword| keyword.word == it.token.text);
    let keyword = keyword::find(it.token.text, place).or_else(anywhere)?;
    Some(format!("{}\n{}", code(keyword.example), keyword.meaning))
}

/// The line that declares a name, under the comments written directly above it.
fn declaration(analysis: &Analysis, definition: &Definition) -> String {
    let source = analysis.sources.get(definition.name.span.file);
    let (text, lines) = (&source.text, source.lines());
    let line = |number| lines.range(number).map_or("", |range| text[range].trim());
    let last = lines.line_of(definition.name.span.start as usize);
    let comments = (0..last).rev().take_while(|&above| line(above).starts_with("//")).count();
    (last - comments..=last).map(|number| code(line(number))).collect()
}

/// One line of an indented block of Markdown, in which nothing has a meaning.
fn code(line: &str) -> String {
    format!("    {}\n", line.chars().take(MAX_CHARACTERS).collect::<String>())
}

fn cell(analysis: &Analysis, map: &Token, offset: usize) -> Option<(Span, String)> {
    let (range, drawing) = analysis.names.drawn_at(map, offset)?;
    let thing = drawing.thing(&analysis.names);
    let ground = analysis.names.ground().map(|tile| &tile.name.text);
    let what = match drawing.over.as_ref().or(ground) {
        Some(tile) if thing.kind == Kind::Piece => format!("`{}` on `{tile}`", thing.name.text),
        _ => format!("`{}`", thing.name.text),
    };
    let place = place_of(analysis, map, range.start);
    if place.is_none() && analysis.text()[range.clone()].trim().is_empty() {
        return None;
    }
    let text = format!("{what}{}\n\n{}", place.unwrap_or_default(), declaration(analysis, thing));
    Some((Span::new(analysis.file, range), text))
}

/// Where on the board the glyph at `offset` lies. Only rules without errors can tell.
fn place_of(analysis: &Analysis, map: &Token, offset: usize) -> Option<String> {
    let loader = analysis.loader.as_ref()?;
    let name = |cell: Point| match loader.rules().topology.floors {
        true => format!("`cell({}, {}, {})`", cell.floor(), cell.row(), cell.col()),
        false => format!("`cell({}, {})`", cell.row(), cell.col()),
    };
    Some(match loader.spot(map_rows(map.span), offset)? {
        Spot::Cell(cell) => format!(" at {}", name(cell)),
        Spot::Fence(one, other) => format!(" between {} and {}", name(one), name(other)),
    })
}
