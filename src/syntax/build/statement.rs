//! Builds blocks and statements.

use super::expression::{binder, expression, term};
use super::{Depth, name, optional};
use crate::syntax::grammar::{Node, Rule};
use crate::syntax::token::map_rows;
use crate::syntax::tree::{Assignment, Block, Expectation, Read, Statement, StatementKind};
use crate::syntax::{Parsed, literal, mistake};

pub(super) fn block(node: &Node, depth: Depth) -> Parsed<Block> {
    let statements = node.all(Rule::statement).map(|node| statement(&node.child(0), depth));
    Ok(Block { statements: statements.collect::<Parsed<_>>()?, span: node.span() })
}

fn statement(node: &Node, depth: Depth) -> Parsed<Statement> {
    let depth = depth.deeper(1, node)?;
    let kind = if node.has(Rule::block) { compound(node, depth) } else { simple(node, depth) }?;
    Ok(Statement { kind, span: node.span() })
}

/// A statement that holds a block.
fn compound(node: &Node, depth: Depth) -> Parsed<StatementKind> {
    let value = || expression(&node.get(Rule::expression), depth);
    let body = block(&node.get(Rule::block), depth)?;
    Ok(match node.rule() {
        Rule::attempt => StatementKind::Try { body, otherwise: otherwise(node, depth)? },
        Rule::branch => StatementKind::If {
            condition: value()?,
            then: body,
            otherwise: otherwise(node, depth)?,
        },
        Rule::for_each => {
            StatementKind::For { binder: binder(&node.get(Rule::binder), depth)?, body }
        }
        Rule::repeat => StatementKind::Repeat { times: value()?, body },
        Rule::while_loop => StatementKind::While { condition: value()?, body },
        other => unreachable!("{other:?} holds no block"),
    })
}

fn otherwise(node: &Node, depth: Depth) -> Parsed<Option<Block>> {
    match node.all(Rule::block).nth(1) {
        Some(second) => block(&second, depth).map(Some),
        None => optional(node, Rule::branch, |branch| {
            Ok(Block { statements: vec![statement(branch, depth)?], span: branch.span() })
        }),
    }
}

fn simple(node: &Node, depth: Depth) -> Parsed<StatementKind> {
    let value = |index| expression(&node.nth(Rule::expression, index), depth);
    let target = || term(&node.get(Rule::target), depth);
    let own_name = || name(&node.get(Rule::name));
    Ok(match node.rule() {
        Rule::assignment => StatementKind::Assign {
            target: target()?,
            operator: match node.get(Rule::assign).text() {
                "+=" => Assignment::Add,
                "-=" => Assignment::Subtract,
                _ => Assignment::Set,
            },
            value: value(0)?,
        },
        Rule::step => StatementKind::Step { pieces: target()?, direction: value(0)? },
        Rule::slide => StatementKind::Slide { pieces: target()?, direction: value(0)? },
        Rule::choose => StatementKind::Choose(binder(&node.get(Rule::binder), depth)?),
        Rule::require => StatementKind::Require(value(0)?),
        Rule::place => StatementKind::Place { piece: value(0)?, at: value(1)? },
        Rule::remove => StatementKind::Remove(value(0)?),
        Rule::add => StatementKind::Add { kind: own_name(), at: value(0)? },
        Rule::set_tile => StatementKind::Set { cells: value(0)?, tile: value(1)? },
        Rule::become_tile => StatementKind::Become(value(0)?),
        Rule::local => StatementKind::Let { name: own_name(), value: value(0)? },
        Rule::ending if node.has(Rule::kw_stop) => StatementKind::Stop,
        Rule::ending if node.has(Rule::kw_win) => StatementKind::Win,
        Rule::ending => StatementKind::Lose,
        Rule::read => StatementKind::Read(
            node.all(Rule::reading).map(|node| reading(&node, depth)).collect::<Parsed<_>>()?,
        ),
        Rule::map => StatementKind::Map(map_rows(node.get(Rule::map_text).span())),
        Rule::expect => StatementKind::Expect(expectation(node)?),
        Rule::call => call(node, depth)?,
        Rule::name => StatementKind::Call { rule: name(node), arguments: Vec::new() },
        other => unreachable!("{other:?} is not a statement"),
    })
}

fn call(node: &Node, depth: Depth) -> Parsed<StatementKind> {
    let arguments = node.get(Rule::arguments).all(Rule::argument).map(|argument| {
        match argument.find(Rule::name) {
            Some(label) => Err(mistake::labelled_argument(label.span()).into()),
            None => expression(&argument.get(Rule::expression), depth),
        }
    });
    let arguments = arguments.collect::<Parsed<_>>()?;
    Ok(StatementKind::Call { rule: name(&node.get(Rule::name)), arguments })
}

fn reading(node: &Node, depth: Depth) -> Parsed<Read> {
    let target = || term(&node.get(Rule::target), depth);
    Ok(match node.child(0).rule() {
        Rule::kw_map => Read::Map(node.span()),
        Rule::kw_word => Read::Word(target()?),
        Rule::kw_line => Read::Line(target()?),
        _ => Read::Value(target()?),
    })
}

fn expectation(node: &Node) -> Parsed<Expectation> {
    let figures = node.all(Rule::integer).map(|node| literal::number(node.text(), node.span()));
    Ok(match node.child(1).rule() {
        Rule::kw_unsolvable => Expectation::Unsolvable,
        Rule::kw_unique => Expectation::Unique,
        Rule::kw_uses => Expectation::Uses(name(&node.get(Rule::name))),
        _ => Expectation::Answer(figures.collect::<Parsed<_>>()?),
    })
}
