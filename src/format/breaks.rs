//! Decides where lines break, by rewriting each token's count of line ends before it.

use crate::syntax::role::{Annotated, Construct, Role};
use crate::syntax::token::TokenKind;

/// Drops every `;` between statements. Those still needed come back when lines are laid out.
pub fn without_separators(mut tokens: Vec<Annotated>) -> Vec<Annotated> {
    let mut carried = 0;
    tokens.retain_mut(|it| {
        it.token.breaks = it.token.breaks.max(carried);
        carried = if it.role == Role::Separator { it.token.breaks } else { 0 };
        it.role != Role::Separator
    });
    tokens
}

pub fn settle(tokens: &mut [Annotated]) {
    part_items(tokens);
    shape_blocks(tokens);
}

/// Starts a line for each declaration and map. At most one blank line stays, and only between items.
fn part_items(tokens: &mut [Annotated]) {
    for index in 1..tokens.len() {
        let starts_map =
            tokens[index].token.text == "map" && tokens.get(index + 1).is_some_and(is_tall_map);
        let (before, it) = (tokens[index - 1], &mut tokens[index]);
        let is_item = it.begins.is_some() || it.role == Role::Comment;
        let most = match it.role {
            Role::OpenBlock if before.role != Role::Comment => 0,
            _ if is_item && before.role != Role::OpenBlock => 2,
            _ => 1,
        };
        let least = u32::from(starts_map || it.begins == Some(Construct::Declaration));
        it.token.breaks = it.token.breaks.clamp(least, most);
    }
}

fn is_tall_map(it: &Annotated) -> bool {
    it.token.kind == TokenKind::Map && it.token.text.contains(['\n', '\r'])
}

/// Gives each block one of two shapes: all on one line, or with `{` ending a line and `}` starting
/// one.
fn shape_blocks(tokens: &mut [Annotated]) {
    // For each open block: where it opens, and whether it has a line break so far.
    let mut open: Vec<(usize, bool)> = Vec::new();
    for index in 0..tokens.len() {
        let it = tokens[index];
        if let Some((_, broken)) = open.last_mut() {
            *broken |= it.token.starts_line() || is_tall_map(&it);
        }
        if it.role == Role::OpenBlock {
            open.push((index, false));
        } else if it.role == Role::CloseBlock
            && let Some((start, true)) = open.pop()
        {
            spread(tokens, start, index);
            if let Some((_, outer)) = open.last_mut() {
                *outer = true;
            }
        }
    }
}

/// Puts the braces of a block of several lines in their places.
fn spread(tokens: &mut [Annotated], open: usize, close: usize) {
    if tokens[open + 1].role != Role::Comment {
        tokens[open + 1].token.breaks = 1;
    }
    tokens[close].token.breaks = u32::from(close > open + 1);
    if close > open + 1
        && let Some(next) = tokens.get_mut(close + 1).filter(|next| next.role == Role::Else)
    {
        next.token.breaks = 0;
    }
}

/// Gives a line to each statement of the outermost blocks that lie wholly within `line`.
/// Returns whether there was one.
pub fn open_blocks(line: &mut [Annotated]) -> bool {
    let mut opened = false;
    let mut depth = 0_usize;
    let mut statements = Vec::new();
    for index in 0..line.len() {
        if depth == 1 && line[index].begins == Some(Construct::Statement) {
            statements.push(index);
        }
        match line[index].role {
            Role::OpenBlock => depth += 1,
            Role::CloseBlock => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth == 0 {
            for statement in statements.drain(..) {
                line[statement].token.breaks = 1;
                opened = true;
            }
        }
    }
    opened
}
