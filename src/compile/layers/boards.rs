//! Sets of cells as bitboards, in blocks of 8 by 8.
//!
//! Blocks suit a wave of any direction: a front of n cells touches about n / 4 words.

use std::rc::Rc;

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::compile::Layout;
use crate::compile::layers::surroundings::{Families, Lesson, Sight, Standing, Zoning};
use crate::rules::Point;
use crate::search::sift;

/// A block's first column.
pub const COLUMN: u64 = 0x0101_0101_0101_0101;
/// No step or look reaches further than the ring of empty blocks around the board.
const MAX_REACH: i64 = 8;

pub fn is_near(offset: Point) -> bool {
    offset.floor() == 0 && offset.row().abs() <= MAX_REACH && offset.col().abs() <= MAX_REACH
}

/// How a board's cells are arranged in blocks.
#[derive(Clone, Copy)]
pub struct Grid {
    rows: usize,
    cols: usize,
    /// One more than the blocks in a row, since each row ends with an empty one.
    pub stride: usize,
    pub blocks: usize,
}

/// A cell, as its block and its bit there.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Spot {
    pub block: u32,
    pub bit: u8,
}

/// The part of a block that a shift takes into one of its neighbours, or leaves in it.
#[derive(Clone, Copy)]
pub struct Spill {
    pub from: u64,
    pub rotation: u32,
    pub block_offset: isize,
}

impl Grid {
    pub fn new(rows: usize, cols: usize) -> Self {
        let stride = cols.div_ceil(8) + 1;
        Self { rows, cols, stride, blocks: (rows.div_ceil(8) + 2) * stride + 2 }
    }

    /// `None` off the board.
    #[inline]
    pub fn spot(self, cell: Point) -> Option<Spot> {
        let (row, col) = (cell.row() as usize, cell.col() as usize);
        (row < self.rows && col < self.cols).then(|| Spot {
            block: self.block(row, col) as u32,
            bit: (row % 8 * 8 + col % 8) as u8,
        })
    }

    #[inline]
    fn block(self, row: usize, col: usize) -> usize {
        (row / 8 + 1) * self.stride + col / 8 + 1
    }

    #[inline]
    pub fn cell(self, Spot { block, bit }: Spot) -> Point {
        let (down, across) =
            ((block - 1) / self.stride as u32 - 1, (block - 1) % self.stride as u32);
        Point::new(
            0,
            i64::from(8 * down + u32::from(bit / 8)),
            i64::from(8 * across + u32::from(bit % 8)),
        )
    }

    /// The up to four parts into which a shift breaks a block.
    pub fn spills(self, by: Point) -> SmallVec<[Spill; 4]> {
        let parts = |steps: i64| {
            let (blocks, rest) = (steps.div_euclid(8), steps.rem_euclid(8));
            [(blocks, rest, 0..8 - rest), (blocks + 1, rest - 8, 8 - rest..8)]
                .into_iter()
                .filter(|part| !part.2.is_empty())
        };
        let spills = parts(by.row()).flat_map(|(down, rows_by, rows)| {
            parts(by.col()).map(move |(across, cols_by, cols)| {
                let lines = u64::MAX >> (64 - 8 * (rows.end - rows.start)) << (8 * rows.start);
                Spill {
                    from: lines & (COLUMN * (0xFF >> (8 - (cols.end - cols.start)) << cols.start)),
                    rotation: (8 * rows_by + cols_by).rem_euclid(64) as u32,
                    block_offset: down as isize * self.stride as isize + across as isize,
                }
            })
        });
        spills.collect()
    }

    fn all_cells(self) -> Vec<u64> {
        let mut board = vec![0; self.blocks];
        for (row, col) in (0..self.rows)
            .step_by(8)
            .flat_map(|row| (0..self.cols).step_by(8).map(move |col| (row, col)))
        {
            let (rows, cols) = ((self.rows - row).min(8), (self.cols - col).min(8));
            board[self.block(row, col)] = (COLUMN * (0xFF >> (8 - cols))) >> (64 - 8 * rows);
        }
        board
    }

