//! The pass for movers who use doors and lifts. It is serial, since they take places on a platform one after another.

use super::{Buffers, DeviceState, Legs, Mobile, Phase, QueueStatus, Ride, Shared};
use crate::base::math::Flat;
use crate::host::{DeviceId, GridFilter};
use crate::nav::Device;
use crate::schedule::Step;

/// A body is under a lift if its feet are this many metres below the platform. With less, a rider would count as under it.
const UNDER_PLATFORM: f32 = 0.5;

/// How far from the middle of a lift's pit bodies are looked for: this many times its radius, plus these metres and the
/// largest body's reach. It only has to be generous, since each is then tested exactly.
const SHAFT_RADII: f32 = 1.5;
const SHAFT_MARGIN: f32 = 2.0;

pub(crate) fn work_devices<A: Mobile>(step: &mut Step<'_, A>, shared: &mut Shared, _: &mut Buffers) {
    let Shared { navigation, device_states, riders, has_new_devices, .. } = shared;
    if std::mem::take(has_new_devices) {
        for slot in riders.drain(..) {
            step.update(slot as usize, |update| update.agent.legs().mover.end_ride(&mut update.view));
        }
    }
    let Some(devices) =
        navigation.as_ref().map(|navigation| navigation.devices()).filter(|devices| !devices.is_empty())
    else {
        return;
    };
    device_states.resize(devices.len(), DeviceState::default());
    for (index, device) in devices.iter().enumerate() {
        clear_shaft(step, DeviceId(index as u32), device, &device_states[index], riders);
    }

    for (place, slot) in riders.iter().map(|slot| *slot as usize).enumerate() {
        let agent = step.agent(slot);
        let Some(ride) = agent.mover().ride().filter(|_| !agent.clock().is_stopped()) else { continue };
        let index = ride.passage.device.0 as usize;
        let queue = queue_status(step, riders, place, &ride, &devices[index]);
        step.update(slot, |update| {
            let is_halted = update.agent.is_halted();
            let Legs { mover, memory, .. } = update.agent.legs();
            let view = &mut update.view;
            if is_halted {
                return mover.wait_in_place(view.now);
            }
            let goal = mover.trip.and_then(|trip| trip.def.to.locate(memory, view));
            mover.go_on_riding(&devices[index], &device_states[index], queue, goal, view);
            view.pending.wakes_mover = true;
        });
    }
    for state in device_states {
        state.last_platform = state.platform;
    }
}

/// What the rider at `own_place` in the queue may do. Those who board together are next to each other in it, and on one storey.
fn queue_status<A: Mobile>(
    step: &Step<'_, A>,
    riders: &[u32],
    own_place: usize,
    own: &Ride,
    device: &Device,
) -> QueueStatus {
    let mut taken_seats = 0u64;
    let mut may_join = true;
    let mut is_driver = true;
    for (place, slot) in riders.iter().enumerate().filter(|(place, _)| *place != own_place) {
        let agent = step.agent(*slot as usize);
        let Some(ride) = agent.mover().ride().filter(|ride| ride.passage.device == own.passage.device) else {
            continue;
        };
        let Some(seat) = ride.seat else {
            may_join &= place > own_place || ride.phase != Phase::Queued || agent.clock().is_stopped();
            continue;
        };
        taken_seats |= 1 << seat;
        may_join &= ride.passage.from == own.passage.from && ride.phase < Phase::Riding;
        is_driver &=
            agent.is_halted() || place > own_place && (own.phase != Phase::Riding || ride.phase == Phase::Riding);
    }
    let seat = (!taken_seats).trailing_zeros();
    QueueStatus { seat: (may_join && seat < device.capacity).then_some(seat as u8), is_driver }
}

/// Sends out whoever is under a lift that is coming down.
fn clear_shaft<A: Mobile>(
    step: &mut Step<'_, A>,
    id: DeviceId,
    device: &Device,
    state: &DeviceState,
    riders: &mut Vec<u32>,
) {
    let Some((platform, _)) = state.platform.zip(state.last_platform).filter(|(now, before)| now.y < before.y) else {
        return;
    };
    let Some(pit) = device.stops.iter().min_by(|a, b| a.platform.y.total_cmp(&b.platform.y)) else { return };
    let mut nearby = std::mem::take(&mut step.buffers.slots);
    let reach = SHAFT_RADII * device.radius + step.grid.largest() + SHAFT_MARGIN;
    step.grid.each(&GridFilter::within(pit.platform, reach), |slot| nearby.push(slot as u32));
    nearby.sort_unstable();

    for slot in nearby.drain(..) {
        let body = &step.world.bodies[slot as usize];
        let agent = step.agent(slot as usize);
        let feet = body.above_feet(0.0);
        let is_under = (feet - platform).flat().length() < device.radius + body.shape.radius
            && feet.y < platform.y - UNDER_PLATFORM;
        let walks = A::mover_def(step.def_of(agent)).is_some_and(|def| !def.flies);
        if !is_under || !walks || agent.is_halted() {
            continue;
        }
        let now = agent.clock().now(step.world.tick);
        let is_leaving = step.pages.agent_mut(slot as usize).legs().mover.escape(id, pit.landing, now);
        if is_leaving && !riders.contains(&slot) {
            riders.push(slot);
        }
    }
    step.buffers.slots = nearby;
}
