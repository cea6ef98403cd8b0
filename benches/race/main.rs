//! Races gridwise against two C++ programs per puzzle, and prints a Markdown table.
//!
//! `cargo bench [NAME…]` runs it. A figure counts only if all three programs give the same answers.
//! `cargo bench NAME -- --print` prints a workload instead, `-- --spellings` times other ways to
//! write each puzzle, `-- --mechanics` times additions to it, `-- --boards` times other puzzles on large
//! boards, and `-- --worlds` times hazards that move by themselves. `--easy` makes each workload of
//! many easy levels.

mod boards;
mod mechanics;
mod spellings;
mod workloads;
mod worlds;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use spellings::Spelling;
use wait4::{ResUse, Wait4};
use workloads::Grade;

const ROUNDS: usize = 3;
const SEED: u64 = 1;
const EASY: &str = "--easy";

type Generator = fn(&mut fastrand::Rng, Grade) -> String;
type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const WORKLOADS: [(&str, Generator); 6] = [
    ("periodic-stones", workloads::periodic_stones),
    ("swipe-bo", workloads::swipe_bo),
    ("sokoban", workloads::sokoban),
    ("rush-hour", workloads::rush_hour),
    ("ricochet-robots", workloads::ricochet_robots),
    ("sliding-tiles", workloads::sliding_tiles),
];

#[derive(Clone, Copy)]
struct Usage {
    cpu_seconds: f64,
    peak_mib: f64,
}

impl Usage {
    fn of(ResUse { rusage, .. }: &ResUse) -> Self {
        let cpu_seconds = (rusage.utime + rusage.stime).as_secs_f64();
        Self { cpu_seconds, peak_mib: rusage.maxrss as f64 / f64::from(1 << 20) }
    }

    fn median(mut usages: Vec<Self>) -> Self {
        usages.sort_by(|a, b| a.cpu_seconds.total_cmp(&b.cpu_seconds));
        usages[usages.len() / 2]
    }
}

fn main() -> Result<()> {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let is_wanted = |name: &str| wanted.is_empty() || wanted.iter().any(|word| name.contains(word));
    if std::env::args().any(|word| word == "--boards") {
        println!("| Puzzle | Side | States | Time | Memory | Times the states | Times as long |");
        println!("|---|--:|--:|--:|--:|--:|--:|");
        return boards::BOARDS
            .iter()
            .filter(|it| is_wanted(it.puzzle))
            .try_for_each(boards::Board::compare);
    }
    if std::env::args().any(|word| word == "--worlds") {
        println!("| World | Side | Hazards | States | Played out | Reckoned from `time` |");
        println!("|---|--:|--:|--:|--:|--:|");
        let mut worlds = worlds::WORLDS.iter().filter(|it| is_wanted(it.name));
        return worlds.try_for_each(worlds::World::compare);
    }
    let grade = if std::env::args().any(|word| word == EASY) { Grade::Easy } else { Grade::Hard };
    let workloads: Vec<_> = WORKLOADS.into_iter().filter(|(name, _)| is_wanted(name)).collect();
    if std::env::args().any(|word| word == "--print") {
        let print = |(_, generate): &(_, Generator)| {
            print!("{}", generate(&mut fastrand::Rng::with_seed(SEED), grade))
        };
        workloads.iter().for_each(print);
        return Ok(());
    }
    if std::env::args().any(|word| word == "--spellings") {
        println!(
            "| Workload | Spelling | `run` | Times the bundled puzzle's | The same for `solve` | Known setback |"
        );
        println!("|---|---|--:|--:|--:|---|");
        return workloads.iter().try_for_each(|(name, _)| compare_spellings(name));
    }
    if std::env::args().any(|word| word == "--mechanics") {
        println!(
            "| Workload | Mechanic | For each state | Times the states | Times as long | Beyond its states |"
        );
        println!("|---|---|--:|--:|--:|--:|");
        let compare = |(name, generate): &(&str, Generator)| {
            mechanics::compare(name, &generate(&mut fastrand::Rng::with_seed(SEED), grade))
        };
        return workloads.iter().try_for_each(compare);
    }
    println!(
        "| Workload | Plain C++ | Tuned C++ | gridwise | Against plain | Against tuned | Peak memory |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for (name, _) in workloads {
        let [plain, tuned, ours] = race(name)?;
        let against = |other: Usage| other.cpu_seconds / ours.cpu_seconds;
        println!(
            "| {name} | {:.2} s | {:.2} s | {:.2} s | {:.1}x | {:.2}x | {:.0} MiB |",
            plain.cpu_seconds,
            tuned.cpu_seconds,
            ours.cpu_seconds,
            against(plain),
            against(tuned),
            ours.peak_mib,
        );
    }
    Ok(())
}

