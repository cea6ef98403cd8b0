//! The cells so far from every edge that each of some steps adds a constant to their site.

use crate::rules::{Axis, Point};
use crate::world::{Board, Site};

pub struct Interior {
    is_inside: Vec<bool>,
    /// What each step adds.
    pub strides: Vec<isize>,
}

impl Interior {
    /// A hex board has none, since its rows are staggered.
    pub fn new(board: &Board, steps: &[Point]) -> Self {
        let inner = |axis: Axis| {
            let reach = steps.iter().map(|step| step.along(axis).unsigned_abs() as usize).max();
            reach.unwrap_or(0)..board.size(axis).saturating_sub(reach.unwrap_or(0))
        };
        let (floors, rows, cols) = (inner(Axis::Floor), inner(Axis::Row), inner(Axis::Col));
        let mut is_inside = vec![false; board.cell_count()];
        for floor in floors.filter(|_| !board.topology.hex && !cols.is_empty()) {
            for row in rows.clone() {
                is_inside[(floor * board.rows + row) * board.cols..][cols.clone()].fill(true);
            }
        }
        let stride = |step: &Point| {
            (step.floor() * board.rows as i64 + step.row()) * board.cols as i64 + step.col()
        };
        Self { is_inside, strides: steps.iter().map(|step| stride(step) as isize).collect() }
    }

    #[inline]
    pub fn contains(&self, site: Site) -> bool {
        self.is_inside[site]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::Topology;

    #[test]
    fn a_stride_leads_where_its_step_does() {
        let (mut random, mut inside) = (fastrand::Rng::with_seed(0), 0);
        for _ in 0..400 {
            let (hex, wraps) = (random.bool(), random.bool());
            let topology = Topology { hex, wraps, ..Topology::default() };
            let [floors, rows, cols] = [4, 8, 8].map(|most| random.usize(1..=most));
            let board = Board { topology, floors, rows, cols };
            let mut step =
                |_| Point::new(random.i64(-1..=1), random.i64(-2..=2), random.i64(-2..=2));
            let steps = [0, 1].map(&mut step);
            let interior = Interior::new(&board, &steps);
            for site in (0..board.cell_count()).filter(|&site| interior.contains(site)) {
                inside += 1;
                for (&step, &stride) in steps.iter().zip(&interior.strides) {
                    let reached = board.cell_site(board.shift(board.point(site), step));
                    assert_eq!(reached, site.checked_add_signed(stride), "{board:?} {step:?}");
                }
            }
        }
        assert!(inside > 200, "{inside}");
    }
}
