//! Eye-height rays through real levels, against Embree.

use std::path::Path;

use fireteam::{Cast, Hit, Host, ImportDef, Level, Mesh};
use glam::Vec3;

use crate::race::{Outcome, best_times};
use crate::{Error, embree};

const RAYS: usize = 1_000_000;
const LONGEST: f32 = 30.0;
const EYE: Vec3 = Vec3::new(0.0, 1.7, 0.0);
/// A ray that grazes an edge within rounding may go either way. More disagreements than this are a fault.
const MOST_GRAZES: usize = RAYS / 100_000;

pub(crate) fn race(data: &Path) -> Result<Outcome, Error> {
    let dungeon = Mesh::load(data.join("levels/dungeon.obj"), ImportDef::default())?;
    let arena = Mesh::load(data.join("levels/zdm2.glb"), ImportDef::default())?;
    let mut outcome = Outcome::against("Embree");
    for (name, mesh) in
        [("dungeon.obj", dungeon.clone()), ("zdm2.glb", arena), ("5 by 4 dungeons", tiled(&dungeon, 5, 4)?)]
    {
        let (mut level, mut casts) = (Level::new(&mesh), casts(&mesh));
        let peer = embree::Scene::new(&mesh).ok_or("Embree could not build the level")?;
        for (kind, any_hit) in [("any hit", true), ("nearest hit", false)] {
            casts.iter_mut().for_each(|cast| cast.any_hit = any_hit);
            let (mut hits, mut single, mut streamed) = (vec![None; RAYS], vec![None; RAYS], vec![None; RAYS]);
            let [ours, one_by_one, in_streams] = best_times([
                &mut || level.cast_batch(&casts, &mut hits),
                &mut || peer.one_by_one(&casts, &mut single),
                &mut || peer.streamed(&casts, &mut streamed),
            ]);
            let differing = hits.iter().zip(&single).filter(|(ours, theirs)| !agree(**ours, **theirs, any_hit)).count();
            if differing > MOST_GRAZES {
                return Err(format!("{name}, {kind}: Embree gives another answer for {differing} rays").into());
            }
            let theirs = std::cmp::min_by(one_by_one, in_streams, f64::total_cmp);
            let quality = format!("{} are stopped, and {differing} answers differ", hits.iter().flatten().count());
            outcome.add(&format!("{name}, {kind}"), [ours, theirs].map(|time| time / RAYS as f64), &quality);
        }
    }
    Ok(outcome)
}

fn agree(ours: Option<Hit>, theirs: Option<f32>, any_hit: bool) -> bool {
    match ours.zip(theirs) {
        Some((ours, theirs)) => any_hit || (ours.fraction - theirs).abs() < 1e-3,
        None => ours.is_some() == theirs.is_some(),
    }
}

fn tiled(mesh: &Mesh, columns: u8, rows: u8) -> Result<Mesh, Error> {
    let (min, max) = mesh.bounds().ok_or("the level is empty")?;
    let mut tiled = Mesh::new();
    for (column, row) in (0..columns).flat_map(|column| (0..rows).map(move |row| (column, row))) {
        let offset = (Vec3::from(max) - Vec3::from(min)) * Vec3::new(column.into(), 0.0, row.into());
        for corners in mesh.triangles() {
            tiled.add_triangles(
                &corners.map(|corner| (Vec3::from(corner) + offset).into()),
                &[[0, 1, 2]],
                Mesh::DEFAULT_LAYER,
            )?;
        }
    }
    Ok(tiled)
}

/// Segments between random points above floors of up to 45°, in random order.
fn casts(mesh: &Mesh) -> Vec<Cast> {
    let (mut floors, mut total) = (Vec::new(), 0.0);
    for [a, b, c] in mesh.triangles().map(|corners| corners.map(Vec3::from)) {
        let normal = (b - a).cross(c - a);
        if normal.y > normal.length() * std::f32::consts::FRAC_1_SQRT_2 {
            total += f64::from(normal.length());
            floors.push((total, [a, b - a, c - a]));
        }
    }
    let mut rng = fastrand::Rng::with_seed(1);
    let mut point = |_| {
        let share = rng.f64() * total;
        let [corner, first, second] = floors[floors.partition_point(|(up_to, _)| *up_to < share)].1;
        let (u, v) = (rng.f32(), rng.f32());
        corner + EYE + if u + v > 1.0 { first * (1.0 - u) + second * (1.0 - v) } else { first * u + second * v }
    };
    let points: Vec<Vec3> = (0..200_000).map(&mut point).collect();
    let pairs = std::iter::repeat_with(|| [(); 2].map(|()| points[rng.usize(..points.len())]));
    let near = pairs.filter(|[from, to]| from != to && from.distance(*to) <= LONGEST);
    near.take(RAYS).map(|[from, to]| Cast::ray(from, to)).collect()
}
