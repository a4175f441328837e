//! Friends tell each other where their targets are.

use serde::{Deserialize, Serialize};

use super::Ai;
use super::pass::Turn;
use crate::base::id::ActorId;
use crate::base::math::Vec3;
use crate::base::time::Tick;
use crate::behavior::Context;
use crate::host::{GridFilter, Relation, Sense, Team};

/// How often one who has its target in view says so, in seconds.
const PERIOD: f32 = 0.75;

/// For how many seconds a squad keeps an enemy that no member sees, when another is reported.
const GRUDGE: f32 = 3.0;

/// A sighting on its way.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Tip {
    /// On the step's clock.
    sent: Tick,
    due: Tick,
    team: Team,
    pub(super) squad: Option<u16>,
    from: Vec3,
    radius: f32,
    other: ActorId,
    position: Vec3,
}

/// Called after a look.
pub(super) fn share(turn: &mut Turn<'_>) {
    let Context { agent, def, view, .. } = &mut turn.cx;
    let Some(share) = def.senses.share.as_ref().filter(|_| view.now >= agent.next_tip) else { return };
    let Some(record) =
        agent.target().and_then(|target| agent.memory.contact(target)).filter(|record| record.is_visible())
    else {
        return;
    };
    let (delay, radius) = (agent.attributes.numbers[share.delay], agent.attributes.numbers[share.radius]);
    let due = view.world.tick.plus(view.world.rate.ticks(delay));
    turn.tips.push(Tip {
        sent: view.world.tick,
        due,
        team: view.me.team,
        squad: view.me.squad,
        from: view.me.position,
        radius,
        other: record.actor,
        position: record.position,
    });
    agent.next_tip = view.after(view.slowed(PERIOD));
}

impl Ai {
    /// A tip goes to friends who share too, and who have no target or have lost that one.
    pub(super) fn deliver_tips(&mut self) {
        let (mut tips, mut listeners, now) =
            (std::mem::take(&mut self.state.tips), std::mem::take(&mut self.scratch.listeners), self.state.tick);
        for tip in tips.extract_if(.., |tip| tip.due <= now) {
            let filter = GridFilter::within(tip.from, tip.radius).teams(self.state.relations.friends(tip.team));
            self.scratch.grid.each(&filter.or_sample(now.0.wrapping_mul(193)), |slot| listeners.push(slot as u32));
            if let Some(at) = tip.squad.map(usize::from) {
                listeners.extend(self.state.squads[at].members.iter().map(|member| member.index));
                let is_current = |(enemy, when): &(ActorId, Tick)| {
                    *enemy != tip.other
                        && self.body(*enemy).is_ok_and(|body| body.alive)
                        && now.since(*when) < self.rate.ticks(GRUDGE)
                };
                self.state.squads[at].enemy = self.state.squads[at].enemy.filter(is_current).or(Some((tip.other, now)));
            }
            // Most have another target, so this is tested first, and with no branch to wait on.
            let mut kept = 0;
            for at in 0..listeners.len() {
                listeners[kept] = listeners[at];
                kept +=
                    usize::from(self.state.agent(listeners[at] as usize).target().unwrap_or(tip.other) == tip.other);
            }
            listeners.truncate(kept);
            listeners.retain(|slot| {
                let (agent, body) = (self.state.agent(*slot as usize), &self.state.bodies[*slot as usize]);
                self.relation(tip.team, body.team) == Relation::Friend
                    && !agent.halted
                    && agent.paused_at.is_none()
                    && self.library.0.agents[usize::from(agent.def)].senses.share.is_some()
            });
            listeners.sort_unstable();
            listeners.dedup();
            for slot in listeners.drain(..).map(|slot| slot as usize) {
                self.stimulate(slot, |memory, senses, view| {
                    let knows_better = memory.contact(tip.other).is_some_and(|record| {
                        record.is_visible()
                            || record.sense == Sense::Sight && view.now.since(record.seen) <= now.since(tip.sent)
                    });
                    if let Some(other) = view
                        .world
                        .living(tip.other)
                        .filter(|other| !knows_better && view.relation_to(other) == Relation::Enemy)
                    {
                        memory.learn(other, tip.position, Sense::Told, senses, view);
                    }
                });
            }
        }
        (self.state.tips, self.scratch.listeners) = (tips, listeners);
    }
}
