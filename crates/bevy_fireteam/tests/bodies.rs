//! Bodies that the plugin moves, over links, doors and lifts, and through saves. Each test runs for each kind of body.

use bevy_app::{App, FixedUpdate};
use bevy_ecs::prelude::*;
use bevy_fireteam::fireteam::nav::LinkKind;
use bevy_fireteam::fireteam::{EventKind, Library, Team};
use bevy_fireteam::*;
use bevy_math::Vec3;
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::Transform;

const CLIMBER: &str = "agent climber extends=walker { move { can jump drop ladder crouch } }";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Kinematic,
    #[cfg(feature = "avian3d")]
    Avian,
}

const KINDS: &[Kind] = &[
    Kind::Kinematic,
    #[cfg(feature = "avian3d")]
    Kind::Avian,
];

/// Each update is one tick.
struct Game {
    app: App,
    kind: Kind,
}

impl Game {
    fn new(kind: Kind) -> Self {
        let mut app = App::new();
        app.add_plugins((
            TimePlugin,
            FireteamPlugin::default().library(Library::builder().presets().source("test.kdl", CLIMBER)),
        ));
        #[cfg(feature = "avian3d")]
        if kind == Kind::Avian {
            app.add_plugins((bevy_app::TaskPoolPlugin::default(), bevy_transform::TransformPlugin));
            app.add_plugins((avian3d::prelude::PhysicsPlugins::default(), avian::FireteamAvianPlugin));
        }
        app.insert_resource(Time::<Fixed>::from_hz(60.0)).insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
        app.init_resource::<BakeSettings>()
            .add_systems(FixedUpdate, work_devices.before(FireteamSystems::Sync))
            .finish();
        app.update();
        Self { app, kind }
    }

    fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.app.world_mut().spawn(bundle).id()
    }

    fn block(&mut self, min: [f32; 3], max: [f32; 3]) -> Entity {
        let (place, size) =
            (Transform::from_translation(Vec3::from(min).midpoint(max.into())), Vec3::from(max) - Vec3::from(min));
        match self.kind {
            Kind::Kinematic => self.spawn((LevelGeometry::cuboid(size), place)),
            #[cfg(feature = "avian3d")]
            Kind::Avian => {
                use avian3d::prelude::{Collider, RigidBody};
                self.spawn((RigidBody::Static, Collider::cuboid(1.0, 1.0, 1.0), place.with_scale(size)))
            }
        }
    }

    /// A floor to the west, and one that is 3 m higher to the east.
    fn storeys(&mut self) {
        self.block([-9.0, -1.0, -4.0], [-1.0, 0.0, 4.0]);
        self.block([1.0, 2.0, -4.0], [9.0, 3.0, 4.0]);
    }

    fn agent(&mut self, definition: &str, id: u32, feet: [f32; 3]) -> Entity {
        let agent = (Actor::new(Team(1)), Agent::new(definition), SaveId(id), Transform::from_translation(feet.into()));
        match self.kind {
            Kind::Kinematic => self.spawn((agent, Kinematic)),
            #[cfg(feature = "avian3d")]
            Kind::Avian => self.spawn((agent, avian::Character::default())),
        }
    }

    fn ai(&mut self) -> Mut<'_, Fireteam> {
        self.app.world_mut().resource_mut()
    }

    fn tick(&mut self) -> Vec<AiEvent> {
        self.app.update();
        let errors = Vec::from_iter(self.app.world_mut().resource_mut::<Messages<AiError>>().drain());
        assert!(errors.is_empty(), "{errors:?}");
        self.app.world_mut().resource_mut::<Messages<AiEvent>>().drain().collect()
    }

    fn feet(&self, entity: Entity) -> Vec3 {
        self.app.world().get::<Transform>(entity).unwrap().translation
    }

    fn send(&mut self, entity: Entity, goal: [f32; 3]) {
        self.tick();
        let agent = self.ai().actor(entity).unwrap();
        self.ai().set_key(agent, "goal", goal).unwrap();
    }

    /// Runs until it is there, with no jump on the way, and gives the events.
    fn arrive(&mut self, entity: Entity, goal: [f32; 3]) -> Vec<EventKind> {
        let mut events = Vec::new();
        for _ in 0..3600 {
            let before = self.feet(entity);
            events.extend(self.tick().into_iter().map(|event| event.kind));
            assert!(self.feet(entity).distance(before) < 0.6, "{:?} jumps from {before}", self.kind);
            let left = self.feet(entity) - Vec3::from(goal);
            if left.with_y(left.y / 2.0).length() < 0.25 {
                return events;
            }
        }
        panic!("{:?} ends at {}, after {events:?}", self.kind, self.feet(entity));
    }
}

