//! A checked puzzle: what every later phase reads in place of the syntax tree.
//!
//! Nothing here knows any level.

mod code;
mod holder;
mod ids;
mod simplify;
mod survey;
mod value;
mod walk;

pub use code::*;
pub use holder::Holder;
pub use ids::*;
pub use simplify::{
    Belonging, Cap, Confine, Counter, Culler, Dig, Increment, Paving, Pawn, Position, Rewrite,
    Source, SplitIndex, StandIn, Stopwatch,
};
pub use survey::{
    Episode, Gait, Gaitless, Reply, Sight, SplitEstimate, Summed, Survey, Tie, Toll, reserves, toll,
};
pub use value::*;
pub use walk::Node;

use std::sync::Arc;

use crate::diagnostic::Span;

#[derive(Clone, Debug)]
pub struct Rules {
    pub title: Option<String>,
    pub topology: Topology,
    /// Whether maps are drawn in numbers parted by spaces, not in characters.
    pub numeric_map: bool,
    /// What each glyph of a map stands for. The ranges are in order of declaration and disjoint.
    pub legend: Vec<LegendEntry>,
    /// Never empty. The first is the ground under pieces and of a board with no map.
    pub tiles: Vec<Tile>,
    /// Blocks, unless the file says otherwise.
    pub outside: Tile,
    pub kinds: Vec<Kind>,
    /// Params and vars. Their types and starting values never depend on each other in a circle.
    pub variables: Vec<Variable>,
    /// The new names in types such as `{upright, flat}`.
    pub symbols: Vec<String>,
    /// Begins with `time` and `moves`.
    pub meters: Vec<String>,
    /// From one to [`MAX_OBJECTIVES`] different meters.
    pub minimize: Vec<MeterId>,
    pub moves: Vec<Move>,
    /// Every `start` block, in order.
    pub start: Frame<Block>,
    /// Every `after move` block, in order.
    pub after_move: Frame<Block>,
    pub win_when: Vec<Frame<Expr>>,
    pub lose_when: Vec<Frame<Expr>>,
    /// Reads no meter, except through `Periodic` or `Threshold`.
    pub estimate: Option<Frame<Expr>>,
    pub input: Option<Input>,
    pub output: Output,
    pub levels: Vec<LevelBlock>,
    /// Empty until [`Rules::simplify`] has run, as it must before any rule does.
    pub survey: Survey,
    /// Likewise empty until then.
    pub stand_in: Arc<StandIn>,
    pub culler: Option<Arc<Culler>>,
}

/// Some of the `lose when` and `win when` conditions.
#[derive(Clone, Copy)]
pub struct Conditions<'a> {
    pub losses: &'a [Frame<Expr>],
    pub goals: &'a [Frame<Expr>],
}

impl Conditions<'_> {
    pub fn is_empty(self) -> bool {
        self.losses.is_empty() && self.goals.is_empty()
    }
}

impl Rules {
    /// Those that do not use `old`.
    #[inline]
    pub fn state_conditions(&self) -> Conditions<'_> {
        let losses = &self.lose_when[..self.lose_when.len() - self.survey.turn_losses];
        Conditions { losses, goals: &self.win_when[self.survey.turn_goals..] }
    }

    /// Those that do.
    #[inline]
    pub fn turn_conditions(&self) -> Conditions<'_> {
        let losses = &self.lose_when[self.lose_when.len() - self.survey.turn_losses..];
        Conditions { losses, goals: &self.win_when[..self.survey.turn_goals] }
    }

    /// The goals that count even before a move is made.
    pub fn goals_from_the_start(&self) -> &[Frame<Expr>] {
        &self.win_when[..self.win_when.len() - self.survey.late_goals]
    }

    /// The kinds whose pieces a `win when` looks for.
    pub fn kinds_in_goals(&self) -> KindSet {
        self.win_when.iter().flat_map(|goal| Node::Expr(&goal.code).kinds_sought().iter()).collect()
    }

    /// Those of the tiles, the outside and the pieces.
    pub fn triggers(&self) -> impl Iterator<Item = &Trigger> {
        let of_tiles = self.tiles_and_outside().flat_map(|tile| &tile.triggers);
        of_tiles.chain(self.kinds.iter().flat_map(|kind| &kind.triggers))
    }

    /// The declared tiles in order, then what lies beyond the border.
    pub fn tiles_and_outside(&self) -> impl Iterator<Item = &Tile> {
        self.tiles.iter().chain([&self.outside])
    }

    pub fn move_ids(&self) -> impl Iterator<Item = MoveId> + use<> {
        (0..self.moves.len()).map(MoveId::from_index)
    }

    pub fn kinds_where(&self, test: impl Fn(&Kind) -> bool) -> KindSet {
        (0..self.kinds.len()).map(KindId::from_index).filter(|&kind| test(&self[kind])).collect()
    }
}

