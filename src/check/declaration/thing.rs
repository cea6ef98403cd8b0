//! Lowers tiles, `outside` and kinds of piece, with their traits.

use super::each;
use super::legend::first_glyph;
use crate::check::checker::{Checker, all};
use crate::check::declared::Meaning;
use crate::check::findings::{Lowered, Reported};
use crate::check::place::{Owner, Place};
use crate::check::{code, node};
use crate::diagnostic::{Diagnostic, Span, closest};
use crate::rules::{Color, Event, Expr, Frame, Glyph, Id, Kind, KindId, KindSet, NO_GLYPH};
use crate::rules::{Scalar, Stmt, StmtKind, Tile, Trigger, Unary};
use crate::syntax::tree::{self, DeclarationKind, Name, Thing, Trait, TraitKind};

/// The chosen part of each trait that matches a pattern, with the span of its keyword.
macro_rules! traits {
    ($traits:expr, $pattern:pat => $part:expr) => {
        $traits.iter().filter_map(|each| match &each.kind {
            $pattern => Some(($part, each.keyword)),
            _ => None,
        })
    };
}

impl<'a> Checker<'a> {
    pub(super) fn tiles(&mut self) -> Lowered<Vec<Tile>> {
        all(self.declared.tiles.iter().map(|tile| {
            let Name { text, span } = &tile.name;
            self.tile(text, *span, first_glyph(tile), &tile.traits, Owner::Tile)
        }))
    }

    pub(super) fn outside(&mut self) -> Lowered<Tile> {
        if let Some((traits, span)) = self.only(each!(self, DeclarationKind::Outside(it) => it)) {
            return self.tile("outside", span, NO_GLYPH, traits, Owner::Outside);
        }
        let span = self.declared.tiles.first().ok_or(Reported)?.name.span;
        let place = self.trait_place(Owner::Outside);
        let blocks = Some(self.frame(place, |_| Ok(node::constant(1, span)))?);
        Ok(Tile { blocks, ..self.tile("outside", span, NO_GLYPH, &[], Owner::Outside)? })
    }

    pub(super) fn kinds(&mut self) -> Lowered<Vec<Kind>> {
        let kinds = self.declared.kinds.iter().enumerate();
        all(kinds.map(|(index, kind)| self.kind(KindId::from_index(index), kind)))
    }

    fn trait_place(&self, owner: Owner) -> Place {
        Place::Trait { owner, movers: self.declared.all_kinds() }
    }

    fn tile(
        &mut self,
        name: &str,
        span: Span,
        glyph: Glyph,
        traits: &'a [Trait],
        owner: Owner,
    ) -> Lowered<Tile> {
        use TraitKind::{Passable, Rigid, With};
        for (_, keyword) in traits!(traits, Rigid | Passable | With(_) => ()) {
            self.bad_trait(
                keyword,
                "a tile",
                "only a `piece` has it; a tile lets pieces in unless it `blocks`",
            );
        }
        let place = self.trait_place(owner);
        let blocks = self.blocking(traits, place);
        let turns = self
            .only(traits!(traits, TraitKind::Turns(direction) => direction))
            .map(|(direction, _)| {
                self.frame(place, |this| this.value(direction, Scalar::Direction))
            })
            .transpose();
        let (triggers, color) = (self.triggers(traits, owner), self.color(traits));
        let name = name.to_owned();
        Ok(Tile {
            name,
            span,
            glyph,
            blocks: blocks?,
            turns: turns?,
            triggers: triggers?,
            color: color?,
        })
    }

    fn blocking(&mut self, traits: &'a [Trait], place: Place) -> Lowered<Option<Frame<Expr>>> {
        use TraitKind::{Blocks, BlocksIf, BlocksUnless};
        let found = self.only(traits!(traits, it @ (Blocks | BlocksIf(_) | BlocksUnless(_)) => it));
        let Some((blocks, keyword)) = found else { return Ok(None) };
        let frame = self.frame(place, |this| match blocks {
            BlocksIf(condition) => this.condition(condition),
            BlocksUnless(it) => Ok(node::unary(Unary::Not, this.condition(it)?, it.span)),
            _ => Ok(node::constant(1, keyword)),
        });
        frame.map(Some)
    }

    fn kind(&mut self, id: KindId, kind: &'a Thing) -> Lowered<Kind> {
        use TraitKind::{Blocks, BlocksIf, BlocksUnless, Passable, Rigid, Turns};
        for (_, keyword) in traits!(kind.traits, Blocks | BlocksIf(_) | BlocksUnless(_) => ()) {
            self.bad_trait(
                keyword,
                "a piece",
                "remove it: pieces block each other unless one is `passable`",
            );
        }
        for (_, keyword) in traits!(kind.traits, Turns(_) => ()) {
            self.bad_trait(
                keyword,
                "a piece",
                "declare this as a `tile`, or assign `heading` in a trigger",
            );
        }
        let rigid = self.only(traits!(kind.traits, Rigid => ())).is_some();
        let passable = self.only(traits!(kind.traits, Passable => ())).is_some();
        let triggers = self.triggers(&kind.traits, Owner::Piece(id));
        let color = self.color(&kind.traits);
        Ok(Kind {
            name: kind.name.text.clone(),
            span: kind.name.span,
            glyph: first_glyph(kind),
            rigid,
            passable,
            fields: self.variables.fields(id)?,
            triggers: triggers?,
            color: color?,
        })
    }

