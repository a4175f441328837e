//! What an agent knows of itself and of others, for nodes and expressions to read.

use super::{Agent, AgentDef, Symbols};
use crate::base::attribute::Operand;
use crate::base::id::ActorId;
use crate::base::math::Vec3;
use crate::base::tag::Tag;
use crate::host::{Body, Focus, Relation, Value, View};

use crate::perception::MemoryRecord;
use crate::query::{Querier, Surroundings};

#[derive(Clone, Copy)]
pub(crate) struct Knowledge<'a> {
    pub(crate) agent: &'a Agent,
    pub(crate) def: &'a AgentDef,
    pub(crate) symbols: &'a Symbols,
    pub(crate) view: &'a View<'a>,
    /// There are none while a reload stops the old brains.
    pub(crate) surroundings: Option<&'a Surroundings<'a>>,
    /// In a position query: the candidate, and what `target` stands for.
    pub(crate) candidate: Option<(Vec3, Value)>,
    /// Whether it reads everyone as they really are, as a test does.
    pub(crate) knows_all: bool,
}

impl<'a> Knowledge<'a> {
    #[inline]
    pub(crate) fn new(
        agent: &'a Agent,
        def: &'a AgentDef,
        symbols: &'a Symbols,
        view: &'a View<'a>,
        surroundings: Option<&'a Surroundings<'a>>,
    ) -> Self {
        Self { agent, def, symbols, view, surroundings, candidate: None, knows_all: false }
    }

    pub(super) fn value(&self, operand: Operand) -> Value {
        match (operand, self.candidate) {
            (Operand::Candidate, Some((point, _))) => point.to_array().into(),
            (Operand::TARGET, Some((_, target))) => target,
            (Operand::Published { owner, key, holds }, _) => {
                let owner = self.watched(owner.map_or(Operand::Player, Operand::Key));
                owner.and_then(|body| self.view.world.published[body.id.slot()].key(key)).unwrap_or(holds.unset())
            }
            _ => self.agent.read(operand, self.view),
        }
    }

    pub(super) fn actor(&self, who: Operand) -> Option<ActorId> {
        self.value(who).actor()
    }

    pub(super) fn contact(&self, who: Operand) -> Option<&'a MemoryRecord> {
        self.agent.memory.contact(self.actor(who)?)
    }

    /// The body of one whose whereabouts the agent always knows: itself, a friend, or `player`.
    pub(super) fn familiar(&self, who: Operand) -> Option<&'a Body> {
        let actor = self.actor(who)?;
        if self.knows_all {
            return self.view.world.bodies.get(actor.slot()).filter(|body| body.id == actor);
        }
        self.view.world.living(actor).filter(|body| is_familiar(who, body, self.view))
    }

    /// The body of one who is [familiar](Self::familiar), or in view.
    pub(super) fn watched(&self, who: Operand) -> Option<&'a Body> {
        self.familiar(who).or_else(|| self.agent.watched(who, self.actor(who)?, self.view))
    }

    /// Where a position or an actor is, as far as the agent knows.
    pub(super) fn position(&self, place: Operand) -> Option<Vec3> {
        match self.value(place) {
            Value::Position(point) => point.map(Vec3::from),
            _ => self.familiar(place).map(|body| body.position).or_else(|| Some(self.contact(place)?.position)),
        }
    }

    pub(super) fn can_hit(&self, actor: ActorId) -> bool {
        let loadout = self.agent.loadout(self.def, self.symbols);
        self.agent.memory.contact(actor).is_some_and(|record| loadout.can_hit(record, self.view))
    }

    pub(super) fn can_fire(&self, tag: Tag) -> bool {
        let loadout = self.agent.loadout(self.def, self.symbols);
        let tag = self.agent.narrow(tag);
        let is_unaimed = matches!(self.agent.aim.focus, Focus::None | Focus::Rest);
        loadout.choose(tag, &self.agent.aim, self.view).is_ok()
            && !(is_unaimed
                && self.contact(Operand::TARGET).is_some_and(|target| !loadout.has_range(tag, target, self.view)))
    }

    /// The other members of the agent's squad who are alive, and have bodies.
    pub(super) fn squadmates(&self) -> impl Iterator<Item = &'a Body> + use<'a> {
        let View { world, me, .. } = *self.view;
        let members = me.squad.into_iter().flat_map(|squad| &world.squads[usize::from(squad)].members);
        members.filter_map(|member| world.living(*member)).filter(|body| body.id != me.id && body.is_in_play())
    }

    /// The cost of the agent's way between two points, if there is one. With no navigation, it is the straight line.
    pub(super) fn path_distance(&self, from: Vec3, to: Vec3) -> Option<f32> {
        let Surroundings { maps, pathfinders, .. } = self.surroundings?;
        if let Some(air) = maps.air(self.view.me.shape.radius).filter(|_| self.def.flies()) {
            return pathfinders.lend(|pathfinder| pathfinder.length_by_air(air, from, to));
        }
        maps.with_ground(self.agent.surveyor(self.def, self.view.me), |ground| {
            let Some(ground) = ground else { return Some(from.distance(to)) };
            let [from, to] = [ground.location(from)?, ground.location(to)?];
            pathfinders.lend(|pathfinder| pathfinder.length(ground, from, to))
        })
    }
}

fn is_familiar(who: Operand, body: &Body, view: &View<'_>) -> bool {
    who == Operand::Player
        || view.always_knows(body)
        || body.id == view.me.id
        || view.relation_to(body) == Relation::Friend
}

impl Agent {
    /// The body of the actor that `who` stands for, if the agent can tell its facing, speed, tags and published keys.
    pub(super) fn watched<'a>(&self, who: Operand, actor: ActorId, view: &View<'a>) -> Option<&'a Body> {
        let is_in_view = || self.memory.contact(actor).is_some_and(|record| record.is_freshly_seen(view.now));
        view.world.living(actor).filter(|body| is_familiar(who, body, view) || is_in_view())
    }
}
