//! What a game does to its agents: teleports, animations, pools, tuning, growing, and moving them between worlds.

use fireteam::nav::{AirspaceDef, BakeDef, BodyDef, DoorDef, Navigation, PathStatus, Pathfinder, Volume};
use fireteam::{ActorDef, ActorId, Ai, AiDef, Claim, EventKind, Level, Lod, MoveDef, MoveResult, Question, Value};
use glam::Vec3;

use crate::game::{BLUE, Game, RED, library};
use crate::yard::{Yard, at, bake, doorway, wall, yard};

const VETERAN: &str = "tags Veteran; action salute
    effect rage { multiply move.run 2 }
    query nearby { grid radius=3; distance best=0 worst=5 }
    agent me {
        tuning pace=3
        move run=$pace; sight; ability pistol magazine=9
        blackboard { number mood; position post; actor friend }
        brain { salute }
    }";

#[test]
fn a_short_teleport_implies_no_velocity_and_a_move_goes_on_from_there() {
    let mut game = Game::new("agent me { sight rate=60 }");
    let enemy = game.enemy([0.0, 0.0, -8.0]);
    game.run(30);
    game.ai.set_position(enemy, [1.0, 0.0, -8.0]).unwrap();
    game.run(1);
    assert!(game.contacts()[0].velocity[0] > 50.0);
    game.ai.teleport(enemy, [2.0, 0.0, -8.0]).unwrap();
    game.ai.set_position(enemy, [2.0, 0.0, -8.0]).unwrap();
    game.run(1);
    assert_eq!(game.contacts()[0].velocity, [0.0; 3]);
    game.ai.set_position(enemy, [2.05, 0.0, -8.0]).unwrap();
    game.run(1);
    assert!((game.contacts()[0].velocity[0] - 3.0).abs() < 0.01);

    // A metre is too short to be noticed as a teleport, and this one is through a wall.
    let mut yard = Yard::new("", bake(&[wall([-8.0, 8.0], [0.4, 0.5])]));
    let runner = yard.send(at(-6.0, 0.0), at(6.0, 0.0));
    for _ in 0..8 {
        yard.run(0.3);
        yard.ai.teleport(runner, at(-5.0, 0.9)).unwrap();
        assert_eq!(yard.ai.velocity(runner).unwrap(), [0.0; 3]);
    }
    assert_eq!(yard.finish(runner, 10.0), MoveResult::Arrived);
    assert!(yard.position(runner).distance(at(6.0, 0.0)) < 0.2);
}

#[test]
fn a_held_agent_is_never_stuck_is_walked_round_and_goes_on_from_where_it_is_left() {
    let mut yard = Yard::new("", bake(&[]));
    let actor = yard.send(at(-3.0, 0.0), at(9.0, 0.0));
    yard.run(1.0);
    yard.ai.hold_movement(actor, true).unwrap();
    let facing = yard.ai.intent(actor).unwrap().facing;
    let place = yard.position(actor);
    let passer = yard.send(place.with_z(-8.0), place.with_z(8.0));
    yard.run(30.0);
    assert!(yard.results(actor).is_empty() && yard.position(actor) == place);
    assert!(yard.results(passer) == [MoveResult::Arrived] && yard.closest > 0.59);
    assert!(yard.ai.explain(actor).unwrap().to_string().contains("the game is moving its body"));

    // The animation ends at a run, and the agent takes that up.
    for _ in 0..60 {
        yard.ai.step(&mut yard.level);
        yard.ai.set_position(actor, yard.position(actor) + Vec3::Z * 0.05).unwrap();
    }
    assert_eq!(yard.ai.intent(actor).unwrap().facing, facing);
    yard.ai.hold_movement(actor, false).unwrap();
    yard.run(1.0 / 60.0);
    assert!(yard.ai.velocity(actor).unwrap()[2] > 2.5);
    assert_eq!(yard.finish(actor, 5.0), MoveResult::Arrived);
}

