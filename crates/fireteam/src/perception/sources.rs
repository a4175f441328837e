//! Stimuli that last: a body, a live grenade, a thrown bottle. Each is posted once, and each agent notices it once.

use serde::{Deserialize, Serialize};

use super::earshot::Earshot;
use super::{Buffers, Memory, Observer, Shared, gaze};
use crate::base::id::{ActorId, Name};
use crate::base::math::{self, OFF_SURFACE, Vec3};
use crate::base::time::{Rate, Tick};
use crate::host::item::{Item, Topic};
use crate::host::{Body, Cast, Describer, EventKind, GridFilter, Relation, StimulusId};
use crate::schedule::Step;

/// How many stimuli there can be at once. One more ends the oldest.
pub(super) const MAX_SOURCES: usize = 4096;
/// How many times a second a stimulus is offered to those who have yet to notice it. More costs casts.
const OFFER_RATE: f32 = 5.0;

/// How a stimulus is noticed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Medium {
    Sight,
    /// It sounds when it is posted, and again whenever it is moved.
    Hearing,
    /// By being near, whatever is between.
    Touch,
}

#[derive(Debug)]
pub(crate) struct StimulusKind {
    pub(crate) name: Name,
    pub(super) medium: Medium,
    /// What an agent's radius of sight or hearing is multiplied by. For touch, it is the radius.
    pub(super) strength: f32,
    pub(super) life: f32,
    /// The metres within which it is dangerous.
    pub(super) danger: f32,
    /// What one must be to its cause to notice it. With none, anyone does.
    pub(super) relation: Option<Relation>,
}

impl StimulusKind {
    /// When one that is posted now ends. It lasts for at least the next step.
    pub(crate) fn expiry(&self, now: Tick, rate: Rate) -> Tick {
        now.plus(rate.ticks(self.life).max(2))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Source {
    pub(super) id: StimulusId,
    pub(super) kind: Name,
    pub(super) position: Vec3,
    pub(super) cause: Option<ActorId>,
    /// On the step's clock.
    pub(super) expires: Tick,
    /// Whether it has been posted or moved since the last step.
    pub(super) is_fresh: bool,
    /// Those who have noticed it, or have been told that it is dealt with, in order.
    pub(super) known_to: Vec<ActorId>,
}

impl Source {
    /// Returns whether that is news.
    fn make_known_to(&mut self, agent: ActorId) -> bool {
        self.known_to.binary_search(&agent).map_err(|at| self.known_to.insert(at, agent)).is_err()
    }
}

/// The stimuli that are there, oldest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Sources {
    pub(super) posted: u64,
    pub(super) all: Vec<Source>,
}

impl Sources {
    pub(crate) fn post(
        &mut self,
        kind: &StimulusKind,
        position: Vec3,
        cause: Option<ActorId>,
        expires: Tick,
    ) -> StimulusId {
        if let Some(oldest) = self.all.len().checked_sub(MAX_SOURCES) {
            self.all[oldest].expires = Tick::default();
        }
        self.posted = self.posted.wrapping_add(1);
        let id = StimulusId(self.posted);
        self.all.push(Source {
            id,
            kind: kind.name.clone(),
            position,
            cause,
            expires,
            is_fresh: true,
            known_to: Vec::new(),
        });
        id
    }

    fn find(&mut self, id: StimulusId) -> Option<&mut Source> {
        let at = self.all.binary_search_by_key(&id, |source| source.id).ok()?;
        Some(&mut self.all[at]).filter(|source| source.expires != Tick::default())
    }

    /// Returns whether the stimulus is still there.
    pub(crate) fn move_to(&mut self, id: StimulusId, position: Vec3) -> bool {
        let Some(source) = self.find(id) else { return false };
        source.is_fresh |= std::mem::replace(&mut source.position, position) != position;
        true
    }

    /// Has the next step end a stimulus. Returns whether it was still there.
    pub(crate) fn end(&mut self, id: StimulusId) -> bool {
        self.find(id).map(|source| source.expires = Tick::default()).is_some()
    }

    /// Keeps an agent from noticing a stimulus from now on.
    pub(crate) fn dismiss(&mut self, id: StimulusId, agent: ActorId) {
        if let Some(source) = self.find(id) {
            source.make_known_to(agent);
        }
    }
}

/// A stimulus as one agent knows it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct KnownStimulus {
    pub(crate) id: StimulusId,
    pub(super) kind: Name,
    pub(crate) position: Vec3,
    pub(super) danger: f32,
}