fn work_devices(mut doors: Query<&mut Door>, mut lifts: Query<(&Lift, &mut Transform)>) {
    doors.iter_mut().for_each(|mut door| door.is_open = door.is_called);
    for (lift, mut platform) in &mut lifts {
        platform.translation = platform.translation.move_towards(lift.called_to.unwrap_or(platform.translation), 0.03);
    }
}

#[test]
fn it_climbs_steps_and_crouches_under_a_beam() {
    for &kind in KINDS {
        let mut game = Game::new(kind);
        game.block([-9.0, -1.0, -2.0], [9.0, 0.0, 2.0]);
        game.block([-5.0, 1.4, -2.0], [-3.0, 4.0, 2.0]);
        for step in 1..5u8 {
            game.block([f32::from(step) * 0.5, 0.0, -2.0], [9.0, f32::from(step) * 0.25, 2.0]);
        }
        let climber = game.agent("climber", 1, [-8.0, 0.0, 0.0]);
        game.send(climber, [7.0, 1.0, 0.0]);
        let agent = game.ai().actor(climber).unwrap();
        game.arrive(climber, [-4.0, 0.0, 0.0]);
        assert!(game.ai().size(agent).unwrap().1 < 1.4);
        game.arrive(climber, [7.0, 1.0, 0.0]);
        assert_eq!(game.ai().size(agent).unwrap().1, 1.8);
    }
}

#[test]
fn it_calls_a_door_even_after_the_level_is_baked_again() {
    for &kind in KINDS {
        let mut game = Game::new(kind);
        game.block([-6.0, -1.0, -6.0], [6.0, 0.0, 6.0]);
        game.block([-0.2, 0.0, -6.0], [0.2, 3.0, -1.0]);
        game.block([-0.2, 0.0, 1.0], [0.2, 3.0, 6.0]);
        let door = game.spawn((Door::new(2.0, 3.0), Transform::default().looking_to(Vec3::X, Vec3::Y)));
        let walker = game.agent("walker", 1, [-4.0, 0.0, 3.0]);
        game.tick();
        game.app.insert_resource(BakeSettings::default());
        game.send(walker, [4.0, 0.0, 3.0]);
        assert!(
            game.arrive(walker, [4.0, 0.0, 3.0]).iter().any(|kind| matches!(kind, EventKind::DeviceArrived { .. }))
        );

        game.app.world_mut().despawn(door);
        (0..10).for_each(|_| _ = game.tick());
        game.send(walker, [-4.0, 0.0, 3.0]);
        assert!(
            !game.arrive(walker, [-4.0, 0.0, 3.0]).iter().any(|kind| matches!(kind, EventKind::DeviceCalled { .. }))
        );
    }
}

#[test]
fn it_rides_a_lift_up_and_down() {
    for &kind in KINDS {
        let mut game = Game::new(kind);
        game.storeys();
        let lift =
            Lift::new(1.0).stop(Vec3::ZERO, Vec3::new(-2.0, 0.0, 0.0)).stop(Vec3::Y * 3.0, Vec3::new(2.0, 3.0, 0.0));
        let _lift = game.spawn((lift, Transform::from_xyz(0.0, 3.0, 0.0)));
        #[cfg(feature = "avian3d")]
        if kind == Kind::Avian {
            use avian3d::prelude::{Collider, RigidBody};
            let platform = (Collider::cuboid(1.9, 0.2, 1.9), Transform::from_xyz(0.0, -0.1, 0.0));
            game.app.world_mut().entity_mut(_lift).insert(RigidBody::Kinematic).with_child(platform);
        }
        let walker = game.agent("walker", 1, [-6.0, 0.0, 0.0]);
        for goal in [[6.0, 3.0, 0.0], [-6.0, 0.0, 0.0]] {
            game.send(walker, goal);
            game.arrive(walker, goal);
        }
    }
}

