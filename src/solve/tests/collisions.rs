//! Invents puzzles whose own rules keep the pieces apart, or nearly do.

use fastrand::Rng;

use super::reference::Truth;
use super::{assert_agreement, for_each_invented, inventor, levels, options};
use crate::compile::Mechanisms;
use crate::solve::{explain, solve};

const BOXES: &[&str] = &[
    "passable",
    "passable",
    "",
    "rigid passable",
    "rigid",
    "with worn: bool = false passable on enter { this.worn = not this.worn }",
    "passable on enter by box { remove this }",
];

const MOVES: &[&str] = &[
    "(d in adjacent) { for p in box where p on you + d { step p d }; step you d }",
    "(d in adjacent) { for p in box where p on you + d { require p + d not on box; step p d }; step you d }",
    "(d in adjacent) { step you d; for p in box where p on you { place p at p.cell + d; require p not on wall } }",
    "(d in adjacent) { for p in box where p on you + d { while not blocked(p, d) and p + d not on box { step p d } }; try { step you d } }",
    "(d in adjacent) { let to = you.cell + 2 * d; if you + d on box { require to in floor | goal; remove (p in box where p on you + d); add box at to }; step you d }",
    "(p in box | you, d in adjacent) { step p d }",
    "(p in box | you, d in adjacent) { require p + d not on box; step p d }",
    "(p in box | you, d in adjacent) { require p + d not on box or p on a; step p d }",
    "(p in box | you, d in adjacent) { require p.cell + d in floor | goal | a; place p at p.cell + d }",
    "(p in box | you, d in adjacent) { step p d; n = (n + 1) % 2 }",
];

const LOSSES: &[&str] = &[
    "false",
    "any p in box, q in box: p != q and p on q",
    "any p in box, q in box where q != p: p.cell == q.cell",
    "any p in box | you, q in box | you: p != q and p on q",
    "any p in box: p on box - {p}",
    "any p in box, q in box: p != q and p on q and p not on goal",
    "any p in box, q in box: p != q and p on q and n == 0",
    "any p in box, q in box: p != q and p on q and time % 2 == 0",
    "any p in box, q in box: p != q and p on q and you not on a",
    "any p in box, q in box: p != q and p on q and glyph(p) == glyph(q)",
    "any p in box, q in box: p != q and p on q and no r in box: r on goal",
    "any p in box: (count q in box: q on p) == 2",
    "you on box",
];

const GOALS: &[&str] = &[
    "all box on goal",
    "all goal on box",
    "any c in goal: (count p in box: p on c) >= 2",
    "you on goal and any p in box, q in box: p != q and p on q",
];

fn puzzle(rng: &mut Rng) -> String {
    let [boxes, main, loss, goal, you] = [BOXES, MOVES, LOSSES, GOALS, &["", "passable"]]
        .map(|options| options[rng.usize(..options.len())]);
    let start = ["", "", "", "add box at goal"][rng.usize(..4)];
    let (count, size) = (rng.usize(2..=3), (rng.usize(2..=3), rng.usize(4..=5)));
    let map = inventor::map(rng, "", "..........#a", count, size);
    format!(
        "tile floor '.'\ntile wall '#' blocks\ntile goal 'G'\ntile a 'a'\nvar n: 0..=1 = 0\n\
         piece you 'Y' {you}\npiece box 'x', 'y', 'z' {boxes}\nmove main{main}\n\
         lose when {loss}\nwin when {goal}\nlevel {{ {start}\nmap \"\"\"\n{map}\"\"\" }}"
    )
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_collisions() {
    let (mut bounded, mut stacking) = (0, 0);
    for_each_invented(puzzle, |text| {
        let [(written, level)] = &levels(text)[..] else { panic!("{text}") };
        if let Truth::Solved(_) | Truth::Unsolvable = assert_agreement(written, level, 600, text)
            && let Ok(explained) = explain(level, &options(Mechanisms::default(), 1))
        {
            let bounds = &explained.mechanisms[2];
            bounded += usize::from(bounds.applies);
            stacking += usize::from(bounds.note.contains("share a cell"));
        }
    });
    assert!(bounded >= 20 && stacking >= 20, "{bounded} have bounds, and {stacking} stack");
}

#[test]
fn a_fatal_collision_does_not_hide_a_fault_in_an_earlier_loss() {
    let text = "tile floor '.'\ntile goal 'G'\npiece ball 'x' passable\n\
                move roll(p in ball, d in orthogonal) { step p d }\n\
                lose when any p in ball, q in ball: p != q and 10 / manhattan(p, q) > 10\n\
                lose when any p in ball, q in ball: p != q and p on q\n\
                win when all ball on goal\nlevel { map \"\"\"\nxx...G\n.....G\n\"\"\" }";
    assert!(solve(&levels(text)[0].1, &options(Mechanisms::default(), 1000)).is_err());
}
