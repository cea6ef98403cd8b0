//! Words the errors about types, guessing from what was found what the author meant.

use super::checker::Checker;
use super::code;
use super::findings::Reported;
use super::place::Place;
use super::term::{Single, Term, fits};
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::{Id, KindId, KindSet, ListKind, Scalar};

#[derive(Clone, Copy)]
pub enum Wanted {
    One(Scalar),
    Set(Scalar),
    Array(Scalar),
    /// A set or an array of any type.
    Members,
    Other(&'static str),
}

impl Wanted {
    fn scalar(self) -> Option<Scalar> {
        match self {
            Self::One(scalar) | Self::Set(scalar) | Self::Array(scalar) => Some(scalar),
            Self::Members | Self::Other(_) => None,
        }
    }
}

impl Checker<'_> {
    pub fn mismatch(&mut self, found: &Term, wanted: Wanted) -> Reported {
        let expected = match wanted {
            Wanted::One(scalar) if found.is_set() && found.scalar() == Some(scalar) => {
                format!("one {}", self.noun(scalar))
            }
            Wanted::One(scalar) => self.one(scalar),
            Wanted::Set(scalar) => format!("{0} or a set of them", self.one(scalar)),
            Wanted::Array(scalar) => self.array_of(scalar),
            Wanted::Members => "a set or an array".to_owned(),
            Wanted::Other(words) => words.to_owned(),
        };
        let (subject, is) = (self.quote(found.span()), self.describe(found));
        let message = format!("expected {expected}, but {subject} is {is}");
        let mut error = Diagnostic::error(code::WRONG_TYPE, message)
            .label(found.span(), format!("this is {is}"))
            .help(self.advice(found, wanted).unwrap_or_else(|| example(wanted, &expected)));
        if let Some(&(_, span)) = self.declared.values.get(self.sources.text(found.span()))
            && self.local(self.sources.text(found.span())).is_none()
            && span != found.span()
        {
            error = error.label(span, "declared here");
        }
        if wanted.scalar() == Some(Scalar::Glyph)
            && let Some(character) = self.as_character(found)
        {
            error = error
                .help(format!("a character goes in single quotes: `{character}`"))
                .replacement(character);
        }
        self.error(error)
    }

    /// Reports two terms that do not go together. `message` is given what each of them is.
    pub fn clash(
        &mut self,
        left: &Term,
        right: &Term,
        message: impl FnOnce(&str, &str) -> String,
        help: &str,
    ) -> Reported {
        for (text, other) in [(left, right), (right, left)] {
            if other.scalar() == Some(Scalar::Glyph) && self.as_character(text).is_some() {
                return self.mismatch(text, Wanted::One(Scalar::Glyph));
            }
        }
        let (left_is, right_is) = (self.describe(left), self.describe(right));
        let advice = self.clash_advice(left, right).or_else(|| self.clash_advice(right, left));
        self.error(
            Diagnostic::error(code::WRONG_TYPE, message(&left_is, &right_is))
                .label(right.span(), format!("this is {right_is}"))
                .label(left.span(), format!("this is {left_is}"))
                .help(advice.unwrap_or_else(|| help.to_owned())),
        )
    }

    /// Reports `{}` or `[]` where nothing says what it holds.
    pub fn untyped(&mut self, span: Span) -> Reported {
        self.error(
            Diagnostic::error(
                code::WRONG_TYPE,
                format!("cannot tell what {} holds", self.quote(span)),
            )
            .label(span, "nothing here gives it a type")
            .help(
                "give it a member, or keep it in a variable such as `var seen: set of cell = {}`",
            ),
        )
    }

    pub fn describe(&self, term: &Term) -> String {
        match term {
            Term::Single(single) => self.one(single.scalar),
            Term::Set(list) => match list.kind {
                ListKind::Tiles(_) => "a tile".to_owned(),
                ListKind::Pieces(_) => self.one(list.element),
                _ => format!("a set of {}s", self.noun(list.element)),
            },
            Term::Array(list) => self.array_of(list.element),
            Term::Empty(_) => "an empty set".to_owned(),
        }
    }

    pub fn one(&self, scalar: Scalar) -> String {
        format!("a {}", self.noun(scalar))
    }

    fn array_of(&self, element: Scalar) -> String {
        match element {
            Scalar::Glyph => "text".to_owned(),
            _ => format!("an array of {}s", self.noun(element)),
        }
    }

    fn noun(&self, scalar: Scalar) -> String {
        match scalar {
            Scalar::Int => "number",
            Scalar::Bool => "condition",
            Scalar::Glyph => "character",
            Scalar::Direction => "direction",
            Scalar::Cell => "cell",
            Scalar::Symbol => "named value",
            Scalar::Piece(kinds) if kinds == KindSet::ALL || kinds.is_empty() => "piece",
            Scalar::Piece(kinds) => {
                let name = |kind: KindId| &self.declared.kinds[kind.index()].name;
                let names: Vec<_> = kinds.iter().map(|it| format!("`{}`", name(it).text)).collect();
                return format!("{} piece", names.join(" or "));
            }
        }
        .to_owned()
    }

