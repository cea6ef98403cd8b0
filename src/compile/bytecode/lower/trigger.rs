//! The traits of tiles and pieces, written out where they apply.

use super::motion::Mover;
use super::{BAIL, Bound, Const, Label, Live, Lowering, Operand, Reg, Temp};
use crate::eval::Owner;
use crate::rules::{
    Comparison, Event, Expr, Frame, Id, KindId, LocalId, StmtKind, Tile, TileId, TileSet, Trigger,
    Value,
};

/// Something with traits: a tile at a cell or fence, the outside, or a piece.
#[derive(Clone, Copy)]
pub struct Subject {
    pub owner: Owner,
    pub this: Operand,
}

impl Subject {
    /// Tells its owner from any other.
    pub fn number(self) -> Operand {
        Const(match self.owner {
            Owner::Tile(tile) => tile.index() as Value,
            Owner::Outside => -1,
            Owner::Piece(kind) => -2 - kind.index() as Value,
        })
    }
}

#[derive(Clone, Copy)]
pub struct Tiles {
    pub declared: TileSet,
    pub outside: bool,
}

impl Tiles {
    pub fn is_empty(self) -> bool {
        self.declared.is_empty() && !self.outside
    }
}

/// A register that is set to 1 when a trigger stops the mover, if that can happen and matters.
pub type StopFlag = Option<Reg>;

