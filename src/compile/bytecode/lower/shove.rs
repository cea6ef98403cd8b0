//! The step of a rigid piece that may bump into things, and so into several at once.
//!
//! Each trigger is written out just once, whatever the piece's shape and whichever of its cells bumps.
//! A chain of pushes then takes code in proportion to its length.

use super::motion::{Exits, Mover};
use super::trigger::Subject;
use super::{Const, Label, Live, Lowering, Op, Operand, Temp};
use crate::eval::Owner;
use crate::rules::{Event, KindId, KindSet, Scalar};

impl Lowering<'_, '_> {
    pub(super) fn may_shove(&self, mover: Mover) -> bool {
        !self.piece(mover.sample).shape.is_single() && self.is_greeted(Event::Bump, mover)
    }

    /// Steps a piece, with one copy of the code for all the shapes of a kind that may shove.
    pub(super) fn step_any(&mut self, piece: Operand, kinds: KindSet, heading: Operand) {
        let has_known_shape = match piece {
            Const(_) => true,
            Temp(register) | Live(register) => self.samples.contains_key(&register),
        };
        let mut shared = Vec::<(KindId, Label, Mover)>::new();
        self.by_sort(piece, kinds, &mut |this, own, sample| {
            let kind = this.piece(sample).kind;
            let mover = Mover { piece: own, kind, sample, heading };
            if has_known_shape || !this.may_shove(mover) {
                return this.step(mover);
            }
            let known = shared.iter().find(|it| it.0 == kind).map(|it| it.1);
            let label = known.unwrap_or_else(|| this.code.label());
            shared.extend(known.is_none().then_some((kind, label, mover)));
            this.code.jump(label);
        });
        let end = self.code.label();
        for (kind, label, mover) in shared {
            self.code.jump(end);
            self.code.bind(label);
            let piece = self.of_kind(piece, kind);
            self.step(Mover { piece, ..mover });
        }
        self.code.bind(end);
    }

    /// One step, as [`Lowering::stride`] takes it. The mover need not have the shape of its sample.
    pub(super) fn shove(&mut self, mover: Mover, exits: Exits) {
        if self.rules.survey.turns {
            self.leave_if_at_rest(mover, exits.stopped);
            self.by_shape(mover, &mut |this, mover| this.turn(mover, exits.stopped));
        }
        self.expect_changes();
        let (seen, met, last) = (self.empty_list(), self.temp(), [self.temp(), self.temp()]);
        let (top, end, mut bumps) =
            (self.code.here(), self.code.label(), Vec::<(Owner, Label)>::new());
        self.leave_if_at_rest(mover, exits.stopped);
        self.by_shape(mover, &mut |this, mover| {
            let to = this.temp();
            let mut bump = |this: &mut Self, subject: Subject| {
                let known = bumps.iter().find(|it| it.0 == subject.owner).map(|it| it.1);
                let label = known.unwrap_or_else(|| this.code.label());
                bumps.extend(known.is_none().then_some((subject.owner, label)));
                this.copy(met, subject.this);
                this.code.jump(label);
            };
            this.obstacle(mover, to, exits.blocked, Some(&mut bump));
            this.cross(mover, Temp(to), exits);
        });
        self.code.jump(end);
        for (owner, label) in bumps {
            self.code.bind(label);
            let this = match owner {
                Owner::Piece(kind) => self.of_kind(Temp(met), kind),
                _ => Temp(met),
            };
            let (subject, is_new) = (Subject { owner, this }, self.code.label());
            let number = self.reg(subject.number());
            self.code.jump_if(Op::Novel { seen, at: met, heading: number }, true, is_new);
            self.block_if_same(subject, last, exits);
            self.code.bind(is_new);
            self.bump(subject, mover, last, exits);
            self.code.jump(top);
        }
        self.code.bind(end);
    }

    fn by_shape(&mut self, mover: Mover, visit: &mut dyn FnMut(&mut Self, Mover)) {
        self.by_sort(mover.piece, KindSet::of(mover.kind), &mut |this, piece, sample| {
            visit(this, Mover { piece, sample, ..mover })
        });
    }

    fn of_kind(&mut self, piece: Operand, kind: KindId) -> Operand {
        let copy = Temp(self.copied(piece));
        self.typed(copy, Scalar::Piece(KindSet::of(kind)))
    }
}
