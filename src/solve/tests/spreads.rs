//! Invents mazes in which a fire spreads, and rules that look at it at every moment of a turn.

use fastrand::Rng;

use super::{agree_without_layers, assert_answer, assert_common, levels, pick};
use crate::eval::game::Game;
use crate::rules::Rewrite;
use crate::solve::{Options, answer};

/// These take the fire one cell further.
const SPREADS: &[&str] = &[
    "set (c in floor where any e in adjacent: c + e in fire) to fire",
    "set (c in floor | goal where any e in adjacent where c - e on fire) to fire",
    "set (c in cells where c not in wall | other and any e in adjacent: c + e in fire) to fire",
    "set (c in fire, e in adjacent, n in {c + e} where n in floor) to fire",
    "for c in fire, e in adjacent where c + e in floor { set c + e to fire }",
    "for c in fire { for e in adjacent { let n = c + e; if n in floor | goal { set n to fire } } }",
    "for c in floor where any e in adjacent: c + e in fire { set c to fire }",
    "if moves % 2 == 0 { set (c in floor where any e in adjacent: c + e in fire) to fire }",
    "if moves % pace == 0 { set (c in floor where any e in adjacent: c + e in fire) to fire }",
];
/// These only look as if they did.
const OTHERWISE: &[&str] = &[
    "for c in floor { if any e in adjacent: c + e in fire { set c to fire } }",
    "for e in adjacent { for c in fire where c + e in floor { set c + e to fire } }",
    "set (c in floor where any e in {left, right}: c + e in fire) to fire",
    "set (c in floor where all e in adjacent: c + e not in fire) to fire",
    "set (c in floor where any e in adjacent: c + e not in fire) to fire",
    "set (c in floor where any e in adjacent: c + e in fire | wall) to fire",
    "set (c in floor where any e in adjacent: c + e in fire and c - e in fire) to fire",
    "set (c in floor where any e in adjacent: c + e + e in fire) to fire",
    "set (c in floor where c.col > 0 and any e in adjacent: c + e in fire) to fire",
    "set (c in floor | other where any e in adjacent: c + e in fire) to fire",
    "if moves % 2 == 1 { set (c in floor where any e in adjacent: c + e in fire) to fire }",
    "if you.row > 0 { set (c in floor where any e in adjacent: c + e in fire) to fire }",
];
const TURNS: &[&str] = &[
    "move go(d in adjacent) { step you d }\nafter move { spread }",
    "move go(d in adjacent) { step you d }\nmove wait { }\nafter move { spread }",
    "move go(d in adjacent) { spread; step you d }\nmove wait takes 2 { spread }",
    "move go(d in adjacent) { step you d; spread; require you not on fire }",
    "move go(d in adjacent) { slide you d }\nafter move { if you on fire { time += 2 }; spread }",
    "move go(d in adjacent where you + d not on fire) { step you d; spread }",
    "move go(d in adjacent) takes if you + d on floor then 1 else 3 { try { step you d }; spread }",
    "move go(d in adjacent) { require you.cell + d not in fire; step you d }\nafter move { spread }",
    "move go(d in adjacent) { step you d; if you on goal { win } }\nafter move { spread }",
    "move go(d in adjacent) { step you d; spread; try { step you d } }",
    "move go(d in adjacent) { step you d; spread }\nmove rest { }",
    "move go(d in adjacent) { step you d }\nafter move { spread; spread }",
    "move go(d in adjacent) { step you d }\nafter move { spread; try { step you down_left } }",
    "move go(d in adjacent) { require not blocked(you, -d); step you d; spread }",
];
const FIRES: &[&str] = &[
    "",
    "",
    "blocks",
    "kills",
    "stops",
    "on enter { time += 2 }",
    "on leave { time += 2 }",
    "blocks if heading == left on bump { stop }",
    "on enter { if this + heading in fire { win } }",
    "turns right",
];
const LOSSES: &[&str] = &[
    "",
    "lose when you on fire",
    "lose when you on fire",
    "lose when you not on floor | goal | other",
    "lose when you + left on fire",
    "lose when cell(0, 0) in fire",
    "lose when count fire > 6",
    "lose when glyph(you.cell) == 'F'",
    "lose when old(you on fire)",
    "lose when distance(you, fire) < 1",
    "lose when distance(you, cell(0, 0), through: floor) < 2",
];
/// With the traits of the goal.
const GOALS: &[[&str; 2]] = &[
    ["", "win when you on goal"],
    ["", "win when you on goal"],
    ["", "win when you on cell(0, 0) and you + right on fire"],
    ["on enter { win }", ""],
    ["on leave { win }", ""],
    ["on enter { place mover at cell(1, 1) } on enter { win }", ""],
    ["", "outside on enter { win }"],
];
const EXTRAS: &[&str] =
    &["", "", "", "minimize moves, time", "board wraps", "board hex", "lose when time > 6"];

fn rules_of(spread: &str, turn: &str, fire: &str, loss: &str, [goal, win]: [&str; 2]) -> String {
    format!(
        "param pace: int = -3\ntile floor '.'\ntile wall '#' blocks\ntile fire 'F' {fire}\n\
         tile other 'o' on enter {{ time += 1 }}\ntile goal 'G' {goal}\npiece you 'Y'\n\
         rule spread {{ {spread} }}\n{turn}\n{loss}\n{win}"
    )
}

