//! The player, and the camera.

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy_fireteam::avian::Character;
use bevy_fireteam::fireteam::Team;
use bevy_fireteam::{Actor, ActorHandle, Fireteam, SaveId};

use crate::Paint;
use crate::fight::{Health, Shot, figure};
use crate::keep::{GEM, START, is_in_shadow};

const RUN: f32 = 5.5;
const SNEAK: f32 = 2.4;
/// The seconds between shots, stones and footsteps, and without a hit before health comes back.
const RELOAD: f32 = 0.22;
const STONE: f32 = 2.0;
const STRIDE: f32 = 0.35;
const RESPITE: f32 = 5.0;

#[derive(Component, Default)]
pub struct Player {
    pub has_gem: bool,
    pub has_won: bool,
    way: Vec3,
    aim: Vec3,
    sneaks: bool,
    fires: bool,
    throws: bool,
    /// The seconds since its last shot, stone and footstep.
    since: [f32; 3],
}

pub fn spawn(mut commands: Commands, mut paint: Paint) {
    commands.spawn((
        (Player::default(), Actor::new(Team(0)).player(), Character::default(), SaveId(0), Health::full(100.0)),
        Transform::from_translation(START),
        figure(&mut paint, [0.3, 0.65, 1.0], true),
    ));
    commands.spawn((Camera3d::default(), Tonemapping::None));
}

pub fn read_input(
    (keys, mouse): (Res<ButtonInput<KeyCode>>, Res<ButtonInput<MouseButton>>),
    (window, camera): (Single<&Window>, Single<(&Camera, &GlobalTransform)>),
    player: Single<(&mut Player, &Transform)>,
) {
    let (mut player, body) = player.into_inner();
    let ways = [
        (KeyCode::KeyW, Vec3::NEG_Z),
        (KeyCode::KeyA, Vec3::NEG_X),
        (KeyCode::KeyS, Vec3::Z),
        (KeyCode::KeyD, Vec3::X),
    ];
    player.way = ways.into_iter().filter(|(key, _)| keys.pressed(*key)).map(|(_, way)| way).sum();
    player.sneaks = keys.pressed(KeyCode::ShiftLeft);
    player.fires |= mouse.pressed(MouseButton::Left);
    player.throws |= mouse.just_pressed(MouseButton::Right);
    let ray = window.cursor_position().and_then(|cursor| camera.0.viewport_to_world(camera.1, cursor).ok());
    let chest = body.translation + Vec3::Y * 1.3;
    player.aim =
        ray.and_then(|ray| ray.plane_intersection_point(chest, InfinitePlane3d::new(Vec3::Y))).unwrap_or(player.aim);
}

type Hero<'a> = (Entity, &'a mut Player, &'a mut Character, &'a mut Transform, &'a mut Health, &'a ActorHandle);

pub fn act(
    mut ai: ResMut<Fireteam>,
    hero: Single<Hero>,
    enemies: Query<(&Transform, &Actor), Without<Player>>,
    time: Res<Time>,
    mut commands: Commands,
) -> Result {
    let (entity, mut player, mut character, mut body, mut health, &ActorHandle(handle)) = hero.into_inner();
    let (feet, fires, throws) =
        (body.translation, std::mem::take(&mut player.fires), std::mem::take(&mut player.throws));
    character.velocity = Vec3::ZERO;
    if health.left <= 0.0 || player.has_won {
        return Ok(());
    }
    character.velocity = player.way.normalize_or_zero() * if player.sneaks { SNEAK } else { RUN };
    body.look_to((player.aim - feet).with_y(0.0), Vec3::Y);
    player.since = player.since.map(|seconds| seconds + time.delta_secs());
    player.has_gem |= feet.distance(GEM) < 1.3;
    player.has_won = player.has_gem && feet.distance(START) < 1.3;
    if health.since_hit > RESPITE {
        health.left = (health.left + 8.0 * time.delta_secs()).min(health.full);
    }

    // What the guards have to go on: how large the player is, how well lit, and how loud.
    let height = if player.sneaks && !fires { 1.1 } else { 1.8 };
    ai.set_size(handle, 0.3, height)?;
    ai.set_visibility(handle, if is_in_shadow(feet) && player.since[0] > 1.0 { 0.25 } else { 1.0 })?;
    if player.way != Vec3::ZERO && !player.sneaks && player.since[2] > STRIDE {
        player.since[2] = 0.0;
        ai.report_noise(feet, 0.4, Some(handle))?;
    }

    let muzzle = feet + Vec3::Y * 1.45;
    if fires && player.since[0] > RELOAD {
        player.since[0] = 0.0;
        // The cursor is on a level plane, so the shot is tilted to meet anyone who is near it on the screen.
        let chests = enemies.iter().filter(|(_, actor)| actor.alive).map(|(body, _)| body.translation + Vec3::Y);
        let on_plane = |chest: &Vec3| chest.xz() - Vec2::Y * (chest.y - player.aim.y) * 0.55;
        let target =
            chests.into_iter().find(|chest| on_plane(chest).distance(player.aim.xz()) < 0.9).unwrap_or(player.aim);
        commands.spawn(Shot::bullet(entity, muzzle, (target - muzzle).normalize_or(Vec3::NEG_Z), 18.0, 25.0));
        ai.report_noise(muzzle, 1.2, Some(handle))?;
    }
    if throws && player.since[1] > STONE {
        player.since[1] = 0.0;
        commands.spawn(Shot::stone(entity, muzzle, player.aim.with_y(feet.y)));
    }
    Ok(())
}

pub fn follow(
    player: Single<&Transform, With<Player>>,
    mut camera: Single<&mut Transform, (With<Camera>, Without<Player>)>,
    time: Res<Time>,
) {
    let offset = Vec3::new(0.0, 27.0, 15.0);
    let wanted = player.translation + Vec3::NEG_Z * 2.0 + offset;
    camera.translation.smooth_nudge(&wanted, 8.0, time.delta_secs());
    camera.look_to(-offset, Vec3::Y);
}
