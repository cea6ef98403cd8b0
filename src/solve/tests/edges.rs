//! Invents graphs that are given as lists of edges, of which a move chooses one.

use fastrand::Rng;

use super::reference::{Truth, truth};
use super::routines::{Tally, compare};
use super::{assert_agreement, for_each_invented, levels, options, pick};
use crate::compile::Mechanisms;
use crate::solve::solve;

/// A `$` stands for a cost.
const MOVES: &[&str] = &[
    "(i in 0..8 where u[i] == city or v[i] == city) $ { city = u[i] + v[i] - city }",
    "(i in 0..8) $ { require u[i] == city or city == v[i] and i != 3; city = u[i] + v[i] - city }",
    "(i in 0..8) $ { require u[i] == city or i == 2; city = v[i] }",
    "(i in 0..8) $ { require spent < 3; spent += 1; require u[i] == city; city = v[i] }",
    "(i in 0..8) $ { city = (city + 1) % 6; require u[i] == city; city = v[i] }",
    "(i in 0..8) $ { spent = i % 4; require u[i] == spent; city = v[i] }",
    "(i in 0..8, back in {false, true}) $ { require u[i] == city; city = if back then 0 else v[i] }",
    "(i in 0..8) $ { require you on pad[i]; place you at cell(0, v[i]); city = v[i] }",
    " { choose i in 0..8 where u[i] == city or v[i] == city; time += len[i]; city = u[i] + v[i] - city }",
    " { for i in 0..8 where v[i] == city or u[i] == city { spent = (2 * spent + i) % 4 }; city = (city + spent) % 6 }",
    "(i in 0..8 where abs(u[i] - city) <= 1) $ { city = v[i] }",
];

fn with_costs(rng: &mut Rng, rule: &str, lengths: [i8; 8]) -> String {
    let [u, v] = [(); 2].map(|()| [(); 8].map(|()| rng.u8(..6)));
    let pads = u.map(|it| format!("cell(0, {it})")).join(", ");
    format!(
        "tile floor '.'\npiece you 'Y'\nparam u: [int; 8] = {u:?}\nparam v: [int; 8] = {v:?}\n\
         param len: [int; 8] = {lengths:?}\nparam pad: [cell; 8] = [{pads}]\nvar city: 0..6 = 0\nvar spent: 0..4 = 0\n\
         move go{rule}\nwin when city == 5\nlevel {{ map \"\"\"\nY.....\n\"\"\" }}"
    )
}

fn puzzle(rng: &mut Rng) -> String {
    let cost = pick(rng, &["", "takes len[i]", "takes len[i] + spent", "takes 12 / (len[i] + 1)"]);
    let (rule, lengths) = (pick(rng, MOVES).replace('$', cost), [(); 8].map(|()| rng.i8(0..5)));
    with_costs(rng, &rule, lengths)
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_edges() {
    let (mut tally, mut solved) = (Tally::default(), 0);
    for_each_invented(puzzle, |text| {
        let [(written, level)] = &levels(text)[..] else { panic!("{text}") };
        solved +=
            usize::from(matches!(assert_agreement(written, level, 500, text), Truth::Solved(_)));
        compare(text, &mut tally)
    });
    assert!(solved >= 80 && tally.bails < tally.moves / 10, "{solved} solved, {tally:?}");
}

#[test]
fn a_cost_is_a_fault_even_for_an_edge_that_the_move_refuses() {
    let rule = "(i in 0..8) takes len[i] { require u[i] == city + 9; city = v[i] }";
    let text = with_costs(&mut Rng::with_seed(0), rule, [1, 1, 1, -1, 1, 1, 1, 1]);
    let [(written, level)] = &levels(&text)[..] else { panic!("{text}") };
    assert_eq!(truth(written, 100), Truth::Fault);
    assert!(solve(level, &options(Mechanisms::default(), 100)).is_err());
}
