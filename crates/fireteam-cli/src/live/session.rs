//! `fireteam play`: runs a fight in real time, and does what the tabs ask.

use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use fireteam::LoadError;
use fireteam_sim::Scene;
use fireteam_sim::play::{Controls, Fight, Stage, Tuning};

use super::messages::{Notice, Request, Slider, Status};
use super::server::{Server, Tab};
use crate::args::PlayArgs;
use crate::output::{self, Outputs};
use crate::terminal::shown;
use crate::watch::Watched;
use crate::{Failure, Outcome, demo_name};

const FIRST_DEMO: &str = "troopers";
/// The fight pauses when its player's tab has said nothing for this long, as when that is closed or hidden.
const SILENCE: Duration = Duration::from_millis(1500);
/// The most lost time that is made up. Beyond that, a fight that is too heavy runs slow.
const MAX_LAG: Duration = Duration::from_millis(100);
/// How many requests can wait. Any more are dropped.
const MAX_WAITING: usize = 1024;

enum Input {
    Request(Tab, Request),
    Loaded(Result<Box<Stage>, LoadError>),
}

/// The tab that is playing.
struct Driver {
    tab: u64,
    heard_at: Instant,
    /// What it last sent.
    controls: Controls,
    /// What it has pressed since the last tick, though it may have let go.
    pressed: Controls,
}

struct Session {
    server: Server,
    fight: Fight,
    driver: Option<Driver>,
    next_tick: Instant,
    offers_demos: bool,
    error: Option<String>,
    reload: (String, u32),
}

pub(crate) fn play(args: &PlayArgs) -> Outcome {
    let (inputs, inbox) = mpsc::sync_channel(MAX_WAITING);
    let stage = match &args.scene {
        None => Stage::demo(FIRST_DEMO)?,
        Some(path) => {
            demo_name(path).map_or_else(|| load_and_watch(path, inputs.clone()), |name| Ok(Stage::demo(name)?))?
        }
    };
    let server = Server::start(args.port, move |tab, request| _ = inputs.try_send(Input::Request(tab, request)))?;
    let mut session = Session {
        server,
        fight: Fight::new(stage.into(), Tuning::new()),
        driver: None,
        next_tick: Instant::now(),
        offers_demos: args.scene.as_deref().is_none_or(|path| demo_name(path).is_some()),
        error: None,
        reload: Default::default(),
    };
    session.publish();
    loop {
        let wait = session
            .driver
            .as_ref()
            .map_or(Duration::MAX, |_| session.next_tick.saturating_duration_since(Instant::now()));
        let first = inbox.recv_timeout(wait).ok();
        for input in first.into_iter().chain(inbox.try_iter().take(MAX_WAITING)) {
            match input {
                Input::Request(tab, request) => {
                    if let Err(error) = session.serve(&tab, request) {
                        tab.tell(Notice::Note { text: error.to_string() });
                    }
                }
                Input::Loaded(Ok(stage)) => session.reload(stage.into()),
                Input::Loaded(Err(error)) => session.error = Some(error.to_string()),
            }
        }
        session.run();
        session.server.set_status(session.status());
    }
}

/// Loads a scene, and then again on another thread whenever one of its files changes.
fn load_and_watch(path: &Path, inputs: mpsc::SyncSender<Input>) -> Result<Stage, Failure> {
    if path.exists() && !path.is_file() {
        return Err(format!("{}: play needs a scene that is a file", shown(path)).into());
    }
    let path = PathBuf::from(path);
    let mut watched = Watched::settled(|| Scene::source_files(&path));
    let stage = Stage::load(&path)?;
    std::thread::spawn(move || {
        loop {
            watched.wait_for_change();
            watched = Watched::settled(|| Scene::source_files(&path));
            _ = inputs.send(Input::Loaded(Stage::load(&path).map(Box::new)));
        }
    });
    Ok(stage)
}

impl Session {
    /// Plays a tick, if one is due.
    fn run(&mut self) {
        let now = Instant::now();
        self.driver.take_if(|driver| now - driver.heard_at > SILENCE || self.fight.ending().is_some());
        let Some(driver) = self.driver.as_mut().filter(|_| now >= self.next_tick) else { return };
        self.fight.step(&driver.controls.with_presses(std::mem::take(&mut driver.pressed)));
        self.publish();
        let period = Duration::from_secs(1) / self.fight.world().ai().tick_rate();
        self.next_tick = self.next_tick.max(now - MAX_LAG) + period;
    }

    fn publish(&mut self) {
        self.server.set_status(self.status());
        self.server.add(&self.fight.take_piece());
    }

    /// Starts again, with the sliders as they are and the enemies that were placed.
    fn restart(&mut self, stage: Arc<Stage>) {
        let tuning = stage.still_tuned(self.fight.stage(), self.fight.tuning());
        let mut fight = Fight::new(stage, tuning);
        // One whose definition is gone is left out.
        self.fight.placed().for_each(|(agent, at)| _ = fight.place(agent, at));
        self.begin(fight);
    }

