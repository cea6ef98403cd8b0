//! Sets of cells as bitboards. Each is made once, and kept for as long as it is in use.

use std::rc::Rc;

use foldhash::HashMap;

use super::grid::{Grid, Spot, cell_in_block};
use super::surroundings::{Families, Lesson, Sighting, Standing, Zoning};
use crate::compile::Layout;
use crate::rules::{Id, Point, TileId, TileSet};
use crate::search::sift;
use crate::world::Terrain;

/// Until the boards take so many bytes, none is dropped. The tests' boards are small.
const ALWAYS_KEPT: usize = if cfg!(test) { 1 << 11 } else { 1 << 22 };

/// A board's number among [`Boards`]. Boards never change, so contexts can share them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct BoardId(u32);

/// Where terrain is redrawn, the number of a context whose tiles are meant. Else they are the level's.
pub type Picture = Option<usize>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Recipe {
    /// The cells from which this is seen at an offset.
    Seeing(Point, Sighting, Picture),
    Both(BoardId, BoardId),
    Either(BoardId, BoardId),
}

pub struct Boards<'a> {
    layout: &'a Layout<'a>,
    families: Rc<Families>,
    /// The cells that are not plain.
    special: Vec<u64>,
    /// The members of each set that a sight may name.
    sets: Vec<Vec<u64>>,
    pub grid: Grid,
    /// Those that have been dropped are empty.
    all: Vec<Vec<u64>>,
    /// How many cells some of them have.
    sizes: HashMap<BoardId, usize>,
    made: HashMap<Recipe, BoardId>,
    /// What they took when the unused ones had last been dropped.
    bytes_in_use: usize,
}

impl<'a> Boards<'a> {
    pub const NONE: BoardId = BoardId(0);
    pub const ALL: BoardId = BoardId(1);

    pub fn new(layout: &'a Layout<'a>, families: Rc<Families>) -> Self {
        let grid = Grid::new(*layout.level.board());
        Self {
            layout,
            special: special_at(Point::STILL, &grid, &families),
            families,
            sets: Vec::new(),
            grid,
            all: vec![vec![0; grid.blocks], grid.all_cells()],
            sizes: HashMap::default(),
            made: HashMap::with_capacity_and_hasher(128, Default::default()),
            bytes_in_use: 0,
        }
    }

    #[inline]
    pub fn get(&self, id: BoardId) -> &[u64] {
        &self.all[id.0 as usize]
    }

    pub fn size(&mut self, id: BoardId) -> usize {
        let count = || self.all[id.0 as usize].iter().map(|it| it.count_ones() as usize).sum();
        *self.sizes.entry(id).or_insert_with(count)
    }

    pub fn bytes(&self) -> usize {
        (2 + self.made.len()) * (8 * self.grid.blocks + 64) + size_of_val(&*self.all)
    }

    /// Once the boards have grown by half, drops those that are not in use and are soon made again.
    pub fn thin_out(&mut self, in_use: impl Iterator<Item = BoardId>) {
        if self.bytes() < ALWAYS_KEPT.max(self.bytes_in_use / 2 * 3) {
            return;
        }
        let mut is_used = vec![false; self.all.len()];
        in_use.for_each(|id| is_used[id.0 as usize] = true);
        let is_spare = |recipe: &Recipe, id: &mut BoardId| {
            !is_used[id.0 as usize] && !matches!(recipe, Recipe::Seeing(Point::STILL, _, None))
        };
        self.made.extract_if(is_spare).for_each(|(_, id)| self.all[id.0 as usize] = Vec::new());
        self.bytes_in_use = self.bytes();
    }

    /// Whether there can be a board of the cells from which something is seen at an offset.
    pub fn can_show(&self, (offset, sight): (Point, Sighting)) -> bool {
        self.grid.is_near(offset)
            || matches!(sight, Sighting::Tile(_) | Sighting::Glyph(_) | Sighting::Family(_))
                && self.grid.is_own_fence(offset)
    }

    /// The cells from which all of a lesson's sights are seen.
    /// The lesson was learned in a context with some `terrain`.
    pub fn matching(&mut self, lesson: &Lesson, context: usize, terrain: &Terrain) -> BoardId {
        let (picture, terrain) = match lesson.is_redrawn {
            true => (Some(context), terrain),
            false => (None, &*self.layout.template.terrain),
        };
        for (_, members) in &lesson.sets[self.sets.len()..] {
            let mut board = vec![0; self.grid.blocks];
            for spot in members.iter().flatten().filter_map(|&cell| self.grid.spot(Point(cell))) {
                board[spot.block as usize] |= 1 << spot.bit;
            }
            self.sets.push(board);
        }
        lesson.sights.iter().fold(Self::ALL, |so_far, &(offset, sight)| {
            let seeing = self.seeing((offset, sight, picture), terrain);
            self.both(so_far, seeing)
        })
    }

    pub fn both(&mut self, a: BoardId, b: BoardId) -> BoardId {
        if a == Self::ALL || a == b {
            b
        } else {
            self.make(Recipe::Both(a, b), |it| it.combined(a, b, |a, b| a & b))
        }
    }

    pub fn either(&mut self, a: BoardId, b: BoardId) -> BoardId {
        if a == Self::NONE || a == b {
            b
        } else {
            self.make(Recipe::Either(a, b), |it| it.combined(a, b, |a, b| a | b))
        }
    }

