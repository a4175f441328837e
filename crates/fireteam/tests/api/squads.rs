//! The `rifleman` preset.

use fireteam::{ActorDef, ActorId, Claim, EventKind, Gait, Level};
use glam::Vec3;

use crate::game::BLUE;
use crate::yard::{Solid, Yard, at, bake, doorway, wall, yard};

/// Riflemen of a short range, to suit the yard, who face a target.
fn squad(tuning: &str, solids: &[Solid], posts: &[Vec3], target: Vec3) -> (Yard, ActorId) {
    let kdl = format!("agent me extends=rifleman {{ tuning range=9 stand-off=7 {tuning} }}");
    let mut yard = Yard { level: Level::new(&yard(solids)), ..Yard::new(&kdl, bake(solids)) };
    for post in posts {
        let agent = yard.add("me", *post);
        yard.ai.set_facing(agent, target - *post).unwrap();
    }
    let target = yard.ai.add_actor(ActorDef::new(BLUE).at(target)).unwrap();
    (yard, target)
}

fn count(yard: &Yard, agent: ActorId, is_it: impl Fn(&EventKind) -> bool) -> usize {
    yard.events.iter().filter(|(actor, kind)| *actor == agent && is_it(kind)).count()
}

fn shots(yard: &Yard, agent: ActorId) -> usize {
    count(yard, agent, |kind| matches!(kind, EventKind::Fired(_)))
}

fn is_in(yard: &Yard, agent: ActorId, state: &str) -> bool {
    yard.ai.states(agent).unwrap().any(|known| known == state)
}

fn column(count: u8) -> Vec<Vec3> {
    (0..count).map(|n| at(-4.0 - f32::from(n), 0.0)).collect()
}

#[test]
fn a_column_sprints_in_fans_out_fires_on_the_way_and_then_stays_put() {
    let (mut yard, _) = squad("", &[], &column(7), at(9.0, 0.0));
    yard.run(0.5);
    assert!(yard.agents.iter().all(|agent| yard.ai.intent(*agent).unwrap().gait == Gait::Sprint));
    let first = yard.agents[0];
    yard.until(2.0, |yard| shots(yard, first) > 0);
    assert!(Vec3::from(yard.ai.intent(first).unwrap().velocity).length() > 1.0);
    yard.run(7.0);
    let places = Vec::from_iter(yard.agents.iter().map(|agent| yard.position(*agent)));
    yard.events.clear();
    yard.run(10.0);
    assert!(!yard.events.iter().any(|(_, kind)| matches!(kind, EventKind::Claimed(_) | EventKind::Released(_))));
    for (at, agent) in yard.agents.iter().enumerate() {
        assert!(shots(&yard, *agent) >= 10 && yard.position(*agent) == places[at]);
        assert!(places[..at].iter().all(|other| other.distance(places[at]) > 1.3));
    }
}

#[test]
fn it_keeps_a_good_place_and_its_first_target_for_as_long_as_it_can_hit_that() {
    let (mut yard, target) = squad("", &[], &[at(-4.0, 0.0)], at(4.4, 0.0));
    yard.run(1.0);
    let other = yard.ai.add_actor(ActorDef::new(BLUE).at(at(-2.0, 1.0))).unwrap();
    yard.run(2.0);
    let me = yard.agents[0];
    assert!(yard.position(me) == at(-4.0, 0.0) && yard.ai.spot(me).unwrap().is_some());
    assert_eq!(yard.ai.target(me).unwrap(), Some(target));
    yard.ai.set_position(target, at(11.0, 0.0)).unwrap();
    yard.run(0.3);
    assert_eq!(yard.ai.target(me).unwrap(), Some(other));
    yard.ai.remove(other).unwrap();
    yard.run(4.0);
    assert!(yard.ai.target(me).unwrap() == Some(target) && yard.position(me).x > 2.0);
}

#[test]
fn it_holds_fire_while_a_friend_is_in_its_lane_and_says_so() {
    let (mut yard, _) = squad("", &[], &[at(-4.0, 0.0)], at(4.0, 0.0));
    let (me, friend) = (yard.agents[0], yard.ai.add_actor(ActorDef::new(crate::game::RED).at(at(0.0, 5.0))).unwrap());
    yard.run(2.0);
    yard.events.clear();
    // One who is on the move is waited for, and not stepped round.
    for tick in 0..90u8 {
        yard.ai.set_position(friend, at(f32::from(tick) / 60.0 - 2.0, 0.0)).unwrap();
        yard.run(1.0 / 60.0);
    }
    assert!(
        shots(&yard, me) == 0 && yard.ai.explain(me).unwrap().to_string().contains("a friend is in the line of fire")
    );
    yard.until(3.0, |yard| shots(yard, me) > 0);
    assert!(yard.position(me).z.abs() > 0.5);
}

