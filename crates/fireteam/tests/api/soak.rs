//! An hour of a whole game: every preset, deaths, spawns, chunks that come and go, reloads and saves.

use std::collections::{BTreeMap, BTreeSet};

use fireteam::nav::{AirspaceDef, BakeDef, Chunk, Navigation, Volume};
use fireteam::{ActorDef, ActorId, Ai, AiDef, EventKind, Level, Library, Mesh, MoveResult, Notice, Request, Team};
use glam::Vec3;

use crate::game::{BLUE, RED, library, seed};
use crate::yard::{at, wall, yard};

const TICK_RATE: u32 = 20;
const SECOND: u64 = TICK_RATE as u64;
/// Three yards in a row, by their middles. The outer two are streamed.
const YARDS: [(&str, f32); 3] = [("middle", 0.0), ("west", -24.0), ("east", 24.0)];
/// One who can move is stuck if it has neither gone a metre nor attacked in this long.
const STUCK_AFTER: u64 = 40 * SECOND;
const CORPSE_TIME: u64 = 8 * SECOND;

fn solids(middle: f32) -> Mesh {
    let walls = [wall([-6.0, 1.0], [3.0, 3.5]), wall([4.0, 4.5], [-7.0, 0.0]), ([-4.0, 0.0, -4.0], [-2.0, 1.1, -3.0])];
    yard(&walls).transformed(|[x, y, z]| [x + middle, y, z], false).unwrap()
}

/// A designer's edits, in turn. The second changes a brain, so its agents restart.
fn libraries() -> [Library; 2] {
    [
        "agent veteran extends=trooper { tuning skill=0.8 }",
        "agent veteran extends=trooper { tuning skill=0.3; brain { replace combat { parallel { aim-at target; run shoot } } } }",
    ]
    .map(library)
}

struct Life {
    kind: String,
    died_at: Option<u64>,
    /// Where and when it last showed a sign of life.
    stirred: (Vec3, u64),
}

#[derive(Debug, Default)]
struct Counts {
    deaths: u32,
    summoned: u32,
    moves: u32,
    failed_moves: u32,
    attackers: BTreeSet<String>,
}

struct Soak {
    ai: Ai,
    level: Level,
    libraries: [Library; 2],
    chunks: Vec<Chunk>,
    hero: ActorId,
    lives: BTreeMap<ActorId, Life>,
    rng: fastrand::Rng,
    counts: Counts,
}

impl Soak {
    fn new() -> Self {
        let air = AirspaceDef::new(Volume::new([-36.0, 0.0, -12.0], [36.0, 7.0, 12.0]), 1.0);
        let mut navigation = Navigation::without_mesh(&BakeDef::default().airspace(air)).unwrap();
        let bake = |(name, x): (&str, f32)| {
            navigation.bake_chunk(name, [x - 12.0, -2.0, -12.0], [x + 12.0, 8.0, 12.0], &solids(x)).unwrap()
        };
        let chunks = Vec::from(YARDS.map(bake));
        navigation.add_chunk(&chunks[0]).unwrap();
        navigation.update(usize::MAX);

        let libraries = libraries();
        let mut ai = Ai::new(libraries[0].clone(), AiDef::default().tick_rate(TICK_RATE).seed(seed()));
        ai.set_navigation(navigation).unwrap();
        let hero = ai.add_actor(ActorDef::new(BLUE).player().at(at(9.0, 0.0))).unwrap();
        let rng = fastrand::Rng::with_seed(seed());
        let level = Level::new(&solids(0.0));
        Self { ai, level, libraries, chunks, hero, lives: BTreeMap::new(), rng, counts: Counts::default() }
    }

    fn add(&mut self, kind: &str, team: Team, place: Vec3) -> ActorId {
        let ai = &mut self.ai;
        let agent = ai.add_agent(kind, ActorDef::new(team).at(place)).unwrap();
        ai.set_squad(agent, Some(if team == RED { "red" } else { "blue" })).unwrap();
        let height = if ai.flies(agent).unwrap() { 4.0 } else { 0.0 };
        let beat = [at(-9.0, -9.0), at(-30.0, 8.0), at(0.0, 9.0), at(30.0, -9.0)].map(|point| point.with_y(height));
        match kind {
            "turret" | "director" => {}
            "companion" => ai.set_key(agent, "leader", self.hero).unwrap(),
            _ => ai.set_patrol(agent, beat).unwrap(),
        }
        self.lives.insert(agent, Life { kind: kind.to_owned(), died_at: None, stirred: (place, ai.tick()) });
        agent
    }

    fn remove(&mut self, agent: ActorId) {
        self.lives.remove(&agent);
        self.ai.remove(agent).unwrap();
    }

    /// Brings back a kind of which nobody is left.
    fn reinforce(&mut self) {
        let kinds = Vec::from_iter(self.libraries[0].agents().map(str::to_owned));
        let kind = &kinds[self.rng.usize(..kinds.len())];
        if self.lives.values().all(|life| life.kind != *kind) {
            let is_blue = kind == "companion" || kind != "director" && self.rng.u8(..3) == 0;
            let place = Vec3::new(self.rng.f32() * 20.0 - 10.0, if kind == "drone" { 4.0 } else { 0.0 }, 10.5);
            self.add(kind, if is_blue { BLUE } else { RED }, place);
        }
    }

    /// Loads an outer yard, or unloads it with everyone who is in it.
    fn stream(&mut self, index: usize) {
        let (name, middle) = YARDS[index];
        let navigation = self.ai.navigation_mut().unwrap();
        if navigation.chunks().all(|chunk| chunk.name() != name) {
            navigation.add_chunk(&self.chunks[index]).unwrap();
            return self.level.add_chunk(name, &Level::new(&solids(middle)));
        }
        navigation.remove_chunk(name).unwrap();
        self.level.remove_chunk(name);
        let is_inside = |agent: &ActorId| (self.ai.position(*agent).unwrap()[0] - middle).abs() < 12.5;
        Vec::from_iter(self.lives.keys().copied().filter(is_inside)).into_iter().for_each(|agent| self.remove(agent));
    }

