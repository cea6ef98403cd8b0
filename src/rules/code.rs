//! The typed core: expressions, lists and statements with every name resolved.
//!
//! `let` and `rule` definitions are expanded at each use, and every conversion is explicit.
//! Invariant: the trees are shallow enough that a walk over them may recurse.

use super::{FieldId, KindId, KindSet, LocalId, MemoId, MeterId, MeterSet, Scalar};
use super::{TileId, TileSet, Value, VarId};
use crate::diagnostic::Span;

/// Code that runs with its own locals. Within one frame, no two bindings share a [`LocalId`].
#[derive(Clone, Debug, Default)]
pub struct Frame<T> {
    pub locals: u32,
    pub code: T,
}

impl LocalId {
    /// The first three locals of a trait's frame.
    pub const THIS: Self = Self(0);
    pub const MOVER: Self = Self(1);
    pub const HEADING: Self = Self(2);
    /// The first two locals of an `output` template's frame.
    pub const CASE: Self = Self(0);
    pub const ANSWER: Self = Self(1);
}

/// Gives one value. Expressions change nothing.
#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

impl Expr {
    /// The conditions that `and` joins into this one, in order.
    pub fn conjuncts(&self) -> Vec<&Self> {
        let (mut found, mut pending) = (Vec::new(), vec![self]);
        while let Some(condition) = pending.pop() {
            match &condition.kind {
                ExprKind::And(left, right) => pending.extend([&**right, &**left]),
                _ => found.push(condition),
            }
        }
        found
    }

    pub fn is_local(&self, local: LocalId) -> bool {
        matches!(self.kind, ExprKind::Local(own) if own == local)
    }

    #[inline]
    pub fn constant(&self) -> Option<Value> {
        if let ExprKind::Const(value) = self.kind { Some(value) } else { None }
    }
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Const(Value),
    Local(LocalId),
    /// A `param` or `var` that holds one value.
    Variable(VarId),
    /// `rows`, `cols` or `floors`.
    Size(Axis),
    /// Outside `output`, its value reaches the rules only through `Periodic` or `Threshold`, or
    /// in a branch that is taken only while a `Threshold` on it is unsettled.
    Meter(MeterId),
    Element {
        array: Box<List>,
        index: Box<Expr>,
    },
    Field(Box<Field>),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<Expr>, Box<Expr>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    If {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    /// Evaluates `value` into `local`, then gives `body`: an argument of an expanded `let`.
    Bind {
        local: LocalId,
        value: Box<Expr>,
        body: Box<Expr>,
    },
    /// The value in the state in which the turn began.
    Old(Box<Expr>),
    /// Floor, row and column.
    Cell(Box<[Expr; 3]>),
    /// The one member of a set. None or several is a fault.
    Only(Box<List>),
    Contains {
        list: Box<List>,
        member: Box<Expr>,
    },
    /// `A on B`: whether two sets of cells share one.
    Meets(Box<List>, Box<List>),
    IsEmpty(Box<List>),
    Count(Box<List>),
    /// Whether two arrays match in order or, if `ordered` is false, two sets have the same members.
    Same {
        left: Box<List>,
        right: Box<List>,
        ordered: bool,
    },
    Fold {
        fold: Fold,
        binder: Binder,
        body: Box<Expr>,
    },
    Blocked {
        piece: Box<Expr>,
        direction: Box<Expr>,
    },
    Distance(Box<Distance>),
    Periodic(Box<Periodic>),
    Threshold(Box<Threshold>),
    /// An expression that depends only on the level, and whether it may be a cell. Only `simplify` makes these.
    Memo {
        memo: MemoId,
        value: Box<Expr>,
        cell: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    Floor,
    Row,
    Col,
}

/// `piece.name`. Kinds that declare the same name may number it differently.
#[derive(Clone, Debug)]
pub struct Field {
    pub piece: Expr,
    /// One entry for each kind that `piece` can be.
    pub ids: Vec<(KindId, FieldId)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Not,
    Negate,
    Abs,
    Sign,
    /// The opposite of a direction.
    Reverse,
    /// A quarter turn, or a sixth on a hex board.
    Clockwise,
    /// Of a cell.
    Coordinate(Axis),
    /// Of a direction.
    Component(Axis),
    /// A piece's cell; for a rigid piece, its first in reading order.
    CellOf,
    CellGlyph,
    /// Of a piece of one of these kinds.
    PieceGlyph(KindSet),
    /// A digit's value. Any other character is a fault.
    Digit,
    Lower,
    Upper,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    /// Rounds so that the remainder is never negative.
    Divide,
    Remainder,
    Min,
    Max,
    /// Of two values of one type.
    Compare(Comparison),
    /// Cell plus direction.
    Shift,
    /// Direction plus direction.
    Combine,
    /// Direction times integer.
    Scale,
    /// Cell minus cell, a direction.
    Between,
    /// Of two cells.
    Manhattan,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Comparison {
    /// The same test with its sides exchanged.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::Greater => Self::Less,
            Self::GreaterOrEqual => Self::LessOrEqual,
            Self::Equal | Self::NotEqual => self,
        }
    }
}

/// `Min` and `Max` of nothing are faults.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
    Any,
    All,
    Sum,
    Min,
    Max,
}

