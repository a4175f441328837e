//! What a bake takes for floor: steps, gaps, solids, towers and backdrops.
#![allow(clippy::disallowed_types)] // tests may turn a level with the platform's own arithmetic

use std::sync::atomic::{AtomicUsize, Ordering};

use fireteam::Mesh;
use fireteam::nav::{AreaDef, BakeDef, BodyDef, Goal, Navigation, PathStatus, Traveller, Volume};
use glam::{Quat, Vec3};

use crate::baking::changed;
use crate::yard::{Solid, Yard, at, bake, find, wall, yard};

fn boxes(solids: impl IntoIterator<Item = Solid>) -> Mesh {
    let mut mesh = Mesh::new();
    for (min, max) in solids {
        mesh.add_box(min, max, 1).unwrap();
    }
    mesh
}

/// A square about the Y axis that faces up.
fn add_plane(mesh: &mut Mesh, half: f32, y: f32) {
    mesh.add_polygon(&[[-half, y, -half], [-half, y, half], [half, y, half], [half, y, -half]], 1).unwrap();
}

fn joins(navigation: &Navigation, from: Vec3, to: Vec3) -> bool {
    navigation.validate().unwrap();
    navigation.is_reachable(&Traveller::default(), from, to).unwrap()
}

fn has_floor(navigation: &Navigation, point: Vec3) -> bool {
    let nearest = navigation.nearest_point(&Traveller::default(), point).unwrap();
    nearest.is_some_and(|nearest| point.distance(nearest.into()) < 0.2)
}

/// Whether two points are joined, for each of several ways that the level may lie on the voxel grid.
fn joins_wherever_placed(mesh: &Mesh, body: &BodyDef, from: Vec3, to: Vec3) -> [bool; 4] {
    let placings =
        [(0.0, [0.0; 3]), (0.0, [12.3, 0.013, 0.4]), (30.0, [0.04, -7.77, 0.0]), (45.0, [11.0, 101.3, 11.0])];
    placings.map(|(degrees, shift)| {
        let place = |point: Vec3| Quat::from_rotation_y(f32::to_radians(degrees)) * point + Vec3::from(shift);
        let placed = changed(mesh, |corners| corners.map(place));
        joins(&Navigation::bake(&placed, &BakeDef::new([body.clone()])).unwrap(), place(from), place(to))
    })
}

#[test]
fn steps_at_the_limit_are_climbed_and_higher_ones_are_not() {
    for step in [0.1, 0.25, 0.3, 0.4, 0.55] {
        for (rise, is_climbed) in [(step, true), (step + 0.05, false)] {
            let treads = [-3.0, 0.0, 0.6, 1.2, 1.8, 4.0];
            let stairs = boxes((0..5).map(|at| ([treads[at], -0.3, -1.0], [treads[at + 1], rise * at as f32, 1.0])));
            let top = Vec3::new(3.0, 4.0 * rise, 0.0);
            let joined = joins_wherever_placed(&stairs, &BodyDef::default().step(step), at(-2.0, 0.0), top);
            assert_eq!(joined, [is_climbed; 4], "steps of {rise} with a limit of {step}");
        }
    }
}

#[test]
fn steps_at_the_limit_are_climbed_when_their_treads_are_under_two_cells_deep() {
    let treads = (0..6_u8).map(f32::from).map(|step| ([0.3 * step, -0.3, -2.0], [6.0, 0.2 * (step + 1.0), 2.0]));
    let stairs = boxes(treads.chain([([-4.0, -0.3, -2.0], [0.0, 0.0, 2.0])]));
    let ogre = BodyDef::new("ogre", 0.8, 3.0).step(0.2);
    assert_eq!(joins_wherever_placed(&stairs, &ogre, at(-2.0, 0.0), Vec3::new(4.0, 1.2, 0.0)), [true; 4]);
}

