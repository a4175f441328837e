//! Tickets: a team's jobs, each of which goes to those who fit it best. Turn-based and real-time play share this.

use serde::{Deserialize, Serialize};

use crate::base::id::Name;
use crate::base::tag::Tag;
use crate::host::Team;

/// Each is a bit of an agent's bid.
pub(crate) const MAX_TICKET_KINDS: usize = 64;

/// What a kind of ticket is raised for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum About {
    #[default]
    Objective,
    /// An objective that an enemy stands on.
    Contested,
    Ally,
    Enemy,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Fit {
    #[default]
    Nearest,
    Farthest,
    Healthiest,
    Weakest,
}

#[derive(Clone, Debug)]
pub(crate) struct TicketKind {
    pub(crate) name: Name,
    pub(crate) priority: u32,
    /// How many can hold it for one subject, and for all subjects together.
    pub(crate) cap: u32,
    pub(crate) team_cap: u32,
    pub(crate) about: About,
    pub(crate) fit: Fit,
    /// The shares of a subject's health below which it is raised, and from which it is retired.
    pub(crate) below: f32,
    pub(crate) retire: f32,
    /// Nobody further off can take it.
    pub(crate) within: f32,
    /// In a battle, how near its holder goes to an ally or an enemy. In real time, how near to an objective is on it.
    pub(crate) radius: f32,
    pub(crate) needs: Option<Tag>,
    /// The set of places that are its objectives in real time.
    pub(crate) places: Name,
}

impl TicketKind {
    pub(crate) fn is_wanted(&self, health: f32, is_raised: bool) -> bool {
        health < if is_raised { self.retire } else { self.below }
    }

