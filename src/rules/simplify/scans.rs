//! Finds the loops in which `for p in KIND { if p on CELLS … }` means the same as a `where`.
//!
//! A `where` is tested before the first pass and an `if` in its own. They agree if no pass can move
//! another of the loop's pieces, or change the cells.

use super::marks;
use super::whereabouts::other_side;
use crate::rules::{Binding, Block, Expr, ExprKind, KindSet, ListKind, LocalId, Node, Rules};
use crate::rules::{Scalar, Stmt, StmtKind, Survey, Target, Unary, VarId};

/// What a pass may change that its own statements do not show.
pub struct Meddling {
    /// The kinds whose steps can set off a trigger that disturbs more than the piece itself.
    kinds: KindSet,
    /// Those that a trigger assigns, and those that may hold a piece that a pass moves.
    variables: Vec<VarId>,
    varying: KindSet,
}

impl Meddling {
    pub fn of(rules: &Rules, survey: &Survey) -> Self {
        let meddling = rules.triggers().filter(|it| !keeps_to(LocalId::MOVER, &it.body.code));
        Self {
            kinds: meddling.fold(KindSet::EMPTY, |kinds, trigger| kinds | trigger.by),
            variables: rules
                .triggers()
                .flat_map(|it| assigned_in(&it.body.code))
                .chain(survey.holders.clone())
                .collect(),
            varying: survey.varying(),
        }
    }
}

fn assigned_in(block: &Block) -> impl Iterator<Item = VarId> {
    Node::of_block(block).into_iter().flat_map(Node::descendants).filter_map(|node| match node {
        Node::Stmt(statement) => statement.assigned(),
        _ => None,
    })
}

/// The test that opens every pass of a loop over pieces, if no pass can change it for another. One of a
/// piece's row or column comes with those of the others.
pub fn steady_tests<'b>(
    binder: &[Binding],
    body: &'b Block,
    meddling: &Meddling,
) -> Option<Vec<&'b Expr>> {
    let ([binding], [only]) = (binder, body.as_slice()) else { return None };
    let (&ListKind::Pieces(kinds), StmtKind::If { condition, otherwise, .. }) =
        (&binding.set.kind, &only.kind)
    else {
        return None;
    };
    let is_coordinate = |side: &Expr| matches!(&side.kind, ExprKind::Unary(Unary::Coordinate(_), cell) if cell.is_cell_of(binding.local));
    let mut tests = condition.conjuncts();
    let coordinates = tests.iter().take_while(|it| other_side(it, is_coordinate).is_some());
    tests.truncate(coordinates.count().max(1));
    let changed: Vec<_> =
        Stmt::all_in(body).filter_map(|it| Node::Stmt(it).assigned_local()).collect();
    let is_steady = |node: Node| match node {
        Node::Expr(expr) => match &expr.kind {
            ExprKind::Unary(Unary::CellOf, piece) => {
                !matches!(piece.kind, ExprKind::Local(_)) || piece.is_local(binding.local)
            }
            ExprKind::Variable(id) => {
                !meddling.variables.contains(id) && assigned_in(body).all(|it| it != *id)
            }
            kind => matches!(
                kind,
                ExprKind::Const(_)
                    | ExprKind::Local(_)
                    | ExprKind::Size(_)
                    | ExprKind::Cell(_)
                    | ExprKind::Binary(..)
                    | ExprKind::Unary(
                        Unary::Reverse
                            | Unary::Coordinate(_)
                            | Unary::Component(_)
                            | Unary::Lower
                            | Unary::Upper,
                        _
                    )
                    | ExprKind::Old(_)
                    | ExprKind::Only(_)
                    | ExprKind::Contains { .. }
                    | ExprKind::Meets(..)
            ),
        },
        Node::List(list) => match (&list.kind, list.element) {
            (ListKind::Variable(_), _) => false,
            (_, Scalar::Piece(others)) => {
                list.is_just(binding.local) || (others & kinds).is_empty()
            }
            (kind, _) => {
                matches!(kind, ListKind::Set(_) | ListKind::CellsOf(_) | ListKind::Shifted(..))
            }
        },
        Node::Stmt(_) => false,
    };
    let is_alone =
        otherwise.is_empty() && binding.filter.is_none() && (kinds & meddling.kinds).is_empty();
    let stays = |test: &&Expr| {
        // A mark never changes, so only what it is compared with need be looked at.
        let wanted = marks::wanted(test, binding.local, meddling.varying);
        let unsettled = wanted.as_ref().map_or(std::slice::from_ref(*test), |(_, values)| values);
        !Node::Expr(test).uses_any(&changed)
            && unsettled.iter().flat_map(|it| Node::Expr(it).descendants()).all(is_steady)
    };
    (is_alone && keeps_to(binding.local, body) && tests.iter().all(stays)).then_some(tests)
}

/// Whether a block changes the place of no piece but the one that a local holds, and not that local.
fn keeps_to(piece: LocalId, block: &Block) -> bool {
    Node::of_block(block).into_iter().flat_map(Node::descendants).all(|node| match node {
        Node::Stmt(Stmt { kind, .. }) => match kind {
            StmtKind::Step { pieces, .. }
            | StmtKind::Slide { pieces, .. }
            | StmtKind::Remove(pieces) => pieces.is_just(piece),
            StmtKind::Place { piece: placed, .. } => placed.is_local(piece),
            StmtKind::Add { .. } => false,
            StmtKind::Assign { target: Target::Local(local), .. } => *local != piece,
            _ => true,
        },
        _ => true,
    })
}