/// An agent that has been through a lot, and an enemy that has seen it.
fn veteran() -> (Game, ActorId) {
    let mut game = Game::with(library(VETERAN), ActorDef::new(RED).entity(1));
    game.ai.set_navigation(bake(&[])).unwrap();
    let watcher = ActorDef::new(BLUE).entity(2).at([0.0, 0.0, -8.0]).facing([0.0, 0.0, 1.0]);
    let watcher = game.ai.add_agent("me", watcher).unwrap();
    let Game { ai, me, .. } = &mut game;
    ai.add_tag(*me, "Veteran").unwrap();
    ai.apply_effect_for(*me, "rage", 1.0, 3.0).unwrap();
    ai.set_number(*me, "pace", 2.0).unwrap();
    ai.set_key(*me, "mood", 7.0).unwrap();
    ai.set_key(*me, "post", [1.0, 0.0, 1.0]).unwrap();
    ai.set_key(*me, "friend", watcher).unwrap();
    ai.set_squad(*me, Some("alpha")).unwrap();
    ai.set_patrol(*me, [[0.0; 3], [3.0, 0.0, 0.0]]).unwrap();
    ai.move_to(*me, MoveDef::to([9.0, 0.0, 0.0])).unwrap();
    ai.ask(*me, Question::new("nearby").claim(9.0)).unwrap();
    game.run(60);
    assert_eq!((game.contacts().len(), game.ai.contacts(watcher).unwrap().count()), (1, 1));
    (game, watcher)
}

#[test]
fn a_reset_agent_is_as_new_and_all_that_it_had_begun_ends() {
    let (mut game, watcher) = veteran();
    let me = game.me;
    let spot = game.ai.spot(me).unwrap().unwrap();
    let started = game
        .log
        .iter()
        .find_map(|(_, kind)| if let EventKind::ActionStarted(action) = kind { Some(action.id()) } else { None });
    game.ai.set_paused(me, true).unwrap();
    assert!(game.ai.reset(me, ActorDef::new(RED).entity(2)).unwrap_err().to_string().contains("already belongs"));
    game.ai.reset(me, ActorDef::new(RED).entity(3).at([0.0, 0.0, -11.0])).unwrap();
    game.set("mood", 1.0);

    assert_eq!(game.run(1), "ActionAborted Released MoveEnded start:salute");
    assert!(game.log.iter().any(|(_, kind)| *kind == EventKind::Released(Claim::Spot(spot))));
    assert!(!game.ai.finish_action(started.unwrap(), true).unwrap());
    assert_eq!((game.ai.actor_of(1), game.ai.actor_of(3)), (None, Some(me)));
    assert_eq!((game.number("move.run"), game.ai.key(me, "mood").unwrap()), (3.0, Value::Number(1.0)));
    assert!(!game.ai.has_tag(me, "Veteran").unwrap() && game.ai.patrol(me).unwrap().count() == 0);
    game.run(30);
    assert!(game.contacts().is_empty() && game.ai.contacts(watcher).unwrap().count() == 0);
}

#[test]
fn a_number_is_set_on_one_agent_under_its_effects_and_outlasts_a_reload() {
    let (mut game, watcher) = veteran();
    assert_eq!((game.number("move.run"), game.ai.number(watcher, "move.run").unwrap()), (4.0, 3.0));
    game.ai.reload(library(&VETERAN.replace("pace=3", "extra=1 pace=5"))).unwrap();
    game.run(180);
    assert_eq!(game.number("move.run"), 2.0);
    game.ai.set_number(game.me, "pace", None).unwrap();
    assert_eq!(game.number("move.run"), 5.0);
    for (name, value, message) in [("pase", 1.0, "pace"), ("move.run", -1.0, "value"), ("pace", f32::NAN, "value")] {
        assert!(game.ai.set_number(game.me, name, value).unwrap_err().to_string().contains(message));
    }
}

#[test]
fn one_who_grows_takes_a_larger_mesh_and_shoots_from_higher_up() {
    let def = BakeDef::new([BodyDef::default(), BodyDef::new("giant", 0.9, 3.6)]);
    let navigation = Navigation::bake(&yard(&doorway(1.2, 0.4)), &def).unwrap();
    let mut yard = Yard::new("", navigation);
    let agent = yard.add("rifleman", at(-6.0, 0.0));
    assert!(yard.ai.can_reach(agent, at(6.0, 0.0)).unwrap());
    yard.ai.resize(agent, 0.9, 3.6).unwrap();
    yard.run(0.1);
    assert!(!yard.ai.can_reach(agent, at(6.0, 0.0)).unwrap());
    assert!((yard.ai.intent(agent).unwrap().muzzle[1] - 3.2).abs() < 0.01);
    assert!(yard.ai.resize(agent, -1.0, 1.0).is_err());
}

