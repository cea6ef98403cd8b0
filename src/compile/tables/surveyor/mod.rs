//! Draws the chart, by probing every move from each place as it is found.

mod leaves;
mod modes;
mod omissions;
mod thrift;

use super::assumptions::Purpose;
use super::chart::{Chart, Effect, Entry, Shift};
use super::fact::ClassId;
use super::forecast::Forecast;
use super::probe::Probe;
use super::recall::Recall;
use super::sideline::Omitted;
use super::stacking;
use super::waiting::Waiting;
use crate::compile::{Demand, Layout, Obstacle, Opening, Pose, StoredMeter};
use crate::eval::Ending;
use crate::rules::{Id, MoveId};
use modes::{Modes, Visit};
use omissions::Trial;
pub use omissions::{obstacle_to_reply, obstacle_to_toll};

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
    visit: Option<Visit>,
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
    /// If there are any, they take the place of the `queue`.
    modes: Option<Modes>,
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
        let mut chart = Chart::new(layout, omitted);
        let modes = Modes::find(layout, opening, &chart);
        chart.modes = modes.as_ref().map(|it| it.as_ref().map(Modes::variables).map_err(|it| *it));
        Self {
            chart,
            probe: Probe::new(layout, omitted),
            trial: None,
            layout,
            opening,
            stage: Stage::Unbegun,
            begun: None,
            queue: Vec::new(),
            modes: modes.and_then(Result::ok),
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
        if let Some(Modes { class, .. }) = self.modes {
            self.chart.join_entries(self.layout, class);
        }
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
        if let Some((class, visit)) =
            self.modes.as_mut().and_then(|it| Some((it.class, it.next_visit()?)))
        {
            self.begin_runs(Some((class, visit.pose)), 0, Some(visit));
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
                let owns_moves = |class| self.probe.owns_moves(class);
                if self.modes.as_ref().is_some_and(|it| !it.can_follow(&self.chart, owns_moves)) {
                    self.give_up_modes(Obstacle::plain(
                        "Some move is made by another piece, or without a look at where this one is.",
                    ));
                }
                for (class, group) in layout.groups.iter().enumerate() {
                    for (state, _) in &opening.starts {
                        let poses = group.class.poses_in(layout.level, state);
                        poses.for_each(|pose| self.reach(class, pose));
                    }
                    if self.chart.is_roaming(layout, class) {
                        group.places.poses().for_each(|pose| self.reach(class, pose));
                    }
                }
                self.visit_starts()?;
                self.forecast = Forecast::new(layout, |class| self.probe.owns_moves(class));
                Ok(Stage::Reachable)
            }
            // The evaluator might make any mode, too.
            (Stage::Reachable, Some((rule, _))) if self.modes.is_some() => {
                let trial = self.trial.take();
                *self = Self { trial, ..Self::omitting(layout, opening, self.chart.omitted) };
                self.give_up_modes(Obstacle::left_to_the_evaluator(&layout.level.rules[rule]));
                Ok(Stage::Unbegun)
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

    fn give_up_modes(&mut self, obstacle: Obstacle) {
        (self.modes, self.chart.modes) = (None, Some(Err(obstacle)));
    }

    fn visit_starts(&mut self) -> Result<(), Demand> {
        let (layout, Some(modes)) = (self.layout, &mut self.modes) else { return Ok(()) };
        let packed = layout.pack_opening(self.opening)?;
        for ((state, _), words) in
            self.opening.starts.iter().zip(packed.words().chunks(layout.words()))
        {
            let poses = layout.groups[modes.class].class.poses_in(layout.level, state);
            poses.for_each(|pose| modes.arrive(layout, &self.chart, pose, words[0]));
        }
        Ok(())
    }

    fn end_visit(&mut self, visit: Visit, first_leaf: usize) {
        let Self { modes: Some(modes), chart, layout, waiting, .. } = self else { return };
        for (pose, word) in modes.leave(chart, visit, first_leaf..chart.leaves.len()) {
            if chart.add_place(layout, modes.class, pose) {
                waiting.release(layout, (modes.class, pose));
            }
            modes.arrive(layout, chart, pose, word);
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
            if self.modes.is_none() {
                self.queue.push((class, pose));
            }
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
            return self.begin_runs(focus, phase, None);
        }
    }

    fn begin_runs(&mut self, focus: Focus, phase: u64, visit: Option<Visit>) {
        self.probe.focus(Purpose::Moves, focus);
        if let Some((modes, visit)) = self.modes.as_ref().zip(visit) {
            modes.fields.iter().for_each(|&(id, bits)| self.probe.pin(id, bits.get(&[visit.mode])));
        }
        let (machine, first_leaf) = (&mut self.probe.machine, self.chart.leaves.len());
        for stored in &self.layout.meters {
            machine.state.meters[stored.meter.index()] = stored.bits.get(&[phase]) as i64;
        }
        // An entry for just one mode must not be kept for other levels.
        let is_portable = focus.is_some() && visit.is_none();
        machine.observer.glimpse =
            self.recall.as_ref().filter(|_| is_portable).map(Recall::first_glimpse);
        if machine.observer.glimpse.is_some() {
            machine.observer.unknown.begin_count();
        }
        self.begun =
            Some(Begun { focus, phase, visit, first_leaf, rule: 0, runs: 0, earlier_runs: 0 });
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
            let rule = MoveId::from_index(entry.rule);
            if self
                .modes
                .as_ref()
                .zip(entry.visit)
                .is_some_and(|(it, visit)| !it.is_worth_running(visit, rule))
            {
                entry.rule += 1;
                continue;
            }
            entry.runs += 1;
            self.probe.machine.observer.is_replying = false;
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
            // This comes first, since a run that has used up the machine's work proves nothing.
            self.weigh(&entry).map_err(Stop::Obstacle)?;
            let visiting = self.modes.as_mut().zip(entry.visit);
            if visiting.is_none_or(|(modes, visit)| modes.is_new(visit, rule, self.probe.facts())) {
                self.chart_run(&entry, ran)?;
            }
            if !self.probe.backtrack() {
                entry.rule += 1;
                entry.earlier_runs += std::mem::take(&mut entry.runs);
            }
        }
        let Begun { focus, phase, first_leaf, .. } = entry;
        let glimpse = self.probe.machine.observer.glimpse.take();
        let kept =
            self.recall.as_mut().zip(focus).zip(glimpse).and_then(|((recall, piece), it)| {
                let unknown = &self.probe.machine.observer.unknown;
                recall.keep(self.layout, piece, &self.chart, first_leaf, (it, unknown))
            });
        if kept.is_none() {
            self.runs += entry.earlier_runs;
            self.work += self.probe.machine.work_done();
        }
        self.add_entry(focus, phase, first_leaf, kept.is_none().then(|| self.probe.effort()));
        entry.visit.into_iter().for_each(|visit| self.end_visit(visit, first_leaf));
        self.begin_entry(focus, phase + 1);
        Ok(())
    }
}
