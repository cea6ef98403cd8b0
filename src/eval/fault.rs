//! Run-time errors, and their wording.

use super::{MAX_TRIGGER_DEPTH, MAX_WORK, code};
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::{KindId, Point, Rules, Scalar, Value, Variable};
use crate::world::{Domain, State, describe};

pub enum Fault<'a> {
    Overflow,
    FenceAsCell,
    DivisionByZero,
    OutOfRange { variable: &'a Variable, value: Value, domain: &'a Domain },
    BadIndex { index: Value, length: usize },
    WrongLength { variable: &'a Variable, wanted: usize, found: usize },
    NotOne { found: usize, element: Scalar },
    NothingToCompare,
    NotADigit(Value),
    RemovedPiece(KindId),
    OffBoard(Point),
    NegativeCost(Value),
    TriggerLoop,
    TriggersTooDeep,
    BlockedTooDeep,
    TooMuchWork,
    NotSet(&'a Variable),
    NoSize(&'static str),
    UnmetRequirement,
}

impl Fault<'_> {
    pub fn describe(self, span: Span, rules: &Rules, state: &State) -> Diagnostic {
        let error = |code, message: &str, label: &str, help: &str| {
            Diagnostic::error(code, message).label(span, label).help(help)
        };
        let show = |scalar, value| describe::value(rules, state, scalar, value);
        match self {
            Self::Overflow => error(
                code::OVERFLOW,
                "a value grew too large to hold",
                "this overflows",
                "numbers have 64 bits, coordinates stay within four million, and an infinite \
                 `distance` may only grow or be compared",
            ),
            Self::FenceAsCell => error(
                code::OVERFLOW,
                "a fence is not a cell",
                "this counts from a fence",
                "where a tile is drawn between cells, `this` is the fence; count from `mover.cell`, \
                 which is before the fence until the piece has crossed it",
            ),
            Self::DivisionByZero => error(
                code::DIVISION_BY_ZERO,
                "division by zero",
                "the divisor is 0 here",
                "test the divisor first, as in `n != 0 and …`",
            ),
            Self::OutOfRange { variable, value, domain } => {
                let (name, board) = (&variable.name, state.terrain.board());
                let is_fence = variable.element == Scalar::Cell && board.is_fence(Point(value));
                let value = if is_fence { "a fence".into() } else { show(variable.element, value) };
                let allowed = describe::domain(rules, state, variable.element, domain);
                let declared = variable.values.as_ref().map_or(variable.span, |set| set.code.span);
                error(
                    code::OUT_OF_RANGE,
                    &format!("`{name}` cannot hold {value}"),
                    &format!("this gives it {value}"),
                    &format!(
                        "widen the type of `{name}`, or rule the value out with `require` or `if`"
                    ),
                )
                .label(declared, format!("it may be {allowed}"))
            }
            Self::BadIndex { index, length } => error(
                code::BAD_INDEX,
                &format!("there is no element {index} in an array of {length}"),
                &format!("this is {index}"),
                "elements count from 0; test the index first, or wrap it with `%`",
            ),
            Self::WrongLength { variable, wanted, found } => error(
                code::WRONG_LENGTH,
                &format!("`{}` holds {wanted} elements, not {found}", variable.name),
                &format!("this has {found}"),
                "give as many elements as the type says; `[0; n]` repeats one",
            )
            .label(variable.span, "declared here"),
            Self::NotOne { found, element } => {
                let noun = describe::noun(rules, element);
                let found = if found == 0 { "is none".into() } else { format!("are {found}") };
                error(
                    code::NOT_ONE,
                    &format!("one {noun} is needed here, but there {found}"),
                    &format!("this must be exactly one {noun}"),
                    "to speak of any number of them, use `any x in …: …`, `for x in … { }` or `on`",
                )
            }
            Self::NothingToCompare => error(
                code::NOT_ONE,
                "an empty set has no least or greatest value",
                "this has nothing to compare",
                "deal with the empty case first, as in `if no … then 0 else …`",
            ),
            Self::NotADigit(glyph) => error(
                code::NOT_A_DIGIT,
                &format!("{} has no value as a number", show(Scalar::Glyph, glyph)),
                "this needs a digit",
                "use `value` only where the glyph is '0' to '9'; a cell under a piece has its \
                 tile's first glyph",
            ),
            Self::RemovedPiece(kind) => error(
                code::REMOVED_PIECE,
                &format!("this `{}` has been removed, so it has no cell", rules[kind].name),
                "its cell is needed here",
                &format!("test first that it is still `in {}`", rules[kind].name),
            ),
            Self::OffBoard(cell) => error(
                code::OFF_BOARD,
                &format!("{} is off the board", describe::cell(&rules.topology, cell)),
                "this must be on the board",
                "rows and columns count from 0; test a cell with `… in cells`",
            ),
            Self::NegativeCost(cost) => error(
                code::NEGATIVE_COST,
                &format!("a meter cannot go down, but this adds {cost}"),
                &format!("this is {cost}"),
                "costs must be 0 or more; for a total that rises and falls, declare a `var`",
            ),
            Self::TriggerLoop => error(
                code::TRIGGER_LOOP,
                "a trigger set itself off again while it was still running",
                "this was already running for the same `this`",
                "break the loop with a condition, or move the piece with `place`, which runs no triggers",
            ),
            Self::TriggersTooDeep => error(
                code::TRIGGER_LOOP,
                &format!("more than {MAX_TRIGGER_DEPTH} triggers are running inside each other"),
                "this is one too many",
                "steer a `slide` by assigning `heading`, or use a `while` loop",
            ),
            Self::BlockedTooDeep => error(
                code::TRIGGER_LOOP,
                "`blocked` goes on asking itself",
                "this consults the `blocks` that it stands in",
                "test the cell directly, as in `blocks if this + heading in wall`",
            ),
            Self::TooMuchWork => error(
                code::TOO_MUCH_WORK,
                &format!(
                    "the rules took more than {MAX_WORK} units of work for one position, or to set a level up"
                ),
                "the limit was reached here",
                "make this loop or set smaller",
            ),
            Self::NotSet(variable) => {
                let name = &variable.name;
                error(
                    code::NOT_SET,
                    &format!("the parameter `{name}` has no value"),
                    "it is needed here",
                    &format!(
                        "write `{name} = …` in the level, `read {name}` in the input, or pass \
                         `--set {name}=…`"
                    ),
                )
                .label(variable.span, "declared here, with no default")
            }
            Self::NoSize(name) => error(
                code::NOT_SET,
                &format!("`{name}` is not known yet"),
                "it is needed here",
                &format!("give the map first, or assign or read `{name}`"),
            ),
            Self::UnmetRequirement => error(
                code::UNMET_REQUIREMENT,
                "the level breaks a requirement",
                "this does not hold",
                "correct the level, or loosen the `require`",
            ),
        }
    }
}
