//! Finds a lone piece that goes far, and any rule that keeps it from forming [habits](super::Habits).

use crate::compile::pieces::Slot;
use crate::compile::{Group, Layout, Objective, Obstacle};
use crate::diagnostic::Span;
use crate::rules::{Id, KindId, ListKind, MeterId, Node, StmtKind};

const MAX_PLACES: u64 = 1 << 20;

pub struct LoneSlider<'l> {
    pub(super) group: &'l Group,
    pub(super) slot: &'l Slot,
}

impl<'l> LoneSlider<'l> {
    /// `None` unless it is the only piece that moves, and more is stored than its place.
    pub fn of(layout: &'l Layout) -> Option<Self> {
        let ((group, others), rules) = (layout.stored_groups().split_last()?, &layout.level.rules);
        let slider = Self { group, slot: group.lone()? };
        // Only machine code tells what it sees, or is about as fast as tables.
        let is_one = cfg!(target_arch = "x86_64")
            && rules.survey.goes_far
            && !group.class.is_fixture(rules)
            && others.iter().all(|it| it.class.is_fixture(rules))
            && slider.other_bits(layout) > 0;
        is_one.then_some(slider)
    }

    /// Those of a state, besides its place.
    pub fn other_bits(&self, layout: &Layout) -> usize {
        layout.bits - self.slot.place.width()
    }

    /// One that is known before the search.
    pub fn hindrance(&self, layout: &Layout) -> Option<Hindrance> {
        let rules = &layout.level.rules;
        let hindrances = [
            (!Objective::new(rules).is_unit(), Hindrance::Cost),
            (rules.estimate.is_some(), Hindrance::Estimate),
            (!layout.meters.is_empty(), Hindrance::Meter),
            (!self.slot.fields.is_empty(), Hindrance::Field(self.group.class.kind)),
            (layout.words() > 1 || self.group.places.len() > MAX_PLACES, Hindrance::Size),
        ];
        hindrances.into_iter().find_map(|(holds, hindrance)| holds.then_some(hindrance))
    }
}

#[derive(Clone, Copy)]
pub enum Hindrance {
    Cost,
    Estimate,
    Meter,
    Field(KindId),
    Size,
    // These come to light in the search.
    Deadline,
    Results,
    Context,
}

impl Hindrance {
    pub fn obstacle(self, layout: &Layout) -> Obstacle {
        let rules = &*layout.level.rules;
        let first = |test: &dyn Fn(Node) -> bool| {
            let mut nodes = Node::of_play(rules).into_iter().flat_map(Node::descendants);
            nodes.find(|&node| test(node)).map(Node::span)
        };
        let (span, why) = match self {
            Self::Cost => {
                let is_minimised = |meter| rules.survey.objectives.contains(&meter);
                let mut costs = rules.moves.iter().map(|it| &it.takes);
                let takes =
                    costs.find(|it| it.constant() != Some(1) && is_minimised(MeterId::TIME));
                let adds = |node: Node| matches!(node, Node::Stmt(it) if matches!(it.kind, StmtKind::Advance { meter, .. } if is_minimised(meter)));
                (takes.map(|it| it.span).or_else(|| first(&adds)), "Not every move costs just 1.")
            }
            Self::Estimate => {
                (rules.estimate.as_ref().map(|it| it.code.span), "A* takes the states one by one.")
            }
            Self::Meter => (
                layout.meters.iter().find_map(|it| it.precision.because),
                "A meter is stored for this.",
            ),
            Self::Field(kind) => {
                (rules[kind].fields.first().map(|it| it.span), "The piece has a variable.")
            }
            Self::Size => (None, "A state takes over 64 bits, or the board is too large."),
            Self::Deadline => {
                (first(&|node| node.is_deadline()), "This depends on the cost so far.")
            }
            Self::Results => (
                rules.moves.last().map(|it| it.span),
                "From most places, the moves have over four results.",
            ),
            Self::Context => (
                look_in_each_turn(layout).or(rules.survey.slide),
                "From most places, the moves look at something else that is stored.",
            ),
        };
        Obstacle { why, span }
    }
}

/// The first use of what can change, apart from the piece, in a move itself or in `after move`.
fn look_in_each_turn(layout: &Layout) -> Option<Span> {
    let rules = &*layout.level.rules;
    let moves = rules.moves.iter().map(|it| (Node::of_binder(&it.binder), &it.body));
    let turns = moves.chain([(Vec::new(), &rules.after_move.code)]);
    let roots = turns.flat_map(|(choices, body)| choices.into_iter().chain(Node::of_block(body)));
    let can_change = |node: &Node| match *node {
        _ if let Some(id) = node.variable_read() => layout.variables[id.index()].is_some(),
        Node::Stmt(statement) => statement.assigned().is_some(),
        Node::List(list) => match list.kind {
            ListKind::Tiles(tiles) => !tiles.without(rules.survey.permanent).is_empty(),
            ListKind::Pieces(kinds) => {
                !(kinds & rules.survey.fixtures & (rules.survey.varying() | rules.survey.removed))
                    .is_empty()
            }
            _ => false,
        },
        _ => false,
    };
    roots.flat_map(Node::descendants).find(can_change).map(Node::span)
}
