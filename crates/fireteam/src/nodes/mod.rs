//! The built-in tasks, decorators and conditions, by feature.
//!
//! They use the public API alone. `tests/api/own_nodes.rs` compiles this folder outside the crate to keep that so.

pub(crate) mod bark;
pub(crate) mod basic;
pub(crate) mod combat;
pub(crate) mod formation;
pub(crate) mod movement;
pub(crate) mod perception;
pub(crate) mod search;
pub(crate) mod squad;
pub(crate) mod stimuli;
pub(crate) mod tokens;

use std::ops::RangeInclusive;

use crate::node::{Status, Tick};

/// The largest size of any number in a definition.
const LARGEST: f32 = 1e9;

const ANY: RangeInclusive<f32> = -LARGEST..=LARGEST;
const NOT_NEGATIVE: RangeInclusive<f32> = 0.0..=LARGEST;

/// For a task that needs no turn until something changes.
const UNTIL_WOKEN: Status = Status::Sleeping(Tick::NEVER);

/// Adds every built-in node to a builder.
macro_rules! register {
    ($builder:expr) => {{
        use $crate::nodes::{bark, basic, combat, formation, movement, perception, search, squad, stimuli, tokens};
        $builder
            .task::<basic::Wait>("wait")
            .task::<basic::Hold>("hold")
            .task::<basic::Succeed>("succeed")
            .task::<basic::Fail>("fail")
            .task::<basic::Chance>("chance")
            .task::<basic::Cue>("cue")
            .task::<bark::Say>("bark")
            .task::<basic::Set>("set")
            .task::<basic::Clear>("clear")
            .task::<basic::Add>("add")
            .task::<basic::Mute<true>>("mute")
            .task::<basic::Mute<false>>("unmute")
            .task::<basic::PlayScript>("play-script")
            .task::<basic::ChangeTeam>("change-team")
            .task::<perception::PickTarget>("pick-target")
            .task::<perception::Locate>("locate")
            .task::<perception::LocateNoise>("locate-noise")
            .task::<perception::LocateSelf>("locate-self")
            .task::<perception::LocateSuspect>("locate-suspect")
            .task::<search::SearchFor>("search-for")
            .task::<perception::Forget>("forget")
            .task::<perception::Scan>("scan")
            .condition::<perception::HasTarget>("has-target")
            .condition::<perception::Sees>("sees")
            .condition::<perception::Lost>("lost")
            .condition::<perception::Near>("near")
            .condition::<perception::LineOfSight>("line-of-sight")
            .condition::<perception::CanSee>("can-see")
            .condition::<perception::HeardNoise>("heard-noise")
            .task::<combat::AimAt>("aim-at")
            .task::<combat::Rest>("rest")
            .task::<combat::Fire>("fire")
            .task::<combat::KeepFiring>("keep-firing")
            .task::<combat::Reload>("reload")
            .task::<combat::ChangeWeapon>("change-weapon")
            .task::<combat::ApplyEffect>("apply-effect")
            .task::<combat::HoldEffect>("hold-effect")
            .task::<combat::RemoveEffect>("remove-effect")
            .condition::<combat::HasTag>("has-tag")
            .condition::<combat::Aligned>("aligned")
            .condition::<combat::CanFire>("can-fire")
            .condition::<combat::CanHit>("can-hit")
            .task::<movement::MoveTo>("move-to")
            .task::<movement::MoveToward>("move-toward")
            .task::<movement::Patrol>("patrol")
            .task::<movement::FinishRotation>("finish-rotation")
            .task::<movement::Crouch>("crouch")
            .task::<movement::KeepGait>("keep-gait")
            .task::<movement::Jump>("jump")
            .task::<movement::WaitForLanding>("wait-for-landing")
            .task::<movement::Teleport>("teleport")
            .condition::<movement::HasPatrol>("has-patrol")
            .task::<squad::FindSpot>("find-spot")
            .task::<squad::TakeTickets>("take-tickets")
            .task::<squad::LocateGoal>("locate-goal")
            .task::<squad::JoinAttack>("join-attack")
            .task::<squad::Count>("count")
            .decorator::<squad::Claim>("claim")
            .decorator::<squad::Permit>("permit")
            .condition::<squad::HasTicket>("has-ticket")
            .task::<squad::Spawn>("spawn")
            .task::<squad::Pick>("pick")
            .decorator::<tokens::Token>("token")
            .decorator::<tokens::SharedCooldown>("shared-cooldown")
            .condition::<tokens::TokenFree>("token-free")
            .task::<formation::KeepFormation>("keep-formation")
            .condition::<formation::InFormation>("in-formation")
            .task::<formation::Follow>("follow")
            .task::<stimuli::Post>("post")
            .task::<stimuli::Locate>("locate-stimulus")
            .task::<stimuli::Dismiss>("dismiss")
            .condition::<stimuli::Noticed>("noticed")
    }};
}

pub(crate) use register;
