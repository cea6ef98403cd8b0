//! The record of what a turn has changed, by which it is undone.

use std::mem::swap;
use std::sync::Arc;

use super::{Machine, Observer, Run};
use crate::diagnostic::Span;
use crate::rules::{Event, Id, KindId, MeterId, Point, TileId, Value, VarId};
use crate::world::{Look, PieceId, Site};

/// Work charged for each change, so that the limit on work also bounds the trail's memory.
pub(super) const WORK_PER_CHANGE: u64 = 8;

/// A place in the state, with a value that it held or is to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Position(PieceId, Point),
    Field(PieceId, u32, Value),
    Terrain(Site, Look),
    Element(VarId, usize, Value),
    Member(VarId, Value, bool),
    Meter(MeterId, Value),
    Local(usize, Value),
    /// A `let` made this local anew. What it held before is of no account.
    Declared(usize),
    /// The last piece of the state is new.
    Added,
    Happened(Happening),
}

/// What a person watching a turn would see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Happening {
    /// One step, perhaps of a slide. It ends off the board if the piece fell off.
    Stepped {
        piece: u32,
        from: Point,
        to: Point,
    },
    /// By `place` or `add`.
    Placed {
        piece: u32,
        to: Point,
    },
    Removed {
        piece: u32,
    },
    /// A piece entered, crossed or was blocked by a tile.
    Touched {
        tile: TileId,
        at: Point,
    },
    Triggered {
        owner: Owner,
        event: Event,
        span: Span,
    },
}

/// What a trigger is declared on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    Tile(TileId),
    Outside,
    Piece(KindId),
}

impl Change {
    pub fn happening(&self) -> Option<Happening> {
        if let Self::Happened(happening) = self { Some(*happening) } else { None }
    }

    /// The variable that it is a part of, if any.
    #[inline]
    pub fn variable(&self) -> Option<VarId> {
        match *self {
            Self::Element(variable, ..) | Self::Member(variable, ..) => Some(variable),
            _ => None,
        }
    }
}

impl<O: Observer> Machine<'_, O> {
    /// What the turn has changed so far, each place with the value that it held before.
    #[inline]
    pub fn trail(&self) -> &[Change] {
        &self.trail
    }

    /// Takes back the whole turn.
    #[inline]
    pub fn rewind(&mut self) {
        self.undo_to(0);
    }

    /// Keeps the turn's changes: the next turn begins here.
    pub fn commit(&mut self) {
        self.trail.clear();
        self.script.clear();
    }

    #[inline(always)]
    pub(super) fn change(&mut self, mut change: Change) {
        self.exchange(&mut change);
        if !O::SETS_UP {
            self.work_left = self.work_left.saturating_sub(WORK_PER_CHANGE);
            self.trail.push(change);
        }
    }

    #[inline]
    pub(super) fn record(&mut self, happening: Happening) {
        if O::RECORDS {
            self.work_left = self.work_left.saturating_sub(WORK_PER_CHANGE);
            self.trail.push(Change::Happened(happening));
        }
    }

    /// Swaps the value in a change with the one in the state.
    #[inline(always)]
    pub(super) fn exchange(&mut self, change: &mut Change) {
        let state = &mut self.state;
        match change {
            Change::Position(piece, at) => swap(&mut state.pieces[*piece].at, at),
            Change::Field(piece, field, value) => {
                swap(&mut state.pieces[*piece].fields[*field as usize], value);
            }
            Change::Terrain(site, look) => {
                let before = state.terrain.look(*site);
                Arc::make_mut(&mut state.terrain).set(*site, std::mem::replace(look, before));
            }
            Change::Element(variable, index, value) => {
                swap(&mut state.variables[variable.index()][*index], value);
            }
            Change::Member(variable, member, present) => {
                *present = state.set_member(*variable, *member, *present);
            }
            Change::Meter(meter, value) => swap(&mut state.meters[meter.index()], value),
            Change::Local(index, value) => swap(&mut self.locals[*index], value),
            Change::Declared(_) | Change::Added | Change::Happened(_) => {}
        }
    }

    #[inline]
    pub(super) fn undo_to(&mut self, mark: usize) {
        for index in (mark..self.trail.len()).rev() {
            match self.trail[index] {
                Change::Added => drop(self.state.pieces.pop()),
                mut change => self.exchange(&mut change),
            }
        }
        self.trail.truncate(mark);
    }

    /// Evaluates something in the state in which the turn began. Locals keep their values.
    pub(super) fn looking_back<T>(
        &mut self,
        span: Span,
        evaluate: impl FnOnce(&mut Self) -> Run<T>,
    ) -> Run<T> {
        if self.looking_back {
            return evaluate(self);
        }
        self.spend(self.trail.len(), span)?;
        let mut trail = std::mem::take(&mut self.trail);
        let of_state = |change: &&mut Change| !matches!(change, Change::Local(..));
        trail.iter_mut().rev().filter(of_state).for_each(|change| self.exchange(change));
        self.looking_back = true;
        let result = evaluate(self);
        self.looking_back = false;
        trail.iter_mut().filter(of_state).for_each(|change| self.exchange(change));
        self.trail = trail;
        result
    }
}
