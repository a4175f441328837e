//! Saving and loading. The AI's save has where everyone is and what they know, so the game adds only what is its own.

use std::fs;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_fireteam::{Fireteam, Lift, SaveId};

use crate::fight::{Health, Shot};
use crate::player::Player;

const FILE: &str = "quick.save";

/// What came of the last save or load.
#[derive(Resource, Default)]
pub struct Notice(pub String);

/// The game as it began.
#[derive(Resource)]
pub struct Start(Vec<u8>);

#[derive(SystemParam)]
pub struct Game<'w, 's> {
    ai: ResMut<'w, Fireteam>,
    healths: Query<'w, 's, (&'static SaveId, &'static mut Health)>,
    player: Single<'w, 's, &'static mut Player>,
    lift: Single<'w, 's, (&'static mut Transform, &'static mut Lift)>,
}

impl Game<'_, '_> {
    /// A line of the game's own numbers, and then the AI's bytes.
    fn save(&self) -> Result<Vec<u8>> {
        let healths = self.healths.iter().sort::<&SaveId>().map(|(_, health)| health.left);
        let numbers = [f32::from(self.player.has_gem), self.lift.0.translation.y].into_iter().chain(healths);
        let line = Vec::from_iter(numbers.map(|number| number.to_string())).join(" ") + "\n";
        Ok([line.into_bytes(), self.ai.save()?].concat())
    }

    fn load(&mut self, bytes: &[u8]) -> Result {
        let (line, rest) = bytes.split_at(bytes.iter().position(|byte| *byte == b'\n').ok_or("it is cut short")? + 1);
        let numbers: Vec<f32> = str::from_utf8(line)?.split_whitespace().map(str::parse).collect::<Result<_, _>>()?;
        let [has_gem, lift, healths @ ..] = &numbers[..] else { return Err("it is cut short".into()) };
        self.ai.resume(FILE, rest)?;
        (self.player.has_gem, self.player.has_won) = (*has_gem != 0.0, false);
        (self.lift.0.translation.y, self.lift.1.called_to) = (*lift, None);
        self.healths.iter_mut().sort::<&SaveId>().zip(healths).for_each(|((_, mut health), left)| health.left = *left);
        Ok(())
    }
}

pub fn keep_start(game: Game, start: Option<Res<Start>>, mut commands: Commands) -> Result {
    // Enemies are given their health with their orders.
    if start.is_none() && game.healths.count() > 1 {
        commands.insert_resource(Start(game.save()?));
    }
    Ok(())
}

pub fn use_keys(
    keys: Res<ButtonInput<KeyCode>>,
    (mut game, start): (Game, If<Res<Start>>),
    shots: Query<Entity, With<Shot>>,
    mut notice: ResMut<Notice>,
    mut commands: Commands,
) {
    let Some(key) = [KeyCode::F5, KeyCode::F9, KeyCode::KeyR].into_iter().find(|key| keys.just_pressed(*key)) else {
        return;
    };
    let mut work = || -> Result<&str> {
        if key == KeyCode::F5 {
            // A crash in the middle leaves the last save whole.
            let draft = format!("{FILE}.new");
            fs::write(&draft, game.save()?)?;
            fs::rename(draft, FILE)?;
            return Ok("Saved.");
        }
        game.load(&if key == KeyCode::F9 { fs::read(FILE)? } else { start.0.0.clone() })?;
        shots.iter().for_each(|shot| commands.entity(shot).despawn());
        Ok(if key == KeyCode::F9 { "Loaded." } else { "" })
    };
    notice.0 =
        work().map_or_else(|error| format!("{FILE}: {}", error.to_string().lines().next().unwrap_or("")), Into::into);
}
