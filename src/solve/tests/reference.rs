//! The search that the others are held against: Dijkstra's, over whole states, on the plain evaluator.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use crate::eval::Outcome;
use crate::eval::game::{Attempt, Game};
use crate::rules::{Expr, ExprKind, Id, Node, Value};
use crate::world::{Level, State};

#[derive(Debug, PartialEq, Eq)]
pub enum Truth {
    /// The minimised meters.
    Solved(Vec<Value>),
    Unsolvable,
    /// The search was cut short here.
    AtLeast(Vec<Value>),
    Fault,
    /// Some state has so many moves that comparing searches would take minutes.
    TooWide,
}

const MAX_MOVES: usize = 1 << 10;

pub fn totals(level: &Level, state: &State) -> Vec<Value> {
    level.rules.minimize.iter().map(|meter| state.meters[meter.index()]).collect()
}

pub fn truth(level: &Level, max_states: usize) -> Truth {
    let mut is_read = vec![false; level.rules.meters.len()];
    for node in Node::of_play(&level.rules).into_iter().flat_map(Node::descendants) {
        if let Node::Expr(Expr { kind: ExprKind::Meter(meter), .. }) = node {
            is_read[meter.index()] = true;
        }
    }
    let mut game = Game::new(level);
    let (mut turns, mut open, mut seen) = (Vec::new(), BinaryHeap::new(), HashSet::new());
    let mut attempts = game.starts();
    loop {
        let Ok(found) = attempts else { return Truth::Fault };
        if found.len() > MAX_MOVES {
            return Truth::TooWide;
        }
        for turn in found
            .into_iter()
            .filter_map(Attempt::legal)
            .filter(|turn| turn.outcome != Outcome::Lost)
        {
            open.push(Reverse((totals(level, &turn.state), turns.len())));
            turns.push(turn);
        }
        let state = loop {
            let Some(Reverse((cost, index))) = open.pop() else { return Truth::Unsolvable };
            if turns[index].outcome == Outcome::Won {
                return Truth::Solved(cost);
            }
            if seen.len() == max_states {
                return Truth::AtLeast(cost);
            }
            let mut key = turns[index].state.clone();
            key.meters
                .iter_mut()
                .zip(&is_read)
                .for_each(|(meter, is_read)| *meter *= Value::from(*is_read));
            if seen.insert(key) {
                break &turns[index].state;
            }
        };
        attempts = game.attempts(state);
    }
}