/// Two landings, with six slats between them that each rise above the last. Also gives a point on the far landing.
fn slats(width: f32, gap: f32, rise: f32) -> (Mesh, Vec3) {
    let start = |slat: f32| gap + slat * (width + gap);
    let slats = (0..6_u8).map(f32::from).map(|slat| {
        let top = (slat + 1.0) * rise;
        ([start(slat), top - 0.04, -1.0], [start(slat) + width, top, 1.0])
    });
    let far = Vec3::new(start(6.0) + 1.5, 7.0 * rise, 0.0);
    let landings =
        [([-3.0, -0.2, -1.0], [0.0, 0.0, 1.0]), ([start(6.0), far.y - 0.2, -1.0], [far.x + 1.5, far.y, 1.0])];
    (boxes(slats.chain(landings)), far)
}

#[test]
fn gaps_narrower_than_a_foot_are_crossed_and_real_ones_are_not() {
    for (width, gap, rise, is_crossed) in [
        (0.25, 0.12, 0.17, true),
        (0.25, 0.12, -0.17, true),
        (0.1, 0.2, 0.0, true),
        (0.03, 0.15, 0.0, true),
        (1.0, 0.4, 0.0, false),
        (1.0, 0.12, 0.5, false),
    ] {
        let (mesh, far) = slats(width, gap, rise);
        let joined = joins_wherever_placed(&mesh, &BodyDef::default(), at(-1.5, 0.0), far);
        assert_eq!(joined, [is_crossed; 4], "slats of {width}, {gap} apart and rising {rise}");
    }
}

#[test]
fn open_stairs_above_a_floor_are_climbed() {
    let (mut mesh, far) = slats(0.25, 0.15, 0.2);
    mesh.add_box([-3.0, -0.2, -2.0], [7.0, 0.0, 2.0], 1).unwrap();
    assert_eq!(joins_wherever_placed(&mesh, &BodyDef::default(), at(-1.5, 0.0), far), [true; 4]);
}

#[test]
fn a_gap_with_a_wall_in_it_is_not_crossed() {
    let sides = [([-3.0, -0.2, -1.0], [0.0, 0.0, 1.0]), ([0.2, -0.2, -1.0], [3.0, 0.0, 1.0])];
    let mesh = boxes(sides.into_iter().chain([([0.09, 0.6, -1.0], [0.11, 3.0, 1.0])]));
    assert_eq!(joins_wherever_placed(&mesh, &BodyDef::default(), at(-1.5, 0.0), at(1.5, 0.0)), [false; 4]);
}

/// Only the triangles that `keep` is true of.
fn filtered(mesh: &Mesh, keep: impl Fn(&[[f32; 3]; 3]) -> bool) -> Mesh {
    let mut kept = Mesh::new();
    for corners in mesh.triangles().filter(keep) {
        kept.add_polygon(&corners, 1).unwrap();
    }
    kept
}

fn bake_yard_with(extra: &Mesh) -> Navigation {
    let mut mesh = yard(&[]);
    mesh.append(extra).unwrap();
    Navigation::bake(&mesh, &BakeDef::default()).unwrap()
}

#[test]
fn there_is_no_floor_inside_a_solid() {
    let block = boxes([wall([-6.0, 6.0], [-4.0, 4.0])]);
    for (name, solid) in [
        ("standing", block.clone()),
        ("sunk", boxes([([-6.0, -0.5, -4.0], [6.0, 3.0, 4.0])])),
        ("overlapping", boxes([wall([-6.0, 2.0], [-4.0, 4.0]), wall([-2.0, 6.0], [-3.0, 3.0])])),
        ("side by side", boxes([wall([-6.0, 0.0], [-4.0, 4.0]), wall([0.0, 6.0], [-4.0, 4.0])])),
        ("turned", changed(&block, |corners| corners.map(|corner| Quat::from_rotation_y(0.4) * corner))),
        ("with no bottom", filtered(&block, |corners| corners.iter().any(|corner| corner[1] > 0.0))),
    ] {
        let navigation = bake_yard_with(&solid);
        for x in [-3.0, 1.0, 3.0] {
            assert!(!has_floor(&navigation, at(x, 1.0)), "{name}");
            assert!(has_floor(&navigation, Vec3::new(x, 3.0, 1.0)), "{name}");
        }
        assert!(joins(&navigation, at(-10.0, 0.0), at(10.0, 0.0)), "{name}");
    }
}

