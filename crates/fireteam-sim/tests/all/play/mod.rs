//! Small scenes, played as a game would play them under the default settings.
#![allow(clippy::disallowed_methods)] // tests may measure with the platform's own arithmetic

mod abilities;
mod choices;
mod designs;
mod fights;
mod formations;
mod moving;
mod puppets;
mod queries;
mod senses;
mod squads;
mod stealth;
mod tokens;
mod weapons;

use fireteam::{EventKind, MoveResult, Shot};
use fireteam_sim::{Happening, Scene, World};
use glam::Vec3;

const FLOOR: &str = "box { min -25 -1 -25; max 25 0 25 }";

/// All that happened in one run of a scene.
struct Play {
    names: Vec<String>,
    /// Each with its time and the name of its actor.
    events: Vec<(f32, String, EventKind)>,
    /// Each as its time, its victim and its author.
    hits: Vec<(f32, String, String)>,
    /// By tick, and then by character.
    places: Vec<Vec<Vec3>>,
    /// By character, at the end.
    facings: Vec<Vec3>,
    explanations: Vec<String>,
    /// The scene's expectations that were not met.
    unmet: Vec<String>,
}

/// Plays a scene on the floor, and checks that it meets its expectations, and that it goes on alike from a save.
fn expect(kdl: &str) -> Play {
    let play = play(kdl);
    assert!(play.unmet.is_empty(), "{:#?}\n{}", play.unmet, play.explanations.join("\n"));
    let scene = Scene::parse("test.kdl", format!("{FLOOR}\n{kdl}"), "").unwrap();
    let mut first = World::new(&scene, 1);
    while first.time() < f64::from(scene.seconds()) / 2.0 && !first.is_over() {
        first.step();
    }
    first.ai().validate().unwrap();
    let mut second = World::new(&scene, 2);
    second.load("save", &first.save()).unwrap();
    while !first.is_over() {
        first.step();
        second.step();
    }
    assert_eq!(first.state_hash(), second.state_hash());
    assert_eq!(second.disappointments(), [""; 0]);
    play
}

/// The errors of a scene that does not load.
fn errors(kdl: &str) -> String {
    Scene::parse("test.kdl", kdl, "").unwrap_err().to_string()
}

/// Plays a scene on a floor 50 m square.
fn play(kdl: &str) -> Play {
    play_bare(&format!("{FLOOR}\n{kdl}"))
}

fn play_bare(kdl: &str) -> Play {
    let scene = Scene::parse("test.kdl", kdl, "").unwrap_or_else(|error| panic!("{error}"));
    let mut world = World::new(&scene, 1);
    let mut events = Vec::new();
    let mut hits = Vec::new();
    let mut places = Vec::new();
    while !world.is_over() {
        world.step();
        let time = world.time() as f32;
        for event in world.ai().events() {
            events.push((time, world.name_of(event.actor).to_owned(), event.kind.clone()));
        }
        for happening in world.happenings() {
            if let Happening::Damaged { victim, by, .. } = happening {
                let [victim, by] = [victim, by].map(|at| world.characters()[*at].name.clone());
                hits.push((time, victim, by));
            }
        }
        places.push(world.characters().iter().map(|character| character.position.into()).collect());
    }
    let actors = || world.characters().iter().map(|character| character.actor);
    let facings =
        actors().map(|actor| world.ai().intent(actor).map_or(Vec3::ZERO, |intent| intent.facing.into())).collect();
    let explanations =
        actors().map(|actor| world.ai().explain(actor).map_or(String::new(), |it| it.to_string())).collect();
    let names = world.characters().iter().map(|character| character.name.clone()).collect();
    Play { names, events, hits, places, facings, explanations, unmet: world.disappointments() }
}

impl Play {
    fn index(&self, name: &str) -> usize {
        self.names.iter().position(|known| known == name).unwrap()
    }

    fn events_of<'a>(&'a self, name: &'a str) -> impl Iterator<Item = (f32, &'a EventKind)> {
        self.events.iter().filter(move |(_, actor, _)| actor == name).map(|(time, _, kind)| (*time, kind))
    }

    fn shots<'a>(&'a self, name: &'a str) -> Vec<&'a Shot> {
        self.events_of(name)
            .filter_map(|(_, kind)| if let EventKind::Fired(shot) = kind { Some(shot) } else { None })
            .collect()
    }

    /// The times at which someone was hurt.
    fn hits_on(&self, victim: &str) -> Vec<f32> {
        self.hits.iter().filter(|hit| hit.1 == victim).map(|hit| hit.0).collect()
    }

    /// When it first entered a state.
    fn entered(&self, name: &str, label: &str) -> Option<f32> {
        let is_it = |kind: &EventKind| matches!(kind, EventKind::StateEntered { state, .. } if *state == label);
        self.events_of(name).find(|(_, kind)| is_it(kind)).map(|(time, _)| time)
    }

    /// Each bark, with its time and its speaker.
    fn barks(&self) -> Vec<(f32, &str, &str)> {
        let mut barks = Vec::new();
        for (time, speaker, event) in &self.events {
            if let EventKind::Cue { kind, name, .. } = event
                && *kind == "bark"
            {
                barks.push((*time, speaker.as_str(), name.as_str()));
            }
        }
        barks
    }

    fn moves(&self, name: &str) -> Vec<MoveResult> {
        let result = |(_, kind): (f32, &EventKind)| {
            if let EventKind::MoveEnded { result, .. } = kind { Some(*result) } else { None }
        };
        self.events_of(name).filter_map(result).collect()
    }

    fn track(&self, name: &str) -> impl Iterator<Item = Vec3> {
        let index = self.index(name);
        self.places.iter().map(move |places| places[index])
    }

    fn end(&self, name: &str) -> Vec3 {
        self.track(name).last().unwrap()
    }

    fn nearest(&self, name: &str, place: [f32; 3]) -> f32 {
        self.track(name).map(|own| own.distance(place.into())).fold(f32::MAX, f32::min)
    }

    /// When it first came within a metre of a place.
    fn reached(&self, name: &str, place: [f32; 3]) -> Option<f32> {
        self.track(name).position(|own| own.distance(place.into()) < 1.0).map(|tick| tick as f32 / 60.0)
    }

    /// Where someone was at a time.
    fn at(&self, name: &str, seconds: f32) -> Vec3 {
        self.places[(seconds * 60.0) as usize - 1][self.index(name)]
    }

    /// The most abilities that were ever under way at once.
    fn most_attacks(&self) -> i32 {
        let change = |(_, _, kind): &(f32, String, EventKind)| match kind {
            EventKind::AbilityStarted { .. } => 1,
            EventKind::AbilityEnded { .. } => -1,
            _ => 0,
        };
        let by_tick = self.events.chunk_by(|a, b| a.0 == b.0).map(|events| events.iter().map(change).sum::<i32>());
        by_tick
            .scan(0, |count, change| {
                *count += change;
                Some(*count)
            })
            .max()
            .unwrap_or(0)
    }

    fn explain(&self, name: &str) -> &str {
        &self.explanations[self.index(name)]
    }
}
