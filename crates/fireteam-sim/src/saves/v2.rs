//! Migrates a scene's save from format versions 1 and 2. Version 1 differs only in the fields that have a default.
//!
//! The types here mirror the internal state of release 0.1.0, under its names, and must never change. They leave out the
//! fields that the record has no use for.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::record;

type Vec3 = [f32; 3];

#[derive(Deserialize)]
pub(super) struct Save {
    ai: ciborium::Value,
    battle: Option<ciborium::Value>,
    stage: Stage,
    fixtures: Gates,
}

#[derive(Deserialize)]
struct Stage {
    characters: Vec<Character>,
    flights: Vec<Flight>,
    gates: Gates,
    solids: Vec<[Vec3; 2]>,
    props: Props,
    teams: BTreeMap<String, u16>,
    cues: Vec<(u64, ActionId)>,
    watches: Vec<(String, Watch)>,
    is_decided: bool,
    #[serde(default)]
    tallies: Option<Tallies>,
}

#[derive(Deserialize)]
struct ActorId {
    index: u32,
    generation: u32,
}

#[derive(Deserialize)]
struct ActionId {
    actor: ActorId,
    serial: u32,
}

#[derive(Deserialize)]
struct Character {
    name: String,
    team: String,
    actor: ActorId,
    position: Vec3,
    health: Option<f32>,
    damage_taken: f32,
    damage_dealt: f32,
    kills: u32,
    deaths: u32,
    score: f32,
    full_health: Option<f32>,
    died_at: f64,
    is_player: bool,
    drift: Vec3,
    #[serde(default)]
    remainder: Vec3,
    up: Vec3,
    radius: f32,
    height: f32,
    flies: bool,
    legs: Option<Legs>,
}

#[derive(Deserialize)]
struct Legs {
    standing_height: f32,
    floor: Option<f32>,
    drift: Vec3,
    traversal: Option<Traversal>,
}

#[derive(Deserialize)]
struct Traversal {
    from: Vec3,
    to: Vec3,
    arc: f32,
    seconds: f32,
    elapsed: f32,
}

#[derive(Deserialize)]
struct Flight {
    shooter: u32,
    shot: Shot,
    position: Vec3,
    velocity: Vec3,
    seconds_left: f32,
}

#[derive(Deserialize)]
struct Shot {
    tag: String,
    projectile: Projectile,
    target: Option<ActorId>,
    direction: Vec3,
    range: f32,
    damage: f32,
}

#[derive(Deserialize)]
struct Projectile {
    kind: ProjectileKind,
    speed: f32,
    gravity: f32,
    turn_rate: f32,
    radius: f32,
    splash: f32,
}

#[derive(Deserialize)]
enum ProjectileKind {
    Instant,
    Melee,
    Straight,
    Ballistic,
    Homing,
    Splash,
}

#[derive(Deserialize)]
struct Gates {
    links: Vec<u32>,
    obstacles: BTreeMap<u32, u32>,
    devices: Vec<Device>,
}

#[derive(Deserialize)]
struct Device {
    mechanism: Mechanism,
    is_enabled: bool,
}

#[derive(Deserialize)]
enum Mechanism {
    Door { solid: [Vec3; 2], seconds: f32, stays: f32, opens_on: Option<String>, openness: f32, held_for: f32 },
    Lift { half: f32, speed: f32, stops: Vec<Vec3>, platform: Vec3, calls: Vec<u32>, rests_for: f32 },
}

#[derive(Deserialize)]
struct Props {
    ready: Vec<f64>,
    inside: Vec<(u32, u32)>,
    listed: Option<u32>,
}

#[derive(Deserialize)]
struct Watch {
    happened: Option<f64>,
    lingers: Option<(Vec3, f64)>,
}

#[derive(Deserialize)]
struct Tallies {
    by_character: Vec<Tally>,
    since: f64,
}

#[derive(Deserialize)]
struct Tally {
    shots: u64,
    hits: u64,
}

impl Save {
    pub(super) fn migrate(self) -> record::Save {
        let Self { ai, battle, stage, fixtures } = self;
        let layout = record::Layout {
            link_count: fixtures.links.len() as u32,
            devices: fixtures.devices.into_iter().map(Device::migrate).collect(),
        };
        record::Save { ai, battle, layout, world: stage.migrate() }
    }
}

