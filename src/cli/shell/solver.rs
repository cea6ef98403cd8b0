//! Searches under the limits of the command line, with progress, Ctrl-C and several threads.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use signal_hook::{consts::SIGINT, flag};

use super::{Answer, Console, Exit, Outcome, Puzzle, batch, wording};
use crate::analyze::Setback;
use crate::rules::Value;
use crate::search::{Allowance, Limit, Limits, Progress};
use crate::solve::memory::Memory;
use crate::solve::{self, Failure, Options, Report, Status};
use crate::world::Level;

/// How many warnings about levels are shown. An input may have thousands of levels.
const MAX_WARNINGS: usize = 10;

#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Limits")]
pub struct LimitArgs {
    /// Give up on a level when searches would hold more than this, such as 512M or 4G
    /// [default: three quarters of what is available]
    #[arg(long, value_name = "SIZE", value_parser = bytes)]
    pub max_memory: Option<usize>,
    /// Give up on a level after this many states, such as 5000 or 10M
    #[arg(long, value_name = "N", value_parser = count)]
    pub max_states: Option<u64>,
    /// Give up on a level after this long, such as 10 (seconds), 500ms or 2m
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub timeout: Option<Duration>,
}

impl LimitArgs {
    /// For one search on a thread of its own, with no progress and no Ctrl-C.
    pub fn in_background(&self) -> Limits {
        let memory = Memory::of_machine();
        self.within(memory.allowance(memory.threads(2)))
    }

    fn within(&self, default_bytes: usize) -> Limits {
        let Self { max_memory, max_states, timeout } = *self;
        let memory = Some(Allowance::new(max_memory.unwrap_or(default_bytes)));
        Limits { max_states, timeout, memory, ..Limits::default() }
    }
}

#[derive(clap::Args, Clone, Debug, Default)]
pub struct JobArgs {
    /// How many levels to work on at once [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = jobs)]
    pub jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    pub limits: LimitArgs,
}

pub struct Solver {
    options: Options,
    threads: usize,
    console: Arc<Console>,
    /// Set by Ctrl-C. The limits' own flag is also set when an answer is no longer wanted.
    interrupted: Arc<AtomicBool>,
    /// Every search holds a share of it, and one that must run alone holds all of it.
    floor: RwLock<()>,
    running: AtomicUsize,
    begun: AtomicUsize,
}

impl Solver {
    /// From now on Ctrl-C ends the searches, and a second one the program. So that one is enough
    /// while the user is typing, read standard input first.
    pub fn new(args: &JobArgs, console: &Arc<Console>) -> Self {
        let memory = Memory::of_machine();
        let wanted = args.jobs.or_else(|| std::thread::available_parallelism().ok());
        let threads = memory.threads(wanted.map_or(1, NonZeroUsize::get));
        let mut limits = args.limits.within(memory.allowance(threads));
        limits.progress = Some(heartbeat(console, &limits, None));

        // Should the system refuse these, Ctrl-C simply ends the program.
        let interrupted = Arc::new(AtomicBool::new(false));
        let _ = flag::register_conditional_default(SIGINT, interrupted.clone())
            .and_then(|_| flag::register(SIGINT, interrupted.clone()))
            .and_then(|_| flag::register(SIGINT, limits.interrupt.clone()));
        Self {
            options: Options { limits, ..Options::default() },
            threads,
            console: console.clone(),
            interrupted,
            floor: RwLock::default(),
            running: AtomicUsize::new(0),
            begun: AtomicUsize::new(0),
        }
    }

