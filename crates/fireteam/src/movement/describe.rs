//! Says where an agent is going and what holds it up, and how doors and lifts stand.

use super::{Destination, DeviceState, Mover, MoverDef, Phase, Shared};
use crate::base::attribute::AttributeValues;
use crate::base::math::Flat;
use crate::host::item::{Item, Shape, Topic};
use crate::host::{Describer, DeviceId, MoveResult, Past, Space};
use crate::nav::{Device, Navigation};

/// The lines of an explanation.
pub(crate) fn lines(
    mover: &Mover,
    def: Option<&MoverDef>,
    numbers: &AttributeValues,
    shared: &Shared,
    say: &Describer<'_>,
) -> Vec<String> {
    let me = say.view.me;
    let mut lines = Vec::new();
    if let Some(trip) = mover.trip {
        let asked = mover.velocity.extend(mover.climb).length();
        let top = def.map_or(0.0, |def| numbers[def.speeds[mover.gait as usize]]);
        let speed = me.velocity(say.view.world.tick).length();
        let gait = <&str>::from(mover.gait);
        let progress = mover.remaining(me.position.flat()).map(|left| {
format!("{left:.1} m left, going at {speed:.1} m/s and asking for {asked:.1}, of the {top} that it can {gait} at")
});
        let details = Vec::from_iter(progress.into_iter().chain(waiting_for(mover, shared, say)));
        lines.push(format!("to {}: {}", say.point(trip.goal), details.join(", ")));
    }
    lines.extend(def.and_then(|def| mover.response.describe(numbers[def.acceleration])));
    if let Some((why, tick)) = mover.last {
        let (_, reason) = why.describe();
        lines.push(format!("{}, a move ended: {reason}", say.ago(tick)));
    }
    lines
}

pub(crate) fn items(mover: &Mover, shared: &Shared, say: &Describer<'_>, items: &mut Vec<Item>) {
    let Some(trip) = mover.trip else { return };
    let item = |name, text: &str| Item::new(Topic::Moving, name, text);
    items.push(item("pace", waiting_for(mover, shared, say).as_deref().unwrap_or(mover.gait.into())));
    items.push(match trip.def.to {
        Destination::Point(point) => item("route goal", "").at(point, say.space()),
        Destination::Actor(actor) | Destination::Player(actor) => item("route goal", &say.name(actor)),
        Destination::Patrol => item("route goal", "its patrol"),
    });
    items.push(item("destination", "").at(trip.goal, say.space()));
    items.extend(mover.path().next().map(|corner| item("move target", "").at(corner.position, say.space())));
    items.push(item("path", "").shape(say.line(mover.path().map(|corner| corner.position))));
}

/// Doors and lifts are each counted from 1.
fn device_name(shared: &Shared, index: usize) -> String {
    let devices = shared.navigation.as_deref().map_or(&[][..], Navigation::devices);
    let is_lift = devices.get(index).is_some_and(|device| device.is_lift);
    let number = devices.iter().take(index + 1).filter(|other| other.is_lift == is_lift).count();
    format!("{} {number}", if is_lift { "lift" } else { "door" })
}

/// What a move is waiting for, if anything.
fn waiting_for(mover: &Mover, shared: &Shared, say: &Describer<'_>) -> Option<String> {
    if mover.is_held {
        return Some("waiting while the game is moving its body".to_owned());
    }
    if mover.crossing.is_some() {
        return Some("waiting for the game to finish a link".to_owned());
    }
    if let Some(ride) = mover.ride() {
        return Some(format!(
            "{} at {}",
            <&str>::from(ride.phase),
            device_name(shared, ride.passage.device.0 as usize)
        ));
    }
    if mover.is_airborne {
        return Some("waiting to land".to_owned());
    }
    if mover.path().len() == 0 {
        return Some("waiting for a path".to_owned());
    }
    if mover.is_making_room {
        return Some("making room to turn".to_owned());
    }
    shared.avoidance_states[say.view.me.id.slot()].is_impeded.then(|| "giving way to others".to_owned())
}

/// Why a mover's last move failed, if it did.
pub(crate) fn last_failure(mover: &Mover) -> Option<Past> {
    let (why, tick) = mover.last?;
    let (result, reason) = why.describe();
    (!matches!(result, MoveResult::Arrived | MoveResult::Aborted)).then(|| Past { tick, text: reason.to_owned() })
}

/// The door or the lift that a mover is queueing for or using.
pub(crate) fn awaited_device(mover: &Mover) -> Option<DeviceId> {
    Some(mover.ride()?.passage.device)
}

/// The door or the lift whose queue a mover has got to the front of.
pub(crate) fn held_device(mover: &Mover) -> Option<DeviceId> {
    Some(mover.ride().filter(|ride| ride.phase != Phase::Queued)?.passage.device)
}

/// Each door and lift, as the game has said that it stands.
pub(crate) fn device_items(shared: &Shared, space: &Space) -> Vec<Item> {
    let devices = shared.navigation.as_deref().map_or(&[][..], Navigation::devices);

    let item = |(index, (device, state)): (usize, (&Device, &DeviceState))| {
        let text = if !device.is_enabled {
            "off"
        } else if device.is_lift {
            state.stop(device).map_or("moving", |_| "at a stop")
        } else if state.is_open {
            "open"
        } else {
            "shut"
        };
        let shape = match state.platform {
            Some(platform) => {
                Shape::Disc { centre: space.point_out(platform), radius: space.length_out(device.radius) }
            }
            None => Shape::Line(device.stops.iter().map(|stop| space.point_out(stop.landing)).collect()),
        };
        Item::new(Topic::Devices, device_name(shared, index), text).shape(shape)
    };
    devices.iter().zip(&shared.device_states).enumerate().map(item).collect()
}
