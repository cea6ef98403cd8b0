//! The one place that chooses how a level is searched.

mod notes;
mod sorties;

use std::cell::RefCell;

use crate::compile::bytecode::{Compiled, Meanwhile, Remarks};
use crate::compile::{
    Backdrops, Compass, Demands, Direct, Draft, Layout, Mechanisms, Objective, Obstacle, Opening,
    StoredReserve, Tabled, Tables, Trouble, layers,
};
use crate::rules::KindSet;
use crate::search::{
    Bounds, Cost, End, Finding, Limit, Parts, Reserves, Space, Successors, Wanted, Watch,
    best_first, breadth_first, cheapest_first, fewest_moves_first,
};
use crate::world::Level;

pub struct Strategy<'a> {
    /// The layout in which any piece that moves may be anywhere.
    general: Layout<'a>,
    mechanisms: Mechanisms,
    layers: Result<layers::Plan, Obstacle>,
    tables: Result<Tables<'a>, Obstacle>,
    bytecode: Result<(), Obstacle>,
    /// It guides bytecode.
    compass: Result<Compass, Obstacle>,
    remarks: Remarks,
    /// Whether the file's own lower bound is in use.
    estimated: bool,
    /// Whether the costs so far can be told from the order of arrival.
    uniform: bool,
    /// Those of a cost whose first part can.
    parts: Option<Parts>,
}

/// For each unit of work that bytecode does meanwhile, the making of tables gets this many.
const TABLES_SHARE: u64 = 3;
/// After its head start, they first get what most of them need.
const CATCH_UP: u64 = 1 << 19;
/// A rule that prevents tables mostly shows within so much.
const WORK_FOR_A_REASON: u64 = 1 << 21;

/// A compass may take so much before the search has shown any need of it.
const FIRST_EFFORT: u64 = if cfg!(test) { 60 } else { 1 << 13 };

type Found = Finding<Trouble>;

impl<'a> Strategy<'a> {
    /// Searches with the first that applies of layers, tables, bytecode and the evaluator alone.
    pub fn search(
        level: &'a Level,
        opening: &Opening,
        demands: &Demands,
        (mechanisms, wanted): (Mechanisms, Wanted),
        watch: &mut Watch,
    ) -> Result<(Self, Found), Trouble> {
        let general = Layout::new(level, opening, demands)?;
        let if_on = |is_on: bool| is_on.then_some(()).ok_or(Obstacle::TURNED_OFF);
        let estimated = mechanisms.estimate && level.rules.estimate.is_some();
        let reserves = Self::reserves_of(&general, mechanisms);
        let layers = if_on(mechanisms.layers)
            .and_then(|()| layers::plan(&general, opening, demands, reserves));
        let bytecode = if_on(mechanisms.bytecode)
            .and_then(|()| Obstacle::to_judging_states(level, opening).map_or(Ok(()), Err));
        let mut strategy = Self {
            mechanisms,
            tables: Err(Obstacle::TURNED_OFF),
            bytecode,
            compass: Err(Obstacle::plain("They are read off the transition tables.")),
            remarks: Remarks::default(),
            estimated,
            uniform: Objective::new(&level.rules).is_unit() && opening.is_free(),
            parts: Objective::new(&level.rules).parts().filter(|_| opening.is_free()),
            layers,
            general,
        };
        if strategy.layers.is_err()
            && let Some(found) = strategy.make_tables(opening, demands, wanted, watch)?
        {
            return Ok((strategy, found));
        }
        strategy.keep_the_first();
        let found = strategy.run(opening, wanted, watch)?;
        Ok((strategy, found))
    }

    /// Where that takes long, bytecode searches meanwhile, with a smaller share of the work. If it is
    /// done first, this gives what it found.
    fn make_tables(
        &mut self,
        opening: &Opening,
        demands: &Demands,
        wanted: Wanted,
        watch: &mut Watch,
    ) -> Result<Option<Found>, Trouble> {
        let (mechanisms, has_bytecode) = (self.mechanisms, self.bytecode.is_ok());
        let mut draft = Draft::new(
            &self.general,
            opening,
            demands,
            Mechanisms { bytecode: has_bytecode, ..mechanisms },
        );
        if !(has_bytecode && mechanisms.native && draft.can_wait()) {
            draft.advance_all(0, watch)?;
        }
        if !draft.is_ready() && self.may_take_compass() {
            self.compass = Compass::new(&self.general, opening, FIRST_EFFORT);
        }
        let is_race = draft.is_pending() && has_bytecode;
        let mut unfinished = None;
        if is_race {
            let (head_start, shared) = (draft.head_start(), RefCell::new(&mut draft));
            let keep_up = |work: u64| {
                let mut draft = shared.borrow_mut();
                while work > head_start && draft.advance(CATCH_UP + TABLES_SHARE * work)? {}
                match draft.is_ready() {
                    true => Err(Limit::Interrupted.into()),
                    false => Ok(draft.is_pending().then(|| draft.bytes())),
                }
            };
            let starts = self.general.pack_opening(opening)?;
            let found = self.with_sorties((opening, &starts), Some(&keep_up), watch, |watch| {
                self.search_space(
                    || self.compiled(Some(&keep_up)),
                    (&starts, self.is_guided()),
                    watch,
                )
            });
            // With their bounds, the tables may need far fewer states.
            let is_full =
                matches!(found.end, End::Limited { limit: Limit::States | Limit::Memory, .. });
            if !(draft.is_ready() || is_full && draft.is_pending()) {
                while wanted == Wanted::Reasons && draft.advance(WORK_FOR_A_REASON) == Ok(true) {}
                self.tables = Err(draft.why_unfinished(wanted));
                return Ok(Some(found));
            }
            unfinished = is_full.then_some(found);
        }
        self.tables = match draft.finish(self.mechanisms.bounds, watch) {
            // How far bytecode got says more than that nothing was searched.
            Err(Trouble::Limited(Limit::Time)) if unfinished.is_some() => {
                self.tables = Err(Obstacle::plain("Time ran out while they were being made."));
                return Ok(unfinished);
            }
            finished => finished?,
        };
        if is_race && self.tables.is_ok() {
            self.bytecode = Err(Obstacle::plain(
                "It began the search, but the tables were ready before it was done.",
            ));
        }
        Ok(None)
    }

