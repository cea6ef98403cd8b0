//! Sets and arrays: going through their members, or keeping them.

use super::{Bound, Const, FixedList, ListId, Lowering, Op, Operand, Temp, enter};
use crate::compile::bytecode::op::Order;
use crate::compile::bytecode::run::first_of_each;
use crate::rules::{
    Binary, Binding, Comparison, Form, Id, Keyed, KindSet, List, ListKind, Rules, Scalar, TileSet,
    Value, VarId,
};

/// A list as it was at some point of a run, in the evaluator's order.
#[derive(Clone)]
pub enum Members {
    Few(Vec<Member>),
    /// Its members are known as it is compiled.
    Fixed(ListId),
    Made(ListId),
}

#[derive(Clone, Copy)]
pub struct Member {
    pub value: Operand,
    pub is_there: Operand,
}

impl Member {
    pub fn sure(value: Operand) -> Self {
        Self { value, is_there: Const(1) }
    }

    pub fn is_sure(self) -> bool {
        self.is_there == Const(1)
    }
}

/// What a visit to a list's members must keep to. The visits change nothing that it reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Manner {
    /// Cells and pieces may come in any order, and any member more than once.
    Anyhow,
    /// Each comes once.
    Once,
    InOrder,
}

/// Compiles the code for one member. It may be called any number of times.
pub type Visit<'v, L> = &'v mut dyn FnMut(&mut L, Operand);

