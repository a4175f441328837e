//! The plugin, in an app with no window.

use std::time::Duration;

use bevy_app::{App, TaskPoolPlugin};
use bevy_asset::{AssetPlugin, AssetServer};
use bevy_ecs::prelude::*;
use bevy_fireteam::fireteam::{ActorDef, Ai, AiDef, EventKind, Hit, Level, Library, Team};
use bevy_fireteam::*;
use bevy_math::Vec3;
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::Transform;

/// Each update is one tick.
fn app_with(mut app: App, plugin: FireteamPlugin) -> App {
    app.add_plugins((TimePlugin, plugin)).insert_resource(Time::<Fixed>::from_hz(60.0));
    app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1)).finish();
    // Time starts with the first.
    app.update();
    app
}

fn app(kdl: &str) -> App {
    app_with(App::new(), FireteamPlugin::default().library(Library::builder().presets().source("test.kdl", kdl)))
}

fn spawn(app: &mut App, bundle: impl Bundle) -> Entity {
    app.world_mut().spawn(bundle).id()
}

fn duel(app: &mut App) -> [Entity; 2] {
    [
        spawn(app, (Actor::new(Team(1)), Agent::new("turret"))),
        spawn(app, (Actor::new(Team(0)), Transform::from_xyz(0.0, 0.0, -8.0))),
    ]
}

fn drain<M: Message>(app: &mut App) -> Vec<M> {
    app.world_mut().resource_mut::<Messages<M>>().drain().collect()
}

fn run(app: &mut App, ticks: u32) -> Vec<EventKind> {
    let tick = |_| {
        app.update();
        drain::<AiEvent>(app)
    };
    (0..ticks).flat_map(tick).map(|event| event.kind).collect()
}

fn shots(events: &[EventKind]) -> usize {
    events.iter().filter(|kind| matches!(kind, EventKind::Fired(_))).count()
}

#[test]
fn it_fires_the_same_shots_as_the_library_alone() {
    let (mut app, mut ai) = (app(""), Ai::new(Library::builder().presets().build().unwrap(), AiDef::default()));
    let [gun, hero] = duel(&mut app);
    ai.add_agent("turret", ActorDef::new(Team(1))).unwrap();
    let place = |tick: u16| Vec3::new(f32::from(tick) / 32.0 - 4.0, 0.0, -8.0);
    let (twin, mut count) = (ai.add_actor(ActorDef::new(Team(0)).at(place(0))).unwrap(), 0);
    for tick in 0..300 {
        app.world_mut().get_mut::<Transform>(hero).unwrap().translation = place(tick);
        ai.set_position(twin, place(tick)).unwrap();
        ai.step(&mut Level::default());
        let events = run(&mut app, 1);
        assert_eq!(events, Vec::from_iter(ai.events().iter().map(|event| event.kind.clone())));
        count += shots(&events);
    }
    assert!(count > 10 && app.world().get::<AiIntent>(gun).unwrap().aligned);
}

#[test]
fn geometry_blocks_sight_and_is_walked_round() {
    let mut app = app("");
    app.init_resource::<BakeSettings>();
    spawn(&mut app, (LevelGeometry::cuboid(Vec3::new(30.0, 1.0, 30.0)), Transform::from_xyz(0.0, -0.5, 0.0)));
    let wall = spawn(&mut app, (LevelGeometry::cuboid(Vec3::new(8.0, 6.0, 1.0)), Transform::from_xyz(0.0, 0.0, -4.0)));
    duel(&mut app);
    let walker =
        spawn(&mut app, (Actor::new(Team(1)), Agent::new("walker"), Kinematic, Transform::from_xyz(2.0, 0.0, 0.0)));
    run(&mut app, 1);
    let mut ai = app.world_mut().resource_mut::<Fireteam>();
    let actor = ai.actor(walker).unwrap();
    ai.set_key(actor, "goal", [2.0, 0.0, -7.0]).unwrap();
    assert_eq!(shots(&run(&mut app, 240)), 0);
    assert!(app.world().get::<Transform>(walker).unwrap().translation.distance(Vec3::new(2.0, 0.0, -7.0)) < 0.2);
    app.world_mut().despawn(wall);
    assert!(shots(&run(&mut app, 60)) > 0);
}

