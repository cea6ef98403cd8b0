//! What is said about maps, inputs and levels that are wrong.

use crate::reading::{COUNTED, CRATES, MAZE, run};
use crate::support::Folder;

/// Each input, then all that the program prints for it.
#[track_caller]
fn refused(rules: &[&str], inputs: &[&str]) -> String {
    let report =
        |input: &&str| format!("=== {input:?}\n{}", run(rules, input, &[]).exits(2).transcript());
    inputs.iter().map(report).collect()
}

fn checked(rules: &[&str]) -> String {
    Folder::with(&[("p.puzzle", &rules.join("\n"))]).gridwise(&["check", "p.puzzle"]).transcript()
}

#[test]
fn wrong_counts() {
    let inputs = ["", "-1", "1000000000000\n1 2\nSG", "1\n1 2\nSG\n1 2\nSG", "2\n1 2\nSG\n1"];
    insta::assert_snapshot!(refused(&[MAZE, COUNTED], &inputs));
}

#[test]
fn maps_that_do_not_match_their_size() {
    let inputs = [
        "1\n3 2\nSG\n..",
        "2\n3 2\nSG\n..\n1 2\nSG",
        "2\n1 2\nSG\n..\n1 2\nSG",
        "1\n2 3\nS.G\n..",
        "1\n2 3\nS.G\n.....",
        "1\n3 2\nS.G\n...",
        "1\n2 3 7\nS.G\n...",
        "1\n0 0",
    ];
    insta::assert_snapshot!(refused(&[MAZE, COUNTED], &inputs));
}

#[test]
fn stray_glyphs() {
    insta::assert_snapshot!(refused(
        &[MAZE],
        &["S??G\n.x..\n...", "S.G\n# #", "S\tG\n...", "S\u{A0}G", " SG\n..."]
    ));
}

#[test]
fn slips_in_a_collection_are_not_taken_for_text() {
    let inputs = [
        "; A\n#####\n#@$x#\n#####",
        "##x##\n#@$.#\n#####",
        "#####\n#@$.#\n\t####",
        "#####\n# $.#\n#####",
        "Hello",
    ];
    insta::assert_snapshot!(refused(&[CRATES], &inputs));
}

#[test]
fn boards_past_the_limits() {
    let inputs = ["1\n1000000000 1000000000", "1\n100000 100000", "1\n99999999999999999999 1"];
    insta::assert_snapshot!(refused(&[MAZE, COUNTED], &inputs));
}

#[test]
fn parameters_in_the_input() {
    let rules =
        [MAZE, "param k: 1..=9\nlose when time > k\ninput until \"0\" { read k; read map }"];
    insta::assert_snapshot!(refused(
        &rules,
        &["5\nSG\n\n12\nSG", "SG", "2.5\nSG", "5\nSG\n\n0\n5\nSG"]
    ));
}

#[test]
fn inputs_that_could_never_work() {
    let inputs = [
        "input until end { rows = 1; cols = 2; add you at cell(0, 0) }",
        "input { read map; read map }",
        "input { rows = 1; cols = 2; set cell(0, 0) to wall; read map }",
        "input { read map; rows = 3 }",
        "input { read map; add you at cell(5, 5) }",
    ];
    insta::assert_snapshot!(inputs.map(|input| refused(&[MAZE, input], &["SG\n\nSG"])).concat());
}

#[test]
fn odd_boards() {
    let fenced = MAZE.replace("'#'", "'#', '|', '-'");
    let reports = [
        refused(&["board fenced", &fenced], &["+-+-+\n|S.G|", "+-+-+\n|.SG|\n+-+-+"]),
        refused(&["board floors", MAZE], &["S.\n..\n\n.G"]),
        refused(&["board hex wraps", MAZE], &["S.G"]),
        refused(&["board hex", MAZE], &[" S .\n. G"]),
    ];
    insta::assert_snapshot!(reports.concat());
}

#[test]
fn missing_and_doubled_pieces() {
    let single = MAZE.replace("you on goal", "you.col == 2");
    insta::assert_snapshot!(
        refused(&[MAZE], &["..G", "S.S\n.SG"]) + &refused(&[&single], &["S.S"])
    );
}

#[test]
fn bad_overrides() {
    let rules = [MAZE, "param limit: 1..=9 = 5\nlose when time > limit"];
    let report = |set| run(&rules, "SG", &["--set", set]).exits(2).transcript();
    insta::assert_snapshot!(["limit", "limt=2", "limit=two", "limit=10"].map(report).concat());
}

#[test]
fn faults_in_level_blocks() {
    let levels = "level \"empty\" { map \"\"\"\n\"\"\" }\nlevel \"outdented\" { map \"\"\"\n #@$.#\n  \"\"\" }";
    insta::assert_snapshot!(checked(&[CRATES, levels]));
}

#[test]
fn doubtful_levels_are_warned_of_unless_expected() {
    let level = |map: &str, expect: &str| format!("level {{ map \"\"\"{map}\"\"\"; {expect} }}");
    insta::assert_snapshot!(
        checked(&[CRATES, &level("@$$.", ""), &level("@*", "")])
            + &checked(&[MAZE, &level("S.", "")])
    );
    let meant = checked(&[CRATES, &level("@$$.", "expect unsolvable"), &level("@*", "expect 0")]);
    assert!(!meant.contains("level::"), "{meant}");
    let spare_box_can_fall = checked(&[CRATES, "outside on enter { }", &level("$@$.", "")]);
    assert!(!spare_box_can_fall.contains("level::"), "{spare_box_can_fall}");
}

#[test]
fn a_won_level_of_an_input_is_not_told_to_expect_anything() {
    let folder = Folder::with(&[("a.puzzle", CRATES), ("a.in", "@*\n")]);
    let warned = folder.gridwise(&["solve", "a.puzzle", "a.in"]).exits(0).stderr;
    assert!(warned.contains("already_won") && !warned.contains("expect"), "{warned}");
}

#[test]
fn drawings_that_could_be_misread() {
    let fenced = MAZE.replace("'#'", "'#', '|', '-'");
    let floors = "board floors\ninput { read floors, rows, cols; read map }";
    let reports = [
        refused(&["board fenced, wraps", &fenced], &["+-+-+\n|G.S.\n+-+-+"]),
        refused(&[floors, MAZE], &["2 2 2\nS.\n\n..\n..\n.G", "2 2 2\nS.\n..\n..\n\n.G"]),
        refused(&[MAZE], &["S.G // top\n...", "S x G\n..."]),
        checked(&["board fenced", &fenced, "level { map \"\"\"\n+-+-+\n|SG.|\n+-+-+\n\"\"\" }"]),
        checked(&[CRATES, "level {\n  map \"\"\"\n    @$.\n  \"\"\"\n}"]),
        checked(&[MAZE, "input { read n, m; read map }"]),
        checked(&[MAZE, "level { expect -1; map \"\"\"S#G\"\"\" }"]),
    ];
    insta::assert_snapshot!(reports.concat());
}

#[test]
fn a_puzzle_is_not_read_as_levels() {
    let folder = Folder::with(&[("p.puzzle", MAZE), ("maps.txt", "SG")]);
    let report = |first| folder.gridwise(&["solve", first, "p.puzzle"]).exits(2).transcript();
    insta::assert_snapshot!(["maps.txt", "maze"].map(report).concat());
}

#[test]
fn a_tile_that_asks_whether_it_blocks() {
    let gate = "tile gate '?' blocks if blocked(mover, heading)";
    insta::assert_snapshot!(refused(&[MAZE, gate], &["S?G"]));
}
