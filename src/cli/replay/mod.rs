//! `gridwise replay`: whether some moves win a level and are optimal, or where they go wrong.

mod trace;

use std::sync::Arc;

use serde_json::json;

use super::shell::wording;
use super::shell::{
    Console, Exit, LimitArgs, Outcome, Problems, Puzzle, Solver, Source, read_standard_input,
};
use crate::diagnostic::{FileKind, Sources};
use crate::draw::{Page, style};
use crate::eval;
use crate::route::{self, Followed, Spelling};
use crate::rules::Id;
use crate::search::Limit;
use crate::solve::{Solution, Status};
use crate::world::{Level, State};

/// Check that some moves win a level, and whether they are optimal
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridwise replay sokoban --level corner --moves RURD
  gridwise replay mine.puzzle --moves 'turn(left) 3*ride' --trace

Without --level, the moves are played on the first level.")]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// The moves as `solve` prints them, or as LURD letters; - reads them from standard input
    #[arg(short, long, value_name = "TEXT")]
    moves: String,
    /// List what happens in each move, with the triggers that run
    #[arg(long, conflicts_with = "json")]
    trace: bool,
    /// Draw the board after every move
    #[arg(long, conflicts_with = "json")]
    steps: bool,
    /// Print the verdict as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    limits: LimitArgs,
}

/// How winning moves compare with the best.
enum Rank {
    Optimal,
    Beaten(Solution),
    Unknown(Limit),
}

pub fn run(args: Args, console: &Arc<Console>) -> Outcome {
    let mut puzzle = args.source.open()?;
    let file = match args.moves.as_str() {
        "-" => read_standard_input(FileKind::Input, &mut puzzle.sources)?,
        text => puzzle.sources.add("--moves", text.to_owned()),
    };
    let level = puzzle.first_level()?;
    let words = route::read(&level.rules, file, &puzzle.sources.get(file).text);
    let words = words.map_err(|fault| puzzle.problems(vec![*fault]))?;
    let followed =
        route::follow(&level, &words).map_err(|failure| puzzle.failure(&level, *failure))?;

    let is_win = followed.outcome == eval::Outcome::Won && followed.illegal.is_none();
    let rank =
        if is_win { Some(rank(&args, console, &puzzle, &level, &followed.state)?) } else { None };
    if args.json {
        console.print(&format!("{}\n", object(&level, &followed, rank.as_ref())))?;
    } else {
        console.print(&account(
            &args,
            console.page,
            &puzzle.sources,
            &level,
            &followed,
            rank.as_ref(),
        ))?;
    }
    if let Some(fault) = followed.illegal {
        let note = format!(
            "The moves before it:\n{}",
            wording::position_note(&level, &followed.route, &followed.state)
        );
        console.report(&puzzle.problems(vec![if followed.route.len() > 1 {
            fault.note(note)
        } else {
            fault
        }]));
    }
    Ok(match rank {
        None => Exit::Failed,
        Some(Rank::Unknown(limit)) => limit.into(),
        Some(_) => Exit::Answered,
    })
}

fn rank(
    args: &Args,
    console: &Arc<Console>,
    puzzle: &Puzzle,
    level: &Level,
    end: &State,
) -> Result<Rank, Problems> {
    let totals = |state: &State| {
        level.rules.minimize.iter().map(|id| state.meters[id.index()]).collect::<Vec<_>>()
    };
    let report = Solver::single(&args.limits, console)
        .solve(level)
        .map_err(|it| puzzle.failure(level, *it))?;
    Ok(match report.status {
        Status::Solved(best) if totals(&best.end) < totals(end) => Rank::Beaten(best),
        Status::GaveUp { limit, .. } => Rank::Unknown(limit),
        _ => Rank::Optimal,
    })
}

fn account(
    args: &Args,
    page: Page,
    sources: &Sources,
    level: &Level,
    followed: &Followed,
    rank: Option<&Rank>,
) -> String {
    let cost = |state: &State| wording::cost(&level.rules, &state.meters);
    let own = cost(&followed.state);
    let (style, verdict) = match rank {
        Some(Rank::Optimal) => (style::GOOD, format!("wins with {own}, which is optimal")),
        Some(Rank::Beaten(best)) => {
            (style::DOUBTFUL, format!("wins with {own}, but the best is {}", cost(&best.end)))
        }
        Some(Rank::Unknown(limit)) => {
            let why = wording::limit_reached(*limit);
            (style::DOUBTFUL, format!("wins with {own}; the best is unknown ({why})"))
        }
        None if followed.route.is_empty() => (style::BAD, "there is no such legal start".into()),
        None if followed.illegal.is_some() => {
            (style::BAD, format!("move {} is illegal", followed.route.len()))
        }
        None if followed.outcome == eval::Outcome::Lost => {
            (style::BAD, format!("loses after {own}"))
        }
        None => (style::BAD, format!("does not win: the game is still on after {own}")),
    };
    let mut text = wording::heading(page, level, &page.paint(style, verdict));
    if followed.illegal.is_none() || args.steps {
        text += &wording::picture(page, level, &followed.route, args.steps);
    }
    if args.trace {
        text +=
            &wording::section(page, "Trace", &trace::trace(page, sources, level, &followed.route));
    }
    if let Some(Rank::Beaten(best)) = rank {
        text += &wording::section(
            page,
            "A best solution",
            &wording::moves(page, &Spelling::of(level, &best.route)),
        );
    }
    text
}

fn object(level: &Level, followed: &Followed, rank: Option<&Rank>) -> serde_json::Value {
    let answer = |state: &State| state.meters[level.rules.minimize[0].index()];
    let status = match followed.outcome {
        _ if followed.illegal.is_some() => "illegal",
        eval::Outcome::Won => "won",
        eval::Outcome::Lost => "lost",
        eval::Outcome::Playing => "unfinished",
    };
    let (optimal, best) = match rank {
        Some(Rank::Optimal) => (Some(true), Some(answer(&followed.state))),
        Some(Rank::Beaten(best)) => (Some(false), Some(best.answer)),
        _ => (None, None),
    };
    json!({
        "level": level.title(),
        "number": level.number,
        "status": status,
        "played": followed.route.len().saturating_sub(1),
        "meters": wording::meters_object(&level.rules, &followed.state.meters),
        "optimal": optimal,
        "answer": best,
    })
}
