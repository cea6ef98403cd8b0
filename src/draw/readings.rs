//! The parts of a state that a picture of the board does not show.

use crate::report::terminal_safe;
use crate::rules::{Form, Id, MeterId, Scalar, Value};
use crate::world::{Level, State, describe};

/// How many members of a set or array, and how many pieces' variables, are shown.
const MAX_SHOWN: usize = 16;

/// Each meter and variable, such as `time=3` or `keys={'a','b'}`.
pub fn readings(level: &Level, state: &State) -> Vec<String> {
    let rules = &level.rules;
    let show = |ty: Scalar, value: Value| describe::value(rules, state, ty, value);
    let mut readings = Vec::new();
    for (index, (name, total)) in rules.meters.iter().zip(&state.meters).enumerate() {
        if index != MeterId::MOVES.index() || *total != state.meters[MeterId::TIME.index()] {
            readings.push(format!("{name}={total}"));
        }
    }
    for (variable, values) in rules.variables.iter().zip(&state.variables) {
        let mut shown: Vec<_> =
            values.iter().take(MAX_SHOWN).map(|&it| show(variable.element, it)).collect();
        shown.extend((values.len() > MAX_SHOWN).then(|| "…".into()));
        let (name, shown) = (&variable.name, shown.join(","));
        readings.push(match variable.form {
            Form::Single => format!("{name}={shown}"),
            Form::Set => format!("{name}={{{shown}}}"),
            Form::Array(_) | Form::Text => format!("{name}=[{shown}]"),
        });
    }
    let in_play = state.pieces.iter().enumerate().filter(|(_, piece)| piece.in_play());
    let fields = in_play.flat_map(|(id, piece)| {
        rules[piece.kind].fields.iter().zip(&piece.fields).map(move |(field, &value)| {
            format!(
                "{}.{}={}",
                describe::piece(rules, state, id),
                field.name,
                show(field.element, value)
            )
        })
    });
    readings.extend(fields.take(MAX_SHOWN));
    readings.iter().map(|reading| terminal_safe(reading).into_owned()).collect()
}
