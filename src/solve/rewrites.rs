//! Says how a level's stand-in differs from its rules, and what prevents other such changes.

use std::sync::Arc;

use super::MechanismNote;
use super::stand_in::{Substitute, Unfit, stand_in_for};
use crate::diagnostic::Span;
use crate::rules::{KindSet, Rewrite, Rules, StandIn, TileSet};
use crate::world::Level;

/// `searched` is the rules that the level is searched under.
pub fn describe(level: &Level, searched: &Arc<Rules>) -> Vec<MechanismNote> {
    let whole = &*stand_in_for(level);
    let used = whole.owner_of(searched);
    let stand_in = used.unwrap_or(whole);
    let made =
        stand_in.rewrites.iter().chain(whole.rewrites.iter().filter(|it| !stand_in.has(it.0)));
    let mut notes = Vec::from_iter(used.and_then(|it| describe_culling(&level.rules, it)));
    notes.extend(describe_paving(
        level,
        stand_in,
        stand_in.paved.as_ref().is_some_and(|paved| Arc::ptr_eq(paved, searched)),
        used.is_some(),
    ));
    notes.extend(made.map(|&(rewrite, span)| {
        let Wording { name, form, gain } = wording(rewrite);
        let applies = used.is_some_and(|it| it.has(rewrite));
        let note = match applies {
            true if rewrite == Rewrite::Trail && !stand_in.digs.is_empty() => format!(
                "This is searched {form}, {gain}. A move that clears a cell is joined to the step into it."
            ),
            true => format!("This is searched {form}, {gain}."),
            false => {
                format!("This could be searched {form}, but on this level {}.", why_unused(level))
            }
        };
        MechanismNote { name, applies, note, because: Some(span) }
    }));
    notes.extend(whole.misses.iter().map(|miss| MechanismNote {
        name: wording(miss.rewrite).name,
        applies: false,
        note: miss.why.clone(),
        because: Some(miss.span),
    }));
    // One rule may stand for the variables of several kinds.
    notes.dedup_by(|a, b| (a.name, &a.note, a.because) == (b.name, &b.note, b.because));
    notes
}

struct Wording {
    name: &'static str,
    form: &'static str,
    gain: &'static str,
}

fn wording(rewrite: Rewrite) -> Wording {
    match rewrite {
        Rewrite::Prelude => Wording {
            name: "prelude",
            form: "as a part of the level",
            gain: "so that what only `start` changes is fixed",
        },
        Rewrite::Counter => Wording {
            name: "counter",
            form: "as its remainder",
            gain: "since the rules read it only under `%`",
        },
        Rewrite::Stopwatch => Wording {
            name: "stopwatch",
            form: "as a reading of `moves`",
            gain: "since each turn changes it alike",
        },
        Rewrite::Losses => Wording {
            name: "restated losses",
            form: "as a `lose when`",
            gain: "which judges each state only once",
        },
        Rewrite::Scratch => Wording {
            name: "scratch variables",
            form: "as a local",
            gain: "since no turn reads what an earlier one left in it",
        },
        Rewrite::Tail => Wording {
            name: "tail",
            form: "as part of `after move`",
            gain: "which the tables can leave out",
        },
        Rewrite::Projection => Wording {
            name: "projection",
            form: "with only the numbers that can pass it",
            gain: "which are found once for the level",
        },
        Rewrite::Swap => Wording {
            name: "swap",
            form: "as a change of whole tiles",
            gain: "so that one cell stands for all that are alike",
        },
        Rewrite::Unread => Wording {
            name: "unread variables",
            form: "as if nothing assigned it",
            gain: "since no rule needs what it holds",
        },
        Rewrite::Belonging => Wording {
            name: "lone piece's variable",
            form: "as a `var`",
            gain: "since there is just one such piece",
        },
        Rewrite::Reset => Wording {
            name: "reset",
            form: "with one and the same value between turns",
            gain: "since no turn reads what an earlier one left in it",
        },
        Rewrite::Confine => Wording {
            name: "confined cells",
            form: "with only the cells that it begins with and those of some tiles",
            gain: "since no rule gives it any other",
        },
        Rewrite::Cap => Wording {
            name: "cap",
            form: "with only the values that its limits, or what it counts, let it reach",
            gain: "and not with all of its type",
        },
        Rewrite::Fold => Wording {
            name: "fold",
            form: "as a quantifier",
            gain: "which says what it needs of each member",
        },
        Rewrite::Scout => Wording {
            name: "scout",
            form: "with the piece taken along by the loop before it",
            gain: "which can then cross plain ground at once",
        },
        Rewrite::Trail => Wording {
            name: "trail",
            form: "as if the cells on the piece's way stayed as they are",
            gain: "since no best route comes back to one",
        },
        Rewrite::Spread => Wording {
            name: "spread",
            form: "as a `distance` that `moves` is compared with",
            gain: "since it spreads in the same way whatever the player does",
        },
        Rewrite::Index => Wording {
            name: "split index",
            form: "as a row and a column",
            gain: "so that a move is alike from cell to cell",
        },
        Rewrite::Pawn => Wording {
            name: "pawn",
            form: "with a piece in place of the position that it changes",
            gain: "which is followed only to where it can get",
        },
    }
}