impl Stage {
    fn migrate(self) -> record::World {
        let Self { characters, flights, gates, solids, props, teams, cues, watches, is_decided, tallies } = self;
        let cue = |(end_tick, ActionId { actor, serial })| record::Cue { end_tick, actor: actor.migrate(), serial };
        record::World {
            characters: characters.into_iter().map(Character::migrate).collect(),
            projectiles: flights.into_iter().map(Flight::migrate).collect(),
            obstacles: gates.obstacles.into_iter().map(|(index, handle)| record::Obstacle { index, handle }).collect(),
            devices: gates.devices.into_iter().map(Device::migrate).collect(),
            device_boxes: solids.into_iter().map(|[min, max]| record::Bounds { min, max }).collect(),
            props: props.migrate(),
            teams: teams.into_iter().map(|(name, number)| record::Team { name, number }).collect(),
            cues: cues.into_iter().map(cue).collect(),
            expectations: watches.into_iter().map(|(line, watch)| watch.migrate(line)).collect(),
            is_decided,
            tallies: tallies.map(Tallies::migrate),
        }
    }
}

impl ActorId {
    fn migrate(self) -> record::Actor {
        u64::from(self.generation) << 32 | u64::from(self.index)
    }
}

impl Character {
    fn migrate(self) -> record::Character {
        record::Character {
            is_off_route: false,
            crouched_from: None,
            name: self.name,
            team: self.team,
            actor: self.actor.migrate(),
            is_player: self.is_player,
            flies: self.flies,
            position: self.position,
            rounding_error: self.remainder,
            push_velocity: self.drift,
            up: self.up,
            radius: self.radius,
            height: self.height,
            controller: self.legs.map(Legs::migrate),
            health: self.health,
            full_health: self.full_health,
            died_at: self.died_at,
            damage_taken: self.damage_taken,
            damage_dealt: self.damage_dealt,
            kills: self.kills,
            deaths: self.deaths,
            score: self.score,
        }
    }
}

impl Legs {
    fn migrate(self) -> record::Controller {
        let Self { standing_height, floor, drift, traversal } = self;
        let traversal = traversal.map(|Traversal { from, to, arc, seconds, elapsed }| record::Traversal {
            from,
            to,
            arc_height: arc,
            seconds,
            elapsed,
        });
        record::Controller {
            standing_height,
            floor_height: floor,
            external_velocity: drift,
            traversal,
            velocity: [0.0; 3],
            asked: Vec::new(),
        }
    }
}

impl Flight {
    fn migrate(self) -> record::Projectile {
        let Self { shooter, shot, position, velocity, seconds_left } = self;
        let Shot { tag, projectile, target, direction, range, damage } = shot;
        let Projectile { kind, speed, gravity, turn_rate, radius, splash } = projectile;
        let motion = match kind {
            ProjectileKind::Instant | ProjectileKind::Melee => record::Motion::Hitscan,
            ProjectileKind::Straight | ProjectileKind::Ballistic | ProjectileKind::Homing => record::Motion::Travelling,
            ProjectileKind::Splash => record::Motion::Fused,
        };
        record::Projectile {
            shooter,
            target: target.map(ActorId::migrate),
            tag,
            motion,
            damage,
            direction,
            range,
            speed,
            gravity,
            turn_rate,
            radius,
            splash_radius: splash,
            position,
            velocity,
            seconds_left,
        }
    }
}

impl Device {
    fn migrate(self) -> record::Device {
        let mechanism = match self.mechanism {
            Mechanism::Door { solid: [min, max], seconds, stays, opens_on, openness, held_for } => {
                record::Mechanism::Door {
                    bounds: record::Bounds { min, max },
                    seconds_to_open: seconds,
                    seconds_open: stays,
                    opens_on,
                    openness,
                    held_for,
                }
            }
            Mechanism::Lift { half, speed, stops, platform, calls, rests_for } => {
                record::Mechanism::Lift { half_width: half, speed, stops, platform, calls, rests_for }
            }
        };
        record::Device { is_enabled: self.is_enabled, mechanism }
    }
}

impl Props {
    fn migrate(self) -> record::Props {
        let Self { ready, inside, listed } = self;
        let overlaps = inside.into_iter().map(|(prop, character)| record::Overlap { prop, character }).collect();
        record::Props { ready_at: ready, overlaps, listed_pickups: listed }
    }
}

impl Watch {
    fn migrate(self, line: String) -> record::Expectation {
        let stationary = self.lingers.map(|(position, since)| record::Stationary { position, since });
        record::Expectation { line, happened_at: self.happened, stationary, count: 0 }
    }
}

impl Tallies {
    fn migrate(self) -> record::Tallies {
        let by_character = self.by_character.into_iter().map(|Tally { shots, hits }| record::Tally { shots, hits });
        record::Tallies { by_character: by_character.collect(), since: self.since }
    }
}
