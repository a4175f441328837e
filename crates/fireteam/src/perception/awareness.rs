//! Sight by degrees: how fast an agent becomes aware of someone who is in view.

use super::{Clarity, Memory, MemoryRecord, Senses, SightDef};
use crate::base::id::Name;
use crate::base::math::{self, Vec3};
use crate::base::time::Tick;
use crate::host::{Body, Relation, View};

/// Within these metres, nobody is too faint to be seen. With less, one could stand in a guard's face in the dark.
const FELT_WITHIN: f32 = 1.5;

/// One of the things that the rate depends on. A definition can give each a curve.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Factor {
    Distance,
    Angle,
    Exposure,
    Speed,
    Stance,
    Visibility,
}

impl Factor {
    /// Each with its node's name, and what that curve is of.
    pub(super) const ALL: [(Self, &str, &str); 6] = [
        (Self::Distance, "by-distance", "the metres to the other"),
        (Self::Angle, "by-angle", "the degrees from the middle of the cone"),
        (Self::Exposure, "by-exposure", "the share of the points on the other's body that show"),
        (Self::Speed, "by-speed", "the other's speed, in metres a second"),
        (Self::Stance, "by-stance", "the share of its full height that the other stands at"),
        (Self::Visibility, "by-visibility", "the visibility that the game gives the other"),
    ];
}

/// A level of awareness that raises an event when it is passed.
#[derive(Debug)]
pub(super) struct Threshold {
    pub(super) event: Name,
    pub(super) level: f32,
}

/// Where an agent looks from, and which way.
#[derive(Clone, Copy, Debug)]
pub(super) struct Eye {
    pub(super) position: Vec3,
    pub(super) gaze: Vec3,
}

/// How someone who is in view shows.
#[derive(Clone, Copy, Debug)]
pub(super) struct Appearance {
    /// By [`Factor`].
    pub(super) measures: [f32; 6],
    /// The share of sight that the hazes let through.
    pub(super) haze: f32,
}

impl Appearance {
    /// `shown` is how many of the sight's points on the body are in view.
    pub(super) fn new(other: &Body, shown: u8, eye: Eye, sight: &SightDef, clarity: &Clarity, view: &View<'_>) -> Self {
        let point = sight.points[0].on(&other.outline(), eye.position);
        let angle = || math::angle_between(eye.gaze, (point - eye.position).normalize_or(eye.gaze)).to_degrees();
        let measures = [
            view.me.position.distance(other.position),
            if sight.curve(Factor::Angle).is_some() { angle() } else { 0.0 },
            f32::from(shown) / sight.points.len() as f32,
            other.velocity(view.world.tick).length(),
            if other.is_crouched() { other.shape.height / other.standing_height } else { 1.0 },
            clarity.visibility(other.id),
        ];
        Self { measures, haze: clarity.between(eye.position, point) }
    }
}

impl SightDef {
    pub(super) fn curve(&self, factor: Factor) -> Option<&[[f32; 2]]> {
        self.curves.iter().find(|(known, _)| *known == factor).map(|(_, points)| &points[..])
    }

    /// What one measure multiplies the rate by, for a sight of this radius.
    pub(super) fn factor(&self, factor: Factor, measure: f32, radius: f32) -> f32 {
        match (self.curve(factor), factor) {
            (Some(points), _) => math::curve(measure, points),
            (None, Factor::Distance) => 1.0 + math::max(1.0 - measure / math::max(radius, f32::EPSILON), 0.0),
            (None, Factor::Visibility) => measure,
            (None, _) => 1.0,
        }
    }

    /// Whether darkness and haze hide someone altogether.
    pub(super) fn is_too_faint(&self, other: &Body, eye: Vec3, clarity: &Clarity, view: &View<'_>) -> bool {
        let visibility = self.factor(Factor::Visibility, clarity.visibility(other.id), 0.0);
        let haze = clarity.between(eye, self.points[0].on(&other.outline(), eye));
        visibility * haze < self.faintest && view.me.position.distance(other.position) > FELT_WITHIN
    }

    /// The product of every factor. Awareness builds by this much in `build-up` seconds.
    pub(super) fn keenness(&self, appearance: &Appearance, is_alert: bool, senses: &Senses<'_>) -> f32 {
        let radius = senses.numbers[self.radius];
        let factors = Factor::ALL
            .iter()
            .zip(appearance.measures)
            .map(|((factor, ..), measure)| self.factor(*factor, measure, radius));
        factors.product::<f32>() * appearance.haze * if is_alert { senses.numbers[self.alerted] } else { 1.0 }
    }

    /// How much awareness a second's look gives, of one who stands still in the middle of the cone and this far off.
    pub(crate) fn rate_at(&self, distance: f32, senses: &Senses<'_>) -> f32 {
        let keenness =
            self.factor(Factor::Distance, distance, senses.numbers[self.radius]) * senses.numbers[self.alerted];
        keenness / math::max(senses.numbers[self.build_up], f32::EPSILON)
    }
}

impl Memory {
    /// Whether the agent knows of an enemy, or has lately.
    pub(super) fn is_alert(&self, sight: &SightDef, view: &View<'_>) -> bool {
        self.lost_enemy_at.is_some_and(|lost| view.seconds_since(lost) < sight.alert_time)
            || self.contacts().any(|record| record.relation == Relation::Enemy)
    }

    pub(crate) fn sees_an_enemy(&self) -> bool {
        self.contacts().any(|record| record.relation == Relation::Enemy && record.is_visible())
    }

    /// The enemy that the agent is nearest to noticing.
    pub(crate) fn suspect(&self) -> Option<&MemoryRecord> {
        let suspects = self.records.iter().filter(|record| !record.is_noticed && record.relation == Relation::Enemy);
        suspects.max_by_key(|record| record.awareness.to_bits())
    }
}

impl MemoryRecord {
    /// The awareness, with each look's change spread over the `period` ticks to the next.
    pub(crate) fn smooth_awareness(&self, now: Tick, period: u32) -> f32 {
        if self.is_noticed || self.checked_at == Tick::NEVER {
            return self.awareness;
        }
        let share = math::min(now.since(self.checked_at).saturating_add(1) as f32 / period as f32, 1.0);
        math::max(self.awareness - self.last_gain * (1.0 - share), 0.0)
    }
}
