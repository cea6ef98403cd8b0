//! Expressions: from code to one value.

use super::operator::compare;
use super::{Fault, Halt, Machine, Observer, Run};
use crate::diagnostic::Span;
use crate::rules::{
    Axis, Binary, Binding, Comparison, Expr, ExprKind, Fold, INFINITE, Id, MemoId, Unary,
};
use crate::rules::{Periodic, Point, Threshold, Value};

impl<'a, O: Observer> Machine<'a, O> {
    #[inline(always)]
    pub(super) fn eval(&mut self, expr: &'a Expr) -> Run<Value> {
        match expr.kind {
            ExprKind::Const(value) => Ok(value),
            ExprKind::Local(local) => Ok(*self.local(local)),
            _ => self.compute(expr),
        }
    }

    #[inline(always)]
    pub(super) fn holds(&mut self, condition: &'a Expr) -> Run<bool> {
        Ok(self.eval(condition)? != 0)
    }

    fn compute(&mut self, expr: &'a Expr) -> Run<Value> {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Const(_) | ExprKind::Local(_) => self.eval(expr),
            ExprKind::Variable(variable) => self.read_element(*variable, 0, span),
            ExprKind::Size(axis) => self.size(*axis, span),
            ExprKind::Meter(meter) => {
                self.observer.meter(*meter);
                Ok(self.state.meters[meter.index()])
            }
            ExprKind::Element { array, index } => self.element(array, index),
            ExprKind::Field(field) => self.read_field(field),
            ExprKind::Unary(operator, operand) => {
                let operand = self.eval(operand)?;
                self.unary(*operator, operand, span)
            }
            ExprKind::Binary(operator @ Binary::Compare(_), left, right) if O::SUPPOSES => {
                let (left, right) = (self.comparand(left)?, self.comparand(right)?);
                self.binary(*operator, left, right, span)
            }
            ExprKind::Binary(operator, left, right) => {
                let (left, right) = (self.eval(left)?, self.eval(right)?);
                self.binary(*operator, left, right, span)
            }
            ExprKind::And(left, right) => Ok((self.holds(left)? && self.holds(right)?).into()),
            ExprKind::Or(left, right) => Ok((self.holds(left)? || self.holds(right)?).into()),
            ExprKind::If { condition, then, otherwise } => {
                let branch = if self.holds(condition)? { then } else { otherwise };
                self.eval(branch)
            }
            ExprKind::Bind { local, value, body } => {
                *self.local(*local) = self.eval(value)?;
                self.eval(body)
            }
            ExprKind::Old(inner) => self.old(inner),
            ExprKind::Aside(inner) => {
                self.observer.aside(true);
                let value = self.eval(inner);
                self.observer.aside(false);
                value
            }
            ExprKind::Cell(coordinates) => {
                self.observer.coordinates();
                self.cell(coordinates, span)
            }
            ExprKind::RelativeCell(coordinates) => self.cell(coordinates, span),
            ExprKind::Only(list) => self.only(list),
            ExprKind::Contains { list, member } => {
                let member = self.eval(member)?;
                self.contains(list, member).map(Value::from)
            }
            ExprKind::Meets(left, right) => self.meets(left, right).map(Value::from),
            ExprKind::IsEmpty(list) => self.is_empty(list).map(Value::from),
            ExprKind::Count(list) => self.count(list),
            ExprKind::Same { left, right, ordered } => {
                self.same(left, right, *ordered).map(Value::from)
            }
            ExprKind::Fold { fold, binder, body } => self.fold(*fold, binder, body, span),
            ExprKind::Blocked { piece, direction } => {
                let (piece, direction) = (self.eval(piece)?, self.eval(direction)?);
                self.blocked(piece as usize, Point(direction), span).map(Value::from)
            }
            ExprKind::Distance(distance) => self.distance(distance, span),
            ExprKind::Ray { from, way, over } => self.end_of_ray(from, way, over),
            ExprKind::Periodic(periodic) => self.periodic(periodic, span),
            ExprKind::Threshold(threshold) => self.threshold(threshold),
            ExprKind::Roster { question, written } => self.ask_roster(*question, written),
            ExprKind::Shortcut { quick, written } => self.shortcut(quick, written),
            ExprKind::Memo { memo, value, cell } => {
                if *cell {
                    self.observer.absolute();
                }
                self.memos[memo.index()]
                    .filter(|_| !O::SETS_UP)
                    .map_or_else(|| self.memoize(*memo, value), Ok)
            }
        }
    }

    #[inline(never)]
    fn old(&mut self, inner: &'a Expr) -> Run<Value> {
        self.looking_back(inner.span, |machine| machine.eval(inner))
    }

    #[inline(never)]
    fn shortcut(&mut self, quick: &'a Expr, written: &'a Expr) -> Run<Value> {
        let scratch = self.scratch.len();
        match self.eval(quick) {
            Err(Halt::Fault) => {
                self.scratch.truncate(scratch);
                self.eval(written)
            }
            value => value,
        }
    }

    #[cold]
    fn memoize(&mut self, memo: MemoId, inner: &'a Expr) -> Run<Value> {
        let value = self.once_per_level(|machine| machine.eval(inner))?;
        self.memos[memo.index()] = Some(value);
        Ok(value)
    }

    /// Evaluates ahead of the rules as written. Gives `None` for a fault, which they might never meet.
    pub(super) fn ahead<T>(&mut self, work: impl FnOnce(&mut Self) -> Run<T>) -> Run<Option<T>> {
        let first = self.scratch.len();
        let value = work(self);
        self.scratch.truncate(first);
        if let Err(Halt::Fault) = value { Ok(None) } else { value.map(Some) }
    }

    /// Works out something that is to be kept.
    pub(super) fn once_per_level<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.observer.memoizing(true);
        let result = work(self);
        self.observer.memoizing(false);
        result
    }

    fn size(&mut self, axis: Axis, span: Span) -> Run<Value> {
        match (self.board.size(axis), axis) {
            (0, Axis::Floor) => self.raise(span, Fault::NoSize("floors")),
            (0, Axis::Row) => self.raise(span, Fault::NoSize("rows")),
            (0, Axis::Col) => self.raise(span, Fault::NoSize("cols")),
            (size, _) => Ok(size as Value),
        }
    }

    #[inline(never)]
    fn cell(&mut self, [floor, row, col]: &'a [Expr; 3], span: Span) -> Run<Value> {
        match Point::checked(self.eval(floor)?, self.eval(row)?, self.eval(col)?) {
            Some(cell) => Ok(self.board.wrap(cell).0),
            None => self.raise(span, Fault::Overflow),
        }
    }

    #[inline(never)]
    fn fold(
        &mut self,
        fold: Fold,
        binder: &'a [Binding],
        body: &'a Expr,
        span: Span,
    ) -> Run<Value> {
        let operator = match fold {
            Fold::Any | Fold::All => {
                let sought = fold == Fold::Any;
                let found =
                    self.search(binder, &mut |machine| Ok(machine.holds(body)? == sought))?;
                return Ok((found == sought).into());
            }
            Fold::Sum => Binary::Add,
            Fold::Min => Binary::Min,
            Fold::Max => Binary::Max,
        };
        let mut total = (fold == Fold::Sum).then_some(0);
        self.search(binder, &mut |machine| {
            let value = machine.eval(body)?;
            total = Some(
                total.map_or(Ok(value), |total| machine.binary(operator, total, value, span))?,
            );
            Ok(false)
        })?;
        total.map_or_else(|| self.raise(span, Fault::NothingToCompare), Ok)
    }

    #[inline(never)]
    fn periodic(&mut self, periodic: &'a Periodic, span: Span) -> Run<Value> {
        let (value, modulus) = (self.eval(&periodic.value)?, self.eval(&periodic.modulus)?);
        let operator = periodic.slope.map_or(Binary::Remainder, Binary::RemainderAlong);
        let remainder = self.binary(operator, value, modulus, span)?;
        let mut period = modulus.unsigned_abs();
        for divisor in &periodic.divisors {
            period = period.saturating_mul(self.eval(divisor)?.unsigned_abs().max(1));
        }
        self.observer.period(periodic.meters, period, span)?;
        Ok(remainder)
    }

    #[inline(never)]
    fn threshold(&mut self, test: &'a Threshold) -> Run<Value> {
        let (rising, is_stuck) = match &test.rising.kind {
            // An infinite distance less a meter never falls. The greatest finite one compares alike.
            ExprKind::Unary(Unary::Negate, falling) => match self.eval(falling)? {
                INFINITE => (1 - INFINITE, true),
                value => match super::operator::unary(&self.board, Unary::Negate, value) {
                    Some(rising) => (rising, false),
                    None => return self.raise(test.rising.span, Fault::Overflow),
                },
            },
            _ => (self.eval(&test.rising)?, false),
        };
        let bound = self.eval(&test.bound)?;
        let settled_at = match test.comparison {
            Comparison::Less | Comparison::GreaterOrEqual => bound,
            _ => bound.saturating_add(1),
        };
        let settled = rising >= settled_at || bound == INFINITE || is_stuck;
        self.observer.threshold(
            test,
            if settled { 0 } else { settled_at.abs_diff(rising) },
            &self.state,
        )?;
        Ok(compare(test.comparison, rising, bound).into())
    }
}
