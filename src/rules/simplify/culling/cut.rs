//! Takes out of some rules whatever cannot happen without certain tiles and kinds. No fault goes with it.

use super::Inventory;
use crate::rules::walk::NodeMut;
use crate::rules::{
    Binary, Binder, Block, Expr, ExprKind, Fold, Frame, Id, Interval, KindId, List, ListKind, Node,
    Rules, Stmt, StmtKind, TileId, Trigger, Unary,
};

pub struct Cutter {
    /// All that there can ever be.
    pub inventory: Inventory,
    pub has_cut: bool,
}

impl Cutter {
    pub fn cut(&mut self, rules: &mut Rules) {
        let Inventory { tiles, kinds, .. } = self.inventory;
        for (index, tile) in rules.tiles.iter_mut().enumerate() {
            self.cut_triggers(&mut tile.triggers, tiles.contains(TileId::from_index(index)));
        }
        for (index, kind) in rules.kinds.iter_mut().enumerate() {
            self.cut_triggers(&mut kind.triggers, kinds.contains(KindId::from_index(index)));
        }
        self.cut_triggers(&mut rules.outside.triggers, true);
        for rule in &mut rules.moves {
            NodeMut::of_binder(&mut rule.binder).into_iter().for_each(|it| self.settle_all(it));
            self.cut_block(&mut rule.body);
            let is_refused = rule.body.first().is_some_and(refuses)
                && rule.has_plain_cost()
                && Node::of_binder(&rule.binder).into_iter().all(is_harmless);
            if is_refused || self.binds_nothing(&rule.binder) {
                // A route names a move by its number, so one that is never legal keeps its place.
                let constant = |value| Expr { kind: ExprKind::Const(value), span: rule.span };
                let refusal = Stmt { kind: StmtKind::Require(constant(0)), span: rule.span };
                (rule.takes, rule.binder, rule.body) = (constant(1), Vec::new(), vec![refusal]);
                self.has_cut = true;
            }
        }
        self.cut_block(&mut rules.start.code);
        self.cut_block(&mut rules.after_move.code);
        self.cut_conditions(&mut rules.lose_when);
        // As written, a goal that cannot be met shows the derived bounds that no place wins.
        if rules.win_when.iter().any(|goal| self.verdict(&goal.code) != Some(false)) {
            self.cut_conditions(&mut rules.win_when);
        }
    }

    fn cut_conditions(&mut self, conditions: &mut Vec<Frame<Expr>>) {
        conditions.iter_mut().for_each(|it| self.settle_all(NodeMut::Expr(&mut it.code)));
        conditions.retain(|it| it.code.constant() != Some(0));
    }

    fn cut_triggers(&mut self, triggers: &mut Vec<Trigger>, has_owner: bool) {
        let before = triggers.len();
        triggers.retain(|trigger| has_owner && !(trigger.by & self.inventory.kinds).is_empty());
        self.has_cut |= triggers.len() < before;
        triggers.iter_mut().for_each(|trigger| self.cut_block(&mut trigger.body.code));
    }

    fn cut_block(&mut self, block: &mut Block) {
        block.iter_mut().for_each(|statement| self.settle_all(NodeMut::Stmt(statement)));
        self.cut_statements(block);
    }

    fn cut_statements(&mut self, block: &mut Block) {
        let before = block.len();
        block.truncate(block.iter().position(refuses).map_or(before, |last| last + 1));
        for statement in block.iter_mut() {
            if let StmtKind::If { condition, then, otherwise } = &mut statement.kind
                && let Some(verdict) = condition.constant()
            {
                if verdict == 0 { then } else { otherwise }.clear();
            }
            statement.blocks_mut().into_iter().for_each(|inner| self.cut_statements(inner));
        }
        block.retain(|statement| !self.is_idle(statement));
        self.has_cut |= block.len() < before;
    }

    fn is_idle(&self, statement: &Stmt) -> bool {
        match &statement.kind {
            StmtKind::For { binder, .. } => self.binds_nothing(binder),
            StmtKind::While { condition, .. } => condition.constant() == Some(0),
            StmtKind::If { condition, then, otherwise } => {
                then.is_empty() && otherwise.is_empty() && is_harmless(Node::Expr(condition))
            }
            StmtKind::Require(condition) => condition.constant() == Some(1),
            StmtKind::Step { pieces, direction } | StmtKind::Slide { pieces, direction } => {
                self.is_empty(pieces) && is_harmless(Node::Expr(direction))
            }
            StmtKind::Remove(members)
            | StmtKind::Add { at: members, .. }
            | StmtKind::SetTile { cells: members, .. } => self.is_empty(members),
            _ => false,
        }
    }

    fn binds_nothing(&self, binder: &Binder) -> bool {
        for binding in binder {
            let never_passes =
                binding.filter.as_ref().is_some_and(|it| self.verdict(it) == Some(false));
            if self.is_empty(&binding.set) || never_passes && is_harmless(Node::List(&binding.set))
            {
                return true;
            }
            if !Node::of_binder(std::slice::from_ref(binding)).into_iter().all(is_harmless) {
                break;
            }
        }
        false
    }

