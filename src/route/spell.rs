//! Writes a route as text: in letters such as `LURD` where they suffice, and in labels otherwise.

use crate::eval::Choice;
use crate::eval::game::Action;
use crate::rules::{Point, Scalar};
use crate::world::Level;

/// The directions that have a letter. `W` is for waiting.
pub const LETTERS: [(char, Point); 7] = [
    ('U', Point::UP),
    ('D', Point::DOWN),
    ('L', Point::LEFT),
    ('R', Point::RIGHT),
    ('A', Point::ABOVE),
    ('B', Point::BELOW),
    ('W', Point::STILL),
];

pub struct Spelling {
    /// The label of `start`, if it chooses anything.
    pub start: Option<String>,
    /// The label of each move.
    pub labels: Vec<String>,
    /// One for each move, if the puzzle's only move takes one direction and all have a letter.
    letters: Option<String>,
}

impl Spelling {
    /// The first action of `route` is that of `start`.
    pub fn of(level: &Level, route: &[Action]) -> Self {
        let mut labels = labels(level, route).into_iter();
        let start = labels.next().filter(|_| !route[0].choices.is_empty());
        let has_letters = level.rules.moves.len() == 1 && !level.rules.topology.hex;
        let letters = route.iter().skip(1).map(letter).collect::<Option<_>>();
        Self { start, labels: labels.collect(), letters: letters.filter(|_| has_letters) }
    }

    /// Such as `DDR`, or `turn(left) ride ride`.
    pub fn plain(&self) -> String {
        let moves = self.letters.as_ref().map_or(&self.labels[..], std::slice::from_ref);
        let words = self.start.iter().chain(moves).filter(|word| !word.is_empty());
        words.map(String::as_str).collect::<Vec<_>>().join(" ")
    }

    /// Words with repeats counted, such as `2D R`, or `turn(left) 2*ride`.
    pub fn compact(&self) -> Vec<String> {
        let counted = |count: usize, times: &str, word: &str| match count {
            1 => word.to_owned(),
            _ => format!("{count}{times}{word}"),
        };
        let mut words: Vec<_> = self.start.iter().cloned().collect();
        match &self.letters {
            Some(letters) => words.extend(
                (letters.as_bytes().chunk_by(u8::eq))
                    .map(|run| counted(run.len(), "", &char::from(run[0]).to_string())),
            ),
            None => words.extend(
                self.labels.chunk_by(String::eq).map(|run| counted(run.len(), "*", &run[0])),
            ),
        }
        words
    }
}

/// The direction of an action that chooses nothing else.
pub fn direction(action: &Action) -> Option<Point> {
    match action.choices[..] {
        [Choice { ty: Scalar::Direction, value }] => Some(Point(value)),
        _ => None,
    }
}

fn letter(action: &Action) -> Option<char> {
    let direction = direction(action)?;
    LETTERS.iter().find(|(_, known)| *known == direction).map(|&(letter, _)| letter)
}

/// Only a piece's name depends on the state, so most routes need not be played to be labelled.
fn labels(level: &Level, route: &[Action]) -> Vec<String> {
    let mut choices = route.iter().flat_map(|action| &action.choices);
    if !choices.any(|choice| matches!(choice.ty, Scalar::Piece(_))) {
        return route.iter().map(|action| action.label(level, &level.initial)).collect();
    }
    let mut labels = Vec::with_capacity(route.len());
    super::walk(level, route, |before, turn| labels.push(turn.action.label(level, before)));
    labels
}
