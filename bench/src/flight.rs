//! Flight through Warframe's voxel maps, against plain A* on their grids.

use std::path::Path;

use cpu_time::ThreadTime;
use fireteam::Voxels;
use fireteam::nav::{AirspaceDef, BakeDef, Navigation, PathStatus, Pathfinder, Traveller, Volume};

use crate::Error;
use crate::grid::Grid;
use crate::race::Outcome;

const MAPS: [&str; 4] = ["Simple", "Complex", "DA1", "A1"];
const QUERIES: usize = 100;

/// Each query is timed once on each side, as a game would meet it: a second time would find its memory in the cache.
pub(crate) fn race(data: &Path) -> Result<Outcome, Error> {
    let mut outcome = Outcome::against("plain grid A*");
    for map in MAPS {
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        let file = data.join(format!("voxels/{map}.3dmap"));
        let (began, mut baked) = (ThreadTime::now(), None);
        let memory = allocation_counter::measure(|| baked = Some(bake(&file)));
        let (navigation, size) = baked.ok_or("nothing was baked")??;
        let seconds = began.elapsed().as_secs_f64();

        let solids: Vec<_> = rows(&file, 1)?.iter().map(|row| cell(row)).collect();
        let queries = &rows(&file.with_extension("3dmap.3dscen"), 2)?[..QUERIES];
        let (mut pathfinder, flyer, mut ratios) = (Pathfinder::new(), Traveller::default(), Vec::new());
        for query in queries {
            let [from, to] = [0, 3].map(|first| cell(&query[first..]).map(|at| at as f32 + 0.5));
            let began = ThreadTime::now();
            let path = pathfinder.fly(&navigation, &flyer, from, to)?;
            ours.push(began.elapsed().as_nanos() as f64);
            if path.status != PathStatus::Found {
                return Err(format!("fireteam missed a path on {map}").into());
            }
            ratios.push(path.length / query[6]);
        }
        let (mut grid, mut cut_off) = (Grid::new(size, &solids), 0);
        for query in queries {
            let began = ThreadTime::now();
            let length = grid.search(cell(query), cell(&query[3..]));
            theirs.push(began.elapsed().as_nanos() as f64);
            if length.is_some_and(|length| (length / query[6] - 1.0).abs() > 1e-3) {
                return Err(format!("A* does not give the published length on {map}").into());
            }
            cut_off += usize::from(length.is_none());
        }
        [&mut ours, &mut theirs].into_iter().for_each(|times| times.sort_by(f64::total_cmp));
        let quality = format!(
            "ours take {:.0} µs at worst, and are {:.3} of the grid's length; A* is cut off {cut_off} times; baked in {seconds:.1} s and {:.0} MB, held in {:.1} MB",
            ours[QUERIES - 1] / 1e3,
            ratios.iter().sum::<f32>() / QUERIES as f32,
            memory.bytes_max as f64 / 1e6,
            memory.bytes_current as f64 / 1e6,
        );
        // The medians are compared, since a few hard cases make up most of the peer's mean.
        outcome.add(map, [ours[QUERIES / 2], theirs[QUERIES / 2]], &quality);
    }
    Ok(outcome)
}

fn bake(file: &Path) -> Result<(Navigation, [u32; 3]), Error> {
    let voxels = Voxels::load(file)?;
    let airspace = AirspaceDef::new(Volume::new([0.0; 3], voxels.size().map(|side| side as f32)), 1.0);
    Ok((Navigation::bake(&voxels, &BakeDef::new([]).airspace(airspace))?, voxels.size()))
}

/// The numbers on each line after the heading.
fn rows(file: &Path, heading: usize) -> Result<Vec<Vec<f32>>, Error> {
    let text = std::fs::read_to_string(file).map_err(|error| format!("{}: {error}", file.display()))?;
    Ok(text
        .lines()
        .skip(heading)
        .map(|line| line.split_whitespace().map(str::parse).collect())
        .collect::<Result<_, _>>()?)
}

fn cell(row: &[f32]) -> [u32; 3] {
    [0, 1, 2].map(|axis| row[axis] as u32)
}
