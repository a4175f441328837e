//! The step's pass for noises, and for hits that a victim's friends notice.
//!
//! The first batch of casts tries the straight line to each listener. A second tries the bent ways where that was blocked.

use super::Ai;
use crate::base::id::ActorId;
use crate::base::math::{self, Vec3};
use crate::host::{Body, Cast, GridFilter, Hit, Relation, Sense};
use crate::perception::Earshot;

/// One who notices a friend being hit takes the attacker to be in the right direction, and at most this many metres from
/// that friend. More would give a hidden sniper away.
const GUESS: f32 = 6.0;
/// A body's noises come from this share of its height.
const MOUTH: f32 = 0.8;
/// A noise is the body's own, and not something that it has thrown or shot, within this many metres of its position.
const OWN_NOISE: f32 = 0.5;
/// The furthest that anyone notices a friend being hit, in metres.
const WITNESS: f32 = 40.0;

/// What there is to be noticed.
#[derive(Clone, Copy, Debug)]
enum Sign {
    Noise { position: Vec3, loudness: f32, source: Option<ActorId> },
    FriendHit { attacker: ActorId, guess: Vec3 },
}

/// One sign, on its way to one agent.
#[derive(Clone, Copy, Debug)]
struct Listener {
    slot: usize,
    sign: Sign,
    earshot: Earshot,
    /// The entity that the sign comes from.
    entity: Option<u64>,
    has_noticed: bool,
}

#[derive(Debug, Default)]
pub(super) struct Hearing {
    listeners: Vec<Listener>,
    /// For each way that is being cast: its listener, and how many casts it has.
    ways: Vec<(usize, usize)>,
    /// The largest hearing radius of any agent, once this step has needed it.
    keenest: Option<f32>,
}

impl Hearing {
    pub(super) fn clear(&mut self) {
        self.listeners.clear();
        self.ways.clear();
        self.keenest = None;
    }
}

fn mouth(body: &Body) -> Vec3 {
    body.above_feet(MOUTH * body.shape.height)
}

impl Ai {
    /// The slots of those who are awake, that a sieve lets through and that `is_wanted`, in order.
    fn awake_among(&mut self, filter: &GridFilter, is_wanted: impl Fn(&Body) -> bool) -> Vec<u32> {
        let mut slots = std::mem::take(&mut self.scratch.listeners);
        self.scratch.grid.each_body(filter, &self.state.bodies, |body| {
            if is_wanted(body) {
                slots.push(body.id.index);
            }
        });
        slots.retain(|slot| {
            let agent = self.state.agent(*slot as usize);
            !agent.halted && agent.paused_at.is_none()
        });
        slots.sort_unstable();
        slots
    }

    /// Lists those who are near enough to hear a noise.
    pub(super) fn spread_noise(&mut self, position: Vec3, loudness: f32, source: Option<ActorId>) {
        let radii = self.state.bodies.iter().map(|body| body.hearing);
        let furthest = loudness * *self.scratch.hearing.keenest.get_or_insert_with(|| radii.fold(0.0, math::max));
        if furthest == 0.0 {
            return;
        }
        let is_in_range =
            |body: &Body| body.hearing > 0.0 && body.position.distance(position) <= body.hearing * loudness;
        let mut slots = self.awake_among(&GridFilter::within(position, furthest), is_in_range);
        let world = self.state.world(&self.space, self.rate, None);
        let maker = source.and_then(|source| world.living(source));
        let own = maker.filter(|maker| maker.position.distance(position) <= OWN_NOISE);
        // A noise whose maker has died since is nobody's concern.
        for slot in slots.drain(..).map(|slot| slot as usize).filter(|_| source.is_none() || maker.is_some()) {
            let (agent, body) = (self.state.agent(slot), &self.state.bodies[slot]);
            let senses = &self.library.0.agents[usize::from(agent.def)].senses;
            let Some(hearing) = &senses.hearing else { continue };
            if maker.is_some_and(|maker| !hearing.filter.passes(body, maker, world.relations)) {
                continue;
            }
            let distance = body.position.distance(position);
            let earshot =
                Earshot::new(senses.eye_of(body), own.map_or(position, mouth), distance, body.hearing * loudness);
            let is_in_view = own.and_then(|own| agent.memory.contact(own.id)).is_some_and(|record| record.is_visible());
            self.scratch.hearing.listeners.push(Listener {
                slot,
                sign: Sign::Noise { position, loudness, source },
                earshot,
                entity: maker.and_then(|maker| maker.entity),
                has_noticed: hearing.passes_walls || earshot.is_close || is_in_view,
            });
        }
        self.scratch.listeners = slots;
    }

