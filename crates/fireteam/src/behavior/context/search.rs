//! How a node takes part in a search.

use super::Context;
use crate::base::math::{self, Vec3};
use crate::base::time::Tick;
use crate::behavior::Place;
use crate::host::Sense;
use crate::search::{SearchOrders, SearchRequest, Sign};

/// The limits of a search's radius, in metres, and of its target's speed, in metres a second.
const RADII: [f32; 2] = [1.0, 200.0];
const SPEEDS: [f32; 2] = [0.1, 1000.0];

impl Context<'_> {
    /// Takes part in the search for a contact, or round a position, until this node exits. It covers the floor within `radius`
    /// metres' walk of the last sign, from which the target is taken to run at `speed`.
    ///
    /// It returns what the agent should do now. There is nothing if the place is not known, or another node is searching.
    pub fn join_search(&mut self, around: Place, radius: f32, speed: f32) -> Option<SearchOrders> {
        let position = Vec3::from(self.position_of(around)?);
        let contact = self.knowledge().contact(around.0);
        let limit = |number: f32, [least, most]: [f32; 2]| math::min(math::max(least, number), most);
        let age = contact.map_or(0, |record| self.view.now.since(record.sensed_at));
        let sign = Sign {
            subject: contact.map(|record| record.actor),
            position,
            velocity: contact
                .filter(|record| record.sense == Sense::Sight)
                .map_or(Vec3::ZERO, |record| record.velocity),
            tick: Tick(self.view.world.tick.0.saturating_sub(age)),
            radius: limit(radius, RADII),
            speed: limit(speed, SPEEDS),
        };

        let owner = self.owner();
        self.view.pending.reservations_changed |= self.agent.search_request.is_none();
        let new = || Box::new(SearchRequest { owner, sign, orders: SearchOrders::default(), is_goal_done: false });
        let request =
            Some(self.agent.search_request.get_or_insert_with(new)).filter(|request| request.owner == owner)?;
        if sign.subject.is_some() || position != request.sign.position {
            request.sign = sign;
        }
        Some(request.orders)
    }

    /// Says that the agent has got to the goal of its [search](Self::join_search), or cannot. It is soon given another.
    pub fn finish_search_goal(&mut self) {
        if let Some(request) = &mut self.agent.search_request {
            request.is_goal_done = true;
        }
    }
}