pub const MAX_OBJECTIVES: usize = 4;

#[derive(Clone, Debug)]
pub struct LegendEntry {
    pub glyphs: std::ops::RangeInclusive<Glyph>,
    pub tile: TileId,
    /// The piece that stands on the tile, if the glyph is a piece's.
    pub piece: Option<KindId>,
}

#[derive(Clone, Debug)]
pub struct Tile {
    pub name: String,
    /// The name in its declaration; for an undeclared `outside`, the first tile's name.
    pub span: Span,
    /// The first glyph declared, or [`NO_GLYPH`].
    pub glyph: Glyph,
    /// Plain `blocks` is the constant 1, with the span of the word.
    pub blocks: Option<Frame<Expr>>,
    pub turns: Option<Frame<Expr>>,
    /// In order of declaration, `kills` and `stops` among them.
    pub triggers: Vec<Trigger>,
    pub color: Option<Color>,
}

impl Trigger {
    /// Whether one of its statements, however deep, passes a test.
    pub fn has(&self, test: impl Fn(&StmtKind) -> bool) -> bool {
        Stmt::all_in(&self.body.code).any(|statement| test(&statement.kind))
    }

    /// Whether it can end a step where that began, without failing.
    pub fn may_cut_short(&self) -> bool {
        self.event != Event::Enter && self.has(|it| matches!(it, StmtKind::Stop))
    }

    /// The first statement by which it may change the heading of a piece of some kind.
    pub fn steering(&self, kind: KindId) -> Option<&Stmt> {
        let steers = |it: &&Stmt| Node::Stmt(it).assigned_local() == Some(LocalId::HEADING);
        Stmt::all_in(&self.body.code).find(steers).filter(|_| self.by.contains(kind))
    }
}

impl Tile {
    fn is_inert(&self) -> bool {
        self.blocks.is_none() && self.turns.is_none() && self.triggers.is_empty()
    }

    /// Whether its only traits are triggers that add constants to meters when it is entered.
    fn is_metered(&self) -> bool {
        let adds = |it: &Stmt| matches!(&it.kind, StmtKind::Advance { by, .. } if by.constant().is_some_and(|by| by >= 0));
        let only_adds = |it: &Trigger| it.event == Event::Enter && it.body.code.iter().all(adds);
        self.blocks.is_none()
            && self.turns.is_none()
            && !self.triggers.is_empty()
            && self.triggers.iter().all(only_adds)
    }

    /// Whether it has a trigger that can end a slide onto it.
    pub fn may_stop(&self) -> bool {
        let halts = |it: &StmtKind| matches!(it, StmtKind::Stop | StmtKind::Lose);
        self.triggers.iter().any(|trigger| trigger.event == Event::Enter && trigger.has(halts))
    }

    pub fn always_blocks(&self) -> bool {
        self.blocks.as_ref().is_some_and(|blocks| blocks.code.constant() == Some(1))
    }
}

