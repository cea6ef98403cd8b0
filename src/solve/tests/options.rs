//! Invents puzzles with rules that params turn on and off, and with counts of generous types.

use fastrand::Rng;

use super::{
    agree_without_layers, assert_answer, assert_common, for_each_invented, levels, options, pick,
    random_map,
};
use crate::compile::Mechanisms;
use crate::rules::Rewrite;
use crate::solve::stand_in::stand_in_for;
use crate::solve::{Substitute, explain, solve};
use crate::world::Domain;

const RULES: &[&str] = &[
    "lose when hard and moves > 3",
    "lose when extra > 0 and you.row == extra",
    "lose when not hard and n == 2",
    "after move { if hard { set you.cell + left to wall } else { time += extra } }",
    "after move { require hard or extra == 0 or you.col != old(you.col) }",
    "move leap(d in orthogonal where hard) takes 1 + extra { step you 2 * d }",
    "move leap(d in orthogonal) { repeat extra { step you d }; require time % (2 + extra) != 0 }",
    "move hop(d in orthogonal) { require n < extra + 1; n += 1; step you 2 * d }",
    "move hop(d in orthogonal) { n += 2; require n <= 3 and not hard; step you 2 * d }",
    "move hop(d in orthogonal) { if n <= extra { n += 1; step you 2 * d } }",
    "move hop(d in orthogonal) { require n < 2; repeat 3 { n += 1 }; step you 2 * d }",
    "move spend { require n > 0; n -= 1 }",
    "move spend { require n >= extra; n -= extra }",
    "move hop(d in orthogonal) { require n < 3; n -= 1 - extra; step you 2 * d }",
    "move hop(d in orthogonal) { require stock > 0; stock -= 1; step you 2 * d }",
    "move blast(d in orthogonal) { if stock != 0 and you + d in wall { stock -= 1; set you + d to floor } }",
    "start { stock = 1 }\nmove hop(d in orthogonal) { require stock > 0; stock = 0; step you 2 * d }",
    "after move { if time % 2 == 0 and n > 1 { if hard { set you.cell + left to wall } } }",
    "tile gold '2', '9' on enter { n += value(this); become floor }",
    "move refill takes 3 { n = extra + 2 }",
    "move mint { require n < 3; set you.cell + right to coin }",
];
const COINS: &[&str] = &[
    "n += 1; become floor",
    "become floor; n += 2",
    "n += 2 * extra; become floor",
    "n -= 2 + extra; become floor",
    "if hard { n += 1; become floor }",
    "if hard { become floor }; n = min(n + 1, 3)",
];
const GOALS: &[&str] = &["true", "n >= 2", "n == 3", "n > extra", "n == 0 or hard"];

