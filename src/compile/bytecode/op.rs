//! The instructions, and the tables that they refer to.

use super::atlas::Atlas;
use super::course::Course;
use super::crowd::Crowd;
use super::plot::Plot;
use super::runway::Runway;
use super::sieve::Sieve;
use crate::eval::Index;
use crate::rules::{Axis, Binary, FieldId, KindId, TileId, Unary, Value, VarId};
use crate::search::{Cost, Stack};

/// A register's number.
pub type Reg = u32;
/// A place in [`Tables::lists`].
pub type ListId = u32;

#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
pub struct Instruction {
    pub op: Op,
    /// If `op` is a test and gives this, the run goes on at `target`.
    pub when: bool,
    pub target: u32,
}

/// Any of these that meets a fault, or makes what the layout cannot hold, ends the run as `Bail` does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Op {
    // Tests.
    Always,
    Equal(Reg, Reg),
    Less(Reg, Reg),
    OnBoard(Reg),
    /// Whether what lies at a cell or fence is in one of [`Tables::grounds`].
    On { at: Reg, ground: u32 },
    /// An `Offset`, and then an `On` of what it gives.
    Onto { to: Reg, a: Reg, b: Reg, ground: u32 },
    /// Whether a piece of a crowd, other than `except`, covers a cell.
    Covered { cell: Reg, crowd: u32, except: Reg },
    /// The same, and gives the piece. It bails if there are two.
    Find { to: Reg, cell: Reg, crowd: u32, except: Reg },
    /// Whether a step from a cell crosses a fence, and gives the fence.
    Fence { to: Reg, cell: Reg, heading: Reg },
    /// Whether one of [`Tables::courses`] knows where a slide ends, and gives that cell.
    Follow { to: Reg, at: Reg, heading: Reg, course: u32 },
    Has { set: VarId, member: Reg },
    /// Whether a list in ascending order has a member.
    Listed { list: ListId, member: Reg },
    Same { left: ListId, right: ListId, ordered: bool },
    /// Whether a `with` variable may take a value.
    Fits { kind: KindId, field: FieldId, value: Reg },
    /// Takes the member at the cursor, if there is one, and moves the cursor on.
    Next { to: Reg, list: ListId, cursor: Reg },
    /// Adds 1 to a counter that is still below `last`.
    Count { counter: Reg, last: Reg },
    /// Whether the registers that a list numbers are not yet seen to go round in a circle. From `memory`
    /// on, it has a register for a count and one for each of those.
    Lap { memory: Reg, watched: ListId },
    /// Adds a pair to a list, and says whether it was surely not there yet. A digest may stand for `at`.
    Novel { seen: ListId, at: Reg, heading: Reg },
    /// Whether the [script](super::script) has come to a choice that it has no options for yet.
    Unscripted,
    /// Whether the script's next choice has an option, with which the list is then filled. A new choice
    /// takes its options from the list, each of so many values.
    Pick { list: ListId, names: u32 },
    /// Moves the script on to the next way of choosing, if there is one.
    Again,
    /// Whether the latest successor is marked in a list, which is [`Tables::settled`].
    Settled(ListId),

    // Values.
    Copy { to: Reg, from: Reg },
    /// The sum of two points.
    Offset { to: Reg, a: Reg, b: Reg },
    Add { to: Reg, a: Reg, b: Reg },
    Subtract { to: Reg, a: Reg, b: Reg },
    Multiply { to: Reg, a: Reg, b: Reg },
    Remainder { to: Reg, a: Reg, b: Reg },
    /// A direction times a number.
    Scale { to: Reg, direction: Reg, by: Reg },
    Binary { to: Reg, operator: Binary, a: Reg, b: Reg },
    Sign { to: Reg, from: Reg },
    Along { to: Reg, axis: Axis, point: Reg },
    /// One of [`Tables::operators`].
    Unary { to: Reg, operator: u32, from: Reg },
    Cell { to: Reg, floor: Reg, row: Reg, col: Reg },
    Glyph { to: Reg, at: Reg },
    /// By one of [`Tables::atlases`].
    Distance { to: Reg, atlas: u32, source: Reg, target: Reg },
    /// A meter's next value.
    Advance { to: Reg, from: Reg, by: Reg },
    /// Copies the register that is `index` past `base`.
    Load { to: Reg, base: Reg, index: Reg },
    Read { to: Reg, variable: VarId, index: Reg },
    /// How many of some bits differ between a word of the state and `inverted`.
    Ones { to: Reg, word: Reg, mask: Reg, inverted: Reg },
    Item { to: Reg, list: ListId, index: Reg },
    /// A hash of the state, and of the registers that a list numbers.
    Digest { to: Reg, locals: ListId },
    Length { to: Reg, list: ListId },
    /// Takes a cell some way along one of [`Tables::runways`], without meeting a crowd.
    Glide { at: Reg, heading: Reg, runway: u32, crowd: u32 },

    // Lists.
    Clear(ListId),
    Push { list: ListId, from: Reg },
    /// Fills a list with the pieces of a crowd that cover a cell.
    Gather { list: ListId, cell: Reg, crowd: u32 },
    /// Fills a list with what a stored set or array holds.
    Members { list: ListId, variable: VarId },
    /// Fills a list from one of [`Tables::indexes`].
    Lookup { list: ListId, index: u32, key: Reg },
    /// Fills a list from one of [`Tables::sieves`].
    Sift { list: ListId, sieve: u32, row: Reg, col: Reg },
    /// Makes a set of a list.
    Tidy { list: ListId, order: Order },
    FrontFirst { list: ListId, heading: Reg },

    // Each is of one of [`Tables::plots`].
    /// Gives its [reply](super::plot::Reply). The lists number the registers of the place and the moment.
    Consult { to: Reg, plot: u32, place: ListId, moment: ListId },
    Plot { plot: u32, place: [Reg; 3] },
    Drawn(u32),
    /// Says that the members have been gone through, for want of a drawing.
    Scanned(u32),

    // Changes. Each goes on the trail.
    /// Sets the register that is `index` past `base`.
    Put { base: Reg, index: Reg, from: Reg },
    Write { variable: VarId, index: Reg, from: Reg },
    Include { set: VarId, member: Reg, present: bool },
    Empty(VarId),
    Paint { at: Reg, tile: TileId },
    /// Of the stored sites that a list numbers, paints those that are of some ground.
    Repaint { sites: ListId, ground: u32, tile: TileId },

    /// Unpacks the stored groups that a list numbers. Until then their registers mean nothing.
    Unpack(ListId),
    /// Does nothing, but is not [blind](Op::is_blind). It comes before each use of a stored fixture.
    Notice,
    /// Notes the trail's length.
    Mark(Reg),
    Undo(Reg),
    /// Goes to the state in which the turn began, or comes back from it.
    LookBack(bool),
    /// Lists the state as a successor.
    Emit(Price),
    /// The same, but with a piece that is stored by itself on another cell.
    EmitMoved { place: Reg, cell: Reg, price: Price },
    End(Reg),
    /// Leaves the whole routine to the evaluator.
    Bail,
}

