//! `distance`: the length of a shortest route over the level's fixed terrain.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::{Machine, Observer, Run};
use crate::diagnostic::Span;
use crate::rules::{Distance, INFINITE, List, ListKind, MemoId, Point, Value};

const UNREACHED: u32 = u32::MAX;
/// How many distances are kept before all are forgotten.
const MAX_KEPT: usize = 1 << 24;

/// The distances to every cell, for each set of sources and of passable cells met so far.
#[derive(Default)]
pub struct Fields(HashMap<(Cells, Cells), Vec<u32>>);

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
        let nearest = match self.distances.0.get(&key) {
            Some(field) => self.nearest(field, first),
            None => {
                let (sources, through) =
                    (self.members(sources)?, self.fixed_members(&distance.through)?);
                self.spend(self.board.cell_count(), span)?;
                let field = self.spread(&sources, &through);
                let nearest = self.nearest(&field, first);
                if self.distances.0.len() * (field.len() + 2 * through.len()) > MAX_KEPT {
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

    /// The least distance to the cells on the scratch stack from `first` on.
    fn nearest(&self, field: &[u32], first: usize) -> Value {
        let sites =
            self.scratch[first..].iter().filter_map(|&cell| self.board.cell_site(Point(cell)));
        sites
            .map(|site| field[site])
            .min()
            .filter(|&steps| steps != UNREACHED)
            .map_or(INFINITE, Value::from)
    }

    /// A cell outside `through` gets a distance, since a route may end there, but leads nowhere.
    fn spread(&self, sources: &[Value], through: &[Value]) -> Vec<u32> {
        let board = &self.board;
        let site_of = |&cell: &Value| board.cell_site(Point(cell));
        let mut passable = vec![false; board.cell_count()];
        through.iter().filter_map(site_of).for_each(|site| passable[site] = true);
        let mut field = vec![UNREACHED; board.cell_count()];
        let mut queue: VecDeque<_> = sources.iter().filter_map(site_of).collect();
        queue.iter().for_each(|&site| field[site] = 0);

        let directions = board.topology.adjacent();
        while let Some(site) = queue.pop_front() {
            let cell = board.point(site);
            for &direction in &directions {
                let fence = board.fence(cell, direction).and_then(|fence| board.site(fence));
                let walled = fence
                    .is_some_and(|fence| self.rules[self.fixed.tiles()[fence]].always_blocks());
                let next = board.cell_site(board.shift(cell, direction));
                if let Some(next) = next.filter(|&next| !walled && field[next] == UNREACHED) {
                    field[next] = field[site] + 1;
                    queue.extend(passable[next].then_some(next));
                }
            }
        }
        field
    }
}
