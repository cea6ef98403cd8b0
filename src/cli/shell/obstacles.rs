//! Words and pictures for why a level is unsolvable, as `solve` and `analyze` give them.

use super::wording::{self, MARGIN};
use crate::analyze::{Fact, Obstacles, Reach};
use crate::diagnostic::{Sources, Span};
use crate::draw::{Marks, Page, Painter, flow, style};
use crate::route::place;
use crate::rules::{KindId, KindSet};
use crate::world::Level;

/// How many kinds of piece get a map.
const MAX_MAPS: usize = 3;

pub fn account(page: Page, level: &Level, sources: &Sources, obstacles: &Obstacles) -> String {
    let mut text: String = sentences(level, sources, obstacles)
        .iter()
        .map(|it| wording::paragraph(page, it))
        .collect();
    let page = page.indented(MARGIN.len());
    let painter = Painter::new(level, page);
    let mut named = Marks::default();
    for fact in &obstacles.facts {
        if let Fact::Unreached { cell, .. } | Fact::Immobile { cell, .. } = *fact {
            named.highlight(cell, style::BAD.invert());
        }
    }
    let maps = obstacles.reach.iter().take(MAX_MAPS).filter_map(|(&kind, reach)| {
        let map =
            painter.overview(&level.initial, &reach_marks(level, kind, reach, named.clone()))?;
        Some(map.caption(page, &format!("{} can reach", level.rules[kind].name)))
    });
    let maps: Vec<_> = maps.collect();
    if !maps.is_empty() {
        let board =
            painter.overview(&level.initial, &named).map(|board| board.caption(page, "level"));
        let is_fatal =
            obstacles.reach.values().take(MAX_MAPS).flatten().any(|&it| it == Reach::Fatally);
        let key = if is_fatal {
            "• reached   × reached only on a move that loses"
        } else {
            "• reached"
        };
        let picture = flow(page, board.into_iter().chain(maps)).text(MARGIN);
        text += &format!("\n{picture}{MARGIN}{}\n", page.paint(style::FAINT, key));
    }
    text
}

fn reach_marks(level: &Level, kind: KindId, reach: &[Reach], mut marks: Marks) -> Marks {
    let board = level.board();
    let own = level.initial.pieces.iter().filter(|piece| piece.kind == kind);
    let homes: foldhash::HashSet<_> = own.flat_map(|piece| piece.cells(board)).collect();
    for (cell, reach) in board.cells().zip(reach) {
        match reach {
            Reach::Never => {}
            _ if homes.contains(&cell) => marks.include(cell),
            Reach::Fatally => marks.cover(cell, "×", style::BAD),
            Reach::Safely => marks.cover(cell, "•", style::MOVES),
        }
    }
    marks
}

pub fn sentences(level: &Level, sources: &Sources, obstacles: &Obstacles) -> Vec<String> {
    let rules = &level.rules;
    let quote = |span: &Span| format!("`{}`", wording::excerpt(sources.text(*span)));
    let sentence = |fact: &Fact| match fact {
        Fact::NoStart => "Every way to start is illegal or lost at once.".into(),
        Fact::NoLegalMove => "There is no legal move at the start.".into(),
        Fact::EveryMoveLoses => "Every first move loses.".into(),
        Fact::Unreached { tile, cell, by, reach } => {
            let by = comers(level, *by);
            let (name, place) = (&rules[*tile].name, place(level, *cell));
            match reach {
                Reach::Fatally => {
                    format!("The {name} {place} is reached{by} only on a move that loses.")
                }
                _ => format!("The {name} {place} is never reached{by}."),
            }
        }
        Fact::Immobile { kind, cell } => {
            format!("The {} {} can never move.", rules[*kind].name, place(level, *cell))
        }
        Fact::NeverHolds { span, best: None } => format!("{} never holds.", quote(span)),
        Fact::NeverHolds { span, best: Some((best, aim)) } => {
            format!("{} never holds: the best is {best} of {aim}.", quote(span))
        }
        Fact::NeverTogether(spans) => {
            let mut terms: Vec<_> = spans.iter().map(quote).collect();
            terms.dedup();
            format!(
                "{} each hold at some time, but never together in a way that wins.",
                terms.join(" and ")
            )
        }
    };
    let mut sentences: Vec<String> = obstacles.facts.iter().map(sentence).collect();
    sentences.dedup();
    if sentences.is_empty() {
        sentences.push("No sequence of moves wins.".into());
    }
    sentences
}

/// Such as ` by any box`, where the puzzle has other kinds of piece too.
fn comers(level: &Level, kinds: KindSet) -> String {
    let rules = &level.rules;
    let names: Vec<_> =
        kinds.iter().take(rules.kinds.len()).map(|kind| rules[kind].name.as_str()).collect();
    let is_several =
        level.initial.pieces.iter().filter(|piece| kinds.contains(piece.kind)).count() > 1;
    match names.len() {
        count if count == 0 || count == rules.kinds.len() => String::new(),
        _ => format!(" by {}{}", if is_several { "any " } else { "" }, names.join(" or ")),
    }
}
