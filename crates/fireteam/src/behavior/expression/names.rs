//! Resolves the names in an expression: keys, tuning numbers, tags, and the functions that read something.

use std::ops::RangeInclusive;

use super::Reading;
use super::compile::{Compiler, FUNCTIONS};
use crate::base::attribute::{Operand, Slot};
use crate::base::id::Name;
use crate::base::tag::Tag;
use crate::behavior::TokenPool;
use crate::behavior::compile::Frame;
use crate::defs::syntax::{Fault, Form, Syntax};
use crate::host::Value;

/// Each function that reads something, with how many arguments it takes and how it is written.
pub(crate) const READINGS: [(&str, RangeInclusive<usize>, &str); 24] = [
    ("since-shot-at", 0..=0, "since-shot-at()"),
    ("alive", 1..=1, "alive(ACTOR)"),
    ("stress", 1..=1, "stress(ACTOR)"),
    ("friends", 1..=1, "friends(METRES)"),
    ("suspicion", 0..=0, "suspicion()"),
    ("distance", 1..=2, "distance(PLACE) or distance(PLACE, PLACE)"),
    ("path-distance", 1..=2, "path-distance(PLACE) or path-distance(PLACE, PLACE)"),
    ("angle", 1..=2, "angle(PLACE) or angle(ACTOR, PLACE)"),
    ("height", 1..=2, "height(PLACE) or height(PLACE, PLACE)"),
    ("speed", 1..=1, "speed(ACTOR)"),
    ("crouches", 1..=1, "crouches(ACTOR)"),
    ("awareness", 1..=1, "awareness(ACTOR)"),
    ("sees", 1..=1, "sees(ACTOR)"),
    ("since-seen", 1..=1, "since-seen(ACTOR)"),
    ("since-hit", 0..=0, "since-hit()"),
    ("can-hit", 1..=1, "can-hit(ACTOR)"),
    ("enemies", 1..=1, "enemies(METRES)"),
    ("squadmates", 1..=1, "squadmates(METRES)"),
    ("has-tag", 1..=2, "has-tag(TAG) or has-tag(ACTOR, TAG)"),
    ("can-fire", 1..=1, "can-fire(ABILITY)"),
    ("ammo", 1..=1, "ammo(ABILITY)"),
    ("token-free", 1..=1, "token-free(POOL)"),
    ("noticed", 1..=1, "noticed(STIMULUS)"),
    ("danger", 1..=1, "danger(PLACE)"),
];

/// The names that an expression has besides the agent's own.
#[derive(Clone, Copy)]
pub(super) enum Extra<'a> {
    None,
    /// `point`, in a position query.
    Candidate,
    /// Those that the game gives values for.
    Given(&'a dyn Fn(&str) -> Option<Value>),
}

impl<'a> Compiler<'a> {
    /// A key, a tuning number, `self`, `player` or another's key, with a value of its type.
    pub(super) fn operand(
        &self,
        name: &str,
        frame: Option<&'a Frame<'a>>,
        at: usize,
    ) -> Result<(Operand, Value), Fault> {
        if let Some(tuning) = name.strip_prefix('$') {
            let names = self.scope.agent.numbers.iter().map(|number| number.name.as_str());
            let slot = position("tuning number", tuning, names, at)?;
            return Ok((Operand::Tuning(Slot(slot as u16)), Value::Number(0.0)));
        }
        let keys = || self.scope.visible_keys(frame).map(|(known, _)| known);
        match self.extra {
            Extra::Candidate if name == "point" => return Ok((Operand::Candidate, Value::Position(None))),
            Extra::Given(names) if keys().all(|key| key != name) => {
                if let Some(value) = names(name) {
                    return Ok((Operand::Literal(value), value));
                }
            }
            _ => {}
        }
        if let Some(found) = self.scope.find(name, frame) {
            return found.map_err(|message| Fault::new(at, message));
        }
        Err(match READINGS.iter().find(|(known, ..)| *known == name) {
            Some((.., usage)) => Fault::new(at, format!("this is written `{usage}`")),
            None if name == "true" || name == "false" => Fault::new(at, format!("write `#{name}` for `{name}`")),
            None => unknown("key", name, keys(), at),
        })
    }

