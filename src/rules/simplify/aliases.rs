//! Puts a constant or a local in place of each other name for it, such as a definition's parameter.
//!
//! A rule that is written with helpers then looks to the other passes like one written without.

use foldhash::{HashMap, HashSet};

use crate::rules::walk::NodeMut;
use crate::rules::{Binary, Block, Expr, ExprKind, List, ListKind, LocalId, Node, Rules};
use crate::rules::{Stmt, StmtKind, Unary};

type Aliases = HashMap<LocalId, ExprKind>;

pub fn resolve(rules: &mut Rules) {
    let found: Vec<_> = Node::frames_of_play(rules).iter().map(|roots| find(roots)).collect();
    for (roots, aliases) in NodeMut::frames_of_play(rules).into_iter().zip(&found) {
        roots.into_iter().for_each(|root| root.visit(&mut |node| replace(node, aliases)));
    }
    rules.moves.iter_mut().for_each(|rule| put_off_counts(&mut rule.body));
    let moves = rules.moves.iter_mut().map(|rule| &mut rule.body);
    for block in moves.chain([&mut rules.after_move.code]) {
        drop_unused(block);
        inline_last_test(block);
    }
}

fn find(roots: &[Node]) -> Aliases {
    let nodes = || roots.iter().flat_map(|root| root.descendants());
    let assigned: HashSet<_> = nodes().filter_map(Node::assigned_local).collect();
    let divisors = nodes().flat_map(|node| match node {
        Node::Expr(Expr { kind: ExprKind::Periodic(periodic), .. }) => &periodic.divisors[..],
        _ => &[],
    });
    let kept: HashSet<_> = divisors.filter_map(|it| Node::Expr(it).local_used()).collect();
    let mut aliases = Aliases::default();
    for node in nodes() {
        // No local changes in the course of an expression. But a divisor is kept for a later one.
        let (local, value, may_change) = match node {
            Node::Expr(Expr { kind: ExprKind::Bind { local, value, .. }, .. })
            | Node::List(List { kind: ListKind::Bind { local, value, .. }, .. }) => {
                (*local, &**value, kept.contains(local))
            }
            Node::Stmt(Stmt { kind: StmtKind::Let { local, value }, .. }) => (*local, value, true),
            _ => continue,
        };
        let meaning = match &value.kind {
            _ if assigned.contains(&local) => continue,
            ExprKind::Local(source) => aliases.get(source).unwrap_or(&value.kind),
            ExprKind::Const(_) => &value.kind,
            _ => continue,
        };
        if !matches!(meaning, ExprKind::Local(source) if may_change && assigned.contains(source)) {
            aliases.insert(local, meaning.clone());
        }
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
        NodeMut::Stmt(statement) => statement.blocks_mut().into_iter().for_each(drop_unused),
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

/// Where a move with a slide begins by counting tiles or members, and needs that in one place, counts
/// there under `old`. A slide that comes after the count would be listed anew for each set of them.
fn put_off_counts(body: &mut Block) {
    let is_loop = |node: &Node| {
        use StmtKind::{For, Repeat, Slide, While};
        matches!(
            node,
            Node::Stmt(Stmt { kind: For { .. } | Repeat { .. } | Slide { .. } | While { .. }, .. })
        )
    };
    let is_quiet = |it: &&Stmt| matches!(it.kind, StmtKind::Let { .. } | StmtKind::Require(_));
    for index in (0..body.iter().take_while(is_quiet).count()).rev() {
        let nodes = || body.iter().map(Node::Stmt).flat_map(Node::descendants);
        if let StmtKind::Let { local, value } = &body[index].kind
            && let ExprKind::Count(list) = &value.kind
            && (list.named_tiles().is_some() || matches!(list.kind, ListKind::Variable(_)))
            && let is_use = (|node: &Node| node.local_used() == Some(*local))
            && let [Node::Expr(_)] = nodes().filter(is_use).collect::<Vec<_>>()[..]
            && nodes().any(|node| is_loop(&node))
            && !nodes().filter(is_loop).flat_map(Node::descendants).any(|node| is_use(&node))
        {
            let alias = Aliases::from_iter([(*local, ExprKind::Old(value.clone().into()))]);
            body.remove(index);
            for statement in body.iter_mut() {
                NodeMut::Stmt(statement).visit(&mut |node| replace(node, &alias));
            }
        }
    }
}

/// Writes `let n = E; if n == 0 { … }` at the end of a block as `if E == 0 { … }`.
fn inline_last_test(block: &mut Block) {
    if let [.., Stmt { kind: StmtKind::Let { local, value }, .. }, last] = block.as_mut_slice()
        && Node::Stmt(last).descendants().filter(|it| it.local_used() == Some(*local)).count() == 1
        && let StmtKind::If { condition, .. } | StmtKind::Require(condition) = &mut last.kind
        && let operand = first_operand(condition)
        && operand.is_local(*local)
    {
        *operand = *value.take();
        block.remove(block.len() - 2);
    }
}

/// The part of a condition that is worked out first.
fn first_operand(condition: &mut Expr) -> &mut Expr {
    match condition.kind {
        ExprKind::And(ref mut first, _)
        | ExprKind::Or(ref mut first, _)
        | ExprKind::Unary(Unary::Not, ref mut first)
        | ExprKind::Binary(Binary::Compare(_), ref mut first, _) => first_operand(first),
        _ => condition,
    }
}
