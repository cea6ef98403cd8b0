//! The codes of the errors that a rule can meet while it runs.

crate::diagnostic::codes! {
    OVERFLOW = "run::overflow",
    DIVISION_BY_ZERO = "run::division_by_zero",
    OUT_OF_RANGE = "run::out_of_range",
    BAD_INDEX = "run::bad_index",
    WRONG_LENGTH = "run::wrong_length",
    NOT_ONE = "run::not_one",
    NOT_A_DIGIT = "run::not_a_digit",
    REMOVED_PIECE = "run::removed_piece",
    OFF_BOARD = "run::off_board",
    NEGATIVE_COST = "run::negative_cost",
    TRIGGER_LOOP = "run::trigger_loop",
    TOO_MUCH_WORK = "run::too_much_work",
    NOT_SET = "run::not_set",
    UNMET_REQUIREMENT = "run::unmet_requirement",
}
