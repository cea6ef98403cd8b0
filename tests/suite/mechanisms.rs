//! Which mechanism searches a level, and when it gives way.

use crate::support::{Folder, MAZE, with_level};

/// Those that are used on the puzzle's last level, but for culling, which any unused tile brings about.
pub fn mechanisms(folder: &Folder, puzzle: &str) -> Vec<String> {
    let levels = folder.gridwise(&["explain", "--json", puzzle]).exits(0).json();
    let all = levels.last().unwrap()["mechanisms"].as_array().unwrap();
    all.iter()
        .filter(|it| it["applies"] == true && it["name"] != "culling")
        .map(|it| it["name"].as_str().unwrap().into())
        .collect()
}

#[test]
fn layers_give_way_to_tables_where_they_learn_nothing() {
    let used = |keys: &str, rule: &str| {
        let map = format!("@{keys:.<19}\n{}{:#>20}", "....................\n".repeat(18), "G");
        let rules =
            format!("{MAZE}tile key 'k' on enter {{ become floor; require any key }}\n{rule}");
        mechanisms(&Folder::with(&[("a.puzzle", &with_level(&rules, "", &map))]), "a.puzzle")
    };
    let unlearnable = "after move { require you.row * you.col < 361 }";
    assert_eq!(used("kkk", "after move { require you.row != 19 }"), ["bit-parallel layers"]);
    assert_eq!(used("kkkkkkk", unlearnable)[0], "transition tables");
    // Tables repay only a walker that comes to each cell in many states.
    assert_eq!(used("kk", unlearnable)[0], "bytecode");
}

#[test]
fn layers_give_way_to_bytecode_where_there_are_no_tables() {
    let map = format!("@{}{}", ".".repeat(39), format!("\n{}", ".".repeat(40)).repeat(39));
    let used = |test: &str| {
        let rules = format!("{MAZE}after move {{ require {test} }}");
        mechanisms(&Folder::with(&[("a.puzzle", &with_level(&rules, "", &map))]), "a.puzzle")
    };
    assert_eq!(used("you.row != 7"), ["bit-parallel layers"]);
    assert_eq!(used("you.row * you.col != 7"), ["bytecode"]);
}

#[test]
fn a_piece_that_only_steps_is_guided_without_tables() {
    let map = format!("@{:.<59}{}\n{:.>60}", ".$.$", format!("\n{:.<60}", "").repeat(58), "G");
    let report = |rule: &str, command: &str| {
        let rules = format!("{MAZE}piece box '$' on bump {{ step this heading }}\n{rule}");
        let folder = Folder::with(&[("a.puzzle", &with_level(&rules, "", &map))]);
        folder.gridwise(&[command, "--json", "a.puzzle"]).exits(0).json().remove(0)
    };
    let solved = report("", "solve");
    assert_eq!(solved["answer"], 118);
    assert!(solved["states"].as_u64().unwrap() < 20_000, "{solved}");
    assert_eq!(report("", "explain")["mechanisms"][2]["applies"], true);
    let reply = "after move { for b in box { try { step b up } } }\nmove dash { slide you down }";
    let note = &report(reply, "explain")["mechanisms"][2]["note"];
    assert!(note.as_str().unwrap().contains("plain steps"), "{note}");
}

#[test]
fn layers_serve_patches_of_ice_and_a_look_along_a_line() {
    let used = |floor: &str, rules: &str| {
        let rules = format!(
            "tile floor '.' {floor}\ntile ice '~'\ntile turret '^' blocks\npiece you '@'\n\
             win when you.row == 19\n{rules}"
        );
        let map = format!("@{}{}", ".".repeat(19), "\n....~~...^..~.......".repeat(19));
        mechanisms(&Folder::with(&[("a.puzzle", &with_level(&rules, "", &map))]), "a.puzzle")
    };
    let skate = "move skate(d in orthogonal) { slide you d }";
    assert_eq!(used("stops", skate), ["bit-parallel layers"]);
    assert_eq!(used("", skate), ["bytecode"]);
    let watched = "move walk(d in orthogonal) { step you d }\nafter move {\n\
                   let c = you.cell; while c in floor { c += right }\n\
                   if c in turret and time % 4 == 0 { lose } }";
    assert_eq!(used("", watched), ["bit-parallel layers", "restated losses"]);
}

