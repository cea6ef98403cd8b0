//! Machine code that reads and paints the tiles of cells and fences.

use bytemuck::cast_slice;
use dynasmrt::x64::Rq::{RAX, RCX};
use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi};

use super::emitter::{Emitter, Flag, Table, asm};
use crate::compile::bytecode::op::{OUTSIDE, Op, Reg};
use crate::compile::sites::StoredSite;
use crate::rules::{Glyph, Point, TileId};
use crate::world::{Board, Look};

/// Each routine has its own tables of the stored sites, unless there are more than this.
const MAX_STORED: usize = 1 << 14;
const _: () = assert!(size_of::<TileId>() == 1 && size_of::<Glyph>() == 4);

/// A part of a [`Look`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Part {
    Tile,
    Glyph,
}

impl<'a> Emitter<'_, 'a> {
    pub(super) fn terrain(&mut self, op: Op) -> Option<()> {
        match op {
            Op::On { at, ground } => {
                if self.constant(at).and_then(|at| self.is_stored_on(Point(at), ground)).is_none() {
                    self.load(RAX, at);
                    self.is_on(ground)
                }
            }
            // The slow path makes the sum again.
            Op::Onto { to, a, b, ground } if to != a && to != b => {
                self.offset(to, a, b);
                self.is_on(ground)
            }
            Op::Glyph { to, at } => {
                let slow = self.slow();
                self.load(RAX, at);
                self.any_site(slow);
                self.look(Part::Glyph);
                self.store(to)
            }
            Op::Paint { at, tile } => self.paint(at, tile)?,
            Op::Fence { to, cell, heading } => self.fence(to, cell, heading)?,
            _ => return None,
        }
        Some(())
    }

    /// Tests the cell or fence in `rax`.
    fn is_on(&mut self, number: u32) {
        let ground = &self.core.tables.grounds[number as usize];
        self.any_site(self.exit(ground[usize::from(OUTSIDE)]));
        self.look(Part::Tile);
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
        self.see_context();
        self.read_field(stored.bits)?;
        asm!(self; mov ecx, passing; bt ecx, eax);
        self.branch(Flag::Carry);
        Some(())
    }

    /// Turns the cell or fence in `rax` into its site.
    fn any_site(&mut self, miss: DynamicLabel) {
        let board @ &Board { rows, cols, .. } = self.board();
        if !board.topology.fenced {
            return self.site(miss);
        }
        let first_floor = board.point(board.cell_count()).floor();
        asm!(self; mov rcx, rax; shr rcx, 48; sub ecx, first_floor as i32; cmp ecx, 2; jae >of_cell
            ; mov edx, eax; and edx, 0xFF_FFFF; cmp edx, cols as i32; ja =>miss
            ; shr rax, 24; and eax, 0xFF_FFFF; cmp eax, rows as i32; ja =>miss
            ; imul ecx, ecx, rows as i32 + 1; add eax, ecx; imul eax, eax, cols as i32 + 1
            ; lea eax, [rax + rdx + board.cell_count() as i32]; jmp >sited; of_cell:);
        self.site(miss);
        asm!(self; sited:);
    }

    /// Turns the site in `rax` into a part of what is there now.
    fn look(&mut self, part: Part) {
        let layout = self.core.layout;
        if !layout.terrain.is_empty() {
            self.stored_number();
            asm!(self; test ecx, ecx; jz >unstored);
            self.see_context();
            if layout.terrain.len() > MAX_STORED {
                let slow = self.slow();
                asm!(self; jmp =>slow);
            } else {
                self.find_stored();
                asm!(self; mov rax, [rbx + rsi * 8]; shr rax, cl; and eax, edi; add eax, [rdx + 8]);
                self.table(Table::Looks(part), || parts_of_looks(&layout.terrain, part));
                asm!(self; movsxd rax, DWORD [rdx + rax * 4]; jmp >looked);
            }
        }
        asm!(self; unstored:);
        match part {
            Part::Tile => {
                self.point_at_sites(layout.template.terrain.tiles());
                asm!(self; movzx eax, BYTE [rdx + rax]);
            }
            Part::Glyph => {
                self.point_at_sites(layout.template.terrain.glyphs());
                asm!(self; movsxd rax, DWORD [rdx + rax * 4]);
            }
        }
        asm!(self; looked:);
    }

    /// Points `rdx` at what the layout has for each site, which outlives the code.
    fn point_at_sites<T>(&mut self, items: &'a [T]) {
        assert!(items.len() >= self.board().site_count());
        asm!(self; mov rdx, QWORD items.as_ptr().expose_provenance() as i64);
    }

    /// Puts in `rcx` the place of the site in `rax` among those that are stored, plus 1, or else 0.
    fn stored_number(&mut self) {
        self.point_at_sites(&self.core.layout.site_numbers);
        asm!(self; mov ecx, [rdx + rax * 4]);
    }

    /// Finds the field of the stored site that `rcx` numbers, puts the mask of its values in `rdi`, and
    /// points `rdx` at its entry.
    fn find_stored(&mut self) {
        let stored = &self.core.layout.terrain;
        self.table(Table::StoredSites, || entries(stored));
        asm!(self; lea rcx, [rcx + rcx * 2]; lea rdx, [rdx + rcx * 4 - 12]; mov ecx, [rdx]; mov edi, [rdx + 4]);
        self.split_offset();
    }

    fn paint(&mut self, at: Reg, tile: TileId) -> Option<()> {
        let (layout, slow) = (self.core.layout, self.slow());
        (1..=MAX_STORED).contains(&layout.terrain.len()).then_some(())?;
        let value = |stored: &StoredSite| {
            let rules = &layout.level.rules;
            let value = stored.value_for(Look::plain(rules, tile), rules);
            value.filter(|_| stored.sites.len() == 1).map_or(-1, |value| value as i32)
        };
        self.load(RAX, at);
        self.any_site(slow);
        self.stored_number();
        self.table(Table::Painted(tile), || {
            [-1].into_iter()
                .chain(layout.terrain.iter().map(value))
                .flat_map(i32::to_le_bytes)
                .collect()
        });
        asm!(self; mov eax, [rdx + rcx * 4]; test eax, eax; js =>slow);
        self.find_stored();
        self.write_masked();
        Some(())
    }

    /// Where the edges are not joined, each fence lies the same way from its cell.
    fn fence(&mut self, to: Reg, cell: Reg, heading: Reg) -> Option<()> {
        let (board, known) = (self.board(), self.constant(heading));
        (!board.topology.wraps).then_some(())?;
        self.load(RCX, heading);
        for way in Point::ORTHOGONAL {
            if known.is_none_or(|known| known == way.0) {
                let beside = board.fence(Point::STILL, way)?;
                asm!(self; mov rax, QWORD beside.0; cmp rcx, way.0 as i32; je >crossed);
            }
        }
        asm!(self; jmp =>self.exit(false); crossed:; add rax, [rbx + self.at(cell)]);
        self.store(to);
        self.conclude(true);
        Some(())
    }
}

fn value_count(stored: &StoredSite) -> usize {
    1 << stored.bits.width()
}

/// For each stored site: its field's offset, the mask of its values, and where its looks begin.
fn entries(sites: &[StoredSite]) -> Vec<u8> {
    let mut first_look = 0;
    let entry = |stored: &StoredSite| {
        first_look += value_count(stored);
        [stored.bits.offset(), value_count(stored) - 1, first_look - value_count(stored)]
    };
    sites.iter().flat_map(entry).flat_map(|number| (number as u32).to_le_bytes()).collect()
}

/// For each value that each field can hold.
fn parts_of_looks(sites: &[StoredSite], part: Part) -> Vec<u8> {
    let looks =
        sites.iter().flat_map(|stored| stored.looks.iter().cycle().take(value_count(stored)));
    let part_of = |look: &Look| if part == Part::Tile { look.tile.0.into() } else { look.glyph };
    cast_slice(&looks.map(part_of).collect::<Vec<Glyph>>()).into()
}
