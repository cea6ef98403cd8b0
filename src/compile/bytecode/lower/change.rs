//! Statements that change the state, other than by steps.

use super::list::Visit;
use super::members::Members;
use super::{BAIL, Bound, Const, Live, Lowering, Op, Operand, Reg};
use crate::compile::bytecode::registers::ADDED_IN_A_TURN;
use crate::rules::{
    Binary, Comparison, Expr, FieldId, Form, Id, Initial, KindId, KindSet, List, LocalId, Scalar,
    Target, TileId, TileSet, Value, VarId,
};
use crate::world::{Look, PieceId};

impl<'a> Lowering<'_, 'a> {
    /// Emits an instruction that adds to the trail.
    pub(super) fn change(&mut self, op: Op) {
        self.writes += 1;
        self.code.emit(op);
    }

    /// Sets a register that was made when so many scopes were open. Only one that has been opened
    /// since needs to undo it.
    pub(super) fn reassign(&mut self, register: Reg, scopes: usize, value: Operand) {
        if self.scopes.len() == scopes {
            return self.copy(register, value);
        }
        let (index, from) = (self.reg(Const(0)), self.reg(value));
        self.change(Op::Put { base: register, index, from });
    }

    /// Acts on each member that the list has now, whatever the acts then change.
    pub(super) fn for_each(&mut self, list: &'a List, act: Visit<Self>) {
        let members = self.members(list);
        self.act_on(members, list.element, act);
    }

    pub(super) fn act_on(&mut self, members: Members, element: Scalar, act: Visit<Self>) {
        if self.unrolled(&members).is_none() {
            self.expect_changes();
        }
        self.walk(members, element, act);
    }

    pub(super) fn assign(&mut self, target: &'a Target, value: &'a Expr) {
        let value = self.value(value);
        match target {
            Target::Local(local) => match self.locals.bound[local.index()] {
                Bound::Assignable(register, scopes) => self.reassign(register, scopes, value),
                _ => self.code.jump(BAIL),
            },
            Target::Variable(variable) => self.write(*variable, Const(0), value),
            Target::Element { array, index } => {
                let index = self.value(index);
                self.write(*array, index, value)
            }
            Target::Field(field) => self.assign_field(field, value),
        }
    }

    fn write(&mut self, variable: VarId, index: Operand, value: Operand) {
        let (index, from) = (self.reg(index), self.reg(value));
        self.change(Op::Write { variable, index, from });
    }

    pub(super) fn include(&mut self, set: VarId, member: Operand, present: bool) {
        let member = self.reg(member);
        self.change(Op::Include { set, member, present });
    }

    pub(super) fn assign_whole(&mut self, variable: VarId, list: &'a List) {
        let members = self.members(list);
        if matches!(self.rules[variable].form, Form::Set) {
            self.change(Op::Empty(variable));
            return self.act_on(members, list.element, &mut |this, member| {
                this.include(variable, member, true)
            });
        }
        let (length, wanted) = (
            self.length(&members),
            self.layout.template.variables[variable.index()].len() as Value,
        );
        self.unless(BAIL, |this, yes, no| {
            this.compare(Comparison::Equal, length, Const(wanted), yes, no)
        });
        if let Members::Few(few) = &members
            && few.iter().all(|member| member.is_sure())
        {
            return (0..)
                .zip(few)
                .for_each(|(index, member)| self.write(variable, Const(index), member.value));
        }
        let members = self.in_a_list(members);
        self.count_through(Const(0), Const(wanted - 1), &mut |this, index| {
            let value = this.item(members.clone(), index);
            this.write(variable, index, value);
        });
    }

    pub(super) fn place(&mut self, piece: Operand, kinds: KindSet, at: Operand) {
        self.by_sort(piece, kinds, &mut |this, piece, sample| this.place_like(piece, sample, at));
    }

    fn place_like(&mut self, piece: Operand, sample: PieceId, at: Operand) {
        for cell in self.cells_from(at, sample) {
            self.unless(BAIL, |this, yes, no| this.is_on_board(cell, yes, no));
        }
        self.put_at(piece, at);
    }

    pub(super) fn add(&mut self, kind: KindId, at: Operand) {
        let map = &self.runner.core.map;
        let (Some(first), additions) = (map.added(kind).next(), map.additions(kind)) else {
            return self.code.jump(BAIL);
        };
        // `old` sees a new piece's variables as they start, which the trail does not keep.
        if self.rules.survey.reads_old_fields && !self.rules[kind].fields.is_empty() {
            return self.code.jump(BAIL);
        }
        self.leave_if_equal(Live(additions), Const(ADDED_IN_A_TURN as Value), BAIL);
        let piece = self.binary(Binary::Add, Const(first as Value), Live(additions));
        let piece = self.pin(piece);
        let more = self.binary(Binary::Add, Live(additions), Const(1));
        self.reassign(additions, 0, more);
        self.disturbed |= KindSet::of(kind);
        self.typed(piece, Scalar::Piece(KindSet::of(kind)));
        self.place_like(piece, first, at);
        for (index, field) in self.rules[kind].fields.iter().enumerate() {
            let Some((size, Initial::Value(start))) =
                field.start.as_ref().map(|it| (it.locals, &it.code))
            else {
                return self.code.jump(BAIL);
            };
            let value = self.in_frame(size, &[], |this| {
                this.bind(LocalId::THIS, piece);
                this.value(start)
            });
            self.put_field(piece, kind, FieldId::from_index(index), value);
        }
    }

    pub(super) fn set_tiles(&mut self, cells: &'a List, tile: TileId) {
        if let Some(tiles) = cells.named_tiles()
            && let Some(sites) = self.stored_among(tiles, tile)
        {
            let (sites, ground) = (self.new_list(sites), self.ground(tiles, false));
            return self.change(Op::Repaint { sites, ground, tile });
        }
        self.for_each(cells, &mut |this, cell| {
            let at = this.reg(cell);
            this.change(Op::Paint { at, tile });
        });
    }

    /// The numbers of the stored sites that may hold one of some tiles, if setting those to a
    /// `result` can change no other site.
    fn stored_among(&self, tiles: TileSet, result: TileId) -> Option<Vec<Value>> {
        let (layout, cells) = (self.layout, self.board.cell_count());
        let is_changed = |look: Look| {
            tiles.contains(look.tile) && !look.is_like(Look::plain(self.rules, result), self.rules)
        };
        let mut unstored = (0..cells).filter(|&site| layout.site_number(site).is_none());
        if unstored.any(|site| is_changed(layout.template.terrain.look(site))) {
            return None;
        }
        let reached = (0..)
            .zip(&layout.terrain)
            .filter(|(_, it)| it.sites[0] < cells && it.looks.iter().copied().any(is_changed));
        reached
            .map(|(number, it)| it.sites.iter().all(|&site| site < cells).then_some(number))
            .collect()
    }
}
