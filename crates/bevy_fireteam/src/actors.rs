//! Entities as actors.

use std::ops::Deref;

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::helper::TransformHelper;
use bevy_transform::prelude::{GlobalTransform, Transform};
use fireteam::{ActorDef, ActorId, Error, Intent, Team};

use crate::{AiError, DefinitionFiles, Fireteam};

/// Something that can be sensed. Its transform is its feet, or a flyer's middle, and it faces along -Z. Removing this, or
/// despawning or disabling the entity, removes it from the AI.
#[derive(Component, Clone, Debug)]
#[require(Transform)]
#[non_exhaustive]
#[must_use]
pub struct Actor {
    /// Its side. This and `alive` may be changed at any time.
    pub team: Team,
    /// Whether it is in the fight.
    pub alive: bool,
    def: ActorDef,
}

impl Actor {
    /// A living one of this team.
    pub fn new(team: Team) -> Self {
        Self { team, alive: true, def: ActorDef::new(team) }
    }

    fn tell(&self, ai: &mut Fireteam, handle: ActorId) -> Result<(), Error> {
        ai.set_team(handle, self.team)?;
        ai.set_alive(handle, self.alive)
    }

    /// See [`ActorDef::player`].
    pub fn player(self) -> Self {
        Self { def: self.def.player(), ..self }
    }

    /// See [`ActorDef::size`].
    pub fn size(self, radius: f32, height: f32) -> Self {
        Self { def: self.def.size(radius, height), ..self }
    }

    /// See [`ActorDef::centred`].
    pub fn centred(self) -> Self {
        Self { def: self.def.centred(), ..self }
    }
}

/// Makes the [`Actor`] that it is spawned with think and act as the definition of this name.
#[derive(Component, Clone, Debug)]
pub struct Agent(String);

impl Agent {
    /// Such as `turret`.
    pub fn new(definition: impl Into<String>) -> Self {
        Self(definition.into())
    }
}

/// The plugin adds this once the AI has the actor.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct ActorHandle(pub ActorId);

/// What an agent wants its body to do. The plugin adds this, and changes it when the agent does.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct AiIntent(pub Intent);

impl Deref for AiIntent {
    type Target = Intent;

    fn deref(&self) -> &Intent {
        &self.0
    }
}

/// The last refusal, so that one that goes on is reported once.
#[derive(Component, PartialEq)]
pub(crate) struct Refused(Error);

/// Reports a refusal that is news.
fn judge(result: Result<(), Error>, entity: Entity, last: Option<&Refused>, commands: &mut Commands) {
    match result {
        Ok(()) if last.is_some() => _ = commands.entity(entity).try_remove::<Refused>(),
        Err(error) if last.is_none_or(|last| last.0 != error) => {
            commands.write_message(AiError::logged(Some(entity), &error));
            commands.entity(entity).try_insert(Refused(error));
        }
        _ => {}
    }
}

/// Position, facing and up. `GlobalTransform` is a frame old in a fixed update, so this works it out.
fn pose(transforms: &TransformHelper, entity: Entity) -> [Vec3; 3] {
    let transform: GlobalTransform = transforms.compute_global_transform(entity).unwrap_or_default();
    let axes = transform.affine().matrix3;
    [transform.translation(), (-axes.z_axis).into(), axes.y_axis.into()]
}

type Newcomer<'a> = (Entity, &'a Actor, Option<&'a Agent>, Option<&'a Refused>);

/// One whose definition is not there is tried again on each tick, since a reload may bring it.
pub(crate) fn add(
    mut ai: ResMut<Fireteam>,
    files: Res<DefinitionFiles>,
    actors: Query<Newcomer, Without<ActorHandle>>,
    transforms: TransformHelper,
    mut commands: Commands,
) {
    let mut actors = Vec::from_iter(actors.iter().filter(|_| files.is_ready()));
    // Handles and random numbers follow this order, which should not depend on what other components there are.
    actors.sort_by_key(|(entity, ..)| entity.index_u32());
    for (entity, actor, agent, refused) in actors {
        let [position, facing, up] = pose(&transforms, entity);
        let def = actor.def.clone().entity(ai.ids.id(entity)).at(position).facing(facing).up(up);
        let added = match agent {
            Some(Agent(definition)) => ai.add_agent(definition, def),
            None => ai.add_actor(def),
        };
        let added = added.and_then(|handle| {
            actor.tell(&mut ai, handle)?;
            Ok(handle)
        });
        judge(
            added.map(|handle| _ = commands.entity(entity).insert(ActorHandle(handle))),
            entity,
            refused,
            &mut commands,
        );
    }
}

type Concerned = Or<(With<Actor>, With<ActorHandle>)>;

/// Makes the AI's actors the world's again, after a despawn, a clone, a load or a rollback.
pub(crate) fn reconcile(
    mut ai: ResMut<Fireteam>,
    actors: Query<Option<&Agent>, With<Actor>>,
    handles: Query<(Entity, Option<&ActorHandle>), Concerned>,
    mut commands: Commands,
) {
    // In a save from another run, an entity's bits may have been those of something else.
    let is_same = |actor: ActorId, agent: Option<&Agent>| {
        ai.definition(actor).ok().flatten().is_none_or(|own| agent.is_some_and(|Agent(wanted)| wanted == own))
    };
    let has_entity = |actor: ActorId| {
        let agent = ai.entity_of(actor).and_then(|entity| actors.get(entity).ok());
        agent.is_some_and(|agent| is_same(actor, agent))
    };
    let is_gone = |actor: &ActorId| matches!(ai.entity(*actor), Ok(Some(_))) && !has_entity(*actor);
    for actor in Vec::from_iter(ai.actors().filter(is_gone)) {
        _ = ai.remove(actor);
    }
    for (entity, held) in &handles {
        match ai.actor(entity).ok().map(ActorHandle) {
            own if own.as_ref() == held => {}
            Some(own) => _ = commands.entity(entity).try_insert(own),
            None => _ = commands.entity(entity).try_remove::<(ActorHandle, AiIntent)>(),
        }
    }
}

type Known<'a> = (Entity, Ref<'a, Actor>, &'a ActorHandle, Option<&'a Refused>);

pub(crate) fn follow(
    mut ai: ResMut<Fireteam>,
    actors: Query<Known>,
    transforms: TransformHelper,
    mut commands: Commands,
) {
    for (entity, actor, &ActorHandle(handle), refused) in &actors {
        let mut tell = || {
            if actor.is_changed() {
                actor.tell(&mut ai, handle)?;
            }
            let [position, facing, up] = pose(&transforms, entity);
            ai.set_position(handle, position)?;
            ai.set_up(handle, up)?;
            ai.set_facing(handle, facing)
        };
        judge(tell(), entity, refused, &mut commands);
    }
}

pub(crate) fn write_intents(
    ai: Res<Fireteam>,
    mut agents: Query<(Entity, &ActorHandle, Option<&mut AiIntent>), With<Agent>>,
    mut commands: Commands,
) {
    for (entity, ActorHandle(handle), held) in &mut agents {
        match (ai.intent(*handle), held) {
            (Ok(intent), Some(mut held)) => _ = held.set_if_neq(AiIntent(intent)),
            (Ok(intent), None) => _ = commands.entity(entity).try_insert(AiIntent(intent)),
            (Err(_), _) => {}
        }
    }
}
