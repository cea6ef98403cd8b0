//! Gives the leaves that belong to no piece to a piece that they need.
//!
//! A move that first finds a cell, and then the piece beside it, has all its leaves in the one entry
//! that is tried in every state. Lodged with their pieces, only a few are tried in each.

use foldhash::HashMap;

use super::chart::{Chart, Entry, Leaf};
use super::fact::Fact;
use crate::compile::{Layout, Pose};

pub fn lodge(layout: &Layout, chart: &mut Chart) {
    /// Each moving piece costs about as much to look up as this many rows do to test.
    const LEAVES_PER_PIECE: usize = 8;
    let is_crowded = |entry: &Entry| {
        entry.focus.is_none() && entry.leaves.len() > LEAVES_PER_PIECE * layout.mover_count()
    };
    if !chart.entries.iter().any(is_crowded) {
        return;
    }
    let (entries, leaves) = (std::mem::take(&mut chart.entries), std::mem::take(&mut chart.leaves));
    let (mut numbers, mut homes) = (HashMap::default(), Vec::<(_, Vec<Leaf>)>::new());
    for entry in &entries {
        for mut leaf in leaves[entry.leaves.clone()].iter().cloned() {
            let facts = &mut chart.facts[leaf.facts.clone()];
            let host = facts.iter().enumerate().find_map(|(index, fact)| match *fact {
                Fact::Piece { class, pose, present: true } if is_crowded(entry) => {
                    let moves = class >= layout.fixtures_and_movers().0.len();
                    (moves && pose != Pose::GONE).then_some((index, (class, pose)))
                }
                _ => None,
            });
            // The focus goes without saying.
            if let Some((index, _)) = host {
                facts[..=index].rotate_right(1);
                leaf.facts.start += 1;
            }
            let home = (host.map(|(_, piece)| piece).or(entry.focus), entry.phase);
            let number = *numbers.entry(home).or_insert(homes.len());
            homes.extend((number == homes.len()).then(|| (home, Vec::new())));
            homes[number].1.push(leaf);
        }
    }
    for ((focus, phase), leaves) in homes {
        if focus.is_none_or(|(class, pose)| chart.number(layout, class, pose).is_some()) {
            let first = chart.leaves.len();
            chart.leaves.extend(leaves);
            chart.entries.push(Entry { focus, phase, leaves: first..chart.leaves.len() });
        }
    }
}
