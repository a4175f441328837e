//! The passes for noises, for stimuli that sound, and for hits that a victim's friends notice.
//!
//! The first batch of casts tries the straight line to each listener. A second tries the bent ways where that was blocked. Where
//! there is navigation, [`propagation`](super::propagation) then finds the ways to the rest.

use std::collections::VecDeque;

use super::earshot::Earshot;
use super::propagation::{self, Acoustics, Arrival};
use super::sources::{self, Source, StimulusKind};
use super::{Buffers, Observer, Shared, gaze, stimulate};
use crate::base::cache::prefetch;
use crate::base::id::ActorId;
use crate::base::math::{self, Vec3};
use crate::base::time::Tick;
use crate::host::{Body, Cast, GridFilter, Relation, Sense, World};
use crate::nav::{Flood, WorldGround};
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
/// How many of the sounds that agents make of each other are followed over the mesh in one step. The rest are heard by casts
/// alone. More makes a large battle dearer.
const BATTLE_FLOODS: u32 = 2;
/// An agent with its target in view hears one noise of the din in this many seconds. Less makes a large battle dearer, and
/// more lets an agent be crept up on under fire.
const MASKING_TIME: f32 = 0.25;
/// A noise that is louder than this stands out from the din. It is a usual shot's loudness.
const DIN_LOUDNESS: f32 = 1.0;
/// How many of the latest sounds' ways are kept, for drawing.
const KEPT_WAYS: usize = 64;

/// What there is to be noticed.
#[derive(Clone, Copy, Debug)]
enum Meaning {
    Noise {
        loudness: f32,
        source: Option<ActorId>,
        /// Whether it is part of the din of a fight: made by an agent that is no player, and not loud.
        is_din: bool,
    },
    FriendHit {
        attacker: ActorId,
        guess: Vec3,
    },
    /// The stimulus with this index.
    Stimulus(usize),
}

#[derive(Clone, Copy, Debug)]
struct Sound {
    meaning: Meaning,
    position: Vec3,
    /// The entity that it comes from.
    entity: Option<u64>,
    /// Whether it is one agent's doing that another may hear, of which there can be very many.
    is_of_battle: bool,
}

/// What the casts have found of the way to one listener, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Line {
    Blocked,
    RoundCorner,
    Clear,
    /// The listener has the sound's maker in view.
    Watched,
}

/// One sound, on its way to one agent.
#[derive(Clone, Copy, Debug)]
struct Listener {
    slot: usize,
    /// The index of its sound.
    sound: usize,
    earshot: Earshot,
    distance: f32,
    /// How far it hears that sound in the open.
    range: f32,
    line: Line,
}

/// A way to one listener that is being cast.
#[derive(Clone, Copy, Debug)]
struct Trial {
    listener: usize,
    casts: usize,
    /// What the line is, if none of them is stopped.
    line: Line,
}

/// The way that a sound took to one who did not see it made.
#[derive(Clone, Debug)]
pub(super) struct HeardWay {
    pub(super) listener: ActorId,
    pub(super) tick: Tick,
    pub(super) source: Vec3,
    pub(super) arrival: Arrival,
    pub(super) range: f32,
}

#[derive(Debug, Default)]
pub(super) struct Hearing {
    sounds: Vec<Sound>,
    /// In order of sound.
    listeners: Vec<Listener>,
    trials: Vec<Trial>,
    /// The largest hearing radius of any agent, once this step has needed it.
    largest_radius: Option<f32>,
    /// The agents who are near the sound that is being spread.
    nearby: Vec<u32>,
    flood: Flood,
    /// Oldest first. Only debug text reads them.
    pub(super) ways: VecDeque<HeardWay>,
}

fn mouth(body: &Body) -> Vec3 {
    body.above_feet(MOUTH_HEIGHT * body.shape.height)
}

/// Whether an agent misses a noise of the din, having just heard another. It never misses its target's.
fn is_masked(agent: &impl Observer, maker: ActorId, world: &World<'_>) -> bool {
    let memory = agent.memory();
    agent.clock().now(world.tick) < memory.masked_until
        && agent.target() != Some(maker)
        && memory.is_engaged(agent.target())
}

impl Hearing {
    pub(super) fn clear(&mut self) {
        self.sounds.clear();
        self.listeners.clear();
        self.trials.clear();
        self.largest_radius = None;
    }

