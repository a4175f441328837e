//! Bodies that stand on a path and will not give way: noticing them, and planning round them.
//!
//! A short way round is taken at once. A long one, such as by another door, is taken only after a wait, since whoever
//! is in the way may be about to move.

use serde::{Deserialize, Serialize};

use super::crowd::{Neighbour, compare_sizes};
use super::{Crowd, Destination, Mover};
use crate::base::id::ActorId;
use crate::base::math::{self, Flat, Vec3};
use crate::base::time::Tick;
use crate::host::{Body, GridFilter, View};
use crate::nav::{Corner, Disc, WorldGround};

/// A body that is no agent is standing if it is slower than this many metres a second. With more, paths are planned
/// round bodies that are about to be gone.
const STANDING_SPEED: f32 = 0.2;
/// The share of its patience for which a walker gets nowhere before it plans round a body that shuffles on the spot.
/// Less plans round passers-by.
const SHUFFLING_PATIENCE: f32 = 0.15;
/// The share of its patience for which a walker gets nowhere before it plans round an idle agent that has not stepped
/// aside. More leaves too little patience for the way round.
const IDLE_PATIENCE: f32 = 0.5;
/// The seconds between two looks for blockers. Fewer means more searches at a blocked door.
const LOOK_SECONDS: f32 = 0.2;
/// How far beyond its own body a walker notes blockers, in metres. With less, a way round one blocker leads into the
/// next.
const NOTE_RANGE: f32 = 6.0;
/// A short way round is at most this many times as long as the path, plus the two allowances below. Larger bounds leave
/// a door at once that would soon be clear, and search more.
const SHORT_FACTOR: f32 = 1.1;
/// The fixed allowance for a short way round, in metres.
const SHORT_METRES: f32 = 3.0;
/// The allowance for each blocker on the path, in that blocker's radii.
const SHORT_RADII: f32 = 3.0;
/// The seconds for which a path must have been blocked before the walker takes a long way round. With less, it turns
/// away from someone who is only pausing.
const LONG_WAY_WAIT: f32 = 1.0;
/// A blocker is forgotten once it has moved this many metres. With less, one that sways is planned round again and
/// again.
const FORGET_DISTANCE: f32 = 1.0;
/// A blocker is forgotten after this many seconds. With less, the walker goes back to try a door that is still blocked.
const FORGET_SECONDS: f32 = 30.0;
/// How many blockers a walker remembers. The oldest go first. More makes each search round them slower.
const MAX_BLOCKERS: usize = 96;
/// A path that passes a body by less than this many metres may catch on it. With more, a path that was planned round a
/// body seems to run into it.
const BRUSH_MARGIN: f32 = 0.02;
/// A walker that is already within a blocker's radius runs into it only by coming within this share of its present
/// distance. At 1, rounding would block a walk away from it.
const ALREADY_NEAR: f32 = 0.999;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Blocker {
    actor: ActorId,
    pub(super) disc: Disc,
    noted: Tick,
}

/// One move's progress in getting round blockers.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Bypass {
    next_look: Tick,
    /// Since when the path has led into a blocker.
    blocked_since: Option<Tick>,
    extent: Extent,
    /// Whether the path was planned round the blockers.
    is_followed: bool,
}

impl Bypass {
    /// Whether the path is clear of blockers, or goes round them.
    pub(super) fn has_way(&self) -> bool {
        self.blocked_since.is_none() || self.is_followed
    }
}

/// How far out of its way a walker will go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
enum Extent {
    #[default]
    Short,
    Long,
    /// There was no long way, and the search for one is too costly to repeat.
    ShortOnly,
}

impl Blocker {
    /// The blocker's body, unless it has died or moved away.
    fn body<'a>(&self, view: &View<'a>) -> Option<&'a Body> {
        view.world.living(self.actor).filter(|body| body.above_feet(0.0).distance(self.disc.feet) <= FORGET_DISTANCE)
    }
}

fn disc(other: &Body, me: &Body) -> Disc {
    let radius = other.shape.radius + me.shape.radius;
    Disc { feet: other.above_feet(0.0), radius, below: me.shape.height, above: other.shape.height }
}

/// Whether a walk from a place through some corners runs into a body.
fn runs_into<'a>(disc: &Disc, from: Vec3, corners: impl Iterator<Item = &'a Corner>) -> bool {
    let radius = math::min(disc.radius + BRUSH_MARGIN, ALREADY_NEAR * (disc.feet - from).flat().length());
    let disc = Disc { radius, ..*disc };
    let mut from = from;
    for corner in corners {
        if disc.blocks(from, corner.position) {
            return true;
        }
        from = corner.position;
    }
    false
}

