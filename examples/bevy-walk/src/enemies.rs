//! Who is in the keep.

use bevy::prelude::*;
use bevy_fireteam::avian::Character;
use bevy_fireteam::fireteam::Team;
use bevy_fireteam::{Actor, ActorHandle, Agent, Fireteam, SaveId};

use crate::Paint;
use crate::fight::{Health, figure};
use crate::keep::ALARM;

/// Each has its definition, which is its squad too, and the X and the Z of its post, or of each corner of its beat.
const GARRISON: [(&str, &[[f32; 2]]); 11] = [
    ("watchman", &[[-4.5, 9.5], [4.5, 9.5], [4.5, 17.0], [-4.5, 17.0]]),
    ("watchman", &[[13.0, 5.0], [13.0, 23.0], [-4.0, 23.0], [13.0, 23.0]]),
    ("watchman", &[[5.0, 4.5], [-13.0, 4.5]]),
    ("soldier", &[[-5.0, -16.5]]),
    ("soldier", &[[1.0, -17.0], [1.5, -8.0], [-5.0, -11.0]]),
    ("soldier", &[[11.0, -14.0]]),
    ("hound", &[[-3.0, -32.0]]),
    ("hound", &[[3.0, -33.0]]),
    ("hound", &[[10.0, -29.0], [2.0, -24.0]]),
    ("hound", &[[-11.0, -37.0]]),
    ("hound", &[[5.0, -38.0]]),
];

#[derive(Component)]
pub struct Orders {
    pub squad: &'static str,
    beat: Vec<Vec3>,
}

pub fn spawn(mut commands: Commands, mut paint: Paint) {
    for ((kind, beat), id) in GARRISON.into_iter().zip(1..) {
        // The gallery is up there.
        let beat = Vec::from_iter(
            beat.iter().map(|&[x, z]| Vec3::new(x, if x > 9.0 && (-19.0..-5.0).contains(&z) { 2.5 } else { 0.0 }, z)),
        );
        let colour = match kind {
            "watchman" => [0.95, 0.75, 0.25],
            "soldier" => [0.9, 0.3, 0.25],
            _ => [0.7, 0.35, 0.85],
        };
        commands.spawn((
            (Actor::new(Team(1)), Agent::new(kind), Character::default(), SaveId(id)),
            Transform::from_translation(beat[0]).looking_to(Vec3::Z, Vec3::Y),
            Orders { squad: kind, beat },
            figure(&mut paint, colour, kind != "hound"),
        ));
    }
}

pub fn give_orders(
    mut ai: ResMut<Fireteam>,
    newcomers: Query<(Entity, &ActorHandle, &Orders), Without<Health>>,
    mut commands: Commands,
) -> Result {
    for (entity, &ActorHandle(agent), orders) in &newcomers {
        ai.set_places("alarms", [ALARM])?;
        ai.set_squad(agent, Some(orders.squad))?;
        if orders.beat.len() > 1 {
            ai.set_patrol(agent, orders.beat.iter().copied())?;
        }
        commands.entity(entity).insert(Health::full(ai.number(agent, "health")?));
    }
    Ok(())
}
