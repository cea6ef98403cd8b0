//! Restates as a `lose when` the statements that only end a turn badly, where that is faster.
//!
//! A scan of hazards is then made once for each state, not for each move, and a deadline needs no
//! state. To a search, a move that is refused and one that loses are alike. But a `lose when` counts at
//! the start too, so the new rules serve only where it is false there.

use super::memos::Reads;
use super::{Miss, Rewrite, binders, deadlines, rays};
use crate::diagnostic::Span;
use crate::rules::survey::is_old;
use crate::rules::{Binding, KindSet, List, ListKind, MeterSet, Topology, Unary};
use crate::rules::{Block, Expr, ExprKind, Fold, Frame, Node, Rules, Stmt, StmtKind, Survey};

/// Each statement of a run makes its condition one deeper, and code may recurse over that.
const MAX_STATEMENTS: usize = 8;

/// Gives the first statement of each run that it has restated.
pub fn restate(rules: &mut Rules, survey: &Survey, misses: &mut Vec<Miss>) -> Vec<Span> {
    let first = rules.minimize[0];
    let cost = deadlines::twins_of(first, rules, survey) | MeterSet::of(first);
    let finder = Finder { survey, topology: rules.topology, cost };
    let wins = wins(rules).count();
    let mut losses = Vec::new();
    let mut keep = |locals, found: Option<Expr>| {
        losses.extend(found.map(|code| Frame { locals, code }));
    };
    let locals = rules.moves.iter().map(|rule| rule.locals).max().unwrap_or(0);
    keep(locals, finder.take_limit_of_binders(&mut rules.moves));
    keep(locals, finder.take_limit_of_bodies(&mut rules.moves, wins > 0));
    let has_goals = !rules.win_when.is_empty();
    let take_ending = |block: &mut Block| {
        finder
            .take_ending(block, wins)
            .or_else(|| (!has_goals).then(|| finder.take_last_limit(block))?)
    };
    keep(rules.after_move.locals, take_ending(&mut rules.after_move.code));
    if let ([only], []) = (rules.moves.as_mut_slice(), rules.after_move.code.as_slice()) {
        keep(only.locals, take_ending(&mut only.body));
    }
    misses.extend(finder.first_miss(rules));
    let spans = losses.iter().map(|loss| loss.code.span).collect();
    rules.lose_when.splice(..0, losses);
    spans
}

pub(super) struct Finder<'a> {
    pub survey: &'a Survey,
    topology: Topology,
    /// The first minimised meter, and any that is equal to it whenever a turn ends.
    pub cost: MeterSet,
}

