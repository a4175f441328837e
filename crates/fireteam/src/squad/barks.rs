//! Barks: friends who are in earshot of each other speak one at a time, do not repeat each other, and answer.

use serde::{Deserialize, Serialize};

use super::{Buffers, Shared, Teammate};
use crate::base::id::{ActorId, Name};
use crate::base::math::{self, LARGEST, Vec3};
use crate::base::time::{Rate, Tick};
use crate::host::{Body, EventKind, Team};
use crate::schedule::Step;

/// Those of a team within these metres of each other take turns to speak. With less, a player hears two at once.
const EARSHOT: f32 = 40.0;

/// A line that an agent would like to say.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Bark {
    /// The name of the cue.
    pub line: Name,
    /// What the nearest squadmate then says.
    pub answer: Option<Name>,
    /// Of those that are waiting, the highest is said first.
    pub priority: f32,
    /// The seconds that it takes to say.
    pub length: f32,
    /// The seconds for which it waits for its turn. After that, it may no longer be true.
    pub wait: f32,
    /// The seconds for which nobody near says the same line again.
    pub gap: f32,
}

impl Bark {
    /// A line with the usual timings.
    pub fn new(line: Name) -> Self {
        Self { line, answer: None, priority: 0.0, length: 1.0, wait: 1.2, gap: 5.0 }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Waiting {
    speaker: ActorId,
    bark: Bark,
    expires: Tick,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Spoken {
    team: Team,
    position: Vec3,
    line: Name,
    ends: Tick,
    /// When the line may be said again.
    rests_until: Tick,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Voices {
    /// The next to be said comes first. An agent has one at most.
    waiting: Vec<Waiting>,
    spoken: Vec<Spoken>,
}

impl Voices {
    /// Puts a bark in line, in place of the speaker's last unless that matters more.
    pub(crate) fn ask(&mut self, speaker: ActorId, bark: Bark, now: Tick, rate: Rate) {
        // No state may have a NaN in it.
        let [priority, length, wait, gap] = [bark.priority, bark.length, bark.wait, bark.gap]
            .map(|number| math::min(math::max(-LARGEST, number), LARGEST));
        if self.waiting.iter().any(|own| own.speaker == speaker && own.bark.priority > priority) {
            return;
        }
        self.waiting.retain(|own| own.speaker != speaker);
        let at = self.waiting.partition_point(|other| other.bark.priority >= priority);
        let expires = now.plus(rate.ticks(wait)).plus(1);
        self.waiting.insert(at, Waiting { speaker, bark: Bark { priority, length, wait, gap, ..bark }, expires });
    }
}

/// The nearest squadmate who could answer.
fn listener<A: Teammate>(speaker: &Body, step: &Step<'_, A>) -> Option<ActorId> {
    let members =
        step.world.squads[usize::from(speaker.squad?)].members.iter().filter_map(|member| step.world.living(*member));
    let can_answer = |body: &&Body| {
        let agent = step.agent(body.id.slot());
        body.id != speaker.id
            && body.is_in_play()
            && !body.is_player
            && agent.def_index() != 0
            && agent.is_awake()
            && body.position.distance(speaker.position) <= EARSHOT
    };
    members
        .filter(can_answer)
        .min_by_key(|body| body.position.distance_squared(speaker.position).to_bits())
        .map(|body| body.id)
}

/// Says each bark whose turn it is.
pub(crate) fn speak<A: Teammate>(step: &mut Step<'_, A>, shared: &mut Shared, _: &mut Buffers) {
    let voices = &mut shared.voices;
    let world = step.world;
    let now = world.tick;
    voices.spoken.retain(|spoken| now < spoken.ends.max(spoken.rests_until));

    let mut at = 0;
    while let Some(Waiting { speaker, bark, expires }) = voices.waiting.get(at) {
        let body = world.living(*speaker).filter(|_| now <= *expires && step.agent(speaker.slot()).is_awake());
        let near = || {
            let is_near = |spoken: &&Spoken| {
                body.is_some_and(|body| spoken.team == body.team && spoken.position.distance(body.position) <= EARSHOT)
            };
            voices.spoken.iter().filter(is_near)
        };
        let body = body.filter(|_| near().all(|spoken| spoken.line != bark.line));
        if body.is_some() && near().any(|spoken| now < spoken.ends) {
            at += 1;
            continue;
        }

        let bark = voices.waiting.remove(at).bark;
        let Some(body) = body else { continue };
        let after = |seconds: f32| now.plus(world.rate.ticks(seconds));
        voices.spoken.push(Spoken {
            team: body.team,
            position: body.position,
            line: bark.line.clone(),
            ends: after(bark.length),
            rests_until: after(bark.gap),
        });
        step.update(body.id.slot(), |update| {
            update.view.emit(EventKind::Cue { kind: "bark".into(), name: bark.line, awaited: None })
        });
        if let Some((answer, listener)) = bark.answer.and_then(|answer| Some((answer, listener(body, step)?))) {
            let reply = Bark { priority: bark.priority + 1.0, wait: bark.length + 0.5, gap: 0.0, ..Bark::new(answer) };
            voices.ask(listener, reply, now, world.rate);
        }
    }
}
