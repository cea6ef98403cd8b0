//! Checks, in tests, each row that the sequels leave out. A search seldom shows that one was needed,
//! since most states can be reached in several ways.

use super::{Chunk, Stencil, Stencils};
use crate::search::ones;

impl Stencils {
    /// Each of some rows that passes on a state, with its result.
    fn results(&self, state: u64, among: Stencil) -> Vec<(usize, u64)> {
        let allowed = |it: &Chunk| it.stencils[(state >> it.shift) as usize % it.stencils.len()];
        let passing = self.chunks.iter().fold(among, |rows, chunk| rows & allowed(chunk));
        let rows =
            (0..).step_by(64).zip(passing.0).flat_map(|(at, it)| ones(it).map(move |bit| at + bit));
        rows.map(|row| (row, state ^ self.census.changes[row].flips)).collect()
    }

    pub(super) fn audit(&self, parent: u64, state: u64, tried: Stencil) {
        let changes = Stencil::below(self.census.changes.len());
        let siblings = self.results(parent, changes);
        for (row, result) in self.results(state, !tried) {
            let is_nearer = result == parent || siblings.iter().any(|it| it.1 == result);
            let is_left_to = |&(first, sibling): &(usize, u64)| {
                let later = changes & !Stencil::below(row + 1);
                first == row && self.results(sibling, later).iter().any(|it| it.1 == result)
            };
            assert!(is_nearer || siblings.iter().any(is_left_to), "row {row} is needed");
        }
    }
}
