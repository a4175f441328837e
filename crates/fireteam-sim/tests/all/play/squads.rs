//! Shared and published keys, roles, brains with no body, raised events and spawning.

use super::*;

#[test]
fn a_squad_has_one_value_of_a_shared_key_and_all_who_add_to_it_count() {
    expect(
        r#"seconds 4
        agent clerk { blackboard { number tally shared=#true }; brain { wait 1; add tally 1; hold } }
        spawn a is=clerk team=red { at 0 0 0; squad one }
        spawn b is=clerk team=red { at 2 0 0; squad one }
        spawn c is=clerk team=red { at 4 0 0; squad one }
        spawn loner is=clerk team=red { at 6 0 0 }
        timeline { at 2.5 { squad loner one }; at 3 { set a tally 9 } }
        expect a always "tally == 3 and b.tally == 3 and c.tally == 3 and loner.tally == 1" after=1.1 by=2.4
        expect loner ever "tally == 3" after=2.5 by=2.9
        expect c always "tally == 9" after=3.1"#,
    );
}

#[test]
fn a_published_key_and_a_tag_are_read_of_a_friend_always_and_of_an_enemy_only_in_view() {
    expect(
        r#"seconds 6
        tags Burning
        box { min 4 0 -6; max 20 3 -5 }
        agent pal { blackboard { number health published=#true } }
        agent watcher {
            sight; memory duration=20
            blackboard { actor leader; number theirs; number ours; bool burns }
            brain { service pick-target { repeat {
                set theirs target.health; set ours "leader.health / 2"; set burns "has-tag(target, Burning)"; wait 0.1
            } } }
        }
        puppet hero team=blue health=70 speed=10 { at 0 0 -10; tags Burning; route { wait 3; to 12 0 -10 } }
        spawn pal is=pal team=red health=40 { at 10 0 -20 }
        spawn eye is=watcher team=red { at 0 0 0; leader pal }
        timeline { at 2 { hurt hero 20 } }
        expect eye always "theirs == 70 and burns" after=0.5 by=1.9
        expect eye always "theirs == 50" after=2.3 by=3
        expect eye always "theirs == 0 and not burns and target == hero" after=5
        expect eye always "ours == 20" after=0.5"#,
    );
    let unpublished = "agent a { blackboard { number mood }; brain { when \"target.mood > 1\" } }";
    assert!(errors(unpublished).contains("no agent publishes a key `mood`: declare it with `published=#true`"));
}

#[test]
fn roles_go_by_score_stay_put_and_are_filled_again_on_a_death() {
    let play = expect(
        r#"seconds 6
        agent soldier {
            blackboard { number rank; number nerve }
            brain { roles {
                role leader count=1 score=rank { hold }
                role flanker count=2 score=nerve { hold }
                role gunner { hold }
            } }
        }
        spawn a is=soldier team=red { at 0 0 0; squad one; set rank 1; set nerve 1 }
        spawn b is=soldier team=red { at 2 0 0; squad one; set rank 5; set nerve 9 }
        spawn c is=soldier team=red { at 4 0 0; squad one; set rank 4; set nerve 3 }
        spawn d is=soldier team=red { at 6 0 0; squad one; set rank 2; set nerve 2 }
        spawn e is=soldier team=red { at 8 0 0; squad one; set rank 3 }
        timeline { at 1 { set e rank 3.5; set a nerve 8 }; at 4 { hurt b 500 } }
        expect red logs state-entered before=4 at-least=5 at-most=5
        expect red logs state-entered after=4 at-least=2 at-most=2"#,
    );
    let roles = [("b", "leader"), ("c", "flanker"), ("d", "flanker"), ("a", "gunner"), ("e", "gunner")];
    assert!(roles.iter().all(|(name, role)| play.entered(name, role).is_some_and(|time| time < 0.1)));
    assert!(play.entered("c", "leader").is_some_and(|time| time < 4.3) && play.entered("a", "flanker").is_some());
    assert!(play.explain("c").contains("has the role leader, and scores leader 4.00"), "{}", play.explain("c"));
}

#[test]
fn a_raised_event_carries_its_payload_as_far_as_its_radius_and_can_leave_out_the_raiser() {
    expect(
        r#"seconds 2
        agent crier {
            blackboard { bool cries; number heard; actor about; position spot }
            brain { machine {
                on alarm who=about where=spot amount=heard { succeed }
                state only { when cries; wait 0.5; raise alarm to=friends within=10 others-only=#true who=player where=player amount="3 + 4"; hold }
            } }
        }
        puppet hero team=blue { at 0 0 -20 }
        spawn crier is=crier team=red { at 0 0 0; set cries #true }
        spawn near is=crier team=red { at 9 0 0 }
        spawn far is=crier team=red { at 11 0 0 }
        spawn foe is=crier team=green { at 1 0 0 }
        expect near ever "heard == 7 and about == hero and distance(spot, hero) == 0" by=0.6
        expect crier always "heard == 0 and far.heard == 0 and foe.heard == 0""#,
    );
}

#[test]
fn a_director_with_no_body_spawns_a_wave_whenever_the_last_is_dead_and_nobody_notices_it() {
    let play = expect(
        r#"seconds 20
        agent grunt extends=rifleman { body radius=0.45; tuning health=20 }
        agent director {
            body none=#true
            brain { when "squadmates(1000) == 0" abort=none { set target player; spawn grunt -6 0 -20; spawn grunt 6 0 -20; wait 0.5 } }
        }
        puppet hero team=blue { at 0 0 10; gun every=1 range=20 }
        spawn boss is=director team=red { at 0 0 5; squad wave }
        spawn gun is=turret team=green { at 0 0 24; look-at 0 0 0 }
        relation green blue neutral
        expect boss unharmed
        expect gun logs noticed other=boss at-most=0
        expect hero logs fired target=boss at-most=0
        expect red logs spawned at-least=4 at-most=10
        expect hero logs damaged"#,
    );
    assert!(play.end("grunt#1").z > -18.0, "it has a mesh of its size, and has been told of the player");
    assert!(errors("agent a { brain { spawn gruntt 0 0 0 } }; agent grunt").contains("did you mean `grunt`"));
    assert!(errors("agent a { body none=#true; sight }").contains("no body can have no `sight`"));
}

#[test]
fn a_brain_that_spawns_its_own_kind_without_end_is_stopped_at_the_limit() {
    let play = play("seconds 0.4\nagent germ { brain { spawn germ self } }\nspawn first is=germ team=red { at 0 0 0 }");
    assert_eq!(play.names.len(), 2001);
}

#[test]
fn player_works_wherever_a_key_is_read() {
    let play = expect(
        r#"seconds 8
        query beside { ring around=player radius=2; distance best=0 worst=50 }
        query behind { ring radius=4; distance best=50 worst=0 }
        agent fan {
            move; sight
            blackboard { position a; position b; position c; position d }
            brain {
                locate player a; set b player; find-spot beside into=c; find-spot behind about=player into=d
                permit max=1 about=player { move-toward player }
                wait-until sees player
                when near a of=player within=0.1; unless lost player; when can-hit player
                state done { hold }
            }
        }
        puppet hero team=blue { at 0 0 18 }
        spawn fan is=fan team=red { at 0 0 0 }
        expect fan enters done
        expect fan ever "a == b and abs(distance(c, hero) - 2) < 0.1 and abs(distance(d, hero) - 4) < 0.1" by=1"#,
    );
    assert!(play.end("fan").z > 16.0);
}

#[test]
fn a_hit_is_remembered_whoever_dealt_it_and_a_path_is_longer_than_the_line() {
    expect(
        r#"seconds 9
        box { min -5 0 -1; max 5 3 1 }
        agent dummy { move; blackboard { position far 0 0 -4 } }
        spawn it is=dummy team=red { at 0 0 4 }
        timeline { at 1 { hurt it 5 } }
        expect it always "since-hit() > 1000" by=0.9
        expect it always "abs(since-hit() - (time - 1)) < 0.05" after=1
        expect it always "distance(far) == 8 and abs(path-distance(far) - 14.5) < 0.5""#,
    );
}

#[test]
fn a_weapon_says_when_it_waits_for_a_permit_is_stunned_or_has_nobody_in_view() {
    let scene = |timeline: &str| {
        play(&format!(
            "seconds 2.8; agent one extends=rifleman {{ tuning attackers=1 }}; puppet hero team=blue {{ at 0 0 -9 }}
            spawn a is=one team=red {{ at -2 0 0 }}; spawn b is=one team=red {{ at 2 0 0 }}; timeline {{ {timeline} }}"
        ))
    };
    for (timeline, cause) in [
        ("", "it waits for a permit"),
        ("at 2 { stun a 9 }", "it is stunned"),
        ("at 0.3 { teleport hero 0 900 0 }", "with no enemy in view"),
    ] {
        let told = scene(timeline).explanations.concat();
        assert!(told.lines().any(|line| line.contains("rifle: holds fire") && line.contains(cause)), "{told}");
    }
}
