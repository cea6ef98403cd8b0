//! `gridwise solve`: each level's answer, its moves and a picture, for people or as JSON.

use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::shell::wording::{self, MARGIN};
use super::shell::{Answer, Console, Exit, JobArgs, Outcome, Puzzle, Solver, Source};
use crate::draw::{Page, Painter, route_picture, step_pictures, style};
use crate::report::terminal_safe;
use crate::route::Spelling;
use crate::solve::{Report, Solution, Status};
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
    console.report(&puzzle.warnings);
    let levels = puzzle.some_levels()?.enumerate();
    let solver = Solver::new(&args.jobs, console);
    let work = |(index, level): (usize, Result<Level, _>)| {
        let mut answer = level.map_or_else(Answer::fault, |level| {
            answer(&args, &puzzle, &solver, &level, console.page)
        });
        if !args.json && !answer.text.is_empty() {
            answer.text.insert_str(
                0,
                &if index == 0 { title(&puzzle, console.page) } else { "\n".into() },
            );
        }
        answer
    };
    solver.answer_each(levels, work, |answer| answer.exit == Exit::Fault)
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
    let text = if args.json {
        format!("{}\n", object(level, &report))
    } else {
        account(args, level, &report, page)
    };
    Answer { text, problems: puzzle.problems(warnings), exit }
}

fn account(args: &Args, level: &Level, report: &Report, page: Page) -> String {
    let heading = |style, verdict: &str| wording::heading(page, level, &page.paint(style, verdict));
    match report.status {
        Status::Solved(ref solution) => {
            heading(style::GOOD, &wording::cost(&level.rules, &solution.end.meters))
                + &wording::moves(page, &Spelling::of(level, &solution.route))
                + &picture(args, level, solution, page)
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

fn picture(args: &Args, level: &Level, solution: &Solution, page: Page) -> String {
    let painter = Painter::new(level, page.indented(MARGIN.len()));
    let route = &solution.route;
    match if args.steps {
        Some(step_pictures(&painter, route))
    } else {
        route_picture(&painter, route)
    } {
        Some(picture) => format!("\n{}", picture.text(MARGIN)),
        None => format!(
            "{MARGIN}{}\n",
            page.paint(style::FAINT, "(too large to draw here; try `gridwise render`)")
        ),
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
            let totals = solution.end.meters.iter().map(|&total| total.into());
            object["status"] = "solved".into();
            object["answer"] = solution.answer.into();
            object["meters"] =
                level.rules.meters.iter().cloned().zip(totals).collect::<Map<_, _>>().into();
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
