//! fireteam's combat AI as a Bevy plugin. Add [`FireteamPlugin`], spawn an [`Actor`] with an [`Agent`], and read each [`AiEvent`] and
//! [`AiIntent`]. The manual's page `docs/bevy.md` goes from an empty folder to a turret that fires.
#![forbid(unsafe_code)]

mod actions;
mod actors;
#[cfg(feature = "avian3d")]
pub mod avian;
mod bodies;
mod definitions;
mod devices;
#[cfg(feature = "gizmos")]
mod gizmos;
mod level;
mod navigation;
mod saves;
mod step;

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

pub use actions::{ActionCall, ActionPhase, ActionStatus};
pub use actors::{Actor, ActorHandle, Agent, AiIntent};
use bevy_app::{App, FixedUpdate, Plugin};
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};
pub use bodies::{BodyState, Kinematic};
pub use definitions::{DefinitionFiles, Definitions};
pub use devices::{Door, Lift, Link};
pub use fireteam;
use fireteam::nav::Navigation;
use fireteam::{ActorId, Ai, AiDef, Error, Library, LibraryBuilder};
#[cfg(feature = "gizmos")]
pub use gizmos::Inspect;
pub use level::{BuiltInLevel, LevelGeometry};
pub use navigation::BakeSettings;
pub use saves::SaveId;
pub use step::{AiEvent, CastBatch};

/// Steps one [`Ai`] in `FixedUpdate`.
#[derive(Clone, Debug)]
#[must_use]
pub struct FireteamPlugin {
    def: AiDef,
    library: LibraryBuilder,
    files: Vec<String>,
}

impl Default for FireteamPlugin {
    fn default() -> Self {
        Self { def: AiDef::default(), library: Library::builder().presets(), files: Vec::new() }
    }
}

impl FireteamPlugin {
    /// The AI's settings. Its tick rate is always that of `Time<Fixed>` when the app starts, so set that instead.
    pub fn def(self, def: AiDef) -> Self {
        Self { def, ..self }
    }

    /// What every library starts from, such as your Rust nodes. The default is the presets.
    pub fn library(self, library: LibraryBuilder) -> Self {
        Self { library, ..self }
    }

    /// Adds a KDL asset. This needs `AssetPlugin`, and is reloaded if that watches for changes.
    pub fn file(mut self, path: impl Into<String>) -> Self {
        self.files.push(path.into());
        self
    }
}

/// The plugin's systems, in order. Move your bodies before them or after them.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FireteamSystems {
    /// Tells the AI of definitions, the level and the actors.
    Sync,
    /// Steps it, and runs the actions.
    Step,
    /// Writes each [`AiIntent`], and moves those that are [`Kinematic`].
    Apply,
}

/// The [`Ai`], for all that the components do not cover. An actor that you add to it yourself must have no entity id.
#[derive(Resource, Debug)]
pub struct Fireteam {
    ai: Ai,
    ids: saves::EntityIds,
    /// How many navigations it has been given.
    navigations: u32,
    /// Whether the world has yet to be made as a save has it.
    is_resuming: bool,
    /// The tick that the plugin last stepped it to, unless its state has been replaced since.
    last_tick: Option<u64>,
}

impl Fireteam {
    /// An entity's handle. It has one from its first fixed update on.
    pub fn actor(&self, entity: Entity) -> Result<ActorId, Error> {
        self.actor_of(self.ids.id(entity)).ok_or(Error::StaleActor(ActorId::from_bits(0)))
    }

    /// A handle's entity.
    pub fn entity_of(&self, actor: ActorId) -> Option<Entity> {
        self.ids.entity(self.entity(actor).ok()??)
    }

    /// Does as [`Ai::set_navigation`], and adds each [`Link`], [`Door`] and [`Lift`] to it at the next fixed update.
    pub fn set_navigation(&mut self, navigation: impl Into<Arc<Navigation>>) -> Result<(), Error> {
        self.ai.set_navigation(navigation)?;
        self.navigations += 1;
        Ok(())
    }
}

impl Deref for Fireteam {
    type Target = Ai;

