//! Invents mazes whose cells change as a lone piece goes by, and which may give it a reason to come back.

use fastrand::Rng;

use super::{agree_without_layers, assert_answer, assert_common, levels, pick};
use crate::rules::Rewrite;

/// Each is a tile `m`, with the move that goes with it. These leave a trail that need not be stored.
const FORGETTABLE: &[[&str; 2]] = &[
    ["on enter { time += 2; become floor }", WALK],
    ["on enter { become wall; time += 1 }", WALK],
    ["on enter { time += 2; become floor }", "takes 0 { step you d }"],
    [
        "blocks",
        "takes 0 { step you d }\nmove dig(d in adjacent) { require you + d on m; set you + d to floor }",
    ],
    ["on leave { become wall }", WALK],
    ["on enter { if heading == left { time += 4 }; become other }", WALK],
    ["on enter { require left_over > 1; left_over -= 1; become floor }", WALK],
    ["blocks if used on enter { used = true; become floor }", WALK],
    ["blocks on bump { require left_over > 0; become floor; left_over -= 1 }", WALK],
    ["blocks on bump { if left_over > 0 { left_over -= 1; time += 1; become floor } }", WALK],
    ["", "{ step you d; if you on m { time += 3; set you.cell to floor } }"],
    ["", "{ let c = you + d; step you d; if c in m { time += 3; set c to floor } }"],
    ["on enter { become floor }", "takes if you + d on m then 4 else 1 { step you d }"],
    [
        "blocks",
        "{ if you + d on m { require not used; used = true; set you + d to floor }; step you d }",
    ],
    ["", "{ step you d }\nafter move { if you on m { time += 2; set you to floor } }"],
    [
        "blocks",
        "{ step you d }\nmove dig(d in adjacent) { require you + d on m; set you + d to floor }",
    ],
    [
        "blocks",
        "{ step you d }\nmove dig(e in {left, right} where you + e on m | other) takes 2 { require left_over > 0; set you + e to floor; left_over -= 1 }",
    ],
    [
        "on enter { time += 4 }",
        "takes 2 { step you d }\nmove dig(d in adjacent) { require you + d on m and not used; used = true; set you + d to floor }",
    ],
];
/// With these, something can tell.
const TELLING: &[[&str; 2]] = &[
    [
        "on enter { left_over = 3; become floor }",
        "{ require left_over > 0; left_over -= 1; step you d }",
    ],
    [
        "on enter { left_over += 1; become floor }",
        "{ require left_over in 1..=6; left_over -= 1; step you d }",
    ],
    ["on enter { become floor } on leave { time += 3 }", WALK],
    ["on enter { become other }", "{ step you d; if you on m { time += 3 } }"],
    ["on enter { become floor; if this in m { time += 3 } }", WALK],
    ["on enter { become floor; if glyph(this) == 'm' { time += 3 } }", WALK],
    ["on enter { become floor }", "takes if you on m then 4 else 1 { step you d }"],
    ["on enter { become floor }", "takes if you - d on m then 4 else 1 { step you d }"],
    [
        "on enter { become floor }",
        "{ let e = d; if you + e on m { e = -d; time += 2 }; step you e }",
    ],
    [
        "on enter { become floor }",
        "{ let c = you.cell + d; c -= 2 * d; require c not in m; step you d }",
    ],
    ["on enter { become floor }", "{ step you d; require you + up not on m }"],
    ["on enter { become floor }", "{ step you d }\nlose when you on m"],
    ["on enter { become floor }", "{ step you d; require you not on goal or count m < 3 }"],
    ["on enter { become wall }", "{ step you d; if blocked(you, -d) { time += 2 } }"],
    ["on enter { become goal }", WALK],
    ["on leave { become goal }", WALK],
    ["on leave { become wall }", "{ slide you d }"],
    ["on leave { become wall }", "{ step you d; try { step you d } }"],
    ["blocks on bump { become floor; stop }", WALK],
    ["blocks on bump { become other }", WALK],
    ["blocks on bump { time += mover.col; become floor }", WALK],
    ["blocks on bump { stop }", "{ let c = you + d; step you d; if c on m { set c to floor } }"],
    [
        "on enter { become floor }",
        "{ step you d }\nmove quit(d in adjacent) { require you + d on floor; if you on goal { win }; step you d }",
    ],
    ["blocks on bump { become floor } on bump { time += 2 }", WALK],
    ["blocks unless used on bump { become floor; time += 1 }", WALK],
    ["blocks", "{ if you + d on m { set you + d to other }; step you d }"],
    ["blocks", "{ if you + d on m { set you + d to floor }; time += 1; step you d }"],
    [
        "blocks",
        "{ step you d }\nmove dig(d in adjacent) { require you + 2 * d on m; set you + 2 * d to floor }",
    ],
    [
        "blocks",
        "{ step you d }\nmove dig(d in {2 * left, 2 * right}) { require you + d on m; set you + d to floor }",
    ],
    [
        "blocks",
        "{ step you d }\nmove dig(d in adjacent) { require you + d on m; set you + d to other }",
    ],
    [
        "blocks",
        "{ step you d }\nmove dig(d in adjacent) { require you + d on m; set you + d to floor }\nlose when you.row == 1 and time > 2",
    ],
    [
        "blocks",
        "takes if d == left then 1 else 5 { step you d }\nmove dig(d in adjacent) { require you + d on m; set you + d to floor }",
    ],
    [
        "blocks",
        "{ require d != right; step you d }\nmove dig(d in adjacent) { require you + d on m; set you + d to floor }",
    ],
    ["blocks", "{ step you d; if you + d on m { set you + d to floor } }"],
    ["on enter { time += 2 }", "{ step you d; set you to floor }"],
    ["on enter { require left_over > 0; left_over -= 1; become floor }", "takes 0 { step you d }"],
];
const WALK: &str = "{ step you d }";

