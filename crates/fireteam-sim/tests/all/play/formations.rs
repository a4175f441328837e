//! Rings, wedges, lines and files.

use super::*;

/// Some members, who start in a block at +Z, and a puppet whom they form up on.
fn formed(count: usize, formation: &str, puppet: &str, more: &str) -> Play {
    let spawn =
        |at: usize| format!("spawn m{at} is=member team=red {{ at {} 0 {} }}\n", (at % 8) as f32 - 3.5, 14 + at / 8);
    expect(&format!(
        "bodies acceleration=12 latency=2
        agent member {{ move; brain {{ keep-formation {formation} around=player }} }}
        puppet hero team=red {puppet}
        {}{more}",
        String::from_iter((0..count).map(spawn))
    ))
}

impl Play {
    /// Where each member is from the puppet.
    fn offsets(&self, seconds: f32) -> Vec<Vec3> {
        self.names[1..].iter().map(|name| self.at(name, seconds) - self.at("hero", seconds)).collect()
    }
}

/// The widest angle between two neighbours, in degrees.
fn widest_gap(offsets: &[Vec3]) -> f32 {
    let mut bearings = Vec::from_iter(offsets.iter().map(|offset| offset.z.atan2(offset.x).to_degrees()));
    bearings.sort_by(f32::total_cmp);
    bearings.push(bearings[0] + 360.0);
    bearings.windows(2).map(|pair| pair[1] - pair[0]).fold(0.0, f32::max)
}

#[test]
fn six_come_from_one_side_and_go_round_to_make_an_even_ring_and_then_stand_still() {
    let play = formed(6, "ring radius=3", "{ at 0 0 0 }", "seconds 14");
    let offsets = play.offsets(12.0);
    assert!(offsets.iter().all(|offset| (offset.length() - 3.0).abs() < 0.5), "{offsets:?}");
    assert!(widest_gap(&offsets) < 75.0, "{offsets:?}");
    assert_eq!(offsets, play.offsets(14.0));
    assert!((0..6).all(|at| play.nearest(&format!("m{at}"), [0.0; 3]) > 1.8));
}

#[test]
fn sixty_fill_ring_after_ring() {
    let play = formed(60, "ring radius=3", "{ at 0 0 0 }", "seconds 30");
    let offsets = play.offsets(30.0);
    assert!(offsets.iter().all(|offset| (2.4..8.2).contains(&offset.length())), "{offsets:?}");
    assert!(widest_gap(&offsets) < 25.0, "{offsets:?}");
}

#[test]
fn a_ring_keeps_to_the_floor_that_there_is_and_an_arc_to_its_side_of_the_target() {
    let walled = formed(4, "ring radius=3", "{ at 0 0 0 }", "seconds 12; box { min -25 0 -2; max 25 3 -1 }");
    assert!(
        walled.offsets(12.0).iter().all(|offset| offset.z > -0.8 && offset.length() > 2.3),
        "{:?}",
        walled.offsets(12.0)
    );
    let behind =
        formed(3, "ring radius=3 arc=120 bearing=180", "{ at 0 0 0; route { wait 9; face -9 0 0 } }", "seconds 18");
    assert!(behind.offsets(9.0).iter().all(|offset| offset.z > 1.5), "{:?}", behind.offsets(9.0));
    assert!(behind.offsets(18.0).iter().all(|offset| offset.x > 1.5), "{:?}", behind.offsets(18.0));
}

#[test]
fn a_ring_that_spins_goes_round_at_an_even_pace() {
    let play = formed(5, "ring radius=3 spin=20", "{ at 0 0 0 }", "seconds 20");
    for second in 12..20 {
        for (before, after) in play.offsets(second as f32).iter().zip(play.offsets(second as f32 + 1.0)) {
            assert!((before.angle_between(after).to_degrees() - 20.0).abs() < 5.0, "{before} {after}");
        }
    }
}

#[test]
fn a_wedge_keeps_pace_falls_into_file_at_a_door_and_forms_again_in_the_same_order() {
    let wall = "seconds 30; box { min -25 0 -0.2; max -0.7 3 0.2 }; box { min 0.7 0 -0.2; max 25 3 0.2 }";
    let play = formed(4, "wedge spacing=2", "speed=1.5 { at 0 0 12; route { wait 3; to 0 0 -22 } }", wall);
    let before = play.offsets(7.0);
    let mut sides = Vec::from_iter(before.iter().map(|offset| (offset.x / 1.414).round() as i32));
    sides.sort_unstable();
    assert_eq!(sides, [-2, -1, 1, 2], "{before:?}");
    for seconds in [24.0, 25.0, 30.0] {
        let after = play.offsets(seconds);
        assert!(before.iter().zip(&after).all(|(before, after)| before.distance(*after) < 0.6), "{before:?} {after:?}");
    }
    let through = |name: &String| play.track(name).position(|place| place.z < 0.0).unwrap();
    let mut ticks = Vec::from_iter(play.names.iter().map(through));
    ticks.sort_unstable();
    assert!(ticks.windows(2).all(|pair| (30..100).contains(&(pair[1] - pair[0]))), "{ticks:?}");
    for name in &play.names[1..] {
        let paces = Vec::from_iter(
            (0..12)
                .map(|step| 22.0 + step as f32 * 0.25)
                .map(|time| 4.0 * play.at(name, time).distance(play.at(name, time + 0.25))),
        );
        assert!(paces.iter().all(|pace| (pace - 1.5).abs() < 0.2), "{paces:?}");
    }
}