#[test]
fn layers_serve_a_board_of_another_shape_unless_it_is_small() {
    for board in ["wraps", "hex", "floors"] {
        let used = |side: usize| {
            let rules = format!("board {board}\n{}", MAZE.replace("orthogonal", "adjacent"));
            let map = format!("{:.<side$}", "@") + &format!("\n{}", ".".repeat(side)).repeat(side);
            mechanisms(&Folder::with(&[("a.puzzle", &with_level(&rules, "", &map))]), "a.puzzle")
        };
        assert_eq!([used(10), used(40)], [["bytecode"], ["bit-parallel layers"]], "{board}");
    }
}

#[test]
fn a_loss_that_holds_at_the_start_is_not_restated_and_the_other_rewrites_stay() {
    let rule = "piece post 'x'\nafter move { let c = you.cell; while c in floor { c += left }; if c in wall { lose } }";
    let used = |map: &str| {
        let folder =
            Folder::with(&[("a.puzzle", &with_level(&format!("{MAZE}{rule}"), "expect 1", map))]);
        folder.gridwise(&["test", "a.puzzle"]).exits(0);
        let used = mechanisms(&folder, "a.puzzle");
        ["paving", "restated losses"].map(|name| used.contains(&name.into()))
    };
    assert_eq!(used(".@Gx"), [true, true]);
    assert_eq!(used("#@Gx"), [true, false]);
}

#[test]
fn a_variable_that_a_binder_reads_is_not_called_fresh() {
    let rule = "var last: orthogonal = up\nmove veer(d in orthogonal where d != last) { last = d }";
    let rules = format!("{}{rule}", MAZE.replace("step you d", "step you d; last = d"));
    assert!(rules.contains("step you d; last = d"));
    let folder = Folder::with(&[("a.puzzle", &with_level(&rules, "", "@..G"))]);
    assert!(!folder.gridwise(&["explain", "a.puzzle"]).exits(0).stdout.contains("afresh"));
}

#[test]
fn a_variable_is_left_out_only_if_each_turn_assigns_it_before_reading_it() {
    for (rule, is_scratch) in [
        ("move dash(d in orthogonal) { way = d; slide you way }", true),
        ("move dash(d in orthogonal) { slide you way; way = d }", false),
        ("move dash(d in orthogonal) { way = d }\nafter move { slide you way }", false),
        ("move dash(d in orthogonal) { way = d; slide you old(way) }", false),
    ] {
        let puzzle = with_level(&format!("{MAZE}var way: orthogonal = up\n{rule}"), "", "@..G");
        let folder = Folder::with(&[("a.puzzle", &puzzle)]);
        let is_used = mechanisms(&folder, "a.puzzle").contains(&"scratch variables".into());
        assert_eq!(is_used, is_scratch, "{rule}");
    }
}

#[test]
fn a_scratch_variable_keeps_its_type_and_its_last_value() {
    let run = |values: &str| {
        let rules = format!(
            "tile floor '.'\ntile goal 'G'\npiece you '@'\nvar way: {values} = up\nwin when you on goal\n\
             move walk(d in orthogonal) {{ way = d; step you way }}\noutput \"{{answer}} {{way}}\" else \"no\""
        );
        Folder::with(&[("a.puzzle", &rules), ("in", "@..G\n")]).gridwise(&["run", "a.puzzle", "in"])
    };
    assert_eq!(run("orthogonal").exits(0).stdout, "3 right\n");
    assert!(run("{up, right}").exits(2).stderr.contains("`way`"));
}

