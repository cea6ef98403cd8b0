//! Puts a piece, the *pawn*, in place of variables that hold a position which a loop takes along.
//!
//! A variable must be tried with every value of its type, but a piece only where it can get to.

use super::carrier::{Carrier, Position, Slot};
use super::{Miss, Rewrite, coordinates};
use crate::diagnostic::Span;
use crate::rules::walk::NodeMut;
use crate::rules::{ExprKind, Form, Id, Kind, KindId, KindSet, List, ListKind, NO_GLYPH, Node};
use crate::rules::{Rules, Scalar, Stmt, StmtKind, Survey, Value, VarId};

#[derive(Clone, Copy, Debug)]
pub struct Pawn {
    pub kind: KindId,
    /// The new rules serve only where its types take in the whole board.
    pub position: Position<VarId>,
    /// The loop.
    pub span: Span,
}

impl Pawn {
    pub(super) fn find(rules: &Rules, survey: &Survey, misses: &mut Vec<Miss>) -> Option<Self> {
        (rules.kinds.len() < KindSet::CAPACITY).then_some(())?;
        let is_cell = |id: &VarId| {
            let variable = &rules[*id];
            let values = variable.values.as_ref().map(|it| &it.code.kind);
            matches!((&variable.form, values), (Form::Single, Some(ListKind::Cells)))
        };
        let cells = (0..rules.variables.len()).map(VarId::from_index).filter(is_cell);
        let numbers = coordinates::position_in_numbers(rules, survey);
        let numbers =
            numbers.map(|ids| Position::Numbers(ids.map(|id| (id, first_value(rules, id)))));
        let mut positions = cells.map(Position::Cell).chain(numbers);
        let (position, span) =
            positions.find_map(|it| Some((it, loop_that_changes(rules, &it.variables())?)))?;
        if let Some(mover) = rules.kinds_where(|_| true).without(survey.fixtures).iter().next() {
            let why = format!(
                "A loop takes `{}` along, but no piece can take its place where these move or are added.",
                rules[position.variables()[0]].name
            );
            misses.push(Miss { rewrite: Rewrite::Pawn, why, span: rules[mover].span });
            return None;
        }
        Some(Self { kind: KindId::from_index(rules.kinds.len()), position, span })
    }

    pub(super) fn introduce(self, rules: &mut Rules) {
        let position = self.position;
        let names: Vec<_> = position.variables().iter().map(|&id| &*rules[id].name).collect();
        rules.kinds.push(Kind {
            name: names.join(", "),
            span: rules[position.variables()[0]].span,
            glyph: NO_GLYPH,
            rigid: false,
            passable: true,
            fields: Vec::new(),
            triggers: Vec::new(),
            color: None,
        });
        let (kinds, span) = (KindSet::of(self.kind), self.span);
        let named = List { kind: ListKind::Pieces(kinds), element: Scalar::Piece(kinds), span };
        let slots = position.map(Slot::Variable);
        let carrier = Carrier { piece: ExprKind::Only(named.into()), kinds, slots };
        let bodies = rules.moves.iter_mut().map(|rule| &mut rule.body);
        let blocks = bodies.chain([&mut rules.start.code, &mut rules.after_move.code]);
        blocks.for_each(|block| carrier.replace_assignments(block));
        NodeMut::of_play(rules).into_iter().for_each(|root| carrier.replace_reads(root));
    }
}

/// Rows are counted from 0 or from 1.
pub(super) fn first_value(rules: &Rules, id: VarId) -> Value {
    let values = rules[id].values.as_ref().map(|it| &it.code.kind);
    matches!(values, Some(ListKind::Range(low, _)) if low.constant() == Some(1)).into()
}

/// With no piece that moves, no trigger ever runs.
pub(super) fn loop_that_changes(rules: &Rules, variables: &[VarId]) -> Option<Span> {
    let changes = |node| matches!(node, Node::Stmt(it) if it.assigned().is_some_and(|id| variables.contains(&id)));
    let roots = rules.moves.iter().flat_map(|rule| &rule.body).chain(&rules.after_move.code);
    roots.map(Node::Stmt).flat_map(Node::descendants).find_map(|node| match node {
        Node::Stmt(Stmt { kind: StmtKind::While { .. }, span }) => {
            node.descendants().any(changes).then_some(*span)
        }
        _ => None,
    })
}

impl Position<VarId> {
    pub fn variables(self) -> Vec<VarId> {
        match self {
            Self::Cell(id) => vec![id],
            Self::Numbers(numbers) => numbers.map(|(id, _)| id).into(),
        }
    }
}
