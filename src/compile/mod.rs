//! From a level to a space that can be searched: what is state, how it is packed, and fast ways to
//! find a state's successors.
//!
//! Layers and tables learn the rules by running the evaluator. Bytecode is compiled from them, and is
//! held against the evaluator state by state.

mod backdrops;
mod bits;
pub mod bytecode;
mod class;
mod compass;
mod demands;
mod direct;
mod environs;
mod hubs;
mod landmarks;
pub mod layers;
mod layout;
mod meters;
mod objective;
mod opening;
mod pieces;
mod reserves;
mod sites;
mod tables;
mod visibility;

pub use backdrops::Backdrops;
pub use class::Pose;
pub use compass::Compass;
pub use demands::{Demand, Demands};
pub use direct::Direct;
pub use hubs::Hubs;
pub use layout::{Layout, StoredVariable};
pub use meters::{StoredMeter, common_factor, common_period};
pub use objective::Objective;
pub use opening::Opening;
pub use pieces::{Group, Places, Storage};
pub use reserves::StoredReserve;
pub use tables::{Draft, Tabled, Tables, obstacle_to_reply, obstacle_to_toll};

use crate::diagnostic::{Diagnostic, Span};
use crate::eval::{Machine, Plain};
use crate::rules::{Conditions, Expr, Frame, Move, Node};
use crate::search::Limit;
use crate::world::Level;

/// Which ways of saving work may be used. None of them changes an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mechanisms {
    /// Whether pieces may be paved over, and losses restated.
    pub stand_in: bool,
    pub layers: bool,
    pub tables: bool,
    pub bounds: bool,
    pub bytecode: bool,
    /// Whether bytecode may become machine code.
    pub native: bool,
    pub hubs: bool,
    pub backdrops: bool,
    pub reserves: bool,
    pub sorties: bool,
    /// Whether a deadline may be left out of the state.
    pub deadlines: bool,
    /// Whether the file's own `estimate` is trusted.
    pub estimate: bool,
}

impl Mechanisms {
    pub const NONE: Self = Self {
        stand_in: false,
        layers: false,
        tables: false,
        bounds: false,
        bytecode: false,
        native: false,
        hubs: false,
        backdrops: false,
        reserves: false,
        sorties: false,
        deadlines: false,
        estimate: false,
    };
}

impl Default for Mechanisms {
    fn default() -> Self {
        Self {
            stand_in: true,
            layers: true,
            tables: true,
            bounds: true,
            bytecode: true,
            native: true,
            hubs: true,
            backdrops: true,
            reserves: true,
            sorties: true,
            deadlines: true,
            estimate: true,
        }
    }
}

/// Why a mechanism does not apply, and the rule that prevents it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Obstacle {
    pub why: &'static str,
    pub span: Option<Span>,
}

impl Obstacle {
    pub const TURNED_OFF: Self = Self::plain("They are turned off.");
    const TOO_LARGE: Self = Self::plain("The board is too large.");

    pub const fn plain(why: &'static str) -> Self {
        Self { why, span: None }
    }

    pub fn at(span: Span, why: &'static str) -> Self {
        Self { why, span: Some(span) }
    }

    fn left_to_the_evaluator(rule: &Move) -> Self {
        Self::at(
            rule.span,
            "In some states this move is left to the evaluator, so it might do anything.",
        )
    }

    /// Tables keep what a move does at each place, for the next state with a piece there.
    fn to_keeping_moves(layout: &Layout, opening: &Opening) -> Option<Self> {
        let has_many_parts = |stored: &StoredVariable| !matches!(stored, StoredVariable::Values(fields) if fields.len() == 1);
        let can_change = |group: &Group| group.places.len() > 1 || !group.class.fields.is_empty();
        // Keeping a move costs about as much as evaluating it a few times.
        let has_many_contexts = layout.context_bits > 2;
        let is_reused = layout.mover_count() != 1
            || layout.fixtures_and_movers().0.iter().any(can_change)
            || layout.variables.iter().flatten().any(has_many_parts)
            || has_many_contexts && !layout.terrain.is_empty()
            || has_many_contexts
                && layout.level.rules.survey.slide.is_some()
                && layout.variables.iter().any(Option::is_some);
        let useless = Self::plain(
            "Few states have the piece in the same place, so little would be used twice.",
        );
        Self::to_learning_costs(layout.level)
            .or(Self::to_judging_states(layout.level, opening))
            .or((!is_reused || opening.starts.is_empty()).then_some(useless))
    }

    /// Layers and tables learn a turn apart from its cost so far.
    fn to_learning_costs(level: &Level) -> Option<Self> {
        level.rules.survey.wait.map(|span| Self::at(span, "This cost depends on the cost so far."))
    }

    /// The faster mechanisms judge a state apart from the turn that led to it.
    pub fn to_judging_states(level: &Level, opening: &Opening) -> Option<Self> {
        let rules = &level.rules;
        let Conditions { losses, goals } = rules.turn_conditions();
        let has_deadline =
            |it: &&Frame<Expr>| Node::Expr(&it.code).descendants().any(Node::is_deadline);
        if let Some(condition) = losses.iter().chain(goals).find(has_deadline) {
            let why = "This has both a deadline and `old`, and so must see each turn.";
            return Some(Self::at(condition.code.span, why));
        }
        let late_goal = rules.win_when.last().filter(|_| rules.survey.late_goals > 0)?;
        let mut machine = Machine::new(level, Plain::default());
        let holds_early = opening.starts.iter().any(|(start, _)| {
            machine.state.clone_from(start);
            machine.evaluate(late_goal, &[]) != Ok(0)
        });
        holds_early.then_some(Self::at(
            late_goal.code.span,
            "This holds at the start, but counts only after a move.",
        ))
    }
}

/// Why compiling or searching could not go on.
#[derive(Debug)]
pub enum Trouble {
    /// The layout must be widened, and the work begun again.
    Cramped(Demand),
    Fault(Box<Diagnostic>),
    Limited(Limit),
}

impl From<Demand> for Trouble {
    fn from(demand: Demand) -> Self {
        Self::Cramped(demand)
    }
}

impl From<Limit> for Trouble {
    fn from(limit: Limit) -> Self {
        Self::Limited(limit)
    }
}
