//! A puppet that fights back, and what a scene can expect.

use super::*;

#[test]
fn a_puppet_crouches_faces_makes_a_noise_shoots_and_is_teleported() {
    let play = expect(
        r#"seconds 9
        agent dummy { hearing; damage }
        spawn it is=dummy team=red { at 0 0 -8 }
        puppet hero team=blue speed=2 {
            at 0 0 0
            gun damage=30
            route { crouch; to 2 0 0; stand; face 0 0 -8; wait 1; noise; wait 1; shoot it; teleport 9 0 0; to 9 0 20 speed=1 }
        }
        timeline { at 6 { teleport hero 0 4 0 }; at 7 { shoot hero 0 1 -8 } }
        expect hero always "crouches(self) and abs(angle(it) - 97) < 8" by=0.9
        expect hero always "not crouches(self) and angle(it) < 1" after=1.1 by=2.9
        expect it logs heard source=hero after=2 by=2.1
        expect it always "health == 70" after=3.1 by=6.9
        expect it always "health == 40" after=7.1
        expect hero never "speed(self) > 2.1""#,
    );
    assert!(play.at("hero", 5.0).distance(Vec3::new(9.0, 0.0, 2.0)) < 0.1);
    assert_eq!(play.end("hero"), Vec3::Y * 4.0);
}

#[test]
fn a_puppet_with_health_dies_where_it_is_and_one_with_a_gun_can_win() {
    let fight = |gun: &str, more: &str| {
        expect(&format!(
            "seconds 20; win last-standing
            spawn it is=rifleman team=red {{ at 0 0 -10; look-at 0 0 0 }}
            puppet hero team=blue health=30 speed=0.2 {{ at 0 0 0; route {{ to 9 0 0 }}; {gun} }}
            {more}"
        ))
    };
    fight("gun damage=1 every=1 error=2", "expect red wins; expect hero logs died by=it");
    fight("gun damage=25 every=0.3", "expect blue wins; expect hero logs fired target=it at-least=4 at-most=4");
}

#[test]
fn an_expectation_that_is_not_met_says_when_or_how_many() {
    let play = play(
        r#"seconds 3
        puppet hero team=blue health=50 { at 0 0 0 }
        timeline { at 1 { hurt hero 20 }; at 2 { hurt hero 20 } }
        expect hero always "health > 40"
        expect hero never "health < 20"
        expect hero ever "health < 20" by=1.5
        expect hero logs damaged at-most=1"#,
    );
    let causes = Vec::from_iter(play.unmet.iter().map(|line| line.rsplit(": ").next().unwrap()));
    assert_eq!(causes, ["it was not so at 1.00 s", "it was so at 2.00 s", "it never was so", "the count was 2"]);
}

#[test]
fn a_slip_in_an_expectation_is_a_load_error() {
    let fault = |line: &str| errors(&format!("spawn it is=turret team=red {{ at 0 0 0 }}\n{line}"));
    assert!(fault("expect it logs fird at-most=0").contains("did you mean `fired`"));
    assert!(fault("expect it logs fired abilty=gun").contains("did you mean `ability`"));
    assert!(fault("expect it always \"distance(hero) > 1\"").contains("at its character 10, unknown key `hero`"));
    assert!(fault("timeline { at 1 { crouch it } }").contains("is for a puppet"));
}

#[test]
fn a_count_of_a_misspelt_name_is_refused_and_does_not_pass_as_none() {
    let told = super::errors(
        "spawn gun is=turret team=red { at 0 0 0 }; puppet hero team=blue { at 0 0 -5 }
        expect gun logs fired target=heor at-most=0; expect gun logs state-entered state=combta at-most=0",
    );
    assert!(told.contains("did you mean `hero`") && told.contains("did you mean `combat`"), "{told}");
}
