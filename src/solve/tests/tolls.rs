//! Invents puzzles whose moves begin by counting something, alike or nearly so.

use fastrand::Rng;

use super::replies::assert_solved_in;
use super::routines::{Tally, compare};
use super::{
    agree_without_layers, assert_answer, assert_common, for_each_invented, inventor, pick,
};

/// Some differ from the one before in a single word.
pub const TOLLS: &[&str] = &[
    "require fuel > 0",
    "require fuel > 0; fuel -= 1",
    "require fuel > 1; fuel -= 1",
    "require fuel > 1; fuel -= 2",
    "require fuel > n; fuel -= 1",
    "require fuel >= n; fuel -= n",
    "n = (n + 1) % 3",
    "fuel = (n + 1) % 3",
    "if n == 1 { fuel = 1 } else { n = 0; fuel = min(fuel + 1, 4) }",
    "if n == 1 { fuel = 1; n = 0 } else { fuel = min(fuel + 1, 4) }",
    "require fuel != 1 or n == 0; fuel = (fuel + 1) % min(cols, 5)",
    "require fuel != 1 and n == 0; fuel = (fuel + 1) % min(cols, 5)",
];

const TILES: &[&str] = &[
    "on enter { fuel = 4 }",
    "on enter { fuel = min(fuel + 2, 4); become floor }",
    "on enter { n = (n + 1) % 3 }",
    "on enter { win }",
    "on enter { if fuel == 2 { lose } }",
    "blocks if fuel == 3",
];

/// Each has a `$` where its toll goes.
const MOVES: &[&str] = &[
    "(d in orthogonal) { $; step you d }",
    "(d in orthogonal) { $; slide you d }",
    "(d in orthogonal) { $; step you d; fuel = max(fuel - 1, 0) }",
    "(d in orthogonal) takes 2 { $; try { step you d } }",
    "(d in orthogonal) takes 1 + fuel % 2 { $; step you d }",
    "(d in orthogonal where fuel != 3 or d == right) { $; step you d }",
    "(p in you | box, d in orthogonal, k in 1..=2) { $; repeat k { step p d } }",
    "(p in box, d in orthogonal, k in 2..=3) { $; require p + d on p; repeat k { step p d }; n = k - 1 }",
    "(k in 1..=n) { $; choose d in orthogonal; repeat k { step you d } }",
    "(d in orthogonal) { $; step you d; require fuel != old(fuel) or n != old(n) }",
    "(d in orthogonal) { $; step you d; require you.row >= old(you.row) or fuel > 1 }",
    "(d in orthogonal where not blocked(you, d)) { $; place you at you.cell + d }",
    " { $ }",
];

const GOALS: &[&str] = &[
    "you on goal",
    "you on goal",
    "box on goal",
    "you on goal and fuel == 0",
    "you on goal and n == 2 and no a",
    "you on goal and time <= 5",
];

