//! Bytecode: the rules compiled for one level and its layout, for whatever no faster mechanism takes.
//!
//! `lower` makes a routine of each move and of the verdict, which `run` runs on `registers`. A
//! routine *bails* when it meets a fault, a state that the layout cannot hold, or something too rare
//! to be worth code. The evaluator then runs that move, so it alone reports faults and makes demands.

mod assembler;
mod atlas;
mod crowd;
mod lower;
mod op;
mod registers;
mod routines;
mod run;
mod runway;
mod space;

pub use routines::Routines;
pub use space::{Compiled, Meanwhile};