#[derive(Clone, Debug)]
pub struct Kind {
    pub name: String,
    pub span: Span,
    /// The first glyph declared, or [`NO_GLYPH`].
    pub glyph: Glyph,
    pub rigid: bool,
    pub passable: bool,
    /// Each holds one value that is not a piece, and has a start that depends only on the level and
    /// on the new piece, which is [`LocalId::THIS`].
    pub fields: Vec<Variable>,
    pub triggers: Vec<Trigger>,
    pub color: Option<Color>,
}

/// Red, green and blue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Color(pub u8, pub u8, pub u8);

#[derive(Clone, Debug)]
pub struct Trigger {
    pub event: Event,
    /// The movers that it answers to.
    pub by: KindSet,
    pub body: Frame<Block>,
    /// Its opening words, such as `on enter` or `kills`.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Event {
    Enter,
    Leave,
    Bump,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub span: Span,
    /// Params are assigned only while a level is set up.
    pub is_param: bool,
    pub element: Scalar,
    /// The values that it, its elements or its members may take, fixed once the level is set up.
    /// `None` for `int` and `text`, which only params may be.
    pub values: Option<Frame<List>>,
    pub form: Form,
    /// The default or starting value. Only a param may have none.
    pub start: Option<Frame<Initial>>,
}

#[derive(Clone, Debug)]
pub enum Form {
    Single,
    Set,
    /// With its length.
    Array(Frame<Expr>),
    /// An array of characters of any length.
    Text,
}

#[derive(Clone, Debug)]
pub enum Initial {
    Value(Expr),
    List(List),
}

impl Initial {
    pub fn span(&self) -> Span {
        match self {
            Self::Value(value) => value.span,
            Self::List(list) => list.span,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Move {
    pub name: String,
    pub span: Span,
    /// The size of the one frame that the binder, `takes` and the body share.
    pub locals: u32,
    pub binder: Binder,
    /// The constant 1 unless the file says otherwise.
    pub takes: Expr,
    pub body: Block,
}

impl Move {
    /// Whether `takes` is a constant that is no fault. It comes before the body, so any other might
    /// be a fault for a choice that the body refuses.
    pub fn has_plain_cost(&self) -> bool {
        matches!(self.takes.kind, ExprKind::Const(0..))
    }
}

#[derive(Clone, Debug)]
pub struct Input {
    pub cases: Cases,
    pub skipping_text: bool,
    pub body: Frame<Block>,
    /// The word `input`.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Cases {
    One,
    Counted,
    UntilEnd,
    /// Until these tokens come.
    Until(Vec<String>),
}

#[derive(Clone, Debug)]
pub struct Output {
    /// Evaluated in the winning state.
    pub solved: Frame<Vec<Part>>,
    /// Evaluated in the level's fixed state. It reads no `answer`, meter or `path`.
    pub unsolved: Frame<Vec<Part>>,
    pub between: String,
}

#[derive(Clone, Debug)]
pub enum Part {
    Text(String),
    Value(Expr, Scalar),
    /// An array of characters.
    Characters(List),
    Path,
}

#[derive(Clone, Debug)]
pub struct LevelBlock {
    pub name: Option<String>,
    /// The level's name, or the word `level`.
    pub span: Span,
    pub body: Frame<Block>,
    pub expectations: Vec<(Expectation, Span)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expectation {
    /// The first minimised meter, and optionally the next ones.
    Answer(Vec<Value>),
    Unsolvable,
    /// Exactly one sequence of moves is optimal.
    Unique,
    /// Every solution makes this move.
    UsesMove(MoveId),
    /// In every solution a piece enters or bumps this tile.
    UsesTile(TileId),
}

/// `rules[id]` gives the declaration behind an id.
macro_rules! index_by {
    ($($id:ty => $field:ident: $item:ty,)*) => {$(
        impl std::ops::Index<$id> for Rules {
            type Output = $item;

            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self.$field[id.index()]
            }
        }
    )*};
}

index_by! {
    TileId => tiles: Tile,
    KindId => kinds: Kind,
    VarId => variables: Variable,
    MeterId => meters: String,
    MoveId => moves: Move,
}
