//! What `solve` draws, on each kind of board.

use insta::assert_snapshot;

use crate::support::{Folder, MAZE, with_level};

fn solve(rules: &str, map: &str, flags: &[&str]) -> String {
    let folder = Folder::with(&[("a.puzzle", &with_level(rules, "", map))]);
    folder.gridwise(&[&["solve", "a.puzzle"], flags].concat()).exits(0).stdout
}

#[test]
fn routes_on_every_kind_of_board() {
    let on = |board: &str| format!("board {board}\n{}", MAZE.replace("orthogonal", "adjacent"));
    let numbers = MAZE
        .replace("'.'", "0..=20")
        .replace("'#'", "-1")
        .replace("'G'", "100")
        .replace("'@'", "99");
    let wide = MAZE.replace("'#'", "'墙'").replace("'G'", "'🏁'");
    let knight = MAZE.replace("orthogonal", "{2 * up + right, 2 * right + down, 2 * down + left}");
    let cars = "tile road 'o', '.'\npiece red 'A' rigid\npiece car 'B'..='Z' rigid
        move drive(v in red | car, d in orthogonal) { require v + d on v; step v d }
        win when red on cell(0, 3)";
    let pictures = [
        solve(&on("hex"), "@#..\n.#.#\n#..G", &[]),
        solve(&on("wraps"), ".@#G.", &[]),
        solve(&on("floors"), "@.#G\n\n#...", &[]),
        solve(
            &on("fenced").replace("'#'", "'-', '|', '+'"),
            "+-+-+-+\n|@|..G|\n+.+.+-+\n|.....|\n+-+-+-+",
            &[],
        ),
        solve(&numbers, "99 -1 100\n3 12 7", &[]),
        solve(&wide, "@墙🏁\n...", &[]),
        solve(&knight, "....\n...G\n@...", &[]),
        solve(cars, "AAB.\n..B.\n....", &[]),
    ];
    assert_snapshot!(pictures.join("\n"));
}

#[test]
fn steps_show_a_gate_as_it_is_at_each_moment() {
    let rules = MAZE.replace("blocks", "blocks unless time % 2 == 0");
    assert_snapshot!(solve(&rules, "@.#G#", &["--steps"]));
}

#[test]
fn a_big_map_is_cropped_to_its_route_or_left_out() {
    let map = |goal: usize| {
        let mut cells = format!("{}\n", ".".repeat(300)).repeat(300);
        cells.replace_range(150 * 301 + 20..=150 * 301 + 20, "@");
        cells.replace_range(150 * 301 + goal..=150 * 301 + goal, "G");
        cells.trim_end().to_owned()
    };
    assert_snapshot!(solve(MAZE, &map(24), &[]) + &solve(MAZE, &map(290), &[]));
}

#[test]
fn an_unsolvable_level_says_why() {
    let keys = MAZE.replace(
        "win when you on goal",
        "tile key 'k' on enter { become floor }\nwin when no key and you on goal",
    );
    let boxes = MAZE.replace(
        "win when you on goal",
        "piece box '$' on bump by you { step this heading }\nwin when all box on goal",
    );
    let pits = format!("{MAZE}tile pit 'O' kills");
    let one_way = format!("{keys}tile ice '~' on leave {{ become wall }}");
    let reports = [
        solve(&keys, "@k.#k\nG..#.", &[]),
        solve(&boxes, "$...G\n.@$.G", &[]),
        solve(&pits, "@.OG", &[]),
        solve(&one_way, "G@~k", &[]),
        solve(MAZE, "@#G", &[]),
    ];
    assert_snapshot!(reports.join("\n"));
    let counted = boxes.replace("all box on goal", "(count b in box: b on goal) >= 2");
    let report = solve(&counted, "$...G\n.@$.G", &[]);
    assert_eq!(report.matches("never holds").count(), 1, "{report}");
    assert!(report.contains("`(count b in box: b on goal) >= 2` never holds"), "{report}");
}
