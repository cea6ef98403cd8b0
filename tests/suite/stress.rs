//! `gridwise stress` against faulty and correct solutions, and against programs that misbehave.

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use crate::support::{Folder, MAZE, PROGRAM, Ran, root, with_level};

static CONTESTANT: LazyLock<String> = LazyLock::new(|| {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join(format!("contestant{}", std::env::consts::EXE_SUFFIX));
    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc
        .arg(root().join("tests/suite/solvers/contestant.rs"))
        .args(["--edition", "2021", "-o"])
        .arg(&program);
    assert!(rustc.status().unwrap().success());
    program.to_str().unwrap().to_owned()
});

/// The report, and the input that was saved.
fn hunt(puzzle: &str, flags: &[&str], arguments: &[&str]) -> (Ran, String) {
    let folder = Folder::with(&[("saved.txt", "")]);
    let ran = folder.gridwise(
        &[&["stress", puzzle, "-o", "saved.txt"], flags, &["--", &CONTESTANT], arguments].concat(),
    );
    (ran, folder.read("saved.txt"))
}

#[track_caller]
fn is_caught(puzzle: &str, fault: &str) {
    let (ran, input) = hunt(puzzle, &[], &[puzzle, fault]);
    assert!(ran.exits(1).stdout.starts_with("Wrong answer"));
    let cells =
        input.chars().filter(|glyph| !glyph.is_ascii_digit() && !glyph.is_whitespace()).count();
    assert!((2..=40).contains(&cells), "{fault}:\n{input}");
}

#[test]
fn faults_in_the_stones_are_caught_and_shrunk() {
    for fault in ["visited-without-time", "waiting", "stone-at-departure"] {
        is_caught("periodic-stones", fault);
    }
}

#[test]
fn faults_in_swipe_bo_are_caught_and_shrunk() {
    for fault in ["border-is-wall", "exit-at-rest", "keys-at-rest", "no-reset"] {
        is_caught("swipe-bo", fault);
    }
}

#[test]
fn correct_solutions_pass() {
    for puzzle in ["periodic-stones", "swipe-bo"] {
        let (ran, saved) = hunt(puzzle, &["--count", "100"], &[puzzle]);
        assert!(ran.exits(0).stdout.starts_with("No difference in 100 inputs") && saved.is_empty());
    }
}

#[test]
fn the_output_of_several_cases_matches_run() {
    let folder = Folder::with(&[("in.txt", "2 3\nS#T\n...")]);
    let program = [PROGRAM, "run", "monocycle"];
    folder
        .gridwise(
            &[&["stress", "monocycle", "in.txt", "--count", "12", "--"], &program[..]].concat(),
        )
        .exits(0);
}

#[test]
fn a_full_set_of_numbered_pieces_stays_full_and_keeps_its_size() {
    let seeds = "2\n2 3\n1 2 3\n4 0 5\n2 2\n1 2\n0 3";
    let folder = Folder::with(&[("in.txt", seeds)]);
    let is_full = |case: &[u32]| {
        let mut squares = case[2..].to_vec();
        squares.sort_unstable();
        squares.into_iter().eq(0..case[0] * case[1])
    };
    let numbers = |text: &str| {
        text.split_whitespace().skip(1).map(|it| it.parse().unwrap()).collect::<Vec<_>>()
    };
    folder
        .gridwise(&[
            "stress",
            "sliding-tiles",
            "in.txt",
            "-o",
            "saved.txt",
            "--",
            &CONTESTANT,
            "",
            "crash",
        ])
        .exits(1);
    assert!(is_full(&numbers(&folder.read("saved.txt"))), "{}", folder.read("saved.txt"));
    for seed in ["1", "2", "3", "4"] {
        let ran = folder
            .gridwise(&["generate", "sliding-tiles", "in.txt", "--format", "input", "--seed", seed])
            .exits(0);
        assert!(is_full(&numbers(&ran.stdout)), "{}", ran.stdout);
    }
}

#[test]
fn a_crash_is_reported_with_what_the_program_said() {
    let report = hunt("swipe-bo", &[], &["swipe-bo", "crash"]).0.exits(1).stdout;
    assert!(report.starts_with("Crash") && report.contains("index out of range"), "{report}");
    assert!(!report.contains('\x1b'));
}

#[test]
fn endless_output_is_cut_off() {
    let report = hunt("swipe-bo", &["--timeout", "1m"], &["swipe-bo", "flood"]).0.exits(1).stdout;
    assert!(report.starts_with("Over 1 MiB") && report.len() < 5000, "{report}");
}

/// The program's child holds a lock for as long as it lives.
#[cfg(unix)]
#[test]
fn a_hung_program_is_ended_with_its_children() {
    let folder = Folder::with(&[("lock", "")]);
    let lock = folder.path("lock");
    let (ran, _) =
        hunt("swipe-bo", &["--timeout", "200ms"], &["swipe-bo", "hang", lock.to_str().unwrap()]);
    assert!(ran.exits(1).stdout.starts_with("Time limit"));
    std::fs::File::open(&lock).unwrap().lock().unwrap();
    assert!(!folder.read("lock").contains("outlived"));
}

#[test]
fn an_input_that_cannot_be_saved_is_still_shown() {
    let arguments = ["stress", "swipe-bo", "-o", "nowhere/in.txt", "--", &CONTESTANT, "", "crash"];
    let ran = Folder::with(&[]).gridwise(&arguments).exits(2);
    assert!(ran.stderr.contains("error[cli::unwritable]"), "{}", ran.stderr);
    assert!(ran.stdout.contains("Input"), "{}", ran.stdout);
}

#[test]
fn requests_that_cannot_work_are_refused() {
    let folder = Folder::with(&[("in.txt", "1 2\nSE\n")]);
    let refusal = |arguments: &[&str]| {
        folder.gridwise(&[&["stress", "swipe-bo"], arguments].concat()).exits(2).stderr
    };
    assert!(refusal(&["--", "no-such-program --flag"]).contains("there is no shell"));
    assert!(refusal(&["in.txt", "-o", "./in.txt", "--", &CONTESTANT]).contains("would overwrite"));
    assert_eq!(folder.read("in.txt"), "1 2\nSE\n");
    folder.write("rules.puzzle", MAZE);
    folder.write("own.puzzle", with_level("use \"rules.puzzle\"", "", "@.G"));
    let ran = folder.gridwise(&["stress", "own.puzzle", "-o", "rules.puzzle", "--", &CONTESTANT]);
    assert!(ran.exits(2).stderr.contains("would overwrite"));
}
