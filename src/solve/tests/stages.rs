//! Invents worlds that go on by themselves in `after move`, and that may or may not look at the player.

use fastrand::Rng;

use super::reference::Truth;
use super::{
    assert_agreement, assert_answer, explain, for_each_invented, levels, options, pick, random_map,
};
use crate::compile::Mechanisms;

const WORLDS: &[&str] = &[
    "for s in storm { place s at cell(s.row, (s.col + 1) % cols) }",
    "for s in storm { try { step s s.way } else { s.way = -s.way } }",
    "for s in storm { s.way = clockwise(s.way); try { step s s.way } }",
    "if time % 2 == 0 { try { step storm left } else { try { step storm down } } }",
    "try { step guard right } else { place guard at cell(guard.row, 0) }",
    "for s in shot { try { step s right } else { remove s } }; if time % 3 == 0 { add shot at gun }",
    "remove shot; if n == 0 { add shot at (c in cells where storm on c + up) }",
    "remove shot; add shot at (c in cells where you on c + right)",
    "n = (n + 1) % 3; if n == 0 { set ice to gun } else { set gun to ice }",
    "if time < 4 { for c in gun where c + right in floor { set c + right to ice } }",
    "for s in storm { require s not on ice or n != 2; try { step s down } else { try { step s 2 * up } } }",
    "for s in storm { try { step s (if s.col < you.col then right else left) } }",
    "if n == 1 { for s in storm { try { step s up } } } else { for s in storm { try { step s down } } }",
    "for s in storm { try { step s right } }; if all s in storm: s.col == cols - 1 { lose }",
    "for s in storm { if you on s { try { step you s.way } }; try { step s s.way } else { s.way = -s.way } }",
    "for s in storm where you on s { try { step you left } else { lose } }; for s in storm { try { step s left } }",
    "let far = n == 1; for s in storm { try { step s up } }; if far { try { step you down } }; n = (n + 1) % 3; try { step guard left }",
    "set ice to floor; n = (n + 1) % 3; for c in cells where c in floor and (c.row + c.col + n) % 3 == 0 { set c to ice }",
    "let was = wall; set was to floor; for c in was where c + left in floor | ice { set c + left to wall }; set (c in floor where c.col == cols - 1 and c.row == n) to wall",
    "set (c in floor where c.row < time / 2 - 1) to wall",
    "for c in floor where (c + right in ice or c + down in ice) and c.row != n { set c to ice }; if you on gun { set ice to floor }",
    "for g in gun { let c = g + left; while c in floor and c.col > 0 { if you on c and time % 3 == 0 { lose }; c += left } }",
    "if you on gun { for s in storm { s.way = -s.way } }; require no s in storm: s on you + s.way",
    "for s in storm { try { step s left } }; if time > 9 { lose }",
    "for s in storm { try { step s up } }; if all s in storm: s.row == 0 { win }",
];

const MEETINGS: &[&str] = &[
    "}\nlose when you on storm | shot | guard",
    "}\nlose when any s in storm | shot: manhattan(s, you) <= 1",
    "}\nlose when any s in storm: s.row == you.row and s.col < you.col and n == 0",
    "}\nlose when you on ice or any s in shot: s on you",
    "}\nlose when any s in storm: s on you or s on old(you.cell)",
    "; if you on storm | shot { lose } }",
    "; require you not on storm; if you on goal { win } }",
    "}",
];

const MOVES: &[&str] = &[
    "move walk(d in orthogonal | {still}) { step you d }",
    "move walk(d in orthogonal) { step you d }\nmove flip takes 2 { n = (n + 1) % 3 }",
    "move walk(d in orthogonal | {still}) { step you d; remove (s in storm where s on you + d) }",
    "move walk(d in orthogonal) { step you d; require you not on shot; if you on gun { win } }",
    "move walk(d in orthogonal | {still}) { step you d; if you on ice { set you.cell to floor } }",
    "move walk(d in orthogonal) takes 1 + n { step you d; require you + d not on ice }\nmove warp(c in gun) { place you at c }",
    "move walk(d in orthogonal) { step you d }\nmove drop { require no shot; add shot at you.cell }",
];

