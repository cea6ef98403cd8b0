//! Makes plain `set TILE to …` statements of a loop or a local by which every cell's tile alone says what
//! it becomes, as where red and blue change places. One cell can then stand for all that are alike.

use crate::diagnostic::Span;
use crate::rules::{
    Binding, Block, Expr, ExprKind, Id, List, ListKind, LocalId, NO_GLYPH, Node, Rules, Scalar,
    Stmt, StmtKind, Tile, TileId, TileSet, Unary,
};

const MAX_STATEMENTS: usize = 16;

/// Gives the first statement of each run that it has replaced.
pub fn restate(rules: &mut Rules) -> Vec<Span> {
    if rules.tiles.len() >= TileSet::CAPACITY {
        return Vec::new();
    }
    let spare = TileId::from_index(rules.tiles.len());
    let mut swapper = Swapper { spare, needs_spare: false, replaced: Vec::new() };
    rules.blocks_of_turns().for_each(|block| swapper.rewrite(block));
    if swapper.needs_spare {
        rules.tiles.push(Tile {
            name: "in between".into(),
            span: swapper.replaced[0],
            glyph: NO_GLYPH,
            blocks: None,
            turns: None,
            triggers: Vec::new(),
            color: None,
        });
    }
    swapper.replaced
}

struct Swapper {
    /// One more tile, which holds some cells while the others of a circle make way.
    spare: TileId,
    needs_spare: bool,
    replaced: Vec<Span>,
}

impl Swapper {
    fn rewrite(&mut self, block: &mut Block) {
        let mut index = 0;
        while index < block.len() {
            if let Some((length, changes)) = self.run_at(&block[index..]) {
                let span = block[index].span;
                let sets = self.in_order(changes).into_iter().map(|(from, tile)| {
                    let cells = List {
                        kind: ListKind::Tiles(TileSet::of(from)),
                        element: Scalar::Cell,
                        span,
                    };
                    Stmt { kind: StmtKind::SetTile { cells, tile }, span }
                });
                block.splice(index..index + length, sets.collect::<Vec<_>>());
                self.replaced.push(span);
            }
            block[index].blocks_mut().into_iter().for_each(|inner| self.rewrite(inner));
            index += 1;
        }
    }

    /// How many of the first statements make a swap, and what each tile that they set ends as.
    fn run_at(&self, block: &[Stmt]) -> Option<(usize, Vec<(TileId, TileId)>)> {
        matches!(block[0].kind, StmtKind::For { .. } | StmtKind::LetList { .. }).then_some(())?;
        let mut cells: Vec<_> =
            (0..self.spare.index()).map(|it| Cell::of(TileId::from_index(it))).collect();
        let mut made = Vec::new();
        for (index, statement) in block.iter().enumerate().take(MAX_STATEMENTS) {
            cells.iter_mut().try_for_each(|cell| cell.follow(statement))?;
            if let StmtKind::LetList { local, .. } = statement.kind {
                made.push(local);
            }
            if !block[index + 1..].iter().any(|later| Node::Stmt(later).uses_any(&made)) {
                let changes: Vec<_> =
                    cells.iter().filter_map(|it| Some((it.first, it.set_to?))).collect();
                return (!changes.is_empty()).then_some((index + 1, changes));
            }
        }
        None
    }

    /// Puts some changes in an order in which no cell is set to a tile that is still to be changed.
    fn in_order(&mut self, mut pending: Vec<(TileId, TileId)>) -> Vec<(TileId, TileId)> {
        let mut ordered = Vec::new();
        while !pending.is_empty() {
            let onward = |index: usize| {
                let (from, to) = pending[index];
                pending.iter().position(|it| it.0 == to && to != from)
            };
            // It ends at one that nothing holds up, or else within a circle.
            let last = std::iter::successors(Some(0), |&it| onward(it))
                .take(pending.len())
                .last()
                .unwrap_or(0);
            if onward(last).is_none() {
                ordered.push(pending.remove(last));
            } else {
                // The circle is then undone before any other is met.
                let (from, to) = pending.remove(last);
                ordered.push((from, self.spare));
                pending.insert(0, (self.spare, to));
                self.needs_spare = true;
            }
        }
        ordered
    }
}

/// Any cell that begins as some tile. Each method gives `None` if more than that can matter.
struct Cell {
    first: TileId,
    set_to: Option<TileId>,
    /// Whether it is in each of the sets that locals hold.
    memberships: Vec<(LocalId, bool)>,
}

impl Cell {
    fn of(first: TileId) -> Self {
        Self { first, set_to: None, memberships: Vec::new() }
    }

    fn follow(&mut self, statement: &Stmt) -> Option<()> {
        match &statement.kind {
            StmtKind::LetList { local, value } => {
                self.memberships.push((*local, self.is_in(value)?))
            }
            StmtKind::SetTile { cells, tile } if self.is_in(cells)? => self.set_to = Some(*tile),
            StmtKind::SetTile { .. } => {}
            StmtKind::For { binder, body } if let [binding] = &binder[..] => {
                if self.passes(binding)? {
                    self.follow_pass(body, binding.local)?
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn follow_pass(&mut self, body: &[Stmt], name: LocalId) -> Option<()> {
        body.iter().try_for_each(|statement| match &statement.kind {
            StmtKind::SetTile { cells, tile } => {
                cells.is_just(name).then(|| self.set_to = Some(*tile))
            }
            StmtKind::If { condition, then, otherwise } => {
                self.follow_pass(if self.meets(condition, name)? { then } else { otherwise }, name)
            }
            _ => None,
        })
    }

    fn passes(&self, Binding { local, set, filter }: &Binding) -> Option<bool> {
        Some(self.is_in(set)? && filter.as_ref().map_or(Some(true), |it| self.meets(it, *local))?)
    }

    fn meets(&self, condition: &Expr, name: LocalId) -> Option<bool> {
        Some(match &condition.kind {
            ExprKind::Contains { list, member } if member.is_local(name) => self.is_in(list)?,
            ExprKind::Unary(Unary::Not, inner) => !self.meets(inner, name)?,
            ExprKind::And(a, b) => self.meets(a, name)? && self.meets(b, name)?,
            ExprKind::Or(a, b) => self.meets(a, name)? || self.meets(b, name)?,
            _ => return None,
        })
    }

    fn is_in(&self, cells: &List) -> Option<bool> {
        Some(match &cells.kind {
            ListKind::Cells => true,
            ListKind::Tiles(tiles) => tiles.contains(self.set_to.unwrap_or(self.first)),
            ListKind::Local(local) => self.memberships.iter().rfind(|it| it.0 == *local)?.1,
            ListKind::Union(a, b) => self.is_in(a)? | self.is_in(b)?,
            ListKind::Difference(a, b) => self.is_in(a)? & !self.is_in(b)?,
            ListKind::Comprehension(binder) if let [binding] = &binder[..] => {
                self.passes(binding)?
            }
            _ => return None,
        })
    }
}
