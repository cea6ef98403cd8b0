//! Reading and assigning params, vars and the `with` variables of pieces.

use super::{Change, Fault, Halt, Machine, Observer, Part, Run};
use crate::diagnostic::Span;
use crate::rules::{
    Expr, ExprKind, Field, Form, Id, Initial, List, ListKind, Scalar, Target, Value, VarId,
    Variable,
};
use crate::world::{Domain, PieceId};

/// While setting up: an element of an array param that nothing has assigned yet.
pub const UNSET: Value = Value::MIN;

impl<'a, O: Observer> Machine<'a, O> {
    /// Gets a part of a variable ready to be read or changed.
    #[inline]
    pub(super) fn touch(&mut self, variable: VarId, part: Part, span: Span) -> Run<&[Value]> {
        if O::SETS_UP && self.observer.is_unset(variable) {
            self.initialise(variable, span)?;
        }
        self.observer.variable(variable, part, &self.state)?;
        Ok(&self.state.variables[variable.index()])
    }

    #[inline]
    pub(super) fn read_element(&mut self, variable: VarId, index: Value, span: Span) -> Run<Value> {
        let value = self.element_of(variable, index, span)?;
        if O::SETS_UP && value == UNSET {
            return self.raise(span, Fault::NotSet(&self.rules[variable]));
        }
        self.taken_from(variable, value)
    }

    /// A value as the rules have it, given what a variable holds.
    #[inline(always)]
    pub(super) fn taken_from(&mut self, variable: VarId, held: Value) -> Run<Value> {
        if !self.renumbers(variable) {
            return Ok(held);
        }
        self.observer.fetching(held)?;
        Ok(self.observer.piece_named(held))
    }

    /// One side of a comparison, for which it does not matter where a variable's piece is.
    #[inline(always)]
    pub(super) fn comparand(&mut self, side: &'a Expr) -> Run<Value> {
        match side.kind {
            ExprKind::Variable(variable) if self.renumbers(variable) => {
                let held = self.element_of(variable, 0, side.span)?;
                Ok(self.observer.piece_named(held))
            }
            _ => self.eval(side),
        }
    }

    /// What a variable holds, given a value as the rules have it.
    #[inline(always)]
    pub(super) fn held_by(&self, variable: VarId, value: Value) -> Value {
        if self.renumbers(variable) { self.observer.name_of(value) } else { value }
    }

    #[inline(always)]
    fn renumbers(&self, variable: VarId) -> bool {
        O::SUPPOSES && matches!(self.rules[variable].element, Scalar::Piece(_))
    }

    #[inline]
    fn element_of(&mut self, variable: VarId, index: Value, span: Span) -> Run<Value> {
        let elements = self.touch(variable, Part::Element(index as usize), span)?;
        let length = elements.len();
        match elements.get(index as usize) {
            Some(&value) => Ok(value),
            None => self.raise(span, Fault::BadIndex { index, length }),
        }
    }

    #[inline(never)]
    pub(super) fn element(&mut self, array: &'a List, index: &'a Expr) -> Run<Value> {
        let (span, index) = (index.span, self.eval(index)?);
        if let ListKind::Variable(variable) = array.kind {
            return self.read_element(variable, index, span);
        }
        if let ListKind::Memo(memo, inner) = &array.kind
            && array.element != Scalar::Cell
            && let Some(&found) = self.memoized(*memo, inner)?.get(index as usize)
        {
            return Ok(found);
        }
        let first = self.scratch.len();
        self.gather(array)?;
        let (found, length) =
            (self.scratch[first..].get(index as usize).copied(), self.scratch.len() - first);
        self.scratch.truncate(first);
        found.map_or_else(|| self.raise(span, Fault::BadIndex { index, length }), Ok)
    }

    /// Finds a piece's `with` variable, and gets it ready to be read or changed.
    fn touch_field(&mut self, field: &'a Field) -> Run<(PieceId, usize)> {
        let piece = self.eval(&field.piece)? as PieceId;
        let kind = self.state.pieces[piece].kind;
        let (_, id) = field
            .ids
            .iter()
            .find(|(owner, _)| *owner == kind)
            .expect("the checker lists every kind");
        if O::SETS_UP {
            self.initialise_fields(piece)?;
        }
        if self.rules[kind].fields[id.index()].element == Scalar::Cell {
            self.observer.absolute();
        }
        self.observer.field(piece, id.index(), &self.state)?;
        Ok((piece, id.index()))
    }

    #[inline(never)]
    pub(super) fn read_field(&mut self, field: &'a Field) -> Run<Value> {
        let (piece, index) = self.touch_field(field)?;
        Ok(self.state.pieces[piece].fields[index])
    }

    /// Gives a new piece the starting values of its `with` variables.
    pub(super) fn initialise_fields(&mut self, piece: PieceId) -> Run<()> {
        let kind = self.state.pieces[piece].kind;
        let declared = &self.rules[kind].fields;
        for (index, field) in
            declared.iter().enumerate().skip(self.state.pieces[piece].fields.len())
        {
            let Some((size, Initial::Value(start))) =
                field.start.as_ref().map(|start| (start.locals, &start.code))
            else {
                return self.raise(field.span, Fault::NotSet(field));
            };
            let value = self.evaluate_in(size, &[piece as Value], start)?;
            if !O::SETS_UP {
                self.check_range(
                    field,
                    &self.domains.fields[kind.index()][index],
                    value,
                    start.span,
                )?;
            }
            self.state.pieces[piece].fields.push(value);
        }
        Ok(())
    }

