//! `gridwise stress`: finds a small input on which a program disagrees with the rules.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use clap::ValueHint;

use super::generate::{MAX_STATES_HELP, VarietyArgs, family, positive, unmet, writer};
use super::shell::code::UNWRITABLE;
use super::shell::wording::{self, MARGIN, counted};
use super::shell::{Console, Exit, LimitArgs, Outcome, Problems, Puzzle, Solver, Source};
use crate::diagnostic::Diagnostic;
use crate::draw::{Page, Painter, route_picture, style};
use crate::generate::{Breeder, code};
use crate::level::output_needs_path;
use crate::report::terminal_safe;
use crate::route::Spelling;
use crate::stress::{Ending, Error, Hunt, MAX_EXTRA_OUTPUT, Program, Trial, Verdict};

const USUAL_TIME_LIMIT: Duration = Duration::from_secs(2);
/// How much of a text is shown.
const MAX_LINES: usize = 60;
const MAX_LINE_LENGTH: usize = 200;

/// Find a small input on which a program disagrees with the rules
#[derive(clap::Args)]
#[command(
    mut_arg("timeout", |it| it.help("The program's time for each input, such as 5 (seconds) or 500ms [default: 2]")),
    mut_arg("max_states", |it| it.help(MAX_STATES_HELP)),
    after_help = "\
Examples:
  gridwise stress swipe-bo -- ./solution
  gridwise stress mine.puzzle samples.txt -o failing.txt -- python3 solution.py"
)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// How many inputs to try
    #[arg(short = 'n', long, value_name = "N", default_value_t = 300, value_parser = positive)]
    count: usize,
    #[command(flatten)]
    variety: VarietyArgs,
    /// Save the failing input here
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    output: Option<PathBuf>,
    /// The program and its arguments; it reads standard input, and is run without a shell
    #[arg(last = true, required = true, value_hint = ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
    #[command(flatten)]
    limits: LimitArgs,
}

pub fn run(mut args: Args, console: &Arc<Console>) -> Outcome {
    let puzzle = args.source.open()?;
    check_request(&args, &puzzle)?;
    let family = family(&puzzle, &args.variety)?;
    let writer = writer(&puzzle, &family, &args.variety, console)?;
    let time_limit = args.limits.timeout.take().unwrap_or(USUAL_TIME_LIMIT);
    let solver = Solver::single(&args.limits, console);
    let VarietyArgs { seed, size } = args.variety;
    let mut breeder = Breeder::new(&family, Some(&writer), seed, size, solver.options().clone());
    let is_interrupted = &|| solver.is_interrupted();
    let program = Program { name: &args.command[0], arguments: &args.command[1..], is_interrupted };

    let mut hunt = Hunt { breeder: &mut breeder, writer: &writer, program, time_limit };
    let show_progress = |input| console.progress(&format!("Input {input} of {}…", args.count));
    let Verdict { inputs, cases, failure } = match hunt.run(args.count, show_progress) {
        Ok(verdict) => verdict,
        Err(Error::Io(error)) if error.kind() == ErrorKind::Interrupted => {
            return Ok(Exit::Interrupted);
        }
        Err(Error::Io(error)) => return Err(cannot_run(Path::new(&args.command[0]), &error).into()),
        Err(Error::Output(faults)) => return Err(puzzle.problems(faults).into()),
    };
    if let Some(trial) = failure {
        console.print(&account(console.page, &trial, inputs, time_limit))?;
        console.flush()?;
        args.output.as_deref().map(|path| save(path, &trial.input)).transpose()?;
        return Ok(Exit::Failed);
    }
    let tried = format!("{} ({})", counted(inputs, "input"), counted(cases, "case"));
    if inputs < args.count {
        console.report(
            &unmet(format!("no more inputs could be made after {tried}"), breeder.tally).into(),
        );
        return Ok(Exit::Unknown);
    }
    console
        .print(&format!("{} in {tried}.\n", console.page.paint(style::GOOD, "No difference")))?;
    Ok(Exit::Answered)
}

