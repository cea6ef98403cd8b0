//! Sorts the tiles by how the seeds and the rules use them: the ground, landmarks and scenery.

use super::drawing::home_tile;
use super::frame::{Frame, blocks, commonest};
use super::sketch::{SIDES, Sketch};
use crate::rules::{Id, KindId, ListKind, NO_GLYPH, Node, Point, Rules, StmtKind, TileId, TileSet};
use crate::world::Look;

/// So many of a tile that multiplies the states, such as keys, are fair whatever the seeds have.
const FEW: usize = 3;

#[derive(Debug)]
pub struct Palette {
    /// What a cell is when it is nothing else. The first look is the plainest.
    pub ground: Vec<Look>,
    /// Tiles that a new level has exactly as many of as its seed, such as the goal.
    pub landmarks: TileSet,
    /// Tiles that are scattered in any number.
    pub scenery: Vec<Scenery>,
    /// For the fences above cells and those to their left, the looks that the seeds use, open first.
    pub fences: [Vec<Look>; 2],
}

#[derive(Debug)]
pub struct Scenery {
    pub tile: TileId,
    pub looks: Vec<Look>,
    pub most: Option<usize>,
}

impl Palette {
    pub fn of(rules: &Rules, frame: &Frame, seeds: &[Sketch]) -> Self {
        let censuses: Vec<_> = seeds.iter().map(|seed| census(rules, frame, seed)).collect();
        let all = || censuses.iter().flatten().copied();
        let ground = commonest(all().filter(|look| look.tile.index() == 0))
            .or_else(|| commonest(all().filter(|look| !blocks(rules, look.tile))))
            .unwrap_or(Look::plain(rules, TileId::default()));
        let mut palette = Self {
            ground: looks_of(rules, ground.tile, all()),
            landmarks: TileSet::EMPTY,
            scenery: Vec::new(),
            fences: [Point::UP, Point::LEFT].map(|side| fence_looks(rules, seeds, side)),
        };
        palette.ground.sort_by_key(|look| *look != ground);
        let goals = goal_tiles(rules);
        for tile in
            (0..rules.tiles.len()).map(TileId::from_index).filter(|&tile| tile != ground.tile)
        {
            let usage =
                Usage { rules, tile, seeds, censuses: &censuses, is_goal: goals.contains(tile) };
            if usage.is_landmark() {
                palette.landmarks |= TileSet::of(tile);
            } else if usage.is_scenery(frame) {
                palette.scenery.push(Scenery {
                    tile,
                    looks: looks_of(rules, tile, all()),
                    most: usage.most(),
                });
            }
        }
        palette
    }

    /// The landmarks on the cells that may change, in a fixed order.
    pub fn landmarks_in(&self, rules: &Rules, frame: &Frame, sketch: &Sketch) -> Vec<Look> {
        let mut looks = census(rules, frame, sketch);
        looks.retain(|look| self.landmarks.contains(look.tile));
        looks.sort_unstable_by_key(|look| (look.tile, look.glyph));
        looks
    }
}

/// The looks of the cells that may change, except those that only come with the piece on them.
fn census(rules: &Rules, frame: &Frame, sketch: &Sketch) -> Vec<Look> {
    let board = sketch.board();
    let mut is_counted: Vec<_> = board.cells().map(|cell| !frame.is_fixed(&board, cell)).collect();
    for piece in &sketch.pieces {
        let at_home =
            piece.cells(&board).filter(|&cell| sketch.look(cell).tile == home_tile(rules, piece));
        at_home.filter_map(|cell| board.cell_site(cell)).for_each(|site| is_counted[site] = false);
    }
    (0..is_counted.len())
        .filter(|&site| is_counted[site])
        .map(|site| sketch.terrain.look(site))
        .collect()
}

struct Usage<'a> {
    rules: &'a Rules,
    tile: TileId,
    seeds: &'a [Sketch],
    censuses: &'a [Vec<Look>],
    is_goal: bool,
}

