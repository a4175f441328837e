//! Says where an agent is aiming, why it is or is not firing, and what effects it has.

use super::commit::Stage;
use super::{AbilityDef, Aim, Attributes, CombatDefs, Focus, Loadout, Progress, Refusal};
use crate::base::attribute::{AttributeDef, AttributeValues, Slot};
use crate::base::math::{self, Vec3};
use crate::base::time::Tick;
use crate::host::Describer;
use crate::host::item::{Item, Shape, Topic};

/// How long the barrel's line is drawn when it has no goal, in metres.
const BARREL_LENGTH: f32 = 1.5;

/// A wind-up of less than these seconds is not shown, since it would only flicker.
const READABLE_TIME: f32 = 0.2;

/// Describes one agent's aim and weapon.
pub(crate) struct Weapons<'a> {
    pub(crate) aim: &'a Aim,
    pub(crate) loadout: Loadout<'a>,
    /// The lines of the tasks that the brain is running.
    pub(crate) running_tasks: Vec<&'a str>,
    /// What keeps it from firing, whatever its abilities could do.
    pub(crate) restraint: Option<String>,
    /// Why it has not been told to fire, if that is for want of an enemy.
    pub(crate) idleness: Option<String>,
    pub(crate) say: &'a Describer<'a>,
}

impl super::Weapon {
    /// Whether something has told it to fire.
    pub(crate) fn is_ordered(&self) -> bool {
        matches!(self.progress, Progress::Waiting(_) | Progress::Active(_))
    }
}

impl Weapons<'_> {
    /// The lines of an explanation.
    pub(crate) fn lines(&self) -> Vec<String> {
        let abilities = self.loadout.def.abilities.iter().enumerate();
        let abilities = abilities.map(|(at, ability)| format!("{}: {}", ability.name, self.ability(at)));
        self.aim_line().into_iter().chain(abilities).collect()
    }

    pub(crate) fn items(&self, items: &mut Vec<Item>) {
        let Self { aim, loadout, say, .. } = self;
        let space = say.space();
        if loadout.def.abilities.is_empty() && aim.focus == Focus::None {
            return;
        }
        let focus = |text: String| Item::new(Topic::Aim, "focus", text);
        items.push(match aim.focus {
            Focus::None => focus("nothing".into()),
            Focus::Rest => focus("its rest".into()),
            Focus::Actor(actor) => focus(say.name(actor)),
            Focus::Point(point) => focus(String::new()).at(point.into(), space),
        });

        let (barrel, muzzle) = aim.pose(&loadout.def.aim, say.view.me, &loadout.attributes.numbers);
        let length = space.length_out(aim.goal.map_or(BARREL_LENGTH, |goal| goal.point.distance(muzzle)));
        let ray = |direction: Vec3| Shape::Ray {
            from: space.point_out(muzzle),
            direction: space.direction_out(direction),
            length,
        };
        items.push(Item::new(Topic::Aim, "barrel", "").shape(ray(barrel.forward)));
        if let Some(goal) = aim.goal {
            items.push(Item::new(Topic::Aim, "wanted", self.alignment(goal.direction)).shape(ray(goal.direction)));
        }
        if let Progress::Active(active) = loadout.weapon.progress
            && !active.has_fired
            && active.shots_left > 0
        {
            let ability = &loadout.def.abilities[usize::from(active.ability)];
            let is_readable = active.is_committed
                || active.stage == Stage::Tell
                || loadout.attributes.numbers[ability.wind_up] >= READABLE_TIME;
            items.extend(is_readable.then(|| Item::new(Topic::Body, "wind-up", ability.name.as_str())));
        }
        for (at, ability) in loadout.def.abilities.iter().enumerate() {
            items.push(Item::new(Topic::Aim, format!("ability {}", ability.name), self.ability(at)));
        }
    }

    fn alignment(&self, direction: Vec3) -> &'static str {
        let Self { aim, loadout, say, .. } = self;
        let is_unseen =
            |target| loadout.memory.contact(target).is_none_or(|record| !record.is_freshly_seen(say.view.now));
        if aim.aligned {
            "aligned"
        } else if aim.hand.is_reacting_to(aim.target(), say.view.now) {
            "still reacting"
        } else if !loadout.def.aim.covers(direction, &say.view.me.frame(), &loadout.attributes.numbers) {
            "beyond its limits"
        } else if aim.target().is_some_and(is_unseen) {
            "not aligned, since that is out of view"
        } else {
            "not aligned"
        }
    }

    fn aim_line(&self) -> Option<String> {
        let focus = match self.aim.focus {
            Focus::None => return None,
            Focus::Rest => return Some("aim: returning to rest".to_owned()),
            Focus::Actor(actor) => self.say.name(actor),
            Focus::Point(point) => self.say.value(point.into()),
        };
        let Some(goal) = self.aim.goal else { return Some(format!("aim: on {focus}, whose place it does not know")) };
        let error = math::angle_between(self.aim.barrel(self.say.view.me).forward, goal.direction).to_degrees();
        let skill = self.loadout.def.aim.skill.map(|skill| self.loadout.attributes.numbers[skill]);
        let spread = skill.map_or(String::new(), |skill| {
            format!("; at a skill of {skill}, shots now stray by {:.1}°", self.aim.hand.error(skill))
        });
        Some(format!("aim: on {focus}, {error:.1}° off, {}{spread}", self.alignment(goal.direction)))
    }

    /// Why an ability is or is not firing.
    fn ability(&self, at: usize) -> String {
        let Loadout { weapon, def, attributes, .. } = self.loadout;
        let ability = &def.abilities[at];
        let check = self.loadout.check(at, self.aim, &self.say.view);
        // With no enemy to aim at, these refusals follow, and are not the cause.
        let is_for_want_of_aim = match check {
            Err(Refusal::Needs(tag)) => self.loadout.aligned_tags().contains(&tag),
            Ok(()) | Err(Refusal::Unseen | Refusal::Turning | Refusal::Obstructed | Refusal::OutOfRange) => true,
            Err(_) => false,
        };
        let cause = self.restraint.as_deref().or(self.idleness.as_deref().filter(|_| is_for_want_of_aim));
        let status = match (weapon.progress, check) {
            (Progress::Active(active), _) if usize::from(active.ability) == at => {
                let stage = if active.shots_left == 0 {
                    "recovering"
                } else if active.stage == Stage::Tell {
                    "giving its tell"
                } else if active.stage == Stage::Lunge {
                    "lunging"
                } else if ability.game_releases {
                    "waiting for the game to release the shot"
                } else if active.has_fired {
                    "firing"
                } else {
                    "winding up"
                };
                format!("{stage}{}", if active.is_committed { ", and committed" } else { "" })
            }
            _ if cause.is_some() => format!("holds fire: {}", cause.unwrap_or_default()),
            (_, Ok(())) if self.running_tasks.is_empty() => "ready, but not told to fire".to_owned(),
            (_, Ok(())) => {
                format!("ready, but not told to fire: its brain is at `{}`", self.running_tasks.join("` and `"))
            }
            (_, Err(refusal)) => format!("holds fire: {}", self.refusal(refusal, ability)),
        };
        match weapon.rounds(at, ability, attributes) {
            Some(rounds) => format!("{status}, {rounds} in the magazine"),
            None => status,
        }
    }

    fn refusal(&self, refusal: Refusal, ability: &AbilityDef) -> String {
        let detail = match refusal {
            Refusal::OutOfRange if self.aim.goal.is_some_and(|goal| !goal.reaches) => {
                ": its projectile cannot carry so far".into()
            }
            Refusal::OutOfRange => format!(", which is {} m", self.loadout.attributes.numbers[ability.range]),
            Refusal::Needs(_) if self.aim.goal.is_none() => ", and it is aiming at nothing".into(),
            _ => String::new(),
        };
        refusal.describe(self.loadout.combat_defs) + &detail
    }
}

