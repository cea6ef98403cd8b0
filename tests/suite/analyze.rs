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
