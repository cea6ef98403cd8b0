//! Invents puzzles whose goal is a place for one piece, which may or may not get there by plain steps.

use std::collections::{BTreeSet, VecDeque};

use fastrand::Rng;

use super::routines::{listed, widening};
use super::{assert_agreement, for_each_invented, inventor, levels, pick, seeds};
use crate::compile::{Compass, Direct, Mechanisms};
use crate::search::{Space, Successors};
use crate::solve::memory::STACK_BYTES;
use crate::world::Level;

const BOARDS: &[&str] = &["", "", "board wraps", "board hex", "board hex, wraps"];

const MOVES: &[&str] = &[
    "move go(d in adjacent) { step you d }",
    "move go(d in adjacent) takes 3 { step you d }",
    "move go(d in adjacent) takes if you on mud then 2 else 5 { step you d }",
    "move go(d in adjacent - {left}) { step you d }\nmove back takes 2 { step you left }",
    "move go(d in adjacent) { step you d; try { step you d } }",
    "move go(d in adjacent) { let e = -d; if you on mud { e = 2 * d }; step you e }",
    "move go { choose d in adjacent; step (you | box) d }",
    "move go(p in you | box, d in adjacent) { step p d }",
    "move turn(d in adjacent) { facing = d }\nmove go { step you facing }",
    "move turn(d in adjacent) { you.way = d }\nmove go { step you you.way }",
];

/// The later ones get the piece further than its steps would.
const EXTRAS: &[&str] = &[
    "",
    "move leap(d in adjacent) { require not used; used = true; step you 3 * d }",
    "move dig(d in adjacent) { require not used and you + d on wall; used = true; set you + d to floor }",
    "move mark { require not used and you on mud; used = true; set you to goal }",
    "after move { if you on mud { try { step you right } } }",
    "after move { try { step box left } }\nlose when time > 9",
    "meter pain\nminimize time, pain\nafter move { if you on mud { pain += 1 } }",
    "meter pain\nminimize pain\nafter move { if you on mud { pain += 1 } }",
    "move dash(d in adjacent) takes 0 { require not used; used = true; step you d }",
    "move dash(d in adjacent) { require not used; used = true; slide you d }",
    "move dash(d in adjacent) { require not used; used = true; repeat 3 { step you d } }",
    "move warp { require you on mud; place you at cell(0, 0) }",
    "move resign { require you on mud; win }",
    "win when you on mud and old(you on mud)",
    "win when box on mud",
];

const MUD: &[&str] =
    &["", "", "", "on enter { try { step mover heading } }", "turns right", "blocks unless used"];

const GOALS: &[&str] = &[
    "you on goal",
    "you.cell in goal",
    "goal on you",
    "you on cell(0, 0)",
    "you.row == 3 and you.col == 4",
    "you on (c in cells where c.row + c.col == 0)",
    "you on cells - floor - mud - wall",
];

fn puzzle(rng: &mut Rng) -> String {
    let mut cells = *b"@$G#####mm..........";
    rng.shuffle(&mut cells);
    let rows = cells.as_chunks::<5>().0.iter().map(|row| String::from_utf8_lossy(row) + "\n");
    format!(
        "{}\nvar used: bool = false\nvar facing: adjacent = right\ntile floor '.'\n\
         tile wall '#' blocks\ntile mud 'm' {}\ntile goal 'G'\npiece you '@' with way: adjacent = left\n\
         piece box '$' on bump by you {{ step this heading }}\n{}\n{}\nwin when {}\n\
         level {{ map \"\"\"\n{}\"\"\" }}",
        pick(rng, BOARDS),
        pick(rng, MUD),
        pick(rng, MOVES),
        pick(rng, EXTRAS),
        pick(rng, GOALS),
        rows.collect::<String>(),
    )
}

/// Goes through the first states of a level that has a compass, and says whether it has.
fn assert_steady(level: &Level, text: &str) -> bool {
    let mut has_compass = false;
    widening(level, |layout, opening| {
        let Ok(compass) = Compass::new(layout, opening) else { return Ok(()) };
        has_compass = true;
        let mut direct = Direct::new(layout, Mechanisms { hubs: false, ..Mechanisms::default() });
        let mut open = VecDeque::from_iter(listed(&layout.pack_opening(opening)?, layout.words()));
        let mut seen = BTreeSet::new();
        while let Some((state, cost)) = open.pop_front().filter(|_| seen.len() < 400) {
            if !seen.insert(state.clone()) {
                continue;
            }
            let mut next = Successors::default();
            direct.expand(&state, cost, &mut next)?;
            let results = listed(&next, state.len());
            let onward =
                results.iter().filter_map(|(to, step)| Some((compass.remaining(to)?, *step)));
            for (remaining, step) in onward.chain(next.win.map(|step| (0, step))) {
                let most = remaining + direct.objective.first(step);
                assert!(compass.remaining(&state).is_some_and(|it| it <= most), "{text}");
            }
            open.extend(results.into_iter().map(|(to, step)| (to, cost + step)));
        }
        Ok(())
    });
    has_compass
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_gaits() {
    for_each_invented(puzzle, |text| {
        let [(written, level)] = &levels(text)[..] else { panic!("{text}") };
        assert_agreement(written, level, 1500, text);
    });
}

#[test]
fn no_invented_turn_brings_a_compass_nearer_by_more_than_it_costs() {
    let mut guided = 0;
    for seed in seeds() {
        let mut rng = Rng::with_seed(seed);
        for text in [puzzle(&mut rng), puzzle(&mut rng), inventor::puzzle(&mut rng)] {
            let text = format!("// seed {seed}\n{text}");
            guided += stacker::grow(STACK_BYTES, || {
                levels(&text).iter().filter(|(_, level)| assert_steady(level, &text)).count()
            });
        }
    }
    assert!(guided >= seeds().count() / 3, "only {guided} had a compass");
}
