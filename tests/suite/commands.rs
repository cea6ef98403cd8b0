//! What every command shares: finding files, choosing levels, limits, streams and exit codes.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use insta::assert_snapshot;

use crate::support::{Folder, MAZE, command, gridwise, run, with_level};

/// Each case is one number, and has about its square of states.
const COUNTER: &str = "\
param top: int
var n: 0..=top = 0
var m: 0..=top = 0
tile floor '.'
move more { require n < top; n += 1 }
move other { require m < top; m += 1 }
win when n * m == top * top
input until end { rows = 1; cols = 1; read top }
";

fn maze(input: &str) -> Folder {
    Folder::with(&[("maze.puzzle", MAZE), ("counter.puzzle", COUNTER), ("in.txt", input)])
}

#[test]
fn every_command_has_an_example_and_a_place_in_the_manual() {
    let help = gridwise(&["--help"]).exits(0).stdout;
    let manual = gridwise(&["completions", "man"]).exits(0).stdout;
    let bash = gridwise(&["completions", "bash"]).exits(0).stdout;
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let names: Vec<_> = listed
        .filter_map(|line| line[2..].split(' ').next())
        .filter(|it| !["", "help"].contains(it))
        .collect();
    assert!(names.contains(&"solve"));
    for name in names {
        let help = gridwise(&[name, "--help"]).exits(0).stdout;
        let examples = help.split_once("Example").unwrap_or_else(|| panic!("{help}")).1;
        assert!(examples.contains(&format!("gridwise {name}")), "{help}");
        assert!(manual.contains(&format!(".SH {}\n", name.to_uppercase())) && bash.contains(name));
    }
}

#[test]
fn an_example_is_the_bundled_file() {
    assert!(gridwise(&["examples"]).exits(0).stdout.contains("Swipe Bo"));
    assert_eq!(
        gridwise(&["examples", "sokoban"]).exits(0).stdout,
        include_str!("../../puzzles/sokoban.puzzle")
    );
}

#[test]
fn a_wrong_name_gets_a_suggestion() {
    let folder = maze("");
    folder.write("named.puzzle", format!("{MAZE}level \"first\" {{ map \"\"\"\n@G\n\"\"\" }}"));
    let runs = [
        &["solve", "sokban"][..],
        &["solve", "counter"],
        &["examples", "swipe"],
        &["solve", "maze.puzzle"],
        &["solve", "maze.puzzle", "in.txt"],
        &["solve", "maze.puzzle", "absent.txt"],
        &["solve", "named.puzzle", "--level", "frist"],
        &["solve", "named.puzzle", "--level", "2..3"],
        &["solve", "named.puzzle", "--level", "0"],
    ];
    assert_snapshot!(runs.map(|args| folder.gridwise(args).exits(2).stderr).concat());
}

#[test]
fn levels_are_chosen_by_place_and_then_by_name() {
    let level = |name: &str| format!("level \"{name}\" {{ map \"\"\"\n@G\n\"\"\" }}\n");
    let folder = Folder::with(&[(
        "a.puzzle",
        &(MAZE.to_owned() + &["3", "b", "c", "1999"].map(level).concat()),
    )]);
    let chosen = |selection| {
        let objects =
            folder.gridwise(&["solve", "a.puzzle", "--json", "--level", selection]).exits(0).json();
        objects.iter().map(|it| it["number"].to_string()).collect::<String>()
    };
    assert_eq!(
        ["3", "b", "1999", "2..3", "3..", "..2", "4..9"].map(chosen),
        ["3", "2", "4", "23", "34", "12", "4"]
    );
}

#[test]
fn answers_come_in_order_and_before_a_later_fault() {
    let lengths = || (0..3000).map(|case| 1 + case * 7 % 23);
    let maps: String =
        lengths().map(|length| format!("@{}G\n\n", ".".repeat(length - 1))).collect();
    let folder = maze(&(maps + "@?G\n\n@G\n"));
    for jobs in ["1", "4"] {
        let ran = folder.gridwise(&["run", "maze.puzzle", "in.txt", "--jobs", jobs]).exits(2);
        assert_eq!(ran.stdout, lengths().map(|length| format!("{length}\n")).collect::<String>());
        assert!(ran.stderr.contains("case 3001"), "{}", ran.stderr);
    }
}

