//! Which pieces the rules take for granted, and whether a level has them.
//!
//! Only what the rules are sure to do counts, so a level that is refused could not have worked.

use super::format::statements;
use super::legend::Legend;
use super::wording::either;
use super::{Faults, code};
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::{
    Binder, Block, Expr, ExprKind, KindSet, List, ListKind, Node, Point, Rules, Scalar, Stmt,
    StmtKind,
};
use crate::world::Level;

#[derive(Debug, Default)]
pub struct Cast {
    roles: Vec<Role>,
}

#[derive(Clone, Copy, Debug)]
struct Role {
    kinds: KindSet,
    demand: Demand,
    /// Where the rules use the pieces so.
    span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Demand {
    /// A move always steps them.
    Some,
    /// A move steps them by name, and nothing suggests that there could be several.
    AtMostOne,
    /// They stand where one piece is needed.
    ExactlyOne,
}

impl Cast {
    pub fn of(rules: &Rules) -> Self {
        let (uses, added) = (Uses::of(rules), rules.survey.added);
        let mut cast = Self::default();
        cast.singles_in_block(&rules.start.code);
        for rule in &rules.moves {
            cast.movers(rule.body.iter().map(Node::Stmt), true);
            if cast.singles_in_binder(&rule.binder) {
                cast.singles(Node::Expr(&rule.takes));
                cast.singles_in_block(&rule.body);
            }
        }
        cast.singles_in_block(&rules.after_move.code);
        // A goal that counts late was written as a statement, which a guard may come before.
        let blocks = rules.moves.iter().map(|rule| &rule.body).chain([&rules.after_move.code]);
        let is_guarded = blocks.flat_map(|block| statements(block)).any(is_guard);
        let goals = if is_guarded { rules.goals_from_the_start() } else { &rules.win_when };
        for condition in rules.lose_when.iter().chain(goals) {
            cast.singles(Node::Expr(&condition.code));
        }
        cast.roles.retain(|role| {
            let exempt = match role.demand {
                Demand::Some => added,
                Demand::AtMostOne => added | uses.counted | uses.plural,
                Demand::ExactlyOne => added | uses.counted | uses.removed_at_start,
            };
            (role.kinds & exempt).is_empty()
        });
        cast.roles.sort_by_key(|role| role.demand != Demand::ExactlyOne);
        cast
    }

    /// The kinds of which every level has a piece.
    pub fn needed(&self) -> KindSet {
        let is_needed =
            |role: &&Role| role.demand != Demand::AtMostOne && role.kinds.iter().count() == 1;
        self.roles.iter().filter(is_needed).flat_map(|role| role.kinds.iter()).collect()
    }

    fn demand(&mut self, kinds: KindSet, demand: Demand, span: Span) {
        if !self.roles.iter().any(|role| role.kinds == kinds && role.demand == demand) {
            self.roles.push(Role { kinds, demand, span });
        }
    }

    fn movers<'a>(&mut self, nodes: impl IntoIterator<Item = Node<'a>>, always: bool) {
        for node in nodes {
            let Node::Stmt(stmt) = node else { continue };
            if let StmtKind::Step { pieces, .. } | StmtKind::Slide { pieces, .. } = &stmt.kind
                && let ListKind::Pieces(kinds) = pieces.kind
                && kinds.iter().count() == 1
            {
                self.demand(kinds, Demand::AtMostOne, pieces.span);
                if always {
                    self.demand(kinds, Demand::Some, pieces.span);
                }
            }
            self.movers(node.children(), false);
        }
    }

    fn singles_in_block(&mut self, block: &Block) {
        for stmt in block {
            self.singles(Node::Stmt(stmt));
            if statements(std::slice::from_ref(stmt)).any(is_guard) {
                return;
            }
        }
    }

