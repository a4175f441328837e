//! Each call that changes an [`Ai`], as data, and how those are written to the tape while it is recording.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Ai, Budget, Notice};
use crate::base::hash::{encode, hash};
use crate::base::id::ActorId;
use crate::combat::Focus;
use crate::defs::Sources;
use crate::host::{ActionId, ActorDef, DeviceId, Hit, Relation, Team, Value};
use crate::movement::MoveDef;
use crate::nav::{Moves, Navigation};
use crate::query::Question;
pub(super) use crate::record::Tape;

/// An argument as it is, or else what the call takes in its place.
macro_rules! given {
    ($argument:ident) => {
        $argument
    };
    ($argument:ident $instead:expr) => {
        $instead
    };
}

macro_rules! inputs {
    ($($variant:ident $method:ident($($argument:ident: $type:ty $(=> $instead:expr)?),*);)*) => {
        /// Its layout belongs to the behaviour version.
        #[derive(Serialize, Deserialize)]
        #[serde(bound(deserialize = "'de: 'a"))]
        pub(crate) enum Input<'a> {
            Begin,
            /// A bit for each cast that was stopped. No more than that is read of a hit.
            Hits(&'a [u8]),
            /// The hash of the state after a step, and a little of each actor's.
            Done(u64, Vec<u16>),
            /// What was given to `set_navigation`, whole.
            Navigation(&'a [u8]),
            /// The change that edits or a rollback have made to the navigation.
            NavigationChange(&'a [u8]),
            /// Another navigation, whole, or none, that an edit or a rollback has put in its place.
            NavigationSwap(Option<&'a [u8]>),
            Load(&'a [u8]),
            /// The state at the start or after a rollback, without its navigation.
            Restore(&'a [u8]),
            Reload(Sources),
            $($variant($($type),*),)*
        }

        impl Input<'_> {
            /// Makes the call, or hands back what is not a plain one. One that was refused is refused again.
            pub(crate) fn call(self, ai: &mut Ai) -> Option<Self> {
                match self {
                    $(Self::$variant($($argument),*) => _ = ai.$method($(given!($argument $($instead)?)),*),)*
                    other => return Some(other),
                }
                None
            }
        }
    };
}

inputs! {
    AddActor add_actor(def: ActorDef);
    AddAgent add_agent(definition: &'a str, def: ActorDef);
    Remove remove(actor: ActorId);
    SetPosition set_position(actor: ActorId, position: [f32; 3]);
    SetVelocity set_velocity(actor: ActorId, velocity: [f32; 3]);
    SetFacing set_facing(actor: ActorId, direction: [f32; 3]);
    SetUp set_up(actor: ActorId, direction: [f32; 3]);
    SetPlayer set_player(actor: ActorId, player: bool);
    SetSize set_size(actor: ActorId, radius: f32, height: f32);
    SetTeam set_team(actor: ActorId, team: Team);
    SetRelation set_relation(a: Team, b: Team, relation: Relation);
    SetAlive set_alive(actor: ActorId, alive: bool);
    Stun stun(agent: ActorId, seconds: f32);
    SetPaused set_paused(actor: ActorId, paused: bool);
    PlayScript play_script(agent: ActorId, script: &'a str);
    PlaySteps play_steps(agent: ActorId, name: &'a str, steps: &'a [u8]);
    StopScript stop_script(agent: ActorId);
    SetBrain set_brain(agent: ActorId, tree: Option<&'a str>);
    SetDetached set_detached(agent: ActorId, detached: bool);
    SetDoor set_door(door: DeviceId, open: bool);
    SetLift set_lift(lift: DeviceId, platform: [f32; 3]);
    SetBudget set_budget(budget: Budget);
    MoveTo move_to(agent: ActorId, order: MoveDef);
    Stop stop(agent: ActorId);
    SetPatrol set_patrol(agent: ActorId, points: Cow<'a, [[f32; 3]]> => points.iter().copied());
    SetMoves set_moves(agent: ActorId, moves: Option<Moves>);
    FinishLink finish_link(agent: ActorId, success: bool);
    SetAirborne set_airborne(agent: ActorId, airborne: bool);
    ReportWall report_wall(agent: ActorId, normal: [f32; 3]);
    Notify notify(actor: ActorId, notice: Notice<'a>);
    NotifyAll notify_all(tag: Option<&'a str>, notice: Notice<'a>);
    SetMuted set_muted(agent: ActorId, event: &'a str, muted: bool);
    SetKey set_key(agent: ActorId, key: &'a str, value: Value);
    FinishAction finish_action(action: ActionId, success: bool);
    AddTag add_tag(actor: ActorId, tag: &'a str);
    RemoveTag remove_tag(actor: ActorId, tag: &'a str);
    ApplyEffectFor apply_effect_for(actor: ActorId, effect: &'a str, level: f32, seconds: f32);
    RemoveEffect remove_effect(actor: ActorId, effect: &'a str);
    ApplyUpgrade apply_upgrade(agent: ActorId, upgrade: &'a str);
    SetProjectile set_projectile(agent: ActorId, ability: &'a str, projectile: Option<&'a str>);
    AimAt aim_at(agent: ActorId, focus: Focus);
    Activate activate(agent: ActorId, tag: &'a str);
    ReleaseShot release_shot(agent: ActorId);
    EndAbility end_ability(agent: ActorId);
    Ask ask(agent: ActorId, question: Question<'a>);
    KeepCandidates keep_candidates(agent: ActorId, keep: bool);
    SetPlaces set_places(name: &'a str, points: Cow<'a, [[f32; 3]]> => points.iter().copied());
    ReleaseSpot release_spot(agent: ActorId);
    RequestPermit request_permit(agent: ActorId, target: ActorId, most: u32, turn: f32);
    ReleasePermit release_permit(agent: ActorId);
    SetSquad set_squad(actor: ActorId, squad: Option<&'a str>);
    SetSquadGoal set_squad_goal(squad: &'a str, goal: Option<[f32; 3]>);
    ReportNoise report_noise(position: [f32; 3], loudness: f32, source: Option<ActorId>);
    Reveal reveal(agent: ActorId, other: ActorId);
    SetPath set_path(agent: ActorId, request: u32, points: Cow<'a, [[f32; 3]]> => points.iter().copied());
    SetLod set_lod(agent: ActorId, lod: crate::Lod);
}

impl Ai {
    /// Whether it is keeping a [`Recording`](crate::record::Recording).
    pub fn is_recording(&self) -> bool {
        self.tape.as_ref().is_some_and(|tape| !tape.is_full())
    }

    /// Whether its recording has stopped at the limit of 768 MiB. To go on, [stop](Self::stop_recording) that one and start
    /// another.
    pub fn is_recording_full(&self) -> bool {
        self.tape.as_ref().is_some_and(Tape::is_full)
    }

    #[inline]
    pub(super) fn note(&mut self, input: Input<'_>) {
        if self.tape.is_some() {
            self.write_down(&input);
        }
    }

    #[cold]
    fn write_down(&mut self, input: &Input<'_>) {
        // Any other call is refused in the middle of a step.
        let is_taken = self.scratch.casts.is_empty() || matches!(input, Input::Hits(..));
        if is_taken && self.is_recording() {
            self.note_navigation_edits();
            self.push_input(input);
        }
    }

    fn push_input(&mut self, input: &Input<'_>) {
        if let Some(tape) = &mut self.tape {
            tape.push(self.state.tick.0, input);
        }
    }

    /// Keeps the navigation as it is, so that the edits which the game is about to make can be worked out afterwards.
    pub(super) fn expect_navigation_edits(&mut self) {
        if let Some(tape) = self.tape.as_mut().filter(|tape| !tape.is_full() && tape.unedited.is_none()) {
            tape.unedited.clone_from(&self.state.navigation.0);
        }
    }

    /// Notes the edits that the game has made through `navigation_mut` since the last input.
    pub(crate) fn note_navigation_edits(&mut self) {
        if let Some(before) = self.tape.as_mut().and_then(|tape| tape.unedited.take()) {
            self.note_navigation_since(Some(&before));
        }
    }

    fn note_navigation_since(&mut self, before: Option<&Navigation>) {
        let now = self.navigation();
        if now.map(std::ptr::from_ref) == before.map(std::ptr::from_ref) {
            return;
        }
        match now.zip(before).and_then(|(now, before)| now.change_since(before)) {
            Some(change) => self.push_input(&Input::NavigationChange(&encode(&change))),
            None => {
                let whole = now.map(Navigation::to_whole);
                self.push_input(&Input::NavigationSwap(whole.as_deref()));
            }
        }
    }

    /// Replays a [`NavigationSwap`](Input::NavigationSwap).
    pub(crate) fn swap_navigation(&mut self, navigation: Option<Navigation>) {
        self.state.navigation.0 = navigation.map(Arc::new);
        self.scratch.travel.filters = None;
    }

    pub(super) fn note_hits(&mut self, hits: &[Option<Hit>]) {
        if self.is_recording() {
            let bits =
                hits.chunks(8).map(|eight| eight.iter().rfold(0, |bits, hit| bits << 1 | u8::from(hit.is_some())));
            self.note(Input::Hits(&Vec::from_iter(bits)));
        }
    }

    pub(super) fn note_events(&mut self) {
        for tape in self.tape.iter_mut().filter(|tape| !tape.is_full()) {
            self.scratch.events.iter().for_each(|event| tape.push_event(self.state.tick.0, &event.report()));
        }
    }

    pub(super) fn note_done(&mut self) {
        if self.is_recording() {
            self.note(Input::Done(self.state_hash(), self.actor_hashes().map(|(_, hash)| hash).collect()));
            self.note_events();
        }
    }

    /// Notes the whole state, with what a save leaves out that bears on which casts are asked for. `navigation` is the one
    /// that the recording has so far.
    pub(crate) fn note_state(&mut self, navigation: Option<&Navigation>) {
        if !self.is_recording() {
            return;
        }
        self.note_navigation_since(navigation);
        self.note(Input::Restore(&self.save_with(None)));
        for actor in
            Vec::from_iter(self.actors().filter(|actor| self.state.agent(actor.slot()).query_state.kept.is_some()))
        {
            self.note(Input::KeepCandidates(actor, true));
        }
    }

    pub(crate) fn actor_hashes(&self) -> impl Iterator<Item = (ActorId, u16)> {
        self.state.bodies.iter().map(|body| (body.id, hash(&(body, self.state.agent(body.id.slot()))) as u16))
    }
}