impl Usage<'_> {
    fn counts(&self) -> impl Iterator<Item = usize> {
        self.censuses.iter().map(|looks| looks.iter().filter(|look| look.tile == self.tile).count())
    }

    fn is_landmark(&self) -> bool {
        let tile = &self.rules[self.tile];
        let only_steers =
            tile.triggers.is_empty() && (tile.blocks.is_some() || tile.turns.is_some());
        let most = self.counts().max().unwrap_or(0);
        let is_single =
            most == 1 && (self.is_goal || !only_steers && self.counts().all(|count| count == 1));
        is_single
            || most > 0
                && (self.is_goal && self.matches_some_pieces()
                    || !only_steers && self.comes_in_pairs())
    }

    /// Whether every seed has one of the tile for each piece of some kind.
    fn matches_some_pieces(&self) -> bool {
        (0..self.rules.kinds.len()).map(KindId::from_index).any(|kind| {
            let pieces = self
                .seeds
                .iter()
                .map(|seed| seed.pieces.iter().filter(|it| it.kind == kind).count());
            pieces.eq(self.counts())
        })
    }

    /// Whether each of its glyphs is drawn twice or not at all, as the ends of a tunnel are.
    fn comes_in_pairs(&self) -> bool {
        let is_paired = |looks: &Vec<Look>| {
            let mut glyphs: Vec<_> =
                looks.iter().filter(|it| it.tile == self.tile).map(|it| it.glyph).collect();
            glyphs.sort_unstable();
            glyphs.chunk_by(|one, other| one == other).all(|same| same.len() == 2)
        };
        let places = self.rules.tiles[self.tile.index()]
            .triggers
            .iter()
            .flat_map(|it| Node::of_block(&it.body.code));
        let is_place =
            |node| matches!(node, Node::Stmt(it) if matches!(it.kind, StmtKind::Place { .. }));
        let has_range = self
            .rules
            .legend
            .iter()
            .any(|it| it.tile == self.tile && it.glyphs.start() != it.glyphs.end());
        (has_range || places.flat_map(Node::descendants).any(is_place))
            && self.censuses.iter().all(is_paired)
    }

    /// A tile that no seed uses is scenery too, unless it is one that only the rules bring about.
    fn is_scenery(&self, frame: &Frame) -> bool {
        if self.counts().any(|count| count > 0) {
            return true;
        }
        let is_wall =
            frame.wall.is_some_and(|wall| wall.tile == self.tile) && !self.rules.topology.fenced;
        let is_elsewhere = self.seeds.iter().any(|seed| seed.terrain.tiles().contains(&self.tile));
        let results = self.rules.survey.may_become.iter().enumerate();
        let is_made = results
            .filter(|&(source, _)| source != self.tile.index())
            .any(|(_, it)| it.contains(self.tile));
        is_wall
            || !is_elsewhere && !self.is_goal && !is_made && self.rules[self.tile].glyph != NO_GLYPH
    }

    /// A judge bounds what multiplies the states, so such tiles stay as rare as in the seeds.
    fn most(&self) -> Option<usize> {
        let tile = &self.rules[self.tile];
        let assigns = |node| matches!(node, Node::Stmt(it) if matches!(it.kind, StmtKind::SetTile { .. } | StmtKind::Include { .. }));
        let bodies = tile.triggers.iter().flat_map(|trigger| Node::of_block(&trigger.body.code));
        let is_state = tile.blocks.is_none() && bodies.flat_map(Node::descendants).any(assigns);
        let is_dense = self
            .counts()
            .zip(self.censuses)
            .any(|(count, looks)| count > 2 * FEW && 4 * count > looks.len());
        ((is_state || self.is_goal) && !is_dense).then(|| self.counts().fold(FEW, usize::max))
    }
}

/// The tiles that a `win when` names, or that can win when a piece meets them.
fn goal_tiles(rules: &Rules) -> TileSet {
    let conditions =
        rules.win_when.iter().flat_map(|condition| Node::Expr(&condition.code).descendants());
    let named = conditions.flat_map(|node| match node {
        Node::List(list) if let ListKind::Tiles(tiles) = list.kind => tiles.iter(),
        _ => TileSet::EMPTY.iter(),
    });
    let wins = |tile: &TileId| {
        let mut bodies =
            rules[*tile].triggers.iter().flat_map(|it| crate::level::statements(&it.body.code));
        bodies.any(|statement| matches!(statement.kind, StmtKind::Win))
    };
    named.chain((0..rules.tiles.len()).map(TileId::from_index).filter(wins)).collect()
}

/// The looks that the seeds give a tile, and those that its ranges of glyphs have between them.
fn looks_of(rules: &Rules, tile: TileId, seen: impl Iterator<Item = Look>) -> Vec<Look> {
    /// Enough for digits and letters; a wider range holds measurements, and is used as seen.
    const MAX_FILLED: usize = 26;
    let mut glyphs: Vec<_> = seen.filter(|look| look.tile == tile).map(|look| look.glyph).collect();
    glyphs.sort_unstable();
    glyphs.dedup();
    if let [first, .., last] = glyphs[..] {
        let ranges = rules.legend.iter().filter(|it| it.tile == tile && it.piece.is_none());
        let spans =
            ranges.filter(|it| it.glyphs.contains(&first) && it.glyphs.contains(&last)).count()
                == 1;
        if spans && last.abs_diff(first) < MAX_FILLED as u32 {
            glyphs = (first..=last).collect();
        }
    }
    if glyphs.is_empty() {
        glyphs.push(rules[tile].glyph);
    }
    glyphs.into_iter().map(|glyph| Look { tile, glyph }).collect()
}

fn fence_looks(rules: &Rules, seeds: &[Sketch], side: Point) -> Vec<Look> {
    let mut looks = Vec::new();
    for seed in seeds {
        let board = seed.board();
        let sides = SIDES.into_iter().filter(|other| other.0.abs() == side.0.abs());
        let fences =
            sides.flat_map(|side| board.cells().filter_map(move |cell| board.fence(cell, side)));
        looks.extend(fences.map(|fence| seed.look(fence)));
    }
    looks.sort_unstable_by_key(|look| (blocks(rules, look.tile), look.tile, look.glyph));
    looks.dedup();
    looks
}
