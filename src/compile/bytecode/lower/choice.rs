//! The player's choices. The rest of the turn is compiled within each.

use super::{BAIL, Const, Lowering, Op};
use crate::compile::hubs;
use crate::rules::{Binding, Comparison, Stmt, StmtKind, Value};

/// Compiles the rest of a turn. It may be called any number of times.
pub type Rest<'r, L> = &'r dyn Fn(&mut L);

impl<'a> Lowering<'_, 'a> {
    /// Compiles one way of choosing, after which all is as it was.
    pub(super) fn option(&mut self, lower: impl FnOnce(&mut Self)) {
        let before = (self.writes, self.disturbed, self.clock);
        self.choices += 1;
        self.catching(lower);
        self.choices -= 1;
        (self.writes, self.disturbed, self.clock) = before;
    }

    /// The `rest` may begin with some statements that are `following`, which may spare some options.
    pub(super) fn choose(
        &mut self,
        binder: &'a [Binding],
        following: &'a [Stmt],
        rest: Rest<Self>,
    ) {
        let Some((binding, later)) = binder.split_first() else { return rest(self) };
        let mut take = |this: &mut Self, value| {
            this.option(|this| {
                this.bind(binding.local, value);
                binding.filter.iter().for_each(|filter| this.require(filter, this.failure()));
                this.choose(later, following, rest);
            })
        };
        if !self.direct.hubs().serves(binding) {
            return self.visit_promising(binder, following, &mut take);
        }
        let targets = self.members(&binding.set);
        let (count, few) = (self.length(&targets), Const(hubs::FEW as Value));
        self.unless(BAIL, |this, yes, no| {
            this.compare(Comparison::LessOrEqual, count, few, yes, no)
        });
        self.walk(targets, binding.set.element, &mut take);
    }

    /// Compiles statements among which the player may have to choose, and what follows them.
    pub(super) fn play(&mut self, block: &'a [Stmt], rest: Rest<Self>) {
        let triggers_choose = self.rules.triggers().any(|it| offers_choice(&it.body.code));
        let sets_off =
            |it: &Stmt| matches!(it.kind, StmtKind::Step { .. } | StmtKind::Slide { .. });
        for (index, statement) in block.iter().enumerate() {
            let onward = |this: &mut Self| this.play(&block[index + 1..], rest);
            let own = std::slice::from_ref(statement);
            match &statement.kind {
                _ if !self.code.proceeds() => return,
                _ if self.is_scripted => self.statement(statement),
                _ if !offers_choice(own) => {
                    match triggers_choose && Stmt::all_in(own).any(sets_off) {
                        true => return self.play_by_script(&block[index..], rest),
                        false => self.statement(statement),
                    }
                }
                StmtKind::Choose(binder) => {
                    return self.choose(binder, &block[index + 1..], &onward);
                }
                StmtKind::If { condition, then, otherwise } => {
                    self.provided(condition, |this| {
                        this.play(then, &onward);
                        this.code.jump(this.failure());
                    });
                    return self.play(otherwise, &onward);
                }
                _ => return self.play_by_script(&block[index..], rest),
            }
        }
        rest(self)
    }

    /// Compiles the rest of the turn just once, to be run again for each way of choosing.
    fn play_by_script(&mut self, block: &'a [Stmt], rest: Rest<Self>) {
        let top = self.code.here();
        self.is_scripted = true;
        self.option(|this| this.play(block, rest));
        self.is_scripted = false;
        self.code.jump_if(Op::Again, true, top);
    }

    /// A choice that is taken from the script.
    pub(super) fn pick(&mut self, binder: &'a [Binding]) {
        let list = self.empty_list();
        self.only_if(
            |this, yes, no| this.code.branch(Op::Unscripted, yes, no),
            |this| this.list_all(binder, list),
        );
        self.code.jump_if(Op::Pick { list, names: binder.len() as u32 }, false, self.failure());
        for (index, binding) in (0..).zip(binder) {
            let index = self.reg(Const(index));
            let value = self.make(|to| Op::Item { to, list, index });
            let value = self.typed(value, binding.set.element);
            self.bind(binding.local, value);
        }
    }
}

pub(super) fn offers_choice(block: &[Stmt]) -> bool {
    Stmt::all_in(block).any(|it| matches!(it.kind, StmtKind::Choose(_)))
}
