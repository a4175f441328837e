use super::*;
use crate::base::math::Vec3;
use crate::base::rng::Rng;
use crate::nav::test_map::{MUD_COST, TestMap, at, flat, with_ground};
use crate::nav::{LinkDef, LinkKind, Moves};

fn run(search: &mut Search, ground: &Ground<'_>, from: Vec3, to: Vec3) -> Option<f32> {
    let (outcome, _) = search.run(ground, ground.end(from).unwrap(), ground.end(to).unwrap(), f32::INFINITY, u32::MAX);
    outcome.unwrap()
}

#[test]
fn paths_are_clear_and_within_the_weight_of_the_shortest() {
    let mut rng = Rng::for_test();
    let mut search = Search::default();
    for _ in 0..5 {
        // The map is wide enough for corners to be expanded both through the visibility graph and without it.
        let map = TestMap::random(&mut rng, 32, 40);
        with_ground(&map.navigation(), Moves::NONE, |ground| {
            for _ in 0..40 {
                let [from, to] = [(); 2].map(|()| map.random_point(&mut rng));
                let cost = run(&mut search, ground, from, to).map(f64::from);
                let shortest = map.shortest(from, to);
                assert_eq!(cost.is_some(), shortest.is_some(), "{from} to {to}");
                let Some((cost, shortest)) = cost.zip(shortest) else { continue };
                let allowed = shortest - 1e-3..=shortest * NEAR_WEIGHT + 1e-3;
                assert!(allowed.contains(&cost), "{from} to {to}: {cost} for {shortest}");

                let mut corners = Vec::new();
                search.write(ground, &mut corners);
                let points = Vec::from_iter(corners.iter().map(|corner| flat(corner.position)));
                assert!(points[0].distance(flat(from)) < 1e-3 && points[points.len() - 1].distance(flat(to)) < 1e-3);
                assert!(points.windows(2).all(|leg| map.is_clear(leg[0], leg[1])), "{points:?}");
                let length: f64 = points.windows(2).map(|leg| leg[0].distance(leg[1])).sum();
                assert!((length - cost).abs() < 1e-2);
            }
        });
    }
}

#[test]
fn a_bound_or_a_limit_ends_the_search() {
    let map = TestMap::new(&[".#.", ".#.", "..."]);
    with_ground(&map.navigation(), Moves::NONE, |ground| {
        let [from, to] = [0.5, 2.5].map(|x| ground.end(at(x, 0.5)).unwrap());
        let shortest = 1.0 + 2.0 * 2.5_f32.sqrt();
        let mut search = Search::default();
        let cost = search.run(ground, from, to, shortest + 0.01, 1000).0.unwrap().unwrap();
        assert!((cost - shortest).abs() < 1e-4);
        assert_eq!(search.run(ground, from, to, shortest - 0.01, 1000).0, Some(None));
        assert_eq!(search.run(ground, from, to, f32::INFINITY, 2).0, None);
    });
}

#[test]
fn mud_is_paid_for_or_gone_round_and_water_needs_swimming() {
    let cost = |rows: &[&str], moves| {
        let navigation = TestMap::new(rows).navigation();
        with_ground(&navigation, moves, |ground| run(&mut Search::default(), ground, at(0.5, 0.5), at(4.5, 0.5)))
    };
    // The path bends to the points on the mud's border, which are not on the straight line.
    let through = cost(&["..m.."], Moves::NONE).unwrap();
    assert!((3.0 + MUD_COST - 1e-3..3.2 + MUD_COST).contains(&through), "{through}");
    let round = cost(&["..m..", "....."], Moves::NONE).unwrap();
    assert!((round - (1.0 + 2.0 * 2.5_f32.sqrt())).abs() < 1e-3, "{round}");
    assert_eq!(cost(&["..~.."], Moves::NONE), None);
    assert!(cost(&["..~.."], Moves::SWIM).unwrap() < 4.2);
}

#[test]
fn a_link_is_taken_at_its_cost_and_only_its_own_way() {
    let mut navigation = TestMap::new(&["..#.."]).navigation();
    let [near, far] = [1.5, 3.5].map(|x| navigation.add_waypoint(at(x, 0.5)).unwrap());
    let link = navigation.add_link(LinkDef::new(LinkKind::Jump, near, far).one_way().cost(3.0)).unwrap();
    with_ground(&navigation, Moves::JUMP, |ground| {
        let mut search = Search::default();
        assert_eq!(run(&mut search, ground, at(4.5, 0.5), at(0.5, 0.5)), None);
        assert!((run(&mut search, ground, at(0.5, 0.5), at(4.5, 0.5)).unwrap() - 8.0).abs() < 1e-4);
        let mut corners = Vec::new();
        search.write(ground, &mut corners);
        assert_eq!(Vec::from_iter(corners.iter().map(|corner| corner.link)), [None, Some(link), None, None]);
    });
}
