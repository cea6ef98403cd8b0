//! Lower bounds for an array whose values are carried from element to element, like pieces.
//!
//! A value is a *token* if each one that there is must travel to a *home*, by the steps that the chart
//! lists. [`Homes`] has the two reasons why it must.

use smallvec::SmallVec;

use super::bounds::{self, Arrival, HOPELESS};
use super::chart::{Chart, Effect, Leaf};
use super::locator::Locator;
use super::needs::Needs;
use crate::compile::bits::Bits;
use crate::compile::{Layout, Objective, Opening, StoredVariable};
use crate::rules::{Id, VarId};
use crate::search::ones;
use crate::world::{Domain, State};

/// A set of values, and of elements, is one word.
const MOST: usize = 64;

pub struct Tokens {
    pub array: VarId,
    elements: Locator,
    /// For each element and each value, how far that is from a home.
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

#[derive(Clone, Copy)]
enum Homes {
    /// The elements that want a value, if there are enough for all of it and no move makes more. A move
    /// that destroys one may lower the bound by more than it costs, but no win can follow such a move.
    Wanting,
    /// Those that allow it, if no move makes or destroys one.
    Allowing,
}

/// A stored array, and what each charted move carries in it, with the move's cost.
struct Traffic<'t> {
    array: VarId,
    fields: &'t [Bits],
    domain: &'t Domain,
    moves: Vec<(SmallVec<[Carriage; 3]>, u64)>,
}

impl Tokens {
    /// Those of the first array that has any. The chart must list every move.
    pub fn find(layout: &Layout, opening: &Opening, chart: &Chart, win: &Needs) -> Option<Self> {
        (0..layout.variables.len()).find_map(|index| {
            let traffic = Traffic::of(layout, chart, win, VarId::from_index(index))?;
            let starts = layout.pack_opening(opening).ok()?;
            let start = starts.words().get(..layout.words())?;
            [Homes::Allowing, Homes::Wanting]
                .into_iter()
                .filter_map(|homes| traffic.tokens(opening, win, homes))
                .max_by_key(|tokens| tokens.remaining(start))
        })
    }

    /// A lower bound on what remains of the first minimised meter.
    #[inline(never)]
    pub fn remaining(&self, state: &[u64]) -> u64 {
        let (sum, most) = self.elements.measure(state, &self.distances);
        most.max(sum.min(HOPELESS - 1).div_ceil(self.most_at_once))
    }
}

impl<'t> Traffic<'t> {
    /// `None` unless it is a small array that a win needs something of.
    fn of(layout: &'t Layout, chart: &Chart, win: &Needs, array: VarId) -> Option<Self> {
        let Some(StoredVariable::Values(fields)) = &layout.variables[array.index()] else {
            return None;
        };
        let domain = &layout.domains[array.index()];
        let is_small =
            [fields.len(), domain.len() as usize].iter().all(|it| (2..=MOST).contains(it));
        (is_small && fields.iter().any(|&bits| win.limit(bits))).then_some(())?;
        let moves = || chart.leaves.iter().filter(|leaf| leaf.effect == Effect::Changes);
        let unseen = chart.unseen_flips(layout, moves());
        fields.iter().all(|bits| bits.get(&unseen) == 0).then_some(())?;
        let objective = Objective::new(&layout.level.rules);
        let moves =
            moves().map(|leaf| (carriages(chart, leaf, fields), objective.first(leaf.cost)));
        Some(Self { array, fields, domain, moves: moves.collect() })
    }

    fn tokens(&self, opening: &Opening, win: &Needs, sort: Homes) -> Option<Tokens> {
        let &Self { array, fields, domain, ref moves } = self;
        let values = domain.len() as usize;
        let homes = |value: usize| -> Vec<bool> {
            let is_home = |&bits| match sort {
                Homes::Wanting => win.only_value(bits) == Some(value as u64),
                Homes::Allowing => !win.rules_out((bits, value as u64)),
            };
            fields.iter().map(is_home).collect()
        };
        let must_go_home = |&value: &usize| {
            let count = homes(value).into_iter().filter(|&is_home| is_home).count();
            let all_fit = |(start, _): &(State, _)| {
                let held = start.variables[array.index()].iter();
                held.filter(|&&it| it == domain.value(value as u64)).count() <= count
            };
            match sort {
                Homes::Wanting => count > 0 && opening.starts.iter().all(all_fit),
                Homes::Allowing => count < fields.len(),
            }
        };
        let mut tokens = (0..values).filter(must_go_home).fold(0_u64, |all, it| all | 1 << it);
        let all = || moves.iter().flat_map(|(carried, cost)| carried.iter().map(|it| (it, *cost)));
        for (Carriage { value, from, to }, _) in all() {
            let is_kept = match sort {
                Homes::Wanting => to.count_ones() <= from.count_ones(),
                Homes::Allowing => to.count_ones() == from.count_ones(),
            };
            tokens &= !(u64::from(!is_kept) << value);
        }
        (tokens != 0).then_some(())?;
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
        distances.iter().any(|&distance| distance > 0).then(|| Tokens {
            array,
            elements: Locator::of_fields(
                fields.iter().copied().zip((0..).step_by(values)).collect(),
            ),
            distances,
            most_at_once: counts().fold(1, u32::max).into(),
            notice_most_moves: 4 * counts().filter(|&count| count > 0).count() >= 3 * loads.len(),
        })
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
