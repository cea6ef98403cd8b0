//! Finds what depends only on the level, so that it is computed once.

use crate::rules::walk::NodeMut;
use crate::rules::{
    Binary, Binder, Expr, ExprKind, Id, List, ListKind, LocalId, Node, RosterQuestion, Scalar,
    Survey, Unary,
};

/// What a piece of code depends on, besides the level.
#[derive(Default)]
pub struct Reads {
    /// Pieces, variables or changing terrain.
    pub position: bool,
    pub meters: bool,
    /// The locals that it reads but does not bind.
    pub locals: Vec<LocalId>,
}

impl Reads {
    pub fn of(node: Node, survey: &Survey) -> Self {
        let below = node.children().into_iter().map(|child| Self::of(child, survey)).collect();
        Self::combine(node, below, survey)
    }

    pub fn nothing(&self) -> bool {
        !self.position && !self.meters && self.locals.is_empty()
    }

    /// `below` holds what each of the node's children reads.
    fn combine(node: Node, mut below: Vec<Self>, survey: &Survey) -> Self {
        let (mut reads, mut bound) = (Self::default(), Vec::new());
        let names = |binder: &Binder| binder.iter().map(|binding| binding.local).collect();
        match node {
            Node::Expr(expr) => match &expr.kind {
                ExprKind::Local(local) => reads.locals.push(*local),
                // An observer must hear of each piece that comes into the rules' hands.
                ExprKind::Variable(variable) => {
                    reads.position = survey.assigned[variable.index()].is_some()
                        || survey.holders.contains(variable)
                }
                ExprKind::Meter(_) => reads.meters = true,
                ExprKind::Unary(Unary::CellGlyph, _) => {
                    reads.position = !survey.repainted.is_empty()
                }
                ExprKind::Unary(Unary::CellOf, _) | ExprKind::Field(_) | ExprKind::Old(_) => {
                    reads.position = true;
                }
                // An observer must hear of it in every run.
                ExprKind::Aside(_) => reads.position = true,
                ExprKind::Blocked { .. } => {
                    (reads.position, reads.meters) = (true, survey.timed_gates)
                }
                ExprKind::Bind { local, .. } => bound.push(*local),
                ExprKind::Fold { binder, .. } => bound = names(binder),
                // `through` sees only the fixed terrain.
                ExprKind::Distance(_) => below[2].position = false,
                ExprKind::Roster { .. } => below.clear(),
                _ => {}
            },
            Node::List(list) => match &list.kind {
                ListKind::Local(local) => reads.locals.push(*local),
                ListKind::Variable(variable) => {
                    reads.position = survey.assigned[variable.index()].is_some()
                }
                ListKind::Tiles(tiles) => reads.position = !(*tiles & survey.changing()).is_empty(),
                ListKind::Bind { local, .. } => bound.push(*local),
                ListKind::Keyed(keyed) => bound.push(keyed.local),
                ListKind::Comprehension(binder) => bound = names(binder),
                ListKind::CellsOf(_) | ListKind::Fringe(..) | ListKind::Old(_) => {
                    reads.position = true
                }
                _ => {}
            },
            Node::Stmt(_) => reads.position = true,
        }
        // Pieces come in reading order, which changes as they move.
        reads.position |= matches!(node, Node::List(List { element: Scalar::Piece(_), .. }));
        for child in below {
            reads.position |= child.position;
            reads.meters |= child.meters;
            reads.locals.extend(child.locals.into_iter().filter(|local| !bound.contains(local)));
        }
        reads.locals.sort_unstable();
        reads.locals.dedup();
        reads
    }
}

/// Wraps each largest part that reads nothing in a `Memo`.
pub fn insert(mut node: NodeMut, survey: &mut Survey) {
    if insert_below(node.reborrow(), survey).nothing() {
        wrap(node.reborrow(), survey);
    }
    node.visit(&mut |node| {
        if let NodeMut::Expr(Expr { kind: ExprKind::Contains { list, .. }, .. })
        | NodeMut::List(List { kind: ListKind::Difference(_, list), .. }) = node
        {
            expose_ranges(list, survey)
        }
    });
}

