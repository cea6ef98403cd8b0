//! Invents moves with choices that are narrowed by their conditions, or made in a loop.

use fastrand::Rng;

use super::reference::Truth;
use super::routines::{Tally, compare};
use super::{assert_agreement, flocks, levels, pick, seeds};
use crate::solve::memory::STACK_BYTES;

/// A `$` stands for one of the [`NEAR`] or of the [`ROADS`].
const BLINKS: &[&str] = &[
    "(c in floor where $) { place you at c }",
    "(c in cells) { require n != 1; require $; n = 1; place you at c }",
    "(c in cells - wall) takes 9 - c.col { require $; place you at c }",
    "(c in floor) { require 5 / (c.col - 2) != 9; require $; place you at c }",
    "(c in floor) { let near = $; require near or c.row == 0; place you at c }",
    "(c in floor, d in {left, right}) { require $ and c + d not in wall; place you at c }",
    " { require n != 2; choose c in floor; require $; n += 1; place you at c }",
    " { try { choose c in floor; require $; place you at c } else { n = 2 } }",
    " { choose c in floor; try { step you left }; require $; place you at c }",
    " { choose c in floor; require $; time += you.col; place you at c; n = 0 }",
    " { choose c in floor; require $; n = (n + c.col) % 3; require n != 1; place you at c }",
    " { choose c in floor; require $; let was = you.row; n = was % 3; place you at c }",
];

const NEAR: &[&str] = &[
    "manhattan(c, you) <= 4",
    "manhattan(you, c) < cols - 2",
    "rows / 2 >= manhattan(c, you)",
    "manhattan(c, you.cell + right) == min(rows, 5)",
    "manhattan(c, you) <= 1 + n",
    "manhattan(c, you) > rows",
    "manhattan(c, you) <= c.col",
    "c.col == you.col",
    "c.col % 2 == n % 2 and time % 2 == 0",
];

const LEAPS: &[&str] = &[
    "(d in adjacent, far in 1..=6) { require $; try { step you far * d } }",
    "(d in adjacent, far in 2..=rows where $) { try { step you far * d } }",
    "(far in 0..5, d in adjacent) { require $; try { step you far * d } }",
    "(d in adjacent) { choose far in 1..cols; let to = you.cell + far * d; require to in cells; require $; place you at to }",
    "(d in adjacent, far in 1..=4) { try { step you d }; require $; try { step you far * d } }",
];

const ROADS: &[&str] = &[
    "(all i in 1..=far: you.cell + i * d not in wall)",
    "(all i in 1..far: you.cell + i * d in floor)",
    "(no i in 2..=far: you.cell + i * d in wall)",
    "(any i in 1..=far: you.cell + i * d in wall)",
    "not (all i in 1..=far: you.cell + i * d not in wall)",
    "(all i in 1..=far where i != 2: you.cell + i * d not in wall)",
    "(all i in 1..=far: i + far != 4)",
    "(all i in 0..=far: i != 2 + time % 2)",
];

const LOOPS: &[&str] = &[
    " { for b in bird { choose d in {left, right, still}; step b d } }",
    " { for p in you | post { let was = p.cell; choose d in {right, left}; try { step p d }; require p.cell != was or n == 0 } }",
    " { for p in you | post { if p.col % 2 == 0 { try { step p left } } else { choose d in adjacent; step p d } } }",
    " { let far = 0; for k in 1..=2 { choose d in adjacent; step you d; far += k * abs(d.col) }; n = far % 3 }",
    " { for b in bird where b.row > 0 { choose d in {left, still}; step b d; remove post } }",
    " { repeat 2 { choose d in adjacent; step you d } }",
    " { for b in bird { choose gone in {false, true}; if gone { remove b } } }",
];

fn puzzle(rng: &mut Rng) -> String {
    let own = match rng.u8(..3) {
        0 => pick(rng, BLINKS).replace('$', pick(rng, NEAR)),
        1 => pick(rng, LEAPS).replace('$', pick(rng, ROADS)),
        _ => pick(rng, LOOPS).into(),
    };
    let walk = pick(rng, &["", "move walk(d in adjacent) takes 2 { step you d }"]);
    flocks::puzzle(rng, &format!("move own{own}\n{walk}"), 2)
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_choices() {
    let mut solved = 0;
    for seed in seeds() {
        let text = format!("// seed {seed}\n{}", puzzle(&mut Rng::with_seed(seed)));
        stacker::grow(STACK_BYTES, || {
            let [(written, level)] = &levels(&text)[..] else { panic!("{text}") };
            let truth = assert_agreement(written, level, 150, &text);
            solved += u64::from(matches!(truth, Truth::Solved(_)));
        });
    }
    assert!(solved > seeds().count() as u64 / 4, "{solved}");
}

#[test]
fn bytecode_agrees_with_the_evaluator_in_each_state_of_invented_choices() {
    let mut tally = Tally::default();
    for seed in seeds() {
        let text = format!("// seed {seed}\n{}", puzzle(&mut Rng::with_seed(seed)));
        stacker::grow(STACK_BYTES, || compare(&text, &mut tally));
    }
    assert!(tally.bails < tally.moves / 4, "{tally:?}");
}
