//! No shot is useless, or harms the shooter's own side.

use fireteam::EventKind;

use super::{play, play_bare};

const MORTAR: &str = "seconds 16
    agent mortar extends=turret { tuning range=24; sight radius=22 lose-radius=26; ability gun projectile=shell burst=1 cooldown=2 }
    spawn gun is=mortar team=red { at 0 0 0 }
    puppet hero team=blue { at 0 0 -14 }";

#[test]
fn a_thrower_takes_the_other_arc_when_its_own_is_blocked_and_holds_fire_when_both_are() {
    let roof = "box { min -25 6 -25; max 25 6.3 25 }";
    // It sees under this, but the low arc rises into it.
    let lintel = "box { min -5 1.9 -7.2; max 5 5.9 -7 }";
    for (lob, solids, is_steep) in [("#true", roof, false), ("#false", lintel, true), ("#true", "", true)] {
        let play = play(&format!("projectile shell kind=ballistic speed=16 lob={lob} splash=2\n{MORTAR}\n{solids}"));
        let shots = play.shots("gun");
        assert!(shots.iter().all(|shot| (shot.direction[1] > 0.7) == is_steep), "{lob} {solids}");
        assert!(shots.len() >= 5 && play.hits_on("hero").len() + 2 >= shots.len(), "{lob} {solids}");
    }
    let play = play(&format!("projectile shell kind=ballistic speed=16\n{MORTAR}\n{roof}\n{lintel}"));
    assert!(play.shots("gun").is_empty());
    assert!(play.explain("gun").contains("something solid is in the shot's path"), "{}", play.explain("gun"));
}