#[test]
fn when_a_holder_dies_one_who_waits_has_its_spot_within_a_second() {
    // The target is in a cell that can be seen into only along one line.
    let cell = [wall([2.0, 12.0], [0.2, 1.0]), wall([2.0, 12.0], [-1.0, -0.2]), wall([8.0, 9.0], [-1.0, 1.0])];
    let (mut yard, _) = squad("", &cell, &[at(0.0, 0.0), at(-3.0, 0.0)], at(7.0, 0.0));
    let [holder, waiter] = [yard.agents[0], yard.agents[1]];
    yard.run(4.0);
    assert!(is_in(&yard, holder, "holding") && is_in(&yard, waiter, "waiting"), "{}", yard.ai.explain(waiter).unwrap());
    assert!(yard.ai.explain(waiter).unwrap().to_string().contains("-spot"));
    yard.ai.set_alive(holder, false).unwrap();
    yard.until(1.0, |yard| yard.ai.spot(waiter).unwrap().is_some());
}

#[test]
fn a_cap_on_attackers_holds_and_everyone_gets_a_turn() {
    let (mut yard, _) = squad("attackers=2", &[], &[-4.0, -2.0, 0.0, 2.0, 4.0].map(|z| at(-3.0, z)), at(3.0, 0.0));
    for _ in 0..720 {
        yard.run(1.0 / 60.0);
        let mut shooters = yard.ai.events().iter().filter(|event| matches!(event.kind, EventKind::Fired(_)));
        assert!(shooters.all(|event| yard.ai.permit(event.actor).unwrap().is_some()));
        assert!(yard.agents.iter().filter(|agent| yard.ai.permit(**agent).unwrap().is_some()).count() <= 2);
    }
    assert!(yard.agents.iter().all(|agent| shots(&yard, *agent) > 5));
    let holder = *yard.agents.iter().find(|agent| yard.ai.permit(**agent).unwrap().is_some()).unwrap();
    yard.ai.set_alive(holder, false).unwrap();
    yard.run(1.0 / 60.0);
    assert!(yard.ai.events().iter().any(|event| matches!(event.kind, EventKind::Claimed(Claim::Permit(_)))));
}

#[test]
fn friends_are_told_after_a_delay_and_a_lost_target_is_searched_for() {
    let (mut yard, target) = squad(
        "barks=1",
        &doorway(0.0, 0.4).map(|(min, max)| ([min[0] + 8.0, min[1], min[2]], [max[0] + 8.0, max[1], max[2]])),
        &[at(-2.0, 0.0), at(-5.0, 8.0)],
        at(5.0, 0.0),
    );
    let [seer, other] = [yard.agents[0], yard.agents[1]];
    yard.ai.set_facing(other, Vec3::NEG_X).unwrap();
    yard.ai.set_patrol(seer, [at(-2.0, 0.0), at(-2.0, -5.0)]).unwrap();
    yard.ai.set_facing(seer, Vec3::X).unwrap();
    yard.until(0.2, |yard| yard.ai.target(seer).unwrap().is_some());
    assert!((0.45..0.7).contains(&yard.until(1.0, |yard| yard.ai.target(other).unwrap().is_some())));
    yard.run(3.0);
    yard.ai.set_position(target, at(10.0, 0.0)).unwrap();
    yard.until(2.0, |yard| is_in(yard, seer, "search"));
    yard.until(20.0, |yard| is_in(yard, seer, "patrol"));
    yard.until(15.0, |yard| is_in(yard, other, "idle") && yard.position(other).distance(at(-5.0, 8.0)) < 0.2);
    for line in ["contact", "lost-him"] {
        let said = |agent| count(&yard, agent, |kind| matches!(kind, EventKind::Cue { name, .. } if *name == line));
        assert_eq!(said(seer) + said(other), 1, "{line}");
    }
}

#[test]
fn a_leash_keeps_it_near_home() {
    let (mut yard, target) = squad("leash=4", &[], &[at(-8.0, 0.0)], at(3.0, 0.0));
    let me = yard.agents[0];
    for x in [3.0, 11.0] {
        yard.ai.set_position(target, at(x, 0.0)).unwrap();
        for _ in 0..360 {
            yard.run(1.0 / 60.0);
            assert!(yard.position(me).distance(at(-8.0, 0.0)) < 4.2);
        }
    }
    assert!(shots(&yard, me) > 4 && is_in(&yard, me, "waiting"));
}

