//! What the rules can and cannot do on any level, worked out once per file.

mod ceilings;
mod episodes;
mod gait;
mod glyphs;
mod pace;
mod reply;
pub mod reserves;
mod sight;
mod terrain;
pub mod toll;

use super::{
    Binary, Event, Expr, ExprKind, Id, KindId, KindSet, List, ListKind, LocalId, MeterId, MeterSet,
};
use super::{
    Form, Node, Rules, Scalar, Stmt, StmtKind, Target, TileId, TileSet, Unary, Value, VarId,
};
use crate::diagnostic::Span;
pub use episodes::Episode;
pub use gait::{Gait, Gaitless};
use glyphs::GlyphTests;
pub use reply::{Reply, Tie};
pub use sight::Sight;
use sight::all_set_off;
pub use toll::Toll;

#[derive(Clone, Debug, Default)]
pub struct Survey {
    /// For each tile, itself and all that it could ever become.
    pub may_become: Vec<TileSet>,
    /// The tiles that can become no other.
    pub permanent: TileSet,
    /// The changes of terrain whose source the rules name, as `become` does.
    pub named_changes: Vec<(TileId, TileId)>,
    /// The tiles whose cells a rule goes through to change them, and so may all change together.
    pub ganged: TileSet,
    /// The tiles whose cells are sure to, since every `set` that can reach them names whole tiles.
    pub wholesale: TileSet,
    /// The tiles whose cells can be set, if only to the same tile with its first glyph.
    pub repainted: TileSet,
    /// For each variable, the first rule that assigns it once the level is set up.
    pub assigned: Vec<Option<Span>>,
    /// For each variable that only gets values no higher than it has held or than a constant, that
    /// constant.
    pub ceilings: Vec<Option<Value>>,
    /// Kinds with a `with` variable that a rule assigns once the level is set up.
    pub reassigned: KindSet,
    /// Those of them whose pieces a `for` goes through to do that, and so may change many at a time.
    pub switched: KindSet,
    /// Kinds that a quantifier goes through in the rules as written, and so may well be several.
    pub quantified: KindSet,
    /// Kinds that `add` can make, and those that it can other than in `start`.
    pub added: KindSet,
    pub spawned: KindSet,
    /// Kinds that `remove` can take away, and those of which it may take one piece and leave others.
    pub removed: KindSet,
    pub removed_singly: KindSet,
    /// The first `place`, or else the first rule that moves a piece while another is about to step.
    pub intrusion: Option<Span>,
    /// Kinds whose pieces a rule can tell apart by their glyphs.
    pub glyph_read: KindSet,
    pub glyph_tests: GlyphTests,
    /// For each kind, the first that differs from it only in name. Empty until rules are simplified.
    pub(super) twins: Vec<KindId>,
    /// Whether a rule can tell apart two cells of one tile by their glyphs.
    pub cell_glyph_read: bool,
    /// Kinds whose pieces a variable can hold, and those that a rule can take out of one, and not
    /// just compare with it.
    pub held: KindSet,
    pub fetched: KindSet,
    /// The variables that hold pieces.
    pub holders: Vec<VarId>,
    /// Kinds whose pieces stay where the level puts them, unless they are removed.
    pub fixtures: KindSet,
    /// Kinds that always have as many pieces in play as the level gave them.
    pub lasting: KindSet,
    /// The kind that the player walks about, if that is plain, and the kinds that move beside it in
    /// the same turns, unbidden or at the same bidding.
    pub lead: Option<KindId>,
    pub company: KindSet,
    /// Variables that change in such turns whatever the player chooses, and wherever the lead is.
    pub clockwork: Vec<VarId>,
    /// Kinds with a `with` variable that does.
    pub ticking: KindSet,
    /// Where no piece moves, the variables that hold a row and a column.
    pub coordinates: Option<[VarId; 2]>,
    /// Meters that `+=` adds to, and those that count moves.
    pub advanced: MeterSet,
    pub(super) move_counters: MeterSet,
    /// The minimised meters, less those that can break no tie.
    pub objectives: Vec<MeterId>,
    /// Whether a turn might add to none of those.
    pub has_free_turns: bool,
    /// The first `slide`, or loop that amounts to one, and the first `old`.
    pub slide: Option<Span>,
    pub old: Option<Span>,
    /// Whether a piece's variable is read under `old`.
    pub reads_old_fields: bool,
    /// Whether a `slide`, `while` or `repeat` takes a piece along.
    pub goes_far: bool,
    /// How many of the first `win when` conditions, and of the last `lose when` conditions, use `old`,
    /// and so judge a turn, not a state.
    pub(super) turn_goals: usize,
    pub(super) turn_losses: usize,
    /// How many of the first `lose when` conditions are deadlines that read nothing but the meter.
    pub fixed_deadlines: usize,
    /// The first cost that depends on the cost so far, though no state holds that.
    pub wait: Option<Span>,
    /// Empty until rules are simplified.
    pub reserves: Vec<reserves::Candidate>,
    /// How many of the last `win when` conditions count only once a move has been made.
    pub late_goals: usize,
    /// Whether `after move` can do more than refuse a turn or lose.
    pub acts_after_move: bool,
    /// `None` if there is no `after move`, and until rules are simplified.
    pub reply: Option<Result<Reply, Tie>>,
    /// `None` until rules are simplified.
    pub episodes: Option<Result<Vec<Episode>, Span>>,
    /// `None` if no move begins with a count, and until rules are simplified.
    pub toll: Option<Result<Toll, toll::Untolled>>,
    /// Whether anything has `turns`, and whether anything has `on leave`.
    pub turns: bool,
    pub leaves: bool,
    /// Whether anything has `on enter`, and the tiles that have no trait at all.
    pub enters: bool,
    pub inert: TileSet,
    /// The tiles that only add constants to meters when they are entered.
    pub metered: TileSet,
    /// Whether any `blocks` reads a meter, as `blocked` then does.
    pub timed_gates: bool,
    /// A choice or a meter that could make a `slide` or `while` go otherwise on a second lap.
    pub straying: Option<Span>,
    /// Whether a piece might get past the border.
    pub open_edge: bool,
    /// `None` until rules are simplified.
    pub gait: Option<Result<Gait, Gaitless>>,
    pub split_estimate: Option<SplitEstimate>,
    pub memos: usize,
    /// For each kind of mover and each event, the kinds of piece with a trigger for it.
    pub(super) listeners: Vec<[KindSet; 3]>,
}

