//! Invents moves whose length the player chooses.

use fastrand::Rng;

use super::reference::Truth;
use super::routines::{Tally, compare};
use super::{assert_agreement, flocks, for_each_invented, levels, pick, seeds};
use crate::solve::memory::STACK_BYTES;

const PASSES: &[&str] = &[
    "step you d",
    "step you d",
    "try { step you d }",
    "step you d; if you on post { n = (n + 1) % 3 }",
    "step you d; if you on bird { lose }",
    "step you d; require you.col != 2 or time % 2 == 0",
    "step you d; cost += 1",
    "step you d; time += you.col % 2",
    "step you d; let w = d; if you on post { w = -d }; try { step bird w }",
    "step you d; if you.row != old(you.row) + 2 { try { step bird d } }",
];

const LOOPS: &[&str] = &[
    "repeat far { $ }",
    "for k in 1..=far { $ }",
    "for k in 0..far { $; if k == 1 { n = (n + 1) % 3 } }",
    "for k in 1..=far { $; require k != 2 or you.row != 1 }",
    "for k in 2..=far { $ }",
];

/// Of the choice `far`.
const LENGTHS: &[&str] = &[
    "1..=2 + n",
    "2..=4",
    "1..=4 where far != 2",
    "1..=4 where far == 2 or moves > 0",
    "1..=4 where you.cell + far * d not in wall",
    "1..=4 where far <= 1 + n",
];

/// The last are faults at some lengths.
const FARES: &[&str] = &[
    "0",
    "3",
    "1 + you.col % 2",
    "far",
    "2 + far * far",
    "far * (1 + n)",
    "if you on post then 1 else far",
    "max(far - 2, 1)",
    "3 - far",
    "6 / (4 - far)",
];

const PROLOGUES: &[&str] = &[
    "require far != 3;",
    "require n != 2; require far > n;",
    "require far + you.col != 4;",
    "require far != 2 or time % 2 == 0;",
    "require far != 1 or time > 0;",
    "require 6 / (3 - far) != 0;",
    "n = (n + 1) % 3;",
    "n = (n + 1) % 3; require far > n;",
    "try { step you d }; require you.row != far;",
    "choose e in {left, right}; try { step bird e };",
];

/// Each part is mostly the plain one, since that alone lets a move end at settled states.
fn puzzle(rng: &mut Rng) -> String {
    let (pass, longest) = (pick(rng, PASSES), pick(rng, &["1..=2", "1..=3", "1..=20"]));
    let mut mostly = |plain, others| if rng.u8(..3) == 0 { pick(rng, others) } else { plain };
    let body = mostly(LOOPS[0], LOOPS).replace('$', pass);
    let (lengths, takes) = (mostly(longest, LENGTHS), mostly("1", FARES));
    let (prologue, rest) = (mostly("", PROLOGUES), mostly("", &["; n = far % 3", "; time += far"]));
    let other = mostly("", &["move hop(d in adjacent) takes 2 { step you 2 * d }"]);
    let moves = format!(
        "move run(d in adjacent, far in {lengths}) takes {takes} {{ {prologue} {body}{rest} }}\n{other}"
    );
    flocks::puzzle(rng, &moves, 2)
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_runs() {
    let mut solved = 0;
    for_each_invented(puzzle, |text| {
        let [(written, level)] = &levels(text)[..] else { panic!("{text}") };
        let truth = assert_agreement(written, level, 300, text);
        solved += u64::from(matches!(truth, Truth::Solved(_)));
    });
    assert!(solved > seeds().count() as u64 / 3, "{solved}");
}

#[test]
fn bytecode_agrees_with_the_evaluator_in_each_state_of_invented_runs() {
    let mut tally = Tally::default();
    for seed in seeds() {
        let mut rng = Rng::with_seed(seed);
        for text in [puzzle(&mut rng), puzzle(&mut rng)] {
            stacker::grow(STACK_BYTES, || compare(&format!("// seed {seed}\n{text}"), &mut tally));
        }
    }
    assert!(tally.bails < tally.moves / 4, "{tally:?}");
}

/// A run that is cut too soon spoils only some cells, so there are many goals. The board is large enough
/// for new states to be stored while others of a lesser cost are still to be expanded.
#[test]
fn a_long_move_reaches_a_cell_as_soon_as_the_evaluator_does() {
    for seed in 0..10 {
        let mut rng = Rng::with_seed(seed);
        let (board, longest) =
            (["", "board wraps", "board hex"][seed as usize % 3], rng.usize(5..12));
        let mut cell = || format!("cell({}, {})", rng.u8(1..24), rng.u8(..24));
        let walls = [(); 70].map(|()| cell()).join(", ");
        let level = |goal| {
            format!(
                "level {{ rows = 24; cols = 24; set {{{walls}}} to wall; add you at cell(0, 0); goal = {goal} }}\n"
            )
        };
        let run = match seed {
            0..6 => "repeat far { step you d }",
            _ => "for k in 1..=far { step you d; require k > 1 or (you.row + you.col) % 3 != 0 }",
        };
        let text = format!(
            "{board}\nparam goal: cell\ntile floor\ntile wall blocks\npiece you\nwin when you on goal\n\
             move run(d in adjacent, far in 1..={longest}) {{ {run} }}\n{}",
            [(); 12].map(|()| level(cell())).concat()
        );
        let truths = levels(&text)
            .into_iter()
            .map(|(written, level)| assert_agreement(&written, &level, 600, &text));
        assert!(truths.filter(|it| matches!(it, Truth::Solved(_))).count() >= 6, "{text}");
    }
}
