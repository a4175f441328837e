//! The passes for sight, which gather the step's sight checks into batches of casts.
//!
//! The first batch tries the best point on each body. A second tries the other points of those that were hidden, or whose exposure counts.

use std::ops::Range;

use super::awareness::Eye;
use super::sharing::{self, SharedSighting};
use super::sight::Check;
use super::sightline::{Sightline, SightlineBits};
use super::{Buffers, Clarity, Looking, Observer, Shared, Sight, gaze};
use crate::base::math::{self, Vec3};
use crate::base::time::Tick;
use crate::host::{Cast, Value};
use crate::schedule::{Band, Step, Update, Work, selection};

/// One agent's look.
#[derive(Clone, Debug)]
struct Look {
    slot: u32,
    eye: Eye,
    entity: Option<u64>,
    layers: u32,
    /// Where this look's checks and sightlines are in the lists of its band.
    checks: Range<usize>,
    lines: Range<usize>,
    /// The index of its definition.
    def: u16,
    /// What the memory's cursor becomes, if the look is made.
    cursor: u32,
    /// The most casts that it can need.
    cost: u32,
}

#[derive(Debug, Default)]
pub(super) struct BandLooks {
    /// In order of slot.
    looks: Vec<Look>,
    checks: Vec<Check>,
    lines: Vec<Sightline>,
    sightings: Vec<SharedSighting>,
}

impl BandLooks {
    fn of(&self, slot: usize) -> Option<&Look> {
        self.looks.binary_search_by_key(&(slot as u32), |look| look.slot).ok().map(|at| &self.looks[at])
    }
}

/// What one cast of a batch is for.
#[derive(Clone, Copy, Debug)]
pub(super) struct LookCast {
    band: u32,
    /// The index of its check, or of its sightline.
    index: u32,
    /// Which point of the body a check's cast is to. A sightline's has none.
    point: Option<u8>,
}

#[derive(Clone, Copy, PartialEq)]
enum Batch {
    First,
    Second,
}

/// Chooses who looks, within the budget, and makes the first batch.
pub(crate) fn cast_first_looks<A: Observer>(step: &mut Step<'_, A>, shared: &mut Shared, buffers: &mut Buffers) {
    step.fit_bands(&mut buffers.looks);
    for Band(band) in &mut buffers.looks {
        band.looks.clear();
        band.checks.clear();
        band.lines.clear();
    }
    buffers.look_casts.clear();
    let due = step.choose(Work::Look);
    if due == 0 {
        return;
    }

    let start = shared.next_look;
    let over_looks = selection::keep_within_budget(&mut step.buffers.chosen, start, step.budget.looks, |_| 1);
    step.update_chosen_with::<Looking, _>(&mut buffers.looks, plan_look);
    let band_size = step.band_size();
    let cost = |slot: usize| buffers.looks[slot / band_size].0.of(slot).map_or(0, |look| look.cost);
    let over_casts = selection::keep_within_budget(&mut step.buffers.chosen, start, step.budget.casts, cost);
    shared.next_look = over_casts.or(over_looks).unwrap_or(start);

    step.buffers.stats.looks = step.chosen_count();
    step.buffers.stats.looks_deferred = due - step.buffers.stats.looks;
    make_batch(step, buffers, Batch::First);
}

/// Takes the first batch's answers, and makes the second.
pub(crate) fn cast_second_looks<A: Observer>(step: &mut Step<'_, A>, _: &mut Shared, buffers: &mut Buffers) {
    take_answers(&step.buffers.casts.stopped, buffers);
    make_batch(step, buffers, Batch::Second);
}

/// Takes the second batch's answers, and tells each agent what it has seen.
pub(crate) fn see<A: Observer>(step: &mut Step<'_, A>, shared: &mut Shared, buffers: &mut Buffers) {
    take_answers(&step.buffers.casts.stopped, buffers);
    step.update_chosen_with::<Looking, _>(&mut buffers.looks, |update, band| {
        finish_look(update, band, &shared.clarity)
    });
    for Band(band) in &mut buffers.looks {
        shared.sightings.append(&mut band.sightings);
    }
}

