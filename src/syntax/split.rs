//! Groups tokens into declarations, so that each can be parsed alone.
//!
//! In a valid file the groups are exact. In a broken one, a line that can only be a declaration
//! starts a group even inside an open bracket, which keeps a mistake from spreading.

use super::keyword::{self, Place};
use super::token::{Token, TokenKind};

/// The tokens of each declaration, without the `;` between two. `tokens` holds no comments.
pub fn declarations<'t, 'a>(mut tokens: &'t [Token<'a>]) -> impl Iterator<Item = &'t [Token<'a>]> {
    std::iter::from_fn(move || {
        tokens = &tokens[tokens.iter().position(|token| token.text != ";")?..];
        let (declaration, rest) = tokens.split_at(length(tokens));
        tokens = rest;
        Some(declaration)
    })
}

/// How many tokens the first declaration has.
fn length(tokens: &[Token]) -> usize {
    let mut depth = 0_usize;
    for (index, token) in tokens.iter().enumerate() {
        let ends = if token.text == ";" {
            depth == 0
        } else {
            index > 0 && token.starts_line() && starts_another(tokens, index, depth)
        };
        if ends {
            return index;
        }
        depth = (depth + usize::from(token.is_opener())).saturating_sub(token.is_closer().into());
    }
    tokens.len()
}

/// Whether the line that begins at `index` is no longer part of the declaration at 0.
fn starts_another(tokens: &[Token], index: usize, depth: usize) -> bool {
    let token = &tokens[index];
    let indented = token.indent > tokens[0].indent;
    if depth > 0 || tokens[index - 1].wants_more() {
        !indented && is_surely_declaration(&tokens[index..])
    } else {
        keyword::is(token.text, Place::Declaration) || !(indented || continues(token))
    }
}

/// Whether a line that starts with this token belongs to the line before.
fn continues(token: &Token) -> bool {
    keyword::is(token.text, Place::Trait)
        || matches!(token.text, "between" | "takes" | "{")
        || token.is_closer()
        || token.wants_more()
}

/// Whether a line can be neither a statement nor the rest of an expression.
fn is_surely_declaration(line: &[Token]) -> bool {
    let [first, second, ..] = line else { return false };
    let takes_operand = second.is_name() && !matches!(second.text, "at" | "to")
        || second.kind == TokenKind::Text
        || second.text == "{";
    let outside = first.text == "outside" && line.get(2).is_some_and(|event| event.text == "enter");
    first.text != "let"
        && keyword::is(first.text, Place::Declaration)
        && !second.starts_line()
        && (takes_operand || outside)
}
