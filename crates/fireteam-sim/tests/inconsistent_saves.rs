//! Saves with a good checksum and wrong contents. Each must be refused, or else play on without a panic.
//!
//! The library's own tests do the same to each field of a save's exact image.

#[path = "../../fireteam/tests/mutation/mod.rs"]
mod mutation;

use ciborium::Value;
use fireteam::{ActorDef, Ai, AiDef, Level, Library, Lod, MoveDef, Notice, Question, Team};
use fireteam_kdl::Format;
use fireteam_sim::{Scene, World};
use mutation::assert_no_change_panics;

/// How many ticks are played after a save that is taken.
const TICKS: u32 = 30;
/// A file's magic, version and checksum.
const HEADER: usize = 20;

/// What the built-in scenes lack: obstacles that change, a squad, a stun and an expectation.
const ODDS_AND_ENDS: &str = "seconds 20; respawn 2; box { min -12 -1 -8; max 12 0 8 }
    box { min -0.2 0 -8; max 0.2 3 -1 }; box { min -0.2 0 1; max 0.2 3 8 }; door gate { min -0.1 0 -1; max 0.1 3 1 }
    obstacle crate { min 4 0 -1; max 5 1 1 }
    puppet hero team=blue { at -10 0 -6; route { to -3 0 -6; to -10 0 -6 } }
    spawn porter is=walker team=red { at -6 0 0; goal 9 0 0 }
    spawn one is=rifleman team=red { at -10 0 6; squad a }; spawn two is=rifleman team=red { at 9 0 6; squad a }
    spawn sentry is=rifleman team=red { at 9 0 -6; patrol { point 9 0 -6; point 3 0 -6; point 6 0 -3 } }
    expect porter reaches 9 0 0
    timeline { at 1.9 { open crate }; at 2 { stun two 1 }; at 3.9 { close crate } }";

/// The body of an AI's save: its record, the behaviour version and the layout of its image, and the image.
type Parts<'a> = (&'a [u8], u32, u64, &'a [u8]);

fn encode(value: &Value) -> Vec<u8> {
    let mut body = Vec::new();
    ciborium::into_writer(value, &mut body).unwrap();
    body
}

/// A file of the same kind and version as `like`.
fn seal(like: &[u8], body: &[u8]) -> Vec<u8> {
    let mut bytes = Format { magic: b"whatever", version: 0, noun: "" }.seal(body);
    bytes[..12].copy_from_slice(&like[..12]);
    bytes
}

/// The portable record of an AI's save.
fn record_of(save: &[u8]) -> Value {
    let (record, ..): Parts<'_> = postcard::from_bytes(&save[HEADER..]).unwrap();
    ciborium::from_reader(record).unwrap()
}

/// An AI's save with no image, like one from another release.
fn with_record(like: &[u8], record: &Value) -> Vec<u8> {
    let parts: Parts<'_> = (&encode(record), 0, 0, &[]);
    seal(like, &postcard::to_extend(&parts, Vec::new()).unwrap())
}

fn field<'a>(map: &'a mut Value, name: &str) -> Option<&'a mut Value> {
    let mut entries = map.as_map_mut()?.iter_mut();
    Some(&mut entries.find(|(key, _)| key.as_text() == Some(name))?.1)
}

/// A scene's save, and the save of its battle or else of its AI, which is inside that.
struct SceneSave {
    outer: Vec<u8>,
    inner: Vec<u8>,
    name: &'static str,
}

impl SceneSave {
    fn of(world: &World<'_>) -> Self {
        let (name, inner) =
            world.battle().map_or_else(|| ("ai", world.ai().save().unwrap()), |battle| ("battle", battle.save()));
        Self { outer: world.save(), inner, name }
    }

    /// The contents of both, as one tree.
    fn open(&self) -> Value {
        let mut body: Value = ciborium::from_reader(&self.outer[HEADER..]).unwrap();
        let inner = if self.name == "ai" {
            record_of(&self.inner)
        } else {
            ciborium::from_reader(&self.inner[HEADER..]).unwrap()
        };
        *field(&mut body, self.name).unwrap() = inner;
        body
    }

    fn seal(&self, mut body: Value) -> Vec<u8> {
        if let Some(inner) = field(&mut body, self.name) {
            *inner = Value::Bytes(if self.name == "ai" {
                with_record(&self.inner, inner)
            } else {
                seal(&self.inner, &encode(inner))
            });
        }
        seal(&self.outer, &encode(&body))
    }
}

