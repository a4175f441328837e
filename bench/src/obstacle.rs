//! Boxes that come and go in the city, against DetourTileCache.

use cpu_time::ThreadTime;
use fastrand::Rng;
use fireteam::nav::{BakeDef, Goal, Navigation, Pathfinder, Traveller, Volume};
use glam::Vec3;

use crate::Error;
use crate::city::{self, City, Trip};
use crate::detour::TileCache;
use crate::race::Outcome;

const BOXES: usize = 200;
/// How many paths are found past a box after each change, to bring out the upkeep that the change has put off. Other paths could
/// bring out more.
const PATHS: usize = 10;
/// How far their ends are from the box, in metres. They take turns.
const REACHES: [f32; 2] = [30.0, 120.0];
const ROUNDS: usize = 3;
/// A city of this many lots each way has a tenth of the area.
const SMALL_LOTS: u8 = 10;

struct Crate {
    feet: [f32; 3],
    corners: [[f32; 3]; 2],
    trips: Vec<Trip>,
}

fn microseconds<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = ThreadTime::now();
    let result = work();
    (start.elapsed().as_secs_f64() * 1e6, result)
}

/// Boxes in the streets of a square with this side and this middle.
fn crates(city: &City, side: f32, middle: f32) -> Vec<Crate> {
    let mut rng = Rng::with_seed(3);
    let shift = Vec3::new(1.0, 0.0, 1.0) * (middle - city::SIDE / 2.0);
    let mut draw = || {
        let feet = Vec3::from(city.place(side, &mut rng)) + shift;
        let half = Vec3::new(0.5 + rng.f32(), 0.0, 0.5 + rng.f32());
        let mut across = |reach: f32| {
            let from = city.goal(feet.into(), reach / 2.0..reach, &mut rng);
            let opposite = (2.0 * feet - Vec3::from(from)).clamp(Vec3::ZERO, Vec3::splat(city::SIDE));
            [from, city.goal(opposite.into(), 0.0..20.0, &mut rng)]
        };
        let trips = REACHES.into_iter().cycle().take(PATHS).map(&mut across).collect();
        Crate { feet: feet.into(), corners: [(feet - half).into(), (feet + half + Vec3::Y * 2.0).into()], trips }
    };
    (0..BOXES).map(|_| draw()).collect()
}

/// Adds every box and then removes every one. Returns the mean time of a change, and of the upkeep that it puts off.
fn ours(navigation: &mut Navigation, crates: &[Crate]) -> Result<[f64; 2], Error> {
    let walker = Traveller::default();
    let mut pathfinder = Pathfinder::new();
    let mut totals = [0.0; 2];
    let mut added = Vec::new();
    for (at, Crate { feet, corners: [min, max], trips }) in crates.iter().chain(crates).enumerate() {
        let (change, result) = microseconds(|| {
            let result = match at.checked_sub(crates.len()) {
                None => navigation.add_obstacle(Volume::new(*min, *max)).map(|obstacle| added.push(obstacle)),
                Some(at) => navigation.remove_obstacle(added[at]),
            };
            navigation.update(usize::MAX);
            result
        });
        result?;
        let nearest = navigation.nearest_point(&walker, *feet)?.map(Vec3::from);
        if at < crates.len() && nearest.is_some_and(|nearest| nearest.distance((*feet).into()) < 0.3) {
            return Err("fireteam has floor inside a box".into());
        }
        let [first, again] = [(); 2].map(|()| {
            let find = |[from, to]: &Trip| _ = pathfinder.find(navigation, &walker, *from, &Goal::point(*to));
            microseconds(|| trips.iter().for_each(find)).0
        });
        totals = [totals[0] + change, totals[1] + first - again];
    }
    Ok(totals.map(|total| total / (2 * crates.len()) as f64))
}

fn theirs(cache: &mut TileCache, crates: &[Crate]) -> Result<f64, Error> {
    let had_floor = crates.iter().all(|placed| cache.has_floor(&placed.feet));
    let (adding, added) = microseconds(|| Vec::from_iter(crates.iter().map(|placed| cache.add(&placed.corners))));
    if !had_floor || crates.iter().any(|placed| cache.has_floor(&placed.feet)) {
        return Err("DetourTileCache lacks floor in a street, or has it inside a box".into());
    }
    let (removing, ()) = microseconds(|| added.into_iter().for_each(|obstacle| cache.remove(obstacle)));
    Ok((adding + removing) / (2 * crates.len()) as f64)
}

pub(crate) fn race() -> Result<Outcome, Error> {
    city::with(|city| {
        let small_side = city::SIDE / f32::from(city::LOTS) * f32::from(SMALL_LOTS);
        let spread = crates(city, city::SIDE - 8.0, city::SIDE / 2.0);
        let close = crates(city, small_side - 8.0, small_side / 2.0);

        let mut small = Navigation::bake(&city::mesh(SMALL_LOTS)?, &BakeDef::default())?;
        let mut cache = TileCache::bake(&city.mesh);

        let mut rounds = Vec::new();
        for _ in 0..ROUNDS {
            // A clone would be copied by its first change, and the last round's would lack edges already.
            let mut large = Navigation::from_bytes("the city", &city.navigation.to_bytes(), &city.mesh)?;
            let [change, upkeep] = ours(&mut large, &spread)?;
            let peer = theirs(&mut cache, &spread)?;
            rounds.push([change + upkeep, change, peer, ours(&mut large, &close)?[0], ours(&mut small, &close)?[0]]);
        }
        let least = |at: usize| rounds.iter().map(|round| round[at]).min_by(f64::total_cmp).unwrap_or(0.0);
        let [total, change, peer, in_large, in_small] = std::array::from_fn(least);
        let upkeep = total - change;
        let notes = vec![
            format!(
                "{change:.0} µs a change, and {upkeep:.0} µs more in the next {PATHS} paths past it, against {peer:.0} µs"
            ),
            format!(
                "with all the boxes in one corner, a change takes {in_large:.0} µs, and {in_small:.0} µs in a city a tenth as large"
            ),
        ];
        Ok(Outcome { peer: "DetourTileCache", speedup: peer / total, peer_time: peer * 1e3, notes })
    })
}