/// The `estimate` as a sum of a `term` for each `member` of a set, and the `rest`, which is given
/// that `total` and looks at no piece or meter.
#[derive(Clone, Debug)]
pub struct SplitEstimate {
    pub summed: Summed,
    /// The size of the frame that both parts need.
    pub locals: u32,
    pub member: LocalId,
    pub term: Expr,
    pub total: LocalId,
    pub rest: Expr,
}

/// The members of a sum, and all that the term of each depends on besides the level.
#[derive(Clone, Debug)]
pub enum Summed {
    Pieces(KindSet),
    /// A set that is fixed for the level, and the array that the terms read.
    Elements {
        array: VarId,
        members: List,
    },
}

impl Survey {
    pub(super) fn of(rules: &Rules) -> Self {
        let tiles = || (0..rules.tiles.len()).map(TileId::from_index);
        let mut survey = Self {
            assigned: vec![None; rules.variables.len()],
            ceilings: ceilings::find(rules),
            held: rules
                .variables
                .iter()
                .fold(KindSet::EMPTY, |held, variable| held | kinds_of(variable.element)),
            move_counters: pace::move_counters(rules),
            turns: rules.tiles_and_outside().any(|tile| tile.turns.is_some()),
            leaves: rules.triggers().any(|trigger| trigger.event == Event::Leave),
            enters: rules.triggers().any(|trigger| trigger.event == Event::Enter),
            inert: tiles().filter(|&tile| rules[tile].is_inert()).collect(),
            metered: tiles().filter(|&tile| rules[tile].is_metered()).collect(),
            timed_gates: rules
                .tiles_and_outside()
                .flat_map(|tile| &tile.blocks)
                .flat_map(|blocks| Node::Expr(&blocks.code).descendants())
                .any(|node| matches!(node, Node::Expr(Expr { kind: ExprKind::Meter(_), .. }))),
            straying: straying(rules),
            holders: (0..rules.variables.len())
                .map(VarId::from_index)
                .filter(|&id| matches!(rules[id].element, Scalar::Piece(_)))
                .collect(),
            open_edge: !rules.outside.always_blocks(),
            listeners: (0..rules.kinds.len())
                .map(|mover| listeners(rules, KindId::from_index(mover)))
                .collect(),
            ..Self::default()
        };
        Node::of_play(rules).into_iter().for_each(|root| survey.note_all(rules, root));
        for start in Node::of_field_starts(rules, survey.added) {
            survey.note_all(rules, start);
        }
        let is_field = |node| matches!(node, Node::Expr(Expr { kind: ExprKind::Field(_), .. }));
        let nodes = || Node::of_play(rules).into_iter().flat_map(Node::descendants);
        survey.reads_old_fields = survey.old.is_some()
            && nodes().filter(|&it| is_old(it)).flat_map(Node::descendants).any(is_field);
        // Whether the file reads glyphs decides the order of pieces on one cell, and when a lap is the
        // same. That must outlast a rewrite that takes the last such rule out.
        survey.glyph_read |= rules.survey.glyph_read;
        survey.cell_glyph_read |= rules.survey.cell_glyph_read && survey.straying.is_some();
        survey.spawned = spawned(rules);
        survey.intrusion = survey.intrusion.or_else(|| rules.step_on_leaving());
        survey.objectives = pace::objectives(rules, &survey);
        survey.has_free_turns = pace::has_free_turns(rules, &survey);
        survey.trace_terrain(rules);
        survey.fixtures =
            rules.kinds_where(|_| true).without(moved(rules) | survey.added | survey.fetched);
        let on_board = if survey.open_edge { survey.fixtures } else { rules.kinds_where(|_| true) };
        survey.lasting = on_board.without(survey.added | survey.removed);
        survey
    }