/// Three sets of cells. `through` is judged on the level's fixed terrain and reads no other state.
#[derive(Clone, Debug)]
pub struct Distance {
    pub from: List,
    pub to: List,
    pub through: List,
}

/// `value % modulus`, where `value` is built from meters by `+`, `-`, `*` and `/`.
#[derive(Clone, Debug)]
pub struct Periodic {
    pub value: Expr,
    /// Reads no meter, except through another `Periodic` or `Threshold`. Nor do the divisors.
    pub modulus: Expr,
    /// What a meter was divided by on its way into `value`. Each stretches the period. They are
    /// evaluated after `value`, so they may read locals that it bound.
    pub divisors: Vec<Expr>,
    pub meters: MeterSet,
}

/// `rising OP bound`, where `rising` never falls as any of `meters` grows, and rises without limit.
#[derive(Clone, Debug)]
pub struct Threshold {
    pub comparison: Comparison,
    pub rising: Expr,
    /// Reads no meter, except through another `Periodic` or `Threshold`.
    pub bound: Expr,
    pub meters: MeterSet,
    /// Whether arriving earlier is never worse for this test. Only `simplify` sets it.
    pub deadline: bool,
}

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
    /// Filled by [`StmtKind::LetList`].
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

#[derive(Clone, Debug)]
pub struct Keyed {
    pub memo: MemoId,
    pub local: LocalId,
    pub set: List,
    pub key_of: Expr,
    pub key: Expr,
}

/// Nested loops, outermost first.
pub type Binder = Vec<Binding>;

#[derive(Clone, Debug)]
pub struct Binding {
    pub local: LocalId,
    pub set: List,
    pub filter: Option<Expr>,
}

pub type Block = Vec<Stmt>;

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    /// Of no pieces, does nothing. So does `Slide`.
    Step {
        pieces: List,
        direction: Expr,
    },
    Slide {
        pieces: List,
        direction: Expr,
    },
    Choose(Binder),
    Require(Expr),
    Try {
        body: Block,
        otherwise: Block,
    },
    /// Puts the piece's first cell there.
    Place {
        piece: Expr,
        /// Those that the piece can be of.
        kinds: KindSet,
        at: Expr,
    },
    Remove(List),
    /// One new piece on each cell.
    Add {
        kind: KindId,
        at: List,
    },
    /// `become T` sets `{this}`. A choice between tiles has become an `If` around two of these.
    SetTile {
        cells: List,
        tile: TileId,
    },
    /// `x += e` has become `x = x + e`.
    Assign {
        target: Target,
        value: Expr,
    },
    /// Replaces a whole set or array.
    AssignList {
        variable: VarId,
        value: List,
    },
    /// `+=` or `-=` on a set variable.
    Include {
        variable: VarId,
        members: List,
        present: bool,
    },
    /// `+=` on a meter.
    Advance {
        meter: MeterId,
        by: Expr,
    },
    Let {
        local: LocalId,
        value: Expr,
    },
    /// Keeps the list as it is now. Such a local is never assigned again.
    LetList {
        local: LocalId,
        value: List,
    },
    If {
        condition: Expr,
        then: Block,
        otherwise: Block,
    },
    For {
        binder: Binder,
        body: Block,
    },
    Repeat {
        times: Expr,
        body: Block,
    },
    While {
        condition: Expr,
        body: Block,
    },
    Stop,
    Win,
    Lose,
    /// Only in `level` and `input`.
    Setup(Setup),
}

#[derive(Clone, Debug)]
pub enum Target {
    Local(LocalId),
    Variable(VarId),
    Element { array: VarId, index: Expr },
    Field(Box<Field>),
}

#[derive(Clone, Debug)]
pub enum Setup {
    /// `rows = E`.
    Resize {
        axis: Axis,
        size: Expr,
    },
    /// The raw text between the quotes of a level's `map`. It is the level's first statement.
    Map(Span),
    ReadMap,
    /// One item of a `read`; the statement's span is that item. `name` is the target as written.
    Read {
        into: ReadTarget,
        name: String,
    },
}

#[derive(Clone, Debug)]
pub enum ReadTarget {
    Size(Axis),
    /// An integer.
    Number(Target),
    /// One character that is not white space.
    Glyph(Target),
    /// As many numbers or characters as the array's declared length.
    Array(VarId),
    /// A word or the rest of a line, into a `text` param or a glyph array.
    Text {
        variable: VarId,
        whole_line: bool,
    },
    /// A word or the rest of a line, into a new local, as by [`StmtKind::LetList`].
    LocalText {
        local: LocalId,
        whole_line: bool,
    },
}
