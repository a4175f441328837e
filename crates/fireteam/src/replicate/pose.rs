//! What is sent of one actor: whole numbers, in groups that tend to change together.

use std::f32::consts::TAU;
use std::ops::Range;

use super::bits::{Reader, Writer};
use super::catalogue::Catalogue;
use crate::base::id::{ActorId, Name};
use crate::base::math::{self, Frame, Vec3};
use crate::base::time::Tick;
use crate::behavior::{Agent, AgentDef};
use crate::host::Focus;
use crate::host::Gait;
use crate::host::{Body, Team};

/// The steps in a whole turn. More is more exact, and each doubling costs two bits for an angle that changes.
const STEPS_PER_TURN: i32 = 2048;
/// The steps in a metre of position or height. Each doubling costs two bits for a coordinate that changes.
const STEPS_PER_METRE: f32 = 50.0;
/// The steps in a metre of the distance to a target. It is coarse, since it only places the end of a laser or a tracer.
const DISTANCE_STEPS_PER_METRE: f32 = 4.0;

// The index at which each thing starts among a pose's fields. A direction is a yaw and a pitch.
const AIM: usize = 0;
const DISTANCE: usize = 2;
const POSITION: usize = 3;
const FACING: usize = 6;
const FLAGS: usize = 8;
const STATE: usize = 9;
const GAIT: usize = 10;
const HEIGHT: usize = 11;
const UP: usize = 12;
const TEAM: usize = 14;
const DEFINITION: usize = 15;
const GENERATION: usize = 16;
const ENTITY: usize = 17;
const FIELDS: usize = 19;
const GROUPS: [Range<usize>; 4] = [AIM..POSITION, POSITION..FLAGS, FLAGS..UP, UP..FIELDS];

const GAITS: [Gait; 5] = [Gait::Walk, Gait::Run, Gait::Sprint, Gait::Crouch, Gait::Swim];
const WORLD: Frame = Frame { right: Vec3::X, up: Vec3::Y, forward: Vec3::NEG_Z };

#[derive(Clone, Copy)]
pub(super) enum Flag {
    Aligned,
    Aiming,
    Returning,
    Dead,
    Centred,
    HasEntity,
}

/// An actor as a client should show it, in the game's space.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Replica {
    /// The actor's handle on the server.
    pub actor: ActorId,
    /// The game's id for the actor.
    pub entity: Option<u64>,
    /// The name of the actor's definition, which is empty for an actor that is no agent.
    pub definition: Name,
    /// The actor's team.
    pub team: Team,
    /// Whether the actor is alive.
    pub alive: bool,
    /// Where the actor is, to within a centimetre along each axis.
    pub position: [f32; 3],
    /// The direction that the actor faces, to within 0.1° each way, as are the other directions.
    pub facing: [f32; 3],
    /// Which way is up for the actor.
    pub up: [f32; 3],
    /// The actor's gait.
    pub gait: Gait,
    /// The label of the actor's outermost state.
    pub state: Name,
    /// The barrel's direction.
    pub aim: [f32; 3],
    /// Where shots leave from.
    pub muzzle: [f32; 3],
    /// How far away the target is, while the actor can see it.
    pub distance: Option<f32>,
    /// The place that is `distance` along the barrel.
    pub aim_point: Option<[f32; 3]>,
    /// Whether the barrel is turning to a focus, or following one.
    pub aiming: bool,
    /// Whether the barrel is on its focus.
    pub aligned: bool,
    /// Whether the barrel is on its way back to rest.
    pub returning: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Pose([i32; FIELDS]);

fn quantize(number: f32) -> i32 {
    (number + 0.5f32.copysign(number)) as i32
}

/// The same yaw, within half a turn of zero.
fn wrapped(yaw: i32) -> i32 {
    yaw.wrapping_add(STEPS_PER_TURN / 2).rem_euclid(STEPS_PER_TURN) - STEPS_PER_TURN / 2
}

fn is_yaw(field: usize) -> bool {
    [AIM, FACING, UP].contains(&field)
}

impl Pose {
    pub(super) fn new(body: &Body, agent: &Agent, def: &AgentDef, now: Tick, catalogue: &Catalogue) -> Self {
        let aim = &agent.aim;
        let mut fields = [0; FIELDS];
        for (at, direction) in [(AIM, aim.barrel(body).forward), (FACING, body.facing), (UP, body.up)] {
            let (yaw, pitch) = WORLD.angles(direction);
            fields[at] = wrapped(quantize(yaw.unwrap_or(0.0) / TAU * STEPS_PER_TURN as f32));
            fields[at + 1] = quantize(pitch / TAU * STEPS_PER_TURN as f32);
        }
        // Where an agent believes a hidden target to be is not sent.
        let is_seen = aim
            .target()
            .and_then(|target| agent.memory.contact(target))
            .is_some_and(|record| record.is_freshly_seen(now));
        fields[DISTANCE] = aim
            .goal
            .filter(|_| is_seen)
            .map_or(0, |goal| quantize(goal.point.distance(goal.origin) * DISTANCE_STEPS_PER_METRE).max(1));
        fields[POSITION..FACING].copy_from_slice(&(body.position * STEPS_PER_METRE).to_array().map(quantize));
        let flags = [
            (Flag::Aligned, aim.aligned),
            (Flag::Aiming, aim.goal.is_some()),
            (
                Flag::Returning,
                aim.focus == Focus::Rest && !aim.is_at_rest(&def.weapon.aim, body, &agent.attributes.numbers),
            ),
            (Flag::Dead, !body.alive),
            (Flag::Centred, body.above_feet(0.0) != body.position),
            (Flag::HasEntity, body.entity.is_some()),
        ];
        fields[FLAGS] = flags.into_iter().map(|(flag, is_set)| i32::from(is_set) << flag as u8).sum();
        let state = agent
            .states(def)
            .next()
            .and_then(|state| catalogue.states.binary_search_by(|known| known.as_str().cmp(state)).ok());
        fields[STATE] = state.unwrap_or(0) as i32;
        fields[GAIT] = agent.mover.gait as i32;
        fields[HEIGHT] = quantize(body.shape.height * STEPS_PER_METRE);
        fields[TEAM] = body.team.0.into();
        fields[DEFINITION] = agent.def.into();
        fields[GENERATION] = body.id.generation as i32;
        let entity = body.entity.unwrap_or(0);
        fields[ENTITY] = entity as i32;
        fields[ENTITY + 1] = (entity >> 32) as i32;
        Self(fields)
    }

