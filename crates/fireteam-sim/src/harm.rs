//! Damage, death and respawning.

use fireteam::{Error, Notice, Relation};
use glam::Vec3;

use crate::physics::Physics;
use crate::projectile::{Impact, Projectile};
use crate::props::Prop;
use crate::saves::validate::LARGEST;
use crate::targets::Targets;
use crate::{Character, Happening, World};

impl World<'_> {
    pub(crate) fn fly_shots(&mut self) -> Result<(), Error> {
        let mut projectiles = std::mem::take(&mut self.projectiles);
        let targets = Targets::new(&self.characters, projectiles.len());
        for projectile in &mut projectiles {
            let physics = Physics { level: &self.scene.level, boxes: &self.device_boxes };
            if let Some(impact) =
                projectile.advance(self.scene.tick(), physics, &self.characters, &targets, |actor| self.index_of(actor))
            {
                self.land(projectile, &impact, &targets)?;
            }
        }
        projectiles.retain(|projectile| !projectile.is_spent());
        self.projectiles = projectiles;
        Ok(())
    }

    fn land(&mut self, projectile: &Projectile, impact: &Impact, targets: &Targets) -> Result<(), Error> {
        for victim in impact.victims(projectile.splash_radius, targets) {
            let physics = Physics { level: &self.scene.level, boxes: &self.device_boxes };
            let share = impact.share(victim, &self.characters[victim], projectile.splash_radius, physics);
            let amount = projectile.damage * share;
            if amount > 0.0 && (self.scene.friendly_fire || !self.are_friends(projectile.shooter, victim)?) {
                let push = projectile.direction * amount.clamp(0.0, 1e6);
                let place = impact.position.clamp(Vec3::splat(-LARGEST), Vec3::splat(LARGEST));
                let mut hit = Notice::new("took-hit").at(place).momentum(push);
                // A shot from a save may have a tag that the definitions have since lost.
                if self.ai.has_tag(self.characters[victim].actor, &projectile.tag).is_ok() {
                    hit = hit.kind(&projectile.tag);
                }
                self.hurt(victim, projectile.shooter, amount, hit)?;
            }
        }
        Ok(())
    }

    fn are_friends(&self, one: usize, other: usize) -> Result<bool, Error> {
        let [one, other] = [one, other].map(|at| self.ai.team(self.characters[at].actor));
        Ok(self.ai.relation(one?, other?) == Relation::Friend)
    }

    /// Deals damage to one who is alive, and tells it of the `hit`.
    pub(crate) fn hurt(&mut self, victim: usize, by: usize, amount: f32, hit: Notice<'_>) -> Result<(), Error> {
        let (attacker, time, is_friend) = (self.characters[by].actor, self.time(), self.are_friends(by, victim)?);
        let character = &mut self.characters[victim];
        if !character.is_alive() {
            return Ok(());
        }
        character.damage_taken += amount;
        let left = character.health.map(|health| if amount < health { health - amount } else { 0.0 });
        character.set_health(left, &mut self.ai)?;
        self.happenings.push(Happening::Damaged { victim, by, amount });
        self.ai.notify(character.actor, hit.by(attacker).amount(amount.clamp(0.0, 1e9)))?;
        let is_kill = !character.is_alive();
        if is_kill {
            (character.deaths, character.died_at) = (character.deaths + 1, time);
            self.happenings.push(Happening::Died { victim, by });
            self.ai.set_alive(character.actor, false)?;
        }
        let attacker = &mut self.characters[by];
        attacker.damage_dealt += amount;
        if is_kill && !is_friend && victim != by {
            (attacker.kills, attacker.score) = (attacker.kills + 1, attacker.score + 1.0);
        }
        Ok(())
    }

    /// Kills those who have fallen off the level.
    pub(crate) fn bury_the_fallen(&mut self) -> Result<(), Error> {
        let time = self.time();
        for (at, character) in self.characters.iter_mut().enumerate() {
            if character.controller.is_some() && character.is_alive() && character.position[1] < self.scene.abyss {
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
