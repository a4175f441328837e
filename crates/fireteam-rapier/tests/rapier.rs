//! fireteam with rapier's own queries and character controller.

use std::collections::VecDeque;
use std::path::PathBuf;

use fireteam::nav::{BakeDef, BodyDef, Goal, JumpDef, Navigation, PathStatus, Pathfinder, Traveller};
use fireteam::{
    ActorDef, ActorId, Ai, AiDef, Cast, EventKind, Gait, Host, ImportDef, Level, Library, Mesh, MoveDef, MoveResult,
    Team,
};
use fireteam_rapier::rapier3d::prelude::*;
use fireteam_rapier::{Casts, Character, level_mesh, user_data};

const ACCELERATION: f32 = 8.0;
const LATENCY: usize = 3;

fn solid(min: [f32; 3], max: [f32; 3]) -> ColliderBuilder {
    let half = (Vector::from(max) - Vector::from(min)) / 2.0;
    ColliderBuilder::cuboid(half.x, half.y, half.z).translation(Vector::from(min) + half)
}

fn world_of(colliders: impl IntoIterator<Item = ColliderBuilder>) -> PhysicsWorld {
    let mut world = PhysicsWorld::new();
    for collider in colliders {
        world.colliders.insert(collider);
    }
    world.step();
    world
}

fn mesh_of(world: &PhysicsWorld) -> Mesh {
    level_mesh(world.colliders.iter().map(|(_, collider)| collider)).unwrap()
}

/// A game whose bodies act three ticks late, and have no more than 8 m/s² of grip.
struct Game {
    ai: Ai,
    world: PhysicsWorld,
    runners: Vec<Runner>,
}

struct Runner {
    agent: ActorId,
    body: Character,
    asked: VecDeque<Vector>,
    velocity: Vector,
    result: Option<MoveResult>,
    /// The height at which it last rose or stood, and the furthest that it has come down from there at a stretch.
    stood_at: f32,
    longest_fall: f32,
}

impl Game {
    fn new(world: PhysicsWorld, def: &BakeDef) -> Self {
        let kdl = "agent sprinter { move acceleration=8 { can jump drop crouch } }";
        let mut ai = Ai::new(Library::builder().source("a.kdl", kdl).build().unwrap(), AiDef::default());
        ai.set_navigation(Navigation::bake(&mesh_of(&world), def).unwrap()).unwrap();
        Self { ai, world, runners: Vec::new() }
    }

    fn send(&mut self, from: [f32; 3], to: [f32; 3]) {
        let agent = self.ai.add_agent("sprinter", ActorDef::new(Team(0)).at(from)).unwrap();
        self.ai.move_to(agent, MoveDef::to(to).gait(Gait::Sprint)).unwrap();
        let body = Character::new(&self.ai, agent, &mut self.world).unwrap();
        let asked = [Vector::ZERO; LATENCY].into();
        let velocity = Vector::ZERO;
        self.runners.push(Runner { agent, body, asked, velocity, result: None, stood_at: from[1], longest_fall: 0.0 });
    }

    /// Plays until every move has ended, and checks that no intent changes faster than its body can.
    fn play(&mut self, seconds: f32) {
        let Self { ai, world, runners } = self;
        for _ in 0..(seconds * 60.0) as u32 {
            world.step();
            ai.step(&mut Casts(world.query_pipeline()));
            for runner in runners.iter_mut() {
                for event in ai.events().iter().filter(|event| event.actor == runner.agent) {
                    runner.body.handle(event);
                    if let EventKind::MoveEnded { result, .. } = event.kind {
                        runner.result = Some(result);
                    }
                }
            }
            runners.iter_mut().for_each(|runner| runner.drive(ai, world));
            if runners.iter().all(|runner| runner.result.is_some()) {
                return;
            }
        }
    }
}

