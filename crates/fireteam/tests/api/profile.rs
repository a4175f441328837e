//! Where a step's time went.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use fireteam::{Cast, Hit};

use crate::game::Game;

#[test]
fn the_passes_and_the_casts_add_up_to_the_step_on_the_games_clock() {
    let [mut timed, mut plain] = [(); 2].map(|()| {
        let mut game = Game::new("agent me extends=turret");
        game.enemy([0.0, 0.0, -5.0]);
        game
    });
    assert_eq!(timed.ai.profile().count(), 0);

    // Each reading takes a microsecond, and each cast a second.
    let micros = Arc::new(AtomicU64::new(0));
    let clock = micros.clone();
    timed.ai.start_profiling(move || Duration::from_micros(clock.fetch_add(1, Ordering::Relaxed)));
    let mut host = |_: &Cast| -> Option<Hit> {
        micros.fetch_add(1_000_000, Ordering::Relaxed);
        None
    };
    let mut casts = 0;
    for _ in 0..60 {
        timed.ai.step(&mut host);
        casts += timed.ai.stats().casts;
        let mut profile = Vec::from_iter(timed.ai.profile());
        let (last, waited) = profile.pop().unwrap();
        assert_eq!((last, waited.as_secs()), ("casts", timed.ai.stats().casts.into()));
        assert!(profile.iter().all(|(_, time)| (1..10).contains(&time.as_micros())), "{profile:?}");
        assert_eq!(
            ["sight", "think", "steering"].map(|name| profile.iter().filter(|(pass, _)| *pass == name).count()),
            [1; 3]
        );
    }
    plain.run(60);
    assert!(casts > 0 && timed.ai.state_hash() == plain.ai.state_hash());

    timed.ai.stop_profiling();
    let before = micros.load(Ordering::Relaxed);
    timed.run(1);
    assert_eq!((timed.ai.profile().count(), micros.load(Ordering::Relaxed)), (0, before));
}
