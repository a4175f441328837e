//! A fight in which a person is the player. A [`Stage`] is a scene made ready for that, and a [`Fight`] is one try at it.
//!
//! The player is a puppet that is led a tick at a time. What it does is noted as a route, so a fight can be kept as a scene.

mod keep;
mod player;
mod stage;
mod write_back;

use std::collections::BTreeMap;

use std::sync::Arc;

use fireteam::trace::{Item, Shape, Topic, Trace};
use fireteam::{Error, Relation};
use glam::Vec3;

pub use keep::KeptScene;
pub use player::Controls;
use player::Player;
pub use stage::Stage;
pub use write_back::Rewrite;

use crate::World;
use crate::controller::Controller;
use crate::order::{Change, Order};
use crate::scene::MAX_COORDINATE;

/// It is the one that `fireteam run` has by default, so that a kept scene plays out alike.
const SEED: u64 = 1;
/// For how many seconds a fight goes on after the player's death.
const LAST_GASP: f64 = 1.5;

self_cell::self_cell!(
    struct StagedWorld {
        owner: Arc<Stage>,
        #[covariant]
        dependent: World,
    }
);

/// The values that sliders have given, by the name of the agent's definition and then of the number.
pub type Tuning = BTreeMap<String, BTreeMap<String, f32>>;

/// One try at a [`Stage`].
pub struct Fight {
    staged: StagedWorld,
    player: Player,
    trace: Trace,
    tuning: Tuning,
    /// How many of the characters have been given that tuning.
    tuned: usize,
    /// The orders that are no steps of the player's route, each with its tick. The last may be for the coming one.
    timeline: Vec<(u64, Order)>,
}

impl Fight {
    /// The fight before its first tick.
    pub fn new(stage: Arc<Stage>, tuning: Tuning) -> Self {
        let mut staged = StagedWorld::new(stage, |stage| World::new(&stage.scene, SEED));
        staged.with_dependent_mut(|_, world| world.start_recording());
        let stage = staged.borrow_owner();
        let world = staged.borrow_dependent();
        let player = Player::new(stage, world);
        let trace = world.trace(stage.title());
        let mut fight = Self { staged, player, trace, tuning, tuned: 0, timeline: Vec::new() };
        fight.capture();
        fight
    }

    /// What it is a try at.
    pub fn stage(&self) -> &Arc<Stage> {
        self.staged.borrow_owner()
    }