impl<'a> Lowering<'_, 'a> {
    pub(super) fn tile_of(&self, owner: Owner) -> &'a Tile {
        if let Owner::Tile(tile) = owner { &self.rules[tile] } else { &self.rules.outside }
    }

    pub(super) fn tiles_where(&self, test: impl Fn(Owner, &Tile) -> bool) -> Tiles {
        let declared = (0..self.rules.tiles.len()).map(TileId::from_index);
        Tiles {
            declared: declared.filter(|&tile| test(Owner::Tile(tile), &self.rules[tile])).collect(),
            outside: test(Owner::Outside, &self.rules.outside),
        }
    }

    /// Compiles code for each of some tiles that may lie at a cell or fence.
    pub(super) fn by_tile(
        &mut self,
        at: Operand,
        tiles: Tiles,
        visit: &mut dyn FnMut(&mut Self, Subject),
    ) {
        let end = self.code.label();
        self.unless(end, |this, yes, no| this.is_on(at, tiles.declared, tiles.outside, yes, no));
        let mut owners = tiles
            .declared
            .iter()
            .map(Owner::Tile)
            .chain(tiles.outside.then_some(Owner::Outside))
            .peekable();
        while let Some(owner) = owners.next().filter(|_| self.code.is_live()) {
            let other = self.code.label();
            if let (Owner::Tile(tile), Some(_)) = (owner, owners.peek()) {
                self.unless(other, |this, yes, no| {
                    this.is_on(at, TileSet::of(tile), false, yes, no)
                });
            }
            visit(self, Subject { owner, this: at });
            self.code.jump(end);
            self.code.bind(other);
        }
        self.code.bind(end);
    }

    /// Compiles a tile's `blocks` or `turns`.
    pub(super) fn consulting<T>(
        &mut self,
        rule: &Frame<Expr>,
        subject: Subject,
        mover: Mover,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.in_frame(rule.locals, &[], |this| {
            for (local, value) in [
                (LocalId::THIS, subject.this),
                (LocalId::MOVER, mover.piece),
                (LocalId::HEADING, mover.heading),
            ] {
                this.bind(local, value);
            }
            lower(this)
        })
    }

    fn triggers(
        &self,
        owner: Owner,
        event: Event,
        mover: Mover,
    ) -> impl Iterator<Item = &'a Trigger> + use<'a> {
        let triggers = match owner {
            Owner::Piece(kind) => &self.rules[kind].triggers,
            _ => &self.tile_of(owner).triggers,
        };
        triggers
            .iter()
            .filter(move |trigger| trigger.event == event && trigger.by.contains(mover.kind))
    }

    pub(super) fn answers(&self, owner: Owner, event: Event, mover: Mover) -> bool {
        self.triggers(owner, event, mover).next().is_some()
    }

    pub(super) fn is_greeted(&self, event: Event, mover: Mover) -> bool {
        self.rules
            .triggers()
            .any(|trigger| trigger.event == event && trigger.by.contains(mover.kind))
    }

    /// Whether the heading of a piece of some kind may change on its way.
    pub(super) fn is_steered(&self, kind: KindId) -> bool {
        self.rules.survey.turns || self.rules.triggers().any(|it| it.steering(kind).is_some())
    }

    pub(super) fn stop_flag(&mut self, event: Event) -> StopFlag {
        let can_stop =
            |it: &Trigger| it.event == event && it.has(|it| matches!(it, StmtKind::Stop));
        self.rules.triggers().any(can_stop).then(|| self.copied(Const(0)))
    }

    pub(super) fn leave_if_stopped(&mut self, flag: StopFlag, exit: Label) {
        flag.into_iter().for_each(|flag| self.leave_if_equal(Temp(flag), Const(1), exit));
    }

    /// Leaves if the mover is no longer `here`, where it was after so many `shifts`.
    pub(super) fn leave_if_moved(
        &mut self,
        mover: Mover,
        here: Operand,
        shifts: usize,
        exit: Label,
    ) {
        if self.shifts > shifts {
            let at = self.position(mover.piece);
            self.unless(exit, |this, yes, no| this.compare(Comparison::Equal, at, here, yes, no));
        }
    }

    /// Fires the triggers of the tiles, then of the pieces, at the cells which the mover covers at
    /// `here` but not at `there`, for as long as it stays.
    pub(super) fn greet(
        &mut self,
        event: Event,
        mover: Mover,
        [here, there]: [Operand; 2],
        flag: StopFlag,
        shifts: usize,
    ) {
        let tiles = self.tiles_where(|owner, _| self.answers(owner, event, mover));
        let listeners = self.rules.survey.listeners(event, mover.kind);
        let cells = self.cells_from(here, mover.sample);
        let (kept, greeted) = match cells.len() {
            1 => (Vec::new(), None),
            _ => (self.cells_from(there, mover.sample), Some(self.copied(Const(0)))),
        };
        let leave_if_over = |this: &mut Self, exit| {
            this.leave_if_stopped(flag.filter(|_| event == Event::Leave), exit);
            this.leave_if_moved(mover, here, shifts, exit);
        };
        for cell in cells {
            let next = self.code.label();
            leave_if_over(self, next);
            kept.iter().for_each(|&own| self.leave_if_equal(own, cell, next));
            self.by_tile(cell, tiles, &mut |this, subject| {
                this.fire(subject, event, mover, flag);
                if !listeners.is_empty() {
                    leave_if_over(this, next);
                }
            });
            self.with_piece_on(cell, listeners, mover.piece, &mut |this, piece, sample| {
                // A second piece may be the first again, which is greeted only once.
                this.leave_if_stopped(greeted, BAIL);
                greeted.into_iter().for_each(|greeted| this.copy(greeted, Const(1)));
                let owner = Owner::Piece(this.piece(sample).kind);
                this.fire(Subject { owner, this: piece }, event, mover, flag);
            });
            self.code.bind(next);
        }
    }

    pub(super) fn fire(&mut self, subject: Subject, event: Event, mover: Mover, flag: StopFlag) {
        for trigger in self.triggers(subject.owner, event, mover) {
            if self.running.len() == self.allowance.nesting {
                return self.code.jump(BAIL);
            }
            for (other, its) in self.running.clone() {
                if std::ptr::eq(other, trigger) {
                    self.leave_if_equal(subject.this, its, BAIL);
                }
            }
            let (stop, end) = (self.code.label(), self.code.label());
            let outer_stop = std::mem::replace(&mut self.stop, stop);
            self.running.push((trigger, subject.this));
            self.in_frame(trigger.body.locals, &trigger.body.code, |this| {
                this.bind(LocalId::THIS, subject.this);
                this.bind(LocalId::MOVER, mover.piece);
                this.locals.bound[LocalId::HEADING.index()] = match mover.heading {
                    Live(heading) => Bound::Assignable(heading, this.scopes.len()),
                    heading => Bound::Value(heading),
                };
                this.block(&trigger.body.code);
            });
            self.running.pop();
            self.stop = outer_stop;
            self.code.jump(end);
            self.code.bind(stop);
            flag.into_iter().for_each(|flag| self.copy(flag, Const(1)));
            self.code.bind(end);
        }
    }
}
