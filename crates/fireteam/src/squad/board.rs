//! The board of tickets in real time: raises and retires them, and assigns them to the agents who are bidding.

use super::bid::Assignment;
use super::{About, Bidder, Buffers, Offer, Shared, Teammate, Ticket, TicketKind, make_offers};
use crate::base::hash::hash;
use crate::base::id::ActorId;
use crate::base::math::{self, Vec3};
use crate::host::{Body, Relation, Team};
use crate::schedule::Step;

/// How many times a second the board is gone over. More hands a job on sooner, and costs more.
const REVIEW_RATE: f32 = 5.0;

#[derive(Debug, Default)]
pub(super) struct Board {
    bidders: Vec<Bidder>,
    /// Each team that is bidding for each kind.
    wanted: Vec<(Team, u16)>,
    /// The tickets that are raised, in order, with where each subject really is.
    tickets: Vec<(Ticket, Vec3)>,
    offers: Vec<Offer>,
}

/// The ally or the enemy that a ticket is for.
fn actor(kinds: &[TicketKind], ticket: Ticket) -> Option<ActorId> {
    matches!(kinds[usize::from(ticket.kind)].about, About::Ally | About::Enemy)
        .then(|| ActorId::from_bits(ticket.subject))
}

fn health<A: Teammate>(step: &Step<'_, A>, slot: usize) -> f32 {
    let agent = step.agent(slot);
    agent.health(step.def_of(agent))
}

/// Where a raised ticket's subject is, for one bidder. An enemy is where the bidder last knew it to be, and one that it has
/// forgotten is no job for it.
fn known_place<A: Teammate>(step: &Step<'_, A>, raised: &[(Ticket, Vec3)], ticket: Ticket, slot: u32) -> Option<Vec3> {
    let at = raised.binary_search_by_key(&ticket, |(known, _)| *known).ok()?;
    let kinds = A::ticket_kinds(step.symbols);
    if kinds[usize::from(ticket.kind)].about == About::Enemy {
        return step.agent(slot as usize).known_position(actor(kinds, ticket)?);
    }
    Some(raised[at].1)
}

pub(crate) fn assign_tickets<A: Teammate>(step: &mut Step<'_, A>, shared: &mut Shared, buffers: &mut Buffers) {
    let is_due = step.world.tick.0.is_multiple_of(step.world.rate.period(REVIEW_RATE));
    if !is_due || shared.holders.is_empty() && shared.tickets.is_empty() {
        return;
    }
    let board = &mut buffers.board;
    board.gather_bids(step, &shared.holders);
    board.raise_tickets(step, shared);

    let Board { bidders, tickets, offers, .. } = board;
    let kinds = A::ticket_kinds(step.symbols);
    for bidder in bidders.iter_mut() {
        bidder.held = bidder.held.filter(|ticket| known_place(step, tickets, *ticket, bidder.index).is_some());
    }
    let fit = |ticket: Ticket, slot: u32| {
        let kind = &kinds[usize::from(ticket.kind)];
        let body = &step.world.bodies[slot as usize];
        let agent = step.agent(slot as usize);
        let is_qualified = agent.holdings().bid.as_ref()?.kinds >> ticket.kind & 1 != 0
            && kind.needs.is_none_or(|tag| agent.has_tag(tag))
            && actor(kinds, ticket) != Some(body.id)
            && !agent.clock().is_stopped();
        let distance = known_place(step, tickets, ticket, slot).filter(|_| is_qualified)?.distance(body.position);
        kind.fit(distance, health(step, slot as usize))
    };
    make_offers(kinds, tickets.iter().map(|(ticket, _)| *ticket), bidders, fit, offers);

    for bidder in bidders.iter() {
        let offer = offers.binary_search_by_key(&bidder.index, |offer| offer.bidder).ok().map(|at| offers[at].ticket);
        let assignment = offer.or(bidder.held).and_then(|ticket| {
            Some(Assignment {
                ticket,
                who: actor(kinds, ticket),
                place: known_place(step, tickets, ticket, bidder.index)?,
            })
        });
        step.update(bidder.index as usize, |update| update.agent.holdings_mut().assign(assignment, &mut update.view));
    }
}

impl Board {
    fn gather_bids<A: Teammate>(&mut self, step: &Step<'_, A>, holders: &[u32]) {
        self.bidders.clear();
        self.wanted.clear();
        for body in holders.iter().map(|slot| &step.world.bodies[*slot as usize]) {
            let Some(bid) = &step.agent(body.id.slot()).holdings().bid else { continue };
            let held = bid.held.map(|held| held.ticket).filter(|ticket| ticket.team == body.team);
            self.bidders.push(Bidder { index: body.id.index, team: body.team, held });
            self.wanted.extend(math::bits(bid.kinds).map(|kind| (body.team, kind as u16)));
        }
        self.wanted.sort_unstable();
        self.wanted.dedup();
    }

    /// Works out afresh which tickets are raised, of the kinds that anyone is bidding for.
    fn raise_tickets<A: Teammate>(&mut self, step: &Step<'_, A>, shared: &mut Shared) {
        let world = &step.world;
        self.tickets.clear();
        for &(team, index) in &self.wanted {
            let kind = &A::ticket_kinds(step.symbols)[usize::from(index)];
            let ticket = |subject: u64| Ticket { team, kind: index, subject };
            let relation = if kind.about == About::Ally { Relation::Friend } else { Relation::Enemy };
            let others = world
                .bodies
                .iter()
                .filter(|body| body.is_in_play() && world.relations.get(team, body.team) == relation);
            if matches!(kind.about, About::Ally | About::Enemy) {
                let is_wanted = |body: &&Body| {
                    let is_raised = shared.tickets.binary_search(&ticket(body.id.to_bits())).is_ok();
                    kind.is_wanted(health(step, body.id.slot()), is_raised)
                };
                self.tickets.extend(others.filter(is_wanted).map(|body| (ticket(body.id.to_bits()), body.position)));
            } else {
                let is_wanted = |place: &&Vec3| {
                    kind.about == About::Objective
                        || others.clone().any(|body| body.position.distance(**place) <= kind.radius)
                };
                let places = world.places.get(kind.places.as_str()).into_iter().flat_map(|places| places.iter());
                self.tickets.extend(places.filter(is_wanted).map(|place| (ticket(hash(place)), *place)));
            }
        }
        self.tickets.sort_unstable_by_key(|(ticket, _)| *ticket);
        self.tickets.dedup_by_key(|(ticket, _)| *ticket);
        shared.tickets.clear();
        shared.tickets.extend(self.tickets.iter().map(|(ticket, _)| *ticket));
    }
}
