//! What a level must contain if it is ever to be won, for a warning about one that does not.
//!
//! The analysis errs towards silence: whatever it does not understand needs nothing.

use super::cast::{just_pieces, kinds_in};
use super::code;
use super::format::statements;
use super::wording::{either, level_name};
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::{Binding, Block, Expr, ExprKind, Fold, Id, KindId, KindSet, List, ListKind};
use crate::rules::{LocalId, Node, Rules, StmtKind, TileId, TileSet, Trigger, Unary};
use crate::world::Level;

#[derive(Debug)]
pub enum Need {
    All(Vec<Need>),
    Any(Vec<Need>),
    /// On a cell.
    Tile(TileSet, Span),
    /// On a cell or a fence.
    Site(TileSet, Span),
    Piece(KindSet, Span),
    /// One of these tiles for each of these pieces.
    Room(KindSet, TileSet, Span),
}

const NOTHING: Need = Need::All(Vec::new());

impl Need {
    pub fn to_win(rules: &Rules) -> Self {
        let changes = Changes::of(rules);
        let mut ways: Vec<_> =
            rules.win_when.iter().map(|it| changes.condition(&it.code)).collect();
        let blocks = [&rules.start.code, &rules.after_move.code];
        for block in blocks.into_iter().chain(rules.moves.iter().map(|rule| &rule.body)) {
            ways.extend(changes.block(block));
        }
        ways.extend(rules.outside.triggers.iter().filter_map(|it| changes.block(&it.body.code)));
        for (index, tile) in rules.tiles.iter().enumerate() {
            let owner =
                |span| changes.tiles(TileSet::of(TileId::from_index(index)), span, Need::Site);
            ways.extend(changes.triggers(&tile.triggers, owner));
        }
        for (index, kind) in rules.kinds.iter().enumerate() {
            let owner = |span| changes.pieces(KindSet::of(KindId::from_index(index)), span);
            ways.extend(changes.triggers(&kind.triggers, owner));
        }
        Self::Any(ways)
    }

    /// A warning, if every way to win needs something that the level lacks.
    pub fn lack(&self, level: &Level) -> Option<Diagnostic> {
        let (rules, state) = (&level.rules, &level.initial);
        let tile_names = |set: TileSet| either(set.iter().map(|id| rules[id].name.as_str()));
        let kind_names = |set: KindSet| either(set.iter().map(|id| rules[id].name.as_str()));
        let (cells, fences) = state.terrain.tiles().split_at(level.board().cell_count());
        let tiles = |set: TileSet| cells.iter().filter(move |&&it| set.contains(it));
        let is_fence = |set: TileSet| fences.iter().any(|&it| set.contains(it));
        let pieces = |set: KindSet| state.pieces.iter().filter(move |it| set.contains(it.kind));
        let (has, add, span) = match *self {
            Self::All(ref needs) => return needs.iter().find_map(|need| need.lack(level)),
            Self::Any(ref ways) => {
                let lacks: Option<Vec<_>> = ways.iter().map(|way| way.lack(level)).collect();
                return lacks?.into_iter().next();
            }
            Self::Site(set, _) if is_fence(set) => return None,
            Self::Tile(set, span) if is_fence(set) && tiles(set).next().is_none() => {
                let add = format!("{} in a cell", tile_names(set));
                (format!("{} only between cells", tile_names(set)), add, span)
            }
            Self::Tile(set, span) | Self::Site(set, span) if tiles(set).next().is_none() => {
                (format!("no {}", tile_names(set)), tile_names(set), span)
            }
            Self::Piece(set, span) if pieces(set).next().is_none() => {
                (format!("no {}", kind_names(set)), kind_names(set), span)
            }
            Self::Room(kinds, set, span) if tiles(set).count() < pieces(kinds).count() => {
                let (places, comers) = (tiles(set).count(), pieces(kinds).count());
                let has = format!(
                    "{places} of {} for {comers} of {}",
                    tile_names(set),
                    kind_names(kinds)
                );
                (has, format!("more of {}", tile_names(set)), span)
            }
            _ => return None,
        };
        let message = format!(
            "{} cannot be won: it has {has}",
            level_name(level.number, level.name.as_deref())
        );
        Some(
            Diagnostic::warning(code::GOAL_LACKS, message)
                .label(level.span, "in this level")
                .label(span, "winning needs this")
                .help(format!("draw {add} on the map, or say `expect unsolvable` in a `level`")),
        )
    }
}

/// What the rules can bring onto the board or take off it.
#[derive(Default)]
struct Changes {
    made: TileSet,
    added: KindSet,
    removed: KindSet,
    /// The pieces that might come to share a cell.
    stackable: KindSet,
}

impl Changes {
    fn of(rules: &Rules) -> Self {
        let mut changes = Self::default();
        for node in Node::of_play(rules).into_iter().flat_map(Node::descendants) {
            let Node::Stmt(stmt) = node else { continue };
            match &stmt.kind {
                StmtKind::SetTile { tile, .. } => changes.made |= TileSet::of(*tile),
                StmtKind::Add { kind, .. } => changes.added |= KindSet::of(*kind),
                StmtKind::Remove(pieces) => changes.removed |= kinds_in(pieces),
                StmtKind::Place { kinds, .. } => changes.stackable |= *kinds,
                _ => {}
            }
        }
        if rules.survey.open_edge {
            changes.removed |= rules.kinds_where(|_| true).without(rules.survey.fixtures);
        }
        let passable = rules.kinds.iter().enumerate().filter(|(_, kind)| kind.passable);
        changes.stackable |= passable.map(|(index, _)| KindId::from_index(index)).collect();
        changes
    }

