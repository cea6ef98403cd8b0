//! The analysis of a level, for people.

use unicode_width::UnicodeWidthStr;

use crate::analyze::{Analysis, Feature, Part, Removals, Ruin, Solutions, Usage, Use, Verdict};
use crate::cli::shell::obstacles;
use crate::cli::shell::wording::{self, MARGIN, counted, grouped, paragraph, section};
use crate::diagnostic::Sources;
use crate::draw::{Marks, Page, Painter, flow, style};
use crate::eval::game::Action;
use crate::route::{Spelling, place};
use crate::world::Level;

pub fn account(page: Page, level: &Level, sources: &Sources, analysis: &Analysis) -> String {
    let states = counted(analysis.states, "reachable state");
    let body = match &analysis.verdict {
        Verdict::Solvable(solutions) => {
            wording::heading(
                page,
                level,
                &page.paint(style::GOOD, wording::cost(&level.rules, &solutions.meters)),
            ) + &paragraph(
                page,
                &format!("{states}, {} of them dead", grouped(analysis.dead_states)),
            ) + &format!("{MARGIN}{}\n", wording::optimal_solutions(&solutions.count))
                + &section(page, "Optimal solutions", &listing(page, level, solutions))
                + &section(page, "Shortest ways to go wrong", &ruin(page, level, &solutions.ruin))
                + &section(
                    page,
                    "What the solutions use",
                    &table(page, level, sources, &solutions.uses),
                )
        }
        Verdict::Unsolvable(found) => {
            wording::heading(page, level, &page.paint(style::BAD, "unsolvable"))
                + &paragraph(page, &states)
                + &section(page, "Why", &obstacles::account(page, level, sources, found))
        }
    };
    let is_solvable = matches!(analysis.verdict, Verdict::Solvable(_));
    body + &section(
        page,
        "Removing one cell or piece",
        &removals(page, level, &analysis.removals, is_solvable),
    )
}

fn listing(page: Page, level: &Level, solutions: &Solutions) -> String {
    let Some(first) = solutions.first.first() else { return String::new() };
    let routes = solutions.first.iter().map(|route| {
        match wording::moves(page, &Spelling::of(level, route)) {
            lines if lines.is_empty() => paragraph(page, "(no moves)"),
            lines => lines,
        }
    });
    let routes: Vec<_> = routes.collect();
    let is_long = routes.iter().any(|lines| lines.lines().count() > 1);
    routes.join(if is_long { "\n" } else { "" }) + &wording::picture(page, level, first, false)
}

fn ruin(page: Page, level: &Level, Ruin { stuck, lost }: &Ruin) -> String {
    const MAX_MOVES: usize = 100;
    let way = |what: &str, route: &Option<Vec<Action>>| {
        let route = route.as_ref()?;
        let title = paragraph(page, &format!("{what} after {}:", counted(route.len() - 1, "move")));
        let (shown, rest) = route.split_at(route.len().min(1 + MAX_MOVES));
        let mut moves = wording::moves(page.indented(MARGIN.len()), &Spelling::of(level, shown));
        if !rest.is_empty() {
            moves += &paragraph(page, &format!("… and {} more", grouped(rest.len())));
        }
        Some(moves.lines().fold(title, |text, line| format!("{text}{MARGIN}{line}\n")))
    };
    let ways: String =
        [way("No way to win", stuck), way("Lost", lost)].into_iter().flatten().collect();
    if ways.is_empty() {
        paragraph(page, "None: the level can be won after any moves.")
    } else {
        ways
    }
}

pub fn feature_name(sources: &Sources, Use { feature, name, .. }: &Use) -> (&'static str, String) {
    match feature {
        Feature::Move(_) => ("move", name.clone()),
        Feature::Tile(_) => ("tile", name.clone()),
        Feature::Trigger(span) => {
            ("trigger", format!("{name} {}", wording::excerpt(sources.text(*span))))
        }
    }
}

pub fn usage_name(usage: Usage) -> &'static str {
    match usage {
        Usage::Every => "every",
        Usage::Some => "some",
        Usage::None => "none",
    }
}

