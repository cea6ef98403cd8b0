//! Finds the bracket of a declaration that has no partner.

use super::too_deep;
use crate::diagnostic::Diagnostic;
use crate::syntax::token::Token;
use crate::syntax::{MAX_DEPTH, code};

/// The first bracket that is unclosed, unopened or nested past the limit.
pub fn fault(tokens: &[Token]) -> Option<Diagnostic> {
    let mut open: Vec<&Token> = Vec::new();
    // A `{` that took a `}` from a line further left probably stole it from an outer block.
    let mut thief = None;
    for token in tokens {
        if token.is_opener() {
            if open.len() == MAX_DEPTH {
                return Some(too_deep(token.span));
            }
            open.push(token);
        } else if token.is_closer() {
            let Some(opener) = open.pop() else { return Some(unopened(token)) };
            if closer_of(opener) != token.text {
                let is_spare = opener.text == "{" && !open.iter().any(|outer| outer.text != "{");
                return Some(if is_spare { unopened(token) } else { mismatched(opener, token) });
            }
            if token.starts_line() && token.indent < opener.indent {
                thief = thief.or(Some(opener));
            }
        }
    }
    open.last().map(|innermost| unclosed(thief.unwrap_or(innermost)))
}

fn closer_of(opener: &Token) -> &'static str {
    match opener.text {
        "(" => ")",
        "[" => "]",
        _ => "}",
    }
}

fn unclosed(opener: &Token) -> Diagnostic {
    Diagnostic::error(code::UNCLOSED, format!("this `{}` is never closed", opener.text))
        .label(opener.span, "opened here")
        .help(format!("add `{}` where it should end", closer_of(opener)))
}

fn mismatched(opener: &Token, closer: &Token) -> Diagnostic {
    unclosed(opener).label(closer.span, format!("expected `{}` before this", closer_of(opener)))
}

fn unopened(closer: &Token) -> Diagnostic {
    let opener = match closer.text {
        ")" => "(",
        "]" => "[",
        _ => "{",
    };
    Diagnostic::error(code::UNOPENED, format!("this `{}` closes nothing", closer.text))
        .label(closer.span, format!("no `{opener}` is open here"))
        .help(format!("remove it, or add the missing `{opener}`"))
}
