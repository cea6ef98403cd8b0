//! Resolves a bare name: a local, else a declaration, else a built-in.

use crate::check::checker::{Checker, Holds, Local};
use crate::check::declared::{BUILTIN_METERS, Meaning};
use crate::check::findings::{Lowered, Reported};
use crate::check::node;
use crate::check::place::{Place, Reading};
use crate::check::term::{Single, Term};
use crate::diagnostic::Span;
use crate::rules::{Axis, ExprKind, Id, KindSet, ListKind, LocalId, MeterId, Point};
use crate::rules::{Scalar, TileSet, Topology, Value};

pub enum Builtin {
    Truth(bool),
    Size(Axis),
    Meter(MeterId),
    Cells,
    Direction(Point),
    Directions(Vec<Point>),
}

impl Builtin {
    pub fn named(name: &str, topology: Topology) -> Option<Self> {
        Some(match name {
            "true" => Self::Truth(true),
            "false" => Self::Truth(false),
            "floors" => Self::Size(Axis::Floor),
            "rows" => Self::Size(Axis::Row),
            "cols" => Self::Size(Axis::Col),
            "time" => Self::Meter(MeterId::TIME),
            "moves" => Self::Meter(MeterId::MOVES),
            "cells" => Self::Cells,
            "adjacent" => Self::Directions(topology.adjacent()),
            "orthogonal" if !topology.hex => Self::Directions(Topology::default().adjacent()),
            "diagonal" if !topology.hex => {
                let all = topology.directions().into_iter().map(|(_, point)| point);
                Self::Directions(all.filter(|point| point.row() * point.col() != 0).collect())
            }
            _ => Self::Direction(topology.directions().into_iter().find(|it| it.0 == name)?.1),
        })
    }
}

/// Every name that [`Builtin::named`] knows on this board.
pub fn builtin_names(topology: Topology) -> Vec<&'static str> {
    let mut names = vec!["true", "false", "floors", "rows", "cols", "cells", "adjacent"];
    if !topology.hex {
        names.extend(["orthogonal", "diagonal"]);
    }
    names.extend(BUILTIN_METERS);
    names.extend(topology.directions().into_iter().map(|(name, _)| name));
    names
}

impl<'a> Checker<'a> {
    pub fn name(&mut self, name: &str, span: Span) -> Lowered<Term> {
        if let Some(local) = self.local(name) {
            return self.read_local(local, span);
        }
        if let Some(&(meaning, declaration)) = self.declared.values.get(name) {
            self.note_use(declaration);
            return self.declared_name(meaning, span);
        }
        if let Some(builtin) = Builtin::named(name, self.declared.topology) {
            return self.builtin(builtin, span);
        }
        match self.given_local(name) {
            // The kinds of mover are unknown after an error in `by`.
            Some((_, Scalar::Piece(KindSet::EMPTY))) if self.findings.has_errors() => Err(Reported),
            Some((local, scalar)) => {
                let reading =
                    if name == "answer" { Reading::Solution } else { Reading::OuterLocal };
                self.may_read(reading, span)?;
                Ok(Term::of(node::local(local, span), scalar))
            }
            None => Err(self.unknown_value(name, span)),
        }
    }

    /// Whether the name keeps whatever meaning the language gives it.
    pub fn is_unshadowed(&self, name: &str) -> bool {
        self.local(name).is_none() && self.declared.meaning(name).is_none()
    }

    /// The locals that a trait or an `output` is given. A definition does not see them.
    pub fn given_local(&self, name: &str) -> Option<(LocalId, Scalar)> {
        use Place::{FieldStart, SolvedOutput, Trait, UnsolvedOutput};
        Some(match (self.context.place, name) {
            _ if self.context.scope.expansion.is_some() => return None,
            (Trait { owner, .. }, "this") => (LocalId::THIS, owner.scalar()),
            (Trait { movers, .. }, "mover") => (LocalId::MOVER, Scalar::Piece(movers)),
            (Trait { .. }, "heading") => (LocalId::HEADING, Scalar::Direction),
            (FieldStart(kind), "this") => (LocalId::THIS, Scalar::Piece(KindSet::of(kind))),
            (SolvedOutput | UnsolvedOutput, "case") => (LocalId::CASE, Scalar::Int),
            (SolvedOutput | UnsolvedOutput, "answer") => (LocalId::ANSWER, Scalar::Int),
            _ => return None,
        })
    }

    fn read_local(&mut self, local: Local<'a>, span: Span) -> Lowered<Term> {
        self.note_read(local.span);
        let (id, term) = match local.holds {
            Holds::Single(id, scalar, growth) => {
                (id, Term::Single(Single { expr: node::local(id, span), scalar, growth }))
            }
            Holds::Set(id, element) => (id, Term::set(ListKind::Local(id), element, span)),
            Holds::Array(id, element) => (id, Term::array(ListKind::Local(id), element, span)),
            Holds::Substitute(argument, scope) => return self.substitute(argument, scope),
            Holds::Spoiled => return Err(Reported),
        };
        if self.context.through.is_some_and(|first| id < first) {
            self.may_read(Reading::OuterLocal, span)?;
        }
        Ok(term)
    }

    fn declared_name(&mut self, meaning: Meaning, span: Span) -> Lowered<Term> {
        match meaning {
            Meaning::Tile(tile) => {
                Ok(Term::set(ListKind::Tiles(TileSet::of(tile)), Scalar::Cell, span))
            }
            Meaning::Kind(kind) => {
                self.may_read(Reading::Pieces, span)?;
                let kinds = KindSet::of(kind);
                Ok(Term::set(ListKind::Pieces(kinds), Scalar::Piece(kinds), span))
            }
            Meaning::Variable(variable) => {
                if !self.declared.variables[variable.index()].is_param {
                    self.may_read(Reading::Variable, span)?;
                }
                Ok(self.variable_type(variable, span)?.term(variable, span))
            }
            Meaning::Meter(meter) => self.meter(meter, span),
            Meaning::Symbol(index) => {
                Ok(Term::single(ExprKind::Const(index as Value), Scalar::Symbol, span))
            }
            Meaning::Let(index) => self.expand_let(index, &[], span),
            Meaning::Spoiled => Err(Reported),
        }
    }

    fn builtin(&mut self, builtin: Builtin, span: Span) -> Lowered<Term> {
        Ok(match builtin {
            Builtin::Truth(truth) => Term::of(node::constant(truth.into(), span), Scalar::Bool),
            Builtin::Size(axis) => Term::single(ExprKind::Size(axis), Scalar::Int, span),
            Builtin::Meter(meter) => return self.meter(meter, span),
            Builtin::Cells => Term::set(ListKind::Cells, Scalar::Cell, span),
            Builtin::Direction(point) => Term::of(node::constant(point.0, span), Scalar::Direction),
            Builtin::Directions(points) => {
                self.charge(points.len(), span)?;
                let members = node::constants(points.iter().map(|point| point.0), span);
                Term::set(ListKind::Set(members), Scalar::Direction, span)
            }
        })
    }
}
