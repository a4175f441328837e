//! Scenes with `bodies`: inertia, lag and collisions. Also vehicles and decks.

use fireteam::{EventKind, MoveResult};
use fireteam_sim::{Scene, World};
use glam::Vec3;

const HEAVY: &str = "bodies acceleration=8 latency=3 solid=#true";
const YARD: &str = "box { min -30 -1 -30; max 30 0 30 }";

fn spawn(name: &str, kind: &str, [x, z]: [f32; 2], [to_x, to_z]: [f32; 2]) -> String {
    format!(
        "spawn {name} is={kind} team=red {{ at {x} 0 {z}; goal {to_x} 0 {to_z} }}\nexpect {name} reaches {to_x} 0 {to_z} within=0.5\n"
    )
}

fn doorway(width: f32) -> String {
    let half = width / 2.0;
    format!("box {{ min -0.2 0 {half}; max 0.2 4 30 }}\nbox {{ min -0.2 0 -30; max 0.2 4 -{half} }}\n")
}

#[derive(Debug, Default)]
struct Outcome {
    /// When the last move ended.
    seconds: f64,
    /// The first character's place, facing and intent on each tick.
    track: Vec<[Vec3; 3]>,
    /// The least gap that there was between two bodies.
    gap: f32,
}

/// Plays a scene, which must go as it expects, with every move arriving and no intent changing faster than its agent can.
#[track_caller]
fn play(kdl: &str) -> Outcome {
    let scene = Scene::parse("test.kdl", kdl, "").unwrap();
    let mut world = World::new(&scene, 1);
    let mut outcome = Outcome { gap: f32::INFINITY, ..Outcome::default() };
    let mut asked = vec![Vec3::ZERO; world.characters().len()];
    while !world.is_over() {
        world.step();
        let (ai, characters) = (world.ai(), world.characters());
        for event in ai.events() {
            if let EventKind::MoveEnded { result, reason, .. } = event.kind {
                let who = &characters[world.index_of(event.actor).unwrap()];
                assert_eq!(
                    result,
                    MoveResult::Arrived,
                    "{} at {:?} after {} s: {reason}",
                    who.name,
                    who.position,
                    world.time()
                );
                outcome.seconds = world.time();
            }
        }
        for (at, character) in characters.iter().enumerate() {
            let Ok(intent) = ai.intent(character.actor) else { continue };
            let thrust =
                std::mem::replace(&mut asked[at], intent.velocity.into()).distance(intent.velocity.into()) * 60.0;
            let most = ai.number(character.actor, "move.acceleration").unwrap();
            assert!(thrust <= most * 1.02, "{} asks for {thrust} m/s² after {} s", character.name, world.time());
            if at == 0 {
                outcome.track.push([character.position, intent.facing, intent.velocity].map(Vec3::from));
            }
            for other in &characters[..at] {
                let radii = ai.size(character.actor).unwrap().0 + ai.size(other.actor).unwrap().0;
                let gap = Vec3::from(character.position).distance(other.position.into()) - radii;
                outcome.gap = gap.clamp(f32::MIN, outcome.gap);
            }
        }
    }
    assert_eq!(world.disappointments(), [""; 0]);
    outcome
}

#[test]
fn a_sprinter_stays_on_a_catwalk_round_right_angles_whatever_its_body_is_like() {
    let catwalk = "box { min -20 -1 -0.75; max 0.75 0 0.75 }; box { min -0.75 -1 0; max 0.75 0 12 }
        box { min -3 -1 10.5; max 0 0 12 }; box { min -4.5 -1 4; max -3 0 12 }; seconds 16";
    let bodies = ["", HEAVY, "bodies acceleration=8 latency=12", "bodies acceleration=4 latency=3"];
    for (bodies, acceleration) in bodies.into_iter().flat_map(|bodies| [(bodies, 8), (bodies, 20)]) {
        let sprinter = format!("agent sprinter extends=walker {{ tuning speed=6; move acceleration={acceleration} }}");
        let outcome =
            play(&format!("{catwalk}\n{bodies}\n{sprinter}\n{}", spawn("a", "sprinter", [-19.0, 0.0], [-3.75, 4.6])));
        assert!(outcome.track.iter().any(|[.., velocity]| velocity.length() > 5.9));
        assert!(outcome.track.iter().all(|[place, ..]| place.y > -0.05), "{bodies}, {acceleration}");
    }
}

