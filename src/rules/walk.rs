//! Visiting every node of the typed core.

use super::{
    Binding, Block, Expr, ExprKind, Frame, Initial, KindSet, List, ListKind, LocalId, ReadTarget,
    Rules, Scalar, Setup, Stmt, StmtKind, Target, Tile, Trigger, VarId,
};
use crate::diagnostic::Span;

/// Defines a kind of reference to a node, and the way to its children, once for `&` and `&mut`.
macro_rules! node {
    ($node:ident, $iter:ident, $($mutable:tt)?) => {
        pub enum $node<'a> {
            Expr(&'a $($mutable)? Expr),
            List(&'a $($mutable)? List),
            Stmt(&'a $($mutable)? Stmt),
        }

        impl<'a> $node<'a> {
            /// The nodes directly below this one, in order of evaluation.
            pub fn children(self) -> Vec<Self> {
                match self {
                    Self::Expr(expr) => Self::below_expr(expr),
                    Self::List(list) => Self::below_list(list),
                    Self::Stmt(statement) => Self::below_statement(statement),
                }
            }

            /// Those that the node itself binds.
            pub fn bound_locals(self) -> Vec<&'a $($mutable)? LocalId> {
                match self {
                    Self::Expr(Expr { kind: ExprKind::Bind { local, .. }, .. })
                    | Self::List(List { kind: ListKind::Bind { local, .. }, .. })
                    | Self::Stmt(Stmt {
                        kind: StmtKind::Let { local, .. } | StmtKind::LetList { local, .. },
                        ..
                    }) => vec![local],
                    Self::Expr(Expr { kind: ExprKind::Fold { binder, .. }, .. })
                    | Self::List(List { kind: ListKind::Comprehension(binder), .. })
                    | Self::Stmt(Stmt {
                        kind: StmtKind::Choose(binder) | StmtKind::For { binder, .. },
                        ..
                    }) => binder.$iter().map(|binding| &$($mutable)? binding.local).collect(),
                    _ => Vec::new(),
                }
            }

            pub fn of_block(block: &'a $($mutable)? Block) -> Vec<Self> {
                block.$iter().map(Self::Stmt).collect()
            }

            pub fn of_binder(binder: &'a $($mutable)? [Binding]) -> Vec<Self> {
                let nodes = binder.$iter().map(|binding| {
                    let filter = binding.filter.$iter().map(Self::Expr);
                    std::iter::once(Self::List(& $($mutable)? binding.set)).chain(filter)
                });
                nodes.flatten().collect()
            }

            fn of_target(target: &'a $($mutable)? Target) -> Vec<Self> {
                match target {
                    Target::Local(_) | Target::Variable(_) => vec![],
                    Target::Element { index, .. } => vec![Self::Expr(index)],
                    Target::Field(field) => vec![Self::Expr(& $($mutable)? field.piece)],
                }
            }

            fn below_expr(expr: &'a $($mutable)? Expr) -> Vec<Self> {
                use ExprKind::*;
                use $node::{Expr as E, List as L};
                match & $($mutable)? expr.kind {
                    Const(_) | Local(_) | Variable(_) | Size(_) | Meter(_) => vec![],
                    Element { array, index } => vec![E(index), L(array)],
                    Field(field) => vec![E(& $($mutable)? field.piece)],
                    Unary(_, inner) | Old(inner) | Aside(inner) => vec![E(inner)],
                    Memo { value, .. } | Roster { written: value, .. } => vec![E(value)],
                    Binary(_, a, b) | And(a, b) | Or(a, b) | Shortcut { quick: a, written: b } => vec![E(a), E(b)],
                    Bind { value: a, body: b, .. } | Blocked { piece: a, direction: b } => vec![E(a), E(b)],
                    If { condition, then, otherwise } => vec![E(condition), E(then), E(otherwise)],
                    Cell(coordinates) | RelativeCell(coordinates) => coordinates.$iter().map(E).collect(),
                    Only(list) | IsEmpty(list) | Count(list) => vec![L(list)],
                    Contains { list, member } => vec![E(member), L(list)],
                    Ray { from, way, over } => vec![E(from), E(way), L(over)],
                    Meets(left, right) | Same { left, right, .. } => vec![L(left), L(right)],
                    Fold { binder, body, .. } => joined([Self::of_binder(binder), vec![E(body)]]),
                    Distance(distance) => {
                        let super::Distance { from, to, through } = & $($mutable)? **distance;
                        vec![L(from), L(to), L(through)]
                    }
                    Periodic(periodic) => {
                        let super::Periodic { value, modulus, divisors, .. } = & $($mutable)? **periodic;
                        joined([vec![E(value), E(modulus)], divisors.$iter().map(E).collect()])
                    }
                    Threshold(threshold) => {
                        let super::Threshold { rising, bound, .. } = & $($mutable)? **threshold;
                        vec![E(rising), E(bound)]
                    }
                }
            }

            fn below_list(list: &'a $($mutable)? List) -> Vec<Self> {
                use ListKind::*;
                use $node::{Expr as E, List as L};
                match & $($mutable)? list.kind {
                    Cells | Tiles(_) | Pieces(_) | PiecesMoved(_) | Variable(_) | Local(_) => vec![],
                    Set(items) | Array(items) | PiecesMarked(_, _, items) => items.$iter().map(E).collect(),
                    Filled { value: a, length: b } | Range(a, b) => vec![E(a), E(b)],
                    PiecesOn(_, inner) | Fringe(inner, _) | CellsOf(inner) | Old(inner) | Memo(_, inner) => vec![L(inner)],
                    Shifted(cells, direction) => vec![L(cells), E(direction)],
                    Union(left, right) | Difference(left, right) => vec![L(left), L(right)],
                    Among { set, few } => vec![L(few), L(set)],
                    Comprehension(binder) => Self::of_binder(binder),
                    Keyed(keyed) => {
                        let super::Keyed { set, key_of, key, .. } = & $($mutable)? **keyed;
                        vec![E(key), L(set), E(key_of)]
                    }
                    If { condition, then, otherwise } => vec![E(condition), L(then), L(otherwise)],
                    Bind { value, body, .. } => vec![E(value), L(body)],
                }
            }

            fn below_statement(statement: &'a $($mutable)? Stmt) -> Vec<Self> {
                use StmtKind::*;
                use $node::{Expr as E, List as L};
                match & $($mutable)? statement.kind {
                    Step { pieces, direction } | Slide { pieces, direction } | Glide { pieces, direction, .. } => {
                        vec![L(pieces), E(direction)]
                    }
                    Choose(binder) => Self::of_binder(binder),
                    Require(value) | Advance { by: value, .. } | Let { value, .. } => vec![E(value)],
                    Try { body, otherwise } => joined([Self::of_block(body), Self::of_block(otherwise)]),
                    Place { piece, at, .. } => vec![E(piece), E(at)],
                    Remove(list) | Add { at: list, .. } | SetTile { cells: list, .. } => vec![L(list)],
                    AssignList { value: list, .. } | Include { members: list, .. } => vec![L(list)],
                    LetList { value, .. } => vec![L(value)],
                    Assign { target, value } => joined([vec![E(value)], Self::of_target(target)]),
                    If { condition, then, otherwise } => {
                        joined([vec![E(condition)], Self::of_block(then), Self::of_block(otherwise)])
                    }
                    For { binder, body } => joined([Self::of_binder(binder), Self::of_block(body)]),
                    Repeat { times: head, body } | While { condition: head, body } => {
                        joined([vec![E(head)], Self::of_block(body)])
                    }
                    Setup(self::Setup::Resize { size, .. }) => vec![E(size)],
                    Setup(self::Setup::Read { into: ReadTarget::Number(into) | ReadTarget::Glyph(into), .. }) => {
                        Self::of_target(into)
                    }
                    Afresh | Stop | Win | Lose | Setup(_) => vec![],
                }
            }

            pub fn of_triggers(triggers: &'a $($mutable)? [Trigger]) -> Vec<Vec<Self>> {
                triggers.$iter().map(|trigger| Self::of_block(& $($mutable)? trigger.body.code)).collect()
            }

            pub fn of_tile(tile: &'a $($mutable)? Tile) -> Vec<Vec<Self>> {
                let Tile { blocks, turns, triggers, .. } = tile;
                let tests = blocks.$iter().chain(turns).map(|test| vec![Self::Expr(& $($mutable)? test.code)]);
                joined([tests.collect(), Self::of_triggers(triggers)])
            }

            /// The top of all the code that runs once a level is set up, except `output`. The
            /// conditions and the `estimate` come last, one node each.
            pub fn of_play(rules: &'a $($mutable)? Rules) -> Vec<Self> {
                Self::frames_of_play(rules).into_iter().flatten().collect()
            }

            /// Those that are neither a condition nor the `estimate`.
            pub fn of_turns(rules: &'a $($mutable)? Rules) -> Vec<Self> {
                let conditions = rules.win_when.iter().chain(&rules.lose_when).chain(&rules.estimate).count();
                let mut roots = Self::of_play(rules);
                roots.truncate(roots.len() - conditions);
                roots
            }

            /// All the code of play, with the nodes that share their locals together.
            pub fn frames_of_play(rules: &'a $($mutable)? Rules) -> Vec<Vec<Self>> {
                let Rules { tiles, outside, kinds, moves, start, after_move, win_when, lose_when, estimate, .. } = rules;
                let moves = moves.$iter().map(|super::Move { binder, takes, body, .. }| {
                    joined([Self::of_binder(binder), vec![Self::Expr(takes)], Self::of_block(body)])
                });
                let conditions = win_when.$iter().chain(lose_when).chain(estimate);
                joined([
                    tiles.$iter().chain([outside]).flat_map(Self::of_tile).collect(),
                    kinds.$iter().flat_map(|kind| Self::of_triggers(& $($mutable)? kind.triggers)).collect(),
                    moves.collect(),
                    [start, after_move].map(|block| Self::of_block(& $($mutable)? block.code)).into(),
                    conditions.map(|condition| vec![Self::Expr(& $($mutable)? condition.code)]).collect(),
                ])
            }
        }
    };
}

node!(Node, iter,);
node!(NodeMut, iter_mut, mut);

impl Clone for Node<'_> {
    fn clone(&self) -> Self {
        *self
    }
}

