//! The file's `estimate`, with each term worked out once: that of a piece for each of its places,
//! or that of an array's element for each of its values.

use smallvec::{SmallVec, smallvec};

use super::locator::Locator;
use super::rows::Rows;
use crate::compile::bits::Bits;
use crate::compile::{Layout, Pose, StoredVariable};
use crate::eval::{Halt, Machine, Observer, Part, Plain, Run};
use crate::rules::{Id, KindSet, List, SplitEstimate, Summed, Value, VarId};
use crate::world::State;

/// A sum with more members times values than this is left to the evaluator.
const MAX_ELEMENT_TERMS: u64 = 1 << 14;
/// So is one whose terms take more work than this in all, beyond a little for each.
const MAX_WORK: i64 = 1 << 20;
const WORK_PER_TERM: i64 = 1 << 8;

pub struct Terms<'a> {
    layout: &'a Layout<'a>,
    estimate: &'a SplitEstimate,
    /// Reads off a state the numbers of the terms to add up.
    locator: Locator,
    terms: Vec<i32>,
    machine: Machine<'a, Plain>,
    locals: Vec<Value>,
    work_left: i64,
}

impl<'a> Terms<'a> {
    /// `None` if some term is a fault, too large or too slow, which is then left for the evaluator to meet.
    pub fn new(layout: &'a Layout<'a>, rows: &Rows) -> Option<Self> {
        let estimate = layout.level.rules.survey.split_estimate.as_ref()?;
        let mut terms = Self {
            layout,
            estimate,
            locator: Locator::default(),
            terms: Vec::new(),
            machine: layout.machine(Plain::default()),
            locals: vec![0; estimate.locals as usize],
            work_left: MAX_WORK,
        };
        terms.locator = match &estimate.summed {
            Summed::Pieces(kinds) => terms.add_pieces(*kinds, rows)?,
            Summed::Elements { array, members } => terms.add_elements(*array, members)?,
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
                    let work_left = &mut self.work_left;
                    self.terms.push(term(
                        &mut self.machine,
                        self.estimate,
                        id as Value,
                        work_left,
                    )?);
                }
            }
        }
        Some(rows.locator(self.layout, is_summed))
    }

    /// By member, and then by the value of the one element that its term reads.
    fn add_elements(&mut self, array: VarId, members: &'a List) -> Option<Locator> {
        let (layout, locals) = (self.layout, self.estimate.locals);
        let Some(StoredVariable::Values(fields)) = &layout.variables[array.index()] else {
            return None;
        };
        let domain = &layout.level.domains.variables[array.index()];
        let members = self.machine.members_in(locals, &[], members).ok()?;
        (domain.len().saturating_mul(members.len() as u64) <= MAX_ELEMENT_TERMS).then_some(())?;
        let mut machine = layout.machine(OneElement { array, index: None });
        let mut located = Vec::<(Bits, usize)>::new();
        for member in members {
            machine.observer.index = None;
            let first = term(&mut machine, self.estimate, member, &mut self.work_left);
            let Some(index) = machine.observer.index else {
                located.push((Bits::default(), self.terms.len()));
                self.terms.push(first?);
                continue;
            };
            located.push((*fields.get(index)?, self.terms.len()));
            for value in (0..domain.len()).map(|number| domain.value(number)) {
                machine.state.variables[array.index()][index] = value;
                self.terms.push(term(&mut machine, self.estimate, member, &mut self.work_left)?);
            }
        }
        Some(Locator::of_fields(located))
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

fn term<'a, O: Observer>(
    machine: &mut Machine<'a, O>,
    estimate: &'a SplitEstimate,
    member: Value,
    work_left: &mut i64,
) -> Option<i32> {
    let mut locals: SmallVec<[Value; 16]> = smallvec![0; estimate.locals as usize];
    locals[estimate.member.index()] = member;
    machine.refresh();
    (*work_left > 0).then_some(())?;
    let term = machine.evaluate_in(estimate.locals, &locals, &estimate.term);
    *work_left += WORK_PER_TERM - machine.work_done() as i64;
    term.ok()?.try_into().ok()
}

/// Notes which element of an array is read, and abandons a run that reads another.
struct OneElement {
    array: VarId,
    index: Option<usize>,
}

impl Observer for OneElement {
    fn variable(&mut self, variable: VarId, part: Part, _state: &State) -> Run<()> {
        match part {
            _ if variable != self.array => Ok(()),
            Part::Element(index) if *self.index.get_or_insert(index) == index => Ok(()),
            _ => Err(Halt::Abandon),
        }
    }
}
