//! Puts a constant or a local in place of each other name for it, such as a definition's parameter.
//!
//! A rule that is written with helpers then looks to the other passes like one written without.

use foldhash::{HashMap, HashSet};

use crate::rules::walk::NodeMut;
use crate::rules::{Block, Expr, ExprKind, List, ListKind, LocalId, Node, Rules};
use crate::rules::{Stmt, StmtKind};

type Aliases = HashMap<LocalId, ExprKind>;

pub fn resolve(rules: &mut Rules) {
    let found: Vec<_> = Node::frames_of_play(rules).iter().map(|roots| find(roots)).collect();
    for (roots, aliases) in NodeMut::frames_of_play(rules).into_iter().zip(&found) {
        roots.into_iter().for_each(|root| root.visit(&mut |node| replace(node, aliases)));
    }
    let moves = rules.moves.iter_mut().map(|rule| &mut rule.body);
    moves.chain([&mut rules.after_move.code]).for_each(drop_unused);
}

fn find(roots: &[Node]) -> Aliases {
    let nodes = || roots.iter().flat_map(|root| root.descendants());
    let assigned: HashSet<_> = nodes().filter_map(Node::assigned_local).collect();
    let mut aliases = Aliases::default();
    for node in nodes() {
        // No local changes in the course of an expression.
        let (local, value, may_change) = match node {
            Node::Expr(Expr { kind: ExprKind::Bind { local, value, .. }, .. })
            | Node::List(List { kind: ListKind::Bind { local, value, .. }, .. }) => {
                (*local, &**value, false)
            }
            Node::Stmt(Stmt { kind: StmtKind::Let { local, value }, .. }) => (*local, value, true),
            _ => continue,
        };
        let meaning = match &value.kind {
            _ if assigned.contains(&local) => continue,
            ExprKind::Local(source) if may_change && assigned.contains(source) => continue,
            ExprKind::Local(source) => aliases.get(source).unwrap_or(&value.kind),
            ExprKind::Const(_) => &value.kind,
            _ => continue,
        };
        aliases.insert(local, meaning.clone());
    }
    aliases
}

fn replace(node: NodeMut, aliases: &Aliases) {
    match node {
        NodeMut::Expr(expr) => match &mut expr.kind {
            ExprKind::Local(local) if let Some(meaning) = aliases.get(local) => {
                expr.kind = meaning.clone()
            }
            ExprKind::Bind { local, body, .. } if aliases.contains_key(local) => {
                expr.kind = body.take().kind
            }
            _ => {}
        },
        NodeMut::List(list) => match &mut list.kind {
            ListKind::Bind { local, body, .. } if aliases.contains_key(local) => {
                list.kind = body.take().kind
            }
            _ => {}
        },
        NodeMut::Stmt(statement) => match &mut statement.kind {
            StmtKind::If { then: first, otherwise: second, .. }
            | StmtKind::Try { body: first, otherwise: second } => {
                [first, second].into_iter().for_each(drop_unused)
            }
            StmtKind::For { body, .. }
            | StmtKind::Repeat { body, .. }
            | StmtKind::While { body, .. } => drop_unused(body),
            _ => {}
        },
    }
}

/// Takes out each `let` that an alias leaves behind, since it would hide what a block begins with.
fn drop_unused(block: &mut Block) {
    let nodes = Node::of_block(block).into_iter().flat_map(Node::descendants);
    let used: HashSet<_> = nodes.filter_map(Node::local_used).collect();
    block.retain(|statement| match &statement.kind {
        StmtKind::Let { local, value } => {
            used.contains(local) || !matches!(value.kind, ExprKind::Const(_) | ExprKind::Local(_))
        }
        _ => true,
    });
}
