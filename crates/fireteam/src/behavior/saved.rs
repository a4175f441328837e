//! An agent's portable record, which gathers each feature's part.

use std::sync::Arc;

use super::broadcast::Broadcast;
use super::{Agent, AgentDef, BrainEvent, Controller, Order, Program, Shared, Symbols};
use crate::base::id::{ActorId, Name, Owner};
use crate::base::rng::Rng;
use crate::base::time::Tick;
use crate::base::validate::Checked;
use crate::host::{Body, Form, Space, Squad};
use crate::movement::{MoveDef, Mover};
use crate::perception::Memory;
use crate::portable;
use crate::query::Request;
use crate::schedule::Clock;
use crate::squad::Reservations;

impl Agent {
    /// `tick` is the step's.
    pub(crate) fn to_record(&self, body: &Body, def: &AgentDef, symbols: &Symbols, tick: Tick) -> portable::Actor {
        let Self {
            attributes,
            has_died,
            has_own_size,
            clock,
            stunned_until,
            brain,
            memory,
            aim,
            weapon,
            rng,
            mover,
            reservations,
            query_state,
            wielded,
            controller,
            next_controller,
            inbox,
            muted,
            // Nodes hold these, and end with their brain.
            holdings: _,
            slot_request: _,
            search_request: _,
            // It is empty between steps.
            messages: _,
            // These are worked out again.
            def: _,
            halted: _,
            runs_own_tree: _,
            listens: _,
            dropped: _,
        } = self;
        let tags = symbols.tags();
        let removed = tags.masked().iter().enumerate().filter(|(bit, _)| body.removed_tags >> bit & 1 != 0);
        let mut saved = portable::Actor {
            id: body.id,
            entity: body.entity,
            definition: def.name.clone(),
            team: body.team,
            is_removed: !body.present,
            is_alive: body.alive,
            has_just_died: *has_died,
            is_player: body.is_player,
            pose: portable::Pose {
                position: body.position.into(),
                up: body.up.into(),
                facing: body.facing.into(),
                radius: body.shape.radius,
                height: body.shape.height,
                standing_height: body.standing_height,
                is_centred: body.form == Form::Centred,
                has_own_size: *has_own_size,
            },
            clock: clock.now(tick).0,
            is_paused: clock.is_paused,
            lod: clock.lod,
            stunned_until: stunned_until.0,
            random_state: rng.state(),
            tags: portable::Tags {
                owned: attributes.saved_tags(&symbols.combat),
                defined: def.tags.iter().map(|tag| tags.shared_name(*tag)).collect(),
                removed: removed.map(|(_, tag)| tags.shared_name(*tag)).collect(),
            },
            effects: attributes.saved_effects(&symbols.combat),
            numbers: attributes.own_numbers().to_vec(),
            keys: def.blackboard().iter().map(|key| key.name.clone()).zip(brain.board.iter().copied()).collect(),
            memory: memory.to_record(),
            weapon: portable::Weapon {
                wielded: wielded.map(|tag| tags.shared_name(tag)),
                ..weapon.to_record(aim, &def.weapon, &symbols.combat)
            },
            mover: portable::Mover::default(),
            brain: portable::Brain {
                controller: controller.to_record(),
                next_controller: next_controller.as_deref().map(Controller::to_record),
                muted: muted.iter().map(|event| symbols.events[usize::from(*event)].clone()).collect(),
                inbox: inbox.iter().map(|event| event.to_record(symbols)).collect(),
                actions_started: brain.actions_started,
            },
            spot: None,
            permit: None,
            orders: Vec::new(),
            // The game's own spot, permit and move go on after a load. Each feature says below whose its part is.
            unfinished: portable::Unfinished { spot: None, permit: None, has_move: false, ..self.unfinished(def) },
        };
        reservations.write_record(&mut saved);
        mover.write_record(&mut saved);
        let question = query_state.request.filter(|_| query_state.owner == Owner::Game);
        saved.orders.extend(question.map(|request| portable::Order::Ask(request.to_record(&symbols.queries))));
        saved
    }

    /// Gives a new agent, which already has the record's controller, the rest of the record. `bodies` are all of the save's.
    pub(crate) fn read_record(
        &mut self,
        saved: &portable::Actor,
        def: &AgentDef,
        symbols: &Symbols,
        bodies: &[Body],
        tick: Tick,
    ) -> Checked {
        self.clock = Clock::showing(Tick(saved.clock), tick);
        self.clock.lod = saved.lod;
        self.clock.is_paused = saved.is_paused;
        self.stunned_until = Tick(saved.stunned_until);
        self.has_died = saved.has_just_died;
        // The next step halts one who is stunned, or has only just died.
        self.halted = !saved.is_alive && !saved.has_just_died;
        self.has_own_size = saved.pose.has_own_size;
        self.rng = Rng::from_state(saved.random_state);

        self.attributes.read_record(saved, &symbols.combat, &def.numbers)?;
        self.weapon.read_record(&mut self.aim, &saved.weapon, &def.weapon, &symbols.combat)?;
        self.wielded = saved.weapon.wielded.as_ref().and_then(|name| symbols.tags().find(name));
        self.memory = Memory::from_record(&saved.memory, &def.senses, bodies);
        self.mover = Mover::from_record(&saved.mover, Tick(saved.clock));
        self.reservations = Reservations::from_record(saved);
        self.memory.retain_stimuli(&symbols.stimuli);

        let keys = saved.keys.iter().filter(|(_, value)| value.taken_in(&Space::Y_UP).is_ok());
        self.restart_brain(keys.map(|(name, value)| (name, *value)), def);
        self.brain.actions_started = saved.brain.actions_started;
        self.muted = saved.brain.muted.iter().filter_map(|name| find_event(name, symbols)).collect();
        let inbox = saved.brain.inbox.iter().filter_map(|notice| BrainEvent::from_record(notice, symbols));
        self.inbox = inbox.take(super::event::MAX_WAITING).collect();
        Ok(())
    }
}

