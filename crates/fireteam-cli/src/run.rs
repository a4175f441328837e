//! `fireteam run`.

use std::path::PathBuf;

use fireteam::trace::Trace;
use fireteam_kdl::printable;
use fireteam_sim::{Scene, World};

use crate::account::Account;
use crate::args::RunArgs;
use crate::output::{LogFile, Output, Outputs};
use crate::profile::Profile;
use crate::terminal::{self, shown};
use crate::{Failure, Outcome, load_scene, output, page, scene_files};

pub(crate) struct Played {
    pub(crate) account: String,
    pub(crate) trace: Option<Trace>,
    disappointments: Vec<String>,
}

/// The files that a run reads.
pub(crate) fn inputs(args: &RunArgs) -> Vec<PathBuf> {
    let mut files = scene_files(&args.scene);
    files.extend(args.resume.clone());
    files
}

/// The files that a run writes.
#[derive(Default)]
pub(crate) struct RunOutputs {
    log: Option<Output>,
    page: Option<Output>,
    save: Option<Output>,
    recording: Option<Output>,
}

impl RunOutputs {
    pub(crate) fn check(args: &RunArgs) -> Result<Self, String> {
        let mut outputs = Outputs::new(inputs(args));
        Ok(Self {
            log: outputs.add_if_given(args.log.as_deref(), "log")?,
            page: outputs.add_if_given(args.html.as_deref(), "page")?,
            save: outputs.add_if_given(args.save.as_deref(), "save")?,
            recording: outputs.add_if_given(args.record.as_deref(), "recording")?,
        })
    }
}

pub(crate) fn run(args: &RunArgs) -> Outcome {
    let outputs = RunOutputs::check(args)?;
    let scene = load_scene(&args.scene)?;
    let Played { mut account, trace, disappointments } = play(args, &scene, &outputs, outputs.page.is_some())?;
    if let Some((page, trace)) = outputs.page.as_ref().zip(trace) {
        account += &page::write(page, &[trace])?;
    }
    crate::judged(account, &disappointments)
}

pub(crate) fn play(args: &RunArgs, scene: &Scene, outputs: &RunOutputs, is_traced: bool) -> Result<Played, Failure> {
    let mut world = World::new(scene, args.seed);
    let title = shown(&args.scene);
    if world.characters().is_empty() {
        return Err(format!("{title}: there is nobody in the scene: add a `spawn`").into());
    }
    if let Some(path) = &args.resume {
        let patched = world.load(&path.display().to_string(), &output::read(path)?)?;
        for actor in patched.restarted {
            let name = printable(world.name_of(actor));
            terminal::tell(format_args!(
                "note: fireteam or the definition of {name} has changed, so its brain restarts"
            ));
        }
    }
    let mut save = outputs.save.as_ref().zip(args.save_at);
    if let Some((_, time)) = save.filter(|(_, time)| *time as f32 > scene.seconds()) {
        return Err(format!("--save-at: {time} s is after the scene's end at {} s", scene.seconds()).into());
    }
    if let Some((_, time)) = save.filter(|(_, time)| *time < world.time() - 1e-9) {
        return Err(format!("--save-at: {time} s is before the save that is resumed, at {:.2} s", world.time()).into());
    }
    if args.record.is_some() {
        world.start_recording();
    }
    let mut profile = args.profile.then(|| Profile::start(&mut world)).transpose()?;
    let mut questions = questions(args, scene, &world)?;
    let mut account = Account::new(&title, scene, &world);
    let mut trace = is_traced.then(|| start_trace(args, scene, &world)).transpose()?;
    if let Some(trace) = &trace {
        world.prepare(trace);
    }
    let mut log = LogFile::create(outputs.log.as_ref())?;
    // A battle's trace counts its own steps, so it is cut afterwards.
    let is_in_cut =
        |world: &World<'_>| world.battle().is_some() || (args.cut.from..=args.cut.to).contains(&world.time());
    args.threads.pool()?.install(|| {
        loop {
            if let Some(trace) = trace.as_mut().filter(|_| is_in_cut(&world)) {
                // The run goes on when its trace is full. Writing the page warns of that.
                _ = world.capture(trace);
            }
            if let Some((file, time)) = save.take_if(|(_, time)| *time <= world.time() + 1e-9 || world.is_over()) {
                if time > world.time() + 1e-9 {
                    terminal::warn(&format!("the scene ended at {:.2} s, and was saved then", world.time()));
                }
                file.write(&world.save())?;
            }
            if world.is_over() {
                return Ok::<_, String>(());
            }
            world.step();
            account.follow(&world);
            if let Some(profile) = &mut profile {
                profile.add_step(world.ai());
            }
            while let Some((time, name)) = questions.pop_if(|(time, _)| *time <= world.time() + 1e-9 || world.is_over())
            {
                if time as f32 > world.time() as f32 {
                    terminal::warn(&format!("--explain: the scene ended at {:.2} s, before {time} s", world.time()));
                }
                match world.characters().iter().find(|character| character.name == name) {
                    Some(agent) => account.explain(&world, agent.actor),
                    None => {
                        let hint = fireteam_kdl::hint(name, world.characters().iter().map(|other| other.name.as_str()));
                        terminal::warn(&printable(&format!(
                            "--explain: `{name}` has not been spawned by {time} s{hint}"
                        )));
                    }
                }
            }
            log.write(|out| world.log_tick(out))?;
        }
    })?;
    log.write(|out| world.log_end(out))?;
    log.commit()?;
    if let Some((file, recording)) = outputs.recording.as_ref().zip(world.stop_recording()) {
        file.write(&recording.to_bytes())?;
        crate::replay::warn_if_full(file.path(), &recording);
    }
    let trace = trace.map(|trace| args.cut.apply(&trace)).transpose()?;
    let mut account = account.finish(&world);
    let disappointments = world.disappointments();
    match world.expectations() {
        0 => {}
        count => account += &format!("Expectations met: {} of {count}\n", count - disappointments.len()),
    }
    account.extend(profile.map(|profile| profile.to_string()));
    Ok(Played { account, trace, disappointments })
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
fn questions<'a>(args: &'a RunArgs, scene: &Scene, world: &World<'_>) -> Result<Vec<(f64, &'a str)>, String> {
    let agents = || world.characters().iter().filter(|character| world.ai().intent(character.actor).is_ok());
    let mut questions = Vec::new();
    for (name, time) in args.explain.iter().rev() {
        // One who is spawned in play has a `#` in its name.
        if !name.contains('#') && agents().all(|agent| agent.name != *name) {
            let hint = fireteam_kdl::hint(name, agents().map(|agent| agent.name.as_str()));
            return Err(printable(&format!("--explain: the scene has no agent `{name}`{hint}")).into_owned());
        }
        if *time < world.time() - 1e-9 {
            return Err(format!("--explain: {time} s is before the save that is resumed, at {:.2} s", world.time()));
        }
        if *time as f32 > scene.seconds() {
            return Err(format!("--explain: {time} s is after the scene's end at {} s", scene.seconds()));
        }
        questions.push((*time, name.as_str()));
    }
    questions.sort_by(|a, b| b.0.total_cmp(&a.0));
    Ok(questions)
}
