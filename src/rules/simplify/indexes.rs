//! Puts a row and a column in place of a position that is kept as one number, `row * cols + col`.
//!
//! Sums of it are followed as far as a `/ cols`, a `% cols`, a comparison or an assignment to it.

use foldhash::{HashMap, HashSet};

use super::arithmetic::{apply, join, number};
use super::{Miss, Rewrite, pawns};
use crate::diagnostic::Span;
use crate::rules::walk::NodeMut;
use crate::rules::{Axis, Binary, Block, Comparison, Expr, ExprKind, Form, Frame, Id, List};
use crate::rules::{ListKind, LocalId, Node, Rules, Scalar, Stmt, StmtKind, Survey, Target};
use crate::rules::{Value, VarId};

/// The new rules serve only where the variable's type has just one value for each cell.
#[derive(Clone, Copy, Debug)]
pub struct SplitIndex {
    /// It now holds the row, and a new last variable the column.
    pub variable: VarId,
    /// The value that it had at the top left.
    pub first: Value,
}

pub fn split(rules: &mut Rules, survey: &Survey, misses: &mut Vec<Miss>) -> Option<SplitIndex> {
    let variable = find(rules, survey)?;
    let index = SplitIndex { variable, first: pawns::first_value(rules, variable) };
    // Such a loop goes too far for layers, and nothing else repays the divisions.
    pawns::loop_that_changes(rules, &[variable]).is_none().then_some(())?;
    let mut split = rules.clone();
    if let Some(span) = index.apply(&mut split) {
        let name = &rules[variable].name;
        let why =
            format!("`{name}` is not searched as a row and a column, since this uses it whole.");
        misses.push(Miss { rewrite: Rewrite::Index, why, span });
        return None;
    }
    *rules = split;
    Some(index)
}

/// The first variable that is used beside a cell whose row is something divided by `cols`.
fn find(rules: &Rules, survey: &Survey) -> Option<VarId> {
    if !rules.topology.is_flat() || survey.fixtures != rules.kinds_where(|_| true) {
        return None;
    }
    let is_position = |id: &VarId| {
        let variable = &rules[*id];
        let values = variable.values.iter().flat_map(|it| Node::List(&it.code).descendants());
        let sizes = values.filter(|it| matches!(it, Node::Expr(size) if is_width(size)));
        survey.assigned[id.index()].is_some()
            && matches!((&variable.form, variable.element), (Form::Single, Scalar::Int))
            && sizes.count() > 0
    };
    let is_row = |node| matches!(node, Node::Expr(Expr { kind: ExprKind::Binary(Binary::Divide, _, by), .. }) if is_width(by));
    Node::frames_of_play(rules).into_iter().find_map(|roots| {
        let nodes = || roots.iter().flat_map(|root| root.descendants());
        nodes().any(is_row).then(|| nodes().filter_map(Node::variable_read).find(is_position))?
    })
}

impl SplitIndex {
    /// Gives the first use that it cannot follow, if there is one.
    fn apply(self, rules: &mut Rules) -> Option<Span> {
        let whole = rules[self.variable].clone();
        let [row, col] = [(Axis::Row, "/"), (Axis::Col, "%")].map(|(axis, operator)| {
            let span = whole.span;
            let last = apply(Binary::Subtract, Expr { kind: ExprKind::Size(axis), span }, 1);
            let kind = ListKind::Range(number(0, span).into(), last.into());
            let values = Frame { locals: 0, code: List { kind, element: Scalar::Int, span } };
            let name = format!("{} {operator} cols", whole.name);
            crate::rules::Variable { name, values: Some(values), ..whole.clone() }
        });
        let column = VarId::from_index(rules.variables.len());
        rules.variables[self.variable.index()] = row;
        rules.variables.push(col);

        let own = |node: &Node| match node {
            Node::Stmt(statement) => statement.assigned() == Some(self.variable),
            _ => node.variable_read() == Some(self.variable),
        };
        let tests = rules.tiles_and_outside().flat_map(|it| it.blocks.iter().chain(&it.turns));
        let triggers = rules.triggers().flat_map(|it| Node::of_block(&it.body.code));
        let traits = tests.map(|it| Node::Expr(&it.code)).chain(triggers);
        let mut miss = traits.flat_map(Node::descendants).find(own).map(Node::span);

        let mut in_frame = |locals: &mut u32, roots: Vec<NodeMut>, block: &mut Block| {
            let nodes = Node::of_block(block).into_iter().flat_map(Node::descendants);
            let assigned = nodes.filter_map(Node::assigned_local).collect();
            let rows = HashMap::default();
            let mut splitter = Splitter { index: self, column, locals, assigned, rows, miss };
            roots.into_iter().for_each(|root| splitter.settle(root));
            splitter.block(block);
            miss = splitter.miss;
        };
        for rule in &mut rules.moves {
            let mut head = NodeMut::of_binder(&mut rule.binder);
            head.push(NodeMut::Expr(&mut rule.takes));
            in_frame(&mut rule.locals, head, &mut rule.body);
        }
        for Frame { locals, code } in [&mut rules.start, &mut rules.after_move] {
            in_frame(locals, Vec::new(), code);
        }
        let conditions = rules.win_when.iter_mut().chain(&mut rules.lose_when);
        for Frame { locals, code } in conditions.chain(&mut rules.estimate) {
            in_frame(locals, vec![NodeMut::Expr(code)], &mut Vec::new());
        }
        miss
    }
}