#[test]
fn a_wall_that_is_despawned_between_fixed_updates_is_gone() {
    let mut app = app("");
    let wall = spawn(&mut app, (LevelGeometry::cuboid(Vec3::new(8.0, 6.0, 1.0)), Transform::from_xyz(0.0, 0.0, -4.0)));
    duel(&mut app);
    // Ten frames to a tick.
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 600));
    assert_eq!(shots(&run(&mut app, 603)), 0);
    app.world_mut().despawn(wall);
    assert!(shots(&run(&mut app, 600)) > 0);
}

#[test]
fn the_navigation_goes_with_the_last_of_the_geometry() {
    let mut app = app("");
    app.init_resource::<BakeSettings>();
    let floor = spawn(&mut app, (LevelGeometry::cuboid(Vec3::new(6.0, 1.0, 6.0)), Transform::from_xyz(0.0, -0.5, 0.0)));
    let has_floor = |app: &mut App| {
        app.update();
        let navigation = app.world().resource::<Fireteam>().navigation().unwrap();
        navigation.nearest_point(&Default::default(), Vec3::ZERO).unwrap().is_some()
    };
    assert!(has_floor(&mut app));
    app.world_mut().despawn(floor);
    assert!(!has_floor(&mut app));
}

/// Runs until there is a straight way between two points, or until there is none.
fn wait_for_way(app: &mut App, [from, to]: [[f32; 3]; 2], is_open: bool) {
    for _ in 0..3000 {
        app.update();
        let navigation = app.world().resource::<Fireteam>().navigation().unwrap();
        if navigation.is_straight(&Default::default(), from, to).unwrap() == is_open {
            return;
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    panic!("the navigation did not follow the level");
}

#[test]
fn geometry_that_comes_and_goes_changes_its_own_chunk_and_a_load_does_not_undo_that() {
    let mut app = app("");
    app.init_resource::<BakeSettings>();
    let slab = |x: f32| (LevelGeometry::cuboid(Vec3::new(40.0, 1.0, 8.0)), Transform::from_xyz(x, -0.5, 0.0));
    let way = [[0.0; 3], [50.0, 0.0, 0.0]];
    spawn(&mut app, slab(0.0));
    run(&mut app, 1);
    let mut ai = app.world_mut().resource_mut::<Fireteam>();
    let first = ai.navigation().unwrap().chunks().next().unwrap().clone();
    ai.navigation_mut().unwrap().add_obstacle(fireteam::nav::Volume::new([0.0, 0.0, 2.0], [1.0, 2.0, 3.0])).unwrap();

    spawn(&mut app, slab(40.0));
    wait_for_way(&mut app, way, true);
    let wall = spawn(&mut app, (LevelGeometry::cuboid(Vec3::new(1.0, 6.0, 8.0)), Transform::from_xyz(45.0, 0.0, 0.0)));
    wait_for_way(&mut app, way, false);
    let save = app.world().resource::<Fireteam>().save().unwrap();
    app.world_mut().despawn(wall);
    wait_for_way(&mut app, way, true);
    app.world_mut().resource_mut::<Fireteam>().load("", &save).unwrap();
    wait_for_way(&mut app, way, true);

    let navigation = app.world().resource::<Fireteam>().navigation().unwrap();
    assert_eq!(navigation.obstacles().count(), 1);
    assert!(navigation.chunks().count() == 2 && navigation.chunks().any(|chunk| *chunk == first));
}

#[derive(Resource, Default)]
struct Notes(Vec<String>);

#[test]
fn the_games_physics_answers_the_casts() {
    let mut app = app("");
    let pair = duel(&mut app).map(Some);
    app.init_resource::<Notes>().set_ai_physics(move |InMut(batch): InMut<CastBatch>, smoke: Res<Notes>| {
        batch.answer(|_, ignored| (ignored != pair || smoke.0.is_empty()).then(|| Hit::new(0.5, Vec3::Z)));
    });
    assert_eq!(shots(&run(&mut app, 60)), 0);
    app.world_mut().resource_mut::<Notes>().0.push("cleared".into());
    assert!(shots(&run(&mut app, 60)) > 0);
}

#[test]
fn an_action_is_a_system_and_is_told_when_its_agent_is_despawned() {
    let mut app = app("action wave; agent host { brain { wave; cue speech done; wave } }");
    app.init_resource::<Notes>().add_ai_action("wave", |In(call): In<ActionCall>, mut notes: ResMut<Notes>| {
        notes.0.push(format!("{:?}", call.phase));
        if call.ticks == 2 { ActionStatus::Success } else { ActionStatus::Running }
    });
    let host = spawn(&mut app, (Actor::new(Team(0)), Agent::new("host")));
    (0..4).for_each(|_| app.update());
    app.world_mut().despawn(host);
    (0..4).for_each(|_| app.update());
    assert_eq!(app.world().resource::<Notes>().0, ["Start", "Update", "Update", "Start", "Abort"]);
    assert_eq!(app.world().resource::<Fireteam>().actors().count(), 0);
}

#[test]
fn a_bad_entity_is_reported_once_and_the_rest_carry_on() {
    let mut app = app("");
    duel(&mut app);
    spawn(&mut app, (Actor::new(Team(1)), Agent::new("turet")));
    spawn(&mut app, (Actor::new(Team(1)), Transform::from_xyz(f32::NAN, 0.0, 0.0)));
    let (mut errors, mut count) = (Vec::new(), 0);
    for _ in 0..60 {
        count += shots(&run(&mut app, 1));
        errors.extend(drain::<AiError>(&mut app).into_iter().map(|error| error.message));
    }
    assert!(
        count > 0 && errors.len() == 2 && errors[0].contains("did you mean `turret`") && errors[1].contains("position"),
        "{errors:?}"
    );
}

#[test]
fn a_file_is_reloaded_unless_it_is_broken() {
    let (folder, mut app) = (tempfile::tempdir().unwrap(), App::new());
    let write = |kdl: &str| std::fs::write(folder.path().join("guard.kdl"), kdl).unwrap();
    write("agent guard { brain { state calm { hold } } }");
    app.add_plugins((
        TaskPoolPlugin::default(),
        AssetPlugin { file_path: folder.path().display().to_string(), ..Default::default() },
    ));
    let mut app = app_with(app, FireteamPlugin::default().file("guard.kdl"));
    let guard = spawn(&mut app, (Actor::new(Team(0)), Agent::new("guard")));
    let state = |app: &App| {
        let ai = app.world().resource::<Fireteam>();
        ai.actor(guard).ok().and_then(|actor| ai.states(actor).unwrap().next()).unwrap_or("").to_owned()
    };
    let until = |app: &mut App, done: &dyn Fn(&mut App) -> bool| {
        assert!((0..5000).any(|_| {
            std::thread::sleep(Duration::from_millis(2));
            app.update();
            done(app)
        }));
    };
    until(&mut app, &|app| state(app) == "calm");
    write("agent guard { brain { hodl } }");
    app.world().resource::<AssetServer>().reload("guard.kdl");
    until(&mut app, &|app| drain::<AiError>(app).iter().any(|error| error.message.contains("guard.kdl:1")));
    assert_eq!(state(&app), "calm");
    write("agent guard { brain { state wary { hold } } }");
    app.world().resource::<AssetServer>().reload("guard.kdl");
    until(&mut app, &|app| state(app) == "wary");
}

#[test]
fn a_file_that_cannot_be_loaded_is_reported() {
    let folder = tempfile::tempdir().unwrap();
    let assets = AssetPlugin { file_path: folder.path().display().to_string(), ..Default::default() };
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), assets));
    let mut app = app_with(app, FireteamPlugin::default().file("missing.kdl"));
    let error = (0..5000).find_map(|_| {
        std::thread::sleep(Duration::from_millis(2));
        let error = drain::<AiError>(&mut app).pop();
        app.update();
        error
    });
    assert!(error.unwrap().message.starts_with("missing.kdl: cannot load the definitions"));
    assert!(!app.world().resource::<DefinitionFiles>().is_ready());
}

#[test]
fn the_ai_follows_the_world_through_a_rollback_a_clone_and_disabling() {
    let mut app = app("");
    let [gun, hero] = duel(&mut app);
    app.update();
    let snapshot = app.world().resource::<Fireteam>().snapshot().unwrap();
    let twin = app.world_mut().entity_mut(gun).clone_and_spawn();
    app.world_mut().despawn(hero);
    app.update();
    app.world_mut().resource_mut::<Fireteam>().restore(&snapshot).unwrap();
    app.world_mut().entity_mut(gun).insert(bevy_ecs::entity_disabling::Disabled);
    app.update();
    let ai = app.world().resource::<Fireteam>();
    assert_eq!(Vec::from_iter(ai.actors().map(|actor| ai.entity_of(actor))), [Some(twin)]);
    assert_eq!(app.world().get::<ActorHandle>(twin).unwrap().0, ai.actor(twin).unwrap());
}
