//! Machine code that unpacks the pieces of a state, and that lists a successor.
//!
//! Each piece has a *key*: the number of its place, followed by those of its variables. Alike pieces
//! are stored in the order of their keys.

use dynasmrt::x64::Rq::{RAX, RCX};
use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi};

use super::domains::MAX_TABLED_BITS;
use super::emitter::{Emitter, Flag, asm};
use crate::compile::bits::{Bits, Flags};
use crate::compile::bytecode::op::{ListId, Price, Reg};
use crate::compile::bytecode::registers::Stored;
use crate::compile::pieces::Slot;
use crate::compile::{Group, Places, Storage, StoredMeter};
use crate::rules::{Point, Value};
use crate::search::{Cost, Stack, Successors};
use crate::world::{Domain, PieceId};

/// With more than these, it is faster to pack only what is on the trail, as the interpreter does.
const MAX_PIECES: usize = 48;
const MAX_WORDS: usize = 16;
/// A word for a register that is put aside, a 0, and the keys. It aligns the stack for a call.
pub const SCRATCH_BYTES: i32 = 8 * (MAX_PIECES as i32 + 3);
const _: () = assert!(SCRATCH_BYTES % 16 == 8 && size_of::<Cost>() == 16);
/// Where the keys begin, past the return address of a call.
const KEYS: i32 = 24;

const WORDS: [i32; 3] = parts_of::<u64>(Successors::WORDS);
const COSTS: [i32; 3] = parts_of::<Cost>(Successors::COSTS);

const fn parts_of<T>(stack: i32) -> [i32; 3] {
    [stack + Stack::<T>::ADDRESS, stack + Stack::<T>::LEN, stack + Stack::<T>::CAPACITY]
}

/// The subroutine that lists the state as a successor, at the cost in `rax` and `rdx`. It gives 0 if
/// it has not.
#[derive(Clone, Copy)]
pub enum Packer {
    Unused,
    Called,
    Writing { failure: DynamicLabel },
}

impl<'e, 'a> Emitter<'e, 'a> {
    fn can_unpack(&self, Stored { group, ids, .. }: &Stored) -> bool {
        let domains = self.domains_of(group);
        let has_few_places = match &group.places {
            Places::Anywhere { .. } => {
                (1..1 << 31).contains(&group.places.len()) && self.board().cell_count() > 0
            }
            Places::Listed(poses) => {
                group.class.posed.is_empty() && poses.len() <= 1 << MAX_TABLED_BITS
            }
        };
        has_few_places
            && ids.len() <= MAX_PIECES
            && self.core.layout.words() <= MAX_WORDS
            && group.class.posed.iter().chain(domains).all(|domain| self.can_number(domain))
    }

    fn can_pack(&self) -> bool {
        let (layout, stored) = (self.core.layout, &self.core.map.stored);
        let has_keys = |Stored { group, .. }: &Stored| {
            (!self.is_listed(group) || group.lone().is_some() || self.domains_of(group).is_empty())
                && slots_of(group)
                    .iter()
                    .all(|it| key_parts(it).map(Bits::width).sum::<usize>() < 64)
        };
        layout.words() <= MAX_WORDS
            && !self.core.map.has_strays()
            && stored.iter().map(|it| it.ids.len()).sum::<usize>() <= MAX_PIECES
            && stored.iter().all(|it| self.can_unpack(it) && has_keys(it))
    }

    /// Whether a piece of a group that moves must be looked for among its places, by the slow path.
    fn is_listed(&self, group: &Group) -> bool {
        matches!(group.places, Places::Listed(_))
            && !group.class.is_fixture(&self.core.layout.level.rules)
    }