/// The number `row * cols + rest`. The rest may be of any size.
#[derive(Clone)]
struct Parts {
    row: Expr,
    rest: Expr,
    /// Whether the rest is known to be a column of the board.
    is_reduced: bool,
}

impl Parts {
    fn new(row: Expr, rest: Expr) -> Self {
        Self { row, rest, is_reduced: false }
    }

    fn quotient(self) -> Expr {
        match self.is_reduced {
            true => self.row,
            false => join(Binary::Add, self.row, by_width(Binary::Divide, self.rest)),
        }
    }

    fn remainder(self) -> Expr {
        if self.is_reduced { self.rest } else { by_width(Binary::Remainder, self.rest) }
    }

    fn with(self, operator: Binary, other: Expr) -> Self {
        let is_reduced = self.is_reduced && other.constant() == Some(0);
        Self { row: self.row, rest: join(operator, self.rest, other), is_reduced }
    }

    /// A number is negative just where its quotient is.
    fn compare(self, comparison: Comparison, other: Expr) -> Expr {
        use Comparison::*;
        let (span, gap) = (other.span, self.with(Binary::Subtract, other));
        let test = |comparison, number| apply(Binary::Compare(comparison), number, 0);
        let less_one = |gap: Self| gap.with(Binary::Subtract, number(1, span)).quotient();
        let pair = match comparison {
            Less | GreaterOrEqual => return test(comparison, gap.quotient()),
            LessOrEqual => return test(Less, less_one(gap)),
            Greater => return test(GreaterOrEqual, less_one(gap)),
            Equal => ExprKind::And,
            NotEqual => ExprKind::Or,
        };
        let across = test(comparison, gap.clone().remainder());
        Expr { kind: pair(test(comparison, gap.quotient()).into(), across.into()), span }
    }
}

/// Goes through one frame.
struct Splitter<'a> {
    index: SplitIndex,
    column: VarId,
    locals: &'a mut u32,
    assigned: HashSet<LocalId>,
    /// For each local that now holds only a rest, the one that holds its row.
    rows: HashMap<LocalId, LocalId>,
    miss: Option<Span>,
}

