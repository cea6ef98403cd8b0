//! Gathering the members of sets and arrays.

use std::rc::Rc;

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};

use super::{Extent, Fault, Halt, Machine, Observer, Part, Run};
use crate::diagnostic::Span;
use crate::rules::{Binary, Binding, Expr, Form, Id, Keyed, List, ListKind, MemoId};
use crate::rules::{Scalar, TileSet, Value, VarId};
use crate::world::{Site, Terrain};

/// Work charged for each member gathered, so that the limit on work also bounds memory.
const WORK_PER_MEMBER: usize = 2;

/// Lists that outlive one evaluation.
pub struct Store {
    memos: Vec<Option<Rc<[Value]>>>,
    /// For a [`Keyed`] set, its members by key; `None` inside if some member's key is a fault.
    indexes: Vec<Option<Option<Index>>>,
    /// For a set of tiles, the cells that could ever hold one.
    candidates: Vec<(TileSet, Rc<[u32]>)>,
    /// The lists held by locals. Equal lists share a number, so locals compare as plain values.
    locals: Vec<Rc<[Value]>>,
    numbers: HashMap<Rc<[Value]>, Value>,
}

pub type Index = HashMap<Value, Rc<[Value]>>;

impl Store {
    pub fn new(memos: usize) -> Self {
        Self {
            memos: vec![None; memos],
            indexes: vec![None; memos],
            candidates: Vec::new(),
            locals: Vec::new(),
            numbers: HashMap::new(),
        }
    }

    #[inline]
    pub fn forget_locals(&mut self) {
        if !self.locals.is_empty() {
            self.locals.clear();
            self.numbers.clear();
        }
    }

    /// The value by which a local holds a list.
    pub fn keep(&mut self, members: Vec<Value>) -> Value {
        *self.numbers.entry(members.into()).or_insert_with_key(|members| {
            self.locals.push(members.clone());
            self.locals.len() as Value - 1
        })
    }
}

impl<'a, O: Observer> Machine<'a, O> {
    pub(super) fn members(&mut self, list: &'a List) -> Run<Vec<Value>> {
        let first = self.scratch.len();
        self.gather(list)?;
        Ok(self.scratch.split_off(first))
    }

