//! Timing that is fair on a busy machine.

use cpu_time::ThreadTime;

const ROUNDS: usize = 7;

pub(crate) struct Outcome {
    pub(crate) peer: &'static str,
    /// The peer's time over ours.
    pub(crate) speedup: f64,
    /// The peer's time for one unit of its work, in nanoseconds.
    pub(crate) peer_time: f64,
    pub(crate) notes: Vec<String>,
}

impl Outcome {
    /// A case with no workloads yet.
    pub(crate) fn against(peer: &'static str) -> Self {
        Self { peer, speedup: f64::INFINITY, peer_time: f64::INFINITY, notes: Vec::new() }
    }

    /// Adds a line for one workload, with each side's nanoseconds. The least speedup counts, and so does the peer's least time.
    pub(crate) fn add(&mut self, workload: &str, [ours, theirs]: [f64; 2], quality: &str) {
        self.speedup = std::cmp::min_by(self.speedup, theirs / ours, f64::total_cmp);
        self.peer_time = std::cmp::min_by(self.peer_time, theirs, f64::total_cmp);
        let [our_time, their_time] = [ours, theirs].map(|time| match time {
            ..1e3 => format!("{time:.0} ns"),
            ..1e8 => format!("{:.2} µs", time / 1e3),
            _ => format!("{:.2} s", time / 1e9),
        });
        self.notes.push(format!("{workload}: {:.2}x, {our_time} against {their_time}; {quality}", theirs / ours));
    }
}

/// Runs the contestants in turn, several times over, and gives each one's least processor time in nanoseconds.
pub(crate) fn best_times<const N: usize>(mut contestants: [&mut dyn FnMut(); N]) -> [f64; N] {
    let mut best = [u128::MAX; N];
    for _ in 0..ROUNDS {
        for (contestant, best) in contestants.iter_mut().zip(&mut best) {
            let start = ThreadTime::now();
            contestant();
            *best = start.elapsed().as_nanos().min(*best);
        }
    }
    best.map(|nanoseconds| nanoseconds as f64)
}
