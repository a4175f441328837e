//! Effects, and the tags and numbers that they change.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{CombatDefs, Owner};
use crate::base::attribute::{AttributeDef, AttributeValues};
use crate::base::id::Name;
use crate::base::math::{LARGEST, min};
use crate::base::remap::Remap;
use crate::base::tag::{Tag, TagMask, TagSet};
use crate::base::time::Tick;
use crate::host::{EventKind, View};

/// The highest level of an effect or an upgrade.
pub(crate) const MAX_LEVEL: f32 = 1000.0;

/// An effect of a library.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Effect(pub(crate) u16);

#[derive(Debug)]
pub(crate) struct Modifier {
    pub(crate) number: Name,
    pub(crate) change: Change,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Change {
    /// In place of the base value, at any level.
    Set(f32),
    /// For each level.
    Add(f32),
    /// For each level.
    Multiply(f32),
}

#[derive(Debug)]
pub(crate) struct EffectDef {
    pub(crate) name: Name,
    /// `None` if it lasts until it is removed.
    pub(crate) seconds: Option<f32>,
    pub(crate) grants: Vec<Tag>,
    pub(crate) modifiers: Vec<Modifier>,
    /// A projectile for the abilities with a tag, or for all of them.
    pub(crate) swaps: Vec<(Option<Tag>, u16)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Applied {
    pub(crate) effect: Effect,
    pub(crate) owner: Owner,
    pub(crate) level: f32,
    pub(crate) until: Tick,
}

/// An actor's tags, effects and numbers.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[repr(C)] // the last two fields share a cache line with the agent's own
pub(crate) struct Attributes {
    /// Oldest first.
    effects: SmallVec<[Applied; 3]>,
    /// From the definition and the game. They are kept apart so that the game cannot remove an effect's.
    pub(super) own: TagSet,
    granted: TagSet,
    pub(crate) numbers: AttributeValues,
    /// Set by any change, and cleared once those who depend on them have been told.
    changed: bool,
}

impl Attributes {
    pub(crate) fn new(tags: &[Tag], numbers: &AttributeValues) -> Self {
        let mut attributes = Self { numbers: numbers.clone(), ..Self::default() };
        tags.iter().for_each(|tag| attributes.own.add(*tag));
        attributes
    }

    pub(crate) fn take_changed(&mut self) -> bool {
        std::mem::take(&mut self.changed)
    }

    pub(crate) fn has(&self, tag: Tag) -> bool {
        self.own.has(tag) || self.granted.has(tag)
    }

    pub(crate) fn tags(&self) -> impl Iterator<Item = (Tag, u32)> {
        self.own.iter().chain(self.granted.iter())
    }

    pub(crate) fn tag_mask(&self, combat_defs: &CombatDefs) -> TagMask {
        combat_defs.tags.tag_mask(&self.own) | combat_defs.tags.tag_mask(&self.granted)
    }

    pub(crate) fn add_tag(&mut self, tag: Tag) {
        self.own.add(tag);
        self.changed = true;
    }

    pub(crate) fn remove_tag(&mut self, tag: Tag) -> bool {
        let had = self.own.remove(tag);
        self.changed |= had;
        had
    }

    /// Takes back the tags that only an earlier definition gave, and adds those that only the present one gives.
    pub(crate) fn swap_defined_tags(&mut self, earlier: &[Tag], present: &[Tag]) {
        for tag in earlier.iter().filter(|tag| !present.contains(tag)) {
            self.remove_tag(*tag);
        }
        for tag in present.iter().filter(|tag| !earlier.contains(tag)) {
            self.add_tag(*tag);
        }
    }

    pub(super) fn grant(&mut self, tags: &[Tag]) {
        tags.iter().for_each(|tag| self.granted.add(*tag));
        self.changed |= !tags.is_empty();
    }

    pub(super) fn revoke(&mut self, tags: &[Tag]) {
        for tag in tags {
            self.changed |= self.granted.remove(*tag);
        }
    }

    pub(crate) fn effects(&self) -> &[Applied] {
        &self.effects
    }

