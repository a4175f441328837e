//! How a flyer gets round what was not baked.
//!
//! It sweeps its body ahead through the game's physics. If that is stopped, it tries a fan of detours, each out to one side and then
//! on past, and keeps to the shortest that is clear until its own way is. A wall that the game reports is slid along.

use std::f32::consts::TAU;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Buffers, Destination, Mobile, Mover, MoverDef, Shared, spline};
use crate::base::math::{self, Vec3};
use crate::base::time::Tick;
use crate::host::{Cast, CastQueue, View};
use crate::nav::{Air, NavQueries};
use crate::schedule::{Step, Update, Work, selection};

/// How many times a second a flyer feels ahead. More notices moving things sooner, and costs casts.
const FEEL_RATE: f32 = 10.0;
/// A flyer feels again at once when the cosine of its turn since the last time is below this.
const TURN_COSINE: f32 = 0.95;
/// How far a feeler reaches beyond what the flyer needs to stop in, in metres. More gives things a wider berth.
const MARGIN: f32 = 1.0;
/// A detour is left once the flyer's own way is clear for this many feelers' lengths. With less, it turns back in too soon.
const DETOUR_REACH: f32 = 6.0;
/// How far out to the side a detour goes, in radii.
const OFFSETS: [f32; 7] = [3.0, 5.0, 8.0, 13.0, 20.0, 32.0, 50.0];
/// How many sides a detour is tried on.
const SPOKES: u32 = 8;
/// How far forwards a detour's two corners are, in feelers' lengths. The first is short of whatever stopped the feeler.
const ADVANCES: [f32; 2] = [0.6, 2.0];
/// A flyer has reached a corner of its detour within this many seconds of it. More cuts the corner.
const CORNER_SECONDS: f32 = 0.06;
/// The share of its speed at which a flyer rounds a corner of its detour.
const CORNER_SPEED_SHARE: f32 = 0.5;
/// The seconds for which a flyer remembers its side. With less, it forgets between two touches of one wall.
const SIDE_MEMORY: f32 = 2.0;
/// The seconds for which a flyer follows a wall after the game last reported it.
const WALL_MEMORY: f32 = 0.25;
/// How hard a flyer leans on a wall that it follows, as a share of its speed along the wall. That is how it finds the wall's end.
const WALL_LEAN: f32 = 0.3;
/// The way along a wall is shut if the level allows less than this many radii.
const WALL_ROOM: f32 = 1.5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Way {
    #[default]
    Clear,
    /// To the first corner of a detour, and then its second.
    Out([Vec3; 2]),
    Past(Vec3),
    /// No detour is clear, so the flyer waits.
    Shut,
}