    fn tiles(&self, tiles: TileSet, span: Span, need: fn(TileSet, Span) -> Need) -> Need {
        if (tiles & self.made).is_empty() { need(tiles, span) } else { NOTHING }
    }

    fn pieces(&self, kinds: KindSet, span: Span) -> Need {
        if (kinds & self.added).is_empty() { Need::Piece(kinds, span) } else { NOTHING }
    }

    fn triggers(&self, triggers: &[Trigger], owner: impl Fn(Span) -> Need) -> Vec<Need> {
        let way = |it: &Trigger| Some(Need::All(vec![owner(it.span), self.block(&it.body.code)?]));
        triggers.iter().filter_map(way).collect()
    }

    /// What it takes to reach a `win` in a block, if it has one.
    fn block(&self, block: &Block) -> Option<Need> {
        let mut ways = Vec::new();
        for stmt in block {
            if let StmtKind::If { condition, then, otherwise } = &stmt.kind {
                ways.extend(
                    self.block(then).map(|it| Need::All(vec![self.condition(condition), it])),
                );
                ways.extend(self.block(otherwise));
                continue;
            }
            if statements(std::slice::from_ref(stmt)).any(|it| matches!(it.kind, StmtKind::Win)) {
                ways.push(NOTHING);
            }
        }
        (!ways.is_empty()).then_some(Need::Any(ways))
    }

    /// What it takes for a condition to hold.
    fn condition(&self, expr: &Expr) -> Need {
        match &expr.kind {
            ExprKind::And(left, right) => {
                Need::All(vec![self.condition(left), self.condition(right)])
            }
            ExprKind::Or(left, right) => {
                Need::Any(vec![self.condition(left), self.condition(right)])
            }
            ExprKind::Meets(left, right) => Need::All(vec![self.member(left), self.member(right)]),
            ExprKind::Contains { list, .. } => self.member(list),
            ExprKind::Bind { body, .. }
            | ExprKind::Memo { value: body, .. }
            | ExprKind::Shortcut { written: body, .. } => self.condition(body),
            ExprKind::Unary(Unary::Not, inner) => match &inner.kind {
                ExprKind::IsEmpty(list) => self.member(list),
                _ => NOTHING,
            },
            ExprKind::Fold { fold: Fold::Any, binder, body } => {
                let members = binder.iter().map(|binding| self.member(&binding.set));
                Need::All(members.chain([self.condition(body)]).collect())
            }
            ExprKind::Fold { fold: Fold::All, binder, body } => {
                self.room(binder, body).unwrap_or(NOTHING)
            }
            _ => NOTHING,
        }
    }

    /// What it takes for a list to have a member.
    fn member(&self, list: &List) -> Need {
        match &list.kind {
            ListKind::Tiles(tiles) => self.tiles(*tiles, list.span, Need::Tile),
            ListKind::Pieces(kinds)
            | ListKind::PiecesMarked(kinds, ..)
            | ListKind::PiecesMoved(kinds) => self.pieces(*kinds, list.span),
            ListKind::PiecesOn(kinds, cells) => {
                Need::All(vec![self.pieces(*kinds, list.span), self.member(cells)])
            }
            ListKind::CellsOf(inner)
            | ListKind::Shifted(inner, _)
            | ListKind::Memo(_, inner)
            | ListKind::Fringe(inner, _)
            | ListKind::Among { set: inner, .. } => self.member(inner),
            ListKind::Union(left, right) => Need::Any(vec![self.member(left), self.member(right)]),
            _ => NOTHING,
        }
    }

    /// Recognises `all box on goal`.
    fn room(&self, binder: &[Binding], body: &Expr) -> Option<Need> {
        let [Binding { local, set, filter: None }] = binder else { return None };
        let places = match &body.kind {
            ExprKind::Meets(piece, places) if is_just(Node::List(piece), *local) => places,
            ExprKind::Contains { list, member } if is_just(Node::Expr(member), *local) => list,
            _ => return None,
        };
        let named = if let ListKind::Memo(_, inner) = &places.kind { inner } else { places };
        let ListKind::Tiles(tiles) = named.kind else { return None };
        let kinds = just_pieces(set)?;
        ((kinds & (self.removed | self.stackable)).is_empty() && (tiles & self.made).is_empty())
            .then_some(Need::Room(kinds, tiles, places.span))
    }
}

/// Whether a node is a local, or its cells.
fn is_just(node: Node, local: LocalId) -> bool {
    match (node, node.children().as_slice()) {
        (Node::Expr(Expr { kind: ExprKind::Local(own), .. }), _) => *own == local,
        (Node::Expr(Expr { kind: ExprKind::Unary(Unary::CellOf, _), .. }), [only])
        | (Node::List(List { kind: ListKind::Set(_) | ListKind::CellsOf(_), .. }), [only]) => {
            is_just(*only, local)
        }
        _ => false,
    }
}
