//! Holds every mechanism against the plain evaluator.

mod benchmark;
mod choices;
mod collisions;
mod composer;
mod counters;
mod culls;
mod deadlines;
mod edges;
mod flocks;
mod floods;
mod folds;
mod forks;
mod gaits;
mod habits;
mod indexes;
mod interrupts;
mod inventor;
mod jams;
mod leftovers;
mod letters;
mod mechanics;
mod modes;
mod neighbourhoods;
mod options;
mod orders;
mod pads;
mod plots;
mod records;
mod reference;
mod replies;
mod reserves;
mod routines;
mod runs;
mod scouts;
mod series;
mod shoves;
mod shuffles;
mod sieves;
mod sorties;
mod spreads;
mod stages;
mod swaps;
mod ties;
mod tolls;
mod trails;
mod walkers;

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Failure, Options, Report, Solution, Status, Substitute, explain, solve, solve_from};
use crate::compile::Mechanisms;
use crate::diagnostic::Sources;
use crate::eval::Outcome;
use crate::eval::game::Game;
use crate::level::Loader;
use crate::rules::{Rewrite, Rules, Value};
use crate::search::Limits;
use crate::world::Level;
use crate::{bundled, check};
use reference::{Truth, totals, truth};

/// Each good level of a file, under the rules as written and as simplified.
fn levels(text: &str) -> Vec<(Level, Level)> {
    let mut sources = Sources::default();
    let file = sources.add("test.puzzle", text.into());
    let Some(rules) = check::lower(&mut sources, file, &check::from_disk).0 else {
        return Vec::new();
    };
    let count = rules.levels.len();
    let mut loader = |rules: Rules| Loader::new(Arc::new(rules), &mut sources, &[]).unwrap();
    let (written, simplified) = (loader(rules.clone().unsimplified()), loader(rules.simplify()));
    let both = |index| {
        let level = written.block(index).ok()?;
        let refused = |faults| panic!("only the simplified rules refuse it: {faults:?}\n{text}");
        Some((level, simplified.block(index).unwrap_or_else(refused)))
    };
    (0..count).filter_map(both).collect()
}

fn every_way() -> [Mechanisms; 7] {
    // A sortie would often be done before the mechanism under test is.
    let usual = Mechanisms { sorties: false, ..Mechanisms::default() };
    let all = Mechanisms { stand_in: false, ..usual };
    let tables = Mechanisms { layers: false, ..all };
    [
        usual,
        all,
        tables,
        Mechanisms { bounds: false, ..tables },
        Mechanisms { tables: false, ..tables },
        Mechanisms { tables: false, bytecode: false, ..tables },
        Mechanisms::NONE,
    ]
}

fn options(mechanisms: Mechanisms, max_states: u64) -> Options {
    Options { mechanisms, limits: Limits { max_states: Some(max_states), ..Limits::default() } }
}

/// Gives the truth that every way of solving the level agreed with.
fn assert_agreement(written: &Level, level: &Level, max_states: usize, text: &str) -> Truth {
    assert_agreement_of(&every_way(), (written, level), max_states, text)
}

