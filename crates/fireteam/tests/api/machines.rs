//! State machines and their events.

use fireteam::{ActorDef, EventKind, Library, Notice, Value};
use proptest::prelude::*;

use crate::game::{BLUE, Game, RED, seeded, walls};

/// `rest` is more of the agent, and `states` is its machine's.
fn machine(rest: &str, states: &str) -> Game {
    let mut game = Game::new(&format!(
        "events ping pong\ntags Damage.Fire\nagent me {{ {rest}\nbrain {{ machine {{ {states} }} }} }}"
    ));
    game.run(1);
    game
}

fn raise(game: &mut Game, event: &str) -> String {
    game.ai.notify(game.me, Notice::new(event)).unwrap();
    game.run(1)
}

#[test]
fn a_transition_ends_the_body_and_runs_exit_and_enter_in_one_tick_with_its_reason() {
    let mut game = machine(
        "",
        r#"state a { on ping { goto b }; exit { cue x bye }; state inner { hold } }
        state b { enter { cue x hi }; on done { goto a reason="rested" }; wait 0.1 }"#,
    );
    assert_eq!(raise(&mut game, "ping"), "!inner bye -a Transition +b hi");
    assert!(game.explain().contains("`goto b, on ping` (test.kdl:4) changed its state"), "{}", game.explain());
    assert_eq!(game.run(6), "-b Transition +a +inner");
    let reasons = game.log.iter().filter_map(|(_, kind)| match kind {
        EventKind::Transition { from, to, reason, .. } => Some(format!("{from}>{to}:{reason}")),
        _ => None,
    });
    assert_eq!(Vec::from_iter(reasons), ["a>b:ping", "b>a:rested"]);
}

#[test]
fn an_instant_handler_leaves_the_body_alone_and_a_latent_one_restarts_it() {
    let mut game = machine(
        "",
        "state a { enter { cue x once }; on ping { cue x quick }; on pong { wait 0.1; cue x slow }; state body { hold } }",
    );
    assert_eq!(raise(&mut game, "ping"), "quick");
    assert_eq!(raise(&mut game, "pong"), "!body");
    assert_eq!(raise(&mut game, "pong") + &raise(&mut game, "ping"), "quick");
    assert_eq!(game.run(4), "slow +body");
}

#[test]
fn a_state_extends_overrides_ignores_and_falls_back() {
    let mut game = machine(
        "blackboard { bool mine }",
        "on triggered { goto deaf }
        state child extends=base { on ping { when mine; cue x own } }
        state base { enter { cue x base }; on ping { cue x inherited }; on pong { cue x pong }; hold }
        state deaf extends=base { ignore ping triggered }",
    );
    assert_eq!(raise(&mut game, "ping"), "inherited");
    game.set("mine", true);
    assert_eq!(raise(&mut game, "ping"), "own");
    assert_eq!(raise(&mut game, "triggered"), "-child Transition +deaf base");
    assert_eq!(["ping", "triggered", "pong"].map(|event| raise(&mut game, event)), ["", "", "pong"]);
}

#[test]
fn a_named_decision_interrupts_at_once_and_each_state_handles_it_its_own_way() {
    let mut game = machine(
        "",
        "on ping { raise retreat; cue x stayed }
        state timid { on retreat { goto brave }; hold }
        state brave { on retreat { cue x never }; hold }",
    );
    assert_eq!(raise(&mut game, "ping"), "Raised -timid Transition +brave");
    assert_eq!(raise(&mut game, "ping"), "Raised never stayed");
}

#[test]
fn raise_declares_its_event_whether_that_is_an_argument_or_a_property() {
    let mut game = machine("", "on ping { raise event=retreat }; state timid { on retreat { cue x fled }; hold }");
    assert_eq!(raise(&mut game, "ping"), "Raised fled");
}

