//! Explains the place where the grammar gave up: a misspelt or misplaced keyword if there is one,
//! and otherwise what was expected, with an example of the construct.

use std::ops::Range;

use super::{habit, quote};
use crate::diagnostic::{Diagnostic, closest};
use crate::syntax::code;
use crate::syntax::grammar::Rule;
use crate::syntax::keyword::{self, Keyword, Place};
use crate::syntax::token::{Token, TokenKind};

/// Words that other languages use, and the keyword that does their job.
#[rustfmt::skip]
const SYNONYMS: &[(&str, &str)] = &[
    ("import", "use"), ("include", "use"), ("title", "puzzle"), ("parameter", "param"),
    ("const", "let"), ("var", "let"), ("def", "rule"), ("fn", "rule"), ("function", "rule"),
    ("action", "move"), ("move", "step"), ("assert", "require"), ("foreach", "for"),
    ("delete", "remove"), ("solid", "blocks"), ("exit", "leave"), ("push", "bump"),
    ("if", "when"), ("when", "if"), ("if", "where"), ("at", "on"), ("to", "at"), ("on", "at"),
    ("cost", "takes"), ("costs", "takes"), ("eof", "end"), ("EOF", "end"),
    ("impossible", "unsolvable"),
];

/// Where the grammar gave up in a declaration, and what it could have taken there.
pub struct Stuck<'s> {
    pub tokens: &'s [Token<'s>],
    /// The index of the token refused, or the number of tokens if they ran out.
    pub at: usize,
    /// The index of the first token of the statement that holds it, or 0 outside any statement.
    pub start: usize,
    pub expected: &'s [Rule],
}

impl<'s> Stuck<'s> {
    pub fn found(&self) -> Option<&'s Token<'s>> {
        self.tokens.get(self.at)
    }

    pub fn previous(&self) -> Option<&'s Token<'s>> {
        self.tokens[..self.at].last()
    }

    pub fn expects(&self, rule: Rule) -> bool {
        self.expected.contains(&rule)
    }

    pub fn expects_value(&self) -> bool {
        self.expected.iter().any(|&rule| describe(rule).as_deref() == Some(VALUE))
    }

    /// The statement's tokens up to the refused one and its neighbour.
    pub fn line(&self) -> Range<usize> {
        let neighbour = self.tokens.get(self.at + 1).is_some_and(|next| !next.starts_line());
        self.start..self.tokens.len().min(self.at + 1 + usize::from(neighbour))
    }

    pub fn explain(&self) -> Diagnostic {
        habit::explain(self)
            .or_else(|| self.misspelt_here())
            .or_else(|| self.wrong_opening_word())
            .or_else(|| self.stray_line())
            .or_else(|| self.reserved_word())
            .or_else(|| self.misspelt_earlier())
            .unwrap_or_else(|| self.plainly())
    }

    fn place(&self) -> Place {
        if self.start == 0 { Place::Declaration } else { Place::Statement }
    }

    /// The keywords that could stand where the refused token does.
    fn expected_words(&self) -> Vec<String> {
        let mut words: Vec<String> =
            self.expected.iter().filter_map(|rule| rule.keyword()).collect();
        let starts_line = self.found().is_some_and(Token::starts_line);
        let mut add = |place| words.extend(keyword::at(place).map(|known| known.word.to_string()));
        if self.start == 0 && starts_line {
            add(Place::Declaration);
        }
        if self.at == 0 || self.expects(Rule::traits) {
            add(Place::Trait);
        }
        if self.expects(Rule::filter) {
            words.push("where".into());
        }
        if self.expects(Rule::relation) {
            words.extend(["and", "or", "in", "on"].map(String::from));
        }
        words
    }

    fn misspelt_here(&self) -> Option<Diagnostic> {
        let found = self.found().filter(|found| found.kind == TokenKind::Word)?;
        let words = self.expected_words();
        if words.iter().any(|word| word == found.text) {
            return None;
        }
        misspelt(found, &words.iter().map(String::as_str).collect::<Vec<_>>())
    }

    /// The first word of a statement or declaration is not one of its keywords.
    fn wrong_opening_word(&self) -> Option<Diagnostic> {
        let first = &self.tokens[self.start];
        let win_when = self.start > 0 && self.found().is_some_and(|found| found.text == "when");
        if first.kind != TokenKind::Word
            || self.at > self.start + 1
            || keyword::is(first.text, self.place()) && !win_when
        {
            return None;
        }
        let words: Vec<&str> = keyword::at(self.place()).map(|known| known.word).collect();
        misplaced(first, self.place()).or_else(|| misspelt(first, &words)).or_else(|| {
            let is_named = self.start == 0 || self.found().is_some_and(Token::is_name);
            (first.is_name() && is_named).then(|| unknown_opening(first, self.place(), &words))
        })
    }

