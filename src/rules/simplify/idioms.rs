//! Gives one form to the several ways of saying a thing.

use super::memos::{Reads, is_laborious};
use super::{covers, folds};
use crate::rules::survey::is_old;
use crate::rules::walk::NodeMut;
use crate::rules::{
    Binary, Binder, Binding, Block, Comparison, Distance, Expr, ExprKind, Fold, Frame, KindSet,
    List, ListKind, LocalId, Move, Node, Rules, Scalar, Stmt, StmtKind, Survey, Unary,
};

pub fn normalise(node: NodeMut, rigid: KindSet) {
    node.visit(&mut |node| match node {
        NodeMut::Expr(expr) => rewrite(expr, rigid),
        NodeMut::List(list) => join_names(list),
        NodeMut::Stmt(_) => {}
    });
}

/// In a condition that sees no piece off the board, no `distance` from pieces means that they meet.
pub fn meet_without_distance(condition: &mut Expr) {
    NodeMut::Expr(condition).visit(&mut |node| {
        let NodeMut::Expr(expr) = node else { return };
        let ExprKind::Binary(Binary::Compare(comparison), left, right) = &expr.kind else { return };
        let ExprKind::Distance(distance) = &left.kind else { return };
        let Distance { from, to, through } = &**distance;
        let has_pieces = [from, to].iter().any(|it| matches!(it.kind, ListKind::CellsOf(_)));
        let meets = ExprKind::Meets(from.clone().into(), to.clone().into());
        let is_plain = has_pieces && through.tiles().is_some();
        expr.kind = match wants_zero(*comparison, right).filter(|_| is_plain) {
            Some(true) => meets,
            Some(false) => {
                ExprKind::Unary(Unary::Not, Expr { kind: meets, span: expr.span }.into())
            }
            None => return,
        };
    });
}

/// `red | blue` is one set of kinds, and `(p in red)` is just `red`.
fn join_names(list: &mut List) {
    use ListKind::{CellsOf, Comprehension, Difference, Pieces, Tiles, Union};
    list.kind = match &mut list.kind {
        Union(left, right) => match (&mut left.kind, &mut right.kind) {
            (Pieces(a), Pieces(b)) => Pieces(*a | *b),
            (Tiles(a), Tiles(b)) => Tiles(*a | *b),
            (CellsOf(a), CellsOf(b)) => {
                let (&Pieces(a), &Pieces(b)) = (&a.kind, &b.kind) else { return };
                CellsOf(Box::new(List {
                    kind: Pieces(a | b),
                    element: Scalar::Piece(a | b),
                    span: list.span,
                }))
            }
            _ => return,
        },
        Difference(left, right) => match (&left.kind, &right.kind) {
            (Pieces(a), Pieces(b)) => Pieces(a.without(*b)),
            (Tiles(a), Tiles(b)) => Tiles(a.without(*b)),
            _ => return,
        },
        CellsOf(pieces) => return covers::name_exceptions(pieces),
        Comprehension(binder) => match binder.as_slice() {
            [
                Binding {
                    set: List { kind: named @ (Pieces(_) | Tiles(_)), .. },
                    filter: None,
                    ..
                },
            ] => named.clone(),
            _ => return,
        },
        _ => return,
    };
}

/// Where one branch of an `if` only wins or loses, the other may as well follow the `if`.
pub fn drop_needless_else(block: &mut Block) {
    let is_verdict =
        |block: &Block| matches!(block[..], [Stmt { kind: StmtKind::Win | StmtKind::Lose, .. }]);
    let mut left: Vec<_> = block.drain(..).rev().collect();
    while let Some(mut statement) = left.pop() {
        if let StmtKind::If { condition, then, otherwise } = &mut statement.kind {
            if is_verdict(otherwise) && !is_verdict(then) {
                std::mem::swap(then, otherwise);
                *condition = folds::negated(*condition.take());
            }
            if is_verdict(then) {
                left.extend(otherwise.drain(..).rev());
            }
        }
        block.push(statement);
    }
}

