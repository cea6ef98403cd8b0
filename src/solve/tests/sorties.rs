//! Holds sorties against the plain evaluator. Those of the tests come after a few states.

use fastrand::Rng;

use super::{
    Status, assert_agreement_of, for_each_invented, gaits, levels, options, pick, seeds, solve,
};
use crate::compile::Mechanisms;
use crate::search::Limit;

const RULES: &str = "tile floor '.'\ntile wall '#' blocks\ntile goal 'G'\npiece you '@'\n\
                     var coins: 0..=9 = 1\nwin when you on goal\n";

const MOVES: &[&str] = &[
    "move go(d in orthogonal) { step you d }",
    "move go(d in orthogonal) takes 1 + coins % 2 { step you d }",
    "move go(d in orthogonal) { slide you d }",
];

const TILES: &[&str] = &[
    "on leave { become wall }",
    "on enter { coins += 1; become floor }",
    "blocks if coins == 0 on enter { coins -= 1; become floor }",
    "on enter { time += 2; become floor }",
    "blocks unless time % 3 == 0",
    "on enter { coins = 1 / (coins - 1) }",
    "on enter { set wall to floor }",
];

/// One piece, among tiles that give it many states for each cell.
fn puzzle(rng: &mut Rng) -> String {
    let mut cells = *b"@G####aaaaaabbbb..............";
    rng.shuffle(&mut cells);
    let rows = cells.as_chunks::<6>().0.iter().map(|row| String::from_utf8_lossy(row) + "\n");
    format!(
        "{RULES}{}\ntile a 'a' {}\ntile b 'b' {}\nlevel {{ map \"\"\"\n{}\"\"\" }}",
        pick(rng, MOVES),
        pick(rng, TILES),
        pick(rng, TILES),
        rows.collect::<String>(),
    )
}

/// Beside layers, tables and bytecode in turn.
fn ways() -> [Mechanisms; 3] {
    let all = Mechanisms { stand_in: false, ..Mechanisms::default() };
    [all, Mechanisms { layers: false, ..all }, Mechanisms { layers: false, tables: false, ..all }]
}

#[test]
fn sorties_agree_with_the_evaluator_on_invented_rules() {
    let mut settled = [0; 3];
    for invent in [puzzle, gaits::timed_puzzle, gaits::costly_puzzle] {
        for_each_invented(invent, |text| {
            for (written, level) in levels(text) {
                assert_agreement_of(&ways(), (&written, &level), 400, text);
                for (way, count) in ways().into_iter().zip(&mut settled) {
                    let states = |way| solve(&level, &options(way, 400)).ok().map(|it| it.states);
                    let (with, without) =
                        (states(way), states(Mechanisms { sorties: false, ..way }));
                    assert!(with.is_some() || without.is_none(), "a new fault in {text}");
                    *count += usize::from(with != without);
                }
            }
        });
    }
    assert!(settled.iter().all(|&count| count >= seeds().count() / 10), "only {settled:?}");
}

/// The goal is behind stones that are an odd number of steps away, but vanish only at even times.
#[test]
fn a_better_compass_ends_a_search_through_every_place_of_some_boxes() {
    let text = format!(
        "{RULES}{}\ntile stone 'x' blocks unless time % 2 == 0\npiece box '$' on bump {{ step this heading }}\n\
         level {{ map \"\"\"\n@......\n.$.$.$.\n.......\n.$.$...\n.......\n......x\n.....xG\n\"\"\" }}",
        MOVES[0],
    );
    let [(_, level)] = &levels(&text)[..] else { panic!("{text}") };
    let status = |way| solve(level, &options(way, 3000)).ok().map(|it| it.status);
    assert!(matches!(status(ways()[2]), Some(Status::Unsolvable)));
    let alone = status(Mechanisms { sorties: false, ..ways()[2] });
    assert!(matches!(alone, Some(Status::GaveUp { limit: Limit::States, .. })));
}

#[test]
fn a_sortie_crosses_a_floor_that_crumbles_in_too_many_ways() {
    let row = ".x.x.x.x.x.x\n";
    let text = format!(
        "{RULES}{}\ntile cracked 'x' {}\nlevel {{ map \"\"\"\n@{}{}...........G\n\"\"\" }}",
        MOVES[0],
        TILES[0],
        &row[1..],
        row.repeat(8),
    );
    let [(_, level)] = &levels(&text)[..] else { panic!("{text}") };
    for way in ways() {
        let status = |way| solve(level, &options(way, 3000)).ok().map(|it| it.status);
        assert!(matches!(status(way), Some(Status::Solved(it)) if it.answer == 20), "{way:?}");
        let alone = status(Mechanisms { sorties: false, ..way });
        assert!(matches!(alone, Some(Status::GaveUp { limit: Limit::States, .. })), "{way:?}");
    }
}
