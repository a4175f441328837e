//! Saves, and changes of definitions.

use fireteam::tactics::BattleDef;
use fireteam::{ActorDef, ActorId, Ai, AiDef, EventKind, Level, Value};
use proptest::prelude::*;

use crate::game::{BLUE, RED, brief, library, seeded};
use crate::tactics::battle;

const BEFORE: &str = "tags Veteran; action salute; effect rage { multiply turn-rate 2; grants Zeal }
    agent guard extends=turret {
        blackboard { number mood; bool alert; number post }
        brain { service pick-target { machine { state proud { exit { cue speech bye }; salute } } } }
    }";
/// It has new names that sort first, a key of another type, and another brain.
const AFTER: &str = "tags Able Veteran; events alarm; effect anger; projectile arrow; agent archer
    effect rage { multiply turn-rate 3; grants Zeal }
    agent guard extends=turret {
        blackboard { number fresh 7; number post; number alert; number mood }
        brain { state humble { hold } }
    }";

/// A guard in the middle of an action, a turret in the middle of a fight, and their enemy.
pub(crate) fn post() -> (Ai, [ActorId; 3]) {
    let mut ai = Ai::new(library(BEFORE), AiDef::default());
    let [guard, gun] = ["guard", "turret"].map(|kind| ai.add_agent(kind, ActorDef::new(RED)).unwrap());
    let hero = ai.add_actor(ActorDef::new(BLUE).at([3.0, 0.0, -6.0])).unwrap();
    ai.set_key(guard, "mood", 3.0).unwrap();
    ai.set_key(guard, "alert", true).unwrap();
    ai.add_tag(guard, "Veteran").unwrap();
    ai.apply_effect(guard, "rage", 1.0).unwrap();
    ai.apply_upgrade(gun, "rapid-fire").unwrap();
    (0..40).for_each(|_| ai.step(&mut Level::default()));
    (ai, [guard, gun, hero])
}

fn story(ai: &mut Ai, actor: ActorId, ticks: u32) -> Vec<EventKind> {
    let step = |_| {
        ai.step(&mut Level::default());
        Vec::from_iter(ai.events().iter().filter(|event| event.actor == actor).map(|event| event.kind.clone()))
    };
    (0..ticks).flat_map(step).collect()
}

fn check_patched(ai: &mut Ai) {
    let (mut untouched, [guard, gun, hero]) = post();
    assert_eq!(["mood", "alert", "fresh"].map(|key| ai.key(guard, key).unwrap()), [3.0, 0.0, 7.0].map(Value::Number));
    assert_eq!(["Veteran", "Zeal", "Able"].map(|tag| ai.has_tag(guard, tag).unwrap()), [true, true, false]);
    assert_eq!((ai.number(guard, "turn-rate"), ai.target(guard)), (Ok(270.0), Ok(Some(hero))));
    assert_eq!(ai.contacts(guard).unwrap().count(), 1);
    assert_eq!(story(ai, gun, 200), story(&mut untouched, gun, 200));
    assert_eq!(ai.states(guard).unwrap().next(), Some("humble"));
}

fn events(ai: &Ai) -> String {
    Vec::from_iter(ai.events().iter().map(|event| brief(&event.kind))).join(" ")
}

#[test]
fn a_save_survives_a_patch() {
    let ((saved, [guard, ..]), mut ai) = (post(), Ai::new(library(AFTER), AiDef::default()));
    assert_eq!(ai.load("a", &saved.save().unwrap()).unwrap().restarted, [guard]);
    assert_eq!(events(&ai), "ActionAborted");
    check_patched(&mut ai);
}

#[test]
fn a_reload_aborts_the_old_nodes_properly() {
    let (mut ai, [guard, ..]) = post();
    assert_eq!(ai.reload(library(AFTER)).unwrap().restarted, [guard]);
    assert_eq!(events(&ai), "ActionAborted bye !proud");
    check_patched(&mut ai);
}

