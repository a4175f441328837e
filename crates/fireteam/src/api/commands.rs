//! The table of commands: each call that changes an [`Ai`], as data. Recording and replay both come from it.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{Ai, Notice};
use crate::base::id::ActorId;
use crate::defs::Sources;
use crate::host::{ActionId, ActorDef, DeviceId, Focus, Lod, Relation, Report, StimulusId, Team, Value};
use crate::movement::MoveDef;
use crate::nav::Moves;
use crate::perception::Haze;
use crate::query::Question;
use crate::schedule::Budget;

/// An argument as it is, or else what the call takes in its place.
macro_rules! given {
    ($argument:ident) => {
        $argument
    };
    ($argument:ident $instead:expr) => {
        $instead
    };
}

/// Each row has a variant of [`Command`], the public call that it stands for, and that call's arguments.
macro_rules! commands {
    ($($variant:ident $method:ident($($argument:ident: $type:ty $(=> $instead:expr)?),*);)*) => {
        /// Its layout belongs to the behaviour version, but for the places of `SetNavigation` and `Restore`. Every recording
        /// starts with those, and a later release must be able to find them.
        #[derive(Serialize, Deserialize)]
        #[cfg_attr(test, derive(strum::IntoStaticStr, strum::VariantNames))]
        #[serde(bound(deserialize = "'de: 'a"))]
        pub(crate) enum Command<'a> {
            BeginStep,
            /// A bit for each cast that was stopped.
            Hits(&'a [u8]),
            /// The hash of the state after a step, and a little of each actor's.
            StepDone(u64, Vec<u16>),
            /// A navigation, whole.
            SetNavigation(&'a [u8]),
            /// The change that edits or a rollback have made to the navigation.
            ChangeNavigation(&'a [u8]),
            /// A save of the state at the start or after a rollback. For a battle, one after any change by the game.
            Restore(&'a [u8]),
            /// Another navigation, whole, or none, that an edit or a rollback has put in its place.
            SwapNavigation(Option<&'a [u8]>),
            /// A save, and the entity ids in it that are to change.
            Load(&'a [u8], Vec<(u64, Option<u64>)>),
            Reload(Sources),
            $($variant($($type),*),)*
        }

        impl Command<'_> {
            /// Makes the call of a row of the table, and says whether that was accepted. Any other command is handed back.
            pub(crate) fn call(self, ai: &mut Ai) -> Result<bool, Self> {
                match self {
                    $(Self::$variant($($argument),*) => Ok(ai.$method($(given!($argument $($instead)?)),*).is_ok()),)*
                    other => Err(other),
                }
            }
        }
    };
}

commands! {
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
    SetLod set_lod(agent: ActorId, lod: Lod);
    Reset reset(actor: ActorId, def: ActorDef);
    Teleport teleport(actor: ActorId, position: [f32; 3]);
    Resize resize(actor: ActorId, radius: f32, height: f32);
    HoldMovement hold_movement(agent: ActorId, held: bool);
    SetNumber set_number(agent: ActorId, name: &'a str, value: Option<f32>);
    Import import_bytes(bytes: &'a [u8], start: Option<ActorDef>);
    AddDeck add_deck_file(name: &'a str, file: &'a [u8]);
    SetDeck set_deck(name: &'a str, position: [f32; 3], facing: [f32; 3], up: [f32; 3]);
    RemoveDeck remove_deck(name: &'a str);
    SetAboard set_aboard(agent: ActorId, deck: Option<&'a str>);
    PostStimulus post_stimulus(kind: &'a str, position: [f32; 3], cause: Option<ActorId>);
    MoveStimulus move_stimulus(stimulus: StimulusId, position: [f32; 3]);
    EndStimulus end_stimulus(stimulus: StimulusId);
    SetVisibility set_visibility(actor: ActorId, visibility: f32);
    SetHaze set_haze(name: &'a str, haze: Option<Haze>);
    ReportShot report_shot(from: [f32; 3], to: [f32; 3], shooter: Option<ActorId>);
    SetDifficulty set_difficulty(effect: Option<&'a str>);
    RecordHealth record_health(actor: ActorId, health: f32, full: f32);
    RecordReport record_report(report: Cow<'a, Report> => &report);
}
