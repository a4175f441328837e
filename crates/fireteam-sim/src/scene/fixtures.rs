//! Reads a scene's doors, lifts, triggers, avoid markers and pickups.

use fireteam::nav::{AreaDef, DoorDef, LiftDef, Navigation, Volume};
use fireteam::{ActorDef, Ai, AiDef, Error, Library, Notice, Team};
use fireteam_kdl::{Fields, Node, Place, Report};
use glam::Vec3;

use super::geometry::{corners, corners_among};
use super::{LONGEST, REACH, Reader};
use crate::devices::{Device, Mechanism};
use crate::props::{Pickup, Prop};

/// How far from a door those who use it stand, in metres.
const DOORSTEP: f32 = 1.0;

/// What a metre counts as near an avoid marker.
const DREAD: f32 = 20.0;

enum Plan {
    Door(DoorDef),
    Lift(LiftDef),
}

pub(super) struct Fixture<'a> {
    pub(super) name: Option<&'a str>,
    place: &'a Place,
    plan: Plan,
    mechanism: Mechanism,
    /// What paths must go round.
    footprint: [Vec3; 2],
}

impl Fixture<'_> {
    /// For a door: where it is written, and its width.
    pub(super) fn doorway(&self) -> Option<(Place, f32)> {
        let size = (self.footprint[1] - self.footprint[0]).with_y(0.0);
        matches!(self.plan, Plan::Door(_)).then(|| (self.place.clone(), size.max_element()))
    }

    pub(super) fn install(&self, navigation: &mut Navigation, report: &Report) -> Option<Device> {
        let id =
            navigation.add_obstacle(Volume::new(self.footprint[0], self.footprint[1])).and_then(|_| match &self.plan {
                Plan::Door(door) => navigation.add_door(door),
                Plan::Lift(lift) => navigation.add_lift(lift),
            });
        let id = id.inspect_err(|error| report.error(self.place, error.to_string())).ok()?;
        Some(Device { id, mechanism: self.mechanism.clone(), is_enabled: true })
    }
}

fn points<'n>(nodes: &'n [&Node], name: &'n str, report: &'n Report) -> impl Iterator<Item = Vec3> + 'n {
    nodes
        .iter()
        .filter(move |node| node.name == name)
        .filter_map(|node| Fields::new(node, report).point(REACH))
        .map(Vec3::from)
}

fn point(nodes: &[&Node], name: &str, parent: &Fields<'_>) -> Option<Vec3> {
    if nodes.iter().all(|node| node.name != name) {
        parent.report.error(&parent.node.place, format!("`{}` needs `{name} x y z` in its braces", parent.node.name));
    }
    points(nodes, name, parent.report).next()
}

pub(super) fn fixtures<'a>(reader: &Reader<'a>) -> Vec<Fixture<'a>> {
    let read = |mut fields: Fields<'a>| {
        let name = fields.optional_arg().and_then(|name| name.text(reader.report));
        let (plan, mechanism, footprint) =
            if fields.node.name == "door" { door(&mut fields) } else { lift(&mut fields) }?;
        Some(Fixture { name, place: &fields.node.place, plan, mechanism, footprint })
    };
    reader.all(&["door", "lift"]).into_iter().filter_map(read).collect()
}

fn door(fields: &mut Fields<'_>) -> Option<(Plan, Mechanism, [Vec3; 2])> {
    let seconds_to_open = fields.number("seconds", 0.01..=LONGEST).unwrap_or(0.6);
    let (seconds_open, opens_on) =
        (fields.number("stays", 0.0..=LONGEST).unwrap_or(4.0), fields.text("on").map(Into::into));
    let nodes = fields.children(&["min", "max"], &["button"]);
    let [a, b] = corners_among(&nodes, fields)?.map(Vec3::from);
    let (min, max) = (a.min(b), a.max(b));
    let (sill, across) =
        (min.midpoint(max).with_y(min.y), if max.x - min.x < max.z - min.z { Vec3::X } else { Vec3::Z });
    let step = across * ((max - min).dot(across) / 2.0 + DOORSTEP);
    let buttons: Vec<Vec3> = points(&nodes, "button", fields.report).collect();
    let button = |side: f32| {
        buttons.iter().find(|button| (**button - sill).dot(across) * side > 0.0).map(|button| button.to_array())
    };
    let def = DoorDef::new(sill - step, sill + step).buttons(button(-1.0), button(1.0));
    Some((
        Plan::Door(def),
        Mechanism::Door { bounds: [min, max], seconds_to_open, seconds_open, opens_on, openness: 0.0, held_for: 0.0 },
        [min, max],
    ))
}

