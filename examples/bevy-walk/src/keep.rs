//! The level: a yard, a hall with a gallery, and a den, with doors between them.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_fireteam::fireteam::nav::{BakeDef, BodyDef, JumpDef};
use bevy_fireteam::{Actor, BakeSettings, Door, Lift};

use crate::Paint;
use crate::player::Player;

pub const START: Vec3 = Vec3::new(-12.0, 0.0, 23.0);
pub const GEM: Vec3 = Vec3::new(0.0, 0.0, -37.0);
pub const ALARM: Vec3 = Vec3::new(3.0, 0.0, 3.5);
/// The middles of the patches of shadow, in which the player is hard to see.
const SHADOWS: [[f32; 2]; 6] = [[-12.5, 22.0], [-12.5, 12.0], [-4.0, 5.5], [12.0, 18.0], [-12.5, -4.0], [-12.5, -16.0]];
const SHADOW_RADIUS: f32 = 3.0;
const LIFT_STOPS: [Vec3; 2] = [Vec3::new(12.0, 0.05, -3.0), Vec3::new(12.0, 2.5, -3.0)];

/// Each is the X and the Z of its middle, and its size.
const BLOCKS: [[f32; 5]; 24] = [
    // The outer walls, and two across with a doorway each.
    [-16.5, -7.0, 1.0, 3.0, 68.0],
    [16.5, -7.0, 1.0, 5.0, 68.0],
    [0.0, -41.0, 34.0, 3.0, 1.0],
    [0.0, 26.5, 34.0, 1.2, 1.0],
    [-8.6, 2.0, 14.8, 2.6, 0.6],
    [8.6, 2.0, 14.8, 2.6, 0.6],
    [-12.6, -20.0, 6.8, 2.6, 0.6],
    [4.6, -20.0, 22.8, 4.0, 0.6],
    // The yard.
    [-8.0, 20.0, 0.6, 2.4, 8.0],
    [0.0, 13.0, 5.0, 2.4, 4.0],
    [-8.0, 8.5, 4.0, 1.2, 1.0],
    [8.0, 8.0, 2.0, 2.0, 2.0],
    [8.0, 19.0, 1.0, 1.2, 4.0],
    // The hall, and its gallery.
    [-3.0, -3.0, 3.5, 1.1, 0.8],
    [4.0, -6.0, 3.0, 1.1, 0.8],
    [-8.0, -8.0, 1.5, 2.6, 1.5],
    [-1.0, -10.0, 1.5, 2.6, 1.5],
    [-7.0, -14.0, 3.5, 1.1, 0.8],
    [3.0, -15.0, 3.0, 1.1, 0.8],
    [12.5, -12.0, 7.0, 2.5, 15.4],
    // The den.
    [-7.0, -27.0, 1.6, 2.6, 1.6],
    [6.0, -26.0, 1.6, 2.6, 1.6],
    [-5.0, -35.0, 1.6, 2.6, 1.6],
    [8.0, -34.0, 1.6, 2.6, 1.6],
];

#[derive(Component)]
pub struct Gem;

/// For how many more seconds a door stays open.
#[derive(Component, Default)]
pub struct Latch(f32);

pub fn is_in_shadow(feet: Vec3) -> bool {
    SHADOWS.iter().any(|middle| feet.xz().distance(Vec2::from(*middle)) < SHADOW_RADIUS)
}

fn solid(paint: &mut Paint, body: RigidBody, middle: Vec3, size: Vec3, colour: [f32; 3]) -> impl Bundle + use<> {
    let look = paint.look(Mesh::from(Cuboid::from_size(size)), colour);
    (body, Collider::cuboid(size.x, size.y, size.z), Transform::from_translation(middle), look)
}

