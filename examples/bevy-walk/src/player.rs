//! The keys, the camera and the menu.

use bevy::prelude::*;
use bevy_fireteam::fireteam::nav::Traveller;
use bevy_fireteam::fireteam::{Upgrade, Value};
use bevy_fireteam::{ActorHandle, Agent, Fireteam, Inspect};

use crate::yard::{Drone, Turret};

const SPEED: f32 = 5.5;
const DIGITS: [KeyCode; 4] = [KeyCode::Digit1, KeyCode::Digit2, KeyCode::Digit3, KeyCode::Digit4];

#[derive(Component, Default)]
pub struct Player {
    pub damage: f32,
}

pub fn walk(
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    ai: Res<Fireteam>,
    mut body: Single<&mut Transform, With<Player>>,
) {
    let ways = [
        (KeyCode::KeyW, Vec3::NEG_Z),
        (KeyCode::KeyA, Vec3::NEG_X),
        (KeyCode::KeyS, Vec3::Z),
        (KeyCode::KeyD, Vec3::X),
    ];
    let way: Vec3 = ways.into_iter().filter(|(key, _)| keys.pressed(*key)).map(|(_, way)| way).sum();
    let wanted = body.translation + way.normalize_or_zero() * SPEED * time.delta_secs();
    // There is no physics here, so the navigation keeps the player out of the walls.
    if let Some(Ok(Some(floor))) =
        ai.navigation().map(|navigation| navigation.nearest_point(&Traveller::default(), wanted))
    {
        body.translation = floor.into();
    }
}

pub fn follow(
    player: Single<&Transform, With<Player>>,
    mut camera: Single<&mut Transform, (With<Camera>, Without<Player>)>,
) {
    **camera = Transform::from_translation(player.translation + Vec3::new(0.0, 19.0, 14.0))
        .looking_at(player.translation + Vec3::NEG_Z * 5.0, Vec3::Y);
}

pub fn add_menu(mut commands: Commands) {
    commands.spawn((
        Text::default(),
        TextFont::from_font_size(15.0),
        Node { margin: UiRect::all(px(12)), ..default() },
    ));
}

pub fn use_menu(
    keys: Res<ButtonInput<KeyCode>>,
    mut ai: ResMut<Fireteam>,
    turret: Single<&ActorHandle, With<Turret>>,
    drone: Single<&ActorHandle, With<Drone>>,
    agents: Query<(Entity, Has<Inspect>), With<Agent>>,
    mut commands: Commands,
) -> Result {
    let chosen = ai.upgrades(turret.0)?.zip(DIGITS).find(|(_, key)| keys.just_pressed(*key));
    if let Some((upgrade, _)) = chosen {
        ai.apply_upgrade(turret.0, &upgrade.name)?;
    }
    if keys.just_pressed(KeyCode::KeyT) {
        let is_on = ai.key(drone.0, "spotting")? == Value::Bool(true);
        ai.set_key(drone.0, "spotting", !is_on)?;
    }
    for (agent, is_inspected) in agents.iter().filter(|_| keys.just_pressed(KeyCode::KeyG)) {
        if is_inspected {
            commands.entity(agent).remove::<Inspect>();
        } else {
            commands.entity(agent).insert(Inspect);
        }
    }
    Ok(())
}

pub fn show_menu(
    ai: Res<Fireteam>,
    player: Single<&Player>,
    turret: Single<&ActorHandle, With<Turret>>,
    drone: Single<&ActorHandle, With<Drone>>,
    mut text: Single<&mut Text>,
) -> Result {
    let offer = |(Upgrade { title, description, level, .. }, key): (Upgrade, u32)| {
        format!("{key}  {title} {level}: {description}\n")
    };
    let switch = if ai.key(drone.0, "spotting")? == Value::Bool(true) { "on" } else { "off" };
    text.0 = format!(
        "Damage taken: {:.0}\n\nWASD  walk\nG  show their minds\nT  the drone's targeting: {switch}\n\nUpgrade the turret\n{}",
        player.damage,
        String::from_iter(ai.upgrades(turret.0)?.zip(1..).map(offer)),
    );
    Ok(())
}
