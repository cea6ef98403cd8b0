//! Keeps only the remainder of a variable that counts up or down and is read only under `%`, as of a meter.

use crate::rules::walk::NodeMut;
use crate::rules::{Binary, Expr, ExprKind, Form, Frame, Holder, Id, KindSet, List, ListKind};
use crate::rules::{Node, Rules, Scalar, Stmt, StmtKind, Survey, Target, VarId, Variable};

/// Each adds a last param, which a level must set to a common multiple of the periods.
#[derive(Clone, Debug)]
pub struct Counter {
    pub variable: VarId,
    /// For each use, the numbers whose product it repeats after. The level settles them.
    pub periods: Vec<Vec<Expr>>,
}

pub fn wrap(rules: &mut Rules, survey: &Survey) -> Vec<Counter> {
    // In such a loop it matters on which lap the state is first seen to repeat.
    if survey.straying.is_some() {
        return Vec::new();
    }
    let holders = Holder::variables(rules, survey, KindSet::EMPTY).into_iter();
    let counters: Vec<_> = holders.filter_map(|it| Counter::of(it, rules, survey)).collect();
    counters.iter().for_each(|it| wrap_round(it.variable, rules));
    counters
}

impl Counter {
    fn of(holder: Holder, rules: &Rules, survey: &Survey) -> Option<Self> {
        let Holder::Variable(variable) = holder else { return None };
        let counts = |statement: &Stmt| {
            matches!(&statement.kind, StmtKind::Assign { target, value } if holder.is_set_by(target)
                && matches!(&value.kind, ExprKind::Binary(Binary::Add | Binary::Subtract, own, _) if holder.is(own)))
        };
        (matches!(rules[variable].form, Form::Single)
            && rules[variable].element == Scalar::Int
            && Stmt::of_play(rules).any(counts)
            && holder.uses(Node::of_field_starts(rules, survey.added)).next().is_none())
        .then_some(())?;
        let mut reader = Reader { holder, survey, periods: Vec::new() };
        Node::of_play(rules).into_iter().try_for_each(|root| reader.read(root, &Need::Whole))?;
        (!reader.periods.is_empty()).then_some(Self { variable, periods: reader.periods })
    }
}

/// How much of a number can matter.
#[derive(Clone)]
enum Need {
    Whole,
    /// What the counter keeps, to which it is assigned.
    Kept,
    /// Its remainder by the product of these.
    Remainder(Vec<Expr>),
}

struct Reader<'s> {
    holder: Holder,
    survey: &'s Survey,
    periods: Vec<Vec<Expr>>,
}

impl Reader<'_> {
    /// Fails if the counter's whole value can matter.
    fn read(&mut self, node: Node, need: &Need) -> Option<()> {
        use Binary::{Add, Divide, Multiply, Remainder, Subtract};
        let expr = match node {
            Node::Expr(expr) => expr,
            Node::Stmt(Stmt { kind: StmtKind::Assign { target, value }, .. })
                if self.holder.is_set_by(target) =>
            {
                return self.read(Node::Expr(value), &Need::Kept);
            }
            _ => return self.read_children(node, &Need::Whole),
        };
        match (&expr.kind, need) {
            (_, Need::Whole) if self.holder.is(expr) => None,
            (_, Need::Remainder(factors)) if self.holder.is(expr) => {
                self.periods.push(factors.clone());
                Some(())
            }
            (ExprKind::Binary(Remainder, value, by), _) if is_fixed(by, self.survey) => {
                self.read(Node::Expr(value), &Need::Remainder(vec![(**by).clone()]))
            }
            (ExprKind::Binary(Divide, value, by), Need::Remainder(factors))
                if is_fixed(by, self.survey) =>
            {
                let factors = factors.iter().chain([&**by]).cloned().collect();
                self.read(Node::Expr(value), &Need::Remainder(factors))
            }
            (ExprKind::Binary(Multiply, a, b), _)
                if is_fixed(a, self.survey) || is_fixed(b, self.survey) =>
            {
                self.read_children(node, need)
            }
            (ExprKind::Binary(Add | Subtract, ..) | ExprKind::Old(_), _) => {
                self.read_children(node, need)
            }
            _ => self.read_children(node, &Need::Whole),
        }
    }

    fn read_children(&mut self, node: Node, need: &Need) -> Option<()> {
        node.children().into_iter().try_for_each(|child| self.read(child, need))
    }
}

/// Whether it is plain arithmetic on what the level settles.
pub fn is_fixed(number: &Expr, survey: &Survey) -> bool {
    match &number.kind {
        ExprKind::Const(_) | ExprKind::Size(_) => true,
        ExprKind::Variable(id) => survey.assigned[id.index()].is_none(),
        ExprKind::Binary(Binary::Add | Binary::Subtract | Binary::Multiply, a, b) => {
            is_fixed(a, survey) && is_fixed(b, survey)
        }
        _ => false,
    }
}

fn wrap_round(counter: VarId, rules: &mut Rules) {
    let (span, period) = (rules[counter].span, VarId::from_index(rules.variables.len()));
    let expr = |kind| Box::new(Expr { kind, span });
    let by_period =
        |operator, value| ExprKind::Binary(operator, value, expr(ExprKind::Variable(period)));
    rules.variables.push(Variable {
        name: format!("period of {}", rules[counter].name),
        is_param: true,
        values: None,
        start: None,
        ..rules[counter].clone()
    });
    let last = expr(by_period(Binary::Add, expr(ExprKind::Const(-1))));
    let kind = ListKind::Range(expr(ExprKind::Const(0)), last);
    rules.variables[counter.index()].values =
        Some(Frame { code: List { kind, element: Scalar::Int, span }, locals: 0 });
    for root in NodeMut::of_play(rules) {
        root.visit(&mut |node| {
            if let NodeMut::Stmt(Stmt { kind: StmtKind::Assign { target, value }, .. }) = node
                && matches!(*target, Target::Variable(id) if id == counter)
            {
                value.kind = by_period(Binary::Remainder, value.take());
            }
        });
    }
}
