//! Guesses how much of the chart is still to be drawn, from what its entries have taken so far.

use super::chart::Chart;
use super::fact::ClassId;
use crate::compile::Layout;

/// Each place that has been reached but not charted is taken to lead to so many.
const PLACES_BEYOND_EACH: u64 = 8;

#[derive(Default)]
pub struct Forecast {
    phases: u64,
    /// The classes that have moves of their own, in order.
    owners: Vec<Owner>,
}

struct Owner {
    class: ClassId,
    /// As if it could get to every open cell.
    most_entries: u64,
    entries: u64,
    effort: u64,
}

impl Forecast {
    pub fn new(layout: &Layout, owns_moves: impl Fn(ClassId) -> bool) -> Self {
        let Layout { level, groups, template, .. } = layout;
        // A piece that goes far by itself passes over most cells, so their number says little.
        if level.rules.survey.goes_far && layout.mover_count() == 1 {
            return Self::default();
        }
        let tiles = &template.terrain.tiles()[..level.board().cell_count()];
        let open = tiles.iter().filter(|&&tile| !level.rules[tile].always_blocks()).count() as u64;
        let phases = layout.meters.iter().map(|it| it.precision.values()).product();
        let movers = layout.fixtures_and_movers().0.len()..groups.len();
        let owners = movers.filter(|&class| owns_moves(class)).map(|class| {
            let most_entries = open * u64::from(groups[class].class.variants()) * phases;
            Owner { class, most_entries, entries: 0, effort: 0 }
        });
        Self { phases, owners: owners.collect() }
    }

    /// Is told of each entry that has been charted.
    pub fn count(&mut self, class: ClassId, effort: u64) {
        if let Ok(index) = self.owners.binary_search_by_key(&class, |it| it.class) {
            let owner = &mut self.owners[index];
            (owner.entries, owner.effort) = (owner.entries + 1, owner.effort + effort);
        }
    }

    /// It leaves out the classes that have no entry yet.
    pub fn effort_to_come(&self, chart: &Chart) -> u64 {
        let to_come = |Owner { class, most_entries, entries, effort }: &Owner| {
            let reached = chart.places[*class].len() as u64 * self.phases;
            let in_sight = PLACES_BEYOND_EACH * reached.saturating_sub(*entries);
            most_entries.saturating_sub(*entries).min(in_sight) * (effort / entries)
        };
        self.owners.iter().filter(|it| it.effort > 0).map(to_come).sum()
    }
}