#[test]
fn a_save_from_halfway_up_a_ladder_goes_on_in_another_run() {
    for &kind in KINDS {
        let start = |ids: [u32; 2], padding: usize| {
            let mut game = Game::new(kind);
            (0..padding).for_each(|_| _ = game.spawn(()));
            game.storeys();
            game.spawn((Link::new(LinkKind::Ladder, Vec3::new(1.6, 3.0, 0.0)), Transform::from_xyz(-1.6, 0.0, 0.0)));
            let agents = ids.map(|id| game.agent("climber", id, [-6.0, 0.0, id as f32]));
            game.tick();
            (game, agents)
        };
        let (mut first, [climber, dead]) = start([1, 2], 0);
        first.app.world_mut().get_mut::<Actor>(dead).unwrap().alive = false;
        first.send(climber, [6.0, 3.0, 0.0]);
        first.arrive(climber, [0.0, 1.5, 0.0]);
        first.tick();
        let save = first.ai().save().unwrap();

        let (mut second, [dead, climber]) = start([2, 1], 5);
        second.ai().resume("quick.save", &save).unwrap();
        second.tick();
        let agent = second.ai().actor(climber).unwrap();
        assert_eq!((second.ai().entity_of(agent), second.ai().save_id(agent)), (Some(climber), Some(SaveId(1))));
        assert!(second.feet(climber).y > 1.0 && !second.app.world().get::<Actor>(dead).unwrap().alive);
        let events = second.arrive(climber, [6.0, 3.0, 0.0]);
        assert!(!events.iter().any(|kind| matches!(kind, EventKind::LinkReached { .. })), "{events:?}");
    }
}

#[test]
fn an_id_that_two_share_is_reported_and_a_despawned_agents_last_events_name_it() {
    let mut game = Game::new(Kind::Kinematic);
    let [gun, twin] = [7, 7].map(|id| game.agent("turret", id, [0.0; 3]));
    game.app.update();
    let errors =
        Vec::from_iter(game.app.world_mut().resource_mut::<Messages<AiError>>().drain().map(|error| error.entity));
    game.tick();
    assert!(errors == [Some(twin)] && game.ai().actor(gun) != game.ai().actor(twin) && game.ai().actors().count() == 2);
    game.app.world_mut().despawn(twin);
    game.tick();
    game.app.world_mut().despawn(gun);
    assert!(game.tick().iter().any(|event| event.entity == gun && matches!(event.kind, EventKind::StateExited { .. })));
}

#[test]
fn one_that_is_spawned_again_with_the_same_id_starts_afresh() {
    let mut game = Game::new(Kind::Kinematic);
    let old = game.agent("walker", 1, [0.0; 3]);
    game.send(old, [5.0; 3]);
    let before = game.ai().actor(old).unwrap();
    game.app.world_mut().despawn(old);
    let new = game.agent("walker", 1, [0.0; 3]);
    assert!(game.tick().iter().all(|event| event.actor != before));
    assert!(game.ai().actor(new).unwrap() != before && game.ai().actors().count() == 1);
}

#[test]
fn doors_stay_the_worlds_through_a_load() {
    let mut game = Game::new(Kind::Kinematic);
    game.block([-9.0, -1.0, -1.0], [9.0, 0.0, 1.0]);
    let door = |x| (Door::new(2.0, 3.0), Transform::from_xyz(x, 0.0, 0.0).looking_to(Vec3::X, Vec3::Y));
    let (old, walker) = (game.spawn(door(-4.0)), game.agent("walker", 1, [-8.0, 0.0, 0.0]));
    game.spawn(door(0.0));
    game.tick();
    let save = game.ai().save().unwrap();
    game.app.world_mut().despawn(old);
    game.spawn(door(4.0));
    game.tick();
    game.ai().load("quick.save", &save).unwrap();
    (0..10).for_each(|_| _ = game.tick());
    game.send(walker, [8.0, 0.0, 0.0]);
    let opened = game
        .arrive(walker, [8.0, 0.0, 0.0])
        .iter()
        .filter(|kind| matches!(kind, EventKind::DeviceArrived { .. }))
        .count();
    assert_eq!((opened, game.ai().navigation().unwrap().obstacles().count()), (2, 2));
}

#[test]
fn a_load_is_noticed_though_it_has_the_same_tick() {
    let [mut saved, mut game] = [(); 2].map(|()| Game::new(Kind::Kinematic));
    game.spawn((Door::new(2.0, 3.0), Transform::default().looking_to(Vec3::X, Vec3::Y)));
    saved.spawn((Door::new(2.0, 3.0), Transform::default().looking_to(Vec3::X, Vec3::Y)));
    game.spawn((Door::new(2.0, 3.0), Transform::from_xyz(4.0, 0.0, 0.0).looking_to(Vec3::X, Vec3::Y)));
    for game in [&mut saved, &mut game] {
        game.block([-9.0, -1.0, -1.0], [9.0, 0.0, 1.0]);
        game.agent("walker", 1, [-8.0, 0.0, 0.0]);
        game.tick();
    }
    assert_eq!(saved.ai().tick(), game.ai().tick());
    game.ai().load("other.save", &saved.ai().save().unwrap()).unwrap();
    game.tick();
    assert_eq!(game.ai().navigation().unwrap().obstacles().count(), 2);
}

