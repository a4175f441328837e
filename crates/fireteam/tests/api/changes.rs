//! Obstacles and tiles that come and go in play.

use fastrand::Rng;
use fireteam::nav::{AreaDef, BakeDef, BodyDef, Goal, JumpDef, LinkDef, LinkKind, Moves, Navigation};
use fireteam::nav::{ObstacleDef, ObstacleId, PathStatus, Traveller, Volume};
use fireteam::record::Recording;
use fireteam::tactics::BattleDef;
use fireteam::{Ai, AiDef, Library, Mesh, MoveDef, MoveResult};
use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::game::seed;
use crate::yard::{Yard, across, at, bake, find, floor_points, wall, yard};

/// Walls, an upper storey, a ledge and a low ceiling.
fn busy_level() -> Mesh {
    yard(&[
        wall([-0.2, 0.2], [-12.0, 7.0]),
        wall([3.0, 9.0], [-3.0, -2.5]),
        ([-9.0, 2.6, -9.0], [-4.0, 3.0, -2.0]),
        ([4.0, 0.0, 3.0], [7.0, 1.0, 6.0]),
        ([-8.0, 1.4, 6.0], [-5.0, 1.6, 9.0]),
    ])
}

/// With small tiles, mud and a placed link, for a body that jumps.
fn busy_yard() -> Navigation {
    let mud = AreaDef::new("mud", 3.0).volume(Volume::new([2.0, -1.0, -10.0], [7.0, 1.0, -6.0]).turned(20.0));
    let def = BakeDef::new([BodyDef::default().jumps(JumpDef::new(2.5, 1.2, 4.0))]).tile_cells(48).area(mud);
    let mut navigation = Navigation::bake(&busy_level(), &def).unwrap();
    let [foot, top] = [[-3.0, 0.0, -5.0], [-4.5, 3.0, -5.0]].map(|end| navigation.add_waypoint(end).unwrap());
    navigation.add_link(LinkDef::new(LinkKind::Ladder, foot, top)).unwrap();
    navigation
}

/// A box, a cylinder or a wedge that stands at a point, and the radius of a circle that it covers.
fn random_shape(feet: Vec3, dice: &mut Rng) -> (ObstacleDef, f32) {
    let [width, depth, height] = [(); 3].map(|()| 0.5 + dice.f32() * 2.0);
    let half = Vec3::new(width, 0.0, depth) / 2.0;
    let top = Vec3::Y * (height + 0.5);
    match dice.u8(..4) {
        0 => (Volume::new(feet - half, feet + half + top).into(), half.x.min(half.z)),
        1 => (Volume::new(feet - half, feet + half + top).turned(dice.f32() * 360.0).into(), half.x.min(half.z)),
        2 => (ObstacleDef::cylinder(feet, half.x, top.y), half.x),
        _ => {
            let turn = dice.f32();
            let corner = |at: f32| Vec2::from_angle((turn + at / 3.0) * std::f32::consts::TAU) * width;
            let corners = [0.0, 1.0, 2.0].map(corner).map(|corner| feet + at(corner.x, corner.y));
            (ObstacleDef::convex(corners.into_iter().chain([feet + top])), width / 2.0)
        }
    }
}

pub(crate) fn assert_same_answers(changed: &Navigation, fresh: &Navigation, points: &[Vec3]) {
    let walker = Traveller::default();
    changed.validate().unwrap();
    assert!(changed.polygons(&walker).unwrap().eq(fresh.polygons(&walker).unwrap()));
    assert!(changed.generated_links(&walker).unwrap().eq(fresh.generated_links(&walker).unwrap()));
    assert_eq!(changed.report(), fresh.report());
    let athlete = Traveller::default().moves(Moves::JUMP | Moves::DROP | Moves::LADDER | Moves::CROUCH).or_partial();
    for (pair, traveller) in points.windows(2).zip([walker, athlete].iter().cycle()) {
        let [one, other] = [changed, fresh].map(|navigation| {
            let path = find(navigation, traveller, pair[0], &Goal::point(pair[1]));
            let is_reachable = navigation.is_reachable(traveller, pair[0], pair[1]).unwrap();
            assert!(path.status == PathStatus::OutOfBudget || is_reachable == (path.status == PathStatus::Found));
            (path, navigation.random_point(traveller, pair[0], 5.0, 1).unwrap())
        });
        assert_eq!(one, other);
    }
}

