//! Machine code that finds the pieces on a cell, or the end of a slide.

use dynasmrt::x64::Rq::{RAX, RCX, RSI};
use dynasmrt::{DynasmApi, DynasmLabelApi};

use super::emitter::{Emitter, Flag, asm};
use super::state::List;
use crate::compile::bytecode::course::{COORDINATE_BITS, FIRST_END, UNKNOWN};
use crate::compile::bytecode::op::{Op, Reg};
use crate::compile::bytecode::runway::number_of;
use crate::rules::Point;

/// A cell is compared with so many cells of pieces in line.
const MAX_COMPARED: usize = 64;
/// Stands for no piece.
const NOBODY: i32 = -1;

impl Emitter<'_, '_> {
    pub(super) fn crowds(&mut self, op: Op) -> Option<()> {
        match op {
            Op::Covered { cell, crowd, except } => {
                let yes = self.exit(true);
                self.load(RCX, except);
                self.for_each_on(cell, crowd, |this, _| asm!(this; jmp =>yes))?;
                self.conclude(false)
            }
            Op::Find { to, cell, crowd, except } => {
                self.load(RCX, except);
                self.find_on(cell, crowd)?;
                asm!(self; mov [rbx + self.at(to)], rdx);
                self.branch(Flag::Equal)
            }
            Op::Gather { list, cell, crowd } => {
                let (list, slow) = (self.list(list), self.slow());
                asm!(self; mov rcx, NOBODY);
                self.find_on(cell, crowd)?;
                asm!(self; cmp QWORD [r13 + list + List::CAPACITY], 0; je =>slow
                    ; mov rax, [r13 + list + List::ADDRESS]; mov [rax], rdx; mov [r13 + list + List::LEN], rsi);
            }
            Op::Glide { at, heading, runway, crowd } => {
                let places = self.core.tables.crowds[crowd as usize].if_all_single();
                let places = places.filter(|places| places.len() <= MAX_COMPARED)?;
                self.steps_along(runway, at, heading);
                self.stop_short_of(places, at, heading)
            }
            Op::Follow { to, at, heading, course } => self.follow(to, at, heading, course),
            _ => return None,
        }
        Some(())
    }

    /// Puts in `rsi` whether a piece is on a cell, with the flags for comparing that with 1, and the
    /// piece in `rdx`.
    fn find_on(&mut self, cell: Reg, crowd: u32) -> Option<()> {
        let slow = self.slow();
        asm!(self; xor edx, edx; xor esi, esi);
        self.for_each_on(cell, crowd, |this, piece| asm!(this; mov edx, piece; inc esi))?;
        asm!(self; cmp esi, 1; ja =>slow);
        Some(())
    }

    /// Writes code for each piece of a crowd, which runs if that is on a cell and is not the one in `rcx`.
    fn for_each_on(&mut self, cell: Reg, crowd: u32, visit: impl Fn(&mut Self, i32)) -> Option<()> {
        let bodies = self.core.tables.crowds[crowd as usize].bodies(self.board(), MAX_COMPARED)?;
        self.load(RAX, cell);
        for (place, offsets) in bodies {
            let piece = self.core.map.piece_at(place) as i32;
            let (met, elsewhere) = (self.asm.new_dynamic_label(), self.asm.new_dynamic_label());
            if offsets.is_empty() {
                asm!(self; cmp rax, [rbx + self.at(place)]);
            } else {
                asm!(self; mov rdi, rax; sub rdi, [rbx + self.at(place)]);
                offsets.iter().for_each(|&offset| asm!(self; je =>met; cmp rdi, offset));
            }
            asm!(self; jne =>elsewhere; =>met; cmp rcx, piece; je =>elsewhere);
            visit(self, piece);
            asm!(self; =>elsewhere);
        }
        Some(())
    }

