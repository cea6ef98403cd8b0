//! The codes of the errors that come from the command line itself.

crate::diagnostic::codes! {
    NO_PUZZLE = "cli::no_puzzle",
    NO_LEVEL = "cli::no_level",
    UNWRITABLE = "cli::unwritable",
    PROTOCOL = "cli::protocol",
    TOO_LARGE = "cli::too_large_to_draw",
    NO_TERMINAL = "cli::no_terminal",
    GAVE_UP = "cli::gave_up",
    EXPECT_FAILED = "test::failed",
}
