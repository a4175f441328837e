//! Enemies that choose by expressions and scores.

use super::play;

#[test]
fn a_watchman_shoots_from_afar_and_backs_off_from_one_who_comes_close() {
    let play = play(
        r#"seconds 14
        agent watchman {
            move run=5; sight radius=40 half-angle=180; aim; ability gun tag=Weapon range=40 cooldown=0.5
            blackboard { position back }
            brain {
                set back 0 0 20
                service pick-target {
                    utility {
                        state shooting score="sees(target) and can-hit(target)" { parallel { repeat { fire Weapon }; aim-at target } }
                        state leaving score="curve(distance(target), 4, 3, 8, 0)" { move-to back; hold }
                        state idle score=0.1 { hold }
                    }
                }
            }
        }
        spawn guard is=watchman team=red { at 0 0 0; look-at 0 0 -20 }
        puppet hero team=blue speed=3 { at 0 0 -20; route { to 0 0 -3 } }"#,
    );
    // The curve passes the other's 1, and the inertia, at 6.5 m.
    let left = play.entered("guard", "leaving").expect("it backs off");
    assert!((4.4..4.9).contains(&left), "{left}");
    let hits = play.hits_on("hero");
    assert!(hits.iter().any(|time| *time < left) && hits.iter().any(|time| *time > left + 2.0), "{hits:?}");
    assert!(play.explain("guard").contains(">shooting 1, leaving 0, idle 0.1"), "{}", play.explain("guard"));
}

#[test]
fn a_rifleman_with_one_branch_replaced_keeps_the_rest() {
    let play = play(
        "seconds 8
        agent post extends=rifleman { remove hearing; brain { replace approach { hold } } }
        spawn near is=post team=red { at 0 0 -10; look-at 0 0 -20 }
        spawn far is=post team=red { at 8 0 5; look-at 0 0 -20 }
        puppet hero team=blue { at 0 0 -20 }",
    );
    assert!(!play.shots("near").is_empty());
    assert!(play.entered("far", "approach").is_some() && play.shots("far").is_empty());
    assert!(play.nearest("far", [0.0, 0.0, -20.0]) > 25.0);
}
