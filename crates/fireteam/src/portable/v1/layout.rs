//! The parts of a save of version 1 that the record needs. That version stored the whole state of release 0.1.0 by the names
//! of its fields, so these names are that release's, and must never change.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::super::{Budget, Device, Point, Subject};
use crate::base::id::{ActorId, Name};
use crate::host::{Focus, Gait, LinkKind, Lod, Relation, Sense, Team, Value};

/// Gives each type the same derive, and makes its fields visible to the migration.
macro_rules! layout {
    ($(struct $name:ident { $($field:ident: $type:ty),* $(,)? })*) => {$(
        #[derive(Deserialize)]
        pub(crate) struct $name { $(pub(super) $field: $type,)* }
    )*};
}

layout! {
    struct SaveV1 { tick_rate: u32, manifest: Manifest, state: State, navigation: Option<Navigation> }

    struct Manifest {
        agents: Vec<Kind>,
        tags: Vec<Name>,
        marks: Vec<Name>,
        effects: Vec<(Name, bool)>,
        events: Vec<Name>,
        projectiles: Vec<Name>,
        queries: Vec<Name>,
    }
    struct Kind { name: Name, keys: Vec<Name>, abilities: Vec<Name>, tags: Vec<Name> }

    struct State {
        tick: u32,
        seed: u64,
        budget: Budget,
        bodies: Vec<Body>,
        pages: Vec<Page>,
        relations: BTreeMap<(Team, Team), Relation>,
        stimuli: Vec<Stimulus>,
        tips: Vec<Tip>,
        errands: Vec<(ActorId, Errand)>,
        places: BTreeMap<String, Vec<Point>>,
        squads: Vec<super::super::Squad>,
        bearings: Vec<Bearing>,
        has_game_paths: bool,
        given_ways: u64,
    }
    struct Tip {
        sent: u32,
        due: u32,
        team: Team,
        squad: Option<u16>,
        from: Point,
        radius: f32,
        other: ActorId,
        position: Point,
    }
    struct Page { agents: Vec<Agent> }
    struct Bearing { is_open: bool, platform: Option<Point>, before: Option<Point> }

    struct Body {
        id: ActorId,
        entity: Option<u64>,
        team: Team,
        is_player: bool,
        present: bool,
        alive: bool,
        position: Point,
        up: Point,
        facing: Point,
        shape: Shape,
        stature: f32,
        centred: bool,
        disowned: u64,
    }
    struct Shape { radius: f32, height: f32 }

    struct Agent {
        def: u16,
        traits: Traits,
        lod: Lod,
        is_paused: bool,
        has_died: bool,
        lag: u32,
        paused_at: Option<u32>,
        stunned_until: u32,
        brain: Brain,
        memory: Memory,
        aim: Aim,
        weapon: Weapon,
        rng: u64,
        mover: Mover,
        stake: Stake,
        inquiry: Inquiry,
        wielded: Option<Tag>,
        seat: Seat,
        next_seat: Option<Seat>,
        inbox: Vec<Occurrence>,
        muted: Vec<u16>,
    }

    struct Tag { id: u16 }
    struct Traits { effects: Vec<Applied>, own: Vec<(Tag, u32)> }
    struct Applied { effect: u16, owner: Owner, level: f32, until: u32 }

    struct Brain { board: Vec<Value>, actions: Vec<(u32, Option<bool>)>, actions_started: u32 }
    struct Seat { brain: Option<Program>, is_detached: bool, script: Option<Program>, plays: u32 }
    struct Program { name: Name, steps: Option<String> }
    struct Occurrence {
        event: u16,
        who: Option<ActorId>,
        place: Option<Point>,
        amount: f32,
        kind: Option<Tag>,
        momentum: Option<Point>,
    }

    struct Memory { records: Vec<Contact>, noise: Option<(Point, u32)> }
    struct Contact {
        actor: ActorId,
        relation: Relation,
        sight: String,
        known: bool,
        tracked: bool,
        senses: u8,
        sense: Sense,
        position: Point,
        mark: Point,
        velocity: Point,
        awareness: f32,
        reacts: u32,
        appeared: u32,
        seen: u32,
        sensed: u32,
    }

    struct Aim { focus: Focus, owner: Owner, yaw: f32, pitch: f32 }
    struct Weapon { owner: Owner, progress: Progress, abilities: Vec<Ability> }
    struct Active { ability: u8 }
    struct Ability { ready: u32, reloaded: Option<u32>, spent: u32, projectile: Option<u16> }

    struct Mover {
        trip: Option<Trip>,
        crossing: Option<super::super::Crossing>,
        ride: Option<Ride>,
        requests: u32,
        is_airborne: bool,
        moves: Option<u32>,
        owner: Owner,
        patrol: Patrol,
    }
    struct Trip { def: MoveDef }
    struct MoveDef { to: Destination, within: Option<f32>, gait: Gait, brakes: bool, accepts_partial: bool }
    struct Ride { passage: Passage, phase: String, seat: Option<u8>, mark: Point, storey: f32 }
    struct Passage { device: u32, from: u8, to: u8 }
    struct Patrol { points: Option<Vec<Point>> }

    struct Stake { spot: Option<Spot>, permit: Option<Permit>, job: Option<Job> }
    struct Spot {
        position: Point,
        lane: Option<(f32, Option<ActorId>, Point)>,
        leave: f32,
        is_reached: bool,
        owner: Owner,
    }
    struct Permit { target: ActorId, most: u32, turn: u32, is_held: bool, since: u32, owner: Owner }
    struct Job { held: Option<IgnoredAny> }

    struct Inquiry { request: Option<Request>, owner: Owner }
    struct Request { query: u16, subject: Option<Subject>, purpose: Purpose }

    struct Navigation { origin: u64, network: Network, obstacles: Obstacles, tiles: Vec<Vec<([i32; 2], IgnoredAny)>> }
    struct Network { waypoints: Vec<Point>, links: Vec<Link>, devices: Vec<Device> }
    struct Link {
        kind: LinkKind,
        ends: [u32; 2],
        two_way: bool,
        passage: Option<Passage>,
        needs: u32,
        fits: (f32, f32),
        cost: f32,
        enabled: bool,
    }
    struct Obstacles { blocks: BTreeMap<u32, Block>, added: u32 }
    struct Block { centre: Point, half: Point, sin: f32, cos: f32 }
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub(super) enum Owner {
    Game,
    Aim,
    Upgrade,
    Node(u16),
}

#[derive(Deserialize)]
pub(super) enum Progress {
    Waiting(Tag),
    Active(Active),
    Done,
    Failed(IgnoredAny),
}

#[derive(Clone, Copy, Deserialize)]
pub(super) enum Destination {
    Point(Point),
    Actor(ActorId),
    Player(ActorId),
    Patrol,
}

#[derive(Deserialize)]
pub(super) enum Purpose {
    Find,
    Claim(f32),
    Recheck,
}

#[derive(Deserialize)]
pub(super) enum Errand {
    Move(MoveDef),
    Stop,
    Ask(Request),
    ReleaseSpot,
    WantPermit(ActorId, u32, u32),
    ReleasePermit,
}

#[derive(Deserialize)]
pub(super) enum Stimulus {
    Noise { position: Point, loudness: f32, source: Option<ActorId> },
    Sign { agent: ActorId, other: ActorId, sense: Sense },
    Raised(Occurrence, Option<u16>),
}
