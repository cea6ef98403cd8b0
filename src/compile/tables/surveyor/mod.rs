//! Draws the chart, by probing every move from each place as it is found.

mod omissions;
mod thrift;

use super::assumptions::{Abandoned, Purpose};
use super::chart::{Chart, Effect, Entry, Leaf, Shift};
use super::fact::{ClassId, Fact};
use super::forecast::Forecast;
use super::probe::Probe;
use super::recall::{Glimpse, Recall};
use super::sideline::Omitted;
use super::stacking::{self, Collision};
use super::waiting::Waiting;
use crate::compile::bits::Bits;
use crate::compile::{Demand, Layout, Objective, Obstacle, Opening, Pose, StoredMeter};
use crate::eval::{Change, Ending, Halt, Run};
use crate::rules::{Id, MoveId};
use omissions::Trial;

/// An entry may take far longer than the whole search, so it is charted by so much at a time.
const WORK_PER_STEP: u64 = if cfg!(test) { 1 << 6 } else { 1 << 12 };
/// What each leaf of an entry that is kept for other levels still costs on every one.
const WORK_PER_RECALLED_LEAF: u64 = 8;

pub enum Stop {
    Obstacle(Obstacle),
    Cramped(Demand),
}

impl From<Demand> for Stop {
    fn from(demand: Demand) -> Self {
        Self::Cramped(demand)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Unbegun,
    /// Going first, the entry of no piece shows which classes have moves of their own.
    Pieceless,
    /// The places that the pieces are seen to reach.
    Reachable,
    /// All the others, since a move that is left to the evaluator might lead anywhere.
    Everywhere,
    Done,
}

/// The piece whose moves an entry holds, and its place.
type Focus = Option<(ClassId, Pose)>;

/// An entry that is partly charted.
struct Begun {
    focus: Focus,
    phase: u64,
    first_leaf: usize,
    /// The number of the move that it has got to, the runs of that, and those of the moves before.
    rule: usize,
    runs: usize,
    earlier_runs: usize,
}

pub struct Surveyor<'a> {
    pub chart: Chart,
    probe: Probe<'a>,
    layout: &'a Layout<'a>,
    opening: &'a Opening,
    trial: Option<Trial>,
    stage: Stage,
    begun: Option<Begun>,
    /// Places reached but not yet charted.
    queue: Vec<(ClassId, Pose)>,
    waiting: Waiting,
    /// How many moves have been left to the evaluator in every state of their entry.
    total_gaps: usize,
    /// Whether pieces might come to share a cell, and have not yet been seen to.
    minds_collisions: bool,
    /// These leave out what another level may have done already, since that must decide nothing.
    runs: usize,
    whole_runs: usize,
    work: u64,
    effort: u64,
    forecast: Forecast,
    recall: Option<Recall>,
    words: Vec<u64>,
}

impl<'a> Surveyor<'a> {
    pub fn new(layout: &'a Layout<'a>, opening: &'a Opening, has_bytecode: bool) -> Self {
        let omitted =
            Omitted { toll: has_bytecode && omissions::is_toll_costly(layout), reply: false };
        let trial = has_bytecode.then(|| Trial::of_reply(layout)).flatten();
        Self { trial, ..Self::omitting(layout, opening, omitted) }
    }

    fn omitting(layout: &'a Layout<'a>, opening: &'a Opening, omitted: Omitted) -> Self {
        Self {
            chart: Chart::new(layout, omitted),
            probe: Probe::new(layout, omitted),
            trial: None,
            layout,
            opening,
            stage: Stage::Unbegun,
            begun: None,
            queue: Vec::new(),
            waiting: Waiting::new(layout),
            total_gaps: 0,
            minds_collisions: stacking::is_conceivable(layout),
            runs: 0,
            whole_runs: 0,
            work: 0,
            effort: 0,
            forecast: Forecast::default(),
            recall: Recall::take(layout),
            words: vec![0; layout.words()],
        }
    }

    pub fn is_done(&self) -> bool {
        self.stage == Stage::Done
    }

