//! Writes a routine's machine code: its frame, its jumps and its slow paths.
//!
//! While it runs, `rbx` points at the registers, `r12` at the core, `r13` at the lists, `r15` at the
//! successors and `rbp` at the frame, and `r14` holds [`INFINITE`]. No other processor register is kept
//! from one instruction to the next.

use dynasmrt::x64::{Rq, X64Relocation};
use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi, VecAssembler};
use foldhash::HashMap;

use super::packing::{Packer, SCRATCH_BYTES};
use super::terrain::Part;
use super::{BAILED, perform};
use crate::compile::bytecode::Habits;
use crate::compile::bytecode::op::{Instruction, Op, Reg};
use crate::compile::bytecode::run::{Core, Runner};
use crate::rules::{INFINITE, TileId, Value, VarId};

macro_rules! asm {
    ($emitter:expr; $($code:tt)*) => { dynasmrt::dynasm!($emitter.asm; .arch x64; $($code)*) };
}
pub(super) use asm;

/// Every offset from a pointer must fit in 32 bits.
const MAX_REGISTERS: usize = 1 << 24;

/// Promises code that touches only these:
///
/// - a register or a list whose number has been checked, here or as the code runs;
/// - a stack's items below its capacity, the length of a stack, the core's count of passes,
///   whether it is looking back and whether it has seen the context;
/// - the scratch space in its own frame;
/// - its own tables and the layout's for each site, by an index that has been checked or masked.
pub struct Emitter<'e, 'a> {
    pub asm: VecAssembler<X64Relocation>,
    pub core: &'e Core<'a>,
    pub registers: &'e [Value],
    is_constant: &'e dyn Fn(Reg) -> bool,
    /// One for each instruction, and then the way to bail.
    labels: Vec<DynamicLabel>,
    /// The instruction being written, and its number.
    current: (usize, Instruction),
    slow_paths: Vec<(usize, DynamicLabel)>,
    pub packer: Packer,
    tables: HashMap<Table, (DynamicLabel, Vec<u8>)>,
}

/// Bytes that are kept after the code.
#[derive(PartialEq, Eq, Hash)]
pub enum Table {
    Ground(u32),
    /// For each element of an array, where it is in a state.
    Offsets(VarId),
    Values(Vec<Value>),
    StoredSites,
    Looks(Part),
    /// For each stored site, the value that stands for a tile.
    Painted(TileId),
}

/// What the flags say if a test holds.
#[derive(Clone, Copy)]
pub enum Flag {
    Equal,
    Less,
    Carry,
}

impl<'e, 'a> Emitter<'e, 'a> {
    pub fn translate(
        code: &[Instruction],
        runner: &'e Runner<'a>,
        is_constant: &'e dyn Fn(Reg) -> bool,
    ) -> Option<Vec<u8>> {
        let Runner { registers, core, .. } = runner;
        (registers.len().max(core.tables.lists.len()) <= MAX_REGISTERS).then_some(())?;
        let mut asm = VecAssembler::new(0);
        let labels = (0..=code.len()).map(|_| asm.new_dynamic_label()).collect();
        let (current, slow_paths, tables) = ((0, *code.first()?), Vec::new(), HashMap::default());
        let packer = Packer::Unused;
        let mut this =
            Self { asm, core, registers, is_constant, labels, current, slow_paths, packer, tables };
        asm!(this; push rbx; push rbp; push r12; push r13; push r14; push r15; sub rsp, SCRATCH_BYTES
            ; mov rbp, rdi; mov rbx, rsi; mov r12, rdx; mov r13, rcx; mov r14, QWORD INFINITE; mov r15, r8);
        for (number, &instruction) in code.iter().enumerate() {
            this.current = (number, instruction);
            asm!(this; =>this.labels[number]);
            // One that looks at a site finds out for itself whether that is stored.
            let is_look =
                matches!(instruction.op, Op::On { .. } | Op::Onto { .. } | Op::Glyph { .. });
            if !(is_look || instruction.op.is_blind()) {
                this.see_context();
            }
            if this.instruction(instruction.op).is_none() {
                this.interpret();
            }
        }
        asm!(this; =>this.labels[code.len()]; ->bail:; xor eax, eax
            ; ->leave:; add rsp, SCRATCH_BYTES; pop r15; pop r14; pop r13; pop r12; pop rbp; pop rbx; ret);
        this.write_packer()?;
        for (number, label) in std::mem::take(&mut this.slow_paths) {
            this.current = (number, code[number]);
            asm!(this; =>label);
            this.interpret();
            asm!(this; jmp =>this.labels[number + 1]);
        }
        for (label, bytes) in std::mem::take(&mut this.tables).into_values() {
            asm!(this; .align 8; =>label);
            this.asm.extend(bytes);
        }
        this.asm.finalize().ok()
    }

