//! The player's choices. The rest of the turn is compiled within each.

use super::members::{Member, Members};
use super::{BAIL, Const, Lowering, Op, Operand};
use crate::compile::hubs;
use crate::rules::{Binding, Comparison, ListKind, LocalId, Stmt, StmtKind, Value};

/// Loops that offer a choice are written out, each pass within the one before, up to so many in a turn.
const MAX_WRITTEN_PASSES: usize = 8;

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
        self.choose_after((None, binder), following, rest)
    }

    /// The name that was bound just before these is given too.
    fn choose_after(
        &mut self,
        names @ (_, binder): (Option<LocalId>, &'a [Binding]),
        following: &'a [Stmt],
        rest: Rest<Self>,
    ) {
        let Some((binding, later)) = binder.split_first() else { return rest(self) };
        let mut take = |this: &mut Self, value| {
            this.option(|this| {
                this.bind(binding.local, value);
                binding.filter.iter().for_each(|filter| this.require(filter, this.failure()));
                this.choose_after((Some(binding.local), later), following, rest);
            })
        };
        let outer = self.invariants.len();
        self.note_invariants(names, following);
        if self.direct.hubs().serves(binding) {
            let targets = self.members(&binding.set);
            let (count, few) = (self.length(&targets), Const(hubs::FEW as Value));
            self.unless(BAIL, |this, yes, no| {
                this.compare(Comparison::LessOrEqual, count, few, yes, no)
            });
            self.walk(targets, binding.set.element, &mut take);
        } else {
            self.visit_promising(binder, following, &mut take);
        }
        self.invariants.truncate(outer);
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
                        true => return self.by_script(|this| this.play(&block[index..], rest)),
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
                StmtKind::For { binder, body }
                    if let [binding] = &binder[..]
                        && let Some(members) = self.few_passes(binding) =>
                {
                    return self.play_passes(&members, (Some(binding), body), &onward);
                }
                StmtKind::Repeat { times, body }
                    if let Some(times) =
                        times.constant().filter(|&it| it <= MAX_WRITTEN_PASSES as Value) =>
                {
                    let passes: Vec<_> = (0..times).map(Const).collect();
                    return self.play_passes(&passes, (None, body), &onward);
                }
                _ => return self.by_script(|this| this.play(&block[index..], rest)),
            }
        }
        rest(self)
    }

    /// What a `for` goes through, if it is known how many there are.
    fn few_passes(&mut self, binding: &'a Binding) -> Option<Vec<Operand>> {
        binding.filter.is_none().then_some(())?;
        let members = self.members(&binding.set);
        let count = match (&members, &binding.set.kind) {
            (Members::Few(few), _) => {
                few.iter().copied().all(Member::is_sure).then_some(few.len())?
            }
            (&Members::Fixed(list), _) => self.fixed(list).len(),
            (_, &ListKind::Pieces(kinds)) if kinds.without(self.layout.steady).is_empty() => {
                self.ids_of(kinds).len()
            }
            _ => return None,
        };
        let member = |index: usize| match &members {
            Members::Few(few) => few[index].value,
            _ => {
                let item = self.item(members.clone(), Const(index as Value));
                self.typed(item, binding.set.element)
            }
        };
        (count <= MAX_WRITTEN_PASSES).then(|| (0..count).map(member).collect())
    }

    fn play_passes(
        &mut self,
        members: &[Operand],
        (binding, body): (Option<&'a Binding>, &'a [Stmt]),
        rest: Rest<Self>,
    ) {
        let Some((&member, later)) = members.split_first() else { return rest(self) };
        if self.written_passes == MAX_WRITTEN_PASSES && !self.is_scripted {
            return self.by_script(|this| this.play_passes(members, (binding, body), rest));
        }
        self.written_passes += 1;
        // The other options of the pass before are still to be compiled, with its locals.
        let earlier = self.locals.bound.clone();
        binding.into_iter().for_each(|binding| self.bind(binding.local, member));
        self.play(body, &|this| this.play_passes(later, (binding, body), rest));
        self.locals.bound = earlier;
        self.written_passes -= 1;
    }

    /// Compiles the rest of the turn just once, to be run again for each way of choosing.
    fn by_script(&mut self, lower: impl FnOnce(&mut Self)) {
        let top = self.code.here();
        self.is_scripted = true;
        self.option(lower);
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
