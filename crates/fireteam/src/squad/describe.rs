//! Says what an agent has reserved.

use super::{Holdings, Reservations, TicketKind};
use crate::host::Describer;
use crate::host::item::{Item, Shape, Topic};

/// The lines of an explanation.
pub(crate) fn lines(own: &Reservations, say: &Describer<'_>) -> Vec<String> {
    let spot = own.spot.map(|spot| {
        let verb = if spot.is_reached { "holds" } else { "has claimed" };
        format!("{verb} the spot at {}", say.point(spot.position))
    });
    [spot, permit(own, say)].into_iter().flatten().collect()
}

pub(crate) fn items(own: &Reservations, say: &Describer<'_>, items: &mut Vec<Item>) {
    if let Some(spot) = own.spot {
        let disc = Shape::Disc {
            centre: say.space().point_out(spot.position),
            radius: say.space().length_out(2.0 * say.view.me.shape.radius),
        };
        items.push(Item::new(Topic::Claims, "spot", if spot.is_reached { "held" } else { "claimed" }).shape(disc));
        if let Some(lane) = spot.lane() {
            items.push(Item::new(Topic::Claims, "fire lane", "").shape(say.line([lane.from, lane.to])));
        }
    }
    items.extend(permit(own, say).map(|text| Item::new(Topic::Claims, "permit", text)));
}

pub(crate) fn awaited_permit(own: &Reservations, say: &Describer<'_>) -> Option<String> {
    permit(own, say).filter(|_| own.permit.is_some_and(|permit| !permit.is_held))
}

fn permit(own: &Reservations, say: &Describer<'_>) -> Option<String> {
    let permit = own.permit?;
    let target = say.name(permit.target);
    Some(if permit.is_held {
        format!("holds a permit to attack {target}")
    } else {
        format!("waits for a permit to attack {target}: only {} may hold one", permit.most)
    })
}

fn ticket(own: &Holdings, kinds: &[TicketKind], say: &Describer<'_>) -> Option<String> {
    let held = own.assignment()?;
    let subject = held.who.map_or_else(|| say.point(held.place), say.names);
    Some(format!("holds the ticket {}, for {subject}", kinds[usize::from(held.ticket.kind)].name))
}

/// A name and a line for each token that an agent holds or wants, and for its role and its ticket.
pub(crate) fn holdings(own: &Holdings, kinds: &[TicketKind], say: &Describer<'_>) -> Vec<(String, String)> {
    let tokens = own.tokens.iter().map(|request| {
        let pool = &request.key.pool;
        let text = match request.is_held() {
            true => format!("holds a token of {pool}"),
            false => format!("waits for a token of {pool}, of which there are {}", request.terms.size),
        };
        (format!("token {pool}"), text)
    });
    let role = own.roles.as_ref().map(|roles| {
        let scores = Vec::from_iter(roles.bids.iter().map(|bid| format!("{} {:.2}", bid.name, bid.score))).join(", ");
        let held = own.role().map_or("no role".to_owned(), |(_, name)| format!("the role {name}"));
        ("role".to_owned(), format!("has {held}, and scores {scores}"))
    });
    tokens.chain(role).chain(ticket(own, kinds, say).map(|text| ("ticket".to_owned(), text))).collect()
}
