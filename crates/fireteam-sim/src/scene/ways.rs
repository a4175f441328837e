//! A scene's navigation: its areas, waypoints, links and obstacles, baked for the bodies of those who move.

use std::collections::BTreeMap;

use fireteam::nav::{AirspaceDef, AreaDef, BakeDef, BodyDef, LinkDef, LinkKind, Moves, Navigation, Volume};
use fireteam::{Error, Mesh};
use fireteam_kdl::{Entry, Fields, Place, Report};

use super::fixtures::{Fixture, fixtures};
use super::geometry::corners;
use super::{Progress, REACH, Reader};
use crate::order::NavObjects;

/// With no `airspace`, flyers have the level's box and this many metres above it.
const HEADROOM: f32 = 10.0;
const KINDS: [(&str, LinkKind); 7] = [
    ("walk", LinkKind::Walk),
    ("jump", LinkKind::Jump),
    ("drop", LinkKind::Drop),
    ("ladder", LinkKind::Ladder),
    ("swim", LinkKind::Swim),
    ("crouch", LinkKind::Crouch),
    ("special", LinkKind::Special),
];

/// Something that the timeline can open and close.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Gate {
    /// Which of the scene's links.
    Link(usize),
    /// Which of its obstacles, and where that is.
    Obstacle(usize, Volume),
}

struct Link {
    kind: LinkKind,
    /// Indices of waypoints.
    ends: [usize; 2],
    is_one_way: bool,
    needs: Moves,
    fits: (f32, f32),
    cost: f32,
}

#[derive(Default)]
pub(super) struct Ways<'a> {
    pub(super) areas: Vec<AreaDef>,
    pub(super) fixtures: Vec<Fixture<'a>>,
    airspaces: Vec<AirspaceDef>,
    waypoints: Vec<[f32; 3]>,
    links: Vec<Link>,
    switchables: BTreeMap<&'a str, Gate>,
    /// Those that start closed.
    pub(super) closed: Vec<(Gate, &'a fireteam_kdl::Node)>,
}

