//! Says what a level's state is made of and how it is searched, and why.

use std::sync::Arc;
use std::time::Duration;

use super::{Explanation, Failure, Options, Setback, StoredField, Task, rewrites};
use crate::compile::{Group, Layout, Places, Pose, Storage, StoredMeter};
use crate::compile::{StoredVariable, Trouble};
use crate::diagnostic::{Span, counted};
use crate::rules::{Expr, ExprKind, Form, Id, KindSet, MeterId, Node, Rules, Scalar, Variable};
use crate::search::{End, Limits, Wanted, Watch};
use crate::world::{Level, describe};

/// A layout widens as the search meets new needs, so a short search is run before it is described.
const TRIAL_STATES: u64 = 200_000;
const TRIAL_TIME: Duration = Duration::from_secs(5);
const UNFINISHED: &str =
    "All this is from a short trial. A full search may find more to store, or change its method.";

pub fn explain(level: &Level, options: &Options) -> Result<Explanation, Box<Failure>> {
    let timeout = options.limits.timeout.or(Some(TRIAL_TIME));
    let limits = Limits {
        max_states: Some(TRIAL_STATES),
        timeout,
        progress: None,
        ..options.limits.clone()
    };
    let task = Task { level, from: None, mechanisms: options.mechanisms };
    let trial =
        |task: Task| Trial::of(task, &limits, &rewrites::replaced(level, &task.level.rules));
    let by_stand_in =
        task.substitute().and_then(|it| trial(Task { level: &it.level, ..task }).ok());
    let Trial { mut explanation, rules, .. } =
        by_stand_in.filter(|it| !it.meets_fault).map_or_else(|| trial(task), Ok)?;
    explanation.mechanisms.extend(rewrites::describe(level, &rules));
    Ok(explanation)
}

struct Trial {
    explanation: Explanation,
    /// Those that were searched.
    rules: Arc<Rules>,
    meets_fault: bool,
}

impl Trial {
    fn of(task: Task, limits: &Limits, replaced: &[Span]) -> Result<Self, Box<Failure>> {
        let tried = task.search(Wanted::Reasons, &mut Watch::new(limits), |strategy, finding| {
            let explanation = Explanation {
                fields: fields(strategy.layout()),
                left_out: left_out(strategy.layout(), replaced),
                search: match finding.end {
                    End::Limited { .. } => format!("{} {UNFINISHED}", strategy.describe_search()),
                    _ => strategy.describe_search(),
                },
                mechanisms: strategy.describe_mechanisms(),
            };
            (explanation, matches!(finding.end, End::Failed { error: Trouble::Fault(_), .. }))
        });
        let (explanation, meets_fault) = match tried {
            Ok(tried) => tried,
            Err(Setback::Failed(failure)) => return Err(failure),
            Err(Setback::Limited(_)) => {
                let search = "None: a limit was reached before the state could be laid out.".into();
                (Explanation { search, ..Explanation::default() }, false)
            }
        };
        Ok(Self { explanation, rules: task.level.rules.clone(), meets_fault })
    }
}

fn fields(layout: &Layout) -> Vec<StoredField> {
    let pieces = entries(&layout.groups).into_iter().flat_map(|it| piece_fields(layout, &it));
    let meters = layout.meters.iter().map(|meter| meter_field(&layout.level.rules, meter));
    pieces.chain(meters).chain(variable_fields(layout)).chain(terrain_fields(layout)).collect()
}

/// Gathers the lone pieces of which the same would be said. Any other group stands by itself.
fn entries(groups: &[Group]) -> Vec<Vec<&Group>> {
    let likeness = |group: &Group| {
        let is_lone = group.class.members.len() == 1;
        is_lone.then(|| (group.class.kind, piece_range(group), is_pruned(group)))
    };
    let mut entries: Vec<(_, Vec<_>)> = Vec::new();
    for group in groups {
        let own = likeness(group);
        match entries.iter_mut().find(|(other, _)| own.is_some() && *other == own) {
            Some((_, alike)) => alike.push(group),
            None => entries.push((own, vec![group])),
        }
    }
    entries.into_iter().map(|(_, alike)| alike).collect()
}

/// Whether its pieces are all those of their kind that have one glyph, and others have another.
fn is_set_apart_by_glyph(layout: &Layout, Group { class, .. }: &Group) -> bool {
    let pieces = layout.template.pieces.iter().enumerate().filter(|it| it.1.kind == class.kind);
    pieces.clone().count() > class.members.len()
        && pieces
            .into_iter()
            .all(|(id, it)| (it.glyph == class.glyph) == class.members.contains(&id))
}

fn is_pruned(group: &Group) -> bool {
    matches!(group.places, Places::Listed(_))
}

fn place_name(group: &Group) -> &'static str {
    if group.class.posed.is_empty() { "cell" } else { "pose" }
}