/// The later ones can make it worth coming back.
const OTHERS: &[&str] = &[
    "",
    "",
    "on enter { time += 1 }",
    "blocks if heading == up",
    "blocks on bump { stop }",
    "on leave { if heading == up { stop } }",
    "on enter { require left_over > 0; left_over -= 1 }",
    "blocks if time > 4",
    "blocks unless time % 3 == 0",
    "blocks if time < 6",
    "blocks unless used",
    "on enter { used = false }",
    "blocks unless left_over < 3",
];
const EXTRAS: &[&str] = &[
    "",
    "",
    "",
    "move wait { }",
    "lose when time > 9",
    "minimize moves, time",
    "meter paid\nminimize paid\nafter move { if you.row == 1 { paid += 1 } }",
    "board wraps",
    "board hex",
    "move leap(d in adjacent) takes 3 { step you 2 * d }",
];
/// With the traits of the goal.
const GOALS: &[[&str; 2]] = &[
    ["", "win when you on goal"],
    ["", "win when you on goal"],
    ["", "win when you on cell(0, 0)"],
    ["on enter { win }", ""],
    ["", "after move { if you on goal { win } }"],
    ["on enter { if used { win } }", ""],
    [
        "",
        "move end(d in adjacent) takes if you + d on m then 5 else 1 { if you on goal { win }; step you d }",
    ],
    ["", "move end { if you on goal { win } }"],
    ["", "win when you.row + you.col + left_over == 0"],
];

fn rules_of([m, body]: [&str; 2], other: &str, [goal, win]: [&str; 2]) -> String {
    format!(
        "var left_over: 0..=9 = 3\nvar used: bool = false\ntile floor '.'\ntile wall '#' blocks\n\
         tile m 'm' {m}\ntile other 'o' {other}\ntile goal 'G' {goal}\n\
         piece you 'Y', 'M' over m, 'Z' over goal\nmove go(d in adjacent) {body}\n{win}"
    )
}

fn puzzle(rng: &mut Rng) -> String {
    let changes = if rng.bool() { FORGETTABLE } else { TELLING };
    let rules = rules_of(pick(rng, changes), pick(rng, OTHERS), pick(rng, GOALS));
    let mut level = || {
        let mut map = *b"YG##mmmmmooo";
        map[0] = pick(rng, b"YYYMMZ");
        rng.shuffle(&mut map);
        let map: Vec<_> = map.chunks(4).map(String::from_utf8_lossy).collect();
        format!("level {{ map \"\"\"\n{}\n\"\"\" }}", map.join("\n"))
    };
    [rules, level(), level(), level(), pick(rng, EXTRAS).into()].join("\n")
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_trails() {
    assert_common(&agree_without_layers(puzzle), &["trail"], 80);
}

#[test]
fn a_trail_is_left_out_just_where_nothing_can_tell() {
    for (changes, is_left_out) in [(FORGETTABLE, true), (TELLING, false)] {
        for &change in changes {
            let text =
                rules_of(change, OTHERS[2], GOALS[0]) + "\nlevel { map \"\"\"\nYmoG\n\"\"\" }";
            let [(_, level)] = &levels(&text)[..] else { panic!("{text}") };
            assert_eq!(level.rules.stand_in.has(Rewrite::Trail), is_left_out, "{text}");
        }
    }
}

#[test]
fn one_piece_may_gain_by_the_trail_of_another() {
    let rules = "tile mud 'm' on enter { time += 5; become floor }\nwin when any you on goal\n\
                 move go(d in {right}) { step you d }";
    assert_answer(rules, "YYm.G", Some(8));
}

#[test]
fn a_turn_that_enters_no_cell_may_look_at_one_that_has_changed() {
    let walk = "move go(d in orthogonal) { step you d }";
    let quit = "move quit(d in orthogonal) { require you + d on floor; if you on goal { win }; step you d }";
    assert_answer(
        &format!("tile mud 'm' on enter {{ become floor }}\n{walk}\n{quit}"),
        "YmG",
        Some(3),
    );
    let knock = "tile door 'm' blocks on bump { stop }\nwin when you on goal\n\
        move go(d in orthogonal) { let c = you + d; step you d; if c on door { set c to floor } }";
    assert_answer(knock, "YmG", Some(3));
}

#[test]
fn a_walker_may_come_back_to_a_goal_that_it_has_changed() {
    let rules = "tile home 'h' on leave { become goal }\npiece me 'H' over home\n\
                 move go(d in orthogonal) { step me d }\nafter move { if me on goal { win } }";
    assert_answer(rules, "H.", Some(2));
}

#[test]
fn too_high_an_estimate_leads_no_route_back_over_a_trail() {
    let rules = "tile ice '~' on leave { become wall }\nvar fuel: 0..=999999 = 99\nwin when you on goal\n\
                 move walk(d in orthogonal) { require fuel > 0; fuel -= 1; step you d }\n\
                 estimate if you.col == 3 and fuel >= 95 then 50 else 0";
    assert_answer(rules, "Y~~.G", Some(4));
}

#[test]
fn a_choice_on_entering_a_cell_belongs_to_the_step_and_not_to_a_change_before_it() {
    for toll in ["k", "3 - k"] {
        let rules = format!(
            "tile paint\ntile toll 'T' on enter {{ choose k in 1..=2; time += {toll} }}\n\
             move mark(_d in orthogonal) takes 0 {{ set you.cell to paint }}\n\
             move walk(d in orthogonal) {{ step you d }}\nwin when you.cell == cell(0, 3)"
        );
        assert_answer(&rules, "YT.G", Some(4));
    }
}
