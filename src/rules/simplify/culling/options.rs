//! The params that turn rules on and off: those of type `bool`, and numbers that are 0 by default. A
//! stock that is only ever spent is as good as one, on a level that has none of it.

use crate::rules::walk::NodeMut;
use crate::rules::{
    Binary, Expr, ExprKind, Form, Frame, Id, Initial, Node, Rules, Scalar, Stmt, Value, VarId,
    Variable,
};

/// A bit for each of the first variables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    /// Those that are false or 0.
    off: u64,
    on: u64,
}

/// Those that some rule tests.
pub fn find(rules: &Rules) -> Vec<VarId> {
    let is_option = |&id: &VarId| {
        let Variable { is_param, form: Form::Single, element, start, .. } = &rules[id] else {
            return false;
        };
        let is_zero = matches!(start, Some(Frame { code: Initial::Value(it), .. }) if it.constant() == Some(0));
        let is_it = |node: Node| node.variable_read() == Some(id);
        let mut nodes = Node::of_play(rules).into_iter().flat_map(Node::descendants);
        match element {
            Scalar::Bool if *is_param => nodes.any(is_it),
            Scalar::Int if *is_param && is_zero || is_stock(id, rules) => {
                nodes.filter(|&it| compares(it)).flat_map(Node::children).any(is_it)
            }
            _ => false,
        }
    };
    (0..rules.variables.len().min(64)).map(VarId::from_index).filter(is_option).collect()
}

/// Whether a number that begins at 0 can get no other value.
fn is_stock(id: VarId, rules: &Rules) -> bool {
    let least = rules[id].values.as_ref().and_then(|it| it.code.range()?.0.constant());
    !rules[id].is_param
        && least == Some(0)
        && rules.survey.ceilings[id.index()].is_some_and(|it| it <= 0)
        && Stmt::all_in(&rules.start.code).all(|it| it.assigned() != Some(id))
}

fn compares(node: Node) -> bool {
    matches!(node, Node::Expr(Expr { kind: ExprKind::Binary(Binary::Compare(_), ..), .. }))
}

impl Options {
    /// As some variables have those params. A number that is not 0 is left as it is.
    pub fn of(rules: &Rules, params: &[VarId], variables: &[Vec<Value>]) -> Self {
        params.iter().fold(Self::default(), |all, &id| match variables[id.index()][..] {
            [0] => Self { off: all.off | 1 << id.index(), ..all },
            [_] if rules[id].element == Scalar::Bool => {
                Self { on: all.on | 1 << id.index(), ..all }
            }
            _ => all,
        })
    }

    /// Leaves out the stocks that some rules may still spend. That is an error, which only their tests
    /// keep in sight.
    pub fn unspent(self, rules: &Rules) -> Self {
        let spent = Stmt::of_play(rules).filter_map(Stmt::assigned).filter(|it| it.index() < 64);
        Self { off: spent.fold(self.off, |off, id| off & !(1 << id.index())), ..self }
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    pub fn iter(self) -> impl Iterator<Item = (VarId, Value)> {
        let settled = (0..64).filter(move |index| (self.off | self.on) >> index & 1 == 1);
        settled.map(move |index| (VarId::from_index(index), (self.on >> index & 1) as Value))
    }

    /// A number is written only into comparisons, where it can settle a test.
    pub fn write_into(self, rules: &mut Rules) {
        let are_bools: Vec<_> =
            rules.variables.iter().map(|it| it.element == Scalar::Bool).collect();
        let write = |node: NodeMut, is_compared: bool| {
            if let NodeMut::Expr(expr) = node
                && let ExprKind::Variable(id) = expr.kind
                && let Some((_, value)) = self.iter().find(|it| it.0 == id)
                && (is_compared || are_bools[id.index()])
            {
                expr.kind = ExprKind::Const(value);
            }
        };
        // A fence with a constant `blocks` would stop a `distance`.
        let gates: Vec<_> = rules.tiles.iter().map(|tile| tile.blocks.clone()).collect();
        for root in NodeMut::of_play(rules) {
            root.visit(&mut |node| match compares(node.shared()) {
                true => node.children().into_iter().for_each(|it| write(it, true)),
                false => write(node, false),
            });
        }
        if rules.topology.fenced {
            rules.tiles.iter_mut().zip(gates).for_each(|(tile, blocks)| tile.blocks = blocks);
        }
    }
}
