//! Words the error for a name that nothing declares, guessing what was meant.

use super::{builtin_names, function};
use crate::check::checker::Checker;
use crate::check::code;
use crate::check::declared::fields_of;
use crate::check::findings::Reported;
use crate::check::place::Place;
use crate::diagnostic::{Diagnostic, Span, closest};
use crate::rules::Value;

/// How many declared names a misspelt one is compared with, which keeps a huge file quick.
const MAX_CANDIDATES: usize = 2000;

impl<'a> Checker<'a> {
    /// Whether it is worth wording an error about a name that nothing declares.
    pub fn is_surely_unknown(&self, name: &str, span: Span) -> bool {
        !self.declared.may_have_declared(name) && self.findings.is_news(code::UNKNOWN_NAME, span)
    }

    pub(super) fn unknown_value(&mut self, name: &str, span: Span) -> Reported {
        let declaration = match self.context.place {
            Place::Turn => format!(
                "`move go({name} in orthogonal)`, `let {name} = …` or `param {name}: 1..=9`"
            ),
            Place::Trait { .. } if name == "d" => {
                "`let d = heading`; a trigger does not see the names of the move".to_owned()
            }
            _ => format!("`param {name}: 1..=9`, or with `tile`, `piece`, `var` or `let`"),
        };
        self.unknown_name(name, span, &declaration)
    }

    /// `declaration` is what to suggest if no known name is near.
    pub fn unknown_name(&mut self, name: &str, span: Span, declaration: &str) -> Reported {
        if let Some(error) = self.out_of_place(name, span) {
            return self.findings.error(error);
        }
        if !self.is_surely_unknown(name, span) {
            return Reported;
        }
        let error = Diagnostic::error(code::UNKNOWN_NAME, format!("nothing is named `{name}`"))
            .label(span, "not declared");
        let error = match (self.other_meaning(name), self.meant_name(name)) {
            (Some(help), _) => error.help(help),
            (None, Some(meant)) => {
                error.help(format!("did you mean `{meant}`?")).replacement(meant)
            }
            (None, None) => error.help(format!("declare it, as in {declaration}")),
        };
        self.findings.error(error)
    }

    /// A name that is a slip away, or that is longer or shorter, or whose glyph was written.
    fn meant_name(&self, name: &str) -> Option<&'a str> {
        let names = self.visible_names();
        let is_abbreviated = |known: &&str| name.len() >= 3 && known.starts_with(name);
        let is_plural = |known: &&str| name.strip_suffix("es") == Some(known);
        closest(name, names.iter().copied())
            .or_else(|| {
                names.iter().copied().find(|known| is_abbreviated(known) || is_plural(known))
            })
            .or_else(|| {
                let glyph = name.parse::<char>().ok().filter(char::is_ascii_uppercase)?;
                self.declared.name_of_glyph(glyph as Value)
            })
    }

    fn visible_names(&self) -> Vec<&'a str> {
        let mut names: Vec<&str> = self.visible_locals().map(|(name, _)| name).collect();
        let given = ["this", "mover", "heading", "case", "answer"];
        names.extend(given.into_iter().filter(|name| self.given_local(name).is_some()));
        names.extend(self.declared.values.keys().take(MAX_CANDIDATES));
        names.extend(builtin_names(self.declared.topology));
        match self.context.place {
            Place::Type => names.extend(["int", "bool", "cell", "text"]),
            Place::SolvedOutput => names.push("path"),
            _ => {}
        }
        names
    }

    /// The error for a name that the language has, but not here.
    fn out_of_place(&self, name: &str, span: Span) -> Option<Diagnostic> {
        let in_definition = self.context.scope.expansion.is_some();
        let (problem, help) = match name {
            _ if self.declared.may_have_declared(name) => return None,
            "this" | "mover" | "heading" | "answer" | "case" if in_definition => (
                "is not seen inside a definition",
                format!("add a parameter to the definition, and pass `{name}` where it is used"),
            ),
            "this" | "mover" | "heading" => (
                "has a meaning only in a trait",
                "name the piece or direction, \
                 or move this into a trigger such as `on enter { … }`"
                    .into(),
            ),
            "answer" | "case" | "path" => (
                "has a meaning only in `output`",
                format!("write it in an output's braces, as in `output \"{{{name}}}\"`"),
            ),
            "up" | "down" | "orthogonal" | "diagonal" => (
                "has no meaning on a hex board",
                "use `adjacent` for all six directions, or `up_left`, \
                 `up_right`, `down_left` or `down_right`"
                    .into(),
            ),
            "above" | "below" => (
                "needs a board with floors",
                "add `board floors`, or use `up` and `down` for the rows of a flat map".into(),
            ),
            _ => return None,
        };
        let error = Diagnostic::error(code::MISPLACED, format!("`{name}` {problem}"));
        Some(error.label(span, "not available here").help(help))
    }

    /// The help for a word that is not a value, but is something else here or elsewhere.
    fn other_meaning(&self, name: &str) -> Option<String> {
        if self.declared.rule_names.contains_key(name) {
            return Some(format!("`{name}` is a rule, which gives no value; a `let` does"));
        }
        if self.declared.move_names.contains_key(name) {
            return Some(format!(
                "`{name}` is a move, not a value; record what it does in a `var`"
            ));
        }
        let mut kinds = self.declared.kinds.iter();
        let has_field = |kind| fields_of(kind).any(|it| it.name.text == name);
        if let Some(kind) = kinds.find(|kind| has_field(kind)) {
            return Some(format!("it belongs to a piece, so write `{}.{name}`", kind.name.text));
        }
        if let Some(parameters) = function::parameters(name, self.declared.topology) {
            let usage = format!("{name}({})", parameters.join(", "));
            return Some(format!("it is a function: write `{usage}`, with no space before `(`"));
        }
        let help = match name {
            "outside" => "a cell is off the board when `not c in cells`",
            "north" | "south" | "east" | "west" => {
                "the directions are `up`, `down`, `left` and `right`"
            }
            "width" | "height" | "columns" => "the size of the board is `rows` by `cols`",
            "direction" | "directions" | "dir" => "the four directions are `orthogonal`",
            "self" => "in a trait, the cell or piece that has it is `this`",
            "null" | "none" | "nil" | "None" => {
                "there is no such value; use `still`, `{}` or a `bool`"
            }
            "string" | "str" | "String" => "the type of a word or line is `text`",
            "char" => "list the characters, as in `'a'..='z'`",
            "integer" | "number" | "i32" | "i64" | "u32" | "usize" | "long" => {
                "give a range such as `0..=100`, or `int` for a `param`"
            }
            "expect" => "write it without `=`, as in `expect 4`",
            "boolean" => "the type is spelt `bool`",
            _ => return None,
        };
        Some(help.to_owned())
    }
}