/// Adds, moves and removes obstacles, and takes tiles out and puts them back, with queries in between.
fn change_at_random(baked: &Navigation, level: &Mesh, rounds: u32, dice: &mut Rng) {
    let points = floor_points(baked, 30, dice);
    let mut navigation = baked.clone();
    let mut placed = Vec::<(ObstacleId, Vec3, f32)>::new();
    for _ in 0..rounds {
        let mut unloaded = None;
        for feet in floor_points(baked, 6, dice) {
            let (shape, radius) = random_shape(feet, dice);
            let chosen = dice.usize(..placed.len().max(1));
            match dice.u8(..8) {
                0 if !placed.is_empty() => navigation.remove_obstacle(placed.remove(chosen).0).unwrap(),
                1 if !placed.is_empty() => {
                    navigation.move_obstacle(placed[chosen].0, shape).unwrap();
                    placed[chosen] = (placed[chosen].0, feet, radius);
                }
                2 if unloaded.is_none() => unloaded = navigation.unload_tiles(Volume::new(feet - 2.0, feet + 2.0)).ok(),
                _ => placed.push((navigation.add_obstacle(shape).unwrap(), feet, radius)),
            }
            navigation.update(dice.usize(..6));
            navigation.validate().unwrap();
            find(&navigation, &Traveller::default(), points[0], &Goal::point(feet));
        }
        if let Some(tiles) = unloaded {
            navigation.load_tiles(&tiles).unwrap();
        }
        navigation.update(usize::MAX);

        assert_same_answers(&navigation, &Navigation::from_bytes("", &navigation.to_bytes(), level).unwrap(), &points);
        for (_, feet, radius) in &placed {
            let nearest = navigation.nearest_point(&Traveller::default().reach(3.0), *feet).unwrap().map(Vec3::from);
            let level_with = nearest.filter(|nearest| (nearest.y - feet.y).abs() < 0.3);
            assert!(level_with.is_none_or(|nearest| nearest.xz().distance(feet.xz()) > radius + 0.15), "{feet}");
        }
    }
    for (obstacle, ..) in placed {
        navigation.remove_obstacle(obstacle).unwrap();
    }
    navigation.update(usize::MAX);
    assert_same_answers(&navigation, baked, &points);
}

#[test]
fn any_changes_give_the_answers_of_a_mesh_that_is_joined_afresh() {
    let baked = busy_yard();
    let mut dice = Rng::with_seed(seed());
    for _ in 0..4 {
        change_at_random(&baked, &busy_level(), 6, &mut dice);
    }
}

#[test]
fn the_order_of_changes_leaves_no_trace() {
    let baked = busy_yard();
    let mut dice = Rng::with_seed(seed());
    let [mut stepwise, mut at_once] = [baked.clone(), baked.clone()];
    for feet in floor_points(&baked, 25, &mut dice) {
        let obstacle = stepwise.add_obstacle(random_shape(feet.zyx(), &mut dice).0).unwrap();
        stepwise.update(usize::MAX);
        let (shape, _) = random_shape(feet, &mut dice);
        stepwise.move_obstacle(obstacle, shape.clone()).unwrap();
        stepwise.update(2);
        at_once.add_obstacle(shape).unwrap();
    }
    stepwise.update(usize::MAX);
    at_once.update(usize::MAX);
    assert_same_answers(&stepwise, &at_once, &floor_points(&baked, 100, &mut dice));
}

#[cfg(feature = "import")]
#[test]
#[ignore = "needs real levels in FIRETEAM_DATA"]
fn changes_to_real_levels_give_the_answers_of_a_mesh_that_is_joined_afresh() {
    for (name, mesh) in crate::yard::real_levels() {
        println!("{name}");
        let baked = Navigation::bake(&mesh, &BakeDef::default()).unwrap();
        change_at_random(&baked, &mesh, 5, &mut Rng::with_seed(seed()));
    }
}

