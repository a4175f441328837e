//! Ids that last from one run of the game to the next, and taking up a save.

use std::collections::BTreeMap;

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_transform::prelude::Transform;
use fireteam::{ActorId, Error, LoadError, Patched, Snapshot};

use crate::bodies::BodyState;
use crate::{Actor, ActorHandle, AiError, AiEvent, Fireteam};

/// The game's own number for an [`Actor`], which is spawned with it. A save knows the actor by this, so it loads in another run of
/// the game, where entities are not the same. No two may share one.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[component(immutable)]
pub struct SaveId(pub u32);

impl SaveId {
    /// The AI's entity id for it has it in its upper half, over a lower half that no entity's bits have.
    fn entity_id(self) -> u64 {
        u64::from(self.0) << 32
    }

    fn from_entity_id(id: u64) -> Option<Self> {
        Entity::try_from_bits(id).is_none().then_some(Self((id >> 32) as u32))
    }
}

/// Turns entities into the AI's entity ids and back. That of an entity with no [`SaveId`] is its bits.
#[derive(Debug, Default)]
pub(crate) struct EntityIds {
    entities: BTreeMap<SaveId, Entity>,
    ids: EntityHashMap<SaveId>,
}

impl EntityIds {
    pub(crate) fn id(&self, entity: Entity) -> u64 {
        self.ids.get(&entity).map_or(entity.to_bits(), |id| id.entity_id())
    }

    pub(crate) fn entity(&self, id: u64) -> Option<Entity> {
        Entity::try_from_bits(id).or_else(|| self.entities.get(&SaveId::from_entity_id(id)?).copied())
    }
}

impl Fireteam {
    /// Loads a save, as [`Ai::load`](fireteam::Ai::load) does. At the next fixed update, each entity that it knows of is put where
    /// it was, on its team, and alive or dead. `name` is what errors call the file.
    ///
    /// Call it once the level and the definitions are there, and the entities have been spawned or are about to be. An actor that
    /// has no entity at that update is removed.
    pub fn resume(&mut self, name: &str, save: &[u8]) -> Result<Patched, LoadError> {
        let patched = self.load(name, save)?;
        self.is_resuming = true;
        Ok(patched)
    }

    /// Does as [`Ai::load`](fireteam::Ai::load), and has the bodies and devices follow at the next fixed update. Transforms stay.
    pub fn load(&mut self, name: &str, save: &[u8]) -> Result<Patched, LoadError> {
        self.ai.load(name, save).inspect(|_| self.last_tick = None)
    }

    /// Does as [`Ai::restore`](fireteam::Ai::restore), and has the bodies and devices follow as after a [`load`](Self::load).
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        self.ai.restore(snapshot).inspect(|()| self.last_tick = None)
    }

    /// Whether a load or a rollback has replaced the AI's state since the last step.
    pub(crate) fn has_jumped(&self) -> bool {
        self.last_tick != Some(self.tick())
    }

    /// The id that an actor was spawned with. After a load, use it to spawn again those that the level does not start with.
    pub fn save_id(&self, actor: ActorId) -> Option<SaveId> {
        SaveId::from_entity_id(self.entity(actor).ok()??)
    }
}

/// Learns which entity has each id. A despawned one keeps its id until another takes that, so that its last events can name it.
pub(crate) fn identify(
    mut ai: ResMut<Fireteam>,
    named: Query<(Entity, &SaveId), With<Actor>>,
    mut errors: MessageWriter<AiError>,
) {
    let has_jumped = ai.has_jumped();
    let Fireteam { ai, ids: EntityIds { entities, ids }, .. } = &mut *ai;
    let is_needed = |id: &SaveId| ai.actor_of(id.entity_id()).is_some();
    ids.retain(|entity, id| named.contains(*entity) || is_needed(id));
    entities.retain(|id, entity| ids.get(entity) == Some(id));
    for (entity, id) in &named {
        let holder = entities.entry(*id).or_insert(entity);
        if named.get(*holder).is_ok_and(|(other, own)| other != entity && own == id) {
            // It is left with its own bits, which is said once.
            if ids.get(&entity).is_none() && ai.actor_of(entity.to_bits()).is_none() {
                errors.write(AiError::logged(Some(entity), format!("{holder} has {id:?} too")));
            }
            continue;
        }
        if *holder != entity {
            ids.remove(&std::mem::replace(holder, entity));
            // A newcomer starts afresh, unless it has been spawned for an actor in a save.
            if let Some(old) = ai.actor_of(id.entity_id()).filter(|_| !has_jumped) {
                _ = ai.remove(old);
            }
        }
        ids.insert(entity, *id);
    }
}

type Resumed<'a> = (&'a ActorHandle, &'a mut Actor, &'a mut Transform, Option<&'a mut BodyState>, Has<ChildOf>);

/// After a load or a rollback, brings each body's state into line. After a `resume`, it first makes the world as the save has it.
pub(crate) fn place(ai: Res<Fireteam>, mut actors: Query<Resumed>, mut events: MessageWriter<AiEvent>) {
    if !ai.has_jumped() {
        return;
    }
    if ai.is_resuming {
        events.write_batch(crate::step::events(&ai));
    }
    for (&ActorHandle(handle), mut actor, mut transform, body, has_parent) in &mut actors {
        if let (true, Ok(team), Ok(alive), Ok(position)) =
            (ai.is_resuming, ai.team(handle), ai.is_alive(handle), ai.position(handle))
        {
            (actor.team, actor.alive) = (team, alive);
            if !has_parent {
                let (up, facing) =
                    (transform.up(), ai.intent(handle).map_or(*transform.forward(), |intent| intent.facing.into()));
                *transform = transform.with_translation(position.into()).looking_to(facing, up);
            }
        }
        if let Some(mut body) = body {
            _ = body.follow_jump(&ai, handle, transform.translation);
        }
    }
}
