//! The tokens that one agent holds or is waiting for, and its bids for roles and tickets. Few agents have any, so they take
//! little room in one that has none.

use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;

use super::PoolKey;
use super::bid::Bid;
use crate::base::id::{Name, Owner, Release};
use crate::base::time::Tick;
use crate::base::validate::{Checked, require};
use crate::host::{EventKind, View};

/// On what terms a token is asked for. Times are in ticks.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Terms {
    /// How many tokens the pool has.
    pub(crate) size: u32,
    pub(crate) priority: f32,
    /// For how long it may be held while another of the same priority waits.
    pub(crate) turn: u32,
    /// For how long it is out of use once it has been returned.
    pub(crate) cooldown: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Stage {
    Waiting,
    Held,
    /// Its node has ended or has turned to another pool, and it is held until the attack that is under way is over.
    Finishing,
    /// The next pass starts its cooldown, and drops the request.
    Returned,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct TokenRequest {
    pub(super) key: PoolKey,
    pub(super) terms: Terms,
    pub(super) stage: Stage,
    /// When it began to wait, or to hold, on the step's clock.
    pub(super) since: Tick,
    owner: Owner,
    /// Another of the agent's nodes that it serves, and that keeps it if the owner ends first.
    sharer: Option<Owner>,
}

impl TokenRequest {
    pub(super) fn is_held(&self) -> bool {
        matches!(self.stage, Stage::Held | Stage::Finishing)
    }

    /// Whether a node is still asking for it.
    fn is_wanted(&self) -> bool {
        matches!(self.stage, Stage::Waiting | Stage::Held)
    }

    pub(super) fn set_stage(&mut self, stage: Stage, view: &mut View<'_>) {
        let was_held = self.is_held();
        self.stage = stage;
        if self.is_held() != was_held {
            let pool = self.key.pool.clone();
            view.emit(if was_held { EventKind::TokenReturned { pool } } else { EventKind::TokenTaken { pool } });
            view.pending.wakes_brain = true;
            self.since = view.world.tick;
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct RoleBid {
    pub(crate) name: Name,
    /// How many of the squad take the role.
    pub(crate) count: u32,
    pub(crate) score: f32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct RoleBids {
    /// The role that is filled first comes first.
    pub(super) bids: Vec<RoleBid>,
    /// An index in `bids`.
    pub(super) held: Option<usize>,
    /// Whether no pass has weighed them yet.
    pub(super) is_new: bool,
    owner: Owner,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Holdings {
    pub(super) tokens: ThinVec<TokenRequest>,
    pub(super) roles: Option<Box<RoleBids>>,
    pub(super) bid: Option<Box<Bid>>,
}

impl Holdings {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.tokens.is_empty() && self.roles.is_none() && self.bid.is_none()
    }

    /// The pool of each token that is held.
    pub(crate) fn tokens_held(&self) -> impl Iterator<Item = &Name> {
        self.tokens.iter().filter(|request| request.is_held()).map(|request| &request.key.pool)
    }

    pub(crate) fn holds_token(&self, key: &PoolKey) -> bool {
        self.tokens.iter().any(|request| request.stage == Stage::Held && request.key == *key)
    }

    /// Joins the queue for a token, or changes the terms, and says whether the token is held. An owner asks for one at a time.
    pub(crate) fn request_token(&mut self, key: PoolKey, terms: Terms, owner: Owner, view: &mut View<'_>) -> bool {
        if self.holds_token(&key) {
            self.tokens.retain(|request| request.stage != Stage::Waiting || request.owner != owner);
        }
        if let Some(request) = self.tokens.iter_mut().find(|request| request.owner == owner && request.is_wanted()) {
            if request.key == key {
                request.terms = terms;
                return request.is_held();
            }
            if request.is_held() {
                request.set_stage(Stage::Finishing, view);
            }
            self.tokens.retain(|request| request.stage != Stage::Waiting || request.owner != owner);
        }
        // One token serves all of the agent's nodes that ask for it.
        if let Some(held) = self.tokens.iter_mut().find(|request| request.stage == Stage::Held && request.key == key) {
            held.sharer = Some(owner);
            return true;
        }
        self.tokens.push(TokenRequest {
            key,
            terms,
            stage: Stage::Waiting,
            since: view.world.tick,
            owner,
            sharer: None,
        });
        view.pending.reservations_changed = true;
        false
    }

    /// Lets an owner's token go back with no cooldown.
    pub(crate) fn spare_token(&mut self, owner: Owner) {
        for request in self.tokens.iter_mut().filter(|request| request.owner == owner && request.is_wanted()) {
            request.terms.cooldown = 0;
        }
    }

    pub(crate) fn may_bid_for_roles(&self, owner: Owner) -> bool {
        self.roles.as_ref().is_none_or(|roles| roles.owner == owner)
    }

    /// Makes or changes the bid with this index. They are first made in order.
    pub(crate) fn bid_for_role(&mut self, index: usize, bid: RoleBid, owner: Owner, view: &mut View<'_>) {
        view.pending.reservations_changed |= self.roles.is_none();
        let roles =
            self.roles.get_or_insert_with(|| Box::new(RoleBids { bids: Vec::new(), held: None, is_new: true, owner }));
        match roles.bids.get_mut(index) {
            Some(old) => *old = bid,
            None => roles.bids.push(bid),
        }
    }

    /// The role that is held, with the index of its bid.
    pub(crate) fn role(&self) -> Option<(usize, &Name)> {
        let roles = self.roles.as_ref()?;
        roles.held.map(|index| (index, &roles.bids[index].name))
    }

    /// `is_committed` is whether an attack goes on whatever the brain does.
    #[inline]
    pub(crate) fn release(&mut self, release: Release, is_committed: bool, view: &mut View<'_>) {
        if self.is_empty() {
            return;
        }
        self.release_bid(release, view);
        self.roles.take_if(|roles| release.includes(roles.owner));
        for request in &mut self.tokens {
            request.sharer.take_if(|sharer| release.includes(*sharer));
            request.owner = request.sharer.take_if(|_| release.includes(request.owner)).unwrap_or(request.owner);
        }
        self.tokens.retain(|request| request.stage != Stage::Waiting || !release.includes(request.owner));
        for request in self.tokens.iter_mut().filter(|request| request.is_held() && release.includes(request.owner)) {
            request.set_stage(if is_committed { Stage::Finishing } else { Stage::Returned }, view);
        }
    }

    pub(crate) fn validate(&self) -> Checked {
        let is_bid_for = |roles: &RoleBids| roles.held.is_none_or(|index| index < roles.bids.len());
        require(self.roles.as_deref().is_none_or(is_bid_for), "an agent holds a role that it has not bid for")
    }
}