/// Moves what a move's first statements choose and require into its binder. Those that read a
/// meter must stay, since `takes` advances it in between.
pub fn hoist(rule: &mut Move, survey: &Survey) {
    if !rule.has_plain_cost() {
        return;
    }
    while let Some(first) = rule.body.first() {
        let reads = Reads::of(Node::Stmt(first), survey);
        let is_idle = |binding: &Binding| {
            !reads.locals.contains(&binding.local)
                && binding.filter.is_none()
                && Reads::of(Node::List(&binding.set), survey).nothing()
        };
        let needed = rule.binder.iter().rposition(|binding| !is_idle(binding));
        match (&first.kind, needed) {
            (StmtKind::Choose(binder), _) if reads.meters => {
                return hoist_choice(rule, binder.clone(), survey);
            }
            _ if reads.meters => return,
            (StmtKind::Choose(binder), _) => rule.binder.extend(binder.iter().cloned()),
            // It ignores the last choices, so it need not be tried again for each of them.
            (StmtKind::Require(condition), Some(last))
                if last + 1 < rule.binder.len() && rule.binder[last].filter.is_none() =>
            {
                let skipped = rule.binder[last + 1..].iter().map(|binding| &binding.set);
                let filter = skipped.rfold(condition.clone(), if_any_in);
                rule.binder[last].filter = Some(filter);
            }
            _ => return,
        }
        rule.body.remove(0);
    }
}

/// A test that may be a fault must not be made where a choice before it would have had no option.
fn if_any_in(test: Expr, set: &List) -> Expr {
    let span = test.span;
    let new = |kind| Box::new(Expr { kind, span });
    let any = match &set.kind {
        ListKind::Set(members) if !members.is_empty() => return test,
        ListKind::Range(low, high) => match low.constant().zip(high.constant()) {
            Some((low, high)) if low <= high => return test,
            _ => ExprKind::Binary(
                Binary::Compare(Comparison::LessOrEqual),
                low.clone(),
                high.clone(),
            ),
        },
        _ => ExprKind::Unary(Unary::Not, new(ExprKind::IsEmpty(set.clone().into()))),
    };
    *new(ExprKind::And(new(any), test.into()))
}

/// If only the last `where` of a move's first `choose` reads a meter, only that need stay behind. One
/// that always holds takes its place, so that the move is still not taken to be sure to run.
fn hoist_choice(rule: &mut Move, mut binder: Binder, survey: &Survey) {
    let Some(filter) = binder.last_mut().and_then(|last| last.filter.as_mut()) else { return };
    let test =
        Expr { kind: std::mem::replace(&mut filter.kind, ExprKind::Const(1)), span: filter.span };
    if Node::of_binder(&binder).into_iter().all(|node| !Reads::of(node, survey).meters) {
        rule.binder.append(&mut binder);
        rule.body[0].kind = StmtKind::Require(test);
    }
}

/// A turn that always ends in `if GOAL { win }` has a `win when`, except that the start is exempt.
/// Goals that use `old` are judged before any other, which a `win` would have passed over.
pub fn lift_goal(rules: &mut Rules, survey: &mut Survey) {
    let (locals, block) = match rules.moves.as_mut_slice() {
        [only] if rules.after_move.code.is_empty() => (only.locals, &mut only.body),
        _ => (rules.after_move.locals, &mut rules.after_move.code),
    };
    if let Some(condition) = block.last().and_then(Stmt::as_goal)
        && Reads::of(Node::Expr(&condition), survey).locals.is_empty()
        && !Node::Expr(&condition).descendants().any(is_old)
        && (survey.old.is_none() || rules.win_when.is_empty())
    {
        rules.win_when.push(Frame { locals, code: condition });
        survey.late_goals += 1;
        block.pop();
    }
}

