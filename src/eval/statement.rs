//! Statements other than `step` and `slide`.

use smallvec::SmallVec;

use super::laps::Laps;
use super::{Change, Fault, Halt, Happening, Machine, Observer, Refusal, Run};
use crate::diagnostic::Span;
use crate::rules::{Binding, Expr, Id, KindId, List, Point, Stmt, StmtKind, TileId, Value};
use crate::world::{Look, Piece, PieceId, Shape};

/// Work charged for each new piece, so that the limit on work also bounds their memory.
const WORK_PER_PIECE: usize = 16;

impl<'a, O: Observer> Machine<'a, O> {
    #[inline]
    pub(super) fn run(&mut self, block: &'a [Stmt]) -> Run<()> {
        block.iter().try_for_each(|statement| self.execute(statement))
    }

    fn execute(&mut self, statement: &'a Stmt) -> Run<()> {
        let span = statement.span;
        match &statement.kind {
            StmtKind::Step { pieces, direction } => self.drive(pieces, direction, span, Self::step),
            StmtKind::Slide { pieces, direction } => {
                self.drive(pieces, direction, span, Self::slide)
            }
            StmtKind::Glide { pieces, direction, over } => {
                self.skip_passes(pieces, direction, *over, span)
            }
            StmtKind::Afresh => {
                self.observer.afresh();
                Ok(())
            }
            StmtKind::Choose(binder) => self.choose(binder),
            StmtKind::Require(condition) => {
                if self.holds(condition)? {
                    return Ok(());
                }
                self.refusal = Refusal::Unmet(condition.span);
                Err(Halt::Fail)
            }
            StmtKind::Try { body, otherwise } => {
                match self.catching(|machine| machine.run(body))? {
                    Some(()) => Ok(()),
                    None => self.run(otherwise),
                }
            }
            StmtKind::Place { piece, at, .. } => {
                let (piece, cell) = (self.eval(piece)?, self.eval(at)?);
                self.place(piece as PieceId, Point(cell), at.span)
            }
            StmtKind::Remove(pieces) => {
                self.for_each(pieces, |machine, piece| machine.remove(piece as PieceId))
            }
            StmtKind::Add { kind, at } => {
                self.for_each(at, |machine, cell| machine.add(*kind, Point(cell), at.span))
            }
            StmtKind::SetTile { cells, tile } if self.set_gangs(cells, *tile)? => Ok(()),
            StmtKind::SetTile { cells, tile } => self
                .for_each(cells, |machine, cell| machine.set_tile(Point(cell), *tile, cells.span)),
            StmtKind::Assign { target, value } => {
                let value = self.eval(value)?;
                self.assign(target, value, span)
            }
            StmtKind::AssignList { variable, value } => {
                let values = self.members(value)?;
                self.assign_whole(*variable, values, span)
            }
            StmtKind::Include { variable, members, present } => {
                self.for_each(members, |machine, member| {
                    machine.include(*variable, machine.held_by(*variable, member), *present, span)
                })
            }
            StmtKind::Advance { meter, by } => {
                let amount = self.eval(by)?;
                self.advance(*meter, amount, by.span)
            }
            StmtKind::Let { local, value } => {
                *self.local(*local) = self.eval(value)?;
                self.change(Change::Declared(self.frame.start + local.index()));
                Ok(())
            }
            StmtKind::LetList { local, value } => {
                let members = self.members(value)?;
                *self.local(*local) = self.lists.keep(members);
                Ok(())
            }
            StmtKind::If { condition, then, otherwise } => {
                let branch = if self.holds(condition)? { then } else { otherwise };
                self.run(branch)
            }
            StmtKind::For { binder, body } => self.run_for(binder, body, span),
            StmtKind::Repeat { times, body } => (0..self.eval(times)?).try_for_each(|_| {
                self.spend(1 + body.len(), times.span)?;
                self.run(body)
            }),
            StmtKind::While { condition, body } => self.run_while(condition, body),
            StmtKind::Stop => Err(Halt::Stop),
            StmtKind::Win => Err(Halt::Win),
            StmtKind::Lose => Err(Halt::Lose),
            StmtKind::Setup(setup) => O::set_up(self, setup, span),
        }
    }

