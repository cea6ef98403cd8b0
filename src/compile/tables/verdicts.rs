//! Remembers the verdicts of `lose when` and `win when`, by the part of a state that they can see.
//!
//! A condition on the boxes alone is then evaluated once for all the places of the porter.

use foldhash::HashMap;

use crate::compile::{Layout, StoredVariable};
use crate::eval::Outcome;
use crate::rules::{Expr, ExprKind, Frame, Id, KindSet, List, ListKind, Node, Unary};

/// A larger state is not remembered.
const WORDS: usize = 2;
/// Past this many verdicts all are forgotten, since the search has mostly left them behind.
const MAX_VERDICTS: usize = 7 << 13;

type Seen = [u64; WORDS];

pub struct Verdicts {
    visible: Seen,
    verdicts: HashMap<Seen, Outcome>,
}

impl Verdicts {
    /// `None` unless some of the state is out of the conditions' sight.
    pub fn new(layout: &Layout, conditions: &[&Frame<Expr>]) -> Option<Self> {
        if conditions.is_empty() || layout.words() > WORDS {
            return None;
        }
        let hidden = hidden_bits(layout, conditions)?;
        let visible = hidden.map(|bits| !bits);
        (hidden != [0; WORDS]).then(|| Self { visible, verdicts: HashMap::default() })
    }

    /// `judge` is asked only if no state like it is remembered.
    #[inline]
    pub fn on<E>(
        &mut self,
        state: &[u64],
        judge: impl FnOnce() -> Result<Outcome, E>,
    ) -> Result<Outcome, E> {
        let seen = std::array::from_fn(|word| state.get(word).unwrap_or(&0) & self.visible[word]);
        if let Some(&outcome) = self.verdicts.get(&seen) {
            return Ok(outcome);
        }
        if self.verdicts.len() == MAX_VERDICTS {
            self.verdicts.clear();
        }
        let outcome = judge()?;
        self.verdicts.insert(seen, outcome);
        Ok(outcome)
    }

    pub fn bytes(&self) -> usize {
        self.verdicts.capacity() * size_of::<(Seen, Outcome)>()
    }
}

/// The bits of a state that conditions cannot see, or `None` if they can see more than the state.
fn hidden_bits(layout: &Layout, conditions: &[&Frame<Expr>]) -> Option<Seen> {
    let roots = || conditions.iter().map(|it| Node::Expr(&it.code));
    let mut sought = roots().fold(KindSet::EMPTY, |all, root| all | root.kinds_sought());
    let mut variables: Vec<_> = layout.variables.iter().map(Option::as_ref).collect();
    let mut sites: Vec<_> = layout.terrain.iter().collect();
    let mut meters: Vec<_> = layout.meters.iter().collect();
    for node in roots().flat_map(Node::descendants) {
        match node {
            // A deadline reads more of a meter than a state holds, and anything can be in the way.
            Node::Expr(Expr {
                kind: ExprKind::Threshold(_) | ExprKind::Blocked { .. }, ..
            }) => {
                return None;
            }
            Node::Expr(Expr { kind: ExprKind::Meter(id), .. }) => {
                meters.retain(|it| it.meter != *id)
            }
            Node::Expr(Expr { kind: ExprKind::Variable(id), .. })
            | Node::List(List { kind: ListKind::Variable(id), .. }) => {
                variables[id.index()] = None;
                sought |= layout.level.rules.survey.fetched;
            }
            Node::List(List { kind: ListKind::Tiles(tiles), .. }) => {
                sites.retain(|site| !site.straddles(*tiles))
            }
            Node::Expr(Expr { kind: ExprKind::Unary(Unary::CellGlyph, _), .. }) => sites.clear(),
            _ => {}
        }
    }
    let mut hidden = [0; WORDS];
    let mut hide = |(word, mask): (usize, u64)| hidden[word] |= mask;
    let mut fields: Vec<_> = sites.iter().map(|site| site.bits).collect();
    fields.extend(meters.iter().map(|meter| meter.bits));
    for stored in variables.into_iter().flatten() {
        match stored {
            StoredVariable::Values(own) => fields.extend(own),
            StoredVariable::Members(flags) => flags.parts().for_each(&mut hide),
        }
    }
    for group in layout.groups.iter().filter(|group| !sought.contains(group.class.kind)) {
        fields.extend(&group.class.fields);
        group.parts().for_each(&mut hide);
    }
    fields.into_iter().for_each(|bits| hide((bits.word, bits.mask)));
    Some(hidden)
}
