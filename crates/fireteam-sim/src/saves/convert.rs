//! Converts a world's state to its save record and back.
//!
//! Every struct is taken apart in full, so that a new field fails to compile until it is saved.

use fireteam::nav::{DeviceId, ObstacleId};
use fireteam::{ActionId, ActorId, Team};
use glam::Vec3;

use super::{WorldState, record};
use crate::bodies::Momentum;
use crate::controller::{Controller, Traversal};
use crate::devices::{Device, Mechanism};
use crate::expectation::{Monitor, Stationary};
use crate::order::NavObjects;
use crate::projectile::{Motion, Projectile};
use crate::props::PropState;
use crate::tally::Tallies;
use crate::world::Cue;
use crate::{Character, Scene, Tally};

pub(super) fn layout(scene: &Scene) -> record::Layout {
    // A scene's obstacles are placed by its timeline, so it starts with none.
    let NavObjects { links, obstacles: _, devices } = &scene.nav_objects;
    record::Layout { link_count: links.len() as u32, devices: devices.iter().cloned().map(save_device).collect() }
}

pub(super) fn to_record(state: WorldState) -> record::World {
    let WorldState {
        characters,
        projectiles,
        nav_objects,
        device_boxes,
        props,
        teams,
        cues,
        monitors,
        is_decided,
        tallies,
    } = state;
    // The links' handles never change, so loading takes them from the scene.
    let NavObjects { links: _, obstacles, devices } = nav_objects;
    let save_obstacle =
        |(index, handle): (usize, ObstacleId)| record::Obstacle { index: index as u32, handle: handle.to_bits() };
    record::World {
        characters: characters.into_iter().map(save_character).collect(),
        projectiles: projectiles.into_iter().map(save_projectile).collect(),
        obstacles: obstacles.into_iter().map(save_obstacle).collect(),
        devices: devices.into_iter().map(save_device).collect(),
        device_boxes: device_boxes.into_iter().map(save_bounds).collect(),
        props: save_props(props),
        teams: teams.into_iter().map(|(name, Team(number))| record::Team { name, number }).collect(),
        cues: cues.into_iter().map(save_cue).collect(),
        expectations: monitors.into_iter().map(|(line, monitor)| save_monitor(line, monitor)).collect(),
        is_decided,
        tallies: tallies.map(save_tallies),
    }
}

/// An error says what is inconsistent.
pub(super) fn from_record(world: record::World, scene: &Scene) -> Result<WorldState, &'static str> {
    let record::World {
        characters,
        projectiles,
        obstacles,
        devices,
        device_boxes,
        props,
        teams,
        cues,
        expectations,
        is_decided,
        tallies,
    } = world;
    if devices.len() != scene.nav_objects.devices.len() {
        return Err("a link, a door or a lift is not the scene's");
    }
    let devices = devices.into_iter().zip(&scene.nav_objects.devices).map(|(saved, own)| load_device(saved, own.id));
    let load_obstacle = |record::Obstacle { index, handle }| (index as usize, ObstacleId::from_bits(handle));
    Ok(WorldState {
        characters: characters.into_iter().map(load_character).collect(),
        projectiles: projectiles.into_iter().map(load_projectile).collect(),
        nav_objects: NavObjects {
            links: scene.nav_objects.links.clone(),
            obstacles: obstacles.into_iter().map(load_obstacle).collect(),
            devices: devices.collect(),
        },
        device_boxes: device_boxes.into_iter().map(load_bounds).collect(),
        props: load_props(props),
        teams: teams.into_iter().map(|record::Team { name, number }| (name, Team(number))).collect(),
        cues: cues.into_iter().map(load_cue).collect(),
        monitors: expectations.into_iter().map(load_monitor).collect(),
        is_decided,
        tallies: tallies.map(load_tallies),
    })
}

fn save_character(character: Character) -> record::Character {
    let Character {
        name,
        team,
        actor,
        position,
        health,
        damage_taken,
        damage_dealt,
        kills,
        deaths,
        score,
        is_off_route,
        crouched_from,
        full_health,
        died_at,
        is_player,
        push_velocity,
        rounding_error,
        up,
        radius,
        height,
        flies,
        controller,
    } = character;
    record::Character {
        name,
        team,
        actor: actor.to_bits(),
        is_player,
        flies,
        position,
        rounding_error: rounding_error.into(),
        push_velocity: push_velocity.into(),
        up: up.into(),
        radius,
        height,
        controller: controller.map(save_controller),
        health,
        full_health,
        died_at,
        damage_taken,
        damage_dealt,
        kills,
        deaths,
        score,
        is_off_route,
        crouched_from,
    }
}

