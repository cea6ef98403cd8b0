//! A routine as x86-64 machine code, which spares it the interpreter's dispatch.
//!
//! Each instruction's usual case is written out. Anything else, down to every fault, goes to the
//! instruction's *slow path*, which has the interpreter perform it. So the code for an instruction
//! changes nothing that the instruction reads until it is sure not to need that.
//!
//! This file holds all of the project's `unsafe` code. It rests on what [`Emitter`] promises.

mod cells;
mod crowds;
mod domains;
mod emitter;
mod numbers;
mod packing;
mod state;
mod terrain;

use std::marker::PhantomData;

use dynasmrt::mmap::{ExecutableBuffer, MutableBuffer};

use super::op::{Instruction, Reg};
use super::run::{Core, Flow, Runner};
use crate::rules::Value;
use crate::search::{Stack, Successors};
use emitter::Emitter;

pub struct Native<'a> {
    /// Points into the buffer, which is kept only for that.
    entry: *const u8,
    _machine_code: ExecutableBuffer,
    code: Vec<Instruction>,
    /// How many registers and lists it takes a runner to have.
    needs: [usize; 2],
    /// It reads the layout's tiles and glyphs.
    level: PhantomData<&'a ()>,
}

/// What the slow paths need.
struct Frame<'f, 'a> {
    core: *mut Core<'a>,
    registers: *mut [Value],
    code: &'f [Instruction],
    next: *mut Successors,
}

#[repr(C)]
struct Ending {
    has_ended: bool,
    result: Value,
}

type Entry = unsafe extern "sysv64" fn(
    *mut Frame,
    *mut Value,
    *mut Core,
    *mut Stack<Value>,
    *mut Successors,
) -> Ending;

/// What [`perform`] gives, besides the 0 or 1 of a test.
const BAILED: u32 = 2;

impl<'a> Native<'a> {
    /// `None` if the system does not let a program make code.
    pub fn new(
        code: &[Instruction],
        runner: &Runner<'a>,
        is_constant: &dyn Fn(Reg) -> bool,
    ) -> Option<Self> {
        let bytes = Emitter::translate(code, runner, is_constant)?;
        let mut buffer = MutableBuffer::new(bytes.len()).ok()?;
        buffer.set_len(bytes.len());
        buffer.copy_from_slice(&bytes);
        let machine_code = buffer.make_exec().ok()?;
        Some(Self {
            entry: machine_code.as_ptr(),
            _machine_code: machine_code,
            code: code.to_vec(),
            needs: [runner.registers.len(), runner.core.tables.lists.len()],
            level: PhantomData,
        })
    }

    /// Gives what the routine ends with, or `None` if it bails.
    #[inline(always)]
    pub fn run(&self, runner: &mut Runner<'a>, next: &mut Successors) -> Option<Value> {
        let Runner { registers, core, .. } = runner;
        assert!(registers.len() >= self.needs[0] && core.tables.lists.len() >= self.needs[1]);
        let (registers, lists) = (&raw mut registers[..], core.tables.lists.as_mut_ptr());
        let mut frame = Frame { core, registers, code: &self.code, next };
        // SAFETY: the buffer begins with a function of this type. It keeps within the registers and
        // lists, of which there are enough, and nothing else uses those while it runs. No instruction
        // adds a register or a list, so neither vector moves.
        let ending = unsafe {
            let entry = std::mem::transmute::<*const u8, Entry>(self.entry);
            entry(&raw mut frame, registers.cast(), frame.core, lists, frame.next)
        };
        ending.has_ended.then_some(ending.result)
    }
}

/// Has the interpreter perform one instruction, which is not an `End`.
extern "sysv64" fn perform(frame: &mut Frame, number: u32) -> u32 {
    let op = &frame.code[number as usize].op;
    // SAFETY: `Native::run` made these from references that it holds, and the machine code that shares
    // them is waiting for this to return.
    let (core, registers, next) =
        unsafe { (&mut *frame.core, &mut *frame.registers, &mut *frame.next) };
    match core.perform(registers, op, next) {
        Some(Flow::Tested(holds)) => holds.into(),
        Some(Flow::Onward) => 0,
        Some(Flow::Ended(_)) | None => BAILED,
    }
}
