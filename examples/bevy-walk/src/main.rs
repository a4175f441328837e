//! Walk a yard against a turret, a squad and a drone. Run it from this folder with `cargo run`.

mod player;
mod shots;
mod yard;

use bevy::prelude::*;
use bevy_fireteam::{FireteamPlugin, FireteamSystems};

fn main() {
    let assets = AssetPlugin { watch_for_changes_override: Some(true), ..default() };
    App::new()
        .add_plugins((DefaultPlugins.set(assets), FireteamPlugin::default().file("enemies.kdl")))
        .insert_resource(ClearColor(Color::srgb(0.07, 0.08, 0.11)))
        .add_systems(Startup, (yard::build, player::add_menu))
        .add_systems(
            FixedUpdate,
            (
                player::walk.before(FireteamSystems::Sync),
                (yard::give_orders, shots::fire, shots::fly).chain().after(FireteamSystems::Apply),
            ),
        )
        .add_systems(Update, (player::use_menu, player::show_menu, player::follow, yard::turn_barrels, shots::draw))
        .run();
}
