//! Says what a strategy has chosen, and why it passed over the rest.

use super::Strategy;
use crate::compile::bytecode::{Compiler, LoneSlider, obstacle_to_settling};
use crate::compile::layers::obstacle_to_stages;
use crate::compile::{
    Backdrops, Direct, Hubs, Obstacle, StoredReserve, Tables, obstacle_to_reply, obstacle_to_toll,
};
use crate::diagnostic::counted;
use crate::rules::Holder;
use crate::rules::reserves::Better;
use crate::solve::MechanismNote;

impl Strategy<'_> {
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
        } else if self.ties().is_some() {
            format!(
                "Breadth-first on ordered meters: {meters}. The first only counts moves, so ties are broken afterwards."
            )
        } else if rules.survey.objectives.len() > 1 {
            format!("Dijkstra's search on ordered meters: {meters}.")
        } else {
            format!(
                "Dijkstra's search on {meters}, over buckets of equal cost. If moves cost only 0 or 1, that is a 0-1 search."
            )
        }
    }

    pub fn describe_mechanisms(&self) -> Vec<MechanismNote> {
        let layers =
            self.layers.map(|_| "The search follows one piece about, 64 cells at a time.".into());
        let tables = self.tables.as_ref().map_err(|obstacle| *obstacle);
        let rows = tables.map(|tables| {
            let rows = counted(tables.row_count(), "row");
            let cases = match tables.layout.mover_count() {
                0 => "for each value of what it looks at",
                _ => "for each place of its piece",
            };
            format!("Each move is worked out once {cases}, into {rows} of masks.")
        });
        let bounds = tables.map_or_else(|_| self.describe_compass(), describe_bounds);
        let mut notes = vec![
            self.with_caveat(note("bit-parallel layers", layers)),
            self.with_table_caveat(note("transition tables", rows)),
            note("derived bounds", bounds),
            self.describe_bytecode(),
        ];
        notes.extend(tables.ok().and_then(describe_modes));
        notes.extend(tables.ok().and_then(Tables::stencils).map(|applies| {
            let effect = "The rows are few and plain enough to be tried all at once.";
            note("stencils", applies.map(|()| effect.into()))
        }));
        notes.extend(self.describe_toll());
        notes.extend(self.describe_reply());
        notes.extend(self.describe_stages());
        notes.extend(self.describe_hubs());
        notes.extend(self.describe_settled_states());
        notes.extend(self.describe_habits());
        notes.extend(self.describe_scans());
        let may_share = self.mechanisms.backdrops && self.layers.is_err();
        notes.extend(Backdrops::words_of(self.layout()).filter(|_| may_share).map(|shared| {
            let bits = 64 * shared.len();
            let effect = format!("{bits} bits are stored once for all the states that share them.");
            note("backdrops", Ok(effect))
        }));
        notes.extend(StoredReserve::all(self.layout()).filter_map(|it| self.describe_reserve(it)));
        notes.extend(self.describe_sorties());
        notes
    }

    fn describe_sorties(&self) -> Option<MechanismNote> {
        let (due, then) = match self.first_sortie() {
            Some(due) => {
                (due, "A* may be tried now and then beside it, guided by the distance to the goal")
            }
            None => (
                self.first_refinement()?,
                "it may begin again with bounds that count when tiles shut and what steps cost",
            ),
        };
        let learning =
            if self.layers.is_ok() && !self.is_staged() { ", or learns for as long" } else { "" };
        let effect = format!(
            "If the search grows past {}{learning}, {then}.",
            counted(due as usize, "state")
        );
        Some(note("sorties", Ok(effect)))
    }

    fn describe_toll(&self) -> Option<MechanismNote> {
        let effect =
            "The rows leave out what every move begins with. It is run once on each state.";
        match self.tables.as_ref().ok().and_then(|tables| tables.toll) {
            Some(toll) => {
                Some(MechanismNote { because: Some(toll.span), ..note("toll", Ok(effect.into())) })
            }
            None => Some(note(
                "toll",
                Err(obstacle_to_toll(&self.general).filter(|_| self.layers.is_err())?),
            )),
        }
    }

    /// Nothing is said where the tables hold `after move`, or would not be used in any case.
    fn describe_reply(&self) -> Option<MechanismNote> {
        let effect = match self.general.level.rules.after_move.code.is_empty() {
            true => {
                "The rows leave out the conditions that use `old`. They are judged on their results, and remembered by what they can see."
            }
            false => {
                "The rows leave out `after move`. It is run on their results, and remembered by what it can see."
            }
        };
        let effect = match &self.tables {
            Ok(tables) => tables.reply.map(|_| Ok(effect.into()))?,
            Err(_) if self.general.level.rules.after_move.code.is_empty() => return None,
            Err(_) => Err(obstacle_to_reply(&self.general).filter(|_| self.bytecode.is_ok())?),
        };
        Some(note("replies", effect))
    }

    fn describe_stages(&self) -> Option<MechanismNote> {
        let rules = &self.general.level.rules;
        if !self.is_staged() {
            let obstacle = obstacle_to_stages(rules).filter(|_| self.tables.is_err())?;
            return Some(note("stages", Err(obstacle)));
        }
        let span = rules.after_move.code.first()?.span;
        let effect = "`after move` is run once for each state that moves lead to. A part of it that never looks at the piece is run once for all its cells.";
        Some(MechanismNote { because: Some(span), ..note("stages", Ok(effect.into())) })
    }

    fn describe_hubs(&self) -> Vec<MechanismNote> {
        if self.tables.is_ok() {
            return Vec::new();
        }
        let direct = Direct::<false>::new(&self.general, self.mechanisms);
        let used = direct.hubs().jumps.iter().map(|jump| {
            let name = &jump.rule.name;
            Ok(format!(
                "Each target of `{name}` is tried only from the cheapest state that offers it."
            ))
        });
        let unused = Hubs::obstacles(&self.general).into_iter().map(Err);
        used.chain(unused).map(|effect| note("hubs", effect)).collect()
    }

    fn describe_settled_states(&self) -> Option<MechanismNote> {
        self.bytecode.ok()?;
        let effect = match self.remarks.cuts_long_moves.get() {
            true => {
                Ok("A move of a chosen length ends at the first state that was reached no later."
                    .into())
            }
            false => Err(obstacle_to_settling(&self.general)?),
        };
        Some(note("settled states", effect))
    }

    /// Nothing is said under layers, or where other things are only faster.
    fn describe_habits(&self) -> Option<MechanismNote> {
        let slider = LoneSlider::of(&self.general).filter(|_| self.layers.is_err())?;
        let effect = match slider.hindrance(&self.general).map(Err).or(self.remarks.habits.get())? {
            Ok(()) => {
                self.bytecode.ok()?;
                Ok("Where the moves look at nothing stored but the piece, they are run only once."
                    .into())
            }
            Err(hindrance) => Err(hindrance.obstacle(&self.general)),
        };
        Some(note("habits", effect))
    }

    /// Layers and tables learn the moves, and leave only the conditions to bytecode.
    fn describe_scans(&self) -> Vec<MechanismNote> {
        if !self.mechanisms.bytecode {
            return Vec::new();
        }
        let direct = Direct::new(&self.general, self.mechanisms);
        let scans = Compiler::survey_scans(&direct, self.bytecode.is_ok());
        let used = |name, effect: &str, span| MechanismNote {
            because: Some(span),
            ..note(name, Ok(effect.into()))
        };
        let sieves = scans.sieves.into_iter().map(|sieve| match sieve {
            Ok(span) => used(
                "sieve",
                "Of these, only the few that can matter at a place are gone through.",
                span,
            ),
            Err(obstacle) => note("sieve", Err(obstacle)),
        });
        let effect = "Where this is much asked, it is worked out for all places at once.";
        sieves.chain(scans.plots.into_iter().map(|span| used("plot", effect, span))).collect()
    }

    fn describe_compass(&self) -> Result<String, Obstacle> {
        let (compass, rules) =
            (self.compass.as_ref().map_err(|it| *it)?, &self.general.level.rules);
        let timed = |meter| format!(" and tiles that shut by `{}`", rules[meter]);
        Ok(format!(
            "The steps that `{}` needs to reach the goal, with only walls{} in its way.",
            rules[compass.kind].name,
            compass.meter.map(timed).unwrap_or_default(),
        ))
    }

    fn describe_reserve(
        &self,
        StoredReserve { candidate, bits }: StoredReserve,
    ) -> Option<MechanismNote> {
        let rules = &self.general.level.rules;
        let name = match candidate.holder {
            Holder::Meter(meter) => &rules[meter],
            holder => &holder.declaration(rules)?.name,
        };
        let (chief, is_used) = (StoredReserve::chief(self.layout()), self.reserves().exist());
        let applies = match self.layers {
            Ok(plan) => {
                plan.reserve.is_some() && StoredReserve::widest(self.layout())?.bits == bits
            }
            Err(_) => {
                is_used
                    && candidate.better.is_ok()
                    && (self.is_guided() || self.reserves().chief.exists())
            }
        };
        // A small number costs little either way.
        (applies || chief?.bits.mask == bits.mask).then_some(())?;
        let because = candidate.better.err();
        let note = match candidate.better.map(|it| if it == Better::More { "More" } else { "Less" })
        {
            Err(_) => format!("Because of this, more `{name}` was not found to be never worse."),
            Ok(better) if applies => format!(
                "{better} `{name}` is never worse, so a state is dropped if a better one was reached no later."
            ),
            Ok(better) if self.layers.is_ok() => format!(
                "{better} `{name}` is never worse, but layers compare states by only one such number."
            ),
            Ok(better) => {
                format!("{better} `{name}` is never worse, but backdrops can make no use of that.")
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

    /// Adds a variable that multiplies the rows, or else a `lose when` that they must leave out.
    fn with_table_caveat(&self, mut note: MechanismNote) -> MechanismNote {
        let Ok(tables) = &self.tables else { return note };
        let direct = Direct::<false>::new(self.layout(), self.mechanisms);
        if tables.multiplier.is_some() {
            note.note += " Most are listed again for each value of this, since a move looks at it.";
            note.because = tables.multiplier;
        } else if let Some(loss) = direct.lasting_losses().first().filter(|_| !tables.judges_losses)
        {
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

fn describe_modes(tables: &Tables) -> Option<MechanismNote> {
    let rules = &tables.layout.level.rules;
    let effect = tables.modes.clone()?.map(|variables| {
        let names: Vec<_> = variables.iter().map(|&id| format!("`{}`", rules[id].name)).collect();
        let names = names.join(" and ");
        format!("A place has rows only for the values of {names} with which it can be reached.")
    });
    Some(note("modes", effect))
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
    (!notes.is_empty()).then(|| notes.join(" ")).ok_or(match tables.faulty {
        Some(span) => Obstacle::at(
            span,
            "This move may be an error, as when a number outgrows its type, and no state that leads to one is dropped. A `require` can rule it out.",
        ),
        None => Obstacle {
            why: "The goal was not found to rule out any place of a piece or value of a variable.",
            span: rules.win_when.first().map(|condition| condition.code.span),
        },
    })
}

fn describe_distances(tables: &Tables) -> Option<String> {
    let (rules, (kinds, carried)) = (&tables.layout.level.rules, tables.bounded());
    (!kinds.is_empty()).then_some(())?;
    let kinds: Vec<_> = kinds.iter().map(|kind| format!("`{}`", rules[kind].name)).collect();
    let kinds = kinds.join(" and ");
    let distance = if tables.bounded_pieces() == 1 {
        format!("The distance of {kinds}")
    } else {
        format!("The sum of the distances of each {kinds}")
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
    let share = match carried {
        1 => String::new(),
        most => format!(
            " It is divided by the {most} that one move can shift, unless one alone has further to go."
        ),
    };
    let is_weak = tables.bounded_pieces() > 1 && !tables.distances_show_progress();
    let weakness = if is_weak { " Most moves leave it as it is, so it guides no A*." } else { "" };
    Some(format!(
        "{distance} from a winning place, other pieces aside.{share}{tally}{weakness}{dropped}"
    ))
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
