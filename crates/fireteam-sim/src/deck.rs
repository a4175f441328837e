//! A floor that moves and turns, and takes along whoever is on it.

use fireteam::nav::Navigation;
use fireteam::{Ai, Cast, Error, Hit, Level};
use glam::Vec3;

use crate::Character;
use crate::route::Route;

/// How far above a deck's highest point a body still goes along with it, in metres. With less, one who jumps is left behind.
const HEADROOM: f32 = 2.0;

#[derive(Debug)]
pub(crate) struct Deck {
    pub(crate) name: String,
    /// Its solids, round its own origin.
    pub(crate) boxes: Vec<[Vec3; 2]>,
    pub(crate) level: Level,
    /// There is none unless someone walks.
    pub(crate) navigation: Option<Navigation>,
    /// The way that its origin goes.
    pub(crate) route: Route,
    /// In degrees a second, to the right.
    pub(crate) turn_rate: f32,
}

/// Where a deck is at one time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DeckPose {
    origin: Vec3,
    /// Where its X axis points.
    right: Vec3,
}

impl DeckPose {
    fn vector_out(self, local: Vec3) -> Vec3 {
        self.right * local.x + Vec3::Y * local.y + self.right.cross(Vec3::Y) * local.z
    }

    pub(crate) fn point_out(self, local: Vec3) -> Vec3 {
        self.origin + self.vector_out(local)
    }

    fn vector_in(self, vector: Vec3) -> Vec3 {
        Vec3::new(vector.dot(self.right), vector.y, vector.dot(self.right.cross(Vec3::Y)))
    }

    pub(crate) fn point_in(self, point: Vec3) -> Vec3 {
        self.vector_in(point - self.origin)
    }
}

impl Deck {
    pub(crate) fn pose_at(&self, time: f64) -> DeckPose {
        let (sin, cos) = libm::sincos((f64::from(self.turn_rate) * time).to_radians());
        DeckPose { origin: self.route.place_at(time), right: Vec3::new(cos as f32, 0.0, sin as f32) }
    }

    /// Whether a point is on or just over the deck, at a time.
    pub(crate) fn holds(&self, point: Vec3, time: f64) -> bool {
        let local = self.pose_at(time).point_in(point);
        let is_over = |[min, max]: &[Vec3; 2]| local.cmpge(*min).all() && local.cmple(*max + Vec3::Y * HEADROOM).all();
        self.boxes.iter().any(is_over)
    }

    /// Where the point of the deck that was at `point` at one time is at another.
    pub(crate) fn carried(&self, point: Vec3, from: f64, to: f64) -> Vec3 {
        self.pose_at(to).point_out(self.pose_at(from).point_in(point))
    }

    /// Takes a walker along from one time to another.
    pub(crate) fn carry(&self, character: &mut Character, from: f64, to: f64) {
        let before = Vec3::from(character.position);
        let after = self.carried(before, from, to);
        character.position = after.into();
        if let Some(controller) = &mut character.controller {
            controller.floor_height = controller.floor_height.map(|floor| after.y + (floor - before.y));
            let local = self.pose_at(from).vector_in(controller.momentum.velocity);
            controller.momentum.velocity = self.pose_at(to).vector_out(local);
        }
    }

    pub(crate) fn cast(&self, cast: &Cast, time: f64) -> Option<Hit> {
        let pose = self.pose_at(time);
        let mut local = *cast;
        local.from = pose.point_in(cast.from.into()).into();
        local.to = pose.point_in(cast.to.into()).into();
        self.level.cast(&local).map(|hit| Hit::new(hit.fraction, pose.vector_out(hit.normal.into())))
    }

    /// Tells the AI where the deck is at a time.
    pub(crate) fn report(&self, time: f64, ai: &mut Ai) -> Result<(), Error> {
        let pose = self.pose_at(time);
        match self.navigation {
            Some(_) => ai.set_deck(&self.name, pose.origin, pose.vector_out(Vec3::NEG_Z), Vec3::Y),
            None => Ok(()),
        }
    }

    /// A line along the edges of each of its boxes, at a time.
    pub(crate) fn outlines(&self, time: f64) -> impl Iterator<Item = Vec<[f32; 3]>> {
        /// Each number has a bit for each axis on which the corner is at the box's greater end.
        const TOUR: [u8; 16] = [0, 1, 5, 4, 0, 2, 3, 1, 3, 7, 5, 7, 6, 4, 6, 2];
        let pose = self.pose_at(time);
        self.boxes.iter().map(move |[min, max]| {
            let corner =
                |bits: u8| Vec3::from([0, 1, 2].map(|axis| if bits >> axis & 1 == 0 { min[axis] } else { max[axis] }));
            TOUR.map(|bits| pose.point_out(corner(bits)).into()).into()
        })
    }
}
