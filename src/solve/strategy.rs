//! The one place that chooses how a level is searched, and that can say why.

use std::cell::RefCell;

use super::MechanismNote;
use crate::compile::bytecode::{Compiled, Meanwhile, Remarks};
use crate::compile::{
    Backdrops, Demands, Direct, Draft, Layout, Mechanisms, Objective, Obstacle, Opening,
    StoredReserve, Tabled, Tables, Trouble, layers,
};
use crate::diagnostic::counted;
use crate::rules::reserves::{Better, Holder};
use crate::search::{
    Bounds, End, Finding, Limit, Reserve, Space, Successors, Wanted, Watch, best_first,
    breadth_first, cheapest_first,
};
use crate::world::Level;

pub struct Strategy<'a> {
    /// The layout in which any piece that moves may be anywhere.
    general: Layout<'a>,
    mechanisms: Mechanisms,
    layers: Result<layers::Plan, Obstacle>,
    tables: Result<Tables<'a>, Obstacle>,
    bytecode: Result<(), Obstacle>,
    remarks: Remarks,
    /// Whether the file's own lower bound is in use.
    estimated: bool,
    /// Whether the costs so far can be told from the order of arrival.
    uniform: bool,
}

/// For each unit of work that bytecode does meanwhile, the making of tables gets this many.
const TABLES_SHARE: u64 = 3;
/// After its head start, they first get what most of them need.
const CATCH_UP: u64 = 1 << 19;
/// A rule that prevents tables mostly shows within so much.
const WORK_FOR_A_REASON: u64 = 1 << 21;

type Found = Finding<Trouble>;

impl<'a> Strategy<'a> {
    /// Searches with the first that applies of layers, tables, bytecode and the evaluator alone.
    pub fn search(
        level: &'a Level,
        opening: &Opening,
        demands: &Demands,
        (mechanisms, wanted): (Mechanisms, Wanted),
        watch: &mut Watch,
    ) -> Result<(Self, Found), Trouble> {
        let general = Layout::new(level, opening, demands)?;
        let if_on = |is_on: bool| is_on.then_some(()).ok_or(Obstacle::TURNED_OFF);
        let estimated = mechanisms.estimate && level.rules.estimate.is_some();
        let reserve = StoredReserve::of(&general).filter(|_| mechanisms.reserves && !estimated);
        let layers = if_on(mechanisms.layers).and_then(|()| {
            match layers::plan(&general, opening, demands) {
                Ok(_) if reserve.is_some_and(|it| it.outdoes_layers()) => {
                    Err(Obstacle::plain("They would go through every amount of a large reserve."))
                }
                plan => plan,
            }
        });
        let bytecode = if_on(mechanisms.bytecode)
            .and_then(|()| Obstacle::to_judging_states(level, opening).map_or(Ok(()), Err));
        let mut strategy = Self {
            mechanisms,
            tables: Err(Obstacle::TURNED_OFF),
            bytecode,
            remarks: Remarks::default(),
            estimated,
            uniform: Objective::new(&level.rules).is_unit() && opening.is_free(),
            layers,
            general,
        };
        if strategy.layers.is_err()
            && mechanisms.tables
            && let Some(found) = strategy.make_tables(opening, demands, wanted, watch)?
        {
            return Ok((strategy, found));
        }
        strategy.keep_the_first();
        let found = strategy.run(opening, wanted, watch)?;
        Ok((strategy, found))
    }

    /// Where that takes long, bytecode searches meanwhile, with a smaller share of the work. If it is
    /// done first, this gives what it found.
    fn make_tables(
        &mut self,
        opening: &Opening,
        demands: &Demands,
        wanted: Wanted,
        watch: &mut Watch,
    ) -> Result<Option<Found>, Trouble> {
        let mut draft = Draft::new(&self.general, opening, demands);
        draft.advance_all(0, watch)?;
        let is_race = draft.is_pending() && self.bytecode.is_ok();
        if is_race {
            let (head_start, shared) = (draft.head_start(), RefCell::new(&mut draft));
            let keep_up = |work: u64| {
                let mut draft = shared.borrow_mut();
                while work > head_start && draft.advance(CATCH_UP + TABLES_SHARE * work)? {}
                match draft.is_ready() {
                    true => Err(Limit::Interrupted.into()),
                    false => Ok(draft.is_pending().then(|| draft.bytes())),
                }
            };
            let starts = self.general.pack_opening(opening)?;
            let found = self.search_space(|| self.compiled(Some(&keep_up)), &starts, watch);
            // With their bounds, the tables may need far fewer states.
            let is_full =
                matches!(found.end, End::Limited { limit: Limit::States | Limit::Memory, .. });
            if !(draft.is_ready() || is_full && draft.is_pending()) {
                while wanted == Wanted::Reasons && draft.advance(WORK_FOR_A_REASON) == Ok(true) {}
                self.tables = Err(draft.why_unfinished());
                return Ok(Some(found));
            }
        }
        self.tables = draft.finish(self.mechanisms.bounds, watch)?;
        if is_race && self.tables.is_ok() {
            self.bytecode = Err(Obstacle::plain("It searches only until the tables are ready."));
        }
        Ok(None)
    }

