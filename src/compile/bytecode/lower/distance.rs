//! `distance`, as the least over each source and each target.

use super::members::Members;
use super::{Const, ListId, Lowering, Op, Operand, Temp, enter};
use crate::compile::bytecode::atlas::Atlas;
use crate::eval::Floods;
use crate::rules::{Binary, Distance, INFINITE, List, ListKind, Scalar};

impl<'a> Lowering<'_, 'a> {
    pub(super) fn distance(&mut self, Distance { from, to, through }: &'a Distance) -> Operand {
        // Routes run both ways.
        let (sources, targets) = match (self.members(from), self.members(to)) {
            (from, to @ Members::Fixed(_)) => (to, from),
            ends => ends,
        };
        let fixed = if let Members::Fixed(list) = sources { Some(list) } else { None };
        let Some(atlas) = self.atlas(through, fixed) else { return self.bail() };
        let least = self.copied(Const(INFINITE));
        let mut measure_from = |this: &mut Self, source| {
            this.walk(targets.clone(), Scalar::Cell, &mut |this, target| {
                let (source, target) = (this.reg(source), this.reg(target));
                let steps = this.make(|to| Op::Distance { to, atlas, source, target });
                this.binary_into(least, Binary::Min, Temp(least), steps);
            })
        };
        match fixed {
            Some(_) => measure_from(self, Const(0)),
            None => self.walk(sources, Scalar::Cell, &mut measure_from),
        }
        Temp(least)
    }

    /// `None` unless the ground is fixed for the level, and no fault.
    fn atlas(&mut self, through: &'a List, sources: Option<ListId>) -> Option<u32> {
        let ListKind::Memo(ground, _) = through.kind else { return None };
        *self.shared.atlases.entry((ground, sources)).or_insert_with(|| {
            self.shared.folder.refresh();
            let maze = self.shared.folder.maze_in(self.locals.bound.len() as u32, through).ok()?;
            let tables = &mut self.runner.core.tables;
            let atlas = match sources {
                Some(list) => Atlas::Fixed(maze.spread(&tables.lists[list as usize])),
                None => Atlas::Open(Floods::new(maze)),
            };
            Some(enter(&mut tables.atlases, atlas))
        })
    }
}
