//! Invents walks whose position is one number, and steps that go round the board by a remainder.

use fastrand::Rng;

use super::{Truth, assert_agreement, explain, for_each_invented, levels, options, pick, solve};
use crate::compile::Mechanisms;

/// Each is given a direction `d`, and `by` is its offset in one number.
const MOVES: &[&str] = &[
    "require at + by in first..first + size and (at - first) % cols + d.col in 0..cols; at += by",
    "let next = at + by; require next >= first and next < first + size; at = next",
    "let next = by + at; require first <= next and not (next > first + size - 1); require is_open(next); at = next",
    "let r = (at - first) / cols + d.row; let c = (at - first) % cols + d.col; require cell(r, c) in cells; at = r * cols + c + first",
    "while at + by in first..=first + size - 1 and is_open(at + by) and at != mark { at += by }",
    "if at + 2 * by in first..first + size { at += 2 * by } else { at = mark }",
    "require at + by in first..first + size; at += by; if at == mark + 1 or at - cols == mark { at = first }",
    "require at + by in first..first + size; at += by; require (at - first) / cols == (old(at) - first) / cols or d.col == 0",
    "try { require at + by >= first and at + by - size < first; at += by; require here not in wall } else { n = 1 - n }",
    "let next = at + by; if next not in first..first + size or d == left { next = first }; at = next",
    "at += by",
    "at = (at + by - first) % size + first",
];
const GOALS: &[&str] =
    &["here in goal", "here in goal and n == 0", "at == mark", "at > mark + cols and here in goal"];

/// Each is the cell that a step leads to.
const LAPS: &[&str] = &[
    "cell((you.row + d.row) % rows, (you.col + d.col) % cols)",
    "cell(you.row + d.row, (you.col + 2 * d.col + cols) % cols)",
    "cell(you.row + d.row + (you.col + d.col) / cols, (you.col + d.col) % cols)",
    "cell((you.row + d.row) % rows, (you.col + d.col + (you.row + 3) / rows) % cols)",
    "cell((you.row + d.row) % cols, (you.col + d.col) % rows)",
    "cell(you.row + d.row, (d.col - you.col) % cols)",
    "you.cell + (if (you.col + 2) % cols < 3 then d else 2 * d)",
    "you.cell + (if (you.col + you.row) / cols == 1 then 2 * d else d)",
];

fn level(rng: &mut Rng) -> String {
    let (rows, cols) = (pick(rng, &[2, 5, 9]), pick(rng, &[3, 8, 11]));
    let mut map: Vec<_> = (0..rows * cols).map(|_| pick(rng, b".......#") as char).collect();
    map[..2].copy_from_slice(&['Y', 'G']);
    rng.shuffle(&mut map);
    let map: String = map.chunks(cols).flat_map(|row| row.iter().chain(&['\n'])).collect();
    format!("tile floor '.'\ntile wall '#'\ntile goal 'G'\nlevel {{ map \"\"\"\n{map}\"\"\" }}")
}

fn numbered(rng: &mut Rng) -> String {
    let (first, spare) = (rng.u8(..2), pick(rng, &[0, 0, 0, 0, 1]));
    let [walk, goal] = [MOVES, GOALS].map(|all| pick(rng, all));
    format!(
        "{}\ntile home 'Y'\nlet first = {first}\nlet size = rows * cols\nlet mark = size / 2\n\
         var at: {first}..rows * cols + first + {spare} = home.row * cols + home.col + first\nvar n: 0..=1 = 0\n\
         let cell_of(i) = cell((i - first) / cols, (i - first) % cols)\nlet here = cell_of(at)\n\
         let is_open(i) = cell_of(i) not in wall\n\
         move walk(d in orthogonal) {{ let by = d.row * cols + d.col; {walk} }}\n\
         lose when here in wall and time % 3 != 0\nwin when {goal}",
        level(rng)
    )
}

fn lapping(rng: &mut Rng) -> String {
    format!(
        "{}\npiece you 'Y'\nwin when you on goal\n\
         move walk(d in orthogonal) {{ let to = {}; require to in cells - wall; place you at to }}",
        level(rng),
        pick(rng, LAPS)
    )
}

/// How many levels whose truth is known have all of some mechanisms.
fn agreeing_with(invent: fn(&mut Rng) -> String, names: &[&str]) -> usize {
    let mut count = 0;
    for_each_invented(invent, |text| {
        let [(written, level)] = &levels(text)[..] else { panic!("{text}") };
        if let Truth::Solved(_) | Truth::Unsolvable = assert_agreement(written, level, 700, text) {
            let notes =
                explain(level, &options(Mechanisms::default(), 700)).map(|it| it.mechanisms);
            let applied =
                notes.iter().flatten().filter(|it| it.applies && names.contains(&it.name));
            count += usize::from(applied.count() == names.len());
        }
    });
    count
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_positions_in_one_number() {
    let count = agreeing_with(numbered, &["split index", "bit-parallel layers"]);
    assert!(count >= 60, "only {count} were split and layered");
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_steps_round_the_board() {
    let count = agreeing_with(lapping, &["bit-parallel layers"]);
    assert!(count >= 150, "only {count} were layered");
}

#[test]
fn a_position_whose_type_lacks_some_cells_still_cannot_hold_them() {
    let text = "tile floor\nvar at: 0..rows * cols - 2 = 0\nmove go { at += 1 }\n\
                win when cell(at / cols, at % cols) == cell(1, 2)\nlevel { rows = 2; cols = 3 }";
    let (level, options) = (&levels(text)[0].1, options(Mechanisms::default(), 100));
    assert!(solve(level, &options).is_err() && crate::solve::answer(level, &options).is_err());
}
