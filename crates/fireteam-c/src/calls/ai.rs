//! The AI, and its step.

use std::ops::{Deref, DerefMut};

use fireteam::{Axis, Hit, Patched, StepStatus};

use super::levels::Level;
use super::library::Library;
use crate::boundary::{List, Outcome, Point, invalid};
use crate::workers::{self, on_workers};

/// All the actors and agents of one game world. Each tick, tell it what is where, step it, and then read its events and each
/// agent's intent. It never moves a body and never deals damage.
pub type Ai = kept::Ai;

/// An accumulator, for a game whose frames are not its AI's ticks.
pub type Pacer = fireteam::Pacer;

mod kept {
    /// The library's, with what has to be kept between calls.
    pub struct Ai {
        pub(crate) ai: fireteam::Ai,
        pub(crate) hits: Vec<Option<super::Hit>>,
        /// Who was disturbed by the last load or reload.
        pub(crate) patched: super::Patched,
    }
}

impl Deref for Ai {
    type Target = fireteam::Ai;

    fn deref(&self) -> &fireteam::Ai {
        &self.ai
    }
}

impl DerefMut for Ai {
    fn deref_mut(&mut self) -> &mut fireteam::Ai {
        &mut self.ai
    }
}

/// The game's axes and unit of length. The axes are an unturned character's three directions, each as 1, 2 or 3 for X, Y or Z,
/// and negative for the other way. Unity is {1, 2, 3, 1}, Godot is {1, 2, -3, 1}, and Unreal is {2, 3, 1, 100}.
#[doc(alias = "GameSpace")]
pub struct Space {
    /// If all three are 0, then X is right, Y is up, and -Z is forward.
    pub right: i32,
    pub up: i32,
    pub forward: i32,
    /// The default is 1.
    pub units_per_metre: Option<f32>,
}

const AXES: [(i32, Axis); 6] =
    [(1, Axis::X), (2, Axis::Y), (3, Axis::Z), (-1, Axis::NegX), (-2, Axis::NegY), (-3, Axis::NegZ)];

impl Space {
    pub(crate) fn checked(&self) -> Outcome<fireteam::Space> {
        let axis = |number| {
            let found = AXES.iter().find(|(known, _)| *known == number);
            found.map(|(_, axis)| *axis).ok_or_else(|| invalid("space", "an axis is 1, 2, 3 or their negatives"))
        };
        let [right, up, forward] = match [self.right, self.up, self.forward] {
            [0, 0, 0] => [1, 2, -3],
            given => given,
        };
        Ok(fireteam::Space::new(axis(right)?, axis(up)?, axis(forward)?, self.units_per_metre.unwrap_or(1.0))?)
    }
}

/// An AI's settings.
pub struct AiDef {
    /// Steps a second, which is held to at most 1000. The default is 60.
    pub tick_rate: Option<u32>,
    /// Where all random choices come from.
    pub seed: u64,
    pub space: Space,
    /// The game finds paths on foot, and gets FT_EVENT_KIND_PATH_REQUESTED.
    pub game_paths: bool,
}

/// A ray or a sphere for the game's physics to send along a segment. All that matters is whether anything stops it.
pub struct Cast {
    /// Only what is on one of these stops it. All bits are set unless the definition gives `layers`.
    pub layers: u32,
    /// The entity id of the agent that asks, or 0. Its colliders must not stop the cast.
    pub asker: Option<u64>,
    /// The entity id of what it looks at, or 0. Nor must those.
    pub subject: Option<u64>,
    /// Where it starts.
    pub from: Point,
    /// Where it ends.
    pub to: Point,
    /// Zero for a ray.
    pub radius: f32,
}

/// The most work that one step may do. What does not fit waits its turn.
pub struct Budget {
    /// How many agents may look. By default there is no limit.
    pub looks: Option<u32>,
    /// How many casts the looks may need. By default there is no limit.
    pub casts: Option<u32>,
    /// How many agents may think. By default there is no limit.
    pub thinks: Option<u32>,
    /// How many candidates position queries may make.
    pub candidates: Option<u32>,
    /// After how many search nodes no more paths are started.
    pub path_nodes: Option<u32>,
    /// How many tiles are rebuilt after a change.
    pub tiles: Option<u32>,
    /// How many searchers may look over their squad's picture.
    pub searchers: Option<u32>,
    /// No tiles are rebuilt, since the game calls ft_navigation_update() itself.
    pub game_rebuilds: bool,
}

/// The work of the last step. Each `deferred` is what the budget put off.
pub struct Stats {
    pub looks: u32,
    pub looks_deferred: u32,
    pub casts: u32,
    pub thinks: u32,
    pub thinks_deferred: u32,
    pub queries: u32,
    pub queries_deferred: u32,
    pub paths: u32,
    pub paths_deferred: u32,
    pub tiles_deferred: u32,
    /// Agents that worked out a velocity.
    pub moves: u32,
    /// Agents that turned their aim or worked their weapon.
    pub acts: u32,
    /// Times that a full memory dropped a contact or turned one away.
    pub contacts_crowded_out: u32,
}

/// Spreads steps over this many threads, and bakes over as many others, for the whole process. That changes no result. With 0 or
/// 1, which is the default, all work is done on the caller's thread. The old threads have ended when this returns: pass 0 before
/// unloading the library.
pub fn workers_set_count(count: u32) -> Outcome {
    workers::set_count(count)
}