#[test]
fn a_scratch_variable_is_out_of_range_even_in_a_move_that_is_refused_or_idle() {
    for rule in [
        "var to: floor = you.cell\nmove hop(c in cells) { to = c; require manhattan(c, you) == 1; place you at to }",
        "var n: 0..=3 = 0\nmove dial { n = 4 }\npiece box on bump { step this heading }\nstart { add box at cell(0, 1) }",
    ] {
        let folder =
            Folder::with(&[("a.puzzle", &with_level(&format!("{MAZE}{rule}"), "", "@...G.#"))]);
        assert!(folder.gridwise(&["solve", "a.puzzle"]).exits(2).stderr.contains("cannot hold"));
    }
}

#[test]
fn a_position_in_numbers_may_leave_the_board_where_a_pawn_cannot() {
    let solve = |columns: &str| {
        let rules = format!(
            "tile floor '.'\nvar r: 0..rows = 0\nvar c: {columns} = 0\nwin when c == 3\n\
             move run {{ while cell(r, c) in floor {{ c += 1 }} }}"
        );
        let folder = Folder::with(&[("a.puzzle", &with_level(&rules, "", "..."))]);
        folder.gridwise(&["solve", "--json", "a.puzzle"])
    };
    assert_eq!(solve("0..=cols").exits(0).json()[0]["answer"], 1);
    solve("0..cols").exits(2);
}

#[test]
fn a_solution_does_not_depend_on_what_an_earlier_level_left_to_recall() {
    let rules = "tile floor '.'\ntile goal 'G'\ntile trap '~'\npiece you '@'\npiece box 'a', 'b'\n\
                 move go(p in you | box, d in adjacent) { repeat manhattan(cell(0, 0), cell(0, 1)) { step p d } }\n\
                 lose when any box on trap\nwin when all box on goal";
    let puzzle = with_level(&with_level(rules, "", "..GG\n@ab~\n...."), "", "..GG\n@..~\na..b");
    let folder = Folder::with(&[("a.puzzle", &puzzle)]);
    let solve = |levels| {
        let arguments = ["solve", "--json", "--jobs", "1", "a.puzzle", "-l", levels];
        let last = folder.gridwise(&arguments).exits(0).json().pop().unwrap();
        (last["moves"].clone(), last["states"].clone())
    };
    assert_eq!(solve("1..2"), solve("2"));
}

#[test]
fn a_route_names_the_same_pieces_after_paving() {
    let rules = "tile floor '.'\ntile goal 'G'\npiece post '#'\npiece ball 'a', 'b'\n\
                 move roll(p in ball, d in orthogonal) { slide p d }\nwin when ball on goal";
    let folder = Folder::with(&[("a.puzzle", &with_level(rules, "", "#a#.#\n#b.G#"))]);
    assert!(mechanisms(&folder, "a.puzzle").contains(&"paving".into()));
    let solved = folder.gridwise(&["solve", "--json", "a.puzzle"]).exits(0).json();
    assert_eq!(solved[0]["moves"], serde_json::json!(["roll(b,right)"]));
}

#[test]
fn kinds_that_differ_only_in_name_are_stored_as_one_set() {
    let run = |command, goal: &str| {
        let rules = format!(
            "tile floor '.'\ntile goal 'G'\npiece red 'r'\npiece blue 'b'\nwin when {goal} on goal\n\
             move roll(p in red | blue, d in orthogonal) {{ slide p d }}"
        );
        let folder = Folder::with(&[("a.puzzle", &with_level(&rules, "", "r..\n.bG"))]);
        folder.gridwise(&[command, "--json", "a.puzzle"]).exits(0).json().remove(0)
    };
    assert!(run("explain", "red | blue").to_string().contains("red | blue (2)"));
    assert_eq!(run("solve", "red | blue")["moves"], serde_json::json!(["roll(blue,right)"]));
    assert_eq!(run("solve", "red")["answer"], 2);
}