    /// A line under a complete declaration holds a statement, or a trait that nothing can take.
    fn stray_line(&self) -> Option<Diagnostic> {
        let found = self.found().filter(|found| found.starts_line())?;
        let is_outside_blocks = self.start == 0 && !self.expects(Rule::open_block);
        misplaced(found, Place::Declaration).filter(|_| is_outside_blocks)
    }

    fn reserved_word(&self) -> Option<Diagnostic> {
        let found = self.found().filter(|found| keyword::is_reserved(found.text))?;
        let wants_name = [Rule::name, Rule::variable, Rule::binder, Rule::reading];
        wants_name.into_iter().any(|rule| self.expects(rule)).then(|| {
            Diagnostic::error(code::RESERVED_WORD, format!("`{}` cannot be a name", found.text))
                .label(found.span, "a reserved word")
                .help(format!(
                    "pick another name; only {} are reserved",
                    list(&keyword::RESERVED.map(quote), "and")
                ))
        })
    }

    /// A misspelt quantifier or event reads as a name, so the grammar stops one token late.
    fn misspelt_earlier(&self) -> Option<Diagnostic> {
        let [.., before, word] = &self.tokens[..self.at] else { return None };
        let found = self.found()?;
        if !word.is_name() || !self.expects(Rule::arithmetic) {
            None
        } else if before.text == "on" && matches!(found.text, "{" | "by") && self.start == 0 {
            misspelt(word, &["enter", "leave", "bump"])
        } else if found.is_name() && !found.starts_line() {
            misspelt(word, &["all", "any", "count", "sum", "min", "max", "not", "no"])
        } else {
            None
        }
    }

    fn plainly(&self) -> Diagnostic {
        let wanted = self.wanted();
        let begins_something = self.expects(Rule::statement) || self.expects(Rule::EOI);
        let (message, span, label) = match (self.found(), self.previous()) {
            (Some(found), before)
                if before.is_none() || begins_something || !found.starts_line() =>
            {
                let message = format!("expected {wanted}, found {}", name_of(found));
                (message, found.span, "unexpected here")
            }
            (_, before) => {
                let before = before.unwrap_or(&self.tokens[0]);
                let message = format!("expected {wanted} after {}", name_of(before));
                (message, before.span, "the line ends after this")
            }
        };
        Diagnostic::error(code::UNEXPECTED, message).label(span, label).help(self.help())
    }

    /// Whether the refused token is the second of a statement whose keyword needs more.
    fn follows_keyword(&self) -> bool {
        let keyword = keyword::find(self.tokens[self.start].text, Place::Statement);
        let needs_more = keyword.is_some_and(|keyword| keyword.example != keyword.word);
        self.start > 0 && self.at == self.start + 1 && needs_more
    }

    fn statement_is_complete(&self) -> bool {
        let may_end = self.expects(Rule::close_block) || self.expects(Rule::statement_end);
        may_end && !self.follows_keyword()
    }

    fn wanted(&self) -> String {
        if self.at == 0 {
            return "a declaration".into();
        }
        if self.expects(Rule::statement) {
            return "a statement".into();
        }
        if self.statement_is_complete() {
            return "the end of the statement".into();
        }
        // A keyword alone could be a variable or a rule, but is rarely meant as one.
        let is_noise =
            |rule: &Rule| self.follows_keyword() && matches!(rule, Rule::assign | Rule::semicolon);
        let mut options = Vec::new();
        for option in
            self.expected.iter().filter(|rule| !is_noise(rule)).filter_map(|&rule| describe(rule))
        {
            if !options.contains(&option) {
                options.push(option);
            }
        }
        options.sort_by_key(|option| option == END_OF_LINE);
        if options.is_empty() { "something else".into() } else { list(&options, "or") }
    }

    fn help(&self) -> String {
        if self.expects(Rule::traits) || self.expects(Rule::kw_kills) {
            let traits: Vec<_> = keyword::at(Place::Trait).map(|known| quote(known.word)).collect();
            return format!("the traits are {}", list(&traits, "and"));
        }
        match self.construct() {
            Some(keyword) if self.statement_is_complete() => {
                format!("write it like `{}`, with `;` or a new line after it", keyword.example)
            }
            Some(keyword) => format!("write it like `{}`", keyword.example),
            None if self.start == 0 => "start with a word such as `tile`, `piece` or `move`".into(),
            None => "write one statement to a line, such as `step you d` or `fuel -= 1`".into(),
        }
    }

