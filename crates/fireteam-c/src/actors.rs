//! What the game says of its actors, and reads back.

use std::ffi::c_char;

use fireteam::{ActorDef, ActorId, Ai, Error, Gait, Lod, MoveDef, Notice, Relation, Team, Value};

use crate::boundary::{
    FtResult, FtVec3, Growing, Outcome, give_struct, give_text, guard, invalid, needed, offer, optional_text, slice,
    take, text,
};
use crate::handles::{FtHandle, with};
use crate::kinds::{FtValueKind, Numbered};

/// An actor of one AI. 0 is nobody.
pub type FtActor = u64;

/// How an actor starts.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct FtActorDef {
    pub size: u32,
    /// From 0 to 65535. Different teams start as enemies.
    pub team: u32,
    /// The game's own id for it, or 0.
    pub entity: u64,
    /// Its feet, or a flyer's middle.
    pub position: FtVec3,
    /// The defaults are forward and up.
    pub facing: FtVec3,
    pub up: FtVec3,
    /// Give both, or neither for its definition's size.
    pub radius: f32,
    pub height: f32,
    /// Flags: it is a player; its position is its middle.
    pub player: u32,
    pub centred: u32,
    /// Leave it 0. It keeps the struct free of padding, which a later field could not be told from.
    pub reserved: u32,
}

/// What an agent wants its body to do.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct FtIntent {
    pub size: u32,
    /// An FtGait.
    pub gait: u32,
    pub target: FtActor,
    pub velocity: FtVec3,
    pub facing: FtVec3,
    /// The barrel's direction, and where shots leave from.
    pub aim: FtVec3,
    pub muzzle: FtVec3,
    /// The barrel's degrees to the right of its mount, and up.
    pub yaw: f32,
    pub pitch: f32,
    /// A flag: the barrel is on its target.
    pub aligned: u32,
    /// Leave it 0. It keeps the struct free of padding, which a later field could not be told from.
    pub reserved: u32,
}

/// What a key holds, an action's argument, or an event's detail.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct FtValue {
    pub size: u32,
    /// An FtValueKind.
    pub kind: u32,
    pub actor: FtActor,
    pub flag: u32,
    pub number: f32,
    pub position: FtVec3,
    /// Leave it 0. It keeps the struct free of padding, which a later field could not be told from.
    pub reserved: u32,
}

unsafe impl Growing for FtActorDef {}
unsafe impl Growing for FtIntent {}
unsafe impl Growing for FtValue {}

pub(crate) fn bits(actor: Option<ActorId>) -> FtActor {
    actor.map_or(0, ActorId::to_bits)
}

fn anyone(actor: FtActor) -> Option<ActorId> {
    (actor != 0).then(|| ActorId::from_bits(actor))
}

pub(crate) fn team_of(number: u32) -> Outcome<Team> {
    number.try_into().map(Team).map_err(|_| invalid("team", "it is over 65535"))
}

impl From<Value> for FtValue {
    fn from(value: Value) -> Self {
        match value {
            Value::Bool(flag) => Self { flag: flag.into(), ..Self::zeroed() },
            Value::Number(number) => Self { kind: FtValueKind::Number as u32, number, ..Self::zeroed() },
            Value::Actor(actor) => Self { kind: FtValueKind::Actor as u32, actor: bits(actor), ..Self::zeroed() },
            Value::Position(point) => Self {
                kind: FtValueKind::Position as u32,
                flag: point.is_some().into(),
                position: point.unwrap_or_default().into(),
                ..Self::zeroed()
            },
            _ => Self::zeroed(),
        }
    }
}

/// Calls the AI about one actor, and drops what it returns.
pub(crate) fn tell<T>(
    ai: FtHandle,
    actor: FtActor,
    call: impl FnOnce(&mut Ai, ActorId) -> Result<T, Error>,
) -> Outcome {
    with(ai, |ai: &mut Ai| Ok(call(ai, ActorId::from_bits(actor)).map(drop)?))
}

