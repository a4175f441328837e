//! Chunks that come and go, and triangles that are replaced.

use fastrand::Rng;
use fireteam::nav::{AirspaceDef, BakeDef, BodyDef, Chunk, Goal, JumpDef, Navigation, PathStatus, Pathfinder};
use fireteam::nav::{Traveller, Volume};
use fireteam::record::Recording;
use fireteam::tactics::BattleDef;
use fireteam::{ActorDef, Cast, EventKind, Level, Library, Mesh, MoveDef, MoveResult, Space};
use glam::Vec3;

use crate::changes::assert_same_answers;
use crate::game::{BLUE, seed};
use crate::yard::{Solid, Yard, at, find, floor_points, wall, yard};

const SIDE: f32 = 10.0;

fn def() -> BakeDef {
    let sky = AirspaceDef::new(Volume::new([0.0; 3], [3.0 * SIDE, 5.0, 2.0 * SIDE]), 0.5);
    BakeDef::new([BodyDef::default().jumps(JumpDef::new(2.5, 1.2, 4.0))]).tile_cells(48).airspace(sky)
}

fn boxes(solids: &[Solid]) -> Mesh {
    let mut mesh = Mesh::new();
    solids.iter().for_each(|(min, max)| mesh.add_box(*min, *max, 1).unwrap());
    mesh
}

/// One square of a world that is three squares by two.
#[derive(Clone, Copy)]
struct Lot(usize);

impl Lot {
    fn corner(self) -> Vec3 {
        at((self.0 % 3) as f32, (self.0 / 3) as f32) * SIDE
    }

    fn floor(self) -> Solid {
        ((self.corner() - Vec3::Y).into(), (self.corner() + at(SIDE, SIDE)).into())
    }

    /// A wall, a ledge or a crate, which may reach into the next lot.
    fn prop(self, dice: &mut Rng) -> Solid {
        let min = self.corner() + at(dice.f32(), dice.f32()) * 8.0;
        (min.into(), (min + Vec3::new(dice.f32(), dice.f32(), dice.f32()) * 3.0 + 0.4).into())
    }

    fn bake(self, navigation: &Navigation, solids: &[Solid]) -> Chunk {
        let [min, max] = [self.corner() - Vec3::Y, self.corner() + SIDE];
        navigation.bake_chunk(&self.0.to_string(), min, max, &boxes(solids)).unwrap()
    }
}

fn assert_same_air(one: &Navigation, other: &Navigation, level: &Level, points: &[Vec3]) {
    let volume = |navigation: &Navigation| navigation.report().air.iter().map(|part| part.volume).sum::<f32>();
    assert_eq!((volume(one), one.report().air.len()), (volume(other), other.report().air.len()));
    for pair in points.windows(2) {
        let [path, twin] = [one, other].map(|navigation| {
            Pathfinder::new()
                .fly(navigation, &Traveller::default(), pair[0] + Vec3::Y, pair[1] + Vec3::Y)
                .unwrap()
                .clone()
        });
        assert_eq!(path.status, twin.status);
        assert!(path.points.windows(2).all(|leg| !level.blocks(&Cast::sphere(leg[0].position, leg[1].position, 0.39))));
    }
}

