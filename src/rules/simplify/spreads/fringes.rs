//! Narrows a spread to the cells at its edge, for the replay of a route that was found without it.

use super::pattern::Spread;
use super::{blocks, blocks_mut};
use crate::rules::walk::NodeMut;
use crate::rules::{List, ListKind, Rules, Stmt, StmtKind, Survey, TileSet};

pub fn narrow(rules: &mut Rules, survey: &Survey) {
    let beside = |statement| Spread::of(statement, rules, survey)?.beside;
    let found: Vec<_> = blocks(rules).flatten().map(beside).collect();
    for (statement, beside) in blocks_mut(rules).flatten().zip(found) {
        if let Some(beside) = beside {
            NodeMut::Stmt(statement).visit(&mut |node| narrow_binder(node, beside));
        }
    }
}

/// A spread goes through just one set of tiles.
fn narrow_binder(node: NodeMut, beside: TileSet) {
    let binder = match node {
        NodeMut::Stmt(Stmt { kind: StmtKind::For { binder, .. }, .. }) => binder,
        NodeMut::List(List { kind: ListKind::Comprehension(binder), .. }) => binder,
        _ => return,
    };
    for set in binder.iter_mut().map(|it| &mut it.set).filter(|it| it.is_terrain()) {
        set.kind = ListKind::Fringe(set.take(), beside);
    }
}
