//! Dijkstra's search back from the goals, over each cell in each phase of a clock.

use super::clock::Clock;
use super::fares::Fares;
use super::{HOPELESS, capped};
use crate::rules::{Gait, Id, Point, TileId, TileSet};
use crate::search::{Buckets, Cost};
use crate::world::{Board, Level, Site};

/// A cell in one phase.
#[derive(Clone, Copy)]
struct Moment {
    cell: Point,
    site: u32,
    phase: u32,
}

struct Spread<'s> {
    board: Board,
    tiles: &'s [TileId],
    fares: &'s Fares,
    /// As [`Clock::earlier`].
    earlier: &'s [Vec<u32>],
    costs: Vec<u32>,
    /// A moment that comes out at a cost that has since been beaten improves nothing.
    waiting: Buckets<Moment>,
    /// Room for what a front reaches at the least fare.
    reached: Vec<Moment>,
}

/// For each site and then phase, the least sum of fares from there to a goal.
pub fn costs_to(
    goals: &[Point],
    level: &Level,
    gait: &Gait,
    fares: &Fares,
    clock: Option<&Clock>,
) -> Vec<u32> {
    let (rules, board, tiles) = (&level.rules, *level.board(), level.initial.terrain.tiles());
    let open =
        (0..rules.tiles.len()).map(TileId::from_index).filter(|&it| !rules[it].always_blocks());
    let open = rules.survey.sources_of(open.collect::<TileSet>());
    let timeless = [vec![0]];
    let earlier = clock.map_or(&timeless[..], |it| &it.earlier);
    let costs = vec![HOPELESS; board.cell_count() * earlier.len()];
    let (waiting, reached) = Default::default();
    let mut spread = Spread { board, tiles, fares, earlier, costs, waiting, reached };
    goals.iter().for_each(|&goal| spread.begin_at(goal));

    let mut front = Vec::new();
    while let Some(so_far) = spread.waiting.least() {
        front.clear();
        front.extend(std::iter::from_fn(|| spread.waiting.pop()));
        if gait.may_rest && clock.is_some() {
            spread.go_back(&front, so_far as u64, None);
        }
        // A piece may stand on a wall, but cannot step onto one.
        let mut kept = 0;
        for index in 0..front.len() {
            let (site, phase) = (front[index].site as Site, front[index].phase as usize);
            front[kept] = front[index];
            let is_shut = clock.is_some_and(|it| it.is_shut(site, phase));
            kept += usize::from(open.contains(tiles[site]) & !is_shut);
        }
        for (number, &way) in gait.ways.iter().enumerate() {
            spread.go_back(&front[..kept], so_far as u64, Some((number, way)));
        }
    }
    spread.costs
}

impl Spread<'_> {
    fn begin_at(&mut self, cell: Point) {
        let (Some(site), phases) = (self.board.cell_site(cell), self.earlier.len()) else { return };
        self.costs[site * phases..][..phases].fill(0);
        for phase in 0..phases as u32 {
            self.waiting.push(0, Moment { cell, site: site as u32, phase });
        }
    }

    /// Takes back one turn from some moments of one cost: a step in a numbered way, or else a rest.
    #[inline(always)]
    fn go_back(&mut self, front: &[Moment], so_far: u64, step: Option<(usize, Point)>) {
        let (least, mut kept) = (capped(so_far.saturating_add(self.fares.least)), 0);
        let back = step.map_or(Point::STILL, |(_, way)| Point(way.0.wrapping_neg()));
        for later in front {
            let cell = self.board.shift(later.cell, back);
            let Some(site) = self.board.cell_site(cell) else { continue };
            let fare = |(number, _)| self.fares.of(site, number, self.tiles[later.site as Site]);
            let cost = step.map_or(least, |step| capped(so_far.saturating_add(fare(step))));
            for &phase in &self.earlier[later.phase as usize] {
                let own = &mut self.costs[site * self.earlier.len() + phase as usize];
                let is_better = cost < std::mem::replace(own, cost.min(*own));
                let moment = Moment { cell, site: site as u32, phase };
                if cost == least {
                    // A branch on whether it is better would be mispredicted half the time.
                    if kept == self.reached.len() {
                        self.reached.push(moment);
                    }
                    self.reached[kept] = moment;
                    kept += usize::from(is_better);
                } else if is_better {
                    self.waiting.push(Cost::from(cost), moment);
                }
            }
        }
        self.reached[..kept].iter().for_each(|&moment| self.waiting.push(least.into(), moment));
    }
}
