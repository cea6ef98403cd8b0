//! `gridwise examples`: lists the bundled puzzles, or prints one.

use std::path::Path;

use super::shell::{Console, Exit, Outcome, no_such_puzzle};
use crate::bundled;
use crate::draw::style;

/// List the bundled puzzles, or print one to start from
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridwise examples
  gridwise examples sokoban > mine.puzzle")]
pub struct Args {
    /// The puzzle to print
    name: Option<String>,
}

pub fn run(args: Args, console: &Console) -> Outcome {
    if let Some(name) = args.name {
        let puzzle = bundled::find(&name).ok_or_else(|| no_such_puzzle(Path::new(&name), &[]))?;
        console.print(puzzle.text)?;
        return Ok(Exit::Answered);
    }
    let width = bundled::ALL.iter().map(|puzzle| puzzle.name.len()).max().unwrap_or(0);
    for puzzle in bundled::ALL {
        let name = console.page.paint(style::STRONG, format_args!("{:width$}", puzzle.name));
        console.print(&format!("{name}  {}\n", title(puzzle.text)))?;
    }
    Ok(Exit::Answered)
}

/// The bundled files are formatted, so the title is alone on its line.
fn title(text: &str) -> &str {
    let title = text.lines().find_map(|line| line.strip_prefix("puzzle \"")?.rsplit_once('"'));
    title.map_or("", |(title, _)| title)
}
