//! Baking, bake files, obstacles and tiles.

use std::sync::atomic::{AtomicUsize, Ordering};

use fireteam::Mesh;
use fireteam::nav::{AreaDef, BakeDef, BodyDef, LinkDef, LinkKind, Moves, Navigation, PathStatus, Traveller, Volume};
use glam::Vec3;

use crate::yard::{across, at, bake, doorway, wall, yard};

pub(crate) fn changed(mesh: &Mesh, change: impl Fn([Vec3; 3]) -> [Vec3; 3]) -> Mesh {
    let mut changed = Mesh::new();
    for corners in mesh.triangles() {
        changed.add_triangles(&change(corners.map(Vec3::from)).map(Into::into), &[[0, 1, 2]], 1).unwrap();
    }
    changed
}

#[test]
fn an_ordinary_door_is_open_wherever_it_stands_and_however_it_is_turned() {
    for (degrees, shift) in [(0.0, 0.0), (0.0, 0.04), (0.0, 12.75), (17.0, 0.3), (45.0, 0.0), (70.0, 6.4)] {
        let (sin, cos) = f32::to_radians(degrees).sin_cos();
        let place = |p: Vec3| Vec3::new(p.x * cos - p.z * sin + shift, p.y, p.x * sin + p.z * cos + shift);
        let mesh = changed(&yard(&doorway(0.9, 0.2)), |corners| corners.map(place));
        let navigation = Navigation::bake(&mesh, &BakeDef::default()).unwrap();
        navigation.validate().unwrap();
        assert!(
            navigation.is_reachable(&Traveller::default(), place(at(-5.0, 3.0)), place(at(5.0, 3.0))).unwrap(),
            "{degrees} {shift}"
        );
    }
    assert_eq!(across(&bake(&doorway(0.55, 0.2)), &Traveller::default()).status, PathStatus::Unreachable);
}

#[test]
fn each_body_has_its_own_mesh_and_the_report_names_its_islands() {
    let (def, calls) = (BakeDef::new([BodyDef::default(), BodyDef::new("ogre", 0.8, 3.0)]), AtomicUsize::new(0));
    let progress = |done, tiles| assert!(done <= tiles && calls.fetch_add(1, Ordering::Relaxed) < tiles);
    let navigation = Navigation::bake_with_progress(&yard(&doorway(1.2, 0.2)), &def, progress).unwrap();
    assert_eq!(across(&navigation, &Traveller::default()).status, PathStatus::Found);
    assert_eq!(across(&navigation, &Traveller::default().body("ogre")).status, PathStatus::Unreachable);
    let report = navigation.report();
    let sides: Vec<_> = report.bodies[1].islands.iter().map(|island| island.point[0] > 0.0).collect();
    assert!(report.bodies[0].islands.len() == 1 && sides.len() == 2 && sides[0] != sides[1]);
    assert!(report.warnings.is_empty() && calls.into_inner() == 8);
    let misspelt = navigation.nearest_point(&Traveller::default().body("oger"), at(0.0, 0.0)).unwrap_err();
    assert!(misspelt.to_string().contains("did you mean `ogre`"));
}

#[test]
fn small_things_in_open_ground_are_cut_out() {
    let posts: Vec<_> = (0..100u8).map(|n| [n % 10, n / 10].map(|n| f32::from(n) * 2.3 - 10.4)).collect();
    let navigation = bake(&Vec::from_iter(posts.iter().map(|[x, z]| wall([*x, x + 0.05], [*z, z + 0.05]))));
    navigation.validate().unwrap();
    assert!(navigation.report().warnings.is_empty());
    for [x, z] in posts {
        assert!(!navigation.is_straight(&Traveller::default(), at(x - 0.8, z), at(x + 0.8, z)).unwrap());
        assert!(navigation.is_reachable(&Traveller::default(), at(x - 0.8, z), at(0.0, 11.5)).unwrap());
    }
}

