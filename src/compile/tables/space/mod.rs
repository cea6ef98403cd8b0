//! The space that finds successors by looking them up in the tables.

mod fetching;
mod judging;
mod paying;

use std::ops::Range;

use super::Tables;
use super::chart::Effect;
use super::crowd::Crowd;
use super::memory::Memory;
use super::quick::Tested;
use super::regroup::Spot;
use super::rows::{FullRow, QUICK_WORDS, RowRanges};
use super::sideline::Sideline;
use super::solo::Solo;
use super::stencils::Stencils;
use super::terms::Terms;
use crate::compile::bytecode::{Routines, SidePart};
use crate::compile::{Demand, Direct, Mechanisms, Obstacle, Trouble};
use crate::eval::Outcome;
use crate::search::{CACHED_BYTES, Cost, Space, Successors, Verdict, ones, sift};
use paying::Booth;

/// A sweep holds a view of up to so many words on the stack.
const WIDE_VIEW: usize = 16;
const NARROW_VIEW: usize = QUICK_WORDS + 1;

pub struct Tabled<'a> {
    tables: &'a Tables<'a>,
    direct: Direct<'a>,
    routines: Routines<'a>,
    is_unit: bool,
    sweeper: Sweeper<'a>,
    booth: Option<Box<Booth<'a>>>,
    replies: Option<Sideline<'a>>,
    /// So many states are to be expanded one by one, since the reply to one of them bails.
    unswept: usize,
    /// The rows of so many of the next states have been fetched. `None` if that would not pay.
    fetched: Option<usize>,
    /// On states that the tables know not to be won, and on the rest.
    verdicts: [Option<Memory<Outcome>>; 2],
    terms: Option<Terms<'a>>,
    /// Whether every state needs the evaluator, and whether those with no distance left do.
    always_consults: bool,
    has_goal: bool,
    /// Whether a state's distance can matter. No row leads to a hopeless place in any case.
    measures: bool,
    /// How many states have been judged since the file's `estimate` last beat the derived bounds.
    idle_estimates: u64,
    view: Vec<u64>,
    /// The words of its boards that may not be 0, if it has many.
    marked: Vec<usize>,
}

