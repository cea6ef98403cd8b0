//! How many of a level's pieces the probe has not put in its state.

use super::fact::ClassId;
use crate::compile::Layout;
use crate::rules::{Id, KindId, KindSet};

pub struct Unknown {
    classes: Vec<Count>,
    of_kinds: Vec<usize>,
    /// Those of which there are any.
    kinds: KindSet,
    /// Of all the solid classes that move, together.
    pub solids: usize,
}

struct Count {
    kind: KindId,
    can_hide: bool,
    pieces: usize,
    fewest: usize,
}

impl Unknown {
    pub fn all(layout: &Layout) -> Self {
        let (rules, fixtures) = (&layout.level.rules, layout.fixtures_and_movers().0.len());
        let of_kinds = vec![0; rules.kinds.len()];
        let mut all = Self { classes: Vec::new(), of_kinds, kinds: KindSet::EMPTY, solids: 0 };
        for (class, group) in layout.groups.iter().enumerate() {
            let kind = group.class.kind;
            let can_hide = class >= fixtures && !rules[kind].passable;
            all.classes.push(Count { kind, can_hide, pieces: 0, fewest: 0 });
            all.add(class, group.class.members.len() as isize);
        }
        all
    }

    #[inline]
    pub fn add(&mut self, class: ClassId, pieces: isize) {
        let own = &mut self.classes[class];
        let (of_kind, kind) = (&mut self.of_kinds[own.kind.index()], KindSet::of(own.kind));
        own.pieces = own.pieces.strict_add_signed(pieces);
        own.fewest = own.fewest.min(own.pieces);
        *of_kind = of_kind.strict_add_signed(pieces);
        self.kinds = if *of_kind == 0 { self.kinds.without(kind) } else { self.kinds | kind };
        self.solids = self.solids.strict_add_signed(if own.can_hide { pieces } else { 0 });
    }

    pub fn begin_count(&mut self) {
        self.classes.iter_mut().for_each(|it| it.fewest = it.pieces);
    }

    /// The fewest pieces of a class that have been unknown since [`Unknown::begin_count`].
    pub fn fewest(&self, class: ClassId) -> usize {
        self.classes[class].fewest
    }

    #[inline]
    pub fn of_class(&self, class: ClassId) -> usize {
        self.classes[class].pieces
    }

    #[inline]
    pub fn has_none_of(&self, kinds: KindSet) -> bool {
        (self.kinds & kinds).is_empty()
    }

    /// Whether a [`Fact::Solid`](super::fact::Fact::Solid) can stand for a piece of the class. A fixture
    /// is asked about by name.
    #[inline]
    pub fn can_hide(&self, class: ClassId) -> bool {
        self.classes[class].can_hide
    }
}
