//! The little that a client needs of the definitions.

use fireteam_kdl::Format;
use serde::{Deserialize, Serialize};

use crate::api::Ai;
use crate::base::hash::{encode, hash};
use crate::base::id::Name;
use crate::base::math::Vec3;
use crate::behavior::{AgentDef, Tree};
use crate::combat::{AbilityDef, CueTime};
use crate::host::Space;

/// The format's version is the packets' version too.
const FORMAT: Format = Format { magic: b"FTNET\r\n\0", version: 2, noun: "a catalogue" };

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Cue {
    pub(super) kind: Name,
    pub(super) name: Name,
    pub(super) on: CueTime,
    pub(super) delay: f32,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Ability {
    pub(super) name: Name,
    pub(super) projectile: u16,
    pub(super) cues: Vec<Cue>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Definition {
    pub(super) name: Name,
    pub(super) height: f32,
    pub(super) pivot: Vec3,
    pub(super) muzzle: Vec3,
    pub(super) abilities: Vec<Ability>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Catalogue {
    pub(super) tick_rate: u32,
    pub(super) space: Space,
    pub(super) definitions: Vec<Definition>,
    pub(super) projectiles: Vec<Name>,
    /// The labels of states, sorted. The first is empty.
    pub(super) states: Vec<Name>,
}

impl Catalogue {
    pub(super) fn new(ai: &Ai) -> Self {
        let library = &ai.library().0;
        let ability = |def: &AbilityDef| Ability {
            name: def.name.clone(),
            projectile: def.projectile,
            cues: def
                .cues
                .iter()
                .map(|cue| Cue { kind: cue.kind.clone(), name: cue.name.clone(), on: cue.on, delay: cue.delay })
                .collect(),
        };
        let definition = |def: &AgentDef| {
            let [pivot, muzzle] =
                [def.weapon.aim.pivot, def.weapon.aim.muzzle].map(|slots| def.plain_numbers.vector(slots));
            Definition {
                name: def.name.clone(),
                height: def.shape.height,
                pivot,
                muzzle,
                abilities: def.weapon.abilities.iter().map(ability).collect(),
            }
        };
        let labels = library.agents.iter().flat_map(|def| &def.tree).flat_map(Tree::labels);
        let mut states = Vec::from_iter(labels.chain(&library.symbols.scripts).cloned().chain([Name::default()]));
        states.sort_unstable();
        states.dedup();
        let projectiles = library.symbols.combat.projectile_names().map(Name::from).collect();
        Self {
            tick_rate: ai.tick_rate(),
            space: ai.space(),
            definitions: library.agents.iter().map(definition).collect(),
            projectiles,
            states,
        }
    }

    /// What packets' checksums start from, so that packets for another catalogue are ignored.
    pub(super) fn key(&self) -> u64 {
        hash(self)
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        FORMAT.seal(&encode(self))
    }

    pub(super) fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        let is_sound = |catalogue: &Self| catalogue.space.check().is_ok() && (1..=1000).contains(&catalogue.tick_rate);
        let body = FORMAT.open(bytes)?;
        if Format::version_of(bytes) != FORMAT.version {
            return Err("the server has an older fireteam, whose packets this one cannot read".into());
        }
        postcard::from_bytes(body).ok().filter(is_sound).ok_or(Format::DAMAGED.into())
    }
}
