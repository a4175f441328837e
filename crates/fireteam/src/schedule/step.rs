//! What a pass is given: ways to choose agents, and to update them.
//!
//! An update reads the frozen bodies and writes one agent. What it sends out goes to a buffer of that agent's band of pages,
//! never to a thread's, so the number of threads cannot show in any result.

use super::page::Page;
use super::{AgentTimers, Budget, PAGE_SIZE, Pages, Prefetch, Scheduled, Stats, Update, Work, selection};
use crate::base::cache::prefetch;
use crate::host::{CastQueue, Event, Grid, Lod, Pending, View, World};

/// With fewer agents than this in a pass, waking other threads costs more than it saves.
#[cfg(feature = "parallel")]
const WORTH_THREADS: u32 = 96;

/// How many agents ahead [`Prefetch::fields`] and [`Prefetch::heap`] are called. Nearer leaves too little time for the memory
/// to arrive, and further lets it be evicted again.
const FIELDS_AHEAD: usize = 5;
const HEAP_AHEAD: usize = 2;

/// How many bands the pages are split into, as long as a band then has at most `MAX_BAND_PAGES`. More bands keep more threads
/// busy, and fewer keep fewer buffers.
const BANDS: usize = 32;
const MAX_BAND_PAGES: usize = 16;

/// What the updates of one band have sent out.
#[derive(Debug, Default)]
#[repr(align(128))] // so that two threads never write to one cache line
pub(crate) struct Outbox {
    pub(crate) events: Vec<Event>,
    /// The slots whose reservations have changed.
    pub(crate) reservations_changed: Vec<u32>,
    /// The slots whose tags or attributes have changed.
    pub(crate) attributes_changed: Vec<u32>,
    /// The slots whose brains have messages for others.
    pub(crate) senders: Vec<u32>,
    pub(crate) crowded_out: u32,
}

/// A feature's buffer for one band.
#[derive(Debug, Default)]
#[repr(align(128))] // so that two threads never write to one cache line
pub(crate) struct Band<B>(pub(crate) B);

/// The schedule's buffers.
#[derive(Debug, Default)]
pub(crate) struct Buffers {
    /// The [`selection`] of agents that the present pass is for.
    pub(crate) chosen: Vec<u64>,
    pub(crate) outboxes: Vec<Outbox>,
    pub(crate) casts: CastQueue,
    pub(crate) stats: Stats,
    /// A list of slots for any pass to borrow. It is left empty.
    pub(crate) slots: Vec<u32>,
}

impl Buffers {
    /// Makes an outbox for each band.
    pub(crate) fn fit<A>(&mut self, pages: &Pages<A>) {
        self.outboxes.resize_with(pages.0.len().div_ceil(band_pages(pages)), Outbox::default);
    }

    /// Forgets a step that is under way, but keeps the memory.
    pub(crate) fn clear(&mut self) {
        self.casts.asked.clear();
        self.stats = Stats::default();
        for Outbox { events, reservations_changed, attributes_changed, senders, crowded_out } in &mut self.outboxes {
            events.clear();
            reservations_changed.clear();
            attributes_changed.clear();
            senders.clear();
            *crowded_out = 0;
        }
    }
}

fn band_pages<A>(pages: &Pages<A>) -> usize {
    (pages.0.len() / BANDS).clamp(1, MAX_BAND_PAGES)
}

/// The world and its agents, during a pass.
pub(crate) struct Step<'a, A: Scheduled> {
    pub(crate) world: World<'a>,
    /// The living actors, by where they are.
    pub(crate) grid: &'a Grid,
    pub(crate) defs: &'a [A::Def],
    pub(crate) symbols: &'a A::Symbols,
    pub(crate) budget: Budget,
    pub(crate) pages: &'a mut Pages<A>,
    pub(crate) buffers: &'a mut Buffers,
}

/// The part of a [`Step`] that every thread reads.
struct Frozen<'a, A: Scheduled> {
    world: &'a World<'a>,
    defs: &'a [A::Def],
    symbols: &'a A::Symbols,
    distant_span: u32,
}

impl<'a, A: Scheduled> Frozen<'a, A> {
    fn new(world: &'a World<'a>, defs: &'a [A::Def], symbols: &'a A::Symbols) -> Self {
        Self { world, defs, symbols, distant_span: Lod::Distant.span(world.rate) }
    }

    #[inline]
    fn update<T>(
        &self,
        slot: usize,
        page: &mut Page<A>,
        outbox: &mut Outbox,
        work: impl FnOnce(&mut Update<'_, A>) -> T,
    ) -> T {
        let index = slot % PAGE_SIZE;
        let agent = &mut page.agents[index];
        let first_event = outbox.events.len();
        let view = View {
            world: self.world,
            me: &self.world.bodies[slot],
            now: agent.clock().now(self.world.tick),
            span: if agent.clock().lod == Lod::Distant { self.distant_span } else { 1 },
            events: &mut outbox.events,
            pending: Pending::default(),
        };
        let def = &self.defs[usize::from(agent.def_index())];
        let timers = AgentTimers { page: &mut page.timers, index };
        let mut update = Update { agent, def, symbols: self.symbols, view, timers };

        let result = work(&mut update);
        if A::finish_update(&mut update, first_event) {
            outbox.attributes_changed.push(slot as u32);
        }
        if update.view.pending.reservations_changed {
            outbox.reservations_changed.push(slot as u32);
        }
        if update.view.pending.has_messages {
            outbox.senders.push(slot as u32);
        }
        outbox.crowded_out += update.view.pending.crowded_out;
        result
    }
}

impl<'a, A: Scheduled> Step<'a, A> {
    #[inline]
    pub(crate) fn agent(&self, slot: usize) -> &A {
        self.pages.agent(slot)
    }