    /// The world as it is.
    pub fn world(&self) -> &World<'_> {
        self.staged.borrow_dependent()
    }

    /// The values that [`tune`](Self::tune) has been given, and that no file has overtaken.
    pub fn tuning(&self) -> &Tuning {
        &self.tuning
    }

    /// All that there is to show since the last call. See [`Trace::take_piece`].
    pub fn take_piece(&mut self) -> Vec<u8> {
        self.trace.take_piece()
    }

    /// Why it cannot go on, if it cannot.
    pub fn ending(&self) -> Option<String> {
        let world = self.world();
        let player = &world.characters[self.stage().player];
        if !player.is_alive()
            && world.scene.respawn.is_none()
            && (world.is_over() || world.time() > player.died_at + LAST_GASP)
        {
            Some("You died".to_owned())
        } else if world.is_over() || self.trace.is_full() {
            Some(world.result().unwrap_or("The fight is too long to keep".to_owned()))
        } else {
            None
        }
    }

    /// The controls that leave the player as it is.
    pub fn idle_controls(&self) -> Controls {
        Controls { crouch: self.world().characters[self.stage().player].crouched_from.is_some(), ..Controls::default() }
    }

    /// Plays one tick.
    pub fn step(&mut self, controls: &Controls) {
        for at in std::mem::replace(&mut self.tuned, self.staged.borrow_dependent().characters.len())..self.tuned {
            let numbers = self.definition_of(at).and_then(|definition| self.tuning.get(definition)).cloned();
            for (number, value) in numbers.into_iter().flatten() {
                self.order_tuning(at, &number, value);
            }
        }
        self.staged.with_dependent_mut(|_, world| {
            let mut lead = self.player.lead(controls, world);
            let tick = world.ai.tick() + 1;
            if lead.position.y < world.scene.kill_height && world.characters[lead.puppet].is_alive() {
                self.timeline
                    .push((tick, Order::Hurt { victim: lead.puppet, by: lead.puppet, amount: self.player.def.health }));
            }
            let due = &self.timeline[self.timeline.partition_point(|(own, _)| *own < tick)..];
            lead.orders.splice(..0, due.iter().map(|(_, order)| order.clone()));
            world.lead = Some(lead);
            world.step();
        });
        self.capture();
    }

    /// The kinds of agent that are in the fight.
    pub fn cast(&self) -> Vec<&str> {
        let mut cast = Vec::from_iter((0..self.world().characters.len()).filter_map(|at| self.definition_of(at)));
        cast.sort_unstable();
        cast.dedup();
        cast
    }

    /// Gives a tuning number a value from the coming tick on, for each agent of a kind.
    pub fn tune(&mut self, definition: &str, number: &str, value: f32) -> Result<(), String> {
        if self.stage().tuning(definition).all(|(known, _)| known != number) {
            return Err(format!("`{definition}` has no tuning number `{number}`"));
        }
        if !(-1e9..=1e9).contains(&value) {
            return Err(format!("`{number}` cannot be {value}"));
        }
        self.tuning.entry(definition.to_owned()).or_default().insert(number.to_owned(), value);
        for at in Vec::from_iter((0..self.tuned).filter(|at| self.definition_of(*at) == Some(definition))) {
            self.order_tuning(at, number, value);
        }
        Ok(())
    }

    /// Adds an enemy on the coming tick. It is one of [`Stage::placeable`].
    pub fn place(&mut self, definition: &str, at: [f32; 3]) -> Result<(), String> {
        if self.stage().placeable().iter().all(|known| known != definition) {
            return Err(format!("`{definition}` cannot be placed"));
        }
        if !at.iter().all(|part| part.abs() <= MAX_COORDINATE) {
            return Err("that place is too far off".to_owned());
        }
        let world = self.world();
        let own = world.ai.team(world.characters[self.stage().player].actor).unwrap_or_default();
        let enemies = world.teams.iter().find(|(_, team)| world.ai.relation(own, **team) == Relation::Enemy);
        let team = enemies.map_or("placed enemies", |(name, _)| name).to_owned();
        self.order(Order::Spawn { definition: definition.to_owned(), team, at: at.into() });
        Ok(())
    }

    /// The enemies that have been placed, each with its kind and its place.
    pub fn placed(&self) -> impl Iterator<Item = (&str, [f32; 3])> {
        self.timeline.iter().filter_map(|(_, order)| match order {
            Order::Spawn { definition, at, .. } => Some((definition.as_str(), (*at).into())),
            _ => None,
        })
    }

    /// Goes on with the stage as its files now have it. If that has other characters or props, it cannot, and changes nothing.
    pub fn reload(&mut self, stage: &Arc<Stage>) -> Result<(), String> {
        let before = self.stage().clone();
        if stage.roster != before.roster {
            return Err("a `spawn` or a `puppet` has changed".to_owned());
        }
        let mut staged = StagedWorld::new(stage.clone(), |stage| World::new(&stage.scene, SEED));
        staged.with_dependent_mut(|_, world| {
            if stage.setting == before.setting {
                return self
                    .staged
                    .with_dependent_mut(|_, old| world.take_over(old))
                    .map(drop)
                    .map_err(|error| error.to_string());
            }
            let loaded = world.load("", &self.staged.borrow_dependent().save());
            loaded.map_err(|_| "the scene has other doors or props now".to_owned())?;
            // A full health that the definition has changed is scaled to later, with what is left of it.
            for (character, old) in world.characters.iter_mut().zip(&self.staged.borrow_dependent().characters) {
                character.full_health = old.full_health;
            }
            world.start_recording();
            self.trace.set_level(&world.level.to_mesh().unwrap_or_default());
            Ok(())
        })?;
        staged.with_dependent_mut(|_, world| refit(world, &before, stage)).map_err(|error| error.to_string())?;
        self.staged = staged;
        self.tuning = stage.still_tuned(&before, &self.tuning);
        self.player.def = stage.player_def;
        // A slider's value that has yet to be given must not overtake the file's in its turn.
        let now = self.world().ai.tick();
        let mut timeline = std::mem::take(&mut self.timeline);
        timeline.retain(|(tick, order)| match order {
            Order::Change(at, Change::Tune(number, _)) if *tick > now => self
                .definition_of(*at)
                .and_then(|definition| self.tuning.get(definition))
                .is_some_and(|numbers| numbers.contains_key(number)),
            _ => true,
        });
        self.timeline = timeline;
        Ok(())
    }

    fn definition_of(&self, character: usize) -> Option<&str> {
        let world = self.world();
        world.ai.definition(world.characters[character].actor).ok()?
    }

    fn order_tuning(&mut self, character: usize, number: &str, value: f32) {
        self.order(Order::Change(character, Change::Tune(number.to_owned(), value)));
    }

    /// Gives an order on the coming tick.
    fn order(&mut self, order: Order) {
        self.timeline.push((self.world().ai.tick() + 1, order));
    }

    /// Adds the tick to the trace, with what the player can see.
    fn capture(&mut self) {
        let trace = &mut self.trace;
        self.staged.with_dependent_mut(|stage, world| {
            // A trace that is full ends the fight.
            _ = world.capture(trace);
            let player = &world.characters[stage.player];
            let visibility = world.ai.visibility(player.actor).unwrap_or(1.0);
            trace.add(player.actor, &Item::new(Topic::Body, "visibility", visibility.to_string()));
            for hidden in world.characters.iter().filter(|other| world.point_in_view(player, other).is_none()) {
                trace.add(hidden.actor, &Item::new(Topic::Body, "hidden", ""));
            }
        });
        for (number, bottle) in self.player.bottles().enumerate() {
            trace.add(
                None,
                &Item::new(Topic::Shots, format!("bottle {number}"), "bottle").shape(Shape::Point(bottle.into())),
            );
        }
    }
}

