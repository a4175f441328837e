//! Abilities and aiming, driven by the game with no brain.

use fireteam::{ActorDef, Focus, ProjectileKind};
use glam::Vec3;

use crate::game::{Game, RED, degrees, library};

fn armed(sections: &str) -> Game {
    Game::new(&format!(
        "tags Has.Rocket Jammed
        projectile dart kind=straight speed=15
        projectile stone kind=ballistic speed=25
        projectile shell kind=ballistic speed=25 lob=#true
        effect darts {{ projectile dart for=Weapon.Gun }}
        agent me {{ sight radius=60 half-angle=180; {sections} }}"
    ))
}

fn pull(game: &mut Game) {
    game.ai.activate(game.me, "Weapon").unwrap();
}

fn hold_trigger(game: &mut Game, ticks: u32) {
    for _ in 0..ticks {
        pull(game);
        game.run(1);
    }
}

#[test]
fn an_ability_winds_up_bursts_recovers_and_cools_down() {
    let mut game = armed(
        "ability Weapon wind-up=0.5 burst=3 interval=0.1 recovery=0.2 cooldown=1 {
            cue animation raise; cue sound click delay=0.25; cue particles flash on=shot; cue sound casing on=end delay=0.5
        }",
    );
    hold_trigger(&mut game, 116);
    assert_eq!(game.ticks("AbilityStarted"), [1, 115]);
    assert_eq!([game.ticks("Fired"), game.ticks("flash")], [[31, 37, 43]; 2]);
    assert_eq!([game.ticks("click"), game.ticks("AbilityEnded"), game.ticks("casing")], [[16], [55], [85]]);
}

#[test]
fn a_magazine_runs_out_and_is_reloaded() {
    let mut game =
        armed("ability Weapon burst=2 interval=0 cooldown=0.1 magazine=3 reload=1 { cue sound clack on=reload }");
    hold_trigger(&mut game, 2);
    assert_eq!(game.ai.rounds(game.me, "Weapon"), Ok(Some(1)));
    hold_trigger(&mut game, 66);
    assert_eq!(game.ticks("Fired"), [1, 1, 7, 67, 67]);
    assert_eq!([game.ticks("ReloadStarted"), game.ticks("clack"), game.ticks("Reloaded")], [[7], [7], [67]]);
}

#[test]
fn a_tree_can_reload_early() {
    let mut game = armed("ability Weapon magazine=9 reload=1; brain { fire Weapon; reload Weapon; cue x full; hold }");
    assert_eq!(game.run(100), "AbilityStarted Fired AbilityEnded ReloadStarted Reloaded full");
    assert_eq!(game.ai.rounds(game.me, "Weapon"), Ok(Some(9)));
}

#[test]
fn the_owners_tags_choose_what_fires() {
    let mut game = armed(
        "ability rocket tag=Weapon.Rocket cooldown=0 { needs Has.Rocket; blocked-by Jammed }
         ability gun tag=Weapon.Gun cooldown=0 { blocked-by Jammed Busy; grants Busy }",
    );
    hold_trigger(&mut game, 1);
    game.ai.add_tag(game.me, "Has.Rocket").unwrap();
    hold_trigger(&mut game, 1);
    game.ai.add_tag(game.me, "Jammed").unwrap();
    hold_trigger(&mut game, 9);
    assert_eq!(game.shots().iter().map(|shot| shot.ability.as_str()).collect::<Vec<_>>(), ["gun", "rocket"]);
    assert_eq!(game.ticks("AbilityRefused").len(), 9);
    assert!(game.explain().contains("gun: holds fire: the tag Jammed blocks it"));
}

#[test]
fn a_blocked_wind_up_is_cancelled_with_its_cues() {
    let mut game =
        armed("ability Weapon wind-up=1 cooldown=9 { blocked-by Jammed; grants Busy; cue sound late delay=0.9 }");
    hold_trigger(&mut game, 10);
    assert_eq!(game.ai.has_tag(game.me, "Busy"), Ok(true));
    game.ai.add_tag(game.me, "Jammed").unwrap();
    assert_eq!((game.run(100).as_str(), game.ai.has_tag(game.me, "Busy")), ("AbilityCancelled", Ok(false)));
    game.ai.remove_tag(game.me, "Jammed").unwrap();
    pull(&mut game);
    assert_eq!(game.run(1), "AbilityStarted");
}

