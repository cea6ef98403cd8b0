//! The analysis of a level, as JSON.

use serde_json::{Value, json};

use super::account::{feature_name, usage_name};
use crate::analyze::{Analysis, Part, Use, Verdict};
use crate::cli::shell::{obstacles, wording};
use crate::diagnostic::Sources;
use crate::eval::game::Action;
use crate::route::{Spelling, place};
use crate::search::Limit;
use crate::world::Level;

/// The fields of every object. Those that are unknown stay null.
fn outline(level: &Level, status: &str) -> Value {
    json!({
        "level": level.title(),
        "number": level.number,
        "status": status,
        "answer": null,
        "states": null,
        "optimal_solutions": null,
        "dead_states": null,
    })
}

pub fn gave_up(level: &Level, limit: Limit) -> Value {
    let mut object = outline(level, "gave-up");
    object["limit"] = wording::limit_name(limit).into();
    object
}

pub fn object(level: &Level, sources: &Sources, analysis: &Analysis) -> Value {
    let labels = |route: &Vec<Action>| {
        let Spelling { start, labels, .. } = Spelling::of(level, route);
        start.into_iter().chain(labels).collect::<Value>()
    };
    let usage = |it: &Use| {
        let (kind, name) = feature_name(sources, it);
        json!({ "kind": kind, "name": name, "all": usage_name(it.by_any), "optimal": usage_name(it.by_optimal) })
    };
    let mut object = outline(level, "solved");
    object["states"] = analysis.states.into();
    object["dead_states"] = analysis.dead_states.into();
    match &analysis.verdict {
        Verdict::Solvable(solutions) => {
            object["answer"] = solutions.answer.into();
            object["optimal_solutions"] = solutions.count.to_string().into();
            object["solutions"] = solutions.first.iter().map(labels).collect();
            object["stuck"] = solutions.ruin.stuck.as_ref().map(labels).into();
            object["lost"] = solutions.ruin.lost.as_ref().map(labels).into();
            object["uses"] = solutions.uses.iter().map(usage).collect();
        }
        Verdict::Unsolvable(found) => {
            object["status"] = "unsolvable".into();
            object["optimal_solutions"] = "0".into();
            object["why"] = obstacles::sentences(level, sources, found).into();
        }
    }
    let part = |part: &Part| {
        let (name, at) = part.identity(level);
        json!({ "name": name, "place": place(level, at) })
    };
    object["removable"] = analysis.removals.idle.iter().map(part).collect();
    object["hindering"] = analysis.removals.hindering.iter().map(part).collect();
    object["untried"] = analysis.removals.untested.into();
    object
}
