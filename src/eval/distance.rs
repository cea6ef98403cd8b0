//! `distance`: the length of a shortest route over the level's fixed terrain.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use super::{Floods, Machine, Observer, Run, shared_fields};
use crate::diagnostic::Span;
use crate::rules::{Distance, INFINITE, List, ListKind, MemoId, Point, Rules, TileSet, Value};
use crate::world::{Board, Terrain};

const UNREACHED: u32 = u32::MAX;

/// The distances to every cell, for each set of sources and of passable cells met so far.
#[derive(Default)]
pub struct Fields(HashMap<(Cells, Cells), Rc<Field>>);

#[derive(PartialEq, Eq, Hash)]
enum Cells {
    Fixed(MemoId),
    Listed(Vec<Value>),
}

impl<'a, O: Observer> Machine<'a, O> {
    #[inline(never)]
    pub(super) fn distance(&mut self, distance: &'a Distance, span: Span) -> Run<Value> {
        self.observer.absolute();
        // Routes run both ways, so spread from the end that stays the same.
        let (sources, targets) = match distance.to.kind {
            ListKind::Memo(..) => (&distance.to, &distance.from),
            _ => (&distance.from, &distance.to),
        };
        let source_key = self.identify(sources)?;
        let through_key = match distance.through.kind {
            ListKind::Memo(memo, _) => Cells::Fixed(memo),
            _ => Cells::Listed(self.fixed_members(&distance.through)?),
        };
        let key = (source_key, through_key);
        let first = self.scratch.len();
        self.gather(targets)?;
        if let ((Cells::Listed(source), Cells::Fixed(ground)), &[target]) =
            (&key, &self.scratch[first..])
            && let [source] = source[..]
            && !O::SETS_UP
        {
            self.scratch.truncate(first);
            return self.between_cells([source, target], (*ground, &distance.through), span);
        }
        let nearest = match self.distances.0.get(&key) {
            Some(field) => self.nearest(field, first),
            None => {
                let (sources, maze) = (self.members(sources)?, self.maze(&distance.through)?);
                self.spend(self.board.cell_count(), span)?;
                let field = maze.spread(&sources);
                let nearest = self.nearest(&field, first);
                let listed = if let Cells::Listed(through) = &key.1 { through.len() } else { 0 };
                if self.distances.0.len() * (field.0.len() + 2 * listed) > Field::MAX_KEPT {
                    self.distances.0.clear();
                }
                if !O::SETS_UP {
                    self.distances.0.insert(key, field);
                }
                nearest
            }
        };
        self.scratch.truncate(first);
        Ok(nearest)
    }