#[test]
fn the_game_can_say_when_the_shot_leaves_and_the_ability_ends() {
    let mut game = armed("ability Weapon release=game end=game timeout=2 cooldown=0");
    assert_eq!(game.ai.release_shot(game.me), Ok(false));
    pull(&mut game);
    assert_eq!(game.run(100), "AbilityStarted");
    assert_eq!([(); 2].map(|()| game.ai.release_shot(game.me)), [Ok(true), Ok(false)]);
    assert_eq!(game.run(100), "Fired");
    assert_eq!(game.ai.end_ability(game.me), Ok(true));
    assert_eq!(game.run(1), "AbilityEnded");
    // A game that never answers does not lock the weapon.
    pull(&mut game);
    assert_eq!(game.run(121), "AbilityStarted AbilityCancelled");
}

#[test]
fn projectiles_are_swapped_in_play() {
    let mut game = armed("ability gun tag=Weapon.Gun cooldown=0");
    hold_trigger(&mut game, 1);
    game.ai.apply_effect(game.me, "darts", 1.0).unwrap();
    hold_trigger(&mut game, 1);
    for projectile in [Some("stone"), None] {
        game.ai.set_projectile(game.me, "gun", projectile).unwrap();
        hold_trigger(&mut game, 1);
    }
    let kinds: Vec<_> = game.shots().iter().map(|shot| shot.projectile.kind).collect();
    assert_eq!(
        kinds,
        [ProjectileKind::Instant, ProjectileKind::Straight, ProjectileKind::Ballistic, ProjectileKind::Straight]
    );
}

/// How near a shot passes to the chest of a target that crosses at 4 m/s.
fn miss(projectile: &str, aim: &str) -> f32 {
    let mut game = armed(&format!("ability Weapon range=60 projectile={projectile}; aim {aim}"));
    let place = |seconds: f32| Vec3::new(-8.0 + 4.0 * seconds, 1.0, -20.0);
    let enemy = game.enemy(place(0.0).into());
    game.ai.aim_at(game.me, Focus::Actor(enemy)).unwrap();
    for tick in 1..=63 {
        game.ai.set_position(enemy, place(tick as f32 / 60.0)).unwrap();
        if tick == 63 {
            pull(&mut game);
        }
        game.run(1);
    }
    let shot = game.shots()[0];
    let gap = |t: f32| {
        let flown =
            Vec3::from(shot.direction) * shot.projectile.speed * t - Vec3::Y * shot.projectile.gravity * t * t / 2.0;
        (Vec3::from(shot.origin) + flown).distance(place(1.05 + t) + Vec3::Y * 1.26)
    };
    (0..8000).map(|step| gap(step as f32 / 1000.0)).fold(f32::MAX, f32::min)
}

#[test]
fn aim_leads_a_moving_target() {
    for projectile in ["dart", "stone", "shell"] {
        for muzzle in ["", "{ muzzle right=0.5 up=-0.3 forward=1.2 }"] {
            assert!(miss(projectile, muzzle) < 0.05, "{projectile} {muzzle}: {}", miss(projectile, muzzle));
        }
    }
    assert!(miss("dart", "lead=0") > 4.0);
    assert!((miss("dart", "{ offset up=-1 }") - 1.0).abs() < 0.05);
}

#[test]
fn aim_error_spreads_shots_over_its_cone() {
    let mut game = armed("ability Weapon burst=500 interval=0; aim error=5");
    hold_trigger(&mut game, 1);
    let errors: Vec<f32> = game.shots().iter().map(|shot| degrees(shot.direction, Vec3::NEG_Z)).collect();
    let mean = errors.iter().sum::<f32>() / 500.0;
    assert!(errors.iter().all(|error| *error <= 5.001) && (mean - 10.0 / 3.0).abs() < 0.2, "{mean}");
}

