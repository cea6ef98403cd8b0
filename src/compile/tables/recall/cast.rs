//! What the runs of an entry can tell of a level's other pieces, when they bump into some.
//!
//! They ask after each class in turn, and so depend on which classes there are. How many pieces one has
//! matters only if a run meets them all.

use smallvec::SmallVec;

use crate::compile::Layout;
use crate::compile::class::Class;
use crate::compile::tables::unknown::Unknown;
use crate::rules::{Glyph, KindId, Rules, Value};
use crate::world::Shape;

/// All that a run knows of a piece, besides its place.
#[derive(PartialEq, Eq, Hash)]
pub struct Sort {
    kind: KindId,
    glyph: Option<Glyph>,
    shape: Shape,
    constants: SmallVec<[Value; 1]>,
}

impl Sort {
    pub fn of(rules: &Rules, class: &Class) -> Self {
        Self {
            kind: class.kind,
            glyph: rules.survey.glyph_read.contains(class.kind).then_some(class.glyph),
            shape: class.shape.clone(),
            constants: class.constants.as_slice().into(),
        }
    }
}

/// A level's classes in order, each with the number of its places.
#[derive(PartialEq, Eq, Hash)]
pub struct Cast(Vec<(Sort, u64)>);

impl Cast {
    /// `None` if pieces may share a cell, or a chart that judges losses is worth more than one that is kept.
    pub fn of(layout: &Layout) -> Option<Self> {
        let rules = &layout.level.rules;
        let is_fit = rules.lose_when.len() == rules.survey.fixed_deadlines
            && !rules.survey.may_stack()
            && rules.kinds.iter().any(|kind| kind.rigid && !kind.triggers.is_empty())
            && layout.groups.iter().all(|group| !rules[group.class.kind].passable);
        let groups = layout.groups.iter();
        is_fit
            .then(|| Self(groups.map(|it| (Sort::of(rules, &it.class), it.places.len())).collect()))
    }
}

/// For each class, the most of its pieces that one run met, and whether those were all.
pub struct Census(Vec<(usize, bool)>);

impl Census {
    pub fn of(layout: &Layout, unknown: &Unknown) -> Self {
        let counts = layout.groups.iter().map(|group| group.class.members.len()).enumerate();
        let met = |(class, count)| (count - unknown.fewest(class), unknown.fewest(class) == 0);
        Self(counts.map(met).collect())
    }

    /// Whether the runs would go alike on a level of the same cast.
    pub fn fits(&self, layout: &Layout) -> bool {
        let counts = layout.groups.iter().map(|group| group.class.members.len());
        self.0.iter().zip(counts).all(|(&(met, were_all), count)| match were_all {
            true => count == met,
            false => count > met,
        })
    }
}
