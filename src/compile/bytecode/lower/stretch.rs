//! Moves whose length the player chooses, like `move run(n in 1..=k) { repeat n { … } }`.
//!
//! To make each length from the beginning would take the square of their number. So each is made by one
//! more pass after the length before, and whatever else depends on the length waits for that.

use super::choice::offers_choice;
use super::{Const, ListId, Lowering, Op, Operand, Temp};
use crate::compile::bytecode::settled;
use crate::compile::{Layout, Obstacle};
use crate::diagnostic::Span;
use crate::rules::{
    Binary, Binding, Comparison, Expr, ExprKind, Id, KindId, List, ListKind, LocalId, MeterId,
    Move, Node, Scalar, Sight, Stmt, StmtKind, Target, Value,
};
use crate::world::Domain;

/// A shorter move is not worth cutting short. The tests' boards are small.
const LONG_STRETCH: Value = if cfg!(test) { 2 } else { 8 };

pub struct Stretch<'a> {
    length: LocalId,
    shortest: Value,
    longest: &'a Expr,
    /// The other choices, which do not depend on the length.
    before: &'a [Binding],
    after: &'a [Binding],
    takes: &'a Expr,
    /// The length's `where`, and what the move first requires of it.
    tests: Vec<&'a Expr>,
    /// The other statements before the loop.
    prologue: Vec<&'a Stmt>,
    /// The name that a `for` gives to the number of a pass, and that of the first.
    counter: Option<(LocalId, Value)>,
    pass: &'a [Stmt],
    rest: &'a [Stmt],
}

impl<'a> Stretch<'a> {
    pub fn of(rule: &'a Move) -> Option<Self> {
        (0..rule.body.len()).find_map(|place| Self::with_loop_at(rule, place))
    }

    fn with_loop_at(rule: &'a Move, place: usize) -> Option<Self> {
        let (times, counter, pass) = match &rule.body[place].kind {
            StmtKind::Repeat { times, body } => (times, None, body),
            StmtKind::For { binder, body }
                if let [only @ Binding { filter: None, .. }] = &binder[..] =>
            {
                let (first, times) = first_and_count(&only.set)?;
                (times, Some((only.local, first)), body)
            }
            _ => return None,
        };
        let index = rule.binder.iter().position(|it| times.is_local(it.local))?;
        let (before, [chosen, after @ ..]) = rule.binder.split_at(index) else { return None };
        let (low, longest) = chosen.set.range()?;
        let (mut tests, mut prologue) = (Vec::from_iter(&chosen.filter), Vec::new());
        let mut is_as_at_first = true;
        for statement in rule.body[..place].iter().filter(|it| !matches!(it.kind, StmtKind::Afresh))
        {
            is_as_at_first &= matches!(statement.kind, StmtKind::Require(_));
            match &statement.kind {
                StmtKind::Require(test)
                    if is_as_at_first && Node::Expr(test).uses(chosen.local) =>
                {
                    tests.push(test)
                }
                _ => prologue.push(statement),
            }
        }
        let of_choices = after
            .iter()
            .flat_map(|it| it.filter.iter().map(Node::Expr).chain([Node::List(&it.set)]));
        let mut independent =
            of_choices.chain(prologue.iter().copied().chain(pass).map(Node::Stmt));
        let chooses = offers_choice(&rule.body[..=place]);
        (!chooses && !independent.any(|node| node.uses(chosen.local))).then_some(Self {
            length: chosen.local,
            shortest: low.constant().filter(|&low| low >= 1)?,
            longest,
            before,
            after,
            takes: &rule.takes,
            tests,
            prologue,
            counter,
            pass,
            rest: &rule.body[place + 1..],
        })
    }

