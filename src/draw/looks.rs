//! How each tile and piece of a puzzle looks, judged from its declaration alone.

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthChar;

use super::style;
use crate::report::terminal_safe;
use crate::rules::{
    Expr, Frame, Glyph, Id, ListKind, NO_GLYPH, Node, Rules, StmtKind, Tile, TileId, character,
};
use crate::world::{Look, Piece};

/// What a tile is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Ground,
    Wall,
    /// It blocks only at times.
    Gate,
    Goal,
    Hazard,
    Arrow,
    Other,
}

pub struct Looks<'a> {
    rules: &'a Rules,
    roles: Vec<Role>,
}

impl<'a> Looks<'a> {
    pub fn of(rules: &'a Rules) -> Self {
        let roles = (0..rules.tiles.len()).map(|index| role(rules, TileId::from_index(index)));
        Self { rules, roles: roles.collect() }
    }

    pub fn role(&self, tile: TileId) -> Role {
        self.roles[tile.index()]
    }

    pub fn tile_text(&self, look: Look) -> String {
        self.text(look.glyph).unwrap_or_else(|| match self.role(look.tile) {
            Role::Ground => ".".into(),
            Role::Wall => "#".into(),
            _ => self.rules[look.tile].name.chars().take(1).collect(),
        })
    }

    /// A piece as a map would show it on this tile, as when `$` on a goal becomes `*`.
    pub fn piece_text(&self, piece: &Piece, beneath: TileId) -> String {
        let rules = self.rules;
        let entries = || rules.legend.iter().filter(|entry| entry.piece == Some(piece.kind));
        let over = |tile| entries().find(|entry| entry.tile == tile);
        let own = entries().find(|entry| entry.glyphs.contains(&piece.glyph));
        let is_named = rules[piece.kind].rigid || rules.survey.glyph_read.contains(piece.kind);
        let glyph = match (own, over(beneath).or_else(|| over(TileId::GROUND))) {
            (Some(own), Some(fitting)) if own.tile != fitting.tile && !is_named => {
                let offset = piece.glyph - own.glyphs.start();
                fitting.glyphs.start().saturating_add(offset).min(*fitting.glyphs.end())
            }
            _ => piece.glyph,
        };
        let initial = || rules[piece.kind].name.chars().take(1).flat_map(char::to_uppercase);
        self.text(glyph).unwrap_or_else(|| initial().collect())
    }

    fn text(&self, glyph: Glyph) -> Option<String> {
        if glyph == NO_GLYPH {
            return None;
        }
        if self.rules.numeric_map {
            return Some(glyph.to_string());
        }
        let character = character(glyph.into())?;
        let carrier = if character.width() == Some(0) { "◌" } else { "" };
        Some(format!("{carrier}{}", terminal_safe(&character.to_string())))
    }

    pub fn tile_style(&self, tile: TileId) -> Style {
        self.rules[tile].color.map(style::declared).unwrap_or(match self.role(tile) {
            Role::Ground => style::FAINT,
            Role::Wall => style::PLAIN,
            Role::Gate => AnsiColor::Magenta.on_default(),
            Role::Goal => style::GOOD,
            Role::Hazard => AnsiColor::Red.on_default(),
            Role::Arrow => AnsiColor::Blue.on_default(),
            Role::Other => AnsiColor::Yellow.on_default(),
        })
    }

    /// Rigid pieces of one kind differ in colour, or their outlines would merge.
    pub fn piece_style(&self, piece: &Piece) -> Style {
        let kind = &self.rules[piece.kind];
        let shade = if kind.rigid { piece.glyph.abs_diff(kind.glyph) as usize } else { 0 };
        kind.color.map_or(style::hue(piece.kind.index() + shade), style::declared).bold()
    }
}

fn role(rules: &Rules, id: TileId) -> Role {
    let tile = &rules[id];
    if tile.always_blocks() {
        Role::Wall
    } else if tile.blocks.is_some() {
        Role::Gate
    } else if id.index() == 0 {
        Role::Ground
    } else if triggers(tile, |kind| matches!(kind, StmtKind::Win)) || names(&rules.win_when, id) {
        Role::Goal
    } else if triggers(tile, |kind| matches!(kind, StmtKind::Lose)) || names(&rules.lose_when, id) {
        Role::Hazard
    } else if tile.turns.is_some() {
        Role::Arrow
    } else {
        Role::Other
    }
}

fn triggers(tile: &Tile, is_sought: impl Fn(&StmtKind) -> bool) -> bool {
    let statements = tile.triggers.iter().flat_map(|trigger| Node::of_block(&trigger.body.code));
    let mut nodes = statements.flat_map(Node::descendants);
    nodes.any(|node| matches!(node, Node::Stmt(stmt) if is_sought(&stmt.kind)))
}

fn names(conditions: &[Frame<Expr>], tile: TileId) -> bool {
    let mut nodes = conditions.iter().flat_map(|it| Node::Expr(&it.code).descendants());
    nodes.any(|node| match node {
        Node::List(list) => matches!(list.kind, ListKind::Tiles(tiles) if tiles.contains(tile)),
        _ => false,
    })
}
