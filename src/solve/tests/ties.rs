//! Invents puzzles in which the fewest moves come first, and other meters break the ties. In many, a
//! slide crosses tiles that only add to those.

use fastrand::Rng;

use super::reference::Truth;
use super::{assert_agreement, explain, for_each_invented, levels, options, pick, seeds, solve};
use crate::compile::Mechanisms;

const BOARDS: &[&str] = &["", "", "", "board wraps", "board hex", "outside kills"];
const MOVES: &[&str] = &[
    "move go(d in adjacent) { slide you d }",
    "move go(p in you | rock, d in adjacent) { slide p d }",
    "move go(d in adjacent) { step you d }",
    "move go(d in adjacent, far in 1..=2) { repeat far { step you d }; wear += far }",
    "move go(d in adjacent) { step you d }\nmove dash(d in adjacent) { slide you d; wear += 2 }",
    "move go(d in adjacent) { step you d }\nmove dash(d in adjacent) { slide you 2 * d }",
];
const GROUNDS: &[&str] =
    &["", "on enter { wear += 1 }", "on enter by you { wear += 1; noise += 2 }"];
const MUDS: &[&str] = &[
    "on enter { wear += 3 }",
    "on enter { noise += 1 } on enter by rock { wear += 5 }",
    "on enter { wear += this.col }",
    "on enter { wear += 2; become floor }",
    "on leave { wear += 4 }",
];
const GOALS: &[&str] = &[
    "tile goal 'G' stops\nwin when you on goal",
    "tile goal 'G' on enter by you { win }",
    "tile goal 'G'\nwin when rock on goal or you on goal and no key",
    "tile goal 'G' on enter by you { if no key { win } }\nlose when moves > 7",
    "tile goal 'G' stops\nwin when you on goal\nlose when you on mud and wear % 2 == 1",
];
const KEYS: &[&str] =
    &["become floor", "become mud", "become floor; set mud to floor", "set mud to wall"];
const ORDERS: &[&str] = &["moves, wear", "time, wear, noise", "moves, noise, wear", "wear, moves"];

fn puzzle(rng: &mut Rng) -> String {
    let mut map = *b"YoGGk####~~~~~......................";
    rng.shuffle(&mut map);
    let map: Vec<_> = map.chunks(6).map(String::from_utf8_lossy).collect();
    let [board, moves, ground, mud, goal, key, order] =
        [BOARDS, MOVES, GROUNDS, MUDS, GOALS, KEYS, ORDERS].map(|options| pick(rng, options));
    let rock =
        pick(rng, &["", "passable", "passable stops", "on bump by you { step this heading }"]);
    format!(
        "{board}\nmeter wear\nmeter noise\nminimize {order}\ntile floor '.' {ground}\ntile wall '#' blocks\n\
         tile mud '~' {mud}\ntile key 'k' on enter {{ {key} }}\n{goal}\npiece you 'Y'\npiece rock 'o' {rock}\n\
         {moves}\nlevel {{ map \"\"\"\n{}\n\"\"\" }}",
        map.join("\n")
    )
}

const TABLES: Mechanisms = Mechanisms { tables: true, ..Mechanisms::NONE };

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_ties() {
    let mut broken_afterwards = 0;
    for_each_invented(puzzle, |text| {
        let [(written, level)] = &levels(text)[..] else { panic!("{text}") };
        if let Truth::Solved(_) = assert_agreement(written, level, 500, text) {
            let search = explain(level, &options(TABLES, 1)).unwrap().search;
            broken_afterwards += usize::from(search.contains("afterwards"));
        }
    });
    assert!(broken_afterwards > seeds().count() / 4, "{broken_afterwards}");
}

fn corridor(rules: &str) -> String {
    format!(
        "meter a\nmeter b\nmeter c\nminimize moves, a, b, c\ntile floor '.'\ntile goal 'G'\npiece you 'Y'\n\
         piece rock 'o'\nmove roll {{ step rock left; c += 1 }}\nwin when you on goal\n{rules}\n\
         level {{ map \"\"\"\nY....G\n.....o\n\"\"\" }}"
    )
}

#[test]
fn a_tie_break_that_overflows_is_an_error_and_does_not_spill_into_the_next() {
    let text = corridor("move go { step you right; a += 1; b += 1_000_000_000 }");
    let failure = solve(&levels(&text)[0].1, &options(TABLES, 100)).err().unwrap();
    assert!(format!("{:?}", failure.fault).contains("grew too large"));
}

#[test]
fn a_fault_beside_the_best_way_is_not_met_for_coming_as_soon() {
    let text = corridor(
        "move leap { step you 5 * right; b += 1 }\nmove go { step you right; a += 1 }\n\
         lose when you.col == 1 and 1 / you.row == 1",
    );
    let level = &levels(&text)[0].1;
    assert!(explain(level, &options(TABLES, 1)).unwrap().search.contains("afterwards"));
    assert!(solve(level, &options(TABLES, 100)).is_ok());
}
