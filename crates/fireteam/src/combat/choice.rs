//! Which ability to use, and whether one could hit a target at all.

use smallvec::SmallVec;

use super::gun::{Goal, Gun};
use super::refusal::check_target;
use super::safety::Safety;
use super::{
    AbilityDef, Aim, Attributes, Ballistics, CombatDefs, Focus, Progress, Refusal, Target, Trajectory, Weapon,
    WeaponDef,
};
use crate::base::math::{self, Vec3};
use crate::base::tag::Tag;
use crate::base::time::Tick;
use crate::host::{Projectile, View};
use crate::perception::{Memory, MemoryRecord};

/// A shot at a place may be stopped this many metres short of it, since the place may be on a surface or inside a prop.
/// With more, an agent fires at a wall that hides the place.
const PLACE_DEPTH: f32 = 1.5;

/// An agent's weapon with all that decides what it can do, to be read.
#[derive(Clone, Copy)]
pub(crate) struct Loadout<'a> {
    pub(crate) weapon: &'a Weapon,
    pub(crate) def: &'a WeaponDef,
    pub(crate) attributes: &'a Attributes,
    pub(crate) combat_defs: &'a CombatDefs,
    pub(crate) memory: &'a Memory,
}

/// One way for an ability to hit a target, as far as can be told with no casts.
pub(super) struct FiringSolution {
    pub(super) takes_other_arc: bool,
    pub(super) target: Target,
    pub(super) goal: Goal,
}

impl FiringSolution {
    /// The part of the trajectory that the level must leave clear.
    pub(super) fn must_be_clear(&self, projectile: &Projectile) -> Trajectory {
        let depth = if self.target.actor.is_some() { self.target.radius } else { PLACE_DEPTH };
        self.goal.trajectory(projectile).short_by(depth)
    }
}

impl<'a> Loadout<'a> {
    pub(super) fn gun(&self, view: &View<'_>) -> Gun {
        Gun::new(&self.def.aim, view.me, &self.attributes.numbers)
    }

