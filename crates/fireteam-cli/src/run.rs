//! `fireteam run`.

use std::io;

use fireteam::ActorId;
use fireteam_kdl::printable;
use fireteam_sim::{Scene, World};

use crate::account::Account;
use crate::args::RunArgs;
use crate::output::Output;
use crate::{Outcome, load_scene};

pub(crate) fn run(args: &RunArgs) -> Outcome {
    let scene = load_scene(&args.scene)?;
    let mut world = World::new(&scene, args.seed);
    if world.characters().is_empty() {
        return Err(format!("{}: there is nobody in the scene: add a `spawn`", args.scene.display()).into());
    }
    let questions = questions(args, &scene, &world)?;
    let mut account = Account::new(&args.scene.display().to_string(), &scene, &world, args.seed);

    let pool = args.threads.pool()?;
    pool.install(|| play(args, &scene, &mut world, questions, &mut account)).map_err(|error| {
        format!("{}: cannot write the log: {error}", args.log.as_deref().unwrap_or(&args.scene).display())
    })?;
    crate::judged(account.finish(&world), &world.disappointments())
}

/// The agents and times that `--explain` asks about, latest first.
fn questions(args: &RunArgs, scene: &Scene, world: &World<'_>) -> Result<Vec<(f64, ActorId)>, String> {
    let agents = || world.characters().iter().filter(|character| world.ai().intent(character.actor).is_ok());
    let mut questions = Vec::new();
    for (name, time) in args.explain.iter().rev() {
        let Some(agent) = agents().find(|agent| agent.name == *name) else {
            let hint = fireteam_kdl::hint(name, agents().map(|agent| agent.name.as_str()));
            return Err(printable(&format!("--explain: the scene has no agent `{name}`{hint}")).into_owned());
        };
        if *time as f32 > scene.seconds() {
            return Err(format!("--explain: {time} s is after the scene's end at {} s", scene.seconds()));
        }
        questions.push((*time, agent.actor));
    }
    questions.sort_by(|a, b| b.0.total_cmp(&a.0));
    Ok(questions)
}

fn play(
    args: &RunArgs,
    scene: &Scene,
    world: &mut World<'_>,
    mut questions: Vec<(f64, ActorId)>,
    account: &mut Account,
) -> io::Result<()> {
    let mut log = args.log.as_ref().map(|path| Output::create(path, scene.files())).transpose()?;
    while !world.is_over() {
        world.step();
        account.follow(world);
        while let Some((_, agent)) = questions.pop_if(|(time, _)| *time <= world.time() + 1e-9 || world.is_over()) {
            account.explain(world, agent);
        }
        if let Some(log) = &mut log {
            world.log_tick(&mut log.writer)?;
        }
    }
    log.map_or(Ok(()), |mut log| world.log_end(&mut log.writer).and_then(|()| log.commit()))
}
