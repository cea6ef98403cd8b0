//! Many classes of solid piece on one board, as in a puzzle of numbered squares.
//!
//! Whether a cell is empty is then one question, not one for each class. And the pieces cover just
//! so many cells, so a move that looks for the gap can go only as many ways as there are cells.

use super::assumptions::Assumptions;
use super::fact::Fact;
use crate::compile::Layout;
use crate::rules::KindSet;
use crate::world::Board;

/// With fewer, it is as quick to ask after each.
const MIN_CLASSES: usize = 3;
const MAX_GAPS: usize = 3;

#[derive(Clone, Copy)]
pub struct Crush {
    /// The kinds of the level's solid pieces, none of which is a fixture, and of its others.
    solid: KindSet,
    passable: KindSet,
    /// The solid kinds of the rules, which the level may not all have.
    declared: KindSet,
    /// How many cells the solid pieces cover, if that never changes.
    area: Option<usize>,
}

impl Crush {
    pub fn of(layout: &Layout) -> Option<Self> {
        let rules = &layout.level.rules;
        let classes = || layout.groups.iter().map(|group| &group.class);
        let solids = || classes().filter(|class| !rules[class.kind].passable);
        let solid: KindSet = solids().map(|class| class.kind).collect();
        if solids().count() < MIN_CLASSES || !(solid & rules.survey.fixtures).is_empty() {
            return None;
        }
        let area = solids().map(|class| class.members.len() * class.shape.offsets().len()).sum();
        let is_steady = solid.without(rules.survey.lasting).is_empty()
            && layout.level.initial.pieces.iter().all(|piece| piece.in_play());
        Some(Self {
            solid,
            passable: rules.kinds_where(|kind| kind.passable),
            declared: rules.kinds_where(|kind| !kind.passable),
            area: is_steady.then_some(area),
        })
    }

    /// Whether some kinds are those of all the solid pieces, and of no others.
    #[inline]
    pub fn is_all(self, kinds: KindSet) -> bool {
        self.solid.without(kinds).is_empty() && (kinds & self.passable).is_empty()
    }

    /// The same, on every level.
    pub fn is_always_all(self, kinds: KindSet) -> bool {
        kinds == self.declared
    }

    /// Whether the solid pieces leave hardly any cell empty.
    pub fn is_tight(self, board: &Board) -> bool {
        self.area.is_some_and(|area| area + MAX_GAPS >= board.cell_count())
    }

    /// Whether a cell of which nothing has been assumed is covered, if the other cells settle that.
    pub fn settles(self, assumed: &Assumptions) -> Option<bool> {
        let area = self.area?;
        let known = assumed.known.iter().filter(|&&(class, _)| assumed.is_solid(class));
        let size = |class: usize| assumed.layout.groups[class].class.shape.offsets().len();
        let (mut covered, mut empty) = (known.map(|&(class, _)| size(class)).sum::<usize>(), 0);
        for fork in &assumed.forks {
            match fork.fact {
                Fact::Solid { covered: false, .. } => empty += 1,
                Fact::Solid { cell, .. } if !assumed.is_under_known_solid(cell) => covered += 1,
                _ => {}
            }
        }
        let is_full = area + empty >= assumed.board.cell_count();
        (is_full || covered >= area).then_some(is_full)
    }
}
