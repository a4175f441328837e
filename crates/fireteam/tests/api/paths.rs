//! Queries with no agent.

use fireteam::nav::{
    AreaDef, BakeDef, Goal, LinkDef, LinkKind, Moves, Navigation, PathStatus, Pathfinder, Traveller, Volume,
};
use fireteam::{ActorDef, Ai, AiDef, Mesh};
use glam::{Vec2, Vec3};
use proptest::prelude::*;

use crate::game::{RED, library, seed, seeded};
use crate::yard::{across, at, bake, doorway, find, wall, yard};

/// The seed of a test's random point. With the default seed of 1, it is the point's own number.
fn point_seed(point: u64) -> u64 {
    seed().wrapping_sub(1).wrapping_mul(10_000).wrapping_add(point)
}

/// The shortest ways round convex obstacles, by a visibility graph. It knows nothing of the mesh.
struct Oracle {
    /// Each grown by a body's radius, and anticlockwise.
    obstacles: Vec<Vec<Vec2>>,
    corners: Vec<Vec2>,
    distances: Vec<Vec<f32>>,
}

impl Oracle {
    fn new(boxes: &[[Vec2; 4]]) -> Self {
        let grown = |corners: &[Vec2; 4]| {
            let round = |at: usize| {
                let outward = -(corners[at] - corners[(at + 3) % 4]).normalize().perp() * 0.3;
                [0.0, 45.0, 90.0]
                    .map(|degrees: f32| corners[at] + Vec2::from_angle(degrees.to_radians()).rotate(outward))
            };
            (0..4).flat_map(round).collect::<Vec<_>>()
        };
        let obstacles: Vec<_> = boxes.iter().map(grown).collect();
        let mut oracle = Self { corners: obstacles.concat(), obstacles, distances: Vec::new() };
        oracle.distances = oracle.corners.iter().map(|corner| oracle.straight_from(*corner)).collect();
        oracle
    }

    fn straight(&self, from: Vec2, to: Vec2) -> f32 {
        let blocks = |obstacle: &Vec<Vec2>| {
            let mut inside = (0.0f32, 1.0f32);
            obstacle.iter().zip(obstacle.iter().cycle().skip(1)).all(|(a, b)| {
                let [start, end] = [from, to].map(|point| (*b - *a).perp_dot(point - *a) - 1e-3);
                match (start > 0.0, end > 0.0) {
                    (false, false) => return false,
                    (false, true) => inside.0 = inside.0.max(start / (start - end)),
                    (true, false) => inside.1 = inside.1.min(start / (start - end)),
                    (true, true) => {}
                }
                inside.0 < inside.1
            })
        };
        if self.obstacles.iter().any(blocks) { f32::INFINITY } else { from.distance(to) }
    }

    fn straight_from(&self, from: Vec2) -> Vec<f32> {
        self.corners.iter().map(|corner| self.straight(from, *corner)).collect()
    }

    fn shortest(&self, from: Vec2, to: Vec2) -> f32 {
        let (mut costs, mut open) = (self.straight_from(from), Vec::from_iter(0..self.corners.len()));
        while let Some(best) = (0..open.len()).min_by(|a, b| costs[open[*a]].total_cmp(&costs[open[*b]])) {
            let corner = open.swap_remove(best);
            open.iter().for_each(|next| costs[*next] = costs[*next].min(costs[corner] + self.distances[corner][*next]));
        }
        costs.iter().zip(self.straight_from(to)).fold(self.straight(from, to), |best, (there, on)| best.min(there + on))
    }
}

