//! Finding which of some pieces cover a cell.

use super::op::Reg;
use super::registers::RegisterMap;
use crate::compile::{Group, Layout};
use crate::rules::{KindSet, Point, Value};
use crate::world::{Board, PieceId, Shape};

/// More pieces than this that never move are looked up by their cells.
const FEW_FIXTURES: usize = 8;
/// More of one group than this are searched by halving, while they are in order.
const FEW_IN_ORDER: usize = if cfg!(test) { 3 } else { 48 };

/// Some pieces, each known by the register that holds its first cell.
pub struct Crowd {
    singles: Vec<Reg>,
    /// More pieces of one cell, in runs whose cells ascend.
    runs: Vec<Vec<Reg>>,
    rigid: Vec<(Reg, Shape)>,
    /// For each cell, a piece that is there until it is removed. Empty if there are few.
    posts: Vec<Option<Reg>>,
}

impl Crowd {
    /// The pieces of the kinds that are `as_loaded` will be where they were unpacked whenever it is asked.
    pub fn new(layout: &Layout, map: &RegisterMap, ids: &[PieceId], as_loaded: KindSet) -> Self {
        let (rules, board) = (&layout.level.rules, layout.level.board());
        let mut crowd =
            Self { singles: Vec::new(), runs: Vec::new(), rigid: Vec::new(), posts: Vec::new() };
        let mut is_left = vec![false; map.piece_count()];
        ids.iter().for_each(|&id| is_left[id] = true);
        for Group { class, .. } in layout.fixtures_and_movers().1 {
            let members = || class.members.iter().copied();
            if members().filter(|&id| is_left[id]).count() > FEW_IN_ORDER
                && class.shape.is_single()
                && members().all(|id| as_loaded.contains(map.piece(id).kind))
            {
                let own = members().filter(|&id| std::mem::take(&mut is_left[id]));
                crowd.runs.push(own.map(|id| map.place(id)).collect());
            }
        }
        let is_fixture = |&id: &PieceId| rules.survey.fixtures.contains(map.piece(id).kind);
        if ids.iter().copied().filter(is_fixture).count() > FEW_FIXTURES {
            crowd.posts = vec![None; board.cell_count()];
        }
        for id in ids.iter().filter(|&&id| is_left[id]) {
            let (piece, place) = (map.piece(*id), map.place(*id));
            let site = board.cell_site(piece.at).filter(|_| is_fixture(id));
            match site.and_then(|site| crowd.posts.get_mut(site)) {
                _ if !piece.shape.is_single() => crowd.rigid.push((place, piece.shape.clone())),
                Some(post @ None) => *post = Some(place),
                _ => crowd.singles.push(place),
            }
        }
        crowd
    }

    /// Whether one of the pieces on a cell passes a test.
    #[inline(always)]
    pub fn any_on(
        &self,
        board: &Board,
        registers: &[Value],
        cell: Value,
        mut test: impl FnMut(Reg) -> bool,
    ) -> bool {
        self.singles.iter().any(|&place| registers[place as usize] == cell && test(place))
            || self.has_others() && self.any_other_on(board, registers, Point(cell), &mut test)
    }

    /// The registers of its pieces, if comparing a cell with each is all that it takes to find them.
    #[cfg(target_arch = "x86_64")]
    pub fn if_all_single(&self) -> Option<&[Reg]> {
        (!self.has_others()).then_some(&self.singles)
    }

    /// Each piece's register, with how far its other cells lie from its first, if the pieces have no
    /// more than so many cells and are found by nothing else.
    #[cfg(target_arch = "x86_64")]
    pub fn bodies(&self, board: &Board, most: usize) -> Option<Vec<(Reg, Vec<i32>)>> {
        let cells = self.rigid.iter().map(|(_, shape)| shape.offsets().len()).sum::<usize>();
        let are_straight = cells == 0 || !(board.topology.wraps || board.topology.hex);
        (self.posts.is_empty()
            && self.runs.is_empty()
            && are_straight
            && self.singles.len() + cells <= most)
            .then_some(())?;
        let rigid = self.rigid.iter().map(|(place, shape)| {
            let others = shape.offsets()[1..].iter().map(|offset| offset.0.try_into().ok());
            Some((*place, others.collect::<Option<_>>()?))
        });
        self.singles.iter().map(|&place| Some((place, Vec::new()))).chain(rigid).collect()
    }

    #[inline(always)]
    fn has_others(&self) -> bool {
        !(self.rigid.is_empty() && self.posts.is_empty() && self.runs.is_empty())
    }

    #[inline(never)]
    fn any_other_on(
        &self,
        board: &Board,
        registers: &[Value],
        cell: Point,
        test: &mut dyn FnMut(Reg) -> bool,
    ) -> bool {
        let at = |place: Reg| Point(registers[place as usize]);
        let post = board.cell_site(cell).and_then(|site| *self.posts.get(site)?);
        post.is_some_and(|place| at(place) == cell && test(place))
            || self.rigid.iter().any(|(it, shape)| shape.covers(board, at(*it), cell) && test(*it))
            || self.runs.iter().any(|run| {
                let first = run.partition_point(|&it| at(it) < cell);
                run[first..].iter().take_while(|&&it| at(it) == cell).any(|&it| test(it))
            })
    }

    /// Where a straight way from a cell ends, if it goes on for some steps or until it meets a piece.
    #[inline(always)]
    pub fn glide(
        &self,
        board: &Board,
        registers: &[Value],
        (from, heading): (Value, Value),
        steps: Value,
    ) -> Value {
        let cell = |step| Point(from + step * heading);
        let is_taken =
            |&step: &Value| self.any_other_on(board, registers, cell(step), &mut |_| true);
        let taken = self.has_others().then(|| (1..=steps).find(is_taken)).flatten();
        let mut to = cell(taken.map_or(steps, |step| step - 1)).0;
        for &place in &self.singles {
            let at = registers[place as usize];
            if at != from && from.min(to) <= at && at <= from.max(to) && (at - from) % heading == 0
            {
                to = at - heading;
            }
        }
        to
    }
}
