//! How a faster engine watches the evaluator.
//!
//! Invariant: before a machine reads or changes any part of its state, it tells its observer. An
//! observer therefore knows exactly what a run depended on.

use std::ops::Range;

use super::{Machine, Run, Tag};
use crate::diagnostic::Span;
use crate::rules::{
    Axis, Binding, KindSet, MemoId, MeterId, MeterSet, MoveId, Point, Setup, Slope, Threshold,
    TileSet, Value, VarId,
};
use crate::world::{PieceId, Site, State};

/// A part of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// An array's element; 0 for a variable that holds one value.
    Element(usize),
    /// Whether a set has this member.
    Member(Value),
    Whole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FixedSet {
    Variable(VarId),
    Memo(MemoId),
}

/// How much a run relies on having seen every piece of some kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// It is looking for one piece that settles a question, and will ask for `All` if none does.
    Sample,
    All,
}

/// Every method may end the run with [`Halt::Abandon`](super::Halt::Abandon).
pub trait Observer: Sized {
    /// Whether the level is still being set up, so that nothing about it is fixed yet.
    const SETS_UP: bool = false;
    /// Whether the trail should also hold [`Happening`](super::Happening)s.
    const RECORDS: bool = false;
    /// Whether to choose among the pieces on a few cells by first choosing the cell, and in a set that
    /// can change by first choosing what might be a member. Each run then looks at only one of them, but
    /// has a choice that the player does not make.
    const CHOOSES_BY_CELL: bool = false;
    /// Whether the state is only supposed, and perhaps one that play never reaches. It then holds only
    /// some pieces, under other numbers than variables know them by.
    const SUPPOSES: bool = false;
    /// Whether it makes nothing of which cells the rules look at.
    const IS_BLIND: bool = false;

    /// The tile at a point that the rules worked out. `site` is `None` off the board.
    #[inline]
    fn tile(&mut self, _at: Point, _site: Option<Site>) -> Run<()> {
        Ok(())
    }

    /// Only whether that is a cell with one of some tiles.
    #[inline]
    fn tile_among(&mut self, at: Point, site: Option<Site>, _tiles: TileSet) -> Run<()> {
        self.tile(at, site)
    }

    /// Whether it must hear even of the tiles that no rule can change.
    #[inline]
    fn minds_permanent_tiles(&self) -> bool {
        false
    }

    /// The glyph at a point that the rules worked out.
    #[inline]
    fn glyph(&mut self, at: Point, site: Option<Site>) -> Run<()> {
        self.tile(at, site)
    }

    /// Which cells may ever hold some tiles. That is fixed for the level, and there may be none.
    #[inline]
    fn candidates(&mut self) {}

    /// Whether a site holds one of some tiles, asked while going through all the cells that do.
    #[inline]
    fn census(&mut self, _site: Site, _tiles: TileSet) -> Run<()> {
        Ok(())
    }

    /// The tile of a site that stands for its [gang](super::Gangs), which may be about to change.
    #[inline]
    fn gang(&mut self, _leader: Site) -> Run<()> {
        Ok(())
    }

    /// One that holds cells names them as [`Observer::absolute`] says, though that is not called.
    #[inline]
    fn variable(&mut self, _variable: VarId, _part: Part, _state: &State) -> Run<()> {
        Ok(())
    }

    /// Whether a cell is in a set that is fixed for the level, whose members are in order. Says whether
    /// it has noted that. If not, it hears of it as of any variable, or as [`Observer::absolute`].
    #[inline]
    fn fixed_set(&mut self, _set: FixedSet, _members: &[Value], _cell: Point) -> bool {
        false
    }

    /// Whether it knows only of some members that set variables have. A run then sees if one of those
    /// settles its question, and is abandoned if it asks for a whole set after all.
    #[inline]
    fn supposes_members(&self) -> bool {
        false
    }

    /// The number by which variables know a piece of the state.
    fn name_of(&self, piece: Value) -> Value {
        piece
    }

