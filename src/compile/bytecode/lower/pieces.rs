//! Pieces: which ones a value can be, where they are, and their variables.

use super::list::Visit;
use super::members::{Member, Members};
use super::{BAIL, Const, FixedList, Label, Live, Lowering, Op, Operand, Reg, Temp, enter};
use crate::compile::Group;
use crate::compile::bytecode::Habits;
use crate::compile::bytecode::crowd::Crowd;
use crate::eval::Tag;
use crate::rules::{
    Binary, Comparison, Expr, ExprKind, Field, FieldId, Id, KindId, KindSet, List, ListKind, Mark,
    Point, Scalar, Unary, Value,
};
use crate::world::{Piece, PieceId};

/// A cell is compared with so many pieces one by one.
const FEW_TO_COMPARE: usize = 2;
/// So many cells of a piece take less code one by one than a list of them does.
const FEW_CELLS: usize = 4;
const GONE: Operand = Const(Point::GONE.0);
/// Stands for no piece.
const NOBODY: Operand = Const(-1);

/// Compiles the code for a piece, given one of the same kind and shape.
pub type VisitSort<'v, L> = &'v mut dyn FnMut(&mut L, Operand, PieceId);

impl<'a> Lowering<'_, 'a> {
    pub(super) fn piece(&self, id: PieceId) -> &Piece {
        self.runner.core.map.piece(id)
    }

    /// The pieces of some kinds that there may be at this point.
    pub(super) fn ids_of(&self, kinds: KindSet) -> Vec<PieceId> {
        let is_possible = |&id: &PieceId| {
            let kind = self.piece(id).kind;
            kinds.contains(kind)
                && (id < self.layout.template.pieces.len() || self.disturbed.contains(kind))
        };
        (0..self.runner.core.map.piece_count()).filter(is_possible).collect()
    }

    /// Those that a value can be.
    fn suspects(&self, piece: Operand, kinds: KindSet) -> Vec<PieceId> {
        match piece {
            _ if !self.code.is_live() => Vec::new(),
            Const(id) => vec![id as PieceId],
            Temp(register) | Live(register) => {
                let mut ids =
                    self.ids_of(self.kinds.get(&register).map_or(kinds, |&known| known & kinds));
                if let Some(&sample) = self.samples.get(&register) {
                    ids.retain(|&id| self.piece(id).shape == self.piece(sample).shape);
                }
                ids
            }
        }
    }

    fn kinds_of(&self, ids: impl IntoIterator<Item = PieceId>) -> KindSet {
        ids.into_iter().map(|id| self.piece(id).kind).collect()
    }

    fn may_be_gone(&self, id: PieceId) -> bool {
        !self.layout.steady.contains(self.piece(id).kind)
    }

    pub(super) fn is_always_one(&self, kinds: KindSet) -> bool {
        kinds.without(self.layout.steady).is_empty() && self.ids_of(kinds).len() == 1
    }

    /// The piece in a set that plainly has no other. It may have been removed.
    pub(super) fn sole_piece(&mut self, pieces: &'a List) -> Option<Operand> {
        match &pieces.kind {
            ListKind::Pieces(kinds) if let [id] = self.ids_of(*kinds)[..] => {
                Some(Const(id as Value))
            }
            ListKind::Set(one) if let [piece] = &one[..] => Some(self.value(piece)),
            _ => None,
        }
    }

    /// Is called before the registers of some kinds are read.
    pub(super) fn need(&mut self, kinds: KindSet) {
        self.needed |= kinds;
        self.notice(kinds);
    }

    fn notice(&mut self, kinds: KindSet) {
        let (layout, fixtures) = (self.layout, kinds & self.rules.survey.fixtures);
        let is_stored = |it: &Group| it.class.is_among(layout.level, fixtures);
        if !fixtures.is_empty()
            && Habits::apply_to(layout)
            && layout.stored_groups().iter().any(is_stored)
        {
            self.code.emit(Op::Notice);
        }
    }

    /// The register that is so far past `base`.
    fn indexed(&mut self, base: Reg, piece: Operand) -> Operand {
        self.need(self.kinds_of(self.suspects(piece, KindSet::ALL)));
        match piece {
            Const(id) => Live(base + id as Reg),
            Temp(index) | Live(index) => {
                self.compute([index; 2], |to| Op::Load { to, base, index })
            }
        }
    }

    /// A piece's first cell, or [`Point::GONE`].
    pub(super) fn position(&mut self, piece: Operand) -> Operand {
        match self.suspects(piece, KindSet::ALL)[..] {
            [id] if self.rules.survey.fixtures.contains(self.piece(id).kind)
                && !self.may_be_gone(id) =>
            {
                Const(self.piece(id).at.0)
            }
            _ => self.indexed(self.runner.core.map.place(0), piece),
        }
    }

    /// What `old(p.cell)` gives, with no look back, if `p` is the same piece then as now.
    pub(super) fn cell_at_first(&mut self, cell: &'a Expr) -> Option<Operand> {
        let ExprKind::Unary(Unary::CellOf, piece) = &cell.kind else { return None };
        let is_timeless = match &piece.kind {
            ExprKind::Only(list) => {
                matches!(list.kind, ListKind::Pieces(it) if self.is_always_one(it))
            }
            other => matches!(other, ExprKind::Local(_)),
        };
        let piece = (is_timeless && !self.is_resumed).then(|| self.value(piece))?;
        let origin = self.indexed(self.runner.core.map.origin(0), piece);
        self.leave_if_equal(origin, GONE, BAIL);
        Some(origin)
    }

    pub(super) fn leave_if_gone(&mut self, piece: Operand, exit: Label) {
        if self.suspects(piece, KindSet::ALL).into_iter().any(|id| self.may_be_gone(id)) {
            let at = self.position(piece);
            self.leave_if_equal(at, GONE, exit);
        }
    }

    /// Sets one of a piece's registers.
    fn put(&mut self, base: Reg, piece: Operand, value: Operand) {
        let kinds = self.kinds_of(self.suspects(piece, KindSet::ALL));
        self.disturbed |= kinds;
        self.notice(kinds);
        let (index, from) = (self.reg(piece), self.reg(value));
        self.change(Op::Put { base, index, from });
    }

    pub(super) fn put_at(&mut self, piece: Operand, at: Operand) {
        self.shifts += 1;
        self.put(self.runner.core.map.place(0), piece, at);
    }

    pub(super) fn remove(&mut self, piece: Operand) {
        self.put_at(piece, GONE);
    }

    /// Looks a piece up in a table of all the pieces.
    fn attribute(
        &mut self,
        piece: Operand,
        key: FixedList,
        table: impl FnOnce(&Self) -> Vec<Value>,
    ) -> Operand {
        match self.fixed_list(key, |this| Some(table(this))) {
            Some(list) => self.item(Members::Fixed(list), piece),
            None => self.bail(),
        }
    }

    pub(super) fn glyph_of(&mut self, piece: Operand) -> Operand {
        self.attribute(piece, FixedList::PieceGlyphs, |this| {
            (0..this.runner.core.map.piece_count()).map(|id| this.piece(id).glyph.into()).collect()
        })
    }

    /// The first piece of the same kind and shape.
    fn sort_of(&mut self, piece: Operand) -> Operand {
        self.attribute(piece, FixedList::PieceSorts, |this| {
            let mut firsts = foldhash::HashMap::default();
            let sort = |id| {
                *firsts.entry((this.piece(id).kind, &this.piece(id).shape)).or_insert(id as Value)
            };
            (0..this.runner.core.map.piece_count()).map(sort).collect()
        })
    }

    /// Compiles code for each kind and shape that a piece can have.
    pub(super) fn by_sort(&mut self, piece: Operand, kinds: KindSet, visit: VisitSort<Self>) {
        let mut sorts: Vec<(Operand, PieceId, usize)> = Vec::new();
        for id in self.suspects(piece, kinds) {
            let sort = self.sort_of(Const(id as Value));
            match sorts.iter_mut().find(|known| known.0 == sort) {
                Some(known) => known.2 += 1,
                None => sorts.push((sort, id, 1)),
            }
        }
        let (own, end) =
            (if sorts.len() > 1 { self.sort_of(piece) } else { NOBODY }, self.code.label());
        for (index, &(sort, sample, count)) in sorts.iter().enumerate() {
            let other = self.code.label();
            if index + 1 < sorts.len() {
                self.unless(other, |this, yes, no| {
                    this.compare(Comparison::Equal, own, sort, yes, no)
                });
            }
            let kind = KindSet::of(self.piece(sample).kind);
            let piece = match piece {
                _ if count == 1 => Const(sample as Value),
                Temp(register) if sorts.len() == 1 && self.kinds.get(&register) == Some(&kind) => {
                    piece
                }
                _ => {
                    let narrowed = self.copied(piece);
                    self.samples.insert(narrowed, sample);
                    self.typed(Temp(narrowed), Scalar::Piece(kind))
                }
            };
            visit(self, piece, sample);
            self.code.jump(end);
            self.code.bind(other);
        }
        self.bail();
        self.code.bind(end);
    }

    /// The cells of a piece like `sample`, were its first at `at`.
    pub(super) fn cells_from(&mut self, at: Operand, sample: PieceId) -> Vec<Operand> {
        let shape = self.piece(sample).shape.clone();
        let others = shape.offsets()[1..]
            .iter()
            .map(|offset| self.binary(Binary::Shift, at, Const(offset.0)));
        [at].into_iter().chain(others).collect()
    }

    pub(super) fn visit_cells(&mut self, piece: Operand, may_be_gone: bool, visit: Visit<Self>) {
        let end = self.code.label();
        if may_be_gone {
            self.leave_if_gone(piece, end);
        }
        let at = self.position(piece);
        if self.suspects(piece, KindSet::ALL).into_iter().all(|id| self.piece(id).shape.is_single())
        {
            visit(self, at);
        } else {
            self.by_sort(piece, KindSet::ALL, &mut |this, _, sample| {
                let cells: Vec<_> =
                    this.cells_from(at, sample).into_iter().map(Member::sure).collect();
                let copies = this.allowance.copies;
                this.allowance.copies = copies.max(cells.len().min(FEW_CELLS));
                this.walk(Members::Few(cells), Scalar::Cell, visit);
                this.allowance.copies = copies;
            });
        }
        self.code.bind(end);
    }

    /// Visits those of some pieces that are in play.
    pub(super) fn visit_pieces(&mut self, ids: Vec<PieceId>, element: Scalar, visit: Visit<Self>) {
        let few = ids.into_iter().map(|id| Member::sure(Const(id as Value))).collect();
        self.walk(Members::Few(few), element, &mut |this, piece| {
            let skip = this.code.label();
            this.leave_if_gone(piece, skip);
            visit(this, piece);
            this.code.bind(skip);
        });
    }

    /// The pieces of some kinds that may have a mark with this value.
    pub(super) fn ids_marked(
        &mut self,
        kinds: KindSet,
        mark: Mark,
        values: &'a [Expr],
    ) -> Vec<PieceId> {
        let mut ids = self.ids_of(kinds);
        let known = |value| if let Const(it) = self.value(value) { Ok(it) } else { Err(()) };
        if let Ok(tag) = Tag::new(mark, values, known) {
            ids.retain(|&id| tag.fits(self.piece(id).glyph, &self.piece(id).fields));
        }
        ids
    }

    /// Pieces of some kinds, if they are sure to be in order. Those of one group are when they are
    /// loaded, and those that never move can be put so.
    pub(super) fn pieces_in_order(
        &mut self,
        kinds: KindSet,
        mut ids: Vec<PieceId>,
    ) -> Option<Members> {
        let are_posts = kinds.without(self.rules.survey.fixtures & self.layout.steady).is_empty();
        if are_posts {
            ids.sort_by_key(|&id| self.piece(id).at);
        }
        let are_apart = || ids.windows(2).all(|it| self.piece(it[0]).at != self.piece(it[1]).at);
        let is_as_loaded = |&id: &PieceId| {
            !self.disturbed.contains(self.piece(id).kind)
                && self.layout.group_number(id) == self.layout.group_number(ids[0])
        };
        (ids.len() <= 1 || are_posts && are_apart() || ids.iter().all(is_as_loaded))
            .then_some(())?;
        let member = |id: PieceId| {
            let value = Const(id as Value);
            if !self.may_be_gone(id) {
                return Member::sure(value);
            }
            let at = self.position(value);
            Member { value, is_there: self.binary(Binary::Compare(Comparison::NotEqual), at, GONE) }
        };
        Some(Members::Few(ids.into_iter().map(member).collect()))
    }

    /// The pieces of some kinds, less one if it is known.
    pub(super) fn others(&self, kinds: KindSet, except: Option<Operand>) -> Vec<PieceId> {
        let mut ids = self.ids_of(kinds);
        ids.retain(|&id| except != Some(Const(id as Value)));
        ids
    }

    pub(super) fn crowd(&mut self, ids: Vec<PieceId>) -> u32 {
        let kinds = self.kinds_of(ids.iter().copied());
        self.need(kinds);
        let (core, key) = (&mut self.runner.core, (ids, kinds.without(self.disturbed)));
        *self.shared.crowds.entry(key).or_insert_with_key(|(ids, as_loaded)| {
            enter(&mut core.tables.crowds, Crowd::new(self.layout, &core.map, ids, *as_loaded))
        })
    }

    pub(super) fn is_covered(
        &mut self,
        cell: Operand,
        kinds: KindSet,
        except: Option<Operand>,
        yes: Label,
        no: Label,
    ) {
        let (ids, except) = (self.others(kinds, except), except.unwrap_or(NOBODY));
        if ids.len() <= FEW_TO_COMPARE && ids.iter().all(|&id| self.piece(id).shape.is_single()) {
            for piece in ids.into_iter().map(|id| Const(id as Value)) {
                let (at, elsewhere) = (self.position(piece), self.code.label());
                self.unless(elsewhere, |this, yes, no| {
                    this.compare(Comparison::Equal, at, cell, yes, no)
                });
                self.compare(Comparison::Equal, piece, except, elsewhere, yes);
                self.code.bind(elsewhere);
            }
            return self.code.jump(no);
        }
        let (cell, crowd, except) = (self.reg(cell), self.crowd(ids), self.reg(except));
        self.code.branch(Op::Covered { cell, crowd, except }, yes, no)
    }

    /// Compiles code for the piece of some kinds that covers a cell, if one other than `except` does.
    pub(super) fn with_piece_on(
        &mut self,
        cell: Operand,
        kinds: KindSet,
        except: Operand,
        visit: VisitSort<Self>,
    ) {
        let (ids, end) = (self.others(kinds, Some(except)), self.code.label());
        if let [] | [_] = ids[..] {
            self.unless(end, |this, yes, no| this.is_covered(cell, kinds, Some(except), yes, no));
            ids.into_iter().for_each(|id| visit(self, Const(id as Value), id));
        } else {
            let kinds = self.kinds_of(ids.iter().copied());
            let (to, cell, crowd, except) =
                (self.temp(), self.reg(cell), self.crowd(ids), self.reg(except));
            self.code.jump_if(Op::Find { to, cell, crowd, except }, false, end);
            let piece = self.typed(Temp(to), Scalar::Piece(kinds));
            self.by_sort(piece, kinds, visit);
        }
        self.code.bind(end);
    }

    pub(super) fn visit_pieces_on(&mut self, cell: Operand, kinds: KindSet, visit: Visit<Self>) {
        let (list, cell, crowd) =
            (self.new_list(Vec::new()), self.reg(cell), self.crowd(self.ids_of(kinds)));
        self.code.emit(Op::Gather { list, cell, crowd });
        self.walk(Members::Made(list), Scalar::Piece(kinds), visit);
    }

    /// Compiles code for each kind that the owner of a `with` variable can be.
    fn by_owner(
        &mut self,
        field: &'a Field,
        mut visit: impl FnMut(&mut Self, Operand, KindId, FieldId),
    ) {
        let piece = self.value(&field.piece);
        self.by_sort(
            piece,
            field.ids.iter().map(|it| it.0).collect(),
            &mut |this, piece, sample| match field
                .ids
                .iter()
                .find(|it| it.0 == this.piece(sample).kind)
            {
                Some(&(kind, id)) => visit(this, piece, kind, id),
                None => this.code.jump(BAIL),
            },
        );
    }

    pub(super) fn read_field(&mut self, field: &'a Field) -> Operand {
        if let [(kind, id)] = field.ids[..] {
            let (piece, survey) = (self.value(&field.piece), &self.rules.survey);
            return match self.suspects(piece, KindSet::ALL)[..] {
                [only] if !survey.varying().contains(kind) => {
                    Const(self.piece(only).fields[id.index()])
                }
                _ => self.indexed(self.runner.core.map.field(0, id.index()), piece),
            };
        }
        let result = self.temp();
        self.by_owner(field, |this, piece, _, id| {
            let value = this.indexed(this.runner.core.map.field(0, id.index()), piece);
            this.copy(result, value);
        });
        Temp(result)
    }

    pub(super) fn assign_field(&mut self, field: &'a Field, value: Operand) {
        self.by_owner(field, |this, piece, kind, id| this.put_field(piece, kind, id, value));
    }

    pub(super) fn put_field(
        &mut self,
        piece: Operand,
        kind: KindId,
        field: FieldId,
        value: Operand,
    ) {
        let domain = &self.layout.level.domains.fields[kind.index()][field.index()];
        if !matches!(value, Const(value) if domain.contains(value)) {
            let value = self.reg(value);
            self.code.jump_if(Op::Fits { kind, field, value }, false, BAIL);
        }
        self.put(self.runner.core.map.field(0, field.index()), piece, value);
    }
}
