//! `fireteam run`.

use std::path::Path;

use fireteam::ActorId;
use fireteam::trace::Trace;
use fireteam_kdl::printable;
use fireteam_sim::{Scene, World};

use crate::account::Account;
use crate::args::RunArgs;
use crate::output::LogFile;
use crate::{Failure, Outcome, output, page};

pub(crate) struct Played {
    pub(crate) account: String,
    pub(crate) trace: Option<Trace>,
    disappointments: Vec<String>,
}

/// The files that no output may replace.
fn inputs<'a>(args: &'a RunArgs, scene: &'a Scene) -> impl Iterator<Item = &'a Path> {
    scene.files().chain(args.resume.as_deref())
}

pub(crate) fn run(args: &RunArgs, scene: &Scene) -> Outcome {
    output::check_distinct(&[&args.log, &args.html, &args.save, &args.record])?;
    let Played { mut account, trace, disappointments } = play(args, scene, args.html.is_some())?;
    if let Some((path, trace)) = args.html.as_ref().zip(trace) {
        account += &page::write(path, &[trace], inputs(args, scene))?;
    }
    crate::judged(account, &disappointments)
}

pub(crate) fn play(args: &RunArgs, scene: &Scene, is_traced: bool) -> Result<Played, Failure> {
    let (mut world, title) = (World::new(scene, args.seed), args.scene.display().to_string());
    if world.characters().is_empty() {
        return Err(format!("{title}: there is nobody in the scene: add a `spawn`").into());
    }
    if let Some(path) = &args.resume {
        let patched = world.load(&path.display().to_string(), &output::read(path)?)?;
        for actor in patched.restarted {
            eprintln!("note: the definition of {} has changed, so its brain restarts", printable(world.name_of(actor)));
        }
    }
    let mut save = args.save.as_deref().zip(args.save_at);
    if let Some((_, time)) = save.filter(|(_, time)| *time as f32 > scene.seconds()) {
        return Err(format!("--save-at: {time} s is after the scene's end at {} s", scene.seconds()).into());
    }
    if let Some((_, time)) = save.filter(|(_, time)| *time < world.time() - 1e-9) {
        return Err(format!("--save-at: {time} s is before the save that is resumed, at {:.2} s", world.time()).into());
    }
    if args.record.is_some() {
        world.start_recording();
    }
    let (mut questions, mut account) =
        (questions(args, scene, &world)?, Account::new(&title, scene, &world, args.seed));
    let mut trace = is_traced.then(|| start_trace(args, scene, &world)).transpose()?;
    trace.iter().for_each(|trace| world.prepare(trace));
    let mut log = LogFile::create(args.log.as_deref(), inputs(args, scene))?;
    // A battle's trace counts its own steps, so it is cut afterwards.
    let is_in_cut =
        |world: &World<'_>| world.battle().is_some() || (args.cut.from..=args.cut.to).contains(&world.time());
    args.threads.pool()?.install(|| {
        loop {
            trace.iter_mut().for_each(|trace| {
                if is_in_cut(&world) {
                    world.capture(trace)
                }
            });
            if let Some((path, time)) = save.take_if(|(_, time)| *time <= world.time() + 1e-9 || world.is_over()) {
                if time > world.time() + 1e-9 {
                    eprintln!("warning: the scene ended at {:.2} s, and was saved then", world.time());
                }
                output::write(path, "save", &world.save(), scene.files())?;
            }
            if world.is_over() {
                return Ok::<_, String>(());
            }
            world.step();
            account.follow(&world);
            while let Some((_, agent)) = questions.pop_if(|(time, _)| *time <= world.time() + 1e-9 || world.is_over()) {
                account.explain(&world, agent);
            }
            log.write(|out| world.log_tick(out))?;
        }
    })?;
    log.write(|out| world.log_end(out))?;
    log.commit()?;
    if let Some((path, recording)) = args.record.as_ref().zip(world.stop_recording()) {
        output::write(path, "recording", &recording.to_bytes(), inputs(args, scene))?;
    }
    let trace = trace.map(|trace| args.cut.apply(&trace)).transpose()?;
    Ok(Played { account: account.finish(&world), trace, disappointments: world.disappointments() })
}

fn start_trace(args: &RunArgs, scene: &Scene, world: &World<'_>) -> Result<Trace, Failure> {
    args.cut
        .check(world.characters().iter().map(|character| character.name.as_str()), (0.0, scene.seconds().into()))?;
    // A page is sent to others, so it does not say what folder the scene was in.
    let mut trace = world.trace(&args.scene.file_name().unwrap_or_default().to_string_lossy());
    world
        .characters()
        .iter()
        .filter(|character| args.cut.only.contains(&character.name))
        .for_each(|character| trace.follow(character.actor));
    Ok(trace)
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
