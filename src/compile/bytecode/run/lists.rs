//! What the instructions for lists do.

use std::array::from_fn;
use std::cmp::Reverse;

use bytemuck::cast_slice;

use super::Core;
use crate::compile::StoredVariable;
use crate::compile::bytecode::op::Order;
use crate::compile::bytecode::plot::Reply;
use crate::rules::{Id, Point, Value, VarId};
use crate::world::PieceId;

const FEW: usize = 8;

impl Core<'_> {
    #[inline(never)]
    pub(super) fn gather(&mut self, registers: &[Value], list: u32, cell: Value, crowd: u32) {
        let list = &mut self.tables.lists[list as usize];
        list.clear();
        self.tables.crowds[crowd as usize].any_on(&self.board, registers, cell, |place| {
            list.push(self.map.piece_at(place));
            false
        });
    }

    #[inline(never)]
    pub(super) fn members(
        &mut self,
        registers: &[Value],
        list: u32,
        variable: VarId,
    ) -> Option<()> {
        let (list, words) = (&mut self.tables.lists[list as usize], cast_slice(registers));
        let domain = &self.domains[variable.index()];
        list.clear();
        match self.layout.variables[variable.index()].as_ref()? {
            StoredVariable::Values(fields) => {
                fields.iter().for_each(|bits| list.push(domain.value(bits.get(words))))
            }
            StoredVariable::Members(flags) => {
                flags.for_each(words, |number| list.push(domain.value(number)))
            }
        }
        Some(())
    }

    #[inline(never)]
    pub(super) fn look_up(&mut self, list: u32, index: u32, key: Value) {
        let members = self.tables.indexes[index as usize].get(&key);
        let list = &mut self.tables.lists[list as usize];
        list.clear();
        members.iter().flat_map(|members| members.iter()).for_each(|&member| list.push(member));
    }

    #[inline(never)]
    pub(super) fn consult(&mut self, registers: &[Value], plot: u32, lists: [u32; 2]) -> Reply {
        let [place, moment] = lists.map(|list| &self.tables.lists[list as usize]);
        let value = |numbers: &[Value], index: usize| {
            numbers.get(index).map_or(0, |&it| registers[it as usize])
        };
        let (place, moment) = (from_fn(|it| value(place, it)), from_fn(|it| value(moment, it)));
        self.tables.plots[plot as usize].consult(place, moment, self.passes_left)
    }

    /// Gives `None` where it would take the pieces' variables to put them in order.
    #[inline(never)]
    pub(super) fn tidy(&mut self, registers: &[Value], list: u32, order: Order) -> Option<()> {
        let (list, map) = (&mut self.tables.lists[list as usize], &self.map);
        let at = |id: Value| registers[map.place(id as PieceId) as usize];
        // A few pieces on cells of their own are by far the most common.
        if order == Order::Pieces && list.len() <= FEW && sort_few(list, at) {
            return Some(());
        }
        match order {
            Order::Written => list.retain(first_of_each()),
            Order::Cells => list.sort_unstable(),
            Order::Pieces => list.sort_unstable_by_key(|&id| (at(id), id)),
        }
        let mut last = None;
        list.retain(|member| last.replace(member) != Some(member));
        if order == Order::Pieces && list.windows(2).any(|pair| at(pair[0]) == at(pair[1])) {
            let glyph_read = self.layout.level.rules.survey.glyph_read;
            let likeness = |id: Value| {
                let piece = map.piece(id as PieceId);
                (
                    at(id),
                    piece.kind,
                    &piece.shape,
                    glyph_read.contains(piece.kind).then_some(piece.glyph),
                )
            };
            list.sort_by_key(|&id| (likeness(id), registers[map.origin(id as PieceId) as usize]));
            let has_fields = |id: Value| !map.piece(id as PieceId).fields.is_empty();
            if list.windows(2).any(|it| has_fields(it[0]) && likeness(it[0]) == likeness(it[1])) {
                return None;
            }
        }
        Some(())
    }

    #[inline(never)]
    pub(super) fn front_first(&mut self, registers: &[Value], list: u32, heading: Point) {
        let (list, board) = (&mut self.tables.lists[list as usize], &self.board);
        let lead = |id: Value| {
            let at = Point(registers[self.map.place(id as PieceId) as usize]);
            match &self.map.piece(id as PieceId).shape {
                shape if shape.is_single() && at != Point::GONE => board.lead(at, heading),
                shape => shape
                    .cells(board, at)
                    .map(|cell| board.lead(cell, heading))
                    .max()
                    .unwrap_or(Value::MIN),
            }
        };
        self.leads.clear();
        self.leads.extend(list.iter().map(|&id| (Reverse(lead(id)), id)));
        self.leads.sort_by_key(|it| it.0);
        list.iter_mut().zip(&self.leads).for_each(|(member, (_, id))| *member = *id);
    }
}

/// Sorts by a key, and says whether all the keys differ.
#[inline(always)]
fn sort_few(members: &mut [Value], key: impl Fn(Value) -> Value) -> bool {
    for next in 1..members.len() {
        let (own, mut place) = (key(members[next]), next);
        while place > 0 && key(members[place - 1]) >= own {
            if key(members[place - 1]) == own {
                return false;
            }
            members.swap(place - 1, place);
            place -= 1;
        }
    }
    true
}

/// A test that passes each value once.
pub fn first_of_each() -> impl FnMut(Value) -> bool {
    let mut seen = foldhash::HashSet::default();
    move |member| seen.insert(member)
}

#[inline(never)]
pub(super) fn are_same(left: &[Value], right: &[Value], ordered: bool) -> bool {
    let sorted = |members: &[Value]| {
        let mut members = members.to_vec();
        members.sort_unstable();
        members
    };
    left == right || !ordered && left.len() == right.len() && sorted(left) == sorted(right)
}
