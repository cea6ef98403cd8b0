//! Plays written moves on a level, as far as they are legal, and says why the next one is not.

use super::code;
use super::read::{Wish, Word};
use super::spell::direction;
use crate::diagnostic::{Diagnostic, Span};
use crate::eval::game::{Action, Attempt, Game, Turn};
use crate::eval::{Choice, Outcome, Owner, Refusal};
use crate::rules::{Id, Point, Scalar};
use crate::solve::Failure;
use crate::world::{Level, State, describe};

pub struct Followed {
    /// The legal actions, beginning with that of `start`. Empty if not even that was legal.
    pub route: Vec<Action>,
    pub state: State,
    pub outcome: Outcome,
    /// Why the next move could not be made.
    pub illegal: Option<Diagnostic>,
}

/// If `start` chooses and the words do not say how, the start is the one that serves them best.
pub fn follow(level: &Level, words: &[Word]) -> Result<Followed, Box<Failure>> {
    let mut game = Game::new(level);
    let initial = || level.initial.clone();
    let mut starts = game.starts().map_err(|mishap| Failure::of(*mishap, Vec::new(), initial()))?;
    let unstarted =
        |illegal| Followed { route: Vec::new(), state: initial(), outcome: Outcome::Lost, illegal };
    let mut moves = words;
    if let [word @ Word { wish: Wish::Label(None, _), .. }, rest @ ..] = words {
        match resolve(level, &level.initial, starts, word, "the start") {
            Ok(turn) => (starts, moves) = (vec![Attempt::Legal(turn)], rest),
            Err(fault) => return Ok(unstarted(Some(*fault))),
        }
    }
    let rank = |it: &Followed| {
        let cost: Vec<_> =
            level.rules.minimize.iter().map(|id| it.state.meters[id.index()]).collect();
        (it.illegal.is_some(), it.outcome != Outcome::Won, std::cmp::Reverse(it.route.len()), cost)
    };
    let mut best: Option<Followed> = None;
    for start in starts.into_iter().filter_map(Attempt::legal) {
        best =
            best.into_iter().chain([follow_from(level, &mut game, start, moves)?]).min_by_key(rank);
    }
    Ok(best.unwrap_or_else(|| unstarted(None)))
}

fn follow_from(
    level: &Level,
    game: &mut Game,
    start: Turn,
    words: &[Word],
) -> Result<Followed, Box<Failure>> {
    let Turn { action, mut outcome, mut state, .. } = start;
    let mut route = vec![action];
    for word in words.iter().flat_map(|word| std::iter::repeat_n(word, word.repeats)) {
        let name = format!("move {}", route.len());
        let turn = match outcome {
            Outcome::Playing => match game.attempts(&state) {
                Ok(attempts) => resolve(level, &state, attempts, word, &name),
                Err(mishap) => return Err(Failure::of(*mishap, route, state)),
            },
            _ => Err(too_late(&name, outcome, word.span).into()),
        };
        match turn {
            Ok(turn) => {
                route.push(turn.action);
                (state, outcome) = (turn.state, turn.outcome);
            }
            Err(fault) => return Ok(Followed { route, state, outcome, illegal: Some(*fault) }),
        }
    }
    Ok(Followed { route, state, outcome, illegal: None })
}

fn too_late(name: &str, outcome: Outcome, span: Span) -> Diagnostic {
    let ended = if outcome == Outcome::Won { "won" } else { "lost" };
    Diagnostic::error(code::ILLEGAL, format!("{name} comes after the level is {ended}"))
        .label(span, "nothing can be played here")
        .help("remove it and the moves after it")
}

/// The one legal turn that a word means.
fn resolve(
    level: &Level,
    state: &State,
    mut attempts: Vec<Attempt>,
    word: &Word,
    name: &str,
) -> Result<Turn, Box<Diagnostic>> {
    let is_meant = |attempt: &Attempt| means(level, state, &word.wish, attempt);
    let meant: Vec<_> = (0..attempts.len()).filter(|&index| is_meant(&attempts[index])).collect();
    let legal: Vec<_> =
        meant.iter().copied().filter(|&index| attempts[index].turn().is_some()).collect();
    if let [only] = legal[..] {
        return Ok(attempts.swap_remove(only).legal().expect("it is legal"));
    }
    let fault = |why: &str| {
        Diagnostic::error(code::ILLEGAL, format!("{name} {why}")).label(word.span, "this move")
    };
    let fault = match meant.first().map(|&index| &attempts[index]) {
        _ if !legal.is_empty() => fault("could mean several moves, so it needs its name"),
        Some(&Attempt::Illegal(_, refusal)) => {
            blame(level, fault(&format!("is illegal: {}", refused(level, refusal))), refusal)
        }
        _ => fault("is not among the moves of this position"),
    };
    Err(fault.help(offer(level, state, &attempts)).into())
}

