//! Says why an agent is or is not firing.

use super::Teller;
use crate::base::math::{self, Vec3};
use crate::behavior::Agent;
use crate::combat::{AbilityDef, Focus, Hold, Progress};

impl Teller<'_> {
    pub(in crate::ai) fn alignment(&self, direction: Vec3) -> &'static str {
        let is_unseen =
            |target| self.agent.memory.contact(target).is_none_or(|record| !record.is_freshly_seen(self.view.now));
        match () {
            () if self.agent.aim.aligned => "aligned",
            () if !self.def.weapon.aim.covers(direction, &self.view.me.frame(), &self.agent.attributes.numbers) => {
                "beyond its limits"
            }
            () if self.agent.aim.target().is_some_and(is_unseen) => "not aligned, since that is out of view",
            () => "not aligned",
        }
    }

    pub(super) fn aim(&self) -> Option<String> {
        let aim = &self.agent.aim;
        let focus = match aim.focus {
            Focus::None => return None,
            Focus::Rest => return Some("aim: returning to rest".to_owned()),
            Focus::Actor(actor) => (self.name)(actor),
            Focus::Point(point) => self.value(point.into()),
        };
        let Some(goal) = aim.goal else { return Some(format!("aim: on {focus}, whose place it does not know")) };
        let error = math::angle_between(aim.barrel(self.view.me).forward, goal.direction).to_degrees();
        let verdict = self.alignment(goal.direction);
        Some(format!("aim: on {focus}, {error:.1}° off, {verdict}"))
    }

    /// Names the first task that is running.
    fn busy_with(&self) -> String {
        let nodes =
            self.agent.tree(self.def).into_iter().flat_map(|tree| tree.nodes.iter().zip(&tree.notes).enumerate());
        let mut tasks = nodes.filter(|(at, (node, note))| {
            self.agent.brain.is_running(*at) && node.end as usize == at + 1 && !note.text.is_empty()
        });
        tasks.next().map_or(String::new(), |(_, (_, note))| format!(": its brain is at `{}`", note.text))
    }

    /// Why it is or is not firing.
    pub(in crate::ai) fn ability(&self, at: usize) -> String {
        let (Agent { weapon, aim, attributes, .. }, ability) = (self.agent, &self.def.weapon.abilities[at]);
        let status = match (weapon.progress, self.agent.loadout(self.def, self.arsenal).check(at, aim, &self.view)) {
            (Progress::Active(active), _) if usize::from(active.ability) == at => match active {
                _ if active.shots_left == 0 => "recovering".to_owned(),
                _ if ability.game_releases => "waiting for the game to release the shot".to_owned(),
                _ if active.has_fired => "firing".to_owned(),
                _ => "winding up".to_owned(),
            },
            (_, Ok(())) => format!("ready, but not told to fire{}", self.busy_with()),
            (_, Err(hold)) => format!("holds fire: {}", self.hold(hold, ability)),
        };
        let rounds = weapon
            .rounds(at, ability, attributes)
            .map_or(String::new(), |rounds| format!(", {rounds} in the magazine"));
        status + &rounds
    }

    fn hold(&self, hold: Hold, ability: &AbilityDef) -> String {
        let (aim, range) = (&self.agent.aim, self.agent.attributes.numbers[ability.range]);
        let detail = match hold {
            Hold::OutOfRange if aim.goal.is_some_and(|goal| !goal.reaches) => {
                ": its projectile cannot carry so far".into()
            }
            Hold::OutOfRange => format!(", which is {range} m"),
            Hold::Needs(_) if aim.goal.is_none() => ", and it is aiming at nothing".into(),
            _ => String::new(),
        };
        hold.describe(self.arsenal) + &detail
    }
}
