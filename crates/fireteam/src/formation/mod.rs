//! Formations: rings round an actor or a place, and wedges, lines and files behind a leader.
//!
//! A node only asks for a slot. One pass lays each formation out on the navmesh, and sends its members to their slots.

mod column;
mod escort;
mod floor;
mod pass;
mod ring;
mod trail;

use glam::Vec2;
use serde::{Deserialize, Serialize};

pub(crate) use escort::Escort;
pub(crate) use floor::Floor;
pub(crate) use pass::{Buffers, Shared, assign_slots};

use crate::base::id::Owner;
use crate::base::math::{self, Vec3};
use crate::host::item::{Item, Topic};
use crate::host::{Describer, Gait};
use crate::movement::{Destination, Mobile};

use crate::perception::Observer;

/// A member makes for where its slot will be in this many seconds, at the pace that takes it there in that time. With less, it
/// hunts to and fro. With more, it cuts corners and is slow to close up.
const LEAD_TIME: f32 = 1.0;

/// The parts of an agent that formations may touch.
pub(crate) trait Follower: Mobile + Observer {
    fn slot_request(&self) -> Option<&SlotRequest>;

    fn slot_request_mut(&mut self) -> Option<&mut SlotRequest>;
}

/// How a formation's slots lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum FormationShape {
    /// Evenly round its anchor, with further rings for those who do not fit.
    Ring,
    /// In a V behind its anchor.
    Wedge,
    /// Abreast of its anchor.
    Line,
    /// One behind another, in its anchor's footsteps.
    File,
}

/// A formation, as a node asks for it. Those of a team who ask for one shape round one anchor are in one formation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Formation {
    /// How its slots lie.
    pub shape: FormationShape,
    /// The metres between two neighbours.
    pub spacing: f32,
    /// The metres from its anchor to the innermost ring.
    pub radius: f32,
    /// The degrees that a ring takes up.
    pub arc: f32,
    /// The degrees to the right of the anchor's facing at which that arc has its middle.
    pub bearing: f32,
    /// The degrees a second at which a whole ring goes round.
    pub spin: f32,
    /// Whether it comes round after an anchor who turns on the spot.
    pub turns: bool,
    /// The fastest that a member goes, to catch up.
    pub gait: Gait,
}

impl Formation {
    /// A formation of this shape, with the usual settings.
    pub fn new(shape: FormationShape) -> Self {
        Self { shape, spacing: 1.5, radius: 3.0, arc: 360.0, bearing: 0.0, spin: 0.0, turns: true, gait: Gait::Sprint }
    }

    /// Brings each number into its range. No state may have a NaN in it.
    pub(crate) fn limited(self) -> Self {
        let limit = |number: f32, least: f32, most: f32| math::min(math::max(least, number), most);
        Self {
            spacing: limit(self.spacing, 0.1, 100.0),
            radius: limit(self.radius, 0.1, 1000.0),
            arc: limit(self.arc, 1.0, 360.0),
            bearing: limit(self.bearing, -360.0, 360.0),
            spin: limit(self.spin, -90.0, 90.0),
            ..self
        }
    }
}

/// An agent's wish for a slot, and how that stands.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SlotRequest {
    pub(crate) owner: Owner,
    pub(crate) anchor: Destination,
    pub(crate) formation: Formation,
    pub(crate) slot: Option<Vec3>,
    pub(crate) is_in_place: bool,
}

impl SlotRequest {
    pub(crate) fn describe(&self, say: &Describer<'_>) -> String {
        let shape: &str = self.formation.shape.into();
        match self.slot {
            Some(_) if self.is_in_place => format!("is in its slot in a {shape}"),
            Some(slot) => format!("is making for its slot in a {shape}, at {}", say.point(slot)),
            None => format!("has no slot yet in a {shape}"),
        }
    }

    pub(crate) fn item(&self, say: &Describer<'_>) -> Item {
        let item = Item::new(Topic::Claims, "slot", <&str>::from(self.formation.shape));
        self.slot.map_or(item.clone(), |slot| item.at(slot, say.space()))
    }
}

/// What a formation is laid out round, as its members know it.
#[derive(Clone, Copy, Debug)]
struct Anchor {
    feet: Vec3,
    /// Over the floor that it is on.
    velocity: Vec2,
    facing: Option<Vec2>,
}

/// One member, while its formation is laid out.
#[derive(Clone, Copy, Debug)]
struct Member {
    slot_of_agent: usize,
    feet: Vec3,
    /// Its slot now, and where to make for. It has neither if there is no room for it.
    places: Option<[Vec3; 2]>,
}
