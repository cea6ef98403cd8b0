//! `gridwise solve`: each level's answer, its moves and a picture, for people or as JSON.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use super::shell::{
    Answer, Console, Exit, JobArgs, Outcome, Puzzle, Solver, Source, obstacles, wording,
};
use crate::analyze::Obstacles;
use crate::draw::{Page, style};
use crate::report::terminal_safe;
use crate::route::Spelling;
use crate::search::Limits;
use crate::solve::{Report, Status};
use crate::world::Level;

/// Find the shortest solution of each level, and draw it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridwise solve swipe-bo
  gridwise solve sokoban levels.txt --level 3..5 --steps
  gridwise solve periodic-stones --set k=3 --json")]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// Draw the board after every move
    #[arg(long, conflicts_with = "json")]
    steps: bool,
    /// Print one JSON object for each level
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    jobs: JobArgs,
}

pub fn run(args: Args, console: &Arc<Console>) -> Outcome {
    let puzzle = args.source.open()?;
    let solver = Solver::new(&args.jobs, console);
    let title = (!args.json).then(|| title(&puzzle, console.page));
    solver.report_each(&puzzle, title.as_deref(), |level| {
        answer(&args, &puzzle, &solver, level, console.page)
    })
}

fn title(puzzle: &Puzzle, page: Page) -> String {
    let title = puzzle.rules().title.as_deref().map(terminal_safe);
    title.map_or_else(String::new, |title| {
        format!("{}\n\n", page.paint(style::STRONG.underline(), title))
    })
}

fn answer(args: &Args, puzzle: &Puzzle, solver: &Solver, level: &Level, page: Page) -> Answer {
    let mut report = match solver.solve(level) {
        Ok(report) => report,
        Err(failure) => return Answer::fault(puzzle.failure(level, *failure)),
    };
    let mut warnings = puzzle.loader.warnings(level);
    warnings.append(&mut report.warnings);
    let exit = match report.status {
        Status::GaveUp { limit, .. } => limit.into(),
        _ => Exit::Answered,
    };
    let mut text = if args.json {
        format!("{}\n", object(level, &report))
    } else {
        account(args, level, &report, page)
    };
    if !args.json && matches!(report.status, Status::Unsolvable) {
        text += &why_unsolvable(puzzle, solver, level, &report, page);
    }
    Answer { text, problems: puzzle.problems(warnings), exit }
}

fn account(args: &Args, level: &Level, report: &Report, page: Page) -> String {
    let heading = |style, verdict: &str| wording::heading(page, level, &page.paint(style, verdict));
    match report.status {
        Status::Solved(ref solution) => {
            heading(style::GOOD, &wording::cost(&level.rules, &solution.end.meters))
                + &wording::moves(page, &Spelling::of(level, &solution.route))
                + &wording::picture(page, level, &solution.route, args.steps)
        }
        Status::Unsolvable => heading(style::BAD, "unsolvable"),
        Status::GaveUp { limit, lower_bound } => {
            let why = wording::gave_up(&level.rules, limit, report.states, lower_bound);
            heading(style::DOUBTFUL, "unknown")
                + &wording::paragraph(page, &format!("Gave up: {why}."))
                + &wording::paragraph(
                    page,
                    &format!("To go further, {}.", wording::limit_help(limit)),
                )
        }
    }
}

/// Walking the unpruned graph is slower than the search was, so it is only tried, and briefly.
fn why_unsolvable(
    puzzle: &Puzzle,
    solver: &Solver,
    level: &Level,
    report: &Report,
    page: Page,
) -> String {
    const MAX_STATES: u64 = 50_000;
    const MAX_TIME: Duration = Duration::from_secs(1);
    let explore = |limits: &Limits| {
        let timeout = Some(limits.timeout.unwrap_or(MAX_TIME).min(MAX_TIME));
        Obstacles::of(level, &Limits { max_states: Some(MAX_STATES), timeout, ..limits.clone() })
    };
    match (report.states <= MAX_STATES).then(|| solver.explore(level, explore)) {
        Some(Ok(found)) => obstacles::account(page, level, &puzzle.sources, &found),
        _ => wording::paragraph(page, "`gridwise analyze` can say why."),
    }
}

fn object(level: &Level, report: &Report) -> Value {
    let mut object = json!({
        "level": level.title(),
        "number": level.number,
        "status": "unsolvable",
        "answer": null,
        "meters": {},
        "moves": [],
        "states": report.states,
    });
    match report.status {
        Status::Solved(ref solution) => {
            let Spelling { start, labels, .. } = Spelling::of(level, &solution.route);
            object["status"] = "solved".into();
            object["answer"] = solution.answer.into();
            object["meters"] = wording::meters_object(&level.rules, &solution.end.meters);
            object["moves"] = labels.into();
            if let Some(start) = start {
                object["start"] = start.into();
            }
        }
        Status::Unsolvable => {}
        Status::GaveUp { limit, lower_bound } => {
            object["status"] = "gave-up".into();
            object["limit"] = wording::limit_name(limit).into();
            object["lower_bound"] = lower_bound.into();
        }
    }
    object
}
