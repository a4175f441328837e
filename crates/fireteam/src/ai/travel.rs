//! The step's passes for those who move: changes to the navigation, paths, and strides.

use super::Ai;
use super::pass::Turn;
use super::schedule::{self, LANES, Work};
use crate::base::math::{self, Flat};
use crate::base::time::Tick;
use crate::behavior::{Agent, Context};
use crate::movement::{MoveEnd, Planner, Steering};
use crate::nav::{Corner, FilterCache, OpenDoors, Pathfinder, Walker};

#[derive(Debug, Default)]
pub(super) struct Travel {
    /// `None` until it has been worked out for the navigation as it is.
    pub(super) filters: Option<FilterCache>,
    pub(super) doors: OpenDoors,
    pathfinder: Pathfinder,
    corners: Vec<Corner>,
}

impl Ai {
    /// Rebuilds tiles within the budget, and tells everyone if the way may have changed.
    pub(super) fn update_navigation(&mut self) {
        let (state, library) = (&mut self.state, &self.library.0);
        let Some(navigation) = &mut state.navigation.0 else { return };
        if cfg!(feature = "bake") && navigation.stale_tiles() > 0 {
            #[cfg(feature = "bake")]
            std::sync::Arc::make_mut(navigation).update(state.budget.tiles as usize);
            self.scratch.travel.filters = None;
        }
        self.scratch.stats.tiles_deferred = navigation.stale_tiles() as u32;
        let open = state
            .device_states
            .iter()
            .enumerate()
            .filter(|(_, device_state)| device_state.is_open)
            .map(|(device, _)| device);
        self.scratch.travel.doors.update(navigation, open);
        if self.scratch.travel.filters.is_some() {
            return;
        }
        let profiles = library.agents.iter().map(|def| {
            def.mover.as_ref().filter(|mover| !mover.flies).map(|mover| (def.shape, mover.moves, &mover.costs[..]))
        });
        self.scratch.travel.filters = Some(FilterCache::new(navigation, profiles));
        let ways = navigation.topology_hash();
        if std::mem::replace(&mut state.ways, ways) != ways {
            state.pages.iter_mut().flat_map(|page| &mut page.agents).for_each(|agent| agent.mover.invalidate_path());
        }
    }

    /// Finds paths for those who want one, in turn, until the budget is spent.
    pub(super) fn serve_paths(&mut self) {
        let due = self.choose(Work::Path);
        if due == 0 {
            return;
        }
        let has_game_paths = self.state.has_game_paths;
        let mut pathfinder = std::mem::take(&mut self.scratch.travel.pathfinder);
        let mut corners = std::mem::take(&mut self.scratch.travel.corners);
        let (chosen, mut spent) = (std::mem::take(&mut self.scratch.chosen), 0u32);
        for slot in schedule::round(&chosen, self.state.next_path) {
            if self.scratch.stats.paths > 0 && spent >= self.state.budget.path_nodes {
                self.state.next_path = slot as u32;
                break;
            }
            self.visit(slot, |turn| {
                let nodes = if turn.cx.def.flies() {
                    plan_flight(turn, &mut pathfinder)
                } else if has_game_paths {
                    turn.cx.agent.mover.ask_for_path(&mut turn.cx.view);
                    0
                } else {
                    plan_walk(turn, &mut pathfinder, &mut corners)
                };
                // Finding the two ends is work too.
                spent = spent.saturating_add(nodes + 20);
                turn.schedule(Work::Path, Tick::NEVER);
            });
            self.scratch.stats.paths += 1;
        }
        (self.scratch.chosen, self.scratch.travel.pathfinder) = (chosen, pathfinder);
        self.scratch.travel.corners = corners;
        self.scratch.stats.paths_deferred = due - self.scratch.stats.paths;
    }

    pub(super) fn move_agents(&mut self) {
        let pages = &self.state.pages;
        self.state
            .riders
            .retain(|slot| pages[*slot as usize / LANES].agents[*slot as usize % LANES].mover.ride.is_some());
        self.scratch.stats.moves = self.choose(Work::Move);
        if self.scratch.stats.moves == 0 {
            return;
        }
        let has_game_paths = self.state.has_game_paths;
        self.pass::<super::warm::Moving>(|turn| stride(turn, has_game_paths));
        let strides = self.scratch.outboxes.iter().flat_map(|outbox| &outbox.strides);
        for (slot, (avoidance, facing)) in schedule::slots(&self.scratch.chosen).zip(strides) {
            self.state.avoidance_states[slot] = *avoidance;
            if avoidance.is_in_line && !self.state.riders.contains(&(slot as u32)) {
                self.state.riders.push(slot as u32);
            }
            // The body is taken to turn as it is asked to, so that a shot in this tick leaves the way that it faces.
            if let Some(facing) = facing {
                self.state.bodies[slot].facing = *facing;
            }
        }
        self.scratch.outboxes.iter_mut().for_each(|outbox| outbox.strides.clear());
    }
}