    /// Pushes a list's members onto the scratch stack.
    pub(super) fn gather(&mut self, list: &'a List) -> Run<()> {
        let (first, span) = (self.scratch.len(), list.span);
        match &list.kind {
            ListKind::Array(items) => self.gather_items(items)?,
            ListKind::Set(items) => {
                self.gather_items(items)?;
                self.tidy(first, list.element)?;
            }
            ListKind::Filled { value, length } => {
                let (value, length) = (self.eval(value)?, self.eval(length)?.max(0) as usize);
                self.spend_on_members(length, span)?;
                self.scratch.resize(first + length, value);
            }
            ListKind::Range(low, high) => {
                let (low, high) = (self.eval(low)?, self.eval(high)?);
                self.spend_on_members(high.saturating_sub(low).max(0) as usize, span)?;
                self.scratch.extend(low..=high);
            }
            ListKind::Cells => {
                self.observer.coordinates();
                self.spend_on_members(self.board.cell_count(), span)?;
                self.scratch.extend(self.board.cells().map(|cell| cell.0));
            }
            ListKind::Tiles(tiles) => {
                self.observer.absolute();
                self.census(*tiles, span, |machine, site| {
                    machine.scratch.push(machine.board.point(site).0);
                    false
                })?;
            }
            ListKind::Pieces(kinds) => self.gather_pieces(*kinds, None, Extent::All, span)?,
            ListKind::PiecesOn(kinds, cells) => self.gather_pieces_on(*kinds, cells)?,
            ListKind::PiecesMarked(kinds, mark, values) => {
                let tag = self.tag(*kinds, *mark, values)?;
                self.gather_pieces(*kinds, tag, Extent::All, span)?
            }
            ListKind::PiecesMoved(kinds) => self.gather_moved(*kinds, span)?,
            ListKind::Among { set, few } => self.gather_among(set, few)?,
            ListKind::Fringe(set, beside) => self.gather_fringe(set, *beside)?,
            ListKind::CellsOf(pieces) => {
                self.gather(pieces)?;
                self.spread_into_cells(first, span)?;
            }
            ListKind::Shifted(cells, direction) => {
                self.gather(cells)?;
                let direction = self.eval(direction)?;
                for index in first..self.scratch.len() {
                    self.scratch[index] =
                        self.binary(Binary::Shift, self.scratch[index], direction, span)?;
                }
                self.tidy(first, Scalar::Cell)?;
            }
            ListKind::Union(left, right) => {
                self.gather(left)?;
                self.gather(right)?;
                self.tidy(first, list.element)?;
            }
            ListKind::Difference(left, right) => {
                self.gather(left)?;
                self.retain(first, |machine, member| Ok(!machine.contains(right, member)?))?;
            }
            ListKind::Comprehension(binder) => self.gather_comprehension(binder, list.element)?,
            ListKind::Keyed(keyed) => match self.keyed(keyed)? {
                Some((_, members)) => self.gather_kept(&members, list)?,
                None => self.gather(&keyed.set)?,
            },
            ListKind::Variable(variable) => self.gather_variable(*variable, list)?,
            ListKind::Local(local) => {
                let number = *self.local(*local) as usize;
                let members = self.lists.locals[number].clone();
                self.spend_on_members(members.len(), span)?;
                self.scratch.extend_from_slice(&members);
            }
            ListKind::If { condition, then, otherwise } => {
                let branch = if self.holds(condition)? { then } else { otherwise };
                self.gather(branch)?;
            }
            ListKind::Bind { local, value, body } => {
                *self.local(*local) = self.eval(value)?;
                self.gather(body)?;
            }
            ListKind::Old(inner) => self.looking_back(span, |machine| machine.gather(inner))?,
            ListKind::Memo(memo, inner) => {
                let members = self.memoized(*memo, inner)?;
                self.gather_kept(&members, list)?;
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn spend_on_members(&mut self, members: usize, span: Span) -> Run<()> {
        self.spend(members.saturating_mul(WORK_PER_MEMBER), span)
    }

    #[inline]
    pub(super) fn gather_items(&mut self, items: &'a [Expr]) -> Run<()> {
        for item in items {
            let value = self.eval(item)?;
            self.scratch.push(value);
        }
        Ok(())
    }

    fn gather_variable(&mut self, variable: VarId, list: &List) -> Run<()> {
        let (first, length) =
            (self.scratch.len(), self.touch(variable, Part::Whole, list.span)?.len());
        self.spend_on_members(length, list.span)?;
        self.scratch.extend_from_slice(&self.state.variables[variable.index()]);
        if let Scalar::Piece(_) = list.element {
            for index in first..first + length {
                self.scratch[index] = self.taken_from(variable, self.scratch[index])?;
            }
            // Pieces that are only compared or counted need no order.
            let are_present = self.scratch[first..].iter().all(|&piece| piece >= 0);
            if are_present && matches!(self.rules[variable].form, Form::Set) {
                self.tidy(first, list.element)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn gather_kept(&mut self, members: &[Value], list: &List) -> Run<()> {
        match &list.kind {
            ListKind::Memo(_, all) if matches!(all.kind, ListKind::Cells) => {
                self.observer.coordinates()
            }
            _ if list.element == Scalar::Cell => self.observer.absolute(),
            _ => {}
        }
        self.spend_on_members(members.len(), list.span)?;
        self.scratch.extend_from_slice(members);
        Ok(())
    }

    #[inline]
    pub(super) fn memoized(&mut self, memo: MemoId, inner: &'a List) -> Run<Rc<[Value]>> {
        if let Some(members) = self.lists.memos[memo.index()].as_ref().filter(|_| !O::SETS_UP) {
            return Ok(members.clone());
        }
        let members = self.once_per_level(|machine| machine.members(inner))?.into();
        Ok(self.lists.memos[memo.index()].insert(members).clone())
    }

    #[inline(never)]
    fn gather_among(&mut self, set: &'a List, few: &'a List) -> Run<()> {
        let first = self.scratch.len();
        self.observer.weighing();
        if self.breadth(few) > 1 || self.is_better_asked(few, set)? {
            return self.gather(set);
        }
        match self.gather(few) {
            Err(Halt::Fault) => {
                self.scratch.truncate(first);
                self.gather(set)
            }
            gathered => gathered,
        }
    }

    #[inline(never)]
    fn gather_comprehension(&mut self, binder: &'a [Binding], element: Scalar) -> Run<()> {
        let Some(last) = binder.last() else { return Ok(()) };
        let mut found = Vec::new();
        self.search(binder, &mut |machine| {
            found.push(*machine.local(last.local));
            Ok(false)
        })?;
        let first = self.scratch.len();
        self.scratch.append(&mut found);
        self.tidy(first, element)
    }

    /// The key of a [`Keyed`] set and the members that have it, or `None` if a key is a fault. The
    /// binder's own `where` still follows, so the whole set will do in that case.
    pub(super) fn keyed(&mut self, keyed: &'a Keyed) -> Run<Option<(Value, Rc<[Value]>)>> {
        let scratch = self.scratch.len();
        let found = self.eval(&keyed.key).and_then(|key| {
            if O::SETS_UP || self.lists.indexes[keyed.memo.index()].is_none() {
                self.lists.indexes[keyed.memo.index()] = Some(None);
                let index = self.once_per_level(|machine| machine.index(keyed))?;
                self.lists.indexes[keyed.memo.index()] = Some(Some(index));
            }
            let index = self.lists.indexes[keyed.memo.index()].iter().flatten().next();
            Ok(index.map(|index| (key, index.get(&key).cloned().unwrap_or_default())))
        });
        self.scratch.truncate(scratch);
        self.observer.absolute();
        if found == Err(Halt::Fault) { Ok(None) } else { found }
    }

    /// The members of a [`Keyed`] set by their keys, in a frame of `size` locals.
    pub fn index_in(&mut self, size: u32, keyed: &'a Keyed) -> Run<Index> {
        self.in_frame(size, &[], |machine| machine.index(keyed))
    }

    #[cold]
    fn index(&mut self, keyed: &'a Keyed) -> Run<Index> {
        let mut groups: HashMap<Value, Vec<Value>> = HashMap::new();
        for member in self.members(&keyed.set)? {
            *self.local(keyed.local) = member;
            groups.entry(self.eval(&keyed.key_of)?).or_default().push(member);
        }
        Ok(groups.into_iter().map(|(key, members)| (key, members.into())).collect())
    }

    /// Visits the cells that hold one of some tiles, in reading order, until `visit` returns true.
    pub(super) fn census(
        &mut self,
        tiles: TileSet,
        span: Span,
        mut visit: impl FnMut(&mut Self, Site) -> bool,
    ) -> Run<bool> {
        for &site in self.candidates(tiles).iter() {
            let site = site as Site;
            self.spend_on_members(1, span)?;
            self.observer.census(site, tiles)?;
            if tiles.contains(self.tile_on(site)) && visit(self, site) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn candidates(&mut self, tiles: TileSet) -> Rc<[u32]> {
        self.observer.candidates();
        let cells = self.board.cell_count();
        let among = |terrain: &Terrain, tiles| {
            let mut sites = Vec::new();
            terrain.sites_among(tiles).for_each(|site| sites.push(site as u32));
            Rc::<[u32]>::from(&sites[..sites.partition_point(|&site| (site as Site) < cells)])
        };
        if O::SETS_UP {
            self.work_left = self.work_left.saturating_sub(cells as u64);
            return among(&self.state.terrain, tiles);
        }
        if let Some((_, sites)) = self.lists.candidates.iter().find(|(known, _)| *known == tiles) {
            return sites.clone();
        }
        let sites = among(&self.fixed, self.rules.survey.sources_of(tiles));
        self.lists.candidates.push((tiles, sites.clone()));
        sites
    }

    /// Keeps those members from `first` on that pass a test.
    pub(super) fn retain(
        &mut self,
        first: usize,
        mut keep: impl FnMut(&mut Self, Value) -> Run<bool>,
    ) -> Run<()> {
        let mut kept = first;
        for index in first..self.scratch.len() {
            let member = self.scratch[index];
            if keep(self, member)? {
                self.scratch[kept] = member;
                kept += 1;
            }
        }
        self.scratch.truncate(kept);
        Ok(())
    }

    /// Makes a set of the members from `first` on.
    #[inline]
    pub(super) fn tidy(&mut self, first: usize, element: Scalar) -> Run<()> {
        if self.scratch.len() > first + 1 {
            self.order_and_deduplicate(first, element)?;
        }
        Ok(())
    }

    fn order_and_deduplicate(&mut self, first: usize, element: Scalar) -> Run<()> {
        const FEW: usize = 16;
        if element == Scalar::Cell {
            self.mind_the_seam();
        }
        match element {
            Scalar::Cell => self.scratch[first..].sort_unstable(),
            Scalar::Piece(_) => self.order_pieces(first)?,
            _ => {}
        }
        let (members, sorted) =
            (&mut self.scratch[first..], matches!(element, Scalar::Cell | Scalar::Piece(_)));
        let mut seen = (!sorted && members.len() > FEW).then(HashSet::new);
        let mut kept = 0;
        for index in 0..members.len() {
            let (member, before) = (members[index], &members[..kept]);
            let new = match &mut seen {
                Some(seen) => seen.insert(member),
                None if sorted => before.last() != Some(&member),
                None => !before.contains(&member),
            };
            members[kept] = member;
            kept += usize::from(new);
        }
        self.scratch.truncate(first + kept);
        Ok(())
    }

    /// The one member of a set.
    #[inline(never)]
    pub(super) fn only(&mut self, list: &'a List) -> Run<Value> {
        let first = self.scratch.len();
        match list.kind {
            ListKind::Pieces(kinds) => self.gather_pieces(kinds, None, Extent::All, list.span)?,
            _ => self.gather(list)?,
        }
        match self.scratch[first..] {
            [member] => {
                self.scratch.truncate(first);
                Ok(member)
            }
            ref members => {
                self.raise(list.span, Fault::NotOne { found: members.len(), element: list.element })
            }
        }
    }
}