/// Adds an agent of this definition, or with NULL, an actor that the game drives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_actor_add(
    ai: FtHandle,
    definition: *const c_char,
    def: *const FtActorDef,
    actor: Option<&mut FtActor>,
) -> FtResult {
    guard(|| {
        with(ai, |ai: &mut Ai| {
            let given = unsafe { take("def", def) }?;
            let actor = needed("actor", actor)?;
            let mut def = ActorDef::new(team_of(given.team)?).at(given.position);
            if given.entity != 0 {
                def = def.entity(given.entity);
            }
            if given.facing != FtVec3::default() {
                def = def.facing(given.facing);
            }
            if given.up != FtVec3::default() {
                def = def.up(given.up);
            }
            if (given.radius == 0.0) != (given.height == 0.0) {
                return Err(invalid("def", "give both a radius and a height, or neither"));
            }
            if given.radius != 0.0 {
                def = def.size(given.radius, given.height);
            }
            if given.player != 0 {
                def = def.player();
            }
            if given.centred != 0 {
                def = def.centred();
            }
            *actor = match unsafe { optional_text("definition", definition) }? {
                Some(definition) => ai.add_agent(definition, def),
                None => ai.add_actor(def),
            }?
            .to_bits();
            Ok(())
        })
    })
}

/// Removes one. Its number is stale at once.
#[unsafe(no_mangle)]
pub extern "C" fn ft_actor_remove(ai: FtHandle, actor: FtActor) -> FtResult {
    guard(|| tell(ai, actor, Ai::remove))
}

/// The actor that has this id of the game's, or 0, as after a load.
#[unsafe(no_mangle)]
pub extern "C" fn ft_actor_of(ai: FtHandle, entity: u64, actor: Option<&mut FtActor>) -> FtResult {
    guard(|| with(ai, |ai: &mut Ai| needed("actor", actor).map(|actor| *actor = bits(ai.actor_of(entity)))))
}

/// Says where one is.
#[unsafe(no_mangle)]
pub extern "C" fn ft_actor_set_position(ai: FtHandle, actor: FtActor, position: FtVec3) -> FtResult {
    guard(|| tell(ai, actor, |ai, actor| ai.set_position(actor, position)))
}

/// Says which way one faces.
#[unsafe(no_mangle)]
pub extern "C" fn ft_actor_set_facing(ai: FtHandle, actor: FtActor, direction: FtVec3) -> FtResult {
    guard(|| tell(ai, actor, |ai, actor| ai.set_facing(actor, direction)))
}

/// Changes one's size, as when it crouches.
#[unsafe(no_mangle)]
pub extern "C" fn ft_actor_set_size(ai: FtHandle, actor: FtActor, radius: f32, height: f32) -> FtResult {
    guard(|| tell(ai, actor, |ai, actor| ai.set_size(actor, radius, height)))
}

/// Kills or revives one.
#[unsafe(no_mangle)]
pub extern "C" fn ft_actor_set_alive(ai: FtHandle, actor: FtActor, alive: u32) -> FtResult {
    guard(|| tell(ai, actor, |ai, actor| ai.set_alive(actor, alive != 0)))
}

/// Moves one to another team.
#[unsafe(no_mangle)]
pub extern "C" fn ft_actor_set_team(ai: FtHandle, actor: FtActor, team: u32) -> FtResult {
    guard(|| team_of(team).and_then(|team| tell(ai, actor, |ai, actor| ai.set_team(actor, team))))
}

/// Sets how two teams regard each other, as an FtRelation.
#[unsafe(no_mangle)]
pub extern "C" fn ft_ai_set_relation(ai: FtHandle, one: u32, other: u32, relation: u32) -> FtResult {
    guard(|| {
        with(ai, |ai: &mut Ai| {
            Ok(ai.set_relation(team_of(one)?, team_of(other)?, Relation::numbered("relation", relation)?)?)
        })
    })
}

/// Makes a noise, which is heard within the hearing radius times `loudness`. `source` may be 0.
#[unsafe(no_mangle)]
pub extern "C" fn ft_ai_report_noise(ai: FtHandle, position: FtVec3, loudness: f32, source: FtActor) -> FtResult {
    guard(|| with(ai, |ai: &mut Ai| Ok(ai.report_noise(position, loudness, anyone(source))?)))
}

/// Raises an event for one's brain, such as `took-hit`, which also tells it where the attacker is. `by` may be 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_actor_notify(
    ai: FtHandle,
    actor: FtActor,
    event: *const c_char,
    by: FtActor,
    amount: f32,
) -> FtResult {
    guard(|| {
        let notice =
            anyone(by).into_iter().fold(Notice::new(unsafe { text("event", event) }?).amount(amount), Notice::by);
        tell(ai, actor, |ai, actor| ai.notify(actor, notice))
    })
}

