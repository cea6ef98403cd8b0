//! The codes of the errors and warnings that need no level.

crate::diagnostic::codes! {
    MISSING_USE = "use::missing",
    CIRCULAR_USE = "use::circular",


    UNKNOWN_NAME = "check::unknown_name",
    DUPLICATE_NAME = "check::duplicate_name",
    REPEATED = "check::repeated",
    DUPLICATE_GLYPH = "check::duplicate_glyph",
    BAD_GLYPH = "check::bad_glyph",
    BAD_BOARD = "check::bad_board",
    BAD_TRAIT = "check::bad_trait",
    BAD_COLOR = "check::bad_color",
    BAD_TYPE = "check::bad_type",
    NO_START_VALUE = "check::no_start_value",
    WRONG_TYPE = "check::wrong_type",
    WRONG_ARGUMENTS = "check::wrong_arguments",
    AMBIGUOUS = "check::ambiguous",
    NOT_ASSIGNABLE = "check::not_assignable",
    MISPLACED = "check::misplaced",
    UNBOUNDED_METER = "check::unbounded_meter",
    RECURSION = "check::recursion",
    NO_TILE = "check::no_tile",
    NO_MOVE = "check::no_move",
    NO_WIN = "check::no_win",
    TOO_MANY = "check::too_many",
    TOO_COMPLEX = "check::too_complex",

    UNUSED = "lint::unused",
    NEVER_RUNS = "lint::never_runs",
    DUPLICATE = "lint::duplicate",
    CONSTANT_CONDITION = "lint::constant_condition",
    BLOCKING_GROUND = "lint::blocking_ground",
}
