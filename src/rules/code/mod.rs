//! The typed core: expressions, lists and statements with every name resolved.
//!
//! `let` and `rule` definitions are expanded at each use, and every conversion is explicit.
//! Invariant: the trees are shallow enough that a walk over them may recurse.

mod algebra;
mod band;
mod expr;
mod interval;
mod list;
mod stmt;

pub use band::{Band, Centre};
pub use expr::*;
pub use interval::Interval;
pub use list::*;
pub use stmt::*;

use super::LocalId;

/// Code that runs with its own locals. Within one frame, no two bindings share a [`LocalId`].
#[derive(Clone, Debug, Default)]
pub struct Frame<T> {
    pub locals: u32,
    pub code: T,
}

impl LocalId {
    /// The first three locals of a trait's frame.
    pub const THIS: Self = Self(0);
    pub const MOVER: Self = Self(1);
    pub const HEADING: Self = Self(2);
    /// The first two locals of an `output` template's frame.
    pub const CASE: Self = Self(0);
    pub const ANSWER: Self = Self(1);
}

/// Nested loops, outermost first.
pub type Binder = Vec<Binding>;

#[derive(Clone, Debug)]
pub struct Binding {
    pub local: LocalId,
    pub set: List,
    pub filter: Option<Expr>,
}
