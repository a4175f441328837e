//! What must be so before an ability fires or an upgrade is offered, and the reasons when it is not.

use serde::{Deserialize, Serialize};

use super::{Aim, Attributes, CombatDefs, Focus, Loadout, Owner, Requirement, Target, UpgradeDef};
use crate::base::tag::Tag;
use crate::host::View;

/// Why an ability cannot fire.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Refusal {
    NoSuchAbility,
    Needs(Tag),
    BlockedBy(Tag),
    Unseen,
    OutOfRange,
    /// The shooter would be caught in its own blast.
    TooNear,
    Obstructed,
    FriendInLane,
    FriendInBlast,
    Turning,
    Cooling,
    Reloading,
    Interrupted,
    /// The target is within the ability's least range.
    TooClose,
    /// There is no straight way for a lunge.
    NoRun,
}

impl Refusal {
    pub(crate) fn reason(self) -> &'static str {
        match self {
            Self::NoSuchAbility => "no ability has that tag",
            Self::Needs(_) => "it lacks a tag that it needs",
            Self::BlockedBy(_) => "a tag blocks it",
            Self::Unseen => "the target is not in view",
            Self::OutOfRange => "the target is out of range",
            Self::FriendInLane => "a friend is in the line of fire",
            Self::TooNear => "it would be caught in its own burst",
            Self::Obstructed => "something solid is in the shot's path",
            Self::FriendInBlast => "a friend would be caught in the burst",
            Self::Turning => "the aim is not on the target yet",
            Self::Cooling => "it is cooling down",
            Self::Reloading => "it is reloading",
            Self::Interrupted => "it was interrupted",
            Self::TooClose => "the target is nearer than its least range",
            Self::NoRun => "it has no straight run at the target",
        }
    }

    /// The reason, with the tag's name if it is about one.
    pub(crate) fn describe(self, combat_defs: &CombatDefs) -> String {
        match self {
            Self::Needs(tag) => format!("it needs the tag {}", combat_defs.tags.name(tag)),
            Self::BlockedBy(tag) => format!("the tag {} blocks it", combat_defs.tags.name(tag)),
            other => other.reason().to_owned(),
        }
    }

    /// Whether the refusal is worth waiting out.
    pub(super) fn is_temporary(self) -> bool {
        matches!(self, Self::Cooling | Self::Reloading | Self::FriendInLane | Self::FriendInBlast | Self::Turning)
    }
}

impl Requirement {
    /// `assumed` tags count as owned for the needs, and `excused` ones do not block.
    pub(crate) fn check(&self, attributes: &Attributes, assumed: &[Tag], excused: &[Tag]) -> Result<(), Refusal> {
        let among = |tags: &[Tag], wanted: Tag| tags.iter().any(|tag| tag.is_a(wanted));
        if let Some(tag) = self.blocked_by.iter().find(|tag| attributes.has(**tag) && !among(excused, **tag)) {
            return Err(Refusal::BlockedBy(*tag));
        }
        if let Some(tag) = self.needs.iter().find(|tag| !attributes.has(**tag) && !among(assumed, **tag)) {
            return Err(Refusal::Needs(*tag));
        }
        Ok(())
    }
}

impl UpgradeDef {
    /// The level that applying the upgrade would reach, or why it cannot be applied.
    pub(crate) fn next_level(&self, attributes: &Attributes, combat_defs: &CombatDefs) -> Result<u32, String> {
        let level = attributes.level(self.effect, Owner::Upgrade).unwrap_or(0.0) as u32;
        if level >= self.levels {
            return Err("it is at its highest level".to_owned());
        }
        self.requirement
            .check(attributes, &[], &[])
            .map(|()| level + 1)
            .map_err(|refusal| refusal.describe(combat_defs))
    }
}

/// Whether the focus is in view and in range, and an ability's projectile can get there.
pub(super) fn check_target(loadout: &Loadout<'_>, at: usize, aim: &Aim, view: &View<'_>) -> Result<(), Refusal> {
    let target = match aim.focus {
        Focus::None | Focus::Rest => return Ok(()),
        Focus::Point(point) => Target::place(point.into()),
        Focus::Actor(actor) => {
            let seen = loadout.memory.contact(actor).filter(|record| record.is_freshly_seen(view.now));
            Target::contact(seen.ok_or(Refusal::Unseen)?, view)
        }
    };
    let gun = loadout.gun(view);
    let gap = gun.gap_to(&gun.point_to_hit(target, loadout.projectile(at), view));
    let ability = &loadout.def.abilities[at];
    if ability.is_too_close(gap, &loadout.attributes.numbers) && loadout.weapon.active() != Some(at) {
        return Err(Refusal::TooClose);
    }
    let in_range = gap <= ability.reach(&loadout.attributes.numbers);
    if in_range && aim.goal.is_none_or(|goal| goal.reaches) { Ok(()) } else { Err(Refusal::OutOfRange) }
}