/// The fastest way to apply some rows to many states.
enum Sweeper<'a> {
    Solo(Solo<'a>),
    Stencils(Box<Stencils>),
    Crowd(Crowd<'a>),
    /// With the words in a state, if sweeps are likely to take most states.
    Rows(Option<usize>),
}

impl<'a> Sweeper<'a> {
    fn of(tables: &'a Tables<'a>) -> Self {
        let Tables { layout, rows, .. } = tables;
        let is_swept = rows.view_words <= WIDE_VIEW && rows.count > 2 * rows.full.len();
        // A solo lists a row that fails as one that changes nothing.
        (tables.has_whole_turns().then(|| Solo::new(layout, rows)).flatten().map(Self::Solo))
            .or_else(|| Stencils::new(tables).ok().map(|it| Self::Stencils(it.into())))
            .or_else(|| Crowd::new(layout, rows).map(Self::Crowd))
            .unwrap_or(Self::Rows(is_swept.then(|| layout.words())))
    }
}

impl<'a> Tabled<'a> {
    pub fn new(tables: &'a Tables<'a>, mechanisms: Mechanisms) -> Self {
        let direct = Direct::new(&tables.layout, Mechanisms { hubs: false, ..mechanisms });
        let rules = &tables.layout.level.rules;
        let conditions = rules.state_conditions();
        let may_be_lost = !(conditions.losses.is_empty() || tables.judges_losses);
        let always_consults = may_be_lost || rules.estimate.is_some();
        let has_goal = !conditions.goals.is_empty();
        let sweeper = Sweeper::of(tables);
        let sweeps_rows = matches!(sweeper, Sweeper::Rows(_)) && tables.toll.is_none();
        Self {
            tables,
            is_unit: direct.objective.is_unit(),
            always_consults,
            sweeper,
            booth: tables.toll.map(|toll| Booth::new(&tables.layout, toll).into()),
            replies: tables.reply.map(|it| Sideline::new(&tables.layout, SidePart::Reply(it))),
            unswept: 0,
            fetched: (sweeps_rows && tables.bytes > CACHED_BYTES).then_some(0),
            verdicts: [&[], conditions.goals].map(|goals| {
                let judged: Vec<_> = direct.lasting_losses().iter().chain(goals).collect();
                judging::memory_of(&tables.layout, &judged)
            }),
            terms: mechanisms.estimate.then(|| Terms::new(&tables.layout, &tables.rows)).flatten(),
            has_goal,
            measures: always_consults
                || has_goal
                || !direct.objective.is_unit()
                || tables.bounds_can_guide(),
            routines: Routines::new(&tables.layout, mechanisms),
            direct,
            idle_estimates: 0,
            view: vec![0; tables.rows.view_words],
            marked: Vec::new(),
        }
    }

    /// One that gives its bounds, however little they were expected to save.
    pub fn measuring(self) -> Self {
        Self { measures: true, ..self }
    }

    /// Says whether the rows could deal with the state.
    #[inline(always)]
    fn apply_rows(&mut self, state: &[u64], cost: Cost, next: &mut Successors) -> bool {
        match state.len() {
            1 => self.apply_words::<1>(state, cost, next),
            2 => self.apply_words::<2>(state, cost, next),
            _ => self.apply_words::<0>(state, cost, next),
        }
    }

    /// `W` is the number of words in the state, or 0 if that is too many for quick rows.
    #[inline(always)]
    fn apply_words<const W: usize>(
        &mut self,
        state: &[u64],
        cost: Cost,
        next: &mut Successors,
    ) -> bool {
        self.look::<W>(state)
            && (!self.apply_quick::<W>(state, next) || self.apply_full::<W>(state, cost, next))
    }

    /// Runs `after move` on the results from a word on, if the rows leave it out. Says whether it could.
    #[inline(always)]
    fn reply<'s>(
        &mut self,
        source: impl Fn(u32) -> &'s [u64],
        first_word: usize,
        next: &mut Successors,
    ) -> bool {
        let Self { replies, routines, direct, .. } = self;
        replies
            .as_mut()
            .is_none_or(|it| it.apply((routines, direct), source, first_word, next).is_ok())
    }

    #[inline(always)]
    fn sweep_rows(&self, states: &[u64], first: u32, next: &mut Successors) -> usize {
        let is_narrow = self.view.len() <= self.tables.layout.words() + 1;
        match &self.sweeper {
            Sweeper::Solo(solo) => solo.sweep(states, first, next),
            Sweeper::Stencils(stencils) => stencils.sweep(states, first, next),
            Sweeper::Crowd(crowd) => crowd.sweep(states, first, next),
            Sweeper::Rows(Some(words @ (1 | 2))) => match (words, is_narrow) {
                (1, true) => self.sweep_words::<1, NARROW_VIEW>(states, first, next),
                (_, true) => self.sweep_words::<2, NARROW_VIEW>(states, first, next),
                (1, false) => self.sweep_words::<1, WIDE_VIEW>(states, first, next),
                (_, false) => self.sweep_words::<2, WIDE_VIEW>(states, first, next),
            },
            Sweeper::Rows(_) => 0,
        }
    }

    /// Fills in the view, and says whether no two pieces claim one bit of it.
    #[inline(always)]
    fn look<const W: usize>(&mut self, state: &[u64]) -> bool {
        let (rows, view) = (&self.tables.rows, self.view.as_mut_slice());
        let words = if W == 0 { state.len() } else { W };
        view[..words].copy_from_slice(&state[..words]);
        let mut overlap = 0;
        match &mut view[words..] {
            [] => {}
            [only] => {
                let mut board = 0;
                rows.shown.for_each::<W>(state, |place| {
                    overlap |= board & rows.narrow_footprints[place];
                    board |= rows.narrow_footprints[place];
                });
                *only = board;
            }
            _ => {
                self.marked.drain(..).for_each(|word| view[word] = 0);
                rows.shown.for_each::<W>(state, |place| {
                    for &(word, mask) in rows.marks_of(place) {
                        overlap |= view[word] & mask;
                        view[word] |= mask;
                        self.marked.push(word);
                    }
                });
            }
        }
        overlap == 0
    }

    /// Says whether there are full rows to try as well.
    #[inline(always)]
    fn apply_quick<const W: usize>(&self, state: &[u64], next: &mut Successors) -> bool {
        let (rows, mut tested, mut has_full) = (&self.tables.rows, Tested::<W>::new(), false);
        if rows.quick.is_empty() {
            return true;
        }
        self.tables.for_each_entry::<W>(
            state,
            #[inline(always)]
            |entry| {
                has_full |= !entry.full.is_empty();
                tested.test(rows, &entry.quick, 0, &self.view, next);
            },
        );
        tested.flush(rows, next);
        has_full
    }

    /// `V` is room for the view. A narrow one has at most one word beyond the state, and is held in registers.
    #[inline(never)]
    fn sweep_words<const W: usize, const V: usize>(
        &self,
        states: &[u64],
        first: u32,
        next: &mut Successors,
    ) -> usize {
        let (tables, mut tested, mut swept) = (self.tables, Tested::<W>::new(), 0);
        let (rows, footprints) = (&tables.rows, tables.rows.narrow_footprints.as_slice());
        let has_full = !rows.full.is_empty();
        for state in states.as_chunks::<W>().0 {
            let (mut view, mut trouble) = ([0; V], 0);
            view[..W].copy_from_slice(state);
            let mut mark = |word: usize, mask: u64| {
                trouble |= view[word] & mask;
                view[word] |= mask;
            };
            rows.shown.for_each::<W>(
                state,
                #[inline(always)]
                |place| match V {
                    NARROW_VIEW => mark(W, footprints[place]),
                    _ => rows.marks_of(place).iter().for_each(|it| mark(it.0 % V, it.1)),
                },
            );
            if has_full {
                tables.for_each_entry::<W>(
                    state,
                    #[inline(always)]
                    |entry| trouble |= u64::from(rows.may_need_full(entry, &view)),
                );
            }
            if trouble != 0 {
                break;
            }
            tables.for_each_entry::<W>(
                state,
                #[inline(always)]
                |entry| tested.test(rows, &entry.quick, first + swept, &view, next),
            );
            swept += 1;
        }
        tested.flush(rows, next);
        swept as usize
    }

    /// Says whether the tables could deal with every row.
    #[inline(never)]
    fn apply_full<const W: usize>(&self, state: &[u64], cost: Cost, next: &mut Successors) -> bool {
        let (rows, view, mut handled) = (&self.tables.rows, self.view.as_slice(), true);
        let state = if W == 0 { state } else { &state[..W] };
        self.tables.for_each_entry::<W>(
            state,
            #[inline(always)]
            |entry| match rows.sections.of(&entry.full) {
                Some(sections) => {
                    for section in sections.iter().filter(|section| section.test.passes(view)) {
                        handled &= self.apply_each(section.rows.clone(), state, cost, next);
                    }
                }
                None => {
                    for part in rows.worth_trying(&entry.full, state) {
                        handled &= self.apply_each(part, state, cost, next);
                    }
                }
            },
        );
        handled
    }

    /// The same for those of some full rows that pass their tests.
    #[inline(always)]
    fn apply_each(
        &self,
        part: Range<usize>,
        state: &[u64],
        cost: Cost,
        next: &mut Successors,
    ) -> bool {
        let (rows, view, mut handled) = (&self.tables.rows, self.view.as_slice(), true);
        for (first, gates) in (part.start..).step_by(64).zip(rows.gates[part].chunks(64)) {
            let passing = ones(sift(gates.iter(), |gate| gate.passes(view)));
            for row in passing.map(|bit| &rows.full[first + bit]) {
                if rows.tests[row.tests.clone()].iter().all(|test| test.passes(view)) {
                    handled &= self.apply(row, state, cost, next);
                }
            }
        }
        handled
    }

    #[inline(always)]
    fn apply(&self, row: &FullRow, state: &[u64], cost: Cost, next: &mut Successors) -> bool {
        match row.effect {
            Effect::Changes => {
                self.tables.push_result(row, state, next);
                if !self.is_unit {
                    next.costs.push(row.cost);
                }
            }
            // The chart counts on `is_in_time` to stand for every deadline.
            Effect::Wins if !self.direct.lasting_losses().is_empty() => return false,
            Effect::Wins if self.direct.objective.check(cost + row.cost).is_err() => return false,
            Effect::Wins if self.direct.is_in_time(cost + row.cost, 0) => next.push_win(row.cost),
            Effect::Wins => {}
            Effect::Deferred => return false,
        }
        true
    }

    #[cold]
    fn defer(&mut self, state: &[u64], cost: Cost, next: &mut Successors) -> Result<(), Trouble> {
        // The only places left out of a complete chart are those from which nothing can be won.
        let ignored = self.tables.bounds_obstacle.is_none().then_some(Demand::Freedom);
        let (first_word, costs, mut bailed) = (next.word_count(), next.costs.len(), Vec::new());
        self.routines.expand(&self.direct, state, cost, next, &mut bailed);
        if !bailed.is_empty() {
            self.direct.expand_some(bailed.into_iter(), ignored, state, cost, next)?;
        }
        next.costs.truncate(if self.is_unit { costs } else { usize::MAX });
        if self.always_consults || self.direct.lasting_losses().is_empty() {
            return Ok(());
        }
        // No row leads to a loss, so the search will not ask about these.
        next.retain(first_word, state.len(), |result, step, _| {
            let outcome = self.routines.outcome(&mut self.direct, result, cost + step, false)?;
            Ok(outcome != Outcome::Lost)
        })
    }
}

