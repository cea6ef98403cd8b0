//! Which registers hold a state, and how it gets into them and out.
//!
//! The packed words come first: variables and terrain are read and changed right there. Then come
//! each piece's cell, each of its `with` variables, and the meters.

use bytemuck::cast_slice_mut;
use smallvec::SmallVec;

use super::op::Reg;
use super::stack::Stack;
use crate::compile::bits::{Bits, Flags};
use crate::compile::pieces::Slot;
use crate::compile::{Group, Layout, Places, Pose, Storage};
use crate::rules::{Id, KindId, MeterId, Point, Value};
use crate::world::{Board, Piece, PieceId, Shape, Site, State};

/// A turn that adds more pieces of a kind than this is left to the evaluator.
pub const ADDED_IN_A_TURN: usize = 3;

/// A register that has been changed, and what it held.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Overwritten {
    pub register: Reg,
    pub value: Value,
}

pub type Trail = Stack<Overwritten>;

pub struct RegisterMap<'a> {
    layout: &'a Layout<'a>,
    board: Board,
    words: usize,
    /// The template's pieces, and then those that a turn may add.
    mirror: State,
    /// The first register that holds no part of a piece.
    pub past_pieces: Reg,
    stored: Vec<Stored<'a>>,
    /// The pieces that are no more than a [`Keeper::cell`], and the places in `stored` of the rest.
    walkers: Vec<(Bits, PieceId)>,
    others: Vec<usize>,
    /// For each register that holds a part of a piece.
    keepers: Vec<Keeper>,
    /// Where each piece was when the state was loaded.
    origins: Vec<Value>,
}

#[derive(Clone, Copy, Default)]
struct Keeper {
    /// Its place in `stored`, unless it is constant.
    group: Option<u32>,
    /// The field for a piece's cell, if it is alone in its group and may be anywhere.
    cell: Option<Bits>,
}

struct Stored<'a> {
    group: &'a Group,
    way: Way<'a>,
    /// Its members, and those that a turn may add to it.
    ids: Vec<PieceId>,
}

