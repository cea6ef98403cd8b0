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
    "after move { if you on mud { win } }",
    "after move { if box on mud { win } }",
    "after move { if you on gate { try { step you right }; win } }",
    "move hop(d in adjacent) { step you d; if you.cell in mud | gate { win }; time += 2 }",
];

const MUD: &[&str] = &[
    "",
    "",
    "on enter { try { step mover heading } }",
    "turns right",
    "blocks unless used",
    "on enter { time += 3 }",
    "on enter by box { time += 4 } on enter { time += 1; time += 2 }",
    "on enter { if used { stop }; time += 3 } on leave { used = true }",
    "on enter { if used { time += 3 }; used = not used }",
    "on enter { time += 3; become floor }",
    "on enter { moves += 2 }",
    "on leave { time += 3 }",
    "on enter by you { win }",
    "on enter by you { time += 1; win; time += 3 }",
    "on enter { win }",
    "on leave by you { win }",
];

/// The compass can follow the first five.
const FARES: &[&str] = &[
    "takes if you + d on mud then 4 else 1 { step you d }",
    "takes if you on mud then 4 else 1 { step you d }",
    "takes if d == left then 1 else if you.row == 1 then 5 else 2 { step you d }",
    "takes if you + d on gate then value(you + d) * 2 else 1 { try { step you d } }",
    "takes if you + d on gate then 4 / value(you + d) else 1 { step you d }",
    "takes if you + d on mud then 4 else 1 { step you -d }",
    "takes if you + d on mud then 4 else 1 { step box d }\nafter move { try { step you right } }",
    "takes if you + d on floor then 1 else 4 { set you + d to floor; step you d }",
    "takes if you on mud then 4 else 1 { step you d }\nminimize moves, time",
    "takes if box on mud then 1 else 4 { step you d }",
    "takes if used then 1 else 4 { step you d; used = true }",
    "takes if you.way == d then 1 else 4 { step you d; you.way = d }",
    "takes if moves % 2 == 0 then 4 else 1 { step you d }",
    "takes if blocked(you, -d) then 1 else 4 { step you d }",
];

/// A clock can follow the first eleven.
const GATES: &[&str] = &[
    "blocks unless time % 3 == 0",
    "blocks unless time % 2 == 0",
    "blocks if moves % 4 < 3",
    "blocks unless time % 3 == value(this)",
    "blocks if (time + this.col) % 3 > 0",
    "blocks unless time % (2 + value(this)) == 0",
    "blocks if time > 4",
    "blocks if time < 5 or time % 2 == 1",
    "blocks unless time % 2 == 0 on bump { stop }",
    "blocks unless time % 3 == 0 on leave { if not used { used = true; stop } }",
    "blocks unless time % 3 == 0 on bump { try { step box heading } }",
    "blocks unless time % 3 == 0 on bump { become floor }",
    "blocks unless time % 3 == 0 on bump { time += 1 }",
    "blocks unless time % 3 == 0 or used on bump { used = true }",
    "blocks unless time % 3 == 0 or heading == left",
    "blocks unless time % 3 == 0 or mover on mud",
    "blocks unless time % 3 == 0 or box on mud",
    "blocks unless time % 3 == 0 or moves % 2 == 1",
    "blocks unless time % 3 == 0 or no mud on bump { set mud to floor }",
    "blocks unless old(time % 3 == 0)",
];

/// These bear on whether a turn must take the piece anywhere, and on how long it takes.
const PAUSES: &[&str] = &[
    "",
    "",
    "",
    "move wait { }",
    "move wait takes 2 { }",
    "move wait takes 0 { used = not used }",
    "move lean(d in adjacent) { try { step you d } }",
    "move lean(d in adjacent) { if you on mud { step you d } }",
    "move lean(d in adjacent) { if you on mud { step you d } else { step you -d } }",
    "move lean { step you still }",
    "move plod(d in adjacent) takes 2 { step you d }",
    "move kick(d in adjacent) { step box d }",
    "move wear(d in adjacent) { require you + d on wall; set you + d to floor; step you d }",
];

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
    let (gate, moves, extra) = (GATES[0], pick(rng, MOVES), pick(rng, EXTRAS));
    puzzle_of(rng, *b"@$G#####mm..........", [gate, moves, extra])
}

/// One with tiles that open and shut.
pub fn timed_puzzle(rng: &mut Rng) -> String {
    let moves = if rng.u8(..3) == 0 { pick(rng, MOVES) } else { MOVES[0] };
    let extra = if rng.u8(..5) == 0 { pick(rng, EXTRAS) } else { pick(rng, PAUSES) };
    let gate = pick(rng, GATES);
    puzzle_of(rng, *b"@$G##mm0011122......", [gate, moves, extra])
}

/// One in which steps differ in cost.
pub fn costly_puzzle(rng: &mut Rng) -> String {
    let moves = format!("move go(d in adjacent) {}", pick(rng, FARES));
    // A file has one `minimize` at most, and some of the extras have their own.
    let has_extra = rng.u8(..4) == 0 && !moves.contains("minimize");
    let extra = pick(rng, if has_extra { EXTRAS } else { PAUSES });
    let gate = if rng.u8(..4) == 0 { GATES[2] } else { "" };
    puzzle_of(rng, *b"@$G##mmmmm0122......", [gate, &moves, extra])
}

