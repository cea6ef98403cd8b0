//! Charts the places of a lone piece that goes far only for the *modes* in which it gets there.
//!
//! A mode is the values of a few small variables that the moves read. A piece that may not turn back
//! comes to most places from one side only, and one that may be nudged once stops in the open only
//! when that is used up. To list its moves for every value would take several times as long.

use std::ops::Range;

use smallvec::SmallVec;

use crate::compile::bits::Bits;
use crate::compile::tables::chart::{Chart, Leaf};
use crate::compile::tables::fact::{ClassId, Fact};
use crate::compile::tables::stacking;
use crate::compile::{Layout, Obstacle, Opening, Pose, StoredVariable};
use crate::rules::{Id, MoveId, Node, VarId};

const MAX_BITS: usize = 4;
/// The leaves that belong to no piece are followed from every place.
const MAX_PIECELESS: usize = 16;

/// Some bits of a state's first word, with the rest clear.
pub type Mode = u64;

pub struct Modes {
    pub class: ClassId,
    pub fields: Vec<(VarId, Bits)>,
    mask: u64,
    /// By the chart's numbers.
    places: Vec<Place>,
    /// Reached, but not yet charted.
    queue: Vec<Visit>,
}

#[derive(Clone, Copy)]
pub struct Visit {
    pub pose: Pose,
    pub mode: Mode,
    place: usize,
}

#[derive(Clone, Default)]
struct Place {
    reached: SmallVec<[Mode; 2]>,
    /// Each mode that has been charted, with the leaves that it added.
    charted: SmallVec<[(Mode, Range<usize>); 1]>,
    /// A [`bit_of`] each move that has been seen to read the mode here.
    readers: u64,
}

impl Modes {
    /// `None` if there is no such piece or variable.
    pub fn find(
        layout: &Layout,
        opening: &Opening,
        chart: &Chart,
    ) -> Option<Result<Self, Obstacle>> {
        let rules = &layout.level.rules;
        (rules.survey.goes_far && layout.mover_count() == 1).then_some(())?;
        let of_moves = rules.moves.iter().flat_map(|rule| {
            Node::of_binder(&rule.binder).into_iter().chain(Node::of_block(&rule.body))
        });
        let (mut fields, mut mask) = (Vec::new(), 0_u64);
        for id in of_moves.flat_map(Node::descendants).filter_map(Node::variable_read) {
            if let Some(StoredVariable::Values(own)) = &layout.variables[id.index()]
                && let [bits @ Bits { word: 0, .. }] = own[..]
                && mask | bits.mask != mask
                && mask.count_ones() as usize + bits.width() <= MAX_BITS
            {
                fields.push((id, bits));
                mask |= bits.mask;
            }
        }
        let class = layout.fixtures_and_movers().0.len();
        let modes = Self { class, fields, mask, places: Vec::new(), queue: Vec::new() };
        (mask != 0).then(|| way_off_the_chart(layout, opening, chart).map_or(Ok(modes), Err))
    }

    pub fn variables(&self) -> Vec<VarId> {
        self.fields.iter().map(|&(variable, _)| variable).collect()
    }

    /// Whether only its piece has moves, but for a few that leave it where it is. The chart must hold
    /// just the entry of no piece.
    pub fn can_follow(&self, chart: &Chart, owns_moves: impl Fn(ClassId) -> bool) -> bool {
        (0..chart.places.len()).all(|class| owns_moves(class) == (class == self.class))
            && chart.leaves.len() <= MAX_PIECELESS
            && chart.shifts.iter().all(|shift| shift.class != self.class)
    }

    /// Takes any word that holds the mode. The chart must have been told of the place.
    pub fn arrive(&mut self, layout: &Layout, chart: &Chart, pose: Pose, word: u64) {
        let Some(place) = chart.number(layout, self.class, pose) else { return };
        self.places.resize(chart.places[self.class].len(), Place::default());
        let (mode, reached) = (word & self.mask, &mut self.places[place].reached);
        if !reached.contains(&mode) {
            reached.push(mode);
            self.queue.push(Visit { pose, mode, place });
        }
    }

    pub fn next_visit(&mut self) -> Option<Visit> {
        self.queue.pop()
    }

    /// Whether a move may do something here that is not charted yet.
    pub fn is_worth_running(&self, visit: Visit, rule: MoveId) -> bool {
        let place = &self.places[visit.place];
        place.charted.is_empty() || place.readers & bit_of(rule) != 0
    }

    /// Takes note of a run's facts, and says whether no earlier visit has made the same run.
    pub fn is_new(
        &mut self,
        visit: Visit,
        rule: MoveId,
        facts: impl Iterator<Item = Fact>,
    ) -> bool {
        let (read, place) = (Fact::tested(facts, self.mask).0, &mut self.places[visit.place]);
        place.readers |= if read == 0 { 0 } else { bit_of(rule) };
        place.charted.iter().all(|(earlier, _)| (earlier ^ visit.mode) & read != 0)
    }

    /// Ends a visit that has added some leaves. Gives each place that can follow it, with a word that
    /// holds the mode there.
    pub fn leave(
        &mut self,
        chart: &Chart,
        visit: Visit,
        added: Range<usize>,
    ) -> SmallVec<[(Pose, u64); 8]> {
        self.places[visit.place].charted.push((visit.mode, added));
        let own = self.places[visit.place].charted.iter().map(|(_, leaves)| leaves);
        let leaves = own.chain([&chart.entries[0].leaves]).flat_map(|it| &chart.leaves[it.clone()]);
        let applies = |leaf: &&Leaf| {
            let (read, wanted) =
                Fact::tested(chart.facts[leaf.facts.clone()].iter().copied(), self.mask);
            visit.mode & read == wanted
        };
        let result = |leaf: &Leaf| {
            let shift = chart.shifts[leaf.shifts.clone()].iter().find(|it| it.class == self.class);
            let flips = chart.flips[leaf.flips.clone()].iter().find(|(word, _)| *word == 0);
            (shift.map_or(visit.pose, |it| it.to), visit.mode ^ flips.map_or(0, |it| it.1))
        };
        leaves.filter(applies).map(result).collect()
    }
}

/// A rule by which the piece might come to a place in a mode that no leaf shows.
fn way_off_the_chart(layout: &Layout, opening: &Opening, chart: &Chart) -> Option<Obstacle> {
    if let Some(stored) = layout.meters.first() {
        let why = "Because of this, a meter is part of the state, and the piece may come with any value of it.";
        return Some(Obstacle { why, span: stored.precision.because });
    }
    if let Some(span) = chart.unlisted_change(layout) {
        return Some(Obstacle::at(
            span,
            "This is run apart from the tables, and can change the state.",
        ));
    }
    // A state in which two pieces share a cell is left to the evaluator.
    let may_stack = layout.template.pieces.len() > 1
        && (stacking::is_conceivable(layout) || opening.has_overlap(layout.level));
    may_stack.then_some(Obstacle {
        why: "The piece may come to share a cell with another, and the tables leave out such states.",
        span: layout.level.rules.survey.intrusion,
    })
}

/// Moves that share one are all run again if any must be.
fn bit_of(rule: MoveId) -> u64 {
    1 << (rule.index() % 64)
}