    /// Whatever makes it more than its passes, of which there may be just one, with the same choices in
    /// every state.
    fn extra(&self) -> Option<Span> {
        let is_fixed = |it: &&Binding| {
            it.filter.is_none()
                && matches!(it.set.kind, ListKind::Memo(..))
                && !matches!(it.set.element, Scalar::Piece(_))
        };
        let counts = |it: &&Stmt| self.counter.is_some_and(|own| Node::Stmt(it).uses(own.0));
        let assigns_local =
            |it: &&Stmt| matches!(it.kind, StmtKind::Assign { target: Target::Local(_), .. });
        let statements = (self.prologue.iter().copied().chain(self.rest))
            .chain(self.pass.iter().filter(counts))
            .chain(Stmt::all_in(self.pass).filter(assigns_local));
        let choices = self.before.iter().chain(self.after).filter(|it| !is_fixed(it));
        (self.tests.iter().map(|it| it.span))
            .chain(statements.map(|it| it.span))
            .chain(choices.map(|it| it.set.span))
            .chain((self.shortest > 1).then_some(self.longest.span))
            .next()
    }

    /// `None` if each pass gives a successor, from which the same move would make the same further passes.
    fn obstacle_to_settling(&self, layout: &Layout) -> Option<Obstacle> {
        let (rules, pieces) = (&layout.level.rules, &layout.template.pieces);
        // Pieces of a kind that meet are put in order by where they began the turn.
        let is_several = |&kind: &KindId| pieces.iter().filter(|it| it.kind == kind).count() > 1;
        let movers = rules.kinds_where(|_| true).without(rules.survey.fixtures);
        let several = rules.survey.spawned.iter().chain(movers.iter().filter(is_several)).next();
        let is_advance =
            |it: &Node| matches!(it, Node::Stmt(Stmt { kind: StmtKind::Advance { .. }, .. }));
        let advance = Node::of_play(rules).into_iter().flat_map(Node::descendants).find(is_advance);
        let culprit = (self.extra())
            .or(several.map(|kind| rules[kind].span))
            .or(rules.after_move.code.first().map(|it| it.span))
            .or(rules.survey.old)
            .or(advance.map(Node::span));
        if let Some(span) = culprit {
            Some(Obstacle::at(
                span,
                "Because of this, a long move may differ from two shorter ones.",
            ))
        } else if let Some(stored) = layout.meters.first() {
            let why = "Because of this, a meter is part of the state.";
            Some(Obstacle { why, span: stored.precision.because })
        } else if let Some(estimate) = &rules.estimate {
            Some(Obstacle::at(estimate.code.span, "A* does not take states in order of cost."))
        } else {
            (layout.bits > settled::MAX_BITS)
                .then_some(Obstacle::plain("A state has too many bits."))
        }
    }

    /// `takes`, if it must wait for the length.
    fn late_takes(&self) -> Option<&'a Expr> {
        Node::Expr(self.takes).uses(self.length).then_some(self.takes)
    }
}