    /// A guess at the whole chart's effort, in the evaluator's units. It is the same whatever other
    /// levels this thread has charted.
    pub fn forecast(&self) -> u64 {
        let counts = self.begun.is_some() && self.probe.machine.observer.glimpse.is_none();
        let so_far = self.effort + if counts { self.probe.effort() } else { 0 };
        match self.stage {
            // With nothing to go by, it is taken to be half done.
            Stage::Pieceless => 2 * so_far,
            _ => so_far + self.forecast.effort_to_come(&self.chart),
        }
    }

    pub fn finish(mut self) -> (Probe<'a>, Chart) {
        self.chart.judges_losses &= self.recall.is_none();
        self.recall.into_iter().for_each(Recall::put_back);
        if !self.waiting.is_empty() {
            self.chart.retain(|chart, _, leaf| chart.missing(self.layout, leaf).is_none());
        }
        self.chart.assumes_apart = self.probe.sought().to_vec();
        (self.probe, self.chart)
    }

    /// Charts a little more, or looks for more to chart.
    pub fn advance(&mut self) -> Result<(), Stop> {
        if let Some(entry) = self.begun.take() {
            return self.go_on_with(entry);
        }
        if let Some((class, pose)) = self.queue.pop() {
            if self.probe.owns_moves(class) {
                self.begin_entry(Some((class, pose)), 0);
            }
            return Ok(());
        }
        while let Some(leaf) = self.waiting.next_ready() {
            self.follow(leaf);
        }
        if self.queue.is_empty() {
            self.stage = self.begin_next_stage()?;
        }
        Ok(())
    }

    fn begin_next_stage(&mut self) -> Result<Stage, Stop> {
        let (layout, opening) = (self.layout, self.opening);
        match (self.stage, self.chart.uncharted) {
            (Stage::Unbegun, _) => {
                self.begin_entry(None, 0);
                Ok(Stage::Pieceless)
            }
            (Stage::Pieceless, _) => {
                for (class, group) in layout.groups.iter().enumerate() {
                    for (state, _) in &opening.starts {
                        let poses = group.class.poses_in(layout.level, state);
                        poses.for_each(|pose| self.reach(class, pose));
                    }
                    if self.chart.is_roaming(layout, class) {
                        group.places.poses().for_each(|pose| self.reach(class, pose));
                    }
                }
                self.forecast = Forecast::new(layout, |class| self.probe.owns_moves(class));
                Ok(Stage::Reachable)
            }
            (Stage::Reachable, Some((_, cause))) => {
                let deferred = self.chart.leaves.iter().filter(|it| it.effect == Effect::Deferred);
                if 2 * deferred.count() > self.chart.leaves.len() {
                    return Err(Stop::Obstacle(cause));
                }
                for (class, group) in layout.groups.iter().enumerate() {
                    group.places.poses().for_each(|pose| self.reach(class, pose));
                }
                Ok(Stage::Everywhere)
            }
            _ => Ok(Stage::Done),
        }
    }

    fn follow(&mut self, leaf: usize) {
        if let Some(piece) = self.chart.missing(self.layout, &self.chart.leaves[leaf]) {
            return self.waiting.add(self.layout, leaf, piece);
        }
        for index in self.chart.leaves[leaf].shifts.clone() {
            let Shift { class, to, .. } = self.chart.shifts[index];
            self.reach(class, to);
        }
    }

    fn reach(&mut self, class: ClassId, pose: Pose) {
        if self.chart.add_place(self.layout, class, pose) {
            self.queue.push((class, pose));
            self.waiting.release(self.layout, (class, pose));
        }
    }