    fn domains_of(&self, group: &Group) -> &'a [Domain] {
        group.class.domains(self.core.layout.level)
    }

    pub(super) fn unpack(&mut self, groups: ListId) -> Option<()> {
        let core = self.core;
        let groups =
            || core.tables.lists[groups as usize].iter().map(|&it| &core.map.stored[it as usize]);
        let are_few = groups().len() <= MAX_PIECES && core.unpacked.is_none();
        (are_few && groups().all(|it| self.can_unpack(it))).then_some(())?;
        groups().try_for_each(|Stored { group, .. }| match &group.storage {
            Storage::Slots(slots) => slots
                .iter()
                .zip(&group.class.members)
                .try_for_each(|(slot, &id)| self.unpack_slot(group, slot, id)),
            Storage::Occupancy(flags) => self.unpack_flags(group, *flags),
        })
    }

    fn unpack_slot(&mut self, group: &Group, slot: &Slot, id: PieceId) -> Option<()> {
        let most = self.read_field(slot.place)?;
        self.put_in_place(group, id, most)?;
        for (field, (&bits, domain)) in slot.fields.iter().zip(self.domains_of(group)).enumerate() {
            let most = self.read_field(bits)?;
            self.value_of(domain, most)?;
            self.store(self.core.map.field(id, field));
        }
        Some(())
    }

    fn unpack_flags(&mut self, group: &Group, flags: Flags) -> Option<()> {
        let (members, first) = (&group.class.members, flags.bit(0).offset() as i32);
        asm!(self; xor r8d, r8d);
        for (word, mask) in flags.parts() {
            asm!(self; mov rcx, QWORD mask as i64; and rcx, [rbx + self.at(word as Reg)]; jz >taken
                ; again:; cmp r8d, members.len() as i32; jae >taken
                ; bsf rax, rcx; add eax, 64 * word as i32 - first; mov [rsp + r8 * 8 + KEYS], rax; inc r8d
                ; lea rax, [rcx - 1]; and rcx, rax; jnz <again; taken:);
        }
        for (index, &id) in (0..).zip(members) {
            asm!(self; cmp r8d, index; ja >present; mov rax, r14);
            self.store_place(id);
            asm!(self; jmp >placed; present:; mov rax, [rsp + KEYS + 8 * index]);
            self.put_in_place(group, id, flags.len as i32 - 1)?;
            asm!(self; placed:);
        }
        Some(())
    }

    /// Gives a piece the place whose number is in `rax`, and is no more than `most`.
    fn put_in_place(&mut self, group: &Group, id: PieceId, most: i32) -> Option<()> {
        match &group.places {
            Places::Listed(poses) => {
                self.look_up(poses.iter().map(|pose| pose.at.0).collect(), most)
            }
            Places::Anywhere { removable, .. } => {
                if *removable {
                    asm!(self; mov ecx, eax; mov rax, r14; cmp ecx, group.places.len() as i32 - 1; je >found; mov eax, ecx);
                }
                for (field, domain) in group.class.posed.iter().enumerate().rev() {
                    self.divide(domain.len() as i32);
                    asm!(self; mov esi, eax; mov eax, ecx);
                    self.value_of(domain, domain.len() as i32 - 1)?;
                    self.store(self.core.map.field(id, field));
                    asm!(self; mov eax, esi);
                }
                self.point_of_site();
                asm!(self; found:);
            }
        }
        self.store_place(id);
        Some(())
    }

    fn store_place(&mut self, id: PieceId) {
        self.store(self.core.map.place(id));
        self.store(self.core.map.origin(id));
    }

    /// A piece that is `moved` is put on its cell for as long as that takes.
    pub(super) fn emit(&mut self, moved: Option<(Reg, Reg)>, price: Price) -> Option<()> {
        (matches!(self.packer, Packer::Called) || self.can_pack()).then_some(())?;
        if self.core.lists_costs {
            self.price(price)?;
        }
        self.packer = Packer::Called;
        if let Some((place, cell)) = moved {
            asm!(self; mov rcx, [rbx + self.at(place)]; mov [rsp], rcx);
            self.load(RCX, cell);
            asm!(self; mov [rbx + self.at(place)], rcx; call ->pack; mov rcx, [rsp]; mov [rbx + self.at(place)], rcx);
        } else {
            asm!(self; call ->pack);
        }
        let slow = self.slow();
        asm!(self; test eax, eax; jz =>slow);
        Some(())
    }

    /// Whether the latest successor has a bit in a list.
    pub(super) fn is_settled(&mut self, marks: ListId) {
        let ([address, len, _], slow) = (WORDS, self.slow());
        let [first_mark, words, _] = parts_of::<Value>(self.list(marks));
        asm!(self; mov rcx, [r15 + len]; sub rcx, 1; jb =>slow; mov rdx, [r15 + address]; mov rax, [rdx + rcx * 8]
            ; mov rcx, rax; shr rcx, 6; cmp rcx, [r13 + words]; jae =>slow
            ; mov rdx, [r13 + first_mark]; mov rdx, [rdx + rcx * 8]; bt rdx, rax);
        self.branch(Flag::Carry)
    }

    /// Puts a cost in `rax` and `rdx`. Each of up to two meters has one to itself.
    fn price(&mut self, price: Price) -> Option<()> {
        let (core, slow) = (self.core, self.slow());
        if let Price::Fixed(cost) = price {
            let cost = core.tables.costs[cost as usize];
            asm!(self; mov rax, QWORD cost as i64; mov rdx, QWORD (cost >> 64) as i64);
            return Some(());
        }
        let meters = Some(&core.layout.level.rules.survey.objectives).filter(|it| it.len() <= 2)?;
        asm!(self; xor eax, eax);
        for &meter in meters {
            asm!(self; mov rdx, rax; mov rax, [rbx + self.at(core.map.meter_now(meter))]
                ; sub rax, [rbx + self.at(core.map.meter_before(meter))]; js =>slow);
        }
        Some(())
    }

    /// It makes the successor in the room that `r10` points at.
    pub(super) fn write_packer(&mut self) -> Option<()> {
        let Packer::Called = self.packer else { return Some(()) };
        let (core, failure) = (self.core, self.asm.new_dynamic_label());
        let words = core.layout.words() as i32;
        self.packer = Packer::Writing { failure };
        asm!(self; ->pack:);
        if core.lists_costs {
            let [address, len, capacity] = COSTS;
            asm!(self; mov rcx, [r15 + len]; cmp rcx, [r15 + capacity]; jae =>failure
                ; shl rcx, 4; add rcx, [r15 + address]; mov [rcx], rax; mov [rcx + 8], rdx);
        }
        let [address, len, capacity] = WORDS;
        asm!(self; mov r10, [r15 + len]; lea r11, [r10 + words]; cmp r11, [r15 + capacity]; ja =>failure
            ; shl r10, 3; add r10, [r15 + address]);
        for word in 0..words {
            asm!(self; mov rax, [rbx + self.at(word as Reg)]; mov [r10 + 8 * word], rax);
        }
        core.map.stored.iter().try_for_each(|stored| self.pack_group(stored))?;
        core.layout.meters.iter().for_each(|stored| self.pack_meter(stored));
        if core.lists_costs {
            asm!(self; inc QWORD [r15 + COSTS[1]]);
        }
        asm!(self; mov [r15 + len], r11; mov eax, 1; ret; =>failure; xor eax, eax; ret);
        self.packer = Packer::Called;
        Some(())
    }

    fn pack_meter(&mut self, StoredMeter { meter, precision, bits }: &StoredMeter) {
        self.load(RAX, self.core.map.meter_now(*meter));
        asm!(self; mov rcx, QWORD precision.values() as i64; cmp rax, rcx; jb >reduced
            ; mov rsi, QWORD precision.exact as i64; mov rcx, QWORD precision.period as i64
            ; sub rax, rsi; xor edx, edx; div rcx; lea rax, [rsi + rdx]; reduced:);
        self.clear(bits.word, bits.mask);
        self.insert(*bits);
    }

    fn pack_group(&mut self, Stored { group, ids, .. }: &Stored) -> Option<()> {
        let (map, end) = (&self.core.map, self.asm.new_dynamic_label());
        let has_variables = !(group.class.posed.is_empty() && self.domains_of(group).is_empty());
        if self.is_listed(group) {
            let slow = self.slow();
            self.if_moved(ids, slow);
            if !has_variables {
                return Some(());
            }
        } else if !has_variables && map.stored.len() > 1 {
            let moved = self.asm.new_dynamic_label();
            self.if_moved(ids, moved);
            asm!(self; jmp =>end; =>moved);
        }
        match &group.storage {
            Storage::Slots(slots) => self.pack_slots(group, slots, ids)?,
            Storage::Occupancy(flags) => self.pack_flags(group, *flags, ids)?,
        }
        asm!(self; =>end);
        Some(())
    }

    fn if_moved(&mut self, ids: &[PieceId], exit: DynamicLabel) {
        let map = &self.core.map;
        for &id in ids {
            asm!(self; mov rax, [rbx + self.at(map.place(id))]; cmp rax, [rbx + self.at(map.origin(id))]; jne =>exit);
        }
    }

    fn pack_slots(&mut self, group: &Group, slots: &[Slot], ids: &[PieceId]) -> Option<()> {
        if let [id] = *ids {
            self.key(group, id)?;
        } else {
            // Each key is put in order as it comes. The 0 before them ends the search for its place.
            asm!(self; mov QWORD [rsp + KEYS - 8], 0);
            for (index, &id) in (0..).zip(ids) {
                self.key(group, id)?;
                asm!(self; lea rcx, [rsp + KEYS + 8 * index]
                    ; earlier:; mov rdx, [rcx - 8]; cmp rdx, rsi; jbe >in_order
                    ; mov [rcx], rdx; sub rcx, 8; jmp <earlier; in_order:; mov [rcx], rsi);
            }
        }
        if ids.len() > slots.len() {
            let (slow, gone) = (self.slow(), gone_key(group));
            asm!(self; mov rax, QWORD gone; cmp rax, [rsp + KEYS + 8 * slots.len() as i32]; jne =>slow);
        }
        for word in 0..self.core.layout.words() {
            let parts = slots.iter().flat_map(key_parts).filter(|bits| bits.word == word);
            self.clear(word, parts.fold(0, |mask, bits| mask | bits.mask));
        }
        for (index, slot) in (0..).zip(slots) {
            if ids.len() > 1 {
                asm!(self; mov rsi, [rsp + KEYS + 8 * index]);
            }
            for &bits in slot.fields.iter().rev() {
                asm!(self; mov eax, esi; and eax, (bits.mask >> bits.shift) as i32; shr rsi, bits.width() as i8);
                self.insert(bits);
            }
            asm!(self; mov rax, rsi);
            self.insert(slot.place);
        }
        Some(())
    }

    fn pack_flags(&mut self, group: &Group, flags: Flags, ids: &[PieceId]) -> Option<()> {
        let (slow, first, room) =
            (self.slow(), flags.bit(0).offset() as u64, group.class.members.len());
        assert!(first + group.places.len() <= 64 * self.core.layout.words() as u64);
        flags.parts().for_each(|(word, mask)| self.clear(word, mask));
        asm!(self; xor r8d, r8d);
        for &id in ids {
            asm!(self; cmp r14, [rbx + self.at(self.core.map.place(id))]; je >absent);
            self.key_in_play(group, id)?;
            asm!(self; add esi, first as i32; mov ecx, esi; shr ecx, 6; mov rax, [r10 + rcx * 8]
                ; bts rax, rsi; jc =>slow; mov [r10 + rcx * 8], rax; inc r8d; absent:);
        }
        asm!(self; cmp r8d, room as i32; ja =>slow);
        Some(())
    }

    /// Puts a piece's key in `rsi`.
    fn key(&mut self, group: &Group, id: PieceId) -> Option<()> {
        let may_be_gone = group.places.pose(group.places.len() - 1).at == Point::GONE;
        if !may_be_gone {
            return self.key_in_play(group, id);
        }
        // A rule can still see the variables of a removed piece that a variable holds.
        let is_held = self.core.layout.level.rules.survey.held.contains(group.class.kind);
        let done = self.asm.new_dynamic_label();
        let exit = if is_held && !self.domains_of(group).is_empty() { self.slow() } else { done };
        asm!(self; mov rsi, QWORD gone_key(group); cmp r14, [rbx + self.at(self.core.map.place(id))]; je =>exit);
        self.key_in_play(group, id)?;
        asm!(self; =>done);
        Some(())
    }

    fn key_in_play(&mut self, group: &Group, id: PieceId) -> Option<()> {
        let (map, slow) = (&self.core.map, self.slow());
        self.load(RAX, map.place(id));
        match &group.places {
            Places::Anywhere { .. } => {
                self.site(slow);
                asm!(self; mov esi, eax);
            }
            // It has been seen not to have moved.
            Places::Listed(_) if self.is_listed(group) => {
                self.read_field(group.lone()?.place)?;
                asm!(self; mov esi, eax);
            }
            Places::Listed(poses) => {
                asm!(self; mov rcx, QWORD poses.first()?.at.0; cmp rax, rcx; jne =>slow; xor esi, esi)
            }
        }
        for (field, domain) in group.class.posed.iter().enumerate() {
            self.number_of(domain, map.field(id, field))?;
            asm!(self; imul esi, esi, domain.len() as i32; add esi, eax);
        }
        for (field, domain) in self.domains_of(group).iter().enumerate() {
            self.number_of(domain, map.field(id, field))?;
            asm!(self; shl rsi, slots_of(group).first()?.fields[field].width() as i8; add rsi, rax);
        }
        Some(())
    }

    /// Of the successor.
    fn clear(&mut self, word: usize, mask: u64) {
        assert!(word < self.core.layout.words());
        if mask != 0 {
            asm!(self; mov rcx, QWORD !mask as i64; and [r10 + 8 * word as i32], rcx);
        }
    }

    /// Puts the number in `rax` in a field of the successor that is clear.
    fn insert(&mut self, bits: Bits) {
        assert!(bits.word < self.core.layout.words());
        asm!(self; shl rax, bits.shift as i8; or [r10 + 8 * bits.word as i32], rax);
    }
}

fn slots_of(group: &Group) -> &[Slot] {
    if let Storage::Slots(slots) = &group.storage { slots } else { &[] }
}

fn key_parts(slot: &Slot) -> impl Iterator<Item = Bits> {
    [slot.place].into_iter().chain(slot.fields.iter().copied())
}

/// That of a removed piece, which is the greatest.
fn gone_key(group: &Group) -> i64 {
    let fields = slots_of(group).first().into_iter().flat_map(|slot| &slot.fields);
    (group.places.len() as i64 - 1) << fields.map(|bits| bits.width()).sum::<usize>()
}
