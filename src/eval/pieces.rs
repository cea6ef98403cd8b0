//! Finding pieces, and putting them in order.

use std::cmp::Ordering;

use super::operator::{lower, upper};
use super::{Change, Extent, Halt, Machine, Observer, Run};
use crate::diagnostic::Span;
use crate::rules::{Expr, Glyph, Id, KindSet, List, ListKind, Mark, Point, Rules, Scalar, Value};
use crate::world::Piece;

/// Observers would rather be asked which pieces are on so many cells than where all of them are.
const FEW_CELLS: usize = 10;

/// A mark, with the values of which it is to have one.
#[derive(Clone, Copy)]
pub struct Tag {
    pub mark: Mark,
    /// There may be repeats.
    pub values: [Value; Mark::MAX_VALUES],
}

impl Tag {
    pub fn new<'e, E>(
        mark: Mark,
        wanted: &'e [Expr],
        mut value_of: impl FnMut(&'e Expr) -> Result<Value, E>,
    ) -> Result<Self, E> {
        let mut values = [0; Mark::MAX_VALUES];
        for (index, expr) in wanted.iter().enumerate() {
            values[index..].fill(value_of(expr)?);
        }
        Ok(Self { mark, values })
    }

    /// Whether a piece may have it. While a level is set up, its variables may have no values yet.
    #[inline]
    pub fn fits(self, glyph: Glyph, fields: &[Value]) -> bool {
        let own = match self.mark {
            Mark::Glyph => glyph.into(),
            Mark::Lower => lower(glyph.into()),
            Mark::Upper => upper(glyph.into()),
            Mark::Field(field) => fields.get(field.index()).copied().unwrap_or(self.values[0]),
        };
        self.values.contains(&own)
    }
}

impl<'a, O: Observer> Machine<'a, O> {
    /// `None` for a fault, which the binder's own `where` might never meet.
    #[inline(never)]
    pub(super) fn tag(
        &mut self,
        kinds: KindSet,
        mark: Mark,
        values: &'a [Expr],
    ) -> Run<Option<Tag>> {
        if let Mark::Field(field) = mark
            && kinds
                .iter()
                .any(|kind| self.rules[kind].fields[field.index()].element == Scalar::Cell)
        {
            self.observer.absolute();
        }
        self.ahead(|machine| Tag::new(mark, values, |value| machine.eval(value)))
    }

    /// Pushes the pieces of some kinds: all of them, or those with a tag.
    #[inline]
    pub(super) fn gather_pieces(
        &mut self,
        kinds: KindSet,
        tag: Option<Tag>,
        extent: Extent,
        span: Span,
    ) -> Run<()> {
        self.observer.pieces(kinds, tag, extent, &self.state)?;
        self.spend_on_pieces(kinds, false, span)?;
        let first = self.scratch.len();
        self.roster.each_likely(&self.state.pieces, (kinds, None), |id, piece| {
            if kinds.contains(piece.kind)
                && piece.in_play()
                && tag.is_none_or(|tag| tag.fits(piece.glyph, &piece.fields))
            {
                self.scratch.push(id as Value);
            }
        });
        self.tidy(first, Scalar::Piece(kinds))
    }

    /// Pushes the pieces of some kinds that cover one cell, in reading order.
    pub(super) fn gather_pieces_at(&mut self, kinds: KindSet, cell: Point) -> Run<()> {
        self.observer.pieces_on(cell, kinds, &self.state)?;
        let first = self.scratch.len();
        self.roster.each_likely(&self.state.pieces, (kinds, Some(cell)), |id, piece| {
            if kinds.contains(piece.kind) && piece.covers(&self.board, cell) {
                self.scratch.push(id as Value);
            }
        });
        self.tidy(first, Scalar::Piece(kinds))
    }

    /// The binder's own `where` still follows, so giving all the pieces is right too. That is done
    /// where the cells are many, or a fault which the `where` might never have met.
    #[inline(never)]
    pub(super) fn gather_pieces_on(&mut self, kinds: KindSet, cells: &'a List) -> Run<()> {
        let first = self.scratch.len();
        let is_long = self.are_many(kinds, cells);
        let gathered = if is_long { Ok(()) } else { self.gather(cells) };
        let end = self.scratch.len();
        if is_long || gathered == Err(Halt::Fault) || end - first > FEW_CELLS {
            self.scratch.truncate(first);
            return self.gather_pieces(kinds, None, Extent::All, cells.span);
        }
        gathered?;
        self.spend_on_pieces(kinds, true, cells.span)?;
        (first..end)
            .try_for_each(|index| self.gather_pieces_at(kinds, Point(self.scratch[index])))?;
        self.scratch.drain(first..end);
        self.tidy(first, Scalar::Piece(kinds))
    }

