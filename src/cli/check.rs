//! `gridwise check`: the errors and warnings of puzzle files and their levels, with no search.

use std::path::{Path, PathBuf};

use clap::ValueHint;

use super::shell::wording::counted;
use super::shell::{Console, Exit, LevelArgs, Outcome, Problems, Puzzle, puzzle_files};
use crate::draw::style;
use crate::report::json_lines;

/// Report errors and warnings, without solving
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridwise check mine.puzzle
  gridwise check puzzles/ --deny-warnings")]
pub struct Args {
    /// Puzzle files, folders of them, or names of bundled puzzles
    #[arg(required = true, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    choice: LevelArgs,
    /// Exit with code 2 if there is a warning
    #[arg(long)]
    deny_warnings: bool,
    /// Print one JSON object for each error or warning, on standard output
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, console: &Console) -> Outcome {
    let files = puzzle_files(&args.paths)?;
    let (mut errors, mut warnings) = (0, 0);
    for file in &files {
        let problems = problems_of(file, &args.choice);
        errors += problems.diagnostics.iter().filter(|it| it.is_error()).count();
        warnings += problems.diagnostics.iter().filter(|it| !it.is_error()).count();
        if args.json {
            console.print(&json_lines(&problems.diagnostics, &problems.sources))?;
        } else {
            console.report(&problems);
        }
    }
    let files = counted(files.len(), "file");
    if !args.json && errors + warnings == 0 {
        console.print(&format!(
            "{}: no problems in {files}\n",
            console.page.paint(style::GOOD, "ok")
        ))?;
    } else if !args.json {
        console.remark(&format!(
            "\n{} and {} in {files}\n",
            counted(errors, "error"),
            counted(warnings, "warning")
        ));
    }
    Ok(if errors > 0 || args.deny_warnings && warnings > 0 { Exit::Fault } else { Exit::Answered })
}

fn problems_of(file: &Path, choice: &LevelArgs) -> Problems {
    let puzzle = match Puzzle::open(file, choice) {
        Ok(puzzle) => puzzle,
        Err(problems) => return problems,
    };
    let mut diagnostics = puzzle.warnings.diagnostics.clone();
    for level in puzzle.levels() {
        diagnostics
            .extend(level.map_or_else(|it| it.diagnostics, |level| puzzle.loader.warnings(&level)));
    }
    puzzle.problems(diagnostics)
}
