//! Tells the story of a fight.

use fireteam::tactics::{Step, Subject, UnitId};
use fireteam::{ActorId, Audience, Claim, Event, EventKind, MoveResult, ProjectileKind, Sense};
use fireteam_kdl::printable;
use fireteam_sim::{Happening, Scene, Tally, World};

/// The story stops after this many lines, and the table after as many agents. The log has everything.
const MAX_LINES: usize = 200;

/// The widest that the table's column of names is padded to, in characters. A longer name pushes its own row out.
pub(crate) const MAX_NAME_WIDTH: usize = 40;

/// What has been told of one character, so that it is not told again.
#[derive(Clone, Default)]
struct Reported {
    /// Whom it has been shooting at without a break in sight, so that only the first shot is told.
    firing_at: Option<Option<ActorId>>,
    /// Its outermost state, or in a battle, the line about its ticket.
    state: String,
    /// Why its last move failed, so that trying again and again is told once.
    failure: Option<&'static str>,
}

pub(crate) struct Account {
    text: String,
    lines: usize,
    reported: Vec<Reported>,
}

impl Account {
    pub(crate) fn new(name: &str, scene: &Scene, world: &World<'_>) -> Self {
        let length = world.battle().map_or(format!("{} s", scene.seconds()), |_| "turn by turn".into());
        let resumed = if world.time() > 0.0 { format!(", resumed at {:.2} s", world.time()) } else { String::new() };
        let text = format!("{}: {length}, seed {}{resumed}\n\n", printable(name), world.ai().seed());
        Self { text, lines: 0, reported: vec![Reported::default(); world.characters().len()] }
    }

    fn say(&mut self, world: &World<'_>, line: &str) {
        self.lines += 1;
        if self.lines <= MAX_LINES {
            self.text += &format!("{:7.2}  {}\n", world.time(), printable(line));
        }
    }

    /// Takes in the last tick.
    pub(crate) fn follow(&mut self, world: &World<'_>) {
        self.reported.resize(world.characters().len(), Reported::default());
        for event in world.ai().events() {
            if let Some(line) = world.index_of(event.actor).and_then(|at| self.reported[at].describe(event, world)) {
                self.say(world, &format!("{} {line}", world.name_of(event.actor)));
            }
        }
        if let Some(line) = self.describe_battle_step(world) {
            self.say(world, &line);
        }
        let name = |at: &usize| &world.characters()[*at].name;
        for happening in world.happenings() {
            match happening {
                Happening::Died { victim, by, .. } => self.say(world, &format!("{} kills {}", name(by), name(victim))),
                Happening::Spawned { who, by, .. } => self.say(world, &format!("{} spawns {}", name(by), name(who))),
                Happening::Respawned { who, .. } => self.say(world, &format!("{} respawns", name(who))),
                Happening::PickedUp { by, .. } => self.say(world, &format!("{} takes a pickup", name(by))),
                Happening::Triggered { by, event, .. } => self.say(world, &format!("{} sets off `{event}`", name(by))),
                Happening::Ordered { order, refusal: None, .. } => self.say(world, &format!("(timeline) {order}")),
                Happening::Ordered { order, refusal: Some(why), .. } => {
                    self.say(world, &format!("(timeline) {order}: {why}"))
                }
                _ => {}
            }
        }
    }

    /// Says what a battle's step was, if that is worth telling.
    fn describe_battle_step(&mut self, world: &World<'_>) -> Option<String> {
        let battle = world.battle()?;
        let name = |unit: &UnitId| &world.characters()[unit.index()].name;
        match world.battle_step()? {
            Step::Activated { unit, .. } => {
                let ticket = battle.ticket(*unit)?;
                let subject = match ticket.subject {
                    Subject::Unit(other) => name(&other).clone(),
                    Subject::Objective(at) => battle.field().map.objectives().nth(at)?[0].to_string(),
                    _ => String::new(),
                };
                let job = format!("{} takes the ticket {} for {subject}", name(unit), ticket.kind);
                (std::mem::replace(&mut self.reported[unit.index()].state, job.clone()) != job).then_some(job)
            }
            Step::Acted { unit, outcome, .. } | Step::Reacted { unit, outcome, .. } => outcome
                .target
                .filter(|_| outcome.healing > 0.0)
                .map(|patient| format!("{} heals {}", name(unit), name(&patient))),
            Step::RoundEnded { round, .. } => {
                let scores =
                    Vec::from_iter(battle.scores().map(|(team, score)| format!("{} {score}", world.team_name(team))));
                Some(format!("round {round} ends: {}", scores.join(", ")))
            }
            _ => None,
        }
    }

    pub(crate) fn explain(&mut self, world: &World<'_>, agent: ActorId) {
        if let Ok(explanation) = world.ai().explain_with_names(agent, |actor| world.name_of(actor).to_owned()) {
            self.text +=
                &format!("\n{:7.2}  {}\n\n", world.time(), explanation.to_string().replace('\n', "\n         "));
        }
    }

