//! Whether `after move` only makes one state of another, whatever the move before it was.

use super::reply::Effects;
use super::{Sight, all_set_off, is_old};
use crate::diagnostic::Span;
use crate::rules::{Expr, ExprKind, Node, Rules, Stmt, StmtKind};

/// Such an `after move`, as where storms drift and guns fire. It may also fail or lose.
#[derive(Clone, Debug)]
pub struct Scenery {
    pub span: Span,
    /// All that it can read or change.
    pub sight: Sight,
}

impl Scenery {
    /// The rest of the survey must be complete.
    pub fn of(rules: &Rules) -> Option<Self> {
        let span =
            rules.after_move.code.first().filter(|_| rules.turn_conditions().is_empty())?.span;
        let mut own = Node::of_block(&rules.after_move.code);
        own.extend(Node::of_field_starts(rules, rules.survey.spawned));
        let nodes = all_set_off(rules, own.clone());
        (!nodes.iter().copied().any(needs_the_turn)).then_some(())?;
        let mut sight = Sight::of(rules, own);
        sight.kinds |= Effects::of(&nodes).kinds();
        Some(Self { span, sight })
    }
}

/// Whether it reads more than a state holds, or gives more than a state.
fn needs_the_turn(node: Node) -> bool {
    match node {
        Node::Expr(Expr { kind: ExprKind::Threshold(test), .. }) => test.deadline,
        Node::Stmt(Stmt { kind, .. }) => {
            matches!(kind, StmtKind::Advance { .. } | StmtKind::Choose(_) | StmtKind::Win)
        }
        _ => is_old(node),
    }
}
