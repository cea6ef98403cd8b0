//! Invents variables that hold less than their types allow: never read, read only within a turn, or
//! given only some cells.

use fastrand::Rng;

use super::{
    agree_without_layers, assert_answer, assert_common, explain, levels, options, pick, solve,
};
use crate::compile::Mechanisms;

/// Each `@` is a statement, and each `?` a test.
const MOVES: &[&str] = &[
    "(d in orthogonal) { step you d }",
    "(d in orthogonal) { @; step you d }",
    "(d in orthogonal) { step you d; @ }",
    "(d in orthogonal) { flag = false; step you d; if ? { time += 1 } }",
    "(d in orthogonal) { flag = false; you.way = d; step you d; @ }",
    "(d in orthogonal) { flag = false; step you d; require not flag or d != up }",
    "(d in orthogonal) { flag = d == left; step you d; @ }",
    "(d in orthogonal) { flag = you on key; try { step you d } else { require flag } }",
    "(d in orthogonal) { flag = flag; step you d }",
    "(d in orthogonal) { step you d; flag = false }",
    "(d in orthogonal where ?) { flag = d == up; step you d }",
    "(p in you | box, d in orthogonal) { p.way = d; step p p.way }",
    "(p in you | box, d in orthogonal) { p.way = d; step p d; try { step p p.way } }",
    "(p in you | box, d in orthogonal) { let e = d; p.way = e; e = -e; step p p.way }",
    "(p in you | box, d in orthogonal) { p.way = d; step p old(p.way) }",
    "(p in you | box, d in orthogonal) { p.way = d; for q in box { q.way = up }; step p p.way }",
    "(p in you | box, d in orthogonal) { p.way = d; for q in box { try { step q q.way } }; step p d }",
];
const STATEMENTS: &[&str] = &[
    "flag = true",
    "flag = you on goal",
    "you.way = left",
    "you.hp = 1 - you.hp",
    "if you.hp == 0 { time += 1 }; you.hp = you.col % 2",
    "for p in you { if p.hp == 1 { time += 1 }; you.hp = 1 }",
    "for b in box { b.way = if b on goal then up else down }",
    "if you on key { seen += you.cell }",
    "if you on key { try { step you left }; seen += you.cell }",
    "if you on key { } else { seen -= you.cell }",
    "if you on key { flag = true } else { seen = {you.cell} }",
    "if you on key { repeat 2 { seen += you.cell; try { step you up } } }",
    "let c = you.cell; if c in key { seen += c }",
    "let c = you.cell; if c in key { c = cell(0, 0); seen += c }",
    "for c in key { seen += c }",
    "seen = (seen | goal) - {mark}",
    "if you on goal { set you.cell to key }",
];
const TRIGGERS: &[&str] = &[
    "seen += this",
    "seen += this; become floor",
    "seen = seen - {this}",
    "mark = this",
    "mark = this; flag = true",
    "flag = true",
    "require not flag",
    "flag = not flag",
    "if flag { time += 1 }",
    "mover.way = down",
    "require you.hp == 0; you.hp = 1",
    "try { step mover mover.way }",
    "if old(flag) { time += 2 }",
];
const TESTS: &[&str] = &[
    "true",
    "true",
    "flag",
    "not flag",
    "you.way == left",
    "you.hp == 1",
    "count seen == 2",
    "you.cell not in seen",
    "mark != you.cell",
];