/// The median run of the plain program, the tuned one and gridwise, taken in turn.
fn race(name: &str) -> Result<[Usage; 3]> {
    let plain = compile(&format!("{name}-plain"), &["-O2"])?;
    let tuned = compile(&format!("{name}-tuned"), &["-O3", "-march=native"])?;
    let usages =
        take_turns(&mut [plain, tuned, gridwise(&["run"], name.as_ref())], name, str::to_owned)?;
    Ok([usages[0], usages[1], usages[2]])
}

/// Times each other spelling of a puzzle against the bundled one.
fn compare_spellings(name: &str) -> Result<()> {
    let (spellings, mut files) = (spellings::of(name), vec![PathBuf::from(name)]);
    for (number, spelling) in spellings.iter().enumerate() {
        files.push(scratch(&format!("{name}-{number}.puzzle")));
        fs::write(&files[number + 1], &spelling.text)?;
    }
    let seconds = |mut programs: Vec<_>, gist| -> Result<Vec<_>> {
        Ok(take_turns(&mut programs, name, gist)?.iter().map(|it| it.cpu_seconds).collect())
    };
    let run = seconds(files.iter().map(|it| gridwise(&["run"], it)).collect(), str::to_owned)?;
    let solvers = files.iter().map(|file| {
        let mut command = gridwise(&["solve", "--json"], file);
        command.arg(scratch(&format!("{name}.in")));
        command
    });
    let solve = seconds(solvers.collect(), answers_in_json)?;
    for (index, Spelling { name: spelling, setback, .. }) in (1..).zip(&spellings) {
        println!(
            "| {name} | {spelling} | {:.2} s | {:.1}x | {:.1}x | {} |",
            run[index],
            run[index] / run[0],
            solve[index] / solve[0],
            setback.as_deref().unwrap_or_default()
        );
    }
    Ok(())
}

fn answers_in_json(reports: &str) -> String {
    let reports = reports.lines().flat_map(serde_json::from_str::<serde_json::Value>);
    reports.map(|report| format!("{} {}\n", report["status"], report["answer"])).collect()
}

/// The median run of each program on a workload. The `gist` of what they print must be the same.
fn take_turns(
    programs: &mut [Command],
    name: &str,
    gist: fn(&str) -> String,
) -> Result<Vec<Usage>> {
    let input = scratch(&format!("{name}.in"));
    // A child's peak memory never reads below its parent's, so another process makes the input.
    let mut printer = Command::new(std::env::current_exe()?);
    printer.args(["--print", name]).args(std::env::args().filter(|word| word == EASY));
    if !printer.stdout(File::create(&input)?).status()?.success() {
        return Err(format!("could not write {}", input.display()).into());
    }
    take_turns_on(programs, name, gist)
}

/// The same, on an input that has been written. What the last printed is left beside it.
fn take_turns_on(
    programs: &mut [Command],
    name: &str,
    gist: fn(&str) -> String,
) -> Result<Vec<Usage>> {
    let (input, output) = (scratch(&format!("{name}.in")), scratch(&format!("{name}.out")));
    let (mut usages, mut expected) = (vec![Vec::new(); programs.len()], None);
    for _ in 0..ROUNDS {
        for (program, usages) in programs.iter_mut().zip(&mut usages) {
            program.stdin(File::open(&input)?).stdout(File::create(&output)?).stderr(Stdio::null());
            let ended = program.spawn()?.wait4()?;
            let answers = gist(&fs::read_to_string(&output)?);
            if !ended.status.success()
                || *expected.get_or_insert_with(|| answers.clone()) != answers
            {
                return Err(
                    format!("{program:?} failed or disagrees on {}", input.display()).into()
                );
            }
            usages.push(Usage::of(&ended));
        }
    }
    Ok(usages.into_iter().map(Usage::median).collect())
}

fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

fn gridwise(words: &[&str], puzzle: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gridwise"));
    command.args(words).args(["--jobs", "1"]).arg(puzzle);
    command
}

fn compile(baseline: &str, flags: &[&str]) -> Result<Command> {
    let source =
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("benches/baselines/{baseline}.cpp"));
    let (compiler, program) = (std::env::var("CXX").unwrap_or("g++".into()), scratch(baseline));
    let status = Command::new(&compiler)
        .arg("-std=c++17")
        .args(flags)
        .arg(&source)
        .arg("-o")
        .arg(&program)
        .status();
    if !status
        .map_err(|error| format!("cannot run `{compiler}` (set CXX to a C++ compiler): {error}"))?
        .success()
    {
        return Err(format!("{} did not compile", source.display()).into());
    }
    Ok(Command::new(program))
}
