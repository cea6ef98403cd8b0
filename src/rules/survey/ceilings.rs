//! Finds the variables that never get a higher value than they begin play with, or than a constant.
//!
//! Fuel that only counts down is one, and so is an array whose elements are only shuffled.

use foldhash::{HashMap, HashSet};

use crate::rules::{Binary, Expr, ExprKind, Id, ListKind, LocalId, Node, Rules, Stmt, StmtKind};
use crate::rules::{Value, VarId};

/// No more than a constant, or else than something that one variable has held.
#[derive(Clone, Copy)]
struct Bound {
    constant: Value,
    source: Option<VarId>,
}

/// For each variable, the highest value that a turn can give it beyond those that it has held.
pub fn find(rules: &Rules) -> Vec<Option<Value>> {
    let mut ceilings = vec![Some(Value::MIN); rules.variables.len()];
    let is_start = |root: &Node| matches!(root, Node::Stmt(it) if rules.start.code.element_offset(it).is_some());
    for frame in Node::frames_of_play(rules).into_iter().filter(|it| !it.iter().any(is_start)) {
        let nodes = || frame.iter().flat_map(|root| root.descendants());
        let reassigned: HashSet<_> = nodes().filter_map(Node::assigned_local).collect();
        let mut locals = Locals::default();
        for node in nodes() {
            let Node::Stmt(statement) = node else { continue };
            if let StmtKind::Let { local, value } = &statement.kind
                && !reassigned.contains(local)
            {
                let bound = locals.bound(value);
                locals.0.extend(bound.map(|bound| (*local, bound)));
            } else if let Some(variable) = statement.assigned() {
                let own = Bound { constant: Value::MIN, source: Some(variable) };
                let given = locals.given_by(statement).and_then(|bound| bound.or(own));
                let ceiling = &mut ceilings[variable.index()];
                *ceiling = ceiling.zip(given).map(|(so_far, given)| so_far.max(given.constant));
            }
        }
    }
    ceilings
}

impl Bound {
    fn or(self, other: Self) -> Option<Self> {
        let source = self.source.or(other.source);
        let constant = self.constant.max(other.constant);
        (other.source.or(source) == source).then_some(Self { constant, source })
    }
}

#[derive(Default)]
struct Locals(HashMap<LocalId, Bound>);

impl Locals {
    fn given_by(&self, assignment: &Stmt) -> Option<Bound> {
        match &assignment.kind {
            StmtKind::Assign { value, .. } => self.bound(value),
            StmtKind::AssignList { value, .. } => {
                let ListKind::Array(items) = &value.kind else { return None };
                let none = Bound { constant: Value::MIN, source: None };
                items.iter().try_fold(none, |all, item| all.or(self.bound(item)?))
            }
            _ => None,
        }
    }

    fn bound(&self, value: &Expr) -> Option<Bound> {
        let held_by = |variable| Some(Bound { constant: Value::MIN, source: Some(variable) });
        match &value.kind {
            ExprKind::Const(constant) => Some(Bound { constant: *constant, source: None }),
            ExprKind::Local(local) => self.0.get(local).copied(),
            ExprKind::Variable(variable) => held_by(*variable),
            ExprKind::Element { array, .. } if let ListKind::Variable(array) = array.kind => {
                held_by(array)
            }
            ExprKind::Binary(Binary::Subtract, from, by) if by.constant()? >= 0 => self.bound(from),
            ExprKind::If { then, otherwise, .. } => self.bound(then)?.or(self.bound(otherwise)?),
            ExprKind::Old(inner) | ExprKind::Bind { body: inner, .. } => self.bound(inner),
            _ => None,
        }
    }
}
