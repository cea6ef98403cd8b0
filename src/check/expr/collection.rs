//! Lowers sets, arrays, binders and quantifiers.

use crate::check::checker::{Checker, Holds, Origin, all};
use crate::check::findings::{Lowered, Reported};
use crate::check::mismatch::Wanted;
use crate::check::term::{Term, common};
use crate::check::{code, node};
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::{Binder, Binding, Expr, ExprKind, Fold, List, ListKind, Scalar, Unary};
use crate::syntax::tree::{self, Quantifier};

impl<'a> Checker<'a> {
    pub(super) fn set_literal(&mut self, members: &'a [tree::Expr], span: Span) -> Lowered<Term> {
        if members.is_empty() {
            return Ok(Term::Empty(span));
        }
        let terms = all(members.iter().map(|member| self.term(member)))?;
        let is_tile =
            |term: &Term| matches!(term, Term::Set(List { kind: ListKind::Tiles(_), .. }));
        if let Some(tile) = terms.iter().find(|term| is_tile(term)) {
            return Err(self.tile_in_braces(tile.span(), members));
        }
        let (members, element) = self.uniform(terms, span)?;
        Ok(Term::set(ListKind::Set(members), element, span))
    }

    fn tile_in_braces(&mut self, tile: Span, members: &[tree::Expr]) -> Reported {
        let names = members.iter().take(4).map(|member| self.snippet(member.span).unwrap_or("…"));
        let union = names.collect::<Vec<_>>().join(" | ");
        let message = format!("{} is a tile, so it is a set already", self.quote(tile));
        self.error(
            Diagnostic::error(code::WRONG_TYPE, message)
                .label(tile, "braces list single values")
                .help(format!(
                    "write `{union}` for the cells; a new named value needs a name that no tile has"
                )),
        )
    }

    pub(super) fn array_literal(&mut self, items: &'a [tree::Expr], span: Span) -> Lowered<Term> {
        let terms = all(items.iter().map(|item| self.term(item)))?;
        let (elements, element) = self.uniform(terms, span)?;
        Ok(Term::array(ListKind::Array(elements), element, span))
    }

    /// One value from each term, all of one type.
    fn uniform(&mut self, terms: Vec<Term>, span: Span) -> Lowered<(Vec<Expr>, Scalar)> {
        let Some(mut element) = terms.first().and_then(Term::scalar) else {
            return Err(self.untyped(terms.first().map_or(span, Term::span)));
        };
        for term in &terms[1..] {
            let own = self.common_type(&terms[0], term, "the members of a set or array")?;
            element = own.and_then(|own| common(element, own)).unwrap_or(element);
        }
        if let Some(array) = terms.iter().find(|term| term.is_array()) {
            return Err(self.nested_array(array.span()));
        }
        Ok((all(terms.into_iter().map(|term| self.as_value(term, element)))?, element))
    }

    pub fn nested_array(&mut self, span: Span) -> Reported {
        self.error(
            Diagnostic::error(code::BAD_TYPE, "sets and arrays cannot hold sets, arrays or text")
                .label(span, "this is more than one value")
                .help("use one flat array, and index it as `a[row * width + col]`"),
        )
    }

    pub(super) fn filled(
        &mut self,
        value: &'a tree::Expr,
        length: &'a tree::Expr,
        span: Span,
    ) -> Lowered<Term> {
        let value = self.term(value).and_then(|term| match term {
            Term::Array(_) | Term::Empty(_) => Err(self.nested_array(term.span())),
            _ => self.as_any_value(term),
        });
        let length = self.value(length, Scalar::Int).map(Box::new);
        let (value, element) = value?;
        Ok(Term::array(ListKind::Filled { value: Box::new(value), length: length? }, element, span))
    }

    pub(super) fn element(
        &mut self,
        array: &'a tree::Expr,
        index: &'a tree::Expr,
        span: Span,
    ) -> Lowered<Term> {
        let (array, index) = (self.term(array), self.value(index, Scalar::Int));
        match array? {
            Term::Array(array) => {
                let element = array.element;
                let kind = ExprKind::Element { array: Box::new(array), index: Box::new(index?) };
                Ok(Term::single(kind, element, span))
            }
            other => Err(self.mismatch(&other, Wanted::Other("an array or text"))),
        }
    }

