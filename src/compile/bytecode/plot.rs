//! Plots: all the places at which a quantifier holds, worked out at once for each moment.
//!
//! In `any g in guard: you on patrol(g, time)`, the cell of `you` is the *place*, and `time` is the *moment*.
//! One pass over the guards marks every place that would meet one, and each later state of that moment
//! needs only a lookup.

use foldhash::HashMap;

use super::registers::site_of;
use crate::rules::{Point, Value};
use crate::world::Board;

/// The values that make a place, and a moment. Those that a quantifier has no use for are 0.
pub type Place = [Value; 3];
pub type Moment = [Value; 4];

/// Besides the passes of its loops, a scan counts as so many. The tests' searches are short.
const PASSES_OF_A_SCAN: u32 = if cfg!(test) { 32 } else { 4 };
/// With no more cells than this for each member, a sheet has a bit for every cell.
const CELLS_PER_MEMBER: usize = if cfg!(test) { 12 } else { 256 };
/// A plot that has grown to this takes in no more.
const MAX_BYTES: usize = 1 << 25;

#[derive(Clone, Copy)]
pub enum Reply {
    Unmarked,
    Marked,
    /// The members must be gone through as usual.
    Undrawn,
    /// Doing that has taken as long as drawing the moment will. It is to be drawn, and asked about again.
    Due,
}

pub struct Plot {
    places: Places,
    moments: HashMap<Moment, usize>,
    sheets: Vec<Sheet>,
    /// The last that was asked about, with its sheet.
    latest: Option<(Moment, usize)>,
    /// What drawing a moment took last time.
    passes: u32,
    /// The run's count, when it was last told to scan or to draw.
    passes_left: u32,
    /// It is left behind by a run that bails, and then nothing more is drawn.
    draft: Option<Vec<u64>>,
    sheet_bytes: usize,
}

enum Sheet {
    /// With the passes that scans have made.
    Blank(u32),
    /// A bit for each place's number.
    Drawn(Box<[u64]>),
}

/// Gives each place that is marked a number of its own.
struct Places {
    board: Board,
    /// How many parts a place has, if one that can be taken for a cell has that cell's number.
    parts: Option<usize>,
    others: HashMap<(Value, Value, Value), usize>,
}

impl Places {
    #[inline(always)]
    fn site(&self, [first, second, _]: Place) -> Option<usize> {
        match self.parts? {
            1 => site_of(&self.board, Point(first)),
            2 => site_of(&self.board, Point::checked(0, first, second)?),
            _ => None,
        }
    }

    #[inline(always)]
    fn number(&self, place: Place) -> Option<usize> {
        self.site(place).or_else(|| self.others.get(&place.into()).copied())
    }

    fn enter(&mut self, place: Place) -> usize {
        let next = self.parts.map_or(0, |_| self.board.cell_count()) + self.others.len();
        self.site(place).unwrap_or_else(|| *self.others.entry(place.into()).or_insert(next))
    }

    fn bytes(&self) -> usize {
        self.others.capacity() * size_of::<(Place, usize)>()
    }
}

impl Plot {
    pub fn new(board: Board, parts: usize, members: usize) -> Self {
        let parts = (board.cell_count() <= CELLS_PER_MEMBER * members).then_some(parts);
        Self {
            places: Places { board, parts, others: HashMap::default() },
            moments: HashMap::default(),
            sheets: Vec::new(),
            latest: None,
            passes: members as u32,
            passes_left: 0,
            draft: None,
            sheet_bytes: 0,
        }
    }

    pub fn bytes(&self) -> usize {
        self.places.bytes()
            + self.moments.capacity() * size_of::<(Moment, usize, Sheet)>()
            + self.sheet_bytes
    }

    #[inline(always)]
    pub fn consult(&mut self, place: Place, moment: Moment, passes_left: u32) -> Reply {
        let is_latest = |(latest, _): &(Moment, _)| latest.iter().zip(moment).all(|(&a, b)| a == b);
        if !self.latest.as_ref().is_some_and(is_latest) {
            self.turn_to(moment);
        }
        self.passes_left = passes_left;
        match self.latest.map(|(_, sheet)| &self.sheets[sheet]) {
            Some(Sheet::Drawn(marks)) => {
                let bit = |number: usize| Some(marks.get(number / 64)? >> (number % 64) & 1);
                match self.places.number(place).and_then(bit) {
                    Some(1) => Reply::Marked,
                    _ => Reply::Unmarked,
                }
            }
            Some(&Sheet::Blank(passes))
                if passes >= self.passes && self.draft.is_none() && self.bytes() <= MAX_BYTES =>
            {
                self.draft = Some(Vec::new());
                Reply::Due
            }
            _ => Reply::Undrawn,
        }
    }

    #[inline(never)]
    fn turn_to(&mut self, moment: Moment) {
        let sheet = self.moments.get(&moment).copied().or_else(|| {
            (self.bytes() <= MAX_BYTES).then_some(())?;
            self.moments.insert(moment, self.sheets.len());
            self.sheets.push(Sheet::Blank(0));
            Some(self.sheets.len() - 1)
        });
        self.latest = sheet.map(|sheet| (moment, sheet));
    }

    #[inline(never)]
    pub fn count_scan(&mut self, passes_left: u32) {
        if let Some(Sheet::Blank(passes)) = self.latest.map(|(_, sheet)| &mut self.sheets[sheet]) {
            *passes = passes.saturating_add(PASSES_OF_A_SCAN + self.passes_left - passes_left);
        }
    }

    /// Marks a place of the moment that is due. Gives `None` if there is no room.
    #[inline(never)]
    pub fn mark(&mut self, place: Place) -> Option<()> {
        let marks = self.draft.as_mut().filter(|_| self.places.bytes() <= MAX_BYTES)?;
        let number = self.places.enter(place);
        marks.resize(marks.len().max(number / 64 + 1), 0);
        marks[number / 64] |= 1 << (number % 64);
        Some(())
    }

    /// Keeps the marks, once all have been made.
    #[inline(never)]
    pub fn finish(&mut self, passes_left: u32) -> Option<()> {
        let (marks, (_, sheet)) = self.draft.take().zip(self.latest)?;
        self.passes = self.passes_left - passes_left;
        self.sheet_bytes += size_of_val(&*marks);
        self.sheets[sheet] = Sheet::Drawn(marks.into());
        Some(())
    }
}
