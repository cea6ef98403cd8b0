//! The moves of one position, arranged so that four arrows and one selection can reach them all.
//!
//! Moves that differ only from their first arrow direction on share an entry, such as
//! `drive(B,…)`. If an arrow still leaves several, such as how far to drive, they get a menu of
//! their own.

use foldhash::HashMap;

use crate::eval::game::{Action, Attempt, Turn};
use crate::eval::{Choice, Happening, Refusal};
use crate::rules::{Point, Scalar};
use crate::world::State;

const ARROWS: [Point; 4] = Point::ORTHOGONAL;

pub struct Entry {
    /// A whole action, or the part of one before its direction.
    pub stem: Action,
    pub takes_arrow: bool,
    /// Indexes of attempts.
    turns: Vec<usize>,
}

/// What comes of a key.
pub enum Pick {
    Play(Turn),
    Refused(Refusal),
    /// The selection or the entries may have changed.
    Nothing,
}

#[derive(Default)]
pub struct Menu {
    attempts: Vec<Attempt>,
    main: List,
    /// The turns that an arrow left to choose from.
    narrowed: Option<List>,
}

#[derive(Default)]
struct List {
    entries: Vec<Entry>,
    selected: usize,
}

impl Menu {
    /// What was selected in the menu before stays selected, if it is still on offer.
    pub fn new(attempts: Vec<Attempt>, before: Option<&Self>) -> Self {
        let (mut entries, mut places) = (Vec::new(), HashMap::default());
        for (index, attempt) in attempts.iter().enumerate() {
            let Attempt::Legal(Turn { action, .. }) = attempt else { continue };
            let (stem, arrow) = split(action);
            let takes_arrow = arrow.is_some();
            let place = *places.entry((stem.clone(), takes_arrow)).or_insert_with(|| {
                entries.push(Entry { stem, takes_arrow, turns: Vec::new() });
                entries.len() - 1
            });
            entries[place].turns.push(index);
        }
        let kept = before.and_then(|menu| menu.main.entries.get(menu.main.selected));
        let selected = kept.and_then(|entry| places.get(&(entry.stem.clone(), entry.takes_arrow)));
        Self {
            main: List { selected: selected.copied().unwrap_or(0), entries },
            attempts,
            narrowed: None,
        }
    }

    pub fn turns(&self) -> impl Iterator<Item = &Turn> {
        self.attempts.iter().filter_map(Attempt::turn)
    }

    pub fn only_turn(&self) -> Option<&Turn> {
        self.turns().next().filter(|_| self.turns().count() == 1)
    }

    fn list(&self) -> &List {
        self.narrowed.as_ref().unwrap_or(&self.main)
    }

    pub fn entries(&self) -> &[Entry] {
        &self.list().entries
    }

    pub fn selected(&self) -> usize {
        self.list().selected
    }

    pub fn is_narrowed(&self) -> bool {
        self.narrowed.is_some()
    }

    pub fn widen(&mut self) {
        self.narrowed = None;
    }

    /// Moves the selection by so many entries, round the ends.
    pub fn cycle(&mut self, by: isize) {
        let list = self.narrowed.as_mut().unwrap_or(&mut self.main);
        list.selected =
            (list.selected as isize + by).rem_euclid(list.entries.len().max(1) as isize) as usize;
    }

    /// Selects an entry, and plays it unless it needs an arrow.
    pub fn choose(&mut self, index: usize) -> Pick {
        if index >= self.entries().len() {
            return Pick::Nothing;
        }
        self.cycle(index as isize - self.selected() as isize);
        let entry = &self.entries()[index];
        if entry.takes_arrow { Pick::Nothing } else { self.offer(entry.turns.clone()) }
    }

    /// Plays the selected entry or, if that needs an arrow, the only one that does not.
    pub fn confirm(&mut self) -> Pick {
        let entries = self.entries();
        let whole: Vec<_> = entries.iter().filter(|entry| !entry.takes_arrow).collect();
        match (entries.get(self.selected()), &whole[..]) {
            (Some(entry), _) if !entry.takes_arrow => self.offer(entry.turns.clone()),
            (_, [only]) => self.offer(only.turns.clone()),
            _ => Pick::Nothing,
        }
    }