    pub(super) fn combine_sets(
        &mut self,
        combine: fn(Box<List>, Box<List>) -> ListKind,
        left: Term,
        right: Term,
        span: Span,
    ) -> Lowered<Term> {
        if !left.is_set() && left.scalar() == Some(Scalar::Bool) {
            let message = |_: &str, _: &str| "`|` joins sets, not conditions".to_owned();
            return Err(self.clash(&left, &right, message, "write `or`"));
        }
        let Some(scalar) = self.common_type(&left, &right, "sets that are combined")? else {
            return Ok(Term::Empty(span));
        };
        let [left, right] = [left, right].map(|term| self.as_set(term, scalar).map(Box::new));
        let kind = combine(left?, right?);
        let element = match &kind {
            ListKind::Difference(left, _) => left.element,
            _ => scalar,
        };
        Ok(Term::set(kind, element, span))
    }

    /// Binds its names in the current scope. If `watched`, one that goes unread gets a warning.
    pub fn binder(&mut self, binder: &'a tree::Binder, watched: bool) -> Lowered<Binder> {
        self.distinct_names(binder.bindings.iter().map(|binding| &binding.name));
        all(binder.bindings.iter().map(|binding| {
            let set = self.term(&binding.set).and_then(|set| self.as_members(set));
            let local = self.new_local();
            let holds =
                set.as_ref().map_or(Holds::Spoiled, |set| Holds::Single(local, set.element, None));
            if watched {
                self.usage.watch(&binding.name);
            }
            self.bind(&binding.name.text, binding.name.span, Origin::Binder, holds);
            let filter = binding.filter.as_ref().map(|it| self.condition(it)).transpose();
            Ok(Binding { local, set: set?, filter: filter? })
        }))
    }

    pub(super) fn comprehension(&mut self, binder: &'a tree::Binder, span: Span) -> Lowered<Term> {
        let binder = self.scoped(|this| this.binder(binder, false))?;
        let element = binder.last().expect("a binder binds a name").set.element;
        Ok(Term::set(ListKind::Comprehension(binder), element, span))
    }

    pub(super) fn quantified(
        &mut self,
        quantifier: Quantifier,
        binder: &'a tree::Binder,
        body: Option<&'a tree::Expr>,
        span: Span,
    ) -> Lowered<Term> {
        self.scoped(|this| {
            let binder = this.binder(binder, false);
            let body = match (quantifier, body) {
                (Quantifier::Sum | Quantifier::Min | Quantifier::Max, Some(body)) => {
                    this.value(body, Scalar::Int)
                }
                (_, Some(body)) => this.condition(body),
                (_, None) => Ok(node::constant(1, span)),
            };
            Ok(fold(quantifier, binder?, body?, span))
        })
    }

    pub(super) fn quantified_on(
        &mut self,
        quantifier: Quantifier,
        members: &'a tree::Expr,
        place: &'a tree::Expr,
        span: Span,
    ) -> Lowered<Term> {
        let set = self.term(members).and_then(|members| self.as_members(members));
        let (place, set) = (self.term(place), set?);
        let local = self.new_local();
        let mut member = Term::of(node::local(local, set.span), set.element);
        if let ListKind::Old(_) = set.kind {
            member = member.old();
        }
        let body = self.meeting(member, place?, span)?;
        Ok(fold(quantifier, vec![Binding { local, set, filter: None }], body, span))
    }
}

fn fold(quantifier: Quantifier, binder: Binder, body: Expr, span: Span) -> Term {
    let over =
        |fold, body| Expr { kind: ExprKind::Fold { fold, binder, body: Box::new(body) }, span };
    match quantifier {
        Quantifier::Any => Term::of(over(Fold::Any, body), Scalar::Bool),
        Quantifier::All => Term::of(over(Fold::All, body), Scalar::Bool),
        Quantifier::No => {
            Term::of(node::unary(Unary::Not, over(Fold::Any, body), span), Scalar::Bool)
        }
        Quantifier::Count => {
            let one_each =
                node::either(body, node::constant(1, span), node::constant(0, span), span);
            Term::of(over(Fold::Sum, one_each), Scalar::Int)
        }
        Quantifier::Sum => Term::of(over(Fold::Sum, body), Scalar::Int),
        Quantifier::Min => Term::of(over(Fold::Min, body), Scalar::Int),
        Quantifier::Max => Term::of(over(Fold::Max, body), Scalar::Int),
    }
}
