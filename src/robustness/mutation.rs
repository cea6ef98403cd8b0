//! Damages the bundled puzzles and the sample inputs at random, from fixed seeds.

use std::fs;
use std::panic::catch_unwind;
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use fastrand::Rng;

use super::{try_input, try_puzzle};
use crate::bundled;

const MUTANTS_OF_EACH: u64 = 40;

/// Far longer than any mutant takes. It only turns a hang into a failure that shows its cause.
const PATIENCE: Duration = Duration::from_secs(120);

/// What tends to break a reader, parted by spaces.
const AWKWARD: &str = "0 -1 1000000000 9223372036854775807 99999999999999999999 { } ( ) [ ] \" ' \"\"\" \\ \
                       \n \r\n \t \0 \u{1b} \u{feff} é 🧱 .. // ; , {} time this";

/// Runs of letters and digits, and single other characters.
fn words(text: &str) -> Vec<&str> {
    let pieces = text.split_inclusive(|character: char| !character.is_alphanumeric());
    let halves = pieces.flat_map(|piece| {
        let word = piece.trim_end_matches(|character: char| !character.is_alphanumeric());
        [word, &piece[word.len()..]]
    });
    halves.filter(|half| !half.is_empty()).collect()
}

/// One to three edits. Most swap a word for a like one, which keeps the syntax sound.
fn mutate(text: &str, rng: &mut Rng) -> Vec<u8> {
    let (donor, mut text) = (words(text), words(text));
    let awkward: Vec<_> = AWKWARD.split(' ').collect();
    let sort = |word: &str| word.chars().next().map(|it| (it.is_alphabetic(), it.is_numeric()));
    for _ in 0..rng.usize(1..=3) {
        if text.is_empty() {
            break;
        }
        let at = rng.usize(..text.len());
        let end = text.len().min(at + rng.usize(1..20));
        match rng.u8(..10) {
            0 => text.truncate(at),
            1 => drop(text.drain(at..end)),
            2 => drop(text.splice(at..at, text[at..end].to_vec())),
            3 | 4 => text[at] = awkward[rng.usize(..awkward.len())],
            _ => {
                let alike: Vec<_> = donor.iter().filter(|it| sort(it) == sort(text[at])).collect();
                text[at] = rng.choice(alike).unwrap_or(&"");
            }
        }
    }
    let mut bytes = text.concat().into_bytes();
    if rng.u8(..20) == 0 {
        bytes.insert(rng.usize(..=bytes.len()), rng.u8(..));
    }
    bytes
}

/// Tries mutants of each named text. Some must be accepted and some refused, or they test little.
fn survive(originals: Vec<(String, String)>, attempt: fn(&str, &[u8]) -> bool) {
    let mut outcomes = [0; 2];
    for (name, text) in originals {
        assert!(attempt(&name, text.as_bytes()), "{name} is refused before it is damaged");
        for seed in 0..MUTANTS_OF_EACH {
            let mutant = mutate(&text, &mut Rng::with_seed(seed + text.len() as u64));
            let shown = format!("{name}, seed {seed}:\n{}", String::from_utf8_lossy(&mutant));
            let ((sender, receiver), name) = (mpsc::channel(), name.clone());
            std::thread::spawn(move || sender.send(catch_unwind(|| attempt(&name, &mutant)).ok()));
            match receiver.recv_timeout(PATIENCE) {
                Ok(Some(accepted)) => outcomes[usize::from(accepted)] += 1,
                Ok(None) => panic!("a panic on {shown}"),
                Err(_) => panic!("a hang on {shown}"),
            }
        }
    }
    assert!(outcomes.iter().all(|&count| count >= 50), "refused and accepted: {outcomes:?}");
}

#[test]
fn damaged_puzzles_cause_no_panic_or_hang() {
    let puzzles = bundled::ALL.iter().map(|puzzle| {
        let code = puzzle.text.lines().filter(|line| !line.starts_with("//"));
        (puzzle.name.to_owned(), code.collect::<Vec<_>>().join("\n"))
    });
    survive(puzzles.collect(), |_, bytes| try_puzzle(bytes));
}

#[test]
fn damaged_inputs_cause_no_panic_or_hang() {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/corpus");
    let inputs = bundled::ALL.iter().filter_map(|puzzle| {
        let files = fs::read_dir(corpus.join(puzzle.name)).ok()?.map(|entry| entry.unwrap().path());
        let inputs = files.filter(|file| file.extension().is_some_and(|it| it == "in"));
        let texts = inputs.map(|file| fs::read_to_string(file).unwrap());
        let shortest = texts.min_by(|a, b| (a.len(), a).cmp(&(b.len(), b)))?;
        Some((puzzle.name.to_owned(), shortest))
    });
    survive(inputs.collect(), try_input);
}