fn assert_agreement_of(
    ways: &[Mechanisms],
    (written, level): (&Level, &Level),
    max_states: usize,
    text: &str,
) -> Truth {
    let truth = truth(written, max_states);
    let mut answers = Vec::new();
    let is_distinct = |it: &Mechanisms| !it.stand_in || Substitute::of(level, None).is_ok();
    for mechanisms in ways
        .iter()
        .copied()
        .filter(is_distinct)
        .filter(|_| !matches!(truth, Truth::Fault | Truth::TooWide))
    {
        let context = format!("level {} with {mechanisms:?} in\n{text}", level.number);
        let solved = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            solve(level, &options(mechanisms, 4 * max_states as u64))
        }));
        let answer = match solved
            .unwrap_or_else(|_| panic!("{context}"))
            .map(|report| report.status)
        {
            Ok(Status::Solved(solution)) => {
                let (mut game, mut state, mut outcome) =
                    (Game::new(written), written.initial.clone(), Outcome::Playing);
                for (index, action) in solution.route.iter().enumerate() {
                    if mechanisms.stand_in && index == solution.route.len() / 2 && index > 0 {
                        let rest =
                            solve_from(level, &state, &options(mechanisms, 4 * max_states as u64));
                        assert_finishes(rest, &solution, &context);
                    }
                    assert_eq!(outcome, Outcome::Playing, "{context}");
                    let turn = game.play(&state, action).unwrap().legal().expect(&context);
                    (state, outcome) = (turn.state, turn.outcome);
                }
                assert_eq!((outcome, &state), (Outcome::Won, &solution.end), "{context}");
                let bare = super::answer(level, &options(mechanisms, 4 * max_states as u64))
                    .unwrap()
                    .status;
                assert!(
                    matches!(bare, Status::Solved(bare) if bare == solution.answer),
                    "{context}"
                );
                Truth::Solved(totals(level, &state))
            }
            Ok(Status::Unsolvable) => Truth::Unsolvable,
            Ok(Status::GaveUp { .. }) => continue,
            // A search may meet a fault that the reference stopped short of.
            Err(_) if truth != Truth::Unsolvable => continue,
            Err(failure) => panic!("{:?} on {context}", failure.fault),
        };
        match (&truth, &answer) {
            (Truth::AtLeast(least), Truth::Solved(found)) => assert!(found >= least, "{context}"),
            (Truth::AtLeast(_), _) => {}
            _ => assert_eq!(answer, truth, "{context}"),
        }
        answers.push(answer);
        assert_eq!(answers.first(), answers.last(), "{context}");
    }
    // An invented `estimate` may be too high, and a bound that rests on it then is too.
    if let Truth::Solved(totals) = &truth
        && let Ok(Report { status: Status::GaveUp { lower_bound, .. }, .. }) =
            solve(level, &options(Mechanisms { estimate: false, ..Mechanisms::default() }, 12))
    {
        assert!(
            lower_bound as Value <= totals[0],
            "{lower_bound} on level {} of\n{text}",
            level.number
        );
    }
    truth
}

/// Takes a search from the middle of a best solution. It may meet a fault or a limit that that did not.
fn assert_finishes(rest: Result<Report, Box<Failure>>, whole: &Solution, context: &str) {
    match rest.map(|report| report.status) {
        Ok(Status::Solved(rest)) => assert_eq!(rest.answer, whole.answer, "midway on {context}"),
        Ok(Status::Unsolvable) => panic!("unsolvable midway on {context}"),
        Ok(Status::GaveUp { .. }) | Err(_) => {}
    }
}

/// For a case that invented puzzles seldom come to. The map may have `.`, `#`, the goal `G` and `you`, as `Y`.
fn assert_answer(rules: &str, map: &str, answer: Option<Value>) {
    let text = format!(
        "tile floor '.'\ntile wall '#' blocks\ntile goal 'G'\npiece you 'Y'\n{rules}\n\
         level {{ map \"\"\"\n{map}\n\"\"\" }}"
    );
    let [(written, level)] = &levels(&text)[..] else { panic!("{text}") };
    let truth = answer.map_or(Truth::Unsolvable, |answer| Truth::Solved(vec![answer]));
    assert_eq!(assert_agreement(written, level, 500, &text), truth, "{text}");
}

/// Holds the mechanisms against the truth on each level of the puzzles that are invented. Gives the
/// names of those that apply with no layers, for each level whose truth is known.
fn agree_without_layers(invent: fn(&mut fastrand::Rng) -> String) -> Vec<Vec<&'static str>> {
    let (mut applied, tables) = (Vec::new(), Mechanisms { layers: false, ..Mechanisms::default() });
    for_each_invented(invent, |text| {
        for (written, level) in levels(text) {
            if let Truth::Solved(_) | Truth::Unsolvable =
                assert_agreement(&written, &level, 500, text)
                && let Ok(explained) = explain(&level, &options(tables, 1))
            {
                let notes = explained.mechanisms.into_iter().filter(|it| it.applies);
                applied.push(notes.map(|it| it.name).collect());
            }
        }
    });
    applied
}

