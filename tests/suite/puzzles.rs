//! The tests that are puzzle text, not Rust.
//!
//! - `puzzles/` and `tests/language/TOPIC/`: every level's `expect` must hold.
//! - `tests/language/TOPIC/NAME.in` is run through `NAME.puzzle`, and must print `NAME.out`.
//! - `tests/corpus/NAME/*.in` is run through the bundled puzzle likewise. These answers come from
//!   programs that share no code with gridwise.

use std::fs::read_to_string;
use std::path::Path;

use crate::support::{command, files_in, gridwise, root, run};

fn stem(path: &Path) -> &str {
    path.file_stem().unwrap().to_str().unwrap()
}

#[track_caller]
fn prints_its_answers(puzzle: &Path, input: &Path) {
    let ran = run(command(root()).arg("run").args([puzzle, input]), b"").exits(0);
    let answers = read_to_string(input.with_extension("out")).unwrap();
    assert_eq!(ran.stdout, answers, "{}", input.display());
}

#[test]
fn bundled_levels_have_their_expected_answers_and_no_warnings() {
    assert_eq!(gridwise(&["test", "puzzles"]).exits(0).stderr, "");
}

#[test]
fn every_bundled_puzzle_has_a_comment_and_tested_levels() {
    for puzzle in files_in("puzzles", "puzzle") {
        let text = read_to_string(&puzzle).unwrap();
        let levels: Vec<_> = text.split("\nlevel ").skip(1).collect();
        let is_tested = !levels.is_empty() && levels.iter().all(|level| level.contains("expect "));
        assert!(text.starts_with("// ") && is_tested, "{}", puzzle.display());
    }
}

#[test]
fn the_table_of_puzzles_lists_exactly_the_bundled_ones() {
    let page = read_to_string(root().join("docs/puzzles.md")).unwrap();
    let mut listed: Vec<_> =
        page.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next()).collect();
    let files = files_in("puzzles", "puzzle");
    let mut bundled: Vec<_> = files.iter().map(|file| stem(file)).collect();
    listed.sort_unstable();
    bundled.sort_unstable();
    assert_eq!(listed, bundled);
}

#[test]
fn the_language_means_what_its_cases_expect() {
    gridwise(&["test", "tests/language"]).exits(0);
}

#[test]
fn inputs_are_read_and_outputs_written_as_declared() {
    for input in files_in("tests/language", "in") {
        prints_its_answers(&input.with_extension("puzzle"), &input);
    }
}

#[test]
fn bundled_puzzles_agree_with_independent_solvers() {
    for input in files_in("tests/corpus", "in") {
        prints_its_answers(Path::new(stem(input.parent().unwrap())), &input);
    }
}