    /// Begins the first entry of a place, from some phase on, that cannot be recalled.
    fn begin_entry(&mut self, focus: Focus, first_phase: u64) {
        let layout = self.layout;
        let is_value = |it: &StoredMeter, phase| it.bits.get(&[phase]) < it.precision.values();
        let phases = first_phase..layout.phases();
        for phase in phases.filter(|&phase| layout.meters.iter().all(|it| is_value(it, phase))) {
            let first_leaf = self.chart.leaves.len();
            if let Some((recall, piece)) = self.recall.as_ref().zip(focus)
                && recall.restore(layout, piece, &mut self.chart).is_some()
            {
                self.add_entry(focus, phase, first_leaf, None);
                continue;
            }
            self.probe.focus(Purpose::Moves, focus);
            let machine = &mut self.probe.machine;
            for stored in &layout.meters {
                machine.state.meters[stored.meter.index()] = stored.bits.get(&[phase]) as i64;
            }
            machine.observer.glimpse = self.recall.as_ref().and(focus).map(|_| Glimpse::default());
            self.begun =
                Some(Begun { focus, phase, first_leaf, rule: 0, runs: 0, earlier_runs: 0 });
            return;
        }
    }

    /// Takes its effort, unless other levels can recall it.
    fn add_entry(&mut self, focus: Focus, phase: u64, first_leaf: usize, effort: Option<u64>) {
        let leaves = first_leaf..self.chart.leaves.len();
        let effort = effort.unwrap_or(WORK_PER_RECALLED_LEAF * leaves.len() as u64);
        self.effort += effort;
        focus.into_iter().for_each(|(class, _)| self.forecast.count(class, effort));
        leaves.clone().for_each(|leaf| self.follow(leaf));
        self.chart.entries.push(Entry { focus, phase, leaves });
    }

    /// Makes some more runs of an entry.
    fn go_on_with(&mut self, mut entry: Begun) -> Result<(), Stop> {
        let pause = self.probe.effort() + WORK_PER_STEP;
        while entry.rule < self.layout.level.rules.moves.len() {
            if self.probe.effort() > pause {
                self.begun = Some(entry);
                return Ok(());
            }
            entry.runs += 1;
            self.probe.machine.observer.is_replying = false;
            let rule = MoveId::from_index(entry.rule);
            let ran = self.probe.run(|machine| match machine.attempt(rule)? {
                Ending::Open if self.chart.omitted.reply => Ok(Ending::Open),
                ending => machine.look_back(ending),
            })?;
            let runs = self.runs + entry.earlier_runs + entry.runs;
            let assumed = &mut self.probe.machine.observer;
            if self.trial.as_mut().is_some_and(|trial| trial.fails(assumed, ran, runs)) {
                self.recall.take().into_iter().for_each(Recall::put_back);
                let omitted = Omitted { reply: true, ..self.chart.omitted };
                *self = Self::omitting(self.layout, self.opening, omitted);
                return Ok(());
            }
            self.chart_run(&entry, ran)?;
            if !self.probe.backtrack() {
                entry.rule += 1;
                entry.earlier_runs += std::mem::take(&mut entry.runs);
            }
        }
        let Begun { focus, phase, first_leaf, .. } = entry;
        let glimpse = self.probe.machine.observer.glimpse.take();
        let kept =
            self.recall.as_mut().zip(focus).zip(glimpse).and_then(|((recall, piece), it)| {
                recall.keep(self.layout, piece, &self.chart, first_leaf, &it)
            });
        if kept.is_none() {
            self.runs += entry.earlier_runs;
            self.work += self.probe.machine.work_done();
        }
        self.add_entry(focus, phase, first_leaf, kept.is_none().then(|| self.probe.effort()));
        self.begin_entry(focus, phase + 1);
        Ok(())
    }

    fn chart_run(&mut self, entry: &Begun, ran: Run<Ending>) -> Result<(), Stop> {
        let (rules, rule) = (&self.layout.level.rules, MoveId::from_index(entry.rule));
        let (phase, first) = (entry.phase, entry.first_leaf);
        let obstacle = |why| Obstacle::at(rules[rule].span, why);
        // This comes first, since a run that has used up the machine's work proves nothing.
        self.weigh(entry).map_err(Stop::Obstacle)?;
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
            Ok(Ending::Won) | Err(Halt::Fault) => self.note(Effect::Deferred, first),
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
        if !(is_idle && self.chart.lists_every_change(self.layout)) {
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
