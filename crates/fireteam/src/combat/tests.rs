//! Aiming, abilities, effects and shot safety, for one agent with no brain and no step.

use super::probe::Probes;
use super::*;
use crate::Library;
use crate::base::math::Vec3;
use crate::base::time::Tick;
use crate::host::EventKind;
use crate::host::testing::TestWorld;

/// An agent at the origin, facing -Z, whose barrel is 1 m up.
struct Gunner {
    library: Library,
    world: TestWorld,
    aim: Aim,
    weapon: Weapon,
    attributes: Attributes,
    rng: Rng,
    /// Whether the level stops every ray.
    is_walled_in: bool,
}

/// The index of the agent's definition. The one before it is for actors that are no agents.
const GUNNER: usize = 1;
/// Ten metres straight ahead of the barrel.
const AHEAD: [f32; 3] = [0.0, 1.0, -10.0];

impl Gunner {
    /// `shared` has top-level definitions, and `sections` has the agent's own.
    fn new(shared: &str, sections: &str) -> Self {
        let text = format!("{shared}\nagent gunner {{\nbody eye=1\n{sections}\n}}");
        let library = Library::builder().source("test", text).build().unwrap();
        let def = &library.0.agents[GUNNER];
        let mut world = TestWorld::default();
        world.add(0, [0.0; 3]);
        Self {
            weapon: Weapon::new(&def.weapon),
            attributes: Attributes::new(&def.tags, &def.plain_numbers),
            library,
            world,
            aim: Aim::default(),
            rng: Rng::for_test(),
            is_walled_in: false,
        }
    }

    fn defs(&self) -> &CombatDefs {
        &self.library.0.symbols.combat
    }

    fn has(&self, tag: &str) -> bool {
        self.attributes.has(self.defs().tags.find(tag).unwrap())
    }

    fn order(&mut self) {
        self.weapon.order(self.defs().tags.find("gun").unwrap(), Owner::Game);
    }

    fn effect(&self, name: &str) -> Effect {
        Effect(self.defs().effect_names().position(|known| known == name).unwrap() as u16)
    }

    fn apply(&mut self, name: &str, owner: Owner, level: f32) {
        let effect = self.effect(name);
        let library = &self.library.0;
        self.attributes.apply(
            effect,
            owner,
            level,
            Tick::NEVER,
            &library.symbols.combat,
            &library.agents[GUNNER].numbers,
        );
    }

    fn remove(&mut self, owner: Owner) {
        let library = &self.library.0;
        self.attributes.remove(
            |active| active.owner == owner,
            &library.symbols.combat,
            &library.agents[GUNNER].numbers,
        );
    }

    fn damage(&self) -> f32 {
        self.attributes.numbers[self.library.0.agents[GUNNER].weapon.abilities[0].damage]
    }

    /// Runs the aim and the weapon as their passes do, and returns what happened with the tick that it happened on.
    fn run(&mut self, ticks: u32) -> Vec<(u32, &'static str)> {
        let Self { library, world, aim, weapon, attributes, rng, is_walled_in } = self;
        let def = &library.0.agents[GUNNER];
        let memory = &Memory::default();
        let mut shooter = Shooter {
            combat_defs: &library.0.symbols.combat,
            def: &def.weapon,
            attribute_defs: &def.numbers,
            attributes,
            memory,
            rng,
        };
        let mut log = Vec::new();
        for _ in 0..ticks {
            world.view(0, |view| {
                aim.turn(weapon.aim_for(aim, &shooter, view), &mut shooter, view);
                let mut probes = Probes::default();
                if let Some(probe) = weapon.probe(aim, &shooter, &mut probes, view) {
                    probes.stopped.resize(probes.rays.len(), *is_walled_in);
                    weapon.take_probe(&probe, &probes, &shooter, view);
                }
                weapon.update(aim, &mut shooter, view);
            });
            for event in world.events.drain(..) {
                let word = match event.kind {
                    EventKind::AbilityStarted { .. } => "start",
                    EventKind::Fired(_) => "shot",
                    EventKind::AbilityEnded { cancelled: false, .. } => "end",
                    EventKind::AbilityEnded { cancelled: true, .. } => "cancel",
                    EventKind::ReloadStarted { .. } => "reload",
                    EventKind::Reloaded { .. } => "reloaded",
                    EventKind::Cue { .. } => "cue",
                    _ => continue,
                };
                log.push((world.tick.0, word));
            }
            world.tick = world.tick.plus(1);
        }
        log
    }