    fn may_take_compass(&self) -> bool {
        self.bytecode.is_ok()
            && self.mechanisms.bounds
            && self.general.has_many_states_per_cell(KindSet::EMPTY)
            && self.general.level.rules.estimate.is_none()
            && !self.has_chief_reserve()
    }

    fn keep_the_first(&mut self) {
        let faster = if self.layers.is_ok() {
            let faster = Obstacle::plain("Bit-parallel layers are faster here.");
            self.tables = Err(faster);
            faster
        } else if self.tables.is_ok() {
            Obstacle::plain("Transition tables are faster here.")
        } else {
            return;
        };
        self.bytecode = self.bytecode.and(Err(faster));
    }

    /// Whether a lower bound orders the search.
    fn is_guided(&self) -> bool {
        // One piece is soon taken everywhere, so there a reserve saves more than a bound does.
        let is_derived = self.tables.as_ref().map_or(self.compass.is_ok(), |tables| {
            let is_simple = tables.layout.mover_count() <= 1 && tables.tokens.is_none();
            tables.bounds_can_guide() && !(is_simple && self.has_chief_reserve())
        });
        self.layers.is_err() && (self.estimated || is_derived)
    }

    fn reserves_of(layout: &Layout, mechanisms: Mechanisms) -> Reserves {
        let chief = StoredReserve::chief(layout).and_then(|it| it.field());
        let all = StoredReserve::all(layout).filter_map(|it| it.field());
        if mechanisms.reserves { Reserves::new(chief, all) } else { Reserves::NONE }
    }

    /// They serve a search whose states are as the layout has them.
    fn reserves(&self) -> Reserves {
        if self.has_backdrops() {
            Reserves::NONE
        } else {
            Self::reserves_of(self.layout(), self.mechanisms)
        }
    }

    /// Whether a search that is not guided would store only the states that have most of one.
    fn has_chief_reserve(&self) -> bool {
        self.reserves().chief.exists() && (self.uniform || self.layout().words() <= 2)
    }

    /// `None` unless ties are broken after a breadth-first search. Bytecode may count on states coming
    /// in order of cost, as a reserve does.
    fn ties(&self) -> Option<Parts> {
        self.parts.filter(|_| {
            self.tables.is_ok() && self.layout().words() <= 2 && !self.has_chief_reserve()
        })
    }

    fn has_backdrops(&self) -> bool {
        self.mechanisms.backdrops && Backdrops::words_of(self.layout()).is_some()
    }

    /// The layout of the states that the search stores.
    pub fn layout(&self) -> &Layout<'a> {
        self.tables.as_ref().map_or(&self.general, |tables| &tables.layout)
    }

    fn run(&self, opening: &Opening, wanted: Wanted, watch: &mut Watch) -> Result<Found, Trouble> {
        let starts = self.layout().pack_opening(opening)?;
        let (layout, mechanisms) = (&self.general, self.mechanisms);
        let course = (&starts, self.is_guided());
        Ok(self.with_sorties((opening, &starts), None, watch, |watch| {
            if let Ok(plan) = self.layers {
                layers::flood(layout, plan, mechanisms, &starts, wanted, watch)
            } else if let Ok(tables) = &self.tables {
                self.search_space(|| Tabled::new(tables, mechanisms), course, watch)
            } else if self.bytecode.is_ok() {
                self.search_space(|| self.compiled(None), course, watch)
            } else {
                self.search_space(|| Direct::new(layout, mechanisms), course, watch)
            }
        }))
    }

    fn compiled<'t>(&'t self, meanwhile: Option<&'t Meanwhile>) -> Compiled<'t> {
        Compiled::new(
            &self.general,
            self.mechanisms,
            self.compass.as_ref().ok(),
            &self.remarks,
            meanwhile,
        )
    }

    fn search_space<S: Space<Error = Trouble>>(
        &self,
        space: impl Fn() -> S,
        (starts, is_guided): (&Successors, bool),
        watch: &mut Watch,
    ) -> Found {
        match Backdrops::of(self.layout()).filter(|_| self.mechanisms.backdrops) {
            Some(backdrops) => backdrops.search(starts, |starts| {
                self.search_states(|| backdrops.before(space()), (starts, is_guided), watch)
            }),
            None => self.search_states(space, (starts, is_guided), watch),
        }
    }

    fn search_states<S: Space>(
        &self,
        space: impl Fn() -> S,
        (starts, is_guided): (&Successors, bool),
        watch: &mut Watch,
    ) -> Finding<S::Error> {
        let reserves = self.reserves();
        let found = match (is_guided, self.uniform) {
            (true, _) => None,
            (false, true) => Some(breadth_first(&mut space(), starts, reserves, watch)),
            (false, false) => {
                let least_step = Cost::from(!self.general.level.rules.survey.has_free_turns);
                let tied =
                    self.ties().and_then(|it| fewest_moves_first(&mut space(), starts, it, watch));
                tied.or_else(|| cheapest_first(&mut space(), starts, (least_step, reserves), watch))
            }
        };
        found.unwrap_or_else(|| {
            let bounds = if self.estimated { Bounds::Erratic } else { Bounds::Consistent };
            best_first(&mut space(), starts, (bounds, reserves), watch)
        })
    }
}
