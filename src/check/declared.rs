//! Indexes the declarations by name before any is checked, so that their order does not matter.
//!
//! Moves and rules each have a namespace of their own. Everything else shares one.

use std::collections::{BTreeMap, HashSet};
use std::mem::discriminant;

use super::expr::builtin_names;
use super::findings::Findings;
use super::uses::Program;
use super::{board, code};
use crate::diagnostic::{Diagnostic, Sources, Span, closest};
use crate::rules::{Id, KindId, KindSet, MeterId, MoveId, TileId, TileSet, Topology, Value, VarId};
use crate::syntax::keyword;
use crate::syntax::tree::{self, Declaration, DeclarationKind, ExprKind, Name, Thing};

pub const BUILTIN_METERS: [&str; 2] = ["time", "moves"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Tile(TileId),
    Kind(KindId),
    Variable(VarId),
    Meter(MeterId),
    Symbol(usize),
    /// An index into [`Declared::lets`].
    Let(usize),
    /// Declared in a way that has been reported.
    Spoiled,
}

/// A `let` or a `rule`.
pub struct Definition<'a, Body> {
    pub name: &'a Name,
    pub parameters: &'a [Name],
    pub body: &'a Body,
}

pub struct DeclaredVariable<'a> {
    pub syntax: &'a tree::Variable,
    pub is_param: bool,
}

#[derive(Default)]
pub struct Declared<'a> {
    /// All of them, in order, but for exact copies of a move or rule.
    pub declarations: Vec<&'a Declaration>,
    pub topology: Topology,
    pub tiles: Vec<&'a Thing>,
    pub kinds: Vec<&'a Thing>,
    pub variables: Vec<DeclaredVariable<'a>>,
    /// Those after [`BUILTIN_METERS`].
    pub meters: Vec<&'a Name>,
    pub symbols: Vec<&'a str>,
    pub lets: Vec<Definition<'a, tree::Expr>>,
    pub rules: Vec<Definition<'a, tree::Block>>,
    pub values: BTreeMap<&'a str, (Meaning, Span)>,
    pub rule_names: BTreeMap<&'a str, (usize, &'a Declaration)>,
    pub move_names: BTreeMap<&'a str, (MoveId, &'a Declaration)>,
    /// Some declarations could not be read, so nothing can be said to be absent.
    pub has_gaps: bool,
    /// The words in declarations that have syntax errors.
    doubtful: HashSet<&'a str>,
    /// Whether a missing file or a nameless declaration could account for any name at all.
    lacks_names: bool,
}

impl<'a> Declared<'a> {
    pub fn index(program: &'a Program, sources: &Sources, findings: &mut Findings) -> Self {
        let incomplete = program.incomplete;
        let mut declared =
            Self { has_gaps: incomplete, lacks_names: incomplete, ..Self::default() };
        for declaration in &program.declarations {
            if !declared.is_copy(declaration, sources, findings) {
                declared.add(declaration, findings);
            }
        }
        let variables = declared.variables.iter().map(|variable| variable.syntax);
        let fields = declared.kinds.iter().flat_map(|kind| fields_of(kind));
        for variable in variables.chain(fields).collect::<Vec<_>>() {
            declared.add_symbols(&variable.ty);
        }
        declared
    }

    pub fn meaning(&self, name: &str) -> Option<Meaning> {
        self.values.get(name).map(|&(meaning, _)| meaning)
    }

    /// Whether a declaration that could not be read might have declared the name.
    pub fn may_have_declared(&self, name: &str) -> bool {
        self.lacks_names || self.doubtful.contains(name)
    }

    pub fn all_kinds(&self) -> KindSet {
        (0..self.kinds.len()).map(KindId::from_index).collect()
    }

    /// The tiles that have no unconditional `blocks`.
    pub fn open_tiles(&self) -> TileSet {
        let ids = (0..self.tiles.len()).map(TileId::from_index);
        ids.filter(|id| !always_blocks(&self.tiles[id.index()].traits)).collect()
    }

    pub fn any_rigid(&self, kinds: KindSet) -> bool {
        let mut traits = kinds.iter().flat_map(|kind| &self.kinds[kind.index()].traits);
        traits.any(|each| matches!(each.kind, tree::TraitKind::Rigid))
    }

