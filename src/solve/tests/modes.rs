//! Invents puzzles in which one piece goes far, by moves that read a few small variables.

use fastrand::Rng;

use super::{agree_without_layers, assert_answer, assert_common, pick};

const FIRST_MOVES: &[&str] = &[
    "(d in orthogonal) { slide you d }",
    "(d in orthogonal) { require d != -last; last = d; slide you d }",
    "(d in orthogonal where d != last) { slide you d; last = d }",
    "(d in orthogonal) takes if d == last then 1 else 2 { last = d; slide you d }",
    "(d in orthogonal) { slide you d; if you on a { gear = (gear + 1) % 3 } }",
    "(d in orthogonal) { repeat 1 + gear { step you d } }",
    "(d in orthogonal) { if used and d == right { step you d } else { slide you d } }",
    "(d in orthogonal) { gear = (gear + 1) % 3; repeat 1 + gear { step you d } }",
    " { slide you last }",
];

/// The later ones may leave the piece where it is, or go where the chart cannot follow.
const OTHER_MOVES: &[&str] = &[
    "(d in orthogonal) { require not used; used = true; step you d }",
    "(d in orthogonal) { require gear < 2; gear += 1; step you d }",
    "(d in {left, down}) { require used or gear == 1; slide you d }",
    " { require you on a; used = not used }",
    " { require not used; used = true; place you at cell(0, 0) }",
    "(d in orthogonal) { last = d }",
    " { gear = (gear + 1) % 3 }",
    "(p in key) { remove p; gear = 1 }",
    "(p in you where p on cell(1, 1)) { step p right; used = true }",
    " { require you on a; used = wide % 2 == 0; gear = 2 }",
];

const TILES: &[&str] = &[
    "stops",
    "stops on enter { used = false }",
    "on enter { gear = (gear + 1) % 3 }",
    "on enter { become floor }",
    "on enter { if used { win } }",
    "blocks unless gear == 1",
    "turns right",
];

const GOALS: &[&str] = &[
    "you on goal",
    "you on goal and used",
    "you on goal and gear == 2",
    "you on goal and last == left",
    "you on goal and no key",
];

const EXTRAS: &[&str] = &[
    "",
    "",
    "",
    "outside on enter { remove mover }",
    "lose when you on a and gear == 1",
    "lose when you on a and time % 3 == 1",
    "after move { if you on a { used = true } }",
    "after move { gear = (gear + 1) % 3 }",
    "start { choose g in 0..=1; gear = g }",
    "start { place you at cell(0, 0) }",
];

fn puzzle(rng: &mut Rng) -> String {
    let [first, tile, goal, extra] = [FIRST_MOVES, TILES, GOALS, EXTRAS].map(|it| pick(rng, it));
    let others = (0..rng.usize(..=2)).map(|it| format!("move m{it}{}\n", pick(rng, OTHER_MOVES)));
    let others: String = others.collect();
    let key = pick(rng, &["passable on enter { remove this }", "on bump { remove this }"]);
    let mut level = || {
        let mut cells = *b"YGkk####aaaa..................";
        cells[2..4].iter_mut().for_each(|cell| *cell = pick(rng, b"k..."));
        rng.shuffle(&mut cells);
        let rows = cells.as_chunks::<6>().0.iter().map(|row| String::from_utf8_lossy(row) + "\n");
        format!("level {{ map \"\"\"\n{}\"\"\" }}", rows.collect::<String>())
    };
    format!(
        "tile floor '.'\ntile wall '#' blocks\ntile goal 'G' stops\ntile a 'a' {tile}\n\
         tile never on enter {{ wide += 1 }}\nvar wide: 0..=999 = 0\n\
         var used: bool = false\nvar gear: 0..=2 = 0\nvar last: orthogonal = down\n\
         piece you 'Y'\npiece key 'k' {key}\nmove main{first}\n{others}{extra}\nwin when {goal}\n{}\n{}",
        level(),
        level(),
    )
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_modes() {
    assert_common(&agree_without_layers(puzzle), &["modes"], 100);
}

#[test]
fn a_move_that_is_left_to_the_evaluator_may_make_any_mode() {
    let rules = "var wide: 0..=999 = 0\nvar armed: bool = false\nwin when you on goal\n\
                 tile lever 'L' on enter { armed = wide == 0; wide = (wide + 1) % 1000 }\n\
                 move go(d in orthogonal) { require armed or d != down; slide you d }";
    assert_answer(rules, "#....\n#...#\nL.Y.#\n###.#\n###G#", Some(3));
}

#[test]
fn a_toll_may_change_what_would_be_a_mode() {
    let rules = "var gear: 0..=7 = 0\nwin when you on goal\n\
                 move go { gear = (gear + 1) % 8; if gear == 1 { slide you right } else { slide you down } }";
    assert_answer(rules, "Y..\n...\n..G", Some(2));
}

#[test]
fn a_piece_that_shares_a_cell_with_another_may_leave_it_in_any_mode() {
    let rules = "piece rock 'o' on bump { remove this; lose }\nvar armed: bool = false\nwin when you on goal\n\
                 move climb { require you.col == 0; place you at cell(0, 4) }\n\
                 move go(d in orthogonal) { require armed or d != down; if you on rock { armed = true }; slide you d }";
    assert_answer(rules, "Y#..o\n##.##\n##G##", Some(3));
}
