//! Takes a piece or a cell at once over ground where nothing can happen.

use super::motion::Mover;
use super::{Label, Lowering, Op, Operand, Temp, enter};
use crate::compile::bytecode::Habits;
use crate::compile::bytecode::course::{Course, Traits};
use crate::compile::bytecode::runway::Runway;
use crate::rules::{Event, Expr, KindSet, List, Point, TileId, TileSet};
use crate::world::{PieceId, Site};

impl<'a> Lowering<'_, 'a> {
    pub(super) fn skip_passes(&mut self, pieces: &'a List, direction: &'a Expr, over: TileSet) {
        let Some(piece) = self.sole_piece(pieces) else { return };
        let heading = self.value(direction);
        self.by_sort(piece, KindSet::ALL, &mut |this, piece, sample| {
            let mover = Mover { piece, kind: this.piece(sample).kind, sample, heading };
            this.glide(mover, over, this.rules.survey.fixtures)
        });
    }

    /// Takes at once all the next steps in which nothing can happen, and no piece of some kinds is met.
    pub(super) fn glide(&mut self, mover: Mover, over: TileSet, shunned: KindSet) {
        let (survey, topology) = (&self.rules.survey, self.board.topology);
        if topology.wraps
            || topology.hex
            || !self.piece(mover.sample).shape.is_single()
            || !survey.listeners(Event::Leave, mover.kind).is_empty()
        {
            return;
        }
        let end = self.code.label();
        self.leave_if_at_rest(mover, end);
        if !over.contains(TileId::GROUND) {
            let at = self.position(mover.piece);
            self.unless(end, |this, yes, no| this.is_on(at, over, false, yes, no));
        }
        let in_the_way =
            self.solid_to(mover) | survey.listeners(Event::Enter, mover.kind) | shunned;
        let (from, others) =
            (self.position(mover.piece), self.others(in_the_way, Some(mover.piece)));
        let to = self.glide_from(from, mover.heading, over, others);
        self.put_at(mover.piece, to);
        self.code.bind(end);
    }

    /// A cell further along a line, to which the way is over some tiles and clear of some pieces.
    pub(super) fn glide_from(
        &mut self,
        from: Operand,
        heading: Operand,
        over: TileSet,
        pieces: Vec<PieceId>,
    ) -> Operand {
        let runway = self.runway(over, Vec::new());
        let (at, heading, crowd) = (self.copied(from), self.reg(heading), self.crowd(pieces));
        self.code.emit(Op::Glide { at, heading, runway, crowd });
        Temp(at)
    }

    fn runway(&mut self, over: TileSet, posts: Vec<Site>) -> u32 {
        let runways = &self.runner.core.tables.runways;
        let known = runways.iter().position(|it| it.tiles == over && it.posts == posts);
        known.map(|it| it as u32).unwrap_or_else(|| {
            let lengths = self.new_list(Runway::no_lengths(&self.board));
            enter(&mut self.runner.core.tables.runways, Runway::new(over, posts, lengths))
        })
    }

    /// The tiles that have no trait for a mover, but perhaps `turns`.
    fn open_to(&self, mover: Mover) -> TileSet {
        let open = self.tiles_where(|owner, tile| {
            tile.blocks.is_none()
                && ![Event::Enter, Event::Leave]
                    .into_iter()
                    .any(|it| self.answers(owner, it, mover))
        });
        open.declared
    }

    pub(super) fn quiet_to(&self, mover: Mover) -> TileSet {
        self.open_to(mover).iter().filter(|&tile| self.rules[tile].turns.is_none()).collect()
    }

    /// Makes a whole slide and goes to `end`, where its [`Course`] tells how.
    pub(super) fn follow(&mut self, mover: Mover, end: Label) {
        let Some(course) = self.course(mover) else { return };
        let at = self.position(mover.piece);
        let (to, at, heading) = (self.temp(), self.reg(at), self.reg(mover.heading));
        let eventful = self.code.label();
        self.code.jump_if(Op::Follow { to, at, heading, course }, false, eventful);
        self.put_at(mover.piece, Temp(to));
        self.code.jump(end);
        self.code.bind(eventful);
    }

    /// `None` if it may meet a piece that moves.
    fn course(&mut self, mover: Mover) -> Option<u32> {
        let (rules, survey, board) = (self.rules, &self.rules.survey, self.board);
        let [greeters, leavers] =
            [Event::Enter, Event::Leave].map(|it| survey.listeners(it, mover.kind));
        let met = self.solid_to(mover) | greeters | leavers;
        let fits = Course::fits(&board)
            && self.piece(mover.sample).shape.is_single()
            && self.others(met.without(survey.fixtures), Some(mover.piece)).is_empty();
        fits.then_some(())?;
        let fixtures = self
            .layout
            .level
            .initial
            .pieces
            .iter()
            .filter(|it| (met & survey.fixtures).contains(it.kind) && it.in_play());
        let mut posts: Vec<_> =
            fixtures.flat_map(|it| it.cells(&board)).filter_map(|it| board.cell_site(it)).collect();
        posts.sort_unstable();
        let arrow = |tile: TileId| {
            let way = Point(rules[tile].turns.as_ref()?.code.constant()?);
            Point::ORTHOGONAL.contains(&way).then_some((tile, way))
        };
        let walls = self.tiles_where(|owner, tile| {
            tile.always_blocks() && !self.answers(owner, Event::Bump, mover)
        });
        let traits = Traits {
            arrows: self.open_to(mover).iter().filter_map(arrow).collect(),
            walls: walls.declared,
            is_walled_in: walls.outside,
        };
        // Habits need it at once, since to run a slide is to look at the pieces that it might meet.
        let is_urgent = !posts.is_empty() && Habits::apply_to(self.layout);
        let runway = self.runway(self.quiet_to(mover), posts);
        let courses = &self.runner.core.tables.courses;
        let known = courses.iter().position(|it| it.runway == runway && it.traits == traits);
        Some(known.map(|it| it as u32).unwrap_or_else(|| {
            let course = Course::new(traits, runway, self.new_list(Vec::new()));
            let tables = &mut self.runner.core.tables;
            if is_urgent {
                course.open(&board, &mut tables.lists);
            }
            enter(&mut tables.courses, course)
        }))
    }
}
