//! Checks each ability's trajectory to the target against the level and the shooter's own side.
//!
//! A probe is made on each tick that an ability would start or fire, and a few times a second in between, so that a
//! brain knows whether it can fire. The probe's rays go out after the aim has turned, and the weapon runs once they are
//! answered.

use std::ops::Range;

use super::choice::FiringSolution;
use super::refusal::check_target;
use super::{Aim, Loadout, Progress, Refusal, Shooter, Weapon};
use crate::base::math::Vec3;
use crate::base::rng::Rng;
use crate::base::time::Tick;
use crate::host::{ProjectileKind, View};

/// How many times a second the trajectories to a target are checked when no shot is due. More makes `can-fire` quicker
/// to change, and costs rays.
const PROBE_RATE: f32 = 5.0;
/// After this many seconds with no clear shot at a target, another is preferred. Less gives up before it has moved.
const OBSTRUCTED_SECONDS: f32 = 1.0;
/// The seconds for which an obstructed target is passed over. With less, an agent swings to and fro between two
/// targets.
const PASS_OVER_SECONDS: f32 = 3.0;

/// One line or arc of one ability.
#[derive(Clone, Debug)]
struct ProbedTrajectory {
    ability: usize,
    takes_other_arc: bool,
    /// What stands in the trajectory's way, whatever its rays find.
    refusal: Option<Refusal>,
    rays: Range<usize>,
}

/// One agent's probe, while its rays are out.
#[derive(Clone, Debug)]
pub(crate) struct Probe {
    trajectories: Range<usize>,
    /// The rays along the very shots that are due, where those shots could explode too near.
    shot_rays: Range<usize>,
}

/// The probes of some agents, during one step.
#[derive(Debug, Default)]
pub(crate) struct Probes {
    trajectories: Vec<ProbedTrajectory>,
    pub(crate) rays: Vec<[Vec3; 2]>,
    /// By ray, once they are answered.
    pub(crate) stopped: Vec<bool>,
}

impl Probes {
    /// Empties the probes, and makes room for this many trajectories of one ray.
    pub(crate) fn clear(&mut self, room: usize) {
        self.trajectories.clear();
        self.trajectories.reserve(room);
        self.rays.clear();
        self.rays.reserve(room);
        self.stopped.clear();
        self.stopped.reserve(room);
    }

    /// Rules out the abilities that would have to lunge to reach the focus.
    pub(super) fn refuse_lunges(&mut self, probe: &Probe, loadout: &Loadout<'_>, aim: &Aim, view: &View<'_>) {
        let gap = aim.tracked(loadout.memory, view).map_or(0.0, |target| loadout.gun(view).gap_to(&target));
        for trajectory in &mut self.trajectories[probe.trajectories.clone()] {
            if gap > loadout.attributes.numbers[loadout.def.abilities[trajectory.ability].range]
                && loadout.def.abilities[trajectory.ability].lunge.is_some()
            {
                trajectory.refusal = Some(Refusal::NoRun);
            }
        }
    }

    fn is_stopped(&self, rays: &Range<usize>) -> bool {
        self.stopped.get(rays.clone()).is_some_and(|stopped| stopped.contains(&true))
    }
}

impl Loadout<'_> {
    /// The place on the floor that a lunge would have to get to, for an agent that has one.
    pub(super) fn lunge_goal(&self, aim: &Aim, view: &View<'_>) -> Option<Vec3> {
        let ability = self.def.abilities.iter().find(|ability| ability.lunge.is_some())?;
        let record = self.memory.contact(aim.target()?)?;
        let body = view.world.living(record.actor)?;
        let feet = body.above_feet_at(record.position, 0.0);
        Some(feet.move_towards(view.me.above_feet(0.0), self.attributes.numbers[ability.range]))
    }

    /// The ability that would start or fire on this tick, if its trajectory were clear.
    fn about_to_fire(&self, aim: &Aim, view: &View<'_>) -> Option<usize> {
        match self.weapon.progress {
            Progress::Waiting(tag) => self.choose(tag, aim, view).ok(),
            Progress::Active(active) => {
                let at = usize::from(active.ability);
                active.is_shot_due(&self.def.abilities[at], view.now).then_some(at)
            }
            Progress::Done | Progress::Failed(_) => None,
        }
    }

    /// What the shooter's own side puts in the way of a firing solution.
    fn check_own_side(&self, at: usize, solution: &FiringSolution, view: &View<'_>) -> Result<(), Refusal> {
        let target = &solution.target;
        let projectile = self.projectile(at);
        let safety = self.safety(at, target.actor, view);
        let trajectory = solution.goal.trajectory(projectile);
        let depth = target.radius + projectile.radius;
        // The target may stop short of where it is being led to.
        safety.check_blast_on_self(target.point, depth, trajectory.seconds(trajectory.length))?;
        safety.check_blast(&trajectory, depth)?;
        let curves = projectile.kind == ProjectileKind::Homing && target.velocity != Vec3::ZERO;
        if curves && safety.has_friend_in_pursuit(&trajectory, target) {
            return Err(Refusal::FriendInLane);
        }
        safety.past_friends(trajectory.short_by(depth), Some(target)).map(drop).ok_or(Refusal::FriendInLane)
    }

    fn add_trajectories(&self, at: usize, aim: &Aim, probes: &mut Probes, view: &View<'_>) {
        let Some(target) = aim.tracked(self.memory, view) else { return };
        let gun = self.gun(view);
        for solution in self.firing_solutions(at, &gun, target, view) {
            let refusal = self.check_own_side(at, &solution, view).err();
            let first = probes.rays.len();
            if refusal.is_none() && self.def.abilities[at].avoids_walls {
                let trajectory = solution.must_be_clear(self.projectile(at));
                // A long barrel may be through a wall already.
                probes.rays.extend((trajectory.origin != gun.pivot).then_some([gun.pivot, trajectory.origin]));
                probes.rays.extend(trajectory.rays());
            }
            let rays = first..probes.rays.len();
            probes.trajectories.push(ProbedTrajectory {
                ability: at,
                takes_other_arc: solution.takes_other_arc,
                refusal,
                rays,
            });
        }
    }

    /// Adds the rays of the shots that an ability would fire on this tick. `rng` is a copy of the agent's, so it draws
    /// the very shots that are to come.
    fn add_shots(&self, at: usize, aim: &Aim, mut rng: Rng, probes: &mut Probes, view: &View<'_>) {
        let safety = self.safety(at, aim.target(), view);
        if !safety.has_harmful_blast() {
            return;
        }
        let ability = &self.def.abilities[at];
        let numbers = &self.attributes.numbers;
        let is_volley =
            ability.game_releases || view.after(numbers[ability.interval] / numbers[ability.rate]) == view.now;
        let count = if is_volley { ability.shots_in_burst(numbers) } else { 1 };
        let shots = std::iter::repeat_with(|| self.draw_shot(at, aim, &mut rng, view)).take(count as usize);
        for shot in shots.map_while(Result::ok) {
            safety.add_dangerous_rays(&shot, &mut probes.rays);
        }
    }
}

