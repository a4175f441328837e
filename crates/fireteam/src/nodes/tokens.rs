//! Nodes that ration attacks and other acts, with tokens and shared cooldowns.
// The built-in nodes keep to the public API, in which `TokenTerms` has no literal.
#![allow(clippy::field_reassign_with_default)]

use super::{ANY, NOT_NEGATIVE};
use crate::node::{
    Condition, Context, Decorator, Number, Params, Setting, Status, Task, Tick, TokenPool, TokenTerms, Who,
};

const POOL: Setting<'_> = Setting::new("pool", "the name of a pool of tokens");
const ABOUT: Setting<'_> = Setting::new("about", "whom it would attack, for a pool that is for a target");

/// When it first asked, and when it came to hold the token, if it does.
type Holding = (Tick, Option<Tick>);

/// One turn of a node that asks for a token. Unless it `waits`, it has one try.
fn ask(pool: TokenPool, terms: TokenTerms, waits: bool, (asked, held): &mut Holding, cx: &mut Context<'_>) -> Status {
    const NONE_FREE: Status = Status::Failure("no token was free");
    let is_first_turn = *asked == Tick::default();
    if is_first_turn {
        *asked = cx.now();
        if !waits && !cx.is_token_free(pool, terms.about) {
            return NONE_FREE;
        }
    }
    let Some(is_held) = cx.request_token(pool, terms) else { return Status::Failure("there is nobody to attack") };
    *held = is_held.then(|| held.unwrap_or(cx.now()));
    match (is_held || waits, cx.now() > *asked) {
        // Its priority may change with nothing to wake the brain.
        (true, _) => Status::Running,
        (false, false) => Status::Sleeping(cx.now().plus(1)),
        (false, true) => NONE_FREE,
    }
}

/// A body that fails as it starts has used nothing up.
fn finish((_, held): &Holding, succeeded: bool, cx: &mut Context<'_>) -> Status {
    if !succeeded && *held == Some(cx.now()) {
        cx.spare_token();
    }
    if succeeded { Status::Success } else { Status::Failure("its body failed") }
}

pub(crate) struct Token {
    pool: TokenPool,
    about: Who,
    priority: Number,
    turn: Option<Number>,
    waits: bool,
}

impl Task for Token {
    const HELP: &'static str = "takes a token, and runs its body while it holds that";
    type State = Holding;

    fn load(params: &mut Params<'_>) -> Self {
        let priority = Setting::new(
            "priority",
            "a higher one is served sooner, and takes a lower one's token between its attacks",
        );
        let turn =
            Setting::seconds("turn", "after how long it gives way, between attacks, to one of the same priority");
        Self {
            pool: params.required(POOL),
            about: params.who(ABOUT),
            priority: params.number(priority, Some(0.0), ANY),
            turn: params.optional_number(turn, NOT_NEGATIVE),
            waits: params
                .optional(Setting::new(
                    "wait",
                    "whether it waits in line, as it does by default, or fails if none is free",
                ))
                .unwrap_or(true),
        }
    }

    fn update(&self, holding: &mut Holding, cx: &mut Context<'_>) -> Status {
        let mut terms = TokenTerms::default();
        terms.about = cx.actor(self.about);
        terms.priority = cx.number(self.priority);
        terms.turn = self.turn.map(|turn| cx.number(turn));
        ask(self.pool, terms, self.waits, holding, cx)
    }
}

impl Decorator for Token {
    fn is_ready(&self, cx: &Context<'_>) -> bool {
        self.waits || cx.is_token_free(self.pool, cx.actor(self.about))
    }
    fn is_open(&self, (_, held): &Holding) -> bool {
        held.is_some()
    }

    fn body_ended(&self, holding: &mut Holding, succeeded: bool, cx: &mut Context<'_>) -> Status {
        finish(holding, succeeded, cx)
    }
}

pub(crate) struct SharedCooldown {
    pool: TokenPool,
    seconds: Number,
}

impl Task for SharedCooldown {
    const HELP: &'static str = "fails while a squadmate runs one of the same name, and for a while after";
    type State = Holding;

    fn load(params: &mut Params<'_>) -> Self {
        Self {
            pool: params.required(Setting::new("name", "what tells it from the squad's other cooldowns")),
            seconds: params.number(
                Setting::seconds("seconds", "how long the squad is kept from it"),
                None,
                NOT_NEGATIVE,
            ),
        }
    }

    fn update(&self, holding: &mut Holding, cx: &mut Context<'_>) -> Status {
        let mut terms = TokenTerms::default();
        terms.about = cx.actor(Who::TARGET);
        terms.cooldown = Some(cx.number(self.seconds));
        ask(self.pool, terms, false, holding, cx)
    }
}

impl Decorator for SharedCooldown {
    fn is_ready(&self, cx: &Context<'_>) -> bool {
        cx.is_token_free(self.pool, cx.actor(Who::TARGET))
    }
    fn is_open(&self, (_, held): &Holding) -> bool {
        held.is_some()
    }

    fn body_ended(&self, holding: &mut Holding, succeeded: bool, cx: &mut Context<'_>) -> Status {
        finish(holding, succeeded, cx)
    }
}

/// It is polled, because others take and return tokens.
pub(crate) struct TokenFree {
    pool: TokenPool,
    about: Who,
}

impl Condition for TokenFree {
    const HELP: &'static str = "passes if a pool has a token to spare, or the agent holds one";

    fn load(params: &mut Params<'_>) -> Self {
        Self { pool: params.required(POOL), about: params.who(ABOUT) }
    }

    fn holds(&self, cx: &Context<'_>) -> bool {
        cx.is_token_free(self.pool, cx.actor(self.about))
    }
}
