//! Where there is no machine code for the processor, every routine is interpreted.

use std::convert::Infallible;

use super::op::{Instruction, Reg};
use super::run::Runner;
use crate::rules::Value;
use crate::search::Successors;

pub struct Native<'a>(&'a Infallible);

impl<'a> Native<'a> {
    pub fn new(_: &[Instruction], _: &Runner<'a>, _: &dyn Fn(Reg) -> bool) -> Option<Self> {
        None
    }

    pub fn run(&self, _: &mut Runner<'a>, _: &mut Successors) -> Option<Value> {
        match *self.0 {}
    }
}
