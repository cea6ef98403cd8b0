//! Probes `win when` for what it rules out: places of a piece, and values of a stored field.

use super::assumptions::Purpose;
use super::fact::{ClassId, Fact};
use super::needs::Needs;
use super::probe::Probe;
use crate::compile::{Layout, Pose, StoredVariable};
use crate::rules::{Expr, Frame, Id, KindId, KindSet, List, ListKind, Node, VarId};

/// A condition that can go more ways than this is taken to rule out nothing.
const MAX_RUNS: usize = 1 << 10;
/// Nor are the members of a set, past this many.
const MAX_MEMBERS: u64 = 1 << 12;

/// A `win when`, as conditions that must all hold, each with the kinds of piece that it mentions.
pub struct Goal<'a> {
    locals: u32,
    parts: Vec<(&'a Expr, KindSet)>,
    /// What those that mention no piece need of the stored fields.
    pub needs: Needs,
}

impl<'a> Goal<'a> {
    /// Leaves out any that the level alone makes false.
    pub fn all_of(layout: &Layout<'a>, probe: &mut Probe<'a>) -> Vec<Self> {
        layout
            .level
            .rules
            .state_conditions()
            .goals
            .iter()
            .filter_map(|it| Self::new(it, probe))
            .collect()
    }

    fn new(condition: &'a Frame<Expr>, probe: &mut Probe<'a>) -> Option<Self> {
        let parts = condition
            .code
            .conjuncts()
            .into_iter()
            .map(|part| (part, Node::Expr(part).kinds_sought()));
        let goal =
            Self { locals: condition.locals, parts: parts.collect(), needs: Needs::default() };
        Some(Self { needs: goal.find_needs(probe)?, ..goal })
    }

    /// Whether it may hold while a piece, of this kind and class, has a pose.
    pub fn may_hold(&self, probe: &mut Probe<'a>, kind: KindId, piece: (ClassId, Pose)) -> bool {
        let mut relevant = self.parts.iter().filter(|(_, kinds)| kinds.contains(kind));
        relevant.all(|&(part, _)| {
            probe.focus(Purpose::Condition, Some(piece));
            !self.goes_through(probe, part, |_| false)
        })
    }

    /// `None` if no state meets them.
    fn find_needs(&self, probe: &mut Probe<'a>) -> Option<Needs> {
        let mut relevant = self.parts.iter().filter(|(_, kinds)| kinds.is_empty());
        relevant.try_fold(Needs::default(), |all, &(part, _)| {
            probe.focus(Purpose::Condition, None);
            let mut ways = Vec::new();
            let is_complete = self.goes_through(probe, part, |probe| {
                ways.push(Needs::of(probe.facts()));
                true
            });
            match is_complete {
                true => (!ways.is_empty()).then(|| all.and(Needs::any_of(ways))),
                false => Some(all.and(self.barred_members(probe, part))),
            }
        })
    }

    /// The members of sets that each make a condition false, whatever else the sets hold.
    fn barred_members(&self, probe: &mut Probe<'a>, part: &'a Expr) -> Needs {
        let (layout, mut barred) = (probe.machine.observer.layout, Vec::new());
        let mentions = |set| {
            Node::Expr(part).descendants().any(
                |node| matches!(node, Node::List(&List { kind: ListKind::Variable(it), .. }) if it == set),
            )
        };
        for (index, stored) in layout.variables.iter().enumerate() {
            let (set, domain) = (VarId::from_index(index), &layout.domains[index]);
            if let Some(StoredVariable::Members(flags)) = stored
                && layout.level.rules.is_changing_set(set)
                && mentions(set)
            {
                for index in 0..domain.len().min(MAX_MEMBERS) {
                    probe.suppose_member(set, domain.value(index), flags.bit(index));
                    if self.goes_through(probe, part, |_| false) {
                        barred.push(Fact::Field { bits: flags.bit(index), value: 0 });
                    }
                }
            }
        }
        Needs::of(barred.into_iter())
    }

    /// Visits each way for a condition to be other than false, until `visit` returns false. Says
    /// whether it went through all of them.
    fn goes_through(
        &self,
        probe: &mut Probe<'a>,
        part: &'a Expr,
        mut visit: impl FnMut(&Probe) -> bool,
    ) -> bool {
        for _ in 0..MAX_RUNS {
            if probe.is_spent() {
                break;
            }
            let ran = probe.run(|machine| machine.evaluate_in(self.locals, &[], part));
            if ran != Ok(Ok(0)) && !visit(probe) {
                return false;
            }
            if !probe.backtrack() {
                return true;
            }
        }
        false
    }
}
