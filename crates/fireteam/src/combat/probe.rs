//! Checks each ability's path to the target against the level and the shooter's own side.
//!
//! A probe is made on each tick that an ability would start or fire, and a few times a second in between, so that a brain
//! knows whether it can fire. Its rays go out after the aim has turned, and the weapon runs once they are answered.

use std::ops::Range;

use super::choice::Approach;
use super::hold::check_target;
use super::{Aim, Hold, Loadout, Progress, Shooter, Weapon};
use crate::base::math::Vec3;
use crate::base::rng::Rng;
use crate::base::time::Tick;
use crate::host::{ProjectileKind, View};

/// How many times a second the paths to a target are checked when no shot is due. More makes `can-fire` quicker to change.
const PROBE_RATE: f32 = 5.0;
/// After this many seconds with no clear shot at a target, another is preferred. Less gives up before it has moved.
const PATIENCE: f32 = 1.0;
/// The seconds for which that target is then passed over.
const PASSED_OVER: f32 = 3.0;

/// One line or arc of one ability.
#[derive(Clone, Debug)]
struct Path {
    ability: usize,
    takes_other_arc: bool,
    /// What stands in its way, whatever its rays find.
    hold: Option<Hold>,
    rays: Range<usize>,
}

/// One agent's probe, while its rays are out.
#[derive(Clone, Debug)]
pub(crate) struct Probe {
    paths: Range<usize>,
    /// The rays along the very shots that are due, where those could burst too near.
    shot_rays: Range<usize>,
}

/// The probes of some agents, during one step.
#[derive(Debug, Default)]
pub(crate) struct Probes {
    paths: Vec<Path>,
    pub(crate) rays: Vec<[Vec3; 2]>,
    /// By ray, once they are answered.
    pub(crate) stopped: Vec<bool>,
}

impl Probes {
    /// Empties it, and makes room for this many paths of one ray.
    pub(crate) fn clear(&mut self, room: usize) {
        self.paths.clear();
        self.paths.reserve(room);
        self.rays.clear();
        self.rays.reserve(room);
        self.stopped.clear();
        self.stopped.reserve(room);
    }

    fn is_stopped(&self, rays: &Range<usize>) -> bool {
        self.stopped.get(rays.clone()).is_some_and(|stopped| stopped.contains(&true))
    }
}

