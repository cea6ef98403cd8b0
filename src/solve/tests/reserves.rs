//! Invents puzzles about a number or two, of which more is always better, always worse, or neither.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use fastrand::Rng;

use super::reference::Truth;
use super::routines::{listed, widening};
use super::{assert_agreement, for_each_invented, inventor, levels, options, pick, seeds};
use crate::compile::{Direct, Layout, Mechanisms, Opening, StoredReserve, Trouble};
use crate::rules::reserves::Better;
use crate::search::{Space, Successors};
use crate::solve::memory::STACK_BYTES;
use crate::solve::{Status, solve};

/// `N` stands for the number, which is from 0 to `top`. `HIGH` and `LOW` are tests, and `DRAIN` and `FILL`
/// change it.
const MECHANICS: &[&str] = &[
    "after move { if you on mud { require HIGH; DRAIN } }",
    "after move { DRAIN }\nlose when LOW",
    "after move { if LOW { lose } else { DRAIN } }",
    "after move { if LOW { require you not on mud } }",
    "after move { if HIGH { lose } }",
    "after move { if you on pump { N = 1 } else if you on mud { if N > 1 { N -= 2 } } }",
    "after move { if you on pump { FILL } }",
    "after move { if you on mud { let had = N; DRAIN; require had > 0 } }",
    "after move { let had = 1; if you on pump { had = N }; if had == 0 { time += 2 } }",
    "after move { if HIGH { require you not on pump } else { lose } }",
    "after move { if LOW { try { step you down } } }",
    "after move { if LOW { require you on mud } else { step you right } }",
    "after move { try { require HIGH } else { try { step you right } } }",
    "after move { try { if LOW { require false }; step you left } }",
    "after move { if you on mud { require N < old(N) or HIGH } }",
    "after move { if you on mud and HIGH { time += 3 } }",
    "move dash(d in orthogonal, n in 1..=N) { repeat n { step you d }; N -= n }",
    "move dash(d in orthogonal, n in N..=3) { repeat n { step you d } }",
    "move dash(d in orthogonal where HIGH) { step you 2 * d; DRAIN }",
    "move dash(d in orthogonal where LOW) { step you 2 * d }",
    "move dash(d in orthogonal) { choose n in 2..=3 where n <= N; step you n * d; N -= n }",
    "move dash(d in orthogonal) { repeat N { step you d } }",
    "move dash(d in orthogonal) takes N { step you 2 * d }",
    "move glide(d in orthogonal) { slide you d }",
    "move bounce(d in orthogonal) { try { step you d } else { step you -3 * d } }",
    "move bounce(d in orthogonal where blocked(you, d)) { step you -3 * d }",
    "move rest takes 2 { FILL }",
    "move rest { while time % 3 != 0 { time += 1; FILL } }",
    "lose when you on mud and LOW",
    "lose when you on pump and HIGH",
    "lose when time > 9",
    "win when you on pump and you.row > 2 and HIGH",
    "win when you on mud and you.col > 2 and LOW",
];

/// For a second number, which a route may have to trade against the first.
const SECOND_MECHANICS: &[&str] = &[
    "after move { if you on floor and you.col % 2 == 0 { require HIGH; DRAIN } }",
    "after move { if you.row < old(you.row) or you on pump { require HIGH; DRAIN } }",
    "after move { if you on mud { FILL } else { require HIGH; DRAIN } }",
    "move leap(d in orthogonal where HIGH) { step you 2 * d; DRAIN }",
];

const GATES: &[&str] = &[
    "blocks if LOW on enter { DRAIN }",
    "blocks unless HIGH on enter { DRAIN }",
    "blocks if HIGH",
    "blocks if LOW on bump { become floor }",
    "on enter { require HIGH; DRAIN }",
    "on enter { if LOW { lose }; DRAIN }",
    "on enter { if LOW { stop }; step mover heading }",
    "on leave { FILL }",
    "turns if HIGH then up else down",
];

