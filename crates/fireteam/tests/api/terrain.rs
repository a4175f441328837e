//! Open, rolling ground.

use fireteam::nav::{BakeDef, Goal, Navigation, Traveller};
use fireteam::{Cast, Level, Mesh};
use glam::Vec3;

use crate::yard::{find, floor_points};

/// A heightmap 60 m square, with a vertex every metre.
fn terrain(height: impl Fn(f32, f32) -> f32) -> Mesh {
    let mut mesh = Mesh::new();
    for (x, z) in (0..60).flat_map(|x| (0..60).map(move |z| (x as f32 - 10.0, z as f32 - 10.0))) {
        let corners = [[x, z], [x, z + 1.0], [x + 1.0, z + 1.0], [x + 1.0, z]];
        mesh.add_polygon(&corners.map(|[x, z]| [x, height(x, z), z]), 1).unwrap();
    }
    mesh
}

fn hills(x: f32, z: f32) -> f32 {
    2.0 * (x / 5.0).sin() + 2.0 * (z / 4.1).sin()
}

#[test]
fn the_mesh_follows_rolling_ground_and_every_way_across_it_is_straight() {
    let mesh = terrain(hills);
    let (navigation, level) = (Navigation::bake(&mesh, &BakeDef::default()).unwrap(), Level::new(&mesh));
    navigation.validate().unwrap();
    let on_ground = |point: Vec3| {
        let hit = level.cast(&Cast::ray(point.with_y(10.0), point.with_y(-10.0))).unwrap();
        point.with_y(10.0 - 20.0 * hit.fraction)
    };
    let points = floor_points(&navigation, 200, &mut fastrand::Rng::with_seed(1));
    for pair in Vec::from_iter(points.into_iter().map(on_ground)).windows(2) {
        let nearest = navigation.nearest_point(&Traveller::default(), pair[0]).unwrap().unwrap();
        assert!(pair[0].distance(nearest.into()) < 0.25, "{} is at {nearest:?}", pair[0]);
        assert!(navigation.is_straight(&Traveller::default(), pair[0], pair[1]).unwrap());
    }
}

#[test]
fn a_gap_between_rocks_on_a_hilltop_is_open_across_a_tiles_border() {
    // The border at 25.92 has open ground to its west. To its east, the rocks' clearance gives that edge corners on the hill.
    let mut mesh = terrain(hills);
    for z in [3.5, 8.5] {
        mesh.add_box([27.0, -9.0, z - 1.0], [28.0, 9.0, z + 1.0], 1).unwrap();
        mesh.add_box([26.1, -9.0, z - 0.5], [27.0, 9.0, z + 0.5], 1).unwrap();
    }
    let navigation = Navigation::bake(&mesh, &BakeDef::default()).unwrap();
    let [from, to] = [22.0, 30.0].map(|x| Vec3::new(x, hills(x, 6.0), 6.0));
    assert_eq!(find(&navigation, &Traveller::default(), from, &Goal::point(to)).points.len(), 2);
}

#[test]
fn a_cliff_or_a_hole_in_open_ground_is_no_floor() {
    let cliff = Navigation::bake(&terrain(|x, _| if x > 20.0 { 2.0 } else { 0.0 }), &BakeDef::default()).unwrap();
    assert!(!cliff.is_reachable(&Traveller::default(), [15.0, 0.0, 20.0], [25.0, 2.0, 20.0]).unwrap());

    let mut holed = Navigation::bake(&terrain(hills), &BakeDef::default()).unwrap();
    holed.replace_triangles([18.0, -9.0, 18.0], [22.0, 9.0, 22.0], &Mesh::new()).unwrap();
    holed.update(usize::MAX);
    assert_eq!(holed.nearest_point(&Traveller::default(), [20.0, hills(20.0, 20.0), 20.0]).unwrap(), None);
}
