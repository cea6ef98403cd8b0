//! `--set name=value`: values that hold whatever a level or an input says.
//!
//! Only their spelling is checked here. Ranges may depend on the level, so each level checks those.

use super::scanner::{EMOJI_SELECTOR, Scanner};
use super::wording::{either, quoted};
use super::{Faults, code};
use crate::diagnostic::{Diagnostic, Sources, Span};
use crate::rules::{Form, Id, Point, Rules, Scalar, Value, VarId, Variable};

#[derive(Default)]
pub struct Overrides {
    /// Of two for one variable, the later holds.
    pub values: Vec<(VarId, Vec<Value>)>,
    spans: Vec<Span>,
}

impl Overrides {
    pub fn parse(rules: &Rules, sources: &mut Sources, sets: &[String]) -> Result<Self, Faults> {
        let mut overrides = Self::default();
        let mut faults = Vec::new();
        for set in sets {
            let line = format!("--set {set}");
            let file = sources.add("<command line>", line.clone());
            let parser = Parser { rules, scanner: Scanner::new(file, &line) };
            match parser.assignment(&line, &line[line.len() - set.len()..]) {
                Ok((variable, values, span)) => {
                    overrides.values.push((variable, values));
                    overrides.spans.push(span);
                }
                Err(fault) => faults.extend(fault),
            }
        }
        if faults.is_empty() { Ok(overrides) } else { Err(faults) }
    }

    pub fn is_marked_by(&self, fault: &Diagnostic) -> bool {
        fault.labels.iter().any(|label| self.spans.contains(&label.span))
    }

    /// Where a variable's value was written, if it is overridden.
    pub fn span(&self, variable: VarId) -> Option<Span> {
        self.values.iter().rposition(|(set, _)| *set == variable).map(|index| self.spans[index])
    }
}

struct Parser<'a> {
    rules: &'a Rules,
    scanner: Scanner<'a>,
}