impl Memory {
    /// The stimulus of a kind that was noticed last.
    pub(crate) fn stimulus(&self, kind: &Name) -> Option<&KnownStimulus> {
        self.stimuli.iter().rfind(|known| known.kind == *kind)
    }

    /// Returns whether it was known.
    pub(crate) fn forget_stimulus(&mut self, id: StimulusId) -> bool {
        self.stimuli.iter().position(|known| known.id == id).map(|at| self.stimuli.remove(at)).is_some()
    }

    /// Forgets the stimuli that are of none of these kinds.
    pub(crate) fn retain_stimuli(&mut self, kinds: &[StimulusKind]) {
        self.stimuli.retain(|known| find_kind(kinds, &known.kind).is_some());
    }

    /// From 0, outside the danger of every stimulus that is known, to 1 at the middle of one.
    pub(crate) fn danger_at(&self, point: Vec3) -> f32 {
        let dangers = self.stimuli.iter().filter(|known| known.danger > 0.0);
        dangers.fold(0.0, |worst, known| math::max(worst, 1.0 - known.position.distance(point) / known.danger))
    }

    pub(crate) fn stimulus_lines(&self, say: &Describer<'_>) -> Vec<String> {
        self.stimuli
            .iter()
            .map(|known| format!("has noticed {} at {}", known.kind, say.point(known.position)))
            .collect()
    }

    pub(crate) fn stimulus_items(&self, say: &Describer<'_>) -> Vec<Item> {
        let item = |known: &KnownStimulus| {
            Item::new(Topic::Contacts, format!("{} {}", known.kind, known.id.0), "noticed")
                .at(known.position, say.space())
        };
        self.stimuli.iter().map(item).collect()
    }
}

fn find_kind<'a>(kinds: &'a [StimulusKind], name: &Name) -> Option<&'a StimulusKind> {
    kinds.binary_search_by(|kind| kind.name.cmp(name)).ok().map(|at| &kinds[at])
}

/// One way in which one stimulus might reach one agent. It does if none of the way's casts is stopped.
#[derive(Clone, Copy, Debug)]
pub(super) struct Offer {
    source: usize,
    slot: u32,
    casts: usize,
}

/// Ends the stimuli whose time is up, and casts to those who might notice the rest.
pub(crate) fn cast_for_stimuli<A: Observer>(step: &mut Step<'_, A>, shared: &mut Shared, buffers: &mut Buffers) {
    let kinds = A::stimulus_kinds(step.symbols);
    let world = step.world;
    let sources = &mut shared.sources.all;
    for over in
        sources.extract_if(.., |source| world.tick >= source.expires || find_kind(kinds, &source.kind).is_none())
    {
        for agent in over.known_to {
            step.update(agent.slot(), |update| {
                A::change_memory(update, |memory, _, view| view.pending.wakes_brain |= memory.forget_stimulus(over.id));
            });
        }
    }
    let period = u64::from(world.rate.period(OFFER_RATE));
    let mut largest_radius = None;
    let mut nearby = std::mem::take(&mut step.buffers.slots);
    for (index, source) in sources.iter_mut().enumerate() {
        let Some(kind) = find_kind(kinds, &source.kind) else { continue };
        let is_fresh = std::mem::take(&mut source.is_fresh);
        let is_due = kind.medium != Medium::Hearing && source.id.0 % period == u64::from(world.tick.0) % period;
        if !is_fresh && !is_due {
            continue;
        }
        let radii = world.bodies.iter().zip(world.published).map(|(body, shown)| math::max(body.hearing, shown.sight));
        let scale = match kind.medium {
            Medium::Touch => 1.0,
            _ => *largest_radius.get_or_insert_with(|| radii.fold(0.0, math::max)),
        };
        let filter = GridFilter::within(source.position, kind.strength * scale + 2.0 * step.grid.largest());
        step.grid.each_body(&filter, world.bodies, |body| nearby.push(body.id.index));
        nearby.sort_unstable();
        for slot in nearby.drain(..) {
            let body = &world.bodies[slot as usize];
            if (is_fresh || source.known_to.binary_search(&body.id).is_err()) && is_for(body, source, kind, step) {
                add_offers(step, body, source, kind, |casts| buffers.offers.push(Offer { source: index, slot, casts }));
            }
        }
    }
    step.buffers.slots = nearby;
}

