//! Where code stands in a file, which decides what it may read and do.

use super::checker::Checker;
use super::code;
use super::findings::Lowered;
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::{KindId, KindSet, Scalar};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// A definition checked by itself, for the errors that any use of it would have.
    Anywhere,
    Type,
    ParamDefault,
    VarStart,
    FieldStart(KindId),
    Level,
    Input,
    /// A move or a `start` block.
    Turn,
    AfterMove,
    Trait {
        owner: Owner,
        movers: KindSet,
    },
    Goal,
    Estimate,
    SolvedOutput,
    UnsolvedOutput,
}

/// What a trait belongs to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Tile,
    Outside,
    Piece(KindId),
}

impl Owner {
    /// The type of `this`.
    pub fn scalar(self) -> Scalar {
        match self {
            Self::Tile | Self::Outside => Scalar::Cell,
            Self::Piece(kind) => Scalar::Piece(KindSet::of(kind)),
        }
    }
}

/// The things that not every expression may read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    Pieces,
    /// A `var` or a `with` variable.
    Variable,
    /// `blocked`, which runs the conditions of tiles.
    Blocking,
    Meter,
    /// `old`.
    Past,
    /// `answer` and `path`.
    Solution,
    /// A local that was bound outside the `through:` being checked.
    OuterLocal,
}

/// The statements that not every block may hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    /// Stepping, trying, winning, losing, or advancing a meter.
    Play,
    Choose,
    Stop,
    /// Assigning a param or the size of the board.
    SetUp,
    Read,
}

impl Place {
    /// The locals that its frame begins with.
    pub fn reserved_locals(self) -> u32 {
        match self {
            Self::Trait { .. } | Self::FieldStart(_) => 3,
            Self::SolvedOutput | Self::UnsolvedOutput => 2,
            _ => 0,
        }
    }

    /// Whether the search must be able to tell all values of a meter apart from a finite state.
    pub fn bounds_meters(self) -> bool {
        !matches!(self, Self::Anywhere | Self::SolvedOutput)
    }

    fn describe(self) -> &'static str {
        match self {
            Self::Anywhere => "a definition",
            Self::Type => "a type",
            Self::ParamDefault => "the default of a `param`",
            Self::VarStart | Self::FieldStart(_) => "a starting value",
            Self::Level => "a `level`",
            Self::Input => "`input`",
            Self::Turn => "a move or `start`",
            Self::AfterMove => "`after move`",
            Self::Trait { .. } => "a trait",
            Self::Goal => "`win when` or `lose when`",
            Self::Estimate => "`estimate`",
            Self::SolvedOutput => "`output`",
            Self::UnsolvedOutput => "the `output` of an unsolved case",
        }
    }

    /// The help for a reading that is not allowed here.
    fn refuses_reading(self, reading: Reading) -> Option<&'static str> {
        use Reading::{Blocking, Meter, Past, Solution, Variable};
        match (self, reading) {
            (Self::Type | Self::ParamDefault, Variable | Blocking | Meter | Past) => {
                Some("only a `param` and the map are sure to be fixed for the level, so use those")
            }
            (Self::FieldStart(_), Variable | Blocking | Meter | Past)
            | (Self::VarStart, Blocking | Meter | Past) => {
                Some("give a fixed value here, and assign the one you want in `start { … }`")
            }
            (Self::Level | Self::Input, Meter | Past) => {
                Some("play has not begun here; move this to `start { … }`")
            }
            (Self::Estimate | Self::SolvedOutput, Past) => {
                Some("no move is under way here; keep the earlier value in a `var`")
            }
            (Self::UnsolvedOutput, Meter | Past | Solution) => {
                Some("there is no solution to report; move this to the text before `else`")
            }
            _ => None,
        }
    }

    /// The help for an action that is not allowed here.
    fn refuses_action(self, action: Action) -> Option<&'static str> {
        match (self, action) {
            (Self::Anywhere, _)
            | (Self::Input, Action::Read)
            | (Self::Level | Self::Input, Action::SetUp)
            | (Self::Trait { .. }, Action::Stop) => None,
            (_, Action::Read) => Some("move it to `input { … }`, which reads a file of levels"),
            (_, Action::SetUp) => Some(
                "only a `level` or `input` may set it; declare a `var` for what changes in play",
            ),
            (_, Action::Stop) => Some(
                "`stop` ends a step or slide, \
                 so it belongs in a trigger such as `on enter { stop }`",
            ),
            (Self::Level | Self::Input, _) => {
                Some("this block only sets the level up; move the statement to `start { … }`")
            }
            (Self::AfterMove, Action::Choose) => {
                Some("the player chooses, not the world; put `choose` in a move, or use `for`")
            }
            _ => None,
        }
    }
}

impl Checker<'_> {
    pub fn may_read(&mut self, reading: Reading, span: Span) -> Lowered<()> {
        if self.context.through.is_some() {
            let message = format!("`through:` cannot depend on {}", self.quote(span));
            return Err(self.error(
                Diagnostic::error(code::MISPLACED, message)
                    .label(span, "this can differ from one move to the next")
                    .help(
                        "distances run over the level's fixed terrain, so name tiles, \
                         as in `through: floor | door`",
                    ),
            ));
        }
        self.refuse(self.context.place.refuses_reading(reading), "be used", span)
    }

    /// `word` marks the statement's keyword.
    pub fn may_do(&mut self, action: Action, word: Span) -> Lowered<()> {
        let verb = if action == Action::SetUp { "be changed" } else { "be used" };
        self.refuse(self.context.place.refuses_action(action), verb, word)
    }

    fn refuse(&mut self, help: Option<&str>, verb: &str, span: Span) -> Lowered<()> {
        let Some(help) = help else { return Ok(()) };
        let message =
            format!("{} cannot {verb} in {}", self.quote(span), self.context.place.describe());
        Err(self.error(
            Diagnostic::error(code::MISPLACED, message).label(span, "not allowed here").help(help),
        ))
    }
}
