//! What the rules can and cannot do on any level, worked out once per file.

use super::{
    Binder, Block, Event, Expr, ExprKind, Id, KindId, KindSet, List, ListKind, LocalId, MeterId,
    MeterSet,
};
use super::{Node, Rules, Scalar, StmtKind, Target, TileId, TileSet, Trigger, Unary};
use crate::diagnostic::Span;

#[derive(Clone, Debug, Default)]
pub struct Survey {
    /// For each tile, itself and all that it could ever become.
    pub may_become: Vec<TileSet>,
    /// The changes of terrain whose source the rules name, as `become` does.
    pub named_changes: Vec<(TileId, TileId)>,
    /// The tiles whose cells can be set, if only to the same tile with its first glyph.
    pub repainted: TileSet,
    /// For each variable, the first rule that assigns it once the level is set up.
    pub assigned: Vec<Option<Span>>,
    /// Kinds that `add` can make.
    pub added: KindSet,
    /// Kinds that `remove` can take away.
    pub removed: KindSet,
    /// The first `place`.
    pub place: Option<Span>,
    /// Kinds whose pieces a rule can tell apart by their glyphs.
    pub glyph_read: KindSet,
    /// Kinds whose pieces a variable can hold.
    pub held: KindSet,
    /// Meters that `+=` adds to.
    pub advanced: MeterSet,
    /// Whether every move takes exactly 1.
    pub unit_time: bool,
    /// The first `slide` and the first `old`.
    pub slide: Option<Span>,
    pub old: Option<Span>,
    /// Whether `win when` or `lose when` uses `old`, and so judges a turn, not a state.
    pub judges_turns: bool,
    /// How many of the first `lose when` conditions are deadlines that read nothing but the meter.
    pub fixed_deadlines: usize,
    /// How many of the last `win when` conditions count only once a move has been made.
    pub late_goals: usize,
    /// Whether anything has `turns`, and whether anything has `on leave`.
    pub turns: bool,
    pub leaves: bool,
    /// Whether anything has `on enter`, and the tiles that have no trait at all.
    pub enters: bool,
    pub inert: TileSet,
    /// Whether any `blocks` reads a meter, as `blocked` then does.
    pub timed_gates: bool,
    /// Whether a piece might get past the border.
    pub open_edge: bool,
    pub memos: usize,
    /// For each kind of mover and each event, the kinds of piece with a trigger for it.
    pub(super) listeners: Vec<[KindSet; 3]>,
}

impl Survey {
    pub(super) fn of(rules: &Rules) -> Self {
        let tiles = || rules.tiles.iter().chain([&rules.outside]);
        let triggers = || {
            tiles().map(|tile| &tile.triggers).chain(rules.kinds.iter().map(|kind| &kind.triggers))
        };
        let mut conditions = rules.win_when.iter().chain(&rules.lose_when);
        let mut survey = Self {
            assigned: vec![None; rules.variables.len()],
            held: rules
                .variables
                .iter()
                .fold(KindSet::EMPTY, |held, variable| held | kinds_of(variable.element)),
            unit_time: rules.moves.iter().all(|rule| rule.takes.constant() == Some(1)),
            judges_turns: conditions
                .any(|condition| Node::Expr(&condition.code).descendants().any(is_old)),
            turns: tiles().any(|tile| tile.turns.is_some()),
            leaves: triggers().flatten().any(|trigger| trigger.event == Event::Leave),
            enters: triggers().flatten().any(|trigger| trigger.event == Event::Enter),
            inert: (0..rules.tiles.len())
                .map(TileId::from_index)
                .filter(|&tile| rules[tile].is_inert())
                .collect(),
            timed_gates: tiles()
                .flat_map(|tile| &tile.blocks)
                .flat_map(|blocks| Node::Expr(&blocks.code).descendants())
                .any(|node| matches!(node, Node::Expr(Expr { kind: ExprKind::Meter(_), .. }))),
            open_edge: !rules.outside.always_blocks(),
            listeners: (0..rules.kinds.len())
                .map(|mover| listeners(rules, KindId::from_index(mover)))
                .collect(),
            ..Self::default()
        };
        Node::of_play(rules)
            .into_iter()
            .flat_map(Node::descendants)
            .for_each(|node| survey.note(node));
        survey.trace_terrain(rules);
        survey
    }

