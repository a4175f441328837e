//! Takes one tick of an [`Ai`] into a trace.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::numbers::{Quantized, round_to_int};
use super::tape::{Key, TABLE, WORLD};
use super::{FIELD, Item, ROW, Topic, Trace, TraceFull};
use crate::api::Ai;
use crate::base::hash::hash;
use crate::base::id::{ActorId, Name};
use crate::base::math::{self, Vec3};
use crate::behavior::Tree;
use crate::debug;
use crate::host::{EventKind, ProjectileKind, Value};
use crate::nav::{Navigation, Traveller};
use crate::query::{Candidate, Weighed};

/// How many times a second the bodies of actors who are not followed are captured. More moves them more smoothly, and
/// fills the trace sooner.
const UNFOLLOWED_RATE: u32 = 10;
/// How many times a second hazes and searches' pictures are captured. A picture is large.
const PICTURE_RATE: u32 = 3;
/// An airspace with more boxes than this is not drawn. With more, the page is slow to open.
const MAX_ROOMS: usize = 20_000;
/// In how many straight pieces a generated link's arc is drawn. More is smoother, and makes a larger trace.
const ARC_PIECES: u8 = 6;
/// In a candidate's table, in place of the score of a test that was not taken.
const UNTAKEN: i32 = -2;
/// In a candidate's table, in place of the score of a test that only filters.
const UNSCORED: i32 = -1;

/// The steps to which a table rounds: a position to this many centimetres, and a score and a measure to these fractions of 1.
/// Finer steps make a larger trace. The page has the same numbers.
const POSITION_STEP: f32 = 10.0;
const STEPS_PER_SCORE: f32 = 100.0;
const STEPS_PER_MEASURE: f32 = 10.0;

/// What was written last, to save writing it again.
#[derive(Default)]
pub(super) struct LastWritten {
    pub(super) edits: Option<u64>,
    topology_hash: Option<u64>,
    /// The name of each door and lift.
    pub(super) devices: Vec<String>,
    /// The tape's slots for hazes and searches.
    senses: Vec<u32>,
    actors: BTreeMap<ActorId, ActorWritten>,
}

#[derive(Default)]
struct ActorWritten {
    /// The actor's items, each with its slot in the tape.
    items: Vec<(Item, u32)>,
    tree: Option<u64>,
    candidates: Option<Arc<Weighed>>,
}

impl Trace {
    /// Takes in the AI as it is, with the last step's events. Call it once before the first step too, since that is when it
    /// turns on [`Ai::keep_candidates`]. A tick that is not later than the last, as after a rollback, is left out.
    ///
    /// It fails once the trace has reached its limit.
    pub fn capture(&mut self, ai: &mut Ai) -> Result<(), TraceFull> {
        self.prepare(ai);
        self.capture_as_it_is(ai)
    }

    /// Turns on [`Ai::keep_candidates`] and takes no tick. A trace that starts later then has each agent's last query.
    pub fn prepare(&self, ai: &mut Ai) {
        for actor in Vec::from_iter(ai.actors().filter(|actor| self.is_followed(*actor))) {
            // The call is refused for an actor that is no agent.
            _ = ai.keep_candidates(actor, true);
        }
    }

    pub(crate) fn capture_as_it_is(&mut self, ai: &Ai) -> Result<(), TraceFull> {
        let is_first = self.tape.last_tick().is_none();
        if !self.open(ai.tick() as u32)? {
            return Ok(());
        }
        if is_first {
            self.note_space();
        }
        let topology_hash = ai.engine().state.features.movement.topology_hash();
        if let Some(navigation) = ai.navigation().filter(|_| self.last_written.topology_hash != Some(topology_hash)) {
            self.last_written.topology_hash = Some(topology_hash);
            self.draw_navigation(navigation);
        }
        self.last_written.devices.clear();
        for item in ai.inspect_devices() {
            self.show(WORLD, &item);
            self.last_written.devices.push(item.name);
        }
        if ai.tick().is_multiple_of((self.tape.tick_rate() / PICTURE_RATE).max(1).into()) || is_first {
            self.last_written.senses = ai.inspect_senses().iter().map(|item| self.show(WORLD, item)).collect();
        } else {
            self.last_written.senses.iter().for_each(|slot| self.tape.renew(*slot));
        }
        let actors = Vec::from_iter(ai.actors());
        let mut before = std::mem::take(&mut self.last_written.actors);
        for actor in &actors {
            self.names.entry(*actor).or_insert_with(|| ai.usual_name(*actor));
        }
        for actor in actors {
            let track = self.track(Some(actor));
            let mut written = before.remove(&actor).unwrap_or_default();
            if self.is_followed(actor) {
                self.take_brain(ai, actor, track, &mut written);
            }
            self.take_items(ai, actor, track, &mut written);
            self.last_written.actors.insert(actor, written);
        }
        for event in ai.events() {
            let EventKind::Fired(shot) = &event.kind else {
                self.write_event(&event.report(), &[]);
                continue;
            };
            let origin = Vec3::from(shot.origin);
            let length = match shot.projectile.kind {
                ProjectileKind::Instant | ProjectileKind::Melee => {
                    math::min(origin.distance(shot.aim_point.into()), shot.range)
                }
                _ => self.space.length_out(1.0),
            };
            self.write_event(&event.report(), &[shot.origin, (origin + Vec3::from(shot.direction) * length).into()]);
        }
        Ok(())
    }

