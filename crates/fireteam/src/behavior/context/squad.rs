//! How a node asks position queries, makes claims, and reads its squad.

use super::Context;
use crate::base::id::{ActorId, Owner};
use crate::base::math::{self, LARGEST};
use crate::base::time::Tick;
use crate::behavior::{Place, QueryId, Status, TicketId};
use crate::host::{Squad, Value};
use crate::query::{Purpose, Request, Subject};

/// A ticket that an agent holds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ticket {
    /// Its kind.
    pub kind: TicketId,
    /// The ally or the enemy that it is for.
    pub who: Option<ActorId>,
    /// Where its subject is, as far as the agent knows.
    pub position: [f32; 3],
}

impl Context<'_> {
    /// Asks a position query, once the agent's one question is free, and on a later turn gives the spot that was picked, if any
    /// passed. Until then, the error is what the node should return. A spot that is claimed is held until this node exits.
    pub fn ask(&mut self, query: QueryId, about: Place, purpose: Purpose) -> Result<Option<[f32; 3]>, Status> {
        let subject = match self.resolve(about) {
            Value::Actor(player) if about.is_player() => player.map(Subject::Player),
            value => Subject::of(value, &self.view),
        };
        let owner = self.owner();
        let state = &mut self.agent.query_state;
        if state.owner == owner && std::mem::take(&mut state.is_unread) {
            return Ok(state.answer.and_then(|answer| answer.spot).map(|(spot, _)| spot.into()));
        }
        if state.request.is_none() && !state.is_unread {
            let purpose = match purpose {
                // No state may have a NaN in it.
                Purpose::Claim(leave) => Purpose::Claim(if leave >= 0.0 { math::min(leave, LARGEST) } else { 0.0 }),
                other => other,
            };
            state.request = Some(Request { query: query.0, subject, purpose });
            state.owner = owner;
            self.view.pending.wakes_query = true;
        }
        Err(Status::Sleeping(if state.owner == owner { Tick::NEVER } else { self.view.now.plus(1) }))
    }

    /// Whether this node still holds the spot that it claimed.
    pub fn holds_spot(&self) -> bool {
        self.agent.reservations.spot.is_some_and(|spot| spot.owner == Owner::Node(self.node))
    }

    /// Stays in line to attack a living actor until this node exits, and says whether the agent holds the permit now. At most
    /// `most` of its team hold one, and each gives way after `turn` seconds if another is waiting.
    ///
    /// It is `None` while another node has the agent's one permit or is in line for it, and for an actor that is not alive.
    pub fn request_permit(&mut self, target: ActorId, most: u32, turn: f32) -> Option<bool> {
        let is_another_nodes = |owner: Owner| owner.is_node() && owner != Owner::Node(self.node);
        if !self.is_alive(target) || self.agent.reservations.permit.is_some_and(|permit| is_another_nodes(permit.owner))
        {
            return None;
        }
        let owner = self.owner();
        let ticks = self.view.world.rate.ticks(turn).max(1);
        self.agent.reservations.request_permit(target, most, ticks, owner, &mut self.view);
        self.agent.reservations.permit.map(|permit| permit.is_held)
    }

    /// Bids for these kinds of ticket until this node exits. Returns false if another node is bidding.
    pub fn request_tickets(&mut self, kinds: &[TicketId]) -> bool {
        let owner = self.owner();
        let bits = kinds.iter().fold(0, |bits, kind| bits | 1 << kind.0);
        self.agent.holdings.request_tickets(bits, owner, &mut self.view)
    }

    /// The ticket that the agent holds.
    pub fn ticket(&self) -> Option<Ticket> {
        let held = self.agent.holdings.assignment()?;
        Some(Ticket { kind: TicketId(held.ticket.kind), who: held.who, position: held.place.into() })
    }

    /// Has the agent say a line when its friends are quiet, as a cue of kind `bark`.
    pub fn bark(&mut self, bark: crate::squad::Bark) {
        self.send(crate::behavior::Message::Bark(bark));
    }

    /// The goal that the game has given the agent's squad.
    pub fn squad_goal(&self) -> Option<[f32; 3]> {
        self.squad()?.goal.map(Into::into)
    }

    /// Whom the agent's squad is after.
    pub fn squad_enemy(&self) -> Option<ActorId> {
        self.squad()?.enemy.map(|(enemy, _)| enemy)
    }

    /// The other living members of the agent's squad, and where they are.
    pub fn squadmates(&self) -> impl Iterator<Item = (ActorId, [f32; 3])> + '_ {
        self.knowledge().squadmates().map(|body| (body.id, body.position.into()))
    }

    /// Every living player. Only a brain with no body knows where they are without sensing them.
    pub fn players(&self) -> impl Iterator<Item = ActorId> + '_ {
        self.view.world.players.iter().copied().filter(|player| self.is_alive(*player))
    }

    fn squad(&self) -> Option<&Squad> {
        self.view.world.squads.get(usize::from(self.view.me.squad?))
    }
}