    /// Lists in `nearby`, in order, the agents who are awake and pass the filter and both tests. Only `heeds` may read an agent.
    fn find_nearby<A: Observer>(
        &mut self,
        step: &Step<'_, A>,
        filter: &GridFilter,
        is_in_range: impl Fn(&Body) -> bool,
        heeds: impl Fn(&A, &Body) -> bool,
    ) {
        self.nearby.clear();
        step.grid.each_body(filter, step.world.bodies, |body| {
            if is_in_range(body) {
                self.nearby.push(body.id.index);
                prefetch(step.agent(body.id.slot()).clock());
                step.agent(body.id.slot()).prefetch_target_key();
            }
        });
        self.nearby.retain(|slot| {
            let agent = step.agent(*slot as usize);
            heeds(agent, &step.world.bodies[*slot as usize]) && agent.is_awake()
        });
        self.nearby.sort_unstable();
    }

    /// Lists those who are near enough to hear a sound, and would heed it. `own` is the body that it comes out of.
    fn spread<A: Observer>(
        &mut self,
        step: &Step<'_, A>,
        sound: Sound,
        loudness: f32,
        own: Option<&Body>,
        heeds: impl Fn(&A, &Body) -> bool,
    ) {
        let world = &step.world;
        let position = sound.position;
        let radii = world.bodies.iter().map(|body| body.hearing);
        let furthest = loudness * *self.largest_radius.get_or_insert_with(|| radii.fold(0.0, math::max));
        if furthest == 0.0 {
            return;
        }
        let is_in_range =
            |body: &Body| body.hearing > 0.0 && body.position.distance(position) <= body.hearing * loudness;
        self.find_nearby(step, &GridFilter::within(position, furthest), is_in_range, heeds);

        for slot in self.nearby.iter().map(|slot| *slot as usize) {
            let agent = step.agent(slot);
            let body = &world.bodies[slot];
            let senses = A::sense_def(step.def_of(agent));
            let Some(hearing) = &senses.hearing else { continue };

            let distance = body.position.distance(position);
            let range = body.hearing * loudness;
            let earshot = Earshot::new(senses.eye_of(body), own.map_or(position, mouth), distance, range);
            let line = if own.and_then(|own| agent.memory().contact(own.id)).is_some_and(|record| record.is_visible()) {
                Line::Watched
            } else if hearing.passes_walls || earshot.is_close {
                Line::Clear
            } else {
                Line::Blocked
            };
            self.listeners.push(Listener { slot, sound: self.sounds.len(), earshot, distance, range, line });
        }
        self.sounds.push(sound);
    }

    pub(super) fn spread_noise<A: Observer>(
        &mut self,
        step: &Step<'_, A>,
        position: Vec3,
        loudness: f32,
        source: Option<ActorId>,
    ) {
        let maker = source.and_then(|source| step.world.living(source));
        // A noise whose maker has died since is nobody's concern.
        if source.is_some() && maker.is_none() {
            return;
        }
        let is_of_battle = maker.is_some_and(|maker| step.agent(maker.id.slot()).def_index() != 0);
        let is_din = is_of_battle && loudness <= DIN_LOUDNESS && maker.is_some_and(|maker| !maker.is_player);
        let meaning = Meaning::Noise { loudness, source, is_din };
        let sound = Sound { meaning, position, entity: maker.and_then(|maker| maker.entity), is_of_battle };
        let own = maker.filter(|maker| maker.position.distance(position) <= OWN_NOISE_RADIUS);
        self.spread(step, sound, loudness, own, |agent, body| {
            let Some((maker, filter)) = maker.zip(A::sense_def(step.def_of(agent)).filter(Sense::Hearing)) else {
                return true;
            };
            filter.passes(body, maker, step.world.relations) && !(is_din && is_masked(agent, maker.id, &step.world))
        });
    }

    /// `index` is the stimulus's place among those that are there.
    pub(super) fn spread_stimulus<A: Observer>(
        &mut self,
        step: &Step<'_, A>,
        index: usize,
        source: &Source,
        kind: &StimulusKind,
    ) {
        let cause = source.cause.and_then(|cause| step.world.living(cause));
        let entity = cause.and_then(|cause| cause.entity);
        let sound = Sound { meaning: Meaning::Stimulus(index), position: source.position, entity, is_of_battle: false };
        let own = cause.filter(|cause| cause.position.distance(source.position) <= OWN_NOISE_RADIUS);
        self.spread(step, sound, kind.strength, own, |_, body| sources::is_for(body, source, kind, step));
    }

