//! Runs a routine.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::hash::{BuildHasher, Hasher};

use bytemuck::cast_slice;

use super::op::{Instruction, OUTSIDE, Op, Order, Price, Reg, Tables};
use super::registers::{RegisterMap, Trail, site_of};
use crate::compile::bits::Bits;
use crate::compile::{Layout, Objective, StoredVariable, stored_domain};
use crate::eval::operator;
use crate::rules::{Binary, Id, MeterId, NO_GLYPH, Point, TileId, Value, VarId};
use crate::search::{Cost, Successors};
use crate::world::{Board, Domain, Look, PieceId, Site};

/// A run whose loops make more passes than this is left to the evaluator, which knows when to give up.
const MAX_PASSES: u32 = 1 << 22;

pub struct Runner<'a> {
    pub registers: Vec<Value>,
    /// The register that is set to the cost so far, if a routine has a deadline to read it.
    clock: Option<Reg>,
    pub core: Core<'a>,
}

/// All but the registers.
pub struct Core<'a> {
    pub layout: &'a Layout<'a>,
    pub map: RegisterMap<'a>,
    pub tables: Tables<'a>,
    pub objective: Objective<'a>,
    /// Whether the successors' costs are listed, as they need not be where every move costs 1.
    lists_costs: bool,
    board: Board,
    words: usize,
    tiles: &'a [TileId],
    is_terrain_stored: bool,
    domains: Vec<Cow<'a, Domain>>,
    trail: Trail,
    is_looking_back: bool,
    passes_left: u32,
}

impl<'a> Runner<'a> {
    pub fn new(layout: &'a Layout<'a>) -> Self {
        let (map, objective) = (RegisterMap::new(layout), Objective::new(&layout.level.rules));
        let registers = map.first_values();
        let core = Core {
            layout,
            map,
            tables: Tables::default(),
            objective,
            lists_costs: !objective.is_unit(),
            board: *layout.level.board(),
            words: layout.words(),
            is_terrain_stored: !layout.terrain.is_empty(),
            tiles: layout.template.terrain.tiles(),
            domains: (0..layout.variables.len())
                .map(|it| stored_domain(layout.level, it))
                .collect(),
            trail: Trail::new(),
            is_looking_back: false,
            passes_left: MAX_PASSES,
        };
        Self { registers, clock: None, core }
    }

    /// From now on, sets the first minimised meter to the cost so far.
    pub fn keep_time(&mut self) {
        self.clock = Some(self.core.map.meter_before(self.core.objective.first_meter()));
    }

    #[inline(always)]
    pub fn load(&mut self, state: &[u64], cost: Cost) {
        self.core.passes_left = MAX_PASSES;
        self.core.map.load(state, &mut self.registers);
        if let Some(clock) = self.clock {
            self.registers[clock as usize] = self.core.objective.first(cost) as Value;
        }
    }

    /// The passes that loops have made since the state was loaded.
    pub fn passes(&self) -> u32 {
        MAX_PASSES - self.core.passes_left
    }

    /// Gives what the routine ends with, or `None` if it bails. The state is then as it was loaded.
    #[inline(always)]
    pub fn run(&mut self, code: &[Instruction], next: &mut Successors) -> Option<Value> {
        let result = self.core.execute(&mut self.registers, code, next);
        if result.is_none() {
            self.core.look_back(&mut self.registers, false);
            self.core.undo(&mut self.registers, 0);
        }
        result
    }
}

