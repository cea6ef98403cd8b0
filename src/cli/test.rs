//! `gridwise test`: holds each level to its `expect`s.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::ValueHint;
use serde_json::json;

use super::shell::wording::{self, counted};
use super::shell::{
    Answer, Console, Exit, JobArgs, LevelArgs, Outcome, Problems, Puzzle, Solver, code,
    puzzle_files,
};
use crate::analyze::{Chart, Feature, Optimal, Setback};
use crate::diagnostic::{Diagnostic, Span};
use crate::draw::{Page, style};
use crate::report::terminal_safe;
use crate::rules::{Expectation, Id};
use crate::search::Limits;
use crate::solve::{Solution, Status};
use crate::world::Level;

/// Check every `expect` in the files and folders given
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridwise test mine.puzzle
  gridwise test puzzles/ --timeout 10")]
pub struct Args {
    /// Puzzle files, folders of them, or names of bundled puzzles
    #[arg(required = true, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    choice: LevelArgs,
    /// Print one JSON object for each level that has an `expect`
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    jobs: JobArgs,
}

/// A `level` block, by its index in its puzzle.
type Block = (Arc<Puzzle>, usize);

pub fn run(args: Args, console: &Arc<Console>) -> Outcome {
    let files = puzzle_files(&args.paths)?;
    let solver = Solver::new(&args.jobs, console);
    let blocks = files
        .iter()
        .flat_map(|file| blocks(file, &args.choice).into_iter().map(move |it| (file, it)));
    let work = |(file, block): (&PathBuf, Result<Block, Problems>)| {
        let line = Line { file, json: args.json, page: console.page };
        match block.and_then(|(puzzle, index)| Ok((puzzle.block(index)?, puzzle))) {
            Ok((level, _)) if level.expectations.is_empty() => Answer::default(),
            Ok((level, puzzle)) => line.head(Some(&level), test(&puzzle, &solver, &level)),
            Err(problems) => line.head(None, Answer::fault(problems)),
        }
    };
    let mut verdicts = Vec::new();
    let exit = solver.answer_each(blocks, work, |answer| {
        verdicts.extend((!answer.text.is_empty()).then_some(answer.exit));
        answer.exit == Exit::Interrupted
    })?;
    if !args.json {
        console.print(&summary(&verdicts))?;
    }
    Ok(exit)
}

fn blocks(file: &Path, choice: &LevelArgs) -> Vec<Result<Block, Problems>> {
    match Puzzle::open(file, choice).map(Arc::new) {
        Ok(puzzle) => {
            puzzle.blocks().into_iter().map(|index| Ok((puzzle.clone(), index?))).collect()
        }
        Err(problems) => vec![Err(problems)],
    }
}

fn test(puzzle: &Puzzle, solver: &Solver, level: &Level) -> Answer {
    let mut report = match solver.solve(level) {
        Ok(report) => report,
        Err(failure) => return Answer::fault(puzzle.failure(level, *failure)),
    };
    let solution = match &report.status {
        Status::Solved(solution) => Some(solution),
        Status::Unsolvable => None,
        &Status::GaveUp { limit, lower_bound } => {
            return puzzle.unknown(level, limit, report.states, lower_bound);
        }
    };
    let mut diagnostics: Vec<_> = level
        .expectations
        .iter()
        .filter_map(|(it, span)| mismatch(level, it, *span, solution))
        .collect();
    let has_intent = level
        .expectations
        .iter()
        .any(|(it, _)| !matches!(it, Expectation::Answer(_) | Expectation::Unsolvable));
    if has_intent && solution.is_some() {
        match solver.explore(level, |limits| breaches(level, limits)) {
            Ok(breaches) => diagnostics.extend(breaches),
            Err(setback) if diagnostics.is_empty() => return puzzle.setback(level, setback),
            Err(_) => {}
        }
    }
    let exit = if diagnostics.is_empty() { Exit::Answered } else { Exit::Failed };
    diagnostics.append(&mut report.warnings);
    Answer { problems: puzzle.problems(diagnostics), exit, ..Answer::default() }
}

/// The error, if the level's solution, or its lack of one, is not what an `expect` says.
fn mismatch(
    level: &Level,
    expectation: &Expectation,
    span: Span,
    solution: Option<&Solution>,
) -> Option<Diagnostic> {
    let (rules, name) = (&level.rules, wording::level_name(level));
    let Some(solution) = solution else {
        return (*expectation != Expectation::Unsolvable).then(|| {
            Diagnostic::error(code::EXPECT_FAILED, format!("{name} is unsolvable"))
                .label(span, "this expects a solution")
                .help("`gridwise solve` says why; if it is meant, write `expect unsolvable`")
        });
    };
    let totals: Vec<_> = rules.minimize.iter().map(|id| solution.end.meters[id.index()]).collect();
    let list = |values: &[_]| values.iter().map(i64::to_string).collect::<Vec<_>>().join(", ");
    let (expected, found) = match expectation {
        Expectation::Unsolvable => ("unsolvable".to_owned(), list(&totals[..1])),
        Expectation::Answer(values) if !totals.starts_with(values) => {
            (list(values), list(&totals[..values.len().min(totals.len())]))
        }
        _ => return None,
    };
    let cost = wording::cost(rules, &solution.end.meters);
    Some(
        Diagnostic::error(
            code::EXPECT_FAILED,
            format!("{name} has the answer {found}, not {expected}"),
        )
        .label(span, format!("this expects {expected}"))
        .note(format!(
            "A shortest solution ({cost}):\n{}",
            wording::moves_note(level, &solution.route)
        ))
        .help(format!("correct the level or the rules, or write `expect {found}`")),
    )
}

