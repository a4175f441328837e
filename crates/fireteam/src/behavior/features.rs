//! Gives each feature the parts of an [`Agent`] that its trait asks for.

use super::{Agent, AgentDef, Symbols};
use crate::base::cache::prefetch;
use crate::base::id::ActorId;
use crate::base::math::{self, Vec3};
use crate::base::rng::Rng;
use crate::base::tag::Tag;
use crate::base::time::Tick;
use crate::combat::{Aim, Combatant, Loadout, Shooter, Weapon};
use crate::host::{Body, Pending, Shape, Value, View};
use crate::movement::{Legs, Mobile, Mover, MoverDef};
use crate::nav::Walker;
use crate::perception::{Memory, Observer, SenseDef, Senses, SightlineBits};
use crate::query::{Querier, QueryDef, QueryState};
use crate::schedule::{Clock, Scheduled, Update, Work};
use crate::squad::{Reservations, Teammate, TicketKind};

impl Scheduled for Agent {
    type Def = AgentDef;
    type Symbols = Symbols;

    #[inline]
    fn def_index(&self) -> u16 {
        self.def
    }

    #[inline]
    fn clock(&self) -> &Clock {
        &self.clock
    }

    #[inline]
    fn is_halted(&self) -> bool {
        self.halted
    }

    #[inline(always)]
    fn finish_update(update: &mut Update<'_, Self>, first_event: usize) -> bool {
        if update.agent.listens {
            update.agent.overhear(first_event, &mut update.view);
        }
        let attributes_changed = update.agent.attributes.take_changed();
        if attributes_changed {
            Self::schedule_upkeep(update);
        }

        let Pending { wakes_brain, wakes_weapon, wakes_mover, wakes_query, .. } = update.view.pending;
        if wakes_brain || attributes_changed {
            update.timers.wake(Work::Think);
        }
        if wakes_weapon {
            update.timers.wake(Work::Act);
        }
        // The body may have to turn after a new aim.
        if wakes_mover || wakes_weapon && update.def.mover.is_some() {
            update.timers.wake(Work::Move);
            if update.agent.mover.needs_path() {
                update.timers.wake(Work::Path);
            }
        }
        if wakes_query {
            update.timers.wake(Work::Query);
        }
        attributes_changed
    }
}

impl Observer for Agent {
    #[inline]
    fn sense_def(def: &AgentDef) -> &SenseDef {
        &def.senses
    }

    #[inline]
    fn senses<'a>(&'a self, def: &'a AgentDef) -> Senses<'a> {
        Senses { def: &def.senses, numbers: &self.attributes.numbers, target: self.target() }
    }

    #[inline]
    fn memory(&self) -> &Memory {
        &self.memory
    }

    #[inline]
    fn target(&self) -> Option<ActorId> {
        self.target()
    }

    #[inline]
    fn change_memory(update: &mut Update<'_, Self>, work: impl FnOnce(&mut Memory, &Senses<'_>, &mut View<'_>)) {
        update.agent.sense(update.def, &mut update.view, work);
    }

    fn schedule_upkeep(update: &mut Update<'_, Self>) {
        let Update { agent, def, view, .. } = &*update;
        let recovers = if agent.stunned_until > view.now { agent.stunned_until } else { Tick::NEVER };
        let forgets = agent.memory.due(&agent.senses(def), view);
        update.schedule(Work::Upkeep, forgets.min(agent.attributes.due()).min(recovers));
    }

    #[inline]
    fn aim_direction(&self, body: &Body) -> Vec3 {
        self.aim.barrel(body).forward
    }

    #[inline]
    fn each_sightline(&self, def: &AgentDef, view: &View<'_>, mut visit: impl FnMut(Value)) {
        for to in self.tree(def).map_or(&[][..], |tree| &tree.sightlines) {
            visit(self.read(*to, view));
        }
    }

    #[inline]
    fn take_sightlines(update: &mut Update<'_, Self>, answers: SightlineBits) {
        update.agent.note_sightlines(answers, update.def, &mut update.view);
    }

    #[inline]
    fn prefetch_for_look(&self) {
        prefetch(&self.brain.sightlines);
        prefetch(&self.aim);
    }
}

