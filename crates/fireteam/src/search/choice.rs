//! Where a searcher goes next: to much chance that is near it and far from its fellows, or else to keep watch.

use glam::Vec2;
use smallvec::SmallVec;

use super::{Picture, Search};
use crate::base::math::{self, Flat, Vec3};
use crate::host::World;
use crate::nav::{Pathfinder, WorldGround};

/// A goal is worth the chance within this many metres of it.
const GOAL_RADIUS: f32 = 4.0;
/// Any goal costs this many metres more than the way to it. More favours large chances over near ones.
const FIXED_COST: f32 = 4.0;
/// A goal counts for less the nearer it is to a fellow or a fellow's goal, from these metres in. More spreads a squad wider.
const ELBOW_ROOM: f32 = 12.0;
/// What it still counts for right beside one.
const LEAST_SHARE: f32 = 0.02;
/// The places within this many metres of a searcher's goal are left to it. With less, a squad troops after the last few together.
const CLAIM_RADIUS: f32 = 6.0;
/// How many fellows a searcher keeps away from. More costs more.
const MAX_FELLOWS: usize = 8;
/// What a goal straight behind a searcher counts for, against one straight ahead. With more, it dithers.
const TURNING_BACK: f32 = 0.6;
/// For how many goals the way is searched. More chooses better where walls mislead, and costs more.
const PATHS: usize = 4;
/// A cell is on another storey beyond these metres of height.
const STOREY: f32 = 1.5;
/// One in this many searchers watches a way out.
const WATCHERS_ONE_IN: usize = 4;
/// Ways out are watched at this share of the search's radius.
const EXIT_DISTANCE: f32 = 0.5;

/// Gives a member a goal, if there is anywhere for it to go.
pub(super) fn choose_goal(
    search: &mut Search,
    index: usize,
    world: &World<'_>,
    ground: Option<&WorldGround<'_>>,
    pathfinder: &mut Pathfinder,
    totals: &mut Vec<f32>,
) {
    let Search { picture, members, sign, .. } = search;
    let body = &world.bodies[members[index].agent.slot()];
    let feet = body.above_feet(0.0);
    let Some((ground, from)) = ground.and_then(|ground| Some((ground, ground.location(feet)?))) else { return };

    let mut taken = SmallVec::<[Vec3; 2 * MAX_FELLOWS]>::new();
    let mut claims = SmallVec::<[Vec3; MAX_FELLOWS]>::new();
    for member in members[index + 1..].iter().chain(&members[..index]).take(MAX_FELLOWS) {
        let goal = member.goal.map(|goal| picture.cells[usize::from(goal)].position);
        taken.push(world.bodies[member.agent.slot()].position);
        taken.extend(goal);
        claims.extend(goal.filter(|_| !member.is_watching));
    }
    let is_free = |place: Vec3| claims.iter().all(|claim| claim.distance_squared(place) > CLAIM_RADIUS * CLAIM_RADIUS);
    let has_own_work = picture.open_cells().any(|(_, cell)| is_free(cell.position));
    // While the chance is spreading, there will soon be more places.
    let is_spare = !has_own_work && !claims.is_empty() && !picture.is_spreading();
    let room = |place: Vec3| {
        let nearest =
            taken.iter().fold(ELBOW_ROOM * ELBOW_ROOM, |least, other| math::min(least, other.distance_squared(place)));
        math::max(nearest / (ELBOW_ROOM * ELBOW_ROOM), LEAST_SHARE)
    };
    let mut length = |place: Vec3| pathfinder.length(ground, from, ground.location(place)?);

    let is_watcher = index % WATCHERS_ONE_IN == WATCHERS_ONE_IN - 1 && !members[index].is_watching;
    let post = if is_spare {
        best_post(picture, feet, room)
    } else {
        is_watcher.then(|| best_exit(picture, sign.radius, room, totals)).flatten()
    };
    let post = post.filter(|post| length(picture.cells[usize::from(*post)].position).is_some());
    members[index].is_watching = post.is_some();
    let heading = (body.velocity(world.tick) - ground.velocity_at(feet)).flat().normalize_or(body.facing.flat());
    let room = |place: Vec3| if is_free(place) || !has_own_work { room(place) } else { 0.0 };
    members[index].goal = post.or_else(|| best_goal(picture, feet, heading, room, length));
}

