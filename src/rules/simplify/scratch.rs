//! Makes locals of the variables that carry nothing from one turn to the next.
//!
//! Each turn that reads such a variable has assigned it first, so a state need not hold it.

use foldhash::HashSet;

use super::memos::Reads;
use super::{Miss, Rewrite};
use crate::diagnostic::Span;
use crate::rules::survey::is_old;
use crate::rules::walk::NodeMut;
use crate::rules::{Block, Expr, ExprKind, Form, Holder, KindSet, List, ListKind};
use crate::rules::{LocalId, Move, Node, Rules, Scalar, Stmt, StmtKind, Survey, Target, Variable};

/// `after move` is copied into each move, and locals into each frame.
const MAX_MOVES: usize = 16;
const MAX_VARIABLES: usize = 32;

/// Gives the declaration of each variable that it has replaced.
pub fn localise(rules: &mut Rules, survey: &Survey, misses: &mut Vec<Miss>) -> Vec<Span> {
    let mut replaced = Vec::new();
    for holder in Holder::variables(rules, survey, KindSet::EMPTY).into_iter().take(MAX_VARIABLES) {
        let Some(declared) = holder.declaration(rules) else { continue };
        if !(matches!(declared.form, Form::Single) && holder.is_fresh_in_turns(rules)) {
            continue;
        }
        match holder.values_as_local(declared, rules, survey) {
            Ok(values) => {
                replaced.push(declared.span);
                bring_forward(rules, holder);
                rules.moves.iter_mut().for_each(|rule| holder.replace(rule, &values));
            }
            // Any other does carry something from one turn to the next.
            Err((why, span)) if holder.is_always_assigned(rules) => {
                let why = format!("Every turn assigns `{}` afresh, but {why}.", declared.name);
                misses.push(Miss { rewrite: Rewrite::Scratch, why, span });
            }
            Err(_) => {}
        }
    }
    replaced
}

/// The statements of each move, followed by those of `after move`.
fn turns(rules: &Rules) -> impl Iterator<Item = impl Iterator<Item = &Stmt>> {
    rules.moves.iter().map(|rule| rule.body.iter().chain(&rules.after_move.code))
}

fn own_statements(rules: &Rules) -> impl Iterator<Item = &Stmt> {
    rules.moves.iter().flat_map(|rule| &rule.body).chain(&rules.after_move.code)
}

/// Moves to the end of each move as much of `after move` as has to do with the variable.
fn bring_forward(rules: &mut Rules, holder: Holder) {
    let after = &mut rules.after_move;
    let Some(last) = after.code.iter().rposition(|it| holder.is_in(Node::Stmt(it))) else { return };
    let makes_local =
        |it: &Stmt| matches!(it.kind, StmtKind::Let { .. } | StmtKind::LetList { .. });
    let end = if after.code[..=last].iter().any(makes_local) { after.code.len() } else { last + 1 };
    let taken: Block = after.code.drain(..end).collect();
    for rule in &mut rules.moves {
        let mut copy = taken.clone();
        NodeMut::of_block(&mut copy).into_iter().for_each(|it| it.renumber_locals(rule.locals));
        rule.body.append(&mut copy);
        rule.locals += after.locals;
    }
}

impl Holder {
    /// Whether the moves and `after move` use it, and read it only after assigning it.
    fn is_fresh_in_turns(self, rules: &Rules) -> bool {
        let mut heads = rules.moves.iter().flat_map(|rule| {
            Node::of_binder(&rule.binder).into_iter().chain([Node::Expr(&rule.takes)])
        });
        own_statements(rules).any(|it| self.is_in(Node::Stmt(it)))
            && !heads.any(|head| self.is_in(head))
            && turns(rules).all(|turn| self.is_assigned_first(turn))
    }

    fn is_always_assigned(self, rules: &Rules) -> bool {
        turns(rules).all(|mut turn| turn.any(|it| self.is_assigned_by(Node::Stmt(it))))
    }

    /// Its type, if a local can take its place. Otherwise it says what prevents that.
    fn values_as_local(
        self,
        declared: &Variable,
        rules: &Rules,
        survey: &Survey,
    ) -> Result<List, (&'static str, Span)> {
        let refuse = |why, span: Option<Span>| span.map_or(Ok(()), |it| Err((why, it)));
        // In such a loop it matters on which lap the state is first seen to repeat.
        refuse("this may change the course of a loop", survey.straying)?;
        let last_move = rules.moves.get(MAX_MOVES).map(|rule| rule.span);
        refuse("there are too many moves", last_move)?;
        refuse(
            "this use of it is neither in the body of a move nor in `after move`",
            self.other_use(rules, survey),
        )?;
        let mut nodes = own_statements(rules).map(Node::Stmt).flat_map(Node::descendants);
        let looks_back = nodes.find(|&it| is_old(it) && self.is_in(it));
        refuse("this reads its earlier value", looks_back.map(Node::span))?;
        let holds_piece = matches!(declared.element, Scalar::Piece(_));
        refuse("it holds a piece", holds_piece.then_some(declared.span))?;
        plain_type(declared, survey).cloned().ok_or(("its type is not a plain set", declared.span))
    }

