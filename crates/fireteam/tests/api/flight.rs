//! Airspaces, paths through them, and the track that is flown.

use fireteam::nav::{AirspaceDef, BakeDef, Navigation, Path, PathStatus, Pathfinder, Traveller, Volume};
use fireteam::{Cast, Gait, Level, MoveDef, MoveResult, Voxels};
use glam::Vec3;
use proptest::prelude::*;

use crate::game::seeded;
use crate::yard::{Solid, Yard, yard};

const WEST: Vec3 = Vec3::new(-8.0, 1.0, -6.0);
const EAST: Vec3 = Vec3::new(8.0, 1.0, -6.0);

/// A thin wall across the whole sky, with a square window in its middle, 3 m up.
pub(crate) fn window(width: f32) -> [Solid; 4] {
    let (low, high) = (3.0 - width / 2.0, 3.0 + width / 2.0);
    [
        ([0.0, 7.0], [-12.0, -width / 2.0]),
        ([0.0, 7.0], [width / 2.0, 12.0]),
        ([0.0, low], [-2.0, 2.0]),
        ([high, 7.0], [-2.0, 2.0]),
    ]
    .map(|(y, z)| ([-0.05, y[0], z[0]], [0.05, y[1], z[1]]))
}

fn airspace(x: [f32; 2], spacing: f32) -> AirspaceDef {
    AirspaceDef::new(Volume::new([x[0], 0.0, -11.0], [x[1], 6.0, 11.0]), spacing)
}

fn bake(solids: &[Solid], airspaces: &[AirspaceDef]) -> Navigation {
    let def = airspaces.iter().copied().fold(BakeDef::new([]), BakeDef::airspace);
    let navigation = Navigation::bake(&yard(solids), &def).unwrap();
    navigation.validate().unwrap();
    navigation
}

fn sky(solids: &[Solid]) -> Navigation {
    bake(solids, &[airspace([-12.0, 12.0], 0.4)])
}

/// The library also has `wings`, which has no brain.
pub(crate) fn aviary(kdl: &str, solids: &[Solid], tick_rate: u32) -> Yard {
    let wings = "agent wings { body radius=0.3 height=0.6; move flies=#true walk=3 run=8 }";
    Yard { level: Level::new(&yard(solids)), ..Yard::at_rate(&format!("{wings}\n{kdl}"), sky(solids), tick_rate) }
}

fn fly(navigation: &Navigation, from: Vec3, to: Vec3) -> Path {
    Pathfinder::new().fly(navigation, &Traveller::default(), from, to).unwrap().clone()
}

fn is_clear(path: &Path, level: &Level) -> bool {
    path.points.windows(2).all(|leg| !level.blocks(&Cast::sphere(leg[0].position, leg[1].position, 0.39)))
}

#[test]
fn the_spacing_sets_the_finest_gap_and_no_path_is_a_stated_failure() {
    let fine = fly(&sky(&window(1.4)), WEST, EAST);
    assert!(fine.status == PathStatus::Found && is_clear(&fine, &Level::new(&yard(&window(1.4)))));
    assert!(fine.length < 1.02 * 2.0 * WEST.distance(Vec3::Y * 3.0));

    let coarse = bake(&window(1.4), &[airspace([-12.0, 12.0], 2.0)]);
    let path = fly(&coarse, WEST, EAST);
    assert_eq!((path.status, path.points.len(), coarse.report().air.len()), (PathStatus::Unreachable, 0, 2));
    assert!(coarse.report().to_string().contains("; parts: 2"));
    assert_eq!(fly(&coarse, WEST, Vec3::Y * 40.0).status, PathStatus::GoalOffMesh);
}

