//! Tries A* now and then, beside a search that no bound guides.
//!
//! Where one piece moves, a bound mostly costs more than it saves. But tiles that crumble or coins
//! that lie about can give each cell millions of states, of which A* may need only a few. The rules
//! do not tell which it will be. So each time the search has grown several times over, A* begins
//! afresh with a small share of its states.
//!
//! Likewise, a search that a rough compass guides begins afresh once it has repaid a better one.

use std::cell::RefCell;

use super::{Found, Strategy};
use crate::compile::bytecode::{Compiled, Meanwhile, Remarks};
use crate::compile::{Compass, Opening, Tabled, Trouble};
use crate::search::{End, Limit, Rival, Successors, Watch};

/// The first sortie waits for so many states on each cell, and so many in all.
const STATES_PER_CELL: u64 = if cfg!(test) { 0 } else { 16 };
const LEAST_STATES: u64 = if cfg!(test) { 4 } else { 1 << 15 };
/// A sortie may always store so many.
const LEAST_ALLOWED: u64 = if cfg!(test) { 16 } else { 1 << 10 };
/// So much effort on a compass takes about as long as one state of a sortie.
const EFFORT_PER_STATE: u64 = 6;
/// Meters of more values than this are mostly totals, of which a search meets few.
const MAX_PHASES: u64 = 128;
/// Tiles of so many bits mostly do multiply the states. An early sortie is then made once the search has
/// a state for each cell, or so many if that is more, and may store so many for each of those.
const MANY_TILE_BITS: usize = if cfg!(test) { 3 } else { 32 };
const EARLY_STATES: u64 = if cfg!(test) { 2 } else { 1 << 12 };
const EARLY_SHARE: u64 = 3;
/// A wave that needs stages may meet very many contexts on an easy level. An early sortie may then
/// store so many words.
const EARLY_STAGED_WORDS: u64 = if cfg!(test) { 32 } else { 1 << 16 };
/// Beside stages, so many words of state make a sortie take as long again.
const WORDS_PER_BURDEN: u64 = 32;
const GROWTH: u64 = 4;
/// A sortie may store one state for each so many of the search's. Those of layers cost far less.
const SHARE: u64 = if cfg!(test) { 1 } else { 12 };
const SHARE_OF_LAYERS: u64 = if cfg!(test) { 1 } else { 48 };

/// Where play begins, as it is and packed.
type Start<'s> = (&'s Opening, &'s Successors);

