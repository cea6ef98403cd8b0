//! Finds *reserves*: numbers of which more is never worse, such as fuel, or less, such as wounds.
//!
//! Two turns are followed side by side, with the same choices, from states that differ only in one
//! number. It is a reserve if, whenever the *worse* turn is legal and not lost, the *better* one is
//! too, at the same cost, and wins or leaves the same state but for a no worse reserve.

use foldhash::HashMap;

use crate::diagnostic::Span;
use crate::rules::{Binary, Binding, Comparison, Event, Expr, ExprKind, Form, Frame, Holder};
use crate::rules::{Id, List, ListKind, LocalId, MeterId, Node, Rules, Scalar, Stmt};
use crate::rules::{StmtKind, Survey, Target, Tile, Unary, Variable};

/// Each takes a walk over the rules.
const MAX_CANDIDATES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Better {
    More,
    Less,
}

#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    pub holder: Holder,
    /// Or the first rule under which more of it may be worse, if it is spent like a reserve.
    pub better: Result<Better, Span>,
}

pub fn find(rules: &Rules, survey: &Survey) -> Vec<Candidate> {
    let is_number = |it: &Variable| it.element == Scalar::Int && matches!(it.form, Form::Single);
    let mut variables = Holder::variables(rules, survey, survey.reassigned);
    variables.retain(|holder| holder.declaration(rules).is_some_and(is_number));
    let nodes = || Node::of_play(rules).into_iter().flat_map(Node::descendants);
    let meters = (0..rules.meters.len()).map(MeterId::from_index);
    let holders = variables.into_iter().chain(meters.map(Holder::Meter));
    // One that nothing guards would only ever leave its type, and that error must be met.
    let holders: Vec<_> =
        holders.take(MAX_CANDIDATES).filter(|&it| is_guarded(rules, it)).collect();
    if holders.is_empty() {
        return Vec::new();
    }
    let check = checker(rules, survey);
    let judge = |holder: Holder| {
        let is_spending = |node| matches!(node, Node::Expr(Expr { kind: ExprKind::Binary(Binary::Subtract, from, _), .. }) if holder.is(from));
        let better = match (holder, check(holder, Better::Less)) {
            (_, Ok(())) => Ok(Better::Less),
            (Holder::Meter(_), _) => return None,
            _ => check(holder, Better::More).map(|()| Better::More),
        };
        (better.is_ok() || nodes().any(is_spending)).then_some(Candidate { holder, better })
    };
    holders.into_iter().filter_map(judge).collect()
}

/// Checks that more of a number or a condition, or else less, is never worse. It fails with the first
/// rule under which that may be.
pub fn checker(rules: &Rules, survey: &Survey) -> impl Fn(Holder, Better) -> Result<(), Span> {
    let nodes = || Node::of_play(rules).into_iter().flat_map(Node::descendants);
    let steps_may_fail_softly = nodes().any(outlives_a_block);
    // A loop that comes back to a full tank is lost, though with less fuel it might have ended.
    let straying = survey.straying.filter(|_| nodes().any(may_repeat));
    move |holder, better| {
        straying.map_or(Ok(()), Err)?;
        let own = if better == Better::More { Trend::Higher } else { Trend::Lower };
        let (locals, is_failure_final) = (HashMap::default(), true);
        Pair { rules, holder, own, locals, is_failure_final }.check(survey, steps_may_fail_softly)
    }
}

/// Whether anything reads it besides an assignment, a goal or the `estimate`.
fn is_guarded(rules: &Rules, holder: Holder) -> bool {
    fn reads(node: Node, holder: Holder) -> bool {
        match node {
            Node::Stmt(Stmt { kind: StmtKind::Assign { .. }, .. }) => false,
            Node::Expr(expr) if holder.is(expr) => true,
            _ => node.children().into_iter().any(|part| reads(part, holder)),
        }
    }
    let losses = rules.lose_when.iter().map(|loss| Node::Expr(&loss.code));
    Node::of_turns(rules).into_iter().chain(losses).any(|root| reads(root, holder))
}

