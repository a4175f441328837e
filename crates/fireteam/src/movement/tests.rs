//! Path following and avoidance, in small simulations of walkers that do exactly as they ask.

use glam::Vec2;

use super::plan::Planner;
use super::*;
use crate::base::attribute::{ANY, AttributeDef, Operand, Slot};
use crate::base::id::Owner;
use crate::base::math::{self, Flat, Vec3};
use crate::base::rng::Rng;
use crate::host::testing::TestWorld;
use crate::nav::test_map::{TestMap, at, flat, with_world_ground};
use crate::nav::{Moves, Navigation, Pathfinder};

const SPEED: f32 = 3.0;
const ACCELERATION: f32 = 20.0;
const TICK: f32 = 1.0 / 60.0;

struct Walkers {
    map: TestMap,
    navigation: Navigation,
    world: TestWorld,
    def: MoverDef,
    numbers: AttributeValues,
    /// By slot. `None` is a body that is no agent, and never moves.
    movers: Vec<Option<Mover>>,
    states: Vec<AvoidanceState>,
    pathfinder: Pathfinder,
}

impl Walkers {
    fn on(map: TestMap) -> Self {
        let attribute = |value| AttributeDef { name: "".into(), base: Operand::number(value), range: ANY };
        let def = MoverDef {
            speeds: [Slot(0); 5],
            acceleration: Slot(1),
            turn_rate: Slot(2),
            turn_radius: Slot(3),
            reverse: Slot(0),
            patience: 2.0,
            adjusts_from_walls: true,
            layers: u32::MAX,
            avoids: true,
            flies: false,
            moves: Moves::NONE,
            costs: Vec::new(),
        };
        Self {
            navigation: map.navigation(),
            map,
            world: TestWorld::default(),
            def,
            numbers: AttributeValues::new(&[SPEED, ACCELERATION, 540.0, 0.0].map(attribute)),
            movers: Vec::new(),
            states: Vec::new(),
            pathfinder: Pathfinder::default(),
        }
    }

    fn in_a_room() -> Self {
        Self::on(TestMap::new(&["............"; 12]))
    }

    fn add_body(&mut self, feet: Vec3) -> usize {
        self.movers.push(None);
        self.states.push(AvoidanceState::default());
        self.world.add(0, feet.into()).slot()
    }

    fn add_idle(&mut self, feet: Vec3) -> usize {
        let slot = self.add_body(feet);
        self.movers[slot] = Some(Mover::default());
        slot
    }

    fn add(&mut self, feet: Vec3, order: MoveDef) -> usize {
        let slot = self.add_idle(feet);
        let mover = self.movers[slot].as_mut().unwrap();
        self.world.view(slot, |view| mover.order(order, Owner::Game, view));
        slot
    }

    /// Runs one tick, and checks that no bodies overlap and that none has left the floor or gone too fast.
    fn step(&mut self) {
        let Self { map, navigation, world, def, numbers, movers, states, pathfinder } = self;
        world.tick = world.tick.plus(1);
        let shown = states.clone();
        let memory = Memory::default();
        with_world_ground(navigation, Moves::NONE, |ground| {
            for (slot, mover) in movers.iter_mut().enumerate() {
                let Some(mover) = mover else { continue };
                let walked = world.view(slot, |view| {
                    let places = view.world.places;
                    let corners = &mut Vec::new();
                    mover.find_path(
                        &mut Planner { ground, pathfinder, places, corners, max_speed: SPEED, nodes: 0 },
                        view,
                    );
                    let crowd = Crowd {
                        grid: view.world.grid.unwrap(),
                        avoidance_states: &shown,
                        flyer_states: &[],
                        deck: None,
                    };
                    Steering { def, numbers, memory: &memory, ground: Some(ground), crowd, device_states: &[] }
                        .walk(mover, view)
                });
                states[slot] = walked.avoidance;
            }
        });
        for (body, mover) in world.bodies.iter_mut().zip(movers) {
            let velocity = mover.as_ref().map_or(Vec2::ZERO, |mover| mover.velocity);
            assert!(velocity.length() < SPEED * 1.01, "{velocity} is too fast");
            body.position += at(velocity.x, velocity.y) * TICK;
            assert!(map.is_floor(flat(body.position)), "{} is off the floor", body.position);
        }
        for (slot, one) in world.bodies.iter().enumerate() {
            for other in &world.bodies[..slot] {
                let gap = one.position.distance(other.position) - one.shape.radius - other.shape.radius;
                assert!(gap > -0.005, "bodies at {} and {} overlap", one.position, other.position);
            }
        }
    }

