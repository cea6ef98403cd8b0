//! Standard output for results, standard error for all else.
//!
//! Invariant: what is printed appears in the order of printing, even if both streams are one.

use std::io::{self, BufWriter, ErrorKind, IsTerminal, Stdout, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use clap::ColorChoice;

use super::{Exit, Outcome, Problems, Stop, code};
use crate::diagnostic::Diagnostic;
use crate::draw::Page;
use crate::report;

/// How long a result may wait in the buffer while others are being printed.
const FLUSH_EVERY: Duration = Duration::from_millis(50);
const CLEAR_LINE: &str = "\r\x1b[2K";

pub struct Console {
    /// For pictures on standard output.
    pub page: Page,
    /// Whether standard error is a terminal that can redraw a line.
    pub shows_progress: bool,
    /// Whether diagnostics are in colour.
    colors_problems: bool,
    is_terminal: bool,
    streams: Mutex<Streams>,
}

struct Streams {
    out: BufWriter<Stdout>,
    flushed: Instant,
    /// Whether a line of progress is on the screen.
    has_progress: bool,
    has_reported: bool,
}

impl Console {
    pub fn new(color: ColorChoice) -> Self {
        let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        let is_dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
        let colors = |is_terminal: bool| match color {
            ColorChoice::Auto => is_terminal && !is_dumb && !is_set("NO_COLOR"),
            choice => choice == ColorChoice::Always,
        };
        let (is_terminal, errs_to_terminal) =
            (io::stdout().is_terminal(), io::stderr().is_terminal());
        let width = if is_terminal { terminal_width() } else { None };
        let out = BufWriter::with_capacity(1 << 16, io::stdout());
        Self {
            page: Page { width: width.unwrap_or(104), height: 102, color: colors(is_terminal) },
            shows_progress: errs_to_terminal && !is_dumb,
            colors_problems: colors(errs_to_terminal),
            is_terminal,
            streams: Mutex::new(Streams {
                out,
                flushed: Instant::now(),
                has_progress: false,
                has_reported: false,
            }),
        }
    }

    fn streams(&self) -> MutexGuard<'_, Streams> {
        self.streams.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds to standard output.
    pub fn print(&self, text: &str) -> Result<(), Stop> {
        let mut streams = self.streams();
        streams.clear_progress();
        streams.out.write_all(text.as_bytes()).map_err(Stop::Output)?;
        if self.is_terminal || streams.flushed.elapsed() >= FLUSH_EVERY {
            streams.flush().map_err(Stop::Output)?;
        }
        Ok(())
    }

    pub fn flush(&self) -> Result<(), Stop> {
        self.streams().flush().map_err(Stop::Output)
    }

    /// Writes to standard error.
    pub fn remark(&self, text: &str) {
        self.streams().remark(text);
    }

    pub fn report(&self, problems: &Problems) {
        if problems.diagnostics.is_empty() {
            return;
        }
        let text = report::render(&problems.diagnostics, &problems.sources, self.colors_problems);
        let mut streams = self.streams();
        let gap = if std::mem::replace(&mut streams.has_reported, true) { "\n" } else { "" };
        streams.remark(&format!("{gap}{text}"));
    }

    /// Shows one line on a terminal, until the next thing is printed.
    pub fn progress(&self, line: &str) {
        if self.shows_progress {
            let mut streams = self.streams();
            // With wrapping off, a long line is cut short and so can still be cleared.
            streams.remark(&format!("\x1b[?7l{line}\x1b[?7h"));
            streams.has_progress = true;
        }
    }

    /// Prints what is left to print, and gives the exit code.
    pub fn finish(&self, outcome: Outcome) -> Exit {
        self.streams().clear_progress();
        let exit = *outcome.as_ref().unwrap_or(&Exit::Answered);
        match outcome.and_then(|_| self.flush()) {
            Ok(()) => return exit,
            Err(Stop::Output(error)) if error.kind() == ErrorKind::BrokenPipe => return exit,
            Err(Stop::Output(error)) => {
                let fault = Diagnostic::error(
                    code::UNWRITABLE,
                    format!("cannot write the output: {error}"),
                );
                self.report(&fault.help("check where the output is sent").into());
            }
            Err(Stop::Fault(problems)) => self.report(&problems),
        }
        Exit::Fault
    }
}

impl Streams {
    fn flush(&mut self) -> io::Result<()> {
        self.flushed = Instant::now();
        self.out.flush()
    }

    /// A fault in the output shows at its next use, and one in standard error cannot be shown.
    fn remark(&mut self, text: &str) {
        self.clear_progress();
        let _ = self.flush();
        let _ = io::stderr().write_all(text.as_bytes());
    }

    fn clear_progress(&mut self) {
        if std::mem::take(&mut self.has_progress) {
            let _ = io::stderr().write_all(CLEAR_LINE.as_bytes());
        }
    }
}

fn terminal_width() -> Option<usize> {
    terminal_size::terminal_size().map(|(width, _)| usize::from(width.0).max(20))
}
