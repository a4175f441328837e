//! An agent's `move` section, as compiled.

use crate::base::attribute::Slot;
use crate::base::id::Name;
use crate::nav::Moves;

#[derive(Debug)]
pub(crate) struct MoverDef {
    /// By `Gait`.
    pub(crate) speeds: [Slot; 5],
    pub(crate) acceleration: Slot,
    pub(crate) turn_rate: Slot,
    pub(crate) turn_radius: Slot,
    /// The top speed backwards.
    pub(crate) reverse: Slot,
    /// The seconds for which a mover tries, when it is getting nowhere, before it is stuck.
    pub(crate) patience: f32,
    pub(crate) adjusts_from_walls: bool,
    /// The layers that stop a flyer's feelers.
    pub(crate) layers: u32,
    pub(crate) avoids: bool,
    pub(crate) flies: bool,
    pub(crate) moves: Moves,
    pub(crate) costs: Vec<(Name, f32)>,
}
