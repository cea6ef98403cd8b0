//! Text to a tree with spans. pest's types stop here, and nothing here knows what a name means.
//!
//! A file is cut into tokens, the tokens are grouped into declarations, and each declaration is
//! parsed alone. One that fails becomes `Broken`, and `mistake` puts its faults into words.

mod build;
pub mod code;
mod grammar;
pub mod keyword;
mod literal;
mod mistake;
pub mod role;
mod split;
#[cfg(test)]
pub mod tests;
pub mod token;
pub mod tree;

use crate::diagnostic::{Diagnostic, FileId, Span};
use grammar::Rule;
use token::{Token, TokenKind};
use tree::{Declaration, DeclarationKind, File, Name};

/// How deep the tree may be, counting brackets, blocks and the operators of one expression.
const MAX_DEPTH: usize = 200;

/// How many words and symbols a file may hold. A whole map counts as one.
const MAX_TOKENS: usize = 500_000;

/// How many bytes a file may hold outside its maps, which alone are cheap to pass over.
const MAX_CODE_BYTES: usize = 4 << 20;

/// After this many errors the text is unlikely to be a puzzle, and the rest is left unparsed.
const MAX_ERRORS: usize = 100;

/// The first fault found in a piece of text. It is boxed to keep recursive frames small.
type Parsed<T> = Result<T, Box<Diagnostic>>;

/// The tree of `text`, and every independent syntax error in it, in order of position.
pub fn parse(file: FileId, text: &str) -> (File, Vec<Diagnostic>) {
    let mut tokens = match tokens_within_limits(file, text) {
        Ok(tokens) => tokens,
        Err(error) => {
            let (kind, span) =
                (DeclarationKind::Broken { names: Vec::new() }, error.labels[0].span);
            return (
                File { declarations: vec![Declaration { kind, keyword: span, span }] },
                vec![*error],
            );
        }
    };
    let mut errors = mistake::foreign_comments(&mut tokens);
    tokens.retain(|token| !token.is_comment());

    let mut declarations = Vec::new();
    for tokens in split::declarations(&tokens) {
        if errors.len() >= MAX_ERRORS {
            declarations.push(broken(tokens));
            continue;
        }
        let parsed = match mistake::in_structure(tokens) {
            Some(found) => {
                // What looks like a `#` comment here is more likely a row of a map.
                let inside = extent(tokens).range();
                errors.retain(|error| !inside.contains(&(error.labels[0].span.start as usize)));
                Err(found)
            }
            None => declaration(text, tokens),
        };
        declarations.push(parsed.unwrap_or_else(|found| {
            errors.extend(found);
            broken(tokens)
        }));
    }
    errors.sort_by_key(|error| error.labels[0].span.start);
    errors.truncate(MAX_ERRORS);
    (File { declarations }, errors)
}

fn tokens_within_limits(file: FileId, text: &str) -> Parsed<Vec<Token<'_>>> {
    if let Some(offset) = token::past_limit(text, MAX_CODE_BYTES) {
        let offset = text.floor_char_boundary(offset);
        return Err(mistake::too_much_code(Span::new(file, offset..offset)).into());
    }
    let tokens: Vec<Token> = token::scan(file, text).take(MAX_TOKENS + 1).collect();
    if tokens.len() > MAX_TOKENS {
        return Err(mistake::too_many_tokens(&tokens).into());
    }
    Ok(tokens)
}

fn declaration(text: &str, tokens: &[Token]) -> Result<Declaration, Vec<Diagnostic>> {
    let span = extent(tokens);
    match grammar::parse(Rule::declaration, &text[span.range()], span) {
        Ok(node) => build::declaration(&node).map_err(|error| mistake::beside(tokens, *error)),
        Err(failure) => Err(mistake::in_declaration(text, tokens, failure)),
    }
}

fn broken(tokens: &[Token]) -> Declaration {
    let words = tokens.iter().filter(|token| token.kind == TokenKind::Word);
    let names = words.map(|word| Name { text: word.text.to_string(), span: word.span }).collect();
    Declaration {
        kind: DeclarationKind::Broken { names },
        keyword: tokens[0].span,
        span: extent(tokens),
    }
}

/// From the first of some tokens to the last. There must be at least one.
fn extent(tokens: &[Token]) -> Span {
    tokens[0].span.to(tokens[tokens.len() - 1].span)
}
