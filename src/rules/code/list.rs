//! Code that gives a set or an array.

use super::{Binder, Expr, ExprKind};
use crate::diagnostic::Span;
use crate::rules::{FieldId, KindSet, LocalId, MemoId, Scalar, TileSet, VarId};

/// Gives a set or an array.
///
/// A set has no repeats. Its cells or pieces come in reading order, and other members as written.
#[derive(Clone, Debug)]
pub struct List {
    pub kind: ListKind,
    pub element: Scalar,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ListKind {
    Set(Vec<Expr>),
    Array(Vec<Expr>),
    Filled {
        value: Box<Expr>,
        length: Box<Expr>,
    },
    /// Integers or characters, both ends included.
    Range(Box<Expr>, Box<Expr>),
    /// Every cell of the board.
    Cells,
    /// The cells that now hold one of these tiles.
    Tiles(TileSet),
    /// The pieces of these kinds that are in play.
    Pieces(KindSet),
    /// The pieces of these kinds that cover one of the cells. Only `simplify` makes these.
    PiecesOn(KindSet, Box<List>),
    /// The pieces of these kinds whose mark has one of some values, or all of them. The binder's
    /// `where` passes the same of either. Only `simplify` makes these.
    PiecesMarked(KindSet, Mark, Vec<Expr>),
    /// The pieces of these kinds that are in play, and have been anywhere else during this turn. Only
    /// `simplify` makes these.
    PiecesMoved(KindSet),
    /// A few cells or, where they are hard to come by, a whole set. The binder's `where` passes the
    /// same cells of either. Only `simplify` makes these.
    Among {
        set: Box<List>,
        few: Box<List>,
    },
    /// A set of tiles, or just those of its cells that may be adjacent to one of some others. The rest
    /// would make no difference to the statement. Only `simplify` makes these.
    Fringe(Box<List>, TileSet),
    /// The cells that a set of pieces covers.
    CellsOf(Box<List>),
    /// A set of cells, each moved by a direction.
    Shifted(Box<List>, Box<Expr>),
    Union(Box<List>, Box<List>),
    Difference(Box<List>, Box<List>),
    /// The values of the binder's last name.
    Comprehension(Binder),
    /// The cells of a fixed set at which `key_of`, which reads only `local` and the level, equals
    /// `key`. Only `simplify` makes these.
    Keyed(Box<Keyed>),
    /// A `param` or `var` that holds a set or an array.
    Variable(VarId),
    /// Filled by [`StmtKind::LetList`](super::StmtKind::LetList).
    Local(LocalId),
    If {
        condition: Box<Expr>,
        then: Box<List>,
        otherwise: Box<List>,
    },
    Bind {
        local: LocalId,
        value: Box<Expr>,
        body: Box<List>,
    },
    Old(Box<List>),
    /// A list that depends only on the level. Only `simplify` makes these.
    Memo(MemoId, Box<List>),
}

impl List {
    /// Whether it is the set of one local's value.
    pub fn is_just(&self, local: LocalId) -> bool {
        matches!(&self.kind, ListKind::Set(one) if one.len() == 1 && one[0].is_local(local))
    }

    /// The tiles whose cells it is, if it only names some.
    pub fn named_tiles(&self) -> Option<TileSet> {
        match &self.kind {
            ListKind::Tiles(tiles) => Some(*tiles),
            ListKind::Union(a, b) => Some(a.named_tiles()? | b.named_tiles()?),
            _ => None,
        }
    }

    /// The tiles of its cells, if nothing else decides which cells of the board it has.
    pub fn tiles(&self) -> Option<TileSet> {
        match &self.kind {
            ListKind::Cells => Some(TileSet::ALL),
            ListKind::Tiles(tiles) => Some(*tiles),
            ListKind::Memo(_, inner) => inner.tiles(),
            ListKind::Union(a, b) => Some(a.tiles()? | b.tiles()?),
            ListKind::Difference(a, b) => Some(a.tiles()?.without(b.tiles()?)),
            _ => None,
        }
    }

    /// Its first and last members, if it is a range.
    pub fn range(&self) -> Option<(&Expr, &Expr)> {
        match &self.kind {
            ListKind::Range(first, last) => Some((first, last)),
            ListKind::Memo(_, inner) => inner.range(),
            _ => None,
        }
    }

    /// Whether a cell's own tile says if it is a member.
    pub fn is_terrain(&self) -> bool {
        match &self.kind {
            ListKind::Cells | ListKind::Tiles(_) => true,
            ListKind::Union(a, b) | ListKind::Difference(a, b) => a.is_terrain() && b.is_terrain(),
            _ => false,
        }
    }

    /// Its kinds and its exceptions, if it is like `box` or `box - {this}`.
    #[inline]
    pub fn as_kinds_but(&self) -> Option<(KindSet, &[Expr])> {
        match &self.kind {
            ListKind::Pieces(kinds) => Some((*kinds, &[])),
            ListKind::Difference(all, but) => match (&all.kind, &but.kind) {
                (ListKind::Pieces(kinds), ListKind::Set(spared))
                    if spared.iter().all(|piece| matches!(piece.kind, ExprKind::Local(_))) =>
                {
                    Some((*kinds, spared))
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether its members are written out, or are the cells of pieces.
    pub fn is_short(&self) -> bool {
        match &self.kind {
            ListKind::Set(_) | ListKind::CellsOf(_) => true,
            ListKind::Shifted(inner, _) => inner.is_short(),
            _ => false,
        }
    }

    /// Whether it is the level that says how many members it has.
    pub fn is_long(&self) -> bool {
        match &self.kind {
            ListKind::Pieces(_) | ListKind::Variable(_) => true,
            ListKind::Range(_, last) => last.constant().is_none(),
            _ => self.is_terrain(),
        }
    }

    /// Whether a member can be recognised without going through the list.
    pub fn has_direct_test(&self) -> bool {
        match &self.kind {
            ListKind::Range(..) | ListKind::Cells | ListKind::Tiles(_) | ListKind::Variable(_) => {
                true
            }
            ListKind::Shifted(inner, _) => inner.has_direct_test(),
            ListKind::Union(a, b) | ListKind::Difference(a, b) => {
                a.has_direct_test() && b.has_direct_test()
            }
            _ => false,
        }
    }
}

/// Something about a piece that never changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Glyph,
    /// The glyph, in one case.
    Lower,
    Upper,
    Field(FieldId),
}

impl Mark {
    /// Pieces are looked up by at most so many values at once.
    pub const MAX_VALUES: usize = 4;
}

#[derive(Clone, Debug)]
pub struct Keyed {
    pub memo: MemoId,
    pub local: LocalId,
    pub set: List,
    pub key_of: Expr,
    pub key: Expr,
}