#[test]
fn an_agent_that_is_removed_just_before_a_reload_leaves_its_state_once() {
    for kdl in [BEFORE, AFTER, ""] {
        let (mut ai, [guard, ..]) = post();
        ai.remove(guard).unwrap();
        assert_eq!(ai.reload(library(kdl)).unwrap(), Default::default());
        let mut told = Vec::from_iter(ai.events().iter().map(|event| brief(&event.kind)));
        told.extend(story(&mut ai, guard, 5).iter().map(brief));
        told.retain(|event| !["Forgot", "LostSight"].contains(&event.as_str()));
        assert_eq!(told, ["ActionAborted", "bye", "!proud"]);
    }
}

#[test]
fn one_squad_too_many_is_refused_until_another_is_freed() {
    let mut ai = Ai::new(library(""), AiDef::default());
    let goal = Some([1.0; 3]);
    (0..60_000).for_each(|number| ai.set_squad_goal(&format!("plan {number}"), goal).unwrap());
    assert!(ai.set_squad_goal("another", goal).unwrap_err().to_string().contains("limit of 60000"));

    ai.set_squad_goal("plan 7", None).unwrap();
    ai.set_squad_goal("another", goal).unwrap();
    ai.set_squad_goal("plan 59999", goal).unwrap();
    ai.validate().unwrap();
}

#[test]
fn a_squad_with_no_members_and_no_goal_is_freed() {
    let (mut ai, [guard, gun, hero]) = post();
    let mut sizes = Vec::new();
    for wave in 0..61_000 {
        ai.set_squad(guard, Some(&format!("wave {wave:05}"))).unwrap();
        ai.set_squad_goal(&format!("plan {wave:05}"), Some([1.0; 3])).unwrap();
        ai.set_squad_goal(&format!("plan {wave:05}"), None).unwrap();
        if wave % 60_000 == 0 {
            sizes.push(ai.save().unwrap().len());
        }
    }
    assert_eq!(sizes[0], sizes[1]);

    // Freeing one squad leaves another's members and goal as they were.
    let brain = "agent scout { blackboard { position spot }; brain { locate-goal spot; hold } }";
    ai.reload(library(&format!("{BEFORE}\n{brain}"))).unwrap();
    let scout = ai.add_agent("scout", ActorDef::new(RED)).unwrap();
    ai.set_squad(gun, Some("guns")).unwrap();
    ai.set_squad(hero, Some("heroes")).unwrap();
    ai.set_squad_goal("scouts", Some([7.0, 0.0, 0.0])).unwrap();
    ai.set_squad(gun, None).unwrap();
    ai.set_squad(scout, Some("scouts")).unwrap();
    ai.remove(guard).unwrap();
    ai.remove(hero).unwrap();
    ai.step(&mut Level::default());
    assert_eq!(ai.key(scout, "spot"), Ok([7.0, 0.0, 0.0].into()));
}

#[test]
fn a_definition_that_is_gone_stops_a_reload_but_not_a_load() {
    let (mut ai, [guard, ..]) = post();
    let without = fireteam::Library::builder().source("other.kdl", "agent turret").build().unwrap();
    let (hash, mut other) = (ai.state_hash(), Ai::new(without.clone(), AiDef::default()));
    assert!(ai.reload(without).unwrap_err().to_string().contains("unknown agent `guard`"));
    assert!(
        ai.reload(library(&format!("// moved\n{BEFORE}"))).unwrap().restarted.is_empty() && ai.state_hash() == hash
    );
    assert_eq!(other.load("a", &ai.save().unwrap()).unwrap().orphaned, [guard]);
    assert!(
        story(&mut other, guard, 30)
            .iter()
            .all(|kind| matches!(kind, EventKind::Forgot { .. } | EventKind::LostSight { .. }))
    );
}