/// Whether an agent is one to notice a stimulus. It minds one of its own only if that is dangerous.
fn is_for<A: Observer>(body: &Body, source: &Source, kind: &StimulusKind, step: &Step<'_, A>) -> bool {
    let cause = source.cause.and_then(|cause| step.world.bodies.get(cause.slot()).filter(|other| other.id == cause));
    let relation = cause.map(|cause| step.world.relations.get(body.team, cause.team));
    let agent = step.agent(body.id.slot());
    agent.def_index() != 0
        && agent.is_awake()
        && (source.cause != Some(body.id) || kind.danger > 0.0)
        && kind.relation.zip(relation).is_none_or(|(wanted, relation)| wanted == relation)
}

/// Asks for the casts of each way in which a stimulus could reach an agent, and tells `offer` how many each has.
fn add_offers<A: Observer>(
    step: &mut Step<'_, A>,
    body: &Body,
    source: &Source,
    kind: &StimulusKind,
    mut offer: impl FnMut(usize),
) {
    let agent = step.pages.agent(body.id.slot());
    let senses = agent.senses(&step.defs[usize::from(agent.def_index())]);
    let eye = senses.def.eye_of(body);
    let distance = body.position.distance(source.position);
    let space = step.world.space;
    let cause = source.cause.and_then(|cause| step.world.bodies.get(cause.slot())?.entity);
    let mut cast = |ends: &[[Vec3; 2]]| {
        step.buffers.casts.asked.extend(ends.iter().map(|[from, to]| Cast {
            layers: senses.def.layers(),
            any_hit: true,
            ignore: [body.entity, cause],
            ..Cast::ray(space.point_out(*from), space.point_out(*to))
        }));
        offer(ends.len());
    };
    match (kind.medium, &senses.def.sight) {
        (Medium::Touch, _) if body.capsule().gap_to(source.position) <= kind.strength => cast(&[]),
        (Medium::Sight, Some(sight)) if distance <= kind.strength * senses.numbers[sight.radius] => {
            let point = (source.position + Vec3::Y * OFF_SURFACE).move_towards(eye, OFF_SURFACE);
            let angle = math::angle_between(gaze(agent, sight, body), (point - eye).normalize_or(body.facing));
            if angle <= senses.numbers.radians(sight.half_angle) {
                cast(&[[eye, point]]);
            }
        }
        (Medium::Hearing, _) if body.hearing > 0.0 && distance <= kind.strength * body.hearing => {
            let earshot = Earshot::new(eye, source.position, distance, kind.strength * body.hearing);
            if earshot.is_close || senses.def.hearing.as_ref().is_some_and(|hearing| hearing.passes_walls) {
                return cast(&[]);
            }
            cast(&[[eye, earshot.source]]);
            earshot.bends().for_each(|bend| cast(&[[eye, bend], [earshot.source, bend]]));
        }
        _ => {}
    }
}

/// Takes the answers, and tells each agent of what has reached it.
pub(crate) fn notice_stimuli<A: Observer>(step: &mut Step<'_, A>, shared: &mut Shared, buffers: &mut Buffers) {
    let mut stopped = &step.buffers.casts.stopped[..];
    buffers.offers.retain(|offer| !stopped.split_off(..offer.casts).unwrap_or_default().contains(&true));
    for Offer { source, slot, .. } in buffers.offers.drain(..) {
        let source = &mut shared.sources.all[source];
        let danger = find_kind(A::stimulus_kinds(step.symbols), &source.kind).map_or(0.0, |kind| kind.danger);
        let is_news = source.make_known_to(step.world.bodies[slot as usize].id);
        let Source { id, ref kind, position, cause, .. } = *source;
        step.update(slot as usize, |update| {
            A::change_memory(update, |memory, _, view| {
                view.pending.wakes_brain = true;
                if is_news {
                    memory.stimuli.push(KnownStimulus { id, kind: kind.clone(), position, danger });
                    let position = view.world.space.point_out(position);
                    view.emit(EventKind::Stimulated { stimulus: id, kind: kind.clone(), position, source: cause });
                } else if let Some(known) = memory.stimuli.iter_mut().find(|known| known.id == id) {
                    known.position = position;
                }
            });
        });
    }
}
