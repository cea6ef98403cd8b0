//! A state as words in which each thing that a run can look at is a few bits.
//!
//! First come the state's own words. Then a bit for each cell says whether a piece that moves
//! covers it, and then a word for each cell says which.

use crate::compile::bits::Bits;
use crate::compile::{Group, Layout, Pose};
use crate::rules::KindId;
use crate::world::Site;

/// A piece's place, numbered from 1 through all the groups that move.
pub type Place = u32;

const PLACE_BITS: u32 = 21;
/// In a cell's word, this is set if one of the three places there is a solid piece's.
const SOLID: u64 = 1 << 63;
/// A cell's bit lies in a square of 8 by 8, so that a row or a column takes few words.
const SIDE: usize = 8;

pub struct View<'a> {
    pub words: Vec<u64>,
    /// The pieces that move and are in play.
    pub pieces: Vec<(KindId, Place)>,
    layout: &'a Layout<'a>,
    /// Each group that moves, with its first place and whether it is solid.
    movers: Vec<(&'a Group, Place, bool)>,
    cover_bits: Vec<u32>,
    first_tenants: usize,
    /// The cells that are marked.
    covered: Vec<Site>,
}

impl<'a> View<'a> {
    pub fn can_show(layout: &Layout) -> bool {
        let places = layout.fixtures_and_movers().1.iter().map(|group| group.places.len());
        places.sum::<u64>().max(layout.level.board().cell_count() as u64) < 1 << PLACE_BITS
    }

    pub fn new(layout: &'a Layout<'a>) -> Self {
        let (rules, board) = (&layout.level.rules, layout.level.board());
        let (cells, cols) = (board.cell_count(), board.cols.max(1));
        let squares = |cells: usize| cells.div_ceil(SIDE);
        let cover_bit = |row: usize, col: usize| {
            let word = layout.words() + row / SIDE * squares(cols) + col / SIDE;
            (64 * word + row % SIDE * SIDE + col % SIDE) as u32
        };
        let first_tenants = layout.words() + squares(cells / cols) * squares(cols);
        let mut end = 1;
        let movers = layout.fixtures_and_movers().1.iter().map(|group| {
            let first = end;
            end += group.places.len() as Place;
            (group, first, !rules[group.class.kind].passable)
        });
        Self {
            words: vec![0; first_tenants + cells],
            pieces: Vec::new(),
            layout,
            movers: movers.collect(),
            cover_bits: (0..cells / cols)
                .flat_map(|row| (0..cols).map(move |col| cover_bit(row, col)))
                .collect(),
            first_tenants,
            covered: Vec::new(),
        }
    }

    /// Shows a state. Fails where two solid pieces, two at one place or four of any sort share a cell.
    #[inline]
    pub fn show(&mut self, state: &[u64]) -> bool {
        for site in self.covered.drain(..) {
            self.words[self.cover_bits[site] as usize / 64] = 0;
            self.words[self.first_tenants + site] = 0;
        }
        self.words[..state.len()].copy_from_slice(state);
        self.pieces.clear();
        let (board, mut fits) = (self.layout.level.board(), true);
        for index in 0..self.movers.len() {
            let (group, first, is_solid) = self.movers[index];
            let is_plain = group.class.shape.is_single() && group.class.posed.is_empty();
            group.for_each_place(state, |own| {
                let place = first + own as Place;
                if is_plain && (own as usize) < self.cover_bits.len() {
                    fits &= self.cover(own as Site, place, is_solid);
                } else if let pose = group.places.pose(own)
                    && pose != Pose::GONE
                {
                    for cell in group.class.shape.cells(board, pose.at) {
                        let site = board.cell_site(cell);
                        fits &= site.is_some_and(|site| self.cover(site, place, is_solid));
                    }
                } else {
                    return;
                }
                self.pieces.push((group.class.kind, place));
            });
        }
        fits
    }

    #[inline]
    fn cover(&mut self, site: Site, place: Place, is_solid: bool) -> bool {
        let (bit, solid) = (self.cover_bit(site), if is_solid { SOLID } else { 0 });
        self.words[bit.word] |= bit.mask;
        self.covered.push(site);
        let tenants = &mut self.words[self.first_tenants + site];
        let before = *tenants;
        *tenants = (before & !SOLID) << PLACE_BITS | u64::from(place) | before & SOLID | solid;
        let is_repeated = before % (1 << PLACE_BITS) == u64::from(place);
        before & solid == 0 && (before & !SOLID) >> (2 * PLACE_BITS) == 0 && !is_repeated
    }

    pub fn state(&self) -> &[u64] {
        &self.words[..self.layout.words()]
    }

    /// Whether a piece that moves covers a cell.
    #[inline]
    pub fn cover_bit(&self, site: Site) -> Bits {
        Bits::at(self.cover_bits[site] as usize)
    }

    /// Whether a solid one does.
    pub fn solid_bit(&self, site: Site) -> Bits {
        Bits::at(64 * (self.first_tenants + site) + SOLID.ilog2() as usize)
    }

    /// Which do, and in what poses.
    pub fn tenants(&self, site: Site) -> Bits {
        Bits { word: self.first_tenants + site, shift: 0, mask: u64::MAX }
    }

    /// The group and the pose that a place stands for.
    pub fn meaning(&self, place: Place) -> (&'a Group, Pose) {
        let (group, first, _) = self.movers[self.movers.partition_point(|it| it.1 <= place) - 1];
        (group, group.places.pose((place - first).into()))
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.words) + size_of_val(&*self.cover_bits)
    }
}