impl Way {
    fn corner(self) -> Option<Vec3> {
        match self {
            Self::Out([corner, _]) | Self::Past(corner) => Some(corner),
            Self::Clear | Self::Shut => None,
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Feelers {
    /// Where the flyer was heading when it last felt ahead.
    heading: Vec3,
    way: Way,
    /// The way that the flyer is going along a wall, and when it last had to.
    side: Option<(Vec3, Tick)>,
    /// The normal of a wall that the game has reported, and when.
    wall: Option<(Vec3, Tick)>,
}

impl Mover {
    pub(crate) fn touch_wall_in_flight(&mut self, normal: Vec3, now: Tick) {
        self.feelers.get_or_insert_default().wall = normal.try_normalize().map(|normal| (normal, now));
    }

    /// Has a patrol make for the next part of its spline that is this far away, or else the furthest, and feel its way there.
    fn skip_patrol(&mut self, here: Vec3, distance: f32) {
        let points = self.patrol.as_ref().and_then(|patrol| patrol.points());
        let Some((trip, points)) = self.trip.as_mut().zip(points) else { return };
        let (first, count) = (trip.sample.unwrap_or(0), spline::samples(points));
        let shortfall = |at: &u32| math::max(distance - spline::at(points, *at).distance(here), 0.0).to_bits();
        trip.sample = (first..first + count).map(|at| at % count).min_by_key(shortfall);
        let feelers = self.feelers.get_or_insert_default();
        (feelers.heading, feelers.way) = (Vec3::ZERO, Way::Shut);
    }
}

impl Feelers {
    /// What the flyer should do in place of a velocity along its path.
    pub(super) fn steer(&mut self, preferred: Vec3, acceleration: f32, air: Air<'_>, view: &View<'_>) -> Vec3 {
        if preferred == Vec3::ZERO || view.is_distant() {
            (self.heading, self.way) = (Vec3::ZERO, Way::Clear);
            return preferred;
        }
        let velocity = self.follow_detour(preferred, acceleration, view);
        self.follow_wall(velocity, air, view)
    }

    fn follow_detour(&mut self, preferred: Vec3, acceleration: f32, view: &View<'_>) -> Vec3 {
        let speed = preferred.length();
        let is_reached =
            |corner: Vec3| corner.distance(view.me.position) < speed * math::max(CORNER_SECONDS, view.update_seconds());
        match self.way {
            Way::Shut => return Vec3::ZERO,
            Way::Out([first, second]) if is_reached(first) => self.way = Way::Past(second),
            Way::Past(corner) if is_reached(corner) => (self.heading, self.way) = (Vec3::ZERO, Way::Clear),
            _ => {}
        }
        let Some(offset) = self.way.corner().map(|corner| corner - view.me.position) else { return preferred };
        let at_corner = CORNER_SPEED_SHARE * speed;
        offset.normalize_or_zero() * math::min(speed, (at_corner * at_corner + acceleration * offset.length()).sqrt())
    }

    fn follow_wall(&mut self, velocity: Vec3, air: Air<'_>, view: &View<'_>) -> Vec3 {
        self.wall.take_if(|(_, touched)| view.seconds_since(*touched) > WALL_MEMORY);
        self.side.take_if(|(_, since)| view.seconds_since(*since) > SIDE_MEMORY);
        let Some((normal, _)) = self.wall.filter(|(normal, _)| velocity.dot(*normal) < 0.0) else { return velocity };
        let on_wall = |way: Vec3| way.reject_from_normalized(normal).try_normalize();
        let first =
            self.side.and_then(|(side, _)| on_wall(side)).or_else(|| on_wall(velocity)).unwrap_or(right_of(-normal));
        let (here, radius) = (view.me.position, view.me.shape.radius);
        let has_room = |way: &Vec3| is_open(air, here, here + *way * WALL_ROOM * radius, radius);
        let along =
            [first, normal.cross(first), first.cross(normal), -first].into_iter().find(has_room).unwrap_or(first);
        self.side = Some((along, view.now));
        (along - normal * WALL_LEAN).normalize() * velocity.length()
    }
}

/// Whether the baked level lets a flyer go somewhere without leaving the airspaces.
fn is_open(air: Air<'_>, from: Vec3, to: Vec3, radius: f32) -> bool {
    air.is_clear(from, to, radius) && air.keeps_inside(from, to)
}

fn right_of(ahead: Vec3) -> Vec3 {
    ahead.cross(Vec3::Y).try_normalize().unwrap_or(Vec3::X)
}

/// A flyer whose feelers are out.
#[derive(Debug)]
struct Feeler {
    slot: usize,
    heading: Vec3,
    /// How far forwards each corner of a new detour would be, in metres.
    advances: [f32; 2],
    /// For a patrol whose corner may be inside what blocks it: how far off its next must be before it tries a detour.
    skip: Option<f32>,
    /// Along its path, and along its detour if it is on one. Those of its fan are copies of the first.
    casts: [Option<Cast>; 2],
    /// Whether its own way is blocked, or may be.
    is_blocked: bool,
    /// The places among the fans of the new detours that it is trying, if it needs one.
    fan: Option<Range<usize>>,
}

#[derive(Debug, Default)]
pub(super) struct Feeling {
    flyers: Vec<Feeler>,
    /// The corners of each detour that is being tried. Each has two casts.
    detours: Vec<[Vec3; 2]>,
}

/// Has each flyer that is due feel along its path.
pub(crate) fn cast_ahead<A: Mobile>(step: &mut Step<'_, A>, shared: &mut Shared, buffers: &mut Buffers) {
    let Buffers { filters, doors, feeling, .. } = buffers;
    feeling.flyers.clear();
    let maps = NavQueries { navigation: shared.navigation.as_deref().zip(filters.as_ref()), doors, decks: &[] };
    if !maps.has_air() || step.choose(Work::Move) == 0 {
        return;
    }
    let chosen = std::mem::take(&mut step.buffers.chosen);
    for slot in selection::round_robin(&chosen, 0) {
        let def = A::mover_def(step.def_of(step.agent(slot))).filter(|def| def.flies && def.adjusts_from_walls);
        feeling.flyers.extend(def.and_then(|def| step.update(slot, |update| feel_ahead(update, def, maps))));
    }
    step.buffers.chosen = chosen;
    step.buffers.casts.asked.extend(feeling.flyers.iter().flat_map(|feeler| feeler.casts).flatten());
}

fn feel_ahead<A: Mobile>(update: &mut Update<'_, A>, def: &MoverDef, maps: NavQueries<'_>) -> Option<Feeler> {
    let view = &update.view;
    let legs = update.agent.legs();
    let (here, radius) = (view.me.position, view.me.shape.radius);
    let trip = legs.mover.trip.filter(|_| !view.is_distant())?;
    let &(corner, left) = legs.mover.corners.last()?;
    let heading = (corner.position - here).try_normalize()?;
    let feelers = legs.mover.feelers.get_or_insert_default();
    if !view.is_staggered_tick(FEEL_RATE) && heading.dot(feelers.heading) >= TURN_COSINE {
        return None;
    }
    feelers.heading = heading;

    let speed = legs.numbers[def.speeds[trip.def.gait as usize]];
    let length = speed * (speed / legs.numbers[def.acceleration] + 1.0 / FEEL_RATE) + MARGIN;
    let distance = corner.position.distance(here);
    // A patrol's corner runs on ahead of the flyer, and the way goes on beyond it.
    let is_patrol = trip.def.to == Destination::Patrol;
    let to_go =
        if is_patrol { math::max(length, distance) } else { math::min(distance, distance + left - trip.within) };
    let reach = math::min(to_go, if feelers.way.corner().is_some() { DETOUR_REACH * length } else { length });
    // The game's physics has the level too, and what is baked is for the path to get round.
    let air = maps.air(radius)?;
    let ahead = Some(here + heading * reach).filter(|end| reach > 0.0 && air.is_clear(here, *end, radius));
    let aside = feelers.way.corner().map(|corner| here.move_towards(corner, length));
    if ahead.is_none() && aside.is_none() {
        feelers.way = Way::Clear;
        return None;
    }
    // A flyer that is waiting is too near to go forwards at all.
    let first = if feelers.way == Way::Clear { ADVANCES[0] * math::min(length, to_go) } else { 0.0 };
    let advances = [first, math::min(ADVANCES[1] * length, to_go)];

    let skip = Some(ADVANCES[1] * length).filter(|skip| is_patrol && distance < skip - MARGIN);

    let chased = legs.mover.chased_slot().and_then(|slot| view.world.bodies[slot as usize].entity);
    let radius = view.world.space.length_out(radius);
    let casts = [ahead, aside].map(|end| Some(Cast { radius, ..view.sight_cast(here, end?, def.layers, chased) }));
    Some(Feeler { slot: view.me.id.slot(), heading, advances, skip, casts, is_blocked: true, fan: None })
}

/// Takes the answers ahead, and has each flyer that is blocked try the detours that the level leaves open.
pub(crate) fn cast_fans<A: Mobile>(step: &mut Step<'_, A>, shared: &mut Shared, buffers: &mut Buffers) {
    let Buffers { filters, doors, feeling: Feeling { flyers, detours }, .. } = buffers;
    let maps = NavQueries { navigation: shared.navigation.as_deref().zip(filters.as_ref()), doors, decks: &[] };
    let CastQueue { asked, stopped } = &mut step.buffers.casts;
    let mut answers = stopped.iter().copied();
    detours.clear();
    for feeler in flyers {
        let [ahead, aside] = feeler.casts.map(|cast| cast.and_then(|_| answers.next()));
        feeler.is_blocked = ahead != Some(false);
        let body = &step.world.bodies[feeler.slot];
        let (here, radius) = (body.position, body.shape.radius);
        let Some(air) = maps.air(radius).filter(|_| feeler.is_blocked && aside != Some(false)) else { continue };
        let Some(cast) = feeler.casts[0].or(feeler.casts[1]) else { continue };

        let first = detours.len();
        for offset in sides(feeler.heading).filter(|_| feeler.skip.is_none()).map(|side| side * radius) {
            let corners @ [out, past] = feeler.advances.map(|advance| here + offset + feeler.heading * advance);
            let legs = [[here, out], [out, past]];
            if legs.iter().all(|[from, to]| is_open(air, *from, *to, radius)) {
                detours.push(corners);
                let legs = legs.map(|leg| leg.map(|end| step.world.space.point_out(end)));
                asked.extend(legs.map(|[from, to]| Cast { from, to, ..cast }));
            }
        }
        feeler.fan = Some(first..detours.len());
    }
}

/// The offsets that detours are tried at, in radii, from the nearest.
fn sides(ahead: Vec3) -> impl Iterator<Item = Vec3> {
    let right = right_of(ahead);
    let up = right.cross(ahead);
    OFFSETS.into_iter().flat_map(move |offset| {
        let spokes = (0..SPOKES).map(|spoke| math::sin_cos(TAU * spoke as f32 / SPOKES as f32));
        spokes.map(move |(sin, cos)| (right * cos + up * sin) * offset)
    })
}

/// Takes the fans' answers.
pub(crate) fn choose_detours<A: Mobile>(step: &mut Step<'_, A>, _: &mut Shared, buffers: &mut Buffers) {
    let Feeling { flyers, detours } = &buffers.feeling;
    for feeler in flyers {
        if let Some(distance) = feeler.skip.filter(|_| feeler.fan.is_some()) {
            step.update(feeler.slot, |update| update.agent.legs().mover.skip_patrol(update.view.me.position, distance));
            continue;
        }
        let stopped = step.buffers.casts.stopped.as_chunks::<2>().0;
        let way = match feeler.fan.clone() {
            None if feeler.is_blocked => continue,
            None => Way::Clear,
            // A flyer that cannot even set out may be touching something already, and is left to the game's physics.
            Some(fan) if !fan.is_empty() && fan.clone().all(|at| stopped[at][0]) => Way::Clear,
            Some(mut fan) => fan.find(|at| stopped[*at] == [false; 2]).map_or(Way::Shut, |at| Way::Out(detours[at])),
        };
        step.update(feeler.slot, |update| update.agent.legs().mover.feelers.get_or_insert_default().way = way);
    }
}
