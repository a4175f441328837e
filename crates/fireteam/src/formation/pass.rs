//! The pass that gathers each formation's members, lays it out, and sends them to their slots.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::trail::Trail;
use super::{Anchor, Floor, Follower, Formation, FormationShape, LEAD_TIME, Member, SlotRequest, column, ring};
use crate::base::hash::hash;
use crate::base::id::ActorId;
use crate::base::math::{self, Flat, STANDING, Vec3};
use crate::base::validate::{Checked, require};
use crate::host::{Gait, Relation, Team};
use crate::movement::{Destination, Legs, MoveDef, MoveEnd};
use crate::nav::NavQueries;
use crate::schedule::{Step, Update};

/// How many times a second formations are laid out. More answers a turn sooner, and costs more.
const RATE: f32 = 10.0;
/// A member that stands sets off once its slot is this many metres away. With less, it shuffles.
const SET_OFF_DISTANCE: f32 = 0.5;
/// It stops this many metres from its slot.
const STOP_DISTANCE: f32 = 0.15;
/// It counts as in its place within this many metres.
const IN_PLACE_DISTANCE: f32 = 1.0;
/// The seconds for which a member rests after a move has ended short of a slot that stands still. With less, it jostles.
const REST_TIME: f32 = 1.0;
/// A formation comes round after a standing anchor once the cosine between their facings has been below the first of these for
/// the second's seconds. With less of a delay, a player who looks about is circled.
const TURNED_COS: f32 = 0.7;
const TURN_DELAY: f32 = 1.5;
/// A member that is ahead of a moving slot by up to this many metres waits for it. From further, it goes back.
const WAITING_DISTANCE: f32 = 8.0;

/// A column follows a leader who has stopped or doubled back once that has gone this many metres. With less, a player who
/// shuffles has it run about.
const LEAST_TRAVEL: f32 = 1.2;

/// Tells one formation from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Key {
    team: Team,
    anchor: u64,
    shape: FormationShape,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Group {
    key: Key,
    /// In the order of their slots.
    members: Vec<ActorId>,
    facing: Vec2,
    /// The seconds for which the anchor has faced another way.
    turned_for: f32,
    trail: Trail,
    /// Where a column's leader last stopped, until it has gone far enough from there to be followed.
    stood_at: Option<Vec3>,
}

/// The formations that have members, in order.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Shared(Vec<Group>);

impl Shared {
    pub(crate) fn validate(&self, slots: usize) -> Checked {
        let mut members = self.0.iter().flat_map(|group| &group.members);
        require(members.all(|member| member.slot() < slots), "a formation has an actor that is not there")
    }
}

#[derive(Debug, Default)]
pub(crate) struct Buffers {
    requests: Vec<(Key, ActorId)>,
    members: Vec<Member>,
}

/// `slots` include those of all who ask for a place in a formation.
pub(crate) fn assign_slots<A: Follower>(
    step: &mut Step<'_, A>,
    shared: &mut Shared,
    buffers: &mut Buffers,
    maps: NavQueries<'_>,
    slots: &[u32],
) {
    let period = step.world.rate.period(RATE);
    if !step.world.tick.0.is_multiple_of(period) {
        return;
    }
    let Buffers { requests, members } = buffers;
    requests.clear();
    for body in slots.iter().map(|slot| &step.world.bodies[*slot as usize]) {
        let Some(request) = step.agent(body.id.slot()).slot_request() else { continue };
        let anchor = match request.anchor {
            Destination::Actor(actor) | Destination::Player(actor) => actor.to_bits(),
            place => hash(&place),
        };
        requests.push((Key { team: body.team, anchor, shape: request.formation.shape }, body.id));
    }
    requests.sort_unstable();
    shared.0.retain(|group| requests.binary_search_by_key(&group.key, |(key, _)| *key).is_ok());
    for askers in requests.chunk_by(|a, b| a.0 == b.0) {
        let (key, first) = askers[0];
        let agent = step.agent(first.slot());
        let body = &step.world.bodies[first.slot()];
        let Some(formation) = agent.slot_request().map(|request| request.formation) else { continue };
        let Some(anchor) = locate_anchor(step, askers) else { continue };
        let at = shared.0.binary_search_by_key(&key, |group| group.key).unwrap_or_else(|at| {
            let facing = anchor.facing.unwrap_or((anchor.feet - body.position).flat().normalize_or(Vec2::X));
            shared.0.insert(
                at,
                Group { key, members: Vec::new(), facing, turned_for: 0.0, trail: Trail::default(), stood_at: None },
            );
            at
        });
        let group = &mut shared.0[at];
        let seconds = step.world.rate.seconds(period);
        let flies = A::mover_def(step.def_of(agent)).is_some_and(|def| def.flies);
        let air = flies.then(|| maps.air(body.shape.radius)).flatten();
        let velocity = maps.with_ground(agent.walker(body), |ground| {
            let floor = Floor::new(ground, air, body);
            let velocity = anchor.velocity - floor.velocity_at(anchor.feet).flat();
            let is_moving = anchor.facing.is_some() && velocity.length() > STANDING;
            let anchor = Anchor { velocity: if is_moving { velocity } else { Vec2::ZERO }, ..anchor };
            let anchor =
                if formation.shape == FormationShape::Ring { anchor } else { group.steady(anchor, floor, seconds) };
            let feet = |member: ActorId| step.world.bodies[member.slot()].above_feet(0.0);
            group.turn(&formation, anchor, seconds);
            group.enrol(askers, &formation, anchor, feet);
            members.clear();
            members.extend(group.members.iter().map(|member| Member {
                slot_of_agent: member.slot(),
                feet: feet(*member),
                places: None,
            }));
            if formation.shape == FormationShape::Ring {
                ring::lay_out(&formation, anchor, group.facing, floor, members);
            } else {
                group.trail.follow(anchor, group.facing, column::length(&formation, members.len()), floor, seconds);
                column::lay_out(&formation, anchor, &group.trail, floor, members);
            }
            anchor.velocity
        });
        // Those who have no room wait in a queue, as near as they can get.
        let mut stand_off = if formation.shape == FormationShape::Ring { formation.radius } else { formation.spacing };
        for member in members.iter() {
            match member.places {
                Some(places) => step.update(member.slot_of_agent, |update| send(update, member.feet, places, velocity)),
                None => {
                    step.update(member.slot_of_agent, |update| queue(update, member.feet, anchor.feet, stand_off));
                    stand_off += formation.spacing / 2.0;
                }
            }
        }
    }
}

