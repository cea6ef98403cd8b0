//! The values that stored fields (tiles, variables, members of sets) must have for a win.
//!
//! A value that rules out a win is *ruinous* if every move that changes it leaves another ruinous
//! one behind. These are the dead squares of puzzles whose boxes are tiles.

use std::ops::RangeInclusive;

use foldhash::HashMap;
use smallvec::{SmallVec, smallvec};

use super::chart::{Chart, Effect, Leaf};
use super::fact::Fact;
use super::rows::Test;
use crate::compile::Layout;
use crate::compile::bits::Bits;

/// For some fields, the only values that will do. Any value will do for the others.
#[derive(Clone, Default)]
pub struct Needs(HashMap<Bits, SmallVec<[u64; 2]>>);

impl Needs {
    pub fn of(facts: impl Iterator<Item = Fact>) -> Self {
        Self(facts.filter_map(Fact::field).map(|(bits, value)| (bits, smallvec![value])).collect())
    }

    pub fn and(mut self, other: Self) -> Self {
        for (bits, values) in other.0 {
            let both = self.0.entry(bits).or_insert_with(|| values.clone());
            both.retain(|value| values.contains(value));
        }
        self
    }

    /// What is needed whichever of some ways is taken. With no ways, it claims nothing.
    pub fn any_of(ways: impl IntoIterator<Item = Self>) -> Self {
        let mut ways = ways.into_iter();
        let mut common = ways.next().unwrap_or_default();
        while let Some(way) = ways.next().filter(|_| !common.0.is_empty()) {
            common.0.retain(|bits, _| way.0.contains_key(bits));
            for (bits, values) in way.0 {
                for value in values {
                    common.allow((bits, value));
                }
            }
        }
        common
    }

    /// Tests that pass on any state that has what is needed.
    pub fn tests(&self) -> Vec<Test> {
        let mut tests = SmallVec::new();
        for (&bits, values) in &self.0 {
            if let [value] = values[..] {
                Test::add(&mut tests, bits, value);
            }
        }
        tests.into_vec()
    }

    /// Whether they may rule out some values of a field.
    pub fn limit(&self, bits: Bits) -> bool {
        self.0.contains_key(&bits)
    }

    /// The value that a field must have, if just one will do.
    pub fn only_value(&self, bits: Bits) -> Option<u64> {
        if let [value] = self.0.get(&bits)?[..] { Some(value) } else { None }
    }

    /// Whether one of a range of values will do for a field.
    pub fn allow_any(&self, bits: Bits, range: RangeInclusive<i64>) -> bool {
        self.0.get(&bits).is_none_or(|values| values.iter().any(|&it| range.contains(&(it as i64))))
    }

    pub fn rules_out(&self, (bits, value): (Bits, u64)) -> bool {
        self.0.get(&bits).is_some_and(|values| !values.contains(&value))
    }

    /// Says whether the value was ruled out until now.
    fn allow(&mut self, (bits, value): (Bits, u64)) -> bool {
        let is_new = self.rules_out((bits, value));
        self.0.get_mut(&bits).filter(|_| is_new).into_iter().for_each(|values| values.push(value));
        is_new
    }

    /// From what each `win when` needs, what a state needs to be won or to have a winning move.
    pub fn at_the_end(goals: impl Iterator<Item = Self>, chart: &Chart) -> Self {
        let endings = chart.leaves.iter().filter(|leaf| leaf.effect != Effect::Changes);
        let endings = endings.map(|leaf| Self::of(chart.facts[leaf.facts.clone()].iter().copied()));
        Self::any_of(goals.chain(endings))
    }

    /// What every state needs from which one that has these can be reached.
    pub fn on_the_way(self, layout: &Layout, chart: &Chart) -> Self {
        let mut needs = self;
        if needs.0.is_empty() {
            return needs;
        }
        let changes = |leaf: &&Leaf| !leaf.flips.is_empty();
        let mut pending: Vec<_> = chart.leaves.iter().filter(changes).collect();
        // A leaf that inverts a bit whatever its value may mend anything there.
        let unseen = chart.unseen_flips(layout, pending.iter().copied());
        needs.0.retain(|bits, _| bits.get(&unseen) == 0);

        // Each of these leaves mends nothing for as long as the value that it leaves is ruinous.
        let mut blocked: HashMap<(Bits, u64), Vec<&Leaf>> = HashMap::default();
        while let Some(leaf) = pending.pop() {
            match needs.ruin_after(chart, leaf) {
                Some(ruin) => blocked.entry(ruin).or_default().push(leaf),
                None => {
                    for (bits, before, _) in chart.fields(leaf) {
                        if needs.allow((bits, before)) {
                            pending.extend(blocked.remove(&(bits, before)).into_iter().flatten());
                        }
                    }
                }
            }
        }
        needs
    }

    /// A field that a leaf leaves with a value that is ruled out.
    pub fn ruin_after(&self, chart: &Chart, leaf: &Leaf) -> Option<(Bits, u64)> {
        chart.fields(leaf).map(|(bits, _, after)| (bits, after)).find(|&it| self.rules_out(it))
    }
}