#[test]
fn a_change_in_a_subtree_or_a_script_restarts_only_those_who_run_it() {
    let kdl = |tree: u8, script: u8| {
        library(&format!(
            "tree nap {{ wait {tree} }}; script act {{ wait {script} }}; agent a {{ brain {{ run nap }} }}; agent b"
        ))
    };
    let mut ai = Ai::new(kdl(5, 5), AiDef::default());
    let [napper, actor, improviser] = ["a", "b", "b"].map(|kind| ai.add_agent(kind, ActorDef::new(RED)).unwrap());
    ai.play_script(actor, "act").unwrap();
    ai.play_steps(improviser, "own", "wait 0.5; cue speech done").unwrap();
    ai.step(&mut Level::default());
    assert_eq!(ai.reload(kdl(6, 5)).unwrap().restarted, [napper]);
    let mut ai_after = Ai::new(kdl(6, 6), AiDef::default());
    assert_eq!(ai_after.load("a", &ai.save().unwrap()).unwrap().restarted, [actor]);
    assert_eq!(story(&mut ai_after, improviser, 40), story(&mut ai, improviser, 40));
}

#[test]
fn a_newer_save_or_one_of_another_rate_says_so() {
    let mut bytes = post().0.save().unwrap();
    let refusal = |def, bytes: &[u8]| Ai::new(library(BEFORE), def).load("slot 1", bytes).unwrap_err().to_string();
    assert!(refusal(AiDef::default().tick_rate(30), &bytes).contains("60 ticks a second"));
    bytes[8] = 9;
    assert!(refusal(AiDef::default(), &bytes).contains("slot 1: it has format version 9"));
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_damaged_save_is_refused_and_changes_nothing(at: prop::sample::Index, flip in 1..=255u8, is_cut: bool) {
        let (mut ai, _) = post();
        let (mut bytes, hash) = (ai.save().unwrap(), ai.state_hash());
        let at = at.index(bytes.len());
        bytes[at] ^= flip;
        bytes.truncate(if is_cut { at } else { usize::MAX });
prop_assert!(ai.load("a", &bytes).is_err() && ai.state_hash() == hash);
    }
}

#[test]
fn a_save_of_another_behaviour_version_restarts_every_brain_and_keeps_the_rest() {
    let (_, [guard, gun, hero]) = post();
    let mut ai = Ai::new(library(BEFORE), AiDef::default());
    let patched = ai.load("v1", include_bytes!("../samples/v1.ftsave")).unwrap();
    assert_eq!((patched.restarted, patched.orphaned), (vec![guard, gun], vec![]));
    assert!(events(&ai).contains("ActionAborted"));
    assert_eq!(ai.key(guard, "mood"), Ok(Value::Number(3.0)));
    assert_eq!(ai.key(guard, "alert"), Ok(Value::Bool(true)));
    assert_eq!(["Veteran", "Zeal"].map(|tag| ai.has_tag(guard, tag).unwrap()), [true, true]);
    assert_eq!(ai.number(guard, "turn-rate"), Ok(180.0));
    assert_eq!(Vec::from_iter(ai.contacts(gun).unwrap().map(|contact| contact.actor)), [hero]);
    story(&mut ai, gun, 30);
    assert_eq!((ai.states(gun).unwrap().next(), ai.target(gun)), (Some("combat"), Ok(Some(hero))));
    assert_eq!(ai.states(guard).unwrap().next(), Some("proud"));
}

#[test]
fn saves_of_the_first_version_load() {
    let mut ai = Ai::new(library(AFTER), AiDef::default());
    let guard = ai.load("v1", include_bytes!("../samples/v1.ftsave")).unwrap().restarted[0];
    assert_eq!(
        (ai.tick(), ai.key(guard, "mood"), ai.contacts(guard).unwrap().count()),
        (40, Ok(Value::Number(3.0)), 1)
    );
    let (mut battle, _) = battle(&["....*...."], "ticket aardvark", "teamwork", BattleDef::default());
    battle.load("v1", include_bytes!("../samples/v1.ftturn")).unwrap();
    assert_eq!(battle.ticket(battle.active().unwrap().0).unwrap().kind, "hold-objective");
}
