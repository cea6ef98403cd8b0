//! What is drawn over a board: tracks as lines, arrows or numbers, and cells picked out.

use anstyle::Style;
use foldhash::HashMap;

use super::Step;
use crate::rules::Point;
use crate::world::Board;

/// The four sides of a cell. A side's bit in a mask is its index here.
pub const SIDES: [Point; 4] = Point::ORTHOGONAL;
/// For each mask of sides.
const LINES: [char; 16] =
    ['●', '╵', '╷', '│', '╴', '╯', '╮', '┤', '╶', '╰', '╭', '├', '─', '┴', '┬', '┼'];

#[derive(Clone, Debug, Default)]
pub struct Mark {
    pub style: Style,
    /// Shown in place of a line.
    sign: Option<String>,
    /// Whether the sign hides any tile or piece, and not only bare ground.
    pub covers: bool,
    /// The sides through which tracks come in, and go out.
    entries: u8,
    exits: u8,
}

impl Mark {
    /// `None` if the mark only colours what is there.
    pub fn text(&self) -> Option<String> {
        let sides = self.entries | self.exits;
        self.sign.clone().or_else(|| {
            let line = match (self.entries, self.exits) {
                (0, 0) => return None,
                (0b0010, 0b0001) | (0b0010, 0b0010) | (0, 0b0001) => '↑',
                (0b0001, 0b0010) | (0b0001, 0b0001) | (0, 0b0010) => '↓',
                (0b1000, 0b0100) | (0b1000, 0b1000) | (0, 0b0100) => '←',
                (0b0100, 0b1000) | (0b0100, 0b0100) | (0, 0b1000) => '→',
                _ if sides.count_ones() == 1 => '●',
                _ => LINES[usize::from(sides)],
            };
            Some(line.into())
        })
    }

    /// Whether a track passes through this side.
    pub fn crosses(&self, side: Point) -> bool {
        (self.entries | self.exits) & mask(side) != 0
    }
}

#[derive(Clone, Debug, Default)]
pub struct Marks(HashMap<Point, Mark>);

impl Marks {
    pub fn get(&self, cell: Point) -> Option<&Mark> {
        self.0.get(&cell)
    }

    pub fn cells(&self) -> impl Iterator<Item = Point> {
        self.0.keys().copied()
    }

    /// Draws a sign on a cell of bare ground, and colours any other.
    pub fn sign(&mut self, cell: Point, sign: impl Into<String>, style: Style) {
        self.mark(cell, style).sign = Some(sign.into());
    }

    /// Draws a sign on a cell, whatever is there.
    pub fn cover(&mut self, cell: Point, sign: impl Into<String>, style: Style) {
        self.sign(cell, sign, style);
        self.mark(cell, style).covers = true;
    }

    /// Colours a cell, whatever is there.
    pub fn highlight(&mut self, cell: Point, style: Style) {
        self.0.insert(cell, Mark { style, covers: true, ..Mark::default() });
    }

    /// Keeps a cell in view.
    pub fn include(&mut self, cell: Point) {
        self.0.entry(cell).or_default();
    }

    fn mark(&mut self, cell: Point, style: Style) -> &mut Mark {
        let mark = self.0.entry(cell).or_default();
        mark.style = style;
        mark
    }

    /// Draws the track of one piece. One that jumps gets the numbers of its moves.
    pub fn track(&mut self, board: &Board, steps: &[Step], style: Style) {
        let named = board.topology.directions();
        let jumps = |step: &Step| step.from.is_some() && heading(board, &named, step).is_none();
        if steps.iter().any(jumps) || steps.iter().all(|step| step.from.is_none()) {
            steps.iter().for_each(|step| self.sign(step.to, step.turn.to_string(), style));
        } else {
            self.lines(board, steps, style);
        }
    }

    /// Draws the steps that go from a cell to its neighbour.
    pub fn lines(&mut self, board: &Board, steps: &[Step], style: Style) {
        let named = board.topology.directions();
        for step in steps {
            let (Some(from), Some((name, direction))) = (step.from, heading(board, &named, step))
            else {
                continue;
            };
            if board.topology.hex || mask(direction) == 0 {
                self.sign(from, arrow(name), style);
                self.sign(step.to, "●", style);
            } else {
                let left = self.mark(from, style);
                (left.exits, left.sign) = (left.exits | mask(direction), None);
                self.mark(step.to, style).entries |= mask(Point(-direction.0));
            }
        }
    }
}

type Named = (&'static str, Point);

fn heading(board: &Board, named: &[Named], step: &Step) -> Option<Named> {
    let from = step.from?;
    named.iter().find(|&&(_, direction)| board.shift(from, direction) == step.to).copied()
}

fn mask(side: Point) -> u8 {
    SIDES.iter().position(|&known| known == side).map_or(0, |index| 1 << index)
}

fn arrow(direction: &str) -> &'static str {
    match direction {
        "left" => "←",
        "right" => "→",
        "up_left" => "↖",
        "up_right" => "↗",
        "down_left" => "↙",
        "down_right" => "↘",
        "above" => "▲",
        "below" => "▼",
        _ => "●",
    }
}
