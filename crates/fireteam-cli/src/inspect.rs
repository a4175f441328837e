//! `fireteam inspect`.

use serde_json::to_string;

use crate::Outcome;
use crate::args::InspectArgs;

pub(crate) fn inspect(args: &InspectArgs) -> Outcome {
    let mesh = args.level.load()?;
    let triangles = mesh.triangles().len();
    let (min, max) = mesh.bounds().unwrap_or_default();
    if args.json {
        return Ok(format!(
            "{{\"triangles\":{triangles},\"min\":{},\"max\":{}}}\n",
            to_string(&min)?,
            to_string(&max)?
        ));
    }
    let point = |[x, y, z]: [f32; 3]| format!("[{x:.2}, {y:.2}, {z:.2}]");
    let [width, height, depth] = [0, 1, 2].map(|axis| max[axis] - min[axis]);
    Ok(format!(
        "{}: {triangles} triangles\n  {width:.2} m wide, {height:.2} m high, {depth:.2} m deep\n  from {} to {}\n",
        args.level.level.display(),
        point(min),
        point(max)
    ))
}