    fn follow(&mut self, to: Reg, at: Reg, heading: Reg, course: u32) {
        let (ends, known) =
            (self.core.tables.courses[course as usize].ends, self.constant(heading));
        let (ends, slow, no) = (self.list(ends), self.slow(), self.exit(false));
        self.load(RAX, heading);
        for (number, way) in (0..).zip(Point::ORTHOGONAL) {
            if known.is_none_or(|known| known == way.0) {
                asm!(self; mov ecx, number; cmp rax, way.0 as i32; je >headed);
            }
        }
        asm!(self; jmp =>no; headed:);
        self.load(RAX, at);
        self.site(no);
        asm!(self; lea rcx, [rcx + rax * 4]; mov rax, [r13 + ends + List::LEN]; add rax, rax; cmp rcx, rax; jae =>no
            ; mov rdx, [r13 + ends + List::ADDRESS]; mov eax, [rdx + rcx * 4]
            ; cmp eax, UNKNOWN as i32; je =>slow; sub eax, FIRST_END as i32; jb =>no
            ; mov ecx, eax; shr eax, COORDINATE_BITS as i8; shl rax, 24
            ; and ecx, (1 << COORDINATE_BITS) - 1; add rax, rcx);
        self.store(to);
        self.conclude(true)
    }

    /// Puts in `rax` the steps that a runway is known to allow.
    fn steps_along(&mut self, runway: u32, at: Reg, heading: Reg) {
        let (lengths, slow) = (self.core.tables.runways[runway as usize].lengths, self.slow());
        let (lengths, cells) = (self.list(lengths), self.board().cell_count());
        if let Some(way) = self.constant(heading).and_then(|it| number_of(Point(it))) {
            asm!(self; mov rcx, QWORD (way * cells) as i64);
        } else {
            self.load(RAX, heading);
            asm!(self; add rax, Point::new(0, 1, 1).0 as i32; mov ecx, eax; and ecx, 0xFF_FFFF; shr rax, 24
                ; cmp ecx, 3; jae =>slow; cmp rax, 3; jae =>slow
                ; lea eax, [rax + rax * 2]; add ecx, eax; imul rcx, rcx, cells as i32);
        }
        self.load(RAX, at);
        self.site(slow);
        asm!(self; add rcx, rax; mov rax, [r13 + lengths + List::LEN]; shl rax, 3; cmp rcx, rax; jae =>slow
            ; mov rdx, [r13 + lengths + List::ADDRESS]; movzx eax, BYTE [rdx + rcx]; sub eax, 1; jb =>slow);
    }

    /// Takes a cell as many steps as `rax` says, or as far as the first of some pieces.
    fn stop_short_of(&mut self, places: &[Reg], at: Reg, heading: Reg) {
        self.load(RCX, heading);
        self.load(RSI, at);
        if places.is_empty() {
            asm!(self; imul rax, rcx);
        } else if let Some(way) =
            self.constant(heading).map(Point).filter(|it| Point::ORTHOGONAL.contains(it))
        {
            // The rotation leaves the steps to a piece on the line, and a vast number for any other.
            for &place in places {
                asm!(self; mov r9, [rbx + self.at(place)]; sub r9, rsi);
                if way.0 < 0 {
                    asm!(self; neg r9);
                }
                asm!(self; ror r9, way.0.trailing_zeros() as i8; dec r9; cmp r9, rax; cmovb rax, r9);
            }
            asm!(self; imul rax, rcx);
        } else {
            // Lengths are taken along the heading, whose sign is in `r8`. `rdi` is that of the whole way.
            asm!(self; mov r8, rcx; sar r8, 63; or r8, 1; imul rcx, r8; imul rax, rcx; mov rdi, rax);
            for &place in places {
                let aside = self.asm.new_dynamic_label();
                asm!(self; mov r9, [rbx + self.at(place)]; sub r9, rsi; imul r9, r8
                    ; lea rax, [r9 - 1]; cmp rax, rdi; jae =>aside
                    ; mov rax, r9; xor edx, edx; div rcx; sub r9, rcx; test rdx, rdx; cmovz rdi, r9; =>aside);
            }
            asm!(self; mov rax, rdi; imul rax, r8);
        }
        asm!(self; add rax, rsi);
        self.store(at)
    }
}
