//! `step`, `slide` and `blocked`.

use super::list::Manner;
use super::members::Members;
use super::trigger::Subject;
use super::{BAIL, Const, Label, Live, Lowering, Op, Operand, Reg, Temp};
use crate::eval::Owner;
use crate::rules::{
    Binary, Comparison, Event, Expr, KindId, KindSet, List, ListKind, Point, Scalar, StmtKind,
    Tile, Value,
};
use crate::world::PieceId;

/// `blocked` may be asked within a `blocks` so many times over.
const MAX_ASKING: usize = 2;

/// A piece on its way.
#[derive(Clone, Copy)]
pub struct Mover {
    pub piece: Operand,
    pub kind: KindId,
    /// One of the same kind and shape.
    pub sample: PieceId,
    /// It is live if a tile or a trigger may change it.
    pub heading: Operand,
}

/// Where a step that does not go onward ends. `blocked` is a failure if it is `None`.
#[derive(Clone, Copy)]
pub struct Exits {
    pub stopped: Label,
    pub blocked: Option<Label>,
    /// Whether it makes a difference that a trigger stops a piece once it has moved.
    is_slide: bool,
}

/// Compiles the code for meeting an obstacle that has a trigger for the mover. It does not run on.
pub type Bump<'v, L> = &'v mut dyn FnMut(&mut L, Subject);

