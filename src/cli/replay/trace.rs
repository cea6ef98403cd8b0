//! `--trace`: what happens in each move of a route, in order.

use crate::cli::shell::wording::{self, MARGIN};
use crate::diagnostic::{Sources, Span};
use crate::draw::{Page, readings, style};
use crate::eval::game::{Action, Turn};
use crate::eval::{Happening, Owner};
use crate::report::terminal_safe;
use crate::route;
use crate::rules::{Event, Point};
use crate::world::{Level, PieceId, State, describe};

pub fn trace(page: Page, sources: &Sources, level: &Level, route: &[Action]) -> String {
    let (mut text, mut number) = (String::new(), 0);
    let mut citations = foldhash::HashMap::default();
    route::walk(level, route, |before, turn| {
        let label = page.paint(style::MOVES, terminal_safe(&turn.action.label(level, before)));
        let (old, new) = (readings(level, before), readings(level, &turn.state));
        let changed: Vec<_> = new.into_iter().filter(|it| !old.contains(it)).collect();
        text += format!("{MARGIN}{number}. {label}  {}", changed.join(" ")).trim_end();
        for entry in entries(level, before, turn) {
            let line = match entry {
                Entry::Went(name, cells) => format!("{name}: {}", cells.join(" → ")),
                Entry::Ran(what, span) => {
                    let citation =
                        citations.entry(span).or_insert_with(|| wording::citation(sources, span));
                    format!("{what}  {}", page.paint(style::FAINT, citation))
                }
            };
            text += &format!("\n{MARGIN}{MARGIN}{line}");
        }
        text.push('\n');
        number += 1;
    });
    text
}

enum Entry {
    /// A piece, and the places it went through with nothing else happening between.
    Went(String, Vec<String>),
    /// A trigger.
    Ran(String, Span),
}

fn entries(level: &Level, before: &State, turn: &Turn) -> Vec<Entry> {
    let rules = &level.rules;
    let cell = |at: Point| describe::cell(&rules.topology, at);
    let (mut entries, mut touched) = (Vec::new(), None);
    for &happening in &turn.happenings {
        let (piece, from, to) = match happening {
            Happening::Stepped { piece, from, to } => (piece, Some(from), cell(to)),
            Happening::Placed { piece, to } => (piece, None, format!("placed at {}", cell(to))),
            Happening::Removed { piece } => (piece, None, "removed".into()),
            Happening::Touched { at, .. } => {
                touched = level.board().cell_site(at).map(|_| at);
                continue;
            }
            Happening::Triggered { owner, event, span } => {
                entries.push(Entry::Ran(trigger(level, owner, event, touched), span));
                continue;
            }
        };
        let known = if (piece as PieceId) < before.pieces.len() { before } else { &turn.state };
        let name = describe::piece(rules, known, piece as PieceId);
        match entries.last_mut() {
            Some(Entry::Went(last, cells)) if *last == name => cells.push(to),
            _ => entries.push(Entry::Went(name, from.map(cell).into_iter().chain([to]).collect())),
        }
    }
    entries
}

/// `touched` is the cell that a piece last entered or bumped.
fn trigger(level: &Level, owner: Owner, event: Event, touched: Option<Point>) -> String {
    let rules = &level.rules;
    let owner = match (owner, touched.filter(|_| event != Event::Leave)) {
        (Owner::Tile(tile), Some(at)) => {
            format!("{} at {}", rules[tile].name, describe::cell(&rules.topology, at))
        }
        (Owner::Tile(tile), None) => rules[tile].name.clone(),
        (Owner::Piece(kind), _) => rules[kind].name.clone(),
        (Owner::Outside, _) => "outside".into(),
    };
    match event {
        Event::Enter => format!("{owner}: on enter"),
        Event::Leave => format!("{owner}: on leave"),
        Event::Bump => format!("{owner}: on bump"),
    }
}
