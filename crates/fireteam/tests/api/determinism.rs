//! One large fight gives the same bits on any number of threads and after any restore, and allocates nothing.

use fireteam::{ActorDef, ActorId, Ai, AiDef, Budget, Error, Event, EventKind, Level, Relation, Team};
use glam::Vec3;

use crate::game::{library, walls};

const KDL: &str = "
    action shout { actor about }
    effect rage seconds=0.5 { multiply turn-rate 2; grants Angry }
    agent wild extends=turret {
        sight build-up=0.2 { ignores Angry }
        hearing radius=6
        aim error=2
        ability gun projectile=rocket magazine=4 reload=0.5 { cue sound late on=shot delay=0.2 }
        brain { service pick-target { parallel { aim-at target; random { fire Weapon; timeout 0.2 { shout target }; wait 0.2 spread=0.1 } } } }
    }";
const SIDE: u32 = 26;

struct Battle {
    ai: Ai,
    level: Level,
}

fn place(at: u32, tick: u64) -> Vec3 {
    let drift = if at.is_multiple_of(5) { ((tick + u64::from(at)) % 120).abs_diff(60) as f32 / 15.0 } else { 0.0 };
    Vec3::new((at % SIDE) as f32 * 5.0 + drift, 0.0, (at / SIDE) as f32 * 5.0)
}

impl Battle {
    fn new(def: AiDef) -> Self {
        let pillars: Vec<_> = (0..SIDE * SIDE)
            .step_by(3)
            .map(|at| place(at, 0) + 1.5)
            .map(|p| (p.with_y(0.0).into(), (p + 1.5).into()))
            .collect();
        let mut battle = Self { ai: Ai::new(library(KDL), def), level: walls(&pillars) };
        (0..SIDE * SIDE).for_each(|at| battle.spawn(at));
        battle
    }

    fn spawn(&mut self, at: u32) {
        let def = ActorDef::new(Team((at % 7 % 3) as u16)).entity(at.into()).at(place(at, 0)).facing([
            (at % 3) as f32 - 1.0,
            0.0,
            1.0,
        ]);
        self.ai.add_agent(["turret", "wild"][at as usize % 2], def).unwrap();
    }

    fn actor(&self, at: u64) -> ActorId {
        self.ai.actor_of(at % u64::from(SIDE * SIDE)).unwrap()
    }

    fn steady_step(&mut self) {
        for at in (0..SIDE * SIDE).step_by(5) {
            self.ai.set_position(self.actor(at.into()), place(at, self.ai.tick())).unwrap();
        }
        self.ai.step(&mut self.level);
    }

    /// Its inputs depend only on the tick, and are given after the step so that a snapshot must hold them.
    fn step(&mut self) -> Vec<Event> {
        self.steady_step();
        let (events, tick) = (self.ai.events().to_vec(), self.ai.tick());
        let (one, other) = (self.actor(tick * 37), self.actor(tick * 37 + 1));
        match tick % 8 {
            0 => self.ai.stun(one, 0.3).unwrap(),
            1 => self.ai.apply_effect(one, "rage", 1.5).unwrap(),
            2 => self.ai.set_team(one, Team(tick as u16 % 3)).unwrap(),
            3 => self.ai.report_damage(one, other).unwrap(),
            4 => self.ai.set_paused(self.actor(tick / 16), tick % 16 == 4).unwrap(),
            5 => self
                .ai
                .set_relation(Team(0), Team(1), if tick % 40 == 5 { Relation::Neutral } else { Relation::Enemy })
                .unwrap(),
            6 => {
                let at = self.ai.entity(one).unwrap().unwrap();
                self.ai.remove(one).unwrap();
                self.spawn(at as u32);
            }
            _ => self.ai.report_noise(place(tick as u32, 0), 3.0, None).unwrap(),
        }
        for event in events.iter().step_by(2) {
            if let EventKind::ActionStarted(action) = &event.kind {
                self.ai.finish_action(action.id(), true).unwrap();
            }
        }
        events
    }

    fn play(&mut self, ticks: u32) -> (Vec<Event>, u64) {
        ((0..ticks).flat_map(|_| self.step()).collect(), self.ai.state_hash())
    }
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

fn defs() -> [AiDef; 2] {
    [AiDef::default(), AiDef::default().budget(Budget::default().looks(100).casts(1500).thinks(110))]
}

#[test]
fn any_number_of_threads_gives_the_same_bits() {
    for def in defs() {
        let [one, two, five] = [1, 2, 5].map(|threads| on_threads(threads, || Battle::new(def.clone()).play(150)));
        assert!(one.0.iter().filter(|event| matches!(event.kind, EventKind::Fired(_))).count() > 300);
        assert!(one == two && one == five);
    }
}

#[test]
fn the_seed_changes_the_fight() {
    let [a, b] = [1, 2].map(|seed| Battle::new(AiDef::default().seed(seed)).play(60).0);
    assert!(a != b);
}

#[test]
fn a_snapshot_goes_on_identically_in_a_fresh_ai() {
    for def in defs() {
        let mut battle = Battle::new(def);
        for _ in 0..9 {
            let mut fresh = Battle {
                ai: Ai::new(battle.ai.library().clone(), AiDef::default().seed(9)),
                ..Battle::new(AiDef::default())
            };
            fresh.ai.restore(&battle.ai.snapshot().unwrap()).unwrap();
            assert!(fresh.play(17) == battle.play(17));
        }
    }
}

#[test]
fn rolling_back_on_every_tick_changes_nothing() {
    let (mut straight, mut rewound) = (Battle::new(AiDef::default()), Battle::new(AiDef::default()));
    for _ in 0..80 {
        let snapshot = rewound.ai.snapshot().unwrap();
        rewound.play(2);
        _ = rewound.ai.begin_step().unwrap();
        rewound.ai.restore(&snapshot).unwrap();
        assert!(rewound.play(1) == straight.play(1));
    }
}

#[test]
fn a_snapshot_needs_the_same_definitions_but_not_the_same_spelling() {
    let snapshot = Ai::new(library(KDL), AiDef::default()).snapshot().unwrap();
    let restore = |kdl: &str, def| Ai::new(library(kdl), def).restore(&snapshot);
    assert_eq!(restore(&KDL.replace("radius=6", "radius=6.0 // why not"), AiDef::default()), Ok(()));
    assert_eq!(restore(&KDL.replace("radius=6", "radius=7"), AiDef::default()), Err(Error::ForeignSnapshot));
    assert_eq!(restore(KDL, AiDef::default().tick_rate(30)), Err(Error::ForeignSnapshot));
}

#[test]
fn a_steady_step_allocates_nothing() {
    on_threads(1, || {
        let mut battle = Battle::new(AiDef::default());
        (0..900).for_each(|_| battle.steady_step());
        let mut events = 0;
        let allocations = allocation_counter::measure(|| {
            for _ in 0..300 {
                battle.steady_step();
                events += battle.ai.events().len();
            }
        });
        assert!(events > 10_000);
        assert_eq!(allocations.count_total, 0);
    });
}

#[test]
fn a_snapshot_is_small() {
    let mut battle = Battle::new(AiDef::default());
    battle.play(30);
    let bytes = allocation_counter::measure(|| _ = battle.ai.snapshot()).bytes_total / u64::from(SIDE * SIDE);
    assert!(bytes < 3000, "{bytes} bytes an agent");
}
