//! Finds the rooms of an airspace that are near some samples.

use glam::IVec3;
use smallvec::SmallVec;

use super::lattice::Samples;

/// The side of a bucket, in samples. Less makes shorter lists of rooms, and lists a large room more often.
const BUCKET: i32 = 16;

#[derive(Clone, Debug)]
pub(super) struct Buckets {
    counts: IVec3,
    lists: Vec<SmallVec<[u32; 4]>>,
}

impl Buckets {
    pub(super) fn new(size: IVec3) -> Self {
        let counts = (size + (BUCKET - 1)) / BUCKET;
        Self { counts, lists: vec![SmallVec::new(); counts.element_product() as usize] }
    }

    fn over(&self, (min, max): Samples) -> impl Iterator<Item = usize> + use<> {
        let counts = self.counts;
        let low = min.max(IVec3::ZERO) / BUCKET;
        let high = (max / BUCKET).min(counts - 1);
        let rows =
            (low.z..high.z + 1).flat_map(move |z| (low.y..high.y + 1).map(move |y| (z * counts.y + y) * counts.x));
        rows.flat_map(move |row| (low.x..high.x + 1).map(move |x| (row + x) as usize))
    }

    pub(super) fn insert(&mut self, room: u32, samples: Samples) {
        self.over(samples).for_each(|bucket| self.lists[bucket].push(room));
    }

    pub(super) fn remove(&mut self, room: u32, samples: Samples) {
        self.over(samples).for_each(|bucket| self.lists[bucket].retain(|other| *other != room));
    }

    /// The rooms that may have any of these samples, perhaps more than once.
    pub(super) fn near(&self, samples: Samples) -> impl Iterator<Item = u32> {
        self.over(samples).flat_map(|bucket| &self.lists[bucket]).copied()
    }
}
