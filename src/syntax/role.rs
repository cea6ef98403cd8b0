//! The part that each token plays, which the tree does not keep. The formatter and editors need it.
//!
//! Tokens of a declaration that does not match the grammar have no known role.

use super::grammar::{self, Node, Rule};
use super::token::Token;
use super::{extent, mistake, split, tokens_within_limits};
use crate::diagnostic::FileId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Unknown,
    Comment,
    Keyword,
    /// The `else` of a statement.
    Else,
    Name,
    /// An infix operator, or a prefix one that is a word.
    Operator,
    /// `-` before a value.
    Sign,
    /// `..`, `..=` and `.`.
    Joiner,
    OpenBlock,
    CloseBlock,
    /// The opening bracket of a call, an index or a list of parameters.
    Attached,
    /// `;` between statements or declarations.
    Separator,
    /// A literal, or any other punctuation.
    Plain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Construct {
    Declaration,
    Trait,
    Statement,
}

#[derive(Clone, Copy, Debug)]
pub struct Annotated<'a> {
    pub token: Token<'a>,
    pub role: Role,
    /// What this is the first token of.
    pub begins: Option<Construct>,
}

/// Every token of `text` in order, comments included. A file past the limits has none.
pub fn annotate(file: FileId, text: &str) -> Vec<Annotated<'_>> {
    let mut tokens = tokens_within_limits(file, text).unwrap_or_default();
    let unparsed = |token: &Token| match token.text {
        _ if token.is_comment() => Role::Comment,
        ";" => Role::Separator,
        _ => Role::Unknown,
    };
    let mut all: Vec<Annotated> = tokens
        .iter()
        .map(|token| Annotated { token: *token, role: unparsed(token), begins: None })
        .collect();
    tokens.retain(|token| !token.is_comment());
    for tokens in split::declarations(&tokens) {
        let span = extent(tokens);
        covered(&mut all, span.start, span.end)[0].begins = Some(Construct::Declaration);
        if mistake::in_structure(tokens).is_none()
            && let Ok(root) = grammar::parse(Rule::declaration, &text[span.range()], span)
        {
            mark(&mut all, root);
        }
    }
    all
}

fn covered<'s, 'a>(all: &'s mut [Annotated<'a>], start: u32, end: u32) -> &'s mut [Annotated<'a>] {
    let first = all.partition_point(|it| it.token.span.start < start);
    let past = all.partition_point(|it| it.token.span.start < end);
    &mut all[first..past]
}

/// Walks with its own stack, since nothing has limited the depth of the match.
fn mark(all: &mut [Annotated], root: Node) {
    let mut pending = vec![root];
    while let Some(parent) = pending.pop() {
        for node in parent.children() {
            let span = node.span();
            let tokens = covered(all, span.start, span.end);
            if let Some(first) = tokens.first_mut() {
                first.begins = construct(&node, parent.rule()).or(first.begins);
            }
            if node.children().next().is_some() {
                pending.push(node);
                continue;
            }
            for it in tokens {
                it.role = role(node.rule(), parent.rule(), it.token.text);
            }
        }
    }
}

fn construct(node: &Node, parent: Rule) -> Option<Construct> {
    match (parent, node.rule()) {
        (Rule::traits, _) => Some(Construct::Trait),
        (_, Rule::statement) => Some(Construct::Statement),
        _ => None,
    }
}

fn role(rule: Rule, parent: Rule, text: &str) -> Role {
    use Rule::{arguments, attempt, block, branch, index, parameters, player_move};
    match (rule, parent) {
        (Rule::name, _) => Role::Name,
        (Rule::kw_else, branch | attempt) => Role::Else,
        (Rule::prefix | Rule::integer, _) if text == "-" => Role::Sign,
        _ if matches!(text, "." | ".." | "..=") => Role::Joiner,
        (Rule::prefix | Rule::relation | Rule::arithmetic, _) => Role::Operator,
        (Rule::open_block, _) => Role::OpenBlock,
        (Rule::close_block, _) => Role::CloseBlock,
        (Rule::open_paren | Rule::open_bracket, arguments | index | parameters | player_move) => {
            Role::Attached
        }
        (Rule::semicolon, block) => Role::Separator,
        _ if text.starts_with(char::is_alphabetic) => Role::Keyword,
        _ => Role::Plain,
    }
}

/// The first word of the declaration that holds the token at `index`.
pub fn opening_word<'a>(tokens: &[Annotated<'a>], index: usize) -> &'a str {
    let first = tokens[..=index].iter().rfind(|it| it.begins == Some(Construct::Declaration));
    first.map_or("", |it| it.token.text)
}