/// The lines for an actor's tags and effects, and for the attributes that differ from their `plain` values.
pub(crate) fn attribute_lines(
    attributes: &Attributes,
    attribute_defs: &[AttributeDef],
    plain: &AttributeValues,
    defs: &CombatDefs,
    say: &Describer<'_>,
) -> Vec<String> {
    let mut lines = Vec::new();
    for (tag, count) in attributes.tags() {
        let name = defs.tags.name(tag);
        lines.push(if count == 1 { format!("tag {name}") } else { format!("tag {name} x{count}") });
    }
    for active in attributes.effects() {
        let effect = defs.effect(active.effect);
        let mut line = format!("effect {} at level {}", effect.name, active.level);
        for tag in &effect.grants {
            line += &format!(", grants {}", defs.tags.name(*tag));
        }
        if active.until != Tick::NEVER {
            line += &format!(", {:.2} s left", say.view.world.rate.seconds(active.until.since(say.view.now)));
        }
        lines.push(line);
    }
    for (def, slot) in attribute_defs.iter().zip((0..).map(Slot)) {
        if attributes.numbers[slot] != plain[slot] {
            lines.push(format!("{} is {}, changed from {}", def.name, attributes.numbers[slot], plain[slot]));
        }
    }
    lines
}

/// Adds an actor's tags and effects.
pub(crate) fn attribute_items(attributes: &Attributes, defs: &CombatDefs, items: &mut Vec<Item>) {
    for (tag, count) in attributes.tags() {
        items.push(Item::new(
            Topic::Tags,
            defs.tags.name(tag),
            if count > 1 { format!("x{count}") } else { String::new() },
        ));
    }
    for active in attributes.effects() {
        items.push(Item::new(
            Topic::Tags,
            format!("effect {}", defs.effect(active.effect).name),
            format!("level {}", active.level),
        ));
    }
}
