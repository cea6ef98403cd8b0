//! Values in a puzzle author's words. A single value never holds white space.

use super::{Domain, PieceId, State};
use crate::rules::{INFINITE, Point, Rules, Scalar, Topology, Value, character};

pub fn value(rules: &Rules, state: &State, ty: Scalar, value: Value) -> String {
    match ty {
        Scalar::Int if value == INFINITE => "infinity".into(),
        Scalar::Int => value.to_string(),
        Scalar::Bool => (value != 0).to_string(),
        Scalar::Glyph => match character(value) {
            Some(glyph) if is_visible(glyph) => format!("'{glyph}'"),
            Some(glyph) => format!("'{}'", glyph.escape_unicode()),
            None => "nothing".into(),
        },
        Scalar::Direction => direction(&rules.topology, Point(value)),
        Scalar::Cell => cell(&rules.topology, Point(value)),
        Scalar::Piece(_) => piece(rules, state, value as PieceId),
        Scalar::Symbol => rules.symbols[value as usize].clone(),
    }
}

/// Such as `r2c5`, counting from 0 as `cell(2, 5)` does.
pub fn cell(topology: &Topology, cell: Point) -> String {
    let floor = if topology.floors { format!("f{}", cell.floor()) } else { String::new() };
    format!("{floor}r{}c{}", cell.row(), cell.col())
}

/// Its name, or a sum such as `2*up+left`.
pub fn direction(topology: &Topology, direction: Point) -> String {
    let named = topology.directions();
    let name =
        |sought: Point| named.iter().find(|(_, known)| *known == sought).map(|&(name, _)| name);
    if let Some(name) = name(direction) {
        return name.into();
    }
    let axes = [
        (direction.floor(), Point::BELOW),
        (direction.row(), Point::DOWN),
        (direction.col(), Point::RIGHT),
    ];
    let terms = axes.into_iter().filter_map(|(steps, unit)| {
        let name = name(Point(unit.0 * steps.signum())).filter(|_| steps != 0)?;
        Some(if steps.abs() == 1 { name.into() } else { format!("{}*{name}", steps.abs()) })
    });
    terms.collect::<Vec<String>>().join("+")
}

/// The shortest name that tells a piece from all others: its kind, its glyph, or its kind and cell.
pub fn piece(rules: &Rules, state: &State, id: PieceId) -> String {
    let Some(piece) = state.pieces.get(id) else {
        return format!("new#{}", id - state.pieces.len() + 1);
    };
    let others = || state.pieces.iter().enumerate().filter(|&(other, _)| other != id);
    let kind = &rules[piece.kind].name;
    if others().all(|(_, other)| other.kind != piece.kind) {
        return kind.clone();
    }
    if others().all(|(_, other)| other.glyph != piece.glyph) {
        let glyph = match character(piece.glyph.into()) {
            _ if rules.numeric_map => Some(piece.glyph.to_string()),
            glyph => glyph.filter(|glyph| glyph.is_alphanumeric()).map(String::from),
        };
        if let Some(glyph) =
            glyph.filter(|glyph| rules.kinds.iter().all(|kind| kind.name != *glyph))
        {
            return glyph;
        }
    }
    let place = if piece.in_play() { cell(&rules.topology, piece.at) } else { "removed".into() };
    match others()
        .filter(|(other, twin)| *other < id && (twin.kind, twin.at) == (piece.kind, piece.at))
        .count()
    {
        0 => format!("{kind}@{place}"),
        beneath => format!("{kind}@{place}#{}", beneath + 1),
    }
}

/// What one value of a type is called.
pub fn noun(rules: &Rules, ty: Scalar) -> String {
    match ty {
        Scalar::Int => "number".into(),
        Scalar::Bool | Scalar::Symbol => "value".into(),
        Scalar::Glyph => "glyph".into(),
        Scalar::Direction => "direction".into(),
        Scalar::Cell => "cell".into(),
        Scalar::Piece(kinds) => {
            let declared = kinds.iter().take(rules.kinds.len());
            declared.map(|kind| format!("`{}`", rules[kind].name)).collect::<Vec<_>>().join(" or ")
        }
    }
}

/// Such as `0 to 5` or `up, left or right`.
pub fn domain(rules: &Rules, state: &State, ty: Scalar, domain: &Domain) -> String {
    const SHOWN: usize = 8;
    let show = |member: &Value| value(rules, state, ty, *member);
    match domain {
        _ if domain.len() == 0 => "nothing at all".into(),
        Domain::Range(low, high) => format!("{} to {}", show(low), show(high)),
        Domain::Cells(_) => "any cell of the board".into(),
        Domain::Listed(members) => match members.as_slice() {
            [only] => show(only),
            [first @ .., last] if members.len() <= SHOWN => {
                format!(
                    "{} or {}",
                    first.iter().map(show).collect::<Vec<_>>().join(", "),
                    show(last)
                )
            }
            _ => format!("one of {} values", members.len()),
        },
    }
}

fn is_visible(glyph: char) -> bool {
    !glyph.is_whitespace() && !glyph.is_control()
}