fn why_unused(level: &Level) -> &'static str {
    match Substitute::by(&stand_in_for(level), level, None) {
        Err(Unfit::Start) => "`start` costs something, fails or ends the game",
        Err(Unfit::Position) => "the position's type and the board do not match",
        Err(Unfit::Order) => "pieces with a variable that no rule reads may share a cell",
        Err(Unfit::Crowd) => "a kind that is named as one piece has none, or several",
        Err(Unfit::Company) => "there is not just one piece",
        Err(Unfit::Period) => "a counter has a period of 0, or one longer than its type",
        Err(Unfit::Stride) => "what each turn changes a count by is not positive",
        Err(Unfit::Losses) => "play has several beginnings, or a restated loss holds at the first",
        Ok(_) | Err(Unfit::Needless | Unfit::Paving) => {
            "the changed rules met a case that they leave out"
        }
    }
}

/// The declarations of the variables that the stand-in has no use for.
pub fn replaced(level: &Level, searched: &Arc<Rules>) -> Vec<Span> {
    let stand_in = stand_in_for(level);
    let Some(StandIn { rewrites, pawn, .. }) = stand_in.owner_of(searched) else {
        return Vec::new();
    };
    let of_pawn =
        pawn.iter().flat_map(|pawn| pawn.position.variables()).map(|id| searched[id].span);
    rewrites
        .iter()
        .filter(|it| {
            matches!(
                it.0,
                Rewrite::Unread | Rewrite::Belonging | Rewrite::Scratch | Rewrite::Stopwatch
            )
        })
        .map(|it| it.1)
        .chain(of_pawn)
        .collect()
}

fn describe_culling(rules: &Rules, stand_in: &StandIn) -> Option<MechanismNote> {
    let inventory = stand_in.inventory?;
    let (tiles, kinds) = (
        TileSet::ALL.without(inventory.tiles),
        rules.kinds_where(|_| true).without(inventory.kinds),
    );
    let names =
        tiles.iter().map(|it| &rules[it].name).chain(kinds.iter().map(|it| &rules[it].name));
    let names = names.map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
    let options = inventory.options.iter().map(|(id, _)| format!("`{}`", rules[id].name));
    let notes = [
        ("What depends on these is left out, since this level can have none", names),
        (
            "Only the rules for this level's values of these are kept",
            Vec::from_iter(options).join(", "),
        ),
    ];
    let notes = notes
        .iter()
        .filter(|it| !it.1.is_empty())
        .map(|(words, names)| format!("{words}: {names}."));
    let note = Vec::from_iter(notes).join(" ");
    (!note.is_empty()).then_some(MechanismNote {
        name: "culling",
        applies: true,
        note,
        because: None,
    })
}

/// Says what became of a level's unchanging pieces, if it has any.
fn describe_paving(
    level: &Level,
    stand_in: &StandIn,
    is_paved: bool,
    is_rest_used: bool,
) -> Vec<MechanismNote> {
    let (rules, paving) = (&level.rules, &stand_in.paving);
    let present = level.initial.kinds();
    let names = |kinds: KindSet| {
        kinds.iter().map(|id| format!("`{}`", rules[id].name)).collect::<Vec<_>>().join(" and ")
    };
    let note = |applies, note, because| MechanismNote { name: "paving", applies, note, because };
    let paved: KindSet = present.iter().filter(|&kind| paving.tile(kind).is_some()).collect();
    let effect = match is_paved {
        true => {
            format!("The pieces of {} never change, so they are searched as tiles.", names(paved))
        }
        false if stand_in.unpaved.is_some() && !is_rest_used => {
            "It goes along with other changes to the rules, which this level cannot have.".into()
        }
        false => format!("Some piece of {} does not stand alone on the ground.", names(paved)),
    };
    let hindered = paving.hindrances.iter().filter(|it| !(it.kinds & present).is_empty());
    let hindered = hindered.map(|it| {
        let why = format!(
            "The pieces of {} never change, but are not made into tiles. {}",
            names(it.kinds & present),
            it.why
        );
        note(false, why, Some(it.span))
    });
    (!paved.is_empty()).then(|| note(is_paved, effect, None)).into_iter().chain(hindered).collect()
}
