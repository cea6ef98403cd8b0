//! Which parts of a state some rules can read or change.

use super::Survey;
use crate::rules::{
    Event, Expr, ExprKind, KindSet, List, ListKind, MeterSet, Node, Rules, Stmt, StmtKind, TileSet,
    Unary, VarId,
};

#[derive(Clone, Debug, Default)]
pub struct Sight {
    pub kinds: KindSet,
    pub variables: Vec<VarId>,
    pub meters: MeterSet,
    /// The sets of tiles that cells are tested against, or `None` if any change of tile may show.
    pub tiles: Option<Vec<TileSet>>,
}

impl Sight {
    pub const NOTHING: Self = Self {
        kinds: KindSet::EMPTY,
        variables: Vec::new(),
        meters: MeterSet::EMPTY,
        tiles: Some(Vec::new()),
    };

    /// Of some code, with all that it can set off.
    pub fn of<'r>(rules: &'r Rules, roots: Vec<Node<'r>>) -> Self {
        let survey = &rules.survey;
        let (roots, movers) = with_consequences(rules, roots);
        let mut sight = Self { tiles: movers.is_empty().then(Vec::new), ..Self::default() };
        let solids = rules.kinds_where(|kind| !kind.passable);
        for mover in movers.iter() {
            sight.kinds |= KindSet::of(mover)
                | survey.listeners(Event::Enter, mover)
                | survey.listeners(Event::Leave, mover)
                | if solids.contains(mover) { solids } else { KindSet::EMPTY };
        }
        for root in roots {
            sight.kinds |= root.kinds_sought();
            root.descendants().for_each(|node| sight.note(survey, node));
        }
        sight
    }

    fn note(&mut self, survey: &Survey, node: Node) {
        match node {
            Node::Expr(&Expr { kind: ExprKind::Meter(id), .. }) => self.meters |= MeterSet::of(id),
            _ if let Some(id) = node.variable_read() => {
                self.variables.push(id);
                self.kinds |= survey.fetched;
            }
            Node::List(&List { kind: ListKind::Tiles(tiles), .. }) => {
                self.tiles.iter_mut().for_each(|all| all.push(tiles))
            }
            Node::Expr(Expr { kind: ExprKind::Unary(Unary::CellGlyph, _), .. })
            | Node::Stmt(Stmt { kind: StmtKind::SetTile { .. }, .. }) => self.tiles = None,
            Node::Stmt(statement) => self.variables.extend(statement.assigned()),
            _ => {}
        }
    }
}

/// Every node of some code, and of all that it can set off.
pub fn all_set_off<'r>(rules: &'r Rules, roots: Vec<Node<'r>>) -> Vec<Node<'r>> {
    with_consequences(rules, roots).0.into_iter().flat_map(Node::descendants).collect()
}

/// Adds to some code the traits that its steps can bring into play. Gives the kinds that may step too.
fn with_consequences<'r>(rules: &'r Rules, mut roots: Vec<Node<'r>>) -> (Vec<Node<'r>>, KindSet) {
    let (mut movers, mut seen) = (KindSet::EMPTY, 0);
    while seen < roots.len() {
        let nodes = roots[seen..].iter().flat_map(|root| root.descendants());
        let before = movers;
        movers = nodes.fold(movers, |all, node| all | set_going(rules, node));
        seen = roots.len();
        if before.is_empty() && !movers.is_empty() {
            let tests = rules.tiles_and_outside().flat_map(|it| it.blocks.iter().chain(&it.turns));
            roots.extend(tests.map(|test| Node::Expr(&test.code)));
        }
        let is_new = |by: KindSet| (by & before).is_empty() && !(by & movers).is_empty();
        let triggers = rules.triggers().filter(|trigger| is_new(trigger.by));
        roots.extend(triggers.flat_map(|trigger| Node::of_block(&trigger.body.code)));
    }
    (roots, movers)
}

fn set_going(rules: &Rules, node: Node) -> KindSet {
    match node {
        Node::Expr(Expr { kind: ExprKind::Blocked { .. }, .. }) => rules.kinds_where(|_| true),
        Node::Stmt(Stmt { kind: StmtKind::Place { .. }, .. }) => KindSet::EMPTY,
        Node::Stmt(statement) => statement.driven().unwrap_or_default(),
        _ => KindSet::EMPTY,
    }
}
