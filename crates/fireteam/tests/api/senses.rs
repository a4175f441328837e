//! Sight, hearing, damage and memory.

use fireteam::{ActorDef, Relation, Sense, Team};

use crate::game::{BLUE, Game, RED, walls};

const AHEAD: [f32; 3] = [0.0, 0.0, -5.0];
const BEHIND: [f32; 3] = [0.0, 0.0, 5.0];

fn watcher(sections: &str) -> Game {
    Game::new(&format!(
        "tags Cloak.Full Wanted\neffect cloak seconds=1 {{ grants Cloak.Full }}\nagent me {{ {sections} }}"
    ))
}

#[test]
fn sight_has_a_radius_a_larger_lose_radius_and_a_cone() {
    let mut game = watcher("sight radius=10 lose-radius=14 half-angle=45");
    let enemy = game.enemy(BEHIND);
    for (place, events) in [
        ([0.0, 0.0, -10.5], ""),
        ([5.2, 0.0, -5.0], ""),
        ([4.8, 0.0, -5.0], "Noticed Sighted"),
        ([0.0, 0.0, -13.9], ""),
        ([0.0, 0.0, -14.1], "LostSight"),
        ([0.0, 0.0, -12.0], ""),
        ([0.0, 0.0, -9.9], "Sighted"),
        (BEHIND, "LostSight"),
        ([0.0, 0.0, -13.0], "Sighted"),
    ] {
        game.ai.set_position(enemy, place).unwrap();
        assert_eq!(game.run(6), events, "{place:?}");
    }
}

#[test]
fn any_point_on_the_body_gives_it_away() {
    for (wall_top, wall_bottom, seen) in [(1.5, 0.0, true), (3.0, 1.0, true), (3.0, 0.0, false)] {
        let mut game = watcher("sight");
        game.level = walls(&[([-5.0, wall_bottom, -4.6], [5.0, wall_top, -4.5])]);
        game.enemy(AHEAD);
        assert_eq!(game.run(6).is_empty(), !seen);
    }
    let mut game = watcher("sight { point height=0.5; point height=0.5 side=1 }");
    game.level = walls(&[([-5.0, 0.0, -4.6], [0.1, 3.0, -4.5])]);
    game.enemy(AHEAD);
    assert_eq!(game.run(6), "Noticed Sighted");
}

#[test]
fn a_contact_is_remembered_where_it_was_and_forgotten_once() {
    let mut game = watcher("sight; memory duration=2");
    let enemy = game.enemy(AHEAD);
    game.run(12);
    game.ai.set_position(enemy, BEHIND).unwrap();
    game.run(60);
    let contact = game.contacts()[0];
    assert_eq!((contact.visible, contact.position, contact.sense), (false, AHEAD, Sense::Sight));
    game.run(600);
    assert_eq!([game.ticks("LostSight"), game.ticks("Forgot")], [[18], [138]]);
    assert!(game.contacts().is_empty());
}

#[test]
fn hearing_reaches_as_far_as_the_noise_is_loud() {
    let mut game = watcher("hearing radius=10");
    let enemy = game.enemy(AHEAD);
    game.ai.report_noise([0.0, 0.0, 8.0], 0.5, Some(enemy)).unwrap();
    assert_eq!(game.run(1), "");
    game.ai.report_noise([0.0, 0.0, 18.0], 2.0, Some(enemy)).unwrap();
    assert_eq!(game.run(1), "Heard Noticed");
    assert_eq!((game.contacts()[0].position, game.contacts()[0].sense), ([0.0, 0.0, 18.0], Sense::Hearing));
}

#[test]
fn a_noise_with_no_source_can_be_looked_into() {
    let mut game = watcher(
        "hearing; memory duration=1; blackboard { position spot }
         brain { selector { when heard-noise { locate-noise spot; state curious { aim-at spot } }; hold } }",
    );
    game.ai.report_noise([5.0, 1.6, 0.0], 1.0, None).unwrap();
    assert_eq!(game.run(30), "Heard +curious");
    assert!((game.intent().yaw - 90.0).abs() < 0.01);
    assert_eq!(game.run(60), "!curious");
}