    fn deref(&self) -> &Ai {
        &self.ai
    }
}

impl DerefMut for Fireteam {
    fn deref_mut(&mut self) -> &mut Ai {
        &mut self.ai
    }
}

/// Something that the AI refused, or that could not be loaded or kept. It is logged too, and everything else carries on.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct AiError {
    /// Whom it is about.
    pub entity: Option<Entity>,
    /// What is wrong.
    pub message: String,
}

impl AiError {
    fn logged(entity: Option<Entity>, error: impl ToString) -> Self {
        let message = error.to_string();
        log::error!("{}{message}", entity.map_or(String::new(), |entity| format!("{entity}: ")));
        Self { entity, message }
    }
}

/// Gives the plugin systems of your own.
pub trait FireteamApp {
    /// Carries out the `action` of this name. The system runs on each tick of each run, until it gives a result, and once more
    /// if the run is aborted.
    fn add_ai_action<M>(
        &mut self,
        name: &str,
        system: impl IntoSystem<In<ActionCall>, ActionStatus, M> + 'static,
    ) -> &mut Self;

    /// Answers the AI's casts with your physics, in place of the [`BuiltInLevel`].
    fn set_ai_physics<M>(&mut self, system: impl IntoSystem<InMut<'static, CastBatch>, (), M> + 'static) -> &mut Self;
}

impl FireteamApp for App {
    fn add_ai_action<M>(
        &mut self,
        name: &str,
        system: impl IntoSystem<In<ActionCall>, ActionStatus, M> + 'static,
    ) -> &mut Self {
        let system = self.world_mut().register_system(system);
        self.world_mut().get_resource_or_init::<actions::Actions>().systems.insert(name.to_owned(), system);
        self
    }

    fn set_ai_physics<M>(&mut self, system: impl IntoSystem<InMut<'static, CastBatch>, (), M> + 'static) -> &mut Self {
        let system = self.world_mut().register_system(system);
        self.insert_resource(step::Physics(system))
    }
}

impl Plugin for FireteamPlugin {
    fn build(&self, app: &mut App) {
        use FireteamSystems::{Apply, Step, Sync};
        app.add_message::<AiEvent>()
            .add_message::<AiError>()
            .init_resource::<actions::Actions>()
            .init_resource::<BuiltInLevel>()
            .init_resource::<level::Cells>()
            .init_resource::<devices::Devices>()
            .init_resource::<devices::Platforms>()
            .configure_sets(FixedUpdate, (Sync, Step, Apply).chain())
            .add_systems(
                FixedUpdate,
                (
                    (level::rebuild, navigation::follow_level, devices::register, devices::report).chain(),
                    (saves::identify, actors::reconcile, saves::place, actors::add, actors::follow).chain(),
                )
                    .chain()
                    .in_set(Sync),
            )
            .add_systems(FixedUpdate, (step::step, step::report_full_recording, actions::run).chain().in_set(Step))
            .add_systems(
                FixedUpdate,
                (actors::write_intents, devices::call, bodies::pose, bodies::carry).chain().in_set(Apply),
            );
        #[cfg(feature = "gizmos")]
        app.add_systems(bevy_app::Update, gizmos::draw.run_if(any_with_component::<Inspect>));
    }

    fn finish(&self, app: &mut App) {
        let rate = app.world().get_resource::<Time<Fixed>>().map_or(64.0, |time| 1.0 / time.timestep().as_secs_f64());
        // With files to come, what is there so far need not be whole.
        let library = self.library.clone().build().unwrap_or_else(|error| {
            if self.files.is_empty() {
                app.world_mut().write_message(AiError::logged(None, error));
            }
            Library::builder().build().expect("an empty library has no errors")
        });
        let ai = Ai::new(library, self.def.clone().tick_rate(rate.round() as u32));
        app.insert_resource(Fireteam {
            ai,
            ids: saves::EntityIds::default(),
            navigations: 0,
            is_resuming: false,
            last_tick: Some(0),
        });
        definitions::install(app, self.library.clone(), &self.files);
    }
}

/// The manual's example, as a test.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
mod manual {}
