//! What the player is told: the goal, what enemies say, and how near each is to noticing.

use avian3d::prelude::{SpatialQuery, SpatialQueryFilter};
use bevy::prelude::*;
use bevy_fireteam::fireteam::EventKind;
use bevy_fireteam::{Actor, ActorHandle, Agent, AiEvent, AiIntent, Fireteam, Inspect};

use crate::enemies::Orders;
use crate::fight::Health;
use crate::keep::Gem;
use crate::player::Player;
use crate::saves::Notice;

const KEYS: &str = "WASD move    Shift sneak    Left click shoot    Right click throw a stone\nF5 save    F9 load    R start again    G show their minds";
/// How many seconds an enemy's words stay up.
const SPEECH: f32 = 2.5;

#[derive(Component)]
pub struct Status;

#[derive(Component)]
pub struct Words {
    speaker: Entity,
    age: f32,
}

pub fn spawn(mut commands: Commands) {
    commands.init_resource::<Notice>();
    let placed = |top, bottom| Node { position_type: PositionType::Absolute, left: px(14), top, bottom, ..default() };
    commands.spawn((
        Status,
        Text::default(),
        TextFont::from_font_size(19.0),
        TextShadow::default(),
        placed(px(10), auto()),
    ));
    commands.spawn((Text::new(KEYS), TextFont::from_font_size(14.0), placed(auto(), px(10))));
}

pub fn show_status(
    player: Single<(&Player, &Health)>,
    notice: Res<Notice>,
    mut text: Single<&mut Text, With<Status>>,
    mut gem: Single<&mut Visibility, With<Gem>>,
) {
    let (player, health) = *player;
    let goal = match player {
        _ if health.left <= 0.0 => "You are dead. F9 loads, and R starts again.",
        Player { has_won: true, .. } => "You got away with it. R starts again.",
        Player { has_gem: true, .. } => "Take the gem back to the green pad.",
        _ => "Steal the gem from the far end of the keep. Dark patches hide you.",
    };
    text.0 = format!("{goal}\nHealth {:.0}\n{}", health.left.max(0.0).ceil(), notice.0);
    **gem = if player.has_gem { Visibility::Hidden } else { Visibility::Inherited };
}

/// A game would play a recording of each line.
pub fn show_words(
    mut events: MessageReader<AiEvent>,
    mut said: Query<(Entity, &mut Words, &mut Node)>,
    (bodies, camera): (Query<&Transform>, Single<(&Camera, &GlobalTransform)>),
    time: Res<Time>,
    mut commands: Commands,
) -> Result {
    for event in events.read() {
        if let EventKind::Cue { kind, name, .. } = &event.kind
            && kind.as_str() == "bark"
        {
            said.iter_mut()
                .filter(|(_, words, _)| words.speaker == event.entity)
                .for_each(|(_, mut words, _)| words.age = SPEECH);
            let node = Node { position_type: PositionType::Absolute, left: px(-500), ..default() };
            let text = (Text::new(format!("{}!", name.replace('-', " "))), TextFont::from_font_size(15.0));
            commands.spawn((Words { speaker: event.entity, age: 0.0 }, text, node));
        }
    }
    for (entity, mut words, mut node) in &mut said {
        words.age += time.delta_secs();
        let head = bodies.get(words.speaker)?.translation + Vec3::Y * 4.2;
        match camera.0.world_to_viewport(camera.1, head) {
            Ok(point) if words.age < SPEECH => (node.left, node.top) = (px(point.x - 35.0), px(point.y)),
            _ => commands.entity(entity).despawn(),
        }
    }
    Ok(())
}

pub fn draw_minds(
    ai: Res<Fireteam>,
    enemies: Query<(&Transform, &ActorHandle, &AiIntent, &Health, &Orders)>,
    player: Single<&ActorHandle, With<Player>>,
    (physics, actors): (SpatialQuery, Query<(), With<Actor>>),
    mut gizmos: Gizmos,
) -> Result {
    for (body, &ActorHandle(agent), intent, health, orders) in
        enemies.iter().filter(|(.., health, _)| health.left > 0.0)
    {
        let (feet, awareness) = (body.translation, ai.awareness(agent, player.0)?);
        let colour = match ai.states(agent)?.next() {
            Some("combat") => Color::srgb(1.0, 0.25, 0.2),
            Some("suspicious" | "search") => Color::srgb(1.0, 0.8, 0.2),
            _ => Color::WHITE,
        };
        let mut bar = |height: f32, share: f32, colour| {
            gizmos.ray(feet + Vec3::new(-0.6, height, 0.0), Vec3::X * 1.2 * share, colour)
        };
        bar(2.7, awareness, colour);
        if health.left < health.full {
            bar(2.4, health.left / health.full, Color::srgb(0.3, 0.9, 0.4));
        }
        // A blow can be dodged while this shows.
        if ai.states(agent)?.any(|state| state == "attacking") {
            gizmos.circle(Isometry3d::new(feet + Vec3::Y * 0.1, Quat::from_rotation_x(1.57)), 0.7, colour);
        }
        if orders.squad == "watchman" {
            // The near part of its cone, in which it notices quickly, as far as the walls let it see.
            let (gaze, half_angle) =
                (Vec3::from(intent.aim).with_y(0.0), ai.number(agent, "sight.half-angle")?.to_radians());
            let edge = (-8..=8).filter_map(|at| {
                let way = Dir3::new(Quat::from_rotation_y(half_angle * at as f32 / 8.0) * gaze).ok()?;
                let hit = physics.cast_ray_predicate(
                    feet + Vec3::Y * 1.6,
                    way,
                    7.0,
                    true,
                    &SpatialQueryFilter::DEFAULT,
                    &|other| !actors.contains(other),
                );
                Some(feet + way * hit.map_or(7.0, |hit| hit.distance))
            });
            gizmos.linestrip(
                [feet].into_iter().chain(edge).chain([feet]).map(|point| point + Vec3::Y * 0.05),
                colour.with_alpha(0.35),
            );
        }
    }
    Ok(())
}

pub fn toggle_inspection(
    keys: Res<ButtonInput<KeyCode>>,
    agents: Query<(Entity, Has<Inspect>), With<Agent>>,
    mut commands: Commands,
) {
    for (agent, is_inspected) in agents.iter().filter(|_| keys.just_pressed(KeyCode::KeyG)) {
        if is_inspected {
            commands.entity(agent).remove::<Inspect>();
        } else {
            commands.entity(agent).insert(Inspect);
        }
    }
}