    /// For a command that works on one level at a time.
    pub fn single(limits: &LimitArgs, console: &Arc<Console>) -> Self {
        Self::new(&JobArgs { jobs: Some(NonZeroUsize::MIN), limits: limits.clone() }, console)
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Relaxed)
    }

    pub fn solve(&self, level: &Level) -> Result<Report, Box<Failure>> {
        self.search(level, |options| solve::solve(level, options), is_starved)
    }

    pub fn answer(&self, level: &Level) -> Result<Report<Value>, Box<Failure>> {
        self.search(level, |options| solve::answer(level, options), is_starved)
    }

    /// Runs a search that walks the whole graph of a level.
    pub fn explore<T>(
        &self,
        level: &Level,
        explore: impl Fn(&Limits) -> Result<T, Setback>,
    ) -> Result<T, Setback> {
        let is_starved = |it: &Result<T, _>| matches!(it, Err(Setback::Limited(Limit::Memory, _)));
        self.search(level, |options| explore(&options.limits), is_starved)
    }

    /// Runs a search. If it runs out of memory that others were sharing, runs it again alone.
    pub fn search<T>(
        &self,
        level: &Level,
        search: impl Fn(&Options) -> T,
        is_starved: impl Fn(&T) -> bool,
    ) -> T {
        let shown = self.console.shows_progress.then(|| {
            let mut options = self.options.clone();
            let name = wording::level_name(level);
            options.limits.progress = Some(heartbeat(&self.console, &options.limits, Some(name)));
            options
        });
        let options = shown.as_ref().unwrap_or(&self.options);
        if self.threads == 1 {
            return search(options);
        }
        let share = self.floor.read().unwrap_or_else(PoisonError::into_inner);
        let (ticket, others) =
            (self.begun.fetch_add(1, Relaxed), self.running.fetch_add(1, Relaxed));
        let found = search(options);
        self.running.fetch_sub(1, Relaxed);
        drop(share);
        if !is_starved(&found) || others == 0 && self.begun.load(Relaxed) == ticket + 1 {
            return found;
        }
        drop(found);
        let _alone = self.floor.write().unwrap_or_else(PoisonError::into_inner);
        search(options)
    }

    /// Prints a report on each of a puzzle's levels, up to the first fault. With a `title`, which
    /// may be empty, they are for people: it comes first, and blank lines part them.
    pub fn report_each(
        &self,
        puzzle: &Puzzle,
        title: Option<&str>,
        report: impl Fn(&Level) -> Answer + Sync,
    ) -> Outcome {
        self.console.report(&puzzle.warnings);
        let work = |(index, level): (usize, Result<Level, _>)| {
            let mut answer = level.map_or_else(Answer::fault, |level| report(&level));
            if let Some(title) = title.filter(|_| !answer.text.is_empty()) {
                answer.text.insert_str(0, if index == 0 { title } else { "\n" });
            }
            answer
        };
        self.answer_each(puzzle.some_levels()?.enumerate(), work, |answer| {
            answer.exit == Exit::Fault
        })
    }

    /// Prints the answer to each item, in order, and stops after one for which `is_last` holds.
    pub fn answer_each<I: Iterator + Send>(
        &self,
        items: I,
        work: impl Fn(I::Item) -> Answer + Sync,
        mut is_last: impl FnMut(&Answer) -> bool + Send,
    ) -> Outcome {
        let (mut exit, mut printed, mut warnings) = (Exit::Answered, Ok(()), 0);
        batch::in_order(self.threads, &self.options.limits.interrupt, items, work, |mut answer| {
            answer.problems.diagnostics.retain(|diagnostic| {
                warnings += usize::from(!diagnostic.is_error());
                diagnostic.is_error() || warnings <= MAX_WARNINGS
            });
            exit = exit.max(answer.exit);
            printed = self.console.print(&answer.text);
            if printed.is_err() {
                return ControlFlow::Break(());
            }
            self.console.report(&answer.problems);
            if is_last(&answer) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        printed.and_then(|()| self.console.flush())?;
        if warnings > MAX_WARNINGS {
            let more = wording::counted(warnings - MAX_WARNINGS, "more warning");
            self.console.remark(&format!("… and {more} not shown\n"));
        }
        Ok(if self.is_interrupted() { Exit::Interrupted } else { exit })
    }
}

fn is_starved<S>(result: &Result<Report<S>, Box<Failure>>) -> bool {
    matches!(result, Ok(Report { status: Status::GaveUp { limit: Limit::Memory, .. }, .. }))
}

/// What a long search does now and then: it sends on the answers that came before it, stops if
/// nobody reads them, and shows how far the level of this name has got.
fn heartbeat(
    console: &Arc<Console>,
    limits: &Limits,
    name: Option<String>,
) -> Arc<dyn Fn(Progress) + Send + Sync> {
    let (console, halt) = (console.clone(), limits.interrupt.clone());
    Arc::new(move |Progress { states, lower_bound }| {
        if console.flush().is_err() {
            halt.store(true, Relaxed);
        } else if let Some(name) = &name {
            let bound =
                if lower_bound > 0 { format!(", at least {lower_bound}") } else { String::new() };
            console.progress(&format!("{name}: {}{bound}…", wording::counted(states, "state")));
        }
    })
}

/// A number that is more than 0, and its unit in lower case.
fn quantity(text: &str) -> Option<(f64, String)> {
    let text = text.replace('_', "");
    let number = text.trim_end_matches(char::is_alphabetic);
    let value: f64 = number.trim().parse().ok()?;
    (value > 0.0).then(|| (value, text[number.len()..].to_lowercase()))
}

/// The value of a number followed by `k`, `m`, `g` or `t`, each `step` times the one before.
fn scaled(value: f64, unit: &str, step: f64) -> Option<f64> {
    let power = ["", "k", "m", "g", "t"].iter().position(|known| *known == unit)?;
    Some(value * step.powi(power as i32)).filter(|&value| value >= 1.0)
}

fn bytes(text: &str) -> Result<usize, &'static str> {
    let size = |(value, unit): (f64, String)| {
        scaled(value, unit.trim_end_matches('b').trim_end_matches('i'), 1024.0)
    };
    quantity(text)
        .and_then(size)
        .map(|bytes| bytes as usize)
        .ok_or("write a size such as 512M or 4G")
}

fn count(text: &str) -> Result<u64, &'static str> {
    let count = quantity(text).and_then(|(value, unit)| scaled(value, &unit, 1000.0));
    count.map(|count| count as u64).ok_or("write a count such as 5000 or 10M")
}

pub fn duration(text: &str) -> Result<Duration, &'static str> {
    let seconds = |(value, unit): (f64, String)| match unit.as_str() {
        "ms" => Some(value / 1000.0),
        "" | "s" => Some(value),
        "m" | "min" => Some(value * 60.0),
        "h" => Some(value * 3600.0),
        _ => None,
    };
    let duration =
        quantity(text).and_then(seconds).and_then(|it| Duration::try_from_secs_f64(it).ok());
    duration.ok_or("write a time such as 10 (seconds), 500ms or 2m")
}

fn jobs(text: &str) -> Result<NonZeroUsize, &'static str> {
    let jobs = text.parse().ok().filter(|jobs: &NonZeroUsize| jobs.get() <= 1024);
    jobs.ok_or("write a number from 1 to 1024")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn limits_take_units() {
        assert_eq!(["512M", "512mb", "0.5GiB", "536870912"].map(bytes), [Ok(512 << 20); 4]);
        assert_eq!(["2M", "2000k", "2_000_000", "2e6"].map(count), [Ok(2_000_000); 4]);
        assert_eq!(
            ["90", "90s", "1.5m", "90000ms"].map(duration),
            [Ok(Duration::from_secs(90)); 4]
        );
        for bad in ["", "M", "0", "-1", "12x", "NaN", "inf"] {
            assert!(bytes(bad).is_err() && count(bad).is_err() && duration(bad).is_err(), "{bad}");
        }
    }
}
