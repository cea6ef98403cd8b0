//! Writes the rules again with tiles in place of the pieces that never change, such as walls.
//!
//! Each such piece stands alone on the ground, so its cell can stand for it. A kind is paved over only
//! if the rules use nothing of its pieces but their cells and their number.

use crate::diagnostic::Span;
use crate::rules::walk::NodeMut;
use crate::rules::{
    Binder, Event, Expr, ExprKind, Frame, Id, Kind, KindId, KindSet, List, ListKind,
};
use crate::rules::{
    LocalId, Node, Rules, Scalar, Stmt, StmtKind, Survey, Tile, TileId, TileSet, Trigger, Unary,
};

#[derive(Clone, Debug, Default)]
pub struct Paving {
    /// For each kind, the tile that stands for one of its pieces on the ground.
    tiles: Vec<Option<TileId>>,
    /// Why other kinds are not paved over, though their pieces never change either.
    pub hindrances: Vec<Hindrance>,
}

impl Paving {
    pub fn tile(&self, kind: KindId) -> Option<TileId> {
        *self.tiles.get(kind.index())?
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Hindrance {
    pub kinds: KindSet,
    pub why: &'static str,
    pub span: Span,
}

/// Also gives rules with the same meaning, for a level that has had those pieces made into tiles.
pub fn plan(rules: &Rules, survey: &Survey) -> (Paving, Option<Rules>) {
    let steady = rules.kinds_where(|kind| !kind.rigid && kind.fields.is_empty());
    let mut kinds = steady & survey.fixtures & survey.lasting;
    let (mut paving, mut found) = (Paving::default(), differences(rules, survey));
    // A kind that is refused can take another with it, but seldom a third.
    for _ in 0..3 {
        for hindrance in found.drain(..) {
            let own = Hindrance { kinds: hindrance.kinds & kinds, ..hindrance };
            paving.hindrances.extend((!own.kinds.is_empty()).then_some(own));
            kinds = kinds.without(own.kinds);
        }
        if kinds.is_empty() {
            break;
        }
        let (paved, paver) = attempt(rules, kinds);
        found = paver.refusals;
        if found.is_empty() {
            return (Paving { tiles: paver.tiles, ..paving }, Some(paved));
        }
    }
    (paving, None)
}

/// The ways in which a tile would not do just what a piece does.
fn differences(rules: &Rules, survey: &Survey) -> Vec<Hindrance> {
    let (all, passable) = (rules.kinds_where(|_| true), rules.kinds_where(|kind| kind.passable));
    let (solid, ground, mut found) = (all.without(passable), TileId::GROUND, Vec::new());
    if !survey.inert.contains(ground) || survey.repainted.contains(ground) {
        let why = "The ground under them has a trait, or can change.";
        found.push(Hindrance { kinds: all, why, span: rules[ground].span });
    }
    if rules.tiles.len() + rules.kinds.len() > TileSet::CAPACITY {
        let why = "There are too many tiles and kinds already.";
        found.push(Hindrance { kinds: all, why, span: rules[ground].span });
    }

    // Hinders some kinds if there is a culprit, and points at the first.
    let mut blame = |culprits: KindSet, kinds, why| {
        found.extend(culprits.iter().next().map(|it| Hindrance {
            kinds,
            why,
            span: rules[it].span,
        }))
    };
    blame(
        survey.held,
        all,
        "A variable holds these pieces, by their numbers among all the others.",
    );
    let varied = survey.added & rules.kinds_where(|kind| !kind.fields.is_empty());
    blame(varied, all, "These are added in play, with variables that may look at the others.");
    let mut nodes = Node::of_play(rules).into_iter().flat_map(Node::descendants);
    let asks_blocked =
        nodes.any(|it| matches!(it, Node::Expr(Expr { kind: ExprKind::Blocked { .. }, .. })));
    let ghosts = if asks_blocked { passable } else { passable.without(survey.fixtures) };
    blame(ghosts, solid, "A tile would block these too.");
    let is_bump = |trigger: &Trigger| trigger.event == Event::Bump;
    if survey.may_stack() {
        let bumped = solid & rules.kinds_where(|kind| kind.triggers.iter().any(is_bump));
        blame(bumped, solid, "Two pieces may share a cell, and it matters which is bumped first.");
    }
    let greeters = rules.kinds_where(|kind| !kind.triggers.iter().all(is_bump));
    let why = "The triggers of a tile would always run before those of these.";
    blame(greeters.without(survey.fixtures), greeters, why);
    found
}

/// The new rules are sound unless the paver has refused something.
fn attempt(rules: &Rules, kinds: KindSet) -> (Rules, Paver) {
    let (mut rules, mut paver) = (rules.clone(), Paver { kinds, ..Paver::default() });
    paver.tiles = vec![None; rules.kinds.len()];
    for (kind, tile) in kinds.iter().zip(rules.tiles.len()..) {
        paver.tiles[kind.index()] = Some(TileId::from_index(tile));
    }
    let new_tiles: Vec<_> =
        kinds.iter().map(|id| (id, tile_for(&mut rules.kinds[id.index()]))).collect();
    NodeMut::of_play(&mut rules).into_iter().for_each(|root| paver.rewrite(root));
    for (kind, mut tile) in new_tiles {
        paver.locals = vec![(LocalId::THIS, KindSet::of(kind))];
        let bodies = tile.triggers.iter_mut().flat_map(|it| NodeMut::of_block(&mut it.body.code));
        bodies.for_each(|root| paver.rewrite(root));
        rules.tiles.push(tile);
    }
    (rules, paver)
}

/// Takes a kind's traits from it.
fn tile_for(kind: &mut Kind) -> Tile {
    let always = Frame { locals: 0, code: Expr { kind: ExprKind::Const(1), span: kind.span } };
    let is_passable = std::mem::replace(&mut kind.passable, true);
    Tile {
        name: kind.name.clone(),
        span: kind.span,
        glyph: kind.glyph,
        blocks: (!is_passable).then_some(always),
        turns: None,
        triggers: std::mem::take(&mut kind.triggers),
        color: kind.color,
    }
}

#[derive(Default)]
struct Paver {
    kinds: KindSet,
    tiles: Vec<Option<TileId>>,
    /// The locals in scope that held pieces of those kinds, and now hold their cells.
    locals: Vec<(LocalId, KindSet)>,
    refusals: Vec<Hindrance>,
}

impl Paver {
    fn rewrite(&mut self, mut node: NodeMut) {
        let is_done = match node.reborrow() {
            NodeMut::Expr(expr) => self.rewrite_expr(expr),
            NodeMut::List(list) => self.rewrite_list(list),
            NodeMut::Stmt(Stmt { kind: StmtKind::For { binder, body }, .. }) => {
                self.rewrite_scope(binder, NodeMut::of_block(body));
                true
            }
            NodeMut::Stmt(_) => false,
        };
        if !is_done {
            node.children().into_iter().for_each(|child| self.rewrite(child));
        }
    }

    /// This and the next two say whether they have dealt with all that is below.
    fn rewrite_expr(&mut self, expr: &mut Expr) -> bool {
        match &mut expr.kind {
            ExprKind::Local(_) => {
                self.refuse(self.held_by(expr).unwrap_or_default(), expr.span);
                true
            }
            ExprKind::Unary(Unary::CellOf, piece) => {
                let is_cell = match &mut piece.kind {
                    ExprKind::Only(pieces) => self.make_cells(pieces),
                    _ => self.held_by(piece).is_some(),
                };
                if is_cell {
                    expr.kind = piece.take().kind;
                }
                is_cell
            }
            ExprKind::Count(list) | ExprKind::IsEmpty(list) => self.make_cells(list),
            ExprKind::Fold { binder, body, .. } => {
                self.rewrite_scope(binder, vec![NodeMut::Expr(body)]);
                true
            }
            _ => false,
        }
    }

    fn rewrite_list(&mut self, list: &mut List) -> bool {
        match &mut list.kind {
            ListKind::Tiles(tiles) if tiles.contains(TileId::GROUND) => {
                *tiles |= self.tiles_of(self.kinds)
            }
            ListKind::Pieces(kinds) => self.refuse(*kinds, list.span),
            ListKind::CellsOf(_) => return self.rewrite_cells(list),
            ListKind::Comprehension(binder) => {
                // Its last set may be one of the binder's own names.
                if let Scalar::Piece(kinds) = list.element {
                    self.refuse(kinds, list.span);
                }
                self.rewrite_scope(binder, Vec::new());
            }
            _ => return false,
        }
        true
    }

    fn rewrite_cells(&mut self, cells: &mut List) -> bool {
        let ListKind::CellsOf(pieces) = &mut cells.kind else { return false };
        if self.make_cells(pieces) {
            cells.kind = pieces.take().kind;
            return true;
        }
        match pieces.kind {
            ListKind::Pieces(kinds) if !(kinds & self.kinds).is_empty() => {
                let rest = kinds.without(self.kinds);
                (pieces.kind, pieces.element) = (ListKind::Pieces(rest), Scalar::Piece(rest));
                let tiles = List { kind: ListKind::Tiles(self.tiles_of(kinds)), ..*cells };
                cells.kind = ListKind::Union(tiles.into(), cells.take());
                true
            }
            _ => false,
        }
    }

    fn rewrite_scope(&mut self, binder: &mut Binder, body: Vec<NodeMut>) {
        let outer = self.locals.len();
        for binding in binder {
            if let Some(kinds) = self.named_by(&binding.set) {
                self.make_cells(&mut binding.set);
                self.locals.push((binding.local, kinds));
            } else {
                self.rewrite(NodeMut::List(&mut binding.set));
            }
            binding.filter.iter_mut().for_each(|filter| self.rewrite(NodeMut::Expr(filter)));
        }
        body.into_iter().for_each(|node| self.rewrite(node));
        self.locals.truncate(outer);
    }

    /// Makes a set of paved pieces into the set of their cells, if it is one.
    fn make_cells(&mut self, list: &mut List) -> bool {
        let Some(kinds) = self.named_by(list) else { return false };
        match &mut list.kind {
            ListKind::Pieces(_) => list.kind = ListKind::Tiles(self.tiles_of(kinds)),
            ListKind::Comprehension(binder) => self.rewrite_scope(binder, Vec::new()),
            _ => {}
        }
        list.element = Scalar::Cell;
        true
    }

    /// The kinds of a set that is plainly of paved pieces alone.
    fn named_by(&self, list: &List) -> Option<KindSet> {
        match &list.kind {
            &ListKind::Pieces(kinds) => {
                (!kinds.is_empty() && kinds.without(self.kinds).is_empty()).then_some(kinds)
            }
            ListKind::Set(one) if one.len() == 1 => self.held_by(&one[0]),
            ListKind::Comprehension(binder) => self.named_by(&binder.last()?.set),
            _ => None,
        }
    }

    fn refuse(&mut self, kinds: KindSet, span: Span) {
        let (kinds, why) =
            (kinds & self.kinds, "This needs the pieces themselves, and not just their cells.");
        self.refusals.extend((!kinds.is_empty()).then_some(Hindrance { kinds, why, span }));
    }

    fn held_by(&self, expr: &Expr) -> Option<KindSet> {
        self.locals.iter().find(|(local, _)| expr.is_local(*local)).map(|it| it.1)
    }

    fn tiles_of(&self, kinds: KindSet) -> TileSet {
        kinds.iter().filter_map(|kind: KindId| self.tiles[kind.index()]).collect()
    }
}
