//! Restates a question about each member of a set as a sieve's formula.
//!
//! What depends only on the member and the level is worked out for each. The first cell that does not
//! depend on the member is the input, or else the first two such numbers. Of the rest, nothing is known.

use super::{Aim, Input, Lowering, Question, Source};
use crate::compile::Obstacle;
use crate::compile::bytecode::sieve::{Formula, Term, TermId};
use crate::rules::{
    Axis, Binary, Comparison, Expr, ExprKind, Id, Interval, LocalId, Node, Point, Scalar, Unary,
    Value,
};
use crate::world::Domain;

/// An argument of a `let` is restated wherever it is used, which could double the terms again and again.
const MAX_STEPS: usize = 512;

pub struct Translation<'a> {
    pub formula: Formula,
    pub inputs: [Option<Input<'a>>; 2],
    /// Whether no part of it is unknown.
    pub is_whole: bool,
}

pub struct Translator<'t, 'l, 'a> {
    pub(super) lowering: &'t mut Lowering<'l, 'a>,
    pub(super) question: &'t Question<'t, 'a>,
    pub(super) members: &'t [Value],
    takes_numbers: bool,
    /// The arguments of the `let`s that have been entered.
    arguments: Vec<(LocalId, &'a Expr)>,
    terms: Vec<Term>,
    inputs: [Option<Input<'a>>; 2],
    is_whole: bool,
    steps: usize,
}

impl<'t, 'l, 'a> Translator<'t, 'l, 'a> {
    /// `None` if there is no input.
    pub fn translate(
        lowering: &'t mut Lowering<'l, 'a>,
        question: &'t Question<'t, 'a>,
        members: &'t [Value],
    ) -> Option<Result<Translation<'a>, Obstacle>> {
        let mut this = Self {
            lowering,
            question,
            members,
            takes_numbers: false,
            arguments: Vec::new(),
            terms: Vec::new(),
            inputs: [None; 2],
            is_whole: true,
            steps: 0,
        };
        let mut formula = this.formula();
        if this.inputs[0].is_none() {
            (this.takes_numbers, this.is_whole, this.steps) = (true, true, 0);
            formula = this.formula();
        }
        this.inputs[0]?;
        let mut asked = question.conditions.iter().copied().chain(question.aim.body());
        Some(match asked.find_map(|it| this.risk_in(it)) {
            Some(risk) => Err(Obstacle::at(
                risk.span,
                "This might be an error, such as a division by 0 or an index out of range, for a member that is far away. So all are gone through.",
            )),
            None => Ok(Translation { formula, inputs: this.inputs, is_whole: this.is_whole }),
        })
    }

    fn formula(&mut self) -> Formula {
        let (mut test, mut rank) = (self.constant(1), None);
        for condition in self.question.conditions {
            let holds = self.number(condition);
            test = self.both(test, holds);
        }
        let zero = self.constant(0);
        match self.question.aim {
            Aim::Each => {}
            Aim::Holding(body) | Aim::Failing(body) => {
                let is_holding = matches!(self.question.aim, Aim::Holding(_));
                let comparison = if is_holding { Comparison::NotEqual } else { Comparison::Equal };
                let body = self.number(body);
                let matters = self.add(Term::Binary(Binary::Compare(comparison), body, zero));
                test = self.both(test, matters);
            }
            Aim::Least(body) => rank = Some(self.number(body)),
            Aim::Greatest(body) => {
                let body = self.number(body);
                rank = Some(self.add(Term::Binary(Binary::Subtract, zero, body)));
            }
        }
        Formula { terms: std::mem::take(&mut self.terms), test, rank }
    }

    fn add(&mut self, term: Term) -> TermId {
        self.terms.push(term);
        self.terms.len() - 1
    }

    fn constant(&mut self, value: Value) -> TermId {
        self.add(Term::Within(Interval::just(value)))
    }

    fn unknown(&mut self, within: Interval) -> TermId {
        self.is_whole = false;
        self.add(Term::Within(within))
    }

    fn both(&mut self, a: TermId, b: TermId) -> TermId {
        let zero = self.constant(0);
        self.add(Term::If([a, b, zero]))
    }

    fn argument(&self, local: LocalId) -> Option<&'a Expr> {
        self.arguments.iter().rfind(|it| it.0 == local).map(|it| it.1)
    }

    fn within<T>(
        &mut self,
        argument: (LocalId, &'a Expr),
        translate: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.arguments.push(argument);
        let translated = translate(self);
        self.arguments.pop();
        translated
    }

    fn number(&mut self, expr: &'a Expr) -> TermId {
        self.steps += 1;
        let term = match &expr.kind {
            _ if self.steps > MAX_STEPS => return self.unknown(Interval::ANY),
            _ if let Some(values) = self.for_each_member(expr) => return self.known(values),
            ExprKind::Local(local) if let Some(value) = self.argument(*local) => {
                return self.number(value);
            }
            ExprKind::Local(_) | ExprKind::Variable(_) => return self.variable(expr),
            ExprKind::Bind { local, value, body } => {
                return self.within((*local, value), |this| this.number(body));
            }
            ExprKind::Aside(inner) | ExprKind::Unary(Unary::Absolute | Unary::Lap(_), inner) => {
                return self.number(inner);
            }
            ExprKind::Unary(
                Unary::Coordinate(axis) | Unary::RelativeCoordinate(axis) | Unary::Component(axis),
                point,
            ) if let Some(index) = Axis::OF_A_FLOOR.iter().position(|it| it == axis) => {
                return self.point(point)[index];
            }
            ExprKind::Unary(Unary::Abs, number) => Term::Abs(self.number(number)),
            ExprKind::Unary(Unary::Negate, number) => {
                Term::Binary(Binary::Subtract, self.constant(0), self.number(number))
            }
            ExprKind::Unary(Unary::Not, test) => {
                Term::If([self.number(test), self.constant(0), self.constant(1)])
            }
            ExprKind::And(a, b) => Term::If([self.number(a), self.number(b), self.constant(0)]),
            ExprKind::Or(a, b) => Term::If([self.number(a), self.constant(1), self.number(b)]),
            ExprKind::If { condition, then, otherwise } => {
                Term::If([condition, then, otherwise].map(|it| self.number(it)))
            }
            ExprKind::Binary(Binary::Manhattan, a, b) if self.is_flat() => self.manhattan(a, b),
            ExprKind::Binary(Binary::Proximity(reach), a, b) if self.is_flat() => {
                let distance = self.manhattan(a, b);
                Term::Binary(
                    Binary::Min,
                    self.add(distance),
                    self.constant(Value::from(*reach) + 1),
                )
            }
            ExprKind::Binary(
                operator @ Binary::Compare(Comparison::Equal | Comparison::NotEqual),
                a,
                b,
            ) if self.is_flat() && (self.is_cell(a) || self.is_cell(b)) => {
                let distance = self.manhattan(a, b);
                Term::Binary(*operator, self.add(distance), self.constant(0))
            }
            ExprKind::Contains { list, member }
                if let Some(piece) = self.lowering.lone_piece_of(list) =>
            {
                let (own, other) = (self.input(Source::Piece(piece)), self.point(member));
                let are_same = |axis: usize| {
                    Term::Binary(Binary::Compare(Comparison::Equal), own[axis], other[axis])
                };
                let [rows, cols] = [0, 1].map(|axis| self.add(are_same(axis)));
                // They may yet be on different floors.
                let maybe = self.add(Term::Within(Interval { low: 0, high: 1 }));
                Term::If([self.both(rows, cols), maybe, self.constant(0)])
            }
            ExprKind::Binary(operator, a, b) => {
                Term::Binary(*operator, self.number(a), self.number(b))
            }
            _ => return self.unknown(Interval::ANY),
        };
        self.add(term)
    }

    fn is_flat(&self) -> bool {
        self.lowering.board.topology.is_flat()
    }

    fn is_cell(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Unary(Unary::CellOf, _) | ExprKind::Binary(Binary::Shift, ..) => true,
            ExprKind::Cell(_) | ExprKind::RelativeCell(_) => true,
            ExprKind::Element { array, .. } => array.element == Scalar::Cell,
            _ => false,
        }
    }

    fn can_take(&self, source: Source) -> bool {
        !self.takes_numbers && self.inputs[0].is_none_or(|it| it.0.is_same_as(source))
    }

    /// The row and the column of a cell, which are unknown if something else is the input.
    fn input(&mut self, source: Source<'a>) -> [TermId; 2] {
        if !self.can_take(source) {
            return [self.unknown(Interval::ANY); 2];
        }
        self.inputs = Axis::OF_A_FLOOR.map(|axis| Some((source, Some(axis))));
        [0, 1].map(|axis| self.add(Term::Input(axis)))
    }

    fn known(&mut self, values: Vec<Value>) -> TermId {
        match values.iter().all(|&it| it == values[0]) {
            true => self.constant(values[0]),
            false => self.add(Term::Known(values)),
        }
    }

    fn variable(&mut self, expr: &'a Expr) -> TermId {
        let is_its = |input: &Option<Input>| {
            input.is_none_or(|(own, _)| own.is_same_as(Source::Value(expr)))
        };
        if self.takes_numbers
            && self.is_ready(expr)
            && let Some(index) = self.inputs.iter().position(is_its)
        {
            self.inputs[index] = Some((Source::Value(expr), None));
            return self.add(Term::Input(index));
        }
        let domains = &self.lowering.layout.level.domains.variables;
        self.unknown(match expr.kind {
            ExprKind::Variable(id) if let Domain::Range(low, high) = domains[id.index()] => {
                Interval { low, high }
            }
            _ => Interval::ANY,
        })
    }

    fn manhattan(&mut self, a: &'a Expr, b: &'a Expr) -> Term {
        let [rows, cols] = self.join(Binary::Subtract, a, b).map(|gap| self.add(Term::Abs(gap)));
        let flat = Term::Binary(Binary::Add, rows, cols);
        // A trigger's `this` may be a fence, which is as if on a distant floor.
        let is_other_local =
            |it: Node| it.local_used().is_some_and(|it| it != self.question.binding.local);
        let names_other =
            [a, b].into_iter().flat_map(|it| Node::Expr(it).descendants()).any(is_other_local);
        if !(self.lowering.board.topology.fenced && names_other) {
            return flat;
        }
        Term::Binary(
            Binary::Add,
            self.add(flat),
            self.unknown(Interval { low: 0, ..Interval::ANY }),
        )
    }

    fn join(&mut self, operator: Binary, a: &'a Expr, b: &'a Expr) -> [TermId; 2] {
        let (a, b) = (self.point(a), self.point(b));
        [0, 1].map(|axis| self.add(Term::Binary(operator, a[axis], b[axis])))
    }

    /// The row and the column of a cell or a direction.
    fn point(&mut self, expr: &'a Expr) -> [TermId; 2] {
        self.steps += 1;
        match &expr.kind {
            _ if self.steps > MAX_STEPS => [self.unknown(Interval::ANY); 2],
            _ if let Some(points) = self.for_each_member(expr) => Axis::OF_A_FLOOR
                .map(|axis| self.known(points.iter().map(|&it| Point(it).along(axis)).collect())),
            ExprKind::Local(local) if let Some(value) = self.argument(*local) => self.point(value),
            ExprKind::Bind { local, value, body } => {
                self.within((*local, value), |this| this.point(body))
            }
            ExprKind::Aside(inner) => self.point(inner),
            ExprKind::Cell(parts) | ExprKind::RelativeCell(parts) if self.is_flat() => {
                [1, 2].map(|axis| self.number(&parts[axis]))
            }
            _ if let piece @ Source::Piece(_) = self.lowering.source_of(expr) => self.input(piece),
            _ if self.can_take(Source::Value(expr)) && self.is_ready(expr) => {
                self.input(Source::Value(expr))
            }
            ExprKind::Binary(Binary::Shift | Binary::Combine, a, b) if self.is_flat() => {
                self.join(Binary::Add, a, b)
            }
            ExprKind::Binary(Binary::Between, a, b) if self.is_flat() => {
                self.join(Binary::Subtract, a, b)
            }
            _ => [self.unknown(Interval::ANY); 2],
        }
    }

    /// Whether it can be worked out before the members are gone through.
    fn is_ready(&self, expr: &Expr) -> bool {
        let (node, Question { binding, unbound, .. }) = (Node::Expr(expr), self.question);
        !(node.uses(binding.local)
            || node.uses_any(unbound)
            || self.arguments.iter().any(|it| node.uses(it.0)))
    }
}
