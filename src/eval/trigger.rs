//! Runs the triggers that a moving piece sets off.

use super::motion::Mover;
use super::{Fault, Halt, Happening, Machine, Observer, Owner, Run};
use crate::rules::{Event, KindSet, LocalId, Point, Trigger, Value};
use crate::world::PieceId;

/// How many triggers may run inside each other, as when a row of boxes is pushed.
pub const MAX_TRIGGER_DEPTH: usize = 256;

/// Something with triggers: a tile at a cell or fence, the outside, or a piece.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Subject {
    pub owner: Owner,
    pub this: Value,
}

impl<'a, O: Observer> Machine<'a, O> {
    /// Runs the triggers of the tiles, then of the pieces, at the cells which the mover covers at
    /// `here` but not at `there`, for as long as it stays. Says whether one of them stopped it.
    #[inline(always)]
    pub(super) fn greet(
        &mut self,
        event: Event,
        mover: &mut Mover,
        here: Point,
        there: Point,
    ) -> Run<bool> {
        let size = self.size_of(mover);
        let listeners = self.rules.survey.listeners(event, self.state.pieces[mover.id].kind);
        let (mut stopped, mut greeted) = (false, Vec::new());
        for index in 0..size {
            let cell = self.cell_of(mover, here, index);
            let piece = &self.state.pieces[mover.id];
            if self.is_over(event, stopped, mover, here)
                || size > 1 && piece.shape.cells(&self.board, there).any(|own| own == cell)
            {
                continue;
            }
            let ground = self.ground(cell)?;
            if event == Event::Enter {
                self.touch_tile(ground);
            }
            if !self.tile_of(ground.owner).triggers.is_empty() {
                stopped |= self.fire(ground, event, mover)?;
            }
            if !listeners.is_empty() && !self.is_over(event, stopped, mover, here) {
                stopped |= self.greet_pieces(event, mover, listeners, cell, &mut greeted)?;
            }
        }
        Ok(stopped)
    }

    /// Whether the rest of an event's triggers no longer concern a mover that was at `here`.
    #[inline(always)]
    fn is_over(&self, event: Event, stopped: bool, mover: &Mover, here: Point) -> bool {
        stopped && event == Event::Leave || self.state.pieces[mover.id].at != here
    }

    #[inline(never)]
    fn greet_pieces(
        &mut self,
        event: Event,
        mover: &mut Mover,
        listeners: KindSet,
        cell: Point,
        greeted: &mut Vec<PieceId>,
    ) -> Run<bool> {
        let (first, here, mut stopped) =
            (self.scratch.len(), self.state.pieces[mover.id].at, false);
        self.gather_pieces_at(listeners, cell)?;
        for index in first..self.scratch.len() {
            let id = self.scratch[index] as PieceId;
            if self.is_over(event, stopped, mover, here) {
                break;
            }
            if id != mover.id
                && self.state.pieces[id].covers(&self.board, cell)
                && !greeted.contains(&id)
            {
                greeted.push(id);
                stopped |= self.fire(self.piece_subject(id), event, mover)?;
            }
        }
        self.scratch.truncate(first);
        Ok(stopped)
    }

    #[inline]
    pub(super) fn triggers(
        &self,
        owner: Owner,
        event: Event,
        mover: &Mover,
    ) -> impl Iterator<Item = &'a Trigger> + use<'a, O> {
        let triggers = match owner {
            Owner::Piece(kind) => &self.rules[kind].triggers,
            _ => &self.tile_of(owner).triggers,
        };
        let kind = self.state.pieces[mover.id].kind;
        triggers.iter().filter(move |trigger| trigger.event == event && trigger.by.contains(kind))
    }

    #[inline]
    pub(super) fn answers(&self, owner: Owner, event: Event, mover: &Mover) -> bool {
        self.triggers(owner, event, mover).next().is_some()
    }

    /// Runs a subject's triggers for an event, and says whether one of them stopped the mover.
    pub(super) fn fire(
        &mut self,
        Subject { owner, this }: Subject,
        event: Event,
        mover: &mut Mover,
    ) -> Run<bool> {
        let mut stopped = false;
        for trigger in self.triggers(owner, event, mover) {
            if self.running.iter().any(|&(other, its)| std::ptr::eq(other, trigger) && its == this)
            {
                return self.raise(trigger.span, Fault::TriggerLoop);
            }
            if self.running.len() == MAX_TRIGGER_DEPTH {
                return self.raise(trigger.span, Fault::TriggersTooDeep);
            }
            self.record(Happening::Triggered { owner, event, span: trigger.span });
            self.running.push((trigger, this));
            let locals = [this, mover.id as Value, mover.heading.0];
            let (ran, heading) = self.in_frame(trigger.body.locals, &locals, |machine| {
                (machine.run(&trigger.body.code), *machine.local(LocalId::HEADING))
            });
            self.running.pop();
            mover.heading = Point(heading);
            match ran {
                Err(Halt::Stop) => stopped = true,
                other => other?,
            }
        }
        Ok(stopped)
    }
}