#[test]
fn shots_are_heard() {
    let mut game = watcher("hearing radius=10");
    game.ai.add_agent("turret", ActorDef::new(BLUE).at(BEHIND)).unwrap();
    assert!(game.run(60).starts_with("Heard Noticed"));
}

#[test]
fn damage_and_tips_reveal_whoever_is_unseen() {
    let mut game = watcher("sight; damage");
    let (attacker, friend) = (game.enemy(BEHIND), game.ai.add_actor(ActorDef::new(RED)).unwrap());
    game.ai.report_damage(game.me, attacker).unwrap();
    game.ai.report_damage(game.me, friend).unwrap();
    assert_eq!(game.run(1), "Noticed");
    game.ai.reveal(game.me, friend).unwrap();
    game.run(10);
    let known: Vec<_> =
        game.contacts().iter().map(|contact| (contact.actor, contact.sense, contact.relation)).collect();
    assert_eq!(known, [(attacker, Sense::Damage, Relation::Enemy), (friend, Sense::Told, Relation::Friend)]);
}

#[test]
fn the_dominant_sense_gives_the_location() {
    for (dominant, place) in [("sight", AHEAD), ("hearing", BEHIND)] {
        let mut game = watcher(&format!("sight; hearing; memory dominant={dominant}"));
        let enemy = game.enemy(AHEAD);
        game.run(6);
        game.ai.report_noise(BEHIND, 1.0, Some(enemy)).unwrap();
        game.run(1);
        assert_eq!(game.contacts()[0].position, place);
        game.run(30);
        assert_eq!(game.contacts()[0].position, place);
        game.run(60);
        assert_eq!(game.contacts()[0].position, AHEAD);
    }
}

#[test]
fn filters_choose_among_enemies_neutrals_and_friends() {
    for (filter, wanted) in [
        ("", Relation::Enemy),
        ("enemies=#false neutrals=#true", Relation::Neutral),
        ("enemies=#false friends=#true", Relation::Friend),
    ] {
        let mut game = watcher(&format!("sight {filter}"));
        game.ai.set_relation(Team(2), RED, Relation::Neutral).unwrap();
        for team in 0..3 {
            game.ai.add_actor(ActorDef::new(Team(team)).at(AHEAD)).unwrap();
        }
        game.run(6);
        assert_eq!(game.contacts().iter().map(|contact| contact.relation).collect::<Vec<_>>(), [wanted]);
    }
}

#[test]
fn a_change_of_team_relation_or_tag_acts_in_the_next_step() {
    let mut game = watcher("sight rate=0.1 { ignores Cloak; needs Wanted }");
    let other = game.enemy(AHEAD);
    game.run(1);
    game.ai.add_tag(other, "Wanted").unwrap();
    assert_eq!(game.run(1), "Noticed Sighted");
    game.ai.set_team(other, RED).unwrap();
    assert_eq!(game.run(1), "Forgot");
    game.ai.set_team(game.me, BLUE).unwrap();
    assert_eq!(game.run(1), "Noticed Sighted");
    game.ai.set_relation(RED, BLUE, Relation::Friend).unwrap();
    assert_eq!(game.run(1), "Forgot");
    game.ai.set_relation(BLUE, RED, Relation::Enemy).unwrap();
    assert_eq!(game.run(1), "Noticed Sighted");
    game.ai.apply_effect(other, "cloak", 1.0).unwrap();
    assert_eq!(game.run(1), "Forgot");
    assert_eq!(game.run(61), "Noticed Sighted");
}

#[test]
fn a_reaction_delay_puts_off_noticing() {
    let mut game = watcher("sight; memory reaction=0.5");
    game.enemy(AHEAD);
    game.run(35);
    assert!(game.contacts().is_empty() && game.explain().contains("not noticed yet"));
    game.run(1);
    assert_eq!(game.ticks("Noticed"), [36]);
}