    /// A bare name, or the one that a subtree's argument gives in its place, with the frame that it belongs to.
    fn word<'s>(&self, syntax: &Syntax<'s>, wanted: &str) -> Result<(&'s str, Option<&'a Frame<'a>>), Fault>
    where
        'a: 's,
    {
        let fault = || Fault::new(syntax.span.start, format!("{wanted} is needed here"));
        let Form::Name(name) = syntax.form else { return Err(fault()) };
        match Self::argument(self.frame, name) {
            Some((entry, frame)) => Ok((entry.as_text().ok_or_else(fault)?, frame)),
            None => Ok((name, self.frame)),
        }
    }

    /// A name whose type `suits`.
    fn named(&self, syntax: &Syntax<'_>, wanted: &str, suits: fn(Value) -> bool) -> Result<(Operand, Value), Fault> {
        let at = syntax.span.start;
        let (name, frame) = self.word(syntax, wanted)?;
        let (operand, like) = self.operand(name, frame, at)?;
        let mismatch =
            || Fault::new(at, format!("`{name}` has type {}, and {wanted} is needed here", like.type_name()));
        suits(like).then_some((operand, like)).ok_or_else(mismatch)
    }

    pub(super) fn place(&self, syntax: &Syntax<'_>) -> Result<(Operand, Value), Fault> {
        self.named(syntax, "an actor or a position", |like| matches!(like, Value::Actor(_) | Value::Position(_)))
    }

    /// Two places, of which the first is the agent unless it is given.
    fn ends(&self, arguments: &[Syntax<'_>]) -> Result<(Operand, Operand), Fault> {
        let from = if let [from, _] = arguments { self.place(from)?.0 } else { Operand::Myself };
        Ok((from, self.place(&arguments[arguments.len() - 1])?.0))
    }

    fn actor(&self, syntax: &Syntax<'_>) -> Result<Operand, Fault> {
        self.named(syntax, "an actor", |like| matches!(like, Value::Actor(_))).map(|(operand, _)| operand)
    }

    fn tag(&self, syntax: &Syntax<'_>) -> Result<Tag, Fault> {
        let (name, _) = self.word(syntax, "a tag")?;
        let tags = self.scope.symbols.tags();
        tags.find(name).ok_or_else(|| unknown("tag", name, tags.names(), syntax.span.start))
    }

    fn ability(&self, syntax: &Syntax<'_>) -> Result<Tag, Fault> {
        let tags = self.scope.symbols.tags();
        let own = || self.scope.agent.weapon.abilities.iter().map(|ability| ability.tag);
        let (name, _) = self.word(syntax, "the tag of an ability")?;
        let tag = tags.find(name).filter(|tag| own().any(|own| own.is_a(*tag)));
        tag.ok_or_else(|| unknown("ability tag", name, own().map(|tag| tags.name(tag)), syntax.span.start))
    }

    fn pool(&self, syntax: &Syntax<'_>) -> Result<TokenPool, Fault> {
        let at = syntax.span.start;
        let (name, _) = self.word(syntax, "a pool of tokens")?;
        let names = self.scope.symbols.pools.iter().map(|pool| pool.name.as_str());
        TokenPool::new(position("pool of tokens", name, names, at)?, self.scope)
            .map_err(|message| Fault::new(at, message))
    }

    fn stimulus(&self, syntax: &Syntax<'_>) -> Result<Name, Fault> {
        let (name, _) = self.word(syntax, "a kind of stimulus")?;
        let names = self.scope.symbols.stimuli.iter().map(|kind| kind.name.as_str());
        position("stimulus", name, names, syntax.span.start).map(|_| name.into())
    }

    pub(super) fn reading(&mut self, name: &str, arguments: &[Syntax<'_>], at: usize) -> Result<Reading, Fault> {
        let Some((_, counts, usage)) = READINGS.iter().find(|(known, ..)| *known == name) else {
            let names = FUNCTIONS.iter().map(|(name, ..)| *name).chain(READINGS.iter().map(|(name, ..)| *name));
            return Err(unknown("function", name, names, at));
        };
        if !counts.contains(&arguments.len()) {
            return Err(Fault::new(at, format!("this is written `{usage}`")));
        }
        Ok(match (name, arguments) {
            ("distance", _) => self.ends(arguments).map(|(from, to)| Reading::Distance(from, to))?,
            ("path-distance", _) => self.ends(arguments).map(|(from, to)| Reading::PathDistance(from, to))?,
            ("height", _) => self.ends(arguments).map(|(from, to)| Reading::Height(from, to))?,
            ("angle", [to]) => Reading::Angle(Operand::Myself, self.place(to)?.0),
            ("angle", [from, to]) => Reading::Angle(self.actor(from)?, self.place(to)?.0),
            ("speed", [who]) => Reading::Speed(self.actor(who)?),
            ("crouches", [who]) => Reading::Crouches(self.actor(who)?),
            ("awareness", [who]) => Reading::Awareness(self.actor(who)?),
            ("sees", [who]) => Reading::Sees(self.actor(who)?),
            ("since-seen", [who]) => Reading::SinceSeen(self.actor(who)?),
            ("can-hit", [who]) => Reading::CanHit(self.actor(who)?),
            ("enemies", [radius]) => Reading::Enemies(self.nested(radius)?),
            ("squadmates", [radius]) => Reading::Squadmates(self.nested(radius)?),
            ("has-tag", [tag]) => Reading::HasTag(Operand::Myself, self.tag(tag)?),
            ("has-tag", [who, tag]) => Reading::HasTag(self.actor(who)?, self.tag(tag)?),
            ("can-fire", [ability]) => Reading::CanFire(self.ability(ability)?),
            ("ammo", [ability]) => Reading::Ammo(self.ability(ability)?),
            ("token-free", [pool]) => Reading::TokenFree(self.pool(pool)?),
            ("noticed", [kind]) => Reading::Noticed(self.stimulus(kind)?),
            ("danger", [place]) => Reading::Danger(self.place(place)?.0),
            ("since-shot-at", _) => Reading::SinceShotAt,
            ("alive", [who]) => Reading::Alive(self.actor(who)?),
            ("stress", [who]) => Reading::Stress(self.actor(who)?),
            ("friends", [radius]) => Reading::Friends(self.nested(radius)?),
            ("suspicion", _) => Reading::Suspicion,
            _ => Reading::SinceHit,
        })
    }
}

fn position<'n>(
    kind: &str,
    name: &str,
    known: impl Iterator<Item = &'n str> + Clone,
    at: usize,
) -> Result<usize, Fault> {
    known.clone().position(|other| other == name).ok_or_else(|| unknown(kind, name, known, at))
}

fn unknown<'n>(kind: &str, name: &str, known: impl IntoIterator<Item = &'n str>, at: usize) -> Fault {
    Fault::new(at, crate::behavior::compile::unknown_name(kind, name, known))
}
