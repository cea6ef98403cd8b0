//! Finds the moves that place a piece on a chosen cell, and forget where it came from.

use crate::compile::bits::Bits;
use crate::compile::{Layout, Obstacle};
use crate::diagnostic::Span;
use crate::rules::{
    Band, Binding, Expr, ExprKind, KindSet, ListKind, LocalId, Move, MoveId, Node, Scalar, Stmt,
    StmtKind, Target, Unary,
};
use crate::world::PieceId;

pub struct Jump<'a> {
    pub id: MoveId,
    pub rule: &'a Move,
    /// Conditions on the state alone, without which the move is not legal.
    pub guards: Vec<&'a Expr>,
    /// What picks the targets, if that is a glyph that the state alone gives.
    pub glyph_key: Option<&'a Expr>,
    pub(super) binding: &'a Binding,
    pub piece: PieceId,
    pub(super) place: Bits,
}

/// A move as far as its `place`.
struct Approach<'a> {
    binding: &'a Binding,
    kinds: KindSet,
    /// Whether the jump is inside an `if`.
    is_optional: bool,
    /// What must hold before it.
    required: Vec<&'a Expr>,
}

impl<'a> Jump<'a> {
    /// `None` unless the move places a piece on any of some cells that are fixed for the level.
    pub fn of(layout: &Layout<'a>, id: MoveId) -> Option<Result<Self, Obstacle>> {
        let (rules, rule) = (&layout.level.rules, &layout.level.rules[id]);
        let target = target_of(rule)?;
        // A target that is out of reach would be tried again from every state.
        let is_bounded = |guard: &Expr| !Band::all_of(guard, target.local).is_empty();
        let filters = || target.filter.iter().flat_map(Expr::conjuncts);
        (!filters().any(is_bounded)).then_some(())?;
        let approach = rules.survey.old.map_or_else(|| Approach::of(rule), Err);
        let Approach { binding, kinds, is_optional, required: mut guards } = match approach {
            Ok(approach) => approach,
            Err(span) => {
                return Some(Err(Obstacle::at(
                    span,
                    "Because of this, a jump may depend on where it began. Each target is tried from every state.",
                )));
            }
        };
        (!guards.iter().copied().any(is_bounded)).then_some(())?;
        guards.extend(binding.filter.iter().flat_map(Expr::conjuncts));
        guards.retain(|guard| !is_optional && reads_only_state(guard));
        let glyph_key = match &binding.set.kind {
            ListKind::Keyed(keyed) if !is_optional => {
                Some(&keyed.key).filter(|key| is_glyph(key) && reads_only_state(key))
            }
            _ => None,
        };
        let mut groups = layout.groups.iter().filter(|group| kinds.contains(group.class.kind));
        let group = groups.next().filter(|_| groups.next().is_none())?;
        let (piece, place) = (group.class.members[0], group.lone()?.place);
        Some(Ok(Self { id, rule, guards, glyph_key, binding, piece, place }))
    }
}

/// The choice among fixed cells, if the move places a piece on what is chosen.
fn target_of(rule: &Move) -> Option<&Binding> {
    let statements = || Stmt::all_in(&rule.body);
    let chosen = statements().flat_map(|statement| match &statement.kind {
        StmtKind::Choose(binder) => &binder[..],
        _ => &[],
    });
    let is_placed_at = |local| {
        statements().any(|it| matches!(&it.kind, StmtKind::Place { at, .. } if at.is_local(local)))
    };
    rule.binder.iter().chain(chosen).find(|it| is_fixed(it) && is_placed_at(it.local))
}

fn is_fixed(binding: &Binding) -> bool {
    matches!(binding.set.kind, ListKind::Keyed(_) | ListKind::Memo(..))
}

impl<'a> Approach<'a> {
    /// Fails with a rule by which something after the `place` might depend on where the piece was.
    fn of(rule: &'a Move) -> Result<Self, Span> {
        let mut binding = match rule.binder.as_slice() {
            [] => None,
            [binding] => Some(binding),
            [_, second, ..] => return Err(second.set.span),
        };
        let (mut rest, mut is_optional, mut required) = (rule.body.as_slice(), false, Vec::new());
        let (mut earlier, mut has_counted) = (Vec::<LocalId>::new(), false);
        loop {
            let (statement, after) = rest.split_first().ok_or(rule.span)?;
            rest = after;
            match &statement.kind {
                StmtKind::Afresh => {}
                // Guards are tested on the state as the turn begins, which this no longer sees.
                StmtKind::Require(_) if has_counted => {}
                StmtKind::Require(condition) => required.extend(condition.conjuncts()),
                StmtKind::Let { local, .. } | StmtKind::LetList { local, .. } => {
                    earlier.push(*local)
                }
                // It comes to the same from every cell, as the rest of the state is part of a hub's key.
                StmtKind::Assign { target: Target::Variable(_), value }
                | StmtKind::Advance { by: value, .. }
                    if binding.is_some()
                        && !looks_at_pieces(value)
                        && !Node::Stmt(statement).uses_any(&earlier) =>
                {
                    has_counted = true
                }
                StmtKind::Choose(binder) if binding.is_none() && binder.len() == 1 => {
                    binding = binder.first()
                }
                StmtKind::If { then, otherwise, .. }
                    if after.is_empty() && otherwise.is_empty() && binding.is_none() =>
                {
                    (rest, is_optional) = (then, true)
                }
                StmtKind::Place {
                    piece: Expr { kind: ExprKind::Only(pieces), .. }, at, ..
                } if let (Some(binding), ListKind::Pieces(kinds)) = (binding, &pieces.kind)
                    && at.is_local(binding.local)
                    && is_fixed(binding) =>
                {
                    let cost = looks_at_pieces(&rule.takes).then_some(rule.takes.span);
                    let reminder =
                        after.iter().find(|it| Node::Stmt(it).uses_any(&earlier)).map(|it| it.span);
                    let approach = Self { binding, kinds: *kinds, is_optional, required };
                    return cost.or(reminder).map_or(Ok(approach), Err);
                }
                _ => return Err(statement.span),
            }
        }
    }
}

/// Meters are no part of that, since they advance as the move begins.
fn reads_only_state(expr: &Expr) -> bool {
    !Node::Expr(expr).descendants().any(|node| match node {
        Node::Expr(expr) => {
            matches!(expr.kind, ExprKind::Local(_) | ExprKind::Meter(_) | ExprKind::Blocked { .. })
        }
        Node::List(list) => matches!(list.kind, ListKind::Local(_)),
        Node::Stmt(_) => false,
    })
}

fn is_glyph(expr: &Expr) -> bool {
    matches!(
        expr.kind,
        ExprKind::Unary(Unary::CellGlyph | Unary::Digit | Unary::Lower | Unary::Upper, _)
    )
}

fn looks_at_pieces(expr: &Expr) -> bool {
    Node::Expr(expr).descendants().any(|node| match node {
        Node::List(list) => matches!(list.element, Scalar::Piece(_)),
        Node::Expr(expr) => {
            matches!(expr.kind, ExprKind::Unary(Unary::CellOf, _) | ExprKind::Blocked { .. })
        }
        Node::Stmt(_) => false,
    })
}
