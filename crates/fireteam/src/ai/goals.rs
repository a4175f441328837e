//! Actors as the goals of paths. These are true positions, for the game's own use.

use super::Ai;
use crate::error::Error;
use crate::id::ActorId;
use crate::nav::Goal;

impl Ai {
    /// Where an actor's feet are.
    pub fn feet(&self, actor: ActorId) -> Result<[f32; 3], Error> {
        Ok(self.space.point_out(self.body(actor)?.above_feet(0.0)))
    }

    /// A goal at an actor.
    pub fn goal_at(&self, actor: ActorId) -> Result<Goal, Error> {
        self.feet(actor).map(Goal::point)
    }

    /// A goal at the nearest living actor with a tag, and those actors in the order that
    /// [`Path::goal`](crate::nav::Path::goal) counts them.
    pub fn goal_at_tag(&self, tag: &str) -> Result<(Goal, Vec<ActorId>), Error> {
        let tag = self.find_tag(tag)?;
        let bodies =
            self.state.bodies.iter().filter(|body| body.alive && self.state.agent(body.id.slot()).traits.has(tag));
        let (points, actors): (Vec<_>, _) =
            bodies.map(|body| (self.space.point_out(body.above_feet(0.0)), body.id)).unzip();
        Ok((Goal::nearest(points), actors))
    }

    /// A goal where someone who goes at `speed` can meet an actor that keeps its present velocity.
    pub fn goal_ahead_of(&self, actor: ActorId, speed: f32) -> Result<Goal, Error> {
        let velocity = self.body(actor)?.velocity(self.state.tick);
        Ok(Goal::intercept(self.feet(actor)?, self.space.point_out(velocity), speed))
    }
}
