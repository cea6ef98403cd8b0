//! A position in full, with nothing packed, merged or left out.

use std::sync::Arc;

use wide::u8x16;

use super::{Board, Site};
use crate::rules::{Glyph, Id, KindId, KindSet, Point, Rules, TileId, TileSet, Value, VarId};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct State {
    /// Shared between states until one of them changes it.
    pub terrain: Arc<Terrain>,
    /// A piece keeps its index for good, also after it is removed.
    pub pieces: Vec<Piece>,
    /// For each param and var: its one value, its elements, or its members in ascending order.
    pub variables: Vec<Vec<Value>>,
    pub meters: Vec<Value>,
}

impl State {
    /// The kinds of its pieces, removed ones too.
    pub fn kinds(&self) -> KindSet {
        self.pieces.iter().map(|piece| piece.kind).collect()
    }

    /// Puts a member into a set variable or takes it out, and says whether it was there.
    pub fn set_member(&mut self, variable: VarId, member: Value, present: bool) -> bool {
        let members = &mut self.variables[variable.index()];
        let found = members.binary_search(&member);
        match (found, present) {
            (Ok(index), false) => drop(members.remove(index)),
            (Err(index), true) => members.insert(index, member),
            _ => {}
        }
        found.is_ok()
    }

    /// Roughly the memory that it holds and does not share with another state.
    pub fn bytes_beyond(&self, other: &Self) -> usize {
        let shared = Arc::ptr_eq(&self.terrain, &other.terrain);
        let values: usize = self.variables.iter().map(|values| 3 + values.len()).sum();
        let terrain = if shared { 0 } else { 5 * self.terrain.tiles.len() };
        size_of::<Self>() + size_of_val(&*self.pieces) + 8 * (values + self.meters.len()) + terrain
    }
}

/// An index into [`State::pieces`].
pub type PieceId = usize;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Piece {
    pub kind: KindId,
    pub glyph: Glyph,
    /// Its first cell in reading order as drawn, or [`Point::GONE`].
    pub at: Point,
    pub shape: Shape,
    /// Its `with` variables.
    pub fields: Vec<Value>,
}

/// The directions from a piece's first cell to each of its cells, in reading order.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Shape(Option<Arc<[Point]>>);

impl Shape {
    pub const SINGLE: Self = Self(None);

    /// The shape of some cells, which are given in reading order.
    pub fn of(board: &Board, cells: &[Point]) -> Self {
        Self(
            (cells.len() > 1)
                .then(|| cells.iter().map(|&cell| board.between(cells[0], cell)).collect()),
        )
    }

    #[inline]
    pub fn offsets(&self) -> &[Point] {
        self.0.as_deref().unwrap_or(&[Point::STILL])
    }

    #[inline]
    pub fn is_single(&self) -> bool {
        self.0.is_none()
    }

    /// The cells covered when the first is at `at`.
    #[inline]
    pub fn cells(&self, board: &Board, at: Point) -> impl Iterator<Item = Point> {
        let offsets = if at == Point::GONE { &[] } else { self.offsets() };
        offsets.iter().map(move |&offset| board.shift(at, offset))
    }

    #[inline]
    pub fn covers(&self, board: &Board, at: Point, cell: Point) -> bool {
        at == cell || !self.is_single() && self.reaches(board, at, cell)
    }

    #[inline]
    fn reaches(&self, board: &Board, at: Point, cell: Point) -> bool {
        const FEW: usize = if cfg!(test) { 2 } else { 8 };
        if board.topology.wraps || at == Point::GONE {
            return self.has_cell(board, at, cell);
        }
        let (offsets, offset) = (self.offsets(), board.between(at, cell));
        if offsets.len() > FEW {
            self.has_offset(offset)
        } else {
            offsets.iter().any(|it| it.0 == offset.0)
        }
    }

    #[inline(never)]
    fn has_cell(&self, board: &Board, at: Point, cell: Point) -> bool {
        self.cells(board, at).any(|own| own == cell)
    }

    #[inline(never)]
    fn has_offset(&self, offset: Point) -> bool {
        self.offsets().binary_search(&offset).is_ok()
    }
}

impl Piece {
    #[inline]
    pub fn in_play(&self) -> bool {
        self.at != Point::GONE
    }

