//! The passes for noises, and for hits that a victim's friends notice.
//!
//! The first batch of casts tries the straight line to each listener. A second tries the bent ways where that was blocked.

use super::earshot::Earshot;
use super::{Buffers, Observer, Shared, gaze, stimulate};
use crate::base::id::ActorId;
use crate::base::math::{self, Vec3};
use crate::host::{Body, Cast, GridFilter, Relation, Sense};
use crate::schedule::Step;

/// One who notices a friend being hit takes the attacker to be in the right direction, and at most this many metres from
/// that friend. More would give a hidden sniper away.
const GUESS_DISTANCE: f32 = 6.0;

/// A body's noises come from this share of its height. Lower, a crate would muffle them.
const MOUTH_HEIGHT: f32 = 0.8;

/// A noise is the body's own, and not something that it has thrown or shot, within this many metres of its position.
const OWN_NOISE_RADIUS: f32 = 0.5;

/// The furthest that anyone notices a friend being hit, in metres. It bounds the search for witnesses.
const WITNESS_RADIUS: f32 = 40.0;

/// What there is to be noticed.
#[derive(Clone, Copy, Debug)]
enum Sound {
    Noise { position: Vec3, loudness: f32, source: Option<ActorId> },
    FriendHit { attacker: ActorId, guess: Vec3 },
}

/// One sound, on its way to one agent.
#[derive(Clone, Copy, Debug)]
struct Listener {
    slot: usize,
    sound: Sound,
    earshot: Earshot,
    /// The entity that the sound comes from.
    entity: Option<u64>,
    has_noticed: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Way {
    Straight,
    Bent,
}

#[derive(Debug, Default)]
pub(super) struct Hearing {
    listeners: Vec<Listener>,
    /// For each way that is being cast: its listener, and how many casts it has.
    ways: Vec<(usize, usize)>,
    /// The largest hearing radius of any agent, once this step has needed it.
    largest_radius: Option<f32>,
    /// The agents who are near the sound that is being spread.
    nearby: Vec<u32>,
}

fn mouth(body: &Body) -> Vec3 {
    body.above_feet(MOUTH_HEIGHT * body.shape.height)
}

impl Hearing {
    pub(super) fn clear(&mut self) {
        self.listeners.clear();
        self.ways.clear();
        self.largest_radius = None;
    }

    /// Lists in `nearby`, in order, the agents who are awake and pass both tests.
    fn find_nearby<A: Observer>(&mut self, step: &Step<'_, A>, filter: &GridFilter, is_wanted: impl Fn(&Body) -> bool) {
        self.nearby.clear();
        step.grid.each_body(filter, step.world.bodies, |body| {
            if is_wanted(body) {
                self.nearby.push(body.id.index);
            }
        });
        self.nearby.retain(|slot| step.agent(*slot as usize).is_awake());
        self.nearby.sort_unstable();
    }

    /// Lists those who are near enough to hear a noise.
    pub(super) fn spread_noise<A: Observer>(
        &mut self,
        step: &Step<'_, A>,
        position: Vec3,
        loudness: f32,
        source: Option<ActorId>,
    ) {
        let world = &step.world;
        let radii = world.bodies.iter().map(|body| body.hearing);
        let furthest = loudness * *self.largest_radius.get_or_insert_with(|| radii.fold(0.0, math::max));
        let maker = source.and_then(|source| world.living(source));
        // A noise whose maker has died since is nobody's concern.
        if furthest == 0.0 || source.is_some() && maker.is_none() {
            return;
        }
        let is_in_range =
            |body: &Body| body.hearing > 0.0 && body.position.distance(position) <= body.hearing * loudness;
        self.find_nearby(step, &GridFilter::within(position, furthest), is_in_range);

        let own = maker.filter(|maker| maker.position.distance(position) <= OWN_NOISE_RADIUS);
        for slot in self.nearby.iter().map(|slot| *slot as usize) {
            let agent = step.agent(slot);
            let body = &world.bodies[slot];
            let senses = agent.senses(step.def_of(agent)).def;
            let Some(hearing) = &senses.hearing else { continue };
            if maker.is_some_and(|maker| !hearing.filter.passes(body, maker, world.relations)) {
                continue;
            }
            let distance = body.position.distance(position);
            let earshot =
                Earshot::new(senses.eye_of(body), own.map_or(position, mouth), distance, body.hearing * loudness);
            let is_in_view =
                own.and_then(|own| agent.memory().contact(own.id)).is_some_and(|record| record.is_visible());
            self.listeners.push(Listener {
                slot,
                sound: Sound::Noise { position, loudness, source },
                earshot,
                entity: maker.and_then(|maker| maker.entity),
                has_noticed: hearing.passes_walls || earshot.is_close || is_in_view,
            });
        }
    }