#[test]
fn a_delay_is_never_taken_for_a_loss_of_grip() {
    let catwalk = "box { min -20 -1 -0.75; max 0.75 0 0.75 }; box { min -0.75 -1 0; max 0.75 0 12 }; seconds 9";
    for (latency, start) in
        [2, 3, 6, 12].into_iter().flat_map(|latency| [4.0, 9.0, 13.0, 19.0].map(|start| (latency, start)))
    {
        let sprinter = spawn("a", "sprinter", [-start, 0.0], [0.0, 11.0]);
        let outcome = play(&format!(
            "{catwalk}; bodies latency={latency}; agent sprinter extends=walker {{ tuning speed=6 }}\n{sprinter}"
        ));
        assert!(outcome.track.iter().all(|[place, ..]| place.y > -0.05 && place.z < 11.3), "{latency} from {start}");
    }
}

#[test]
fn one_who_lags_stops_at_its_goal_without_going_past_it() {
    for bodies in [HEAVY, "bodies acceleration=8 latency=12"] {
        let outcome = play(&format!("{YARD}; seconds 8; {bodies}\n{}", spawn("a", "walker", [-9.0, 0.0], [5.0, 0.0])));
        let end = outcome.track.last().unwrap()[0];
        assert!(outcome.track.iter().all(|[place, ..]| place.x < 5.15) && end.x > 4.8, "{bodies}: {end}");
    }
}

#[test]
fn solid_crowds_clear_a_door_from_one_side_or_both() {
    for (is_two_way, kind, seconds) in
        [(false, "walker", 30.0), (true, "walker", 40.0), (false, "slow", 30.0), (true, "slow", 40.0)]
    {
        let walker = |n: u8| {
            let side = if is_two_way && n % 2 == 1 { -1.0 } else { 1.0 };
            let (row, z) = (f32::from(n / 8) * 1.3, f32::from(n % 8) * 1.3 - 4.5);
            spawn(&format!("w{n}"), kind, [side * (3.0 + row), z], [-side * (14.0 - row), z])
        };
        let crowd = String::from_iter((0..40).map(walker));
        let slow = "agent slow extends=walker { move acceleration=8 }";
        let outcome = play(&format!("{YARD}; seconds 45; {HEAVY}; {slow}\n{}{crowd}", doorway(1.2)));
        assert!(outcome.seconds < seconds && outcome.gap > -0.02, "{} s, {} m", outcome.seconds, outcome.gap);
    }
}

#[test]
fn a_giant_and_a_swarm_of_rats_share_a_yard_and_a_gate() {
    let kinds = "agent giant extends=walker { body radius=1.5 height=4; move acceleration=4 }
        agent rat extends=walker { body radius=0.1 height=0.3 }";
    for (walls, rats_stay) in
        [(String::new(), false), (doorway(4.0), false), (String::new(), true), (doorway(4.0), true)]
    {
        let rat = |n: u8| {
            let (row, z) = (f32::from(n / 6) * 0.5, f32::from(n % 6) * 0.5 - 1.25);
            match rats_stay {
                true => format!("spawn r{n} is=rat team=red {{ at {} 0 {z} }}\n", row - 1.0),
                false => spawn(&format!("r{n}"), "rat", [8.0 + row, z], [-16.0 + row, z]),
            }
        };
        let people = spawn("a", "walker", [5.0, 4.0], [-8.0, -4.0]) + &spawn("b", "walker", [-6.0, 4.0], [8.0, -4.0]);
        let giant = spawn("giant", "giant", [-10.0, 0.0], [14.0, 0.0]);
        let rats = String::from_iter((0..30).map(rat));
        let outcome = play(&format!("{YARD}; seconds 25; {HEAVY}\n{kinds}\n{walls}{giant}{people}{rats}"));
        assert!(outcome.seconds < 18.0 && outcome.gap > -0.02, "{} s, {} m", outcome.seconds, outcome.gap);
    }
}

