//! Remembers the verdicts of `lose when`, by the part of a state that it can see.
//!
//! A condition on the boxes alone is then evaluated once for all the places of the porter.

use foldhash::HashMap;

use crate::compile::bits::Allocator;
use crate::compile::{Group, Layout};
use crate::rules::{Expr, ExprKind, Frame, KindSet, ListKind, Node, Scalar, Unary};

/// A larger state is not remembered.
const WORDS: usize = 2;
/// Past this many verdicts all are forgotten, since the search has mostly left them behind.
const MAX_VERDICTS: usize = 7 << 13;

type Seen = [u64; WORDS];

pub struct Losses {
    visible: Seen,
    verdicts: HashMap<Seen, bool>,
}

impl Losses {
    /// `None` unless some of the state is out of the conditions' sight.
    pub fn new(layout: &Layout, conditions: &[Frame<Expr>]) -> Option<Self> {
        if conditions.is_empty() || layout.words() > WORDS {
            return None;
        }
        let (mut named, mut reads_context) = (KindSet::EMPTY, false);
        for node in conditions.iter().flat_map(|it| Node::Expr(&it.code).descendants()) {
            match node {
                // A deadline reads more of a meter than a state holds, and anything can be in the way.
                Node::Expr(Expr {
                    kind: ExprKind::Meter(_) | ExprKind::Blocked { .. }, ..
                }) => {
                    return None;
                }
                Node::List(list) => {
                    if let Scalar::Piece(kinds) = list.element {
                        named |= kinds;
                    }
                    reads_context |= matches!(list.kind, ListKind::Variable(_) | ListKind::Tiles(_))
                }
                Node::Expr(expr) => {
                    reads_context |= matches!(
                        expr.kind,
                        ExprKind::Variable(_)
                            | ExprKind::Field(_)
                            | ExprKind::Unary(Unary::CellGlyph, _)
                    )
                }
                Node::Stmt(_) => {}
            }
        }
        if reads_context {
            named |= layout.level.rules.survey.fetched;
        }
        let mut visible = [u64::MAX; WORDS];
        let mut hide = |(word, mask): (usize, u64)| visible[word] &= !mask;
        if !reads_context {
            Allocator::default().flags(layout.context_bits).parts().for_each(&mut hide);
        }
        let movers = layout.fixtures_and_movers().1.iter();
        let unnamed = movers.filter(|group| !named.contains(group.class.kind));
        unnamed.flat_map(Group::parts).for_each(hide);
        (visible != [u64::MAX; WORDS]).then(|| Self { visible, verdicts: HashMap::default() })
    }

    /// Whether a state is lost. `judge` is asked only if no state like it is remembered.
    #[inline]
    pub fn is_lost<E>(
        &mut self,
        state: &[u64],
        judge: impl FnOnce() -> Result<bool, E>,
    ) -> Result<bool, E> {
        let seen = std::array::from_fn(|word| state.get(word).unwrap_or(&0) & self.visible[word]);
        if let Some(&is_lost) = self.verdicts.get(&seen) {
            return Ok(is_lost);
        }
        if self.verdicts.len() == MAX_VERDICTS {
            self.verdicts.clear();
        }
        let is_lost = judge()?;
        self.verdicts.insert(seen, is_lost);
        Ok(is_lost)
    }

    pub fn bytes(&self) -> usize {
        self.verdicts.capacity() * size_of::<(Seen, bool)>()
    }
}