    #[inline]
    pub(crate) fn def_of(&self, agent: &A) -> &'a A::Def {
        &self.defs[usize::from(agent.def_index())]
    }

    /// How many slots are in each band.
    pub(crate) fn band_size(&self) -> usize {
        band_pages(self.pages) * PAGE_SIZE
    }

    /// Makes a feature's buffers one for each band.
    pub(crate) fn fit_bands<B: Default>(&self, bands: &mut Vec<Band<B>>) {
        bands.resize_with(self.buffers.outboxes.len(), Band::default);
    }

    /// Chooses the agents whose work is due, and returns how many they are.
    pub(crate) fn choose(&mut self, work: Work) -> u32 {
        let now = self.world.tick;
        let span = Lod::Distant.span(self.world.rate);
        // The distant agents of one page are updated together, and each page a tick before the last.
        let phases = (0..span).cycle().skip((now.0 % span) as usize);
        let pages = self.pages.0.iter_mut().zip(phases);
        self.buffers.chosen.clear();
        self.buffers.chosen.extend(pages.map(|(page, phase)| page.timers.due(work, now, phase == 0)));
        self.chosen_count()
    }

    /// Chooses just these agents.
    pub(crate) fn choose_slots(&mut self, slots: impl Iterator<Item = usize>) {
        self.buffers.chosen.clear();
        self.buffers.chosen.resize(self.pages.0.len(), 0);
        for slot in slots {
            self.buffers.chosen[slot / PAGE_SIZE] |= 1 << (slot % PAGE_SIZE);
        }
    }

    pub(crate) fn chosen_count(&self) -> u32 {
        selection::count(&self.buffers.chosen)
    }

    /// Updates one agent.
    pub(crate) fn update<T>(&mut self, slot: usize, work: impl FnOnce(&mut Update<'_, A>) -> T) -> T {
        let band = slot / self.band_size();
        let frozen = Frozen::new(&self.world, self.defs, self.symbols);
        frozen.update(slot, &mut self.pages.0[slot / PAGE_SIZE], &mut self.buffers.outboxes[band], work)
    }

    /// Updates each chosen agent, on several threads if there are many.
    pub(crate) fn update_chosen<P: Prefetch<A>>(&mut self, work: impl Fn(&mut Update<'_, A>) + Sync) {
        // A vector of `()` allocates nothing.
        let mut bands = Vec::new();
        self.fit_bands(&mut bands);
        self.update_chosen_with::<P, ()>(&mut bands, |update, ()| work(update));
    }

    /// Updates each chosen agent, lending it the buffer of its band.
    pub(crate) fn update_chosen_with<P: Prefetch<A>, B: Send>(
        &mut self,
        bands: &mut [Band<B>],
        work: impl Fn(&mut Update<'_, A>, &mut B) + Sync,
    ) {
        debug_assert_eq!(bands.len(), self.buffers.outboxes.len());
        let frozen = Frozen::new(&self.world, self.defs, self.symbols);
        let size = band_pages(self.pages);
        let chosen = &self.buffers.chosen;

        let run_band = |index: usize, pages: &mut [Page<A>], outbox: &mut Outbox, band: &mut B| {
            let first = index * size * PAGE_SIZE;
            let masks = &chosen[index * size..][..pages.len()];
            let prefetch_fields = |at: usize, pages: &[Page<A>]| {
                let agent = &pages[at / PAGE_SIZE].agents[at % PAGE_SIZE];
                prefetch(agent.clock());
                prefetch(&frozen.world.bodies[first + at]);
                P::fields(agent);
            };
            let prefetch_heap = |at: usize, pages: &[Page<A>]| P::heap(&pages[at / PAGE_SIZE].agents[at % PAGE_SIZE]);

            let mut far = selection::slots(masks);
            let mut near = selection::slots(masks);
            far.by_ref().take(FIELDS_AHEAD).for_each(|at| prefetch_fields(at, pages));
            near.by_ref().take(HEAP_AHEAD).for_each(|at| prefetch_heap(at, pages));
            for at in selection::slots(masks) {
                if let Some(ahead) = far.next() {
                    prefetch_fields(ahead, pages);
                }
                if let Some(ahead) = near.next() {
                    prefetch_heap(ahead, pages);
                }
                frozen.update(first + at, &mut pages[at / PAGE_SIZE], outbox, |update| work(update, band));
            }
        };

        #[cfg(feature = "parallel")]
        if selection::count(chosen) >= WORTH_THREADS && crate::base::threads::has_workers() {
            use rayon::prelude::*;
            let all = self.pages.0.par_chunks_mut(size).zip(&mut self.buffers.outboxes).zip(bands);
            all.enumerate()
                .with_max_len(1)
                .for_each(|(index, ((pages, outbox), band))| run_band(index, pages, outbox, &mut band.0));
            return;
        }
        let all = self.pages.0.chunks_mut(size).zip(&mut self.buffers.outboxes).zip(bands);
        for (index, ((pages, outbox), band)) in all.enumerate() {
            run_band(index, pages, outbox, &mut band.0);
        }
    }
}
