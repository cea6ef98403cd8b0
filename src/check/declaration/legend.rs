//! Gathers what each glyph of a map stands for. No glyph may stand for two things.

use std::collections::BTreeMap;

use super::each;
use crate::check::checker::{Checker, all};
use crate::check::code;
use crate::check::declared::Meaning;
use crate::check::findings::{Lowered, Reported};
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::{Glyph, LegendEntry, NO_GLYPH, TileId};
use crate::syntax::tree::{self, DeclarationKind as Syntax, Name, Thing};

/// The ranges so far by their first glyph, each with its last glyph, its place and its owner.
type Taken<'a> = BTreeMap<Glyph, (Glyph, Span, &'a Name)>;

pub fn first_glyph(thing: &Thing) -> Glyph {
    thing.glyphs.first().and_then(|glyphs| code_of(glyphs.first)).unwrap_or(NO_GLYPH)
}

fn code_of(glyph: tree::Glyph) -> Option<Glyph> {
    match glyph {
        tree::Glyph::Character('\n' | '\r') => None,
        tree::Glyph::Character(character) => Some(character as Glyph),
        tree::Glyph::Number(number) => Glyph::try_from(number).ok().filter(|&it| it != NO_GLYPH),
    }
}

impl<'a> Checker<'a> {
    pub(super) fn legend(&mut self) -> Lowered<Vec<LegendEntry>> {
        self.check_one_sort_of_glyph()?;
        let mut taken = Taken::new();
        let things = each!(self, Syntax::Tile(thing) | Syntax::Piece(thing) => thing);
        let entries = things.flat_map(|(thing, _)| thing.glyphs.iter().map(move |it| (thing, it)));
        all(entries.map(|(thing, glyphs)| self.legend_entry(thing, glyphs, &mut taken)))
    }

    fn check_one_sort_of_glyph(&mut self) -> Lowered<()> {
        let things = self.declared.tiles.iter().chain(&self.declared.kinds);
        let mut ranges = things.flat_map(|thing| &thing.glyphs).peekable();
        let Some(first) = ranges.peek().map(|glyphs| glyphs.span) else { return Ok(()) };
        let numeric = self.declared.numeric_map();
        let differs = |glyph| matches!(glyph, tree::Glyph::Number(_)) != numeric;
        let Some(odd) = ranges.find(|it| differs(it.first) || it.last.is_some_and(differs)) else {
            return Ok(());
        };
        let sort = |numeric| if numeric { "a number" } else { "a character" };
        Err(self.error(
            Diagnostic::error(
                code::BAD_GLYPH,
                "a map is drawn in characters or in numbers, not both",
            )
            .label(odd.span, format!("this has {}", sort(!numeric)))
            .label(first, format!("but the first glyph is {}", sort(numeric)))
            .help(
                "put every glyph in quotes, as in `'0'`, \
                 unless the map is numbers parted by spaces",
            ),
        ))
    }

    fn legend_entry(
        &mut self,
        thing: &'a Thing,
        glyphs: &tree::Glyphs,
        taken: &mut Taken<'a>,
    ) -> Lowered<LegendEntry> {
        let range = self.glyph_range(glyphs).and_then(|(first, last)| {
            match taken.range(..=last).next_back().filter(|(_, earlier)| earlier.0 >= first) {
                Some((&start, &(_, span, owner))) => {
                    Err(self.glyph_taken(start.max(first), glyphs.span, span, owner))
                }
                None => {
                    taken.insert(first, (last, glyphs.span, &thing.name));
                    Ok(first..=last)
                }
            }
        });
        let (tile, piece) = match (self.declared.meaning(&thing.name.text), &glyphs.over) {
            (Some(Meaning::Tile(tile)), None) => (tile, None),
            (Some(Meaning::Kind(kind)), None) => (TileId(0), Some(kind)),
            (Some(Meaning::Kind(kind)), Some(over)) => (self.tile_named(over)?, Some(kind)),
            (Some(Meaning::Tile(_)), Some(over)) => {
                return Err(self.error(
                    Diagnostic::error(code::BAD_GLYPH, "a tile cannot be `over` another")
                        .label(over.span, "each cell has exactly one tile")
                        .help(format!(
                            "remove `over {}`, or declare `{}` as a `piece`",
                            over.text, thing.name.text
                        )),
                ));
            }
            _ => return Err(Reported),
        };
        Ok(LegendEntry { glyphs: range?, tile, piece })
    }

    fn glyph_range(&mut self, glyphs: &tree::Glyphs) -> Lowered<(Glyph, Glyph)> {
        let (message, help) =
            match (code_of(glyphs.first), code_of(glyphs.last.unwrap_or(glyphs.first))) {
                (Some(first), Some(last)) if first <= last => return Ok((first, last)),
                (Some(_), Some(_)) => ("this range of glyphs is empty", "put the lower end first"),
                _ if self.declared.numeric_map() => (
                    "this number is too large for a glyph",
                    "keep glyphs within 2147483647 of zero",
                ),
                _ => ("a line end cannot be a glyph", "choose a character that can stand in a row"),
            };
        Err(self.error(
            Diagnostic::error(code::BAD_GLYPH, message)
                .label(glyphs.span, "no map could hold this")
                .help(help),
        ))
    }

    fn glyph_taken(&mut self, glyph: Glyph, again: Span, first: Span, owner: &Name) -> Reported {
        let glyph = match char::from_u32(glyph as u32) {
            Some(character) if !self.declared.numeric_map() => format!("{character:?}"),
            _ => glyph.to_string(),
        };
        self.error(
            Diagnostic::error(
                code::DUPLICATE_GLYPH,
                format!("the glyph {glyph} is declared twice"),
            )
            .label(again, "declared again here")
            .label(first, format!("it already stands for `{}`", owner.text))
            .help("choose another glyph, or split the range around it"),
        )
    }

    fn tile_named(&mut self, name: &Name) -> Lowered<TileId> {
        match self.declared.meaning(&name.text) {
            Some(Meaning::Tile(tile)) => Ok(tile),
            _ => Err(self.no_such("tile", name, &self.declared.tiles)),
        }
    }
}