impl Runner {
    fn drive(&mut self, ai: &mut Ai, world: &mut PhysicsWorld) {
        let intent = Vector::from(ai.velocity(self.agent).unwrap());
        let thrust = intent.distance(self.asked[LATENCY - 1]) * 60.0;
        assert!(thrust <= ACCELERATION * 1.001, "it asks for {thrust} m/s²");
        self.asked.push_back(intent);
        self.velocity = self.velocity.move_towards(self.asked.pop_front().unwrap(), ACCELERATION / 60.0);
        self.body.drive_at(self.velocity, ai, world).unwrap();

        let feet = Vector::from(ai.position(self.agent).unwrap());
        let filter = QueryFilter::new().exclude_collider(self.body.collider());
        let probe = Pose::from_translation(feet + Vector::Y * 0.2);
        if world.intersect_shape(probe, &Ball::new(0.4), filter).next().is_some() {
            self.stood_at = feet.y;
        } else if self.stood_at - feet.y > self.longest_fall {
            self.longest_fall = self.stood_at - feet.y;
        }
    }

    fn has_arrived(&self, ai: &Ai, goal: [f32; 3]) -> bool {
        self.result == Some(MoveResult::Arrived)
            && Vector::from(ai.position(self.agent).unwrap()).distance(goal.into()) < 0.7
    }
}

#[test]
fn casts_and_the_level_mesh_agree_on_every_kind_of_collider() {
    let hull = [[-1.0, 0.0, -1.0], [1.0, 0.0, -1.0], [0.0, 0.0, 1.0], [0.0, 1.5, 0.0]].map(Vector::from);
    let parts = vec![(Pose::from_translation(Vector::Y), SharedShape::cuboid(1.0, 0.5, 1.0))];
    let shapes = [
        ColliderBuilder::ball(1.0),
        ColliderBuilder::cuboid(1.0, 0.5, 2.0).rotation(Vector::new(0.3, 0.5, 0.0)),
        ColliderBuilder::round_cuboid(1.0, 0.5, 1.0, 0.2),
        ColliderBuilder::capsule_y(1.0, 0.7),
        ColliderBuilder::cylinder(1.0, 1.0),
        ColliderBuilder::round_cylinder(1.0, 1.0, 0.3),
        ColliderBuilder::cone(1.0, 1.0),
        ColliderBuilder::convex_hull(&hull).unwrap(),
        ColliderBuilder::compound(parts),
    ];
    let count = shapes.len();
    let placed =
        shapes.into_iter().zip(0u8..).map(|(shape, at)| shape.translation(Vector::new(f32::from(at) * 6.0, 2.0, 0.0)));
    let world = world_of(placed.chain([ColliderBuilder::new(SharedShape::halfspace(Vector::Y))]));
    let level = Level::new(&mesh_of(&world));
    for (at, radius) in (0..=count).flat_map(|at| [(at, 0.0), (at, 0.3)]) {
        let x = at as f32 * 6.0 + 0.1;
        let cast = Cast::sphere([x, 10.0, 0.1], [x, -10.0, 0.1], radius);
        let mut hits = [None];
        Casts(world.query_pipeline()).cast_batch(&[cast], &mut hits);
        let (theirs, ours) = (hits[0].unwrap(), level.cast(&cast).unwrap());
        assert!((theirs.fraction - ours.fraction).abs() * 20.0 < 0.08, "{at}: {theirs:?} {ours:?}");
        assert!(Vector::from(theirs.normal).dot(ours.normal.into()) > 0.9, "{at}: {theirs:?} {ours:?}");
    }
}