/// Checks paths at random over a field of 49 boxes, which is `scale` times 66 m across.
fn check_paths_among_boxes(scale: f32, worst_mean: f32) {
    let (mut rng, mut mesh, mut boxes) = (fastrand::Rng::with_seed(seed()), Mesh::new(), Vec::new());
    mesh.add_box([-5.0 * scale, -1.0, -5.0 * scale], [61.0 * scale, 0.0, 61.0 * scale], 1).unwrap();
    for lot in (0..49u8).map(|n| Vec2::new(f32::from(n % 7), f32::from(n / 7)) * 8.0 + 4.0) {
        let mut pair = || Vec2::new(rng.f32(), rng.f32());
        let (centre, half, turn) = (lot + pair() - 0.5, pair() * 1.8 + 0.2, Vec2::from_angle(pair().x * 3.0));
        let place = |x: f32, z: f32| (centre + turn.rotate(Vec2::new(x, z) * half)) * scale;
        boxes.push([place(-1.0, -1.0), place(1.0, -1.0), place(1.0, 1.0), place(-1.0, 1.0)]);
        let mut solid = Mesh::new();
        solid.add_box([-1.0, 0.0, -1.0], [1.0, 1.0, 1.0], 1).unwrap();
        for corners in solid.triangles() {
            mesh.add_triangles(&corners.map(|[x, y, z]| [place(x, z).x, y, place(x, z).y]), &[[0, 1, 2]], 1).unwrap();
        }
    }
    let (navigation, oracle) = (Navigation::bake(&mesh, &BakeDef::default()).unwrap(), Oracle::new(&boxes));
    navigation.validate().unwrap();
    let mut ratios = Vec::new();
    for seed in (0..300).map(point_seed) {
        let [from, to] = [0, 1000].map(|salt| {
            navigation.random_point(&Traveller::default(), at(0.0, 0.0), 99.0 * scale, seed.wrapping_add(salt))
        });
        let [from, to] = [from, to].map(|point| Vec3::from(point.unwrap().unwrap()));
        let path = find(&navigation, &Traveller::default(), from, &Goal::point(to));
        assert_eq!(path.status, PathStatus::Found);
        ratios.push(path.length / oracle.shortest(Vec2::new(from.x, from.z), Vec2::new(to.x, to.z)));
    }
    // An end can be just inside the oracle's rounder obstacles.
    ratios.retain(|ratio| *ratio > 0.0);
    ratios.sort_by(f32::total_cmp);
    let (mean, worst) = (ratios.iter().sum::<f32>() / ratios.len() as f32, ratios[ratios.len() - 1]);
    println!("{} paths: {mean} on average, {worst} at worst", ratios.len());
    assert!(
        ratios.len() > 290 && ratios[0] > 0.995 && mean < worst_mean && worst < 1.1,
        "{} {mean} {worst}",
        ratios[0]
    );
}

#[test]
fn paths_over_open_ground_with_many_holes_are_close_to_the_true_shortest() {
    check_paths_among_boxes(1.0, 1.01);
}

#[test]
fn paths_of_over_100_m_are_within_a_tenth_of_the_true_shortest() {
    check_paths_among_boxes(3.0, 1.02);
}

#[test]
fn a_maze_is_crossed_by_way_of_the_hierarchy_and_a_small_budget_says_so() {
    let mut mesh = Mesh::new();
    mesh.add_box([0.0, -1.0, 0.0], [60.0, 0.0, 60.0], 1).unwrap();
    for (x, z) in (0..841u16).map(|n| (f32::from(n % 29) * 2.0 + 1.9, f32::from(n / 29) * 2.0 + 1.9)) {
        mesh.add_box([x, 0.0, z], [x + 0.2, 1.0, z + 0.2], 1).unwrap();
    }
    mesh.add_box([29.8, 0.0, 0.0], [30.2, 1.0, 56.0], 1).unwrap();
    let (navigation, goal) = (Navigation::bake(&mesh, &BakeDef::default()).unwrap(), Goal::point(at(31.0, 1.0)));
    let path = find(&navigation, &Traveller::default(), at(29.0, 1.0), &goal);
    assert!(path.status == PathStatus::Found && (110.0..113.5).contains(&path.length), "{path:?}");
    let spent = find(&navigation, &Traveller::default().budget(50), at(29.0, 1.0), &goal);
    assert!(spent.status == PathStatus::OutOfBudget && spent.nodes == 50);
}

#[test]
fn each_way_to_fail_has_its_status() {
    let (navigation, walker) = (bake(&doorway(0.0, 1.0)), Traveller::default());
    let path = across(&navigation, &walker);
    assert_eq!((path.status, path.nodes, path.points.len()), (PathStatus::Unreachable, 0, 0));
    let partial = across(&navigation, &walker.clone().or_partial());
    assert!(partial.status == PathStatus::Partial && (partial.length - 7.2).abs() < 0.15);
    assert_eq!(
        find(&navigation, &walker, at(-30.0, 0.0), &Goal::point(at(-5.0, 0.0))).status,
        PathStatus::StartOffMesh
    );
    assert_eq!(find(&navigation, &walker, at(-5.0, 0.0), &Goal::point(at(-30.0, 0.0))).status, PathStatus::GoalOffMesh);
    assert!(Pathfinder::new().find(&navigation, &walker, [f32::NAN; 3], &Goal::point([0.0; 3])).is_err());
}