/// Of each, the forms that keep to the order of the amounts, and some that do not.
const HIGH: [&[&str]; 2] = [
    &[
        "N > 0",
        "N != 0",
        "N >= 2",
        "N == top",
        "not (2 * N < 3)",
        "1 - N < you.col % 2",
        "N / 2 > 0",
    ],
    &["N == 2", "N % 2 == 1", "N * N > N", "N * -1 > -2", "abs(N - 2) > 0", "6 / (N + 1) > 2"],
];
const LOW: [&[&str]; 2] = [
    &["N == 0", "N <= 1", "N != top", "0 == N", "-N > -2", "min(N, 2) < 2 and you.row > 0"],
    &["N == 1", "N != 2", "N < 1 or N > 2", "(if N > 1 then 0 else N) == 0"],
];
const DRAIN: [&[&str]; 2] = [
    &["N = max(0, N - 1)", "if N > 0 { N -= 1 }", "require N > 0; N -= 1", "N = N / 2"],
    &["N = (N + top) % (top + 1)", "if N > 1 { N -= 2 }", "N = top - N"],
];
const FILL: [&[&str]; 2] = [
    &["N = top", "N = min(top, N + 2)", "if N < top { N += 1 }", "N = 1"],
    &["if N == 0 { N = top }", "if N < 2 { N += 2 }", "N = if N < 2 then top else 2"],
];

/// The declarations, and what `N` is.
const HOLDERS: &[(&str, &str)] = &[
    ("var fuel: 0..=top = 2\npiece you '@'", "fuel"),
    // A state this wide is looked up, not marked.
    (
        "var fuel: 0..=top = 2\npiece you '@'\nvar far: set of 0..70 = {}\nstart { choose n in 0..2; far += n }",
        "fuel",
    ),
    ("piece you '@' with fuel: 0..=top = 2", "you.fuel"),
];

/// A meter can only grow, and be compared.
const OF_A_METER: &[&str] = &[
    "after move { if you on mud { wear += 1 } }",
    "after move { if you on pump { wear += 2; require wear < 5 } }",
    "after move { if you on pump { require wear > 1 } }",
    "after move { if you on mud { require wear % 2 == 0 } }",
    "after move { if you on pump { require time < 5 + you.row } }",
    "move dash(d in orthogonal) { step you 2 * d; wear += 2 }",
    "move dash(d in orthogonal) takes 2 { require time > 3; step you 3 * d }",
    "after move { if you on mud { require moves > 3 } }",
    "lose when time > 14",
    "lose when wear > 3",
    "lose when wear + moves > 12",
];

fn rules(rng: &mut Rng) -> String {
    if rng.u8(..5) == 0 {
        let order = pick(rng, &["time", "time", "time, wear", "wear, time"]);
        let gate = pick(rng, &["blocks if wear >= 2 on enter { wear += 1 }", "blocks if time > 6"]);
        let mechanics = [(); 3].map(|()| pick(rng, OF_A_METER));
        let mechanics = numbered(&mechanics);
        return format!(
            "meter wear\nminimize {order}\npiece you '@'\ntile gate '+' {gate}\n{mechanics}"
        );
    }
    let (declarations, number) = pick(rng, HOLDERS);
    let mut mechanics: Vec<_> = (0..rng.usize(1..=3)).map(|_| pick(rng, MECHANICS)).collect();
    let gate = format!("tile gate '+' {}", pick(rng, GATES));
    mechanics.push(&gate);
    let mut text = about(rng, number, &mechanics.join("\n"));
    if rng.bool() {
        let mechanic = pick(rng, SECOND_MECHANICS);
        text += &format!("\nvar air: 0..=top = 3\n{}", about(rng, "air", mechanic));
    }
    // Where a dash can be free, this would be too high.
    if rng.u8(..3) == 0 && !text.contains("step you 2 * d") {
        text += "\nestimate if you.row < 2 then 1 else 0";
    }
    let text = numbered(&text.lines().collect::<Vec<_>>());
    format!("param top: 3..=5 = {}\n{declarations}\n{text}", rng.u8(3..=5))
}

