//! Runs one piece of work on each chosen agent.
//!
//! A pass reads the frozen bodies and writes one agent at a time. What it sends out goes to the outbox of that
//! agent's band of pages, never to a thread's, so the number of threads cannot show in any result.

use super::Ai;
use super::looks::BandLooks;
use super::schedule::{self, LANES, Timers, Work};
use super::shots::BandShots;
use super::state::Page;
use super::tips::Tip;
use super::warm::Needs;
use crate::base::cache::prefetch;
use crate::base::math::Vec3;
use crate::base::time::Tick;
use crate::behavior::Context;
use crate::host::{Event, Lod, View, World};
use crate::library::Compiled;
use crate::movement::{AvoidanceState, Crowd, DeviceState};
use crate::nav::Maps;
use crate::query::{Pathfinders, Places, QueryBatch};
use crate::squad::ReservationTable;

/// With fewer agents than this in a pass, waking other threads costs more than it saves.
#[cfg(feature = "parallel")]
const WORTH_THREADS: u32 = 96;

/// How many agents ahead each stage of their [`Needs`] is asked for.
const AHEAD: [usize; 2] = [5, 2];

/// How many pages share an outbox and a thread. Larger bands keep fewer buffers, and more of them keep more threads busy.
pub(super) fn band(pages: usize) -> usize {
    (pages / 32).clamp(1, 16)
}

#[derive(Debug, Default)]
#[repr(align(128))] // so that two threads never write to one cache line
pub(super) struct Outbox {
    pub(super) events: Vec<Event>,
    pub(super) looks: BandLooks,
    pub(super) shots: BandShots,
    /// For each that has moved, in order: what it shows others, and its facing if that has changed.
    pub(super) strides: Vec<(AvoidanceState, Option<Vec3>)>,
    pub(super) batch: QueryBatch,
    pub(super) tips: Vec<Tip>,
    /// The slots whose claims have changed.
    pub(super) restaked: Vec<u32>,
    /// The slots whose tags or numbers have changed.
    pub(super) changed: Vec<u32>,
    pub(super) crowded_out: u32,
}

impl Outbox {
    pub(super) fn clear(&mut self) {
        self.events.clear();
        self.tips.clear();
        self.changed.clear();
        self.restaked.clear();
        self.crowded_out = 0;
    }
}

/// One agent's part in a pass.
pub(super) struct Turn<'a> {
    pub(super) cx: Context<'a>,
    pub(super) maps: Maps<'a>,
    pub(super) crowd: Crowd<'a>,
    pub(super) table: ReservationTable<'a>,
    pub(super) library: &'a Compiled,
    pub(super) device_states: &'a [DeviceState],
    pub(super) places: &'a Places,
    pub(super) pathfinders: &'a Pathfinders,
    pub(super) batch: &'a mut QueryBatch,
    pub(super) tips: &'a mut Vec<Tip>,
    pub(super) looks: &'a mut BandLooks,
    pub(super) shots: &'a mut BandShots,
    pub(super) strides: &'a mut Vec<(AvoidanceState, Option<Vec3>)>,
    pub(super) timers: &'a mut Timers,
    pub(super) lane: usize,
}

impl Turn<'_> {
    /// Sets a timer to a time on the agent's own clock.
    pub(super) fn schedule(&mut self, work: Work, tick: Tick) {
        self.timers.set(work, self.lane, tick.plus(self.cx.agent.lag));
    }

    pub(super) fn schedule_upkeep(&mut self) {
        let Context { agent, def, view, .. } = &self.cx;
        let recovers = if agent.stunned_until > view.now { agent.stunned_until } else { Tick::NEVER };
        self.schedule(
            Work::Upkeep,
            agent.memory.due(&agent.senses(def), view).min(agent.attributes.due()).min(recovers),
        );
    }
}

struct Frozen<'a> {
    distant_span: u32,
    library: &'a Compiled,
    device_states: &'a [DeviceState],
    world: World<'a>,
    maps: Maps<'a>,
    crowd: Crowd<'a>,
    table: ReservationTable<'a>,
    places: &'a Places,
    pathfinders: &'a Pathfinders,
}

impl Frozen<'_> {
    #[inline]
    fn visit(&self, slot: usize, page: &mut Page, outbox: &mut Outbox, work: impl FnOnce(&mut Turn<'_>)) {
        let lane = slot % LANES;
        let agent = &mut page.agents[lane];
        let (me, now, events) = (&self.world.bodies[slot], agent.clock(self.world.tick), &mut outbox.events);
        let span = if agent.lod == Lod::Distant { self.distant_span } else { 1 };
        let view = View {
            world: &self.world,
            me,
            now,
            span,
            events,
            wakes_brain: false,
            reservations_changed: false,
            crowded_out: 0,
        };
        let (def, arsenal) = (&self.library.agents[usize::from(agent.def)], &self.library.arsenal);
        let cx = Context {
            agent,
            def,
            arsenal,
            view,
            node: 0,
            ordered: false,
            has_moved: false,
            has_asked: false,
            outcome: None,
            next_script: None,
        };
        let mut turn = Turn {
            cx,
            maps: self.maps,
            crowd: self.crowd,
            table: self.table,
            library: self.library,
            device_states: self.device_states,
            places: self.places,
            pathfinders: self.pathfinders,
            batch: &mut outbox.batch,
            tips: &mut outbox.tips,
            looks: &mut outbox.looks,
            shots: &mut outbox.shots,
            strides: &mut outbox.strides,
            timers: &mut page.timers,
            lane,
        };
        let first = turn.cx.view.events.len();
        work(&mut turn);
        if turn.cx.agent.listens {
            turn.cx.agent.overhear(first, &mut turn.cx.view);
        }

        if turn.cx.agent.attributes.take_changed() {
            outbox.changed.push(slot as u32);
            turn.cx.view.wakes_brain = true;
            turn.schedule_upkeep();
        }
        if turn.cx.view.wakes_brain {
            turn.timers.wake(Work::Think, lane);
        }
        if turn.cx.ordered {
            turn.timers.wake(Work::Act, lane);
        }
        if turn.cx.has_moved || turn.cx.ordered && turn.cx.def.mover.is_some() {
            turn.timers.wake(Work::Move, lane);
            if turn.cx.agent.mover.needs_path() {
                turn.timers.wake(Work::Path, lane);
            }
        }
        if turn.cx.has_asked {
            turn.timers.wake(Work::Query, lane);
        }
        outbox.restaked.extend(turn.cx.view.reservations_changed.then_some(slot as u32));
        outbox.crowded_out += turn.cx.view.crowded_out;
    }
}

