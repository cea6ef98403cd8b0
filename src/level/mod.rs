//! From a `level` block, or from a text in the puzzle's `input` format, to fixed levels.
//!
//! The evaluator runs the ordinary statements of both; `builder` supplies maps, sizes and `read`.
//! Invariant: what cannot be read in exactly one way is a fault that points into the text.

mod assembly;
mod builder;
mod cases;
mod cast;
pub mod code;
mod collection;
mod format;
mod goal;
mod legend;
mod map;
mod output;
mod overrides;
mod reader;
mod scanner;
mod size;
mod wording;

use std::sync::Arc;

pub use assembly::Ground;
pub use cases::Cases;
pub use format::statements;
pub use map::Spot;
pub use output::{Solved, output_needs_only_answer, output_needs_path, output_text};

use crate::diagnostic::{Diagnostic, FileId, Sources, Span};
use crate::eval::Outcome;
use crate::eval::game::Game;
use crate::rules::{Axis, Expectation, Input, LevelBlock, Rules, Setup, StmtKind, VarId};
use crate::world::Level;
use builder::Builder;
use cast::Cast;
use format::Format;
use goal::Need;
use legend::Legend;
use overrides::Overrides;

/// The independent faults of one level. Never empty.
pub type Faults = Vec<Diagnostic>;

impl From<Diagnostic> for Faults {
    fn from(fault: Diagnostic) -> Self {
        vec![fault]
    }
}

impl From<Box<Diagnostic>> for Faults {
    fn from(fault: Box<Diagnostic>) -> Self {
        vec![*fault]
    }
}

/// Makes the levels of one puzzle. All analysis of the rules is done here, once.
pub struct Loader {
    rules: Arc<Rules>,
    sources: Sources,
    legend: Legend,
    format: Format,
    cast: Cast,
    goal: Need,
    overrides: Overrides,
}

impl Loader {
    /// `sets` are the arguments of `--set`, such as `k=3`. They join `sources`, to be pointed at.
    pub fn new(rules: Arc<Rules>, sources: &mut Sources, sets: &[String]) -> Result<Self, Faults> {
        Ok(Self {
            overrides: Overrides::parse(&rules, sources, sets)?,
            sources: sources.clone(),
            legend: Legend::new(&rules),
            format: Format::of(&rules)?,
            cast: Cast::of(&rules),
            goal: Need::to_win(&rules),
            rules,
        })
    }

    pub fn rules(&self) -> &Arc<Rules> {
        &self.rules
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// The `input` block, or the one that stands for bare maps.
    pub fn input(&self) -> &Input {
        &self.format.input
    }

    /// Whether `input` reads or assigns the length of an axis, and so does not leave it to the map.
    pub fn gives_size(&self, axis: Axis) -> bool {
        self.format.given_axes.contains(&axis)
    }

    /// The variables that `--set` fixes.
    pub fn overridden(&self) -> impl Iterator<Item = VarId> {
        self.overrides.values.iter().map(|&(variable, _)| variable)
    }

    /// The level of `rules.levels[index]`.
    pub fn block(&self, index: usize) -> Result<Level, Faults> {
        let block = &self.rules.levels[index];
        let (number, name) = (index + 1, block.name.as_deref());
        let build = || {
            format::check_order(&block.body.code)?;
            Builder::new(self, None).build(&block.body, number, block.span)
        };
        match build() {
            Ok(level) => Ok(Level {
                name: block.name.clone(),
                expectations: block.expectations.clone(),
                ..level
            }),
            Err(faults) => Err(wording::within(&wording::level_name(number, name), faults)),
        }
    }

    /// What the glyph at `offset` draws, in the `map` of a level whose rows are at `span`.
    pub fn spot(&self, span: Span, offset: usize) -> Option<Spot> {
        let style = map::Style { rules: &self.rules, legend: &self.legend };
        map::spot(style, &self.sources.get(span.file).text, span, offset)
    }

    /// The cases of an input, one at a time. A fault is the last item.
    pub fn cases<'a>(&'a self, file: FileId, text: &'a str) -> Cases<'a> {
        Cases::new(self, file, text)
    }

    /// What is legal in a level but probably not meant.
    pub fn warnings(&self, level: &Level) -> Vec<Diagnostic> {
        self.wide_margin(level).into_iter().chain(self.doubtful_goal(level)).collect()
    }

    /// `None` for a level from an input.
    fn block_of(&self, level: &Level) -> Option<&LevelBlock> {
        self.rules.levels.get(level.number - 1).filter(|it| it.span == level.span)
    }

    fn wide_margin(&self, level: &Level) -> Option<Diagnostic> {
        let block = self.block_of(level)?;
        let StmtKind::Setup(Setup::Map(span)) = block.body.code.first()?.kind else { return None };
        let style = map::Style { rules: &self.rules, legend: &self.legend };
        map::wide_margin(style, &self.sources.get(span.file).text, span)
    }

    fn doubtful_goal(&self, level: &Level) -> Option<Diagnostic> {
        let expects =
            |wanted: fn(&Expectation) -> bool| level.expectations.iter().any(|(it, _)| wanted(it));
        if is_already_won(level) {
            let is_meant = expects(
                |it| matches!(it, Expectation::Answer(meters) if meters.first() == Some(&0)),
            );
            return (!is_meant).then(|| already_won(level, self.block_of(level).is_some()));
        }
        let is_meant = expects(|it| *it == Expectation::Unsolvable);
        self.goal.lack(level).filter(|_| !is_meant)
    }
}

/// A fault in `start` is left for the search to report.
fn is_already_won(level: &Level) -> bool {
    let starts = Game::new(level).starts().unwrap_or_default();
    starts.into_iter().filter_map(|start| start.legal()).any(|start| start.outcome == Outcome::Won)
}

fn already_won(level: &Level, can_expect: bool) -> Diagnostic {
    let if_meant = if can_expect { "; if it is meant, say `expect 0` in a `level`" } else { "" };
    let name = wording::level_name(level.number, level.name.as_deref());
    let warning =
        Diagnostic::warning(code::ALREADY_WON, format!("{name} is won before the first move"))
            .label(level.span, "in this level")
            .help(format!("check that the map has all that the goal speaks of{if_meant}"));
    match level.rules.win_when.as_slice() {
        [only] => warning.label(only.code.span, "this holds at the start"),
        _ => warning,
    }
}