impl Finder<'_> {
    /// A `win` passes over the statements after it, though not over a `lose when`. So the only one of
    /// the rules' `wins` must come last.
    fn take_ending(&self, block: &mut Block, wins: usize) -> Option<Expr> {
        let goals = usize::from(block.last().and_then(Stmt::as_goal).is_some());
        let end = (wins == goals).then(|| block.len() - goals)?;
        let (first, loss) = (end.saturating_sub(MAX_STATEMENTS)..end).find_map(|first| {
            let loss = self.closed_loss(&block[first..end])?;
            // The goal may need a local that is made there.
            let is_shared = goals > 0 && block[first..end].iter().any(is_let);
            (!is_shared && self.is_slow(&loss)).then_some((first, loss))
        })?;
        block.drain(first..end);
        Some(loss)
    }

    /// A slow loss that is left in `after move`, or at the end of a move.
    fn first_miss(&self, rules: &Rules) -> Option<Miss> {
        let after = &rules.after_move.code;
        let in_after = after.iter().enumerate().map(|(index, it)| (it, index + 1 < after.len()));
        let endings =
            rules.moves.iter().filter_map(|it| Some((it.body.last()?, !after.is_empty())));
        let (loss, is_followed) =
            in_after.chain(endings).find_map(|(statement, is_followed)| {
                let loss =
                    self.loss(std::slice::from_ref(statement)).filter(|loss| self.is_slow(loss))?;
                Some((loss, is_followed))
            })?;
        let old = Node::Expr(&loss).descendants().find(|&node| is_old(node));
        let (why, span) = if let Some(old) = old {
            ("this looks back", old.span())
        } else if !Reads::of(Node::Expr(&loss), self.survey).locals.is_empty() {
            ("it reads a local", loss.span)
        } else if is_followed {
            ("the turn goes on after it", loss.span)
        } else if let Some(win) =
            wins(rules).next().filter(|_| !after.is_empty() || rules.moves.len() == 1)
        {
            ("this may end the turn before it", win.span())
        } else {
            ("it ends only one of the moves", loss.span)
        };
        let why =
            format!("A test that only loses or fails would be faster as a `lose when`, but {why}.");
        Some(Miss { rewrite: Rewrite::Losses, why, span })
    }

    fn is_slow(&self, loss: &Expr) -> bool {
        Node::Expr(loss).descendants().any(|node| {
            binders::is_scan(node, self.topology)
                || matches!(node, Node::Expr(Expr { kind: ExprKind::Ray { .. }, .. }))
                || self.is_about_ground(node)
                || self.is_about_many_pieces(node)
                || self.is_bound_on_cost(node)
        })
    }

    pub(super) fn closed_loss(&self, statements: &[Stmt]) -> Option<Expr> {
        self.loss(statements).filter(|loss| {
            Reads::of(Node::Expr(loss), self.survey).locals.is_empty()
                && !Node::Expr(loss).descendants().any(is_old)
        })
    }

    /// What holds just where some statements lose or fail, if they can do nothing else.
    fn loss(&self, statements: &[Stmt]) -> Option<Expr> {
        let (first, rest) = statements.split_first().filter(|it| it.1.len() < MAX_STATEMENTS)?;
        let boxed = |kind| Box::new(Expr { kind, span: first.span });
        let own = match &first.kind {
            StmtKind::Let { local, value } => {
                let ray = rest
                    .first()
                    .filter(|_| !self.topology.wraps)
                    .and_then(|it| rays::end_of(*local, value, it));
                let body = self.loss(&rest[usize::from(ray.is_some())..])?.into();
                let value = ray.unwrap_or_else(|| value.clone()).into();
                return Some(*boxed(ExprKind::Bind { local: *local, value, body }));
            }
            StmtKind::Lose => ExprKind::Const(1),
            StmtKind::Require(condition) => ExprKind::Unary(Unary::Not, condition.clone().into()),
            StmtKind::For { binder, body } => {
                let mut body = self.loss(body)?;
                hide_later_tests(&mut body);
                ExprKind::Fold { fold: Fold::Any, binder: binder.clone(), body: body.into() }
            }
            StmtKind::If { condition, then, otherwise } => {
                match (self.loss(then)?, otherwise.is_empty()) {
                    (then, true) if then.constant() == Some(1) => condition.kind.clone(),
                    (then, true) => ExprKind::And(condition.clone().into(), then.into()),
                    (then, false) => ExprKind::If {
                        condition: condition.clone().into(),
                        then: then.into(),
                        otherwise: self.loss(otherwise)?.into(),
                    },
                }
            }
            _ => return None,
        };
        let own = boxed(own);
        Some(if rest.is_empty() {
            *own
        } else {
            *boxed(ExprKind::Or(own, self.loss(rest)?.into()))
        })
    }

    /// Whether it goes through moving pieces to see if one is on some tiles, which are too many to look on.
    fn is_about_ground(&self, node: Node) -> bool {
        let Node::Expr(Expr { kind: ExprKind::Fold { binder, .. }, .. }) = node else {
            return false;
        };
        let moves = |it: &Binding| matches!(it.set.kind, ListKind::Pieces(kinds) if !kinds.without(self.survey.fixtures).is_empty());
        binder.iter().any(moves)
            && node.descendants().any(|it| matches!(it, Node::List(list) if list.is_terrain()))
    }

    /// Whether it compares each of some moving pieces with others, or looks for them on every cell. Tables would
    /// list a move again for all the places of those.
    fn is_about_many_pieces(&self, node: Node) -> bool {
        let moves = |kinds: KindSet| !kinds.without(self.survey.fixtures).is_empty();
        let sets = node.descendants().flat_map(|it| match it {
            Node::Expr(Expr { kind: ExprKind::Fold { binder, .. }, .. })
            | Node::List(List { kind: ListKind::Comprehension(binder), .. }) => &binder[..],
            _ => &[],
        });
        let weight = |it: &Binding| match it.set.kind {
            ListKind::Pieces(kinds) if moves(kinds) => {
                1 + usize::from(moves(node.kinds_sought().without(kinds)))
            }
            ListKind::Cells if moves(node.kinds_sought()) => 2,
            _ => 0,
        };
        matches!(node, Node::Expr(Expr { kind: ExprKind::Fold { .. }, .. }))
            && sets.map(weight).sum::<usize>() >= 2
    }

    pub(super) fn is_bound_on_cost(&self, node: Node) -> bool {
        node.threshold().is_some_and(|test| test.meters.without(self.cost).is_empty())
    }
}

/// A quantifier may pass over a member that fails any of its tests, and so miss a fault in an earlier
/// one. A `for` may not.
fn hide_later_tests(condition: &mut Expr) {
    if let ExprKind::And(first, later) = &mut condition.kind {
        hide_later_tests(first);
        let [then, otherwise] =
            [1, 0].map(|it| Box::new(Expr { kind: ExprKind::Const(it), span: later.span }));
        later.kind = ExprKind::If { condition: later.take(), then, otherwise };
    }
}

fn wins(rules: &Rules) -> impl Iterator<Item = Node<'_>> {
    let nodes = Node::of_turns(rules).into_iter().flat_map(Node::descendants);
    nodes.filter(|node| matches!(node, Node::Stmt(Stmt { kind: StmtKind::Win, .. })))
}

fn is_let(statement: &Stmt) -> bool {
    matches!(statement.kind, StmtKind::Let { .. })
}
