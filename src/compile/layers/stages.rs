//! Stages: a long `after move`, as moves of its own that are forced and free.
//!
//! The wave then holds the states that lie between, so the world answers each once, and not once for
//! each move that leads there. A stage that never looks at the piece, as where storms drift or guns
//! fire, is run once for all the cells of a context.

use super::surroundings::Walker;
use crate::compile::sites::StoredSite;
use crate::compile::{Layout, Obstacle};
use crate::rules::{Episode, Rules, Stmt, StmtKind, TileSet};

/// A reply that takes the evaluator so much work is long. The tests' levels are small.
pub const LONG_REPLY: u64 = if cfg!(test) { 24 } else { 256 };

/// Which of the rules' episodes never look at the piece, as a mask. Those next to each other are a
/// stage, as are the others.
#[derive(Clone, Copy)]
pub struct Staging {
    aloof: u64,
    /// The tiles that those may give cells.
    painted: TileSet,
}

#[derive(Clone, Copy)]
pub struct Stage<'a> {
    pub code: &'a [Stmt],
    pub is_aloof: bool,
}

impl Staging {
    pub fn of(rules: &Rules, walker: Walker) -> Option<Self> {
        let episodes = episodes(rules);
        (1..=u64::BITS as usize).contains(&episodes.len()).then_some(())?;
        let mut staging = Self { aloof: 0, painted: TileSet::EMPTY };
        for (number, Episode { sight, painted, .. }) in episodes.iter().enumerate() {
            if sight.as_ref().is_some_and(|it| !walker.is_seen_by(it)) {
                staging.aloof |= 1 << number;
                staging.painted |= *painted;
            }
        }
        Some(staging)
    }

    pub fn stages(self, rules: &Rules) -> Vec<Stage<'_>> {
        let episodes = episodes(rules).iter().enumerate();
        let marked: Vec<_> =
            episodes.map(|(number, it)| (self.aloof >> number & 1 == 1, it)).collect();
        let stages = marked.chunk_by(|a, b| a.0 == b.0).map(|run| {
            let (first, end) = (run[0].1.statements.start, run[run.len() - 1].1.statements.end);
            Stage { code: &rules.after_move.code[first..end], is_aloof: run[0].0 }
        });
        stages.collect()
    }

    /// Whether the world may redraw it by itself, one cell at a time.
    pub fn redraws(self, site: &StoredSite) -> bool {
        !site.is_wholesale && site.looks.iter().any(|it| self.painted.contains(it.tile))
    }

    /// If so, each context has boards of its own tiles.
    pub fn redraws_any(self, layout: &Layout) -> bool {
        layout.terrain.iter().any(|it| self.redraws(it))
    }
}

fn episodes(rules: &Rules) -> &[Episode] {
    rules.survey.episodes.iter().flatten().next().map_or(&[], Vec::as_slice)
}

/// What keeps `after move` whole, if it has a loop or adds pieces, and so may call for stages.
pub fn obstacle_to_stages(rules: &Rules) -> Option<Obstacle> {
    let span = *rules.survey.episodes.as_ref()?.as_ref().err()?;
    let may_be_long = Stmt::all_in(&rules.after_move.code).any(|it| {
        matches!(it.kind, StmtKind::For { .. } | StmtKind::While { .. } | StmtKind::Add { .. })
    });
    let why = "This needs more of the turn than the state that a move leaves, so layers cannot run `after move` in stages.";
    may_be_long.then_some(Obstacle::at(span, why))
}