    #[inline]
    pub fn listeners(&self, event: Event, mover: KindId) -> KindSet {
        self.listeners[mover.index()][event as usize]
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

    /// Whether each move adds exactly 1 to a meter, and nothing else does.
    pub fn counts_moves(&self, meter: MeterId) -> bool {
        !self.advanced.contains(meter)
            && (meter == MeterId::MOVES || meter == MeterId::TIME && self.unit_time)
    }

    fn note(&mut self, node: Node) {
        match node {
            Node::Stmt(statement) => match &statement.kind {
                StmtKind::Assign {
                    target: Target::Variable(variable) | Target::Element { array: variable, .. },
                    ..
                }
                | StmtKind::AssignList { variable, .. }
                | StmtKind::Include { variable, .. } => {
                    self.assigned[variable.index()].get_or_insert(statement.span);
                }
                StmtKind::Add { kind, .. } => self.added |= KindSet::of(*kind),
                StmtKind::Remove(pieces) => self.removed |= kinds_of(pieces.element),
                StmtKind::Place { .. } => self.place = self.place.or(Some(statement.span)),
                StmtKind::Advance { meter, .. } => self.advanced |= MeterSet::of(*meter),
                StmtKind::Slide { .. } => self.slide = self.slide.or(Some(statement.span)),
                _ => {}
            },
            Node::Expr(Expr { kind: ExprKind::Unary(Unary::PieceGlyph(kinds), _), .. }) => {
                self.glyph_read |= *kinds
            }
            Node::Expr(Expr { span, .. }) | Node::List(List { span, .. }) if is_old(node) => {
                self.old = self.old.or(Some(*span));
            }
            _ => {}
        }
    }

    /// A change of a cell whose tile the rules do not name is taken to be possible from any tile.
    fn trace_terrain(&mut self, rules: &Rules) {
        let count = rules.tiles.len();
        let mut changes = TerrainChanges::default();
        for (index, tile) in rules.tiles.iter().enumerate() {
            changes.triggers(&tile.triggers, Some(TileSet::of(TileId::from_index(index))));
        }
        changes.triggers(&rules.outside.triggers, None);
        rules.kinds.iter().for_each(|kind| changes.triggers(&kind.triggers, None));
        rules
            .moves
            .iter()
            .for_each(|rule| changes.block(&rule.body, &drawn_from(&rule.binder, &[])));
        changes.block(&rules.start.code, &[]);
        changes.block(&rules.after_move.code, &[]);

        let declared: TileSet = (0..count).map(TileId::from_index).collect();
        self.may_become = declared.iter().map(TileSet::of).collect();
        for &(sources, result) in &changes.0 {
            self.named_changes
                .extend(sources.into_iter().flat_map(TileSet::iter).map(|source| (source, result)));
            sources
                .unwrap_or(declared)
                .iter()
                .for_each(|source| self.may_become[source.index()] |= TileSet::of(result));
        }
        for middle in declared.iter() {
            let onward = self.may_become[middle.index()];
            self.may_become
                .iter_mut()
                .filter(|results| results.contains(middle))
                .for_each(|results| *results |= onward);
        }
        self.repainted = changes
            .0
            .iter()
            .fold(TileSet::EMPTY, |all, (sources, _)| all | sources.unwrap_or(declared));
    }
}

/// Each `set` and `become`: the tiles that its cell is known to have held, and the new tile.
#[derive(Default)]
struct TerrainChanges(Vec<(Option<TileSet>, TileId)>);

type KnownCells = [(LocalId, TileSet)];

impl TerrainChanges {
    fn triggers(&mut self, triggers: &[Trigger], this: Option<TileSet>) {
        let known: Vec<_> = this.map(|tiles| (LocalId::THIS, tiles)).into_iter().collect();
        triggers.iter().for_each(|trigger| self.block(&trigger.body.code, &known));
    }

    fn block(&mut self, block: &Block, known: &KnownCells) {
        let mut known = known.to_vec();
        for statement in block {
            match &statement.kind {
                StmtKind::SetTile { cells, tile } => {
                    self.0.push((tiles_under(cells, &known), *tile))
                }
                StmtKind::Choose(binder) => known = drawn_from(binder, &known),
                StmtKind::For { binder, body } => self.block(body, &drawn_from(binder, &known)),
                StmtKind::Try { body: first, otherwise }
                | StmtKind::If { then: first, otherwise, .. } => {
                    self.block(first, &known);
                    self.block(otherwise, &known);
                }
                StmtKind::Repeat { body, .. } | StmtKind::While { body, .. } => {
                    self.block(body, &known)
                }
                _ => {}
            }
        }
    }
}

fn drawn_from(binder: &Binder, known: &KnownCells) -> Vec<(LocalId, TileSet)> {
    let bound = binder
        .iter()
        .filter_map(|binding| Some((binding.local, tiles_under(&binding.set, known)?)));
    known.iter().copied().chain(bound).collect()
}

fn tiles_under(cells: &List, known: &KnownCells) -> Option<TileSet> {
    match &cells.kind {
        ListKind::Tiles(tiles) => Some(*tiles),
        ListKind::Union(left, right) => {
            Some(tiles_under(left, known)? | tiles_under(right, known)?)
        }
        ListKind::Comprehension(binder) => tiles_under(&binder.last()?.set, known),
        ListKind::Set(cells) => match cells.as_slice() {
            [Expr { kind: ExprKind::Local(cell), .. }] => {
                known.iter().find(|(local, _)| local == cell).map(|&(_, tiles)| tiles)
            }
            _ => None,
        },
        _ => None,
    }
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

fn is_old(node: Node) -> bool {
    matches!(
        node,
        Node::Expr(Expr { kind: ExprKind::Old(_), .. })
            | Node::List(List { kind: ListKind::Old(_), .. })
    )
}