#[test]
fn a_rifleman_whose_muzzle_is_behind_cover_steps_clear() {
    for (muzzle, cover) in [
        ("right=0.35 forward=0.5", "min 0.2 0 -3; max 4 3 -1"),
        ("right=-0.5", "min -4 0 -2; max -0.25 3 -1"),
        ("up=-0.7 forward=0.6", "min -2 0 -1.6; max 2 1.3 -1"),
    ] {
        let play = play(&format!(
            "seconds 8; box {{ {cover} }}
            agent gunner extends=rifleman {{ aim human=#false error=0 {{ muzzle {muzzle} }} }}
            spawn gun is=gunner team=red {{ at 0 0 0 }}
            puppet hero team=blue {{ at 0 0 -12 }}"
        ));
        let shots = play.shots("gun").len();
        let hits = play.hits_on("hero").len();
        assert!(shots >= 10 && hits == shots, "{muzzle}: {hits} of {shots}");
    }
}

#[test]
fn a_barrel_that_is_through_a_wall_does_not_fire() {
    let play = play(
        "seconds 3; box { min -2 0 -0.9; max 2 1.3 -0.8 }
        agent low extends=turret { aim { pivot up=1; muzzle forward=1.2 } }
        spawn gun is=low team=red { at 0 0 0 }
        puppet hero team=blue { at 0 0 -10 }",
    );
    assert!(play.entered("gun", "combat").is_some() && play.shots("gun").is_empty());
}

#[test]
fn a_friend_who_crosses_the_line_is_never_hit_with_no_clearance_set() {
    for projectile in [
        "kind=instant",
        "kind=straight speed=12",
        "kind=straight speed=20 radius=0.3",
        "kind=ballistic speed=40",
        "kind=homing speed=12",
    ] {
        let play = play(&format!(
            "seconds 16; friendly-fire #true; projectile bolt {projectile}
            agent archer extends=turret {{ ability gun projectile=bolt cooldown=0.05 }}
            spawn gun is=archer team=red {{ at 0 0 0 }}
            puppet hero team=blue {{ at 0 0 -13 }}
            puppet pal team=red speed=3 {{ at -6 0 -9; route {{ to 6 0 -9; to -6 0 -9; to 6 0 -9; to -6 0 -9 }} }}"
        ));
        assert!(play.hits_on("pal").is_empty() && play.hits_on("hero").len() > 20, "{projectile}");
    }
}

#[test]
fn a_burst_is_kept_off_friends_and_the_shooter_until_they_are_clear() {
    let friend =
        "puppet hero team=blue { at 0 0 -10 }; puppet pal team=red { at 1.5 0 -11; route { wait 4; to 14 0 -11 } }";
    let hugger = "puppet hero team=blue { at 0 0 -1.5; route { wait 4; to 0 0 -12 } }";
    for kind in ["straight", "splash", "homing", "ballistic"] {
        for others in [friend, hugger] {
            let play = play(&format!(
                "seconds 10; friendly-fire #true; projectile warhead kind={kind} speed=22 splash=3
                agent launcher extends=turret {{ ability gun projectile=warhead burst=1 }}
                spawn gun is=launcher team=red {{ at 0 0 0 }}\n{others}"
            ));
            assert!(
                play.hits.len() > 3 && play.hits.iter().all(|hit| hit.1 == "hero" && hit.0 > 4.0),
                "{kind}: {:?}",
                play.hits
            );
        }
    }
}

#[test]
fn a_stray_rocket_does_not_burst_on_a_wall_beside_the_shooter_or_a_friend() {
    let play = play(
        "seconds 40; friendly-fire #true; projectile warhead kind=straight speed=25 splash=2
        box { min 0.2 0 -2.2; max 3 3 -2 }; box { min -4 0 -8.2; max -0.5 3 -8 }
        agent launcher extends=turret { aim error=8; ability gun projectile=warhead burst=1 }
        spawn gun is=launcher team=red { at 0 0 0 }
        puppet pal team=red { at -2 0 -7.4 }
        puppet hero team=blue { at 0 0 -14 }",
    );
    assert!(play.shots("gun").len() > 30 && play.hits.iter().all(|hit| hit.1 == "hero"), "{:?}", play.hits);
}

#[test]
fn a_definition_can_ask_for_each_of_those() {
    let scene = |flags: &str, others: &str| {
        play(&format!(
            "seconds 3; friendly-fire #true; projectile warhead kind=straight splash=3
            agent reckless extends=turret {{ aim {{ muzzle up=-1 }}; ability gun projectile=warhead {flags} }}
            spawn gun is=reckless team=red {{ at 0 0 0 }}\n{others}"
        ))
    };
    for (flag, others) in [
        ("avoid-self=#false", "puppet hero team=blue { at 0 0 -2 }"),
        ("avoid-friends=#false", "puppet hero team=blue { at 0 0 -9 }; puppet pal team=red { at 1 0 -9 }"),
        ("avoid-walls=#false", "puppet hero team=blue { at 0 0 -12 }; box { min -2 0 -6.2; max 2 1.2 -6 }"),
    ] {
        assert!(scene("", others).shots("gun").is_empty() && !scene(flag, others).shots("gun").is_empty(), "{flag}");
    }
}

#[test]
fn a_rocketeer_backs_away_from_a_target_that_is_too_near_and_one_with_two_weapons_uses_the_other() {
    let play = play(
        "seconds 8; friendly-fire #true; projectile warhead kind=straight speed=25 splash=3
        agent rocketeer extends=rifleman { ability rifle projectile=warhead burst=1 }
        agent armed extends=turret { ability launcher tag=Weapon.Launcher projectile=warhead }
        spawn gun is=rocketeer team=red { at 0 0 0 }; puppet hero team=blue { at 0 0 -1.5 }
        spawn both is=armed team=red { at 20 0 20 }; puppet hugger team=blue { at 20 0 18; route { wait 3; to 20 0 10 } }",
    );
    assert!(play.hits_on("gun").is_empty() && play.hits_on("both").is_empty() && play.hits_on("hero").len() > 5);
    let abilities = Vec::from_iter(play.shots("both").iter().map(|shot| shot.ability.as_str()));
    assert!(abilities[0] == "gun" && abilities.contains(&"launcher"), "{abilities:?}");
}

#[test]
fn a_grenadier_goes_to_where_its_throw_carries() {
    let play = play(
        "seconds 12; box { min -0.4 0 -14.2; max 0.4 5 -13.4 }; projectile grenade kind=ballistic speed=12.6 splash=2
        agent grenadier extends=rifleman { ability rifle projectile=grenade burst=1 cooldown=1.5 }
        spawn gun is=grenadier team=red { at 0 0 0 }
        puppet hero team=blue { at 0 5 -13.7 }",
    );
    assert!(play.hits_on("hero").len() >= 3 && play.end("gun").z < -3.0);
}

#[test]
fn a_target_that_is_nearer_than_the_muzzle_is_hit() {
    for muzzle in ["forward=1.6", "forward=3 right=0.6", "right=0.9"] {
        let play = play(&format!(
            "seconds 4; agent long extends=turret {{ aim {{ muzzle {muzzle} }} }}
            spawn gun is=long team=red {{ at 0 0 0 }}
            puppet hero team=blue {{ at 0 0 -1 }}"
        ));
        assert!(play.shots("gun").len() > 6 && play.hits_on("hero").len() == play.shots("gun").len(), "{muzzle}");
    }
}

#[test]
fn nothing_is_fired_while_the_aim_is_still_turning() {
    let play = play(
        "seconds 3
        agent slow { sight half-angle=180; aim yaw-rate=90 tolerance=1; ability gun; brain { service pick-target { parallel { aim-at target; fire gun } } } }
        spawn gun is=slow team=red { at 0 0 0 }
        puppet hero team=blue { at 0 0 8 }",
    );
    assert!(!play.shots("gun").is_empty() && play.hits_on("hero").len() == play.shots("gun").len());
}

#[test]
fn one_who_cannot_hit_its_target_takes_another() {
    let chasm = "box { min -25 -1 -8; max 25 0 8 }; box { min -25 -1 -30; max 25 0 -20 }; seconds 10
        spawn guard is=rifleman team=red { at 0 0 0 }; puppet far team=blue { at 0 0 -27 }";
    for near in [
        "puppet near team=blue { at 24 0 6; route { wait 3; to 6 0 -7.9 } }",
        "puppet near team=blue { at 3 0 6 }; timeline { at 5 { hurt guard 5 by=near } }",
    ] {
        assert!(!play_bare(&format!("{chasm}\n{near}")).hits_on("near").is_empty(), "{near}");
    }
    let play = play(
        "seconds 5; spawn gun is=turret team=red { at 0 0 0 }; puppet pal team=red { at 0 0 -3 }
        puppet shielded team=blue { at 0 0 -6 }; puppet open team=blue { at 6 0 -9 }",
    );
    assert!(play.hits_on("open").len() > 3 && play.hits_on("shielded").is_empty());
}

fn biter(body: &str, ability: &str) -> String {
    format!(
        "projectile claw kind=melee
        agent biter {{
            body {body}; move run=5; sight radius=30 half-angle=180; ability bite projectile=claw {ability}
            brain {{ service pick-target {{ when has-target {{ parallel {{ repeat {{ try {{ move-toward target }} }}; aim-at target; keep-firing }} }} }} }}
        }}"
    )
}

#[test]
fn a_blow_reaches_the_surface_of_a_body_of_any_size() {
    for (own, other) in [
        ("height=0.8", "radius=1.3 height=3"),
        ("height=1.8", "radius=2.5 height=12"),
        ("radius=1.2 height=3", "height=1.8"),
    ] {
        let play = play(&format!(
            "seconds 6; {}; agent prey {{ tuning health=1000; body {other} }}
            spawn prey is=prey team=blue {{ at 0 0 0 }}; spawn dog is=biter team=red {{ at 0 0 10 }}",
            biter(own, if own.contains("radius") { "range=2" } else { "range=1.5" })
        ));
        assert!(
            play.shots("dog").len() > 4 && play.hits_on("prey").len() == play.shots("dog").len(),
            "{own} at {other}"
        );
    }
}

#[test]
fn a_chaser_runs_down_a_slower_target_and_keeps_hitting() {
    for (speed, range) in [(3.5, 1.5), (4.5, 1.5), (3.0, 0.9)] {
        let play = play_bare(&format!(
            "box {{ min -5 -1 -100; max 5 0 5 }}; seconds 18; {}
            spawn dog is=biter team=red {{ at 0 0 0 }}; puppet hero team=blue speed={speed} {{ at 0 0 -4; route {{ to 0 0 -95 }} }}",
            biter("height=1.8", &format!("range={range}"))
        ));
        assert!(play.hits_on("hero").len() >= 10, "{speed} {range}: {:?}", play.hits);
    }
}

#[test]
fn a_pack_gets_its_blows_past_each_other() {
    let dogs = (0..4).map(|at| format!("spawn dog{at} is=biter team=red {{ at {at} 0 8 }}\n"));
    let play = play(&format!(
        "seconds 8; friendly-fire #true; {}; puppet hero team=blue {{ at 1.5 0 0 }}\n{}",
        biter("height=1.8", "range=1.5"),
        String::from_iter(dogs)
    ));
    assert!(play.hits.len() >= 20 && play.hits.iter().all(|hit| hit.1 == "hero"), "{:?}", play.hits);
}

#[test]
fn a_blow_that_has_been_swung_is_not_cancelled_by_a_step_back() {
    let play = play(
        "seconds 2; projectile claw kind=melee
        agent ogre extends=turret { tuning range=1.5; ability gun projectile=claw wind-up=0.8 burst=1 }
        spawn ogre is=ogre team=red { at 0 0 0 }
        puppet hero team=blue { at 0 0 -1.2; route { wait 0.6; to 0 0 -5 } }",
    );
    let is_cancel = |(_, kind): (f32, &EventKind)| matches!(kind, EventKind::AbilityEnded { cancelled: true, .. });
    assert!(play.shots("ogre").len() == 1 && play.hits.is_empty() && !play.events_of("ogre").any(is_cancel));
}

#[test]
fn each_of_a_pack_that_stands_shoulder_to_shoulder_strikes() {
    let dogs = (0..3).map(|at| format!("spawn dog{at} is=biter team=red {{ at {} 0 6 }}\n", at - 1));
    let play = play(&format!(
        "seconds 7; {}; puppet hero team=blue {{ at 0 0 0 }}\n{}",
        biter("height=1.8", "range=1.2"),
        String::from_iter(dogs)
    ));
    assert!(["dog0", "dog1", "dog2"].iter().all(|dog| play.shots(dog).len() >= 8));
}

#[test]
fn a_chaser_closes_through_the_air_and_at_a_low_tick_rate() {
    for (tick_rate, flies, range) in [(60, "#true", 1.5), (20, "#true", 1.5), (10, "#false", 1.2), (30, "#false", 0.7)]
    {
        let play = play_bare(&format!(
            "box {{ min -5 -1 -70; max 5 0 5 }}; airspace spacing=2 {{ min -5 0 -70; max 5 6 5 }}; seconds 16; tick-rate {tick_rate}
            {}; agent hunter extends=biter {{ move flies={flies} }}
            spawn dog is=hunter team=red {{ at 0 1 0 }}; puppet hero team=blue {{ at 0 0 -4; route {{ to 0 0 -65 }} }}",
            biter("height=1.8", &format!("range={range}"))
        ));
        assert!(play.hits_on("hero").len() >= 8, "{tick_rate} {flies}: {:?}", play.hits);
    }
}

#[test]
fn a_homing_shot_does_not_curve_into_a_friend() {
    let play = play(
        "seconds 12; friendly-fire #true; projectile seeker kind=homing speed=8
        agent launcher extends=turret { ability gun projectile=seeker }
        spawn gun is=launcher team=red { at 0 0 0 }; puppet pal team=red { at 1 0 -9 }
        puppet hero team=blue speed=1.5 { at -8 0 -11; route { to 12 0 -11 } }",
    );
    assert!(play.hits_on("pal").is_empty() && play.hits_on("hero").len() > 5, "{:?}", play.hits);
}

#[test]
fn a_drone_or_a_rifleman_moves_to_wherever_its_weapon_has_a_shot() {
    for (kind, ability, others) in [
        ("drone", "rifle range=20", "puppet pal team=red { at 0 0 -3 }"),
        ("drone", "rifle projectile=blast", ""),
        ("drone", "rifle range=1.5", ""),
        ("rifleman", "rifle range=2", ""),
        ("rifleman", "rifle projectile=pebble", ""),
    ] {
        let height = if kind == "drone" { 1.3 } else { 0.0 };
        let play = play(&format!(
            "seconds 8; friendly-fire #true; projectile blast kind=straight splash=6; projectile pebble kind=ballistic speed=4.5
            agent armed extends={kind} {{ ability {ability} }}
            spawn gun is=armed team=red {{ at 0 {height} 0 }}; puppet hero team=blue {{ at 0 0 -5 }}; {others}"
        ));
        assert!(
            play.hits.len() >= 4 && play.hits.iter().all(|hit| hit.1 == "hero"),
            "{kind} {ability}: {:?}",
            play.hits
        );
    }
}