    fn seeing(
        &mut self,
        (offset, sight, picture): (Point, Sighting, Picture),
        terrain: &Terrain,
    ) -> BoardId {
        self.make(Recipe::Seeing(offset, sight, picture), |this| {
            if offset == Point::STILL || !this.grid.is_near(offset) {
                return this.showing(offset, sight, terrain);
            }
            if sight == Sighting::Outside {
                return this.looking_at(this.get(Self::ALL), offset, u64::MAX);
            }
            let showing = this.seeing((Point::STILL, sight, picture), terrain);
            // What lies across an edge that is joined is not known.
            if matches!(sight, Sighting::Either(_)) && !this.layout.level.board().topology.wraps {
                let others = this.combined(Self::ALL, showing, |all, showing| all & !showing);
                return this.looking_at(&others, offset, u64::MAX);
            }
            this.looking_at(this.get(showing), offset, 0)
        })
    }

    fn make(&mut self, recipe: Recipe, draw: impl FnOnce(&mut Self) -> Vec<u64>) -> BoardId {
        if let Some(&id) = self.made.get(&recipe) {
            return id;
        }
        let board = draw(self);
        let id = BoardId(self.all.len() as u32);
        self.all.push(board);
        self.made.insert(recipe, id);
        id
    }

    fn with_either(&self, offset: Point, tiles: TileSet, all: &[TileId]) -> Vec<u64> {
        /// One tile is sought in many cells at once, which is about so many times as fast.
        const FEW: usize = 6;
        let count = self.layout.level.rules.tiles.len();
        let declared = tiles.iter().take_while(|tile| tile.index() < count);
        let tiles: TileSet = declared.collect();
        if tiles.len() > FEW {
            return self.grid.cells_where(offset, all, |other| tiles.contains(other));
        }
        let mut cells = vec![0; self.grid.blocks];
        for tile in tiles.iter() {
            let own = self.grid.cells_where(offset, all, |other| other == tile);
            cells.iter_mut().zip(own).for_each(|(word, own)| *word |= own);
        }
        cells
    }

    /// The cells that show something at `offset`, which is theirs or that of one of their fences.
    fn showing(&self, offset: Point, sight: Sighting, terrain: &Terrain) -> Vec<u64> {
        let standings = &self.families.standings;
        let board = match sight {
            Sighting::Outside => return self.get(Self::NONE).to_vec(),
            Sighting::Family(id) => {
                return self.grid.cells_where(offset, standings, |it| it == Standing::In(id));
            }
            // This much can be told even of a special cell.
            Sighting::Member(set, is_member) => {
                let blocks = self.sets[set].iter().zip(self.get(Self::ALL));
                return blocks
                    .map(|(&own, all)| if is_member { own } else { all & !own })
                    .collect();
            }
            Sighting::Zone(zoning, zone) => return self.in_zone(zoning, zone),
            Sighting::Tile(tile) => {
                self.grid.cells_where(offset, terrain.tiles(), |other| other == tile)
            }
            Sighting::Either(tiles) => self.with_either(offset, tiles, terrain.tiles()),
            Sighting::Glyph(glyph) => {
                self.grid.cells_where(offset, terrain.glyphs(), |other| other == glyph)
            }
        };
        match offset {
            Point::STILL => without(board, &self.special),
            _ => without(board, &special_at(offset, &self.grid, &self.families)),
        }
    }

    fn in_zone(&self, zoning: Zoning, zone: u8) -> Vec<u64> {
        let (mut board, mut patterns) = (self.get(Self::ALL).to_vec(), [None; 256]);
        for (block, cells) in (0..).zip(&mut board).filter(|(_, cells)| **cells != 0) {
            let corner = self.grid.cell(Spot { block, bit: 0 });
            let is_in = |bit| zoning.zone_of(cell_in_block(corner, bit)) == zone;
            *cells &= match zoning {
                // Only a block that the line crosses has corners that differ.
                Zoning::Halves { .. } if is_in(0) == is_in(63) => u64::MAX * u64::from(is_in(0)),
                Zoning::Halves { .. } => sift(0..64, is_in),
                Zoning::Stripes { .. } => *patterns[usize::from(zoning.zone_of(corner))]
                    .get_or_insert_with(|| sift(0..64, is_in)),
            };
        }
        board
    }

    /// The cells that have a cell of a board at an offset or, if `inverted` is all ones, do not.
    fn looking_at(&self, cells: &[u64], offset: Point, inverted: u64) -> Vec<u64> {
        let (Grid { margin, blocks, .. }, mut board) = (self.grid, vec![0; self.grid.blocks]);
        for spill in self.grid.spills(Point(-offset.0)) {
            let targets = board[margin.wrapping_add_signed(spill.block_offset)..].iter_mut();
            for (target, word) in targets.zip(&cells[margin..blocks - margin]) {
                *target |= (word & spill.from).rotate_left(spill.rotation);
            }
        }
        board
            .iter_mut()
            .zip(self.get(Self::ALL))
            .for_each(|(word, all)| *word = (*word ^ inverted) & all);
        board
    }

    fn combined(&self, a: BoardId, b: BoardId, combine: impl Fn(u64, u64) -> u64) -> Vec<u64> {
        self.get(a).iter().zip(self.get(b)).map(|(&a, &b)| combine(a, b)).collect()
    }
}

fn special_at(offset: Point, grid: &Grid, families: &Families) -> Vec<u64> {
    grid.cells_where(offset, &families.standings, |it| it != Standing::Plain)
}

fn without(mut board: Vec<u64>, other: &[u64]) -> Vec<u64> {
    board.iter_mut().zip(other).for_each(|(word, other)| *word &= !other);
    board
}
