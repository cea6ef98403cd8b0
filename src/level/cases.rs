//! Splits an input into its cases, lazily, so that those before a fault can still be answered.

use super::builder::Builder;
use super::format::Opening;
use super::reader::{Reader, Wanted};
use super::scanner::{Scanner, is_space};
use super::wording::{counted, quoted, within};
use super::{Faults, Loader, code};
use crate::diagnostic::{Diagnostic, FileId, Span};
use crate::rules;
use crate::world::Level;

pub struct Cases<'a> {
    loader: &'a Loader,
    reader: Reader<'a>,
    /// How many have been read.
    read: usize,
    /// The number at the top of a `counted` input.
    count: Option<(usize, Span)>,
    is_over: bool,
}

impl Iterator for Cases<'_> {
    type Item = Result<Level, Faults>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.is_over {
            return None;
        }
        let next = match self.has_another() {
            Ok(true) => Some(self.case()),
            Ok(false) => self.left_over().map(|fault| Err(fault.into())),
            Err(faults) => Some(Err(faults)),
        };
        self.is_over = !matches!(next, Some(Ok(_)));
        next
    }
}

impl<'a> Cases<'a> {
    pub(super) fn new(loader: &'a Loader, file: FileId, text: &'a str) -> Self {
        let reader = Reader::new(loader, Scanner::new(file, text));
        Self { loader, reader, read: 0, count: None, is_over: false }
    }

    fn input(&self) -> &'a rules::Input {
        &self.loader.format.input
    }

    fn has_another(&mut self) -> Result<bool, Faults> {
        if matches!(self.input().cases, rules::Cases::Counted) && self.count.is_none() {
            self.count = Some(self.read_count()?);
        }
        let was_blank = self.reader.scanner.is_finished();
        self.reader.skip_text(self.loader.format.opening);
        let is_finished = self.reader.scanner.is_finished();
        if self.read == 0 && is_finished && !was_blank {
            return Err(self.only_text().into());
        }
        Ok(match (&self.input().cases, self.count) {
            (_, Some((count, span))) if self.read < count && is_finished => {
                return Err(self.too_few(count, span).into());
            }
            (_, Some((count, _))) => self.read < count,
            (rules::Cases::One, _) => self.read == 0,
            (rules::Cases::Until(words), _) => !is_finished && !self.reader.scanner.eat(words),
            _ => !is_finished,
        })
    }

    fn read_count(&mut self) -> Result<(usize, Span), Faults> {
        self.reader.skip_text(Opening::Numbers);
        let (count, span) = self.reader.number(Wanted::case_count(self.input().span))?;
        let negative = |_| {
            Diagnostic::error(code::WRONG_COUNT, format!("an input cannot hold {count} cases"))
                .label(span, "the count of cases")
                .label(self.input().span, "it is read here")
                .help("start the input with the number of cases that follow")
        };
        Ok((usize::try_from(count).map_err(negative)?, span))
    }

    /// The first line of what is left, without its margins.
    fn next_line(&self) -> Option<&'a str> {
        let mut ahead = self.reader.scanner;
        ahead.filled_line().map(|line| line.trim_matches(is_space))
    }

    fn case(&mut self) -> Result<Level, Faults> {
        self.read += 1;
        let (input, start) = (self.input(), self.reader.scanner.offset());
        let span = self.reader.scanner.upcoming().unwrap_or(input.span);
        let built =
            Builder::new(self.loader, Some(&mut self.reader)).build(&input.body, self.read, span);
        let is_stuck =
            self.reader.scanner.offset() == start && !matches!(input.cases, rules::Cases::One);
        let name = self.reader.title();
        let faults = match built {
            Ok(_) if is_stuck => self.reads_nothing(span).into(),
            Ok(level) => return Ok(Level { name, ..level }),
            Err(faults) => faults,
        };
        let title = name.map(|name| format!(" ({name})")).unwrap_or_default();
        let faults = faults.into_iter().map(|fault| self.point_into_input(fault, span)).collect();
        Err(within(&format!("case {}{title}", self.read), faults))
    }

    /// A fault in one of the block's ordinary statements marks only the puzzle file.
    fn point_into_input(&self, mut fault: Diagnostic, case: Span) -> Diagnostic {
        if !self.loader.format.is_declared {
            fault.labels.retain(|label| label.span != self.input().span);
        }
        let is_outside_input = fault.labels.iter().all(|label| label.span.file != case.file);
        let is_about_override = self.loader.overrides.is_marked_by(&fault);
        if is_outside_input && !is_about_override {
            fault = fault.label(case, "in this case");
            fault.labels.rotate_right(1);
        }
        fault
    }

    fn left_over(&mut self) -> Option<Diagnostic> {
        if self.reader.terminator().is_some() {
            self.reader.skip_text(self.loader.format.opening);
        }
        let line = self.next_line()?;
        let (after, help) = match (&self.input().cases, self.count) {
            (rules::Cases::Until(words), _) => (
                format!("the closing `{}`", words.join(" ")),
                "remove it, or move the closing line to the end of the input",
            ),
            _ if self.reader.is_at_extra_row() && !self.loader.legend.numeric => (
                format!("case {}", self.read),
                "the map has more rows than its size says: correct one of them",
            ),
            (_, Some(_)) => (
                format!("case {}", self.read),
                "correct the count of cases, or remove what is left",
            ),
            _ => (
                "the only case".to_owned(),
                "remove it; for several cases, write `input until end { … }`",
            ),
        };
        let fault = Diagnostic::error(
            code::LEFT_OVER,
            format!("{} is left over after {after}", quoted(line)),
        )
        .label(self.reader.scanner.span(line), "nothing reads this")
        .help(help);
        let fault = match self.count {
            Some((count, span)) => {
                fault.label(span, format!("this promises {}", counted(count, "case")))
            }
            None => fault,
        };
        Some(fault.label(self.input().span, "the format is given here"))
    }

    fn too_few(&self, count: usize, span: Span) -> Diagnostic {
        let message = format!(
            "case {} is missing: the input promises {}",
            self.read + 1,
            counted(count, "case")
        );
        Diagnostic::error(code::WRONG_COUNT, message)
            .label(span, format!("but it holds {}", self.read))
            .label(self.input().span, "the count is read here")
            .help(format!("change the count to {}, or add what is missing", self.read))
    }

    fn only_text(&self) -> Diagnostic {
        Diagnostic::error(code::TRUNCATED, "the input holds only text, and no map")
            .label(self.reader.scanner.last_line(), "everything up to here was skipped")
            .label(self.input().span, "the format is given here")
            .help(format!("a map is drawn with {}", self.loader.legend.listing()))
    }

    fn reads_nothing(&self, case: Span) -> Diagnostic {
        Diagnostic::error(
            code::READS_NOTHING,
            "`input` read nothing, so it would never reach the next case",
        )
        .label(case, "this is still unread")
        .label(self.input().span, "this must read something in every case")
        .help("add a `read` or `read map` to the block")
    }
}
