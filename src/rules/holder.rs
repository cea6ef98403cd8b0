//! One name for the places in which the rules can keep a value from turn to turn.

use super::{
    Expr, ExprKind, Field, FieldId, Id, KindId, KindSet, MeterId, Node, Rules, Stmt, StmtKind,
    Survey, Target, VarId, Variable,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    Variable(VarId),
    /// Of the pieces of a kind.
    Field(KindId, FieldId),
    Meter(MeterId),
}

impl Holder {
    /// Those of the variables that rules assign, and then all of some kinds' own.
    pub(super) fn variables(rules: &Rules, survey: &Survey, kinds: KindSet) -> Vec<Self> {
        let assigned = (0..rules.variables.len()).filter(|&index| survey.assigned[index].is_some());
        let fields = kinds.iter().flat_map(|kind| {
            (0..rules[kind].fields.len()).map(move |it| Self::Field(kind, FieldId::from_index(it)))
        });
        assigned.map(|index| Self::Variable(VarId::from_index(index))).chain(fields).collect()
    }

    /// A meter has none.
    pub fn declaration(self, rules: &Rules) -> Option<&Variable> {
        match self {
            Self::Variable(id) => Some(&rules[id]),
            Self::Field(kind, field) => Some(&rules[kind].fields[field.index()]),
            Self::Meter(_) => None,
        }
    }

    /// Whether `p.name` is it, for some piece that `p` can be.
    pub(super) fn may_be(self, field: &Field) -> bool {
        field.ids.iter().any(|&(kind, id)| self == Self::Field(kind, id))
    }

    /// Whether an expression reads it, and nothing else.
    pub(super) fn is(self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Variable(id) => self == Self::Variable(*id),
            ExprKind::Meter(meter) => self == Self::Meter(*meter),
            ExprKind::Field(field) => field.ids.len() == 1 && self.may_be(field),
            _ => false,
        }
    }

    pub(super) fn is_set_by(self, target: &Target) -> bool {
        match target {
            Target::Variable(id) => self == Self::Variable(*id),
            Target::Field(field) => field.ids.len() == 1 && self.may_be(field),
            _ => false,
        }
    }

    pub(super) fn is_read_by(self, node: Node) -> bool {
        match node {
            Node::Expr(Expr { kind: ExprKind::Variable(id), .. }) => self == Self::Variable(*id),
            Node::Expr(Expr { kind: ExprKind::Field(field), .. }) => self.may_be(field),
            _ => false,
        }
    }

    pub(super) fn is_assigned_by(self, node: Node) -> bool {
        match node {
            Node::Stmt(Stmt { kind: StmtKind::Assign { target, .. }, .. }) => match target {
                Target::Variable(id) => self == Self::Variable(*id),
                Target::Field(field) => self.may_be(field),
                _ => false,
            },
            _ => false,
        }
    }

    pub(super) fn uses<'n>(
        self,
        roots: impl IntoIterator<Item = Node<'n>>,
    ) -> impl Iterator<Item = Node<'n>> {
        let nodes = roots.into_iter().flat_map(Node::descendants);
        nodes.filter(move |&node| self.is_read_by(node) || self.is_assigned_by(node))
    }

    pub(super) fn is_in(self, node: Node) -> bool {
        self.uses([node]).next().is_some()
    }
}