#[test]
fn airspaces_join_whatever_their_spacings_and_turns_but_not_through_a_wall_or_across_a_gulf() {
    let turned = AirspaceDef::new(Volume::new([0.0, 0.0, -9.0], [11.0, 6.0, 9.0]).turned(20.0), 1.5);
    let join = |solids: &[Solid], other| fly(&bake(solids, &[airspace([-12.0, 1.0], 0.4), other]), WEST, EAST);
    for other in [airspace([1.0, 12.0], 0.4), airspace([1.0, 12.0], 3.0), airspace([-3.0, 12.0], 1.0), turned] {
        let path = join(&window(1.4), other);
        assert!(path.status == PathStatus::Found && is_clear(&path, &Level::new(&yard(&window(1.4)))), "{other:?}");
        assert_eq!(join(&window(0.1), other).status, PathStatus::Unreachable);
    }
    assert_eq!(join(&[], airspace([4.0, 12.0], 0.5)).status, PathStatus::Unreachable);
}

#[test]
fn an_end_that_is_against_a_wall_stays_on_its_own_side() {
    let navigation = sky(&window(0.1));
    let path = fly(&navigation, WEST, Vec3::new(-0.06, 1.0, 5.0));
    assert!(path.status == PathStatus::Found && path.points.last().unwrap().position[0] < -0.44);
    assert_eq!(fly(&navigation, WEST, Vec3::new(0.06, 1.0, 5.0)).status, PathStatus::Unreachable);
}

#[test]
fn a_blocker_shuts_a_way_and_removing_it_restores_the_old_answer_as_does_a_bake_file() {
    let mut navigation = sky(&window(2.0));
    let before = fly(&navigation, WEST, EAST);
    assert_eq!(
        fly(&Navigation::from_bytes("sky", &navigation.to_bytes(), &yard(&window(2.0))).unwrap(), WEST, EAST),
        before
    );
    let shutter = navigation.add_obstacle(Volume::new([-0.1, 1.0, -2.0], [0.1, 5.0, 2.0])).unwrap();
    navigation.update(1);
    assert_eq!(fly(&navigation, WEST, EAST).status, PathStatus::Unreachable);
    navigation.move_obstacle(shutter, Volume::new([3.0, 0.0, -6.0], [4.0, 6.0, 0.0]).turned(10.0)).unwrap();
    navigation.update(1);
    navigation.validate().unwrap();
    assert!(fly(&navigation, WEST, EAST).length > before.length + 0.5);
    navigation.remove_obstacle(shutter).unwrap();
    navigation.update(1);
    assert_eq!(fly(&navigation, WEST, EAST), before);
}

#[test]
fn a_path_threads_a_hole_of_one_voxel() {
    let mut voxels = Voxels::new([20, 9, 9]).unwrap();
    (0..81).filter(|at| *at != 70).for_each(|at| voxels.fill([10, at / 9, at % 9]).unwrap());
    let whole = AirspaceDef::new(Volume::new([0.0; 3], [20.0, 9.0, 9.0]), 1.0);
    let navigation = Navigation::bake(&voxels, &BakeDef::new([]).airspace(whole)).unwrap();
    let path = fly(&navigation, Vec3::splat(0.5), Vec3::new(19.5, 0.5, 0.5));
    assert!(path.points.iter().any(|point| Vec3::from(point.position).distance(Vec3::new(10.5, 7.5, 7.5)) < 1.1));
    assert!(voxels.fill([20, 0, 0]).is_err() && Voxels::new([50_000; 3]).is_err());
}

proptest! {
    #![proptest_config(seeded(24))]
    #[test]
    fn the_radius_is_clear_all_along_a_path(
        boxes in prop::collection::vec(([-6.0..4.0f32, 0.0..4.0, -12.0..9.0], [0.05..2.0f32, 1.0..6.0, 1.0..8.0]), 12),
        spacing in 0.3..1.2f32,
    ) {
        let solids: Vec<Solid> = boxes.iter().map(|(min, size)| (*min, (Vec3::from(*min) + Vec3::from(*size)).into())).collect();
        let path = fly(&bake(&solids, &[airspace([-12.0, 0.0], spacing), airspace([0.0, 12.0], 0.6)]), WEST, EAST);
        prop_assert!(path.status == PathStatus::Found && is_clear(&path, &Level::new(&yard(&solids))));
    }
}

