//! Position queries and claims, with no tree.

use fireteam::nav::{BakeDef, Navigation};
use fireteam::{ActorDef, ActorId, Ai, AiDef, Budget, Candidate, Claim, EventKind, Level, Library, Question};
use glam::Vec3;
use proptest::prelude::*;

use crate::game::{BLUE, RED, seeded};
use crate::yard::{Solid, Yard, at, bake, wall, yard};

fn yard_with(kdl: &str, solids: &[Solid]) -> Yard {
    Yard { level: Level::new(&yard(solids)), ..Yard::new(kdl, bake(solids)) }
}

fn answer(yard: &mut Yard, agent: ActorId, question: Question<'_>) -> Option<Vec3> {
    assert!(yard.ai.ask(agent, question).unwrap());
    yard.run(1.0 / 60.0);
    let answers = yard
        .ai
        .events()
        .iter()
        .filter_map(|event| if let EventKind::Answered { spot, .. } = event.kind { Some(spot) } else { None });
    answers.collect::<Vec<_>>()[0].map(Vec3::from)
}

/// The candidates of `query q { BODY }`, asked from -8 0 0 about a point at 4 1 0.
fn candidates(body: &str, solids: &[Solid]) -> Vec<Candidate> {
    let mut yard = yard_with(&format!("query q {{ {body} }}"), solids);
    let agent = yard.add("legs", at(-8.0, 0.0));
    yard.ai.set_places("posts", [at(1.0, 1.0), at(-7.0, 3.0), at(50.0, 0.0)]).unwrap();
    yard.ai.keep_candidates(agent, true).unwrap();
    let picked = answer(&mut yard, agent, Question::new("q").about_point([4.0, 1.0, 0.0]));
    let candidates = yard.ai.candidates(agent).unwrap().to_vec();
    assert_eq!(picked, candidates.first().filter(|best| best.rejection.is_none()).map(|best| best.position.into()));
    candidates
}

fn passing(body: &str, solids: &[Solid]) -> Vec<Vec3> {
    candidates(body, solids)
        .iter()
        .filter(|candidate| candidate.rejection.is_none())
        .map(|candidate| Vec3::from(candidate.position).with_y(0.0))
        .collect()
}

#[test]
fn each_generator_makes_its_pattern_on_the_floor() {
    let (me, target) = (at(-8.0, 0.0), at(4.0, 0.0));
    assert!(passing("here", &[])[0].distance(me) < 1e-3);
    let ring = passing("ring radius=6 inner=3 rings=2 points=8", &[]);
    assert!(
        ring.len() == 16
            && ring[0].distance(at(-2.0, 0.0)) < 1e-3
            && ring.iter().all(|point| (point.distance(target) - 4.5).abs() > 1.49)
    );
    assert_eq!(passing("grid radius=5 side=3", &[]).len(), 6);
    let cone = passing("cone radius=6 half-angle=30", &[]);
    assert!(cone.len() == 15 && cone.iter().all(|point| point.z.abs() < 0.58 * (point.x - me.x)));
    assert_eq!(passing("places posts", &[]).len(), 2);
    assert_eq!(candidates("places posts", &[])[2].rejection.as_deref(), Some("no floor"));
    let cover = passing("cover; covered; reachable", &[wall([-4.0, -3.0], [-2.0, 2.0])]);
    assert!(cover.len() >= 4 && cover.iter().all(|point| (-4.6..-4.0).contains(&point.x)), "{cover:?}");

    let mut yard =
        yard_with("query q { contacts; distance best=20 worst=0 }; agent eyes { move; sight half-angle=180 }", &[]);
    let agent = yard.add("eyes", me);
    [at(0.0, 1.0), target].into_iter().for_each(|place| _ = yard.ai.add_actor(ActorDef::new(BLUE).at(place)).unwrap());
    yard.run(0.2);
    assert!(answer(&mut yard, agent, Question::new("q")).unwrap().distance(target) < 0.1);
}