impl Tables<'_> {
    /// `None` where they are not called for: on a large board, or with just one piece.
    pub fn stencils(&self) -> Option<Result<(), Obstacle>> {
        if let Sweeper::Stencils(_) = Sweeper::of(self) {
            return Some(Ok(()));
        }
        let is_called_for =
            self.layout.mover_count() > 1 && self.rows.view_words <= self.layout.words() + 1;
        Stencils::new(self).err().filter(|_| is_called_for).map(Err)
    }

    #[inline(always)]
    fn for_each_entry<const W: usize>(&self, state: &[u64], mut visit: impl FnMut(&RowRanges)) {
        let entries = &self.rows.entries[self.rows.first_entry(state[0])..];
        visit(&entries[0]);
        self.rows.movers.for_each::<W>(
            state,
            #[inline(always)]
            |place| visit(&entries[place]),
        );
    }

    #[inline(always)]
    fn push_result(&self, row: &FullRow, state: &[u64], next: &mut Successors) {
        let (result, _) = next.room(1, state.len());
        result.copy_from_slice(state);
        self.rows.flips[row.flips.clone()].iter().for_each(|&(word, bits)| result[word] ^= bits);
        for &(Spot { group, place }, to) in &self.rows.reorders[row.reorders.clone()] {
            self.layout.groups[group].reorder(result, place, to);
        }
        next.keep(state.len());
    }
}