/// Gives one a tag, or with a flag of 0, takes it back.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_actor_set_tag(ai: FtHandle, actor: FtActor, tag: *const c_char, has: u32) -> FtResult {
    guard(|| {
        unsafe { text("tag", tag) }.and_then(|tag| {
            tell(
                ai,
                actor,
                |ai, actor| if has != 0 { ai.add_tag(actor, tag) } else { ai.remove_tag(actor, tag).map(drop) },
            )
        })
    })
}

/// Starts an effect, for as long as its definition says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_actor_apply_effect(
    ai: FtHandle,
    actor: FtActor,
    effect: *const c_char,
    level: f32,
) -> FtResult {
    guard(|| {
        unsafe { text("effect", effect) }
            .and_then(|effect| tell(ai, actor, |ai, actor| ai.apply_effect(actor, effect, level)))
    })
}

/// Ends one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_actor_remove_effect(ai: FtHandle, actor: FtActor, effect: *const c_char) -> FtResult {
    guard(|| {
        unsafe { text("effect", effect) }
            .and_then(|effect| tell(ai, actor, |ai, actor| ai.remove_effect(actor, effect)))
    })
}

/// Applies the next level of an upgrade.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_agent_apply_upgrade(ai: FtHandle, agent: FtActor, upgrade: *const c_char) -> FtResult {
    guard(|| {
        unsafe { text("upgrade", upgrade) }
            .and_then(|upgrade| tell(ai, agent, |ai, agent| ai.apply_upgrade(agent, upgrade)))
    })
}

/// Stuns an agent for this long.
#[unsafe(no_mangle)]
pub extern "C" fn ft_agent_stun(ai: FtHandle, agent: FtActor, seconds: f32) -> FtResult {
    guard(|| tell(ai, agent, |ai, agent| ai.stun(agent, seconds)))
}

/// Sets an agent's level of detail, as an FtLod.
#[unsafe(no_mangle)]
pub extern "C" fn ft_agent_set_lod(ai: FtHandle, agent: FtActor, lod: u32) -> FtResult {
    guard(|| {
        let lod = Lod::numbered("lod", lod)?;
        tell(ai, agent, |ai, agent| ai.set_lod(agent, lod))
    })
}

/// Stops or restarts an actor's clock.
#[unsafe(no_mangle)]
pub extern "C" fn ft_actor_set_paused(ai: FtHandle, actor: FtActor, paused: u32) -> FtResult {
    guard(|| tell(ai, actor, |ai, actor| ai.set_paused(actor, paused != 0)))
}

/// Has a script take over, or with NULL, hands back to the brain.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_agent_play_script(ai: FtHandle, agent: FtActor, script: *const c_char) -> FtResult {
    guard(|| {
        unsafe { optional_text("script", script) }.and_then(|script| {
            tell(ai, agent, |ai, agent| match script {
                Some(script) => ai.play_script(agent, script),
                None => ai.stop_script(agent),
            })
        })
    })
}

/// Sends an agent somewhere, at an FtGait.
#[unsafe(no_mangle)]
pub extern "C" fn ft_agent_move_to(ai: FtHandle, agent: FtActor, goal: FtVec3, gait: u32) -> FtResult {
    guard(|| {
        let gait = Gait::numbered("gait", gait)?;
        tell(ai, agent, |ai, agent| ai.move_to(agent, MoveDef::to(goal).gait(gait)))
    })
}

/// Gives an agent the loop that it patrols.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_agent_set_patrol(
    ai: FtHandle,
    agent: FtActor,
    points: *const FtVec3,
    count: usize,
) -> FtResult {
    guard(|| {
        unsafe { slice("points", points, count) }
            .and_then(|points| tell(ai, agent, |ai, agent| ai.set_patrol(agent, points.iter().copied())))
    })
}

/// Writes one of an agent's keys.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_agent_set_key(
    ai: FtHandle,
    agent: FtActor,
    key: *const c_char,
    value: *const FtValue,
) -> FtResult {
    guard(|| {
        let (key, given) = unsafe { (text("key", key)?, take("value", value)?) };
        let value = match given.kind {
            kind if kind == FtValueKind::Bool as u32 => Value::Bool(given.flag != 0),
            kind if kind == FtValueKind::Number as u32 => Value::Number(given.number),
            kind if kind == FtValueKind::Actor as u32 => Value::Actor(anyone(given.actor)),
            kind if kind == FtValueKind::Position as u32 => {
                Value::Position((given.flag != 0).then(|| given.position.into()))
            }
            _ => return Err(invalid("value", "its kind is over 3")),
        };
        tell(ai, agent, |ai, agent| ai.set_key(agent, key, value))
    })
}