#[test]
fn any_changes_to_the_level_give_the_answers_of_a_fresh_bake() {
    let mut dice = Rng::with_seed(seed());
    let empty = Navigation::without_mesh(&def()).unwrap();
    let mut navigation = empty.clone();
    let mut level = Level::default();
    let mut lots: [Vec<Solid>; 6] = Default::default();
    for _ in 0..6 {
        for _ in 0..4 {
            let lot = Lot(dice.usize(..6));
            let solids = &mut lots[lot.0];
            match dice.u8(..4) {
                0 if !solids.is_empty() => {
                    solids.clear();
                    navigation.remove_chunk(&lot.0.to_string()).unwrap();
                    assert!(level.remove_chunk(&lot.0.to_string()));
                }
                1 if !solids.is_empty() => {
                    // A pillar that is wholly in the lot gives way to a stump.
                    let [min, max] = [lot.corner() + at(4.0, 4.0), lot.corner() + Vec3::new(5.0, 4.0, 5.0)];
                    let stump = (min.into(), max.with_y(0.5 + dice.f32()).into());
                    navigation.replace_triangles(min, max, &boxes(&[stump])).unwrap();
                    level.replace_triangles(min, max, &boxes(&[stump])).unwrap();
                    *solids.last_mut().unwrap() = stump;
                }
                _ => {
                    let pillar =
                        ((lot.corner() + at(4.0, 4.0)).into(), (lot.corner() + Vec3::new(5.0, 4.0, 5.0)).into());
                    *solids = vec![lot.floor(), lot.prop(&mut dice), lot.prop(&mut dice), pillar];
                    let chunk = lot.bake(if dice.bool() { &navigation } else { &empty }, solids);
                    navigation.add_chunk(&Chunk::from_bytes("", &chunk.to_bytes()).unwrap()).unwrap();
                    level.add_chunk(chunk.name(), &Level::new(&boxes(solids)));
                }
            }
            navigation.update(dice.usize(..20));
            navigation.validate().unwrap();
        }
        assert_eq!(navigation.update(usize::MAX), 0);

        let whole = boxes(&lots.concat());
        let Ok(fresh) = Navigation::bake(&whole, &def()) else { continue };
        let points = floor_points(&fresh, 20, &mut dice);
        let walker = Traveller::default();
        assert!(navigation.polygons(&walker).unwrap().eq(fresh.polygons(&walker).unwrap()));
        assert!(navigation.generated_links(&walker).unwrap().eq(fresh.generated_links(&walker).unwrap()));
        let fresh_level = Level::new(&whole);
        for pair in points.windows(2) {
            let [path, twin] = [&navigation, &fresh].map(|each| find(each, &walker, pair[0], &Goal::point(pair[1])));
            assert_eq!(path, twin);
            let ray = Cast::ray(pair[0] + Vec3::Y, pair[1] + Vec3::Y * 0.3);
            assert_eq!(level.cast(&ray).map(|hit| hit.fraction), fresh_level.cast(&ray).map(|hit| hit.fraction));
        }
        assert_same_air(&navigation, &fresh, &fresh_level, &points);
        assert_same_answers(
            &navigation,
            &Navigation::from_bytes("", &navigation.to_bytes(), &Mesh::new()).unwrap(),
            &points,
        );
    }
    let names = Vec::from_iter(navigation.chunks().map(|chunk| chunk.name().to_owned()));
    names.iter().for_each(|name| navigation.remove_chunk(name).unwrap());
    navigation.update(usize::MAX);
    assert_eq!(navigation.report(), empty.report());
}

#[test]
fn a_chunk_that_is_baked_on_another_thread_is_walked_into_and_its_floor_goes_with_it() {
    let base = Navigation::bake(&boxes(&[Lot(0).floor()]), &def()).unwrap();
    let mut yard = Yard::new("", base.clone());
    let copy = yard.ai.navigation().unwrap().clone();
    let chunk = std::thread::spawn(move || Lot(1).bake(&copy, &[Lot(1).floor()])).join().unwrap();
    yard.ai.navigation_mut().unwrap().add_chunk(&chunk).unwrap();
    yard.run(0.5);
    let walker = yard.send(at(2.0, 5.0), at(18.0, 5.0));
    assert_eq!(yard.finish(walker, 12.0), MoveResult::Arrived);

    yard.ai.navigation_mut().unwrap().remove_chunk("1").unwrap();
    yard.run(0.5);
    assert_same_answers(yard.ai.navigation().unwrap(), &base, &[at(2.0, 5.0), at(8.0, 8.0), at(18.0, 5.0)]);
}

