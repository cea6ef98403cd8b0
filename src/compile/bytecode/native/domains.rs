//! Machine code that turns a value into its number in a domain, and back.

use bytemuck::cast_slice;
use dynasmrt::x64::Rq::RAX;
use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi};

use super::emitter::{Emitter, Table, asm};
use crate::compile::bytecode::op::Reg;
use crate::rules::Value;
use crate::world::{Board, Domain};

/// A value is compared with so many listed ones in line.
const MAX_COMPARED: usize = 32;
/// A wider field than this has no table of its values.
pub const MAX_TABLED_BITS: usize = 16;

impl Emitter<'_, '_> {
    /// Whether there is code for both ways.
    pub(super) fn can_number(&self, domain: &Domain) -> bool {
        i32::try_from(domain.len()).is_ok_and(|size| size > 0)
            && match domain {
                Domain::Range(..) => true,
                Domain::Cells(board) => board == self.board(),
                Domain::Listed(values) => values.len() <= MAX_COMPARED,
            }
    }

    /// Turns the number in `rax`, which is no more than `most`, into a value.
    pub(super) fn value_of(&mut self, domain: &Domain, most: i32) -> Option<()> {
        match domain {
            Domain::Range(0, _) => {}
            Domain::Range(low, _) => asm!(self; mov rcx, QWORD *low; add rax, rcx),
            Domain::Cells(_) if self.can_number(domain) => self.point_of_site(),
            Domain::Listed(values) if most < 1 << MAX_TABLED_BITS => {
                self.look_up(values.clone(), most)
            }
            _ => return None,
        }
        Some(())
    }

    /// The same, by a list.
    pub(super) fn look_up(&mut self, mut values: Vec<Value>, most: i32) {
        values.resize(most as usize + 1, 0);
        self.table(Table::Values(values.clone()), || cast_slice(&values).into());
        asm!(self; mov rax, [rdx + rax * 8]);
    }

    /// Puts in `rax` the number of a value, which is below the domain's size. It keeps `rcx` and `rsi`.
    pub(super) fn number_of(&mut self, domain: &Domain, value: Reg) -> Option<()> {
        let (slow, size) = (self.slow(), i32::try_from(domain.len()).ok()?);
        if let Some(value) = self.constant(value) {
            let number = domain.index_of(value)?;
            asm!(self; mov eax, number as i32);
            return Some(());
        }
        self.can_number(domain).then_some(())?;
        self.load(RAX, value);
        match domain {
            Domain::Range(0, _) => asm!(self; cmp rax, size; jae =>slow),
            Domain::Range(low, _) => {
                asm!(self; mov rdx, QWORD *low; sub rax, rdx; cmp rax, size; jae =>slow)
            }
            Domain::Cells(_) => self.site(slow),
            Domain::Listed(values) => {
                asm!(self; mov rdi, rax; mov eax, size);
                for (number, &listed) in (0..).zip(values) {
                    match i32::try_from(listed) {
                        Ok(small) => asm!(self; cmp rdi, small),
                        Err(_) => asm!(self; mov rdx, QWORD listed; cmp rdi, rdx),
                    }
                    asm!(self; mov edx, number; cmove eax, edx);
                }
                asm!(self; cmp eax, size; je =>slow);
            }
        }
        Some(())
    }

    /// Turns the cell in `rax` into its site, if it is on the board. It keeps `rcx` and `rsi`.
    pub(super) fn site(&mut self, miss: DynamicLabel) {
        let Board { floors, rows, cols, .. } = *self.board();
        asm!(self; mov edx, eax; shr rax, 24; and edx, 0xFF_FFFF; cmp edx, cols as i32; jae =>miss);
        if floors == 1 {
            asm!(self; cmp rax, rows as i32; jae =>miss);
        } else {
            asm!(self; mov edi, eax; shr rax, 24; and edi, 0xFF_FFFF; cmp edi, rows as i32; jae =>miss
                ; cmp eax, floors as i32; jae =>miss; imul eax, eax, rows as i32; add eax, edi);
        }
        asm!(self; imul eax, eax, cols as i32; add eax, edx);
    }

    /// The reverse, on a board that has cells.
    pub(super) fn point_of_site(&mut self) {
        let Board { floors, rows, cols, .. } = *self.board();
        self.divide(cols as i32);
        if floors > 1 {
            asm!(self; mov edi, ecx);
            self.divide(rows as i32);
            asm!(self; shl rax, 24; add rax, rcx; mov ecx, edi);
        }
        asm!(self; shl rax, 24; add rax, rcx);
    }

    /// Divides the number in `rax`, which is below 2³², and puts the remainder in `rcx`.
    pub(super) fn divide(&mut self, by: i32) {
        asm!(self; mov ecx, eax);
        if (by as u32).is_power_of_two() {
            asm!(self; shr eax, by.ilog2() as i8; and ecx, by - 1);
        } else {
            // For such numbers, the high half of the product with this is the exact quotient.
            let reciprocal = u64::MAX / by as u64 + 1;
            asm!(self; mov rdx, QWORD reciprocal as i64; mul rdx; mov eax, edx; imul edx, edx, by; sub ecx, edx);
        }
    }
}