#[cfg(target_arch = "x86_64")]
impl Op {
    /// Whether it is sure to have nothing to do with any stored tile, variable or fixture. A digest or a lap
    /// may have, but only tells whether that has changed.
    #[rustfmt::skip]
    pub fn is_blind(self) -> bool {
        use Op::*;
        matches!(
            self,
            Always | Equal(..) | Less(..) | OnBoard(_) | Covered { .. } | Find { .. } | Fence { .. }
                | Follow { .. } | Listed { .. } | Next { .. } | Count { .. } | Lap { .. } | Novel { .. }
                | Copy { .. } | Offset { .. } | Add { .. } | Subtract { .. } | Multiply { .. }
                | Remainder { .. } | Scale { .. } | Binary { .. } | Sign { .. } | Along { .. }
                | Unary { .. } | Cell { .. } | Advance { .. } | Load { .. } | Item { .. }
                | Digest { .. } | Length { .. } | Glide { .. } | Clear(_) | Push { .. }
                | Gather { .. } | Lookup { .. } | Tidy { .. } | FrontFirst { .. } | Put { .. }
                | Unpack(_) | Mark(_) | Undo(_) | LookBack(_) | Emit(_) | EmitMoved { .. }
                | End(_) | Bail
        )
    }
}

/// The order of a set's members.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Written,
    Cells,
    Pieces,
}

/// What a turn costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Price {
    /// One of [`Tables::costs`].
    Fixed(u32),
    /// What the meters have gained.
    Metered,
}

/// For each tile's number, and for [`OUTSIDE`], whether it belongs.
pub type Ground = [bool; 256];
pub const OUTSIDE: u8 = u8::MAX;

#[derive(Default)]
pub struct Tables<'a> {
    /// Some are fixed for the level, and each of the others is filled by one place in the code.
    pub lists: Vec<Stack<Value>>,
    pub grounds: Vec<Ground>,
    pub crowds: Vec<Crowd>,
    pub runways: Vec<Runway>,
    pub courses: Vec<Course>,
    pub atlases: Vec<Atlas<'a>>,
    pub indexes: Vec<Index>,
    pub sieves: Vec<Sieve>,
    pub plots: Vec<Plot>,
    pub operators: Vec<Unary>,
    pub costs: Vec<Cost>,
    /// The list with a bit for each state that is [settled](super::settled), if a routine asks that.
    pub settled: Option<ListId>,
}

/// Puts an item in a table, and gives its number there.
pub fn enter<T>(table: &mut Vec<T>, item: T) -> u32 {
    table.push(item);
    table.len() as u32 - 1
}