/// Drives a truck that starts at the origin, facing along X. Returns how many times it changes gear, and how long it takes.
#[track_caller]
fn drive(reverse: f32, level: &str, [x, z]: [f32; 2]) -> (usize, f64) {
    let truck = format!(
        "agent truck extends=walker {{ body radius=1 height=2; tuning speed=6; move acceleration=5 turn-radius=4 reverse={reverse} }}"
    );
    let rest = format!(
        "spawn a is=truck team=red {{ at 0 0 0; look-at 9 0 0; goal {x} 0 {z} }}; expect a reaches {x} 0 {z} within=0.4"
    );
    let outcome = play(&format!("{YARD}; seconds 40; {HEAVY}\n{truck}\n{rest}\n{level}"));
    for pair in outcome.track.windows(2) {
        let [[_, before, earlier], [_, facing, velocity]] = [pair[0], pair[1]];
        assert!(velocity.cross(facing).length() < 1e-3 && velocity.dot(facing) >= -reverse - 1e-3);
        assert!(before.distance(facing) * 4.0 <= velocity.length().clamp(earlier.length(), f32::MAX) / 60.0 + 1e-4);
    }
    let mut gears = Vec::from_iter(
        outcome
            .track
            .iter()
            .map(|[_, facing, velocity]| velocity.dot(*facing))
            .filter(|speed| speed.abs() > 0.05)
            .map(f32::signum),
    );
    gears.dedup();
    (gears.len() - 1, outcome.seconds)
}

#[test]
fn a_vehicle_keeps_to_its_turning_radius_and_reverses_only_where_it_must_and_may() {
    for goal in [[20.0, 5.0], [-20.0, 3.0], [0.0, -15.0]] {
        assert!(drive(2.0, "", goal) < (1, 0.0) && drive(0.0, "", goal) < (1, 0.0));
    }
    // The first is inside its turning circle, and the second is just behind.
    assert_eq!([drive(2.0, "", [0.0, 3.0]).0, drive(0.0, "", [0.0, 3.0]).0], [1, 0]);
    assert!(drive(2.0, "", [-4.0, 0.5]).1 < 4.0);

    let street = "box { min -30 0 3.5; max 30 3 4 }; box { min -30 0 -4; max 30 3 -3.5 }";
    assert!((2..=4).contains(&drive(2.0, street, [-20.0, 0.0]).0));
    let corner =
        "box { min -30 0 3.5; max 12 3 30 }; box { min -30 0 -4; max 20 3 -3.5 }; box { min 19 0 -4; max 20 3 30 }";
    assert_eq!([drive(2.0, corner, [15.5, 25.0]).0, drive(0.0, corner, [15.5, 25.0]).0], [0, 0]);
}

#[test]
fn a_vehicle_backs_out_of_an_alley_lines_up_with_a_door_and_reaches_a_goal_under_its_nose() {
    let alley = "box { min -15 0 1.6; max 6 3 2 }; box { min -15 0 -2; max 6 3 -1.6 }; box { min 5 0 -2; max 6 3 2 }";
    assert!(drive(2.0, alley, [-22.0, 0.0]).1 < 15.0);
    for z in [0.0, 6.0, -12.0] {
        let [near, far] = [z - 2.0, z + 2.0];
        let wall = format!("box {{ min 10 0 {far}; max 10.4 4 30 }}; box {{ min 10 0 -30; max 10.4 4 {near} }}");
        assert!(
            drive(2.0, &format!("{wall}; door gate {{ min 10 0 {near}; max 10.4 3.5 {far} }}"), [22.0, -8.0]).1 < 30.0
        );
    }
    // This door shuts before it has lined up.
    let wall = "box { min 5 0 8; max 5.4 4 30 }; box { min 5 0 -30; max 5.4 4 4 }";
    assert!(drive(2.0, &format!("{wall}; door gate stays=1 {{ min 5 0 4; max 5.4 3.5 8 }}"), [22.0, -8.0]).1 < 35.0);
    for (reverse, goal) in [(2.0, [1.0, 0.3]), (0.0, [1.0, 0.3]), (0.0, [0.3, 1.0])] {
        assert!(drive(reverse, "", goal).1 < 12.0);
    }
}