#[test]
fn machines_and_trees_nest_and_the_innermost_state_hears_first() {
    let mut game = Game::new(
        "events ping pong
        agent me { blackboard { bool alarm }; brain { selector {
            when alarm { state fled { hold } }
            sequence {
                machine { state outer { exit { cue x bye }; on ping { cue x outer }; on pong { leave }
                    machine { state inner { on ping { cue x inner }; hold } } } }
                cue x after
                machine { state last { exit { cue x cut } } }
            }
        } } }",
    );
    game.run(1);
    assert_eq!(raise(&mut game, "ping"), "inner");
    assert_eq!(raise(&mut game, "pong"), "!inner bye -outer after +last");
    game.set("alarm", true);
    assert_eq!(game.run(1), "cut !last +fled");
}

#[test]
fn endless_transitions_are_capped_and_their_trail_is_reported_once() {
    let mut game = machine("", "state a { goto b }; state b { goto a }");
    game.run(9);
    assert_eq!((game.ticks("Overflow"), game.ticks("Transition").len()), (vec![1], 320));
    let is_trail = |kind: &EventKind| matches!(kind, EventKind::Overflow { trail, .. } if trail.starts_with("goto b (test.kdl:4) > goto a"));
    assert!(game.log.iter().any(|(_, kind)| is_trail(kind)));
}

#[test]
fn the_senses_raise_events_which_can_be_switched_off() {
    let mut game = machine(
        "sight; hearing",
        "state a { on saw-player who=target { cue x player }; on saw-creature { cue x creature }
            on enemy-not-visible { cue x gone }; on heard-noise { cue x noise; mute heard-noise } }",
    );
    let hero = game.ai.add_actor(ActorDef::new(BLUE).at([0.0, 0.0, -5.0]).player()).unwrap();
    let rat = game.enemy([1.0, 0.0, -5.0]);
    assert!(game.run(6).ends_with("player creature") && game.target() == Some(hero));
    [rat, hero].iter().for_each(|actor| game.ai.set_position(*actor, [0.0, 0.0, 5.0]).unwrap());
    assert_eq!(game.run(6), "LostSight LostSight gone");
    for expected in ["Heard noise", "Heard", "Heard noise"] {
        game.ai.report_noise([1.0; 3], 1.0, None).unwrap();
        assert_eq!(game.run(1), expected);
        game.ai.set_muted(game.me, "heard-noise", expected != "Heard").unwrap();
    }
}

#[test]
fn a_hit_brings_its_attacker_place_amount_kind_and_momentum() {
    let mut game = machine(
        "damage; blackboard { actor foe; position place; number harm; position push }",
        "state a { on took-hit kind=Damage who=foe where=place amount=harm momentum=push { cue x burnt }; on took-hit { cue x hurt } }",
    );
    let foe = game.enemy([0.0, 0.0, 9.0]);
    let hit = Notice::new("took-hit").by(foe).at([0.0, 1.0, 0.3]).amount(7.0).momentum([0.0, 0.0, -2.0]);
    game.ai.notify(game.me, hit.kind("Damage.Fire")).unwrap();
    assert_eq!(game.run(1), "Noticed burnt");
    let expected: [Value; 4] = [foe.into(), [0.0, 1.0, 0.3].into(), 7.0.into(), [0.0, 0.0, -2.0].into()];
    assert_eq!(["foe", "place", "harm", "push"].map(|key| game.ai.key(game.me, key).unwrap()), expected);
    game.ai.report_damage(game.me, foe).unwrap();
    assert_eq!(game.run(1), "hurt");
    assert!(game.ai.notify(game.me, Notice::new("took-hat")).unwrap_err().to_string().contains("`took-hit`"));
}