/// A tile that the level lacks, and that no solution meets, is not worth a row. Nor are its triggers.
fn table(page: Page, level: &Level, sources: &Sources, uses: &[Use]) -> String {
    let is_lacking = |it: &Use| match it.feature {
        Feature::Tile(tile) => {
            it.by_any == Usage::None && !level.initial.terrain.tiles().contains(&tile)
        }
        _ => false,
    };
    let lacking: Vec<_> = uses.iter().filter(|it| is_lacking(it)).map(|it| &it.name).collect();
    let rows = uses
        .iter()
        .filter(|it| matches!(it.feature, Feature::Move(_)) || !lacking.contains(&&it.name));
    let rows: Vec<_> = rows
        .map(|it| (feature_name(sources, it), it))
        .map(|((kind, name), it)| (format!("{kind} {name}"), it))
        .collect();
    let width = rows.iter().map(|(name, _)| name.width()).max().unwrap_or(0);
    let cell = |usage, width: usize| {
        let style = match usage {
            Usage::Every => style::GOOD,
            Usage::Some => style::PLAIN,
            Usage::None => style::DOUBTFUL,
        };
        page.paint(style, format_args!("{:width$}", usage_name(usage)))
    };
    let mut text =
        format!("{MARGIN}{:width$}  {}\n", "", page.paint(style::FAINT, "all    optimal"));
    for (name, it) in rows {
        text +=
            &format!("{MARGIN}{name:width$}  {}  {}\n", cell(it.by_any, 5), cell(it.by_optimal, 0));
    }
    text
}

fn removals(page: Page, level: &Level, removals: &Removals, is_solvable: bool) -> String {
    let Removals { idle, hindering, total, untested } = removals;
    let idle = if is_solvable { &idle[..] } else { &[] };
    let groups = [
        ("-", style::DOUBTFUL, "leaves the answer unchanged", idle),
        (
            "!",
            style::BAD,
            if is_solvable { "lowers the answer" } else { "makes the level solvable" },
            hindering,
        ),
    ];
    let (mut text, mut marks) = (String::new(), Marks::default());
    for (sign, style, effect, parts) in groups.into_iter().filter(|group| !group.3.is_empty()) {
        text += &paragraph(
            page,
            &format!("({sign}) Removing any one of these {effect}: {}.", names(level, parts)),
        );
        for part in parts {
            match *part {
                Part::Site(site) => marks.cover(level.board().point(site), sign, style),
                Part::Piece(id) => level.initial.pieces[id]
                    .cells(level.board())
                    .for_each(|at| marks.cover(at, sign, style)),
            }
        }
    }
    if text.is_empty() && untested < total {
        text = paragraph(
            page,
            if is_solvable {
                "Each is needed for this answer."
            } else {
                "No one removal makes it solvable."
            },
        );
    }
    if *untested > 0 {
        let of = format!("{} of {}", grouped(untested), grouped(total));
        text +=
            &paragraph(page, &format!("Not tried: {of}. `--thorough` and higher limits try more."));
    }
    let inner = page.indented(MARGIN.len());
    let painter = Painter::new(level, inner);
    let pictures =
        painter.overview(&level.initial, &marks).filter(|_| marks.cells().next().is_some());
    if let Some(marked) = pictures {
        let plain = painter.overview(&level.initial, &Marks::default());
        text += &format!("\n{}", flow(inner, plain.into_iter().chain([marked])).text(MARGIN));
    }
    text
}

/// Such as `the key at row 2, column 4; 12 of wall`.
fn names(level: &Level, parts: &[Part]) -> String {
    const LISTED: usize = 3;
    let mut parts: Vec<_> = parts.iter().map(|part| part.identity(level)).collect();
    parts.sort();
    let phrases = parts.chunk_by(|a, b| a.0 == b.0).flat_map(|group| match group.len() {
        ..=LISTED => {
            group.iter().map(|&(name, at)| format!("the {name} {}", place(level, at))).collect()
        }
        count => vec![format!("{} in {} places", group[0].0, grouped(count))],
    });
    phrases.collect::<Vec<_>>().join("; ")
}
