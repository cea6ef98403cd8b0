//! Dijkstra's search back from the goals, over each cell in each phase of a clock.

use super::clock::Clock;
use super::fares::Fares;
use super::interior::Interior;
use super::{HOPELESS, capped};
use crate::rules::{Gait, Id, Point, TileId, TileSet};
use crate::search::{Buckets, Cost};
use crate::world::{Level, Site};

/// A cell in one phase.
#[derive(Clone, Copy, Default)]
struct Moment {
    site: u32,
    phase: u32,
}

struct Spread {
    phases: usize,
    /// Of any turn.
    least_fare: u64,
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
    let backs: Vec<_> = gait.ways.iter().map(|way| Point(way.0.wrapping_neg())).collect();
    let interior = Interior::new(&board, &backs);
    let are_equal = fares.are_equal();
    let mut spread = Spread::new(board.cell_count(), earlier.len(), fares.least);
    goals.iter().filter_map(|&goal| board.cell_site(goal)).for_each(|site| spread.begin_at(site));

    // The cells at which turns end, each with a phase in which such a turn begins.
    let [mut resting, mut inner, mut outer] = [const { Vec::new() }; 3];
    let mut front = Vec::new();
    while let Some(so_far) = spread.waiting.take_least(&mut front) {
        let so_far = so_far as u64;
        [&mut resting, &mut inner, &mut outer].into_iter().for_each(Vec::clear);
        for &Moment { site, phase } in &front {
            let begun = earlier[phase as usize].iter().map(|&phase| Moment { site, phase });
            if gait.may_rest && clock.is_some() {
                resting.extend(begun.clone());
            }
            // A piece may stand on a wall, but cannot step onto one.
            let is_shut = clock.is_some_and(|it| it.is_shut(site as Site, phase as usize));
            if open.contains(tiles[site as Site]) && !is_shut {
                let part = if interior.contains(site as Site) { &mut inner } else { &mut outer };
                begun.for_each(|moment| part.push(moment));
            }
        }
        spread.go_back(&resting, so_far, |site| Some((site, fares.least)));
        for (way, (&back, &stride)) in backs.iter().zip(&interior.strides).enumerate() {
            let paying = |from: Site, onto: Site| (from, fares.of(from, way, tiles[onto]));
            let stridden = |onto: Site| onto.wrapping_add_signed(stride);
            if are_equal {
                spread.go_back(&inner, so_far, |onto| Some((stridden(onto), fares.least)));
            } else {
                spread.go_back(&inner, so_far, |onto| Some(paying(stridden(onto), onto)));
            }
            spread.go_back(&outer, so_far, |onto| {
                Some(paying(board.cell_site(board.shift(board.point(onto), back))?, onto))
            });
        }
    }
    spread.costs
}

impl Spread {
    fn new(sites: usize, phases: usize, least_fare: u64) -> Self {
        let costs = vec![HOPELESS; sites * phases];
        Self { phases, least_fare, costs, waiting: Buckets::default(), reached: Vec::new() }
    }

    fn begin_at(&mut self, site: Site) {
        self.costs[site * self.phases..][..self.phases].fill(0);
        for phase in 0..self.phases as u32 {
            self.waiting.push(0, Moment { site: site as u32, phase });
        }
    }

    /// Takes back one turn from some ends of one cost. `origin` gives the site and the fare of the turn
    /// that ends on a site.
    #[inline(never)]
    fn go_back(
        &mut self,
        ends: &[Moment],
        so_far: u64,
        origin: impl Fn(Site) -> Option<(Site, u64)>,
    ) {
        self.reached.resize(self.reached.len().max(ends.len()), Moment::default());
        let (costs, reached, phases) = (&mut self.costs[..], &mut self.reached[..], self.phases);
        let (least, mut kept) = (capped(so_far.saturating_add(self.least_fare)), 0);
        for &Moment { site, phase } in ends {
            let Some((site, fare)) = origin(site as Site) else { continue };
            let cost = capped(so_far.saturating_add(fare));
            let own = &mut costs[site * phases + phase as usize];
            let is_better = cost < std::mem::replace(own, cost.min(*own));
            let moment = Moment { site: site as u32, phase };
            if cost == least {
                // A branch on whether it is better would be mispredicted half the time.
                reached[kept] = moment;
                kept += usize::from(is_better);
            } else if is_better {
                self.waiting.push(Cost::from(cost), moment);
            }
        }
        self.waiting.push_all(least.into(), &reached[..kept]);
    }
}