#[test]
fn cutting_obstacles_out_closes_no_way_and_takes_no_floor_that_is_clear_of_them() {
    let baked = bake(&[wall([-6.0, 6.0], [3.0, 3.4]), wall([2.0, 2.3], [-9.0, -1.0])]);
    let mut dice = Rng::with_seed(seed());
    for _ in 0..30 {
        let mut navigation = baked.clone();
        let posts = floor_points(&baked, 12, &mut dice);
        for post in &posts {
            navigation.add_obstacle(ObstacleDef::cylinder(*post, 0.6, 2.0)).unwrap();
        }
        navigation.update(usize::MAX);
        for pair in floor_points(&baked, 100, &mut dice).windows(2) {
            let span = pair[1] - pair[0];
            let miss = |post: &Vec3| {
                post.distance(pair[0] + span * ((*post - pair[0]).dot(span) / span.length_squared()).clamp(0.0, 1.0))
            };
            let least = posts.iter().map(miss).fold(f32::MAX, f32::min);
            let is_straight = |navigation: &Navigation, side: f32| {
                let offset = span.cross(Vec3::Y).normalize() * side;
                let [from, to] = [pair[0] + offset, pair[1] + offset];
                let is_floor = |end: Vec3| {
                    let nearest = navigation.nearest_point(&Traveller::default(), end).unwrap();
                    nearest.is_some_and(|nearest| Vec3::from(nearest).xz().distance(end.xz()) < 1e-3)
                };
                is_floor(from) && is_floor(to) && navigation.is_straight(&Traveller::default(), from, to).unwrap()
            };
            if least < 0.75 {
                assert!(!is_straight(&navigation, 0.0), "{pair:?} passes {least} from a post");
            } else if least > 1.25 && [-0.15, 0.0, 0.15].into_iter().all(|side| is_straight(&baked, side)) {
                assert!(is_straight(&navigation, 0.0), "{pair:?} is blocked {least} from a post");
            }
        }
    }
}

#[test]
fn an_obstacle_on_one_storey_leaves_the_others_alone_and_a_low_one_is_stepped_over() {
    let mut navigation = bake(&[([-12.0, 2.8, -12.0], [12.0, 3.0, 12.0])]);
    navigation.add_obstacle(Volume::new([-1.0, 0.0, -2.0], [1.0, 2.0, 2.0])).unwrap();
    navigation.add_obstacle(Volume::new([3.0, 3.0, -2.0], [4.0, 3.2, 2.0])).unwrap();
    navigation.update(usize::MAX);
    let is_straight = |y: f32| navigation.is_straight(&Traveller::default(), [-8.0, y, 0.0], [8.0, y, 0.0]).unwrap();
    assert_eq!([0.0, 3.0].map(is_straight), [false, true]);
}

#[test]
fn a_hatch_closes_the_ramp_that_climbs_through_it() {
    let mut mesh = Mesh::new();
    let corners = [[0.0, 0.0, -1.0], [0.0, 0.0, 1.0], [12.0, 6.0, 1.0], [12.0, 6.0, -1.0]];
    mesh.add_triangles(&corners, &[[0, 1, 2], [0, 2, 3]], 1).unwrap();
    for half_length in [1.0, 3.0, 4.5] {
        let mut navigation = Navigation::bake(&mesh, &BakeDef::default()).unwrap();
        let is_open =
            |navigation: &Navigation| navigation.is_reachable(&Traveller::default(), [0.6, 0.3, 0.0], [11.4, 5.7, 0.0]);
        assert_eq!(is_open(&navigation), Ok(true));
        navigation.add_obstacle(Volume::new([6.0 - half_length, 3.0, -2.0], [6.0 + half_length, 3.1, 2.0])).unwrap();
        navigation.update(usize::MAX);
        assert_eq!(is_open(&navigation), Ok(false));
    }
}