/// `room` says how much a place is left to this searcher, and `length` how long the way to it is.
fn best_goal(
    picture: &mut Picture,
    feet: Vec3,
    heading: Vec2,
    room: impl Fn(Vec3) -> f32,
    mut length: impl FnMut(Vec3) -> Option<f32>,
) -> Option<u16> {
    // The best cell in each eighth of the compass, on this storey and on any other.
    let mut options = [None::<(u16, f32)>; 16];
    for (at, cell) in picture.open_cells() {
        let offset = cell.position - feet;
        let signs = [offset.x > 0.0, offset.z > 0.0, offset.x.abs() > offset.z.abs(), offset.y.abs() > STOREY];
        let option = &mut options[signs.iter().fold(0, |bits, sign| bits << 1 | usize::from(*sign))];
        let appeal = cell.chance() / (offset.length() + FIXED_COST);
        // No cell can gain by its room, which is dear to work out.
        if option.is_none_or(|(_, best)| appeal > best) {
            let appeal = appeal * room(cell.position);
            *option = option.filter(|(_, best)| *best >= appeal).or(Some((at, appeal)));
        }
    }

    let place = |cell: u16| picture.cells[usize::from(cell)].position;
    let mut goals: SmallVec<[(u16, f32); 16]> = options.into_iter().flatten().collect();
    for (cell, worth) in &mut goals {
        let near = picture.around(*cell, GOAL_RADIUS).map(|at| &picture.cells[at]);
        let chance: f32 = near.filter(|cell| cell.is_open()).map(|cell| cell.chance()).sum();
        let ahead = (place(*cell) - feet).flat().normalize_or_zero().dot(heading);
        *worth = chance * room(place(*cell)) * (TURNING_BACK + (1.0 - TURNING_BACK) * (ahead + 1.0) / 2.0);
    }
    let at_best = |(cell, worth): &(u16, f32)| worth / (place(*cell).distance(feet) + FIXED_COST);
    goals.sort_unstable_by_key(|goal| (std::cmp::Reverse(at_best(goal).to_bits()), goal.0));

    let mut best = None::<(u16, f32)>;
    let mut cut_off = SmallVec::<[u16; PATHS]>::new();
    for goal @ &(cell, worth) in goals.iter().take(PATHS) {
        if best.is_some_and(|(_, score)| score >= at_best(goal)) {
            break;
        }
        match length(place(cell)).map(|length| worth / (length + FIXED_COST)) {
            Some(score) => best = best.filter(|(_, best)| *best >= score).or(Some((cell, score))),
            None => cut_off.push(cell),
        }
    }
    cut_off.into_iter().for_each(|cell| picture.write_off(cell));
    best.map(|(cell, _)| cell)
}

/// Where a searcher keeps watch while its fellows look at the last places: well away from them, and a short walk from here.
fn best_post(picture: &Picture, feet: Vec3, room: impl Fn(Vec3) -> f32) -> Option<u16> {
    let elsewhere = (0..).zip(&picture.cells).filter(|(_, cell)| cell.position.distance(feet) > GOAL_RADIUS);
    let appeal = |place: Vec3| room(place) / (place.distance(feet) + ELBOW_ROOM);
    elsewhere.max_by_key(|(_, cell)| appeal(cell.position).to_bits()).map(|(at, _)| at)
}

/// The cell, part of the way out from the sign, that the ways to most of the chance go through.
fn best_exit(picture: &Picture, radius: f32, room: impl Fn(Vec3) -> f32, totals: &mut Vec<f32>) -> Option<u16> {
    let cells = &picture.cells;
    totals.clear();
    totals.extend(cells.iter().map(|cell| cell.chance()));
    for at in (1..cells.len()).rev() {
        totals[usize::from(cells[at].parent)] += totals[at];
    }
    let line = EXIT_DISTANCE * radius;
    let exits =
        (0..).zip(cells).filter(|(_, cell)| cell.distance >= line && cells[usize::from(cell.parent)].distance < line);
    exits
        .max_by_key(|(at, cell): &(u16, _)| (totals[usize::from(*at)] * room(cell.position)).to_bits())
        .map(|(at, _)| at)
}
