//! Parts a long entry into runs of rows that begin with the same test, so that most are passed over.
//!
//! Where the player is a tile, say, every move belongs to the entry of no piece, and begins by asking
//! what one cell holds.

use std::ops::Range;

use foldhash::HashMap;

use super::chart::{Chart, Leaf};
use super::rows::Test;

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
    /// The test and the leaves of each section, if an entry is worth parting.
    pub fn plan<'l, 'c>(
        chart: &Chart,
        leaves: &'l [&'c Leaf],
    ) -> Option<Vec<(Test, &'l [&'c Leaf])>> {
        (leaves.len() >= MIN_SECTIONS * MIN_ROWS).then_some(())?;
        let first = |leaf: &Leaf| chart.facts[leaf.facts.clone()].first()?.field();
        let test =
            |leaf| first(leaf).map_or(Test::default(), |(bits, value)| Test::of(bits, value));
        let runs = leaves.chunk_by(|a, b| first(a) == first(b));
        let plan: Vec<_> = runs.map(|run| (test(run[0]), run)).collect();
        (MIN_SECTIONS..=leaves.len() / MIN_ROWS).contains(&plan.len()).then_some(plan)
    }

    /// The sections must hold all the full rows of one entry.
    pub fn add(&mut self, sections: Vec<Section>) {
        let first = sections.iter().find(|section| !section.rows.is_empty());
        self.0.extend(first.map(|it| it.rows.start as u32).zip(Some(sections)));
    }

    #[inline(always)]
    pub fn of(&self, rows: &Range<u32>) -> Option<&[Section]> {
        (rows.len() >= MIN_SECTIONS).then(|| self.0.get(&rows.start))?.map(Vec::as_slice)
    }
}
