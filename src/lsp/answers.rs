//! Solves a file's levels on another thread, under limits small enough for every keystroke.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use gen_lsp_types::{InlayHint, Range};

use super::analysis::Analysis;
use crate::diagnostic::{Diagnostic, Span};
use crate::level::Loader;
use crate::rules::Expectation;
use crate::search::{Allowance, Limits};
use crate::solve::memory::STACK_BYTES;
use crate::solve::{self, Options, Status};
use crate::world::Level;

const MAX_STATES: u64 = 1_000_000;
const MAX_MEMORY: usize = 256 << 20;
const TIME_FOR_LEVEL: Duration = Duration::from_secs(1);

/// No level is begun after this, because the editor waits for all the answers at once.
const TIME_FOR_FILE: Duration = Duration::from_secs(5);

pub struct Answer {
    /// The level's name, or the word `level`.
    beside: Span,
    text: String,
    pub diagnostics: Vec<Diagnostic>,
}

/// The solving of one version of a file. Dropping it ends the search.
pub struct Job {
    interrupt: Arc<AtomicBool>,
}

impl Job {
    /// Calls `deliver` on the other thread, with an answer for each level in order.
    /// `None` if the system has no thread to give.
    pub fn start(
        loader: Arc<Loader>,
        deliver: impl FnOnce(Vec<Answer>) + Send + 'static,
    ) -> Option<Self> {
        let limits = Limits {
            max_states: Some(MAX_STATES),
            timeout: Some(TIME_FOR_LEVEL),
            memory: Some(Allowance::new(MAX_MEMORY)),
            ..Limits::default()
        };
        let interrupt = limits.interrupt.clone();
        let options = Options { limits, ..Options::default() };
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        thread.spawn(move || deliver(solve_all(&loader, &options))).ok()?;
        Some(Self { interrupt })
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.interrupt.store(true, Relaxed);
    }
}

fn solve_all(loader: &Loader, options: &Options) -> Vec<Answer> {
    let began = Instant::now();
    let answer = |index: usize| {
        let (text, diagnostics) =
            if began.elapsed() > TIME_FOR_FILE || options.limits.interrupt.load(Relaxed) {
                ("not tried".to_string(), Vec::new())
            } else {
                match loader.block(index) {
                    Ok(level) => solve_one(&level, options),
                    Err(faults) => ("has errors".to_string(), faults),
                }
            };
        Answer { beside: loader.rules().levels[index].span, text, diagnostics }
    };
    (0..loader.rules().levels.len()).map(answer).collect()
}

fn solve_one(level: &Level, options: &Options) -> (String, Vec<Diagnostic>) {
    let report = match solve::solve(level, options) {
        Ok(report) => report,
        Err(failure) => {
            let fault = failure.fault.label(level.span, "while solving this level");
            return ("a rule fails".to_string(), vec![fault]);
        }
    };
    let text = match report.status {
        Status::Solved(solution) => {
            format!("answer {}{}", solution.answer, disagreement(level, Some(solution.answer)))
        }
        Status::Unsolvable => format!("unsolvable{}", disagreement(level, None)),
        Status::GaveUp { lower_bound, .. } => format!("unknown, at least {lower_bound}"),
    };
    (text, report.warnings)
}

/// What the level's `expect` says, if that is not the answer found.
fn disagreement(level: &Level, found: Option<i64>) -> String {
    let differs = level.expectations.iter().find_map(|(expectation, _)| match expectation {
        Expectation::Answer(figures) => {
            figures.first().filter(|&&first| Some(first) != found).map(i64::to_string)
        }
        Expectation::Unsolvable => found.map(|_| "unsolvable".to_string()),
        _ => None,
    });
    differs.map(|expected| format!(", but expects {expected}")).unwrap_or_default()
}

/// The answers of the levels that begin on the lines asked about.
pub fn hints(analysis: &Analysis, answers: &[Answer], asked: Range) -> Vec<InlayHint> {
    let positions = analysis.positions();
    let hint = |answer: &Answer| InlayHint {
        position: positions.position(answer.beside.end as usize),
        label: answer.text.clone().into(),
        kind: None,
        text_edits: None,
        tooltip: None,
        padding_left: Some(true),
        padding_right: None,
        data: None,
    };
    let is_asked =
        |hint: &InlayHint| (asked.start.line..=asked.end.line).contains(&hint.position.line);
    answers.iter().map(hint).filter(is_asked).collect()
}