pub fn build(mut commands: Commands, mut paint: Paint) {
    commands.insert_resource(BakeSettings(BakeDef::new([BodyDef::default().jumps(JumpDef::new(1.5, 1.2, 3.0))])));
    let floor = Vec3::new(34.0, 1.0, 68.0);
    commands.spawn(solid(&mut paint, RigidBody::Static, Vec3::new(0.0, -0.5, -7.0), floor, [0.33, 0.37, 0.42]));
    for [x, z, width, height, depth] in BLOCKS {
        let colour = if height < 2.1 { [0.62, 0.5, 0.34] } else { [0.6, 0.6, 0.58] };
        commands.spawn(solid(
            &mut paint,
            RigidBody::Static,
            Vec3::new(x, height / 2.0, z),
            Vec3::new(width, height, depth),
            colour,
        ));
    }
    for threshold in [Vec3::new(0.0, 0.0, 2.0), Vec3::new(-8.0, 0.0, -20.0)] {
        let leaf = solid(&mut paint, RigidBody::Kinematic, Vec3::Y * 1.2, Vec3::new(2.4, 2.4, 0.2), [0.25, 0.5, 0.55]);
        commands
            .spawn((
                Door::new(2.4, 2.4),
                Latch::default(),
                Transform::from_translation(threshold),
                Visibility::default(),
            ))
            .with_child(leaf);
    }
    let lift =
        Lift::new(1.2).stop(LIFT_STOPS[0], Vec3::new(9.5, 0.0, -3.0)).stop(LIFT_STOPS[1], Vec3::new(12.0, 2.5, -5.5));
    let top = Transform::from_xyz(0.0, -0.1, 0.0);
    commands
        .spawn((lift, RigidBody::Kinematic, Transform::from_translation(LIFT_STOPS[0]), Visibility::default()))
        .with_child((
            Collider::cuboid(2.4, 0.2, 2.4),
            top,
            paint.look(Mesh::from(Cuboid::new(2.4, 0.2, 2.4)), [0.25, 0.5, 0.55]),
        ));

    let mut mark = |at: Vec3, mesh: Mesh, colour| (Transform::from_translation(at), paint.look(mesh, colour));
    for [x, z] in SHADOWS {
        commands.spawn(mark(Vec3::new(x, 0.0, z), Cylinder::new(SHADOW_RADIUS, 0.02).into(), [0.12, 0.13, 0.19]));
    }
    commands.spawn(mark(START, Cylinder::new(1.0, 0.06).into(), [0.2, 0.7, 0.4]));
    commands.spawn(mark(ALARM + Vec3::new(0.0, 1.5, -1.1), Sphere::new(0.3).into(), [0.9, 0.15, 0.1]));
    commands.spawn((Gem, mark(GEM + Vec3::Y, Sphere::new(0.4).into(), [0.3, 1.0, 0.9])));
    commands.spawn((
        DirectionalLight { illuminance: 3000.0, shadow_maps_enabled: true, ..default() },
        Transform::default().looking_to(Vec3::new(0.4, -0.85, -0.35), Vec3::Y),
    ));
}

/// A door opens for an agent that calls it and for the player, and never shuts on anyone.
pub fn work_doors(
    mut doors: Query<(&mut Door, &mut Latch, &Transform, &Children)>,
    mut leaves: Query<&mut Transform, (Without<Door>, Without<Actor>)>,
    actors: Query<(&Transform, &Actor, Has<Player>)>,
    time: Res<Time>,
) -> Result {
    for (mut door, mut latch, frame, children) in &mut doors {
        let holds = |(body, actor, is_player): (&Transform, &Actor, bool)| {
            actor.alive && (is_player || door.is_open) && body.translation.distance(frame.translation) < 1.8
        };
        latch.0 = if door.is_called || actors.iter().any(holds) { 2.0 } else { latch.0 - time.delta_secs() };
        let mut leaf = leaves.get_mut(children[0])?;
        let speed = if latch.0 > 0.0 { 5.0 } else { -5.0 };
        leaf.translation.x = (leaf.translation.x + speed * time.delta_secs()).clamp(0.0, 2.4);
        (door.is_open, door.is_called) = (leaf.translation.x > 2.2, false);
    }
    Ok(())
}

/// The lift goes where it is called. A player who steps on is taken to the other stop, and one who is near has it come.
pub fn work_lift(
    lift: Single<(&mut Lift, &mut Transform), Without<Player>>,
    player: Single<&Transform, With<Player>>,
    time: Res<Time>,
    mut ride: Local<Option<Vec3>>,
) {
    let (mut lift, mut platform) = lift.into_inner();
    let [away, level] = [player.translation.xz().distance(platform.translation.xz()), player.translation.y];
    let is_aboard = away < if ride.is_some() { 1.6 } else { 0.9 };
    // While the player is aboard, no other call counts.
    *ride = is_aboard.then(|| ride.unwrap_or(LIFT_STOPS[usize::from(level < 1.0)]));
    let beckoned = (1.6..3.0).contains(&away).then_some(LIFT_STOPS[usize::from(level > 1.0)]);
    lift.called_to = ride.or(beckoned).or(lift.called_to);
    if let Some(stop) = lift.called_to {
        platform.translation = platform.translation.move_towards(stop, 1.5 * time.delta_secs());
    }
}
