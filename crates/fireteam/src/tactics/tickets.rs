//! A battle's board of tickets.

use super::{Battle, Unit, UnitId};
use crate::base::id::Name;
use crate::host::Team;
use crate::squad::{About, Bidder, Ticket, make_offers};

/// What a ticket is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Subject {
    /// One of [`Map::objectives`](super::Map::objectives).
    Objective(usize),
    /// An ally or an enemy.
    Unit(UnitId),
}

/// One ticket on a team's board.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TicketRow {
    /// The name of its kind.
    pub kind: Name,
    /// Whose board it is on.
    pub team: Team,
    /// What it is for.
    pub subject: Subject,
    /// A higher one is taken first.
    pub priority: u32,
    /// How many may hold it.
    pub cap: u32,
    /// Who does.
    pub holders: Vec<UnitId>,
    /// Those who fit it, best first, with how well.
    pub fits: Vec<(UnitId, f32)>,
}

impl Battle {
    /// Every team's tickets.
    pub fn tickets(&self) -> impl Iterator<Item = TicketRow> {
        self.state.tickets.iter().map(|ticket| self.row(*ticket))
    }

    /// The ticket that a unit holds.
    pub fn ticket(&self, unit: UnitId) -> Option<TicketRow> {
        Some(self.row(self.unit(unit).ok()?.ticket?))
    }

    fn row(&self, ticket: Ticket) -> TicketRow {
        let kind = &self.ticket_kinds()[usize::from(ticket.kind)];
        let own = self.field().living().filter(|unit| unit.team == ticket.team);
        let mut fits = Vec::from_iter(own.clone().filter_map(|unit| Some((unit.id, self.fit(ticket, unit)?))));
        fits.sort_by(|a, b| b.1.total_cmp(&a.1));
        TicketRow {
            kind: kind.name.clone(),
            team: ticket.team,
            subject: self.subject(ticket),
            priority: kind.priority,
            cap: kind.cap,
            holders: own.filter(|unit| unit.ticket == Some(ticket)).map(|unit| unit.id).collect(),
            fits,
        }
    }

    pub(super) fn subject(&self, ticket: Ticket) -> Subject {
        match self.ticket_kinds()[usize::from(ticket.kind)].about {
            About::Objective | About::Contested => Subject::Objective(ticket.subject as usize),
            About::Ally | About::Enemy => Subject::Unit(UnitId(ticket.subject as u32)),
        }
    }

    fn fit(&self, ticket: Ticket, unit: &Unit) -> Option<f32> {
        let kind = &self.ticket_kinds()[usize::from(ticket.kind)];
        let subject = self.subject(ticket);
        let distance = match subject {
            Subject::Objective(objective) => self.shared.distances[objective].cost(unit.tile),
            Subject::Unit(other) if other == unit.id => return None,
            Subject::Unit(other) => self.known_unit(other).tile.distance(unit.tile),
        };
        let is_qualified = kind.needs.is_none_or(|needed| unit.kind.tags.iter().any(|tag| tag.is_a(needed)));
        let usual = kind.fit(distance, unit.health_share()).filter(|_| is_qualified);
        self.rules().fit(self.field(), &kind.name, subject, unit, usual).filter(|fit| fit.is_finite())
    }

    /// Raises and retires tickets as their conditions say, and frees those of the dead.
    pub(super) fn review_tickets(&mut self) {
        let field = self.field();
        let mut tickets = Vec::with_capacity(self.state.tickets.len());
        for team_state in &self.state.teams {
            let mut is_contested = vec![false; field.map.objectives().len()];
            for objective in field
                .living()
                .filter(|unit| unit.team != team_state.team)
                .filter_map(|unit| field.map.objective_at(unit.tile))
            {
                is_contested[objective] = true;
            }
            for &index in &self.doctrine(team_state.team).tickets {
                let kind = &self.ticket_kinds()[usize::from(index)];
                let ticket = |subject: usize| Ticket { team: team_state.team, kind: index, subject: subject as u64 };
                let mut consider = |ticket: Ticket, usual: bool| {
                    if self.rules().wants_ticket(field, &kind.name, self.subject(ticket), usual) {
                        tickets.push(ticket);
                    }
                };
                if matches!(kind.about, About::Objective | About::Contested) {
                    for (objective, is_contested) in is_contested.iter().enumerate() {
                        consider(ticket(objective), *is_contested || kind.about == About::Objective);
                    }
                    continue;
                }
                for unit in field.living().filter(|unit| (unit.team == team_state.team) == (kind.about == About::Ally))
                {
                    let ticket = ticket(unit.id.index());
                    consider(
                        ticket,
                        kind.is_wanted(unit.health_share(), self.state.tickets.binary_search(&ticket).is_ok()),
                    );
                }
            }
        }
        tickets.sort_unstable();
        for unit in &mut self.state.units {
            unit.ticket = unit.ticket.filter(|ticket| unit.is_alive() && tickets.binary_search(ticket).is_ok());
        }
        self.state.tickets = tickets;
    }

    /// Assigns the team's tickets, and gives one unit the ticket that it is offered, if any.
    pub(super) fn take_ticket(&mut self, id: UnitId) {
        let me = self.known_unit(id);
        let mut offers = Vec::new();
        let own = self.field().living().filter(|unit| unit.team == me.team);
        let bidders = Vec::from_iter(own.map(|unit| Bidder { index: unit.id.0, team: unit.team, held: unit.ticket }));
        let tickets = self
            .state
            .tickets
            .iter()
            .copied()
            .filter(|ticket| ticket.team == me.team && self.fit(*ticket, me).is_some());
        make_offers(
            self.ticket_kinds(),
            tickets,
            &bidders,
            |ticket, unit| self.fit(ticket, self.known_unit(UnitId(unit))),
            &mut offers,
        );
        if let Some(offer) = offers.iter().find(|offer| offer.bidder == id.0) {
            debug_assert_eq!(offer.ticket.team, me.team);
            self.state.units[id.index()].ticket = Some(offer.ticket);
        }
    }
}
