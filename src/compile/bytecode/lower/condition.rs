//! Conditions. Each sends a run to one of two labels.

use super::list::{Aim, Manner};
use super::members::Members;
use super::{Const, FixedList, Label, Lowering, Op, Operand};
use crate::eval::operator::compare;
use crate::rules::{
    Binary, Binding, Comparison, Expr, ExprKind, Fold, Form, Id, KindSet, List, ListKind, LocalId,
    Node, Point, TileSet, Unary,
};

/// A fixed list with more members than this is searched by halving.
const FEW_TO_COMPARE: usize = 3;

pub type Quantifier<'a> = (Fold, &'a [Binding], &'a Expr);

impl<'a> Lowering<'_, 'a> {
    pub(super) fn condition(&mut self, expr: &'a Expr, yes: Label, no: Label) {
        if !self.code.proceeds() {
            return;
        }
        match &expr.kind {
            _ if self.proved.take_if(|it| std::ptr::eq(*it, expr)).is_some() => self.code.jump(yes),
            _ if let Some(invariant) = self.invariant(expr) => {
                let truth = self.recall(invariant);
                self.is_true(truth, yes, no)
            }
            ExprKind::Unary(Unary::Not, inner) => self.condition(inner, no, yes),
            ExprKind::Binary(Binary::Compare(comparison), apart, zero)
                if let ExprKind::Binary(Binary::Proximity(0), left, right) = &apart.kind
                    && matches!(comparison, Comparison::Equal | Comparison::NotEqual)
                    && zero.constant() == Some(0) =>
            {
                let (left, right) = (self.value(left), self.value(right));
                self.compare(*comparison, left, right, yes, no)
            }
            ExprKind::Binary(
                Binary::Compare(comparison) | Binary::CompareAlong { comparison, .. },
                left,
                right,
            ) => {
                let (left, right) = (self.value(left), self.value(right));
                self.compare(*comparison, left, right, yes, no)
            }
            ExprKind::And(left, right) => {
                self.require(left, no);
                self.condition(right, yes, no)
            }
            ExprKind::Or(left, right) => {
                self.unless(yes, |this, onward, yes| this.condition(left, yes, onward));
                self.condition(right, yes, no)
            }
            ExprKind::If { condition, then, otherwise } => {
                self.provided(condition, |this| this.condition(then, yes, no));
                self.condition(otherwise, yes, no)
            }
            ExprKind::Bind { local, value, body } => {
                self.bind_argument(*local, value);
                self.condition(body, yes, no)
            }
            ExprKind::Aside(inner) | ExprKind::Shortcut { quick: inner, .. } => {
                self.condition(inner, yes, no)
            }
            ExprKind::Contains { list, member } => {
                let member = self.value(member);
                self.contains(list, member, yes, no)
            }
            ExprKind::Meets(left, right)
                if let Some((piece, way)) =
                    self.self_overlap(left, right).or_else(|| self.self_overlap(right, left)) =>
            {
                self.leave_if_gone(piece, no);
                self.by_sort(piece, KindSet::ALL, &mut |this, _, sample| {
                    let offsets = this.piece(sample).shape.offsets();
                    let overlaps = offsets.iter().any(|it| offsets.contains(&Point(it.0 + way.0)));
                    this.code.jump(if overlaps { yes } else { no })
                })
            }
            ExprKind::Meets(left, right) => {
                let breadth = |list| self.shared.folder.breadth(list);
                let (narrow, wide) =
                    if breadth(left) <= breadth(right) { (left, right) } else { (right, left) };
                let (walked, tested) =
                    if self.dwarfs(narrow, wide) { (wide, narrow) } else { (narrow, wide) };
                self.visit(walked, self.manner_for(expr), &mut |this, cell| {
                    this.unless(yes, |this, onward, yes| this.contains(tested, cell, yes, onward))
                });
                self.code.jump(no)
            }
            ExprKind::IsEmpty(list) if let Some(parts) = self.census(list) => {
                for part in parts {
                    self.unless(no, |this, yes, no| this.is_true(part, no, yes));
                }
                self.code.jump(yes)
            }
            ExprKind::IsEmpty(list) => {
                self.visit(list, self.manner_for(expr), &mut |this, _| this.code.jump(no));
                self.code.jump(yes)
            }
            ExprKind::Same { left, right, ordered } => {
                if !ordered {
                    self.require_subset(left, right, no);
                    self.require_subset(right, left, no);
                }
                let [left, right] = [left, right].map(|list| {
                    let members = self.members(list);
                    self.listed(members)
                });
                self.code.branch(Op::Same { left, right, ordered: *ordered }, yes, no)
            }
            ExprKind::Fold { fold: Fold::Any, binder, body } => {
                self.plotted(expr, (Fold::Any, binder, body), [yes, no])
            }
            ExprKind::Fold { fold: Fold::All, binder, body } => {
                self.plotted(expr, (Fold::All, binder, body), [no, yes])
            }
            ExprKind::Blocked { piece, direction } => {
                let (piece, heading) = (self.value(piece), self.value(direction));
                self.blocked(piece, heading, yes, no)
            }
            ExprKind::Threshold(test) => self.threshold(test, yes, no),
            _ => {
                let value = self.value(expr);
                self.is_true(value, yes, no)
            }
        }
    }

    /// Goes through the members of an `any` or an `all`, to the first exit if one settles it and else to
    /// the second.
    pub(super) fn scan(
        &mut self,
        quantifier: &'a Expr,
        (fold, binder, body): Quantifier<'a>,
        [found, missing]: [Label; 2],
    ) {
        self.search_for(binder, Aim::of(fold, body), self.manner_for(quantifier), &mut |this| {
            this.unless(found, |this, onward, found| match fold {
                Fold::Any => this.condition(body, found, onward),
                _ => this.condition(body, onward, found),
            })
        });
        self.code.jump(missing)
    }

    /// Whether it is the cells of a large piece, which are many more than some fixed cells.
    fn dwarfs(&mut self, covered: &List, fixed: &'a List) -> bool {
        const RATIO: usize = if cfg!(test) { 1 } else { 16 };
        let (ListKind::CellsOf(pieces), ListKind::Memo(..)) = (&covered.kind, &fixed.kind) else {
            return false;
        };
        let ListKind::Pieces(kinds) = pieces.kind else { return false };
        let [piece] = self.ids_of(kinds)[..] else { return false };
        let size = self.piece(piece).shape.offsets().len();
        size > RATIO
            && fixed.tiles().is_some_and(|tiles| {
                let cells = self.candidates(tiles);
                matches!(self.length(&cells), Const(count) if RATIO * (count as usize) < size)
            })
    }

    /// The piece and the direction of a `car + d on car` that the piece's shape settles.
    fn self_overlap(&mut self, shifted: &'a List, own: &'a List) -> Option<(Operand, Point)> {
        let ListKind::Shifted(cells, direction) = &shifted.kind else { return None };
        let (ListKind::CellsOf(pieces), ListKind::CellsOf(same)) = (&cells.kind, &own.kind) else {
            return None;
        };
        let is_same = match (&pieces.kind, &same.kind) {
            (ListKind::Pieces(kinds), ListKind::Pieces(others)) => kinds == others,
            (ListKind::Set(one), ListKind::Set(other)) => {
                matches!((&one[..], &other[..]), ([a], [b]) if a.is_plainly(b))
            }
            _ => false,
        };
        let way = match direction.kind {
            ExprKind::Local(local) if let Const(way) = self.local(local) => way,
            _ => direction.constant()?,
        };
        let is_neighbour = self.board.manhattan(Point::STILL, Point(way)) <= 2;
        (is_same && is_neighbour && self.board.topology.is_flat()).then_some(())?;
        Some((self.sole_piece(pieces)?, Point(way)))
    }

    /// Spares listing a stored set, where it lacks a member of a fixed one.
    fn require_subset(&mut self, fixed: &'a List, stored: &'a List, no: Label) {
        if let (ListKind::Memo(..), ListKind::Variable(_)) = (&fixed.kind, &stored.kind) {
            self.visit(fixed, Manner::Anyhow, &mut |this, member| {
                this.unless(no, |this, yes, no| this.contains(stored, member, yes, no))
            });
        }
    }

    /// Goes to `no` unless a condition holds.
    pub(super) fn require(&mut self, condition: &'a Expr, no: Label) {
        self.unless(no, |this, yes, no| this.condition(condition, yes, no));
    }

    pub(super) fn provided(&mut self, condition: &'a Expr, then: impl FnOnce(&mut Self)) {
        self.only_if(|this, yes, no| this.condition(condition, yes, no), then);
    }

    pub(super) fn is_true(&mut self, value: Operand, yes: Label, no: Label) {
        self.compare(Comparison::NotEqual, value, Const(0), yes, no)
    }

    pub(super) fn leave_if_equal(&mut self, left: Operand, right: Operand, exit: Label) {
        self.unless(exit, |this, yes, no| this.compare(Comparison::NotEqual, left, right, yes, no));
    }

    pub(super) fn compare(
        &mut self,
        comparison: Comparison,
        left: Operand,
        right: Operand,
        yes: Label,
        no: Label,
    ) {
        if let (Const(a), Const(b)) = (left, right) {
            return self.code.jump(if compare(comparison, a, b) { yes } else { no });
        }
        let (a, b) = (self.reg(left), self.reg(right));
        match comparison {
            Comparison::Equal => self.code.branch(Op::Equal(a, b), yes, no),
            Comparison::NotEqual => self.code.branch(Op::Equal(a, b), no, yes),
            Comparison::Less => self.code.branch(Op::Less(a, b), yes, no),
            Comparison::GreaterOrEqual => self.code.branch(Op::Less(a, b), no, yes),
            Comparison::Greater => self.code.branch(Op::Less(b, a), yes, no),
            Comparison::LessOrEqual => self.code.branch(Op::Less(b, a), no, yes),
        }
    }

    /// Whether a cell or fence holds one of some tiles, or else lies `outside`.
    pub(super) fn is_on(
        &mut self,
        at: Operand,
        tiles: TileSet,
        outside: bool,
        yes: Label,
        no: Label,
    ) {
        if tiles.is_empty() && !outside {
            return self.code.jump(no);
        }
        if let Const(at) = at {
            let Some(site) = self.board.site(Point(at)) else {
                return self.code.jump(if outside { yes } else { no });
            };
            if self.layout.site_number(site).is_none() {
                let tile = self.layout.template.terrain.tiles()[site];
                return self.code.jump(if tiles.contains(tile) { yes } else { no });
            }
        }
        let (at, ground) = (self.reg(at), self.ground(tiles, outside));
        let onto = self.code.merge(|last| match last {
            Op::Offset { to, a, b } if to == at => Some(Op::Onto { to, a, b, ground }),
            _ => None,
        });
        self.code.branch(onto.unwrap_or(Op::On { at, ground }), yes, no)
    }

    pub(super) fn is_on_board(&mut self, cell: Operand, yes: Label, no: Label) {
        if let Const(cell) = cell {
            return self.code.jump(self.board.cell_site(Point(cell)).map_or(no, |_| yes));
        }
        let cell = self.reg(cell);
        self.code.branch(Op::OnBoard(cell), yes, no)
    }

    pub(super) fn contains(&mut self, list: &'a List, member: Operand, yes: Label, no: Label) {
        if !self.code.proceeds() {
            return;
        }
        match &list.kind {
            _ if let Some(tiles) = list.named_tiles() => {
                if self.board.topology.fenced {
                    self.unless(no, |this, yes, no| this.is_on_board(member, yes, no));
                }
                self.is_on(member, tiles, false, yes, no)
            }
            ListKind::Range(low, high) => {
                let (low, high) = (self.value(low), self.value(high));
                self.unless(no, |this, yes, no| {
                    this.compare(Comparison::LessOrEqual, low, member, yes, no)
                });
                self.compare(Comparison::LessOrEqual, member, high, yes, no)
            }
            ListKind::Cells => self.is_on_board(member, yes, no),
            ListKind::Pieces(kinds) => {
                self.leave_if_gone(member, no);
                self.by_sort(member, KindSet::ALL, &mut |this, _, sample| {
                    this.code.jump(if kinds.contains(this.piece(sample).kind) { yes } else { no })
                })
            }
            ListKind::CellsOf(pieces)
                if let Some((kinds, spared @ ([] | [_]))) = pieces.as_kinds_but() =>
            {
                let except = spared.first().map(|piece| self.value(piece));
                self.is_covered(member, kinds, except, yes, no)
            }
            ListKind::Shifted(cells, direction) => {
                let direction = self.value(direction);
                let back = self.unary(Unary::Reverse, direction);
                let cell = self.binary(Binary::Shift, member, back);
                self.contains(cells, cell, yes, no)
            }
            ListKind::Union(left, right) => {
                self.unless(yes, |this, onward, yes| this.contains(left, member, yes, onward));
                self.contains(right, member, yes, no)
            }
            ListKind::Difference(left, right) => {
                self.unless(no, |this, yes, no| this.contains(left, member, yes, no));
                self.contains(right, member, no, yes)
            }
            &ListKind::Variable(set) if matches!(self.rules[set].form, Form::Set) => {
                if self.layout.variables[set.index()].is_none() {
                    let members = self.param(set);
                    return self.is_among(members, list, member, yes, no);
                }
                let member = self.reg(member);
                self.code.branch(Op::Has { set, member }, yes, no)
            }
            ListKind::Memo(_, inner) if inner.has_direct_test() => {
                self.contains(inner, member, yes, no)
            }
            ListKind::If { condition, then, otherwise } => {
                self.provided(condition, |this| this.contains(then, member, yes, no));
                self.contains(otherwise, member, yes, no)
            }
            ListKind::Bind { local, value, body } => {
                self.bind_argument(*local, value);
                self.contains(body, member, yes, no)
            }
            ListKind::Old(inner) if !self.may_fault(Node::List(inner)) => {
                let member = self.pin(member);
                let held = self.looking_back(|this| {
                    this.truth(|this, yes, no| this.contains(inner, member, yes, no))
                });
                self.is_true(held, yes, no)
            }
            _ if self.is_at_hand(list) || self.may_fault(Node::List(list)) => {
                let members = self.members(list);
                self.is_among(members, list, member, yes, no)
            }
            _ => {
                self.visit(list, Manner::Anyhow, &mut |this, other| {
                    this.leave_if_equal(member, other, yes)
                });
                self.code.jump(no)
            }
        }
    }

    fn is_among(&mut self, members: Members, of: &List, member: Operand, yes: Label, no: Label) {
        if let Members::Fixed(list) = members
            && self.fixed(list).len() > FEW_TO_COMPARE
            && let Some(list) = self.fixed_list(FixedList::Sorted(list), |this| {
                let mut sorted = this.fixed(list).to_vec();
                sorted.sort_unstable();
                Some(sorted)
            })
        {
            if let Const(member) = member {
                return self.code.jump(if self.fixed(list).binary_search(&member).is_ok() {
                    yes
                } else {
                    no
                });
            }
            let member = self.reg(member);
            return self.code.branch(Op::Listed { list, member }, yes, no);
        }
        self.walk(members, of.element, &mut |this, other| this.leave_if_equal(member, other, yes));
        self.code.jump(no)
    }

    /// A test that stops at the first member that settles it must take them in the evaluator's
    /// order, if that decides whether it meets a fault.
    fn manner_for(&self, test: &Expr) -> Manner {
        if self.may_fault(Node::Expr(test)) { Manner::InOrder } else { Manner::Anyhow }
    }

    /// Whether some code can meet a fault, other than a number or a cell too large to hold.
    pub(super) fn may_fault(&self, root: Node) -> bool {
        let are_steady = self.rules.kinds_where(|_| true).without(self.layout.steady).is_empty();
        let binders = root.descendants().filter_map(|node| match node {
            Node::Expr(Expr { kind: ExprKind::Fold { binder, .. }, .. })
            | Node::List(List { kind: ListKind::Comprehension(binder), .. }) => Some(binder),
            _ => None,
        });
        let in_play = |it: &&Binding| {
            matches!(
                it.set.kind,
                ListKind::Pieces(_)
                    | ListKind::PiecesOn(..)
                    | ListKind::PiecesMarked(..)
                    | ListKind::PiecesMoved(_)
            )
        };
        let present: Vec<LocalId> = binders.flatten().filter(in_play).map(|it| it.local).collect();
        root.descendants().any(|node| {
            let Node::Expr(expr) = node else { return false };
            match &expr.kind {
                ExprKind::Only(list) => {
                    !matches!(list.kind, ListKind::Pieces(kinds) if self.is_always_one(kinds))
                }
                ExprKind::Unary(Unary::CellOf, piece) => match piece.kind {
                    ExprKind::Only(_) => false,
                    ExprKind::Local(local)
                        if present.contains(&local) && self.rules.survey.old.is_none() =>
                    {
                        false
                    }
                    _ => !are_steady,
                },
                ExprKind::Blocked { .. } => self
                    .rules
                    .tiles_and_outside()
                    .flat_map(|tile| &tile.blocks)
                    .any(|it| it.code.constant().is_none()),
                _ => expr.is_partial(),
            }
        })
    }
}