#[derive(Clone, Copy)]
enum Way<'a> {
    Lone(&'a Slot),
    Sorted(&'a [Slot]),
    Flagged(Flags),
    /// As the evaluator's states are.
    Mirrored,
}

impl<'a> RegisterMap<'a> {
    pub fn new(layout: &'a Layout<'a>) -> Self {
        let (rules, template, words) = (&*layout.level.rules, &layout.template, layout.words());
        let mut pieces = template.pieces.clone();
        for kind in rules.survey.spawned.iter() {
            let (glyph, fields) = (rules[kind].glyph, vec![0; rules[kind].fields.len()]);
            let new = Piece { kind, glyph, at: Point::GONE, shape: Shape::SINGLE, fields };
            pieces.extend(std::iter::repeat_n(new, ADDED_IN_A_TURN));
        }
        let fields = rules.kinds.iter().map(|kind| kind.fields.len()).max().unwrap_or(0);
        let keepers = vec![Keeper::default(); (1 + fields) * pieces.len()];
        let mut map = Self {
            layout,
            board: *layout.level.board(),
            words,
            past_pieces: (words + keepers.len()) as Reg,
            walkers: Vec::new(),
            others: Vec::new(),
            stored: Vec::new(),
            keepers,
            origins: pieces.iter().map(|piece| piece.at.0).collect(),
            mirror: State {
                pieces,
                terrain: template.terrain.clone(),
                variables: Vec::new(),
                meters: Vec::new(),
            },
        };
        layout.stored_groups().iter().for_each(|group| map.keep(group));
        map
    }

    fn keep(&mut self, group: &'a Group) {
        let class = &group.class;
        let is_bare = class.posed.is_empty() && class.domains(self.layout.level).is_empty();
        let mut ids = class.members.clone();
        ids.extend(self.added(class.kind).filter(|_| class.takes_added));
        let way = match &group.storage {
            _ if let Some(slot) = group.lone().filter(|_| ids.len() == 1) => Way::Lone(slot),
            Storage::Slots(slots) if is_bare => Way::Sorted(slots),
            Storage::Occupancy(flags) if is_bare => Way::Flagged(*flags),
            _ => Way::Mirrored,
        };
        let number = self.stored.len() as u32;
        for &id in &ids {
            let own = self.keepers[id..].iter_mut().step_by(self.origins.len());
            own.for_each(|keeper| keeper.group = Some(number));
        }
        if let (Way::Lone(slot), Places::Anywhere { .. }) = (way, &group.places) {
            self.keepers[ids[0]].cell = Some(slot.place);
        }
        match self.keepers[ids[0]].cell.filter(|_| is_bare) {
            Some(bits) => self.walkers.push((bits, ids[0])),
            None => self.others.push(self.stored.len()),
        }
        self.stored.push(Stored { group, way, ids });
    }

    /// The registers before any state is loaded.
    pub fn first_values(&self) -> Vec<Value> {
        let mut registers = vec![0; self.past_pieces as usize];
        (0..self.piece_count()).for_each(|id| self.copy_from_mirror(id, &mut registers));
        let meters = &self.layout.template.meters;
        registers.extend(meters.iter().chain(meters));
        registers.resize(registers.len() + self.layout.level.rules.kinds.len(), 0);
        registers
    }

    #[inline(always)]
    pub fn piece_count(&self) -> usize {
        self.origins.len()
    }

    /// Only its kind, glyph and shape hold good, and all of it if it never changes.
    pub fn piece(&self, id: PieceId) -> &Piece {
        self.layout.template.pieces.get(id).unwrap_or_else(|| &self.mirror.pieces[id])
    }

    /// The pieces of a kind that a turn may add, in the order in which it does.
    pub fn added(&self, kind: KindId) -> impl Iterator<Item = PieceId> {
        let spare = self.layout.template.pieces.len()..self.piece_count();
        spare.filter(move |&id| self.piece(id).kind == kind)
    }

    #[inline(always)]
    pub fn place(&self, id: PieceId) -> Reg {
        (self.words + id) as Reg
    }

    #[inline(always)]
    pub fn piece_at(&self, place: Reg) -> Value {
        Value::from(place) - self.words as Value
    }

    #[inline(always)]
    pub fn field(&self, id: PieceId, field: usize) -> Reg {
        self.place(id) + ((1 + field) * self.piece_count()) as Reg
    }

    #[inline(always)]
    pub fn meter_count(&self) -> usize {
        self.layout.template.meters.len()
    }

    /// A meter as the turn began.
    #[inline(always)]
    pub fn meter_before(&self, meter: MeterId) -> Reg {
        self.past_pieces + meter.index() as Reg
    }

    #[inline(always)]
    pub fn meter_now(&self, meter: MeterId) -> Reg {
        self.meter_before(meter) + self.meter_count() as Reg
    }

    /// How many pieces of a kind the turn has added.
    pub fn additions(&self, kind: KindId) -> Reg {
        self.past_pieces + (2 * self.meter_count() + kind.index()) as Reg
    }

    /// The field for the cell in a register, if nothing else in a state depends on that.
    #[inline(always)]
    pub fn lone_cell(&self, place: Reg) -> Option<Bits> {
        self.keeper(place)?.cell
    }

    #[inline(always)]
    fn keeper(&self, register: Reg) -> Option<&Keeper> {
        self.keepers.get((register as usize).wrapping_sub(self.words))
    }

    pub fn origin(&self, id: PieceId) -> Value {
        self.origins[id]
    }

    fn copy_from_mirror(&self, id: PieceId, registers: &mut [Value]) {
        let piece = &self.mirror.pieces[id];
        registers[self.place(id) as usize] = piece.at.0;
        for (field, &value) in piece.fields.iter().enumerate() {
            registers[self.field(id, field) as usize] = value;
        }
    }

    #[inline(always)]
    pub fn load(&mut self, state: &[u64], registers: &mut [Value]) {
        copy_words(state, cast_slice_mut(registers));
        for stored in &self.layout.meters {
            registers[self.meter_before(stored.meter) as usize] = stored.bits.get(state) as Value;
        }
        for &(bits, id) in &self.walkers {
            let at = cell_at(&self.board, bits.get(state)).0;
            (registers[self.words + id], self.origins[id]) = (at, at);
        }
        if !self.others.is_empty() {
            self.load_others(state, registers);
        }
    }

    #[inline(never)]
    fn load_others(&mut self, state: &[u64], registers: &mut [Value]) {
        for Stored { group, way, ids } in self.others.iter().map(|&number| &self.stored[number]) {
            let mut members = group.class.members.iter();
            let mut put = |at: Point| {
                if let Some(&id) = members.next() {
                    (registers[self.words + id], self.origins[id]) = (at.0, at.0);
                }
            };
            match way {
                Way::Lone(slot) => {
                    put(cell_of(&group.places, slot.place.get(state)));
                    for (field, bits) in slot.fields.iter().enumerate() {
                        let domain = &group.class.domains(self.layout.level)[field];
                        registers[self.field(ids[0], field) as usize] =
                            domain.value(bits.get(state));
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
                        self.origins[id] = self.mirror.pieces[id].at.0;
                    }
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
        copy_words(&bytemuck::cast_slice(registers)[..words.len()], words);
        let mut latest = None;
        for &Overwritten { register, .. } in trail.iter() {
            let Some(keeper) = self.keeper(register) else { continue };
            if let Some(bits) = keeper.cell
                && let Some(site) = site_of(&self.board, Point(registers[register as usize]))
            {
                bits.put(words, site as u64);
            } else if latest.replace(keeper.group?) != keeper.group {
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
                // The group may have been packed already, so its bits are taken afresh.
                for (word, mask) in flags.parts() {
                    words[word] = words[word] & !mask | registers[word] as u64 & mask;
                }
                let moved =
                    ids.iter().map(|&id| (self.origins[id], at(id))).filter(|it| it.0 != it.1);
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

/// Gives what [`Board::cell_site`] does, sooner on the first floor.
#[inline(always)]
pub fn site_of(board: &Board, cell: Point) -> Option<Site> {
    let (row, col) = ((cell.0 as u64 >> 24) as usize, (cell.0 & 0xFF_FFFF) as usize);
    if row < board.rows && col < board.cols {
        return Some(row * board.cols + col);
    }
    std::hint::cold_path();
    board.cell_site(cell)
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
