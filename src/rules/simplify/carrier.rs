//! Makes code use the place of a piece where it used variables or locals that hold a position.

use super::arithmetic::apply;
use crate::diagnostic::Span;
use crate::rules::walk::NodeMut;
use crate::rules::{Axis, Binary, Block, Expr, ExprKind, KindSet, LocalId, Node, Stmt, StmtKind};
use crate::rules::{Target, Unary, Value, VarId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    Variable(VarId),
    Local(LocalId),
}

/// Where a position is kept.
#[derive(Clone, Copy, Debug)]
pub enum Position<T> {
    Cell(T),
    /// A row and a column, each with the value that it has at the top left.
    Numbers([(T, Value); 2]),
}

impl<T> Position<T> {
    pub(super) fn map<U>(self, convert: impl Fn(T) -> U) -> Position<U> {
        match self {
            Self::Cell(cell) => Position::Cell(convert(cell)),
            Self::Numbers(numbers) => Position::Numbers(numbers.map(|it| (convert(it.0), it.1))),
        }
    }
}

impl Slot {
    fn read_by(expr: &Expr) -> Option<Self> {
        match expr.kind {
            ExprKind::Variable(id) => Some(Self::Variable(id)),
            ExprKind::Local(local) => Some(Self::Local(local)),
            _ => None,
        }
    }

    /// By way of `blocked`, a tile's `blocks if` may read any variable.
    fn may_be_read_in(self, value: &Expr) -> bool {
        Node::Expr(value).descendants().any(|node| match node {
            Node::Expr(Expr { kind: ExprKind::Blocked { .. }, .. }) => true,
            _ => matches!(node, Node::Expr(expr) if Self::read_by(expr) == Some(self)),
        })
    }
}

/// The new code is at fault wherever the position would leave the board.
pub struct Carrier {
    pub piece: ExprKind,
    pub kinds: KindSet,
    pub slots: Position<Slot>,
}

impl Carrier {
    pub fn replace_reads(&self, root: NodeMut) {
        root.visit(&mut |node| {
            if let NodeMut::Expr(expr) = node
                && let Some(value) = Slot::read_by(expr).and_then(|it| self.value_of(it, expr.span))
            {
                *expr = value;
            }
        });
    }

    /// Turns assignments into `place`, and one for a row beside one for a column into just one.
    pub fn replace_assignments(&self, block: &mut Block) {
        let mut statements = std::mem::take(block).into_iter().peekable();
        while let Some(mut statement) = statements.next() {
            statement.blocks_mut().into_iter().for_each(|inner| self.replace_assignments(inner));
            let Some(first) = self.assignment(&statement) else {
                block.push(statement);
                continue;
            };
            let is_apart =
                |(slot, value): (Slot, &Expr)| slot != first.0 && !first.0.may_be_read_in(value);
            let next = statements.next_if(|it| self.assignment(it).is_some_and(is_apart));
            let second = next.as_ref().and_then(|it| self.assignment(it));
            let (given, span) = (Vec::from_iter([first].into_iter().chain(second)), statement.span);
            let (piece, at) =
                (Expr { kind: self.piece.clone(), span }, self.cell_after(&given, span));
            block.push(Stmt { kind: StmtKind::Place { piece, kinds: self.kinds, at }, span });
        }
    }

    /// Which of its slots a statement assigns, and the value.
    fn assignment<'s>(&self, statement: &'s Stmt) -> Option<(Slot, &'s Expr)> {
        let (slot, value) = match &statement.kind {
            StmtKind::Assign { target: Target::Variable(id), value } => {
                (Slot::Variable(*id), value)
            }
            StmtKind::Assign { target: Target::Local(local), value } => {
                (Slot::Local(*local), value)
            }
            _ => return None,
        };
        self.value_of(slot, statement.span).map(|_| (slot, value))
    }

    fn cell(&self, span: Span) -> Expr {
        let piece = Expr { kind: self.piece.clone(), span };
        Expr { kind: ExprKind::Unary(Unary::CellOf, piece.into()), span }
    }

    /// The row, for 0, or the column.
    fn coordinate(&self, index: usize, span: Span) -> Expr {
        let along = Unary::Coordinate(Axis::OF_A_FLOOR[index]);
        Expr { kind: ExprKind::Unary(along, self.cell(span).into()), span }
    }

    fn value_of(&self, slot: Slot, span: Span) -> Option<Expr> {
        match self.slots {
            Position::Cell(own) => (own == slot).then(|| self.cell(span)),
            Position::Numbers(numbers) => {
                let index = numbers.iter().position(|it| it.0 == slot)?;
                Some(apply(Binary::Add, self.coordinate(index, span), numbers[index].1))
            }
        }
    }

    fn cell_after(&self, assignments: &[(Slot, &Expr)], span: Span) -> Expr {
        let Position::Numbers(numbers) = self.slots else { return assignments[0].1.clone() };
        let [row, col] = [0, 1].map(|index| {
            let (slot, least) = numbers[index];
            match assignments.iter().find(|it| it.0 == slot) {
                Some(&(_, value)) => apply(Binary::Subtract, value.clone(), least),
                None => self.coordinate(index, span),
            }
        });
        let floor = Expr { kind: ExprKind::Const(0), span };
        Expr { kind: ExprKind::Cell([floor, row, col].into()), span }
    }
}
