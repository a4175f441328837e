//! Friends tell each other where their targets are.

use serde::{Deserialize, Serialize};

use super::{Buffers, Memory, Observer, Senses, Shared, stimulate};
use crate::base::id::ActorId;
use crate::base::math::Vec3;
use crate::base::time::{Rate, Tick};
use crate::host::{Body, GridFilter, Relation, Sense, Squad, Team, View};
use crate::schedule::Step;

/// The seconds between two reports from one who has its target in view. Less keeps friends better informed, and costs more.
const SHARE_PERIOD: f32 = 0.75;

/// For how many seconds a squad keeps an enemy that no member sees, when another is reported. With less, it would switch
/// whenever its enemy passed behind a pillar.
const ENEMY_HOLD_TIME: f32 = 3.0;

/// Scatters the samples that successive ticks take of a heap of listeners.
const SAMPLE_STRIDE: u32 = 193;

/// A sighting on its way to friends.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct SharedSighting {
    /// When it was sent and when it arrives, on the step's clock.
    pub(super) sent: Tick,
    pub(super) due: Tick,
    pub(super) team: Team,
    pub(super) squad: Option<u16>,
    /// Where the sender was, and how far from there friends hear of it.
    pub(super) from: Vec3,
    pub(super) radius: f32,
    /// Who was seen, and where.
    pub(super) other: ActorId,
    pub(super) position: Vec3,
}

/// After a look, reports the agent's target if that is in view and a report is due.
pub(super) fn share_target(memory: &mut Memory, senses: &Senses<'_>, view: &View<'_>) -> Option<SharedSighting> {
    let share = senses.def.share.as_ref().filter(|_| view.now >= memory.next_share)?;
    let target = senses.target.filter(|target| view.world.living(*target).is_some())?;
    let position = memory.contact(target).filter(|record| record.is_visible())?.position;
    memory.next_share = view.after(view.slowed(SHARE_PERIOD));
    Some(SharedSighting {
        sent: view.world.tick,
        due: view.world.tick.plus(view.world.rate.ticks(senses.numbers[share.delay])),
        team: view.me.team,
        squad: view.me.squad,
        from: view.me.position,
        radius: senses.numbers[share.radius],
        other: target,
        position,
    })
}

/// Gives each squad the enemy of the sightings that arrive `now`, unless it is still after another.
pub(crate) fn update_squad_enemies(shared: &Shared, squads: &mut [Squad], bodies: &[Body], now: Tick, rate: Rate) {
    for sighting in shared.sightings.iter().filter(|sighting| sighting.due <= now) {
        let Some(squad) = sighting.squad else { continue };
        let is_held = |(enemy, reported): &(ActorId, Tick)| {
            let is_alive = bodies.get(enemy.slot()).is_some_and(|body| body.id == *enemy && body.alive);
            *enemy != sighting.other && is_alive && now.since(*reported) < rate.ticks(ENEMY_HOLD_TIME)
        };
        let enemy = &mut squads[usize::from(squad)].enemy;
        *enemy = enemy.filter(is_held).or(Some((sighting.other, now)));
    }
}

/// Delivers the sightings that are due.
pub(crate) fn deliver_sightings<A: Observer>(step: &mut Step<'_, A>, shared: &mut Shared, _: &mut Buffers) {
    let now = step.world.tick;
    let mut listeners = std::mem::take(&mut step.buffers.slots);
    for sighting in shared.sightings.extract_if(.., |sighting| sighting.due <= now) {
        find_listeners(step, &sighting, &mut listeners);
        for slot in listeners.drain(..) {
            stimulate(step, slot as usize, |memory, senses, view| {
                let knows_better = memory.contact(sighting.other).is_some_and(|record| {
                    let is_as_recent = view.now.since(record.seen_at) <= now.since(sighting.sent);
                    record.is_visible() || record.sense == Sense::Sight && is_as_recent
                });
                let enemy =
                    view.world.living(sighting.other).filter(|other| view.relation_to(other) == Relation::Enemy);
                if let Some(enemy) = enemy.filter(|_| !knows_better) {
                    memory.learn(enemy, sighting.position, Sense::Told, 1.0, senses, view);
                }
            });
        }
    }
    step.buffers.slots = listeners;
}

/// Lists, in order, the friends in range and the squad's members who share too, and who have no other target.
fn find_listeners<A: Observer>(step: &Step<'_, A>, sighting: &SharedSighting, listeners: &mut Vec<u32>) {
    let world = &step.world;
    let filter = GridFilter::within(sighting.from, sighting.radius).teams(world.relations.friends(sighting.team));
    step.grid.each(&filter.or_sample(world.tick.0.wrapping_mul(SAMPLE_STRIDE)), |slot| listeners.push(slot as u32));
    if let Some(squad) = sighting.squad {
        listeners.extend(world.squads[usize::from(squad)].members.iter().map(|member| member.index));
    }

    // Most have another target, so that is tested first, and with no branch to wait on.
    let mut kept = 0;
    for at in 0..listeners.len() {
        listeners[kept] = listeners[at];
        kept += usize::from(step.agent(listeners[at] as usize).target().unwrap_or(sighting.other) == sighting.other);
    }
    listeners.truncate(kept);

    listeners.retain(|slot| {
        let agent = step.agent(*slot as usize);
        let is_friend = world.relations.get(sighting.team, world.bodies[*slot as usize].team) == Relation::Friend;
        is_friend && agent.is_awake() && A::sense_def(step.def_of(agent)).share.is_some()
    });
    listeners.sort_unstable();
    listeners.dedup();
}