    fn keep_the_first(&mut self) {
        let faster = if self.layers.is_ok() {
            let faster = Obstacle::plain("Bit-parallel layers are faster here.");
            self.tables = Err(faster);
            faster
        } else if self.tables.is_ok() {
            Obstacle::plain("Transition tables are faster here.")
        } else {
            return;
        };
        self.bytecode = self.bytecode.and(Err(faster));
    }

    /// Whether a lower bound orders the search.
    fn is_guided(&self) -> bool {
        // One piece is soon taken everywhere, so there a reserve saves more than a bound does.
        let is_derived = self.tables.as_ref().is_ok_and(|tables| {
            let is_simple = tables.layout.mover_count() <= 1 && tables.tokens.is_none();
            tables.bounds_can_guide() && !(is_simple && self.reserve().is_some())
        });
        self.layers.is_err() && (self.estimated || is_derived)
    }

    /// It serves a search that is not guided, and whose states are as the layout has them.
    fn reserve(&self) -> Option<Reserve> {
        let is_used = self.mechanisms.reserves && !self.has_backdrops();
        let is_narrow = self.uniform || self.layout().words() <= 2;
        StoredReserve::of(self.layout()).filter(|_| is_used && is_narrow)?.field()
    }

    fn has_backdrops(&self) -> bool {
        self.mechanisms.backdrops && Backdrops::words_of(self.layout()).is_some()
    }