#[test]
fn each_filter_rejects_what_it_should_and_says_so() {
    let ring = |tests: &str, solids: &[Solid]| passing(&format!("ring radius=6 points=4; {tests}"), solids);
    let (screen, fence) = ([wall([0.0, 0.2], [-2.0, 2.0])], [wall([8.0, 8.2], [-12.0, 12.0])]);
    let is_only = |points: Vec<Vec3>, x: f32| points.len() == 1 && points[0].distance(at(x, 0.0)) < 0.01;
    assert!(is_only(ring("distance max=7", &[]), -2.0) && is_only(ring("angle min=135", &[]), 10.0));
    assert!(is_only(ring("sees not=#true", &screen), -2.0) && is_only(ring("covered within=3", &screen), -2.0));
    assert!(is_only(ring("reachable not=#true", &fence), 10.0) && is_only(ring("path-length min=18.2", &screen), 10.0));
    let all = candidates("ring radius=6 points=4; sees; distance min=7", &screen);
    assert_eq!((all[3].rejection.as_deref(), all[3].tests.len()), (Some("distance min=7"), 1));
}

#[test]
fn scores_follow_their_curves_and_weights_over_fixed_ranges() {
    for (curve, score) in [("linear", 0.25), ("square", 0.0625), ("root", 0.5), ("smooth", 0.15625), ("peak", 0.5)] {
        let best = &candidates(
            &format!("ring radius=6 points=1; distance worst=0 best=24 weight=3 curve={curve}; sees weight=1"),
            &[],
        )[0];
        assert!(
            (best.score - (3.0 * score + 1.0) / 4.0).abs() < 1e-3 && (best.tests[0].2.unwrap() - score).abs() < 1e-3,
            "{curve}"
        );
    }
}

#[test]
fn a_measure_of_the_users_filters_and_scores_and_a_random_pick_is_near_the_best() {
    let kdl = "query q random=0.2 { grid radius=10 side=11; north min=1 best=10 worst=0 }; agent me";
    let library = Library::builder().measure("north", |probe| -probe.point[2]).source("q.kdl", kdl).build().unwrap();
    let mut yard = Yard { ai: Ai::new(library, AiDef::default()), ..yard_with("", &[]) };
    let agent = yard.add("me", Vec3::ZERO);
    let mut picks = Vec::from_iter(
        (0..60).map(|_| answer(&mut yard, agent, Question::new("q")).unwrap().to_array().map(|at| at as i32)),
    );
    picks.sort_unstable();
    picks.dedup();
    assert!(picks.len() > 8 && picks.iter().all(|pick| pick[2] <= -8));
}

#[test]
fn few_candidates_are_cast_for_and_keeping_them_all_changes_no_answer() {
    let play = |keeps| {
        let mut yard = yard_with(
            "query q random=0.02 { grid radius=11 side=20; sees; path-length best=0 worst=40 }",
            &[wall([-7.0, -6.0], [-3.0, 2.0])],
        );
        let agent = yard.add("legs", at(-8.0, 0.0));
        yard.ai.keep_candidates(agent, keeps).unwrap();
        (
            answer(&mut yard, agent, Question::new("q").about_point([4.0, 1.0, 0.0]).claim(1.0)).unwrap(),
            yard.ai.state_hash(),
            yard.ai.stats().casts,
        )
    };
    let (plain, kept) = (play(false), play(true));
    assert!((plain.0, plain.1) == (kept.0, kept.1) && plain.2 < kept.2, "{plain:?} {kept:?}");
    let mut yard = yard_with("query q { grid radius=11 side=20; sees; distance best=0 worst=40 }", &[]);
    let agent = yard.add("legs", Vec3::ZERO);
    answer(&mut yard, agent, Question::new("q").about_point([4.0, 1.0, 0.0]));
    assert_eq!(yard.ai.stats().casts, 4);
}

