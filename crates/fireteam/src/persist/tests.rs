//! Which part of a save is used, and images with a good checksum and wrong contents.

#[path = "../../tests/mutation/mod.rs"]
mod mutation;

use ciborium::Value;

use super::*;
use crate::base::id::Owner;
use crate::busy_game::{BusyGame, TICKS, level, library};
use crate::nav::Navigation;
use crate::{ActorDef, Ai, AiDef, Level, Team};

/// Saves from all through a game.
fn saves() -> Vec<Vec<u8>> {
    let mut game = BusyGame::new(AiDef::default());
    let mut saves = Vec::new();
    for tick in 0..TICKS - 60 {
        game.play().unwrap();
        if tick % 20 == 2 {
            saves.push(game.ai.save().unwrap());
        }
    }
    saves
}

fn empty(library: &crate::Library, navigation: &Navigation) -> Ai {
    let mut ai = Ai::new(library.clone(), AiDef::default());
    ai.set_navigation(navigation.clone()).unwrap();
    ai
}

fn parts(save: &[u8]) -> Parts<'_> {
    postcard::from_bytes(FORMAT.open(save).unwrap()).unwrap()
}

/// An image has no names, so two fields that had changed places would be misread. This sees the names and the order of every
/// field and variant that a busy game uses.
#[test]
fn the_layout_is_current() {
    let saves = saves();
    let images = Vec::from_iter(saves.iter().map(|save| Image::decode(parts(save).image).unwrap()));
    let layout = format!("{:016x}", crate::base::hash::hash(&(&images, save::encode(&images))));
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/src/persist/layout.txt");
    if std::env::var_os("FIRETEAM_WRITE").is_some() {
        std::fs::write(path, format!("{layout}\n")).unwrap();
    }
    let advice = "run this with FIRETEAM_WRITE=1, and raise BEHAVIOUR_VERSION if the last one was released";
    assert_eq!(std::fs::read_to_string(path).unwrap().trim(), layout, "{advice}");
}

#[test]
fn the_record_stands_in_for_an_image_of_another_behaviour_or_layout_and_loses_nothing_of_itself() {
    let library = library("");
    let (_, navigation) = level();
    for save in saves() {
        let mut ai = empty(&library, &navigation);
        assert_eq!(ai.load("", &save).unwrap(), Patched::default());
        let agents = Vec::from_iter(ai.actors().filter(|actor| ai.definition(*actor).unwrap().is_some()));

        let own = parts(&save);
        let longer = [own.image, &[0]].concat();
        for other in [
            Parts { behaviour_version: 99, ..own },
            Parts { layout: !own.layout, ..own },
            Parts { image: &longer, ..own },
        ] {
            let mut ai = empty(&library, &navigation);
            assert_eq!(ai.load("", &FORMAT.seal(&encode(&other))).unwrap().restarted, agents);
            ai.validate().unwrap();

            // The game has been told of the ends of what was unfinished, and all else is as it was.
            let mut expected: Record = save::decode(own.record).unwrap();
            for actor in &mut expected.actors {
                actor.unfinished = Default::default();
            }
            assert_eq!(record::write(ai.engine()), expected);
        }
    }
}

#[test]
fn the_record_keeps_an_event_that_is_on_its_way_to_others() {
    let kdl = "agent crier { brain { wait 0.5; raise alarm to=everyone; hold } }
        agent sleeper { brain { machine { state asleep { on alarm { goto awake }; hold }; state awake { hold } } } }";
    let library = crate::Library::builder().source("alarm", kdl).build().unwrap();
    let mut ai = Ai::new(library.clone(), AiDef::default());
    let [_, sleeper] = ["crier", "sleeper"].map(|kind| ai.add_agent(kind, ActorDef::new(Team(0))).unwrap());
    while !ai.events().iter().any(|event| matches!(event.kind, crate::EventKind::Raised { .. })) {
        ai.step(&mut Level::default());
    }
    let save = ai.save().unwrap();

    let mut ai = Ai::new(library, AiDef::default());
    ai.load("", &FORMAT.seal(&encode(&Parts { image: &[], ..parts(&save) }))).unwrap();
    (0..3).for_each(|_| ai.step(&mut Level::default()));
    assert_eq!(ai.states(sleeper).unwrap().next(), Some("awake"));
}