    /// Whether the observer would rather go through pieces than ask which are on these cells.
    #[inline]
    pub(super) fn are_many(&mut self, kinds: KindSet, cells: &'a List) -> bool {
        self.observer.weighing();
        match &cells.kind {
            ListKind::Memo(..)
                if self.roster.count(kinds) == 1 && self.observer.has_located(kinds) =>
            {
                true
            }
            ListKind::Memo(memo, inner) => {
                self.memoized(*memo, inner).is_ok_and(|kept| kept.len() > FEW_CELLS)
            }
            ListKind::CellsOf(pieces) if matches!(pieces.kind, ListKind::Pieces(_)) => {
                self.breadth(pieces) > FEW_CELLS
            }
            _ => false,
        }
    }

    /// Pushes the pieces of some kinds that have been anywhere else during this turn.
    #[inline(never)]
    pub(super) fn gather_moved(&mut self, kinds: KindSet, span: Span) -> Run<()> {
        self.observer.moved_pieces(kinds, &self.state)?;
        self.spend(self.trail.len(), span)?;
        let first = self.scratch.len();
        for change in &self.trail {
            if let Change::Position(id, _) = *change
                && kinds.contains(self.state.pieces[id].kind)
                && self.state.pieces[id].in_play()
                && self.scratch[first..].last() != Some(&(id as Value))
            {
                self.scratch.push(id as Value);
            }
        }
        self.tidy(first, Scalar::Piece(kinds))
    }

    /// Whether a piece of some kinds covers a cell, other than those that are `spared`.
    #[inline]
    pub(super) fn is_covered(
        &mut self,
        cell: Point,
        kinds: KindSet,
        spared: &'a [Expr],
        span: Span,
    ) -> Run<bool> {
        let first = self.scratch.len();
        self.gather_items(spared)?;
        self.spend_on_pieces(kinds, true, span)?;
        let mut is_known = false;
        self.roster.each_likely(&self.state.pieces, (kinds, Some(cell)), |id, piece| {
            is_known = is_known
                || kinds.contains(piece.kind)
                    && piece.covers(&self.board, cell)
                    && !self.scratch[first..].contains(&(id as Value));
        });
        self.scratch.truncate(first);
        Ok(self.observer.any_piece_on(cell, kinds, &self.state, is_known)? || is_known)
    }

    /// Replaces the pieces from `first` on by the cells that they cover.
    #[inline]
    pub(super) fn spread_into_cells(&mut self, first: usize, span: Span) -> Run<()> {
        let end = self.scratch.len();
        for index in first..end {
            let piece = &self.state.pieces[self.scratch[index] as usize];
            self.scratch.extend(piece.cells(&self.board).map(|cell| cell.0));
        }
        self.scratch.drain(first..end);
        self.tidy(first, Scalar::Cell)?;
        self.spend(self.scratch.len() - first, span)
    }

    /// Sorts the pieces from `first` on. Alike ones that have met in this turn keep the order that
    /// they began it in, since their ids are no part of a packed state.
    pub(super) fn order_pieces(&mut self, first: usize) -> Run<()> {
        let (rules, ids, now) = (self.rules, &mut self.scratch[first..], &self.state.pieces);
        ids.sort_unstable_by_key(|&id| now[id as usize].at);
        if ids.windows(2).all(|pair| now[pair[0] as usize].at != now[pair[1] as usize].at) {
            return Ok(());
        }
        let order = |pieces: &[Piece], a: Value, b: Value| {
            reading_order(rules, &pieces[a as usize], &pieces[b as usize])
        };
        // As unsigned, a piece that has been added comes last.
        let age = |id: Value| (self.observer.name_of(id) as u64, id);
        ids.sort_unstable_by(|&a, &b| order(now, a, b).then_with(|| age(a).cmp(&age(b))));
        for pair in ids.windows(2).filter(|pair| pair[0] != pair[1]) {
            let (a, b) = (&now[pair[0] as usize], &now[pair[1] as usize]);
            if (a.at, a.kind) == (b.at, b.kind) {
                // Their variables have decided which comes first.
                for field in 0..a.fields.len() {
                    self.observer.field(pair[0] as usize, field, &self.state)?;
                    self.observer.field(pair[1] as usize, field, &self.state)?;
                }
            }
        }
        if ids.windows(2).all(|pair| pair[0] == pair[1] || order(now, pair[0], pair[1]).is_ne()) {
            return Ok(());
        }
        let mut then = now.clone();
        for change in self.trail.iter().rev() {
            match *change {
                Change::Position(piece, at) => then[piece].at = at,
                Change::Field(piece, field, value) => then[piece].fields[field as usize] = value,
                _ => {}
            }
        }
        ids.sort_by(|&a, &b| order(now, a, b).then_with(|| order(&then, a, b)));
        self.work_left = self.work_left.saturating_sub((self.trail.len() + then.len()) as u64);
        Ok(())
    }
}

/// Reading order. Pieces on one cell are ordered by all that a rule can tell of them, so that
/// exchanging two that are alike changes nothing.
fn reading_order(rules: &Rules, a: &Piece, b: &Piece) -> Ordering {
    let glyph = |piece: &Piece| rules.survey.glyph_read.contains(piece.kind).then_some(piece.glyph);
    a.at.cmp(&b.at).then_with(|| {
        (a.kind, &a.shape, glyph(a), &a.fields).cmp(&(b.kind, &b.shape, glyph(b), &b.fields))
    })
}
