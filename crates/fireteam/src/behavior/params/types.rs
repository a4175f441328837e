//! The types that a parameter can have, and how each is read.

use fireteam_kdl::Value as Written;

use super::Params;
use crate::base::attribute::{ANY, Operand};
use crate::base::id::Name;
use crate::base::tag::Tag;
use crate::behavior::compile::Bound;
use crate::behavior::{
    Ability, AgentId, EventId, Key, KeyType, Number, Place, QueryId, ScriptId, Sightline, StimulusKindId, TicketId,
    TokenPool, Who,
};
use crate::combat::{Effect, find_effect};
use crate::defs::find_tag;
use crate::host::Value;

pub(super) mod sealed {
    /// One parameter, found but not yet read.
    pub struct Raw<'a, 'p>(pub(in crate::behavior) super::Bound<'a>, pub(in crate::behavior) &'p mut super::Params<'a>);

    pub trait Read: Sized {
        fn read(raw: Raw<'_, '_>) -> Option<Self>;
        fn stand_in() -> Self;
        fn kind() -> String;
    }
}

/// A type that a parameter can have: `bool`, [`Name`], [`Tag`], [`Effect`], [`Number`], a [`Key`], [`Who`], [`Place`], [`Sightline`],
/// [`Ability`], [`AgentId`], [`EventId`], [`ScriptId`], [`QueryId`], [`StimulusKindId`], [`TicketId`] or [`TokenPool`].
pub trait Param: sealed::Read {}

impl<T: sealed::Read> Param for T {}

/// Each row has the type, what the reference calls it, its stand-in after an error, and its reader.
macro_rules! params {
    ($($type:ty, $kind:literal, $stand_in:expr, $read:expr;)*) => {$(
        impl sealed::Read for $type {
            fn read(sealed::Raw(bound, params): sealed::Raw<'_, '_>) -> Option<Self> {
                let read: for<'a> fn(Bound<'a>, &mut Params<'a>) -> Option<Self> = $read;
                read(bound, params)
            }

            fn stand_in() -> Self {
                $stand_in
            }

            fn kind() -> String {
                $kind.into()
            }
        }
    )*};
}

params! {
    bool, "a switch", false, |(entry, _), params| entry.flag(params.scope.report);
    Name, "text", Name::default(), |(entry, _), params| entry.text(params.scope.report).map(Name::from);
    Tag, "a tag", Tag::default(), |(entry, _), params| find_tag(entry, params.scope.symbols.tags(), params.scope.report);
    Effect, "an effect", Effect::default(), effect;
    Number, "a number", Number::literal(0.0), |bound, params| params.read_number(bound, ANY, "");
    Place, "an actor or position key, `player`, or `X Y Z`", Place::TARGET, place;
    Sightline, "an actor or position key, `player`, or `X Y Z`", Sightline { to: Operand::TARGET, bit: 0 }, sightline;
    Ability, "the tag of an ability", Ability::default(), ability;
    EventId, "an event", EventId::default(), event;
    ScriptId, "a script", ScriptId::default(), script;
    QueryId, "a query", QueryId::default(), query;
    TicketId, "a ticket", TicketId::default(), ticket;
    Who, "an actor key, or `player`", Who::TARGET, who;
    AgentId, "an agent", AgentId::default(), agent;
    StimulusKindId, "a stimulus", StimulusKindId::default(), stimulus;
    TokenPool, "a pool of tokens", TokenPool { index: 0, size: Operand::TARGET, cooldown: Operand::TARGET }, pool;
}

impl<T: KeyType> sealed::Read for Key<T> {
    fn read(sealed::Raw(bound, params): sealed::Raw<'_, '_>) -> Option<Self> {
        params.read_key(bound, T::NAME, |value| T::from_value(value).is_some()).map(Self::new)
    }

    fn stand_in() -> Self {
        Self::new(0)
    }

    fn kind() -> String {
        format!("a key of type {}", T::NAME)
    }
}

fn effect<'a>((entry, _): Bound<'a>, params: &mut Params<'a>) -> Option<Effect> {
    find_effect(entry, &params.scope.symbols.combat, params.scope.report)
}

fn place<'a>(bound: Bound<'a>, params: &mut Params<'a>) -> Option<Place> {
    if let Written::Number(_) = bound.0.value {
        return Some(Place(Operand::Literal(params.read_point(bound).into())));
    }

    params.read_place_key(bound)
}

