//! What the wave holds, and when it should give way to another mechanism.

use super::Wave;
use crate::compile::layers::MAX_CONTEXT_BITS;
use crate::compile::{Demand, Obstacle, Trouble};
use crate::diagnostic::Span;
use crate::search::{Limit, Progress, Watch};

/// Each cost needs boards of its own.
const MAX_COSTS: usize = 32;
const FEW_COSTS: usize = 3;
/// Dijkstra's search is faster than this many steps of a block along an edge for each successor.
const MAX_SHIFTS_PER_MOVE: usize = 4;
/// Any other search takes less room than this.
const MAX_BYTES_PER_STATE: usize = 20;
/// With more than these of a reserve, it is faster to keep only the best, though state by state.
const MAX_AMOUNTS: usize = 128;
/// The same where each amount takes far more learning: with slides, with many costs, or on any but a
/// plain board.
const MAX_DEAR_AMOUNTS: usize = 16;
/// So few are learned soon enough in any case. The tests' boards are small.
const FEW_CONTEXTS: usize = if cfg!(test) { usize::MAX } else { 16 };
/// So many need not pay yet. Each takes far longer where there are stages.
const FIRST_CONTEXTS: usize = 1024;
const FIRST_STAGED_CONTEXTS: usize = if cfg!(test) { FIRST_CONTEXTS } else { 48 };
/// Learning a context takes about as long as evaluating this many states.
const MIN_STATES_PER_CONTEXT: usize = 16;
/// The evaluator plays one gambit in the time that bytecode plays this many.
const GAMBITS_PER_PLAY: u64 = 12;
/// The wave reaches so many states in the time of one play, and the upkeep of what that teaches.
const STATES_PER_PLAY: u64 = 100;
/// Tables, and bytecode, play so many in the time that learning one takes, all its upkeep included.
const TABLED_PER_LESSON: u64 = 256;
const COMPILED_PER_LESSON: u64 = 32;
/// More than this are nearly always the lengths of a long move, which would be played at every cell.
const MAX_GAMBITS: u64 = 512;
/// Where there are more gambits than this, most of the rest are illegal, which bytecode soon sees.
const MOST_GAMBITS: u64 = 32;

const TOO_MANY_CONTEXTS: Demand = Demand::NoLayers(Obstacle::plain(
    "The rest of the state takes too many values for a layer to hold many cells of each.",
));

