//! `gridwise run`: a puzzle file as a judge's solution, which prints nothing but its `output`.

use std::io::{self, IsTerminal};
use std::sync::Arc;

use super::shell::{Answer, Console, Exit, JobArgs, Outcome, Problems, Puzzle, Solver, Source};
use crate::level::{Solved, output_needs_only_answer, output_needs_path, output_text};
use crate::route::Spelling;
use crate::solve::Status;
use crate::world::Level;

/// Read cases in the puzzle's `input` format, and print only its `output`
#[derive(clap::Args)]
#[command(
    mut_arg("levels", |levels| levels.help("The cases [default: standard input]")),
    after_help = "\
It stops at the first case that it cannot answer, since later answers would be out of place.

Examples:
  gridwise run swipe-bo < cases.txt
  gridwise run mine.puzzle cases.txt --jobs 1 --timeout 10"
)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    jobs: JobArgs,
}

pub fn run(mut args: Args, console: &Arc<Console>) -> Outcome {
    if args.source.levels.is_none() && io::stdin().is_terminal() {
        console.remark("Type the input and end it with Ctrl-D. (`gridwise solve` uses the puzzle's own levels.)\n");
    }
    args.source.levels.get_or_insert_with(|| "-".into());
    let puzzle = args.source.open()?;
    let solver = Solver::new(&args.jobs, console);
    let work = |(index, level): (usize, Result<Level, _>)| {
        level
            .and_then(|level| answer(&puzzle, &solver, &level, index == 0))
            .unwrap_or_else(Answer::fault)
    };
    // The answers after a missing one would be read as those of other cases.
    solver.answer_each(puzzle.levels().enumerate(), work, |answer| answer.exit != Exit::Answered)
}

fn answer(
    puzzle: &Puzzle,
    solver: &Solver,
    level: &Level,
    is_first: bool,
) -> Result<Answer, Problems> {
    let rules = &level.rules;
    let report = if output_needs_only_answer(rules) {
        solver.answer(level).map(|report| report.map(|answer| (answer, None)))
    } else {
        solver.solve(level).map(|report| report.map(|solution| (solution.answer, Some(solution))))
    };
    let report = report.map_err(|failure| puzzle.failure(level, *failure))?;
    let text = match report.status {
        Status::Solved((answer, solution)) => {
            let route = solution
                .as_ref()
                .filter(|_| output_needs_path(rules))
                .map(|solution| &solution.route);
            let path = route.map(|route| Spelling::of(level, route).plain()).unwrap_or_default();
            let state = solution.as_ref().map_or(&level.initial, |solution| &solution.end);
            output_text(level, level.number, Some(Solved { state, answer, path: &path }))
        }
        Status::Unsolvable => output_text(level, level.number, None),
        Status::GaveUp { limit, lower_bound } => {
            return Ok(puzzle.unknown(level, limit, report.states, lower_bound));
        }
    };
    let mut text = text.map_err(|faults| puzzle.problems(faults))?;
    if !is_first {
        text.insert_str(0, &rules.output.between);
    }
    Ok(Answer { text, problems: puzzle.problems(report.warnings), exit: Exit::Answered })
}
