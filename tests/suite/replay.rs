//! `replay` takes back what `solve` prints, and says what is wrong with anything else.

use insta::assert_snapshot;

use crate::support::{Folder, MAZE, gridwise, with_level};

#[test]
fn every_bundled_puzzle_replays_its_own_solution() {
    let listing = gridwise(&["examples"]).stdout;
    let mut replayed = 0;
    for name in listing.lines().filter_map(|line| line.split(' ').next()) {
        let on_first = |args: &[&str]| {
            gridwise(&[args, &[name, "--level", "1", "--max-states", "20k"]].concat())
        };
        let Some(solved) =
            on_first(&["solve", "--json"]).json().pop().filter(|it| it["status"] == "solved")
        else {
            continue;
        };
        let account = on_first(&["solve"]).stdout;
        let lines = account.lines().skip_while(|line| !line.starts_with("Level")).skip(1);
        let printed: String = lines.take_while(|line| !line.is_empty()).collect();
        for moves in [printed, solved["moves"].to_string()] {
            let verdict = &on_first(&["replay", "--json", "--moves", &moves]).exits(0).json()[0];
            assert_eq!(
                (&verdict["optimal"], &verdict["answer"]),
                (&true.into(), &solved["answer"]),
                "{name}"
            );
        }
        replayed += 1;
    }
    assert!(replayed >= 3);
}

fn maze() -> Folder {
    let rules = format!("{MAZE}tile pit 'O' kills");
    Folder::with(&[("a.puzzle", &with_level(&rules, "", "@...\n#O#.\n..G."))])
}

#[test]
fn moves_may_be_spelt_in_many_ways() {
    let folder = maze();
    let spellings = [
        "RRRDDL",
        "rrrDdl",
        "3R 2D L",
        "3r2dl",
        "R3 D2 L1",
        "right, right, right, down, down, left",
        "3*walk(right)\n2*D walk( left )",
    ];
    for moves in spellings {
        assert!(
            folder
                .gridwise(&["replay", "a.puzzle", "--moves", moves])
                .exits(0)
                .stdout
                .contains("optimal")
        );
    }
    folder.gridwise_with_input(&["replay", "a.puzzle", "--moves", "-"], "RRR\nDDL\n").exits(0);
}

#[test]
fn each_verdict_is_explained() {
    let folder = maze();
    let attempts = [
        "RL 3R 2D L",
        "RR",
        "RD",
        "2R D",
        "4R",
        "3R 2D 2L",
        "walk(up_left)",
        "wlak(up)",
        "RX",
        "99999999999999999999R",
    ];
    let replay = |moves| {
        format!(
            "$ {moves}\n{}",
            folder.gridwise(&["replay", "a.puzzle", "--moves", moves]).transcript()
        )
    };
    assert_snapshot!(attempts.map(replay).join("\n"));
}

#[test]
fn a_trace_lists_the_triggers() {
    let rules = MAZE.replace("step you", "slide you")
        + "var coins: 0..=9 = 0\ntile coin '$' on enter { coins += 1; become floor }";
    let folder = Folder::with(&[("a.puzzle", &with_level(&rules, "", "@$.\n..G"))]);
    assert_snapshot!(
        folder.gridwise(&["replay", "a.puzzle", "--moves", "RD", "--trace"]).transcript()
    );
}

#[test]
fn a_start_may_be_named_or_left_to_be_found() {
    let rules = MAZE.replace(
        "piece you '@'",
        "piece you\ntile camp 'C'\nstart { choose c in camp; add you at c }",
    );
    let folder = Folder::with(&[("a.puzzle", &with_level(&rules, "", "C..G.C"))]);
    let status = |moves| {
        folder.gridwise(&["replay", "a.puzzle", "--json", "--moves", moves]).json()[0]["status"]
            .clone()
    };
    assert_eq!(
        ["LL", "start(r0c5) LL", "start(r0c0) LL", "start(r0c1)"].map(status),
        ["won", "won", "illegal", "illegal"]
    );
}

#[test]
fn routes_with_repeated_options_or_odd_names_replay() {
    for moves in [
        "param cards: [int; 3] = [1, 3, 1]\nmove play(n in cards) { step you n * right }",
        "move put(a in {' ', 'x'}, b in {'x', 'y'}) { require a == ' ' and b == 'x'; step you right }",
        "var n: 0..=2 = 0\nstart { choose k in 1..=2; n = k }\nmove start { step you n * right }",
        "move RR(d in orthogonal) { step you d }",
    ] {
        let rules =
            format!("tile floor '.'\ntile goal 'G'\npiece you 'S'\nwin when you on goal\n{moves}");
        let folder = Folder::with(&[("a.puzzle", &with_level(&rules, "", "S.G"))]);
        let analysis = &folder.gridwise(&["analyze", "a.puzzle", "--json"]).exits(0).json()[0];
        assert_eq!(analysis["optimal_solutions"], "1", "{moves}");
        let printed = folder.gridwise(&["solve", "a.puzzle"]).stdout;
        let route = printed.lines().nth(1).unwrap().replace("2R", "RR");
        let verdict = folder.gridwise(&["replay", "a.puzzle", "--json", "--moves", &route]);
        assert_eq!(verdict.exits(0).json()[0]["optimal"], true, "{moves}");
    }
}
