//! Finding which of some pieces cover a cell.

use super::op::Reg;
use super::registers::RegisterMap;
use crate::rules::{Point, Rules, Value};
use crate::world::{Board, PieceId, Shape};

/// More pieces than this that never move are looked up by their cells.
const FEW_FIXTURES: usize = 8;

/// Some pieces, each known by the register that holds its first cell.
pub struct Crowd {
    singles: Vec<Reg>,
    rigid: Vec<(Reg, Shape)>,
    /// For each cell, a piece that is there until it is removed. Empty if there are few.
    posts: Vec<Option<Reg>>,
}

impl Crowd {
    pub fn new(rules: &Rules, board: &Board, map: &RegisterMap, ids: &[PieceId]) -> Self {
        let mut crowd = Self { singles: Vec::new(), rigid: Vec::new(), posts: Vec::new() };
        let is_fixture = |&id: &PieceId| rules.survey.fixtures.contains(map.piece(id).kind);
        if ids.iter().copied().filter(is_fixture).count() > FEW_FIXTURES {
            crowd.posts = vec![None; board.cell_count()];
        }
        for id in ids {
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
        (self.posts.is_empty() && are_straight && self.singles.len() + cells <= most)
            .then_some(())?;
        let rigid = self.rigid.iter().map(|(place, shape)| {
            let others = shape.offsets()[1..].iter().map(|offset| offset.0.try_into().ok());
            Some((*place, others.collect::<Option<_>>()?))
        });
        self.singles.iter().map(|&place| Some((place, Vec::new()))).chain(rigid).collect()
    }

    #[inline(always)]
    fn has_others(&self) -> bool {
        !(self.rigid.is_empty() && self.posts.is_empty())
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