/// Fills in the tests and changes of a number.
fn about(rng: &mut Rng, number: &str, mechanics: &str) -> String {
    let mut text = mechanics.replace("HIGH", "(HIGH)").replace("LOW", "(LOW)");
    // With the tests exchanged, it is less that tends to be better.
    let [high, low] = if rng.u8(..3) == 0 { [LOW, HIGH] } else { [HIGH, LOW] };
    for (name, forms) in [("HIGH", high), ("LOW", low), ("DRAIN", DRAIN), ("FILL", FILL)] {
        while text.contains(name) {
            let forms = forms[usize::from(rng.u8(..8) == 0)];
            text = text.replacen(name, pick(rng, forms), 1);
        }
    }
    text.replace('N', number)
}

/// Gives each move a name of its own.
fn numbered(mechanics: &[&str]) -> String {
    let numbered = (0..).zip(mechanics).map(|(index, it)| match it.strip_prefix("move ") {
        Some(rest) => format!("move m{index}{rest}\n"),
        None => format!("{it}\n"),
    });
    numbered.collect()
}

fn puzzle(rng: &mut Rng) -> String {
    let level = |rng: &mut Rng| {
        let mut cells: Vec<_> =
            (0..30).map(|_| pick(rng, &[".", ".", ".", "#", "~", "~", "*", "+", "+"])).collect();
        (cells[0], cells[29]) = ("@", "G");
        let map: String = cells.chunks(6).map(|row| row.concat() + "\n").collect();
        format!("level {{ map \"\"\"\n{map}\"\"\" }}\n")
    };
    format!(
        "tile floor '.'\ntile wall '#' blocks\ntile mud '~'\ntile pump '*'\ntile goal 'G'\n{}\
         move walk(d in orthogonal) {{ step you d }}\nwin when you on goal\n{}",
        rules(rng),
        [(); 4].map(|()| level(rng)).concat()
    )
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_reserves() {
    let (mut solved, mut spared) = (0, 0);
    for_each_invented(puzzle, |text| {
        let levels = levels(text);
        assert_eq!(levels.len(), 4, "{text}");
        for (written, level) in levels {
            solved += u64::from(matches!(
                assert_agreement(&written, &level, 600, text),
                Truth::Solved(_)
            ));
            let [with, without] = [true, false].map(|reserves| {
                let mechanisms =
                    Mechanisms { layers: false, bounds: false, reserves, ..Mechanisms::default() };
                let report = solve(&level, &options(mechanisms, 5000)).ok()?;
                (!matches!(report.status, Status::GaveUp { .. })).then_some(report.states)
            });
            spared += u64::from(with.is_some() && with < without);
        }
    });
    let count = seeds().count() as u64;
    assert!(
        solved > count && spared > count / 4,
        "{solved} were solved, and {spared} with fewer states"
    );
}

/// Each way back and forth spends some of both, so that one reserve alone would tell nothing.
#[test]
fn the_states_do_not_grow_with_two_reserves_or_with_one_under_an_estimate() {
    let both = "if d == left { require a > 0; a -= 1 }; if d == right { require b > 0; b -= 1 }";
    let map = format!("@{}\n{}", ".".repeat(7), "........\n".repeat(7));
    let (one, ordered) =
        ("require a > 0; a -= 1", "estimate you.row % 2\nmeter wear\nminimize time, wear");
    let worn = format!("{one}; wear += you.col");
    for (spending, estimate) in [(both, ""), (one, "estimate you.row % 2"), (&worn, ordered)] {
        let text = format!(
            "tile floor '.'\npiece you '@'\nvar a: 0..=250 = 250\nvar b: 0..=250 = 250\n\
             move walk(d in orthogonal) {{ {spending}; step you d }}\n{estimate}\n\
             win when you.row * you.col == 11\nlevel {{ map \"\"\"\n{map}\"\"\" }}"
        );
        let mechanisms = Mechanisms { layers: false, bounds: false, ..Mechanisms::default() };
        let report = solve(&levels(&text)[0].1, &options(mechanisms, 5000)).unwrap();
        assert!(matches!(report.status, Status::Unsolvable), "{text}");
        assert!(report.states < 16 * 64, "{} states in\n{text}", report.states);
    }
}

#[test]
fn layers_come_back_to_a_cell_only_with_more_of_a_reserve() {
    for (first, turn, pump) in
        [(15, "require n > 0; n -= 1", "n = 15"), (0, "n += 1; require n < 15", "n = 0")]
    {
        let text = format!(
            "tile floor '.'\ntile pump 'F' on enter {{ {pump} }}\npiece you '@'\nvar n: 0..=15 = {first}\n\
             move walk(d in orthogonal) {{ {turn}; step you d }}\nwin when you.col == 38\n\
             level {{ map \"\"\"\n@{0}F{0}F{0}.....\n\"\"\" }}",
            ".".repeat(11)
        );
        let [(written, level)] = &levels(&text)[..] else { panic!("{text}") };
        assert_eq!(assert_agreement(written, level, 900, &text), Truth::Solved(vec![38]));
        let ways = options(Mechanisms { sorties: false, ..Mechanisms::default() }, 900);
        assert!(crate::solve::explain(level, &ways).unwrap().mechanisms[0].applies);
        assert!(solve(level, &ways).unwrap().states < 2 * 38, "{text}");
    }
}

/// Checks of some states that each can match every turn of one that is worse. Gives how many pairs it tried.
fn assert_dominance(
    layout: &Layout,
    opening: &Opening,
    StoredReserve { candidate, bits }: StoredReserve,
    text: &str,
) -> Result<u64, Trouble> {
    let Ok(better) = candidate.better else { return Ok(0) };
    let split = |state: &[u64]| {
        let (mut rest, amount) = (state.to_vec(), bits.get(state) as i64);
        bits.put(&mut rest, 0);
        (rest, if better == Better::More { amount } else { -amount })
    };
    let mechanisms = Mechanisms { deadlines: false, hubs: false, ..Mechanisms::default() };
    let (mut direct, words) = (Direct::new(layout, mechanisms), layout.words());
    let (mut open, mut turns) = (listed(&layout.pack_opening(opening)?, words), BTreeMap::new());
    while let Some((state, _)) = open.pop_first().filter(|_| turns.len() < 300) {
        if let Entry::Vacant(entry) = turns.entry(split(&state)) {
            let mut next = Successors::default();
            direct.expand(&state, 0, &mut next)?;
            open.extend(entry.insert((listed(&next, words), next.win)).0.clone());
        }
    }
    let pairs =
        turns.iter().zip(turns.iter().skip(1)).filter(|(worse, better)| worse.0.0 == better.0.0);
    let checked = pairs.inspect(|((state, (results, win)), (_, (own_results, own_win)))| {
        let wins_by = |cost| own_win.is_some_and(|own| own <= cost);
        let is_matched = |(result, cost): &(Vec<u64>, _)| {
            let (rest, amount) = split(result);
            let own = own_results.iter().filter(|own| own.1 == *cost).map(|own| split(&own.0));
            wins_by(*cost) || own.into_iter().any(|own| own.0 == rest && own.1 >= amount)
        };
        assert!(win.is_none_or(wins_by) && results.iter().all(is_matched), "{state:?} in\n{text}");
    });
    Ok(checked.count() as u64)
}

/// A state that is wrongly dropped seldom changes an answer, so this is the stricter test.
#[test]
fn more_of_a_reserve_is_never_worse_in_each_state_of_invented_rules() {
    let mut pairs = 0;
    for seed in seeds() {
        let mut rng = Rng::with_seed(seed);
        let texts = [puzzle, puzzle, puzzle, puzzle, puzzle, inventor::puzzle]
            .map(|invent| invent(&mut rng));
        stacker::grow(STACK_BYTES, || {
            for text in &texts {
                for (_, level) in levels(text) {
                    widening(&level, |layout, opening| {
                        for reserve in StoredReserve::all(layout) {
                            pairs += assert_dominance(layout, opening, reserve, text)?;
                        }
                        Ok(())
                    });
                }
            }
        });
    }
    assert!(pairs > 25 * seeds().count() as u64, "{pairs}");
}
