//! The file's `estimate`, with the term of each piece worked out once for each of its places.

use super::locator::Locator;
use super::rows::Rows;
use crate::compile::{Layout, Pose};
use crate::eval::{Machine, Plain};
use crate::rules::{Id, SplitEstimate, Value};

pub struct Terms<'a> {
    layout: &'a Layout<'a>,
    estimate: &'a SplitEstimate,
    pieces: Locator,
    /// By place, as the rows number them.
    terms: Vec<i32>,
    machine: Machine<'a, Plain>,
    locals: Vec<Value>,
}

impl<'a> Terms<'a> {
    /// `None` if some term is a fault or too large, which is then left for the evaluator to meet.
    pub fn new(layout: &'a Layout<'a>, rows: &Rows) -> Option<Self> {
        let estimate = layout.level.rules.survey.split_estimate.as_ref()?;
        let is_summed = |group: usize| estimate.kinds.contains(layout.groups[group].class.kind);
        let mut machine = layout.machine(Plain::default());
        let (mut terms, mut locals) = (vec![0], vec![0; estimate.locals as usize]);
        for (number, group) in layout.groups.iter().enumerate() {
            let id = group.class.members[0];
            locals[estimate.piece.index()] = id as Value;
            for pose in group.places.poses() {
                terms.push(if pose == Pose::GONE || !is_summed(number) {
                    0
                } else {
                    machine.refresh();
                    group.class.put_in_pose(&mut machine.state.pieces[id], pose);
                    let term = machine.evaluate_in(estimate.locals, &locals, &estimate.term);
                    term.ok()?.try_into().ok()?
                });
            }
        }
        let pieces = rows.locator(layout, is_summed);
        Some(Self { layout, estimate, pieces, terms, machine, locals })
    }

    /// `None` for a fault.
    #[inline]
    pub fn estimate(&mut self, state: &[u64]) -> Option<u64> {
        let (SplitEstimate { total, rest, locals, .. }, mut sum) = (self.estimate, 0);
        self.pieces.for_each::<0>(state, |place| sum += Value::from(self.terms[place]));
        if !rest.is_local(*total) {
            self.locals[total.index()] = sum;
            self.machine.refresh();
            self.layout.unpack_context(state, &mut self.machine.state);
            sum = self.machine.evaluate_in(*locals, &self.locals, rest).ok()?;
        }
        Some(sum.max(0) as u64)
    }
}