    /// Whether it is sure to have no member, and to be no fault.
    fn is_empty(&self, list: &List) -> bool {
        match &list.kind {
            ListKind::Tiles(tiles) => (*tiles & self.inventory.tiles).is_empty(),
            ListKind::Pieces(kinds) => (*kinds & self.inventory.kinds).is_empty(),
            ListKind::CellsOf(inner) | ListKind::Old(inner) => self.is_empty(inner),
            ListKind::Shifted(cells, way) => self.is_empty(cells) && is_harmless(Node::Expr(way)),
            ListKind::Union(a, b) => self.is_empty(a) && self.is_empty(b),
            ListKind::Comprehension(binder) => self.binds_nothing(binder),
            _ => false,
        }
    }

    /// Puts a constant in place of each test whose verdict is sure.
    fn settle_all(&mut self, node: NodeMut) {
        let NodeMut::Expr(test) = node else {
            return node.children().into_iter().for_each(|child| self.settle_all(child));
        };
        if let Some(verdict) = self.verdict(test).filter(|_| test.constant().is_none()) {
            (test.kind, self.has_cut) = (ExprKind::Const(verdict.into()), true);
        }
        let neutral = matches!(test.kind, ExprKind::And(..));
        let (ExprKind::And(a, b) | ExprKind::Or(a, b)) = &mut test.kind else {
            return NodeMut::Expr(test).children().into_iter().for_each(|it| self.settle_all(it));
        };
        let rest = match [self.verdict(a), self.verdict(b)] {
            [Some(_), _] => b.take(),
            [_, Some(verdict)] if verdict == neutral => a.take(),
            // The first part may be a fault, so both stay. As written, the second may spare a scan.
            [_, Some(_)] => return,
            _ => return [a, b].into_iter().for_each(|it| self.settle_all(NodeMut::Expr(it))),
        };
        (*test, self.has_cut) = (*rest, true);
        self.settle_all(NodeMut::Expr(test))
    }

    /// What a test is sure to give, with no fault.
    fn verdict(&self, test: &Expr) -> Option<bool> {
        let is_void = |a: &List, b: Node| self.is_empty(a) && is_harmless(b);
        match &test.kind {
            ExprKind::Const(value) => Some(*value != 0),
            ExprKind::Contains { list, member } => {
                is_void(list, Node::Expr(member)).then_some(false)
            }
            ExprKind::Meets(a, b) => {
                (is_void(a, Node::List(b)) || is_void(b, Node::List(a))).then_some(false)
            }
            ExprKind::IsEmpty(list) => self.is_empty(list).then_some(true),
            ExprKind::Fold { fold: fold @ (Fold::Any | Fold::All), binder, body } => {
                let of_nothing = *fold == Fold::All;
                let is_moot = || {
                    self.verdict(body) == Some(of_nothing)
                        && Node::of_binder(binder).into_iter().all(is_harmless)
                };
                (self.binds_nothing(binder) || is_moot()).then_some(of_nothing)
            }
            ExprKind::Binary(comparison @ Binary::Compare(_), a, b) => {
                let [a, b] = [a.constant()?, b.constant()?].map(Interval::just);
                Some(a.combine(*comparison, b).must_hold())
            }
            ExprKind::Unary(Unary::Not, inner) => Some(!self.verdict(inner)?),
            ExprKind::And(a, b) | ExprKind::Or(a, b) => {
                let decisive = matches!(test.kind, ExprKind::Or(..));
                match self.verdict(a) {
                    Some(first) if first == decisive => Some(first),
                    Some(_) => self.verdict(b),
                    None => {
                        self.verdict(b).filter(|&it| it == decisive && is_harmless(Node::Expr(a)))
                    }
                }
            }
            _ => None,
        }
    }
}

fn refuses(statement: &Stmt) -> bool {
    matches!(&statement.kind, StmtKind::Require(test) if test.constant() == Some(0))
}

/// Whether it can be no fault, other than a cell too far off the board to hold.
fn is_harmless(node: Node) -> bool {
    node.descendants().all(|node| match node {
        Node::Expr(Expr { kind: ExprKind::Periodic(it), .. }) => it.modulus.constant() > Some(0),
        Node::Expr(Expr { kind, .. }) => {
            use ExprKind::{And, Const, Contains, IsEmpty, Local, Meets, Meter, Or, Variable};
            matches!(
                kind,
                Const(_)
                    | Local(_)
                    | Variable(_)
                    | Meter(_)
                    | And(..)
                    | Or(..)
                    | Contains { .. }
                    | Meets(..)
                    | IsEmpty(_)
                    | ExprKind::Unary(Unary::Not, _)
                    | ExprKind::Binary(Binary::Shift | Binary::Compare(_), ..)
            )
        }
        Node::List(List { kind, .. }) => {
            use ListKind::{Cells, CellsOf, Difference, Pieces, Set, Tiles, Union};
            matches!(
                kind,
                Cells | Tiles(_) | Pieces(_) | CellsOf(_) | Set(_) | Union(..) | Difference(..)
            )
        }
        Node::Stmt(_) => false,
    })
}
