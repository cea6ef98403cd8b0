//! Lowers params, vars and the `with` variables of pieces.
//!
//! A variable is lowered when it is first named, since its type may rest on others declared later.

use crate::check::checker::{Checker, all};
use crate::check::declared::{Declared, fields_of};
use crate::check::findings::{Lowered, Reported};
use crate::check::place::Place;
use crate::check::term::Term;
use crate::check::{code, node};
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::{Expr, ExprKind, FieldId, Form, Frame, Id, Initial, KindId, List, ListKind};
use crate::rules::{INFINITE, Scalar, Value, VarId, Variable};
use crate::syntax::tree::{self, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Single,
    Set,
    Array,
    Text,
}

#[derive(Clone, Copy)]
pub struct VariableType {
    pub shape: Shape,
    pub element: Scalar,
    /// The least and greatest value, if the type is a range of numbers written out.
    bounds: Option<(Value, Value)>,
}

impl VariableType {
    pub fn term(self, id: VarId, span: Span) -> Term {
        match self.shape {
            Shape::Single => Term::single(ExprKind::Variable(id), self.element, span),
            Shape::Set => Term::set(ListKind::Variable(id), self.element, span),
            Shape::Array | Shape::Text => Term::array(ListKind::Variable(id), self.element, span),
        }
    }
}

/// A bad starting value spoils the variable but not its type, so its uses are still checked.
#[derive(Clone)]
struct Outcome {
    ty: Lowered<VariableType>,
    variable: Lowered<Variable>,
}

#[derive(Clone)]
enum Progress {
    Waiting,
    Underway,
    Done(Box<Outcome>),
}

pub struct Variables {
    globals: Vec<Progress>,
    /// For each kind of piece.
    fields: Vec<Vec<Outcome>>,
}

impl Variables {
    pub fn new(declared: &Declared) -> Self {
        Self { globals: vec![Progress::Waiting; declared.variables.len()], fields: Vec::new() }
    }

    pub fn field_type(&self, kind: KindId, field: FieldId) -> Lowered<Scalar> {
        self.fields[kind.index()][field.index()].ty.map(|ty| ty.element)
    }

    /// The values of a variable whose type lists them all.
    pub fn listed_values(&self, id: VarId) -> Option<Vec<Value>> {
        let Progress::Done(outcome) = &self.globals[id.index()] else { return None };
        match &outcome.variable.as_ref().ok()?.values.as_ref()?.code.kind {
            ListKind::Set(members) => members.iter().map(Expr::constant).collect(),
            _ => None,
        }
    }

    pub fn fields(&self, kind: KindId) -> Lowered<Vec<Variable>> {
        self.fields[kind.index()].iter().map(|field| field.variable.clone()).collect()
    }
}

/// A type as the [`Variable`] holds it.
struct Domain {
    element: Scalar,
    values: Option<Frame<List>>,
    form: Form,
}

impl Domain {
    fn summary(&self) -> VariableType {
        let shape = match self.form {
            Form::Single => Shape::Single,
            Form::Set => Shape::Set,
            Form::Array(_) => Shape::Array,
            Form::Text => Shape::Text,
        };
        let bounds = self.values.as_ref().and_then(|values| match &values.code.kind {
            ListKind::Range(first, last) => node::value_of(first).zip(node::value_of(last)),
            _ => None,
        });
        VariableType { shape, element: self.element, bounds }
    }
}

impl<'a> Checker<'a> {
    /// `named` is the place that asks.
    pub fn variable_type(&mut self, id: VarId, named: Span) -> Lowered<VariableType> {
        let declared = &self.declared.variables[id.index()];
        match &self.variables.globals[id.index()] {
            Progress::Done(outcome) => outcome.ty,
            Progress::Underway => {
                let name = &declared.syntax.name;
                Err(self.findings.error(
                    Diagnostic::error(
                        code::RECURSION,
                        format!("`{}` depends on itself", name.text),
                    )
                    .label(named, "needed here")
                    .label(name.span, "to work out this declaration")
                    .help("give one of the declarations a fixed type and value"),
                ))
            }
            Progress::Waiting => {
                self.variables.globals[id.index()] = Progress::Underway;
                let place = if declared.is_param { Place::ParamDefault } else { Place::VarStart };
                let outcome = self.variable(declared.syntax, place);
                let ty = outcome.ty;
                self.variables.globals[id.index()] = Progress::Done(outcome);
                ty
            }
        }
    }