impl Ai {
    fn split(&mut self) -> (Frozen<'_>, &mut [Page], &mut [Outbox], &[u64]) {
        let Self { library, space, rate, state, scratch, .. } = self;
        let world = World {
            bodies: &state.bodies,
            grid: Some(&scratch.grid),
            relations: &state.relations,
            players: &state.players,
            squads: &state.squads,
            space,
            rate: *rate,
            tick: state.tick,
        };
        (
            Frozen {
                distant_span: Lod::Distant.span(*rate),
                library: &library.0,
                device_states: &state.device_states,
                world,
                maps: Maps {
                    navigation: state.navigation.0.as_deref().zip(scratch.travel.filters.as_ref()),
                    doors: &scratch.travel.doors,
                },
                crowd: Crowd { grid: &scratch.grid, avoidance_states: &state.avoidance_states },
                table: ReservationTable {
                    stakes: &state.stakes,
                    spots: &scratch.spots,
                    vacated: &state.vacated,
                    longest_lane: state.longest_lane,
                },
                places: &state.places,
                pathfinders: &scratch.pathfinders,
            },
            &mut state.pages,
            &mut scratch.outboxes,
            &scratch.chosen,
        )
    }

    /// Chooses, for the next pass, the agents whose work is due. Returns how many.
    pub(super) fn choose(&mut self, work: Work) -> u32 {
        let (now, span) = (self.state.tick, Lod::Distant.span(self.rate));
        // The distant agents of one page have their turns together, and each page's come a tick before the last's.
        let phases = (0..span).cycle().skip((now.0 % span) as usize);
        let pages = self.state.pages.iter_mut().zip(phases);
        self.scratch.chosen.clear();
        self.scratch.chosen.extend(pages.map(|(page, phase)| page.timers.due(work, now, phase == 0)));
        schedule::count(&self.scratch.chosen)
    }

    pub(super) fn make_outboxes(&mut self) {
        let pages = self.state.pages.len();
        self.scratch.outboxes.resize_with(pages.div_ceil(band(pages)), Outbox::default);
    }

    /// Runs `work` on each chosen agent.
    pub(super) fn pass<N: Needs>(&mut self, work: impl Fn(&mut Turn<'_>) + Sync) {
        let (frozen, pages, outboxes, chosen) = self.split();
        let size = band(pages.len());
        let on_band = |(index, (pages, outbox)): (usize, (&mut [Page], &mut Outbox))| {
            let (first, masks) = (index * size * LANES, &chosen[index * size..][..pages.len()]);
            let (mut far, mut near, now) = (schedule::slots(masks), schedule::slots(masks), schedule::slots(masks));
            let own = |at: usize, pages: &[Page]| {
                let agent = &pages[at / LANES].agents[at % LANES];
                prefetch(&agent.lag);
                prefetch(&frozen.world.bodies[first + at]);
                N::own(agent);
            };
            let held = |at: usize, pages: &[Page]| N::held(&pages[at / LANES].agents[at % LANES]);
            far.by_ref().take(AHEAD[0]).for_each(|at| own(at, pages));
            near.by_ref().take(AHEAD[1]).for_each(|at| held(at, pages));
            for at in now {
                far.next().into_iter().for_each(|at| own(at, pages));
                near.next().into_iter().for_each(|at| held(at, pages));
                frozen.visit(first + at, &mut pages[at / LANES], outbox, &work);
            }
        };
        #[cfg(feature = "parallel")]
        if schedule::count(chosen) >= WORTH_THREADS && rayon::current_num_threads() > 1 {
            use rayon::prelude::*;
            return pages.par_chunks_mut(size).zip(outboxes).enumerate().with_max_len(1).for_each(on_band);
        }
        pages.chunks_mut(size).zip(outboxes).enumerate().for_each(on_band);
    }

    /// A pass over one agent.
    pub(super) fn visit(&mut self, slot: usize, work: impl FnOnce(&mut Turn<'_>)) {
        let (frozen, pages, outboxes, _) = self.split();
        let outbox = &mut outboxes[slot / LANES / band(pages.len())];
        frozen.visit(slot, &mut pages[slot / LANES], outbox, work);
    }
}