#[test]
fn a_cast_passes_sensors_other_layers_and_its_own_entities() {
    let wall = || solid([-1.0, -1.0, -0.1], [1.0, 1.0, 0.1]);
    let on_layer = |bits| InteractionGroups::all().with_memberships(Group::from_bits_retain(bits));
    let walls = [
        (wall(), true),
        (wall().sensor(true), false),
        (wall().collision_groups(on_layer(2)), false),
        (wall().user_data(user_data(0)), false),
        (wall().user_data(user_data(1)), true),
    ];
    for (at, (wall, stops)) in walls.into_iter().enumerate() {
        let mut cast = Cast::ray([0.0, 0.0, -2.0], [0.0, 0.0, 2.0]).on_layers(1);
        cast.ignore = [Some(0), None];
        let mut hits = [None];
        Casts(world_of([wall]).query_pipeline()).cast_batch(&[cast], &mut hits);
        assert_eq!(hits[0].is_some(), stops, "{at}");
    }
}

#[test]
fn a_sprinter_climbs_stairs_at_a_slant_ducks_jumps_a_gap_and_feels_round_a_crate() {
    let stairs =
        (0..5u8).map(f32::from).map(|step| solid([2.0 + 0.4 * step, 0.0, -8.0], [12.0, 0.3 * (step + 1.0), 8.0]));
    let rest = [
        solid([-12.0, -1.0, -8.0], [12.0, 0.0, 8.0]),
        solid([7.0, 2.9, -8.0], [8.0, 6.0, 8.0]),
        solid([13.5, 0.0, -8.0], [20.0, 1.5, 8.0]),
    ];
    let def = BakeDef::new([BodyDef::default().crouched(1.2).jumps(JumpDef::new(2.5, 1.0, 1.0))]);
    let mut game = Game::new(world_of(stairs.chain(rest)), &def);
    game.world.colliders.insert(solid([-5.0, 0.0, -7.0], [-4.0, 1.0, -5.0]));
    game.send([-8.0, 0.0, -7.0], [18.0, 1.5, 7.0]);
    game.play(25.0);
    assert!(
        game.runners[0].has_arrived(&game.ai, [18.0, 1.5, 7.0]),
        "{}",
        game.ai.explain(game.runners[0].agent).unwrap()
    );
}

#[test]
fn forty_get_by_a_player_who_stands_in_a_doorway() {
    let walls = [solid([-0.2, 0.0, 1.1], [0.2, 3.0, 12.0]), solid([-0.2, 0.0, -12.0], [0.2, 3.0, -1.1])];
    let mut game = Game::new(
        world_of(walls.into_iter().chain([solid([-16.0, -1.0, -12.0], [16.0, 0.0, 12.0])])),
        &BakeDef::default(),
    );
    game.ai.add_actor(ActorDef::new(Team(1)).player().entity(0).at([0.0, 0.0, 0.2])).unwrap();
    game.world
        .colliders
        .insert(ColliderBuilder::capsule_y(0.6, 0.3).translation(Vector::new(0.0, 0.9, 0.2)).user_data(user_data(0)));
    let place = |at: u8| (f32::from(at / 8) * 1.4, f32::from(at % 8) * 1.4 - 4.9);
    let goals = Vec::from_iter((0..40).map(place).map(|(row, z)| [14.0 - row, 0.0, z]));
    for (at, goal) in (0..40).zip(&goals) {
        game.send([-4.0 - place(at).0, 0.0, goal[2]], *goal);
    }
    game.play(60.0);
    let results = Vec::from_iter(game.runners.iter().map(|runner| runner.result));
    assert!(game.runners.iter().all(|runner| runner.result == Some(MoveResult::Arrived)), "{results:?}");
    assert!(game.runners.iter().all(|runner| game.ai.position(runner.agent).unwrap()[0] > 5.0));
}

