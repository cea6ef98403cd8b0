//! Guesses which cells may change from a few that have, where those all lie beside one rare tile, as
//! the walls that a bomb breaks do. A wrong guess only costs a search that must begin again.

use crate::rules::{Id, Point, TileId};
use crate::world::{Level, Site};

/// How far from the rare tile they may lie, in king's moves.
const MAX_REACH: i64 = 2;
/// A guess must have no more cells than this, and no more than one in so many of their tile's.
const MAX_SITES: usize = 256;
const SHARE: usize = if cfg!(test) { 1 } else { 4 };

/// The fewest cells of a tile that all lie alike about the cells of another, and take in the `changed` ones.
pub fn environs(level: &Level, tile: TileId, changed: &[Site]) -> Option<Vec<Site>> {
    let (board, tiles) = (level.board(), level.initial.terrain.tiles());
    let mut counts = vec![0; level.rules.tiles.len()];
    tiles.iter().for_each(|it| counts[it.index()] += 1);
    let beside = |site: Site, way: Point| board.cell_site(board.shift(board.point(site), way));
    let guess = |(rare, ways): (TileId, &Vec<Point>)| {
        let is_rare = |site: Option<Site>| site.is_some_and(|it| tiles[it] == rare);
        let is_near = |&site: &Site| ways.iter().any(|way| is_rare(beside(site, Point(-way.0))));
        changed.iter().all(is_near).then_some(())?;
        let centres = (0..board.cell_count()).filter(|&site| tiles[site] == rare);
        let around = centres.flat_map(|site| ways.iter().filter_map(move |&way| beside(site, way)));
        let mut sites: Vec<_> = around.filter(|&site| tiles[site] == tile).collect();
        sites.sort_unstable();
        sites.dedup();
        Some(sites)
    };
    let rare = (0..counts.len()).filter(|&it| (1..=MAX_SITES).contains(&counts[it]));
    let patterns = patterns();
    let guesses =
        rare.flat_map(|it| patterns.iter().map(move |ways| (TileId::from_index(it), ways)));
    let is_small = |sites: &Vec<Site>| sites.len() <= MAX_SITES.min(counts[tile.index()] / SHARE);
    guesses.filter_map(guess).min_by_key(Vec::len).filter(is_small)
}

/// Each single direction within reach, the orthogonal ones, and squares.
fn patterns() -> Vec<Vec<Point>> {
    let square = |reach: i64| -> Vec<_> {
        let across = move |row| (-reach..=reach).map(move |col| Point::new(0, row, col));
        (-reach..=reach).flat_map(across).collect()
    };
    let orthogonal = Point::ORTHOGONAL.to_vec();
    let singles = square(MAX_REACH).into_iter().map(|way| vec![way]);
    singles.chain([orthogonal]).chain((1..=MAX_REACH).map(square)).collect()
}
