//! Hand-placed navigation: waypoints, and the links between them.

use serde::{Deserialize, Serialize};

use super::mesh::MeshPoint;
use super::traveller::{MAX_COST, QueryFilter};
use super::{Device, Moves, Navigation, Passage, Traveller};
use crate::base::error::Error;
use crate::base::id::as_bits;
use crate::base::math::{Vec3, is_sane};
use crate::base::validate::{Checked, require};
use crate::host::{LinkId, LinkKind};

/// A waypoint of a [`Navigation`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct WaypointId(pub(super) u32);

as_bits!(WaypointId, u32);

/// An off-mesh link: a connection between two waypoints that the mesh does not know of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct LinkDef {
    pub(super) kind: LinkKind,
    pub(super) ends: [WaypointId; 2],
    pub(super) two_way: bool,
    pub(super) passage: Option<Passage>,
    pub(super) needs: Moves,
    /// The largest radius and height of a body that can use the link, in metres.
    pub(super) fits: (f32, f32),
    pub(super) cost: f32,
    pub(super) enabled: bool,
}

impl LinkDef {
    /// A link that goes both ways, unless it is a drop, and that any body fits.
    pub fn new(kind: LinkKind, from: WaypointId, to: WaypointId) -> Self {
        let needs = match kind {
            LinkKind::Walk | LinkKind::Door | LinkKind::Lift => Moves::NONE,
            LinkKind::Jump | LinkKind::Vault => Moves::JUMP,
            LinkKind::Drop => Moves::DROP,
            LinkKind::Ladder => Moves::LADDER,
            LinkKind::Swim => Moves::SWIM,
            LinkKind::Crouch => Moves::CROUCH,
            LinkKind::Special => Moves::SPECIAL,
        };
        Self {
            kind,
            ends: [from, to],
            two_way: kind != LinkKind::Drop,
            passage: None,
            needs,
            fits: (f32::MAX, f32::MAX),
            cost: 1.0,
            enabled: true,
        }
    }

    /// Makes it lead only from its first waypoint to its second.
    pub fn one_way(self) -> Self {
        Self { two_way: false, ..self }
    }

    /// Asks for these moves as well as its kind's.
    pub fn needs(self, moves: Moves) -> Self {
        Self { needs: self.needs | moves, ..self }
    }

    /// Closes it to bodies with a greater radius or standing height, in metres. On a link that is walked, a
    /// smaller body may use the spare radius to step aside.
    pub fn fits(self, radius: f32, height: f32) -> Self {
        Self { fits: (radius, height), ..self }
    }

    /// Makes each of its metres count as this many, from 1 to 1000.
    pub fn cost(self, cost: f32) -> Self {
        Self { cost, ..self }
    }
}

/// A link that a bake has made for a body that [`jumps`](super::BodyDef::jumps). It leads one way.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct GeneratedLink {
    /// The same for as long as the link's ends stay where they are.
    pub id: LinkId,
    /// A jump, a drop or a vault.
    pub kind: LinkKind,
    /// Where the feet take off.
    pub from: [f32; 3],
    /// Where they land.
    pub to: [f32; 3],
    /// The height of its arc, as in [`LinkReached`](crate::EventKind::LinkReached).
    pub arc: f32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Network {
    pub(super) waypoints: Vec<Vec3>,
    pub(super) links: Vec<LinkDef>,
    pub(super) devices: Vec<Device>,
    /// For each waypoint, the links that leave it and where they lead.
    #[serde(skip)]
    exits: Vec<Vec<(u32, u32)>>,
}

/// A link by which a traveller can leave a waypoint.
pub(super) struct Exit {
    pub(super) link: u32,
    /// The waypoint that the link leads to.
    pub(super) to: u32,
    /// In metres.
    pub(super) cost: f32,
}

