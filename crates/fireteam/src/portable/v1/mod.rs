//! Migrates a save of version 1 into the record.

mod layout;

use std::collections::BTreeMap;

pub(crate) use layout::SaveV1;
use layout::{self as v1, Manifest, Owner};

use super::*;

/// The senses, in the order of their bits in a contact.
const SENSES: [Sense; 4] = [Sense::Sight, Sense::Hearing, Sense::Damage, Sense::Told];

impl SaveV1 {
    /// The record, or what is inconsistent about the save.
    pub(crate) fn migrate(self) -> Result<Record, &'static str> {
        let Self { tick_rate, manifest, state, navigation } = self;
        let agents = Vec::from_iter(state.pages.into_iter().flat_map(|page| page.agents));
        if agents.len() != state.bodies.len() {
            return Err("its tables differ in length");
        }

        let mut waiting: BTreeMap<u32, Vec<Order>> = BTreeMap::new();
        for (agent, errand) in state.errands {
            waiting.entry(agent.index).or_default().extend(manifest.order(errand));
        }
        let mut actors = Vec::new();
        for (body, agent) in state.bodies.into_iter().zip(agents) {
            let mut actor = manifest.actor(body, agent, state.tick)?;
            actor.orders.extend(waiting.remove(&actor.id.index).unwrap_or_default());
            actors.push(actor);
        }

        let squad_name = |squad: Option<u16>| {
            let named = |index: u16| state.squads.get(usize::from(index)).map(|squad| squad.name.clone());
            squad.map(|index| named(index).ok_or("a message is for a squad that is not there")).transpose()
        };
        let mut stimuli = Vec::new();
        let mut broadcasts = Vec::new();
        for old in state.stimuli {
            match old {
                v1::Stimulus::Noise { position, loudness, source } => {
                    stimuli.push(Stimulus::Noise { position, loudness, source });
                }
                v1::Stimulus::Sign { agent, other, sense } => stimuli.push(Stimulus::Reveal { agent, other, sense }),
                v1::Stimulus::Raised(event, squad) => {
                    let squad = squad_name(squad)?;
                    broadcasts.extend(manifest.notice(&event).map(|notice| Broadcast {
                        notice,
                        squad,
                        raiser: None,
                        friends_of: None,
                        reach: None,
                    }));
                }
            }
        }
        let mut sightings = Vec::new();
        for v1::Tip { sent, due, team, squad, from, radius, other, position } in state.tips {
            let squad = squad_name(squad)?;
            sightings.push(Sighting { sent_at: sent, due_at: due, team, squad, from, radius, other, position });
        }

        let device_state =
            |old: v1::Bearing| DeviceState { is_open: old.is_open, platform: old.platform, last_platform: old.before };
        Ok(Record {
            cooling_tokens: Vec::new(),
            sources: Sources::default(),
            visibilities: Vec::new(),
            hazes: Vec::new(),
            searches: Vec::new(),
            stresses: Vec::new(),
            difficulty: None,
            decks: Vec::new(),
            tick_rate,
            tick: state.tick,
            seed: state.seed,
            budget: state.budget,
            has_game_paths: state.has_game_paths,
            actors,
            relations: state.relations.into_iter().map(|((a, b), relation)| (a, b, relation)).collect(),
            // Version 1 kept every squad that had ever been named.
            squads: state
                .squads
                .into_iter()
                .filter(|squad| !squad.members.is_empty() || squad.goal.is_some())
                .collect(),
            places: state.places.into_iter().collect(),
            stimuli,
            sightings,
            broadcasts,
            navigation: navigation.map(|old| migrate_navigation(old, state.given_ways)),
            device_states: state.bearings.into_iter().map(device_state).collect(),
        })
    }
}

fn name(names: &[Name], index: impl Into<usize>) -> Option<Name> {
    names.get(index.into()).cloned()
}

