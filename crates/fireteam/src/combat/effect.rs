//! Effects, and the tags and attributes that they change.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use thin_vec::ThinVec;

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
    pub(crate) attribute: Name,
    pub(crate) change: Change,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Change {
    /// In place of the base value, at any level.
    Set(f32),
    /// Added to the base value, once for each level.
    Add(f32),
    /// Multiplies the sum, once for each level.
    Multiply(f32),
}

#[derive(Debug)]
pub(crate) struct EffectDef {
    pub(crate) name: Name,
    /// `None` if the effect lasts until it is removed.
    pub(crate) seconds: Option<f32>,
    pub(crate) grants: Vec<Tag>,
    pub(crate) modifiers: Vec<Modifier>,
    pub(crate) swaps: Vec<ProjectileSwap>,
}

/// A projectile that an effect has abilities fire in place of their own.
#[derive(Debug)]
pub(crate) struct ProjectileSwap {
    /// The tag of the abilities that it is for, or `None` for all of them.
    pub(crate) only: Option<Tag>,
    pub(crate) projectile: u16,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ActiveEffect {
    pub(crate) effect: Effect,
    pub(crate) owner: Owner,
    pub(crate) level: f32,
    pub(crate) until: Tick,
}

/// An actor's tags, effects and attribute values.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[repr(C)] // the last two fields share a cache line with the agent's own
pub(crate) struct Attributes {
    /// Oldest first.
    effects: SmallVec<[ActiveEffect; 3]>,
    /// The tags from the definition and the game. They are kept apart so that the game cannot remove an effect's tags.
    pub(super) own: TagSet,
    granted: TagSet,
    /// The base values that the game has set, in order of name. Few agents have any.
    own_numbers: ThinVec<(Name, f32)>,
    pub(crate) numbers: AttributeValues,
    /// Set by any change, and cleared once whatever depends on the attributes has been told.
    changed: bool,
}

impl Attributes {
    pub(crate) fn new(tags: &[Tag], numbers: &AttributeValues) -> Self {
        let mut attributes = Self { numbers: numbers.clone(), ..Self::default() };
        for tag in tags {
            attributes.own.add(*tag);
        }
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
        for tag in tags {
            self.granted.add(*tag);
        }
        self.changed |= !tags.is_empty();
    }

    pub(super) fn revoke(&mut self, tags: &[Tag]) {
        for tag in tags {
            self.changed |= self.granted.remove(*tag);
        }
    }

    pub(crate) fn own_numbers(&self) -> &[(Name, f32)] {
        &self.own_numbers
    }

    /// Gives an attribute a base value in place of its definition's, or with `None` takes that back.
    pub(crate) fn set_number(
        &mut self,
        name: &Name,
        value: Option<f32>,
        combat_defs: &CombatDefs,
        defs: &[AttributeDef],
    ) {
        let own = &mut self.own_numbers;
        own.retain(|(known, _)| known != name);
        own.extend(value.map(|value| (name.clone(), value)));
        own.sort_by(|a, b| a.0.as_str().cmp(b.0.as_str()));
        self.changed = true;
        self.compute(combat_defs, defs);
    }

    pub(crate) fn effects(&self) -> &[ActiveEffect] {
        &self.effects
    }

    pub(crate) fn level(&self, effect: Effect, owner: Owner) -> Option<f32> {
        self.effects.iter().find(|active| (active.effect, active.owner) == (effect, owner)).map(|active| active.level)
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
        self.remove(|active| (active.effect, active.owner) == (effect, owner), combat_defs, defs);
        debug_assert!(self.level(effect, owner).is_none(), "an owner has an effect at most once");
        self.effects.push(ActiveEffect { effect, owner, level, until });
        self.grant(&combat_defs.effect(effect).grants);
        self.recompute(effect, combat_defs, defs);
    }

    /// Ends the effects that `ends` picks, and says whether there were any.
    pub(crate) fn remove(
        &mut self,
        mut ends: impl FnMut(&ActiveEffect) -> bool,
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
        for active in self.effects.iter().filter(|active| active.until <= now) {
            view.emit(EventKind::EffectExpired { effect: combat_defs.effect(active.effect).name.clone() });
        }
        self.remove(|active| active.until <= now, combat_defs, defs);
    }

    /// When the next effect expires.
    pub(crate) fn due(&self) -> Tick {
        self.effects.iter().map(|active| active.until).min().unwrap_or(Tick::NEVER)
    }

    /// The projectile that the latest effect to name one gives to an ability with this tag.
    pub(super) fn projectile(&self, ability: Tag, combat_defs: &CombatDefs) -> Option<u16> {
        let mut swaps = self.effects.iter().flat_map(|active| &combat_defs.effect(active.effect).swaps);
        swaps.rfind(|swap| swap.only.is_none_or(|only| ability.is_a(only))).map(|swap| swap.projectile)
    }

    /// Notes that an effect has started or ended. Values are worked out from their bases each time, so that removing an
    /// effect restores them exactly.
    fn recompute(&mut self, cause: Effect, combat_defs: &CombatDefs, defs: &[AttributeDef]) {
        self.changed = true;
        if !combat_defs.effect(cause).modifiers.is_empty() {
            self.compute(combat_defs, defs);
        }
    }

    /// Moves the attributes to another library. `ability_grants` is what the actor's running ability grants.
    pub(crate) fn remap(
        &mut self,
        remap: &Remap,
        ability_grants: &[Tag],
        combat_defs: &CombatDefs,
        defs: &[AttributeDef],
    ) {
        self.own.remap(remap);
        self.effects.retain(|active| remap.effects.apply(&mut active.effect.0));
        self.granted = TagSet::default();
        let grants = self.effects.iter().flat_map(|active| &combat_defs.effect(active.effect).grants);
        for tag in grants.chain(ability_grants) {
            self.granted.add(*tag);
        }
        self.compute(combat_defs, defs);
    }

    fn compute(&mut self, combat_defs: &CombatDefs, defs: &[AttributeDef]) {
        self.numbers.compute(defs, |name, base| {
            let own = self.own_numbers.iter().find(|(known, _)| *known == name);
            let mut base = own.map_or(base, |(_, value)| *value);
            let mut added = 0.0;
            let mut factor = 1.0;
            for active in &self.effects {
                for modifier in
                    combat_defs.effect(active.effect).modifiers.iter().filter(|modifier| modifier.attribute == name)
                {
                    match modifier.change {
                        Change::Set(value) => base = value,
                        Change::Add(amount) => added += amount * active.level,
                        // The factor is kept finite, since infinity times zero is NaN.
                        Change::Multiply(by) => {
                            factor = min(factor * min(libm::powf(by, active.level), LARGEST), LARGEST)
                        }
                    }
                }
            }
            (base + added) * factor
        });
    }
}