#[test]
fn tables_leave_only_the_odd_place_to_the_evaluator() {
    let rules = format!(
        "{MAZE}piece ball 'x'\nmove kick(d in orthogonal) {{ step ball d }}\n\
         move call {{ require you.col == 0; require ball.col == 290; win }}"
    );
    let puzzle = with_level(&rules, "", &format!("@x{}G", ".".repeat(300)));
    let folder = Folder::with(&[("a.puzzle", &puzzle)]);
    assert_eq!(mechanisms(&folder, "a.puzzle"), ["transition tables"]);
    assert_eq!(folder.gridwise(&["solve", "--json", "a.puzzle"]).exits(0).json()[0]["answer"], 290);
}

#[test]
fn one_small_mechanic_keeps_the_layers() {
    let (floor, row) = (".".repeat(37), format!(".{}.\n", "x".repeat(38)));
    let map = format!("@kg{floor}\n{}{floor}..G", row.repeat(38));
    for mechanic in [
        "tile key 'k' on enter { set door to floor }\ntile door 'x' blocks\ntile other 'g'",
        "piece key 'k' passable on enter { remove door }\npiece door 'x'\ntile other 'g'",
        "tile mud 'x', 'k', 'g'\nmeter wet\nminimize time, wet\nafter move { if you on mud { wet += 1 } }",
        "tile mud 'x', 'k', 'g' on enter { wet += 1000 }\nmeter wet\nminimize wet",
        "piece guard 'g'\ntile other 'x', 'k'\nafter move { try { step guard down } }",
        "piece twin 'g'\ntile other 'x', 'k'\nmove both(d in orthogonal) { step you d; step twin -d }",
    ] {
        let puzzle = with_level(&format!("{MAZE}{mechanic}"), "", &map);
        let used = mechanisms(&Folder::with(&[("a.puzzle", &puzzle)]), "a.puzzle");
        assert_eq!(used[0], "bit-parallel layers", "{mechanic}");
    }
}

#[test]
fn layers_learn_a_rule_that_goes_through_the_cameras() {
    let row = format!("{}\n", ".....x....".repeat(4));
    let floor = ".".repeat(39);
    let map = format!("@{floor}\n{}{floor}G", (row + &format!(".{floor}\n").repeat(9)).repeat(4));
    for cameras in [
        "tile camera 'x' blocks\n\
         after move { require no c in camera: c + [left, right][time % 2] == you.cell }",
        "piece camera 'x' with way: orthogonal = up\n\
         after move { for c in camera { c.way = clockwise(c.way) } }\n\
         lose when any c in camera: c + c.way == you.cell",
    ] {
        let puzzle = with_level(&format!("{MAZE}{cameras}"), "", &map);
        let used = mechanisms(&Folder::with(&[("a.puzzle", &puzzle)]), "a.puzzle");
        assert_eq!(used[0], "bit-parallel layers", "{cameras}");
    }
}

#[test]
fn looking_up_an_entry_of_an_array_hides_no_fault_in_takes() {
    let rules = format!(
        "{MAZE}param lanes: [int; 2] = [5, 0]\n\
         move ride(i in 0..2) takes 1 / i {{ require lanes[i] == you.row; step you right }}"
    );
    let folder = Folder::with(&[("a.puzzle", &with_level(&rules, "", "@.G"))]);
    assert!(folder.gridwise(&["solve", "a.puzzle"]).transcript().contains("division_by_zero"));
}

#[test]
fn a_glyph_that_no_rule_reads_makes_no_new_state() {
    let count = |rule: &str| {
        let rules = format!(
            "tile floor '.', ','\ntile goal 'G'\npiece you '@'\n{rule}\n\
             move walk(d in orthogonal) {{ step you d; if you on floor {{ set you.cell to floor }} }}"
        );
        let folder = Folder::with(&[("a.puzzle", &with_level(&rules, "", ",@,G"))]);
        folder.gridwise(&["analyze", "--json", "a.puzzle"]).exits(0).json()[0]["states"].clone()
    };
    assert_eq!(count("win when you on goal"), 4);
    assert_eq!(count("win when you on goal and glyph(cell(0, 0)) != 'G'"), 10);
}