    #[inline]
    pub fn listeners(&self, event: Event, mover: KindId) -> KindSet {
        self.listeners[mover.index()][event as usize]
    }

    /// Whether two kinds differ only in name.
    pub fn are_twins(&self, a: KindId, b: KindId) -> bool {
        self.twins.get(a.index()).is_some_and(|first| *first == self.twins[b.index()])
    }

    pub fn has_twins(&self) -> bool {
        self.twins.windows(2).any(|pair| pair[0] == pair[1])
    }

    /// The tiles that are, or could become, one of these.
    pub fn sources_of(&self, tiles: TileSet) -> TileSet {
        let sources = self
            .may_become
            .iter()
            .enumerate()
            .filter(|(_, results)| !(**results & tiles).is_empty());
        sources.map(|(index, _)| TileId::from_index(index)).collect()
    }

    /// The tiles that can appear or vanish.
    pub fn changing(&self) -> TileSet {
        let changeable = self.may_become.iter().filter(|results| results.iter().count() > 1);
        changeable.fold(TileSet::EMPTY, |all, results| all | *results)
    }

    /// The kinds whose `with` variables may get new values during play. Those of the others are constants.
    pub fn varying(&self) -> KindSet {
        self.reassigned | self.added
    }

    /// Whether any rule puts a piece on a cell without regard to what is there.
    pub fn may_stack(&self) -> bool {
        self.intrusion.is_some() || !self.added.is_empty()
    }

    /// Whether each move adds exactly 1 to a meter, and nothing else does.
    pub fn counts_moves(&self, meter: MeterId) -> bool {
        self.move_counters.contains(meter)
    }

    /// The same, and no `+=` makes it lag behind for part of each turn.
    pub(super) fn keeps_step(&self, meter: MeterId) -> bool {
        self.counts_moves(meter) && !self.advanced.contains(meter)
    }

    fn note_all(&mut self, rules: &Rules, root: Node) {
        self.fetched |= held_in(rules, root);
        for node in root.descendants() {
            self.fetched |= fetched_by(rules, node);
            self.glyph_tests.note(node);
            self.note(node);
        }
    }

