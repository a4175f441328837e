//! What release 0.1.0 stored in the middle of a busy fight. `samples/v1-fort/make.rs` shows what that has in it.

use std::collections::BTreeSet;

use fireteam::nav::{Goal, LinkDef, LinkKind, PathStatus, Pathfinder, Traveller};
use fireteam::record::Recording;
use fireteam::tactics::BattleDef;
use fireteam::{ActorDef, ActorId, Ai, EventKind, Library, MoveResult, Notice, Team};
use glam::Vec3;

use crate::fort::{Fort, empty_fort, facts};
use crate::game::brief;

const FACTS: &str = include_str!("../samples/v1-fort/facts.txt");
const SAVE: &[u8] = include_bytes!("../samples/v1-fort/fort.ftsave");

fn assert_facts(ai: &Ai) {
    let found = facts(ai);
    for (line, (found, stored)) in found.lines().zip(FACTS.lines()).enumerate() {
        assert_eq!(found, stored, "line {}", line + 1);
    }
    assert_eq!(found.lines().count(), FACTS.lines().count());
    ai.validate().unwrap();
}

fn loaded(save: &[u8]) -> Fort {
    let mut fort = empty_fort();
    fort.ai.load("fort", save).unwrap();
    fort
}

/// The actor that was added in this place, from 1.
fn actor(ai: &Ai, place: u64) -> ActorId {
    ai.actor_of(100 + place).unwrap()
}

/// Plays with the bodies going where they are asked to, and returns the events.
fn play(Fort { ai, level, .. }: &mut Fort, ticks: u32) -> Vec<(ActorId, EventKind)> {
    let mut events = Vec::new();
    for _ in 0..ticks {
        ai.step(level);
        events.extend(ai.events().iter().map(|event| (event.actor, event.kind.clone())));
        for agent in Vec::from_iter(ai.actors()) {
            let Ok(velocity) = ai.velocity(agent) else { continue };
            ai.set_position(agent, Vec3::from(ai.position(agent).unwrap()) + Vec3::from(velocity) / 60.0).unwrap();
        }
    }
    ai.validate().unwrap();
    events
}

#[test]
fn a_save_of_version_1_has_all_that_its_release_said_of_it_and_so_has_a_save_of_that() {
    let mut fort = empty_fort();
    let patched = fort.ai.load("fort", SAVE).unwrap();
    assert_eq!((patched.restarted.len(), patched.orphaned.len(), fort.ai.seed()), (15, 0, 11));
    assert_facts(&fort.ai);
    assert_facts(&loaded(&fort.ai.save().unwrap()).ai);
}

#[test]
fn a_save_of_version_2_has_the_same() {
    assert_facts(&loaded(include_bytes!("../samples/v2-fort.ftsave")).ai);
}

#[test]
fn the_game_is_told_of_the_end_of_what_the_old_brains_had_begun() {
    let Fort { ai, .. } = loaded(SAVE);
    let told = |place| {
        Vec::from_iter(
            ai.events().iter().filter(|event| event.actor == actor(&ai, place)).map(|event| brief(&event.kind)),
        )
    };
    assert!(told(2).contains(&"Released".to_owned()), "a soldier's spot");
    assert_eq!(told(6), ["ActionAborted"], "the clerk's salute");
    assert_eq!(told(12), ["MoveEnded"], "the sentry's patrol");
    assert_eq!(told(10), [""; 0], "the porter's move is the game's");
}

