//! Narrows a binder's set by what its conditions require, so that it is looked up, not scanned.
//!
//! The conditions stay where they are, so any set between the true one and the whole is right.

use super::memos::Reads;
use super::scans::Meddling;
use super::strides::{Beam, Singles};
use super::whereabouts::{Purpose, Whereabouts};
use super::{marks, movers, scans};
use crate::rules::walk::NodeMut;
use crate::rules::{
    Binary, Binder, Binding, Comparison, Expr, ExprKind, Fold, Keyed, List, ListKind, LocalId,
};
use crate::rules::{
    LegendEntry, Node, Rules, Scalar, Stmt, StmtKind, Survey, Target, Topology, Unary,
};

/// A narrowed set holds copies of parts of a test, so tests within tests would grow without this limit.
const MAX_NODES: usize = 512;

pub fn narrow(rules: &mut Rules, survey: &mut Survey) {
    let (topology, meddling) = (rules.topology, Meddling::of(rules, survey));
    let legend = rules.legend.clone();
    let small = rules.kinds_where(|kind| !kind.rigid);
    let singles =
        Singles { small, lone: small.without(survey.quantified | survey.added | survey.fixtures) };
    for rule in &mut rules.moves {
        // `takes` comes before the body, and may be a fault for a number that the body refuses. If the
        // number alone settles that, making an index can find out.
        let is_number = |it: &Binding| matches!(it.set.kind, ListKind::Range(..));
        let may_fault = rule.takes.constant().is_none() && rule.binder.iter().any(is_number);
        let reads = Reads::of(Node::Expr(&rule.takes), survey);
        let is_settled = rule.binder.len() == 1 && !(reads.position || reads.meters);
        let required =
            if may_fault && !is_settled { Vec::new() } else { early_requirements(&rule.body) };
        let takes = (may_fault && is_settled).then_some(&rule.takes);
        let context = (topology, &legend[..], Purpose::Choice, singles);
        narrow_binder(&mut rule.binder, (required, takes), context, survey);
    }
    let mut narrow = |binder: &mut Binder, required: Vec<&Expr>, purpose| {
        narrow_binder(binder, (required, None), (topology, &legend, purpose, singles), survey)
    };
    let turns =
        rules.moves.iter_mut().map(|rule| &mut rule.body).chain([&mut rules.after_move.code]);
    for block in turns {
        narrow_choices(block, &mut |binder, required| narrow(binder, required, Purpose::Choice));
    }
    for root in NodeMut::of_play(rules) {
        root.visit(&mut |node| match node {
            NodeMut::Expr(Expr { kind: ExprKind::Fold { fold, binder, body }, .. }) => {
                narrow(binder, telling_test(*fold, binder, body).iter().collect(), Purpose::Scan)
            }
            NodeMut::List(List { kind: ListKind::Comprehension(binder), .. }) => {
                narrow(binder, vec![], Purpose::Scan)
            }
            NodeMut::Stmt(Stmt { kind: StmtKind::Choose(binder), .. }) => {
                narrow(binder, vec![], Purpose::Choice)
            }
            NodeMut::Stmt(Stmt { kind: StmtKind::For { binder, body }, .. }) => {
                let tests = scans::steady_tests(binder, body, &meddling);
                narrow(binder, tests.unwrap_or_default(), Purpose::Scan)
            }
            _ => {}
        });
    }
}

/// Visits each `choose` along with what is required straight after it. One in a `try` is passed over,
/// since an option that fails there makes a move too.
fn narrow_choices(block: &mut [Stmt], narrow: &mut dyn FnMut(&mut Binder, Vec<&Expr>)) {
    for place in 0..block.len() {
        let (earlier, following) = block.split_at_mut(place + 1);
        match &mut earlier[place].kind {
            StmtKind::Choose(binder) => {
                let mut required: Vec<_> =
                    leading_requirements(following).into_iter().flat_map(Expr::conjuncts).collect();
                // A later one would spare the options at which this is a fault.
                let partial = required.iter().position(|it| Node::Expr(it).has_partial());
                required.truncate(partial.map_or(usize::MAX, |index| index + 1));
                narrow(binder, required)
            }
            StmtKind::If { then, otherwise, .. } => {
                [then, otherwise].into_iter().for_each(|inner| narrow_choices(inner, narrow))
            }
            _ => {}
        }
    }
}

