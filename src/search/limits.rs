//! When a search must give up, and how it shows that it is alive.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// Clones share the memory allowance and the interrupt, so they serve searches that run together.
#[derive(Clone, Default)]
pub struct Limits {
    /// For each search.
    pub max_states: Option<u64>,
    /// For each search.
    pub timeout: Option<Duration>,
    pub memory: Option<Arc<Allowance>>,
    /// Set it to end every search.
    pub interrupt: Arc<AtomicBool>,
    /// Called several times a second during a long search.
    pub progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

impl Limits {
    /// For the next search of a task that began earlier, and has one timeout for all of them.
    pub fn left_since(&self, began: Instant) -> Self {
        let timeout = self.timeout.map(|timeout| timeout.saturating_sub(began.elapsed()));
        Self { timeout, ..self.clone() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    States,
    Memory,
    Time,
    Interrupted,
}

#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub states: u64,
    /// No solution costs less.
    pub lower_bound: u64,
}

/// The bytes that all running searches may hold between them.
#[derive(Debug)]
pub struct Allowance {
    bytes: usize,
    held: AtomicUsize,
}

impl Allowance {
    pub fn new(bytes: usize) -> Arc<Self> {
        Arc::new(Self { bytes, held: AtomicUsize::new(0) })
    }
}

/// The limits on time, for work that is no search.
#[derive(Clone, Copy)]
pub struct Clock<'a> {
    limits: &'a Limits,
    began: Instant,
}

impl Clock<'_> {
    #[inline]
    pub fn check(self) -> Result<(), Limit> {
        self.allows_after(self.limits.timeout.map_or(Duration::ZERO, |_| self.began.elapsed()))
    }

    fn allows_after(self, elapsed: Duration) -> Result<(), Limit> {
        if self.limits.interrupt.load(Relaxed) {
            Err(Limit::Interrupted)
        } else if self.limits.timeout.is_some_and(|timeout| elapsed >= timeout) {
            Err(Limit::Time)
        } else {
            Ok(())
        }
    }
}

/// What another search says when it has had its turn.
#[derive(Clone, Copy)]
pub enum Rival {
    /// It wants another once the first search has so many states.
    ResumesAt(u64),
    GivesUp,
    /// The first search is interrupted.
    IsDone,
}

/// Is given the states of the search whose watch it is.
type RivalTurn<'a> = &'a dyn Fn(u64, &Watch) -> Rival;

/// Holds one search to its limits.
pub struct Watch<'a> {
    limits: &'a Limits,
    began: Instant,
    /// When the clock was last read, and when progress was last reported, since `began`.
    checked: Duration,
    reported: Duration,
    /// The clock is read once in this many ticks.
    stride: u32,
    ticks_left: u32,
    /// This search's share of the allowance.
    held: usize,
    /// With the states after which it has its next turn.
    rival: Option<(u64, RivalTurn<'a>)>,
    /// The greatest lower bound so far, which outlasts a search that begins again.
    proved: Cell<u64>,
}

impl<'a> Watch<'a> {
    /// Memory is claimed in steps of this size, so that most claims touch nothing shared.
    const GRAIN: usize = 1 << 16;
    const REPORT_EVERY: Duration = Duration::from_millis(200);

    pub fn new(limits: &'a Limits) -> Self {
        Self::since(limits, Instant::now())
    }

    /// For a later part of work that began earlier.
    pub fn since(limits: &'a Limits, began: Instant) -> Self {
        let (checked, reported) = (began.elapsed(), began.elapsed());
        let (held, rival, proved) = (0, None, Cell::new(0));
        Self { limits, began, checked, reported, stride: 1, ticks_left: 1, held, rival, proved }
    }

