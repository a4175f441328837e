//! Whole enemies, written in KDL alone.

use super::*;

#[test]
fn a_sniper_moves_after_each_shot() {
    let play = expect(
        r#"seconds 30
        query perch { ring radius=20 inner=16 rings=2 points=24; distance min=6; reachable; sees; path-length best=0 worst=40 }
        agent sniper {
            move; sight radius=40 half-angle=180
            ability rifle tag=Weapon range=40 tell=1 wind-up=0.2
            blackboard { position spot }
            brain { service pick-target { when target {
                fire Weapon at=target
                find-spot perch into=spot
                move-to spot gait=sprint
            } } }
        }
        spawn sniper is=sniper team=red { at 0 0 -18 }
        puppet hero team=blue { at 0 0 0 }
        expect hero logs damaged at-least=6"#,
    );
    let origins = Vec::from_iter(play.shots("sniper").iter().map(|shot| Vec3::from(shot.origin)));
    assert!(origins.windows(2).all(|pair| pair[0].distance(pair[1]) > 5.5), "{origins:?}");
}

#[test]
fn a_medic_heals_whoever_is_worst_hurt_first() {
    expect(
        r#"seconds 20
        agent soldier { blackboard { number health published=#true } }
        agent medic {
            move
            ability kit tag=Heal damage=-25 range=2 wind-up=0.5
            blackboard { actor patient }
            brain { service pick patient squad score="100 - patient.health" inertia=100 every=0.5 {
                when patient { move-to patient; fire Heal at=patient }
            } }
        }
        spawn medic is=medic team=red { at 0 0 0; squad one }
        spawn a is=soldier team=red { at 6 0 0; squad one }
        spawn b is=soldier team=red { at -9 0 0; squad one }
        timeline { at 0.6 { hurt a 30; hurt b 70 } }
        expect b ever "health == 100 and a.health == 70"
        expect a always "health == 100" after=18"#,
    );
}

#[test]
fn a_shield_bearer_has_to_be_flanked() {
    let fight = |route: &str, more: &str| {
        expect(&format!(
            "seconds 6
            agent bearer {{
                tuning shield-arc=140
                move turn-rate=30; sight half-angle=180; damage
                brain {{ service pick-target {{ aim-at target }} }}
            }}
            spawn bearer is=bearer team=red {{ at 0 0 0 }}
            puppet hero team=blue speed=6 {{ at 0 0 -4; gun every=0.4; route {{ {route} }} }}
            {more}"
        ))
    };
    fight("wait 1", "expect bearer unharmed; expect bearer logs blocked at-least=14");
    fight("wait 1; to 4 0 0; to 0 0 4", "expect bearer logs damaged after=1.5 at-least=4");
}
