//! The work that a step leaves out, and what must not suffer for it.

use fireteam::nav::{AreaDef, BakeDef, Navigation, Volume};
use fireteam::{ActorDef, ActorId, MoveResult, Team};

use crate::game::{BLUE, Game, RED, degrees, walls};
use crate::yard::{Yard, at, bake, wall, yard};

const AHEAD: [f32; 3] = [0.0, 0.0, -8.0];

/// An agent that aims at an enemy ahead of it, and never fires.
fn aimer() -> (Game, fireteam::ActorId) {
    let mut game =
        Game::new("agent other\nagent me { sight; hearing; aim; brain { service pick-target { aim-at target } } }");
    let enemy = game.enemy(AHEAD);
    game.run(60);
    assert_eq!(game.target(), Some(enemy));
    (game, enemy)
}

#[test]
fn an_aim_rests_while_nothing_moves_and_follows_its_body_at_once() {
    let (mut game, _) = aimer();
    let mut acts = 0;
    for _ in 0..60 {
        game.run(1);
        acts += game.ai.stats().acts;
    }
    assert_eq!(acts, 10);
    // One of these six ticks is any tick between two looks.
    for step in 1..=6u8 {
        let x = f32::from(step) * 0.1;
        game.ai.set_position(game.me, [x, 0.0, 0.0]).unwrap();
        game.run(1);
        let [right, _, back] = game.intent().aim;
        assert!(degrees([right, 0.0, back], [-x, 0.0, -8.0]) < 0.1, "{step}");
        game.run(12);
    }
}

#[test]
fn a_fight_masks_the_din_but_not_the_target_a_player_or_a_loud_noise() {
    let (mut game, target) = aimer();
    let place = [3.0, 0.0, 3.0];
    let agent = game.ai.add_agent("other", ActorDef::new(BLUE).at(place)).unwrap();
    let player = game.ai.add_agent("other", ActorDef::new(BLUE).at(place).player()).unwrap();
    let mut heard_in_a_second = |noises: &[(fireteam::ActorId, f32)]| {
        let mut heard = 0;
        for _ in 0..60 {
            for (maker, loudness) in noises {
                game.ai.report_noise(place, *loudness, Some(*maker)).unwrap();
            }
            heard += game.run(1).matches("Heard").count();
        }
        heard
    };
    assert_eq!(heard_in_a_second(&[(agent, 1.0)]), 4);
    assert_eq!(heard_in_a_second(&[(agent, 1.0), (player, 1.0), (target, 1.0)]), 4 + 120);
    assert_eq!(heard_in_a_second(&[(agent, 2.0)]), 60);
}

#[test]
fn one_with_its_target_in_view_still_spots_a_head_among_hidden_strangers_and_keeps_it_in_view() {
    for delay in 0..4 {
        let (mut game, _) = aimer();
        game.level = walls(&[([3.0, 0.0, -5.6], [6.0, 1.5, -5.5]), ([-9.0, 0.0, -2.1], [-0.5, 3.0, -2.0])]);
        for number in 0..15u8 {
            game.enemy([-1.0 - 0.1 * f32::from(number), 0.0, -2.6]);
        }
        game.run(6 * delay);
        game.enemy([4.0, 0.0, -6.0]);
        assert_eq!(game.run(480), "Noticed Sighted");
    }
}

#[test]
fn a_reset_in_mid_fight_allocates_nothing() {
    let mut yard = Yard::new("", bake(&[]));
    let start = || ActorDef::new(RED).at(at(0.0, 10.0)).entity(1);
    let agent = yard.ai.add_agent("rifleman", start()).unwrap();
    yard.ai.add_actor(ActorDef::new(Team(1)).at(at(0.0, -10.0)).entity(2)).unwrap();
    let mut fight = || {
        yard.ai.reset(agent, start()).unwrap();
        (0..120).for_each(|_| yard.ai.step(&mut yard.level));
        assert!(yard.ai.target(agent).unwrap().is_some());
    };
    fight();
    fight();
    assert_eq!(allocation_counter::measure(fight).count_total, 0);
}

/// Forty on each side of a wall, who swap sides round its end.
fn hairpin(def: &BakeDef) -> (Yard, Vec<ActorId>) {
    let mut yard = Yard::new("", Navigation::bake(&yard(&[wall([-12.0, 0.0], [-0.4, 0.4])]), def).unwrap());
    for (number, side) in (0..80u8).zip([-1.0, 1.0].into_iter().cycle()) {
        let x = -2.0 - f32::from(number / 2 % 8);
        let row = f32::from(number / 16);
        yard.send(at(x, side * (1.2 + row)), at(x - 0.5, -side * (11.0 - row)));
    }
    let agents = yard.agents.clone();
    (yard, agents)
}

fn have_all_ended(yard: &Yard, agents: &[ActorId]) -> bool {
    yard.ai.tick().is_multiple_of(30) && agents.iter().all(|agent| !yard.results(*agent).is_empty())
}

#[test]
fn two_way_traffic_takes_two_lanes_round_the_end_of_a_wall() {
    let (mut yard, agents) = hairpin(&BakeDef::default());
    let seconds = yard.until(90.0, |yard| have_all_ended(yard, &agents));
    assert!(agents.iter().all(|agent| yard.results(*agent) == [MoveResult::Arrived]));
    assert!(seconds < 27.0 && yard.closest > 0.55, "{seconds} s, {} m", yard.closest);
}

#[test]
fn the_outer_lane_keeps_off_costly_floor() {
    let fire = AreaDef::new("fire", 100.0).volume(Volume::new([3.4, -1.0, -12.0], [12.0, 1.0, 12.0]));
    let (mut yard, agents) = hairpin(&BakeDef::default().area(fire));
    let mut furthest = 0.0_f32;
    yard.until(90.0, |yard| {
        furthest = agents.iter().fold(furthest, |furthest, agent| yard.position(*agent).x.max(furthest));
        have_all_ended(yard, &agents)
    });
    assert!(furthest < 3.4, "{furthest}");
}
