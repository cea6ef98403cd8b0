//! The benchmark's inputs, each in its puzzle's own format, drawn from a seeded generator.

use fastrand::Rng;

pub type Map = Vec<Vec<u8>>;

const STEPS: [(isize, isize); 4] = [(-1, 0), (1, 0), (0, -1), (0, 1)];

pub fn text(map: &Map) -> String {
    map.iter().flat_map(|row| row.iter().map(|&glyph| char::from(glyph)).chain(['\n'])).collect()
}

fn counted(cases: Vec<String>) -> String {
    format!("{}\n{}", cases.len(), cases.concat())
}

/// A map whose cells are each glyph with its chance in a thousand, and otherwise `ground`.
pub fn scatter(
    rng: &mut Rng,
    (rows, cols): (usize, usize),
    ground: u8,
    chances: &[(u8, u32)],
) -> Map {
    let mut cell = || {
        chances
            .iter()
            .find(|(_, chance)| rng.u32(..1000) < *chance)
            .map_or(ground, |(glyph, _)| *glyph)
    };
    (0..rows).map(|_| (0..cols).map(|_| cell()).collect()).collect()
}

fn put(rng: &mut Rng, map: &mut Map, on: u8, glyph: u8) -> (usize, usize) {
    loop {
        let (row, col) = (rng.usize(..map.len()), rng.usize(..map[0].len()));
        if map[row][col] == on {
            map[row][col] = glyph;
            return (row, col);
        }
    }
}

pub fn enclose(map: &mut Map) {
    let (rows, cols) = (map.len(), map[0].len());
    for (index, row) in map.iter_mut().enumerate() {
        (row[0], row[cols - 1]) = (b'#', b'#');
        if index == 0 || index == rows - 1 {
            row.fill(b'#');
        }
    }
}

fn beyond((row, col): (usize, usize), (down, across): (isize, isize)) -> (usize, usize) {
    (row.wrapping_add_signed(down), col.wrapping_add_signed(across))
}

/// A thousand mazes of the judge's largest size, crossed from corner to corner.
pub fn periodic_stones(rng: &mut Rng) -> String {
    let case = |_| {
        let mut map = scatter(rng, (100, 100), b'.', &[(b'#', 400)]);
        (map[0][0], map[0][1], map[99][99]) = (b'Y', b'.', b'G');
        format!("100 100 {}\n{}", rng.u8(2..=10), text(&map))
    };
    counted((0..1000).map(case).collect())
}

/// Twelve boards of the judge's largest size, with seven keys each.
pub fn swipe_bo(rng: &mut Rng) -> String {
    let case = |_| {
        let mut map = scatter(
            rng,
            (200, 200),
            b'.',
            &[(b'#', 90), (b'U', 3), (b'D', 3), (b'L', 3), (b'R', 3)],
        );
        enclose(&mut map);
        for glyph in *b"SEKKKKKKK" {
            put(rng, &mut map, b'.', glyph);
        }
        format!("200 200\n{}", text(&map))
    };
    (0..12).map(case).collect()
}

/// Rooms with four boxes, made solvable by pulling the boxes off their goals.
pub fn sokoban(rng: &mut Rng) -> String {
    let case = |_| {
        let mut map = scatter(rng, (8, 10), b' ', &[(b'#', 200)]);
        enclose(&mut map);
        let mut boxes: Vec<_> = (0..4).map(|_| put(rng, &mut map, b' ', b'.')).collect();
        let mut porter = put(rng, &mut map, b' ', b' ');
        for _ in 0..2000 {
            let (down, across) = STEPS[rng.usize(..4)];
            let (ahead, behind) =
                (beyond(porter, (down, across)), beyond(porter, (-down, -across)));
            if map[ahead.0][ahead.1] != b'#' && !boxes.contains(&ahead) {
                boxes
                    .iter_mut()
                    .filter(|cell| **cell == behind && rng.bool())
                    .for_each(|cell| *cell = porter);
                porter = ahead;
            }
        }
        for ((row, col), glyphs) in
            boxes.into_iter().map(|cell| (cell, b"$*")).chain([(porter, b"@+")])
        {
            map[row][col] = glyphs[usize::from(map[row][col] == b'.')];
        }
        text(&map) + "\n"
    };
    (0..30).map(case).collect()
}

/// Crowded boards, whether or not they can be solved.
pub fn rush_hour(rng: &mut Rng) -> String {
    let case = |_| {
        let mut board = [b'o'; 36];
        board[12..14].fill(b'A');
        let mut letter = b'B';
        for _ in 0..200 {
            let (length, stride) =
                (if rng.u8(..4) == 0 { 3 } else { 2 }, if rng.bool() { 1 } else { 6 });
            let (along, lane) = (rng.usize(..=6 - length), rng.usize(..6));
            let cells = (0..length).map(|offset| (along + offset) * stride + lane * (7 - stride));
            if letter <= b'L'
                && (stride, lane) != (1, 2)
                && cells.clone().all(|cell| board[cell] == b'o')
            {
                cells.for_each(|cell| board[cell] = letter);
                letter += 1;
            }
        }
        text(&vec![board.to_vec()])
    };
    (0..6000).map(case).collect()
}

/// Boards of 16 by 16 with scattered corners of wall, one of which holds the target.
///
/// All of these can be solved. On one that cannot, plain search needs many minutes and gigabytes.
pub fn ricochet_robots(rng: &mut Rng) -> String {
    let case = |_| {
        let glyph = |row: usize, col: usize| match (row % 2, col % 2) {
            (0, 0) => b'+',
            (1, 1) => b'.',
            (0, _) if row.is_multiple_of(32) => b'-',
            (_, 0) if col.is_multiple_of(32) => b'|',
            _ => b' ',
        };
        let mut map: Map =
            (0..33).map(|row| (0..33).map(|col| glyph(row, col)).collect()).collect();
        for corner in 0..20 {
            let (row, col) = put(rng, &mut map, b'.', if corner == 19 { b'*' } else { b'.' });
            map[row - 1 + 2 * rng.usize(..2)][col] = b'-';
            map[row][col - 1 + 2 * rng.usize(..2)] = b'|';
        }
        for robot in *b"ABCD" {
            put(rng, &mut map, b'.', robot);
        }
        format!("16 16\n{}", text(&map))
    };
    counted((0..15).map(case).collect())
}

/// Boards scrambled by a walk that never steps straight back.
pub fn sliding_tiles(rng: &mut Rng) -> String {
    let case = |(rows, cols, steps): (usize, usize, usize)| {
        let mut tiles: Vec<_> = (1..rows * cols).chain([0]).collect();
        let mut walk = vec![(rows - 1, cols - 1); 2];
        while walk.len() < steps + 2 {
            let (blank, before) = (walk[walk.len() - 1], walk[walk.len() - 2]);
            let next = beyond(blank, STEPS[rng.usize(..4)]);
            if next.0 < rows && next.1 < cols && next != before {
                tiles.swap(blank.0 * cols + blank.1, next.0 * cols + next.1);
                walk.push(next);
            }
        }
        let line =
            |row: &[usize]| row.iter().map(usize::to_string).collect::<Vec<_>>().join(" ") + "\n";
        format!("{rows} {cols}\n{}", tiles.chunks(cols).map(line).collect::<String>())
    };
    counted(
        [(3, 3, 200), (3, 3, 201), (2, 5, 300), (3, 4, 24), (4, 3, 25), (3, 4, 26)]
            .map(case)
            .into(),
    )
}