fn find_event(name: &Name, symbols: &Symbols) -> Option<u16> {
    symbols.events.iter().position(|known| known == name).map(|at| at as u16)
}

impl BrainEvent {
    fn to_record(self, symbols: &Symbols) -> portable::Notice {
        let Self { event, who, place, amount, kind, momentum } = self;
        portable::Notice {
            event: symbols.events[usize::from(event)].clone(),
            who,
            place: place.map(Into::into),
            amount,
            kind: kind.map(|tag| symbols.tags().shared_name(tag)),
            momentum: momentum.map(Into::into),
        }
    }

    fn from_record(saved: &portable::Notice, symbols: &Symbols) -> Option<Self> {
        Some(Self {
            event: find_event(&saved.event, symbols)?,
            who: saved.who,
            place: saved.place.map(Into::into),
            amount: saved.amount,
            kind: saved.kind.as_ref().and_then(|name| symbols.tags().find(name)),
            momentum: saved.momentum.map(Into::into),
        })
    }
}

impl Controller {
    pub(crate) fn to_record(&self) -> portable::Controller {
        let Self { brain, is_detached, script, plays } = self;
        let script = script
            .as_ref()
            .map(|script: &Arc<Program>| portable::Script { name: script.name.clone(), steps: script.steps.clone() });
        portable::Controller {
            tree: brain.as_ref().map(|tree| tree.name.clone()),
            is_detached: *is_detached,
            script,
            scripts_played: *plays,
        }
    }
}

impl Order {
    fn to_record(self, symbols: &Symbols) -> Option<portable::Order> {
        Some(match self {
            Self::Move(order) => portable::Order::Move(order.to_record()?),
            Self::Stop => portable::Order::Stop,
            Self::Ask(request) => portable::Order::Ask(request.to_record(&symbols.queries)),
            Self::ReleaseSpot => portable::Order::ReleaseSpot,
            Self::RequestPermit { target, most, hold_ticks } => {
                portable::Order::RequestPermit { target, most, hold_ticks }
            }
            Self::ReleasePermit => portable::Order::ReleasePermit,
        })
    }
}

impl Shared {
    /// Adds the orders and the raised events that wait for the next step.
    pub(crate) fn write_record(&self, saved: &mut portable::Record, squads: &[Squad], symbols: &Symbols) {
        let Self { orders, broadcasts, next_think: _ } = self;
        for Broadcast { event, raiser, squad, friends_of, reach } in broadcasts {
            saved.broadcasts.push(portable::Broadcast {
                notice: event.to_record(symbols),
                squad: squad.map(|squad| squads[usize::from(squad)].name.clone()),
                raiser: *raiser,
                friends_of: *friends_of,
                reach: reach.map(|(centre, radius)| (centre.into(), radius)),
            });
        }
        for (agent, order) in orders {
            saved.actors[agent.slot()].orders.extend(order.to_record(symbols));
        }
    }

    /// An agent's orders that wait for the next step.
    pub(crate) fn waiting_orders(&self, agent: ActorId, symbols: &Symbols) -> impl Iterator<Item = portable::Order> {
        self.orders.iter().filter(move |(own, _)| *own == agent).filter_map(|(_, order)| order.to_record(symbols))
    }

    /// Takes a record's raised events, but for those whose event or squad is gone.
    pub(crate) fn read_broadcasts(&mut self, saved: &[portable::Broadcast], squads: &[Squad], symbols: &Symbols) {
        let read = |saved: &portable::Broadcast| {
            let squad = match &saved.squad {
                Some(name) => Some(Squad::find(squads, name)?),
                None => None,
            };
            Some(Broadcast {
                event: BrainEvent::from_record(&saved.notice, symbols)?,
                raiser: saved.raiser.or(saved.notice.who),
                squad,
                friends_of: saved.friends_of,
                reach: saved.reach.map(|(centre, radius)| (centre.into(), radius)),
            })
        };
        self.broadcasts.extend(saved.iter().filter_map(read));
    }

    /// Gives an agent a record's orders again, in the next step.
    pub(crate) fn read_orders(&mut self, agent: ActorId, saved: &[portable::Order], symbols: &Symbols) -> Checked {
        for order in saved {
            let order = match *order {
                portable::Order::Move(ref order) => Some(Order::Move(MoveDef::from_record(order)?)),
                portable::Order::Stop => Some(Order::Stop),
                portable::Order::Ask(ref question) => Request::from_record(question, &symbols.queries).map(Order::Ask),
                portable::Order::ReleaseSpot => Some(Order::ReleaseSpot),
                portable::Order::RequestPermit { target, most, hold_ticks } => {
                    Some(Order::RequestPermit { target, most, hold_ticks })
                }
                portable::Order::ReleasePermit => Some(Order::ReleasePermit),
            };
            self.orders.extend(order.map(|order| (agent, order)));
        }
        Ok(())
    }
}