#[test]
fn a_rollback_into_a_jump_goes_on_as_it_did() {
    let mut game = Game::new(Kind::Kinematic);
    game.storeys();
    game.spawn((Link::new(LinkKind::Jump, Vec3::new(1.6, 3.0, 0.0)), Transform::from_xyz(-1.6, 0.0, 0.0)));
    let climber = game.agent("climber", 1, [-4.0, 0.0, 0.0]);
    game.send(climber, [6.0, 3.0, 0.0]);
    while game.feet(climber).y < 1.0 {
        game.tick();
    }
    let snapshot = game.ai().snapshot().unwrap();
    let (transform, state) = game.app.world().entity(climber).get_components::<(&Transform, &BodyState)>().unwrap();
    let kept = (*transform, state.clone());
    let hashes = [(); 2].map(|()| {
        (0..90).for_each(|_| _ = game.tick());
        let hash = game.ai().state_hash();
        game.ai().restore(&snapshot).unwrap();
        game.app.world_mut().entity_mut(climber).insert(kept.clone());
        hash
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[cfg(feature = "avian3d")]
#[test]
fn colliders_block_sight_from_the_first_tick_and_sensors_do_not() {
    use avian3d::prelude::{Collider, RigidBody, Sensor};
    let mut game = Game::new(Kind::Avian);
    game.block([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]);
    let wall = game.block([-4.0, 0.0, -4.0], [4.0, 4.0, -3.0]);
    let gun = game.spawn((Actor::new(Team(1)), Agent::new("turret"), RigidBody::Static));
    game.app.world_mut().entity_mut(gun).with_child(Collider::sphere(2.0));
    let player = game.spawn((Actor::new(Team(0)), avian::Character::default(), Transform::from_xyz(0.0, 2.0, -7.0)));
    game.app.world_mut().entity_mut(player).with_child((Collider::sphere(0.2), Transform::from_xyz(0.0, 1.0, 0.4)));
    let notices = |game: &mut Game| {
        (0..90).flat_map(|_| game.tick()).any(|event| matches!(event.kind, EventKind::Noticed { .. }))
    };
    assert!(!notices(&mut game) && game.feet(player).distance(Vec3::NEG_Z * 7.0) < 0.02);

    game.app.world_mut().get_mut::<avian::Character>(player).unwrap().velocity = Vec3::Z * 4.0;
    assert!(!notices(&mut game) && (game.feet(player).z + 4.3).abs() < 0.05);
    game.app.world_mut().get_mut::<avian::Character>(player).unwrap().velocity = Vec3::ZERO;
    game.app.world_mut().entity_mut(wall).insert(Sensor);
    assert!(notices(&mut game) && game.app.world().get::<LevelGeometry>(wall).is_none());
}

#[test]
#[ignore = "needs real levels: set FIRETEAM_DATA"]
fn it_walks_real_levels() {
    use bevy_fireteam::fireteam::nav::Traveller;
    use bevy_fireteam::fireteam::{ImportDef, Mesh};
    let data = std::path::PathBuf::from(std::env::var_os("FIRETEAM_DATA").unwrap());
    for (file, &kind) in ["dungeon.obj", "dive.glb", "nav_test.obj"]
        .into_iter()
        .flat_map(|file| KINDS.iter().map(move |kind| (file, kind)))
    {
        let (mut game, mesh) =
            (Game::new(kind), Mesh::load(data.join("levels").join(file), ImportDef::default()).unwrap());
        match kind {
            Kind::Kinematic => game.spawn(LevelGeometry(mesh)),
            #[cfg(feature = "avian3d")]
            Kind::Avian => {
                let corners = Vec::from_iter(mesh.triangles().flatten().map(Vec3::from));
                let triangles = (0..corners.len() as u32).step_by(3).map(|at| [at, at + 1, at + 2]).collect();
                game.spawn((
                    avian3d::prelude::RigidBody::Static,
                    avian3d::prelude::Collider::trimesh(corners, triangles),
                ))
            }
        };
        game.tick();
        let navigation = game.ai().navigation().unwrap().clone();
        let mut goal = navigation.report().bodies[0].islands[0].point;
        let walker = game.agent("walker", 1, goal);
        for seed in 0..12 {
            goal = navigation.random_point(&Traveller::default(), goal, 20.0, seed).unwrap().unwrap();
            game.send(walker, goal);
            game.arrive(walker, goal);
        }
    }
}
