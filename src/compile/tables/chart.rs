//! What each piece can do from each place that it might reach, other pieces aside.

use std::ops::Range;

use super::fact::{ClassId, Fact};
use super::sideline::Omitted;
use crate::compile::bits::Bits;
use crate::compile::{Layout, Obstacle, Pose};
use crate::diagnostic::Span;
use crate::rules::{MoveId, VarId};
use crate::search::Cost;

/// A new leaf is compared with so many of those before it.
const LOOK_BACK: usize = 8;

/// What one move does in all the states of which some facts hold.
#[derive(Clone)]
pub struct Leaf {
    pub facts: Range<usize>,
    pub effect: Effect,
    pub flips: Range<usize>,
    pub shifts: Range<usize>,
    pub cost: Cost,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Changes,
    Wins,
    /// Only the evaluator can tell, on the whole state.
    Deferred,
}

/// A piece goes from one place to another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Shift {
    pub class: ClassId,
    pub from: Pose,
    pub to: Pose,
}

/// The moves that belong to a piece at a place, or to no piece, in one phase of the stored meters.
pub struct Entry {
    pub focus: Option<(ClassId, Pose)>,
    pub phase: u64,
    pub leaves: Range<usize>,
}

#[derive(Default)]
pub struct Chart {
    pub entries: Vec<Entry>,
    pub leaves: Vec<Leaf>,
    pub facts: Vec<Fact>,
    /// Words of the state, each with the bits to invert.
    pub flips: Vec<(usize, u64)>,
    pub shifts: Vec<Shift>,
    /// For each class, the places that its pieces might reach.
    pub places: Vec<Vec<Pose>>,
    /// For each class and each of the layout's places, its number among those plus 1, or 0.
    numbers: Vec<Vec<u32>>,
    /// A move that some leaf leaves to the evaluator, and that may therefore do anything; and why.
    pub uncharted: Option<(MoveId, Obstacle)>,
    /// A move that is an error in some of the states that were supposed.
    pub faulty: Option<MoveId>,
    /// A move that may leave two solid pieces, or two alike, on one cell.
    pub stacks: Option<MoveId>,
    /// For each class, whether the leaves hold only while no two of its pieces are at one point.
    pub assumes_apart: Vec<bool>,
    /// Whether no leaf that changes a state can leave one in which a `lose when` holds.
    pub judges_losses: bool,
    pub omitted: Omitted,
    /// The variables for whose values a place is charted only if its piece gets there with them.
    pub modes: Option<Result<Vec<VarId>, Obstacle>>,
}

impl Chart {
    pub fn new(layout: &Layout, omitted: Omitted) -> Self {
        Self {
            places: vec![Vec::new(); layout.groups.len()],
            numbers: layout
                .groups
                .iter()
                .map(|group| vec![0; group.places.len() as usize])
                .collect(),
            judges_losses: layout.level.rules.survey.fixed_deadlines == 0,
            omitted,
            ..Self::default()
        }
    }

    /// A part of a turn that it leaves out, and that can do more than refuse the turn or lose.
    pub fn unlisted_change(&self, layout: &Layout) -> Option<Span> {
        let acts = layout.level.rules.survey.acts_after_move;
        let reply = self.omitted.reply(layout).filter(|reply| acts || reply.effects.may_win);
        let toll = self.omitted.toll(layout).filter(|toll| toll.assigns);
        reply.map(|it| it.span).or(toll.map(|it| it.span))
    }

    /// Whether the pieces of a class can change places with no leaf that says so.
    pub fn is_roaming(&self, layout: &Layout, class: ClassId) -> bool {
        let class = &layout.groups[class].class;
        self.omitted.reply(layout).is_some_and(|reply| {
            class.is_among(layout.level, reply.effects.shifted)
                || !class.posed.is_empty() && class.is_among(layout.level, reply.effects.reassigned)
        })
    }

    /// Numbers a place, and says whether it is new and on the board.
    pub fn add_place(&mut self, layout: &Layout, class: ClassId, pose: Pose) -> bool {
        let (group, board) = (&layout.groups[class], layout.level.board());
        let Some(index) = group.places.index_of(pose) else { return false };
        let number = &mut self.numbers[class][index as usize];
        let is_new = *number == 0
            && group.class.shape.cells(board, pose.at).all(|cell| board.cell_site(cell).is_some());
        if is_new {
            self.places[class].push(pose);
            *number = self.places[class].len() as u32;
        }
        is_new
    }

    /// A place's number among its class's `places`.
    #[inline]
    pub fn number(&self, layout: &Layout, class: ClassId, pose: Pose) -> Option<usize> {
        (self.numbers[class][layout.groups[class].places.index_of(pose)? as usize] as usize)
            .checked_sub(1)
    }

    /// The pieces that a leaf needs to be in place, besides the focus.
    pub fn present(&self, leaf: &Leaf) -> impl Iterator<Item = (ClassId, Pose)> {
        self.facts[leaf.facts.clone()].iter().filter_map(|fact| match *fact {
            Fact::Piece { class, pose, present: true } => Some((class, pose)),
            _ => None,
        })
    }

    /// Where a leaf of some focus takes the one piece of a class to be, if anywhere.
    pub fn pose_of(
        &self,
        class: ClassId,
        focus: Option<(ClassId, Pose)>,
        leaf: &Leaf,
    ) -> Option<Pose> {
        focus.into_iter().chain(self.present(leaf)).find(|it| it.0 == class).map(|it| it.1)
    }

