//! Which registers hold a state.
//!
//! The packed words come first: variables and terrain are read and changed right there. Then come
//! each piece's cell, each of its `with` variables, the meters, and each piece's origin.

mod packing;
mod unpacked;

use super::op::Reg;
use crate::compile::bits::{Bits, Flags};
use crate::compile::pieces::Slot;
use crate::compile::{Group, Layout, Places, Storage};
use crate::rules::{Id, KindId, MeterId, Point, Value};
use crate::search::Stack;
use crate::world::{Board, Piece, PieceId, Shape, Site, State};
pub use unpacked::Unpacked;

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
    pub stored: Vec<Stored<'a>>,
    /// For each register that holds a part of a piece.
    keepers: Vec<Keeper>,
    first_origin: Reg,
}

#[derive(Clone, Copy, Default)]
struct Keeper {
    /// Its place in `stored`, unless it is constant.
    group: Option<u32>,
    /// The field for a piece's cell, if it is alone in its group and may be anywhere.
    cell: Option<Bits>,
}

pub struct Stored<'a> {
    pub group: &'a Group,
    way: Way<'a>,
    /// Its members, and those that a turn may add to it.
    pub ids: Vec<PieceId>,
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
            first_origin: (words + keepers.len() + 2 * template.meters.len() + rules.kinds.len())
                as Reg,
            stored: Vec::new(),
            keepers,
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
        let is_bare = class.domains(self.layout.level).is_empty();
        let mut ids = class.members.clone();
        ids.extend(self.added(class.kind).filter(|_| class.takes_added));
        let way = match &group.storage {
            // Even a piece by itself has poses, if the tables have parted it from alike ones.
            _ if !class.posed.is_empty() => Way::Mirrored,
            _ if let Some(slot) = group.lone().filter(|_| ids.len() == 1) => Way::Lone(slot),
            Storage::Slots(slots) if is_bare => Way::Sorted(slots),
            Storage::Occupancy(flags) if is_bare => Way::Flagged(*flags),
            _ => Way::Mirrored,
        };
        let number = self.stored.len() as u32;
        for &id in &ids {
            let own = self.keepers[id..].iter_mut().step_by(self.mirror.pieces.len());
            own.for_each(|keeper| keeper.group = Some(number));
        }
        if let (Way::Lone(slot), Places::Anywhere { .. }) = (way, &group.places) {
            self.keepers[ids[0]].cell = Some(slot.place);
        }
        self.stored.push(Stored { group, way, ids });
    }

    /// The registers before any state is loaded.
    pub fn first_values(&self) -> Vec<Value> {
        let mut registers = vec![0; self.past_pieces as usize];
        (0..self.piece_count()).for_each(|id| self.copy_from_mirror(id, &mut registers));
        let meters = &self.layout.template.meters;
        registers.extend(meters.iter().chain(meters));
        registers.resize(self.first_origin as usize, 0);
        registers.extend(self.mirror.pieces.iter().map(|piece| piece.at.0));
        registers
    }

    #[inline(always)]
    pub fn piece_count(&self) -> usize {
        self.mirror.pieces.len()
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

    /// Whether a rule may add or remove a piece that is in no stored group, and so cramp the layout.
    #[cfg(target_arch = "x86_64")]
    pub fn has_strays(&self) -> bool {
        let survey = &self.layout.level.rules.survey;
        let mut strays = (0..self.piece_count()).filter(|&id| self.keepers[id].group.is_none());
        strays.any(|id| (survey.spawned | survey.removed).contains(self.piece(id).kind))
    }

    /// Where a piece was when the state was loaded.
    #[inline(always)]
    pub fn origin(&self, id: PieceId) -> Reg {
        self.first_origin + id as Reg
    }

    fn copy_from_mirror(&self, id: PieceId, registers: &mut [Value]) {
        let piece = &self.mirror.pieces[id];
        registers[self.place(id) as usize] = piece.at.0;
        for (field, &value) in piece.fields.iter().enumerate() {
            registers[self.field(id, field) as usize] = value;
        }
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
