//! Keeps a jump to any of many cells from costing the square of their number.
//!
//! When a move places a piece on a chosen cell and forgets where it came from, the result is the
//! same from every cell that offers that choice. So each target is tried only from the cheapest
//! state that can reach it: in effect, the jumps pass through one hub.

use foldhash::HashMap;

use super::Layout;
use super::bits::Bits;
use crate::rules::{
    Band, Binding, Expr, ExprKind, KindSet, List, ListKind, LocalId, Move, MoveId, Node, Scalar,
    Stmt, StmtKind, Target, Unary, Value,
};
use crate::search::Cost;
use crate::world::PieceId;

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
    pub bytes: usize,
}

pub struct Jump<'a> {
    pub id: MoveId,
    pub rule: &'a Move,
    /// Conditions on the state alone, without which the move is not legal.
    pub guards: Vec<&'a Expr>,
    /// What picks the targets, if that is a glyph that the state alone gives.
    pub glyph_key: Option<&'a Expr>,
    binding: &'a Binding,
    piece: PieceId,
    place: Bits,
}

struct Hub {
    cost: Cost,
    /// The targets that no state has jumped to yet.
    untried: Vec<Value>,
}

impl<'a> Hubs<'a> {
    pub fn new(layout: &Layout<'a>) -> Self {
        let rules = &layout.level.rules;
        let jumps = rules.move_ids().filter(|_| rules.survey.old.is_none()).filter_map(|id| {
            let (rule, mut guards) = (&rules[id], Vec::new());
            let (binding, kinds, is_optional) = jump_in(rule, &mut guards)?;
            guards.extend(binding.filter.iter().flat_map(Expr::conjuncts));
            // A target that is out of reach would be tried again from every state.
            guards
                .iter()
                .all(|guard| Band::all_of(guard, binding.local).is_empty())
                .then_some(())?;
            guards.retain(|guard| !is_optional && reads_only_state(guard));
            let glyph_key = match &binding.set.kind {
                ListKind::Keyed(keyed) if !is_optional => {
                    Some(&keyed.key).filter(|key| is_glyph(key) && reads_only_state(key))
                }
                _ => None,
            };
            let mut groups = layout.groups.iter().filter(|group| kinds.contains(group.class.kind));
            let group = groups.next().filter(|_| groups.next().is_none())?;
            Some(Jump {
                id,
                rule,
                guards,
                glyph_key,
                binding,
                piece: group.class.members[0],
                place: group.lone()?.place,
            })
        });
        Self { jumps: jumps.collect(), ..Self::default() }
    }

    #[inline]
    pub fn begin(&mut self, state: &[u64], cost: Cost) {
        if !self.jumps.is_empty() {
            self.state.clear();
            self.state.extend_from_slice(state);
            (self.cost, self.had_no_targets) = (cost, false);
        }
    }

    #[inline]
    pub fn serves(&self, binding: &Binding) -> bool {
        self.jumps.iter().any(|jump| std::ptr::eq(jump.binding, binding))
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

/// The move's first choice and the kinds of the piece that is then placed, if nothing that follows
/// the `place` can depend on where the piece was. The flag says whether the jump is inside an `if`.
/// `required` gains what must hold before it.
fn jump_in<'a>(
    rule: &'a Move,
    required: &mut Vec<&'a Expr>,
) -> Option<(&'a Binding, KindSet, bool)> {
    let mut binding = match rule.binder.as_slice() {
        [] => None,
        [binding] => Some(binding),
        _ => return None,
    };
    let (mut rest, mut is_optional) = (rule.body.as_slice(), false);
    let (mut earlier, mut has_counted) = (Vec::<LocalId>::new(), false);
    loop {
        let (statement, after) = rest.split_first()?;
        rest = after;
        match &statement.kind {
            StmtKind::Afresh => {}
            // Guards are tested on the state as the turn begins, which this no longer sees.
            StmtKind::Require(_) if has_counted => {}
            StmtKind::Require(condition) => required.extend(condition.conjuncts()),
            StmtKind::Let { local, .. } | StmtKind::LetList { local, .. } => earlier.push(*local),
            // It comes to the same from every cell, as the rest of the state is part of a hub's key.
            StmtKind::Assign { target: Target::Variable(_), value }
            | StmtKind::Advance { by: value, .. }
                if binding.is_some()
                    && !looks_at_pieces(value)
                    && !reads_any(std::slice::from_ref(statement), &earlier) =>
            {
                has_counted = true
            }
            StmtKind::Choose(binder) if binding.is_none() && binder.len() == 1 => {
                binding = binder.first()
            }
            StmtKind::If { then, otherwise, .. }
                if after.is_empty() && otherwise.is_empty() && binding.is_none() =>
            {
                (rest, is_optional) = (then, true)
            }
            StmtKind::Place { piece: Expr { kind: ExprKind::Only(pieces), .. }, at, .. } => {
                let (binding, ListKind::Pieces(kinds)) = (binding?, &pieces.kind) else {
                    return None;
                };
                let chosen = at.is_local(binding.local);
                let forgets = !looks_at_pieces(&rule.takes) && !reads_any(after, &earlier);
                let is_fixed = matches!(binding.set.kind, ListKind::Keyed(_) | ListKind::Memo(..));
                return (chosen && forgets && is_fixed).then_some((binding, *kinds, is_optional));
            }
            _ => return None,
        }
    }
}

/// Meters are no part of that, since they advance as the move begins.
fn reads_only_state(expr: &Expr) -> bool {
    !Node::Expr(expr).descendants().any(|node| match node {
        Node::Expr(expr) => {
            matches!(expr.kind, ExprKind::Local(_) | ExprKind::Meter(_) | ExprKind::Blocked { .. })
        }
        Node::List(list) => matches!(list.kind, ListKind::Local(_)),
        Node::Stmt(_) => false,
    })
}

fn is_glyph(expr: &Expr) -> bool {
    matches!(
        expr.kind,
        ExprKind::Unary(Unary::CellGlyph | Unary::Digit | Unary::Lower | Unary::Upper, _)
    )
}

fn looks_at_pieces(expr: &Expr) -> bool {
    Node::Expr(expr).descendants().any(|node| match node {
        Node::List(list) => matches!(list.element, Scalar::Piece(_)),
        Node::Expr(expr) => {
            matches!(expr.kind, ExprKind::Unary(Unary::CellOf, _) | ExprKind::Blocked { .. })
        }
        Node::Stmt(_) => false,
    })
}

fn reads_any(statements: &[Stmt], locals: &[LocalId]) -> bool {
    statements.iter().flat_map(|statement| Node::Stmt(statement).descendants()).any(|node| {
        match node {
            Node::Expr(Expr { kind: ExprKind::Local(local), .. })
            | Node::List(List { kind: ListKind::Local(local), .. }) => locals.contains(local),
            _ => false,
        }
    })
}