    /// Lists a victim's friends who have no target, and who could see or hear it being hit.
    pub(super) fn spread_hit(&mut self, victim: ActorId, attacker: ActorId) {
        // The victim may have died of it, or been removed.
        let Some(body) = self.state.bodies.get(victim.slot()).filter(|body| body.id == victim) else { return };
        let filter = GridFilter::within(body.position, WITNESS).teams(self.state.relations.friends(body.team));
        let mut slots = self.awake_among(&filter.or_sample(self.state.tick.0), |body| body.id != victim);
        let world = self.state.world(&self.space, self.rate, None);
        let victim = &self.state.bodies[victim.slot()];
        for slot in slots.drain(..).map(|slot| slot as usize) {
            let (agent, body) = (self.state.agent(slot), &self.state.bodies[slot]);
            let senses = &self.library.0.agents[usize::from(agent.def)].senses;
            let Some(attacker) = world.living(attacker).filter(|_| agent.target().is_none()) else { continue };
            let cares = senses
                .damage
                .as_ref()
                .is_some_and(|damage| damage.witnesses && damage.filter.passes(body, attacker, world.relations));
            if !cares || world.relations.get(body.team, victim.team) != Relation::Friend {
                continue;
            }
            let (eye, distance) = (senses.eye_of(body), body.position.distance(victim.position));
            let could_see = senses.sight.as_ref().is_some_and(|sight| {
                let in_cone = sight.cone(eye, agent.gaze(sight, body), agent.attributes.numbers[sight.half_angle]);
                distance <= agent.attributes.numbers[sight.radius] && in_cone(victim)
            });
            if could_see || distance < body.hearing {
                let earshot = Earshot::new(eye, mouth(victim), distance, body.hearing);
                let guess = victim.position.move_towards(attacker.position, GUESS);
                self.scratch.hearing.listeners.push(Listener {
                    slot,
                    sign: Sign::FriendHit { attacker: attacker.id, guess },
                    earshot,
                    entity: victim.entity,
                    has_noticed: earshot.is_close,
                });
            }
        }
        self.scratch.listeners = slots;
    }

    /// Makes a batch for those who have noticed nothing yet: of the straight ways, or else of the bent ones.
    pub(super) fn cast_sounds(&mut self, is_bent: bool) {
        let (hearing, casts) = (&mut self.scratch.hearing, &mut self.scratch.casts);
        for (at, listener) in hearing.listeners.iter().enumerate().filter(|(_, listener)| !listener.has_noticed) {
            let layers = self.library.0.agents[usize::from(self.state.agent(listener.slot).def)].senses.layers();
            let ignore = [self.state.bodies[listener.slot].entity, listener.entity];
            let cast = |from: Vec3, to: Vec3| {
                let ray = Cast::ray(self.space.point_out(from), self.space.point_out(to));
                Cast { layers, any_hit: true, ignore, ..ray }
            };
            let Earshot { ear, source, .. } = listener.earshot;
            if is_bent {
                for bend in listener.earshot.bends() {
                    // Both go towards the bend, since a ray that starts inside a solid may pass out of it unstopped.
                    casts.extend([cast(ear, bend), cast(source, bend)]);
                    hearing.ways.push((at, 2));
                }
            } else {
                casts.push(cast(ear, source));
                hearing.ways.push((at, 1));
            }
        }
        self.scratch.stats.casts += casts.len() as u32;
    }

    pub(super) fn answer_sounds(&mut self, mut hits: &[Option<Hit>]) {
        let hearing = &mut self.scratch.hearing;
        for (listener, count) in hearing.ways.drain(..) {
            let way = hits.split_off(..count).unwrap_or_default();
            hearing.listeners[listener].has_noticed |= way.iter().all(Option::is_none);
        }
    }

    /// Tells each listener what has got through to it.
    pub(super) fn finish_sounds(&mut self) {
        for at in 0..self.scratch.hearing.listeners.len() {
            let Listener { slot, sign, has_noticed, .. } = self.scratch.hearing.listeners[at];
            if !has_noticed {
                continue;
            }
            self.stimulate(slot, |memory, senses, view| match sign {
                Sign::Noise { position, loudness, source } => {
                    let source = source.and_then(|source| view.world.living(source));
                    memory.hear(position, loudness, source, senses, view);
                }
                Sign::FriendHit { attacker, guess } => {
                    // A guess must not take the place of what it knows.
                    if let Some(attacker) = view.world.living(attacker).filter(|_| memory.contact(attacker).is_none()) {
                        memory.learn(attacker, guess, Sense::Told, senses, view);
                    }
                }
            });
        }
    }
}
