//! Turns the grammar's match of one declaration into the tree, keeping its depth within the limit.

mod expression;
mod operator;
mod statement;
mod template;

use super::grammar::{Node, Rule};
use super::tree::{
    Cases, Declaration, DeclarationKind, Event, Glyph, Glyphs, Name, Text, Thing, Trait, TraitKind,
    Type, Variable,
};
use super::{MAX_DEPTH, Parsed, literal, mistake};
use crate::diagnostic::Span;
use expression::{binder, expression};
use statement::block;
use template::template;

/// An upper bound on how many nodes lie above the one being built.
#[derive(Clone, Copy)]
struct Depth(usize);

impl Depth {
    const TOP: Self = Self(0);

    fn deeper(self, levels: usize, node: &Node) -> Parsed<Self> {
        if self.0 + levels > MAX_DEPTH {
            return Err(mistake::too_deep(node.span()).into());
        }
        Ok(Self(self.0 + levels))
    }
}

pub fn declaration(root: &Node) -> Parsed<Declaration> {
    let node = root.child(0);
    let two_words = matches!(node.rule(), Rule::after_move | Rule::win_when | Rule::lose_when);
    let keyword = opening_words(&node, two_words);
    Ok(Declaration { kind: declaration_kind(&node)?, keyword, span: node.span() })
}

fn opening_words(node: &Node, two: bool) -> Span {
    node.child(0).span().to(node.child(usize::from(two)).span())
}

fn declaration_kind(node: &Node) -> Parsed<DeclarationKind> {
    let own_name = || name(&node.get(Rule::name));
    let parameters = || node.find(Rule::parameters).map(|list| names(&list)).unwrap_or_default();
    let value = || expression(&node.get(Rule::expression), Depth::TOP);
    let body = || block(&node.get(Rule::block), Depth::TOP);
    Ok(match node.rule() {
        Rule::title => DeclarationKind::Title(text(&node.get(Rule::text))?),
        Rule::use_file => DeclarationKind::Use(text(&node.get(Rule::text))?),
        Rule::board => DeclarationKind::Board(names(node)),
        Rule::tile => DeclarationKind::Tile(thing(node)?),
        Rule::piece => DeclarationKind::Piece(thing(node)?),
        Rule::outside => DeclarationKind::Outside(traits(node)?),
        Rule::param => DeclarationKind::Param(variable(node)?),
        Rule::var => DeclarationKind::Var(variable(node)?),
        Rule::meter => DeclarationKind::Meter(own_name()),
        Rule::minimize => DeclarationKind::Minimize(names(node)),
        Rule::definition => {
            DeclarationKind::Let { name: own_name(), parameters: parameters(), value: value()? }
        }
        Rule::named_rule => {
            DeclarationKind::Rule { name: own_name(), parameters: parameters(), body: body()? }
        }
        Rule::player_move => DeclarationKind::Move {
            name: own_name(),
            binder: optional(node, Rule::binder, |node| binder(node, Depth::TOP))?,
            takes: node.has(Rule::kw_takes).then(value).transpose()?,
            body: body()?,
        },
        Rule::start => DeclarationKind::Start(body()?),
        Rule::after_move => DeclarationKind::AfterMove(body()?),
        Rule::win_when => DeclarationKind::WinWhen(value()?),
        Rule::lose_when => DeclarationKind::LoseWhen(value()?),
        Rule::estimate => DeclarationKind::Estimate(value()?),
        Rule::input => DeclarationKind::Input {
            cases: cases(node)?,
            skipping_text: node.has(Rule::kw_skipping),
            body: body()?,
        },
        Rule::output => DeclarationKind::Output {
            solved: template(&node.get(Rule::text))?,
            unsolved: optional(node, Rule::unsolved, |part| template(&part.get(Rule::text)))?,
            between: optional(node, Rule::between, |part| text(&part.get(Rule::text)))?,
        },
        Rule::level => {
            DeclarationKind::Level { name: optional(node, Rule::text, text)?, body: body()? }
        }
        other => unreachable!("{other:?} is not a declaration"),
    })
}

/// Builds the child of `node` that matches `rule`, if there is one.
fn optional<T>(
    node: &Node,
    rule: Rule,
    build: impl FnOnce(&Node) -> Parsed<T>,
) -> Parsed<Option<T>> {
    node.find(rule).as_ref().map(build).transpose()
}

