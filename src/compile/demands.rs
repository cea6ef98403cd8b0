//! What a level turns out to need from its layout.
//!
//! A layout begins with only what is sure to change. When the rules make a state that it cannot
//! hold, or tell apart two states that it would merge, that is a [`Demand`]: the layout is widened
//! and the search begins again. So nothing is stored on suspicion, and nothing is merged wrongly.

use super::Obstacle;
use super::environs::environs;
use super::meters::Precision;
use crate::diagnostic::Span;
use crate::rules::{Id, KindId, MeterId, Rules, TileId, TileSet};
use crate::world::{Level, Site};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Demand {
    /// A site that began as one tile is to hold another.
    Terrain {
        site: Site,
        from: TileId,
        to: TileId,
    },
    /// Sites that began as a tile are to change apart from each other.
    Apart(TileId),
    Period {
        meter: MeterId,
        period: u64,
        span: Span,
    },
    /// A meter is to be exact below a value.
    Exactness {
        meter: MeterId,
        below: u64,
        span: Span,
    },
    /// There is to be one more piece of a kind.
    Room(KindId),
    /// Two pieces that are alike are to share a cell.
    Stacking,
    /// A piece is to go where the transition tables did not foresee.
    Freedom,
    /// A move is to cost nothing.
    FreeMoves,
    /// `after move` takes so long that layers should run it in stages.
    Stages,
    /// Layers are doing worse than another mechanism would.
    NoLayers(Obstacle),
}

#[derive(Clone, Debug)]
pub struct Demands {
    /// Any site of the first tile may come to hold the second.
    pub changes: Vec<(TileId, TileId)>,
    /// Single sites that may change, in order, with the tile that each begins as and the one it may hold.
    pub spots: Vec<(Site, TileId, TileId)>,
    /// How many times spots have been [guessed](super::environs).
    guesses: usize,
    /// The tiles whose sites are taken to change together, if they are drawn alike.
    pub ganged: TileSet,
    pub meters: Vec<Precision>,
    /// For each kind, how many more pieces there may be than at the start.
    pub spare: Vec<usize>,
    pub stacking: bool,
    pub freedom: bool,
    pub free_moves: bool,
    pub stages: bool,
    pub no_layers: Option<Obstacle>,
}

impl Demands {
    /// After this many single sites have changed in one way, all like them are expected to.
    const SPOTS: usize = 3;
    /// After this many have in all, so are those that are like any other.
    const MOST_SPOTS: usize = 12;
    const MOST_GUESSES: usize = 3;

    pub fn new(rules: &Rules) -> Self {
        Self {
            changes: rules.survey.named_changes.clone(),
            spots: Vec::new(),
            guesses: 0,
            ganged: rules.survey.ganged,
            meters: vec![Precision::NONE; rules.meters.len()],
            spare: vec![0; rules.kinds.len()],
            stacking: false,
            freedom: false,
            free_moves: false,
            stages: false,
            no_layers: None,
        }
    }

    /// Each kind of demand at least doubles what it asks for before long, so restarts are few.
    pub fn meet(&mut self, level: &Level, demand: Demand) {
        match demand {
            Demand::Terrain { site, from, to } => self.allow_change(level, site, (from, to)),
            Demand::Apart(tile) => self.ganged = self.ganged.without(TileSet::of(tile)),
            Demand::Period { meter, period, span } => {
                self.meters[meter.index()].add_period(period, span)
            }
            Demand::Exactness { meter, below, span } => {
                self.meters[meter.index()].extend(below, span)
            }
            Demand::Room(kind) => self.spare[kind.index()] = 2 * self.spare[kind.index()] + 1,
            Demand::Stacking => self.stacking = true,
            Demand::Freedom => self.freedom = true,
            Demand::FreeMoves => self.free_moves = true,
            Demand::Stages => self.stages = true,
            Demand::NoLayers(obstacle) => self.no_layers = Some(obstacle),
        }
    }

    fn allow_change(&mut self, level: &Level, site: Site, change @ (from, to): (TileId, TileId)) {
        self.spots.insert(self.spots.partition_point(|spot| spot.0 <= site), (site, from, to));
        let alike = self.spots.iter().filter(|spot| (spot.1, spot.2) == change);
        let alike: Vec<_> = alike.map(|spot| spot.0).collect();
        if alike.len() <= Self::SPOTS && self.spots.len() <= Self::MOST_SPOTS {
            return;
        }
        let may_guess = self.guesses < Self::MOST_GUESSES;
        match may_guess.then(|| environs(level, from, &alike)).flatten() {
            Some(sites) => {
                self.spots.extend(sites.into_iter().map(|site| (site, from, to)));
                self.spots.sort_by_key(|spot| spot.0);
                self.guesses += 1;
            }
            None => self.changes.push(change),
        }
    }
}
