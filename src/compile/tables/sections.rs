//! Parts a long entry into runs of rows that begin with the same test, so that most are passed over.
//!
//! Where the player is a tile, say, every move belongs to the entry of no piece, and begins by asking
//! what one cell holds.

use std::ops::Range;

use foldhash::HashMap;

use super::chart::{Chart, Leaf};
use super::rows::Test;
use crate::compile::bits::Bits;

/// An entry is parted only into at least so many sections, of so many rows on average.
const MIN_SECTIONS: usize = if cfg!(test) { 3 } else { 16 };
const MIN_ROWS: usize = if cfg!(test) { 1 } else { 4 };

pub struct Section {
    /// Every one of its rows needs this.
    pub test: Test,
    pub rows: Range<usize>,
}

/// By the number of an entry's first full row.
#[derive(Default)]
pub struct Sections(HashMap<u32, Vec<Section>>);

impl Sections {
    pub fn would_pay(chart: &Chart, leaves: &[&Leaf]) -> bool {
        let count =
            || leaves.chunk_by(|a, b| first_field(chart, a) == first_field(chart, b)).count();
        leaves.len() >= MIN_SECTIONS * MIN_ROWS
            && first_field(chart, leaves[0]).is_some()
            && (MIN_SECTIONS..=leaves.len() / MIN_ROWS).contains(&count())
    }

    /// Must be given each full row of an entry in turn, with the number of the entry's first.
    pub fn add(&mut self, entry: u32, row: usize, chart: &Chart, leaf: &Leaf) {
        let test =
            first_field(chart, leaf).map_or(Test::default(), |(bits, value)| Test::of(bits, value));
        let sections = self.0.entry(entry).or_default();
        match sections.last_mut().filter(|last| last.test == test) {
            Some(last) => last.rows.end = row + 1,
            None => sections.push(Section { test, rows: row..row + 1 }),
        }
    }

    #[inline(always)]
    pub fn of(&self, rows: &Range<u32>) -> Option<&[Section]> {
        (!self.0.is_empty() && rows.len() >= MIN_SECTIONS)
            .then(|| self.0.get(&rows.start))?
            .map(Vec::as_slice)
    }
}

fn first_field(chart: &Chart, leaf: &Leaf) -> Option<(Bits, u64)> {
    chart.facts[leaf.facts.clone()].first()?.field()
}
