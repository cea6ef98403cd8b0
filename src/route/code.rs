//! The codes of the errors in a sequence of moves.

crate::diagnostic::codes! {
    UNREADABLE = "moves::unreadable",
    ILLEGAL = "moves::illegal",
}