fn piece_range(group: &Group) -> String {
    let removable =
        group.places.len() > 0 && group.places.pose(group.places.len() - 1) == Pose::GONE;
    let cells = counted(group.places.len() - u64::from(removable), place_name(group));
    if removable { format!("{cells} or removed") } else { cells }
}

/// `groups` is one of the [`entries`].
fn piece_fields(layout: &Layout, groups: &[&Group]) -> Vec<StoredField> {
    let (level, group) = (layout.level, groups[0]);
    let class = &group.class;
    let (kind, count) = (&level.rules[class.kind], class.members.len() * groups.len());
    let piece =
        |group: &&Group| describe::piece(&level.rules, &layout.template, group.class.members[0]);
    let kinds: Vec<_> = class.kinds(level).iter().map(|it| &*level.rules[it].name).collect();
    let name = match count {
        1 => piece(&group),
        _ if class.takes_added => format!("{} (up to {count})", kind.name),
        _ => format!("{} ({count})", kinds.join(" | ")),
    };
    let (is_fixture, place) = (class.is_fixture(&level.rules), place_name(group));
    let mut why = match &group.storage {
        _ if is_fixture && group.places.len() == 1 => "No rule moves or removes it.".to_string(),
        _ if is_fixture => "No rule moves it, so only whether it is still there is stored.".into(),
        _ if count == 1 => "Where it is.".to_string(),
        _ if groups.len() > 1 => {
            let names: Vec<_> = groups.iter().map(piece).collect();
            format!("Where each is. They are known as {}.", names.join(", "))
        }
        Storage::Occupancy(_) => {
            format!(
                "No rule tells these apart, so only which {place}s they hold is stored, a bit for each."
            )
        }
        Storage::Slots(_) => {
            format!("No rule tells these apart, so their {place}s are stored in order.")
        }
    };
    if class.members.len() > 1 && is_set_apart_by_glyph(layout, group) {
        let scalar = if level.rules.numeric_map { Scalar::Int } else { Scalar::Glyph };
        let glyph = describe::value(&level.rules, &layout.template, scalar, class.glyph.into());
        why = format!("Those drawn as {glyph}. {why}");
    }
    if is_pruned(group) && !is_fixture {
        why += &format!(" Only the {place}s that can be part of a solution are numbered.");
    }
    if !class.posed.is_empty() {
        let names: Vec<_> = kind.fields.iter().map(|field| format!("`{}`", field.name)).collect();
        why += &format!(" A pose is a cell along with {}.", names.join(" and "));
    }
    let (mut bits, mut slots) = (0, Vec::new());
    for group in groups {
        match &group.storage {
            Storage::Slots(own) => slots.extend(own),
            Storage::Occupancy(flags) => bits += flags.len,
        }
    }
    bits += slots.iter().map(|slot| slot.place.width()).sum::<usize>();
    let own = kind.fields.iter().zip(class.domains(level)).enumerate();
    let mut fields = vec![StoredField {
        name: name.clone(),
        range: piece_range(group),
        bits,
        why,
        because: Some(kind.span),
    }];
    fields.extend(own.map(|(index, (field, domain))| StoredField {
        name: format!("{name}.{}", field.name),
        range: describe::domain(&level.rules, &level.initial, field.element, domain),
        bits: slots.iter().map(|slot| slot.fields[index].width()).sum(),
        why: "Each piece of the kind has its own.".into(),
        because: Some(field.span),
    }));
    fields
}

fn meter_field(rules: &Rules, stored: &StoredMeter) -> StoredField {
    let (meter, exact, period) =
        (&rules[stored.meter], stored.precision.exact, stored.precision.period);
    let (name, why) = match (exact, period) {
        (0, _) => (
            format!("{meter} % {period}"),
            format!(
                "`{meter}` grows without limit, but the rules read it only under `%`. Two visits to a \
                 position at {meter} 1 and {meter} {} see the same remainder, now and after any further \
                 moves, so they have the same future and only the cheaper one matters. Visits with \
                 different remainders can differ, so the remainder must be kept.",
                period + 1
            ),
        ),
        (_, 1) => (
            format!("min({meter}, {exact})"),
            format!(
                "The rules compare `{meter}` with a bound. From {exact} on, every such test is settled for good."
            ),
        ),
        _ => (
            meter.clone(),
            format!(
                "The rules compare `{meter}` with a bound, so it is exact below {exact}. From there on they can \
                 tell only its remainder by {period}."
            ),
        ),
    };
    let why = match deadline(rules) {
        Some(_) if stored.meter == rules.minimize[0] => format!(
            "{why} A test that can only turn against a later arrival, as a deadline does, needs no state and is left aside."
        ),
        _ => why,
    };
    let range = format!("0 to {}", stored.precision.values() - 1);
    StoredField { name, range, bits: stored.bits.width(), why, because: stored.precision.because }
}

