//! Invents lone pieces that slide past things which can change, to find a habit or a course that is kept
//! where it does not hold.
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
    "turns -heading",
    "turns down on enter { n = 1 }",
    "turns still",
    "on enter { time += count a }",
    "on enter { remove post }",
];
/// Those of a piece that never moves.
const POSTS: &[&str] = &[
    "",
    "passable",
    "passable on enter { remove this }",
    "passable on leave { n = 2; remove this }",
    "passable on enter { if no a { stop } }",
    "passable with lit: bool = false on enter { if this.lit { heading = up }; this.lit = true }",
    "on bump { remove this }",
    "rigid on bump { if n == 1 { remove this } }",
];
const MOVES: &[&str] = &[
    "move go(d in orthogonal) { slide you d }",
    "move go(d in orthogonal) { slide you d; require you.cell != old(you.cell) }",
    "move go(d in orthogonal) { while not blocked(you, d) and you not on goal { step you d } }",
    "move go(d in orthogonal) { let way = d; while not blocked(you, way) { step you way; if you on a { way = -way } } }",
    "move go(d in orthogonal) { let laps = 70; while laps > 0 { try { step you d }; laps -= 1 } }",
    "move go(d in {up, down, left}) { slide you d }\nmove hop { step you right }",
    "move go(d in orthogonal) { slide you d }\nmove home { require you.row == 0; place you at cell(1, 1) }",
    "move go(d in orthogonal) takes 1 + count a { slide you d }",
    "move go(d in orthogonal) { slide you d; if you on post { place you at cell(0, 0) } }",
    "move go(d in orthogonal) { if any post or d != up { slide you d } }",
    "move go(d in {up, left, right + down}) { slide you d; try { slide you clockwise(clockwise(d)); require no b } }",
];
const EXTRAS: &[&str] = &[
    "",
    "",
    "outside kills",
    "lose when you.row == 0 and no a",
    "lose when you.col == 1 and moves > 2 + you.row",
    "win when you.row == 1 and cell(0, 1) in b and flags[1]",
    "board wraps",
    "start { choose c in a | b; set c to floor }",
    "outside on bump { n = 1 }",
    "lose when count post == 1 and you.col == 0",
    "lose when moves > 6",
    "lose when n == 2 and you.col == 0",
];
const GOALS: &[&str] = &["no a", "n == 2", "flags[0]", "count seen == 2", "any b", "no post"];

fn puzzle(rng: &mut Rng) -> String {
    let [a, b, post, moves, extra, goal] =
        [TRAITS, TRAITS, POSTS, MOVES, EXTRAS, GOALS].map(|it| pick(rng, it));
    let must = pick(rng, &["YGaab", "YGaabPP"]);
    let map = random_map(rng, (5, 6), b"..........###<^>", must);
    format!(
        "var n: 0..=2 = 0\nvar flags: [bool; 2] = [false; 2]\nvar seen: set of a | b = {{}}\ntile floor '.'\n\
         tile wall '#' blocks\ntile goal 'G'\ntile west '<' turns left\ntile north '^' turns up\n\
         tile east '>' turns right\ntile a 'a' {a}\ntile b 'b' {b}\npiece you 'Y'\n\
         piece post 'P' {post}\n{moves}\n{extra}\n\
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
                formed += explained
                    .mechanisms
                    .iter()
                    .filter(|it| it.name == "habits" && it.applies)
                    .count();
            }
        }
    });
    let least = if cfg!(target_arch = "x86_64") { seeds().count() / 3 } else { 0 };
    assert!(formed >= least, "habits were formed on only {formed} levels");
}

#[cfg(target_arch = "x86_64")]
#[test]
fn explain_names_the_rule_that_prevents_habits() {
    let bytecode = Mechanisms { layers: false, tables: false, ..Default::default() };
    let slide = "move go(d in orthogonal) { slide you d }";
    let cases = [
        ("move go(d in orthogonal) takes 2 + d.row { slide you d }".into(), "2 + d.row"),
        (format!("{slide}\nafter move {{ time += you.row }}"), "time += you.row"),
        (format!("{slide}\nestimate you.row / 99"), "you.row / 99"),
        (format!("{slide}\nlose when time % 5 == 4 and you.row == 0"), "time % 5"),
        (format!("{slide}\nafter move {{ require count key != 6 }}"), "key"),
    ];
    let map = random_map(&mut Rng::with_seed(1), (30, 30), b"....#", "YGKKKKK");
    for (rules, culprit) in cases {
        let text = format!(
            "tile floor '.'\ntile wall '#' blocks\ntile goal 'G'\ntile key 'K' on enter {{ become floor }}\n\
             piece you 'Y'\n{rules}\nwin when you on goal and no key\nlevel {{ map \"\"\"\n{map}\"\"\" }}"
        );
        let explained = explain(&levels(&text)[0].1, &options(bytecode, 5000)).unwrap();
        let note = explained.mechanisms.iter().find(|it| it.name == "habits").expect(&rules);
        let blamed = note.because.map(|span| &text[span.range()]);
        assert_eq!((note.applies, blamed), (false, Some(culprit)));
    }
}

#[test]
fn a_slide_meets_a_tile_that_only_another_start_has_cleared() {
    let text = "tile floor '.'\ntile wall '#' blocks\ntile key 'K' on enter { become floor }\npiece you 'Y'\n\
                start { choose c in key; set c to floor }\nmove go(d in {down, right}) { slide you d }\n\
                win when no key\nlevel { map \"\"\"\nY.K.\n####\nK###\n\"\"\" }";
    for (written, level) in levels(text) {
        assert_eq!(assert_agreement(&written, &level, 100, text), Truth::Solved(vec![1]));
    }
}
