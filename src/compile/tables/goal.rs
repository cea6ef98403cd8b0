//! Probes `win when` for what it rules out: places of a piece, and values of a stored field.

use super::assumptions::{Assumptions, Purpose};
use super::fact::{ClassId, Fact};
use super::needs::Needs;
use super::probe::Probe;
use crate::compile::{Layout, Pose, StoredVariable};
use crate::eval::{Machine, Run};
use crate::rules::{Binding, Expr, ExprKind, Fold, Frame, Id, KindId, KindSet, List, ListKind};
use crate::rules::{Node, Value, VarId};

/// A condition that can go more ways than this is taken to rule out nothing.
const MAX_RUNS: usize = 1 << 10;
/// Nor are the members of a set, past this many.
const MAX_MEMBERS: u64 = 1 << 12;

/// A `win when`, as conditions that must all hold, each with the kinds of piece that it mentions.
pub struct Goal<'a> {
    pub locals: u32,
    pub parts: Vec<(&'a Expr, KindSet)>,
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
            !goes_through(probe, self.value_of(part), |_| false)
        })
    }

    /// `None` if no state meets them.
    fn find_needs(&self, probe: &mut Probe<'a>) -> Option<Needs> {
        let mut relevant = self.parts.iter().filter(|(_, kinds)| kinds.is_empty());
        relevant.try_fold(Needs::default(), |all, &(part, _)| {
            Some(all.and(match needs_of(probe, self.value_of(part)) {
                Probed::Needs(needs) => needs,
                Probed::Never => return None,
                Probed::TooManyWays => {
                    self.needs_of_each(probe, part).and(self.barred_members(probe, part))
                }
            }))
        })
    }

    fn value_of(&self, part: &'a Expr) -> impl Condition<'a> + use<'a> {
        let locals = self.locals;
        move |machine| machine.evaluate_in(locals, &[], part)
    }

    /// What an `all` over a fixed set needs for each member by itself, as for each element of an array.
    fn needs_of_each(&self, probe: &mut Probe<'a>, part: &'a Expr) -> Needs {
        let ExprKind::Fold { fold: Fold::All, binder, body } = &part.kind else {
            return Needs::default();
        };
        let [Binding { local, set, filter }] = &binder[..] else { return Needs::default() };
        probe.focus(Purpose::Condition, None);
        let members = probe.run(|machine| machine.members_in(self.locals, &[], set));
        let is_fixed = probe.facts().next().is_none();
        let members = members.into_iter().flatten().flatten().filter(|_| is_fixed);
        members.take(MAX_MEMBERS as usize).fold(Needs::default(), |all, member| {
            let locals = vec![member; local.index() + 1];
            let holds = |machine: &mut ProbedMachine<'a>| {
                let mut value = |code| machine.evaluate_in(self.locals, &locals, code);
                if filter.as_ref().map_or(Ok(1), &mut value)? == 0 { Ok(1) } else { value(body) }
            };
            match needs_of(probe, holds) {
                Probed::Needs(needs) => all.and(needs),
                Probed::Never | Probed::TooManyWays => all,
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
                    if goes_through(probe, self.value_of(part), |_| false) {
                        barred.push(Fact::Field { bits: flags.bit(index), value: 0 });
                    }
                }
            }
        }
        Needs::of(barred.into_iter())
    }
}

pub type ProbedMachine<'a> = Machine<'a, Assumptions<'a>>;

/// Gives 0 for false.
trait Condition<'a>: Fn(&mut ProbedMachine<'a>) -> Run<Value> {}

impl<'a, F: Fn(&mut ProbedMachine<'a>) -> Run<Value>> Condition<'a> for F {}

enum Probed {
    Needs(Needs),
    /// No state meets the condition.
    Never,
    TooManyWays,
}

fn needs_of<'a>(probe: &mut Probe<'a>, condition: impl Condition<'a>) -> Probed {
    probe.focus(Purpose::Condition, None);
    let mut ways = Vec::new();
    let is_complete = goes_through(probe, condition, |probe| {
        ways.push(Needs::of(probe.facts()));
        true
    });
    match is_complete {
        true if ways.is_empty() => Probed::Never,
        true => Probed::Needs(Needs::any_of(ways)),
        false => Probed::TooManyWays,
    }
}

/// Visits each way for a condition to be other than false, until `visit` returns false. Says whether
/// it went through all of them.
fn goes_through<'a>(
    probe: &mut Probe<'a>,
    condition: impl Condition<'a>,
    mut visit: impl FnMut(&Probe) -> bool,
) -> bool {
    for _ in 0..MAX_RUNS {
        if probe.is_spent() {
            break;
        }
        if probe.run(&condition) != Ok(Ok(0)) && !visit(probe) {
            return false;
        }
        if !probe.backtrack() {
            return true;
        }
    }
    false
}
