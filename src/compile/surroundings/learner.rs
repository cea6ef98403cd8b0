//! Runs the evaluator at one cell, one gambit at a time, and keeps a lesson of each run.

use smallvec::SmallVec;

use super::lesson::Lesson;
use crate::compile::meters::trouble;
use crate::compile::{Direct, Layout, Mechanisms, Objective, Trouble};
use crate::eval::{Choice, Ending, Machine, Outcome};
use crate::rules::{
    Expr, ExprKind, Frame, Id, KindSet, List, ListKind, Move, MoveId, Node, Scalar,
};
use crate::rules::{Unary, Value};
use crate::search::Cost;

/// A move with its first choices made. Each is learned by itself, so that its surroundings are few.
pub struct Gambit {
    rule: MoveId,
    choices: SmallVec<[Choice; 1]>,
}

pub struct Learner<'a> {
    layout: &'a Layout<'a>,
    objective: Objective<'a>,
    machine: Machine<'a, Lesson<'a>>,
    lose_when: &'a [Frame<Expr>],
    /// The moves that can be learned, with how many choices make a gambit, and those that cannot.
    learnable: Vec<(MoveId, usize)>,
    jumps: Vec<MoveId>,
    /// The packed results of the latest gambit, not yet judged, each with its cost.
    pub results: Vec<(u64, Cost)>,
}

impl<'a> Learner<'a> {
    /// `direct` is to make the jumps, and to keep the fixed deadlines.
    pub fn new(direct: &Direct<'a>, mechanisms: Mechanisms) -> Self {
        let (layout, rules) = (direct.layout, &direct.layout.level.rules);
        let (mut learnable, mut jumps) = (Vec::new(), Vec::new());
        for (id, rule) in rules.move_ids().zip(&rules.moves) {
            let has_hub = direct.hubs().jumps.iter().any(|jump| std::ptr::eq(jump.rule, rule));
            if has_hub {
                jumps.push(id)
            } else {
                learnable.push((id, steady_choices(rule, rules.survey.fixtures)))
            }
        }
        let mut machine = Machine::new(layout.level, Lesson::new(layout, mechanisms.deadlines));
        machine.state.clone_from(&layout.template);
        let (objective, lose_when) = (direct.objective, direct.lasting_losses());
        Self { layout, objective, machine, lose_when, learnable, jumps, results: Vec::new() }
    }

    pub fn lesson(&self) -> &Lesson<'a> {
        &self.machine.observer
    }

    /// The moves that go through a hub, and so are never learned.
    #[inline]
    pub fn jumps(&self) -> &[MoveId] {
        &self.jumps
    }

    fn load(&mut self, state: u64, cost: Cost) {
        let machine = &mut self.machine;
        machine.refresh();
        self.layout.unpack(&[state], &mut machine.state);
        machine.state.meters[self.objective.first_meter().index()] =
            self.objective.first(cost) as Value;
        machine
            .observer
            .begin(machine.state.pieces[super::walker(self.layout).class.members[0]].at);
    }

    /// The gambits of the other moves, which are the same at every cell of the state's context.
    pub fn gambits(&mut self, state: u64, cost: Cost) -> Result<Vec<Gambit>, Trouble> {
        self.load(state, cost);
        let (machine, mut gambits) = (&mut self.machine, Vec::new());
        for &(rule, choices) in &self.learnable {
            machine.commit();
            loop {
                if machine.bind(rule, choices).map_err(|_| trouble(machine))? {
                    gambits.push(Gambit { rule, choices: machine.choices().collect() });
                }
                if !machine.next_choices(0) {
                    break;
                }
            }
        }
        Ok(gambits)
    }

    /// Plays a gambit in every way, and gives the cost of the cheapest that wins by `win`.
    pub fn play(
        &mut self,
        gambit: &Gambit,
        state: u64,
        cost: Cost,
    ) -> Result<Option<Cost>, Trouble> {
        self.load(state, cost);
        self.results.clear();
        let (machine, objective, mut win) = (&mut self.machine, self.objective, None);
        machine.force(&gambit.choices);
        loop {
            let ending = machine.attempt(gambit.rule).map_err(|_| trouble(machine))?;
            let wins = ending == Ending::Won
                && machine.judge(ending).map_err(|_| trouble(machine))? == Outcome::Won;
            if wins || ending == Ending::Open {
                let spent = objective.of_turn(machine.trail(), &machine.state.meters);
                objective.check(spent)?;
                if wins {
                    win = Some(spent.min(win.unwrap_or(spent)));
                } else {
                    let mut packed = [state];
                    self.layout.repack(machine.trail(), &machine.state, &mut packed)?;
                    self.results.push((packed[0], spent));
                }
            }
            machine.rewind();
            if !machine.next_choices(gambit.choices.len()) {
                return Ok(win);
            }
        }
    }

    /// The verdict on a state that is in time. `win when` is passed over unless it `may_win`.
    pub fn judge(&mut self, state: u64, cost: Cost, may_win: bool) -> Result<Outcome, Trouble> {
        self.load(state, cost);
        self.machine.judge_state(self.lose_when, may_win).map_err(|_| trouble(&mut self.machine))
    }
}

/// How many of a move's names are bound alike wherever the piece is.
fn steady_choices(rule: &Move, fixtures: KindSet) -> usize {
    let looks_around = |set: &List| {
        !matches!(set.kind, ListKind::Pieces(kinds) if (kinds & fixtures).is_empty())
            && Node::List(set).descendants().any(|node| match node {
                Node::List(list) => matches!(list.element, Scalar::Cell | Scalar::Piece(_)),
                Node::Expr(expr) => matches!(
                    expr.kind,
                    ExprKind::Unary(Unary::CellOf | Unary::CellGlyph, _) | ExprKind::Blocked { .. }
                ),
                Node::Stmt(_) => false,
            })
    };
    let unfiltered = rule.binder.iter().take_while(|binding| binding.filter.is_none()).count();
    rule.binder
        .iter()
        .take(unfiltered + 1)
        .take_while(|binding| !looks_around(&binding.set))
        .count()
}
