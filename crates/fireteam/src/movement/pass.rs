//! The passes for those who move: changes to the navigation, paths, and steering.

use super::flock::FlyerState;
use super::plan::Planner;
use super::shared::filter_cache;
use super::steering::Walked;
use super::{AvoidanceState, Buffers, Crowd, DeviceState, Legs, Mobile, MoveEnd, Shared, Steering};
use crate::base::math::{self, Flat, Vec3};
use crate::base::time::Tick;
use crate::host::Body;
use crate::nav::{Corner, NavQueries, Pathfinder, Walker};
use crate::schedule::{Band, Prefetch, Step, Update, Work, selection};

/// How many search nodes it is counted as to find a path's two ends. Without it, a budget would allow any number of short paths.
const ENDS_COST: u32 = 20;

/// What steering one agent has come to.
#[derive(Clone, Copy, Debug)]
pub(super) struct Steered {
    slot: u32,
    avoidance: AvoidanceState,
    flyer: Option<FlyerState>,
    /// The body's facing, if it has changed.
    facing: Option<Vec3>,
}

struct Moving;

impl<A: Mobile> Prefetch<A> for Moving {
    fn fields(agent: &A) {
        agent.prefetch_legs();
    }

    fn heap(agent: &A) {
        agent.mover().prefetch_corner();
    }
}

/// Rebuilds tiles within the budget, and tells the movers whose paths may have changed.
pub(crate) fn update_navigation<A: Mobile>(step: &mut Step<'_, A>, shared: &mut Shared, buffers: &mut Buffers) {
    let Some(navigation) = &mut shared.navigation else { return };
    #[cfg(feature = "bake")]
    if step.budget.tiles > 0 && (navigation.stale_tiles() > 0 || navigation.has_motion()) {
        let navigation = std::sync::Arc::make_mut(navigation);
        navigation.advance_obstacles(step.world.rate.seconds(1));
        navigation.rebuild_tiles(step.budget.tiles as usize);
        buffers.invalidate();
    }
    step.buffers.stats.tiles_deferred = navigation.stale_tiles() as u32;
    buffers.doors.update(navigation, Shared::open_doors(&shared.device_states));
    if buffers.filters.is_some() {
        return;
    }

    buffers.filters = Some(filter_cache::<A>(navigation, step.defs));
    let changed = navigation.changed_since(shared.topology_hash);
    if navigation.has_changes() {
        std::sync::Arc::make_mut(navigation).forget_changes();
    }
    shared.topology_hash = navigation.topology_hash();
    if changed.as_ref().is_some_and(|changed| !changed.ground() && !changed.air()) {
        return;
    }
    for agent in step.pages.iter_mut() {
        let flies = A::mover_def(&step.defs[usize::from(agent.def_index())]).is_some_and(|def| def.flies);
        let mover = agent.legs().mover;
        if changed.as_ref().is_none_or(|changed| {
            if flies { mover.is_flight_touched_by(changed) } else { mover.is_touched_by(changed) }
        }) {
            mover.invalidate_path();
        }
    }
}

/// Notes where the decks are now.
pub(crate) fn update_decks<A: Mobile>(step: &mut Step<'_, A>, shared: &mut Shared, buffers: &mut Buffers) {
    shared.decks.update_maps::<A>(&mut buffers.decks, step.defs, step.world.tick, step.world.rate);
}

/// Finds paths for those who want one, round robin, until the budget is spent.
pub(crate) fn find_paths<A: Mobile>(step: &mut Step<'_, A>, shared: &mut Shared, buffers: &mut Buffers) {
    let due = step.choose(Work::Path);
    if due == 0 {
        return;
    }
    let Buffers { filters, doors, decks, pathfinder, corners, .. } = buffers;
    let maps = NavQueries { navigation: shared.navigation.as_deref().zip(filters.as_ref()), doors, decks };
    let chosen = std::mem::take(&mut step.buffers.chosen);
    let mut served = 0;
    let mut spent = 0u32;
    for slot in selection::round_robin(&chosen, shared.next_path) {
        if served > 0 && spent >= step.budget.path_nodes {
            shared.next_path = slot as u32;
            break;
        }
        let nodes = step.update(slot, |update| {
            update.schedule(Work::Path, Tick::NEVER);
            if A::mover_def(update.def).is_some_and(|def| def.flies) {
                plan_flight(update, maps, pathfinder)
            } else if shared.has_game_paths && update.agent.mover().deck.is_none() {
                update.agent.legs().mover.ask_for_path(&mut update.view);
                0
            } else {
                plan_walk(update, maps, pathfinder, corners)
            }
        });
        spent = spent.saturating_add(nodes + ENDS_COST);
        served += 1;
    }
    step.buffers.chosen = chosen;
    step.buffers.stats.paths = served;
    step.buffers.stats.paths_deferred = due - served;
}

/// Returns how many nodes it took.
fn plan_walk<A: Mobile>(
    update: &mut Update<'_, A>,
    maps: NavQueries<'_>,
    pathfinder: &mut Pathfinder,
    corners: &mut Vec<Corner>,
) -> u32 {
    let Update { agent, def, view, .. } = update;
    let avoided_device = agent.mover().avoided_device(view.now);
    let walker = Walker { avoided_device, ..agent.walker(view.me) };
    let Legs { mover, numbers, .. } = agent.legs();
    maps.with_ground(walker, |ground| {
        let Some((ground, def)) = ground.zip(A::mover_def(def)) else {
            mover.refuse_path(
                if maps.has_ground() || walker.deck.is_some() { MoveEnd::TooLarge } else { MoveEnd::NoNavigation },
                view,
            );
            return 0;
        };
        let max_speed = numbers[def.speeds[mover.gait as usize]];
        let mut planner = Planner { ground, pathfinder, places: view.world.places, corners, max_speed, nodes: 0 };
        mover.find_path(&mut planner, view);
        planner.nodes
    })
}

