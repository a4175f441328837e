//! The game's orders that make events, and so wait for the next step.

use serde::{Deserialize, Serialize};

use super::Ai;
use crate::base::id::ActorId;
use crate::base::id::Owner;
use crate::movement::{MoveDef, MoveEnd};
use crate::query::{Purpose, Request};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum Errand {
    Move(MoveDef),
    Stop,
    Ask(Request),
    ReleaseSpot,
    /// The target, how many may attack it, and a turn's ticks.
    WantPermit(ActorId, u32, u32),
    ReleasePermit,
}

impl Ai {
    /// Queues an errand, unless the agent will be stunned or dead. Returns whether it did.
    pub(super) fn send_on(&mut self, agent: ActorId, errand: Errand) -> bool {
        let held = self.state.agent(agent.slot());
        let is_able =
            self.state.bodies[agent.slot()].alive && held.clock(self.state.tick.plus(1)) >= held.stunned_until;
        if is_able {
            self.state.errands.push((agent, errand));
        }
        is_able
    }

    pub(super) fn deliver_errands(&mut self) {
        for at in 0..self.state.errands.len() {
            let ((agent, errand), has_game_paths) = (self.state.errands[at], self.state.has_game_paths);
            self.visit(agent.slot(), |turn| {
                let (agent, view) = (&mut *turn.cx.agent, &mut turn.cx.view);
                match errand {
                    Errand::Move(order) if has_game_paths && !turn.cx.def.flies() => agent.mover.reorder(order, view),
                    Errand::Move(order) => agent.mover.order(order, Owner::Game, view),
                    Errand::Stop => agent.mover.end(MoveEnd::Aborted, view),
                    Errand::Ask(request) => {
                        (agent.query_state.request, agent.query_state.owner, agent.query_state.is_unread) =
                            (Some(request), Owner::Game, false);
                        (turn.cx.has_asked, view.wakes_brain) = (true, true);
                    }
                    Errand::ReleaseSpot => {
                        let asked =
                            agent.query_state.request.as_mut().filter(|_| agent.query_state.owner == Owner::Game);
                        asked.into_iter().for_each(|request| request.purpose = Purpose::Find);
                        agent.reservations.release_spot(view);
                    }
                    Errand::WantPermit(target, most, ticks) => {
                        agent.reservations.want_permit(target, most, ticks, Owner::Game, view)
                    }
                    Errand::ReleasePermit => agent.reservations.release_permit(view),
                }
                turn.cx.has_moved = matches!(errand, Errand::Move(_) | Errand::Stop);
            });
        }
        self.state.errands.clear();
    }
}
