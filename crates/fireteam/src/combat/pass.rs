//! The passes for aiming and firing, with the batch of casts that checks shots between them.

use super::Combatant;
use super::aim::{Motion, STILL_RATE};
use super::probe::{Probe, Probes};
use crate::base::math;
use crate::host::Cast;
use crate::nav::NavQueries;
use crate::schedule::{Band, PAGE_SIZE, Prefetch, Step, Update, Work};

/// A body comes round after its aim once that is more than this many radians to one side. With less, it would never settle.
const FOLLOW_AIM: f32 = 0.02;

#[derive(Debug, Default)]
pub(crate) struct Buffers {
    bands: Vec<Band<BandShots>>,
}

/// The shots that one band of agents is checking.
#[derive(Debug, Default)]
struct BandShots {
    probes: Probes,
    /// The agents whose weapons wait for the answers, in order of slot.
    waiting: Vec<Waiting>,
    casts: Vec<Cast>,
}

#[derive(Debug)]
struct Waiting {
    slot: usize,
    probe: Probe,
    motion: Motion,
}

impl BandShots {
    /// Empties the band, and keeps room for a page's worth of shots. Shots come in volleys, and growing to meet each
    /// new peak would allocate in mid-fight.
    fn clear(&mut self) {
        self.probes.clear(PAGE_SIZE);
        self.waiting.clear();
        self.waiting.reserve(PAGE_SIZE);
        self.casts.reserve(PAGE_SIZE);
    }
}

struct Acting;

impl<A: Combatant> Prefetch<A> for Acting {
    fn fields(agent: &A) {
        agent.prefetch_arms();
    }

    fn heap(agent: &A) {
        agent.prefetch_target();
    }
}

/// Turns each aim. A weapon that needs no casts runs too, and the rest make the batch.
pub(crate) fn aim<A: Combatant>(step: &mut Step<'_, A>, buffers: &mut Buffers, maps: NavQueries<'_>) {
    step.fit_bands(&mut buffers.bands);
    for Band(band) in &mut buffers.bands {
        band.clear();
    }
    step.buffers.stats.acts = step.choose(Work::Act);
    step.update_chosen_with::<Acting, _>(&mut buffers.bands, |update, band| turn_aim(update, band, maps));
    for Band(band) in &mut buffers.bands {
        step.buffers.casts.asked.append(&mut band.casts);
    }
}

/// Runs the weapons that were waiting for their casts.
pub(crate) fn fire<A: Combatant>(step: &mut Step<'_, A>, buffers: &mut Buffers) {
    let mut stopped = step.buffers.casts.stopped.iter().copied();
    for Band(band) in &mut buffers.bands {
        band.probes.stopped.extend(stopped.by_ref().take(band.probes.rays.len()));
    }
    step.choose_slots(buffers.bands.iter().flat_map(|Band(band)| &band.waiting).map(|waiting| waiting.slot));
    step.update_chosen_with::<Acting, _>(&mut buffers.bands, |update, band| {
        if let Ok(at) = band.waiting.binary_search_by_key(&update.slot(), |waiting| waiting.slot) {
            let Waiting { probe, motion, .. } = &band.waiting[at];
            take_probe(update, probe, &band.probes);
            run_weapon(update, *motion);
        }
    });
}

fn turn_aim<A: Combatant>(update: &mut Update<'_, A>, band: &mut BandShots, maps: NavQueries<'_>) {
    let Update { agent, def, symbols, view, timers } = update;
    let is_halted = agent.is_halted();
    let (aim, weapon, mut shooter) = agent.arms(def, symbols);
    if is_halted {
        // A stun does not hold up the echo of a shot that has gone.
        let next = weapon.play_cues(shooter.def, view);
        return update.schedule(Work::Act, next);
    }
    let motion = aim.turn(weapon.aim_for(aim, &shooter, view), &mut shooter, view);
    if A::can_turn(def) && aim.goal.is_some() && aim.yaw.abs() > FOLLOW_AIM {
        timers.wake(Work::Move);
    }

    let first = band.probes.rays.len();
    let Some(probe) = weapon.probe(aim, &shooter, &mut band.probes, view) else {
        return run_weapon(update, motion);
    };
    let target = aim.target().and_then(|target| view.world.living(target)?.entity);
    if let Some(place) = shooter.loadout(weapon).lunge_goal(aim, view)
        && !agent.can_go_straight(place, maps, view.me)
    {
        let (aim, weapon, shooter) = agent.arms(def, symbols);
        band.probes.refuse_lunges(&probe, &shooter.loadout(weapon), aim, view);
    }
    let rays = &band.probes.rays[first..];
    if rays.is_empty() {
        take_probe(update, &probe, &band.probes);
        return run_weapon(update, motion);
    }
    band.casts.extend(rays.iter().map(|[from, to]| view.sight_cast(*from, *to, A::layers(def), target)));
    band.waiting.push(Waiting { slot: view.me.id.slot(), probe, motion });
}

fn take_probe<A: Combatant>(update: &mut Update<'_, A>, probe: &Probe, probes: &Probes) {
    let Update { agent, def, symbols, view, .. } = update;
    let (aim, weapon, shooter) = agent.arms(def, symbols);
    let until = weapon.take_probe(probe, probes, &shooter, view);
    if let Some(target) = aim.target() {
        agent.memory_mut().note_obstructed(target, until, view);
    }
}

fn run_weapon<A: Combatant>(update: &mut Update<'_, A>, motion: Motion) {
    let Update { agent, def, symbols, view, .. } = update;
    let (aim, weapon, mut shooter) = agent.arms(def, symbols);
    let due = weapon.update(aim, &mut shooter, view);
    let was_locked = std::mem::replace(&mut aim.is_locked, weapon.is_committed());
    let next = match motion {
        _ if was_locked => view.now.plus(1),
        Motion::Turning => view.now.plus(1),
        // Looks at that rate or above are staggered alike, so the aim has each one's news on the same tick.
        Motion::OnFocus => due.min(view.next_staggered(math::max(STILL_RATE, A::look_rate(def)))),
        Motion::Idle => due,
    };
    update.schedule(Work::Act, next);
}