/// Returns how many nodes it took.
fn plan_flight<A: Mobile>(update: &mut Update<'_, A>, maps: NavQueries<'_>, pathfinder: &mut Pathfinder) -> u32 {
    let mover = update.agent.legs().mover;
    let view = &mut update.view;
    if let Some(air) = maps.air(view.me.shape.radius) {
        return mover.find_flight(air, pathfinder, view);
    }
    mover.refuse_path(if maps.has_air() { MoveEnd::TooLarge } else { MoveEnd::NoAirspace }, view);
    0
}

/// What every mover reads while it steers.
struct Surroundings<'a> {
    maps: NavQueries<'a>,
    crowd: Crowd<'a>,
    device_states: &'a [DeviceState],
    has_game_paths: bool,
}

/// Works out each mover's velocity and facing. [`turn_bodies`] must follow.
pub(crate) fn steer<A: Mobile>(step: &mut Step<'_, A>, shared: &mut Shared, buffers: &mut Buffers) {
    shared.riders.retain(|slot| step.agent(*slot as usize).mover().ride.is_some());
    step.buffers.stats.moves = step.choose(Work::Move);
    if step.buffers.stats.moves == 0 {
        return;
    }
    let surroundings = Surroundings {
        maps: NavQueries {
            navigation: shared.navigation.as_deref().zip(buffers.filters.as_ref()),
            doors: &buffers.doors,
            decks: &buffers.decks,
        },
        crowd: Crowd {
            grid: step.grid,
            avoidance_states: &shared.avoidance_states,
            flyer_states: &shared.flyer_states,
            deck: None,
        },
        device_states: &shared.device_states,
        has_game_paths: shared.has_game_paths,
    };
    step.fit_bands(&mut buffers.steered);
    step.update_chosen_with::<Moving, _>(&mut buffers.steered, |update, band| {
        band.push(steer_one(update, &surroundings))
    });
}

/// Shows others what [`steer`] has decided. A body is taken to turn as it is asked to, so that a shot in this tick leaves the
/// way that it faces.
pub(crate) fn turn_bodies(bodies: &mut [Body], shared: &mut Shared, buffers: &mut Buffers) {
    for Band(band) in &mut buffers.steered {
        for Steered { slot, avoidance, flyer, facing } in band.iter() {
            shared.avoidance_states[*slot as usize] = *avoidance;
            if let Some(flyer) = flyer {
                shared.flyer_states.resize(shared.flyer_states.len().max(*slot as usize + 1), FlyerState::default());
                shared.flyer_states[*slot as usize] = *flyer;
            }
            if avoidance.is_using_device && !shared.riders.contains(slot) {
                shared.riders.push(*slot);
            }
            if let Some(facing) = facing {
                bodies[*slot as usize].facing = *facing;
            }
        }
        band.clear();
    }
}

#[inline]
fn steer_one<A: Mobile>(update: &mut Update<'_, A>, surroundings: &Surroundings<'_>) -> Steered {
    let Update { agent, def, view, timers, .. } = update;
    let slot = view.me.id.index;
    // A distant mover's updates thin out only now, since its last velocity was good for just one tick.
    timers.set_distant(view.is_distant());
    // An agent that a player is driving does not step aside or turn by itself.
    let is_driven = agent.is_unattended() && agent.mover().trip.is_none();
    let is_held = agent.mover().is_held;
    if is_driven || is_held {
        let mover = agent.legs().mover;
        if is_driven || !mover.is_on_lift() {
            mover.end_ride(view);
        }
        mover.stand_still();
    }
    let Some(def) = A::mover_def(def).filter(|_| !agent.is_halted() && !is_driven && !is_held) else {
        update.schedule(Work::Move, Tick::NEVER);
        return Steered { slot, avoidance: AvoidanceState::default(), flyer: None, facing: None };
    };

    let Surroundings { maps, crowd, device_states, has_game_paths } = *surroundings;
    let walker = agent.walker(view.me);
    let Legs { mover, numbers, memory, aim, weapon } = agent.legs();
    let mut next = Tick::NEVER;
    let steered = maps.with_ground(walker, |ground| {
        let ground = ground.filter(|_| !has_game_paths || walker.deck.is_some());
        let crowd = Crowd { deck: maps.pose_of(walker), ..crowd };
        let steering = Steering { def, numbers, memory, ground, crowd, device_states };
        let mut flyer = None;
        let Walked { avoidance, next: due, facing } = if def.flies {
            let (avoidance, shown, next) = steering.fly(mover, maps.air(view.me.shape.radius), view);
            flyer = Some(shown);
            Walked { avoidance, next, facing: None }
        } else if aim.is_locked
            && let Some(lunge) = weapon.lunge().filter(|_| mover.can_lunge())
        {
            steering.lunge(mover, lunge, view)
        } else {
            steering.walk(mover, view)
        };
        let facing = if !def.flies && steering.is_vehicle() {
            facing
        } else {
            steering.turn(mover, &avoidance, aim.heading(memory, view.me), view)
        };
        next = if facing.is_some() { view.now.plus(1) } else { due };
        Steered { slot, avoidance, flyer, facing }
    });

    if let Some(facing) = steered.facing.filter(|_| aim.goal.is_some()) {
        // The barrel keeps its direction while the body comes round under it.
        let from = view.me.facing.flat();
        let to = facing.flat();
        aim.yaw = math::wrap(aim.yaw - math::atan2(from.perp_dot(to), from.dot(to)));
    }
    if mover.needs_path() {
        timers.wake(Work::Path);
    }
    update.schedule(Work::Move, next);
    steered
}
