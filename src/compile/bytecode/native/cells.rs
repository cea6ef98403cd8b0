//! Machine code for cells, directions and what lies on the board.

use dynasmrt::x64::Rq::{self, RAX, RCX};
use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi};

use super::emitter::{Emitter, Flag, Table, asm};
use crate::compile::bytecode::op::{OUTSIDE, Op, Reg};
use crate::compile::bytecode::run::{SAFE_FACTOR, SAFE_POINTS, SMALL_DIRECTIONS};
use crate::rules::{Axis, Binary, Glyph, Point, TileId};
use crate::world::Board;

/// A cell is compared with so many pieces in line.
const MAX_CROWD: usize = 24;
/// As [`SMALL_DIRECTIONS`], but within a floor.
const SMALL_FLAT_DIRECTIONS: [Point; 2] =
    [Point::new(0, 1 << 9, 1 << 9), Point::new(0, 1023, 1023)];
const _: () = assert!(size_of::<TileId>() == 1 && size_of::<Glyph>() == 4);

impl<'a> Emitter<'_, 'a> {
    pub(super) fn board(&self) -> &'a Board {
        self.core.layout.level.board()
    }

    pub(super) fn geometry(&mut self, op: Op) -> Option<()> {
        match op {
            Op::OnBoard(cell) => {
                let miss = self.off_the_board(false);
                self.load(RAX, cell);
                self.site(miss);
                self.conclude(true)
            }
            Op::On { at, ground } => match self.constant(at) {
                Some(at) => self.is_stored_on(Point(at), ground)?,
                None => {
                    self.load(RAX, at);
                    self.is_on(ground)
                }
            },
            // The slow path makes the sum again.
            Op::Onto { to, a, b, ground } if to != a && to != b => {
                self.offset(to, a, b);
                self.is_on(ground)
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
            Op::Glyph { to, at } => {
                let slow = self.slow();
                self.load(RAX, at);
                self.site(slow);
                self.point_at_sites(self.core.layout.template.terrain.glyphs());
                asm!(self; movsxd rax, DWORD [rdx + rax * 4]);
                self.store(to)
            }
            Op::Covered { cell, crowd, except } => {
                let yes = self.exit(true);
                self.for_each_on(cell, crowd, except, |this, _| asm!(this; jmp =>yes))?;
                self.conclude(false)
            }
            Op::Find { to, cell, crowd, except } => {
                let slow = self.slow();
                asm!(self; xor edx, edx; xor esi, esi);
                self.for_each_on(
                    cell,
                    crowd,
                    except,
                    |this, piece| asm!(this; mov edx, piece; inc esi),
                )?;
                asm!(self; cmp esi, 1; ja =>slow; mov [rbx + self.at(to)], rdx);
                self.branch(Flag::Equal)
            }
            _ => return None,
        }
        Some(())
    }

    /// Where a test goes for a point that is no cell, if it gives this off the board.
    fn off_the_board(&mut self, outside: bool) -> DynamicLabel {
        if self.board().topology.fenced { self.slow() } else { self.exit(outside) }
    }

    /// Takes the cell in `rax` by the direction in `rcx`, unless that leaves a hex or wrapping board.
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

    /// Points `rdx` at what the level has for each site, unless the one in `rax` is stored in the state.
    fn point_at_sites<T>(&mut self, items: &'a [T]) {
        let (numbers, cells) = (&self.core.layout.site_numbers, self.board().cell_count());
        assert!(items.len() >= cells);
        if !numbers.is_empty() {
            assert!(numbers.len() >= cells);
            let slow = self.slow();
            asm!(self; mov rdx, QWORD numbers.as_ptr().expose_provenance() as i64
                ; cmp DWORD [rdx + rax * 4], 0; jne =>slow);
        }
        asm!(self; mov rdx, QWORD items.as_ptr().expose_provenance() as i64);
    }

    /// Tests the cell in `rax`.
    fn is_on(&mut self, number: u32) {
        let ground = &self.core.tables.grounds[number as usize];
        let miss = self.off_the_board(ground[usize::from(OUTSIDE)]);
        self.site(miss);
        self.point_at_sites(self.core.layout.template.terrain.tiles());
        asm!(self; movzx eax, BYTE [rdx + rax]);
        self.table(Table::Ground(number), || ground.map(u8::from).into());
        asm!(self; cmp BYTE [rdx + rax], 1);
        self.branch(Flag::Equal)
    }

    fn is_stored_on(&mut self, at: Point, ground: u32) -> Option<()> {
        let (layout, ground) = (self.core.layout, &self.core.tables.grounds[ground as usize]);
        let stored = &layout.terrain[layout.site_number(self.board().site(at)?)?];
        let looks = Some(stored.looks.iter().rev()).filter(|looks| looks.len() < 32)?;
        let passing =
            looks.fold(0, |all, look| all << 1 | i32::from(ground[usize::from(look.tile.0)]));
        self.read_field(stored.bits)?;
        asm!(self; mov ecx, passing; bt ecx, eax);
        self.branch(Flag::Carry);
        Some(())
    }

    /// Leaves the sum in `rax` too.
    fn offset(&mut self, to: Reg, a: Reg, b: Reg) {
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

    /// Writes code for each piece of a crowd, which runs if that is on a cell and is not `except`.
    fn for_each_on(
        &mut self,
        cell: Reg,
        crowd: u32,
        except: Reg,
        visit: impl Fn(&mut Self, i32),
    ) -> Option<()> {
        let places = self.core.tables.crowds[crowd as usize].if_all_single();
        self.load(RAX, cell);
        self.load(RCX, except);
        for &place in places.filter(|places| places.len() <= MAX_CROWD)? {
            let piece = self.core.map.piece_at(place) as i32;
            asm!(self; cmp rax, [rbx + self.at(place)]; jne >elsewhere; cmp rcx, piece; je >elsewhere);
            visit(self, piece);
            asm!(self; elsewhere:);
        }
        Some(())
    }
}