    /// Steps until every move has ended, and returns the seconds that took.
    fn finish(&mut self) -> f32 {
        let start = self.world.tick;
        while self.movers.iter().flatten().any(|mover| mover.trip.is_some()) {
            self.step();
            assert!(self.world.tick.since(start) < 3600, "a move has gone on for a minute");
        }
        self.world.tick.since(start) as f32 * TICK
    }

    fn end(&self, slot: usize) -> MoveEnd {
        let (why, _) = self.movers[slot].as_ref().unwrap().last.unwrap();
        why
    }

    fn position(&self, slot: usize) -> Vec3 {
        self.world.bodies[slot].position
    }

    fn assert_all_arrive_within(&mut self, seconds: f32) {
        let taken = self.finish();
        for slot in 0..self.movers.len() {
            assert_eq!(self.end(slot), MoveEnd::Arrived, "walker {slot}, at {}", self.position(slot));
        }
        assert!(taken < seconds, "it took {taken} s");
    }
}

#[test]
fn a_walker_takes_little_longer_than_the_shortest_path_allows() {
    let mut rng = Rng::for_test();
    for _ in 0..12 {
        let map = TestMap::random(&mut rng, 12, 6);
        let from = map.random_point(&mut rng);
        let to = map.random_point(&mut rng);
        let shortest = map.shortest(from, to);
        let mut walkers = Walkers::on(map);
        walkers.add(from, MoveDef::to(to));
        let seconds = walkers.finish();
        let Some(shortest) = shortest else {
            assert_eq!(walkers.end(0), MoveEnd::Unreachable);
            continue;
        };
        assert_eq!(walkers.end(0), MoveEnd::Arrived, "from {from} to {to}");
        assert!(walkers.position(0).distance(to) < 0.12, "from {from} to {to}");
        assert!(seconds < 1.3 * shortest as f32 / SPEED + 0.7, "from {from} to {to} took {seconds} s");
    }
}

#[test]
fn a_walker_keeps_to_its_acceleration_and_brakes_only_if_it_is_asked_to() {
    let speed_on_arrival = |order: MoveDef| {
        let mut walkers = Walkers::in_a_room();
        walkers.add(at(1.0, 6.0), order);
        let mut before = Vec2::ZERO;
        loop {
            walkers.step();
            let mover = walkers.movers[0].as_ref().unwrap();
            if mover.trip.is_none() {
                return before.length();
            }
            assert!(mover.velocity.distance(before) < ACCELERATION * TICK * 1.01);
            before = mover.velocity;
        }
    };
    let order = MoveDef::to(at(9.0, 6.0));
    assert!(speed_on_arrival(order) < SPEED / 2.0);
    assert!(speed_on_arrival(order.without_braking()) > SPEED * 0.99);
}

#[test]
fn a_walker_stops_at_its_acceptance_radius() {
    let mut walkers = Walkers::in_a_room();
    walkers.add(at(1.0, 6.0), MoveDef::to(at(10.0, 6.0)).within(3.0));
    walkers.assert_all_arrive_within(3.0);
    assert!((walkers.position(0).x - 7.0).abs() < 0.1);
}

#[test]
fn a_walker_that_is_teleported_behind_a_wall_finds_a_new_path() {
    let mut walkers = Walkers::on(TestMap::new(&["........", "........", ".#######", "........", "........"]));
    walkers.add(at(1.0, 1.0), MoveDef::to(at(7.5, 1.0)));
    for _ in 0..30 {
        walkers.step();
    }
    walkers.world.bodies[0].position = at(7.0, 4.0);
    walkers.assert_all_arrive_within(7.0);
}