    /// The reverse. A piece that the state leaves out is given a negative number of its own.
    fn piece_named(&self, name: Value) -> Value {
        name
    }

    /// A piece is taken from a variable, perhaps to do more than be compared.
    fn fetching(&mut self, _name: Value) -> Run<()> {
        Ok(())
    }

    /// A piece's `with` variable.
    #[inline]
    fn field(&mut self, _piece: PieceId, _field: usize, _state: &State) -> Run<()> {
        Ok(())
    }

    /// Where the pieces of some kinds are. Given a tag, the run uses only those that have it.
    #[inline]
    fn pieces(
        &mut self,
        _kinds: KindSet,
        _tag: Option<Tag>,
        _extent: Extent,
        _state: &State,
    ) -> Run<()> {
        Ok(())
    }

    /// Only those that have moved during this turn, of which it has therefore heard already.
    #[inline]
    fn moved_pieces(&mut self, _kinds: KindSet, _state: &State) -> Run<()> {
        Ok(())
    }

    /// Only how many pieces of some kinds are in play.
    #[inline]
    fn headcount(&mut self, kinds: KindSet, extent: Extent, state: &State) -> Run<()> {
        self.pieces(kinds, None, extent, state)
    }

    /// Whether it is content for the run to go through the pieces of some kinds, where asking which
    /// pieces are on a few cells would do as well.
    #[inline]
    fn has_located(&self, _kinds: KindSet) -> bool {
        true
    }

    /// How many pieces or cells the level has is to decide the order in which the run looks at things.
    #[inline]
    fn weighing(&mut self) {}

    /// The player is to choose among all the pieces of some kinds. An observer that follows only
    /// one of the choices names it.
    #[inline]
    fn choose_piece(&mut self, _kinds: KindSet, _state: &State) -> Run<Option<PieceId>> {
        Ok(None)
    }

    /// Whether a move whose body changes nothing but meters is as good as an illegal one.
    #[inline]
    fn ignores_idle_turns(&self) -> bool {
        false
    }

    /// How many of a move's first statements have been run already.
    #[inline]
    fn prepaid(&self, _rule: MoveId) -> usize {
        0
    }

    /// The move's body has run. Says whether the turn is to go on with `after move`.
    #[inline]
    fn replying(&mut self) -> bool {
        true
    }

    /// The script is to gain a choice among so many options. Gives the number of the first to try.
    #[inline]
    fn offered(&mut self, _options: usize) -> Run<usize> {
        Ok(0)
    }

    /// Whether the observer may know some of the options at a choice to be of no use.
    #[inline]
    fn narrows(&self, _binding: &Binding) -> bool {
        false
    }

    /// Pushes those of the members that are worth trying. A binding and a key name one fixed set.
    fn narrow(
        &mut self,
        _binding: &Binding,
        _key: Value,
        members: &[Value],
        options: &mut Vec<Value>,
    ) {
        options.extend_from_slice(members);
    }

    /// Which pieces of some kinds cover a cell.
    #[inline]
    fn pieces_on(&mut self, _cell: Point, _kinds: KindSet, _state: &State) -> Run<()> {
        Ok(())
    }

    /// Only whether any of them does, which `is_known` of one in the state. Says whether one that the
    /// state leaves out does.
    #[inline]
    fn any_piece_on(
        &mut self,
        cell: Point,
        kinds: KindSet,
        state: &State,
        _is_known: bool,
    ) -> Run<bool> {
        self.pieces_on(cell, kinds, state).map(|()| false)
    }

    /// Which pieces of some kinds cover a cell that another is about to enter. If none does, the run
    /// goes on to ask whether any solid piece does.
    #[inline]
    fn bumpable_on(&mut self, cell: Point, kinds: KindSet, state: &State) -> Run<()> {
        self.pieces_on(cell, kinds, state)
    }

    /// Whether a solid piece that is in the state covers a cell that another is about to enter.
    #[inline]
    fn solid_on(&mut self, _cell: Point, _state: &State) {}

