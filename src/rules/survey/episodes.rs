//! The pieces into which `after move` can be cut, so that each only makes one state of another.

use std::ops::Range;

use super::reply::Effects;
use super::{Sight, all_set_off, is_old};
use crate::diagnostic::Span;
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
    /// Fails with a rule by which `after move` needs more of the turn than the state that the move has left.
    /// The rest of the survey must be complete.
    pub fn all_of(rules: &Rules) -> Result<Vec<Self>, Span> {
        let (block, conditions) = (&rules.after_move.code, rules.turn_conditions());
        let starts = Node::of_field_starts(rules, rules.survey.spawned);
        let nodes = all_set_off(rules, [Node::of_block(block), starts].concat());
        let ties = nodes.into_iter().filter(|&it| needs_the_turn(it)).map(Node::span);
        let looks_back = conditions.losses.iter().chain(conditions.goals).map(|it| it.code.span);
        ties.chain(looks_back).next().map_or(Ok(()), Err)?;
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
        Ok(episodes)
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