fn rewrite(expr: &mut Expr, rigid: KindSet) {
    reshape(expr, rigid);
    if let ExprKind::Contains { list, member } = &mut expr.kind
        && let Some((local, test)) = as_test(list)
    {
        expr.kind = ExprKind::Bind { local, value: member.take(), body: test };
    }
    if let ExprKind::Contains { list, member } = &mut expr.kind
        && let Some(local) = name_in_test_of_pieces(list)
    {
        expr.kind = ExprKind::Bind { local, value: member.take(), body: membership(list, local) };
    }
    if let ExprKind::IsEmpty(list) = &mut expr.kind
        && let ListKind::Difference(all, but) = &mut list.kind
        && let Some(local) = name_in_test_of_pieces(but)
    {
        let binder = vec![Binding { local, set: *all.take(), filter: None }];
        expr.kind = ExprKind::Fold { fold: Fold::All, binder, body: membership(but, local) };
    }
    let plainer = match &mut expr.kind {
        ExprKind::Fold { fold, binder, body } => covers::as_safe_cover(*fold, binder, body, rigid),
        ExprKind::Contains { list, member } => covers::as_search(list, member),
        _ => None,
    };
    if let Some(kind) = plainer {
        expr.kind = kind;
    }
}

fn reshape(expr: &mut Expr, rigid: KindSet) {
    let span = expr.span;
    let rewritten = |kind| {
        let mut inner = Box::new(Expr { kind, span });
        rewrite(&mut inner, rigid);
        inner
    };
    expr.kind = match &mut expr.kind {
        ExprKind::Only(list) => match &mut list.kind {
            ListKind::Set(one) if one.len() == 1 => one[0].take().kind,
            ListKind::Shifted(cells, direction) => ExprKind::Binary(
                Binary::Shift,
                rewritten(ExprKind::Only(cells.take())),
                direction.take(),
            ),
            ListKind::CellsOf(pieces) if matches!(pieces.element, Scalar::Piece(kinds) if (kinds & rigid).is_empty()) => {
                ExprKind::Unary(Unary::CellOf, rewritten(ExprKind::Only(pieces.take())))
            }
            _ => return,
        },
        ExprKind::Meets(left, right) => match (&mut left.kind, &mut right.kind) {
            (ListKind::Set(one), _) if one.len() == 1 => {
                ExprKind::Contains { member: one[0].take(), list: right.take() }
            }
            (_, ListKind::Set(one)) if one.len() == 1 => {
                ExprKind::Contains { member: one[0].take(), list: left.take() }
            }
            _ => {
                let Some(any) = any_passes(left, right).or_else(|| any_passes(right, left)) else {
                    return;
                };
                any
            }
        },
        // `count x in S: E` arrives as a sum of ones and zeros.
        ExprKind::Fold { fold: Fold::Sum, binder, body } => {
            match (binder.as_mut_slice(), &mut body.kind) {
                ([binding], ExprKind::If { condition, then, otherwise })
                    if (then.constant(), otherwise.constant()) == (Some(1), Some(0))
                        && binding.filter.is_none()
                        && matches!(binding.set.kind, ListKind::Pieces(_) | ListKind::Tiles(_)) =>
                {
                    binding.filter = Some(*condition.take());
                    let element = binding.set.element;
                    ExprKind::Count(Box::new(List {
                        kind: ListKind::Comprehension(std::mem::take(binder)),
                        element,
                        span,
                    }))
                }
                _ => return,
            }
        }
        ExprKind::Unary(Unary::Not, inner) => match &mut inner.kind {
            ExprKind::Unary(Unary::Not, twice) => twice.take().kind,
            _ => return,
        },
        ExprKind::Binary(Binary::Compare(comparison), left, right) => {
            let tally = compared_count(*comparison, left, right)
                .or_else(|| compared_count(comparison.mirrored(), right, left))
                .or_else(|| no_distance(*comparison, left, right))
                .or_else(|| near_enough(*comparison, left, right, rigid));
            let Some(kind) = tally else { return };
            kind
        }
        _ => return,
    };
}