#[test]
fn a_fault_is_reported_whichever_part_of_the_solver_meets_it() {
    for (rules, code) in [
        // The bounds settle the goal without it, so only the replay divides by zero.
        (
            "piece box 'x' on bump { step this heading }\nwin when 6 / (you.col - 1) != 9 and all box on goal",
            "run::division_by_zero",
        ),
        (
            "piece box 'x' on bump { let c = this.cell; remove this; add box at c }\nwin when you on goal",
            "run::too_much_work",
        ),
    ] {
        let maze: Vec<_> = MAZE.lines().filter(|line| !line.starts_with("win")).collect();
        let puzzle = with_level(&format!("{}\n{rules}", maze.join("\n")), "", "@x.G");
        let ran = Folder::with(&[("a.puzzle", &puzzle)]).gridwise(&["solve", "a.puzzle"]).exits(2);
        assert!(ran.stderr.contains(code), "{}", ran.stderr);
    }
}

#[test]
fn an_estimate_that_reopens_a_state_too_late_is_warned_of() {
    let rules = "tile floor '0'..='9'\ntile goal 'G'\npiece you 'S'\n\
        move walk(d in orthogonal where you + d on floor | goal) \
          takes if you + d on goal then 1 else value(you.cell + d) { step you d }\n\
        win when you on goal\n\
        estimate [0, 13, 0, 0, 2, 11][you.row * cols + you.col]\n";
    let folder = Folder::with(&[("a.puzzle", &with_level(rules, "", "S13\n39G"))]);
    let ran = folder.gridwise(&["solve", "--json", "a.puzzle"]).exits(0);
    assert_eq!(ran.json()[0]["answer"], 5);
    assert!(ran.transcript().contains("estimate_too_high"), "{}", ran.transcript());
}

#[test]
fn output_has_its_path_and_its_separator() {
    let rules = format!("{MAZE}output \"{{case}}: {{path}}\" else \"none\" between \"\\n\"");
    let folder = Folder::with(&[("a.puzzle", &rules)]);
    let ran = folder.gridwise_with_input(&["run", "a.puzzle"], "@..\n##G\n\n@#G\n").exits(0);
    assert_eq!((&*ran.stdout, &*ran.stderr), ("1: RRD\n\nnone\n", ""));
}

#[test]
fn a_limit_is_never_an_answer() {
    let folder = maze("2 1000000 3");
    for (flag, value, limit) in [
        ("--max-states", "1k", "states"),
        ("--max-memory", "1M", "memory"),
        ("--timeout", "200ms", "time"),
    ] {
        let objects = folder
            .gridwise(&["solve", "counter.puzzle", "in.txt", "--json", flag, value])
            .exits(3)
            .json();
        assert_eq!(
            objects.iter().map(|it| it["status"].clone()).collect::<Vec<_>>(),
            ["solved", "gave-up", "solved"]
        );
        assert!(objects[1]["answer"].is_null() && objects[1]["limit"] == limit, "{objects:?}");
    }
    let run =
        |name| folder.gridwise(&[name, "counter.puzzle", "in.txt", "--max-states", "1k"]).exits(3);
    assert_eq!(run("run").stdout, "4\n");
    for name in ["solve", "analyze"] {
        assert!(!run(name).transcript().contains("unsolvable"));
    }
}

#[test]
fn levels_that_each_fit_in_memory_are_solved_however_many_run_at_once() {
    let folder = maze(&"300 ".repeat(6));
    let run = |jobs, kibibytes: usize| {
        folder.gridwise(&[
            "run",
            "counter.puzzle",
            "in.txt",
            "--jobs",
            jobs,
            "--max-memory",
            &format!("{kibibytes}k"),
        ])
    };
    let sizes = std::iter::successors(Some(64), |size| Some(size * 3 / 2));
    let least = sizes.take(20).find(|&size| run("1", size).code == 0).unwrap();
    assert_eq!(run("6", least).exits(0).stdout, "600\n".repeat(6));
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let folder = maze(&"@.G\n\n".repeat(20_000));
    let mut program = command(&folder.path(""));
    program.args(["solve", "maze.puzzle", "in.txt"]).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = program.spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).lines().next();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[cfg(unix)]
#[test]
fn earlier_answers_stream_out_and_ctrl_c_gives_a_lower_bound() {
    let folder = maze("2 1000000 3");
    let mut program = command(&folder.path(""));
    program.args(["run", "counter.puzzle", "in.txt"]).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = program.spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert_eq!(lines.next().unwrap().unwrap(), "4");
    crate::support::signal(child.id(), "INT");
    let output = child.wait_with_output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), lines.count()), (Some(130), 0));
    assert!(stderr.contains("interrupted") && stderr.contains("at least"), "{stderr}");
}

