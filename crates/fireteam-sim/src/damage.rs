//! Damage, death and respawning.

use fireteam::{Error, Notice, Relation};
use glam::Vec3;

use crate::broad_phase::BroadPhase;
use crate::physics::Physics;
use crate::projectile::{Impact, Projectile};
use crate::props::{Pickup, Prop};
use crate::saves::validate::LARGEST;
use crate::{Character, Happening, World};

/// The largest momentum that a hit reports, which keeps its parts within what the AI accepts.
const MAX_MOMENTUM: f32 = 1e6;

impl World<'_> {
    pub(crate) fn advance_projectiles(&mut self) -> Result<(), Error> {
        let mut projectiles = std::mem::take(&mut self.projectiles);
        let broad_phase = BroadPhase::new(&self.characters, projectiles.len());
        for projectile in &mut projectiles {
            let physics =
                Physics { level: &self.level, boxes: &self.device_boxes, decks: &self.scene.decks, time: self.time() };
            if let Some(impact) =
                projectile
                    .advance(self.scene.tick(), physics, &self.characters, &broad_phase, |actor| self.index_of(actor))
            {
                self.apply_impact(projectile, &impact, &broad_phase)?;
            }
        }
        projectiles.retain(|projectile| !projectile.is_spent());
        self.projectiles = projectiles;
        Ok(())
    }

    fn apply_impact(
        &mut self,
        projectile: &Projectile,
        impact: &Impact,
        broad_phase: &BroadPhase,
    ) -> Result<(), Error> {
        for victim in impact.victims(projectile.splash_radius, broad_phase) {
            let physics =
                Physics { level: &self.level, boxes: &self.device_boxes, decks: &self.scene.decks, time: self.time() };
            let share = impact.share(victim, &self.characters[victim], projectile.splash_radius, physics);
            let mut amount = projectile.damage * share;
            if amount < 0.0 {
                self.heal(victim, projectile.shooter, -amount)?;
            } else if amount > 0.0
                && self.characters[victim].is_in_play()
                && (self.scene.friendly_fire || !self.are_friends(projectile.shooter, victim)?)
            {
                let is_struck = impact.struck == Some(victim);
                let from =
                    if is_struck { -projectile.direction } else { impact.position - self.characters[victim].centre() };
                amount *= self.share_taken(victim, from);
                if amount <= 0.0 {
                    self.happenings.push(Happening::Blocked { victim, by: projectile.shooter });
                    self.ai.report_damage(self.characters[victim].actor, self.characters[projectile.shooter].actor)?;
                    continue;
                }
                let push = projectile.direction * amount.clamp(0.0, MAX_MOMENTUM);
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

    /// What an agent's tuning numbers `shield-arc` and `damage-taken` leave of a blow that comes from a direction.
    fn share_taken(&self, victim: usize, from: Vec3) -> f32 {
        let actor = self.characters[victim].actor;
        let is_shielded = self.ai.number(actor, "shield-arc").is_ok_and(|arc| {
            let facing = self.ai.intent(actor).map_or(Vec3::ZERO, |intent| intent.facing.into());
            let cos = facing.with_y(0.0).normalize_or_zero().dot(from.with_y(0.0).normalize_or_zero());
            arc > 0.0 && cos >= libm::cosf(arc.clamp(0.0, 360.0).to_radians() / 2.0)
        });
        if is_shielded { 0.0 } else { self.ai.number(actor, "damage-taken").unwrap_or(1.0) }
    }

    /// Gives health back to one who is alive and has lost some.
    fn heal(&mut self, patient: usize, by: usize, most: f32) -> Result<(), Error> {
        let character = &mut self.characters[patient];
        let Some((left, full)) =
            character.health.zip(character.full_health).filter(|(left, full)| 0.0 < *left && left < full)
        else {
            return Ok(());
        };
        let health = (left + most).clamp(left, full);
        self.happenings.push(Happening::Healed { patient, by, amount: health - left });
        character.set_health(Some(health), &mut self.ai)
    }

    fn are_friends(&self, one: usize, other: usize) -> Result<bool, Error> {
        let [one, other] = [one, other].map(|at| self.ai.team(self.characters[at].actor));
        Ok(self.ai.relation(one?, other?) == Relation::Friend)
    }

    /// Deals damage to one who is alive, and tells it of the `hit`.
    pub(crate) fn hurt(&mut self, victim: usize, by: usize, amount: f32, hit: Notice<'_>) -> Result<(), Error> {
        let attacker = self.characters[by].actor;
        let time = self.time();
        let is_friend = self.are_friends(by, victim)?;
        let character = &mut self.characters[victim];
        if !character.is_alive() {
            return Ok(());
        }
        character.damage_taken += amount;
        let left = character.health.map(|health| if amount < health { health - amount } else { 0.0 });
        character.set_health(left, &mut self.ai)?;
        self.happenings.push(Happening::Damaged { victim, by, amount });
        self.ai.notify(character.actor, hit.by(attacker).amount(amount.clamp(0.0, LARGEST)))?;
        let is_kill = !character.is_alive();
        if is_kill {
            character.deaths += 1;
            character.died_at = time;
            self.happenings.push(Happening::Died { victim, by });
            self.ai.set_alive(character.actor, false)?;
        }
        let attacker = &mut self.characters[by];
        attacker.damage_dealt += amount;
        if is_kill && !is_friend && victim != by {
            attacker.kills += 1;
            attacker.score += 1.0;
        }
        Ok(())
    }

    /// Kills those who have fallen off the level.
    pub(crate) fn kill_fallen(&mut self) -> Result<(), Error> {
        let time = self.time();
        for (at, character) in self.characters.iter_mut().enumerate() {
            if character.controller.is_some() && character.is_alive() && character.position[1] < self.scene.kill_height
            {
                character.set_health(Some(0.0), &mut self.ai)?;
                character.deaths += 1;
                character.died_at = time;
                self.happenings.push(Happening::Died { victim: at, by: at });
                self.ai.set_alive(character.actor, false)?;
            }
        }
        Ok(())
    }

    /// Brings back those who have been dead for long enough, without what they had picked up.
    pub(crate) fn respawn(&mut self) -> Result<(), Error> {
        let scene = self.scene;
        let time = self.time();
        let Some(seconds) = scene.respawn else { return Ok(()) };
        // Those who were spawned in play do not come back.
        for at in 0..scene.spawns.len() {
            if self.characters[at].is_alive() || time < self.characters[at].died_at + f64::from(seconds) {
                continue;
            }
            // The respawn place that is furthest from the living is chosen.
            let clearance = |place: &Vec3| {
                let others = self.characters.iter().filter(|other| other.is_in_play());
                others.map(|other: &Character| place.distance(other.position.into()).to_bits()).min()
            };
            let place = scene
                .respawn_places
                .iter()
                .copied()
                .max_by_key(clearance)
                .unwrap_or(scene.spawns[at].route.place_at(0.0));
            let place = scene
                .deck_under(place, 0.0)
                .map_or(place, |deck| deck.carried(place, 0.0, scene.time_at(self.ai.tick() + 1)));
            let character = &mut self.characters[at];
            character.set_health(character.full_health, &mut self.ai)?;
            character.teleport(place.into(), &mut self.ai)?;
            self.ai.set_alive(character.actor, true)?;
            for prop in &scene.props {
                if let Prop::Pickup(Pickup { effect: Some(effect), .. }) = prop {
                    self.ai.remove_effect(character.actor, effect)?;
                }
            }
            self.happenings.push(Happening::Respawned { who: at });
        }
        Ok(())
    }
}
