//! What a probe has assumed so far, and what follows from that.

use super::crush::Crush;
use super::fact::{ClassId, Fact};
use super::recall::Glimpse;
use super::sideline::Omitted;
use super::unknown::Unknown;
use crate::compile::bits::Bits;
use crate::compile::meters::Guard;
use crate::compile::{Layout, Obstacle, Pose};
use crate::rules::{Point, Value, VarId};
use crate::world::{Board, PieceId, Site};

/// Where a fact's value goes in a state.
#[derive(Clone, Copy)]
pub enum Subject {
    Site(usize),
    Element(VarId, usize),
    Member(VarId, Value),
    Field(PieceId, usize),
    /// The fact says all there is to say.
    Stated,
    /// The cell of a class's only piece, which takes each site in turn.
    Whereabouts,
}

pub struct Fork {
    pub fact: Fact,
    pub subject: Subject,
    pub taken: u64,
    pub options: u64,
    /// How many choices had been made when it came up.
    pub choices: usize,
    /// Whether it came up in `after move`.
    pub is_of_reply: bool,
}

/// Something that a run has found out. It holds for later runs too, until a choice or a fork that
/// came before it is changed. It must, since those runs do not gather again the options of the
/// choices already made.
#[derive(Clone, Copy, Default)]
pub struct Finding {
    /// How many choices and forks came before it.
    after: Option<(usize, usize)>,
}

impl Finding {
    #[inline]
    pub fn holds(self) -> bool {
        self.after.is_some()
    }

    /// The runs are to go otherwise from the last of so many choices, or of so many forks.
    #[inline]
    fn outlast(&mut self, choices: usize, forks: usize) {
        self.after.take_if(|after| after.0 >= choices || after.1 >= forks);
    }
}

/// Why the probe abandoned a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Abandoned {
    /// It belongs to another piece's entry, or to no state at all.
    Foreign,
    /// It looks at more than is worth following, perhaps because of one declaration.
    TooCurious(Option<Obstacle>),
    /// It must be run again with the piece of this class in place.
    Locating(ClassId),
}

/// What the runs are for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// A move belongs to the first piece that it looks for, fixtures aside.
    Moves,
    /// It is enough to learn that a condition is false.
    Condition,
    /// The same for a `lose when` after a move, when the stored meters are known.
    Loss,
}

pub struct Assumptions<'a> {
    pub layout: &'a Layout<'a>,
    pub board: Board,
    pub purpose: Purpose,
    /// Whether the first fork supposes a member of a set, to see if that alone settles a condition.
    pub supposes_member: bool,
    pub guard: Guard<'a>,
    /// The variables that are to take just one of their values, by its number.
    pub pinned: Vec<(VarId, u64)>,
    pub forks: Vec<Fork>,
    /// For each cell, which fork says whether it is covered, if that fork still stands. Empty at first.
    pub cover_forks: Vec<u32>,
    /// The same for each field, by its lowest bit, and for each place of each class.
    pub field_forks: Vec<u32>,
    pub piece_forks: Vec<Vec<u32>>,
    /// The class and first pose of each piece in the machine's state. The focus is the first.
    pub known: Vec<(ClassId, Pose)>,
    /// For each cell, how many of the solid ones began there. Empty at first.
    pub known_solids: Vec<u8>,
    pub unknown: Unknown,
    /// How many of the first classes are fixtures.
    pub fixtures: usize,
    pub crush: Option<Crush>,
    pub focus: Option<ClassId>,
    /// That this run belongs to the focus, and that it has sought a piece by a glyph which none has.
    pub claim: Finding,
    pub vain_search: Finding,
    /// The classes that some move belongs to.
    pub owners: Vec<bool>,
    /// The classes that some run has looked for on a cell, taking it to hold at most one of each.
    pub sought: Vec<bool>,
    pub choices: usize,
    pub omitted: Omitted,
    /// Whether the latest run has come to `after move`.
    pub is_replying: bool,
    pub abandoned: Abandoned,
    /// Since the focus was set. Each takes about as long as a unit of the machine's own work.
    pub questions: u64,
    /// What the runs have seen of the level since the focus was set, for as long as that is wanted and
    /// is all that they have depended on, besides which cells are covered.
    pub glimpse: Option<Glimpse>,
    /// The same, as it was when each of the memos that are being worked out was begun.
    pub before_memos: Vec<Option<Glimpse>>,
}

impl<'a> Assumptions<'a> {
    /// One that is made at this point of the run.
    pub fn finding(&self) -> Finding {
        Finding { after: Some((self.choices, self.forks.len())) }
    }

    /// As [`Finding::outlast`].
    #[inline]
    pub fn revise(&mut self, choices: usize, forks: usize) {
        self.claim.outlast(choices, forks);
        self.vain_search.outlast(choices, forks);
    }