fn name(node: &Node) -> Name {
    Name { text: node.text().to_string(), span: node.span() }
}

fn names(parent: &Node) -> Vec<Name> {
    parent.all(Rule::name).map(|node| name(&node)).collect()
}

fn text(node: &Node) -> Parsed<Text> {
    Ok(Text { value: literal::text(node.text(), node.span())?, span: node.span() })
}

fn cases(input: &Node) -> Parsed<Cases> {
    Ok(match optional(input, Rule::text, text)? {
        Some(last) => Cases::Until(last),
        None if input.has(Rule::kw_end) => Cases::UntilEnd,
        None if input.has(Rule::kw_counted) => Cases::Counted,
        None => Cases::One,
    })
}

fn thing(node: &Node) -> Parsed<Thing> {
    Ok(Thing {
        name: name(&node.get(Rule::name)),
        glyphs: node.all(Rule::glyphs).map(|node| glyphs(&node)).collect::<Parsed<_>>()?,
        traits: traits(node)?,
    })
}

fn glyphs(node: &Node) -> Parsed<Glyphs> {
    let range = node.get(Rule::glyph_range);
    Ok(Glyphs {
        first: glyph(&range.child(0))?,
        last: range.has(Rule::through).then(|| glyph(&range.child(2))).transpose()?,
        over: node.find(Rule::name).as_ref().map(name),
        span: range.span(),
    })
}

fn glyph(node: &Node) -> Parsed<Glyph> {
    match node.rule() {
        Rule::character => literal::character(node.text(), node.span()).map(Glyph::Character),
        _ => literal::number(node.text(), node.span()).map(Glyph::Number),
    }
}

fn traits(owner: &Node) -> Parsed<Vec<Trait>> {
    let build = |node: Node| {
        let keyword = match node.children().next() {
            Some(_) => opening_words(&node, node.rule() == Rule::trigger),
            None => node.span(),
        };
        Ok(Trait { kind: trait_kind(&node)?, keyword })
    };
    owner.all(Rule::traits).flat_map(|list| list.children()).map(build).collect()
}

fn trait_kind(node: &Node) -> Parsed<TraitKind> {
    let value = || expression(&node.get(Rule::expression), Depth::TOP);
    Ok(match node.rule() {
        Rule::blocks if node.has(Rule::kw_if) => TraitKind::BlocksIf(value()?),
        Rule::blocks if node.has(Rule::kw_unless) => TraitKind::BlocksUnless(value()?),
        Rule::blocks => TraitKind::Blocks,
        Rule::trigger => TraitKind::On {
            event: match node.child(1).rule() {
                Rule::kw_enter => Event::Enter,
                Rule::kw_leave => Event::Leave,
                _ => Event::Bump,
            },
            by: names(node),
            body: block(&node.get(Rule::block), Depth::TOP)?,
        },
        Rule::turns => TraitKind::Turns(value()?),
        Rule::with => TraitKind::With(variable(node)?),
        Rule::color => TraitKind::Color(text(&node.get(Rule::text))?),
        Rule::kw_kills => TraitKind::Kills,
        Rule::kw_stops => TraitKind::Stops,
        Rule::kw_rigid => TraitKind::Rigid,
        Rule::kw_passable => TraitKind::Passable,
        other => unreachable!("{other:?} is not a trait"),
    })
}

fn variable(owner: &Node) -> Parsed<Variable> {
    let node = owner.get(Rule::variable);
    Ok(Variable {
        name: name(&node.get(Rule::name)),
        ty: value_type(&node, Depth::TOP)?,
        value: optional(&node, Rule::expression, |node| expression(node, Depth::TOP))?,
    })
}

fn value_type(owner: &Node, depth: Depth) -> Parsed<Type> {
    let node = owner.get(Rule::value_type).child(0);
    let depth = depth.deeper(1, &node)?;
    Ok(match node.rule() {
        Rule::set_type => Type::SetOf(Box::new(value_type(&node, depth)?), node.span()),
        Rule::array_type => Type::Array {
            element: Box::new(value_type(&node, depth)?),
            length: expression(&node.get(Rule::expression), depth)?,
            span: node.span(),
        },
        _ => Type::Values(expression(&node, depth)?),
    })
}
