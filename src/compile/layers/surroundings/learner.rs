//! Runs the evaluator at one cell, one gambit at a time, and keeps a lesson of each run.

use smallvec::SmallVec;

use super::lesson::Lesson;
use super::walker::Body;
use super::{Walker, Words};
use crate::compile::hubs::{Hubs, Jump};
use crate::compile::meters::trouble;
use crate::compile::wide_memory::WideMemory;
use crate::compile::{Direct, Layout, Mechanisms, Objective, Trouble};
use crate::diagnostic::Span;
use crate::eval::{Choice, Ending, Machine, Outcome};
use crate::rules::{
    Binary, Binding, Expr, ExprKind, Frame, Id, List, ListKind, Move, MoveId, Node, Point, Scalar,
};
use crate::rules::{Unary, Value};
use crate::search::{Cost, Successors};

/// To make the boards of a glyph on so many cells takes about as long as to play a jump.
const CELLS_PER_JUMP: usize = 128;

/// What is learned by itself, so that its surroundings are few.
pub enum Gambit {
    /// A move with its first choices made. A cell is held as its direction from the piece.
    Opening(MoveId, Choices),
    /// A move that goes through a hub, by its number among those. All that can be learned of it is
    /// where it has nothing to offer.
    Jump(usize),
}

impl Gambit {
    /// Of its move.
    pub fn span(&self, direct: &Direct) -> Span {
        match *self {
            Self::Opening(rule, _) => direct.layout.level.rules[rule].span,
            Self::Jump(jump) => direct.hubs().jumps[jump].rule.span,
        }
    }
}

type Choices = SmallVec<[Choice; 1]>;

pub struct Learner<'a> {
    layout: &'a Layout<'a>,
    walker: Walker,
    objective: Objective<'a>,
    machine: Machine<'a, Lesson<'a>>,
    lose_when: &'a [Frame<Expr>],
    /// The moves that go through no hub, with how many choices make a gambit, and how many do.
    learnable: Vec<(MoveId, usize)>,
    jumps: usize,
    /// What scenery has done lately, if that is run apart.
    scenery: Option<WideMemory>,
    results: Successors,
    /// How many ways the latest gambit was played in.
    pub ways: u64,
}

impl<'a> Learner<'a> {
    /// `direct` is to make the jumps, and to keep the fixed deadlines.
    pub fn new(direct: &Direct<'a>, walker: Walker, mechanisms: Mechanisms) -> Self {
        let (layout, rules) = (direct.layout, &direct.layout.level.rules);
        let jumps = &direct.hubs().jumps;
        let learnable = (rules.move_ids().filter(|&id| jumps.iter().all(|jump| jump.id != id)))
            .map(|id| (id, steady_choices(&rules[id], layout, walker)))
            .collect();
        let jumps = jumps.len();
        let machine = layout.machine(Lesson::new(layout, walker, mechanisms.deadlines));
        let (objective, lose_when) = (direct.objective, direct.lasting_losses());
        Self {
            layout,
            walker,
            objective,
            machine,
            lose_when,
            learnable,
            jumps,
            scenery: walker.scenery(layout).map(|it| WideMemory::new(layout, &it.sight)),
            results: Default::default(),
            ways: 0,
        }
    }

    /// The packed results of the latest gambit, not yet judged, each with its cost.
    pub fn results(&self) -> impl Iterator<Item = (&[u64], Cost)> {
        self.results.words().chunks(self.layout.words()).zip(self.results.costs.iter().copied())
    }

