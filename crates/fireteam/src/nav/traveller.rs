//! Who a query is for, and the filter that says where they may go.

use std::ops::BitOr;

use serde::{Deserialize, Serialize};

use super::tile::Area;
use super::{BakeDef, LinkDef};
use crate::base::error::Error;
use crate::host::Shape;

/// The highest cost of an area or a link.
pub(super) const MAX_COST: f32 = 1000.0;
/// What a metre counts as when it must be crouched through, in metres. More makes longer detours to stay upright.
const CROUCH_COST: f32 = 2.0;

/// The default for [`Traveller::reach`], in metres, which agents have too. More moves the ends of a path further.
pub(super) const REACH: f32 = 1.0;
/// The default for [`Traveller::budget`], in nodes, which agents have too. More finds longer paths, and stalls longer.
pub(super) const BUDGET: u32 = 200_000;

/// A set of ways to move, beyond walking.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Moves(u32);

impl Moves {
    /// The set as a number, for a script or another language to hold.
    pub const fn to_bits(self) -> u32 {
        self.0
    }

    /// The set that [`to_bits`](Self::to_bits) gave this number for.
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    /// Walking alone.
    pub const NONE: Self = Self(0);
    /// Jump links.
    pub const JUMP: Self = Self(1);
    /// Drop links.
    pub const DROP: Self = Self(2);
    /// Ladder links.
    pub const LADDER: Self = Self(4);
    /// Water, and swim links.
    pub const SWIM: Self = Self(8);
    /// Low ceilings, and crouch links.
    pub const CROUCH: Self = Self(16);
    /// Special links.
    pub const SPECIAL: Self = Self(32);

    /// Each built-in move, with the name that definitions give it.
    pub const NAMES: &[(&str, Self)] = &[
        ("jump", Self::JUMP),
        ("drop", Self::DROP),
        ("ladder", Self::LADDER),
        ("swim", Self::SWIM),
        ("crouch", Self::CROUCH),
        ("special", Self::SPECIAL),
    ];

    /// Sixteen more that mean what the game says, such as having a key. Each bit is one.
    pub const fn custom(bits: u16) -> Self {
        Self((bits as u32) << 16)
    }

    /// Whether it has all of these.
    pub const fn contains(self, moves: Self) -> bool {
        self.0 & moves.0 == moves.0
    }
}

impl BitOr for Moves {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Who a query is for. The default has the first body, and can only walk.
#[derive(Clone, Debug)]
#[must_use]
pub struct Traveller {
    body: Option<String>,
    moves: Moves,
    costs: Vec<(String, f32)>,
    pub(super) reach: f32,
    pub(super) accepts_partial: bool,
    pub(super) budget: u32,
    pub(super) flight_radius: f32,
}

impl Default for Traveller {
    fn default() -> Self {
        Self {
            body: None,
            moves: Moves::NONE,
            costs: Vec::new(),
            reach: REACH,
            accepts_partial: false,
            budget: BUDGET,
            flight_radius: 0.0,
        }
    }
}

impl Traveller {
    /// The baked body that the traveller has.
    pub fn body(self, name: &str) -> Self {
        Self { body: Some(name.to_owned()), ..self }
    }

    /// The name of the traveller's body, unless it is left to be the first.
    pub fn body_name(&self) -> Option<&str> {
        self.body.as_deref()
    }

    /// In the air, the traveller takes the smallest of the [baked radii](BakeDef::flight_radii) that is at least this, in metres.
    pub fn flight_radius(self, flight_radius: f32) -> Self {
        Self { flight_radius, ..self }
    }

    /// What the traveller can do besides walk.
    pub fn moves(self, moves: Moves) -> Self {
        Self { moves, ..self }
    }

    /// The traveller's own cost for an area, in place of the baked one.
    pub fn cost(mut self, area: &str, cost: f32) -> Self {
        self.costs.push((area.to_owned(), cost));
        self
    }

    /// How far a point may be from where its body can stand, in metres beyond its radius. The default is 1.
    pub fn reach(self, metres: f32) -> Self {
        Self { reach: metres, ..self }
    }

    /// Asks for a path that gets as near as it can, where the goal itself cannot be reached.
    pub fn or_partial(self) -> Self {
        Self { accepts_partial: true, ..self }
    }

    /// The most search nodes that one query may make. The default is 200,000, which is some milliseconds.
    pub fn budget(self, nodes: u32) -> Self {
        Self { budget: nodes, ..self }
    }
}

/// Where a traveller may go and at what cost: a [`Traveller`] with its names looked up.
#[derive(Clone, Debug)]
pub(super) struct QueryFilter {
    pub(super) body: usize,
    pub(super) moves: Moves,
    /// The size that links must fit.
    pub(super) shape: Shape,
    /// The cost of a metre in each area, by [`Area::named`].
    pub(super) costs: [f32; Area::MAX_NAMED + 1],
    /// A bit for each area that is water, by [`Area::named`].
    pub(super) water: u64,
    /// A door or a lift that the traveller will not use.
    pub(super) avoided_device: Option<super::DeviceId>,
}

impl QueryFilter {
    pub(super) fn new(traveller: &Traveller, def: &BakeDef) -> Result<Self, Error> {
        let bodies = def.bodies.iter().map(|body| body.name.as_str());
        if def.bodies.is_empty() {
            return Err(Error::invalid("navigation", "it was baked for flight alone"));
        }
        let body = traveller.body.as_ref().map_or(Ok(0), |name| Error::find("body", name, bodies))?;
        Error::check("reach", traveller.reach, 0.0..=1000.0)?;
        let mut filter = Self::any(body, def);
        filter.moves = traveller.moves;
        for (name, cost) in &traveller.costs {
            let at = Error::find("area", name, def.areas.iter().map(|area| area.name.as_str()))?;
            filter.costs[at + 1] = Error::check("cost", *cost, 1.0..=MAX_COST)?;
        }
        Ok(filter)
    }

    /// The filter for a traveller of this body who has every move.
    pub(super) fn any(body: usize, def: &BakeDef) -> Self {
        let shape = Shape { radius: def.bodies[body].radius, height: def.bodies[body].height };
        let mut filter = Self {
            body,
            moves: Moves(u32::MAX),
            shape,
            costs: [1.0; Area::MAX_NAMED + 1],
            water: 0,
            avoided_device: None,
        };
        for (at, area) in def.areas.iter().enumerate() {
            filter.costs[at + 1] = area.cost;
            filter.water |= u64::from(area.is_water) << (at + 1);
        }
        filter
    }

    pub(super) fn needs(&self, area: Area) -> Moves {
        let crouch = if area.is_low() { Moves::CROUCH } else { Moves::NONE };
        if self.water >> area.named() & 1 != 0 { crouch | Moves::SWIM } else { crouch }
    }

    pub(super) fn allows(&self, area: Area) -> bool {
        self.moves.contains(self.needs(area))
    }

    pub(super) fn cost(&self, area: Area) -> f32 {
        self.costs[area.named()] * if area.is_low() { CROUCH_COST } else { 1.0 }
    }

    pub(super) fn allows_link(&self, link: &LinkDef) -> bool {
        link.enabled
            && link.passage.is_none_or(|passage| Some(passage.device) != self.avoided_device)
            && self.moves.contains(link.needs)
            && self.shape.radius <= link.fits.0
            && self.shape.height <= link.fits.1
    }
}