#[test]
fn a_lower_bound_allows_for_a_free_move_not_yet_met() {
    let rules =
        format!("{MAZE}tile ice 'i'\nmove skate takes 0 {{ require you on ice; step you right }}");
    let folder = Folder::with(&[("a.puzzle", &with_level(&rules, "", "@.iG"))]);
    let given_up = folder.gridwise(&["solve", "--json", "--max-states", "2", "a.puzzle"]).json();
    assert_eq!(given_up[0]["lower_bound"], 2);
}

#[test]
fn bytecode_searches_while_slow_tables_are_made() {
    let rules = format!(
        "{MAZE}piece ball 'x' on bump by you {{ slide this heading }}\n\
         move shove(d in orthogonal) {{ slide you d }}"
    );
    let used = |first_row: &str| {
        let map = format!("{first_row}\n..x...x..x.#{}", "\n............".repeat(10));
        mechanisms(&Folder::with(&[("a.puzzle", &with_level(&rules, "", &map))]), "a.puzzle")
    };
    assert_eq!(used("@G.........."), ["bytecode"]);
    assert_eq!(used("@.........#G"), ["transition tables", "derived bounds"]);
}

#[test]
fn layers_keep_their_lower_bound_wherever_a_limit_stops_them() {
    // Each cell is evaluated by itself, and only the hub keeps the layers from giving way.
    let rules = format!(
        "{MAZE}after move {{ require you.row * you.col < 99999 }}\n\
         move jump(c in goal) {{ require you on goal; place you at c }}"
    );
    let line = ".".repeat(99);
    let map = format!("@{line}\n{}{line}G", format!("{line}.\n").repeat(98));
    let folder = Folder::with(&[("a.puzzle", &with_level(&rules, "", &map))]);
    for memory in ["200K", "300K", "400K"] {
        let given_up =
            folder.gridwise(&["solve", "--json", "--max-memory", memory, "a.puzzle"]).json();
        assert!((20..198).contains(&given_up[0]["lower_bound"].as_u64().unwrap()), "{given_up:?}");
    }
}

#[test]
fn a_deadline_in_a_statement_takes_no_room_in_a_state() {
    let rules = format!("{MAZE}after move {{ require time <= 5000 }}");
    let folder = Folder::with(&[("a.puzzle", &with_level(&rules, "", "@..#G"))]);
    assert!(mechanisms(&folder, "a.puzzle").contains(&"restated losses".into()));
    let solved = folder.gridwise(&["solve", "--json", "a.puzzle"]).json();
    assert_eq!(solved[0]["states"], 3, "{solved:?}");
}

#[test]
fn a_large_reserve_is_searched_once_for_each_cell_and_not_by_layers() {
    let rules =
        format!("{MAZE}var fuel: 0..=999 = 999\nafter move {{ require fuel > 0; fuel -= 1 }}");
    let map = format!("{}@{}#G", format!("{}#.\n", ".".repeat(18)).repeat(19), ".".repeat(17));
    let folder = Folder::with(&[("a.puzzle", &with_level(&rules, "", &map))]);
    let solved = folder.gridwise(&["solve", "--json", "a.puzzle"]).json();
    assert_eq!((&solved[0]["status"], &solved[0]["states"]), (&"unsolvable".into(), &360.into()));
}

#[test]
fn a_counter_that_nothing_guards_still_leaves_its_type() {
    let rules = format!("{MAZE}var steps: 0..=99 = 0\nafter move {{ steps += 1 }}");
    let folder = Folder::with(&[("a.puzzle", &with_level(&rules, "", "@.#G"))]);
    let stderr = folder.gridwise(&["solve", "a.puzzle"]).stderr;
    assert!(stderr.contains("100") && stderr.contains("steps"), "{stderr}");
}

#[test]
fn a_long_move_is_cut_at_settled_states() {
    let rules = format!(
        "board wraps\n{MAZE}move run(d in orthogonal, n in 1..=99) {{ repeat n {{ step you d }} }}"
    );
    let map = format!("{}@{}", format!("{}#\n", ".".repeat(39)).repeat(39), ".".repeat(39));
    let folder = Folder::with(&[("a.puzzle", &with_level(&rules, "", &map))]);
    assert_eq!(mechanisms(&folder, "a.puzzle"), ["bytecode", "settled states"]);
}

