//! Actors as the ends of paths. These are true positions, for the game's own use.

use super::Ai;
use crate::base::error::Error;
use crate::base::id::ActorId;
use crate::nav::{Goal, Traveller};

impl Ai {
    /// Where an actor's feet are.
    pub fn feet(&self, actor: ActorId) -> Result<[f32; 3], Error> {
        Ok(self.space.point_out(self.body(actor)?.above_feet(0.0)))
    }

    /// The body, moves and costs with which an agent walks, for asking the navigation what it could reach.
    pub fn traveller(&self, agent: ActorId) -> Result<Traveller, Error> {
        let (held, def) = self.agent(agent)?;
        let mover = def.mover.as_ref().filter(|mover| !mover.flies);
        let mover = mover.ok_or_else(|| Error::invalid("agent", format!("`{}` does not walk", def.name)))?;
        let moves = held.mover.moves.unwrap_or(mover.moves);
        let shape = held.own_shape(self.body(agent)?).unwrap_or(def.shape);
        let traveller = self.navigation().and_then(|navigation| navigation.traveller(shape, moves, &mover.costs));
        traveller.ok_or_else(|| Error::invalid("navigation", "none was baked for a body on foot as large as this one"))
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
            self.state.bodies.iter().filter(|body| body.alive && self.state.agent(body.id.slot()).attributes.has(tag));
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
