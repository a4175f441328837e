//! Errors and panics, as results and words.

use std::any::Any;
use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fireteam::trace::TraceFull;
use fireteam::{Error, LoadError};

use super::FtResult;

pub struct Fault(pub(crate) FtResult, pub(crate) String);

pub type Outcome<T = ()> = Result<T, Fault>;

pub(crate) fn invalid(field: &str, problem: &str) -> Fault {
    Fault(FtResult::Invalid, format!("invalid {field}: {problem}"))
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        let result = match error {
            Error::StaleActor(_) => FtResult::Stale,
            Error::Unknown { .. } => FtResult::Unknown,
            Error::MidStep | Error::NoStep => FtResult::OutOfOrder,
            Error::Cancelled => FtResult::Cancelled,
            _ => FtResult::Invalid,
        };
        Self(result, error.to_string())
    }
}

impl From<LoadError> for Fault {
    fn from(error: LoadError) -> Self {
        Self(FtResult::BadFile, error.to_string())
    }
}

impl From<TraceFull> for Fault {
    fn from(error: TraceFull) -> Self {
        Self(FtResult::Full, error.to_string())
    }
}

thread_local! {
    static LAST_ERROR: RefCell<String> = const { RefCell::new(String::new()) };
}

pub(super) fn last_error() -> String {
    LAST_ERROR.try_with(|last| last.borrow().clone()).unwrap_or_default()
}

/// Makes a call, and lets no panic out.
pub(crate) fn guard(call: impl FnOnce() -> Outcome) -> FtResult {
    match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(())) => FtResult::Ok,
        Ok(Err(fault)) => keep(fault),
        Err(cause) => keep(panicked(&*cause)),
    }
}

fn panicked(cause: &(dyn Any + Send)) -> Fault {
    let words = cause.downcast_ref::<&str>().copied().or(cause.downcast_ref::<String>().map(String::as_str));
    Fault(FtResult::Panic, format!("fireteam panicked: {}", words.unwrap_or("no reason was given")))
}

fn keep(Fault(result, message): Fault) -> FtResult {
    _ = LAST_ERROR.try_with(|last| last.replace(message));
    result
}