#[test]
fn awareness_builds_faster_when_near_and_fades_unseen() {
    let noticed = [-19.9, -2.0].map(|z| {
        let mut game = watcher("sight build-up=2");
        game.enemy([0.0, 0.0, z]);
        game.run(200);
        game.ticks("Noticed")[0]
    });
    assert_eq!(noticed, [120, 66]);

    let mut game = watcher("sight build-up=2");
    let enemy = game.enemy([0.0, 0.0, -19.9]);
    game.run(60);
    // The meter spreads each look's gain over the time to the next look.
    assert!((0.45..0.51).contains(&game.ai.awareness(game.me, enemy).unwrap()));
    game.ai.set_position(enemy, BEHIND).unwrap();
    assert_eq!((game.run(70).as_str(), game.ai.awareness(game.me, enemy)), ("", Ok(0.0)));
}

#[test]
fn a_reused_slot_inherits_no_memory() {
    let mut game = watcher("sight; brain { service pick-target { hold } }");
    let first = game.enemy(AHEAD);
    game.run(6);
    game.ai.remove(first).unwrap();
    assert_eq!(game.run(1), "Forgot");
    let second = game.enemy(BEHIND);
    assert_eq!(second.to_bits() as u32, first.to_bits() as u32);
    assert_eq!((game.run(60).as_str(), game.target()), ("", None));

    // Nor does a new agent in an old one's slot.
    game.enemy(AHEAD);
    game.run(6);
    game.ai.remove(game.me).unwrap();
    game.run(1);
    game.me = game.ai.add_agent("me", ActorDef::new(RED).at([0.0, 0.0, -99.0])).unwrap();
    assert!(game.me.to_bits() as u32 == 0 && game.contacts().is_empty() && game.target().is_none());
}

#[test]
fn a_hidden_crowd_does_not_hide_someone_further_off() {
    let mut game = watcher("sight");
    game.level = walls(&[([0.5, 0.0, -9.0], [0.6, 5.0, 1.0])]);
    for at in 0..20 {
        game.enemy([2.0, 0.0, -1.0 - 0.1 * at as f32]);
    }
    let far = game.enemy([-3.0, 0.0, -15.0]);
    game.run(40);
    assert_eq!(game.contacts().iter().map(|contact| contact.actor).collect::<Vec<_>>(), [far]);
}

#[test]
fn a_full_memory_keeps_the_nearest_without_churn() {
    let mut game = watcher("sight; memory contacts=2");
    for at in 0..10 {
        game.enemy([0.0, 0.0, -10.0 - 0.1 * at as f32]);
    }
    assert_eq!(game.run(120), "Noticed Sighted Noticed Sighted");
    let near = game.enemy(AHEAD);
    assert_eq!(game.run(6), "Forgot Noticed Sighted");
    assert_eq!((game.contacts()[1].actor, game.ai.stats().contacts_crowded_out), (near, 1));
}

#[test]
fn awareness_takes_the_same_time_however_often_it_looks() {
    for (rate, is_stirred) in [(10, true), (45, false), (1000, false)] {
        let mut game = watcher(&format!("sight build-up=2 rate={rate}"));
        game.enemy([0.0, 0.0, -19.99]);
        let bystander = game.enemy(BEHIND);
        for tick in 0..150 {
            game.ai.set_team(bystander, Team(if is_stirred { 2 + tick % 2 } else { 2 })).unwrap();
            game.run(1);
        }
        assert!((114..=121).contains(&game.ticks("Noticed")[0]), "{rate}: {:?}", game.ticks("Noticed"));
    }
}

#[test]
fn a_stimulus_for_its_causes_friends_stays_theirs_when_the_cause_is_gone() {
    let mut game = crate::game::Game::new(
        "stimulus sign sense=sight life=60 for=friends
        agent me { sight; brain { selector { when noticed sign { state told { hold } }; state idle { hold } } } }",
    );
    let writer = game.enemy([0.0, 0.0, 9.0]);
    game.ai.post_stimulus("sign", [0.0, 1.0, -3.0], Some(writer)).unwrap();
    game.ai.remove(writer).unwrap();
    game.enemy([0.0, 0.0, 9.0]);
    game.run(60);
    assert!(game.explain().contains("in state idle"), "{}", game.explain());
}
