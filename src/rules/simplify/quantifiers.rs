//! Gives each binding a plain set, and the rest as a `where`, so that it can be narrowed.

use super::binders::telling_test;
use super::memos::Reads;
use crate::rules::walk::NodeMut;
use crate::rules::{Binary, Binder, Binding, Comparison, Expr, ExprKind, List, ListKind, Node};
use crate::rules::{Fold, KindSet, Rules, Stmt, StmtKind, Survey};

/// `(c in cells where p on c)` is the cells of `p`. This is for a binder's set only: where one cell
/// is wanted, the cells of pieces are taken to mean one piece.
fn name_cells(cells: &mut List) {
    let ListKind::Comprehension(binder) = &mut cells.kind else { return };
    if let [Binding { local, set: List { kind: ListKind::Cells, .. }, filter: Some(filter) }] =
        binder.as_mut_slice()
        && let ExprKind::Contains { list, member } = &mut filter.kind
        && matches!(list.kind, ListKind::CellsOf(_))
        && member.is_local(*local)
        && !Node::List(list).uses(*local)
    {
        cells.kind = list.take().kind;
    }
}

/// `x in (y in S where E)` becomes `x in S where E`, so that each member is judged by itself.
pub fn flatten(rules: &mut Rules, survey: &Survey) {
    let flatten = |binder: &mut Binder| binder.iter_mut().for_each(|it| unnest(it, survey));
    let rigid = rules.kinds_where(|kind| kind.rigid);
    for root in NodeMut::of_play(rules) {
        root.visit(&mut |mut node| {
            if let NodeMut::Expr(quantifier) = &mut node
                && !survey.open_edge
            {
                put_pieces_first(quantifier, rigid);
                keep_to_covered_cells(quantifier);
            }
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

/// `c in cells, p in box where p on c` becomes `p in box, c in {p.cell}`, which comes to the same
/// pairs in the same order, and lets one piece settle the question. The second name may be an inner
/// quantifier's.
fn put_pieces_first(quantifier: &mut Expr, rigid: KindSet) {
    let ExprKind::Fold { fold: fold @ (Fold::Any | Fold::All), binder, body } =
        &mut quantifier.kind
    else {
        return;
    };
    let (pair, inner_body) = match &body.kind {
        ExprKind::Fold { fold: own, binder: inner, body } if own == fold && binder.len() == 1 => {
            ([&binder[..], inner].concat(), body)
        }
        _ => (binder.clone(), &*body),
    };
    let [cell @ Binding { filter: None, .. }, piece] = &pair[..] else { return };
    let test = piece.filter.clone().or_else(|| telling_test(*fold, &pair, inner_body));
    if let (ListKind::Cells, &ListKind::Pieces(kinds)) = (&cell.set.kind, &piece.set.kind)
        && (kinds & rigid).is_empty()
        && let Some(ExprKind::Contains { list, member }) =
            test.as_ref().map(|it| &it.conjuncts()[0].kind)
        && list.is_cells_of(piece.local)
        && member.is_local(cell.local)
    {
        let cell =
            Binding { local: cell.local, set: (**list).clone(), filter: piece.filter.clone() };
        (*body, *binder) =
            (inner_body.clone(), vec![Binding { filter: None, ..piece.clone() }, cell]);
    }
}

/// `any c in cells: c on box and …` need try only the cells of the boxes.
fn keep_to_covered_cells(quantifier: &mut Expr) {
    let ExprKind::Fold { fold, binder, body } = &mut quantifier.kind else { return };
    let telling = telling_test(*fold, binder, body);
    let [Binding { local, set: set @ List { kind: ListKind::Cells, .. }, filter }] =
        &mut binder[..]
    else {
        return;
    };
    let tests: Vec<_> = filter.iter().chain(&telling).flat_map(Expr::conjuncts).collect();
    // The cells of a tile may be fewer, and tables can ask about each of those.
    let names_tiles =
        |test: &&Expr| matches!(&test.kind, ExprKind::Contains { list, .. } if list.is_terrain());
    if let Some(ExprKind::Contains { list, member }) = tests.first().map(|it| &it.kind)
        && !tests.iter().any(names_tiles)
        && matches!(&list.kind, ListKind::CellsOf(pieces) if matches!(pieces.kind, ListKind::Pieces(_)))
        && member.is_local(*local)
    {
        set.kind = list.kind.clone();
    }
}

fn unnest(outer: &mut Binding, survey: &Survey) {
    use ListKind::{Cells, CellsOf, Pieces, Range, Set, Tiles};
    // On its way out, a piece is on a cell that is not one of the board's.
    if !survey.open_edge {
        name_cells(&mut outer.set);
    }
    if let Some((kinds, [spared])) = outer.set.as_kinds_but() {
        let own = Expr { kind: ExprKind::Local(outer.local), span: spared.span };
        let kind = ExprKind::Binary(
            Binary::Compare(Comparison::NotEqual),
            own.into(),
            spared.clone().into(),
        );
        outer.require_first(Expr { kind, span: outer.set.span });
        outer.set.kind = Pieces(kinds);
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
    outer.require_first(test);
}
