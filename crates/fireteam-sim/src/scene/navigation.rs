//! A scene's navigation: its areas, waypoints, links and obstacles, baked for the bodies of those who move.

use std::collections::BTreeMap;

use fireteam::nav::{AirspaceDef, AreaDef, BakeDef, BodyDef, JumpDef, LinkDef, LinkKind, Moves, Navigation, Volume};
use fireteam::{Error, Mesh};
use fireteam_kdl::{Entry, Fields, Place, Report};

use super::devices::{DeviceSetup, devices};
use super::geometry::corners;
use super::spawns::Spawn;
use super::{MAX_COORDINATE, Progress, Reader};
use crate::Character;
use crate::order::{Change, NavObjects, Order, Scheduled};

/// With no `airspace`, flyers have the level's box and this many metres above it. More takes longer to bake.
const HEADROOM: f32 = 10.0;
/// The spacing of an airspace's graph if the scene gives none, in metres. Less finds smaller gaps, and takes more memory.
const DEFAULT_SPACING: f32 = 1.0;
/// How many sizes of flyer a bake can have.
const MAX_FLYER_SIZES: usize = 16;
/// How far bodies jump if `jumps` does not say, in metres. These suit a fit person.
const JUMPS: [(&str, f32); 3] = [("across", 2.5), ("up", 1.2), ("down", 4.0)];
const KINDS: [(&str, LinkKind); 8] = [
    ("walk", LinkKind::Walk),
    ("jump", LinkKind::Jump),
    ("drop", LinkKind::Drop),
    ("vault", LinkKind::Vault),
    ("ladder", LinkKind::Ladder),
    ("swim", LinkKind::Swim),
    ("crouch", LinkKind::Crouch),
    ("special", LinkKind::Special),
];

/// Something that the timeline can open and close.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Switchable {
    /// A link, by its index among the scene's links.
    Link(usize),
    /// An obstacle, by its index among the scene's links and obstacles together, and the volume that it fills.
    Obstacle(usize, Volume),
}

struct Link {
    kind: LinkKind,
    /// Indices of waypoints.
    ends: [usize; 2],
    is_one_way: bool,
    needs: Moves,
    max_radius: f32,
    max_height: f32,
    cost: f32,
}

/// The sizes of the characters who move, which the navigation is baked for.
pub(super) struct Movers<'a> {
    /// One body for each size of walker.
    pub(super) bodies: Vec<BodyDef>,
    flyer_radii: Vec<f32>,
    /// Where the first mover is written.
    pub(super) first: Option<&'a Place>,
}

impl<'a> Movers<'a> {
    /// `characters` are as they start. Any size that the timeline gives them counts too.
    pub(super) fn new(spawns: &'a [Spawn], characters: &[Character], timeline: &[Scheduled]) -> Self {
        let mut movers = Self { bodies: Vec::new(), flyer_radii: Vec::new(), first: None };
        let at_start =
            characters.iter().enumerate().map(|(at, character)| (at, character.radius, character.height, false));
        let later = timeline.iter().filter_map(|line| match line.order {
            Order::Change(at, Change::Resize { radius, height }) if at < characters.len() => {
                Some((at, radius, height, true))
            }
            _ => None,
        });
        let mut sizes = Vec::new();
        for (at, radius, height, is_resized) in at_start.chain(later) {
            let character = &characters[at];
            if character.controller.is_none() && !character.flies {
                continue;
            }
            movers.first.get_or_insert(&spawns[at].place);
            if character.flies {
                movers.flyer_radii.push(radius);
            } else if !sizes.contains(&(radius, height)) {
                sizes.push((radius, height));
                let definition = spawns[at].definition.as_deref().unwrap_or("");
                let name =
                    if is_resized { format!("{definition} at {radius} by {height}") } else { definition.to_owned() };
                movers.bodies.push(BodyDef::new(&name, radius, height));
            }
        }
        movers
    }
}

/// All that a scene says about its navigation.
#[derive(Default)]
pub(super) struct NavSetup<'a> {
    pub(super) areas: Vec<AreaDef>,
    pub(super) devices: Vec<DeviceSetup<'a>>,
    airspaces: Vec<AirspaceDef>,
    jumps: Option<JumpDef>,
    waypoints: Vec<[f32; 3]>,
    links: Vec<Link>,
    switchables: BTreeMap<&'a str, Switchable>,
    /// The links and obstacles that start closed.
    pub(super) closed: Vec<(Switchable, &'a fireteam_kdl::Node)>,
}

