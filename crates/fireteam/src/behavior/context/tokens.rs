//! How a node takes tokens.

use super::Context;
use crate::base::attribute::Operand;
use crate::base::id::{ActorId, Owner};
use crate::base::math::{self, LARGEST};
use crate::behavior::{Knowledge, TokenPool};
use crate::squad::{PoolKey, Terms};

/// On what terms a node asks for a token.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TokenTerms {
    /// Whom it would attack, for a pool that is for a target.
    pub about: Option<ActorId>,
    /// Higher is served sooner, and may take a lower one's token between its attacks.
    pub priority: f32,
    /// The seconds after which it gives way to one who waits with the same priority.
    pub turn: Option<f32>,
    /// The seconds for which the token is out of use afterwards, in place of its pool's.
    pub cooldown: Option<f32>,
}

impl Knowledge<'_> {
    fn amount(&self, operand: Operand) -> f32 {
        math::max(operand.constant(|slot| self.agent.attributes.numbers[slot]).unwrap_or(0.0), 0.0)
    }

    fn pool_size(&self, pool: TokenPool) -> u32 {
        (self.amount(pool.size) + 0.5) as u32
    }

    fn pool_key(&self, pool: TokenPool, about: Option<ActorId>) -> Option<PoolKey> {
        self.symbols.pools[usize::from(pool.index)].key(about, self.view)
    }

    pub(in crate::behavior) fn is_token_free(&self, pool: TokenPool, about: Option<ActorId>) -> bool {
        let Some((key, surroundings)) = self.pool_key(pool, about).zip(self.surroundings) else { return false };
        self.agent.holdings.holds_token(&key) || surroundings.squad.tokens_in_use(&key) < self.pool_size(pool)
    }
}

impl Context<'_> {
    /// Whether the agent holds a token of a pool, or one was left over at the end of the last step.
    pub fn is_token_free(&self, pool: TokenPool, about: Option<ActorId>) -> bool {
        self.knowledge().is_token_free(pool, about)
    }

    /// Stays in line for a token until this node exits, and says whether the agent holds it now. It is `None` if the pool is
    /// for a target, and the terms name nobody who is alive.
    pub fn request_token(&mut self, pool: TokenPool, terms: TokenTerms) -> Option<bool> {
        let known = self.knowledge();
        let key = known.pool_key(pool, terms.about)?;
        let rate = self.view.world.rate;
        let terms = Terms {
            size: known.pool_size(pool),
            // No state may have a NaN in it.
            priority: math::min(math::max(-LARGEST, terms.priority), LARGEST),
            turn: terms.turn.map_or(u32::MAX, |seconds| rate.ticks(seconds)),
            cooldown: rate.ticks(terms.cooldown.unwrap_or_else(|| known.amount(pool.cooldown))),
        };
        let owner = self.owner();
        Some(self.agent.holdings.request_token(key, terms, owner, &mut self.view))
    }

    /// Says that this node has made no use of its token, which then needs no cooldown.
    pub fn spare_token(&mut self) {
        self.agent.holdings.spare_token(Owner::Node(self.node));
    }
}