#[test]
fn there_is_floor_in_rooms_under_roofs_and_in_a_skybox() {
    let block = boxes([wall([-6.0, 6.0], [-4.0, 4.0])]);
    let shed = filtered(&block, |corners| corners.iter().any(|corner| corner[0] < 6.0));
    assert!(joins(&bake_yard_with(&shed), at(-3.0, 1.0), at(10.0, 0.0)));

    let skybox = boxes([([-13.0, -5.0, -13.0], [13.0, 30.0, 13.0])]);
    assert!(joins(&bake_yard_with(&skybox), at(-3.0, 1.0), at(10.0, 0.0)));

    let mut room = changed(&block, |[a, b, c]| [a, c, b]);
    assert!(has_floor(&Navigation::bake(&room, &BakeDef::default()).unwrap(), at(-3.0, 1.0)));
    room.add_box([1.0, 0.0, -2.0], [5.0, 2.5, 2.0], 1).unwrap();
    room.add_box([-7.0, -0.5, -5.0], [7.0, 4.0, 5.0], 1).unwrap();
    let vault = bake_yard_with(&room);
    assert!(has_floor(&vault, at(-3.0, 1.0)) && !has_floor(&vault, at(3.0, 1.0)));
}

#[test]
fn a_lone_block_on_a_plane_is_solid_and_a_skybox_that_the_plane_passes_through_is_not() {
    let has_floor_in_middle = |solids: &[Solid]| {
        let mut mesh = boxes(solids.iter().copied());
        add_plane(&mut mesh, 9.0, 0.0);
        has_floor(&Navigation::bake(&mesh, &BakeDef::default()).unwrap(), Vec3::ZERO)
    };
    let around = |half: f32, bottom: f32| ([-half, bottom, -half], [half, half, half]);
    assert!(!has_floor_in_middle(&[around(4.0, 0.0)]) && !has_floor_in_middle(&[around(7.0, -1.0)]));
    let prop = ([2.0, 0.0, 2.0], [3.0, 1.0, 3.0]);
    assert!(has_floor_in_middle(&[around(7.0, -1.0), prop]));
    assert!(has_floor_in_middle(&[around(10.0, -1.0), around(11.0, -2.0), prop]));
}

#[test]
fn a_double_sided_level_is_not_inside_out_however_it_is_turned() {
    let level = yard(&[wall([1.1, 2.7], [1.3, 2.9]), wall([-3.1, -2.2], [1.3, 2.9])]);
    for turn in (0..12_u8).map(|step| Quat::from_rotation_y(f32::from(step) * 0.27)) {
        let mut mesh = changed(&level, |corners| corners.map(|corner| turn * corner));
        mesh.append(&changed(&mesh, |[a, b, c]| [a, c, b])).unwrap();
        assert!(Navigation::bake(&mesh, &BakeDef::new([BodyDef::default().cell(0.3)])).is_ok());
    }
}

#[test]
fn a_query_offers_no_spot_in_a_solid_or_on_a_roof_with_no_way_up() {
    let kdl = "query away { ring around=self radius=7; distance to=threat best=20 worst=0 }
        agent coward {
            move; blackboard { position spot; position threat 5 0 0 }
            brain { find-spot away into=spot; move-to spot; hold }
        }";
    for height in [1.0, 3.0, 8.0] {
        let mut yard = Yard::new(kdl, bake(&[([-11.0, 0.0, -3.0], [-3.0, height, 3.0])]));
        let coward = yard.add("coward", Vec3::ZERO);
        yard.run(5.0);
        assert!(yard.position(coward).x < -3.0, "{height}: {}", yard.position(coward));
    }
}

#[test]
fn every_storey_of_a_tower_is_baked() {
    let heights = (0..300_u16).map(|storey| f32::from(storey) * 10.0);
    let mut mesh = Mesh::new();
    for height in heights.clone() {
        add_plane(&mut mesh, 1.5, height);
    }
    let navigation = Navigation::bake(&mesh, &BakeDef::default()).unwrap();
    assert_eq!(navigation.report().bodies[0].islands.len(), 300);
    assert!(heights.into_iter().all(|y| joins(&navigation, Vec3::new(-1.0, y, -1.0), Vec3::new(1.0, y, 1.0))));
}

