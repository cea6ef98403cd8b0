//! Invents lone pieces that slide past things which can change, to find a habit that is kept where it does not hold.
//!
//! A debug build also holds each use of a habit against a new run.

use fastrand::Rng;

use super::reference::Truth;
use super::{assert_agreement, for_each_invented, levels, options, pick, random_map, seeds};
use crate::compile::Mechanisms;
use crate::solve::explain;

/// The traits of two tiles.
const TRAITS: &[&str] = &[
    "on enter { become floor }",
    "on leave { become wall }",
    "on enter { n = (n + 1) % 3 }",
    "on enter { n = 2 }",
    "on enter { flags[this.row % 2] = not flags[this.row % 2] }",
    "on enter { seen += this }",
    "on enter { seen = {} }",
    "on enter { if count seen > 0 { stop } }",
    "on enter { set b to floor }",
    "on enter { set this + up * this.row to b }",
    "on enter { if no a { heading = -heading } }",
    "on enter { if glyph(this + left) == 'a' { stop } }",
    "on enter { try { n = 1; require flags[0] } }",
    "on enter { if cell(0, 0) in a | b { lose } }",
    "on enter { heading = clockwise(heading); n = min(n + 1, 2) }",
    "blocks if n == 1",
    "blocks unless flags[1] or this in seen",
    "blocks on bump { become floor }",
    "turns if n == 0 then left else down",
];
const MOVES: &[&str] = &[
    "move go(d in orthogonal) { slide you d }",
    "move go(d in orthogonal) { slide you d; require you.cell != old(you.cell) }",
    "move go(d in orthogonal) { while not blocked(you, d) and you not on goal { step you d } }",
    "move go(d in orthogonal) { let way = d; while not blocked(you, way) { step you way; if you on a { way = -way } } }",
    "move go(d in orthogonal) { let laps = 70; while laps > 0 { try { step you d }; laps -= 1 } }",
    "move go(d in {up, down, left}) { slide you d }\nmove hop { step you right }",
    "move go(d in orthogonal) { slide you d }\nmove home { require you.row == 0; place you at cell(1, 1) }",
];
const EXTRAS: &[&str] = &[
    "",
    "",
    "outside kills",
    "lose when you.row == 0 and no a",
    "lose when you.col == 1 and moves > 2 + you.row",
    "win when you.row == 1 and cell(0, 1) in b and flags[1]",
    "board wraps",
    "lose when moves > 6",
    "lose when n == 2 and you.col == 0",
];
const GOALS: &[&str] = &["no a", "n == 2", "flags[0]", "count seen == 2", "any b"];

fn puzzle(rng: &mut Rng) -> String {
    let [a, b, moves, extra, goal] = [TRAITS, TRAITS, MOVES, EXTRAS, GOALS].map(|it| pick(rng, it));
    let map = random_map(rng, (5, 6), b"..........###<^>", "YGaab");
    format!(
        "var n: 0..=2 = 0\nvar flags: [bool; 2] = [false; 2]\nvar seen: set of a | b = {{}}\ntile floor '.'\n\
         tile wall '#' blocks\ntile goal 'G'\ntile west '<' turns left\ntile north '^' turns up\n\
         tile east '>' turns right\ntile a 'a' {a}\ntile b 'b' {b}\npiece you 'Y'\n{moves}\n{extra}\n\
         win when you on goal and {goal}\nlevel {{ map \"\"\"\n{map}\"\"\" }}"
    )
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_habits() {
    let (bytecode, mut formed) =
        (Mechanisms { layers: false, tables: false, ..Default::default() }, 0);
    for_each_invented(puzzle, |text| {
        for (written, level) in levels(text) {
            if assert_agreement(&written, &level, 500, text) != Truth::Fault
                && let Ok(explained) = explain(&level, &options(bytecode, 500))
            {
                formed += explained.mechanisms.iter().filter(|it| it.name == "habits").count();
            }
        }
    });
    let least = if cfg!(target_arch = "x86_64") { seeds().count() / 3 } else { 0 };
    assert!(formed >= least, "habits were formed on only {formed} levels");
}
