//! Follows rows and columns through sums, to find the uses that move along with the pieces.
//!
//! `a.row - b.row` is the same all over the board, `cell(you.row + 1, you.col)` is only a neighbour,
//! `you.row + 1 < rows` changes just once along the board, `(you.col + 1) % cols` jumps just once, and
//! `you.col % 2` makes stripes. None ties a run to one cell, so the evaluator need not tell its observer
//! that it does. No value changes here, only what is told.
//!
//! Where no piece moves, two variables that name a cell stand in for the pieces.

use foldhash::{HashMap, HashSet};

use crate::diagnostic::Span;
use crate::rules::walk::NodeMut;
use crate::rules::{
    Axis, Binary, Comparison, Expr, ExprKind, Id, List, ListKind, LocalId, Node, Rules, Scalar,
    Slope, Stmt, StmtKind, Survey, Target, Topology, Unary, VarId,
};

const FLAT: Slope = [0; 3];
const AXES: [Axis; 3] = [Axis::Floor, Axis::Row, Axis::Col];

const MAX_STEEPNESS: i8 = 8;
/// A number tested against a range is written out twice, so it must be short.
const MAX_COPIED_NODES: usize = 16;

pub fn relate(rules: &mut Rules, survey: &mut Survey) {
    let Topology { hex, wraps, floors, .. } = rules.topology;
    // On these boards one step does not change every cell's coordinates alike.
    if hex || wraps {
        return;
    }
    let mut variables = rules.variables.iter().zip(&survey.assigned);
    let moves_cells =
        variables.any(|(it, assigned)| it.element == Scalar::Cell && assigned.is_some());
    survey.coordinates = position_in_numbers(rules, survey).filter(|_| !moves_cells);
    for mut roots in NodeMut::frames_of_play(rules) {
        let mut tracer = Tracer { floors, position: survey.coordinates, ..Tracer::default() };
        for root in &mut roots {
            root.reborrow().visit(&mut |node| {
                if let NodeMut::Stmt(statement) = node {
                    tracer.assigned.extend(Node::Stmt(statement).assigned_local());
                }
            });
        }
        roots.into_iter().for_each(|root| tracer.settle(root));
    }
}

/// The first two variables from which a cell is made, if no piece goes about the board.
pub fn position_in_numbers(rules: &Rules, survey: &Survey) -> Option<[VarId; 2]> {
    if !rules.topology.is_flat() || survey.fixtures != rules.kinds_where(|_| true) {
        return None;
    }
    Node::frames_of_play(rules).into_iter().find_map(|roots| {
        let mut sources = HashMap::default();
        roots.into_iter().flat_map(Node::descendants).find_map(|node| {
            let source = |number| {
                Node::Expr(number).descendants().find_map(|node| match node {
                    Node::Expr(&Expr { kind: ExprKind::Variable(id), .. }) => {
                        (survey.assigned[id.index()].is_some() && rules[id].element == Scalar::Int)
                            .then_some(id)
                    }
                    Node::Expr(Expr { kind: ExprKind::Local(local), .. }) => *sources.get(local)?,
                    _ => None,
                })
            };
            match node {
                Node::Stmt(Stmt { kind: StmtKind::Let { local, value }, .. }) => {
                    sources.insert(*local, source(value));
                }
                Node::Expr(Expr { kind: ExprKind::Bind { local, value, .. }, .. }) => {
                    sources.insert(*local, source(value));
                }
                Node::Expr(Expr { kind: ExprKind::Cell(numbers), .. }) => {
                    let (row, col) = (source(&numbers[1])?, source(&numbers[2])?);
                    return (row != col).then_some([row, col]);
                }
                _ => {}
            }
            None
        })
    })
}

impl Rules {
    /// The first row or column that ties a move, a tile or a trigger to one cell.
    pub fn coordinate_use(&self) -> Option<Span> {
        fn within(node: Node) -> Option<Span> {
            match node {
                Node::Expr(Expr {
                    kind: ExprKind::Unary(Unary::Coordinate(_) | Unary::Absolute, _),
                    span,
                }) => Some(*span),
                Node::Expr(Expr { kind: ExprKind::Memo { .. }, .. })
                | Node::List(List { kind: ListKind::Memo(..), .. }) => None,
                _ => node.children().into_iter().find_map(within),
            }
        }
        Node::of_turns(self).into_iter().find_map(within)
    }
}

