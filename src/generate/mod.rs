//! Makes new levels by varying given ones, and writes them as `level` blocks or as an input.
//!
//! `family` learns from the seeds and the rules what must stay as it is, `vary` changes the rest,
//! and `breeder` solves the results. Invariant: what is solved is what was read back from the text
//! that is printed, so an `expect` is right even where a candidate is not what was intended.

mod block;
mod breeder;
pub mod code;
mod drawing;
mod family;
mod frame;
mod input;
mod inverse;
mod palette;
mod simpler;
mod sketch;
mod vary;

use std::time::{Duration, Instant};

pub use breeder::{Breeder, Climb, Specimen, Tally, WARM_UP};
pub use family::Family;
pub use input::InputWriter;
pub use simpler::runs;

use crate::rules::Value;
use crate::world::State;
use block::Block;
use sketch::Sketch;

/// The effort after which the search for one level ends, unless a budget says otherwise.
const USUAL_EFFORT: u64 = 12_000_000;

#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub count: usize,
    pub wish: Wish,
    pub budget: Budget,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wish {
    AtLeast(Value),
    /// The longest solutions that can be found, and no shorter than this.
    Hardest(Value),
    Unsolvable,
}

/// Whichever runs out first ends the search. With neither, each level gets a fixed effort.
#[derive(Clone, Copy, Debug, Default)]
pub struct Budget {
    pub time: Option<Duration>,
    pub attempts: Option<u64>,
}

pub struct Harvest {
    /// All different, and none a seed. There are fewer than asked for if the budget ran out.
    pub found: Vec<Specimen>,
    /// The longest solution among the levels that fell short of the wish.
    pub nearest: Option<Value>,
}

pub fn generate(breeder: &mut Breeder, request: Request) -> Harvest {
    let taken = breeder.family().seeds.iter().cloned().collect();
    let harvest = Harvest { found: Vec::new(), nearest: None };
    let mut search = Search {
        breeder,
        request,
        began: Instant::now(),
        taken,
        positions: Default::default(),
        harvest,
    };
    match request.wish {
        Wish::Hardest(least) => search.hardest(least),
        Wish::AtLeast(least) => search.one_by_one(|search| search.solvable(least)),
        Wish::Unsolvable => search.one_by_one(Search::unsolvable),
    }
    search.harvest
}

/// A specimen as a `level` block. It must have been bred without a writer.
pub fn level_block(family: &Family, specimen: &Specimen, name: &str) -> String {
    let block = Block::of(family.rules, &specimen.sketch, family.added)
        .expect("its level was made from its block");
    block.text(name, &specimen.level, specimen.answer())
}

struct Search<'b, 'a> {
    breeder: &'b mut Breeder<'a>,
    request: Request,
    began: Instant,
    taken: foldhash::HashSet<Sketch>,
    /// Those of the harvest. Two sketches may differ only in what a piece hides.
    positions: foldhash::HashSet<State>,
    harvest: Harvest,
}

impl Search<'_, '_> {
    /// `usual_end` is the total effort at which to stop if no budget is given.
    fn may_go_on(&self, usual_end: u64) -> bool {
        let (tally, Budget { time, attempts }) = (self.breeder.tally, self.request.budget);
        !tally.is_interrupted
            && time.is_none_or(|time| self.began.elapsed() < time)
            && attempts.is_none_or(|attempts| tally.attempts < attempts)
            && (time.is_some() || attempts.is_some() || tally.effort < usual_end)
    }

    fn one_by_one(&mut self, mut next: impl FnMut(&mut Self) -> Option<Specimen>) {
        while self.harvest.found.len() < self.request.count
            && let Some(specimen) = next(self)
        {
            self.keep(specimen);
        }
    }

    fn keep(&mut self, specimen: Specimen) {
        if self.taken.insert(specimen.sketch.clone())
            && self.positions.insert(specimen.level.initial.clone())
        {
            self.harvest.found.push(specimen);
        }
    }

    fn unsolvable(&mut self) -> Option<Specimen> {
        let end = self.breeder.tally.effort + USUAL_EFFORT;
        while self.may_go_on(end) {
            let found = self.breeder.fresh(1.0);
            if let Some(found) =
                found.filter(|it| it.solution.is_none() && !self.taken.contains(&it.sketch))
            {
                return Some(found);
            }
        }
        None
    }

    /// Takes the best of a few tries, since the first level that can be won is mostly a dull one.
    fn solvable(&mut self, least: Value) -> Option<Specimen> {
        let (start, mut climb) = (self.breeder.tally, Climb::default());
        while self.may_go_on(start.effort + USUAL_EFFORT) {
            climb.step(self.breeder, 1.0, |specimen| !self.taken.contains(&specimen.sketch));
            let has_looked = self.breeder.tally.attempts - start.attempts >= WARM_UP;
            if has_looked && climb.best.as_ref().and_then(Specimen::answer) >= Some(least) {
                break;
            }
        }
        self.judge(climb, least)
    }

    /// The climbs take turns, so that they share any budget evenly.
    fn hardest(&mut self, least: Value) {
        let mut climbs: Vec<Climb> = Vec::new();
        let end = USUAL_EFFORT.saturating_mul(self.request.count as u64);
        for turn in (0..self.request.count).cycle() {
            if !self.may_go_on(end) {
                break;
            }
            climbs.resize_with(climbs.len().max(turn + 1), Climb::default);
            let mut climb = std::mem::take(&mut climbs[turn]);
            climb.step(self.breeder, 1.0, |specimen| {
                let is_rival = |other: &Climb| {
                    other.best.as_ref().is_some_and(|it| it.sketch == specimen.sketch)
                };
                !self.taken.contains(&specimen.sketch) && !climbs.iter().any(is_rival)
            });
            climbs[turn] = climb;
        }
        for climb in climbs {
            if let Some(best) = self.judge(climb, least) {
                self.keep(best);
            }
        }
        self.harvest.found.sort_by_key(|specimen| std::cmp::Reverse(specimen.answer()));
    }

    fn judge(&mut self, climb: Climb, least: Value) -> Option<Specimen> {
        let best = climb.best?;
        if best.answer() < Some(least) {
            self.harvest.nearest = self.harvest.nearest.max(best.answer());
            return None;
        }
        Some(best)
    }
}
