//! Turns a person's controls into what a puppet does, and notes that as a route.

use std::fmt::Write;

use fireteam::Cast;
use glam::Vec3;

use super::{Stage, words};
use crate::World;
use crate::bodies::Bodies;
use crate::controller::{Controller, GRAVITY, Surroundings};
use crate::order::{Change, Order};
use crate::physics::Physics;
use crate::puppet::Mark;
use crate::scene::{MAX_COORDINATE, PlayerDef};
use crate::world::Lead;

/// In metres a second each second. Less feels like ice.
const ACCELERATION: f32 = 45.0;
/// The share of a run's speed at which the player walks or creeps. Those make no sound.
const QUIET_SHARE: f32 = 0.4;
/// The seconds between a runner's footsteps, and how loud each is.
const STRIDE_TIME: f32 = 0.4;
const FOOTSTEP_LOUDNESS: f32 = 0.4;
/// The cosine of the least turn that the AI is told of, which is 5°. Less makes a longer route.
const LEAST_TURN: f32 = 0.996;
/// A bottle leaves the hand at this upward speed, and at most this speed along the aim, in metres a second.
const THROW_LIFT: f32 = 3.0;
const THROW_SPEED: f32 = 14.0;
/// About how many seconds it then takes to reach the floor.
const THROW_TIME: f32 = 0.9;
const BOTTLE_LOUDNESS: f32 = 1.5;
/// How many bottles can be in the air. One more takes the place of the oldest.
const MAX_BOTTLES: usize = 8;
/// How far from what it strikes a bottle sounds, in metres, so that the sound is not inside that.
const BOTTLE_RADIUS: f32 = 0.1;

/// What a person asks of the player in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Controls {
    /// The way to go, along X and Z. A length of 1 is full speed.
    pub heading: [f32; 2],
    /// The point that the player faces, and shoots or throws at.
    pub aim: Option<[f32; 3]>,
    /// Whether to go slowly and without a sound.
    pub walk: bool,
    /// Whether to crouch, which is as slow and as quiet.
    pub crouch: bool,
    /// Whether to shoot as often as the gun can.
    pub fire: bool,
    /// Whether to throw a bottle.
    pub throw: bool,
    /// Whether to jump.
    pub jump: bool,
    /// Whether to use the nearest door or lift.
    pub operate: bool,
}

impl Controls {
    /// These without what is done once for each press.
    #[must_use]
    pub fn held(self) -> Self {
        Self { throw: false, jump: false, operate: false, ..self }
    }

    /// These with the presses of some earlier ones too, so that none is lost between two ticks.
    #[must_use]
    pub fn with_presses(self, earlier: Self) -> Self {
        Self {
            fire: self.fire || earlier.fire,
            throw: self.throw || earlier.throw,
            jump: self.jump || earlier.jump,
            operate: self.operate || earlier.operate,
            ..self
        }
    }
}

struct Bottle {
    position: Vec3,
    velocity: Vec3,
}

pub(super) struct Player {
    pub(super) def: PlayerDef,
    index: usize,
    controller: Controller,
    bottles: Vec<Bottle>,
    /// The way that the AI has been told it faces.
    facing: Vec3,
    /// The first ticks on which it can shoot, and make a footstep.
    next_shot: u64,
    next_footstep: u64,
    /// The steps of its route so far, and the tick and the place at which they end.
    pub(super) route: String,
    route_end: (u64, Vec3),
}

/// An order for the player, with the step of a route that gives it.
type Act = (Order, String);

impl Player {
    pub(super) fn new(stage: &Stage, world: &World<'_>) -> Self {
        let body = &world.characters[stage.player];
        Self {
            def: stage.player_def,
            index: stage.player,
            controller: Controller::new(body.height),
            bottles: Vec::new(),
            facing: Vec3::ZERO,
            next_shot: 0,
            next_footstep: 0,
            route: String::new(),
            route_end: (0, body.position.into()),
        }
    }

    pub(super) fn bottles(&self) -> impl Iterator<Item = Vec3> {
        self.bottles.iter().map(|bottle| bottle.position)
    }

    /// What the player does in the coming tick.
    pub(super) fn lead(&mut self, controls: &Controls, world: &World<'_>) -> Lead {
        let scene = world.scene;
        let tick = world.ai.tick() + 1;
        let body = &world.characters[self.index];
        if !body.is_alive() {
            self.controller.detach();
            return Lead { puppet: self.index, position: body.position.into(), orders: Vec::new() };
        }
        let physics =
            Physics { level: &world.level, boxes: &world.device_boxes, decks: &scene.decks, time: scene.time_at(tick) };
        let position = self.advance(controls, world, physics);
        let mut acts = self.fly_bottles(physics, scene.tick());
        acts.extend(self.act(controls, world, tick));
        self.note(tick, position, &acts);

        Lead { puppet: self.index, position, orders: acts.into_iter().map(|(order, _)| order).collect() }
    }

