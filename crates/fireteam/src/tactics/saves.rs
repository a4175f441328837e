//! A battle as a file.

use std::borrow::Cow;

use fireteam_kdl::{Format, LoadError, file_error};
use serde::{Deserialize, Serialize};

use super::battle::State;
use super::driver::Phase;
use super::{Battle, Subject};
use crate::base::error::Error;
use crate::base::hash::hash;
use crate::base::id::Name;
use crate::base::remap::Table;
use crate::base::save;

const FORMAT: Format = Format { magic: b"FTTURN\r\n", version: 1, noun: "a save of a battle" };

#[derive(Serialize, Deserialize)]
struct Save<'a> {
    map: u64,
    doctrines: Vec<Name>,
    tickets: Cow<'a, [Name]>,
    state: Cow<'a, State>,
}

impl Battle {
    /// The bytes of a file that later versions can load, at any step. It has neither the map nor the definitions.
    pub fn save(&self) -> Vec<u8> {
        let doctrines = self.playbook().doctrines.iter().map(|doctrine| doctrine.name.clone()).collect();
        let (tickets, state) = (Cow::Owned(self.playbook().ticket_names()), Cow::Borrowed(&self.state));
        save::seal(&FORMAT, &Save { map: hash(&self.setting.map.to_string()), doctrines, tickets, state })
    }

    /// Takes the teams, the units and the rest from a save of a battle on the same map. Units, doctrines and tickets are found
    /// by name. `name` is what errors call the file. A save that is refused changes nothing.
    pub fn load(&mut self, name: &str, bytes: &[u8]) -> Result<(), LoadError> {
        *self = save::open(&FORMAT, bytes)
            .and_then(|save| self.loaded(save))
            .map_err(|cause| file_error(name, None, cause))?;
        Ok(())
    }

    fn loaded(&self, save: Save<'_>) -> Result<Self, String> {
        if save.map != hash(&self.setting.map.to_string()) {
            return Err("it was saved on another map".into());
        }
        let (mut state, playbook) = (save.state.into_owned(), self.playbook());
        for side in &mut state.sides {
            let name = save.doctrines.get(usize::from(side.doctrine)).ok_or(Format::DAMAGED)?;
            let names = playbook.doctrines.iter().map(|doctrine| doctrine.name.as_str());
            side.doctrine = Error::find("doctrine", name, names).map_err(|error| error.to_string())? as u16;
        }
        let tickets = Table::new(&save.tickets, &playbook.ticket_names());
        state.tickets.retain_mut(|ticket| tickets.apply(&mut ticket.kind));
        for unit in &mut state.units {
            let names = playbook.units.iter().map(|(name, _)| name.as_str());
            unit.kind = playbook.units
                [Error::find("unit", &unit.definition, names).map_err(|error| error.to_string())?]
            .1
            .clone();
            unit.ticket.take_if(|ticket| !tickets.apply(&mut ticket.kind));
        }
        let mut battle = Self { setting: self.setting.clone(), state, heat: None };
        if !battle.is_sound() {
            return Err(Format::DAMAGED.into());
        }
        // An answer that is waiting may not be legal under these definitions, and is then asked for again.
        if let Some(answer) = battle.state.answer.take() {
            _ = battle.answer(answer);
        }
        // A kind may be for something else now.
        let is_known = |ticket: &_| match battle.subject(*ticket) {
            Subject::Objective(at) => at < battle.setting.distances.len(),
            Subject::Unit(unit) => battle.unit(unit).is_ok(),
        };
        if !battle
            .state
            .tickets
            .iter()
            .chain(battle.state.units.iter().filter_map(|unit| unit.ticket.as_ref()))
            .all(is_known)
        {
            battle.review_tickets();
        }
        Ok(battle)
    }

    fn is_sound(&self) -> bool {
        let (state, is_open) = (&self.state, |tile: &_| self.setting.map.is_open(*tile));
        let is_active = state.activation.as_ref().map_or(state.phase == Phase::Between, |activation| {
            let has_reactor = !matches!(state.phase, Phase::ChooseReaction(at) | Phase::React(at) if at as usize >= activation.reactors.len());
            let mut units = activation.reactors.iter().map(|(unit, _)| *unit).chain([activation.unit]);
            has_reactor && units.all(|unit| self.unit(unit).is_ok()) && activation.path.iter().all(is_open)
        });
        is_active
            && state.turn as usize <= state.sides.len()
            && state
                .units
                .iter()
                .enumerate()
                .all(|(at, unit)| unit.id.index() == at && is_open(&unit.tile) && self.side(unit.team).is_ok())
    }

    pub(crate) fn sources(&self) -> &crate::defs::Sources {
        &self.setting.playbook.sources
    }
}
