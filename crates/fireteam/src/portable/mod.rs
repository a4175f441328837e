//! The portable record of a save: all that must survive any later release, and the migrations that lead to it.
//!
//! It names only plain data and a few public types, whose stored forms a test pins. It calls definitions by name. So the rest of
//! the library can change freely.
//! It is stored as CBOR, by the names of its fields. Never rename or remove one, and give a new one `#[serde(default)]`.
//! Points are in metres with Y up. An agent's times are ticks of its own clock.

mod actor;
#[cfg(test)]
mod tests;
mod v1;

use serde::{Deserialize, Serialize};
pub(crate) use v1::SaveV1;

use crate::base::hash::hash;
use crate::base::id::{ActorId, Name};
use crate::host::{Focus, Gait, LinkKind, Lod, Relation, Sense, Team, Value};

pub(crate) type Point = [f32; 3];

/// Gives each of the record's types the same derives, and makes their fields visible to the features that fill them.
macro_rules! records {
    ($($(#[$attribute:meta])* struct $name:ident { $($(#[$doc:meta])* $field:ident: $type:ty,)* })*) => {$(
        $(#[$attribute])*
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        pub(crate) struct $name { $($(#[$doc])* pub(crate) $field: $type,)* }
    )*};
}

records! {
    struct Record {
        tick_rate: u32,
        tick: u32,
        seed: u64,
        budget: Budget,
        has_game_paths: bool,
        /// By slot. A removed actor keeps its slot, so that its handle stays stale.
        actors: Vec<Actor>,
        relations: Vec<(Team, Team, Relation)>,
        squads: Vec<Squad>,
        places: Vec<(String, Vec<Point>)>,
        /// What has yet to reach the agents.
        stimuli: Vec<Stimulus>,
        sightings: Vec<Sighting>,
        broadcasts: Vec<Broadcast>,
        navigation: Option<Navigation>,
        /// By device.
        device_states: Vec<DeviceState>,
        #[serde(default)]
        decks: Vec<Deck>,
        #[serde(default)]
        cooling_tokens: Vec<CoolingToken>,
        #[serde(default)]
        sources: Sources,
        #[serde(default)]
        visibilities: Vec<(ActorId, f32)>,
        #[serde(default)]
        hazes: Vec<Haze>,
        #[serde(default)]
        searches: Vec<Search>,
        /// Each player's that has any, with the step's tick on which it last rose.
        #[serde(default)]
        stresses: Vec<(ActorId, f32, u32)>,
        /// The name of an effect.
        #[serde(default)]
        difficulty: Option<Name>,
    }

    struct Haze {
        name: String,
        min: Point,
        max: Point,
        /// Whether it is the ball inside that box.
        is_round: bool,
        clarity: f32,
    }

    /// Where some searchers think that their target could be.
    struct Search {
        team: Team,
        /// The hash of their squad's name.
        squad: Option<u64>,
        subject: Option<ActorId>,
        /// The last sign: where, which way it was going, and when on the step's clock.
        origin: Point,
        velocity: Point,
        signed_at: u32,
        radius: f32,
        speed: f32,
        /// Nearest to the origin first. The target can have got to the first `reached`.
        cells: Vec<SearchCell>,
        reached: u32,
    }

    struct SearchCell {
        position: Point,
        distance: f32,
        /// The index of the cell before it on the way there.
        parent: u16,
        weight: f32,
        escape: f32,
        unseen: f32,
    }

    /// A token that has been returned, and cannot be taken again yet.
    struct CoolingToken {
        pool: Name,
        team: Team,
        /// Tells apart the team's pools of that name: an actor's bits, or the hash of a squad's name.
        subject: u64,
        /// On the step's clock.
        until: u32,
    }

    /// The stimuli that have been posted, and are still there.
    #[derive(Default)]
    struct Sources {
        posted: u64,
        all: Vec<Source>,
    }

    struct Source {
        id: u64,
        kind: Name,
        position: Point,
        cause: Option<ActorId>,
        /// The team that its cause had.
        #[serde(default)]
        team: Option<Team>,
        /// On the step's clock.
        expires: u32,
        /// Those who have noticed it, or have been told that it is dealt with.
        known_to: Vec<ActorId>,
        /// Whether it has been posted or moved since the last step.
        is_fresh: bool,
    }

    /// A stimulus that an agent has noticed.
    struct KnownStimulus {
        id: u64,
        kind: Name,
        position: Point,
        danger: f32,
    }

    /// The body of an exported agent's file.
    struct Export {
        tick_rate: u32,
        actor: Actor,
        squad: Option<String>,
        /// The game's ids for the actors that it knows of.
        entities: Vec<(ActorId, u64)>,
        /// The origin, the up and the facing of the deck that it is on.
        #[serde(default)]
        deck_pose: Option<[Point; 3]>,
    }

    struct Deck {
        name: String,
        /// Its bake and its triangles, as a recording holds a navigation.
        file: serde_bytes::ByteBuf,
        origin: Point,
        up: Point,
        facing: Point,
    }

    struct Budget {
        looks: u32,
        casts: u32,
        thinks: u32,
        candidates: u32,
        path_nodes: u32,
        tiles: u32,
        #[serde(default)]
        searchers: Option<u32>,
    }

    struct Actor {
        id: ActorId,
        entity: Option<u64>,
        /// Empty for an actor that is no agent.
        definition: Name,
        team: Team,
        is_removed: bool,
        is_alive: bool,
        /// Whether it has died since the last step, even if it has been revived too.
        has_just_died: bool,
        is_player: bool,
        pose: Pose,
        /// The time on its own clock.
        clock: u32,
        is_paused: bool,
        lod: Lod,
        stunned_until: u32,
        random_state: u64,
        tags: Tags,
        effects: Vec<Effect>,
        /// The numbers that the game has set, in place of its definition's.
        #[serde(default)]
        numbers: Vec<(Name, f32)>,
        keys: Vec<(Name, Value)>,
        memory: Memory,
        weapon: Weapon,
        mover: Mover,
        brain: Brain,
        /// The game's claims for it.
        spot: Option<Spot>,
        permit: Option<Permit>,
        /// The game's orders that are under way, and then those that wait for the next step.
        orders: Vec<Order>,
        unfinished: Unfinished,
    }

    struct Pose {
        position: Point,
        up: Point,
        facing: Point,
        radius: f32,
        height: f32,
        standing_height: f32,
        is_centred: bool,
        /// Whether the game has given it a size in place of its definition's.
        has_own_size: bool,
    }

    struct Tags {
        /// With their counts. Those that effects and abilities grant are left out.
        owned: Vec<(Name, u32)>,
        /// Those that its definition gave it, so that a changed definition can take them back.
        defined: Vec<Name>,
        /// Those that the game has removed, which friends no longer presume.
        removed: Vec<Name>,
    }

    /// One that the game or a node has applied, or an upgrade. One that a node holds ends with that node.
    struct Effect {
        name: Name,
        is_upgrade: bool,
        level: f32,
        until: u32,
    }

    struct Memory {
        contacts: Vec<Contact>,
        /// Where the last noise was, and when.
        noise: Option<(Point, u32)>,
        #[serde(default)]
        hit_at: Option<u32>,
        #[serde(default)]
        shot_at: Option<u32>,
        #[serde(default)]
        lost_enemy_at: Option<u32>,
        #[serde(default)]
        stimuli: Vec<KnownStimulus>,
    }

    struct Contact {
        actor: ActorId,
        relation: Relation,
        is_noticed: bool,
        is_visible: bool,
        /// Whether the agent knows where to look for it.
        is_tracked: bool,
        /// Every sense that has picked it up, and the one that `position` comes from.
        senses: Vec<Sense>,
        sense: Sense,
        position: Point,
        aim_point: Point,
        velocity: Point,
        awareness: f32,
        reacts_at: u32,
        appeared_at: u32,
        seen_at: u32,
        sensed_at: u32,
    }

    struct Weapon {
        /// In radians.
        yaw: f32,
        pitch: f32,
        /// What the game has told it to aim at.
        focus: Focus,
        abilities: Vec<Ability>,
        /// The tag of an ability that the game has ordered, and that has yet to start.
        ordered: Option<Name>,
        /// The tag that `change-weapon` last chose.
        wielded: Option<Name>,
    }

    struct Ability {
        name: Name,
        rounds_spent: u32,
        ready_at: u32,
        reloaded_at: Option<u32>,
        /// The game's choice.
        projectile: Option<Name>,
    }

    #[derive(Default)]
    struct Mover {
        patrol: Vec<Point>,
        next_patrol_point: Option<u32>,
        /// The bits of the `Moves` that the game has given it.
        moves: Option<u32>,
        is_airborne: bool,
        /// How many paths it has asked the game for.
        path_requests: u32,
        crossing: Option<Crossing>,
        ride: Option<Ride>,
        /// Whether the game is moving the body.
        #[serde(default)]
        is_held: bool,
        #[serde(default)]
        deck: Option<String>,
    }

    /// A link that the game is taking the body across.
    struct Crossing {
        deadline: u32,
        result: Option<bool>,
    }

    /// A lift that the body is getting on, riding or getting off.
    struct Ride {
        device: u32,
        from: u8,
        to: u8,
        seat: u8,
        stage: RideStage,
        walking_to: Point,
        goal_height: f32,
    }

    struct Brain {
        controller: Controller,
        /// What the game has asked for since the last step.
        next_controller: Option<Controller>,
        muted: Vec<Name>,
        inbox: Vec<Notice>,
        /// How many actions it has started, so that no later one has an earlier one's handle.
        actions_started: u32,
    }

    struct Controller {
        /// The tree that stands in for its own.
        tree: Option<Name>,
        is_detached: bool,
        script: Option<Script>,
        scripts_played: u32,
    }

    struct Script {
        name: Name,
        /// The text of a script that was made in play.
        steps: Option<String>,
    }

    struct Notice {
        event: Name,
        who: Option<ActorId>,
        place: Option<Point>,
        amount: f32,
        kind: Option<Name>,
        momentum: Option<Point>,
    }

    struct Spot {
        position: Point,
        leave: f32,
        is_reached: bool,
        fire_lane: Option<FireLane>,
    }

    struct FireLane {
        muzzle_height: f32,
        target: Option<ActorId>,
        aim_point: Point,
    }

    struct Permit {
        target: ActorId,
        most: u32,
        hold_ticks: u32,
        is_held: bool,
        /// On the step's clock.
        since: u32,
    }

    struct Move {
        to: Subject,
        within: Option<f32>,
        gait: Gait,
        brakes: bool,
        accepts_partial: bool,
        intercepts: bool,
        /// The hash of the name of a set of places to pass, and the metres that each is worth.
        via: Option<(u64, f32)>,
        #[serde(default)]
        top_speed: Option<f32>,
    }

    struct Question {
        query: Name,
        about: Option<Subject>,
        /// If it claims its spot, how far the holder may stray.
        leave: Option<f32>,
    }

    /// What the brain had begun. It restarts, so the game is told of the end of each.
    #[derive(Default)]
    struct Unfinished {
        /// By serial number.
        actions: Vec<u32>,
        ability: Option<Name>,
        has_ticket: bool,
        spot: Option<Point>,
        permit: Option<ActorId>,
        has_move: bool,
        /// A door or a lift at which it had a place, and was not yet aboard.
        device: Option<u32>,
        /// The pool of each token that it held.
        #[serde(default)]
        tokens: Vec<Name>,
    }

    struct Squad {
        name: String,
        members: Vec<ActorId>,
        goal: Option<Point>,
        /// With the step's tick on which it was last reported.
        enemy: Option<(ActorId, u32)>,
        #[serde(default)]
        keys: Vec<(Name, Value)>,
    }

    /// A sighting on its way to friends.
    struct Sighting {
        /// On the step's clock.
        sent_at: u32,
        due_at: u32,
        team: Team,
        squad: Option<String>,
        /// Where the sender was, and how far from there friends hear of it.
        from: Point,
        radius: f32,
        /// Who was seen, and where.
        other: ActorId,
        position: Point,
    }

    /// An event that a brain has raised for others.
    struct Broadcast {
        notice: Notice,
        /// With none, it is for everyone who meets the other conditions.
        squad: Option<String>,
        /// With none, the raiser is the notice's `who`.
        #[serde(default)]
        raiser: Option<ActorId>,
        #[serde(default)]
        friends_of: Option<Team>,
        /// A centre and a radius.
        #[serde(default)]
        reach: Option<(Point, f32)>,
    }

    /// What has become of the navigation in play.
    struct Navigation {
        bake_hash: u64,
        /// [`Network::hash_with`] of the network that the game gave with the bake, before any change in play.
        given_hash: u64,
        network: Network,
        obstacles: Vec<Obstacle>,
        obstacles_added: u32,
        /// By body.
        loaded_tiles: Vec<Vec<[i32; 2]>>,
        #[serde(default)]
        level: LevelEdits,
    }

    /// What has become of a bake's triangles in play.
    #[derive(Default)]
    struct LevelEdits {
        chunks: Vec<Chunk>,
        replacements: Vec<Replacement>,
    }

    struct Chunk {
        hash: u64,
        /// A chunk file.
        file: serde_bytes::ByteBuf,
    }

    struct Replacement {
        /// The chunk that it was made in. With none, it was made in the bake's own triangles.
        chunk: Option<String>,
        /// The boxes whose triangles were taken away.
        cleared: Vec<[Point; 2]>,
        added: Vec<[Point; 3]>,
    }

    #[derive(Default)]
    struct Network {
        waypoints: Vec<Point>,
        links: Vec<Link>,
        devices: Vec<Device>,
    }

    struct Link {
        kind: LinkKind,
        waypoints: [u32; 2],
        is_two_way: bool,
        /// The device that it is part of, and which of that one's stops it joins.
        passage: Option<(u32, [u8; 2])>,
        /// The bits of the `Moves` that it needs.
        needs: u32,
        max_radius: f32,
        max_height: f32,
        cost: f32,
        is_enabled: bool,
    }

    struct Device {
        is_lift: bool,
        is_enabled: bool,
        radius: f32,
        capacity: u32,
        stops: Vec<Stop>,
    }

    struct Stop {
        platform: Point,
        landing: Point,
        button: Option<Point>,
    }

    /// A box that is turned about the vertical.
    struct Obstacle {
        id: u32,
        centre: Point,
        half_size: Point,
        sin: f32,
        cos: f32,
        /// The corners of a shape inside the box, along the box's own X and Z. With none, the shape is the box.
        #[serde(default)]
        outline: Vec<[f32; 2]>,
    }

    struct DeviceState {
        is_open: bool,
        /// A lift's platform, now and at the last step.
        platform: Option<Point>,
        last_platform: Option<Point>,
    }
}

impl Network {
    /// A hash of the network and a bake. Saves of every version hold it, so it must never take in another field.
    pub(crate) fn hash_with(&self, bake_hash: u64) -> u64 {
        let link = |link: &Link| {
            let fit = (link.needs, link.max_radius, link.max_height);
            (link.kind, link.waypoints, link.is_two_way, link.passage, fit, link.cost, link.is_enabled)
        };
        let device = |device: &Device| {
            let stops = Vec::from_iter(device.stops.iter().map(|stop| (stop.platform, stop.landing, stop.button)));
            (device.is_lift, device.is_enabled, device.radius, device.capacity, stops)
        };
        let links = Vec::from_iter(self.links.iter().map(link));
        let devices = Vec::from_iter(self.devices.iter().map(device));
        hash(&(bake_hash, &self.waypoints, links, devices))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum RideStage {
    Boarding,
    Riding,
    Leaving,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Subject {
    Point(Point),
    Actor(ActorId),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Order {
    Move(Move),
    Stop,
    Ask(Question),
    ReleaseSpot,
    RequestPermit { target: ActorId, most: u32, hold_ticks: u32 },
    ReleasePermit,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Stimulus {
    Noise {
        position: Point,
        loudness: f32,
        source: Option<ActorId>,
    },
    /// `other` has hurt `agent`, or has been revealed to it.
    Reveal {
        agent: ActorId,
        other: ActorId,
        sense: Sense,
    },
}
