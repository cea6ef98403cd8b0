//! Whether `after move` can be run apart from the move, on the state that the move has left.

use super::{Sight, all_set_off, is_old, kinds_of};
use crate::diagnostic::Span;
use crate::rules::{Expr, ExprKind, KindSet, Node, Rules, Stmt, StmtKind, Target};

/// `after move` with all that it can set off, and then the conditions that use `old`.
#[derive(Clone, Debug)]
pub struct Reply {
    pub span: Span,
    pub sight: Sight,
    pub effects: Effects,
    /// If it uses `old`, what the moves before it can do.
    pub past: Option<Effects>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Effects {
    /// The kinds whose pieces may be moved, added or removed, and those whose variables may be assigned.
    pub shifted: KindSet,
    pub reassigned: KindSet,
    pub may_win: bool,
    /// The first `set` of cells that are not whole tiles.
    pub picks_cells: Option<Span>,
}

/// The rule that ties `after move` to the move before it.
#[derive(Clone, Copy, Debug)]
pub enum Tie {
    /// It reads a meter under `old`, if only by way of `blocked`.
    Clock(Span),
    /// It does more than change the state: it adds to a meter, offers a choice or adds a piece.
    Effect(Span),
}

impl Reply {
    /// `None` with neither `after move` nor such a condition. The rest of the survey must be complete.
    pub fn of(rules: &Rules) -> Option<Result<Self, Tie>> {
        let conditions = rules.turn_conditions();
        let mut own = Node::of_block(&rules.after_move.code);
        own.extend(conditions.losses.iter().chain(conditions.goals).map(|it| Node::Expr(&it.code)));
        let span = own.first()?.span();
        let nodes = all_set_off(rules, own.clone());
        if let Some(tie) = nodes.iter().find_map(|&node| tie(rules, node)) {
            return Some(Err(tie));
        }
        let (mut sight, mut effects) = (Sight::of(rules, own), Effects::of(&nodes));
        // Whatever it changes, it sees.
        sight.kinds |= effects.kinds();
        effects.may_win |= !conditions.goals.is_empty();
        let bodies = || rules.moves.iter().flat_map(|rule| Node::of_block(&rule.body)).collect();
        let past =
            nodes.iter().any(|&it| is_old(it)).then(|| Effects::of(&all_set_off(rules, bodies())));
        Some(Ok(Self { span, sight, effects, past }))
    }
}

impl Effects {
    pub(super) fn of(nodes: &[Node]) -> Self {
        let mut effects = Self::default();
        for node in nodes {
            let Node::Stmt(statement) = node else { continue };
            match &statement.kind {
                StmtKind::Win => effects.may_win = true,
                StmtKind::SetTile { cells, .. } if cells.named_tiles().is_none() => {
                    effects.picks_cells.get_or_insert(statement.span);
                }
                StmtKind::Add { kind, .. } => effects.shifted |= KindSet::of(*kind),
                StmtKind::Remove(pieces) => effects.shifted |= kinds_of(pieces.element),
                StmtKind::Assign { target: Target::Field(field), .. } => {
                    effects.reassigned |= field.ids.iter().map(|&(kind, _)| kind).collect()
                }
                _ => effects.shifted |= statement.driven().unwrap_or_default(),
            }
        }
        effects
    }

    pub fn kinds(self) -> KindSet {
        self.shifted | self.reassigned
    }
}

fn tie(rules: &Rules, node: Node) -> Option<Tie> {
    let reads_meter = |it| match it {
        Node::Expr(Expr { kind: ExprKind::Blocked { .. }, .. }) => rules.survey.timed_gates,
        _ => matches!(it, Node::Expr(Expr { kind: ExprKind::Meter(_), .. })),
    };
    match node {
        _ if is_old(node) && node.descendants().any(reads_meter) => Some(Tie::Clock(node.span())),
        Node::Stmt(Stmt {
            kind: StmtKind::Advance { .. } | StmtKind::Choose(_) | StmtKind::Add { .. },
            span,
        }) => Some(Tie::Effect(*span)),
        _ => None,
    }
}
