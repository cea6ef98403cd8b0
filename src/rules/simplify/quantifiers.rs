//! Turns questions about the members of sets into the forms that are looked up, not scanned.

use super::memos::Reads;
use crate::rules::walk::NodeMut;
use crate::rules::{Binary, Binder, Binding, Comparison, Expr, ExprKind, Fold, KindSet};
use crate::rules::{List, ListKind, Node, Point, Rules, Scalar, Stmt, StmtKind, Survey, Unary};

/// `any b in box: b on c` is `box on c`, where `c` is [safe](is_safe).
pub fn as_cover(
    fold: Fold,
    binder: &mut Binder,
    body: &mut Expr,
    rigid: KindSet,
) -> Option<ExprKind> {
    let [Binding { local, set: set @ List { kind: ListKind::Pieces(_), .. }, filter }] =
        binder.as_mut_slice()
    else {
        return None;
    };
    let test = match (fold, filter, &mut body.kind) {
        (Fold::Any, Some(filter), ExprKind::Const(1))
        | (Fold::All, Some(filter), ExprKind::Const(0)) => filter,
        (Fold::All, None, ExprKind::Unary(Unary::Not, exception)) => exception,
        (Fold::Any, None, _) => body,
        _ => return None,
    };
    let is_small = matches!(set.element, Scalar::Piece(kinds) if (kinds & rigid).is_empty());
    let is_its_cell = |cell: &Expr| {
        is_small
            && matches!(&cell.kind, ExprKind::Unary(Unary::CellOf, piece) if piece.is_local(*local))
    };
    let cell = match &test.kind {
        ExprKind::Contains { list, member } if list.is_cells_of(*local) => member,
        ExprKind::Binary(Binary::Compare(Comparison::Equal), a, b) if is_its_cell(a) => b,
        ExprKind::Binary(Binary::Compare(Comparison::Equal), a, b) if is_its_cell(b) => a,
        _ => return None,
    };
    is_safe(cell).then(|| {
        let cover = ExprKind::Contains { list: set.take().cells().into(), member: cell.clone() };
        match fold {
            Fold::Any => cover,
            _ => ExprKind::Unary(Unary::Not, Expr { kind: cover, span: test.span }.into()),
        }
    })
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

/// `(c in cells where p on c)` is the cells of `p`. This is for a binder's set only: where one cell
/// is wanted, the cells of pieces are taken to mean one piece.
fn name_cells(cells: &mut List) {
    let ListKind::Comprehension(binder) = &mut cells.kind else { return };
    if let [Binding { local, set: List { kind: ListKind::Cells, .. }, filter: Some(filter) }] =
        binder.as_mut_slice()
        && let ExprKind::Contains { list, member } = &mut filter.kind
        && matches!(list.kind, ListKind::CellsOf(_))
        && member.is_local(*local)
        && !Node::List(list).descendants().any(|node| node.local_used() == Some(*local))
    {
        cells.kind = list.take().kind;
    }
}

/// `x in (y in S where E)` becomes `x in S where E`, so that each member is judged by itself.
pub fn flatten(rules: &mut Rules, survey: &Survey) {
    let flatten = |binder: &mut Binder| binder.iter_mut().for_each(|it| unnest(it, survey));
    for root in NodeMut::of_play(rules) {
        root.visit(&mut |node| {
            if let NodeMut::Expr(Expr { kind: ExprKind::Fold { binder, .. }, .. })
            | NodeMut::List(List { kind: ListKind::Comprehension(binder), .. })
            | NodeMut::Stmt(Stmt {
                kind: StmtKind::Choose(binder) | StmtKind::For { binder, .. },
                ..
            }) = node
            {
                flatten(binder)
            }
        });
    }
    rules.moves.iter_mut().for_each(|rule| flatten(&mut rule.binder));
}

fn unnest(outer: &mut Binding, survey: &Survey) {
    use ListKind::{Cells, CellsOf, Pieces, Range, Set, Tiles};
    // On its way out, a piece is on a cell that is not one of the board's.
    if !survey.open_edge {
        name_cells(&mut outer.set);
    }
    // One that depends only on the level is better worked out once.
    let is_fixed = || Reads::of(Node::List(&outer.set), survey).nothing();
    let ListKind::Comprehension(binder) = &outer.set.kind else { return };
    let [inner] = binder.as_slice() else { return };
    // These have no repeats, and are in the order that the comprehension would give them.
    if !matches!(inner.set.kind, Cells | CellsOf(_) | Pieces(_) | Range(..) | Set(_) | Tiles(_))
        || is_fixed()
    {
        return;
    }
    let Binding { local, set, filter: Some(mut test) } = inner.clone() else { return };
    NodeMut::Expr(&mut test).visit(&mut |node| match node {
        NodeMut::Expr(expr) if expr.is_local(local) => expr.kind = ExprKind::Local(outer.local),
        _ => {}
    });
    outer.set = set;
    outer.filter = Some(match outer.filter.take() {
        Some(filter) => Expr { span: filter.span, kind: ExprKind::And(test.into(), filter.into()) },
        None => test,
    });
}
