//! Invents limits on the moves that are written as statements, to find one that is restated a turn out.

use fastrand::Rng;

use super::reference::Truth;
use super::{assert_agreement, for_each_invented, levels, options, pick, random_map, seeds};
use crate::compile::Mechanisms;
use crate::solve::explain;

/// An `@` stands for a meter.
const LIMITS: &[&str] = &[
    "require @ < limit",
    "require @ <= limit",
    "require limit > @",
    "if @ > limit { lose }",
    "if @ >= limit { lose }",
    "require @ > limit",
    "require @ < limit + you.row",
    "require 2 * @ < limit",
];
/// Each `$` stands for a limit.
const MOVES: &[&str] = &[
    "move go(d in orthogonal) { $; step you d }",
    "move go(d in orthogonal) { step you d; $ }",
    "move go(d in orthogonal) { slide you d }\nafter move { $ }",
    "move go(d in orthogonal) { $; step you d }\nmove hop { $; step you 2 * right }",
    "move go(d in orthogonal) { step you d }\nmove hop { $; step you 2 * right }",
    "move go(d in orthogonal) { step you d }\nmove hop takes 2 { step you 2 * right }\nafter move { $ }",
    "move go(d in orthogonal) { step you d; if you.row == 0 { time += 1 }; $ }",
];
const GOALS: &[&str] = &[
    "tile goal 'G' on enter { win }",
    "tile goal 'G' on enter { win }\nwin when you.col == 0 and you.row == 0",
    "tile goal 'G' on enter { win }\nminimize moves",
    "tile goal 'G'\nwin when you on goal",
];

fn puzzle(rng: &mut Rng) -> String {
    let limit = |rng: &mut Rng| pick(rng, LIMITS).replace('@', pick(rng, &["time", "moves"]));
    let first = limit(rng);
    let second = if rng.bool() { first.clone() } else { limit(rng) };
    let moves = pick(rng, MOVES).replacen('$', &first, 1).replace('$', &second);
    let (goal, map) = (pick(rng, GOALS), random_map(rng, (2, 4), b".....#", "YG"));
    let level = |limit| format!("level {{ limit = {limit}; map \"\"\"\n{map}\"\"\" }}\n");
    let levels: String = (-1..5).map(level).collect();
    format!(
        "param limit: int\ntile floor '.'\ntile wall '#' blocks\npiece you 'Y'\n{goal}\n{moves}\n{levels}"
    )
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_deadlines() {
    let (mut solved, mut unsolved) = (0, 0);
    for_each_invented(puzzle, |text| {
        for (written, level) in levels(text) {
            match assert_agreement(&written, &level, 200, text) {
                Truth::Solved(_) => solved += 1,
                truth => unsolved += usize::from(truth == Truth::Unsolvable),
            }
        }
    });
    assert!(solved.min(unsolved) >= seeds().count(), "{solved} solved, and {unsolved} not");
}

#[test]
fn a_limit_on_the_moves_takes_no_bits_wherever_it_is_written() {
    for moves in &MOVES[..4] {
        let text = format!(
            "tile floor '.'\npiece you 'Y'\n{}\n{}\nlevel {{ map \"\"\"\nY..G\n\"\"\" }}",
            GOALS[0],
            moves.replace('$', "require moves < 100"),
        );
        let explained = explain(&levels(&text)[0].1, &options(Mechanisms::default(), 200)).unwrap();
        assert_eq!(explained.fields.len(), 1, "{moves}");
    }
}
