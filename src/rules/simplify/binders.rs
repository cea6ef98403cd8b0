//! Narrows a binder's set by what its conditions require, so that it is looked up, not scanned.
//!
//! The conditions stay where they are, so any set between the true one and the whole is right.

use super::memos::Reads;
use super::scans;
use crate::rules::walk::NodeMut;
use crate::rules::{
    Binary, Binder, Binding, Block, Comparison, Expr, ExprKind, Fold, Keyed, List, ListKind,
    LocalId,
};
use crate::rules::{Node, Rules, Scalar, Stmt, StmtKind, Survey, Unary};

pub fn narrow(rules: &mut Rules, survey: &mut Survey) {
    for rule in &mut rules.moves {
        narrow_binder(&mut rule.binder, leading_requirements(&rule.body), survey);
    }
    let meddlers = scans::meddlers(rules);
    for root in NodeMut::of_play(rules) {
        root.visit(&mut |node| match node {
            NodeMut::Expr(Expr { kind: ExprKind::Fold { fold, binder, body }, .. }) => {
                narrow_binder(binder, if *fold == Fold::Any { vec![body] } else { vec![] }, survey);
            }
            NodeMut::List(List { kind: ListKind::Comprehension(binder), .. }) => {
                narrow_binder(binder, vec![], survey)
            }
            NodeMut::Stmt(Stmt { kind: StmtKind::Choose(binder), .. }) => {
                narrow_binder(binder, vec![], survey)
            }
            NodeMut::Stmt(Stmt { kind: StmtKind::For { binder, body }, .. }) => {
                let test = scans::steady_test(binder, body, meddlers);
                narrow_binder(binder, test.into_iter().collect(), survey)
            }
            _ => {}
        });
    }
}

fn leading_requirements(body: &Block) -> Vec<&Expr> {
    let conditions = body.iter().map_while(|statement| match &statement.kind {
        StmtKind::Require(condition) => Some(condition),
        _ => None,
    });
    conditions.collect()
}

/// `required` must also hold of every value that matters.
fn narrow_binder(binder: &mut Binder, required: Vec<&Expr>, survey: &mut Survey) {
    for index in 0..binder.len() {
        let filters = binder[index..].iter().filter_map(|binding| binding.filter.as_ref());
        let conditions: Vec<_> =
            filters.chain(required.iter().copied()).flat_map(Expr::conjuncts).collect();
        let unbound: Vec<_> = binder[index..].iter().map(|binding| binding.local).collect();
        let narrowing = Narrowing { binding: &binder[index], unbound: &unbound };
        if let Some(kind) =
            conditions.into_iter().find_map(|condition| narrowing.by(condition, survey))
        {
            binder[index].set.kind = kind;
        }
    }
}

struct Narrowing<'a> {
    binding: &'a Binding,
    /// The names that have no value yet when the binding's set is gathered.
    unbound: &'a [LocalId],
}

impl Narrowing<'_> {
    fn by(&self, condition: &Expr, survey: &mut Survey) -> Option<ListKind> {
        match (&self.binding.set.kind, &condition.kind) {
            (&ListKind::Pieces(kinds), _) => {
                let cells = self
                    .cells_under_piece(condition)
                    .filter(|cells| self.is_known(Node::List(cells), survey))?;
                // Changing terrain would have to be gone through each time, however large.
                let telling =
                    Reads::of(Node::List(&cells), survey).nothing() || !cells.has_direct_test();
                telling.then(|| ListKind::PiecesOn(kinds, Box::new(cells)))
            }
            (_, ExprKind::Binary(Binary::Compare(Comparison::Equal), a, b)) => {
                self.keyed(a, b, survey).or_else(|| self.keyed(b, a, survey))
            }
            _ => None,
        }
    }

    /// The cells of which a condition requires the bound piece to cover one.
    fn cells_under_piece(&self, condition: &Expr) -> Option<List> {
        let one = |cell: &Expr| List {
            kind: ListKind::Set(vec![cell.clone()]),
            element: Scalar::Cell,
            span: cell.span,
        };
        let is_its_cell = |cell: &Expr| matches!(&cell.kind, ExprKind::Unary(Unary::CellOf, piece) if self.is_bound(piece));
        let is_its_cells = |cells: &List| match &cells.kind {
            ListKind::CellsOf(pieces) => pieces.is_just(self.binding.local),
            _ => false,
        };
        match &condition.kind {
            ExprKind::Meets(a, b) if is_its_cells(a) => Some((**b).clone()),
            ExprKind::Meets(a, b) if is_its_cells(b) => Some((**a).clone()),
            ExprKind::Contains { list, member } if is_its_cells(list) => Some(one(member)),
            ExprKind::Contains { list, member } if is_its_cell(member) => Some((**list).clone()),
            ExprKind::Binary(Binary::Compare(Comparison::Equal), a, b) if is_its_cell(a) => {
                Some(one(b))
            }
            ExprKind::Binary(Binary::Compare(Comparison::Equal), a, b) if is_its_cell(b) => {
                Some(one(a))
            }
            _ => None,
        }
    }

    fn keyed(&self, key_of: &Expr, key: &Expr, survey: &mut Survey) -> Option<ListKind> {
        let Binding { local, set, .. } = self.binding;
        // Glyphs that change elsewhere do not matter if only the set's own are read, and they stay.
        let own_glyphs_stay = matches!(set.kind, ListKind::Tiles(tiles) if (tiles & survey.repainted).is_empty())
            && Node::Expr(key_of).descendants().all(|node| match node {
                Node::Expr(Expr { kind: ExprKind::Unary(Unary::CellGlyph, cell), .. }) => {
                    self.is_bound(cell)
                }
                _ => true,
            });
        let repainted = if own_glyphs_stay { Default::default() } else { survey.repainted };
        let reads = Reads::of(Node::Expr(key_of), &Survey { repainted, ..survey.clone() });
        let indexable = set.element == Scalar::Cell
            && Reads::of(Node::List(set), survey).nothing()
            && (!reads.position && !reads.meters && reads.locals == [*local])
            && self.is_known(Node::Expr(key), survey);
        indexable.then(|| {
            let (set, key_of, key) = (set.clone(), key_of.clone(), key.clone());
            ListKind::Keyed(Box::new(Keyed {
                memo: survey.new_memo(),
                local: *local,
                set,
                key_of,
                key,
            }))
        })
    }

    fn is_bound(&self, expr: &Expr) -> bool {
        expr.is_local(self.binding.local)
    }

    /// Meters are left out, since they advance between a move's binder and its body.
    fn is_known(&self, node: Node, survey: &Survey) -> bool {
        let reads = Reads::of(node, survey);
        !reads.meters && !reads.locals.iter().any(|local| self.unbound.contains(local))
    }
}