    pub fn arrow(&mut self, arrow: Point, state: &State) -> Pick {
        if self.is_narrowed() {
            self.cycle(if arrow == Point::DOWN || arrow == Point::RIGHT { 1 } else { -1 });
            return Pick::Nothing;
        }
        let attempts = &self.attempts;
        let toward = |arrow: Point| {
            let is_toward = move |index: &usize| {
                attempts[*index].turn().is_some_and(|it| split(&it.action).1 == Some(arrow))
            };
            (0..attempts.len()).filter(is_toward)
        };
        let entry = self.main.entries.get(self.main.selected);
        let own: Vec<_> = toward(arrow)
            .filter(|index| entry.is_some_and(|it| it.turns.contains(index)))
            .collect();
        // Where each arrow has at most one meaning, as in a sliding puzzle, nothing need be selected.
        let is_plain = ARROWS.into_iter().all(|arrow| toward(arrow).count() <= 1);
        let meant = if is_plain { toward(arrow).collect() } else { own };
        if !meant.is_empty() {
            return self.offer(meant);
        }
        let stem = entry.map(|entry| &entry.stem);
        let refusal = self.attempts.iter().find_map(|attempt| match attempt {
            Attempt::Illegal(action, refusal) => {
                let (own_stem, own_arrow) = split(action);
                (own_arrow == Some(arrow) && stem.is_none_or(|stem| *stem == own_stem))
                    .then_some(*refusal)
            }
            Attempt::Legal(_) => None,
        });
        refusal.map_or_else(|| self.glide(arrow, state), Pick::Refused)
    }

    /// Moves the selection across the board, to the nearest entry in a direction.
    fn glide(&mut self, arrow: Point, state: &State) -> Pick {
        let place = |entry| self.cells(entry, state).first().copied();
        let Some(from) =
            self.main.entries.get(self.main.selected).filter(|it| !it.takes_arrow).and_then(place)
        else {
            return Pick::Nothing;
        };
        let distance = |to: Point| {
            let (rows, cols) = (to.row() - from.row(), to.col() - from.col());
            let (along, across) =
                (rows * arrow.row() + cols * arrow.col(), rows * arrow.col() + cols * arrow.row());
            (along > 0).then_some(along + 2 * across.abs())
        };
        let entries = self.main.entries.iter().enumerate();
        let nearest =
            entries.filter_map(|(index, entry)| Some((distance(place(entry)?)?, index))).min();
        self.main.selected = nearest.map_or(self.main.selected, |(_, index)| index);
        Pick::Nothing
    }

    /// Plays the only one of some legal attempts, or narrows the menu to them.
    fn offer(&mut self, turns: Vec<usize>) -> Pick {
        let turn = |index: usize| self.attempts[index].turn().expect("entries hold legal turns");
        if let [only] = turns[..] {
            return Pick::Play(turn(only).clone());
        }
        let entry = |index| Entry {
            stem: turn(index).action.clone(),
            takes_arrow: false,
            turns: vec![index],
        };
        self.narrowed = Some(List { entries: turns.into_iter().map(entry).collect(), selected: 0 });
        Pick::Nothing
    }

    /// The cells that an entry is about: where a whole move first takes a piece, or else the cell or
    /// the piece that it chooses.
    pub fn cells(&self, entry: &Entry, state: &State) -> Vec<Point> {
        let board = state.terrain.board();
        let chosen = entry.stem.choices.iter().rev().find_map(|&Choice { ty, value }| match ty {
            Scalar::Cell => Some(vec![Point(value)]),
            Scalar::Piece(_) => {
                state.pieces.get(value as usize).map(|piece| piece.cells(board).collect())
            }
            _ => None,
        });
        let turn = self.attempts[entry.turns[0]].turn().filter(|_| !entry.takes_arrow);
        let moved = turn.and_then(|turn| {
            turn.happenings.iter().find_map(|happening| match *happening {
                Happening::Stepped { piece, .. } => {
                    Some(turn.state.pieces[piece as usize].cells(board).collect())
                }
                _ => None,
            })
        });
        moved.or(chosen).unwrap_or_default()
    }
}

/// An action up to its first direction, and that direction, if an arrow key stands for it.
fn split(action: &Action) -> (Action, Option<Point>) {
    let first = action.choices.iter().position(|choice| choice.ty == Scalar::Direction);
    match first.filter(|&index| ARROWS.contains(&Point(action.choices[index].value))) {
        Some(index) => {
            let stem = Action { rule: action.rule, choices: action.choices[..index].to_vec() };
            (stem, Some(Point(action.choices[index].value)))
        }
        None => (action.clone(), None),
    }
}