    /// Whether a solid piece that the state leaves out covers a cell. If `fatal`, one that did
    /// would make the whole move illegal.
    #[inline]
    fn hidden_piece_on(&mut self, _cell: Point, _fatal: bool) -> Run<bool> {
        Ok(false)
    }

    /// The run has named a cell other than by its direction from a piece, or has looked at a
    /// cell's coordinates, so it may go otherwise elsewhere on the board.
    #[inline]
    fn absolute(&mut self) {}

    /// The same, where that has told it nothing of the level but the size of the board.
    #[inline]
    fn coordinates(&mut self) {
        self.absolute()
    }

    /// From here on the run uses no cell, piece or coordinate that it has found so far.
    #[inline]
    fn afresh(&mut self) {}

    /// The run begins or ends working out a value afresh, after which it goes on as before.
    #[inline]
    fn aside(&mut self, _begins: bool) {}

    /// How far a cell is from the one that the latest aside gave, if no more than `reach` steps.
    #[inline]
    fn proximity(&mut self, _cell: Point, _aside: Point, _reach: Value) {}

    /// The run begins or ends working out something that depends only on the level, and that later
    /// runs will be given without a look.
    #[inline]
    fn memoizing(&mut self, _begins: bool) {}

    /// A site is about to be given a tile.
    #[inline]
    fn repainting(&mut self, _site: Site) {}

    /// A piece is about to be removed, or to have one of its variables assigned.
    #[inline]
    fn altering(&mut self, _piece: PieceId) {}

    /// Whether a value is one of a variable's type.
    #[inline]
    fn fitting(&mut self, _variable: VarId, _value: Value) {}

    /// A comparison or a division would have gone the same way had every piece been any of these distances further
    /// along an axis. An end that is a whole board away or more is no end.
    #[inline]
    fn leeway(&mut self, _axis: Axis, _distances: Range<Value>) {}

    /// A remainder would have been the same had every piece moved in a way that leaves a sum of its
    /// coordinates, each times its weight, the same modulo a period.
    #[inline]
    fn stripe(&mut self, _weights: Slope, _period: Value) {}

    #[inline]
    fn meter(&mut self, _meter: MeterId) {}

    /// The run tells apart values of these meters that differ modulo `period`.
    #[inline]
    fn period(&mut self, _meters: MeterSet, _period: u64, _span: Span) -> Run<()> {
        Ok(())
    }

    /// The run made a test that could go otherwise until its meters have grown by `ahead`, which
    /// is 0 if it is settled for good.
    #[inline]
    fn threshold(&mut self, _test: &Threshold, _ahead: u64, _state: &State) -> Run<()> {
        Ok(())
    }

    /// While setting up: whether a variable has yet to be given a value.
    fn is_unset(&self, _variable: VarId) -> bool {
        false
    }

    /// While setting up: a variable is about to be assigned. Says whether it may be.
    fn assigning(&mut self, _variable: VarId, _span: Span) -> bool {
        true
    }

    /// A piece was added. While setting up, its cell has yet to be checked.
    fn added(&mut self, _piece: PieceId, _span: Span) {}

    /// While setting up: runs a statement that only `level` and `input` may hold.
    fn set_up<'a>(_machine: &mut Machine<'a, Self>, _setup: &'a Setup, _span: Span) -> Run<()> {
        unreachable!("the checker allows these statements only where a level is set up")
    }
}

/// Watches nothing.
#[derive(Default)]
pub struct Plain {
    /// If there is one, it is the only option wherever the player could choose it from its kind.
    pub favourite: Option<PieceId>,
}

impl Observer for Plain {
    const IS_BLIND: bool = true;

    #[inline]
    fn choose_piece(&mut self, kinds: KindSet, state: &State) -> Run<Option<PieceId>> {
        Ok(self
            .favourite
            .filter(|&id| kinds.contains(state.pieces[id].kind) && state.pieces[id].in_play()))
    }
}