#[test]
fn a_wall_that_is_blown_up_is_seen_through_and_walked_through() {
    let (min, max) = wall([-0.2, 0.2], [-12.0, 12.0]);
    let mesh = yard(&[(min, max)]);
    let mut yard =
        Yard { level: Level::new(&mesh), ..Yard::new("", Navigation::bake(&mesh, &BakeDef::default()).unwrap()) };
    let turret = yard.add("turret", at(4.0, 0.0));
    yard.ai.set_facing(turret, [-1.0, 0.0, 0.0]).unwrap();
    yard.ai.add_actor(ActorDef::new(BLUE).at(at(-4.0, 0.0))).unwrap();
    let walker = yard.send(at(8.0, 8.0), at(-8.0, 8.0));
    let has_fired = |yard: &Yard| yard.events.iter().any(|(_, kind)| matches!(kind, EventKind::Fired(_)));
    yard.run(2.0);
    assert!(!has_fired(&yard) && yard.results(walker) == [MoveResult::NoPath]);

    let ruins = boxes(&[wall([-0.2, 0.2], [-12.0, -2.0]), wall([-0.2, 0.2], [2.0, 12.0])]);
    yard.level.replace_triangles(min, max, &ruins).unwrap();
    yard.ai.navigation_mut().unwrap().replace_triangles(min, max, &ruins).unwrap();
    yard.until(3.0, |yard| has_fired(yard));
    yard.ai.move_to(walker, MoveDef::to(at(-8.0, 8.0))).unwrap();
    assert_eq!(yard.finish(walker, 20.0), MoveResult::Arrived);
}

#[test]
fn a_long_tunnel_through_a_solid_has_a_floor_all_the_way_in_a_level_or_in_a_chunk() {
    let mesh = boxes(&[([-35.0, -1.0, -3.0], [35.0, 0.0, 3.0]), wall([-30.0, 30.0], [-3.0, 3.0])]);
    let mut chunked = Navigation::without_mesh(&BakeDef::default()).unwrap();
    chunked.add_chunk(&chunked.bake_chunk("hill", [-35.0; 3], [35.0; 3], &mesh).unwrap()).unwrap();
    chunked.update(usize::MAX);
    for mut navigation in [Navigation::bake(&mesh, &BakeDef::default()).unwrap(), chunked] {
        for x in [-30.0, 30.0] {
            navigation.replace_triangles([x, 0.0, -3.0], [x, 3.0, 3.0], &Mesh::new()).unwrap();
        }
        navigation.update(usize::MAX);
        assert!(navigation.is_straight(&Traveller::default(), at(-33.0, 0.0), at(33.0, 0.0)).unwrap());
    }
}

fn has_floor(navigation: &Navigation, feet: Vec3) -> bool {
    navigation.nearest_point(&Traveller::default(), feet).unwrap().is_some()
}

#[test]
fn a_skybox_is_no_solid_to_the_chunks_inside_it() {
    let mut navigation = Navigation::bake(&boxes(&[([-20.0; 3], [30.0; 3])]), &BakeDef::default()).unwrap();
    navigation.add_chunk(&Lot(0).bake(&navigation, &[Lot(0).floor(), wall([1.0, 5.0], [1.0, 5.0])])).unwrap();
    navigation.update(usize::MAX);
    assert!(has_floor(&navigation, at(8.0, 8.0)) && !has_floor(&navigation, at(3.0, 3.0)));
}

#[test]
fn each_chunk_keeps_its_own_share_of_a_replacement_across_two() {
    for (gone, left) in [(Lot(0), Lot(1)), (Lot(1), Lot(0))] {
        let mut navigation = Navigation::without_mesh(&def()).unwrap();
        for lot in [gone, left] {
            navigation.add_chunk(&lot.bake(&navigation, &[lot.floor()])).unwrap();
        }
        navigation.replace_triangles([-1.0; 3], [99.0; 3], &boxes(&[gone.floor(), left.floor()])).unwrap();
        navigation.remove_chunk(&gone.0.to_string()).unwrap();
        navigation.update(usize::MAX);
        assert_eq!([gone, left].map(|lot| has_floor(&navigation, lot.corner() + at(5.0, 5.0))), [false, true]);
    }
}

