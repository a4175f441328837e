//! An hour of spawning and dying.

use std::collections::BTreeMap;

use fireteam::{ActorDef, ActorId, EventKind, Level, Lod, Team};

use crate::yard::{Yard, at, bake, wall, yard};

const TICK_RATE: u32 = 20;
const FIGHTERS: usize = 8;

/// Plays for some minutes, and returns how many died. `claims` counts each actor's.
fn play(yard: &mut Yard, minutes: u32, rng: &mut fastrand::Rng, claims: &mut BTreeMap<ActorId, i32>) -> u32 {
    let mut deaths = 0;
    for _ in 0..minutes * 60 * TICK_RATE {
        if yard.agents.len() < FIGHTERS && rng.u8(..10) == 0 {
            let def = ActorDef::new(Team(rng.u16(..2))).entity(yard.ai.tick()).at(at(rng.f32() * 20.0 - 10.0, 9.0));
            let agent = yard.ai.add_agent(["trooper", "rifleman", "turret", "bot"][rng.usize(..4)], def).unwrap();
            yard.ai.set_lod(agent, if rng.u8(..5) == 0 { Lod::Distant } else { Lod::Full }).unwrap();
            yard.ai.set_squad(agent, Some("all").filter(|_| rng.bool())).unwrap();
            yard.agents.push(agent);
        }
        yard.step_with(|_, to| to);
        for (actor, kind) in std::mem::take(&mut yard.events) {
            match kind {
                EventKind::Claimed(_) => *claims.entry(actor).or_default() += 1,
                EventKind::Released(_) => *claims.entry(actor).or_default() -= 1,
                EventKind::Fired(shot) if rng.u8(..6) == 0 => {
                    let victim = yard.agents.iter().position(|agent| Some(*agent) == shot.target);
                    deaths +=
                        victim.map(|at| yard.ai.remove(yard.agents.swap_remove(at)).unwrap()).iter().count() as u32;
                }
                _ => {}
            }
        }
        claims.retain(|_, count| *count != 0);
        // So that one team cannot hold the yard alone.
        if rng.u16(..200) == 0 && !yard.agents.is_empty() {
            yard.ai.remove(yard.agents.remove(0)).unwrap();
        }
    }
    deaths
}

#[test]
fn memory_stays_flat_and_no_claim_leaks() {
    let (kdl, solids) =
        ("agent trooper extends=rifleman { tuning attackers=2 cover=1 }", [wall([-3.0, 2.0], [0.0, 0.5])]);
    let mut yard = Yard { level: Level::new(&yard(&solids)), ..Yard::at_rate(kdl, bake(&solids), TICK_RATE) };
    let (mut rng, mut claims, mut deaths) = (fastrand::Rng::with_seed(crate::game::seed()), BTreeMap::new(), 0);
    // A leak shows in every ten minutes, where a buffer that has met a busier step than any before shows in one.
    let mut growth = [(); 6]
        .map(|()| allocation_counter::measure(|| deaths += play(&mut yard, 10, &mut rng, &mut claims)).bytes_current);
    assert!(growth[1..].iter().sum::<i64>() < 96 << 10, "{growth:?} bytes");
    growth.sort_unstable();
    assert!(deaths > 500 && growth[2] < 4096, "{deaths} deaths, {growth:?} bytes");

    std::mem::take(&mut yard.agents).into_iter().for_each(|agent| yard.ai.remove(agent).unwrap());
    yard.step_with(|_, to| to);
    for (actor, _) in yard.events.iter().filter(|(_, kind)| matches!(kind, EventKind::Released(_))) {
        *claims.entry(*actor).or_default() -= 1;
    }
    // A list that grows for ever doubles just as seldom, but it would be in the state.
    let state = allocation_counter::measure(|| std::mem::forget(yard.ai.snapshot())).bytes_current;
    assert!(state < 4096 * FIGHTERS as i64, "{state} bytes");
    assert!(claims.values().all(|count| *count == 0), "{claims:?}");
}
