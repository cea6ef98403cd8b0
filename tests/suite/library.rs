//! The public library, as another crate meets it.

use std::time::Duration;

use gridwise::{Diagnostic, Error, Level, Limit, Limits, Outcome, Puzzle, Report, Solution};

use crate::support::{Folder, gridwise};

fn only_level(text: &str) -> Level {
    Puzzle::from_text(text).unwrap().levels().next().unwrap().unwrap()
}

fn outcome(level: &Level) -> Outcome {
    level.solve(&Limits::default()).unwrap().outcome
}

fn solution(level: &Level) -> Solution {
    match outcome(level) {
        Outcome::Solved(solution) => solution,
        other => panic!("{level:?} gives {other:?}"),
    }
}

fn place(fault: &Diagnostic) -> (&str, Option<&str>, Option<usize>, Option<usize>) {
    (fault.code(), fault.file(), fault.line(), fault.column())
}

#[test]
fn solutions_are_those_of_the_command_line_and_replay_to_a_win() {
    for name in ["sokoban-pushes", "monocycle"] {
        let level = Puzzle::bundled(name).unwrap().levels().next().unwrap().unwrap();
        let solution = solution(&level);
        let printed = &gridwise(&["solve", name, "--level", "1", "--json"]).json()[0];
        assert_eq!(printed["level"], level.name().unwrap());
        assert_eq!(printed["answer"], solution.answer());
        assert_eq!(printed["moves"], serde_json::json!(solution.moves()));
        assert_eq!(printed["meters"], solution.meters().collect::<serde_json::Value>());
        gridwise(&["replay", name, "--moves", &solution.to_string()]).exits(0);
    }
    assert!(Puzzle::bundled("no-such-puzzle").is_none());
}

#[test]
fn a_choice_at_the_start_is_not_a_move() {
    let solution = solution(&only_level(
        r#"use "maze"
           start { choose d in {left, right}; step you d }
           level { map """.S.G""" }"#,
    ));
    assert_eq!((solution.start(), solution.moves().len()), (Some("start(right)"), 1));
}

#[test]
fn an_input_is_read_case_by_case_up_to_its_fault() {
    let puzzle = Puzzle::bundled("swipe-bo").unwrap();
    let levels: Vec<_> =
        puzzle.read_levels("\u{feff}1 3\r\nSKE\r\n1 3\r\nS#E\r\n1 3\r\nS?E\r\n1 2\r\nSE").collect();
    let [Ok(first), Ok(second), Err(error)] = &levels[..] else { panic!("{levels:?}") };
    assert_eq!((solution(first).answer(), outcome(second)), (1, Outcome::Unsolvable));
    let expected = ("map::unknown_glyph", Some("<input>"), Some(6), Some(2));
    assert_eq!(place(&error.diagnostics()[0]), expected);

    let binary: Vec<_> = puzzle.read_levels("\0\0\0\u{1}").collect();
    let [Err(error)] = &binary[..] else { panic!("{binary:?}") };
    assert_eq!(place(&error.diagnostics()[0]), ("file::not_text", None, None, None));
}

#[test]
fn an_error_reads_as_the_command_line_prints_it() {
    let folder =
        Folder::with(&[("a.puzzle", "use \"maze\"\nlose when you on wal\nwin when yuo on goal")]);
    let path = folder.path("a.puzzle").display().to_string();
    let error = Puzzle::open(&path).unwrap_err();
    let [first, second] = error.diagnostics() else { panic!("{error}") };
    assert_eq!(place(first), ("check::unknown_name", Some(&*path), Some(2), Some(18)));
    assert!(first.message().contains("`wal`") && first.help().contains("`wall`"), "{first}");
    assert_eq!(error.to_string(), format!("{first}\n\n{second}"));
    assert_eq!(error.to_string(), gridwise(&["solve", &path]).stderr.trim_end());
}

#[test]
fn only_a_file_may_use_other_files() {
    let folder = Folder::with(&[("rules.puzzle", "use \"maze\"")]);
    let text = format!("use {:?}", folder.path("rules.puzzle"));
    folder.write("user.puzzle", &text);
    assert!(Puzzle::open(folder.path("user.puzzle")).is_ok());
    assert!(Puzzle::from_text(&text).is_err());
    let error = Puzzle::open(folder.path("missing.puzzle")).unwrap_err();
    assert_eq!(place(&error.diagnostics()[0]), ("file::unreadable", None, None, None));
}

#[test]
fn warnings_come_with_the_rules_and_with_the_answer() {
    let text = r#"use "maze"
                  let spare = 1
                  level { map """S..""" }"#;
    let lines = |warnings: &[Diagnostic]| warnings.iter().map(Diagnostic::line).collect::<Vec<_>>();
    assert_eq!(lines(Puzzle::from_text(text).unwrap().warnings()), [Some(2)]);
    assert_eq!(lines(&only_level(text).solve(&Limits::default()).unwrap().warnings), [Some(3)]);
}

#[test]
fn a_rule_that_fails_is_an_error_with_the_way_to_it() {
    let level = only_level(
        r#"use "maze"
           lose when 6 / (2 - you.col) == 99
           level { map """S...G""" }"#,
    );
    let error = level.solve(&Limits::default()).unwrap_err();
    assert_eq!(error.diagnostics()[0].line(), Some(2));
    assert!(error.to_string().contains("fails after 1 move"), "{error}");
}

#[test]
fn each_limit_leaves_the_answer_unknown() {
    let level = only_level(
        r#"use "maze"
           var count: 0..=1000000000 = 0
           move tick { count += 1 }
           lose when you on goal and count < 1000000000
           win when count == 1000000000
           level { map """S#G""" }"#,
    );
    for (limits, expected) in [
        (Limits::default().max_states(100), Limit::States),
        (Limits::default().max_memory(1 << 16), Limit::Memory),
        (Limits::default().timeout(Duration::ZERO), Limit::Time),
    ] {
        let outcome = level.solve(&limits).unwrap().outcome;
        assert!(
            matches!(outcome, Outcome::GaveUp { limit, .. } if limit == expected),
            "{outcome:?}"
        );
    }
}

#[test]
fn the_deepest_rules_need_no_large_stack() {
    let mut text = "use \"maze\"\nlet d0 = you.col\n".to_owned();
    for index in 1..=5 {
        text += &format!("let d{index} = {}d{}{}\n", "abs(".repeat(90), index - 1, ")".repeat(90));
    }
    text += "lose when d5 == 9\nlevel { map \"\"\"S.G\"\"\" }";
    let thread = std::thread::Builder::new().stack_size(256 << 10);
    let answer = thread.spawn(move || solution(&only_level(&text)).answer());
    assert_eq!(answer.unwrap().join().unwrap(), 2);
}

/// Fails to compile if a type can no longer be shared between threads.
const _: fn() = || {
    fn is_shareable<T: Send + Sync + 'static>() {}
    is_shareable::<(Puzzle, Level, Limits, Report, Error)>();
};
