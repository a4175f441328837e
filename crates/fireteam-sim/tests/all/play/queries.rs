//! What position queries can measure, and stimuli.

use super::*;

/// Two rooms, west and east, that a doorway at the origin joins. The west has a crate by its wall, and a door to the north.
const ROOMS: &str = "box { min -0.2 0 -25; max 0.2 3 -0.7 }; box { min -0.2 0 0.7; max 0.2 3 25 }
    box { min -25 0 -10.2; max -9 3 -9.8 }; box { min -7.4 0 -10.2; max 0 3 -9.8 }
    box { min -2.6 0 5; max -1.6 1.2 6 }";

/// Where an agent that starts here ends up, when it waits two seconds, asks this query, and goes there.
fn picks(query: &str, at: &str, more: &str) -> Vec3 {
    let scene = format!(
        "seconds 12
        query it {{ {query} }}
        agent asker {{
            move; sight half-angle=60; blackboard {{ position spot; number taste 3 }}
            brain {{ wait 2; find-spot it about=player into=spot; move-to spot; state there {{ hold }} }}
        }}
        spawn asker is=asker team=red {{ at {at}; squad one }}
        expect asker enters there
        {more}"
    );
    expect(&scene).end("asker")
}

#[test]
fn an_expression_measures_and_filters() {
    let query = r#"ring radius=9 rings=9; value "distance(point, target) > taste * 2 - 0.1"; value "distance(point, target)" best=0 worst=9"#;
    let end = picks(query, "0 0 9", "puppet hero team=blue { at 0 0 0 }");
    assert!((end.length() - 6.0).abs() < 0.2, "{end}");
    let error =
        errors("query q { here\n value \"1 < moood\" }\nagent a { blackboard { number mood }; brain { find-spot q } }");
    assert!(error.contains("test.kdl:2") && error.contains("did you mean `mood`"), "{error}");
}

#[test]
fn what_the_squad_has_been_looking_at_counts_as_seen() {
    let places = "place spots 0 0 -6; place spots 7 0 0; place spots 0 0 9; puppet hero team=red { at 20 0 20 }";
    let query = "places spots; since-seen min=5; distance best=0 worst=20";
    assert!(picks(query, "0 0 0", places).x > 6.0);
    let mate = "agent mate { sight half-angle=30 }; spawn mate is=mate team=red { at 2 0 0; look-at 9 0 0; squad one }";
    assert!(picks(query, "0 0 0", &format!("{places}\n{mate}")).z > 8.0);
    let screen = "box { min -2 0 -4; max 2 3 -3.5 }";
    assert!(picks(query, "0 0 0", &format!("{places}\n{screen}")).z < -5.0);
}

#[test]
fn a_hidden_way_is_preferred_to_a_shorter_one_in_the_open() {
    let level = "box { min -14 0 -2; max 2 3 -1.5 }; box { min 7 0 -2; max 10 3 -1.5 }
        place spots 9 0 0; place spots -12 0 0; puppet hero team=blue { at 2 0 -20 }";
    assert!(picks("places spots; distance best=0 worst=30", "0 0 0", level).x > 8.0);
    assert!(picks("places spots; distance best=0 worst=30; exposure max=1", "0 0 0", level).x < -11.0);
}

#[test]
fn doorways_are_found_and_a_gap_beside_a_crate_is_none() {
    let level = format!("{ROOMS}\npuppet hero team=blue {{ at 6 0 6 }}");
    assert!(picks("doorways radius=20; distance best=0 worst=30", "-3 0 7", &level).length() < 0.5);
    assert!(
        picks("doorways radius=20; distance best=30 worst=0", "-3 0 7", &level).distance(Vec3::new(-8.2, 0.0, -10.0))
            < 0.5
    );
    let inside = picks("doorways radius=20 inset=1.5; same-room as=target", "-3 0 7", &level);
    assert!(inside.distance(Vec3::X * 1.5) < 0.5, "{inside}");
    let clear = picks(
        "grid radius=6 side=13; same-room as=self; doorway-distance min=3; distance to=target best=0 worst=30",
        "-3 0 0",
        &level,
    );
    assert!(clear.x < 0.0 && clear.length() > 2.9, "{clear}");
}

#[test]
fn an_agent_runs_from_a_danger_that_it_has_noticed() {
    let grenade = "stimulus grenade sense=touch strength=4 danger=5 life=4; puppet hero team=blue { at 20 0 20 }";
    let query = "grid radius=8 side=17; danger max=0; distance best=0 worst=20";
    let end = picks(query, "0 0 0", &format!("{grenade}; timeline {{ at 1 {{ post grenade 1 0 0 }} }}"));
    assert!(end.distance(Vec3::X * -4.0) < 0.3, "{end}");
    let unseen = picks(query, "0 0 0", &format!("{grenade}; timeline {{ at 1 {{ post grenade 4.6 0 0 }} }}"));
    assert!(unseen.length() < 0.1, "{unseen}");
}

#[test]
fn a_stimulus_is_noticed_once_by_its_own_sense_and_not_at_all_once_a_squadmate_has_dealt_with_it() {
    expect(
        r#"seconds 8
        box { min 5 0 -25; max 5.5 3 25 }
        stimulus body; stimulus bottle sense=hearing life=2
        agent guard {
            move; sight half-angle=45; hearing; blackboard { position spot; bool turns }
            brain { machine {
                on body where=spot { wait 1; dismiss body }
                state post { when turns; wait 3; finish-rotation 0 0 -6; hold }
            } }
        }
        spawn first is=guard team=red { at 0 0 0; squad one }
        spawn mate is=guard team=red { at -2 0 0; look-at -2 0 9; squad one; set turns #true }
        spawn other is=guard team=red { at 2 0 0; look-at 2 0 9; set turns #true }
        spawn walled is=guard team=red { at 9 0 0; look-at 0 0 -6 }
        timeline { at 1 { post body 0 0 -6 }; at 5 { post bottle 0 0 4 } }
        expect first logs stimulated kind=body by=1.1
        expect first logs stimulated kind=body at-most=1
        expect other logs stimulated kind=body after=3
        expect mate logs stimulated kind=body at-most=0
        expect walled logs stimulated at-most=0
        expect first always "noticed(bottle) and not noticed(body)" after=5.1 by=6.9
        expect first never "noticed(bottle)" after=7.1"#,
    );
}

#[test]
fn a_door_and_two_openings_close_together_are_doorways() {
    let door = "box { min -25 0 0; max -0.8 3 0.4 }; box { min 0.8 0 0; max 25 3 0.4 }; door d { min -0.8 0 0.1; max 0.8 3 0.3 }";
    let pair =
        "box { min -25 0 0; max -0.8 3 0.4 }; box { min 0.8 0 0; max 3.8 3 0.4 }; box { min 5.4 0 0; max 25 3 0.4 }";
    for walls in [door, pair] {
        expect(&format!(
            "seconds 1; {walls}
            query way-in {{ doorways inset=1.5; same-room as=self not=#true; distance best=0 worst=20 }}
            agent scout {{ move; blackboard {{ position spot; position beyond 0 0 -1.3 }}; brain {{ find-spot way-in into=spot; hold }} }}
            spawn s is=scout team=red {{ at 0 0 5 }}
            expect s ever \"distance(spot, beyond) < 0.5\""
        ));
    }
}
