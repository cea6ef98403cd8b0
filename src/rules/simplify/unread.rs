//! Takes out the assignments to variables that no rule reads, which then cost no state.
//!
//! A piece's variable that is only read back straight after it is assigned is one of those.

use super::records;
use super::scratch::{plain_type, true_or_fault};
use crate::diagnostic::Span;
use crate::rules::walk::NodeMut;
use crate::rules::{Block, Expr, ExprKind, Field, Form, Holder, KindSet, List, ListKind, Node};
use crate::rules::{Rules, Scalar, Stmt, StmtKind, Survey, Target};

#[derive(Default)]
pub struct Unread {
    pub declarations: Vec<Span>,
    /// Their variables would have put pieces of these kinds in order, so two must never be on one cell.
    pub kinds: KindSet,
    /// Those that are [records](super::records).
    pub records: Vec<Holder>,
}

pub fn take_out(rules: &mut Rules, survey: &Survey) -> Unread {
    // In such a loop it matters on which lap the state is first seen to repeat.
    if survey.straying.is_some() {
        return Unread::default();
    }
    let may_be_ordered = rules.kinds_where(|it| it.passable || survey.may_stack());
    let ordered = may_be_ordered & survey.quantified | listed_when_gone(rules, survey);
    let kinds = survey.reassigned.without(survey.added | ordered);
    let cut = cut_assignments(rules, survey, kinds);
    let records = records::take_out(rules, survey, kinds);
    let mut unread = Unread::default();
    for &holder in cut.iter().chain(records.iter().filter(|it| !cut.contains(it))) {
        unread.declarations.extend(holder.declaration(rules).map(|it| it.span));
        if let Holder::Field(kind, _) = holder {
            unread.kinds |= KindSet::of(kind);
        }
    }
    Unread { records, ..unread }
}

/// The kinds of which a set may have two removed pieces. Their variables then put those in order.
fn listed_when_gone(rules: &Rules, survey: &Survey) -> KindSet {
    let kinds = |node| match node {
        Node::List(List { kind, element: Scalar::Piece(kinds), .. }) => match kind {
            ListKind::Pieces(_) => None,
            ListKind::Comprehension(binder) if binder.len() == 1 => None,
            ListKind::Set(one) if one.len() == 1 => None,
            _ => Some(*kinds),
        },
        _ => None,
    };
    let nodes = Node::of_play(rules).into_iter().flat_map(Node::descendants);
    let listed = nodes.filter_map(kinds).fold(KindSet::EMPTY, |all, own| all | own);
    if survey.open_edge { listed } else { listed & survey.removed }
}

/// Of the variables of one value that nothing reads at all. Their faults are kept.
fn cut_assignments(rules: &mut Rules, survey: &Survey, kinds: KindSet) -> Vec<Holder> {
    let mut holders = Holder::variables(rules, survey, kinds);
    if holders.is_empty() {
        return holders;
    }
    let mut changed = rules.clone();
    if !kinds.is_empty() {
        let triggers = rules.triggers().flat_map(|it| Stmt::all_in(&it.body.code));
        let meddled: Vec<_> = triggers.filter_map(Stmt::assigned_field).collect();
        changed.blocks_of_turns().for_each(|block| forward(block, &meddled));
    }
    let roots = Node::of_play_with(&changed, survey.added);
    let nodes: Vec<_> = roots.into_iter().flat_map(Node::descendants).collect();
    holders.retain(|holder| !nodes.iter().any(|&it| holder.is_read_by(it)));
    let with_type = |holder: Holder| {
        let declared = holder.declaration(rules).filter(|it| matches!(it.form, Form::Single))?;
        Some((holder, plain_type(declared, survey)?))
    };
    let mut pruner =
        Pruner { unread: holders.into_iter().filter_map(with_type).collect(), cut: Vec::new() };
    changed.blocks_of_turns().for_each(|block| pruner.prune(block));
    let cut = pruner.cut;
    if !cut.is_empty() {
        *rules = changed;
    }
    cut
}

