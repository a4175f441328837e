//! The game's part in a fight: flying each shot, dealing its damage, and showing who is down.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_fireteam::fireteam::{EventKind, Notice, ProjectileKind};
use bevy_fireteam::{Actor, ActorHandle, AiEvent, Fireteam};

use crate::Paint;
use crate::player::Player;

/// How fast a shot that the AI takes to be instant is flown, so that it can be seen, in metres a second.
const TRACER: f32 = 80.0;
const GRAVITY: f32 = 9.81;

#[derive(Component)]
pub struct Health {
    pub left: f32,
    pub full: f32,
    pub since_hit: f32,
    /// The damage of this tick, with who dealt it.
    hits: Vec<(f32, Entity)>,
}

#[derive(Component)]
pub struct Shot {
    shooter: Entity,
    position: Vec3,
    velocity: Vec3,
    gravity: f32,
    radius: f32,
    range: f32,
    damage: f32,
    splash: f32,
}

/// A ring that spreads from a burst or a noise.
#[derive(Component)]
pub struct Ripple {
    middle: Vec3,
    radius: f32,
    age: f32,
}

/// What is seen of an actor. It is a child, so that it can crouch and fall over while the actor stays upright.
#[derive(Component)]
pub struct Figure;

impl Health {
    pub fn full(full: f32) -> Self {
        Self { left: full, full, since_hit: f32::INFINITY, hits: Vec::new() }
    }
}

impl Shot {
    pub fn bullet(shooter: Entity, position: Vec3, direction: Vec3, damage: f32, range: f32) -> Self {
        Self { shooter, position, velocity: direction * TRACER, gravity: 0.0, radius: 0.02, range, damage, splash: 0.0 }
    }

    /// It lands in a second, and only makes a noise.
    pub fn stone(shooter: Entity, from: Vec3, to: Vec3) -> Self {
        let velocity = (to - from).clamp_length_max(14.0) + Vec3::Y * GRAVITY / 2.0;
        Self { velocity, gravity: GRAVITY, ..Self::bullet(shooter, from, Vec3::ZERO, 0.0, 100.0) }
    }
}

pub fn figure(paint: &mut Paint, colour: [f32; 3], is_armed: bool) -> impl Bundle + use<> {
    let body = paint.look(Mesh::from(Capsule3d::new(0.32, 1.16)).translated_by(Vec3::Y * 0.9), colour);
    let length = if is_armed { 0.9 } else { 0.3 };
    let nose = paint.look(
        Mesh::from(Cuboid::new(0.14, 0.14, length)).translated_by(Vec3::new(0.0, 1.45, -0.2 - length / 2.0)),
        [0.08; 3],
    );
    (Visibility::default(), children![(Figure, body, children![nose])])
}

pub fn fire(mut events: MessageReader<AiEvent>, mut commands: Commands) {
    for event in events.read() {
        let EventKind::Fired(fired) = &event.kind else { continue };
        let (direction, projectile) = (Vec3::from(fired.direction), &fired.projectile);
        let bullet = Shot::bullet(event.entity, fired.origin.into(), direction, fired.damage, fired.range * 1.5);
        commands.spawn(match projectile.kind {
            ProjectileKind::Instant => bullet,
            ProjectileKind::Melee => Shot { radius: projectile.radius, range: fired.range, ..bullet },
            _ => Shot {
                velocity: direction * projectile.speed,
                gravity: projectile.gravity,
                splash: projectile.splash,
                range: 200.0,
                ..bullet
            },
        });
    }
}

