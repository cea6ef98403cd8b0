//! Puts a piece, the *pawn*, in place of variables that hold a position which a loop takes along.
//!
//! A variable must be tried with every value of its type, but a piece only where it can get to.

use super::{Miss, Rewrite, coordinates};
use crate::diagnostic::Span;
use crate::rules::walk::NodeMut;
use crate::rules::{Axis, Binary, Block, Expr, ExprKind, Form, Id, Kind, KindId, KindSet, List};
use crate::rules::{ListKind, NO_GLYPH, Node, Rules, Scalar, Stmt, StmtKind, Survey, Target};
use crate::rules::{Unary, Value, VarId};

#[derive(Clone, Copy, Debug)]
pub struct Pawn {
    pub kind: KindId,
    pub position: Position,
    /// The loop.
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum Position {
    Cell(VarId),
    /// A row and a column, each with the value that it has at the top left. The new rules serve only
    /// where their types take in the whole board, and are at fault wherever they leave it.
    Numbers([(VarId, Value); 2]),
}

impl Pawn {
    pub(super) fn find(rules: &Rules, survey: &Survey, misses: &mut Vec<Miss>) -> Option<Self> {
        (rules.kinds.len() < KindSet::CAPACITY).then_some(())?;
        let is_cell = |id: &VarId| {
            let variable = &rules[*id];
            let values = variable.values.as_ref().map(|it| &it.code.kind);
            matches!((&variable.form, values), (Form::Single, Some(ListKind::Cells)))
        };
        let cells = (0..rules.variables.len()).map(VarId::from_index).filter(is_cell);
        let numbers = coordinates::position_in_numbers(rules, survey);
        let numbers =
            numbers.map(|ids| Position::Numbers(ids.map(|id| (id, first_value(rules, id)))));
        let mut positions = cells.map(Position::Cell).chain(numbers);
        let (position, span) =
            positions.find_map(|it| Some((it, loop_that_changes(rules, &it.variables())?)))?;
        if let Some(mover) = rules.kinds_where(|_| true).without(survey.fixtures).iter().next() {
            let why = format!(
                "A loop takes `{}` along, but no piece can take its place where these move or are added.",
                rules[position.variables()[0]].name
            );
            misses.push(Miss { rewrite: Rewrite::Pawn, why, span: rules[mover].span });
            return None;
        }
        Some(Self { kind: KindId::from_index(rules.kinds.len()), position, span })
    }

    pub(super) fn introduce(self, rules: &mut Rules) {
        let position = self.position;
        let names: Vec<_> = position.variables().iter().map(|&id| &*rules[id].name).collect();
        rules.kinds.push(Kind {
            name: names.join(", "),
            span: rules[position.variables()[0]].span,
            glyph: NO_GLYPH,
            rigid: false,
            passable: true,
            fields: Vec::new(),
            triggers: Vec::new(),
            color: None,
        });
        let bodies = rules.moves.iter_mut().map(|rule| &mut rule.body);
        bodies
            .chain([&mut rules.start.code, &mut rules.after_move.code])
            .for_each(|it| self.place_in(it));
        for root in NodeMut::of_play(rules) {
            root.visit(&mut |node| {
                if let NodeMut::Expr(expr) = node
                    && let ExprKind::Variable(id) = expr.kind
                    && let Some(value) = self.value_of(id, expr.span)
                {
                    *expr = value;
                }
            });
        }
    }

    fn piece(self, span: Span) -> Expr {
        let kinds = KindSet::of(self.kind);
        let named = List { kind: ListKind::Pieces(kinds), element: Scalar::Piece(kinds), span };
        Expr { kind: ExprKind::Only(named.into()), span }
    }

    fn cell(self, span: Span) -> Expr {
        Expr { kind: ExprKind::Unary(Unary::CellOf, self.piece(span).into()), span }
    }

    fn coordinate(self, axis: Axis, span: Span) -> Expr {
        Expr { kind: ExprKind::Unary(Unary::Coordinate(axis), self.cell(span).into()), span }
    }

