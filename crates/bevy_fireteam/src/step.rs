//! The step, with its casts and its events.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemId;
use fireteam::{ActorId, Cast, EventKind, Hit, StepStatus};

use crate::{AiError, BuiltInLevel, Fireteam};

/// Something that an agent did or noticed.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct AiEvent {
    /// Whose it is. For an agent's last events, this has been despawned.
    pub entity: Entity,
    /// Its handle.
    pub actor: ActorId,
    /// What happened. [`Fireteam::entity_of`] finds any other actor that it names.
    pub kind: EventKind,
}

/// The casts that a step is waiting on.
#[derive(Debug, Default)]
pub struct CastBatch {
    casts: Vec<Cast>,
    /// The entities that each must ignore.
    ignored: Vec<[Option<Entity>; 2]>,
    hits: Vec<Option<Hit>>,
}

impl CastBatch {
    /// Answers each one. It comes with the entities whose colliders must not stop it.
    pub fn answer(&mut self, mut cast: impl FnMut(&Cast, [Option<Entity>; 2]) -> Option<Hit>) {
        for ((asked, ignored), hit) in self.casts.iter().zip(&self.ignored).zip(&mut self.hits) {
            *hit = cast(asked, *ignored);
        }
    }
}

#[derive(Resource)]
pub(crate) struct Physics(pub(crate) SystemId<InMut<'static, CastBatch>>);

pub(crate) fn events(ai: &Fireteam) -> Vec<AiEvent> {
    let message = |event: &fireteam::Event| {
        // The last events of one whose `SaveId` has gone to a newcomer are not the newcomer's.
        let id = event.entity.filter(|id| {
            Entity::try_from_bits(*id).is_some() || ai.actor_of(*id).is_none_or(|actor| actor == event.actor)
        })?;
        Some(AiEvent { entity: ai.ids.entity(id)?, actor: event.actor, kind: event.kind.clone() })
    };
    ai.events().iter().filter_map(message).collect()
}

pub(crate) fn step(world: &mut World, mut batch: Local<CastBatch>) {
    if let Some(&Physics(system)) = world.get_resource() {
        let mut status = world.resource_mut::<Fireteam>().begin_step();
        while status == Ok(StepStatus::NeedsHits) {
            let (CastBatch { casts, ignored, hits }, ai) = (&mut *batch, world.resource::<Fireteam>());
            ai.casts().clone_into(casts);
            ignored.clear();
            ignored.extend(casts.iter().map(|cast| cast.ignore.map(|id| ai.ids.entity(id?))));
            hits.clear();
            hits.resize(casts.len(), None);
            if let Err(error) = world.run_system_with(system, &mut *batch) {
                world.write_message(AiError::logged(None, error));
            }
            status = world.resource_mut::<Fireteam>().continue_step(&batch.hits);
        }
    } else {
        world.resource_scope(|world, mut ai: Mut<Fireteam>| ai.step(&mut &world.resource::<BuiltInLevel>().0));
    }
    let mut ai = world.resource_mut::<Fireteam>();
    (ai.last_tick, ai.is_resuming) = (Some(ai.tick()), false);
    world.write_message_batch(events(world.resource::<Fireteam>()));
}

/// Says once that a recording has stopped at its limit.
pub(crate) fn report_full_recording(ai: Res<Fireteam>, mut was_full: Local<bool>, mut errors: MessageWriter<AiError>) {
    if ai.is_recording_full() && !*was_full {
        errors.write(AiError::logged(None, "the recording has reached its limit, and takes no more"));
    }
    *was_full = ai.is_recording_full();
}
