//! Phrases that several commands share, so that their reports read as one program's.

use std::fmt::Display;

use super::Exit;
use crate::analyze::Count;
use crate::diagnostic::{Sources, Span};
pub use crate::diagnostic::{counted, grouped};
pub use crate::draw::notes::{MARGIN, failure, level_name, moves_note, position_note};
use crate::draw::{Page, Painter, route_picture, step_pictures, style, wrap};
use crate::eval::game::Action;
use crate::report::terminal_safe;
use crate::route::Spelling;
use crate::rules::{Id, MeterId, Rules, Value};
use crate::search::Limit;
use crate::world::Level;

pub fn optimal_solutions(count: &Count) -> String {
    match count {
        Count::Finite(count) => counted(count, "optimal solution"),
        Count::Infinite => {
            "infinitely many optimal solutions, since some moves cost nothing".into()
        }
    }
}

/// The line that opens the report on a level.
pub fn heading(page: Page, level: &Level, verdict: &str) -> String {
    let name = level_name(level).replacen('l', "L", 1);
    format!("{} {verdict}\n", page.paint(style::STRONG, format_args!("{name}:")))
}

/// Text as lines under a heading.
pub fn paragraph(page: Page, text: &str) -> String {
    let lines = wrap(terminal_safe(text).split(' '), page.width.min(100) - MARGIN.len());
    lines.iter().map(|line| format!("{MARGIN}{line}\n")).collect()
}

/// A place in a file and its line of text, such as `maze.puzzle:7: tile key 'K'`.
pub fn citation(sources: &Sources, span: Span) -> String {
    let source = sources.get(span.file);
    let before = &source.text[..span.start as usize];
    let line =
        source.text[before.rfind('\n').map_or(0, |end| end + 1)..].lines().next().unwrap_or("");
    format!(
        "{}:{}: {}",
        terminal_safe(&source.name),
        before.matches('\n').count() + 1,
        excerpt(line)
    )
}

/// The beginning of a piece of a file, on one line.
pub fn excerpt(text: &str) -> String {
    const MAX_CHARACTERS: usize = 72;
    let mut line = text.split_whitespace().take(MAX_CHARACTERS).collect::<Vec<_>>().join(" ");
    if let Some((end, _)) = line.char_indices().nth(MAX_CHARACTERS) {
        line.replace_range(end.., "…");
    }
    terminal_safe(&line).into_owned()
}

/// A titled part of a level's report, unless it is empty.
pub fn section(page: Page, title: &str, body: &str) -> String {
    if body.is_empty() {
        String::new()
    } else {
        format!("\n{}\n{body}", page.paint(style::STRONG, title))
    }
}

/// A value of one meter, such as `7 moves` or `heat 102`.
pub fn amount(rules: &Rules, meter: MeterId, value: impl Display) -> String {
    if rules.survey.counts_moves(meter) {
        counted(value, "move")
    } else {
        format!("{} {value}", rules[meter])
    }
}

/// The totals of the minimised meters, and the count of moves: `7 moves`, or `pushes 3, 12 moves`.
pub fn cost(rules: &Rules, meters: &[Value]) -> String {
    let has_moves =
        rules.minimize.iter().any(|&id| id == MeterId::MOVES || rules.survey.counts_moves(id));
    let shown = rules.minimize.iter().copied().chain((!has_moves).then_some(MeterId::MOVES));
    shown.map(|id| amount(rules, id, meters[id.index()])).collect::<Vec<_>>().join(", ")
}

/// A route in its compact form, as lines under a heading.
pub fn moves(page: Page, spelling: &Spelling) -> String {
    let lines = wrap(spelling.compact(), page.width - MARGIN.len());
    lines
        .iter()
        .map(|line| format!("{MARGIN}{}\n", page.paint(style::MOVES, terminal_safe(line))))
        .collect()
}

/// Why a search ended without an answer, and what it had learnt.
pub fn gave_up(rules: &Rules, limit: Limit, states: u64, lower_bound: u64) -> String {
    let states = counted(states, "state");
    match lower_bound {
        0 => format!("{} after {states}", limit_reached(limit)),
        _ => {
            let least = amount(rules, rules.minimize[0], lower_bound);
            format!("{} after {states}; a solution needs at least {least}", limit_reached(limit))
        }
    }
}

pub fn limit_reached(limit: Limit) -> &'static str {
    match limit {
        Limit::States => "reached the limit on states",
        Limit::Memory => "reached the limit on memory",
        Limit::Time => "ran out of time",
        Limit::Interrupted => "interrupted",
    }
}

/// What to do about a limit.
pub fn limit_help(limit: Limit) -> &'static str {
    match limit {
        Limit::States => {
            "raise `--max-states`, or see what makes up a state with `gridwise explain`"
        }
        Limit::Memory => {
            "raise `--max-memory`, or see what makes up a state with `gridwise explain`"
        }
        Limit::Time => "raise `--timeout`, or see what makes up a state with `gridwise explain`",
        Limit::Interrupted => {
            "let it run for longer, or see what makes up a state with `gridwise explain`"
        }
    }
}

/// A limit's name in JSON.
pub fn limit_name(limit: Limit) -> &'static str {
    match limit {
        Limit::States => "states",
        Limit::Memory => "memory",
        Limit::Time => "time",
        Limit::Interrupted => "interrupted",
    }
}

impl From<Limit> for Exit {
    fn from(limit: Limit) -> Self {
        if limit == Limit::Interrupted { Self::Interrupted } else { Self::Unknown }
    }
}

/// A route's picture under a heading, or a word on why there is none.
pub fn picture(page: Page, level: &Level, route: &[Action], by_steps: bool) -> String {
    let painter = Painter::new(level, page.indented(MARGIN.len()));
    match if by_steps {
        Some(step_pictures(&painter, route))
    } else {
        route_picture(&painter, route)
    } {
        Some(picture) => format!("\n{}", picture.text(MARGIN)),
        None => format!(
            "{MARGIN}{}\n",
            page.paint(style::FAINT, "(too large to draw here; try `gridwise render`)")
        ),
    }
}

/// Every meter's total, by name.
pub fn meters_object(rules: &Rules, meters: &[Value]) -> serde_json::Value {
    rules.meters.iter().cloned().zip(meters.iter().copied()).collect()
}
