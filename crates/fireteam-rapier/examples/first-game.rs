//! The program of the tutorial in `docs/first-game.md`.

use std::collections::BTreeMap;

use fireteam::nav::{BakeDef, Navigation};
use fireteam::trace::Trace;
use fireteam::{ActorDef, Ai, AiDef, EventKind, Library, Team};
use fireteam_rapier::rapier3d::prelude::*;
use fireteam_rapier::{Casts, Character, level_mesh, user_data};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = PhysicsWorld::new();
    world.colliders.insert(ColliderBuilder::cuboid(20.0, 0.5, 20.0).translation(Vector::new(0.0, -0.5, 0.0)));
    world.colliders.insert(ColliderBuilder::cuboid(4.0, 1.5, 0.5).translation(Vector::new(0.0, 1.5, 0.0)));

    let enemies = "agent grunt extends=trooper { tuning damage=5 }";
    let library = Library::builder().presets().source("enemies.kdl", enemies).build()?;
    let mut ai = Ai::new(library, AiDef::default());

    let mesh = level_mesh(world.colliders.iter().map(|(_, collider)| collider))?;
    ai.set_navigation(Navigation::bake(&mesh, &BakeDef::default())?)?;

    const PLAYER: u64 = 1;
    let mut feet = Vector::new(0.0, 0.0, -6.0);
    let player = ai.add_actor(ActorDef::new(Team(0)).player().entity(PLAYER).at(feet))?;
    let capsule = world.colliders.insert(ColliderBuilder::capsule_y(0.6, 0.3).user_data(user_data(PLAYER)));
    let mut health = 100.0;

    let mut bodies = BTreeMap::new();
    for x in [-2.0, 0.0, 2.0] {
        let grunt = ai.add_agent("grunt", ActorDef::new(Team(1)).at([x, 0.0, 10.0]))?;
        ai.set_squad(grunt, Some("red"))?;
        bodies.insert(grunt, Character::new(&ai, grunt, &mut world)?);
    }

    let mut trace = Trace::new("arena", ai.space(), ai.tick_rate());
    trace.set_level(&mesh);

    while health > 0.0 && ai.tick() < 60 * 60 {
        feet.x = (ai.tick() as f32 / 30.0).clamp(0.0, 10.0);
        world.colliders[capsule].set_translation(feet + Vector::Y * 0.9);
        world.step();
        ai.set_position(player, feet)?;

        ai.step(&mut Casts(world.query_pipeline()));
        trace.capture(&mut ai)?;

        for event in ai.events().to_vec() {
            let Some(body) = bodies.get_mut(&event.actor) else { continue };
            body.handle(&event);
            let EventKind::Fired(shot) = &event.kind else { continue };
            let ray = Ray::new(shot.origin.into(), shot.direction.into());
            let not_the_shooter = QueryFilter::new().exclude_collider(body.collider());
            let hit = world.query_pipeline().with_filter(not_the_shooter).cast_ray(&ray, shot.range, true);
            if hit.is_some_and(|(collider, _)| collider == capsule) {
                health -= shot.damage;
                ai.report_damage(player, event.actor)?;
                println!("tick {}: hit by {}, {health} left", ai.tick(), event.actor);
            }
        }

        for body in bodies.values_mut() {
            body.drive(&mut ai, &mut world)?;
        }
    }
    std::fs::write("arena.fttrace", trace.to_bytes())?;
    Ok(())
}
