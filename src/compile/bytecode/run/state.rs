//! Reads and changes the terrain and the variables, and takes changes back.

use std::hash::{BuildHasher, Hasher};

use bytemuck::cast_slice;

use super::Core;
use crate::compile::StoredVariable;
use crate::compile::bits::Bits;
use crate::compile::bytecode::op::{OUTSIDE, Reg};
use crate::compile::bytecode::registers::{Overwritten, site_of};
use crate::rules::{Id, Point, TileId, Value, VarId};
use crate::world::{Look, Site};

impl Core<'_> {
    #[inline(always)]
    pub(super) fn look(&self, registers: &[Value], site: Site) -> Look {
        match self.layout.site_number(site).map(|number| &self.layout.terrain[number]) {
            Some(stored) => stored.looks[stored.bits.get(cast_slice(registers)) as usize],
            None => self.layout.template.terrain.look(site),
        }
    }

    #[inline(always)]
    pub(super) fn tile_at(&self, registers: &[Value], at: Point) -> u8 {
        match site_of(&self.board, at).or_else(|| self.board.site(at)) {
            Some(site) if self.is_terrain_stored => self.look(registers, site).tile.0,
            Some(site) => self.tiles[site].0,
            None => OUTSIDE,
        }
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
        self.trail.push(Overwritten { register: bits.word as Reg, value: registers[bits.word] });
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
        self.put_bits(registers, stored.bits, stored.value_for(Look::plain(rules, tile), rules)?);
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
            && let Some(Overwritten { register, value }) = self.trail.pop()
        {
            registers[register as usize] = value;
        }
    }

    /// Locals keep their values.
    #[inline(never)]
    pub(super) fn look_back(&mut self, registers: &mut [Value], is_on: bool) {
        let of_state =
            self.trail.iter_mut().filter(|change| change.register < self.map.past_pieces);
        let exchange = |Overwritten { register, value }: &mut Overwritten| {
            std::mem::swap(&mut registers[*register as usize], value)
        };
        match (std::mem::replace(&mut self.is_looking_back, is_on), is_on) {
            (false, true) => of_state.rev().for_each(exchange),
            (true, false) => of_state.for_each(exchange),
            _ => {}
        }
    }
}
