//! Going through the members of a set or an array.

use super::members::{Member, Members, order_of};
use super::sifting::{Question, Sifting};
use super::{Const, Lowering, Op, Operand, Temp};
use crate::compile::bytecode::op::Order;
use crate::rules::{
    Binary, Binding, Comparison, Expr, Fold, Form, List, ListKind, Rules, Scalar, TileId, TileSet,
    Value,
};

/// What a visit to a list's members must keep to. The visits change nothing that it reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Manner {
    /// Cells and pieces may come in any order, and any member more than once.
    Anyhow,
    /// Each comes once.
    Once,
    InOrder,
}

/// Which ways of binding some names make a difference to a quantifier, by the value of its body.
#[derive(Clone, Copy)]
pub enum Aim<'a> {
    Each,
    /// It is not 0.
    Holding(&'a Expr),
    Failing(&'a Expr),
    Least(&'a Expr),
    Greatest(&'a Expr),
}

impl<'a> Aim<'a> {
    pub fn of(fold: Fold, body: &'a Expr) -> Self {
        match fold {
            Fold::Any | Fold::Sum => Self::Holding(body),
            Fold::All => Self::Failing(body),
            Fold::Min => Self::Least(body),
            Fold::Max => Self::Greatest(body),
        }
    }

    pub fn body(self) -> Option<&'a Expr> {
        match self {
            Self::Each => None,
            Self::Holding(body)
            | Self::Failing(body)
            | Self::Least(body)
            | Self::Greatest(body) => Some(body),
        }
    }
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
        self.search_for(binder, Aim::Each, manner, found)
    }

    /// The same, though it may pass over ways that make no difference to an aim.
    pub(super) fn search_for(
        &mut self,
        binder: &'a [Binding],
        aim: Aim<'a>,
        manner: Manner,
        found: &mut dyn FnMut(&mut Self),
    ) {
        let Some((binding, inner)) = binder.split_first() else { return found(self) };
        let mut visit = |this: &mut Self, value| {
            let skip = this.code.label();
            this.bind(binding.local, value);
            binding.filter.iter().for_each(|filter| this.require(filter, skip));
            this.search_for(inner, aim, manner, found);
            this.code.bind(skip);
        };
        let conditions: Vec<_> = binding.filter.iter().collect();
        let aim = if inner.is_empty() { aim } else { Aim::Each };
        if !self.visit_few(
            &Question { binding, conditions: &conditions, aim, unbound: &[] },
            &mut visit,
        ) {
            self.visit(&binding.set, manner, &mut visit)
        }
    }

    /// Visits in order the members that a window or a sieve leaves, and says whether there is either.
    pub(super) fn visit_few(&mut self, question: &Question<'_, 'a>, visit: Visit<Self>) -> bool {
        let window = self.window(question);
        let is_dense = window.is_some()
            && question.binding.set.tiles().is_some_and(|it| it.contains(TileId::GROUND));
        let sifting = if is_dense { None } else { self.sifting(question) };
        match (window, sifting) {
            (Some(window), None | Some(Sifting { is_sharp: false, .. })) => {
                self.visit_window(window, &question.binding.set, visit)
            }
            (_, Some(sifting)) => self.visit_sifted(sifting, question.binding, visit),
            (None, None) => return false,
        }
        true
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
            ListKind::PiecesMarked(kinds, mark, values) => {
                let ids = self.ids_marked(*kinds, *mark, values);
                self.visit_pieces(ids, list.element, visit)
            }
            ListKind::Among { set, few } => self.visit(
                if self.shared.folder.breadth(few) > 1 { set } else { few },
                manner,
                visit,
            ),
            ListKind::Fringe(set, _) => self.visit(set, manner, visit),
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
            ListKind::Difference(left, right) => self.visit_difference(left, right, manner, visit),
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

    pub(super) fn visit_difference(
        &mut self,
        left: &'a List,
        right: &'a List,
        manner: Manner,
        visit: Visit<Self>,
    ) {
        self.visit(left, manner, &mut |this, member| {
            this.only_if(
                |this, yes, no| this.contains(right, member, no, yes),
                |this| visit(this, member),
            )
        })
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

    pub(super) fn visit_one(&mut self, member: Member, visit: Visit<Self>) {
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
