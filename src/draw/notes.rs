//! Routes and boards as the notes of a diagnostic, to show where in play something went wrong.

use super::{Marks, Page, Painter, focus, readings, wrap};
use crate::diagnostic::{Diagnostic, counted};
use crate::eval::game::Action;
use crate::report::terminal_safe;
use crate::route::Spelling;
use crate::solve::{Cause, Failure};
use crate::world::{Level, State};

/// What stands before each line under a heading.
pub const MARGIN: &str = "  ";

/// Such as `level 2` or `level 2 "corner"`.
pub fn level_name(level: &Level) -> String {
    match &level.name {
        Some(name) => format!("level {} \"{}\"", level.number, terminal_safe(name)),
        None => format!("level {}", level.number),
    }
}

/// A rule's fault, with the level, the moves that lead to it and the board.
pub fn failure(level: &Level, Failure { fault, route, state, cause }: Failure) -> Diagnostic {
    let during = match &cause {
        Cause::Turn(Action { rule: None, .. }) if level.rules.start.code.is_empty() => {
            "a `win when` or `lose when` fails".into()
        }
        Cause::Turn(action) => format!("`{}` fails", action.label(level, &state)),
        Cause::Estimate => "the `estimate` fails".into(),
        Cause::Search => "a move fails".into(),
    };
    let when = match route.len().saturating_sub(1) {
        0 => "at the start".to_owned(),
        moves => format!("after {}", counted(moves, "move")),
    };
    let note = format!(
        "In {}, {during} {when}:\n{}",
        level_name(level),
        position_note(level, &route, &state)
    );
    fault.label(level.span, "in this level").note(note)
}

/// A route, and the board and the variables at its end, for a diagnostic's note.
pub fn position_note(level: &Level, route: &[Action], state: &State) -> String {
    let board =
        Painter::new(level, Page::NOTE).position(state, &Marks::default(), focus(state, None));
    let values = wrap(readings(level, state), Page::NOTE.width);
    let values: String = values.iter().map(|line| format!("{MARGIN}{line}\n")).collect();
    format!("{}\n{}{values}", moves_note(level, route), board.text(MARGIN))
}

/// A route for a diagnostic's note. Of a very long one, only the end is given.
pub fn moves_note(level: &Level, route: &[Action]) -> String {
    const MAX_LINES: usize = 12;
    let lines = wrap(Spelling::of(level, route).compact(), Page::NOTE.width);
    let skipped = lines.len().saturating_sub(MAX_LINES);
    let lines =
        (skipped > 0).then_some("…").into_iter().chain(lines[skipped..].iter().map(String::as_str));
    lines.map(|line| format!("{MARGIN}{line}\n")).collect()
}