#[test]
fn a_save_loads_under_other_entity_ids() {
    let (mut game, watcher) = veteran();
    let save = game.ai.save().unwrap();
    let before = game.ai.state_hash();
    let error = game.ai.load_mapped("slot", &save, |_| Some(5)).unwrap_err().to_string();
    assert!(error.contains("slot") && error.contains("1 and 2") && game.ai.state_hash() == before, "{error}");

    game.ai.load_mapped("", &save, |old| Some(3 - old)).unwrap();
    assert_eq!((game.ai.actor_of(2), game.ai.actor_of(1)), (Some(game.me), Some(watcher)));
    game.ai.load_mapped("", &save, |old| (old == 1).then_some(70)).unwrap();
    game.ai.stop(game.me).unwrap();
    game.run(1);
    assert_eq!((game.ai.events()[0].entity, game.ai.entity(watcher).unwrap()), (Some(70), None));
}

fn other_world() -> Ai {
    let mut ai = Ai::new(library(&format!("agent aardvark; {VETERAN}")), AiDef::default());
    ai.set_navigation(bake(&[])).unwrap();
    ai.add_actor(ActorDef::new(BLUE).at([9.0, 0.0, 9.0])).unwrap();
    ai
}

/// Checks that an exported [`veteran`] comes into a younger world whole.
fn assert_imports(bytes: &[u8]) {
    let mut ai = other_world();
    let watcher = ai.add_actor(ActorDef::new(BLUE).entity(2).at([0.0, 0.0, -8.0])).unwrap();
    let me = ai.import_agent("guard", bytes).unwrap();
    ai.validate().unwrap();
    assert!(ai.import_agent("guard", bytes).unwrap_err().to_string().contains("1 already belongs"));
    assert_eq!((ai.actor_of(1), ai.key(me, "friend").unwrap()), (Some(me), Value::Actor(Some(watcher))));
    assert_eq!(Vec::from_iter(ai.contacts(me).unwrap().map(|contact| contact.actor)), [watcher]);
    assert!(ai.has_tag(me, "Veteran").unwrap() && ai.patrol(me).unwrap().count() == 2);

    ai.step(&mut Level::default());
    assert_eq!(ai.intent(me).unwrap().destination, Some([9.0, 0.0, 0.0]));
    // Its rage had two of its three seconds left.
    for (ticks, speed) in [(110, 4.0), (20, 2.0)] {
        (0..ticks).for_each(|_| ai.step(&mut Level::default()));
        assert_eq!(ai.number(me, "move.run").unwrap(), speed);
    }
    let save = ai.save().unwrap();
    ai.load("", &save).unwrap();
}

#[test]
fn an_exported_agent_goes_on_in_another_ai() {
    let (game, _) = veteran();
    assert_imports(&game.ai.export_agent(game.me).unwrap());
}

#[test]
fn an_agent_file_of_version_1_opens() {
    assert_imports(include_bytes!("../samples/v1.ftagent"));
}

#[test]
fn an_agent_that_goes_to_another_level_keeps_what_it_is_and_forgets_where_it_was() {
    let (game, _) = veteran();
    let bytes = game.ai.export_agent(game.me).unwrap();
    let mut ai = other_world();
    let me = ai.import_agent_at("", &bytes, ActorDef::new(RED).entity(8).at([5.0, 0.0, 5.0])).unwrap();
    ai.step(&mut Level::default());
    assert_eq!((ai.position(me).unwrap(), ai.actor_of(8)), ([5.0, 0.0, 5.0], Some(me)));
    assert_eq!(
        ["mood", "post", "friend"].map(|key| ai.key(me, key).unwrap()),
        [Value::Number(7.0), Value::Position(None), Value::Actor(None)]
    );
    assert!(ai.has_tag(me, "Veteran").unwrap() && ai.patrol(me).unwrap().count() == 0);
    assert_eq!((ai.intent(me).unwrap().destination, ai.number(me, "move.run").unwrap()), (None, 4.0));

    let mut stranger = Ai::new(library(""), AiDef::default());
    let mut slower = Ai::new(library(VETERAN), AiDef::default().tick_rate(30));
    for (ai, bytes, message) in
        [(&mut stranger, &bytes[..], "`me`"), (&mut slower, &bytes, "60 ticks"), (&mut ai, &bytes[..40], "damaged")]
    {
        let before = ai.state_hash();
        let error = ai.import_agent("guard.ftagent", bytes).unwrap_err().to_string();
        assert!(error.contains("guard.ftagent") && error.contains(message) && ai.state_hash() == before, "{error}");
    }
}

