//! Stimuli that last: a body, a live grenade, a thrown bottle. Each is posted once, and each agent notices it once.

use serde::{Deserialize, Serialize};

use super::{Buffers, Clarity, Memory, Observer, Shared, gaze};
use crate::base::id::{ActorId, Name};
use crate::base::math::{self, OFF_SURFACE, Vec3};
use crate::base::tag::Tag;
use crate::base::time::{Rate, Tick};
use crate::host::item::{Item, Topic};
use crate::host::{Body, Cast, Describer, EventKind, GridFilter, Relation, StimulusId, Team, View, World};
use crate::schedule::Step;

/// How many stimuli there can be at once. One more ends the oldest.
pub(super) const MAX_SOURCES: usize = 4096;
/// How many times a second a stimulus is offered to those who have yet to notice it. More costs casts.
const OFFER_RATE: f32 = 5.0;

/// How far above the floor a dead body is looked for, in metres. Lower, a kerb would hide it.
const BODY_HEIGHT: f32 = 0.2;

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
    /// A tag that one must have to notice it.
    pub(super) only: Option<Tag>,
    /// Whether each who dies leaves one.
    pub(super) is_left_at_death: bool,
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
    /// The team that its cause had, for when that one is gone.
    pub(super) team: Option<Team>,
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
        cause: Option<&Body>,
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
            cause: cause.map(|body| body.id),
            team: cause.map(|body| body.team),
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

    /// Posts the stimuli that are left by one who has died, unless there is nobody of a kind to notice them.
    pub(crate) fn leave_body(&mut self, body: &Body, kinds: &[StimulusKind], world: &World<'_>) {
        let has_audience =
            |kind: &StimulusKind| kind.only.is_none_or(|tag| world.published.iter().any(|shown| shown.has(tag)));
        for kind in kinds.iter().filter(|kind| kind.is_left_at_death && has_audience(kind)) {
            self.post(kind, body.above_feet(BODY_HEIGHT), Some(body), kind.expiry(world.tick, world.rate));
        }
    }

    /// Ends those again, for one who has been revived or removed.
    pub(crate) fn clear_body(&mut self, actor: ActorId, kinds: &[StimulusKind]) {
        for source in self.all.iter_mut().filter(|source| source.cause == Some(actor)) {
            if find_kind(kinds, &source.kind).is_some_and(|kind| kind.is_left_at_death) {
                source.expires = Tick::default();
            }
        }
    }

    /// The stimuli that sound on this tick, each with its index and its kind.
    pub(super) fn sounding<'a>(
        &'a self,
        kinds: &'a [StimulusKind],
        now: Tick,
    ) -> impl Iterator<Item = (usize, &'a Source, &'a StimulusKind)> {
        let fresh = self.all.iter().enumerate().filter(move |(_, source)| source.is_fresh && now < source.expires);
        let known = fresh.filter_map(|(index, source)| Some((index, source, find_kind(kinds, &source.kind)?)));
        known.filter(|(.., kind)| kind.medium == Medium::Hearing)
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
    /// The stimulus of a kind that was noticed first. It stays the same until it is dealt with.
    pub(crate) fn stimulus(&self, kind: &Name) -> Option<&KnownStimulus> {
        self.stimuli.iter().find(|known| known.kind == *kind)
    }

    /// Takes in a stimulus that has reached the agent, and that seems to be at `position`.
    pub(super) fn notice(&mut self, source: &mut Source, position: Vec3, kinds: &[StimulusKind], view: &mut View<'_>) {
        let id = source.id;
        view.pending.wakes_brain = true;
        if source.make_known_to(view.me.id) {
            let danger = find_kind(kinds, &source.kind).map_or(0.0, |kind| kind.danger);
            self.stimuli.push(KnownStimulus { id, kind: source.kind.clone(), position, danger });
            let position = view.world.space.point_out(position);
            view.emit(EventKind::Stimulated {
                stimulus: id,
                kind: source.kind.clone(),
                position,
                source: source.cause,
            });
        } else if let Some(known) = self.stimuli.iter_mut().find(|known| known.id == id) {
            known.position = position;
        }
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

/// One stimulus that reaches one agent, unless its cast is stopped.
#[derive(Clone, Copy, Debug)]
pub(super) struct Offer {
    source: usize,
    slot: u32,
    has_cast: bool,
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
        let is_fresh = std::mem::take(&mut source.is_fresh);
        let is_due = is_fresh || source.id.0 % period == u64::from(world.tick.0) % period;
        let kind = is_due.then(|| find_kind(kinds, &source.kind)).flatten();
        let Some(kind) = kind.filter(|kind| kind.medium != Medium::Hearing) else { continue };
        let radii = world.published.iter().map(|shown| shown.sight);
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
                let has_cast = try_to_reach(step, body, source, kind, &shared.clarity);
                buffers.offers.extend(has_cast.map(|has_cast| Offer { source: index, slot, has_cast }));
            }
        }
    }
    step.buffers.slots = nearby;
}

