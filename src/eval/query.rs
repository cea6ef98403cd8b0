//! Questions about sets, answered from as little of the state as will settle them.

use super::{Extent, FixedSet, Machine, Observer, Part, Run};
use crate::diagnostic::Span;
use crate::rules::{
    Binding, Form, Id, KindSet, List, ListKind, Point, Scalar, TileSet, Value, VarId,
};
use crate::world::Piece;

impl<'a, O: Observer> Machine<'a, O> {
    pub(super) fn contains(&mut self, list: &'a List, member: Value) -> Run<bool> {
        let cell = Point(member);
        match &list.kind {
            ListKind::Range(low, high) => {
                Ok((self.eval(low)?..=self.eval(high)?).contains(&member))
            }
            ListKind::Cells => {
                let site = self.board.cell_site(cell);
                self.observer.tile(cell, site)?;
                Ok(site.is_some())
            }
            ListKind::Tiles(tiles) => self.is_cell_among(cell, *tiles),
            ListKind::Pieces(kinds) => {
                let piece = &self.state.pieces[member as usize];
                Ok(kinds.contains(piece.kind) && piece.in_play())
            }
            ListKind::CellsOf(pieces) => match pieces.as_kinds_but() {
                Some((kinds, spared)) => self.is_covered(cell, kinds, spared, list.span),
                None => self.any_member(pieces, |machine, piece| {
                    Ok(machine.state.pieces[piece as usize].covers(&machine.board, cell))
                }),
            },
            ListKind::Shifted(cells, direction) => {
                let back = Point(-self.eval(direction)?);
                self.contains(cells, self.board.shift(cell, back).0)
            }
            ListKind::Union(left, right) => {
                Ok(self.contains(left, member)? || self.contains(right, member)?)
            }
            ListKind::Difference(left, right) => {
                Ok(self.contains(left, member)? && !self.contains(right, member)?)
            }
            ListKind::Variable(variable) if matches!(self.rules[*variable].form, Form::Set) => {
                let members = &self.state.variables[variable.index()];
                if list.element == Scalar::Cell
                    && !self.rules.is_changing_set(*variable)
                    && self.observer.fixed_set(FixedSet::Variable(*variable), members, cell)
                {
                    return Ok(members.binary_search(&member).is_ok());
                }
                let member = self.held_by(*variable, member);
                Ok(self
                    .touch(*variable, Part::Member(member), list.span)?
                    .binary_search(&member)
                    .is_ok())
            }
            ListKind::Memo(_, inner) if inner.has_direct_test() => self.contains(inner, member),
            ListKind::Memo(memo, inner) if list.element == Scalar::Cell && is_worked_out(inner) => {
                let members = self.memoized(*memo, inner)?;
                if !self.observer.fixed_set(FixedSet::Memo(*memo), &members, cell) {
                    self.observer.absolute();
                }
                Ok(members.binary_search(&member).is_ok())
            }
            ListKind::If { condition, then, otherwise } => {
                let branch = if self.holds(condition)? { then } else { otherwise };
                self.contains(branch, member)
            }
            ListKind::Bind { local, value, body } => {
                *self.local(*local) = self.eval(value)?;
                self.contains(body, member)
            }
            ListKind::Old(inner) if matches!(&inner.kind, ListKind::CellsOf(it) if matches!(it.kind, ListKind::Pieces(_))) => {
                self.looking_back(list.span, |machine| machine.contains(inner, member))
            }
            _ => self.any_member(list, |_, other| Ok(other == member)),
        }
    }

    /// A fence is no cell, whatever its tile.
    #[inline(always)]
    pub(super) fn is_cell_among(&mut self, cell: Point, tiles: TileSet) -> Run<bool> {
        let site = self.board.site(cell);
        self.observer.tile_among(cell, site, tiles)?;
        Ok(site.is_some_and(|site| tiles.contains(self.tile_on(site)))
            && !self.board.is_fence(cell))
    }

    /// Whether a member passes a test, trying them in order.
    #[inline]
    fn any_member(
        &mut self,
        list: &'a List,
        mut test: impl FnMut(&mut Self, Value) -> Run<bool>,
    ) -> Run<bool> {
        let first = self.scratch.len();
        let (source, spread) = match &list.kind {
            ListKind::CellsOf(pieces) => (&pieces.kind, true),
            other => (other, false),
        };
        let sampled = match source {
            ListKind::Set(one) if one.len() == 1 && !spread => {
                let member = self.eval(&one[0])?;
                return test(self, member);
            }
            &ListKind::Pieces(kinds) => {
                self.gather_pieces(kinds, None, Extent::Sample, list.span)?;
                if spread {
                    self.spread_into_cells(first, list.span)?;
                }
                Some((kinds, None))
            }
            ListKind::PiecesMarked(kinds, mark, values) if !spread => {
                let tag = self.tag(*kinds, *mark, values)?;
                self.gather_pieces(*kinds, tag, Extent::Sample, list.span)?;
                Some((*kinds, tag))
            }
            ListKind::PiecesOn(kinds, cells) if !spread && self.are_many(*kinds, cells) => {
                self.gather_pieces(*kinds, None, Extent::Sample, cells.span)?;
                Some((*kinds, None))
            }
            _ if self.any_supposed(list, &mut test)? => return Ok(true),
            _ => {
                self.gather(list)?;
                None
            }
        };
        let mut found = false;
        for index in first..self.scratch.len() {
            found = test(self, self.scratch[index])?;
            if found {
                break;
            }
        }
        self.scratch.truncate(first);
        if let Some((kinds, tag)) = sampled.filter(|_| !found) {
            self.observer.pieces(kinds, tag, Extent::All, &self.state)?;
        }
        Ok(found)
    }

