//! What a scene's timeline does to the fight, standing in for a game's own logic.

use std::collections::BTreeMap;

use fireteam::nav::{LinkId, ObstacleId};
use fireteam::{Ai, Error, Level, Mesh, Notice, Relation, Team, Value};
use glam::Vec3;

use crate::Character;
use crate::devices::Device;
use crate::puppet::Mark;
use crate::scene::Switchable;

#[derive(Clone, Debug)]
pub(crate) enum Change {
    Upgrade(String),
    Stun(f32),
    Team(Team, String),
    Script(String),
    Squad(String),
    Brain(Option<String>),
    Detach(bool),
    Tag(String),
    Untag(String),
    Effect(String, f32),
    Set(String, Value),
    /// Makes a key false, zero or unset.
    Clear(String),
    /// A noise of this loudness at its feet.
    Noise(f32),
    /// A noise of this loudness somewhere else, which is nobody's.
    Throw([f32; 3], f32),
    Patrol(Vec<[f32; 3]>),
    Teleport([f32; 3]),
    /// Adds a velocity, in metres a second.
    Push(Vec3),
    /// Gives a number of its definition another value.
    Tune(String, f32),
    Resize {
        radius: f32,
        height: f32,
    },
    /// Holds its movement, or lets it go if the flag is false.
    Hold(bool),
    /// Has a puppet crouch, or stand if the flag is false.
    Crouch(bool),
    Face(Vec3),
    /// Turns a puppet to a direction.
    Turn(Vec3),
    /// Tells the AI that a puppet's route has put it somewhere.
    Arrive,
    /// Sets an actor key to the character with this index.
    SetActor(String, usize),
}

#[derive(Clone, Debug)]
pub(crate) enum Order {
    /// A change to the character with this index.
    Change(usize, Change),
    /// Damage, which the world deals itself. The characters are given by their indices.
    Hurt {
        victim: usize,
        by: usize,
        amount: f32,
    },
    /// A shot from the puppet with this index, which the world fires itself.
    Shoot(usize, Mark),
    /// Has the puppet with this index use the nearest door or lift.
    Use(usize),
    /// Adds an agent, which the world does itself.
    Spawn {
        definition: String,
        team: String,
        at: Vec3,
    },
    /// A stimulus of this kind, and the index of the character who has caused it.
    Post(String, [f32; 3], Option<usize>),
    Relation {
        teams: [Team; 2],
        relation: Relation,
    },
    Places(String, Vec<[f32; 3]>),
    /// Opens a link or an obstacle, or closes it if the flag is false.
    SetOpen(Switchable, bool),
    /// Switches on the door or lift with this index, or off if the flag is false.
    Device(usize, bool),
    /// Puts other solids in the place of those that are wholly inside a box.
    Replace([[f32; 3]; 2], Mesh),
    Raise(String),
    /// Gives every agent this effect.
    Difficulty(String),
    SquadGoal(String, [f32; 3]),
}

/// An order with its time, and its line as it was written.
#[derive(Clone, Debug)]
pub(crate) struct Scheduled {
    pub(crate) time: f32,
    pub(crate) order: Order,
    pub(crate) text: String,
    pub(crate) place: fireteam_kdl::Place,
    /// The index of the puppet whose route it is a step of.
    pub(crate) route_of: Option<usize>,
}

/// The handles of a scene's links and of those of its obstacles that are in place, and its doors and lifts.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct NavObjects {
    pub(crate) links: Vec<LinkId>,
    pub(crate) obstacles: BTreeMap<usize, ObstacleId>,
    pub(crate) devices: Vec<Device>,
}

impl NavObjects {
    pub(crate) fn new(links: Vec<LinkId>, devices: Vec<Device>) -> Self {
        Self { links, devices, obstacles: BTreeMap::new() }
    }

    fn set(&mut self, switchable: Switchable, open: bool, ai: &mut Ai) -> Result<(), Error> {
        // Where nobody moves there is no navigation to change.
        let Ok(navigation) = ai.navigation_mut() else { return Ok(()) };
        match switchable {
            Switchable::Link(at) => navigation.set_link_enabled(self.links[at], open),
            Switchable::Obstacle(at, volume) => {
                if let Some(obstacle) = self.obstacles.remove(&at) {
                    navigation.remove_obstacle(obstacle)?;
                }
                if !open {
                    self.obstacles.insert(at, navigation.add_obstacle(volume)?);
                }
                Ok(())
            }
        }
    }
}

impl Order {
    /// Does what the order does to the world's solids.
    pub(crate) fn change_level(&self, level: &mut Level) -> Result<(), Error> {
        let Self::Replace([min, max], mesh) = self else { return Ok(()) };
        level.replace_triangles(*min, *max, mesh)
    }

