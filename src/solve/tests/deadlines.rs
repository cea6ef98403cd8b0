//! Invents limits on the moves that are written as statements or counted in a variable, to find
//! one that is restated a turn out.

use fastrand::Rng;

use super::reference::Truth;
use super::{assert_agreement, for_each_invented, levels, options, pick, random_map, seeds};
use crate::compile::Mechanisms;
use crate::solve::{Status, explain, solve};

/// An `@` stands for a meter.
const LIMITS: &[&str] = &[
    "require @ < limit",
    "require @ <= limit",
    "require limit > @",
    "if @ > limit { lose }",
    "if @ >= limit { lose }",
    "require @ > limit",
    "require @ != limit",
    "if @ == limit { lose }",
    "require @ < limit + you.row",
    "require 2 * @ < limit",
];
/// Each `$` stands for a limit, and a `?` for a meter.
const MOVES: &[&str] = &[
    "move go(d in orthogonal) { $; step you d }",
    "move go(d in orthogonal) { step you d; $ }",
    "move go(d in orthogonal) { slide you d }\nafter move { $ }",
    "move go(d in orthogonal) { $; step you d }\nmove hop { $; step you 2 * right }",
    "move go(d in orthogonal) { step you d }\nmove hop { $; step you 2 * right }",
    "move go(d in orthogonal) { step you d }\nmove hop takes 2 { step you 2 * right }\nafter move { $ }",
    "move go(d in orthogonal) { step you d; if you.row == 0 { time += 1 }; $ }",
    "move go(d in orthogonal) { steps += 1; $; step you d }",
    "move go(d in orthogonal) { $; steps += 1; step you d }\nmove hop { steps += 1; $; step you 2 * right }",
    "move go(d in orthogonal) { step you d; $; steps += 1 }",
    "move go(d in orthogonal) { step you d }\nafter move { steps += 1; if you.col == 0 { win } else { $ } }",
    "move go(d in orthogonal where ? < limit) { steps += 1; step you d }",
    "move go(d in orthogonal where ? != limit) { step you d }\nmove hop(n in 2..=3 where ? <= limit) { step you n * right }",
    "move go(d in orthogonal) { steps += 1; step you d }\nlose when ? == limit",
    "move go(d in orthogonal) { step you d; steps += 1 }\nlose when ? == limit or you.row > 1",
    "move go(d in orthogonal) takes 1 + you.row { step you d }\nlose when ? == limit",
];
const GOALS: &[&str] = &[
    "tile goal 'G' on enter { win }",
    "tile goal 'G' on enter { win }\nwin when you.col == 0 and you.row == 0",
    "tile goal 'G' on enter { win }\nminimize moves",
    "tile goal 'G'\nwin when you on goal",
    "tile goal 'G'\nwin when you on goal\nminimize steps",
];

fn puzzle(rng: &mut Rng) -> String {
    let meter = |rng: &mut Rng| pick(rng, &["time", "moves", "steps"]);
    let limit = |rng: &mut Rng| pick(rng, LIMITS).replace('@', meter(rng));
    let first = limit(rng);
    let second = if rng.bool() { first.clone() } else { limit(rng) };
    let moves =
        pick(rng, MOVES).replacen('$', &first, 1).replace('$', &second).replace('?', meter(rng));
    with_levels(rng, &moves)
}

fn with_levels(rng: &mut Rng, moves: &str) -> String {
    let (goal, map) = (pick(rng, GOALS), random_map(rng, (2, 4), b".....#", "YG"));
    let level = |limit| format!("level {{ limit = {limit}; map \"\"\"\n{map}\"\"\" }}\n");
    let levels: String = (-1..5).map(level).collect();
    format!(
        "param limit: int\nmeter steps\ntile floor '.'\ntile wall '#' blocks\npiece you 'Y'\n{goal}\n{moves}\n{levels}"
    )
}

