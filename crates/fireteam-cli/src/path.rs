//! `fireteam path`.

use std::path::Path;
use std::time::Instant;

use fireteam::nav::{Goal, Moves, Navigation, PathStatus, Pathfinder, Traveller};
use fireteam_kdl::{decode, file_error};
use serde_json::to_string;

use crate::args::PathArgs;
use crate::bake::Loaded;
use crate::output::read;
use crate::{Failure, Outcome};

struct Query {
    line: usize,
    start: [f32; 3],
    goal: [f32; 3],
}

pub(crate) fn path(args: &PathArgs) -> Outcome {
    let queries = read_queries(&args.queries)?;
    let level = Loaded::read(&args.level, &args.body)?;
    let navigation = match &args.bake {
        Some(file) => Navigation::from_bytes(&file.display().to_string(), &read(file)?, level.terrain())?,
        None => level.bake(&args.level, &args.body, &[])?,
    };
    navigation.report().warnings.iter().for_each(|warning| crate::terminal::warn(warning));

    let mut pathfinder = Pathfinder::new();
    // The only links are those that `--jumps` generates.
    let traveller = Traveller::default().moves(Moves::JUMP | Moves::DROP);
    let mut text = String::new();
    for query in queries {
        let began = Instant::now();
        let path = match args.body.fly {
            true => pathfinder.fly(&navigation, &traveller, query.start, query.goal),
            false => pathfinder.find(&navigation, &traveller, query.start, &Goal::point(query.goal)),
        };
        let micros = began.elapsed().as_secs_f64() * 1e6;
        let path =
            path.map_err(|error| file_error(&args.queries.display().to_string(), Some(query.line), error.to_string()))?;
        let points = to_string(&path.points.iter().map(|point| point.position).collect::<Vec<_>>())?;
        text += &format!("{{\"status\":\"{}\",\"points\":{points},\"micros\":{micros:.2}}}\n", status(path.status));
    }
    Ok(text)
}

fn status(status: PathStatus) -> &'static str {
    match status {
        PathStatus::Found => "found",
        PathStatus::Partial => "partial",
        PathStatus::StartOffMesh => "start-off-mesh",
        PathStatus::GoalOffMesh => "goal-off-mesh",
        PathStatus::OutOfBudget => "out-of-budget",
        _ => "unreachable",
    }
}

fn read_queries(path: &Path) -> Result<Vec<Query>, Failure> {
    let name = path.display().to_string();
    let bytes = read(path)?;
    let text = decode(&bytes);
    let lines = fireteam_kdl::lines(&text).map(str::trim).zip(1..);
    let query = |(text, line): (&str, usize)| {
        let number = |word: &str| word.parse().ok().filter(|number: &f32| number.is_finite());
        match text.split_whitespace().map_while(number).collect::<Vec<_>>()[..] {
            [sx, sy, sz, gx, gy, gz, ..] => Ok(Query { line, start: [sx, sy, sz], goal: [gx, gy, gz] }),
            _ if text.contains(['\0', char::REPLACEMENT_CHARACTER]) => {
                Err(file_error(&name, Some(line), fireteam_kdl::NOT_UTF8).into())
            }
            ref numbers => {
                let found = match text.split_whitespace().nth(numbers.len()) {
                    Some(word) => format!("`{}` is not one", String::from_iter(word.escape_default().take(40))),
                    None => format!("this has {}", numbers.len()),
                };
                Err(file_error(&name, Some(line), format!("a query needs six numbers, sx sy sz gx gy gz, and {found}"))
                    .into())
            }
        }
    };
    lines.filter(|(text, _)| !text.is_empty() && !text.starts_with('#')).map(query).collect()
}