    /// The innermost construct that was being read.
    fn construct(&self) -> Option<&'static Keyword> {
        if self.expects(Rule::kw_then)
            || self.expects(Rule::kw_else) && !self.expects(Rule::close_block)
        {
            return keyword::find("if", Place::Expression);
        }
        let opening = self.tokens[self.start].text;
        let has_traits = self.start == 0 && matches!(opening, "tile" | "piece" | "outside");
        let before = self.tokens[..self.at].iter().rev().filter(|_| has_traits);
        let mut traits = before.filter_map(|token| keyword::find(token.text, Place::Trait));
        traits.next().or_else(|| keyword::find(opening, self.place()))
    }
}

fn misspelt(word: &Token, keywords: &[&str]) -> Option<Diagnostic> {
    let synonym = SYNONYMS.iter().find(|(from, to)| *from == word.text && keywords.contains(to));
    let meant = match synonym {
        Some((_, meant)) => meant,
        None if keyword::is_reserved(word.text) => return None,
        None => closest(word.text, keywords.iter().copied())?,
    };
    let message = if keyword::is(meant, Place::Trait) && meant != "on" {
        format!("there is no trait {}", quote(word.text))
    } else {
        format!("{} is not a keyword here", quote(word.text))
    };
    let error = Diagnostic::error(code::UNKNOWN_KEYWORD, message).label(word.span, "unknown here");
    Some(error.help(format!("did you mean `{meant}`?")).replacement(meant))
}

/// A keyword that belongs somewhere other than `place`.
fn misplaced(word: &Token, place: Place) -> Option<Diagnostic> {
    let is = |home| home != place && keyword::is(word.text, home);
    let (what, help) = if is(Place::Trait) {
        ("a trait", "put it after the glyphs of a `tile` or a `piece`")
    } else if is(Place::Statement) {
        ("a statement", "put it inside the `{ }` of a `move`, a `rule`, a trigger or a `level`")
    } else if is(Place::Declaration) && !matches!(word.text, "move" | "var") {
        ("a declaration", "move it out of the block, or close the block with `}` before it")
    } else {
        return None;
    };
    let message = format!("`{}` starts {what}, which cannot stand here", word.text);
    Some(Diagnostic::error(code::MISPLACED, message).label(word.span, "out of place").help(help))
}

fn unknown_opening(word: &Token, place: Place, keywords: &[&str]) -> Diagnostic {
    let what = if place == Place::Declaration { "declaration" } else { "statement" };
    let keywords: Vec<String> = keywords.iter().map(|word| quote(word)).collect();
    let others = if place == Place::Statement { "; a rule is called as `name(a, b)`" } else { "" };
    Diagnostic::error(code::UNKNOWN_KEYWORD, format!("no {what} starts with {}", quote(word.text)))
        .label(word.span, "unknown here")
        .help(format!("start with {}{others}", list(&keywords, "or")))
}

const VALUE: &str = "a value";
const END_OF_LINE: &str = "the end of the line";

/// A rule in the author's words. Rules that would only lengthen what is already complete, such as
/// an operator after a value, have none.
fn describe(rule: Rule) -> Option<String> {
    let words = match rule {
        Rule::expression | Rule::set_expression | Rule::argument | Rule::term => VALUE,
        Rule::name | Rule::variable | Rule::target | Rule::reading => "a name",
        Rule::binder | Rule::binding | Rule::binding_start => "a binding such as `d in orthogonal`",
        Rule::value_type => "a type such as `0..=9` or `bool`",
        Rule::glyphs | Rule::glyph_range | Rule::character => "a glyph",
        Rule::traits | Rule::kw_kills => "a trait",
        Rule::kw_blocks | Rule::kw_on | Rule::kw_turns | Rule::kw_with | Rule::kw_color => {
            "a trait"
        }
        Rule::kw_stops | Rule::kw_rigid | Rule::kw_passable => "a trait",
        Rule::integer => "a number",
        Rule::text => "text in double quotes",
        Rule::map_text => "a map between `\"\"\"`",
        Rule::open_block => "`{`",
        Rule::close_set => "`}`",
        Rule::close_paren => "`)`",
        Rule::close_bracket => "`]`",
        Rule::equals | Rule::assign => "`=`",
        Rule::colon => "`:`",
        Rule::comma => "`,`",
        Rule::semicolon => "`;`",
        Rule::EOI => END_OF_LINE,
        Rule::kw_if | Rule::kw_unless | Rule::kw_over | Rule::kw_where => return None,
        other => return other.keyword().map(|word| quote(&word)),
    };
    Some(words.to_string())
}

fn name_of(token: &Token) -> String {
    if token.kind == TokenKind::Map { "a map".into() } else { quote(token.text) }
}

/// `a, b or c`.
fn list(items: &[String], conjunction: &str) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => {
            format!("{} {conjunction} {last}", most.join(", "))
        }
        _ => items.concat(),
    }
}
