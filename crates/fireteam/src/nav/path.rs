//! What is asked of a pathfinder, and what it answers.

use super::{LinkId, LinkKind, Moves, Pose};

/// Where a path should lead. [`Ai::goal_at`](crate::Ai::goal_at) and its neighbours make these from actors and tags.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Goal {
    pub(super) places: Places,
    pub(super) pickups: Vec<([f32; 3], f32)>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Places {
    One([f32; 3]),
    Nearest(Vec<[f32; 3]>),
    Moving { position: [f32; 3], velocity: [f32; 3], speed: f32 },
}

impl Goal {
    /// A point.
    pub fn point(point: impl Into<[f32; 3]>) -> Self {
        Self { places: Places::One(point.into()), pickups: Vec::new() }
    }

    /// Whichever of these points is cheapest to get to. [`Path::goal`] says which.
    pub fn nearest<P: Into<[f32; 3]>>(points: impl IntoIterator<Item = P>) -> Self {
        Self { places: Places::Nearest(points.into_iter().map(Into::into).collect()), pickups: Vec::new() }
    }

    /// Where someone who goes at `speed` can meet a target that keeps its velocity until a wall stops it. The guess
    /// looks up to ten seconds ahead.
    pub fn intercept(position: impl Into<[f32; 3]>, velocity: impl Into<[f32; 3]>, speed: f32) -> Self {
        Self {
            places: Places::Moving { position: position.into(), velocity: velocity.into(), speed },
            pickups: Vec::new(),
        }
    }

    /// Adds something to pick up on the way, if that costs less than `worth` more length. [`PathPoint::pickup`] marks
    /// those that are taken.
    pub fn pickup(mut self, pickup: impl Into<[f32; 3]>, worth: f32) -> Self {
        self.pickups.push((pickup.into(), worth));
        self
    }

    /// The same goal, in the coordinates of a deck's mesh.
    pub(super) fn on_deck(&self, pose: &Pose) -> Self {
        let local = |point: &[f32; 3]| pose.point_in((*point).into()).to_array();
        let places = match &self.places {
            Places::One(point) => Places::One(local(point)),
            Places::Nearest(points) => Places::Nearest(points.iter().map(local).collect()),
            Places::Moving { position, velocity, speed } => Places::Moving {
                position: local(position),
                velocity: pose.vector_in((*velocity).into()).into(),
                speed: *speed,
            },
        };
        Self { places, pickups: self.pickups.iter().map(|(point, worth)| (local(point), *worth)).collect() }
    }
}

/// How a query came out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum PathStatus {
    /// The path leads to the goal.
    Found,
    /// The goal cannot be reached, and the path gets as near as it can. Only for
    /// [`Traveller::or_partial`](super::Traveller::or_partial).
    Partial,
    /// Nothing that this traveller can use joins the start to the goal. There are no points.
    #[default]
    Unreachable,
    /// There is nowhere to stand within reach of the start. There are no points.
    StartOffMesh,
    /// There is nowhere to stand within reach of the goal. There are no points.
    GoalOffMesh,
    /// The search ran out of nodes. The path leads to the most promising place so far.
    OutOfBudget,
}

/// A corner of a path. The floor between two corners need not be flat.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PathPoint {
    /// Where it is.
    pub position: [f32; 3],
    /// The link that leads from here to the next point, if that leg is not over the mesh.
    pub link: Option<(LinkId, LinkKind)>,
    /// For a generated link, the height of its arc, as in [`LinkReached`](crate::EventKind::LinkReached). Otherwise 0.
    pub arc: f32,
    /// What the leg to the next point needs, such as crouching.
    pub needs: Moves,
    /// Which of the goal's pickups is here.
    pub pickup: Option<usize>,
}

/// A pathfinder's answer.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Path {
    /// How the query came out.
    pub status: PathStatus,
    /// From the start to the end, both moved to where the body can stand.
    pub points: Vec<PathPoint>,
    /// The sum of the distances between the points.
    pub length: f32,
    /// The length seen from above, with each part counted at its area's or link's cost. The search minimises this.
    pub cost: f32,
    /// Which of several goals it leads to.
    pub goal: usize,
    /// How many search nodes it took, which is what a budget counts.
    pub nodes: u32,
}
