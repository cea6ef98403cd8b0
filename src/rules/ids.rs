//! Small distinct types for the things that a file declares, numbered in order of declaration.

use std::marker::PhantomData;

pub trait Id: Copy {
    fn from_index(index: usize) -> Self;
    fn index(self) -> usize;
}

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident($int:ty);)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub $int);

        impl Id for $name {
            fn from_index(index: usize) -> Self {
                Self(index as $int)
            }

            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    TileId(u8);
    /// A kind of piece.
    KindId(u8);
    /// A `param` or a `var`.
    VarId(u32);
    /// A `with` variable, numbered within its kind of piece.
    FieldId(u32);
    MeterId(u8);
    MoveId(u32);
    /// A place in the frame of the running [`Frame`](super::Frame).
    LocalId(u32);
    /// A place for a result that is computed once per level.
    MemoId(u32);
}

impl TileId {
    /// What lies under pieces.
    pub const GROUND: Self = Self(0);
}

impl MeterId {
    pub const TIME: Self = Self(0);
    pub const MOVES: Self = Self(1);
}

/// A set of tiles, kinds or meters. A file declares at most [`IdSet::CAPACITY`] of each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct IdSet<T>(u128, PhantomData<T>);

pub type TileSet = IdSet<TileId>;
pub type KindSet = IdSet<KindId>;
pub type MeterSet = IdSet<MeterId>;

impl<T: Id> IdSet<T> {
    pub const CAPACITY: usize = 128;
    pub const EMPTY: Self = Self(0, PhantomData);
    pub const ALL: Self = Self(u128::MAX, PhantomData);

    pub fn of(id: T) -> Self {
        Self(1 << id.index(), PhantomData)
    }

    #[inline]
    pub fn contains(self, id: T) -> bool {
        self.0 >> id.index() & 1 == 1
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0, PhantomData)
    }

    pub fn iter(self) -> impl Iterator<Item = T> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let index = (rest != 0).then(|| rest.trailing_zeros())?;
            rest &= rest - 1;
            Some(T::from_index(index as usize))
        })
    }
}

impl<T> std::ops::BitOr for IdSet<T> {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0, PhantomData)
    }
}

impl<T> std::ops::BitOrAssign for IdSet<T> {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl<T> std::ops::BitAnd for IdSet<T> {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0, PhantomData)
    }
}

impl<T: Id> FromIterator<T> for IdSet<T> {
    fn from_iter<I: IntoIterator<Item = T>>(ids: I) -> Self {
        ids.into_iter().fold(Self::EMPTY, |set, id| set | Self::of(id))
    }
}