/// The anchor as it is, if the members always know of it. Otherwise, as the last of them to sense it found it.
fn locate_anchor<A: Follower>(step: &Step<'_, A>, askers: &[(Key, ActorId)]) -> Option<Anchor> {
    let (key, first) = askers[0];
    let still = |feet: Vec3| Anchor { feet, velocity: Vec2::ZERO, facing: None };
    let destination = step.agent(first.slot()).slot_request()?.anchor;
    let body = match destination {
        Destination::Actor(actor) | Destination::Player(actor) => step.world.living(actor)?,
        Destination::Point(point) => return Some(still(point)),
        Destination::Patrol => return None,
    };
    let records = askers.iter().filter_map(|(_, member)| step.agent(member.slot()).memory().contact(body.id));
    let facing = Some(body.facing.flat().normalize_or(Vec2::X));
    if matches!(destination, Destination::Player(_))
        || step.world.relations.get(key.team, body.team) == Relation::Friend
    {
        return Some(Anchor { feet: body.above_feet(0.0), velocity: body.velocity(step.world.tick).flat(), facing });
    }
    let record = records.max_by_key(|record| (record.is_visible(), record.sensed_at))?;
    let feet = body.above_feet_at(record.position, 0.0);
    Some(if record.is_visible() { Anchor { feet, velocity: record.velocity.flat(), facing } } else { still(feet) })
}

impl Group {
    /// The anchor as a column takes it, which is standing until it has gone some way.
    fn steady(&mut self, anchor: Anchor, floor: Floor<'_>, seconds: f32) -> Anchor {
        if anchor.velocity.dot(self.facing) <= 0.0 && self.stood_at.is_none() {
            self.stood_at = Some(anchor.feet);
        }
        self.stood_at = self
            .stood_at
            .map(|place| place + floor.velocity_at(place) * seconds)
            .filter(|place| place.distance(anchor.feet) < LEAST_TRAVEL);
        self.stood_at.map_or(anchor, |feet| Anchor { feet, velocity: Vec2::ZERO, ..anchor })
    }
    /// A column faces the way that its anchor goes. Otherwise a formation comes round after its anchor's facing, with a delay.
    fn turn(&mut self, formation: &Formation, anchor: Anchor, seconds: f32) {
        if formation.shape != FormationShape::Ring && anchor.velocity != Vec2::ZERO {
            self.facing = anchor.velocity.normalize();
            self.turned_for = 0.0;
            return;
        }
        let turned = anchor.facing.filter(|facing| formation.turns && facing.dot(self.facing) < TURNED_COS);
        self.turned_for = if turned.is_some() { self.turned_for + seconds } else { 0.0 };
        if let Some(facing) = turned.filter(|_| self.turned_for >= TURN_DELAY) {
            self.facing = facing;
            self.trail.clear();
        }
    }