    /// The layout of the states that the search stores.
    pub fn layout(&self) -> &Layout<'a> {
        self.tables.as_ref().map_or(&self.general, |tables| &tables.layout)
    }

    fn run(&self, opening: &Opening, wanted: Wanted, watch: &mut Watch) -> Result<Found, Trouble> {
        let starts = self.layout().pack_opening(opening)?;
        let (layout, mechanisms) = (&self.general, self.mechanisms);
        Ok(if let Ok(plan) = self.layers {
            layers::flood(layout, plan, mechanisms, &starts, wanted, watch)
        } else if let Ok(tables) = &self.tables {
            self.search_space(|| Tabled::new(tables, mechanisms), &starts, watch)
        } else if self.bytecode.is_ok() {
            self.search_space(|| self.compiled(None), &starts, watch)
        } else {
            self.search_space(|| Direct::new(layout, mechanisms), &starts, watch)
        })
    }

    fn compiled<'t>(&'t self, meanwhile: Option<&'t Meanwhile>) -> Compiled<'t> {
        Compiled::new(&self.general, self.mechanisms, &self.remarks, meanwhile)
    }

    fn search_space<S: Space<Error = Trouble>>(
        &self,
        space: impl Fn() -> S,
        starts: &Successors,
        watch: &mut Watch,
    ) -> Found {
        match Backdrops::of(self.layout()).filter(|_| self.mechanisms.backdrops) {
            Some(backdrops) => backdrops.search(starts, |starts| {
                self.search_states(|| backdrops.before(space()), starts, watch)
            }),
            None => self.search_states(space, starts, watch),
        }
    }

    fn search_states<S: Space>(
        &self,
        space: impl Fn() -> S,
        starts: &Successors,
        watch: &mut Watch,
    ) -> Finding<S::Error> {
        let reserve = self.reserve().unwrap_or(Reserve::NONE);
        let found = match (self.is_guided(), self.uniform) {
            (true, _) => None,
            (false, true) => Some(breadth_first(&mut space(), starts, reserve, watch)),
            (false, false) => cheapest_first(&mut space(), starts, reserve, watch),
        };
        found.unwrap_or_else(|| {
            let bounds = if self.estimated { Bounds::Erratic } else { Bounds::Consistent };
            best_first(&mut space(), starts, bounds, watch)
        })
    }

    pub fn describe_search(&self) -> String {
        let rules = &self.general.level.rules;
        let meters: Vec<_> =
            rules.survey.objectives.iter().map(|&meter| format!("`{}`", rules[meter])).collect();
        let meters = meters.join(", then ");
        if self.is_guided() {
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
            let rows = counted(tables.row_count(), "row");
            let cases = match tables.layout.mover_count() {
                0 => "for each value of what it looks at",
                _ => "for each place of its piece",
            };
            format!("Each move is worked out once {cases}, into {rows} of masks.")
        });
        let bounds = tables
            .map_err(|_| Obstacle::plain("They are read off the transition tables."))
            .and_then(describe_bounds);
        let mut notes = vec![
            self.with_caveat(note("bit-parallel layers", layers)),
            self.with_loss_caveat(note("transition tables", rows)),
            note("derived bounds", bounds),
            self.describe_bytecode(),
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
        if self.bytecode.is_ok() && self.remarks.cuts_long_moves.get() {
            let effect =
                "A move of a chosen length ends at the first state that was reached no later.";
            notes.push(note("settled states", Ok(effect.into())));
        }
        let is_staged = self.mechanisms.backdrops && self.layers.is_err();
        notes.extend(Backdrops::words_of(self.layout()).filter(|_| is_staged).map(|shared| {
            let bits = 64 * shared.len();
            let effect = format!("{bits} bits are stored once for all the states that share them.");
            note("backdrops", Ok(effect))
        }));
        notes.extend(self.describe_reserve().filter(|_| self.layers.is_err()));
        notes
    }

    fn describe_reserve(&self) -> Option<MechanismNote> {
        let (rules, candidate) =
            (&self.general.level.rules, StoredReserve::of(self.layout())?.candidate);
        let name = match candidate.holder {
            Holder::Meter(meter) => &rules[meter],
            holder => &holder.declaration(rules)?.name,
        };
        let (applies, because) =
            (self.reserve().is_some() && !self.is_guided(), candidate.better.err());
        let note = match candidate.better.map(|it| if it == Better::More { "More" } else { "Less" })
        {
            Err(_) => format!("Because of this, more `{name}` was not found to be never worse."),
            Ok(better) if applies => format!(
                "{better} `{name}` is never worse, so a state is dropped if a better one was reached no later."
            ),
            Ok(better) => {
                format!(
                    "{better} `{name}` is never worse, but A* and wide states can make no use of that."
                )
            }
        };
        Some(MechanismNote { name: "reserve", applies, note, because })
    }

    fn describe_bytecode(&self) -> MechanismNote {
        let effect = "The rules are compiled for this level, and run on each state.";
        let mut note = note("bytecode", self.bytecode.map(|()| effect.into()));
        if let Some(rule) = self.remarks.evaluated.get().filter(|_| note.applies) {
            note.note +=
                " This move often does what only the evaluator can, and is then left to it.";
            note.because = Some(self.general.level.rules[rule].span);
        }
        note
    }

    /// Adds a `lose when` that the tables must leave to the evaluator.
    fn with_loss_caveat(&self, mut note: MechanismNote) -> MechanismNote {
        let direct = Direct::<false>::new(self.layout(), self.mechanisms);
        if let Some(loss) = direct.lasting_losses().first().filter(|_| note.applies) {
            note.note += " This condition is not in them, and is evaluated for each new state that differs in what it can see.";
            note.because = Some(loss.code.span);
        }
        note
    }

    /// Adds a rule that keeps layers from learning by surroundings.
    fn with_caveat(&self, mut note: MechanismNote) -> MechanismNote {
        if let Some(span) = self.general.level.rules.coordinate_use().filter(|_| note.applies) {
            note.note += " Wherever this number is needed, each cell is evaluated by itself.";
            note.because = Some(span);
        }
        note
    }
}

fn describe_bounds(tables: &Tables) -> Result<String, Obstacle> {
    let rules = &tables.layout.level.rules;
    tables.bounds_obstacle.map_or(Ok(()), Err)?;
    let tokens = tables.tokens.as_ref().map(|tokens| {
        let share = match tokens.most_at_once {
            1 => String::new(),
            most => format!(", divided by the {most} that one move can carry"),
        };
        let array = &rules[tokens.array].name;
        format!(
            "The sum of the distances of the values in `{array}` from where they belong{share}."
        )
    });
    let ruinous = (tables.ruinous_rows() > 0).then(|| {
        let rows = counted(tables.ruinous_rows(), "row");
        format!(
            "No win can follow what {rows} would do to a tile or variable, so no such move is made."
        )
    });
    let notes: Vec<_> =
        [describe_distances(tables), tokens, ruinous].into_iter().flatten().collect();
    (!notes.is_empty()).then(|| notes.join(" ")).ok_or(Obstacle {
        why: "The goal was not found to rule out any place of a piece or value of a variable.",
        span: rules.win_when.first().map(|condition| condition.code.span),
    })
}

fn describe_distances(tables: &Tables) -> Option<String> {
    let (rules, (kinds, additive)) = (&tables.layout.level.rules, tables.bounded());
    (!kinds.is_empty()).then_some(())?;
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
    let tally = match tables.has_tally {
        true => " The goal's variable only counts where pieces are, and so tells which places win.",
        false => "",
    };
    Some(format!("{distance} from a winning place, other pieces aside.{tally}{dropped}"))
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
