//! Statements that steer a run.

use super::list::{Aim, Manner};
use super::members::{Member, Members};
use super::sifting::Question;
use super::{BAIL, Bound, Const, ListId, Lowering, Op, Reg, Temp};
use crate::compile::bytecode::op::Order;
use crate::compile::bytecode::run::MAX_PASSES;
use crate::rules::{Binary, Binding, Comparison, Expr, Id, ListKind, Node, Stmt, StmtKind, Value};

/// A `while` is checked for going round in a circle once in so many passes, or more in a large state.
const PASSES_TO_A_LAP: Value = 8;
/// A state of more registers is watched by its digest.
const MAX_WATCHED: usize = 32;
/// A longer `repeat` is not cut short, since it may be too much work for the evaluator.
const MAX_SPARED_PASSES: Value = 1 << 12;

impl<'a> Lowering<'_, 'a> {
    pub(super) fn block(&mut self, block: &'a [Stmt]) {
        block.iter().for_each(|statement| self.statement(statement));
    }

    pub(super) fn statement(&mut self, statement: &'a Stmt) {
        if !self.code.proceeds() {
            return;
        }
        match &statement.kind {
            StmtKind::Step { pieces, direction } => self.drive(pieces, direction, Self::step_any),
            StmtKind::Slide { pieces, direction } => self.drive(pieces, direction, Self::slide_any),
            StmtKind::Glide { pieces, direction, over } => {
                self.skip_passes(pieces, direction, *over)
            }
            StmtKind::Afresh => {}
            StmtKind::Require(condition) => self.require(condition, self.failure()),
            StmtKind::Try { body, otherwise } => self.attempt(body, |this| this.block(otherwise)),
            StmtKind::Place { piece, kinds, at } => {
                let (piece, at) = (self.value(piece), self.value(at));
                self.place(piece, *kinds, at)
            }
            StmtKind::Remove(pieces) => self.for_each(pieces, &mut Self::remove),
            StmtKind::Add { kind, at } => {
                self.for_each(at, &mut |this, cell| this.add(*kind, cell))
            }
            StmtKind::SetTile { cells, tile } => self.set_tiles(cells, *tile),
            StmtKind::Assign { target, value } => self.assign(target, value),
            StmtKind::AssignList { variable, value } => self.assign_whole(*variable, value),
            StmtKind::Include { variable, members, present } => self
                .for_each(members, &mut |this, member| this.include(*variable, member, *present)),
            StmtKind::Advance { meter, by } => {
                let by = self.value(by);
                self.advance(*meter, by)
            }
            StmtKind::Let { local, value } => {
                let value = self.value(value);
                self.bind(*local, value)
            }
            StmtKind::LetList { local, value } => {
                self.locals.bound[local.index()] = Bound::List(self.members(value))
            }
            StmtKind::If { condition, then, otherwise } => {
                let end = self.code.label();
                self.provided(condition, |this| {
                    this.block(then);
                    this.code.jump(end);
                });
                self.block(otherwise);
                self.code.bind(end);
            }
            StmtKind::For { binder, body } => self.run_for(binder, body),
            StmtKind::Repeat { times, body } => self.repeat(times, body),
            StmtKind::While { condition, body } => self.run_while(condition, body),
            StmtKind::Choose(binder) if self.is_scripted => self.pick(binder),
            StmtKind::Stop => self.code.jump(self.stop),
            StmtKind::Lose => self.code.jump(self.way_out_of(self.choices)),
            // These are a choice that a long move sets off on its way, and the few turns that win.
            StmtKind::Choose(_) | StmtKind::Win | StmtKind::Setup(_) => self.code.jump(BAIL),
        }
    }

    /// The binder is worked out in full before the first pass.
    fn run_for(&mut self, binder: &'a [Binding], body: &'a [Stmt]) {
        if let [binding @ Binding { filter: None, .. }] = binder
            && let ListKind::Range(low, high) = &binding.set.kind
        {
            // The loop may well fail long before its end, so the numbers are not listed.
            let (low, high) = (self.value(low), self.value(high));
            let (width, most) =
                (self.binary(Binary::Subtract, high, low), Const(MAX_PASSES.into()));
            self.unless(BAIL, |this, yes, no| this.compare(Comparison::Less, width, most, yes, no));
            self.expect_changes();
            return self.count_through(low, high, &mut |this, number| {
                this.bind(binding.local, number);
                this.block(body);
            });
        }
        if let [binding] = binder {
            let passing = self.passing(binding);
            return self.act_on(passing, binding.set.element, &mut |this, value| {
                this.bind(binding.local, value);
                this.block(body);
            });
        }
        let list = self.empty_list();
        self.list_all(binder, list);
        self.expect_changes();
        let (cursor, end, top) = (self.copied(Const(0)), self.code.label(), self.code.here());
        for binding in binder {
            let to = self.temp();
            self.code.jump_if(Op::Next { to, list, cursor }, false, end);
            let value = self.typed(Temp(to), binding.set.element);
            self.bind(binding.local, value);
        }
        self.block(body);
        self.code.jump(top);
        self.code.bind(end);
    }

    /// Adds to a list the values of a binder's names, for each way in which they pass.
    pub(super) fn list_all(&mut self, binder: &'a [Binding], list: ListId) {
        self.search(binder, Manner::InOrder, &mut |this| {
            for binding in binder {
                let value = this.local(binding.local);
                this.push(list, value);
            }
        });
    }

    /// The members that pass a binding's `where`.
    fn passing(&mut self, binding: &'a Binding) -> Members {
        let Some(filter) = &binding.filter else { return self.members(&binding.set) };
        let question = Question { binding, conditions: &[filter], aim: Aim::Each, unbound: &[] };
        if self.sifting(&question).is_some() {
            let list = self.empty_list();
            self.list_all(std::slice::from_ref(binding), list);
            return Members::Made(list);
        }
        let members = match binding.set.kind {
            ListKind::Pieces(kinds) => self.pieces_in_order(kinds, self.ids_of(kinds)),
            ListKind::PiecesMarked(kinds, mark, ref values) => {
                let ids = self.ids_marked(kinds, mark, values);
                self.pieces_in_order(kinds, ids)
            }
            ListKind::PiecesOn(..) | ListKind::PiecesMoved(_) => None,
            _ => Some(self.members(&binding.set)),
        };
        let Some(members) = members else {
            // Only those that pass need to be put in order.
            let list = self.empty_list();
            self.search(std::slice::from_ref(binding), Manner::Anyhow, &mut |this| {
                let piece = this.local(binding.local);
                this.push(list, piece);
            });
            self.tidy(list, Order::Pieces);
            return Members::Made(list);
        };
        let Some(few) = self.unrolled(&members) else {
            let list = self.empty_list();
            self.walk(members, binding.set.element, &mut |this, value| {
                this.bind(binding.local, value);
                this.provided(filter, |this| this.push(list, value));
            });
            return Members::Made(list);
        };
        let judged = |Member { value, is_there }| {
            let is_there = self.truth(|this, yes, no| {
                this.unless(no, |this, yes, no| this.is_true(is_there, yes, no));
                this.bind(binding.local, value);
                this.condition(filter, yes, no);
            });
            Member { value, is_there }
        };
        Members::Few(few.into_iter().map(judged).collect())
    }

    /// One that only seems to come back to where it has been is left to the evaluator.
    fn run_while(&mut self, condition: &'a Expr, body: &'a [Stmt]) {
        self.skip_along(condition, body);
        self.expect_changes();
        let assignable = |bound: &Bound| {
            if let Bound::Assignable(it, _) = *bound { Some(it.into()) } else { None }
        };
        let locals = self.new_list(self.locals.bound.iter().filter_map(assignable).collect());
        if self.rules.survey.straying.is_some() {
            return self.run_warily(condition, body, locals);
        }
        let passes = PASSES_TO_A_LAP.max(Value::from(self.runner.core.map.past_pieces) / 4);
        let (counter, last, at) = (self.copied(Const(1)), self.reg(Const(passes)), self.temp());
        let own = self.runner.core.tables.lists[locals as usize].iter().map(|&it| it as Reg);
        let exact = self.exact_lap(own.collect());
        let (lap, top) = (exact.unwrap_or_else(|| self.lap(vec![at])), self.code.here());
        self.provided(condition, |this| {
            this.block(body);
            this.code.jump_if(Op::Count { counter, last }, true, top);
            this.copy(counter, Const(1));
            if exact.is_some() {
                return this.code.branch(lap, top, this.way_out_of(this.choices));
            }
            this.code.emit(Op::Digest { to: at, locals });
            this.code.branch(lap, top, BAIL);
        });
    }

    /// Where a choice or a meter could lead out of a circle again, its very first lap must be noticed.
    fn run_warily(&mut self, condition: &'a Expr, body: &'a [Stmt], locals: ListId) {
        // A piece that has come and gone changes the digest, though not the configuration.
        if !self.rules.survey.spawned.is_empty() {
            return self.code.jump(BAIL);
        }
        let (seen, heading) = (self.empty_list(), self.reg(Const(0)));
        let (top, at) = (self.code.here(), self.temp());
        self.provided(condition, |this| {
            this.code.emit(Op::Digest { to: at, locals });
            this.code.jump_if(Op::Novel { seen, at, heading }, false, BAIL);
            this.block(body);
            this.code.jump(top);
        });
    }

    /// Makes ready for an [`Op::Lap`], which it gives.
    pub(super) fn lap(&mut self, watched: Vec<Reg>) -> Op {
        // Its registers must be in a row, and a constant may take one.
        let memory = self.temp();
        watched.iter().for_each(|_| _ = self.temp());
        self.copy(memory, Const(0));
        Op::Lap { memory, watched: self.new_list(watched.into_iter().map(Value::from).collect()) }
    }

    /// One that watches the whole state and some locals, so that a circle is sure to be a loss. A piece
    /// that is added is always a new one, though its registers are not.
    pub(super) fn exact_lap(&mut self, locals: Vec<Reg>) -> Option<Op> {
        let state = 0..self.runner.core.map.past_pieces;
        (state.len() <= MAX_WATCHED && self.rules.survey.spawned.is_empty())
            .then(|| self.lap(state.chain(locals).collect()))
    }

    fn repeat(&mut self, times: &'a Expr, body: &'a [Stmt]) {
        let (times, end) = (self.value(times), self.code.label());
        let may_settle = matches!(times, Const(3..=MAX_SPARED_PASSES)) && self.may_settle(body);
        self.expect_changes();
        self.count_through(Const(1), times, &mut |this, _| match body {
            // The next pass may choose otherwise.
            _ if this.is_scripted => this.block(body),
            // What has failed once would fail again.
            [Stmt { kind: StmtKind::Try { body, otherwise }, .. }] if otherwise.is_empty() => {
                this.attempt(body, |this| this.code.jump(end))
            }
            _ if may_settle => {
                let [before, after] = [(); 2].map(|()| this.temp());
                this.code.emit(Op::Mark(before));
                this.block(body);
                this.code.emit(Op::Mark(after));
                this.leave_if_equal(Temp(before), Temp(after), end);
            }
            _ => this.block(body),
        });
        self.code.bind(end);
    }

    /// Whether a pass may change nothing, so that no later one would, and the trail would show that.
    fn may_settle(&self, body: &[Stmt]) -> bool {
        let is_optional = |it: &Stmt| !it.blocks().is_empty();
        body.iter().all(is_optional)
            && Stmt::all_in(body).all(|it| Node::Stmt(it).assigned_local().is_none())
            && self.rules.survey.advanced.is_empty()
    }

    fn attempt(&mut self, body: &'a [Stmt], otherwise: impl FnOnce(&mut Self)) {
        let end = self.code.label();
        self.catching(|this| {
            this.block(body);
            this.code.jump(end);
        });
        otherwise(self);
        self.code.bind(end);
    }
}