fn lift(fields: &mut Fields<'_>) -> Option<(Plan, Mechanism, [Vec3; 2])> {
    let (half_width, speed) =
        (fields.number("size", 0.1..=1e3).unwrap_or(2.0) / 2.0, fields.number("speed", 0.01..=3.0).unwrap_or(2.0));
    let (mut def, mut stops) =
        (LiftDef::new(half_width).capacity(fields.count("capacity", 1..=64).unwrap_or(1)), Vec::new());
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
    let (platform, reach) = (*stops.get(start as usize)?, Vec3::new(half_width, 0.5, half_width));
    let shaft = stops.iter().fold([platform; 2], |[min, max], stop| [min.min(*stop - reach), max.max(*stop + reach)]);
    Some((
        Plan::Lift(def),
        Mechanism::Lift { half_width, speed, stops, platform, calls: Vec::new(), rests_for: 0.0 },
        shaft,
    ))
}

pub(super) fn props<'a>(reader: &Reader<'a>) -> Vec<(Prop, &'a Place)> {
    let read = |mut fields: Fields<'a>| {
        let node = fields.node;
        let mut text = |name| fields.text(name).map(str::to_owned);
        let prop = match node.name.as_str() {
            "trigger" => {
                let (event, audience) = (text("event").unwrap_or("triggered".into()), text("for"));
                let is_once = fields.flag("once") == Some(true);
                Prop::Trigger {
                    event,
                    audience,
                    is_once,
                    volume: corners(&mut fields).map(|ends| ends.map(Vec3::from)).map(|[a, b]| [a.min(b), a.max(b)])?,
                }
            }
            "avoid" => Prop::Marker {
                radius: fields.number("radius", 0.0..=1e4).unwrap_or(2.0),
                at: fields.point(REACH)?.into(),
            },
            _ => {
                let (effect, kind) = (text("effect"), text("kind"));
                let [health, score, respawn] =
                    ["health", "score", "respawn"].map(|name| fields.number(name, 0.0..=1e9));
                let usual = effect.as_ref().map(|_| "Item.Weapon").or(health.map(|_| "Item.Health"));
                let (health, score, kind) =
                    (health.unwrap_or(0.0), score.unwrap_or(0.0), kind.or(usual.map(str::to_owned)));
                Prop::Pickup(Pickup {
                    at: fields.point(REACH)?.into(),
                    health,
                    effect,
                    score,
                    kind,
                    respawn: respawn.unwrap_or(15.0),
                })
            }
        };
        Some((prop, &fields.node.place))
    };
    reader.all(&["trigger", "avoid", "pickup"]).into_iter().filter_map(read).collect()
}

/// Ground that paths keep off, so that nobody is startled by the same marker again and again.
pub(super) fn dreaded(props: &[(Prop, &Place)]) -> Option<AreaDef> {
    let mut volumes = props
        .iter()
        .filter_map(|(prop, _)| match prop {
            Prop::Marker { at, radius } => Some(Volume::new(*at - (radius + 0.5), *at + (radius + 0.5))),
            _ => None,
        })
        .peekable();
    volumes.peek().is_some().then(|| volumes.fold(AreaDef::new("avoid", DREAD), AreaDef::volume))
}

/// Tries every name in the props on an AI that is then thrown away.
pub(super) fn rehearse(props: &[(Prop, &Place)], library: &Library, report: &Report) {
    let mut ai = Ai::new(library.clone(), AiDef::default());
    let mut tried = |prop: &Prop| -> Result<(), Error> {
        match prop {
            Prop::Trigger { event, audience, .. } => ai.notify_all(audience.as_deref(), Notice::new(event)),
            Prop::Marker { .. } => Ok(()),
            Prop::Pickup(Pickup { effect, kind, .. }) => {
                let actor = ai.add_actor(ActorDef::new(Team(0)))?;
                effect.iter().try_for_each(|effect| ai.apply_effect(actor, effect, 1.0))?;
                kind.iter().try_for_each(|kind| ai.add_tag(actor, kind))
            }
        }
    };
    for (prop, place) in props {
        tried(prop).unwrap_or_else(|error| report.error(place, error.to_string()));
    }
}
