//! The graph of a small level in Graphviz's DOT language, with the board drawn in each node.

use super::{Chart, Optimal, Prospects, Setback};
use crate::draw::{Marks, Page, Painter, focus, readings};
use crate::eval::game::{Attempt, Game};
use crate::report::terminal_safe;
use crate::solve::Failure;
use crate::solve::graph::Node;

/// A larger graph cannot be read, and takes Graphviz minutes.
pub const MAX_DOT_STATES: u64 = 2000;

/// Won states are green, dead ones grey, and the moves of optimal solutions bold.
pub fn dot(chart: &Chart) -> Result<String, Setback> {
    let (level, prospects, optimal) = (chart.level, Prospects::of(chart)?, Optimal::of(chart)?);
    let painter = Painter::new(level, Page::NOTE);
    let (mut game, mut pace) = (Game::new(level), chart.pace());
    let mut nodes = vec![format!("{} [shape=point]", chart.root())];
    let mut edges = Vec::new();
    for node in 0..=chart.root() {
        pace.tick()?;
        let is_root = node == chart.root();
        let state = if is_root { level.initial.clone() } else { chart.state(node) };
        if !is_root {
            let board = painter.position(&state, &Marks::default(), focus(&state, None));
            let readings = readings(level, &state).into_iter().filter(|it| it != "time=0");
            let lines = board.lines().map(String::from).chain(readings);
            let label: String = lines.map(|line| escaped(&line) + "\\l").collect();
            nodes.push(format!(
                "{node} [label=\"{label}\", fillcolor={}]",
                color(chart, &prospects, node)
            ));
        }
        let attempts = match node {
            _ if chart.is_goal(node) => continue,
            _ if is_root => game.starts(),
            _ => game.attempts(&state),
        };
        let attempts =
            attempts.map_err(|mishap| Failure::of(*mishap, Vec::new(), state.clone()))?;
        for turn in attempts.into_iter().filter_map(Attempt::legal) {
            let (edge, label) =
                (chart.edge_of(&state, &turn), escaped(&turn.action.label(level, &state)));
            let is_optimal = optimal.as_ref().is_some_and(|optimal| optimal.takes(node, edge));
            let style = if is_optimal { ", penwidth=3" } else { "" };
            edges.push(format!("{node} -> {} [label=\"{label}\"{style}]", edge.to));
            if edge.to > chart.root() {
                let (name, color) =
                    if edge.to == chart.lost() { ("lost", "pink") } else { ("won", "palegreen") };
                let line = format!("{} [label={name}, fillcolor={color}]", edge.to);
                nodes.extend((!nodes.contains(&line)).then_some(line));
            }
        }
    }
    let lines: String = nodes.iter().chain(&edges).map(|line| format!("  {line}\n")).collect();
    let title = escaped(&level.title());
    Ok(format!(
        "digraph \"{title}\" {{\n  node [shape=box, style=filled, fontname=monospace]\n{lines}}}\n"
    ))
}

fn color(chart: &Chart, prospects: &Prospects, node: Node) -> &'static str {
    match (chart.is_goal(node), prospects.can_win(node)) {
        (true, _) => "palegreen",
        (_, true) => "white",
        _ => "lightgrey",
    }
}

fn escaped(text: &str) -> String {
    terminal_safe(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