fn puzzle(rng: &mut Rng) -> String {
    let spreads = if rng.u8(..5) > 0 { SPREADS } else { OTHERWISE };
    let (spread, turn) = (pick(rng, spreads), pick(rng, TURNS));
    let rules = rules_of(spread, turn, pick(rng, FIRES), pick(rng, LOSSES), pick(rng, GOALS));
    let mut level = || {
        let mut map = *b"YGFF##oo............";
        map[2] = pick(rng, b"F..");
        rng.shuffle(&mut map);
        let map: Vec<_> = map.chunks(5).map(String::from_utf8_lossy).collect();
        format!("level {{ map \"\"\"\n{}\n\"\"\" }}", map.join("\n"))
    };
    [rules, level(), level(), level(), pick(rng, EXTRAS).into()].join("\n")
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_spreads() {
    assert_common(&agree_without_layers(puzzle), &["spread"], 100);
}

#[test]
fn a_spread_is_known_however_it_is_written() {
    for (spreads, is_left_out) in [(SPREADS, true), (OTHERWISE, false)] {
        for spread in spreads {
            let text = rules_of(spread, TURNS[0], "blocks", LOSSES[1], GOALS[0])
                + "\nlevel { map \"\"\"\nF.YG\n\"\"\" }";
            let [(_, level)] = &levels(&text)[..] else { panic!("{text}") };
            assert_eq!(level.rules.stand_in.has(Rewrite::Spread), is_left_out, "{text}");
        }
    }
}

/// Invented boards fit in one word of cells, and have one floor.
#[test]
fn a_spread_that_looks_only_at_its_edge_goes_as_far_on_any_board() {
    let boards = ["", "board hex", "board wraps", "board floors"];
    for (board, spread) in boards.iter().flat_map(|board| SPREADS.iter().map(move |it| (board, it)))
    {
        let (floors, floor) =
            if board.contains("floors") { ("floors = 3", "1, ") } else { ("", "") };
        let rules = rules_of(spread, "move wait { }\nafter move { spread }", "", "", GOALS[0]);
        let text = format!(
            "{board}\n{rules}\nlevel {{ {floors}\nrows = 6; cols = 70; add you at cell({floor}0, 0)\n\
             set {{cell({floor}0, 63), cell({floor}3, 1)}} to fire }}"
        );
        let [(written, level)] = &levels(&text)[..] else { panic!("{text}") };
        let [plain, narrowed] = [written, level].map(|level| {
            let mut game = Game::new(level);
            let turn = |state, _| game.attempts(&state).unwrap().remove(0).legal().unwrap().state;
            (0..6).fold(level.initial.clone(), turn)
        });
        assert!(plain == narrowed && plain.terrain != written.initial.terrain, "{text}");
    }
}

#[test]
fn a_win_comes_before_the_fire_of_its_turn() {
    let fire = format!("tile fire 'F'\nafter move {{ {} }}", SPREADS[0]);
    let walk = "move go(d in orthogonal) { step you d";
    let rules = format!("{fire}\n{walk}; if you.col == 1 {{ win }} }}\nlose when you on fire");
    assert_answer(&rules, "Y.F", Some(1));
    let exit = "tile exit 'E' on enter { win }";
    let rules = format!("{fire}\n{exit}\n{walk} }}\nlose when you + right on fire");
    assert_answer(&rules, "YE.F", Some(1));
}

#[test]
fn a_trigger_may_put_the_piece_by_the_fire_before_another_wins() {
    let rules = format!(
        "tile fire 'F'\nafter move {{ {} }}\nmove go {{ step you right }}\nlose when you on fire\n\
         tile exit 'E' on enter {{ place mover at cell(0, 3) }} on enter {{ win }}",
        SPREADS[0]
    );
    assert_answer(&rules, "YE#.F", Some(1));
}

#[test]
fn each_move_may_give_one_rule_a_period_of_its_own() {
    for ([left, right], answer) in [([1, 9], Some(4)), ([9, 1], None)] {
        let rules = format!(
            "tile fire 'F'\nrule burn(k) {{ if moves % k == 0 {{ {} }} }}\nlose when you on fire\n\
             move run {{ step you left; burn({left}) }}\nmove walk {{ step you right; burn({right}) }}\n\
             win when you on goal",
            SPREADS[0]
        );
        assert_answer(&rules, "Y...G\n###.#\n###F#", answer);
    }
}

#[test]
fn a_period_of_zero_is_a_fault_though_nothing_looks_at_the_fire() {
    let text = rules_of(SPREADS[8], TURNS[0], "", "", GOALS[0]);
    let level = &levels(&(text + "\nlevel { pace = 0; map \"\"\"\nF#Y.G\n\"\"\" }"))[0].1;
    assert!(level.rules.stand_in.has(Rewrite::Spread));
    assert!(answer(level, &Options::default()).is_err());
}

#[test]
fn of_two_pieces_the_nearer_may_be_where_nothing_burns() {
    let rules = format!(
        "tile fire 'F'\npiece pet 'O' over goal, 'P'\nmove wait {{ }}\nafter move {{ {} }}\n\
         lose when pet on fire\nwin when time > 1",
        SPREADS[0]
    );
    assert_answer(&rules, "FO#P", Some(2));
}
