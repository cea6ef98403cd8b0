//! The benchmark's inputs, each in its puzzle's own format, drawn from a seeded generator.

use fastrand::Rng;

pub type Map = Vec<Vec<u8>>;

const STEPS: [(isize, isize); 4] = [(-1, 0), (1, 0), (0, -1), (0, 1)];

/// Easy levels are many, so what counts is the time that each takes to prepare.
#[derive(Clone, Copy)]
pub enum Grade {
    Hard,
    Easy,
}

impl Grade {
    fn pick<T>(self, hard: T, easy: T) -> T {
        if let Self::Hard = self { hard } else { easy }
    }
}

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

/// Mazes that are crossed from corner to corner. The hard ones are of the judge's largest size.
pub fn periodic_stones(rng: &mut Rng, grade: Grade) -> String {
    let (side, count) = grade.pick((100, 1000), (20, 10_000));
    let case = |_| {
        let mut map = scatter(rng, (side, side), b'.', &[(b'#', 400)]);
        (map[0][0], map[0][1], map[side - 1][side - 1]) = (b'Y', b'.', b'G');
        format!("{side} {side} {}\n{}", rng.u8(2..=10), text(&map))
    };
    counted((0..count).map(case).collect())
}

/// Boards of the judge's largest size.
pub fn swipe_bo(rng: &mut Rng, grade: Grade) -> String {
    let (keys, count) = grade.pick((7, 12), (3, 100));
    let case = |_| {
        let mut map = scatter(
            rng,
            (200, 200),
            b'.',
            &[(b'#', 90), (b'U', 3), (b'D', 3), (b'L', 3), (b'R', 3)],
        );
        enclose(&mut map);
        for glyph in b"SE".iter().copied().chain(std::iter::repeat_n(b'K', keys)) {
            put(rng, &mut map, b'.', glyph);
        }
        format!("200 200\n{}", text(&map))
    };
    (0..count).map(case).collect()
}

/// Rooms that are made solvable by pulling the boxes off their goals.
pub fn sokoban(rng: &mut Rng, grade: Grade) -> String {
    let (boxes, count) = grade.pick((4, 30), (2, 1000));
    let case = |_| {
        let mut map = scatter(rng, (8, 10), b' ', &[(b'#', 200)]);
        enclose(&mut map);
        let mut boxes: Vec<_> = (0..boxes).map(|_| put(rng, &mut map, b' ', b'.')).collect();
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
    (0..count).map(case).collect()
}

/// Boards of up to twelve cars, or six, whether or not they can be solved.
pub fn rush_hour(rng: &mut Rng, grade: Grade) -> String {
    let (last, count) = grade.pick((b'L', 6000), (b'F', 20_000));
    let case = |_| {
        let mut board = [b'o'; 36];
        board[12..14].fill(b'A');
        let mut letter = b'B';
        for _ in 0..200 {
            let (length, stride) =
                (if rng.u8(..4) == 0 { 3 } else { 2 }, if rng.bool() { 1 } else { 6 });
            let (along, lane) = (rng.usize(..=6 - length), rng.usize(..6));
            let cells = (0..length).map(|offset| (along + offset) * stride + lane * (7 - stride));
            if letter <= last
                && (stride, lane) != (1, 2)
                && cells.clone().all(|cell| board[cell] == b'o')
            {
                cells.for_each(|cell| board[cell] = letter);
                letter += 1;
            }
        }
        text(&vec![board.to_vec()])
    };
    (0..count).map(case).collect()
}

/// Boards of 16 by 16 with scattered corners of wall. One of those holds the target or, on an easy board,
/// that is where the hero gets by a few slides.
///
/// All of these can be solved. On one that cannot, plain search needs many minutes and gigabytes.
pub fn ricochet_robots(rng: &mut Rng, grade: Grade) -> String {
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
            let (row, col) =
                put(rng, &mut map, b'.', if corner == 19 { grade.pick(b'*', b'.') } else { b'.' });
            map[row - 1 + 2 * rng.usize(..2)][col] = b'-';
            map[row][col - 1 + 2 * rng.usize(..2)] = b'|';
        }
        let [mut at, ..] = b"ABCD".map(|robot| put(rng, &mut map, b'.', robot));
        if let Grade::Easy = grade {
            for way in [(); 6].map(|()| STEPS[rng.usize(..4)]) {
                let glyph = |(row, col): (usize, usize)| map[row][col];
                let next = |at| beyond(beyond(at, way), way);
                while glyph(beyond(at, way)) == b' ' && b".A".contains(&glyph(next(at))) {
                    at = next(at);
                }
            }
            map[at.0][at.1] = if map[at.0][at.1] == b'A' { b'a' } else { b'*' };
        }
        format!("16 16\n{}", text(&map))
    };
    counted((0..grade.pick(15, 2000)).map(case).collect())
}

/// Boards scrambled by a walk that never steps straight back.
pub fn sliding_tiles(rng: &mut Rng, grade: Grade) -> String {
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
    let hard = vec![(3, 3, 200), (3, 3, 201), (2, 5, 300), (3, 4, 24), (4, 3, 25), (3, 4, 26)];
    counted(grade.pick(hard, vec![(3, 4, 10); 3000]).into_iter().map(case).collect())
}
