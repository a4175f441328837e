//! Whether work is spread over threads.

use std::sync::atomic::{AtomicBool, Ordering};

static USES_GLOBAL_POOL: AtomicBool = AtomicBool::new(true);

/// Says whether a call that is made outside any rayon pool spreads its work over the global one, as it does by default.
///
/// With `false`, such a call stays on its thread, and fireteam starts no threads. That is for the whole process, and changes no
/// result.
pub fn use_global_pool(uses: bool) {
    USES_GLOBAL_POOL.store(uses, Ordering::Relaxed);
}

/// Whether there are other threads to share this call's work with.
pub(crate) fn has_workers() -> bool {
    // Asking for the count starts the global pool.
    (USES_GLOBAL_POOL.load(Ordering::Relaxed) || rayon::current_thread_index().is_some())
        && rayon::current_num_threads() > 1
}