#[test]
fn a_chunk_that_gains_a_crate_queues_only_the_tiles_round_that() {
    let mut navigation = Navigation::without_mesh(&BakeDef::default()).unwrap();
    let ground = ([0.0, -1.0, 0.0], [200.0, 0.0, 200.0]);
    for (solids, tiles) in [(&[ground][..], 256), (&[ground, wall([5.0, 6.0], [5.0, 6.0])], 1)] {
        navigation.add_chunk(&Lot(0).bake(&navigation, solids)).unwrap();
        assert_eq!(navigation.stale_tiles(), tiles);
        navigation.update(usize::MAX);
    }
    assert!(!navigation.is_straight(&Traveller::default(), at(2.0, 5.5), at(9.0, 5.5)).unwrap());
}

#[test]
fn a_bridge_that_has_been_blown_up_comes_back_with_a_save_from_before_a_patch() {
    let bridge = ([10.0, -1.0, 4.0], [30.0, 0.0, 6.0]);
    let bake = |more: &[Solid]| Navigation::bake(&boxes(&[&[Lot(0).floor(), bridge], more].concat()), &def()).unwrap();
    let save = Yard::new("", bake(&[])).ai.save().unwrap();
    let mut later = Yard::new("", bake(&[wall([1.0, 2.0], [8.0, 9.0])]));
    later.ai.navigation_mut().unwrap().replace_triangles(bridge.0, bridge.1, &Mesh::new()).unwrap();
    later.run(1.0);
    assert!(!has_floor(later.ai.navigation().unwrap(), at(25.0, 5.0)));
    later.ai.load("", &save).unwrap();
    later.run(1.0);
    assert!(has_floor(later.ai.navigation().unwrap(), at(25.0, 5.0)));
}

