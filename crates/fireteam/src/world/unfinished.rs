//! Ends what a brain had begun, once that brain is gone.

use crate::base::id::Name;
use crate::host::{ActionId, Claim, DeviceId, EventKind, ScriptResult, View};
use crate::movement::MoveEnd;
use crate::portable::Unfinished;

/// Tells the game of the end of each thing that a brain had begun before it was restarted. `script` has the name of
/// one that is cut short, and why.
pub(crate) fn end_unfinished(unfinished: &Unfinished, script: Option<(&Name, &'static str)>, view: &mut View<'_>) {
    let Unfinished { actions, ability, has_ticket, spot, permit, has_move, device, tokens } = unfinished;
    for serial in actions {
        view.emit(EventKind::ActionAborted(ActionId { actor: view.me.id, serial: *serial }));
    }
    if let Some(ability) = ability {
        view.emit(EventKind::AbilityEnded { ability: ability.clone(), cancelled: true });
    }
    if let Some((script, reason)) = script {
        view.emit(EventKind::ScriptEnded { script: script.clone(), result: ScriptResult::Aborted, reason });
    }
    let claims = [
        has_ticket.then_some(Claim::Ticket),
        spot.map(|spot| Claim::Spot(view.world.space.point_out(spot.into()))),
        permit.map(Claim::Permit),
        device.map(|device| Claim::Device(DeviceId(device))),
    ];
    for claim in claims.into_iter().flatten() {
        view.emit(EventKind::Released(claim));
    }
    for pool in tokens {
        view.emit(EventKind::TokenReturned { pool: pool.clone() });
    }
    if *has_move {
        let (result, reason) = MoveEnd::Aborted.describe();
        view.emit(EventKind::MoveEnded { result, reason });
    }
}