    /// Tells whether the binder is sure to bind something.
    fn singles_in_binder(&mut self, binder: &Binder) -> bool {
        binder.iter().all(|binding| {
            self.singles(Node::List(&binding.set));
            binding.filter.is_none() && matches!(binding.set.kind, ListKind::Set(_))
        })
    }

    /// Finds each `Only` that is evaluated whenever this node is.
    fn singles(&mut self, node: Node) {
        if let Node::Expr(Expr { kind: ExprKind::Only(list), .. }) = node
            && let Some(kinds) = just_pieces(list)
        {
            self.demand(kinds, Demand::ExactlyOne, list.span);
        }
        let children = node.children();
        let certain = match node {
            Node::Expr(expr) => match expr.kind {
                ExprKind::Shortcut { .. } => 0,
                ExprKind::And(..) | ExprKind::Or(..) => 1,
                ExprKind::If { .. } | ExprKind::Fold { .. } => 1,
                _ => children.len(),
            },
            Node::List(list) => match list.kind {
                ListKind::If { .. } | ListKind::Comprehension(_) => 1,
                ListKind::Keyed(_) | ListKind::Among { .. } | ListKind::Fringe(..) => 0,
                ListKind::PiecesOn(..) | ListKind::PiecesMarked(..) => 0,
                _ => children.len(),
            },
            Node::Stmt(stmt) => match stmt.kind {
                StmtKind::Try { .. } => 0,
                StmtKind::If { .. } | StmtKind::While { .. } | StmtKind::Repeat { .. } => 1,
                StmtKind::For { .. } | StmtKind::Choose(_) => 1,
                _ => children.len(),
            },
        };
        children.into_iter().take(certain).for_each(|child| self.singles(child));
    }

    /// `drawn` tells where in the map each piece's first cell is.
    pub fn check(
        &self,
        level: &Level,
        legend: &Legend,
        drawn: &[(Point, Span)],
    ) -> Result<(), Faults> {
        let mut faults = Vec::new();
        let mut reported = KindSet::EMPTY;
        for role in &self.roles {
            let mut found =
                level.initial.pieces.iter().filter(|piece| role.kinds.contains(piece.kind));
            let fault = match (found.next(), found.next(), role.demand) {
                _ if !(role.kinds & reported).is_empty() => continue,
                (None, _, Demand::Some | Demand::ExactlyOne) => missing(level, legend, role),
                (Some(first), Some(second), Demand::AtMostOne | Demand::ExactlyOne) => {
                    let place = |at| {
                        drawn
                            .iter()
                            .find(|(cell, _)| *cell == at)
                            .map_or(level.span, |&(_, span)| span)
                    };
                    several(level, role, [place(first.at), place(second.at)], 2 + found.count())
                }
                _ => continue,
            };
            reported |= role.kinds;
            faults.push(fault);
        }
        if faults.is_empty() { Ok(()) } else { Err(faults) }
    }
}

/// Whether what follows a statement may not run.
fn is_guard(statement: &Stmt) -> bool {
    use StmtKind::{Choose, Lose, Require, Win};
    matches!(statement.kind, Require(_) | Choose(_) | Win | Lose)
}

/// What the rules as a whole do with each kind.
#[derive(Default)]
struct Uses {
    removed_at_start: KindSet,
    /// Under `count` or `no`.
    counted: KindSet,
    /// Bound one by one, or joined with others.
    plural: KindSet,
}

impl Uses {
    fn of(rules: &Rules) -> Self {
        let mut uses = Self { plural: rules.survey.quantified, ..Self::default() };
        Node::of_play(rules)
            .into_iter()
            .flat_map(Node::descendants)
            .for_each(|node| uses.note(node));
        for rule in &rules.moves {
            uses.bind(&rule.binder);
        }
        for stmt in statements(&rules.start.code) {
            if let StmtKind::Remove(pieces) = &stmt.kind {
                uses.removed_at_start |= kinds_in(pieces);
            }
        }
        uses
    }

