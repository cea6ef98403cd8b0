//! Expressions that give values.

use super::list::{Aim, Manner};
use super::members::Members;
use super::{BAIL, Bound, Const, Label, Live, Lowering, Op, Operand, Reg, Temp, enter};
use crate::compile::meters::Precision;
use crate::eval::operator;
use crate::rules::{
    Binary, Binding, Comparison, Expr, ExprKind, Fold, INFINITE, Id, List, ListKind, LocalId,
    Periodic, Point, Scalar, Threshold, Topology, Unary, Value, VarId,
};

impl<'a> Lowering<'_, 'a> {
    pub(super) fn value(&mut self, expr: &'a Expr) -> Operand {
        if !self.code.proceeds() {
            return Const(0);
        }
        match &expr.kind {
            _ if let Some(invariant) = self.invariant(expr) => self.recall(invariant),
            ExprKind::Const(value) => Const(*value),
            ExprKind::Local(local) => self.local(*local),
            ExprKind::Variable(variable) => self.element_of(*variable, Const(0)),
            ExprKind::Size(_) | ExprKind::Roster { .. } | ExprKind::Memo { .. } => {
                self.shared.folder.refresh();
                let value =
                    self.shared.folder.evaluate_in(self.locals.bound.len() as u32, &[], expr);
                value.map_or_else(|_| self.bail(), Const)
            }
            ExprKind::Meter(meter) => self.meter(*meter),
            ExprKind::Element { array, index } => self.element(array, index),
            ExprKind::Field(field) => self.read_field(field),
            ExprKind::Unary(operator, operand) => {
                let operand = self.value(operand);
                self.unary(*operator, operand)
            }
            ExprKind::Binary(Binary::Shift, from, last)
                if let ExprKind::Binary(Binary::Shift, cell, first) = &from.kind =>
            {
                let [cell, first, last] = [cell, first, last].map(|it| self.value(it));
                self.shift_twice(cell, first, last)
            }
            ExprKind::Binary(operator, left, right) => {
                let (left, right) = (self.value(left), self.value(right));
                self.binary(*operator, left, right)
            }
            ExprKind::If { condition, then, otherwise } => self.either(
                |this, yes, no| this.condition(condition, yes, no),
                |this, holds| this.value(if holds { then } else { otherwise }),
            ),
            ExprKind::Bind { local, value, body } => {
                self.bind_argument(*local, value);
                self.value(body)
            }
            ExprKind::Old(inner) if let Some(cell) = self.cell_at_first(inner) => cell,
            ExprKind::Old(inner) => self.old_value(inner),
            ExprKind::Aside(inner) | ExprKind::Shortcut { quick: inner, .. } => self.value(inner),
            ExprKind::Cell(coordinates) | ExprKind::RelativeCell(coordinates) => {
                match coordinates.each_ref().map(|it| self.value(it)) {
                    [Const(floor), Const(row), Const(col)]
                        if let Some(cell) = Point::checked(floor, row, col) =>
                    {
                        Const(self.board.wrap(cell).0)
                    }
                    coordinates => {
                        let [floor, row, col] = coordinates.map(|it| self.reg(it));
                        self.make(|to| Op::Cell { to, floor, row, col })
                    }
                }
            }
            ExprKind::Only(list) => self.only(list),
            ExprKind::Count(list) => self.count(list),
            ExprKind::Fold { fold: fold @ (Fold::Sum | Fold::Min | Fold::Max), binder, body } => {
                self.fold(*fold, binder, body)
            }
            ExprKind::Distance(distance) => self.distance(distance),
            ExprKind::Ray { from, way, over } => self.end_of_ray(from, way, over),
            ExprKind::Periodic(periodic) => self.periodic(periodic),
            ExprKind::And(..)
            | ExprKind::Or(..)
            | ExprKind::Contains { .. }
            | ExprKind::Meets(..)
            | ExprKind::IsEmpty(_)
            | ExprKind::Same { .. }
            | ExprKind::Fold { fold: Fold::Any | Fold::All, .. }
            | ExprKind::Blocked { .. }
            | ExprKind::Threshold(_) => self.truth(|this, yes, no| this.condition(expr, yes, no)),
        }
    }

    pub(super) fn local(&mut self, local: LocalId) -> Operand {
        match self.locals.bound[local.index()] {
            Bound::Value(value) => value,
            Bound::Assignable(register, _) => Live(register),
            Bound::Nothing | Bound::List(_) => self.bail(),
        }
    }

    /// `old` may change what a register holds, and a divisor is read again by a later statement.
    pub(super) fn bind_argument(&mut self, local: LocalId, value: &'a Expr) {
        let value = self.value(value);
        self.locals.bound[local.index()] = Bound::Value(self.pin(value));
    }

    /// One of two values, by a test.
    pub(super) fn either(
        &mut self,
        test: impl FnOnce(&mut Self, Label, Label),
        mut value: impl FnMut(&mut Self, bool) -> Operand,
    ) -> Operand {
        let (yes, no, end) = (self.code.label(), self.code.label(), self.code.label());
        test(self, yes, no);
        if !(self.code.is_used(yes) && self.code.is_used(no)) {
            let holds = self.code.is_used(yes);
            self.code.bind(if holds { yes } else { no });
            return value(self, holds);
        }
        let result = self.temp();
        for (label, holds) in [(yes, true), (no, false)] {
            self.code.bind(label);
            let value = value(self, holds);
            self.copy(result, value);
            self.code.jump(end);
        }
        self.code.bind(end);
        Temp(result)
    }

    pub(super) fn truth(&mut self, test: impl FnOnce(&mut Self, Label, Label)) -> Operand {
        self.either(test, |_, holds| Const(holds.into()))
    }

    pub(super) fn old_value(&mut self, expr: &'a Expr) -> Operand {
        self.looking_back(|this| {
            let value = this.value(expr);
            this.pin(value)
        })
    }

    pub(super) fn looking_back<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let is_outermost = !std::mem::replace(&mut self.is_looking_back, true);
        let has_changed = is_outermost && self.writes > 0;
        if has_changed {
            self.code.emit(Op::LookBack(true));
        }
        let result = lower(self);
        if has_changed {
            self.code.emit(Op::LookBack(false));
        }
        self.is_looking_back = !is_outermost;
        result
    }

    pub(super) fn unary(&mut self, operator: Unary, operand: Operand) -> Operand {
        match (operator, operand) {
            (Unary::CellOf, _) => {
                self.leave_if_gone(operand, BAIL);
                self.position(operand)
            }
            (Unary::PieceGlyph(_), _) => self.glyph_of(operand),
            (Unary::CellGlyph, _) => {
                let at = self.reg(operand);
                self.compute([at; 2], |to| Op::Glyph { to, at })
            }
            (Unary::Absolute | Unary::Lap(_), _) => operand,
            (_, Const(value)) => {
                operator::unary(&self.board, operator, value).map_or_else(|| self.bail(), Const)
            }
            (
                Unary::Coordinate(axis) | Unary::RelativeCoordinate(axis) | Unary::Component(axis),
                Temp(point) | Live(point),
            ) => self.compute([point; 2], |to| Op::Along { to, axis, point }),
            (Unary::Sign, Temp(from) | Live(from)) => {
                self.compute([from; 2], |to| Op::Sign { to, from })
            }
            (_, Temp(from) | Live(from)) => {
                let operators = &mut self.runner.core.tables.operators;
                let known = operators.iter().position(|&it| it == operator);
                let operator = known.map_or_else(|| enter(operators, operator), |it| it as u32);
                self.compute([from; 2], |to| Op::Unary { to, operator, from })
            }
        }
    }

    pub(super) fn binary(&mut self, operator: Binary, left: Operand, right: Operand) -> Operand {
        match (operator, left, right) {
            (_, Const(a), Const(b)) => {
                operator::binary(&self.board, operator, a, b).map_or_else(|| self.bail(), Const)
            }
            (Binary::Add | Binary::Subtract, _, Const(0)) => left,
            (Binary::Add, Const(0), _) => right,
            (Binary::Scale, _, Const(1)) => left,
            _ => {
                let (inputs, topology) = ([self.reg(left), self.reg(right)], self.board.topology);
                self.compute(inputs, |to| binary_op(topology, operator, to, inputs))
            }
        }
    }

    /// As in `you.cell + y * down + x * right`, where the two directions are often known.
    fn shift_twice(&mut self, cell: Operand, first: Operand, last: Operand) -> Operand {
        let is_short =
            |it| matches!(it, Const(it) if self.board.manhattan(Point::STILL, Point(it)) < 1 << 10);
        if is_short(first)
            && is_short(last)
            && !(self.board.topology.wraps || self.board.topology.hex)
        {
            let both = self.binary(Binary::Combine, first, last);
            return self.binary(Binary::Shift, cell, both);
        }
        let between = self.binary(Binary::Shift, cell, first);
        self.binary(Binary::Shift, between, last)
    }

    pub(super) fn binary_into(&mut self, to: Reg, operator: Binary, left: Operand, right: Operand) {
        let inputs = [self.reg(left), self.reg(right)];
        self.code.forget(to);
        self.code.emit(binary_op(self.board.topology, operator, to, inputs));
    }

    fn element(&mut self, array: &'a List, index: &'a Expr) -> Operand {
        let index = self.value(index);
        if let ListKind::Variable(variable) = array.kind {
            return self.element_of(variable, index);
        }
        match (self.members(array), index) {
            (Members::Few(few), Const(index)) if few.iter().all(|it| it.is_sure()) => {
                few.get(index as usize).map_or_else(|| self.bail(), |member| member.value)
            }
            (members, _) => self.item(members, index),
        }
    }

    pub(super) fn item(&mut self, members: Members, index: Operand) -> Operand {
        if let (&Members::Fixed(list), Const(index)) = (&members, index) {
            let item = self.runner.core.tables.lists[list as usize].get(index as usize).copied();
            return item.map_or_else(|| self.bail(), Const);
        }
        let (list, index) = (self.listed(members), self.reg(index));
        self.make(|to| Op::Item { to, list, index })
    }

    fn element_of(&mut self, variable: VarId, index: Operand) -> Operand {
        let value = if self.layout.variables[variable.index()].is_some() {
            let index = self.reg(index);
            self.compute([index; 2], |to| Op::Read { to, variable, index })
        } else {
            let values = self.param(variable);
            self.item(values, index)
        };
        self.typed(value, self.rules[variable].element)
    }

    /// Notes what a value is, if it is a piece.
    pub(super) fn typed(&mut self, value: Operand, scalar: Scalar) -> Operand {
        if let (Temp(register), Scalar::Piece(kinds)) = (value, scalar) {
            self.kinds.entry(register).or_insert(kinds);
        }
        value
    }

    fn only(&mut self, list: &'a List) -> Operand {
        match self.members(list) {
            Members::Few(few) if let [member] = few[..] => {
                self.unless(BAIL, |this, yes, no| this.is_true(member.is_there, yes, no));
                member.value
            }
            members => {
                let members = self.in_a_list(members);
                let length = self.length(&members);
                self.unless(BAIL, |this, yes, no| {
                    this.compare(Comparison::Equal, length, Const(1), yes, no)
                });
                let member = self.item(members, Const(0));
                self.typed(member, list.element)
            }
        }
    }

    fn count(&mut self, list: &'a List) -> Operand {
        if self.is_at_hand(list) {
            let members = self.members(list);
            return self.length(&members);
        }
        if let Some(parts) = self.census(list) {
            let sum = parts.into_iter().reduce(|sum, part| self.binary(Binary::Add, sum, part));
            return sum.unwrap_or(Const(0));
        }
        let total = self.copied(Const(0));
        self.visit(list, Manner::Once, &mut |this, _| {
            this.binary_into(total, Binary::Add, Temp(total), Const(1))
        });
        Temp(total)
    }

    fn fold(&mut self, fold: Fold, binder: &'a [Binding], body: &'a Expr) -> Operand {
        let (operator, neutral) = match fold {
            Fold::Min => (Binary::Min, Value::MAX),
            Fold::Max => (Binary::Max, Value::MIN),
            _ => (Binary::Add, 0),
        };
        let total = self.copied(Const(neutral));
        self.search_for(binder, Aim::of(fold, body), Manner::Once, &mut |this| {
            let value = this.value(body);
            this.binary_into(total, operator, Temp(total), value);
        });
        if operator != Binary::Add {
            // There may have been nothing to compare.
            self.leave_if_equal(Temp(total), Const(neutral), BAIL);
        }
        Temp(total)
    }

    /// Bails unless the layout keeps enough of the meters.
    fn periodic(&mut self, periodic: &'a Periodic) -> Operand {
        let (value, modulus) = (self.value(&periodic.value), self.value(&periodic.modulus));
        let (remainder, mut period) = (self.binary(Binary::Remainder, value, modulus), modulus);
        for divisor in &periodic.divisors {
            let divisor = self.value(divisor);
            period = self.binary(Binary::Multiply, period, divisor);
        }
        let precisions = periodic.meters.iter().map(|meter| self.layout.precisions[meter.index()]);
        for precision in precisions.filter(|it| it.exact != Precision::ALWAYS) {
            let rest = self.binary(Binary::Remainder, Const(precision.period as Value), period);
            self.unless(BAIL, |this, yes, no| this.is_true(rest, no, yes));
        }
        remainder
    }

    /// Likewise.
    pub(super) fn threshold(&mut self, test: &'a Threshold, yes: Label, no: Label) {
        let (rising, bound, settled) =
            (self.value(&test.rising), self.value(&test.bound), self.code.label());
        if test.deadline && self.shared.are_deadlines_free {
            self.runner.keep_time();
        } else {
            let unsettled = match test.comparison {
                Comparison::Less | Comparison::GreaterOrEqual => Comparison::Less,
                _ => Comparison::LessOrEqual,
            };
            self.unless(settled, |this, yes, no| this.compare(unsettled, rising, bound, yes, no));
            self.leave_if_equal(bound, Const(INFINITE), settled);
            for meter in test.meters.iter() {
                let (now, exact) = (self.meter(meter), self.layout.precisions[meter.index()].exact);
                self.unless(BAIL, |this, yes, no| {
                    this.compare(Comparison::Less, now, Const(exact as Value), yes, no)
                });
            }
        }
        self.code.bind(settled);
        self.compare(test.comparison, rising, bound, yes, no);
    }
}

/// The commonest operators have instructions of their own.
fn binary_op(topology: Topology, operator: Binary, to: Reg, [a, b]: [Reg; 2]) -> Op {
    match operator {
        Binary::Add => Op::Add { to, a, b },
        Binary::Subtract => Op::Subtract { to, a, b },
        Binary::Multiply => Op::Multiply { to, a, b },
        Binary::Remainder | Binary::RemainderAlong(_) => Op::Remainder { to, a, b },
        Binary::Scale => Op::Scale { to, direction: a, by: b },
        Binary::Shift if !(topology.hex || topology.wraps) => Op::Offset { to, a, b },
        Binary::Combine => Op::Offset { to, a, b },
        _ => Op::Binary { to, operator, a, b },
    }
}
