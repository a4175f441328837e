//! What an agent knows of one other actor.

use serde::{Deserialize, Serialize};

use crate::base::id::ActorId;
use crate::base::math::Vec3;
use crate::base::time::{Rate, Tick};
use crate::host::{Relation, Sense, Space};

/// The result of the last sight check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Sight {
    Visible,
    Unchecked,
    Blocked,
    OutsideCone,
    TooFar,
    Filtered,
    Stunned,
    TooFaint,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct MemoryRecord {
    pub(crate) actor: ActorId,
    pub(crate) relation: Relation,
    pub(crate) sight: Sight,
    /// Whether it has been noticed. Until then the record is only a suspicion, which no node is shown.
    pub(crate) is_noticed: bool,
    /// Whether the agent knows where to look, and so can see it out to the lose radius. Passing that radius ends this.
    pub(crate) is_tracked: bool,
    /// Which senses have picked it up, a bit for each.
    pub(crate) senses: u8,
    /// The sense that `position` comes from.
    pub(crate) sense: Sense,
    pub(crate) position: Vec3,
    /// The point to aim at: the best one on its body that was in view.
    pub(crate) aim_point: Vec3,
    pub(crate) velocity: Vec3,
    /// From 0 to 1.
    pub(crate) awareness: f32,
    /// How much the last look changed that.
    pub(super) last_gain: f32,
    /// How many of the points on its body showed at the last look, if they were all tried.
    pub(super) points_shown: u8,
    /// When the reaction delay ends.
    pub(crate) reacts_at: Tick,
    /// When it last came into view, when it was last seen, and when it was last looked for.
    pub(crate) appeared_at: Tick,
    pub(crate) seen_at: Tick,
    pub(crate) checked_at: Tick,
    /// The last tick on which the last sighting can be fired on. Only a tight budget lets one get so old.
    pub(crate) fresh_until: Tick,
    /// Which of the actor's lives this is about.
    pub(crate) life: u16,
    /// When the actor was last sensed. It is forgotten some time after that.
    pub(crate) sensed_at: Tick,
    /// Until when the dominant sense's position stands against the others'.
    pub(crate) dominant_until: Tick,
    /// The radius of its body, when it was last sensed.
    pub(crate) radius: f32,
    /// Until when it counts as an attacker, for having hurt the agent.
    pub(crate) attacker_until: Tick,
    /// Until when it is passed over as a target, since the agent has had no clear shot at it.
    pub(crate) obstructed_until: Tick,
    /// Whether the brain has handled the event for its coming into view, or for its leaving view if that came later.
    pub(crate) is_handled: bool,
}

impl MemoryRecord {
    pub(crate) fn is_visible(&self) -> bool {
        self.sight == Sight::Visible
    }

    /// Whether this sense has picked it up.
    pub(crate) fn has_sensed(&self, sense: Sense) -> bool {
        self.senses & 1 << sense as u8 != 0
    }

    pub(crate) fn is_freshly_seen(&self, now: Tick) -> bool {
        self.is_visible() && now <= self.fresh_until
    }

    /// Where to aim and how that point is moving. Between looks it is carried on at the velocity that was seen.
    pub(crate) fn track(&self, now: Tick, rate: Rate) -> (Vec3, Vec3) {
        if !self.is_visible() {
            return (self.aim_point, Vec3::ZERO);
        }
        (self.aim_point + self.velocity * rate.seconds(now.min(self.fresh_until).since(self.seen_at)), self.velocity)
    }

    pub(crate) fn contact(&self, now: Tick, rate: Rate, space: &Space) -> Contact {
        Contact {
            actor: self.actor,
            relation: self.relation,
            visible: self.is_visible(),
            sense: self.sense,
            position: space.point_out(self.position),
            velocity: space.point_out(self.velocity),
            seen_for: rate.seconds(self.seen_at.since(self.appeared_at)),
            age: rate.seconds(now.since(self.sensed_at)),
        }
    }
}

/// An actor that an agent has noticed and not yet forgotten.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// Who it is.
    pub actor: ActorId,
    /// What it is to the agent.
    pub relation: Relation,
    /// Whether the last look found it. If not, it is remembered.
    pub visible: bool,
    /// The sense that `position` comes from.
    pub sense: Sense,
    /// Its last known position.
    pub position: [f32; 3],
    /// Its velocity when it was last seen.
    pub velocity: [f32; 3],
    /// The seconds for which it has been in view, or was the last time.
    pub seen_for: f32,
    /// The seconds since it was last sensed, or since it left view.
    pub age: f32,
}

impl Sight {
    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::Visible => "in view",
            Self::Unchecked => "not seen",
            Self::Blocked => "hidden behind something",
            Self::OutsideCone => "outside the sight cone",
            Self::TooFar => "too far to see",
            Self::Filtered => "passed over by the sight's filter",
            Self::Stunned => "lost in a stun",
            Self::TooFaint => "too faint to make out",
        }
    }
}
