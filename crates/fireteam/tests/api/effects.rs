//! Tags, effects and upgrades.

use fireteam::Error;

use crate::game::Game;

const KDL: &str = "
    tags Weapon.Rocket.Big Weapon.Rifle Weaponsmith
    effect haste seconds=1 { grants State.Fast; multiply speed 2; add speed 1 }
    effect blind { add sight.radius -100 }
    upgrade armour title=Armour cost=5 levels=2 { grants Armoured; add speed -1 }
    upgrade spikes { needs Armoured; blocked-by State.Fast }
    agent me {
        tuning speed=3
        sight radius=$speed
        upgrades armour spikes
        blackboard { bool rush }
        brain { selector { when rush { hold-effect haste level=2 }; hold } }
    }";

#[test]
fn tags_are_hierarchical_and_counted() {
    let Game { mut ai, me, .. } = Game::new(KDL);
    ai.add_tag(me, "Weapon.Rocket").unwrap();
    ai.add_tag(me, "Weapon.Rocket").unwrap();
    let has = ["Weapon", "Weapon.Rocket", "Weapon.Rocket.Big", "Weapon.Rifle", "Weaponsmith"]
        .map(|tag| ai.has_tag(me, tag).unwrap());
    assert_eq!(has, [true, true, false, false, false]);
    assert_eq!(ai.remove_tag(me, "Weapon"), Ok(false));
    assert_eq!((ai.remove_tag(me, "Weapon.Rocket"), ai.has_tag(me, "Weapon")), (Ok(true), Ok(true)));
    assert_eq!((ai.remove_tag(me, "Weapon.Rocket"), ai.has_tag(me, "Weapon")), (Ok(true), Ok(false)));
    assert!(ai.add_tag(me, "Weapon.Rockit").unwrap_err().to_string().ends_with("did you mean `Weapon.Rocket`?"));
}

#[test]
fn an_effect_scales_with_its_level_and_expires() {
    let mut game = Game::new(KDL);
    game.ai.apply_effect(game.me, "haste", 3.0).unwrap();
    assert_eq!([game.number("speed"), game.number("sight.radius")], [(3.0 + 3.0) * 8.0; 2]);
    assert_eq!(game.ai.remove_tag(game.me, "State.Fast"), Ok(false));
    assert_eq!((game.run(60).as_str(), game.ai.has_tag(game.me, "State")), ("", Ok(true)));
    assert_eq!((game.run(1).as_str(), game.ai.has_tag(game.me, "State")), ("EffectExpired", Ok(false)));
    assert_eq!(game.number("speed"), 3.0);
}

#[test]
fn an_effect_can_last_until_removed_and_cannot_break_a_range() {
    let mut game = Game::new(KDL);
    game.ai.apply_effect(game.me, "blind", 1.0).unwrap();
    game.ai.apply_effect_for(game.me, "haste", 1.0, f32::INFINITY).unwrap();
    game.run(600);
    assert_eq!([game.number("sight.radius"), game.number("speed")], [0.0, 8.0]);
    assert_eq!([(); 2].map(|()| game.ai.remove_effect(game.me, "blind")), [Ok(true), Ok(false)]);
    assert_eq!(game.number("sight.radius"), 8.0);
}

#[test]
fn a_held_effect_ends_with_its_node() {
    let mut game = Game::new(KDL);
    game.set("rush", true);
    game.run(200);
    assert_eq!(game.number("speed"), 20.0);
    game.set("rush", false);
    game.run(1);
    assert_eq!(game.number("speed"), 3.0);
}

#[test]
fn nodes_apply_and_remove_effects() {
    let mut game = Game::new(
        &KDL.replace("hold-effect haste level=2", "apply-effect haste seconds=9; wait 2; remove-effect haste; hold"),
    );
    game.set("rush", true);
    game.run(120);
    assert_eq!(game.number("speed"), 8.0);
    game.run(1);
    assert_eq!(game.number("speed"), 3.0);
}

#[test]
fn upgrades_are_offered_by_level_and_tags() {
    let mut game = Game::new(KDL);
    let menu = |game: &Game| {
        game.ai.upgrades(game.me).unwrap().map(|u| format!("{} {}/{}", u.title, u.level, u.levels)).collect::<Vec<_>>()
    };
    assert_eq!(menu(&game), ["Armour 1/2"]);
    assert!(game.ai.apply_upgrade(game.me, "spikes").unwrap_err().to_string().contains("it needs the tag Armoured"));
    game.ai.apply_upgrade(game.me, "armour").unwrap();
    assert_eq!(menu(&game), ["Armour 2/2", "spikes 1/1"]);
    game.ai.apply_upgrade(game.me, "armour").unwrap();
    assert!(matches!(game.ai.apply_upgrade(game.me, "armour"), Err(Error::Invalid { field: "upgrade", .. })));
    assert_eq!(game.number("speed"), 1.0);
    game.ai.add_tag(game.me, "State.Fast").unwrap();
    assert!(menu(&game).is_empty());
}

#[test]
fn a_reload_that_makes_an_agent_an_ally_takes_the_difficulty_off_it() {
    let kdl = |is_ally: bool| format!("agent me extends=rifleman {{ body ally=#{is_ally} }}");
    let mut game = crate::game::Game::new(&kdl(false));
    game.ai.set_difficulty(Some("easy")).unwrap();
    for (is_ally, skill) in [(true, 0.5), (false, 0.25)] {
        game.ai.reload(crate::game::library(&kdl(is_ally))).unwrap();
        assert_eq!(game.number("skill"), skill);
    }
}