    #[inline]
    pub fn fork(&mut self, fact: Fact, subject: Subject, options: u64) {
        let (forks, index) = match fact {
            Fact::Solid { cell, .. } => (&mut self.cover_forks, self.board.cell_site(cell)),
            Fact::Field { bits, .. } => (&mut self.field_forks, Some(bits.offset())),
            Fact::Piece { class, pose, .. } => {
                let place = self.layout.groups[class].places.index_of(pose);
                (&mut self.piece_forks[class], place.map(|it| it as usize))
            }
        };
        if let Some(index) = index {
            forks.resize(forks.len().max(index + 1), 0);
            forks[index] = self.forks.len() as u32;
        }
        let (choices, is_of_reply) = (self.choices, self.is_replying);
        self.forks.push(Fork { fact, subject, taken: 0, options, choices, is_of_reply });
    }

    /// The fact of the fork that one of those lists gives, which may since have been replaced by another.
    #[inline(always)]
    fn listed(&self, forks: &[u32], index: usize) -> Option<Fact> {
        Some(self.forks.get(*forks.get(index)? as usize)?.fact)
    }

    #[inline]
    pub fn has_asked(&self, bits: Bits) -> bool {
        let fact = self.listed(&self.field_forks, bits.offset());
        matches!(fact, Some(Fact::Field { bits: known, .. }) if known == bits)
    }

    #[inline]
    pub fn is_solid(&self, class: ClassId) -> bool {
        !self.layout.level.rules[self.layout.groups[class].class.kind].passable
    }

    /// As the turn began.
    #[inline(always)]
    pub fn is_under_known_solid(&self, cell: Point) -> bool {
        self.board.cell_site(cell).is_some_and(|site| self.is_site_under_known_solid(site))
    }

    #[inline(always)]
    fn is_site_under_known_solid(&self, site: Site) -> bool {
        self.known_solids.get(site).is_some_and(|&count| count > 0)
    }

    /// Keeps `known_solids` up to date, as a piece is learned or forgotten.
    #[inline]
    pub fn count_cover(&mut self, (class, pose): (ClassId, Pose), by: i8) {
        if self.is_solid(class) {
            self.known_solids.resize(self.board.cell_count(), 0);
            let cells = self.layout.groups[class].class.shape.cells(&self.board, pose.at);
            for site in cells.filter_map(|cell| self.board.cell_site(cell)) {
                self.known_solids[site] = self.known_solids[site].wrapping_add_signed(by);
            }
        }
    }

    /// Whether a fact follows from where the known pieces began and which cells are empty, since solid
    /// pieces never overlap.
    #[inline]
    pub fn goes_without_saying(&self, fact: Fact) -> bool {
        match fact {
            Fact::Solid { cell, covered: true } => self.is_under_known_solid(cell),
            Fact::Piece { class, pose, present: false } => {
                self.unknown.can_hide(class) && !self.has_room(class, pose.at)
            }
            _ => false,
        }
    }

    /// What is known of whether an unknown solid piece covers a cell. Solid pieces never overlap.
    #[inline]
    pub fn hidden_cover(&self, cell: Point) -> Option<bool> {
        let Some(site) =
            self.board.cell_site(cell).filter(|&it| !self.is_site_under_known_solid(it))
        else {
            return Some(false);
        };
        // An answer must stand for as long as its fork does, even if no piece is left to bear it out.
        let assumed = self.listed(&self.cover_forks, site).and_then(|fact| match fact {
            Fact::Solid { cell: asked, covered } if asked == cell => Some(covered),
            _ => None,
        });
        assumed.or((self.unknown.solids == 0).then_some(false))
    }

    /// The first of a class's places, from one on, at which its one piece would contradict no fact.
    /// A run must go as before up to each choice, or the script would give it the wrong values.
    pub fn next_whereabouts(&self, class: ClassId, first: u64) -> Option<u64> {
        let places = &self.layout.groups[class].places;
        (first..places.len()).find(|&place| {
            let pose = places.pose(place);
            pose == Pose::GONE || self.may_be_at(class, pose.at)
        })
    }

    pub fn may_be_at(&self, class: ClassId, at: Point) -> bool {
        let pose = Pose::first_at(at);
        let Some(place) = self.layout.groups[class].places.index_of(pose) else { return false };
        let fact = self.listed(&self.piece_forks[class], place as usize);
        !matches!(fact, Some(Fact::Piece { class: other, pose, .. }) if (other, pose.at) == (class, at))
            && self.has_room(class, at)
            && !self.known.iter().any(|&(other, pose)| (other, pose.at) == (class, at))
    }

    /// Whether an unknown piece at a point would be on the board, and on no cell known to have none.
    #[inline]
    fn has_room(&self, class: ClassId, at: Point) -> bool {
        let can_hide = self.unknown.can_hide(class);
        self.layout.groups[class].class.shape.cells(&self.board, at).all(|cell| {
            self.board.cell_site(cell).is_some()
                && !(can_hide && self.hidden_cover(cell) == Some(false))
        })
    }
}
