//! A sweep: one searcher's casts to the cells that it may be able to see, and the orders that follow from them.

use std::ops::Range;

use super::picture::Cell;
use super::{Buffers, Search, SearchOrders, Searcher, Shared, choice, give_orders};
use crate::base::math::{self, Vec3};
use crate::base::time::Tick;
use crate::host::Cast;
use crate::nav::NavQueries;
use crate::perception::{self, Clarity};
use crate::schedule::Step;

/// How many times a second each searcher sweeps, if the budget allows.
const RATE: f32 = 5.0;
/// A cell is seen if a point this many metres above it is. That is about the head of one who crouches.
const HIDING_HEIGHT: f32 = 0.9;
/// A searcher looks at the point this many metres above a cell. Lower, it would seem to study the floor.
const GLANCE_HEIGHT: f32 = 1.4;
/// A cell within this many metres of the eye is seen whichever way that faces.
const UNDERFOOT: f32 = 1.4;
/// Cells within the first of these metres are cast to in each sweep, those within the second in every other, and the rest in
/// every fourth.
const NEAR: f32 = 7.0;
const MIDDLING: f32 = 14.0;
/// The most casts in one sweep.
const MAX_CASTS: usize = 96;
/// The share of the cone that is relied on. Someone at its very edge would be noticed too slowly.
const SURE_CONE: f32 = 0.9;
/// The least share of what is unseen of a cell that one look takes away. With less, searchers must walk up to every place.
const LEAST_LOOK: f32 = 0.6;
/// A searcher turns to look at what it has a line to, if the chance there is this much. A far cell counts for less. With a lower
/// number, it spins about.
const WORTH_A_GLANCE: f32 = 0.25;

/// A cell that is being cast to.
#[derive(Clone, Copy, Debug)]
struct Probe {
    cell: u16,
    is_in_cone: bool,
}

#[derive(Clone, Debug)]
struct Sweep {
    search: usize,
    member: usize,
    eye: Vec3,
    probes: Range<usize>,
}

#[derive(Debug, Default)]
pub(super) struct Sweeps {
    /// When each member that is due last swept, with the indices of its search and of itself.
    due: Vec<(Tick, usize, usize)>,
    sweeps: Vec<Sweep>,
    probes: Vec<Probe>,
}

fn hiding_point(cell: &Cell) -> Vec3 {
    cell.position + Vec3::Y * HIDING_HEIGHT
}

/// Asks for the casts of the searchers who have waited longest, as many as the budget allows.
pub(crate) fn cast_sweeps<A: Searcher>(step: &mut Step<'_, A>, shared: &mut Shared, buffers: &mut Buffers) {
    let Sweeps { due, sweeps, probes } = &mut buffers.sweeps;
    due.clear();
    sweeps.clear();
    probes.clear();
    let world = step.world;
    let period = world.rate.period(RATE);
    let mut searchers = 0;
    for (at, search) in shared.0.iter().enumerate() {
        let members = search.members.iter().enumerate();
        due.extend(
            members
                .map(|(index, member)| (member.swept_at, at, index))
                .filter(|(swept, ..)| world.tick.since(*swept) >= period),
        );
        searchers += search.members.len() as u32;
    }
    due.sort_unstable();
    // Those who joined together would otherwise all sweep in one step.
    due.truncate(searchers.div_ceil(period).min(step.budget.searchers.max(1)) as usize);

    for &(_, at, index) in due.iter() {
        let Search { picture, sign, members, .. } = &mut shared.0[at];
        let member = &mut members[index];
        member.swept_at = world.tick;
        member.sweeps = member.sweeps.wrapping_add(1);
        picture.spread(sign, world.tick, world.rate);
        let Some(body) = world.living(member.agent) else { continue };
        let agent = step.pages.agent(body.id.slot());
        let senses = agent.senses(&step.defs[usize::from(agent.def_index())]);
        let eye = senses.def.eye_of(body);
        let first = probes.len();

        if let Some(sight) = &senses.def.sight {
            let gaze = perception::gaze(agent, sight, body);
            let edge = math::cos(SURE_CONE * senses.numbers.radians(sight.half_angle));
            let radius = senses.numbers[sight.radius];
            let probe = |(at, cell): (usize, &Cell)| {
                let offset = hiding_point(cell) - eye;
                let distance = offset.length();
                let is_in_cone = offset.dot(gaze) >= edge * distance || distance < UNDERFOOT;
                let stride = 1 << (usize::from(distance > NEAR) + usize::from(distance > MIDDLING));
                let is_due = (at + usize::from(member.sweeps)).is_multiple_of(stride)
                    || [member.goal, member.glance].contains(&Some(at as u16));
                (is_due && distance <= radius && (is_in_cone || cell.is_open()))
                    .then_some(Probe { cell: at as u16, is_in_cone })
            };
            // While the chance is spreading, it matters which of the searched cells are still being watched.
            let cells = picture.cells.iter().enumerate().filter(|(_, cell)| cell.is_open() || picture.is_spreading());
            probes.extend(cells.filter_map(probe));
            if probes.len() - first > MAX_CASTS {
                let rank = |probe: &Probe| {
                    let cell = &picture.cells[usize::from(probe.cell)];
                    let distance = cell.position.distance_squared(eye) * if probe.is_in_cone { 1.0 } else { 4.0 };
                    (!cell.is_open(), distance.to_bits(), probe.cell)
                };
                probes[first..].sort_unstable_by_key(rank);
                probes.truncate(first + MAX_CASTS);
            }

            let from = world.space.point_out(eye);
            step.buffers.casts.asked.extend(probes[first..].iter().map(|probe| {
                let to = world.space.point_out(hiding_point(&picture.cells[usize::from(probe.cell)]));
                Cast { layers: sight.layers, any_hit: true, ignore: [body.entity, None], ..Cast::ray(from, to) }
            }));
        }
        sweeps.push(Sweep { search: at, member: index, eye, probes: first..probes.len() });
    }
}