/// The binding of a comprehension of cells, if it is quick to ask whether one is a member.
fn testable(list: &List) -> Option<&Binding> {
    let ListKind::Comprehension(binder) = &list.kind else { return None };
    let [binding @ Binding { set, filter: Some(filter), .. }] = &binder[..] else { return None };
    let is_quick = set.has_direct_test() && !is_laborious(Node::Expr(filter));
    (set.element == Scalar::Cell && is_quick).then_some(binding)
}

/// Takes such a comprehension apart into its name and what makes that a member.
fn as_test(list: &List) -> Option<(LocalId, Box<Expr>)> {
    let Binding { local, set, filter } = testable(list)?.clone();
    let expr = |kind| Box::new(Expr { kind, span: list.span });
    let is_member = ExprKind::Contains { member: expr(ExprKind::Local(local)), list: set.into() };
    Some((local, expr(ExprKind::And(expr(is_member), filter?.into()))))
}

/// That of the first such comprehension in a union or a difference that looks for pieces. To go through
/// it would be to ask where all of them are.
fn name_in_test_of_pieces(list: &List) -> Option<LocalId> {
    match &list.kind {
        ListKind::Union(a, b) | ListKind::Difference(a, b) => {
            name_in_test_of_pieces(a).or_else(|| name_in_test_of_pieces(b))
        }
        _ => testable(list)
            .filter(|_| !Node::List(list).kinds_sought().is_empty())
            .map(|it| it.local),
    }
}

/// Whether a local's cell is in a set. A comprehension there that binds the same local gives that up.
fn membership(list: &List, cell: LocalId) -> Box<Expr> {
    let expr = |kind| Box::new(Expr { kind, span: list.span });
    let member = expr(ExprKind::Local(cell));
    expr(match (&list.kind, name_in_test_of_pieces(list)) {
        (ListKind::Union(a, b), Some(_)) => ExprKind::Or(membership(a, cell), membership(b, cell)),
        (ListKind::Difference(a, b), Some(_)) => ExprKind::And(
            membership(a, cell),
            expr(ExprKind::Unary(Unary::Not, membership(b, cell))),
        ),
        (_, Some(_)) if let Some((local, body)) = as_test(list) => match local == cell {
            true => return body,
            false => ExprKind::Bind { local, value: member, body },
        },
        _ => ExprKind::Contains { list: list.clone().into(), member },
    })
}

/// `few on (c in S where E)` need try only the few cells.
fn any_passes(few: &mut List, comprehension: &List) -> Option<ExprKind> {
    let (local, body) = few.is_short().then(|| as_test(comprehension))??;
    let binder = vec![Binding { local, set: *few.take(), filter: None }];
    Some(ExprKind::Fold { fold: Fold::Any, binder, body })
}

/// Whether a comparison of a number that is never negative asks only that it be 0, or only that it not be.
fn wants_zero(comparison: Comparison, other: &Expr) -> Option<bool> {
    match (comparison, other.constant()?) {
        (Comparison::Equal | Comparison::LessOrEqual, 0) | (Comparison::Less, 1) => Some(true),
        (Comparison::NotEqual | Comparison::Greater, 0) => Some(false),
        _ => None,
    }
}

/// Two cells with no distance between them are the same cell.
fn no_distance(comparison: Comparison, distance: &mut Expr, other: &Expr) -> Option<ExprKind> {
    let ExprKind::Binary(Binary::Manhattan, a, b) = &mut distance.kind else { return None };
    let same =
        if wants_zero(comparison, other)? { Comparison::Equal } else { Comparison::NotEqual };
    Some(ExprKind::Binary(Binary::Compare(same), a.take(), b.take()))
}

