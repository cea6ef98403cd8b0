//! Answers an `any` or an `all` over a fixed set from a [plot](crate::compile::bytecode::plot).

mod claim;

use super::condition::Quantifier;
use super::list::{Aim, Manner};
use super::sifting::Question;
use super::{Const, Label, Lowering, Op, Operand, enter};
use crate::compile::bytecode::plot::{Place, Plot, Reply};
use crate::diagnostic::Span;
use crate::rules::{Expr, Fold, Value};
use claim::{Claim, Reading};

/// Fewer members than this are soon gone through, unless each has a loop of its own.
const MANY: usize = if cfg!(test) { 2 } else { 24 };

/// The quantifiers that have a plot, each with its number.
#[derive(Default)]
pub struct Plottings<'a>(Vec<(&'a Expr, u32)>);

impl Plottings<'_> {
    pub fn spans(&self) -> Vec<Span> {
        let mut spans: Vec<_> = self.0.iter().map(|it| it.0.span).collect();
        spans.dedup();
        spans
    }
}

type Parts = [Operand; size_of::<Place>() / size_of::<Value>()];

impl<'a> Lowering<'_, 'a> {
    /// Does what [`Lowering::scan`] does, by a plot where one can tell.
    pub(super) fn plotted(
        &mut self,
        quantifier: &'a Expr,
        parts: Quantifier<'a>,
        exits @ [found, missing]: [Label; 2],
    ) {
        let reading = Reading::of(self, quantifier, parts.0 == Fold::Any);
        let plot = reading.as_ref().and_then(|it| self.plot_for(quantifier, parts, it));
        let Some((reading, plot)) = reading.zip(plot) else {
            return self.scan(quantifier, parts, exits);
        };
        let place = reading.place.iter().map(|&it| self.value_of(it)).collect();
        let moment = reading.moment.iter().map(|it| self.value(it)).collect();
        let [place, moment] = [place, moment].map(|values: Vec<_>| {
            let registers = values.into_iter().map(|it| self.reg(it).into()).collect();
            self.new_list(registers)
        });
        let (top, undrawn) = (self.code.here(), self.code.label());
        let reply = self.make(|to| Op::Consult { to, plot, place, moment });
        for (given, label) in
            [(Reply::Unmarked, missing), (Reply::Marked, found), (Reply::Undrawn, undrawn)]
        {
            self.leave_if_equal(reply, Const(given as Value), label);
        }
        // It is seldom run, and its passes are to be counted.
        let copies = std::mem::replace(&mut self.allowance.copies, 1);
        self.draw(plot, &[&reading.claim], [Const(0); _]);
        self.allowance.copies = copies;
        self.code.emit(Op::Drawn(plot));
        self.code.jump(top);
        self.code.bind(undrawn);
        let ends = exits.map(|_| self.code.label());
        self.scan(quantifier, parts, ends);
        for (end, exit) in ends.into_iter().zip(exits) {
            self.code.bind(end);
            self.code.emit(Op::Scanned(plot));
            self.code.jump(exit);
        }
    }

    /// `None` if going through the members takes no longer.
    fn plot_for(
        &mut self,
        quantifier: &'a Expr,
        (fold, binder, body): Quantifier<'a>,
        Reading { claim, place, .. }: &Reading<'a>,
    ) -> Option<u32> {
        if let Some(known) =
            self.shared.plottings.0.iter().find(|it| std::ptr::eq(it.0, quantifier))
        {
            return Some(known.1);
        }
        let Claim::Some { set, then, .. } = claim else { return None };
        let members = self.fixed_members(set).filter(|it| it.len() >= MANY || then.has_loop())?;
        let conditions: Vec<_> = binder[0].filter.iter().collect();
        let aim = if binder.len() == 1 { Aim::of(fold, body) } else { Aim::Each };
        let question = Question { binding: &binder[0], conditions: &conditions, aim, unbound: &[] };
        // The tests need both.
        if !cfg!(test) && self.sifting(&question).is_some_and(|it| it.is_sharp) {
            return None;
        }
        let plot = Plot::new(self.board, place.len(), members.len());
        let plot = enter(&mut self.runner.core.tables.plots, plot);
        self.shared.plottings.0.push((quantifier, plot));
        Some(plot)
    }

    /// Marks each place at which all of some claims hold, given the parts of it that earlier ones settled.
    /// This evaluates all that the quantifier would for any place, so it misses no fault.
    fn draw(&mut self, plot: u32, claims: &[&Claim<'a>], parts: Parts) {
        if !self.code.proceeds() {
            return;
        }
        let Some((claim, rest)) = claims.split_first() else {
            let place = parts.map(|it| self.reg(it));
            return self.code.emit(Op::Plot { plot, place });
        };
        let settle = |this: &mut Self, part: usize, value| {
            let mut parts = parts;
            parts[part] = this.pin(value);
            this.draw(plot, rest, parts)
        };
        let go_on =
            |this: &mut Self, first: &[&Claim<'a>]| this.draw(plot, &[first, rest].concat(), parts);
        // A later claim may bind a local of the same number as one that this has yet to read again.
        let bound = self.locals.bound.clone();
        match claim {
            Claim::Test(test, holds) => self.only_if(
                |this, yes, no| match holds {
                    true => this.condition(test, yes, no),
                    false => this.condition(test, no, yes),
                },
                |this| go_on(this, &[]),
            ),
            Claim::Is(part, value) => {
                let value = self.value(value);
                settle(self, *part, value)
            }
            Claim::IsIn(part, list) => {
                self.visit(list, Manner::Anyhow, &mut |this, value| settle(this, *part, value))
            }
            Claim::Both(both) => go_on(self, &both.each_ref()),
            Claim::Either(either) => either.iter().for_each(|it| go_on(self, &[it])),
            Claim::Given { local, value, then } => {
                self.bind_argument(*local, value);
                go_on(self, &[then])
            }
            Claim::Some { local, set, then } => {
                self.visit(set, Manner::Anyhow, &mut |this, member| {
                    this.bind(*local, member);
                    go_on(this, &[then])
                })
            }
        }
        self.locals.bound = bound;
    }
}
