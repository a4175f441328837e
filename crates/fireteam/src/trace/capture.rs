//! Takes one tick of an [`Ai`] into a trace.

use std::collections::BTreeMap;

use super::numbers::{AttributeValues, whole};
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
use crate::query::Candidate;

/// How many times a second the bodies of those who are not followed are taken.
const GLIMPSES: u32 = 10;
/// An airspace with more boxes than this is not drawn.
const MAX_ROOMS: usize = 20_000;
/// In a candidate's table, in place of a score: a test that was not taken, and one that only filters.
const UNTAKEN: i32 = -2;
const UNSCORED: i32 = -1;

/// What was written last, to save writing it again.
#[derive(Default)]
pub(super) struct Memo {
    ways: Option<u64>,
    actors: BTreeMap<ActorId, Seen>,
}

#[derive(Default)]
struct Seen {
    /// With their slots.
    items: Vec<(Item, u32)>,
    tree: Option<u64>,
    candidates: Vec<Candidate>,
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
            // This is refused for one that is no agent.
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
        let ways = ai.engine().state.features.movement.topology_hash();
        if let Some(navigation) = ai.navigation().filter(|_| self.memo.ways != Some(ways)) {
            self.memo.ways = Some(ways);
            self.sketch(navigation);
        }
        ai.inspect_devices().iter().for_each(|item| _ = self.show(WORLD, item));
        let (actors, mut before) = (Vec::from_iter(ai.actors()), std::mem::take(&mut self.memo.actors));
        actors.iter().for_each(|actor| _ = self.names.entry(*actor).or_insert_with(|| ai.usual_name(*actor)));
        for actor in actors {
            let (track, mut seen) = (self.track(Some(actor)), before.remove(&actor).unwrap_or_default());
            if self.is_followed(actor) {
                self.take_brain(ai, actor, track, &mut seen);
            }
            self.take_items(ai, actor, track, &mut seen);
            self.memo.actors.insert(actor, seen);
        }
        for event in ai.events() {
            let EventKind::Fired(shot) = &event.kind else {
                self.mark(&event.report(), &[]);
                continue;
            };
            let origin = Vec3::from(shot.origin);
            let length = match shot.projectile.kind {
                ProjectileKind::Instant | ProjectileKind::Melee => {
                    math::min(origin.distance(shot.aim_point.into()), shot.range)
                }
                _ => self.space.length_out(1.0),
            };
            self.mark(&event.report(), &[shot.origin, (origin + Vec3::from(shot.direction) * length).into()]);
        }
        Ok(())
    }

    /// The page draws in metres with Y up, and says places in the game's space. This is each of its axes in that.
    fn note_space(&mut self) {
        let axes = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| self.space.point_out(axis).map(|part| part.to_string()));
        self.tape.write(Key::new(WORLD, "space", "axes", ""), &axes.concat().join(FIELD), None, &[]);
    }

    fn take_items(&mut self, ai: &Ai, actor: ActorId, track: u32, seen: &mut Seen) {
        let items = match self.is_followed(actor) {
            true => ai.inspect(actor, |other| self.name(other)),
            false
                if seen.items.is_empty()
                    || ai.tick().is_multiple_of((self.tape.tick_rate() / GLIMPSES).max(1).into()) =>
            {
                debug::inspect_body(ai.engine(), actor)
            }
            false => return seen.items.iter().for_each(|(_, slot)| self.tape.renew(*slot)),
        };
        let team = Item::new(Topic::Body, "team", self.team_name(ai.team(actor).unwrap_or_default()));
        let health = match (ai.key(actor, "health"), ai.number(actor, "health")) {
            (Ok(Value::Number(left)), Ok(full)) => {
                Some(Item::new(Topic::Body, "health", format!("{} of {full}", left.ceil())))
            }
            _ => None,
        };
        let before = std::mem::take(&mut seen.items);
        for item in std::iter::once(team).chain(health).chain(items.unwrap_or_default()) {
            let known = before.iter().find(|(known, _)| *known == item).map(|(_, slot)| *slot);
            let slot = known.inspect(|slot| self.tape.renew(*slot)).unwrap_or_else(|| self.show(track, &item));
            seen.items.push((item, slot));
        }
    }

    fn take_brain(&mut self, ai: &Ai, actor: ActorId, track: u32, seen: &mut Seen) {
        if let Some((tree, hash, running)) = running(ai, actor) {
            if seen.tree.replace(hash) != Some(hash) {
                let rows =
                    tree.notes.iter().map(|note| [&*note.depth.to_string(), &note.text, &note.place].join(FIELD));
                self.tape.write(Key::new(track, "brain", "outline", ""), &Vec::from_iter(rows).join(ROW), None, &[]);
            }
            let running = Vec::from_iter(running.map(|node| node as i32));
            let slot = self.tape.write(Key::new(track, "brain", "running", TABLE), "", None, &running);
            self.tape.renew(slot);
        }
        if let Ok(candidates) = ai.candidates(actor)
            && candidates != seen.candidates
        {
            seen.candidates = candidates.to_vec();
            self.tabulate(track, candidates, ai.tick() as u32);
        }
    }

    /// The text is a row of tests and a row of rejections. The numbers are a column for each of x, y, z, the score and the
    /// rejection, and then for each test, its score and what it measured, in tenths.
    fn tabulate(&mut self, track: u32, candidates: &[Candidate], tick: u32) {
        let (mut tests, mut rejections): (Vec<&Name>, Vec<&Name>) = Default::default();
        for candidate in candidates {
            for (test, ..) in &candidate.tests {
                if !tests.contains(&test) {
                    tests.push(test);
                }
            }
            rejections.extend(candidate.rejection.as_ref().filter(|rejection| !rejections.contains(rejection)));
        }
        let row = |candidate: &Candidate| {
            let mut row = AttributeValues::new(&self.space).points([candidate.position]).0;
            row.iter_mut().for_each(|centimetres| *centimetres = whole(*centimetres as f32 / 10.0));
            let rejection = rejections.iter().position(|known| Some(*known) == candidate.rejection.as_ref());
            row.extend(rejection.map_or([whole(candidate.score * 100.0), 0], |at| [0, at as i32 + 1]));
            for test in &tests {
                let taken = candidate.tests.iter().find(|(known, ..)| known == *test);
                row.extend(taken.map_or([UNTAKEN, 0], |(_, value, score)| {
                    [score.map_or(UNSCORED, |score| whole(score * 100.0)), whole(value * 10.0)]
                }));
            }
            row
        };
        let rows = Vec::from_iter(candidates.iter().map(row));
        let numbers =
            Vec::from_iter((0..5 + 2 * tests.len()).flat_map(|column| rows.iter().map(move |row| row[column])));
        let text = [tests, rejections]
            .map(|names| Vec::from_iter(names.iter().map(|name| name.as_str())).join(FIELD))
            .join(ROW);
        self.tape.write(Key::new(track, "query", "candidates", TABLE), &text, Some(tick), &numbers);
    }

    fn sketch(&mut self, navigation: &Navigation) {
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
        let drawings = [
            ("navmesh", "floor", "triangles", Vec::from_iter(fans)),
            ("navmesh", "edges", "segments", edges.collect()),
            ("navmesh", "links", "segments", navigation.links().flat_map(|(.., ends)| ends).collect()),
            ("airspace", "rooms", "segments", frames.collect()),
        ];
        for (topic, name, form, points) in drawings {
            self.tape.write(
                Key::new(WORLD, topic, name, form),
                "",
                None,
                &AttributeValues::new(&self.space).points(points).0,
            );
        }
    }
}

/// The tree that an agent is running, a hash that tells that tree from others, and its running nodes.
fn running(ai: &Ai, actor: ActorId) -> Option<(&Tree, u64, impl Iterator<Item = usize>)> {
    let (agent, def) = ai.engine().actor(actor).ok()?;
    let tree = agent.tree(def)?;
    let program = agent.controller.script.as_ref().or(agent.controller.brain.as_ref());
    let hash = hash(&(ai.library().0.fingerprint, agent.def, program.map(|program| program.hash)));
    Some((tree, hash, (0..tree.nodes.len()).filter(|node| agent.brain.is_running(*node))))
}
