//! An agent's senses, as compiled.

use super::awareness::{Factor, Threshold};
use crate::base::attribute::Slot;
use crate::base::math::Vec3;
use crate::base::tag::TagMask;
use crate::host::{Body, Outline, Relation, Relations, Sense, View};

/// The most contacts that `memory` may ask for.
pub(super) const MAX_CONTACTS: u32 = 64;
/// The most points on a body that `sight` may ask for.
pub(super) const MAX_POINTS: usize = 16;

/// Whom one sense picks up.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Filter {
    /// By `Relation`.
    pub(crate) relations: [bool; 3],
    pub(crate) needs: TagMask,
    pub(crate) ignores: TagMask,
    /// What friends count as having, until the game takes it from them.
    pub(crate) presumes: TagMask,
}

impl Filter {
    pub(crate) fn accepts(&self, view: &View<'_>, other: &Body) -> bool {
        self.passes(view.me, other, view.world.relations)
    }

    pub(crate) fn passes(&self, me: &Body, other: &Body, relations: &Relations) -> bool {
        let relation = relations.get(me.team, other.team);
        let tag_mask = other.tag_mask
            | if relation == Relation::Friend && self.presumes != 0 { self.presumes & !other.removed_tags } else { 0 };
        self.relations[relation as usize]
            && tag_mask & self.needs == self.needs
            && tag_mask & self.ignores == 0
            && other.id != me.id
    }
}

/// A point on another's body, in shares of its height and radius.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BodyPoint {
    pub(crate) height: f32,
    /// To the observer's right.
    pub(crate) side: f32,
}

impl BodyPoint {
    pub(crate) const CHEST: Self = Self { height: 0.7, side: 0.0 };
    /// The chest, then the head for a target behind cover, the thighs for one behind a beam, and each side for one behind
    /// a pole.
    pub(crate) const USUAL: [Self; 5] = [
        Self::CHEST,
        Self { height: 0.92, side: 0.0 },
        Self { height: 0.35, side: 0.0 },
        Self { height: 0.6, side: 0.7 },
        Self { height: 0.6, side: -0.7 },
    ];

    pub(crate) fn on(&self, body: &Outline, eye: Vec3) -> Vec3 {
        let centre = body.feet + body.rise * self.height;
        if self.side == 0.0 {
            return centre;
        }
        centre + (centre - eye).cross(body.rise).normalize_or_zero() * (self.side * body.radius)
    }
}

#[derive(Debug)]
pub(crate) struct SightDef {
    pub(crate) radius: Slot,
    pub(crate) lose_radius: Slot,
    pub(crate) half_angle: Slot,
    /// The seconds that it takes to notice someone at the edge of the radius.
    pub(crate) build_up: Slot,
    /// What an alert agent's awareness builds faster by, and for how many seconds it stays alert.
    pub(super) alerted: Slot,
    pub(super) alert_time: f32,
    /// The least that visibility and haze can leave of someone who is seen at all.
    pub(super) faintest: f32,
    /// The curves that the definition gives, each as points in order.
    pub(super) curves: Vec<(Factor, Vec<[f32; 2]>)>,
    /// Looks a second.
    pub(crate) rate: f32,
    /// Whether the cone turns with the aim. Otherwise it stays about the body's facing.
    pub(crate) follows_aim: bool,
    pub(crate) layers: u32,
    /// Best first, and never empty.
    pub(crate) points: Vec<BodyPoint>,
    pub(crate) filter: Filter,
}

#[derive(Debug)]
pub(crate) struct HearingDef {
    pub(crate) radius: Slot,
    /// Whether solids make no difference to it.
    pub(crate) passes_walls: bool,
    /// The awareness of its maker that a noise of loudness 1 gives. With none, any noise gives the maker away.
    pub(super) gain: Option<Slot>,
    /// How far out the place of the faintest sound can be.
    pub(super) blur: Slot,
    pub(crate) filter: Filter,
}

#[derive(Debug)]
pub(crate) struct DamageDef {
    /// Whether it notices friends being hit too.
    pub(crate) witnesses: bool,
    pub(crate) filter: Filter,
}

#[derive(Debug)]
pub(crate) struct ShareDef {
    pub(crate) radius: Slot,
    pub(crate) delay: Slot,
}

#[derive(Debug)]
pub(crate) struct SenseDef {
    /// Above the feet, on a body of `body_height`.
    pub(crate) eye: f32,
    pub(crate) body_height: f32,
    pub(crate) sight: Option<SightDef>,
    pub(crate) hearing: Option<HearingDef>,
    pub(crate) damage: Option<DamageDef>,
    pub(crate) share: Option<ShareDef>,
    /// How long a contact is remembered after it was last sensed.
    pub(crate) duration: Slot,
    pub(crate) reaction: Slot,
    /// How long a suspicion lasts before it fades, and how long a whole one takes to. With none, it fades as sight builds it.
    pub(super) fade_delay: f32,
    pub(super) fade: Option<f32>,
    pub(super) thresholds: Vec<Threshold>,
    pub(crate) dominant: Sense,
    pub(crate) capacity: usize,
}

impl SenseDef {
    /// Where the eye is on a body, whatever its size.
    pub(crate) fn eye_of(&self, body: &Body) -> Vec3 {
        body.above_feet(body.scaled_for_crouch(self.eye * body.scale(self.body_height)))
    }

    /// The layers that stop its sight, and so its shots and what it hears too.
    pub(crate) fn layers(&self) -> u32 {
        self.sight.as_ref().map_or(u32::MAX, |sight| sight.layers)
    }

    pub(crate) fn filter(&self, sense: Sense) -> Option<&Filter> {
        match sense {
            Sense::Sight => self.sight.as_ref().map(|sight| &sight.filter),
            Sense::Hearing => self.hearing.as_ref().map(|hearing| &hearing.filter),
            Sense::Damage => self.damage.as_ref().map(|damage| &damage.filter),
            Sense::Told => None,
        }
    }

    pub(crate) fn accepts(&self, sense: Sense, view: &View<'_>, other: &Body) -> bool {
        sense == Sense::Told || self.filter(sense).is_some_and(|filter| filter.accepts(view, other))
    }
}
