//! Why a level cannot be won, as far as facts allow: where the pieces can get to, and which parts
//! of the goal never come true.

use std::collections::BTreeMap;
use std::time::Instant;

use super::goal::{Goal, Term};
use super::{Pace, Setback, whole_graph};
use crate::diagnostic::Span;
use crate::eval::game::{Attempt, Game};
use crate::eval::{Happening, Machine, Outcome, Plain};
use crate::rules::{Id, KindId, KindSet, Point, TileId};
use crate::search::Limits;
use crate::solve::graph::{Collector, Edge, Graph, Node};
use crate::world::{Board, Level, Piece, Site};

/// How near a kind of piece gets to a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Never,
    /// Only during a move that loses.
    Fatally,
    Safely,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fact {
    /// Every way to start is illegal or lost.
    NoStart,
    NoLegalMove,
    EveryMoveLoses,
    /// A cell that the goal speaks of, and the kinds that it wants there, if it names any.
    Unreached {
        tile: TileId,
        cell: Point,
        by: KindSet,
        reach: Reach,
    },
    /// A piece that the goal speaks of.
    Immobile {
        kind: KindId,
        cell: Point,
    },
    /// A condition that holds in no state. One that counts things has its best score and its aim.
    NeverHolds {
        span: Span,
        best: Option<(usize, usize)>,
    },
    /// Conditions that each hold in some state.
    NeverTogether(Vec<Span>),
}

pub struct Obstacles {
    /// For each kind of piece that ever moves, for each cell.
    pub reach: BTreeMap<KindId, Vec<Reach>>,
    pub facts: Vec<Fact>,
}

struct Survey {
    board: Board,
    reach: BTreeMap<KindId, Vec<Reach>>,
    /// The cells from which a piece of each kind has stepped.
    left: foldhash::HashSet<(KindId, Point)>,
    /// Kinds that `place`, `add` or `remove` has touched.
    handled: KindSet,
    /// The best that any move does.
    best_move: Reach,
}

impl Survey {
    fn visit(&mut self, piece: &Piece, at: Point, reach: Reach) {
        let board = &self.board;
        let cells =
            self.reach.entry(piece.kind).or_insert_with(|| vec![Reach::Never; board.cell_count()]);
        for site in piece.shape.cells(board, at).filter_map(|cell| board.cell_site(cell)) {
            cells[site] = cells[site].max(reach);
        }
    }
}

impl Collector for Survey {
    fn edge(&mut self, edge: Edge) {
        let pieces = &edge.state.pieces;
        if edge.from.is_none() {
            return pieces.iter().for_each(|piece| self.visit(piece, piece.at, Reach::Safely));
        }
        let reach = if edge.outcome == Outcome::Lost { Reach::Fatally } else { Reach::Safely };
        self.best_move = self.best_move.max(reach);
        for happening in edge.happenings() {
            match happening {
                Happening::Stepped { piece, from, to } => {
                    self.left.insert((pieces[piece as usize].kind, from));
                    self.visit(&pieces[piece as usize], to, reach);
                }
                Happening::Placed { piece, to } => {
                    self.handled |= KindSet::of(pieces[piece as usize].kind);
                    self.visit(&pieces[piece as usize], to, reach);
                }
                Happening::Removed { piece } => {
                    self.handled |= KindSet::of(pieces[piece as usize].kind)
                }
                _ => {}
            }
        }
    }

    fn bytes(&self) -> usize {
        self.reach.len() * self.board.cell_count() + self.left.capacity() * 24
    }
}

impl Obstacles {
    /// Of a level that is known to be unsolvable.
    pub fn of(level: &Level, limits: &Limits) -> Result<Self, Setback> {
        let (board, handled) = (*level.board(), KindSet::EMPTY);
        let survey = || Survey {
            board,
            reach: BTreeMap::new(),
            left: Default::default(),
            handled,
            best_move: Reach::Never,
        };
        let began = Instant::now();
        let mut graph = whole_graph(level, limits, survey)?;
        // The graph has only where `start` leaves the pieces.
        let starts = Game::new(level).starts().into_iter().flatten().filter_map(Attempt::legal);
        for turn in starts.filter(|turn| turn.outcome == Outcome::Playing) {
            for happening in turn.happenings {
                if let Happening::Stepped { piece, to, .. } = happening {
                    graph.collector.visit(&turn.state.pieces[piece as usize], to, Reach::Safely);
                }
            }
        }
        let mut facts = match (graph.node_count(), graph.collector.best_move) {
            (0, _) => return Ok(Self { reach: BTreeMap::new(), facts: vec![Fact::NoStart] }),
            (_, Reach::Never) => vec![Fact::NoLegalMove],
            (_, Reach::Fatally) => vec![Fact::EveryMoveLoses],
            (_, Reach::Safely) => Vec::new(),
        };
        facts.extend(goal_facts(level, &graph, Pace::new(limits, began, graph.node_count()))?);
        let Survey { mut reach, left, handled, .. } = graph.collector;
        let moving: KindSet = left.iter().map(|&(kind, _)| kind).collect();
        reach.retain(|&kind, _| (moving | handled).contains(kind));
        Ok(Self { reach, facts })
    }
}