impl<'a> Ways<'a> {
    pub(super) fn read(reader: &Reader<'a>) -> Self {
        let (mut ways, mut named) = (Self { fixtures: fixtures(reader), ..Self::default() }, BTreeMap::new());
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
            ways.areas.push(boxes.fold(area, AreaDef::volume));
        }
        for mut fields in reader.all(&["airspace"]) {
            let spacing = fields.number("spacing", 1e-4..=1e4).unwrap_or(1.0);
            ways.airspaces.extend(volume(&mut fields).map(|volume| AirspaceDef::new(volume, spacing)));
        }
        check_costs(reader);
        for mut fields in reader.all(&["waypoint"]) {
            let name = fields.text_arg("a name");
            if name.is_some_and(|name| named.insert(name, ways.waypoints.len()).is_some()) {
                reader.report.error(&fields.node.place, "another waypoint has this name");
            }
            ways.waypoints.push(fields.point(REACH).unwrap_or_default());
        }
        for (at, mut fields) in reader.all(&["link", "obstacle"]).into_iter().enumerate() {
            let is_link = fields.node.name == "link";
            let name = fields.optional_arg().and_then(|name| name.text(reader.report));
            let is_open = fields.flag("open").unwrap_or(is_link);
            let gate = match is_link {
                true => ways.link(&mut fields, &named).map(|link| {
                    ways.links.push(link);
                    Gate::Link(ways.links.len() - 1)
                }),
                false => volume(&mut fields).map(|volume| Gate::Obstacle(at, volume)),
            };
            if name.is_some_and(|name| ways.switchables.insert(name, gate.unwrap_or(Gate::Link(0))).is_some()) {
                reader.report.error(&fields.node.place, "another link or obstacle has this name");
            }
            ways.closed.extend(gate.filter(|_| !is_open).map(|gate| (gate, fields.node)));
        }
        ways
    }

    fn link(&mut self, fields: &mut Fields<'_>, named: &BTreeMap<&str, usize>) -> Option<Link> {
        let (report, nodes) = (fields.report, fields.children(&["from", "to"], &["needs"]));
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
                return super::roles::find(named, "waypoint", end.optional_arg()?, report);
            }
            self.waypoints.push(end.point(REACH)?);
            Some(self.waypoints.len() - 1)
        });
        let needs = nodes.iter().filter(|node| node.name == "needs").flat_map(|node| Fields::new(node, report).rest());
        let needs =
            needs.filter_map(|entry| entry.choice(report, Moves::NAMES)).fold(Moves::NONE, |all, one| all | one);
        let [radius, height] = ["radius", "height"].map(|name| fields.number(name, 0.0..=1e4).unwrap_or(f32::MAX));
        let (kind, is_one_way) =
            (fields.choice("kind", &KINDS).unwrap_or(LinkKind::Walk), fields.flag("one-way") == Some(true));
        let cost = fields.number("cost", 1.0..=1000.0).unwrap_or(1.0);
        Some(Link { kind, ends: [from?, to?], is_one_way, needs, fits: (radius, height), cost })
    }

    pub(super) fn gate(&self, entry: &Entry, report: &Report) -> Option<Gate> {
        super::roles::find(&self.switchables, "link or obstacle", entry, report)
    }

    /// Whether the scene says anything of navigation.
    pub(super) fn is_empty(&self) -> bool {
        self.areas.is_empty()
            && self.airspaces.is_empty()
            && self.waypoints.is_empty()
            && self.switchables.is_empty()
            && self.fixtures.is_empty()
    }

    /// Bakes for these bodies and the largest flyer's radius, or for a person if there are none. Errors are laid at `place`.
    pub(super) fn bake(
        &self,
        mesh: &Mesh,
        (mut bodies, flyer): (Vec<BodyDef>, Option<f32>),
        progress: Progress<'_>,
        (place, report): (&Place, &Report),
    ) -> Option<(Navigation, NavObjects)> {
        if bodies.is_empty() && flyer.is_none() && self.airspaces.is_empty() {
            bodies.push(BodyDef::default());
        }
        let def = self.areas.iter().cloned().fold(BakeDef::new(bodies), BakeDef::area);
        let def = flyer.into_iter().fold(def, |def, radius| def.flight_radius(radius * 4.0 / 3.0));
        let (min, max) = mesh.bounds().unwrap_or_default();
        let whole = flyer
            .filter(|_| self.airspaces.is_empty())
            .map(|_| AirspaceDef::new(Volume::new(min, [max[0], max[1] + HEADROOM, max[2]]), 1.0));
        let def = self.airspaces.iter().copied().chain(whole).fold(def, BakeDef::airspace);
        let bake = || -> Result<_, Error> {
            let mut navigation = Navigation::bake_with_progress(mesh, &def, progress)?;
            let waypoints =
                self.waypoints.iter().map(|point| navigation.add_waypoint(*point)).collect::<Result<Vec<_>, _>>()?;
            let links = self.links.iter().map(|link| {
                let def = LinkDef::new(link.kind, waypoints[link.ends[0]], waypoints[link.ends[1]]);
                let def = def.needs(link.needs).fits(link.fits.0, link.fits.1).cost(link.cost);
                navigation.add_link(if link.is_one_way { def.one_way() } else { def })
            });
            let links = links.collect::<Result<_, _>>()?;
            let devices = self.fixtures.iter().filter_map(|fixture| fixture.install(&mut navigation, report)).collect();
            navigation.update(usize::MAX);
            Ok((navigation, NavObjects::new(links, devices)))
        };
        bake().inspect_err(|error| report.error(place, format!("the scene's navigation cannot be baked: {error}"))).ok()
    }
}

/// A definition may have a cost for an area that this scene lacks, but one that is nearly an area's name is a slip.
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
