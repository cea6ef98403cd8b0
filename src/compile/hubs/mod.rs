//! Keeps a jump to any of many cells from costing the square of their number.
//!
//! When a move places a piece on a chosen cell and forgets where it came from, the result is the
//! same from every cell that offers that choice. So each target is tried only from the cheapest
//! state that can reach it: in effect, the jumps pass through one hub.

mod jump;

use foldhash::HashMap;

use super::{Layout, Obstacle};
use crate::rules::{Binding, Expr, Move, Value};
use crate::search::Cost;
use crate::world::PieceId;
pub use jump::Jump;

/// A choice with no more options than this is not worth a hub.
pub const FEW: usize = 8;

#[derive(Default)]
pub struct Hubs<'a> {
    pub jumps: Vec<Jump<'a>>,
    /// By jump, key and the rest of the state.
    numbers: HashMap<(usize, Value, Vec<u64>), usize>,
    hubs: Vec<Hub>,
    /// The state being expanded, and its cost.
    state: Vec<u64>,
    cost: Cost,
    /// The hub whose targets are being tried, and the piece that jumps.
    active: Option<(usize, PieceId)>,
    /// Whether the latest state's key has no targets at all, tried or not.
    pub had_no_targets: bool,
    /// How many it has, if all had been tried at no greater cost and with the same rest of the state.
    pub spent_targets: usize,
    pub bytes: usize,
}

struct Hub {
    cost: Cost,
    /// The targets that no state has jumped to yet.
    untried: Vec<Value>,
}

impl<'a> Hubs<'a> {
    pub fn new(layout: &Layout<'a>) -> Self {
        let jumps = layout.level.rules.move_ids().filter_map(|id| Jump::of(layout, id)?.ok());
        Self { jumps: jumps.collect(), ..Self::default() }
    }

    /// For each move that jumps with no hub, what prevents one.
    pub fn obstacles(layout: &Layout) -> Vec<Obstacle> {
        layout.level.rules.move_ids().filter_map(|id| Jump::of(layout, id)?.err()).collect()
    }

    #[inline]
    pub fn begin(&mut self, state: &[u64], cost: Cost) {
        if !self.jumps.is_empty() {
            self.state.clear();
            self.state.extend_from_slice(state);
            (self.cost, self.had_no_targets, self.spent_targets) = (cost, false, 0);
        }
    }

    #[inline]
    pub fn serves(&self, binding: &Binding) -> bool {
        self.jumps.iter().any(|jump| std::ptr::eq(jump.binding, binding))
    }

    /// What a state needs for a move to jump.
    pub fn guards_of(&self, rule: &Move) -> Vec<&'a Expr> {
        let own = self.jumps.iter().filter(|jump| std::ptr::eq(jump.rule, rule));
        own.flat_map(|jump| jump.guards.iter().copied()).collect()
    }

    /// Offers the untried targets. The caller puts back those that are not jumped to.
    pub fn narrow(
        &mut self,
        binding: &Binding,
        key: Value,
        members: &[Value],
        options: &mut Vec<Value>,
    ) {
        self.had_no_targets = members.is_empty();
        let number = self.jumps.iter().position(|jump| std::ptr::eq(jump.binding, binding));
        let Some(number) = number.filter(|_| members.len() > FEW) else {
            return options.extend_from_slice(members);
        };
        let mut rest = self.state.clone();
        self.jumps[number].place.put(&mut rest, 0);
        let index = *self.numbers.entry((number, key, rest)).or_insert_with(|| {
            self.bytes += 160 + 8 * self.state.len();
            self.hubs.push(Hub { cost: Cost::MAX, untried: Vec::new() });
            self.hubs.len() - 1
        });
        let hub = &mut self.hubs[index];
        if self.cost < hub.cost {
            *hub = Hub { cost: self.cost, untried: members.to_vec() };
        }
        // What is tried from here is tried at this cost, so only a state no cheaper may skip it.
        hub.cost = self.cost;
        self.spent_targets = if hub.untried.is_empty() { members.len() } else { 0 };
        options.append(&mut std::mem::take(&mut hub.untried));
        self.active = Some((index, self.jumps[number].piece));
    }

    /// The piece whose jump is being tried, if one is.
    #[inline]
    pub fn jumper(&self) -> Option<PieceId> {
        self.active.map(|(_, piece)| piece)
    }

    /// Keeps a target that the rules ruled out from this state, for the next one to try.
    pub fn put_back(&mut self, target: Value) {
        if let Some((index, _)) = self.active {
            self.hubs[index].untried.push(target);
        }
    }

    #[inline]
    pub fn end_move(&mut self) {
        self.active = None;
    }
}