impl Network {
    /// Checks a network that has come from a file, and works out its exits.
    pub(super) fn restored(self) -> Option<Self> {
        let mut network = Self {
            exits: vec![Vec::new(); self.waypoints.len()],
            waypoints: self.waypoints,
            links: Vec::new(),
            devices: self.devices,
        };
        for link in self.links {
            network.add(link).ok()?;
        }
        let is_of_device = |passage: Passage| {
            network
                .devices
                .get(passage.device.0 as usize)
                .is_some_and(|device| usize::from(passage.from.max(passage.to)) < device.stops.len())
        };
        let are_devices_sound = network.devices.iter().all(Device::is_sound)
            && network.links.iter().filter_map(|link| link.passage).all(is_of_device);
        (are_devices_sound && network.waypoints.iter().all(|waypoint| is_sane(*waypoint))).then_some(network)
    }

    fn add(&mut self, link: LinkDef) -> Result<LinkId, Error> {
        let [from, to] = link.ends.map(|end| end.0);
        let id = self.links.len() as u32;
        if from.max(to) as usize >= self.waypoints.len() {
            return Err(Error::invalid("link", "one of its waypoints belongs to another navigation"));
        }
        Error::check("cost", link.cost, 1.0..=MAX_COST)?;
        Error::check("fits", link.fits.0, 0.0..=f32::MAX)?;
        Error::check("fits", link.fits.1, 0.0..=f32::MAX)?;
        self.exits[from as usize].push((id, to));
        if link.two_way {
            self.exits[to as usize].push((id, from));
        }
        self.links.push(link);
        Ok(LinkId(id))
    }

    pub(super) fn validate(&self) -> Checked {
        let restored = self.clone().restored().ok_or("a link, a device or a waypoint is unsound")?;
        require(restored.exits == self.exits, "the waypoints' exits are out of step with the links")
    }

    /// Every link that leaves a waypoint, with the waypoint that it leads to.
    pub(super) fn links_from(&self, from: u32) -> impl Iterator<Item = (&LinkDef, u32)> {
        self.exits[from as usize].iter().map(|&(link, to)| (&self.links[link as usize], to))
    }

    /// The links that this traveller can leave a waypoint by.
    pub(super) fn exits<'a>(&'a self, from: u32, filter: &'a QueryFilter) -> impl Iterator<Item = Exit> + 'a {
        let open = self.exits[from as usize].iter().filter(|(link, _)| filter.allows_link(&self.links[*link as usize]));
        open.map(move |&(link, to)| {
            let length = self.waypoints[from as usize].distance(self.waypoints[to as usize]);
            Exit { link, to, cost: length * self.links[link as usize].cost }
        })
    }
}

/// Where the waypoints, and so the ends of links, are attached to one body's navmesh.
#[derive(Clone, Debug, Default)]
pub(super) struct LinkAttachments {
    /// Each waypoint's place on the mesh, if it has one.
    pub(super) mesh_points: Vec<Option<MeshPoint>>,
    /// The polygon and index of each attached waypoint, in order.
    by_polygon: Vec<(u32, u32)>,
}

impl LinkAttachments {
    pub(super) fn new(mesh_points: Vec<Option<MeshPoint>>) -> Self {
        let attached =
            mesh_points.iter().zip(0..).filter_map(|(point, waypoint)| Some((point.as_ref()?.polygon, waypoint)));
        let mut by_polygon = Vec::from_iter(attached);
        by_polygon.sort_unstable();
        Self { mesh_points, by_polygon }
    }

    pub(super) fn set(&mut self, waypoint: usize, mesh_point: Option<MeshPoint>) {
        if std::mem::replace(&mut self.mesh_points[waypoint], mesh_point).is_some() {
            self.by_polygon.retain(|(_, other)| *other as usize != waypoint);
        }
        if let Some(mesh_point) = mesh_point {
            let entry = (mesh_point.polygon, waypoint as u32);
            self.by_polygon.insert(self.by_polygon.partition_point(|other| *other < entry), entry);
        }
    }

