//! What each feature's debug text is worded with.

use super::item::Shape;
use super::{Space, Value, View};
use crate::base::id::ActorId;
use crate::base::math::Vec3;
use crate::base::time::Tick;

/// Words values from one agent's point of view, in the game's space and with the game's names.
pub(crate) struct Describer<'a> {
    pub(crate) view: View<'a>,
    pub(crate) names: &'a dyn Fn(ActorId) -> String,
}

/// Something that happened, and when, on the agent's clock.
pub(crate) struct Past {
    pub(crate) tick: Tick,
    pub(crate) text: String,
}

impl Describer<'_> {
    pub(crate) fn space(&self) -> &Space {
        self.view.world.space
    }

    pub(crate) fn name(&self, actor: ActorId) -> String {
        (self.names)(actor)
    }

    pub(crate) fn value(&self, value: Value) -> String {
        match value {
            Value::Actor(Some(actor)) => self.name(actor),
            other => other.given_out(self.space()).to_string(),
        }
    }

    pub(crate) fn point(&self, point: Vec3) -> String {
        self.value(point.to_array().into())
    }

    pub(crate) fn ago(&self, tick: Tick) -> String {
        format!("{:.2} s ago", self.view.seconds_since(tick))
    }

    pub(crate) fn past(&self, past: Past) -> String {
        format!("{}, {}", self.ago(past.tick), past.text)
    }

    pub(crate) fn line(&self, points: impl IntoIterator<Item = Vec3>) -> Shape {
        Shape::Line(points.into_iter().map(|point| self.space().point_out(point)).collect())
    }
}
