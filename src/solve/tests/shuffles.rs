//! Invents puzzles that carry values about in an array, or nearly do.

use fastrand::Rng;

use super::reference::Truth;
use super::{assert_agreement, assert_answer, for_each_invented, levels, options};
use crate::compile::Mechanisms;
use crate::solve::explain;

const MOVES: &[&str] = &[
    "(d in adjacent where gap + d in cells) { a[at(gap)] = a[at(gap + d)]; gap += d; a[at(gap)] = 0 }",
    "(d in adjacent where gap + d in cells) { swap(at(gap), at(gap + d)); gap += d }",
    "(d in adjacent where gap + d in cells) takes a[at(gap + d)] { swap(at(gap), at(gap + d)); gap += d }",
    "(d in adjacent where gap + d in cells) { gap += d }",
    "(c in cells, d in adjacent where c + d in cells) { require a[at(c)] == 0; swap(at(c), at(c + d)) }",
    "(i in 0..5) { swap(i, i + 1) }",
    "(i in 0..4) { swap(i, i + 1); swap(i + 1, i + 2) }",
    "(i in 0..5) takes i % 2 { require a[i] > a[i + 1]; swap(i, i + 1) }",
    "{ swap(0, 5) }",
    "{ require gap.col > 0; swap(at(gap), at(gap) - 1) }",
    "{ a[1] = a[4] }",
    "{ a[at(gap)] = 2 }",
    "takes 3 { a[2] = (a[2] + 1) % 5 }",
    "{ require a[0] > 0; a[0] -= 1 }",
    "{ let kept = a[3]; kept = 4; a[3] = kept }",
    "{ gap = cell(0, 0) }",
    "{ require a[0] == 2 and a[5] == 1; win }",
];

const GOALS: &[&str] = &[
    "a == want",
    "want == a and gap.row == 0",
    "all i in 0..6: a[i] == want[i]",
    "all i in 0..6 where want[i] != 0: a[i] == want[i]",
    "all i in 0..3: a[i] == want[i]",
    "a[0] == want[0] and (a[4] == want[4] or a[5] == want[4])",
    "all i in 0..6: a[i] == 0 or a[i] == want[i]",
    "all i in 0..6: a[i] != 1 or i < 2",
    "all i in 0..6 where a[i] > 0: a[i] == want[i] or a[i] == want[5 - i]",
    "all i in 0..6 where i != at(gap): a[i] == want[i]",
    "all i in 0..gap.col + 4: a[i] == 0 or a[i] == want[i]",
    "a == want\nwin when a[0] == 1 and a[1] == 2",
];

fn puzzle(rng: &mut Rng) -> String {
    let [main, other, goal] = [&MOVES[..8], MOVES, GOALS].map(|all| all[rng.usize(..all.len())]);
    let other = if rng.bool() { format!("move other {other}") } else { String::new() };
    let mut values = [[0, 1, 2, 3, 4, 5], [0, 1, 1, 2, 2, 3], [0, 0, 0, 1, 1, 2]][rng.usize(..3)];
    let [want, first] = [(); 2].map(|()| {
        rng.shuffle(&mut values);
        values
    });
    let gap = first.iter().position(|&value| value == 0).filter(|_| rng.u8(..8) > 0).unwrap_or(0);
    format!(
        "tile floor\nvar a: [0..=9; 6] = {first:?}\nlet want = {want:?}\n\
         var gap: cell = cell({gap} / 3, {gap} % 3)\nlet at(c) = 3 * c.row + c.col\n\
         rule swap(i, j) {{ let kept = a[i]; a[i] = a[j]; a[j] = kept }}\n\
         move main {main}\n{other}\nwin when {goal}\nlevel {{ rows = 2; cols = 3 }}"
    )
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_shuffles() {
    let (mut summed, mut shared) = (0, 0);
    for_each_invented(puzzle, |text| {
        let [(written, level)] = &levels(text)[..] else { panic!("{text}") };
        if let Truth::Solved(_) = assert_agreement(written, level, 800, text) {
            let explained = explain(level, &options(Mechanisms::default(), 1)).unwrap();
            let note = &explained.mechanisms[2].note;
            summed += usize::from(note.contains("where they belong."));
            shared += usize::from(note.contains("where they belong, divided"));
        }
    });
    assert!(summed >= 20 && shared >= 20, "{summed} are summed, and {shared} are shared out");
}

#[test]
fn a_value_need_not_travel_if_a_move_can_destroy_it() {
    let rules = "var a: [0..=1; 6] = [0, 0, 0, 0, 0, 1]\nwin when all i in 1..6: a[i] == 0 or a[i] == 2\n\
                 move carry(i in 0..5) { let kept = a[i]; a[i] = a[i + 1]; a[i + 1] = kept }\n\
                 var is_armed: bool = false\nmove arm { is_armed = true }\nmove wipe { require is_armed; a[5] = 0 }";
    assert_answer(rules, "Y", Some(2));
}

#[test]
fn a_goal_needs_nothing_of_an_element_that_its_range_may_leave_out() {
    let rules = "var a: [0..=2; 12] = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2]\nvar cut: 0..=1 = 0\n\
                 move fill { a[0] = 1 }\nmove carry { require a[11] < 2; a[11] = 1 }\nmove trim { cut = 1 }\n\
                 win when all i in 0..12 - cut: a[i] == 0 or a[i] == 1 and i < 11";
    assert_answer(rules, "Y", Some(1));
}