fn puzzle(rng: &mut Rng) -> String {
    let mut rules = format!(
        "move go{}\n{}\ntile key 'k' on enter {{ {} }}\nwin when you on goal{}",
        pick(rng, MOVES),
        pick(
            rng,
            &[
                "",
                "",
                "after move { @ }",
                "after move { if ? { time += 1 } }",
                "move back { place you at mark }"
            ]
        ),
        pick(rng, TRIGGERS),
        pick(rng, &["", " and ?"]),
    );
    while rules.contains(['@', '?']) {
        rules = rules.replacen('@', pick(rng, STATEMENTS), 1).replacen('?', pick(rng, TESTS), 1);
    }
    let mut map = *b"YbkkG#......";
    map[6] = pick(rng, b"..b");
    rng.shuffle(&mut map);
    let map: Vec<_> = map.chunks(4).map(String::from_utf8_lossy).collect();
    format!(
        "tile floor '.'\ntile wall '#' blocks\ntile goal 'G'\npiece you 'Y' with way: orthogonal = up with hp: 0..=1 = 0\n\
         piece box 'b' with way: orthogonal = right {}\nvar flag: bool = false\nvar mark: cell = you.cell\n\
         var seen: set of cell = {}\nlose when count seen == 4\n{rules}\nlevel {{ map \"\"\"\n{}\n\"\"\" }}",
        pick(rng, &["", "passable", "on bump by you { step this mover.way; flag = true }"]),
        pick(rng, &["{}", "key", "{cell(0, 0)}"]),
        map.join("\n")
    )
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_leftovers() {
    let applied = agree_without_layers(puzzle);
    for (name, least) in [
        ("unread variables", 50),
        ("reset", 8),
        ("lone piece's variable", 15),
        ("confined cells", 60),
    ] {
        assert_common(&applied, &[name], least);
    }
}

#[test]
fn a_variable_that_no_rule_reads_still_refuses_a_value_outside_its_type() {
    let text = "tile floor\npiece you\nvar last: 0..=1 = 0\nwin when you.col == 3\n\
                move go { step you right; last = you.col }\nlevel { rows = 1; cols = 4; add you at cell(0, 0) }";
    let (level, options) = (&levels(text)[0].1, options(Mechanisms::default(), 100));
    assert!(solve(level, &options).is_err() && crate::solve::answer(level, &options).is_err());
}

#[test]
fn a_variable_that_no_rule_reads_still_puts_pieces_on_one_cell_in_order() {
    let rules = "piece imp 'i' passable with rank: 0..=1 = 0\nwin when you on goal\n\
                 move go(p in imp where p.col == 3) { p.rank = 1; step p right; let n = 0\n\
                 for q in imp { n += 1; if q == p { repeat n { step you right } } } }";
    assert_answer(rules, "Y.Gii", Some(1));
}

#[test]
fn a_variable_is_not_reset_if_the_next_turn_can_tell_what_it_held() {
    for (gate, turn) in [
        ("old(ready)", "ready = true; step you right"),
        ("ready", "step you right; ready = true"),
        ("not ready", "ready = not ready; step you right"),
    ] {
        let rules = format!(
            "var ready: bool = false\ntile gate '+' on enter {{ require {gate} }}\n\
             move go {{ {turn} }}\nwin when you on goal"
        );
        assert_answer(&rules, "Y.+G", Some(3));
    }
}

#[test]
fn a_level_that_is_unfit_for_one_rewrite_keeps_the_others() {
    let text = "tile floor '.'\npiece you 'Y'\nvar far: 0..=9 = 0\nwin when you.col == 3\n\
                piece box 'b' passable with seen: bool = false on enter { this.seen = true }\n\
                move go(n in 0..=9) { far = n; repeat far { step you right } }\nlevel { map \"\"\"\nYbb.\n\"\"\" }";
    let notes =
        explain(&levels(text)[0].1, &options(Mechanisms::default(), 100)).unwrap().mechanisms;
    let applies = |name| notes.iter().find(|it| it.name == name).unwrap().applies;
    assert!(applies("scratch variables") && !applies("unread variables"));
}

#[test]
fn glyphs_still_put_pieces_in_order_when_the_only_rule_that_reads_them_is_left_out() {
    let template = "piece card '1'..='9' passable with worth: 0..=9 = 9 - value(this)\nvar top: 0..=9 = 0\n\
                    var seen: bool = false\nstart { FIRST }\nwin when top == GOAL\n\
                    move gather { for p in card { place p at goal }; for p in card { top = p.worth; LATER } }";
    let reads = [
        ("for p in card { p.worth = 9 - value(p) }", ""),
        ("", "seen = glyph(p) == '1'"),
        ("", "if glyph(p) == '1' { seen = true }"),
    ];
    for (first, later) in reads {
        for (goal, answer) in [("7", Some(1)), ("8", None)] {
            let parts = [("FIRST", first), ("LATER", later), ("GOAL", goal)];
            assert_answer(&super::filled_in(template, &parts), "Y12G", answer);
        }
    }
}

#[test]
fn glyphs_still_tell_laps_apart_when_only_start_reads_them() {
    let rules = "tile mud 'a', 'b' on enter { become mud; time += 1; if time > 2 { win }; heading = -heading }\n\
                 tile back 'x' on enter { heading = -heading }\nvar may: bool = false\n\
                 start { may = glyph(cell(0, 0)) == 'x' }\nmove go { require may; slide you right }";
    assert_answer(rules, "xYb", Some(3));
}
