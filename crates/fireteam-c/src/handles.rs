//! The objects behind handles.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use crate::boundary::{Fault, FtResult, Outcome, guard, needed};

/// A handle to any object. No number is used twice.
pub type FtHandle = u64;

/// The last handle, and the objects. Each is a `Mutex` of its own type.
type Registry = (FtHandle, BTreeMap<FtHandle, Arc<dyn Any + Send + Sync>>);

static OBJECTS: RwLock<Registry> = RwLock::new((0, BTreeMap::new()));

pub(crate) fn create<T: Send + 'static>(out: Option<&mut FtHandle>, make: impl FnOnce() -> Outcome<T>) -> Outcome {
    let out = needed("result", out)?;
    let object = make()?;
    let mut objects = OBJECTS.write().unwrap_or_else(PoisonError::into_inner);
    objects.0 += 1;
    *out = objects.0;
    objects.1.insert(*out, Arc::new(Mutex::new(object)));
    Ok(())
}

fn stale(handle: FtHandle, wanted: &str) -> Fault {
    Fault(
        FtResult::Stale,
        format!("handle {handle} is no {}, or has been destroyed", wanted.rsplit("::").next().unwrap_or(wanted)),
    )
}

/// To hold two at once, take the one that a function is named for first.
pub(crate) fn with<T: Send + 'static, R>(handle: FtHandle, work: impl FnOnce(&mut T) -> Outcome<R>) -> Outcome<R> {
    let object = OBJECTS.read().unwrap_or_else(PoisonError::into_inner).1.get(&handle).cloned();
    let object = object
        .and_then(|object| object.downcast::<Mutex<T>>().ok())
        .ok_or_else(|| stale(handle, std::any::type_name::<T>()))?;
    let mut held =
        object.lock().map_err(|_| Fault(FtResult::Panic, format!("an earlier call on handle {handle} panicked")))?;
    work(&mut held)
}

pub(crate) fn copy<T: Clone + Send + 'static>(handle: FtHandle) -> Outcome<T> {
    with(handle, |object: &mut T| Ok(object.clone()))
}

/// Destroys any object. Others that were made from it go on working. 0 is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn ft_destroy(handle: FtHandle) -> FtResult {
    guard(|| {
        let object = OBJECTS.write().unwrap_or_else(PoisonError::into_inner).1.remove(&handle);
        if object.is_some() || handle == 0 { Ok(()) } else { Err(stale(handle, "object")) }
    })
}
