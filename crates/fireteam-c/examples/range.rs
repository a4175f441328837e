//! What `range.c` and `Range.cs` do, with no C interface, to compare them with.

use fireteam::{ActorDef, Ai, AiDef, Cast, EventKind, Hit, Library, Team};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut ai = Ai::new(Library::builder().presets().build()?, AiDef::default().seed(7));
    ai.add_agent("turret", ActorDef::new(Team(1)).entity(1))?;
    let (player, mut shots) = (ai.add_actor(ActorDef::new(Team(0)).entity(2))?, 0);
    for tick in 0..300u16 {
        ai.set_position(player, [f32::from(tick) / 32.0 - 4.0, 0.0, -8.0])?;
        ai.step(&mut |cast: &Cast| (cast.to[0].abs() < 1.0).then(|| Hit::new(0.5, [0.0, 0.0, 1.0])));
        shots += ai.events().iter().filter(|event| matches!(event.kind, EventKind::Fired(_))).count();
    }
    println!("{shots} shots, state {:016x}", ai.state_hash());
    Ok(())
}