impl Core<'_> {
    #[inline(never)]
    fn execute(
        &mut self,
        registers: &mut [Value],
        code: &[Instruction],
        next: &mut Successors,
    ) -> Option<Value> {
        macro_rules! r {
            ($register:expr) => {
                registers[$register as usize]
            };
        }
        let mut rest = code.iter();
        loop {
            let instruction = rest.next()?;
            let mut test = |holds: bool| {
                if holds == instruction.when {
                    rest = code[instruction.target as usize..].iter();
                }
            };
            match instruction.op {
                Op::Always => test(true),
                Op::Equal(a, b) => test(r![a] == r![b]),
                Op::Less(a, b) => test(r![a] < r![b]),
                Op::OnBoard(cell) => test(site_of(&self.board, Point(r![cell])).is_some()),
                Op::Onto { to, a, b, ground } => {
                    let at = offset(r![a], r![b])?;
                    r![to] = at;
                    let tile = self.tile_at(registers, Point(at));
                    test(self.tables.grounds[ground as usize][usize::from(tile)])
                }
                Op::On { at, ground } => {
                    let tile = self.tile_at(registers, Point(r![at]));
                    test(self.tables.grounds[ground as usize][usize::from(tile)])
                }
                Op::Covered { cell, crowd, except } => {
                    let is_other = |place| self.map.piece_at(place) != r![except];
                    let crowd = &self.tables.crowds[crowd as usize];
                    test(crowd.any_on(&self.board, registers, r![cell], is_other))
                }
                Op::Find { to, cell, crowd, except } => {
                    let mut found = None;
                    let is_second = |place| {
                        let piece = self.map.piece_at(place);
                        piece != r![except] && found.replace(piece).is_some()
                    };
                    if self.tables.crowds[crowd as usize].any_on(
                        &self.board,
                        registers,
                        r![cell],
                        is_second,
                    ) {
                        return None;
                    }
                    r![to] = found.unwrap_or_default();
                    test(found.is_some())
                }
                Op::Fence { to, cell, heading } => {
                    let fence = self.board.fence(Point(r![cell]), Point(r![heading]));
                    r![to] = fence.unwrap_or_default().0;
                    test(fence.is_some())
                }
                Op::Has { set, member } => {
                    let bit = self.bit_of(set, r![member]);
                    test(bit.is_some_and(|bit| bit.get(cast_slice(registers)) == 1))
                }
                Op::Listed { list, member } => {
                    test(self.tables.lists[list as usize].binary_search(&r![member]).is_ok())
                }
                Op::Same { left, right, ordered } => {
                    let lists = &self.tables.lists;
                    test(are_same(&lists[left as usize], &lists[right as usize], ordered))
                }
                Op::Fits { kind, field, value } => test(
                    self.layout.level.domains.fields[kind.index()][field.index()]
                        .contains(r![value]),
                ),
                Op::Next { to, list, cursor } => {
                    let member = self.tables.lists[list as usize].get(r![cursor] as usize).copied();
                    r![to] = member.unwrap_or_default();
                    r![cursor] += 1;
                    self.pass()?;
                    test(member.is_some())
                }
                Op::Count { counter, last } => {
                    let goes_on = r![counter] < r![last];
                    r![counter] += Value::from(goes_on);
                    self.pass()?;
                    test(goes_on)
                }
                Op::Lap { memory, at, heading } => {
                    // By Brent's method: each pass is compared with the one at the last power of two.
                    let now = (r![at], r![heading]);
                    let is_new = r![memory] == 0 || now != (r![memory + 1], r![memory + 2]);
                    r![memory] += 1;
                    if (r![memory] as u64).is_power_of_two() {
                        (r![memory + 1], r![memory + 2]) = now;
                    }
                    self.pass()?;
                    test(is_new)
                }

                Op::Copy { to, from } => r![to] = r![from],
                Op::Offset { to, a, b } => r![to] = offset(r![a], r![b])?,
                Op::Add { to, a, b } => {
                    r![to] = operator::binary(&self.board, Binary::Add, r![a], r![b])?
                }
                Op::Subtract { to, a, b } => {
                    r![to] = operator::binary(&self.board, Binary::Subtract, r![a], r![b])?
                }
                Op::Scale { to, direction, by } => {
                    r![to] = scale(r![direction], r![by])
                        .or_else(|| self.binary(Binary::Scale, r![direction], r![by]))?
                }
                Op::Binary { to, operator, a, b } => {
                    r![to] = self.binary(operator, r![a], r![b])?
                }
                Op::Sign { to, from } => r![to] = r![from].signum(),
                Op::Along { to, axis, point } => r![to] = Point(r![point]).along(axis),
                Op::Unary { to, operator, from } => r![to] = self.unary(operator, r![from])?,
                Op::Cell { to, floor, row, col } => {
                    r![to] = self.board.wrap(Point::checked(r![floor], r![row], r![col])?).0
                }
                Op::Glyph { to, at } => {
                    let site = self.board.site(Point(r![at]));
                    r![to] = site.map_or(NO_GLYPH, |site| self.look(registers, site).glyph).into()
                }
                Op::Distance { to, atlas, source, target } => {
                    let atlas = &mut self.tables.atlases[atlas as usize];
                    r![to] = atlas.distance(&self.board, r![source], r![target])
                }
                Op::Advance { to, from, by } => {
                    r![to] =
                        r![from].checked_add(r![by]).filter(|&it| r![by] >= 0 && it < Value::MAX)?
                }
                Op::Load { to, base, index } => r![to] = r![base + r![index] as Reg],
                Op::Read { to, variable, index } => {
                    let number = self.bits_of(variable, r![index])?.get(cast_slice(registers));
                    r![to] = self.domains[variable.index()].value(number)
                }
                Op::Item { to, list, index } => {
                    r![to] = *self.tables.lists[list as usize].get(r![index] as usize)?
                }
                Op::Digest { to, locals } => r![to] = self.digest(registers, locals),
                Op::Length { to, list } => r![to] = self.tables.lists[list as usize].len() as Value,
                Op::Glide { at, heading, ground, crowd } => {
                    r![at] = self.glide(registers, (r![at], r![heading]), ground, crowd)
                }

                Op::Clear(list) => self.tables.lists[list as usize].clear(),
                Op::Push { list, from } => self.tables.lists[list as usize].push(r![from]),
                Op::Gather { list, cell, crowd } => self.gather(registers, list, r![cell], crowd),
                Op::Members { list, variable } => self.members(registers, list, variable)?,
                Op::Lookup { list, index, key } => self.look_up(list, index, r![key]),
                Op::Tidy { list, order } => self.tidy(registers, list, order)?,
                Op::FrontFirst { list, heading } => {
                    self.front_first(registers, list, Point(r![heading]))
                }

                Op::Put { base, index, from } => {
                    let (register, value) = (base + r![index] as Reg, r![from]);
                    self.trail.push((register, std::mem::replace(&mut r![register], value)));
                }
                Op::Write { variable, index, from } => {
                    let number = self.domains[variable.index()].index_of(r![from])?;
                    self.put_bits(registers, self.bits_of(variable, r![index])?, number)
                }
                Op::Include { set, member, present } => match self.bit_of(set, r![member]) {
                    Some(bit) => self.put_bits(registers, bit, present.into()),
                    None if present => return None,
                    None => {}
                },
                Op::Empty(set) => self.empty(registers, set)?,
                Op::Paint { at, tile } => self.paint(registers, Point(r![at]), tile)?,
                Op::Repaint { sites, ground, tile } => {
                    self.repaint(registers, sites, ground, tile)?
                }

                Op::Mark(mark) => r![mark] = self.trail.len() as Value,
                Op::Undo(mark) => self.undo(registers, r![mark] as usize),
                Op::LookBack(is_on) => self.look_back(registers, is_on),
                Op::Emit(price) => self.emit(registers, None, price, next)?,
                Op::EmitMoved { place, cell, price } => {
                    let moved =
                        (self.map.lone_cell(place)?, site_of(&self.board, Point(r![cell]))?);
                    self.emit(registers, Some(moved), price, next)?
                }
                Op::End(result) => return Some(r![result]),
                Op::Bail => return None,
            }
        }
    }

    #[inline(always)]
    fn pass(&mut self) -> Option<()> {
        self.passes_left = self.passes_left.checked_sub(1)?;
        Some(())
    }

    #[inline(never)]
    fn binary(&self, operator: Binary, a: Value, b: Value) -> Option<Value> {
        operator::binary(&self.board, operator, a, b)
    }

    #[inline(never)]
    fn unary(&self, operator: u32, value: Value) -> Option<Value> {
        operator::unary(&self.board, self.tables.operators[operator as usize], value)
    }

    #[inline(always)]
    fn look(&self, registers: &[Value], site: Site) -> Look {
        match self.layout.site_number(site).map(|number| &self.layout.terrain[number]) {
            Some(stored) => stored.looks[stored.bits.get(cast_slice(registers)) as usize],
            None => self.layout.template.terrain.look(site),
        }
    }

    #[inline(always)]
    fn tile_at(&self, registers: &[Value], at: Point) -> u8 {
        match site_of(&self.board, at).or_else(|| self.board.site(at)) {
            Some(site) if self.is_terrain_stored => self.look(registers, site).tile.0,
            Some(site) => self.tiles[site].0,
            None => OUTSIDE,
        }
    }

    #[inline(never)]
    fn glide(&self, registers: &[Value], line: (Value, Value), ground: u32, crowd: u32) -> Value {
        let ground = &self.tables.grounds[ground as usize];
        let is_open = |cell| ground[usize::from(self.tile_at(registers, cell))];
        if !is_open(Point(line.0)) {
            return line.0;
        }
        self.tables.crowds[crowd as usize].glide(&self.board, registers, line, is_open)
    }

    #[inline(always)]
    fn bits_of(&self, variable: VarId, index: Value) -> Option<Bits> {
        match &self.layout.variables[variable.index()] {
            Some(StoredVariable::Values(fields)) => fields.get(index as usize).copied(),
            _ => None,
        }
    }

    /// `None` for a value that the set cannot hold.
    #[inline(always)]
    fn bit_of(&self, set: VarId, member: Value) -> Option<Bits> {
        match &self.layout.variables[set.index()] {
            Some(StoredVariable::Members(flags)) => {
                Some(flags.bit(self.domains[set.index()].index_of(member)?))
            }
            _ => None,
        }
    }

    #[inline(always)]
    fn put_bits(&mut self, registers: &mut [Value], bits: Bits, number: u64) {
        self.trail.push((bits.word as Reg, registers[bits.word]));
        bits.put(bytemuck::cast_slice_mut(registers), number);
    }

    #[inline(never)]
    fn empty(&mut self, registers: &mut [Value], set: VarId) -> Option<()> {
        let Some(StoredVariable::Members(flags)) = &self.layout.variables[set.index()] else {
            return None;
        };
        flags
            .parts()
            .for_each(|(word, mask)| self.put_bits(registers, Bits { word, shift: 0, mask }, 0));
        Some(())
    }

    #[inline(never)]
    fn paint(&mut self, registers: &mut [Value], at: Point, tile: TileId) -> Option<()> {
        let (site, rules) = (self.board.site(at)?, &*self.layout.level.rules);
        if self.look(registers, site).is_like(Look::plain(rules, tile), rules) {
            return Some(());
        }
        let number = self.layout.site_number(site)?;
        (self.layout.terrain[number].sites.len() == 1).then_some(())?;
        self.paint_stored(registers, number, tile)
    }

    fn paint_stored(&mut self, registers: &mut [Value], number: usize, tile: TileId) -> Option<()> {
        let (stored, rules) = (&self.layout.terrain[number], &*self.layout.level.rules);
        let look =
            stored.looks.iter().position(|it| it.is_like(Look::plain(rules, tile), rules))?;
        self.put_bits(registers, stored.bits, look as u64);
        Some(())
    }

    #[inline(never)]
    fn repaint(
        &mut self,
        registers: &mut [Value],
        sites: u32,
        ground: u32,
        tile: TileId,
    ) -> Option<()> {
        for index in 0..self.tables.lists[sites as usize].len() {
            let number = self.tables.lists[sites as usize][index] as usize;
            let now = self.look(registers, self.layout.terrain[number].sites[0]).tile;
            if self.tables.grounds[ground as usize][now.index()] {
                self.paint_stored(registers, number, tile)?;
            }
        }
        Some(())
    }

    #[inline(never)]
    fn digest(&self, registers: &[Value], locals: u32) -> Value {
        let locals = self.tables.lists[locals as usize].iter().map(|&it| &registers[it as usize]);
        let mut hasher = foldhash::fast::FixedState::default().build_hasher();
        registers[..self.map.past_pieces as usize]
            .iter()
            .chain(locals)
            .for_each(|&it| hasher.write_i64(it));
        hasher.finish() as Value
    }

    #[inline(never)]
    fn gather(&mut self, registers: &[Value], list: u32, cell: Value, crowd: u32) {
        let list = &mut self.tables.lists[list as usize];
        list.clear();
        self.tables.crowds[crowd as usize].any_on(&self.board, registers, cell, |place| {
            list.push(self.map.piece_at(place));
            false
        });
    }

    #[inline(never)]
    fn members(&mut self, registers: &[Value], list: u32, variable: VarId) -> Option<()> {
        let (list, words) = (&mut self.tables.lists[list as usize], cast_slice(registers));
        let domain = &self.domains[variable.index()];
        list.clear();
        match self.layout.variables[variable.index()].as_ref()? {
            StoredVariable::Values(fields) => {
                list.extend(fields.iter().map(|bits| domain.value(bits.get(words))))
            }
            StoredVariable::Members(flags) => {
                flags.for_each(words, |number| list.push(domain.value(number)))
            }
        }
        Some(())
    }

    #[inline(never)]
    fn look_up(&mut self, list: u32, index: u32, key: Value) {
        let members = self.tables.indexes[index as usize].get(&key);
        members.map_or(&[][..], |it| it).clone_into(&mut self.tables.lists[list as usize]);
    }

    /// Gives `None` where it would take the pieces' variables to put them in order.
    #[inline(never)]
    fn tidy(&mut self, registers: &[Value], list: u32, order: Order) -> Option<()> {
        let (list, map) = (&mut self.tables.lists[list as usize], &self.map);
        let at = |id: Value| registers[map.place(id as PieceId) as usize];
        match order {
            Order::Written => make_set(list),
            Order::Cells => list.sort_unstable(),
            Order::Pieces => list.sort_unstable_by_key(|&id| (at(id), id)),
        }
        list.dedup();
        if order == Order::Pieces && list.windows(2).any(|pair| at(pair[0]) == at(pair[1])) {
            let glyph_read = self.layout.level.rules.survey.glyph_read;
            let likeness = |id: Value| {
                let piece = map.piece(id as PieceId);
                (
                    at(id),
                    piece.kind,
                    &piece.shape,
                    glyph_read.contains(piece.kind).then_some(piece.glyph),
                )
            };
            list.sort_by_key(|&id| (likeness(id), map.origin(id as PieceId)));
            let has_fields = |id: Value| !map.piece(id as PieceId).fields.is_empty();
            if list.windows(2).any(|it| has_fields(it[0]) && likeness(it[0]) == likeness(it[1])) {
                return None;
            }
        }
        Some(())
    }

    #[inline(never)]
    fn front_first(&mut self, registers: &[Value], list: u32, heading: Point) {
        self.tables.lists[list as usize].sort_by_key(|&id| {
            let at = Point(registers[self.map.place(id as PieceId) as usize]);
            let cells = self.map.piece(id as PieceId).shape.cells(&self.board, at);
            Reverse(cells.map(|cell| self.board.lead(cell, heading)).max())
        });
    }

    #[inline(always)]
    fn undo(&mut self, registers: &mut [Value], mark: usize) {
        while self.trail.len() > mark
            && let Some((register, value)) = self.trail.pop()
        {
            registers[register as usize] = value;
        }
    }

    /// Locals keep their values.
    #[inline(never)]
    fn look_back(&mut self, registers: &mut [Value], is_on: bool) {
        let of_state = self.trail.iter_mut().filter(|change| change.0 < self.map.past_pieces);
        let exchange = |(register, value): &mut (Reg, Value)| {
            std::mem::swap(&mut registers[*register as usize], value)
        };
        match (std::mem::replace(&mut self.is_looking_back, is_on), is_on) {
            (false, true) => of_state.rev().for_each(exchange),
            (true, false) => of_state.for_each(exchange),
            _ => {}
        }
    }

    #[inline(never)]
    fn pack_wide(
        &mut self,
        registers: &[Value],
        moved: Option<(Bits, Site)>,
        next: &mut Successors,
    ) -> Option<()> {
        self.map.pack(registers, &self.trail, moved, next.room(1, self.words).0)
    }

    #[inline(always)]
    fn emit(
        &mut self,
        registers: &[Value],
        moved: Option<(Bits, Site)>,
        price: Price,
        next: &mut Successors,
    ) -> Option<()> {
        if self.words == 1 {
            let mut word = [0];
            self.map.pack(registers, &self.trail, moved, &mut word)?;
            next.push_word(word[0]);
        } else {
            self.pack_wide(registers, moved, next)?;
            next.keep(self.words);
        }
        if self.lists_costs {
            next.costs.push(match price {
                Price::Fixed(cost) => self.tables.costs[cost as usize],
                Price::Metered => {
                    let meters = &registers[self.map.meter_before(MeterId::TIME) as usize..];
                    let cost = self.objective.between(meters, &meters[self.map.meter_count()..]);
                    self.objective.check(cost).ok().map(|()| cost)?
                }
            });
        }
        Some(())
    }
}

