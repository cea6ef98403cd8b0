//! What `explain` says of a mechanism that does not apply.

use crate::support::{Folder, MAZE, with_level};

/// What `explain --json` says of one mechanism, for a level of these rules.
fn mechanism_note(rules: &str, map: &str, name: &str) -> serde_json::Value {
    let folder = Folder::with(&[("a.puzzle", &with_level(rules, "", map))]);
    let explained = folder.gridwise(&["explain", "--json", "a.puzzle"]).exits(0).json();
    let notes = explained[0]["mechanisms"].as_array().unwrap();
    notes.iter().find(|it| it["name"] == name).expect(rules).clone()
}

#[test]
fn explain_points_at_the_rule_that_holds_layers_back() {
    let long = format!("@{}G", ".".repeat(300));
    for (rule, map, applies, note) in [
        ("move leap { slide you right }", "@..G", false, "looks too far ahead"),
        (
            "after move { time += count c in floor: c.row * c.col == you.col }",
            &long,
            false,
            "`after move` depends",
        ),
        (
            "move leap { require you.row * you.col > 0 }",
            "@..G",
            true,
            "each cell is evaluated by itself",
        ),
    ] {
        let folder = Folder::with(&[("a.puzzle", &with_level(&format!("{MAZE}{rule}"), "", map))]);
        let explained = folder.gridwise(&["explain", "--json", "a.puzzle"]).exits(0).json();
        let layers = &explained[0]["mechanisms"][0];
        assert_eq!(layers["applies"], applies, "{layers}");
        assert!(layers["note"].as_str().unwrap().contains(note), "{layers}");
        assert!(layers["rule"].as_str().unwrap().contains("a.puzzle:7"), "{layers}");
    }
}

#[test]
fn explain_points_at_the_declaration_that_prevents_tables() {
    // An `after move` that adds to a meter cannot be run apart from them.
    let wide = format!("@xx{}G", ".".repeat(300));
    for (rules, note) in [
        ("piece ball 'x'\nafter move { slide ball right }", "goes through all of these"),
        (
            "piece ball\nstart { choose n in 8..=9; add ball at cell(0, n) }\nafter move { step ball right; time += 1 }\ntile mark 'x'",
            "too many places",
        ),
        (
            "var fuel: 0..=999 = 999\nafter move { fuel = max(0, fuel - 1); time += 1 + fuel % 2 }\npiece ball 'x' on bump { step this heading }",
            "too many values",
        ),
    ] {
        let folder =
            Folder::with(&[("a.puzzle", &with_level(&format!("{MAZE}{rules}"), "", &wide))]);
        let explained = folder.gridwise(&["explain", "--json", "a.puzzle"]).exits(0).json();
        let tables = &explained[0]["mechanisms"][1];
        assert!(tables["note"].as_str().unwrap().contains(note), "{tables}");
        assert!(tables["rule"].as_str().unwrap().contains("a.puzzle:7"), "{tables}");
    }
}

#[test]
fn explain_points_at_the_rule_that_prevents_paving() {
    for (rule, note) in [
        ("lose when you + up on post", None),
        ("move vault(p in post) { place you at p + right }", Some("the pieces themselves")),
        ("piece ghost passable\nafter move { step ghost up }", Some("would block these too")),
        ("var last: you = you", Some("A variable holds these")),
    ] {
        let puzzle = with_level(&format!("{MAZE}{rule}\npiece post 'x'"), "", "@.G.x.");
        let folder = Folder::with(&[("a.puzzle", &puzzle)]);
        let explained = folder.gridwise(&["explain", "--json", "a.puzzle"]).exits(0).json();
        let paving = explained[0]["mechanisms"].as_array().unwrap().last().unwrap();
        assert_eq!(
            (&paving["name"], &paving["applies"]),
            (&"paving".into(), &note.is_none().into())
        );
        assert!(paving["note"].as_str().unwrap().contains(note.unwrap_or("as tiles")), "{paving}");
        assert_eq!(paving["rule"].is_string(), note.is_some(), "{paving}");
    }
}

