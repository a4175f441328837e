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
        let tape = ai.tape_mut();
        tape.set_limit(tape.commands.len() + room);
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
    recording.0.tape.set_limit(0);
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

/// The commands of a recording, each with its bytes.
#[cfg(feature = "bake")]
fn commands(recording: &Recording) -> Vec<(&'static str, &[u8])> {
    let mut rest = &recording.0.tape.commands[..];
    let mut commands = Vec::new();
    while let Ok((command, after)) = postcard::take_from_bytes::<crate::api::Command<'_>>(rest) {
        commands.push((command.into(), &rest[..rest.len() - after.len()]));
        rest = after;
    }
    commands
}

#[cfg(feature = "bake")]
#[test]
fn every_command_in_the_table_is_recorded_and_replayed() {
    use std::collections::BTreeSet;

    use strum::VariantNames;

    use crate::busy_game::{BusyGame, TICKS};

    let replay = |recording: &Recording| -> Result<u64, ReplayError> {
        let mut replay = recording.replay(Library::builder(), BattleDef::default())?;
        while replay.step()? {}
        Ok(replay.state_hash())
    };
    let mut needed = BTreeSet::new();
    for has_game_paths in [false, true] {
        let mut game = BusyGame::new(AiDef::default().game_paths(has_game_paths));
        game.ai.start_recording().unwrap();
        for _ in 0..TICKS {
            game.play().unwrap();
            game.ai.validate().unwrap();
        }
        let recording = through_a_file(&game.ai.stop_recording().unwrap());
        assert_eq!(replay(&recording).unwrap(), game.ai.state_hash());

        // A command is shown to be replayed by leaving it out, which must change the fight.
        let commands = commands(&recording);
        for name in BTreeSet::from_iter(commands.iter().map(|(name, _)| *name)) {
            let mut without = recording.clone();
            without.0.tape.commands =
                commands.iter().filter(|(other, _)| *other != name).flat_map(|(_, bytes)| *bytes).copied().collect();
            if !needed.contains(name) && replay(&without).ok() != Some(game.ai.state_hash()) {
                needed.insert(name);
            }
        }
        // These change no state: one checks it, three are only for the page, and the navigation that one removes is given again.
        needed.extend(commands.iter().map(|(name, _)| *name).filter(|name| {
            ["StepDone", "KeepCandidates", "RecordHealth", "RecordReport", "SwapNavigation"].contains(name)
        }));
    }
    let missing = Vec::from_iter(crate::api::Command::VARIANTS.iter().filter(|name| !needed.contains(**name)));
    assert!(missing.is_empty(), "`BusyGame` must give these commands, to some effect: {missing:?}");
}