    fn note(&mut self, node: Node) {
        match node {
            Node::Stmt(statement) => match &statement.kind {
                _ if let Some(variable) = statement.assigned() => {
                    self.assigned[variable.index()].get_or_insert(statement.span);
                }
                StmtKind::Assign { target: Target::Field(field), .. } => {
                    self.reassigned |= field.ids.iter().map(|&(kind, _)| kind).collect()
                }
                StmtKind::For { binder, body } => {
                    let assigns = |local| {
                        Stmt::all_in(body).any(|it| matches!(&it.kind, StmtKind::Assign { target: Target::Field(field), .. } if field.piece.is_local(local)))
                    };
                    let bindings = binder.iter().filter(|it| assigns(it.local));
                    bindings.for_each(|it| self.switched |= kinds_of(it.set.element));
                }
                StmtKind::Add { kind, .. } => self.added |= KindSet::of(*kind),
                StmtKind::Remove(pieces) => {
                    self.removed |= kinds_of(pieces.element);
                    if !matches!(pieces.kind, ListKind::Pieces(_) | ListKind::Union(..)) {
                        self.removed_singly |= kinds_of(pieces.element);
                    }
                }
                StmtKind::Place { .. } => self.intrusion = self.intrusion.or(Some(statement.span)),
                StmtKind::Advance { meter, .. } => self.advanced |= MeterSet::of(*meter),
                StmtKind::Slide { .. } => {
                    (self.slide, self.goes_far) = (self.slide.or(Some(statement.span)), true)
                }
                StmtKind::While { .. } | StmtKind::Repeat { .. } => {
                    let drives = |node| matches!(node, Node::Stmt(it) if it.driven().is_some());
                    self.goes_far = self.goes_far || node.descendants().any(drives)
                }
                _ => {}
            },
            Node::Expr(Expr { kind: ExprKind::Unary(Unary::PieceGlyph(kinds), _), .. }) => {
                self.glyph_read |= *kinds
            }
            Node::Expr(Expr { kind: ExprKind::Fold { binder, .. }, .. }) => {
                binder.iter().for_each(|it| self.quantified |= kinds_of(it.set.element))
            }
            Node::Expr(Expr { kind: ExprKind::Unary(Unary::CellGlyph, _), .. }) => {
                self.cell_glyph_read = true
            }
            Node::Expr(Expr { span, .. }) | Node::List(List { span, .. }) if is_old(node) => {
                self.old = self.old.or(Some(*span));
            }
            _ => {}
        }
    }
}

impl Rules {
    /// Whether a variable is a set that a rule assigns, of anything but pieces.
    pub fn is_changing_set(&self, variable: VarId) -> bool {
        matches!(self[variable].form, Form::Set)
            && self.survey.assigned[variable.index()].is_some()
            && !self.survey.holders.contains(&variable)
    }

    /// A `step` or `slide` in an `on leave`, which may fill a cell that has just been found free.
    pub fn step_on_leaving(&self) -> Option<Span> {
        let leavings = self.triggers().filter(|trigger| trigger.event == Event::Leave);
        let nodes = leavings.flat_map(|trigger| Node::of_block(&trigger.body.code));
        nodes.flat_map(Node::descendants).find_map(|node| match node {
            Node::Stmt(Stmt { kind: StmtKind::Step { .. } | StmtKind::Slide { .. }, span }) => {
                Some(*span)
            }
            _ => None,
        })
    }
}

fn spawned(rules: &Rules) -> KindSet {
    let turns = rules.moves.iter().map(|rule| &rule.body).chain([&rules.after_move.code]);
    let blocks = turns.chain(rules.triggers().map(|trigger| &trigger.body.code));
    let added = |node| match node {
        Node::Stmt(&Stmt { kind: StmtKind::Add { kind, .. }, .. }) => Some(kind),
        _ => None,
    };
    blocks.flatten().map(Node::Stmt).flat_map(Node::descendants).filter_map(added).collect()
}