    /// Brings the list of members into line with those who ask, and disturbs as few as it can.
    fn enrol(
        &mut self,
        askers: &[(Key, ActorId)],
        formation: &Formation,
        anchor: Anchor,
        feet: impl Fn(ActorId) -> Vec3,
    ) {
        let is_asking = |member: &ActorId| askers.binary_search_by_key(member, |(_, asker)| *asker).is_ok();
        if self.members.len() == askers.len() && self.members.iter().all(is_asking) {
            return;
        }
        if formation.shape == FormationShape::Ring {
            self.members = askers.iter().map(|(_, asker)| *asker).collect();
            self.members.sort_by_key(|member| feet(*member).distance_squared(anchor.feet).to_bits());
            return;
        }
        // Those behind a gap move up on their own side.
        let stride = if formation.shape == FormationShape::File { 1 } else { 2 };
        while let Some(mut gap) = self.members.iter().position(|member| !is_asking(member)) {
            while gap + stride < self.members.len() {
                self.members.swap(gap, gap + stride);
                gap += stride;
            }
            self.members.remove(gap);
        }
        let mut newcomers =
            Vec::from_iter(askers.iter().map(|(_, asker)| *asker).filter(|asker| !self.members.contains(asker)));
        while !newcomers.is_empty() {
            let (back, right) = column::offsets(formation, self.members.len());
            let slot = anchor.feet.flat() - self.facing * back + self.facing.perp() * right;
            let distance = |at: &usize| feet(newcomers[*at]).flat().distance_squared(slot).to_bits();
            let nearest = (0..newcomers.len()).min_by_key(distance).unwrap_or(0);
            self.members.push(newcomers.remove(nearest));
        }
    }
}

/// Has a member that has no slot come to within `stand_off` metres of the anchor.
fn queue<A: Follower>(update: &mut Update<'_, A>, feet: Vec3, anchor: Vec3, stand_off: f32) {
    let Update { agent, view, .. } = update;
    let Some(request) = agent.slot_request_mut() else { return };
    request.slot = None;
    view.pending.wakes_brain |= std::mem::take(&mut request.is_in_place);
    let owner = request.owner;
    let mover = agent.legs().mover;
    let is_resting = mover.last.is_some_and(|(_, tick)| view.seconds_since(tick) < REST_TIME);
    let is_near = feet.distance(anchor) <= stand_off + if mover.trip.is_none() { SET_OFF_DISTANCE } else { 0.0 };
    if mover.trip.is_some() && mover.owner != owner || mover.trip.is_none() && (is_near || is_resting) {
        return;
    }
    if is_near {
        return mover.end(MoveEnd::Aborted, view);
    }
    mover.order(MoveDef::to(anchor).or_partial(), owner, view);
    view.pending.wakes_mover = true;
}

/// Tells a member of its slot, and orders its legs to its goal unless they are busy for another. `travel` is the anchor's velocity.
fn send<A: Follower>(update: &mut Update<'_, A>, feet: Vec3, [slot, goal]: [Vec3; 2], travel: Vec2) {
    let Update { agent, def, view, .. } = update;
    let Some(request) = agent.slot_request_mut() else { return };
    request.slot = Some(slot);
    let is_in_place = (slot - feet).flat().length() <= IN_PLACE_DISTANCE;
    view.pending.wakes_brain |= std::mem::replace(&mut request.is_in_place, is_in_place) != is_in_place;
    let SlotRequest { owner, formation, .. } = *request;
    let Legs { mover, numbers, .. } = agent.legs();
    let Some(def) = A::mover_def(def).filter(|_| mover.owner == owner || mover.trip.is_none()) else { return };

    let lift = if def.flies { Vec3::Y * (view.me.position.y - feet.y) } else { Vec3::ZERO };

    let offset = (goal - feet).flat();
    let distance = goal.distance(feet);
    let is_ahead = offset.dot(travel) < 0.0 && distance < WAITING_DISTANCE && formation.shape != FormationShape::Ring;
    if is_ahead {
        return mover.end(MoveEnd::Aborted, view);
    }
    let is_moving = travel != Vec2::ZERO || formation.spin != 0.0;
    let has_just_stopped =
        mover.owner == owner && mover.last.is_some_and(|(_, tick)| view.seconds_since(tick) < REST_TIME);
    if mover.trip.is_none() && (distance < SET_OFF_DISTANCE || has_just_stopped && !is_moving) {
        return;
    }
    let speed_of = |gait: Gait| numbers[def.speeds[gait as usize]];
    let way = math::max(distance, mover.remaining(feet.flat()).unwrap_or(0.0) - travel.length() * LEAD_TIME);
    let pace = if is_moving { way / LEAD_TIME } else { math::max(way / LEAD_TIME, speed_of(Gait::Walk)) };
    let gait = match formation.gait {
        Gait::Run | Gait::Sprint if pace <= speed_of(Gait::Walk) => Gait::Walk,
        Gait::Sprint if pace <= speed_of(Gait::Run) || travel == Vec2::ZERO => Gait::Run,
        gait => gait,
    };
    mover.order(MoveDef::to(goal + lift).within(STOP_DISTANCE).gait(gait).at_most(pace), owner, view);
    view.pending.wakes_mover = true;
}
