//! Lets a search change thousands of cells at the price of one.
//!
//! Cells that begin alike, and that only `set TILE to …` can change, are always alike. So during a
//! turn one of them can stand for the rest. If such a turn is kept, the rest are out of date.

use std::rc::Rc;

use super::{Change, Machine, Observer, Run};
use crate::rules::{List, TileId, TileSet};
use crate::world::{Look, Site};

/// For each site, the one that stands for it; or empty, if each stands for itself.
#[derive(Default)]
pub struct Gangs {
    leaders: Vec<u32>,
    /// For a set of tiles, the leaders that could ever hold one.
    candidates: Vec<(TileSet, Rc<[u32]>)>,
}

impl Gangs {
    /// Each gang's first site leads it.
    pub fn new<'g>(site_count: usize, gangs: impl Iterator<Item = &'g [Site]>) -> Self {
        let mut leaders = Vec::new();
        for gang in gangs {
            leaders.extend(leaders.len() as u32..site_count as u32);
            gang.iter().for_each(|&site| leaders[site] = gang[0] as u32);
        }
        Self { leaders, candidates: Vec::new() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.leaders.is_empty()
    }

    #[inline(always)]
    pub(super) fn leader(&self, site: Site) -> Site {
        self.leaders.get(site).map_or(site, |&leader| leader as Site)
    }
}

impl<O: Observer> Machine<'_, O> {
    /// Does a `set` by changing only leaders, and says whether it could.
    #[inline(never)]
    pub(super) fn set_gangs(&mut self, cells: &List, tile: TileId) -> Run<bool> {
        let Some(leaders) = self.leaders_among(cells) else { return Ok(false) };
        self.spend_on_members(leaders.1.len(), cells.span)?;
        for site in leaders.1.iter().map(|&site| site as Site) {
            self.observer.gang(site)?;
            if leaders.0.contains(self.state.terrain.tiles()[site]) {
                self.change(Change::Terrain(site, Look::plain(self.rules, tile)));
            }
        }
        Ok(true)
    }

    fn leaders_among(&mut self, cells: &List) -> Option<(TileSet, Rc<[u32]>)> {
        let tiles = cells.named_tiles().filter(|_| !O::SETS_UP)?;
        self.observer.candidates();
        if self.gangs.leaders.is_empty() {
            return Some((tiles, self.candidates(tiles))).filter(|it| it.1.is_empty());
        }
        if let Some(known) = self.gangs.candidates.iter().find(|known| known.0 == tiles) {
            return Some(known.clone());
        }
        let survey = &self.rules.survey;
        survey.sources_of(tiles).without(survey.wholesale).is_empty().then_some(())?;
        let sites = self.candidates(tiles);
        let leads = |&site: &u32| self.gangs.leaders[site as Site] == site;
        self.gangs.candidates.push((tiles, sites.iter().copied().filter(leads).collect()));
        self.gangs.candidates.last().cloned()
    }
}