impl Splitter<'_> {
    fn new_local(&mut self) -> LocalId {
        *self.locals += 1;
        LocalId(*self.locals - 1)
    }

    fn block(&mut self, block: &mut Block) {
        for mut statement in std::mem::take(block) {
            let span = statement.span;
            let make = |local, value| Stmt { kind: StmtKind::Let { local, value }, span };
            match &mut statement.kind {
                StmtKind::Let { local, value } if !self.assigned.contains(local) => {
                    block.extend(self.bind(*local, value).map(|(local, row)| make(local, row)));
                }
                StmtKind::Assign { target: Target::Variable(id), value }
                    if *id == self.index.variable =>
                {
                    let plain = |rest: &mut Expr| Parts::new(number(0, span), *rest.take());
                    let parts = self.parts(value).unwrap_or_else(|| plain(value));
                    let Parts { row, rest, .. } =
                        parts.with(Binary::Subtract, number(self.index.first, span));
                    // Both are worked out before either is assigned.
                    let [down, across] = [(); 2].map(|()| self.new_local());
                    block.extend([make(down, row), make(across, rest)]);
                    let [row, rest] =
                        [down, across].map(|it| Expr { kind: ExprKind::Local(it), span });
                    *value = Parts::new(row, rest.clone()).quotient();
                    let (target, value) =
                        (Target::Variable(self.column), by_width(Binary::Remainder, rest));
                    block.extend([
                        statement,
                        Stmt { kind: StmtKind::Assign { target, value }, span },
                    ]);
                    continue;
                }
                _ => self.statement(&mut statement),
            }
            block.push(statement);
        }
    }

    fn statement(&mut self, statement: &mut Stmt) {
        let heads = NodeMut::Stmt(statement).children().into_iter();
        heads.filter(|it| !matches!(it, NodeMut::Stmt(_))).for_each(|head| self.settle(head));
        statement.blocks_mut().into_iter().for_each(|block| self.block(block));
    }

    /// If a local's value has parts, leaves it the rest, and gives a new local with the row.
    fn bind(&mut self, local: LocalId, value: &mut Expr) -> Option<(LocalId, Expr)> {
        let (Parts { row, rest, .. }, holder) = (self.parts(value)?, self.new_local());
        self.rows.insert(local, holder);
        *value = rest;
        Some((holder, row))
    }

    /// Goes through a node whose value, if it has one, is needed whole.
    fn settle(&mut self, node: NodeMut) {
        match node {
            NodeMut::Expr(expr) => {
                let whole = self.parts(expr).map(|_| expr.span);
                self.miss = self.miss.or(whole);
            }
            other => other.children().into_iter().for_each(|child| self.settle(child)),
        }
    }

    /// Takes apart a number that is made of the position. Any other value is rewritten in place.
    fn parts(&mut self, expr: &mut Expr) -> Option<Parts> {
        let span = expr.span;
        let made = |kind| Expr { kind, span };
        *expr = match &mut expr.kind {
            &mut ExprKind::Variable(id) if id == self.index.variable => {
                let [row, rest] = [id, self.column].map(|id| made(ExprKind::Variable(id)));
                let parts = Parts { row, rest, is_reduced: true };
                return Some(parts.with(Binary::Add, number(self.index.first, span)));
            }
            &mut ExprKind::Local(local) => {
                let [row, rest] = [*self.rows.get(&local)?, local].map(ExprKind::Local).map(made);
                return Some(Parts::new(row, rest));
            }
            ExprKind::Old(inner) => {
                let Parts { row, rest, is_reduced } = self.parts(inner)?;
                let [row, rest] = [row, rest].map(|it| made(ExprKind::Old(it.into())));
                return Some(Parts { row, rest, is_reduced });
            }
            ExprKind::Bind { local, value, body } => {
                let row = self.bind(*local, value);
                self.settle(NodeMut::Expr(body));
                let (local, row) = row?;
                made(ExprKind::Bind { local, value: row.into(), body: expr.take() })
            }
            ExprKind::Contains { list, member } if list.range().is_some() => {
                self.settle(NodeMut::List(list));
                let (parts, (low, high)) = (self.parts(member)?, list.range()?);
                let above = parts.clone().compare(Comparison::GreaterOrEqual, low.clone());
                let below = parts.compare(Comparison::LessOrEqual, high.clone());
                // Unlike `and`, this evaluates both ends, as the range does.
                join(Binary::Min, above, below)
            }
            &mut ExprKind::Binary(operator, ref mut a, ref mut b) => {
                match (operator, self.parts(a), self.parts(b)) {
                    (_, None, None) => return None,
                    (Binary::Add | Binary::Subtract, Some(a), None) => {
                        return Some(a.with(operator, *b.take()));
                    }
                    (Binary::Add, None, Some(b)) => return Some(b.with(operator, *a.take())),
                    (Binary::Divide, Some(a), None) if is_width(b) => a.quotient(),
                    (Binary::Remainder, Some(a), None) if is_width(b) => a.remainder(),
                    (Binary::Compare(comparison), Some(a), None) => {
                        a.compare(comparison, *b.take())
                    }
                    (Binary::Compare(comparison), None, Some(b)) => {
                        b.compare(comparison.mirrored(), *a.take())
                    }
                    _ => {
                        self.miss.get_or_insert(span);
                        return None;
                    }
                }
            }
            _ => {
                NodeMut::Expr(expr).children().into_iter().for_each(|child| self.settle(child));
                return None;
            }
        };
        None
    }
}

fn is_width(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Size(Axis::Col))
}

fn by_width(operator: Binary, dividend: Expr) -> Expr {
    let width = Expr { kind: ExprKind::Size(Axis::Col), span: dividend.span };
    join(operator, dividend, width)
}