/// `None` well before a coordinate is too large to hold.
#[inline(always)]
fn offset(a: Value, b: Value) -> Option<Value> {
    const HALF: Point = Point::new(1 << 11, 1 << 21, 1 << 21);
    const FULL: Point = Point::new(Point::MAX_FLOOR, Point::MAX_COORDINATE, Point::MAX_COORDINATE);
    let sum = a.wrapping_add(b);
    (sum.wrapping_add(HALF.0) & !FULL.0 == 0).then_some(sum)
}

/// `None` unless both are so small that no coordinate can be too large.
#[inline(always)]
fn scale(direction: Value, by: Value) -> Option<Value> {
    const HALF: Point = Point::new(2, 2, 2);
    const FULL: Point = Point::new(3, 3, 3);
    (direction.wrapping_add(HALF.0) & !FULL.0 == 0 && by.unsigned_abs() < 1 << 10)
        .then(|| direction * by)
}

/// Keeps the first of each value.
pub fn make_set(members: &mut Vec<Value>) {
    let mut seen = foldhash::HashSet::default();
    members.retain(|&member| seen.insert(member));
}

#[inline(never)]
fn are_same(left: &[Value], right: &[Value], ordered: bool) -> bool {
    let sorted = |members: &[Value]| {
        let mut members = members.to_vec();
        members.sort_unstable();
        members
    };
    left == right || !ordered && left.len() == right.len() && sorted(left) == sorted(right)
}