/// Whether it goes through pieces, cells or the entries of an array, with no way to look them up by place.
pub fn is_scan(node: Node, topology: Topology) -> bool {
    let (binder, test) = match node {
        Node::Expr(Expr { kind: ExprKind::Fold { fold, binder, body }, .. }) => {
            (binder, telling_test(*fold, binder, body))
        }
        Node::List(List { kind: ListKind::Comprehension(binder), .. }) => (binder, None),
        _ => return false,
    };
    let filters = binder.iter().filter_map(|binding| binding.filter.as_ref());
    let conditions: Vec<_> = filters.chain(&test).flat_map(Expr::conjuncts).collect();
    binder.iter().any(|binding| {
        // With no legend, a range that is drawn on the map counts as any number.
        let whereabouts = Whereabouts { binding, topology, legend: &[], purpose: Purpose::Scan };
        binding.set.is_long() && whereabouts.under(&conditions).is_empty()
    })
}

/// What holds of each member that makes a difference to a quantifier.
pub fn telling_test(fold: Fold, binder: &Binder, body: &Expr) -> Option<Expr> {
    match fold {
        Fold::Any => Some(body.clone()),
        Fold::All => body.opposite(),
        // A sum over pieces is left whole, since an `estimate` of that form is tabulated.
        Fold::Sum if binder.iter().all(|binding| binding.set.element == Scalar::Cell) => {
            let ExprKind::If { condition, otherwise, .. } = &body.kind else { return None };
            (otherwise.constant() == Some(0)).then(|| (**condition).clone())
        }
        _ => None,
    }
}

pub(super) fn leading_requirements(body: &[Stmt]) -> Vec<&Expr> {
    let conditions = body.iter().map_while(|statement| match &statement.kind {
        StmtKind::Require(condition) => Some(condition),
        _ => None,
    });
    conditions.collect()
}

/// The same, and those after some assignments that make no difference to them, as of a count of uses.
fn early_requirements(body: &[Stmt]) -> Vec<&Expr> {
    let (mut required, mut assigned) = (Vec::new(), Vec::new());
    for statement in body {
        let may_notice = |node: Node| match node {
            Node::Expr(Expr { kind: ExprKind::Blocked { .. }, .. }) => !assigned.is_empty(),
            _ => node.variable_read().is_some_and(|it| assigned.contains(&it)),
        };
        match &statement.kind {
            StmtKind::Require(condition)
                if !Node::Expr(condition).descendants().any(may_notice) =>
            {
                required.push(condition)
            }
            &StmtKind::Assign { target: Target::Variable(id), .. } => assigned.push(id),
            _ => break,
        }
    }
    required
}

/// `required` must also hold of every value that matters. `takes` is evaluated for the others too.
fn narrow_binder(
    binder: &mut Binder,
    (required, takes): (Vec<&Expr>, Option<&Expr>),
    (topology, legend, purpose, singles): (Topology, &[LegendEntry], Purpose, Singles),
    survey: &mut Survey,
) {
    for index in 0..binder.len() {
        let filters = binder[index..].iter().filter_map(|binding| binding.filter.as_ref());
        let conditions = filters.chain(required.iter().copied()).flat_map(Expr::conjuncts);
        let conditions: Vec<_> =
            conditions.filter(|it| Node::Expr(it).descendants().nth(MAX_NODES).is_none()).collect();
        let unbound: Vec<_> = binder[index..].iter().map(|binding| binding.local).collect();
        let narrowing =
            Narrowing { binding: &binder[index], unbound: &unbound, takes, purpose, singles };
        let whereabouts = Whereabouts { binding: &binder[index], topology, legend, purpose };
        let places = whereabouts.under(&conditions);
        let by_motion = movers::under(&binder[index], &conditions, survey);
        let by_place = || places.into_iter().find_map(|cells| narrowing.to_cells(cells, survey));
        let nearby = by_motion.or_else(by_place);
        let by_key = || conditions.iter().find_map(|condition| narrowing.by_key(condition, survey));
        let by_mark = |survey: &Survey| match purpose {
            Purpose::Choice => None,
            _ => conditions.iter().find_map(|condition| narrowing.by_mark(condition, survey)),
        };
        let may_be_length = purpose == Purpose::Scan
            && matches!(binder[index].set.kind, ListKind::Range(..))
            && !topology.hex
            && !topology.wraps;
        let by_length = |survey: &Survey| {
            let mut conditions = conditions.iter().filter(|_| may_be_length);
            conditions.find_map(|condition| narrowing.by_length(condition, survey))
        };
        if let Some(kind) =
            nearby.or_else(by_key).or_else(|| by_mark(survey).or_else(|| by_length(survey)))
        {
            if matches!(kind, ListKind::Among { .. }) {
                test_membership(&mut binder[index]);
            }
            binder[index].set.kind = kind;
        }
    }
}