/// Goes through one frame.
#[derive(Default)]
struct Tracer {
    floors: bool,
    position: Option<[VarId; 2]>,
    /// The locals that can change, and so may hold only flat numbers.
    assigned: HashSet<LocalId>,
    slopes: HashMap<LocalId, Slope>,
}

impl Tracer {
    /// Goes through a node whose value, if it has one, is put to a use that cannot be followed.
    fn settle(&mut self, node: NodeMut) {
        match node {
            NodeMut::Expr(expr) => {
                let slope = self.trace(expr);
                pin(expr, slope);
            }
            NodeMut::Stmt(Stmt { kind: StmtKind::Let { local, value }, .. })
                if !self.assigned.contains(local) =>
            {
                self.bind(*local, value)
            }
            NodeMut::Stmt(Stmt {
                kind: StmtKind::Assign { target: Target::Variable(variable), value },
                ..
            }) if self.slope_of(*variable) != FLAT => {
                if self.trace(value) != self.slope_of(*variable) {
                    value.kind = ExprKind::Unary(Unary::Absolute, value.take());
                }
            }
            NodeMut::List(List { kind: ListKind::Bind { local, value, body }, .. }) => {
                self.bind(*local, value);
                self.settle(NodeMut::List(body));
            }
            NodeMut::List(List { kind: ListKind::Memo(..), .. }) => {}
            other => other.children().into_iter().for_each(|child| self.settle(child)),
        }
    }

    fn slope_of(&self, variable: VarId) -> Slope {
        match self.position {
            Some([row, _]) if row == variable => unit(Axis::Row),
            Some([_, col]) if col == variable => unit(Axis::Col),
            _ => FLAT,
        }
    }

    fn bind(&mut self, local: LocalId, value: &mut Expr) {
        let slope = self.trace(value);
        self.slopes.insert(local, slope);
    }

    /// The same as `trace`, but gives a slope that can be added to another without overflow.
    fn trace_term(&mut self, expr: &mut Expr) -> Slope {
        let slope = self.trace(expr);
        if slope.iter().all(|own| own.abs() <= MAX_STEEPNESS) {
            return slope;
        }
        pin(expr, slope);
        FLAT
    }

    fn trace_dividend(&mut self, expr: &mut Expr) -> Option<Slope> {
        Some(self.trace(expr)).filter(|slope| *slope != FLAT)
    }

    /// The caller must account for the slope, or [`pin`] the expression.
    fn trace(&mut self, expr: &mut Expr) -> Slope {
        spell_out_range(expr, self);
        match &mut expr.kind {
            ExprKind::Memo { .. } => FLAT,
            ExprKind::Local(local) => self.slopes.get(local).copied().unwrap_or(FLAT),
            ExprKind::Variable(variable) => self.slope_of(*variable),
            ExprKind::Bind { local, value, body } => {
                self.bind(*local, value);
                self.trace(body)
            }
            ExprKind::Unary(operator @ Unary::Coordinate(_), cell) => {
                let Unary::Coordinate(axis) = *operator else { return FLAT };
                self.settle(NodeMut::Expr(cell));
                *operator = Unary::RelativeCoordinate(axis);
                unit(axis)
            }
            ExprKind::Old(inner) => self.trace(inner),
            ExprKind::Unary(Unary::Negate, inner) => self.trace_term(inner).map(|own| -own),
            ExprKind::Binary(operator @ (Binary::Add | Binary::Subtract), a, b) => {
                let (a, b) = (self.trace_term(a), self.trace_term(b));
                minus(a, if *operator == Binary::Add { minus(FLAT, b) } else { b })
            }
            ExprKind::Binary(operator @ (Binary::Divide | Binary::Remainder), value, size)
                if let ExprKind::Size(axis) = size.kind =>
            {
                let slope = self.trace(value);
                if slope == unit(axis) {
                    value.kind = ExprKind::Unary(Unary::Lap(axis), value.take());
                    return if *operator == Binary::Divide { FLAT } else { slope };
                }
                match operator {
                    Binary::Remainder if slope != FLAT => *operator = Binary::RemainderAlong(slope),
                    _ => pin(value, slope),
                }
                FLAT
            }
            ExprKind::Binary(operator @ Binary::Remainder, value, modulus) => {
                *operator = self.trace_dividend(value).map_or(*operator, Binary::RemainderAlong);
                self.settle(NodeMut::Expr(modulus));
                FLAT
            }
            ExprKind::Periodic(periodic) => {
                periodic.slope = self.trace_dividend(&mut periodic.value);
                let others = [&mut periodic.modulus].into_iter().chain(&mut periodic.divisors);
                others.for_each(|other| self.settle(NodeMut::Expr(other)));
                FLAT
            }
            ExprKind::Binary(operator @ Binary::Compare(_), a, b) => {
                let slopes = (self.trace_term(a), self.trace_term(b));
                match along_one_axis(*operator, minus(slopes.0, slopes.1)) {
                    Some(related) => *operator = related,
                    None => {
                        pin(a, slopes.0);
                        pin(b, slopes.1);
                    }
                }
                FLAT
            }
            ExprKind::Cell(coordinates) => {
                // Any other cell is absolute already.
                let slopes = coordinates.each_mut().map(|coordinate| self.trace(coordinate));
                let floor = if self.floors { unit(Axis::Floor) } else { FLAT };
                if slopes == [floor, unit(Axis::Row), unit(Axis::Col)] {
                    expr.kind = ExprKind::RelativeCell(coordinates.clone());
                }
                FLAT
            }
            _ => {
                NodeMut::Expr(expr).children().into_iter().for_each(|child| self.settle(child));
                FLAT
            }
        }
    }
}