fn sightline<'a>(bound: Bound<'a>, params: &mut Params<'a>) -> Option<Sightline> {
    let scope = params.scope;
    if scope.agent.senses.sight.is_none() && !scope.is_detached {
        params.error("this agent cannot see: give it a `sight` section");
    }
    let Place(to) = place(bound, params)?;
    let lines = &mut scope.mentions.borrow_mut().sightlines;
    let index = lines.iter().position(|known| *known == to).unwrap_or(lines.len());
    if index == lines.len() {
        lines.push(to);
    }
    let Some(bit) = 1u32.checked_shl(index as u32) else {
        params.error("a brain can ask for a line of sight to at most 32 different things");
        return None;
    };
    params.sightline = Some(index as u8);
    Some(Sightline { to, bit })
}

fn ability<'a>((entry, _): Bound<'a>, params: &mut Params<'a>) -> Option<Ability> {
    let scope = params.scope;
    let tags = scope.symbols.tags();
    let abilities = &scope.agent.weapon.abilities;
    let tag = find_tag(entry, tags, scope.report)?;
    if !scope.is_detached && !abilities.iter().any(|ability| ability.tag.is_a(tag)) {
        let name = tags.name(tag);
        let hint = fireteam_kdl::hint(name, abilities.iter().map(|ability| tags.name(ability.tag)));
        scope.report.error(&entry.place, format!("no ability of this agent has the tag `{name}`{hint}"));
    }
    Some(Ability(tag))
}

fn event<'a>((entry, _): Bound<'a>, params: &mut Params<'a>) -> Option<EventId> {
    let names = params.scope.symbols.events.iter().map(Name::as_str);
    Some(EventId(entry.position(params.scope.report, "event", names)? as u16))
}

fn script<'a>((entry, _): Bound<'a>, params: &mut Params<'a>) -> Option<ScriptId> {
    let names = params.scope.symbols.scripts.iter().map(Name::as_str);
    let index = entry.position(params.scope.report, "script", names)? as u16;
    params.scope.mentions.borrow_mut().scripts.push(index);
    Some(ScriptId(index))
}

fn query<'a>((entry, _): Bound<'a>, params: &mut Params<'a>) -> Option<QueryId> {
    let scope = params.scope;
    let queries = &scope.symbols.queries;
    let index = entry.position(scope.report, "query", queries.iter().map(|query| query.name.as_str()))?;
    if !scope.is_detached
        && let Err(lack) = scope.agent.check_query(index as u16, scope.symbols)
    {
        params.error(&lack);
    }
    scope.mentions.borrow_mut().notes_views |= queries[index].needs_views();
    Some(QueryId(index as u16))
}

fn ticket<'a>((entry, _): Bound<'a>, params: &mut Params<'a>) -> Option<TicketId> {
    let names = params.scope.symbols.tickets.iter().map(|kind| kind.name.as_str());
    Some(TicketId(entry.position(params.scope.report, "ticket", names)? as u16))
}

fn who<'a>(bound: Bound<'a>, params: &mut Params<'a>) -> Option<Who> {
    params.read_operand(bound, "actor", |value| matches!(value, Value::Actor(_))).map(Who)
}

fn agent<'a>((entry, _): Bound<'a>, params: &mut Params<'a>) -> Option<AgentId> {
    let names = params.scope.symbols.agents.iter().map(Name::as_str);
    let index = entry.position(params.scope.report, "agent", names)? as u16;
    params.scope.mentions.borrow_mut().spawns.push(index);
    Some(AgentId(index))
}

fn stimulus<'a>((entry, _): Bound<'a>, params: &mut Params<'a>) -> Option<StimulusKindId> {
    let names = params.scope.symbols.stimuli.iter().map(|kind| kind.name.as_str());
    Some(StimulusKindId(entry.position(params.scope.report, "stimulus", names)? as u16))
}

fn pool<'a>((entry, _): Bound<'a>, params: &mut Params<'a>) -> Option<TokenPool> {
    let names = params.scope.symbols.pools.iter().map(|pool| pool.name.as_str());
    let index = entry.position(params.scope.report, "pool of tokens", names)?;
    TokenPool::new(index, params.scope).map_err(|lack| params.error(&lack)).ok()
}
