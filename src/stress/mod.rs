//! Hunts for a small input on which a program disagrees with the rules.
//!
//! Inputs grow from the smallest boards to ones a little larger than the seeds. The first that the
//! program gets wrong is handed to `shrink`.

mod program;
mod shrink;

use std::io;
use std::time::Duration;

pub use program::{Ending, MAX_EXTRA_OUTPUT, Program, Run};

use crate::generate::{Breeder, Climb, InputWriter, Specimen, WARM_UP};
use crate::level::{Faults, Solved, output_text};

/// The most cases in one input. Judges seldom allow fewer.
const MAX_CASES: usize = 10;
/// By this input the boards have reached their full size.
const RAMP: usize = 60;
/// The effort that may go into making one case interesting, and into finding any case at all.
const EFFORT_PER_CASE: u64 = 60_000;
const EFFORT_FOR_ANY_CASE: u64 = 5_000_000;

pub struct Hunt<'a, 'b> {
    /// It must breed for `writer`.
    pub breeder: &'b mut Breeder<'a>,
    pub writer: &'a InputWriter<'a>,
    pub program: Program<'b>,
    pub time_limit: Duration,
}

pub struct Verdict {
    /// How much the program was given, up to and with the first input that it got wrong.
    pub inputs: usize,
    pub cases: usize,
    /// That input, shrunk. If there is none and `inputs` falls short, no more could be generated.
    pub failure: Option<Trial>,
}

/// One run of the program.
#[derive(Clone)]
pub struct Trial {
    pub cases: Vec<Specimen>,
    pub input: String,
    /// The right output of each case, with what stands between it and the one before.
    pub answers: Vec<String>,
    pub run: Run,
}

pub enum Error {
    /// The program could not be run, or the user interrupted it.
    Io(io::Error),
    /// The `output` template failed.
    Output(Faults),
}

impl Hunt<'_, '_> {
    /// Tries the seeds, then new inputs, up to `count` in all. `on_input` is told each one's number.
    pub fn run(&mut self, count: usize, on_input: impl Fn(usize)) -> Result<Verdict, Error> {
        let family = self.breeder.family();
        let mut seeds = Vec::new();
        for seed in family.seeds.iter().take(MAX_CASES) {
            if self.breeder.has_right_size(seed) {
                seeds.extend(self.breeder.assess(seed.clone()));
            }
        }
        // A judge may promise that no level starts won; a seed that does shows that this one does not.
        let may_start_won = seeds.iter().any(starts_won);
        let mut seeds = seeds.into_iter().take(count / 2);
        let mut verdict = Verdict { inputs: 0, cases: 0, failure: None };
        while verdict.inputs < count && verdict.failure.is_none() {
            let scale = ((verdict.inputs + 1) as f64 / RAMP as f64).min(1.0);
            let cases = seeds
                .next()
                .map_or_else(|| self.new_cases(scale, may_start_won), |seed| vec![seed]);
            if self.breeder.tally.is_interrupted {
                return Err(Error::Io(io::ErrorKind::Interrupted.into()));
            } else if cases.is_empty() {
                break;
            }
            (verdict.inputs, verdict.cases) = (verdict.inputs + 1, verdict.cases + cases.len());
            on_input(verdict.inputs);
            let trial = self.trial(cases, self.time_limit)?;
            if !trial.is_passed() {
                verdict.failure = Some(shrink::shrink(self, trial, may_start_won)?);
            }
        }
        Ok(verdict)
    }

    fn new_cases(&mut self, scale: f64, may_start_won: bool) -> Vec<Specimen> {
        let most = if self.writer.allows_several_cases() { MAX_CASES } else { 1 };
        let count = 1 + self.breeder.varier.below(most);
        (0..count)
            .map_while(|_| self.new_case(scale, |case| may_start_won || !starts_won(case)))
            .collect()
    }

    /// Random levels are mostly won at once or not at all, so most cases are improved a little: to
    /// have a long solution, or to lie one edit away from having one.
    fn new_case(&mut self, scale: f64, is_fair: impl Fn(&Specimen) -> bool) -> Option<Specimen> {
        let breeder = &mut *self.breeder;
        let (start, mut climb) = (breeder.tally.effort, Climb::default());
        let steps = [0, 4, WARM_UP / 2, 2 * WARM_UP][breeder.varier.below(4)];
        for _ in 0..steps {
            if breeder.tally.effort - start < EFFORT_PER_CASE {
                climb.step(breeder, scale, &is_fair);
            }
        }
        if let Some(best) = climb.best {
            let near = (breeder.varier.below(4) == 0).then(|| breeder.neighbour(&best.sketch));
            return Some(near.flatten().filter(&is_fair).unwrap_or(best));
        }
        while breeder.tally.effort - start < EFFORT_FOR_ANY_CASE && !breeder.tally.is_interrupted {
            // The pieces may not fit on the smallest boards.
            let is_stuck = breeder.tally.effort - start > EFFORT_PER_CASE;
            if let Some(case) = breeder.fresh(if is_stuck { 1.0 } else { scale }).filter(&is_fair) {
                return Some(case);
            }
        }
        None
    }

    fn trial(&self, cases: Vec<Specimen>, time_limit: Duration) -> Result<Trial, Error> {
        let input = self.writer.file(cases.iter().map(|case| case.input.as_str()));
        let answer = |(index, case): (usize, &Specimen)| {
            let solved = case.solution.as_ref().map(|it| Solved {
                state: &it.end,
                answer: it.answer,
                path: "",
            });
            let text = output_text(&case.level, index + 1, solved).map_err(Error::Output)?;
            Ok(if index == 0 { text } else { format!("{}{text}", case.level.rules.output.between) })
        };
        let answers: Vec<_> = cases.iter().enumerate().map(answer).collect::<Result<_, _>>()?;
        let run = self
            .program
            .run(&input, time_limit, answers.iter().map(String::len).sum())
            .map_err(Error::Io)?;
        Ok(Trial { cases, input, answers, run })
    }
}

impl Trial {
    fn is_passed(&self) -> bool {
        self.run.ending == Ending::Finished
            && lines(&self.answers.concat()).eq(lines(&self.run.output))
    }

    /// The first case whose output is wrong or missing, or else the last.
    pub fn first_wrong_case(&self) -> usize {
        let is_wrong = |&index: &usize| {
            let expected = self.answers[..=index].concat();
            !lines(&expected).eq(lines(&self.run.output).take(lines(&expected).count()))
        };
        (0..self.cases.len()).find(is_wrong).unwrap_or(self.cases.len() - 1)
    }
}

/// Without white space at the end of a line or of the text.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.trim_end().lines().map(str::trim_end)
}

fn starts_won(case: &Specimen) -> bool {
    case.solution.as_ref().is_some_and(|solution| solution.route.len() == 1)
}
