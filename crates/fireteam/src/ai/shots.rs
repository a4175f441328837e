//! The step's passes for aiming and firing, with the batch of casts that checks shots between them.

use super::pass::Turn;
use super::schedule::{LANES, Work};
use super::{Ai, warm};
use crate::behavior::Context;
use crate::combat::{Probe, Probes};
use crate::host::{Cast, Hit};

/// A body comes round after its aim once that is more than this many radians to one side.
const FOLLOW_AIM: f32 = 0.02;

/// The shots that one band of agents is checking.
#[derive(Debug, Default)]
pub(super) struct BandShots {
    probes: Probes,
    /// Those whose weapons wait for the answers, in order of slot.
    waiting: Vec<(usize, Probe)>,
    casts: Vec<Cast>,
}

impl BandShots {
    /// Shots come in volleys, so it keeps room for a page's worth. Growing to meet each new peak would allocate in mid-fight.
    fn clear(&mut self) {
        self.probes.clear(LANES);
        self.waiting.clear();
        self.waiting.reserve(LANES);
        self.casts.reserve(LANES);
    }
}

impl Ai {
    /// Turns each aim. A weapon that needs no casts runs too, and the rest make the batch.
    pub(super) fn start_shots(&mut self) {
        for outbox in &mut self.scratch.outboxes {
            outbox.shots.clear();
        }
        self.scratch.stats.acts = self.choose(Work::Act);
        self.pass::<warm::Acting>(aim);
        for outbox in &mut self.scratch.outboxes {
            self.scratch.casts.append(&mut outbox.shots.casts);
        }
        self.scratch.stats.casts += self.scratch.casts.len() as u32;
    }

    pub(super) fn answer_shots(&mut self, hits: &[Option<Hit>]) {
        let mut stopped = hits.iter().map(Option::is_some);
        for outbox in &mut self.scratch.outboxes {
            let probes = &mut outbox.shots.probes;
            probes.stopped.extend(stopped.by_ref().take(probes.rays.len()));
        }
    }

    /// Runs the weapons that were waiting.
    pub(super) fn finish_shots(&mut self) {
        self.scratch.chosen.fill(0);
        for (slot, _) in self.scratch.outboxes.iter().flat_map(|outbox| &outbox.shots.waiting) {
            self.scratch.chosen[slot / LANES] |= 1 << (slot % LANES);
        }
        self.pass::<warm::Acting>(|turn| {
            let slot = turn.cx.view.me.id.slot();
            if let Ok(at) = turn.shots.waiting.binary_search_by_key(&slot, |(slot, _)| *slot) {
                take_probe(turn, &turn.shots.waiting[at].1.clone());
                fire(turn, true);
            }
        });
    }
}

fn aim(turn: &mut Turn<'_>) {
    let Context { agent, def, arsenal, view, .. } = &mut turn.cx;
    if agent.halted {
        // A stun does not hold up the echo of a shot that has gone.
        let next = agent.weapon.play_cues(&def.weapon, view);
        return turn.schedule(Work::Act, next);
    }
    let (aim, weapon, mut shooter) = agent.arms(def, arsenal);
    let is_turning = aim.turn(weapon.aim_for(aim, &shooter, view), &mut shooter, view);
    if def.mover.is_some() && aim.goal.is_some() && aim.yaw.abs() > FOLLOW_AIM {
        turn.timers.wake(Work::Move, turn.lane);
    }

    let first = turn.shots.probes.rays.len();
    let Some(probe) = weapon.probe(aim, &shooter, &mut turn.shots.probes, view) else { return fire(turn, is_turning) };
    let rays = &turn.shots.probes.rays[first..];
    if rays.is_empty() {
        take_probe(turn, &probe);
        return fire(turn, is_turning);
    }
    let target = aim.target().and_then(|target| view.world.living(target)?.entity);
    let casts = rays.iter().map(|[from, to]| view.sight_cast(*from, *to, def.senses.layers(), target));
    turn.shots.casts.extend(casts);
    turn.shots.waiting.push((view.me.id.slot(), probe));
}

fn take_probe(turn: &mut Turn<'_>, probe: &Probe) {
    let Context { agent, def, arsenal, view, .. } = &mut turn.cx;
    let (aim, weapon, shooter) = agent.arms(def, arsenal);
    let until = weapon.take_probe(probe, &turn.shots.probes, &shooter, view);
    if let Some(target) = aim.target() {
        agent.memory.note_obstructed(target, until, view);
    }
}

/// Runs the weapon. `is_turning` is whether the aim may need the next tick.
fn fire(turn: &mut Turn<'_>, is_turning: bool) {
    let Context { agent, def, arsenal, view, .. } = &mut turn.cx;
    let (aim, weapon, mut shooter) = agent.arms(def, arsenal);
    let next = weapon.update(aim, &mut shooter, view);
    let next = if is_turning { view.now.plus(1) } else { next };
    turn.schedule(Work::Act, next);
}
