//! Plays a scene: moves the bodies, steps the AI, flies the shots and deals the damage.

use std::collections::BTreeMap;
use std::time::Duration;

use fireteam::record::Recording;
use fireteam::tactics::{Battle, Step};
use fireteam::{ActionId, ActorId, Ai, AiDef, Error, EventKind, Request, Team};
use glam::Vec3;

use crate::expectation::Monitor;
use crate::order::{NavObjects, Order};
use crate::physics::Physics;
use crate::projectile::Projectile;
use crate::props::PropState;
use crate::tally::Tallies;
use crate::{Character, Scene};

/// Scenes are checked when they are loaded, and the world's handles are its own.
const CHECKED: &str = "the AI refused a call for a scene that had been checked";

/// The seconds that every awaited cue lasts. It stands in for the length of a game's animation or line of speech.
const CUE_SECONDS: f32 = 1.0;

/// What the world, and not the AI, did in a tick. Characters are given by their indices.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Happening {
    /// A character was hurt.
    #[non_exhaustive]
    Damaged {
        /// Who was hurt.
        victim: usize,
        /// Whose shot it was.
        by: usize,
        /// The damage that it took.
        amount: f32,
    },
    /// A character's health ran out.
    #[non_exhaustive]
    Died {
        /// Who died.
        victim: usize,
        /// Whose shot it was, or itself after a fall.
        by: usize,
    },
    /// A character was given health back by a shot.
    #[non_exhaustive]
    Healed {
        /// Who was healed.
        patient: usize,
        /// Whose shot it was.
        by: usize,
        /// The health that it gained.
        amount: f32,
    },
    /// A shot did no harm, for a shield or for armour.
    #[non_exhaustive]
    Blocked {
        /// Whom it hit.
        victim: usize,
        /// Whose shot it was.
        by: usize,
    },
    /// A puppet fired.
    #[non_exhaustive]
    Fired {
        /// The puppet.
        by: usize,
        /// Whom it aimed at.
        target: Option<usize>,
        /// The muzzle.
        origin: [f32; 3],
        /// A unit vector.
        direction: [f32; 3],
    },
    /// An agent was added, at another's request.
    #[non_exhaustive]
    Spawned {
        /// The newcomer.
        who: usize,
        /// Who asked for it.
        by: usize,
    },
    /// A request to spawn an agent was not served.
    #[non_exhaustive]
    SpawnRefused {
        /// Who asked.
        by: usize,
        /// Why not.
        refusal: String,
    },
    /// A character came back to life.
    #[non_exhaustive]
    Respawned {
        /// Who came back.
        who: usize,
    },
    /// A character took a pickup.
    #[non_exhaustive]
    PickedUp {
        /// Who took it.
        by: usize,
        /// Where the pickup was.
        at: [f32; 3],
    },
    /// A player set off a trigger.
    #[non_exhaustive]
    Triggered {
        /// Who set it off.
        by: usize,
        /// The event that it raised.
        event: String,
    },
    /// The time came for a line of the scene's timeline.
    #[non_exhaustive]
    Ordered {
        /// The line.
        order: String,
        /// Why the AI refused it, if it did.
        refusal: Option<Error>,
    },
}

/// A cue that an agent is waiting for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cue {
    pub(crate) end_tick: u64,
    pub(crate) action: ActionId,
}

/// What a person has a puppet do in one tick, in the place of its route.
#[derive(Clone, Debug)]
pub(crate) struct Lead {
    pub(crate) puppet: usize,
    pub(crate) position: Vec3,
    pub(crate) orders: Vec<Order>,
}

/// One run of a scene.
#[derive(Debug)]
pub struct World<'a> {
    pub(crate) scene: &'a Scene,
    pub(crate) ai: Ai,
    /// The scene's level, as the orders that have been given have left it.
    pub(crate) level: fireteam::Level,
    /// How many orders had replaced solids when the level was last given to a trace.
    pub(crate) replacements_drawn: usize,
    /// In a turn-based scene. The AI then has no agents, and only keeps the time.
    pub(crate) battle: Option<Battle>,
    pub(crate) battle_step: Option<Step>,
    pub(crate) characters: Vec<Character>,
    pub(crate) projectiles: Vec<Projectile>,
    /// How many of the timeline's orders have been given.
    pub(crate) orders_given: usize,
    pub(crate) nav_objects: NavObjects,
    /// The box that each door and lift fills.
    pub(crate) device_boxes: Vec<[Vec3; 2]>,
    pub(crate) props: PropState,
    pub(crate) teams: BTreeMap<String, Team>,
    pub(crate) cues: Vec<Cue>,
    /// One monitor for each of the scene's expectations.
    pub(crate) monitors: Vec<Monitor>,
    pub(crate) is_decided: bool,
    pub(crate) tallies: Tallies,
    /// A battle's recording. The AI keeps its own.
    pub(crate) recording: Option<Recording>,
    pub(crate) happenings: Vec<Happening>,
    /// It is for the coming tick alone.
    pub(crate) lead: Option<Lead>,
}