    /// The same, of the members that the observer [supposes](Observer::supposes_members).
    #[inline(always)]
    fn any_supposed(
        &mut self,
        list: &'a List,
        test: &mut dyn FnMut(&mut Self, Value) -> Run<bool>,
    ) -> Run<bool> {
        if self.observer.supposes_members() { self.try_supposed(list, test) } else { Ok(false) }
    }

    #[cold]
    fn try_supposed(
        &mut self,
        list: &'a List,
        test: &mut dyn FnMut(&mut Self, Value) -> Run<bool>,
    ) -> Run<bool> {
        match &list.kind {
            &ListKind::Variable(set) if self.rules.is_changing_set(set) => {
                let mut members = self.state.variables[set.index()].clone().into_iter();
                members.try_fold(false, |found, member| Ok(found || test(self, member)?))
            }
            ListKind::Difference(left, right) => self.try_supposed(left, &mut |machine, member| {
                Ok(!machine.contains(right, member)? && test(machine, member)?)
            }),
            _ => Ok(false),
        }
    }

    #[inline(never)]
    pub(super) fn meets(&mut self, left: &'a List, right: &'a List) -> Run<bool> {
        for (pieces, cells) in [(left, right), (right, left)] {
            if let ListKind::CellsOf(pieces) = &pieces.kind
                && let ListKind::Pieces(kinds) = pieces.kind
                && let Some(tiles) = plain_tiles(cells)
                && self.observer.has_located(kinds)
            {
                return self.stand_on(kinds, tiles, pieces.span);
            }
        }
        self.have_a_cell_in_common(left, right)
    }

