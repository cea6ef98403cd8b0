//! Makes a leaf of the probe's latest run.

use super::{Begun, Stop, Surveyor};
use crate::compile::bits::Bits;
use crate::compile::tables::assumptions::Abandoned;
use crate::compile::tables::chart::{Effect, Leaf, Shift};
use crate::compile::tables::fact::Fact;
use crate::compile::tables::stacking::{self, Collision};
use crate::compile::{Demand, Objective, Obstacle, Pose};
use crate::eval::{Change, Ending, Halt, Run};
use crate::rules::{Id, MoveId};

impl Surveyor<'_> {
    pub(super) fn chart_run(&mut self, entry: &Begun, ran: Run<Ending>) -> Result<(), Stop> {
        let (rules, rule) = (&self.layout.level.rules, MoveId::from_index(entry.rule));
        let (phase, first) = (entry.phase, entry.first_leaf);
        let obstacle = |why| Obstacle::at(rules[rule].span, why);
        match ran {
            _ if !self.probe.is_own() => {}
            Ok(Ending::Illegal | Ending::Lost) => {}
            Err(Halt::Abandon) if self.probe.abandoned() == Abandoned::Foreign => {}
            Ok(Ending::Open) if self.is_lost()? => {}
            Ok(Ending::Open) if let Some(ends) = self.probe.ends() => {
                let collision = match self.minds_collisions {
                    true => stacking::collision(&mut self.probe, &ends),
                    false => Collision::None,
                };
                if collision == Collision::Possible {
                    (self.chart.stacks, self.minds_collisions) = (Some(rule), false);
                }
                if collision != Collision::Fatal {
                    self.note_turn(&ends, phase, first)?
                }
            }
            // Whether `lose when` overrules a win is for the evaluator to say.
            Ok(Ending::Won)
                if rules.state_conditions().losses.len() == rules.survey.fixed_deadlines =>
            {
                self.note(Effect::Wins, first)
            }
            Ok(Ending::Won) => self.note(Effect::Deferred, first),
            Err(Halt::Fault) => {
                self.chart.faulty.get_or_insert(rule);
                self.note(Effect::Deferred, first)
            }
            _ => {
                let cause = match (ran, self.probe.abandoned()) {
                    (Ok(_), _) => obstacle("This move adds a piece."),
                    (_, Abandoned::TooCurious(Some(cause))) => cause,
                    _ => obstacle("This move looks at too much of the state at once."),
                };
                self.total_gaps += usize::from(self.probe.facts().next().is_none());
                if self.total_gaps > self.gap_allowance() {
                    return Err(Stop::Obstacle(cause));
                }
                self.chart.uncharted.get_or_insert((rule, cause));
                self.note(Effect::Deferred, first);
            }
        }
        Ok(())
    }

    /// Whether a `lose when` is sure to hold after the latest run. Notes it if that is left open.
    fn is_lost(&mut self) -> Result<bool, Demand> {
        // An entry that is kept for other levels must depend on no more than its runs saw.
        let is_own = self.probe.machine.observer.glimpse.is_none();
        let is_lost = if is_own { self.probe.is_lost(None) } else { None };
        self.chart.judges_losses &= is_lost.is_some();
        self.probe.machine.observer.guard.demand.take().map_or(Ok(is_lost == Some(true)), Err)
    }

    /// Makes a leaf of a run that has left the known pieces at these places, if it changed anything.
    fn note_turn(&mut self, ends: &[Pose], phase: u64, first_leaf: usize) -> Result<(), Demand> {
        let before = (self.chart.flips.len(), self.chart.shifts.len());
        let shifts = self.probe.known().iter().zip(ends).map(|(&(class, from), &to)| Shift {
            class,
            from,
            to,
        });
        self.chart.shifts.extend(shifts.filter(|shift| shift.from != shift.to));
        self.note_flips(phase)?;
        let is_idle = before == (self.chart.flips.len(), self.chart.shifts.len());
        if !(is_idle && self.chart.unlisted_change(self.layout).is_none()) {
            self.add_leaf(Effect::Changes, before, first_leaf);
        }
        Ok(())
    }

    /// Makes a leaf of a run whose changes do not matter.
    fn note(&mut self, effect: Effect, first_leaf: usize) {
        self.add_leaf(effect, (self.chart.flips.len(), self.chart.shifts.len()), first_leaf)
    }

    /// The leaf's flips and shifts are the chart's, from these on.
    fn add_leaf(&mut self, mut effect: Effect, (flips, shifts): (usize, usize), first_leaf: usize) {
        let (chart, objective) = (&mut self.chart, Objective::new(&self.layout.level.rules));
        let cost = objective.of_turn(self.probe.machine.trail(), &self.probe.machine.state.meters);
        if objective.check(cost).is_err() {
            effect = Effect::Deferred;
        }
        let facts = chart.facts.len();
        let observer = &self.probe.machine.observer;
        let telling = self.probe.facts().filter(|&fact| !observer.goes_without_saying(fact));
        telling.for_each(|fact| chart.facts.push(fact));
        let (facts, flips, shifts) =
            (facts..chart.facts.len(), flips..chart.flips.len(), shifts..chart.shifts.len());
        chart.leaves.push(Leaf { facts, effect, flips, shifts, cost });
        chart.drop_repeated_leaf(first_leaf);
        chart.merge_last_leaves(first_leaf);
    }

    fn note_flips(&mut self, phase: u64) -> Result<(), Demand> {
        let (layout, state) = (self.layout, &self.probe.machine.state);
        // Whatever a run changes it has first looked at, so the facts give every earlier value.
        let fields = || self.probe.facts().filter_map(Fact::field);
        let words = &mut self.words;
        words[0] = phase;
        fields().for_each(|(bits, value)| bits.put(words, value));
        for change in self.probe.machine.trail() {
            layout.repack_context(change, state, words)?;
            if let Change::Field(piece, field, _) = *change {
                let (class, field) =
                    (&layout.groups[self.probe.known()[piece].0].class, field as usize);
                // A variable that is part of a pose has no field, and changes by a shift.
                if let Some(domain) = class.domains(layout.level).get(field) {
                    let value = state.pieces[piece].fields[field];
                    class.fields[field].put(words, domain.index_of(value).unwrap_or(0));
                }
            }
        }
        for (&(class, _), piece) in self.probe.known().iter().zip(&state.pieces) {
            if !piece.in_play() && !layout.level.rules.survey.held.contains(piece.kind) {
                layout.groups[class].class.fields.iter().for_each(|bits| bits.put(words, 0));
            }
        }
        layout.pack_meters(state, words);
        words[0] ^= phase;
        fields().for_each(|(bits, value): (Bits, u64)| words[bits.word] ^= value << bits.shift);
        for word in std::iter::once(0).chain(fields().map(|(bits, _)| bits.word)) {
            let flipped = std::mem::take(&mut words[word]);
            self.chart.flips.extend((flipped != 0).then_some((word, flipped)));
        }
        Ok(())
    }
}
