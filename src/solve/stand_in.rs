//! A level under its rules' stand-in, which is searched in place of the real one. Its unchanging pieces
//! have been made into tiles, which cost nothing to have by the thousand.

use std::sync::Arc;

use super::route::DISAGREES;
use super::{MechanismNote, Report, Solution, Status};
use crate::eval::{Machine, Outcome, Plain};
use crate::rules::{Id, KindSet, Paving, Scalar, StandIn, TileId, Value};
use crate::world::{Level, Look, State};

pub struct Substitute<'a> {
    real: &'a Level,
    paving: &'a Paving,
    pub level: Level,
    /// The counterpart of the state that play has reached, if it has begun.
    pub from: Option<State>,
}

impl<'a> Substitute<'a> {
    /// `None` unless each such piece stands alone on the ground, and no restated loss holds at the
    /// outset. A level that has no such piece is paved all the same, since what is kept from level to
    /// level holds for one set of rules.
    pub fn of(real: &'a Level, from: Option<&State>) -> Option<Self> {
        let StandIn { rules, paving, restated } = &real.rules.stand_in;
        let (rules, initial) = (rules.clone()?, pave(paving, &real.initial)?);
        let is_paved = |cell| {
            let tile = real.board().cell_site(cell).map(|site| initial.terrain.tiles()[site]);
            tile.is_some_and(|tile| tile.index() >= real.rules.tiles.len())
        };
        if initial.pieces.iter().any(|piece| piece.cells(real.board()).any(is_paved)) {
            return None;
        }
        let level = Level {
            rules,
            name: real.name.clone(),
            domains: real.domains.clone(),
            expectations: Vec::new(),
            initial,
            ..*real
        };
        let from = from.map(|state| {
            pave(paving, state).expect("neither those pieces nor the ground under them can change")
        });
        let substitute = Self { real, paving, level, from };
        (restated.is_empty() || substitute.begins_unlost()).then_some(substitute)
    }

    /// Whether play has one beginning, at which no `lose when` holds.
    fn begins_unlost(&self) -> bool {
        let mut machine = Machine::new(&self.level, Plain::default());
        match &self.from {
            Some(state) => machine.state.clone_from(state),
            None if machine.attempt_start().is_err() || machine.choice_count() > 0 => return false,
            None => machine.commit(),
        }
        machine.any_holds(&self.level.rules.lose_when) == Ok(false)
    }

    /// Plays its solution again on the real level, from a state or else from the beginning. Gives
    /// `None` if that is a fault.
    pub fn restore(&self, from: Option<&State>, mut report: Report) -> Option<Report> {
        let Status::Solved(Solution { route, end, .. }) = &mut report.status else {
            return Some(report);
        };
        let drawn = &self.real.initial.pieces;
        let kept: Vec<_> = (0..)
            .zip(drawn)
            .filter(|it| self.paving.tile(it.1.kind).is_none())
            .map(|it| it.0)
            .collect();
        let gone = (drawn.len() - kept.len()) as Value;
        let mut machine = Machine::new(self.real, Plain::default());
        from.into_iter().for_each(|state| machine.state.clone_from(state));
        let mut outcome = Outcome::Playing;
        for action in route {
            assert_eq!(outcome, Outcome::Playing, "{DISAGREES}");
            for choice in action.choices.iter_mut().filter(|it| matches!(it.ty, Scalar::Piece(_))) {
                choice.value =
                    kept.get(choice.value as usize).copied().unwrap_or(choice.value + gone);
            }
            machine.force(&action.choices);
            machine.refresh();
            outcome = machine.take_turn(action.rule).ok()?.expect(DISAGREES);
            machine.commit();
        }
        assert!(outcome == Outcome::Won && machine.state.meters == end.meters, "{DISAGREES}");
        *end = machine.state;
        Some(report)
    }
}

pub fn describe(level: &Level, is_used: bool) -> Vec<MechanismNote> {
    let note = match is_used {
        true => "This is searched as a `lose when`, which judges each state only once.",
        false => "This could be searched as a `lose when`, but not on this level.",
    };
    let restated = level.rules.stand_in.restated.iter().map(|&span| MechanismNote {
        name: "restated losses",
        applies: is_used,
        note: note.into(),
        because: Some(span),
    });
    describe_paving(level, is_used).into_iter().chain(restated).collect()
}

/// Says what became of a level's unchanging pieces, if it has any.
fn describe_paving(level: &Level, is_paved: bool) -> Vec<MechanismNote> {
    let (rules, pieces, paving) =
        (&level.rules, &level.initial.pieces, &level.rules.stand_in.paving);
    let present: KindSet = pieces.iter().map(|piece| piece.kind).collect();
    let names = |kinds: KindSet| {
        kinds.iter().map(|id| format!("`{}`", rules[id].name)).collect::<Vec<_>>().join(" and ")
    };
    let note = |applies, note, because| MechanismNote { name: "paving", applies, note, because };
    let paved: KindSet = present.iter().filter(|&kind| paving.tile(kind).is_some()).collect();
    let effect = match is_paved {
        true => {
            format!("The pieces of {} never change, so they are searched as tiles.", names(paved))
        }
        false if pave(paving, &level.initial).is_some() && !rules.stand_in.restated.is_empty() => {
            "It goes along with restated losses, which this level cannot have.".into()
        }
        false => format!("Some piece of {} does not stand alone on the ground.", names(paved)),
    };
    let hindered = paving.hindrances.iter().filter(|it| !(it.kinds & present).is_empty());
    let hindered = hindered.map(|it| {
        let why = format!(
            "The pieces of {} never change, but are not made into tiles. {}",
            names(it.kinds & present),
            it.why
        );
        note(false, why, Some(it.span))
    });
    (!paved.is_empty()).then(|| note(is_paved, effect, None)).into_iter().chain(hindered).collect()
}

fn pave(paving: &Paving, real: &State) -> Option<State> {
    let mut terrain = real.terrain.clone();
    let mut paved =
        real.pieces.iter().filter_map(|it| Some((it.at, paving.tile(it.kind)?))).peekable();
    if paved.peek().is_some() {
        let terrain = Arc::make_mut(&mut terrain);
        for (cell, tile) in paved {
            let site = terrain.board().cell_site(cell)?;
            let look = Some(terrain.look(site)).filter(|look| look.tile == TileId::GROUND)?;
            terrain.set(site, Look { tile, ..look });
        }
    }
    let pieces = real.pieces.iter().filter(|it| paving.tile(it.kind).is_none()).cloned().collect();
    Some(State { terrain, pieces, variables: real.variables.clone(), meters: real.meters.clone() })
}