impl<'a> NavSetup<'a> {
    pub(super) fn read(reader: &Reader<'a>) -> Self {
        let mut nav_setup = Self { devices: devices(reader), ..Self::default() };
        let mut named = BTreeMap::new();
        for mut fields in reader.all(&["area"]) {
            let area = AreaDef::new(
                fields.text_arg("a name").unwrap_or(""),
                fields.number("cost", 1.0..=1000.0).unwrap_or(1.0),
            );
            let area = if fields.flag("water") == Some(true) { area.water() } else { area };
            let boxes = fields
                .children(&[], &["box"])
                .into_iter()
                .filter_map(|node| volume(&mut Fields::new(node, reader.report)));
            nav_setup.areas.push(boxes.fold(area, AreaDef::volume));
        }
        for mut fields in reader.all(&["airspace"]) {
            let spacing = fields.number("spacing", 1e-4..=1e4).unwrap_or(DEFAULT_SPACING);
            let [pitch, roll] = ["pitch", "roll"].map(|name| fields.number(name, -360.0..=360.0).unwrap_or(0.0));
            let airspace = |volume| AirspaceDef::new(volume, spacing).tilted(pitch, roll);
            nav_setup.airspaces.extend(volume(&mut fields).map(airspace));
        }
        for mut fields in reader.all(&["jumps"]) {
            let [across, up, down] = JUMPS.map(|(name, default)| fields.number(name, 0.0..=100.0).unwrap_or(default));
            let jumps = JumpDef::new(across, up, down);
            nav_setup.jumps = Some(fields.number("speed", 0.1..=100.0).map_or(jumps, |speed| jumps.speed(speed)));
        }
        check_costs(reader);
        for mut fields in reader.all(&["waypoint"]) {
            let name = fields.text_arg("a name");
            if name.is_some_and(|name| named.insert(name, nav_setup.waypoints.len()).is_some()) {
                reader.report.error(&fields.node.place, "another waypoint has this name");
            }
            nav_setup.waypoints.push(fields.point(MAX_COORDINATE).unwrap_or_default());
        }
        for (at, mut fields) in reader.all(&["link", "obstacle"]).into_iter().enumerate() {
            let is_link = fields.node.name == "link";
            let name = fields.optional_arg().and_then(|name| name.text(reader.report));
            let is_open = fields.flag("open").unwrap_or(is_link);
            let switchable = match is_link {
                true => nav_setup.link(&mut fields, &named).map(|link| {
                    nav_setup.links.push(link);
                    Switchable::Link(nav_setup.links.len() - 1)
                }),
                false => volume(&mut fields).map(|volume| Switchable::Obstacle(at, volume)),
            };
            if name.is_some_and(|name| {
                nav_setup.switchables.insert(name, switchable.unwrap_or(Switchable::Link(0))).is_some()
            }) {
                reader.report.error(&fields.node.place, "another link or obstacle has this name");
            }
            nav_setup.closed.extend(switchable.filter(|_| !is_open).map(|switchable| (switchable, fields.node)));
        }
        nav_setup
    }

    fn link(&mut self, fields: &mut Fields<'_>, named: &BTreeMap<&str, usize>) -> Option<Link> {
        let report = fields.report;
        let nodes = fields.children(&["from", "to"], &["needs"]);
        let [from, to] = ["from", "to"].map(|name| {
            let Some(node) = nodes.iter().find(|node| node.name == name) else {
                report.error(
                    &fields.node.place,
                    format!("`link` needs `{name} x y z` or `{name} WAYPOINT` in its braces"),
                );
                return None;
            };
            let mut end = Fields::new(node, report);
            if node.args.len() == 1 {
                return super::spawns::find(named, "waypoint", end.optional_arg()?, report);
            }
            self.waypoints.push(end.point(MAX_COORDINATE)?);
            Some(self.waypoints.len() - 1)
        });
        let needs = nodes.iter().filter(|node| node.name == "needs").flat_map(|node| Fields::new(node, report).rest());
        let needs =
            needs.filter_map(|entry| entry.choice(report, Moves::NAMES)).fold(Moves::NONE, |all, one| all | one);
        let [radius, height] = ["radius", "height"].map(|name| fields.number(name, 0.0..=1e4).unwrap_or(f32::MAX));
        let kind = fields.choice("kind", &KINDS).unwrap_or(LinkKind::Walk);
        let is_one_way = fields.flag("one-way") == Some(true);
        let cost = fields.number("cost", 1.0..=1000.0).unwrap_or(1.0);
        Some(Link { kind, ends: [from?, to?], is_one_way, needs, max_radius: radius, max_height: height, cost })
    }