/// Makes a binding's `where` begin by asking whether the value is in its set.
fn test_membership(binding: &mut Binding) {
    let expr = |kind| Box::new(Expr { kind, span: binding.set.span });
    let member = expr(ExprKind::Local(binding.local));
    let test = expr(ExprKind::Contains { list: binding.set.clone().into(), member });
    binding.require_first(*test);
}

struct Narrowing<'a> {
    binding: &'a Binding,
    /// The names that have no value yet when the binding's set is gathered.
    unbound: &'a [LocalId],
    /// A cost that may be a fault for any member.
    takes: Option<&'a Expr>,
    purpose: Purpose,
    singles: Singles,
}

impl Narrowing<'_> {
    fn to_cells(&self, cells: List, survey: &Survey) -> Option<ListKind> {
        let set = &self.binding.set;
        match set.kind {
            _ if !self.is_known(Node::List(&cells), survey) => None,
            ListKind::Pieces(kinds) => {
                // Changing terrain would have to be gone through each time, however large.
                let telling =
                    Reads::of(Node::List(&cells), survey).nothing() || !cells.has_direct_test();
                telling.then(|| ListKind::PiecesOn(kinds, Box::new(cells)))
            }
            _ => (set.is_terrain() && cells.is_short())
                .then(|| ListKind::Among { set: Box::new(set.clone()), few: Box::new(cells) }),
        }
    }

    /// `glyph(it) == 'A'` or `it.id in {i, j}`, of a piece.
    fn by_mark(&self, condition: &Expr, survey: &Survey) -> Option<ListKind> {
        let ListKind::Pieces(kinds) = self.binding.set.kind else { return None };
        let (mark, values) = marks::wanted(condition, self.binding.local, survey.varying())?;
        let are_known = values.iter().all(|value| self.is_known(Node::Expr(value), survey));
        are_known.then_some(ListKind::PiecesMarked(kinds, mark, values))
    }

    fn by_length(&self, condition: &Expr, survey: &Survey) -> Option<ListKind> {
        let beam = Beam::of(condition, self.binding.local, self.singles)?;
        let is_ready = |part| {
            Reads::of(Node::Expr(part), survey).locals.iter().all(|it| !self.unbound.contains(it))
        };
        [&beam.from, &beam.way, &beam.to]
            .into_iter()
            .all(is_ready)
            .then(|| beam.narrow(self.binding))?
    }

    fn by_key(&self, condition: &Expr, survey: &mut Survey) -> Option<ListKind> {
        let is_number = self.binding.set.range().is_some();
        match &condition.kind {
            ExprKind::Binary(Binary::Compare(Comparison::Equal), a, b) => {
                self.keyed(a, b, survey).or_else(|| self.keyed(b, a, survey))
            }
            ExprKind::Contains { list, member } if is_number => {
                self.keyed(member, &self.singles.cell(list)?, survey)
            }
            // As at either end of an edge. The numbers come in another order, which no choice minds.
            ExprKind::Or(a, b) if is_number && self.purpose == Purpose::Choice => {
                let [a, b] = [a, b].map(|either| {
                    let kind =
                        either.conjuncts().into_iter().find_map(|it| self.by_key(it, survey))?;
                    Some(Box::new(List { kind, ..self.binding.set }))
                });
                Some(ListKind::Union(a?, b?))
            }
            _ => None,
        }
    }

    /// The same number, or a fault if the member's cost may be one. No index is then made.
    fn unless_dear(&self, key_of: &Expr) -> Expr {
        let Some(takes) = self.takes else { return key_of.clone() };
        let expr = |kind| Box::new(Expr { kind, span: takes.span });
        let [zero, most] = [0, i32::MAX.into()].map(|it| expr(ExprKind::Const(it)));
        let modest = List { kind: ListKind::Range(zero.clone(), most), ..self.binding.set };
        *expr(ExprKind::If {
            condition: expr(ExprKind::Contains {
                list: modest.into(),
                member: takes.clone().into(),
            }),
            then: key_of.clone().into(),
            otherwise: expr(ExprKind::Binary(Binary::Divide, zero.clone(), zero)),
        })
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
        // As in `i in 0..n where row[i] == you.row`. Any other range could be vast.
        let is_element = |node| matches!(node, Node::Expr(Expr { kind: ExprKind::Element { index, .. }, .. }) if self.is_bound(index));
        let numbers_an_array = matches!(set.kind, ListKind::Range(..))
            && Node::Expr(key_of).descendants().any(is_element);
        let indexable = (set.element == Scalar::Cell || numbers_an_array)
            && Reads::of(Node::List(set), survey).nothing()
            && (!reads.position && !reads.meters && reads.locals == [*local])
            && self.is_known(Node::Expr(key), survey);
        indexable.then(|| {
            let (set, key_of, key) = (set.clone(), self.unless_dear(key_of), key.clone());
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
