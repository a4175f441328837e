//! A battle as a file.
//!
//! The body is a hand-written [`record`] that holds the whole state, so a loaded battle goes on bit for bit. An older
//! format version is migrated to that record first.

mod convert;
mod record;
mod v1;

use fireteam_kdl::{Format, LoadError, file_error};

use super::{Battle, Subject};
use crate::base::hash::hash;
use crate::base::save;
use crate::squad::Ticket;

const FORMAT: Format = Format { magic: b"FTTURN\r\n", version: 2, noun: "a save of a battle" };

fn read_record(bytes: &[u8]) -> Result<record::Battle, String> {
    match Format::version_of(bytes) {
        1 => save::open::<v1::Save>(&FORMAT, bytes)?.migrate().ok_or_else(|| Format::DAMAGED.into()),
        _ => save::open(&FORMAT, bytes),
    }
}

impl Battle {
    /// The bytes of a file that later versions can load, at any step. It has neither the map nor the definitions.
    pub fn save(&self) -> Vec<u8> {
        save::seal(&FORMAT, &convert::to_record(&self.state, self.playbook(), self.map_hash()))
    }

    /// Takes the teams, the units and the rest from a save of a battle on the same map. Units, doctrines and tickets are found
    /// by name. `name` is what errors call the file. A save that is refused changes nothing.
    pub fn load(&mut self, name: &str, bytes: &[u8]) -> Result<(), LoadError> {
        let loaded = read_record(bytes).and_then(|record| self.with_record(record));
        *self = loaded.map_err(|cause| file_error(name, None, cause))?;
        Ok(())
    }

    fn map_hash(&self) -> u64 {
        hash(&self.shared.map.to_string())
    }

    /// A battle with this one's map, rules and definitions, and the record's state.
    fn with_record(&self, record: record::Battle) -> Result<Self, String> {
        if record.map_hash != self.map_hash() {
            return Err("it was saved on another map".into());
        }
        let state = convert::from_record(record, self.playbook()).map_err(|error| error.to_string())?;
        let mut battle = Self { shared: self.shared.clone(), state, heat: None };
        battle.check_references().map_err(|cause| format!("it is damaged: {cause}"))?;

        // A waiting answer may not be legal under these definitions, and is then asked for again.
        if let Some(answer) = battle.state.answer.take() {
            _ = battle.answer(answer);
        }
        // A kind of ticket that was about units may be about objectives now, or the reverse.
        let held = battle.state.units.iter().filter_map(|unit| unit.ticket);
        if !battle.state.tickets.iter().copied().chain(held).all(|ticket| battle.has_subject(ticket)) {
            battle.review_tickets();
        }
        Ok(battle)
    }

    /// Whether the objective or the unit that a ticket is about exists.
    pub(super) fn has_subject(&self, ticket: Ticket) -> bool {
        match self.subject(ticket) {
            Subject::Objective(objective) => objective < self.shared.distances.len(),
            Subject::Unit(unit) => self.unit(unit).is_ok(),
        }
    }

    pub(crate) fn sources(&self) -> &crate::defs::Sources {
        &self.shared.playbook.sources
    }
}
