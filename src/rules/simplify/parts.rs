//! Finds the parts of a turn that hand no cell or piece on to each other.
//!
//! In `step you d; step guard guard.way` the second step goes the same way wherever `you` are, unless
//! the two meet. A mark between such parts lets an observer follow each from its own piece.

use foldhash::HashSet;

use crate::rules::{
    Binary, Binding, Block, Expr, ExprKind, KindId, KindSet, List, ListKind, LocalId, Node, Rules,
    Scalar, Stmt, StmtKind, Survey, Target, Unary, VarId,
};

/// Statements in a row, at the top of a move or of `after move`.
struct Part<'a> {
    statements: &'a [Stmt],
    /// `None` for `after move`.
    rule: Option<usize>,
    /// Whether it reads something that the player chose.
    is_steered: bool,
    /// Whether it goes on from a cell or a piece of the move's binder.
    is_bound: bool,
}

/// The kind that the player walks about, and what changes beside it in the same turns.
pub fn find_company(rules: &Rules, survey: &mut Survey) {
    let adds = nodes(&rules.after_move.code).filter_map(|node| match node {
        Node::Stmt(&Stmt { kind: StmtKind::Add { kind, .. }, .. }) => Some(kind),
        _ => None,
    });
    // A variable or an `add` could hand a piece on unseen. Layers follow no run that adds one, and can
    // do without that in `after move`.
    if !(survey.held | survey.added.without(adds.collect())).is_empty() {
        return;
    }
    let parts = parts_of_turns(rules);
    let Some(lead) = lead(&parts).filter(|&it| !survey.added.contains(it)) else { return };
    survey.company |= survey.added;
    let is_beside_lead = |part: &&Part| {
        let leads = |other: &Part| other.rule == part.rule && other.driven().contains(lead);
        !part.is_bound
            && !part.driven().contains(lead)
            && (part.rule.is_none() || !part.names(lead) && parts.iter().any(leads))
    };
    for part in parts.iter().filter(is_beside_lead) {
        survey.company |= part.driven().without(part.met_by(lead));
        if !part.names(lead) && !part.is_steered {
            survey.clockwork.extend(part.nodes().filter_map(assigned_variable));
            survey.ticking |= part.nodes().flat_map(assigned_kinds).collect();
        }
    }
    // What carries or shoves the lead on its way goes by itself all the same.
    for part in parts.iter().filter(|it| it.rule.is_none() && it.driven().contains(lead)) {
        let others =
            Stmt::all_in(part.statements).filter_map(Stmt::driven).filter(|it| !it.contains(lead));
        survey.company |=
            others.fold(KindSet::EMPTY, |all, it| all | it).without(part.met_by(lead));
    }
    survey.lead = Some(lead);
}

/// Whether anything but the lead has a cell to follow.
pub fn are_worth_marking(rules: &Rules, survey: &Survey) -> bool {
    let holds_cells = |&variable: &VarId| rules[variable].element == Scalar::Cell;
    let nodes = || Node::of_play(rules).into_iter().flat_map(Node::descendants);
    (!(survey.company | survey.ticking).is_empty()
        || survey.clockwork.iter().any(holds_cells)
        || survey.lead.is_some_and(|lead| nodes().any(|node| scans_for(lead, node, survey))))
        && !chooses_place(&rules.after_move.code)
}

/// Whether it goes through some cells, fixtures or entries of an array, such as cameras, to see if one
/// reaches the lead.
fn scans_for(lead: KindId, node: Node, survey: &Survey) -> bool {
    let (Node::Expr(Expr { kind: ExprKind::Fold { binder, .. }, .. })
    | Node::List(List { kind: ListKind::Comprehension(binder), .. })
    | Node::Stmt(Stmt { kind: StmtKind::For { binder, .. }, .. })) = node
    else {
        return false;
    };
    let stays_put = |Binding { set, .. }: &Binding| match set.kind {
        ListKind::Pieces(kinds) => kinds.without(survey.fixtures).is_empty(),
        _ => set.is_long(),
    };
    binder.iter().any(stays_put) && node.descendants().any(|it| is_set_of(lead, it))
}

/// Puts a mark before each part.
pub fn mark(rules: &mut Rules) {
    rules.moves.iter_mut().for_each(|rule| mark_block(&rule.binder, &mut rule.body));
    mark_block(&[], &mut rules.after_move.code);
}

fn mark_block(binder: &[Binding], block: &mut Block) {
    let starts = starts(binder, block);
    for (index, &start) in starts.iter().enumerate().rev() {
        let is_alone = starts.get(index + 1).unwrap_or(&block.len()) - start == 1;
        if let StmtKind::If { then, otherwise, .. } = &mut block[start].kind
            && is_alone
        {
            mark_block(&[], then);
            mark_block(&[], otherwise);
        }
        block.insert(start, Stmt { kind: StmtKind::Afresh, span: block[start].span });
    }
}

fn parts_of_turns(rules: &Rules) -> Vec<Part<'_>> {
    let moves = rules.moves.iter().enumerate();
    let blocks = moves.map(|(index, rule)| (Some(index), rule.binder.as_slice(), &rule.body));
    let mut parts = Vec::new();
    for (rule, binder, block) in blocks.chain([(None, &[][..], &rules.after_move.code)]) {
        let mut starts = starts(binder, block);
        starts.push(block.len());
        for ends in starts.windows(2) {
            let statements = &block[ends[0]..ends[1]];
            let is_chosen = |local| binder.iter().any(|binding| binding.local == local);
            let is_steered = nodes(statements).filter_map(Node::local_used).any(is_chosen);
            parts.push(Part { statements, rule, is_steered, is_bound: false });
        }
        if starts[0] > 0 {
            parts.push(Part {
                statements: &block[..starts[0]],
                rule,
                is_steered: true,
                is_bound: true,
            });
        }
    }
    parts
}