    /// The commonest case, as in `you on goal`.
    #[inline(always)]
    fn stand_on(&mut self, kinds: KindSet, tiles: TileSet, span: Span) -> Run<bool> {
        let first = self.scratch.len();
        self.gather_pieces(kinds, None, Extent::All, span)?;
        let mut found = false;
        'pieces: for index in first..self.scratch.len() {
            let id = self.scratch[index] as usize;
            for part in 0..self.state.pieces[id].shape.offsets().len() {
                let Piece { at, shape, .. } = &self.state.pieces[id];
                found = self.is_cell_among(self.board.shift(*at, shape.offsets()[part]), tiles)?;
                if found {
                    break 'pieces;
                }
            }
        }
        self.scratch.truncate(first);
        Ok(found)
    }

    #[inline(never)]
    fn have_a_cell_in_common(&mut self, left: &'a List, right: &'a List) -> Run<bool> {
        self.observer.weighing();
        let (narrower, wider) =
            if self.breadth(left) <= self.breadth(right) { (left, right) } else { (right, left) };
        let (walked, tested) = if self.is_better_asked(narrower, wider)? {
            (wider, narrower)
        } else {
            (narrower, wider)
        };
        let (cells, by) = match &walked.kind {
            ListKind::Shifted(cells, by) => (&**cells, Some(&**by)),
            _ => (walked, None),
        };
        let ListKind::CellsOf(pieces) = &cells.kind else {
            return self.any_member(walked, |machine, cell| machine.contains(tested, cell));
        };
        self.any_member(pieces, |machine, piece| {
            let by = Point(by.map_or(Ok(0), |by| machine.eval(by))?);
            let Piece { at, shape, .. } = &machine.state.pieces[piece as usize];
            let (at, size) = (*at, if *at == Point::GONE { 0 } else { shape.offsets().len() });
            for index in 0..size {
                let offset = machine.state.pieces[piece as usize].shape.offsets()[index];
                if machine.contains(tested, machine.board.shift(at, Point(offset.0 + by.0)).0)? {
                    return Ok(true);
                }
            }
            Ok(false)
        })
    }

    /// Whether the observer would rather hear which of some few fixed cells are among `covered`, the
    /// cells of some pieces, than have those pieces gone through.
    #[inline]
    pub(super) fn is_better_asked(&mut self, covered: &List, fixed: &'a List) -> Run<bool> {
        const FEW: usize = 16;
        match (&covered.kind, &fixed.kind) {
            (ListKind::CellsOf(pieces), ListKind::Memo(memo, cells))
                if matches!(pieces.kind, ListKind::Pieces(kinds) if !self.observer.has_located(kinds))
                    && matches!(cells.kind, ListKind::Tiles(_)) =>
            {
                Ok(self.memoized(*memo, cells)?.len() <= FEW)
            }
            _ => Ok(false),
        }
    }

    /// A rough measure of how much of the state going through a set of cells would look at.
    #[inline]
    pub fn breadth(&self, list: &List) -> usize {
        match &list.kind {
            ListKind::Set(_) | ListKind::Local(_) => 0,
            ListKind::Pieces(kinds) => {
                kinds.iter().map(|kind| self.roster.count(KindSet::of(kind)).max(1)).sum()
            }
            ListKind::CellsOf(inner) | ListKind::Shifted(inner, _) | ListKind::Memo(_, inner) => {
                self.breadth(inner)
            }
            _ => usize::MAX,
        }
    }

    #[inline(never)]
    pub(super) fn is_empty(&mut self, list: &'a List) -> Run<bool> {
        Ok(!match &list.kind {
            ListKind::Tiles(tiles) => self.census(*tiles, list.span, |_, _| true)?,
            ListKind::Pieces(kinds) => {
                self.headcount(*kinds, Extent::Sample, list)? > 0
                    || self.headcount(*kinds, Extent::All, list)? > 0
            }
            ListKind::Comprehension(binder) => self.search(binder, &mut |_| Ok(true))?,
            ListKind::Union(left, right) => !(self.is_empty(left)? && self.is_empty(right)?),
            _ => self.any_member(list, |_, _| Ok(true))?,
        })
    }

    #[inline(never)]
    pub(super) fn count(&mut self, list: &'a List) -> Run<Value> {
        let mut count = 0;
        let mut tally = || {
            count += 1;
            false
        };
        match list.kind {
            ListKind::Tiles(tiles) => self.census(tiles, list.span, |_, _| tally())?,
            ListKind::Pieces(kinds) => return self.headcount(kinds, Extent::All, list),
            _ => self.any_member(list, |_, _| Ok(tally()))?,
        };
        Ok(count)
    }

    fn headcount(&mut self, kinds: KindSet, extent: Extent, list: &List) -> Run<Value> {
        self.observer.headcount(kinds, extent, &self.state)?;
        self.spend_on_pieces(kinds, false, list.span)?;
        let mut count = 0;
        self.roster.each_likely(&self.state.pieces, (kinds, None), |_, piece| {
            count += Value::from(kinds.contains(piece.kind) && piece.in_play())
        });
        Ok(count)
    }

    #[inline(never)]
    pub(super) fn same(&mut self, left: &'a List, right: &'a List, ordered: bool) -> Run<bool> {
        for (one, other) in [(left, right), (right, left)] {
            if let ListKind::Variable(array) = one.kind
                && ordered
                && !O::SETS_UP
                && self.rules.survey.assigned[array.index()].is_some()
            {
                return self.holds_in_order(array, other, one.span);
            }
            if self.any_supposed(one, &mut |machine, it| Ok(!machine.contains(other, it)?))? {
                return Ok(false);
            }
        }
        let (mut left, mut right) = (self.members(left)?, self.members(right)?);
        if !ordered {
            left.sort_unstable();
            right.sort_unstable();
        }
        Ok(left == right)
    }

    /// Reads the array only up to the first element that differs, so that an observer can follow it.
    fn holds_in_order(&mut self, array: VarId, wanted: &'a List, span: Span) -> Run<bool> {
        let wanted = self.members(wanted)?;
        let mut is_same = wanted.len() == self.state.variables[array.index()].len();
        for (index, wanted) in (0..).zip(wanted) {
            is_same = is_same && self.read_element(array, index, span)? == wanted;
        }
        Ok(is_same)
    }

    /// Whether the value now bound passes the binding's `where`.
    #[inline]
    pub(super) fn admits(&mut self, binding: &'a Binding) -> Run<bool> {
        binding.filter.as_ref().map_or(Ok(true), |filter| self.holds(filter))
    }

    /// Binds a binder's names in every way until `found` returns true, and says whether it did.
    pub(super) fn search(
        &mut self,
        binder: &'a [Binding],
        found: &mut dyn FnMut(&mut Self) -> Run<bool>,
    ) -> Run<bool> {
        let Some((binding, inner)) = binder.split_first() else { return found(self) };
        self.any_member(&binding.set, |machine, value| {
            machine.spend(1, binding.set.span)?;
            *machine.local(binding.local) = value;
            Ok(machine.admits(binding)? && machine.search(inner, found)?)
        })
    }
}

/// Those whose cells it is, if it only names some.
#[inline(always)]
pub(super) fn plain_tiles(cells: &List) -> Option<TileSet> {
    let named = if let ListKind::Memo(_, inner) = &cells.kind { inner } else { cells };
    named.named_tiles()
}

/// Whether it is a set that may be large, and whose cells are sure to be gathered in order.
fn is_worked_out(cells: &List) -> bool {
    match &cells.kind {
        ListKind::Comprehension(_) | ListKind::Union(..) | ListKind::Tiles(_) | ListKind::Cells => {
            true
        }
        ListKind::Difference(all, _) => is_worked_out(all),
        _ => false,
    }
}
