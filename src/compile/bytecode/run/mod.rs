//! Runs a routine.

mod lists;
mod state;

use std::borrow::Cow;
use std::cmp::Reverse;

use bytemuck::cast_slice;

use super::native::Native;
use super::op::{Instruction, ListId, Op, Price, Reg, Tables};
use super::registers::{Overwritten, RegisterMap, Trail, Unpacked, site_of};
use super::script::Script;
use super::settled;
use crate::compile::bits::Bits;
use crate::compile::{Layout, Objective};
use crate::eval::operator;
use crate::rules::{Binary, Id, MeterId, NO_GLYPH, Point, TileId, Value};
use crate::search::{Cost, Successors};
use crate::world::{Board, Domain, Site};
use lists::are_same;
pub use lists::first_of_each;

/// A run whose loops make more passes than this is left to the evaluator, which knows when to give up.
pub const MAX_PASSES: u32 = 1 << 22;

pub struct Runner<'a> {
    pub registers: Vec<Value>,
    /// The register that is set to the cost so far, if a routine has a deadline to read it.
    clock: Option<Reg>,
    pub core: Core<'a>,
}

pub enum Code<'a> {
    Interpreted(Vec<Instruction>),
    Native(Native<'a>),
}

/// How an instruction ends, unless it bails.
pub enum Flow {
    Onward,
    Tested(bool),
    Ended(Value),
}

/// All but the registers.
pub struct Core<'a> {
    pub layout: &'a Layout<'a>,
    pub map: RegisterMap<'a>,
    /// `None` if the pieces are few.
    pub unpacked: Option<Unpacked>,
    pub tables: Tables<'a>,
    pub objective: Objective<'a>,
    /// Whether the successors' costs are listed, as they need not be where every move costs 1.
    pub lists_costs: bool,
    board: Board,
    words: usize,
    tiles: &'a [TileId],
    is_terrain_stored: bool,
    domains: &'a [Cow<'a, Domain>],
    trail: Trail,
    script: Script,
    /// Room to sort pieces in.
    leads: Vec<(Reverse<Value>, Value)>,
    is_looking_back: bool,
    /// Machine code sets this where it may read or change a stored tile or variable. So does a run that bails.
    pub has_seen_context: bool,
    passes_left: u32,
}

impl<'a> Runner<'a> {
    pub fn new(layout: &'a Layout<'a>) -> Self {
        let (map, objective) = (RegisterMap::new(layout), Objective::new(&layout.level.rules));
        let registers = map.first_values();
        let core = Core {
            layout,
            unpacked: Unpacked::of(&map),
            map,
            tables: Tables::default(),
            objective,
            lists_costs: !objective.is_unit(),
            board: *layout.level.board(),
            words: layout.words(),
            is_terrain_stored: !layout.terrain.is_empty(),
            tiles: layout.template.terrain.tiles(),
            domains: &layout.domains,
            trail: Trail::new(Vec::new()),
            script: Script::default(),
            leads: Vec::new(),
            is_looking_back: false,
            has_seen_context: false,
            passes_left: MAX_PASSES,
        };
        Self { registers, clock: None, core }
    }

    /// From now on, sets the first minimised meter to the cost so far.
    pub fn keep_time(&mut self) {
        self.clock = Some(self.core.map.meter_before(self.core.objective.first_meter()));
    }

