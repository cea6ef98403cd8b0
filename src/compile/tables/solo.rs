//! A sweep for one moving piece and one word of state, where most rows pass.
//!
//! A row that fails gives the state itself, which the search knows already. That costs less than
//! finding out which rows passed.

use foldhash::HashMap;

use super::rows::{QuickRows, RowRanges, Rows};
use crate::compile::Layout;
use crate::compile::bits::Bits;
use crate::search::{Cost, Successors};

/// Stands for rows that need more than a place and a case to tell which apply.
const TESTED: [u64; 4] = [u64::MAX; 4];

pub struct Solo<'a> {
    rows: &'a Rows,
    place: Bits,
    first_place: usize,
    /// For each entry, the bits that its moves invert. These are far smaller than rows.
    flips: Vec<[u64; 4]>,
    /// What those cost, as places among the `prices`, or nothing if every move costs 1.
    costs: Vec<[u16; 4]>,
    prices: Vec<Cost>,
}

impl<'a> Solo<'a> {
    pub fn new(layout: &Layout, rows: &'a Rows) -> Option<Self> {
        let (place, first_place) = rows.movers.lone()?;
        let fits = rows.view_words == 1
            && layout.mover_count() == 1
            && rows.full.len() < rows.quick.len()
            && !rows.has_ownerless();
        let (mut flips, mut costs) = fits.then(|| (Vec::new(), Vec::new()))?;
        let (mut prices, mut numbers) = (Vec::new(), HashMap::default());
        let mut number_of = |price: Cost| {
            let number = numbers.entry(price).or_insert_with(|| {
                prices.push(price);
                prices.len() - 1
            });
            u16::try_from(*number).ok()
        };
        for entry in &rows.entries {
            let sure = sure_moves(rows, entry, &mut number_of);
            let (own_flips, own_costs) = sure.unwrap_or((TESTED, [0; 4]));
            flips.push(own_flips);
            costs.extend((!rows.quick_costs.is_empty()).then_some(own_costs));
        }
        let tested = flips.iter().filter(|&&flips| flips == TESTED).count();
        let pays = 2 * rows.quick.len() < 3 * rows.entries.len() || 4 * tested < flips.len();
        pays.then_some(Self { rows, place, first_place, flips, costs, prices })
    }

    /// As [`Space::sweep`](crate::search::Space::sweep). It stops at a state that has full rows.
    #[inline]
    pub fn sweep(&self, states: &[u64], first: u32, next: &mut Successors) -> usize {
        match self.costs.is_empty() {
            true => self.sweep_entries::<false>(states, first, next),
            false => self.sweep_entries::<true>(states, first, next),
        }
    }

    #[inline(never)]
    fn sweep_entries<const HAS_COSTS: bool>(
        &self,
        states: &[u64],
        first: u32,
        next: &mut Successors,
    ) -> usize {
        const ROOM: usize = 256;
        let (Bits { mask, shift, .. }, rows) = (self.place, self.rows);
        let all_flips = self.flips.as_slice();
        let (results, sources, costs) =
            next.room_with_costs(ROOM, if HAS_COSTS { ROOM } else { 0 });
        let (costs, mut kept, mut swept) = (costs.as_chunks_mut::<4>().0, 0, 0);
        let (results, sources) = (results.as_chunks_mut::<4>().0, sources.as_chunks_mut::<4>().0);
        for &state in states {
            let number =
                rows.first_entry(state) + self.first_place + ((state & mask) >> shift) as usize;
            let flips = &all_flips[number];
            if flips[0] != TESTED[0] && kept < results.len() {
                (results[kept], sources[kept]) =
                    (flips.map(|bits| state ^ bits), [first + swept; 4]);
                if HAS_COSTS {
                    costs[kept] = self.costs[number].map(|it| self.prices[usize::from(it)]);
                }
                kept += 1;
            } else {
                let entry = &rows.entries[number];
                if !entry.full.is_empty() || kept + entry.quick.len() > results.len() {
                    break;
                }
                for four in entry.quick.start as usize..entry.quick.end as usize {
                    (results[kept], sources[kept]) =
                        (rows.quick[four].apply_to(state), [first + swept; 4]);
                    if HAS_COSTS {
                        costs[kept] = rows.quick_costs.as_chunks().0[four];
                    }
                    kept += 1;
                }
            }
            swept += 1;
        }
        next.keep(4 * kept);
        next.costs.keep(if HAS_COSTS { 4 * kept } else { 0 });
        swept as usize
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.flips) + size_of_val(&*self.costs) + size_of_val(&*self.prices)
    }
}

/// The flips and costs of an entry that has at most four rows, and none that tests anything.
fn sure_moves(
    rows: &Rows,
    entry: &RowRanges,
    mut number_of: impl FnMut(Cost) -> Option<u16>,
) -> Option<([u64; 4], [u16; 4])> {
    let has_costs = !rows.quick_costs.is_empty();
    let (mut all, mut costs, mut count) =
        ([0; 4], [if has_costs { number_of(1)? } else { 0 }; 4], 0);
    for row in 4 * entry.quick.start as usize..4 * entry.quick.end as usize {
        let QuickRows { tests, flips } = &rows.quick[row / 4];
        if !tests.is_spare(row % 4) {
            (tests.masks[row % 4] == 0 && count < 4).then_some(())?;
            costs[count] = rows.quick_costs.get(row).map_or(Some(0), |&it| number_of(it))?;
            (all[count], count) = (flips[0][row % 4], count + 1);
        }
    }
    entry.full.is_empty().then_some((all, costs))
}