/// Of the lists that [`agree_without_layers`] gives, at least some must have all of these names.
fn assert_common(applied: &[Vec<&str>], names: &[&str], least: usize) {
    let count = applied.iter().filter(|own| names.iter().all(|name| own.contains(name))).count();
    assert!(count >= least, "{names:?} apply to only {count} levels");
}

/// Checks the puzzle that each seed gives, on as large a stack as the solver has.
fn for_each_invented(invent: fn(&mut fastrand::Rng) -> String, mut check: impl FnMut(&str)) {
    for seed in seeds() {
        let text = format!("// seed {seed}\n{}", invent(&mut fastrand::Rng::with_seed(seed)));
        stacker::grow(super::memory::STACK_BYTES, || check(&text));
    }
}

/// Checks the levels of each invented file in turn. On average, two of them must have a solution.
fn assert_agreement_on_series(invent: fn(&mut fastrand::Rng) -> String) {
    let mut solved = 0;
    for_each_invented(invent, |text| {
        for (written, level) in levels(text) {
            let truth = assert_agreement(&written, &level, 400, text);
            solved += usize::from(matches!(truth, Truth::Solved(_)));
        }
    });
    assert!(solved >= 2 * seeds().count(), "only {solved} were solved");
}

fn pick<T: Copy>(rng: &mut fastrand::Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())]
}

/// Its cells are picked from `odds`, but for one of each glyph that it `must` have.
fn random_map(
    rng: &mut fastrand::Rng,
    (rows, cols): (usize, usize),
    odds: &[u8],
    must: &str,
) -> String {
    let mut map: Vec<_> = (0..rows * cols).map(|_| pick(rng, odds) as char).collect();
    map.iter_mut().zip(must.chars()).for_each(|(cell, glyph)| *cell = glyph);
    rng.shuffle(&mut map);
    map.chunks(cols).flat_map(|row| row.iter().chain(&['\n'])).collect()
}

/// Replaces each mark in turn, so that a part may hold the marks that come after it.
fn filled_in(template: &str, parts: &[(&str, &str)]) -> String {
    parts.iter().fold(template.to_owned(), |rule, (mark, part)| rule.replace(mark, part))
}

