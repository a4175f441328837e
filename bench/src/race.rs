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
