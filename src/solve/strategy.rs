//! The one place that chooses how a level is searched, and that can say why.

use super::MechanismNote;
use crate::compile::{
    Demands, Direct, Layout, Mechanisms, Objective, Obstacle, Opening, Tabled, Tables, Trouble,
    Walker, layers, trees,
};
use crate::diagnostic::counted;
use crate::search::{
    Bounds, Finding, Space, Successors, Wanted, Watch, best_first, breadth_first, cheapest_first,
};
use crate::world::Level;

pub struct Strategy<'a> {
    /// The layout in which any piece that moves may be anywhere.
    general: Layout<'a>,
    mechanisms: Mechanisms,
    layers: Result<layers::Plan, Obstacle>,
    tables: Result<Tables<'a>, Obstacle>,
    trees: Result<Walker, Obstacle>,
    /// Whether layers may give way to tables, should they turn out to learn too little.
    has_fallback: bool,
    /// Whether a lower bound orders the search.
    guided: bool,
    bounds: Bounds,
    /// Whether the costs so far can be told from the order of arrival.
    uniform: bool,
}

impl<'a> Strategy<'a> {
    /// Takes the first that applies of layers, tables, trees and the evaluator alone.
    pub fn choose(
        level: &'a Level,
        opening: &Opening,
        demands: &Demands,
        mechanisms: Mechanisms,
        watch: &mut Watch,
    ) -> Result<Self, Trouble> {
        let general = Layout::new(level, opening, demands)?;
        let estimated = mechanisms.estimate && level.rules.estimate.is_some();
        let layers = match mechanisms.layers {
            true => layers::plan(&general, opening, demands),
            false => Err(Obstacle::TURNED_OFF),
        };
        let tables = match layers {
            Ok(_) => Err(Obstacle::plain("Bit-parallel layers are faster here.")),
            Err(_) if !mechanisms.tables => Err(Obstacle::TURNED_OFF),
            Err(_) => Tables::build(&general, opening, demands, mechanisms.bounds, watch)?,
        };
        let trees = trees::walker(&general, opening).and_then(|walker| match (&layers, &tables) {
            (Ok(_), _) => Err(Obstacle::plain("Bit-parallel layers are faster here.")),
            (_, Ok(_)) => Err(Obstacle::plain("Transition tables are faster here.")),
            _ => mechanisms.trees.then_some(walker).ok_or(Obstacle::TURNED_OFF),
        });
        let guided =
            layers.is_err() && (estimated || tables.as_ref().is_ok_and(Tables::bounds_can_guide));
        let bounds = if estimated { Bounds::Erratic } else { Bounds::Consistent };
        let uniform = Objective::new(&level.rules).is_unit() && opening.is_free();
        let has_fallback =
            layers.is_ok() && mechanisms.tables && Tables::may_apply(&general, opening, demands);
        Ok(Self {
            general,
            mechanisms,
            layers,
            tables,
            trees,
            has_fallback,
            guided,
            bounds,
            uniform,
        })
    }

