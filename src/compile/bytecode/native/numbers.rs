//! Machine code for comparisons and sums.

use dynasmrt::x64::Rq::{RAX, RCX};
use dynasmrt::{DynasmApi, DynasmLabelApi};

use super::emitter::{Emitter, Flag, asm};
use crate::compile::bytecode::op::{Op, Reg};
use crate::rules::{Binary, Comparison, INFINITE, Unary, Value};

/// Numbers of less than this size divide faster, and cannot overflow.
const SMALL: Value = 1 << 30;

impl Emitter<'_, '_> {
    pub(super) fn arithmetic(&mut self, op: Op) -> Option<()> {
        match op {
            Op::Equal(a, b) | Op::Less(a, b) => {
                self.load(RAX, a);
                self.compare_with(b);
                self.branch(if let Op::Less(..) = op { Flag::Less } else { Flag::Equal })
            }
            Op::Copy { to, from } => {
                self.load(RAX, from);
                self.store(to)
            }
            Op::Sign { to, from } => {
                self.load(RCX, from);
                asm!(self; xor eax, eax; test rcx, rcx; setg al; sar rcx, 63; or rax, rcx);
                self.store(to)
            }
            Op::Advance { to, from, by } => {
                let slow = self.slow();
                self.load(RAX, from);
                self.load(RCX, by);
                asm!(self; test rcx, rcx; js =>slow; add rax, rcx; jo =>slow; cmp rax, r14; je =>slow);
                self.store(to)
            }
            Op::Add { to, a, b } => self.binary(Binary::Add, to, a, b)?,
            Op::Subtract { to, a, b } => self.binary(Binary::Subtract, to, a, b)?,
            Op::Multiply { to, a, b } => self.binary(Binary::Multiply, to, a, b)?,
            Op::Remainder { to, a, b } => self.binary(Binary::Remainder, to, a, b)?,
            Op::Binary { to, operator, a, b } => self.binary(operator, to, a, b)?,
            Op::Unary { to, operator, from } => {
                self.unary(self.core.tables.operators[operator as usize], to, from)?
            }
            _ => return None,
        }
        Some(())
    }

    fn unary(&mut self, operator: Unary, to: Reg, from: Reg) -> Option<()> {
        let slow = self.slow();
        self.load(RAX, from);
        match operator {
            Unary::Not => asm!(self; xor rax, 1),
            Unary::Negate | Unary::Reverse => {
                asm!(self; cmp rax, r14; je =>slow; neg rax; jo =>slow)
            }
            Unary::Abs => asm!(self; mov rcx, rax; neg rax; jo =>slow; cmovs rax, rcx),
            Unary::Digit => asm!(self; sub rax, i32::from(b'0'); cmp rax, 10; jae =>slow),
            Unary::Clockwise => self.clockwise()?,
            _ => return None,
        }
        self.store(to);
        Some(())
    }

    fn binary(&mut self, operator: Binary, to: Reg, a: Reg, b: Reg) -> Option<()> {
        let slow = self.slow();
        if let (Binary::Divide | Binary::Remainder, Some(by @ 1..SMALL)) =
            (operator, self.constant(b))
        {
            // Adding a multiple of the divisor leaves no small number negative.
            let times = SMALL / by;
            self.load(RAX, a);
            asm!(self; add rax, (times * by) as i32; mov rdx, rax; shr rdx, 32; jnz =>slow);
            self.divide(by as i32);
            match operator {
                Binary::Divide => asm!(self; sub rax, times as i32),
                _ => asm!(self; mov eax, ecx),
            }
            self.store(to);
            return Some(());
        }
        for (register, operand) in [(RAX, a), (RCX, b)] {
            self.load(register, operand);
            if matches!(operator, Binary::Add | Binary::Subtract | Binary::Multiply)
                && self.constant(operand).is_none_or(|it| it == INFINITE)
            {
                asm!(self; cmp Rq(register), r14; je =>slow);
            }
        }
        match operator {
            Binary::Add => asm!(self; add rax, rcx; jo =>slow),
            Binary::Subtract => asm!(self; sub rax, rcx; jo =>slow),
            Binary::Multiply => asm!(self; imul rax, rcx; jo =>slow),
            Binary::Divide | Binary::Remainder => {
                for operand in [RAX, RCX] {
                    asm!(self; lea rdx, [Rq(operand) + SMALL as i32]; shr rdx, 31; jnz =>slow);
                }
                // A remainder is never negative, and the quotient is rounded to match.
                asm!(self; test ecx, ecx; jz =>slow; cdq; idiv ecx; test edx, edx; jns >rounded
                    ; test ecx, ecx; js >negative; add edx, ecx; dec eax; jmp >rounded
                    ; negative:; sub edx, ecx; inc eax; rounded:);
                match operator {
                    Binary::Divide => asm!(self; movsxd rax, eax),
                    _ => asm!(self; mov eax, edx),
                }
            }
            Binary::Min => asm!(self; cmp rcx, rax; cmovl rax, rcx),
            Binary::Max => asm!(self; cmp rcx, rax; cmovg rax, rcx),
            Binary::Compare(comparison) | Binary::CompareAlong { comparison, .. } => {
                asm!(self; cmp rax, rcx);
                match comparison {
                    Comparison::Equal => asm!(self; sete al),
                    Comparison::NotEqual => asm!(self; setne al),
                    Comparison::Less => asm!(self; setl al),
                    Comparison::LessOrEqual => asm!(self; setle al),
                    Comparison::Greater => asm!(self; setg al),
                    Comparison::GreaterOrEqual => asm!(self; setge al),
                }
                asm!(self; movzx eax, al)
            }
            Binary::Shift => self.shift(),
            Binary::Between | Binary::Manhattan => self.measure(operator)?,
            _ => return None,
        }
        self.store(to);
        Some(())
    }
}
