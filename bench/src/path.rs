//! Paths, with both end look-ups, against a Detour that is weighted as far as its paths allow.

use std::path::Path;

use cpu_time::ThreadTime;
use fastrand::Rng;
use fireteam::nav::{BakeDef, Goal, Navigation, PathStatus, Pathfinder, Traveller};
use fireteam::{ImportDef, Mesh};

use crate::Error;
use crate::city::{self, City, SIDE, Trip};
use crate::detour::Detour;
use crate::race::{Outcome, best_times};

const NEAR: f32 = 40.0;
const NEAR_TRIPS: usize = 2000;
const FAR_TRIPS: usize = 500;
const WEIGHTS: [f32; 12] = [1.0, 1.05, 1.1, 1.15, 1.2, 1.3, 1.4, 1.5, 1.75, 2.0, 2.5, 3.0];
/// How much longer a weight may make Detour's paths.
const MOST_STRETCH: f32 = 1.005;

pub(crate) fn near(data: &Path) -> Result<Outcome, Error> {
    let mut outcome = near_in_city()?;
    let mesh = Mesh::load(data.join("levels/zdm2.glb"), ImportDef::default())?;
    let (navigation, walker) = (Navigation::bake(&mesh, &BakeDef::default())?, Traveller::default());
    let hub = navigation.report().bodies[0].islands[0].point;
    let draw = |from, radius, seed| -> Result<[f32; 3], Error> {
        Ok(navigation.random_point(&walker, from, radius, seed)?.ok_or("there is no floor")?)
    };
    let trip = |seed: u64| draw(hub, SIDE, 2 * seed).and_then(|from| Ok([from, draw(from, NEAR, 2 * seed + 1)?]));
    let trips: Vec<Trip> = (0..NEAR_TRIPS as u64).map(trip).collect::<Result<_, _>>()?;
    race(&mut outcome, "zdm2.glb", (&mesh, &navigation), &mut Detour::bake(&mesh), &trips)?;
    Ok(outcome)
}

pub(crate) fn near_in_city() -> Result<Outcome, Error> {
    city::with(|city| in_city(city, NEAR_TRIPS, NEAR))
}

pub(crate) fn far() -> Result<Outcome, Error> {
    city::with(|city| in_city(city, FAR_TRIPS, f32::INFINITY))
}

fn in_city(city: &mut City, count: usize, within: f32) -> Result<Outcome, Error> {
    let mut rng = Rng::with_seed(2);
    let trips = Vec::from_iter((0..count).map(|_| {
        let from = city.place(SIDE, &mut rng);
        [from, city.goal(from, 0.0..within, &mut rng)]
    }));
    let (mut outcome, mesh, navigation) = (Outcome::against("Detour"), city.mesh.clone(), city.navigation.clone());
    race(&mut outcome, "the city", (&mesh, &navigation), city.detour(), &trips)?;
    Ok(outcome)
}

/// The total of one side's lengths over that of another's, among the paths that both have found.
fn stretch(one: &[Option<f32>], other: &[Option<f32>]) -> f32 {
    let both = || one.iter().zip(other).filter_map(|(one, other)| one.zip(*other));
    both().map(|(one, _)| one).sum::<f32>() / both().map(|(_, other)| other).sum::<f32>()
}

fn highest_weight(detour: &mut Detour, trips: &[Trip]) -> f32 {
    let mut lengths = |weight| {
        detour.set_weight(weight);
        Vec::from_iter(trips.iter().map(|trip| detour.path(trip)))
    };
    let plain = lengths(1.0);
    WEIGHTS.into_iter().rfind(|weight| stretch(&lengths(*weight), &plain) <= MOST_STRETCH).unwrap_or(1.0)
}

/// What we work out beforehand is all done as a bake is loaded.
fn preparation(mesh: &Mesh, navigation: &Navigation) -> Result<String, Error> {
    let (bytes, start, mut loaded) = (navigation.to_bytes(), ThreadTime::now(), None);
    let memory = allocation_counter::measure(|| loaded = Some(Navigation::from_bytes("the bake", &bytes, mesh)));
    let time = start.elapsed();
    loaded.transpose()?;
    Ok(format!("ours loads in {time:.2?}, and holds {:.1} MB", memory.bytes_current as f64 / 1e6))
}

fn race(
    outcome: &mut Outcome,
    workload: &str,
    (mesh, navigation): (&Mesh, &Navigation),
    detour: &mut Detour,
    trips: &[Trip],
) -> Result<(), Error> {
    let weight = highest_weight(detour, trips);
    detour.set_weight(weight);
    let (mut pathfinder, walker) = (Pathfinder::new(), Traveller::default());
    let (mut ours, mut theirs) = (vec![None; trips.len()], vec![None; trips.len()]);
    let times = best_times([
        &mut || {
            for ([from, to], length) in trips.iter().zip(&mut ours) {
                let path = pathfinder.find(navigation, &walker, *from, &Goal::point(*to)).ok();
                *length = path.filter(|path| path.status == PathStatus::Found).map(|path| path.cost);
            }
        },
        &mut || trips.iter().zip(&mut theirs).for_each(|(trip, length)| *length = detour.path(trip)),
    ]);
    if ours.contains(&None) {
        return Err(format!("fireteam missed a path in {workload}").into());
    }
    if stretch(&ours, &theirs) > 1.0 {
        return Err(format!("fireteam's paths are longer than Detour's in {workload}").into());
    }
    let quality = format!(
        "at a weight of {weight}, Detour finds {} of {}, and ours are {:.3} times as long; {}",
        theirs.iter().flatten().count(),
        trips.len(),
        stretch(&ours, &theirs),
        preparation(mesh, navigation)?
    );
    outcome.add(workload, times.map(|time| time / trips.len() as f64), &quality);
    Ok(())
}