    /// Gives `None` where it has no code for the instruction, and has written none that changes anything.
    fn instruction(&mut self, op: Op) -> Option<()> {
        match op {
            Op::Always => asm!(self; jmp =>self.exit(true)),
            Op::Notice => {}
            Op::Bail => asm!(self; jmp ->bail),
            Op::End(result) => {
                asm!(self; mov rdx, [rbx + self.at(result)]; mov eax, 1; jmp ->leave)
            }
            Op::Settled(marks) => self.is_settled(marks),
            Op::Unpack(groups) => self.unpack(groups)?,
            Op::Emit(price) => self.emit(None, price)?,
            Op::EmitMoved { place, cell, price } => self.emit(Some((place, cell)), price)?,
            _ => {
                let writers =
                    [Self::arithmetic, Self::geometry, Self::terrain, Self::crowds, Self::change];
                writers.into_iter().find_map(|write| write(self, op))?
            }
        }
        Some(())
    }

    /// Says so, if [habits](Habits) need to know.
    pub fn see_context(&mut self) {
        if Habits::apply_to(self.core.layout) {
            asm!(self; mov BYTE [r12 + Core::HAS_SEEN_CONTEXT], 1);
        }
    }

    fn interpret(&mut self) {
        let (number, Instruction { op, target, .. }) = self.current;
        if !op.is_blind() {
            self.see_context();
        }
        asm!(self; mov rdi, rbp; mov esi, number as i32
            ; mov rax, QWORD perform as *const () as i64; call rax
            ; cmp eax, BAILED as i32; je ->bail);
        if (target as usize) < self.labels.len() {
            asm!(self; cmp eax, 1);
            self.branch(Flag::Equal);
        }
    }

    /// Where the instruction is left to the interpreter.
    pub fn slow(&mut self) -> DynamicLabel {
        if let Packer::Writing { failure } = self.packer {
            return failure;
        }
        let number = self.current.0;
        if self.slow_paths.last().is_none_or(|path| path.0 != number) {
            self.slow_paths.push((number, self.asm.new_dynamic_label()));
        }
        self.slow_paths[self.slow_paths.len() - 1].1
    }

    /// Where a test goes on, if it gives this.
    pub fn exit(&self, holds: bool) -> DynamicLabel {
        let (number, Instruction { when, target, .. }) = self.current;
        self.labels[if holds == when { target as usize } else { number + 1 }]
    }

    /// Ends a test.
    pub fn branch(&mut self, flag: Flag) {
        let when = self.current.1.when;
        let target = self.exit(when);
        match (flag, when) {
            (Flag::Equal, true) => asm!(self; je =>target),
            (Flag::Equal, false) => asm!(self; jne =>target),
            (Flag::Less, true) => asm!(self; jl =>target),
            (Flag::Less, false) => asm!(self; jge =>target),
            (Flag::Carry, true) => asm!(self; jc =>target),
            (Flag::Carry, false) => asm!(self; jnc =>target),
        }
    }

    /// Ends a test whose verdict is known.
    pub fn conclude(&mut self, holds: bool) {
        if holds == self.current.1.when {
            asm!(self; jmp =>self.exit(holds));
        }
    }

    /// Points `rdx` at a table.
    pub fn table(&mut self, table: Table, make: impl FnOnce() -> Vec<u8>) {
        let new = || (self.asm.new_dynamic_label(), make());
        let label = self.tables.entry(table).or_insert_with(new).0;
        asm!(self; lea rdx, [=>label]);
    }

    /// A register's offset from `rbx`.
    pub fn at(&self, register: Reg) -> i32 {
        assert!((register as usize) < self.registers.len());
        8 * register as i32
    }

    pub fn constant(&self, register: Reg) -> Option<Value> {
        (self.is_constant)(register).then(|| self.registers[register as usize])
    }

    pub fn load(&mut self, to: Rq, from: Reg) {
        match self.constant(from).map(i32::try_from) {
            Some(Ok(small)) => asm!(self; mov Rq(to), small),
            _ => asm!(self; mov Rq(to), [rbx + self.at(from)]),
        }
    }

    /// Sets a register to `rax`.
    pub fn store(&mut self, to: Reg) {
        asm!(self; mov [rbx + self.at(to)], rax);
    }

    /// Compares `rax` with a register.
    pub fn compare_with(&mut self, other: Reg) {
        match self.constant(other).map(i32::try_from) {
            Some(Ok(small)) => asm!(self; cmp rax, small),
            _ => asm!(self; cmp rax, [rbx + self.at(other)]),
        }
    }
}