    pub(crate) fn finish(mut self, world: &World<'_>) -> String {
        match self.lines {
            0 => self.text += "  Nobody noticed anybody. `--explain NAME@SECONDS` says what an agent is doing.\n",
            1..=MAX_LINES => {}
            lines => {
                self.text += &format!("  ... and {} more lines. `--log FILE` keeps everything.\n", lines - MAX_LINES)
            }
        }
        let shown = || world.characters().iter().zip(world.tallies()).take(MAX_LINES);
        let width = shown()
            .map(|(character, _)| printable(&character.name).chars().count())
            .max()
            .unwrap_or(0)
            .min(MAX_NAME_WIDTH);
        let mut table = format!("\n  {:width$}  shots   hits   dealt   taken  health\n", "");
        for (character, Tally { shots, hits, .. }) in shown() {
            let health = character
                .health
                .map_or("-".into(), |left| if left > 0.0 { format!("{:.0}", left.ceil()) } else { "dead".into() });
            let name = printable(&character.name);
            let taken = character.damage_taken;
            let dealt = character.damage_dealt;
            table += &format!("  {name:width$}  {shots:5}  {hits:5}  {dealt:6.0}  {taken:6.0}  {health:>6}\n");
        }
        if self.reported.len() > MAX_LINES {
            table += &format!("  ... and {} more\n", self.reported.len() - MAX_LINES);
        }
        if world.tallies_since() > 0.0 {
            let since = world.tallies_since();
            table += &format!("  Shots and hits are counted from {since:.2} s, since the save has none.\n");
        }
        table.extend(world.leader().map(|team| format!("\n{} wins\n", printable(team))));
        format!("{}{table}\nFinal state {:016x}\n", self.text, world.state_hash())
    }
}

impl Reported {
    /// Says what an event's agent did, if that is worth telling.
    fn describe(&mut self, event: &Event, world: &World<'_>) -> Option<String> {
        let ai = world.ai();
        let me = &world.characters()[world.index_of(event.actor)?];
        let away = |other: ActorId| {
            let there = ai.contacts(event.actor).ok()?.find(|contact| contact.actor == other)?.position;
            let distance = (0..3)
                .map(|axis| (there[axis] - me.position[axis]) * (there[axis] - me.position[axis]))
                .sum::<f32>()
                .sqrt();
            Some(format!("{}, {distance:.0} m away", world.name_of(other)))
        };
        match &event.kind {
            _ if !me.is_alive() => None,
            EventKind::Sighted { other, .. } => Some(format!("sees {}", away(*other)?)),
            EventKind::Noticed { other, sense: Sense::Hearing, .. } => Some(format!("hears {}", away(*other)?)),
            EventKind::Noticed { other, sense: Sense::Damage, .. } => Some(format!("is hit by {}", away(*other)?)),
            EventKind::LostSight { other, .. } => {
                self.firing_at.take_if(|target| *target == Some(*other));
                Some(format!("loses sight of {}", world.name_of(*other)))
            }
            EventKind::Forgot { other, .. } => {
                self.firing_at.take_if(|target| *target == Some(*other));
                world.characters()[world.index_of(*other)?]
                    .is_alive()
                    .then(|| format!("forgets {}", world.name_of(*other)))
            }
            EventKind::Fired(shot) if self.firing_at.replace(shot.target) != Some(shot.target) => {
                let (alone, at) = match shot.projectile.kind {
                    _ if shot.damage < 0.0 => ("heals", "heals"),
                    ProjectileKind::Melee => ("strikes", "strikes at"),
                    _ => ("opens fire", "opens fire on"),
                };
                Some(shot.target.map_or(alone.into(), |target| format!("{at} {}", world.name_of(target))))
            }
            EventKind::StateEntered { state, .. }
                if ai.states(event.actor).ok()?.next() == Some(state) && ai.script(event.actor).ok()?.is_none() =>
            {
                let was = std::mem::replace(&mut self.state, state.to_string());
                (was != **state && ai.tick() > 1 && self.failure.is_none()).then(|| format!("goes to {state}"))
            }
            EventKind::MoveEnded { result: MoveResult::Aborted, .. } => None,
            EventKind::MoveEnded { result: MoveResult::Arrived, .. } => {
                self.failure.take().map(|_| "gets there after all".into())
            }
            EventKind::MoveEnded { reason, .. } => {
                (self.failure.replace(reason) != Some(reason)).then(|| format!("gives up a move: {reason}"))
            }
            EventKind::Noticed { other, sense: Sense::Told, .. } => Some(format!("is told of {}", away(*other)?)),
            EventKind::Claimed(Claim::Spot([x, _, z])) => {
                Some(format!("claims the spot at {}, {}", x.round() + 0.0, z.round() + 0.0))
            }
            EventKind::Cue { kind, name, .. } if *kind == "bark" => Some(format!("shouts \"{name}\"")),
            EventKind::LinkReached { kind, .. } => Some(format!("takes a {} link", <&str>::from(kind))),
            EventKind::ReloadStarted { ability, .. } => Some(format!("reloads its {ability}")),
            EventKind::ScriptStarted { script, .. } => Some(format!("plays the script {script}")),
            EventKind::ScriptEnded { script, reason, .. } => Some(format!("ends the script {script}: {reason}")),
            EventKind::Raised { event, audience: Audience::Squad | Audience::Everyone, .. } => {
                Some(format!("raises `{event}`"))
            }
            EventKind::Overflow { trail, .. } => Some(format!("is going round in circles: {trail}")),
            EventKind::Claimed(Claim::Device(_)) => Some("has its turn at a door or lift".into()),
            EventKind::Released(Claim::Device(_)) => Some("is done with it".into()),
            EventKind::Cue { kind, name, .. } if *kind == "speech" => Some(format!("says \"{name}\"")),
            EventKind::ActionStarted(action) => Some(format!("does {}", action.name())),
            _ => None,
        }
    }
}
