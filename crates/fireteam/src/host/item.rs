//! Debug text and shapes, as data.

use super::Space;

/// What an [`Item`] is about. Each is a layer or a section of the replay page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Topic {
    /// Its shape, kind, team, state and health.
    Body,
    /// Its barrel's line and the wanted one, its focus, and its abilities.
    Aim,
    /// Its sight cone.
    Sight,
    /// Who it knows of, and where it last knew them to be.
    Contacts,
    /// Where it is going, and by what path.
    Moving,
    /// Its spot, fire lane, permit and ticket.
    Claims,
    /// Its blackboard.
    Keys,
    /// Its tags and effects.
    Tags,
    /// Its last change of branch, failed task, failed move and position query.
    Why,
    /// Doors and lifts.
    Devices,
    /// Shots in flight.
    Shots,
    /// Anything else of the game's.
    Game,
    /// The way that the last sound took to it.
    Hearing,
    /// Where a squad thinks that its target could be, and each searcher's part.
    Search,
}

/// Something to draw, in the game's space.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Shape {
    /// A place.
    Point([f32; 3]),
    /// Places that are not joined.
    Points(Vec<[f32; 3]>),
    /// Places that are joined in order.
    Line(Vec<[f32; 3]>),
    /// A line along a unit vector.
    Ray { from: [f32; 3], direction: [f32; 3], length: f32 },
    /// A level circle.
    Disc { centre: [f32; 3], radius: f32 },
    /// A box along the axes.
    Box { min: [f32; 3], max: [f32; 3] },
    /// All within `radius` of the apex that is within `half_angle` degrees of a unit vector.
    Cone { apex: [f32; 3], direction: [f32; 3], radius: f32, half_angle: f32 },
    /// A character. `up` and `facing` are unit vectors.
    Body { feet: [f32; 3], up: [f32; 3], facing: [f32; 3], radius: f32, height: f32 },
}

/// One thing to show of an actor or of the world. The wording may change.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Item {
    /// What it is about.
    pub topic: Topic,
    /// Which thing it is, such as `destination` or a contact's name.
    pub name: String,
    /// What there is to say of it. This may be empty.
    pub text: String,
    /// The [tick](crate::Ai::tick) on which it happened, for something that is past.
    pub tick: Option<u64>,
    /// Where it is.
    pub shape: Option<Shape>,
}

impl Item {
    /// An item with no shape.
    pub fn new(topic: Topic, name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { topic, name: name.into(), text: text.into(), tick: None, shape: None }
    }

    /// Gives the item a shape.
    pub fn shape(self, shape: Shape) -> Self {
        Self { shape: Some(shape), ..self }
    }

    pub(crate) fn at(self, point: crate::base::math::Vec3, space: &Space) -> Self {
        self.shape(Shape::Point(space.point_out(point)))
    }
}
