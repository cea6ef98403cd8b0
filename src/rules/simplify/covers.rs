//! Finds the questions that only ask whether a cell is covered, and not by which piece.

use crate::rules::walk::NodeMut;
use crate::rules::{Binary, Binder, Binding, Comparison, Expr, ExprKind, Fold, KindSet, List};
use crate::rules::{ListKind, LocalId, Node, Point, Rules, Unary};

/// `any b in box: b on c` is `box on c`, where `c` is [safe](is_safe).
pub fn as_safe_cover(fold: Fold, binder: &Binder, body: &Expr, rigid: KindSet) -> Option<ExprKind> {
    let cover = as_cover(fold, binder, body, rigid)?;
    let question =
        if let ExprKind::Unary(Unary::Not, inner) = &cover.kind { inner } else { &cover };
    matches!(&question.kind, ExprKind::Contains { member, .. } if is_safe(member))
        .then_some(cover.kind)
}

/// In the rules of a turn, the same is tried first for any other cells.
pub fn insert_shortcuts(rules: &mut Rules, rigid: KindSet) {
    for root in NodeMut::of_turns(rules) {
        root.visit(&mut |node| {
            if let NodeMut::Expr(expr) = node
                && let ExprKind::Fold { fold, binder, body } = &expr.kind
                && let Some(quick) = as_cover(*fold, binder, body, rigid)
            {
                expr.kind = ExprKind::Shortcut { quick: quick.into(), written: expr.take() };
            }
        });
    }
}

/// Reads a quantifier like `any b in box where b != this: b on CELLS` as `CELLS on box - {this}`.
fn as_cover(fold: Fold, binder: &Binder, body: &Expr, rigid: KindSet) -> Option<Expr> {
    let [binding @ Binding { local, set, filter }] = binder.as_slice() else { return None };
    let ListKind::Pieces(kinds) = set.kind else { return None };
    let telling = match (fold, body.constant()) {
        (Fold::Any, Some(1)) | (Fold::All, Some(0)) => None,
        (Fold::Any, _) => Some(body.clone()),
        (Fold::All, _) => Some(body.opposite()?),
        _ => return None,
    };
    let conditions = filter.iter().chain(&telling).flat_map(Expr::conjuncts);
    let (exceptions, tests): (Vec<_>, Vec<_>) =
        conditions.partition(|condition| spared_by(condition, *local).is_some());
    let [test] = tests[..] else { return None };
    let covered = but(binding, &exceptions)?.cells().into();
    let is_its_cell = |cell: &Expr| (kinds & rigid).is_empty() && cell.is_cell_of(*local);
    let kind = match &test.kind {
        ExprKind::Contains { list, member } if list.is_cells_of(*local) => {
            ExprKind::Contains { list: covered, member: member.clone() }
        }
        ExprKind::Binary(Binary::Compare(Comparison::Equal), a, b) => {
            let other = if is_its_cell(a) { b } else { is_its_cell(b).then_some(a)? };
            ExprKind::Contains { list: covered, member: other.clone() }
        }
        ExprKind::Meets(a, b) => {
            let other =
                if a.is_cells_of(*local) { b } else { b.is_cells_of(*local).then_some(a)? };
            ExprKind::Meets(other.is_short().then(|| other.clone())?, covered)
        }
        _ => return None,
    };
    let cover = Expr { kind, span: test.span };
    // A shortcut within a shortcut would double the rules at each depth.
    let is_unfit = |node: Node| {
        node.local_used() == Some(*local)
            || matches!(node, Node::Expr(Expr { kind: ExprKind::Shortcut { .. }, .. }))
    };
    let is_fit = !Node::Expr(&cover).descendants().any(is_unfit);
    is_fit.then(|| match fold {
        Fold::Any => cover,
        _ => Expr { kind: ExprKind::Unary(Unary::Not, cover.into()), span: test.span },
    })
}

/// `(b in box where b != this)` is `box - {this}`.
pub fn name_exceptions(pieces: &mut List) {
    if let ListKind::Comprehension(binder) = &pieces.kind
        && let [
            binding @ Binding {
                set: List { kind: ListKind::Pieces(_), .. },
                filter: Some(filter),
                ..
            },
        ] = binder.as_slice()
        && let Some(named) = but(binding, &filter.conjuncts())
    {
        pieces.kind = named.kind;
    }
}

/// A binding's set, less the piece that each of some conditions rules out.
fn but(Binding { local, set, .. }: &Binding, exceptions: &[&Expr]) -> Option<List> {
    let spared = exceptions.iter().map(|condition| spared_by(condition, *local).cloned());
    let spared = List { kind: ListKind::Set(spared.collect::<Option<_>>()?), ..*set };
    let kind = match exceptions {
        [] => set.kind.clone(),
        _ => ListKind::Difference(set.clone().into(), spared.into()),
    };
    Some(List { kind, ..*set })
}

/// The `this` of `b != this`.
fn spared_by(condition: &Expr, piece: LocalId) -> Option<&Expr> {
    let ExprKind::Binary(Binary::Compare(Comparison::NotEqual), a, b) = &condition.kind else {
        return None;
    };
    let other = if a.is_local(piece) { b } else { b.is_local(piece).then_some(a)? };
    matches!(other.kind, ExprKind::Local(other) if other != piece).then_some(other)
}

/// `(p in car where E) on c` need try `E` only on the pieces that are on `c`.
pub fn as_search(cells: &mut List, member: &mut Expr) -> Option<ExprKind> {
    let ListKind::CellsOf(pieces) = &mut cells.kind else { return None };
    let ListKind::Comprehension(binder) = &mut pieces.kind else { return None };
    let [Binding { local, set: List { kind: ListKind::Pieces(_), .. }, .. }] = **binder else {
        return None;
    };
    is_safe(member).then(|| {
        let span = member.span;
        let list = List::just(local, pieces.element, span).cells().into();
        let body = Expr { kind: ExprKind::Contains { list, member: member.take() }, span }.into();
        ExprKind::Fold { fold: Fold::Any, binder: std::mem::take(binder), body }
    })
}

/// Whether a cell cannot be a fault, and so may be worked out once more or once less.
fn is_safe(cell: &Expr) -> bool {
    match &cell.kind {
        ExprKind::Local(_) | ExprKind::Const(_) => true,
        ExprKind::Cell(numbers) => match numbers.each_ref().map(Expr::constant) {
            [Some(floor), Some(row), Some(col)] => Point::checked(floor, row, col).is_some(),
            _ => false,
        },
        _ => false,
    }
}
