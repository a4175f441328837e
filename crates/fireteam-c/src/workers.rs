//! The worker threads.

use std::sync::{PoisonError, RwLock};
use std::thread::{Builder, JoinHandle};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::boundary::{Outcome, invalid};

const MAX_THREADS: u32 = 256;

static WORKERS: RwLock<Option<(ThreadPool, Vec<JoinHandle<()>>)>> = RwLock::new(None);

/// Starts this many in place of any before. Those have ended when it returns, so the library can then be unloaded.
pub(crate) fn set_count(count: u32) -> Outcome {
    if count > MAX_THREADS {
        return Err(invalid("count", &format!("it is over {MAX_THREADS}")));
    }
    let mut threads = Vec::new();
    let builder = ThreadPoolBuilder::new().num_threads(count as usize).spawn_handler(|worker| {
        threads.push(Builder::new().name("fireteam".to_owned()).spawn(|| worker.run())?);
        Ok(())
    });
    let pool =
        (count > 1).then(|| builder.build()).transpose().map_err(|error| invalid("count", &error.to_string()))?;
    let mut workers = WORKERS.write().unwrap_or_else(PoisonError::into_inner);
    if let Some((pool, threads)) = std::mem::replace(&mut *workers, pool.map(|pool| (pool, threads))) {
        drop(pool);
        threads.into_iter().for_each(|thread| _ = thread.join());
    }
    Ok(())
}

/// Does the work on them, or with none, on this thread alone.
pub(crate) fn on_workers<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    match &*WORKERS.read().unwrap_or_else(PoisonError::into_inner) {
        Some((pool, _)) => pool.install(work),
        None => work(),
    }
}