impl Space for Tabled<'_> {
    type Error = Trouble;

    fn bits(&self) -> usize {
        self.tables.layout.bits
    }

    #[inline(never)]
    fn expand(&mut self, state: &[u64], cost: Cost, next: &mut Successors) -> Result<(), Trouble> {
        let before = (next.word_count(), next.costs.len());
        let is_done = match self.booth.is_some() {
            true => self.pay_and_apply(state, cost, next),
            false => self.apply_rows(state, cost, next),
        };
        if is_done && self.reply(|_| state, before.0, next) {
            return Ok(());
        }
        next.truncate(before.0, before.1);
        self.defer(state, cost, next)
    }

    #[inline]
    fn sweep(&mut self, states: &[u64], first: u32, next: &mut Successors) -> usize {
        if self.unswept > 0 {
            self.unswept -= 1;
            return 0;
        }
        self.fetch_ahead(states);
        let before = (next.word_count(), next.costs.len());
        let swept = match self.booth.is_some() {
            true => self.pay_and_sweep(states, first, next),
            false => self.sweep_rows(states, first, next),
        };
        let words = self.tables.layout.words();
        self.fetched = self.fetched.map(|count| count.saturating_sub(swept + 1));
        if self.reply(
            |source| &states[(source - first) as usize * words..][..words],
            before.0,
            next,
        ) {
            return swept;
        }
        next.truncate(before.0, before.1);
        self.unswept = swept;
        0
    }

    #[inline]
    fn sweep_onward(
        &mut self,
        (states, parents): (&[u64], impl Iterator<Item = u64>),
        first: u32,
        next: &mut Successors,
    ) -> usize {
        match &self.sweeper {
            Sweeper::Stencils(stencils)
                if self.tables.has_whole_turns() && !self.always_consults =>
            {
                stencils.sweep_onward((states, parents), first, next)
            }
            _ => self.sweep(states, first, next),
        }
    }

    #[inline(always)]
    fn judge(&mut self, state: &[u64], cost: Cost) -> Result<Verdict, Trouble> {
        self.verdict(state, cost)
    }

    #[inline(always)]
    fn has_verdicts(&self, states: &[u64], among: u64, cost: Cost) -> bool {
        self.always_consults
            || !self.direct.objective.holds(cost)
            || self.has_goal && self.tables.may_end(states, among)
    }

    fn headline(&self, cost: Cost) -> u64 {
        self.direct.objective.first(cost)
    }

    fn bytes(&self) -> usize {
        self.tables.bytes
            + self.verdicts.iter().flatten().map(Memory::bytes).sum::<usize>()
            + self.booth.as_ref().map_or(0, |booth| booth.bytes())
            + self.replies.as_ref().map_or(0, Sideline::bytes)
            + if let Sweeper::Solo(solo) = &self.sweeper { solo.bytes() } else { 0 }
    }
}
