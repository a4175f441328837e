//! Lays a wedge, a line or a file out along its leader's trail.
//!
//! A slot that a wall leaves no room for moves in and back. Where the trail is narrow, as at a door, members fall into file.

use std::f32::consts::FRAC_1_SQRT_2;

use super::trail::Trail;
use super::{Anchor, Floor, Formation, FormationShape, LEAD_TIME, Member};
use crate::base::math::{self, Vec3};

/// The gaps in a file, as a share of the formation's spacing. Less gets through a door sooner, and treads on heels.
const FILE_SHARE: f32 = 0.8;
/// A member stays in file until it is this many metres past a narrow place. With less, it turns out into the jamb.
const CLEAR_OF_DOOR: f32 = 0.6;

/// How far back the slot with this index is in a file.
fn in_file(formation: &Formation, index: usize) -> f32 {
    let share = if formation.shape == FormationShape::File { 1.0 } else { FILE_SHARE };
    (index + 1) as f32 * share * formation.spacing
}

/// How much trail so many members can need.
pub(super) fn length(formation: &Formation, members: usize) -> f32 {
    (members + 2) as f32 * formation.spacing
}

/// How far behind the leader a slot is, and how far to its right, on open ground.
pub(super) fn offsets(formation: &Formation, index: usize) -> (f32, f32) {
    let out = (index / 2 + 1) as f32 * formation.spacing;
    let side = if index.is_multiple_of(2) { 1.0 } else { -1.0 };
    match formation.shape {
        FormationShape::Wedge => (out * FRAC_1_SQRT_2, side * out * FRAC_1_SQRT_2),
        FormationShape::Line => (0.0, side * out),
        FormationShape::File | FormationShape::Ring => (in_file(formation, index), 0.0),
    }
}

pub(super) fn lay_out(formation: &Formation, anchor: Anchor, trail: &Trail, floor: Floor<'_>, members: &mut [Member]) {
    let place = |back: f32, right: f32| -> Option<Vec3> {
        let (centre, heading) = trail.behind(anchor.feet, back, floor)?;
        let lack = math::max(right.abs() - floor.room(centre, heading.perp() * right), 0.0);
        let (centre, heading) = trail.behind(anchor.feet, back + lack, floor)?;
        Some(floor.walk(centre, heading.perp() * (right.abs() - lack).copysign(right)))
    };
    let lead = anchor.velocity.length() * LEAD_TIME;
    for (index, member) in members.iter_mut().enumerate() {
        let file = in_file(formation, index);
        let (back, right) =
            if trail.is_narrow_within(file + CLEAR_OF_DOOR) { (file, 0.0) } else { offsets(formation, index) };
        // Where a wall cuts the trail short, it stands abreast of the leader instead.
        let abreast = || {
            let (_, right) = offsets(&Formation { shape: FormationShape::Line, ..*formation }, index);
            let (_, heading) = trail.behind(anchor.feet, 0.0, floor)?;
            Some(floor.walk(anchor.feet, heading.perp() * right))
                .filter(|slot| slot.distance(anchor.feet) > right.abs() / 2.0)
        };
        let slot = place(back, right).or_else(abreast);
        member.places = slot.map(|slot| [slot, place(back - lead, right).unwrap_or(slot)]);
    }
}