    pub(super) fn switchable(&self, entry: &Entry, report: &Report) -> Option<Switchable> {
        super::spawns::find(&self.switchables, "link or obstacle", entry, report)
    }

    /// Whether the scene says anything of navigation.
    pub(super) fn is_empty(&self) -> bool {
        self.areas.is_empty()
            && self.airspaces.is_empty()
            && self.jumps.is_none()
            && self.waypoints.is_empty()
            && self.switchables.is_empty()
            && self.devices.is_empty()
    }

    /// Bakes for the movers, or for a person if there are none. Errors are reported at `place`.
    pub(super) fn bake(
        &self,
        mesh: &Mesh,
        movers: Movers<'_>,
        progress: Progress<'_>,
        place: &Place,
        report: &Report,
    ) -> Option<(Navigation, NavObjects)> {
        let Movers { mut bodies, mut flyer_radii, first: _ } = movers;
        if bodies.is_empty() && flyer_radii.is_empty() && self.airspaces.is_empty() {
            bodies.push(BodyDef::default());
        }
        let bodies = bodies.into_iter().map(|body| match self.jumps {
            Some(jumps) => body.jumps(jumps),
            None => body,
        });
        // If there are too many sizes, some flyers take a larger one's. The extra third is room to stray from a path.
        flyer_radii.sort_by(|a, b| b.total_cmp(a));
        flyer_radii.dedup();
        let sizes = flyer_radii.iter().step_by(flyer_radii.len().div_ceil(MAX_FLYER_SIZES).max(1));
        let def = BakeDef::new(bodies).flight_radii(sizes.map(|radius| radius * 4.0 / 3.0));
        let def = self.areas.iter().cloned().fold(def, BakeDef::area);
        let (min, max) = mesh.bounds().unwrap_or_default();
        let whole = flyer_radii
            .first()
            .filter(|_| self.airspaces.is_empty())
            .map(|_| AirspaceDef::new(Volume::new(min, [max[0], max[1] + HEADROOM, max[2]]), DEFAULT_SPACING));
        let def = self.airspaces.iter().copied().chain(whole).fold(def, BakeDef::airspace);
        let bake = || -> Result<_, Error> {
            let mut navigation = Navigation::bake_with_progress(mesh, &def, progress)?;
            let waypoints =
                self.waypoints.iter().map(|point| navigation.add_waypoint(*point)).collect::<Result<Vec<_>, _>>()?;
            let links = self.links.iter().map(|link| {
                let def = LinkDef::new(link.kind, waypoints[link.ends[0]], waypoints[link.ends[1]]);
                let def = def.needs(link.needs).fits(link.max_radius, link.max_height).cost(link.cost);
                navigation.add_link(if link.is_one_way { def.one_way() } else { def })
            });
            let links = links.collect::<Result<_, _>>()?;
            let devices = self.devices.iter().filter_map(|device| device.install(&mut navigation, report)).collect();
            navigation.update(usize::MAX);
            Ok((navigation, NavObjects::new(links, devices)))
        };
        bake().inspect_err(|error| report.error(place, format!("the scene's navigation cannot be baked: {error}"))).ok()
    }
}

/// A definition may have a cost for an area that this scene lacks, but one that is nearly an area's name is a typo.
fn check_costs(reader: &Reader<'_>) {
    let areas = reader.nodes.iter().filter(|node| node.name == "area").filter_map(|node| node.title());
    let moves = reader
        .nodes
        .iter()
        .filter(|node| node.name == "agent")
        .flat_map(|node| &node.children)
        .filter(|node| node.name == "move");
    for cost in moves.flat_map(|node| &node.children).filter(|node| node.name == "cost") {
        if let Some(name) = cost.title().filter(|name| {
            areas.clone().all(|area| area != *name) && fireteam_kdl::nearest(name, areas.clone()).is_some()
        }) {
            reader.report.unknown(&cost.place, "area", name, areas.clone());
        }
    }
}

fn volume(fields: &mut Fields<'_>) -> Option<Volume> {
    let turn = fields.number("turn", -360.0..=360.0).unwrap_or(0.0);
    corners(fields).map(|[min, max]| Volume::new(min, max).turned(turn))
}