#[test]
fn colour_is_for_terminals_unless_asked_for() {
    let folder = maze("@.G");
    let has_color = |extra: &[&str]| {
        let mut program = command(&folder.path(""));
        program.args(["solve", "maze.puzzle", "in.txt"]).args(extra).env("NO_COLOR", "1");
        run(&mut program, b"").exits(0).stdout.contains('\x1b')
    };
    assert_eq!(
        [&[][..], &["--color", "always"], &["--color", "never"]].map(has_color),
        [false, true, false]
    );
}

#[test]
fn names_cannot_steer_the_terminal() {
    let rules = MAZE.to_owned() + "input until end skipping text { read map }";
    let folder = Folder::with(&[("a.puzzle", &rules), ("in.txt", "Red \x1b[31m level\n@.G\n")]);
    for name in ["solve", "explain", "analyze"] {
        let text = folder.gridwise(&[name, "a.puzzle", "in.txt"]).exits(0).transcript();
        assert!(text.contains("Red ␛[31m level") && !text.contains('\x1b'), "{text}");
    }
}

#[test]
fn explain_gives_like_pieces_one_entry() {
    let rules = "tile floor '.'\npiece square '1'..='3'\n\
                 move push(p in square, d in orthogonal) { step p d }\n\
                 win when all p in square: value(p) == 2 * p.row + p.col + 1\n";
    let folder = Folder::with(&[("a.puzzle", &with_level(rules, "", "12\n.3"))]);
    let text = folder.gridwise(&["explain", "a.puzzle"]).exits(0).transcript();
    assert!(text.contains("square (3): 4 cells, 6 bits\n"), "{text}");
    assert!(text.contains("They are known as 1, 2, 3."), "{text}");
}

#[test]
fn a_failing_rule_is_shown_with_the_way_to_it() {
    let rules = MAZE.replace("step you d", "step you d; if d == right { steps += 1 }")
        + "var steps: 0..=2 = 0";
    let folder = Folder::with(&[("a.puzzle", &with_level(&rules, "", "@#...\n....G"))]);
    assert_snapshot!(folder.gridwise(&["solve", "a.puzzle"]).transcript());
}

#[test]
fn check_looks_at_levels_and_folders() {
    let folder = Folder::with(&[
        ("good/a.puzzle", &with_level(MAZE, "", "@G")),
        ("odd/b.puzzle", &with_level(MAZE, "", "@.")),
    ]);
    assert_eq!(folder.gridwise(&["check", "good"]).exits(0).stdout, "ok: no problems in 1 file\n");
    assert_eq!(
        folder.gridwise(&["check", ".", "--json"]).exits(0).json()[0]["severity"],
        "warning"
    );
    folder.gridwise(&["check", ".", "--deny-warnings"]).exits(2);
    folder.write("odd/c.puzzle", with_level(MAZE, "", "@?G"));
    let errors = folder.gridwise(&["check", "odd/c.puzzle", "--json"]).exits(2).json();
    assert_eq!((&errors[0]["line"], &errors[0]["column"]), (&11.into(), &2.into()));
}

#[test]
fn test_shows_what_was_expected_and_a_counter_example() {
    let files = [
        (
            "a.puzzle",
            with_level(MAZE, "expect 2; expect unique; expect uses goal; expect uses walk", "@.G"),
        ),
        ("b.puzzle", with_level(MAZE, "expect 3", "@.G")),
        ("c.puzzle", with_level(MAZE, "expect unsolvable", "@.G")),
        ("d.puzzle", with_level(MAZE, "expect 2", "@#G")),
        ("e.puzzle", with_level(MAZE, "expect unique", "@.\n.G")),
        ("f.puzzle", with_level(&format!("{MAZE}tile mud '~'"), "expect uses mud", "@~G\n...")),
        ("g.puzzle", with_level(MAZE, "", "@G")),
    ];
    let folder = Folder::with(&files.each_ref().map(|(name, text)| (*name, text.as_str())));
    folder.gridwise(&["test", "a.puzzle", "g.puzzle"]).exits(0);
    assert_snapshot!(folder.gridwise(&["test", "."]).transcript().replace('\\', "/"));
    folder.write("h.puzzle", "tile");
    let statuses = folder.gridwise(&["test", "h.puzzle", "a.puzzle", "--json"]).exits(2).json();
    assert_eq!(
        statuses.iter().map(|it| it["status"].clone()).collect::<Vec<_>>(),
        ["error", "passed"]
    );
}
