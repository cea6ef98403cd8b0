//! Times each state of a puzzle to which one mechanic is added, as `benches/mechanics/PUZZLE.txt` says.
//!
//! Those files are written as [spellings](crate::spellings) are.

use std::fs::{self, File};
use std::process::{Command, Stdio};

use fastrand::Rng;
use wait4::Wait4;

use crate::spellings::{self, Scatter, Spelling};
use crate::{ROUNDS, Result, SEED, Usage, scratch};

/// Some mechanics multiply the states, so each search stops at this many and only so many are made.
const MAX_STATES: &str = "1M";
const LEVELS: [(&str, &str); 2] = [("periodic-stones", "1..100"), ("rush-hour", "1..500")];

/// What the searches of a workload took together.
struct Effort {
    seconds: f64,
    states: f64,
}

impl Effort {
    fn nanoseconds_per_state(&self) -> f64 {
        1e9 * self.seconds / self.states
    }
}

pub fn compare(name: &str, workload: &str) -> Result<()> {
    println!(
        "| {name} | | {:.0} ns | | | |",
        effort(name, name, workload)?.nanoseconds_per_state()
    );
    for mechanic in spellings::in_folder("mechanics", name) {
        let file = scratch("mechanic.puzzle");
        fs::write(&file, &mechanic.text)?;
        // The speed of a shared machine drifts, so each has its own yardstick.
        let usual = effort(name, name, workload)?;
        let own = effort(name, &file.to_string_lossy(), &scattered(workload, &mechanic)?)?;
        let (states, time) = (own.states / usual.states, own.seconds / usual.seconds);
        // A bound that spares states must not count against a mechanic.
        let excess = time / states.max(1.0);
        println!(
            "| {name} | {} | {:.0} ns | {states:.1}x | {time:.1}x | {excess:.1}x |",
            mechanic.name,
            own.nanoseconds_per_state(),
        );
    }
    Ok(())
}

fn scattered(workload: &str, mechanic: &Spelling) -> Result<String> {
    let (mut glyphs, mut rng) = (workload.as_bytes().to_vec(), Rng::with_seed(SEED));
    for Scatter { from, to, chance } in mechanic.scatters() {
        let chosen = glyphs.iter_mut().filter(|glyph| **glyph == from && rng.f64() < chance);
        chosen.for_each(|glyph| *glyph = to);
    }
    Ok(String::from_utf8(glyphs)?)
}

/// Of the median run. `solve` checks each solution by playing it on the plain evaluator.
fn effort(name: &str, puzzle: &str, levels: &str) -> Result<Effort> {
    let (input, output) = (scratch("mechanic.in"), scratch("mechanic.out"));
    fs::write(&input, levels)?;
    let mut command = Command::new(env!("CARGO_BIN_EXE_gridwise"));
    command
        .args(["solve", "--json", "--jobs", "1", "--max-states", MAX_STATES, puzzle])
        .arg(&input);
    command.args(LEVELS.iter().filter(|it| it.0 == name).flat_map(|it| ["--level", it.1]));
    let mut usages = Vec::new();
    for _ in 0..ROUNDS {
        let ended =
            command.stdout(File::create(&output)?).stderr(Stdio::null()).spawn()?.wait4()?;
        // 3 says that a search was stopped.
        if !matches!(ended.status.code(), Some(0 | 3)) {
            return Err(format!("{command:?} failed").into());
        }
        usages.push(Usage::of(&ended));
    }
    let mut states = 0.0;
    for line in fs::read_to_string(&output)?.lines() {
        let report: serde_json::Value = serde_json::from_str(line)?;
        states += report["states"].as_f64().ok_or("a report has no count of states")?;
    }
    Ok(Effort { seconds: Usage::median(usages).cpu_seconds, states })
}
