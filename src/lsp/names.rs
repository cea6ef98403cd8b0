//! What each name and each glyph of a file stands for, found from syntax trees alone.

use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};

use super::{builtin, scope};
use crate::diagnostic::{FileId, Sources, Span};
use crate::syntax;
use crate::syntax::role::{Annotated, Role};
use crate::syntax::token::{MAP_QUOTES, Token, TokenKind};
use crate::syntax::tree::{
    Declaration, DeclarationKind, Expr, ExprKind, Glyph, Name, Thing, TraitKind, Type,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Tile,
    Piece,
    Param,
    Var,
    Meter,
    Let,
    Rule,
    Move,
    /// A new name in a type such as `{upright, flat}`.
    Symbol,
    /// A piece's `with` variable.
    Field,
    Local,
}

#[derive(Debug)]
pub struct Definition {
    pub name: Name,
    pub kind: Kind,
    /// The bytes of the open file in which a local can be seen.
    pub scope: Option<Range<u32>>,
}

/// One range of glyphs of a tile or a piece.
#[derive(Debug)]
pub struct Drawing {
    glyphs: RangeInclusive<i64>,
    definition: usize,
    pub over: Option<String>,
    pub always_blocks: bool,
}

impl Drawing {
    pub fn thing<'a>(&self, names: &'a Names) -> &'a Definition {
        &names.definitions[self.definition]
    }
}

#[derive(Default)]
pub struct Names {
    pub definitions: Vec<Definition>,
    by_text: HashMap<String, Vec<usize>>,
    legend: Vec<Drawing>,
    /// Whether maps are drawn in numbers.
    numeric: bool,
    /// The first `use` of the open file.
    pub first_use: Option<Span>,
}

impl Names {
    /// The declarations of every source, and the locals of `open`.
    pub fn of(sources: &Sources, open: FileId) -> Self {
        let parse = |file| syntax::parse(file, &sources.get(file).text).0.declarations;
        let declarations: Vec<Declaration> = sources.files().rev().flat_map(parse).collect();
        let mut names = Self::default();
        declarations.iter().for_each(|declaration| names.declare(declaration));
        declarations.iter().flat_map(types).for_each(|ty| names.declare_symbols(ty));
        for declaration in declarations.iter().filter(|it| it.span.file == open) {
            if let DeclarationKind::Use(path) = &declaration.kind {
                names.first_use.get_or_insert(path.span);
            }
            scope::declare_locals(&mut names, declaration);
        }
        names
    }

    pub fn add(&mut self, name: &Name, kind: Kind, scope: Option<Range<u32>>) {
        self.by_text.entry(name.text.clone()).or_default().push(self.definitions.len());
        self.definitions.push(Definition { name: name.clone(), kind, scope });
    }

    fn declare(&mut self, declaration: &Declaration) {
        let (name, kind) = match &declaration.kind {
            DeclarationKind::Tile(thing) => return self.declare_thing(thing, Kind::Tile),
            DeclarationKind::Piece(thing) => return self.declare_thing(thing, Kind::Piece),
            DeclarationKind::Param(variable) => (&variable.name, Kind::Param),
            DeclarationKind::Var(variable) => (&variable.name, Kind::Var),
            DeclarationKind::Meter(name) => (name, Kind::Meter),
            DeclarationKind::Let { name, .. } => (name, Kind::Let),
            DeclarationKind::Rule { name, .. } => (name, Kind::Rule),
            DeclarationKind::Move { name, .. } => (name, Kind::Move),
            DeclarationKind::Broken { names } => {
                let [keyword, name, ..] = names.as_slice() else { return };
                let Some(kind) = kind_declared_by(&keyword.text) else { return };
                (name, kind)
            }
            _ => return,
        };
        self.add(name, kind, None);
    }

    fn declare_thing(&mut self, thing: &Thing, kind: Kind) {
        let value = |glyph| match glyph {
            Glyph::Character(character) => i64::from(u32::from(character)),
            Glyph::Number(number) => number,
        };
        for glyphs in &thing.glyphs {
            self.numeric = matches!(glyphs.first, Glyph::Number(_));
            self.legend.push(Drawing {
                glyphs: value(glyphs.first)..=value(glyphs.last.unwrap_or(glyphs.first)),
                definition: self.definitions.len(),
                over: glyphs.over.as_ref().map(|tile| tile.text.clone()),
                always_blocks: thing.traits.iter().any(|it| matches!(it.kind, TraitKind::Blocks)),
            });
        }
        self.add(&thing.name, kind, None);
        for it in &thing.traits {
            if let TraitKind::With(field) = &it.kind {
                self.add(&field.name, Kind::Field, None);
            }
        }
    }

