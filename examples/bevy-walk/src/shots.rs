//! The game's part in a shot: flying it, and dealing its damage.

use bevy::prelude::*;
use bevy_fireteam::fireteam::{Cast, EventKind};
use bevy_fireteam::{AiEvent, BuiltInLevel};

use crate::player::Player;

/// How fast a shot that the AI takes to be instant is flown, so that it can be seen, in metres a second.
const TRACER: f32 = 70.0;

#[derive(Component)]
pub struct Shot {
    position: Vec3,
    velocity: Vec3,
    range: f32,
    damage: f32,
}

pub fn fire(mut events: MessageReader<AiEvent>, mut commands: Commands) {
    for event in events.read() {
        if let EventKind::Fired(shot) = &event.kind {
            let speed = if shot.projectile.speed > 0.0 { shot.projectile.speed } else { TRACER };
            commands.spawn(Shot {
                position: shot.origin.into(),
                velocity: Vec3::from(shot.direction) * speed,
                range: shot.range,
                damage: shot.damage,
            });
        }
    }
}

pub fn fly(
    mut shots: Query<(Entity, &mut Shot)>,
    mut player: Single<(&mut Player, &Transform)>,
    level: Res<BuiltInLevel>,
    time: Res<Time>,
    mut commands: Commands,
) {
    for (entity, mut shot) in &mut shots {
        let span = shot.velocity * time.delta_secs();
        let (from, to, chest) = (shot.position, shot.position + span, player.1.translation + Vec3::Y * 1.2);
        let is_stopped = level.0.blocks(&Cast::ray(from, to));
        let hits = !is_stopped && Segment3d::new(from, to).closest_point(chest).distance(chest) < 0.5;
        player.0.damage += if hits { shot.damage } else { 0.0 };
        (shot.position, shot.range) = (to, shot.range - span.length());
        if hits || is_stopped || shot.range < 0.0 {
            commands.entity(entity).despawn();
        }
    }
}

pub fn draw(shots: Query<&Shot>, mut gizmos: Gizmos) {
    for shot in &shots {
        gizmos.ray(shot.position, shot.velocity * -0.02, Color::srgb(1.0, 0.9, 0.5));
    }
}
