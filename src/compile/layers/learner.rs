//! Runs the evaluator at one cell, and notes what it looked at from there.
//!
//! If it looked only at nearby cells that never change, it would do the same from every cell with
//! the same surroundings, so one run settles them all.

use smallvec::SmallVec;

use super::boards::{MAX_REACH, Sight};
use crate::compile::meters::{Guard, Guarded, trouble};
use crate::compile::{Layout, Trouble};
use crate::diagnostic::Span;
use crate::eval::{Choice, Ending, Machine, Observer, Outcome, Part, Run};
use crate::rules::{
    Expr, ExprKind, Frame, Id, List, ListKind, MeterId, MeterSet, Move, MoveId, Node, Point, Scalar,
};
use crate::rules::{Threshold, Value, VarId};
use crate::world::{PieceId, Site, State};

/// Surroundings larger than this seldom repeat.
const MAX_SIGHTS: usize = 10;

/// A move with its first choices made. Each is learned by itself, so that its surroundings are few.
pub struct Gambit {
    rule: MoveId,
    choices: SmallVec<[Choice; 1]>,
}

/// What the latest run depended on.
pub struct Lesson<'a> {
    layout: &'a Layout<'a>,
    guard: Guard<'a>,
    origin: Point,
    pub sights: Vec<(Point, Sight)>,
    /// Whether the sights are all that it depended on, besides the context.
    pub is_local: bool,
    pub read_context: bool,
}

pub struct Learner<'a> {
    layout: &'a Layout<'a>,
    machine: Machine<'a, Lesson<'a>>,
    lose_when: &'a [Frame<Expr>],
    /// The packed results of the latest gambit.
    pub results: Vec<u64>,
}

impl<'a> Learner<'a> {
    pub fn new(layout: &'a Layout<'a>, deadlines_free: bool, lose_when: &'a [Frame<Expr>]) -> Self {
        let guard = Guard::new(&layout.precisions, deadlines_free);
        let lesson = Lesson {
            layout,
            guard,
            origin: Point::STILL,
            sights: Vec::new(),
            is_local: true,
            read_context: false,
        };
        let mut machine = Machine::new(layout.level, lesson);
        machine.state.clone_from(&layout.template);
        Self { layout, machine, lose_when, results: Vec::new() }
    }