/// The kinds that a rule can set going. What a trigger does to its `mover` adds none.
fn moved(rules: &Rules) -> KindSet {
    let in_block = |block: &[Stmt], mover: Option<LocalId>| {
        let nodes = block.iter().map(Node::Stmt).flat_map(Node::descendants);
        nodes.fold(KindSet::EMPTY, |all, node| match node {
            Node::Stmt(Stmt {
                kind: StmtKind::Step { pieces, .. } | StmtKind::Slide { pieces, .. },
                ..
            }) if !mover.is_some_and(|mover| pieces.is_just(mover)) => {
                all | kinds_of(pieces.element)
            }
            Node::Stmt(Stmt { kind: StmtKind::Place { piece, kinds, .. }, .. })
                if !mover.is_some_and(|mover| piece.is_local(mover)) =>
            {
                all | *kinds
            }
            _ => all,
        })
    };
    let turns = rules
        .moves
        .iter()
        .map(|rule| &rule.body)
        .chain([&rules.start.code, &rules.after_move.code]);
    let triggers =
        rules.triggers().map(|trigger| in_block(&trigger.body.code, Some(LocalId::MOVER)));
    turns
        .map(|block| in_block(block, None))
        .chain(triggers)
        .fold(KindSet::EMPTY, |all, kinds| all | kinds)
}

/// The kinds of the pieces that a node takes straight from a variable.
fn fetched_by(rules: &Rules, node: Node) -> KindSet {
    use ExprKind::{Binary as Operator, Contains, Count, IsEmpty, Same};
    match node {
        // `in` looks at whether a member of a kind is in play.
        Node::Expr(Expr { kind: Contains { member, .. }, .. }) => {
            held_in(rules, Node::Expr(member))
        }
        Node::Expr(Expr {
            kind: Count(_) | IsEmpty(_) | Same { .. } | Operator(Binary::Compare(_), ..),
            ..
        }) => KindSet::EMPTY,
        _ => node.children().into_iter().fold(KindSet::EMPTY, |all, it| all | held_in(rules, it)),
    }
}

/// The kinds of the pieces that a node stands for, if it is a variable.
fn held_in(rules: &Rules, node: Node) -> KindSet {
    node.variable_read().map_or(KindSet::EMPTY, |id| kinds_of(rules[id].element))
}

fn straying(rules: &Rules) -> Option<Span> {
    let tests = rules.tiles_and_outside().flat_map(|tile| tile.blocks.iter().chain(&tile.turns));
    let triggers = rules.triggers().flat_map(|trigger| Node::of_block(&trigger.body.code));
    let whiles = Node::of_play(rules)
        .into_iter()
        .flat_map(Node::descendants)
        .filter(|node| matches!(node, Node::Stmt(Stmt { kind: StmtKind::While { .. }, .. })));
    let in_loops = tests.map(|test| Node::Expr(&test.code)).chain(triggers).chain(whiles);
    let (mut advanced, mut read) = (MeterSet::EMPTY, Vec::new());
    for node in in_loops.flat_map(Node::descendants) {
        match node {
            Node::Stmt(Stmt { kind: StmtKind::Choose(_), span }) => return Some(*span),
            Node::Stmt(&Stmt { kind: StmtKind::Advance { meter, .. }, .. }) => {
                advanced |= MeterSet::of(meter)
            }
            Node::Expr(&Expr { kind: ExprKind::Meter(meter), span }) => read.push((meter, span)),
            _ => {}
        }
    }
    read.into_iter().find_map(|(meter, span)| advanced.contains(meter).then_some(span))
}

fn listeners(rules: &Rules, mover: KindId) -> [KindSet; 3] {
    let mut listeners = [KindSet::EMPTY; 3];
    for (index, kind) in rules.kinds.iter().enumerate() {
        for trigger in kind.triggers.iter().filter(|trigger| trigger.by.contains(mover)) {
            listeners[trigger.event as usize] |= KindSet::of(KindId::from_index(index));
        }
    }
    listeners
}

fn kinds_of(ty: Scalar) -> KindSet {
    if let Scalar::Piece(kinds) = ty { kinds } else { KindSet::EMPTY }
}

pub(super) fn is_old(node: Node) -> bool {
    matches!(
        node,
        Node::Expr(Expr { kind: ExprKind::Old(_), .. })
            | Node::List(List { kind: ListKind::Old(_), .. })
    )
}
