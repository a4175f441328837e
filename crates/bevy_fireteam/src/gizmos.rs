//! Debug drawing.

use bevy_color::Color;
use bevy_ecs::prelude::*;
use bevy_gizmos::prelude::Gizmos;
use bevy_math::Vec3;
use bevy_transform::components::Transform;
use fireteam::trace::{Shape, Topic};

use crate::{ActorHandle, Fireteam};

/// Draws an agent's aim, sight cone, contacts, path and claims.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Inspect;

pub(crate) fn draw(ai: Res<Fireteam>, agents: Query<&ActorHandle, With<Inspect>>, mut gizmos: Gizmos) {
    let lift = Vec3::Y * 0.05;
    for ActorHandle(actor) in &agents {
        let own = Vec3::from(ai.position(*actor).unwrap_or_default());
        for item in ai.inspect(*actor, |_| String::new()).unwrap_or_default() {
            let colour = match item.topic {
                Topic::Aim => Color::srgb(1.0, 0.8, 0.3),
                Topic::Sight => Color::srgba(1.0, 1.0, 1.0, 0.25),
                Topic::Contacts => Color::srgb(1.0, 0.4, 0.4),
                Topic::Moving => Color::srgb(0.3, 0.8, 0.9),
                Topic::Claims => Color::srgb(0.4, 0.9, 0.5),
                _ => continue,
            };
            match item.shape {
                Some(Shape::Point(point)) => _ = gizmos.sphere(Vec3::from(point), 0.15, colour),
                Some(Shape::Line(points)) => {
                    let start = (item.topic == Topic::Moving).then_some(own);
                    gizmos.linestrip(
                        start.into_iter().chain(points.into_iter().map(Vec3::from)).map(|point| point + lift),
                        colour,
                    );
                }
                Some(Shape::Ray { from, direction, length }) => {
                    gizmos.ray(from.into(), Vec3::from(direction) * length, colour)
                }
                Some(Shape::Disc { centre, radius }) => {
                    let flat =
                        Transform::from_translation(Vec3::from(centre) + lift).looking_to(Vec3::NEG_Y, Vec3::NEG_Z);
                    gizmos.circle(flat.to_isometry(), radius, colour);
                }
                Some(Shape::Cone { apex, direction, radius, half_angle }) => {
                    let apex = Vec3::from(apex);
                    let ahead = Vec3::from(direction) * radius;
                    let rim = (-12..=12i8)
                        .map(|step| apex + ahead.rotate_y(half_angle.to_radians() * f32::from(step) / 12.0));
                    gizmos.linestrip([apex].into_iter().chain(rim).chain([apex]), colour);
                }
                _ => {}
            }
        }
    }
}
