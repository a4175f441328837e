//! `fireteam bake`.

use std::io::Write;

use fireteam::Mesh;
use fireteam::nav::{BakeDef, Navigation};
use indicatif::{ProgressBar, ProgressStyle};

use crate::args::{BakeArgs, LevelArgs};
use crate::output::Output;
use crate::{Failure, Outcome};

pub(crate) fn bake(args: &BakeArgs) -> Outcome {
    let mesh = args.level.load()?;
    let path = args.out.clone().unwrap_or_else(|| args.level.level.with_extension("ftbake"));
    let unwritable = |error| format!("{}: cannot write the bake: {error}", path.display());
    let mut output = Output::create(&path, [args.level.level.as_path()].into_iter()).map_err(unwritable)?;
    let navigation = with_progress(&args.level, &mesh, &args.body.def(&args.also))?;
    let bytes = navigation.to_bytes();
    output.writer.write_all(&bytes).and_then(|()| output.commit()).map_err(unwritable)?;
    Ok(format!("{}Wrote {}, {} KB\n", navigation.report(), path.display(), bytes.len().div_ceil(1000)))
}

/// The bar shows only on a terminal.
pub(crate) fn with_progress(level: &LevelArgs, mesh: &Mesh, def: &BakeDef) -> Result<Navigation, Failure> {
    let bar = ProgressBar::new(0).with_style(ProgressStyle::with_template("Baking {wide_bar} {pos}/{len} tiles")?);
    let baked = Navigation::bake_with_progress(mesh, def, |_, tiles| {
        bar.set_length(tiles as u64);
        bar.inc(1);
    });
    bar.finish_and_clear();
    Ok(baked.map_err(|error| format!("{}: {error}", level.level.display()))?)
}