impl<'a> Lowering<'_, 'a> {
    /// Binds a binder's names in every way that passes its `where`.
    pub(super) fn search(
        &mut self,
        binder: &'a [Binding],
        manner: Manner,
        found: &mut dyn FnMut(&mut Self),
    ) {
        let Some((binding, inner)) = binder.split_first() else { return found(self) };
        self.visit(&binding.set, manner, &mut |this, value| {
            let skip = this.code.label();
            this.bind(binding.local, value);
            binding.filter.iter().for_each(|filter| this.require(filter, skip));
            this.search(inner, manner, found);
            this.code.bind(skip);
        });
    }

    pub(super) fn visit(&mut self, list: &'a List, manner: Manner, visit: Visit<Self>) {
        if !self.code.proceeds() {
            return;
        }
        let is_ordered =
            matches!(list.kind, ListKind::Cells | ListKind::Tiles(_) | ListKind::Range(..));
        if manner == Manner::InOrder && !is_ordered
            || manner == Manner::Once && may_repeat(self.rules, list)
        {
            let members = self.members(list);
            return self.walk(members, list.element, visit);
        }
        match &list.kind {
            ListKind::Set(items) | ListKind::Array(items) => {
                let few = items.iter().map(|item| Member::sure(self.value(item))).collect();
                self.walk(Members::Few(few), list.element, visit)
            }
            ListKind::Filled { value, length } => {
                let (value, length) = (self.value(value), self.value(length));
                self.count_through(Const(1), length, &mut |this, _| visit(this, value))
            }
            ListKind::Range(low, high) => {
                let (low, high) = (self.value(low), self.value(high));
                self.count_through(low, high, visit)
            }
            ListKind::Cells => {
                let cells = self.candidates(TileSet::ALL);
                self.walk(cells, Scalar::Cell, visit)
            }
            &ListKind::Tiles(tiles) => {
                let cells = self.candidates(tiles);
                self.walk(cells, Scalar::Cell, &mut |this, cell| {
                    this.only_if(
                        |this, yes, no| this.is_on(cell, tiles, false, yes, no),
                        |this| visit(this, cell),
                    )
                })
            }
            ListKind::PiecesOn(kinds, cells)
                if cells.is_short() && self.shared.folder.breadth(cells) <= 1 =>
            {
                self.visit(cells, Manner::Anyhow, &mut |this, cell| {
                    this.visit_pieces_on(cell, *kinds, visit)
                })
            }
            // The binder's own `where` follows the narrower of these, so all the pieces will do.
            ListKind::Pieces(kinds)
            | ListKind::PiecesMoved(kinds)
            | ListKind::PiecesOn(kinds, _) => {
                self.visit_pieces(self.ids_of(*kinds), list.element, visit)
            }
            ListKind::PiecesDrawn(kinds, glyph) => {
                let mut ids = self.ids_of(*kinds);
                ids.retain(|&id| self.piece(id).glyph == *glyph);
                self.visit_pieces(ids, list.element, visit)
            }
            ListKind::Among { set, few } => self.visit(
                if self.shared.folder.breadth(few) > 1 { set } else { few },
                manner,
                visit,
            ),
            ListKind::CellsOf(pieces) => self.visit(pieces, manner, &mut |this, piece| {
                this.visit_cells(piece, !matches!(pieces.kind, ListKind::Pieces(_)), visit)
            }),
            ListKind::Shifted(cells, direction) => {
                let direction = self.value(direction);
                self.visit(cells, manner, &mut |this, cell| {
                    let shifted = this.binary(Binary::Shift, cell, direction);
                    visit(this, shifted)
                })
            }
            ListKind::Union(left, right) => {
                self.visit(left, manner, visit);
                self.visit(right, manner, visit)
            }
            ListKind::Difference(left, right) => self.visit(left, manner, &mut |this, member| {
                this.only_if(
                    |this, yes, no| this.contains(right, member, no, yes),
                    |this| visit(this, member),
                )
            }),
            ListKind::Comprehension(binder) => {
                let manner =
                    if order_of(list.element) == Order::Written { Manner::InOrder } else { manner };
                self.search(binder, manner, &mut |this| {
                    if let Some(value) = binder.last().map(|it| this.local(it.local)) {
                        visit(this, value)
                    }
                })
            }
            ListKind::Bind { local, value, body } => {
                let value = self.value(value);
                self.bind(*local, value);
                self.visit(body, manner, visit)
            }
            ListKind::Variable(variable) => {
                let members = self.held_by(*variable);
                self.walk(members, list.element, visit)
            }
            ListKind::If { .. }
            | ListKind::Old(_)
            | ListKind::Keyed(_)
            | ListKind::Local(_)
            | ListKind::Memo(..) => {
                let members = self.members(list);
                self.walk(members, list.element, visit)
            }
        }
    }

    /// Whether [`Lowering::members`] gives a list without going through it.
    pub(super) fn is_at_hand(&self, list: &List) -> bool {
        matches!(
            list.kind,
            ListKind::Memo(..) | ListKind::Local(_) | ListKind::Keyed(_) | ListKind::Variable(_)
        )
    }

    pub(super) fn members(&mut self, list: &'a List) -> Members {
        if !self.code.proceeds() {
            return Members::Few(Vec::new());
        }
        let order = order_of(list.element);
        match &list.kind {
            ListKind::Array(items) | ListKind::Set(items) => {
                let values: Vec<_> = items.iter().map(|item| self.value(item)).collect();
                let few = values.into_iter().map(|value| Member::sure(self.pin(value))).collect();
                match list.kind {
                    ListKind::Set(_) if items.len() > 1 => self.tidied(Members::Few(few), order),
                    _ => Members::Few(few),
                }
            }
            ListKind::Pieces(kinds) if let Some(members) = self.pieces_in_order(*kinds) => members,
            ListKind::Keyed(keyed) => self.keyed(keyed),
            &ListKind::Variable(variable) => match self.held_by(variable) {
                members
                    if order == Order::Pieces && matches!(self.rules[variable].form, Form::Set) =>
                {
                    self.tidied(members, order)
                }
                members => members,
            },
            ListKind::Local(local) => match &self.locals.bound[local.index()] {
                Bound::List(members) => members.clone(),
                _ => self.no_members(),
            },
            ListKind::If { condition, then, otherwise } => {
                let (made, end) = (self.empty_list(), self.code.label());
                let take = |this: &mut Self, branch| {
                    this.visit(branch, Manner::InOrder, &mut |this, member| {
                        this.push(made, member)
                    });
                    this.code.jump(end);
                };
                self.provided(condition, |this| take(this, then));
                take(self, otherwise);
                self.code.bind(end);
                Members::Made(made)
            }
            ListKind::Bind { local, value, body } => {
                self.bind_argument(*local, value);
                self.members(body)
            }
            ListKind::Old(inner) => self.looking_back(|this| this.members(inner)),
            ListKind::Memo(memo, _) => {
                let fixed = self.fixed_list(FixedList::Memo(*memo), |this| {
                    this.shared.folder.refresh();
                    this.shared.folder.members_in(this.locals.bound.len() as u32, &[], list).ok()
                });
                fixed.map_or_else(|| self.no_members(), Members::Fixed)
            }
            ListKind::Cells => self.candidates(TileSet::ALL),
            _ if self.is_one_at_most(list) => {
                let (value, is_there) = (self.temp(), self.copied(Const(0)));
                self.visit(list, Manner::Anyhow, &mut |this, member| {
                    this.copy(value, member);
                    this.copy(is_there, Const(1));
                });
                Members::Few(vec![Member {
                    value: self.typed(Temp(value), list.element),
                    is_there: Temp(is_there),
                }])
            }
            // The pieces of a local, or of `old`, keep the order that they had then.
            ListKind::Difference(left, right) if order == Order::Pieces => {
                let made = self.empty_list();
                self.visit(left, Manner::InOrder, &mut |this, member| {
                    this.only_if(
                        |this, yes, no| this.contains(right, member, no, yes),
                        |this| this.push(made, member),
                    )
                });
                Members::Made(made)
            }
            _ => {
                let made = self.empty_list();
                self.visit(list, Manner::Anyhow, &mut |this, member| this.push(made, member));
                if !matches!(
                    list.kind,
                    ListKind::Filled { .. } | ListKind::Range(..) | ListKind::Tiles(_)
                ) {
                    self.code.emit(Op::Tidy { list: made, order });
                }
                Members::Made(made)
            }
        }
    }

    fn is_one_at_most(&self, list: &List) -> bool {
        match (&list.kind, list.element) {
            (ListKind::Set(items), _) => items.len() <= 1,
            (ListKind::Pieces(kinds), _) => self.ids_of(*kinds).len() <= 1,
            (ListKind::CellsOf(pieces), _) => {
                let is_single = |kinds: KindSet| kinds.iter().all(|kind| !self.rules[kind].rigid);
                matches!(pieces.element, Scalar::Piece(kinds) if is_single(kinds))
                    && self.is_one_at_most(pieces)
            }
            (ListKind::Shifted(inner, _) | ListKind::Difference(inner, _), _) => {
                self.is_one_at_most(inner)
            }
            _ => false,
        }
    }

    fn no_members(&mut self) -> Members {
        self.bail();
        Members::Few(Vec::new())
    }

    /// What a variable that is not stored holds.
    pub(super) fn param(&mut self, variable: VarId) -> Members {
        let values =
            |this: &mut Self| Some(this.layout.template.variables[variable.index()].clone());
        self.fixed_list(FixedList::Param(variable), values)
            .map_or_else(|| self.no_members(), Members::Fixed)
    }

    /// A set's members are in ascending order, even if they are pieces.
    fn held_by(&mut self, variable: VarId) -> Members {
        if self.layout.variables[variable.index()].is_none() {
            return self.param(variable);
        }
        let list = self.new_list(Vec::new());
        self.code.emit(Op::Members { list, variable });
        Members::Made(list)
    }

    fn keyed(&mut self, keyed: &'a Keyed) -> Members {
        let index = *self.shared.indexes.entry(keyed.memo).or_insert_with(|| {
            self.shared.folder.refresh();
            let index = self.shared.folder.index_in(self.locals.bound.len() as u32, keyed).ok()?;
            Some(enter(&mut self.runner.core.tables.indexes, index))
        });
        let Some(index) = index else { return self.members(&keyed.set) };
        let (key, list) = (self.value(&keyed.key), self.new_list(Vec::new()));
        let key = self.reg(key);
        self.code.emit(Op::Lookup { list, index, key });
        Members::Made(list)
    }

    /// The cells that may hold one of some tiles.
    fn candidates(&mut self, tiles: TileSet) -> Members {
        let (layout, board) = (self.layout, self.board);
        let may_hold = |&site: &usize| match layout.site_number(site) {
            Some(number) => layout.terrain[number].looks.iter().any(|it| tiles.contains(it.tile)),
            None => tiles.contains(layout.template.terrain.tiles()[site]),
        };
        let cells = (0..board.cell_count()).filter(may_hold).map(|site| board.point(site).0);
        let list = self.fixed_list(FixedList::Candidates(tiles), |_| Some(cells.collect()));
        list.map_or_else(|| self.no_members(), Members::Fixed)
    }

    pub(super) fn fixed(&self, list: ListId) -> &[Value] {
        &self.runner.core.tables.lists[list as usize]
    }

    /// A list that is emptied here in each run.
    pub(super) fn empty_list(&mut self) -> ListId {
        let list = self.new_list(Vec::new());
        self.code.emit(Op::Clear(list));
        list
    }

    pub(super) fn push(&mut self, list: ListId, member: Operand) {
        let from = self.reg(member);
        self.code.emit(Op::Push { list, from });
    }

    /// A copy that may be put in another order.
    pub(super) fn copy_of(&mut self, members: Members) -> ListId {
        let list = self.empty_list();
        match members {
            Members::Few(few) => few
                .into_iter()
                .for_each(|member| self.visit_one(member, &mut |this, it| this.push(list, it))),
            _ => self.walk(members, Scalar::Int, &mut |this, member| this.push(list, member)),
        }
        list
    }

    fn tidied(&mut self, members: Members, order: Order) -> Members {
        if let Members::Few(few) = &members
            && let Some(mut values) = constants(few).filter(|_| order != Order::Pieces)
        {
            let mut is_first = first_of_each();
            values.retain(|&value| is_first(value));
            if order == Order::Cells {
                values.sort_unstable();
            }
            return Members::Fixed(self.new_list(values));
        }
        let list = self.copy_of(members);
        self.code.emit(Op::Tidy { list, order });
        Members::Made(list)
    }

    pub(super) fn in_a_list(&mut self, members: Members) -> Members {
        match &members {
            Members::Few(few) if let Some(values) = constants(few) => {
                Members::Fixed(self.new_list(values))
            }
            Members::Few(_) => Members::Made(self.copy_of(members)),
            _ => members,
        }
    }

    pub(super) fn listed(&mut self, members: Members) -> ListId {
        match members {
            Members::Fixed(list) | Members::Made(list) => list,
            Members::Few(_) => {
                let members = self.in_a_list(members);
                self.listed(members)
            }
        }
    }

    pub(super) fn length(&mut self, members: &Members) -> Operand {
        match *members {
            Members::Few(ref few) => {
                few.iter().fold(Const(0), |sum, it| self.binary(Binary::Add, sum, it.is_there))
            }
            Members::Fixed(list) => Const(self.fixed(list).len() as Value),
            Members::Made(list) => self.make(|to| Op::Length { to, list }),
        }
    }

    /// The members one by one, if they are few enough for a copy of the code for each.
    pub(super) fn unrolled(&self, members: &Members) -> Option<Vec<Member>> {
        let fits = |count: usize| count <= self.allowance.copies;
        match *members {
            Members::Few(ref few) if fits(few.len()) => Some(few.clone()),
            Members::Fixed(list) if fits(self.fixed(list).len()) => {
                Some(self.fixed(list).iter().map(|&value| Member::sure(Const(value))).collect())
            }
            _ => None,
        }
    }

    pub(super) fn walk(&mut self, members: Members, element: Scalar, visit: Visit<Self>) {
        if let Some(few) = self.unrolled(&members) {
            let copies = self.allowance.copies;
            self.allowance.copies /= few.len().max(1);
            few.into_iter().for_each(|member| self.visit_one(member, visit));
            self.allowance.copies = copies;
            return;
        }
        let (list, to, cursor) = (self.listed(members), self.temp(), self.copied(Const(0)));
        let (next, end) = (Op::Next { to, list, cursor }, self.code.label());
        self.code.jump_if(next, false, end);
        let (top, member) = (self.code.here(), self.typed(Temp(to), element));
        visit(self, member);
        self.code.jump_if(next, true, top);
        self.code.bind(end);
    }

    fn visit_one(&mut self, member: Member, visit: Visit<Self>) {
        self.only_if(
            |this, yes, no| this.is_true(member.is_there, yes, no),
            |this| visit(this, member.value),
        );
    }

    /// Visits the numbers from `low` to `high`.
    pub(super) fn count_through(&mut self, low: Operand, high: Operand, visit: Visit<Self>) {
        if let (Const(low), Const(high)) = (low, high)
            && high.saturating_sub(low) < self.allowance.copies as Value
        {
            let few = (low..=high).map(|number| Member::sure(Const(number))).collect();
            return self.walk(Members::Few(few), Scalar::Int, visit);
        }
        let (high, end) = (self.pin(high), self.code.label());
        self.unless(end, |this, yes, no| this.compare(Comparison::LessOrEqual, low, high, yes, no));
        let (counter, last) = (self.copied(low), self.reg(high));
        let top = self.code.here();
        visit(self, Temp(counter));
        self.code.jump_if(Op::Count { counter, last }, true, top);
        self.code.bind(end);
    }
}