impl<'a> World<'a> {
    /// The scene before its first tick.
    pub fn new(scene: &'a Scene, seed: u64) -> Self {
        let mut ai = Ai::new(scene.library.clone(), AiDef::default().seed(seed).tick_rate(scene.tick_rate));
        let characters =
            scene.spawns.iter().enumerate().map(|(at, spawn)| spawn.add_to(at, &mut ai).expect(CHECKED)).collect();
        if let Some(navigation) = &scene.navigation {
            ai.set_navigation(navigation.clone()).expect(CHECKED);
        }
        for deck in &scene.decks {
            if let Some(navigation) = &deck.navigation {
                ai.add_deck(&deck.name, navigation).and_then(|()| deck.report(0.0, &mut ai)).expect(CHECKED);
            }
        }
        let mut world = Self {
            battle: scene.battle.as_ref().map(|setup| setup.begin(&scene.library, seed)),
            battle_step: None,
            scene,
            level: scene.level.clone(),
            replacements_drawn: 0,
            ai,
            characters,
            nav_objects: scene.nav_objects.clone(),
            projectiles: Vec::new(),
            device_boxes: Vec::new(),
            props: PropState::new(&scene.props),
            teams: scene.teams.clone(),
            cues: Vec::new(),
            monitors: vec![Monitor::default(); scene.expectations.len()],
            is_decided: false,
            tallies: Tallies::new(scene.spawns.len(), 0.0),
            recording: None,
            orders_given: 0,
            happenings: Vec::new(),
            lead: None,
        };
        world.copy_units();
        world
    }

    /// The AI, whose events are the last tick's.
    pub fn ai(&self) -> &Ai {
        &self.ai
    }

    /// Has the AI time its passes with this clock. See [`Ai::start_profiling`].
    pub fn start_profiling(&mut self, clock: impl Fn() -> Duration + Send + Sync + 'static) {
        self.ai.start_profiling(clock);
    }

    /// Everyone: the scene's own in its order, and then those who have been spawned in play.
    pub fn characters(&self) -> &[Character] {
        &self.characters
    }

    /// The index of the character with this handle.
    pub fn index_of(&self, actor: ActorId) -> Option<usize> {
        // A character's index is its entity id.
        Some(self.ai.entity(actor).ok()?? as usize)
    }

    /// The name of the character with this handle.
    pub fn name_of(&self, actor: ActorId) -> &str {
        self.index_of(actor).map_or("", |at| &self.characters[at].name)
    }

    /// What the world did in the last tick.
    pub fn happenings(&self) -> &[Happening] {
        &self.happenings
    }

    /// The seconds that have been played.
    pub fn time(&self) -> f64 {
        self.scene.time_at(self.ai.tick())
    }

    /// Whether the scene's time is up, or it has been won.
    pub fn is_over(&self) -> bool {
        self.is_decided
            || self.battle.as_ref().is_some_and(Battle::is_over)
            || self.ai.tick() >= self.scene.tick_at(self.scene.seconds)
    }

    /// Plays one tick.
    pub fn step(&mut self) {
        self.happenings.clear();
        let play = |battle| match &mut self.recording {
            Some(recording) => recording.step_battle(battle),
            None => Battle::step(battle),
        };
        match self.battle.as_mut().map(play) {
            Some(step) => {
                self.ai.step(&mut &self.scene.level);
                self.apply_battle_step(step);
            }
            None => self.try_step().expect(CHECKED),
        }
        self.watch_expectations();
        self.count_tallies();
        self.is_decided = self.is_won();
    }

    /// The hash of the AI's state, or of the battle's.
    pub fn state_hash(&self) -> u64 {
        self.battle.as_ref().map_or_else(|| self.ai.state_hash(), Battle::state_hash)
    }

