//! The built-in tasks and conditions, written against the traits that users get.

mod action;
mod basic;
mod conditions;
mod keys;
mod looking;
mod moving;
mod scripted;
mod spots;
mod squad;
mod targeting;
mod tickets;
mod weapons;

use std::collections::BTreeMap;

pub(crate) use action::{ActionDef, ActionParam, GameAction};
pub(crate) use keys::{KeyTest, Switch};
pub(crate) use scripted::event;
pub(crate) use spots::{AttackPermit, ClaimSpot};

use crate::behavior::{AnyCondition, AnyTask, Condition, Params, Task};

type TaskLoader = fn(&mut Params<'_>) -> Box<dyn AnyTask>;
type ConditionLoader = fn(&mut Params<'_>) -> Box<dyn AnyCondition>;

/// The tasks and conditions that trees can name. A user's replaces a built-in one of the same name, so that a later
/// release can add names without breaking anyone.
#[derive(Clone)]
pub(crate) struct Vocabulary {
    pub(crate) tasks: BTreeMap<String, TaskLoader>,
    pub(crate) conditions: BTreeMap<String, ConditionLoader>,
    pub(crate) measures: BTreeMap<String, crate::query::UserMeasure>,
}

impl Vocabulary {
    pub(crate) fn task<T: Task>(&mut self, name: &str) {
        self.tasks.insert(name.to_owned(), |params| Box::new(T::load(params)));
    }

    pub(crate) fn condition<T: Condition>(&mut self, name: &str) {
        self.conditions.insert(name.to_owned(), |params| Box::new(T::load(params)));
    }
}

impl Default for Vocabulary {
    fn default() -> Self {
        let mut all = Self { tasks: BTreeMap::new(), conditions: BTreeMap::new(), measures: BTreeMap::new() };
        all.task::<basic::Wait>("wait");
        all.task::<basic::Hold>("hold");
        all.task::<basic::Succeed>("succeed");
        all.task::<basic::Fail>("fail");
        all.tasks.insert("cue".into(), basic::cue);
        all.task::<scripted::Mute<true>>("mute");
        all.task::<scripted::Mute<false>>("unmute");
        all.task::<scripted::Chance>("chance");
        all.task::<scripted::PlayScript>("play-script");
        all.task::<scripted::Teleport>("teleport");
        all.task::<scripted::ChangeTeam>("change-team");
        all.task::<scripted::Jump>("jump");
        all.task::<scripted::ChangeWeapon>("change-weapon");
        all.task::<scripted::KeepFiring>("keep-firing");
        all.task::<scripted::KeepGait>("keep-gait");
        all.task::<squad::LocateGoal>("locate-goal");
        all.task::<squad::JoinAttack>("join-attack");
        all.task::<squad::Count>("count");
        all.task::<tickets::TakeTickets>("take-tickets");
        all.condition::<tickets::HasTicket>("has-ticket");
        all.task::<keys::Set>("set");
        all.task::<keys::Clear>("clear");
        all.task::<keys::Add>("add");
        all.task::<targeting::PickTarget>("pick-target");
        all.task::<targeting::Locate>("locate");
        all.task::<targeting::LocateNoise>("locate-noise");
        all.task::<targeting::LocateSelf>("locate-self");
        all.task::<targeting::Forget>("forget");
        all.task::<spots::FindSpot>("find-spot");
        all.task::<looking::Scan>("scan");
        all.task::<looking::Crouch>("crouch");
        all.task::<moving::MoveTo>("move-to");
        all.task::<moving::MoveToward>("move-toward");
        all.task::<moving::FinishRotation>("finish-rotation");
        all.task::<moving::WaitForLanding>("wait-for-landing");
        all.task::<moving::Patrol>("patrol");
        all.task::<weapons::AimAt>("aim-at");
        all.task::<weapons::Rest>("rest");
        all.task::<weapons::Fire>("fire");
        all.task::<weapons::Reload>("reload");
        all.task::<weapons::ApplyEffect>("apply-effect");
        all.task::<weapons::HoldEffect>("hold-effect");
        all.task::<weapons::RemoveEffect>("remove-effect");
        all.condition::<conditions::HasTarget>("has-target");
        all.condition::<moving::HasPatrol>("has-patrol");
        all.condition::<conditions::HasTag>("has-tag");
        all.condition::<conditions::Sees>("sees");
        all.condition::<conditions::InLine<false>>("line-of-sight");
        all.condition::<conditions::InLine<true>>("can-see");
        all.condition::<conditions::Lost>("lost");
        all.condition::<conditions::Near>("near");
        all.condition::<conditions::HeardNoise>("heard-noise");
        all.condition::<conditions::Aligned>("aligned");
        all.condition::<conditions::CanFire>("can-fire");
        all.condition::<conditions::CanHit>("can-hit");
        all
    }
}