    /// Runs code that may fail. If it does, undoes it and gives `None`.
    #[inline]
    pub(super) fn catching<T>(&mut self, run: impl FnOnce(&mut Self) -> Run<T>) -> Run<Option<T>> {
        let (mark, scratch) = (self.trail.len(), self.scratch.len());
        self.catchers += 1;
        let result = run(self);
        self.catchers -= 1;
        if matches!(result, Err(Halt::Fail)) {
            self.undo_to(mark);
            self.scratch.truncate(scratch);
            return Ok(None);
        }
        result.map(Some)
    }

    /// Acts on each member that the list has now, whatever the acts then change.
    #[inline(never)]
    fn for_each(
        &mut self,
        list: &'a List,
        mut act: impl FnMut(&mut Self, Value) -> Run<()>,
    ) -> Run<()> {
        let first = self.scratch.len();
        self.gather(list)?;
        (first..self.scratch.len()).try_for_each(|index| act(self, self.scratch[index]))?;
        self.scratch.truncate(first);
        Ok(())
    }

    /// The binder is evaluated in full before the first pass.
    #[inline(never)]
    fn run_for(&mut self, binder: &'a [Binding], body: &'a [Stmt], span: Span) -> Run<()> {
        let mut passes = SmallVec::<[_; 16]>::new();
        self.search(binder, &mut |machine| {
            machine.spend_on_members(binder.len(), span)?;
            passes.extend(binder.iter().map(|binding| *machine.local(binding.local)));
            Ok(false)
        })?;
        for values in passes.chunks(binder.len()) {
            self.spend(body.len(), span)?;
            binder
                .iter()
                .zip(values)
                .for_each(|(binding, &value)| *self.local(binding.local) = value);
            self.run(body)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn run_while(&mut self, condition: &'a Expr, body: &'a [Stmt]) -> Run<()> {
        if let Some((cell, way)) = self.as_ray(body) {
            return self.cast_ray(condition, cell, way);
        }
        let mut laps = Laps::new(self, ());
        while self.holds(condition)? {
            self.spend(2 + body.len(), condition.span)?;
            self.run(body)?;
            if laps.repeats(self, ()) && self.holds(condition)? {
                return Err(Halt::Lose);
            }
        }
        Ok(())
    }

    /// A level being set up may not have its size yet; its pieces are checked when it is finished.
    fn place(&mut self, piece: PieceId, at: Point, span: Span) -> Run<()> {
        if !O::SETS_UP {
            for index in 0..self.state.pieces[piece].shape.offsets().len() {
                let cell = self.board.shift(at, self.state.pieces[piece].shape.offsets()[index]);
                self.tile_at(cell)?;
                if self.board.cell_site(cell).is_none() {
                    return self.raise(span, Fault::OffBoard(cell));
                }
            }
        }
        self.change(Change::Position(piece, at));
        self.record(Happening::Placed { piece: piece as u32, to: at });
        Ok(())
    }

    /// A packed state forgets the variables of a removed piece, which counts as changing them.
    pub(super) fn remove(&mut self, piece: PieceId) -> Run<()> {
        for field in 0..self.state.pieces[piece].fields.len() {
            self.observer.field(piece, field, &self.state)?;
        }
        self.observer.altering(piece);
        self.change(Change::Position(piece, Point::GONE));
        self.record(Happening::Removed { piece: piece as u32 });
        Ok(())
    }

    fn add(&mut self, kind: KindId, at: Point, span: Span) -> Run<()> {
        self.spend(WORK_PER_PIECE, span)?;
        let (id, glyph) = (self.state.pieces.len(), self.rules[kind].glyph);
        self.state.pieces.push(Piece {
            kind,
            glyph,
            at: Point::GONE,
            shape: Shape::SINGLE,
            fields: Vec::new(),
        });
        self.change(Change::Added);
        self.place(id, at, span)?;
        self.observer.added(id, span);
        if O::SETS_UP { Ok(()) } else { self.initialise_fields(id) }
    }

    fn set_tile(&mut self, cell: Point, tile: TileId, span: Span) -> Run<()> {
        let site = self.board.site(cell);
        self.observer.tile(cell, site)?;
        self.observer.glyph(cell, site)?;
        let Some(site) = site else { return self.raise(span, Fault::OffBoard(cell)) };
        debug_assert!(
            O::SETS_UP
                || O::SUPPOSES
                || self.rules.survey.may_become[self.fixed.tiles()[site].index()].contains(tile),
            "the survey foresees every change of terrain"
        );
        self.observer.repainting(site);
        self.change(Change::Terrain(site, Look::plain(self.rules, tile)));
        Ok(())
    }
}
