//! Moves every body for one tick, and tells the AI where each is.

use fireteam::Error;
use glam::Vec3;

use crate::World;
use crate::broad_phase::BroadPhase;
use crate::controller::Surroundings;
use crate::physics::Physics;
use crate::saves::validate::LARGEST;

/// How fast a push on a flyer dies away, in metres a second each second. Less throws the flyer further off its path.
const DRAG: f32 = 10.0;
/// Two bodies are tried against each other if they could meet in a tick at this many metres a second.
const CLOSING_SPEED: f32 = 40.0;

impl World<'_> {
    pub(crate) fn move_bodies(&mut self) -> Result<(), Error> {
        let scene = self.scene;
        let seconds = scene.tick();
        let time = scene.time_at(self.ai.tick() + 1);
        self.move_decks(time)?;
        let is_solid = scene.bodies.is_some_and(|bodies| bodies.is_solid);
        let broad_phase = is_solid.then(|| BroadPhase::new(&self.characters, self.characters.len()));
        let physics = Physics { level: &self.level, boxes: &self.device_boxes, decks: &scene.decks, time };
        for at in 0..self.characters.len() {
            let (before, rest) = self.characters.split_at_mut(at);
            let (character, after) = rest.split_first_mut().expect("the index is a character's");
            let led = self.lead.as_ref().filter(|lead| lead.puppet == at);
            match character.controller.take() {
                Some(mut controller) => {
                    let reach = character.radius + character.height + CLOSING_SPEED * seconds;
                    let near = broad_phase.iter().flat_map(|all| all.near(character.centre(), Vec3::ZERO, reach));
                    let near = near
                        .filter(|other| *other != at)
                        .map(|other| before.get(other).unwrap_or_else(|| &after[other - at - 1]));
                    let others =
                        Vec::from_iter(near.filter(|other| other.is_in_play() && !other.flies && character.is_alive()));
                    let surroundings = Surroundings { physics, bodies: scene.bodies, others: &others, seconds };
                    controller.update(character, surroundings, &mut self.ai)?;
                    character.controller = Some(controller);
                }
                // Nothing stops a flyer, so that a fault in steering shows.
                None if character.flies => {
                    let velocity = Vec3::from(self.ai.intent(character.actor)?.velocity) + character.push_velocity;
                    character.position = character.advanced(velocity * seconds).into();
                    character.push_velocity = character.push_velocity.move_towards(Vec3::ZERO, DRAG * seconds);
                }
                None if led.is_some() => {
                    character.position = led.map_or(character.position, |lead| lead.position.into())
                }
                None if !scene.is_puppet(at) || character.is_off_route || !character.is_alive() => {}
                // The route of a puppet who starts on a deck is drawn on that deck.
                None => {
                    let route = &scene.spawns[at].route;
                    let place = route.place_at(time);
                    let deck = scene.deck_under(route.start(), 0.0);
                    character.position = deck.map_or(place, |deck| deck.carried(place, 0.0, time)).into();
                }
            }
            character.position = character.position.map(|part| part.clamp(-LARGEST, LARGEST));
            self.ai.set_position(character.actor, character.position)?;
        }
        Ok(())
    }

    /// Brings the decks to a time, with the agents who are on them.
    fn move_decks(&mut self, time: f64) -> Result<(), Error> {
        let scene = self.scene;
        if scene.decks.is_empty() {
            return Ok(());
        }
        let before = self.time();
        for (at, character) in self.characters.iter_mut().enumerate() {
            if scene.is_puppet(at) || character.flies {
                continue;
            }
            let deck = scene.deck_under(character.position.into(), before);
            let name = deck.filter(|deck| deck.navigation.is_some()).map(|deck| deck.name.as_str());
            if self.ai.aboard(character.actor)? != name {
                self.ai.set_aboard(character.actor, name)?;
            }
            if let Some(deck) = deck {
                deck.carry(character, before, time);
            }
        }
        scene.decks.iter().try_for_each(|deck| deck.report(time, &mut self.ai))
    }
}