/// A test for a member only compares with the ends of a range, which may be far too long to list. So
/// what is kept of a set with a range in it is each of its other parts.
fn expose_ranges(list: &mut List, survey: &mut Survey) {
    if !has_range(list) {
        return;
    }
    if let ListKind::Memo(_, inner) = &mut list.kind {
        if let ListKind::Range(low, high) = &mut inner.kind {
            let ends = [low, high].into_iter().filter(|end| is_laborious(Node::Expr(end)));
            return ends.for_each(|end| wrap(NodeMut::Expr(end), survey));
        }
        *list = *inner.take();
        NodeMut::List(list).children().into_iter().for_each(|part| insert(part, survey));
    }
    for part in NodeMut::List(list).children() {
        if let NodeMut::List(part) = part {
            expose_ranges(part, survey)
        }
    }
}

fn has_range(list: &List) -> bool {
    match &list.kind {
        ListKind::Range(..) => true,
        ListKind::Union(a, b)
        | ListKind::Difference(a, b)
        | ListKind::If { then: a, otherwise: b, .. } => has_range(a) || has_range(b),
        ListKind::Memo(_, inner) => has_range(inner),
        // What reads the local cannot be kept by itself.
        ListKind::Bind { body, .. } => has_range(body) && !is_laborious(Node::List(body)),
        _ => false,
    }
}

/// Whether working it out takes a search.
pub fn is_laborious(node: Node) -> bool {
    node.descendants().any(|node| match node {
        Node::Expr(expr) => match &expr.kind {
            ExprKind::Count(list) => !matches!(list.kind, ListKind::Variable(_)),
            kind => matches!(kind, ExprKind::Fold { .. } | ExprKind::Distance(_)),
        },
        Node::List(list) => matches!(list.kind, ListKind::Comprehension(_)),
        Node::Stmt(_) => false,
    })
}

fn insert_below(mut node: NodeMut, survey: &mut Survey) -> Reads {
    let mut below: Vec<_> =
        node.reborrow().children().into_iter().map(|child| insert_below(child, survey)).collect();
    let shared = node.shared();
    if let Node::Expr(Expr { kind: ExprKind::Distance(_), .. }) = shared {
        below[2].position = false;
    }
    let fixed: Vec<_> = below.iter().map(Reads::nothing).collect();
    let reads = Reads::combine(shared, below, survey);
    if !reads.nothing() {
        let children = node.children().into_iter().zip(fixed);
        children.filter(|(_, fixed)| *fixed).for_each(|(child, _)| wrap(child, survey));
    } else if let NodeMut::List(List { kind: ListKind::Difference(_, taken), .. }) = node
        && !taken.has_direct_test()
    {
        // It is asked about each member of the other.
        wrap(NodeMut::List(taken), survey);
    }
    reads
}

fn wrap(node: NodeMut, survey: &mut Survey) {
    match node {
        NodeMut::Expr(Expr {
            kind:
                ExprKind::Const(_) | ExprKind::Variable(_) | ExprKind::Size(_) | ExprKind::Memo { .. },
            ..
        })
        | NodeMut::List(List { kind: ListKind::Variable(_) | ListKind::Memo(..), .. })
        | NodeMut::Stmt(_) => {}
        NodeMut::Expr(expr) => {
            expr.kind = ExprKind::Memo {
                memo: survey.new_memo(),
                cell: may_be_cell(expr),
                value: expr.take(),
            }
        }
        NodeMut::List(list) => list.kind = ListKind::Memo(survey.new_memo(), list.take()),
    }
}

fn may_be_cell(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Cell(_)
        | ExprKind::Ray { .. }
        | ExprKind::Binary(Binary::Shift, ..)
        | ExprKind::Roster { question: RosterQuestion::Cell(..), .. }
        | ExprKind::Local(_)
        | ExprKind::Variable(_) => true,
        ExprKind::Only(list) | ExprKind::Element { array: list, .. } => {
            list.element == Scalar::Cell
        }
        ExprKind::If { then, otherwise, .. } => may_be_cell(then) || may_be_cell(otherwise),
        ExprKind::Bind { body, .. } => may_be_cell(body),
        _ => false,
    }
}