    /// Aims at the point that is this many degrees to the right, and level with the barrel.
    fn aim_at_yaw(&mut self, degrees: f32) {
        let (sin, cos) = crate::base::math::sin_cos(degrees.to_radians());
        self.aim.focus = Focus::Point([10.0 * sin, 1.0, -10.0 * cos]);
    }

    fn assert_yaw(&self, degrees: f32) {
        assert!((self.aim.yaw.to_degrees() - degrees).abs() < 0.01, "the yaw is {}°", self.aim.yaw.to_degrees());
    }

    /// Orders a shot at [`AHEAD`]. Returns what kept the shot from going, if anything did.
    fn obstruction(&mut self) -> Option<Refusal> {
        self.aim.focus = Focus::Point(AHEAD);
        self.order();
        let has_fired = self.run(5).iter().any(|(_, word)| *word == "shot");
        let obstruction = self.weapon.abilities[0].obstruction;
        assert_eq!(has_fired, obstruction.is_none());
        obstruction
    }
}

#[test]
fn the_aim_turns_at_its_rate_and_is_aligned_within_its_tolerance() {
    let mut gunner = Gunner::new("effect steady { grants Steady; }", "aim yaw-rate=60 tolerance=5.5 effect=steady");
    gunner.aim_at_yaw(90.0);
    gunner.run(84);
    gunner.assert_yaw(84.0);
    assert!(!gunner.aim.aligned && !gunner.has("Steady"));
    gunner.run(1);
    assert!(gunner.aim.aligned && gunner.has("Steady"));
    gunner.run(20);
    gunner.assert_yaw(90.0);

    gunner.aim_at_yaw(0.0);
    gunner.run(1);
    assert!(!gunner.has("Steady"));
}

#[test]
fn the_aim_stops_at_its_limits() {
    let mut gunner = Gunner::new("", "aim yaw-min=-30 yaw-max=45 pitch-max=20");
    gunner.aim.focus = Focus::Point([10.0, 11.0, 0.0]);
    gunner.run(60);
    gunner.assert_yaw(45.0);
    assert!((gunner.aim.pitch.to_degrees() - 20.0).abs() < 0.01 && !gunner.aim.aligned);
}

#[test]
fn the_aim_goes_the_short_way_round_unless_a_stop_is_in_the_way() {
    for (limits, yaw) in [("", 170.0), ("yaw-min=-175 yaw-max=175", 150.0)] {
        let mut gunner = Gunner::new("", &format!("aim yaw-rate=60 {limits}"));
        gunner.aim.yaw = 160f32.to_radians();
        gunner.aim_at_yaw(-160.0);
        gunner.run(10);
        gunner.assert_yaw(yaw);
    }
}

#[test]
fn a_barrel_that_is_set_off_its_pivot_converges_on_the_target() {
    let mut gunner = Gunner::new("", "aim { muzzle right=0.5 forward=1; }");
    gunner.aim.focus = Focus::Point(AHEAD);
    gunner.run(10);
    let (barrel, muzzle) = gunner.aim.pose(
        &gunner.library.0.agents[GUNNER].weapon.aim,
        &gunner.world.bodies[0],
        &gunner.attributes.numbers,
    );
    assert!((Vec3::from(AHEAD) - muzzle).reject_from(barrel.forward).length() < 1e-3);
}

#[test]
fn an_ability_winds_up_fires_its_burst_recovers_and_cools_down() {
    let mut gunner =
        Gunner::new("", "ability gun wind-up=0.5 burst=3 interval=0.25 recovery=0.5 cooldown=1 { grants Busy; }");
    gunner.order();
    assert_eq!(gunner.run(61), [(0, "start"), (30, "shot"), (45, "shot"), (60, "shot")]);
    assert!(gunner.has("Busy"));
    assert_eq!(gunner.run(30), [(90, "end")]);
    assert!(!gunner.has("Busy"));
    gunner.order();
    assert_eq!(gunner.run(60), [(150, "start")]);
}

#[test]
fn a_burst_ends_with_the_magazine_which_then_reloads() {
    let mut gunner = Gunner::new("", "ability gun burst=3 interval=0.25 magazine=2 reload=1 cooldown=0");
    gunner.order();
    assert_eq!(gunner.run(20), [(0, "start"), (0, "shot"), (15, "shot"), (15, "end"), (15, "reload")]);
    gunner.order();
    assert_eq!(gunner.run(58), [(75, "reloaded"), (75, "start"), (75, "shot")]);
}