impl Combatant for Agent {
    #[inline]
    fn arms<'a>(&'a mut self, def: &'a AgentDef, symbols: &'a Symbols) -> (&'a mut Aim, &'a mut Weapon, Shooter<'a>) {
        let Self { aim, weapon, attributes, memory, rng, .. } = self;
        let shooter = Shooter {
            combat_defs: &symbols.combat,
            def: &def.weapon,
            attribute_defs: &def.numbers,
            attributes,
            memory,
            rng,
        };
        (aim, weapon, shooter)
    }

    #[inline]
    fn memory_mut(&mut self) -> &mut Memory {
        &mut self.memory
    }

    #[inline]
    fn can_turn(def: &AgentDef) -> bool {
        def.mover.is_some()
    }

    #[inline]
    fn layers(def: &AgentDef) -> u32 {
        def.senses.layers()
    }

    #[inline]
    fn prefetch_arms(&self) {
        prefetch(&self.attributes);
        prefetch(&self.memory);
        prefetch(&self.aim);
        prefetch(&self.weapon);
    }

    #[inline]
    fn prefetch_target(&self) {
        self.memory.prefetch_hinted();
    }
}

impl Teammate for Agent {
    #[inline]
    fn reservations(&self) -> &Reservations {
        &self.reservations
    }

    #[inline]
    fn reservations_mut(&mut self) -> &mut Reservations {
        &mut self.reservations
    }

    fn ticket_kinds(symbols: &Symbols) -> &[TicketKind] {
        &symbols.tickets
    }

    /// Its `health` key, as a share of its `health` tuning. Without both, it is unhurt.
    fn health(&self, def: &AgentDef) -> f32 {
        match (self.key(def, "health"), self.tuning(def, "health")) {
            (Some(Value::Number(left)), Some(full)) => left / math::max(full, 1.0 / math::LARGEST),
            _ => 1.0,
        }
    }

    fn has_tag(&self, tag: Tag) -> bool {
        self.attributes.has(tag)
    }

    fn known_position(&self, other: ActorId) -> Option<Vec3> {
        Some(self.memory.contact(other)?.position)
    }
}

impl Mobile for Agent {
    #[inline]
    fn mover_def(def: &AgentDef) -> Option<&MoverDef> {
        def.mover.as_ref()
    }

    fn shape(def: &AgentDef) -> Shape {
        def.shape
    }

    #[inline]
    fn mover(&self) -> &Mover {
        &self.mover
    }

    #[inline]
    fn legs(&mut self) -> Legs<'_> {
        Legs { mover: &mut self.mover, numbers: &self.attributes.numbers, memory: &self.memory, aim: &mut self.aim }
    }

    #[inline]
    fn walker(&self, body: &Body) -> Walker {
        Walker {
            def: self.def,
            shape: self.own_shape(body),
            moves: self.mover.moves,
            avoided_device: None,
            deck: self.mover.deck,
        }
    }

    #[inline]
    fn is_unattended(&self) -> bool {
        !self.runs_own_tree && self.controller.is_detached && self.controller.script.is_none()
    }

    #[inline]
    fn prefetch_legs(&self) {
        prefetch(&self.mover);
        prefetch(&self.aim);
    }
}

impl Querier for Agent {
    fn queries(symbols: &Symbols) -> &[QueryDef] {
        &symbols.queries
    }

    #[inline]
    fn query_state(&self) -> &QueryState {
        &self.query_state
    }

    fn query_state_mut(&mut self) -> &mut QueryState {
        &mut self.query_state
    }

    fn rng(&mut self) -> &mut Rng {
        &mut self.rng
    }

    #[inline]
    fn loadout<'a>(&'a self, def: &'a AgentDef, symbols: &'a Symbols) -> Loadout<'a> {
        Loadout {
            weapon: &self.weapon,
            def: &def.weapon,
            attributes: &self.attributes,
            combat_defs: &symbols.combat,
            memory: &self.memory,
        }
    }

    fn tuning(&self, def: &AgentDef, name: &str) -> Option<f32> {
        Some(self.attributes.numbers[def.find_attribute(name)?])
    }

    fn key(&self, def: &AgentDef, name: &str) -> Option<Value> {
        Some(self.brain.board[def.find_key(name)?])
    }
}
