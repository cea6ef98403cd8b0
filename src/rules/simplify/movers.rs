//! Finds the conditions that only a piece which has moved during the turn can meet.
//!
//! Such a condition compares something about where the piece is with the `old` of the same.

use crate::rules::walk::NodeMut;
use crate::rules::{Axis, Binary, Binding, Comparison, Expr, ExprKind, List, ListKind, LocalId};
use crate::rules::{Fold, Id, KindSet, Rules, Stmt, Survey, TileSet, Unary};

/// Something that depends only on where one piece is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Aspect {
    Cell,
    Coordinate(Axis),
    /// Whether it is on one of some tiles, which never change.
    On(TileSet),
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Reading {
    aspect: Aspect,
    /// Whether it is taken as the turn began.
    is_old: bool,
}

impl Reading {
    fn old(self) -> Self {
        Self { is_old: true, ..self }
    }

    /// The same at the other end of the turn.
    fn counterpart(self) -> Self {
        Self { is_old: !self.is_old, ..self }
    }
}

/// The pieces that have moved, if a binding of pieces can meet all the conditions with no others.
pub fn under(binding: &Binding, conditions: &[&Expr], survey: &Survey) -> Option<ListKind> {
    let ListKind::Pieces(kinds) = binding.set.kind else { return None };
    let piece = Piece { local: binding.local, changing: survey.changing() };
    piece.must_have_moved(conditions).then_some(ListKind::PiecesMoved(kinds))
}

/// Makes `box.cell != old(box.cell)` a question about `any` box, which need not be found unless it has moved.
/// That is for the kinds that are only pushed, since a move has found the others already.
pub fn name_lone_pieces(rules: &mut Rules, survey: &Survey) {
    if survey.old.is_none() {
        return;
    }
    let Rules { moves, after_move, win_when, lose_when, .. } = rules;
    let own = moves.iter().flat_map(|rule| Stmt::all_in(&rule.body)).filter_map(Stmt::driven);
    let pushed = own.fold(survey.lasting.without(survey.fixtures), KindSet::without);
    let name_in = |roots: Vec<NodeMut>, locals: &mut u32| {
        for root in roots {
            root.visit(&mut |node| {
                if let NodeMut::Expr(test) = node
                    && let Some(named) =
                        with_name(test, pushed, LocalId::from_index(*locals as usize))
                {
                    (test.kind, *locals) = (named, *locals + 1);
                }
            })
        }
    };
    moves.iter_mut().for_each(|it| name_in(NodeMut::of_block(&mut it.body), &mut it.locals));
    name_in(NodeMut::of_block(&mut after_move.code), &mut after_move.locals);
    for condition in win_when.iter_mut().chain(lose_when) {
        name_in(vec![NodeMut::Expr(&mut condition.code)], &mut condition.locals);
    }
}

fn with_name(test: &Expr, allowed: KindSet, local: LocalId) -> Option<ExprKind> {
    let ExprKind::Binary(Binary::Compare(comparison), ..) = test.kind else { return None };
    let (mut body, mut sets) = (test.clone(), Vec::new());
    NodeMut::Expr(&mut body).visit(&mut |node| {
        if let NodeMut::Expr(piece) = node
            && let ExprKind::Only(set) = &piece.kind
            && let ListKind::Pieces(kinds) = set.kind
        {
            sets.push((kinds, set.clone()));
            piece.kind = ExprKind::Local(local);
        }
    });
    let [(kinds, set), (same, _)] = &sets[..] else { return None };
    let (fold, telling) = match comparison {
        Comparison::Equal => (Fold::All, body.opposite()?),
        _ => (Fold::Any, body.clone()),
    };
    let has_moved = Piece { local, changing: TileSet::ALL }.tells_of_change(&telling);
    (has_moved && kinds == same && kinds.without(allowed).is_empty()).then_some(())?;
    let expr = |kind| Box::new(Expr { kind, span: test.span });
    let [count, one] = [ExprKind::Count(set.clone()), ExprKind::Const(1)].map(expr);
    let binder = vec![Binding { local, set: *set.clone(), filter: None }];
    // With none or several, it is still a fault.
    Some(ExprKind::If {
        condition: expr(ExprKind::Binary(Binary::Compare(Comparison::Equal), count, one)),
        then: expr(ExprKind::Fold { fold, binder, body: body.into() }),
        otherwise: test.clone().into(),
    })
}

struct Piece {
    local: LocalId,
    changing: TileSet,
}

impl Piece {
    fn must_have_moved(&self, conditions: &[&Expr]) -> bool {
        let claims: Vec<_> = conditions.iter().filter_map(|it| self.claim(it)).collect();
        let is_denied =
            |&(reading, holds): &(Reading, bool)| claims.contains(&(reading.counterpart(), !holds));
        claims.iter().any(is_denied) || conditions.iter().any(|it| self.tells_of_change(it))
    }

    fn tells_of_change(&self, condition: &Expr) -> bool {
        use Comparison::{Greater, Less, NotEqual};
        match &condition.kind {
            ExprKind::Or(a, b) => [a, b].iter().all(|it| self.must_have_moved(&it.conjuncts())),
            ExprKind::Binary(Binary::Compare(NotEqual | Less | Greater), a, b) => {
                self.read(a).zip(self.read(b)).is_some_and(|(a, b)| a == b.counterpart())
            }
            ExprKind::Unary(Unary::Not, inner) => {
                inner.opposite().is_some_and(|it| self.must_have_moved(&it.conjuncts()))
            }
            _ => false,
        }
    }

    /// The reading that a condition says to be true, or false.
    fn claim(&self, condition: &Expr) -> Option<(Reading, bool)> {
        match &condition.kind {
            ExprKind::Unary(Unary::Not, inner) => self.claim(inner).map(|(it, holds)| (it, !holds)),
            ExprKind::Old(inner) => self.claim(inner).map(|(it, holds)| (it.old(), holds)),
            _ => Some((self.read(condition)?, true)),
        }
    }

    fn read(&self, expr: &Expr) -> Option<Reading> {
        let present = |aspect| Reading { aspect, is_old: false };
        match &expr.kind {
            ExprKind::Old(inner) => self.read(inner).map(Reading::old),
            _ if expr.is_cell_of(self.local) => Some(present(Aspect::Cell)),
            ExprKind::Unary(Unary::Coordinate(axis), cell) => {
                self.read(cell).map(|it| Reading { aspect: Aspect::Coordinate(*axis), ..it })
            }
            ExprKind::Meets(own, tiles) if own.is_cells_of(self.local) => {
                self.on(tiles).map(present)
            }
            _ => None,
        }
    }

    fn on(&self, cells: &List) -> Option<Aspect> {
        cells.named_tiles().filter(|&tiles| (tiles & self.changing).is_empty()).map(Aspect::On)
    }
}
