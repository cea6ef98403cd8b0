//! Lets the several machines of one search use one copy of a field of distances.

use std::cell::RefCell;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use super::Field;
use crate::rules::{TileSet, Value};
use crate::world::Terrain;

const MAX_KNOWN: usize = 8;

/// All that a field depends on, where there are no fences.
struct Origin {
    /// While this is held, no other terrain has its address, and it does not change in place.
    terrain: std::sync::Weak<Terrain>,
    through: TileSet,
    sources: Vec<Value>,
}

thread_local! {
    /// The latest last. None is kept alive by being here.
    static KNOWN: RefCell<Vec<(Origin, Weak<Field>)>> = const { RefCell::new(Vec::new()) };
}

/// Makes a field only if no machine of this thread has it.
pub fn share(
    (terrain, through, sources): (&Arc<Terrain>, TileSet, &[Value]),
    make: impl FnOnce() -> Field,
) -> Rc<Field> {
    KNOWN.with_borrow_mut(|known| {
        known.retain(|(_, field)| field.strong_count() > 0);
        let is_same = |own: &Origin| {
            own.terrain.as_ptr() == Arc::as_ptr(terrain)
                && own.through == through
                && own.sources == sources
        };
        let found = known.iter().find(|it| is_same(&it.0)).and_then(|it| it.1.upgrade());
        found.unwrap_or_else(|| {
            let (field, terrain) = (Rc::new(make()), Arc::downgrade(terrain));
            known.drain(..known.len().saturating_sub(MAX_KNOWN - 1));
            known.push((
                Origin { terrain, through, sources: sources.into() },
                Rc::downgrade(&field),
            ));
            field
        })
    })
}
