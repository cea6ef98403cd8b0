//! The least that each step adds to the first minimised meter, where a turn takes just one.

use std::slice::from_ref;

use super::effort::Effort;
use super::{capped, is_steady};
use crate::compile::Layout;
use crate::eval::Plain;
use crate::rules::{Event, Gait, Id, LocalId, MeterId, MeterSet, Move, Rules, Stmt, StmtKind};
use crate::rules::{KindSet, TileId, TileSet};
use crate::world::{PieceId, Site};

pub struct Fares {
    /// What any turn with a step costs.
    pub least: u64,
    ways: usize,
    /// For each cell and then way, what the turn takes. Empty if that is no more than the least.
    takes: Vec<u32>,
    /// For each tile, what a step onto a cell that begins as that adds.
    entering: Vec<u64>,
}

impl Fares {
    /// Each step costs 1.
    pub fn flat(rules: &Rules) -> Self {
        Self { least: 1, ways: 0, takes: Vec::new(), entering: vec![0; rules.tiles.len()] }
    }

    pub fn new(layout: &Layout, gait: &Gait, piece: PieceId, effort: &mut Effort) -> Self {
        let rules = &layout.level.rules;
        let least_of = |tiles: &TileSet| tiles.iter().map(|it| on_entering(rules, gait, it)).min();
        Self {
            least: gait.cost,
            ways: gait.ways.len(),
            takes: takes(layout, gait, piece, effort).unwrap_or_default(),
            entering: rules.survey.may_become.iter().filter_map(least_of).collect(),
        }
    }

    pub fn has_takes(&self) -> bool {
        !self.takes.is_empty()
    }

    /// Whether each is the least.
    pub fn are_equal(&self) -> bool {
        self.takes.is_empty() && self.entering.iter().all(|&it| it == 0)
    }

    /// Of a step from a site, in one of the gait's ways, onto a tile.
    #[inline]
    pub fn of(&self, from: Site, way: usize, onto: TileId) -> u64 {
        let turn = self.takes.get(from * self.ways + way).map_or(self.least, |&it| it.into());
        turn.saturating_add(self.entering[onto.index()])
    }
}

/// What a tile's `on enter` is sure to add.
fn on_entering(rules: &Rules, gait: &Gait, tile: TileId) -> u64 {
    let added = |statement: &Stmt| match &statement.kind {
        StmtKind::Advance { meter, by } if *meter == rules.survey.objectives[0] => {
            by.constant()?.try_into().ok()
        }
        _ => None,
    };
    let goes_on = |statement: &&Stmt| {
        !Stmt::all_in(from_ref(statement))
            .any(|it| matches!(it.kind, StmtKind::Stop | StmtKind::Win))
    };
    let mut triggers = rules[tile].triggers.iter();
    let first = triggers.find(|it| it.event == Event::Enter && it.by.contains(gait.kind));
    let run = first.into_iter().flat_map(|it| &it.body.code).take_while(goes_on);
    run.filter_map(added).fold(0, u64::saturating_add)
}

/// `None` unless some `takes` varies, and each that goes with a step follows from its cell and its way.
fn takes<'a>(
    layout: &Layout<'a>,
    gait: &Gait,
    piece: PieceId,
    effort: &mut Effort,
) -> Option<Vec<u32>> {
    let (rules, board) = (&layout.level.rules, layout.level.board());
    // If there are any of these, a step in `after move` would be a second.
    let moves = rules.moves.iter().filter(|it| gait.steps_in(&it.body).next().is_some());
    let with_way = |rule: &'a Move| match rule.takes.constant().is_some() {
        true => Some((rule, None)),
        false => Some((rule, Some(way_of(rules, gait, rule)?))),
    };
    let moves: Vec<_> = moves.map(with_way).collect::<Option<_>>()?;
    let varies = moves.iter().any(|(_, chosen)| chosen.is_some());
    (varies && rules.survey.objectives[0] == MeterId::TIME).then_some(())?;
    let steps = board.cell_count() * gait.ways.len();
    let mut spent = (steps * moves.len()) as u64;
    effort.covers(spent)?;
    let (mut takes, mut machine) = (vec![u32::MAX; steps], layout.machine(Plain::default()));
    for (rule, chosen) in moves {
        let mut locals = vec![0; rule.locals as usize];
        for (site, own) in takes.chunks_mut(gait.ways.len()).enumerate() {
            machine.state.pieces[piece].at = board.point(site);
            for (way, least) in gait.ways.iter().zip(own) {
                chosen.into_iter().for_each(|local| locals[local.index()] = way.0);
                machine.refresh();
                // An error is left for the search to meet.
                let value = machine.evaluate_in(rule.locals, &locals, &rule.takes).unwrap_or(0);
                *least = capped(gait.cost.max(value.max(0) as u64)).min(*least);
                spent += machine.work_done();
                effort.covers(spent)?;
            }
        }
    }
    Some(takes)
}

/// A move's one choice, if it is the way of its step, and its `takes` reads nothing else that changes
/// but the piece's cell.
fn way_of(rules: &Rules, gait: &Gait, rule: &Move) -> Option<LocalId> {
    let [binding] = &rule.binder[..] else { return None };
    let goes_that_way = |step: &Stmt| matches!(&step.kind, StmtKind::Step { direction, .. } if direction.is_local(binding.local));
    let is_fit = gait.steps_in(&rule.body).all(goes_that_way)
        && is_steady(rules, &rule.takes, (KindSet::of(gait.kind), MeterSet::EMPTY));
    is_fit.then_some(binding.local)
}
