//! The file's `estimate`, with each term worked out once: that of a piece for each of its places,
//! or that of an array's element for each of its values.

use super::locator::Locator;
use super::rows::Rows;
use crate::compile::bits::Bits;
use crate::compile::{Layout, Pose, StoredVariable};
use crate::eval::{Machine, Plain};
use crate::rules::{Id, KindSet, List, SplitEstimate, Summed, Value, VarId};

/// An array with more elements times values than this is left to the evaluator.
const MAX_ELEMENT_TERMS: u64 = 1 << 14;

pub struct Terms<'a> {
    layout: &'a Layout<'a>,
    estimate: &'a SplitEstimate,
    /// Reads off a state the numbers of the terms to add up.
    locator: Locator,
    terms: Vec<i32>,
    machine: Machine<'a, Plain>,
    locals: Vec<Value>,
}

impl<'a> Terms<'a> {
    /// `None` if some term is a fault or too large, which is then left for the evaluator to meet.
    pub fn new(layout: &'a Layout<'a>, rows: &Rows) -> Option<Self> {
        let estimate = layout.level.rules.survey.split_estimate.as_ref()?;
        let mut terms = Self {
            layout,
            estimate,
            locator: Locator::default(),
            terms: Vec::new(),
            machine: layout.machine(Plain::default()),
            locals: vec![0; estimate.locals as usize],
        };
        terms.locator = match &estimate.summed {
            Summed::Pieces(kinds) => terms.add_pieces(*kinds, rows)?,
            Summed::Elements { array, indexes } => terms.add_elements(*array, indexes)?,
        };
        Some(terms)
    }

    /// By place, as the rows number them.
    fn add_pieces(&mut self, kinds: KindSet, rows: &Rows) -> Option<Locator> {
        let groups = &self.layout.groups;
        let is_summed = |group: usize| kinds.contains(groups[group].class.kind);
        self.terms.push(0);
        for (number, group) in groups.iter().enumerate() {
            let id = group.class.members[0];
            for pose in group.places.poses() {
                if pose == Pose::GONE || !is_summed(number) {
                    self.terms.push(0);
                } else {
                    group.class.put_in_pose(&mut self.machine.state.pieces[id], pose);
                    self.add_term(id as Value)?;
                }
            }
        }
        Some(rows.locator(self.layout, is_summed))
    }

    fn add_elements(&mut self, array: VarId, indexes: &'a List) -> Option<Locator> {
        let layout = self.layout;
        let Some(StoredVariable::Values(fields)) = &layout.variables[array.index()] else {
            return None;
        };
        let domain = &layout.level.domains.variables[array.index()];
        (domain.len().saturating_mul(fields.len() as u64) <= MAX_ELEMENT_TERMS).then_some(())?;
        let mut located = Vec::<(Bits, usize)>::new();
        for index in self.machine.members_in(self.estimate.locals, &[], indexes).ok()? {
            located.push((*fields.get(usize::try_from(index).ok()?)?, self.terms.len()));
            for value in (0..domain.len()).map(|number| domain.value(number)) {
                self.machine.state.variables[array.index()][index as usize] = value;
                self.add_term(index)?;
            }
        }
        Some(Locator::of_fields(located))
    }

    fn add_term(&mut self, member: Value) -> Option<()> {
        let SplitEstimate { locals, term, .. } = self.estimate;
        self.locals[self.estimate.member.index()] = member;
        self.machine.refresh();
        self.terms
            .push(self.machine.evaluate_in(*locals, &self.locals, term).ok()?.try_into().ok()?);
        Some(())
    }

    /// `None` for a fault.
    #[inline]
    pub fn estimate(&mut self, state: &[u64]) -> Option<u64> {
        let (SplitEstimate { total, rest, locals, .. }, mut sum) = (self.estimate, 0);
        self.locator.for_each::<0>(state, |number| sum += Value::from(self.terms[number]));
        if !rest.is_local(*total) {
            self.locals[total.index()] = sum;
            self.machine.refresh();
            self.layout.unpack_context(state, &mut self.machine.state);
            sum = self.machine.evaluate_in(*locals, &self.locals, rest).ok()?;
        }
        Some(sum.max(0) as u64)
    }
}
