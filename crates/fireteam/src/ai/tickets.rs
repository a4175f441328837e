//! The board of tickets in real time: raises and retires them, and deals them to the agents who are asking.

use super::Ai;
use super::state::State;
use crate::base::attribute::Slot;
use crate::base::hash::hash;
use crate::base::id::ActorId;
use crate::base::math::Vec3;
use crate::behavior::AgentDef;
use crate::host::{Body, Relation, Team, Value};
use crate::squad::{About, Bidder, Offer, Ticket, TicketKind, make_offers};

/// How many times a second the board is gone over.
const RATE: f32 = 5.0;

#[derive(Debug, Default)]
pub(super) struct Dealing {
    bidders: Vec<Bidder>,
    /// Each team that is asking for each kind.
    wanted: Vec<(Team, u16)>,
    /// The board, in order, with where each subject really is.
    tickets: Vec<(Ticket, Vec3)>,
    offers: Vec<Offer>,
}

/// An agent's `health` key, as a share of its `health` tuning. Without both, it is unhurt.
fn health(state: &State, defs: &[AgentDef], slot: usize) -> f32 {
    let agent = state.agent(slot);
    let def = &defs[usize::from(agent.def)];
    let left = def.keys[..def.shared_keys].iter().position(|key| key.name == "health").map(|at| agent.brain.board[at]);
    match (left, def.numbers.iter().position(|number| number.name == "health")) {
        (Some(Value::Number(left)), Some(full)) => {
            left / crate::base::math::max(agent.attributes.numbers[Slot(full as u16)], 1e-9)
        }
        _ => 1.0,
    }
}

fn actor(kind: &TicketKind, ticket: Ticket) -> Option<ActorId> {
    matches!(kind.about, About::Ally | About::Enemy).then(|| ActorId::from_bits(ticket.subject))
}

impl Ai {
    pub(super) fn deal_tickets(&mut self) {
        let is_due = self.state.tick.0.is_multiple_of(self.rate.period(RATE));
        if !is_due || !self.state.has_stakes && self.state.tickets.is_empty() {
            return;
        }
        let mut dealing = std::mem::take(&mut self.scratch.dealing);
        self.gather_bids(&mut dealing);
        self.review_tickets(&mut dealing);
        let (library, Dealing { bidders, tickets, offers, .. }) = (self.library.clone(), &mut dealing);
        let kinds = &library.0.arsenal.tickets;
        let place =
            |ticket: Ticket| tickets.binary_search_by_key(&ticket, |(known, _)| *known).ok().map(|at| tickets[at].1);
        // An enemy is where the bidder last knew it to be, and one that it has forgotten is no job for it.
        let known = |ai: &Self, ticket: Ticket, slot: u32| match (place(ticket)?, &kinds[usize::from(ticket.kind)]) {
            (_, kind) if kind.about == About::Enemy => {
                Some(ai.state.agent(slot as usize).memory.contact(actor(kind, ticket)?)?.position)
            }
            (place, _) => Some(place),
        };
        for bidder in bidders.iter_mut() {
            bidder.held = bidder.held.filter(|ticket| known(self, *ticket, bidder.index).is_some());
        }
        let fit = |ticket: Ticket, slot: u32| {
            let (kind, body, agent) =
                (&kinds[usize::from(ticket.kind)], &self.state.bodies[slot as usize], self.state.agent(slot as usize));
            let is_qualified = agent.reservations.job?.kinds >> ticket.kind & 1 != 0
                && kind.needs.is_none_or(|tag| agent.attributes.has(tag))
                && actor(kind, ticket) != Some(body.id)
                && agent.paused_at.is_none();
            let distance = known(self, ticket, slot).filter(|_| is_qualified)?.distance(body.position);
            kind.fit(distance, health(&self.state, &library.0.agents, slot as usize))
        };
        make_offers(kinds, tickets.iter().map(|(ticket, _)| *ticket), bidders, fit, offers);
        for bidder in bidders.iter() {
            let offer =
                offers.binary_search_by_key(&bidder.index, |offer| offer.bidder).ok().map(|at| offers[at].ticket);
            let held = offer.or(bidder.held).and_then(|ticket| {
                Some((ticket, actor(&kinds[usize::from(ticket.kind)], ticket), known(self, ticket, bidder.index)?))
            });
            self.visit(bidder.index as usize, |turn| turn.cx.agent.reservations.set_ticket(held, &mut turn.cx.view));
        }
        self.scratch.dealing = dealing;
    }

    fn gather_bids(&self, Dealing { bidders, wanted, .. }: &mut Dealing) {
        bidders.clear();
        wanted.clear();
        for (body, job) in self
            .state
            .bodies
            .iter()
            .zip(&self.state.stakes)
            .filter_map(|(body, reservations)| Some((body, reservations.job?)))
        {
            let held = job.held.map(|(ticket, ..)| ticket).filter(|ticket| ticket.team == body.team);
            bidders.push(Bidder { index: body.id.index, team: body.team, held });
            wanted.extend(crate::base::math::bits(job.kinds).map(|kind| (body.team, kind as u16)));
        }
        wanted.sort_unstable();
        wanted.dedup();
    }

    fn review_tickets(&mut self, Dealing { wanted, tickets, .. }: &mut Dealing) {
        let (state, library) = (&self.state, &self.library.0);
        tickets.clear();
        for &(team, index) in wanted.iter() {
            let kind = &library.arsenal.tickets[usize::from(index)];
            let ticket = |subject: u64| Ticket { team, kind: index, subject };
            let relation = if kind.about == About::Ally { Relation::Friend } else { Relation::Enemy };
            let others =
                state.bodies.iter().filter(|body| body.alive && state.relations.get(team, body.team) == relation);
            if matches!(kind.about, About::Ally | About::Enemy) {
                let is_wanted = |body: &&Body| {
                    let is_raised = state.tickets.binary_search(&ticket(body.id.to_bits())).is_ok();
                    kind.is_wanted(health(state, &library.agents, body.id.slot()), is_raised)
                };
                tickets.extend(others.filter(is_wanted).map(|body| (ticket(body.id.to_bits()), body.position)));
            } else {
                let is_wanted = |place: &&Vec3| {
                    kind.about == About::Objective
                        || others.clone().any(|body| body.position.distance(**place) <= kind.radius)
                };
                let places = state.places.get(kind.places.as_str()).into_iter().flat_map(|places| places.iter());
                tickets.extend(places.filter(is_wanted).map(|place| (ticket(hash(place)), *place)));
            }
        }
        tickets.sort_unstable_by_key(|(ticket, _)| *ticket);
        tickets.dedup_by_key(|(ticket, _)| *ticket);
        self.state.tickets.clear();
        self.state.tickets.extend(tickets.iter().map(|(ticket, _)| *ticket));
    }

    /// The kind of the ticket that an agent holds.
    pub fn ticket(&self, agent: ActorId) -> Result<Option<&str>, crate::Error> {
        let held = self.agent(agent)?.0.reservations.ticket();
        Ok(held.map(|ticket| self.library.0.arsenal.tickets[usize::from(ticket.kind)].name.as_str()))
    }
}