#[test]
fn line_of_sight_tries_head_and_sides_by_distance_and_can_see_needs_the_cone_and_the_radius() {
    let kdl = "agent me { sight radius=60; blackboard { actor other }; brain { selector {
        when can-see other { state seen { hold } }; when line-of-sight other { state line { hold } }; state hidden { hold } } } }";
    let low_wall = |z: f32| ([-5.0, 0.0, z], [5.0, 1.3, z + 0.1]);
    let post = |z: f32| ([-0.1, 0.0, z], [0.1, 3.0, z + 0.1]);
    for (z, solid, expected) in [
        (-10.0, low_wall(50.0), "seen"),
        (10.0, low_wall(50.0), "line"),
        (-50.0, low_wall(-49.0), "seen"),
        (-70.0, low_wall(50.0), "line"),
        (-90.0, low_wall(-89.0), "hidden"),
        (-20.0, post(-19.0), "seen"),
        (-50.0, post(-49.0), "hidden"),
    ] {
        let mut game = Game::new(kdl);
        let other = game.enemy([0.0, 0.0, z]);
        game.level = walls(&[solid]);
        game.set("other", other);
        game.run(8);
        assert_eq!(game.ai.states(game.me).unwrap().next(), Some(expected), "{z}");
    }
}

#[test]
fn death_leads_to_the_state_dead_until_it_is_revived() {
    let mut game = machine("", "state alive { hold }; state dead { enter { cue x ugh }; exit { cue x phew } }");
    game.ai.set_alive(game.me, false).unwrap();
    assert_eq!(game.run(30), "!alive +dead ugh");
    game.ai.set_alive(game.me, true).unwrap();
    assert_eq!(game.run(2), "phew !dead +alive");
}

#[test]
fn a_brain_is_replaced_or_detached_in_play_and_keeps_its_keys_and_memory() {
    let mut game = Game::new(
        "tree mad { locals { number n 3 }; when mood is=2; when n is=3; state raving { hold } }
        agent me { sight; blackboard { number mood }; brain { state calm { hold } } }",
    );
    game.enemy([0.0, 0.0, -5.0]);
    game.set("mood", 2.0);
    game.run(8);
    game.ai.set_brain(game.me, Some("mad")).unwrap();
    assert_eq!(game.run(1), "!calm +raving");
    game.ai.set_detached(game.me, true).unwrap();
    assert_eq!(game.run(9), "!raving");
    game.ai.set_brain(game.me, None).unwrap();
    game.ai.set_detached(game.me, false).unwrap();
    assert_eq!((game.run(1).as_str(), game.contacts().len()), ("+calm", 1));
    assert!(game.ai.set_brain(game.me, Some("drone-chase")).unwrap_err().to_string().contains("cannot move"));
}

#[test]
fn a_squad_shares_its_enemy_its_goal_and_its_events() {
    let mut game = Game::new(
        "agent me { share radius=0; blackboard { position goal }
            brain { machine { state a { on charge { join-attack; locate-goal goal; cue x going } } } } }
        agent scout { sight; share radius=0 delay=0.1; brain { pick-target; wait 0.5; raise charge to=squad; hold } }",
    );
    let scout = game.ai.add_agent("scout", ActorDef::new(RED).at([200.0, 0.0, 0.0])).unwrap();
    let (loner, foe) = (game.ai.add_agent("me", ActorDef::new(RED)).unwrap(), game.enemy([200.0, 0.0, -5.0]));
    [scout, game.me].iter().for_each(|member| game.ai.set_squad(*member, Some("alpha")).unwrap());
    game.ai.set_squad_goal("alpha", Some([1.0, 2.0, 3.0])).unwrap();
    assert!(game.run(60).ends_with("Noticed going"));
    assert_eq!(
        (game.target(), game.ai.squad_enemy("alpha"), game.ai.target(loner).unwrap()),
        (Some(foe), Some(foe), None)
    );
    assert_eq!(game.ai.key(game.me, "goal").unwrap(), [1.0, 2.0, 3.0].into());
}

