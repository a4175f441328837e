//! `fireteam inspect`.

use serde_json::to_string;

use crate::Outcome;
use crate::args::InspectArgs;

pub(crate) fn inspect(args: &InspectArgs) -> Outcome {
    let mesh = args.level.load()?;
    let (triangles, (min, max)) = (mesh.triangles().len(), mesh.bounds().unwrap_or_default());
    if args.json {
        return Ok(format!(
            "{{\"triangles\":{triangles},\"min\":{},\"max\":{}}}\n",
            to_string(&min)?,
            to_string(&max)?
        ));
    }
    let [width, height, depth] = [0, 1, 2].map(|axis| max[axis] - min[axis]);
    Ok(format!(
        "{}: {triangles} triangles\n  {width:.2} m wide, {height:.2} m high, {depth:.2} m deep\n  from {min:.2?} to {max:.2?}\n",
        args.level.level.display()
    ))
}
