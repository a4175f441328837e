//! Saves: the state as a file.

mod validate;

use std::borrow::Cow;
use std::sync::Arc;

use fireteam_kdl::{Format, LoadError, file_error};
use serde::{Deserialize, Serialize};

use super::input::Input;
use super::state::State;
use super::{Ai, Patched};
use crate::base::error::Error;
use crate::base::save;
use crate::library::Manifest;
use crate::nav::Image;

const FORMAT: Format = Format { magic: b"FTSAVE\r\n", version: 1, noun: "a save" };

#[derive(Serialize, Deserialize)]
struct Save<'a> {
    tick_rate: u32,
    manifest: Cow<'a, Manifest>,
    state: Cow<'a, State>,
    navigation: Option<Image>,
}

impl Ai {
    /// Where its random choices come from. After a [`load`](Self::load), that is the save's seed.
    pub fn seed(&self) -> u64 {
        self.state.seed
    }

    /// All that affects the future, as the bytes of a file that later versions, of fireteam or of the game, can load. It has
    /// the changes to the navigation, but not the bake or the definitions.
    pub fn save(&self) -> Result<Vec<u8>, Error> {
        self.check_between_steps()?;
        Ok(self.save_with(self.navigation().map(|navigation| navigation.image())))
    }

    pub(super) fn save_with(&self, navigation: Option<Image>) -> Vec<u8> {
        let manifest = Cow::Borrowed(&self.library.0.manifest);
        let state = Cow::Borrowed(&self.state);
        save::seal(&FORMAT, &Save { tick_rate: self.tick_rate(), manifest, state, navigation })
    }

    /// Reads a save and checks it, or says why it is refused.
    fn open_save(&self, bytes: &[u8]) -> Result<Save<'static>, String> {
        let save: Save<'_> = save::open(&FORMAT, bytes)?;
        if save.tick_rate != self.tick_rate() {
            let (saved, own) = (save.tick_rate, self.tick_rate());
            return Err(format!("it was saved at {saved} ticks a second, and this AI has {own}"));
        }
        save.state.validate(&save.manifest).map_err(save::inconsistent)?;
        Ok(save)
    }

    /// Replays a [`Restore`](Input::Restore): takes the state exactly as it was saved, and keeps the navigation.
    pub(crate) fn restore_saved(&mut self, bytes: &[u8]) -> Result<(), String> {
        let Save { manifest, state, .. } = self.open_save(bytes)?;
        let state = State { navigation: self.state.navigation.clone(), ..state.into_owned() };
        state.validate_against(&manifest, &self.library.0).map_err(save::inconsistent)?;
        self.state = state;
        self.open_outboxes();
        self.patch(&manifest);
        Ok(())
    }

    /// Takes a save's state in place of its own. Give it its navigation first. `name` is what errors call the file.
    ///
    /// With the same definitions and bake, it goes on bit for bit, and handles are as they were. Otherwise it is patched as by
    /// [`reload`](Self::reload), and [`events`](Self::events) has the aborts. With another bake, links or devices,
    /// those are kept, under the save's obstacles. A
    /// save that is damaged or inconsistent is refused, and that changes nothing.
    pub fn load(&mut self, name: &str, bytes: &[u8]) -> Result<Patched, LoadError> {
        let refuse = |cause: String| file_error(name, None, cause);
        let Save { manifest, state, navigation, .. } = self.open_save(bytes).map_err(refuse)?;
        let moves = |slot| {
            let name = &manifest.agents[usize::from(state.agent(slot).def)].name;
            self.library.0.agents.iter().any(|def| def.name == *name && def.mover.is_some())
        };
        if navigation.is_some() && self.navigation().is_none() && (0..state.bodies.len()).any(moves) {
            return Err(refuse("it was saved with navigation, and this AI has been given none".into()));
        }
        let mut state = state.into_owned();
        self.give_navigation(&mut state, navigation);
        state.validate_against(&manifest, &self.library.0).map_err(|fault| refuse(save::inconsistent(fault)))?;

        self.scratch.reset();
        self.note(Input::Load(bytes));
        self.state = state;
        // Saves of behaviour version 1 have every squad that was ever named.
        for squad in (0..self.state.squads.len()).rev() {
            self.state.free_squad_if_unused(squad);
        }
        self.open_outboxes();
        Ok(self.patch(&manifest))
    }

    /// Gives a saved state this AI's navigation, with as much of the save's changes to it as still fits.
    fn give_navigation(&self, saved: &mut State, image: Option<Image>) {
        let Some(own) = &self.state.navigation.0 else { return };
        let is_patched = self.state.given_ways != saved.given_ways;
        let exact = image.clone().filter(|image| !is_patched || own.is(image)).and_then(|image| own.with_image(image));
        if let Some(exact) = exact {
            saved.navigation.0 = Some(Arc::new(exact));
            return;
        }
        if image.as_ref().is_none_or(|image| !own.has_devices_of(image)) {
            saved.device_states.clear();
            saved.has_new_devices = true;
        }
        saved.navigation.0 = Some(image.map_or(own.clone(), |image| Arc::new(own.with_changes_of(image))));
        saved.given_ways = self.state.given_ways;
    }
}