    /// Lists a victim's friends who have no target, and who could see or hear it being hit.
    pub(super) fn spread_hit<A: Observer>(&mut self, step: &Step<'_, A>, victim: ActorId, attacker: ActorId) {
        let world = &step.world;
        // The victim may have died of the hit, or been removed.
        let Some(victim) = world.bodies.get(victim.slot()).filter(|body| body.id == victim) else { return };
        let Some(attacker) = world.living(attacker) else { return };
        let filter = GridFilter::within(victim.position, WITNESS_RADIUS).teams(world.relations.friends(victim.team));
        self.find_nearby(step, &filter.or_sample(world.tick.0), |body| body.id != victim.id);

        for slot in self.nearby.iter().map(|slot| *slot as usize) {
            let agent = step.agent(slot);
            let body = &world.bodies[slot];
            let senses = agent.senses(step.def_of(agent));
            let witnesses = senses
                .def
                .damage
                .as_ref()
                .is_some_and(|damage| damage.witnesses && damage.filter.passes(body, attacker, world.relations));
            if senses.target.is_some() || !witnesses || world.relations.get(body.team, victim.team) != Relation::Friend
            {
                continue;
            }
            let eye = senses.def.eye_of(body);
            let distance = body.position.distance(victim.position);
            let could_see = senses.def.sight.as_ref().is_some_and(|sight| {
                let in_cone = sight.cone(eye, gaze(agent, sight, body), senses.numbers[sight.half_angle]);
                distance <= senses.numbers[sight.radius] && in_cone(victim)
            });
            if could_see || distance < body.hearing {
                let earshot = Earshot::new(eye, mouth(victim), distance, body.hearing);
                let guess = victim.position.move_towards(attacker.position, GUESS_DISTANCE);
                self.listeners.push(Listener {
                    slot,
                    sound: Sound::FriendHit { attacker: attacker.id, guess },
                    earshot,
                    entity: victim.entity,
                    has_noticed: earshot.is_close,
                });
            }
        }
    }

    /// Asks for the casts of those who have noticed nothing yet.
    pub(super) fn cast<A: Observer>(&mut self, step: &mut Step<'_, A>, way: Way) {
        let space = step.world.space;
        for (at, listener) in self.listeners.iter().enumerate().filter(|(_, listener)| !listener.has_noticed) {
            let agent = step.agent(listener.slot);
            let layers = agent.senses(step.def_of(agent)).def.layers();
            let ignore = [step.world.bodies[listener.slot].entity, listener.entity];
            let cast = |from: Vec3, to: Vec3| Cast {
                layers,
                any_hit: true,
                ignore,
                ..Cast::ray(space.point_out(from), space.point_out(to))
            };
            let Earshot { ear, source, .. } = listener.earshot;
            if way == Way::Straight {
                step.buffers.casts.asked.push(cast(ear, source));
                self.ways.push((at, 1));
                continue;
            }
            for bend in listener.earshot.bends() {
                // Both go towards the bend, since a ray that starts inside a solid may pass out of it unstopped.
                step.buffers.casts.asked.extend([cast(ear, bend), cast(source, bend)]);
                self.ways.push((at, 2));
            }
        }
    }

    fn take_answers(&mut self, mut stopped: &[bool]) {
        for (listener, count) in self.ways.drain(..) {
            let way = stopped.split_off(..count).unwrap_or_default();
            self.listeners[listener].has_noticed |= !way.contains(&true);
        }
        debug_assert!(stopped.is_empty());
    }
}

/// Takes the answers for the straight ways, and casts the bent ones.
pub(crate) fn cast_bent_sounds<A: Observer>(step: &mut Step<'_, A>, _: &mut Shared, buffers: &mut Buffers) {
    buffers.hearing.take_answers(&step.buffers.casts.stopped);
    buffers.hearing.cast(step, Way::Bent);
}

/// Takes the answers for the bent ways, and tells each listener what has got through to it.
pub(crate) fn hear<A: Observer>(step: &mut Step<'_, A>, _: &mut Shared, buffers: &mut Buffers) {
    buffers.hearing.take_answers(&step.buffers.casts.stopped);
    for listener in buffers.hearing.listeners.iter().filter(|listener| listener.has_noticed) {
        stimulate(step, listener.slot, |memory, senses, view| match listener.sound {
            Sound::Noise { position, loudness, source } => {
                let source = source.and_then(|source| view.world.living(source));
                memory.hear(position, loudness, source, senses, view);
            }
            Sound::FriendHit { attacker, guess } => {
                // A guess must not take the place of what it knows.
                if let Some(attacker) = view.world.living(attacker).filter(|_| memory.contact(attacker).is_none()) {
                    memory.learn(attacker, guess, Sense::Told, senses, view);
                }
            }
        });
    }
}
