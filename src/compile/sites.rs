//! Finds the sites whose tiles may change, and gives one field to those that change together.

use foldhash::HashMap;
use smallvec::{SmallVec, smallvec};

use super::bits::{Allocator, Bits};
use super::{Demands, Opening};
use crate::rules::{Rules, TileId, TileSet};
use crate::world::{Level, Look, Site, State, Terrain};

#[derive(Clone, Debug)]
pub struct StoredSite {
    /// One site, or several that have so far always changed together.
    pub sites: SmallVec<[Site; 1]>,
    /// Whether they always will.
    pub is_wholesale: bool,
    /// The first is the template's.
    pub looks: Vec<Look>,
    pub bits: Bits,
}

impl StoredSite {
    /// Whether it can be both one of some tiles and not.
    #[inline]
    pub fn straddles(&self, tiles: TileSet) -> bool {
        let is_first = tiles.contains(self.looks[0].tile);
        self.looks.iter().any(|look| tiles.contains(look.tile) != is_first)
    }

    /// The value of its field that stands for a look, if any does.
    #[inline]
    pub fn value_for(&self, look: Look, rules: &Rules) -> Option<u64> {
        self.looks.iter().position(|own| own.is_like(look, rules)).map(|value| value as u64)
    }

    #[inline]
    pub fn look_in(&self, words: &[u64]) -> Look {
        self.looks[self.bits.get(words) as usize]
    }

    /// Its sites are alike beforehand, as they are in any state that could be packed.
    #[inline]
    pub fn unpack(&self, value: u64, terrain: &mut Terrain) {
        let look = self.looks[value as usize];
        if self.sites.len() == 1 || terrain.look(self.sites[0]) != look {
            self.sites.iter().for_each(|&site| terrain.set(site, look));
        }
    }
}

pub fn stored_sites(
    level: &Level,
    template: &State,
    opening: &Opening,
    demands: &Demands,
    bits: &mut Allocator,
) -> Vec<StoredSite> {
    if demands.changes.is_empty() && demands.spots.is_empty() {
        return Vec::new();
    }
    let (changeable, mut sites) = (demands.changes.iter().map(|it| it.0).collect(), Vec::new());
    template.terrain.sites_among(changeable).for_each(|site| sites.push(site));
    if !demands.spots.is_empty() {
        sites.extend(demands.spots.iter().map(|spot| spot.0));
        sites.sort_unstable();
        sites.dedup();
    }

    let (mut stored, mut gangs) = (Vec::<StoredSite>::new(), HashMap::default());
    // A gang may have thousands of sites, so its looks are worked out once.
    let (mut joined, mut latest) = (HashMap::<_, usize>::default(), None);
    let (mut later, cell_count) = (&demands.spots[..], level.board().cell_count());
    for site in sites {
        let (first, drawn) = (template.terrain.look(site), level.initial.terrain.look(site));
        let is_cell = site < cell_count;
        let spots;
        (spots, later) = later.split_at(later.iter().take_while(|spot| spot.0 == site).count());
        let beginning = spots.is_empty().then_some((first, drawn, is_cell));
        if latest.is_none_or(|(known, _)| Some(known) != beginning) {
            latest = beginning.and_then(|it| Some((it, *joined.get(&it)?)));
        }
        if let Some((_, number)) = latest {
            stored[number].sites.push(site);
            continue;
        }
        let is_wholesale = is_cell && level.rules.survey.wholesale.contains(drawn.tile);
        let results = spots.iter().map(|spot| spot.2);
        // Another start may leave the glyph that was drawn, which no change of tile brings back.
        let is_drawn_kept = opening.starts.len() > 1 && !first.is_like(drawn, &level.rules);
        let starts = [first].into_iter().chain(is_drawn_kept.then_some(drawn));
        let looks = looks_to_come(&level.rules, demands, starts.collect(), results.collect());
        if looks.len() == 1 {
            continue;
        }
        let mut number = stored.len();
        if is_wholesale || demands.ganged.contains(first.tile) {
            let likeness = (is_wholesale.then_some(drawn.tile), looks.clone());
            number = *gangs.entry(likeness).or_insert(number);
            joined.extend(beginning.map(|it| (it, number)));
        }
        match stored.get_mut(number) {
            Some(gang) => gang.sites.push(site),
            None => {
                let bits = bits.number(looks.len() as u64);
                stored.push(StoredSite { sites: smallvec![site], is_wholesale, bits, looks });
            }
        }
    }
    stored
}

/// Adds to a site's looks those of the tiles that it may be given, and of all that any may become.
fn looks_to_come(
    rules: &Rules,
    demands: &Demands,
    mut looks: Vec<Look>,
    mut results: Vec<TileId>,
) -> Vec<Look> {
    let onward = |tile: TileId| {
        demands.changes.iter().filter(move |change| change.0 == tile).map(|change| change.1)
    };
    results.extend(looks.iter().flat_map(|look| onward(look.tile)));
    while let Some(tile) = results.pop() {
        let look = Look::plain(rules, tile);
        if !looks.iter().any(|it| it.is_like(look, rules)) {
            looks.push(look);
            results.extend(onward(tile));
        }
    }
    looks
}