impl Manifest {
    fn actor(&self, body: v1::Body, agent: v1::Agent, tick: u32) -> Result<Actor, &'static str> {
        let kind = self.agents.get(usize::from(agent.def)).ok_or("an agent has a definition that it does not list")?;
        let clock =
            agent.paused_at.unwrap_or(tick).checked_sub(agent.lag).ok_or("an agent's clock is before the start")?;
        let removed = self.marks.iter().zip(0..u64::BITS).filter(|(_, bit)| body.disowned >> bit & 1 != 0);
        let owned = agent.traits.own.iter().filter_map(|(tag, count)| Some((name(&self.tags, tag.id)?, *count)));
        Ok(Actor {
            numbers: Vec::new(),
            id: body.id,
            entity: body.entity,
            definition: kind.name.clone(),
            team: body.team,
            is_removed: !body.present,
            is_alive: body.alive,
            has_just_died: agent.has_died,
            is_player: body.is_player,
            pose: Pose {
                position: body.position,
                up: body.up,
                facing: body.facing,
                radius: body.shape.radius,
                height: body.shape.height,
                standing_height: body.stature,
                is_centred: body.centred,
                // In that release, every agent walked on the mesh of its definition's size.
                has_own_size: false,
            },
            clock,
            is_paused: agent.is_paused,
            lod: agent.lod,
            stunned_until: agent.stunned_until,
            random_state: agent.rng,
            tags: Tags {
                owned: owned.collect(),
                defined: kind.tags.clone(),
                removed: removed.map(|(tag, _)| tag.clone()).collect(),
            },
            effects: agent.traits.effects.iter().filter_map(|effect| self.effect(effect)).collect(),
            keys: kind.keys.iter().cloned().zip(agent.brain.board.iter().copied()).collect(),
            memory: Memory {
                contacts: agent.memory.records.iter().map(contact).collect(),
                noise: agent.memory.noise,
                hit_at: None,
                shot_at: None,
                lost_enemy_at: None,
                stimuli: Vec::new(),
            },
            weapon: self.weapon(&agent, kind),
            mover: mover(&agent.mover),
            brain: self.brain(&agent),
            spot: agent.stake.spot.as_ref().filter(|spot| spot.owner == Owner::Game).map(spot),
            permit: agent.stake.permit.as_ref().filter(|permit| permit.owner == Owner::Game).map(permit),
            orders: self.standing_orders(&agent),
            unfinished: unfinished(&agent, kind),
        })
    }

    fn effect(&self, old: &v1::Applied) -> Option<Effect> {
        let (name, is_upgrade) = self.effects.get(usize::from(old.effect))?.clone();
        matches!(old.owner, Owner::Game | Owner::Upgrade).then_some(Effect {
            name,
            is_upgrade,
            level: old.level,
            until: old.until,
        })
    }

    fn weapon(&self, agent: &v1::Agent, kind: &v1::Kind) -> Weapon {
        let ability = |(ability, old): (&Name, &v1::Ability)| Ability {
            name: ability.clone(),
            rounds_spent: old.spent,
            ready_at: old.ready,
            reloaded_at: old.reloaded,
            projectile: old.projectile.and_then(|index| name(&self.projectiles, index)),
        };
        Weapon {
            yaw: agent.aim.yaw,
            pitch: agent.aim.pitch,
            focus: if agent.aim.owner == Owner::Game { agent.aim.focus } else { Focus::None },
            abilities: kind.abilities.iter().zip(&agent.weapon.abilities).map(ability).collect(),
            ordered: match &agent.weapon.progress {
                v1::Progress::Waiting(tag) if agent.weapon.owner == Owner::Game => name(&self.tags, tag.id),
                _ => None,
            },
            wielded: agent.wielded.as_ref().and_then(|tag| name(&self.tags, tag.id)),
        }
    }

    fn notice(&self, old: &v1::Occurrence) -> Option<Notice> {
        Some(Notice {
            event: name(&self.events, old.event)?,
            who: old.who,
            place: old.place,
            amount: old.amount,
            kind: old.kind.as_ref().and_then(|tag| name(&self.tags, tag.id)),
            momentum: old.momentum,
        })
    }

    fn brain(&self, agent: &v1::Agent) -> Brain {
        Brain {
            controller: controller(&agent.seat),
            next_controller: agent.next_seat.as_ref().map(controller),
            muted: agent.muted.iter().filter_map(|event| name(&self.events, *event)).collect(),
            inbox: agent.inbox.iter().filter_map(|old| self.notice(old)).collect(),
            actions_started: agent.brain.actions_started,
        }
    }

    fn standing_orders(&self, agent: &v1::Agent) -> Vec<Order> {
        let trip = agent.mover.trip.as_ref().filter(|_| agent.mover.owner == Owner::Game);
        let request = agent.inquiry.request.as_ref().filter(|_| agent.inquiry.owner == Owner::Game);
        let orders = [trip.and_then(|trip| move_order(&trip.def)), request.and_then(|request| self.question(request))];
        orders.into_iter().flatten().collect()
    }

    fn order(&self, errand: v1::Errand) -> Option<Order> {
        match errand {
            v1::Errand::Move(def) => move_order(&def),
            v1::Errand::Stop => Some(Order::Stop),
            v1::Errand::Ask(request) => self.question(&request),
            v1::Errand::ReleaseSpot => Some(Order::ReleaseSpot),
            v1::Errand::WantPermit(target, most, hold_ticks) => Some(Order::RequestPermit { target, most, hold_ticks }),
            v1::Errand::ReleasePermit => Some(Order::ReleasePermit),
        }
    }

    fn question(&self, request: &v1::Request) -> Option<Order> {
        let leave = match request.purpose {
            v1::Purpose::Claim(leave) => Some(leave),
            v1::Purpose::Find | v1::Purpose::Recheck => None,
        };
        Some(Order::Ask(Question { query: name(&self.queries, request.query)?, about: request.subject, leave }))
    }
}