/// Makes an AI with no actors.
pub fn ai_create(library: &Library, def: AiDef) -> Outcome<Ai> {
    let settings = fireteam::AiDef::default().seed(def.seed).space(def.space.checked()?).game_paths(def.game_paths);
    let settings = def.tick_rate.into_iter().fold(settings, fireteam::AiDef::tick_rate);
    Ok(Ai { ai: fireteam::Ai::new(library.clone(), settings), hits: Vec::new(), patched: Patched::default() })
}

/// Its definitions.
#[doc(alias = "CopyLibrary")]
pub fn ai_library(ai: &Ai) -> Outcome<Library> {
    Ok(ai.library().clone())
}

/// How many steps make a second.
pub fn ai_tick_rate(ai: &Ai) -> Outcome<u32> {
    Ok(ai.tick_rate())
}

/// Where its random choices come from. After a load, that is the save's seed.
pub fn ai_seed(ai: &Ai) -> Outcome<u64> {
    Ok(ai.seed())
}

/// How many steps it has begun.
pub fn ai_tick(ai: &Ai) -> Outcome<u64> {
    Ok(ai.tick())
}

/// Runs one tick, with a level to answer its casts. With none, nothing stops any. If a step is already waiting for its hits, this
/// finishes that one.
#[doc(hidden)]
pub fn ai_step(ai: &mut Ai, level: Option<&Level>) -> Outcome {
    on_workers(|| match level {
        Some(mut level) => ai.step(&mut level),
        None => ai.step(&mut |_: &_| None),
    });
    Ok(())
}

fn waiting(ai: &Ai, status: StepStatus) -> usize {
    if status == StepStatus::Done { 0 } else { ai.casts().len() }
}

/// Runs one tick up to its first batch of casts, and gives how many there are. The step is over when that is 0.
#[doc(hidden)]
pub fn ai_begin_step(ai: &mut Ai) -> Outcome<usize> {
    let status = on_workers(|| ai.begin_step())?;
    Ok(waiting(ai, status))
}

/// The batch that the step is waiting on.
#[doc(hidden)]
pub fn ai_casts(ai: &Ai, casts: List<Cast>) -> Outcome {
    casts.fill(ai.casts().iter().map(
        |&fireteam::Cast { layers, ignore: [asker, subject], from, to, radius, .. }| Cast {
            layers,
            asker,
            subject,
            from,
            to,
            radius,
        },
    ))
}

/// Takes a byte for each cast, which is 0 if nothing stopped it. Runs on to the next batch, and gives how many casts that has.
#[doc(hidden)]
pub fn ai_continue_step(ai: &mut Ai, stopped: &[u8]) -> Outcome<usize> {
    let Ai { ai: own, hits, .. } = ai;
    hits.clear();
    hits.extend(stopped.iter().map(|stopped| (*stopped != 0).then(|| Hit::new(0.0, [0.0; 3]))));
    let status = on_workers(|| fireteam::Ai::continue_step(own, hits))?;
    Ok(waiting(ai, status))
}

/// Changes the budget from the next step on.
pub fn ai_set_budget(ai: &mut Ai, budget: Budget) -> Outcome {
    type Limit = fn(fireteam::Budget, u32) -> fireteam::Budget;
    let limits: [(Option<u32>, Limit); 7] = [
        (budget.looks, fireteam::Budget::looks),
        (budget.casts, fireteam::Budget::casts),
        (budget.thinks, fireteam::Budget::thinks),
        (budget.candidates, fireteam::Budget::candidates),
        (budget.path_nodes, fireteam::Budget::path_nodes),
        (if budget.game_rebuilds { Some(0) } else { budget.tiles }, fireteam::Budget::tiles),
        (budget.searchers, fireteam::Budget::searchers),
    ];
    let limited = |so_far, (most, limit): (Option<u32>, Limit)| most.into_iter().fold(so_far, limit);
    Ok(ai.set_budget(limits.into_iter().fold(fireteam::Budget::default(), limited))?)
}

/// How much work the last step did.
pub fn ai_stats(ai: &Ai) -> Outcome<Stats> {
    let stats = ai.stats();
    Ok(Stats {
        looks: stats.looks,
        looks_deferred: stats.looks_deferred,
        casts: stats.casts,
        thinks: stats.thinks,
        thinks_deferred: stats.thinks_deferred,
        queries: stats.queries,
        queries_deferred: stats.queries_deferred,
        paths: stats.paths,
        paths_deferred: stats.paths_deferred,
        tiles_deferred: stats.tiles_deferred,
        moves: stats.moves,
        acts: stats.acts,
        contacts_crowded_out: stats.contacts_crowded_out,
    })
}

/// Makes a pacer for this many ticks a second.
pub fn pacer_create(tick_rate: u32) -> Outcome<Pacer> {
    Ok(Pacer::new(tick_rate))
}

/// How many steps are due after a frame of this many seconds. No frame counts for more than a quarter of a second.
pub fn pacer_ticks(pacer: &mut Pacer, seconds: f32) -> Outcome<u32> {
    Ok(pacer.ticks(seconds))
}

/// How far it is from the last tick to the next, from 0 to 1, for blending what is drawn.
pub fn pacer_blend(pacer: &Pacer) -> Outcome<f32> {
    Ok(pacer.blend())
}
