//! Sets and arrays that are kept, as a few registers or in a list.

use super::list::Manner;
use super::{Bound, Const, FixedList, ListId, Lowering, Op, Operand, Temp, enter};
use crate::compile::bytecode::op::Order;
use crate::compile::bytecode::run::first_of_each;
use crate::rules::{
    Binary, Form, Id, Keyed, KindSet, List, ListKind, Scalar, TileSet, Value, VarId,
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

impl<'a> Lowering<'_, 'a> {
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
            &ListKind::Pieces(kinds)
                if let Some(members) = self.pieces_in_order(kinds, self.ids_of(kinds)) =>
            {
                members
            }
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
                self.visit_difference(left, right, Manner::InOrder, &mut |this, it| {
                    this.push(made, it)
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
                    self.tidy(made, order);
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
    pub(super) fn held_by(&mut self, variable: VarId) -> Members {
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
    pub(super) fn candidates(&mut self, tiles: TileSet) -> Members {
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
        self.tidy(list, order);
        Members::Made(list)
    }

    /// Makes a set of a list.
    pub(super) fn tidy(&mut self, list: ListId, order: Order) {
        if order == Order::Pieces {
            self.need(KindSet::ALL);
        }
        self.code.emit(Op::Tidy { list, order });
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
}

pub fn order_of(element: Scalar) -> Order {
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
