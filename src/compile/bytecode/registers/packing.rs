//! How the interpreter gets a state into the registers, and out.

use bytemuck::{cast_slice, cast_slice_mut};
use smallvec::SmallVec;

use super::{Overwritten, RegisterMap, Stored, Trail, Way, site_of};
use crate::compile::bits::Bits;
use crate::compile::bytecode::op::Reg;
use crate::compile::pieces::PackedGroups;
use crate::compile::{Places, Pose};
use crate::rules::{Point, Value};
use crate::world::{Board, PieceId, Site};

impl RegisterMap<'_> {
    /// All but the pieces, which a routine unpacks itself.
    #[inline(always)]
    pub fn load(&self, state: &[u64], registers: &mut [Value]) {
        copy_words(state, cast_slice_mut(registers));
        for stored in &self.layout.meters {
            registers[self.meter_before(stored.meter) as usize] = stored.bits.get(state) as Value;
        }
    }

    /// Puts all of a state on a trail, as if a turn had begun with it.
    pub fn put_on_trail(&mut self, state: &[u64], registers: &mut [Value], trail: &mut Trail) {
        self.load(state, registers);
        (0..self.stored.len()).for_each(|number| self.unpack(number, registers));
        let of_pieces = (self.words as Reg..).zip(&self.keepers).filter(|it| it.1.group.is_some());
        for register in (0..self.words as Reg).chain(of_pieces.map(|it| it.0)) {
            trail.push(Overwritten { register, value: registers[register as usize] });
        }
    }

    /// Gives the pieces of one of the `stored` groups their places and variables.
    #[inline(always)]
    pub fn unpack(&mut self, number: usize, registers: &mut [Value]) {
        let (Stored { group, way, ids }, mut members) =
            (&self.stored[number], self.stored[number].group.class.members.iter());
        let (state, pieces) = registers.split_at_mut(self.words);
        let (state, at) = (cast_slice(state), |register: Reg| register as usize - self.words);
        let mut put = |cell: Point| {
            if let Some(&id) = members.next() {
                (pieces[id], pieces[at(self.origin(id))]) = (cell.0, cell.0);
            }
        };
        match way {
            Way::Lone(slot) => {
                put(cell_of(&group.places, slot.place.get(state)));
                for (field, bits) in slot.fields.iter().enumerate() {
                    let domain = &group.class.domains(self.layout.level)[field];
                    pieces[at(self.field(ids[0], field))] = domain.value(bits.get(state));
                }
            }
            Way::Sorted(slots) => {
                slots.iter().for_each(|slot| put(cell_of(&group.places, slot.place.get(state))))
            }
            Way::Flagged(flags) => {
                let mut missing = group.class.members.len();
                flags.for_each(state, |place| {
                    put(cell_of(&group.places, place));
                    missing -= 1;
                });
                (0..missing).for_each(|_| put(Point::GONE));
            }
            Way::Mirrored => {
                group.unpack(group.class.domains(self.layout.level), state, &mut self.mirror);
                for &id in members {
                    self.copy_from_mirror(id, registers);
                    registers[self.origin(id) as usize] = self.mirror.pieces[id].at.0;
                }
            }
        }
    }

    /// Packs the state that the changes on a trail have made, with one more piece `moved`.
    /// Gives `None` if it does not fit.
    #[inline(always)]
    pub fn pack(
        &mut self,
        registers: &[Value],
        trail: &Trail,
        moved: Option<(Bits, Site)>,
        words: &mut [u64],
    ) -> Option<()> {
        copy_words(&cast_slice(registers)[..words.len()], words);
        let mut packed = PackedGroups::default();
        for &Overwritten { register, .. } in trail.iter() {
            let Some(keeper) = self.keeper(register) else { continue };
            if let Some(bits) = keeper.cell
                && let Some(site) = site_of(&self.board, Point(registers[register as usize]))
            {
                bits.put(words, site as u64);
            } else if packed.insert(keeper.group? as usize) {
                self.pack_group(keeper.group? as usize, registers, words)?;
            }
        }
        moved.into_iter().for_each(|(bits, site)| bits.put(words, site as u64));
        for stored in &self.layout.meters {
            let value = registers[self.meter_now(stored.meter) as usize];
            stored.bits.put(words, stored.precision.reduce(value));
        }
        Some(())
    }

    #[inline(never)]
    fn pack_group(&mut self, number: usize, registers: &[Value], words: &mut [u64]) -> Option<()> {
        let (level, Stored { group, way, ids }) = (self.layout.level, &self.stored[number]);
        let at = |id: PieceId| registers[self.words + id];
        let index_of = |at: Value| place_of(&group.places, Point(at));
        match way {
            Way::Lone(slot) => {
                slot.place.put(words, index_of(at(ids[0]))?);
                let is_kept = at(ids[0]) != Point::GONE.0
                    || level.rules.survey.held.contains(group.class.kind)
                        && !group.class.takes_added;
                for (field, bits) in slot.fields.iter().enumerate() {
                    let value = registers[self.field(ids[0], field) as usize];
                    let index = group.class.domains(level)[field].index_of(value);
                    bits.put(words, index.filter(|_| is_kept).unwrap_or(0));
                }
            }
            Way::Sorted(slots) => {
                if let ([low, high], &[a, b]) = (slots, &ids[..]) {
                    low.place.put(words, index_of(at(a).min(at(b)))?);
                    high.place.put(words, index_of(at(a).max(at(b)))?);
                    return Some(());
                }
                let mut cells: SmallVec<[Value; 16]> = ids.iter().map(|&id| at(id)).collect();
                cells.sort_unstable();
                cells.get(slots.len()).is_none_or(|&more| more == Point::GONE.0).then_some(())?;
                for (slot, &cell) in slots.iter().zip(&cells) {
                    slot.place.put(words, index_of(cell)?);
                }
            }
            Way::Flagged(flags) => {
                let in_play = || ids.iter().filter(|&&id| at(id) != Point::GONE.0).count();
                let room = group.class.members.len();
                (ids.len() == room || in_play() <= room).then_some(())?;
                let moved = ids
                    .iter()
                    .map(|&id| (registers[self.origin(id) as usize], at(id)))
                    .filter(|it| it.0 != it.1);
                let moved: SmallVec<[_; 4]> = moved.collect();
                for &(from, _) in moved.iter().filter(|it| it.0 != Point::GONE.0) {
                    flags.bit(index_of(from)?).put(words, 0);
                }
                for &(_, to) in moved.iter().filter(|it| it.1 != Point::GONE.0) {
                    let bit = flags.bit(index_of(to)?);
                    (bit.get(words) == 0).then(|| bit.put(words, 1))?;
                }
            }
            Way::Mirrored => {
                for &id in ids {
                    self.mirror.pieces[id].at = Point(at(id));
                    for field in 0..self.mirror.pieces[id].fields.len() {
                        self.mirror.pieces[id].fields[field] =
                            registers[self.field(id, field) as usize];
                    }
                }
                group.pack(level, &self.mirror, words).ok()?;
            }
        }
        Some(())
    }
}

/// Most states are one word, which is not worth a call.
#[inline(always)]
fn copy_words(from: &[u64], to: &mut [u64]) {
    match from {
        [word] => to[0] = *word,
        _ => to[..from.len()].copy_from_slice(from),
    }
}

/// The place after the last cell is that of a removed piece.
#[inline(always)]
fn cell_at(board: &Board, place: u64) -> Point {
    let (row, col) = (place as u32 / board.cols as u32, place as u32 % board.cols as u32);
    match place as usize {
        _ if (row as usize) < board.rows => Point::new(0, row.into(), col.into()),
        site if site < board.cell_count() => board.point(site),
        _ => Point::GONE,
    }
}

/// For pieces that have no variables in their poses.
#[inline(always)]
fn cell_of(places: &Places, place: u64) -> Point {
    match places {
        Places::Anywhere { board, .. } => cell_at(board, place),
        _ => places.pose(place).at,
    }
}

#[inline(always)]
fn place_of(places: &Places, cell: Point) -> Option<u64> {
    match places {
        Places::Anywhere { board, .. } if let Some(site) = site_of(board, cell) => {
            Some(site as u64)
        }
        _ => places.index_of(Pose::first_at(cell)),
    }
}
