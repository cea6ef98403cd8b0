//! Gathers every analysis of one level.

use std::time::Instant;

use super::{Chart, Count, Feature, Obstacles, Optimal, Prospects, Removals, Ruin, Setback, Usage};
use crate::eval::game::Action;
use crate::route;
use crate::rules::{Id, Value};
use crate::search::Limits;
use crate::solve::Options;
use crate::world::Level;

#[derive(Clone, Copy)]
pub struct Wants {
    /// How many optimal solutions to list.
    pub solutions: usize,
    /// The budget for [`Removals`].
    pub removal_states: u64,
}

pub struct Analysis {
    pub states: usize,
    /// States that are still being played, but cannot be won.
    pub dead_states: usize,
    pub verdict: Verdict,
    pub removals: Removals,
}

pub enum Verdict {
    Solvable(Solutions),
    Unsolvable(Obstacles),
}

pub struct Solutions {
    /// The first minimised meter, and every meter, at the end of the first optimal solution.
    pub answer: Value,
    pub meters: Vec<Value>,
    pub count: Count,
    pub first: Vec<Vec<Action>>,
    pub ruin: Ruin,
    pub uses: Vec<Use>,
}

pub struct Use {
    pub feature: Feature,
    /// Of the move, or of the tile or piece.
    pub name: String,
    pub by_any: Usage,
    pub by_optimal: Usage,
}

impl Analysis {
    /// One timeout covers all of it. If only the removals run out of time, some are left untested.
    pub fn of(level: &Level, limits: &Limits, wants: Wants) -> Result<Self, Setback> {
        let began = Instant::now();
        // The chart is dropped before the searches that follow take their memory.
        let (states, dead_states, solutions) = {
            let chart = Chart::of(level, limits)?;
            let prospects = Prospects::of(&chart)?;
            let solutions =
                Optimal::of(&chart)?.map(|optimal| solutions(level, &prospects, &optimal, wants));
            (chart.state_count(), prospects.dead_states(), solutions.transpose()?)
        };
        let answer = solutions.as_ref().map(|solutions| solutions.answer);
        let verdict = match solutions {
            Some(solutions) => Verdict::Solvable(solutions),
            None => Verdict::Unsolvable(Obstacles::of(level, &limits.left_since(began))?),
        };
        let options = Options { limits: limits.left_since(began), ..Options::default() };
        Ok(Self {
            states,
            dead_states,
            verdict,
            removals: Removals::of(level, answer, &options, wants.removal_states),
        })
    }
}

fn solutions(
    level: &Level,
    prospects: &Prospects,
    optimal: &Optimal,
    wants: Wants,
) -> Result<Solutions, Setback> {
    let mut first = optimal.first(wants.solutions.max(1))?;
    let meters = route::walk(level, &first[0], |_, _| {}).meters;
    first.truncate(wants.solutions);
    let (features, names): (Vec<_>, Vec<_>) = Feature::all(&level.rules).into_iter().unzip();
    let usages = prospects.usage(&features)?.into_iter().zip(optimal.usage(&features)?);
    let uses = (features.into_iter().zip(names).zip(usages)).map(
        |((feature, name), (by_any, by_optimal))| Use {
            feature,
            name: name.into(),
            by_any,
            by_optimal,
        },
    );
    Ok(Solutions {
        answer: meters[level.rules.minimize[0].index()],
        meters,
        count: optimal.count()?,
        first,
        ruin: prospects.ruin()?,
        uses: uses.collect(),
    })
}
