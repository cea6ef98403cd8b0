//! Makes a `var` of each `with` variable of a piece that the rules take to be the only one of its kind.
//!
//! Many mechanisms know only of those.

use crate::rules::walk::NodeMut;
use crate::rules::{Event, Expr, ExprKind, Field, FieldId, Holder, Id, KindId, KindSet, ListKind};
use crate::rules::{Node, Rules, Scalar, Stmt, StmtKind, Survey, Target, VarId, Variable};

/// The new rules serve only where there is just one piece of the kind. Each adds a last variable.
#[derive(Clone, Copy, Debug)]
pub struct Belonging {
    pub kind: KindId,
    pub field: FieldId,
}

pub fn hand_over(rules: &mut Rules, survey: &Survey) -> Vec<Belonging> {
    // The piece must stay, or else a later use of its name would be a fault.
    let outlives_edge = survey.open_edge && !edge_kills(rules);
    let kinds = survey.reassigned.without(survey.added | survey.removed);
    let holders =
        Holder::variables(rules, survey, if outlives_edge { KindSet::EMPTY } else { kinds });
    let mut belongings = Vec::new();
    for holder in holders {
        if let Holder::Field(kind, field) = holder
            && is_of_one_piece(holder, rules, survey)
        {
            let (declared, id) = (&rules[kind].fields[field.index()], rules.variables.len());
            let name = format!("{}.{}", rules[kind].name, declared.name);
            rules.variables.push(Variable { name, start: None, ..declared.clone() });
            replace(holder, VarId::from_index(id), rules);
            belongings.push(Belonging { kind, field });
        }
    }
    belongings
}

fn edge_kills(rules: &Rules) -> bool {
    matches!(&rules.outside.triggers[..], [only] if only.event == Event::Enter
        && rules.kinds_where(|_| true).without(only.by).is_empty()
        && matches!(only.body.code[..], [Stmt { kind: StmtKind::Lose, .. }]))
}

/// Whether it is assigned, is never used as another kind's too, and is somewhere used by the kind's
/// name. It will do if a move steps or slides the kind by that.
fn is_of_one_piece(holder: Holder, rules: &Rules, survey: &Survey) -> bool {
    let uses: Vec<_> = holder.uses(Node::of_play(rules)).collect();
    let fields = || uses.iter().filter_map(|&node| field_in(node));
    let is_named = |piece: &Expr| matches!(&piece.kind, ExprKind::Only(it) if matches!(it.kind, ListKind::Pieces(_)));
    let is_plain = |piece: &Expr| is_named(piece) || matches!(piece.kind, ExprKind::Local(_));
    // A variable of type `cell` would be taken for a walker.
    holder.declaration(rules).is_some_and(|it| it.element != Scalar::Cell)
        && uses.iter().any(|&node| holder.is_assigned_by(node))
        && fields().all(|field| field.ids.len() == 1 && is_plain(&field.piece))
        && (fields().any(|field| is_named(&field.piece)) || is_driven_by_name(holder, rules))
        && holder.uses(Node::of_field_starts(rules, survey.added)).next().is_none()
}

fn is_driven_by_name(holder: Holder, rules: &Rules) -> bool {
    rules.moves.iter().flat_map(|it| Stmt::all_in(&it.body)).any(|it| match (&it.kind, holder) {
        (
            StmtKind::Step { pieces, .. } | StmtKind::Slide { pieces, .. },
            Holder::Field(kind, _),
        ) => {
            matches!(pieces.kind, ListKind::Pieces(kinds) if kinds == KindSet::of(kind))
        }
        _ => false,
    })
}

fn field_in(node: Node<'_>) -> Option<&Field> {
    match node {
        Node::Expr(Expr { kind: ExprKind::Field(field), .. }) => Some(field),
        Node::Stmt(statement) => statement.assigned_field(),
        _ => None,
    }
}

fn replace(holder: Holder, variable: VarId, rules: &mut Rules) {
    for root in NodeMut::of_play(rules) {
        root.visit(&mut |node| match node {
            NodeMut::Expr(expr) if holder.is(expr) => expr.kind = ExprKind::Variable(variable),
            NodeMut::Stmt(Stmt { kind: StmtKind::Assign { target, .. }, .. })
                if holder.is_set_by(target) =>
            {
                *target = Target::Variable(variable)
            }
            _ => {}
        });
    }
}