    /// Quits, and goes on from a save with either library.
    fn resume(&mut self) {
        let def = AiDef::default().tick_rate(TICK_RATE);
        let mut ai = Ai::new(self.libraries[self.rng.usize(..2)].clone(), def);
        ai.set_navigation(self.ai.navigation().unwrap().clone()).unwrap();
        ai.load("save", &self.ai.save().unwrap()).unwrap();
        self.ai = ai;
    }

    fn hit(&mut self, victim: ActorId, by: ActorId) {
        if self.ai.is_alive(victim) != Ok(true) {
            return;
        }
        self.ai.notify(victim, Notice::new("took-hit").by(by).amount(5.0)).unwrap();
        if let Some(life) = self.lives.get_mut(&victim).filter(|_| self.rng.u8(..12) == 0) {
            life.died_at = Some(self.ai.tick());
            self.ai.set_alive(victim, false).unwrap();
            self.counts.deaths += 1;
        }
    }

    fn serve_events(&mut self) {
        for event in self.ai.events().to_vec() {
            let Some(life) = self.lives.get_mut(&event.actor) else { continue };
            match event.kind {
                EventKind::Fired(shot) => {
                    life.stirred.1 = self.ai.tick();
                    self.counts.attackers.insert(life.kind.clone());
                    shot.target.into_iter().for_each(|target| self.hit(target, event.actor));
                }
                EventKind::MoveEnded { result, .. } => {
                    self.counts.moves += 1;
                    self.counts.failed_moves += u32::from(matches!(result, MoveResult::Stuck | MoveResult::TimedOut));
                }
                EventKind::Requested(Request::Spawn { definition, position, target, .. }) => {
                    let newcomer = self.add(&definition, RED, position.into());
                    target.into_iter().for_each(|target| self.ai.reveal(newcomer, target).unwrap());
                    self.counts.summoned += 1;
                }
                EventKind::Requested(Request::Teleport(place)) => self.ai.teleport(event.actor, place).unwrap(),
                EventKind::Cue { awaited: Some(action), .. } => _ = self.ai.finish_action(action, true).unwrap(),
                _ => {}
            }
        }
    }

    fn move_bodies(&mut self) {
        let Self { ai, lives, hero, .. } = self;
        let now = ai.tick();
        let (sin, cos) = (now as f32 / (3 * SECOND) as f32).sin_cos();
        ai.set_position(*hero, at(9.0 * cos, 9.0 * sin)).unwrap();
        for (agent, life) in lives.iter_mut().filter(|(_, life)| life.died_at.is_none()) {
            let velocity = Vec3::from(ai.intent(*agent).unwrap().velocity);
            let place = Vec3::from(ai.position(*agent).unwrap()) + velocity / TICK_RATE as f32;
            ai.set_position(*agent, place).unwrap();
            if place.distance(life.stirred.0) > 1.0 || ["turret", "director"].contains(&life.kind.as_str()) {
                life.stirred = (place, now);
            }
            assert!(now - life.stirred.1 < STUCK_AFTER, "at tick {now}, at {place}: {}", ai.explain(*agent).unwrap());
        }
    }

    fn step(&mut self) {
        let now = self.ai.tick() + 1;
        let every = |seconds: u64| now.is_multiple_of(seconds * SECOND);
        self.ai.step(&mut self.level);
        self.serve_events();
        self.move_bodies();
        if every(1) {
            self.ai.validate().unwrap();
            self.reinforce();
            // A director that has spent its budget is replaced.
            let is_over = |life: &Life| {
                life.died_at.is_some_and(|tick| now > tick + CORPSE_TIME) || life.kind == "director" && every(300)
            };
            let gone = Vec::from_iter(self.lives.iter().filter(|(_, life)| is_over(life)).map(|(agent, _)| *agent));
            gone.into_iter().for_each(|agent| self.remove(agent));
        }
        if every(23) {
            let index = self.rng.usize(1..3);
            self.stream(index);
        }
        if every(67) {
            self.ai.reload(self.libraries[self.rng.usize(..2)].clone()).unwrap();
        }
        // Only in the first half, so that a leak has time to show in the second.
        if every(101) && now < 1800 * SECOND {
            self.resume();
        } else if every(101) {
            self.ai.load("save", &self.ai.save().unwrap()).unwrap();
        }
    }
}

#[test]
fn for_an_hour_memory_stays_flat_the_validators_hold_and_nobody_is_stuck() {
    let mut soak = Soak::new();
    let mut held = 0;
    // The most bytes that are held in each ten minutes, beyond those at the start.
    let peaks = [(); 6].map(|()| {
        let minutes = (0..10).map(|_| {
            held += allocation_counter::measure(|| (0..60 * SECOND).for_each(|_| soak.step())).bytes_current;
            held
        });
        minutes.max().unwrap()
    });
    let Counts { deaths, summoned, moves, failed_moves, attackers } = &soak.counts;
    println!("{peaks:?} bytes; {:?}", soak.counts);
    assert!(peaks[5] < peaks[..4].iter().max().unwrap() + (128 << 10), "{peaks:?}");
    assert!(*deaths > 300 && *summoned > 50 && failed_moves * 50 < *moves, "{:?}", soak.counts);
    let unarmed = Vec::from_iter(soak.libraries[0].agents().filter(|kind| !attackers.contains(*kind)));
    assert_eq!(unarmed, ["director", "drone", "walker"]);
}
