//! Gathers errors, so that reading can go on and all of them are told at once.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use crate::error::MAX_COUNTED;
use crate::unread::Unread;
use crate::{Diagnostic, LoadError, Place, Schema, hint};

const MAX_DIAGNOSTICS: usize = 200;

/// The errors found so far. One that is found twice, as in a subtree that is used twice, counts once.
#[derive(Debug, Default)]
pub struct Report {
    diagnostics: RefCell<BTreeSet<Diagnostic>>,
    omitted: Cell<usize>,
    is_closed: Cell<bool>,
    unread: RefCell<Unread>,
    pub(crate) schema: Option<RefCell<Schema>>,
}

impl Report {
    /// Lends `read` a report, and returns what it declared of the nodes that it read.
    pub fn schema(read: impl FnOnce(&Self)) -> Schema {
        let report = Self { schema: Some(RefCell::default()), ..Self::default() };
        read(&report);
        report.schema.unwrap_or_default().into_inner()
    }

    /// Notes an error.
    pub fn error(&self, place: &Place, message: impl Into<String>) {
        let message = message.into();
        let unread = self.unread.borrow();
        if !unread.explains(&message) && !unread.explains_lack(place, &message) {
            self.add(|| place.diagnose(message));
        }
    }

    /// Notes an error from which a host of others would follow, so that it is the only one told.
    pub fn fatal(&self, place: &Place, message: impl Into<String>) {
        if !self.is_closed.replace(true) {
            self.diagnostics.replace([place.diagnose(message.into())].into());
            self.omitted.set(0);
        }
    }

    /// Notes that `name` is no known `kind` of thing, and suggests one that is.
    pub fn unknown<'a>(&self, place: &Place, kind: &str, name: &str, known: impl IntoIterator<Item = &'a str>) {
        if !self.unread.borrow().may_define(kind, name) {
            self.add(|| place.diagnose(format!("unknown {kind} `{name}`{}", hint(name, known))));
        }
    }

    /// Takes over the errors of another load.
    pub fn absorb(&self, error: LoadError) {
        self.omitted.set(self.omitted.get() + error.omitted);
        let unread = self.unread.borrow();
        for diagnostic in error.diagnostics.into_iter().filter(|found| !unread.explains(&found.message)) {
            self.add(|| diagnostic);
        }
    }

    /// Notes what a syntax error has kept from being read, if that error will be told.
    pub(crate) fn note_unread(&self, note: impl FnOnce(&mut Unread)) {
        if !self.is_closed.get() && self.omitted.get() == 0 {
            note(&mut self.unread.borrow_mut());
        }
    }

    /// Whether no further error would be told or counted.
    pub(crate) fn is_full(&self) -> bool {
        self.omitted.get() >= MAX_COUNTED
    }

    /// Whether nothing is wrong so far.
    pub fn is_clean(&self) -> bool {
        self.diagnostics.borrow().is_empty()
    }

    /// Ends the load.
    pub fn finish(self) -> Result<(), LoadError> {
        if self.is_clean() {
            return Ok(());
        }
        let mut diagnostics: Vec<Diagnostic> = self.diagnostics.into_inner().into_iter().collect();
        diagnostics.dedup_by(|a, b| (&a.file, a.line, a.column, &a.message) == (&b.file, b.line, b.column, &b.message));
        Err(LoadError { diagnostics, omitted: self.omitted.get() })
    }

    // Lazy, because a suggestion costs time in proportion to the known names.
    fn add(&self, diagnostic: impl FnOnce() -> Diagnostic) {
        if self.is_closed.get() {
            return;
        }
        let mut diagnostics = self.diagnostics.borrow_mut();
        if diagnostics.len() < MAX_DIAGNOSTICS {
            diagnostics.insert(diagnostic());
        } else {
            self.omitted.set(self.omitted.get() + 1);
        }
    }
}
