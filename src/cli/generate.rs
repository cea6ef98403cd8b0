//! `gridwise generate`: new levels like the ones given, as `level` blocks or as an input.

use std::sync::Arc;

use super::shell::wording::{counted, grouped};
use super::shell::{Console, Exit, LimitArgs, Outcome, Problems, Puzzle, Solver, Source};
use crate::diagnostic::Diagnostic;
use crate::generate::{Breeder, Budget, Family, Harvest, InputWriter, Request, Tally, Wish};
use crate::generate::{code, generate, level_block};
use crate::rules::{Value, Variable};

/// The most given levels that are learnt from.
const MAX_SEEDS: usize = 1000;
const MAX_SIDE: usize = 2000;

/// Make new levels by varying the ones given
#[derive(clap::Args)]
#[command(
    mut_arg("timeout", |it| it.help("Look for this long, such as 10 (seconds) or 2m [default: a fixed amount of work]")),
    mut_arg("max_states", |it| it.help(MAX_STATES_HELP)),
    after_help = "\
Examples:
  gridwise generate swipe-bo --count 3 --min-answer 6
  gridwise generate sokoban --hardest --timeout 30
  gridwise generate periodic-stones --count 10 --size 100x100 --format input > tests.txt"
)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// How many levels to make
    #[arg(short = 'n', long, value_name = "N", default_value_t = 1, value_parser = positive)]
    count: usize,
    #[command(flatten)]
    variety: VarietyArgs,
    /// Only levels whose answer is at least this
    #[arg(long, value_name = "N", default_value_t = 1, conflicts_with = "unsolvable")]
    min_answer: u32,
    /// Only levels that cannot be won
    #[arg(long)]
    unsolvable: bool,
    /// Spend the whole budget climbing towards long solutions
    #[arg(long, conflicts_with = "unsolvable")]
    hardest: bool,
    /// Try this many candidates; it repeats a run that --timeout ended
    #[arg(long, value_name = "N")]
    attempts: Option<u64>,
    /// What to print
    #[arg(long, default_value = "level")]
    format: Format,
    #[command(flatten)]
    limits: LimitArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// `level` blocks, each with its `expect`
    Level,
    /// One file in the puzzle's `input` format
    Input,
}

pub const MAX_STATES_HELP: &str = "Pass over a level that takes more states than this [default: 200k, or 64 a cell if that is more]";

/// The flags that `stress` shares.
#[derive(clap::Args)]
pub struct VarietyArgs {
    /// The same seed gives the same levels
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Rows and columns, such as 8x12 [default: about those of the levels given]
    #[arg(long, value_name = "RxC", value_parser = size)]
    pub size: Option<(usize, usize)>,
}

pub fn run(args: Args, console: &Arc<Console>) -> Outcome {
    let puzzle = args.source.open()?;
    let family = family(&puzzle, &args.variety)?;
    let writer = (args.format == Format::Input)
        .then(|| writer(&puzzle, &family, &args.variety, console))
        .transpose()?;
    if args.count > 1 && writer.as_ref().is_some_and(|writer| !writer.allows_several_cases()) {
        let fault =
            Diagnostic::error(code::UNFIT_REQUEST, "an input of this puzzle holds only one case")
                .label(puzzle.loader.input().span, "neither `counted` nor `until`")
                .help("leave out --count, and make each file with a --seed of its own");
        return Err(puzzle.problems(vec![fault]).into());
    }
    let options = Solver::single(&args.limits, console).options().clone();
    let VarietyArgs { seed, size } = args.variety;
    let mut breeder = Breeder::new(&family, writer.as_ref(), seed, size, options);
    let request = args.request();
    console.progress("Generating…");
    let harvest = generate(&mut breeder, request);

    let name = |index: usize| format!("seed {seed}, number {}", index + 1);
    let blocks = harvest
        .found
        .iter()
        .enumerate()
        .map(|(index, found)| level_block(&family, found, &name(index)));
    match &writer {
        _ if harvest.found.is_empty() => {}
        Some(writer) => {
            console.print(&writer.file(harvest.found.iter().map(|found| found.input.as_str())))?
        }
        None => console.print(&blocks.collect::<Vec<_>>().join("\n"))?,
    }
    console.flush()?;
    let tally = breeder.tally;
    if args.hardest && (request.budget.time.is_some() || tally.is_interrupted) {
        console.remark(&format!(
            "To repeat this run, pass --attempts {} and no --timeout.\n",
            tally.attempts
        ));
    }
    if harvest.found.len() < args.count {
        console.report(&shortfall(request, &harvest, tally).into());
    }
    Ok(match harvest.found.len() {
        _ if tally.is_interrupted => Exit::Interrupted,
        found if found < args.count => Exit::Unknown,
        _ => Exit::Answered,
    })
}

