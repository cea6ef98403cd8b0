//! Runs the evaluator at one cell, one gambit at a time, and keeps a lesson of each run.

use smallvec::SmallVec;

use super::lesson::Lesson;
use super::walker::Body;
use super::{Walker, Words};
use crate::compile::hubs::{Hubs, Jump};
use crate::compile::layers::stages::{LONG_REPLY, Stage, Staging};
use crate::compile::meters::trouble;
use crate::compile::{Demand, Direct, Layout, Mechanisms, Objective, Trouble};
use crate::diagnostic::Span;
use crate::eval::{Choice, Ending, Machine, Observer, Outcome};
use crate::rules::{
    Binary, Binding, Expr, ExprKind, Frame, Id, List, ListKind, Move, MoveId, Node, Point, Scalar,
};
use crate::rules::{Unary, Value};
use crate::search::{Cost, Successors};
use crate::world::Terrain;

/// To make the boards of a glyph on so many cells takes about as long as to play a jump.
const CELLS_PER_JUMP: usize = 128;

/// What is learned by itself, so that its surroundings are few.
pub enum Gambit {
    /// A move with its first choices made. A cell is held as its direction from the piece.
    Opening(MoveId, Choices),
    /// A move that goes through a hub, by its number among those. All that can be learned of it is
    /// where it has nothing to offer.
    Jump(usize),
    /// The only one of a context in the middle of a turn, by its number.
    Stage(usize),
}

