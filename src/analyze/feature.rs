//! The moves, tiles and triggers that a solution can use, and which of them it must.

use std::collections::VecDeque;

use super::chart::{Chart, Edge};
use super::paths::Tree;
use super::{Optimal, Prospects, Setback};
use crate::diagnostic::Span;
use crate::eval::Happening;
use crate::eval::game::Action;
use crate::rules::{Id, MoveId, Rules, TileId};
use crate::solve::graph::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Feature {
    Move(MoveId),
    /// A piece enters it, crosses it, or is stopped by it in a move that is still legal.
    Tile(TileId),
    /// By the place of its opening words.
    Trigger(Span),
}

/// How many of a level's solutions use a feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    Every,
    Some,
    None,
}

impl Feature {
    /// All that a puzzle declares, each with the name of the move, or of the tile or piece.
    pub fn all(rules: &Rules) -> Vec<(Self, &str)> {
        let moves = rules
            .moves
            .iter()
            .enumerate()
            .map(|(id, it)| (Self::Move(Id::from_index(id)), &*it.name));
        let tiles = rules
            .tiles
            .iter()
            .enumerate()
            .map(|(id, it)| (Self::Tile(Id::from_index(id)), &*it.name));
        let owners = (rules.tiles.iter().map(|tile| (&tile.triggers, &*tile.name)))
            .chain([(&rules.outside.triggers, "outside")])
            .chain(rules.kinds.iter().map(|kind| (&kind.triggers, &*kind.name)));
        let triggers = owners.flat_map(|(triggers, name)| {
            triggers.iter().map(move |it| (Self::Trigger(it.span), name))
        });
        moves.chain(tiles).chain(triggers).collect()
    }
}

/// Fills `features` with those of one turn, in ascending order.
pub fn features_of(
    rule: Option<MoveId>,
    happenings: impl Iterator<Item = Happening>,
    features: &mut Vec<Feature>,
) {
    features.clear();
    features.extend(rule.map(Feature::Move));
    for happening in happenings {
        let feature = match happening {
            Happening::Touched { tile, .. } => Feature::Tile(tile),
            Happening::Triggered { span, .. } => Feature::Trigger(span),
            _ => continue,
        };
        if let Err(place) = features.binary_search(&feature) {
            features.insert(place, feature);
        }
    }
}

impl Prospects<'_> {
    /// Among all solutions, however long.
    pub fn usage(&self, features: &[Feature]) -> Result<Vec<Usage>, Setback> {
        usage(self.chart, features, |_, edge| self.can_win(edge.to))
    }
}

impl Optimal<'_> {
    pub fn usage(&self, features: &[Feature]) -> Result<Vec<Usage>, Setback> {
        usage(self.chart, features, |from, edge| self.takes(from, edge))
    }
}

impl Chart<'_> {
    /// The cheapest solution that does without a feature, if there is one.
    pub fn solution_without(&self, feature: Feature) -> Result<Option<Vec<Action>>, Setback> {
        let weight = |edge: Edge| {
            let effect = &self.effects()[edge.effect as usize];
            (!effect.features.contains(&feature)).then_some(effect.cost)
        };
        Tree::of(self, weight)?.route(self, |node| self.is_goal(node))
    }
}

/// `admits` passes only edges from which it also passes a way on to a goal.
fn usage(
    chart: &Chart,
    features: &[Feature],
    admits: impl Fn(Node, Edge) -> bool,
) -> Result<Vec<Usage>, Setback> {
    let mut usages = Vec::new();
    for batch in features.chunks(u64::BITS as usize) {
        let mask = |used: &[Feature]| {
            (0..batch.len()).filter(|&bit| used.contains(&batch[bit])).map(|bit| 1 << bit).sum()
        };
        let masks: Vec<u64> = chart.effects().iter().map(|effect| mask(&effect.features)).collect();
        let (every, some) = spread(chart, &masks, &admits)?;
        usages.extend((0..batch.len()).map(|bit| match (some >> bit & 1, every >> bit & 1) {
            (0, _) => Usage::None,
            (_, 0) => Usage::Some,
            _ => Usage::Every,
        }));
    }
    Ok(usages)
}

/// The bits that lie on every path to a goal, and those that lie on some.
fn spread(
    chart: &Chart,
    masks: &[u64],
    admits: impl Fn(Node, Edge) -> bool,
) -> Result<(u64, u64), Setback> {
    let mut pace = chart.pace();
    // For each node, the bits on every path to it that has been found so far. They only fall.
    let mut forced: Vec<Option<u64>> = vec![None; chart.node_count()];
    let mut is_queued = vec![false; chart.node_count()];
    forced[chart.root() as usize] = Some(0);
    let (mut queue, mut every, mut some) = (VecDeque::from([chart.root()]), u64::MAX, 0);
    while let Some(node) = queue.pop_front() {
        pace.tick()?;
        is_queued[node as usize] = false;
        let here = forced[node as usize].unwrap_or(0);
        if chart.is_goal(node) {
            every &= here;
        }
        for (_, edge) in chart.edges(node).filter(|&(_, edge)| admits(node, edge)) {
            let (to, mask) = (edge.to as usize, masks[edge.effect as usize]);
            some |= mask;
            let lowered = Some(forced[to].unwrap_or(u64::MAX) & (here | mask));
            if std::mem::replace(&mut forced[to], lowered) != lowered
                && !std::mem::replace(&mut is_queued[to], true)
            {
                queue.push_back(edge.to);
            }
        }
    }
    Ok((every, some))
}
