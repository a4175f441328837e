//! Keeps a fight: as a recording, or as a scene whose puppet does what the player did.

use std::fmt::Write;

use fireteam::LoadError;

use super::{Fight, word, words};
use crate::order::{Change, Order};
use crate::{Scene, World};

/// A fight as a scene.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct KeptScene {
    /// The scene. It expects what a run of it gave: who fires, and who lives.
    pub text: String,
    /// Whether that run ended just as the fight has. It may not after a reload, a respawn, a ride on a deck, or a slider for a newcomer.
    pub is_exact: bool,
}

impl Fight {
    /// The bytes of a recording, from the start or from the last change to the scene's level or cast.
    pub fn to_recording(&self) -> Option<Vec<u8>> {
        let world = self.world();
        Some(world.with_names(world.ai.recording()?).to_bytes())
    }

    /// An order as a timeline has it. That cannot name a newcomer, nor what the files have since lost.
    fn written(&self, order: &Order) -> Option<String> {
        let stage = self.stage();
        let name = |at: usize| (at < stage.scene.spawns.len()).then(|| word(&self.world().characters[at].name));
        match order {
            Order::Hurt { victim, amount, .. } => Some(format!("hurt {} {amount}", name(*victim)?)),
            Order::Spawn { definition, team, at } if stage.placeable().contains(definition) => {
                Some(format!("spawn {} {} team={}", word(definition), words(*at), word(team)))
            }
            Order::Change(at, Change::Tune(number, value))
                if stage.tuning(self.definition_of(*at)?).any(|(known, _)| known == number) =>
            {
                Some(format!("tune {} {} {value}", name(*at)?, word(number)))
            }
            _ => None,
        }
    }

    /// The scene of the fight so far. It is run once, to find what it should expect.
    pub fn to_scene(&self) -> Result<KeptScene, LoadError> {
        let script = &self.stage().script;
        let route = format!("\n{}    ", self.player.route);
        let mut text = script.heading() + &script.text(&route, &format!("{:.4}", self.world().time()));
        let line = |(tick, order): &(u64, Order)| {
            Some(format!("    at {:.4} {{ {} }}\n", self.stage().scene.time_at(*tick), self.written(order)?))
        };
        let timeline = String::from_iter(self.timeline.iter().filter_map(line));
        if !timeline.is_empty() {
            _ = writeln!(text, "timeline {{\n{timeline}}}");
        }

        let scene = Scene::parse(script.name(), &text, &script.folder)?;
        let mut rerun = World::new(&scene, super::SEED);
        while !rerun.is_over() {
            rerun.step();
        }
        for (character, tally) in rerun.characters.iter().zip(&rerun.tallies.by_character).take(scene.spawns.len()) {
            let name = word(&character.name);
            if tally.shots > 0 {
                _ = writeln!(text, "expect {name} logs fired");
            }
            _ = writeln!(text, "expect {name} {}", if character.deaths == 0 { "survives" } else { "logs died" });
        }
        let outcome = |world: &World<'_>| {
            Vec::from_iter(world.characters.iter().map(|character| (character.position, character.health)))
        };
        Ok(KeptScene { text, is_exact: outcome(&rerun) == outcome(self.world()) })
    }
}
