//! Nodes that take tickets from the team's board.

use crate::base::id::ActorId;
use crate::base::time::Tick;
use crate::behavior::{Bound, Condition, Context, Key, Params, Status, Task};

fn kind(params: &Params<'_>, (entry, _): Bound<'_>) -> Option<u16> {
    let names = params.scope.arsenal.tickets.iter().map(|kind| kind.name.as_str());
    entry.position(params.scope.report, "ticket", names).map(|at| at as u16)
}

/// It asks for as long as it runs, and keeps its keys on the subject of what it holds.
pub(super) struct TakeTickets {
    kinds: u64,
    who: Option<Key<Option<ActorId>>>,
    at: Option<Key<Option<[f32; 3]>>>,
}

impl Task for TakeTickets {
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        let (mut kinds, mut next) = (0, params.needed("ticket"));
        while let Some(bound) = next {
            kinds |= kind(params, bound).and_then(|kind| 1u64.checked_shl(kind.into())).unwrap_or(0);
            next = params.positional();
        }
        Self { kinds, who: params.optional("who"), at: params.optional("at") }
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        let owner = cx.taker();
        if !cx.agent.reservations.want_tickets(self.kinds, owner, &mut cx.view) {
            return Status::Failure("another node is taking tickets");
        }
        let held = cx.agent.reservations.job.and_then(|job| job.held);
        self.who.into_iter().for_each(|key| cx.set(key, held.and_then(|(_, who, _)| who)));
        self.at.into_iter().for_each(|key| cx.set(key, held.map(|(.., place)| place.into())));
        Status::Sleeping(Tick::NEVER)
    }
}

pub(super) struct HasTicket(Option<u16>);

impl Condition for HasTicket {
    const POLLED: bool = false;

    fn load(params: &mut Params<'_>) -> Self {
        Self(params.positional().and_then(|bound| kind(params, bound)))
    }

    fn holds(&self, cx: &Context<'_>) -> bool {
        cx.agent.reservations.ticket().is_some_and(|ticket| self.0.is_none_or(|kind| kind == ticket.kind))
    }
}
