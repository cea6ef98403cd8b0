//! Fetches the rows that the next states will need, where the tables have outgrown the cache.
//!
//! A sweep's branches depend on its rows, so by itself it would wait for each in turn.

use std::slice::from_ref;

use prefetch_index::prefetch_index;

use super::Tabled;
use crate::compile::tables::Tables;

impl Tabled<'_> {
    #[inline(always)]
    pub(super) fn fetch_ahead(&mut self, states: &[u64]) {
        if self.fetched == Some(0) {
            let words = self.tables.layout.words();
            self.fetched = Some(states.len() / words);
            match words {
                1 => self.tables.fetch_rows::<1>(states, 1),
                _ => self.tables.fetch_rows::<0>(states, words),
            }
        }
    }
}

impl Tables<'_> {
    #[inline(never)]
    fn fetch_rows<const W: usize>(&self, states: &[u64], words: usize) {
        let rows = &self.rows;
        for state in states.chunks_exact(words) {
            self.for_each_entry::<W>(state, |entry| prefetch_index(from_ref(entry), 0));
        }
        for state in states.chunks_exact(words) {
            self.for_each_entry::<W>(state, |entry| {
                for number in entry.quick.start as usize..entry.quick.end as usize {
                    // A four spans three lines of the cache.
                    let four = &rows.quick[number];
                    prefetch_index(from_ref(&four.tests), 0);
                    prefetch_index(&four.tests.values[..], 3);
                    prefetch_index(&four.flips[..], 1);
                    if !rows.quick_costs.is_empty() {
                        prefetch_index(&rows.quick_costs, 4 * number);
                        prefetch_index(&rows.quick_costs, 4 * number + 3);
                    }
                }
                if !entry.full.is_empty() {
                    prefetch_index(&rows.gates, entry.full.start as usize);
                    prefetch_index(&rows.full, entry.full.start as usize);
                }
            });
        }
    }
}
