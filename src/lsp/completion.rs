//! The words that may be typed at the cursor. The editor filters them by what is typed so far.

use std::collections::HashSet;

use gen_lsp_types::{CompletionItem, CompletionItemKind};

use super::analysis::Analysis;
use super::builtin::{self, Class};
use super::names::{Definition, Kind};
use crate::syntax::keyword::{self, Place};
use crate::syntax::role::{Annotated, Construct, opening_word};
use crate::syntax::token::{Token, TokenKind, open_bracket};

/// What may stand at the cursor.
enum Wanted {
    /// A new name, or text that is not code.
    Nothing,
    Field,
    BoardOption,
    /// Keywords of these places only.
    Keywords(&'static [Place]),
    /// Any name in scope, or keywords of these places.
    Code(&'static [Place]),
}

pub fn complete(analysis: &Analysis, offset: usize) -> Vec<CompletionItem> {
    let declared = |suits: &dyn Fn(&Definition) -> bool| -> Vec<CompletionItem> {
        analysis.names.definitions.iter().rev().filter(|it| suits(it)).map(of_definition).collect()
    };
    let mut items = match wanted(analysis, offset) {
        Wanted::Nothing => Vec::new(),
        Wanted::Field => {
            [declared(&|it| it.kind == Kind::Field), builtins(&[Class::Field])].concat()
        }
        Wanted::BoardOption => builtins(&[Class::Board]),
        Wanted::Keywords(places) => keywords(places),
        Wanted::Code(places) => [
            declared(&|it| it.is_visible_at(offset as u32)),
            keywords(places),
            builtins(&[Class::Value, Class::Function, Class::Type]),
        ]
        .concat(),
    };
    let mut seen = HashSet::new();
    items.retain(|item| seen.insert(item.label.clone()));
    items
}

fn wanted(analysis: &Analysis, offset: usize) -> Wanted {
    use Place::{Clause, Declaration, Expression, Statement, Trait};
    let mut before = analysis.tokens();
    before.retain(|it| (it.token.span.start as usize) < offset);
    if before.last().is_some_and(|it| is_inside(&it.token, offset)) {
        return Wanted::Nothing;
    }
    let typed = before
        .pop_if(|it| it.token.kind == TokenKind::Word && it.token.span.end as usize >= offset);
    before.retain(|it| !it.token.is_comment());
    let Some(last) = before.last() else { return Wanted::Keywords(&[Declaration]) };
    let start = typed.map_or(offset, |it| it.token.span.start as usize);
    let on_new_line = analysis.text()[last.token.span.end as usize..start].contains(['\n', '\r']);
    let starts_item =
        matches!(last.token.text, "{" | ";") || on_new_line && !last.token.wants_more();
    let opening = opening_word(&before, before.len() - 1);
    let has_traits = matches!(opening, "tile" | "piece" | "outside");
    let is_named =
        matches!(opening, "tile" | "piece" | "param" | "var" | "meter" | "let" | "rule" | "move");
    match (innermost_bracket(&before), starts_item) {
        _ if last.token.text == "." => Wanted::Field,
        (None, true) if has_traits => Wanted::Keywords(&[Declaration, Trait]),
        (None, true) => Wanted::Keywords(&[Declaration]),
        (None, false) if opening == "board" => Wanted::BoardOption,
        (None, false) if is_named && last.begins == Some(Construct::Declaration) => Wanted::Nothing,
        (None, false) if has_traits => Wanted::Code(&[Trait, Clause, Expression]),
        (Some("{"), true) => Wanted::Code(&[Statement]),
        _ => Wanted::Code(&[Expression, Clause]),
    }
}

/// Whether the cursor, which is after the token's start, is inside anything but a word.
fn is_inside(token: &Token, offset: usize) -> bool {
    let end = token.span.end as usize;
    match token.kind {
        TokenKind::Word => false,
        TokenKind::Symbol | TokenKind::Character | TokenKind::Text | TokenKind::Map => offset < end,
        _ => offset <= end,
    }
}

/// The last bracket that is still open in the declaration that `before` ends in.
fn innermost_bracket<'a>(before: &[Annotated<'a>]) -> Option<&'a str> {
    let start = before.iter().rposition(|it| it.begins == Some(Construct::Declaration))?;
    let opener = open_bracket(before[start..].iter().map(|it| &it.token))?;
    Some(before[start + opener].token.text)
}

fn item(
    label: &str,
    kind: CompletionItemKind,
    detail: &str,
    meaning: Option<&str>,
) -> CompletionItem {
    CompletionItem {
        label: label.to_string(),
        kind: Some(kind),
        detail: Some(detail.to_string()),
        documentation: meaning.map(|text| text.to_string().into()),
        ..CompletionItem::default()
    }
}

fn keywords(places: &[Place]) -> Vec<CompletionItem> {
    let all = places.iter().flat_map(|&place| keyword::at(place));
    all.map(|it| item(it.word, CompletionItemKind::Keyword, it.example, Some(it.meaning))).collect()
}

fn builtins(classes: &[Class]) -> Vec<CompletionItem> {
    let kind = |class| match class {
        Class::Function => CompletionItemKind::Function,
        Class::Field => CompletionItemKind::Field,
        Class::Value | Class::Type | Class::Board => CompletionItemKind::Constant,
    };
    let all = builtin::all().filter(|it| classes.contains(&it.class));
    all.map(|it| item(it.name(), kind(it.class), it.form, Some(it.meaning))).collect()
}

fn of_definition(definition: &Definition) -> CompletionItem {
    let (kind, detail) = match definition.kind {
        Kind::Tile => (CompletionItemKind::Class, "tile"),
        Kind::Piece => (CompletionItemKind::Class, "piece"),
        Kind::Param => (CompletionItemKind::Constant, "param"),
        Kind::Var => (CompletionItemKind::Variable, "var"),
        Kind::Meter => (CompletionItemKind::Variable, "meter"),
        Kind::Let => (CompletionItemKind::Function, "let"),
        Kind::Rule => (CompletionItemKind::Function, "rule"),
        Kind::Move => (CompletionItemKind::Function, "move"),
        Kind::Symbol => (CompletionItemKind::EnumMember, "value"),
        Kind::Field => (CompletionItemKind::Field, "with"),
        Kind::Local => (CompletionItemKind::Variable, "local"),
    };
    item(&definition.name.text, kind, detail, None)
}
