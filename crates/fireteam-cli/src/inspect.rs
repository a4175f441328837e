//! `fireteam inspect`.

use fireteam::{ImportDef, Mesh, UpAxis};
use serde_json::to_string;

use crate::Outcome;
use crate::args::{InspectArgs, Up};

pub(crate) fn inspect(args: &InspectArgs) -> Outcome {
    let up = match args.up {
        Up::Y => UpAxis::Y,
        Up::Z => UpAxis::Z,
    };
    let mesh = Mesh::load(&args.level, ImportDef::default().scale(args.scale).up(up))?;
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
        args.level.display()
    ))
}
