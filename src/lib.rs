//! A declarative language for grid puzzles, and a solver that finds provably shortest solutions.
//!
//! Load a [`Puzzle`], take a [`Level`] from it, and solve that within some [`Limits`]:
//!
//! ```
//! use gridwise::{Limits, Outcome, Puzzle};
//!
//! let puzzle = Puzzle::from_text(
//!     r#"
//!     tile floor '.'
//!     tile wall  '#' blocks
//!     tile goal  'G'
//!     piece you  'S'
//!
//!     move walk(d in orthogonal) { step you d }
//!     win when you on goal
//!
//!     level "detour" {
//!       map """
//!         S#G
//!         ...
//!         """
//!     }
//!     "#,
//! )?;
//! let level = puzzle.levels().next().unwrap()?;
//! let report = level.solve(&Limits::default())?;
//!
//! let Outcome::Solved(solution) = report.outcome else { panic!("there is a way round") };
//! assert_eq!(solution.answer(), 4);
//! assert_eq!(solution.moves()[0], "walk(down)");
//! assert_eq!(solution.to_string(), "DRRU");
//! # Ok::<(), gridwise::Error>(())
//! ```
//!
//! A bad puzzle or input gives an [`Error`], whose [`Diagnostic`]s point at the causes. The library
//! prints nothing and starts no thread. It brings its own stack for deeply nested rules, and its
//! types are `Send` and `Sync`, so levels may be solved side by side on ordinary threads.
//!
//! The language is described in `docs/language.md`, which comes with the package.

#![warn(missing_docs)]

mod analyze;
mod api;
mod bundled;
mod check;
mod cli;
mod compile;
mod diagnostic;
mod draw;
mod eval;
mod format;
mod generate;
mod level;
mod lsp;
mod play;
mod render;
mod report;
#[cfg(any(test, fuzzing))]
pub mod robustness;
mod route;
mod rules;
mod search;
mod solve;
mod stress;
mod syntax;
mod world;

pub use api::{Diagnostic, Error, Level, Limit, Limits, Outcome, Puzzle, Report, Solution};
// For `src/main.rs` alone. It is no part of the library's interface.
#[doc(hidden)]
pub use cli::main;
