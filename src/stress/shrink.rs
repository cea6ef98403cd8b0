//! Makes a failing input as small and plain as it will go while it fails in the same way.

use std::mem::discriminant;
use std::time::{Duration, Instant};

use super::{Ending, Error, Hunt, Trial, starts_won};
use crate::generate::{Specimen, runs};

const MAX_RUNS: usize = 3000;
/// A slow program is run for about this many of its time limits in all.
const MAX_TIME_LIMITS: u32 = 15;
/// Every run that still hangs costs a whole time limit, so a hang is shrunk under this part of it.
const HASTE: u32 = 10;

pub fn shrink(hunt: &mut Hunt, failure: Trial, may_start_won: bool) -> Result<Trial, Error> {
    let full_limit = hunt.time_limit;
    let hangs = failure.run.ending == Ending::TimedOut;
    let time_limit = if hangs { full_limit / HASTE } else { full_limit };
    let mut shrinker = Shrinker {
        hunt,
        time_limit,
        may_start_won,
        history: vec![failure],
        runs: 0,
        began: Instant::now(),
    };
    while shrinker.drop_cases()? | shrinker.simplify_cases()? {}
    let Shrinker { hunt, mut history, .. } = shrinker;
    // What was only slower than the short limit is no failure. Go back to what is.
    while hangs && history.len() > 1 {
        let again = hunt.trial(history[history.len() - 1].cases.clone(), full_limit)?;
        if !again.is_passed() {
            return Ok(again);
        }
        history.truncate(history.len() / 2);
    }
    Ok(history.pop().expect("it began with the first failure"))
}

struct Shrinker<'h, 'a, 'b> {
    hunt: &'h mut Hunt<'a, 'b>,
    time_limit: Duration,
    may_start_won: bool,
    /// Ever simpler failures. Never empty.
    history: Vec<Trial>,
    runs: usize,
    began: Instant,
}

impl Shrinker<'_, '_, '_> {
    fn simplest(&self) -> &Trial {
        &self.history[self.history.len() - 1]
    }

    fn is_spent(&self) -> bool {
        self.runs >= MAX_RUNS || self.began.elapsed() / MAX_TIME_LIMITS > self.hunt.time_limit
    }

    /// Runs the program on some cases, and keeps them if it fails as before.
    fn adopt(&mut self, cases: Vec<Specimen>) -> Result<bool, Error> {
        if self.is_spent() {
            return Ok(false);
        }
        self.runs += 1;
        let trial = self.hunt.trial(cases, self.time_limit)?;
        let fails_alike = !trial.is_passed()
            && discriminant(&trial.run.ending) == discriminant(&self.simplest().run.ending);
        self.history.extend(fails_alike.then_some(trial));
        Ok(fails_alike)
    }

    /// Tells whether any went.
    fn drop_cases(&mut self) -> Result<bool, Error> {
        let before = self.history.len();
        'smaller: while self.simplest().cases.len() > 1 {
            let (cases, wrong) =
                (self.simplest().cases.clone(), self.simplest().first_wrong_case());
            let all: Vec<_> = (0..cases.len()).collect();
            let without =
                |run: &[usize]| all.iter().copied().filter(|index| !run.contains(index)).collect();
            for kept in std::iter::once(vec![wrong]).chain(runs(&all).skip(1).map(without)) {
                if self.adopt(kept.into_iter().map(|index| cases[index].clone()).collect())? {
                    continue 'smaller;
                }
            }
            break;
        }
        Ok(self.history.len() > before)
    }

    /// Tells whether any changed.
    fn simplify_cases(&mut self) -> Result<bool, Error> {
        let before = self.history.len();
        for index in 0..self.simplest().cases.len() {
            while self.simplify_case(index)? {}
        }
        Ok(self.history.len() > before)
    }

    fn simplify_case(&mut self, index: usize) -> Result<bool, Error> {
        let family = self.hunt.breeder.family();
        let mut cases = self.simplest().cases.clone();
        let sketch = cases[index].sketch.clone();
        let mut tried = foldhash::HashSet::default();
        for simplification in family.simplifications(&sketch) {
            if self.is_spent() {
                break;
            }
            let simpler =
                family.simplified(&sketch, &simplification).filter(|it| tried.insert(it.clone()));
            let Some(simpler) = simpler.and_then(|simpler| self.hunt.breeder.assess(simpler))
            else {
                continue;
            };
            if self.may_start_won || !starts_won(&simpler) {
                cases[index] = simpler;
                if self.adopt(cases.clone())? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}
