//! Tries A* now and then, beside a search that no bound guides.
//!
//! Where one piece moves, a bound mostly costs more than it saves. But tiles that crumble or coins
//! that lie about can give each cell millions of states, of which A* may need only a few. The rules
//! do not tell which it will be. So each time the search has grown several times over, A* begins
//! afresh with a small share of its states.

use std::cell::{OnceCell, RefCell};

use super::{Found, Strategy};
use crate::compile::bytecode::{Compiled, Remarks};
use crate::compile::{Compass, Opening, Tabled, Trouble};
use crate::search::{End, Limit, Rival, Successors, Watch};

/// The first sortie waits for so many states on each cell, and so many in all.
const STATES_PER_CELL: u64 = if cfg!(test) { 0 } else { 16 };
const LEAST_STATES: u64 = if cfg!(test) { 4 } else { 1 << 15 };
/// Making a compass takes about as long as one state of a sortie for each so many cells and phases.
const MOMENTS_PER_STATE: u64 = 6;
/// Meters of more values than this are mostly totals, of which a search meets few.
const MAX_PHASES: u64 = 128;
/// Tiles of so many bits mostly do multiply the states. An early sortie is then made once the search has
/// a state for each cell, or so many if that is more, and may store so many for each of those.
const MANY_TILE_BITS: usize = if cfg!(test) { 3 } else { 32 };
const EARLY_STATES: u64 = if cfg!(test) { 2 } else { 1 << 12 };
const EARLY_SHARE: u64 = 3;
const GROWTH: u64 = 4;
/// A sortie may store one state for each so many of the search's. Those of layers cost far less.
const SHARE: u64 = if cfg!(test) { 1 } else { 12 };
const SHARE_OF_LAYERS: u64 = if cfg!(test) { 1 } else { 48 };

impl Strategy<'_> {
    /// The states at which the first is made, if the rules allow any and there can be so many.
    pub(super) fn first_sortie(&self) -> Option<u64> {
        let (layout, rules) = (self.layout(), &self.general.level.rules);
        let has_bytecode = self.bytecode.is_ok() || self.layers.is_ok() && self.mechanisms.bytecode;
        let has_bounds = match &self.tables {
            Ok(tables) => tables.distances_show_progress(),
            Err(_) => has_bytecode && rules.survey.gait.as_ref().is_some_and(Result::is_ok),
        };
        let first = self.early_sortie().unwrap_or(self.usual_sortie());
        let is_called_for = self.mechanisms.sorties
            && self.mechanisms.bounds
            && rules.estimate.is_none()
            && !self.is_guided()
            && layout.bits > first.ilog2() as usize;
        (is_called_for && has_bounds).then_some(first)
    }

    fn early_sortie(&self) -> Option<u64> {
        let layout = self.layout();
        let tile_bits: usize = layout.terrain.iter().map(|stored| stored.bits.width()).sum();
        let states = EARLY_STATES.max(layout.level.board().cell_count() as u64);
        (tile_bits >= MANY_TILE_BITS).then_some(states)
    }

    /// The states at which the first of the others is made.
    fn usual_sortie(&self) -> u64 {
        let layout = self.layout();
        let values = layout.meters.iter().map(|stored| stored.precision.values());
        let phases = values.fold(1, u64::saturating_mul).min(MAX_PHASES);
        let per_cell = STATES_PER_CELL.max(self.share() * phases / MOMENTS_PER_STATE);
        LEAST_STATES.max(per_cell * layout.level.board().cell_count() as u64)
    }

    fn share(&self) -> u64 {
        if self.layers.is_ok() { SHARE_OF_LAYERS } else { SHARE }
    }

    /// Gives what a search finds, or else what a sortie does first.
    pub(super) fn with_sorties(
        &self,
        (opening, starts): (&Opening, &Successors),
        watch: &mut Watch,
        search: impl FnOnce(&mut Watch) -> Found,
    ) -> Found {
        let Some(first) = self.first_sortie() else { return search(watch) };
        let (compass, settled) = (OnceCell::new(), RefCell::new(None));
        let sortie = |states: u64, watch: &Watch| {
            let early = self.early_sortie().map_or(0, |states| EARLY_SHARE * states);
            let allowed = early.max(states / self.share());
            let limits = watch.limits_within(allowed);
            let watch = &mut watch.under(&limits);
            let found = if let Ok(tables) = &self.tables {
                let space = || Tabled::new(tables, self.mechanisms).measuring();
                self.search_space(space, (starts, true), watch)
            } else {
                let made = compass.get_or_init(|| Compass::new(&self.general, opening));
                let (Ok(compass), remarks) = (made, Remarks::default()) else {
                    return Rival::GivesUp;
                };
                let space =
                    || Compiled::new(&self.general, self.mechanisms, Some(compass), &remarks, None);
                self.search_space(space, (starts, true), watch)
            };
            match found.end {
                End::Limited { limit: Limit::States, .. } => {
                    Rival::ResumesAt(allowed.saturating_mul(GROWTH * self.share()))
                }
                End::Found { .. }
                | End::Exhausted
                | End::Failed { error: Trouble::Cramped(_), .. } => {
                    settled.replace(Some(found));
                    Rival::IsDone
                }
                // The search may yet get by with less memory, or not meet the same fault.
                End::Limited { .. } | End::Failed { .. } => Rival::GivesUp,
            }
        };
        let found = watch.beside((first, &sortie), search);
        settled.take().unwrap_or(found)
    }
}