/// Flies everyone until they have arrived, and holds them to the limits and clear of the level on the way.
pub(crate) fn land_all(air: &mut Yard, seconds: f32, top_speed: f32) -> f32 {
    let mut last = vec![Vec3::ZERO; air.agents.len()];
    air.until(seconds, |air| {
        for (agent, last) in air.agents.iter().zip(&mut last) {
            let (velocity, centre) = (Vec3::from(air.ai.intent(*agent).unwrap().velocity), air.position(*agent));
            assert!(velocity.length() <= top_speed + 0.01);
            assert!(std::mem::replace(last, velocity).distance(velocity) * air.tick_rate as f32 <= 23.0);
            assert!(!air.level.blocks(&Cast::sphere(centre - velocity / air.tick_rate as f32, centre, 0.29)));
            assert!(
                air.results(*agent).iter().all(|result| *result == MoveResult::Arrived),
                "{}",
                air.ai.explain(*agent).unwrap()
            );
        }
        air.agents.iter().all(|agent| !air.results(*agent).is_empty())
    })
}

#[test]
fn the_track_flown_is_safe_and_brisk_at_any_tick_rate_and_speed() {
    for (tick_rate, (gait, speed)) in
        [10, 30, 60, 144].into_iter().flat_map(|rate| [(rate, (Gait::Walk, 3.0)), (rate, (Gait::Run, 8.0))])
    {
        let mut air = aviary("", &window(1.4), tick_rate);
        let me = air.add("wings", WEST);
        air.ai.move_to(me, MoveDef::to(EAST).gait(gait)).unwrap();
        land_all(&mut air, 21.0 / speed + 2.5, speed);
        assert!(air.position(me).distance(EAST) < 0.2);
    }
}

#[test]
fn twenty_pass_through_one_window_with_no_contact() {
    for (tick_rate, both_ways) in [(10, false), (30, false), (60, false), (144, false), (60, true)] {
        let mut air = aviary("", &window(1.6), tick_rate);
        for at in 0..20 {
            let side = if both_ways && at % 2 == 0 { 1.0 } else { -1.0 };
            let from = Vec3::new(7.0 * side, 1.0 + (at % 4) as f32 * 1.2, (at / 4) as f32 * 1.5 - 3.0);
            let one = air.add("wings", from);
            air.ai.move_to(one, MoveDef::to(from.with_x(-from.x))).unwrap();
        }
        land_all(&mut air, 15.0, 8.0);
        assert!(air.closest >= 0.6);
    }
}

#[test]
fn a_flyer_goes_round_a_blocker_that_appears_and_says_when_there_is_no_way() {
    let mut air = aviary("", &[], 60);
    let me = air.add("wings", WEST);
    air.ai.move_to(me, MoveDef::to(EAST)).unwrap();
    air.run(0.3);
    air.ai.navigation_mut().unwrap().add_obstacle(Volume::new([0.0, 0.0, -12.0], [1.0, 7.0, 2.0])).unwrap();
    air.until(5.0, |air| air.position(me).x > 0.5);
    assert!(air.position(me).z > 2.29);
    assert_eq!(air.finish(me, 5.0), MoveResult::Arrived);
    air.ai.navigation_mut().unwrap().add_obstacle(Volume::new([0.0, 0.0, 2.0], [1.0, 7.0, 12.0])).unwrap();
    air.ai.move_to(me, MoveDef::to(WEST)).unwrap();
    assert_eq!(air.finish(me, 1.0), MoveResult::NoPath);
}