    pub fn limits(&self) -> &'a Limits {
        self.limits
    }

    pub fn clock(&self) -> Clock<'a> {
        Clock { limits: self.limits, began: self.began }
    }

    /// The same limits for a lesser search, which shows no progress.
    pub fn limits_within(&self, states: u64) -> Limits {
        let max_states = Some(self.limits.max_states.map_or(states, |most| most.min(states)));
        Limits { max_states, progress: None, ..self.limits.clone() }
    }

    /// For another search that is part of the same work.
    pub fn under<'b>(&self, limits: &'b Limits) -> Watch<'b> {
        let watch = Watch::since(limits, self.began);
        watch.prove(self.proved.get());
        watch
    }

    /// Takes in one more lower bound, and gives the greatest.
    #[inline]
    pub fn prove(&self, lower_bound: u64) -> u64 {
        self.proved.set(self.proved.get().max(lower_bound));
        self.proved.get()
    }

    /// For when they may rest on too high an estimate.
    pub fn forget_bounds(&self) {
        self.proved.set(0);
    }

    /// Runs a search that gives a rival a turn once it has so many states.
    pub fn beside<T>(
        &mut self,
        rival: (u64, RivalTurn),
        search: impl FnOnce(&mut Watch) -> T,
    ) -> T {
        let mut own = self.under(self.limits);
        (own.rival, own.held) = (Some(rival), std::mem::take(&mut self.held));
        let found = search(&mut own);
        self.held = std::mem::take(&mut own.held);
        self.prove(own.proved.get());
        found
    }

    /// Call after each small piece of work.
    #[inline]
    pub fn tick(&mut self, progress: Progress) -> Result<(), Limit> {
        let progress = Progress { lower_bound: self.prove(progress.lower_bound), ..progress };
        if self.limits.max_states.is_some_and(|most| progress.states > most) {
            return Err(Limit::States);
        }
        self.give_way_after(progress.states)?;
        self.ticks_left -= 1;
        if self.ticks_left == 0 { self.check(progress) } else { Ok(()) }
    }

    /// A search may call it with more states than it has, if it has worked as hard as for those.
    #[inline]
    pub fn give_way_after(&mut self, states: u64) -> Result<(), Limit> {
        if self.rival.is_some_and(|(due, _)| states > due) { self.give_way(states) } else { Ok(()) }
    }

    #[cold]
    fn give_way(&mut self, states: u64) -> Result<(), Limit> {
        let Some((_, turn)) = self.rival.take() else { return Ok(()) };
        match turn(states, self) {
            Rival::ResumesAt(due) => self.rival = Some((due, turn)),
            Rival::GivesUp => {}
            Rival::IsDone => return Err(Limit::Interrupted),
        }
        Ok(())
    }

    #[cold]
    fn check(&mut self, progress: Progress) -> Result<(), Limit> {
        let now = self.began.elapsed();
        let quick = now - self.checked < Duration::from_millis(1);
        self.stride = if quick { (self.stride * 2).min(64) } else { 1 };
        (self.checked, self.ticks_left) = (now, self.stride);
        self.clock().allows_after(now)?;
        if let Some(report) =
            self.limits.progress.as_ref().filter(|_| now >= self.reported + Self::REPORT_EVERY)
        {
            self.reported = now;
            report(progress);
        }
        Ok(())
    }

    /// Call before the search comes to hold this many bytes in all.
    #[inline]
    pub fn hold(&mut self, bytes: usize) -> Result<(), Limit> {
        if bytes <= self.held { Ok(()) } else { self.claim(bytes) }
    }

    #[cold]
    fn claim(&mut self, bytes: usize) -> Result<(), Limit> {
        let more = (bytes - self.held).max(Self::GRAIN);
        if let Some(allowance) = &self.limits.memory {
            let grant =
                |held: usize| held.checked_add(more).filter(|&total| total <= allowance.bytes);
            allowance.held.fetch_update(Relaxed, Relaxed, grant).map_err(|_| Limit::Memory)?;
        }
        self.held = self.held.saturating_add(more);
        Ok(())
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        if let Some(allowance) = &self.limits.memory {
            allowance.held.fetch_sub(self.held, Relaxed);
        }
    }
}