impl Gambit {
    /// Of its move.
    pub fn span(&self, direct: &Direct) -> Span {
        match *self {
            Self::Opening(rule, _) => direct.layout.level.rules[rule].span,
            Self::Jump(jump) => direct.hubs().jumps[jump].rule.span,
            Self::Stage(_) => direct.layout.level.rules.after_move.code[0].span,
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
    /// Empty if `after move` is run with each move.
    pub stages: Vec<Stage<'a>>,
    /// Whether that may yet be cut into stages.
    can_stage: bool,
    /// The state that the machine has, for [`Layout::reload`], and its context.
    loaded: Vec<u64>,
    context: Words,
    results: Successors,
    /// How many ways the latest gambit was played in.
    pub ways: u64,
}

impl<'a> Learner<'a> {
    /// `direct` is to make the jumps, and to keep the fixed deadlines.
    pub fn new(
        direct: &Direct<'a>,
        walker: Walker,
        staging: Option<Staging>,
        mechanisms: Mechanisms,
    ) -> Self {
        let (layout, rules) = (direct.layout, &direct.layout.level.rules);
        let jumps = &direct.hubs().jumps;
        let learnable = (rules.move_ids().filter(|&id| jumps.iter().all(|jump| jump.id != id)))
            .map(|id| (id, steady_choices(&rules[id], layout, walker)))
            .collect();
        let jumps = jumps.len();
        let is_redrawn = staging.is_some_and(|it| it.redraws_any(layout));
        let machine = layout.machine(Lesson::new(layout, walker, mechanisms.deadlines, is_redrawn));
        let (objective, lose_when) = (direct.objective, direct.lasting_losses());
        Self {
            layout,
            walker,
            objective,
            machine,
            lose_when,
            learnable,
            jumps,
            stages: staging.map_or_else(Vec::new, |it| it.stages(rules)),
            can_stage: Staging::of(rules, walker).is_some(),
            loaded: Vec::new(),
            context: Words::new(),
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

    /// As it was when the latest gambit or verdict began.
    pub fn terrain(&self) -> &Terrain {
        &self.machine.state.terrain
    }

    /// By the latest gambit or verdict.
    pub fn work_done(&self) -> u64 {
        self.machine.work_done()
    }

    /// Gives the piece's cell.
    fn load(&mut self, state: &[u64], cost: Cost) -> Point {
        let machine = &mut self.machine;
        machine.refresh();
        let mut context = Words::from_slice(state);
        self.walker.take_out(&mut context);
        if context == self.context {
            let piece = if let Body::Piece(id, ..) = self.walker.body { Some(id) } else { None };
            self.layout.reload_one(state, piece, &mut machine.state);
        } else {
            self.layout.reload(state, &mut self.loaded, &mut machine.state);
            self.context = context;
        }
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
            Gambit::Opening(rule, choices) => self.play_out(*rule, choices, at, state),
            Gambit::Jump(jump) => self.jump(*jump, state, cost, direct),
            Gambit::Stage(number) => self.play_stage(self.stages[*number], state),
        }
    }

    /// Takes what a stage that never looks at the piece has made of a state, as if it had been played here.
    pub fn adopt(&mut self, results: &Successors) {
        self.results.clear();
        results.words().chunks(self.layout.words()).for_each(|it| self.results.push(it, 0));
        self.machine.observer.hold_everywhere();
    }

    fn play_stage(&mut self, stage: Stage<'a>, state: &[u64]) -> Result<Option<Cost>, Trouble> {
        self.machine.observer.afresh();
        let ending = self.machine.attempt_reply(stage.code);
        let ending = ending.map_err(|_| trouble(&mut self.machine))?;
        let win = self.conclude(ending, state)?;
        if stage.is_aloof {
            self.machine.observer.hold_everywhere();
        }
        Ok(win)
    }

    /// The number of the stage that follows a gambit or, with none, any move. `None` if the turn ends there.
    pub fn stage_after(&self, gambit: Option<&Gambit>) -> Option<usize> {
        let next = match gambit {
            Some(Gambit::Jump(_)) => return None,
            Some(Gambit::Stage(number)) => number + 1,
            Some(Gambit::Opening(..)) | None => 0,
        };
        (next < self.stages.len()).then_some(next)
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
        rule: MoveId,
        choices: &Choices,
        at: Point,
        state: &[u64],
    ) -> Result<Option<Cost>, Trouble> {
        let (board, mut win) = (self.layout.level.board(), None);
        self.machine.force(&with_cells(choices.iter().copied(), |way| board.shift(at, way)));
        loop {
            self.ways += 1;
            let ending = self.attempt(rule)?;
            win = win.into_iter().chain(self.conclude(ending, state)?).min();
            if !self.machine.next_choices(choices.len()) {
                return Ok(win);
            }
        }
    }

    /// Makes a move and, unless there are stages, the rest of the turn.
    fn attempt(&mut self, rule: MoveId) -> Result<Ending, Trouble> {
        let (machine, reply) = (&mut self.machine, &self.layout.level.rules.after_move.code);
        machine.observer.begin_move();
        let mut ending = machine.attempt(rule);
        if machine.observer.is_reply_due && self.stages.is_empty() && !reply.is_empty() {
            let before = machine.work_done();
            ending = machine.attempt_reply(reply);
            if self.can_stage && machine.work_done() - before > LONG_REPLY {
                return Err(Demand::Stages.into());
            }
        }
        ending.and_then(|it| machine.look_back(it)).map_err(|_| trouble(machine))
    }

    /// Lists what a run has made of a state or, if it wins, gives its cost. It is then taken back.
    fn conclude(&mut self, ending: Ending, state: &[u64]) -> Result<Option<Cost>, Trouble> {
        let (machine, mut win) = (&mut self.machine, None);
        let wins = ending == Ending::Won
            && machine.judge(ending).map_err(|_| trouble(machine))? == Outcome::Won;
        if wins || ending == Ending::Open {
            let spent = self.objective.of_turn(machine.trail(), &machine.state.meters);
            self.objective.check(spent)?;
            if wins {
                win = Some(spent);
            } else {
                machine.observer.see_end(&machine.state);
                let mut packed = Words::from_slice(state);
                self.layout.repack(machine.trail(), &machine.state, &mut packed)?;
                self.results.push(&packed, spent);
            }
        }
        machine.rewind();
        Ok(win)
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
