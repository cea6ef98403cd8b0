//! Invents slides and loops that a choice or a meter can lead out of a circle, though too late.

use fastrand::Rng;

use super::routines::{Tally, compare};
use super::{agree_without_layers, assert_answer, for_each_invented, levels, pick, random_map};

const MOVES: &[&str] = &[
    "(d in orthogonal) { slide you d }",
    "(d in orthogonal) { slide you d; choose k in 0..2; n = k }",
    "(d in orthogonal) { try { step you d; step you d } else { n = 1 } }",
    "(d in orthogonal, k in 1..=3) { repeat k { step you d } }",
    "(d in orthogonal, k in 1..=3) { repeat k { choose e in {d, clockwise(d)}; step you e } }",
    "(d in orthogonal) { repeat n + 2 { try { choose e in {d, -d}; require e == d or n == 1; step you e } } }",
    "(d in orthogonal) { repeat 3 { try { step you d } } }",
    "(d in orthogonal) { repeat 4 { if not blocked(you, d) { try { step you d } } else if n == 0 { n = 1 } } }",
    "(d in orthogonal) { let k = 0; repeat 4 { if k < 2 { k += 1 } else { try { step you d } } } }",
    "(d in orthogonal) { repeat 4 { if time % 3 != 0 { time += 1 } else { try { step you d } } } }",
    "(d in orthogonal) { let way = d; while not blocked(you, way) { step you way; if you on turn { way = clockwise(way) } } }",
    "(d in orthogonal) { let going = true; while going { step you d; choose more in {true, false}; going = more } }",
    " { let way = right; while you not on goal and time % 3 != 0 { try { step you way; time += 1 } else { way = -way } } }",
    " { let left_over = 2; while left_over > 0 { choose d in {left, right, down}; step you d; if you not on floor { left_over -= 1 } else { lose } } }",
    "(d in orthogonal) { try { choose c in fork, k in 0..2 where c.row == you.row + k; place you at c; require k == n } else { step you d } }",
    " { for d in orthogonal where not blocked(you, d) { choose go in {false, true}; if go { try { step you d } } } }",
    "(d in orthogonal) { try { choose j in 0..2, k in 0..3 where k > j; n = j; time += k; step you d } }",
    "(d in orthogonal) { step you d; while time % 4 != 3 { add egg at you.cell; remove egg; time += 1 } }",
    " { let k = 0; while k < 2 { add egg at you.cell; remove egg; choose j in {k, k + 1}; k = j; time += 1 }; try { step you right } else { step you down } }",
];

const FORKS: &[&str] = &[
    "on enter { choose d in orthogonal where d != -heading; heading = d }",
    "on enter { choose halt in {false, true}; if halt { stop } }",
    "on enter { choose c in fork; place mover at c }",
    "on enter { choose k in 0..2 where k != n and this.row > 0; n = k }",
    "on enter { time += 1; if time % 2 == 0 { heading = -heading } }",
    "on leave { choose k in 0..2; time += k }",
    "blocks on bump { choose gone in {false, true}; require gone and n == 0; n = 1; become floor }",
    "blocks if time % 3 == 0 on enter { time += 1 }",
];

fn puzzle(rng: &mut Rng) -> String {
    let [own, fork, board] = [MOVES, FORKS, &["", "", "", "board wraps"]].map(|all| pick(rng, all));
    let turn = pick(
        rng,
        &[
            "on enter { heading = clockwise(heading) }",
            "on enter { heading = -heading }",
            "turns left",
        ],
    );
    let (rows, cols) = (rng.usize(2..=5), rng.usize(3..=6));
    let map = random_map(rng, (rows, cols), b"......#//", "YG++");
    format!(
        "{board}\ntile floor '.'\ntile wall '#' blocks\ntile goal 'G'\ntile turn '/' {turn}\ntile fork '+' {fork}\n\
         piece you 'Y'\npiece egg passable\nvar n: 0..=1 = 0\nmove go{own}\nwin when you on goal\n\
         level {{ map \"\"\"\n{map}\"\"\" }}"
    )
}

#[test]
fn bytecode_agrees_with_the_evaluator_in_each_state_of_invented_forks() {
    let mut tally = Tally::default();
    for_each_invented(puzzle, |text| {
        assert_eq!(levels(text).len(), 1, "{text}");
        compare(text, &mut tally)
    });
    assert!(tally.bails < tally.moves / 2, "{tally:?}");
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_forks() {
    assert!(agree_without_layers(puzzle).len() > 150);
}

#[test]
fn a_choice_on_each_pass_of_a_long_move_is_compiled() {
    let text = "tile floor\npiece you\nwin when you.col == 9\nlevel { rows = 4; cols = 4; add you at cell(0, 0) }\n\
                move go(k in 1..=3) { repeat k { choose d in orthogonal; step you d } }";
    let mut tally = Tally::default();
    compare(text, &mut tally);
    assert!(tally.moves > 0 && tally.bails == 0, "{tally:?}");
}

#[test]
fn a_pass_that_fails_does_not_end_a_loop_whose_next_may_choose_otherwise() {
    let goal = "win when you on goal";
    let own = "param k: int = 2\nmove dash { repeat k { try { choose d in {left, right}; step you d } } }";
    assert_answer(&format!("{goal}\n{own}"), "YG..", Some(1));
    let set_off = "tile mud 'm' on leave { choose d in {left, right}; require d == heading }\n\
                   move dash { repeat 2 { try { step you right } } }";
    assert_answer(&format!("{goal}\n{set_off}"), "Y.mG...", Some(2));
}

#[test]
fn a_slide_loses_on_its_first_lap_even_where_that_ends_on_plain_ground() {
    let rules = "tile mirror '/' on enter { heading = -heading }\n\
                 tile gate '+' on enter { time += 1; if time % 9 != <late> { heading = -heading } }\n\
                 move go { slide you right }\nwin when you on goal";
    assert_answer(&rules.replace("<late>", "2"), "/.Y...+.G", Some(2));
    assert_answer(&rules.replace("<late>", "3"), "/.Y...+.G", None);
}