/// `GRIDWISE_SEEDS=0..100000 cargo test --release invented` tries more.
fn seeds() -> std::ops::Range<u64> {
    let seeds = std::env::var("GRIDWISE_SEEDS").unwrap_or("0..250".into());
    let (first, end) = seeds.split_once("..").unwrap();
    first.parse().unwrap()..end.parse().unwrap()
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_rules() {
    stacker::grow(super::memory::STACK_BYTES, agree_on_invented_rules);
}

fn agree_on_invented_rules() {
    let mut tally = BTreeMap::new();
    for seed in seeds() {
        let text =
            format!("// seed {seed}\n{}", inventor::puzzle(&mut fastrand::Rng::with_seed(seed)));
        for (written, level) in levels(&text) {
            let truth = match assert_agreement(&written, &level, 400, &text) {
                Truth::Solved(_) => "solved",
                Truth::Unsolvable => "unsolvable",
                _ => continue,
            };
            let notes = explain(&level, &options(Mechanisms::default(), 1))
                .map(|explained| explained.mechanisms);
            let applied =
                notes.into_iter().flatten().filter(|note| note.applies).map(|note| note.name);
            let applied: Vec<_> = applied.collect();
            let (survey, is_layered) =
                (&level.rules.survey, applied.contains(&"bit-parallel layers"));
            let walkers = [
                (!survey.company.is_empty()).then_some("layers with company"),
                survey.coordinates.map(|_| "layers of two numbers"),
            ];
            let walkers = walkers.into_iter().flatten().filter(|_| is_layered);
            applied
                .into_iter()
                .chain(walkers)
                .chain([truth])
                .for_each(|name| *tally.entry(name).or_insert(0) += 1);
        }
    }
    // Agreement means little unless the puzzles are sound and reach every mechanism.
    for name in [
        "solved",
        "unsolvable",
        "bit-parallel layers",
        "layers with company",
        "layers of two numbers",
        "transition tables",
        "derived bounds",
        "bytecode",
        "replies",
        "hubs",
        "culling",
        "paving",
        "restated losses",
        "scratch variables",
        "pawn",
        "prelude",
    ] {
        assert!(tally.get(name).is_some_and(|&count| count >= 10), "{name} is rare in {tally:?}");
    }
    println!("{tally:?}");
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_the_bundled_puzzles() {
    for puzzle in bundled::ALL {
        let levels = levels(puzzle.text);
        assert!(!levels.is_empty(), "{} has no level", puzzle.name);
        for (written, level) in levels {
            let truth = assert_agreement(&written, &level, 2000, puzzle.name);
            assert!(!matches!(truth, Truth::Fault | Truth::TooWide), "{}", puzzle.name);
        }
    }
}

#[test]
fn a_restated_loop_still_meets_a_fault_at_a_piece_that_is_elsewhere() {
    let text = "tile floor '.'\npiece you 'S'\npiece trap 'T' with k: 0..=1 = 0 passable\n\
                move walk { step you right }\nwin when you.col == 9\n\
                after move { for t in trap { if 10 / t.k > 1 and t on you { lose } }; require time < 50 }\n\
                level { map \"\"\"\nS..\n..T\n\"\"\" }";
    let level = &levels(text)[0].1;
    assert!(level.rules.stand_in.has(Rewrite::Losses));
    assert!(solve(level, &options(Mechanisms::default(), 1000)).is_err());
}

#[test]
fn a_state_that_the_tables_leave_to_the_evaluator_still_has_its_results_judged() {
    let text = "tile floor '.'\ntile trap '^'\npiece you 'S'\npiece box '$'\n\
                var done: bool = false\ntile goal 'G' on enter by you { done = true }\n\
                tile lever 'L' on enter { for b in box { try { step b left } } }\n\
                move walk(d in orthogonal) { step you d }\nwin when done\nlose when you on trap\n\
                level { map \"\"\"\n.S^G\n.L^.\n....\n..$$\n\"\"\" }";
    let (written, level) = &levels(text)[0];
    let notes = explain(level, &options(Mechanisms::default(), 1)).unwrap().mechanisms;
    assert!(notes[1].applies && !notes[2].applies);
    assert_eq!(assert_agreement(written, level, 400, text), Truth::Solved(vec![6]));
}

#[test]
fn a_reply_is_remembered_in_states_of_many_words() {
    let text = "tile floor\ntile fire blocks\npiece you\nmove walk(d in orthogonal) { step you d }\nmove wait { }\n\
                after move { if time % 4 == 0 and cols > 0 { set (c in floor where any d in orthogonal: c + d in fire) to fire } }\n\
                lose when you on fire\nwin when cell(4, 3) in fire and you.col == 0\n\
                level { rows = 5; cols = 30; add you at cell(0, 0); set cell(0, 9) to fire }";
    let [(written, level)] = &levels(text)[..] else { panic!("{text}") };
    let tables = Mechanisms { layers: false, ..Mechanisms::default() };
    let explained = explain(level, &options(tables, 1)).unwrap();
    assert!(explained.fields.iter().map(|it| it.bits).sum::<usize>() > 128);
    assert!(
        explained.mechanisms.iter().any(|it| it.applies && it.name == "replies"),
        "{explained:?}"
    );
    assert_eq!(assert_agreement(written, level, 5000, text), Truth::Solved(vec![40]));
}

#[test]
fn thousands_of_passable_pieces_may_step_after_many_more_have_gone() {
    let text = "tile floor\npiece you\npiece shot passable\nmove wait { }\nwin when time >= 12\n\
                after move { step shot right; remove (s in shot where s.col == 1); add shot at (c in cells where c.col == 0) }\n\
                level { rows = 3000; cols = 2; add you at cell(0, 0) }";
    let [(written, _)] = &levels(text)[..] else { panic!("{text}") };
    let (mut game, mut state) = (Game::new(written), written.initial.clone());
    for _ in 0..12 {
        state = game.attempts(&state).unwrap().remove(0).legal().unwrap().state;
    }
    assert_eq!(state.pieces.iter().filter(|piece| piece.in_play()).count(), 3001);
}

#[test]
fn a_rule_may_look_for_the_player_beside_each_of_thousands_of_pieces() {
    let text = "tile floor\npiece you\npiece post passable\nmove walk { step you right }\nwin when you.col == 2\n\
                after move { for p in post { if you on p.cell + 2 * up { lose } } }\n\
                level { rows = 3000; cols = 3; add you at cell(0, 0); add post at (c in cells where c.row > 2) }";
    let [(_, level)] = &levels(text)[..] else { panic!("{text}") };
    let status = solve(level, &options(Mechanisms::default(), 100)).unwrap().status;
    assert!(matches!(status, Status::Solved(Solution { answer: 2, .. })));
}

#[test]
fn whether_a_lone_piece_has_moved_is_asked_alike_in_each_spelling() {
    let rules = "piece box 'b' on bump { step this heading }\nmove walk(d in orthogonal) { step you d }\n\
                 win when box on goal\nafter move { if <test> { time += 10 } }";
    for (test, answer) in [
        ("box.cell != old(box.cell)", 35),
        ("old(box.cell) == box.cell", 25),
        ("box.row > old(box.row)", 15),
        ("box.col == old(box.col)", 35),
        ("box.col >= old(box.col)", 55),
        ("box.row != old(box.col)", 55),
    ] {
        assert_answer(&rules.replace("<test>", test), ".....\n.Y...\n.b...\n...G.", Some(answer));
    }
}

/// Invented boards are too small for a state to be so wide.
#[test]
fn every_mechanism_agrees_with_the_evaluator_where_any_wall_may_go() {
    let mechanics = [
        "move walk(d in orthogonal) { step you d }\nlose when you + up on rubble",
        "move walk(d in orthogonal) { slide you d }\nlose when you + up on rubble",
        "move walk(d in orthogonal) takes 1 + bombs { step you d }",
        "move walk(d in orthogonal) { step you d; require you + left not on rubble }\nestimate manhattan(you, goal) / 2",
    ];
    let mut solved = 0;
    for (seed, mechanic) in (0..8).zip(mechanics.iter().cycle()) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut map = vec![vec!['#'; 28]; 28];
        for row in &mut map[11..17] {
            row[11..17].fill_with(|| if rng.u8(..3) == 0 { '#' } else { '.' });
        }
        (map[12][12], map[15][14]) = ('Y', 'G');
        let map: String = map.iter().flat_map(|row| row.iter().chain(&['\n'])).collect();
        let text = format!(
            "tile floor '.'\ntile wall '#' blocks on bump {{ require bombs > 0; bombs -= 1; become rubble }}\n\
             tile rubble\ntile goal 'G'\npiece you 'Y'\nvar bombs: 0..=2 = 2\n{mechanic}\n\
             win when you on goal\nlevel {{ map \"\"\"\n{map}\"\"\" }}"
        );
        let [(written, level)] = &levels(&text)[..] else { panic!("{text}") };
        let notes = explain(level, &options(Mechanisms::default(), 1)).unwrap().mechanisms;
        assert!(notes.iter().any(|note| note.name == "backdrops"), "{text}");
        solved +=
            usize::from(matches!(assert_agreement(written, level, 3000, &text), Truth::Solved(_)));
    }
    assert!(solved >= 4, "only {solved} were solved");
}

#[test]
fn a_loop_that_runs_away_is_ended_however_many_pieces_each_look_passes_over() {
    let text = "tile floor\npiece you\npiece guard passable\npiece post passable on enter by you { remove this }\n\
                move walk(d in orthogonal) { step you d; repeat 1000000000000 { require you not on guard | post } }\n\
                after move { try { step guard right } }\nwin when you.col == 20\n\
                level { rows = 30; cols = 30; add you at cell(0, 0); add guard at cell(1, 0); add post at (c in cells where c.row > 2) }";
    let failure = solve(&levels(text)[0].1, &options(Mechanisms::default(), 100)).unwrap_err();
    assert_eq!(failure.fault.code, crate::eval::code::TOO_MUCH_WORK);
}