pub fn fly(
    mut ai: ResMut<Fireteam>,
    mut shots: Query<(Entity, &mut Shot)>,
    mut victims: Query<(&mut Health, &Transform, &Actor)>,
    (physics, time): (SpatialQuery, Res<Time>),
    player: Single<Entity, With<Player>>,
    mut commands: Commands,
) -> Result {
    for (entity, mut shot) in &mut shots {
        let fall = shot.gravity * time.delta_secs();
        let (direction, length) =
            Dir3::new_and_length((shot.velocity - Vec3::Y * fall / 2.0) * time.delta_secs()).unwrap_or((Dir3::Y, 0.0));
        let (from, length) = (shot.position, length.min(shot.range));
        // A shot passes through its own side.
        let side = victims.get(shot.shooter)?.2.team;
        let stops = |other| victims.get(other).map_or(true, |(.., actor)| actor.team != side);
        let (ball, config) = (Collider::sphere(shot.radius.max(0.02)), ShapeCastConfig::from_max_distance(length));
        let hit = physics.cast_shape_predicate(&ball, from, Quat::IDENTITY, direction, &config, &default(), &stops);
        let to = from + direction * hit.map_or(length, |hit| hit.distance);
        (shot.position, shot.range) = (to, shot.range - length);
        shot.velocity.y -= fall;
        if shot.shooter == *player && shot.damage > 0.0 {
            let shooter = ai.actor(*player)?;
            ai.report_shot(from, to, Some(shooter))?;
        }
        if hit.is_some() || shot.range <= 0.0 {
            commands.entity(entity).despawn();
        }
        let Some(hit) = hit else { continue };
        if shot.damage == 0.0 {
            ai.report_noise(to + Vec3::Y * 0.2, 0.9, None)?;
            commands.spawn(Ripple { middle: to, radius: 3.0, age: 0.0 });
        } else if shot.splash > 0.0 {
            commands.spawn(Ripple { middle: to, radius: shot.splash, age: 0.0 });
            for (mut health, body, _) in &mut victims {
                let share = 1.0 - (body.translation + Vec3::Y).distance(to) / shot.splash;
                health.hits.extend((share > 0.0).then_some((shot.damage * share, shot.shooter)));
            }
        } else if let Ok((mut health, ..)) = victims.get_mut(hit.entity) {
            health.hits.push((shot.damage, shot.shooter));
        }
    }
    Ok(())
}

pub fn hurt(
    mut ai: ResMut<Fireteam>,
    mut victims: Query<(&mut Health, &mut Actor, &ActorHandle)>,
    time: Res<Time>,
) -> Result {
    for (mut health, mut actor, &ActorHandle(victim)) in &mut victims {
        health.since_hit += time.delta_secs();
        for (damage, shooter) in std::mem::take(&mut health.hits) {
            let attacker = ai.actor(shooter)?;
            // One who has not noticed the player goes down at the first shot.
            let is_unaware = ai.is_player(attacker)? && ai.contacts(victim)?.all(|contact| contact.actor != attacker);
            health.left -= if is_unaware { 3.0 * damage } else { damage };
            health.since_hit = 0.0;
            ai.notify(victim, Notice::new("took-hit").by(attacker).amount(damage))?;
        }
        if actor.alive && health.left <= 0.0 {
            actor.alive = false;
        }
    }
    Ok(())
}

pub fn pose_figures(
    ai: Res<Fireteam>,
    mut figures: Query<(&mut Transform, &ChildOf), With<Figure>>,
    actors: Query<(&Actor, &ActorHandle)>,
    time: Res<Time>,
) {
    for (mut figure, owner) in &mut figures {
        let Ok((actor, &ActorHandle(handle))) = actors.get(owner.parent()) else { continue };
        let (Ok((_, height)), seconds) = (ai.size(handle), time.delta_secs()) else { continue };
        let tilt = if actor.alive { 0.0 } else { 1.5 };
        figure.rotation.smooth_nudge(&Quat::from_rotation_x(tilt), 10.0, seconds);
        figure.scale.y.smooth_nudge(&(height / 1.8), 14.0, seconds);
    }
}

pub fn draw(
    shots: Query<&Shot>,
    mut ripples: Query<(Entity, &mut Ripple)>,
    time: Res<Time>,
    mut gizmos: Gizmos,
    mut commands: Commands,
) {
    let colour = Color::srgb(1.0, 0.9, 0.5);
    for shot in &shots {
        if shot.gravity > 0.0 {
            gizmos.sphere(shot.position, 0.1 + shot.splash / 30.0, colour);
        } else {
            gizmos.ray(shot.position, shot.velocity * -0.02, colour);
        }
    }
    for (entity, mut ripple) in &mut ripples {
        ripple.age += 3.0 * time.delta_secs();
        gizmos.circle(
            Isometry3d::new(ripple.middle + Vec3::Y * 0.1, Quat::from_rotation_x(1.57)),
            ripple.radius * ripple.age.min(1.0),
            colour,
        );
        if ripple.age > 1.0 {
            commands.entity(entity).despawn();
        }
    }
}