#[test]
fn the_stairs_of_a_tower_lead_all_the_way_up() {
    const STOREYS: u8 = 130;
    for (shift, turn) in [(Vec3::new(6.0, 0.0, 6.0), 0.0), (Vec3::new(0.3, -50.0, 0.2), 0.5)] {
        let mut mesh = Mesh::new();
        for y in (0..STOREYS).map(|storey| f32::from(storey) * 3.0) {
            // A ramp to a half landing, and steps back to the next storey.
            mesh.add_box([-3.0, y - 0.1, -1.5], [-1.5, y, 1.5], 1).unwrap();
            mesh.add_polygon(&[[-1.5, y, -1.5], [-1.5, y, 0.0], [1.5, y + 1.5, 0.0], [1.5, y + 1.5, -1.5]], 1).unwrap();
            mesh.add_box([1.5, y + 1.4, -1.5], [3.0, y + 1.5, 1.5], 1).unwrap();
            for step in (1..=6_u8).map(f32::from) {
                let top = y + 1.5 + 0.25 * step;
                mesh.add_box([1.5 - 0.5 * step, top - 0.1, 0.0], [2.0 - 0.5 * step, top, 1.5], 1).unwrap();
            }
        }
        let place = |point: Vec3| Quat::from_rotation_y(turn) * point + shift;
        let navigation = Navigation::bake(&changed(&mesh, |corners| corners.map(place)), &BakeDef::default()).unwrap();
        let report = navigation.report();
        assert!(report.warnings.is_empty() && report.bodies[0].islands.len() == 1, "{report}");
        assert!(report.bodies[0].polygons < 40 * usize::from(STOREYS), "{report}");
        let top = place(Vec3::new(-2.2, f32::from(STOREYS - 1) * 3.0, 0.0));
        let path = find(&navigation, &Traveller::default(), place(at(-2.2, 0.0)), &Goal::point(top));
        assert!(path.status == PathStatus::Found && path.length > 6.0 * f32::from(STOREYS), "{:?}", path.status);
    }
}

#[test]
fn a_plane_far_below_or_above_costs_the_level_nothing() {
    for height in [-3000.0, -100_000.0, -1e7, 5000.0] {
        let mut plane = Mesh::new();
        add_plane(&mut plane, 12.0, height);
        let navigation = bake_yard_with(&plane);
        assert!(joins(&navigation, at(-10.0, 0.0), at(10.0, 0.0)), "{height}");
        assert_eq!(navigation.report().bodies[0].islands.len(), 2, "{height}");
    }
}

#[test]
fn a_flat_backdrop_is_baked_once_and_is_whole() {
    let mut mesh = boxes([wall([40.0, 46.0], [40.0, 46.0])]);
    add_plane(&mut mesh, 200.0, 0.0);
    let mud = AreaDef::new("mud", 5.0).volume(Volume::new([-60.0, -1.0, 20.0], [-56.0, 1.0, 24.0]));
    let baked = AtomicUsize::new(0);
    let count = |_, _| _ = baked.fetch_add(1, Ordering::Relaxed);
    let mut navigation = Navigation::bake_with_progress(&mesh, &BakeDef::default().area(mud), count).unwrap();
    let body = &navigation.report().bodies[0];
    assert!(body.tiles == 1024 && baked.into_inner() < 140);
    assert!((body.islands[0].area - 399.4 * 399.4).abs() < 200.0);

    let walker = Traveller::default();
    assert!(!navigation.is_straight(&walker, at(30.0, 43.0), at(50.0, 43.0)).unwrap());
    assert!(find(&navigation, &walker, at(-63.0, 22.0), &Goal::point(at(-53.0, 22.0))).length > 10.5);
    // An obstacle changes its own tile, and not the others that were baked with it.
    navigation.add_obstacle(Volume::new([-100.0, 0.0, -100.0], [-98.0, 2.0, -98.0])).unwrap();
    navigation.update(usize::MAX);
    assert!(!has_floor(&navigation, at(-99.0, -99.0)) && has_floor(&navigation, at(-99.0 + 12.96, -99.0)));
}