/// What `explain` says of one mechanism, where a robot slides among others on an open board.
fn note_on_robots(rules: &str, name: &str) -> serde_json::Value {
    let rules = format!(
        "tile floor '.'\ntile wall '#' blocks\ntile goal 'G'\npiece you '@'\npiece robot 'r'\n\
         piece guard 'g' passable with way: {{left, right}} = right\nwin when you on goal\n{rules}"
    );
    let map = "@....#r\n.#.....\ng...#..\n..#...#\nr....#G";
    let folder = Folder::with(&[("a.puzzle", &with_level(&rules, "", map))]);
    let report = folder.gridwise(&["explain", "--json", "a.puzzle"]).exits(0).json().remove(0);
    let notes = report["mechanisms"].as_array().unwrap();
    notes.iter().find(|it| it["name"] == name).cloned().unwrap_or_default()
}

#[test]
fn a_patrol_is_run_apart_from_the_tables_wherever_it_is_written() {
    let launch = "move launch(p in you | robot, d in orthogonal) { slide p d";
    let patrol = "for g in guard { try { step g g.way } else { g.way = -g.way } }";
    let swap = "lose when any g in guard: you on old(g.cell) and g on old(you.cell)";
    for rules in [
        format!("{launch} }}\nafter move {{ {patrol} }}"),
        format!("{launch} }}\nafter move {{ {patrol} }}\n{swap}"),
        format!("{launch}; {patrol} }}"),
    ] {
        assert_eq!(note_on_robots(&rules, "replies")["applies"], true, "{rules}");
    }
    let costly =
        format!("{launch} }}\nafter move {{ {patrol}\nfor r in robot {{ time += r.row }} }}");
    let note = note_on_robots(&costly, "replies");
    assert_eq!(note["applies"], false);
    assert!(note["rule"].to_string().contains("time += r.row"), "{note}");
}

#[test]
fn explain_names_a_variable_that_multiplies_the_rows() {
    let rules = "var clock: 0..40 = 0\n\
                 move launch(p in you | robot, d in orthogonal) { clock = (clock + d.row) % 40; require clock != 39; slide p d }";
    let note = note_on_robots(rules, "transition tables");
    assert!(note["note"].as_str().unwrap().contains("for each value of this"), "{note}");
    assert!(note["rule"].to_string().contains("var clock"), "{note}");
}

#[test]
fn only_the_walls_beside_bombs_are_stored_unless_others_change_too() {
    let map = format!("@.B.B.B.B.GB{}", "\n############".repeat(20));
    let report = |rule: &str| {
        let rules = format!("{MAZE}tile bomb 'B' on enter {{ set this + down to floor }}\n{rule}");
        let folder = Folder::with(&[("a.puzzle", &with_level(&rules, "expect 10", &map))]);
        folder.gridwise(&["test", "a.puzzle"]).exits(0);
        folder.gridwise(&["explain", "a.puzzle"]).exits(0).stdout
    };
    assert!(report("").contains("wall (5 cells)"));
    assert!(
        report("move dig { require you.col == 9; set you + 9 * down to floor }")
            .contains("wall (240 cells)")
    );
}

#[test]
fn a_level_that_lacks_what_the_goal_needs_is_not_searched() {
    let boxes = "piece box '$' on bump { step this heading }";
    let key = "var has: bool = false\ntile key 'k' on enter { has = true }";
    let locked = MAZE.replace("you on goal", "you on goal and has");
    for (rules, last) in [(format!("{MAZE}{boxes}"), '.'), (format!("{locked}{boxes}\n{key}"), 'G')]
    {
        let map = format!(".......\n.$.$.$.\n.......\n.$.$.$.\n...@..{last}");
        let folder = Folder::with(&[("a.puzzle", &with_level(&rules, "", &map))]);
        let solved =
            folder.gridwise(&["solve", "--json", "--max-states", "100k", "a.puzzle"]).json();
        assert_eq!(solved[0]["status"], "unsolvable", "{rules}");
    }
}