fn may_repeat(node: Node) -> bool {
    matches!(node, Node::Stmt(Stmt { kind: StmtKind::While { .. } | StmtKind::Slide { .. }, .. }))
}

/// Whether a turn may go on from it although a piece has been blocked, or a trigger has failed.
fn outlives_a_block(node: Node) -> bool {
    let is_step = |node| matches!(node, Node::Stmt(Stmt { kind: StmtKind::Step { .. }, .. }));
    match node {
        Node::Stmt(Stmt { kind: StmtKind::Try { body, .. }, .. }) => {
            body.iter().map(Node::Stmt).flat_map(Node::descendants).any(is_step)
        }
        Node::Stmt(Stmt { kind: StmtKind::Slide { .. }, .. })
        | Node::Expr(Expr { kind: ExprKind::Blocked { .. }, .. }) => true,
        _ => false,
    }
}

/// How a value in the better turn compares with that in the worse. To hold is higher than not to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Trend {
    Same,
    /// Or the same.
    Higher,
    Lower,
    Unknown,
}

impl Trend {
    fn reversed(self) -> Self {
        match self {
            Self::Higher => Self::Lower,
            Self::Lower => Self::Higher,
            other => other,
        }
    }

    /// That of a value which rises with each of two.
    fn with(self, other: Self) -> Self {
        match (self, other) {
            (Self::Same, one) | (one, Self::Same) => one,
            _ if self == other => self,
            _ => Self::Unknown,
        }
    }
}

/// The two turns.
struct Pair<'r> {
    rules: &'r Rules,
    holder: Holder,
    own: Trend,
    /// Of the frame being checked. Any other is the same.
    locals: HashMap<LocalId, Trend>,
    /// Whether a failure here makes the turn illegal.
    is_failure_final: bool,
}

/// Gives the rule at which the better turn may fall behind.
type Checked = Result<(), Span>;

