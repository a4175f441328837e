use super::{Recording, ReplayError};
use crate::tactics::{Battle, BattleDef, Map};
use crate::{ActorDef, Ai, AiDef, Level, Library, Team};

fn through_a_file(recording: &Recording) -> Recording {
    Recording::from_bytes("", &recording.to_bytes()).unwrap()
}

#[test]
fn a_full_recording_ends_between_steps_and_says_so_before_and_after_it_is_saved() {
    let library = Library::builder().presets().build().unwrap();
    // The limit falls in every part of a step.
    for room in 1000..1100 {
        let mut ai = Ai::new(library.clone(), AiDef::default());
        ai.add_agent("turret", ActorDef::new(Team(0))).unwrap();
        ai.add_actor(ActorDef::new(Team(1)).at([0.0, 0.0, -5.0])).unwrap();
        ai.start_recording().unwrap();
        ai.tape_mut().limit_to(room);
        let mut hashes = vec![ai.state_hash()];
        for _ in 0..200 {
            ai.step(&mut Level::default());
            hashes.push(ai.state_hash());
        }
        assert!(ai.is_recording_full() && !ai.is_recording());

        let recording = ai.stop_recording().unwrap();
        assert!(recording.is_full() && !ai.is_recording_full());
        let recording = through_a_file(&recording);
        assert!(recording.is_full());
        let (last_tick, last) = recording.events().last().unwrap();
        assert_eq!(last.kind, "recording-full");
        let mut replay = recording.replay(Library::builder(), BattleDef::default()).unwrap();
        while replay.step().unwrap() {}
        assert_eq!((replay.tick(), replay.state_hash()), (last_tick, hashes[last_tick as usize]));
    }
}

#[test]
fn the_recording_of_a_battle_has_the_same_limit() {
    let library = Library::builder().presets().build().unwrap();
    let mut battle = Battle::new(library, Map::parse(["..*.."]).unwrap(), BattleDef::default());
    let mut recording = Recording::of_battle(&battle, 4);
    assert!(!through_a_file(&recording).is_full());
    recording.0.tape.limit_to(0);
    recording.step_battle(&mut battle);
    assert!(through_a_file(&recording).is_full());
}

#[test]
fn a_recording_of_another_behaviour_still_has_its_events() {
    let mut ai = Ai::new(Library::builder().presets().build().unwrap(), AiDef::default());
    ai.add_agent("turret", ActorDef::new(Team(0))).unwrap();
    ai.start_recording().unwrap();
    ai.step(&mut Level::default());
    let mut recording = ai.stop_recording().unwrap();
    recording.0.behaviour = 0;
    recording.0.tape.commands = vec![255; 9];
    let recording = Recording::from_bytes("", &recording.to_bytes()).unwrap();
    assert!(matches!(recording.replay(Library::builder(), BattleDef::default()), Err(ReplayError::OtherBehaviour(0))));
    assert!(recording.events().any(|(tick, report)| tick == 1 && report.kind == "state-entered"));
}
