//! Reads and changes the terrain and the variables, and takes changes back.

use std::hash::{BuildHasher, Hasher};

use bytemuck::cast_slice;

use super::Core;
use crate::compile::bits::Bits;
use crate::compile::bytecode::op::{OUTSIDE, Reg};
use crate::compile::bytecode::registers::site_of;
use crate::compile::{Layout, StoredVariable};
use crate::rules::{Id, Point, TileId, Value, VarId};
use crate::world::{Look, Site};

#[inline(always)]
fn look(layout: &Layout, registers: &[Value], site: Site) -> Look {
    match layout.site_number(site).map(|number| &layout.terrain[number]) {
        Some(stored) => stored.looks[stored.bits.get(cast_slice(registers)) as usize],
        None => layout.template.terrain.look(site),
    }
}

impl Core<'_> {
    #[inline(always)]
    pub(super) fn look(&self, registers: &[Value], site: Site) -> Look {
        look(self.layout, registers, site)
    }

    #[inline(always)]
    pub(super) fn tile_at(&self, registers: &[Value], at: Point) -> u8 {
        match site_of(&self.board, at).or_else(|| self.board.site(at)) {
            Some(site) if self.is_terrain_stored => self.look(registers, site).tile.0,
            Some(site) => self.tiles[site].0,
            None => OUTSIDE,
        }
    }

    #[inline(never)]
    pub(super) fn glide(
        &self,
        registers: &[Value],
        line: (Value, Value),
        ground: u32,
        crowd: u32,
    ) -> Value {
        let ground = &self.tables.grounds[ground as usize];
        let is_open = |cell| ground[usize::from(self.tile_at(registers, cell))];
        if !is_open(Point(line.0)) {
            return line.0;
        }
        self.tables.crowds[crowd as usize].glide(&self.board, registers, line, is_open)
    }

    #[inline(never)]
    pub(super) fn ray(
        &mut self,
        registers: &[Value],
        line: (Value, Value),
        runway: u32,
    ) -> Option<Value> {
        let (layout, runway) = (self.layout, &mut self.tables.runways[runway as usize]);
        let tiles = runway.tiles;
        runway.end(layout, line, |site| tiles.contains(look(layout, registers, site).tile))
    }

    #[inline(always)]
    pub(super) fn bits_of(&self, variable: VarId, index: Value) -> Option<Bits> {
        match &self.layout.variables[variable.index()] {
            Some(StoredVariable::Values(fields)) => fields.get(index as usize).copied(),
            _ => None,
        }
    }

    /// `None` for a value that the set cannot hold.
    #[inline(always)]
    pub(super) fn bit_of(&self, set: VarId, member: Value) -> Option<Bits> {
        match &self.layout.variables[set.index()] {
            Some(StoredVariable::Members(flags)) => {
                Some(flags.bit(self.domains[set.index()].index_of(member)?))
            }
            _ => None,
        }
    }

    #[inline(always)]
    pub(super) fn put_bits(&mut self, registers: &mut [Value], bits: Bits, number: u64) {
        self.trail.push((bits.word as Reg, registers[bits.word]));
        bits.put(bytemuck::cast_slice_mut(registers), number);
    }

    #[inline(never)]
    pub(super) fn empty(&mut self, registers: &mut [Value], set: VarId) -> Option<()> {
        let Some(StoredVariable::Members(flags)) = &self.layout.variables[set.index()] else {
            return None;
        };
        flags
            .parts()
            .for_each(|(word, mask)| self.put_bits(registers, Bits { word, shift: 0, mask }, 0));
        Some(())
    }

    #[inline(never)]
    pub(super) fn paint(&mut self, registers: &mut [Value], at: Point, tile: TileId) -> Option<()> {
        let (site, rules) = (self.board.site(at)?, &*self.layout.level.rules);
        if self.look(registers, site).is_like(Look::plain(rules, tile), rules) {
            return Some(());
        }
        let number = self.layout.site_number(site)?;
        (self.layout.terrain[number].sites.len() == 1).then_some(())?;
        self.paint_stored(registers, number, tile)
    }

    fn paint_stored(&mut self, registers: &mut [Value], number: usize, tile: TileId) -> Option<()> {
        let (stored, rules) = (&self.layout.terrain[number], &*self.layout.level.rules);
        let look =
            stored.looks.iter().position(|it| it.is_like(Look::plain(rules, tile), rules))?;
        self.put_bits(registers, stored.bits, look as u64);
        Some(())
    }

    #[inline(never)]
    pub(super) fn repaint(
        &mut self,
        registers: &mut [Value],
        sites: u32,
        ground: u32,
        tile: TileId,
    ) -> Option<()> {
        for index in 0..self.tables.lists[sites as usize].len() {
            let number = self.tables.lists[sites as usize][index] as usize;
            let now = self.look(registers, self.layout.terrain[number].sites[0]).tile;
            if self.tables.grounds[ground as usize][now.index()] {
                self.paint_stored(registers, number, tile)?;
            }
        }
        Some(())
    }

    #[inline(never)]
    pub(super) fn digest(&self, registers: &[Value], locals: u32) -> Value {
        let locals = self.tables.lists[locals as usize].iter().map(|&it| &registers[it as usize]);
        let mut hasher = foldhash::fast::FixedState::default().build_hasher();
        registers[..self.map.past_pieces as usize]
            .iter()
            .chain(locals)
            .for_each(|&it| hasher.write_i64(it));
        hasher.finish() as Value
    }

    #[inline(always)]
    pub(super) fn undo(&mut self, registers: &mut [Value], mark: usize) {
        while self.trail.len() > mark
            && let Some((register, value)) = self.trail.pop()
        {
            registers[register as usize] = value;
        }
    }

    /// Locals keep their values.
    #[inline(never)]
    pub(super) fn look_back(&mut self, registers: &mut [Value], is_on: bool) {
        let of_state = self.trail.iter_mut().filter(|change| change.0 < self.map.past_pieces);
        let exchange = |(register, value): &mut (Reg, Value)| {
            std::mem::swap(&mut registers[*register as usize], value)
        };
        match (std::mem::replace(&mut self.is_looking_back, is_on), is_on) {
            (false, true) => of_state.rev().for_each(exchange),
            (true, false) => of_state.for_each(exchange),
            _ => {}
        }
    }
}