fn load_character(character: record::Character) -> Character {
    let record::Character {
        name,
        team,
        actor,
        is_player,
        flies,
        position,
        rounding_error,
        push_velocity,
        up,
        radius,
        height,
        controller,
        health,
        full_health,
        died_at,
        damage_taken,
        damage_dealt,
        kills,
        deaths,
        score,
        is_off_route,
        crouched_from,
    } = character;
    Character {
        name,
        team,
        actor: ActorId::from_bits(actor),
        position,
        health,
        damage_taken,
        damage_dealt,
        kills,
        deaths,
        score,
        is_off_route,
        crouched_from,
        full_health,
        died_at,
        is_player,
        push_velocity: push_velocity.into(),
        rounding_error: rounding_error.into(),
        up: up.into(),
        radius,
        height,
        flies,
        controller: controller.map(load_controller),
    }
}

fn save_controller(controller: Controller) -> record::Controller {
    let Controller { standing_height, floor_height, external_velocity, traversal, momentum } = controller;
    let traversal = traversal.map(|Traversal { from, to, arc_height, seconds, elapsed }| record::Traversal {
        from: from.into(),
        to: to.into(),
        arc_height,
        seconds,
        elapsed,
    });
    record::Controller {
        standing_height,
        floor_height,
        external_velocity: external_velocity.into(),
        traversal,
        velocity: momentum.velocity.into(),
        asked: momentum.asked.into_iter().map(Into::into).collect(),
    }
}

fn load_controller(controller: record::Controller) -> Controller {
    let record::Controller { standing_height, floor_height, external_velocity, traversal, velocity, asked } =
        controller;
    let traversal = traversal.map(|record::Traversal { from, to, arc_height, seconds, elapsed }| Traversal {
        from: from.into(),
        to: to.into(),
        arc_height,
        seconds,
        elapsed,
    });
    let momentum = Momentum { velocity: velocity.into(), asked: asked.into_iter().map(Into::into).collect() };
    Controller { standing_height, floor_height, external_velocity: external_velocity.into(), traversal, momentum }
}

fn save_projectile(projectile: Projectile) -> record::Projectile {
    let Projectile {
        shooter,
        target,
        tag,
        motion,
        damage,
        direction,
        range,
        speed,
        gravity,
        turn_rate,
        radius,
        splash_radius,
        position,
        velocity,
        seconds_left,
    } = projectile;
    let motion = match motion {
        Motion::Hitscan => record::Motion::Hitscan,
        Motion::Travelling => record::Motion::Travelling,
        Motion::Fused => record::Motion::Fused,
    };
    record::Projectile {
        shooter: shooter as u32,
        target: target.map(ActorId::to_bits),
        tag: tag.to_string(),
        motion,
        damage,
        direction: direction.into(),
        range,
        speed,
        gravity,
        turn_rate,
        radius,
        splash_radius,
        position: position.into(),
        velocity: velocity.into(),
        seconds_left,
    }
}

fn load_projectile(projectile: record::Projectile) -> Projectile {
    let record::Projectile {
        shooter,
        target,
        tag,
        motion,
        damage,
        direction,
        range,
        speed,
        gravity,
        turn_rate,
        radius,
        splash_radius,
        position,
        velocity,
        seconds_left,
    } = projectile;
    let motion = match motion {
        record::Motion::Hitscan => Motion::Hitscan,
        record::Motion::Travelling => Motion::Travelling,
        record::Motion::Fused => Motion::Fused,
    };
    Projectile {
        shooter: shooter as usize,
        target: target.map(ActorId::from_bits),
        tag: tag.as_str().into(),
        motion,
        damage,
        direction: direction.into(),
        range,
        speed,
        gravity,
        turn_rate,
        radius,
        splash_radius,
        position: position.into(),
        velocity: velocity.into(),
        seconds_left,
    }
}