/// A declaration, how each turn may change it, and tests that it has run out.
const STOPWATCHES: &[(&str, &str, &[&str])] = &[
    ("var n: -9..=9 = limit", "n -= 1", &["n < 0", "n <= 0", "1 > n", "n == 0", "n > 2"]),
    (
        "var n: 0..=9 = max(limit, 0)",
        "n = n - 1",
        &["n == 0", "not (n != 0)", "n < 1 and you.row == 0"],
    ),
    (
        "var n: 0..=9 = 1",
        "n = 1 + n",
        &[
            "n + 1 > limit",
            "limit - n < 0",
            "n - 2 == limit",
            "n > limit",
            "n >= limit + 1",
            "limit < n or you.col == 3",
        ],
    ),
    ("var n: -20..=9 = 2 * limit - 1", "n -= 2", &["n < 0", "n <= 1", "n < 1", "n <= 0", "n == 1"]),
    ("var n: -40..=40 = 0", "n += limit - 1", &["n > 3", "n >= 3", "n < -2"]),
    ("var n: -1..=limit = -1", "n += 1", &["n == limit", "n > you.col", "old(n) >= limit"]),
];
/// A `+` stands for the change, and a `$` for a test.
const TIMED_MOVES: &[&str] = &[
    "move go(d in orthogonal) { require not ($); +; step you d }",
    "move go(d in orthogonal) { +; if $ { lose }; step you d }",
    "move go(d in orthogonal) { step you d; +; require not ($) }",
    "move go(d in orthogonal) { +; step you d }\nlose when $",
    "move go(d in orthogonal) { step you d; + }\nlose when $",
    "move go(d in orthogonal) { slide you d }\nafter move { + }\nlose when $",
    "move go(d in orthogonal) { step you d }\nafter move { if $ { lose }; + }",
    "move go(d in orthogonal) { require not ($); step you d }\nafter move { +; if you.row == 1 { win } }\nlose when $",
    "move go(d in orthogonal) { +; step you d }\nmove hop { +; step you 2 * right }\nafter move { require not ($) }",
    "move go(d in orthogonal) { +; step you d }\nmove hop { step you 2 * right }\nlose when $",
    "move go(d in orthogonal) { step you d; if d != right { + } }\nlose when $",
    "move go(d in orthogonal) { step you d }\nafter move { if not ($) { + } else { lose } }",
    "move go(d in orthogonal where not ($)) { +; step you d }",
    "move go(d in orthogonal) { step you d }\nafter move { if $ { lose } else { + } }",
    "move go(d in orthogonal) { steps += 1; step you d; + }\nlose when $",
    "move go(d in orthogonal) { +; step you d }\nwin when you.row == 1 and not ($)\nlose when moves > 3",
];

fn timed_puzzle(rng: &mut Rng) -> String {
    let (declaration, change, tests) = pick(rng, STOPWATCHES);
    let moves = pick(rng, TIMED_MOVES).replace('+', change).replace('$', pick(rng, tests));
    with_levels(rng, &format!("{declaration}\n{moves}"))
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_deadlines() {
    assert_agreement_either_way(puzzle);
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_stopwatches() {
    assert_agreement_either_way(timed_puzzle);
}

fn assert_agreement_either_way(invent: fn(&mut Rng) -> String) {
    let (mut solved, mut unsolved) = (0, 0);
    for_each_invented(invent, |text| {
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
    let stated = MOVES[..4].iter().map(|it| it.replace('$', "require moves < 100"));
    let counted =
        TIMED_MOVES[..7].iter().map(|it| it.replace('+', "n -= 1").replace('$', "n == 0"));
    for moves in stated.chain(counted) {
        let text = format!(
            "tile floor '.'\npiece you 'Y'\nvar n: 0..=99 = 99\n{}\n{}\nlevel {{ map \"\"\"\nY..G\n\"\"\" }}",
            GOALS[0], moves
        );
        let explained = explain(&levels(&text)[0].1, &options(Mechanisms::default(), 200)).unwrap();
        assert_eq!(explained.fields.len(), 1, "{moves}");
    }
}

#[test]
fn a_stopwatch_that_stands_still_holds_no_other_rewrite_back() {
    let text = "param burn: int = 0\nvar fuel: 0..=9 = 9\nvar ticks: 0..=999999 = 0\ntile floor '.'\npiece you 'Y'\n\
                move go(d in orthogonal) { step you d; fuel -= burn; ticks += 1 }\nlose when fuel < 1\n\
                win when you.col == 1 and ticks % 2 == 0\nlevel { map \"\"\"\nY..\n\"\"\" }";
    let report = solve(&levels(text)[0].1, &options(Mechanisms::default(), 200)).unwrap();
    assert!(matches!(report.status, Status::Unsolvable));
}
