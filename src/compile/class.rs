//! Classes of alike pieces, and the poses by which their members differ.

use super::bits::Bits;
use crate::rules::{Glyph, Id, KindId, KindSet, Point, Rules, Value};
use crate::world::{Domain, Level, Piece, PieceId, Shape, State};

/// Variables with more values than this between them are kept out of poses.
const MAX_VARIANTS: u64 = 256;

/// Where a piece is, and a number for the values of the variables that its class counts with that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pose {
    pub at: Point,
    pub variant: u32,
}

impl Pose {
    pub const GONE: Self = Self::first_at(Point::GONE);

    pub const fn first_at(at: Point) -> Self {
        Self { at, variant: 0 }
    }
}

/// Pieces that no rule can tell apart, and which are therefore stored as a set.
#[derive(Clone, Debug)]
pub struct Class {
    /// That of its first member. The kinds of the others may differ from it, but only in name.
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
    /// The domains of the `with` variables, if those are part of a pose. They then have no fields.
    pub posed: Vec<Domain>,
}

impl Class {
    pub(super) fn like(rules: &Rules, piece: &Piece) -> Self {
        Self {
            kind: piece.kind,
            glyph: piece.glyph,
            shape: piece.shape.clone(),
            members: Vec::new(),
            takes_added: false,
            fields: Vec::new(),
            constants: constants(rules, piece).to_vec(),
            posed: Vec::new(),
        }
    }

    /// Where alike pieces have variables, one number can then say all about each, as it does where
    /// they have none.
    pub(super) fn take_variables_into_poses(&mut self, level: &Level) {
        let domains = self.domains(level);
        let variants = domains.iter().map(Domain::len).fold(1, u64::saturating_mul);
        if self.members.len() > 1 && (1..=MAX_VARIANTS).contains(&variants) {
            self.posed = domains.to_vec();
        }
    }

    /// Those of its members.
    pub fn kinds(&self, level: &Level) -> KindSet {
        let drawn = self.members.iter().filter_map(|&id| level.initial.pieces.get(id));
        drawn.map(|piece| piece.kind).chain([self.kind]).collect()
    }

    /// Whether a member is of one of some kinds.
    pub fn is_among(&self, level: &Level, kinds: KindSet) -> bool {
        !(self.kinds(level) & kinds).is_empty()
    }

    /// How many poses a piece can have at one point.
    pub fn variants(&self) -> u32 {
        self.posed.iter().map(Domain::len).product::<u64>() as u32
    }

    /// A removed piece forgets its variables.
    #[inline]
    pub fn pose_of(&self, piece: &Piece) -> Pose {
        if self.posed.is_empty() || !piece.in_play() {
            return Pose::first_at(piece.at);
        }
        let variant = self.posed.iter().zip(&piece.fields).fold(0, |variant, (domain, &value)| {
            variant * domain.len() + domain.index_of(value).unwrap_or(0)
        });
        Pose { at: piece.at, variant: variant as u32 }
    }

    #[inline]
    pub fn put_in_pose(&self, piece: &mut Piece, pose: Pose) {
        piece.at = pose.at;
        let mut rest = u64::from(pose.variant);
        for (domain, value) in self.posed.iter().zip(&mut piece.fields).rev() {
            *value = domain.value(rest % domain.len());
            rest /= domain.len();
        }
    }

    /// Those of the `with` variables that are stored in fields of their own.
    #[inline]
    pub fn domains<'l>(&self, level: &'l Level) -> &'l [Domain] {
        let has_fields = self.constants.is_empty() && self.posed.is_empty();
        if has_fields { &level.domains.fields[self.kind.index()] } else { &[] }
    }

    /// Whether it is a piece that never moves.
    pub fn is_fixture(&self, rules: &Rules) -> bool {
        rules.survey.fixtures.contains(self.kind)
    }

    /// Pieces that `may_meet` on a cell are put in order there by kind, and by any glyph that a rule
    /// reads.
    pub(super) fn admits(&self, rules: &Rules, piece: &Piece, may_meet: bool) -> bool {
        let survey = &rules.survey;
        let is_unnamed = |glyph| !may_meet && survey.glyph_tests.passes_over(glyph);
        (self.kind == piece.kind || !may_meet && survey.are_twins(self.kind, piece.kind))
            && self.shape == piece.shape
            && (self.glyph == piece.glyph
                || !survey.glyph_read.contains(self.kind)
                || is_unnamed(self.glyph) && is_unnamed(piece.glyph))
            && self.constants == constants(rules, piece)
    }

    /// The pose of each member in a state. Room for a piece that is not there counts as a removed one.
    pub fn poses_in(&self, level: &Level, state: &State) -> impl Iterator<Item = Pose> {
        let pieces = self.pieces(state, level.initial.pieces.len());
        let poses = pieces.map(|piece| self.pose_of(piece));
        poses.chain(std::iter::repeat(Pose::GONE)).take(self.members.len())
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
    let may_differ = rules.survey.varying().contains(piece.kind);
    if may_differ { &[] } else { &piece.fields }
}
