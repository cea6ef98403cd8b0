//! The pieces into which `after move` can be cut, so that each only makes one state of another.

use std::ops::Range;

use super::reply::Effects;
use super::{Sight, all_set_off, is_old};
use crate::rules::{Expr, ExprKind, Node, Rules, Stmt, StmtKind, TileSet};

/// Some statements in a row that share no local with the others.
#[derive(Clone, Debug)]
pub struct Episode {
    pub statements: Range<usize>,
    /// All that they can read or change. It is `None` if they may win, since any `lose when` is then asked.
    pub sight: Option<Sight>,
    /// The tiles that they may give cells.
    pub painted: TileSet,
}

impl Episode {
    /// There are none if `after move` needs more of the turn than the state that the move has left. The
    /// rest of the survey must be complete.
    pub fn all_of(rules: &Rules) -> Vec<Self> {
        let block = &rules.after_move.code;
        let starts = Node::of_field_starts(rules, rules.survey.spawned);
        let nodes = all_set_off(rules, [Node::of_block(block), starts].concat());
        if block.is_empty()
            || !rules.turn_conditions().is_empty()
            || nodes.into_iter().any(needs_the_turn)
        {
            return Vec::new();
        }
        let (mut episodes, mut first, mut last_use) = (Vec::new(), 0, 0);
        for (index, statement) in block.iter().enumerate() {
            let reach = match statement.kind {
                StmtKind::Let { local, .. } | StmtKind::LetList { local, .. } => {
                    block.iter().rposition(|it| Node::Stmt(it).uses(local))
                }
                // A mark belongs to what follows it.
                StmtKind::Afresh => Some(index + 1),
                _ => None,
            };
            last_use = last_use.max(reach.unwrap_or(0));
            if last_use <= index || index + 1 == block.len() {
                episodes.push(Self::of(rules, first..index + 1));
                first = index + 1;
            }
        }
        episodes
    }

    fn of(rules: &Rules, statements: Range<usize>) -> Self {
        let mut own: Vec<_> =
            rules.after_move.code[statements.clone()].iter().map(Node::Stmt).collect();
        let effects = Effects::of(&all_set_off(rules, own.clone()));
        own.extend(Node::of_field_starts(rules, effects.shifted & rules.survey.spawned));
        let painted = all_set_off(rules, own.clone()).into_iter().filter_map(|node| match node {
            Node::Stmt(&Stmt { kind: StmtKind::SetTile { tile, .. }, .. }) => Some(tile),
            _ => None,
        });
        let mut sight = Sight::of(rules, own);
        sight.kinds |= effects.kinds();
        Self { statements, sight: (!effects.may_win).then_some(sight), painted: painted.collect() }
    }
}

/// Whether it reads more than a state holds, or does more than change one.
fn needs_the_turn(node: Node) -> bool {
    match node {
        Node::Expr(Expr { kind: ExprKind::Threshold(test), .. }) => test.deadline,
        Node::Stmt(Stmt { kind, .. }) => {
            matches!(kind, StmtKind::Advance { .. } | StmtKind::Choose(_))
        }
        _ => is_old(node),
    }
}