    pub(crate) fn carry_out(
        &self,
        ai: &mut Ai,
        characters: &mut [Character],
        nav_objects: &mut NavObjects,
    ) -> Result<(), Error> {
        let (character, change) = match self {
            Self::Hurt { .. } | Self::Shoot(..) => return Ok(()),
            Self::Spawn { definition, .. } => return ai.library().tuning(definition).map(drop),
            Self::Use(at) => {
                let feet = Vec3::from(characters[*at].position);
                let near =
                    nav_objects.devices.iter_mut().filter_map(|device| Some((device.within_reach(feet)?, device)));
                if let Some(((stop, _), device)) = near.min_by(|((_, a), _), ((_, b), _)| a.total_cmp(b)) {
                    device.call(stop);
                }
                return Ok(());
            }
            Self::Post(kind, position, by) => {
                return ai.post_stimulus(kind, *position, by.map(|by| characters[by].actor)).map(drop);
            }
            Self::Change(at, Change::SetActor(key, other)) => {
                return ai.set_key(characters[*at].actor, key, characters[*other].actor);
            }
            Self::Relation { teams: [a, b], relation } => return ai.set_relation(*a, *b, *relation),
            Self::Difficulty(effect) => return ai.set_difficulty(Some(effect)),
            Self::Places(name, points) => return ai.set_places(name, points.iter().copied()),
            Self::SetOpen(switchable, open) => return nav_objects.set(*switchable, *open, ai),
            Self::Replace([min, max], mesh) => {
                return ai.navigation_mut().map_or(Ok(()), |navigation| navigation.replace_triangles(*min, *max, mesh));
            }
            Self::Raise(event) => {
                nav_objects.devices.iter_mut().for_each(|device| device.on_event(event));
                return ai.notify_all(None, Notice::new(event));
            }
            Self::SquadGoal(squad, goal) => return ai.set_squad_goal(squad, Some(*goal)),
            Self::Device(at, enabled) => {
                let Some(device) = nav_objects.devices.get_mut(*at) else { return Ok(()) };
                device.is_enabled = *enabled;
                return ai.navigation_mut()?.set_device_enabled(device.id, *enabled);
            }
            Self::Change(at, change) => (&mut characters[*at], change),
        };
        let actor = character.actor;
        match change {
            Change::Upgrade(name) => ai.apply_upgrade(actor, name),
            Change::Stun(seconds) => ai.stun(actor, *seconds),
            Change::Team(team, name) => {
                character.team.clone_from(name);
                ai.set_team(actor, *team)
            }
            Change::Script(name) => ai.play_script(actor, name),
            Change::Squad(name) => ai.set_squad(actor, Some(name)),
            Change::Brain(tree) => ai.set_brain(actor, tree.as_deref()),
            Change::Detach(detached) => ai.set_detached(actor, *detached),
            Change::Tag(tag) => ai.add_tag(actor, tag),
            Change::Untag(tag) => ai.remove_tag(actor, tag).map(drop),
            Change::Effect(name, level) => ai.apply_effect(actor, name, *level),
            Change::Set(key, value) => ai.set_key(actor, key, *value),
            Change::Clear(key) => {
                let cleared = match ai.key(actor, key)? {
                    Value::Bool(_) => Value::Bool(false),
                    Value::Number(_) => Value::Number(0.0),
                    Value::Actor(_) => Value::Actor(None),
                    _ => Value::Position(None),
                };
                ai.set_key(actor, key, cleared)
            }
            Change::Noise(loudness) => ai.report_noise(character.position, *loudness, Some(actor)),
            Change::Throw(place, loudness) => ai.report_noise(*place, *loudness, None),
            Change::Patrol(points) => ai.set_patrol(actor, points.iter().copied()),
            Change::Tune(name, value) => {
                ai.set_number(actor, name, *value)?;
                if name == "health" { character.set_full_health(*value, ai) } else { Ok(()) }
            }
            Change::Resize { radius, height } => character.resize(*radius, *height, ai),
            Change::Hold(is_held) => ai.hold_movement(actor, *is_held),
            Change::Crouch(is_crouched) => character.set_crouched(*is_crouched, ai),
            Change::Face(point) => character.face(*point, ai),
            Change::Turn(direction) => ai.set_facing(actor, *direction),
            Change::Arrive => ai.teleport(actor, character.position),
            Change::SetActor(..) => Ok(()),
            Change::Teleport(position) => {
                // This call is refused for an agent that cannot move.
                if ai.definition(actor)?.is_some() {
                    ai.finish_link(actor, false)?;
                }
                character.teleport(*position, ai)
            }
            Change::Push(velocity) => {
                ai.finish_link(actor, false)?;
                match &mut character.controller {
                    Some(controller) => controller.push(*velocity),
                    None => character.push_velocity += *velocity,
                }
                Ok(())
            }
        }
    }
}
