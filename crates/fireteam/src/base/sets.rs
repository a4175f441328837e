//! Union-find.

/// Sets of the numbers below some count. A set is named by its lowest member.
pub(crate) struct Sets(Vec<usize>);

impl Sets {
    pub(crate) fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    pub(crate) fn find(&mut self, mut at: usize) -> usize {
        while self.0[at] != at {
            self.0[at] = self.0[self.0[at]];
            at = self.0[at];
        }
        at
    }

    pub(crate) fn join(&mut self, pair: [usize; 2]) {
        let [a, b] = pair.map(|at| self.find(at));
        self.0[a.max(b)] = a.min(b);
    }
}