    pub fn lesson(&self) -> &Lesson<'a> {
        &self.machine.observer
    }

    fn load(&mut self, state: u64, depth: u64) {
        let machine = &mut self.machine;
        machine.refresh();
        self.layout.unpack(&[state], &mut machine.state);
        machine.state.meters[self.layout.level.rules.minimize[0].index()] = depth as Value;
        let lesson = &mut machine.observer;
        lesson.sights.clear();
        (lesson.origin, lesson.is_local, lesson.read_context) =
            (machine.state.pieces[0].at, true, false);
    }

    /// The gambits of some moves, which are the same at every cell of the state's context.
    pub fn gambits(
        &mut self,
        moves: &[(MoveId, usize)],
        state: u64,
        depth: u64,
    ) -> Result<Vec<Gambit>, Trouble> {
        self.load(state, depth);
        let (machine, mut gambits) = (&mut self.machine, Vec::new());
        for &(rule, choices) in moves {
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

    /// Plays a gambit in every way, and says whether one of them wins by `win`.
    pub fn play(&mut self, gambit: &Gambit, state: u64, depth: u64) -> Result<bool, Trouble> {
        self.load(state, depth);
        self.results.clear();
        let machine = &mut self.machine;
        machine.force(&gambit.choices);
        loop {
            match machine.attempt(gambit.rule).map_err(|_| trouble(machine))? {
                Ending::Illegal | Ending::Lost => {}
                Ending::Won
                    if machine.judge(Ending::Won).map_err(|_| trouble(machine))?
                        == Outcome::Won =>
                {
                    return Ok(true);
                }
                Ending::Won => {}
                Ending::Open => {
                    let mut packed = [state];
                    self.layout.repack(machine.trail(), &machine.state, &mut packed)?;
                    self.results.push(packed[0]);
                }
            }
            machine.rewind();
            if !machine.next_choices(gambit.choices.len()) {
                return Ok(false);
            }
        }
    }

    pub fn judge(&mut self, state: u64, depth: u64) -> Result<Outcome, Trouble> {
        self.load(state, depth);
        self.machine.judge_by(Ending::Open, self.lose_when).map_err(|_| trouble(&mut self.machine))
    }
}

/// How many of a move's names are bound alike wherever the piece is; `None` if its first is not.
pub fn steady_choices(rule: &Move) -> Option<usize> {
    let looks_around = |set: &List| {
        !matches!(set.kind, ListKind::Pieces(_))
            && Node::List(set).descendants().any(|node| match node {
                Node::List(list) => matches!(list.element, Scalar::Cell | Scalar::Piece(_)),
                Node::Expr(expr) => matches!(
                    expr.kind,
                    ExprKind::Unary(
                        crate::rules::Unary::CellOf | crate::rules::Unary::CellGlyph,
                        _
                    ) | ExprKind::Blocked { .. }
                ),
                Node::Stmt(_) => false,
            })
    };
    let unfiltered = rule.binder.iter().take_while(|binding| binding.filter.is_none()).count();
    let steady = rule
        .binder
        .iter()
        .take(unfiltered + 1)
        .take_while(|binding| !looks_around(&binding.set))
        .count();
    (steady > 0 || rule.binder.is_empty()).then_some(steady)
}

pub fn is_near(offset: Point) -> bool {
    offset.floor() == 0 && offset.row().abs() <= MAX_REACH && offset.col().abs() <= MAX_REACH
}

impl Lesson<'_> {
    #[inline]
    fn see(&mut self, at: Point, site: Option<Site>, sight: impl FnOnce(Site) -> Sight) -> Run<()> {
        let seen = (Point(at.0.wrapping_sub(self.origin.0)), site.map_or(Sight::Outside, sight));
        if site.is_some_and(|site| self.layout.site_number(site).is_some()) {
            (self.is_local, self.read_context) = (false, true);
        } else if self.is_local && !self.sights.contains(&seen) {
            self.sights.push(seen);
            self.is_local = is_near(seen.0) && self.sights.len() <= MAX_SIGHTS;
        }
        Ok(())
    }
}

impl Observer for Lesson<'_> {
    #[inline]
    fn tile(&mut self, at: Point, site: Option<Site>, state: &State) -> Run<()> {
        self.see(at, site, |site| Sight::Tile(state.terrain.tiles()[site]))
    }

    fn glyph(&mut self, at: Point, site: Option<Site>, state: &State) -> Run<()> {
        self.see(at, site, |site| Sight::Glyph(state.terrain.glyphs()[site]))
    }

    #[inline]
    fn census(&mut self, site: Site, _state: &State) -> Run<()> {
        self.read_context |= self.layout.site_number(site).is_some();
        Ok(())
    }

    #[inline]
    fn variable(&mut self, variable: VarId, _part: Part, _state: &State) -> Run<()> {
        self.read_context |= self.layout.variables[variable.index()].is_some();
        Ok(())
    }

    fn field(&mut self, _piece: PieceId, _field: usize, _state: &State) -> Run<()> {
        self.read_context = true;
        Ok(())
    }

    #[inline]
    fn absolute(&mut self) {
        self.is_local = false;
    }

    #[inline]
    fn meter(&mut self, _meter: MeterId) {
        self.read_context = true;
    }

    #[inline]
    fn period(&mut self, meters: MeterSet, period: u64, span: Span) -> Run<()> {
        self.guard.period(meters, period, span)
    }

    /// A deadline that has not passed yet may have by the next layer.
    fn threshold(&mut self, test: &Threshold, ahead: u64, state: &State) -> Run<()> {
        self.is_local &= !test.deadline || ahead == 0;
        self.guard.threshold(test, ahead, state)
    }
}

impl<'a> Guarded<'a> for Lesson<'a> {
    fn guard(&mut self) -> &mut Guard<'a> {
        &mut self.guard
    }
}