/// Fits each agent's body to its new definition, and lets a number that a file has changed overtake a slider's.
fn refit(world: &mut World<'_>, before: &Stage, after: &Stage) -> Result<(), Error> {
    let World { ai, characters, .. } = world;
    characters[after.player].set_full_health(after.player_def.health, ai)?;
    for character in characters {
        let actor = character.actor;
        let Some(definition) = ai.definition(actor)?.map(str::to_owned) else { continue };
        character.flies = ai.flies(actor)?;
        if let Some((radius, height)) =
            after.size(&definition).filter(|size| Some(*size) != before.size(&definition) && size.0 > 0.0)
        {
            character.resize(radius, height, ai)?;
        }
        let walks = !character.flies && ai.number(actor, "move.run").is_ok();
        character.controller = walks.then(|| character.controller.take().unwrap_or(Controller::new(character.height)));
        for (number, value) in after.tuning(&definition).filter(|new| before.tuning(&definition).all(|old| old != *new))
        {
            ai.set_number(actor, number, None)?;
            if number == "health" {
                character.set_full_health(value, ai)?;
            }
        }
    }
    Ok(())
}

/// A name as KDL has it, in quotes if it needs them.
fn word(name: &str) -> String {
    fireteam_kdl::Value::Text(name.to_owned()).to_string()
}

/// A point as KDL has it, with every digit that it takes to read the same point back.
fn words(Vec3 { x, y, z }: Vec3) -> String {
    format!("{x} {y} {z}")
}