#[test]
fn ties_take_little_memory_where_every_state_is_on_a_shortest_way() {
    let puzzle = "meter wear\nminimize moves, wear\ntile floor\nvar taken: set of 0..18 = {}\n\
                  move take(i in 0..18) { require i not in taken; taken += i; wear += i }\n\
                  win when count taken == 18\nlevel { rows = 1; cols = 1 }";
    let folder = Folder::with(&[("a.puzzle", puzzle)]);
    let ran = folder.gridwise(&["solve", "--json", "--max-memory", "20M", "a.puzzle"]);
    assert_eq!(ran.exits(0).json()[0]["answer"], 18);
}

#[test]
fn bricks_that_stay_broken_take_no_more_states_than_bricks_that_only_cost_time() {
    let map = format!("@{}{}G", format!("{}\n.", "b".repeat(29)).repeat(29), "b".repeat(28));
    let solved = |after: &str| {
        let rules = format!("{MAZE}tile brick 'b' on enter {{ time += 1{after} }}");
        let folder = Folder::with(&[("a.puzzle", &with_level(&rules, "", &map))]);
        let report = &folder.gridwise(&["solve", "--json", "a.puzzle"]).exits(0).json()[0];
        [report["answer"].clone(), report["states"].clone()]
    };
    assert_eq!(solved("; become floor"), solved(""));
}

#[test]
fn a_knight_that_chooses_its_square_looks_at_only_those_in_reach() {
    let puzzle = "tile square\npiece knight\nwin when knight on cell(399, 399)\n\
        move leap(c in cells where abs(c.row - knight.row) * abs(c.col - knight.col) == 2) { place knight at c }\n\
        level { rows = 400; cols = 400; add knight at cell(0, 0) }";
    assert_eq!(
        mechanisms(&Folder::with(&[("a.puzzle", puzzle)]), "a.puzzle"),
        ["bit-parallel layers"]
    );
}

#[test]
fn a_world_that_moves_by_itself_is_run_in_stages_or_explain_says_why_not() {
    let map =
        format!("@{:.<29}{}\n{:.>30}", "", "\n..s..s..s..s..s..s..s..s..s...".repeat(28), "G");
    let stages = |rule: &str| {
        let rules = format!(
            "{MAZE}piece storm 's' passable\nlose when you on storm\n\
             after move {{ for s in storm {{ place s at cell(s.row, (s.col + 1) % cols) }}; {rule} }}"
        );
        let folder = Folder::with(&[("a.puzzle", &with_level(&rules, "", &map))]);
        let level = folder.gridwise(&["explain", "--json", "a.puzzle"]).exits(0).json().remove(0);
        let notes = level["mechanisms"].as_array().unwrap();
        notes.iter().find(|it| it["name"] == "stages").map(|it| it["applies"] == true)
    };
    assert_eq!(stages(""), Some(true));
    assert_eq!(stages("if you + right on storm { try { step you right } }"), Some(true));
    assert_eq!(stages("require you not on old(storm)"), Some(false));
}

#[test]
fn a_limit_on_pushes_does_not_make_them_seem_to_be_most_moves() {
    let rules = "tile floor '.'\ntile goal 'G'\npiece you '@'\nvar pushed: 0..=40 = 0\n\
                 piece box 'x' on bump by you { require pushed < 40; pushed += 1; step this heading }\n\
                 move walk(d in orthogonal) { step you d }\nwin when all box on goal";
    let map = "@.....G\n.x.x...\n..x....\n.x.....\n.......\nG....GG";
    let folder = Folder::with(&[("a.puzzle", &with_level(rules, "", map))]);
    let explained = folder.gridwise(&["explain", "--json", "a.puzzle"]).exits(0).json();
    let bounds = explained[0]["mechanisms"][2]["note"].as_str().unwrap();
    assert!(bounds.contains("guides no A*"), "{bounds}");
}