    pub fn keeps_time(&self) -> bool {
        self.clock.is_some()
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
    pub fn run(&mut self, code: &Code<'a>, next: &mut Successors) -> Option<Value> {
        let result = match code {
            Code::Interpreted(code) => self.core.execute(&mut self.registers, code, next),
            Code::Native(code) => code.run(self, next),
        };
        if result.is_none() {
            self.recover();
        }
        result
    }

    /// Runs a side part, which has no deadline. For `old`, it needs the state `before` the move.
    #[inline(always)]
    pub fn resume(
        &mut self,
        code: &Code<'a>,
        before: Option<&[u64]>,
        after: &[u64],
        next: &mut Successors,
    ) -> Option<Value> {
        let Self { registers, clock, core } = self;
        core.passes_left = MAX_PASSES;
        clock.iter().for_each(|&clock| registers[clock as usize] = 0);
        before.into_iter().for_each(|before| core.put_on_trail(before, registers));
        core.map.load(after, registers);
        let result = self.run(code, next);
        self.core.trail.clear();
        // A run that bails goes back to the state before.
        self.core.unpacked.iter_mut().filter(|_| result.is_none()).for_each(Unpacked::forget);
        result
    }

    #[cold]
    fn recover(&mut self) {
        self.core.look_back(&mut self.registers, false);
        self.core.undo(&mut self.registers, 0);
        self.core.script = Script::default();
        self.core.has_seen_context = true;
    }
}

impl Core<'_> {
    #[cfg(target_arch = "x86_64")]
    pub const TRAIL: i32 = std::mem::offset_of!(Self, trail) as i32;
    #[cfg(target_arch = "x86_64")]
    pub const PASSES_LEFT: i32 = std::mem::offset_of!(Self, passes_left) as i32;
    #[cfg(target_arch = "x86_64")]
    pub const IS_LOOKING_BACK: i32 = std::mem::offset_of!(Self, is_looking_back) as i32;
    #[cfg(target_arch = "x86_64")]
    pub const HAS_SEEN_CONTEXT: i32 = std::mem::offset_of!(Self, has_seen_context) as i32;

    #[inline(never)]
    fn execute(
        &mut self,
        registers: &mut [Value],
        code: &[Instruction],
        next: &mut Successors,
    ) -> Option<Value> {
        let mut rest = code.iter();
        loop {
            let Instruction { op, when, target } = rest.next()?;
            match self.perform(registers, op, next)? {
                Flow::Tested(holds) if holds == *when => rest = code[*target as usize..].iter(),
                Flow::Tested(_) | Flow::Onward => {}
                Flow::Ended(result) => return Some(result),
            }
        }
    }

