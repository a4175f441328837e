//! What `outpost.c` and `Outpost.cs` do, with no C interface, to compare them with.

use std::array::from_fn;

use fireteam::nav::{BakeDef, DoorDef, Navigation, Volume};
use fireteam::{ActorDef, Ai, AiDef, Error, EventKind, Level, Library, Mesh, Team};

fn start(library: &Library, navigation: &Navigation) -> Result<Ai, Error> {
    let mut ai = Ai::new(library.clone(), AiDef::default().seed(7).tick_rate(64));
    ai.set_navigation(navigation.clone())?;
    Ok(ai)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let library = Library::builder().presets().build()?;
    let mut mesh = Mesh::new();
    mesh.add_box([-12.0, -1.0, -12.0], [12.0, 0.0, 12.0], 1)?;
    mesh.add_box([-12.0, 0.0, -0.25], [-1.0, 3.0, 0.25], 1)?;
    mesh.add_box([1.0, 0.0, -0.25], [12.0, 3.0, 0.25], 1)?;
    let (mut level, mut navigation) = (Level::new(&mesh), Navigation::bake(&mesh, &BakeDef::default())?);
    navigation.add_obstacle(Volume::new([-1.0, 0.0, -0.25], [1.0, 3.0, 0.25]))?;
    navigation.update(100);
    let door = navigation.add_door(&DoorDef::new([0.0, 0.0, -1.0], [0.0, 0.0, 1.0]))?;

    let mut ai = start(&library, &navigation)?;
    let player = ai.add_actor(ActorDef::new(Team(0)).at([10.0, 0.0, 2.0]).player())?;
    let mut squad = Vec::new();
    for x in [-2.0, 0.0, 2.0] {
        let trooper = ai.add_agent("trooper", ActorDef::new(Team(1)).at([x, 0.0, -9.0]))?;
        ai.set_squad(trooper, Some("red"))?;
        ai.reveal(trooper, player)?;
        squad.push(trooper);
    }
    ai.navigation_mut()?.add_obstacle(Volume::new([-1.0, 0.0, -6.0], [1.0, 2.0, -5.0]))?;

    let (mut shots, mut calls, mut scares) = (0, 0, 0);
    for tick in 0..1200 {
        if tick == 30 {
            ai.post_stimulus("grenade", [3.0, 0.0, -9.0], Some(player))?;
        }
        if tick == 300 {
            let save = ai.save()?;
            ai = start(&library, &navigation)?;
            ai.load("the save", &save)?;
        }
        ai.step(&mut level);
        for event in ai.events().to_vec() {
            match event.kind {
                EventKind::Fired(shot) if shot.target == Some(player) => shots += 1,
                EventKind::Stimulated { kind, .. } if kind.as_str() == "grenade" => scares += 1,
                EventKind::DeviceCalled { device, .. } if device == door => {
                    ai.set_door(door, true)?;
                    calls += 1;
                }
                _ => {}
            }
        }
        for &trooper in &squad {
            let (position, velocity) = (ai.position(trooper)?, ai.intent(trooper)?.velocity);
            ai.set_position(trooper, from_fn::<_, 3, _>(|axis| position[axis] + velocity[axis] / 64.0))?;
        }
    }
    println!("{calls} calls, {scares} scares, {shots} shots, state {:016x}", ai.state_hash());
    Ok(())
}
