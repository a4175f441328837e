//! Agents on a ship that sails, turns and rolls.

use fireteam::nav::{BakeDef, DoorDef, Navigation, Pathfinder};
use fireteam::{ActorDef, ActorId, Ai, AiDef, EventKind, Level, Mesh, MoveDef, MoveResult, Question};
use glam::{Mat3, Vec3};

use crate::game::{BLUE, RED, library};
use crate::yard::{at, bake};

/// A deck of 8 by 24 m, with a cabin in the middle.
fn hull() -> Navigation {
    let mut mesh = Mesh::new();
    mesh.add_box([-4.0, -1.0, -12.0], [4.0, 0.0, 12.0], 1).unwrap();
    mesh.add_box([-2.5, 0.0, -3.0], [2.5, 3.0, 3.0], 1).unwrap();
    Navigation::bake(&mesh, &BakeDef::default()).unwrap()
}

struct Ship {
    ai: Ai,
    /// Everyone aboard, each with its place on the deck.
    crew: Vec<(ActorId, Vec3)>,
    results: Vec<(ActorId, MoveResult)>,
    roll: f32,
}

impl Ship {
    fn new(roll: f32) -> Self {
        let kdl = "agent legs { move; sight half-angle=180 }; query nearby { grid radius=4; distance best=3 worst=0 }";
        let mut ai = Ai::new(library(kdl), AiDef::default());
        ai.add_deck("ship", &hull()).unwrap();
        let mut ship = Self { ai, crew: Vec::new(), results: Vec::new(), roll };
        ship.report();
        ship
    }

    /// It makes 12 m/s, a kilometre from the origin, and turns at 0.2 radians a second.
    fn pose(&self) -> (Vec3, Mat3) {
        let time = self.ai.tick() as f32 / 60.0;
        let (sin, cos) = libm::sincosf(0.2 * time);
        let (side, level) = (Vec3::new(cos, 0.0, sin), Vec3::Y);
        let up = (level + side * self.roll * libm::sinf(time)).normalize();
        let back = side.cross(level);
        (Vec3::new(1000.0, 0.0, 0.0) - side * 60.0, Mat3::from_cols(up.cross(back), up, back))
    }

    fn world(&self, local: Vec3) -> Vec3 {
        let (origin, axes) = self.pose();
        origin + axes * local
    }

    fn report(&mut self) {
        let (origin, axes) = self.pose();
        self.ai.set_deck("ship", origin, -axes.z_axis, axes.y_axis).unwrap();
        for (actor, local) in self.crew.clone() {
            self.ai.set_position(actor, self.world(local)).unwrap();
        }
    }

    fn add(&mut self, definition: &str, local: Vec3) -> ActorId {
        let agent = self.ai.add_agent(definition, ActorDef::new(RED).at(self.world(local))).unwrap();
        self.ai.set_aboard(agent, Some("ship")).unwrap();
        self.crew.push((agent, local));
        agent
    }

    /// Plays, and checks that nobody goes into the cabin or near the side.
    fn sail(&mut self, seconds: f32) {
        for _ in 0..(seconds * 60.0) as u32 {
            let (_, axes) = self.pose();
            self.ai.step(&mut Level::default());
            for event in self.ai.events() {
                if let EventKind::MoveEnded { result, .. } = event.kind {
                    self.results.push((event.actor, result));
                }
            }
            for (actor, local) in &mut self.crew {
                let velocity = Vec3::from(self.ai.velocity(*actor).unwrap_or_default());
                *local += (axes.transpose() * velocity).with_y(0.0) / 60.0;
                assert!(local.x.abs() < 3.8 && (local.x.abs() > 2.7 || local.z.abs() > 3.15), "{local}");
            }
            self.report();
        }
        self.ai.validate().unwrap();
    }
}

