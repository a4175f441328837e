//! The stages before an ability's wind-up: its tell, its commit point, and its lunge.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::ability::Active;
use super::{AbilityDef, Aim, CueTime, Progress, Refusal, Shooter, Weapon};
use crate::base::attribute::AttributeValues;
use crate::base::math::{Flat, STANDING, Vec3};
use crate::host::{EventKind, View};

/// A lunge is over this many metres from its end. With less, the body creeps up to that before it strikes.
const LUNGE_TOLERANCE: f32 = 0.3;
/// A lunge may take this many times as long as it would at full speed, and these seconds besides.
const LUNGE_TIME_FACTOR: f32 = 2.0;
const LUNGE_START_TIME: f32 = 0.5;
/// A lunge strikes once its target is within this share of the ability's range. With more, one who is backing away gets clear.
const SURE_REACH: f32 = 0.8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Stage {
    Tell,
    Lunge,
    /// The wind-up, the shots and the recovery.
    Strike,
}

/// The dash that an ability asks of the legs.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Lunge {
    pub(crate) end: Vec3,
    pub(crate) heading: Vec2,
    /// It is zero once the dash is over, and the body stands until the ability ends.
    pub(crate) speed: f32,
    seconds: f32,
}

impl AbilityDef {
    /// The furthest from its target that it can start.
    pub(super) fn reach(&self, numbers: &AttributeValues) -> f32 {
        numbers[self.range] + self.lunge.as_ref().map_or(0.0, |lunge| numbers[lunge.distance])
    }

    pub(super) fn is_too_close(&self, gap: f32, numbers: &AttributeValues) -> bool {
        self.min_range.is_some_and(|least| gap < numbers[least])
    }
}

impl Weapon {
    /// Whether an ability is past its commit point.
    pub(crate) fn is_committed(&self) -> bool {
        matches!(self.progress, Progress::Active(active) if active.is_committed)
    }

    pub(crate) fn lunge(&self) -> Option<Lunge> {
        self.lunge.as_deref().copied().filter(|_| self.is_committed())
    }

    pub(crate) fn carry(&mut self, carry: &crate::nav::Carry<'_>) {
        if let Some(lunge) = &mut self.lunge {
            carry.place(&mut lunge.end);
            carry.turn(&mut lunge.heading);
        }
    }

    /// Takes an ability through its tell and its lunge. It is in its last stage once they are over.
    pub(super) fn prepare(
        &mut self,
        active: &mut Active,
        aim: &Aim,
        shooter: &Shooter<'_>,
        view: &mut View<'_>,
    ) -> Result<(), Refusal> {
        let at = usize::from(active.ability);
        let ability = &shooter.def.abilities[at];
        if active.ended {
            return Err(Refusal::Interrupted);
        }
        if active.stage == Stage::Tell {
            self.check_can_continue(at, aim, shooter, view)?;
            if view.now < active.next {
                return Ok(());
            }
            if ability.commits {
                if let Err(refusal) = self.check_line(at, aim, shooter) {
                    return if active.may_wait_out(refusal, view) { Ok(()) } else { Err(refusal) };
                }
                self.commit(active, aim, shooter, view);
            }
        }
        if active.stage == Stage::Lunge && !self.is_lunge_over(active, aim, shooter, view) {
            return Ok(());
        }
        if let Some(lunge) = &mut self.lunge {
            lunge.speed = 0.0;
        }
        active.stage = Stage::Strike;
        active.next = ability.deadline(ability.wind_up, ability.game_releases, shooter, view);
        Ok(())
    }

    fn commit(&mut self, active: &mut Active, aim: &Aim, shooter: &Shooter<'_>, view: &mut View<'_>) {
        let at = usize::from(active.ability);
        let ability = &shooter.def.abilities[at];
        active.is_committed = true;
        view.emit(EventKind::AbilityCommitted { ability: ability.name.clone() });
        self.cue(at, CueTime::Commit, shooter, view);
        let Some(def) = &ability.lunge else {
            self.lunge = None;
            return;
        };
        let [distance, speed] = [def.distance, def.speed].map(|slot| shooter.attributes.numbers[slot]);
        let heading = aim.goal.map_or(view.me.facing, |goal| goal.direction).flat().normalize_or(Vec2::X);
        let end = view.me.position + Vec3::new(heading.x, 0.0, heading.y) * distance;
        let lunge = Lunge { end, heading, speed, seconds: 0.0 };
        **self.lunge.get_or_insert_with(|| Box::new(lunge)) = lunge;
        active.stage = Stage::Lunge;
        active.next = view.after(LUNGE_START_TIME + LUNGE_TIME_FACTOR * distance / speed);
        view.pending.wakes_mover = true;
    }

    /// Whether an enemy or the target is in the way and in reach, or the body has gone as far as it can.
    fn is_lunge_over(&mut self, active: &Active, aim: &Aim, shooter: &Shooter<'_>, view: &View<'_>) -> bool {
        let at = usize::from(active.ability);
        let thickness = shooter.loadout(self).projectile(at).radius;
        let Some(lunge) = &mut self.lunge else { return true };
        lunge.seconds += view.update_seconds();
        let here = view.me.position;
        let range = shooter.attributes.numbers[shooter.def.abilities[at].range];
        let mut foes = shooter.memory.contacts().filter(|record| {
            record.is_visible()
                && (record.relation == crate::host::Relation::Enemy || Some(record.actor) == aim.target())
        });
        let has_met = foes.any(|record| {
            let offset = (record.track(view.now, view.world.rate).0 - here).flat();
            let is_in_line = offset.perp_dot(lunge.heading).abs() <= record.radius + thickness;
            is_in_line && (0.0..=SURE_REACH * range + record.radius).contains(&offset.dot(lunge.heading))
        });
        let has_stalled = lunge.seconds > LUNGE_START_TIME && view.me.velocity(view.world.tick).length() < STANDING;
        has_met
            || has_stalled
            || view.now >= active.next
            || (lunge.end - here).flat().dot(lunge.heading) <= LUNGE_TOLERANCE
    }
}