    fn value_of(self, variable: VarId, span: Span) -> Option<Expr> {
        match self.position {
            Position::Cell(id) => (id == variable).then(|| self.cell(span)),
            Position::Numbers(numbers) => {
                let index = numbers.iter().position(|it| it.0 == variable)?;
                Some(offset(
                    self.coordinate(Axis::OF_A_FLOOR[index], span),
                    Binary::Add,
                    numbers[index].1,
                ))
            }
        }
    }

    /// Turns assignments into `place`, and one for a row beside one for a column into just one.
    fn place_in(self, block: &mut Block) {
        let is_own = |it: &(VarId, &Expr)| self.position.variables().contains(&it.0);
        let mut statements = std::mem::take(block).into_iter().peekable();
        while let Some(mut statement) = statements.next() {
            statement.blocks_mut().into_iter().for_each(|inner| self.place_in(inner));
            let Some(first) = assignment(&statement).filter(is_own) else {
                block.push(statement);
                continue;
            };
            let is_apart = |(id, value): (VarId, &Expr)| id != first.0 && !may_read(value, first.0);
            let next = statements.next_if(|it| assignment(it).filter(is_own).is_some_and(is_apart));
            let given: Vec<_> =
                [first].into_iter().chain(next.as_ref().and_then(assignment)).collect();
            let (span, kinds) = (statement.span, KindSet::of(self.kind));
            let (piece, at) = (self.piece(span), self.cell_after(&given, span));
            block.push(Stmt { kind: StmtKind::Place { piece, kinds, at }, span });
        }
    }

    fn cell_after(self, assignments: &[(VarId, &Expr)], span: Span) -> Expr {
        let Position::Numbers(numbers) = self.position else { return assignments[0].1.clone() };
        let [row, col] = [0, 1].map(|index| {
            let (id, least) = numbers[index];
            match assignments.iter().find(|it| it.0 == id) {
                Some(&(_, value)) => offset(value.clone(), Binary::Subtract, least),
                None => self.coordinate(Axis::OF_A_FLOOR[index], span),
            }
        });
        let floor = Expr { kind: ExprKind::Const(0), span };
        Expr { kind: ExprKind::Cell([floor, row, col].into()), span }
    }
}

/// Rows are counted from 0 or from 1.
pub(super) fn first_value(rules: &Rules, id: VarId) -> Value {
    let values = rules[id].values.as_ref().map(|it| &it.code.kind);
    matches!(values, Some(ListKind::Range(low, _)) if low.constant() == Some(1)).into()
}

/// With no piece that moves, no trigger ever runs.
pub(super) fn loop_that_changes(rules: &Rules, variables: &[VarId]) -> Option<Span> {
    let changes = |node| matches!(node, Node::Stmt(it) if it.assigned().is_some_and(|id| variables.contains(&id)));
    let roots = rules.moves.iter().flat_map(|rule| &rule.body).chain(&rules.after_move.code);
    roots.map(Node::Stmt).flat_map(Node::descendants).find_map(|node| match node {
        Node::Stmt(Stmt { kind: StmtKind::While { .. }, span }) => {
            node.descendants().any(changes).then_some(*span)
        }
        _ => None,
    })
}

impl Position {
    pub fn variables(self) -> Vec<VarId> {
        match self {
            Self::Cell(id) => vec![id],
            Self::Numbers(numbers) => numbers.map(|(id, _)| id).into(),
        }
    }
}

fn assignment(statement: &Stmt) -> Option<(VarId, &Expr)> {
    let StmtKind::Assign { target: Target::Variable(id), value } = &statement.kind else {
        return None;
    };
    Some((*id, value))
}

/// By way of `blocked`, a tile's `blocks if` may read any variable.
fn may_read(value: &Expr, variable: VarId) -> bool {
    Node::Expr(value).descendants().any(|node| match node {
        Node::Expr(Expr { kind: ExprKind::Variable(id), .. }) => *id == variable,
        _ => matches!(node, Node::Expr(Expr { kind: ExprKind::Blocked { .. }, .. })),
    })
}

fn offset(number: Expr, operator: Binary, by: Value) -> Expr {
    let span = number.span;
    match by {
        0 => number,
        _ => Expr {
            kind: ExprKind::Binary(
                operator,
                number.into(),
                Expr { kind: ExprKind::Const(by), span }.into(),
            ),
            span,
        },
    }
}
