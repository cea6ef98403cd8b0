//! Warns of triggers that can never run, and of pieces that start inside a wall.

use crate::check::checker::Checker;
use crate::check::code;
use crate::diagnostic::Diagnostic;
use crate::rules::{Event, Id, Kind, KindId, Rules, Tile, TileId, Trigger};

/// Why a trigger never runs, and what to do about it.
type Reason = (String, &'static str);

impl Checker<'_> {
    pub(super) fn lint_triggers(&mut self, rules: &Rules) {
        for (index, tile) in rules.tiles_and_outside().enumerate() {
            let id = (index < rules.tiles.len()).then(|| TileId::from_index(index));
            for trigger in &tile.triggers {
                let absent = id.and_then(|id| self.absent_tile(rules, id));
                self.never_runs(trigger, absent.or_else(|| tile_obstacle(tile, trigger)));
            }
        }
        for (index, kind) in rules.kinds.iter().enumerate() {
            for trigger in &kind.triggers {
                let absent = self.absent_kind(rules, KindId::from_index(index));
                self.never_runs(trigger, absent.or_else(|| piece_obstacle(rules, kind, trigger)));
            }
        }
    }

    fn never_runs(&mut self, trigger: &Trigger, reason: Option<Reason>) {
        let no_mover = (trigger.by & self.usage.stepping).is_empty().then(|| {
            let why = "no piece that it answers to ever steps or slides";
            (why.to_owned(), "check the names after `by`; `place` and `add` run no triggers")
        });
        if let Some((why, help)) = reason.or(no_mover) {
            let message = format!("this {} can never run", self.quote(trigger.span));
            let warning = Diagnostic::warning(code::NEVER_RUNS, message);
            self.findings.warn(warning.label(trigger.span, why).help(help));
        }
    }

    fn absent_tile(&self, rules: &Rules, id: TileId) -> Option<Reason> {
        let is_drawn = id == TileId(0) || rules.legend.iter().any(|entry| entry.tile == id);
        (!is_drawn && !self.usage.laid.contains(id)).then(|| {
            let why = format!("no cell is ever `{}`", rules[id].name);
            (why, "give the tile a glyph, or lay it with `set` or `become`")
        })
    }

    fn absent_kind(&self, rules: &Rules, id: KindId) -> Option<Reason> {
        let is_drawn = rules.legend.iter().any(|entry| entry.piece == Some(id));
        (!is_drawn && !self.usage.added.contains(id)).then(|| {
            let why = format!("there is never a `{}` in play", rules[id].name);
            (why, "give the piece a glyph, or bring it in with `add`")
        })
    }

    /// The first tile is the ground under pieces, which surprises those who list the wall first.
    pub(super) fn lint_ground(&mut self, rules: &Rules) {
        let ground = &rules.tiles[0];
        let mut glyphs = self.declared.kinds.iter().flat_map(|kind| &kind.glyphs);
        let Some(piece) = glyphs.find(|glyphs| glyphs.over.is_none()) else { return };
        if ground.always_blocks() {
            let message = format!("pieces start on `{}`, which blocks", ground.name);
            self.findings.warn(
                Diagnostic::warning(code::BLOCKING_GROUND, message)
                    .label(ground.span, "the first tile declared is the ground under pieces")
                    .label(piece.span, "so this piece could never step back to where it starts")
                    .help(
                        "declare the floor first, or say what a piece stands on with `over TILE`",
                    ),
            );
        }
    }
}

fn tile_obstacle(tile: &Tile, trigger: &Trigger) -> Option<Reason> {
    match trigger.event {
        Event::Enter if tile.always_blocks() => Some((
            format!("`{}` always blocks, so nothing enters it", tile.name),
            "remove `blocks`, or use `on bump { … }`, which runs when a piece is blocked",
        )),
        Event::Bump if tile.blocks.is_none() => Some((
            format!("`{}` never blocks, so nothing bumps it", tile.name),
            "add `blocks`, or use `on enter { … }`",
        )),
        _ => None,
    }
}

fn piece_obstacle(rules: &Rules, kind: &Kind, trigger: &Trigger) -> Option<Reason> {
    let passes = |mover: KindId| kind.passable || rules[mover].passable;
    match trigger.event {
        Event::Enter if !trigger.by.iter().any(passes) && rules.step_on_leaving().is_none() => {
            Some((
                format!("`{}` blocks other pieces, so none enters its cell", kind.name),
                "make it `passable`, or use `on bump { … }`, which runs when a piece is blocked",
            ))
        }
        Event::Bump if trigger.by.iter().all(passes) => Some((
            "a passable piece neither blocks nor is blocked".to_owned(),
            "remove `passable`, or use `on enter { … }`",
        )),
        _ => None,
    }
}