#[test]
fn the_record_brings_chunks_and_replaced_triangles_and_puts_back_what_has_gone_since() {
    let slab = |x: f32, y: f32| [[x, y - 1.0, 0.0], [x + 14.0, y, 4.0]];
    let mesh = |slabs: &[[[f32; 3]; 2]]| {
        let mut mesh = crate::Mesh::new();
        slabs.iter().for_each(|[min, max]| mesh.add_box(*min, *max, 1).unwrap());
        mesh
    };
    let bake = |slabs: &[_]| Navigation::bake(&mesh(slabs), &Default::default()).unwrap();
    let [first, second, third, fourth] = [0.0, 30.0, 60.0, 90.0].map(|x| slab(x, 0.0));
    let mut ai = empty(&library(""), &bake(&[first, second]));
    let navigation = ai.navigation_mut().unwrap();
    navigation.add_chunk(&navigation.bake_chunk("third", third[0], third[1], &mesh(&[third])).unwrap()).unwrap();
    navigation.replace_triangles(first[0], first[1], &mesh(&[fourth])).unwrap();
    let save = ai.save().unwrap();
    let without_image = FORMAT.seal(&encode(&Parts { image: &[], ..parts(&save) }));

    for level in [&[first, second][..], &[first, second, slab(-30.0, 0.0)]] {
        let mut ai = empty(&library(""), &bake(level));
        let navigation = ai.navigation_mut().unwrap();
        navigation.replace_triangles(second[0], second[1], &mesh(&[])).unwrap();
        navigation.update(usize::MAX);
        ai.load("", &without_image).unwrap();
        let has_floor =
            |x: f32| ai.navigation().unwrap().nearest_point(&Default::default(), [x, 0.0, 2.0]).unwrap().is_some();
        assert_eq!([7.0, 37.0, 67.0, 97.0].map(has_floor), [false, true, true, true]);
    }

    let mut record: Record = save::decode(parts(&save).record).unwrap();
    record.navigation.as_mut().unwrap().level.chunks[0].file.truncate(30);
    let damaged = FORMAT.seal(&encode(&Parts { image: &[], record: &save::encode(&record), ..parts(&save) }));
    let error = empty(&library(""), &bake(&[first, second])).load("", &damaged).unwrap_err();
    assert!(error.to_string().contains("chunks"), "{error}");
}

#[test]
fn an_image_with_one_value_changed_is_passed_over_or_plays_on() {
    let library = library("");
    let (_, navigation) = level();
    let saves = saves();
    let images = saves.iter().map(|save| Value::serialized(&Image::decode(parts(save).image).unwrap()).unwrap());
    let spoilt = |save: &Vec<u8>| save::encode(&Record { tick_rate: 0, ..save::decode(parts(save).record).unwrap() });
    let records = Vec::from_iter(saves.iter().map(spoilt));
    let plays_on = |index: usize, image: &Image<'_>| {
        let mut ai = empty(&library, &navigation);
        // The record has the decks' files. It is of another tick rate, so the save is refused unless the image is taken.
        let parts = Parts { image: &encode(image), record: &records[index], ..parts(&saves[index]) };
        if ai.load("", &FORMAT.seal(&encode(&parts))).is_err() {
            return false;
        }
        let play = |ai: &mut Ai| (0..15).for_each(|_| ai.step(&mut Level::default()));
        play(&mut ai);
        for actor in Vec::from_iter(ai.actors()) {
            ai.set_paused(actor, false).unwrap();
            ai.set_squad(actor, Some("other")).unwrap();
        }
        ai.add_agent("rifleman", ActorDef::new(Team(0))).unwrap();
        play(&mut ai);
        ai.save().unwrap();
        for actor in Vec::from_iter(ai.actors()) {
            _ = ai.explain(actor);
            ai.remove(actor).unwrap();
        }
        ai.step(&mut Level::default());
        true
    };
    mutation::assert_no_change_panics(images.collect(), |index, image| {
        let Ok(mut image) = image.deserialized::<Image<'_>>() else { return false };
        let is_taken = plays_on(index, &image);
        // Again as if every definition had changed since, so that each brain restarts.
        image.manifest.to_mut().agents.iter_mut().for_each(|kind| kind.hash = !kind.hash);
        plays_on(index, &image) || is_taken
    });
}

#[test]
fn an_image_in_which_an_effects_owner_holds_the_aim_is_passed_over() {
    let mut ai = Ai::new(library(""), AiDef::default());
    let gun = ai.add_agent("turret", ActorDef::new(Team(0))).unwrap();
    let save = ai.save().unwrap();
    for owner in [Owner::Aim, Owner::Upgrade] {
        let mut image = Image::decode(parts(&save).image).unwrap();
        image.state.to_mut().pages.agent_mut(gun.slot()).aim.owner = owner;
        let patched = ai.load("", &FORMAT.seal(&encode(&Parts { image: &encode(&image), ..parts(&save) }))).unwrap();
        assert_eq!(patched.restarted, [gun]);
    }
}