fn puzzle(rng: &mut Rng) -> String {
    let [first, second, coin, goal] = [RULES, RULES, COINS, GOALS].map(|it| pick(rng, it));
    let name = |rule: &'static str| rule.lines().last()?.split(['(', '{']).next();
    let second = if name(first) == name(second) { "" } else { second };
    let has_gold = first.contains("gold") || second.contains("gold");
    let (glyphs, gem) = (if has_gold { &b"....#cg29"[..] } else { b"....#cg" }, rng.u8(1..3));
    let mut level = || {
        let (hard, extra, map) = (rng.bool(), rng.u8(..3), random_map(rng, (3, 4), glyphs, "YG"));
        format!(
            "level {{ hard = {hard}; extra = {extra}; stock = {extra}; map \"\"\"\n{map}\"\"\" }}\n"
        )
    };
    format!(
        "param hard: bool = false\nparam extra: int = 0\nvar n: -100..=100000 = 0\nvar stock: 0..=2 = 0\n\
         tile floor '.'\n\
         tile wall '#' blocks\ntile goal 'G'\ntile coin 'c' on enter {{ {coin} }}\npiece you 'Y'\n\
         piece gem 'g' passable on enter {{ n += {gem}; remove this }}\nmove walk(d in orthogonal) {{ step you d }}\n\
         {first}\n{second}\nwin when you on goal and ({goal})\n{}{}",
        level(),
        level()
    )
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_options() {
    let applied = agree_without_layers(puzzle);
    assert_common(&applied, &["culling"], 200);
    assert_common(&applied, &["cap"], 100);
}

#[test]
fn a_state_holds_only_what_the_level_s_options_and_keys_call_for() {
    let bits = |hard: bool| {
        let text = format!(
            "param hard: bool = {hard}\nvar keys: 0..=1000000 = 0\ntile floor '.' on leave {{ if hard {{ become hole }} }}\n\
             tile hole blocks\ntile key 'k' on enter {{ keys += 1; become floor }}\npiece you 'Y'\n\
             move walk(d in orthogonal) {{ step you d }}\nwin when keys == 3 and you.col == 0\n\
             level {{ map \"\"\"\nY.k.\nk..k\n\"\"\" }}"
        );
        let explained =
            explain(&levels(&text)[0].1, &options(Mechanisms::default(), 1000)).unwrap();
        explained.fields.iter().map(|it| it.bits).sum::<usize>()
    };
    assert_eq!(bits(false), 3 + 2 + 3);
    assert!(bits(true) > bits(false));
}

#[test]
fn a_score_takes_only_the_values_that_its_points_add_up_to() {
    let values = |points: &str| {
        let text = format!(
            "param p: int = 100\nvar n: -9999..=9999 = 50\ntile floor '.'\npiece you 'Y'\n\
             tile coin '1', '7' on enter {{ n {points}; become floor }}\nmove walk {{ step you right }}\n\
             win when n == 250\nlevel {{ map \"\"\"\nY17\n\"\"\" }}"
        );
        Substitute::of(&levels(&text)[0].1, None).ok().unwrap().level.domains.variables[1].clone()
    };
    assert_eq!(values("+= p"), Domain::Listed(vec![50, 150, 250]));
    assert_eq!(values("-= 2 * p"), Domain::Listed(vec![-350, -150, 50]));
    assert_eq!(values("+= value(this)"), Domain::Range(50, 68));
}

#[test]
fn a_stock_that_a_level_lacks_is_left_out_only_if_it_cannot_be_spent() {
    for (guard, is_sound) in [("require keys > 0", true), ("", false)] {
        let text = format!(
            "var keys: 0..=3 = 0\ntile floor '.'\ntile door 'D' blocks unless keys > 0\npiece you 'Y'\n\
             tile slot 's' on enter {{ {guard}\nkeys -= 1 }}\nmove walk(d in {{left, right}}) {{ step you d }}\n\
             win when you.col == 3\nlevel {{ map \"\"\"\nsY..D\n\"\"\" }}"
        );
        let level = &levels(&text)[0].1;
        let culled = stand_in_for(level).inventory.is_some_and(|it| !it.options.is_empty());
        let solved = solve(level, &options(Mechanisms::default(), 100)).is_ok();
        assert_eq!([culled, solved], [is_sound; 2], "{text}");
    }
}

#[test]
fn a_count_has_no_cap_if_what_it_counts_can_count_again() {
    for (triggers, has_cap) in [
        ("on enter { n += 1; remove this }", true),
        ("on enter { n += 1; if n < 3 { stop }; remove this }", false),
        (
            "on enter { n += 1; remove this }\nmove drop(g in {held}) { place g at you + left }",
            false,
        ),
        ("on leave { n += 1; remove this }", false),
        ("on enter { n += 1; remove this }\ntile belt '>' on enter { step mover right }", false),
    ] {
        let text = format!(
            "var n: 0..=1000 = 0\nvar held: gem = gem\ntile floor '.'\npiece you 'Y'\npiece gem 'g' passable {triggers}\n\
             move walk(d in orthogonal) {{ step you d }}\nwin when n == 3\nlevel {{ map \"\"\"\nYg.\n\"\"\" }}"
        );
        assert_eq!(levels(&text)[0].1.rules.stand_in.has(Rewrite::Cap), has_cap, "{text}");
    }
}

#[test]
fn a_fence_that_an_option_shuts_is_still_no_wall_to_a_distance() {
    let rules = "board fenced\nparam shut: bool = true\ntile gate 'g' blocks if shut\ntile gap ' '\n\
                 move walk(d in orthogonal) { step you d }\nwin when distance(you, goal) <= 1";
    assert_answer(rules, "#######\n#Y .gG#\n#######", Some(1));
}

/// A search would mostly hide that, by beginning again under the real rules.
#[test]
fn no_invented_count_passes_its_cap() {
    for_each_invented(puzzle, |text| {
        for (_, level) in levels(text) {
            let Ok(Substitute { level: narrowed, .. }) = Substitute::of(&level, None) else {
                continue;
            };
            let [real, own] =
                [&level, &narrowed].map(|it| solve(it, &options(Mechanisms::NONE, 300)).is_ok());
            assert!(own || !real, "{text}");
        }
    });
}