/// Reads one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_agent_key(
    ai: FtHandle,
    agent: FtActor,
    key: *const c_char,
    value: *mut FtValue,
) -> FtResult {
    guard(|| {
        with(ai, |ai: &mut Ai| unsafe {
            give_struct(ai.key(ActorId::from_bits(agent), text("key", key)?)?.into(), value)
        })
    })
}

/// How an agent wants to move, and where it is aiming.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_agent_intent(ai: FtHandle, agent: FtActor, intent: *mut FtIntent) -> FtResult {
    guard(|| {
        with(ai, |ai: &mut Ai| {
            let own = ai.intent(ActorId::from_bits(agent))?;
            let target = bits(ai.target(ActorId::from_bits(agent))?);
            let [velocity, facing, aim, muzzle] = [own.velocity, own.facing, own.aim, own.muzzle].map(Into::into);
            let gait = own.gait.number();
            let aligned = own.aligned.into();
            unsafe {
                give_struct(
                    FtIntent {
                        size: 0,
                        gait,
                        target,
                        velocity,
                        facing,
                        aim,
                        muzzle,
                        yaw: own.yaw,
                        pitch: own.pitch,
                        aligned,
                        reserved: 0,
                    },
                    intent,
                )
            }
        })
    })
}

/// The label of an agent's outermost state.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_agent_state(
    ai: FtHandle,
    agent: FtActor,
    buffer: *mut c_char,
    capacity: usize,
    length: Option<&mut usize>,
) -> FtResult {
    guard(|| {
        with(ai, |ai: &mut Ai| unsafe {
            give_text(ai.states(ActorId::from_bits(agent))?.next().unwrap_or(""), buffer, capacity, length)
        })
    })
}

/// What an agent is doing and why, for people to read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_agent_explain(
    ai: FtHandle,
    agent: FtActor,
    buffer: *mut c_char,
    capacity: usize,
    length: Option<&mut usize>,
) -> FtResult {
    guard(|| {
        with(ai, |ai: &mut Ai| unsafe {
            give_text(&ai.explain(ActorId::from_bits(agent))?.to_string(), buffer, capacity, length)
        })
    })
}

/// Gives the result of an action, or says that an awaited cue is over. `was_running`, which may be NULL, says if it still was.
#[unsafe(no_mangle)]
pub extern "C" fn ft_agent_finish_action(
    ai: FtHandle,
    agent: FtActor,
    token: u32,
    success: u32,
    was_running: Option<&mut u32>,
) -> FtResult {
    guard(|| {
        tell(ai, agent, |ai, _| {
            ai.finish_action(fireteam::ActionId::from_bits((agent, token)), success != 0)
                .map(|running| offer(was_running, running.into()))
        })
    })
}

/// Lets the next shot of a `release=game` ability leave, as from an animation's event.
#[unsafe(no_mangle)]
pub extern "C" fn ft_agent_release_shot(ai: FtHandle, agent: FtActor) -> FtResult {
    guard(|| tell(ai, agent, Ai::release_shot))
}

/// Ends the active ability, as an `end=game` one needs.
#[unsafe(no_mangle)]
pub extern "C" fn ft_agent_end_ability(ai: FtHandle, agent: FtActor) -> FtResult {
    guard(|| tell(ai, agent, Ai::end_ability))
}

/// Calls off an agent's move.
#[unsafe(no_mangle)]
pub extern "C" fn ft_agent_stop(ai: FtHandle, agent: FtActor) -> FtResult {
    guard(|| tell(ai, agent, Ai::stop))
}

/// Says whether an agent's feet have left the ground.
#[unsafe(no_mangle)]
pub extern "C" fn ft_agent_set_airborne(ai: FtHandle, agent: FtActor, airborne: u32) -> FtResult {
    guard(|| tell(ai, agent, |ai, agent| ai.set_airborne(agent, airborne != 0)))
}

/// Gives one's velocity for the next step, in place of the one that its positions imply.
#[unsafe(no_mangle)]
pub extern "C" fn ft_actor_set_velocity(ai: FtHandle, actor: FtActor, velocity: FtVec3) -> FtResult {
    guard(|| tell(ai, actor, |ai, actor| ai.set_velocity(actor, velocity)))
}