#[test]
fn the_crew_passes_each_other_round_the_cabin_and_then_stands_still() {
    for roll in [0.0, 0.15] {
        let mut ship = Ship::new(roll);
        let goals = [at(1.0, 9.0), at(1.0, -9.0), at(-2.0, 7.0)];
        for goal in goals {
            let walker = ship.add("walker", goal.with_z(-goal.z * 1.2));
            ship.ai.set_key(walker, "goal", ship.world(goal).to_array()).unwrap();
        }
        let length = ship.ai.find_path(&mut Pathfinder::new(), ship.crew[0].0, ship.world(goals[0])).unwrap().length;
        assert!((20.0..21.0).contains(&length), "{length}");
        ship.sail(12.0);
        let arrived = ship.crew.clone();
        assert!(arrived.iter().zip(goals).all(|((_, local), goal)| local.distance(goal) < 0.2), "{arrived:?}");
        let bearing =
            |ship: &Ship| ship.pose().1.transpose() * Vec3::from(ship.ai.intent(arrived[0].0).unwrap().facing);
        let faced = bearing(&ship);
        ship.sail(120.0);
        assert_eq!(ship.crew, arrived);
        assert!(bearing(&ship).dot(faced) > 0.98);
        assert!(ship.results.len() == 3 && ship.results.iter().all(|(_, result)| *result == MoveResult::Arrived));
    }
}

#[test]
fn a_patrol_a_chase_and_a_spot_go_along_with_the_deck() {
    let mut ship = Ship::new(0.05);
    let sentry = ship.add("walker", at(-3.0, 6.0));
    ship.ai.set_patrol(sentry, [at(-3.0, 6.0), at(3.0, 10.0)].map(|point| ship.world(point))).unwrap();
    let stowaway = ship.ai.add_actor(ActorDef::new(BLUE).at(ship.world(at(3.0, -10.0)))).unwrap();
    ship.crew.push((stowaway, at(3.0, -10.0)));
    let (chaser, holder) = (ship.add("legs", at(-3.0, -5.0)), ship.add("legs", at(0.0, 4.0)));
    ship.sail(0.5);
    ship.ai.move_to(chaser, MoveDef::toward(stowaway)).unwrap();
    ship.ai.ask(holder, Question::new("nearby").claim(9.0)).unwrap();
    ship.sail(0.5);
    let spot =
        |ship: &Ship| ship.pose().1.transpose() * (Vec3::from(ship.ai.spot(holder).unwrap().unwrap()) - ship.pose().0);
    let claimed = spot(&ship);
    assert!(
        (2.5..5.7).contains(&claimed.distance(at(0.0, 4.0))) && claimed.x.abs() < 3.8 && claimed.y.abs() < 0.2,
        "{claimed}"
    );

    ship.sail(60.0);
    assert!(spot(&ship).distance(claimed) < 0.01);
    assert!(ship.crew[2].1.distance(at(3.0, -10.0)) < 1.3, "{:?}", ship.crew);
    assert!(ship.results.iter().all(|(_, result)| *result == MoveResult::Arrived));
    assert!(ship.results.iter().filter(|(agent, _)| *agent == sentry).count() >= 10);
}

#[test]
fn a_save_has_the_deck_and_goes_on_bit_for_bit() {
    let mut ship = Ship::new(0.1);
    let runner = ship.add("legs", at(0.0, -10.0));
    ship.ai.move_to(runner, MoveDef::to(ship.world(at(0.0, 10.0)))).unwrap();
    ship.sail(2.0);
    let mut twin = Ship {
        ai: Ai::new(ship.ai.library().clone(), AiDef::default()),
        crew: ship.crew.clone(),
        results: Vec::new(),
        roll: 0.1,
    };
    assert!(twin.ai.load("", &ship.ai.save().unwrap()).unwrap().restarted.is_empty());
    ship.sail(6.0);
    twin.sail(6.0);
    assert!(twin.results == [(runner, MoveResult::Arrived)] && twin.ai.state_hash() == ship.ai.state_hash());
}