impl Pair<'_> {
    fn check(mut self, survey: &Survey, steps_may_fail_softly: bool) -> Checked {
        let rules = self.rules;
        for rule in &rules.moves {
            self.locals.clear();
            self.choice(&rule.binder)?;
            self.expect(&rule.takes, Trend::Same)?;
            self.block(&rule.body)?;
        }
        self.frame(&rules.after_move.code)?;
        rules.win_when.iter().try_for_each(|goal| self.condition(goal, Trend::Higher))?;
        rules.lose_when.iter().try_for_each(|loss| self.condition(loss, Trend::Lower))?;
        self.is_failure_final = !steps_may_fail_softly;
        rules.tiles_and_outside().try_for_each(|tile| self.traits(tile))?;
        rules.triggers().try_for_each(|trigger| self.frame(&trigger.body.code))?;
        self.locals.clear();
        Node::of_field_starts(rules, survey.added)
            .into_iter()
            .try_for_each(|start| self.same(start))
    }

    fn traits(&mut self, tile: &Tile) -> Checked {
        let is_bumped = tile.triggers.iter().any(|trigger| trigger.event == Event::Bump);
        let blocking = if self.is_failure_final && !is_bumped { Trend::Lower } else { Trend::Same };
        tile.blocks.iter().try_for_each(|blocks| self.condition(blocks, blocking))?;
        tile.turns.iter().try_for_each(|turns| self.condition(turns, Trend::Same))
    }

    fn condition(&mut self, frame: &Frame<Expr>, allowed: Trend) -> Checked {
        self.locals.clear();
        self.expect(&frame.code, allowed)
    }

    fn frame(&mut self, block: &[Stmt]) -> Checked {
        self.locals.clear();
        self.block(block)
    }

    fn block(&mut self, block: &[Stmt]) -> Checked {
        block.iter().try_for_each(|statement| self.statement(statement))
    }

    /// How what must hold may differ.
    fn leeway(&self) -> Trend {
        if self.is_failure_final { Trend::Higher } else { Trend::Same }
    }

    fn statement(&mut self, statement: &Stmt) -> Checked {
        match &statement.kind {
            StmtKind::Require(condition) => self.expect(condition, self.leeway()),
            StmtKind::Choose(binder) => self.choice(binder),
            StmtKind::Let { local, value } => {
                self.bind(*local, value);
                Ok(())
            }
            StmtKind::Assign { target, value } => self.assignment(target, value),
            StmtKind::Try { body, otherwise } => {
                let outer = std::mem::replace(&mut self.is_failure_final, false);
                self.block(body)?;
                self.is_failure_final = outer;
                self.block(otherwise)
            }
            StmtKind::If { condition, then, otherwise } => self.branch(condition, then, otherwise),
            _ => self.parts_of(Node::Stmt(statement)),
        }
    }

    fn assignment(&mut self, target: &Target, value: &Expr) -> Checked {
        match target {
            Target::Element { index: part, .. } => self.expect(part, Trend::Same)?,
            Target::Field(field) => self.expect(&field.piece, Trend::Same)?,
            Target::Local(local) => return self.expect(value, self.local(*local)),
            Target::Variable(_) => {}
        }
        self.expect(value, if self.holder.is_set_by(target) { self.own } else { Trend::Same })
    }

    fn branch(&mut self, condition: &Expr, then: &[Stmt], otherwise: &[Stmt]) -> Checked {
        let may_part = match self.trend(condition) {
            Trend::Same => true,
            Trend::Higher if self.is_no_better(otherwise, then) => true,
            Trend::Lower if self.is_no_better(then, otherwise) => true,
            _ => otherwise.is_empty() && self.is_nudge(condition, then),
        };
        may_part.then_some(()).ok_or(condition.span)?;
        self.block(then).and_then(|()| self.block(otherwise))
    }

    /// Whether the worse turn gains nothing by taking one branch, while the better takes the other.
    fn is_no_better(&self, worse: &[Stmt], better: &[Stmt]) -> bool {
        matches!(worse, [Stmt { kind: StmtKind::Lose, .. }, ..])
            || better.is_empty() && self.only_harms(worse)
    }

    fn only_harms(&self, block: &[Stmt]) -> bool {
        block.iter().all(|statement| match &statement.kind {
            StmtKind::If { then, otherwise, .. } => {
                self.only_harms(then) && self.only_harms(otherwise)
            }
            StmtKind::Require(_) => self.is_failure_final,
            kind => matches!(kind, StmtKind::Lose),
        })
    }

    /// Whether it is like `if fuel < 9 { fuel += 1 }`. Turns that part there differ by at least that 1.
    fn is_nudge(&mut self, condition: &Expr, then: &[Stmt]) -> bool {
        if let [Stmt { kind: StmtKind::Assign { target, value }, .. }] = then
            && let ExprKind::Binary(Binary::Add | Binary::Subtract, from, by) = &value.kind
            && let ExprKind::Binary(Binary::Compare(_), tested, bound) = &condition.kind
        {
            let holder = self.holder;
            let is_own = holder.is_set_by(target) && holder.is(from) && holder.is(tested);
            return is_own && by.constant() == Some(1) && self.trend(bound) == Trend::Same;
        }
        false
    }

    /// The better turn may have more to choose from.
    fn choice(&mut self, binder: &[Binding]) -> Checked {
        binder.iter().try_for_each(|Binding { set, filter, .. }| {
            match &set.kind {
                ListKind::Range(low, high) => {
                    self.expect(low, self.leeway().reversed())?;
                    self.expect(high, self.leeway())?
                }
                _ => self.same(Node::List(set))?,
            }
            filter.iter().try_for_each(|filter| self.expect(filter, self.leeway()))
        })
    }

    fn expect(&mut self, expr: &Expr, allowed: Trend) -> Checked {
        (self.trend(expr).with(allowed) == allowed).then_some(()).ok_or(expr.span)
    }

    fn same(&mut self, node: Node) -> Checked {
        match node {
            Node::Expr(expr) => self.expect(expr, Trend::Same),
            Node::Stmt(statement) => self.statement(statement),
            Node::List(_) => self.parts_of(node),
        }
    }

    fn parts_of(&mut self, node: Node) -> Checked {
        node.children().into_iter().try_for_each(|part| self.same(part))
    }

    fn local(&self, local: LocalId) -> Trend {
        self.locals.get(&local).copied().unwrap_or(Trend::Same)
    }

    fn bind(&mut self, local: LocalId, value: &Expr) {
        let trend = self.trend(value);
        self.locals.insert(local, trend);
    }

    fn trend(&mut self, expr: &Expr) -> Trend {
        match &expr.kind {
            ExprKind::Local(local) => self.local(*local),
            ExprKind::Old(inner) | ExprKind::Unary(Unary::Sign, inner) => self.trend(inner),
            ExprKind::Unary(Unary::Not | Unary::Negate, inner) => self.trend(inner).reversed(),
            ExprKind::And(a, b)
            | ExprKind::Or(a, b)
            | ExprKind::Binary(Binary::Add | Binary::Min | Binary::Max, a, b) => {
                self.trend(a).with(self.trend(b))
            }
            ExprKind::Binary(Binary::Subtract, a, b) => {
                self.trend(a).with(self.trend(b).reversed())
            }
            ExprKind::Binary(Binary::Multiply | Binary::Divide, scaled, by)
            | ExprKind::Binary(Binary::Multiply, by, scaled)
                if by.constant().is_some_and(|by| by > 0) =>
            {
                self.trend(scaled)
            }
            ExprKind::Binary(Binary::Compare(comparison), a, b) => {
                self.comparison(*comparison, a, b)
            }
            ExprKind::Threshold(test) => {
                self.comparison(test.comparison, &test.rising, &test.bound)
            }
            ExprKind::If { condition, then, otherwise } => match self.trend(condition) {
                Trend::Same => self.trend(then).with(self.trend(otherwise)),
                _ => Trend::Unknown,
            },
            ExprKind::Bind { local, value, body } => {
                self.bind(*local, value);
                self.trend(body)
            }
            _ if self.parts_of(Node::Expr(expr)).is_err() => Trend::Unknown,
            _ if self.holder.is(expr) => self.own,
            ExprKind::Field(field) if self.holder.may_be(field) => Trend::Unknown,
            _ => Trend::Same,
        }
    }

    fn comparison(&mut self, comparison: Comparison, a: &Expr, b: &Expr) -> Trend {
        let (left, right) = (self.trend(a), self.trend(b));
        let excess = left.with(right.reversed());
        let equality = || match self.end_at(a, b).or(self.end_at(b, a)) {
            _ if excess == Trend::Same => Trend::Same,
            Some(Better::More) => left.with(right),
            Some(Better::Less) => left.with(right).reversed(),
            None => Trend::Unknown,
        };
        match comparison {
            Comparison::Greater | Comparison::GreaterOrEqual => excess,
            Comparison::Less | Comparison::LessOrEqual => excess.reversed(),
            Comparison::Equal => equality(),
            Comparison::NotEqual => equality().reversed(),
        }
    }

    /// Where `number` is the reserve and `value` an end of its type, the way to that end.
    fn end_at(&self, number: &Expr, value: &Expr) -> Option<Better> {
        let declaration = self.holder.declaration(self.rules).filter(|_| self.holder.is(number))?;
        let List { kind: ListKind::Range(low, high), .. } = &declaration.values.as_ref()?.code
        else {
            return None;
        };
        let is_it = |end: &Expr| match (&end.kind, &value.kind) {
            (ExprKind::Variable(a), ExprKind::Variable(b)) => a == b && self.rules[*a].is_param,
            (ExprKind::Const(a), ExprKind::Const(b)) => a == b,
            _ => false,
        };
        is_it(low).then_some(Better::Less).or(is_it(high).then_some(Better::More))
    }
}