#[test]
fn with_cover_it_peeks_to_fire_and_hides_to_reload() {
    for cover in [([-2.0, 0.0, 1.0], [-1.6, 1.25, 4.0]), wall([-2.0, -1.0], [1.0, 4.0])] {
        let (mut yard, _) = squad("cover=1 magazine=30", &[cover], &[at(-4.0, -2.0)], at(4.0, 0.0));
        let me = yard.agents[0];
        for _ in 0..900 {
            yard.run(1.0 / 60.0);
            for event in yard.ai.events() {
                match event.kind {
                    EventKind::Fired(_) => assert!(!is_in(&yard, me, "hiding")),
                    EventKind::ReloadStarted { .. } => {
                        assert!(yard.level.blocks(&fireteam::Cast::ray(yard.position(me) + Vec3::Y, [4.0, 1.6, 0.0])));
                        assert_eq!(yard.ai.intent(me).unwrap().gait, Gait::Crouch);
                    }
                    _ => {}
                }
            }
        }
        assert!(
            shots(&yard, me) > 10 && count(&yard, me, |kind| matches!(kind, EventKind::Reloaded { .. })) >= 2,
            "{cover:?}"
        );
    }
}

/// Two teams in a yard with a few walls.
fn melee() -> Yard {
    let posts = Vec::from_iter((0..121u8).map(|n| at(f32::from(n % 11), f32::from(n / 11)) * 2.1 - at(10.5, 10.5)));
    let (mut yard, _) =
        squad("attackers=2", &[wall([-5.6, -5.0], [-7.0, 3.0]), wall([0.8, 7.0], [2.9, 3.4])], &posts, at(0.3, 0.9));
    yard.agents.clone().into_iter().step_by(2).for_each(|agent| yard.ai.set_team(agent, BLUE).unwrap());
    yard
}

#[test]
fn a_fight_is_the_same_on_any_threads_and_from_a_snapshot() {
    let pool = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let (mut one, mut many) = (melee(), melee());
    for _ in 0..6 {
        let mut fresh = melee();
        fresh.ai.restore(&many.ai.snapshot().unwrap()).unwrap();
        many = fresh;
        pool(1).install(|| one.run(0.45));
        pool(3).install(|| many.run(0.45));
        assert!(one.ai.state_hash() == many.ai.state_hash() && one.ai.events() == many.ai.events());
    }
    assert!(one.agents.iter().map(|agent| shots(&one, *agent)).sum::<usize>() > 50);
}

#[test]
fn a_settled_squad_allocates_nothing() {
    let (mut yard, _) = squad("", &[], &column(7), at(9.0, 0.0));
    yard.run(30.0);
    assert_eq!(allocation_counter::measure(|| (0..600).for_each(|_| yard.ai.step(&mut yard.level))).count_total, 0);
}

#[test]
fn one_who_cannot_get_in_range_settles_where_it_can_watch() {
    let (mut yard, target) = squad(
        "",
        &[([-3.0, 0.0, -12.0], [-2.6, 1.0, 12.0]), wall([-6.0, -4.5], [2.0, 3.5])],
        &[at(-9.0, 0.0)],
        at(10.0, 0.0),
    );
    let me = yard.agents[0];
    yard.run(6.0);
    let place = yard.position(me);
    yard.run(15.0);
    assert!(yard.position(me) == place && is_in(&yard, me, "waiting") && yard.ai.target(me).unwrap() == Some(target));
}

#[test]
fn a_body_does_not_turn_its_back_on_a_target_to_lead_it() {
    let kdl = "projectile shell kind=ballistic speed=16 lob=#true
    agent thrower { move; sight; ability arm projectile=shell; brain { service pick-target { aim-at target } } }";
    let mut yard = Yard::new(kdl, crate::yard::bake(&[]));
    let me = yard.add("thrower", Vec3::ZERO);
    let hero = yard.ai.add_actor(ActorDef::new(crate::game::BLUE).at([1.0, 0.0, -11.0])).unwrap();
    for tick in 0..120 {
        let place = Vec3::new(1.0, 0.0, tick as f32 / 15.0 - 11.0);
        yard.ai.set_position(hero, place).unwrap();
        yard.step_with(|_, to| to);
        assert!(crate::game::degrees(yard.ai.intent(me).unwrap().facing, place) < 35.0, "{tick}");
    }
}
