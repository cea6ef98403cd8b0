//! Recognises a statement by which one tile takes over the cells beside it, however that is written.

use crate::rules::{
    Binary, Binding, Comparison, Expr, ExprKind, Fold, Id, List, ListKind, LocalId, Point, Rules,
    Stmt, StmtKind, Survey, TileId, TileSet, Unary, Value, VarId,
};

/// Every cell of `fuel` that is adjacent to one of `fire` becomes that, all at once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Spread {
    pub fire: TileId,
    pub fuel: TileSet,
    /// It happens only in each turn whose number is a multiple of this.
    pub period: Period,
    /// Tiles beside one of which a cell must lie at the outset, to matter to the binder that names it.
    pub beside: Option<TileSet>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Period {
    /// It is positive.
    Constant(Value),
    Param(VarId),
}

const EACH_TURN: Period = Period::Constant(1);

impl Spread {
    pub fn of(statement: &Stmt, rules: &Rules, survey: &Survey) -> Option<Self> {
        if let StmtKind::If { condition, then, otherwise } = &statement.kind
            && let ([inner], []) = (&then[..], &otherwise[..])
            && let Some(period) = period_in(condition, rules, survey)
        {
            let each_time = Self::of(inner, rules, survey).filter(|it| it.period == EACH_TURN)?;
            return Some(Self { period, ..each_time });
        }
        let mut pairs = Pairs::new(rules);
        let (target, fire) = pairs.changed_by(std::slice::from_ref(statement))?;
        let (own, other) = (pairs.ends[target as usize], pairs.ends[1 - target as usize]);
        // Cells that catch in this turn must not pass it on.
        let is_from_fire = other.tiles == TileSet::of(fire) && !other.is_tested_midway;
        let next = pairs.ends[End::Next as usize];
        let beside = Some(next.tiles).filter(|it| !(next.is_tested_midway && it.contains(fire)));
        let declared: TileSet = (0..rules.tiles.len()).map(TileId::from_index).collect();
        let fuel = (own.tiles & declared).without(other.tiles);
        (pairs.way.is_some() && own.is_on_board && other.is_on_board && is_from_fire)
            .then_some(Self { fire, fuel, period: EACH_TURN, beside })
    }

    /// Whether a cell of a tile burns, or may come to.
    pub fn touches(&self, tile: TileId) -> bool {
        tile == self.fire || self.fuel.contains(tile)
    }

    /// Whether it can change which cells hold one of some tiles.
    pub fn alters(&self, tiles: TileSet) -> bool {
        let others =
            if tiles.contains(self.fire) { self.fuel.without(tiles) } else { self.fuel & tiles };
        !others.is_empty()
    }
}

/// The `k` of `moves % k == 0`, if it is fixed for the level.
fn period_in(condition: &Expr, rules: &Rules, survey: &Survey) -> Option<Period> {
    let ExprKind::Binary(Binary::Compare(Comparison::Equal), phase, zero) = &condition.kind else {
        return None;
    };
    let ExprKind::Periodic(phase) = &phase.kind else { return None };
    let period = match phase.modulus.kind {
        ExprKind::Variable(id) if rules[id].is_param => Period::Param(id),
        ExprKind::Const(turns @ 1..) => Period::Constant(turns),
        _ => return None,
    };
    let counts_turns = matches!(phase.value.kind, ExprKind::Meter(id) if survey.keeps_step(id));
    (counts_turns && zero.constant() == Some(0)).then_some(period)
}

/// One of two adjacent cells.
#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    /// The one that a binder names.
    Named,
    /// The one that lies in a direction from that.
    Next,
}

/// What the tests so far ask of one end.
#[derive(Clone, Copy)]
struct Demand {
    tiles: TileSet,
    is_on_board: bool,
    /// Whether a test comes after some cells may have been changed.
    is_tested_midway: bool,
}

/// The pairs of adjacent cells that some binders and tests pick. Each method gives `None` if it meets
/// anything but the tiles of those two.
struct Pairs<'a> {
    rules: &'a Rules,
    /// The locals that hold one of the two cells, and the one that holds the direction.
    names: Vec<(LocalId, End)>,
    way: Option<LocalId>,
    /// Whether the direction is added to the cell or taken from it, once that has shown.
    is_reversed: Option<bool>,
    ends: [Demand; 2],
    is_in_loop: bool,
}

