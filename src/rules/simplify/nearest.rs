//! Asks one question of a whole fixed set, where a quantifier would ask one of each member: its
//! `distance`, or the greatest or least of some number.

use super::memos::Reads;
use crate::rules::walk::NodeMut;
use crate::rules::{
    Binary, Binding, Comparison, Expr, ExprKind, Fold, Glyph, Id, List, LocalId, Node, Rules,
    Survey, TileId, TileSet, Unary,
};

pub fn merge(rules: &mut Rules, survey: &Survey) {
    let digits = rules.digit_tiles();
    for root in NodeMut::of_play(rules) {
        root.visit(&mut |node| {
            if let NodeMut::Expr(expr) = node
                && let Some(kind) =
                    merged(expr, survey).or_else(|| by_extreme(expr, digits, survey))
            {
                expr.kind = kind;
            }
        });
    }
}

impl Rules {
    /// All but the tiles that may be drawn with something other than a digit.
    fn digit_tiles(&self) -> TileSet {
        let is_digit = |glyph: &Glyph| (Glyph::from(b'0')..=Glyph::from(b'9')).contains(glyph);
        let drawn = self.legend.iter().filter(|it| it.piece.is_none());
        let odd = drawn.filter(|it| !is_digit(it.glyphs.start()) || !is_digit(it.glyphs.end()));
        let tiles = (0..self.tiles.len()).map(TileId::from_index);
        let plain = tiles.filter(|&tile| !is_digit(&self[tile].glyph));
        TileSet::ALL.without(odd.map(|it| it.tile).chain(plain).collect())
    }
}

/// `any t in tower: distance(t, you) <= 3` is `distance(tower, you) <= 3`, unless there is no tower.
fn merged(quantifier: &Expr, survey: &Survey) -> Option<ExprKind> {
    let ExprKind::Fold { fold, binder, body } = &quantifier.kind else { return None };
    let [Binding { local, set, filter: None }] = &binder[..] else { return None };
    let measures = |node| matches!(node, Node::Expr(Expr { kind: ExprKind::Distance(_), .. }));
    (set.tiles().is_some()
        && Reads::of(Node::List(set), survey).nothing()
        && Node::Expr(body).descendants().any(measures)
        && Node::Expr(body).descendants().filter(|it| it.local_used() == Some(*local)).count()
            == 1)
        .then_some(())?;
    let mut merged = body.clone();
    *match fold {
        Fold::Any | Fold::All => end_in_test(&mut merged, *local, *fold == Fold::Any)?,
        Fold::Min => end_of(&mut merged, *local)?,
        _ => return None,
    } = set.clone();
    let expr = |kind| Box::new(Expr { kind, span: quantifier.span });
    let body = expr(ExprKind::Const(0));
    let of_nothing = expr(ExprKind::Fold { fold: *fold, binder: binder.clone(), body });
    let condition = expr(ExprKind::IsEmpty(set.clone().into()));
    Some(ExprKind::If { condition, then: of_nothing, otherwise: merged })
}

/// `all c in cells: value(c) <= height` needs only the greatest value, which is found once for the level.
fn by_extreme(quantifier: &Expr, digits: TileSet, survey: &Survey) -> Option<ExprKind> {
    let ExprKind::Fold { fold: fold @ (Fold::Any | Fold::All), binder, body } = &quantifier.kind
    else {
        return None;
    };
    let ([binding], &ExprKind::Binary(Binary::Compare(comparison), ref a, ref b)) =
        (&binder[..], &body.kind)
    else {
        return None;
    };
    let (comparison, own, other) = match Node::Expr(b).uses(binding.local) {
        true => (comparison.mirrored(), b, a),
        false => (comparison, a, b),
    };
    let wants_small = match comparison {
        Comparison::Less | Comparison::LessOrEqual => true,
        Comparison::Greater | Comparison::GreaterOrEqual => false,
        Comparison::Equal | Comparison::NotEqual => return None,
    };
    let expr = |kind| Box::new(Expr { kind, span: quantifier.span });
    let fold = if wants_small == (*fold == Fold::All) { Fold::Max } else { Fold::Min };
    let extreme = expr(ExprKind::Fold { fold, binder: binder.clone(), body: own.clone() });
    // A fault would be met anew each time, at the cost of going through the set.
    let has_digits = binding.set.tiles()?.without(digits).is_empty();
    let is_sound = |node| match node {
        Node::Expr(Expr { kind: ExprKind::Unary(Unary::Digit, glyph), .. }) => {
            has_digits
                && matches!(&glyph.kind, ExprKind::Unary(Unary::CellGlyph, cell) if cell.is_local(binding.local))
        }
        Node::Expr(part) => !part.is_partial(),
        _ => true,
    };
    let is_fit = binding.filter.is_none()
        && Node::Expr(own).descendants().all(is_sound)
        && Reads::of(Node::Expr(&extreme), survey).nothing()
        && !Node::Expr(other).uses(binding.local)
        && !Node::Expr(body)
            .descendants()
            .any(|it| matches!(it, Node::Expr(Expr { kind: ExprKind::Shortcut { .. }, .. })));
    let quick = expr(ExprKind::Binary(Binary::Compare(comparison), extreme, other.clone()));
    is_fit.then(|| ExprKind::Shortcut { quick, written: quantifier.clone().into() })
}

/// The end that is a local's cell, of a `distance` which only makes a test give `verdict` by being small.
fn end_in_test(test: &mut Expr, cell: LocalId, verdict: bool) -> Option<&mut List> {
    let (comparison, left, right) = match &mut test.kind {
        ExprKind::Unary(Unary::Not, inner) => return end_in_test(inner, cell, !verdict),
        ExprKind::Binary(Binary::Compare(comparison), a, b) => (*comparison, &mut **a, &mut **b),
        ExprKind::Threshold(test) => (test.comparison, &mut test.rising, &mut test.bound),
        _ => return None,
    };
    let wants_left_small = match comparison {
        Comparison::Less | Comparison::LessOrEqual => verdict,
        Comparison::Greater | Comparison::GreaterOrEqual => !verdict,
        Comparison::Equal | Comparison::NotEqual => return None,
    };
    end_of(if wants_left_small { left } else { right }, cell)
}

fn end_of(distance: &mut Expr, cell: LocalId) -> Option<&mut List> {
    let ExprKind::Distance(distance) = &mut distance.kind else { return None };
    [&mut distance.from, &mut distance.to].into_iter().find(|end| end.is_just(cell))
}
