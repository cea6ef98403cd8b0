//! The `input` block, or the default one, with what reading it needs to know in advance.

use super::{Faults, code};
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::{
    Axis, Block, Cases, Frame, Input, Node, ReadTarget, Rules, Setup, Stmt, StmtKind, Target,
};

pub struct Format {
    pub input: Input,
    /// Whether the file has an `input` block, so that `input`'s spans point at something.
    pub is_declared: bool,
    pub opening: Opening,
    pub given_axes: Vec<Axis>,
    /// Whether nothing can look at the board before `read map` replaces it.
    pub map_comes_first: bool,
}

/// What a case begins with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Opening {
    Map,
    /// A line of numbers only.
    Numbers,
    /// A number, perhaps with words after it.
    Number,
    Text,
}

impl Format {
    pub fn of(rules: &Rules) -> Result<Self, Faults> {
        let input = rules.input.clone().unwrap_or_else(bare_maps);
        let body = &input.body.code;
        check_order(body)?;
        let first_other = body.iter().find(|statement| !is_blind(statement));
        Ok(Self {
            is_declared: rules.input.is_some(),
            opening: opening(body),
            given_axes: statements(body).filter_map(axis_given).collect(),
            map_comes_first: first_other
                .is_some_and(|it| matches!(it.kind, StmtKind::Setup(Setup::ReadMap))),
            input,
        })
    }
}

fn bare_maps() -> Input {
    let span = Span::default();
    let body =
        Frame { locals: 0, code: vec![Stmt { kind: StmtKind::Setup(Setup::ReadMap), span }] };
    Input { cases: Cases::UntilEnd, skipping_text: false, body, span }
}

/// Every statement in a block, however deep, in the order written.
pub fn statements(block: &[Stmt]) -> impl Iterator<Item = &Stmt> {
    block.iter().map(Node::Stmt).flat_map(Node::descendants).filter_map(|node| match node {
        Node::Stmt(statement) => Some(statement),
        _ => None,
    })
}

fn axis_given(statement: &Stmt) -> Option<Axis> {
    match statement.kind {
        StmtKind::Setup(
            Setup::Resize { axis, .. } | Setup::Read { into: ReadTarget::Size(axis), .. },
        ) => Some(axis),
        _ => None,
    }
}

fn opening(body: &Block) -> Opening {
    let mut are_numbers = Vec::new();
    for statement in statements(body) {
        match &statement.kind {
            StmtKind::Setup(Setup::ReadMap) => break,
            StmtKind::Setup(Setup::Read { into, .. }) => {
                are_numbers.push(matches!(into, ReadTarget::Size(_) | ReadTarget::Number(_)));
            }
            _ => {}
        }
    }
    match are_numbers.first() {
        None => Opening::Map,
        Some(false) => Opening::Text,
        Some(true) if are_numbers.contains(&false) => Opening::Number,
        Some(true) => Opening::Numbers,
    }
}

/// Whether a statement is sure not to look at the board.
fn is_blind(statement: &Stmt) -> bool {
    match &statement.kind {
        StmtKind::Setup(Setup::Resize { size, .. }) => size.constant().is_some(),
        StmtKind::Setup(Setup::Read { into, .. }) => {
            matches!(
                into,
                ReadTarget::Size(_) | ReadTarget::Number(Target::Local(_) | Target::Variable(_))
            )
        }
        _ => false,
    }
}

/// Refuses a body that would set tiles and then throw them away with the board.
pub fn check_order(body: &Block) -> Result<(), Faults> {
    let mut first_set = None;
    for statement in statements(body) {
        let StmtKind::Setup(setup) = &statement.kind else {
            first_set = first_set
                .or(matches!(statement.kind, StmtKind::SetTile { .. }).then_some(statement.span));
            continue;
        };
        match (setup, first_set) {
            (Setup::Map(_) | Setup::ReadMap, None) => break,
            (
                Setup::ReadMap
                | Setup::Resize { .. }
                | Setup::Read { into: ReadTarget::Size(_), .. },
                Some(set),
            ) => {
                let fault = Diagnostic::error(
                    code::BOARD_REPLACED,
                    "a tile is set before the board is made",
                )
                .label(set, "this would be lost")
                .label(statement.span, "when this makes a new board")
                .help("move the `set` after the map and the size");
                return Err(fault.into());
            }
            _ => {}
        }
    }
    Ok(())
}