#[test]
fn a_file_follows_its_leader_round_a_corner_and_closes_up_after_a_death() {
    let more = "seconds 22; box { min 1.5 0 -8; max 20 3 10 }; timeline { at 16 { hurt m1 500 } }";
    let play = formed(3, "file", "speed=2.5 { at 0 0 12; route { wait 3; to 0 0 -10; to 12 0 -10 } }", more);
    let mut alive = play.offsets(22.0);
    alive.remove(1);
    alive.sort_by(|a, b| b.x.total_cmp(&a.x));
    assert!(alive[0].distance(Vec3::X * -1.5) < 0.55 && alive[1].distance(Vec3::X * -3.0) < 0.55, "{alive:?}");
}

#[test]
fn those_for_whom_a_formation_has_no_room_close_up_all_the_same() {
    for shape in ["wedge", "ring radius=4"] {
        let spawn = |number: i32| {
            format!(
                "spawn m{number} is=member team=red {{ at {} 0 20 }}\nexpect m{number} always \"distance(boss) < 9\" after=11\n",
                2 * number
            )
        };
        expect(&format!(
            "seconds 12; agent member {{ move; brain {{ keep-formation {shape} around=player }} }}
            box {{ min -2 0 -10; max -1 3 -4 }}; box {{ min 1 0 -10; max 2 3 -4 }}; box {{ min -2 0 -11; max 2 3 -10 }}
            puppet boss team=red {{ at 0 0 -9.5; look-at 0 0 9 }}; {}",
            (0..4).map(spawn).collect::<String>()
        ));
    }
}

#[test]
fn a_ring_goes_on_spinning_past_a_post() {
    let play = expect(
        "seconds 20; agent member { move; brain { keep-formation ring around=player radius=4 spin=20 } }
        box { min 1.8 0 -0.2; max 2.2 3 0.2 }; puppet boss team=red { at 0 0 0 }
        spawn a is=member team=red { at 0 0 4 }; spawn b is=member team=red { at 0 0 -4 }",
    );
    assert!(play.nearest("a", [0.0, 0.0, -4.0]) < 1.0 && play.nearest("b", [0.0, 0.0, 4.0]) < 1.0);
}

#[test]
fn a_wedge_stands_while_its_leader_shuffles() {
    let play = expect(&format!(
        "seconds 10; agent member {{ move; brain {{ keep-formation wedge around=player turns=#false }} }}
        puppet boss team=red {{ at 0 0 0; look-at 0 0 -50; route {{ wait 3; {} }} }}
        spawn a is=member team=red {{ at 1 0 2 }}",
        "to 0.5 0 0; wait 0.3; to 0 0 0; wait 0.3; ".repeat(5)
    ));
    assert!(play.track("a").skip(180).all(|place| place.distance(play.end("a")) < 0.05));
}

#[test]
fn flyers_form_up_over_kerbs_but_on_their_anchors_side_of_a_wall() {
    let spawn = |at: i32| format!("spawn m{at} is=member team=red {{ at -6 2 {} }}\n", 2 * at);
    let play = expect(&format!(
        "seconds 9; airspace {{ min -12 0 -12; max 12 6 12 }}; box {{ min 2 0 -9; max 2.4 6 9 }}
        box {{ min -2 0 -2; max -1.5 0.4 2 }}; box {{ min -2 0 -2; max 2 0.4 -1.5 }}; box {{ min -2 0 1.5; max 2 0.4 2 }}
        agent member {{ body radius=0.3 height=0.6; move flies=#true; brain {{ keep-formation ring radius=4 around=player }} }}
        puppet hero team=red {{ at 0 0 0 }}\n{}",
        String::from_iter((0..4).map(spawn))
    ));
    let offsets = play.offsets(9.0);
    assert!(offsets.iter().all(|offset| offset.x < 1.8 && (3.0..4.6).contains(&offset.length())), "{offsets:?}");
}