#[test]
fn the_fight_and_the_games_orders_go_on() {
    let mut fort = loaded(SAVE);
    let [hero, soldier, gunner, clerk, player, improviser, idler, porter, duellist, stunned, paused] =
        [1, 2, 5, 6, 7, 8, 9, 10, 11, 13, 14].map(|place| actor(&fort.ai, place));
    let paused_states = |ai: &Ai| Vec::from_iter(ai.states(paused).unwrap().map(str::to_owned));
    assert!(fort.ai.spot(duellist).unwrap().is_some() && fort.ai.permit(duellist) == Ok(Some(hero)));
    fort.ai.notify(clerk, Notice::new("alarm")).unwrap();

    let events = play(&mut fort, 30);
    let states = [clerk, player, improviser, idler].map(|agent| fort.ai.states(agent).unwrap().next());
    assert_eq!(states, ["filing", "tour", "own", "lazing"].map(Some), "the clerk's alarm is muted");
    assert!(fort.ai.explain(stunned).unwrap().summary.contains("stunned") && paused_states(&fort.ai).is_empty());
    assert!(
        fort.ai.intent(duellist).unwrap().aligned
            && fort.ai.contacts(porter).unwrap().any(|contact| contact.actor == gunner)
    );
    assert!(fort.ai.stats().looks <= 9);

    fort.ai.set_paused(paused, false).unwrap();
    let events = [events, play(&mut fort, 600)].concat();
    assert_eq!(paused_states(&fort.ai), ["hiding"], "its alarm waited for it");
    assert_eq!(fort.ai.states(stunned).unwrap().next(), Some("filing"));
    let fired = |agent| {
        BTreeSet::from_iter(events.iter().filter_map(|(actor, kind)| match kind {
            EventKind::Fired(shot) if *actor == agent => Some(shot.projectile.name.as_str()),
            _ => None,
        }))
    };
    assert!(!fired(soldier).is_empty() && fired(gunner) == ["tracer"].into());
    for (agent, goal) in [(porter, [18.0, 0.0, 10.0]), (duellist, [-18.0, 0.0, -3.0])] {
        let ends = Vec::from_iter(events.iter().filter_map(|(actor, kind)| match kind {
            EventKind::MoveEnded { result, .. } if *actor == agent => Some(*result),
            _ => None,
        }));
        assert_eq!(ends, [MoveResult::Arrived]);
        assert!(Vec3::from(fort.ai.position(agent).unwrap()).distance(goal.into()) < 0.7);
    }

    assert_eq!([(); 3].map(|()| fort.ai.remove_tag(clerk, "Veteran").unwrap()), [true, true, false]);
    // The removed clerk's slot is used again, under a new handle.
    assert_eq!(fort.ai.add_actor(ActorDef::new(Team(0))).unwrap().to_string(), "actor 16v2");
}

#[test]
fn the_obstacle_and_the_link_that_was_switched_off_bar_the_way_at_once() {
    let status = |Fort { ai, .. }: &Fort, from: [f32; 3], to: [f32; 3]| {
        let navigation = ai.navigation().unwrap();
        let mut pathfinder = Pathfinder::new();
        let path = pathfinder.find(navigation, &Traveller::default(), from, &Goal::point(to)).unwrap();
        (path.status, path.length)
    };
    let [before, mut after] = [empty_fort(), loaded(SAVE)];
    let round_the_crate = |fort| status(fort, [4.0, 0.0, -10.0], [8.0, 0.0, -10.0]).1;
    assert!(round_the_crate(&before) < 4.1 && round_the_crate(&after) > 4.8);
    let up_the_link = |fort: &Fort| status(fort, [16.0, 0.0, -3.0], [16.0, 4.0, -5.0]);
    assert!(up_the_link(&before).0 == PathStatus::Found && up_the_link(&after) != up_the_link(&before));
    after.ai.navigation_mut().unwrap().set_link_enabled(after.link, true).unwrap();
    assert_eq!(up_the_link(&after), up_the_link(&before));
    assert!(after.ai.set_door(after.door, false).is_ok() && after.ai.set_lift(after.lift, [12.0, 0.0, -8.0]).is_ok());
}

#[test]
fn links_that_were_added_in_play_follow_the_save_however_often_it_is_loaded() {
    let mut fort = loaded(SAVE);
    let navigation = fort.ai.navigation_mut().unwrap();
    let [from, to] = [[5.0, 0.0, 5.0], [-5.0, 0.0, 5.0]].map(|point| navigation.add_waypoint(point).unwrap());
    navigation.add_link(LinkDef::new(LinkKind::Jump, from, to)).unwrap();
    fort.ai.load("fort", SAVE).unwrap();
    assert_facts(&fort.ai);
}

#[test]
fn the_save_that_starts_a_recording_of_version_1_opens_with_no_game() {
    let recording = Recording::from_bytes("fort", include_bytes!("../samples/v1-fort/fort.ftrecord")).unwrap();
    let mut start = recording.start(Library::builder(), BattleDef::default()).unwrap();
    assert_facts(start.ai());
    assert!(!start.step().unwrap() && recording.events().any(|(tick, report)| tick > 240 && report.kind == "fired"));

    let recording = Recording::from_bytes("battle", include_bytes!("../samples/v1-fort/battle.ftrecord")).unwrap();
    let start = recording.start(Library::builder(), BattleDef::default()).unwrap();
    let health = Vec::from_iter(start.battle().unwrap().field().units.iter().map(|unit| unit.health));
    assert_eq!(health, [4.0, 10.0, 10.0, 10.0]);
}