    /// The name of the tile or piece that is drawn with a glyph.
    pub fn name_of_glyph(&self, glyph: Value) -> Option<&'a str> {
        let mut things = self.tiles.iter().chain(&self.kinds);
        things.find(|thing| has_glyph(thing, glyph)).map(|thing| thing.name.text.as_str())
    }

    /// The first glyph decides; the legend reports any that disagree.
    pub fn numeric_map(&self) -> bool {
        let first = self.tiles.iter().chain(&self.kinds).find_map(|thing| thing.glyphs.first());
        first.is_some_and(|glyphs| matches!(glyphs.first, tree::Glyph::Number(_)))
    }

    /// A move or rule that was pasted twice does no harm, unlike two that differ under one name.
    fn is_copy(&self, new: &Declaration, sources: &Sources, findings: &mut Findings) -> bool {
        let earlier = match &new.kind {
            DeclarationKind::Move { name, .. } => self.move_names.get(&*name.text).map(|it| it.1),
            DeclarationKind::Rule { name, .. } => self.rule_names.get(&*name.text).map(|it| it.1),
            _ => None,
        };
        let Some(earlier) = earlier.filter(|it| sources.text(it.span) == sources.text(new.span))
        else {
            return false;
        };
        findings.warn(super::lint::duplicate(new, earlier, sources));
        true
    }

    fn add(&mut self, declaration: &'a Declaration, findings: &mut Findings) {
        self.declarations.push(declaration);
        match &declaration.kind {
            DeclarationKind::Board(options) => self.topology = board::check(options, findings),
            DeclarationKind::Tile(tile) => {
                let id = next_id(self.tiles.len(), "tiles", &tile.name, findings);
                self.tiles.extend(id.map(|_| tile));
                self.name(&tile.name, id.map_or(Meaning::Spoiled, Meaning::Tile), findings);
            }
            DeclarationKind::Piece(kind) => {
                let id = next_id(self.kinds.len(), "kinds of piece", &kind.name, findings);
                self.kinds.extend(id.map(|_| kind));
                self.name(&kind.name, id.map_or(Meaning::Spoiled, Meaning::Kind), findings);
            }
            DeclarationKind::Meter(name) => {
                let count = BUILTIN_METERS.len() + self.meters.len();
                let id = next_id(count, "meters", name, findings);
                self.meters.extend(id.map(|_| name));
                self.name(name, id.map_or(Meaning::Spoiled, Meaning::Meter), findings);
            }
            DeclarationKind::Param(syntax) | DeclarationKind::Var(syntax) => {
                let id = VarId::from_index(self.variables.len());
                let is_param = matches!(declaration.kind, DeclarationKind::Param(_));
                self.variables.push(DeclaredVariable { syntax, is_param });
                self.name(&syntax.name, Meaning::Variable(id), findings);
            }
            DeclarationKind::Let { name, parameters, value } => {
                self.name(name, Meaning::Let(self.lets.len()), findings);
                self.lets.push(Definition { name, parameters, body: value });
            }
            DeclarationKind::Rule { name, parameters, body } => {
                name_apart(&mut self.rule_names, name, (self.rules.len(), declaration), findings);
                self.rules.push(Definition { name, parameters, body });
            }
            DeclarationKind::Move { name, .. } => {
                let id = MoveId::from_index(self.move_names.len());
                name_apart(&mut self.move_names, name, (id, declaration), findings);
            }
            DeclarationKind::Broken { names } => {
                if names.first().is_some_and(|word| word.text == "board") {
                    self.topology = board::guess(names);
                }
                self.has_gaps = true;
                self.lacks_names |= is_nameless(names);
                self.doubtful.extend(names.iter().map(|name| name.text.as_str()));
            }
            _ => {}
        }
    }

    fn name(&mut self, name: &'a Name, meaning: Meaning, findings: &mut Findings) {
        let (first, span) = self.values.entry(&name.text).or_insert((meaning, name.span));
        if *span != name.span {
            findings.error(duplicate_name(name, *span));
            if discriminant(first) != discriminant(&meaning) {
                *first = Meaning::Spoiled;
            }
        }
    }

    fn add_symbols(&mut self, ty: &'a tree::Type) {
        match ty {
            tree::Type::Values(values) => self.add_symbols_in(values),
            tree::Type::SetOf(element, _) | tree::Type::Array { element, .. } => {
                self.add_symbols(element)
            }
        }
    }

    fn add_symbols_in(&mut self, values: &'a tree::Expr) {
        match &values.kind {
            ExprKind::Binary { left, right, .. }
            | ExprKind::If { then: left, otherwise: right, .. } => {
                self.add_symbols_in(left);
                self.add_symbols_in(right);
            }
            ExprKind::Set(members) => {
                let builtins = builtin_names(self.topology);
                let names = members.iter().filter_map(|member| match &member.kind {
                    ExprKind::Name(name) => Some((name.as_str(), member.span)),
                    _ => None,
                });
                let (known, new): (Vec<_>, Vec<_>) =
                    names.partition(|(name, _)| builtins.contains(name));
                for (name, span) in new {
                    // In `{up, dwon}` the new name is a slip.
                    let is_slip = !known.is_empty() && closest(name, builtins.clone()).is_some();
                    if !is_slip && !self.values.contains_key(name) {
                        self.values.insert(name, (Meaning::Symbol(self.symbols.len()), span));
                        self.symbols.push(name);
                    }
                }
            }
            _ => {}
        }
    }
}