#[test]
fn those_who_ask_at_once_get_spots_apart_with_clear_lanes_under_any_budget() {
    for budget in [Budget::default(), Budget::default().candidates(1)] {
        let mut yard = yard_with(
            "query q { ring radius=9 rings=3 points=12; spacing min=2; lanes; distance best=0 worst=30 }",
            &[],
        );
        yard.ai.set_budget(budget).unwrap();
        for n in 0..10u8 {
            let agent = yard.add("legs", at(-11.0, f32::from(n) * 0.7 - 11.0));
            yard.ai.ask(agent, Question::new("q").about_point([0.0, 1.2, 0.0]).claim(1.0)).unwrap();
        }
        yard.run(10.0 / 60.0);
        let spots = Vec::from_iter(yard.agents.iter().map(|agent| Vec3::from(yard.ai.spot(*agent).unwrap().unwrap())));
        for (at, spot) in spots.iter().enumerate() {
            assert!(
                spots[..at]
                    .iter()
                    .all(|other| other.distance(*spot) >= 2.0 && other.normalize().dot(spot.normalize()) < 0.995)
            );
        }
    }
}

#[test]
fn permits_are_capped_for_each_team_rotate_and_pass_on_at_a_death() {
    let mut yard = yard_with("", &[]);
    let prey = yard.ai.add_actor(ActorDef::new(BLUE)).unwrap();
    let pack = [0.0, 2.0, 4.0, 6.0].map(|z| yard.add("legs", at(5.0, z)));
    yard.ai.set_team(pack[3], fireteam::Team(7)).unwrap();
    pack.iter().for_each(|agent| assert!(yard.ai.request_permit(*agent, prey, 1, 1.0).unwrap()));
    let holders = |yard: &mut Yard, seconds| {
        yard.run(seconds);
        pack.map(|agent| u8::from(yard.ai.permit(agent).unwrap() == Some(prey)))
    };
    assert_eq!(
        [0.5, 1.0, 1.0, 1.0].map(|seconds| holders(&mut yard, seconds)),
        [[1, 0, 0, 1], [0, 1, 0, 1], [0, 0, 1, 1], [1, 0, 0, 1]]
    );
    yard.ai.set_alive(pack[0], false).unwrap();
    assert_eq!(holders(&mut yard, 1.0 / 60.0), [0, 1, 0, 1]);
    yard.ai.remove(prey).unwrap();
    assert_eq!(holders(&mut yard, 1.0 / 60.0), [0; 4]);
}

#[test]
fn mistakes_in_a_query_name_their_cause() {
    for (kdl, cause) in [
        ("query q { rign }", "did you mean `ring`"),
        ("query q { sees }", "needs a generator"),
        ("query q { here; distance }", "needs `min=` or `max=`"),
        ("query q { here; distance weight=2 }", "both `best=` and `worst=`"),
        ("query q { grid side=65 }", "from 1 to 64"),
        ("query q { ring rings=100 points=100 }", "the limit is 4096"),
        ("query q { ring radius=$rnage }; agent a { tuning range=1; brain { find-spot q } }", "did you mean `range`"),
        ("query q { ring around=base }; agent a { brain { claim q { hold } } }", "position key `base`"),
    ] {
        let error = Library::builder().source("q.kdl", kdl).build().unwrap_err().to_string();
        assert!(error.contains(cause) && error.starts_with("q.kdl:1"), "{error}");
    }
    let mut yard = yard_with("", &[]);
    let agent = yard.add("legs", Vec3::ZERO);
    assert!(
        yard.ai.ask(agent, Question::new("shooting-spot")).unwrap_err().to_string().contains("which this agent lacks")
    );
}

