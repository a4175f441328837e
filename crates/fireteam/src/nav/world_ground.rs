//! The ground as agents use it: in the world's coordinates, wherever a deck has taken its mesh.

use glam::Vec2;

use super::mesh::{Ground, Trace};
use super::{Corner, Disc, LinkId, LinkKind, Moves, MovingDisc, NavLocation, Passage, Pose};
use crate::base::math::{Flat, Vec3};

/// Each of its methods is that of [`Ground`], with points taken into the mesh's coordinates and back.
pub(crate) struct WorldGround<'a> {
    pub(super) local: Ground<'a>,
    /// `None` for the level's own mesh.
    pub(super) pose: Option<&'a Pose>,
}

impl WorldGround<'_> {
    #[inline]
    pub(crate) fn point_in(&self, point: Vec3) -> Vec3 {
        self.pose.map_or(point, |pose| pose.point_in(point))
    }

    #[inline]
    pub(crate) fn point_out(&self, local: Vec3) -> Vec3 {
        self.pose.map_or(local, |pose| pose.point_out(local))
    }

    /// A place that is seen from above, near a location.
    #[inline]
    fn place_in(&self, near: NavLocation, place: Vec2) -> Vec2 {
        self.pose.map_or(place, |pose| self.local.place(near) + pose.span_in(place - self.place(near)))
    }

    #[inline]
    fn wall_out(&self, normal: Vec2) -> Vec2 {
        self.pose.map_or(normal, |pose| -pose.span_out(normal.perp()).perp().normalize())
    }

    /// The velocity of the floor at a point.
    #[inline]
    pub(crate) fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.pose.map_or(Vec3::ZERO, |pose| pose.velocity_at(point))
    }

    pub(crate) fn location(&self, point: Vec3) -> Option<NavLocation> {
        self.local.location(self.point_in(point))
    }

    #[inline]
    pub(crate) fn place(&self, location: NavLocation) -> Vec2 {
        if self.pose.is_none() { self.local.place(location) } else { self.feet(location).flat() }
    }

    pub(crate) fn feet(&self, location: NavLocation) -> Vec3 {
        self.point_out(self.local.feet(location))
    }

    /// Whether feet at this point are on a location's floor, and not on another storey.
    pub(crate) fn is_level_with(&self, location: NavLocation, feet: Vec3) -> bool {
        self.local.is_level_with(location, self.point_in(feet).y)
    }

    pub(crate) fn trace(&self, from: NavLocation, to: Vec3) -> Trace {
        let trace = self.local.trace(from, self.point_in(to).flat());
        Trace { wall: trace.wall.map(|wall| self.wall_out(wall)), ..trace }
    }

    /// Whether a straight walk from a location gets to a point, on that point's storey.
    pub(crate) fn is_straight(&self, from: NavLocation, to: Vec3) -> bool {
        let trace = self.trace(from, to);
        trace.wall.is_none() && self.is_level_with(trace.end, to)
    }

    /// Where a span from a location ends, and whether a wall has stopped it.
    pub(crate) fn walk(&self, from: NavLocation, span: Vec2) -> (NavLocation, bool) {
        let span = self.pose.map_or(span, |pose| pose.span_in(span));
        let trace = self.local.trace(from, self.local.place(from) + span);
        (trace.end, trace.wall.is_some())
    }

    #[inline(always)]
    pub(crate) fn wall_along(&self, from: NavLocation, span: Vec2) -> Option<(NavLocation, Vec2)> {
        let (end, wall) = self.local.wall_along(from, self.pose.map_or(span, |pose| pose.span_in(span)))?;
        Some((end, self.wall_out(wall)))
    }

    #[inline]
    pub(crate) fn step(&self, from: NavLocation, to: Vec3) -> NavLocation {
        self.local.step(from, self.point_in(to).flat())
    }

    pub(crate) fn slide(&self, from: NavLocation, to: Vec2) -> NavLocation {
        self.local.slide(from, self.place_in(from, to))
    }

    pub(crate) fn is_step_ahead(&self, location: NavLocation, feet: Vec3, direction: Vec2) -> bool {
        let direction = self.pose.map_or(direction, |pose| pose.span_in(direction));
        self.local.is_step_ahead(location, self.point_in(feet), direction)
    }

    pub(crate) fn floor_near(&self, point: Vec3, climb: f32, home: Option<NavLocation>) -> Option<(Vec3, NavLocation)> {
        let (floor, location) = self.local.floor_near(self.point_in(point), climb, home)?;
        Some((self.point_out(floor), location))
    }

    pub(crate) fn walls_near(&self, centre: Vec3, radius: f32, mut visit: impl FnMut(Vec3, Vec3)) {
        self.local
            .walls_near(self.point_in(centre), radius, |from, to| visit(self.point_out(from), self.point_out(to)));
    }

    /// The places to stand on the two sides of each door.
    pub(crate) fn doors(&self) -> impl Iterator<Item = [Vec3; 2]> {
        let doors = self.local.navigation.devices().iter().filter(|device| !device.is_lift);
        doors.map(|door| [0, 1].map(|side| self.point_out(door.stops[side].landing)))
    }

    pub(crate) fn recovery_point(&self, feet: Vec3) -> Option<Vec3> {
        self.local.recovery_point(self.point_in(feet)).map(|point| self.point_out(point))
    }

    pub(crate) fn is_in_closed_water(&self, point: Vec3) -> bool {
        self.local.is_in_closed_water(self.point_in(point))
    }

    pub(crate) fn place_beside(&self, from: Vec3, goal: Vec3, within: f32) -> Option<Vec3> {
        self.local.place_beside(self.point_in(from), self.point_in(goal), within).map(|point| self.point_out(point))
    }

    pub(crate) fn step_off(&self, from: Vec3, goal: Vec3) -> Option<[Vec3; 2]> {
        Some(self.local.step_off(self.point_in(from), self.point_in(goal))?.map(|point| self.point_out(point)))
    }

    pub(crate) fn bypass(
        &self,
        from: NavLocation,
        to: NavLocation,
        bodies: &[Disc],
        bound: f32,
    ) -> (Option<Vec<Corner>>, u32) {
        let bodies = Vec::from_iter(bodies.iter().map(|body| Disc { feet: self.point_in(body.feet), ..*body }));
        let (mut corners, nodes) = self.local.bypass(from, to, &bodies, bound);
        self.corners_out(corners.as_deref_mut().unwrap_or_default());
        (corners, nodes)
    }

    pub(super) fn corners_out(&self, corners: &mut [Corner]) {
        for corner in corners {
            corner.position = self.point_out(corner.position);
        }
    }

    // No obstacle moves on a deck, so these two need no converting.

    #[inline]
    pub(crate) fn moving_obstacles(&self, feet: Vec3, range: f32, visit: impl FnMut(MovingDisc)) {
        self.local.moving_obstacles(feet, range, visit);
    }

    #[inline]
    pub(crate) fn step_out_of_the_way(&self, location: NavLocation, feet: Vec3, radius: f32) -> Option<Vec2> {
        self.local.step_out_of_the_way(location, feet, radius)
    }

    // The rest have no coordinates.

    pub(crate) fn has(&self, location: NavLocation) -> bool {
        self.local.has(location)
    }

    #[inline]
    pub(crate) fn needs(&self, location: NavLocation) -> Moves {
        self.local.needs(location)
    }

    #[inline]
    pub(crate) fn has_links(&self) -> bool {
        self.local.has_links()
    }

    #[inline]
    pub(crate) fn has_devices(&self) -> bool {
        self.local.has_devices()
    }

    pub(crate) fn link_kind(&self, link: LinkId) -> LinkKind {
        self.local.link_kind(link)
    }

    pub(crate) fn link_clearance(&self, link: LinkId, radius: f32) -> f32 {
        self.local.link_clearance(link, radius)
    }

    pub(crate) fn passage(&self, link: LinkId) -> Option<Passage> {
        self.local.passage(link)
    }
}
