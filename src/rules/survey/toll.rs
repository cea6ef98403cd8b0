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

impl Toll {
    /// The rest of the survey must be complete.
    pub fn of(rules: &Rules) -> Option<Self> {
        let lengths = lengths(rules, &rules.survey)?;
        let code = &rules.moves[0].body[..lengths[0]];
        let sight = Sight::of(rules, code.iter().map(Node::Stmt).collect());
        let assigns = Stmt::all_in(code).any(|it| it.assigned().is_some());
        Some(Self { span: code[0].span, sight, assigns, lengths })
    }

    pub fn length_in(&self, rule: MoveId) -> usize {
        self.lengths[rule.index()]
    }

    pub fn code<'r>(&self, rules: &'r Rules) -> &'r [Stmt] {
        &rules.moves[0].body[..self.lengths[0]]
    }
}

/// For each move, how many of its statements make up a toll, if there is one.
pub fn lengths(rules: &Rules, survey: &Survey) -> Option<Vec<usize>> {
    let openings: Vec<_> = rules.moves.iter().map(opening).collect();
    let is_shared = |&index: &usize| {
        openings.iter().all(|own| own.get(index).is_some_and(|it| it.1 == openings[0][index].1))
    };
    let last = (0..openings.first()?.len()).take_while(is_shared).last()?;
    let words = openings[0][..=last].iter().flat_map(|it| &it.1);
    let changing =
        words.filter_map(Word::variable).filter(|id| survey.assigned[id.index()].is_some());
    let changing: Vec<_> = changing.collect();
    let counts = changing.iter().any(|&id| rules[id].element == Scalar::Int);
    (counts && !read_beforehand(rules).iter().any(|id| changing.contains(id)))
        .then(|| openings.iter().map(|opening| opening[last].0 + 1).collect())
}

/// The variables that are read as they are before a move's body: by its choices, by `takes` or under `old`.
fn read_beforehand(rules: &Rules) -> Vec<VarId> {
    let choices = rules.moves.iter().flat_map(|rule| Node::of_binder(&rule.binder));
    let takes = rules.moves.iter().map(|rule| Node::Expr(&rule.takes));
    let olds =
        Node::of_play(rules).into_iter().flat_map(Node::descendants).filter(|&it| is_old(it));
    let nodes = all_set_off(rules, choices.chain(takes).chain(olds).collect());
    nodes.into_iter().filter_map(Node::variable_read).collect()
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
