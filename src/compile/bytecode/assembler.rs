//! Lays instructions out in a row, and turns labels into places in it.

use super::op::{Instruction, Op, Reg};

/// A routine that grows longer than this is given up.
const MAX_LENGTH: usize = 1 << 14;
/// How far back a value is sought.
const MAX_RECALLED: usize = 32;
const NO_TARGET: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(u32);

/// Where the routine is left to the evaluator.
pub const BAIL: Label = Label(0);

pub struct Assembler {
    /// Until it is finished, targets are labels.
    code: Vec<Instruction>,
    /// For each label, its place and that of the first jump to it.
    labels: Vec<(u32, Option<usize>)>,
    /// No jump goes past this place.
    last_join: usize,
    /// Values that every way to the next instruction has worked out, earliest first.
    known: Vec<Known>,
    is_reachable: bool,
    /// Counts what has been asked for, whether or not it could be reached.
    effort: usize,
}

struct Known {
    place: usize,
    /// With 0 for the register that it sets.
    op: Op,
    inputs: [Reg; 2],
    result: Reg,
}

impl Assembler {
    pub fn new() -> Self {
        Self {
            code: Vec::new(),
            labels: vec![(0, None)],
            last_join: 0,
            known: Vec::new(),
            is_reachable: true,
            effort: 0,
        }
    }

    /// Whether a run can get to the next instruction. If not, that is left out.
    pub fn is_live(&self) -> bool {
        self.is_reachable && !self.is_too_long()
    }

    fn is_too_long(&self) -> bool {
        self.code.len() > MAX_LENGTH || self.effort > 16 * MAX_LENGTH
    }

    /// Counts a step of compiling, and says whether it is worth taking.
    pub fn proceeds(&mut self) -> bool {
        self.effort += 1;
        self.is_live()
    }

    pub fn label(&mut self) -> Label {
        self.labels.push((0, None));
        Label(self.labels.len() as u32 - 1)
    }

    pub fn is_used(&self, label: Label) -> bool {
        self.labels[label.0 as usize].1.is_some()
    }

    pub fn bind(&mut self, label: Label) {
        let is_last = |it: &mut Instruction| it.op == Op::Always && it.target == label.0;
        if self.last_join < self.code.len() && self.code.pop_if(is_last).is_some() {
            self.labels[label.0 as usize].1.take_if(|first_jump| *first_jump == self.code.len());
            self.is_reachable = true;
        }
        self.labels[label.0 as usize].0 = self.code.len() as u32;
        if let Some(first_jump) = self.labels[label.0 as usize].1 {
            (self.is_reachable, self.last_join) = (true, self.code.len());
            self.known.truncate(self.known.partition_point(|it| it.place < first_jump));
        }
    }

    /// A label for the next instruction, to which a loop comes back.
    pub fn here(&mut self) -> Label {
        let label = self.label();
        self.bind(label);
        self.last_join = self.code.len();
        label
    }

    pub fn emit(&mut self, op: Op) {
        if self.is_live() {
            self.code.push(Instruction { op, when: true, target: NO_TARGET });
            self.is_reachable = !matches!(op, Op::End(_) | Op::Bail);
        }
    }

    /// The register that is sure to hold what an instruction would give.
    pub fn recall(&self, op: Op) -> Option<Reg> {
        self.known.iter().rev().take(MAX_RECALLED).find(|it| it.op == op).map(|it| it.result)
    }

    /// Says that the next instruction gives a `result` which depends only on its `inputs`.
    pub fn remember(&mut self, op: Op, inputs: [Reg; 2], result: Reg) {
        if self.is_live() {
            self.known.push(Known { place: self.code.len(), op, inputs, result });
        }
    }

    /// Says that a register is to change.
    pub fn forget(&mut self, register: Reg) {
        self.known.retain(|it| !it.inputs.contains(&register));
    }

    /// Takes back the last instruction, if every way to the next passes it and it can be merged.
    pub fn merge<T>(&mut self, merged: impl FnOnce(Op) -> Option<T>) -> Option<T> {
        let last =
            self.code.last().filter(|_| self.is_live() && self.last_join < self.code.len())?;
        merged(last.op).inspect(|_| _ = self.code.pop())
    }

    pub fn jump_if(&mut self, test: Op, when: bool, target: Label) {
        if self.is_live() {
            self.code.push(Instruction { op: test, when, target: target.0 });
            self.labels[target.0 as usize].1.get_or_insert(self.code.len() - 1);
        }
    }

    pub fn jump(&mut self, target: Label) {
        self.jump_if(Op::Always, true, target);
        self.is_reachable = false;
    }

    pub fn branch(&mut self, test: Op, yes: Label, no: Label) {
        self.jump_if(test, true, yes);
        self.jump(no);
    }

    /// Room for an instruction that may turn out to be needed.
    pub fn reserve(&mut self) -> usize {
        let (place, next) = (self.code.len(), self.label());
        self.jump_if(Op::Always, true, next);
        self.last_join = self.code.len();
        self.bind(next);
        place
    }

    pub fn fill(&mut self, place: usize, op: Op) {
        self.code[place] = Instruction { op, when: true, target: NO_TARGET };
    }

    /// `None` if it has grown too long.
    pub fn finish(mut self) -> Option<Vec<Instruction>> {
        if self.is_too_long() {
            return None;
        }
        self.bind(BAIL);
        self.code.push(Instruction { op: Op::Bail, when: true, target: NO_TARGET });
        retarget(&mut self.code, |label| self.labels[label].0);
        while shorten(&mut self.code) {}
        Some(self.code)
    }
}

/// Puts an instruction that is no test before finished code.
pub fn prepend(code: &mut Vec<Instruction>, op: Op) {
    retarget(code, |place| place as u32 + 1);
    code.insert(0, Instruction { op, when: true, target: NO_TARGET });
}

fn retarget(code: &mut [Instruction], new: impl Fn(usize) -> u32) {
    for test in code.iter_mut().filter(|it| it.target != NO_TARGET) {
        test.target = new(test.target as usize);
    }
}

/// Takes out plain jumps that are not needed, and says whether there were any.
fn shorten(code: &mut Vec<Instruction>) -> bool {
    let is_jump = |it: &Instruction| matches!(it.op, Op::Always);
    // Every circle passes a test, so this ends. After it, nothing jumps to a plain jump.
    for index in (0..code.len()).rev() {
        while let Some(onward) = code.get(code[index].target as usize).filter(|it| is_jump(it)) {
            code[index].target = onward.target;
        }
    }
    let (mut kept, mut places) = (Vec::<Instruction>::new(), Vec::with_capacity(code.len()));
    for (after, instruction) in (1..).zip(code.iter()) {
        places.push(kept.len() as u32);
        match kept.last_mut() {
            _ if !is_jump(instruction) => kept.push(*instruction),
            _ if instruction.target == after => {}
            Some(before) if is_jump(before) => {}
            Some(test) if test.target == after => {
                (test.when, test.target) = (!test.when, instruction.target);
            }
            _ => kept.push(*instruction),
        }
    }
    retarget(&mut kept, |place| places[place]);
    std::mem::replace(code, kept).len() > code.len()
}
