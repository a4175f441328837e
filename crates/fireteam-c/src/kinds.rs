//! The library's choices, as numbers. Fields and arguments are plain `u32`s, since C may pass any number at all.
#![allow(dead_code)] // a variant that only comes in is there for the header

use fireteam::nav::LinkKind;
use fireteam::tactics::Posture;
use fireteam::{Gait, Lod, ProjectileKind, Relation};

use crate::boundary::{Outcome, invalid};

/// How fast, and in what posture, an agent moves.
#[repr(u32)]
pub enum FtGait {
    Walk = 0,
    Run = 1,
    Sprint = 2,
    Crouch = 3,
    Swim = 4,
}

/// How one team regards another.
#[repr(u32)]
pub enum FtRelation {
    Enemy = 0,
    Neutral = 1,
    Friend = 2,
}

/// An agent's level of detail.
#[repr(u32)]
pub enum FtLod {
    Full = 0,
    Distant = 1,
    Asleep = 2,
}

/// How a link is crossed.
#[repr(u32)]
pub enum FtLinkKind {
    Walk = 0,
    Jump = 1,
    Drop = 2,
    Ladder = 3,
    Swim = 4,
    Crouch = 5,
    Special = 6,
    Vault = 7,
}

/// How a shot travels.
#[repr(u32)]
pub enum FtProjectileKind {
    Instant = 0,
    Melee = 1,
    Straight = 2,
    Ballistic = 3,
    Homing = 4,
    Splash = 5,
}

/// How a unit stands.
#[repr(u32)]
pub enum FtPosture {
    Standing = 0,
    Hiding = 1,
    Holding = 2,
}

/// Which field of an FtValue counts.
#[repr(u32)]
pub enum FtValueKind {
    /// It is in `flag`.
    Bool = 0,
    Number = 1,
    Actor = 2,
    /// It is unset unless `flag` is set too.
    Position = 3,
}

/// A choice of the library's that has an enum above.
pub(crate) trait Numbered: Copy + PartialEq + 'static {
    /// In that enum's order.
    const ALL: &[Self];

    fn number(self) -> u32 {
        Self::ALL.iter().position(|known| *known == self).unwrap_or(0) as u32
    }

    fn numbered(field: &str, number: u32) -> Outcome<Self> {
        let fault = || invalid(field, &format!("it is over {}", Self::ALL.len() - 1));
        Self::ALL.get(number as usize).copied().ok_or_else(fault)
    }
}

impl Numbered for Gait {
    const ALL: &[Self] = &[Self::Walk, Self::Run, Self::Sprint, Self::Crouch, Self::Swim];
}

impl Numbered for Relation {
    const ALL: &[Self] = &[Self::Enemy, Self::Neutral, Self::Friend];
}

impl Numbered for Lod {
    const ALL: &[Self] = &[Self::Full, Self::Distant, Self::Asleep];
}

impl Numbered for LinkKind {
    const ALL: &[Self] =
        &[Self::Walk, Self::Jump, Self::Drop, Self::Ladder, Self::Swim, Self::Crouch, Self::Special, Self::Vault];
}

impl Numbered for ProjectileKind {
    const ALL: &[Self] = &[Self::Instant, Self::Melee, Self::Straight, Self::Ballistic, Self::Homing, Self::Splash];
}

impl Numbered for Posture {
    const ALL: &[Self] = &[Self::Standing, Self::Hiding, Self::Holding];
}

#[test]
fn the_header_numbers_each_choice_as_it_is_read() {
    fn check<T: Numbered + std::fmt::Debug>(prefix: &str) {
        let listed = include_str!("../include/fireteam.h").lines().filter_map(|line| line.trim().strip_prefix(prefix));
        let own = T::ALL.iter().map(|choice| format!("{choice:?} = {},", choice.number()).to_uppercase());
        assert_eq!(Vec::from_iter(listed), Vec::from_iter(own));
    }
    check::<Gait>("FT_GAIT_");
    check::<Relation>("FT_RELATION_");
    check::<Lod>("FT_LOD_");
    check::<LinkKind>("FT_LINK_KIND_");
    check::<ProjectileKind>("FT_PROJECTILE_KIND_");
    check::<Posture>("FT_POSTURE_");
}
