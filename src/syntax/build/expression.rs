//! Builds the operands of expressions, and binders.

use super::{Depth, name, operator, optional};
use crate::syntax::grammar::{Node, Rule};
use crate::syntax::tree::{Argument, Binary, Binder, Binding, Expr, ExprKind, Name, Quantifier};
use crate::syntax::{Parsed, literal, mistake};

pub(super) fn expression(node: &Node, depth: Depth) -> Parsed<Expr> {
    let is_operator =
        |part: &Node| matches!(part.rule(), Rule::prefix | Rule::arithmetic | Rule::relation);
    let depth = depth.deeper(1 + node.children().filter(is_operator).count(), node)?;
    operator::arrange(&node.children().collect::<Vec<_>>(), depth)
}

pub(super) fn operand(node: &Node, depth: Depth) -> Parsed<Expr> {
    let kind = match node.rule() {
        Rule::conditional => {
            let part = |index| expression(&node.nth(Rule::expression, index), depth).map(Box::new);
            ExprKind::If { condition: part(0)?, then: part(1)?, otherwise: part(2)? }
        }
        Rule::quantified => quantified(node, depth)?,
        _ => return term(node, depth),
    };
    Ok(Expr { kind, span: node.span() })
}

fn quantified(node: &Node, depth: Depth) -> Parsed<ExprKind> {
    let word = node.get(Rule::quantifier).text();
    let quantifier = quantifier(word);
    let body = optional(node, Rule::expression, |body| expression(body, depth).map(Box::new))?;
    let needs_body = !matches!(quantifier, Quantifier::Any | Quantifier::No | Quantifier::Count);
    if needs_body && body.is_none() {
        return Err(mistake::missing_body(word, node.span()).into());
    }
    Ok(ExprKind::Quantified { quantifier, binder: binder(&node.get(Rule::binder), depth)?, body })
}

pub(super) fn quantifier(word: &str) -> Quantifier {
    match word {
        "any" => Quantifier::Any,
        "all" => Quantifier::All,
        "no" => Quantifier::No,
        "count" => Quantifier::Count,
        "sum" => Quantifier::Sum,
        "min" => Quantifier::Min,
        _ => Quantifier::Max,
    }
}

/// A value with its fields and indexes.
pub(super) fn term(node: &Node, depth: Depth) -> Parsed<Expr> {
    let depth = depth.deeper(node.children().count() - 1, node)?;
    let first = node.child(0);
    node.children().skip(1).try_fold(primary(&first, depth)?, |owner, suffix| {
        let owner = Box::new(owner);
        let kind = match suffix.find(Rule::expression) {
            Some(index) => {
                ExprKind::Index { array: owner, index: Box::new(expression(&index, depth)?) }
            }
            None => ExprKind::Field { owner, field: name(&suffix.get(Rule::name)) },
        };
        Ok(Expr { kind, span: first.span().to(suffix.span()) })
    })
}

fn primary(node: &Node, depth: Depth) -> Parsed<Expr> {
    let span = node.span();
    let item = |index| expression(&node.nth(Rule::expression, index), depth).map(Box::new);
    let items = || -> Parsed<Vec<Expr>> {
        node.all(Rule::expression).map(|item| expression(&item, depth)).collect()
    };
    let kind = match node.rule() {
        Rule::number => ExprKind::Number(literal::number(node.text(), span)?),
        Rule::character => ExprKind::Character(literal::character(node.text(), span)?),
        Rule::text => ExprKind::Text(literal::text(node.text(), span)?),
        Rule::name => ExprKind::Name(node.text().to_string()),
        Rule::call => call(node, depth)?,
        Rule::set => ExprKind::Set(items()?),
        Rule::array if node.has(Rule::semicolon) => {
            ExprKind::Filled { value: item(0)?, length: item(1)? }
        }
        Rule::array => ExprKind::Array(items()?),
        _ => return group(node, depth),
    };
    Ok(Expr { kind, span })
}

fn call(node: &Node, depth: Depth) -> Parsed<ExprKind> {
    let arguments = node.get(Rule::arguments).all(Rule::argument).map(|argument| {
        let value = expression(&argument.get(Rule::expression), depth)?;
        Ok(Argument { label: argument.find(Rule::name).as_ref().map(name), value })
    });
    let arguments = arguments.collect::<Parsed<_>>()?;
    Ok(ExprKind::Call { function: name(&node.get(Rule::name)), arguments })
}

/// `(E)`, or a binder in parentheses.
fn group(node: &Node, depth: Depth) -> Parsed<Expr> {
    let first = expression(&node.get(Rule::expression), depth)?;
    if !node.has(Rule::filter) && !node.has(Rule::binding) {
        return Ok(first);
    }
    let mut all = vec![Binding { filter: filter(node, depth)?, ..as_binding(first)? }];
    all.extend(bindings(node, depth)?);
    Ok(Expr { kind: ExprKind::Comprehension(Binder { bindings: all }), span: node.span() })
}

/// Reads the test `x in S` as a binding.
pub(super) fn as_binding(test: Expr) -> Parsed<Binding> {
    if let ExprKind::Binary { operator: Binary::In, left, right } = test.kind
        && let ExprKind::Name(text) = left.kind
    {
        return Ok(Binding { name: Name { text, span: left.span }, set: *right, filter: None });
    }
    Err(mistake::not_a_binding(test.span).into())
}

pub(super) fn binder(node: &Node, depth: Depth) -> Parsed<Binder> {
    Ok(Binder { bindings: bindings(node, depth)? })
}

fn bindings(parent: &Node, depth: Depth) -> Parsed<Vec<Binding>> {
    // Each binding is a loop inside the one before.
    let depth = depth.deeper(parent.all(Rule::binding).count(), parent)?;
    let binding = |node: Node| {
        let set = expression(&node.get(Rule::set_expression), depth)?;
        Ok(Binding { name: name(&node.get(Rule::name)), set, filter: filter(&node, depth)? })
    };
    parent.all(Rule::binding).map(binding).collect()
}

fn filter(parent: &Node, depth: Depth) -> Parsed<Option<Expr>> {
    optional(parent, Rule::filter, |node| expression(&node.get(Rule::expression), depth))
}
