//! Large worlds: baking 2 km of terrain, streaming a chunk of it, and an obstacle in the air.

use std::time::Instant;

use fastrand::Rng;
use fireteam::Mesh;
use fireteam::nav::{AirspaceDef, BakeDef, Navigation, Volume};
use glam::{Vec2, Vec3};

use crate::race::Outcome;
use crate::{Error, city};

const SIDE: u16 = 2000;
const CHUNK: u16 = 64;
/// The distance between the heightmap's vertices, in metres.
const SPACING: u16 = 2;
/// There is a rock to this many square metres, on the terrain that has any.
const AREA_PER_ROCK: usize = 200;

fn ground(x: f32, z: f32) -> Vec3 {
    let wave = |angle: f32| Vec2::from_angle(angle).y;
    Vec3::new(x, 12.0 * wave(x / 61.0) * wave(z / 47.0) + 1.5 * wave(x / 11.0 + z / 13.0), z)
}

/// A square of rolling ground that starts this far along X.
fn terrain(from: u16, side: u16, has_rocks: bool) -> Result<Mesh, Error> {
    let mut mesh = Mesh::new();
    let steps = |from: u16| (from..from + side).step_by(SPACING.into());
    for (x, z) in steps(from).flat_map(|x| steps(0).map(move |z| (x, z))) {
        let corners = [[x, z], [x, z + SPACING], [x + SPACING, z + SPACING], [x + SPACING, z]];
        mesh.add_polygon(&corners.map(|[x, z]| ground(x.into(), z.into()).into()), 1)?;
    }
    let mut rng = Rng::with_seed(from.into());
    for _ in 0..usize::from(has_rocks) * usize::from(side).pow(2) / AREA_PER_ROCK {
        let middle = ground(f32::from(from) + rng.f32() * f32::from(side), rng.f32() * f32::from(side));
        mesh.add_box(middle - 1.0, middle + 1.0, 1)?;
    }
    Ok(mesh)
}

fn seconds<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = work();
    (start.elapsed().as_secs_f64(), result)
}

/// The mean and the worst time of a tile, in milliseconds, as a chunk comes in beside another.
fn stream(is_joined: bool) -> Result<String, Error> {
    let empty = Navigation::without_mesh(&BakeDef::default())?;
    let bake = |navigation: &Navigation, from: u16| -> Result<_, Error> {
        let [min, max] = [[from.into(), -99.0, 0.0], [(from + CHUNK).into(), 99.0, CHUNK.into()]];
        Ok(navigation.bake_chunk(&from.to_string(), min, max, &terrain(from, CHUNK, true)?)?)
    };
    let mut navigation = empty.clone();
    navigation.add_chunk(&bake(&empty, 0)?)?;
    navigation.update(usize::MAX);
    let chunk = bake(if is_joined { &navigation } else { &empty }, CHUNK)?;
    let (adding, result) = seconds(|| navigation.add_chunk(&chunk));
    result?;
    let times = Vec::from_iter((0..navigation.stale_tiles()).map(|_| seconds(|| navigation.update(1)).0 * 1e3));
    let worst = times.iter().copied().max_by(f64::total_cmp).unwrap_or(0.0);
    let mean = times.iter().sum::<f64>() / times.len() as f64;
    Ok(format!(
        "{:.2} ms, and then {} tiles at {mean:.2} ms each and {worst:.2} ms at worst",
        adding * 1e3,
        times.len()
    ))
}

/// The mean time of adding or removing a box in the air over a corner of a city, in microseconds.
fn air(lots: u8) -> Result<f64, Error> {
    let side = city::SIDE / f32::from(city::LOTS) * f32::from(lots);
    let sky = AirspaceDef::new(Volume::new([0.0; 3], [side, 30.0, side]), 1.0);
    let mut navigation = Navigation::bake(&city::mesh(lots)?, &BakeDef::new([]).airspace(sky))?;
    let mut rng = Rng::with_seed(1);
    let (time, result) = seconds(|| {
        (0..500).try_for_each(|_| {
            let middle = Vec3::new(rng.f32() * 150.0, rng.f32() * 10.0, rng.f32() * 150.0);
            let obstacle = navigation.add_obstacle(Volume::new(middle - 1.0, middle + 1.0))?;
            navigation.update(1);
            navigation.remove_obstacle(obstacle).map(|()| _ = navigation.update(1))
        })
    });
    result?;
    Ok(time * 1e3)
}

pub(crate) fn race() -> Result<Outcome, Error> {
    let two_threads = rayon::ThreadPoolBuilder::new().num_threads(2).build()?;
    let mut notes = Vec::new();
    for (has_rocks, name) in [(false, "bare"), (true, "with rocks")] {
        let mesh = terrain(0, SIDE, has_rocks)?;
        let (time, baked) = seconds(|| two_threads.install(|| Navigation::bake(&mesh, &BakeDef::default())));
        notes.push(format!(
            "2 km of terrain, {name}: {time:.1} s on two threads, for {} polygons",
            baked?.report().bodies[0].polygons
        ));
    }
    notes.push(format!("adding a chunk that was baked beside its neighbour: {}", stream(true)?));
    notes.push(format!("adding one that was baked alone: {}", stream(false)?));
    let [small, large] = [air(10)?, air(city::LOTS)?];
    notes.push(format!("an obstacle in the air: {large:.0} µs, and {small:.0} µs in a city a tenth as large"));
    Ok(Outcome { peer: "a tenth of the air", speedup: small / large, peer_time: small * 1e3, notes })
}