fn check_request(args: &Args, puzzle: &Puzzle) -> Result<(), Problems> {
    if output_needs_path(puzzle.rules()) {
        let fault = Diagnostic::error(
            code::UNFIT_REQUEST,
            "`output` prints `{path}`, and many paths are equally right",
        )
        .help("compare the answers alone: leave the path out of `output` and of the program");
        return Err(fault.into());
    }
    let read = puzzle.sources.files().map(|file| Path::new(&puzzle.sources.get(file).name));
    let given = args.command.iter().map(Path::new).chain(read);
    let mut given = given.filter_map(|path| path.canonicalize().ok());
    match &args.output {
        Some(path)
            if path
                .canonicalize()
                .is_ok_and(|path| path.is_file() && given.any(|it| it == path)) =>
        {
            let message =
                format!("-o would overwrite `{}`, which this command uses", path.display());
            Err(Diagnostic::error(code::UNFIT_REQUEST, message)
                .help("save the input under another name")
                .into())
        }
        _ => Ok(()),
    }
}

fn cannot_run(program: &Path, error: &std::io::Error) -> Diagnostic {
    let name = program.display();
    let help = match error.kind() {
        ErrorKind::NotFound if program.is_file() && program.components().count() == 1 => {
            format!("write `./{name}`")
        }
        ErrorKind::NotFound => {
            "there is no shell here: give the program and each argument as a word of its own".into()
        }
        _ => "compile it first, or name its interpreter, as in `-- python3 solution.py`".into(),
    };
    Diagnostic::error(code::CANNOT_RUN, format!("cannot run `{name}`: {error}")).help(help)
}

fn save(path: &Path, input: &str) -> Result<(), Problems> {
    std::fs::write(path, input).map_err(|error| {
        Diagnostic::error(UNWRITABLE, format!("cannot write `{}`: {error}", path.display()))
            .help("name a file in a folder that exists; the same --seed finds the same input again")
            .into()
    })
}

fn account(page: Page, trial: &Trial, number: usize, time_limit: Duration) -> String {
    let verdict = match trial.run.ending {
        Ending::Finished => "Wrong answer".to_owned(),
        Ending::Crashed(status) => format!("Crash ({status})"),
        Ending::TimedOut => format!("Time limit of {time_limit:?} exceeded"),
        Ending::Flooded => format!("Over {} MiB of extra output", MAX_EXTRA_OUTPUT >> 20),
    };
    let mut text =
        format!("{} on input {number}, shrunk to this.\n", page.paint(style::BAD, verdict));
    text += &section(page, "Input", &trial.input);
    text += &section(page, "Expected", &trial.answers.concat());
    text += &section(page, "Got", &trial.run.output);
    if !trial.run.errors.trim().is_empty() {
        text += &section(page, "Its standard error", &trial.run.errors);
    }
    text + &solution(page, trial)
}

fn section(page: Page, title: &str, body: &str) -> String {
    let line = |line: &str| {
        let shown = line.char_indices().nth(MAX_LINE_LENGTH).map_or(line, |(end, _)| &line[..end]);
        let cut = if shown.len() < line.len() { "…" } else { "" };
        format!("{}\n", format!("{MARGIN}{}{cut}", terminal_safe(shown)).trim_end())
    };
    let remark = |text: &str| format!("{MARGIN}{}\n", page.paint(style::FAINT, text));
    let mut text = format!("\n{}\n", page.paint(style::STRONG, title));
    text.extend(body.lines().take(MAX_LINES).map(line));
    match body.lines().count() {
        0 => text + &remark("(nothing)"),
        count if count > MAX_LINES => {
            text + &remark(&format!("(and {})", counted(count - MAX_LINES, "more line")))
        }
        _ => text,
    }
}

fn solution(page: Page, trial: &Trial) -> String {
    let index = trial.first_wrong_case();
    let (case, title) =
        (&trial.cases[index], page.paint(style::STRONG, format!("Case {}", index + 1)));
    let mut text = match &case.solution {
        None => format!("\n{title} cannot be won.\n"),
        Some(solution) => {
            let cost = wording::cost(&case.level.rules, &solution.end.meters);
            let picture = route_picture(
                &Painter::new(&case.level, page.indented(MARGIN.len())),
                &solution.route,
            );
            format!("\n{title} is won in {cost}:\n")
                + &wording::moves(page, &Spelling::of(&case.level, &solution.route))
                + &picture.map_or_else(String::new, |picture| format!("\n{}", picture.text(MARGIN)))
        }
    };
    if trial.cases.len() > 1 {
        text += "\nNo single case of these was seen to fail alone: look for state kept between cases.\n";
    }
    text
}