impl Mover {
    /// Notes the blockers that are near, and asks for a new path if one is on the present path. Once the mover is
    /// getting nowhere, bodies that shuffle and agents that ought to step aside count as blockers too.
    pub(super) fn look_for_blockers(
        &mut self,
        others: &[Neighbour<'_>],
        patience: f32,
        crowd: &Crowd<'_>,
        view: &View<'_>,
    ) {
        let Some(mut trip) = self.trip.filter(|trip| view.now >= trip.bypass.next_look && self.location.is_some())
        else {
            return;
        };
        let stalled = trip.progress.stalled_seconds;
        let is_blocker = |body: &Body| match crowd.avoidance_of(body.id.slot(), view) {
            None => stalled > SHUFFLING_PATIENCE * patience || crowd.velocity_of(body, view).length() < STANDING_SPEED,
            Some(avoidance) => {
                avoidance.is_idle()
                    && (stalled > IDLE_PATIENCE * patience
                        || compare_sizes(body.shape.radius, view.me.shape.radius).is_gt())
            }
        };
        let bodies = others.iter().map(|other| &view.world.bodies[other.slot as usize]);
        let in_the_way = |body: &Body| {
            let disc = disc(body, view.me);
            let is_noted = |blocker: &Blocker| {
                blocker.actor == body.id && blocker.disc.feet.distance(disc.feet) <= FORGET_DISTANCE
            };
            let is_lingering = trip.bypass.blocked_since.is_some() && self.blockers.iter().any(is_noted);
            (is_blocker(body) || is_lingering)
                && !trip.is_bound_for(body.id, &disc)
                && runs_into(&disc, self.feet, self.path())
        };
        let is_blocked = bodies.into_iter().any(in_the_way);
        // The mover keeps to a long way round, or someone who steps in and out of a door could have it pace to and fro.
        let is_on_short_way = trip.bypass.is_followed && trip.bypass.extent != Extent::Long;
        trip.wants_path |= is_on_short_way && self.blockers.iter().any(|blocker| blocker.body(view).is_none());
        trip.bypass.next_look = view.after(LOOK_SECONDS);
        trip.bypass.blocked_since = is_blocked.then(|| trip.bypass.blocked_since.unwrap_or(view.now));
        if let Some(since) = trip.bypass.blocked_since {
            // The mover cannot turn back once it is on a link.
            let is_last_chance = self.path().next().is_some_and(|corner| corner.is_free);
            let has_waited =
                math::max(view.seconds_since(since), stalled) >= math::min(LONG_WAY_WAIT, IDLE_PATIENCE * patience);
            if trip.bypass.extent == Extent::Short && (is_last_chance || has_waited) {
                trip.bypass.extent = Extent::Long;
            }
            trip.wants_path = true;
            let range = NOTE_RANGE + view.me.shape.radius + crowd.grid.widest();
            crowd.grid.each_body(
                &GridFilter::within(view.me.position, range).or_sample(view.draw()),
                view.world.bodies,
                |body| {
                    if body.id != view.me.id && is_blocker(body) {
                        self.note_blocker(body, view);
                    }
                },
            );
        }
        self.trip = Some(trip);
    }

    fn note_blocker(&mut self, body: &Body, view: &View<'_>) {
        self.blockers.retain(|blocker| blocker.actor != body.id);
        if self.blockers.len() == MAX_BLOCKERS {
            self.blockers.remove(0);
        }
        self.blockers.push(Blocker { actor: body.id, disc: disc(body, view.me), noted: view.now });
    }

    fn is_bypassing(&self) -> bool {
        self.trip.is_some_and(|trip| trip.bypass.is_followed)
    }

    /// Whether the path goes round the body in this slot, so that avoidance can ignore that body.
    pub(super) fn is_bypassing_slot(&self, slot: u32) -> bool {
        self.is_bypassing() && self.blockers.iter().any(|blocker| blocker.actor.index == slot)
    }

    /// Whether a short cut would lead into a body that the path goes round.
    pub(super) fn cuts_into_blocker(&self, to: Vec3) -> bool {
        self.is_bypassing() && self.blockers.iter().any(|blocker| blocker.disc.blocks(self.feet, to))
    }

    /// Returns a path to take in place of one that runs into blockers, if there is one, and how many nodes the search
    /// took.
    pub(super) fn plan_round_blockers(
        &mut self,
        ground: &WorldGround<'_>,
        path: &[Corner],
        view: &View<'_>,
    ) -> (Option<Vec<Corner>>, u32) {
        self.blockers.retain_mut(|blocker| {
            let body = blocker.body(view);
            blocker.disc = body.map_or(blocker.disc, |body| disc(body, view.me));
            body.is_some() && view.seconds_since(blocker.noted) < FORGET_SECONDS
        });
        let Some(trip) = &mut self.trip else { return (None, 0) };
        let [first, .., last] = path else { return (None, 0) };
        let was_followed = std::mem::take(&mut trip.bypass.is_followed);
        let covers_end = |blocker: &Blocker| blocker.disc.blocks(last.position, last.position);
        let blockers = self
            .blockers
            .iter()
            .filter(|blocker| !trip.is_bound_for(blocker.actor, &blocker.disc) && !covers_end(blocker));
        let discs: Vec<Disc> = blockers.map(|blocker| blocker.disc).collect();
        let met = discs.iter().filter(|disc| runs_into(disc, first.position, path.iter()));
        let Some(room) = met.map(|disc| SHORT_RADII * disc.radius).reduce(|sum, room| sum + room) else {
            return (None, 0);
        };
        let Some(from) = ground.location(first.position) else { return (None, 0) };
        let Some(to) = ground.location(last.position) else { return (None, 0) };

        let length: f32 = path.windows(2).map(|leg| (leg[1].position - leg[0].position).flat().length()).sum();
        let bound = if trip.bypass.extent == Extent::Long {
            f32::INFINITY
        } else {
            SHORT_FACTOR * length + SHORT_METRES + room
        };
        let (corners, nodes) = ground.bypass(from, to, &discs, bound);
        if corners.is_none() && trip.bypass.extent == Extent::Long {
            trip.bypass.extent = Extent::ShortOnly;
        }
        trip.bypass.is_followed = corners.is_some();
        if trip.bypass.is_followed && !was_followed && trip.bypass.extent == Extent::Long {
            // The wait for this way has used up most of the mover's patience.
            trip.progress.stalled_seconds = 0.0;
        }
        (corners, nodes)
    }
}

impl super::mover::Trip {
    /// Whether a body is what the move is going to, or stands on its goal.
    fn is_bound_for(&self, actor: ActorId, disc: &Disc) -> bool {
        matches!(self.def.to, Destination::Actor(other) | Destination::Player(other) if other == actor)
            || disc.blocks(self.goal, self.goal)
    }
}