    /// `'#'` for the text `"#"`.
    fn as_character(&self, term: &Term) -> Option<String> {
        let inner = self.sources.text(term.span()).strip_prefix('"')?.strip_suffix('"')?;
        (term.is_array() && inner.chars().count() == 1)
            .then(|| format!("'{}'", inner.replace('\'', "\\'")))
    }

    fn clash_advice(&self, one: &Term, other: &Term) -> Option<String> {
        let text = self.snippet(other.span()).unwrap_or("…");
        match (one.scalar()?, other.scalar()?) {
            (Scalar::Symbol, _) if self.context.place == Place::Type => Some(format!(
                "`{text}` has a meaning already, and new names mix with nothing else; rename it"
            )),
            (Scalar::Glyph, Scalar::Cell | Scalar::Piece(_)) => Some(format!(
                "test for a tile by its name, as in `c in wall`, \
                 or get a character with `glyph({text})`"
            )),
            (Scalar::Glyph, Scalar::Int) if self.declared.numeric_map() => {
                Some("this map is drawn in numbers, so write glyphs without quotes".to_owned())
            }
            (Scalar::Glyph, Scalar::Int) => Some(
                "put the digit in quotes, as in `'7'`, or get its number with `value(…)`".into(),
            ),
            _ => None,
        }
    }

    fn advice(&self, found: &Term, wanted: Wanted) -> Option<String> {
        use Scalar::{Bool, Cell, Direction, Glyph, Int, Piece};
        let it = self.snippet(found.span()).unwrap_or("…");
        let is_difference =
            matches!(found, Term::Set(list) if matches!(list.kind, ListKind::Difference(..)));
        Some(match (found.scalar()?, wanted) {
            (_, Wanted::One(Bool)) if found.is_set() => {
                format!("write `no {it}` to test for none, or `count {it} > 0` for some")
            }
            (Int, Wanted::One(Bool)) if it.parse::<i64>().is_err() => {
                format!("compare it with something, as in `{it} != 0`")
            }
            (Bool, Wanted::One(Int)) if it.parse::<bool>().is_err() => {
                format!("write `if {it} then 1 else 0`")
            }
            (Cell | Piece(_), Wanted::One(Direction)) if is_difference => {
                "a set minus anything is a set; for a direction, write `a.cell - b.cell`".to_owned()
            }
            (Cell, Wanted::One(Direction)) => {
                "give a direction such as `up`; to go straight to a cell, use `place P at C`".into()
            }
            (found_type, Wanted::One(wanted)) if fits(found_type, wanted) && found.is_set() => {
                format!(
                    "take one member at a time, as in `move go(x in {it})`, \
                     `choose x in {it}` or `for x in {it}`"
                )
            }
            (found_type, Wanted::One(wanted)) if fits(found_type, wanted) => {
                format!("pick one element, as in `{it}[0]`")
            }
            (_, Wanted::One(Int)) if found.is_set() => format!("write `count {it}` for its size"),
            (Glyph, Wanted::One(Int)) => format!("write `value({it})` for the number of a digit"),
            (Cell | Piece(_), Wanted::One(Int)) => {
                format!("write `{it}.row`, `{it}.col` or `value({it})`")
            }
            (Cell | Piece(_), Wanted::One(Glyph) | Wanted::Set(Glyph)) => {
                format!("write `glyph({it})` for the character it is drawn with")
            }
            (Glyph, Wanted::One(Cell) | Wanted::Set(Cell)) => {
                let Term::Single(Single { expr, .. }) = found else { return None };
                let name = self.declared.name_of_glyph(expr.constant()?)?;
                format!("use the name, `{name}`, not the glyph")
            }
            (Cell, Wanted::One(Piece(_)) | Wanted::Set(Piece(_))) if it == "this" => {
                "in a tile's trigger the piece is `mover`; to change the tile, write `become TILE`"
                    .to_owned()
            }
            (Cell, Wanted::One(Piece(_)) | Wanted::Set(Piece(_))) => format!(
                "what moves is declared with `piece`; \
                 the pieces on some cells are `(p in KIND where p on {it})`"
            ),
            (Int, Wanted::Array(Bool)) => "write `true` and `false`, not 1 and 0".to_owned(),
            (Int, Wanted::Members) => format!("write a range, such as `0..{it}`"),
            (Bool, Wanted::Members) => "the opposite of a condition is `not …`".to_owned(),
            _ => return None,
        })
    }
}

/// The help when nothing hints at what was meant.
fn example(wanted: Wanted, expected: &str) -> String {
    let example = match wanted {
        Wanted::Array(Scalar::Glyph) => "\"abc\"",
        Wanted::Array(_) => "[a, b, c]` or `[a; 3]",
        Wanted::Members => "orthogonal` or `{1, 2}",
        Wanted::One(scalar) | Wanted::Set(scalar) => match scalar {
            Scalar::Int => "3",
            Scalar::Bool => "a == b` or `true",
            Scalar::Glyph => "'a'",
            Scalar::Direction => "left` or `2 * right",
            Scalar::Cell => "cell(0, 0)",
            Scalar::Piece(_) => return format!("name {expected} here"),
            Scalar::Symbol => return "use one of the names that the type lists".to_owned(),
        },
        Wanted::Other(_) => return format!("put {expected} here"),
    };
    format!("write something like `{example}`")
}