impl Wave<'_> {
    /// Any other mechanism would then run a long `after move` for each move of each state.
    pub(super) fn is_staged(&self) -> bool {
        !self.learner.stages.is_empty()
    }

    pub(super) fn lower_bound(&self) -> u64 {
        let objective = self.direct.objective;
        objective.first(if objective.is_unit() { self.cost() } else { self.cost_before() })
    }

    /// Keeps within the limits. Where contexts are many, another mechanism may need less room.
    pub(super) fn tick(&self, watch: &mut Watch) -> Result<(), Trouble> {
        let progress = Progress { states: self.states, lower_bound: self.lower_bound() };
        // Sorties make their own allowance for stages.
        let plays = if self.is_staged() { 0 } else { self.plays };
        let effort = self.states + STATES_PER_PLAY * plays;
        match watch
            .hold(self.bytes())
            .and(watch.tick(progress))
            .and_then(|()| watch.give_way_after(effort))
        {
            Err(Limit::Memory) if !self.has_few_contexts() => Err(TOO_MANY_CONTEXTS.into()),
            other => Ok(other?),
        }
    }

    /// Refuses to go on if the costs break the wave up so finely that layers do not pay.
    pub(super) fn check_costs(&self) -> Result<(), Demand> {
        let (states, bytes) = (self.states as usize, self.history_bytes() + self.delays.bytes());
        let pay = self.costs.len() <= MAX_COSTS
            && self.delays.shifts <= 4096 + MAX_SHIFTS_PER_MOVE * self.most_gambits.max(4) * states
            && bytes <= (1 << 20) + MAX_BYTES_PER_STATE * states;
        let why = "The cost of this move varies too much for a layer to hold many states.";
        let culprit = self
            .delays
            .costly
            .filter(|_| !pay && (!self.is_staged() || self.costs.len() > MAX_COSTS));
        culprit.map_or(Ok(()), |span| Err(Demand::NoLayers(Obstacle::at(span, why))))
    }

    /// Refuses one more context if those so far do not pay. A costly move can open many that the
    /// wave never gets to.
    pub(super) fn check_contexts(&self) -> Result<(), Demand> {
        let (contexts, states) = (self.contexts.len(), self.states as usize);
        let first = if self.is_staged() { FIRST_STAGED_CONTEXTS } else { FIRST_CONTEXTS };
        let pay = contexts / (1 + self.learner.stages.len())
            <= first + states / MIN_STATES_PER_CONTEXT
            && contexts * self.bytes_per_context() <= (1 << 27) + MAX_BYTES_PER_STATE * states;
        let is_exempt = self.has_few_contexts() && self.delays.costly.is_none();
        if pay || is_exempt { Ok(()) } else { Err(TOO_MANY_CONTEXTS) }
    }

    /// Refuses a new context if it has one too many combinations of amounts of the reserves.
    pub(super) fn check_reserves(&mut self, context: &[u64]) -> Result<(), Demand> {
        let (reserves, amounts) = &mut self.reserves;
        amounts.insert(context[0] & reserves.mask());
        let why = "They would go through every amount of a large reserve.";
        let rules = &self.layout.level.rules;
        let is_plain = rules.topology == Default::default()
            && rules.survey.slide.is_none()
            && self.costs.len() <= FEW_COSTS;
        if amounts.len() > if is_plain { MAX_AMOUNTS } else { MAX_DEAR_AMOUNTS } {
            Err(Demand::NoLayers(Obstacle::plain(why)))
        } else {
            Ok(())
        }
    }

    /// Counts a gambit of the move at `span` that the evaluator has played, and refuses to go on once
    /// those take longer than bytecode would for all the states. Hubs are no faster there.
    pub(super) fn check_plays(&mut self, span: Span) -> Result<(), Demand> {
        let (gambits, cells) = (self.most_gambits as u64, self.layout.level.board().cell_count());
        let to_begin = 256 + 4 * gambits;
        let to_learn = to_begin + (self.contexts.len() * cells / 64) as u64;
        self.plays += 1;
        if !self.direct.hubs().jumps.is_empty() {
            return Ok(());
        }
        let (tried, cells) = (gambits.min(MOST_GAMBITS), cells as u64);
        if gambits > MAX_GAMBITS {
            return Err(Demand::NoLayers(Obstacle::plain(
                "The moves offer over 512 choices, and each would need boards of its own.",
            )));
        }
        if self.is_staged() {
            return Ok(());
        }
        // More contexts are no excuse for plays that teach nothing in any.
        let affordable = self.states * tried / GAMBITS_PER_PLAY;
        if self.plays > to_learn + affordable
            || self.futile_plays > to_begin + cells / 64 + affordable
        {
            let reply = self.layout.level.rules.after_move.code.first();
            return Err(Demand::NoLayers(
                match reply.filter(|_| 2 * self.futile_replies > self.futile_plays) {
                    Some(reply) => Obstacle::at(
                        reply.span,
                        "`after move` depends on more than the piece's near surroundings.",
                    ),
                    None => Obstacle::at(
                        span,
                        "This move depends on more than the piece's near surroundings.",
                    ),
                },
            ));
        }
        // Tables take about a lesson for each cell to make.
        let (to_prepare, per_lesson) =
            if self.has_tables { (cells, TABLED_PER_LESSON) } else { (0, COMPILED_PER_LESSON) };
        // Each context is learned anew, so even one that came to hold every cell might not repay that.
        let rival = to_prepare + self.contexts.len() as u64 * cells * tried / per_lesson;
        let pay = self.contexts.len() < FEW_CONTEXTS || self.plays <= to_begin + rival;
        if pay { Ok(()) } else { Err(TOO_MANY_CONTEXTS) }
    }

    /// Whether that was sure from the outset.
    fn has_few_contexts(&self) -> bool {
        self.walker.company.is_empty() && self.walker.context_bits(self.layout) <= MAX_CONTEXT_BITS
    }

    fn history_bytes(&self) -> usize {
        size_of_val(&*self.blocks)
            + size_of_val(&*self.fronts)
            + size_of_val(&*self.layers)
            + size_of_val(&*self.links)
    }

    fn bytes_per_context(&self) -> usize {
        let each_block = if self.has_exceptions { 36 } else { 20 };
        each_block * self.grid.blocks + 16 * self.layout.words() + 2048
    }

    fn bytes(&self) -> usize {
        // Some slack, since one front can open several contexts and a full vector doubles.
        (self.contexts.len() + 4) * self.bytes_per_context()
            + self.boards.bytes()
            + 2 * self.history_bytes()
            + self.delays.bytes()
            + self.ledger.as_ref().map_or(0, |it| 2 * it.bytes())
            + self.direct.hubs().bytes
    }
}
