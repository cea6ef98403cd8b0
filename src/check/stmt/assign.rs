//! Lowers `=`, `+=` and `-=`, and finds what a name on their left stands for.

use crate::check::checker::{Checker, Holds, Local, Origin};
use crate::check::code;
use crate::check::declaration::Shape;
use crate::check::declared::Meaning;
use crate::check::expr::Builtin;
use crate::check::findings::{Lowered, Reported};
use crate::check::place::Action;
use crate::check::term::Term;
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::{Axis, Expr, Id, LocalId, MeterId, Scalar, Setup, StmtKind, Target, VarId};
use crate::syntax::tree::{self, Assignment, ExprKind as Syntax};

/// Something that can be changed.
pub enum Destination {
    Single(Target, Scalar),
    /// A set, array or text variable.
    Whole(VarId, Shape, Scalar),
    Size(Axis),
    Meter(MeterId),
}

impl<'a> Checker<'a> {
    pub(super) fn assign(
        &mut self,
        target: &'a tree::Expr,
        operator: Assignment,
        value: &'a tree::Expr,
        span: Span,
    ) -> Lowered<StmtKind> {
        let (destination, value) = (self.destination(target), self.term(value));
        Ok(match (destination?, operator) {
            (Destination::Single(into, scalar), _) => {
                let value = self.updated(target, operator, value?, scalar, span)?;
                StmtKind::Assign { target: into, value }
            }
            (Destination::Size(axis), _) => {
                let size = self.updated(target, operator, value?, Scalar::Int, span)?;
                StmtKind::Setup(Setup::Resize { axis, size })
            }
            (Destination::Whole(variable, Shape::Set, element), Assignment::Set) => {
                StmtKind::AssignList { variable, value: self.as_set(value?, element)? }
            }
            (Destination::Whole(variable, Shape::Set, element), _) => {
                let members = self.as_set(value?, element)?;
                StmtKind::Include { variable, members, present: operator == Assignment::Add }
            }
            (Destination::Whole(variable, _, element), Assignment::Set) => {
                StmtKind::AssignList { variable, value: self.as_array(value?, element)? }
            }
            (Destination::Whole(..), _) => {
                let help =
                    "change one element, as in `a[i] += 1`, or assign a whole array with `=`";
                return Err(self.unassignable(
                    target.span,
                    "an array keeps its length",
                    help,
                    None,
                ));
            }
            (Destination::Meter(meter), Assignment::Add) => {
                self.may_do(Action::Play, target.span)?;
                self.note_advanced(meter);
                StmtKind::Advance { meter, by: self.as_value(value?, Scalar::Int)? }
            }
            (Destination::Meter(_), _) => {
                let help = "add to it with `+=`; a total that also falls or resets is a `var`";
                return Err(self.unassignable(target.span, "a meter only grows", help, None));
            }
        })
    }

    /// The value that the target has after the assignment.
    fn updated(
        &mut self,
        target: &'a tree::Expr,
        operator: Assignment,
        value: Term,
        scalar: Scalar,
        span: Span,
    ) -> Lowered<Expr> {
        let operator = match operator {
            Assignment::Set => return self.as_value(value, scalar),
            Assignment::Add => tree::Binary::Add,
            Assignment::Subtract => tree::Binary::Subtract,
        };
        let before = self.without_noting_reads(|this| this.term(target))?;
        let at = value.span();
        let after = self.operate(operator, before, value, at)?;
        Ok(Expr { span, ..self.as_value(after, scalar)? })
    }

    pub(super) fn destination(&mut self, target: &'a tree::Expr) -> Lowered<Destination> {
        match &target.kind {
            Syntax::Name(name) => self.named_destination(name, target.span),
            Syntax::Index { array, index } => {
                let (whole, index) = (self.destination(array), self.value(index, Scalar::Int));
                let Destination::Whole(variable, Shape::Array | Shape::Text, element) = whole?
                else {
                    let help = "declare an array, as in `var a: [0..=9; 3] = [0; 3]`";
                    return Err(self.unassignable(
                        target.span,
                        "it is not in an array",
                        help,
                        None,
                    ));
                };
                Ok(Destination::Single(Target::Element { array: variable, index: index? }, element))
            }
            Syntax::Field { owner, field } => {
                let owner = self.term(owner)?;
                if self.is_builtin_field(&owner, field) {
                    let help = "move a piece with `step P D` or `place P at CELL`";
                    return Err(self.unassignable(
                        target.span,
                        "it follows from a position",
                        help,
                        None,
                    ));
                }
                let (field, scalar) = self.declared_field(owner, field, target.span)?;
                Ok(Destination::Single(Target::Field(Box::new(field)), scalar))
            }
            _ => {
                let help = "assign to a `var`; change terrain with `set CELL to TILE`";
                Err(self.unassignable(target.span, "it is not a variable", help, None))
            }
        }
    }