impl Args {
    fn request(&self) -> Request {
        let least = Value::from(self.min_answer);
        let wish = match (self.unsolvable, self.hardest) {
            (true, _) => Wish::Unsolvable,
            (_, true) => Wish::Hardest(least),
            _ => Wish::AtLeast(least),
        };
        Request {
            count: self.count,
            wish,
            budget: Budget { time: self.limits.timeout, attempts: self.attempts },
        }
    }
}

pub fn family<'a>(puzzle: &'a Puzzle, variety: &VarietyArgs) -> Result<Family<'a>, Problems> {
    let topology = puzzle.rules().topology;
    if topology.hex && topology.wraps && variety.size.is_some_and(|(rows, _)| rows % 2 == 1) {
        let message = "a hex board cannot wrap with an odd number of rows";
        let fault = Diagnostic::error(code::UNFIT_REQUEST, message);
        return Err(fault.help("choose a --size with an even number of rows").into());
    }
    let levels: Vec<_> = puzzle.some_levels()?.take(MAX_SEEDS).collect::<Result<_, _>>()?;
    let body = |number: usize| {
        puzzle.input.is_none().then(|| &puzzle.rules().levels[number - 1].body.code)
    };
    Ok(Family::new(&puzzle.loader, &levels, levels.iter().map(|level| body(level.number))))
}

pub fn writer<'a>(
    puzzle: &'a Puzzle,
    family: &Family,
    variety: &VarietyArgs,
    console: &Console,
) -> Result<InputWriter<'a>, Problems> {
    if let Some((rows, cols)) =
        variety.size.filter(|&(rows, cols)| !family.frame.can_be_input(rows, cols))
    {
        let fault = Diagnostic::error(
            code::UNFIT_REQUEST,
            format!("no input has a board of {rows} x {cols}"),
        )
        .label(puzzle.loader.input().span, "this decides the board's size or shape")
        .help("choose a --size that it allows, or leave that out");
        return Err(puzzle.problems(vec![fault]));
    }
    let example =
        puzzle.input.map(|file| (puzzle.sources.get(file).text.as_str(), &family.seeds[0]));
    let writer =
        InputWriter::new(&puzzle.loader, example).map_err(|faults| puzzle.problems(faults))?;
    for variable in family.unwritten() {
        let Variable { name, span, .. } = &puzzle.rules()[variable];
        let warning =
            Diagnostic::warning(code::UNFIT_REQUEST, format!("the inputs cannot carry `{name}`"))
                .label(*span, "a level sets this, but `input` does not")
                .help(format!("add `read {name}` to the `input`, or fix it with `--set {name}=…`"));
        console.report(&puzzle.problems(vec![warning]));
    }
    Ok(writer)
}

fn shortfall(request: Request, harvest: &Harvest, tally: Tally) -> Diagnostic {
    let wanted = match request.wish {
        Wish::Unsolvable => "that cannot be won".to_owned(),
        Wish::AtLeast(least) | Wish::Hardest(least) => {
            format!("with an answer of at least {least}")
        }
    };
    let (found, asked) = (harvest.found.len(), counted(request.count, "new level"));
    let mut fault = unmet(format!("found {found} of {asked} {wanted}"), tally);
    if let Some(nearest) = harvest.nearest {
        fault = fault.note(format!("The nearest miss has the answer {nearest}."));
    }
    fault
}

/// Says what became of the candidates, and what is most likely to help.
pub fn unmet(message: String, tally: Tally) -> Diagnostic {
    let Tally { attempts, answered, too_hard, faulty, .. } = tally;
    let invalid = attempts.saturating_sub(answered + too_hard + faulty);
    let fates = [
        (answered, "were answered"),
        (too_hard, "were too hard to solve"),
        (faulty, "made a rule fail"),
        (invalid, "could not be laid out or written"),
    ];
    let fates: Vec<_> = fates
        .iter()
        .filter(|fate| fate.0 > 0)
        .map(|(count, fate)| format!("{} {fate}", grouped(count)))
        .collect();
    let help = match answered {
        _ if too_hard > answered => "raise --max-states, or give smaller levels",
        0 => "check that the pieces, the goals and the border of the levels given fit the size",
        _ => "ask for less, try another --size, or look for longer with --timeout",
    };
    let note = format!("Of {}, {}.", counted(attempts, "candidate"), fates.join(", "));
    let fault = Diagnostic::error(code::NOT_FOUND, message).help(help);
    if fates.is_empty() { fault } else { fault.note(note) }
}

pub fn positive(text: &str) -> Result<usize, &'static str> {
    text.parse().ok().filter(|&count| count > 0).ok_or("write a whole number from 1")
}

fn size(text: &str) -> Result<(usize, usize), String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    let sides =
        text.split_once(['x', 'X', '×']).and_then(|(rows, cols)| side(rows).zip(side(cols)));
    sides.ok_or_else(|| format!("write rows and columns from 1 to {MAX_SIDE}, such as 8x12"))
}
