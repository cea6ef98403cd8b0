//! Finds sets, and arrays of flags, that no move makes any fuller.
//!
//! A goal that needs as many members as there are at the start leaves none to be anywhere else. So
//! boxes that are kept in a variable have dead squares too.

use foldhash::HashSet;

use super::chart::{Chart, Effect, Leaf};
use super::fact::Fact;
use super::needs::Needs;
use crate::compile::bits::Bits;
use crate::compile::{Layout, Opening, StoredVariable};
use crate::world::State;

/// A larger set would take far more room to list than to store.
const MAX_FLAGS: usize = 1 << 16;

pub struct Stock {
    flags: HashSet<Bits>,
    /// No state has more of them set.
    most: usize,
}

impl Stock {
    /// The chart must list every move.
    pub fn find_all(layout: &Layout, opening: &Opening, chart: &Chart) -> Vec<Self> {
        let moves = || chart.leaves.iter().filter(|leaf| leaf.effect == Effect::Changes);
        let variables = layout.variables.iter().zip(&layout.domains).enumerate();
        let candidates = variables.filter_map(|(variable, (stored, domain))| {
            let (flags, is_array) = match stored.as_ref()? {
                StoredVariable::Members(set) if set.len > MAX_FLAGS => return None,
                StoredVariable::Members(set) => {
                    ((0..domain.len()).map(|it| set.bit(it)).collect(), false)
                }
                StoredVariable::Values(fields) if domain.len() == 2 => {
                    (fields.iter().copied().collect(), true)
                }
                StoredVariable::Values(_) => return None,
            };
            let count = |(start, _): &(State, _)| {
                let values = start.variables[variable].iter();
                values.filter(|&&value| !is_array || value == domain.value(1)).count()
            };
            Some(Self { flags, most: opening.starts.iter().map(count).max()? })
        });
        let mut stocks: Vec<_> =
            candidates.filter(|it| !moves().any(|leaf| it.grows(chart, leaf))).collect();
        if !stocks.is_empty() {
            let unseen = chart.unseen_flips(layout, moves());
            stocks.retain(|stock| stock.flags.iter().all(|flag| flag.get(&unseen) == 0));
        }
        stocks
    }

    fn grows(&self, chart: &Chart, leaf: &Leaf) -> bool {
        let own = chart.fields(leaf).filter(|(bits, ..)| self.flags.contains(bits));
        own.map(|(_, before, after)| after as i64 - before as i64).sum::<i64>() > 0
    }

    /// Adds to what a goal needs that the flags which it has no use for are clear, if they must be.
    pub fn share_out(&self, needs: Needs) -> Needs {
        let spare: Vec<_> =
            self.flags.iter().filter(|&&flag| needs.allow_any(flag, 0..=0)).collect();
        if self.flags.len() - spare.len() < self.most {
            return needs;
        }
        needs.and(Needs::of(spare.into_iter().map(|&bits| Fact::Field { bits, value: 0 })))
    }
}