/// Marks the rules behind a refusal.
fn blame(level: &Level, fault: Diagnostic, refusal: Refusal) -> Diagnostic {
    let fault = fault.label(refusal.span(), "this rule forbids it");
    match refusal {
        Refusal::Blocked { by: Owner::Tile(tile), .. } => {
            let blocks = level.rules[tile].blocks.iter();
            blocks.fold(fault, |fault, blocks| fault.label(blocks.code.span, "this blocks the way"))
        }
        _ => fault,
    }
}

/// An illegal attempt holds only the choices made before it failed, so those must agree.
fn means(level: &Level, state: &State, wish: &Wish, attempt: &Attempt) -> bool {
    let (action, is_whole) = match attempt {
        Attempt::Legal(turn) => (&turn.action, true),
        Attempt::Illegal(action, _) => (action, false),
    };
    match wish {
        Wish::Toward(toward) => direction(action) == Some(*toward),
        Wish::Label(rule, values) => {
            let (given, chosen) = (values.len(), action.choices.len());
            action.rule == *rule
                && (given == chosen || !is_whole && given > chosen)
                && action
                    .choices
                    .iter()
                    .zip(values)
                    .all(|(&choice, text)| names(level, state, choice, text))
        }
    }
}

/// A piece also answers to its kind and cell, which is what a label falls back on.
fn names(level: &Level, state: &State, Choice { ty, value }: Choice, text: &str) -> bool {
    let rules = &level.rules;
    let name = describe::value(rules, state, ty, value);
    name == text
        || match ty {
            Scalar::Glyph => {
                name.strip_prefix('\'').and_then(|it| it.strip_suffix('\'')) == Some(text)
            }
            Scalar::Piece(_) => state.pieces.get(value as usize).is_some_and(|piece| {
                let is_alone = state
                    .pieces
                    .iter()
                    .filter(|it| (it.kind, it.at) == (piece.kind, piece.at))
                    .count()
                    == 1;
                text == format!(
                    "{}@{}",
                    rules[piece.kind].name,
                    describe::cell(&rules.topology, piece.at)
                ) && is_alone
            }),
            _ => false,
        }
}

fn offer(level: &Level, state: &State, attempts: &[Attempt]) -> String {
    const LISTED: usize = 12;
    let legal = || attempts.iter().filter_map(Attempt::turn).map(|turn| &turn.action);
    let listed: Vec<_> = legal().take(LISTED).map(|action| action.label(level, state)).collect();
    match legal().count() {
        0 => "no move is legal here, so go back further".into(),
        1..=LISTED => format!("the legal moves here are {}", listed.join(" ")),
        count => format!("the {count} legal moves here begin {} …", listed.join(" ")),
    }
}

/// Why a move is illegal, as a clause.
pub fn refused(level: &Level, refusal: Refusal) -> String {
    let rules = &level.rules;
    match refusal {
        Refusal::Blocked { by: Owner::Outside, .. } => "the edge of the board is in the way".into(),
        Refusal::Blocked { by: Owner::Tile(tile), at, .. } => {
            format!("the {} {} is in the way", rules[tile].name, place(level, at))
        }
        Refusal::Blocked { by: Owner::Piece(kind), at, .. } => {
            format!("the {} {} is in the way", rules[kind].name, place(level, at))
        }
        Refusal::Unmet(_) => "a condition does not hold".into(),
        Refusal::Unavailable(_) => "there is nothing to choose".into(),
    }
}

/// Where a cell or fence is, such as `at row 2, column 5` or `left of row 2, column 5`.
pub fn place(level: &Level, at: Point) -> String {
    let board = level.board();
    let flat = Point::new(0, at.row(), at.col());
    let relation = match at {
        _ if board.fence(flat, Point::UP) == Some(at) => "above".into(),
        _ if board.fence(flat, Point::LEFT) == Some(at) => "left of".into(),
        _ if board.topology.floors => format!("at floor {},", at.floor()),
        _ => "at".into(),
    };
    format!("{relation} row {}, column {}", at.row(), at.col())
}