    /// Writes the game's axes. The page draws in metres with Y up, and needs them to give places in the game's space.
    fn note_space(&mut self) {
        let axes = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| self.space.point_out(axis).map(|part| part.to_string()));
        self.tape.write(Key::new(WORLD, "space", "axes", ""), &axes.concat().join(FIELD), None, &[]);
    }

    fn take_items(&mut self, ai: &Ai, actor: ActorId, track: u32, written: &mut ActorWritten) {
        let period = (self.tape.tick_rate() / UNFOLLOWED_RATE).max(1);
        let items = if self.is_followed(actor) {
            ai.inspect(actor, |other| self.name(other))
        } else if written.items.is_empty() || ai.tick().is_multiple_of(period.into()) {
            debug::inspect_body(ai.engine(), actor)
        } else {
            for (_, slot) in &written.items {
                self.tape.renew(*slot);
            }
            return;
        };
        let team = Item::new(Topic::Body, "team", self.team_name(ai.team(actor).unwrap_or_default()));
        let health = match (ai.key(actor, "health"), ai.number(actor, "health")) {
            (Ok(Value::Number(left)), Ok(full)) => {
                Some(Item::new(Topic::Body, "health", format!("{} of {full}", left.ceil())))
            }
            _ => None,
        };
        let before = std::mem::take(&mut written.items);
        for item in std::iter::once(team).chain(health).chain(items.unwrap_or_default()) {
            let known = before.iter().find(|(known, _)| *known == item).map(|(_, slot)| *slot);
            let slot = match known {
                Some(slot) => {
                    self.tape.renew(slot);
                    slot
                }
                None => self.show(track, &item),
            };
            written.items.push((item, slot));
        }
    }

    fn take_brain(&mut self, ai: &Ai, actor: ActorId, track: u32, written: &mut ActorWritten) {
        if let Some(RunningTree { tree, hash, nodes }) = running(ai, actor) {
            if written.tree.replace(hash) != Some(hash) {
                let rows =
                    tree.notes.iter().map(|note| [&*note.depth.to_string(), &note.text, &note.place].join(FIELD));
                self.tape.write(Key::new(track, "brain", "outline", ""), &Vec::from_iter(rows).join(ROW), None, &[]);
            }
            let slot = self.tape.write(Key::new(track, "brain", "running", TABLE), "", None, &nodes);
            self.tape.renew(slot);

            let verdicts = debug::verdicts(ai.engine(), actor, &|other| self.name(other)).unwrap_or_default();
            let rows = Vec::from_iter(verdicts.iter().map(|(node, text)| format!("{node}{FIELD}{text}")));
            self.tape.write(Key::new(track, "brain", "verdicts", ""), &rows.join(ROW), None, &[]);
        }
        if let Ok((agent, _)) = ai.engine().actor(actor)
            && let Some(weighed) = agent.query_state.kept.as_ref().filter(|weighed| !weighed.query.is_empty())
            && written.candidates.as_ref().is_none_or(|known| !Arc::ptr_eq(known, weighed))
        {
            written.candidates = Some(weighed.clone());
            self.tabulate(track, weighed);
        }
    }

    /// Writes a query's candidates. The text is a row of tests, a row of rejections, and a row with the query's name and the index of its
    /// pick. The numbers are a column for
    /// each of x, y, z, the score and the rejection, and then for each test, its score and what it measured, in tenths.
    fn tabulate(&mut self, track: u32, Weighed { query, tick, candidates }: &Weighed) {
        let rejection_of = |candidate: &Candidate| match candidate.claimed_by {
            Some(rival) => Some(format!("claimed by {}", self.name(rival))),
            None => candidate.rejection.as_ref().map(Name::to_string),
        };
        let mut tests: Vec<&Name> = Vec::new();
        let mut rejections: Vec<String> = Vec::new();
        for candidate in candidates {
            for (test, ..) in &candidate.tests {
                if !tests.contains(&test) {
                    tests.push(test);
                }
            }
            rejections.extend(rejection_of(candidate).filter(|rejection| !rejections.contains(rejection)));
        }
        let row = |candidate: &Candidate| {
            let mut row = Quantized::new(&self.space).points([candidate.position]).numbers;
            for centimetres in &mut row {
                *centimetres = round_to_int(*centimetres as f32 / POSITION_STEP);
            }
            let rejection = rejection_of(candidate).and_then(|own| rejections.iter().position(|known| *known == own));
            row.extend(rejection.map_or([round_to_int(candidate.score * STEPS_PER_SCORE), 0], |at| [0, at as i32 + 1]));
            for test in &tests {
                let taken = candidate.tests.iter().find(|(known, ..)| known == *test);
                row.extend(taken.map_or([UNTAKEN, 0], |(_, value, score)| {
                    [
                        score.map_or(UNSCORED, |score| round_to_int(score * STEPS_PER_SCORE)),
                        round_to_int(value * STEPS_PER_MEASURE),
                    ]
                }));
            }
            row
        };
        let rows = Vec::from_iter(candidates.iter().map(row));
        let numbers =
            Vec::from_iter((0..5 + 2 * tests.len()).flat_map(|column| rows.iter().map(move |row| row[column])));
        let pick =
            candidates.iter().position(|candidate| candidate.is_picked).map_or(String::new(), |at| at.to_string());
        let tests = Vec::from_iter(tests.iter().map(|name| name.as_str()));
        let text = [tests.join(FIELD), rejections.join(FIELD), [query.as_str(), &pick].join(FIELD)].join(ROW);
        self.tape.write(Key::new(track, "query", "candidates", TABLE), &text, Some(tick.0), &numbers);
    }

    fn draw_navigation(&mut self, navigation: &Navigation) {
        let polygons = Vec::from_iter(navigation.polygons(&Traveller::default()).into_iter().flatten());
        let fans = polygons
            .iter()
            .flat_map(|corners| corners.windows(2).skip(1).flat_map(|pair| [corners[0], pair[0], pair[1]]));
        let edges = polygons
            .iter()
            .flat_map(|corners| corners.iter().zip(corners.iter().cycle().skip(1)).flat_map(|(from, to)| [*from, *to]));
        let rooms = navigation.rooms().take(if navigation.rooms().len() > MAX_ROOMS { 0 } else { MAX_ROOMS });
        let frames = rooms.flat_map(|corners| {
            let sides = (0..8).flat_map(|from| [1, 2, 4].map(|bit| (from, from | bit))).filter(|(from, to)| from != to);
            sides.flat_map(move |(from, to)| [corners[from], corners[to]])
        });
        self.draw("navmesh", "floor", "triangles", fans);
        self.draw("navmesh", "edges", "segments", edges);
        let generated = navigation.generated_links(&Traveller::default()).into_iter().flatten();
        let up = glam::Vec3::from(navigation.space().direction_out(glam::Vec3::Y));
        let arcs = generated.flat_map(|link| {
            let [from, to] = [link.from, link.to].map(glam::Vec3::from);
            let point = move |piece: u8| {
                let share = f32::from(piece) / f32::from(ARC_PIECES);
                (from + (to - from) * share + up * (4.0 * link.arc * share * (1.0 - share))).to_array()
            };
            (0..ARC_PIECES).flat_map(move |piece| [point(piece), point(piece + 1)])
        });
        self.draw("navmesh", "links", "segments", navigation.links().flat_map(|(.., ends)| ends).chain(arcs));
        self.draw("airspace", "rooms", "segments", frames);
    }

    fn draw(&mut self, topic: &str, name: &str, form: &str, points: impl Iterator<Item = [f32; 3]>) {
        let numbers = Quantized::new(&self.space).points(points).numbers;
        self.tape.write(Key::new(WORLD, topic, name, form), "", None, &numbers);
    }
}

/// The tree that an agent is running.
struct RunningTree<'a> {
    tree: &'a Tree,
    /// Tells the tree from other trees.
    hash: u64,
    /// The indices of the nodes that are running.
    nodes: Vec<i32>,
}

fn running(ai: &Ai, actor: ActorId) -> Option<RunningTree<'_>> {
    let (agent, def) = ai.engine().actor(actor).ok()?;
    let tree = agent.tree(def)?;
    let program = agent.controller.script.as_ref().or(agent.controller.brain.as_ref());
    let hash = hash(&(ai.library().0.fingerprint, agent.def, program.map(|program| program.hash)));
    let nodes = (0..tree.nodes.len()).filter(|node| agent.brain.is_running(*node)).map(|node| node as i32);
    Some(RunningTree { tree, hash, nodes: nodes.collect() })
}
