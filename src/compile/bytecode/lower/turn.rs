//! Whole routines: a move with all its choices, or a verdict.

use super::stretch::Stretch;
use super::{BAIL, Const, Live, Lowering, Op, Operand, Reg, SidePart, Subject, Temp, enter};
use crate::compile::bytecode::op::Price;
use crate::rules::{Binding, Expr, Frame, Id, MeterId, MeterSet, Move, Node, Stmt, Value};

/// A move that always takes less than this cannot make a meter too large by itself.
const MODEST: Value = 1 << 30;

/// The meters during a move.
#[derive(Clone, Copy)]
pub struct Clock {
    takes: Operand,
    /// The meters that have their values in registers. The others gain only what the move takes.
    kept: MeterSet,
    /// How many scopes were open when those were set.
    scopes: usize,
    price: Price,
}

impl Clock {
    fn gain(self, meter: MeterId) -> Operand {
        match meter {
            MeterId::TIME => self.takes,
            _ => Const((meter == MeterId::MOVES).into()),
        }
    }
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn routine(&mut self, subject: Subject<'a>) {
        let result = match subject {
            Subject::Move(id) => {
                let rule = &self.rules[id];
                self.in_frame(rule.locals, &rule.body, |this| {
                    this.option(|this| match Stretch::of(rule).filter(|it| this.can_stretch(it)) {
                        Some(stretch) => this.stretch(&stretch),
                        None => this.choose_move(rule),
                    })
                });
                Const(0)
            }
            Subject::Part(part) => {
                // The move's own changes are then on the trail.
                self.writes += usize::from(part.looks_back());
                self.apart(|this| match part {
                    SidePart::Toll(toll) => {
                        this.in_frame(0, &[], |this| this.block(toll.code(this.rules)))
                    }
                    SidePart::Reply(_) => this.reply(&this.rules.after_move.code),
                })
            }
            Subject::Stage(statements) => self.apart(|this| this.reply(statements)),
            Subject::FirstOf(lists) => {
                for (number, conditions) in (0..).zip(lists) {
                    let number = self.reg(Const(number));
                    self.if_any(conditions, |this| this.code.emit(Op::End(number)));
                }
                Const(lists.len() as Value)
            }
            Subject::Value(expr) => self.in_frame(expr.locals, &[], |this| this.value(&expr.code)),
        };
        let result = self.reg(result);
        self.code.emit(Op::End(result));
    }

    fn if_any(&mut self, conditions: &'a [Frame<Expr>], then: impl Fn(&mut Self)) {
        for condition in conditions {
            self.in_frame(condition.locals, &[], |this| this.provided(&condition.code, &then));
        }
    }

    fn choose_move(&mut self, rule: &'a Move) {
        // `takes` comes before the body, and its fault must be met for a choice that the body refuses.
        let is_count = |expr: &Expr| {
            let counts_up =
                |it: &&Binding| it.set.range().is_some_and(|it| it.0.constant() >= Some(0));
            rule.binder.iter().filter(counts_up).any(|it| expr.is_local(it.local))
        };
        let is_sound =
            rule.takes.is_never_negative(&is_count) && !self.may_fault(Node::Expr(&rule.takes));
        // A hub is left to the evaluator, which is then spared the states that cannot jump.
        for guard in self.direct.hubs().guards_of(rule).into_iter().filter(|_| is_sound) {
            self.require(guard, self.failure());
        }
        let body = if is_sound { &rule.body[..] } else { &[] };
        self.choose(&rule.binder, body, &|this| {
            let takes = this.value(&rule.takes);
            this.start_clock(takes);
            this.play(&rule.body, &Self::after_move);
        });
    }

    pub(super) fn after_move(&mut self) {
        let after = &self.rules.after_move;
        let code = if self.shared.has_reply { &after.code[..] } else { &[] };
        self.in_frame(after.locals, code, |this| this.play(code, &Self::end_turn));
    }