#[test]
fn the_nearest_point_is_on_the_right_storey_and_side() {
    let navigation = bake(&[
        ([-12.0, 2.4, -12.0], [-2.0, 2.6, 12.0]),
        wall([3.0, 3.05], [-12.0, 12.0]),
        wall([2.0, 2.5], [-12.0, 12.0]),
    ]);
    let nearest = |point: [f32; 3]| navigation.nearest_point(&Traveller::default(), point).unwrap().map(Vec3::from);
    assert!(nearest([-6.0, 2.2, 0.0]).unwrap().y.abs() < 0.1);
    assert!((nearest([-6.0, 2.7, 0.0]).unwrap().y - 2.6).abs() < 0.1);
    assert!(nearest([3.1, 0.0, 0.0]).unwrap().x > 3.3);
    assert_eq!(nearest([2.95, 0.0, 0.0]), None);
    assert!(!navigation.is_straight(&Traveller::default(), at(0.0, 0.0), [-6.0, 2.6, 0.0]).unwrap());
    assert!(navigation.is_straight(&Traveller::default(), at(0.0, 0.0), at(-6.0, 0.0)).unwrap());
}

#[test]
fn areas_cost_water_needs_swimming_and_a_low_roof_needs_crouching() {
    let area = |area: AreaDef, z: f32| {
        Navigation::bake(
            &yard(&[]),
            &BakeDef::default().area(area.volume(Volume::new([-2.0, -1.0, -z], [2.0, 1.0, z]))),
        )
        .unwrap()
    };
    let (mud, river, walker) =
        (area(AreaDef::new("mud", 5.0), 3.0), area(AreaDef::new("river", 1.0).water(), 12.0), Traveller::default());
    assert!((17.2..17.8).contains(&across(&mud, &walker).cost));
    assert!(across(&mud, &walker.clone().cost("mud", 1.1)).length < 16.1);
    assert_eq!(across(&river, &walker).status, PathStatus::Unreachable);
    assert!(across(&river, &walker.clone().moves(Moves::SWIM)).points.iter().any(|point| point.needs == Moves::SWIM));

    let pond = area(AreaDef::new("pond", 1.0).water(), 3.0);
    assert!(across(&pond, &walker.clone().moves(Moves::SWIM)).points.iter().any(|point| point.needs == Moves::SWIM));

    let roofed = bake(&[([-1.0, 1.4, -12.0], [1.0, 3.0, 12.0])]);
    assert_eq!(across(&roofed, &walker).status, PathStatus::Unreachable);
    assert!(across(&roofed, &walker.moves(Moves::CROUCH)).points.iter().any(|point| point.needs == Moves::CROUCH));
}

#[test]
fn a_link_serves_only_those_who_meet_its_demands_while_it_is_on() {
    let mut navigation = bake(&doorway(0.0, 1.0));
    let [near, far] = [-1.0, 1.0].map(|x| navigation.add_waypoint(at(x, 4.0)).unwrap());
    navigation.add_link(LinkDef::new(LinkKind::Walk, near, far).fits(0.2, 9.0)).unwrap();
    let link =
        navigation.add_link(LinkDef::new(LinkKind::Ladder, near, far).one_way().needs(Moves::custom(1))).unwrap();
    let able = Traveller::default().moves(Moves::LADDER | Moves::custom(1));
    assert_eq!(
        Vec::from_iter(across(&navigation, &able).points.iter().map(|point| point.link)),
        [None, Some((link, LinkKind::Ladder)), None, None]
    );
    assert!(!navigation.is_reachable(&able, at(8.0, 0.0), at(-8.0, 0.0)).unwrap());
    assert_eq!(across(&navigation, &Traveller::default().moves(Moves::LADDER)).status, PathStatus::Unreachable);
    navigation.set_link_enabled(link, false).unwrap();
    assert_eq!(across(&navigation, &able).status, PathStatus::Unreachable);
}

#[test]
fn a_graph_of_waypoints_needs_no_mesh() {
    let mut navigation = Navigation::without_mesh(&BakeDef::default()).unwrap();
    let [a, b, c, d] =
        [(-8.0, 0.0), (0.0, 6.0), (0.0, -15.0), (8.0, 0.0)].map(|(x, z)| navigation.add_waypoint(at(x, z)).unwrap());
    [(a, c), (c, d), (a, b), (d, b)]
        .into_iter()
        .for_each(|(from, to)| _ = navigation.add_link(LinkDef::new(LinkKind::Walk, from, to)).unwrap());
    assert_eq!(across(&navigation, &Traveller::default()).length, 20.0);
}

