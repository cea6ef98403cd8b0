//! The codes of what solving a level can bring to light.

crate::diagnostic::codes! {
    ESTIMATE_TOO_HIGH = "solve::estimate_too_high",
}