/// Returns how many nodes it took.
fn plan_walk(turn: &mut Turn<'_>, pathfinder: &mut Pathfinder, corners: &mut Vec<Corner>) -> u32 {
    let Context { agent, def, view, .. } = &mut turn.cx;
    let avoided_device = agent.mover.avoided_device.filter(|(_, until)| view.now < *until).map(|(device, _)| device);
    turn.maps.with_ground(Walker { avoided_device, ..agent.walker(view) }, |ground| {
        let Some((ground, mover_def)) = ground.zip(def.mover.as_ref()) else {
            agent
                .mover
                .refuse_path(if turn.maps.has_ground() { MoveEnd::TooLarge } else { MoveEnd::NoNavigation }, view);
            return 0;
        };
        let pace = agent.attributes.numbers[mover_def.speeds[agent.mover.gait as usize]];
        let mut planner = Planner { ground, pathfinder, places: turn.places, corners, pace, nodes: 0 };
        agent.mover.find_path(&mut planner, view);
        planner.nodes
    })
}

/// Returns how many nodes it took.
fn plan_flight(turn: &mut Turn<'_>, pathfinder: &mut Pathfinder) -> u32 {
    let Context { agent, view, .. } = &mut turn.cx;
    match turn.maps.air() {
        Some(air) if air.fits(view.me.shape.radius) => return agent.mover.find_flight(air, pathfinder, view),
        Some(_) => agent.mover.refuse_path(MoveEnd::TooLarge, view),
        None => agent.mover.refuse_path(MoveEnd::NoAirspace, view),
    }
    0
}

fn stride(turn: &mut Turn<'_>, has_game_paths: bool) {
    let Context { agent, def, view, .. } = &mut turn.cx;
    // Its turns thin out only now, since the velocity that it had was good for just one tick.
    turn.timers.set_distant(turn.lane, view.is_distant());
    // One that a player is driving does not step aside or turn by itself.
    let is_driven = !agent.runs_own_tree
        && agent.controller.is_detached
        && agent.controller.script.is_none()
        && agent.mover.trip.is_none();
    if is_driven {
        agent.mover.end_ride(view);
        (agent.mover.velocity, agent.mover.climb) = Default::default();
    }
    let Some(mover_def) = def.mover.as_ref().filter(|_| !agent.halted && !is_driven) else {
        turn.strides.push(Default::default());
        return turn.schedule(Work::Move, Tick::NEVER);
    };
    let (walker, radius) = (agent.walker(view), view.me.shape.radius);
    let air = || turn.maps.air().filter(|air| air.fits(radius));
    let Agent { mover, attributes, memory, aim, .. } = &mut **agent;
    let (avoidance, next, facing) = turn.maps.with_ground(walker, |ground| {
        let stride = Steering {
            def: mover_def,
            numbers: &attributes.numbers,
            memory,
            ground: ground.filter(|_| !has_game_paths),
            crowd: turn.crowd,
            device_states: turn.device_states,
        };
        let (avoidance, next) = if mover_def.flies { stride.fly(mover, air(), view) } else { stride.take(mover, view) };
        (avoidance, next, stride.turn(mover, &avoidance, aim.heading(memory, view.me), view))
    });
    if let Some(facing) = facing.filter(|_| aim.goal.is_some()) {
        // The barrel stays on its line while the body comes round under it.
        let (from, to) = (view.me.facing.flat(), facing.flat());
        aim.yaw = math::wrap(aim.yaw - math::atan2(from.perp_dot(to), from.dot(to)));
    }
    let (needs_path, next) = (mover.needs_path(), if facing.is_some() { view.now.plus(1) } else { next });
    turn.strides.push((avoidance, facing));
    turn.schedule(Work::Move, next);
    if needs_path {
        turn.timers.wake(Work::Path, turn.lane);
    }
}
