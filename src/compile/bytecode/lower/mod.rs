//! Compiles one routine for one level.
//!
//! Rules are run as far as the level settles them: a loop over a few known values is unrolled, a
//! trigger is written out where it fires, and what is left becomes instructions. Each method does
//! what the evaluator's does. Whatever is rare jumps to [`BAIL`], so code may bail where the
//! evaluator would go on, but never goes on where the evaluator would meet a fault.

mod census;
mod change;
mod choice;
mod condition;
mod distance;
mod expr;
mod glide;
mod invariants;
mod list;
mod members;
mod motion;
mod pieces;
mod plotting;
mod prospects;
mod ray;
mod shove;
mod sifting;
mod source;
mod statement;
mod stretch;
mod trigger;
mod turn;
mod window;

use foldhash::HashMap;

use super::assembler::{self, Assembler, BAIL, Label};
use super::op::{Instruction, ListId, OUTSIDE, Op, Reg, enter};
use super::run::Runner;
use crate::compile::{Direct, Layout, Obstacle};
use crate::diagnostic::Span;
use crate::eval::{Machine, Plain};
use crate::rules::{
    Expr, Frame, Id, KindSet, LocalId, MemoId, MoveId, Node, Reply, Rules, Stmt, StmtKind, Target,
    TileSet, Toll, Trigger, Value, VarId,
};
use crate::search::Stack;
use crate::world::{Board, PieceId};
use invariants::Invariant;
use members::Members;
use plotting::Plottings;
use sifting::Siftings;
pub use stretch::obstacle_to_settling;