    #[inline]
    pub(super) fn check_range(
        &mut self,
        variable: &Variable,
        domain: &Domain,
        value: Value,
        span: Span,
    ) -> Run<()> {
        if domain.contains(value) {
            Ok(())
        } else if O::SUPPOSES {
            // The state lacks the pieces that a report would name.
            Err(Halt::Fault)
        } else {
            self.raise(span, Fault::OutOfRange { variable, value, domain })
        }
    }

    /// Types may depend on what is set up later, so until then they are not checked.
    #[inline]
    fn check_variable(&mut self, variable: VarId, value: Value, span: Span) -> Run<()> {
        if O::SETS_UP {
            return Ok(());
        }
        self.observer.fitting(variable, value);
        self.check_range(
            &self.rules[variable],
            &self.domains.variables[variable.index()],
            value,
            span,
        )
    }

    #[inline]
    pub(super) fn assign(&mut self, target: &'a Target, value: Value, span: Span) -> Run<()> {
        match target {
            Target::Local(local) => {
                self.change(Change::Local(self.frame.start + local.index(), value))
            }
            Target::Variable(variable) if O::SETS_UP => {
                self.assign_whole(*variable, vec![value], span)?
            }
            Target::Variable(variable) => self.assign_element(*variable, 0, value, span)?,
            Target::Element { array, index } => {
                let index = self.eval(index)?;
                self.assign_element(*array, index, value, span)?;
            }
            Target::Field(field) => {
                let (piece, index) = self.touch_field(field)?;
                let kind = self.state.pieces[piece].kind;
                if !O::SETS_UP {
                    let domain = &self.domains.fields[kind.index()][index];
                    self.check_range(&self.rules[kind].fields[index], domain, value, span)?;
                }
                self.observer.altering(piece);
                self.change(Change::Field(piece, index as u32, value));
            }
        }
        Ok(())
    }

    #[inline]
    fn assign_element(
        &mut self,
        variable: VarId,
        index: Value,
        value: Value,
        span: Span,
    ) -> Run<()> {
        self.element_of(variable, index, span)?;
        let value = self.held_by(variable, value);
        self.check_variable(variable, value, span)?;
        if self.observer.assigning(variable, span) {
            self.change(Change::Element(variable, index as usize, value));
        }
        Ok(())
    }

    /// `member` is as the variable holds it.
    pub(super) fn include(
        &mut self,
        variable: VarId,
        member: Value,
        present: bool,
        span: Span,
    ) -> Run<()> {
        // Keeping the members in order moves some of them.
        let size = self.touch(variable, Part::Member(member), span)?.len();
        self.spend(size / 64, span)?;
        if present {
            self.check_variable(variable, member, span)?;
        }
        if self.observer.assigning(variable, span) {
            self.change(Change::Member(variable, member, present));
        }
        Ok(())
    }

    /// Replaces all that a variable holds.
    pub(super) fn assign_whole(
        &mut self,
        variable: VarId,
        mut values: Vec<Value>,
        span: Span,
    ) -> Run<()> {
        let declared = &self.rules[variable];
        let is_set = matches!(declared.form, Form::Set);
        if O::SETS_UP {
            if is_set {
                values.sort_unstable();
            }
            if self.observer.assigning(variable, span) {
                self.state.variables[variable.index()] = values;
            }
            return Ok(());
        }
        let before = self.touch(variable, Part::Whole, span)?.to_vec();
        if is_set {
            before
                .into_iter()
                .rev()
                .try_for_each(|member| self.include(variable, member, false, span))?;
            return values
                .into_iter()
                .try_for_each(|it| self.include(variable, self.held_by(variable, it), true, span));
        }
        if values.len() != before.len() {
            let (wanted, found) = (before.len(), values.len());
            return self.raise(span, Fault::WrongLength { variable: declared, wanted, found });
        }
        (0..)
            .zip(values)
            .try_for_each(|(index, value)| self.assign_element(variable, index, value, span))
    }

    /// Gives a variable its default. It waits until the variable is first needed, since the default
    /// may depend on params that the level has yet to set.
    #[cold]
    pub(super) fn initialise(&mut self, variable: VarId, needed_at: Span) -> Run<()> {
        let declared = &self.rules[variable];
        let (values, span) = match declared.start.as_ref().map(|start| (start.locals, &start.code))
        {
            Some((size, Initial::Value(value))) => {
                (vec![self.evaluate_in(size, &[], value)?], value.span)
            }
            Some((size, Initial::List(list))) => (self.members_in(size, &[], list)?, list.span),
            None => match self.declared_length(variable)? {
                Some(length) => (vec![UNSET; length], needed_at),
                None if matches!(declared.form, Form::Set) => (Vec::new(), needed_at),
                None => return self.raise(needed_at, Fault::NotSet(declared)),
            },
        };
        self.assign_whole(variable, values, span)
    }

    /// The length in an array's type.
    pub(super) fn declared_length(&mut self, variable: VarId) -> Run<Option<usize>> {
        let Form::Array(length) = &self.rules[variable].form else { return Ok(None) };
        let elements = self.evaluate(length, &[])?.max(0) as usize;
        self.spend_on_members(elements, length.code.span)?;
        Ok(Some(elements))
    }
}
