//! Bodies that stand on a path and will not give way: noticing them, and planning round them.
//!
//! A short way round is taken at once. A long one, such as by another door, is taken only after a wait, since whoever
//! is in the way may be about to move.

use serde::{Deserialize, Serialize};

use super::crowd::Neighbour;
use super::{Crowd, Destination, Mover};
use crate::base::id::ActorId;
use crate::base::math::{self, Flat, Vec3};
use crate::base::time::Tick;
use crate::host::{Body, GridFilter, View};
use crate::nav::{Corner, Disc, Ground};

/// Slower than this many metres a second is standing.
const STANDING: f32 = 0.2;
/// An idle agent that is this many times as wide as the walker is planned round, and not asked to step aside.
const LARGE: f32 = 2.0;
/// The shares of its patience for which a walker gets nowhere before it plans round one who shuffles on the spot, and
/// round an idle agent that has not stepped aside.
const SHUFFLING: f32 = 0.15;
const IDLE: f32 = 0.5;
/// The seconds between two looks for blockers. Fewer means more searches at a blocked door.
const PERIOD: f32 = 0.2;
/// How far beyond its own skin it notes them, in metres.
const RANGE: f32 = 6.0;
/// A short way round is at most this many metres, and this many of the blocker's radii, longer than the path.
const SHORT_METRES: f32 = 3.0;
const SHORT_RADII: f32 = 3.0;
/// The seconds for which its path must have been blocked before it takes a long way round, if it has the patience.
const WAIT: f32 = 1.0;
/// A blocker is remembered until it has moved this many metres, or for this many seconds.
const MOVED: f32 = 1.0;
const MEMORY: f32 = 30.0;
/// How many are remembered. The oldest go first.
const MAX_BLOCKERS: usize = 96;
/// A path that passes a body by less than this many metres may catch on it.
const BRUSH: f32 = 0.02;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Blocker {
    actor: ActorId,
    disc: Disc,
    noted: Tick,
}

/// How one move stands with blockers.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Bypass {
    next_look: Tick,
    /// Since when its path has led into one.
    blocked_since: Option<Tick>,
    extent: Extent,
    /// Whether its path was planned round them.
    is_followed: bool,
}

/// How far out of its way it will go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
enum Extent {
    #[default]
    Short,
    Long,
    /// There was no long way, and that search is too dear to repeat.
    ShortOnly,
}

impl Blocker {
    /// Its body, unless that has died or left.
    fn body<'a>(&self, view: &View<'a>) -> Option<&'a Body> {
        view.world.living(self.actor).filter(|body| body.above_feet(0.0).distance(self.disc.feet) <= MOVED)
    }
}

fn disc(other: &Body, me: &Body) -> Disc {
    let radius = other.shape.radius + me.shape.radius;
    Disc { feet: other.above_feet(0.0), radius, below: me.shape.height, above: other.shape.height }
}

/// Whether a walk from a place through some corners runs into a body.
fn runs_into<'a>(disc: &Disc, from: Vec3, corners: impl Iterator<Item = &'a Corner>) -> bool {
    // One who is that near already runs into it only by going nearer.
    let radius = math::min(disc.radius + BRUSH, 0.999 * (disc.feet - from).flat().length());
    let disc = Disc { radius, ..*disc };
    let mut from = from;
    corners.into_iter().any(|corner| disc.blocks(std::mem::replace(&mut from, corner.position), corner.position))
}

impl Mover {
    /// Notes the blockers that are near, and asks for a new path if they are on this one. Once it is getting nowhere,
    /// those who shuffle or who ought to step aside count too.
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
        let stalled = trip.progress.1;
        let is_blocker = |body: &Body| match crowd.signal_of(body.id.slot(), view) {
            None => stalled > SHUFFLING * patience || body.velocity(view.world.tick).flat().length() < STANDING,
            Some(avoidance) => {
                avoidance.is_idle() && (stalled > IDLE * patience || body.shape.radius > LARGE * view.me.shape.radius)
            }
        };
        let bodies = others.iter().map(|other| &view.world.bodies[other.slot as usize]);
        let in_the_way = |body: &Body| {
            let disc = disc(body, view.me);
            let is_noted =
                |blocker: &Blocker| blocker.actor == body.id && blocker.disc.feet.distance(disc.feet) <= MOVED;
            let is_lingering = trip.bypass.blocked_since.is_some() && self.blockers.iter().any(is_noted);
            (is_blocker(body) || is_lingering)
                && !trip.is_bound_for(body.id, &disc)
                && runs_into(&disc, self.feet, self.path())
        };
        let is_blocked = bodies.into_iter().any(in_the_way);
        // It keeps to a long way round, or one who steps in and out of a door could have it pace to and fro.
        let is_on_short_way = trip.bypass.is_followed && trip.bypass.extent != Extent::Long;
        trip.wants_path |= is_on_short_way && self.blockers.iter().any(|blocker| blocker.body(view).is_none());
        trip.bypass.next_look = view.after(PERIOD);
        trip.bypass.blocked_since = is_blocked.then(|| trip.bypass.blocked_since.unwrap_or(view.now));
        if let Some(since) = trip.bypass.blocked_since {
            // It cannot turn back once it is on a link.
            let is_last_chance = self.path().next().is_some_and(|corner| corner.is_free);
            let has_waited = math::max(view.seconds_since(since), stalled) >= math::min(WAIT, IDLE * patience);
            if trip.bypass.extent == Extent::Short && (is_last_chance || has_waited) {
                trip.bypass.extent = Extent::Long;
            }
            trip.wants_path = true;
            let range = RANGE + view.me.shape.radius + crowd.grid.widest();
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

    /// Whether its path goes round the body in this slot, which steering should then leave to it.
    pub(super) fn is_bypassing_slot(&self, slot: u32) -> bool {
        self.is_bypassing() && self.blockers.iter().any(|blocker| blocker.actor.index == slot)
    }

    /// Whether a short cut would lead into a body that its path goes round.
    pub(super) fn cuts_into_blocker(&self, to: Vec3) -> bool {
        self.is_bypassing() && self.blockers.iter().any(|blocker| blocker.disc.blocks(self.feet, to))
    }

    /// A path to take in place of one that runs into blockers, if there is one. Then how many nodes that took.
    pub(super) fn plan_round_blockers(
        &mut self,
        ground: &Ground<'_>,
        path: &[Corner],
        view: &View<'_>,
    ) -> (Option<Vec<Corner>>, u32) {
        self.blockers.retain_mut(|blocker| {
            let body = blocker.body(view);
            blocker.disc = body.map_or(blocker.disc, |body| disc(body, view.me));
            body.is_some() && view.seconds_since(blocker.noted) < MEMORY
        });
        let (Some(trip), [first, .., last]) = (&mut self.trip, path) else { return (None, 0) };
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
        let (Some(from), Some(to)) = (ground.location(first.position), ground.location(last.position)) else {
            return (None, 0);
        };

        let length: f32 = path.windows(2).map(|leg| (leg[1].position - leg[0].position).flat().length()).sum();
        let bound = if trip.bypass.extent == Extent::Long { f32::INFINITY } else { 1.1 * length + SHORT_METRES + room };
        let (corners, nodes) = ground.bypass(from, to, &discs, bound);
        if corners.is_none() && trip.bypass.extent == Extent::Long {
            trip.bypass.extent = Extent::ShortOnly;
        }
        trip.bypass.is_followed = corners.is_some();
        if trip.bypass.is_followed && !was_followed && trip.bypass.extent == Extent::Long {
            // The wait for this way has used up most of its patience.
            trip.progress.1 = 0.0;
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