    /// Each field that a leaf looks at, with its value before and after.
    pub fn fields(&self, leaf: &Leaf) -> impl Iterator<Item = (Bits, u64, u64)> {
        let flips = &self.flips[leaf.flips.clone()];
        self.facts[leaf.facts.clone()].iter().filter_map(|fact| fact.field()).map(
            |(bits, before)| {
                let flipped =
                    flips.iter().find(|(word, _)| *word == bits.word).map_or(0, |it| it.1);
                (bits, before, before ^ (flipped & bits.mask) >> bits.shift)
            },
        )
    }

    /// The values of one field before and after a leaf, if it looks at that.
    pub fn field(&self, leaf: &Leaf, bits: Bits) -> Option<(u64, u64)> {
        self.fields(leaf).find(|field| field.0 == bits).map(|(_, before, after)| (before, after))
    }

    /// The bits of a state that one of some leaves inverts with no fact about them.
    pub fn unseen_flips<'l>(
        &self,
        layout: &Layout,
        leaves: impl Iterator<Item = &'l Leaf>,
    ) -> Vec<u64> {
        let mut unseen = vec![0; layout.words()];
        for leaf in leaves {
            for &(word, flipped) in &self.flips[leaf.flips.clone()] {
                let seen = self.fields(leaf).filter(|(bits, ..)| bits.word == word);
                unseen[word] |= seen.fold(flipped, |rest, (bits, ..)| rest & !bits.mask);
            }
        }
        unseen
    }

    /// A piece that a leaf needs where it has not been seen to get.
    pub fn missing(&self, layout: &Layout, leaf: &Leaf) -> Option<(ClassId, Pose)> {
        self.present(leaf).find(|&(class, pose)| self.number(layout, class, pose).is_none())
    }

    /// Keeps the leaves that pass a test, which is given the focus of each.
    pub fn retain(&mut self, keep: impl Fn(&Self, Option<(ClassId, Pose)>, &Leaf) -> bool) {
        let mut kept = Vec::new();
        for index in 0..self.entries.len() {
            let (Entry { focus, leaves, .. }, first) = (&self.entries[index], kept.len());
            kept.extend(
                self.leaves[leaves.clone()].iter().filter(|it| keep(self, *focus, it)).cloned(),
            );
            self.entries[index].leaves = first..kept.len();
        }
        self.leaves = kept;
    }

    /// Makes one of the entries for each place of a class. No other may have any, and there is one phase.
    pub fn join_entries(&mut self, layout: &Layout, class: ClassId) {
        let mut entries = std::mem::take(&mut self.entries);
        entries.sort_by_cached_key(|entry| self.number(layout, class, entry.focus?.1));
        self.entries = entries;
        self.retain(|_, _, _| true);
        self.entries.dedup_by(|later, earlier| {
            let is_same = later.focus == earlier.focus;
            earlier.leaves.end = if is_same { later.leaves.end } else { earlier.leaves.end };
            is_same
        });
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.entries)
            + size_of_val(&*self.leaves)
            + size_of_val(&*self.facts)
            + size_of_val(&*self.shifts)
    }

    /// Drops the last leaf if it repeats one just before it, as when two choices come to the same.
    pub fn drop_repeated_leaf(&mut self, first: usize) {
        let Some((last, earlier)) = self.leaves[first..].split_last() else { return };
        let is_same = |other: &Leaf| {
            self.are_alike(other, last)
                && self.facts[other.facts.clone()] == self.facts[last.facts.clone()]
        };
        if earlier.iter().rev().take(LOOK_BACK).any(is_same) {
            self.pop_leaf();
        }
    }

    /// Joins the last leaf to an earlier one that differs only in the answer to its last question,
    /// and again for as long as the result is the last.
    pub fn merge_last_leaves(&mut self, first: usize) {
        while let Some(twin) = self.twin_of_last(first) {
            self.pop_leaf();
            self.leaves[twin].facts.end -= 1;
            if twin + 1 < self.leaves.len() {
                return;
            }
            self.facts.truncate(self.leaves[twin].facts.end);
        }
    }

    fn twin_of_last(&self, first: usize) -> Option<usize> {
        let (last, earlier) = self.leaves[first..].split_last()?;
        let (&answer, rest) = self.facts[last.facts.clone()].split_last()?;
        // A move that looks ahead and then offers a choice has its other options in between.
        let (other, look_back) = match answer {
            Fact::Field { bits, value: 1 } if bits.width() == 1 => {
                (Fact::Field { bits, value: 0 }, 1)
            }
            Fact::Solid { cell, covered: true } => {
                (Fact::Solid { cell, covered: false }, LOOK_BACK)
            }
            _ => return None,
        };
        let is_twin = |leaf: &Leaf| {
            self.are_alike(leaf, last)
                && self.facts[leaf.facts.clone()].split_last() == Some((&other, rest))
        };
        let back = earlier.iter().rev().take(look_back).position(is_twin)?;
        Some(self.leaves.len() - 2 - back)
    }

    /// Whether they do the same, and have as many facts.
    #[inline(always)]
    fn are_alike(&self, a: &Leaf, b: &Leaf) -> bool {
        a.facts.len() == b.facts.len()
            && self.shifts[a.shifts.clone()] == self.shifts[b.shifts.clone()]
            && self.flips[a.flips.clone()] == self.flips[b.flips.clone()]
            && (a.effect, a.cost) == (b.effect, b.cost)
    }

    fn pop_leaf(&mut self) {
        if let Some(leaf) = self.leaves.pop() {
            self.facts.truncate(leaf.facts.start);
            self.flips.truncate(leaf.flips.start);
            self.shifts.truncate(leaf.shifts.start);
        }
    }
}