    fn bad_trait(&mut self, keyword: Span, owner: &str, help: &str) {
        self.error(
            Diagnostic::error(
                code::BAD_TRAIT,
                format!("{owner} cannot have {}", self.quote(keyword)),
            )
            .label(keyword, format!("not a trait of {owner}"))
            .help(help),
        );
    }

    fn triggers(&mut self, traits: &'a [Trait], owner: Owner) -> Lowered<Vec<Trigger>> {
        all(traits.iter().filter_map(|each| {
            let span = each.keyword;
            let kind = match &each.kind {
                TraitKind::On { event, by, body } => {
                    return Some(self.trigger(*event, by, body, owner, span));
                }
                TraitKind::Kills => StmtKind::Lose,
                TraitKind::Stops => StmtKind::Stop,
                _ => return None,
            };
            let body = self.frame(self.trait_place(owner), |_| Ok(vec![Stmt { kind, span }]));
            let by = self.declared.all_kinds();
            Some(body.map(|body| Trigger { event: Event::Enter, by, body, span }))
        }))
    }

    fn trigger(
        &mut self,
        event: tree::Event,
        by: &[Name],
        body: &'a tree::Block,
        owner: Owner,
        span: Span,
    ) -> Lowered<Trigger> {
        let named = all(by.iter().map(|name| match self.declared.meaning(&name.text) {
            Some(Meaning::Kind(kind)) => Ok(kind),
            _ => Err(self.no_such("piece", name, &self.declared.kinds)),
        }));
        let by = match by {
            [] => self.declared.all_kinds(),
            _ => named.clone().map(KindSet::from_iter).unwrap_or_default(),
        };
        let body = self.frame(Place::Trait { owner, movers: by }, |this| this.block(body))?;
        let event = match event {
            tree::Event::Enter => Event::Enter,
            tree::Event::Leave => Event::Leave,
            tree::Event::Bump => Event::Bump,
        };
        named.map(|_| Trigger { event, by, body, span })
    }

    /// Reports a name that should be that of one of `things`, which `keyword` declares.
    pub(super) fn no_such(&mut self, keyword: &str, name: &Name, things: &[&Thing]) -> Reported {
        let text = name.text.as_str();
        let error =
            Diagnostic::error(code::UNKNOWN_NAME, format!("there is no {keyword} `{text}`"))
                .label(name.span, format!("a {keyword} is needed here"));
        let names = things.iter().map(|thing| thing.name.text.as_str());
        let error = match self.declared.values.get(text) {
            Some((Meaning::Spoiled, _)) => return Reported,
            _ if !self.is_surely_unknown(text, name.span) => return Reported,
            Some(&(_, declaration)) => error
                .label(declaration, "this is something else")
                .help(format!("name something declared with `{keyword}`")),
            None => {
                error.help(format!("declare it with `{keyword} {text}`")).did_you_mean(text, names)
            }
        };
        self.error(error)
    }

    fn color(&mut self, traits: &[Trait]) -> Lowered<Option<Color>> {
        let Some((text, _)) = self.only(traits!(traits, TraitKind::Color(text) => text)) else {
            return Ok(None);
        };
        if let Some(color) = parse_color(&text.value) {
            return Ok(Some(color));
        }
        let mut names: Vec<_> = csscolorparser::NAMED_COLORS.keys().map(|it| it.as_str()).collect();
        names.sort_unstable();
        let error = Diagnostic::error(
            code::BAD_COLOR,
            format!("{} is not a colour", self.quote(text.span)),
        )
        .label(text.span, "not a CSS name, `#rgb` or `#rrggbb`");
        Err(self.error(match closest(&text.value, names) {
            Some(meant) => {
                error.help(format!("did you mean `{meant:?}`?")).replacement(format!("{meant:?}"))
            }
            None => error.help("write a colour such as `\"teal\"` or `\"#1a7f64\"`"),
        }))
    }
}

/// The crate knows more notations than the language promises.
fn parse_color(text: &str) -> Option<Color> {
    let is_hex = text.starts_with('#') && matches!(text.len(), 4 | 7);
    let is_name = csscolorparser::NAMED_COLORS.keys().any(|name| *name == text);
    let [red, green, blue, _] = csscolorparser::parse(text).ok()?.to_rgba8();
    (is_hex || is_name).then_some(Color(red, green, blue))
}
