//! Trees whose branches ask about the piece's surroundings.
//!
//! Invariant: the questions on the way to a leaf include all that the run behind it looked at.

use super::scenery::{Question, Scenery, UNTOLD};
use crate::compile::surroundings::Sight;
use crate::rules::Point;

/// Past this many nodes nothing more is learned, and new surroundings are left to the evaluator.
const MAX_NODES: usize = 1 << 20;

#[derive(Clone, Copy)]
enum Node<T> {
    /// Its children stand side by side, one for each answer.
    Branch {
        question: Question,
        children: u32,
    },
    Leaf(Leaf<T>),
}

#[derive(Clone, Copy)]
pub enum Leaf<T> {
    /// No run has come this way yet.
    Unexplored,
    /// The surroundings do not settle it.
    Unsettled,
    Known(T),
}

pub struct Forest<T> {
    nodes: Vec<Node<T>>,
}

impl<T: Copy> Forest<T> {
    pub fn new() -> Self {
        Self { nodes: Vec::new() }
    }

    /// Makes some empty trees, and gives the first of their roots.
    pub fn plant(&mut self, trees: usize) -> usize {
        let first = self.nodes.len();
        self.nodes.resize(first + trees, Node::Leaf(Leaf::Unexplored));
        first
    }

    #[inline(always)]
    pub fn leaf(&self, root: usize, scenery: &Scenery, at: Point) -> Leaf<T> {
        let mut node = &self.nodes[root];
        loop {
            match *node {
                Node::Leaf(leaf) => return leaf,
                Node::Branch { question, children } => {
                    let answer = scenery.answer(question, at);
                    node = &self.nodes[children as usize + usize::from(answer)];
                }
            }
        }
    }

    /// Puts a run's result where the tree is unexplored for a cell, below all that the run saw.
    pub fn grow(
        &mut self,
        root: usize,
        scenery: &mut Scenery,
        at: Point,
        sights: &[(Point, Sight)],
        result: Option<T>,
    ) {
        let mut unasked: Vec<_> = sights.iter().rev().map(Question::answered_by).collect();
        let mut node = root;
        loop {
            let (question, children) = match (self.nodes[node], unasked.last()) {
                (Node::Branch { question, children }, _) => (question, children),
                (Node::Leaf(_), None) => {
                    self.nodes[node] = Node::Leaf(result.map_or(Leaf::Unsettled, Leaf::Known));
                    return;
                }
                (Node::Leaf(_), Some(_)) if self.nodes.len() > MAX_NODES => break,
                (Node::Leaf(_), Some(&question)) => {
                    let children = self.plant(scenery.prepare(question)) as u32;
                    self.nodes[node] = Node::Branch { question, children };
                    (question, children)
                }
            };
            unasked.retain(|other| *other != question);
            let answer = scenery.answer(question, at);
            node = children as usize + usize::from(answer);
            if answer == UNTOLD {
                break;
            }
        }
        self.nodes[node] = Node::Leaf(Leaf::Unsettled);
    }

    /// A vector that is full doubles.
    pub fn bytes(&self) -> usize {
        2 * size_of_val(&*self.nodes)
    }
}