#[test]
fn a_bad_export_gets_its_likely_cause() {
    let mut ground = Mesh::new();
    for (x, z) in (0..25u8).map(|n| (f32::from(n % 5) * 4.0, f32::from(n / 5) * 4.0)) {
        ground
            .add_triangles(
                &[[x, 0.0, z], [x, 0.0, z + 4.0], [x + 4.0, 0.0, z + 4.0], [x + 4.0, 0.0, z]],
                &[[0, 1, 2], [0, 2, 3]],
                1,
            )
            .unwrap();
    }
    ground.add_box([4.0, 0.0, 4.0], [4.1, 3.0, 5.0], 1).unwrap();
    let mut stray = ground.clone();
    stray.add_triangles(&[[9e5, 0.0, 0.0], [9e5, 0.0, 1.0], [900_001.0, 0.0, 0.0]], &[[0, 1, 2]], 1).unwrap();
    for (mesh, cause) in [
        (changed(&ground, |corners| corners.map(|p| p * 1000.0)), "centimetres"),
        (changed(&ground, |corners| corners.map(|p| p * 0.01)), "scaled up"),
        (changed(&ground, |corners| corners.map(|p| Vec3::new(p.x, -p.z, p.y))), "Z is up"),
        (changed(&ground, |[a, b, c]| [a, c, b]), "reversed"),
        (stray, "stray"),
        (Mesh::new(), "no triangles"),
    ] {
        let said = Navigation::bake(&mesh, &BakeDef::default())
            .map_or_else(|error| error.to_string(), |baked| baked.report().to_string());
        assert!(said.contains(cause), "{cause}: {said}");
    }
}

/// Has something of everything that a bake file holds.
fn sample() -> (Mesh, Navigation) {
    let (mesh, mud) = (yard(&doorway(0.1, 1.0)), Volume::new([3.0, -1.0, -2.0], [5.0, 1.0, 2.0]));
    let mut navigation =
        Navigation::bake(&mesh, &BakeDef::default().area(AreaDef::new("mud", 3.0).volume(mud))).unwrap();
    let [from, to] = [-2.0, 2.0].map(|x| navigation.add_waypoint(at(x, 0.0)).unwrap());
    navigation.add_link(LinkDef::new(LinkKind::Jump, from, to)).unwrap();
    navigation.add_obstacle(Volume::new([-6.0, 0.0, -1.0], [-5.0, 2.0, 2.0])).unwrap();
    navigation.update(usize::MAX);
    (mesh, navigation)
}

#[test]
fn a_bake_file_of_every_version_opens_whole() {
    let ((mesh, baked), jumper) = (sample(), Traveller::default().moves(Moves::JUMP));
    if let Some(path) = std::env::var_os("FIRETEAM_WRITE_SAMPLE_BAKE") {
        std::fs::write(path, baked.to_bytes()).unwrap();
    }
    for bytes in [&baked.to_bytes()[..], include_bytes!("../samples/v1.ftbake"), include_bytes!("../samples/v2.ftbake")]
    {
        let opened = Navigation::from_bytes("yard.ftbake", bytes, &mesh).unwrap();
        opened.validate().unwrap();
        let path = across(&opened, &jumper);
        assert!(
            path.points.iter().any(|point| point.link.is_some())
                && (path.cost - across(&baked, &jumper).cost).abs() < 0.1
        );
    }
}

#[test]
fn unloaded_tiles_of_every_version_go_back() {
    let ((mesh, baked), jumper) = (sample(), Traveller::default().moves(Moves::JUMP));
    let mut navigation = Navigation::from_bytes("yard.ftbake", include_bytes!("../samples/v1.ftbake"), &mesh).unwrap();
    let tiles = navigation.unload_tiles(Volume::new([1.0, 0.0, -1.0], [9.0, 1.0, 1.0])).unwrap();
    if let Some(path) = std::env::var_os("FIRETEAM_WRITE_SAMPLE_TILES") {
        std::fs::write(path, tiles).unwrap();
    }
    assert!(across(&navigation, &jumper).points.is_empty());
    navigation.load_tiles(include_bytes!("../samples/v1.fttile")).unwrap();
    assert!((across(&navigation, &jumper).cost - across(&baked, &jumper).cost).abs() < 0.1);
}

#[test]
fn a_file_that_is_damaged_newer_or_for_another_level_is_refused() {
    let (mesh, navigation) = sample();
    let (bytes, refusal) = (navigation.to_bytes(), |bytes: &[u8], mesh| {
        Navigation::from_bytes("a.ftbake", bytes, mesh).unwrap_err().to_string()
    });
    let flipped = |at: usize| [&bytes[..at], &[bytes[at] ^ 2], &bytes[at + 1..]].concat();
    let other = yard(&[]);
    assert!(refusal(&bytes, &other).contains("a.ftbake: its level has changed"));
    assert!(refusal(&[&bytes[..8], &[3], &bytes[9..]].concat(), &mesh).contains("format version 3"));
    assert!(refusal(&flipped(0), &mesh).contains("not baked navigation"));
    for at in (12..bytes.len()).step_by(97) {
        assert!(refusal(&flipped(at), &mesh).contains("damaged") && refusal(&bytes[..at], &mesh).contains("damaged"));
    }
}

