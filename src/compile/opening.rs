//! The states in which play can begin, and the pieces in them that are alike.

use super::bits::Bits;
use super::{Objective, Trouble};
use crate::eval::{Ending, Machine, Outcome, Plain};
use crate::rules::{Glyph, Id, KindId, Point, Rules, Value};
use crate::search::{Cost, Progress, Watch};
use crate::world::{Domain, Level, Piece, PieceId, Shape, State};

pub struct Opening {
    /// The states that are still being played after `start`, each with its cost.
    pub starts: Vec<(State, Cost)>,
    /// The cost of the cheapest start that is already won.
    pub won: Option<Cost>,
}

impl Opening {
    pub fn of(level: &Level, watch: &mut Watch) -> Result<Self, Trouble> {
        let objective = Objective::new(&level.rules);
        let mut machine = Machine::new(level, Plain::default());
        let (mut opening, mut bytes) = (Self { starts: Vec::new(), won: None }, 0);
        loop {
            let outcome = machine.attempt_start().and_then(|ending| match ending {
                Ending::Illegal => Ok(Outcome::Lost),
                ending => machine.judge_start(ending),
            });
            let cost = objective.between(&level.initial.meters, &machine.state.meters);
            objective.check(cost)?;
            match outcome.map_err(|_| Trouble::Fault(machine.take_fault()))? {
                Outcome::Playing => opening.starts.push((machine.state.clone(), cost)),
                Outcome::Won => opening.won = Some(opening.won.map_or(cost, |best| best.min(cost))),
                Outcome::Lost => {}
            }
            bytes += machine.state.bytes_beyond(&level.initial);
            machine.rewind();
            if !machine.next_choices(0) {
                return Ok(opening);
            }
            watch.hold(bytes)?;
            watch.tick(Progress { states: opening.starts.len() as u64, lower_bound: 0 })?;
        }
    }

    /// Play that goes on from a state.
    pub fn at(level: &Level, state: &State) -> Self {
        let cost = Objective::new(&level.rules).between(&level.initial.meters, &state.meters);
        Self { starts: vec![(state.clone(), cost)], won: None }
    }

    /// Whether beginning costs nothing, whichever way it goes.
    pub fn is_free(&self) -> bool {
        self.starts.iter().map(|(_, cost)| *cost).chain(self.won).all(|cost| cost == 0)
    }

    /// Sorts the level's pieces, and those that rules may add, into classes. Fixtures come first,
    /// each in a class of its own.
    pub fn classes(&self, level: &Level, spare: &[usize]) -> Vec<Class> {
        let (rules, drawn) = (&*level.rules, &level.initial.pieces);
        let mut classes: Vec<Class> = Vec::new();
        for (id, piece) in drawn.iter().enumerate() {
            let stands_alone = (rules.survey.held | rules.survey.fixtures).contains(piece.kind);
            let peers = if stands_alone { &mut [] } else { classes.as_mut_slice() };
            match peers.iter_mut().find(|class| class.admits(rules, piece)) {
                Some(class) => class.members.push(id),
                None => classes.push(Class { members: vec![id], ..Class::like(rules, piece) }),
            }
        }
        let mut next_id = drawn.len();
        for kind in rules.survey.added.iter() {
            let added = |state: &State| {
                state.pieces[drawn.len()..].iter().filter(|piece| piece.kind == kind).count()
            };
            let room = self.starts.iter().map(|(state, _)| added(state)).max().unwrap_or(0)
                + spare[kind.index()];
            let new = Piece {
                kind,
                glyph: rules[kind].glyph,
                at: Point::GONE,
                shape: Shape::SINGLE,
                fields: Vec::new(),
            };
            let index =
                classes.iter().position(|class| class.admits(rules, &new)).unwrap_or_else(|| {
                    classes.push(Class::like(rules, &new));
                    classes.len() - 1
                });
            classes[index].takes_added = true;
            classes[index].members.extend(next_id..next_id + room);
            next_id += room;
        }
        classes.retain(|class| !class.members.is_empty());
        classes.sort_by_key(|class| !class.is_fixture(rules));
        classes
    }
}

/// Pieces that no rule can tell apart, and which are therefore stored as a set.
#[derive(Clone, Debug)]
pub struct Class {
    pub kind: KindId,
    pub glyph: Glyph,
    pub shape: Shape,
    /// Their places among the pieces of an unpacked state. Those past the level's own pieces are
    /// room for added ones.
    pub members: Vec<PieceId>,
    /// Whether pieces made by `add` belong here.
    pub takes_added: bool,
    /// If it is one piece, its `with` variables, which are laid out along with the level's own.
    pub fields: Vec<Bits>,
    /// The values of the `with` variables, if no rule changes any. They are then not stored.
    pub constants: Vec<Value>,
}

impl Class {
    fn like(rules: &Rules, piece: &Piece) -> Self {
        Self {
            kind: piece.kind,
            glyph: piece.glyph,
            shape: piece.shape.clone(),
            members: Vec::new(),
            takes_added: false,
            fields: Vec::new(),
            constants: constants(rules, piece).to_vec(),
        }
    }

    /// Those of the `with` variables that are stored.
    #[inline]
    pub fn domains<'l>(&self, level: &'l Level) -> &'l [Domain] {
        if self.constants.is_empty() { &level.domains.fields[self.kind.index()] } else { &[] }
    }

    /// Whether it is a piece that never moves.
    pub fn is_fixture(&self, rules: &Rules) -> bool {
        rules.survey.fixtures.contains(self.kind)
    }

    fn admits(&self, rules: &Rules, piece: &Piece) -> bool {
        (self.kind, &self.shape) == (piece.kind, &piece.shape)
            && (self.glyph == piece.glyph || !rules.survey.glyph_read.contains(self.kind))
            && self.constants == constants(rules, piece)
    }

    /// Its pieces in any state of the level, which has `drawn` pieces of its own.
    #[inline]
    pub fn pieces<'s>(&self, state: &'s State, drawn: usize) -> impl Iterator<Item = &'s Piece> {
        let own =
            self.members.iter().take_while(move |&&id| id < drawn).map(|&id| &state.pieces[id]);
        let added = if self.takes_added { &state.pieces[drawn..] } else { &[] };
        own.chain(added.iter().filter(|piece| piece.kind == self.kind && piece.in_play()))
    }
}

fn constants<'p>(rules: &Rules, piece: &'p Piece) -> &'p [Value] {
    let may_differ = (rules.survey.reassigned | rules.survey.added).contains(piece.kind);
    if may_differ { &[] } else { &piece.fields }
}