    pub(super) fn has(&self, flag: Flag) -> bool {
        self.0[FLAGS] >> flag as u8 & 1 != 0
    }

    pub(super) fn definition(&self) -> usize {
        self.0[DEFINITION] as usize
    }

    pub(super) fn actor(&self, slot: u32) -> ActorId {
        ActorId { index: slot, generation: self.0[GENERATION] as u32 }
    }

    fn delta_from(&self, base: &Self, field: usize) -> i32 {
        let step = self.0[field].wrapping_sub(base.0[field]);
        if is_yaw(field) { wrapped(step) } else { step }
    }

    pub(super) fn write(&self, base: &Self, out: &mut Writer) {
        for group in GROUPS {
            if out.flag(self.0[group.clone()] != base.0[group.clone()]) {
                for field in group {
                    out.signed(self.delta_from(base, field));
                }
            }
        }
    }

    pub(super) fn read(base: &Self, reader: &mut Reader<'_>) -> Option<Self> {
        let mut fields = base.0;
        for group in GROUPS {
            if !reader.flag()? {
                continue;
            }
            for field in group {
                let value = fields[field].wrapping_add(reader.signed()?);
                fields[field] = if is_yaw(field) { wrapped(value) } else { value };
            }
        }
        Some(Self(fields))
    }

    /// The actor as it is, a share of the way to a later pose. An actor that has respawned or been replaced meanwhile
    /// does not slide there.
    pub(super) fn replica(&self, slot: u32, next: &Self, share: f32, catalogue: &Catalogue) -> Option<Replica> {
        let is_same = self.actor(slot) == next.actor(slot) && (next.has(Flag::Dead) || !self.has(Flag::Dead));
        let field =
            |at: usize| self.0[at] as f32 + if is_same { next.delta_from(self, at) as f32 * share } else { 0.0 };
        let [aim, facing, up] = [AIM, FACING, UP].map(|at| {
            WORLD.turned(field(at) / STEPS_PER_TURN as f32 * TAU, field(at + 1) / STEPS_PER_TURN as f32 * TAU).forward
        });
        let definition = catalogue.definitions.get(self.definition())?;
        let space = &catalogue.space;
        let height = field(HEIGHT) / STEPS_PER_METRE;
        let position = Vec3::from([0, 1, 2].map(|axis| field(POSITION + axis))) / STEPS_PER_METRE;
        let mount = Frame::new(up, facing);
        let feet = position - up * if self.has(Flag::Centred) { height / 2.0 } else { 0.0 };
        let (yaw, pitch) = mount.angles(aim);
        let pivot = feet
            + mount.offset(definition.pivot.with_y(definition.pivot.y * math::min(height / definition.height, 1.0)));
        let muzzle = pivot + mount.turned(yaw.unwrap_or(0.0), pitch).offset(definition.muzzle);
        let distance = (self.0[DISTANCE] > 0).then(
            || if next.0[DISTANCE] > 0 { field(DISTANCE) } else { self.0[DISTANCE] as f32 } / DISTANCE_STEPS_PER_METRE,
        );
        Some(Replica {
            actor: self.actor(slot),
            entity: self
                .has(Flag::HasEntity)
                .then(|| u64::from(self.0[ENTITY] as u32) | u64::from(self.0[ENTITY + 1] as u32) << 32),
            definition: definition.name.clone(),
            team: Team(self.0[TEAM] as u16),
            alive: !self.has(Flag::Dead),
            position: space.point_out(position),
            facing: space.direction_out(facing),
            up: space.direction_out(up),
            gait: *GAITS.get(self.0[GAIT] as usize)?,
            state: catalogue.states.get(self.0[STATE] as usize)?.clone(),
            aim: space.direction_out(aim),
            muzzle: space.point_out(muzzle),
            distance: distance.map(|distance| space.length_out(distance)),
            aim_point: distance.map(|distance| space.point_out(pivot + aim * distance)),
            aiming: self.has(Flag::Aiming),
            aligned: self.has(Flag::Aligned),
            returning: self.has(Flag::Returning),
        })
    }
}

#[cfg(test)]
impl Pose {
    pub(super) fn random(rng: &mut crate::base::rng::Rng) -> Self {
        Self(std::array::from_fn(|field| {
            let value = quantize((rng.unit() - 0.5) * 1e6);
            if is_yaw(field) { wrapped(value) } else { value }
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_yaw_that_crosses_the_half_turn_goes_the_short_way() {
        let mut before = Pose::default();
        before.0[FACING] = STEPS_PER_TURN / 2 - 1;
        let mut after = Pose::default();
        after.0[FACING] = -STEPS_PER_TURN / 2 + 1;
        assert_eq!(after.delta_from(&before, FACING), 2);

        let mut out = Writer::default();
        after.write(&before, &mut out);
        assert_eq!(Pose::read(&before, &mut Reader::open(&out.seal(0), 0).unwrap()), Some(after));
    }
}