#[test]
fn an_obstacle_rebuilds_only_its_tiles_under_a_budget_and_leaves_no_trace() {
    let (mut navigation, walker) = (bake(&doorway(1.5, 0.4)), Traveller::default());
    let (before, door) = (across(&navigation, &walker), Volume::new([-0.1, 0.0, -1.0], [0.1, 2.0, 1.0]));
    let obstacle = navigation.add_obstacle(door).unwrap();
    assert_eq!((navigation.update(1), navigation.update(9)), (3, 0));
    assert_eq!(across(&navigation, &walker).status, PathStatus::Unreachable);

    navigation.move_obstacle(obstacle, door.turned(90.0)).unwrap();
    navigation.move_obstacle(obstacle, Volume::new([4.0, 0.0, 4.0], [5.0, 2.0, 5.0])).unwrap();
    navigation.update(9);
    assert!(!navigation.is_straight(&walker, at(3.0, 4.5), at(6.0, 4.5)).unwrap());
    navigation.remove_obstacle(obstacle).unwrap();
    assert_eq!((navigation.stale_tiles(), navigation.update(1)), (1, 0));
    assert_eq!(across(&navigation, &walker), before);
    assert!(navigation.remove_obstacle(obstacle).is_err());
}

#[test]
fn an_obstacle_that_never_stops_holds_up_no_other_change() {
    for tiles_per_update in 1..=3 {
        let mut navigation = bake(&doorway(1.5, 0.4));
        // It straddles all four tiles, so it changes more of them than an update rebuilds.
        let cart = |tick: u8| Volume::new([-1.0, 0.0, -0.1], [1.0 + f32::from(tick) / 100.0, 0.3, 0.1]);
        let moving = navigation.add_obstacle(cart(0)).unwrap();
        navigation.add_obstacle(Volume::new([4.0, 0.0, 4.0], [5.0, 2.0, 5.0])).unwrap();
        for tick in 1..=4 {
            navigation.move_obstacle(moving, cart(tick)).unwrap();
            assert!(navigation.update(tiles_per_update) > 0);
            navigation.validate().unwrap();
        }
        assert!(!navigation.is_straight(&Traveller::default(), at(3.0, 4.5), at(6.0, 4.5)).unwrap());
    }
}

#[test]
fn tiles_can_be_taken_out_and_put_back() {
    let (mut navigation, walker) = (bake(&[]), Traveller::default());
    let tiles = navigation.unload_tiles(Volume::new([5.0, 0.0, -5.0], [6.0, 0.0, 5.0])).unwrap();
    assert_eq!(across(&navigation, &walker).status, PathStatus::GoalOffMesh);
    assert!(bake(&doorway(1.0, 1.0)).load_tiles(&tiles).is_err());
    navigation.add_obstacle(Volume::new([4.0, 0.0, -1.0], [5.0, 2.0, 1.0])).unwrap();
    navigation.load_tiles(&tiles).unwrap();
    navigation.validate().unwrap();
    navigation.update(usize::MAX);
    assert!((16.2..17.0).contains(&across(&navigation, &walker).length));
}

#[test]
fn a_bake_that_is_cancelled_begins_no_more_tiles() {
    use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
    let (cancel, done, all) = (AtomicBool::new(false), AtomicUsize::new(0), AtomicUsize::new(0));
    let progress = |_, tiles| {
        cancel.store(true, Ordering::Relaxed);
        done.fetch_add(1, Ordering::Relaxed);
        all.store(tiles, Ordering::Relaxed);
    };
    let def = BakeDef::default().tile_cells(16);
    let result = Navigation::bake_unless_cancelled(&yard(&doorway(1.2, 0.2)), &def, progress, &cancel);
    assert_eq!(result.unwrap_err(), fireteam::Error::Cancelled);
    assert!(done.into_inner() < all.into_inner());
}
