//! Runs `grammar/puzzle.pest` over part of a file, and wraps the result in the file's own spans.

use pest::Parser;
use pest::error::{ErrorVariant, InputLocation};
use pest::iterators::Pair;

use crate::diagnostic::Span;

#[derive(pest_derive::Parser)]
#[grammar = "grammar/puzzle.pest"]
struct Grammar;

/// Why some text does not match a rule.
#[derive(Debug)]
pub enum Failure {
    /// The offset in the file of the furthest point reached, and the rules tried there.
    Expected { at: u32, rules: Vec<Rule> },
    /// The text nests so deeply that pest ran short of stack.
    TooDeep,
}

/// Matches `rule` at the start of `text`, which is what `span` covers.
pub fn parse(rule: Rule, text: &str, span: Span) -> Result<Node<'_>, Failure> {
    match Grammar::parse(rule, text) {
        Ok(mut pairs) => {
            let pair = pairs.next().expect("an entry point is not silent");
            Ok(Node { pair, origin: span })
        }
        Err(error) => Err(match (error.variant, error.location) {
            (ErrorVariant::ParsingError { positives, .. }, InputLocation::Pos(at)) => {
                Failure::Expected { at: span.start + at as u32, rules: positives }
            }
            _ => Failure::TooDeep,
        }),
    }
}

impl Rule {
    /// The word that this rule matches, if it is a keyword.
    pub fn keyword(self) -> Option<String> {
        format!("{self:?}").strip_prefix("kw_").map(str::to_string)
    }
}

/// The match of one rule.
#[derive(Clone, Debug)]
pub struct Node<'a> {
    pair: Pair<'a, Rule>,
    /// Where the text given to pest lies in its file.
    origin: Span,
}

impl<'a> Node<'a> {
    pub fn rule(&self) -> Rule {
        self.pair.as_rule()
    }

    /// The text of a token.
    pub fn text(&self) -> &'a str {
        self.pair.as_str()
    }

    /// From the first token to the last. pest's own span may take in space and comments.
    pub fn span(&self) -> Span {
        let mut last = self.pair.clone();
        while let Some(child) = last.clone().into_inner().next_back() {
            last = child;
        }
        let offset = self.origin.start as usize;
        let range = offset + self.pair.as_span().start()..offset + last.as_span().end();
        Span::new(self.origin.file, range)
    }

    pub fn children(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        let origin = self.origin;
        self.pair.clone().into_inner().map(move |pair| Node { pair, origin })
    }

    pub fn all(&self, rule: Rule) -> impl Iterator<Item = Node<'a>> + use<'a> {
        self.children().filter(move |child| child.rule() == rule)
    }

    pub fn find(&self, rule: Rule) -> Option<Node<'a>> {
        self.all(rule).next()
    }

    pub fn has(&self, rule: Rule) -> bool {
        self.find(rule).is_some()
    }

    /// The first child of a kind that the grammar guarantees.
    pub fn get(&self, rule: Rule) -> Node<'a> {
        self.nth(rule, 0)
    }

    pub fn nth(&self, rule: Rule, index: usize) -> Node<'a> {
        self.all(rule).nth(index).expect("the grammar requires this part")
    }

    /// The child at a position that the grammar guarantees.
    pub fn child(&self, index: usize) -> Node<'a> {
        self.children().nth(index).expect("the grammar requires this part")
    }
}
