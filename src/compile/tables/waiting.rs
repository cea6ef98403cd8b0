//! Leaves that need a piece at a place to which it has not yet been seen to get.

use super::fact::ClassId;
use crate::compile::{Layout, Pose};

const NONE: u32 = u32::MAX;

pub struct Waiting {
    /// For each class and each of the layout's places, the latest leaf that waits for it. Empty until
    /// one does.
    latest: Vec<Vec<u32>>,
    /// For each leaf that waits, the one before it at the same place.
    earlier: Vec<u32>,
    /// The latest leaves of the places that have been reached since.
    ready: Vec<u32>,
    count: usize,
}

impl Waiting {
    pub fn new(layout: &Layout) -> Self {
        let latest = vec![Vec::new(); layout.groups.len()];
        Self { latest, earlier: Vec::new(), ready: Vec::new(), count: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub fn add(&mut self, layout: &Layout, leaf: usize, (class, pose): (ClassId, Pose)) {
        let (places, latest) = (&layout.groups[class].places, &mut self.latest[class]);
        self.count += 1;
        if let Some(place) = places.index_of(pose) {
            latest.resize(places.len() as usize, NONE);
            self.earlier.resize(self.earlier.len().max(leaf + 1), NONE);
            self.earlier[leaf] = std::mem::replace(&mut latest[place as usize], leaf as u32);
        }
    }

    /// Must be told of each place just once, when it is reached.
    pub fn release(&mut self, layout: &Layout, (class, pose): (ClassId, Pose)) {
        let place = layout.groups[class].places.index_of(pose);
        let latest = place.and_then(|place| self.latest[class].get(place as usize));
        self.ready.extend(latest.filter(|&&leaf| leaf != NONE));
    }

    /// Takes out a leaf whose place has been reached. It may need another.
    pub fn next_ready(&mut self) -> Option<usize> {
        let leaf = self.ready.pop()? as usize;
        self.ready.extend(Some(self.earlier[leaf]).filter(|&it| it != NONE));
        self.count -= 1;
        Some(leaf)
    }
}
