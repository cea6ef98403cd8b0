//! `gridwise analyze`: the designer's report on each level, or its graph of states.

mod account;
mod object;

use std::sync::Arc;

use super::shell::{Answer, Console, JobArgs, Outcome, Puzzle, Solver, Source};
use crate::analyze::{Analysis, Chart, MAX_DOT_STATES, Setback, Wants, dot};
use crate::draw::Page;
use crate::search::{Limit, Limits};
use crate::world::Level;

/// The states that the searches without each cell and piece may store in all, unless `--thorough`.
const REMOVAL_STATES: u64 = 8_000_000;

/// Count solutions and dead ends, and find what a level does not need
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridwise analyze sokoban --level 1
  gridwise analyze mine.puzzle --level 2 --dot | dot -Tsvg > states.svg")]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// How many of the optimal solutions to list
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u16).range(..=10_000))]
    solutions: u16,
    /// Try removing every cell and piece, however long it takes
    #[arg(long)]
    thorough: bool,
    /// Print only the graph of states, for Graphviz; the level must be small
    #[arg(long, conflicts_with_all = ["json", "thorough", "solutions"])]
    dot: bool,
    /// Print one JSON object for each level
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    jobs: JobArgs,
}

pub fn run(args: Args, console: &Arc<Console>) -> Outcome {
    let puzzle = args.source.open()?;
    let solver = Solver::new(&args.jobs, console);
    solver.report_each(&puzzle, (!args.json).then_some(""), |level| match args.dot {
        true => graph(&args, &puzzle, &solver, level),
        false => report(&args, &puzzle, &solver, level, console.page),
    })
}

fn report(args: &Args, puzzle: &Puzzle, solver: &Solver, level: &Level, page: Page) -> Answer {
    let removal_states = if args.thorough { u64::MAX } else { REMOVAL_STATES };
    let wants = Wants { solutions: args.solutions.into(), removal_states };
    let analysis = solver.explore(level, |limits| Analysis::of(level, limits, wants));
    let text = match &analysis {
        Ok(analysis) if args.json => {
            format!("{}\n", object::object(level, &puzzle.sources, analysis))
        }
        Ok(analysis) => account::account(page, level, &puzzle.sources, analysis),
        &Err(Setback::Limited(limit, _)) if args.json => {
            format!("{}\n", object::gave_up(level, limit))
        }
        Err(_) => String::new(),
    };
    let answer = match analysis {
        Ok(_) => {
            Answer { problems: puzzle.problems(puzzle.loader.warnings(level)), ..Answer::default() }
        }
        Err(setback) => puzzle.setback(level, setback),
    };
    Answer { text, ..answer }
}

fn graph(args: &Args, puzzle: &Puzzle, solver: &Solver, level: &Level) -> Answer {
    let max_states = args.jobs.limits.max_states.or(Some(MAX_DOT_STATES));
    let draw = |limits: &Limits| dot(&Chart::of(level, &Limits { max_states, ..limits.clone() })?);
    match solver.explore(level, draw) {
        Ok(text) => Answer { text, ..Answer::default() },
        Err(setback) => {
            let is_large = matches!(setback, Setback::Limited(Limit::States, _));
            let mut answer = puzzle.setback(level, setback);
            for fault in answer.problems.diagnostics.iter_mut().filter(|_| is_large) {
                fault.help = "a graph this large is hard to read; to print it all the same, raise `--max-states`".into();
            }
            answer
        }
    }
}