    /// The cells whose value passes a test.
    fn cells_where<T: Copy>(self, values: &[T], test: impl Fn(T) -> bool) -> Vec<u64> {
        let (mut board, mut flags) =
            (vec![0; self.blocks], vec![0_u8; self.cols.next_multiple_of(8)]);
        for (row, line) in values.chunks_exact(self.cols).enumerate() {
            flags.iter_mut().zip(line).for_each(|(flag, &value)| *flag = test(value).into());
            for (word, eight) in
                board[self.block(row, 0)..].iter_mut().zip(flags.as_chunks::<8>().0)
            {
                // The product gathers the low bit of each byte into the top byte.
                *word |= u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56
                    << (row % 8 * 8);
            }
        }
        board
    }
}

/// A board's number among [`Boards`]. Boards never change, so contexts can share them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct BoardId(u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Recipe {
    /// The cells from which this is seen at an offset.
    Seeing(Point, Sight),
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
    /// The boards, one after another.
    words: Vec<u64>,
    /// How many cells some of them have.
    sizes: HashMap<BoardId, usize>,
    made: HashMap<Recipe, BoardId>,
}

impl<'a> Boards<'a> {
    pub const NONE: BoardId = BoardId(0);
    pub const ALL: BoardId = BoardId(1);

    pub fn new(layout: &'a Layout<'a>, families: Rc<Families>) -> Self {
        let grid = Grid::new(layout.level.board().rows, layout.level.board().cols);
        let mut words = Vec::with_capacity((96 * grid.blocks).min(1 << 15));
        words.resize(grid.blocks, 0);
        words.extend(grid.all_cells());
        Self {
            layout,
            special: grid.cells_where(&families.standings, |it| it != Standing::Plain),
            families,
            sets: Vec::new(),
            grid,
            words,
            sizes: HashMap::default(),
            made: HashMap::with_capacity_and_hasher(128, Default::default()),
        }
    }

    #[inline]
    pub fn get(&self, id: BoardId) -> &[u64] {
        &self.words[id.0 as usize * self.grid.blocks..][..self.grid.blocks]
    }