    /// The least and greatest value of a number or a variable, where the file alone tells.
    pub fn bounds(&self, expr: &Expr) -> Option<(Value, Value)> {
        match expr.kind {
            ExprKind::Variable(id) => match &self.variables.globals[id.index()] {
                Progress::Done(outcome) => outcome.ty.ok()?.bounds,
                _ => None,
            },
            _ => node::value_of(expr).map(|value| (value, value)),
        }
    }

    pub(super) fn all_variables(&mut self) -> Lowered<Vec<Variable>> {
        all(self.declared.variables.iter().enumerate().map(|(index, declared)| {
            self.variable_type(VarId::from_index(index), declared.syntax.name.span)?;
            match &self.variables.globals[index] {
                Progress::Done(outcome) => outcome.variable.clone(),
                _ => unreachable!("it has a type, so it is done"),
            }
        }))
    }

    pub(super) fn check_fields(&mut self) {
        for (index, kind) in self.declared.kinds.iter().enumerate() {
            self.distinct_names(fields_of(kind).map(|field| &field.name));
            let place = Place::FieldStart(KindId::from_index(index));
            let fields = fields_of(kind).map(|field| *self.variable(field, place)).collect();
            self.variables.fields.push(fields);
        }
    }

    /// A variable's type is fixed with the level, so it could not hold a piece added in play.
    pub(super) fn check_held_pieces(&mut self) {
        for (index, declared) in self.declared.variables.iter().enumerate() {
            let Progress::Done(outcome) = &self.variables.globals[index] else { continue };
            let Ok(VariableType { element: Scalar::Piece(kinds), .. }) = outcome.ty else {
                continue;
            };
            if let Some(added) = kinds.iter().find_map(|kind| self.usage.added_in_play.get(&kind)) {
                let name = &declared.syntax.name;
                let message = format!("`{}` cannot hold pieces that are added in play", name.text);
                self.findings.error(
                    Diagnostic::error(code::BAD_TYPE, message)
                        .label(name.span, "its type is fixed when the level is set up")
                        .label(*added, "but this adds a piece later")
                        .help(
                            "hold the piece's `cell` instead, \
                             or mark the piece with `with chosen: bool = false`",
                        ),
                );
            }
        }
    }

    /// `place` is that of its starting value, and so tells what sort of variable it is.
    #[inline(never)]
    fn variable(&mut self, syntax: &'a tree::Variable, place: Place) -> Box<Outcome> {
        let domain = self.domain(&syntax.ty, place);
        let ty = domain.as_ref().map(Domain::summary).map_err(|_| Reported);
        let start = match &syntax.value {
            Some(value) => self.frame(place, |this| this.initial(value, ty)).map(Some),
            None if place == Place::ParamDefault => Ok(None),
            None => Err(self.no_start_value(&syntax.name, ty)),
        };
        let variable = domain.and_then(|Domain { element, values, form }| {
            let (name, span) = (syntax.name.text.clone(), syntax.name.span);
            let is_param = place == Place::ParamDefault;
            Ok(Variable { name, span, is_param, element, values, form, start: start? })
        });
        Box::new(Outcome { ty, variable })
    }

    fn initial(&mut self, value: &'a tree::Expr, ty: Lowered<VariableType>) -> Lowered<Initial> {
        let (term, ty) = (self.term(value)?, ty?);
        match ty.shape {
            Shape::Single => self.as_value(term, ty.element).map(Initial::Value),
            Shape::Set => self.as_set(term, ty.element).map(Initial::List),
            Shape::Array | Shape::Text => self.as_array(term, ty.element).map(Initial::List),
        }
    }

    fn no_start_value(&mut self, name: &tree::Name, ty: Lowered<VariableType>) -> Reported {
        let example = match ty {
            Ok(VariableType { shape: Shape::Set, .. }) => "{}".to_owned(),
            Ok(VariableType { shape: Shape::Array, .. }) => "[VALUE; LENGTH]".to_owned(),
            Ok(VariableType { element: Scalar::Bool, .. }) => "false".to_owned(),
            Ok(VariableType { element: Scalar::Int, bounds, .. }) => {
                bounds.map_or(0, |(least, _)| least).to_string()
            }
            _ => "VALUE".to_owned(),
        };
        self.findings.error(
            Diagnostic::error(
                code::NO_START_VALUE,
                format!("`{}` has no starting value", name.text),
            )
            .label(name.span, "only a `param` may go without one")
            .help(format!("add `= {example}` after its type")),
        )
    }

