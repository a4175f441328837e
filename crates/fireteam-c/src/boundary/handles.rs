//! The objects behind handles. A handle is the number of a slot, under a serial number that is never used again.

use std::any::{Any, TypeId};
use std::collections::BTreeSet;
use std::ffi::c_char;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use fireteam::nav::Navigation;

use super::{Fault, FtHandle, FtResult, Outcome, invalid};
use crate::calls::Ai;

/// The bits of a handle that number its slot, which limits how many objects there can be at once.
const SLOT_BITS: u32 = 22;
/// Slots are made this many at a time, and never move, so finding one needs no lock.
const PAGE: usize = 1 << 9;
/// An AI drops its texts at a step once it has this many.
const MAX_TEXTS: usize = 4096;

type Object = dyn Any + Send + Sync;
/// An object, with its handle.
type Tenant = Option<(FtHandle, Box<Object>)>;

#[derive(Default)]
struct Slot {
    /// The tenant's handle, or 0. A stale handle is refused by this, so that it never waits for the slot's next tenant.
    handle: AtomicU64,
    tenant: RwLock<Tenant>,
    /// The texts that C has pointers to, each with its zero, and the tick on which the last was asked for.
    texts: Mutex<(BTreeSet<Box<str>>, u64)>,
}

struct Register {
    serial: u64,
    slots: usize,
    free: Vec<usize>,
}

static PAGES: [OnceLock<Box<[Slot]>>; (1 << SLOT_BITS) / PAGE] = [const { OnceLock::new() }; _];
static REGISTER: Mutex<Register> = Mutex::new(Register { serial: 0, slots: 0, free: Vec::new() });

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn index(handle: FtHandle) -> usize {
    (handle % (1 << SLOT_BITS)) as usize
}

fn slot(handle: FtHandle) -> Option<&'static Slot> {
    let slot = &PAGES[index(handle) / PAGE].get()?[index(handle) % PAGE];
    (handle != 0 && slot.handle.load(Ordering::Acquire) == handle).then_some(slot)
}

fn stale(handle: FtHandle, kind: &str) -> Fault {
    Fault(FtResult::Stale, format!("handle {handle} is no {kind}, or has been destroyed"))
}

pub(crate) fn create(object: impl Any + Send + Sync) -> Outcome<FtHandle> {
    fireteam::use_global_pool(false);
    let mut register = locked(&REGISTER);
    let index = match register.free.pop() {
        Some(index) => index,
        None if register.slots == 1 << SLOT_BITS => {
            return Err(invalid("result", "too many objects have not been destroyed"));
        }
        None => {
            register.slots += 1;
            register.slots - 1
        }
    };
    register.serial += 1;
    let handle = register.serial << SLOT_BITS | index as u64;
    drop(register);
    let page = PAGES[index / PAGE].get_or_init(|| std::iter::repeat_with(Slot::default).take(PAGE).collect());
    let slot = &page[index % PAGE];
    *slot.tenant.write().unwrap_or_else(PoisonError::into_inner) = Some((handle, Box::new(object)));
    slot.handle.store(handle, Ordering::Release);
    Ok(handle)
}

pub(super) fn destroy(handle: FtHandle) -> Outcome {
    let slot = slot(handle).ok_or_else(|| stale(handle, "object"))?;
    let mut tenant = slot.tenant.write().unwrap_or_else(PoisonError::into_inner);
    let object = tenant.take_if(|(own, _)| *own == handle).ok_or_else(|| stale(handle, "object"))?;
    slot.handle.store(0, Ordering::Release);
    slot.tenant.clear_poison();
    locked(&slot.texts).0.clear();
    drop((tenant, object));
    locked(&REGISTER).free.push(index(handle));
    Ok(())
}