/// What a routine does.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// Lists the successors.
    Move(MoveId),
    /// Lists what it makes of a state, unless it fails or loses.
    Part(SidePart<'a>),
    /// The same, for some statements of `after move` that need nothing of the move.
    Stage(&'a [Stmt]),
    /// Ends with the number of the first list in which a condition holds, or else with 2.
    FirstOf([&'a [Frame<Expr>]; 2]),
    Value(&'a Frame<Expr>),
}

/// A part of every turn that can be run apart from the move.
#[derive(Clone, Copy)]
pub enum SidePart<'a> {
    Toll(&'a Toll),
    Reply(&'a Reply),
}

impl SidePart<'_> {
    /// Whether it needs the state in which the turn began, for `old`.
    pub fn looks_back(self) -> bool {
        matches!(self, Self::Reply(Reply { past: Some(_), .. }))
    }
}

/// How far a routine is written out.
#[derive(Clone, Copy)]
struct Allowance {
    /// How many copies unrolling may make of any code.
    copies: usize,
    /// How many triggers may run inside each other.
    nesting: usize,
}

/// Each is tried if the one before makes too much code.
const ALLOWANCES: [Allowance; 7] = [
    Allowance { copies: 64, nesting: 6 },
    Allowance { copies: 8, nesting: 6 },
    Allowance { copies: 1, nesting: 6 },
    Allowance { copies: 8, nesting: 4 },
    Allowance { copies: 1, nesting: 3 },
    // Constants may rule most of a trigger out.
    Allowance { copies: 64, nesting: 2 },
    Allowance { copies: 1, nesting: 1 },
];

/// What the routines of one level share.
pub struct Compiler<'a> {
    /// Works out what depends only on the level.
    folder: Machine<'a, Plain>,
    are_deadlines_free: bool,
    /// Whether a move is followed by `after move`.
    pub has_reply: bool,
    constants: HashMap<Value, Reg>,
    fixed_lists: HashMap<FixedList, Option<ListId>>,
    indexes: HashMap<MemoId, Option<u32>>,
    /// By their ground, and their sources if those are fixed.
    atlases: HashMap<(MemoId, Option<ListId>), Option<u32>>,
    grounds: HashMap<(TileSet, bool), u32>,
    crowds: HashMap<(Vec<PieceId>, KindSet), u32>,
    siftings: Siftings<'a>,
    plottings: Plottings<'a>,
}

pub struct Scans {
    /// Each set that has a sieve, or might have had one.
    pub sieves: Vec<Result<Span, Obstacle>>,
    /// Each quantifier that has a plot.
    pub plots: Vec<Span>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum FixedList {
    Memo(MemoId),
    Param(VarId),
    Sorted(ListId),
    /// The cells that may hold one of some tiles.
    Candidates(TileSet),
    PieceGlyphs,
    PieceSorts,
}

impl<'a> Compiler<'a> {
    pub fn new(layout: &Layout<'a>, are_deadlines_free: bool) -> Self {
        Self {
            folder: Machine::new(layout.level, Plain::default()),
            are_deadlines_free,
            has_reply: true,
            constants: HashMap::default(),
            fixed_lists: HashMap::default(),
            indexes: HashMap::default(),
            atlases: HashMap::default(),
            grounds: HashMap::default(),
            crowds: HashMap::default(),
            siftings: Siftings::default(),
            plottings: Plottings::default(),
        }
    }

    /// Compiles a level's conditions and perhaps its moves, only to find how they go through large sets.
    pub fn survey_scans(direct: &Direct<'a>, with_moves: bool) -> Scans {
        let (layout, rules) = (direct.layout, &direct.layout.level.rules);
        let (mut compiler, mut runner) = (Self::new(layout, true), Runner::new(layout));
        let verdict = Subject::FirstOf([direct.lasting_losses(), rules.state_conditions().goals]);
        for subject in rules.move_ids().filter(|_| with_moves).map(Subject::Move).chain([verdict]) {
            compiler.compile(subject, &mut runner, direct);
        }
        Scans { sieves: compiler.siftings.outcomes(), plots: compiler.plottings.spans() }
    }

    /// Whether a register always holds what it does now.
    pub fn is_constant(&self, runner: &Runner, register: Reg) -> bool {
        self.constants.get(&runner.registers[register as usize]) == Some(&register)
    }

    pub fn compile(
        &mut self,
        subject: Subject<'a>,
        runner: &mut Runner<'a>,
        direct: &Direct<'a>,
    ) -> Vec<Instruction> {
        let layout = runner.core.layout;
        let attempt = |allowance| {
            let mut lowering = Lowering {
                shared: self,
                runner,
                direct,
                layout,
                rules: &layout.level.rules,
                board: *layout.level.board(),
                allowance,
                code: Assembler::new(),
                locals: Locals::default(),
                kinds: HashMap::default(),
                samples: HashMap::default(),
                scopes: Vec::new(),
                choices: 0,
                written_passes: 0,
                is_scripted: false,
                stop: BAIL,
                writes: 0,
                disturbed: KindSet::EMPTY,
                needed: KindSet::EMPTY,
                shifts: 0,
                running: Vec::new(),
                asking: 0,
                clock: None,
                proved: None,
                invariants: Vec::new(),
                is_looking_back: false,
                is_resumed: matches!(subject, Subject::Part(_)),
            };
            lowering.routine(subject);
            Some((lowering.code.finish()?, lowering.needed))
        };
        // Running off the end of a routine bails.
        let (mut code, needed) = ALLOWANCES.into_iter().find_map(attempt).unwrap_or_default();
        // The moves run in order on one state, so the first unpacks it for them all.
        let kinds = match subject {
            Subject::Move(id) if id.index() > 0 => return code,
            Subject::Move(_) | Subject::Part(_) | Subject::Stage(_) => KindSet::ALL,
            _ => needed,
        };
        let groups = (0..).zip(&runner.core.map.stored);
        let groups = groups.filter(|(_, it)| it.group.class.is_among(layout.level, kinds));
        let groups = Stack::new(groups.map(|(number, _)| number).collect());
        assembler::prepend(&mut code, Op::Unpack(enter(&mut runner.core.tables.lists, groups)));
        code
    }
}

/// Where a value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Operand {
    Const(Value),
    /// It stays as it is for as long as the value is in scope.
    Temp(Reg),
    /// A statement may change it.
    Live(Reg),
}

use Operand::{Const, Live, Temp};

#[derive(Default)]
struct Locals {
    bound: Vec<Bound>,
    assigned: Vec<LocalId>,
}

#[derive(Clone)]
enum Bound {
    Nothing,
    Value(Operand),
    /// With the number of scopes that were open when it was made.
    Assignable(Reg, usize),
    List(Members),
}

/// Code whose failure is caught: a `try`, a step of a slide, or one way of choosing.
struct Scope {
    /// Where a failure goes before anything has been changed, and afterwards.
    clean: Label,
    dirty: Label,
    writes: usize,
}

struct Lowering<'l, 'a> {
    shared: &'l mut Compiler<'a>,
    runner: &'l mut Runner<'a>,
    direct: &'l Direct<'a>,
    layout: &'a Layout<'a>,
    rules: &'a Rules,
    board: Board,
    /// What is left of it.
    allowance: Allowance,
    code: Assembler,
    locals: Locals,
    /// What the pieces in some registers can be.
    kinds: HashMap<Reg, KindSet>,
    /// For some of those, a piece whose shape they are known to have.
    samples: HashMap<Reg, PieceId>,
    scopes: Vec<Scope>,
    /// How many of the first scopes are choices.
    choices: usize,
    /// How many passes of loops that offer a choice lead here.
    written_passes: usize,
    /// Whether choices are taken from the [script](super::script).
    is_scripted: bool,
    stop: Label,
    /// Grows whenever the trail may have. It is 0 only where the trail is empty.
    writes: usize,
    /// The kinds whose pieces may not be as they were loaded.
    disturbed: KindSet,
    /// The kinds whose registers are used.
    needed: KindSet,
    /// Grows whenever a piece may have moved.
    shifts: usize,
    /// The triggers being written out, each with its `this`, and the calls of `blocked`.
    running: Vec<(&'a Trigger, Operand)>,
    asking: usize,
    /// `None` until the move has advanced the meters.
    clock: Option<turn::Clock>,
    /// A condition that is known to hold when it is next met. A later pass of a loop may meet it again.
    proved: Option<&'a Expr>,
    invariants: Vec<Invariant<'a>>,
    is_looking_back: bool,
    /// Whether the state was loaded in the middle of the turn, and so is not that which `old` sees.
    is_resumed: bool,
}

impl<'a> Lowering<'_, 'a> {
    fn temp(&mut self) -> Reg {
        enter(&mut self.runner.registers, 0)
    }

    fn reg(&mut self, operand: Operand) -> Reg {
        match operand {
            Temp(register) | Live(register) => register,
            Const(value) => *self
                .shared
                .constants
                .entry(value)
                .or_insert_with(|| enter(&mut self.runner.registers, value)),
        }
    }

    /// Emits an instruction that gives a value in a new register.
    fn make(&mut self, op: impl FnOnce(Reg) -> Op) -> Operand {
        let to = self.temp();
        self.code.emit(op(to));
        Temp(to)
    }

    /// The same, unless the value is at hand. It may depend on the state, as that was loaded.
    fn compute(&mut self, inputs: [Reg; 2], op: impl Fn(Reg) -> Op) -> Operand {
        if self.writes > 0 {
            return self.make(op);
        }
        Temp(self.code.recall(op(0)).unwrap_or_else(|| {
            let to = self.temp();
            self.code.remember(op(0), inputs, to);
            self.code.emit(op(to));
            to
        }))
    }

    fn copy(&mut self, to: Reg, from: Operand) {
        self.code.forget(to);
        let from = self.reg(from);
        self.code.emit(Op::Copy { to, from });
    }

    fn copied(&mut self, from: Operand) -> Reg {
        let to = self.temp();
        self.copy(to, from);
        to
    }

    /// The value as it is now, whatever changes later.
    fn pin(&mut self, operand: Operand) -> Operand {
        if let Live(_) = operand { Temp(self.copied(operand)) } else { operand }
    }

    /// Gives a stand-in for a value that no run will see.
    fn bail(&mut self) -> Operand {
        self.code.jump(BAIL);
        Const(0)
    }

    fn new_list(&mut self, members: Vec<Value>) -> ListId {
        enter(&mut self.runner.core.tables.lists, Stack::new(members))
    }

    /// `None` if making it is a fault.
    fn fixed_list(
        &mut self,
        key: FixedList,
        make: impl FnOnce(&mut Self) -> Option<Vec<Value>>,
    ) -> Option<ListId> {
        if let Some(&known) = self.shared.fixed_lists.get(&key) {
            return known;
        }
        let list = make(self).map(|members| self.new_list(members));
        self.shared.fixed_lists.insert(key, list);
        list
    }

    fn ground(&mut self, tiles: TileSet, outside: bool) -> u32 {
        *self.shared.grounds.entry((tiles, outside)).or_insert_with(|| {
            let mut ground = [false; 256];
            tiles.iter().for_each(|tile| ground[tile.index()] = true);
            ground[usize::from(OUTSIDE)] = outside;
            enter(&mut self.runner.core.tables.grounds, ground)
        })
    }

    /// Compiles code that has `size` locals of its own, of which `block` may assign some.
    fn in_frame<T>(&mut self, size: u32, block: &[Stmt], lower: impl FnOnce(&mut Self) -> T) -> T {
        let nodes = block.iter().map(Node::Stmt).flat_map(Node::descendants);
        let assigned = nodes.filter_map(|node| match node {
            Node::Stmt(Stmt {
                kind: StmtKind::Assign { target: Target::Local(local), .. },
                ..
            }) => Some(*local),
            _ => None,
        });
        let bound = vec![Bound::Nothing; size.max(LocalId::HEADING.0 + 1) as usize];
        let outer =
            std::mem::replace(&mut self.locals, Locals { bound, assigned: assigned.collect() });
        let result = lower(self);
        self.locals = outer;
        result
    }

    fn bind(&mut self, local: LocalId, value: Operand) {
        self.locals.bound[local.index()] = match self.locals.assigned.contains(&local) {
            true => Bound::Assignable(self.copied(value), self.scopes.len()),
            false => Bound::Value(self.pin(value)),
        };
    }

    /// Compiles code that may fail. What comes next is reached, with all of it undone, if it does
    /// fail or if it runs to its end.
    fn catching(&mut self, lower: impl FnOnce(&mut Self)) {
        let (clean, dirty) = (self.code.label(), self.code.label());
        let room = (self.writes > 0).then(|| self.code.reserve());
        self.scopes.push(Scope { clean, dirty, writes: self.writes });
        lower(self);
        self.code.jump(self.failure());
        self.scopes.pop();
        if self.code.is_used(dirty) {
            let mark = if room.is_some() { self.temp() } else { self.reg(Const(0)) };
            room.into_iter().for_each(|room| self.code.fill(room, Op::Mark(mark)));
            self.code.bind(dirty);
            self.code.emit(Op::Undo(mark));
        }
        self.code.bind(clean);
    }

    /// Where a failure goes from here.
    fn failure(&self) -> Label {
        self.way_out_of(self.scopes.len())
    }

    /// The same, to the last of the first so many scopes.
    fn way_out_of(&self, scopes: usize) -> Label {
        let exit = |it: &Scope| if self.writes > it.writes { it.dirty } else { it.clean };
        self.scopes[..scopes].last().map_or(BAIL, exit)
    }

    /// Is called before a loop of statements, whose later passes see what the earlier ones did.
    fn expect_changes(&mut self) {
        self.writes += 1;
        self.disturbed = KindSet::ALL;
    }

    /// Compiles code that a run skips if `test` sends it to the second label, and not to the first.
    fn only_if(
        &mut self,
        test: impl FnOnce(&mut Self, Label, Label),
        then: impl FnOnce(&mut Self),
    ) {
        let skip = self.code.label();
        self.unless(skip, test);
        if self.code.is_live() {
            then(self);
        }
        self.code.bind(skip);
    }

    /// Goes to `no` unless a test holds.
    fn unless(&mut self, no: Label, test: impl FnOnce(&mut Self, Label, Label)) {
        let yes = self.code.label();
        test(self, yes, no);
        self.code.bind(yes);
    }
}