    fn domain(&mut self, ty: &'a Type, owner: Place) -> Lowered<Domain> {
        let (element, form) = match ty {
            Type::Values(_) => (ty, Ok(Form::Single)),
            Type::SetOf(element, _) => (&**element, Ok(Form::Set)),
            Type::Array { element, length, .. } => {
                let length = self.frame(Place::Type, |this| this.value(length, Scalar::Int));
                (&**element, length.map(Form::Array))
            }
        };
        let values = match element {
            Type::Values(values) => values,
            Type::SetOf(_, span) | Type::Array { span, .. } => return Err(self.nested_array(*span)),
        };
        let is_single = matches!(ty, Type::Values(_));
        let domain = match self.type_word(values) {
            Some("text") if !is_single => return Err(self.nested_array(values.span)),
            Some("int" | "text")
                if owner != Place::ParamDefault || matches!(ty, Type::SetOf(..)) =>
            {
                let why = "there are too many such values to search";
                return Err(self.bad_type(
                    values.span,
                    why,
                    "give a range, such as `0..=100` or `['a'..='z'; 5]`",
                ));
            }
            Some("int") => Domain { element: Scalar::Int, values: None, form: form? },
            Some("text") => Domain { element: Scalar::Glyph, values: None, form: Form::Text },
            _ => {
                let values = self.frame(Place::Type, |this| this.type_values(values))?;
                Domain { element: values.code.element, values: Some(values), form: form? }
            }
        };
        if matches!(owner, Place::FieldStart(_))
            && (!is_single || matches!(domain.element, Scalar::Piece(_)))
        {
            let why = "a `with` variable holds one value, and not a piece";
            return Err(self.bad_type(
                values.span,
                why,
                "use several `with` variables, or a `var`",
            ));
        }
        Ok(domain)
    }

    /// The name that is the whole type, unless a declaration has taken it.
    fn type_word(&self, values: &'a tree::Expr) -> Option<&'a str> {
        match &values.kind {
            tree::ExprKind::Name(name) if self.declared.meaning(name).is_none() => Some(name),
            _ => None,
        }
    }

    fn type_values(&mut self, values: &'a tree::Expr) -> Lowered<List> {
        let span = values.span;
        let term = match self.type_word(values) {
            Some("bool") => {
                Term::set(ListKind::Set(node::constants([0, 1], span)), Scalar::Bool, span)
            }
            Some("cell") => Term::set(ListKind::Cells, Scalar::Cell, span),
            _ => self.type_term(values)?,
        };
        let (why, help) = match term {
            Term::Set(list) if !is_empty_range(&list) => return Ok(list),
            Term::Set(_) | Term::Empty(_) => (
                "there is no such value".into(),
                "give at least one, with the lower end of a range first",
            ),
            _ => (
                format!("this is {}", self.describe(&term)),
                "a type is a set of values, such as `0..=9`, \
                 `{up, down}` or `bool`; an array's is `[TYPE; LENGTH]`",
            ),
        };
        Err(self.bad_type(span, &why, help))
    }

    /// The greatest 64-bit number is refused as a value, but problems give it as a range's end.
    fn type_term(&mut self, values: &'a tree::Expr) -> Lowered<Term> {
        match &values.kind {
            tree::ExprKind::Binary { operator: tree::Binary::Through, left, right, .. }
                if matches!(right.kind, tree::ExprKind::Number(INFINITE)) =>
            {
                let first = self.term(left)?;
                let last = Term::of(node::constant(INFINITE, right.span), Scalar::Int);
                self.operate(tree::Binary::Through, first, last, values.span)
            }
            _ => self.term(values),
        }
    }

    fn bad_type(&mut self, span: Span, why: &str, help: &str) -> Reported {
        let message = format!("{} cannot be the type of this variable", self.quote(span));
        self.findings.error(Diagnostic::error(code::BAD_TYPE, message).label(span, why).help(help))
    }
}

fn is_empty_range(list: &List) -> bool {
    let ListKind::Range(first, last) = &list.kind else { return false };
    node::value_of(first).zip(node::value_of(last)).is_some_and(|(first, last)| first > last)
}