#[test]
fn a_scenes_save_with_one_value_changed_is_refused_or_plays_on() {
    const TIMES: [f64; 5] = [0.0, 2.0, 4.0, 7.3, 11.0];
    let mut scenes = Vec::from_iter(Scene::demos().map(|name| Scene::demo(name).unwrap()));
    scenes.push(Scene::parse("odds and ends", ODDS_AND_ENDS, "").unwrap());
    let mut saves = Vec::new();
    for scene in &scenes {
        let mut world = World::new(scene, 1);
        for seconds in TIMES {
            while world.time() < seconds {
                world.step();
            }
            saves.push(SceneSave::of(&world));
        }
    }
    assert_no_change_panics(saves.iter().map(SceneSave::open).collect(), |index, body| {
        let mut world = World::new(&scenes[index / TIMES.len()], 1);
        let hash = world.state_hash();
        if world.load("save", &saves[index].seal(body)).is_err() {
            assert_eq!(world.state_hash(), hash, "a save that is refused changes nothing");
            return false;
        }
        let mut trace = world.trace("");
        for _ in 0..2 {
            world.capture(&mut trace).unwrap();
            world.log_tick(&mut std::io::sink()).unwrap();
            for actor in world.ai().actors() {
                _ = world.ai().explain(actor);
            }
            (0..TICKS / 2).for_each(|_| world.step());
        }
        world.log_end(&mut std::io::sink()).unwrap();
        true
    });
}

/// Saves with what a scene never has between two ticks: orders that wait, removed actors, pauses and a game's actions.
fn saves_of_a_game(mut ai: Ai) -> Result<Vec<Vec<u8>>, fireteam::Error> {
    let hero = ai.add_actor(ActorDef::new(Team(1)).player().entity(99).at([-9.0, 0.0, -6.0]))?;
    let mut agents = Vec::new();
    for (kind, at) in ["rifleman", "rifleman", "bot", "walker", "host", "turret", "drone"].into_iter().zip(0u8..) {
        let agent =
            ai.add_agent(kind, ActorDef::new(Team(0)).entity(at.into()).at([-9.0 + f32::from(at), 0.0, 2.0]))?;
        ai.set_squad(agent, Some(["a", "b"][usize::from(at % 2)]))?;
        agents.push(agent);
    }
    let mut saves = Vec::new();
    for round in 0..3 {
        (0..25).for_each(|_| ai.step(&mut Level::default()));
        ai.remove(agents.pop().unwrap())?;
        ai.move_to(agents[3], MoveDef::toward(hero))?;
        ai.ask(agents[0], Question::new("cover-spot").about_actor(hero).claim(1.0))?;
        ai.request_permit(agents[1], hero, 1, 1.0)?;
        ai.reveal(agents[2], hero)?;
        ai.report_noise([0.0; 3], 1.0, Some(hero))?;
        ai.notify(agents[2], Notice::new("took-hit").by(hero))?;
        ai.set_paused(agents[1], round == 1)?;
        ai.set_lod(agents[0], if round == 1 { Lod::Distant } else { Lod::Full })?;
        ai.set_detached(agents[3], round == 1)?;
        ai.play_steps(agents[3], "own", "label again; wait 0.1; cue speech hello; goto again")?;
        saves.push(ai.save()?);
    }
    Ok(saves)
}

#[test]
fn a_games_save_with_one_value_changed_is_refused_or_plays_on() {
    let scene = Scene::parse("odds and ends", ODDS_AND_ENDS, "").unwrap();
    let kdl = "action wave; agent host { brain { wave } }";
    let library = Library::builder().presets().source("host.kdl", kdl).build().unwrap();
    let fresh = || {
        let mut ai = Ai::new(library.clone(), AiDef::default());
        ai.set_navigation(scene.navigation().unwrap().clone()).unwrap();
        ai
    };
    let saves = saves_of_a_game(fresh()).unwrap();
    assert_no_change_panics(saves.iter().map(|save| record_of(save)).collect(), |index, record| {
        let mut ai = fresh();
        if ai.load("save", &with_record(&saves[index], &record)).is_err() {
            assert_eq!(ai.state_hash(), fresh().state_hash(), "a save that is refused changes nothing");
            return false;
        }
        (0..TICKS / 2).for_each(|_| ai.step(&mut Level::default()));
        for actor in Vec::from_iter(ai.actors()) {
            ai.set_paused(actor, false).unwrap();
            ai.set_squad(actor, Some("c")).unwrap();
        }
        ai.add_agent("rifleman", ActorDef::new(Team(0))).unwrap();
        (0..TICKS / 2).for_each(|_| ai.step(&mut Level::default()));
        for actor in Vec::from_iter(ai.actors()) {
            _ = ai.explain(actor);
            ai.remove(actor).unwrap();
        }
        ai.step(&mut Level::default());
        true
    });
}

#[test]
fn a_refusal_says_what_is_inconsistent() {
    let mut ai = Ai::new(Library::builder().build().unwrap(), AiDef::default());
    ai.add_actor(ActorDef::new(Team(0))).unwrap();
    let save = ai.save().unwrap();
    let mut record = record_of(&save);
    let actor = &mut field(&mut record, "actors").unwrap().as_array_mut().unwrap()[0];
    *field(actor, "is_removed").unwrap() = true.into();
    let refusal = ai.load("slot 1", &with_record(&save, &record)).unwrap_err().to_string();
    assert_eq!(refusal, "slot 1: its contents are inconsistent: an actor is both removed and alive");
}
