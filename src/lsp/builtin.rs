//! What the built-in names mean, for hover and completion.

use crate::syntax::role::{Annotated, opening_word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Value,
    Function,
    Type,
    /// After a `.`.
    Field,
    /// After `board`.
    Board,
}

#[derive(Clone, Copy, Debug)]
pub struct Builtin {
    pub class: Class,
    /// The name, with its parameters if it is a function.
    pub form: &'static str,
    pub meaning: &'static str,
}

impl Builtin {
    pub fn name(&self) -> &'static str {
        self.form.split('(').next().unwrap_or(self.form)
    }
}

pub fn all() -> impl Iterator<Item = Builtin> {
    TABLE.iter().flat_map(|&(class, entries)| {
        entries.iter().map(move |&(form, meaning)| Builtin { class, form, meaning })
    })
}

/// The value or function of this name, or failing those the type.
pub fn find(name: &str) -> Option<Builtin> {
    all().find(|it| it.name() == name && !matches!(it.class, Class::Field | Class::Board))
}

fn find_in(class: Class, name: &str) -> Option<Builtin> {
    all().find(|it| it.class == class && it.name() == name)
}

/// The built-in that the name at `index` stands for, given that nothing declared hides it.
pub fn at(tokens: &[Annotated], index: usize) -> Option<Builtin> {
    let name = tokens[index].token.text;
    match tokens[..index].last().map(|it| it.token.text) {
        Some(".") => find_in(Class::Field, name),
        _ if opening_word(tokens, index) == "board" => find_in(Class::Board, name),
        _ => find(name),
    }
}

const TABLE: [(Class, &[(&str, &str)]); 5] = [
    (Class::Value, VALUES),
    (Class::Function, FUNCTIONS),
    (Class::Type, TYPES),
    (Class::Field, FIELDS),
    (Class::Board, BOARDS),
];

const VALUES: &[(&str, &str)] = &[
    ("true", "A condition that always holds."),
    ("false", "A condition that never holds."),
    ("time", "The meter to which each move adds what it `takes`."),
    ("moves", "The meter that counts moves."),
    ("rows", "The height of the board."),
    ("cols", "The width of the board."),
    ("floors", "The number of floors of the board."),
    ("cells", "Every cell of the board, in reading order."),
    ("up", "The direction of the row before."),
    ("down", "The direction of the next row."),
    ("left", "The direction of the column before."),
    ("right", "The direction of the next column."),
    ("still", "No direction. A step by it succeeds and triggers nothing."),
    ("above", "The direction of the floor above."),
    ("below", "The direction of the floor below."),
    ("orthogonal", "The directions `up`, `down`, `left` and `right`."),
    ("diagonal", "The four diagonal directions."),
    ("adjacent", "The directions of all cells that share a side: 4, or 6 with `hex` or `floors`."),
    ("this", "In a trait, the cell or the piece that has it."),
    ("mover", "In a trait, the piece that is moving."),
    ("heading", "In a trait, the direction of the step. Assigning it steers a slide."),
];

const FUNCTIONS: &[(&str, &str)] = &[
    ("abs(number)", "The number without its sign."),
    ("sign(number)", "-1, 0 or 1."),
    ("min(a, b)", "The smaller of two numbers."),
    ("max(a, b)", "The larger of two numbers."),
    ("cell(row, col)", "A cell, counting from 0. As a type, any cell of the board."),
    ("glyph(cell)", "The glyph that draws a cell or a piece."),
    ("value(cell)", "The glyph of a cell or a piece as a number: `'7'` is 7."),
    ("lower(character)", "The character in lower case."),
    ("upper(character)", "The character in upper case."),
    ("clockwise(direction)", "The next direction, turning right."),
    ("old(expression)", "The value as the move began."),
    ("blocked(piece, direction)", "Whether a step would be blocked. It runs no triggers."),
    ("manhattan(from, to)", "The number of steps between two cells on an empty board."),
    ("distance(from, to, through: tiles)", "The fewest steps over the level's fixed terrain."),
];

const TYPES: &[(&str, &str)] = &[
    ("bool", "The type of `true` and `false`."),
    ("int", "Any integer. Only a `param` may have this type."),
    ("text", "A word or a line. Only a `param` may have this type."),
];

const FIELDS: &[(&str, &str)] = &[
    ("row", "The row, counting from 0."),
    ("col", "The column, counting from 0."),
    ("floor", "The floor, counting from 0."),
    ("cell", "The cell that a piece stands on."),
];

const BOARDS: &[(&str, &str)] = &[
    ("hex", "Hexagonal cells. Odd rows sit to the right."),
    ("wraps", "Leaving by one edge enters by the opposite one."),
    ("floors", "Three dimensions. A blank line parts the floors of a map."),
    ("fenced", "The map also draws what stands between the cells."),
];