impl Loadout<'_> {
    /// The ability that would start or fire on this tick, if its path were clear.
    fn imminent(&self, aim: &Aim, view: &View<'_>) -> Option<usize> {
        match self.weapon.progress {
            Progress::Waiting(tag) => self.choose(tag, aim, view).ok(),
            Progress::Active(active) => {
                let at = usize::from(active.ability);
                active.is_shot_due(&self.def.abilities[at], view.now).then_some(at)
            }
            Progress::Done | Progress::Failed(_) => None,
        }
    }

    /// What the shooter's own side puts in the way of an approach.
    fn check_own_side(&self, at: usize, approach: &Approach, view: &View<'_>) -> Result<(), Hold> {
        let (target, projectile) = (&approach.target, self.projectile(at));
        let safety = self.safety(at, target.actor, view);
        let path = approach.goal.trajectory(projectile);
        let depth = target.radius + projectile.radius;
        // The target may stop short of where it is being led to.
        safety.check_burst_on_self(target.point, depth, path.seconds(path.length))?;
        safety.check_burst(&path, depth)?;
        let curves = projectile.kind == ProjectileKind::Homing && target.velocity != Vec3::ZERO;
        if curves && safety.has_friend_in_pursuit(&path, target) {
            return Err(Hold::FriendInLane);
        }
        safety.past_friends(path.short_by(depth), Some(target)).map(drop).ok_or(Hold::FriendInLane)
    }

    fn add_paths(&self, at: usize, aim: &Aim, probes: &mut Probes, view: &View<'_>) {
        let Some(target) = aim.tracked(self.memory, view) else { return };
        let gun = self.gun(view);
        for approach in self.approaches(at, &gun, target, view) {
            let hold = self.check_own_side(at, &approach, view).err();
            let first = probes.rays.len();
            if hold.is_none() && self.def.abilities[at].avoids_walls {
                let path = approach.must_be_clear(self.projectile(at));
                // A long barrel may be through a wall already.
                probes.rays.extend((path.origin != gun.pivot).then_some([gun.pivot, path.origin]));
                probes.rays.extend(path.rays());
            }
            let rays = first..probes.rays.len();
            probes.paths.push(Path { ability: at, takes_other_arc: approach.takes_other_arc, hold, rays });
        }
    }

    /// Adds the rays of the shots that an ability would fire on this tick. `rng` is a copy, so those are the shots to come.
    fn add_shots(&self, at: usize, aim: &Aim, mut rng: Rng, probes: &mut Probes, view: &View<'_>) {
        let safety = self.safety(at, aim.target(), view);
        if !safety.has_harmful_burst() {
            return;
        }
        let (ability, numbers) = (&self.def.abilities[at], &self.attributes.numbers);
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
    /// Starts a probe, if this tick needs one. It is called after the aim has turned.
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
        let imminent = loadout.imminent(aim, view);
        let is_watched = aim.target().is_some() || self.obstructed_since.is_some();
        let is_routine = is_watched && aim.goal.is_some() && view.now >= self.next_probe;
        if imminent.is_none() && !is_routine {
            return None;
        }
        let first_path = probes.paths.len();
        for (at, ability) in shooter.def.abilities.iter().enumerate() {
            if loadout.allows(ability) && check_target(&loadout, at, aim, view) != Err(Hold::Unseen) {
                loadout.add_paths(at, aim, probes, view);
            }
        }
        let first_ray = probes.rays.len();
        if let Some(at) = imminent {
            loadout.add_shots(at, aim, shooter.rng.clone(), probes, view);
        }
        self.next_probe = view.next_staggered(PROBE_RATE);
        self.cleared_to_fire = imminent.map(|at| at as u8);
        Some(Probe { paths: first_path..probes.paths.len(), shot_rays: first_ray..probes.rays.len() })
    }

    fn forget_obstructions(&mut self) {
        self.abilities.iter_mut().for_each(|state| state.obstruction = None);
        self.obstructed_since = None;
        self.next_probe = Tick::default();
    }

    /// Takes in a probe's answers. Returns until when its target should be passed over for another.
    pub(crate) fn take_probe(
        &mut self,
        probe: &Probe,
        probes: &Probes,
        shooter: &Shooter<'_>,
        view: &mut View<'_>,
    ) -> Tick {
        let verdict = |path: &Path| path.hold.or(probes.is_stopped(&path.rays).then_some(Hold::Obstructed));
        let paths = &probes.paths[probe.paths.clone()];
        for (at, state) in self.abilities.iter_mut().enumerate() {
            let is_active = matches!(self.progress, Progress::Active(active) if usize::from(active.ability) == at);
            // The definition's own arc comes first, but one that is under way is kept to.
            let is_allowed = |path: &&Path| !is_active || path.takes_other_arc == state.takes_other_arc;
            let own = paths.iter().filter(|path| path.ability == at).filter(is_allowed);
            let best = own.min_by_key(|path| verdict(path).map(|hold| !hold.passes()));
            let obstruction = best.and_then(verdict);
            state.takes_other_arc = best.map_or(state.takes_other_arc, |path| path.takes_other_arc);
            view.pending.wakes_brain |= std::mem::replace(&mut state.obstruction, obstruction) != obstruction;
        }
        if probes.is_stopped(&probe.shot_rays) {
            self.cleared_to_fire = None;
        }

        let loadout = shooter.loadout(self);
        let is_tried = |at: &usize| paths.iter().any(|path| path.ability == *at);
        let has_clear_shot = loadout.candidates().filter(is_tried).any(|at| self.abilities[at].obstruction.is_none());
        let is_obstructed = !has_clear_shot && self.abilities.iter().any(|state| state.obstruction.is_some());
        self.obstructed_since = is_obstructed.then(|| self.obstructed_since.unwrap_or(view.now));
        match self.obstructed_since {
            Some(since) if view.seconds_since(since) >= PATIENCE => view.after(PASSED_OVER),
            _ => Tick::default(),
        }
    }
}