#[test]
fn a_walker_whose_body_is_held_is_stuck_when_its_patience_runs_out() {
    let mut walkers = Walkers::in_a_room();
    walkers.add(at(1.0, 6.0), MoveDef::to(at(10.0, 6.0)));
    while walkers.movers[0].as_ref().unwrap().trip.is_some() {
        walkers.step();
        walkers.world.bodies[0].position = at(1.0, 6.0);
    }
    assert_eq!(walkers.end(0), MoveEnd::Stuck);
    assert!((119..=123).contains(&walkers.world.tick.0));
}

#[test]
fn two_who_meet_head_on_pass_on_the_right() {
    let mut walkers = Walkers::in_a_room();
    walkers.add(at(2.0, 6.0), MoveDef::to(at(10.0, 6.0)));
    walkers.add(at(10.0, 6.0), MoveDef::to(at(2.0, 6.0)));
    while walkers.position(0).x < walkers.position(1).x {
        walkers.step();
        assert!(walkers.world.tick.0 < 120, "they have not passed");
    }
    assert!((walkers.position(0) - walkers.position(1)).flat().dot(Vec2::X.perp()) > 0.5);
    walkers.assert_all_arrive_within(2.5);
}

#[test]
fn walkers_on_a_circle_cross_to_the_far_side() {
    let mut walkers = Walkers::in_a_room();
    for index in 0..8 {
        let (sin, cos) = math::sin_cos(index as f32 * std::f32::consts::TAU / 8.0);
        let out = at(cos, sin) * 4.0;
        walkers.add(at(6.0, 6.0) + out, MoveDef::to(at(6.0, 6.0) - out));
    }
    walkers.assert_all_arrive_within(8.0);
}

#[test]
fn two_streams_get_through_one_door() {
    let room = ".....#.....";
    let mut walkers = Walkers::on(TestMap::new(&[room, room, room, "...........", room, room, room]));
    for z in [1.0, 2.5, 4.5, 6.0] {
        walkers.add(at(3.0, z), MoveDef::to(at(10.0, z)));
        walkers.add(at(8.0, z), MoveDef::to(at(1.0, z)));
    }
    walkers.assert_all_arrive_within(15.0);
}

#[test]
fn an_idle_agent_is_walked_round_where_there_is_room() {
    let mut walkers = Walkers::in_a_room();
    let walker = walkers.add(at(2.0, 6.0), MoveDef::to(at(10.0, 6.0)));
    let idle = walkers.add_idle(at(6.0, 6.0));
    walkers.finish();
    assert_eq!(walkers.end(walker), MoveEnd::Arrived);
    assert_eq!(walkers.position(idle), at(6.0, 6.0));
}

/// Two rooms, with a door at each end of the wall between them.
const TWO_DOORS: [&str; 6] = ["...........", ".....#.....", ".....#.....", ".....#.....", ".....#.....", "..........."];

#[test]
fn an_idle_agent_steps_out_of_a_doorway() {
    let mut walkers = Walkers::on(TestMap::new(&TWO_DOORS[..5]));
    let walker = walkers.add(at(2.0, 0.5), MoveDef::to(at(10.0, 0.5)));
    walkers.add_idle(at(5.5, 0.5));
    walkers.finish();
    assert_eq!(walkers.end(walker), MoveEnd::Arrived);
}

#[test]
fn a_body_that_blocks_a_door_is_planned_round_by_the_other_door() {
    let mut walkers = Walkers::on(TestMap::new(&TWO_DOORS));
    let walker = walkers.add(at(2.0, 0.5), MoveDef::to(at(10.0, 0.5)));
    walkers.add_body(at(5.5, 0.5));
    walkers.finish();
    assert_eq!(walkers.end(walker), MoveEnd::Arrived);
}

#[test]
fn walkers_with_one_goal_gather_round_it() {
    let mut walkers = Walkers::in_a_room();
    for z in [2.0, 4.0, 6.0, 8.0, 10.0] {
        walkers.add(at(1.0, z), MoveDef::to(at(8.0, 6.0)));
    }
    walkers.finish();
    for slot in 0..5 {
        assert!(matches!(walkers.end(slot), MoveEnd::Arrived | MoveEnd::Crowded));
        assert!(walkers.position(slot).distance(at(8.0, 6.0)) < 2.0);
    }
}
