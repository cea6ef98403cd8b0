//! A `distance` between two cells is found by a flood from either, and one between sets by a whole field.

use fastrand::Rng;

use super::{for_each_invented, levels, pick};
use crate::eval::game::Game;

fn puzzle(rng: &mut Rng) -> String {
    let board = pick(rng, &["", "board hex"]);
    let through = pick(rng, &["", ", through: floor", ", through: wall | mud"]);
    let mut map = *b"Y######~~~..........";
    rng.shuffle(&mut map);
    let map: Vec<_> = map.chunks(5).map(String::from_utf8_lossy).collect();
    let mut cell = || format!("cell({}, {})", rng.u8(..5), rng.u8(..5));
    let [sources, targets] = [(); 2].map(|()| [(); 6].map(|()| cell()).join(", "));
    // A cell off the board has no route, and so only makes a set of the other.
    format!(
        "{board}\ntile floor '.'\ntile wall '#' blocks\ntile mud '~'\npiece you 'Y'\nwin when false\n\
         move ask(a in {{{sources}}}, b in {{{targets}}}) {{\n\
         require distance(a, b{through}) == distance(a, {{b, cell(9, 9)}}{through})\n\
         require distance(a, b{through}) == distance(b, a{through}) }}\n\
         level {{ map \"\"\"\n{}\n\"\"\" }}",
        map.join("\n")
    )
}

#[test]
fn floods_agree_with_whole_fields_on_invented_mazes() {
    for_each_invented(puzzle, |text| {
        let [(written, _)] = &levels(text)[..] else { panic!("{text}") };
        let attempts = Game::new(written).attempts(&written.initial).unwrap();
        assert!(
            !attempts.is_empty() && attempts.into_iter().all(|it| it.legal().is_some()),
            "{text}"
        );
    });
}

/// Whole tiles take a way of their own, and their fields are shared.
#[test]
fn a_distance_through_tiles_is_that_through_their_cells() {
    let listed = |tiles| format!("(c in {tiles} where c.row >= 0)");
    let tests = [("goal", "floor"), ("goal", "floor | mud"), ("mud", "floor")].map(|(to, tiles)| {
        let [whole, each] = [tiles.into(), listed(tiles)];
        format!("require distance(you, {to}, through: {whole}) == distance(you, {to}, through: {each})")
    });
    let fenced = "+-+-+-+\n|Y|~.G|\n+.+.+.+\n|.....|\n+-+-+-+";
    for (board, map) in [("", "Y~G\n..."), ("board fenced", fenced)] {
        let text = format!(
            "{board}\ntile floor '.'\ntile wall '|', '-', '+' blocks\ntile mud '~'\ntile goal 'G'\n\
             piece you 'Y'\nwin when false\nmove ask {{ {} }}\nlevel {{ map \"\"\"\n{map}\n\"\"\" }}",
            tests.join("; ")
        );
        let [(_, level)] = &levels(&text)[..] else { panic!("{text}") };
        let mut attempts = Game::new(level).attempts(&level.initial).unwrap();
        assert!(attempts.remove(0).legal().is_some(), "{text}");
    }
}

#[test]
fn a_piece_that_wins_off_the_board_is_at_no_finite_distance() {
    let rules = "outside on enter { win }\nmove walk { step you up }\nlose when";
    super::assert_answer(&format!("{rules} distance(you, goal + left + up) == 0"), "YG", Some(1));
    super::assert_answer(
        &format!("{rules} distance(you, cells + up) > 0 and moves > 0"),
        "YG",
        None,
    );
    let rules = "board fenced\nparam shut: bool = false\noutside blocks if shut\ntile gap ' '\n\
                 tile door 'D' on enter { win }\nmove walk { step you right }\n\
                 lose when distance(you, you) > 0";
    super::assert_answer(rules, "#####\n#Y GD\n#####", None);
}
