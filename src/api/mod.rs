//! The public library: opaque wrappers, so that the types inside are free to change.
//!
//! Invariant: whatever parses, checks or runs rules does so through [`with_stack`].

mod error;
mod level;
mod limits;
mod outcome;
mod puzzle;

pub use error::{Diagnostic, Error};
pub use level::Level;
pub use limits::{Limit, Limits};
pub use outcome::{Outcome, Report, Solution};
pub use puzzle::Puzzle;

use crate::solve::memory::STACK_BYTES;

/// Rules may nest more deeply than the caller's stack allows.
fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::grow(STACK_BYTES, work)
}