    pub(crate) fn level(&self, effect: Effect, owner: Owner) -> Option<f32> {
        self.effects.iter().find(|held| (held.effect, held.owner) == (effect, owner)).map(|held| held.level)
    }

    /// Starts an effect. If this owner has it already, the new level and time replace the old.
    pub(crate) fn apply(
        &mut self,
        effect: Effect,
        owner: Owner,
        level: f32,
        until: Tick,
        combat_defs: &CombatDefs,
        defs: &[AttributeDef],
    ) {
        self.remove(|held| (held.effect, held.owner) == (effect, owner), combat_defs, defs);
        self.effects.push(Applied { effect, owner, level, until });
        self.grant(&combat_defs.effect(effect).grants);
        self.recompute(effect, combat_defs, defs);
    }

    /// Ends the effects that `ends` picks, and says whether there were any.
    pub(crate) fn remove(
        &mut self,
        mut ends: impl FnMut(&Applied) -> bool,
        combat_defs: &CombatDefs,
        defs: &[AttributeDef],
    ) -> bool {
        let before = self.effects.len();
        while let Some(at) = self.effects.iter().position(&mut ends) {
            let effect = self.effects.remove(at).effect;
            self.revoke(&combat_defs.effect(effect).grants);
            self.recompute(effect, combat_defs, defs);
        }
        self.effects.len() < before
    }

    pub(crate) fn expire(&mut self, combat_defs: &CombatDefs, defs: &[AttributeDef], view: &mut View<'_>) {
        let now = view.now;
        for held in self.effects.iter().filter(|held| held.until <= now) {
            view.emit(EventKind::EffectExpired { effect: combat_defs.effect(held.effect).name.clone() });
        }
        self.remove(|held| held.until <= now, combat_defs, defs);
    }

    /// When the next effect expires.
    pub(crate) fn due(&self) -> Tick {
        self.effects.iter().map(|held| held.until).min().unwrap_or(Tick::NEVER)
    }

    /// The projectile that the latest effect to name one gives to an ability with this tag.
    pub(super) fn projectile(&self, ability: Tag, combat_defs: &CombatDefs) -> Option<u16> {
        let mut swaps = self.effects.iter().flat_map(|held| &combat_defs.effect(held.effect).swaps);
        swaps.rfind(|(only, _)| only.is_none_or(|only| ability.is_a(only))).map(|(_, projectile)| *projectile)
    }

    /// Works from the base values each time, so that removing an effect restores them exactly.
    fn recompute(&mut self, cause: Effect, combat_defs: &CombatDefs, defs: &[AttributeDef]) {
        self.changed = true;
        if !combat_defs.effect(cause).modifiers.is_empty() {
            self.compute(combat_defs, defs);
        }
    }

    /// Moves them to another library. `active` is what its running ability grants.
    pub(crate) fn remap(&mut self, remap: &Remap, active: &[Tag], combat_defs: &CombatDefs, defs: &[AttributeDef]) {
        self.own.remap(remap);
        self.effects.retain(|held| remap.effects.apply(&mut held.effect.0));
        self.granted = TagSet::default();
        let grants = self.effects.iter().flat_map(|held| &combat_defs.effect(held.effect).grants);
        grants.chain(active).for_each(|tag| self.granted.add(*tag));
        self.compute(combat_defs, defs);
    }

    fn compute(&mut self, combat_defs: &CombatDefs, defs: &[AttributeDef]) {
        self.numbers.compute(defs, |name, base| {
            let (mut base, mut added, mut factor) = (base, 0.0, 1.0);
            for held in &self.effects {
                for modifier in
                    combat_defs.effect(held.effect).modifiers.iter().filter(|modifier| modifier.number == name)
                {
                    match modifier.change {
                        Change::Set(value) => base = value,
                        Change::Add(amount) => added += amount * held.level,
                        // Kept finite, since infinity times zero is NaN.
                        Change::Multiply(by) => {
                            factor = min(factor * min(libm::powf(by, held.level), LARGEST), LARGEST)
                        }
                    }
                }
            }
            (base + added) * factor
        });
    }
}