/// Whether an agent is one to notice a stimulus. It minds one of its own only if that is dangerous.
pub(super) fn is_for<A: Observer>(body: &Body, source: &Source, kind: &StimulusKind, step: &Step<'_, A>) -> bool {
    let cause = source.cause.and_then(|cause| step.world.bodies.get(cause.slot()).filter(|other| other.id == cause));
    let team = cause.map(|cause| cause.team).or(source.team);
    let relation = team.map(|team| step.world.relations.get(body.team, team));
    let agent = step.agent(body.id.slot());
    agent.def_index() != 0
        && agent.is_awake()
        && kind.only.is_none_or(|tag| step.world.published[body.id.slot()].has(tag))
        && (source.cause != Some(body.id) || kind.danger > 0.0)
        && kind.relation.zip(relation).is_none_or(|(wanted, relation)| wanted == relation)
}

/// If a stimulus could reach an agent by sight or touch, says whether that takes a cast, and asks for it.
fn try_to_reach<A: Observer>(
    step: &mut Step<'_, A>,
    body: &Body,
    source: &Source,
    kind: &StimulusKind,
    clarity: &Clarity,
) -> Option<bool> {
    if kind.medium == Medium::Touch {
        return (body.capsule().gap_to(source.position) <= kind.strength).then_some(false);
    }
    let agent = step.pages.agent(body.id.slot());
    let senses = agent.senses(&step.defs[usize::from(agent.def_index())]);
    let sight = senses.def.sight.as_ref()?;
    let eye = senses.def.eye_of(body);
    let point = (source.position + Vec3::Y * OFF_SURFACE).move_towards(eye, OFF_SURFACE);
    let reach = kind.strength * senses.numbers[sight.radius] * clarity.between(eye, point);
    let angle = || math::angle_between(gaze(agent, sight, body), (point - eye).normalize_or(body.facing));
    if body.position.distance(source.position) > reach || angle() > senses.numbers.radians(sight.half_angle) {
        return None;
    }

    let space = step.world.space;
    let cause = source.cause.and_then(|cause| step.world.bodies.get(cause.slot())?.entity);
    let ray = Cast::ray(space.point_out(eye), space.point_out(point));
    step.buffers.casts.asked.push(Cast { layers: sight.layers, any_hit: true, ignore: [body.entity, cause], ..ray });
    Some(true)
}

/// Takes the answers, and tells each agent of what has reached it.
pub(crate) fn notice_stimuli<A: Observer>(step: &mut Step<'_, A>, shared: &mut Shared, buffers: &mut Buffers) {
    let mut stopped = step.buffers.casts.stopped.iter();
    buffers.offers.retain(|offer| !offer.has_cast || stopped.next() == Some(&false));
    let kinds = A::stimulus_kinds(step.symbols);
    for Offer { source, slot, .. } in buffers.offers.drain(..) {
        let source = &mut shared.sources.all[source];
        step.update(slot as usize, |update| {
            A::change_memory(update, |memory, _, view| memory.notice(source, source.position, kinds, view));
        });
    }
}
