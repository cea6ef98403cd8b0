//! Machine code for lists, for the variables in a packed state, and for the trail.

use dynasmrt::x64::Rq::{RAX, RCX, RSI};
use dynasmrt::{DynasmApi, DynasmLabelApi};

use super::emitter::{Emitter, Flag, Table, asm};
use crate::compile::StoredVariable;
use crate::compile::bits::Bits;
use crate::compile::bytecode::op::{ListId, Op, Reg};
use crate::compile::bytecode::registers::{Overwritten, Trail};
use crate::compile::bytecode::run::Core;
use crate::rules::{Id, Value, VarId};
use crate::search::Stack;

pub type List = Stack<Value>;

const TRAIL_LEN: i32 = Core::TRAIL + Trail::LEN;
const _: () = assert!(size_of::<Overwritten>() == 16);

impl<'a> Emitter<'_, 'a> {
    pub(super) fn change(&mut self, op: Op) -> Option<()> {
        self.of_lists(op).or_else(|| self.of_state(op))
    }

    fn of_lists(&mut self, op: Op) -> Option<()> {
        match op {
            Op::Clear(list) => asm!(self; mov QWORD [r13 + self.list(list) + List::LEN], 0),
            Op::Length { to, list } => {
                asm!(self; mov rax, [r13 + self.list(list) + List::LEN]);
                self.store(to)
            }
            Op::Tidy { list, .. } | Op::FrontFirst { list, .. } => {
                let slow = self.slow();
                asm!(self; cmp QWORD [r13 + self.list(list) + List::LEN], 1; ja =>slow)
            }
            Op::Listed { list, member } => {
                let members = &self.core.tables.lists[list as usize];
                let least = *members.first()?;
                let bit = |it: &Value| 1_u64.checked_shl(it.abs_diff(least).try_into().ok()?);
                let bits = members.iter().map(bit).try_fold(0, |all, bit| Some(all | bit?))?;
                self.load(RAX, member);
                asm!(self; mov rcx, QWORD least; sub rax, rcx; cmp rax, 64; jae =>self.exit(false)
                    ; mov rcx, QWORD bits as i64; bt rcx, rax);
                self.branch(Flag::Carry)
            }
            Op::Push { list, from } => {
                let (list, slow) = (self.list(list), self.slow());
                self.load(RAX, from);
                asm!(self; mov rcx, [r13 + list + List::LEN]; cmp rcx, [r13 + list + List::CAPACITY]
                    ; jae =>slow; mov rdx, [r13 + list + List::ADDRESS]; mov [rdx + rcx * 8], rax
                    ; inc rcx; mov [r13 + list + List::LEN], rcx);
            }
            Op::Item { to, list, index } => {
                let (list, slow) = (self.list(list), self.slow());
                self.load(RCX, index);
                asm!(self; cmp rcx, [r13 + list + List::LEN]; jae =>slow
                    ; mov rdx, [r13 + list + List::ADDRESS]; mov rax, [rdx + rcx * 8]);
                self.store(to)
            }
            Op::Next { to, list, cursor } => {
                let (list, no) = (self.list(list), self.exit(false));
                self.pass();
                self.load(RCX, cursor);
                asm!(self; cmp rcx, [r13 + list + List::LEN]; jae =>no
                    ; mov rdx, [r13 + list + List::ADDRESS]; mov rax, [rdx + rcx * 8]
                    ; inc rcx; mov [rbx + self.at(cursor)], rcx);
                self.store(to);
                self.conclude(true)
            }
            Op::Count { counter, last } => {
                self.pass();
                self.load(RAX, counter);
                self.compare_with(last);
                asm!(self; jge =>self.exit(false); inc rax);
                self.store(counter);
                self.conclude(true)
            }
            Op::Lap { memory, watched } => {
                let (count, core) = (self.at(memory), self.core);
                self.pass();
                asm!(self; mov rax, [rbx + count]; xor edi, edi; test rax, rax; setz dil
                    ; lea rdx, [rax + 1]; mov [rbx + count], rdx; and rax, rdx);
                for (last, &now) in (memory + 1..).zip(core.tables.lists[watched as usize].iter()) {
                    let last = self.at(last);
                    self.load(RCX, now as Reg);
                    asm!(self; mov rdx, [rbx + last]; mov rsi, rdx; xor rsi, rcx; or rdi, rsi
                        ; test rax, rax; cmovz rdx, rcx; mov [rbx + last], rdx);
                }
                asm!(self; neg rdi);
                self.branch(Flag::Carry)
            }
            _ => return None,
        }
        Some(())
    }

    fn of_state(&mut self, op: Op) -> Option<()> {
        let layout = self.core.layout;
        match op {
            Op::Load { to, base, index } => {
                self.find_register(base, index);
                asm!(self; mov rax, [rbx + rsi * 8]);
                self.store(to)
            }
            Op::Put { base, index, from } => {
                self.find_register(base, index);
                self.load(RAX, from);
                self.remember();
                asm!(self; mov [rbx + rsi * 8], rax);
            }
            Op::Read { to, variable, index } => {
                let mask = match self.constant(index) {
                    Some(index) => {
                        self.read_field(*self.fields_of(variable)?.get(index as usize)?)?
                    }
                    None => self.find_element(variable, index).inspect(|&mask| self.read(mask))?,
                };
                self.value_of(&layout.domains[variable.index()], mask)?;
                self.store(to)
            }
            Op::Ones { to, word, mask, inverted } if is_x86_feature_detected!("popcnt") => {
                self.load(RAX, word);
                asm!(self; xor rax, [rbx + self.at(inverted)]; and rax, [rbx + self.at(mask)]; popcnt rax, rax);
                self.store(to)
            }
            Op::Write { variable, index, from } => {
                let mask = self.find_element(variable, index)?;
                self.number_of(&layout.domains[variable.index()], from)?;
                self.write(mask)
            }
            Op::Has { set, member } => {
                self.find_member(set, member)?;
                asm!(self; mov rax, [rbx + rsi * 8]; bt rax, rcx);
                self.branch(Flag::Carry)
            }
            Op::Include { set, member, present } => {
                self.find_member(set, member)?;
                asm!(self; mov eax, present.into());
                self.write(1)
            }
            Op::Fits { kind, field, value } => {
                self.number_of(&layout.level.domains.fields[kind.index()][field.index()], value)?;
                self.conclude(true)
            }
            Op::Mark(mark) => {
                asm!(self; mov rax, [r12 + TRAIL_LEN]);
                self.store(mark)
            }
            // Each register on the trail had its number checked as it was put there.
            Op::Undo(mark) => {
                self.load(RAX, mark);
                asm!(self; mov rcx, [r12 + TRAIL_LEN]; cmp rcx, rax; jbe >undone
                    ; mov [r12 + TRAIL_LEN], rax; mov r8, [r12 + Core::TRAIL + Trail::ADDRESS]
                    ; again:; dec rcx; lea rdx, [rcx + rcx]
                    ; mov esi, [r8 + rdx * 8]; mov rdi, [r8 + rdx * 8 + 8]; mov [rbx + rsi * 8], rdi
                    ; cmp rcx, rax; ja <again; undone:);
            }
            Op::LookBack(is_on) => self.look_back(is_on),
            _ => return None,
        }
        Some(())
    }

    /// Exchanges each part of the state on the trail with what it was: from the last back, or the reverse.
    fn look_back(&mut self, is_on: bool) {
        let (entry, past_pieces) =
            (size_of::<Overwritten>() as i32, self.core.map.past_pieces as i32);
        asm!(self; cmp BYTE [r12 + Core::IS_LOOKING_BACK], is_on.into(); je >exchanged
            ; mov BYTE [r12 + Core::IS_LOOKING_BACK], is_on.into()
            ; mov rcx, [r12 + TRAIL_LEN]; mov rdx, [r12 + Core::TRAIL + Trail::ADDRESS]);
        match is_on {
            true => asm!(self; imul rax, rcx, entry; add rdx, rax),
            false => asm!(self; sub rdx, entry),
        }
        asm!(self; again:; sub rcx, 1; jb >exchanged; add rdx, if is_on { -entry } else { entry }
            ; mov esi, [rdx]; cmp esi, past_pieces; jae <again
            ; mov rax, [rbx + rsi * 8]; mov rdi, [rdx + 8]; mov [rdx + 8], rax; mov [rbx + rsi * 8], rdi
            ; jmp <again; exchanged:);
    }

    /// A list's offset from `r13`.
    pub(super) fn list(&self, list: ListId) -> i32 {
        assert!((list as usize) < self.core.tables.lists.len());
        size_of::<List>() as i32 * list as i32
    }

    /// Counts a pass of a loop. The slow path must not follow.
    fn pass(&mut self) {
        let slow = self.slow();
        asm!(self; mov eax, [r12 + Core::PASSES_LEFT]; sub eax, 1; jb =>slow
            ; mov [r12 + Core::PASSES_LEFT], eax);
    }

    /// Puts in `rsi` the number of the register that is so far past `base`.
    fn find_register(&mut self, base: Reg, index: Reg) {
        if let Some(register) =
            self.constant(index).and_then(|it| base.checked_add(it.try_into().ok()?))
            && (register as usize) < self.registers.len()
        {
            return asm!(self; mov esi, register as i32);
        }
        let (slow, base) = (self.slow(), self.at(base) / 8);
        self.load(RSI, index);
        asm!(self; add rsi, base; cmp rsi, self.registers.len() as i32; jae =>slow);
    }

    /// Puts the register in `rsi` on the trail. The slow path must not follow.
    fn remember(&mut self) {
        let slow = self.slow();
        asm!(self; mov rdx, [r12 + TRAIL_LEN]; cmp rdx, [r12 + Core::TRAIL + Trail::CAPACITY]
            ; jae =>slow; lea r8, [rdx + 1]; mov [r12 + TRAIL_LEN], r8
            ; shl rdx, 4; add rdx, [r12 + Core::TRAIL + Trail::ADDRESS]
            ; mov r8, [rbx + rsi * 8]; mov [rdx], esi; mov [rdx + 8], r8);
    }

    /// Puts a field's word in `rsi` and its shift in `rcx`, and gives the mask of its values.
    fn find(&mut self, bits: Bits) -> Option<i32> {
        asm!(self; mov esi, self.at(bits.word as Reg) / 8; mov ecx, bits.shift as i32);
        (bits.mask >> bits.shift).try_into().ok()
    }

    fn fields_of(&self, variable: VarId) -> Option<&'a [Bits]> {
        match &self.core.layout.variables[variable.index()] {
            Some(StoredVariable::Values(fields)) => Some(fields),
            _ => None,
        }
    }

    /// Does what [`Emitter::find`] does.
    fn find_element(&mut self, variable: VarId, index: Reg) -> Option<i32> {
        let fields = self.fields_of(variable)?;
        if let Some(index) = self.constant(index) {
            return self.find(*fields.get(index as usize)?);
        }
        // They are in order, and all as wide.
        let (mask, slow) = (self.find(*fields.last()?)?, self.slow());
        self.table(Table::Offsets(variable), || {
            fields.iter().flat_map(|it| (it.offset() as u32).to_le_bytes()).collect()
        });
        self.load(RAX, index);
        asm!(self; cmp rax, fields.len() as i32; jae =>slow; mov ecx, [rdx + rax * 4]);
        self.split_offset();
        Some(mask)
    }

    /// Likewise, but for one bit.
    fn find_member(&mut self, set: VarId, member: Reg) -> Option<()> {
        let layout = self.core.layout;
        let Some(StoredVariable::Members(flags)) = &layout.variables[set.index()] else {
            return None;
        };
        let (domain, first) = (&layout.domains[set.index()], flags.bit(0).offset() as u64);
        assert!(first + domain.len() <= 64 * self.registers.len() as u64);
        self.number_of(domain, member)?;
        asm!(self; lea ecx, [rax + first as i32]);
        self.split_offset();
        Some(())
    }

    /// Finds the field whose offset is in `rcx`.
    pub(super) fn split_offset(&mut self) {
        asm!(self; mov esi, ecx; shr esi, 6; and ecx, 63);
    }

    /// Puts a field's number in `rax`, and gives the mask of its values.
    pub(super) fn read_field(&mut self, bits: Bits) -> Option<i32> {
        let mask = (bits.mask >> bits.shift).try_into().ok()?;
        asm!(self; mov rax, [rbx + self.at(bits.word as Reg)]; shr rax, bits.shift as i8; and eax, mask);
        Some(mask)
    }

    fn read(&mut self, mask: i32) {
        asm!(self; mov rax, [rbx + rsi * 8]; shr rax, cl; and eax, mask);
    }

    /// Sets the field that has been found to the number in `rax`.
    fn write(&mut self, mask: i32) {
        asm!(self; mov edi, mask);
        self.write_masked()
    }

    /// The same, with the mask of its values in `rdi`.
    pub(super) fn write_masked(&mut self) {
        self.remember();
        asm!(self; shl rdi, cl; not rdi; and rdi, r8; shl rax, cl; or rax, rdi; mov [rbx + rsi * 8], rax);
    }
}