#[test]
fn goals_can_be_the_nearest_by_path_a_meeting_or_worth_a_detour() {
    let (navigation, walker) = (bake(&[wall([1.0, 1.2], [-9.0, 9.0])]), Traveller::default());
    let mut ai = Ai::new(library("tags Pack"), AiDef::default());
    let packs = [at(2.0, 0.0), at(-7.0, 0.0)].map(|place| ai.add_actor(ActorDef::new(RED).at(place)).unwrap());
    packs.iter().for_each(|pack| ai.add_tag(*pack, "Pack").unwrap());
    let (goal, actors) = ai.goal_at_tag("Pack").unwrap();
    assert_eq!(actors[find(&navigation, &walker, at(0.0, 0.0), &goal).goal], packs[1]);
    assert!(find(&navigation, &walker, at(0.0, 0.0), &ai.goal_at(packs[0]).unwrap()).length > 18.0);

    // It goes 3 m while the chaser goes 5.
    let meeting = find(&navigation, &walker, at(-4.0, 0.0), &Goal::intercept(at(-8.0, 0.0), at(0.0, 3.0), 5.0));
    assert!(Vec3::from(meeting.points[1].position).distance(at(-8.0, 3.0)) < 0.3);

    let goal = Goal::point(at(-5.0, 4.0)).pickup(at(-8.0, 0.0), 2.5).pickup(at(-1.0, 0.0), 1.0);
    let path = find(&navigation, &walker, at(-5.0, -4.0), &goal);
    assert!(
        Vec::from_iter(path.points.iter().filter_map(|point| point.pickup)) == [0] && (path.length - 10.0).abs() < 0.01
    );
}

#[test]
fn a_random_point_is_reachable_and_within_its_radius() {
    let (navigation, from) = (bake(&doorway(0.0, 1.0)), at(-2.0, 0.0));
    let draw = |point| {
        Vec3::from(navigation.random_point(&Traveller::default(), from, 6.0, point_seed(point)).unwrap().unwrap())
    };
    let points = Vec::from_iter((0..200).map(draw));
    assert!(points.iter().all(|point| point.x < 0.0 && point.distance(from) <= 6.01) && draw(3) == points[3]);
    assert!((70..130).contains(&points.iter().filter(|point| point.z > 0.0).count()));
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn on_any_clutter_the_search_agrees_with_connectivity(seed: u64) {
        let (mut rng, mut mesh) = (fastrand::Rng::with_seed(seed), yard(&[]));
        // Whole half metres put many corners in line with each other.
        let mut point = |size: i32| Vec3::from([size, 2, size].map(|most| rng.i32(-most..=most) as f32 / 2.0));
        for _ in 0..60 {
            let (corner, size) = (point(24), point(5).abs());
            mesh.add_box(corner, corner + size, 1).unwrap();
            mesh.add_triangles(&[corner, corner + point(6), corner + point(6)].map(Into::into), &[[0, 1, 2]], 1).unwrap();
        }
        let (navigation, walker) = (Navigation::bake(&mesh, &BakeDef::default()).unwrap(), Traveller::default().moves(Moves::CROUCH));
        prop_assert_eq!(navigation.validate(), Ok(()));
        prop_assert!(!navigation.report().to_string().contains("has no floor"));
        for _ in 0..300 {
            let (from, to) = (point(24), point(24));
            let path = find(&navigation, &walker, from, &Goal::point(to));
            prop_assert_eq!(path.status == PathStatus::Found, navigation.is_reachable(&walker, from, to).unwrap(), "{} {}", from, to);
        }
    }
}

#[test]
fn path_distance_measures_a_way_that_takes_a_long_search() {
    // The goal is just behind a wall, and the way round leads through a forest of posts.
    let mut mesh = fireteam::Mesh::new();
    mesh.add_box([-45.0, -1.0, -5.0], [45.0, 0.0, 85.0], 1).unwrap();
    mesh.add_box([-42.0, 0.0, -1.0], [46.0, 3.0, 0.0], 1).unwrap();
    let mut dice = fastrand::Rng::with_seed(1);
    for at in 0..16 * 16 {
        let corner = glam::Vec3::new((at % 16) as f32 * 5.0 - 40.0 + dice.f32(), 0.0, (at / 16) as f32 * 5.0 + 2.0);
        mesh.add_box(corner, corner + glam::Vec3::new(0.3, 3.0, 0.3), 1).unwrap();
    }
    let navigation = fireteam::nav::Navigation::bake(&mesh, &fireteam::nav::BakeDef::default()).unwrap();
    let (from, to) = ([44.0, 0.0, 45.0], [44.0, 0.0, -3.0]);
    let traveller = fireteam::nav::Traveller::default();
    let path = crate::yard::find(&navigation, &traveller, from.into(), &fireteam::nav::Goal::point(to));
    assert!(path.nodes > 4000 && path.length > 150.0, "{} nodes", path.nodes);

    let mut yard = crate::yard::Yard::new(
        r#"agent me { move; blackboard { position goal 44 0 -3; number way }; brain { set way "path-distance(goal)"; hold } }"#,
        navigation,
    );
    let agent = yard.add("me", from.into());
    yard.run(0.1);
    let fireteam::Value::Number(way) = yard.ai.key(agent, "way").unwrap() else { panic!() };
    assert!((way - path.length).abs() < 1.0, "{way} against {}", path.length);
}
