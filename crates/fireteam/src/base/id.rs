//! Handles and names.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// A handle to an actor or an agent. Once that is removed the handle is stale for good, and using it is an error.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ActorId {
    pub(crate) index: u32,
    pub(crate) generation: u32,
}

impl ActorId {
    /// The handle as one number, which is never zero, for a script or another language to hold.
    pub const fn to_bits(self) -> u64 {
        (self.generation as u64) << 32 | self.index as u64
    }

    /// The handle that [`to_bits`](Self::to_bits) gave this number for.
    pub const fn from_bits(bits: u64) -> Self {
        Self { index: bits as u32, generation: (bits >> 32) as u32 }
    }

    pub(crate) fn slot(self) -> usize {
        self.index as usize
    }
}

impl fmt::Display for ActorId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "actor {}v{}", self.index, self.generation)
    }
}

impl fmt::Debug for ActorId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Gives a handle that is one number its `to_bits` and `from_bits`.
macro_rules! as_bits {
    ($handle:ty, $bits:ty) => {
        impl $handle {
            /// The handle as a number, for a script or another language to hold.
            pub const fn to_bits(self) -> $bits {
                self.0
            }

            /// The handle that [`to_bits`](Self::to_bits) gave this number for.
            pub const fn from_bits(bits: $bits) -> Self {
                Self(bits)
            }
        }
    };
}
pub(crate) use as_bits;

/// A name from a definition. It reads as a `str`, and cloning it allocates nothing.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Name(Arc<str>);

impl Name {
    /// The name as text, to `match` on.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl AsRef<str> for Name {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl PartialEq<str> for Name {
    fn eq(&self, other: &str) -> bool {
        *self.0 == *other
    }
}

impl PartialEq<&str> for Name {
    fn eq(&self, other: &&str) -> bool {
        *self.0 == **other
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, f)
    }
}

/// Who holds the legs, the aim, the weapon, an effect or a reservation. Whatever a node holds is released when the node exits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Owner {
    /// The game, or a node that has left it to run its course.
    #[default]
    Game,
    Aim,
    Upgrade,
    Node(u16),
}

impl Owner {
    pub(crate) fn is_node(self) -> bool {
        matches!(self, Self::Node(_))
    }
}

/// Whose holdings are being released.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Release {
    /// One node has ended.
    Node(u16),
    /// The brain is restarting, so every node lets go. The game's orders stand.
    AllNodes,
    /// The agent is stunned or dead, so the game's orders end too.
    Everyone,
}

impl Release {
    pub(crate) fn includes(self, owner: Owner) -> bool {
        match self {
            Self::Node(node) => owner == Owner::Node(node),
            Self::AllNodes => owner.is_node(),
            Self::Everyone => true,
        }
    }
}
