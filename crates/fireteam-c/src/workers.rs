//! The worker threads.

use std::sync::{PoisonError, RwLock};
use std::thread::{Builder, JoinHandle};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::boundary::{Outcome, invalid};

const MAX_THREADS: u32 = 256;

/// Bakes have threads of their own, since a step would otherwise wait behind one that another thread had started.
static STEPPERS: Workers = Workers(RwLock::new(None));
static BAKERS: Workers = Workers(RwLock::new(None));

struct Workers(RwLock<Option<(ThreadPool, Vec<JoinHandle<()>>)>>);

fn start(count: u32) -> Outcome<Option<(ThreadPool, Vec<JoinHandle<()>>)>> {
    if count < 2 {
        return Ok(None);
    }
    let mut threads = Vec::new();
    let builder = ThreadPoolBuilder::new().num_threads(count as usize).spawn_handler(|worker| {
        threads.push(Builder::new().name("fireteam".to_owned()).spawn(|| worker.run())?);
        Ok(())
    });
    let pool = builder.build().map_err(|error| invalid("count", &error.to_string()))?;
    Ok(Some((pool, threads)))
}

/// Starts this many of each in place of any before. Those have ended when it returns, so the library can then be unloaded.
pub(crate) fn set_count(count: u32) -> Outcome {
    if count > MAX_THREADS {
        return Err(invalid("count", &format!("it is over {MAX_THREADS}")));
    }
    for (workers, new) in [(&STEPPERS, start(count)?), (&BAKERS, start(count)?)] {
        let old = std::mem::replace(&mut *workers.0.write().unwrap_or_else(PoisonError::into_inner), new);
        if let Some((pool, threads)) = old {
            drop(pool);
            threads.into_iter().for_each(|thread| _ = thread.join());
        }
    }
    Ok(())
}

impl Workers {
    /// With none, the work is done on this thread alone.
    fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match &*self.0.read().unwrap_or_else(PoisonError::into_inner) {
            Some((pool, _)) => pool.install(work),
            None => work(),
        }
    }
}

/// Does work that a frame is waiting for.
pub(crate) fn on_workers<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    STEPPERS.run(work)
}

/// Does work that may go on for many frames.
pub(crate) fn on_bakers<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    BAKERS.run(work)
}