    /// None if it has been removed.
    #[inline]
    pub fn cells(&self, board: &Board) -> impl Iterator<Item = Point> {
        self.shape.cells(board, self.at)
    }

    #[inline]
    pub fn covers(&self, board: &Board, cell: Point) -> bool {
        self.shape.covers(board, self.at, cell)
    }
}

/// The tile and the glyph at every site.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Terrain {
    board: Board,
    tiles: Vec<TileId>,
    glyphs: Vec<Glyph>,
}

impl Terrain {
    /// Takes one tile and one glyph for each of the board's sites.
    pub fn new(board: Board, tiles: Vec<TileId>, glyphs: Vec<Glyph>) -> Self {
        assert!(tiles.len() == board.site_count() && glyphs.len() == tiles.len());
        Self { board, tiles, glyphs }
    }

    /// A board that is all of the first tile.
    pub fn blank(rules: &Rules, board: Board) -> Self {
        let (ground, sites) = (TileId::GROUND, board.site_count());
        Self::new(board, vec![ground; sites], vec![rules[ground].glyph; sites])
    }

    #[inline]
    pub fn board(&self) -> &Board {
        &self.board
    }

    #[inline]
    pub fn tiles(&self) -> &[TileId] {
        &self.tiles
    }

    /// A bit for each site: whether it holds one of some tiles.
    #[inline]
    pub fn masks_among(&self, tiles: TileSet) -> impl Iterator<Item = u64> {
        let (whole, rest) = self.tiles.as_chunks();
        let masks = whole.iter().map(move |chunk| places_among(chunk, tiles));
        masks.chain([places_one_by_one(rest, tiles)])
    }

    /// The sites that do, in order.
    pub fn sites_among(&self, tiles: TileSet) -> impl Iterator<Item = Site> {
        (0..).step_by(64).zip(self.masks_among(tiles)).flat_map(|(first, mut mask)| {
            (0..mask.count_ones()).map(move |_| {
                let place = mask.trailing_zeros() as usize;
                mask &= mask - 1;
                first + place
            })
        })
    }

    /// Those of them that are no fences.
    pub fn cell_sites_among(&self, tiles: TileSet) -> impl Iterator<Item = Site> {
        self.sites_among(tiles).take_while(|&site| site < self.board.cell_count())
    }

    pub fn cells_among(&self, tiles: TileSet) -> impl Iterator<Item = Point> {
        self.cell_sites_among(tiles).map(|site| self.board.point(site))
    }

    #[inline]
    pub fn glyphs(&self) -> &[Glyph] {
        &self.glyphs
    }

    #[inline]
    pub fn look(&self, site: Site) -> Look {
        Look { tile: self.tiles[site], glyph: self.glyphs[site] }
    }

    #[inline]
    pub fn set(&mut self, site: Site, look: Look) {
        self.tiles[site] = look.tile;
        self.glyphs[site] = look.glyph;
    }
}

/// All that there is to know about one site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Look {
    pub tile: TileId,
    pub glyph: Glyph,
}

impl Look {
    /// Whether no rule can tell the two apart.
    #[inline]
    pub fn is_like(self, other: Self, rules: &Rules) -> bool {
        self.tile == other.tile && (self.glyph == other.glyph || !rules.survey.cell_glyph_read)
    }

    /// A site that was changed to this tile, or that has a piece drawn on it.
    pub fn plain(rules: &Rules, tile: TileId) -> Self {
        Self { tile, glyph: rules[tile].glyph }
    }
}

/// A bit for each of some sites that holds one of some tiles.
#[inline]
fn places_among(sites: &[TileId; 64], tiles: TileSet) -> u64 {
    const FEW: usize = 16;
    if tiles.len() > FEW {
        return places_one_by_one(sites, tiles);
    }
    let parts = sites.as_chunks::<16>().0.iter().map(|part| u8x16::from(part.map(|tile| tile.0)));
    tiles.iter().fold(0, |places, tile| {
        let bits = |part: u8x16| u64::from(part.simd_eq(u8x16::splat(tile.0)).to_bitmask());
        places | parts.clone().rev().fold(0, |own, part| own << 16 | bits(part))
    })
}

fn places_one_by_one(sites: &[TileId], tiles: TileSet) -> u64 {
    sites.iter().rev().fold(0, |places, &tile| places << 1 | u64::from(tiles.contains(tile)))
}