impl<'a> Lowering<'_, 'a> {
    /// What waits for the length is never run for one that the passes do not reach, so it must be no
    /// fault. It may read no meter, and where `takes` waits, nothing before it may read `time`.
    pub(super) fn can_stretch(&self, stretch: &Stretch<'a>) -> bool {
        let waiting = || stretch.tests.iter().copied().chain(stretch.late_takes()).map(Node::Expr);
        let meters = |roots| Sight::of(self.rules, roots).meters;
        let is_count = |number: &Expr| match number.kind {
            ExprKind::Variable(id) => {
                matches!(self.layout.level.domains.variables[id.index()], Domain::Range(0.., _))
            }
            _ => number.is_local(stretch.length),
        };
        let earlier = stretch.prologue.iter().copied().chain(stretch.pass).map(Node::Stmt);
        !waiting().chain([Node::Expr(stretch.longest)]).any(|node| self.may_fault(node))
            && meters(waiting().collect()).is_empty()
            && stretch.late_takes().is_none_or(|takes| {
                takes.is_never_negative(&is_count)
                    && !meters(earlier.collect()).contains(MeterId::TIME)
            })
    }

    pub(super) fn stretch(&mut self, stretch: &Stretch<'a>) {
        self.choose(stretch.before, &[], &|this| {
            this.choose(stretch.after, &[], &|this| this.make_lengths(stretch))
        })
    }

    fn make_lengths(&mut self, stretch: &Stretch<'a>) {
        // A clock that starts at a constant would not be kept in a register, to which more can be added.
        let takes = match stretch.late_takes() {
            Some(_) => Temp(self.reg(Const(0))),
            None => self.value(stretch.takes),
        };
        let longest = self.value(stretch.longest);
        let longest = self.pin(longest);
        self.start_clock(takes);
        let is_steady = matches!((takes, longest), (Const(_), Const(LONG_STRETCH..)));
        let can_settle = is_steady && stretch.obstacle_to_settling(self.layout).is_none();
        let settled = can_settle.then(|| self.settled());
        stretch.prologue.iter().for_each(|statement| self.statement(statement));
        self.expect_changes();
        self.count_through(Const(1), longest, &mut |this, length| {
            if let Some((counter, first)) = stretch.counter {
                let number = this.binary(Binary::Add, length, Const(first - 1));
                this.bind(counter, number);
            }
            this.block(stretch.pass);
            this.option(|this| this.end_at(stretch, length));
            if let Some(marks) = settled {
                this.code.jump_if(Op::Settled(marks), true, this.failure());
            }
        });
    }

    fn end_at(&mut self, stretch: &Stretch<'a>, length: Operand) {
        let (shortest, refused) = (Const(stretch.shortest), self.failure());
        self.unless(refused, |this, yes, no| {
            this.compare(Comparison::LessOrEqual, shortest, length, yes, no)
        });
        self.bind(stretch.length, length);
        for test in &stretch.tests {
            let holds = self.value_at_first(test);
            self.unless(refused, |this, yes, no| this.is_true(holds, yes, no));
        }
        if let Some(takes) = stretch.late_takes() {
            let takes = self.value_at_first(takes);
            self.advance(MeterId::TIME, takes);
        }
        self.play(stretch.rest, &Self::after_move);
    }

    /// As the turn began.
    fn value_at_first(&mut self, expr: &'a Expr) -> Operand {
        let reads_state = |node: Node| match node {
            Node::Expr(Expr { kind: ExprKind::Variable(id), .. }) => {
                self.layout.variables[id.index()].is_some()
            }
            Node::Expr(Expr { kind, .. }) => {
                matches!(kind, ExprKind::Unary(..) | ExprKind::Field(_) | ExprKind::Blocked { .. })
            }
            _ => true,
        };
        if !Node::Expr(expr).descendants().any(reads_state) {
            return self.value(expr);
        }
        self.old_value(expr)
    }

    fn settled(&mut self) -> ListId {
        let known = self.runner.core.tables.settled;
        let marks = known
            .unwrap_or_else(|| self.new_list(vec![0; (1_usize << self.layout.bits).div_ceil(64)]));
        *self.runner.core.tables.settled.insert(marks)
    }
}

/// For a search that has cut no move short, what prevents that. `None` if no move is long.
pub fn obstacle_to_settling(layout: &Layout) -> Option<Obstacle> {
    let is_long = |it: &Stretch| it.longest.constant().is_none_or(|it| it >= LONG_STRETCH);
    layout.level.rules.moves.iter().find_map(|rule| {
        let why = "They need a move of a fixed cost, whose greatest length is 8 or more and fixed for the level, in a search that is neither tiny nor guided.";
        let stretch = Stretch::of(rule).filter(is_long)?;
        Some(stretch.obstacle_to_settling(layout).unwrap_or(Obstacle::at(rule.span, why)))
    })
}

/// The first member and the `n` of `1..=n` or `0..n`.
fn first_and_count(set: &List) -> Option<(Value, &Expr)> {
    let (low, high) = set.range()?;
    match (low.constant()?, &high.kind) {
        (0, ExprKind::Binary(Binary::Subtract, count, one)) if one.constant() == Some(1) => {
            Some((0, count))
        }
        (1, _) => Some((1, high)),
        _ => None,
    }
}