#[test]
fn one_who_is_streamed_out_comes_back_to_its_place_on_the_deck() {
    let mut ship = Ship::new(0.1);
    let sailor = ship.add("walker", at(1.0, 9.0));
    ship.ai.set_key(sailor, "goal", ship.world(at(1.0, -9.0)).to_array()).unwrap();
    let stored = ship.ai.export_agent(sailor).unwrap();
    ship.ai.remove(ship.crew.pop().unwrap().0).unwrap();
    ship.sail(5.0);
    let sailor = ship.ai.import_agent("", &stored).unwrap();
    assert!(Vec3::from(ship.ai.position(sailor).unwrap()).distance(ship.world(at(1.0, 9.0))) < 0.01);
    ship.crew.push((sailor, at(1.0, 9.0)));
    ship.sail(8.0);
    assert!(ship.crew[0].1.distance(at(1.0, -9.0)) < 0.2);
    let ashore = Ai::new(ship.ai.library().clone(), AiDef::default()).import_agent("", &stored);
    assert!(ashore.unwrap_err().to_string().contains("ship"));
}

#[test]
fn a_search_outlasts_the_removal_of_another_deck() {
    let kdl = "agent seeker { move; sight radius=2; brain { search-for 0 0 8 } }";
    let mut ai = Ai::new(library(kdl), AiDef::default());
    let seekers = ["raft", "ship"].map(|deck| {
        ai.add_deck(deck, &hull()).unwrap();
        let seeker = ai.add_agent("seeker", ActorDef::new(RED).at(at(0.0, 8.0))).unwrap();
        ai.set_aboard(seeker, Some(deck)).unwrap();
        seeker
    });
    let is_searching = |ai: &Ai| ai.explain(seekers[1]).unwrap().to_string().contains("is one of 1 searching");
    (0..30).for_each(|_| ai.step(&mut Level::default()));
    assert!(is_searching(&ai));
    ai.remove_deck("raft").unwrap();
    for _ in 0..30 {
        ai.step(&mut Level::default());
        ai.validate().unwrap();
        assert!(is_searching(&ai));
    }
}

#[test]
fn bad_decks_are_refused_and_those_aboard_a_removed_one_are_on_the_level() {
    let mut ai = Ai::new(library(""), AiDef::default());
    ai.set_navigation(bake(&[])).unwrap();
    let agents = ["raft", "ship"].map(|deck| {
        ai.add_deck(deck, &hull()).unwrap();
        let agent = ai.add_agent("walker", ActorDef::new(RED).at(at(0.0, 8.0))).unwrap();
        ai.set_aboard(agent, Some(deck)).unwrap();
        agent
    });
    let mut with_door = hull();
    with_door.add_door(&DoorDef::new([3.2, 0.0, -1.0], [3.2, 0.0, 1.0])).unwrap();
    let drone = ai.add_agent("drone", ActorDef::new(RED)).unwrap();
    let refusals = [
        (ai.add_deck("ship", &hull()), "already a deck"),
        (ai.add_deck("liner", &with_door), "doors or lifts"),
        (ai.set_deck("shop", Vec3::ZERO, Vec3::X, Vec3::Y), "ship"),
        (ai.set_deck("ship", Vec3::ZERO, Vec3::X, Vec3::Z), "45°"),
        (ai.set_deck("ship", Vec3::NAN, Vec3::X, Vec3::Y), "position"),
        (ai.set_aboard(drone, Some("ship")), "flies"),
    ];
    for (refusal, message) in refusals {
        assert!(refusal.unwrap_err().to_string().contains(message), "{message}");
    }
    ai.step(&mut Level::default());
    ai.remove_deck("raft").unwrap();
    ai.step(&mut Level::default());
    assert_eq!(agents.map(|agent| ai.aboard(agent).unwrap()), [None, Some("ship")]);
    assert_eq!(agents.map(|agent| ai.can_reach(agent, at(9.0, 0.0)).unwrap()), [true, false]);
    ai.remove(agents[1]).unwrap();
    ai.validate().unwrap();
}