impl Parser<'_> {
    fn assignment(&self, line: &str, set: &str) -> Result<(VarId, Vec<Value>, Span), Faults> {
        let Some((name, text)) = set.split_once('=').filter(|(name, _)| !name.trim().is_empty())
        else {
            let fault = Diagnostic::error(code::BAD_OVERRIDE, "`--set` needs a name and a value")
                .label(self.scanner.span(line), "expected NAME=VALUE")
                .help("write them with `=` between, as in `--set k=3`");
            return Err(fault.into());
        };
        let name = name.trim();
        let variables = &self.rules.variables;
        let index =
            variables.iter().position(|it| it.name == name).ok_or_else(|| self.unknown(name))?;
        let values = self.values(&variables[index], text).map_err(|wrong| {
            self.misspelt(
                &variables[index],
                wrong,
                self.scanner.span(if wrong.is_empty() { set } else { wrong }),
            )
        })?;
        Ok((
            VarId::from_index(index),
            values,
            self.scanner.span(if text.is_empty() { set } else { text }),
        ))
    }

    /// Fails with the part that could not be read.
    fn values<'t>(&self, variable: &Variable, text: &'t str) -> Result<Vec<Value>, &'t str> {
        let one = |text: &'t str| self.value(variable.element, text.trim()).ok_or(text);
        let is_bracketed = text.starts_with(['[', '{']);
        Ok(match variable.form {
            Form::Single if variable.element == Scalar::Glyph && text == " " => vec![' ' as Value],
            Form::Single => vec![one(text)?],
            Form::Text => characters(text),
            Form::Array(_) if variable.element == Scalar::Glyph && !is_bracketed => {
                characters(text)
            }
            Form::Array(_) => items(text).map(one).collect::<Result<_, _>>()?,
            Form::Set => {
                let mut members = items(text).map(one).collect::<Result<Vec<_>, _>>()?;
                members.sort_unstable();
                members.dedup();
                members
            }
        })
    }

    fn value(&self, ty: Scalar, text: &str) -> Option<Value> {
        match ty {
            Scalar::Int => {
                text.parse().ok().filter(|&value| value != Value::MIN && value != Value::MAX)
            }
            Scalar::Bool => text.parse::<bool>().ok().map(Value::from),
            Scalar::Glyph => match characters(inside(text, '\'', '\'')).as_slice() {
                [only] => Some(*only),
                _ => None,
            },
            Scalar::Direction => {
                let named = self.rules.topology.directions();
                named.into_iter().find(|(name, _)| *name == text).map(|(_, direction)| direction.0)
            }
            Scalar::Cell => self.cell(text).map(|cell| cell.0),
            Scalar::Symbol => {
                self.rules.symbols.iter().position(|name| name == text).map(|index| index as Value)
            }
            Scalar::Piece(_) => None,
        }
    }

    /// `cell(2, 5)`, `2,5`, or `r2c5` as solutions show it.
    fn cell(&self, text: &str) -> Option<Point> {
        let mut rest = inside(text.strip_prefix("cell").unwrap_or(text), '(', ')');
        let letters: &[char] =
            if self.rules.topology.floors { &['f', 'r', 'c'] } else { &['r', 'c'] };
        let mut parts = Vec::new();
        if rest.starts_with(letters[0]) {
            for &letter in letters.iter().rev() {
                let (before, number) = rest.split_once(letter)?;
                parts.insert(0, number);
                rest = before;
            }
        } else {
            parts.extend(rest.split(','));
        }
        match parts.iter().map(|part| part.trim().parse().ok()).collect::<Option<Vec<_>>>()?[..] {
            [row, col] if letters.len() == 2 => Point::checked(0, row, col),
            [floor, row, col] if letters.len() == 3 => Point::checked(floor, row, col),
            _ => None,
        }
    }

    fn unknown(&self, name: &str) -> Diagnostic {
        let names = || self.rules.variables.iter().map(|variable| variable.name.as_str());
        let help = match names().next() {
            Some(_) => format!("set {}", either(names())),
            None => format!("the puzzle has none; declare one, as in `param {name}: int = 1`"),
        };
        Diagnostic::error(
            code::BAD_OVERRIDE,
            format!("the puzzle has no `param` or `var` named {}", quoted(name)),
        )
        .label(self.scanner.span(name), "not declared")
        .help(help)
        .did_you_mean(name, names())
    }

    fn misspelt(&self, variable: &Variable, wrong: &str, span: Span) -> Diagnostic {
        let spelling = match variable.element {
            Scalar::Int => "a whole number".to_owned(),
            Scalar::Bool => "`true` or `false`".to_owned(),
            Scalar::Glyph => "one character".to_owned(),
            Scalar::Direction => {
                either(self.rules.topology.directions().into_iter().map(|(name, _)| name))
            }
            Scalar::Cell if self.rules.topology.floors => {
                "a floor, row and column, as in `f0r2c5`".to_owned()
            }
            Scalar::Cell => "a row and column, as in `r2c5`".to_owned(),
            Scalar::Symbol => either(self.rules.symbols.iter().map(String::as_str)),
            Scalar::Piece(_) => "it in the `level`, since a piece cannot be named here".to_owned(),
        };
        let each = if matches!(variable.form, Form::Single) {
            ""
        } else {
            ", for each value, with commas between"
        };
        let wrong = if wrong.is_empty() { "nothing".to_owned() } else { quoted(wrong) };
        Diagnostic::error(
            code::BAD_OVERRIDE,
            format!("`{}` cannot be set to {wrong}", variable.name),
        )
        .label(span, "the wrong kind of value")
        .label(variable.span, "declared here")
        .help(format!("write {spelling}{each}"))
    }
}

fn inside(text: &str, open: char, close: char) -> &str {
    text.strip_prefix(open).and_then(|rest| rest.strip_suffix(close)).unwrap_or(text)
}

fn characters(text: &str) -> Vec<Value> {
    inside(text, '"', '"')
        .chars()
        .filter(|&it| it != EMOJI_SELECTOR)
        .map(|it| it as Value)
        .collect()
}

/// The items of `[1, 2]`, `{1, 2}` or `1,2`. A comma within parentheses parts nothing.
fn items(text: &str) -> impl Iterator<Item = &str> {
    let list = inside(inside(text.trim(), '[', ']'), '{', '}').trim();
    let mut depth = 0;
    list.split_terminator(move |character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character == ',' && depth == 0
    })
}