impl Strategy<'_> {
    /// The states at which the first is made, if the rules allow any and there can be over twice as many.
    /// With fewer, a try takes about as long as all that it could save.
    pub(super) fn first_sortie(&self) -> Option<u64> {
        let (layout, rules) = (self.layout(), &self.general.level.rules);
        let has_bytecode = self.bytecode.is_ok() || self.layers.is_ok() && self.mechanisms.bytecode;
        let has_bounds = || match &self.tables {
            Ok(tables) => tables.distances_show_progress(),
            Err(_) => has_bytecode && rules.survey.gait.as_ref().is_some_and(Result::is_ok),
        };
        let first = self.early_sortie().unwrap_or_else(|| self.usual_sortie());
        let is_called_for = self.mechanisms.sorties
            && self.mechanisms.bounds
            && rules.estimate.is_none()
            && !self.is_guided()
            && layout.bits > first.ilog2() as usize + 1;
        (is_called_for && has_bounds()).then_some(first)
    }

    fn early_sortie(&self) -> Option<u64> {
        let layout = self.layout();
        if self.is_staged() {
            let allowed = EARLY_STAGED_WORDS / layout.words() as u64;
            let is_due = allowed >= LEAST_ALLOWED && self.layers.is_ok_and(|it| it.needs_stages);
            return is_due.then_some(allowed / EARLY_SHARE);
        }
        let tile_bits: usize = layout.terrain.iter().map(|stored| stored.bits.width()).sum();
        let states = EARLY_STATES.max(layout.level.board().cell_count() as u64);
        (tile_bits >= MANY_TILE_BITS).then_some(states)
    }

    /// The states at which the first of the others is made.
    fn usual_sortie(&self) -> u64 {
        let layout = self.layout();
        let values = layout.meters.iter().map(|stored| stored.precision.values());
        let phases = values.fold(1, u64::saturating_mul).min(MAX_PHASES);
        let cells = layout.level.board().cell_count() as u64;
        let for_a_clock = self.share() * Compass::effort_for(cells * phases) / EFFORT_PER_STATE;
        (LEAST_STATES.max(STATES_PER_CELL * cells) * self.burden()).max(for_a_clock)
    }

    fn share(&self) -> u64 {
        if self.layers.is_ok() { SHARE_OF_LAYERS * self.burden() } else { SHARE }
    }

    pub(super) fn is_staged(&self) -> bool {
        self.layers.is_ok_and(|it| it.is_staged())
    }

    /// Each move of a sortie takes a whole reply, which stages mostly spare. The wider the state, the
    /// longer that is taken to be.
    fn burden(&self) -> u64 {
        if self.is_staged() { 1 + self.general.words() as u64 / WORDS_PER_BURDEN } else { 1 }
    }

    /// Gives what a search finds, or else what a sortie does first.
    pub(super) fn with_sorties(
        &self,
        start: Start,
        meanwhile: Option<&Meanwhile>,
        watch: &mut Watch,
        search: impl FnOnce(&mut Watch) -> Found,
    ) -> Found {
        let (first, refinement) = (self.first_sortie(), self.first_refinement());
        let Some(due) = first.or(refinement) else { return search(watch) };
        let settled = RefCell::new(None);
        let turn = |states: u64, watch: &Watch| {
            let tried = match first {
                Some(_) => self.sortie(start, states, watch),
                None => self.refine(start, meanwhile, states, watch),
            };
            match tried {
                // The search may yet get by with less memory, or not meet the same fault.
                Ok(Found { end: End::Limited { limit: Limit::Memory, .. }, .. })
                | Ok(Found { end: End::Failed { error: Trouble::Fault(_), .. }, .. }) => {
                    Rival::GivesUp
                }
                Ok(found) => {
                    settled.replace(Some(found));
                    Rival::IsDone
                }
                Err(rival) => rival,
            }
        };
        let found = watch.beside((due, &turn), search);
        settled.take().unwrap_or(found)
    }

    /// For a search that has so many states.
    fn sortie(&self, (opening, starts): Start, states: u64, watch: &Watch) -> Result<Found, Rival> {
        let early = self.early_sortie().map_or(0, |states| EARLY_SHARE * states);
        let allowed = LEAST_ALLOWED.max(early).max(states / self.share());
        let limits = watch.limits_within(allowed);
        let own = &mut watch.under(&limits);
        let later = Rival::ResumesAt(allowed.saturating_mul(GROWTH * self.share()));
        let found = if let Ok(tables) = &self.tables {
            let space = || Tabled::new(tables, self.mechanisms).measuring();
            self.search_space(space, (starts, true), own)
        } else {
            let compass = Compass::new(&self.general, opening, EFFORT_PER_STATE * allowed);
            // More effort may yet give one.
            self.follow(&compass.map_err(|_| later)?, starts, None, own)
        };
        if let End::Limited { lower_bound, .. } = found.end {
            watch.prove(lower_bound);
        }
        match found.end {
            End::Limited { limit: Limit::States, .. } => Err(later),
            // The search will soon see a timeout for itself, and can say how far it has got.
            End::Limited { .. } => Err(Rival::GivesUp),
            _ => Ok(found),
        }
    }

    /// The states at which the compass that guides the search may be worth making better.
    pub(super) fn first_refinement(&self) -> Option<u64> {
        let is_used = self.mechanisms.sorties && self.layers.is_err() && self.tables.is_err();
        Some(self.compass.as_ref().ok().filter(|_| is_used)?.wants? / EFFORT_PER_STATE)
    }

    /// Takes over from a search that has so many states, if those repay a whole compass.
    fn refine(
        &self,
        (opening, starts): Start,
        meanwhile: Option<&Meanwhile>,
        states: u64,
        watch: &Watch,
    ) -> Result<Found, Rival> {
        let compass = Compass::new(&self.general, opening, EFFORT_PER_STATE * states);
        let compass = compass.map_err(|_| Rival::GivesUp)?;
        match compass.wants {
            Some(wanted) => Err(Rival::ResumesAt((GROWTH * states).max(wanted / EFFORT_PER_STATE))),
            None => Ok(self.follow(&compass, starts, meanwhile, &mut watch.under(watch.limits()))),
        }
    }

    fn follow(
        &self,
        compass: &Compass,
        starts: &Successors,
        meanwhile: Option<&Meanwhile>,
        watch: &mut Watch,
    ) -> Found {
        let remarks = Remarks::default();
        let space =
            || Compiled::new(&self.general, self.mechanisms, Some(compass), &remarks, meanwhile);
        self.search_space(space, (starts, true), watch)
    }
}
