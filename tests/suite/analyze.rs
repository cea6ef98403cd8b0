//! The forms of `analyze`'s report. Its figures are held against brute force in `src/analyze/`.

use insta::assert_snapshot;

use crate::support::{Folder, MAZE, with_level};

fn analyze(rules: &str, map: &str, flags: &[&str]) -> crate::support::Ran {
    let folder = Folder::with(&[("a.puzzle", &with_level(rules, "", map))]);
    folder.gridwise(&[&["analyze", "a.puzzle"], flags].concat())
}

#[test]
fn json_gives_the_count_as_text() {
    let fields = |rules: &str, map| {
        let object = &analyze(rules, map, &["--json"]).exits(0).json()[0];
        ["answer", "states", "optimal_solutions", "dead_states"]
            .map(|field| object[field].to_string())
            .join(" ")
    };
    assert_eq!(fields(MAZE, "@..\n...\n..G"), r#"4 9 "6" 0"#);
    assert_eq!(fields(MAZE, "@.#G"), r#"null 2 "0" 2"#);
    assert_eq!(fields(&format!("{MAZE}move wait takes 0 {{ }}"), "@.G"), r#"2 3 "infinite" 0"#);
}

#[test]
fn the_graph_marks_optimal_moves_and_escapes_glyphs() {
    let rules = format!("{MAZE}tile pit '\"' kills");
    assert_snapshot!(analyze(&rules, "\"@.G", &["--dot"]).exits(0).stdout);
}

#[test]
fn a_large_graph_is_refused_unless_asked_for() {
    let map = format!("@{}G", ".".repeat(2100));
    assert_eq!(analyze(MAZE, &map, &["--dot"]).exits(3).stdout, "");
    analyze(MAZE, &map, &["--dot", "--max-states", "3000"]).exits(0);
}

#[test]
fn a_meter_that_outgrows_its_room_is_an_error_and_never_counts_for_another() {
    let rules = format!(
        "{MAZE}meter a\nmeter b\nmeter c\nminimize a, b, c, moves\n\
         tile toll '$' on enter {{ b += 2_000_000_000 }}\n\
         after move {{ if you.row == 1 {{ a += 1 }}; if you.col == 0 {{ c += 1 }} }}"
    );
    assert!(analyze(&rules, "@$$$$$G\n######.", &[]).stderr.contains("run::overflow"));
    assert_eq!(analyze(&rules, "@G$$$$$\n.......", &["--json"]).exits(0).json()[0]["answer"], 0);
}

#[test]
fn a_meter_that_no_state_holds_is_not_blamed() {
    let rules = MAZE.replace("you on goal", "you on goal and time % 2 == 1");
    let report = analyze(&rules, "@.#G", &[]).exits(0).stdout;
    assert!(report.contains("`you on goal` never holds") && !report.contains("% 2"), "{report}");
}

#[test]
fn removals_keep_what_the_level_assigns_and_pass_over_what_it_removes() {
    let rules = "tile floor '.'\ntile gem '*' on enter { got += 1; become floor }\npiece you '@'\n\
                 piece box 'b'\nparam need: 0..=9 = count gem\nvar got: 0..=9 = 0\n\
                 move walk(d in orthogonal) { step you d }\nwin when got >= need\n";
    let lengths = |body| {
        let folder = Folder::with(&[("a.puzzle", &with_level(rules, body, "@*.*b"))]);
        let report = &folder.gridwise(&["analyze", "a.puzzle", "--json"]).exits(0).json()[0];
        ["hindering", "removable"].map(|field| report[field].as_array().unwrap().len())
    };
    assert_eq!(lengths(""), [1, 2]);
    assert_eq!(lengths("need = 2; remove box"), [0, 0]);
}

#[test]
fn a_cell_that_start_crosses_is_reached() {
    let rules = "tile floor '.'\ntile goal 'G'\npiece you '@'\nmove walk { step you down }\nwin when you on goal\n";
    let report = |start: &str| analyze(&[rules, start].concat(), "@G.\n...", &[]).exits(0).stdout;
    assert!(report("").contains("never reached"), "{}", report(""));
    assert!(!report("start { slide you right }").contains("never reached"));
}