enum Lock {
    None,
    Read(RwLockReadGuard<'static, Tenant>),
    Write(RwLockWriteGuard<'static, Tenant>),
}

/// An object that a call is using, if its handle was good.
pub(crate) struct Held {
    handle: FtHandle,
    lock: Lock,
}

/// Locks each handle's object, to change it or only to read it.
#[inline]
pub(crate) fn hold<const N: usize>(wanted: [(FtHandle, bool); N]) -> Outcome<[Held; N]> {
    let mut held = wanted.map(|(handle, _)| Held { handle, lock: Lock::None });
    // Every thread locks in the same order, so none waits for ever.
    let mut order: [usize; N] = std::array::from_fn(|at| at);
    order.sort_unstable_by_key(|at| index(wanted[*at].0));
    let mut last = None;
    for at in order {
        let (handle, is_changed) = wanted[at];
        let Some(slot) = slot(handle) else { continue };
        if last.replace(index(handle)) == Some(index(handle)) {
            return Err(Fault(FtResult::Stale, format!("handle {handle} is given twice, or has been destroyed")));
        }
        let lock = if is_changed {
            slot.tenant.write().ok().map(Lock::Write)
        } else {
            slot.tenant.read().ok().map(Lock::Read)
        };
        held[at].lock =
            lock.ok_or_else(|| Fault(FtResult::Panic, format!("an earlier call on handle {handle} panicked")))?;
    }
    Ok(held)
}

/// An AI's handle serves for its navigation too.
fn is_navigation_of_ai<T: Any>(object: &Object) -> bool {
    TypeId::of::<T>() == TypeId::of::<Navigation>() && object.is::<Ai>()
}

impl Held {
    fn object(&self) -> Option<&Object> {
        let tenant: &Tenant = match &self.lock {
            Lock::None => return None,
            Lock::Read(tenant) => tenant,
            Lock::Write(tenant) => tenant,
        };
        tenant.as_ref().filter(|(own, _)| *own == self.handle).map(|(_, object)| &**object)
    }

    pub(crate) fn get<T: Any>(&self, kind: &str) -> Outcome<&T> {
        let mut object = self.object().ok_or_else(|| stale(self.handle, kind))?;
        if is_navigation_of_ai::<T>(object) {
            let navigation = object.downcast_ref::<Ai>().and_then(|ai| ai.navigation());
            object = navigation.ok_or_else(|| invalid("navigation", "the AI has not been given one"))?;
        }
        object.downcast_ref().ok_or_else(|| stale(self.handle, kind))
    }

    pub(crate) fn get_optional<T: Any>(&self, kind: &str) -> Outcome<Option<&T>> {
        (self.handle != 0).then(|| self.get(kind)).transpose()
    }

    pub(crate) fn get_mut<T: Any>(&mut self, kind: &str) -> Outcome<&mut T> {
        let handle = self.handle;
        let Lock::Write(tenant) = &mut self.lock else { return Err(stale(handle, kind)) };
        let (_, object) = tenant.as_mut().filter(|(own, _)| *own == handle).ok_or_else(|| stale(handle, kind))?;
        let mut object = &mut **object;
        if is_navigation_of_ai::<T>(object) {
            let ai = object.downcast_mut::<Ai>().ok_or_else(|| stale(handle, kind))?;
            object = ai.navigation_mut()?;
        }
        object.downcast_mut().ok_or_else(|| stale(handle, kind))
    }

    pub(crate) fn names(&self) -> Names {
        let ai = self.object().and_then(|object| object.downcast_ref::<Ai>());
        Names { owner: self.handle, tick: ai.map_or(0, |ai| ai.tick()) }
    }
}

/// Where a call keeps the texts that it gives pointers to.
#[derive(Clone, Copy)]
pub struct Names {
    owner: FtHandle,
    tick: u64,
}

impl Names {
    /// For a call that has no object, and so gives no such text.
    pub(crate) const NONE: Self = Self { owner: 0, tick: 0 };

    pub(super) fn keep(self, text: &str) -> *const c_char {
        let mut guard = locked(&slot(self.owner).expect("its object is held").texts);
        let (texts, tick) = &mut *guard;
        if std::mem::replace(tick, self.tick) != self.tick && texts.len() > MAX_TEXTS {
            texts.clear();
        }
        // With its zero, a text comes next after itself with none.
        let from_there = (std::ops::Bound::Excluded(text), std::ops::Bound::Unbounded);
        if let Some(kept) =
            texts.range::<str, _>(from_there).next().filter(|kept| kept.strip_suffix('\0') == Some(text))
        {
            return kept.as_ptr().cast();
        }
        let ended = Box::<str>::from(format!("{text}\0"));
        let pointer = ended.as_ptr().cast();
        texts.insert(ended);
        pointer
    }
}
