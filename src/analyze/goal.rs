//! The ways to win a puzzle, each split into the terms that must hold together.

use crate::diagnostic::Span;
use crate::eval::{Machine, Plain};
use crate::rules::{
    Binding, Block, Expr, ExprKind, Fold, Frame, Id, KindSet, ListKind, LocalId, Node, Rules,
};
use crate::rules::{StmtKind, TileId, TileSet};

/// A `win when`, or a `win` with the tile that it belongs to and the `if`s around it.
pub struct Goal<'a> {
    pub terms: Vec<Term<'a>>,
}

#[derive(Clone)]
pub struct Term<'a> {
    pub span: Span,
    /// What it speaks of.
    pub tiles: TileSet,
    pub kinds: KindSet,
    /// With the size of its frame. `None` if a state alone does not settle it.
    condition: Option<(&'a Expr, u32)>,
}

impl<'a> Goal<'a> {
    pub fn all(rules: &'a Rules) -> Vec<Self> {
        let stated = |it: &'a Frame<Expr>| Self { terms: terms(&it.code, it.locals) };
        let mut goals: Vec<_> = rules.win_when.iter().map(stated).collect();
        for (index, tile) in rules.tiles.iter().enumerate() {
            for trigger in &tile.triggers {
                let tiles = TileSet::of(TileId::from_index(index));
                let entered =
                    Term { span: trigger.span, tiles, kinds: KindSet::EMPTY, condition: None };
                gather(&trigger.body.code, trigger.body.locals, vec![entered], &mut goals);
            }
        }
        let triggers =
            rules.kinds.iter().flat_map(|kind| &kind.triggers).chain(&rules.outside.triggers);
        for body in triggers.map(|trigger| &trigger.body).chain([&rules.after_move]) {
            gather(&body.code, body.locals, Vec::new(), &mut goals);
        }
        rules.moves.iter().for_each(|rule| gather(&rule.body, rule.locals, Vec::new(), &mut goals));
        goals
    }
}

/// Adds a goal for each `win` of a block that stands under nothing but `if`s.
fn gather<'a>(block: &'a Block, locals: u32, around: Vec<Term<'a>>, goals: &mut Vec<Goal<'a>>) {
    for stmt in block {
        match &stmt.kind {
            StmtKind::Win => goals.push(Goal { terms: around.clone() }),
            StmtKind::If { condition, then, otherwise } => {
                gather(then, locals, [around.clone(), terms(condition, locals)].concat(), goals);
                gather(otherwise, locals, around.clone(), goals);
            }
            _ => {}
        }
    }
}

fn terms(expr: &Expr, locals: u32) -> Vec<Term<'_>> {
    if let ExprKind::And(left, right) = &expr.kind {
        return [terms(left, locals), terms(right, locals)].concat();
    }
    let (mut tiles, mut kinds) = (TileSet::EMPTY, KindSet::EMPTY);
    for node in Node::Expr(expr).descendants() {
        let Node::List(list) = node else { continue };
        match list.kind {
            ListKind::Tiles(named) => tiles |= named,
            ListKind::Pieces(named)
            | ListKind::PiecesOn(named, _)
            | ListKind::PiecesMoved(named)
            | ListKind::PiecesMarked(named, ..) => kinds |= named,
            _ => {}
        }
    }
    let condition = stands_alone(expr).then_some((expr, locals));
    vec![Term { span: expr.span, tiles, kinds, condition }]
}

/// Whether an expression reads no meter, of which a state holds no true total, nor the turn's past, nor a local
/// that is bound outside it.
fn stands_alone(expr: &Expr) -> bool {
    let (mut bound, mut read): (Vec<LocalId>, Vec<LocalId>) = Default::default();
    for node in Node::Expr(expr).descendants() {
        match node {
            Node::Expr(expr) => match &expr.kind {
                ExprKind::Old(_) | ExprKind::Meter(_) => return false,
                ExprKind::Local(local) => read.push(*local),
                ExprKind::Bind { local, .. } => bound.push(*local),
                ExprKind::Fold { binder, .. } => bound.extend(binder.iter().map(|it| it.local)),
                _ => {}
            },
            Node::List(list) => match &list.kind {
                ListKind::Old(_) | ListKind::Local(_) => return false,
                ListKind::Bind { local, .. } => bound.push(*local),
                ListKind::Keyed(keyed) => bound.push(keyed.local),
                ListKind::Comprehension(binder) => bound.extend(binder.iter().map(|it| it.local)),
                _ => {}
            },
            Node::Stmt(_) => {}
        }
    }
    read.iter().all(|local| bound.contains(local))
}

impl<'a> Term<'a> {
    /// How near the machine's state comes to the term, and what would meet it: 2 of 3 boxes on
    /// goals, or 0 of 1 for a plain condition. `None` if the state does not say.
    pub fn score(&self, machine: &mut Machine<'a, Plain>) -> Option<(usize, usize)> {
        let (expr, size) = self.condition?;
        if let ExprKind::Fold { fold: Fold::All, binder, body } = &expr.kind
            && let [Binding { local, set, filter: None }] = binder.as_slice()
        {
            let members = machine.members_in(size, &[], set).ok()?;
            let mut locals = vec![0; size as usize];
            let holding = members.iter().filter(|&&member| {
                locals[local.index()] = member;
                machine.evaluate_in(size, &locals, body).is_ok_and(|holds| holds != 0)
            });
            return Some((holding.count(), members.len()));
        }
        Some(((machine.evaluate_in(size, &[], expr).ok()? != 0).into(), 1))
    }
}