/// The one kind that a move drives, most plainly at the player's bidding.
fn lead(parts: &[Part]) -> Option<KindId> {
    let has_fixed_direction = |node| matches!(node, Node::Stmt(Stmt { kind: StmtKind::Step { direction, .. }, .. }) if direction.constant().is_some());
    let driving = parts.iter().filter(|part| part.rule.is_some() && !part.driven().is_empty());
    let part = driving.min_by_key(|it| (!it.is_steered, !it.nodes().any(has_fixed_direction)))?;
    let mut kinds = part.driven().iter();
    kinds.next().filter(|_| kinds.next().is_none())
}

impl Part<'_> {
    fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        nodes(self.statements)
    }

    fn driven(&self) -> KindSet {
        let driven = self.nodes().filter_map(|node| match node {
            Node::Stmt(statement) => statement.driven(),
            _ => None,
        });
        driven.fold(KindSet::EMPTY, |all, kinds| all | kinds)
    }

    fn names(&self, kind: KindId) -> bool {
        self.nodes().any(|node| is_set_of(kind, node))
    }

    /// The kinds whose pieces it finds only at or beside the lead. Those are pushed, like boxes.
    fn met_by(&self, lead: KindId) -> KindSet {
        let (mut met, mut sought) = (KindSet::EMPTY, KindSet::EMPTY);
        for node in self.nodes() {
            let Node::List(list) = node else { continue };
            match &list.kind {
                ListKind::PiecesOn(kinds, cells)
                    if Node::List(cells).descendants().any(|it| is_set_of(lead, it)) =>
                {
                    met |= *kinds
                }
                ListKind::Pieces(kinds) => sought |= *kinds,
                _ => {}
            }
        }
        met.without(sought)
    }
}

fn is_set_of(kind: KindId, node: Node) -> bool {
    matches!(node, Node::List(List { element: Scalar::Piece(kinds), .. }) if kinds.contains(kind))
}

/// The statements from which on no cell, piece or coordinate in an earlier local is used.
fn starts(binder: &[Binding], block: &[Stmt]) -> Vec<usize> {
    if chooses_place(block) {
        return Vec::new();
    }
    let last_use = |local| {
        let uses = |statement| Node::Stmt(statement).descendants().filter_map(Node::local_used);
        block.iter().rposition(|statement| uses(statement).any(|used| used == local))
    };
    let assigned: HashSet<_> = nodes(block).filter_map(Node::assigned_local).collect();
    let mut carriers: Vec<_> = binder.iter().filter(|it| is_place(it)).map(|it| it.local).collect();
    let mut carried_to = carriers.iter().filter_map(|&local| last_use(local)).max();
    let mut starts = Vec::new();
    for (index, statement) in block.iter().enumerate() {
        starts.extend(carried_to.is_none_or(|last| last < index).then_some(index));
        let carrier = match &statement.kind {
            StmtKind::Let { local, value } => {
                (assigned.contains(local) || !is_plain(value, &carriers)).then_some(*local)
            }
            StmtKind::LetList { local, .. } => Some(*local),
            _ => None,
        };
        carriers.extend(carrier);
        carried_to = carried_to.max(carrier.and_then(last_use));
    }
    starts
}

fn is_place(binding: &Binding) -> bool {
    matches!(binding.set.element, Scalar::Cell | Scalar::Piece(_))
}

/// A later run of a move is given the next value of such a choice without a look at its set.
fn chooses_place(block: &[Stmt]) -> bool {
    nodes(block).any(|node| matches!(node, Node::Stmt(Stmt { kind: StmtKind::Choose(binder), .. }) if binder.iter().any(is_place)))
}

/// Whether it is surely no cell, piece or coordinate, given the locals that may be.
fn is_plain(value: &Expr, carriers: &[LocalId]) -> bool {
    match &value.kind {
        ExprKind::Const(_) => true,
        ExprKind::Local(local) => !carriers.contains(local),
        ExprKind::Unary(Unary::Reverse | Unary::Clockwise | Unary::Negate, inner) => {
            is_plain(inner, carriers)
        }
        ExprKind::Binary(Binary::Combine | Binary::Scale, a, b)
        | ExprKind::If { then: a, otherwise: b, .. } => {
            is_plain(a, carriers) && is_plain(b, carriers)
        }
        _ => false,
    }
}

fn nodes(statements: &[Stmt]) -> impl Iterator<Item = Node<'_>> {
    statements.iter().map(Node::Stmt).flat_map(Node::descendants)
}

fn assigned_variable(node: Node) -> Option<VarId> {
    if let Node::Stmt(statement) = node { statement.assigned() } else { None }
}

/// Those whose `with` variable a statement assigns.
fn assigned_kinds(node: Node<'_>) -> impl Iterator<Item = KindId> {
    let ids = match node {
        Node::Stmt(Stmt {
            kind: StmtKind::Assign { target: Target::Field(field), .. }, ..
        }) => &field.ids[..],
        _ => &[],
    };
    ids.iter().map(|&(kind, _)| kind)
}
