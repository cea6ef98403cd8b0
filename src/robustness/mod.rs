//! Drives arbitrary bytes through the program's readers, for the mutation tests and `fuzz/`.
//!
//! Invariant under test: whatever the bytes, nothing panics, and each refusal can be shown.

#[cfg(test)]
mod mutation;

use crate::diagnostic::{Diagnostic, Sources, decode};
use crate::eval::Outcome;
use crate::eval::game::{Attempt, Game};
use crate::level::{Faults, Loader};
use crate::world::Level;
use crate::{bundled, check, report};

/// How many levels of a text are built, and how many turns of each are played.
const LEVELS: usize = 3;
const TURNS: usize = 4;

/// Checks the bytes as a puzzle file, and plays the start of its levels.
/// Tells whether the file was accepted.
pub fn try_puzzle(bytes: &[u8]) -> bool {
    let Ok(text) = decode(bytes.to_vec()) else { return false };
    let mut sources = Sources::default();
    let Some(loader) = load("test.puzzle".to_owned(), text, &mut sources) else { return false };
    let levels = (0..loader.rules().levels.len()).map(|index| loader.block(index));
    try_levels(levels, &loader, &sources);
    true
}

/// Reads the bytes as the input of a bundled puzzle, and plays the start of its cases.
/// Tells whether the input was accepted.
pub fn try_input(puzzle: &str, bytes: &[u8]) -> bool {
    let (Some(puzzle), Ok(text)) = (bundled::find(puzzle), decode(bytes.to_vec())) else {
        return false;
    };
    let mut sources = Sources::default();
    let loader = load(puzzle.source_name(), puzzle.text.to_owned(), &mut sources);
    let loader = loader.expect("bundled puzzles are sound");
    let file = sources.add("test.in", text);
    try_levels(loader.cases(file, &sources.get(file).text), &loader, &sources)
}

fn load(name: String, text: String, sources: &mut Sources) -> Option<Loader> {
    let file = sources.add(name, text);
    let checked = check::load(sources, file, &check::no_files);
    show(&checked.diagnostics, sources);
    let has_errors = checked.diagnostics.iter().any(Diagnostic::is_error);
    assert_eq!(checked.rules.is_none(), has_errors, "a refusal comes with an error");
    Loader::new(checked.rules?, sources, &[]).inspect_err(|faults| show(faults, sources)).ok()
}

fn try_levels(
    levels: impl Iterator<Item = Result<Level, Faults>>,
    loader: &Loader,
    sources: &Sources,
) -> bool {
    let mut all_sound = true;
    for level in levels.take(LEVELS) {
        match level {
            Ok(level) => {
                show(&loader.warnings(&level), sources);
                show(play(&level).as_slice(), sources);
            }
            Err(faults) => {
                assert!(!faults.is_empty(), "a refusal comes with an error");
                show(&faults, sources);
                all_sound = false;
            }
        }
    }
    all_sound
}

/// Gives the run-time error that the turns meet, if any.
fn play(level: &Level) -> Option<Diagnostic> {
    let mut game = Game::new(level);
    let mut attempts = game.starts();
    for number in 0..TURNS {
        let turns = match attempts {
            Ok(attempts) => attempts.into_iter().filter_map(Attempt::legal),
            Err(mishap) => return Some(mishap.fault),
        };
        let open: Vec<_> = turns.filter(|turn| turn.outcome == Outcome::Playing).collect();
        attempts = game.attempts(&open.get(number % open.len().max(1))?.state);
    }
    attempts.err().map(|mishap| mishap.fault)
}

/// Every report must point at real text and say what to do.
fn show(diagnostics: &[Diagnostic], sources: &Sources) {
    for diagnostic in diagnostics {
        assert!(!diagnostic.help.is_empty() && !diagnostic.labels.is_empty(), "{diagnostic:?}");
        for label in &diagnostic.labels {
            let text = &sources.get(label.span.file).text;
            assert!(text.get(label.span.range()).is_some(), "{diagnostic:?}");
        }
    }
    report::render(diagnostics, sources, false);
    report::json_lines(diagnostics, sources);
}
