//! Contestants' solutions to two puzzles, each with faults that can be switched on.
//!
//! Usage: `contestant PUZZLE [FAULT]`. The tests of `stress` compile this file with `rustc`.

use std::collections::{HashSet, VecDeque};
use std::io::Read;

type Cell = (i32, i32);
const DIRECTIONS: [Cell; 4] = [(-1, 0), (1, 0), (0, -1), (0, 1)];

struct Map(Vec<Vec<u8>>);

impl Map {
    fn at(&self, (row, col): Cell) -> Option<u8> {
        self.0.get(usize::try_from(row).ok()?)?.get(usize::try_from(col).ok()?).copied()
    }

    fn find(&self, glyph: u8) -> Vec<Cell> {
        let cells = (0..self.0.len()).flat_map(|row| (0..self.0[row].len()).map(move |col| (row as i32, col as i32)));
        cells.filter(|&cell| self.at(cell) == Some(glyph)).collect()
    }

    /// Like a real solution, this relies on the statement: there is exactly one.
    fn only(&self, glyph: u8) -> Cell {
        let found = self.find(glyph);
        assert_eq!(found.len(), 1, "the input has one {}", glyph as char);
        found[0]
    }
}

struct Input<'a>(std::str::SplitWhitespace<'a>);

impl Input<'_> {
    fn number(&mut self) -> Option<usize> {
        Some(self.0.next()?.parse().unwrap())
    }

    fn map(&mut self, rows: usize, cols: usize) -> Map {
        let map: Vec<_> = self.0.by_ref().take(rows).map(|row| row.as_bytes().to_vec()).collect();
        assert!(map.len() == rows && map.iter().all(|row| row.len() == cols));
        Map(map)
    }
}

fn stones(map: &Map, k: usize, fault: &str) -> Option<usize> {
    assert!((2..=10).contains(&k));
    let (start, goal) = (map.only(b'Y'), map.only(b'G'));
    let period = if fault == "visited-without-time" { 1 } else { k };
    let mut seen = HashSet::from([(start, 0)]);
    let mut queue = VecDeque::from([(start, 0)]);
    while let Some((cell, time)) = queue.pop_front() {
        if cell == goal {
            return Some(time);
        }
        let tested = if fault == "stone-at-departure" { time } else { time + 1 };
        for step in DIRECTIONS.into_iter().chain((fault == "waiting").then_some((0, 0))) {
            let next = (cell.0 + step.0, cell.1 + step.1);
            let is_open = map.at(next).is_some_and(|glyph| glyph != b'#' || tested % k == 0);
            if is_open && seen.insert((next, (time + 1) % period)) {
                queue.push_back((next, time + 1));
            }
        }
    }
    None
}

enum Swipe {
    Won,
    Lost,
    Rests(Cell, u32),
}

fn swipe(map: &Map, keys: &[Cell], (mut cell, mut held): (Cell, u32), mut heading: Cell, fault: &str) -> Swipe {
    let key_at = |cell| keys.iter().position(|&key| key == cell).map_or(0, |index| 1 << index);
    let wins = |cell, held: u32| map.at(cell) == Some(b'E') && held.count_ones() as usize == keys.len();
    let mut passed = HashSet::new();
    while passed.insert((cell, heading, held)) {
        if let Some(arrow) = b"UDLR".iter().position(|&arrow| map.at(cell) == Some(arrow)) {
            heading = DIRECTIONS[arrow];
        }
        let next = (cell.0 + heading.0, cell.1 + heading.1);
        match map.at(next) {
            None if fault != "border-is-wall" => return Swipe::Lost,
            None | Some(b'#') => {
                held |= key_at(cell);
                return if wins(cell, held) { Swipe::Won } else { Swipe::Rests(cell, held) };
            }
            Some(_) => cell = next,
        }
        if fault != "keys-at-rest" {
            held |= key_at(cell);
        }
        if fault != "exit-at-rest" && wins(cell, held) {
            return Swipe::Won;
        }
    }
    Swipe::Lost
}

fn swipe_bo(map: &Map, seen: &mut HashSet<(Cell, u32)>, fault: &str) -> Option<usize> {
    let (start, keys) = ((map.only(b'S'), 0), map.find(b'K'));
    assert!(map.find(b'E').len() == 1 && keys.len() <= 7);
    if fault != "no-reset" {
        seen.clear();
    }
    seen.insert(start);
    let mut queue = VecDeque::from([(start, 0)]);
    while let Some((state, swipes)) = queue.pop_front() {
        for heading in DIRECTIONS {
            match swipe(map, &keys, state, heading, fault) {
                Swipe::Won => return Some(swipes + 1),
                Swipe::Rests(cell, held) if seen.insert((cell, held)) => queue.push_back(((cell, held), swipes + 1)),
                _ => {}
            }
        }
    }
    None
}

/// The faults that have nothing to do with a puzzle.
fn misbehave(fault: &str, lock: Option<&String>) {
    match (fault, lock) {
        ("crash", _) => {
            eprintln!("\x1b[2Jindex out of range");
            std::process::exit(3);
        }
        ("flood", _) => loop {
            print!("{}", "1\n".repeat(4096));
        },
        ("hang", Some(lock)) => {
            let program = std::env::current_exe().unwrap();
            std::process::Command::new(program).args(["", "linger", lock]).status().unwrap();
        }
        ("linger", Some(lock)) => {
            let file = std::fs::File::open(lock).unwrap();
            file.lock_shared().unwrap();
            std::thread::sleep(std::time::Duration::from_secs(30));
            std::fs::write(lock, "outlived the hunt").unwrap();
        }
        _ => {}
    }
}

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let fault = arguments.get(1).map_or("", String::as_str);
    misbehave(fault, arguments.get(2));
    let mut text = String::new();
    std::io::stdin().read_to_string(&mut text).unwrap();
    let mut input = Input(text.split_whitespace());
    let print = |answer: Option<usize>, otherwise: &str| {
        println!("{}", answer.map_or(otherwise.to_owned(), |answer| answer.to_string()));
    };
    if arguments[0] == "periodic-stones" {
        for _ in 0..input.number().unwrap() {
            let [rows, cols, k] = [(); 3].map(|()| input.number().unwrap());
            print(stones(&input.map(rows, cols), k, fault), "Please give me another chance!");
        }
    } else {
        let mut seen = HashSet::new();
        while let (Some(rows), Some(cols)) = (input.number(), input.number()) {
            print(swipe_bo(&input.map(rows, cols), &mut seen, fault), "-1");
        }
    }
}
