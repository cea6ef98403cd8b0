//! Expands `let` definitions and rules at each use.
//!
//! A definition has no declared types, so it is checked with the types of each use's arguments,
//! and once by itself with spoiled ones, which finds whatever is wrong for every use.

use super::checker::{Checker, Holds, Origin, Scope};
use super::declared::{Definition, duplicate_name};
use super::findings::{Lowered, Reported};
use super::place::Place;
use super::term::Term;
use super::{code, node};
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::{Block, Expr, ExprKind, ListKind, LocalId};
use crate::syntax::tree::{self, Name};

/// A definition whose body is being lowered.
pub struct Expansion<'a> {
    definition: &'a Name,
    /// `None` while the definition is checked by itself.
    call: Option<Span>,
    /// The expansion in which the call stands.
    caller: Option<usize>,
}

impl<'a> Expansion<'a> {
    pub fn call(&self) -> Option<(&'a str, Span)> {
        Some((&self.definition.text, self.call?))
    }

    pub fn span(&self) -> Span {
        self.call.unwrap_or(self.definition.span)
    }
}

impl<'a> Checker<'a> {
    /// Innermost first.
    pub fn open_expansions(&self) -> impl Iterator<Item = &Expansion<'a>> {
        let at = |index: Option<usize>| index.map(|index| &self.expansions[index]);
        std::iter::successors(at(self.context.scope.expansion), move |inner| at(inner.caller))
    }

    pub fn check_definitions(&mut self) {
        for definition in &self.declared.lets {
            self.check_alone(definition, |this| this.term(definition.body).map(drop));
        }
        for definition in &self.declared.rules {
            self.check_alone(definition, |this| this.block(definition.body).map(drop));
        }
    }

    fn check_alone<Body>(
        &mut self,
        definition: &Definition<'a, Body>,
        lower: impl FnOnce(&mut Self) -> Lowered<()>,
    ) {
        self.distinct_names(definition.parameters);
        let arguments = vec![Holds::Spoiled; definition.parameters.len()];
        let _ = self.frame(Place::Anywhere, |this| this.expand(definition, None, arguments, lower));
    }

    pub fn distinct_names(&mut self, names: impl IntoIterator<Item = &'a Name>) {
        let mut seen = std::collections::HashMap::new();
        for name in names.into_iter().filter(|name| name.text != "_") {
            if let Some(first) = seen.insert(&name.text, name.span) {
                self.findings.error(duplicate_name(name, first));
            }
        }
    }

    pub fn expand_let(
        &mut self,
        index: usize,
        arguments: &[&'a tree::Expr],
        call: Span,
    ) -> Lowered<Term> {
        let definition = &self.declared.lets[index];
        let mut bound = Vec::new();
        let holds = arguments.iter().map(|it| self.let_argument(it, &mut bound)).collect();
        let body = self.expand(definition, Some(call), holds, |this| this.term(definition.body))?;
        Ok(bound.into_iter().rev().fold(body.at(call), |body, (local, value)| {
            body.wrap(
                (local, Box::new(value)),
                |(local, value), body| ExprKind::Bind { local, value, body },
                |(local, value), body| ListKind::Bind { local, value, body },
            )
        }))
    }

    fn let_argument(
        &mut self,
        argument: &'a tree::Expr,
        bound: &mut Vec<(LocalId, Expr)>,
    ) -> Holds<'a> {
        let locals = self.locals;
        match self.term(argument) {
            Ok(Term::Single(single)) => {
                let local = self.new_local();
                bound.push((local, single.expr));
                Holds::Single(local, single.scalar, single.growth)
            }
            Ok(_) => {
                self.locals = locals;
                Holds::Substitute(argument, self.context.scope)
            }
            Err(Reported) => Holds::Spoiled,
        }
    }

    pub fn expand_rule(
        &mut self,
        index: usize,
        arguments: &'a [tree::Expr],
        call: Span,
        out: &mut Block,
    ) -> Lowered<()> {
        let definition = &self.declared.rules[index];
        let holds = arguments.iter().map(|it| self.rule_argument(it, out)).collect();
        out.extend(self.expand(definition, Some(call), holds, |this| this.block(definition.body))?);
        Ok(())
    }

    /// A tile's or piece's name stays a name, so that the rule may `add` or `set` it.
    fn rule_argument(&mut self, argument: &'a tree::Expr, out: &mut Block) -> Holds<'a> {
        let term = self.term(argument);
        let stays = match &term {
            Ok(Term::Set(list)) => {
                matches!(list.kind, ListKind::Tiles(_) | ListKind::Pieces(_))
                    || node::is_constant_set(list)
            }
            other => matches!(other, Ok(Term::Empty(_))),
        };
        if stays { Holds::Substitute(argument, self.context.scope) } else { self.keep(term, out) }
    }

    /// Lowers an argument where its parameter is named.
    pub fn substitute(&mut self, argument: &'a tree::Expr, scope: Scope) -> Lowered<Term> {
        self.scoped(|this| {
            this.context.scope = scope;
            this.term(argument)
        })
    }

    fn expand<Body, T>(
        &mut self,
        definition: &Definition<'a, Body>,
        call: Option<Span>,
        arguments: Vec<Holds<'a>>,
        lower: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<T> {
        self.note_use(definition.name.span);
        if self.past_limit || self.recursive.contains(&definition.name.span) {
            return Err(Reported);
        }
        if let Some(call) = call {
            self.check_count(definition, arguments.len(), call)?;
            self.check_recursion(definition.name, call)?;
        }
        self.scoped(|this| {
            let caller = this.context.scope.expansion;
            this.context.scope = Scope::of_expansion(this.expansions.len());
            this.context.copying |= call.is_some();
            this.expansions.push(Expansion { definition: definition.name, call, caller });
            for (parameter, holds) in definition.parameters.iter().zip(arguments) {
                this.bind_watched(parameter, Origin::Parameter, holds);
            }
            lower(this)
        })
    }

    fn check_count<Body>(
        &mut self,
        definition: &Definition<Body>,
        given: usize,
        call: Span,
    ) -> Lowered<()> {
        if given == definition.parameters.len() {
            return Ok(());
        }
        let parameters: Vec<_> = definition.parameters.iter().map(|it| it.text.as_str()).collect();
        let error = wrong_count(&definition.name.text, &parameters, given, call);
        Err(self.error(error.label(definition.name.span, "declared here")))
    }

    fn check_recursion(&mut self, name: &Name, call: Span) -> Lowered<()> {
        let Some(steps) = self.open_expansions().position(|it| it.definition.span == name.span)
        else {
            return Ok(());
        };
        let circle: Vec<_> =
            self.open_expansions().take(steps + 1).map(|it| it.definition).collect();
        self.recursive.extend(circle.iter().map(|name| name.span));
        let through = match circle[..steps].last() {
            Some(next) => format!(", by way of `{}`", next.text),
            None => String::new(),
        };
        Err(self.findings.error(
            Diagnostic::error(code::RECURSION, format!("`{}` uses itself{through}", name.text))
                .label(call, "used again here")
                .label(name.span, "declared here")
                .help(
                    "definitions cannot be recursive; repeat with `while`, `for` or `sum` instead",
                ),
        ))
    }
}

pub fn wrong_count(name: &str, parameters: &[&str], given: usize, call: Span) -> Diagnostic {
    let arguments = |count| match count {
        0 => "no arguments".to_owned(),
        1 => "1 argument".to_owned(),
        _ => format!("{count} arguments"),
    };
    let usage = match parameters {
        [] => name.to_owned(),
        _ => format!("{name}({})", parameters.join(", ")),
    };
    Diagnostic::error(
        code::WRONG_ARGUMENTS,
        format!("`{name}` takes {}", arguments(parameters.len())),
    )
    .label(call, format!("given {}", arguments(given)))
    .help(format!("write `{usage}`"))
}