#[test]
fn a_vehicle_gets_through_people_and_past_another() {
    let crowd = String::from_iter(
        (0..8u8).map(|n| spawn(&format!("w{n}"), "walker", [6.0 + f32::from(n), 6.0], [6.0 + f32::from(n), -9.0])),
    );
    let idle = "spawn idle is=walker team=red { at 17 0 0 }; puppet p team=red { at 21 0 0.5 }";
    assert!(drive(2.0, &format!("{crowd}{idle}"), [26.0, 0.0]).1 < 15.0);
    let other = "spawn b is=truck team=red { at 25 0 0; look-at 0 0 0; goal -5 0 0 }; expect b reaches -5 0 0";
    assert!(drive(2.0, other, [28.0, 0.0]).1 < 12.0);
}

#[test]
fn an_animal_that_turns_on_the_spot_backs_away_no_faster_than_it_can() {
    let kdl = "agent bear { move reverse=1; blackboard { position foe -9 0 0; position den 6 0 0 }; brain { parallel { aim-at foe; sequence { wait 1; move-to den; hold } } } }
        spawn a is=bear team=red { at 0 0 0; look-at -9 0 0 }; expect a reaches 6 0 0";
    let outcome = play(&format!("{YARD}; seconds 10\n{kdl}"));
    assert!(outcome.track.iter().all(|[_, facing, velocity]| velocity.length() < 1.01 && facing.x < -0.9));
    assert!(play(&format!("{YARD}; seconds 10\n{}", kdl.replace("reverse=1", "reverse=0"))).seconds < 4.5);
}

const FERRY: &str = "seconds 20; box { min -90 -9 -90; max 90 -8 90 }
    deck ferry speed=5 turn=12 { box { min -4 -1 -10; max 4 0 10 }; box { min -2 0 -2; max 2 3 2 }; route { to 60 0 0; to 60 3 30 } }
    puppet hero team=blue { at 0 0 8 }
    spawn guard is=rifleman team=red { at 0 0 -8; patrol { point 3 0 -8; point 3 0 6 } }
    spawn hand is=walker team=red { at -3 0 -8; patrol { point -3 0 -8; point -3 0 8 } }
    expect guard fires; expect guard survives; expect hand keeps-moving";

#[test]
fn a_fight_on_a_deck_stays_on_it_and_resumes_from_a_save() {
    let scene = Scene::parse("test.kdl", format!("{HEAVY}\n{FERRY}"), "").unwrap();
    assert_eq!(scene.warnings(), [""; 0]);
    let mut world = World::new(&scene, 1);
    (0..200).for_each(|_| world.step());
    let mut resumed = World::new(&scene, 1);
    resumed.load("", &world.save()).unwrap();
    while !world.is_over() {
        world.step();
        resumed.step();
    }
    assert_eq!((world.disappointments(), world.state_hash()), (Vec::new(), resumed.state_hash()));
    assert!(world.characters()[0].damage_taken > 0.0);
    assert!(
        world
            .characters()
            .iter()
            .all(|character| Vec3::from(character.position).distance(Vec3::new(60.0, 3.0, 30.0)) < 11.0)
    );
}

#[test]
fn the_timeline_tunes_resizes_and_holds() {
    let timeline =
        "timeline { at 0 { tune a speed 1 }; at 2 { hold a }; at 9 { release a; resize a 0.6 2.4; tune a speed 4 } }";
    let scene = Scene::parse(
        "test.kdl",
        format!("{YARD}; seconds 16; {timeline}\n{}", spawn("a", "walker", [0.0, 0.0], [20.0, 0.0])),
        "",
    )
    .unwrap();
    let mut world = World::new(&scene, 1);
    (0..500).for_each(|_| world.step());
    assert!((world.characters()[0].position[0] - 2.0).abs() < 0.2);
    (0..460).for_each(|_| world.step());
    assert_eq!(
        (world.disappointments(), world.ai().size(world.characters()[0].actor).unwrap()),
        (Vec::new(), (0.6, 2.4))
    );
}
