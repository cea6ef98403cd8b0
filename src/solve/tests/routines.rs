//! Holds the bytecode against the evaluator state by state, which is stricter than by answers.

use std::collections::BTreeSet;
use std::fs::{read_dir, read_to_string};
use std::path::Path;

use super::{for_each_invented, inventor, levels};
use crate::bundled;
use crate::compile::bytecode::{Compiled, Remarks};
use crate::compile::{Demands, Direct, Layout, Mechanisms, Opening, Trouble};
use crate::eval::Outcome;
use crate::search::{Cost, Limits, Space, Successors, Verdict, Watch};
use crate::solve::memory::STACK_BYTES;
use crate::world::Level;

const STATES_OF_A_LEVEL: usize = 150;

#[derive(Default, Debug)]
pub struct Tally {
    pub moves: u64,
    pub bails: u64,
}

pub fn listed(next: &Successors, words: usize) -> BTreeSet<(Vec<u64>, Cost)> {
    let costs = next.costs.iter().copied().chain(std::iter::repeat(1));
    next.words().chunks(words).map(<[u64]>::to_vec).zip(costs).collect()
}

fn verdict(direct: &mut Direct, state: &[u64], cost: Cost) -> Result<Verdict, Trouble> {
    direct.objective.check(cost)?;
    if !direct.is_in_time(cost, 0) {
        return Ok(Verdict::Dead);
    }
    match direct.outcome(state, cost, true)? {
        Outcome::Lost => Ok(Verdict::Dead),
        Outcome::Won => Ok(Verdict::Goal),
        Outcome::Playing => direct.judge(state, cost),
    }
}

/// Visits states at random, since those near the start are much alike.
fn compare_in(
    layout: &Layout,
    opening: &Opening,
    native: bool,
    tally: &mut Tally,
    text: &str,
) -> Result<(), Trouble> {
    let mechanisms = Mechanisms { native, hubs: false, ..Mechanisms::default() };
    let mut direct = Direct::new(layout, mechanisms).leaving_states_unjudged();
    let remarks = Remarks::default();
    let mut compiled = Compiled::new(layout, mechanisms, None, &remarks, None);
    let mut open: Vec<_> =
        listed(&layout.pack_opening(opening)?, layout.words()).into_iter().collect();
    let (mut seen, mut rng) = (BTreeSet::new(), fastrand::Rng::with_seed(1));
    while !open.is_empty() && seen.len() < STATES_OF_A_LEVEL {
        let (state, cost) = open.swap_remove(rng.usize(open.len().saturating_sub(6)..open.len()));
        if !seen.insert(state.clone()) {
            continue;
        }
        let context = || {
            let mut whole = layout.template.clone();
            layout.unpack(&state, &mut whole);
            format!(
                "level {} at {:?} {:?} in\n{text}",
                layout.level.number, whole.pieces, whole.variables
            )
        };
        let (wanted, found) = (verdict(&mut direct, &state, cost), compiled.judge(&state, cost));
        assert_eq!(found.as_ref().ok(), wanted.as_ref().ok(), "{}", context());
        if !matches!(wanted?, Verdict::Open(_)) {
            continue;
        }
        let (mut wanted, mut found) = (Successors::default(), Successors::default());
        let (bails, expanded) = (compiled.bails(), direct.expand(&state, cost, &mut wanted));
        assert_eq!(
            compiled.expand(&state, cost, &mut found).is_ok(),
            expanded.is_ok(),
            "{expanded:?} on {}",
            context()
        );
        expanded?;
        let successors = listed(&wanted, state.len());
        assert_eq!(
            (&listed(&found, state.len()), found.win),
            (&successors, wanted.win),
            "{}",
            context()
        );
        open.extend(successors.into_iter().map(|(state, step)| (state, cost + step)));
        tally.bails += compiled.bails() - bails;
        tally.moves += layout.level.rules.moves.len() as u64;
    }
    Ok(())
}

/// Runs a check on a level's layout, again and again while it makes demands.
pub fn widening(level: &Level, mut check: impl FnMut(&Layout, &Opening) -> Result<(), Trouble>) {
    let limits = Limits { max_states: Some(1000), ..Limits::default() };
    let Ok(opening) = Opening::of(level, &mut Watch::new(&limits)) else { return };
    let mut demands = Demands::new(&level.rules);
    for _ in 0..12 {
        let Ok(layout) = Layout::new(level, &opening, &demands) else { return };
        let Err(Trouble::Cramped(demand)) = check(&layout, &opening) else { return };
        demands.meet(level, demand);
    }
}

