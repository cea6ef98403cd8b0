//! Puts syntax errors into the author's words.
//!
//! Faults are sought from the most certain to the least: brackets and quotes that do not pair,
//! tokens that are wrong anywhere, then the place where the grammar gave up. A fault of a more
//! certain kind silences those that it may have caused.

mod bracket;
mod habit;
mod lexical;
mod resume;
#[cfg(test)]
mod tests;
mod unexpected;

use super::keyword::{self, Place};
use super::token::{Token, TokenKind};
use super::{MAX_CODE_BYTES, MAX_DEPTH, MAX_TOKENS, code};
use crate::diagnostic::{Diagnostic, Span};

pub use lexical::foreign_comments;
pub use resume::in_declaration;

/// The errors of a declaration whose quotes or brackets do not pair, which is not worth parsing.
pub fn in_structure(tokens: &[Token]) -> Option<Vec<Diagnostic>> {
    if let Some(error) = unquoted_map(tokens) {
        return Some(vec![error]);
    }
    let swallows_text = |token: &Token| {
        matches!(
            token.kind,
            TokenKind::UnclosedQuote | TokenKind::UnclosedMap | TokenKind::BareHash
        )
    };
    if let Some(last) = tokens.iter().position(swallows_text) {
        return Some(lexical::faults(&tokens[..=last]));
    }
    bracket::fault(tokens).map(|error| beside(tokens, error))
}

/// A level's `map` with the wrong quotes or none, whose rows would each be another error.
fn unquoted_map(tokens: &[Token]) -> Option<Diagnostic> {
    let is_unquoted = |[before, map, next]: &&[Token; 3]| {
        let is_quoted = matches!(next.kind, TokenKind::Map | TokenKind::UnclosedMap);
        let is_variable = !next.starts_line() && matches!(next.text, "=" | "+=" | "-=" | "[" | "(");
        let starts_statement =
            matches!(before.text, "{" | ";") || map.starts_line() && !before.wants_more();
        map.text == "map" && starts_statement && !is_quoted && !is_variable
    };
    let [_, map, _] =
        tokens.array_windows().find(is_unquoted).filter(|_| tokens[0].text == "level")?;
    let error = Diagnostic::error(code::UNEXPECTED, "a map stands between two `\"\"\"`");
    let error = error.label(map.span, "expected `\"\"\"` after this");
    Some(error.help("write `map \"\"\"`, then the rows, then a line with `\"\"\"`"))
}

/// `error`, and whatever else is wrong with single tokens of its declaration.
pub fn beside(tokens: &[Token], error: Diagnostic) -> Vec<Diagnostic> {
    let mut errors = lexical::faults(tokens);
    if !errors.contains(&error) {
        errors.push(error);
    }
    errors
}

/// `text` in backticks, cut short if it is long.
fn quote(text: &str) -> String {
    const MAX_CHARACTERS: usize = 40;
    match text.char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) => format!("`{}…`", &text[..end]),
        None => format!("`{text}`"),
    }
}

/// An error whose help, like an editor's quick fix, puts `fix` in place of `span`.
fn foreign(message: impl Into<String>, span: Span, fix: &str) -> Diagnostic {
    Diagnostic::error(code::FOREIGN, message)
        .label(span, "not part of this language")
        .help(format!("write {}", quote(fix)))
        .replacement(fix)
}

pub fn too_much_code(at: Span) -> Diagnostic {
    too_long(&format!("{} MiB of text outside its maps", MAX_CODE_BYTES >> 20), at)
}

pub fn too_many_tokens(tokens: &[Token]) -> Diagnostic {
    let nesting = bracket::fault(tokens).filter(|fault| fault.code == code::TOO_DEEP);
    nesting.unwrap_or_else(|| {
        too_long(&format!("{MAX_TOKENS} words and symbols"), tokens[MAX_TOKENS].span)
    })
}

fn too_long(limit: &str, at: Span) -> Diagnostic {
    Diagnostic::error(code::TOO_LONG, format!("this file has more than {limit}"))
        .label(at, "the limit is passed here")
        .help("shorten the rules, or move some levels to another file")
}

pub fn too_deep(span: Span) -> Diagnostic {
    let message = format!("this is more than {MAX_DEPTH} brackets, blocks and operators deep");
    Diagnostic::error(code::TOO_DEEP, message)
        .label(span, "too long or too deeply nested")
        .help("name parts of it with `let` or `rule`, or use a set with `any`, `all` or `sum`")
}

pub fn chained(first: Span, second: Span, ranges: bool) -> Diagnostic {
    let (message, help) = if ranges {
        ("a range has only two ends", "join two ranges with `|`, as in `1..=3 | 7..=9`")
    } else {
        ("comparisons do not chain", "join them with `and`, as in `a < b and b < c`, or add `( )`")
    };
    Diagnostic::error(code::CHAINED, message)
        .label(second, "the second")
        .label(first, "the first")
        .help(help)
}

pub fn missing_body(quantifier: &str, span: Span) -> Diagnostic {
    let (what, example) = match keyword::find(quantifier, Place::Expression) {
        Some(keyword) if matches!(quantifier, "sum" | "min" | "max") => {
            ("a value", keyword.example.to_string())
        }
        _ => ("a condition", format!("{quantifier} b in box: b on goal")),
    };
    Diagnostic::error(code::UNEXPECTED, format!("`{quantifier}` needs {what} for each member"))
        .label(span, format!("expected `:` and {what} after this"))
        .help(format!("write it like `{example}`"))
}

pub fn count_on(span: Span) -> Diagnostic {
    Diagnostic::error(code::UNEXPECTED, "`count` has no short form with `on`")
        .label(span, "this asks whether a number is on something")
        .help("write it like `(count b in box: b on goal) == 3`")
}

pub fn not_a_binding(span: Span) -> Diagnostic {
    Diagnostic::error(code::UNEXPECTED, "a filtered set starts with a name for its members")
        .label(span, "expected a name, `in` and a set")
        .help("write it like `(b in box where b on goal)`")
}

pub fn labelled_argument(label: Span) -> Diagnostic {
    Diagnostic::error(code::UNEXPECTED, "a rule's arguments have no labels")
        .label(label, "a label")
        .help("remove it and its `:`, and give the values in order")
}
