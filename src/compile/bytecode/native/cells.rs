//! Machine code for cells and directions.

use dynasmrt::x64::Rq::{self, RAX, RCX};
use dynasmrt::{DynasmApi, DynasmLabelApi};

use super::emitter::{Emitter, asm};
use crate::compile::bytecode::op::{Op, Reg};
use crate::compile::bytecode::run::{SAFE_FACTOR, SAFE_POINTS, SMALL_DIRECTIONS};
use crate::rules::{Axis, Binary, Point};
use crate::world::Board;

/// As [`SMALL_DIRECTIONS`], but within a floor.
const SMALL_FLAT_DIRECTIONS: [Point; 2] =
    [Point::new(0, 1 << 9, 1 << 9), Point::new(0, 1023, 1023)];

impl<'a> Emitter<'_, 'a> {
    pub(super) fn board(&self) -> &'a Board {
        self.core.layout.level.board()
    }

    pub(super) fn geometry(&mut self, op: Op) -> Option<()> {
        match op {
            Op::OnBoard(cell) => {
                self.load(RAX, cell);
                self.site(self.exit(false));
                self.conclude(true)
            }
            Op::Offset { to, a, b } => self.offset(to, a, b),
            Op::Scale { to, direction, by } => {
                let slow = self.slow();
                self.load(RAX, direction);
                self.require_within(SMALL_DIRECTIONS);
                self.load(RCX, by);
                asm!(self; lea rdx, [rcx + SAFE_FACTOR]; cmp rdx, 2 * SAFE_FACTOR; ja =>slow; imul rax, rcx);
                self.store(to)
            }
            Op::Along { to, axis, point } => {
                self.load(RAX, point);
                self.along(RAX, axis);
                self.store(to)
            }
            Op::Cell { to, floor, row, col } => {
                let (slow, Board { floors, rows, cols, .. }) = (self.slow(), *self.board());
                self.load(RAX, row);
                self.load(RCX, col);
                asm!(self; cmp rax, rows as i32; jae =>slow; cmp rcx, cols as i32; jae =>slow
                    ; shl rax, 24; add rax, rcx);
                if self.constant(floor) != Some(0) {
                    self.load(RCX, floor);
                    asm!(self; cmp rcx, floors as i32; jae =>slow; shl rcx, 48; add rax, rcx);
                }
                self.store(to)
            }
            _ => return None,
        }
        Some(())
    }

    /// Takes the cell in `rax` by the direction in `rcx`, unless that leaves a hex board that does not
    /// wrap, or goes more than once round one that does.
    pub(super) fn shift(&mut self) {
        let slow = self.slow();
        asm!(self; lea rsi, [rax + rcx]);
        if self.board().topology.hex {
            asm!(self; mov rcx, rsi);
            for point in [RAX, RCX] {
                self.along(point, Axis::Row);
                asm!(self; sar Rq(point), 1);
            }
            asm!(self; add rsi, rcx; sub rsi, rax);
        }
        let Board { rows, cols, topology, .. } = *self.board();
        if topology.wraps {
            for (axis, size, unit) in
                [(Axis::Row, rows, Point::DOWN), (Axis::Col, cols, Point::RIGHT)]
            {
                asm!(self; mov rax, rsi);
                self.along(RAX, axis);
                asm!(self; mov rdx, QWORD size as i64 * unit.0; lea rcx, [rsi + rdx]; mov rdi, rsi; sub rdi, rdx
                    ; test rax, rax; cmovs rsi, rcx; cmp rax, size as i32; cmovge rsi, rdi);
            }
        }
        asm!(self; mov rax, rsi);
        self.site(slow);
        asm!(self; mov rax, rsi);
    }

    /// Turns the direction in `rax`, if it is a small one on a square board.
    pub(super) fn clockwise(&mut self) -> Option<()> {
        (!self.board().topology.hex && !self.board().topology.floors).then_some(())?;
        self.require_within(SMALL_FLAT_DIRECTIONS);
        asm!(self; mov rcx, rax);
        self.along(RAX, Axis::Col);
        self.along(RCX, Axis::Row);
        asm!(self; shl rax, 24; sub rax, rcx);
        Some(())
    }

    /// Leaves the sum in `rax` too.
    pub(super) fn offset(&mut self, to: Reg, a: Reg, b: Reg) {
        self.load(RAX, a);
        asm!(self; add rax, [rbx + self.at(b)]);
        self.require_within(SAFE_POINTS);
        self.store(to)
    }

    /// Of the point in `rax`.
    fn require_within(&mut self, [half, full]: [Point; 2]) {
        let slow = self.slow();
        asm!(self; mov rdx, QWORD half.0; mov rsi, QWORD !full.0; add rdx, rax; test rdx, rsi; jnz =>slow);
    }

    fn along(&mut self, point: Rq, axis: Axis) {
        match axis {
            Axis::Col => asm!(self; shl Rq(point), 40; sar Rq(point), 40),
            Axis::Row => asm!(self; add Rq(point), 1 << 23; shl Rq(point), 16; sar Rq(point), 40),
            Axis::Floor => {
                asm!(self; mov rdx, QWORD (1 << 47) + (1 << 23); add Rq(point), rdx; sar Rq(point), 48)
            }
        }
    }

    /// The direction to the cell in `rax` from the one in `rcx`, or the steps between them.
    pub(super) fn measure(&mut self, operator: Binary) -> Option<()> {
        let topology = self.board().topology;
        (topology.is_flat() && !topology.fenced).then_some(())?;
        asm!(self; sub rax, rcx);
        self.require_within(SAFE_POINTS);
        if operator == Binary::Manhattan {
            asm!(self; mov rcx, rax);
            for (part, axis) in [(RAX, Axis::Row), (RCX, Axis::Col)] {
                self.along(part, axis);
                asm!(self; mov rdx, Rq(part); neg rdx; cmovns Rq(part), rdx);
            }
            asm!(self; add rax, rcx);
        }
        Some(())
    }
}
