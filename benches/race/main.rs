//! Races gridwise against two C++ programs per puzzle, and prints a Markdown table.
//!
//! `cargo bench [NAME…]` runs it. A figure counts only if all three programs give the same answers.
//! `cargo bench NAME -- --print` prints a workload instead.

mod workloads;

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};

use wait4::Wait4;

const ROUNDS: usize = 3;
const SEED: u64 = 1;

type Generator = fn(&mut fastrand::Rng) -> String;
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

fn main() -> Result<()> {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let mut workloads = WORKLOADS.to_vec();
    workloads
        .retain(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| name.contains(word)));
    if std::env::args().any(|word| word == "--print") {
        let print = |(_, generate): &(_, Generator)| {
            print!("{}", generate(&mut fastrand::Rng::with_seed(SEED)))
        };
        workloads.iter().for_each(print);
        return Ok(());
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
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let (input, output) = (scratch.join(format!("{name}.in")), scratch.join(format!("{name}.out")));
    // A child's peak memory never reads below its parent's, so another process makes the input.
    let mut printer = Command::new(std::env::current_exe()?);
    if !printer.args(["--print", name]).stdout(File::create(&input)?).status()?.success() {
        return Err(format!("could not write {}", input.display()).into());
    }
    let mut gridwise = Command::new(env!("CARGO_BIN_EXE_gridwise"));
    gridwise.args(["run", "--jobs", "1", name]);
    let plain = compile(&format!("{name}-plain"), &["-O2"], scratch)?;
    let mut programs =
        [plain, compile(&format!("{name}-tuned"), &["-O3", "-march=native"], scratch)?, gridwise];

    let (mut usages, mut expected) = ([const { Vec::new() }; 3], None);
    for _ in 0..ROUNDS {
        for (program, usages) in programs.iter_mut().zip(&mut usages) {
            program.stdin(File::open(&input)?).stdout(File::create(&output)?).stderr(Stdio::null());
            let ended = program.spawn()?.wait4()?;
            let answers = fs::read_to_string(&output)?;
            if !ended.status.success()
                || *expected.get_or_insert_with(|| answers.clone()) != answers
            {
                return Err(
                    format!("{program:?} failed or disagrees on {}", input.display()).into()
                );
            }
            let cpu_seconds = (ended.rusage.utime + ended.rusage.stime).as_secs_f64();
            usages.push(Usage {
                cpu_seconds,
                peak_mib: ended.rusage.maxrss as f64 / f64::from(1 << 20),
            });
        }
    }
    Ok(usages.map(|mut usages| {
        usages.sort_by(|a: &Usage, b| a.cpu_seconds.total_cmp(&b.cpu_seconds));
        usages[ROUNDS / 2]
    }))
}

fn compile(baseline: &str, flags: &[&str], scratch: &Path) -> Result<Command> {
    let source =
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("benches/baselines/{baseline}.cpp"));
    let (compiler, program) =
        (std::env::var("CXX").unwrap_or("g++".into()), scratch.join(baseline));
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
