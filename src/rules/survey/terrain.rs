//! Traces what each tile can become.

use super::Survey;
use crate::rules::{Binder, Block, Expr, ExprKind, Id, List, ListKind, LocalId, Rules, StmtKind};
use crate::rules::{TileId, TileSet, Trigger};

impl Survey {
    /// A change of a cell whose tile the rules do not name is taken to be possible from any tile.
    pub(super) fn trace_terrain(&mut self, rules: &Rules) {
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
        for &(sources, result) in &changes.all {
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
        let stays = |tile: &TileId| self.may_become[tile.index()] == TileSet::of(*tile);
        self.permanent = declared.iter().filter(stays).collect();
        self.ganged = changes.ganged;
        self.wholesale = self.wholesale_tiles(&changes);
        self.repainted = changes
            .all
            .iter()
            .fold(TileSet::EMPTY, |all, (sources, _)| all | sources.unwrap_or(declared));
    }

    /// The most tiles such that any `set` which can reach a cell of one takes whole tiles, and can
    /// reach no others.
    fn wholesale_tiles(&self, changes: &TerrainChanges) -> TileSet {
        let piecemeal = changes.piecemeal.iter().map(|tiles| tiles.map(|it| self.sources_of(it)));
        let Some(piecemeal) = piecemeal.collect::<Option<Vec<_>>>() else { return TileSet::EMPTY };
        let mut tiles = piecemeal.into_iter().fold(self.changing(), TileSet::without);
        let reaches = || changes.all.iter().filter_map(|change| Some(self.sources_of(change.0?)));
        while let Some(mixed) =
            reaches().find(|it| !(*it & tiles).is_empty() && !it.without(tiles).is_empty())
        {
            tiles = tiles.without(mixed);
        }
        tiles
    }
}

/// Each `set` and `become`: the tiles that its cell is known to have held, and the new tile.
#[derive(Default)]
struct TerrainChanges {
    all: Vec<(Option<TileSet>, TileId)>,
    /// The tiles of the cells that a `set` takes many of, at once or in a loop.
    ganged: TileSet,
    /// The first part again of those that do not simply name some tiles.
    piecemeal: Vec<Option<TileSet>>,
}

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
                    let sources = tiles_under(cells, &known);
                    let is_many = matches!(cells.kind, ListKind::Local(_))
                        || tiles_under(cells, &[]).is_some();
                    self.ganged |= sources.filter(|_| is_many).unwrap_or_default();
                    self.piecemeal.extend(cells.named_tiles().is_none().then_some(sources));
                    self.all.push((sources, *tile))
                }
                StmtKind::LetList { local, value } => {
                    known.extend(tiles_under(value, &known).map(|it| (*local, it)))
                }
                StmtKind::Choose(binder) => known = drawn_from(binder, &known),
                StmtKind::For { binder, body } => {
                    let before = self.all.len();
                    self.block(body, &drawn_from(binder, &known));
                    if self.all.len() > before {
                        drawn_from(binder, &[]).iter().for_each(|it| self.ganged |= it.1);
                    }
                }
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
        ListKind::Local(cells) => known.iter().rfind(|it| it.0 == *cells).map(|it| it.1),
        ListKind::Set(cells) => match cells.as_slice() {
            [Expr { kind: ExprKind::Local(cell), .. }] => {
                known.iter().find(|(local, _)| local == cell).map(|&(_, tiles)| tiles)
            }
            _ => None,
        },
        _ => None,
    }
}
