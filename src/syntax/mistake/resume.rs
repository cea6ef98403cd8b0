//! Finds every mistake in a declaration: after each, parsing resumes at the next statement.

use super::unexpected::Stuck;
use super::{lexical, too_deep};
use crate::diagnostic::Diagnostic;
use crate::syntax::grammar::{self, Failure, Rule};
use crate::syntax::token::Token;
use crate::syntax::{MAX_ERRORS, extent};

/// The errors of a declaration whose brackets pair, given where the grammar first gave up.
pub fn in_declaration(text: &str, tokens: &[Token], failure: Failure) -> Vec<Diagnostic> {
    let starts = statement_starts(tokens);
    let index_at = |offset: u32| tokens.partition_point(|token| token.span.end <= offset);
    let mut errors = lexical::faults(tokens);
    let mut failure = Some(failure);
    let mut resumed = 0;
    while errors.len() < MAX_ERRORS {
        match failure.take() {
            Some(Failure::TooDeep) => return vec![too_deep(tokens[0].span)],
            Some(Failure::Expected { at, rules }) => {
                let at = index_at(at);
                let start = enclosing_start(tokens, &starts, at);
                let stuck = Stuck { tokens, at, start, expected: &rules };
                if !stuck.line().any(|index| lexical::fault(tokens, index).is_some()) {
                    errors.push(stuck.explain());
                }
                resumed = resumed.max(past(tokens, at));
            }
            None => {}
        }
        let Some(&start) = starts.get(starts.partition_point(|&start| start < resumed)) else {
            break;
        };
        let rest = extent(&tokens[start..]);
        match grammar::parse(Rule::lone_statement, &text[rest.range()], rest) {
            Ok(statement) => resumed = index_at(statement.span().end),
            Err(next) => (failure, resumed) = (Some(next), start + 1),
        }
    }
    errors
}

/// The index after the token at `at`. An unwanted `{` takes its contents with it, since they need
/// not be statements.
fn past(tokens: &[Token], at: usize) -> usize {
    if tokens.get(at).is_none_or(|token| token.text != "{") {
        return at + 1;
    }
    let mut depth = 0;
    let closer = tokens[at..].iter().position(|token| {
        depth += i32::from(token.is_opener()) - i32::from(token.is_closer());
        depth == 0
    });
    closer.map_or(tokens.len(), |closer| at + closer + 1)
}

/// The index of each token that seems to begin a statement.
fn statement_starts(tokens: &[Token]) -> Vec<usize> {
    let mut is_block = Vec::new();
    let mut starts = Vec::new();
    for (index, pair) in tokens.windows(2).enumerate() {
        let [before, token] = pair else { continue };
        let follows_break = matches!(before.text, "{" | ";")
            || token.starts_line() && !before.wants_more() && !token.wants_more();
        let can_start = !matches!(token.text, "{" | "}" | ";" | "else");
        if is_block.last() == Some(&true) && follows_break && can_start {
            starts.push(index + 1);
        }
        if token.is_opener() {
            let in_statements = is_block.last() != Some(&false);
            let is_value = before.wants_more() && before.text != "else" || before.text == "{";
            is_block.push(token.text == "{" && in_statements && !is_value);
        } else if token.is_closer() {
            is_block.pop();
        }
    }
    starts
}

/// The start of the innermost statement that holds the token at `at`, or 0 for the declaration.
fn enclosing_start(tokens: &[Token], starts: &[usize], at: usize) -> usize {
    let mut closed = 0_usize;
    for index in (0..tokens.len().min(at + 1)).rev() {
        if index < at && tokens[index].text == "}" {
            closed += 1;
        } else if index < at && tokens[index].text == "{" {
            closed = closed.saturating_sub(1);
        }
        if closed == 0 && starts.binary_search(&index).is_ok() {
            return index;
        }
    }
    0
}
