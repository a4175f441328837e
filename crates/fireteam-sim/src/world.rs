//! Plays a scene: moves the bodies, steps the AI, flies the shots and deals the damage.

use fireteam::{ActorId, Ai, AiDef, Error, EventKind, Relation};
use glam::Vec3;

use crate::order::Gates;
use crate::projectile::{Flight, Impact};
use crate::{Character, Scene};

/// Scenes are checked when they are loaded, and the world's handles are its own.
const CHECKED: &str = "the AI refused a call for a scene that had been checked";

/// What the world, and not the AI, did in a tick. Characters are given by their indices.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Happening {
    /// A character was hurt.
    #[non_exhaustive]
    Damaged {
        /// Who was.
        victim: usize,
        /// Whose shot it was.
        by: usize,
        /// How much.
        amount: f32,
    },
    /// A character's health ran out.
    #[non_exhaustive]
    Died {
        /// Whose.
        victim: usize,
        /// Whose shot it was.
        by: usize,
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

/// One run of a scene.
#[derive(Debug)]
pub struct World<'a> {
    scene: &'a Scene,
    ai: Ai,
    characters: Vec<Character>,
    pub(crate) flights: Vec<Flight>,
    /// How many of the timeline's orders have been given.
    orders_given: usize,
    gates: Gates,
    happenings: Vec<Happening>,
}

impl<'a> World<'a> {
    /// The scene before its first tick.
    pub fn new(scene: &'a Scene, seed: u64) -> Self {
        let mut ai = Ai::new(scene.library.clone(), AiDef::default().seed(seed).tick_rate(scene.tick_rate));
        let characters =
            scene.roles.iter().enumerate().map(|(at, role)| role.cast(at, &mut ai).expect(CHECKED)).collect();
        scene.navigation.iter().for_each(|navigation| ai.set_navigation(navigation.clone()).expect(CHECKED));
        Self {
            scene,
            ai,
            characters,
            gates: scene.gates.clone(),
            flights: Vec::new(),
            orders_given: 0,
            happenings: Vec::new(),
        }
    }

    /// The AI, whose events are the last tick's.
    pub fn ai(&self) -> &Ai {
        &self.ai
    }

    /// Everyone, in the scene's order.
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
        self.ai.tick() as f64 / f64::from(self.scene.tick_rate)
    }

    /// Whether the scene's time is up.
    pub fn is_over(&self) -> bool {
        self.ai.tick() >= self.scene.tick_at(self.scene.seconds)
    }

    /// Plays one tick.
    pub fn step(&mut self) {
        self.happenings.clear();
        self.try_step().expect(CHECKED);
    }

    fn try_step(&mut self) -> Result<(), Error> {
        let (scene, coming) = (self.scene, self.ai.tick() + 1);
        for (character, role) in self.characters.iter_mut().zip(&scene.roles) {
            match character.legs.take() {
                Some(mut legs) => {
                    legs.carry(character, 1.0 / scene.tick_rate as f32, &scene.level, &mut self.ai)?;
                    character.legs = Some(legs);
                }
                // Nothing stops a flyer, so that a fault in steering shows.
                None if character.flies => {
                    let velocity = Vec3::from(self.ai.intent(character.actor)?.velocity);
                    character.position = (Vec3::from(character.position) + velocity / scene.tick_rate as f32).into();
                }
                None => character.position = role.route.place_at(coming as f64 / f64::from(scene.tick_rate)).into(),
            }
            self.ai.set_position(character.actor, character.position)?;
        }
        for line in scene.timeline[self.orders_given..].iter().take_while(|line| scene.tick_at(line.time) <= coming) {
            let refusal = line.order.carry_out(&mut self.ai, &mut self.characters, &mut self.gates).err();
            self.orders_given += 1;
            if line.time > 0.0 || refusal.is_some() {
                self.happenings.push(Happening::Ordered { order: line.text.clone(), refusal });
            }
        }

        // Obstacles that are there from the start are no news to anyone.
        if coming == 1 && self.ai.navigation().is_some_and(|navigation| navigation.stale_tiles() > 0) {
            self.ai.navigation_mut()?.update(usize::MAX);
        }

        self.ai.step(&mut &scene.level);

        for at in 0..self.ai.events().len() {
            let event = &self.ai.events()[at];
            match (&event.kind, event.entity) {
                (EventKind::Fired(shot), Some(shooter)) => self.flights.push(Flight::new(shooter as usize, shot)),
                (EventKind::LinkReached { kind, to, .. }, Some(at)) => {
                    let Character { legs, position, .. } = &mut self.characters[at as usize];
                    legs.iter_mut().for_each(|legs| legs.begin_link(*kind, (*position).into(), (*to).into()));
                }
                // There is no game here to carry an action out, so each one succeeds at once.
                (EventKind::ActionStarted(action), _) => _ = self.ai.finish_action(action.id(), true)?,
                _ => {}
            }
        }
        self.fly_shots()
    }

    fn fly_shots(&mut self) -> Result<(), Error> {
        let mut flights = std::mem::take(&mut self.flights);
        for flight in &mut flights {
            let seconds = 1.0 / self.scene.tick_rate as f32;
            if let Some(impact) =
                flight.advance(seconds, &self.scene.level, &self.characters, |actor| self.index_of(actor))
            {
                self.land(flight, &impact)?;
            }
        }
        flights.retain(|flight| !flight.is_spent());
        self.flights = flights;
        Ok(())
    }

    fn land(&mut self, flight: &Flight, impact: &Impact) -> Result<(), Error> {
        let (by, shooter) = (flight.shooter, self.characters[flight.shooter].actor);
        for (victim, character) in self.characters.iter_mut().enumerate().filter(|(_, character)| character.is_alive())
        {
            let amount =
                flight.shot.damage * impact.share(victim, character, flight.shot.projectile.splash, &self.scene.level);
            if amount <= 0.0 {
                continue;
            }
            let is_friend =
                self.ai.relation(self.ai.team(shooter)?, self.ai.team(character.actor)?) == Relation::Friend;
            if is_friend && !self.scene.friendly_fire {
                continue;
            }
            character.damage_taken += amount;
            character.health = character.health.map(|health| if amount < health { health - amount } else { 0.0 });
            self.happenings.push(Happening::Damaged { victim, by, amount });
            self.ai.report_damage(character.actor, shooter)?;
            if !character.is_alive() {
                self.happenings.push(Happening::Died { victim, by });
                self.ai.set_alive(character.actor, false)?;
            }
        }
        Ok(())
    }
}