    /// Where its body gets to.
    fn advance(&mut self, controls: &Controls, world: &World<'_>, physics: Physics<'_>) -> Vec3 {
        let scene = world.scene;
        let mut body = world.characters[self.index].clone();
        if let Some(deck) = scene.deck_under(body.position.into(), world.time()) {
            body.controller = Some(self.controller.clone());
            deck.carry(&mut body, world.time(), physics.time);
            self.controller = body.controller.take().unwrap_or(self.controller.clone());
        }
        if controls.jump {
            self.controller.jump();
        }
        let [x, z] = controls.heading;
        let heading =
            Some(Vec3::new(x, 0.0, z).clamp_length_max(1.0)).filter(|heading| heading.is_finite()).unwrap_or_default();
        let speed = self.def.speed * if controls.walk || controls.crouch { QUIET_SHARE } else { 1.0 };
        let others =
            world.characters.iter().filter(|other| other.actor != body.actor && other.is_in_play() && !other.flies);
        let surroundings = Surroundings {
            physics,
            bodies: Some(Bodies { acceleration: ACCELERATION, latency: 0, is_solid: true }),
            others: &Vec::from_iter(others),
            seconds: scene.tick(),
        };
        self.controller.advance(&mut body, heading * speed, surroundings, &mut Vec::new());
        Vec3::from(body.position).clamp(Vec3::splat(-MAX_COORDINATE), Vec3::splat(MAX_COORDINATE))
    }

    /// Moves the bottles, and breaks those that strike something.
    fn fly_bottles(&mut self, physics: Physics<'_>, seconds: f32) -> Vec<Act> {
        let mut acts = Vec::new();
        self.bottles.retain_mut(|Bottle { position, velocity }| {
            velocity.y -= GRAVITY * seconds;
            let from = std::mem::replace(position, *position + *velocity * seconds);
            let Some(hit) = physics.cast(&Cast::ray(from, *position)) else { return true };
            let at = from.lerp(*position, hit.fraction) + Vec3::from(hit.normal) * BOTTLE_RADIUS;
            let order = Order::Change(self.index, Change::Throw(at.into(), BOTTLE_LOUDNESS));
            acts.push((order, format!("throw {} loudness={BOTTLE_LOUDNESS}", words(at))));
            false
        });
        acts
    }

    /// All that it does besides moving.
    fn act(&mut self, controls: &Controls, world: &World<'_>, tick: u64) -> Vec<Act> {
        let body = &world.characters[self.index];
        let change = |change| Order::Change(self.index, change);
        let mut acts = Vec::new();
        if controls.crouch != body.crouched_from.is_some() {
            acts.push((
                change(Change::Crouch(controls.crouch)),
                if controls.crouch { "crouch" } else { "stand" }.to_owned(),
            ));
        }
        let is_running = self.controller.momentum.velocity.length() > 1.1 * QUIET_SHARE * self.def.speed;
        if is_running
            && !controls.walk
            && !controls.crouch
            && self.controller.floor_height.is_some()
            && tick >= self.next_footstep
        {
            self.next_footstep = tick + world.scene.tick_at(STRIDE_TIME);
            acts.push((change(Change::Noise(FOOTSTEP_LOUDNESS)), format!("noise loudness={FOOTSTEP_LOUDNESS}")));
        }
        if controls.operate {
            acts.push((Order::Use(self.index), "use".to_owned()));
        }

        let is_in_range = |aim: &Vec3| aim.abs().cmple(Vec3::splat(MAX_COORDINATE)).all();
        let Some(aim) = controls.aim.map(Vec3::from).filter(is_in_range) else { return acts };
        let offset = aim - body.muzzle();
        let facing = offset.with_y(0.0).normalize_or(self.facing);
        if controls.fire && tick >= self.next_shot {
            self.next_shot = tick + world.scene.tick_at(self.def.every);
            self.facing = facing;
            acts.push((Order::Shoot(self.index, Mark::Point(aim)), format!("shoot {}", words(aim))));
        } else if facing.dot(self.facing) < LEAST_TURN && facing != self.facing {
            self.facing = facing;
            acts.push((change(Change::Face(aim)), format!("face {}", words(aim))));
        }
        if controls.throw {
            let velocity = (offset / THROW_TIME).clamp_length_max(THROW_SPEED) + Vec3::Y * THROW_LIFT;
            self.bottles.insert(0, Bottle { position: body.muzzle(), velocity });
            self.bottles.truncate(MAX_BOTTLES);
        }
        acts
    }

    /// Adds a tick to the route, unless nothing happens in it.
    fn note(&mut self, tick: u64, position: Vec3, acts: &[Act]) {
        let (mut since, from) = self.route_end;
        if position == from && acts.is_empty() {
            return;
        }
        if position != from && since + 1 < tick {
            _ = writeln!(self.route, "        to {} ticks={}", words(from), tick - 1 - since);
            since = tick - 1;
        }
        let more = String::from_iter(acts.iter().map(|(_, step)| format!("; {step}")));
        _ = writeln!(self.route, "        to {} ticks={}{more}", words(position), tick - since);
        self.route_end = (tick, position);
    }
}
