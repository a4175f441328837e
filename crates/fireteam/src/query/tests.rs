//! Generators, curves and ranking, for one asker at the origin with no brain and no step.

use super::context::Asker;
use super::job::QueryBatch;
use super::request::Rejections;
use super::*;
use crate::Library;
use crate::base::math::{self, Vec3};
use crate::combat::{Attributes, Weapon};
use crate::host::testing::TestWorld;
use crate::host::{Grid, Places};
use crate::nav::test_map::{TestMap, at, with_world_ground};
use crate::nav::{Moves, Pathfinder, WorldGround};
use crate::perception::Memory;
use crate::squad::ReservationTable;

const TARGET: Vec3 = Vec3::new(10.0, 0.0, 0.0);

/// A query about [`TARGET`], and the world that it runs in.
#[derive(Default)]
struct Scene<'a> {
    /// The query's generators and tests.
    body: &'a str,
    /// The query's own settings.
    settings: &'a str,
    ground: Option<&'a WorldGround<'a>>,
    friends: &'a [Vec3],
    /// Whether the level stops a ray that starts at a point.
    is_stopped: Option<&'a dyn Fn(Vec3) -> bool>,
    /// Whether only as many candidates are tested as settle the answer, as in play.
    is_lazy: bool,
    /// The random number that picks among candidates within the tolerance.
    draw: f32,
}

struct Outcome {
    answer: Answer,
    candidates: Vec<Candidate>,
    casts: usize,
}

impl Scene<'_> {
    fn run(&self) -> Outcome {
        let text = format!("agent asker\nquery test {} {{\n{}\n}}", self.settings, self.body);
        let library = Library::builder().source("test", text).build().unwrap();
        let def = &library.0.agents[0];
        let query = &library.0.symbols.queries[0];
        let request = Request { query: 0, subject: Some(Subject::Point(TARGET)), purpose: Purpose::Find };
        let mut world = TestWorld::default();
        for feet in [Vec3::ZERO].iter().chain(self.friends) {
            world.add(0, (*feet).into());
        }
        let reservations = vec![Default::default(); world.bodies.len()];
        let places = Places::from([("posts".into(), [at(9.0, 0.0), at(0.0, 2.0), at(3.0, 0.0), at(1.0, 0.0)].into())]);
        let memory = &Memory::default();
        world.view(0, |view| {
            let asker = Asker {
                view,
                memory,
                loadout: Loadout {
                    weapon: &Weapon::new(&def.weapon),
                    def: &def.weapon,
                    attributes: &Attributes::new(&[], &def.plain_numbers),
                    combat_defs: &library.0.symbols.combat,
                    memory,
                },
                ground: self.ground,
                air: None,
                origin: Vec3::ZERO,
                table: ReservationTable {
                    by_slot: &reservations,
                    spots: &Grid::default(),
                    vacated: &[],
                    vacancies: &Grid::default(),
                    longest_lane: 0.0,
                },
                places: &places,
                muzzle: 1.0,
                standing_height: 1.8,
                layers: 1,
                number: &|_| 0.0,
                key: &|_| None,
                expression: &|_, _| None,
                viewpoints: &Default::default(),
                reserved_spot: None,
                keeps_candidates: !self.is_lazy,
            };
            let mut batch = QueryBatch::default();
            let mut pathfinder = Pathfinder::default();
            let mut casts = 0;
            batch.open(0, query, &request, &asker, &mut pathfinder);
            for next in 1..=ROUNDS.len() {
                casts += batch.casts.len();
                batch.stopped = batch
                    .casts
                    .drain(..)
                    .map(|cast| self.is_stopped.is_some_and(|stops| stops(cast.from.into())))
                    .collect();
                batch.go_on(0, next, query, &request, &asker, &mut pathfinder);
            }
            let (answer, _) = batch.close(0, query, &request, &asker, &[], || self.draw).unwrap();
            Outcome { answer, candidates: batch.take_kept(0, query, view), casts }
        })
    }
}

impl Outcome {
    /// The candidates that passed, best first.
    fn passed(&self) -> Vec<Vec3> {
        let passed = self.candidates.iter().filter(|candidate| candidate.rejection.is_none());
        passed.map(|candidate| candidate.position.into()).collect()
    }

    fn pick(&self) -> Vec3 {
        let (spot, _) = self.answer.spot.unwrap();
        spot
    }

    /// Checks the X and Z of the candidates that passed, in any order.
    fn assert_passed(&self, expected: &[[f32; 2]]) {
        let passed = self.passed();
        assert_eq!(passed.len(), expected.len(), "{passed:?}");
        for [x, z] in expected {
            assert!(passed.iter().any(|point| point.distance(at(*x, *z)) < 1e-3), "{x}, {z} is not in {passed:?}");
        }
    }
}

fn run(body: &str) -> Outcome {
    Scene { body, ..Scene::default() }.run()
}

#[test]
fn a_ring_is_evenly_spaced_round_the_target() {
    run("ring radius=2 points=4").assert_passed(&[[8.0, 0.0], [12.0, 0.0], [10.0, 2.0], [10.0, -2.0]]);
}

#[test]
fn a_cone_opens_towards_the_target_from_its_inner_to_its_outer_radius() {
    let outcome = run("cone radius=4 inner=2 rings=2 points=3 half-angle=135");
    outcome.assert_passed(&[[4.0, 0.0], [2.0, 0.0], [0.0, 4.0], [0.0, 2.0], [0.0, -4.0], [0.0, -2.0]]);
}