#[test]
fn explain_points_at_the_move_that_is_left_to_the_evaluator() {
    let rules = format!(
        "{MAZE}piece ball 'x'\n\
         move tilt {{ slide ball down; repeat 99 {{ add ball at goal; remove (b in ball where b on goal) }} }}"
    );
    let map = format!("@.x....G\n.x..#.x#{}", "\n..#...#.\n.....#..".repeat(3));
    let folder = Folder::with(&[("a.puzzle", &with_level(&rules, "", &map))]);
    let explained = folder.gridwise(&["explain", "--json", "a.puzzle"]).exits(0).json();
    let bytecode = &explained[0]["mechanisms"][3];
    assert!(bytecode["note"].as_str().unwrap().contains("only the evaluator"), "{bytecode}");
    assert!(bytecode["rule"].as_str().unwrap().contains("a.puzzle:8"), "{bytecode}");
}

#[test]
fn explain_says_when_its_trial_was_cut_short() {
    let search = |puzzle| {
        let explained =
            Folder::with(&[]).gridwise(&["explain", "--json", puzzle, "-l", "1"]).json();
        explained[0]["search"].as_str().unwrap().to_owned()
    };
    assert!(
        search(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/growth.puzzle"))
            .contains("short trial")
    );
    assert!(!search("sokoban").contains("short trial"));
}

#[test]
fn explain_blames_the_variables_that_make_a_move_go_too_many_ways() {
    let rules = format!(
        "{MAZE}var a: 0..200 = 0\nvar b: 0..150 = 0\npiece ball 'x' on bump {{ step this heading }}\n\
         move mix {{ a = (a + b + 1) % 200; b = (a + b) % 150; require a != 7 }}"
    );
    let folder = Folder::with(&[("a.puzzle", &with_level(&rules, "", "@x.#G"))]);
    let explained = folder.gridwise(&["explain", "--json", "a.puzzle"]).exits(0).json();
    let tables = &explained[0]["mechanisms"][1];
    assert!(tables["note"].as_str().unwrap().contains("each value of the variables"), "{tables}");
    assert!(tables["rule"].as_str().unwrap().contains("var a"), "{tables}");
}

#[test]
fn explain_points_at_the_rule_that_prevents_a_rewrite() {
    let way = "tile floor '.'\ntile goal 'G'\npiece you '@'\nwin when you on goal\n\
               var way: orthogonal = up\nmove dash(d in orthogonal) { way = d; step you way }\n";
    let table = format!("{MAZE}var n: 0..=9 = 0\nlose when you.col > n + 5\n");
    let shot = format!("{MAZE}var shot: cell = you.cell\n");
    let deadline = "require time <= 99";
    for (rules, name, why, culprit) in [
        (
            format!("{way}lose when way == left"),
            "scratch variables",
            "neither in the body",
            "lose when",
        ),
        (
            format!("{way}after move {{ require way != -old(way) }}"),
            "scratch variables",
            "earlier value",
            "old(way)",
        ),
        (
            format!("{way}tile ice on enter {{ choose k in 0..2 }}"),
            "scratch variables",
            "course of a loop",
            "choose k",
        ),
        (
            format!("{table}start {{ choose k in 1..3; n = k }}"),
            "prelude",
            "offers a choice",
            "choose k",
        ),
        (
            format!("{table}start {{ n = 2 }}\nvar me: you = you"),
            "prelude",
            "their numbers",
            "var me",
        ),
        (format!("{table}start {{ n = 2; time += 1 }}"), "prelude", "costs something", "start {"),
        (
            format!("{shot}move fire {{ while shot + right in cells {{ shot = shot + right }} }}"),
            "pawn",
            "`shot`",
            "piece you",
        ),
        (
            format!("{MAZE}after move {{ {deadline}; try {{ step you down }} }}"),
            "restated losses",
            "goes on after",
            deadline,
        ),
        (
            "tile floor '.', 'G'\npiece you '@'\nvar n: 0..9 = 0\nwin when n == you.col + 2\n\
             move go { step you right; n = (n + 1) % 9 }\nmove back { step you left; n = (n + 1) % 9 }"
                .into(),
            "tail",
            "write it once",
            "move go",
        ),
        (format!("{MAZE}move wait {{ {deadline} }}"), "restated losses", "only one of", deadline),
        (
            format!("{MAZE}after move {{ {deadline} }}\ntile exit on enter {{ win }}"),
            "restated losses",
            "may end the turn",
            "tile exit",
        ),
    ] {
        let note = mechanism_note(&rules, "@..G", name);
        assert_eq!(note["applies"], false, "{note}");
        assert!(note["note"].as_str().unwrap().contains(why), "{note}");
        assert!(note["rule"].as_str().unwrap().contains(culprit), "{note}");
    }
}

#[test]
fn explain_says_whether_fuel_is_a_reserve_and_which_rule_prevents_it() {
    let fuel = "var fuel: 0..=999 = 999\nafter move { require fuel > 0; fuel -= 1 + you.row }";
    for (rule, note) in [("", "More `fuel` is never worse"), ("lose when fuel == 7", "not found")] {
        let rules = format!("{MAZE}{fuel}\n{rule}\nmove dash {{ slide you left }}");
        let folder = Folder::with(&[("a.puzzle", &with_level(&rules, "", "@..#G"))]);
        let explained = folder.gridwise(&["explain", "--json", "a.puzzle"]).exits(0).json();
        let reserve = explained[0]["mechanisms"].as_array().unwrap().last().unwrap();
        assert_eq!(
            (&reserve["name"], &reserve["applies"]),
            (&"reserve".into(), &rule.is_empty().into())
        );
        assert!(reserve["note"].as_str().unwrap().contains(note), "{reserve}");
        assert!(reserve["rule"].as_str().unwrap_or("").contains(rule), "{reserve}");
    }
}

#[test]
fn explain_names_every_tile_that_some_cells_may_hold_and_the_glyph_of_alike_pieces() {
    let rules = "tile road '.'\ntile a 'A'\ntile b 'B'\npiece post 'x', 'y'\n\
                 move go(c in a | b where c + right in road) { set c + right to if c in a then a else b }\n\
                 move lift { slide post up; require any p in post: glyph(p) < 'y' }\nwin when cell(0, 0) in b";
    let folder = Folder::with(&[("a.puzzle", &with_level(rules, "", "A.xx\nB.yy"))]);
    let explained = folder.gridwise(&["explain", "a.puzzle"]).exits(0).stdout;
    for words in ["each road or a or b", "Those drawn as 'x'.", "Those drawn as 'y'."] {
        assert!(explained.contains(words), "{explained}");
    }
}

#[test]
fn explain_points_at_the_rule_that_prevents_a_lesser_mechanism() {
    let (fuel, pay) = ("var fuel: 0..=9 = 9", "require fuel > 0; fuel -= 1");
    let turn = "var last: orthogonal = up\nmove go(d in orthogonal where d != last) { last = d; slide you d }";
    let leap = "step you r * down + c * right";
    let walk = "move walk(d in orthogonal) { step you d }\nmove dash { slide you left }";
    let run = "move run(d in orthogonal, n in 1..=9) { repeat n { step you d } }";
    let keys = "tile key 'k' on enter { become floor }";
    for (rules, name, words, culprit) in [
        (
            format!(
                "{keys}\n{fuel}\nmove go {{ {pay}; slide you right }}\nmove back {{ slide you left }}"
            ),
            "toll",
            "same count",
            "move back",
        ),
        (
            format!(
                "{keys}\n{fuel}\nmove go {{ {pay}; slide you right }}\nlose when old(fuel) == 2"
            ),
            "toll",
            "before the count",
            "old(fuel)",
        ),
        (
            format!("{keys}\n{turn}\nlose when time % 2 == you.row + 4"),
            "modes",
            "a meter",
            "time % 2",
        ),
        (
            format!("{keys}\n{turn}\n{fuel}\nafter move {{ {pay}; if fuel == 0 {{ fuel = 3 }} }}"),
            "modes",
            "run apart",
            "after move",
        ),
        (
            format!(
                "tile key 'k'\n{fuel}\nmove go(r in -9..=9,\nc in -9..=fuel where r * c == 0) {{ {leap}; fuel = 8 }}"
            ),
            "projection",
            "not fixed",
            "-9..=fuel",
        ),
        (
            format!(
                "tile key 'k'\nmove go(r in -9..=9 where r != you.col,\nc in -9..=9 where r * c == 0) {{ {leap} }}"
            ),
            "projection",
            "after the second",
            "r != you.col",
        ),
        (
            format!(
                "tile key 'k'\nmove go(r in -9..=9, c in -9..=9) {{\nrequire r * c == you.row; {leap} }}"
            ),
            "projection",
            "reads more",
            "you.row",
        ),
        (
            format!(
                "tile key 'k'\n{walk}\nmove jump(c in key)\ntakes you.col {{ place you at c }}"
            ),
            "hubs",
            "where it began",
            "takes you.col",
        ),
        (
            format!(
                "tile key 'k'\n{walk}\nmove jump(c in key) {{\nstep you right\nplace you at c }}"
            ),
            "hubs",
            "where it began",
            "step you right",
        ),
        (
            format!(
                "tile key 'k'\n{run}\nmove dash {{ slide you left }}\nafter move {{ try {{ step you left }} }}"
            ),
            "settled states",
            "two shorter",
            "after move",
        ),
    ] {
        let rules = format!(
            "tile floor '.'\ntile goal 'G'\npiece you '@'\nwin when you on goal\n{rules}\n"
        );
        let note = mechanism_note(&rules, "@kkkkkG", name);
        assert_eq!(note["applies"], false, "{note}");
        assert!(note["note"].as_str().unwrap().contains(words), "{note}");
        assert!(note["rule"].as_str().unwrap().contains(culprit), "{note}");
    }
}

#[test]
fn explain_says_whether_a_scan_has_a_sieve_and_what_prevents_one() {
    let map = format!("@{}G\n{}x", ".".repeat(79), ".x".repeat(40));
    for (test, applies, words) in [
        ("manhattan(p, you) <= p.col % 3", true, "only the few"),
        ("manhattan(p, you) <= 9 / (you.col + p.col)", false, "might be an error"),
        ("manhattan(p, you) > p.col % 3", false, "Most of these"),
    ] {
        let rules = format!(
            "{MAZE}tile post 'x'\nmove dash {{ slide you left }}\nafter move {{ time += count p in post: {test} }}"
        );
        let note = mechanism_note(&rules, &map, "sieve");
        assert!(
            note["applies"] == applies && note["note"].as_str().unwrap().contains(words),
            "{note}"
        );
        assert!(note["rule"].as_str().unwrap().contains("count p"), "{note}");
    }
}

#[test]
fn explain_names_what_a_level_lacks_and_blames_no_rule_for_that() {
    let rules = format!(
        "{MAZE}tile ice '~' on enter {{ slide mover heading }}\npiece bat 'v'\nafter move {{ slide bat up }}"
    );
    let folder = Folder::with(&[("a.puzzle", &with_level(&rules, "", &format!("@{:.>99}", "G")))]);
    let explained = folder.gridwise(&["explain", "a.puzzle"]).exits(0).stdout;
    assert!(
        explained.contains("none: `ice`, `bat`.") && !explained.contains("slide"),
        "{explained}"
    );
}

#[test]
fn explain_names_a_toll_a_mode_and_a_projection() {
    for (rules, name, words) in [
        (
            "var fuel: 0..=9 = 9\nmove go(d in orthogonal) { require fuel > 0; fuel -= 1; slide you d }\n\
             tile pump 'p' on enter { fuel = 9 }",
            "toll",
            "require fuel",
        ),
        (
            "var last: orthogonal = up\nmove go(d in orthogonal where d != last) { last = d; slide you d }",
            "modes",
            "`last`",
        ),
        (
            "move go(r in -9..=9, c in -9..=9 where r * r + c * c == 9) { step you r * down + c * right }",
            "projection",
            "move go",
        ),
    ] {
        let rules = format!(
            "tile floor '.'\ntile goal 'G'\ntile key 'k' on enter {{ become floor }}\n\
             piece you '@'\nwin when you on goal\n{rules}\n"
        );
        let note = mechanism_note(&rules, "@kkkkkG", name);
        assert!(note["applies"] == true && note.to_string().contains(words), "{note}");
    }
}

#[test]
fn explain_does_not_credit_a_rewrite_that_its_trial_had_to_give_up() {
    let applies = |last: &str| {
        let rules = format!(
            "tile floor '.'\nvar r: 0..=rows = 0\nvar c: 0..=cols = 0\n\
             move go {{ while c < {last} and cell(r, c) in floor {{ c += 1 }} }}\nmove sink {{ require r + 1 < rows; r += 1 }}\n\
             win when r == 1 and c == 2\n"
        );
        mechanism_note(&rules, "....\n....", "pawn")["applies"].clone()
    };
    assert_eq!([applies("cols - 1"), applies("cols")], [true, false]);
}

#[test]
fn explain_blames_the_trigger_that_makes_the_tables_too_large() {
    let rules = "tile floor '.'\npiece red 'A' rigid\npiece car 'B'..='Z' rigid on bump { step this heading }\n\
                 move go(v in red | car, d in orthogonal) { require v + d on v; step v d }\n\
                 win when red on cell(2, 2)\n";
    let note = mechanism_note(
        rules,
        "BCC.DE\nB.F.DE\nAAF..G\n.HHI.G\n.J.IKK\n.JLLL.",
        "transition tables",
    );
    assert!(note["applies"] == false && note["rule"].to_string().contains("on bump"), "{note}");
}

#[test]
fn explain_points_at_what_an_added_mechanic_has_brought() {
    let pushed = "piece crate 'x' on bump { step this heading";
    let wide = ".".repeat(200);
    let field = format!("@x{wide}#G\n{}", format!("..{wide}##\n").repeat(200));
    for (rules, map, name, note) in [
        (
            "var fuel: 0..=99999 = 0\nmove fill { fuel = 99999 - fuel; require fuel != 1 }",
            "@..G",
            "bit-parallel layers",
            "too much",
        ),
        (
            &format!("{pushed}; stop }}\nmove leap(d in orthogonal) {{ slide you d }}"),
            &field,
            "transition tables",
            "may meet this",
        ),
        (
            &format!("var pushes: 0..=40 = 40\n{pushed}; require pushes > 0; pushes -= 1 }}"),
            "@.....\n.x.x..\n..x...\n.x..x.\n.....#\n....#G",
            "stencils",
            "looked up by a variable",
        ),
        (
            &format!("move shove {{ n += 1 }}\nvar n: 0..=3 = 0\n{pushed}; require n < 9 }}"),
            "@.....\n.x.x..\n..x...\n.x..x.\n.....#\n....#G",
            "derived bounds",
            "may be an error",
        ),
    ] {
        let found = mechanism_note(&format!("{MAZE}{rules}"), map, name);
        assert!(found["note"].as_str().unwrap().contains(note), "{found}");
        assert!(found["rule"].as_str().unwrap().contains("a.puzzle:7"), "{found}");
    }
}