/// The counter-examples to a solvable level's `expect unique` and `expect uses`.
fn breaches(level: &Level, limits: &Limits) -> Result<Vec<Diagnostic>, Setback> {
    let chart = Chart::of(level, limits)?;
    let mut breaches = Vec::new();
    for &(ref expectation, span) in &level.expectations {
        breaches.extend(match *expectation {
            Expectation::Unique => second_solution(&chart, span)?,
            Expectation::UsesMove(id) => {
                shortcut(&chart, Feature::Move(id), &level.rules[id].name, span)?
            }
            Expectation::UsesTile(id) => {
                shortcut(&chart, Feature::Tile(id), &level.rules[id].name, span)?
            }
            Expectation::Answer(_) | Expectation::Unsolvable => None,
        });
    }
    Ok(breaches)
}

fn second_solution(chart: &Chart, span: Span) -> Result<Option<Diagnostic>, Setback> {
    let (level, Some(optimal)) = (chart.level, Optimal::of(chart)?) else { return Ok(None) };
    let [one, another] = &optimal.first(2)?[..] else { return Ok(None) };
    let solutions = wording::optimal_solutions(&optimal.count()?);
    Ok(Some(
        Diagnostic::error(
            code::EXPECT_FAILED,
            format!("{} has {solutions}", wording::level_name(level)),
        )
        .label(span, "this expects only one")
        .note(format!("One is:\n{}", wording::moves_note(level, one)))
        .note(format!("Another is:\n{}", wording::moves_note(level, another)))
        .help("close off one of them; `gridwise analyze` lists more"),
    ))
}

fn shortcut(
    chart: &Chart,
    feature: Feature,
    name: &str,
    span: Span,
) -> Result<Option<Diagnostic>, Setback> {
    let (level, Some(route)) = (chart.level, chart.solution_without(feature)?) else {
        return Ok(None);
    };
    let message = format!("{} can be solved without `{name}`", wording::level_name(level));
    Ok(Some(
        Diagnostic::error(code::EXPECT_FAILED, message)
            .label(span, "this expects every solution to use it")
            .note(format!("The best such solution:\n{}", wording::moves_note(level, &route)))
            .note(wording::picture(Page::NOTE, level, &route, false))
            .help("close off this way, or remove the `expect`"),
    ))
}

/// The line of standard output that gives one verdict.
struct Line<'a> {
    file: &'a Path,
    json: bool,
    page: Page,
}

impl Line<'_> {
    fn head(&self, level: Option<&Level>, answer: Answer) -> Answer {
        let (word, status, style) = match answer.exit {
            Exit::Answered => ("ok", "passed", style::GOOD),
            Exit::Failed => ("FAILED", "failed", style::BAD),
            Exit::Fault => ("ERROR", "error", style::BAD),
            Exit::Unknown | Exit::Interrupted => ("unknown", "gave-up", style::DOUBTFUL),
        };
        let file = self.file.display().to_string();
        let text = if self.json {
            let messages: Vec<_> =
                answer.problems.diagnostics.iter().map(|it| &it.message).collect();
            let level = level.map(Level::title);
            format!(
                "{}\n",
                json!({ "file": file, "level": level, "status": status, "messages": messages })
            )
        } else {
            let level =
                level.map(|level| format!(", {}", wording::level_name(level))).unwrap_or_default();
            format!(
                "{} {}{level}\n",
                self.page.paint(style, format_args!("{word:7}")),
                terminal_safe(&file)
            )
        };
        Answer { text, ..answer }
    }
}

fn summary(verdicts: &[Exit]) -> String {
    if verdicts.is_empty() {
        return "nothing was tested: no level has an `expect`\n".into();
    }
    let count = |exit| verdicts.iter().filter(|&&verdict| verdict == exit).count();
    let mut text = format!("\n{} passed, {} failed", count(Exit::Answered), count(Exit::Failed));
    match count(Exit::Unknown) + count(Exit::Interrupted) {
        0 => {}
        unknown => text += &format!(", {unknown} unknown"),
    }
    match count(Exit::Fault) {
        0 => text + "\n",
        faults => format!("{text}, {}\n", counted(faults, "error")),
    }
}