    pub fn lesson(&self) -> &Lesson<'a> {
        &self.machine.observer
    }

    pub fn bytes(&self) -> usize {
        self.scenery.as_ref().map_or(0, WideMemory::bytes)
    }

    /// By the latest gambit or verdict.
    pub fn work_done(&self) -> u64 {
        self.machine.work_done()
    }

    /// Gives the piece's cell.
    fn load(&mut self, state: &[u64], cost: Cost) -> Point {
        let machine = &mut self.machine;
        machine.refresh();
        self.layout.unpack(state, &mut machine.state);
        machine.state.meters[self.objective.first_meter().index()] =
            self.objective.first(cost) as Value;
        machine.observer.begin(state, &machine.state)
    }

    /// The gambits, which are the same at every cell of the state's context.
    pub fn gambits(&mut self, state: &[u64], cost: Cost) -> Result<Vec<Gambit>, Trouble> {
        let (at, board) = (self.load(state, cost), self.layout.level.board());
        let (machine, mut gambits) = (&mut self.machine, Vec::new());
        for &(rule, choices) in &self.learnable {
            machine.commit();
            loop {
                if machine.bind(rule, choices).map_err(|_| trouble(machine))? {
                    let choices = with_cells(machine.choices(), |cell| board.between(at, cell));
                    gambits.push(Gambit::Opening(rule, choices));
                }
                if !machine.next_choices(0) {
                    break;
                }
            }
        }
        gambits.extend((0..self.jumps).map(Gambit::Jump));
        Ok(gambits)
    }

    /// Plays a gambit in every way, and gives the cost of the cheapest that wins by `win`.
    pub fn play(
        &mut self,
        gambit: &Gambit,
        state: &[u64],
        cost: Cost,
        direct: &mut Direct<'a>,
    ) -> Result<Option<Cost>, Trouble> {
        let at = self.load(state, cost);
        self.results.clear();
        self.ways = 0;
        match gambit {
            Gambit::Opening(rule, choices) => {
                self.play_out((*rule, choices), at, (state, cost), direct)
            }
            Gambit::Jump(jump) => self.jump(*jump, state, cost, direct),
        }
    }

    fn jump(
        &mut self,
        jump: usize,
        state: &[u64],
        cost: Cost,
        direct: &mut Direct<'a>,
    ) -> Result<Option<Cost>, Trouble> {
        let (Jump { id, rule, guards, glyph_key, piece, .. }, machine) =
            (&direct.hubs().jumps[jump], &mut self.machine);
        // A fault here is left for the move itself to meet.
        if guards.iter().any(|guard| machine.evaluate_in(rule.locals, &[], guard) == Ok(0)) {
            return Ok(None);
        }
        let saw_key =
            glyph_key.is_some_and(|key| machine.evaluate_in(rule.locals, &[], key).is_ok());
        let is_walker = matches!(self.walker.body, Body::Piece(own, ..) if own == *piece);
        let next = &mut self.results;
        direct.expand_some([*id].into_iter(), None, state, cost, next)?;
        // The wave never comes back to a lower cost, so a spent hub stays so for this context.
        let Hubs { had_no_targets, spent_targets, .. } = *direct.hubs();
        let is_spent =
            is_walker && spent_targets > self.layout.level.board().cell_count() / CELLS_PER_JUMP;
        machine.observer.is_local &= saw_key && (had_no_targets || is_spent);
        Ok(next.win)
    }

    fn play_out(
        &mut self,
        (rule, choices): (MoveId, &Choices),
        at: Point,
        (state, cost): (&[u64], Cost),
        direct: &mut Direct<'a>,
    ) -> Result<Option<Cost>, Trouble> {
        let (machine, objective, mut win) = (&mut self.machine, self.objective, None);
        let board = self.layout.level.board();
        machine.force(&with_cells(choices.iter().copied(), |way| board.shift(at, way)));
        loop {
            self.ways += 1;
            machine.observer.begin_move();
            let ending = machine.attempt_and_look_back(rule).map_err(|_| trouble(machine))?;
            let wins = ending == Ending::Won
                && machine.judge(ending).map_err(|_| trouble(machine))? == Outcome::Won;
            if wins || ending == Ending::Open {
                let spent = objective.of_turn(machine.trail(), &machine.state.meters);
                objective.check(spent)?;
                if wins {
                    win = Some(spent.min(win.unwrap_or(spent)));
                } else {
                    machine.observer.see_end(&machine.state);
                    let mut packed = Words::from_slice(state);
                    self.layout.repack(machine.trail(), &machine.state, &mut packed)?;
                    let goes_on =
                        match self.scenery.as_mut().filter(|_| machine.observer.is_scenery_due) {
                            Some(memory) => memory
                                .apply(&mut packed, |it| direct.run_scenery(it, cost + spent))?,
                            None => true,
                        };
                    if goes_on {
                        self.results.push(&packed, spent);
                    }
                }
            }
            machine.rewind();
            if !machine.next_choices(choices.len()) {
                return Ok(win);
            }
        }
    }

    /// The verdict on a state that is in time.
    pub fn judge(&mut self, state: &[u64], cost: Cost) -> Result<Outcome, Trouble> {
        self.load(state, cost);
        self.machine.judge_state(self.lose_when, true).map_err(|_| trouble(&mut self.machine))
    }
}

fn with_cells(choices: impl Iterator<Item = Choice>, convert: impl Fn(Point) -> Point) -> Choices {
    let converted = choices.map(|choice| match choice.ty {
        Scalar::Cell => Choice { value: convert(Point(choice.value)).0, ..choice },
        _ => choice,
    });
    converted.collect()
}

/// How many of a move's names are bound alike, as seen from the piece, wherever it is.
fn steady_choices(rule: &Move, layout: &Layout, walker: Walker) -> usize {
    let is_steady = |set: &List| {
        let (set, name) = match &set.kind {
            ListKind::Among { few, .. } => (&**few, None),
            ListKind::Bind { local, value, body } if walker.is_given_by(value) => {
                (&**body, Some(*local))
            }
            _ => (set, None),
        };
        let is_own =
            |cell: &Expr| walker.is_given_by(cell) || name.is_some_and(|it| cell.is_local(it));
        let is_beside_piece = |cell: &Expr| match &cell.kind {
            ExprKind::Binary(Binary::Shift, from, way) => {
                let mut locals = Node::Expr(way).descendants().filter_map(Node::local_used);
                is_own(from)
                    && !looks_around(Node::Expr(way), layout, walker)
                    && locals.all(|it| Some(it) != name)
            }
            _ => is_own(cell),
        };
        match &set.kind {
            ListKind::Pieces(kinds) => (*kinds & walker.others).is_empty(),
            ListKind::Set(cells) if set.element == Scalar::Cell => {
                cells.iter().all(is_beside_piece)
            }
            _ => name.is_none() && !looks_around(Node::List(set), layout, walker),
        }
    };
    // Later sets could tell where a chosen cell is, or rely on a `where` that is not tested yet.
    let is_plain =
        |binding: &&Binding| binding.filter.is_none() && binding.set.element != Scalar::Cell;
    rule.binder
        .iter()
        .take(rule.binder.iter().take_while(is_plain).count() + 1)
        .take_while(|binding| is_steady(&binding.set))
        .count()
}

/// Whether code could give another value at another cell.
fn looks_around(code: Node, layout: &Layout, walker: Walker) -> bool {
    code.descendants().any(|node| match node {
        Node::List(list) => matches!(list.element, Scalar::Cell | Scalar::Piece(_)),
        Node::Expr(Expr { kind: ExprKind::Variable(id), .. }) => {
            layout.level.rules[*id].element == Scalar::Cell || walker.is_in(*id)
        }
        Node::Expr(expr) => matches!(
            expr.kind,
            ExprKind::Unary(Unary::CellOf | Unary::CellGlyph, _) | ExprKind::Blocked { .. }
        ),
        Node::Stmt(_) => false,
    })
}
