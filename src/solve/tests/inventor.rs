//! Invents puzzles, rules and all, by drawing from lists of mechanics and by composing new ones.

use fastrand::Rng;

use super::composer;
use super::mechanics::*;

pub fn puzzle(rng: &mut Rng) -> String {
    let composes = rng.bool();
    let mut mechanic = |listed: &[&str], compose: fn(&mut Rng) -> String| {
        if composes && rng.bool() { compose(rng) } else { listed[rng.usize(..listed.len())].into() }
    };
    let [a, b] = [(); 2].map(|()| mechanic(TRAITS, composer::tile_trait));
    let [main, other] = [MAIN_MOVES, OTHER_MOVES].map(|moves| mechanic(moves, composer::turn));
    let goal = mechanic(GOALS, |rng| format!("you on goal and {}", composer::condition(rng)));
    let loss = mechanic(EXTRAS, |rng| format!("lose when {}", composer::condition(rng)));
    let mut parts = [a, BOXES[rng.usize(..BOXES.len())].into(), main, goal];
    if rng.u8(..5) == 0 {
        let themed = parts.iter_mut().zip(THEMES[rng.usize(..THEMES.len())]);
        themed.filter(|_| rng.u8(..8) > 0).for_each(|(part, theme)| *part = theme.into());
    }
    let [mut a, mut boxes, mut main, mut goal] = parts;
    let (mut other, mut more) = (rng.bool().then_some(other), Vec::new());
    match rng.u8(..10) {
        0 | 1 => {
            let listed = PATROLS[rng.usize(..PATROLS.len())];
            let patrol = if composes && rng.bool() { composer::patrol(rng) } else { listed.into() };
            if rng.u8(..3) > 0 {
                main = "(d in adjacent) { step you d }".into();
            }
            match rng.u8(..4) {
                0 => main = format!("(e in adjacent) {{ try {{ step you e }}; {patrol} }}"),
                1 => main = "(d in adjacent) { try { step box -d }; step you d }".into(),
                _ => more.push(format!("after move {{ {patrol} }}")),
            }
            let meeting = MEETINGS[rng.usize(..MEETINGS.len())];
            more.extend((rng.u8(..4) > 0).then(|| format!("lose when {meeting}")));
        }
        2 => {
            let first = rng.usize(..2);
            let last = ["", "=", "=2 + "][rng.usize(first..3)];
            let low = rng.usize(..=first);
            more.push(format!("var r: {low}..{last}rows = you.row + {first}"));
            more.push(format!("var c: {low}..{last}cols = you.col + {first}"));
            (a, other, main) = (String::new(), None, composer::reckoning(rng, first));
            boxes = ["", "passable"][rng.usize(..2)].into();
            goal = match rng.bool() {
                true => format!("cell(r - {first}, c - {first}) in goal"),
                false => "r == rows - 1 and c == 1 and n != 1".into(),
            };
        }
        3 if !composes => {
            (main, goal) = (PUSH_LOAD.into(), LOAD_GOALS[rng.usize(..LOAD_GOALS.len())].into());
            let first = ["b", "{cell(1, 1)}", "{cell(0, 1), cell(1, 2)}"][rng.usize(..3)];
            more.push(format!("var loads: set of cells = {first}"));
        }
        // Few of the other moves go through a hub.
        4 | 9 if !composes => other = Some("(c in a) { require you on b; place you at c }".into()),
        5 | 6 => {
            more.push(ENDINGS[rng.usize(..ENDINGS.len())].into());
            if rng.bool() {
                (main, other) = ("(d in adjacent) { step you d }".into(), None);
            }
        }
        7 => {
            main = composer::aiming(rng);
            if rng.u8(..3) == 0 {
                main = main.replace("aim", "you.facing").replace("still", "right");
            }
        }
        8 if !composes => {
            (main, other) = (SLIDES_OF_HOME[rng.usize(..SLIDES_OF_HOME.len())].into(), None);
            (a, boxes, goal) = (String::new(), "passable".into(), "home in goal".into());
        }
        _ => {}
    }
    let mut pick = |options: &[&'static str]| options[rng.usize(..options.len())];
    let mut lines = vec![
        "meter cost".to_string(),
        "var n: 0..=2 = 0".into(),
        "var worn: 0..=11 = 0".into(),
        "var fuel: -1..=9 = rows % 3".into(),
        "var bag: set of 0..=2 = {}".into(),
        "var row: [0..=1; 3] = [0, 0, 1]".into(),
        "var home: cell = you.cell".into(),
        "param dirs: [adjacent; 4] = [left, right, left, right]".into(),
        "param dr: [int; 4] = [-1, 1, 0, 0]".into(),
        "tile floor '.'".into(),
        composer::HELPERS.into(),
        "tile wall '#' blocks".into(),
        "tile goal 'G'".into(),
        format!("tile a 'a', 'A' {a}"),
        format!("tile b 'b' {b}"),
        format!("piece box 'x', 'y', 'z' {boxes}"),
        format!("move main{main}"),
        format!("win when {goal}"),
    ];
    let (board, extras) = (pick(BOARDS), [pick(EXTRAS), &loss]);
    let faces = lines.iter().any(|line| line.contains("facing"));
    lines.push(format!(
        "piece you 'Y' {}",
        if faces { "with facing: adjacent = right" } else { "" }
    ));
    lines.extend(other.map(|other| format!("move other{other}")));
    let boxes_move = boxes.contains("step") || boxes.contains("slide") || main.contains("box");
    let has_patrol = more.iter().any(|line| line.contains("box"));
    lines.extend(more);
    lines.extend(extras.into_iter().filter(|_| rng.u8(..5) < 2).map(String::from));
    lines.extend(
        (rng.u8(..8) == 0).then(|| format!("start {{ {} }}", STARTS[rng.usize(..STARTS.len())])),
    );
    let has_posts = rng.u8(..4) == 0;
    if has_posts {
        lines.push(format!("piece post 'p', 'P' over a {}", POSTS[rng.usize(..POSTS.len())]));
        lines.push(ABOUT_POSTS[rng.usize(..ABOUT_POSTS.len())].into());
    }
    // Merely declaring one of the first two tells the boxes apart.
    for (name, rest) in [
        ("got", "set of box = {}"),
        ("pet", "you | box = you"),
        ("docked", "bool = false"),
        ("aim", "adjacent | {still} = still"),
    ] {
        let is_used = lines.iter().any(|line| line.contains(name));
        lines.extend(is_used.then(|| format!("var {name}: {rest}")));
    }
    let board = if rng.u8(..3) == 0 { board } else { "" };
    lines.push(board.into());
    // Where a variable walks in place of the piece, the game is about that.
    if main.contains("home = to") {
        let about_home = |line: &String| {
            line.replace("when you on", "when home on")
                .replace("you.row", "home.row")
                .replace("you.cell ==", "home ==")
        };
        lines = lines.iter().map(about_home).collect();
    }
    if (boxes.is_empty() || boxes == "rigid") && rng.bool() {
        lines = with_twins(rng, lines);
    }
    let needs_boxes = a.contains("by box")
        || lines.iter().any(|line| line.starts_with("win") && line.contains("box"));
    let ground =
        if has_posts { "........................##ppppppPaaAAbb" } else { "............##aAb" };
    // Levels of one size can share what is learned on the first.
    let small = (rng.usize(2..=4), rng.usize(3..=5));
    for _ in 0..3 {
        let boxes = if needs_boxes || has_patrol || rng.bool() { rng.usize(1..=3) } else { 0 };
        let is_wide = (boxes == 0 || has_patrol || !boxes_move) && rng.bool();
        // A board for one walker is sometimes wide enough to span the blocks of a bitboard.
        let size = if is_wide { (rng.usize(2..=11), rng.usize(3..=12)) } else { small };
        lines.push(format!(
            "level {{ map \"\"\"\n{}\"\"\" }}",
            map(rng, board, ground, boxes, size)
        ));
    }
    lines.join("\n")
}

/// Parts the boxes into two kinds, which most rules then name together.
fn with_twins(rng: &mut Rng, lines: Vec<String>) -> Vec<String> {
    let respell = |line: String| match line.strip_prefix("piece box 'x', 'y', 'z'") {
        Some(traits) => format!("piece box 'x' {traits}\npiece twin 'y', 'z' {traits}"),
        None if rng.u8(..12) == 0 || line.contains(" by ") || line.contains("add box") => line,
        None => line.replace(" box", " (box | twin)"),
    };
    lines.into_iter().map(respell).collect()
}

pub fn map(
    rng: &mut Rng,
    board: &str,
    ground: &str,
    boxes: usize,
    (rows, cols): (usize, usize),
) -> String {
    let floors = if board.contains("floors") { 2 } else { 1 };
    let mut glyph = |options: &str| char::from(options.as_bytes()[rng.usize(..options.len())]);
    let mut cells: Vec<_> = (0..floors * rows * cols).map(|_| glyph(ground)).collect();
    let mut marks = vec!['Y', 'G'];
    marks.extend((0..boxes).map(|_| glyph("xxxyz")).chain((1..boxes).map(|_| 'G')));
    let mut spots: Vec<_> = (0..cells.len()).collect();
    rng.shuffle(&mut spots);
    spots.into_iter().zip(marks).for_each(|(spot, mark)| cells[spot] = mark);

    let mut fence = || char::from(b"......#a"[rng.usize(..8)]);
    let (mut text, wraps) = (String::new(), board.contains("wraps"));
    for (index, line) in cells.chunks(cols).enumerate() {
        if board.contains("fenced") {
            text.extend((0..cols).flat_map(|_| ['#', fence()]).chain(['#', '\n']));
            let mut drawn: Vec<_> = line.iter().flat_map(|&cell| [fence(), cell]).collect();
            drawn.extend([if wraps { drawn[0] } else { '#' }, '\n']);
            text.extend(drawn);
        } else {
            text.extend(
                (index == rows)
                    .then_some('\n')
                    .into_iter()
                    .chain(line.iter().copied())
                    .chain(['\n']),
            );
        }
    }
    if board.contains("fenced") {
        let width = 2 * cols + 1;
        text += &(if wraps { text[..width].to_owned() } else { "#".repeat(width) } + "\n");
    }
    text
}
