//! `gridwise explain`: what a level's state is made of and why, and how it is searched.

use std::sync::Arc;

use serde_json::{Value, json};

use super::shell::wording::{self, MARGIN, counted};
use super::shell::{Console, Exit, LimitArgs, Outcome, Solver, Source};
use crate::diagnostic::{Sources, Span};
use crate::draw::{Page, style};
use crate::report::terminal_safe;
use crate::solve::{Explanation, MechanismNote, StoredField, explain};
use crate::world::Level;

/// Show what makes up a state, why, and which search is chosen
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridwise explain periodic-stones
  gridwise explain sokoban levels.txt --level 2")]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// Print one JSON object for each level
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    limits: LimitArgs,
}

pub fn run(args: Args, console: &Arc<Console>) -> Outcome {
    let puzzle = args.source.open()?;
    console.report(&puzzle.warnings);
    let solver = Solver::single(&args.limits, console);
    for (index, level) in puzzle.some_levels()?.enumerate() {
        let level = level?;
        let explanation =
            explain(&level, solver.options()).map_err(|it| puzzle.failure(&level, *it))?;
        if solver.is_interrupted() {
            return Ok(Exit::Interrupted);
        }
        let writer = Writer { page: console.page, sources: &puzzle.sources };
        if args.json {
            console.print(&format!("{}\n", writer.object(&level, &explanation)))?;
        } else {
            console.print(if index == 0 { "" } else { "\n" })?;
            console.print(&writer.account(&level, &explanation))?;
        }
    }
    Ok(Exit::Answered)
}

struct Writer<'a> {
    page: Page,
    sources: &'a Sources,
}

impl Writer<'_> {
    fn account(&self, level: &Level, explanation: &Explanation) -> String {
        let Explanation { fields, left_out, search, mechanisms } = explanation;
        let bits = counted(fields.iter().map(|field| field.bits).sum::<usize>(), "bit");
        let mut text = wording::heading(self.page, level, &format!("a state takes {bits}"));
        text += &self.section("Stored", fields.iter().map(|field| self.field(field)).collect());
        text += &self.section(
            "Not stored",
            left_out.iter().map(|it| wording::paragraph(self.page, it)).collect(),
        );
        text += &self.section("Search", wording::paragraph(self.page, search));
        text + &self.section("Speed-ups", mechanisms.iter().map(|it| self.mechanism(it)).collect())
    }

    fn section(&self, title: &str, body: String) -> String {
        wording::section(self.page, title, &body)
    }

    fn field(&self, field: &StoredField) -> String {
        let name = self.page.paint(style::MOVES, terminal_safe(&field.name));
        let head =
            format!("{name}: {}, {}", terminal_safe(&field.range), counted(field.bits, "bit"));
        self.entry(&head, &field.why, field.because)
    }

    fn mechanism(&self, mechanism: &MechanismNote) -> String {
        let (style, verdict) =
            if mechanism.applies { (style::GOOD, "used") } else { (style::FAINT, "not used") };
        let head = format!("{}: {}", mechanism.name, self.page.paint(style, verdict));
        self.entry(&head, &mechanism.note, mechanism.because)
    }

    fn entry(&self, head: &str, body: &str, because: Option<Span>) -> String {
        let body = wording::paragraph(self.page.indented(MARGIN.len()), body);
        let citation = because
            .map(|span| self.page.paint(style::FAINT, wording::citation(self.sources, span)));
        let lines =
            body.lines().map(String::from).chain(citation.map(|it| format!("{MARGIN}{it}")));
        format!(
            "{MARGIN}{head}\n{}",
            lines.map(|line| format!("{MARGIN}{line}\n")).collect::<String>()
        )
    }

    fn object(&self, level: &Level, explanation: &Explanation) -> Value {
        let rule = |span: Option<Span>| span.map(|span| wording::citation(self.sources, span));
        let field = |it: &StoredField| json!({ "name": it.name, "range": it.range, "bits": it.bits, "why": it.why, "rule": rule(it.because) });
        let mechanism = |it: &MechanismNote| json!({ "name": it.name, "applies": it.applies, "note": it.note, "rule": rule(it.because) });
        json!({
            "level": level.title(),
            "number": level.number,
            "bits": explanation.fields.iter().map(|field| field.bits).sum::<usize>(),
            "fields": explanation.fields.iter().map(field).collect::<Value>(),
            "left_out": explanation.left_out,
            "search": explanation.search,
            "mechanisms": explanation.mechanisms.iter().map(mechanism).collect::<Value>(),
        })
    }
}
