//! Fills in the `output` template of one case.

use super::Faults;
use crate::eval::{Machine, Plain, Run};
use crate::rules::{
    Expr, ExprKind, Frame, Id, LocalId, Node, Part, Rules, Scalar, Value, character,
};
use crate::world::{Level, State, describe};

#[derive(Clone, Copy)]
pub struct Solved<'a> {
    /// The winning state.
    pub state: &'a State,
    pub answer: Value,
    /// Read only if [`output_needs_path`].
    pub path: &'a str,
}

pub fn output_needs_path(rules: &Rules) -> bool {
    rules.output.solved.code.iter().any(|part| matches!(part, Part::Path))
}

/// Whether a solved case's text is made from the answer, the case's number and the level alone.
pub fn output_needs_only_answer(rules: &Rules) -> bool {
    use ExprKind::{And, Binary, Const, If, Local, Or, Size, Variable};
    let is_fixed = |node| match node {
        Node::Expr(Expr { kind: Variable(variable), .. }) => rules[*variable].is_param,
        Node::Expr(expr) => matches!(
            expr.kind,
            Const(_) | Local(_) | Size(_) | Binary(..) | And(..) | Or(..) | If { .. }
        ),
        _ => false,
    };
    rules.output.solved.code.iter().all(|part| match part {
        Part::Text(_) => true,
        Part::Value(expr, ty) => {
            !matches!(ty, Scalar::Piece(_)) && Node::Expr(expr).descendants().all(is_fixed)
        }
        Part::Characters(_) | Part::Path => false,
    })
}

/// The text of a case, with its final newline. `case` counts from 1.
pub fn output_text(level: &Level, case: usize, solved: Option<Solved>) -> Result<String, Faults> {
    let output = &level.rules.output;
    let template = if solved.is_some() { &output.solved } else { &output.unsolved };
    let Solved { state, answer, path } =
        solved.unwrap_or(Solved { state: &level.initial, answer: 0, path: "" });
    let mut locals = [0; 2];
    (locals[LocalId::CASE.index()], locals[LocalId::ANSWER.index()]) = (case as Value, answer);

    let mut filler = Filler { level, state, locals, template, machine: None };
    let mut text = String::new();
    for part in &template.code {
        match part {
            Part::Text(literal) => text.push_str(literal),
            Part::Path => text.push_str(path),
            Part::Value(expr, ty) => {
                let value = match expr.kind {
                    ExprKind::Local(local @ (LocalId::CASE | LocalId::ANSWER)) => {
                        locals[local.index()]
                    }
                    _ => filler
                        .run(|machine, size, locals| machine.evaluate_in(size, locals, expr))?,
                };
                match ty {
                    Scalar::Glyph => text.extend(character(value)),
                    _ => text.push_str(&describe::value(&level.rules, state, *ty, value)),
                }
            }
            Part::Characters(list) => {
                let characters =
                    filler.run(|machine, size, locals| machine.members_in(size, locals, list))?;
                text.extend(characters.into_iter().filter_map(character));
            }
        }
    }
    text.push('\n');
    Ok(text)
}

struct Filler<'a> {
    level: &'a Level,
    state: &'a State,
    locals: [Value; 2],
    template: &'a Frame<Vec<Part>>,
    /// Most templates never need one.
    machine: Option<Machine<'a, Plain>>,
}

impl<'a> Filler<'a> {
    fn run<T>(
        &mut self,
        run: impl FnOnce(&mut Machine<'a, Plain>, u32, &[Value]) -> Run<T>,
    ) -> Result<T, Faults> {
        let machine = self.machine.get_or_insert_with(|| {
            let mut machine = Machine::new(self.level, Plain::default());
            machine.state.clone_from(self.state);
            machine
        });
        run(machine, self.template.locals, &self.locals).map_err(|_| {
            machine
                .take_fault()
                .label(self.level.span, "while writing the output of this level")
                .into()
        })
    }
}
