//! Lets a `while` that takes a piece along skip the passes in which it would do nothing else.

use super::passes::{Setting, Stepper, is_flag};
use crate::rules::walk::NodeMut;
use crate::rules::{
    Axis, Binary, Expr, ExprKind, List, Node, Rules, Scalar, Stmt, StmtKind, Survey,
};
use crate::rules::{TileId, TileSet, Unary};

pub fn insert(rules: &mut Rules, survey: &mut Survey) {
    let setting = Setting::of(rules, survey);
    NodeMut::of_play(rules).into_iter().for_each(|root| insert_below(root, &setting, survey));
}

fn insert_below(node: NodeMut, setting: &Setting, survey: &mut Survey) {
    node.visit(&mut |node| {
        if let NodeMut::Stmt(Stmt { kind: StmtKind::While { condition, body }, span }) = node
            && let Some(stepper) = Stepper::of(body)
            && let Some(over) = quiet_tiles(condition, body, &stepper, setting, survey.inert)
        {
            // The first tile is the usual ground, so this is a slide in all but name.
            if over.contains(TileId::GROUND) {
                survey.slide = survey.slide.or(Some(*span));
            }
            let Stepper { pieces, direction } = stepper;
            let glide = Stmt { kind: StmtKind::Glide { pieces, direction, over }, span: *span };
            let flags = condition.conjuncts().into_iter().filter(|part| is_flag(part));
            body.push(flags.fold(glide, |inner, flag| {
                let (condition, then, otherwise) = (flag.clone(), vec![inner], Vec::new());
                Stmt { kind: StmtKind::If { condition, then, otherwise }, span: *span }
            }));
        }
    });
}

/// Tiles between any two of which a pass is just one step, if the loop's flags let it go on.
fn quiet_tiles(
    condition: &Expr,
    body: &[Stmt],
    stepper: &Stepper,
    setting: &Setting,
    inert: TileSet,
) -> Option<TileSet> {
    let is_quiet = |from, to| stepper.only_steps(condition, body, setting, (from, to));
    let over = inert.iter().fold(TileSet::EMPTY, |over, tile| {
        let more = over | TileSet::of(tile);
        if more.iter().all(|it| is_quiet(it, tile) && is_quiet(tile, it)) { more } else { over }
    });
    (!over.is_empty()).then_some(over)
}

impl Stepper {
    /// By its first `step`, or else its first `place` and the first direction, or pair of
    /// numbers, that is added to a position.
    pub(super) fn of(body: &[Stmt]) -> Option<Self> {
        let nodes = || body.iter().map(Node::Stmt).flat_map(Node::descendants);
        let stepped = nodes().find_map(|node| match node {
            Node::Stmt(Stmt { kind: StmtKind::Step { pieces, direction }, .. }) => {
                Some(Self { pieces: pieces.clone(), direction: direction.clone() })
            }
            _ => None,
        });
        let placed = |node| match node {
            Node::Stmt(Stmt { kind: StmtKind::Place { piece, kinds, .. }, .. }) => {
                match &piece.kind {
                    ExprKind::Only(pieces) => Some((**pieces).clone()),
                    &ExprKind::Local(local) => {
                        Some(List::just(local, Scalar::Piece(*kinds), piece.span))
                    }
                    _ => None,
                }
            }
            _ => None,
        };
        let way = |node| match node {
            Node::Expr(Expr {
                kind:
                    ExprKind::Binary(Binary::Shift, _, way) | ExprKind::Unary(Unary::Component(_), way),
                ..
            }) => Some((**way).clone()),
            _ => None,
        };
        let stride = |axis| nodes().find_map(|node| added_along(axis, node));
        let by_numbers = || Some(Self::direction_of(stride(Axis::Row)?, stride(Axis::Col)?));
        stepped.or_else(|| {
            let pieces = nodes().find_map(placed)?;
            Some(Self { pieces, direction: nodes().find_map(way).or_else(by_numbers)? })
        })
    }
}

/// What a node adds to a row or a column, unless that is a constant.
fn added_along(axis: Axis, node: Node<'_>) -> Option<&Expr> {
    let Node::Expr(Expr { kind: ExprKind::Binary(Binary::Add, number, by), .. }) = node else {
        return None;
    };
    let is_coordinate = |node| match node {
        Node::Expr(&Expr { kind: ExprKind::Unary(Unary::Coordinate(own), _), .. }) => own == axis,
        _ => false,
    };
    (by.constant().is_none() && Node::Expr(number).descendants().any(is_coordinate)).then_some(by)
}