pub fn compare(text: &str, tally: &mut Tally) {
    for (written, simplified) in levels(text) {
        for native in [false, true] {
            for level in [&written, &simplified] {
                widening(level, |layout, opening| compare_in(layout, opening, native, tally, text));
            }
        }
    }
}

#[test]
fn bytecode_agrees_with_the_evaluator_in_each_state_of_invented_rules() {
    let mut tally = Tally::default();
    for_each_invented(inventor::puzzle, |text| compare(text, &mut tally));
    // A move that bails is sure to agree.
    assert!(tally.bails < tally.moves / 5, "{tally:?}");
    println!("{tally:?}");
}

#[test]
fn bytecode_agrees_with_the_evaluator_on_numbers_of_every_size() {
    const SUMS: &[&str] = &[
        "a + b",
        "a - b",
        "a * b",
        "a / b",
        "a % b",
        "a / -3 + b % 4",
        "a / 7 + b / 8",
        "a % 1000003 + b / 1 + a % 1",
        "a / 1073741823 + b % 536870912",
        "if a in {-2, 0, 3, 7, 61} then 1 else if b in {0, 1, 2, 64} then 2 else 3",
        "min(a, b) - max(a, -5)",
        "abs(a) + sign(b)",
        "-a",
        "if a < b then 1 else if a == -1 then 2 else 3",
        "(a * down + b * left).row + (a * up_right).col",
        "manhattan(cell(a, b), cell(b, 1))",
        "(cell(a, 1) - cell(2, b)).col",
        "if cell(a, b) in floor then [4, 5, 6][a] else 7",
    ];
    let sizes = [0, 1, 2, 3, 7, 1 << 10, 1 << 21, 1 << 22, 1 << 30, 1 << 31, 1 << 32, i64::MAX - 2];
    let (mut rng, mut tally) = (fastrand::Rng::with_seed(0), Tally::default());
    for sum in SUMS.iter().cycle().take(60 * SUMS.len()) {
        let [a, b] = [(); 2].map(|()| {
            let among = rng.usize(5..=sizes.len());
            (sizes[rng.usize(..among)] + rng.i64(-1..=1)) * [1, -1][rng.usize(..2)]
        });
        // The first run of a move is never native, so the numbers come only after it.
        let text = format!(
            "tile floor\nvar a: {{{a}, 9}} = 9\nvar b: {{{b}, 9}} = 9\nvar out: 0..1009 = 0\n\
             move load {{ a = {a}; b = {b} }}\nmove sum {{ out = ({sum}) % 1009 }}\n\
             win when out == 1008\nlevel {{ rows = 3; cols = 4 }}"
        );
        assert_eq!(levels(&text).len(), 1, "{text}");
        compare(&text, &mut tally);
    }
    assert!(tally.bails < tally.moves / 10, "{tally:?}");
}

#[test]
fn bytecode_agrees_with_the_evaluator_in_each_state_of_the_bundled_puzzles() {
    let mut tally = Tally::default();
    bundled::ALL.iter().for_each(|puzzle| compare(puzzle.text, &mut tally));
    assert!(tally.bails < tally.moves / 20, "{tally:?}");
    println!("{tally:?}");
}

#[test]
fn bytecode_agrees_with_the_evaluator_in_each_state_of_the_language_tests() {
    let entries = |folder: &Path| read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let (topics, mut tally) =
        (entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/language")), Tally::default());
    for file in topics.flat_map(|topic| entries(&topic)) {
        if file.extension().is_some_and(|it| it == "puzzle") {
            stacker::grow(STACK_BYTES, || compare(&read_to_string(&file).unwrap(), &mut tally));
        }
    }
    assert!(tally.bails < tally.moves / 2, "{tally:?}");
}

#[test]
fn a_piece_that_is_parted_from_alike_ones_keeps_its_variables() {
    let rules = "piece box 'x' with hits: 0..=2 = 0\nwin when all p in box: p.hits != 0\n\
                 move push(p in box, d in {left, right}) { step p d; if d == right { p.hits = (p.hits + 1) % 3 } }";
    super::assert_answer(rules, "x.#.x", Some(3));
}