/// The form of a comparison whose left side gains on its right by a slope, if it has one.
fn along_one_axis(operator: Binary, slope: Slope) -> Option<Binary> {
    let Binary::Compare(comparison) = operator else { return None };
    let mut forms = AXES.into_iter().flat_map(|axis| {
        [(unit(axis), true), (minus(FLAT, unit(axis)), false)]
            .map(|(own, rising)| (own, Binary::CompareAlong { comparison, axis, rising }))
    });
    forms.find(|(own, _)| *own == slope).map(|form| form.1).or((slope == FLAT).then_some(operator))
}

/// `r in 0..rows` is two comparisons. `min` joins them, since it evaluates both as the range does.
fn spell_out_range(expr: &mut Expr, tracer: &Tracer) {
    let ExprKind::Contains { list, member } = &expr.kind else { return };
    let range = if let ListKind::Memo(_, inner) = &list.kind { inner } else { list };
    let ListKind::Range(low, high) = &range.kind else { return };
    let may_slope = |node| match node {
        Node::Expr(Expr { kind: ExprKind::Local(local), .. }) => {
            tracer.slopes.get(local).is_some_and(|slope| *slope != FLAT)
        }
        Node::Expr(&Expr { kind: ExprKind::Variable(id), .. }) => tracer.slope_of(id) != FLAT,
        Node::Expr(Expr { kind: ExprKind::Unary(Unary::Coordinate(_), _), .. }) => true,
        _ => false,
    };
    let nodes = || Node::Expr(member).descendants();
    if nodes().nth(MAX_COPIED_NODES).is_none() && nodes().any(may_slope) {
        let against = |comparison, end: &Expr| {
            let kind =
                ExprKind::Binary(Binary::Compare(comparison), member.clone(), end.clone().into());
            Box::new(Expr { kind, span: expr.span })
        };
        let (above, below) =
            (against(Comparison::GreaterOrEqual, low), against(Comparison::LessOrEqual, high));
        expr.kind = ExprKind::Binary(Binary::Min, above, below);
    }
}

/// Marks a number as telling one cell from another.
fn pin(expr: &mut Expr, slope: Slope) {
    match &mut expr.kind {
        _ if slope == FLAT => {}
        ExprKind::Unary(operator @ Unary::RelativeCoordinate(_), _) => {
            if let Unary::RelativeCoordinate(axis) = *operator {
                *operator = Unary::Coordinate(axis);
            }
        }
        _ => expr.kind = ExprKind::Unary(Unary::Absolute, expr.take()),
    }
}

fn unit(axis: Axis) -> Slope {
    AXES.map(|other| (other == axis).into())
}

fn minus(a: Slope, b: Slope) -> Slope {
    std::array::from_fn(|axis| a[axis] - b[axis])
}
