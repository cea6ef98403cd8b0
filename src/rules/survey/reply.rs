//! Whether `after move` can be run apart from the move, on the state that the move has left.

use super::sight::with_consequences;
use super::{Sight, Survey, is_old, kinds_of};
use crate::diagnostic::Span;
use crate::rules::{Expr, ExprKind, KindSet, Node, Rules, Stmt, StmtKind, Target};

/// `after move`, with all that it can set off.
#[derive(Clone, Debug)]
pub struct Reply {
    pub span: Span,
    pub sight: Sight,
    /// The kinds whose pieces it may move or remove, and those whose variables it may assign.
    pub shifted: KindSet,
    pub reassigned: KindSet,
    pub may_win: bool,
}

/// The rule that ties `after move` to the move before it.
#[derive(Clone, Copy, Debug)]
pub enum Tie {
    /// It looks at more than the state: at how the turn began, or at the cost so far.
    History(Span),
    /// It does more than change the state: it adds to a meter, offers a choice or adds a piece.
    Effect(Span),
}

impl Reply {
    /// `None` if there is no `after move`.
    pub fn of(rules: &Rules, survey: &Survey) -> Option<Result<Self, Tie>> {
        let (span, own) =
            (rules.after_move.code.first()?.span, Node::of_block(&rules.after_move.code));
        let mut reply = Self {
            span,
            sight: Sight::of(rules, survey, own.clone()),
            shifted: KindSet::EMPTY,
            reassigned: KindSet::EMPTY,
            may_win: false,
        };
        let conditions = rules.win_when.iter().chain(&rules.lose_when);
        if let Some(old) =
            conditions.flat_map(|it| Node::Expr(&it.code).descendants()).find(|it| is_old(*it))
        {
            return Some(Err(Tie::History(old.span())));
        }
        let mut nodes = with_consequences(rules, own).0.into_iter().flat_map(Node::descendants);
        let noted = nodes.try_for_each(|node| reply.note(node));
        // Whatever it changes, it sees.
        reply.sight.kinds |= reply.shifted | reply.reassigned;
        Some(noted.map(|()| reply))
    }

    fn note(&mut self, node: Node) -> Result<(), Tie> {
        match node {
            _ if is_old(node) => return Err(Tie::History(node.span())),
            Node::Expr(Expr { kind: ExprKind::Threshold(test), span }) if test.deadline => {
                return Err(Tie::History(*span));
            }
            Node::Stmt(statement @ Stmt { kind, span }) => match kind {
                StmtKind::Advance { .. } | StmtKind::Choose(_) | StmtKind::Add { .. } => {
                    return Err(Tie::Effect(*span));
                }
                StmtKind::Win => self.may_win = true,
                StmtKind::Remove(pieces) => self.shifted |= kinds_of(pieces.element),
                StmtKind::Assign { target: Target::Field(field), .. } => {
                    self.reassigned |= field.ids.iter().map(|&(kind, _)| kind).collect()
                }
                _ => self.shifted |= statement.driven().unwrap_or_default(),
            },
            _ => {}
        }
        Ok(())
    }
}