fn contact(old: &v1::Contact) -> Contact {
    Contact {
        actor: old.actor,
        relation: old.relation,
        is_noticed: old.known,
        is_visible: old.sight == "Visible",
        is_tracked: old.tracked,
        senses: SENSES
            .into_iter()
            .zip(0..)
            .filter(|(_, bit)| old.senses >> bit & 1 != 0)
            .map(|(sense, _)| sense)
            .collect(),
        sense: old.sense,
        position: old.position,
        aim_point: old.mark,
        velocity: old.velocity,
        awareness: old.awareness,
        reacts_at: old.reacts,
        appeared_at: old.appeared,
        seen_at: old.seen,
        sensed_at: old.sensed,
    }
}

fn controller(old: &v1::Seat) -> Controller {
    Controller {
        tree: old.brain.as_ref().map(|tree| tree.name.clone()),
        is_detached: old.is_detached,
        script: old.script.as_ref().map(|script| Script { name: script.name.clone(), steps: script.steps.clone() }),
        scripts_played: old.plays,
    }
}

fn mover(old: &v1::Mover) -> Mover {
    Mover {
        patrol: old.patrol.points.clone().unwrap_or_default(),
        next_patrol_point: None,
        is_held: false,
        deck: None,
        moves: old.moves,
        is_airborne: old.is_airborne,
        path_requests: old.requests,
        crossing: old.crossing.clone(),
        ride: old.ride.as_ref().and_then(ride),
    }
}

fn ride(old: &v1::Ride) -> Option<Ride> {
    let stage = match old.phase.as_str() {
        "Boarding" => RideStage::Boarding,
        "Riding" => RideStage::Riding,
        "Leaving" => RideStage::Leaving,
        _ => return None,
    };
    let v1::Passage { device, from, to } = old.passage;
    Some(Ride { device, from, to, seat: old.seat?, stage, walking_to: old.mark, goal_height: old.storey })
}

/// The game can order a move only to a point or to an actor.
fn move_order(old: &v1::MoveDef) -> Option<Order> {
    let to = match old.to {
        v1::Destination::Point(point) => Subject::Point(point),
        v1::Destination::Actor(actor) | v1::Destination::Player(actor) => Subject::Actor(actor),
        v1::Destination::Patrol => return None,
    };
    let v1::MoveDef { within, gait, brakes, accepts_partial, .. } = *old;
    Some(Order::Move(Move { to, within, gait, brakes, accepts_partial, intercepts: false, via: None, top_speed: None }))
}

fn spot(old: &v1::Spot) -> Spot {
    let fire_lane = old.lane.map(|(muzzle_height, target, aim_point)| FireLane { muzzle_height, target, aim_point });
    Spot { position: old.position, leave: old.leave, is_reached: old.is_reached, fire_lane }
}

fn permit(old: &v1::Permit) -> Permit {
    Permit { target: old.target, most: old.most, hold_ticks: old.turn, is_held: old.is_held, since: old.since }
}

fn unfinished(agent: &v1::Agent, kind: &v1::Kind) -> Unfinished {
    let v1::Stake { spot, permit, job } = &agent.stake;
    let waits_at_device = agent.mover.ride.as_ref().filter(|old| old.seat.is_some() && ride(old).is_none());
    Unfinished {
        tokens: Vec::new(),
        actions: agent.brain.actions.iter().filter(|(_, result)| result.is_none()).map(|(serial, _)| *serial).collect(),
        ability: match &agent.weapon.progress {
            v1::Progress::Active(active) => name(&kind.abilities, active.ability),
            _ => None,
        },
        has_ticket: job.as_ref().is_some_and(|job| job.held.is_some()),
        spot: spot.as_ref().filter(|spot| spot.owner != Owner::Game).map(|spot| spot.position),
        permit: permit
            .as_ref()
            .filter(|permit| permit.is_held && permit.owner != Owner::Game)
            .map(|permit| permit.target),
        has_move: agent.mover.trip.is_some() && agent.mover.owner != Owner::Game,
        device: waits_at_device.map(|ride| ride.passage.device),
    }
}

fn migrate_navigation(old: v1::Navigation, given_hash: u64) -> Navigation {
    let link = |old: v1::Link| Link {
        kind: old.kind,
        waypoints: old.ends,
        is_two_way: old.two_way,
        passage: old.passage.map(|passage| (passage.device, [passage.from, passage.to])),
        needs: old.needs,
        max_radius: old.fits.0,
        max_height: old.fits.1,
        cost: old.cost,
        is_enabled: old.enabled,
    };
    let obstacle = |(id, old): (u32, v1::Block)| Obstacle {
        id,
        centre: old.centre,
        half_size: old.half,
        sin: old.sin,
        cos: old.cos,
        outline: Vec::new(),
    };
    Navigation {
        bake_hash: old.origin,
        given_hash,
        network: Network {
            waypoints: old.network.waypoints,
            links: old.network.links.into_iter().map(link).collect(),
            devices: old.network.devices,
        },
        obstacles: old.obstacles.blocks.into_iter().map(obstacle).collect(),
        obstacles_added: old.obstacles.added,
        loaded_tiles: old.tiles.into_iter().map(|tiles| tiles.into_iter().map(|(key, _)| key).collect()).collect(),
        level: Default::default(),
    }
}