    fn begin(&mut self, fight: Fight) {
        self.fight = fight;
        self.server.start_over();
        self.publish();
    }

    fn reload(&mut self, stage: Arc<Stage>) {
        self.error = None;
        let text = match self.fight.reload(&stage) {
            Ok(()) => "Reloaded".to_owned(),
            Err(cause) => {
                self.restart(stage);
                format!("Reloaded, and started again: {cause}")
            }
        };
        self.reload = (text, self.reload.1 + 1);
    }

    fn serve(&mut self, tab: &Tab, request: Request) -> Result<(), Failure> {
        match request {
            Request::Resume => {
                let controls = self.fight.idle_controls();
                self.driver =
                    Some(Driver { tab: tab.number, heard_at: Instant::now(), controls, pressed: Controls::default() });
                self.next_tick = Instant::now();
            }
            Request::Pause => self.driver = None,
            Request::Restart => self.restart(self.fight.stage().clone()),
            Request::Clear => self.begin(Fight::new(self.fight.stage().clone(), self.fight.tuning().clone())),
            Request::Controls(controls) => {
                if let Some(driver) = self.driver.as_mut().filter(|driver| driver.tab == tab.number) {
                    driver.heard_at = Instant::now();
                    driver.controls = controls.held();
                    driver.pressed = controls.with_presses(driver.pressed);
                }
            }
            Request::Scene { name } if self.offers_demos => {
                self.driver = None;
                self.begin(Fight::new(Stage::demo(&name)?.into(), Tuning::new()));
            }
            Request::Scene { .. } => return Err("this is playing a file, and offers no other scenes".into()),
            Request::Tune { agent, number, value } => self.fight.tune(&agent, &number, value)?,
            Request::Write { agent } => tab.tell(Notice::Note { text: self.write_back(&agent)? }),
            Request::Place { agent, at } => {
                if let Some(ending) = self.fight.ending() {
                    return Err(format!("{ending}: start again first").into());
                }
                self.fight.place(&agent, at)?;
                // One tick passes, so that the newcomer shows.
                if self.driver.is_none() {
                    self.fight.step(&self.fight.idle_controls());
                    self.publish();
                }
            }
            Request::KeepRecording => {
                self.hand_over(tab, "ftrecord", &self.fight.to_recording().ok_or("nothing is recorded")?)
            }
            Request::KeepScene => {
                let kept = self.fight.to_scene()?;
                self.hand_over(tab, "kdl", kept.text.as_bytes());
                let verdict = if kept.is_exact {
                    "plays out just as your fight did"
                } else {
                    "does what you did, but plays out differently"
                };
                tab.tell(Notice::Note { text: format!("The scene {verdict}. Keep it in the same folder as yours.") });
            }
        }
        Ok(())
    }

    /// Gives a tab a file to save. The program itself writes none but the scene's.
    fn hand_over(&self, tab: &Tab, extension: &str, bytes: &[u8]) {
        let title = self.fight.stage().title().trim_start_matches("demo:").trim_end_matches(".kdl");
        tab.tell(Notice::File { name: format!("{title}-fight.{extension}"), base64: BASE64_STANDARD.encode(bytes) });
    }

    fn write_back(&self, agent: &str) -> Outcome {
        let numbers = self
            .fight
            .tuning()
            .get(agent)
            .filter(|numbers| !numbers.is_empty())
            .ok_or("no slider of it has been moved")?;
        let rewrite = self.fight.stage().write_back(agent, numbers)?;
        let file = Outputs::new([]).add(&rewrite.path, "numbers")?;
        if output::read(&rewrite.path)? != rewrite.before {
            return Err(
                format!("{} has changed since it last loaded, so nothing was written", shown(&rewrite.path)).into()
            );
        }
        file.write(&rewrite.after)?;
        let variant = rewrite
            .variant
            .map_or(String::new(), |variant| format!(": `{agent}` is a preset, so the numbers are `{variant}`'s"));
        Ok(format!("Wrote {}{variant}", shown(&rewrite.path)))
    }

    fn status(&self) -> Status {
        let Self { fight, .. } = self;
        let stage = fight.stage();
        let mut sliders = Vec::new();
        for agent in fight.cast() {
            for (number, written) in stage.tuning(agent) {
                let value =
                    fight.tuning().get(agent).and_then(|numbers| numbers.get(number)).copied().unwrap_or(written);
                sliders.push(Slider { agent: agent.to_owned(), number: number.to_owned(), written, value });
            }
        }
        Status {
            player: Some(fight.world().characters()[stage.player()].name.clone()),
            driver: self.driver.as_ref().map(|driver| driver.tab),
            ending: fight.ending(),
            error: self.error.clone(),
            reload: self.reload.clone(),
            scenes: Stage::demos().filter(|_| self.offers_demos).collect(),
            placeable: stage.placeable().to_vec(),
            has_placed: fight.placed().next().is_some(),
            sliders,
        }
    }
}
