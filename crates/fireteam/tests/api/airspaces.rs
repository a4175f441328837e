//! Air that changes, that is tilted, that serves several sizes, and that holds things which were not baked.

use fastrand::Rng;
use fireteam::nav::{AirspaceDef, BakeDef, Navigation, Path, PathStatus, Pathfinder, Traveller, Volume};
use fireteam::{Cast, Gait, Level, Mesh, MoveDef, MoveResult};
use glam::Vec3;

use crate::flight::{aviary, land_all, window};
use crate::game::seed;
use crate::yard::{Solid, Yard, wall, yard};

const WEST: Vec3 = Vec3::new(-8.0, 2.0, 0.0);
const EAST: Vec3 = Vec3::new(8.0, 2.0, 0.0);

fn fly(navigation: &Navigation, radius: f32, from: Vec3, to: Vec3) -> Path {
    Pathfinder::new().fly(navigation, &Traveller::default().flight_radius(radius), from, to).unwrap().clone()
}

#[test]
fn obstacles_in_any_order_leave_the_air_as_if_it_were_joined_afresh() {
    let level = yard(&window(2.0));
    let west = AirspaceDef::new(Volume::new([-12.0, 0.0, -11.0], [1.0, 6.0, 11.0]), 0.4);
    let east = AirspaceDef::new(Volume::new([0.0, 0.0, -11.0], [12.0, 6.0, 11.0]).turned(10.0), 0.6).tilted(5.0, -8.0);
    let baked =
        Navigation::bake(&level, &BakeDef::new([]).flight_radii([0.3, 0.6]).airspace(west).airspace(east)).unwrap();
    let mut navigation = baked.clone();
    let mut dice = Rng::with_seed(seed());
    let mut point = || Vec3::new(dice.f32() * 20.0 - 10.0, dice.f32() * 6.0, dice.f32() * 20.0 - 10.0);
    let mut obstacles = Vec::new();
    for round in 0..60 {
        // Every fifth is a slab, which may part the air.
        let half = if round % 5 == 0 { Vec3::new(0.3, 9.0, 20.0) } else { point().abs() / 5.0 };
        let middle = point();
        let shape = Volume::new(middle - half, middle + half).turned(point().x);
        match round % 4 {
            2 => navigation.move_obstacle(obstacles[round % obstacles.len()], shape).unwrap(),
            3 => navigation.remove_obstacle(obstacles.remove(round % obstacles.len())).unwrap(),
            _ => obstacles.push(navigation.add_obstacle(shape).unwrap()),
        }
        navigation.update(1);
        navigation.validate().unwrap();
        let fresh = Navigation::from_bytes("", &navigation.to_bytes(), &level).unwrap();
        assert!(navigation.rooms().eq(fresh.rooms()) && navigation.report() == fresh.report());
        for radius in [0.3, 0.3, 0.6] {
            let (from, to) = (point(), point());
            assert_eq!(fly(&navigation, radius, from, to), fly(&fresh, radius, from, to));
        }
    }
    obstacles.into_iter().for_each(|obstacle| navigation.remove_obstacle(obstacle).unwrap());
    navigation.update(1);
    assert!(navigation.rooms().eq(baked.rooms()));
    assert_eq!(fly(&navigation, 0.3, WEST, EAST), fly(&baked, 0.3, WEST, EAST));
}

#[test]
fn only_a_flyer_whose_path_crosses_a_change_looks_for_another() {
    let mut air = aviary("", &[], 60);
    for z in [-9.0, 9.0] {
        let flyer = air.add("wings", WEST.with_z(z));
        air.ai.move_to(flyer, MoveDef::to(EAST.with_z(z))).unwrap();
    }
    air.run(0.5);
    air.ai.navigation_mut().unwrap().add_obstacle(Volume::new([3.0, 0.0, 8.0], [4.0, 4.0, 10.0])).unwrap();
    let paths = (0..10).map(|_| {
        air.step_with(|_, to| to);
        air.ai.stats().paths
    });
    assert_eq!(paths.sum::<u32>(), 1);
    air.until(10.0, |air| air.agents.iter().all(|flyer| air.results(*flyer) == [MoveResult::Arrived]));
}

