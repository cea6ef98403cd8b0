//! What every move begins with, where that only tests and changes numbers, as
//! `require fuel > 0; fuel -= 1` does. It is the same whatever is chosen, so it can be run beforehand.

use super::{Sight, Survey, all_set_off, is_old};
use crate::diagnostic::Span;
use crate::rules::{
    Axis, Binary, Expr, ExprKind, Id, Move, MoveId, Node, Rules, Scalar, Stmt, StmtKind, Target,
    Unary, Value, VarId,
};

#[derive(Clone, Debug)]
pub struct Toll {
    pub span: Span,
    pub sight: Sight,
    /// If not, it can only refuse a turn.
    pub assigns: bool,
    /// For each move, how many of its statements it takes up.
    lengths: Vec<usize>,
}

/// Why the count that a move begins with is no toll.
#[derive(Clone, Copy, Debug)]
pub struct Untolled {
    pub count: VarId,
    pub cause: Cause,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum Cause {
    /// This move begins otherwise.
    Unshared,
    /// This reads what the toll would have changed already.
    ReadBeforehand,
}

impl Toll {
    /// `None` if no move begins with a count. The rest of the survey must be complete.
    pub fn of(rules: &Rules) -> Option<Result<Self, Untolled>> {
        Some(lengths(rules, &rules.survey)?.map(|lengths| {
            let code = &rules.moves[0].body[..lengths[0]];
            let sight = Sight::of(rules, code.iter().map(Node::Stmt).collect());
            let assigns = Stmt::all_in(code).any(|it| it.assigned().is_some());
            Self { span: code[0].span, sight, assigns, lengths }
        }))
    }

    pub fn length_in(&self, rule: MoveId) -> usize {
        self.lengths[rule.index()]
    }

    pub fn code<'r>(&self, rules: &'r Rules) -> &'r [Stmt] {
        &rules.moves[0].body[..self.lengths[0]]
    }
}

/// For each move, how many of its statements make up the toll.
pub fn lengths(rules: &Rules, survey: &Survey) -> Option<Result<Vec<usize>, Untolled>> {
    let changing = |opening: &[(usize, Vec<Word>)]| {
        let variables = opening.iter().flat_map(|it| &it.1).filter_map(Word::variable);
        variables.filter(|id| survey.assigned[id.index()].is_some()).collect::<Vec<_>>()
    };
    let count_in =
        |opening| changing(opening).into_iter().find(|&id| rules[id].element == Scalar::Int);
    let openings: Vec<_> = rules.moves.iter().map(opening).collect();
    let (model, count) = openings.iter().find_map(|it| Some((it, count_in(it)?)))?;
    let in_common = |own: &Vec<(usize, Vec<Word>)>| {
        own.iter().zip(model).take_while(|(own, model)| own.1 == model.1).count()
    };
    let (shared, least_alike) =
        openings.iter().map(in_common).zip(&rules.moves).min_by_key(|it| it.0)?;
    if count_in(&model[..shared]).is_none() {
        return Some(Err(Untolled { count, cause: Cause::Unshared, span: least_alike.span }));
    }
    let changing = changing(&model[..shared]);
    let is_too_soon = |node: &Node| node.variable_read().is_some_and(|id| changing.contains(&id));
    Some(match run_beforehand(rules).into_iter().find(is_too_soon) {
        Some(node) => Err(Untolled { count, cause: Cause::ReadBeforehand, span: node.span() }),
        None => Ok(openings.iter().map(|opening| opening[shared - 1].0 + 1).collect()),
    })
}

/// What sees the state as it is before a move's body: its choices, its `takes` and any `old`.
fn run_beforehand(rules: &Rules) -> Vec<Node<'_>> {
    let choices = rules.moves.iter().flat_map(|rule| Node::of_binder(&rule.binder));
    let takes = rules.moves.iter().map(|rule| Node::Expr(&rule.takes));
    let olds =
        Node::of_play(rules).into_iter().flat_map(Node::descendants).filter(|&it| is_old(it));
    all_set_off(rules, choices.chain(takes).chain(olds).collect())
}

/// The first statements that could be part of a toll, each with its number.
fn opening(rule: &Move) -> Vec<(usize, Vec<Word>)> {
    let is_mark = |node| matches!(node, Node::Stmt(Stmt { kind: StmtKind::Afresh, .. }));
    let statements = rule.body.iter().map(Node::Stmt).enumerate().filter(|it| !is_mark(it.1));
    let spell = |(index, statement): (usize, Node)| {
        Some((index, statement.descendants().map(Word::of).collect::<Option<_>>()?))
    };
    statements.map_while(spell).collect()
}

/// A node, less its span and its children. Two statements are alike if their words are.
#[derive(PartialEq)]
enum Word {
    Mark,
    Require,
    /// With the lengths of its blocks.
    If(usize, usize),
    Assign(VarId),
    Const(Value),
    Size(Axis),
    Variable(VarId),
    Unary(Unary),
    Binary(Binary),
    And,
    Or,
    Either,
    Memo,
}

impl Word {
    fn variable(&self) -> Option<VarId> {
        if let Self::Variable(id) | Self::Assign(id) = self { Some(*id) } else { None }
    }

    /// `None` for whatever has no place in a toll.
    fn of(node: Node) -> Option<Self> {
        Some(match node {
            Node::Stmt(Stmt { kind, .. }) => match kind {
                StmtKind::Afresh => Self::Mark,
                StmtKind::Require(_) => Self::Require,
                StmtKind::If { then, otherwise, .. } => Self::If(then.len(), otherwise.len()),
                StmtKind::Assign { target: Target::Variable(id), .. } => Self::Assign(*id),
                _ => return None,
            },
            Node::Expr(Expr { kind, .. }) => match *kind {
                ExprKind::Const(value) => Self::Const(value),
                ExprKind::Size(axis) => Self::Size(axis),
                ExprKind::Variable(id) => Self::Variable(id),
                ExprKind::Unary(operator @ (Unary::Not | Unary::Negate), _) => {
                    Self::Unary(operator)
                }
                ExprKind::Binary(operator, ..) => Self::Binary(operator),
                ExprKind::And(..) => Self::And,
                ExprKind::Or(..) => Self::Or,
                ExprKind::If { .. } => Self::Either,
                ExprKind::Memo { .. } => Self::Memo,
                _ => return None,
            },
            Node::List(_) => return None,
        })
    }
}
