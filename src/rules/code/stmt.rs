//! Code that changes the state, or sets a level up.

use super::{Axis, Binder, Expr, ExprKind, Field, Fold, List};
use crate::diagnostic::Span;
use crate::rules::{KindId, KindSet, LocalId, MeterId, Scalar, TileId, TileSet, VarId};

pub type Block = Vec<Stmt>;

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

impl Stmt {
    /// The `c` and the `d` of a loop's body that is only `c += d`, where `d` is a constant or a local.
    pub fn ray_in(body: &[Self]) -> Option<(LocalId, &Expr)> {
        let [Self { kind: StmtKind::Assign { target: Target::Local(cell), value }, .. }] = body
        else {
            return None;
        };
        Some((*cell, value.way_from(*cell)?))
    }

    /// The piece's variable that it assigns as a whole, if any.
    pub fn assigned_field(&self) -> Option<&Field> {
        let StmtKind::Assign { target: Target::Field(field), .. } = &self.kind else { return None };
        Some(field)
    }

    /// The kinds of the pieces that it steps, slides or places, if it is such a statement.
    pub fn driven(&self) -> Option<KindSet> {
        match self.kind {
            StmtKind::Step { pieces: List { element: Scalar::Piece(kinds), .. }, .. }
            | StmtKind::Slide { pieces: List { element: Scalar::Piece(kinds), .. }, .. }
            | StmtKind::Place { kinds, .. } => Some(kinds),
            _ => None,
        }
    }

    /// Whether it is sure not to run a `win`.
    pub fn is_quiet(&self) -> bool {
        use StmtKind::{Advance, Assign, Choose, Let, Require};
        matches!(self.kind, Advance { .. } | Assign { .. } | Choose(_) | Let { .. } | Require(_))
    }

    /// What must hold for it to win, if it is `if … { win }`, perhaps in another `if` or a `for`.
    pub fn as_goal(&self) -> Option<Expr> {
        let kind = match (&self.kind, &self.blocks()[..]) {
            (StmtKind::If { condition, .. }, [then, otherwise]) if otherwise.is_empty() => {
                match &then[..] {
                    [Self { kind: StmtKind::Win, .. }] => return Some(condition.clone()),
                    [inner] => ExprKind::And(condition.clone().into(), inner.as_goal()?.into()),
                    _ => return None,
                }
            }
            (StmtKind::For { binder, .. }, [body]) if let [inner] = &body[..] => ExprKind::Fold {
                fold: Fold::Any,
                binder: binder.clone(),
                body: inner.as_goal()?.into(),
            },
            _ => return None,
        };
        Some(Expr { kind, span: self.span })
    }

    /// Those directly inside it.
    pub fn blocks(&self) -> Vec<&Block> {
        use StmtKind::*;
        match &self.kind {
            If { then: a, otherwise: b, .. } | Try { body: a, otherwise: b } => vec![a, b],
            For { body, .. } | Repeat { body, .. } | While { body, .. } => vec![body],
            _ => Vec::new(),
        }
    }

    pub fn blocks_mut(&mut self) -> Vec<&mut Block> {
        use StmtKind::*;
        match &mut self.kind {
            If { then: a, otherwise: b, .. } | Try { body: a, otherwise: b } => vec![a, b],
            For { body, .. } | Repeat { body, .. } | While { body, .. } => vec![body],
            _ => Vec::new(),
        }
    }

    /// The variable that it changes, or changes a part of.
    pub fn assigned(&self) -> Option<VarId> {
        match self.kind {
            StmtKind::Assign {
                target: Target::Variable(variable) | Target::Element { array: variable, .. },
                ..
            }
            | StmtKind::AssignList { variable, .. }
            | StmtKind::Include { variable, .. } => Some(variable),
            _ => None,
        }
    }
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
    /// Ends the body of a `while`, and may take at once the next passes, which over these tiles
    /// and short of any fixture would only step one piece. Only `simplify` makes these.
    Glide {
        pieces: List,
        direction: Expr,
        over: TileSet,
    },
    /// Does nothing. No cell, piece or coordinate that was found before it is used after it, but by
    /// way of the state. Only `simplify` makes these.
    Afresh,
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