    fn between_cells(
        &mut self,
        ends: [Value; 2],
        (ground, through): (MemoId, &'a List),
        span: Span,
    ) -> Run<Value> {
        let known = self.floods.iter().position(|it| it.0 == ground);
        if known.is_none() {
            let floods = Floods::new(self.maze(through)?);
            self.floods.push((ground, floods));
        }
        let place = known.unwrap_or_else(|| self.floods.len() - 1);
        if !self.floods[place].1.serve(ends) {
            self.spend(self.board.cell_count(), span)?;
        }
        Ok(self.floods[place].1.distance(ends))
    }

    fn identify(&mut self, cells: &'a List) -> Run<Cells> {
        Ok(match cells.kind {
            ListKind::Memo(memo, _) => Cells::Fixed(memo),
            _ => Cells::Listed(self.members(cells)?),
        })
    }

    fn fixed_members(&mut self, cells: &'a List) -> Run<Vec<Value>> {
        if O::SETS_UP {
            self.fixed = self.state.terrain.clone();
        }
        let current = std::mem::replace(&mut self.state.terrain, self.fixed.clone());
        // The cells of a gang may have been drawn with different glyphs.
        let gangs = std::mem::take(&mut self.gangs);
        let members = self.members(cells);
        (self.state.terrain, self.gangs) = (current, gangs);
        members
    }

    fn maze(&mut self, through: &'a List) -> Run<Maze<'a>> {
        let (count, ground) = (self.board.cell_count(), through.tiles().filter(|_| !O::SETS_UP));
        let mut passable = vec![false; count];
        match ground {
            Some(tiles) => {
                self.fixed.cell_sites_among(tiles).for_each(|site| passable[site] = true)
            }
            None => {
                let cells = self.fixed_members(through)?.into_iter();
                let sites = cells.filter_map(|cell| self.board.cell_site(Point(cell)));
                sites.for_each(|site| passable[site] = true);
            }
        }
        Ok(Maze {
            rules: self.rules,
            board: self.board,
            terrain: self.fixed.clone(),
            passable,
            ground,
        })
    }

    /// For a `through` from a frame of `size` locals, of which it reads none.
    pub fn maze_in(&mut self, size: u32, through: &'a List) -> Run<Maze<'a>> {
        self.in_frame(size, &[], |machine| machine.maze(through))
    }

    /// The least distance to the cells on the scratch stack from `first` on.
    fn nearest(&self, field: &Field, first: usize) -> Value {
        let each = self.scratch[first..].iter().map(|&cell| field.at(&self.board, cell));
        each.min().unwrap_or(INFINITE)
    }
}

/// The ground that routes may take.
pub struct Maze<'a> {
    rules: &'a Rules,
    pub(super) board: Board,
    terrain: Arc<Terrain>,
    passable: Vec<bool>,
    /// The tiles of those cells, if nothing else decides which they are.
    ground: Option<TileSet>,
}

impl Maze<'_> {
    pub fn spread(&self, sources: &[Value]) -> Rc<Field> {
        let make = || {
            let mut flood = self.begin(sources);
            self.spread_until(&mut flood, |_| false);
            flood.field
        };
        match self.ground.filter(|_| !self.board.topology.fenced) {
            Some(ground) => shared_fields::share((&self.terrain, ground, sources), make),
            None => make().into(),
        }
    }

    pub(super) fn begin(&self, sources: &[Value]) -> Flood {
        let (board, mut field) = (&self.board, vec![UNREACHED; self.board.cell_count()]);
        let mut front: Vec<_> = sources.iter().map(|&cell| Point(cell)).collect();
        front.retain(|&cell| board.cell_site(cell).inspect(|&site| field[site] = 0).is_some());
        Flood { field: Field(field), front, steps: 0 }
    }

    /// The distance of a cell, for which the flood goes no further than it must.
    #[inline]
    pub(super) fn measure(&self, flood: &mut Flood, cell: Value) -> Value {
        let Some(site) = self.board.cell_site(Point(cell)) else { return INFINITE };
        if flood.field.0[site] == UNREACHED {
            self.spread_until(flood, |field| field[site] != UNREACHED);
        }
        flood.field.at(&self.board, cell)
    }

    /// A cell that is not passable gets a distance, since a route may end there, but leads nowhere.
    fn spread_until(&self, flood: &mut Flood, is_enough: impl Fn(&[u32]) -> bool) {
        let (board, Flood { field: Field(field), front, steps }) = (&self.board, flood);
        let (directions, mut next) = (board.topology.adjacent(), Vec::new());
        while !front.is_empty() && !is_enough(field) {
            next.resize(next.len().max(front.len() * directions.len()), Point::STILL);
            *steps += 1;
            let (mut kept, steps) = (0, *steps);
            for &direction in &directions {
                for &cell in front.iter().filter(|&&cell| !self.is_walled(cell, direction)) {
                    next[kept] = board.shift(cell, direction);
                    let Some(site) = board.cell_site(next[kept]) else { continue };
                    // A branch here would be mispredicted half the time.
                    kept += usize::from((field[site] == UNREACHED) & self.passable[site]);
                    field[site] = field[site].min(steps);
                }
            }
            front.clear();
            front.extend_from_slice(&next[..kept]);
        }
    }

    #[inline(always)]
    fn is_walled(&self, cell: Point, direction: Point) -> bool {
        let fence = self.board.fence(cell, direction).and_then(|fence| self.board.site(fence));
        fence.is_some_and(|fence| self.rules[self.terrain.tiles()[fence]].always_blocks())
    }
}

/// A field in the making.
pub(super) struct Flood {
    field: Field,
    /// The cells that it has just reached, in so many steps.
    front: Vec<Point>,
    steps: u32,
}

/// The distance of each cell from the nearest of some sources.
pub struct Field(Vec<u32>);

impl Field {
    /// How many distances may be kept, in all fields together, before they are forgotten.
    pub const MAX_KEPT: usize = 1 << 24;

    #[inline]
    pub fn at(&self, board: &Board, cell: Value) -> Value {
        let steps = board.cell_site(Point(cell)).map(|site| self.0[site]);
        steps.filter(|&steps| steps != UNREACHED).map_or(INFINITE, Value::from)
    }
}
