//! Reads a scene's doors and lifts.

use fireteam::nav::{DoorDef, LiftDef, Navigation, Volume};

use fireteam_kdl::{Fields, Node, Place, Report};
use glam::Vec3;

use super::geometry::corners_among;
use super::{MAX_COORDINATE, MAX_SECONDS, Reader};
use crate::devices::{Device, Mechanism};

/// How far from a door those who use it stand, in metres. Less would put a body inside the door's own obstacle.
const DOOR_CLEARANCE: f32 = 1.0;
/// How far above and below its stops a lift's shaft blocks paths, in metres. It must take in the floor at each stop.
const SHAFT_MARGIN: f32 = 0.5;

enum DeviceDef {
    Door(DoorDef),
    Lift(LiftDef),
}

/// A door or a lift as the scene gives it.
pub(super) struct DeviceSetup<'a> {
    pub(super) name: Option<&'a str>,
    place: &'a Place,
    parts: DeviceParts,
}

struct DeviceParts {
    /// What the AI is told.
    def: DeviceDef,
    /// What the world moves.
    mechanism: Mechanism,
    /// What paths must go round.
    footprint: [Vec3; 2],
}

impl DeviceSetup<'_> {
    /// For a door: where it is written, and its width.
    pub(super) fn doorway(&self) -> Option<(Place, f32)> {
        let size = (self.parts.footprint[1] - self.parts.footprint[0]).with_y(0.0);
        matches!(self.parts.def, DeviceDef::Door(_)).then(|| (self.place.clone(), size.max_element()))
    }

    pub(super) fn install(&self, navigation: &mut Navigation, report: &Report) -> Option<Device> {
        let id =
            navigation.add_obstacle(Volume::new(self.parts.footprint[0], self.parts.footprint[1])).and_then(|_| {
                match &self.parts.def {
                    DeviceDef::Door(door) => navigation.add_door(door),
                    DeviceDef::Lift(lift) => navigation.add_lift(lift),
                }
            });
        let id = id.inspect_err(|error| report.error(self.place, error.to_string())).ok()?;
        Some(Device { id, mechanism: self.parts.mechanism.clone(), is_enabled: true })
    }
}

fn points<'n>(nodes: &'n [&Node], name: &'n str, report: &'n Report) -> impl Iterator<Item = Vec3> + 'n {
    nodes
        .iter()
        .filter(move |node| node.name == name)
        .filter_map(|node| Fields::new(node, report).point(MAX_COORDINATE))
        .map(Vec3::from)
}

fn point(nodes: &[&Node], name: &str, parent: &Fields<'_>) -> Option<Vec3> {
    if nodes.iter().all(|node| node.name != name) {
        parent.report.error(&parent.node.place, format!("`{}` needs `{name} x y z` in its braces", parent.node.name));
    }
    points(nodes, name, parent.report).next()
}

pub(super) fn devices<'a>(reader: &Reader<'a>) -> Vec<DeviceSetup<'a>> {
    let read = |mut fields: Fields<'a>| {
        let name = fields.optional_arg().and_then(|name| name.text(reader.report));
        let parts = if fields.node.name == "door" { door(&mut fields) } else { lift(&mut fields) }?;
        Some(DeviceSetup { name, place: &fields.node.place, parts })
    };
    reader.all(&["door", "lift"]).into_iter().filter_map(read).collect()
}

fn door(fields: &mut Fields<'_>) -> Option<DeviceParts> {
    let seconds_to_open = fields.number("seconds", 0.01..=MAX_SECONDS).unwrap_or(0.6);
    let seconds_open = fields.number("stays", 0.0..=MAX_SECONDS).unwrap_or(4.0);
    let opens_on = fields.text("on").map(Into::into);
    let nodes = fields.children(&["min", "max"], &["button"]);
    let [a, b] = corners_among(&nodes, fields)?.map(Vec3::from);
    let min = a.min(b);
    let max = a.max(b);
    let sill = min.midpoint(max).with_y(min.y);
    let across = if max.x - min.x < max.z - min.z { Vec3::X } else { Vec3::Z };
    let step = across * ((max - min).dot(across) / 2.0 + DOOR_CLEARANCE);
    let buttons: Vec<Vec3> = points(&nodes, "button", fields.report).collect();
    let button = |side: f32| {
        buttons.iter().find(|button| (**button - sill).dot(across) * side > 0.0).map(|button| button.to_array())
    };
    let def = DoorDef::new(sill - step, sill + step).buttons(button(-1.0), button(1.0));
    let mechanism =
        Mechanism::Door { bounds: [min, max], seconds_to_open, seconds_open, opens_on, openness: 0.0, held_for: 0.0 };
    Some(DeviceParts { def: DeviceDef::Door(def), mechanism, footprint: [min, max] })
}

fn lift(fields: &mut Fields<'_>) -> Option<DeviceParts> {
    let half_width = fields.number("size", 0.1..=1e3).unwrap_or(2.0) / 2.0;
    let speed = fields.number("speed", 0.01..=3.0).unwrap_or(2.0);
    let mut def = LiftDef::new(half_width).capacity(fields.count("capacity", 1..=64).unwrap_or(1));
    let mut stops = Vec::new();
    let nodes = fields.children(&[], &["stop"]);
    let start = fields.count("start", 0..=nodes.len().max(1) as u32 - 1).unwrap_or(0);
    if nodes.len() < 2 {
        fields
            .report
            .error(&fields.node.place, "`lift` needs at least two of `stop { at x y z; landing x y z }` in its braces");
    }
    for node in nodes {
        let mut stop = Fields::new(node, fields.report);
        let nodes = stop.children(&["at", "landing", "button"], &[]);
        let (at, landing) = point(&nodes, "at", &stop).zip(point(&nodes, "landing", &stop))?;
        def = def.stop(at, landing, points(&nodes, "button", fields.report).next().map(Into::into));
        stops.push(at);
    }
    let platform = *stops.get(start as usize)?;
    let reach = Vec3::new(half_width, SHAFT_MARGIN, half_width);
    let shaft = stops.iter().fold([platform; 2], |[min, max], stop| [min.min(*stop - reach), max.max(*stop + reach)]);
    let mechanism = Mechanism::Lift { half_width, speed, stops, platform, calls: Vec::new(), rests_for: 0.0 };
    Some(DeviceParts { def: DeviceDef::Lift(def), mechanism, footprint: shaft })
}