    /// Higher is better. `health` is the bidder's own share.
    pub(crate) fn fit(&self, distance: f32, health: f32) -> Option<f32> {
        (distance <= self.within).then_some(match self.fit {
            Fit::Nearest => 0.0 - distance,
            Fit::Farthest => distance,
            Fit::Healthiest => health,
            Fit::Weakest => 0.0 - health,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Ticket {
    pub(crate) team: Team,
    pub(crate) kind: u16,
    /// Its driver's own number for the objective, the ally or the enemy.
    pub(crate) subject: u64,
}

/// Someone who would take a ticket.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bidder {
    pub(crate) index: u32,
    pub(crate) team: Team,
    pub(crate) held: Option<Ticket>,
}

/// A ticket for which a bidder is among the best fits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Offer {
    pub(crate) bidder: u32,
    pub(crate) ticket: Ticket,
    fit: f32,
}

/// Leaves in `offers` the ticket that each bidder should take now, if there is one, in the bidders' order.
///
/// A ticket's free places are offered to the best fits among those who hold nothing as high, so however many of the
/// offers are taken, no cap is passed.
pub(crate) fn make_offers(
    kinds: &[TicketKind],
    tickets: impl Iterator<Item = Ticket>,
    bidders: &[Bidder],
    fit: impl Fn(Ticket, u32) -> Option<f32>,
    offers: &mut Vec<Offer>,
) {
    let priority = |ticket: Ticket| kinds[usize::from(ticket.kind)].priority;
    offers.clear();
    for ticket in tickets {
        let holders = bidders.iter().filter(|bidder| bidder.held == Some(ticket)).count();
        let (first, room) = (offers.len(), (kinds[usize::from(ticket.kind)].cap as usize).saturating_sub(holders));
        let is_free = |bidder: &&Bidder| {
            room > 0 && bidder.team == ticket.team && bidder.held.is_none_or(|held| priority(held) < priority(ticket))
        };
        let offer = |bidder: &Bidder| Some(Offer { bidder: bidder.index, ticket, fit: fit(ticket, bidder.index)? });
        offers.extend(bidders.iter().filter(is_free).filter_map(offer));
        offers[first..].sort_unstable_by(|a, b| b.fit.total_cmp(&a.fit).then(a.bidder.cmp(&b.bidder)));
        offers.truncate(first + room);
    }
    keep_within_team_caps(kinds, bidders, offers);
    offers.sort_unstable_by(|a, b| {
        let rank = (a.bidder, priority(b.ticket)).cmp(&(b.bidder, priority(a.ticket)));
        rank.then(b.fit.total_cmp(&a.fit)).then(a.ticket.cmp(&b.ticket))
    });
    offers.dedup_by_key(|offer| offer.bidder);
}

/// For each kind that has a `team-cap`, keeps only the best offers that there is room for, one to a bidder.
fn keep_within_team_caps(kinds: &[TicketKind], bidders: &[Bidder], offers: &mut Vec<Offer>) {
    let team_cap = |offer: &Offer| kinds[usize::from(offer.ticket.kind)].team_cap;
    if offers.iter().all(|offer| team_cap(offer) == u32::MAX) {
        return;
    }
    let group = |ticket: Ticket| (ticket.team, ticket.kind);
    offers.sort_unstable_by(|a, b| {
        let by_fit = group(a.ticket).cmp(&group(b.ticket)).then(b.fit.total_cmp(&a.fit));
        by_fit.then((a.bidder, a.ticket).cmp(&(b.bidder, b.ticket)))
    });
    let (mut kept, mut first, mut holders) = (0, 0, 0);
    for at in 0..offers.len() {
        let offer = offers[at];
        if at == 0 || group(offers[at - 1].ticket) != group(offer.ticket) {
            first = kept;
            holders = bidders.iter().filter(|bidder| bidder.held.map(group) == Some(group(offer.ticket))).count();
        }
        let has_room = holders + (kept - first) < team_cap(&offer) as usize;
        if has_room && offers[first..kept].iter().all(|better| better.bidder != offer.bidder) {
            offers[kept] = offer;
            kept += 1;
        }
    }
    offers.truncate(kept);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::rng::Rng;

    fn kind(priority: u32, cap: u32, team_cap: u32) -> TicketKind {
        TicketKind {
            name: Name::default(),
            priority,
            cap,
            team_cap,
            about: About::Objective,
            fit: Fit::Nearest,
            below: 1.0,
            retire: 1.0,
            within: 100.0,
            radius: 1.0,
            needs: None,
            places: Name::default(),
        }
    }

    #[test]
    fn offers_go_to_the_best_fits_and_taking_them_all_passes_no_cap() {
        let kinds = [kind(0, 2, u32::MAX), kind(1, 1, 2)];
        let tickets = Vec::from_iter((0..6).map(|at| Ticket { team: Team(0), kind: at / 3, subject: at.into() }));
        let mut rng = Rng::for_test();
        for _ in 0..100 {
            let fits: [[f32; 9]; 6] = [(); 6].map(|()| [(); 9].map(|()| rng.unit()));
            let fit = |ticket: Ticket, bidder: u32| Some(fits[ticket.subject as usize][bidder as usize]);
            let mut bidders = Vec::from_iter((0..9).map(|index| Bidder { index, team: Team(0), held: None }));
            let mut offers = Vec::new();
            for round in 0..9 {
                make_offers(&kinds, tickets.iter().copied(), &bidders, fit, &mut offers);
                if round == 0 {
                    let best = fits[3..].as_flattened().iter().copied().fold(0.0, crate::base::math::max);
                    assert!(offers.iter().any(|offer| offer.ticket.kind == 1 && offer.fit == best));
                }
                for offer in &offers {
                    bidders[offer.bidder as usize].held = Some(offer.ticket);
                }
                let holders = |is_it: &dyn Fn(Ticket) -> bool| {
                    bidders.iter().filter(|bidder| bidder.held.is_some_and(is_it)).count() as u32
                };
                assert!(
                    tickets
                        .iter()
                        .all(|ticket| holders(&|held| held == *ticket) <= kinds[usize::from(ticket.kind)].cap)
                );
                assert!(holders(&|held| held.kind == 1) <= 2);
            }
            assert_eq!(bidders.iter().filter(|bidder| bidder.held.is_some()).count(), 8);
        }
    }
}