impl Weapon {
    /// Starts a probe, if this tick needs one. Call it after the aim has turned.
    pub(crate) fn probe(
        &mut self,
        aim: &Aim,
        shooter: &Shooter<'_>,
        probes: &mut Probes,
        view: &View<'_>,
    ) -> Option<Probe> {
        if self.probed_target != aim.target() || aim.goal.is_none() {
            self.forget_obstructions();
            self.probed_target = aim.target();
        }
        let loadout = shooter.loadout(self);
        let about_to_fire = loadout.about_to_fire(aim, view);
        let is_watched = aim.target().is_some() || self.obstructed_since.is_some();
        let is_routine = is_watched && aim.goal.is_some() && view.now >= self.next_probe;
        if about_to_fire.is_none() && !is_routine {
            return None;
        }
        let first_trajectory = probes.trajectories.len();
        for (at, ability) in shooter.def.abilities.iter().enumerate() {
            if loadout.allows(ability) && check_target(&loadout, at, aim, view) != Err(Refusal::Unseen) {
                loadout.add_trajectories(at, aim, probes, view);
            }
        }
        let first_ray = probes.rays.len();
        if let Some(at) = about_to_fire {
            loadout.add_shots(at, aim, shooter.rng.clone(), probes, view);
        }
        self.next_probe = view.next_staggered(PROBE_RATE);
        self.cleared_to_fire = about_to_fire.map(|at| at as u8);
        Some(Probe {
            trajectories: first_trajectory..probes.trajectories.len(),
            shot_rays: first_ray..probes.rays.len(),
        })
    }

    fn forget_obstructions(&mut self) {
        for state in &mut self.abilities {
            state.obstruction = None;
        }
        self.obstructed_since = None;
        self.next_probe = Tick::default();
    }

    /// Takes in a probe's answers. Returns until when the target should be passed over for another.
    pub(crate) fn take_probe(
        &mut self,
        probe: &Probe,
        probes: &Probes,
        shooter: &Shooter<'_>,
        view: &mut View<'_>,
    ) -> Tick {
        let verdict = |trajectory: &ProbedTrajectory| {
            trajectory.refusal.or(probes.is_stopped(&trajectory.rays).then_some(Refusal::Obstructed))
        };
        let trajectories = &probes.trajectories[probe.trajectories.clone()];
        for (at, state) in self.abilities.iter_mut().enumerate() {
            let is_active = matches!(self.progress, Progress::Active(active) if usize::from(active.ability) == at);
            // The definition's own arc comes first, but a running ability keeps to the arc that it has.
            let is_allowed =
                |trajectory: &&ProbedTrajectory| !is_active || trajectory.takes_other_arc == state.takes_other_arc;
            let own = trajectories.iter().filter(|trajectory| trajectory.ability == at).filter(is_allowed);
            let best = own.min_by_key(|trajectory| verdict(trajectory).map(|refusal| !refusal.is_temporary()));
            let obstruction = best.and_then(verdict);
            state.takes_other_arc = best.map_or(state.takes_other_arc, |trajectory| trajectory.takes_other_arc);
            view.pending.wakes_brain |= std::mem::replace(&mut state.obstruction, obstruction) != obstruction;
        }
        if probes.is_stopped(&probe.shot_rays) {
            self.cleared_to_fire = None;
        }

        let loadout = shooter.loadout(self);
        let is_tried = |at: &usize| trajectories.iter().any(|trajectory| trajectory.ability == *at);
        let has_clear_shot = loadout.candidates().filter(is_tried).any(|at| self.abilities[at].obstruction.is_none());
        let is_obstructed = !has_clear_shot && self.abilities.iter().any(|state| state.obstruction.is_some());
        self.obstructed_since = is_obstructed.then(|| self.obstructed_since.unwrap_or(view.now));
        match self.obstructed_since {
            Some(since) if view.seconds_since(since) >= OBSTRUCTED_SECONDS => view.after(PASS_OVER_SECONDS),
            _ => Tick::default(),
        }
    }
}