fn save_bounds([min, max]: [Vec3; 2]) -> record::Bounds {
    record::Bounds { min: min.into(), max: max.into() }
}

fn load_bounds(record::Bounds { min, max }: record::Bounds) -> [Vec3; 2] {
    [min.into(), max.into()]
}

fn save_device(device: Device) -> record::Device {
    // The handle never changes, so loading takes it from the scene.
    let Device { id: _, mechanism, is_enabled } = device;
    let mechanism = match mechanism {
        Mechanism::Door { bounds, seconds_to_open, seconds_open, opens_on, openness, held_for } => {
            record::Mechanism::Door {
                bounds: save_bounds(bounds),
                seconds_to_open,
                seconds_open,
                opens_on: opens_on.map(|event| event.to_string()),
                openness,
                held_for,
            }
        }
        Mechanism::Lift { half_width, speed, stops, platform, calls, rests_for } => record::Mechanism::Lift {
            half_width,
            speed,
            stops: stops.into_iter().map(Into::into).collect(),
            platform: platform.into(),
            calls: calls.into_iter().map(|stop| stop as u32).collect(),
            rests_for,
        },
    };
    record::Device { is_enabled, mechanism }
}

fn load_device(device: record::Device, id: DeviceId) -> Device {
    let record::Device { is_enabled, mechanism } = device;
    let mechanism = match mechanism {
        record::Mechanism::Door { bounds, seconds_to_open, seconds_open, opens_on, openness, held_for } => {
            Mechanism::Door {
                bounds: load_bounds(bounds),
                seconds_to_open,
                seconds_open,
                opens_on: opens_on.as_deref().map(Into::into),
                openness,
                held_for,
            }
        }
        record::Mechanism::Lift { half_width, speed, stops, platform, calls, rests_for } => Mechanism::Lift {
            half_width,
            speed,
            stops: stops.into_iter().map(Into::into).collect(),
            platform: platform.into(),
            calls: calls.into_iter().map(|stop| stop as usize).collect(),
            rests_for,
        },
    };
    Device { id, mechanism, is_enabled }
}

fn save_props(props: PropState) -> record::Props {
    let PropState { ready_at, overlaps, listed_pickups } = props;
    let overlaps = overlaps
        .into_iter()
        .map(|(prop, character)| record::Overlap { prop: prop as u32, character: character as u32 });
    record::Props { ready_at, overlaps: overlaps.collect(), listed_pickups: listed_pickups.map(|count| count as u32) }
}

fn load_props(props: record::Props) -> PropState {
    let record::Props { ready_at, overlaps, listed_pickups } = props;
    let overlaps = overlaps.into_iter().map(|record::Overlap { prop, character }| (prop as usize, character as usize));
    PropState { ready_at, overlaps: overlaps.collect(), listed_pickups: listed_pickups.map(|count| count as usize) }
}

fn save_cue(Cue { end_tick, action }: Cue) -> record::Cue {
    let (actor, serial) = action.to_bits();
    record::Cue { end_tick, actor, serial }
}

fn load_cue(record::Cue { end_tick, actor, serial }: record::Cue) -> Cue {
    Cue { end_tick, action: ActionId::from_bits((actor, serial)) }
}

fn save_monitor(line: String, monitor: Monitor) -> record::Expectation {
    let Monitor { happened_at, stationary, count } = monitor;
    let stationary =
        stationary.map(|Stationary { position, since }| record::Stationary { position: position.into(), since });
    record::Expectation { line, happened_at, stationary, count }
}

fn load_monitor(expectation: record::Expectation) -> (String, Monitor) {
    let record::Expectation { line, happened_at, stationary, count } = expectation;
    let stationary =
        stationary.map(|record::Stationary { position, since }| Stationary { position: position.into(), since });
    (line, Monitor { happened_at, stationary, count })
}

fn save_tallies(Tallies { by_character, since }: Tallies) -> record::Tallies {
    let by_character = by_character.into_iter().map(|Tally { shots, hits }| record::Tally { shots, hits });
    record::Tallies { by_character: by_character.collect(), since }
}

fn load_tallies(record::Tallies { by_character, since }: record::Tallies) -> Tallies {
    let by_character = by_character.into_iter().map(|record::Tally { shots, hits }| Tally { shots, hits });
    Tallies { by_character: by_character.collect(), since }
}
