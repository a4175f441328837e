//! What `crowd.c` and `Crowd.cs` time, with no C interface, to compare them with.

use std::array::from_fn;
use std::time::Instant;

use fireteam::nav::{BakeDef, Navigation};
use fireteam::{ActorDef, Ai, AiDef, EventKind, Level, Library, Mesh, Team};

const AGENTS: u16 = 1000;
const WARM_UP: u32 = 600;
const TIMED: u32 = 1200;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    fireteam::use_global_pool(false);
    let mut mesh = Mesh::new();
    mesh.add_box([-5.0, -1.0, -5.0], [205.0, 0.0, 105.0], 1)?;
    for at in 0..200u16 {
        let [x, z] = [at % 20 * 10 + 2, at / 20 * 10 + 2].map(f32::from);
        mesh.add_box([x, 0.0, z], [x + 1.0, 2.0, z + 1.0], 1)?;
    }
    let mut level = Level::new(&mesh);
    let mut ai = Ai::new(Library::builder().presets().build()?, AiDef::default().tick_rate(64));
    ai.set_navigation(Navigation::bake(&mesh, &BakeDef::default())?)?;
    let mut bodies = Vec::new();
    for at in 0..AGENTS {
        let position = [at % 40 * 5, 0, at / 40 * 4].map(f32::from);
        bodies.push((ai.add_agent("rifleman", ActorDef::new(Team(at / 120 % 2)).at(position))?, position));
    }

    let (mut start, mut shots) = (Instant::now(), 0);
    for tick in 0..WARM_UP + TIMED {
        if tick == WARM_UP {
            start = Instant::now();
        }
        ai.step(&mut level);
        shots += ai
            .events()
            .iter()
            .filter(|event| matches!(&event.kind, EventKind::Fired(shot) if shot.damage > 0.0))
            .count();
        for (agent, position) in &mut bodies {
            let velocity = std::hint::black_box(ai.intent(*agent)?).velocity;
            *position = from_fn(|axis| position[axis] + velocity[axis] / 64.0);
            ai.set_position(*agent, *position)?;
        }
    }
    println!("{} us, {shots} shots, state {:016x}", (start.elapsed() / TIMED).as_micros(), ai.state_hash());
    Ok(())
}
