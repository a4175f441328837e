//! Steal a gem from guards, troopers and a pack, and get out. Run it from this folder with `cargo run`.

mod enemies;
mod fight;
mod hud;
mod keep;
mod player;
mod saves;

use avian3d::prelude::PhysicsPlugins;
use bevy::prelude::*;
use bevy_fireteam::avian::FireteamAvianPlugin;
use bevy_fireteam::{FireteamPlugin, FireteamSystems};

/// Makes things visible.
#[derive(bevy::ecs::system::SystemParam)]
struct Paint<'w> {
    meshes: ResMut<'w, Assets<Mesh>>,
    materials: ResMut<'w, Assets<StandardMaterial>>,
}

impl Paint<'_> {
    fn look(&mut self, mesh: Mesh, [red, green, blue]: [f32; 3]) -> impl Bundle + Clone + use<> {
        (Mesh3d(self.meshes.add(mesh)), MeshMaterial3d(self.materials.add(Color::srgb(red, green, blue))))
    }
}

fn main() {
    let assets = AssetPlugin { watch_for_changes_override: Some(true), ..default() };
    App::new()
        .add_plugins((DefaultPlugins.set(assets), PhysicsPlugins::default()))
        .add_plugins((FireteamPlugin::default().file("enemies.kdl"), FireteamAvianPlugin))
        .insert_resource(ClearColor(Color::srgb(0.05, 0.06, 0.09)))
        .add_systems(Startup, (keep::build, player::spawn, enemies::spawn, hud::spawn))
        .add_systems(
            FixedUpdate,
            (
                (player::act, keep::work_doors, keep::work_lift).before(FireteamSystems::Sync),
                (enemies::give_orders, fight::fire, fight::fly, fight::hurt, saves::keep_start)
                    .chain()
                    .after(FireteamSystems::Apply),
            ),
        )
        .add_systems(Update, (player::read_input, player::follow, saves::use_keys, fight::pose_figures, fight::draw))
        .add_systems(Update, (hud::show_status, hud::show_words, hud::draw_minds, hud::toggle_inspection))
        .run();
}