#[test]
fn slips_in_a_machine_are_load_errors() {
    for (states, error) in [
        ("state rest { goto rset }", "did you mean `rest`"),
        ("state a { on saw-playr { hold } }", "did you mean `saw-player`"),
        ("state a; state a", "already a state named `a`"),
        ("state a extends=b; state b extends=a", "extends itself"),
        ("state a { exit { goto a } }", "in an `exit`"),
        ("wait 1", "unknown node `wait`"),
        ("", "at least one `state`"),
        ("state a { when can-see target }", "cannot see"),
    ] {
        let built =
            Library::builder().source("a.kdl", format!("agent me {{ brain {{ machine {{ {states} }} }} }}")).build();
        let text = built.unwrap_err().to_string();
        assert!(text.contains(error) && text.contains("a.kdl:1"), "{text}");
    }
}

fn body() -> impl Strategy<Value = String> {
    let leaves = [
        "goto a",
        "goto b",
        "leave",
        "raise ping",
        "raise pong",
        "wait 0.03",
        "hold",
        "fail",
        "succeed",
        "wait-for pong",
        "chance 0.5",
    ];
    prop::sample::select(leaves.to_vec()).prop_map(String::from).prop_recursive(4, 30, 4, |inner| {
        (0..7usize, [inner.clone(), inner.clone(), inner.clone(), inner]).prop_map(|(shape, [w, x, y, z])| match shape {
            0 => format!("sequence {{ {w}; state s {{ {x} }} }}"),
            1 => format!("selector {{ when flag {{ {w} }}; {x} }}"),
            2 => format!("parallel {{ {w}; state p {{ {x} }} }}"),
            3 => format!("timeout 0.05 {{ {w} }}"),
            4 => format!("script {{ label a; {w}; chance 0.5 {{ {x} }}; label b; state q {{ {y} }} }}"),
            5 => format!("repeat 2 {{ {w} }}"),
            _ => format!("machine {{ on done {{ {z} }}; state a {{ on ping {{ {w} }}; exit {{ raise pong }}; {x} }}; state b {{ on pong {{ {y} }}; enter {{ {z} }} }} }}"),
        })
    })
}

proptest! {
    #![proptest_config(seeded(300))]
    #[test]
    fn whatever_is_nested_every_state_that_is_entered_is_left_once(bodies in [body(), body(), body()], orders in prop::collection::vec(0..6u8, 30)) {
        let [x, y, z] = bodies;
        let mut game = machine("blackboard { bool flag }", &format!("state a {{ on ping {{ {x} }}; {y} }}; state b {{ on pong {{ {z} }}; {x} }}"));
        for order in orders {
            match order {
                0 | 1 => game.ai.notify(game.me, Notice::new(["ping", "pong"][usize::from(order)])).unwrap(),
                2 | 3 => game.set("flag", order == 2),
                _ => {}
            }
            game.run(1);
            let balance: i32 = game.log.iter().map(|(_, kind)| match kind {
                EventKind::StateEntered { .. } => 1,
                EventKind::StateExited { .. } => -1,
                _ => 0,
            }).sum();
            prop_assert_eq!(balance as usize, game.ai.states(game.me).unwrap().count());
        }
        game.ai.stun(game.me, 1.0).unwrap();
        game.run(1);
        prop_assert_eq!(game.ai.states(game.me).unwrap().count(), 0);
    }
}

#[test]
fn a_flood_of_events_is_all_handled_or_else_counted() {
    for (sent, handled) in [(500, 500), (5000, 4096)] {
        let mut game = Game::new(
            "agent me { blackboard { number hits }; brain { machine { state up { on took-hit { add hits 1 }; hold } } } }",
        );
        (0..sent).for_each(|_| game.ai.notify(game.me, Notice::new("took-hit")).unwrap());
        game.run(2);
        assert_eq!(game.ai.key(game.me, "hits"), Ok(Value::Number(handled as f32)));
        let dropped =
            game.log.iter().map(|(_, kind)| if let EventKind::EventsDropped { count, .. } = kind { *count } else { 0 });
        assert_eq!(dropped.sum::<u32>(), sent - handled);
    }
}
