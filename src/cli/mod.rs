//! The command line: the only code that prints, reads arguments or chooses an exit code.
//!
//! Each command is one file with an `Args` and a `run`. What they share is in `shell`.

mod analyze;
mod check;
mod completions;
mod examples;
mod explain;
mod fmt;
mod generate;
mod lsp;
mod play;
mod render;
mod replay;
mod run;
mod shell;
mod solve;
mod stress;
mod test;

use std::process::ExitCode;
use std::sync::Arc;

use clap::{ColorChoice, Parser, Subcommand};

use crate::solve::memory::STACK_BYTES;
use shell::{Console, Outcome};

/// Describe a grid puzzle in a few lines, and get its provably shortest solution
#[derive(Parser)]
#[command(
    name = "gridwise",
    bin_name = "gridwise",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  gridwise solve swipe-bo                    Solve a bundled puzzle
  gridwise examples sokoban > mine.puzzle    Start a puzzle of your own
  gridwise solve mine.puzzle

Exit codes:
  0    Answered; a level proved unsolvable is an answer
  1    An `expect`, a replay or a comparison failed
  2    A bad puzzle, input or command line, or a rule that failed while running
  3    A limit was reached, so the answer is unknown
  130  Interrupted"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// When to use colour; `auto` honours NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", display_order = 100)]
    color: ColorChoice,
}

#[derive(Subcommand)]
enum Command {
    Solve(solve::Args),
    Run(run::Args),
    Check(check::Args),
    Test(test::Args),
    Explain(explain::Args),
    Examples(examples::Args),
    Play(play::Args),
    Replay(replay::Args),
    Render(render::Args),
    Analyze(analyze::Args),
    Generate(generate::Args),
    Stress(stress::Args),
    Fmt(fmt::Args),
    Lsp(lsp::Args),
    Completions(completions::Args),
}

impl Command {
    fn run(self, console: &Arc<Console>) -> Outcome {
        match self {
            Self::Solve(args) => solve::run(args, console),
            Self::Run(args) => run::run(args, console),
            Self::Check(args) => check::run(args, console),
            Self::Test(args) => test::run(args, console),
            Self::Explain(args) => explain::run(args, console),
            Self::Render(args) => render::run(args, console),
            Self::Generate(args) => generate::run(args, console),
            Self::Stress(args) => stress::run(args, console),
            Self::Examples(args) => examples::run(args, console),
            Self::Fmt(args) => fmt::run(args, console),
            Self::Lsp(args) => lsp::run(args),
            Self::Play(args) => play::run(args, console),
            Self::Replay(args) => replay::run(args, console),
            Self::Analyze(args) => analyze::run(args, console),
            Self::Completions(args) => completions::run(args, console),
        }
    }
}

/// The whole program.
pub fn main() -> ExitCode {
    let Cli { command, color } = Cli::parse();
    let console = Arc::new(Console::new(color));
    // A new stack costs less than a new thread, and keeps the allocator's main arena.
    let outcome = stacker::grow(STACK_BYTES, || command.run(&console));
    console.finish(outcome).into()
}