/// The `with` variables of a kind of piece.
pub fn fields_of(kind: &Thing) -> impl Iterator<Item = &tree::Variable> {
    kind.traits.iter().filter_map(|each| match &each.kind {
        tree::TraitKind::With(field) => Some(field),
        _ => None,
    })
}

pub fn has_glyph(thing: &Thing, glyph: Value) -> bool {
    let number = |glyph| match glyph {
        tree::Glyph::Character(character) => character as Value,
        tree::Glyph::Number(number) => number,
    };
    let mut ranges = thing.glyphs.iter().map(|it| (it.first, it.last.unwrap_or(it.first)));
    ranges.any(|(first, last)| (number(first)..=number(last)).contains(&glyph))
}

fn always_blocks(traits: &[tree::Trait]) -> bool {
    traits.iter().any(|each| matches!(each.kind, tree::TraitKind::Blocks))
}

pub fn duplicate_name(name: &Name, first: Span) -> Diagnostic {
    Diagnostic::error(code::DUPLICATE_NAME, format!("`{}` is declared twice", name.text))
        .label(name.span, "declared again here")
        .label(first, "first declared here")
        .help("rename one of them, or remove it")
}

/// The id of the next of `count` things, unless a set of them could not hold it.
fn next_id<T: Id>(count: usize, what: &str, name: &Name, findings: &mut Findings) -> Option<T> {
    let most = TileSet::CAPACITY;
    if count >= most && findings.is_first_of(code::TOO_MANY) {
        findings.error(
            Diagnostic::error(code::TOO_MANY, format!("a puzzle may have at most {most} {what}"))
                .label(name.span, "one too many")
                .help("merge those that behave alike; one tile or piece may have many glyphs"),
        );
    }
    (count < most).then(|| T::from_index(count))
}

/// Names a move or a rule.
fn name_apart<'a, T>(
    names: &mut BTreeMap<&'a str, (T, &'a Declaration)>,
    name: &'a Name,
    entry: (T, &'a Declaration),
    findings: &mut Findings,
) {
    let (_, first) = names.entry(&name.text).or_insert(entry);
    if let DeclarationKind::Move { name: first, .. } | DeclarationKind::Rule { name: first, .. } =
        &first.kind
        && first.span != name.span
    {
        findings.error(duplicate_name(name, first.span));
    }
}

/// Whether a broken declaration is a tile or piece whose name was left out, as in `tile 'G' stops`.
fn is_nameless(words: &[Name]) -> bool {
    words.first().is_some_and(|first| matches!(first.text.as_str(), "tile" | "piece"))
        && words.get(1).is_none_or(|second| keyword::is(&second.text, keyword::Place::Trait))
}
