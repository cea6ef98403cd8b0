//! Lower bounds for an array whose values are carried from element to element, like pieces.
//!
//! A value is a *token* if no move makes more of it, and the goal has a use for every one that there
//! is. Each must then travel to an element that wants it, by the steps that the chart lists. A move that
//! destroys one may lower the bound by more than it costs, but no win can follow such a move.

use smallvec::SmallVec;

use super::bounds::{self, Arrival, HOPELESS};
use super::chart::{Chart, Effect, Leaf};
use super::locator::Locator;
use super::needs::Needs;
use crate::compile::bits::Bits;
use crate::compile::{Layout, Objective, Opening, StoredVariable};
use crate::rules::{Id, VarId};
use crate::search::ones;

/// A set of values, and of elements, is one word.
const MOST: usize = 64;

pub struct Tokens {
    pub array: VarId,
    elements: Locator,
    /// For each element and each value, how far that is from an element that wants it.
    distances: Vec<u64>,
    /// No move carries more tokens than this.
    pub most_at_once: u64,
    /// Whether at least three in four of the charted moves carry one.
    pub notice_most_moves: bool,
}

/// What one leaf does to one value: the elements that lose it, and those that gain it.
struct Carriage {
    value: usize,
    from: u64,
    to: u64,
}

impl Tokens {
    /// Those of the first array that has any. The chart must list every move.
    pub fn find(layout: &Layout, opening: &Opening, chart: &Chart, win: &Needs) -> Option<Self> {
        layout.variables.iter().enumerate().find_map(|(index, stored)| match stored {
            Some(StoredVariable::Values(fields)) if (2..=MOST).contains(&fields.len()) => {
                Self::of(layout, opening, chart, win, (VarId::from_index(index), fields))
            }
            _ => None,
        })
    }

    fn of(
        layout: &Layout,
        opening: &Opening,
        chart: &Chart,
        win: &Needs,
        (array, fields): (VarId, &[Bits]),
    ) -> Option<Self> {
        let domain = &layout.domains[array.index()];
        let values = Some(domain.len() as usize).filter(|values| (2..=MOST).contains(values))?;
        let homes = |value: usize| -> Vec<bool> {
            fields.iter().map(|&bits| win.only_value(bits) == Some(value as u64)).collect()
        };
        let is_all_wanted = |&value: &usize| {
            let wanted = homes(value).into_iter().filter(|&is_home| is_home).count();
            opening.starts.iter().all(|(start, _)| {
                let held = start.variables[array.index()].iter();
                wanted > 0 && held.filter(|&&it| it == domain.value(value as u64)).count() <= wanted
            })
        };
        let mut tokens = (0..values).filter(is_all_wanted).fold(0_u64, |all, it| all | 1 << it);
        (tokens != 0).then_some(())?;

        let is_move = |leaf: &&Leaf| leaf.effect == Effect::Changes;
        let unseen = chart.unseen_flips(layout, chart.leaves.iter().filter(is_move));
        fields.iter().all(|bits| bits.get(&unseen) == 0).then_some(())?;
        let objective = Objective::new(&layout.level.rules);
        let moves: Vec<_> = (chart.leaves.iter().filter(is_move))
            .map(|leaf| (carriages(chart, leaf, fields), objective.first(leaf.cost)))
            .collect();
        let all = || moves.iter().flat_map(|(carried, cost)| carried.iter().map(|it| (it, *cost)));
        for (carriage, _) in all().filter(|(it, _)| it.to.count_ones() > it.from.count_ones()) {
            tokens &= !(1 << carriage.value);
        }
        let loads: Vec<_> = moves.iter().map(|(carried, _)| &carried[..]).collect();
        tokens &= !gap(&loads, tokens);

        let mut arrivals = vec![Vec::new(); values];
        for (Carriage { value, from, to }, cost) in all() {
            for from in ones(*from).map(|from| from as u32) {
                let steps = ones(*to).map(|to| Arrival { to: to as u32, from, cost });
                arrivals[*value].extend(steps);
            }
        }
        let mut distances = vec![0; fields.len() * values];
        for value in ones(tokens) {
            let own = bounds::distances(std::mem::take(&mut arrivals[value]), &homes(value));
            distances[value..].iter_mut().step_by(values).zip(own).for_each(|(it, own)| *it = own);
        }
        let counts = || loads.iter().map(|carried| load(carried, tokens));
        distances.iter().any(|&distance| distance > 0).then(|| Self {
            array,
            elements: Locator::of_fields(
                fields.iter().copied().zip((0..).step_by(values)).collect(),
            ),
            distances,
            most_at_once: counts().fold(1, u32::max).into(),
            notice_most_moves: 4 * counts().filter(|&count| count > 0).count() >= 3 * loads.len(),
        })
    }

    /// A lower bound on what remains of the first minimised meter.
    #[inline(never)]
    pub fn remaining(&self, state: &[u64]) -> u64 {
        let (sum, most) = self.elements.measure(state, &self.distances);
        most.max(sum.min(HOPELESS - 1).div_ceil(self.most_at_once))
    }
}

fn carriages(chart: &Chart, leaf: &Leaf, fields: &[Bits]) -> SmallVec<[Carriage; 3]> {
    let mut carried = SmallVec::<[Carriage; 3]>::new();
    for (bits, before, after) in chart.fields(leaf).filter(|(_, before, after)| before != after) {
        let Some(element) = fields.iter().position(|&field| field == bits) else { continue };
        for (value, from, to) in [(before, 1 << element, 0), (after, 0, 1 << element)] {
            match carried.iter_mut().find(|it| it.value == value as usize) {
                Some(known) => (known.from, known.to) = (known.from | from, known.to | to),
                None => carried.push(Carriage { value: value as usize, from, to }),
            }
        }
    }
    carried
}

/// How many tokens a move brings somewhere.
fn load(carried: &[Carriage], tokens: u64) -> u32 {
    carried.iter().filter(|it| tokens >> it.value & 1 == 1).map(|it| it.to.count_ones()).sum()
}

/// A token that is carried along whenever another is, as the gap is among sliding tiles. The bound is
/// higher without it, since the others' distances then add up.
fn gap(loads: &[&[Carriage]], tokens: u64) -> u64 {
    let are_apart = |tokens| loads.iter().all(|carried| load(carried, tokens) <= 1);
    let mut candidates = std::iter::once(0).chain(ones(tokens).map(|it| 1 << it));
    candidates.find(|gap| tokens & !gap != 0 && are_apart(tokens & !gap)).unwrap_or(0)
}
