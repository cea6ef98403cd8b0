//! Invents puzzles whose goal compares the pieces two by two, and whose moves may shift several.

use fastrand::Rng;

use super::reference::Truth;
use super::{
    assert_agreement, filled_in, for_each_invented, levels, options, pick, random_map, seeds,
};
use crate::compile::Mechanisms;
use crate::solve::{Status, solve};

const GOALS: &[&str] = &[
    "all a in square, b in square where RANKED: PLACED",
    "all a in square: all b in square where RANKED: PLACED",
    "all a in square where value(a) > 1, b in square: not (RANKED) or PLACED",
    "not (any a in square, b in square: RANKED and not (PLACED))",
    "not (any a in square: any b in square where RANKED: not (PLACED))",
    "any a in square, b in square: RANKED and PLACED",
    "all a in square: any b in square: a == b and value(a) == 1 or RANKED and PLACED",
    "not (all a in square, b in square where RANKED: PLACED)",
    "all a in square, b in (p in square where p.row == 0) where RANKED: PLACED",
    "all a in square, b in you where value(a) > 1: PLACED",
    "(max a in square, b in square where RANKED: if PLACED then 0 else 1) == 0",
    "(max a in square: a.row + a.col) < 2 and distance(you, cell(1, 2)) <= 0",
    "(c in cells where c on square) == spot",
    "you.row == 0 and spot == (c in cells where c on square | you)",
    "(sum a in square: a.row) < 1 and distance(square, cell(0, 2) + right) > 0",
];
const RANKED: &[&str] = &["value(a) < value(b)", "value(a) + 1 == value(b)", "a != b"];
const PLACED: &[&str] = &[
    "a.row * cols + a.col < b.row * cols + b.col",
    "a.col < b.col",
    "a.cell + right == b.cell",
    "a.row == b.row",
    "(a.col < b.col or flag)",
    "(a.col < b.col or time % 2 == 1)",
    "(a.col < b.col or you.row == 0)",
];
const TRAITS: &[&str] = &["", "", "on bump { step this heading }", "passable"];
const EXTRAS: &[&str] = &[
    "",
    "",
    "move flip { flag = not flag }",
    "move eat(p in square where p.col == 0) takes 3 { remove p }",
    "move quit(p in square where p.row == 1 and p.col == 0) takes 4 { win }",
    "move swap(a in square, b in square where manhattan(a, b) == 1) takes 2 { let c = a.cell; place a at b.cell; place b at c }",
    "win when all p in square: p.row == 1",
    "after move { if you.col == 0 { try { step you right } } }",
];

fn puzzle(rng: &mut Rng) -> String {
    let parts = [("RANKED", pick(rng, RANKED)), ("PLACED", pick(rng, PLACED))];
    let goal = filled_in(pick(rng, GOALS), &parts);
    let (traits, extra) = (pick(rng, TRAITS), pick(rng, EXTRAS));
    let squares = pick(rng, &["@123", "@123", "@122"]);
    format!(
        "tile floor '.'\ntile spot\npiece square '1'..='3' {traits}\npiece you '@'\nvar flag: bool = false\n\
         move push(p in square | you, d in orthogonal) {{ step p d }}\n{extra}\nwin when {goal}\n\
         level {{ map \"\"\"\n{}\"\"\"; set (c in cells where c.row * 3 + c.col < {}) to spot }}",
        random_map(rng, (2, 3), b".", squares),
        rng.u8(2..=4)
    )
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_orders() {
    let mut solved = 0;
    for_each_invented(puzzle, |text| {
        for (written, level) in levels(text) {
            let truth = assert_agreement(&written, &level, 2000, text);
            solved += usize::from(matches!(truth, Truth::Solved(_)));
        }
    });
    assert!(2 * solved >= seeds().count(), "only {solved} were solved");
}

#[test]
fn a_goal_of_ascending_order_takes_no_more_states_than_one_of_places() {
    let states = |goal: &str| {
        let text = format!(
            "tile blank '.'\npiece square '1'..='8'\nlet at(p) = 3 * p.row + p.col\n\
             move push(p in square, d in orthogonal) {{ step p d }}\nwin when {goal}\n\
             level {{ map \"\"\"\n517\n2.8\n643\n\"\"\" }}"
        );
        let report = solve(&levels(&text)[0].1, &options(Mechanisms::default(), 20_000)).unwrap();
        assert!(matches!(report.status, Status::Solved(it) if it.answer == 26), "{text}");
        report.states
    };
    let ascending = "all a in square, b in square where value(a) < value(b): at(a) < at(b)";
    let by_order = states(&format!("cell(2, 2) not on square and {ascending}"));
    assert!(by_order <= states("all p in square: at(p) == value(p) - 1"));
}

#[test]
fn the_distances_of_pieces_that_move_together_are_not_added_up() {
    let mut rng = Rng::with_seed(0);
    for _ in 0..24 {
        let text = format!(
            "tile blank '.'\npiece square '1'..='5' on bump {{ step this heading }}\n\
             move push(p in square, d in orthogonal) {{ step p d }}\nlose when moves > 14\n\
             win when all p in square: 3 * p.row + p.col == value(p) - 1\nlevel {{ map \"\"\"\n{}\"\"\" }}",
            random_map(&mut rng, (2, 3), b".", "12345")
        );
        let [(written, level)] = &levels(&text)[..] else { panic!("{text}") };
        assert_agreement(written, level, 5000, &text);
    }
}