    /// Lists a victim's friends who have no target, and who could see or hear it being hit.
    pub(super) fn spread_hit<A: Observer>(&mut self, step: &Step<'_, A>, victim: ActorId, attacker: ActorId) {
        let world = &step.world;
        // The victim may have died of the hit, or been removed.
        let Some(victim) = world.bodies.get(victim.slot()).filter(|body| body.id == victim) else { return };
        let Some(attacker) = world.living(attacker) else { return };
        let filter = GridFilter::within(victim.position, WITNESS_RADIUS).teams(world.relations.friends(victim.team));
        let is_another = |body: &Body| body.id != victim.id;
        self.find_nearby(step, &filter.or_sample(world.tick.0), is_another, |agent, _| agent.target().is_none());

        for slot in self.nearby.iter().map(|slot| *slot as usize) {
            let agent = step.agent(slot);
            let body = &world.bodies[slot];
            let senses = agent.senses(step.def_of(agent));
            let witnesses = senses
                .def
                .damage
                .as_ref()
                .is_some_and(|damage| damage.witnesses && damage.filter.passes(body, attacker, world.relations));
            if !witnesses || world.relations.get(body.team, victim.team) != Relation::Friend {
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
                let line = if earshot.is_close { Line::Clear } else { Line::Blocked };
                self.listeners.push(Listener {
                    slot,
                    sound: self.sounds.len(),
                    earshot,
                    distance,
                    range: body.hearing,
                    line,
                });
            }
        }
        let guess = victim.position.move_towards(attacker.position, GUESS_DISTANCE);
        self.sounds.push(Sound {
            meaning: Meaning::FriendHit { attacker: attacker.id, guess },
            position: victim.position,
            entity: victim.entity,
            is_of_battle: step.agent(attacker.id.slot()).def_index() != 0,
        });
    }

    /// Asks for the straight casts, or the bent ones, of those who have heard nothing yet.
    pub(super) fn cast<A: Observer>(&mut self, step: &mut Step<'_, A>, is_bent: bool) {
        let space = step.world.space;
        for (at, listener) in self.listeners.iter().enumerate().filter(|(_, listener)| listener.line == Line::Blocked) {
            let layers = A::sense_def(step.def_of(step.agent(listener.slot))).layers();
            let ignore = [step.world.bodies[listener.slot].entity, self.sounds[listener.sound].entity];
            let cast = |from: Vec3, to: Vec3| Cast {
                layers,
                any_hit: true,
                ignore,
                ..Cast::ray(space.point_out(from), space.point_out(to))
            };
            let Earshot { ear, source, .. } = listener.earshot;
            if !is_bent {
                step.buffers.casts.asked.push(cast(ear, source));
                self.trials.push(Trial { listener: at, casts: 1, line: Line::Clear });
                continue;
            }
            for (bend, is_corner) in listener.earshot.bends() {
                // Both go towards the bend, since a ray that starts inside a solid may pass out of it unstopped.
                step.buffers.casts.asked.extend([cast(ear, bend), cast(source, bend)]);
                self.trials.push(Trial {
                    listener: at,
                    casts: 2,
                    line: if is_corner { Line::RoundCorner } else { Line::Clear },
                });
            }
        }
    }

    fn take_answers(&mut self, mut stopped: &[bool]) {
        for Trial { listener, casts, line } in self.trials.drain(..) {
            if !stopped.split_off(..casts).unwrap_or_default().contains(&true) {
                self.listeners[listener].line = line.max(self.listeners[listener].line);
            }
        }
        debug_assert!(stopped.is_empty());
    }