    fn bind(&mut self, binder: &Binder) {
        binder.iter().for_each(|binding| self.plural |= kinds_in(&binding.set));
    }

    fn note(&mut self, node: Node) {
        match node {
            Node::Stmt(stmt) => match &stmt.kind {
                StmtKind::Choose(binder) | StmtKind::For { binder, .. } => self.bind(binder),
                _ => {}
            },
            Node::Expr(expr) => match &expr.kind {
                ExprKind::Count(list) | ExprKind::IsEmpty(list) => self.counted |= kinds_in(list),
                ExprKind::Fold { binder, .. } => self.bind(binder),
                _ => {}
            },
            Node::List(list) => match &list.kind {
                ListKind::Comprehension(binder) => self.bind(binder),
                ListKind::Union(..) | ListKind::Difference(..) => self.plural |= kinds_in(list),
                ListKind::Pieces(kinds) if kinds.iter().count() > 1 => self.plural |= *kinds,
                _ => {}
            },
        }
    }
}

/// The kinds whose pieces, or whose pieces' cells, a list may hold.
pub fn kinds_in(list: &List) -> KindSet {
    match (&list.kind, list.element) {
        (_, Scalar::Piece(kinds)) => kinds,
        (ListKind::CellsOf(inner) | ListKind::Shifted(inner, _) | ListKind::Old(inner), _) => {
            kinds_in(inner)
        }
        (ListKind::Union(left, right) | ListKind::Difference(left, right), _) => {
            kinds_in(left) | kinds_in(right)
        }
        _ => KindSet::EMPTY,
    }
}

/// The kinds, if a list is all their pieces or those pieces' cells.
pub fn just_pieces(list: &List) -> Option<KindSet> {
    match &list.kind {
        ListKind::Pieces(kinds) => Some(*kinds),
        ListKind::CellsOf(inner) | ListKind::Shifted(inner, _) => just_pieces(inner),
        _ => None,
    }
}

fn names(level: &Level, role: &Role) -> String {
    either(role.kinds.iter().map(|kind| level.rules[kind].name.as_str()))
}

fn missing(level: &Level, legend: &Legend, role: &Role) -> Diagnostic {
    let rules = &level.rules;
    let drawable =
        rules.legend.iter().find(|it| it.piece.is_some_and(|it| role.kinds.contains(it)));
    let help = match drawable {
        Some(entry) => format!("draw {} on the map", legend.literal(*entry.glyphs.start())),
        None => {
            let name = role.kinds.iter().next().map_or("", |kind| &rules[kind].name);
            format!("give `{name}` a glyph and draw it, or write `add {name} at cell(0, 0)`")
        }
    };
    let names = names(level, role);
    let help = match role.demand {
        Demand::Some if rules.moves.len() > 1 => {
            format!("{help}; or, if a level may lack one, let the move choose `p in {names}`")
        }
        _ => help,
    };
    let message = format!("there is no {names}");
    Diagnostic::error(code::MISSING_PIECE, message)
        .label(level.span, "in this level")
        .label(role.span, "the rules need one here")
        .help(help)
}

fn several(level: &Level, role: &Role, places: [Span; 2], count: usize) -> Diagnostic {
    let name = role.kinds.iter().next().map_or("", |kind| &level.rules[kind].name);
    let help = match role.demand {
        Demand::ExactlyOne => format!(
            "keep one; or, if several are meant, say which: `win when any p in {name}: …`, \
             `for p in {name} {{ … }}`"
        ),
        _ => format!(
            "keep one; or let the move choose `p in {name}`; or, if all are to go at once, speak of \
             them all in some rule, as in `win when any p in {name}: …`"
        ),
    };
    let message =
        format!("there are {count} of {}, but the rules are written for one", names(level, role));
    Diagnostic::error(code::SEVERAL_PIECES, message)
        .label(places[1], "a second one")
        .label(places[0], "the first")
        .label(role.span, "used as one piece here")
        .help(help)
}
