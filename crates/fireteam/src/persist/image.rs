//! The exact image: the whole state as this build lays it out.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{Patched, WithNavigation, reload};
use crate::base::hash::hash;
use crate::base::save;
use crate::base::validate::require;
use crate::library::Manifest;
use crate::nav;
use crate::portable::Record;
use crate::world::{Engine, State};

#[derive(Serialize, Deserialize)]
pub(super) struct Image<'a> {
    tick_rate: u32,
    /// The names behind the state's indices, so that it can go on under other definitions.
    pub(super) manifest: Cow<'a, Manifest>,
    pub(super) state: Cow<'a, State>,
    navigation: Option<nav::Image>,
}

/// Tells this build's images from those of a build whose state has other fields. A test keeps the file current.
pub(super) fn layout() -> u64 {
    hash(&include_str!("layout.txt").trim())
}

/// An image that has been checked.
pub(super) struct Opened {
    manifest: Manifest,
    pub(super) state: State,
}

impl<'a> Image<'a> {
    pub(super) fn of(engine: &'a Engine, with_navigation: WithNavigation) -> Self {
        let navigation = engine.state.features.movement.navigation().filter(|_| with_navigation == WithNavigation::Yes);
        Self {
            tick_rate: engine.rate.0 as u32,
            manifest: Cow::Borrowed(&engine.library.0.manifest),
            state: Cow::Borrowed(&engine.state),
            navigation: navigation.map(|navigation| navigation.image()),
        }
    }

    pub(super) fn decode(bytes: &[u8]) -> Option<Self> {
        let (image, rest) = postcard::take_from_bytes(bytes).ok()?;
        rest.is_empty().then_some(image)
    }

    /// Takes the chunks of navigation and the decks that it names from the record of the same save.
    pub(super) fn with_files(mut self, record: &[u8]) -> Option<Self> {
        let navigation = self.navigation.as_mut().filter(|navigation| navigation.has_chunks());
        let decks = &mut self.state.to_mut().features.movement.decks;
        if navigation.is_some() || !decks.0.is_empty() {
            let record = save::decode::<Record>(record).ok()?;
            decks.take_meshes(&record.decks).ok()?;
            if let Some(navigation) = navigation {
                navigation.take_chunks(record.navigation?);
            }
        }
        Some(self)
    }

    /// Checks it, and gives it the engine's navigation with its own changes.
    pub(super) fn open(mut self, engine: &Engine) -> Result<Opened, &'static str> {
        self.check(engine)?;
        let present = &engine.state.features.movement;
        let definitions = (0..self.state.bodies.len()).map(|slot| usize::from(self.state.pages.agent(slot).def));
        let names = definitions.map(|def| &self.manifest.agents[def].name);
        require(self.navigation.is_none() || !super::record::lacks_navigation(engine, names), "it needs navigation")?;
        self.state.to_mut().features.movement.adopt_navigation(self.navigation.take(), present);
        self.finish(engine)
    }

    /// Checks it, and gives it the engine's navigation as that is.
    pub(super) fn open_on_own_navigation(mut self, engine: &Engine) -> Result<Opened, &'static str> {
        self.check(engine)?;
        self.state.to_mut().features.movement.keep_navigation(&engine.state.features.movement);
        self.finish(engine)
    }

    fn check(&self, engine: &Engine) -> Result<(), &'static str> {
        require(self.tick_rate == engine.rate.0 as u32, "it has another tick rate")?;
        require(!save::has_nan(&save::encode(self)), "a number in it is not a number")?;
        self.state.validate(self.manifest.agents.len())
    }

    fn finish(self, engine: &Engine) -> Result<Opened, &'static str> {
        let library = &engine.library.0;
        let remap = self.manifest.remap(library);
        self.state.validate_against(library, |agent| {
            let def = remap.agents.get(agent.def).unwrap_or(0);
            reload::resumable_controller(agent, &self.manifest.agents[usize::from(agent.def)], def, library)
                .map(|controller| (def, controller))
        })?;
        Ok(Opened { manifest: self.manifest.into_owned(), state: self.state.into_owned() })
    }
}

impl Opened {
    pub(super) fn install(self, engine: &mut Engine) -> Patched {
        engine.state = self.state;
        engine.prepare_for_updates();
        reload::patch(engine, &self.manifest)
    }
}
