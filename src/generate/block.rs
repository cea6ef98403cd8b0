//! Writes a sketch as a `level` block, and makes the level that the block would.

use std::fmt::Write;

use super::drawing::{Drawing, Layout};
use super::sketch::Sketch;
use crate::level::{Ground, Loader};
use crate::rules::{Form, KindSet, Point, Rules, Scalar, TileId, Value, Variable};
use crate::world::{Level, Piece, Terrain, describe};

pub struct Block<'a> {
    rules: &'a Rules,
    sketch: &'a Sketch,
    /// `None` if some tile has no glyph, so that the board is given by its size and `set`.
    map: Option<String>,
    added: Vec<Piece>,
}

impl<'a> Block<'a> {
    /// The pieces of the `added` kinds are not drawn. `None` if the sketch cannot be written.
    pub fn of(rules: &'a Rules, sketch: &'a Sketch, added: KindSet) -> Option<Self> {
        let map = Drawing::of(rules, sketch, added).map(|drawing| drawing.text(Layout::default()));
        let is_added = |piece: &&Piece| map.is_none() || added.contains(piece.kind);
        let added: Vec<_> = sketch.pieces.iter().filter(is_added).cloned().collect();
        let can_be_added =
            |piece: &Piece| piece.shape.is_single() && piece.glyph == rules[piece.kind].glyph;
        let is_quotable =
            map.as_ref().map_or(!rules.topology.fenced, |map| !map.contains("\"\"\""));
        (is_quotable && added.iter().all(can_be_added)).then_some(Self {
            rules,
            sketch,
            map,
            added,
        })
    }

    /// `None` if the rules refuse it, or if its map would not read back at the same size.
    pub fn level(&self, loader: &Loader) -> Option<Level> {
        let ground = match &self.map {
            Some(map) => Ground::Drawn(map),
            None => Ground::Given(&self.terrain_as_set()),
        };
        let level = loader.assemble(ground, &self.added, &self.sketch.values).ok()?;
        (*level.board() == self.sketch.board()).then_some(level)
    }

    /// `set` gives each cell the first glyph of its tile.
    fn terrain_as_set(&self) -> Terrain {
        let tiles = self.sketch.terrain.tiles().to_vec();
        let glyphs = tiles.iter().map(|&tile| self.rules[tile].glyph).collect();
        Terrain::new(self.sketch.board(), tiles, glyphs)
    }

    /// `level` is this block's own, and `answer` is `None` if it is unsolvable.
    pub fn text(&self, name: &str, level: &Level, answer: Option<Value>) -> String {
        let mut lines = if self.map.is_none() { self.board_statements() } else { Vec::new() };
        for (variable, values) in &self.sketch.values {
            let variable = &self.rules[*variable];
            lines.push(format!("{} = {}", variable.name, self.literal(level, variable, values)));
        }
        let add = |piece: &Piece| {
            format!("add {} at {}", self.rules[piece.kind].name, self.cell(piece.at))
        };
        lines.extend(self.added.iter().map(add));
        lines.push(
            answer.map_or("expect unsolvable".to_owned(), |answer| format!("expect {answer}")),
        );
        if let Some(map) = &self.map {
            lines.push("map \"\"\"".to_owned());
            lines.extend(map.lines().chain(["\"\"\""]).map(|row| format!("  {row}")));
        }
        let mut text = format!("level \"{name}\" {{\n");
        for line in lines {
            writeln!(text, "{}", format!("  {line}").trim_end_matches(' '))
                .expect("a string takes any text");
        }
        text + "}\n"
    }

    fn board_statements(&self) -> Vec<String> {
        let board = self.sketch.board();
        let mut lines: Vec<_> = board
            .topology
            .floors
            .then(|| format!("floors = {}", board.floors))
            .into_iter()
            .collect();
        lines.extend([format!("rows = {}", board.rows), format!("cols = {}", board.cols)]);
        for cell in board.cells() {
            let tile = self.sketch.look(cell).tile;
            if tile != TileId::GROUND {
                lines.push(format!("set {} to {}", self.cell(cell), self.rules[tile].name));
            }
        }
        lines
    }

    fn cell(&self, cell: Point) -> String {
        let floor =
            if self.rules.topology.floors { format!("{}, ", cell.floor()) } else { String::new() };
        format!("cell({floor}{}, {})", cell.row(), cell.col())
    }

    fn literal(&self, level: &Level, variable: &Variable, values: &[Value]) -> String {
        let one = |&value: &Value| match variable.element {
            Scalar::Cell => self.cell(Point(value)),
            Scalar::Glyph => format!("'{}'", escaped(value, "'\\")),
            Scalar::Direction => describe::direction(&self.rules.topology, Point(value))
                .replace('*', " * ")
                .replace('+', " + "),
            other => describe::value(self.rules, &level.initial, other, value),
        };
        let list = || values.iter().map(one).collect::<Vec<_>>().join(", ");
        match variable.form {
            Form::Single => list(),
            Form::Set => format!("{{{}}}", list()),
            // `[]` has no type.
            Form::Array(_) if values.is_empty() && variable.element != Scalar::Glyph => {
                format!("[{}; 0]", one(&0))
            }
            Form::Array(_) if variable.element != Scalar::Glyph => format!("[{}]", list()),
            _ => {
                format!("\"{}\"", values.iter().map(|&it| escaped(it, "\"\\")).collect::<String>())
            }
        }
    }
}

fn escaped(glyph: Value, special: &str) -> String {
    let character = char::from_u32(glyph as u32).unwrap_or(char::REPLACEMENT_CHARACTER);
    match character {
        _ if special.contains(character) => format!("\\{character}"),
        _ if character.is_control() => character.escape_unicode().to_string(),
        _ => character.to_string(),
    }
}