#[test]
fn the_ai_answers_for_its_own_obstacles_and_doors() {
    let air = AirspaceDef::new(Volume::new([-12.0, 0.0, -12.0], [12.0, 3.0, 12.0]), 0.5);
    let mut navigation = Navigation::bake(&yard(&doorway(2.0, 0.4)), &BakeDef::default().airspace(air)).unwrap();
    navigation.add_obstacle(Volume::new([-0.1, 0.0, -1.0], [0.1, 3.0, 1.0])).unwrap();
    let door = navigation.add_door(&DoorDef::new([-1.0, 0.0, 0.0], [1.0, 0.0, 0.0])).unwrap();
    navigation.update(usize::MAX);
    let mut yard = Yard::new("", navigation);
    let (walker, drone) = (yard.add("legs", at(-6.0, 0.0)), yard.add("drone", Vec3::new(-6.0, 1.5, 0.0)));
    let (ai, beyond) = (&mut yard.ai, Vec3::new(6.0, 1.5, 0.0));
    let mut pathfinder = Pathfinder::new();
    assert!(ai.can_reach(walker, at(6.0, 0.0)).unwrap() && !ai.can_reach(drone, beyond).unwrap());
    ai.set_door(door, true).unwrap();
    assert!((ai.find_path(&mut pathfinder, drone, beyond).unwrap().length - 12.0).abs() < 0.1);
    assert!(ai.can_go_straight(drone, beyond).unwrap());

    assert!(ai.can_go_straight(walker, at(-2.0, 0.0)).unwrap());
    ai.navigation_mut().unwrap().add_obstacle(Volume::new([-4.5, 0.0, -2.0], [-3.5, 2.0, 2.0])).unwrap();
    ai.navigation_mut().unwrap().update(usize::MAX);
    assert!(!ai.can_go_straight(walker, at(-2.0, 0.0)).unwrap());
    assert!(ai.find_path(&mut pathfinder, walker, at(-2.0, 0.0)).unwrap().length > 6.0);
    assert!(ai.nearest_floor(walker, at(-4.4, 0.0)).unwrap().unwrap()[0] < -4.7);
    ai.navigation_mut().unwrap().set_device_enabled(door, false).unwrap();
    assert_eq!(ai.find_path(&mut pathfinder, walker, at(6.0, 0.0)).unwrap().status, PathStatus::Unreachable);
    assert!(ai.can_reach(walker, [f32::NAN; 3]).is_err());
}

#[test]
fn distant_agents_are_apart_whenever_they_come_back() {
    let mut yard = Yard::new("", bake(&doorway(2.0, 0.4)));
    for n in 0..24u8 {
        let walker = yard.walker(at(-10.0 + f32::from(n / 12), f32::from(n % 12) - 6.0), at(6.0, 0.0));
        yard.ai.set_lod(walker, Lod::Distant).unwrap();
    }
    let overlaps = |yard: &Yard| {
        let places = Vec::from_iter(yard.agents.iter().map(|agent| yard.position(*agent)));
        (0..24).map(|at| places[..at].iter().filter(|other| other.distance(places[at]) < 0.45).count()).sum::<usize>()
    };
    let counts = Vec::from_iter((0..150).map(|_| {
        yard.run(0.1);
        overlaps(&yard)
    }));
    assert!(counts.iter().all(|count| *count <= 2), "{counts:?}");
    yard.run(20.0);
    yard.closest = f32::INFINITY;
    yard.run(2.0);
    assert!(
        yard.closest > 0.59 && yard.agents.iter().all(|agent| yard.position(*agent).distance(at(6.0, 0.0)) < 4.5),
        "{}",
        yard.closest
    );
    let places = |yard: &Yard| Vec::from_iter(yard.agents.iter().map(|agent| yard.position(*agent)));
    let before = places(&yard);
    yard.run(5.0);
    let moved = Vec::from_iter(places(&yard).iter().zip(before).map(|(now, then)| now.distance(then)));
    assert!(moved.iter().all(|moved| *moved < 0.1), "{moved:?}");
}