#[test]
fn one_bake_takes_a_small_flyer_through_a_window_and_a_large_one_over_the_wall() {
    let solids = window(1.4);
    let sky = AirspaceDef::new(Volume::new([-12.0, 0.0, -11.0], [12.0, 11.0, 11.0]), 0.4);
    let baked = Navigation::bake(&yard(&solids), &BakeDef::new([]).flight_radii([1.2, 0.4]).airspace(sky)).unwrap();
    let navigation = Navigation::from_bytes("", &baked.to_bytes(), &yard(&solids)).unwrap();
    let too_large = Pathfinder::new().fly(&navigation, &Traveller::default().flight_radius(1.3), WEST, EAST).map(drop);
    assert!(too_large.unwrap_err().to_string().contains("no flyer so large"));

    let kinds = "agent bat { body radius=0.3 height=0.6; move flies=#true }
        agent roc { body radius=0.9 height=1.8; move flies=#true }";
    let mut air = Yard { level: Level::new(&yard(&solids)), ..Yard::new(kinds, navigation) };
    for (kind, radius, heights) in [("bat", 0.3, 2.0..3.5), ("roc", 0.9, 7.9..9.5)] {
        let flyer = air.add(kind, WEST);
        air.ai.move_to(flyer, MoveDef::to(EAST)).unwrap();
        let mut highest = 0f32;
        air.until(20.0, |air| {
            let centre = air.position(flyer);
            highest = highest.max(centre.y);
            assert!(!air.level.blocks(&Cast::sphere(centre, centre, radius - 0.01)));
            !air.results(flyer).is_empty()
        });
        assert!(air.results(flyer) == [MoveResult::Arrived] && heights.contains(&highest), "{kind} at {highest}");
        air.ai.remove(air.agents.remove(0)).unwrap();
    }
}

#[test]
fn a_flyer_keeps_its_room_to_steer_though_it_would_just_fit_a_smaller_radius() {
    let sky = AirspaceDef::new(Volume::new([-12.0, 0.0, -11.0], [12.0, 6.0, 11.0]), 0.1);
    let def = BakeDef::new([]).flight_radii([0.4, 0.53]).airspace(sky);
    let kind = "agent owl { body radius=0.39 height=0.78; move flies=#true }";
    let mut air = Yard::new(kind, Navigation::bake(&yard(&window(1.0)), &def).unwrap());
    assert_eq!(fly(air.ai.navigation().unwrap(), 0.39, WEST, EAST).status, PathStatus::Found);
    let owl = air.add("owl", WEST);
    air.ai.move_to(owl, MoveDef::to(EAST)).unwrap();
    assert_eq!(air.finish(owl, 1.0), MoveResult::NoPath);
}

#[test]
fn an_airspace_lies_as_it_is_turned_pitched_and_rolled() {
    // It is 40 m long from back to front, 10 m wide and 2 m high.
    let plank = Volume::new([-5.0, -1.0, -20.0], [5.0, 1.0, 20.0]);
    let holds = |airspace: AirspaceDef, point: [f32; 3]| {
        let navigation = Navigation::bake(&Mesh::new(), &BakeDef::new([]).airspace(airspace)).unwrap();
        fly(&navigation, 0.0, Vec3::ZERO, point.into()).status == PathStatus::Found
    };
    let climbing = AirspaceDef::new(plank, 0.5).tilted(45.0, 0.0);
    assert!(holds(climbing, [0.0, 13.0, -13.0]) && !holds(climbing, [0.0, 0.0, -13.0]));
    let banked = AirspaceDef::new(plank, 0.5).tilted(0.0, 45.0);
    assert!(holds(banked, [3.4, -3.4, 0.0]) && !holds(banked, [3.4, 3.4, 0.0]));
    let eastwards = AirspaceDef::new(plank.turned(90.0), 0.5).tilted(45.0, 90.0);
    assert!(holds(eastwards, [16.0, 10.0, 0.0]) && !holds(eastwards, [13.0, 13.0, 4.5]));

    let solids = window(2.4);
    let askew = AirspaceDef::new(Volume::new([-16.0; 3], [16.0; 3]).turned(20.0), 0.5).tilted(35.0, 50.0);
    let path = fly(
        &Navigation::bake(&yard(&solids), &BakeDef::new([]).airspace(askew)).unwrap(),
        0.0,
        WEST.with_z(3.0),
        EAST.with_z(3.0),
    );
    let level = Level::new(&yard(&solids));
    assert!(path.status == PathStatus::Found && path.length < 18.0);
    assert!(path.points.windows(2).all(|leg| !level.blocks(&Cast::sphere(leg[0].position, leg[1].position, 0.39))));
    let error = Navigation::bake(&Mesh::new(), &BakeDef::new([]).airspace(climbing.tilted(f32::NAN, 0.0))).unwrap_err();
    assert!(error.to_string().contains("pitch"));
}

/// A pillar, a crate, a wide wall, and a wall that can only be flown over.
fn surprises() -> [Solid; 4] {
    [
        ([-0.3, 0.0, -0.3], [0.3, 9.0, 0.3]),
        ([-1.5, 0.0, -1.0], [1.5, 3.0, 2.0]),
        ([-0.1, 0.0, -5.0], [0.1, 9.0, 5.0]),
        wall([-0.1, 0.1], [-14.0, 14.0]),
    ]
}

#[test]
fn a_flyer_goes_round_what_only_the_games_physics_has() {
    for (solid, (gait, speed)) in
        surprises().into_iter().flat_map(|solid| [(solid, (Gait::Walk, 3.0)), (solid, (Gait::Run, 8.0))])
    {
        let mut air = Yard { level: Level::new(&yard(&[solid])), ..aviary("", &[], 60) };
        let flyer = air.add("wings", WEST);
        air.ai.move_to(flyer, MoveDef::to(EAST).gait(gait)).unwrap();
        let seconds = land_all(&mut air, 20.0, speed);
        assert!(seconds < 28.0 / speed + 1.5, "{seconds} s at {speed} round {solid:?}");
    }
}

#[test]
fn a_flyer_stops_short_of_what_it_cannot_get_round_and_says_so() {
    let mut air = Yard { level: Level::new(&yard(&[([-0.1, 0.0, -30.0], [0.1, 30.0, 30.0])])), ..aviary("", &[], 60) };
    let flyer = air.add("wings", WEST);
    air.ai.move_to(flyer, MoveDef::to(EAST).gait(Gait::Run)).unwrap();
    assert_eq!(air.finish(flyer, 8.0), MoveResult::Stuck);
    assert!((-5.0..-0.4).contains(&air.position(flyer).x));
}

#[test]
fn a_patrol_goes_round_a_crate_on_its_spline() {
    let mut air = Yard { level: Level::new(&yard(&[([-1.0, 0.0, 5.0], [1.0, 4.0, 7.5])])), ..aviary("", &[], 60) };
    let drone = air.add("drone", Vec3::new(-6.0, 2.0, 0.0));
    air.ai.set_patrol(drone, [[-6.0, 2.0, 0.0], [0.0, 2.0, 6.0], [6.0, 2.0, 0.0], [0.0, 2.0, -6.0]]).unwrap();
    for point in [[6.0, 2.0, 0.0], [-6.0, 2.0, 0.0], [6.0, 2.0, 0.0]] {
        air.until(10.0, |air| {
            let centre = air.position(drone);
            assert!(!air.level.blocks(&Cast::sphere(centre, centre, 0.29)), "{centre}");
            centre.distance(point.into()) < 1.0
        });
    }
}

#[test]
fn a_flyer_slides_round_a_wall_that_the_game_reports() {
    for solid in &surprises()[..3] {
        let physics = Level::new(&yard(&[*solid]));
        let mut air = aviary("", &[], 60);
        let flyer = air.add("wings", WEST);
        air.ai.move_to(flyer, MoveDef::to(EAST)).unwrap();
        while air.results(flyer).is_empty() {
            let normal = std::cell::Cell::new(None);
            air.step_with(|from, to| {
                let Some(hit) = physics.cast(&Cast::sphere(from, to, 0.3)) else { return to };
                normal.set(Some(hit.normal));
                from + (to - from).reject_from(hit.normal.into()) + Vec3::from(hit.normal) * 1e-3
            });
            normal.get().into_iter().for_each(|normal| air.ai.report_wall(flyer, normal).unwrap());
        }
        assert_eq!(air.results(flyer), [MoveResult::Arrived], "{solid:?}");
    }
}