fn goal_facts(level: &Level, graph: &Graph<Survey>, mut pace: Pace) -> Result<Vec<Fact>, Setback> {
    let mut facts = Vec::new();
    let mut add = |fact| facts.extend((!facts.contains(&fact)).then_some(fact));
    for goal in Goal::all(&level.rules) {
        let scores = best_scores(level, graph, &goal.terms, &mut pace)?;
        let mut is_explained = false;
        for (term, score) in goal.terms.iter().zip(&scores) {
            if let Some((best, aim)) = score.filter(|(best, aim)| best < aim) {
                add(Fact::NeverHolds { span: term.span, best: (aim > 1).then_some((best, aim)) });
                is_explained = true;
            }
            if score.is_none_or(|(best, aim)| best < aim) {
                causes(level, &graph.collector, term).into_iter().for_each(&mut add);
            }
        }
        if !is_explained && goal.terms.len() > 1 && scores.iter().all(Option::is_some) {
            add(Fact::NeverTogether(goal.terms.iter().map(|term| term.span).collect()));
        }
    }
    Ok(facts)
}

/// For each term that can be judged on a state alone, the nearest that any state comes to its aim.
fn best_scores(
    level: &Level,
    graph: &Graph<Survey>,
    terms: &[Term],
    pace: &mut Pace,
) -> Result<Vec<Option<(usize, usize)>>, Setback> {
    let mut best: Vec<Option<(usize, usize)>> = vec![None; terms.len()];
    let mut machine = Machine::new(level, Plain::default());
    for node in 0..graph.node_count() as Node {
        pace.tick()?;
        machine.state = graph.state(node);
        machine.refresh();
        for (term, best) in terms.iter().zip(&mut best) {
            let scores = best.iter().copied().chain(term.score(&mut machine));
            *best = scores.min_by_key(|(score, aim)| aim - score);
        }
    }
    Ok(best)
}

/// The cells that a term speaks of and nothing reaches, and its pieces that cannot move.
fn causes(level: &Level, survey: &Survey, term: &Term) -> Vec<Fact> {
    /// More than this many would say no more than the map does.
    const MOST: usize = 6;
    let (board, terrain) = (level.board(), &level.initial.terrain);
    let wanted = || {
        survey.reach.iter().filter(|(kind, _)| term.kinds.is_empty() || term.kinds.contains(**kind))
    };
    let reach = |site: Site| wanted().map(|(_, cells)| cells[site]).max().unwrap_or(Reach::Never);
    let is_named =
        |site: &Site| term.tiles.contains(terrain.tiles()[*site]) && !survey.reach.is_empty();
    let is_enterable = |site: &Site| {
        terrain.tiles()[*site].index() != 0 && !level.rules[terrain.tiles()[*site]].always_blocks()
    };
    let unreached = (0..board.cell_count())
        .filter(is_named)
        .filter(is_enterable)
        .filter(|&site| reach(site) != Reach::Safely);
    let unreached = unreached.map(|site| Fact::Unreached {
        tile: terrain.tiles()[site],
        cell: board.point(site),
        by: term.kinds,
        reach: reach(site),
    });
    // `start` may move a piece unseen, and with no legal move at all there is nothing to add.
    let is_telling = level.rules.start.code.is_empty() && survey.best_move != Reach::Never;
    let is_stuck = |piece: &&Piece| {
        let is_home = board
            .cell_site(piece.at)
            .is_some_and(|site| term.tiles.contains(terrain.tiles()[site]));
        term.kinds.without(survey.handled).contains(piece.kind)
            && is_telling
            && !is_home
            && !survey.left.contains(&(piece.kind, piece.at))
    };
    let stuck = level
        .initial
        .pieces
        .iter()
        .filter(is_stuck)
        .map(|piece| Fact::Immobile { kind: piece.kind, cell: piece.at });
    unreached.take(MOST).chain(stuck.take(MOST)).collect()
}
