//! Games that have navigation of their own, or that do not do as they are asked.

use fireteam::nav::{BakeDef, Goal, Navigation, Pathfinder, Traveller, Volume};
use fireteam::{ActorDef, Ai, AiDef, EventKind, Hit, Mesh, MoveResult};
use glam::Vec3;

use crate::game::{BLUE, RED, library, seed};
use crate::yard::{Yard, across, at, bake, doorway, wall};

/// The game answers each request after this many ticks, from a mesh that the AI never sees.
fn with_own_paths(delay: u64, seconds: u32, setup: impl FnOnce(&mut Yard)) -> Yard {
    let (own, mut pathfinder) = (bake(&[wall([-0.2, 0.2], [-5.0, 20.0])]), Pathfinder::new());
    let mut yard = Yard {
        ai: Ai::new(library("agent bare { move }"), AiDef::default().game_paths(true)),
        ..Yard::new("", own.clone())
    };
    let mut pending = Vec::new();
    setup(&mut yard);
    for _ in 0..seconds * 60 {
        yard.step_with(|from, to| {
            assert!(from.x * to.x > 0.0 || to.z < -5.0, "through the wall at {to}");
            to
        });
        let now = yard.ai.tick();
        pending.extend(yard.ai.events().iter().map(|event| (now + delay, event.clone())));
        for (_, event) in pending.extract_if(.., |(due, _)| *due <= now) {
            if let EventKind::PathRequested { request, from, to, .. } = event.kind {
                let path = pathfinder.find(&own, &Traveller::default(), from, &Goal::point(to)).unwrap();
                yard.ai.set_path(event.actor, request, path.points.iter().map(|point| point.position)).unwrap();
            }
        }
    }
    yard
}

#[test]
fn the_game_can_find_the_paths_soon_late_or_never() {
    for (delay, results) in [
        (0, [MoveResult::Arrived, MoveResult::NoPath]),
        (40, [MoveResult::Arrived, MoveResult::NoPath]),
        (9999, [MoveResult::TimedOut; 2]),
    ] {
        let yard = with_own_paths(delay, 9, |yard| {
            yard.walker(at(-5.0, 2.0), at(5.0, 2.0));
            yard.walker(at(-7.0, 4.0), at(500.0, 0.0));
        });
        assert_eq!([0, 1].map(|at| yard.results(yard.agents[at])[0]), results);
        assert_eq!(yard.position(yard.agents[0]).distance(at(5.0, 2.0)) < 0.2, delay < 99);
    }
}

#[test]
fn a_rifleman_closes_in_and_fires_on_the_games_paths() {
    let yard = with_own_paths(3, 8, |yard| {
        let agent = yard.add("rifleman", at(9.0, -9.0));
        yard.ai.set_facing(agent, Vec3::Z).unwrap();
        yard.ai.add_actor(ActorDef::new(BLUE).at(at(9.0, 12.0))).unwrap();
    });
    assert!(yard.events.iter().any(|(_, kind)| matches!(kind, EventKind::Fired(_))));
}

#[test]
fn the_games_polygons_give_the_same_ways_and_take_obstacles() {
    let (own, walker, mut polygons) = (bake(&doorway(1.0, 0.4)), Traveller::default(), Mesh::new());
    for (mut corners, at) in own.polygons(&walker).unwrap().zip(0..) {
        if at % 2 == 0 {
            corners.reverse();
        }
        polygons.add_polygon(&corners, Mesh::DEFAULT_LAYER).unwrap();
    }
    let mut handed = Navigation::bake(&polygons, &BakeDef::default().navmesh()).unwrap();
    assert!((across(&handed, &walker).length - across(&own, &walker).length).abs() < 0.2);
    handed.add_obstacle(Volume::new([-0.2, 0.0, -0.25], [0.2, 2.0, 0.25])).unwrap();
    handed.update(usize::MAX);
    handed.validate().unwrap();
    assert!(across(&handed, &walker).points.is_empty());
}

#[test]
fn the_others_carry_on_whatever_the_game_does_to_some() {
    let mut yard = Yard::new("", bake(&[]));
    let [ignored, thrown, honest] = [-6.0, 0.0, 6.0].map(|z| yard.walker(at(-8.0, z), at(8.0, z)));
    let gun = yard.ai.add_agent("turret", ActorDef::new(RED).at(at(0.0, 30.0))).unwrap();
    let (mut dice, mut target, mut events) = (fastrand::Rng::with_seed(seed()), None, Vec::new());
    for tick in 0..900 {
        let ai = &mut yard.ai;
        let prey = *target.get_or_insert_with(|| ai.add_actor(ActorDef::new(BLUE).at(at(0.0, 22.0))).unwrap());
        for (field, refusal) in [
            ("position", ai.set_position(honest, [f32::NAN, 0.0, 0.0])),
            ("velocity", ai.set_velocity(prey, [f32::INFINITY; 3])),
            ("facing", ai.set_facing(gun, [f32::NAN; 3])),
            ("height", ai.set_size(thrown, 0.3, f32::NAN)),
        ] {
            assert!(refusal.unwrap_err().to_string().starts_with(&format!("invalid {field}")));
        }
        for agent in [thrown, honest] {
            let walked =
                Vec3::from(ai.position(agent).unwrap()) + Vec3::from(ai.intent(agent).unwrap().velocity) / 60.0;
            let is_thrown = agent == thrown && tick % 50 == 0 && tick < 400;
            ai.set_position(
                agent,
                if is_thrown { at(dice.f32() * 16.0 - 8.0, dice.f32() * 4.0 - 2.0) } else { walked },
            )
            .unwrap();
        }
        ai.step(&mut |_: &_| (dice.u8(..10) == 0).then(|| Hit::new(f32::NAN, [f32::NAN; 3])));
        events.extend(ai.events().iter().map(|event| (event.actor, event.kind.clone())));
        if ai.events().iter().any(|event| matches!(event.kind, EventKind::Fired(_))) {
            ai.remove(target.take().unwrap()).unwrap();
        }
    }
    yard.events = events;
    assert!(yard.results(ignored).contains(&MoveResult::Stuck) && yard.results(honest) == [MoveResult::Arrived]);
    assert!(Vec3::from(yard.ai.position(thrown).unwrap()).distance(at(8.0, 0.0)) < 0.2);
    assert!(
        yard.events.iter().filter(|(_, kind)| matches!(kind, EventKind::AbilityEnded { cancelled: true, .. })).count()
            > 5
    );
}

#[test]
fn on_the_games_paths_an_order_on_every_tick_still_moves_it_and_a_teleport_asks_again() {
    let mut ai = Ai::new(library("agent bare { move }"), AiDef::default().game_paths(true));
    let (agent, mut position, mut starts) = (ai.add_agent("bare", ActorDef::new(RED)).unwrap(), Vec3::ZERO, Vec::new());
    for tick in 0..240 {
        position += if tick == 60 { Vec3::NEG_X * 5.0 } else { Vec3::from(ai.intent(agent).unwrap().velocity) / 60.0 };
        ai.set_position(agent, position).unwrap();
        ai.move_to(agent, fireteam::MoveDef::to(at(6.0, 0.0))).unwrap();
        ai.step(&mut fireteam::Level::default());
        for event in ai.events().to_vec() {
            if let EventKind::PathRequested { request, from, to, .. } = event.kind {
                ai.set_path(agent, request, [from, to]).unwrap();
                starts.push(from[0]);
            }
        }
    }
    assert!(position.distance(at(6.0, 0.0)) < 0.2 && starts[1] < -1.0, "{position} {starts:?}");
}