    /// One that is not in a move's body, `after move` or `start`.
    fn other_use(self, rules: &Rules, survey: &Survey) -> Option<Span> {
        let own = own_statements(rules).chain(&rules.start.code);
        let own: HashSet<_> = own.map(std::ptr::from_ref).collect();
        let is_own =
            |root: &Node| matches!(*root, Node::Stmt(it) if own.contains(&std::ptr::from_ref(it)));
        let roots = Node::of_play_with(rules, survey.added);
        self.uses(roots.into_iter().filter(|root| !is_own(root))).next().map(Node::span)
    }

    /// Whether some statements read it only after assigning it.
    fn is_assigned_first<'s>(self, statements: impl IntoIterator<Item = &'s Stmt>) -> bool {
        for statement in statements {
            let is_unread = |node: Node| !node.descendants().any(|it| self.is_read_by(it));
            let heads = Node::Stmt(statement).children().into_iter();
            if !heads.filter(|it| !matches!(it, Node::Stmt(_))).all(is_unread) {
                return false;
            }
            if self.is_assigned_by(Node::Stmt(statement)) {
                return true;
            }
            if !statement.blocks().into_iter().all(|block| self.is_assigned_first(block)) {
                return false;
            }
        }
        true
    }

    fn replace(self, rule: &mut Move, values: &List) {
        let Some(first) = rule.body.iter().position(|it| self.is_in(Node::Stmt(it))) else {
            return;
        };
        let (span, is_assignment) =
            (rule.body[first].span, self.is_assigned_by(Node::Stmt(&rule.body[first])));
        let local = rule.new_local();
        let mut block = rule.body.split_off(first);
        self.rewrite(&mut block, (local, values), rule);
        let unread = Expr { kind: ExprKind::Const(0), span };
        let value = match &mut block[0].kind {
            StmtKind::Assign { value, .. } if is_assignment => {
                let value = *value.take();
                block.remove(0);
                value
            }
            _ => unread,
        };
        rule.body.push(Stmt { kind: StmtKind::Let { local, value }, span });
        rule.body.append(&mut block);
    }

    /// Each assignment is followed by the fault that it could have been. That is in a `let`, since a
    /// `require` may be passed over.
    fn rewrite(self, block: &mut Block, (local, values): (LocalId, &List), rule: &mut Move) {
        for mut statement in std::mem::take(block) {
            let inner = statement.blocks_mut().into_iter();
            inner.for_each(|inner| self.rewrite(inner, (local, values), rule));
            let (span, is_assignment) =
                (statement.span, self.is_assigned_by(Node::Stmt(&statement)));
            let heads = NodeMut::Stmt(&mut statement).children().into_iter();
            for head in heads.filter(|it| !matches!(it, NodeMut::Stmt(_))) {
                head.visit(&mut |node| match node {
                    NodeMut::Expr(expr) if self.is_read_by(Node::Expr(expr)) => {
                        expr.kind = ExprKind::Local(local)
                    }
                    _ => {}
                });
            }
            if let StmtKind::Assign { target, .. } = &mut statement.kind
                && is_assignment
            {
                *target = Target::Local(local);
                let value = true_or_fault(Expr { kind: ExprKind::Local(local), span }, values);
                let check = StmtKind::Let { local: rule.new_local(), value };
                block.extend([statement, Stmt { kind: check, span }]);
            } else {
                block.push(statement);
            }
        }
    }
}

/// Its values, if they are the same wherever that code is run.
pub fn plain_type<'v>(declared: &'v Variable, survey: &Survey) -> Option<&'v List> {
    let values = declared.values.as_ref().filter(|it| it.locals == 0)?;
    Reads::of(Node::List(&values.code), survey).nothing().then_some(&values.code)
}

/// True if a value is among some. Otherwise it is the one member of an empty set, a fault.
pub fn true_or_fault(value: Expr, values: &List) -> Expr {
    let span = value.span;
    let expr = |kind| Box::new(Expr { kind, span });
    let is_member = ExprKind::Contains { list: values.clone().into(), member: value.into() };
    let nothing = List { kind: ListKind::Set(Vec::new()), element: Scalar::Bool, span };
    *expr(ExprKind::Or(expr(is_member), expr(ExprKind::Only(nothing.into()))))
}

impl Move {
    fn new_local(&mut self) -> LocalId {
        self.locals += 1;
        LocalId(self.locals - 1)
    }
}
