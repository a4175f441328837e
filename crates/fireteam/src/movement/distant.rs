//! Keeps distant walkers apart. They do not steer round each other, but each update ends where nobody else's does.

use glam::Vec2;

use super::crowd::Neighbour;

/// The gap that a distant walker makes for, in metres. With less, a neighbour's change of pace leaves an overlap.
const GAP: f32 = 0.1;
/// How many times a walker is pushed out of each neighbour. More settles a dense crowd in fewer updates.
const ROUNDS: usize = 3;

/// The velocity nearest to `wanted` that ends an update of this many seconds clear of where the neighbours will be.
pub(super) fn keep_apart(wanted: Vec2, others: &[Neighbour<'_>], seconds: f32) -> Vec2 {
    let mut end = wanted * seconds;
    for other in others.iter().cycle().take(ROUNDS * others.len()) {
        let touching = other.offset.length() - other.gap;
        let away = end - (other.offset + other.velocity * seconds);
        let distance = away.length();
        if distance < touching {
            // Two whose updates end on one spot part as they stand now, which is the opposite way for each.
            let direction = if distance > GAP { away / distance } else { -other.direction };
            end += direction * (touching + GAP) - away;
        }
    }
    end / seconds
}