    pub fn size(&mut self, id: BoardId) -> usize {
        if let Some(&size) = self.sizes.get(&id) {
            return size;
        }
        let size = self.get(id).iter().map(|it| it.count_ones() as usize).sum();
        self.sizes.insert(id, size);
        size
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.words) + 64 * self.made.len()
    }

    /// The cells from which all of a lesson's sights are seen.
    pub fn matching(&mut self, lesson: &Lesson) -> BoardId {
        for (_, members) in &lesson.sets[self.sets.len()..] {
            let mut board = vec![0; self.grid.blocks];
            for spot in members.iter().flatten().filter_map(|&cell| self.grid.spot(Point(cell))) {
                board[spot.block as usize] |= 1 << spot.bit;
            }
            self.sets.push(board);
        }
        lesson.sights.iter().fold(Self::ALL, |so_far, &(offset, sight)| {
            let seeing = self.make(Recipe::Seeing(offset, sight));
            self.both(so_far, seeing)
        })
    }

    pub fn both(&mut self, a: BoardId, b: BoardId) -> BoardId {
        if a == Self::ALL || a == b { b } else { self.make(Recipe::Both(a, b)) }
    }

    pub fn either(&mut self, a: BoardId, b: BoardId) -> BoardId {
        if a == Self::NONE || a == b { b } else { self.make(Recipe::Either(a, b)) }
    }

    fn make(&mut self, recipe: Recipe) -> BoardId {
        if let Some(&id) = self.made.get(&recipe) {
            return id;
        }
        match recipe {
            Recipe::Both(a, b) => self.push_combined(a, b, |a, b| a & b),
            Recipe::Either(a, b) => self.push_combined(a, b, |a, b| a | b),
            Recipe::Seeing(Point::STILL, sight) => self.words.extend(self.showing(sight)),
            Recipe::Seeing(offset, Sight::Outside) => {
                self.push_looking_at(Self::ALL, offset, u64::MAX)
            }
            Recipe::Seeing(offset, sight) => {
                let showing = self.make(Recipe::Seeing(Point::STILL, sight));
                self.push_looking_at(showing, offset, 0)
            }
        }
        let id = BoardId((self.words.len() / self.grid.blocks - 1) as u32);
        self.made.insert(recipe, id);
        id
    }

    fn showing(&self, sight: Sight) -> Vec<u64> {
        let (terrain, standings) = (&self.layout.template.terrain, &self.families.standings);
        let mut board = match sight {
            Sight::Outside => return self.get(Self::NONE).to_vec(),
            Sight::Family(id) => {
                return self.grid.cells_where(standings, |it| it == Standing::In(id));
            }
            // This much can be told even of a special cell.
            Sight::Member(set, is_member) => {
                let blocks = self.sets[set].iter().zip(self.get(Self::ALL));
                return blocks
                    .map(|(&own, all)| if is_member { own } else { all & !own })
                    .collect();
            }
            Sight::Zone(zoning, zone) => return self.in_zone(zoning, zone),
            Sight::Tile(tile) => self.grid.cells_where(terrain.tiles(), |other| other == tile),
            Sight::Glyph(glyph) => self.grid.cells_where(terrain.glyphs(), |other| other == glyph),
        };
        board.iter_mut().zip(&self.special).for_each(|(word, special)| *word &= !special);
        board
    }

    fn in_zone(&self, zoning: Zoning, zone: u8) -> Vec<u64> {
        let mut board = self.get(Self::ALL).to_vec();
        for (block, cells) in (0..).zip(&mut board).filter(|(_, cells)| **cells != 0) {
            let corner = self.grid.cell(Spot { block, bit: 0 });
            let is_in = |bit: i64| {
                zoning.zone_of(Point(corner.0 + Point::new(0, bit / 8, bit % 8).0)) == zone
            };
            *cells &= match zoning {
                // Only a block that the line crosses has corners that differ.
                Zoning::Halves { .. } if is_in(0) == is_in(63) => u64::MAX * u64::from(is_in(0)),
                _ => sift(0..64, is_in),
            };
        }
        board
    }

    /// The cells that have a cell of a board at an offset or, if `inverted` is all ones, do not.
    fn push_looking_at(&mut self, id: BoardId, offset: Point, inverted: u64) {
        let (grid, margin) = (self.grid, self.grid.stride + 1);
        let (board, [seen, on_board]) = self.push_empty([id, Self::ALL]);
        for spill in grid.spills(Point(-offset.0)) {
            let targets = board[margin.wrapping_add_signed(spill.block_offset)..].iter_mut();
            for (target, word) in targets.zip(&seen[margin..grid.blocks - margin]) {
                *target |= (word & spill.from).rotate_left(spill.rotation);
            }
        }
        board
            .iter_mut()
            .zip(on_board)
            .for_each(|(word, on_board)| *word = (*word ^ inverted) & on_board);
    }

    fn push_combined(&mut self, a: BoardId, b: BoardId, combine: impl Fn(u64, u64) -> u64) {
        let (board, [a, b]) = self.push_empty([a, b]);
        board.iter_mut().zip(a.iter().zip(b)).for_each(|(word, (a, b))| *word = combine(*a, *b));
    }

    /// A new board to fill, and two old ones to fill it from.
    fn push_empty(&mut self, ids: [BoardId; 2]) -> (&mut [u64], [&[u64]; 2]) {
        let (end, blocks) = (self.words.len(), self.grid.blocks);
        self.words.resize(end + blocks, 0);
        let (old, new) = self.words.split_at_mut(end);
        (new, ids.map(|id| &old[id.0 as usize * blocks..][..blocks]))
    }
}