#[test]
fn bad_chunks_are_refused_by_name_and_change_nothing() {
    let mut navigation = Navigation::without_mesh(&def()).unwrap();
    let floor = boxes(&[Lot(0).floor()]);
    navigation.add_chunk(&Lot(0).bake(&navigation, &[Lot(0).floor()])).unwrap();
    let before = navigation.to_bytes();
    let baked_with = |def: BakeDef| Lot(1).bake(&Navigation::without_mesh(&def).unwrap(), &[Lot(1).floor()]);
    let overlapping = navigation.bake_chunk("annex", [9.0, -1.0, 0.0], [20.0, 9.0, 9.0], &floor).unwrap();
    for (chunk, cause) in [
        (baked_with(def().space(Space::UNITY)), "`1` was baked in another space"),
        (baked_with(BakeDef::new([BodyDef::new("ogre", 0.8, 3.0)])), "`1` was baked for other bodies"),
        (baked_with(def().tile_cells(64)), "tiles of another size"),
        (overlapping, "`annex` overlaps `0`"),
    ] {
        let error = navigation.add_chunk(&chunk).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }

    let mut flat = Navigation::without_mesh(&def()).unwrap();
    let [first, second] = ["a", "b"].map(|name| flat.bake_chunk(name, Vec3::ZERO, at(SIDE, SIDE), &floor).unwrap());
    assert!(flat.add_chunk(&first).is_ok() && flat.add_chunk(&second).is_err());

    let vast = boxes(&[([0.0; 3], [9e4, 1.0, 9e4])]);
    let reversed = boxes(&[Lot(0).floor(), wall([1.0, 1.2], [0.0, 9.0])]).transformed(|corner| corner, true).unwrap();
    for (result, cause) in [
        (navigation.bake_chunk("far", [50.0; 3], [60.0; 3], &floor).map(drop), "outside its box"),
        (navigation.bake_chunk("vast", [0.0; 3], [9.0; 3], &vast).map(drop), "limit"),
        (navigation.bake_chunk("0", [0.0; 3], [9.0; 3], &reversed).map(drop), "inside out"),
        (navigation.replace_triangles([0.0; 3], [9.0; 3], &vast), "limit"),
        (navigation.replace_triangles([f32::NAN; 3], [9.0; 3], &floor), "corner"),
        (navigation.remove_chunk("7"), "none named `7`"),
    ] {
        let error = result.unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert!(navigation.to_bytes() == before);

    let file = navigation.chunks().next().unwrap().to_bytes();
    let error = Chunk::from_bytes("north.chunk", &file[..file.len() - 1]).unwrap_err().to_string();
    assert!(error.contains("north.chunk") && error.contains("damaged"), "{error}");
}

#[test]
fn chunk_files_of_every_version_open() {
    let mut navigation = Navigation::bake(&boxes(&[Lot(0).floor()]), &def()).unwrap();
    if let Some(path) = std::env::var_os("FIRETEAM_WRITE_SAMPLE_CHUNK") {
        let chunk = Lot(1).bake(&navigation, &[Lot(1).floor(), wall([14.0, 15.0], [0.0, 7.0])]);
        std::fs::write(path, chunk.to_bytes()).unwrap();
    }
    navigation.add_chunk(&Chunk::from_bytes("v1.ftchunk", include_bytes!("../samples/v1.ftchunk")).unwrap()).unwrap();
    navigation.update(usize::MAX);
    let path = find(&navigation, &Traveller::default(), at(2.0, 2.0), &Goal::point(at(18.0, 2.0)));
    assert!(path.status == PathStatus::Found && (20.0..21.0).contains(&path.length), "{path:?}");
}

#[cfg(feature = "import")]
#[test]
#[ignore = "needs real levels in FIRETEAM_DATA"]
fn real_levels_in_four_chunks_have_the_paths_of_the_whole() {
    for (name, whole) in crate::yard::real_levels() {
        let baked = Navigation::bake(&whole, &BakeDef::default()).unwrap();
        let empty = Navigation::without_mesh(&BakeDef::default()).unwrap();
        let [min, max] = <[_; 2]>::from(whole.bounds().unwrap()).map(Vec3::from);
        let middle = min.midpoint(max);
        let mut navigation = empty.clone();
        for corner in [min, min.with_x(max.x), min.with_z(max.z), max.with_y(min.y)] {
            let is_own = |triangle: &[[f32; 3]; 3]| {
                [0, 2].into_iter().all(|axis| (triangle[0][axis] < middle[axis]) == (corner[axis] < middle[axis]))
            };
            let mut quarter = Mesh::new();
            whole.triangles().filter(is_own).for_each(|triangle| quarter.add_polygon(&triangle, 1).unwrap());
            let chunk = empty.bake_chunk(&corner.to_string(), corner, middle.with_y(max.y), &quarter);
            navigation.add_chunk(&chunk.unwrap_or_else(|error| panic!("{name}: {error}"))).unwrap();
        }
        navigation.update(usize::MAX);
        navigation.validate().unwrap();
        for pair in floor_points(&baked, 200, &mut Rng::with_seed(1)).windows(2) {
            let [one, other] =
                [&baked, &navigation].map(|each| find(each, &Traveller::default(), pair[0], &Goal::point(pair[1])));
            assert!(one.status == other.status && (one.length - other.length).abs() < 0.1, "{name}: {one:?} {other:?}");
        }
    }
}

/// A walker and a flyer on their way through a world that changes under them.
struct Streaming {
    yard: Yard,
    chunks: [Chunk; 3],
}

impl Streaming {
    fn new() -> Self {
        let base = Navigation::bake(&boxes(&[Lot(0).floor(), wall([6.0, 6.4], [0.0, 7.0])]), &def()).unwrap();
        let chunks =
            [1, 2, 4].map(|lot| Lot(lot).bake(&base, &[Lot(lot).floor(), Lot(lot).prop(&mut Rng::with_seed(1))]));
        let mut yard = Yard::new("agent wings { body radius=0.3 height=0.6; move flies=#true }", base);
        for (definition, y) in [("legs", 0.0), ("wings", 1.0)] {
            let agent = yard.add(definition, Vec3::new(1.0, y, 1.0 + y));
            yard.ai.move_to(agent, MoveDef::to([9.0, y, 1.0])).unwrap();
        }
        Self { yard, chunks }
    }

    fn step(&mut self) -> u64 {
        let ai = &mut self.yard.ai;
        match ai.tick() {
            5 => ai.navigation_mut().unwrap().add_chunk(&self.chunks[0]).unwrap(),
            12 => ai.navigation_mut().unwrap().add_chunk(&self.chunks[1]).unwrap(),
            20 => {
                let rubble = boxes(&[([6.0, 0.0, 3.0], [6.4, 0.8, 7.0])]);
                ai.navigation_mut().unwrap().replace_triangles([6.0, 0.0, 0.0], [6.4, 3.0, 7.0], &rubble).unwrap();
            }
            40 => {
                _ = ai.navigation_mut().unwrap().add_obstacle(Volume::new([9.5, 0.0, 4.0], [11.0, 2.0, 6.0])).unwrap()
            }
            50 => ai.navigation_mut().unwrap().remove_chunk("2").unwrap(),
            55 => ai.navigation_mut().unwrap().add_chunk(&self.chunks[2]).unwrap(),
            60 => ai.navigation_mut().unwrap().add_chunk(&self.chunks[0]).unwrap(),
            _ => {}
        }
        self.yard.step_with(|_, to| to);
        self.yard.ai.state_hash()
    }
}

#[test]
fn saves_snapshots_and_recordings_hold_through_chunks_and_replacements() {
    let mut first = Streaming::new();
    first.yard.ai.start_recording().unwrap();
    let mut stops = Vec::new();
    let hashes = Vec::from_iter((0..110).map(|tick| {
        if [3, 8, 21, 42, 53, 90].contains(&tick) {
            stops.push((tick, first.yard.ai.save().unwrap(), first.yard.ai.snapshot().unwrap()));
        }
        first.step()
    }));
    let recording = Recording::from_bytes("", &first.yard.ai.stop_recording().unwrap().to_bytes()).unwrap();
    let mut replay = recording.replay(Library::builder(), BattleDef::default()).unwrap();
    while replay.step().unwrap() {}
    assert_eq!(replay.ai().navigation().unwrap().report(), first.yard.ai.navigation().unwrap().report());

    for (tick, save, snapshot) in stops {
        let mut fresh = Streaming::new();
        fresh.yard.ai.load("", &save).unwrap();
        assert!(hashes[tick..].iter().all(|hash| fresh.step() == *hash), "from a save at {tick}");
        first.yard.ai.load("", &save).unwrap();
        assert!(hashes[tick..].iter().all(|hash| first.step() == *hash), "from a save at {tick}, in a later state");
        first.yard.ai.restore(&snapshot).unwrap();
        assert!(hashes[tick..].iter().all(|hash| first.step() == *hash), "from a snapshot at {tick}");
    }
}

#[test]
fn a_save_brings_its_chunks_and_its_ruins_to_a_level_that_has_been_patched() {
    let mut first = Streaming::new();
    (0..110).for_each(|_| _ = first.step());
    let patched = boxes(&[Lot(0).floor(), wall([6.0, 6.4], [0.0, 7.0]), wall([1.0, 2.0], [8.0, 9.0])]);
    let mut later = Streaming::new().yard;
    later.ai.set_navigation(Navigation::bake(&patched, &def()).unwrap()).unwrap();
    later.ai.load("", &first.yard.ai.save().unwrap()).unwrap();
    later.run(1.0);
    let navigation = later.ai.navigation().unwrap();
    assert!(navigation.chunks().map(Chunk::name).eq(["1", "4"]));
    assert!(navigation.is_straight(&Traveller::default(), at(1.0, 1.0), at(9.0, 1.0)).unwrap());
    assert_eq!(
        find(navigation, &Traveller::default(), at(1.0, 1.0), &Goal::point(at(19.5, 19.5))).status,
        PathStatus::Found
    );
}