#[cfg(feature = "import")]
#[test]
#[ignore = "needs real levels in FIRETEAM_DATA"]
fn real_levels_are_flown_by_short_paths_with_no_touch() {
    use crate::game::data;
    let numbers = |line: &str| Vec::from_iter(line.split_whitespace().map(|word| word.parse::<f32>().unwrap()));
    for (name, file) in [("dive", "dive.glb"), ("dungeon", "dungeon.obj"), ("yard", "yard.glb")] {
        let mesh = fireteam::Mesh::load(data(&format!("levels/{file}")), Default::default()).unwrap();
        let (min, max) = mesh.bounds().unwrap();
        let def = BakeDef::new([]).airspace(AirspaceDef::new(Volume::new(min, max), 0.5));
        let wings = "agent wings { body radius=0.3 height=0.6; move flies=#true run=8 }";
        let navigation = Navigation::bake(&mesh, &def).unwrap();
        let mut air = Yard { level: Level::new(&mesh), ..Yard::at_rate(wings, navigation.clone(), 30) };
        for row in
            std::fs::read_to_string(data(&format!("queries/{name}.fly.txt"))).unwrap().lines().take(25).map(numbers)
        {
            let (from, to) = (Vec3::from_slice(&row), Vec3::from_slice(&row[3..]));
            let path = fly(&navigation, from, to);
            assert!(
                path.status == PathStatus::Found && path.length < 1.2 * row[6] && is_clear(&path, &air.level),
                "{name} {row:?}"
            );
            let me = air.add("wings", from);
            air.ai.move_to(me, MoveDef::to(to)).unwrap();
            land_all(&mut air, path.length / 4.0 + 3.0, 8.0);
            air.ai.remove(air.agents.remove(0)).unwrap();
        }
    }
    let voxels = Voxels::load(data("voxels/Complex.3dmap")).unwrap();
    let whole = AirspaceDef::new(Volume::new([0.0; 3], voxels.size().map(|side| side as f32)), 1.0);
    let navigation = Navigation::bake(&voxels, &BakeDef::new([]).airspace(whole)).unwrap();
    for row in
        std::fs::read_to_string(data("voxels/Complex.3dmap.3dscen")).unwrap().lines().skip(2).take(200).map(numbers)
    {
        let path = fly(&navigation, Vec3::from_slice(&row) + 0.5, Vec3::from_slice(&row[3..]) + 0.5);
        assert!(path.status == PathStatus::Found && path.length < 1.4 * row[6]);
    }
}

#[test]
fn airspaces_join_through_a_window_in_the_wall_between_them() {
    let navigation = bake(&window(2.0), &[airspace([-12.0, 0.0], 0.5), airspace([0.0, 12.0], 1.0)]);
    assert_eq!(fly(&navigation, WEST, EAST).status, PathStatus::Found);
}

#[test]
fn a_flyer_takes_off_from_the_floor_and_gets_out_of_an_obstacle() {
    let mut air = aviary("", &[], 60);
    let me = air.add("wings", WEST.with_y(0.0));
    air.ai.move_to(me, MoveDef::to(EAST)).unwrap();
    assert_eq!(air.finish(me, 5.0), MoveResult::Arrived);
    air.ai.navigation_mut().unwrap().add_obstacle(Volume::new(EAST - 3.5, EAST + 3.5)).unwrap();
    air.ai.move_to(me, MoveDef::to(WEST)).unwrap();
    assert_eq!(air.finish(me, 6.0), MoveResult::Arrived);
}

#[test]
fn fast_flyers_that_meet_head_on_do_not_touch() {
    let mut air = aviary("agent dart extends=wings { move run=20 }", &[], 10);
    for x in [-11.0, 11.0] {
        let one = air.add("dart", Vec3::new(x, 3.0, 0.0));
        air.ai.move_to(one, MoveDef::to([-x, 3.0, 0.0])).unwrap();
    }
    land_all(&mut air, 8.0, 20.0);
    assert!(air.closest >= 0.6);
}
