//! Bytecode: the rules compiled for one level and its layout, for whatever no faster mechanism takes.
//!
//! `lower` makes a routine of each move and of the verdict, which `run` runs on `registers`. One that
//! is much used is then made `native`.
//!
//! A routine *bails* when it meets a fault, a state that the layout cannot hold, or something too rare
//! to be worth code. The evaluator then runs that move, so it alone reports faults and makes demands.

mod assembler;
mod atlas;
mod course;
mod crowd;
mod habits;
mod lower;
#[cfg_attr(not(target_arch = "x86_64"), path = "native/absent.rs")]
mod native;
mod op;
mod plot;
mod registers;
mod routines;
mod run;
mod runway;
mod script;
mod settled;
mod sieve;
mod slider;
mod space;

pub use habits::Habits;
pub use lower::{Compiler, SidePart, obstacle_to_settling};
pub use routines::Routines;
pub use slider::LoneSlider;
pub use space::{Compiled, Meanwhile, Remarks};