    fn try_step(&mut self) -> Result<(), Error> {
        let scene = self.scene;
        let next_tick = self.ai.tick() + 1;
        self.device_boxes.clear();
        for device in &mut self.nav_objects.devices {
            device.update(scene.tick(), &self.characters, &mut self.ai)?;
            self.device_boxes.push(device.solid());
        }
        self.move_bodies()?;
        self.kill_fallen()?;
        self.respawn()?;
        self.give_orders()?;
        self.fire_guns()?;
        // Obstacles that are there from the start are baked in before anyone plans a path.
        if next_tick == 1 && self.ai.navigation().is_some_and(|navigation| navigation.stale_tiles() > 0) {
            self.ai.navigation_mut()?.update(usize::MAX);
        }
        let time = self.time();
        self.props.update(&scene.props, time, &mut self.characters, &mut self.ai, &mut self.happenings)?;
        for happening in &self.happenings {
            if let Happening::Triggered { event, .. } = happening {
                self.nav_objects.devices.iter_mut().for_each(|device| device.on_event(event));
            }
        }
        for cue in self.cues.extract_if(.., |cue| cue.end_tick <= next_tick) {
            self.ai.finish_action(cue.action, true)?;
        }
        let time = scene.time_at(next_tick);
        self.ai.step(&mut Physics { level: &self.level, boxes: &self.device_boxes, decks: &scene.decks, time });
        (0..self.ai.events().len()).try_for_each(|at| self.handle_event(at))?;
        self.advance_projectiles()?;
        let reports = Vec::from_iter(self.reports().take_while(|_| self.ai.is_recording()));
        reports.iter().try_for_each(|report| self.ai.record_report(report))
    }

    /// Gives the timeline's orders for the coming tick.
    fn give_orders(&mut self) -> Result<(), Error> {
        let scene = self.scene;
        let next_tick = self.ai.tick() + 1;
        for line in scene.timeline[self.orders_given..].iter().take_while(|line| scene.tick_at(line.time) <= next_tick)
        {
            self.orders_given += 1;
            if line
                .route_of
                .map(|at| &self.characters[at])
                .is_some_and(|puppet| puppet.is_off_route || !puppet.is_alive())
            {
                continue;
            }
            let refusal = self.give_order(&line.order)?;
            if line.time > 0.0 && line.route_of.is_none() || refusal.is_some() {
                self.happenings.push(Happening::Ordered { order: line.text.clone(), refusal });
            }
        }
        for order in self.lead.take().into_iter().flat_map(|lead| lead.orders) {
            self.give_order(&order)?;
        }
        Ok(())
    }

    /// Returns why the AI refused the order, if it did.
    fn give_order(&mut self, order: &Order) -> Result<Option<Error>, Error> {
        let refusal = order.carry_out(&mut self.ai, &mut self.characters, &mut self.nav_objects).err();
        let refusal = refusal.or_else(|| order.change_level(&mut self.level).err());
        match *order {
            Order::Hurt { victim, by, amount } => self.hurt(victim, by, amount, fireteam::Notice::new("took-hit"))?,
            Order::Shoot(puppet, mark) => self.shoot(puppet, mark)?,
            Order::Spawn { ref definition, ref team, at } if refusal.is_none() => self.place(definition, team, at)?,
            _ => {}
        }
        Ok(refusal)
    }

    /// Does a game's part for one of the step's events.
    fn handle_event(&mut self, at: usize) -> Result<(), Error> {
        let event = &self.ai.events()[at];
        let Some(index) = event.entity.map(|entity| entity as usize) else { return Ok(()) };
        let character = &mut self.characters[index];
        let mut devices = self.nav_objects.devices.iter_mut();
        match &event.kind {
            EventKind::Fired(shot) => self.projectiles.push(Projectile::new(index, shot)),
            EventKind::LinkReached { kind, to, arc, .. } => {
                if let Some(controller) = &mut character.controller {
                    controller.begin_link(*kind, character.position.into(), (*to).into(), *arc);
                }
            }
            // There is no game here to carry an action out, so each one succeeds at once.
            EventKind::ActionStarted(action) => _ = self.ai.finish_action(action.id(), true)?,
            &EventKind::Cue { awaited: Some(action), .. } => {
                self.cues.push(Cue { end_tick: self.ai.tick() + self.scene.tick_at(CUE_SECONDS), action })
            }
            EventKind::DeviceCalled { device, stop, .. } => {
                if let Some(called) = devices.find(|own| own.id == *device) {
                    called.call(*stop);
                }
            }
            EventKind::Raised { event, .. } => devices.for_each(|device| device.on_event(event)),
            EventKind::Requested(Request::Jump) => {
                if let Some(controller) = &mut character.controller {
                    controller.jump();
                }
            }
            &EventKind::Requested(Request::Teleport(place)) => character.teleport(place, &mut self.ai)?,
            EventKind::Requested(request @ Request::Spawn { .. }) => self.summon(index, &request.clone())?,
            EventKind::Requested(Request::Team(name)) => {
                let name = name.to_string();
                let actor = character.actor;
                character.team.clone_from(&name);
                let team = self.team_named(&name);
                self.ai.set_team(actor, team)?;
            }
            _ => {}
        }
        Ok(())
    }
}
