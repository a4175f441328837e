//! Turns a finished search into a list of corners.

use super::{Key, Search};
use crate::base::math::Vec3;
use crate::nav::mesh::jumps::arc_metres;
use crate::nav::mesh::{Ground, NONE};
use crate::nav::{LinkId, Moves};

/// Two corners of a path that are nearer than this, in metres, are one. More could drop a real turn.
pub(in crate::nav::mesh) const SAME_PLACE: f32 = 1e-3;

/// A corner of a finished path.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Corner {
    pub(crate) position: Vec3,
    /// The link of the leg that starts here.
    pub(crate) link: Option<LinkId>,
    /// The moves that the leg needs.
    pub(crate) needs: Moves,
    /// Whether the leg is off the mesh.
    pub(crate) is_free: bool,
    /// 1 if the path goes round a wall on the side of `perp`, -1 if round one on the other side, and 0 if round none.
    pub(crate) turn: i8,
    /// For a generated link, the height of its arc in centimetres.
    pub(in crate::nav) arc: u16,
    pub(in crate::nav) pickup: Option<u16>,
}

impl Corner {
    /// A corner that has nothing to do with a mesh.
    pub(crate) fn at(position: Vec3) -> Self {
        Self { position, link: None, needs: Moves::NONE, is_free: false, turn: 0, arc: 0, pickup: None }
    }

    /// How far the leg's arc is above the straight line at its middle, in metres.
    pub(crate) fn arc(&self) -> f32 {
        arc_metres(self.arc)
    }

    pub(crate) fn is_pickup(&self) -> bool {
        self.pickup.is_some()
    }
}

impl Search {
    /// Adds the corners of the last search's path, or of as much of a path as it found. Returns the path's cost.
    pub(in crate::nav) fn write(&self, ground: &Ground<'_>, corners: &mut Vec<Corner>) -> f32 {
        let Some((start, goal)) = self.ends else { return 0.0 };
        let Some(last) = self.roots.get(self.last.0 as usize) else { return 0.0 };
        let first = corners.len();
        let navmesh = ground.navmesh;
        let mut link = None::<u32>;
        let is_same =
            |a: Vec3, b: Vec3| (a - b).with_y(0.0).length() < SAME_PLACE && (a.y - b.y).abs() <= ground.body.step;
        for root in std::iter::successors(Some(last), |root| self.roots.get(root.parent as usize)) {
            let position = match root.key {
                Key::Start => start.position,
                Key::Goal => goal.position,
                Key::Waypoint(waypoint) => ground.navigation.network.waypoints[waypoint as usize],
                Key::Corner(_) | Key::Crossing(..) | Key::Attachment | Key::TakeOff(_) | Key::Landing => {
                    navmesh.point(root.at, navmesh.height(root.polygon, root.at))
                }
            };
            let on_foot = navmesh
                .polygons
                .get(root.polygon as usize)
                .map_or(Moves::NONE, |polygon| ground.filter.needs(polygon.area));
            let needs = link.map_or(on_foot, |link| ground.navigation.network.links[link as usize].needs);
            let is_repeat =
                link.is_none() && corners[first..].last().is_some_and(|next| is_same(next.position, position));
            // A search that ran out of nodes may end at a take-off.
            if let Key::TakeOff(jump) = root.key
                && corners.len() > first
            {
                let jump = &navmesh.jumps[jump as usize];
                let link = Some(jump.id());
                corners.push(Corner { link, needs: jump.needs, is_free: true, arc: jump.arc, ..Corner::at(position) });
            } else if !is_repeat {
                let is_free = matches!(root.key, Key::Waypoint(_));
                let turn = root.turn.map_or(0, |to_left| if to_left { 1 } else { -1 });
                corners.push(Corner { link: link.map(LinkId), needs, is_free, turn, ..Corner::at(position) });
            }
            // A waypoint that was walked to is reached from where it joins the mesh.
            if let Key::Waypoint(waypoint) = root.key
                && root.link == NONE
                && root.parent != NONE
                && let Some(position) = ground.attachments.mesh_points[waypoint as usize]
                    .map(|mesh_point| navmesh.point(mesh_point.at, mesh_point.height))
                && corners.last().is_some_and(|next| !is_same(next.position, position))
            {
                corners.push(Corner { needs: on_foot, is_free: true, ..Corner::at(position) });
            }
            link = Some(root.link).filter(|link| *link != NONE);
        }
        corners[first..].reverse();
        (last.cost * navmesh.cell) as f32
    }
}
