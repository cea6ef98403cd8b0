//! Code that gives one value.

use super::{Binder, List};
use crate::diagnostic::Span;
use crate::rules::{FieldId, KindId, KindSet, LocalId, MemoId, MeterId, MeterSet, Value, VarId};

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

    /// The `d` of `cell + d`, if it is a constant or another local.
    pub fn way_from(&self, cell: LocalId) -> Option<&Self> {
        let ExprKind::Binary(Binary::Shift, from, way) = &self.kind else { return None };
        (from.is_local(cell) && matches!(way.kind, ExprKind::Const(_) | ExprKind::Local(_)))
            .then_some(way)
    }

    /// Whether its own operation is a fault for some numbers or characters, however small.
    pub fn is_partial(&self) -> bool {
        match &self.kind {
            ExprKind::Binary(
                Binary::Divide | Binary::Remainder | Binary::RemainderAlong(_),
                _,
                by,
            ) => !matches!(by.kind, ExprKind::Size(_) | ExprKind::Const(1..)),
            ExprKind::Element { .. }
            | ExprKind::Unary(Unary::Digit, _)
            | ExprKind::Fold { fold: Fold::Min | Fold::Max, .. }
            | ExprKind::Periodic(_)
            | ExprKind::Ray { .. }
            | ExprKind::Distance(_) => true,
            _ => false,
        }
    }

    /// Whether both are the same constant, or the same local.
    pub fn is_plainly(&self, other: &Self) -> bool {
        match self.kind {
            ExprKind::Local(local) => other.is_local(local),
            _ => self.constant().is_some_and(|value| other.constant() == Some(value)),
        }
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
    /// Gives a value that is worked out from no local. If that is a cell, it goes straight to a
    /// [`Binary::Proximity`]. Only `simplify` makes these.
    Aside(Box<Expr>),
    /// Floor, row and column.
    Cell(Box<[Expr; 3]>),
    /// The same, where the cell moves along with the pieces. Only `simplify` makes these.
    RelativeCell(Box<[Expr; 3]>),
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
    /// The first cell that is not in a set, on a line that does not wrap. One that goes nowhere is a
    /// fault, which must be met, since the loop that it stands for would lose. Only a stand-in has these.
    Ray {
        from: Box<Expr>,
        way: Box<Expr>,
        over: Box<List>,
    },
    Periodic(Box<Periodic>),
    Threshold(Box<Threshold>),
    /// The same as `written`, whose value the level's own pieces settle. Only `simplify` makes these.
    Roster {
        question: RosterQuestion,
        written: Box<Expr>,
    },
    /// Gives `quick` or, where that is a fault which it might not have met, `written`. Only `simplify`
    /// makes these.
    Shortcut {
        quick: Box<Expr>,
        written: Box<Expr>,
    },
    /// An expression that depends only on the level, and whether it may be a cell. Only `simplify` makes these.
    Memo {
        memo: MemoId,
        value: Box<Expr>,
        cell: bool,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum RosterQuestion {
    /// How many pieces of some kinds there are.
    Count(KindSet),
    /// Where the one piece of some kinds is. The span is that of their name.
    Cell(KindSet, Span),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Axis {
    Floor,
    Row,
    Col,
}

impl Axis {
    pub const OF_A_FLOOR: [Self; 2] = [Self::Row, Self::Col];
}

/// How much a number grows when every piece moves by one floor, one row and one column.
pub type Slope = [i8; 3];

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
    /// The same, where each use of the number says for itself what it tells of the cell. Only
    /// `simplify` makes these.
    RelativeCoordinate(Axis),
    /// Gives its operand, a number that tells one cell from another. Only `simplify` makes these.
    Absolute,
    /// Gives its operand, a row or a column plus something, which is about to be divided by the board's
    /// size that way. Only `simplify` makes these.
    Lap(Axis),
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
    /// The same, of a number that grows as the pieces move. Only `simplify` makes these.
    RemainderAlong(Slope),
    Min,
    Max,
    /// Of two values of one type.
    Compare(Comparison),
    /// Of two numbers, where the left gains 1 on the right (or loses 1, unless it is `rising`) as the
    /// pieces move one further along an axis. Only `simplify` makes these.
    CompareAlong {
        comparison: Comparison,
        axis: Axis,
        rising: bool,
    },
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
    /// The same, of a cell and an [`ExprKind::Aside`], but at most 1 more than this. Only `simplify`
    /// makes these.
    Proximity(u8),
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
    /// Of `value`. Only `simplify` sets it.
    pub slope: Option<Slope>,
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
