//! Reads a quantifier as a claim that a place is one of some, which depend only on the level and a moment.

use super::Lowering;
use crate::compile::bytecode::lower::source::Source;
use crate::compile::bytecode::plot::{Moment, Place};
use crate::rules::{
    Binary, Binding, Comparison, Expr, ExprKind, Fold, Id, List, ListKind, LocalId, Node, Scalar,
    Unary, Value,
};

/// A condition, with each test of the place as the values that would pass it.
pub enum Claim<'a> {
    /// It holds, or it does not. It says nothing of the place.
    Test(&'a Expr, bool),
    /// That part of the place has this value.
    Is(usize, &'a Expr),
    IsIn(usize, &'a List),
    Both(Box<[Claim<'a>; 2]>),
    Either(Box<[Claim<'a>; 2]>),
    Given {
        local: LocalId,
        value: &'a Expr,
        then: Box<Claim<'a>>,
    },
    Some {
        local: LocalId,
        set: &'a List,
        then: Box<Claim<'a>>,
    },
}

impl<'a> Claim<'a> {
    pub fn has_loop(&self) -> bool {
        match self {
            Self::Test(..) | Self::Is(..) | Self::IsIn(..) => false,
            Self::Both(two) | Self::Either(two) => two.iter().any(Self::has_loop),
            Self::Given { then, .. } => then.has_loop(),
            Self::Some { .. } => true,
        }
    }

    /// A mask of the parts of the place that it settles, if it settles each just once in whatever way it holds.
    fn settled(&self) -> Option<u8> {
        match self {
            Self::Test(..) => Some(0),
            Self::Is(part, _) | Self::IsIn(part, _) => Some(1 << part),
            Self::Both(two) => {
                let (first, second) = two[0].settled().zip(two[1].settled())?;
                (first & second == 0).then_some(first | second)
            }
            Self::Either(two) => two[0].settled().filter(|&it| two[1].settled() == Some(it)),
            Self::Given { then, .. } | Self::Some { then, .. } => then.settled(),
        }
    }

    /// The code that drawing it runs.
    fn code(&self) -> Vec<Node<'a>> {
        match self {
            Self::Test(expr, _) | Self::Is(_, expr) => vec![Node::Expr(expr)],
            Self::IsIn(_, list) => vec![Node::List(list)],
            Self::Both(two) | Self::Either(two) => two.iter().flat_map(Self::code).collect(),
            Self::Given { value, then, .. } => [vec![Node::Expr(value)], then.code()].concat(),
            Self::Some { set, then, .. } => [vec![Node::List(set)], then.code()].concat(),
        }
    }

    fn both(first: Self, second: Self) -> Self {
        Self::Both(Box::new([first, second]))
    }
}

pub struct Reading<'a> {
    pub claim: Claim<'a>,
    pub place: Vec<Source<'a>>,
    /// All else that the claim depends on, besides the level.
    pub moment: Vec<&'a Expr>,
}

impl<'a> Reading<'a> {
    /// Of the claim that a quantifier holds, or that it does not.
    pub fn of(lowering: &Lowering<'_, 'a>, quantifier: &'a Expr, holds: bool) -> Option<Self> {
        let mut reader = Reader::new(lowering, quantifier);
        let claim = reader.claim(quantifier, holds);
        claim
            .settled()
            .filter(|&parts| parts != 0 && parts.count_ones() as usize == reader.place.len())?;
        claim.code().into_iter().try_for_each(|node| reader.note(node))?;
        let is_of_use = reader.place.len() * size_of::<Value>() <= size_of::<Place>()
            && reader.moment.len() * size_of::<Value>() <= size_of::<Moment>()
            && !reader.moment.iter().any(|it| reader.follows_place(it));
        is_of_use.then_some(Self { claim, place: reader.place, moment: reader.moment })
    }
}

struct Reader<'r, 'l, 'a> {
    lowering: &'r Lowering<'l, 'a>,
    /// The locals that are bound within the quantifier.
    inner: Vec<LocalId>,
    /// Those of them that are only ever pieces which never change.
    fixtures: Vec<LocalId>,
    place: Vec<Source<'a>>,
    moment: Vec<&'a Expr>,
}

impl<'r, 'l, 'a> Reader<'r, 'l, 'a> {
    fn new(lowering: &'r Lowering<'l, 'a>, quantifier: &'a Expr) -> Self {
        let (mut fixtures, mut others) = (Vec::new(), Vec::new());
        for node in Node::Expr(quantifier).descendants() {
            match node {
                Node::Expr(Expr { kind: ExprKind::Fold { binder, .. }, .. })
                | Node::List(List { kind: ListKind::Comprehension(binder), .. }) => {
                    for Binding { local, set, .. } in binder {
                        let is_fixed =
                            matches!(set.element, Scalar::Piece(it) if lowering.are_fixed(it));
                        if is_fixed { fixtures.push(*local) } else { others.push(*local) }
                    }
                }
                Node::List(List { kind: ListKind::Keyed(keyed), .. }) => others.push(keyed.local),
                _ => others.extend(node.bound_locals()),
            }
        }
        fixtures.retain(|it| !others.contains(it));
        let inner = [&others[..], &fixtures].concat();
        Self { lowering, inner, fixtures, place: Vec::new(), moment: Vec::new() }
    }

    fn claim(&mut self, condition: &'a Expr, holds: bool) -> Claim<'a> {
        let parted = self.parted(condition, holds);
        parted.filter(|it| it.settled() != Some(0)).unwrap_or(Claim::Test(condition, holds))
    }

    fn parted(&mut self, condition: &'a Expr, holds: bool) -> Option<Claim<'a>> {
        let same = if holds { Comparison::Equal } else { Comparison::NotEqual };
        Some(match &condition.kind {
            ExprKind::Unary(Unary::Not, inner) => self.claim(inner, !holds),
            ExprKind::And(a, b) | ExprKind::Or(a, b) => {
                let two = Box::new([a, b].map(|it| self.claim(it, holds)));
                let needs_both = matches!(condition.kind, ExprKind::And(..)) == holds;
                if needs_both { Claim::Both(two) } else { Claim::Either(two) }
            }
            ExprKind::If { condition, then, otherwise } => Claim::Either(Box::new(
                [(then, true), (otherwise, false)].map(|(branch, is_taken)| {
                    Claim::both(Claim::Test(condition, is_taken), self.claim(branch, holds))
                }),
            )),
            ExprKind::Bind { local, value, body } => {
                Claim::Given { local: *local, value, then: self.claim(body, holds).into() }
            }
            ExprKind::Fold { fold, binder, body }
                if *fold == if holds { Fold::Any } else { Fold::All } =>
            {
                let body = self.claim(body, holds);
                binder.iter().rfold(body, |then, binding| self.for_some(binding, then))
            }
            ExprKind::Binary(
                Binary::Compare(comparison) | Binary::CompareAlong { comparison, .. },
                a,
                b,
            ) if *comparison == same => match &a.kind {
                ExprKind::Binary(Binary::Proximity(0), a, other) if b.constant() == Some(0) => {
                    self.equality(a, other)?
                }
                _ => self.equality(a, b)?,
            },
            ExprKind::Contains { list, member } if holds => match self.lowering.lone_piece_of(list)
            {
                Some(piece) if self.is_inner(Node::Expr(member)) => {
                    Claim::Is(self.part(Source::Piece(piece))?, member)
                }
                _ => self.among(self.source(member)?, list)?,
            },
            ExprKind::Meets(a, b) if holds => {
                [(a, b), (b, a)].into_iter().find_map(|(own, other)| {
                    self.among(Source::Piece(self.lowering.lone_piece_of(own)?), other)
                })?
            }
            _ => return None,
        })
    }

    fn for_some(
        &mut self,
        Binding { local, set, filter }: &'a Binding,
        then: Claim<'a>,
    ) -> Claim<'a> {
        let mut then = then;
        if let Some(filter) = filter {
            then = Claim::both(self.claim(filter, true), then);
        }
        // The conditions pass the same members of a set that was narrowed by the place as of the whole.
        let set = match &set.kind {
            ListKind::Keyed(keyed) => &keyed.set,
            ListKind::Among { set, .. } => set,
            _ => set,
        };
        Claim::Some { local: *local, set, then: then.into() }
    }

    fn equality(&mut self, a: &'a Expr, b: &'a Expr) -> Option<Claim<'a>> {
        let (own, other) = if self.is_inner(Node::Expr(a)) { (b, a) } else { (a, b) };
        let source = self.source(own).filter(|_| self.is_inner(Node::Expr(other)))?;
        Some(Claim::Is(self.part(source)?, other))
    }

    fn among(&mut self, source: Source<'a>, list: &'a List) -> Option<Claim<'a>> {
        (list.is_short() && self.is_inner(Node::List(list))).then_some(())?;
        Some(Claim::IsIn(self.part(source)?, list))
    }

    /// `None` unless it can be a part of the place.
    fn source(&self, expr: &'a Expr) -> Option<Source<'a>> {
        let node = Node::Expr(expr);
        let is_ready = !(self.is_inner(node) || self.lowering.may_fault(node));
        let is_timed = node
            .descendants()
            .any(|it| matches!(it, Node::Expr(Expr { kind: ExprKind::Meter(_), .. })));
        (is_ready && !is_timed && !self.is_fixed(expr)).then(|| self.lowering.source_of(expr))
    }

    /// Its number, unless the place has too many parts.
    fn part(&mut self, source: Source<'a>) -> Option<usize> {
        self.place.iter().position(|it| it.is_same_as(source)).or_else(|| {
            (self.place.len() < u8::BITS as usize).then_some(())?;
            self.place.push(source);
            Some(self.place.len() - 1)
        })
    }

    fn is_inner(&self, node: Node) -> bool {
        node.uses_any(&self.inner)
    }

    fn is_fixed(&self, expr: &Expr) -> bool {
        match expr.kind {
            ExprKind::Variable(id) => self.lowering.layout.variables[id.index()].is_none(),
            _ => matches!(
                expr.kind,
                ExprKind::Const(_)
                    | ExprKind::Size(_)
                    | ExprKind::Memo { .. }
                    | ExprKind::Roster { .. }
            ),
        }
    }

    /// Adds to the moment what some code reads of the state. Gives `None` if that is not a few values.
    fn note(&mut self, node: Node<'a>) -> Option<()> {
        let (layout, survey) = (self.lowering.layout, &self.lowering.rules.survey);
        let reads_only_its_parts = match node {
            Node::Expr(expr) if self.is_fixed(expr) => return Some(()),
            Node::Expr(expr) if !(self.is_inner(node) || self.lowering.may_fault(node)) => {
                let is_same = |it: &&Expr| match (&it.kind, &expr.kind) {
                    (ExprKind::Meter(a), ExprKind::Meter(b)) => a == b,
                    _ => it.is_same_as(expr),
                };
                if !self.moment.iter().any(is_same) {
                    self.moment.push(expr);
                }
                return Some(());
            }
            Node::Expr(expr) => match &expr.kind {
                ExprKind::Unary(Unary::CellOf | Unary::PieceGlyph(_), piece) => {
                    self.is_fixture(piece)
                }
                ExprKind::Field(field) => self.is_fixture(&field.piece),
                ExprKind::Unary(Unary::CellGlyph, _) => survey.repainted.is_empty(),
                ExprKind::Old(_) | ExprKind::Blocked { .. } | ExprKind::Distance(_) => false,
                _ => true,
            },
            Node::List(list) => match &list.kind {
                _ if matches!(list.element, Scalar::Piece(it) if !self.lowering.are_fixed(it)) => {
                    false
                }
                ListKind::Memo(..) => return Some(()),
                ListKind::Variable(id) => layout.variables[id.index()].is_none(),
                ListKind::Tiles(tiles) => (*tiles & survey.changing()).is_empty(),
                ListKind::Local(_) | ListKind::Old(_) | ListKind::Fringe(..) => false,
                _ => true,
            },
            Node::Stmt(_) => false,
        };
        reads_only_its_parts.then_some(())?;
        node.children().into_iter().try_for_each(|it| self.note(it))
    }

    fn is_fixture(&self, piece: &Expr) -> bool {
        self.fixtures.iter().any(|&it| piece.is_local(it))
    }

    /// Whether it reads what the place does, so that each moment would have few places.
    fn follows_place(&self, expr: &Expr) -> bool {
        let (kinds, own) = (Node::Expr(expr).kinds_sought(), || Node::Expr(expr).descendants());
        let is_shared = |node: Node| {
            node.variable_read().is_some_and(|id| {
                self.lowering.layout.variables[id.index()].is_some()
                    && own().any(|it| it.variable_read() == Some(id))
            }) || node.local_used().is_some_and(|local| Node::Expr(expr).uses(local))
        };
        self.place.iter().any(|&part| match part {
            Source::Piece(piece) => kinds.contains(self.lowering.piece(piece).kind),
            Source::Value(part) => {
                !(kinds & Node::Expr(part).kinds_sought()).is_empty()
                    || Node::Expr(part).descendants().any(is_shared)
            }
        })
    }
}