/// Clears the cells that were seen, and gives each who swept its orders.
pub(crate) fn finish_sweeps<A: Searcher>(
    step: &mut Step<'_, A>,
    shared: &mut Shared,
    buffers: &mut Buffers,
    maps: NavQueries<'_>,
    clarity: &Clarity,
) {
    let Buffers { sweeps: Sweeps { sweeps, probes, .. }, pathfinder, totals, .. } = buffers;
    for sweep in sweeps.drain(..) {
        let search = &mut shared.0[sweep.search];
        let answers = probes[sweep.probes.clone()].iter().zip(&step.buffers.casts.stopped[sweep.probes.clone()]);
        let clear = answers.filter(|(_, is_stopped)| !**is_stopped).map(|(probe, _)| *probe);
        look(search, &sweep, clear.clone().filter(|probe| probe.is_in_cone), clarity, step);
        choose_glance(search, &sweep, clear);

        let actor = search.members[sweep.member].agent;
        let agent = step.agent(actor.slot());
        let body = &step.world.bodies[actor.slot()];
        let is_done = agent.search_request().is_some_and(|request| request.is_goal_done);
        let mut goal_number = agent.search_request().map_or(0, |request| request.orders.goal_number);
        let member = &mut search.members[sweep.member];
        if is_done && let Some(goal) = member.goal.take() {
            search.picture.write_off(goal);
        } else if !member.is_watching {
            member.goal.take_if(|goal| !search.picture.cells[usize::from(*goal)].is_open());
        }
        if member.goal.is_none() {
            maps.with_ground(agent.walker(body), |ground| {
                choice::choose_goal(search, sweep.member, &step.world, ground, pathfinder, totals)
            });
            goal_number = goal_number.wrapping_add(search.members[sweep.member].goal.is_some().into());
        }

        let member = &search.members[sweep.member];
        let floor = |cell: u16| search.picture.cells[usize::from(cell)].position;
        let orders = SearchOrders {
            goal: member.goal.map(|goal| floor(goal).into()),
            goal_number,
            look_at: member.glance.map(|glance| (floor(glance) + Vec3::Y * GLANCE_HEIGHT).into()),
            is_watching: member.is_watching,
            is_over: search.picture.is_exhausted(),
        };
        give_orders(step, actor, orders);
    }
}

/// Takes from each cell that a searcher has seen as much as such a look is worth.
fn look<A: Searcher>(
    search: &mut Search,
    sweep: &Sweep,
    seen: impl Iterator<Item = Probe>,
    clarity: &Clarity,
    step: &Step<'_, A>,
) {
    let agent = step.agent(search.members[sweep.member].agent.slot());
    let senses = agent.senses(step.def_of(agent));
    let Some(sight) = &senses.def.sight else { return };
    for probe in seen {
        let cell = &mut search.picture.cells[usize::from(probe.cell)];
        let point = hiding_point(cell);
        let worth = sight.rate_at(point.distance(sweep.eye), &senses).clamp(LEAST_LOOK, 1.0);
        cell.unseen *= 1.0 - worth * clarity.between(sweep.eye, point);
        cell.seen_at = Some(step.world.tick);
    }
}

/// Has a searcher look at the likeliest cell that it has a line to and is not facing, until that one is searched or hidden.
fn choose_glance(search: &mut Search, sweep: &Sweep, clear: impl Iterator<Item = Probe> + Clone) {
    let picture = &search.picture;
    let member = &mut search.members[sweep.member];
    let cell = |probe: &Probe| &picture.cells[usize::from(probe.cell)];
    let open = clear.filter(|probe| cell(probe).is_open() && u32::from(probe.cell) < picture.reached);
    if open.clone().any(|probe| Some(probe.cell) == member.glance) {
        return;
    }
    let worth = |probe: &Probe| cell(probe).chance() * NEAR / math::max(cell(probe).position.distance(sweep.eye), NEAR);
    let aside = open.filter(|probe| !probe.is_in_cone);
    let best = aside.clone().max_by_key(|probe| worth(probe).to_bits());
    member.glance =
        best.filter(|_| aside.map(|probe| worth(&probe)).sum::<f32>() >= WORTH_A_GLANCE).map(|probe| probe.cell);
}