/// The first `count` of a level's walks that are 8 m or longer, and that the default body has a path for.
fn trips(file: &str, data: &std::path::Path, navigation: &Navigation, count: usize) -> Vec<([f32; 3], [f32; 3], f32)> {
    let stem = PathBuf::from(file).file_stem().unwrap().to_str().unwrap().to_owned();
    let walks = std::fs::read_to_string(data.join(format!("queries/{stem}.walk.txt"))).unwrap();
    let mut pathfinder = Pathfinder::new();
    let trip = |line: &str| {
        let numbers = Vec::from_iter(line.split_whitespace().map(|number| number.parse::<f32>().unwrap()));
        let (from, to) = (*numbers.first_chunk::<3>()?, *numbers.last_chunk::<3>()?);
        let path = pathfinder.find(navigation, &Traveller::default(), from, &Goal::point(to)).unwrap();
        (path.status == PathStatus::Found && path.length >= 8.0).then_some((from, to, path.length))
    };
    walks.lines().filter(|line| !line.starts_with('#')).filter_map(trip).take(count).collect()
}

#[test]
#[ignore = "needs real levels: set FIRETEAM_DATA"]
fn sprinters_arrive_on_real_levels_and_none_falls() {
    let data = PathBuf::from(std::env::var_os("FIRETEAM_DATA").expect("FIRETEAM_DATA names the folder of real levels"));
    let levels: Vec<serde_json::Value> =
        serde_json::from_slice(&std::fs::read(data.join("levels.json")).unwrap()).unwrap();
    let levels = Vec::from_iter(
        levels.iter().filter(|level| level["use"].as_array().is_some_and(|uses| uses.contains(&"walk".into()))),
    );
    let each =
        std::env::var("FIRETEAM_TRIPS").map_or(180, |count| count.parse::<usize>().unwrap()).div_ceil(levels.len());
    let [mut made, mut arrived, mut fallen] = [0; 3];
    for level in levels {
        let file = level["file"].as_str().unwrap();
        let mesh =
            Mesh::load(data.join(file), ImportDef::default().scale(level["scale"].as_f64().unwrap_or(1.0) as f32))
                .unwrap();
        let vertices = Vec::from_iter(mesh.triangles().flatten().map(Vector::from));
        let indices = Vec::from_iter((0..vertices.len() as u32).step_by(3).map(|at| [at, at + 1, at + 2]));
        let mut game = Game::new(world_of([ColliderBuilder::trimesh(vertices, indices).unwrap()]), &BakeDef::default());
        for (from, to, length) in trips(file, &data, game.ai.navigation().unwrap(), each) {
            game.send([from[0], from[1] + 0.1, from[2]], to);
            game.play(length / 2.0 + 6.0);
            let runner = game.runners.pop().unwrap();
            let has_fallen = runner.longest_fall > 1.0;
            if !runner.has_arrived(&game.ai, to) || has_fallen {
                let end = game.ai.position(runner.agent).unwrap();
                println!(
                    "{file}: {from:?} to {to:?}: {:?} at {end:?}, after a fall of {} m",
                    runner.result, runner.longest_fall
                );
            }
            made += 1;
            arrived += usize::from(runner.has_arrived(&game.ai, to));
            fallen += usize::from(has_fallen);
            game.ai.remove(runner.agent).unwrap();
            game.world.remove_collider(runner.body.collider());
        }
    }
    println!("{arrived} of {made} trips arrive, and {fallen} fall");
    assert!(made >= 180 && arrived * 100 >= made * 99 && fallen == 0);
}

#[test]
fn a_dead_characters_capsule_blocks_nobody_until_it_is_revived() {
    let mut world = world_of([ColliderBuilder::cuboid(5.0, 0.5, 5.0).translation(Vector::new(0.0, -0.5, 0.0))]);
    let mut ai = Ai::new(Library::builder().presets().build().unwrap(), AiDef::default());
    let agent = ai.add_agent("walker", ActorDef::new(Team(0))).unwrap();
    let mut body = Character::new(&ai, agent, &mut world).unwrap();
    for is_alive in [false, true] {
        ai.set_alive(agent, is_alive).unwrap();
        body.drive(&mut ai, &mut world).unwrap();
        assert_eq!(world.colliders[body.collider()].is_enabled(), is_alive);
    }
}
