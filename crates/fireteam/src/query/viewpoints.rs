//! Where agents have looked from, and which way. A cast from such a viewpoint tells whether a point was seen from it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Querier, QueryDef, Shared};
use crate::base::id::ActorId;
use crate::base::math::{self, Vec3};
use crate::base::time::Tick;
use crate::host::View;
use crate::perception;
use crate::schedule::Step;

/// How many times a second viewpoints are noted. With less, a quick look round is missed.
const RATE: f32 = 4.0;
/// Two viewpoints are one if they are within these metres, and the cosine between their gazes is above the second number.
const SAME_PLACE: f32 = 1.5;
const SAME_GAZE: f32 = 0.87;
/// How many viewpoints are kept for each agent. More remembers further back.
const MAX_KEPT: usize = 48;
/// A candidate is cast to from this many of the newest viewpoints that face it, and from as many of the nearest.
const CASTS: usize = 5;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Viewpoint {
    pub(super) eye: Vec3,
    gaze: Vec3,
    /// The cosine of the sight cone's half-angle.
    edge: f32,
    radius: f32,
    /// When the agent last looked so, on the step's clock.
    pub(super) tick: Tick,
}

/// Each agent's viewpoints, oldest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Viewpoints(BTreeMap<ActorId, Vec<Viewpoint>>);

impl Viewpoints {
    /// The few viewpoints of an agent and its squad from which a point is likeliest to have been seen, newest first.
    pub(super) fn facing(&self, point: Vec3, view: &View<'_>) -> SmallVec<[Viewpoint; 2 * CASTS]> {
        let squad = view.me.squad.map(|squad| &view.world.squads[usize::from(squad)].members[..]);
        let members = squad.unwrap_or(std::slice::from_ref(&view.me.id));
        let faces = |from: &&Viewpoint| {
            let offset = point - from.eye;
            offset.length() <= from.radius && offset.dot(from.gaze) >= from.edge * offset.length()
        };
        let all = members.iter().filter_map(|member| self.0.get(member)).flatten();
        let mut found: SmallVec<[Viewpoint; 64]> = all.filter(faces).copied().collect();
        found.sort_by_key(|from| std::cmp::Reverse(from.tick));
        if let Some(older) = found.get_mut(CASTS..) {
            older.sort_by_key(|from| from.eye.distance_squared(point).to_bits());
        }
        found.truncate(2 * CASTS);
        found.sort_by_key(|from| std::cmp::Reverse(from.tick));
        found.into_iter().collect()
    }
}

/// Notes the viewpoint of each agent whose queries need that, and of its squad.
pub(crate) fn note_viewpoints<A: Querier>(step: &Step<'_, A>, shared: &mut Shared) {
    let world = &step.world;
    if !world.tick.0.is_multiple_of(world.rate.period(RATE))
        || !A::queries(step.symbols).iter().any(QueryDef::needs_views)
    {
        return;
    }
    let kept = &mut shared.viewpoints.0;
    kept.retain(|agent, _| world.bodies.get(agent.slot()).is_some_and(|body| body.id == *agent && body.present));
    let wants = |agent: &ActorId| step.agent(agent.slot()).query_state().notes_views;
    let squads = world.squads.iter().filter(|squad| squad.members.iter().any(wants)).flat_map(|squad| &squad.members);
    let loners = world.bodies.iter().filter(|body| body.squad.is_none() && wants(&body.id)).map(|body| &body.id);
    for body in squads.chain(loners).filter_map(|agent| world.living(*agent)) {
        let agent = step.agent(body.id.slot());
        let senses = agent.senses(step.def_of(agent));
        let Some(sight) = senses.def.sight.as_ref().filter(|_| agent.is_awake()) else { continue };
        let new = Viewpoint {
            eye: senses.def.eye_of(body),
            gaze: perception::gaze(agent, sight, body),
            edge: math::cos(senses.numbers.radians(sight.half_angle)),
            radius: senses.numbers[sight.radius],
            tick: world.tick,
        };
        let own = kept.entry(body.id).or_default();
        let same =
            own.iter().rposition(|old| old.eye.distance(new.eye) < SAME_PLACE && old.gaze.dot(new.gaze) > SAME_GAZE);
        // An old one keeps its place, or an agent that walks would drag one viewpoint along.
        let new = same.map_or(new, |at| Viewpoint { tick: world.tick, ..own.remove(at) });
        if own.len() >= MAX_KEPT {
            own.remove(0);
        }
        own.push(new);
    }
}
