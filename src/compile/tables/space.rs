//! The space that finds successors by looking them up in the tables.

use smallvec::SmallVec;

use super::super::{Demand, Direct, Group, Mechanisms, Storage, Trouble};
use super::Tables;
use super::bounds::HOPELESS;
use super::chart::Effect;
use super::regroup::Spot;
use super::rows::{FullRow, RowRanges};
use crate::eval::Outcome;
use crate::search::{Cost, Space, Successors, Verdict};

pub struct Tabled<'a> {
    tables: &'a Tables<'a>,
    direct: Direct<'a>,
    is_unit: bool,
    /// Whether every state needs the evaluator's verdict, not just those that may be won.
    may_lose: bool,
    view: Vec<u64>,
    /// The entries that apply to the state being expanded.
    entries: Vec<&'a RowRanges>,
    /// Room for the result of every quick row, or the number of every row, of those entries.
    results: Vec<u64>,
    passed: Vec<u32>,
}

impl<'a> Tabled<'a> {
    pub fn new(tables: &'a Tables<'a>, mechanisms: Mechanisms) -> Self {
        let direct = Direct::new(&tables.layout, Mechanisms { hubs: false, ..mechanisms });
        Self {
            tables,
            is_unit: direct.objective.is_unit(),
            may_lose: !direct.lasting_losses().is_empty(),
            direct,
            view: vec![0; tables.rows.view_words],
            entries: Vec::new(),
            results: Vec::new(),
            passed: Vec::new(),
        }
    }

    /// Fills in the view, and says whether no two pieces claim one bit of it.
    #[inline(always)]
    fn look(&mut self, state: &[u64]) -> bool {
        let Tables { layout, rows, .. } = self.tables;
        let view = self.view.as_mut_slice();
        match state {
            [word] => view[0] = *word,
            _ => view[..state.len()].copy_from_slice(state),
        }
        let mut overlap = 0;
        if !rows.shown.is_empty() {
            view[state.len()..].fill(0);
        }
        for &group in &rows.shown {
            let footprints = &rows.footprints[rows.first_places[group]..];
            layout.groups[group].for_each_place(state, |place| {
                let marks = &footprints[place as usize];
                for &(word, mask) in &rows.marks[marks.start as usize..marks.end as usize] {
                    overlap |= view[word] & mask;
                    view[word] |= mask;
                }
            });
        }
        overlap == 0
    }

    /// Lists the entries that apply, and counts their quick and their full rows.
    #[inline(always)]
    fn find_entries(&mut self, state: &[u64]) -> (usize, usize) {
        let Tables { layout, rows, phases, .. } = self.tables;
        let phase = state[0] as usize & (phases - 1);
        let (mut quick, mut full) = (0, 0);
        self.entries.clear();
        let mut add = |place: usize| {
            let entry = &rows.entries[place * phases + phase];
            (quick, full) = (quick + entry.quick.len(), full + entry.full.len());
            self.entries.push(entry);
        };
        add(0);
        for &group in &rows.movers {
            layout.groups[group]
                .for_each_place(state, |place| add(rows.first_places[group] + place as usize));
        }
        (quick, full)
    }

    /// Writes every row's result, but moves past only those that pass: a branch here would be
    /// mispredicted half the time.
    #[inline(always)]
    fn apply_quick<const W: usize>(&mut self, state: &[u64], count: usize, next: &mut Successors) {
        let rows = &self.tables.rows;
        if self.results.len() < W * count {
            self.results.resize(W * count, 0);
        }
        let (state, view, results) =
            (&state[..W], self.view.as_slice(), self.results.as_mut_slice());
        let mut kept = 0;
        for entry in &self.entries {
            let range = entry.quick.start as usize..entry.quick.end as usize;
            for row in &rows.quick[range.clone()] {
                (0..W).for_each(|word| results[kept + word] = state[word] ^ row.flips[word]);
                kept += W * usize::from(row.test.passes(view));
            }
            if !self.is_unit {
                let passing = range.filter(|&row| rows.quick[row].test.passes(view));
                next.costs.extend(passing.map(|row| rows.quick_costs[row]));
            }
        }
        next.words.extend_from_slice(&results[..kept]);
    }

    /// Says whether the tables could deal with every row.
    fn apply_full(
        &mut self,
        state: &[u64],
        cost: Cost,
        count: usize,
        next: &mut Successors,
    ) -> Result<bool, Trouble> {
        let rows = &self.tables.rows;
        if self.passed.len() < count {
            self.passed.resize(count, 0);
        }
        let (view, passed, mut kept) = (self.view.as_slice(), self.passed.as_mut_slice(), 0);
        for entry in &self.entries {
            for (row, gate) in entry.full.clone().zip(&rows.gates[entry.full.start as usize..]) {
                passed[kept] = row;
                kept += usize::from(gate.passes(view));
            }
        }
        for row in passed[..kept].iter().map(|&row| &rows.full[row as usize]) {
            if !rows.tests[row.tests.clone()].iter().all(|test| test.passes(view)) {
                continue;
            }
            match row.effect {
                Effect::Changes => {
                    self.tables.push_result(row, state, next);
                    next.costs.extend((!self.is_unit).then_some(row.cost));
                }
                Effect::Wins => {
                    self.direct.objective.check(cost + row.cost)?;
                    if self.direct.is_in_time(cost + row.cost, 0) {
                        next.push_win(row.cost);
                    }
                }
                Effect::Deferred => return Ok(false),
            }
        }
        Ok(true)
    }

