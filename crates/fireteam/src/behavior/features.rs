//! Gives each feature the parts of an [`Agent`] that its trait asks for.

use super::{Agent, AgentDef, Knowledge, Symbols};
use crate::base::attribute::Operand;
use crate::base::cache::prefetch;
use crate::base::id::ActorId;
use crate::base::math::{self, Vec3};
use crate::base::rng::Rng;
use crate::base::tag::Tag;
use crate::base::time::Tick;
use crate::combat::{Aim, Combatant, Loadout, Shooter, Weapon};
use crate::formation::{Follower, SlotRequest};
use crate::host::{Body, Pending, Shape, Value, View};
use crate::movement::{Legs, Mobile, Mover, MoverDef};
use crate::nav::{NavQueries, Walker};
use crate::perception::{Memory, Observer, SenseDef, Senses, SightlineBits, StimulusKind};
use crate::query::{Querier, QueryDef, QueryState, Subject, Surroundings};
use crate::schedule::{Clock, Scheduled, Update, Work};
use crate::search::{SearchRequest, Searcher};
use crate::squad::{Holdings, Reservations, Teammate, TicketKind};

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
            update.agent.overhear(first_event, update.symbols, &mut update.view);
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
        attributes_changed || wakes_brain && update.def.publishes && update.agent.has_news(update.def, &update.view)
    }
}

impl Agent {
    /// Whether a key that it publishes has changed since others were last shown it.
    #[cold]
    fn has_news(&self, def: &AgentDef, view: &View<'_>) -> bool {
        !self.published_keys(def).eq(view.world.published[view.me.id.slot()].keys.iter().copied())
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
    fn prefetch_target_key(&self) {
        prefetch(&self.brain.board);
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
    fn stimulus_kinds(symbols: &Symbols) -> &[StimulusKind] {
        &symbols.stimuli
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

    fn can_go_straight(&self, to: Vec3, maps: NavQueries<'_>, body: &Body) -> bool {
        maps.with_ground(self.walker(body), |ground| {
            ground.is_none_or(|ground| {
                ground.location(body.above_feet(0.0)).is_some_and(|from| ground.is_straight(from, to))
            })
        })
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
    fn look_rate(def: &AgentDef) -> f32 {
        def.senses.sight.as_ref().map_or(0.0, |sight| sight.rate)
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
        self.memory.prefetch_record(self.aim.target());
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

    #[inline]
    fn holdings(&self) -> &Holdings {
        &self.holdings
    }

    #[inline]
    fn holdings_mut(&mut self) -> &mut Holdings {
        &mut self.holdings
    }

    #[inline]
    fn has_holdings(&self) -> bool {
        !self.holdings.is_empty() || self.slot_request.is_some() || self.search_request.is_some()
    }

    fn is_attacking(&self) -> bool {
        self.weapon.active().is_some()
    }

    fn hold_fire(&mut self, view: &View<'_>) {
        self.weapon.starts_from = view.now.plus(view.span);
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
        Legs {
            mover: &mut self.mover,
            numbers: &self.attributes.numbers,
            memory: &self.memory,
            aim: &mut self.aim,
            weapon: &self.weapon,
        }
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

impl Follower for Agent {
    fn slot_request(&self) -> Option<&SlotRequest> {
        self.slot_request.as_deref()
    }

    fn slot_request_mut(&mut self) -> Option<&mut SlotRequest> {
        self.slot_request.as_deref_mut()
    }
}

impl Searcher for Agent {
    fn search_request(&self) -> Option<&SearchRequest> {
        self.search_request.as_deref()
    }

    fn search_request_mut(&mut self) -> Option<&mut SearchRequest> {
        self.search_request.as_deref_mut()
    }
}

impl Querier for Agent {
    fn measure(
        update: &Update<'_, Self>,
        surroundings: &Surroundings<'_>,
        expression: usize,
        point: Vec3,
    ) -> Option<f32> {
        let Update { agent, def, symbols, view, .. } = update;
        let request = agent.query_state.request?;
        let target = request.subject.map_or(Value::Actor(None), Subject::value);
        let known = Knowledge::new(agent, def, symbols, view, Some(surroundings));
        let measures = def.measures(request.query, symbols).ok()?;
        Some(measures[expression].value(&Knowledge { candidate: Some((point, target)), ..known }))
    }

    fn surveyor(&self, def: &AgentDef, body: &Body) -> Walker {
        let own = self.walker(body);
        def.surveys_for.map_or(own, |def| Walker { def, shape: None, ..own })
    }

    fn player(&self, view: &View<'_>) -> Option<ActorId> {
        self.read(Operand::Player, view).actor()
    }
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
