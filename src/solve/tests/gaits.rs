//! Invents puzzles whose goal is a place for one piece, which may or may not get there by plain steps.

use fastrand::Rng;

use super::{Truth, assert_agreement, levels, options, pick, seeds};
use crate::compile::Mechanisms;
use crate::solve::explain;
use crate::solve::memory::STACK_BYTES;

const BOARDS: &[&str] = &["", "", "board wraps", "board hex", "board hex, wraps"];

const MOVES: &[&str] = &[
    "move go(d in adjacent) { step you d }",
    "move go(d in adjacent) takes 3 { step you d }",
    "move go(d in adjacent) takes if you on mud then 2 else 5 { step you d }",
    "move go(d in adjacent - {left}) { step you d }\nmove back takes 2 { step you left }",
    "move go(d in adjacent) { step you d; try { step you d } }",
    "move go(d in adjacent) { let e = -d; if you on mud { e = 2 * d }; step you e }",
    "move go { choose d in adjacent; step (you | box) d }",
    "move go(p in you | box, d in adjacent) { step p d }",
    "move turn(d in adjacent) { facing = d }\nmove go { step you facing }",
    "move turn(d in adjacent) { you.way = d }\nmove go { step you you.way }",
];

/// The later ones get the piece further than its steps would.
const EXTRAS: &[&str] = &[
    "",
    "move leap(d in adjacent) { require not used; used = true; step you 3 * d }",
    "move dig(d in adjacent) { require not used and you + d on wall; used = true; set you + d to floor }",
    "move mark { require not used and you on mud; used = true; set you to goal }",
    "after move { if you on mud { try { step you right } } }",
    "after move { try { step box left } }\nlose when time > 9",
    "meter pain\nminimize time, pain\nafter move { if you on mud { pain += 1 } }",
    "meter pain\nminimize pain\nafter move { if you on mud { pain += 1 } }",
    "move dash(d in adjacent) takes 0 { require not used; used = true; step you d }",
    "move dash(d in adjacent) { require not used; used = true; slide you d }",
    "move dash(d in adjacent) { require not used; used = true; repeat 3 { step you d } }",
    "move warp { require you on mud; place you at cell(0, 0) }",
    "move resign { require you on mud; win }",
    "win when you on mud and old(you on mud)",
    "win when box on mud",
];

const MUD: &[&str] =
    &["", "", "", "on enter { try { step mover heading } }", "turns right", "blocks unless used"];

const GOALS: &[&str] = &[
    "you on goal",
    "you.cell in goal",
    "goal on you",
    "you on cell(0, 0)",
    "you.row == 3 and you.col == 4",
    "you on (c in cells where c.row + c.col == 0)",
    "you on cells - floor - mud - wall",
];

fn puzzle(rng: &mut Rng) -> String {
    let mut cells = *b"@$G#####mm..........";
    rng.shuffle(&mut cells);
    let rows = cells.as_chunks::<5>().0.iter().map(|row| String::from_utf8_lossy(row) + "\n");
    format!(
        "{}\nvar used: bool = false\nvar facing: adjacent = right\ntile floor '.'\n\
         tile wall '#' blocks\ntile mud 'm' {}\ntile goal 'G'\npiece you '@' with way: adjacent = left\n\
         piece box '$' on bump by you {{ step this heading }}\n{}\n{}\nwin when {}\n\
         level {{ map \"\"\"\n{}\"\"\" }}",
        pick(rng, BOARDS),
        pick(rng, MUD),
        pick(rng, MOVES),
        pick(rng, EXTRAS),
        pick(rng, GOALS),
        rows.collect::<String>(),
    )
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_gaits() {
    let mut guided = 0;
    for seed in seeds() {
        let text = format!("// seed {seed}\n{}", puzzle(&mut Rng::with_seed(seed)));
        stacker::grow(STACK_BYTES, || {
            let [(written, level)] = &levels(&text)[..] else { panic!("{text}") };
            if let Truth::Solved(_) = assert_agreement(written, level, 1500, &text) {
                let bytecode = Mechanisms { layers: false, tables: false, ..Mechanisms::default() };
                let notes = explain(level, &options(bytecode, 1)).unwrap().mechanisms;
                guided += usize::from(notes[2].applies);
            }
        });
    }
    assert!(guided >= seeds().count() / 8, "only {guided} were guided");
}
