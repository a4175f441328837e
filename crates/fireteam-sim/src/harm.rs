//! Damage, death and respawning.

use fireteam::{Error, Notice, Relation};
use glam::Vec3;

use crate::physics::Physics;
use crate::projectile::{Flight, Impact};
use crate::props::Prop;
use crate::{Character, Happening, World};

impl World<'_> {
    pub(crate) fn fly_shots(&mut self) -> Result<(), Error> {
        let mut flights = std::mem::take(&mut self.flights);
        for flight in &mut flights {
            let physics = Physics { level: &self.scene.level, boxes: &self.solids };
            if let Some(impact) =
                flight.advance(self.scene.tick(), physics, &self.characters, |actor| self.index_of(actor))
            {
                self.land(flight, &impact)?;
            }
        }
        flights.retain(|flight| !flight.is_spent());
        self.flights = flights;
        Ok(())
    }

    fn land(&mut self, flight: &Flight, impact: &Impact) -> Result<(), Error> {
        let (by, shooter, time) = (flight.shooter, self.characters[flight.shooter].actor, self.time());
        for victim in 0..self.characters.len() {
            let (character, physics) =
                (&mut self.characters[victim], Physics { level: &self.scene.level, boxes: &self.solids });
            let amount = flight.shot.damage * impact.share(victim, character, flight.shot.projectile.splash, physics);
            if amount <= 0.0 || !character.is_alive() {
                continue;
            }
            let is_friend =
                self.ai.relation(self.ai.team(shooter)?, self.ai.team(character.actor)?) == Relation::Friend;
            if is_friend && !self.scene.friendly_fire {
                continue;
            }
            character.damage_taken += amount;
            character.set_health(
                character.health.map(|health| if amount < health { health - amount } else { 0.0 }),
                &mut self.ai,
            )?;
            self.happenings.push(Happening::Damaged { victim, by, amount });
            let (push, kind) = (Vec3::from(flight.shot.direction) * amount.clamp(0.0, 1e6), &flight.shot.tag);
            self.ai.notify(
                character.actor,
                Notice::new("took-hit")
                    .by(shooter)
                    .at(impact.position)
                    .amount(amount.clamp(0.0, 1e9))
                    .kind(kind)
                    .momentum(push),
            )?;
            let is_kill = !character.is_alive();
            if is_kill {
                (character.deaths, character.died_at) = (character.deaths + 1, time);
                self.happenings.push(Happening::Died { victim, by });
                self.ai.set_alive(character.actor, false)?;
            }
            let shooter = &mut self.characters[by];
            shooter.damage_dealt += amount;
            if is_kill && !is_friend && victim != by {
                (shooter.kills, shooter.score) = (shooter.kills + 1, shooter.score + 1.0);
            }
        }
        Ok(())
    }

    /// Kills those who have fallen off the level.
    pub(crate) fn bury_the_fallen(&mut self) -> Result<(), Error> {
        let time = self.time();
        for (at, character) in self.characters.iter_mut().enumerate() {
            if character.legs.is_some() && character.is_alive() && character.position[1] < self.scene.abyss {
                character.set_health(Some(0.0), &mut self.ai)?;
                (character.deaths, character.died_at) = (character.deaths + 1, time);
                self.happenings.push(Happening::Died { victim: at, by: at });
                self.ai.set_alive(character.actor, false)?;
            }
        }
        Ok(())
    }

    /// Brings back those who have been dead for long enough, without what they had picked up.
    pub(crate) fn respawn(&mut self) -> Result<(), Error> {
        let (scene, time) = (self.scene, self.time());
        let Some(seconds) = scene.respawn else { return Ok(()) };
        for at in 0..self.characters.len() {
            if self.characters[at].is_alive() || time < self.characters[at].died_at + f64::from(seconds) {
                continue;
            }
            let room = |place: &Vec3| {
                let others = self.characters.iter().filter(|other| other.is_alive());
                others.map(|other: &Character| place.distance(other.position.into()).to_bits()).min()
            };
            let place =
                scene.respawn_places.iter().copied().max_by_key(room).unwrap_or(scene.roles[at].route.place_at(0.0));
            let character = &mut self.characters[at];
            character.set_health(character.full_health, &mut self.ai)?;
            character.put(place.into(), &mut self.ai)?;
            self.ai.set_alive(character.actor, true)?;
            for prop in &scene.props {
                if let Prop::Pickup(pickup) = prop {
                    pickup
                        .effect
                        .iter()
                        .try_for_each(|effect| self.ai.remove_effect(character.actor, effect).map(drop))?;
                }
            }
            self.happenings.push(Happening::Respawned { who: at });
        }
        Ok(())
    }
}
