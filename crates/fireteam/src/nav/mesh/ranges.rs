//! Hands out ranges of an array, and takes them back.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// The gaps between the ranges that are in use. Gaps that touch are joined, so what is handed out next depends only on which
/// ranges are in use, and not on the order in which they came and went.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Ranges {
    /// Each gap's start and length.
    gaps: BTreeMap<u32, u32>,
    /// Each gap's length and start.
    by_length: BTreeSet<(u32, u32)>,
    /// Where the last range that is in use ends.
    end: u32,
}

impl Ranges {
    /// With these ranges in use, unless two of them overlap.
    pub(super) fn with(mut used: Vec<Range<u32>>) -> Option<Self> {
        used.sort_unstable_by_key(|range| range.start);
        let mut ranges = Self::default();
        for range in used {
            ranges.add_gap(ranges.end, range.start.checked_sub(ranges.end)?);
            ranges.end = range.end;
        }
        Some(ranges)
    }

    pub(super) fn end(&self) -> usize {
        self.end as usize
    }

    /// Takes a range from the smallest gap that fits, or else from the end.
    pub(super) fn take(&mut self, count: usize) -> Range<u32> {
        let count = count as u32;
        if count == 0 {
            return 0..0;
        }
        let Some(&(length, start)) = self.by_length.range((count, 0)..).next() else {
            self.end += count;
            return self.end - count..self.end;
        };
        self.remove_gap(start, length);
        self.add_gap(start + count, length - count);
        start..start + count
    }

    pub(super) fn give_back(&mut self, Range { mut start, mut end }: Range<u32>) {
        if start == end {
            return;
        }
        if let Some((&before, &length)) = self.gaps.range(..start).next_back()
            && before + length == start
        {
            self.remove_gap(before, length);
            start = before;
        }
        if let Some(&length) = self.gaps.get(&end) {
            self.remove_gap(end, length);
            end += length;
        }
        if end == self.end {
            self.end = start;
        } else {
            self.add_gap(start, end - start);
        }
    }

    fn add_gap(&mut self, start: u32, length: u32) {
        if length > 0 {
            self.gaps.insert(start, length);
            self.by_length.insert((length, start));
        }
    }

    fn remove_gap(&mut self, start: u32, length: u32) {
        self.gaps.remove(&start);
        self.by_length.remove(&(length, start));
    }
}

/// An array whose ranges come and go without moving each other.
#[derive(Clone, Debug)]
pub(super) struct Pool<T> {
    items: Vec<T>,
    ranges: Ranges,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { items: Vec::new(), ranges: Ranges::default() }
    }
}

impl<T: Copy> Pool<T> {
    pub(super) fn add(&mut self, items: &[T]) -> Range<u32> {
        let range = self.ranges.take(items.len());
        if self.items.len() < range.end as usize {
            self.items.resize(range.end as usize, items[0]);
        }
        self.items[range.start as usize..range.end as usize].copy_from_slice(items);
        range
    }

    /// The items stay readable until their places are used again.
    pub(super) fn remove(&mut self, range: Range<u32>) {
        self.ranges.give_back(range);
    }

    #[inline]
    pub(super) fn slice(&self, range: &Range<u32>) -> &[T] {
        &self.items[range.start as usize..range.end as usize]
    }

    /// Whether just these ranges are in use.
    pub(super) fn holds(&self, used: impl Iterator<Item = Range<u32>>) -> bool {
        Ranges::with(used.filter(|range| !range.is_empty()).collect()).as_ref() == Some(&self.ranges)
    }
}

impl<T> std::ops::Deref for Pool<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T> std::ops::DerefMut for Pool<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::rng::Rng;

    #[test]
    fn ranges_never_overlap_and_the_gaps_depend_only_on_what_is_in_use() {
        let mut rng = Rng::for_test();
        let mut ranges = Ranges::default();
        let mut used = Vec::new();
        for _ in 0..2000 {
            if rng.unit() * 40.0 < used.len() as f32 {
                ranges.give_back(used.swap_remove((rng.unit() * used.len() as f32) as usize));
            } else {
                used.push(ranges.take(1 + (rng.unit() * 8.0) as usize));
            }
            assert_eq!(Ranges::with(used.clone()).as_ref(), Some(&ranges));
        }
        assert!(ranges.end() < 400, "gaps are used again");
        assert_eq!(Ranges::with(vec![0..3, 2..5]), None);
    }
}