    pub(super) fn on(&self, polygon: u32) -> impl Iterator<Item = (u32, MeshPoint)> + '_ {
        let from = self.by_polygon.partition_point(|(other, _)| *other < polygon);
        let here = self.by_polygon[from..].iter().take_while(move |(other, _)| *other == polygon);
        here.filter_map(|(_, waypoint)| Some((*waypoint, self.mesh_points[*waypoint as usize]?)))
    }

    /// The polygon and index of each attached waypoint.
    pub(super) fn all(&self) -> &[(u32, u32)] {
        &self.by_polygon
    }

    /// `expected` is where the waypoints would be attached afresh.
    pub(super) fn validate(&self, expected: Vec<Option<MeshPoint>>) -> Checked {
        require(self.mesh_points == expected, "a waypoint is attached in the wrong place")?;
        require(Self::new(expected).by_polygon == self.by_polygon, "the index of attachments by polygon is wrong")
    }
}

impl Navigation {
    /// Adds a place for links to join. If it is within a metre of where a body can stand, it joins that body's mesh.
    /// One that is not can still be passed through, started from and gone to, so a graph of them needs no mesh.
    pub fn add_waypoint(&mut self, position: impl Into<[f32; 3]>) -> Result<WaypointId, Error> {
        let position = self.def.space.point_in("position", position.into())?;
        for body in 0..self.meshes.len() {
            let mesh_point = self.attachment(body, position);
            let mesh = &mut self.meshes[body];
            mesh.attachments.mesh_points.push(None);
            mesh.attachments.set(self.network.waypoints.len(), mesh_point);
            mesh.invalidate(mesh_point.map(|point| mesh.navmesh.key_of(point.polygon)));
        }
        self.network.waypoints.push(position);
        self.network.exits.push(Vec::new());
        Ok(WaypointId(self.network.waypoints.len() as u32 - 1))
    }

    pub(super) fn attachment(&self, body: usize, position: Vec3) -> Option<MeshPoint> {
        self.meshes[body].navmesh.locate(
            position,
            Traveller::default().reach,
            &self.def.bodies[body],
            self.level(),
            |_| true,
        )
    }

    /// Every waypoint, in the order that they were added.
    pub fn waypoints(&self) -> impl Iterator<Item = (WaypointId, [f32; 3])> + '_ {
        self.network.waypoints.iter().zip(0..).map(|(point, id)| (WaypointId(id), self.def.space.point_out(*point)))
    }

    /// Adds a link.
    pub fn add_link(&mut self, link: LinkDef) -> Result<LinkId, Error> {
        self.network.add(link)
    }

    /// The links that have been generated for the traveller's body, whatever its moves.
    pub fn generated_links(&self, traveller: &Traveller) -> Result<impl Iterator<Item = GeneratedLink> + '_, Error> {
        let space = self.def.space;
        let links = self.meshes[QueryFilter::new(traveller, &self.def)?.body].navmesh.links();
        Ok(links.map(move |(id, kind, ends, arc)| {
            let [from, to] = ends.map(|end| space.point_out(end));
            GeneratedLink { id, kind, from, to, arc: space.length_out(arc) }
        }))
    }

    pub(super) fn link_kind(&self, link: LinkId) -> LinkKind {
        let placed = || self.network.links.get(link.0 as usize).map_or(LinkKind::Walk, |link| link.kind);
        link.generated_kind().unwrap_or_else(placed)
    }

    /// Every link that has been added, in that order, with its kind and its two ends.
    pub fn links(&self) -> impl Iterator<Item = (LinkId, LinkKind, [[f32; 3]; 2])> + '_ {
        let place = |end: WaypointId| self.def.space.point_out(self.network.waypoints[end.0 as usize]);
        self.network.links.iter().zip(0..).map(move |(link, id)| (LinkId(id), link.kind, link.ends.map(place)))
    }

    /// Switches a link off, or on again.
    pub fn set_link_enabled(&mut self, link: LinkId, enabled: bool) -> Result<(), Error> {
        if link.generated_kind().is_some() {
            return Err(Error::invalid("link", "it was generated: put an obstacle in its way to close it"));
        }
        let link = self.network.links.get_mut(link.0 as usize);
        let link = link.ok_or_else(|| Error::invalid("link", "it belongs to another navigation"))?;
        link.enabled = enabled;
        Ok(())
    }
}