/// Puts `d` in place of each `p.name` after `p.name = d`, unless any of those may change.
fn forward(block: &mut Block, meddled: &[&Field]) {
    for index in 0..block.len() {
        let (earlier, later) = block.split_at_mut(index + 1);
        earlier[index].blocks_mut().into_iter().for_each(|inner| forward(inner, meddled));
        let StmtKind::Assign { target: Target::Field(field), value } = &earlier[index].kind else {
            continue;
        };
        let overlaps = |other: &Field| other.ids.iter().any(|id| field.ids.contains(id));
        let is_steady = |it: &Expr| match it.kind {
            ExprKind::Local(local) => {
                Stmt::all_in(later).all(|it| Node::Stmt(it).assigned_local() != Some(local))
            }
            _ => it.constant().is_some(),
        };
        if is_steady(&field.piece)
            && is_steady(value)
            && !meddled
                .iter()
                .copied()
                .chain(Stmt::all_in(later).filter_map(Stmt::assigned_field))
                .any(overlaps)
        {
            later.iter_mut().for_each(|it| replace(NodeMut::Stmt(it), field, value));
        }
    }
}

fn replace(node: NodeMut, field: &Field, value: &Expr) {
    match node {
        NodeMut::Expr(Expr { kind: ExprKind::Old(_), .. })
        | NodeMut::List(List { kind: ListKind::Old(_), .. }) => {}
        NodeMut::Expr(expr) if matches!(&expr.kind, ExprKind::Field(read) if read.ids == field.ids && read.piece.is_plainly(&field.piece)) => {
            expr.kind = value.kind.clone()
        }
        other => other.children().into_iter().for_each(|child| replace(child, field, value)),
    }
}

struct Pruner<'r> {
    /// Each with its type.
    unread: Vec<(Holder, &'r List)>,
    /// Those whose assignments have been taken out.
    cut: Vec<Holder>,
}

impl Pruner<'_> {
    /// A value that a variable cannot hold is still a fault.
    fn prune(&mut self, block: &mut Block) {
        block.retain_mut(|statement| {
            let had_body = statement.blocks().iter().any(|it| !it.is_empty());
            statement.blocks_mut().into_iter().for_each(|inner| self.prune(inner));
            let is_idle = had_body && statement.blocks().iter().all(|it| it.is_empty());
            let Some(values) = self.cut_assignment(statement) else {
                let only_runs_body =
                    matches!(statement.kind, StmtKind::If { .. } | StmtKind::For { .. });
                return !(is_idle && only_runs_body) || Node::Stmt(statement).has_partial();
            };
            let StmtKind::Assign { value, .. } = &statement.kind else { return true };
            let is_needed = !surely_holds(values, value) || Node::Expr(value).has_partial();
            let condition = true_or_fault(value.clone(), values);
            statement.kind = StmtKind::If { condition, then: Vec::new(), otherwise: Vec::new() };
            is_needed
        });
    }

    /// Gives the type of what a statement assigns, if that is never read.
    fn cut_assignment(&mut self, statement: &Stmt) -> Option<&List> {
        let own = self.unread.iter().filter(|it| it.0.is_assigned_by(Node::Stmt(statement)));
        let own: Vec<_> = own.collect();
        let targets = statement.assigned_field().map_or(1, |field| field.ids.len());
        let &&(_, values) = own.first().filter(|_| own.len() == targets)?;
        let is_alike =
            |other: &List| constants(values).is_some_and(|it| Some(it) == constants(other));
        own[1..].iter().all(|it| is_alike(it.1)).then_some(())?;
        let new: Vec<_> = own.iter().map(|it| it.0).filter(|it| !self.cut.contains(it)).collect();
        self.cut.extend(new);
        Some(values)
    }
}

fn constants(values: &List) -> Option<Vec<i64>> {
    let ListKind::Set(members) = &values.kind else { return None };
    members.iter().map(Expr::constant).collect()
}

fn surely_holds(values: &List, value: &Expr) -> bool {
    constants(values).is_some_and(|all| match value.constant() {
        Some(value) => all.contains(&value),
        None => values.element == Scalar::Bool && all == [0, 1],
    })
}