    /// Tells each listener what gets through to it.
    fn deliver<A: Observer>(
        &mut self,
        step: &mut Step<'_, A>,
        shared: &mut Shared,
        acoustics: Acoustics<'_>,
        ground: Option<&WorldGround<'_>>,
    ) {
        let mut battle_floods = 0;
        for listeners in self.listeners.chunk_by(|a, b| a.sound == b.sound) {
            let sound = self.sounds[listeners[0].sound];
            let hidden = listeners.iter().filter(|listener| listener.line < Line::Clear);
            let range = hidden.map(|listener| listener.range).reduce(math::max);
            let range = range.filter(|_| !sound.is_of_battle || battle_floods < BATTLE_FLOODS);
            let flooded = ground.zip(range).and_then(|(ground, range)| {
                let (floor, drop) = propagation::floor_under(sound.position, range, ground)?;
                acoustics.spread(&mut self.flood, ground, floor, range - drop);
                Some((ground, drop))
            });
            battle_floods += u32::from(sound.is_of_battle && range.is_some());

            for listener in listeners {
                let body = &step.world.bodies[listener.slot];
                let Listener { earshot, distance, range: own_range, line, .. } = *listener;
                let arrival = if line >= Line::Clear {
                    Some(Arrival::straight(distance))
                } else {
                    let layers = A::sense_def(step.def_of(step.agent(listener.slot))).layers();
                    let round = flooded.and_then(|(ground, drop)| {
                        let way = propagation::along_mesh(&self.flood, ground, body.above_feet(0.0))?;
                        Some(Arrival { length: way.length + drop, ..way })
                    });
                    let through = range.and_then(|_| {
                        acoustics.through_wall([earshot.ear, earshot.source], distance, own_range, layers)
                    });
                    let best = round.into_iter().chain(through).min_by_key(|arrival| arrival.length.to_bits());
                    best.filter(|arrival| arrival.length <= own_range)
                        .or((line == Line::RoundCorner).then(|| Arrival::straight(distance)))
                };
                let Some(arrival) = arrival else { continue };

                let is_watched = line == Line::Watched;
                let faintness = arrival.length / math::max(own_range, f32::EPSILON);
                tell(
                    step,
                    shared,
                    listener.slot,
                    sound.meaning,
                    arrival.apparent(sound.position),
                    ground.filter(|_| !is_watched).map(|ground| (ground, faintness)),
                );
                if !is_watched {
                    self.ways.drain(..(self.ways.len() + 1).saturating_sub(KEPT_WAYS));
                    self.ways.push_back(HeardWay {
                        listener: body.id,
                        tick: step.world.tick,
                        source: sound.position,
                        arrival,
                        range: own_range,
                    });
                }
            }
        }
    }
}

/// Tells one agent of a sound. `doubt` has the ground over which it may misplace that, and how faint it is, from 0 to 1.
fn tell<A: Observer>(
    step: &mut Step<'_, A>,
    shared: &mut Shared,
    slot: usize,
    meaning: Meaning,
    position: Vec3,
    doubt: Option<(&WorldGround<'_>, f32)>,
) {
    let kinds = A::stimulus_kinds(step.symbols);
    stimulate(step, slot, |memory, senses, view| {
        let position = doubt.zip(senses.def.hearing.as_ref()).map_or(position, |((ground, faintness), hearing)| {
            propagation::blur(position, senses.numbers[hearing.blur] * faintness * faintness, view.draw(), ground)
        });
        match meaning {
            Meaning::Noise { loudness, source, is_din } => {
                if is_din && source != senses.target {
                    memory.masked_until = view.after(view.slowed(MASKING_TIME));
                }
                let source = source.and_then(|source| view.world.living(source));
                memory.hear(position, loudness, source, senses, view);
            }
            Meaning::FriendHit { attacker, guess } => {
                // A guess must not take the place of what it knows.
                if let Some(attacker) = view.world.living(attacker).filter(|_| memory.contact(attacker).is_none()) {
                    memory.learn(attacker, guess, Sense::Told, 1.0, senses, view);
                }
            }
            Meaning::Stimulus(index) => memory.notice(&mut shared.sources.all[index], position, kinds, view),
        }
    });
}

/// Takes the answers for the straight ways, and casts the bent ones.
pub(crate) fn cast_bent_sounds<A: Observer>(step: &mut Step<'_, A>, _: &mut Shared, buffers: &mut Buffers) {
    buffers.hearing.take_answers(&step.buffers.casts.stopped);
    buffers.hearing.cast(step, true);
}

/// Takes the answers for the bent ways, and tells each listener what has got through to it.
pub(crate) fn hear<A: Observer>(
    step: &mut Step<'_, A>,
    shared: &mut Shared,
    buffers: &mut Buffers,
    acoustics: Acoustics<'_>,
) {
    let hearing = &mut buffers.hearing;
    hearing.take_answers(&step.buffers.casts.stopped);
    match acoustics.navigation.filter(|_| !hearing.listeners.is_empty()) {
        Some(navigation) => navigation.with_open_ground(|ground| hearing.deliver(step, shared, acoustics, ground)),
        None => hearing.deliver(step, shared, acoustics, None),
    }
}