    #[cold]
    fn defer(&mut self, state: &[u64], cost: Cost, next: &mut Successors) -> Result<(), Trouble> {
        // The only places left out of a complete chart are those from which nothing can be won.
        let ignored = self.tables.bounds_obstacle.is_none().then_some(Demand::Freedom);
        let costs = next.costs.len();
        self.direct.expand_ignoring(ignored, state, cost, next)?;
        next.costs.truncate(if self.is_unit { costs } else { usize::MAX });
        Ok(())
    }
}

impl Tables<'_> {
    #[inline(always)]
    fn push_result(&self, row: &FullRow, state: &[u64], next: &mut Successors) {
        let first = next.words.len();
        match state {
            [word] => next.words.push(*word),
            _ => next.words.extend_from_slice(state),
        }
        let result = &mut next.words[first..];
        self.rows.flips[row.flips.clone()].iter().for_each(|&(word, bits)| result[word] ^= bits);
        for &(Spot { group, place }, to) in &self.rows.reorders[row.reorders.clone()] {
            reorder(&self.layout.groups[group], result, place, to);
        }
    }

    /// A lower bound on what remains of the first minimised meter.
    #[inline(always)]
    fn remaining(&self, state: &[u64]) -> u64 {
        let (mut sum, mut most) = (0_u64, 0);
        for (group, distances) in &self.distances {
            self.layout.groups[*group].for_each_place(state, |place| {
                let distance = distances[place as usize];
                (sum, most) = (sum.saturating_add(distance), most.max(distance));
            });
        }
        if self.additive && most != HOPELESS { sum.min(HOPELESS - 1) } else { most }
    }
}

/// Moves one piece of a group that is stored in ascending order.
#[inline(always)]
fn reorder(group: &Group, words: &mut [u64], from: u64, to: u64) {
    let Storage::Slots(slots) = &group.storage else { return };
    if let [a, b, c] = slots.as_slice() {
        let (x, y, z) = (a.place.get(words), b.place.get(words), c.place.get(words));
        let (low, high) = (if x == from { y } else { x }, if z == from { y } else { z });
        a.place.put(words, low.min(to));
        b.place.put(words, to.max(low).min(high));
        return c.place.put(words, high.max(to));
    }
    let mut places: SmallVec<[u64; 16]> = slots.iter().map(|slot| slot.place.get(words)).collect();
    let moved = places.partition_point(|&place| place < from);
    places[moved] = to;
    places.sort_unstable();
    slots.iter().zip(places).for_each(|(slot, place)| slot.place.put(words, place));
}

impl Space for Tabled<'_> {
    type Error = Trouble;

    fn bits(&self) -> usize {
        self.tables.layout.bits
    }

    #[inline]
    fn expand(&mut self, state: &[u64], cost: Cost, next: &mut Successors) -> Result<(), Trouble> {
        if !self.look(state) {
            return self.defer(state, cost, next);
        }
        let before = (next.words.len(), next.costs.len());
        let (quick, full) = self.find_entries(state);
        match state.len() {
            1 => self.apply_quick::<1>(state, quick, next),
            2 => self.apply_quick::<2>(state, quick, next),
            _ => {}
        }
        if full == 0 || self.apply_full(state, cost, full, next)? {
            return Ok(());
        }
        next.words.truncate(before.0);
        next.costs.truncate(before.1);
        self.defer(state, cost, next)
    }

    #[inline]
    fn judge(&mut self, state: &[u64], cost: Cost) -> Result<Verdict, Trouble> {
        let remaining = self.tables.remaining(state);
        self.direct.objective.check(cost)?;
        if remaining == HOPELESS || !self.direct.is_in_time(cost, remaining) {
            return Ok(Verdict::Dead);
        }
        if self.may_lose || remaining == 0 && !self.tables.layout.level.rules.win_when.is_empty() {
            match self.direct.outcome(state, cost, remaining == 0)? {
                Outcome::Lost => return Ok(Verdict::Dead),
                Outcome::Won => return Ok(Verdict::Goal),
                Outcome::Playing => {}
            }
        }
        Ok(Verdict::Open(
            self.direct.objective.of_first(remaining.max(self.direct.estimate(state, cost)?)),
        ))
    }

    fn headline(&self, cost: Cost) -> u64 {
        self.direct.objective.first(cost)
    }

    fn bytes(&self) -> usize {
        self.tables.bytes
    }
}