#[test]
fn a_grid_reaches_its_radius_on_each_side() {
    run("grid radius=3 side=2").assert_passed(&[[-3.0, -3.0], [-3.0, 3.0], [3.0, -3.0], [3.0, 3.0]]);
    run("grid radius=3 side=1").assert_passed(&[[0.0, 0.0]]);
}

#[test]
fn places_are_the_nearest_within_the_radius() {
    run("places posts count=2").assert_passed(&[[1.0, 0.0], [0.0, 2.0]]);
    run("places posts radius=5").assert_passed(&[[1.0, 0.0], [0.0, 2.0], [3.0, 0.0]]);
}

#[test]
fn cover_is_along_the_side_of_a_wall_that_is_away_from_the_threat() {
    let map = TestMap::new(&["............", "............", "....#.......", "............", "............"]);
    with_world_ground(&map.navigation(), Moves::NONE, |ground| {
        let points =
            Scene { body: "cover radius=8 count=100", ground: Some(ground), ..Scene::default() }.run().passed();
        let has_point_at =
            |x: f32| points.iter().any(|point| (point.x - x).abs() < 0.01 && (2.0..3.0).contains(&point.z));
        assert!(has_point_at(3.9) && !has_point_at(5.1), "{points:?}");
    });
}

#[test]
fn path_length_goes_round_walls_and_reachable_rejects_islands() {
    let map = TestMap::new(&["..#..#....", "..#..#....", "..#..#....", ".....#...."]);
    with_world_ground(&map.navigation(), Moves::NONE, |ground| {
        let run = |body| Scene { body, ground: Some(ground), ..Scene::default() }.run();
        run("places posts; reachable").assert_passed(&[[1.0, 0.0], [0.0, 2.0], [3.0, 0.0]]);
        run("places posts; path-length max=5").assert_passed(&[[1.0, 0.0], [0.0, 2.0]]);
    });
}

#[test]
fn spacing_and_lanes_keep_a_candidate_out_of_a_friends_way() {
    let run = |body| Scene { body, friends: &[at(4.0, 0.0)], ..Scene::default() }.run();
    run("places posts; spacing min=3.5").assert_passed(&[[0.0, 2.0], [9.0, 0.0]]);
    run("places posts; lanes").assert_passed(&[[0.0, 2.0], [9.0, 0.0]]);
}

#[test]
fn each_curve_has_its_shape() {
    let samples = |curve: Curve| [0.0, 0.25, 1.0].map(|share| curve.at(share));
    assert_eq!(samples(Curve::Linear), [0.0, 0.25, 1.0]);
    assert_eq!(samples(Curve::Square), [0.0, 0.0625, 1.0]);
    assert_eq!(samples(Curve::Root), [0.0, 0.5, 1.0]);
    assert_eq!(samples(Curve::Smooth), [0.0, 0.15625, 1.0]);
    assert_eq!(samples(Curve::Peak), [0.0, 0.5, 0.0]);
}

#[test]
fn a_score_is_the_weighted_mean_of_its_tests() {
    let outcome = run("places posts; distance best=0 worst=10; distance to=target best=0 worst=10 weight=3");
    let (spot, score) = outcome.answer.spot.unwrap();
    assert_eq!(spot, at(9.0, 0.0));
    assert!((score - (0.1 + 3.0 * 0.9) / 4.0).abs() < 1e-5);
}

#[test]
fn here_wins_whenever_it_passes() {
    let body = "here wins=#true; places posts; distance to=target best=0 worst=10";
    assert_eq!(run(body).pick(), Vec3::ZERO);
    assert_eq!(run(&format!("{body} max=9.5")).pick(), at(9.0, 0.0));
}

#[test]
fn a_random_pick_is_among_those_within_the_tolerance() {
    let body = "places posts; distance best=0 worst=10";
    let pick = |draw| Scene { body, settings: "random=0.15", draw, ..Scene::default() }.run().pick();
    assert_eq!([pick(0.0), pick(0.99)], [at(1.0, 0.0), at(0.0, 2.0)]);
}

#[test]
fn a_query_that_finds_nothing_names_the_test_that_rejected_most() {
    let outcome = run("places posts; distance max=5; distance min=4");
    assert!(outcome.answer.spot.is_none());
    assert_eq!(outcome.answer.tally.commonest_rejection, Some(Rejections { test: 1, count: 3 }));
}

#[test]
fn casting_in_rounds_finds_the_best_of_all_candidates() {
    let mut rng = Rng::for_test();
    let body = "grid radius=4 side=9; distance to=target best=0 worst=20; sees weight=0.2";
    for hidden_share in [0.0, 0.3, 0.6, 0.9, 0.97, 1.0] {
        let hidden = [(); 81].map(|()| rng.unit() < hidden_share);
        let is_hidden = |point: Vec3| hidden[(point.x + 4.5) as usize * 9 + (point.z + 4.5) as usize];
        let score =
            |point: Vec3| (1.0 - point.distance(TARGET) / 20.0 + if is_hidden(point) { 0.0 } else { 0.2 }) / 1.2;
        let points = (-4..=4).flat_map(|x| (-4..=4).map(move |z| at(x as f32, z as f32)));
        let best = points.map(score).fold(0.0, math::max);

        let outcome = Scene { body, is_stopped: Some(&is_hidden), is_lazy: true, ..Scene::default() }.run();
        assert!((score(outcome.pick()) - best).abs() < 1e-5);
        if hidden_share == 0.0 {
            assert_eq!(outcome.casts, ROUNDS[0]);
        }
    }
}