const CLAIMANT: &str = "query near { here wins=#true; grid radius=3 side=3; spacing min=1 }
    agent claimant { move; blackboard { bool on #true; actor prey }
        brain { when on { claim near { permit about=prey max=2 turn=0.3 { hold } } } } }";

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn leaving_an_abort_death_and_removal_each_release_a_claim_once_and_at_once(
        blows in prop::collection::vec((0..4usize, 0..5u8, 1..30u32), 30),
    ) {
        let mut yard = Yard::new(CLAIMANT, Navigation::bake(&yard(&[]), &BakeDef::new([fireteam::nav::BodyDef::default().cell(0.4)])).unwrap());
        let prey = yard.ai.add_actor(ActorDef::new(BLUE).at(at(0.0, 9.0))).unwrap();
        let spawn = |ai: &mut Ai, which: usize| {
            let agent = ai.add_agent("claimant", ActorDef::new(RED).at(at(which as f32 * 3.0 - 5.0, 0.0))).unwrap();
            ai.set_key(agent, "prey", prey).unwrap();
            agent
        };
        let (mut agents, mut held, mut grants) = ([0, 1, 2, 3].map(|which| spawn(&mut yard.ai, which)), Vec::<(ActorId, Claim)>::new(), 0);
        for (which, blow, ticks) in blows {
            let (ai, agent) = (&mut yard.ai, agents[which]);
            let mut due = Vec::from_iter(held.iter().copied().filter(|(holder, _)| *holder == agent));
            match blow {
                0 => ai.set_position(agent, Vec3::from(ai.feet(agent).unwrap()) * at(1.0, -1.0) + at(0.0, 2.0)).unwrap(),
                1 => ai.set_key(agent, "on", false).unwrap(),
                2 => ai.stun(agent, 0.05).unwrap(),
                3 => ai.set_alive(agent, false).and_then(|()| ai.set_alive(agent, true)).unwrap(),
                _ => {
                    ai.remove(agent).unwrap();
                    agents[which] = spawn(ai, which);
                }
            }
            for _ in 0..=ticks {
                ai.step(&mut yard.level);
                for event in ai.events() {
                    match event.kind {
                        EventKind::Claimed(claim) => {
                            held.push((event.actor, claim));
                            grants += 1;
                        }
                        EventKind::Released(claim) => {
                            let at = held.iter().position(|entry| *entry == (event.actor, claim));
                            prop_assert!(at.is_some());
                            held.remove(at.unwrap());
                            due.retain(|entry| *entry != (event.actor, claim));
                        }
                        _ => {}
                    }
                }
                prop_assert!(due.is_empty(), "{blow}: {due:?}");
                prop_assert!(held.iter().filter(|(_, claim)| matches!(claim, Claim::Permit(_))).count() <= 2);
                let reported = agents.iter().map(|agent| usize::from(ai.spot(*agent).unwrap().is_some()) + usize::from(ai.permit(*agent).unwrap().is_some()));
                prop_assert_eq!(reported.sum::<usize>(), held.len());
                ai.set_key(agents[which], "on", true).unwrap();
            }
        }
        prop_assert!(grants > 20);
    }
}

#[test]
fn a_spot_is_held_by_one_a_claim_can_be_withdrawn_and_a_cap_can_be_lowered() {
    let mut yard = yard_with("query q { ring radius=5 points=4 }", &[]);
    let ([a, b], prey) =
        ([-9.0, -8.0].map(|x| yard.add("legs", at(x, 0.0))), yard.ai.add_actor(ActorDef::new(BLUE)).unwrap());
    assert_eq!(answer(&mut yard, a, Question::new("q")), None);
    let question = Question::new("q").about_point(Vec3::ZERO).claim(1.0);
    assert!(answer(&mut yard, a, question).unwrap().distance(answer(&mut yard, b, question).unwrap()) > 5.0);
    yard.ai.ask(a, question).unwrap();
    yard.ai.release_spot(a).unwrap();
    for (most, holders) in [(0, 2), (1, 1)] {
        [a, b].into_iter().for_each(|agent| _ = yard.ai.request_permit(agent, prey, most, 9.0).unwrap());
        yard.run(0.1);
        assert_eq!([a, b].into_iter().filter(|agent| yard.ai.permit(*agent).unwrap().is_some()).count(), holders);
    }
    assert_eq!(yard.ai.spot(a).unwrap(), None);
}

#[test]
fn a_spot_is_not_lost_by_getting_to_it() {
    let kdl = "query aside { ring radius=6 points=12; angle min=80 max=100; distance min=3 }
    agent flanker extends=rifleman {
        sight half-angle=180
        brain { service pick-target { when has-target { claim aside into=spot { move-to spot; hold } } } }
    }";
    let mut yard = Yard::new(kdl, crate::yard::bake(&[]));
    let me = yard.add("flanker", Vec3::Z * 6.0);
    yard.ai.add_actor(ActorDef::new(crate::game::BLUE)).unwrap();
    yard.run(8.0);
    let claims = yard.events.iter().filter(|(_, kind)| matches!(kind, EventKind::Claimed(_))).count();
    assert!(claims == 1 && yard.position(me).x.abs() > 5.5, "{claims} {}", yard.ai.explain(me).unwrap());
}