#[test]
fn nothing_is_fired_at_what_is_unseen_or_out_of_reach() {
    let mut game = armed("ability Weapon range=1000 projectile=stone");
    let far = game.enemy([0.0, 0.0, -99.0]);
    for (focus, reason) in [(Focus::Actor(far), "not in view"), (Focus::Point([0.0, 0.0, -99.0]), "out of range")] {
        game.ai.aim_at(game.me, focus).unwrap();
        hold_trigger(&mut game, 30);
        assert!(game.shots().is_empty() && game.explain().contains(reason), "{}", game.explain());
    }
}

#[test]
fn a_mount_with_stops_goes_the_long_way_round_at_its_rates() {
    let mut game = armed("aim yaw-rate=60 pitch-rate=30 yaw-min=-170 yaw-max=170 pitch-max=20");
    let mut turn_to = |yaw: f32, rise: f32, ticks| {
        let (sin, cos) = yaw.to_radians().sin_cos();
        game.ai.aim_at(game.me, Focus::Point([sin, 1.6 + rise, -cos])).unwrap();
        game.run(ticks);
        [game.intent().yaw, game.intent().pitch].map(f32::round)
    };
    assert_eq!(turn_to(160.0, 1.0, 30), [30.0, 15.0]);
    assert_eq!(turn_to(160.0, 1.0, 200), [160.0, 20.0]);
    assert_eq!(turn_to(-160.0, 0.0, 60), [100.0, 0.0]);
    assert_eq!(turn_to(-175.0, 0.0, 600), [-170.0, 0.0]);
    assert!(!game.intent().aligned && game.explain().contains("beyond its limits"));
}

#[test]
fn a_free_mount_takes_the_short_way_through_180() {
    let mut game = armed("aim yaw-rate=60");
    game.ai.aim_at(game.me, Focus::Point([1.0, 1.6, 9.0])).unwrap();
    game.run(200);
    game.ai.aim_at(game.me, Focus::Point([-1.0, 1.6, 9.0])).unwrap();
    game.run(13);
    assert!(degrees(game.intent().aim, [-1.0, 0.0, 9.0]) < 0.01);
}

#[test]
fn a_resting_aim_follows_a_crouch_on_the_next_tick() {
    // Each is another phase of the resting aim's own updates.
    for ticks in 60..66 {
        let mut game = armed("aim");
        game.ai.aim_at(game.me, Focus::Point([0.0, 1.6, -5.0])).unwrap();
        game.run(ticks);
        let standing = game.intent().muzzle[1];
        game.ai.set_size(game.me, 0.3, 1.0).unwrap();
        game.run(1);
        assert!(game.intent().muzzle[1] < standing - 0.5, "{ticks}");
    }
}

#[test]
fn the_muzzle_follows_the_mount_and_the_barrel() {
    let kdl = "agent me { aim { pivot up=1 forward=0.5; muzzle forward=2 } }";
    let mut game = Game::with(library(kdl), ActorDef::new(RED).at([0.0, 10.0, 0.0]).up([0.0, -1.0, 0.0]));
    assert_eq!(game.intent().muzzle, [0.0, 9.0, -2.5]);
    game.ai.aim_at(game.me, Focus::Point([0.0, 0.0, -0.5])).unwrap();
    game.run(60);
    assert!(Vec3::from(game.intent().muzzle).distance(Vec3::new(0.0, 7.0, -0.5)) < 1e-4);
}

#[test]
fn fire_waits_for_a_tag_that_the_aim_will_grant_but_not_for_any_other() {
    for (needs, events) in [("State.Aligned", "fired"), ("State.Aligned Jammed", "failed")] {
        let mut game = armed(&format!(
            "aim yaw-rate=90 effect=aligned
            ability gun tag=Weapon.Gun projectile=dart range=20 {{ needs {needs} }}
            brain {{ service pick-target {{ when has-target {{
                parallel {{
                    sequence {{ selector {{ sequence {{ fire Weapon; cue sound fired }}; cue sound failed }}; hold }}
                    aim-at target
                }}
            }} }} }}"
        ));
        game.enemy([8.0, 0.0, 0.0]);
        assert!(game.run(120).ends_with(events), "{}", game.explain());
    }
}