impl<'a> Lowering<'_, 'a> {
    /// Steps or slides each of some pieces, the front one first.
    pub(super) fn drive(
        &mut self,
        pieces: &'a List,
        direction: &'a Expr,
        go: fn(&mut Self, Operand, KindSet, Operand),
    ) {
        let Scalar::Piece(kinds) = pieces.element else { return self.code.jump(BAIL) };
        let heading = self.value(direction);
        let heading = self.pin(heading);
        let mut go = |this: &mut Self, piece| go(this, piece, kinds, heading);
        let members = match pieces.kind {
            // A piece that has been removed is at rest.
            ListKind::Pieces(kinds)
                if self.ids_of(kinds).len() == 1 || self.pass_unnoticed(kinds) =>
            {
                let ids = self.ids_of(kinds).into_iter().map(|id| id as Value).collect();
                Members::Fixed(self.new_list(ids))
            }
            ListKind::Pieces(kinds) if let Some(members) = self.along_lines(kinds, heading) => {
                members
            }
            ListKind::Comprehension(_) if self.pass_unnoticed(kinds) => {
                let list = self.empty_list();
                self.visit(pieces, Manner::Once, &mut |this, piece| this.push(list, piece));
                Members::Made(list)
            }
            _ => match self.members(pieces) {
                Members::Few(few) if few.len() <= 1 => Members::Few(few),
                members => {
                    let (list, heading) = (self.copy_of(members), self.reg(heading));
                    self.code.emit(Op::FrontFirst { list, heading });
                    Members::Made(list)
                }
            },
        };
        self.act_on(members, pieces.element, &mut go);
    }

    /// Whether it is all the same in which order the pieces of some kinds go.
    fn pass_unnoticed(&self, kinds: KindSet) -> bool {
        kinds.iter().all(|kind| self.rules[kind].passable) && self.go_quietly(kinds)
    }

    /// Whether their steps set off nothing, and tiles treat them alike whatever has moved.
    fn go_quietly(&self, kinds: KindSet) -> bool {
        let is_fixed = |tile: &Tile| {
            tile.blocks.iter().chain(&tile.turns).all(|it| it.code.constant().is_some())
        };
        self.rules.triggers().all(|trigger| (trigger.by & kinds).is_empty())
            && self.rules.tiles_and_outside().all(is_fixed)
    }

    /// An order that needs no sorting, for pieces that can meet only those on their own line. The
    /// cells of a line come one after another in reading order, or in its reverse.
    fn along_lines(&mut self, kinds: KindSet, heading: Operand) -> Option<Members> {
        let (Const(heading), topology) = (heading, self.board.topology) else { return None };
        let keep_to_lines = !(self.rules.survey.turns || topology.wraps || topology.hex)
            && kinds.iter().all(|kind| !self.rules[kind].rigid)
            && self.go_quietly(kinds);
        keep_to_lines.then_some(())?;
        let Members::Few(mut few) = self.pieces_in_order(kinds, self.ids_of(kinds))? else {
            return None;
        };
        if heading > 0 {
            // Two pieces on one cell would have to keep their order.
            for [first, second] in few.array_windows() {
                let apart = self.code.label();
                self.leave_if_gone(first.value, apart);
                let [first, second] = [first, second].map(|it| self.position(it.value));
                self.compare(Comparison::Equal, first, second, BAIL, apart);
                self.code.bind(apart);
            }
            few.reverse();
        }
        Some(Members::Few(few))
    }

    /// Gives it a heading of its own, if that may change on the way.
    fn set_off(&mut self, mover: Mover) -> Mover {
        match self.is_steered(mover.kind) {
            true => Mover { heading: Live(self.copied(mover.heading)), ..mover },
            false => mover,
        }
    }

    pub(super) fn step(&mut self, mover: Mover) {
        let (mover, stopped) = (self.set_off(mover), self.code.label());
        self.stride(mover, Exits { stopped, blocked: None, is_slide: false });
        self.code.bind(stopped);
    }

    pub(super) fn slide_any(&mut self, piece: Operand, kinds: KindSet, heading: Operand) {
        self.by_sort(piece, kinds, &mut |this, piece, sample| {
            this.slide(Mover { piece, kind: this.piece(sample).kind, sample, heading })
        })
    }

    fn slide(&mut self, mover: Mover) {
        let end = self.code.label();
        self.expect_changes();
        self.follow(mover, end);
        let mover = self.set_off(mover);
        // A choice or a meter could lead out of a circle again, so its very first lap must be noticed.
        let (may_circle, may_stray) =
            (self.may_circle(mover), self.rules.survey.straying.is_some());
        let seen = (may_circle && may_stray).then(|| self.empty_list());
        let laps = (may_circle && !may_stray).then(|| {
            let (at, heading) = (self.temp(), self.reg(mover.heading));
            (at, self.lap(vec![at, heading]), self.exact_lap(vec![heading]))
        });
        let top = self.code.here();
        self.glide(mover, self.quiet_to(mover), KindSet::EMPTY);
        // A piece that has glided over where it was before has come to the same end as it did then.
        if let Some(seen) = seen {
            let at = self.position(mover.piece);
            let (at, heading) = (self.reg(at), self.reg(mover.heading));
            self.code.jump_if(Op::Novel { seen, at, heading }, false, BAIL);
        }
        self.catching(|this| {
            this.stride(mover, Exits { stopped: end, blocked: Some(end), is_slide: true });
            let Some((at, quick, exact)) = laps else { return this.code.jump(top) };
            let position = this.position(mover.piece);
            this.copy(at, position);
            this.code.jump_if(quick, true, top);
            match exact {
                Some(exact) => this.code.branch(exact, top, this.way_out_of(this.choices)),
                None => this.code.jump(BAIL),
            }
        });
        self.code.bind(end);
    }

    /// If not, each step takes it further along one line, until that ends.
    fn may_circle(&self, mover: Mover) -> bool {
        let is_motion = |it: &StmtKind| {
            matches!(it, StmtKind::Step { .. } | StmtKind::Slide { .. } | StmtKind::Place { .. })
        };
        self.board.topology.wraps
            || self.is_steered(mover.kind)
            || self.rules.triggers().any(|trigger| trigger.has(is_motion))
    }

    pub(super) fn blocked(&mut self, piece: Operand, heading: Operand, yes: Label, no: Label) {
        if self.asking == MAX_ASKING {
            return self.code.jump(BAIL);
        }
        self.asking += 1;
        self.by_sort(piece, KindSet::ALL, &mut |this, piece, sample| {
            let mover = Mover { piece, kind: this.piece(sample).kind, sample, heading };
            this.leave_if_at_rest(mover, no);
            let to = this.temp();
            this.obstacle(mover, to, Some(yes), None);
            this.code.jump(no);
        });
        self.asking -= 1;
    }

    pub(super) fn leave_if_at_rest(&mut self, mover: Mover, exit: Label) {
        self.leave_if_equal(mover.heading, Const(Point::STILL.0), exit);
        self.leave_if_gone(mover.piece, exit);
    }

    /// The kinds that the mover cannot share a cell with.
    pub(super) fn solid_to(&self, mover: Mover) -> KindSet {
        self.rules.kinds_where(|kind| !kind.passable && !self.rules[mover.kind].passable)
    }

    /// One step. The code runs on if the piece goes onward.
    fn stride(&mut self, mover: Mover, exits: Exits) {
        if self.may_shove(mover) {
            return self.shove(mover, exits);
        }
        self.leave_if_at_rest(mover, exits.stopped);
        self.turn(mover, exits.stopped);
        let (to, bumped, again, clear) =
            (self.temp(), [self.temp(), self.temp()], self.code.label(), self.code.label());
        let mut bump = |this: &mut Self, subject| {
            this.bump(subject, mover, bumped, exits);
            this.code.jump(again);
        };
        self.obstacle(mover, to, exits.blocked, Some(&mut bump));
        if self.code.is_used(again) {
            self.code.jump(clear);
            self.code.bind(again);
            self.leave_if_at_rest(mover, exits.stopped);
            // For one cell to bump into a second thing in one step is rare.
            let mut block = |this: &mut Self, subject| this.block_if_same(subject, bumped, exits);
            self.obstacle(mover, to, exits.blocked, Some(&mut block));
            self.code.bind(clear);
        }
        self.cross(mover, Temp(to), exits);
    }

    /// Fires a subject's triggers, and notes it in two registers. The code runs on unless they stop
    /// the mover.
    pub(super) fn bump(&mut self, subject: Subject, mover: Mover, note: [Reg; 2], exits: Exits) {
        self.copy(note[0], subject.number());
        self.copy(note[1], subject.this);
        let flag = self.stop_flag(Event::Bump);
        self.fire(subject, Event::Bump, mover, flag);
        self.leave_if_stopped(flag, exits.stopped);
    }

    /// What was bumped last blocks the way if it is still there. For any other subject, this bails.
    pub(super) fn block_if_same(&mut self, subject: Subject, note: [Reg; 2], exits: Exits) {
        self.unless(BAIL, |this, yes, no| {
            this.compare(Comparison::Equal, Temp(note[0]), subject.number(), yes, no)
        });
        let blocked = exits.blocked.unwrap_or(self.failure());
        self.compare(Comparison::Equal, Temp(note[1]), subject.this, blocked, BAIL);
    }

    /// Applies the `turns` of the first tile under the piece that has one.
    pub(super) fn turn(&mut self, mover: Mover, stopped: Label) {
        let (turning, Live(heading)) =
            (self.tiles_where(|_, tile| tile.turns.is_some()), mover.heading)
        else {
            return;
        };
        if turning.is_empty() {
            return;
        }
        let (at, end) = (self.position(mover.piece), self.code.label());
        for cell in self.cells_from(at, mover.sample) {
            self.by_tile(cell, turning, &mut |this, subject| {
                if let Some(turns) = &this.tile_of(subject.owner).turns {
                    let turned =
                        this.consulting(turns, subject, mover, |this| this.value(&turns.code));
                    this.copy(heading, turned);
                }
                this.compare(Comparison::Equal, mover.heading, Const(Point::STILL.0), stopped, end);
            });
        }
        self.code.bind(end);
    }

    /// Looks for the first thing in the piece's way, and runs on if there is none. `to` is given the
    /// place that the step would take it to.
    pub(super) fn obstacle(
        &mut self,
        mover: Mover,
        to: Reg,
        blocked: Option<Label>,
        mut bump: Option<Bump<Self>>,
    ) {
        let at = self.position(mover.piece);
        let (shape, topology) = (self.piece(mover.sample).shape.clone(), self.board.topology);
        let may_meet_itself =
            !shape.is_single() && (topology.wraps || !matches!(mover.heading, Const(_)));
        let own = if may_meet_itself { self.cells_from(at, mover.sample) } else { Vec::new() };
        let solid = self.solid_to(mover);
        let bumpable = self.rules.survey.listeners(Event::Bump, mover.kind) & solid;
        self.binary_into(to, Binary::Shift, at, mover.heading);
        for (index, offset) in shape.offsets().iter().enumerate() {
            let is_own = self.is_own(mover, index);
            if is_own && !topology.fenced {
                continue;
            }
            let cell =
                if index == 0 { at } else { self.binary(Binary::Shift, at, Const(offset.0)) };
            self.with_fence(cell, mover.heading, &mut |this, fence| {
                this.tile_in_the_way(fence, mover, blocked, &mut bump)
            });
            if is_own {
                continue;
            }
            let next = self.code.label();
            let target =
                if index == 0 { Temp(to) } else { self.binary(Binary::Shift, cell, mover.heading) };
            own.iter().for_each(|&own| self.leave_if_equal(own, target, next));
            self.tile_in_the_way(target, mover, blocked, &mut bump);
            match bump.as_mut().filter(|_| !bumpable.is_empty()) {
                Some(bump) => {
                    self.with_piece_on(target, solid, mover.piece, &mut |this, piece, sample| {
                        let kind = this.piece(sample).kind;
                        match bumpable.contains(kind) {
                            true => bump(this, Subject { owner: Owner::Piece(kind), this: piece }),
                            false => this.code.jump(blocked.unwrap_or(this.failure())),
                        }
                    })
                }
                None => {
                    let blocked = blocked.unwrap_or(self.failure());
                    self.is_covered(target, solid, Some(mover.piece), blocked, next)
                }
            }
            self.code.bind(next);
        }
    }

    /// Whether one of the mover's cells is known to step onto another of them.
    fn is_own(&self, mover: Mover, index: usize) -> bool {
        let offsets = self.piece(mover.sample).shape.offsets();
        matches!(mover.heading, Const(heading) if offsets.contains(&Point(offsets[index].0 + heading)))
    }

    fn tile_in_the_way(
        &mut self,
        at: Operand,
        mover: Mover,
        blocked: Option<Label>,
        bump: &mut Option<Bump<Self>>,
    ) {
        let is_bumped =
            |this: &Self, owner| bump.is_some() && this.answers(owner, Event::Bump, mover);
        let walls = self.tiles_where(|owner, tile| tile.always_blocks() && !is_bumped(self, owner));
        let gates = self.tiles_where(|owner, tile| {
            tile.blocks.is_some() && (!tile.always_blocks() || is_bumped(self, owner))
        });
        let exit = blocked.unwrap_or(self.failure());
        self.unless(exit, |this, onward, exit| {
            this.is_on(at, walls.declared, walls.outside, exit, onward)
        });
        self.by_tile(at, gates, &mut |this, subject| {
            let (Some(blocks), open) = (&this.tile_of(subject.owner).blocks, this.code.label())
            else {
                return;
            };
            this.consulting(blocks, subject, mover, |this| this.require(&blocks.code, open));
            match bump.as_mut().filter(|_| this.answers(subject.owner, Event::Bump, mover)) {
                Some(bump) => bump(this, subject),
                None => this.code.jump(blocked.unwrap_or(this.failure())),
            }
            this.code.bind(open);
        });
    }

    /// Compiles code for the fence that a step from a cell crosses, if it crosses one.
    fn with_fence(
        &mut self,
        cell: Operand,
        heading: Operand,
        visit: &mut dyn FnMut(&mut Self, Operand),
    ) {
        if self.board.topology.fenced {
            let (to, cell, heading, end) =
                (self.temp(), self.reg(cell), self.reg(heading), self.code.label());
            self.code.jump_if(Op::Fence { to, cell, heading }, false, end);
            visit(self, Temp(to));
            self.code.bind(end);
        }
    }

    /// Leaves, moves and enters, now that the way is clear.
    pub(super) fn cross(&mut self, mover: Mover, to: Operand, exits: Exits) {
        let (is_left, is_entered) =
            (self.is_greeted(Event::Leave, mover), self.is_greeted(Event::Enter, mover));
        let is_fenced = is_entered && self.board.topology.fenced;
        let needs_origin =
            is_left || is_fenced || is_entered && !self.piece(mover.sample).shape.is_single();
        let from = if needs_origin { self.position(mover.piece) } else { to };
        let (from, heading) =
            (self.pin(from), if is_fenced { self.pin(mover.heading) } else { mover.heading });
        if is_left {
            let (flag, shifts) = (self.stop_flag(Event::Leave), self.shifts);
            self.greet(Event::Leave, mover, [from, to], flag, shifts);
            self.leave_if_stopped(flag, exits.stopped);
            self.leave_if_moved(mover, from, shifts, exits.stopped);
        }
        self.put_at(mover.piece, to);
        let (flag, shifts) = (
            if exits.is_slide && is_entered { self.stop_flag(Event::Enter) } else { None },
            self.shifts,
        );
        if is_fenced {
            let greeting = self.tiles_where(|owner, _| self.answers(owner, Event::Enter, mover));
            for cell in self.cells_from(from, mover.sample) {
                self.with_fence(cell, heading, &mut |this, fence| {
                    this.by_tile(fence, greeting, &mut |this, subject| {
                        this.fire(subject, Event::Enter, mover, flag)
                    })
                });
            }
        }
        if is_entered {
            self.greet(Event::Enter, mover, [to, from], flag, shifts);
        }
        if self.rules.survey.open_edge {
            let (stays, falls) = (self.code.label(), self.code.label());
            self.leave_if_moved(mover, to, shifts, stays);
            for cell in self.cells_from(to, mover.sample) {
                self.unless(falls, |this, yes, no| this.is_on_board(cell, yes, no));
            }
            self.code.jump(stays);
            self.code.bind(falls);
            self.remove(mover.piece);
            self.code.bind(stays);
        }
        self.leave_if_stopped(flag, exits.stopped);
    }
}