fn order_of(element: Scalar) -> Order {
    match element {
        Scalar::Cell => Order::Cells,
        Scalar::Piece(_) => Order::Pieces,
        _ => Order::Written,
    }
}

fn constants(few: &[Member]) -> Option<Vec<Value>> {
    let constant = |it: &Member| {
        if let (Const(value), true) = (it.value, it.is_sure()) { Some(value) } else { None }
    };
    few.iter().map(constant).collect()
}

/// Whether a visit that is made anyhow may come to a member of a set twice.
fn may_repeat(rules: &Rules, list: &List) -> bool {
    match &list.kind {
        ListKind::Set(items) => items.len() > 1,
        ListKind::Difference(inner, _) | ListKind::Bind { body: inner, .. } => {
            may_repeat(rules, inner)
        }
        ListKind::Comprehension(binder) => {
            !matches!(&binder[..], [only] if is_surely_set(rules, &only.set))
        }
        ListKind::Union(..)
        | ListKind::CellsOf(_)
        | ListKind::PiecesOn(..)
        | ListKind::Shifted(..) => true,
        _ => false,
    }
}

/// Whether it cannot be an array, which may hold a value twice.
fn is_surely_set(rules: &Rules, list: &List) -> bool {
    match &list.kind {
        ListKind::Bind { body: inner, .. } | ListKind::Old(inner) | ListKind::Memo(_, inner) => {
            is_surely_set(rules, inner)
        }
        ListKind::Keyed(keyed) => is_surely_set(rules, &keyed.set),
        ListKind::Variable(id) => matches!(rules[*id].form, Form::Set),
        ListKind::Array(_) | ListKind::Filled { .. } | ListKind::Local(_) | ListKind::If { .. } => {
            false
        }
        _ => true,
    }
}