fn puzzle(rng: &mut Rng) -> String {
    let [world, meeting, moves] = [WORLDS, MEETINGS, MOVES].map(|all| pick(rng, all));
    let board = pick(rng, &["", "", "", "", "board wraps"]);
    let storm =
        pick(rng, &["passable", "passable", "passable", "", "passable on enter by you { lose }"]);
    let gun = pick(rng, &["", "", "on enter { n = 1 }", "on enter by storm { n = you.col % 3 }"]);
    let way = pick(rng, &["right", "right", "(if you.row > 1 then up else down)"]);
    let (rows, cols) = (rng.usize(3..=6), rng.usize(4..=7));
    let map = random_map(rng, (rows, cols), b"...............#st", "YGst>ig");
    format!(
        "{board}\ntile floor '.'\ntile wall '#' blocks\ntile goal 'G'\ntile gun '>' {gun}\ntile ice 'i'\npiece you 'Y'\n\
         piece storm 's', 't' with way: orthogonal = (if glyph(this) == 's' then left else up) {storm}\n\
         piece guard 'g' passable\npiece shot passable with way: orthogonal = {way}\nvar n: 0..=2 = 0\n\
         {moves}\nwin when you on goal\nafter move {{ {world} {meeting}\nlevel {{ map \"\"\"\n{map}\"\"\" }}"
    )
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_worlds() {
    let (mut staged, mut with_shots) = (0, 0);
    for_each_invented(puzzle, |text| {
        let [(written, level)] = &levels(text)[..] else { panic!("{text}") };
        if let Truth::Solved(_) | Truth::Unsolvable = assert_agreement(written, level, 600, text)
            && let Ok(explained) = explain(level, &options(Mechanisms::default(), 1))
            && explained.mechanisms.iter().any(|it| it.applies && it.name == "stages")
        {
            staged += 1;
            with_shots += usize::from(text.contains("add shot at gun"));
        }
    });
    assert!(staged >= 40 && with_shots >= 2, "only {staged} have stages, and {with_shots} shots");
}

#[test]
fn a_deadline_passes_though_the_world_is_as_it_was() {
    let rules = "piece storm 's' passable with way: orthogonal = right\nmove walk(d in orthogonal) { step you d }\n\
                 after move { if time > <last> { lose }; for s in storm { step s s.way; s.way = -s.way } }\nwin when you on goal";
    let map = "Y......G\ns.s.s...";
    assert_answer(&rules.replace("<last>", "7"), map, Some(7));
    assert_answer(&rules.replace("<last>", "6"), map, None);
}

#[test]
fn a_piece_that_is_added_may_take_its_variable_from_the_player() {
    let rules = "piece shot passable with far: bool = you.col == 3\nmove walk(d in orthogonal) { step you d }\n\
                 after move { remove shot; add shot at cell(1, 0) }\nwin when you on goal\nlose when any s in shot: s.far or time > 9";
    assert_answer(rules, "Y....G\n......", None);
}

#[test]
fn a_costly_move_does_not_teach_what_the_world_does_after_a_cheap_one() {
    let rules = "tile gun '>'\npiece shot passable\nmove sleep takes 9 { }\nmove walk(d in orthogonal) { step you d }\n\
                 after move { remove shot; if <test> { add shot at gun } }\nlose when you on shot\nwin when you on goal";
    assert_answer(&rules.replace("<test>", "time >= 8"), "Y.>.G", Some(4));
    assert_answer(&rules.replace("<test>", "time < 8"), "Y.>.G", Some(10));
}

#[test]
fn a_cell_that_one_start_clears_for_good_may_be_as_it_was_in_another() {
    let rules = "tile lava 'L'\ntile spike 's'\ntile pit 'p'\nstart { choose c in lava; set c to floor }\n\
                 after move { for c in spike | pit { if (c.col + time) % 3 == 0 { set c to spike } else { set c to pit } } }\n\
                 move walk(d in orthogonal) { step you d }\nwin when you on goal\nlose when you on lava";
    assert_answer(rules, "#L#######\n.Y..L...G\n#########\nspspspspp", Some(7));
}