    /// The layout of the states that the search stores.
    pub fn layout(&self) -> &Layout<'a> {
        self.tables.as_ref().map_or(&self.general, |tables| &tables.layout)
    }

    pub fn search(
        &self,
        opening: &Opening,
        wanted: Wanted,
        watch: &mut Watch,
    ) -> Result<Finding<Trouble>, Trouble> {
        let starts = self.layout().pack_opening(opening)?;
        let (layout, mechanisms) = (&self.general, self.mechanisms);
        Ok(match (self.layers, &self.tables, self.trees) {
            (Ok(plan), ..) => {
                layers::flood(layout, plan, mechanisms, &starts, wanted, self.has_fallback, watch)
            }
            (_, Ok(tables), _) => {
                self.search_space(|| Tabled::new(tables, mechanisms), &starts, watch)
            }
            (.., Ok(walker)) => self.search_space(
                || trees::Decided::new(layout, walker, mechanisms),
                &starts,
                watch,
            ),
            _ => self.search_space(|| Direct::new(layout, mechanisms), &starts, watch),
        })
    }

    fn search_space<S: Space>(
        &self,
        space: impl Fn() -> S,
        starts: &Successors,
        watch: &mut Watch,
    ) -> Finding<S::Error> {
        let found = match (self.guided, self.uniform) {
            (true, _) => None,
            (false, true) => Some(breadth_first(&mut space(), starts, watch)),
            (false, false) => cheapest_first(&mut space(), starts, watch),
        };
        found.unwrap_or_else(|| best_first(&mut space(), starts, self.bounds, watch))
    }

    pub fn describe_search(&self) -> String {
        let rules = &self.general.level.rules;
        let meters: Vec<_> =
            rules.survey.objectives.iter().map(|&meter| format!("`{}`", rules[meter])).collect();
        let meters = meters.join(", then ");
        if self.guided {
            let bound =
                if rules.estimate.is_some() { "the `estimate`" } else { "the derived bounds" };
            format!("A* on {meters}, guided by {bound}.")
        } else if self.uniform {
            format!("Breadth-first, since every move adds exactly 1 to {meters}.")
        } else if self.layers.is_ok() {
            format!("Dijkstra's search on {meters}, with a layer of states for each total.")
        } else if rules.survey.objectives.len() > 1 {
            format!("Dijkstra's search on ordered meters: {meters}.")
        } else {
            format!(
                "Dijkstra's search on {meters}, over buckets of equal cost. If moves cost only 0 or 1, that is a 0-1 search."
            )
        }
    }

    pub fn describe_mechanisms(&self) -> Vec<MechanismNote> {
        let layers = self.layers.map(|_| {
            "The player walks one piece about, so the search advances 64 cells at a time.".into()
        });
        let tables = self.tables.as_ref().map_err(|obstacle| *obstacle);
        let rows = tables.map(|tables| {
            format!(
                "Each move is worked out once for each place of its piece, into {} rows of masks.",
                tables.row_count()
            )
        });
        let bounds = tables
            .map_err(|_| Obstacle::plain("They are read off the transition tables."))
            .and_then(describe_bounds);
        let trees = self.trees.map(|_| {
            "Each move of the one piece is evaluated once for each kind of surroundings.".into()
        });
        let mut notes = vec![
            self.with_caveat(note("bit-parallel layers", layers)),
            note("transition tables", rows),
            note("derived bounds", bounds),
            self.with_caveat(note("decision trees", trees)),
        ];
        if self.tables.is_err() {
            let direct = Direct::<false>::new(&self.general, self.mechanisms);
            notes.extend(direct.hubs().jumps.iter().map(|jump| {
                note(
                    "hubs",
                    Ok(format!(
                        "Each target of `{}` is tried only from the cheapest state that offers it.",
                        jump.rule.name
                    )),
                )
            }));
        }
        notes
    }

    /// For a mechanism that learns from surroundings, adds a rule that keeps it from doing so.
    fn with_caveat(&self, mut note: MechanismNote) -> MechanismNote {
        if let Some(span) = self.general.level.rules.coordinate_use().filter(|_| note.applies) {
            note.note += " Wherever this number is needed, each cell is evaluated by itself.";
            note.because = Some(span);
        }
        note
    }
}

fn describe_bounds(tables: &Tables) -> Result<String, Obstacle> {
    let (rules, (kinds, additive)) = (&tables.layout.level.rules, tables.bounded());
    tables.bounds_obstacle.map_or(Ok(()), Err)?;
    let ruinous = (tables.ruinous_rows() > 0).then(|| {
        let rows = counted(tables.ruinous_rows(), "row");
        format!(
            "No win can follow what {rows} would do to a tile or variable, so no such move is made."
        )
    });
    if kinds.is_empty() {
        let span = rules.win_when.first().map(|condition| condition.code.span);
        return ruinous.ok_or(Obstacle { why: "No place of any one piece rules out a win.", span });
    }
    let kinds: Vec<_> = kinds.iter().map(|kind| format!("`{}`", rules[kind].name)).collect();
    let (kinds, total) = (kinds.join(" and "), if additive { "sum" } else { "greatest" });
    let distance = if tables.bounded_pieces() == 1 {
        format!("The distance of {kinds}")
    } else {
        format!("The {total} of the distances of each {kinds}")
    };
    let dropped = match tables.hopeless_places {
        0 => String::new(),
        places => {
            format!(" No win is possible from {}, so no move goes there.", counted(places, "place"))
        }
    };
    let ruinous = ruinous.map(|note| format!(" {note}")).unwrap_or_default();
    let tally = match tables.has_tally {
        true => " The goal's variable only counts where pieces are, and so tells which places win.",
        false => "",
    };
    Ok(format!("{distance} from a winning place, other pieces aside.{tally}{dropped}{ruinous}"))
}

fn note(name: &'static str, effect: Result<String, Obstacle>) -> MechanismNote {
    match effect {
        Ok(note) => MechanismNote { name, applies: true, note, because: None },
        Err(obstacle) => MechanismNote {
            name,
            applies: false,
            note: obstacle.why.into(),
            because: obstacle.span,
        },
    }
}