    fn named_destination(&mut self, name: &str, span: Span) -> Lowered<Destination> {
        if let Some(local) = self.local(name) {
            return self.local_destination(name, local, span);
        }
        if let Some(&(meaning, declaration)) = self.declared.values.get(name) {
            return self.declared_destination(meaning, declaration, span);
        }
        let help = "declare a `var` for what changes, or a local with `let`";
        match (Builtin::named(name, self.declared.topology), self.given_local(name)) {
            (Some(Builtin::Size(Axis::Floor)), _) if !self.declared.topology.floors => {
                Err(self.unassignable(span, "this board is flat", "add `board floors`", None))
            }
            (Some(Builtin::Size(axis)), _) => {
                self.may_do(Action::SetUp, span).map(|()| Destination::Size(axis))
            }
            (Some(Builtin::Meter(meter)), _) => Ok(Destination::Meter(meter)),
            (_, Some((LocalId::HEADING, scalar))) => {
                Ok(Destination::Single(Target::Local(LocalId::HEADING), scalar))
            }
            (None, Some(_)) => {
                let help =
                    "change terrain with `become TILE`, and move a piece with `step` or `place`";
                Err(self.unassignable(
                    span,
                    "only `heading` can be assigned in a trigger",
                    help,
                    None,
                ))
            }
            (None, None) => {
                let declaration =
                    format!("`var {name}: 0..=9 = 0`, `meter {name}` or `let {name} = …`");
                Err(self.unknown_name(name, span, &declaration))
            }
            _ => Err(self.unassignable(span, "it is built in", help, None)),
        }
    }

    fn local_destination(&mut self, name: &str, local: Local, span: Span) -> Lowered<Destination> {
        let (why, help) = match (local.origin, local.holds) {
            (Origin::Binder | Origin::Parameter, _) => (
                "it only names a value",
                format!("make a copy that can change: `let {name} = {name}`"),
            ),
            (_, Holds::Spoiled) => return Err(Reported),
            (_, Holds::Single(id, scalar, None)) => {
                return Ok(Destination::Single(Target::Local(id), scalar));
            }
            (_, Holds::Single(..)) => {
                ("it grows with a meter", "give the new value a name of its own with `let`".into())
            }
            _ => (
                "it holds a set or an array",
                "a piece's name is a set, so for one cell start from `PIECE.cell`; \
                 a set or array that changes must be a `var`"
                    .into(),
            ),
        };
        Err(self.unassignable(span, why, &help, Some(local.span)))
    }

    fn declared_destination(
        &mut self,
        meaning: Meaning,
        declaration: Span,
        span: Span,
    ) -> Lowered<Destination> {
        let (why, help) = match meaning {
            Meaning::Variable(variable) => {
                if self.declared.variables[variable.index()].is_param {
                    self.may_do(Action::SetUp, span)?;
                    self.note_param_set(declaration);
                }
                let ty = self.variable_type(variable, span)?;
                return Ok(match ty.shape {
                    Shape::Single => Destination::Single(Target::Variable(variable), ty.element),
                    shape => Destination::Whole(variable, shape, ty.element),
                });
            }
            Meaning::Meter(meter) => return Ok(Destination::Meter(meter)),
            Meaning::Spoiled => return Err(Reported),
            Meaning::Tile(_) => ("it is a tile", "change terrain with `set CELL to TILE`"),
            Meaning::Kind(_) => ("it is a piece", "move it with `step P D` or `place P at CELL`"),
            Meaning::Let(_) | Meaning::Symbol(_) => (
                "it only names a value",
                "declare it with `var` to change it in play, or with `param` to set it for a level",
            ),
        };
        Err(self.unassignable(span, why, help, Some(declaration)))
    }

    pub(super) fn unassignable(
        &mut self,
        target: Span,
        why: &str,
        help: &str,
        declaration: Option<Span>,
    ) -> Reported {
        let message = format!("{} cannot be changed like this", self.quote(target));
        let mut error =
            Diagnostic::error(code::NOT_ASSIGNABLE, message).label(target, why).help(help);
        if let Some(declaration) = declaration {
            error = error.label(declaration, "declared here");
        }
        self.findings.error(error)
    }
}