impl Copy for Node<'_> {}

impl<'a> Node<'a> {
    /// The starting values of `with` variables, which an added piece gets during play.
    pub fn of_field_starts(rules: &'a Rules, kinds: KindSet) -> Vec<Self> {
        let starts = kinds.iter().flat_map(|kind| &rules[kind].fields).flat_map(|it| &it.start);
        let value = |start: &'a Frame<Initial>| match &start.code {
            Initial::Value(value) => Self::Expr(value),
            Initial::List(list) => Self::List(list),
        };
        starts.map(value).collect()
    }

    /// All that can run during play, given the kinds that may be added then.
    pub fn of_play_with(rules: &'a Rules, added: KindSet) -> Vec<Self> {
        [Self::of_play(rules), Self::of_field_starts(rules, added)].concat()
    }

    pub fn span(self) -> Span {
        match self {
            Self::Expr(Expr { span, .. })
            | Self::List(List { span, .. })
            | Self::Stmt(Stmt { span, .. }) => *span,
        }
    }

    /// The param or var that it names.
    pub fn variable_read(self) -> Option<VarId> {
        match self {
            Self::Expr(&Expr { kind: ExprKind::Variable(id), .. })
            | Self::List(&List { kind: ListKind::Variable(id), .. }) => Some(id),
            _ => None,
        }
    }

    /// The test of a meter against a bound that it is.
    pub fn threshold(self) -> Option<&'a super::Threshold> {
        match self {
            Self::Expr(Expr { kind: ExprKind::Threshold(test), .. }) => Some(test),
            _ => None,
        }
    }

    pub fn is_deadline(self) -> bool {
        self.threshold().is_some_and(|test| test.deadline)
    }

    /// The local that this node reads or assigns.
    pub fn local_used(self) -> Option<LocalId> {
        match self {
            Self::Expr(&Expr { kind: ExprKind::Local(local), .. })
            | Self::List(&List { kind: ListKind::Local(local), .. }) => Some(local),
            _ => self.assigned_local(),
        }
    }

    pub fn uses(self, local: LocalId) -> bool {
        self.uses_any(&[local])
    }

    pub fn uses_any(self, locals: &[LocalId]) -> bool {
        self.descendants().filter_map(Node::local_used).any(|it| locals.contains(&it))
    }

    /// Whether some [partial](Expr::is_partial) operation is in it.
    pub fn has_partial(self) -> bool {
        self.descendants().any(|node| matches!(node, Node::Expr(expr) if expr.is_partial()))
    }

    pub fn assigned_local(self) -> Option<LocalId> {
        match self {
            Self::Stmt(&Stmt {
                kind: StmtKind::Assign { target: Target::Local(local), .. },
                ..
            }) => Some(local),
            _ => None,
        }
    }

    /// The kinds whose pieces it looks for in the state.
    pub fn kinds_sought(self) -> KindSet {
        let own = match self {
            Self::Expr(Expr { kind: ExprKind::Roster { .. }, .. }) => return KindSet::EMPTY,
            Self::List(&List { element: Scalar::Piece(kinds), .. }) => kinds,
            _ => KindSet::EMPTY,
        };
        self.children().into_iter().fold(own, |all, child| all | child.kinds_sought())
    }

    /// This node and every node below it, parents first.
    pub fn descendants(self) -> impl Iterator<Item = Node<'a>> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.children().into_iter().rev());
            Some(node)
        })
    }
}

impl Stmt {
    /// The statements of a block, however deep, parents first.
    pub fn all_in(block: &[Self]) -> impl Iterator<Item = &Self> {
        Self::below(block.iter().map(Node::Stmt))
    }

    /// Those of all that can run in play.
    pub fn of_play(rules: &Rules) -> impl Iterator<Item = &Self> {
        Self::below(Node::of_play(rules).into_iter())
    }

    fn below<'a>(roots: impl Iterator<Item = Node<'a>>) -> impl Iterator<Item = &'a Self> {
        roots.flat_map(Node::descendants).filter_map(|node| match node {
            Node::Stmt(statement) => Some(statement),
            _ => None,
        })
    }
}

fn joined<T, const N: usize>(parts: [Vec<T>; N]) -> Vec<T> {
    parts.into_iter().flatten().collect()
}
