//! The level's terrain as small numbers, by which a branch picks its child.

use std::rc::Rc;

use foldhash::HashMap;

use crate::compile::Layout;
use crate::compile::surroundings::{Families, Sight, Standing, Zoning};
use crate::rules::{Id, Point};
use crate::world::Board;

/// The answer off the board, and at a site that is like no other or whose glyph got no number of its own.
const OUTSIDE: u8 = 0;
pub const UNTOLD: u8 = 1;
const FIRST_TOLD: u8 = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Question {
    /// What lies in a direction.
    Look { direction: Point, at_glyph: bool },
    /// Which zone the piece is in.
    Zone(Zoning),
}

impl Question {
    pub fn answered_by(&(direction, sight): &(Point, Sight)) -> Self {
        match sight {
            Sight::Zone(zoning, _) => Self::Zone(zoning),
            _ => Self::Look { direction, at_glyph: matches!(sight, Sight::Glyph(_)) },
        }
    }
}

pub struct Scenery<'a> {
    layout: &'a Layout<'a>,
    families: Rc<Families>,
    board: Board,
    /// About tiles and about glyphs: the answer at each site, and how many answers there can be.
    /// Each is worked out when it is first needed.
    answers: [(Vec<u8>, usize); 2],
}

impl<'a> Scenery<'a> {
    pub fn new(layout: &'a Layout<'a>, families: Rc<Families>) -> Self {
        Self { layout, families, board: *layout.level.board(), answers: Default::default() }
    }

    /// Must come before the question is asked. Says how many answers it can have.
    pub fn prepare(&mut self, question: Question) -> usize {
        let at_glyph = match question {
            Question::Look { at_glyph, .. } => at_glyph,
            Question::Zone(zoning) => return usize::from(FIRST_TOLD) + zoning.zones(),
        };
        let (answers, count) = &mut self.answers[usize::from(at_glyph)];
        if *count > 0 {
            return *count;
        }
        let terrain = &self.layout.template.terrain;
        if at_glyph {
            let mut numbers = HashMap::default();
            answers.extend(terrain.glyphs().iter().map(|glyph| {
                match u8::try_from(numbers.len() + usize::from(FIRST_TOLD)) {
                    Ok(next) => *numbers.entry(glyph).or_insert(next),
                    Err(_) => numbers.get(glyph).copied().unwrap_or(UNTOLD),
                }
            }));
            *count = numbers.len();
        } else {
            answers.extend(terrain.tiles().iter().map(|tile| tile.index() as u8 + FIRST_TOLD));
            *count = self.layout.level.rules.tiles.len();
        }
        *count += usize::from(FIRST_TOLD);
        for (answer, standing) in answers.iter_mut().zip(&self.families.standings) {
            *answer = match *standing {
                Standing::Plain => *answer,
                Standing::In(family) if !at_glyph => *count as u8 + family,
                _ => UNTOLD,
            };
        }
        *count += if at_glyph { 0 } else { self.families.len() };
        *count
    }

    #[inline(always)]
    pub fn answer(&self, question: Question, from: Point) -> u8 {
        match question {
            Question::Look { direction, at_glyph } => {
                let site = self.board.site(self.board.shift(from, direction));
                site.map_or(OUTSIDE, |site| self.answers[usize::from(at_glyph)].0[site])
            }
            Question::Zone(zoning) => FIRST_TOLD + zoning.zone_of(from),
        }
    }

    pub fn bytes(&self) -> usize {
        self.answers.iter().map(|(answers, _)| answers.len()).sum()
    }
}