    /// Lists what some part of a turn makes of a state. It is the move that advances the meters, so this
    /// runs with no clock.
    fn apart(&mut self, part: impl FnOnce(&mut Self)) -> Operand {
        self.option(|this| {
            let (stored, map) =
                (this.layout.meters.iter().map(|it| it.meter), &this.runner.core.map);
            let meters: Vec<_> =
                stored.map(|it| (map.meter_now(it), map.meter_before(it))).collect();
            meters.into_iter().for_each(|(now, before)| this.copy(now, Temp(before)));
            part(this);
            let free = enter(&mut this.runner.core.tables.costs, 0);
            this.code.emit(Op::Emit(Price::Fixed(free)));
        });
        Const(0)
    }

    fn reply(&mut self, statements: &'a [Stmt]) {
        self.in_frame(self.rules.after_move.locals, statements, |this| this.block(statements));
        self.judge_turn();
    }

    fn judge_turn(&mut self) {
        let (conditions, lost) = (self.rules.turn_conditions(), self.failure());
        self.if_any(conditions.losses, |this| this.code.jump(lost));
        self.if_any(conditions.goals, |this| this.code.jump(BAIL));
    }

    fn end_turn(&mut self) {
        self.judge_turn();
        let Some(Clock { price, .. }) = self.clock else { return self.code.jump(BAIL) };
        let (map, registers) = (&self.runner.core.map, &self.runner.registers);
        let is_constant = |register| self.shared.is_constant(self.runner, register);
        let moved = self.code.merge(|last| {
            let Op::Put { base, index, from } = last else { return None };
            let place = base + registers[index as usize] as Reg;
            // One that has just been removed would be packed without its variables.
            let is_whole = || {
                let piece = map.piece(map.piece_at(place) as usize);
                piece.fields.is_empty() || self.layout.steady.contains(piece.kind)
            };
            let is_cell = !is_constant(from)
                && is_constant(index)
                && map.lone_cell(place).is_some()
                && is_whole();
            is_cell.then_some(Op::EmitMoved { place, cell: from, price })
        });
        self.writes -= usize::from(moved.is_some());
        self.code.emit(moved.unwrap_or(Op::Emit(price)));
    }

    pub(super) fn start_clock(&mut self, takes: Operand) {
        let (survey, objective) = (&self.rules.survey, self.runner.core.objective);
        let objectives: MeterSet = survey.objectives.iter().copied().collect();
        let takes = self.pin(takes);
        let mut clock = Clock {
            takes,
            kept: survey.advanced,
            scopes: self.scopes.len(),
            price: Price::Metered,
        };
        if !matches!(takes, Const(0..MODEST)) {
            clock.kept |= MeterSet::of(MeterId::TIME);
        }
        if (clock.kept & objectives).is_empty() {
            let gain = |index| {
                if let Const(gain) = clock.gain(MeterId::from_index(index)) { gain } else { 0 }
            };
            let gains: Vec<Value> = (0..self.rules.meters.len()).map(gain).collect();
            let cost = objective.between(&vec![0; gains.len()], &gains);
            clock.price = Price::Fixed(enter(&mut self.runner.core.tables.costs, cost));
        } else {
            clock.kept |= objectives;
        }
        clock.kept |= self.layout.meters.iter().map(|stored| stored.meter).collect();
        for meter in clock.kept.iter() {
            let (by, map) = (self.reg(clock.gain(meter)), &self.runner.core.map);
            self.code.forget(map.meter_now(meter));
            self.code.emit(Op::Advance {
                to: map.meter_now(meter),
                from: map.meter_before(meter),
                by,
            });
        }
        self.clock = Some(clock);
    }

    pub(super) fn meter(&mut self, meter: MeterId) -> Operand {
        let map = &self.runner.core.map;
        let (from, now) = (map.meter_before(meter), map.meter_now(meter));
        match self.clock.filter(|_| !self.is_looking_back) {
            None => Temp(from),
            Some(clock) if clock.kept.contains(meter) => Live(now),
            Some(clock) => {
                let by = self.reg(clock.gain(meter));
                self.make(|to| Op::Advance { to, from, by })
            }
        }
    }

    pub(super) fn advance(&mut self, meter: MeterId, by: Operand) {
        let Some(clock) = self.clock else { return self.code.jump(BAIL) };
        let (from, by) = (self.runner.core.map.meter_now(meter), self.reg(by));
        let total = self.make(|to| Op::Advance { to, from, by });
        self.reassign(from, clock.scopes, total);
    }
}