    #[inline(always)]
    pub fn perform(
        &mut self,
        registers: &mut [Value],
        op: &Op,
        next: &mut Successors,
    ) -> Option<Flow> {
        macro_rules! r {
            ($register:expr) => {
                registers[$register as usize]
            };
        }
        let test = |holds| Some(Flow::Tested(holds));
        match *op {
            Op::Always => return test(true),
            Op::Equal(a, b) => return test(r![a] == r![b]),
            Op::Less(a, b) => return test(r![a] < r![b]),
            Op::OnBoard(cell) => return test(site_of(&self.board, Point(r![cell])).is_some()),
            Op::Onto { to, a, b, ground } => {
                let at = offset(r![a], r![b])?;
                r![to] = at;
                let tile = self.tile_at(registers, Point(at));
                return test(self.tables.grounds[ground as usize][usize::from(tile)]);
            }
            Op::On { at, ground } => {
                let tile = self.tile_at(registers, Point(r![at]));
                return test(self.tables.grounds[ground as usize][usize::from(tile)]);
            }
            Op::Covered { cell, crowd, except } => {
                let is_other = |place| self.map.piece_at(place) != r![except];
                let crowd = &self.tables.crowds[crowd as usize];
                return test(crowd.any_on(&self.board, registers, r![cell], is_other));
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
                return test(found.is_some());
            }
            Op::Fence { to, cell, heading } => {
                let fence = self.board.fence(Point(r![cell]), Point(r![heading]));
                r![to] = fence.unwrap_or_default().0;
                return test(fence.is_some());
            }
            Op::Follow { to, at, heading, course } => {
                let Tables { courses, runways, lists, .. } = &mut self.tables;
                let course = &mut courses[course as usize];
                let ground = (&mut runways[course.runway as usize], &mut lists[..]);
                let end = course.end(self.layout, ground, Point(r![at]), Point(r![heading]));
                r![to] = end.unwrap_or_default().0;
                return test(end.is_some());
            }
            Op::Has { set, member } => {
                let bit = self.bit_of(set, r![member]);
                return test(bit.is_some_and(|bit| bit.get(cast_slice(registers)) == 1));
            }
            Op::Listed { list, member } => {
                return test(self.tables.lists[list as usize].binary_search(&r![member]).is_ok());
            }
            Op::Same { left, right, ordered } => {
                let lists = &self.tables.lists;
                return test(are_same(&lists[left as usize], &lists[right as usize], ordered));
            }
            Op::Fits { kind, field, value } => {
                return test(
                    self.layout.level.domains.fields[kind.index()][field.index()]
                        .contains(r![value]),
                );
            }
            Op::Next { to, list, cursor } => {
                let member = self.tables.lists[list as usize].get(r![cursor] as usize).copied();
                r![to] = member.unwrap_or_default();
                r![cursor] += 1;
                self.pass()?;
                return test(member.is_some());
            }
            Op::Count { counter, last } => {
                let goes_on = r![counter] < r![last];
                r![counter] += Value::from(goes_on);
                self.pass()?;
                return test(goes_on);
            }
            Op::Lap { memory, watched } => {
                // By Brent's method: each pass is compared with the one at the last power of two.
                let pairs = || (memory + 1..).zip(self.tables.lists[watched as usize].iter());
                let is_new = r![memory] == 0 || pairs().any(|(last, &now)| r![last] != r![now]);
                r![memory] += 1;
                if (r![memory] as u64).is_power_of_two() {
                    pairs().for_each(|(last, &now)| r![last] = r![now]);
                }
                self.pass()?;
                return test(is_new);
            }
            Op::Novel { seen, at, heading } => {
                return test(self.note(seen, r![at], r![heading])?);
            }
            Op::Unscripted => return test(self.script.is_at_its_end()),
            Op::Pick { list, names } => {
                return test(
                    self.script.pick(&mut self.tables.lists[list as usize], names as usize),
                );
            }
            Op::Again => {
                self.pass()?;
                return test(self.script.advance());
            }
            Op::Settled(marks) => {
                let marks = &self.tables.lists[marks as usize];
                return test(settled::is_marked(marks, *next.words().last()?));
            }

            Op::Copy { to, from } => r![to] = r![from],
            Op::Offset { to, a, b } => r![to] = offset(r![a], r![b])?,
            Op::Add { to, a, b } => {
                r![to] = operator::binary(&self.board, Binary::Add, r![a], r![b])?
            }
            Op::Subtract { to, a, b } => {
                r![to] = operator::binary(&self.board, Binary::Subtract, r![a], r![b])?
            }
            Op::Multiply { to, a, b } => {
                r![to] = operator::binary(&self.board, Binary::Multiply, r![a], r![b])?
            }
            Op::Remainder { to, a, b } => {
                r![to] = operator::binary(&self.board, Binary::Remainder, r![a], r![b])?
            }
            Op::Scale { to, direction, by } => {
                r![to] = scale(r![direction], r![by])
                    .or_else(|| self.binary(Binary::Scale, r![direction], r![by]))?
            }
            Op::Binary { to, operator, a, b } => r![to] = self.binary(operator, r![a], r![b])?,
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
            Op::Ones { to, word, mask, inverted } => {
                r![to] = ((r![word] ^ r![inverted]) & r![mask]).count_ones().into()
            }
            Op::Item { to, list, index } => {
                r![to] = *self.tables.lists[list as usize].get(r![index] as usize)?
            }
            Op::Digest { to, locals } => r![to] = self.digest(registers, locals),
            Op::Length { to, list } => r![to] = self.tables.lists[list as usize].len() as Value,
            Op::Glide { at, heading, runway, crowd } => {
                let (from, heading, Tables { runways, crowds, lists, .. }) =
                    (r![at], r![heading], &mut self.tables);
                let steps = runways[runway as usize].steps(self.layout, lists, from, heading);
                r![at] =
                    crowds[crowd as usize].glide(&self.board, registers, (from, heading), steps)
            }

            Op::Clear(list) => self.tables.lists[list as usize].clear(),
            Op::Push { list, from } => self.tables.lists[list as usize].push(r![from]),
            Op::Gather { list, cell, crowd } => self.gather(registers, list, r![cell], crowd),
            Op::Members { list, variable } => self.members(registers, list, variable)?,
            Op::Lookup { list, index, key } => self.look_up(list, index, r![key]),
            Op::Sift { list, sieve, row, col } => {
                let Tables { sieves, lists, .. } = &mut self.tables;
                sieves[sieve as usize].sift([r![row], r![col]], &mut lists[list as usize])
            }
            Op::Tidy { list, order } => self.tidy(registers, list, order)?,
            Op::FrontFirst { list, heading } => {
                self.front_first(registers, list, Point(r![heading]))
            }

            Op::Consult { to, plot, place, moment } => {
                r![to] = self.consult(registers, plot, [place, moment]) as Value
            }
            Op::Plot { plot, place } => {
                self.tables.plots[plot as usize].mark(place.map(|it| r![it]))?
            }
            Op::Drawn(plot) => self.tables.plots[plot as usize].finish(self.passes_left)?,
            Op::Scanned(plot) => self.tables.plots[plot as usize].count_scan(self.passes_left),

            Op::Put { base, index, from } => {
                let (register, new) = (base + r![index] as Reg, r![from]);
                let value = std::mem::replace(&mut r![register], new);
                self.trail.push(Overwritten { register, value });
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
            Op::Repaint { sites, ground, tile } => self.repaint(registers, sites, ground, tile)?,

            Op::Unpack(groups) => self.unpack(registers, groups),
            Op::Notice => {}
            Op::Mark(mark) => r![mark] = self.trail.len() as Value,
            Op::Undo(mark) => self.undo(registers, r![mark] as usize),
            Op::LookBack(is_on) => self.look_back(registers, is_on),
            Op::Emit(price) => self.emit(registers, None, price, next)?,
            Op::EmitMoved { place, cell, price } => {
                let moved = (self.map.lone_cell(place)?, site_of(&self.board, Point(r![cell]))?);
                self.emit(registers, Some(moved), price, next)?
            }
            Op::End(result) => return Some(Flow::Ended(r![result])),
            Op::Bail => return None,
        }
        Some(Flow::Onward)
    }

    #[inline(always)]
    fn pass(&mut self) -> Option<()> {
        self.passes_left = self.passes_left.checked_sub(1)?;
        Some(())
    }

    /// Each look through the list counts as some passes, so a very long loop is left to the evaluator.
    #[inline(never)]
    fn note(&mut self, seen: ListId, at: Value, heading: Value) -> Option<bool> {
        let (seen, mixture) = (&mut self.tables.lists[seen as usize], at ^ heading.rotate_left(11));
        self.passes_left = self.passes_left.checked_sub(1 + seen.len() as u32 / 16)?;
        let is_novel = !seen.contains(&mixture);
        seen.push(mixture);
        Some(is_novel)
    }

    #[inline(never)]
    fn binary(&self, operator: Binary, a: Value, b: Value) -> Option<Value> {
        operator::binary(&self.board, operator, a, b)
    }

    #[inline(never)]
    fn unary(&self, operator: u32, value: Value) -> Option<Value> {
        operator::unary(&self.board, self.tables.operators[operator as usize], value)
    }

    #[inline(never)]
    fn unpack(&mut self, registers: &mut [Value], groups: ListId) {
        let numbers = &self.tables.lists[groups as usize];
        let Some(unpacked) = &mut self.unpacked else {
            return numbers.iter().for_each(|&it| self.map.unpack(it as usize, registers));
        };
        unpacked.compare(&cast_slice(registers)[..self.words]);
        unpacked.renew(numbers, |number| self.map.unpack(number, registers));
    }

    fn put_on_trail(&mut self, state: &[u64], registers: &mut [Value]) {
        self.map.put_on_trail(state, registers, &mut self.trail);
        self.unpacked.iter_mut().for_each(Unpacked::forget);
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

/// The points that have only the bits of the second, once the first is added to them. These are
/// well within what can be held.
pub const SAFE_POINTS: [Point; 2] = [
    Point::new(1 << 11, 1 << 21, 1 << 21),
    Point::new(Point::MAX_FLOOR, Point::MAX_COORDINATE, Point::MAX_COORDINATE),
];
/// Likewise, the directions that stay so when they are scaled by up to a factor.
pub const SMALL_DIRECTIONS: [Point; 2] = [Point::new(2, 2, 2), Point::new(3, 3, 3)];
pub const SAFE_FACTOR: i32 = (1 << 10) - 1;

#[inline(always)]
fn is_within(point: Value, [half, full]: [Point; 2]) -> bool {
    point.wrapping_add(half.0) & !full.0 == 0
}

#[inline(always)]
fn offset(a: Value, b: Value) -> Option<Value> {
    Some(a.wrapping_add(b)).filter(|&sum| is_within(sum, SAFE_POINTS))
}

#[inline(always)]
fn scale(direction: Value, by: Value) -> Option<Value> {
    (is_within(direction, SMALL_DIRECTIONS) && by.unsigned_abs() <= SAFE_FACTOR as u64)
        .then(|| direction * by)
}
