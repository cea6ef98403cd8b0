//! `gridwise render`: levels and their solutions, as an SVG image or an HTML page.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::ValueHint;

use super::shell::wording::{self, grouped};
use super::shell::{Console, Exit, LimitArgs, Outcome, Problems, Puzzle, Solver, Source, code};
use crate::diagnostic::Diagnostic;
use crate::eval::game::{Action, Attempt, Game};
use crate::render::{self, Figure, MAX_CELLS};
use crate::solve::Status;
use crate::world::Level;

/// Draw levels and their solutions as an SVG image, or as a web page that plays them
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridwise render swipe-bo --level 1 -o bo.svg
  gridwise render sokoban levels.txt -o sokoban.html")]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// The file to write, whose name ends in .svg or .html
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath, value_parser = target)]
    output: Target,
    #[command(flatten)]
    limits: LimitArgs,
}

#[derive(Clone)]
struct Target {
    path: PathBuf,
    draw: fn(&str, &[Figure]) -> String,
}

fn target(name: &str) -> Result<Target, &'static str> {
    let extension = Path::new(name).extension().unwrap_or_default().to_ascii_lowercase();
    let draw = match extension.to_str() {
        Some("svg") => render::picture,
        Some("html" | "htm") => render::page,
        _ => return Err("the name must end in .svg, for an image, or .html, for a page"),
    };
    Ok(Target { path: name.into(), draw })
}

pub fn run(args: Args, console: &Arc<Console>) -> Outcome {
    let puzzle = args.source.open()?;
    console.report(&puzzle.warnings);
    let solver = Solver::single(&args.limits, console);
    let (mut figures, mut drawn, mut exit) = (Vec::new(), 0, Exit::Answered);
    for level in puzzle.some_levels()? {
        let level = level?;
        charge(&mut drawn, level.board().cell_count(), &puzzle, &level)?;
        let (figure, ending) = figure(&puzzle, &solver, console, level)?;
        if ending == Exit::Interrupted {
            return Ok(ending);
        }
        charge(&mut drawn, figure.route.len().saturating_sub(1), &puzzle, &figure.level)?;
        exit = exit.max(ending);
        figures.push(figure);
    }
    let Target { path, draw } = &args.output;
    let title = puzzle.rules().title.clone().unwrap_or_else(|| "gridwise".into());
    std::fs::write(path, draw(&title, &figures)).map_err(|error| {
        Diagnostic::error(code::UNWRITABLE, format!("cannot write `{}`: {error}", path.display()))
            .help("name a file in a folder that exists and that you may write to")
    })?;
    for Figure { level, verdict, .. } in &figures {
        console.print(&wording::heading(console.page, level, verdict))?;
    }
    Ok(exit)
}

/// Solves a level. One whose answer is unknown is still drawn.
fn figure(
    puzzle: &Puzzle,
    solver: &Solver,
    console: &Console,
    level: Level,
) -> Result<(Figure, Exit), Problems> {
    let report = solver.solve(&level).map_err(|failure| puzzle.failure(&level, *failure))?;
    let mut warnings = puzzle.loader.warnings(&level);
    warnings.extend(report.warnings);
    let (verdict, route, exit) = match report.status {
        Status::Solved(solution) => {
            (wording::cost(&level.rules, &solution.end.meters), solution.route, Exit::Answered)
        }
        Status::Unsolvable => ("unsolvable".into(), opening(&level), Exit::Answered),
        Status::GaveUp { limit, lower_bound } => {
            warnings.extend(
                puzzle.unknown(&level, limit, report.states, lower_bound).problems.diagnostics,
            );
            ("unknown".into(), opening(&level), limit.into())
        }
    };
    console.report(&puzzle.problems(warnings));
    let name = level.name.clone().unwrap_or_else(|| format!("level {}", level.number));
    let title = level.rules.title.as_ref().map_or(name.clone(), |title| format!("{title}: {name}"));
    Ok((Figure { level, title, verdict, route }, exit))
}

/// The first way in which `start` can go, so that the pieces which it adds are drawn.
fn opening(level: &Level) -> Vec<Action> {
    let starts = Game::new(level).starts().into_iter().flatten();
    starts.filter_map(Attempt::legal).map(|turn| turn.action).take(1).collect()
}

/// Adds to the count of cells and moves that the file must draw.
fn charge(drawn: &mut usize, more: usize, puzzle: &Puzzle, level: &Level) -> Result<(), Problems> {
    *drawn += more;
    if *drawn <= MAX_CELLS {
        return Ok(());
    }
    let limit = format!("this makes more than {} cells and moves", grouped(MAX_CELLS));
    let fault = Diagnostic::error(code::TOO_LARGE, "there is too much to draw in one file")
        .label(level.span, limit)
        .help("choose fewer or smaller levels with `--level`; `gridwise solve` lists the moves");
    Err(puzzle.problems(vec![fault]))
}
