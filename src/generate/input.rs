//! Writes sketches in the puzzle's `input` format.

use super::drawing::{Drawing, Layout};
use super::inverse::{self, Source, Step, Subject};
use super::sketch::{Sketch, coordinate};
use crate::level::{Faults, Loader};
use crate::rules::{Axis, Cases, KindSet, Point, Scalar, Value};
use crate::world::Level;

pub struct InputWriter<'a> {
    loader: &'a Loader,
    steps: Vec<Step>,
    added: KindSet,
    layout: Layout,
}

impl<'a> InputWriter<'a> {
    /// `example` is an input and its first case, to take the layout of a map from.
    pub fn new(loader: &'a Loader, example: Option<(&str, &Sketch)>) -> Result<Self, Faults> {
        let input = loader.input();
        let steps = inverse::invert(input, loader.sources())?;
        let mut writer =
            Self { loader, steps, added: inverse::added_kinds(input), layout: Layout::default() };
        // Boards of a fixed size with nothing between them are usually listed one to a line.
        let is_list =
            matches!((&input.cases, writer.steps.as_slice()), (Cases::UntilEnd, [Step::Map]))
                && writer.loader.gives_size(Axis::Row)
                && writer.loader.gives_size(Axis::Col);
        writer.layout = match example {
            Some((text, first)) => writer.layout_in(text, first),
            None => Layout { one_line: is_list, spaced: false },
        };
        Ok(writer)
    }

    fn layout_in(&self, text: &str, first: &Sketch) -> Layout {
        let Some(drawing) = Drawing::of(self.loader.rules(), first, self.added) else {
            return Layout::default();
        };
        let layouts = [(false, false), (false, true), (true, false), (true, true)];
        // A cell under a piece may be drawn back with another glyph, so only the lengths are compared.
        let lengths = |text: &str| -> Vec<Vec<usize>> {
            let lines = text.lines().filter(|line| !line.trim().is_empty());
            lines
                .map(|line| line.split_whitespace().map(|word| word.chars().count()).collect())
                .collect()
        };
        let given = lengths(text);
        let is_used = |layout: &Layout| {
            let drawn = lengths(&drawing.text(*layout));
            given.windows(drawn.len().max(1)).any(|lines| lines == drawn)
        };
        layouts
            .into_iter()
            .map(|(one_line, spaced)| Layout { one_line, spaced })
            .find(is_used)
            .unwrap_or_default()
    }

    pub fn allows_several_cases(&self) -> bool {
        !matches!(self.loader.input().cases, Cases::One)
    }

    /// One case, and the level that reading it gives. `None` if it cannot be written or read.
    pub fn case(&self, sketch: &Sketch) -> Option<(String, Level)> {
        let mut page = Page { writer: self, sketch, text: String::new(), written: Vec::new() };
        page.steps(&self.steps)?;
        page.end_line();
        let file = self.file([page.text.as_str()]);
        let mut cases = self.loader.cases(Default::default(), &file);
        // Its own text is in no file that a report could show.
        let level = Level { span: self.loader.input().span, ..cases.next()?.ok()? };
        let is_faithful =
            *level.board() == sketch.board() && level.initial.pieces.len() == sketch.pieces.len();
        (is_faithful && cases.next().is_none()).then_some((page.text, level))
    }

    /// A whole input, from the texts of its cases.
    pub fn file<'t>(&self, cases: impl IntoIterator<Item = &'t str>) -> String {
        let cases: Vec<_> = cases.into_iter().collect();
        let has_map = self.steps.iter().any(|step| matches!(step, Step::Map));
        let gap = match self.loader.rules().topology.floors {
            true if has_map && !self.loader.gives_size(Axis::Floor) => "\n\n",
            _ if has_map && !self.loader.gives_size(Axis::Row) => "\n",
            _ => "",
        };
        let body = cases.join(gap);
        match &self.loader.input().cases {
            Cases::Counted => format!("{}\n{body}", cases.len()),
            Cases::Until(words) => format!("{body}{gap}{}\n", words.join(" ")),
            Cases::One | Cases::UntilEnd => body,
        }
    }
}

/// One case as it is being written.
struct Page<'a> {
    writer: &'a InputWriter<'a>,
    sketch: &'a Sketch,
    text: String,
    /// Each coordinate written so far, so that the next of its kind comes from the next cell.
    written: Vec<(Subject, Axis)>,
}

impl Page<'_> {
    fn steps(&mut self, steps: &[Step]) -> Option<()> {
        for step in steps {
            match step {
                Step::Item { source, offset, starts_line, .. } => {
                    let item = self.item((*source)?, *offset)?;
                    if *starts_line {
                        self.end_line();
                    } else {
                        self.text.push(' ');
                    }
                    self.text.push_str(&item);
                }
                Step::Map => self.map()?,
                Step::Each(subject, body) => {
                    (0..self.cells_left(*subject, Axis::Row).len())
                        .try_for_each(|_| self.steps(body))?;
                }
            }
        }
        Some(())
    }

    fn end_line(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
    }

    fn map(&mut self) -> Option<()> {
        let InputWriter { loader, added, layout, .. } = self.writer;
        self.end_line();
        let map = Drawing::of(loader.rules(), self.sketch, *added)?.text(*layout);
        // Only its width would tell a row of spaces from a gap before the rows of the next case.
        let has_blank_row = map.lines().any(|row| !row.is_empty() && row.trim().is_empty());
        (!has_blank_row || loader.gives_size(Axis::Col) || !self.writer.allows_several_cases())
            .then_some(())?;
        self.text.push_str(&map);
        let is_last = matches!(self.writer.steps.last(), Some(Step::Map));
        let has_floors = loader.rules().topology.floors && loader.gives_size(Axis::Floor);
        if has_floors || !is_last && !loader.gives_size(Axis::Row) {
            self.text.push('\n');
        }
        Some(())
    }

    fn item(&mut self, source: Source, offset: Value) -> Option<String> {
        let number = |value: Value| Some(value.checked_add(offset)?.to_string());
        match source {
            Source::Size(axis) => number(self.sketch.board().size(axis) as Value),
            Source::Count(subject) => number(self.cells_left(subject, Axis::Row).len() as Value),
            Source::Coordinate(subject, axis) => {
                let cell = *self.cells_left(subject, axis).first()?;
                self.written.push((subject, axis));
                number(coordinate(cell, axis) as Value)
            }
            Source::Variable(variable) => {
                let values = self.sketch.value(variable)?.iter();
                match self.writer.loader.rules()[variable].element {
                    Scalar::Glyph => values.map(|&glyph| char::from_u32(glyph as u32)).collect(),
                    _ => Some(
                        values.map(|&value| number(value)).collect::<Option<Vec<_>>>()?.join(" "),
                    ),
                }
            }
        }
    }

    /// The cells of a subject whose coordinate on this axis has yet to be written.
    fn cells_left(&self, subject: Subject, axis: Axis) -> Vec<Point> {
        let sketch = self.sketch;
        let mut cells: Vec<_> = match subject {
            Subject::Variable(variable) => {
                sketch.value(variable).into_iter().flatten().map(|&it| Point(it)).collect()
            }
            Subject::Pieces(kind) => {
                sketch.pieces.iter().filter(|it| it.kind == kind).map(|it| it.at).collect()
            }
            Subject::Tiles(tile) => {
                sketch.board().cells().filter(|&cell| sketch.look(cell).tile == tile).collect()
            }
        };
        let done = self.written.iter().filter(|&&written| written == (subject, axis)).count();
        cells.split_off(done.min(cells.len()))
    }
}