#[test]
fn a_shape_with_no_size_is_refused_and_changes_nothing() {
    let mut navigation = bake(&[]);
    for (shape, cause) in [
        (ObstacleDef::convex([[0.0; 3]; 0]), "on one line"),
        (ObstacleDef::convex([[0.0, 0.0, 0.0], [1.0, 1.0, 1.0], [2.0, 0.0, 2.0]]), "on one line"),
        (ObstacleDef::convex([at(0.0, 0.0), at(1.0, 0.0), at(0.0, 1.0)]), "at one height"),
        (ObstacleDef::convex([[f32::NAN; 3]; 4]), "invalid outline"),
        (ObstacleDef::convex(vec![[0.0; 3]; 5000]), "limit of 4096"),
        (ObstacleDef::cylinder([0.0; 3], 0.0, 1.0), "invalid radius"),
        (ObstacleDef::cylinder([0.0; 3], 1.0, -1.0), "invalid height"),
    ] {
        let error = navigation.add_obstacle(shape).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!((navigation.obstacles().count(), navigation.stale_tiles()), (0, 0));
    assert_eq!(across(&navigation, &Traveller::default()).points.len(), 2);
}

#[test]
fn only_those_whose_paths_cross_a_changed_tile_look_again() {
    let mut yard = Yard::new("", Navigation::bake(&yard(&[]), &BakeDef::default().tile_cells(48)).unwrap());
    let [near, far] = [-6.0, 7.0].map(|z| yard.send(at(-10.0, z), at(10.0, z)));
    yard.run(0.5);
    yard.ai.navigation_mut().unwrap().add_obstacle(ObstacleDef::cylinder(at(2.0, -6.3), 0.6, 1.0)).unwrap();
    let mut paths = 0;
    yard.until(8.0, |yard| {
        paths += yard.ai.stats().paths;
        assert!(yard.position(near).distance(at(2.0, -6.3)) > 0.8);
        [near, far].iter().all(|agent| yard.results(*agent) == [MoveResult::Arrived])
    });
    assert_eq!(paths, 1);
}

#[test]
fn a_path_that_stops_short_is_looked_at_again_after_a_change_anywhere() {
    let mut navigation =
        Navigation::bake(&yard(&[wall([-0.2, 0.2], [-12.0, 9.0])]), &BakeDef::default().tile_cells(48)).unwrap();
    let gate = navigation.add_obstacle(Volume::new([-0.2, 0.0, 9.0], [0.2, 2.0, 12.0])).unwrap();
    navigation.update(usize::MAX);
    let mut yard = Yard::new("", navigation);
    let agent = yard.add("legs", at(-10.0, -8.0));
    yard.ai.move_to(agent, MoveDef::to(at(8.0, -8.0)).or_partial()).unwrap();
    yard.run(0.5);
    yard.ai.navigation_mut().unwrap().remove_obstacle(gate).unwrap();
    assert_eq!(yard.finish(agent, 20.0), MoveResult::Arrived);
}

/// A cart 3 m long and 1.2 m wide, which lies along Z.
fn cart(place: Vec3) -> Volume {
    Volume::new(place - at(0.6, 1.5), place + Vec3::new(0.6, 1.2, 1.5))
}

fn is_cut(yard: &Yard, place: Vec3) -> bool {
    let nearest = yard.ai.navigation().unwrap().nearest_point(&Traveller::default(), place).unwrap();
    nearest.is_none_or(|nearest| Vec3::from(nearest).distance(place) > 0.3)
}

#[test]
fn a_cart_is_steered_round_while_it_moves_and_cut_out_once_it_rests() {
    // It crosses the walker's way early, just in time and late, comes head on, and runs at someone who stands.
    let crossing = |start: f32, speed: f32| (at(0.0, start), at(0.0, speed), at(8.0, 0.0));
    let cases = [
        crossing(-2.0, 1.0),
        crossing(-3.5, 1.5),
        crossing(-7.0, 2.5),
        crossing(-1.0, 0.4),
        (at(6.0, 0.2), at(-2.0, 0.0), at(8.0, 0.0)),
        (at(-8.1, -6.0), at(0.0, 2.0), at(-8.0, 0.0)),
    ];
    for (start, velocity, goal) in cases {
        let mut yard = Yard::new("", bake(&[]));
        let obstacle = yard.ai.navigation_mut().unwrap().add_obstacle(cart(start)).unwrap();
        let agent = yard.send(at(-8.0, 0.0), goal);
        let mut place = start;
        let mut paths = 0;
        for tick in 0..330 {
            place += velocity / 60.0;
            yard.ai.navigation_mut().unwrap().move_obstacle(obstacle, cart(place)).unwrap();
            yard.step_with(|_, to| to);
            let gap = ((yard.position(agent) - place).xz().abs() - Vec2::new(0.6, 1.5)).max(Vec2::ZERO).length();
            assert!(gap > 0.2, "the cart from {start} is {gap} from the walker at tick {tick}");
            if tick > 60 {
                paths += yard.ai.stats().paths;
                assert!(!is_cut(&yard, place));
            }
        }
        assert!(paths <= 2, "{paths} paths past the cart from {start}");
        yard.until(4.0, |yard| yard.results(agent) == [MoveResult::Arrived]);
        yard.run(0.7);
        assert!(is_cut(&yard, place) && !is_cut(&yard, start));
    }
}

#[test]
fn an_obstacle_that_is_put_elsewhere_or_only_trembles_stays_cut_out() {
    let mut yard = Yard::new("", bake(&[]));
    let obstacle = yard.ai.navigation_mut().unwrap().add_obstacle(cart(at(-5.0, 5.0))).unwrap();
    yard.run(0.1);
    let mut dice = Rng::with_seed(seed());
    for tick in 0..120 {
        let place = at(5.0, 5.0);
        let corners = [[-1.0, -0.5], [1.0, -0.5], [1.0, 0.5], [-1.0, 0.5]].map(|corner| {
            let corner = Vec2::from_angle(0.7).rotate(corner.into()) + Vec2::new(dice.f32(), dice.f32()) * 0.02;
            place + at(corner.x, corner.y)
        });
        let shape = ObstacleDef::convex(corners.into_iter().chain([place + Vec3::Y]));
        yard.ai.navigation_mut().unwrap().move_obstacle(obstacle, shape).unwrap();
        yard.step_with(|_, to| to);
        assert!(tick < 2 || is_cut(&yard, place) && !is_cut(&yard, at(-5.0, 5.0)), "at tick {tick}");
    }
}

#[test]
fn a_save_a_snapshot_and_a_recording_go_on_exactly_from_the_middle_of_changes() {
    let library = crate::game::library("agent legs { move { can jump crouch } }");
    let baked = busy_yard();
    let mut yard = Yard::new("", baked.clone());
    let mut dice = Rng::with_seed(seed());
    for pair in floor_points(&baked, 24, &mut dice).chunks(2).filter(|pair| pair[0].y < 1.0) {
        yard.send(pair[0], pair[1]);
    }
    yard.ai.start_recording().unwrap();
    for round in 0..12 {
        let feet = at(dice.f32() * 20.0 - 10.0, dice.f32() * 20.0 - 10.0);
        let navigation = yard.ai.navigation_mut().unwrap();
        let obstacle = navigation.add_obstacle(random_shape(feet, &mut dice).0).unwrap();
        navigation.update(round % 3);
        for tick in 0..round % 4 * 2 {
            yard.step_with(|_, to| to);
            yard.ai
                .navigation_mut()
                .unwrap()
                .move_obstacle(obstacle, cart(feet + at(0.15, 0.0) * tick as f32))
                .unwrap();
        }

        let mut loaded = Ai::new(library.clone(), AiDef::default());
        loaded.set_navigation(baked.clone()).unwrap();
        assert_eq!(loaded.load("", &yard.ai.save().unwrap()).unwrap().restarted, []);
        let snapshot = yard.ai.snapshot().unwrap();
        let play = |yard: &mut Yard| {
            yard.run(0.2);
            yard.ai.state_hash()
        };
        let hash = play(&mut yard);
        yard.ai.restore(&snapshot).unwrap();
        assert_eq!(play(&mut yard), hash);
        std::mem::swap(&mut yard.ai, &mut loaded);
        assert_eq!(play(&mut yard), hash);
        yard.ai = loaded;
    }
    let recording: Recording = yard.ai.stop_recording().unwrap();
    let mut replay = recording.replay(Library::builder(), BattleDef::default()).unwrap();
    while replay.step().unwrap() {}
    assert_eq!(replay.ai().state_hash(), yard.ai.state_hash());
}