    fn declare_symbols(&mut self, ty: &Type) {
        match ty {
            Type::SetOf(element, _) | Type::Array { element, .. } => self.declare_symbols(element),
            Type::Values(values) => self.declare_new_members(values),
        }
    }

    fn declare_new_members(&mut self, set: &Expr) {
        match &set.kind {
            ExprKind::Binary { left, right, .. } => {
                self.declare_new_members(left);
                self.declare_new_members(right);
            }
            ExprKind::Set(members) => {
                for name in members.iter().filter_map(as_name) {
                    if self.is_new(&name) {
                        self.add(&name, Kind::Symbol, None);
                    }
                }
            }
            _ => {}
        }
    }

    /// Whether nothing of this name, declared or built in, can be seen where it stands.
    pub fn is_new(&self, name: &Name) -> bool {
        let mut visible = self.named(&name.text).filter(|it| it.is_visible_at(name.span.start));
        visible.next().is_none() && builtin::find(&name.text).is_none()
    }

    fn named(&self, text: &str) -> impl Iterator<Item = &Definition> {
        self.by_text.get(text).into_iter().flatten().map(|&index| &self.definitions[index])
    }

    /// What the word at `index` names. The innermost local hides all else.
    pub fn resolve(&self, tokens: &[Annotated], index: usize) -> Option<&Definition> {
        let Annotated { token, role, .. } = tokens[index];
        if token.kind != TokenKind::Word || !matches!(role, Role::Name | Role::Unknown) {
            return None;
        }
        let before = tokens[..index].last().map(|it| it.token.text);
        let suits = |it: &&Definition| match before {
            _ if it.name.span == token.span => true,
            Some(".") => it.kind == Kind::Field,
            Some("uses") => matches!(it.kind, Kind::Move | Kind::Tile),
            _ => it.is_visible_at(token.span.start),
        };
        let nearness = |it: &&Definition| {
            (it.name.span == token.span, it.scope.as_ref().map(|scope| scope.start))
        };
        self.named(token.text).filter(suits).max_by_key(nearness)
    }

    /// The tile under pieces, which is the first one declared.
    pub fn ground(&self) -> Option<&Definition> {
        self.definitions.iter().find(|it| it.kind == Kind::Tile)
    }

    /// Each cell that `map` draws with a declared glyph, as bytes of the file.
    pub fn drawn<'a>(
        &'a self,
        map: &Token<'a>,
    ) -> impl Iterator<Item = (Range<usize>, &'a Drawing)> {
        let inside = &map.text[MAP_QUOTES.len()..map.text.len() - MAP_QUOTES.len()];
        let mut start = map.span.start as usize + MAP_QUOTES.len();
        let parts = inside.split_inclusive(|it: char| !self.numeric || it.is_whitespace());
        parts.filter_map(move |part| {
            let (at, cell) = (start, if self.numeric { part.trim_end() } else { part });
            start += part.len();
            let glyph = match self.numeric {
                true => cell.parse().ok()?,
                false => i64::from(u32::from(cell.chars().next()?)),
            };
            let drawing = self.legend.iter().find(|it| it.glyphs.contains(&glyph))?;
            Some((at..at + cell.len(), drawing))
        })
    }

    pub fn drawn_at<'a>(
        &'a self,
        map: &Token<'a>,
        offset: usize,
    ) -> Option<(Range<usize>, &'a Drawing)> {
        self.drawn(map).find(|(cell, _)| cell.contains(&offset))
    }
}

impl Definition {
    /// Whether its bare name means it at this offset of the open file.
    pub fn is_visible_at(&self, offset: u32) -> bool {
        !matches!(self.kind, Kind::Field | Kind::Move)
            && self.scope.as_ref().is_none_or(|scope| scope.start <= offset && offset <= scope.end)
    }
}

pub fn as_name(value: &Expr) -> Option<Name> {
    let ExprKind::Name(text) = &value.kind else { return None };
    Some(Name { text: text.clone(), span: value.span })
}

fn kind_declared_by(keyword: &str) -> Option<Kind> {
    Some(match keyword {
        "tile" => Kind::Tile,
        "piece" => Kind::Piece,
        "param" => Kind::Param,
        "var" => Kind::Var,
        "meter" => Kind::Meter,
        "let" => Kind::Let,
        "rule" => Kind::Rule,
        "move" => Kind::Move,
        _ => return None,
    })
}

fn types(declaration: &Declaration) -> Vec<&Type> {
    match &declaration.kind {
        DeclarationKind::Param(variable) | DeclarationKind::Var(variable) => vec![&variable.ty],
        DeclarationKind::Piece(piece) => (piece.traits.iter())
            .filter_map(
                |it| if let TraitKind::With(field) = &it.kind { Some(&field.ty) } else { None },
            )
            .collect(),
        _ => Vec::new(),
    }
}