    pub(super) fn projectile(&self, at: usize) -> &'a Projectile {
        self.ballistics(at, false).projectile
    }

    fn ballistics(&self, at: usize, takes_other_arc: bool) -> Ballistics<'a> {
        let def = self.weapon.projectile(at, &self.def.abilities[at], self.attributes, self.combat_defs);
        Ballistics { projectile: &def.projectile, lob: def.lob != takes_other_arc }
    }

    /// Why this ability cannot start now.
    pub(crate) fn check(&self, at: usize, aim: &Aim, view: &View<'_>) -> Result<(), Refusal> {
        let state = &self.weapon.abilities[at];
        check_target(self, at, aim, view)?;
        let is_turning = matches!(aim.focus, Focus::Actor(_) | Focus::Point(_)) && !aim.aligned;
        // A tag that the aim is about to grant is worth waiting for.
        let coming = if is_turning { self.aligned_tags() } else { &[] };
        self.def.abilities[at].requirement.check(self.attributes, coming, &[])?;
        state.check_ready(view.now)?;
        state.obstruction.map_or(Ok(()), Err)?;
        if is_turning { Err(Refusal::Turning) } else { Ok(()) }
    }

    /// The first ability with this tag that can start. Failing that, a refusal that is temporary, if any ability has
    /// one.
    pub(crate) fn choose(&self, tag: Tag, aim: &Aim, view: &View<'_>) -> Result<usize, Refusal> {
        let mut why = Refusal::NoSuchAbility;
        for (at, _) in self.def.abilities.iter().enumerate().filter(|(_, ability)| ability.tag.is_a(tag)) {
            match self.check(at, aim, view) {
                Ok(()) => return Ok(at),
                Err(refusal) if !why.is_temporary() => why = refusal,
                Err(_) => {}
            }
        }
        Err(why)
    }

    /// Whether any ability with this tag has the range for a contact.
    pub(crate) fn has_range(&self, tag: Tag, record: &MemoryRecord, view: &View<'_>) -> bool {
        let gap = self.gun(view).gap_to(&Target::contact(record, view));
        let numbers = &self.attributes.numbers;
        let mut abilities = self.def.abilities.iter().filter(|ability| ability.tag.is_a(tag));
        abilities.any(|ability| gap <= ability.reach(numbers) && !ability.is_too_close(gap, numbers))
    }

    /// The tags that the aim grants while it is aligned.
    pub(super) fn aligned_tags(&self) -> &'a [Tag] {
        self.def.aim.effect.map_or(&[], |effect| &self.combat_defs.effect(effect).grants)
    }

    /// Whether the agent's tags will allow an ability once the aim is aligned.
    pub(super) fn allows(&self, ability: &AbilityDef) -> bool {
        ability.requirement.check(self.attributes, self.aligned_tags(), &ability.grants).is_ok()
    }

    /// The abilities that the next order could start, as far as tags go.
    pub(super) fn candidates(&self) -> impl Iterator<Item = usize> {
        let order = match self.weapon.progress {
            Progress::Waiting(tag) => Some(tag),
            _ => self.weapon.last_order,
        };
        (0..self.def.abilities.len()).filter(move |at| {
            let ability = &self.def.abilities[*at];
            order.is_none_or(|tag| ability.tag.is_a(tag)) && self.allows(ability)
        })
    }

    /// The line, or each arc, by which an ability reaches a target within its range and the aim's limits.
    pub(super) fn firing_solutions(
        &self,
        at: usize,
        gun: &Gun,
        target: Target,
        view: &View<'_>,
    ) -> SmallVec<[FiringSolution; 2]> {
        let numbers = &self.attributes.numbers;
        let projectile = self.projectile(at);
        let target = gun.point_to_hit(target, projectile, view);
        let ability = &self.def.abilities[at];
        let gap = gun.gap_to(&target);
        if gap > ability.reach(numbers) || ability.is_too_close(gap, numbers) && self.weapon.active() != Some(at) {
            return SmallVec::new();
        }
        let arcs: &[bool] = if projectile.gravity > 0.0 { &[false, true] } else { &[false] };
        let solution = |&takes_other_arc: &bool| {
            let goal = gun.solve(&target, self.ballistics(at, takes_other_arc), || None)?;
            let is_possible = goal.reaches && self.def.aim.covers(goal.direction, &gun.mount, numbers);
            is_possible.then_some(FiringSolution { takes_other_arc, target, goal })
        };
        arcs.iter().filter_map(solution).collect()
    }

    /// Whether the shooter, with its pivot here, would be caught in its own blast on a target that stands still.
    fn is_too_near(&self, at: usize, gun: &Gun, target: &Target, view: &View<'_>) -> bool {
        let as_from_here = target.point + (self.gun(view).pivot - gun.pivot);
        self.safety(at, target.actor, view).check_blast_on_self(as_from_here, target.radius, 0.0).is_err()
    }

    fn reaches(&self, at: usize, target: Target, view: &View<'_>) -> bool {
        let gun = self.gun(view);
        !self.firing_solutions(at, &gun, target, view).is_empty() && !self.is_too_near(at, &gun, &target, view)
    }

    /// Whether some ability could hit a contact where it is. With no ability to use, whether the aim could point at the
    /// contact.
    pub(crate) fn can_hit(&self, record: &MemoryRecord, view: &View<'_>) -> bool {
        let mut candidates = self.candidates().peekable();
        if candidates.peek().is_none() {
            let gun = self.gun(view);
            return self.def.aim.covers(record.aim_point - gun.pivot, &gun.mount, &self.attributes.numbers);
        }
        view.now >= record.obstructed_until
            && candidates.any(|at| self.reaches(at, Target::contact(record, view), view))
    }

    /// The trajectories by which the agent could hit a target if it stood at `feet`. Any one that is clear would do.
    /// `None` if the agent has no ability to use.
    pub(crate) fn trajectories_from(
        &self,
        feet: Vec3,
        target: Target,
        view: &View<'_>,
    ) -> Option<SmallVec<[Trajectory; 2]>> {
        self.candidates().next()?;
        let gun = Gun::standing_at(feet, target.point, &self.def.aim, view.me, &self.attributes.numbers);
        let mut trajectories = SmallVec::new();
        for at in self.candidates().filter(|at| !self.is_too_near(*at, &gun, &target, view)) {
            for solution in self.firing_solutions(at, &gun, target, view) {
                let trajectory = solution.must_be_clear(self.projectile(at));
                // Friends are costly to look for, so they count only once one has been in the way. A friend who walks
                // is waited for.
                let minds_friends = self.weapon.abilities[at].obstruction == Some(Refusal::FriendInLane);
                let safety = Safety { ignores_moving_friends: true, ..self.safety(at, target.actor, view) };
                if minds_friends && safety.past_friends(trajectory, Some(&target)).is_none() {
                    continue;
                }
                trajectories.push(if self.def.abilities[at].avoids_walls {
                    trajectory
                } else {
                    trajectory.short_by(math::LARGEST)
                });
            }
        }
        Some(trajectories)
    }

    /// The longest range of the abilities that the next order could start.
    pub(crate) fn longest_range(&self) -> Option<f32> {
        self.candidates().map(|at| self.attributes.numbers[self.def.abilities[at].range]).reduce(math::max)
    }

    /// The ability that the aim should be solved for: the active one, or the one that alignment would start.
    pub(super) fn next_ability(&self, aim: &Aim, view: &View<'_>) -> Option<usize> {
        if let Progress::Active(active) = self.weapon.progress {
            return Some(active.ability.into());
        }
        if self.def.abilities.len() == 1 {
            return Some(0);
        }
        let target = aim.tracked(self.memory, view);
        let delay = |at: &usize| -> (bool, Tick) {
            let state = &self.weapon.abilities[*at];
            let misses = state.obstruction.is_some() || target.is_some_and(|target| !self.reaches(*at, target, view));
            (misses, state.ready.max(state.reloaded.unwrap_or(view.now)).max(view.now))
        };
        self.candidates().min_by_key(delay)
    }
}