impl<'a> Pairs<'a> {
    fn new(rules: &'a Rules) -> Self {
        let any = Demand { tiles: TileSet::ALL, is_on_board: false, is_tested_midway: false };
        let ends = [any; 2];
        Self { rules, names: Vec::new(), way: None, is_reversed: None, ends, is_in_loop: false }
    }

    /// Which end a block changes, and to what.
    fn changed_by(&mut self, block: &[Stmt]) -> Option<(End, TileId)> {
        let (first, rest) = block.split_first()?;
        match (&first.kind, rest) {
            (StmtKind::Let { local, value }, _) => {
                self.name(*local, value)?;
                self.changed_by(rest)
            }
            (StmtKind::For { binder, body }, []) => {
                self.bind_all(binder)?;
                self.is_in_loop = true;
                self.changed_by(body)
            }
            (StmtKind::If { condition, then, otherwise }, []) if otherwise.is_empty() => {
                self.test(condition)?;
                self.changed_by(then)
            }
            (StmtKind::SetTile { cells, tile }, []) => Some((self.member_of(cells)?, *tile)),
            _ => None,
        }
    }

    fn member_of(&mut self, cells: &List) -> Option<End> {
        match &cells.kind {
            ListKind::Set(one) if let [cell] = &one[..] => self.end(cell),
            ListKind::Comprehension(binder) => {
                self.bind_all(binder)?;
                self.named(binder.last()?.local)
            }
            _ => None,
        }
    }

    fn bind_all(&mut self, binder: &[Binding]) -> Option<()> {
        binder.iter().try_for_each(|Binding { local, set, filter }| {
            match &set.kind {
                ListKind::Set(one) if let [cell] = &one[..] => self.name(*local, cell)?,
                ListKind::Set(ways) if self.way.is_none() && self.are_adjacent(ways) => {
                    self.way = Some(*local)
                }
                _ if self.names.is_empty() => {
                    self.names.push((*local, End::Named));
                    self.demand(End::Named, set.tiles()?, true);
                }
                _ => return None,
            }
            filter.iter().try_for_each(|filter| self.test(filter))
        })
    }

    fn are_adjacent(&self, ways: &[Expr]) -> bool {
        let adjacent = self.rules.topology.adjacent();
        let is_listed = |way: &Point| ways.iter().any(|it| it.constant() == Some(way.0));
        ways.len() == adjacent.len() && adjacent.iter().all(is_listed)
    }

    fn name(&mut self, local: LocalId, cell: &Expr) -> Option<()> {
        self.end(cell).map(|end| self.names.push((local, end)))
    }

    fn named(&self, local: LocalId) -> Option<End> {
        self.names.iter().find(|it| it.0 == local).map(|it| it.1)
    }

    fn end(&mut self, cell: &Expr) -> Option<End> {
        match &cell.kind {
            ExprKind::Local(local) => self.named(*local),
            ExprKind::Binary(Binary::Shift, from, way) => {
                let (way, is_reversed) = match &way.kind {
                    ExprKind::Unary(Unary::Reverse, way) => (way, true),
                    _ => (way, false),
                };
                let is_next = self.end(from)? == End::Named
                    && way.is_local(self.way?)
                    && *self.is_reversed.get_or_insert(is_reversed) == is_reversed;
                is_next.then_some(End::Next)
            }
            _ => None,
        }
    }

    fn test(&mut self, condition: &Expr) -> Option<()> {
        let (inner, holds) = match &condition.kind {
            ExprKind::Unary(Unary::Not, inner) => (&**inner, false),
            _ => (condition, true),
        };
        match &inner.kind {
            ExprKind::Const(1) if holds => Some(()),
            ExprKind::And(first, second) if holds => {
                self.test(first).and_then(|()| self.test(second))
            }
            ExprKind::Fold { fold: Fold::Any, binder, body } if holds => {
                self.bind_all(binder).and_then(|()| self.test(body))
            }
            ExprKind::Contains { list, member } => {
                let (end, tiles) = (self.end(member)?, list.tiles()?);
                self.demand(end, if holds { tiles } else { TileSet::ALL.without(tiles) }, holds);
                Some(())
            }
            _ => None,
        }
    }

    fn demand(&mut self, end: End, tiles: TileSet, is_on_board: bool) {
        let demand = &mut self.ends[end as usize];
        demand.tiles = demand.tiles & tiles;
        demand.is_on_board |= is_on_board;
        demand.is_tested_midway |= self.is_in_loop;
    }
}