fn variable_fields<'a>(layout: &'a Layout) -> impl Iterator<Item = StoredField> + 'a {
    let (level, rules) = (layout.level, &*layout.level.rules);
    rules.variables.iter().enumerate().filter_map(move |(index, variable)| {
        let values =
            describe::domain(rules, &level.initial, variable.element, &layout.domains[index]);
        let stored = layout.variables[index].as_ref()?;
        let range = match (stored, &variable.form) {
            (StoredVariable::Members(_), _) => format!("a set, each member {values}"),
            (StoredVariable::Values(_), Form::Single) => values,
            (StoredVariable::Values(fields), _) => {
                format!("{}, each {values}", counted(fields.len(), "element"))
            }
        };
        let because = rules.survey.assigned[index];
        Some(StoredField {
            name: variable.name.clone(),
            range,
            bits: stored.width(),
            why: match layout.domains[index].len() < level.domains.variables[index].len() {
                true => "A rule assigns it, but none gives it a higher value than this.".into(),
                false => "A rule assigns it.".into(),
            },
            because,
        })
    })
}

fn terrain_fields<'a>(layout: &'a Layout) -> impl Iterator<Item = StoredField> + 'a {
    let rules = &*layout.level.rules;
    rules.tiles.iter().enumerate().filter_map(move |(index, tile)| {
        let sites: Vec<_> =
            layout.terrain.iter().filter(|stored| stored.looks[0].tile.index() == index).collect();
        sites.first()?;
        let mut names = Vec::new();
        for look in sites.iter().flat_map(|stored| &stored.looks) {
            let name = rules[look.tile].name.as_str();
            names.extend((!names.contains(&name)).then_some(name));
        }
        let (name, cells) =
            (&tile.name, sites.iter().map(|stored| stored.sites.len()).sum::<usize>());
        let mut why = format!(
            "A rule can change these cells, so which of them are still `{name}` is stored."
        );
        if cells > sites.len() {
            why += " Those that are drawn alike change together, and count as one.";
        }
        Some(StoredField {
            name: format!("{name} ({})", counted(cells, "cell")),
            range: format!("each {}", names.join(" or ")),
            bits: sites.iter().map(|stored| stored.bits.width()).sum(),
            why,
            because: Some(tile.span),
        })
    })
}

/// Says nothing of the variables that are declared at `replaced`.
fn left_out(layout: &Layout, replaced: &[Span]) -> Vec<String> {
    let rules = &*layout.level.rules;
    let cells = layout.level.board().cell_count();
    let fixed = cells - layout.stored_sites().filter(|&site| site < cells).count();
    let mut notes = Vec::new();
    if fixed > 0 {
        notes.push(format!("The terrain of {}: no rule changes it.", counted(fixed, "cell")));
    }
    let is_kept = |variable: &Variable| !replaced.contains(&variable.span);
    let variables = rules.variables.iter().enumerate();
    for (index, variable) in
        variables.filter(|it| layout.variables[it.0].is_none() && is_kept(it.1))
    {
        let value = match (&variable.form, layout.template.variables[index].as_slice()) {
            (Form::Single, &[value]) => {
                format!(" = {}", describe::value(rules, &layout.template, variable.element, value))
            }
            _ => String::new(),
        };
        notes.push(format!("`{}{value}`: it is fixed for the level.", variable.name));
    }
    let classes = layout.groups.iter().map(|group| &group.class);
    let kinds: KindSet = classes.filter(|it| !it.constants.is_empty()).map(|it| it.kind).collect();
    for kind in kinds.iter().map(|kind| &rules[kind]) {
        let note =
            |field: &Variable| format!("`{}.{}`: no rule changes it.", kind.name, field.name);
        notes.extend(kind.fields.iter().filter(|it| is_kept(it)).map(note));
    }
    let unstored = |meter: &&MeterId| layout.meters.iter().all(|stored| stored.meter != **meter);
    notes.extend(rules.minimize.iter().filter(unstored).map(|&meter| {
        let uses = match (rules.survey.wait, deadline(rules)) {
            (Some(_), Some(_)) => Some("in costs and deadlines"),
            (Some(_), None) => Some("in costs"),
            (None, deadline) => deadline.map(|_| "as a deadline"),
        };
        match uses.filter(|_| meter == rules.minimize[0]) {
            Some(uses) => format!(
                "`{}`: the rules use it only {uses}. Arriving earlier is never worse, and the search \
                 reaches each position first at its least cost.",
                rules[meter]
            ),
            None => format!("`{}`: it is minimised, but no rule depends on it.", rules[meter]),
        }
    }));
    notes
}

fn deadline(rules: &Rules) -> Option<Span> {
    let conditions = rules.lose_when.iter().chain(&rules.win_when);
    conditions.flat_map(|condition| Node::Expr(&condition.code).descendants()).find_map(|node| {
        match node {
            Node::Expr(Expr { kind: ExprKind::Threshold(test), span }) if test.deadline => {
                Some(*span)
            }
            _ => None,
        }
    })
}
