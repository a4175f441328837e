//! Importing, baking and loading a scene, at the usual size and at ten times that. Baking is timed beside Recast.

use std::any::Any;
use std::fmt::Write;

use cpu_time::ThreadTime;
use fireteam::nav::{BakeDef, Navigation};
use fireteam::{ImportDef, Mesh};
use fireteam_sim::{Scene, World};

use crate::detour::Detour;
use crate::race::Outcome;
use crate::{Error, city};

/// Lots each way. The second has a little over ten times as many.
const LOTS: [u8; 2] = [6, 19];
const ROUNDS: usize = 2;

/// Each one's least processor time in milliseconds, as they take turns.
fn time<const N: usize>(mut work: impl FnMut(usize) -> Result<Box<dyn Any>, Error>) -> Result<[f64; N], Error> {
    let mut least = [f64::INFINITY; N];
    for which in (0..N).cycle().take(N * ROUNDS) {
        let start = ThreadTime::now();
        work(which)?;
        least[which] = (start.elapsed().as_secs_f64() * 1e3).clamp(0.0, least[which]);
    }
    Ok(least)
}

/// This many copies of a mesh, as an OBJ file.
fn obj(mesh: &Mesh, copies: usize) -> Result<String, Error> {
    let mut text = String::new();
    for (copy, corners) in (0..copies).flat_map(|copy| mesh.triangles().map(move |corners| (copy, corners))) {
        corners.iter().try_for_each(|[x, y, z]| writeln!(text, "v {x} {} {z}", y + copy as f32 * 10.0))?;
        text += "f -3 -2 -1\n";
    }
    Ok(text)
}

fn scene(turrets: usize) -> String {
    let spawn = |at| {
        format!(
            "spawn t{at} is=turret team=red {{ at {0} 0 {1} }}\nbox {{ min {0} -1 {1}; max {0}.5 0 {1}.5 }}\n",
            at % 100,
            at / 100
        )
    };
    (0..turrets).map(spawn).collect()
}

pub(crate) fn race() -> Result<Outcome, Error> {
    let meshes = [city::mesh(LOTS[0])?, city::mesh(LOTS[1])?];
    let (files, scenes) = ([obj(&meshes[1], 5)?, obj(&meshes[1], 50)?], [1000, 10_000].map(scene));
    let import: [_; 2] =
        time(|size| Ok(Box::new(Mesh::from_bytes("city.obj", files[size].as_bytes(), ImportDef::default())?)))?;
    let load: [_; 2] =
        time(|size| Ok(Box::new(World::new(&Scene::parse("turrets.kdl", &scenes[size], ".")?, 0).time())))?;
    let [small, large, recast_small, recast_large] = time(|which| match which {
        0 | 1 => Ok(Box::new(Navigation::bake(&meshes[which], &BakeDef::default())?)),
        _ => Ok(Box::new(Detour::bake(&meshes[which - 2]))),
    })?;
    let line = |what: &str, [usual, tenfold]: [f64; 2]| {
        format!("{what}: {usual:.0} ms, and {tenfold:.0} ms for ten times as much ({:.1}x)", tenfold / usual)
    };
    let notes = vec![
        line(&format!("an OBJ of {} KB", files[0].len() / 1000), import),
        line("a scene of 1,000 turrets and boxes", load),
        line("baking a city 96 m square", [small, large]),
        line("Recast on the same", [recast_small, recast_large]),
    ];
    Ok(Outcome { peer: "Recast", speedup: recast_large / large, peer_time: recast_large * 1e6, notes })
}
