//! Lowers `owner.name`: a coordinate, a piece's cell, or one of its `with` variables.

use crate::check::checker::Checker;
use crate::check::declared::fields_of;
use crate::check::findings::{Lowered, Reported};
use crate::check::mismatch::Wanted;
use crate::check::place::Reading;
use crate::check::term::{ANY_PIECE, Term};
use crate::check::{code, node};
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::{Axis, Expr, ExprKind, Field, FieldId, Id, KindId, List, ListKind};
use crate::rules::{Scalar, Unary};
use crate::syntax::tree::{self, Name};

const BUILTIN_FIELDS: [&str; 4] = ["row", "col", "floor", "cell"];

impl<'a> Checker<'a> {
    pub(super) fn field(
        &mut self,
        owner: &'a tree::Expr,
        name: &Name,
        span: Span,
    ) -> Lowered<Term> {
        let owner = self.term(owner)?;
        if !self.is_builtin_field(&owner, name) {
            let (field, scalar) = self.declared_field(owner, name, span)?;
            for (kind, id) in &field.ids {
                self.note_use(self.field_name(*kind, *id).span);
            }
            let Field { piece, ids } = field;
            let read = |piece| Expr { kind: ExprKind::Field(Box::new(Field { piece, ids })), span };
            return Ok(Term::of(node::of_piece(piece, read), scalar));
        }
        if let Term::Set(List { kind: ListKind::Difference(..), span, .. }) = owner
            && name.text != "cell"
        {
            return Err(self.ambiguous_difference(span));
        }
        let axis = match name.text.as_str() {
            "row" => Axis::Row,
            "col" => Axis::Col,
            "floor" => Axis::Floor,
            _ => return Ok(Term::of(self.as_value(owner, Scalar::Cell)?, Scalar::Cell).at(span)),
        };
        let (operator, scalar) = match owner.scalar() {
            Some(Scalar::Direction) => (Unary::Component(axis), Scalar::Direction),
            _ => (Unary::Coordinate(axis), Scalar::Cell),
        };
        Ok(Term::of(node::unary(operator, self.as_value(owner, scalar)?, span), Scalar::Int))
    }

    pub fn is_builtin_field(&self, owner: &Term, name: &Name) -> bool {
        BUILTIN_FIELDS.contains(&name.text.as_str()) && !self.has_declared_field(owner, name)
    }

    fn has_declared_field(&self, owner: &Term, name: &Name) -> bool {
        owner.kinds().iter().any(|kind| self.field_id(kind, name).is_some())
    }

    fn field_id(&self, kind: KindId, name: &Name) -> Option<FieldId> {
        let mut fields = fields_of(self.declared.kinds[kind.index()]);
        fields.position(|field| field.name.text == name.text).map(FieldId::from_index)
    }

    fn field_name(&self, kind: KindId, id: FieldId) -> &'a Name {
        let mut fields = fields_of(self.declared.kinds[kind.index()]);
        &fields.nth(id.index()).expect("ids number the fields").name
    }

    /// A `with` variable, which every kind that the piece can be must have, with one type.
    pub fn declared_field(
        &mut self,
        owner: Term,
        name: &Name,
        span: Span,
    ) -> Lowered<(Field, Scalar)> {
        if !self.has_declared_field(&owner, name) {
            return Err(self.unknown_field(&owner, name));
        }
        self.may_read(Reading::Variable, span)?;
        let mut ids: Vec<(KindId, FieldId)> = Vec::new();
        let mut scalar = None;
        for kind in owner.kinds().iter() {
            let Some(id) = self.field_id(kind, name) else {
                return Err(self.field_lacking(&owner, kind, name));
            };
            let own = self.variables.field_type(kind, id)?;
            if *scalar.get_or_insert(own) != own {
                return Err(self.fields_differ(name, [ids[0], (kind, id)]));
            }
            ids.push((kind, id));
        }
        let piece = self.as_value(owner, ANY_PIECE)?;
        Ok((Field { piece, ids }, scalar.expect("some kind has the field")))
    }

    fn unknown_field(&mut self, owner: &Term, name: &Name) -> Reported {
        if !matches!(owner.scalar(), Some(Scalar::Cell | Scalar::Piece(_) | Scalar::Direction)) {
            return self.mismatch(owner, Wanted::Other("a piece, a cell or a direction"));
        }
        if !self.is_surely_unknown(&name.text, name.span) {
            return Reported;
        }
        let kinds = owner.kinds().iter().map(|kind| self.declared.kinds[kind.index()]);
        let declared = kinds.flat_map(fields_of).map(|field| field.name.text.as_str());
        let help = match name.text.as_str() {
            "x" | "y" | "r" | "c" | "column" => "the coordinates are `.row` and `.col`".to_owned(),
            "len" | "length" | "size" | "count" => "the size of a set is `count S`".to_owned(),
            "glyph" | "value" => format!("write `{}(…)`", name.text),
            text if owner.has_pieces() => {
                format!("give the piece a variable, as in `with {text}: 0..=3 = 0`")
            }
            _ => "it has `.row` and `.col`; only pieces have variables of their own".to_owned(),
        };
        let message = format!("{} has no `{}`", self.quote(owner.span()), name.text);
        let error = Diagnostic::error(code::UNKNOWN_NAME, message)
            .label(name.span, format!("not a part of {}", self.describe(owner)))
            .help(help)
            .did_you_mean(&name.text, declared.chain(BUILTIN_FIELDS));
        self.error(error)
    }

    fn field_lacking(&mut self, owner: &Term, kind: KindId, name: &Name) -> Reported {
        let kind = &self.declared.kinds[kind.index()].name;
        let subject = self.quote(owner.span());
        let message = format!("{subject} may be a `{}`, which has no `{}`", kind.text, name.text);
        let narrow = match self.sources.text(owner.span()) {
            "mover" => "limit the trigger with `by`, as in `on enter by KIND { … }`",
            _ => "name only the kinds that have it",
        };
        self.error(
            Diagnostic::error(code::UNKNOWN_NAME, message)
                .label(name.span, "not every such piece has this")
                .label(kind.span, "this kind does not")
                .help(format!("{narrow}, or give `{}` a `with {}` too", kind.text, name.text)),
        )
    }

    fn fields_differ(&mut self, name: &Name, fields: [(KindId, FieldId); 2]) -> Reported {
        let [first, second] = fields.map(|(kind, id)| self.field_name(kind, id).span);
        let message = format!("`{}` has a different type in each kind of piece", name.text);
        self.error(
            Diagnostic::error(code::WRONG_TYPE, message)
                .label(name.span, "this could be either")
                .label(first, "one is declared here")
                .label(second, "and the other here")
                .help("give both the same type, or rename one"),
        )
    }
}