/// The nearest of some tiles is within a distance if any is. With none, it is still a fault.
fn near_enough(
    comparison: Comparison,
    least: &Expr,
    bound: &Expr,
    rigid: KindSet,
) -> Option<ExprKind> {
    let ExprKind::Fold { fold: Fold::Min, binder, body } = &least.kind else { return None };
    let [Binding { local, set, filter: None }] = &binder[..] else { return None };
    let ExprKind::Binary(Binary::Manhattan, a, b) = &body.kind else { return None };
    // If this is a fault, it is so for the first tile.
    let other = if a.is_local(*local) { b } else { b.is_local(*local).then_some(a)? };
    (set.named_tiles().is_some() && !Node::Expr(other).uses(*local)).then_some(())?;
    let fold = match (comparison, bound.constant()?) {
        (Comparison::Less | Comparison::LessOrEqual, _) | (Comparison::Equal, 0) => Fold::Any,
        (Comparison::Greater | Comparison::GreaterOrEqual, _) | (Comparison::NotEqual, 0) => {
            Fold::All
        }
        _ => return None,
    };
    let expr = |kind| Box::new(Expr { kind, span: least.span });
    let over_all = |fold, body| expr(ExprKind::Fold { fold, binder: binder.clone(), body });
    let mut each =
        expr(ExprKind::Binary(Binary::Compare(comparison), body.clone(), bound.clone().into()));
    rewrite(&mut each, rigid);
    Some(ExprKind::If {
        condition: expr(ExprKind::IsEmpty(set.clone().into())),
        then: over_all(Fold::Min, expr(ExprKind::Const(0))),
        otherwise: over_all(fold, each),
    })
}

/// A count or a sum compared with none or with all, as a question that one member can settle.
fn compared_count(comparison: Comparison, count: &mut Expr, other: &Expr) -> Option<ExprKind> {
    use Comparison::*;
    let span = count.span;
    if let ExprKind::Fold { fold: Fold::Sum, binder, body } = &mut count.kind {
        let wants_none = wants_zero(comparison, other) == Some(true);
        return (wants_none && body.is_never_negative(&|_| false)).then(|| {
            let kind = match &mut body.kind {
                ExprKind::If { condition, then, otherwise }
                    if matches!((then.constant(), otherwise.constant()), (Some(1..), Some(0))) =>
                {
                    ExprKind::Unary(Unary::Not, condition.take())
                }
                _ => ExprKind::Binary(
                    Binary::Compare(Equal),
                    body.take(),
                    Expr { kind: ExprKind::Const(0), span }.into(),
                ),
            };
            let body = Box::new(Expr { kind, span });
            ExprKind::Fold { fold: Fold::All, binder: std::mem::take(binder), body }
        });
    }
    let ExprKind::Count(counted) = &mut count.kind else { return None };
    match (comparison, &other.kind) {
        (Equal | LessOrEqual, ExprKind::Const(0)) | (Less, ExprKind::Const(1)) => {
            Some(ExprKind::IsEmpty(counted.take()))
        }
        (NotEqual | Greater, ExprKind::Const(0)) | (GreaterOrEqual, ExprKind::Const(1)) => {
            Some(ExprKind::Unary(
                Unary::Not,
                Box::new(Expr { kind: ExprKind::IsEmpty(counted.take()), span }),
            ))
        }
        (Equal | GreaterOrEqual, ExprKind::Count(whole)) => {
            let ListKind::Comprehension(binder) = &mut counted.kind else { return None };
            let [binding] = binder.as_mut_slice() else { return None };
            let body = Box::new(binding.filter.take_if(|_| same_named_set(&binding.set, whole))?);
            Some(ExprKind::Fold { fold: Fold::All, binder: std::mem::take(binder), body })
        }
        _ => None,
    }
}

fn same_named_set(a: &List, b: &List) -> bool {
    match (&a.kind, &b.kind) {
        (ListKind::Pieces(a), ListKind::Pieces(b)) => a == b,
        (ListKind::Tiles(a), ListKind::Tiles(b)) => a == b,
        _ => false,
    }
}