fn puzzle_of(rng: &mut Rng, mut cells: [u8; 20], [gate, moves, extra]: [&str; 3]) -> String {
    rng.shuffle(&mut cells);
    let rows = cells.as_chunks::<5>().0.iter().map(|row| String::from_utf8_lossy(row) + "\n");
    format!(
        "{}\nvar used: bool = false\nvar facing: adjacent = right\ntile floor '.'\n\
         tile wall '#' blocks\ntile mud 'm' {}\ntile gate '0'..='2' {gate}\ntile goal 'G'\n\
         piece you '@' with way: adjacent = left\n\
         piece box '$' on bump by you {{ step this heading }}\n{moves}\n{extra}\nwin when {}\n\
         level {{ map \"\"\"\n{}\"\"\" }}",
        pick(rng, BOARDS),
        pick(rng, MUD),
        pick(rng, GOALS),
        rows.collect::<String>(),
    )
}

/// Goes through the first states of a level. If it has a compass, says whether that has a clock.
fn assert_steady(level: &Level, text: &str) -> Option<bool> {
    let mut has_clock = None;
    widening(level, |layout, opening| {
        let Ok(compass) = Compass::new(layout, opening, u64::MAX) else { return Ok(()) };
        has_clock = Some(compass.meter.is_some());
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
    has_clock
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_gaits() {
    for invent in [puzzle, timed_puzzle, costly_puzzle] {
        for_each_invented(invent, |text| {
            let [(written, level)] = &levels(text)[..] else { panic!("{text}") };
            assert_agreement(written, level, 1500, text);
        });
    }
}

#[test]
fn no_invented_turn_brings_a_compass_nearer_by_more_than_it_costs() {
    let mut clocks = Vec::new();
    for seed in seeds() {
        let mut rng = Rng::with_seed(seed);
        let inventors = [puzzle, puzzle, inventor::puzzle].into_iter();
        let inventors = inventors.chain([timed_puzzle, timed_puzzle, costly_puzzle].repeat(4));
        for text in inventors.map(|invent| invent(&mut rng)) {
            let text = format!("// seed {seed}\n{text}");
            stacker::grow(STACK_BYTES, || {
                clocks.extend(levels(&text).iter().filter_map(|it| assert_steady(&it.1, &text)))
            });
        }
    }
    for has_clock in [false, true] {
        let guided = clocks.iter().filter(|&&it| it == has_clock).count();
        assert!(guided >= seeds().count() / 3, "only {guided} had a compass: {has_clock}");
    }
}

#[test]
fn a_compass_counts_what_each_step_costs() {
    for (mud, takes) in [
        ("on enter { time += 2 }", ""),
        ("", "takes if you + d on mud then 3 else 1"),
        ("", "takes 1 + 2 * count(c in mud where c == you.cell + d)"),
    ] {
        let text = format!(
            "tile floor '.'\ntile mud 'm' {mud}\ntile goal 'G'\npiece you '@'\nwin when you on goal\n\
             move go(d in orthogonal) {takes} {{ step you d }}\n\
             level {{ map \"\"\"\n@mmG\n.m..\n\"\"\" }}"
        );
        assert_eq!(bound_at_the_start(&text), Some(7), "{text}");
    }
}

/// Each `takes` goes through all the cells.
#[test]
fn a_compass_keeps_to_its_effort() {
    let text = "tile floor\npiece you\nwin when you on cell(9, 9)\n\
        move go(d in orthogonal) takes if (sum c in cells: (if c.col == you.col then 1 else 0)) > 5 then 10 else 1 { step you d }\n\
        level { rows = 10; cols = 10; add you at cell(0, 0) }";
    let [(_, level)] = &levels(text)[..] else { panic!("{text}") };
    widening(level, |layout, opening| {
        let start = layout.pack_opening(opening)?;
        for (effort, bound) in [(0, 18), (500, 18), (u64::MAX, 180)] {
            let compass = Compass::new(layout, opening, effort).ok().unwrap();
            assert_eq!(compass.remaining(start.words()), Some(bound));
            assert_eq!(compass.wants.is_some_and(|wanted| wanted > effort), bound == 18);
        }
        Ok(())
    });
}

fn bound_at_the_start(text: &str) -> Option<u64> {
    let [(_, level)] = &levels(text)[..] else { panic!("{text}") };
    let mut remaining = None;
    widening(level, |layout, opening| {
        // This asks for any period to be stored.
        let (start, mut next) = (layout.pack_opening(opening)?, Successors::default());
        Direct::new(layout, Mechanisms::default()).expand(start.words(), 0, &mut next)?;
        remaining = Compass::new(layout, opening, u64::MAX).ok().unwrap().remaining(start.words());
        Ok(())
    });
    remaining
}

/// Each stone is an odd number of steps away, so it is never reached while it is gone.
#[test]
fn a_compass_knows_that_tiles_never_open_in_time() {
    let text = "tile floor '.'\ntile stone '#' blocks unless time % 2 == 0\ntile goal 'G'\n\
        piece you '@'\npiece box '$' on bump { step this heading }\nwin when you on goal\n\
        move go(d in orthogonal) { step you d }\nlevel { map \"\"\"\n@#G\n..#\n.$.\n\"\"\" }";
    for (wait, expected) in [("", None), ("move wait { }", Some(3))] {
        assert_eq!(bound_at_the_start(&format!("{text}\n{wait}")), expected);
    }
}
