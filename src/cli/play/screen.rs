//! The lines of the screen: the level, the board, the verdict so far, the moves on offer and the keys.

use super::App;
use crate::cli::shell::Problems;
use crate::cli::shell::wording::{self, MARGIN};
use crate::draw::{Marks, Page, Painter, focus, readings, style, turn_marks, wrap};
use crate::eval::Outcome;
use crate::play::{Entry, Menu, Outlook, Session};
use crate::report::{self, terminal_safe};
use crate::route::Spelling;
use crate::rules::Id;

const KEYS: &str = "arrows move   u undo   r restart   h hint   n next   p previous   q quit";
/// How many entries of the menu are listed at once.
const LISTED: usize = 9;

pub fn lines(app: &App, page: Page) -> Vec<String> {
    let (session, puzzle) = (&app.session, &app.shelf.puzzle);
    let level = &*session.level;
    if let Some(problems) = &app.broken {
        return fault(
            page,
            "The saved file has an error. Correct it and save again, or press q to quit.",
            problems,
        );
    }
    let menu = match &session.menu {
        Ok(menu) => menu,
        Err(failure) => {
            let problems = puzzle.failure(level, (**failure).clone());
            return fault(
                page,
                "A rule fails here. Correct it and save, or press u to undo or q to quit.",
                &problems,
            );
        }
    };
    let mut below = vec![String::new()];
    below.extend(wrap(readings(level, session.state()), page.width).into_iter().take(3));
    below.extend([played(session, page), String::new(), verdict(app, page)]);
    below.extend(offers(session, menu, page));
    below.push(page.paint(style::FAINT, KEYS));

    let height = page.height.saturating_sub(below.len() + 2).max(3);
    let board = board(session, menu, Page { height, ..page.indented(MARGIN.len()) });
    [vec![title(app, page), String::new()], board, below].concat()
}

fn fault(page: Page, advice: &str, problems: &Problems) -> Vec<String> {
    let report =
        report::render_within(&problems.diagnostics, &problems.sources, page.color, page.width);
    [page.paint(style::BAD, advice), String::new()]
        .into_iter()
        .chain(report.lines().map(String::from))
        .collect()
}

fn title(app: &App, page: Page) -> String {
    let level = &app.session.level;
    let name = wording::level_name(level);
    let name = match &level.rules.title {
        Some(title) => format!("{}, {name}", terminal_safe(title)),
        None => name.replacen('l', "L", 1),
    };
    let place =
        page.paint(style::FAINT, format_args!("({} of {})", app.index + 1, app.shelf.levels.len()));
    format!("{} {place}", page.paint(style::STRONG, name))
}

fn board(session: &Session, menu: &Menu, page: Page) -> Vec<String> {
    let (painter, state, turn) =
        (Painter::new(&session.level, page), session.state(), session.last_turn());
    let is_slide = session.level.rules.survey.slide.is_some();
    let mut marks =
        turn.filter(|_| is_slide).map_or_else(Marks::default, |turn| turn_marks(&painter, turn));
    let mut centre = focus(state, turn);
    if let entries @ [_, _, ..] = menu.entries() {
        let selected = menu.cells(&entries[menu.selected()], state);
        selected.iter().for_each(|&cell| marks.highlight(cell, style::STRONG.invert()));
        // Without colour, a sign is the only way to show the selection.
        if let Some(&first) = selected.first() {
            centre = first;
            if !page.color {
                marks.cover(first, "◆", style::PLAIN);
            }
        }
    }
    painter.position(state, &marks, centre).text(MARGIN).lines().map(String::from).collect()
}

/// The latest moves, as many as fit on a line.
fn played(session: &Session, page: Page) -> String {
    let words = Spelling::of(&session.level, &session.route()).compact();
    let latest = wrap(words.iter().rev(), page.width.saturating_sub(2))
        .into_iter()
        .next()
        .unwrap_or_default();
    let shown = latest.split(' ').count().min(words.len());
    let more = if shown < words.len() { "… " } else { "" };
    page.paint(
        style::MOVES,
        format_args!("{more}{}", terminal_safe(&words[words.len() - shown..].join(" "))),
    )
}

fn verdict(app: &App, page: Page) -> String {
    let session = &app.session;
    let (level, state) = (&session.level, session.state());
    let cost = |meters| wording::cost(&level.rules, meters);
    let is_best = |best: &[_]| {
        level.rules.minimize.iter().all(|id| best[id.index()] == state.meters[id.index()])
    };
    let (style, text) = match (session.outcome(), session.outlook()) {
        _ if !app.notice.is_empty() => (style::DOUBTFUL, app.notice.clone()),
        (Outcome::Won, _) => match session.best() {
            Some(best) if is_best(best) => {
                (style::GOOD, format!("You win with {}, which is optimal!", cost(best)))
            }
            Some(best) => (
                style::GOOD,
                format!("You win with {}. The best is {}.", cost(&state.meters), cost(best)),
            ),
            None => (style::GOOD, format!("You win with {}.", cost(&state.meters))),
        },
        (Outcome::Lost, _) => (style::BAD, "You lose. Press u to undo, or r to restart.".into()),
        (_, Some(Outlook::Hopeless)) if session.is_at_start() => {
            (style::BAD, "This level cannot be won.".into())
        }
        (_, Some(Outlook::Hopeless)) => {
            (style::BAD, "This position can no longer be won. Press u to undo.".into())
        }
        (_, Some(Outlook::Faulty(failure))) => (
            style::BAD,
            format!(
                "A rule fails further on: {}. `gridwise solve` says more.",
                failure.fault.message
            ),
        ),
        _ if !app.shows_hint => return String::new(),
        (_, Some(Outlook::Winnable { route, meters })) => {
            let next = route.first().map(|action| action.label(level, state)).unwrap_or_default();
            (
                style::MOVES,
                format!(
                    "Hint: {next}, to win with {} in all. Press h again to play it.",
                    cost(meters)
                ),
            )
        }
        (_, Some(Outlook::Unknown(limit))) => {
            (style::DOUBTFUL, format!("No hint: {}.", wording::limit_reached(*limit)))
        }
        (_, None) => (style::FAINT, "Thinking…".into()),
    };
    page.paint(style, terminal_safe(&text))
}

/// The entries of the menu, unless the arrows say all.
fn offers(session: &Session, menu: &Menu, page: Page) -> Vec<String> {
    let entries = menu.entries();
    if let [] | [Entry { takes_arrow: true, .. }] = entries {
        return vec![String::new()];
    }
    let first = menu.selected() / LISTED * LISTED;
    let items = entries.iter().enumerate().skip(first).take(LISTED).map(|(index, entry)| {
        let mut label = entry.stem.label(&session.level, session.state());
        if entry.takes_arrow {
            label = label
                .strip_suffix(')')
                .map_or(format!("{label}(…)"), |open| format!("{open},…)"));
        }
        let number = if index < LISTED { format!("{}:", index + 1) } else { String::new() };
        let (open, close) = if index == menu.selected() { ('[', ']') } else { (' ', ' ') };
        format!("{open}{number}{}{close}", terminal_safe(&label))
    });
    let more =
        (entries.len() > LISTED).then(|| format!("({} of {})", menu.selected() + 1, entries.len()));
    let keys = match menu.is_narrowed() {
        true => "Tab or 1-9 select   Enter plays   Esc goes back",
        false => "Tab or 1-9 select   Enter plays a whole move, an arrow fills in …",
    };
    let mut lines = wrap(items.chain(more), page.width);
    lines.push(page.paint(style::FAINT, keys));
    lines
}
