//! Takes the toll that the rows leave out, and then applies them to what is left of a state.

use super::Tabled;
use crate::compile::Layout;
use crate::compile::bytecode::SidePart;
use crate::compile::tables::sideline::{Bailed, Sideline};
use crate::rules::Toll;
use crate::search::{Cost, Successors};

pub struct Booth<'a> {
    sideline: Sideline<'a>,
    /// The states that could pay, as they are afterwards.
    paid: Successors,
    /// A sweep may end early, so it takes only a few more states than the last one got through.
    batch: usize,
}

impl<'a> Booth<'a> {
    pub fn new(layout: &Layout, toll: &'a Toll) -> Self {
        let sideline = Sideline::new(layout, SidePart::Toll(toll));
        Self { sideline, paid: Successors::default(), batch: 1 }
    }

    pub fn bytes(&self) -> usize {
        self.sideline.bytes()
    }
}

impl<'a> Tabled<'a> {
    /// As [`Tabled::apply_rows`].
    #[inline(never)]
    pub(super) fn pay_and_apply(
        &mut self,
        state: &[u64],
        cost: Cost,
        next: &mut Successors,
    ) -> bool {
        let Some(mut booth) = self.booth.take() else { return false };
        let is_done = self.pay(&mut booth, state, 0).is_ok()
            && (booth.paid.word_count() == 0 || self.apply_rows(booth.paid.words(), cost, next));
        self.booth = Some(booth);
        is_done
    }

    /// As [`Tabled::sweep_rows`].
    #[inline(never)]
    pub(super) fn pay_and_sweep(
        &mut self,
        states: &[u64],
        first: u32,
        next: &mut Successors,
    ) -> usize {
        let Some(mut booth) = self.booth.take() else { return 0 };
        let (words, first_word) = (self.tables.layout.words(), next.word_count());
        let count = booth.batch.min(states.len() / words);
        let swept = self.pay(&mut booth, &states[..count * words], first).map_or(0, |()| {
            let paid = &booth.paid;
            let through = self.sweep_rows(paid.words(), 0, next);
            next.trace_back(first_word, words, paid);
            let is_whole = through * words == paid.word_count();
            if is_whole { count } else { (paid.source(through) - first) as usize }
        });
        booth.batch = if swept == count { booth.batch.max(2 * swept) } else { 2 * swept + 1 };
        self.booth = Some(booth);
        swept
    }

    /// The states are numbered from `first` on.
    fn pay(&mut self, booth: &mut Booth<'a>, states: &[u64], first: u32) -> Result<(), Bailed> {
        let (words, Booth { sideline, paid, .. }) = (self.tables.layout.words(), booth);
        paid.clear();
        let (copies, sources) = paid.room(states.len() / words, words);
        copies.copy_from_slice(states);
        sources.iter_mut().zip(first..).for_each(|(source, number)| *source = number);
        paid.keep(states.len());
        sideline.apply((&mut self.routines, &self.direct), |_| &[], 0, paid)
    }
}