fn make_batch<A: Observer>(step: &mut Step<'_, A>, buffers: &mut Buffers, batch: Batch) {
    let space = step.world.space;
    let chosen = &step.buffers.chosen;
    let casts = &mut step.buffers.casts.asked;
    for (Band(looks), band) in buffers.looks.iter().zip(0..) {
        for look in looks.looks.iter().filter(|look| selection::contains(chosen, look.slot as usize)) {
            let Some(sight) = &A::sense_def(&step.defs[usize::from(look.def)]).sight else { continue };
            let from = space.point_out(look.eye.position);
            let mut cast = |to: Vec3, other: Option<u64>, index: usize, point: Option<u8>| {
                let ignore = [look.entity, other];
                casts.push(Cast {
                    from,
                    to: space.point_out(to),
                    radius: 0.0,
                    layers: look.layers,
                    any_hit: true,
                    ignore,
                });
                buffers.look_casts.push(LookCast { band, index: index as u32, point });
            };
            for index in look.lines.clone().filter(|index| !looks.lines[*index].is_clear) {
                let line = &looks.lines[index];
                let ends = if batch == Batch::First { &line.ends[..1] } else { &line.ends[1..] };
                for end in ends.iter().flatten() {
                    cast(*end, line.entity, index, None);
                }
            }
            let is_open =
                |check: &Check| check.sight == Sight::Blocked || check.sight == Sight::Visible && check.counts_points;
            for index in look.checks.clone().filter(|index| is_open(&looks.checks[*index])) {
                let Check { outline, entity, other_points, .. } = &looks.checks[index];
                for point in if batch == Batch::First { 0..1 } else { other_points.clone() } {
                    cast(sight.points[usize::from(point)].on(outline, look.eye.position), *entity, index, Some(point));
                }
            }
        }
    }
}

fn take_answers(stopped: &[bool], buffers: &mut Buffers) {
    debug_assert_eq!(stopped.len(), buffers.look_casts.len());
    for (cast, _) in buffers.look_casts.drain(..).zip(stopped).filter(|(_, is_stopped)| !**is_stopped) {
        let Band(band) = &mut buffers.looks[cast.band as usize];
        let Some(point) = cast.point else {
            band.lines[cast.index as usize].is_clear = true;
            continue;
        };
        let check = &mut band.checks[cast.index as usize];
        check.points_shown += 1;
        if check.sight == Sight::Blocked {
            check.sight = Sight::Visible;
            check.point = point;
        }
    }
}

/// Lists what one agent would check. It changes nothing, so the budget can still put the look off.
fn plan_look<A: Observer>(update: &mut Update<'_, A>, band: &mut BandLooks) {
    let Update { agent, def, view, .. } = &*update;
    let senses = agent.senses(def);
    let Some(sight) = senses.def.sight.as_ref().filter(|_| !agent.is_halted()) else { return };
    let Some(grid) = view.world.grid else { return };
    let eye = senses.def.eye_of(view.me);
    let facing = gaze(&**agent, sight, view.me);

    let first_check = band.checks.len();
    let cursor = agent.memory().look(sight, facing, grid, &senses, view, &mut band.checks);
    let open_checks = band.checks[first_check..].iter().filter(|check| check.sight == Sight::Blocked);
    let points: usize = open_checks.map(|check| 1 + check.other_points.len()).sum();

    let first_line = band.lines.len();
    let mut index = 0;
    agent.each_sightline(def, view, |to| {
        let half_angle = senses.numbers.radians(sight.half_angle);
        let is_seen = matches!(to, Value::Actor(Some(other)) if agent.memory().contact(other).is_some_and(|record| record.is_visible()));
        // A contact stays in view out to the lose radius.
        let reach = if is_seen { f32::INFINITY } else { senses.numbers[sight.radius] };
        let is_in_cone = |offset: Vec3| offset.length() <= reach && math::angle_between(offset, facing) <= half_angle;
        band.lines.extend(Sightline::new(index, to, eye, is_in_cone, view));
        index += 1;
    });
    let line_ends = band.lines[first_line..].iter().flat_map(|line| line.ends).flatten().count();

    band.looks.push(Look {
        slot: view.me.id.index,
        eye: Eye { position: eye, gaze: facing },
        entity: view.me.entity,
        layers: sight.layers,
        checks: first_check..band.checks.len(),
        lines: first_line..band.lines.len(),
        def: agent.def_index(),
        cursor,
        cost: (points + line_ends) as u32,
    });
}

fn finish_look<A: Observer>(update: &mut Update<'_, A>, band: &mut BandLooks, clarity: &Clarity) {
    let Some((sight, look)) = A::sense_def(update.def).sight.as_ref().zip(band.of(update.slot())) else {
        return update.schedule(Work::Look, Tick::NEVER);
    };
    let next = update.view.next_staggered(update.view.look_rate(sight.rate));
    A::take_sightlines(update, SightlineBits::of(&band.lines[look.lines.clone()]));

    let checks = &band.checks[look.checks.clone()];
    if !checks.is_empty() {
        let mut sighting = None;
        A::change_memory(update, |memory, senses, view| {
            memory.cursor = look.cursor;
            memory.see(sight, checks, look.eye, clarity, senses, view);
            sighting = sharing::share_target(memory, senses, view);
        });
        A::schedule_upkeep(update);
        band.sightings.extend(sighting);
    }
    update.schedule(Work::Look, next);
}