#[test]
fn an_ability_that_is_cut_off_in_its_wind_up_costs_no_cooldown_and_drops_its_cues() {
    let ability = "ability gun wind-up=1 cooldown=5 { blocked-by Stunned; cue sound whine delay=0.5; }";
    let mut gunner = Gunner::new("effect stun { grants Stunned; }", ability);
    gunner.order();
    gunner.run(10);
    gunner.apply("stun", Owner::Game, 1.0);
    assert_eq!(gunner.run(50), [(10, "cancel")]);
    gunner.remove(Owner::Game);
    gunner.order();
    assert_eq!(gunner.run(61), [(60, "start"), (90, "cue"), (120, "shot"), (120, "end")]);
}

#[test]
fn a_shot_that_the_game_releases_waits_for_the_game_until_the_timeout() {
    let mut gunner = Gunner::new("", "ability gun release=game burst=2 timeout=1");
    gunner.order();
    assert_eq!(gunner.run(20), [(0, "start")]);
    assert!(gunner.weapon.release_shot(&gunner.library.0.agents[GUNNER].weapon));
    assert_eq!(gunner.run(100), [(20, "shot"), (80, "cancel")]);
}

const EFFECTS: &str = "
    effect heavy { set gun.damage 20; }
    effect sharp { add gun.damage 3; grants Sharp; }
    effect double { multiply gun.damage 2; }";

#[test]
fn effects_set_then_add_then_multiply_in_whatever_order_they_came() {
    for names in [["heavy", "sharp", "double"], ["double", "sharp", "heavy"]] {
        let mut gunner = Gunner::new(EFFECTS, "ability gun damage=0.1");
        for name in names {
            gunner.apply(name, Owner::Game, 2.0);
        }
        assert_eq!(gunner.damage(), (20.0 + 3.0 * 2.0) * 4.0);
        gunner.remove(Owner::Game);
        assert_eq!(gunner.damage(), 0.1);
    }
}

#[test]
fn an_effect_stacks_across_owners_and_replaces_itself_for_one_owner() {
    let mut gunner = Gunner::new(EFFECTS, "ability gun damage=10");
    gunner.apply("sharp", Owner::Game, 5.0);
    gunner.apply("sharp", Owner::Game, 1.0);
    assert_eq!(gunner.damage(), 13.0);
    gunner.apply("sharp", Owner::Node(0), 1.0);
    assert_eq!(gunner.damage(), 16.0);
    gunner.remove(Owner::Game);
    assert!(gunner.has("Sharp"));
    gunner.remove(Owner::Node(0));
    assert!(!gunner.has("Sharp"));
}

#[test]
fn a_shot_is_held_for_a_friend_in_its_way_and_for_nobody_else() {
    let with_body = |team, feet| {
        let mut gunner = Gunner::new("", "ability gun clearance=0.2");
        gunner.world.add(team, feet);
        gunner.obstruction()
    };
    assert_eq!(with_body(0, [0.45, 0.0, -5.0]), Some(Refusal::FriendInLane));
    assert_eq!(with_body(0, [0.55, 0.0, -5.0]), None);
    assert_eq!(with_body(0, [0.0, 0.0, 1.0]), None);
    assert_eq!(with_body(1, [0.0, 0.0, -5.0]), None);
}

#[test]
fn a_lob_goes_over_a_friend_that_blocks_the_low_arc() {
    let mut gunner =
        Gunner::new("projectile shell kind=ballistic speed=20", "aim pitch-rate=10000\nability gun projectile=shell");
    gunner.world.add(0, [0.0, 0.0, -5.0]);
    assert_eq!(gunner.obstruction(), None);
    assert!(gunner.aim.pitch.to_degrees() > 45.0);
}

#[test]
fn a_shot_is_held_if_its_blast_would_catch_the_shooter_or_a_friend() {
    let with_blast = |radius: f32, settings: &str| {
        let rocket = format!("projectile rocket kind=straight splash={radius}");
        let mut gunner = Gunner::new(&rocket, &format!("ability gun projectile=rocket {settings}"));
        gunner.world.add(0, [3.0, 0.0, -10.0]);
        gunner.obstruction()
    };
    assert_eq!(with_blast(2.0, ""), None);
    assert_eq!(with_blast(3.0, ""), Some(Refusal::FriendInBlast));
    assert_eq!(with_blast(3.0, "avoid-friends=#false"), None);
    assert_eq!(with_blast(10.0, ""), Some(Refusal::TooNear));
    assert_eq!(with_blast(10.0, "damage=-5"), None);
}

#[test]
fn a_shot_is_held_if_the_level_is_in_its_way() {
    for (settings, obstruction) in [("", Some(Refusal::Obstructed)), ("avoid-walls=#false", None)] {
        let mut gunner = Gunner::new("", &format!("ability gun {settings}"));
        gunner.is_walled_in = true;
        assert_eq!(gunner.obstruction(), obstruction);
    }
}
