//! The level, and who is in it.

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy_fireteam::fireteam::Team;
use bevy_fireteam::fireteam::nav::{AirspaceDef, BakeDef, Volume};
use bevy_fireteam::{Actor, ActorHandle, Agent, AiIntent, BakeSettings, Fireteam, Kinematic, LevelGeometry};

use crate::player::Player;

const ENEMY: Team = Team(1);

#[derive(Component)]
pub struct Turret;

#[derive(Component)]
pub struct Drone;

#[derive(Component)]
pub struct Patrol([[f32; 3]; 3]);

#[derive(Component, Clone)]
pub struct Barrel;

pub fn build(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let mut look = |mesh: Mesh, [red, green, blue]: [f32; 3]| {
        (Mesh3d(meshes.add(mesh)), MeshMaterial3d(materials.add(Color::srgb(red, green, blue))))
    };
    let solids = [
        ([0.0, -0.5, 0.0], [44.0, 1.0, 44.0]),
        ([-7.0, 1.25, 8.0], [9.0, 2.5, 0.6]),
        ([8.0, 1.25, 3.0], [0.6, 2.5, 8.0]),
        ([-3.0, 1.25, -1.0], [2.5, 2.5, 2.5]),
        ([3.0, 0.55, -4.0], [4.0, 1.1, 0.6]),
        ([-11.0, 1.25, -6.0], [0.6, 2.5, 7.0]),
    ];
    for (middle, size) in solids.map(|(middle, size)| (Vec3::from(middle), Vec3::from(size))) {
        let colour = if middle.y < 0.0 { [0.3, 0.34, 0.4] } else { [0.62, 0.6, 0.56] };
        commands.spawn((
            LevelGeometry::cuboid(size),
            Transform::from_translation(middle),
            look(Cuboid::from_size(size).into(), colour),
        ));
    }
    let air = AirspaceDef::new(Volume::new([-22.0, 0.0, -22.0], [22.0, 8.0, 22.0]), 1.0);
    commands.insert_resource(BakeSettings(BakeDef::default().airspace(air)));

    let (red, figure) = ([0.95, 0.35, 0.3], Mesh::from(Capsule3d::new(0.3, 1.2)).translated_by(Vec3::Y * 0.9));
    let barrel = (Barrel, look(Mesh::from(Cuboid::new(0.14, 0.14, 1.0)).translated_by(Vec3::NEG_Z * 0.5), [0.1; 3]));
    let enemy = |kind: &str, x, y, z| {
        (Actor::new(ENEMY), Agent::new(kind), Transform::from_xyz(x, y, z).looking_to(Vec3::Z, Vec3::Y))
    };
    commands.spawn((
        Player::default(),
        Actor::new(Team(0)).player(),
        Transform::from_xyz(-5.0, 0.0, 14.0),
        look(figure.clone(), [0.3, 0.65, 1.0]),
    ));
    commands
        .spawn((
            Turret,
            enemy("sentry", 1.0, 0.0, -7.0),
            look(Mesh::from(Cylinder::new(0.45, 1.8)).translated_by(Vec3::Y * 0.9), red),
        ))
        .with_child(barrel.clone());
    for x in [10.0, 12.0, 14.0] {
        let beat = Patrol([[x, 0.0, -12.0], [x, 0.0, 4.0], [x - 16.0, 0.0, -12.0]]);
        commands
            .spawn((enemy("guard", x, 0.0, -12.0), Kinematic, beat, look(figure.clone(), red)))
            .with_child(barrel.clone());
    }
    let beat = Patrol([[-14.0, 4.0, -12.0], [-14.0, 4.0, 4.0], [6.0, 4.0, -2.0]]);
    commands.spawn((
        Drone,
        enemy("wasp", -14.0, 4.0, -12.0),
        Kinematic,
        beat,
        look(Torus::new(0.2, 0.5).into(), [1.0, 0.75, 0.3]),
    ));

    commands.spawn((Camera3d::default(), Tonemapping::None));
    commands.spawn((
        DirectionalLight { illuminance: 3000.0, shadow_maps_enabled: true, ..default() },
        Transform::default().looking_to(Vec3::new(0.5, -0.8, -0.4), Vec3::Y),
    ));
}

pub fn give_orders(mut ai: ResMut<Fireteam>, newcomers: Query<(&ActorHandle, &Patrol), Added<ActorHandle>>) -> Result {
    Ok(newcomers.iter().try_for_each(|(handle, patrol)| ai.set_patrol(handle.0, patrol.0))?)
}

pub fn turn_barrels(mut barrels: Query<(&mut Transform, &ChildOf), With<Barrel>>, intents: Query<&AiIntent>) {
    for (mut barrel, mount) in &mut barrels {
        if let Ok(intent) = intents.get(mount.parent()) {
            *barrel = Transform::from_xyz(0.0, 1.6, 0.0).with_rotation(Quat::from_euler(
                EulerRot::YXZ,
                -intent.yaw.to_radians(),
                intent.pitch.to_radians(),
                0.0,
            ));
        }
    }
}