fn puzzle(rng: &mut Rng) -> String {
    let first = rng.usize(..TOLLS.len() - 1);
    let moves = (0..rng.usize(1..=3)).map(|number| {
        let toll = TOLLS[first + usize::from(rng.u8(..6) == 0)];
        format!("move m{number}{}\n", pick(rng, MOVES).replace('$', toll))
    });
    let moves: String = moves.collect();
    let [tile, goal] = [TILES, GOALS].map(|it| pick(rng, it));
    let boxes = pick(rng, &["rigid", "passable", "on bump by you { step this heading }"]);
    let loss = pick(rng, &["false", "false", "fuel == 1 and you on a", "n == 2 and time % 2 == 0"]);
    let board = pick(rng, &["", "", "", "board wraps"]);
    // A state of over two words is not remembered.
    let ballast = pick(rng, &["", "", "", "", "", "start { ballast[0] = 1 }"]);
    let size = (rng.usize(2..=4), rng.usize(3..=5));
    let mut level = || {
        let count = rng.usize(1..=2);
        let map = inventor::map(rng, "", "..........#aaa", count, size);
        let map = if rng.bool() { map.replacen("x.", "xx", 1) } else { map };
        format!("level {{ map \"\"\"\n{map}\"\"\" }}")
    };
    format!(
        "{board}\ntile floor '.'\ntile wall '#' blocks\ntile goal 'G'\ntile a 'a' {tile}\n\
         var n: 0..=2 = 1\nvar fuel: 0..=4 = 4\nvar ballast: [0..=255; 20] = [200; 20]\n{ballast}\n\
         piece you 'Y'\npiece box 'x', 'y', 'z' {boxes}\n{moves}lose when {loss}\nwin when {goal}\n{}\n{}",
        level(),
        level(),
    )
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_tolls() {
    let applied = agree_without_layers(puzzle);
    assert_common(&applied, &["toll"], 85);
    assert_common(&applied, &["toll", "derived bounds"], 50);
}

#[test]
fn bytecode_agrees_with_the_evaluator_in_each_state_of_invented_tolls() {
    let mut tally = Tally::default();
    for_each_invented(puzzle, |text| compare(text, &mut tally));
    assert!(tally.moves > 1000 && tally.bails < tally.moves / 5, "{tally:?}");
}

#[test]
fn a_move_sees_what_its_toll_has_left() {
    let walk = |count: &str, tile: &str| {
        format!(
            "var fuel: 0..=3 = 2\nvar rate: 0..=2 = 1\ntile mark 'm' {tile}\nwin when you on goal\n\
             move walk(p in you | crate, d in orthogonal) {{ {count}; step p d }}"
        )
    };
    let burn = "require fuel >= rate; fuel -= rate";
    assert_solved_in(&walk(burn, ""), "YmG", Some(2));
    assert_solved_in(&walk(burn, "on enter { win }"), "Y..mG", None);
    assert_solved_in(&walk(burn, "blocks if fuel == 1"), "YmG", None);
    assert_solved_in(&walk(burn, "on enter { fuel = 2 }"), "Ym.G", Some(3));
    assert_solved_in(&walk(burn, "on enter { rate = 0 }"), "Y..mG", None);
}

#[test]
fn a_move_that_does_no_more_than_pay_is_still_a_move() {
    let rules = "var fuel: 0..=4 = 4\nwin when you on goal and fuel == 0\n\
                 move go(p in you | crate) { require fuel > 0; fuel -= 1; try { step p right }; require p.row == 0 }";
    assert_solved_in(rules, "YG", Some(4));
}

#[test]
fn a_step_that_is_blocked_takes_no_toll() {
    let rules = "var fuel: 0..=9 = 9\nvar open: bool = false\nwin when you on goal and fuel == 0\n\
                 tile key 'k' on enter { open = true; become floor }\ntile door 'D' blocks unless open\n\
                 move go(d in orthogonal) { require fuel > 0; fuel -= 1; step you d }";
    assert_answer(rules, "Y.GD#k", None);
}

#[test]
fn the_tables_still_judge_a_loss_whose_variable_a_toll_or_a_trigger_changes() {
    let rules = "var fuel: 0..=3 = 3\npiece box 'b' on bump { step this heading }\n\
                 tile can 'c' on enter { fuel = 3 }\nwin when you on goal\nlose when fuel == 0";
    let by_toll = "move go(d in orthogonal) { fuel -= 1; step you d }";
    let by_trigger = "tile sand 's' on enter by you { fuel = max(0, fuel - 1) }\nmove go(d in orthogonal) { step you d }";
    for (moves, map, answer) in [
        (by_toll, "bY.G", Some(2)),
        (by_toll, "bY..G", None),
        (by_trigger, "bYsscG", Some(4)),
        (by_trigger, "bYssscG", None),
    ] {
        super::assert_answer(&format!("{rules}\n{moves}"), map, answer);
    }
}
